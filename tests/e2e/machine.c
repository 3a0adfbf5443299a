// Below the source: instructions, registers, and the modules and globals of the process.
#include "e2e.h"
#include "outside.h"

static uint64_t program_counter(struct dap *dap)
{
    return irl_json_address(json_at(dap_frames(dap), "0"), "instructionPointerReference");
}

static const cJSON *disassemble(struct dap *dap, uint64_t address, int offset, int count)
{
    const cJSON *instructions =
        json_at(dap_ask(dap, "disassemble",
                        "{'memoryReference': '%#" PRIx64
                        "', 'instructionOffset': %d, 'instructionCount': %d}",
                        address, offset, count),
                "instructions");
    cr_assert_eq(cJSON_GetArraySize(instructions), count, "got %s", json_text(instructions));
    return instructions;
}

static uint64_t address_at(const cJSON *instructions, int index)
{
    return irl_json_address(cJSON_GetArrayItem(instructions, index), "address");
}

static void step_instruction(struct dap *dap, const char *command)
{
    dap_ask(dap, command, "{'threadId': %d, 'granularity': 'instruction'}", dap->thread);
    expect_text("reason", json_string_at(dap_stopped(dap), "reason"), "step");
}

EngineTest(machine, disassembly_surrounds_the_stop)
{
    AUTO_DAP *dap = dap_run_to(engine, "everyday", "everyday.cc", "int");
    uint64_t pc = program_counter(dap);
    const cJSON *around = disassemble(dap, pc, -50, 100);
    cr_expect_eq(address_at(around, 50), pc);
    for (int i = 1; i < 100; i++)
        cr_expect_lt(address_at(around, i - 1), address_at(around, i), "instruction %d", i);
    expect_match("the prologue", json_string_at(around, "47.instruction"), "push*");
    expect_match("under the breakpoint", json_string_at(around, "50.instruction"), "mov*");
    expect_int("line", json_int_at(around, "50.line"), marker_line("everyday.cc", "int"));
    disassemble(dap, 0x10, 0, 4); // unreadable, yet the protocol wants the full count
}

// Without a debugger, irlens decodes them itself. objdump says where each starts and leads.
Test(machine, disassembly_of_a_core)
{
    const char *core = core_from_gcore("everyday", "everyday.cc", "int");
    AUTO_DAP *dap = dap_open();
    dap_attach(dap, NULL, "everyday", "{'coreFile': %s}", json_quote(core));
    dap_configured(dap);
    dap_stopped(dap);
    irl_strings lines = split(
        RUN("objdump", "-C", "--disassemble=main", "--no-show-raw-insn", program_path("everyday"))
            .out,
        '\n');
    uint64_t main = strtoull(dap_value(dap, "(unsigned long)&main"), NULL, 0), first = 0;
    const cJSON *ours = disassemble(dap, main, 0, (int)lines.count)->child;
    int calls = 0;
    IRL_EACH(line, &lines) {
        char *end;
        uint64_t address = strtoull(*line, &end, 16);
        if (**line != ' ' || *end != ':')
            continue;
        first = first ? first : address;
        cr_assert_eq(irl_json_address(ours, "address") - main, address - first, "at %s", *line);
        if (strstr(*line, "\tcall") && strstr(*line, "@plt>") && !strstr(*line, "::") && ++calls)
            expect_match("call", json_string_at(ours, "instruction"),
                         FORMAT("call   0x* %s", strchr(*line, '<')));
        ours = ours->next;
    }
    cr_expect_gt(calls, 0);
}

EngineTest(machine, instruction_steps_pass_over_or_enter_a_call)
{
    AUTO_DAP *dap = dap_run_to(engine, "everyday", "everyday.cc", "int");
    dap_set_breakpoints(dap, "everyday.cc", "[]");
    dap_step(dap, "stepOut");
    const cJSON *ahead = disassemble(dap, program_counter(dap), 0, 12);
    int calls = 0;
    for (int i = 0; calls < 2; i++) {
        cr_assert_eq(program_counter(dap), address_at(ahead, i), "after %d steps", i);
        calls += irl_starts_with(json_string_at(ahead, FORMAT("%d.instruction", i)), "call");
        step_instruction(dap, calls < 2 ? "next" : "stepIn");
    }
    expect_text("stack", dap_backtrace(dap), "make_point < main");
}

EngineTest(machine, instruction_breakpoints)
{
    AUTO_DAP *dap = dap_run_to(engine, "everyday", "everyday.cc", "edit");
    uint64_t pc = program_counter(dap), later = address_at(disassemble(dap, pc, 0, 4), 3);
    const cJSON *set =
        dap_ask(dap, "setInstructionBreakpoints",
                "{'breakpoints': [{'instructionReference': '%#" PRIx64 "', 'offset': %d}]}", pc,
                (int)(later - pc));
    expect_match("response", json_text(set), "*\"verified\":true*");
    expect_text("reason", json_string_at(dap_step(dap, "continue"), "reason"),
                "instruction breakpoint");
    cr_expect_eq(program_counter(dap), later);
}

EngineTest(machine, registers_belong_to_their_frame)
{
    AUTO_DAP *dap = dap_run_to(engine, "everyday", "everyday.cc", "int");
    IRL_JSON_EACH(frame, dap_frames(dap)) {
        bool innermost = irl_equal(json_string_at(frame, "name"), "twice");
        dap->frame = json_int_at(frame, "id");
        row_list registers = dap_children(dap, dap_scope(dap, "Registers"));
        cr_expect_eq(strtoull(row_named(registers, "rip").value, NULL, 0),
                     irl_json_address(frame, "instructionPointerReference"));
        expect_match("rsp", row_named(registers, "rsp").value, "0x*");
        if (innermost)
            expect_text("the argument, 21",
                        replace_all(row_named(registers, "rdi").value, "x0+", "x"), "0x15");
        expect_rows_evaluate(dap, registers, 1);
    }
}

EngineTest(machine, globals_and_registers_are_expensive_scopes)
{
    AUTO_DAP *dap = dap_run_to(engine, "everyday", "everyday.cc", "edit");
    const char *scopes = "";
    IRL_JSON_EACH(scope, json_at(dap_ask(dap, "scopes", "{'frameId': %d}", dap->frame), "scopes"))
        scopes = FORMAT("%s%s%s ", scopes, json_string_at(scope, "name"),
                        irl_json_bool(scope, "expensive", false) ? "(expensive)" : "");
    expect_text("scopes", scopes, "Locals Globals(expensive) Registers(expensive) ");
    row_list globals = dap_children(dap, dap_scope(dap, "Globals"));
    expect_text("global_total", row_named(globals, "global_total").value, "11");
    expect_text("file_origin", row_named(globals, "file_origin").value, "{x = 5, y = 6}");
    expect_rows_evaluate(dap, globals, 2);
}

EngineTest(machine, modules_are_listed)
{
    AUTO_DAP *dap = dap_run_to(engine, "crash", "crash_library.c", "crash");
    const cJSON *all = dap_ask(dap, "modules", "{}");
    static const char *const names[] = {"crash", "libcrash.so", "libc.so.6"};
    for (size_t i = 0; i < IRL_COUNT(names); i++) {
        const char *path = "";
        IRL_JSON_EACH(module, json_at(all, "modules"))
            if (irl_equal(json_string_at(module, "name"), names[i]))
                path = json_string_at(module, "path");
        expect_match("path", path, FORMAT("/*/%s", names[i]));
    }
    const cJSON *page = dap_ask(dap, "modules", "{'startModule': 1, 'moduleCount': 1}");
    expect_text("a page", json_text(json_at(page, "modules")),
                FORMAT("[%s]", json_text(json_at(all, "modules.1"))));
}
