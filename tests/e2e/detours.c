// Steps and stops where control does not go straight from one line to the next.
#include "e2e.h"
#include "outside.h"

static const char source[] = "detours.cc";

/** A test for each engine and each compiler. The body gets `engine` and `program`. */
#define CompilerTest(name, stem)                                                                   \
    static void detours_##name(const char *engine, const char *program);                           \
    TestVariant(detours, name, gcc_native, "native", stem "_gcc");                                 \
    TestVariant(detours, name, clang_native, "native", stem "_clang");                             \
    TestVariant(detours, name, gcc, "gdb", stem "_gcc");                                           \
    TestVariant(detours, name, clang, "gdb", stem "_clang");                                       \
    TestVariant(detours, name, gcc_lldb, "lldb", stem "_gcc");                                     \
    TestVariant(detours, name, clang_lldb, "lldb", stem "_clang");                                 \
    static void detours_##name(const char *engine, const char *program)

static void expect_step(struct dap *dap, const char *command, const char *from, const char *to)
{
    if (dap_line(dap) != marker_line(source, from))
        dap_continue_to(dap, source, from);
    dap_set_breakpoints(dap, source, "[]");
    expect_stop(dap, dap_step(dap, command), "step", source, to);
}

CompilerTest(steps_follow_control, "detours")
{
    AUTO_DAP *dap = dap_run_to(engine, program, source, "swallow");
    dap_step(dap, "next");
    expect_text("over a call that catches its own", dap_backtrace(dap), "exceptions < main");
    expect_text("which has run", dap_value(dap, "trail"), "3");
    expect_step(dap, "next", "try", "handler");
    expect_text("what was caught", dap_value(dap, "code"), "7");
    expect_step(dap, "next", "fragile", "past_library");
    expect_step(dap, "next", "nest", "nest_handler");
    expect_text("the frame that stepped", dap_value(dap, "depth"), "3");
    expect_step(dap, "next", "give_up", "setjmp");
    expect_step(dap, "stepIn", "second_base", "size");
    expect_text("an argument past a thunk", dap_value(dap, "unit"), "21");
    expect_step(dap, "stepIn", "covariant", "self");
    expect_step(dap, "stepOut", "self", "covariant");
    expect_step(dap, "stepIn", "virtual_base", "count");
    dap_resume(dap, "continue"); // and nothing is left of the steps
    expect_int("exit code", dap_exited(dap), 222);
}
TestVariant(detours, steps_follow_control, static_runtime, "gdb", "detours_static");

EngineTest(detours, any_step_out_of_a_thrower_ends_in_the_handler)
{
    static const char *const steps[][2] = {
        {"stepOut", "throw"}, {"stepIn", "throw"}, {"next", "pass_on"}};
    for (size_t i = 0; i < IRL_COUNT(steps); i++) {
        AUTO_DAP *dap = dap_run_to(engine, "detours_gcc", source, "try");
        expect_step(dap, steps[i][0], steps[i][1], "handler");
        expect_text("no value has been returned", row_names(dap_locals(dap)), "code");
    }
}

CompilerTest(functions_with_abi_tags, "detours")
{
    AUTO_DAP *dap = dap_open();
    dap_launch(dap, engine, program, "{}");
    dap_ask(dap, "setFunctionBreakpoints",
            "{'breakpoints': [{'name': 'title'}, {'name': 'text::title(int)'}, "
            "{'name': 'text::Page<long>::number'}]}");
    dap_configured(dap);
    static const char *const markers[] = {"title", "title_of", "number"};
    for (size_t i = 0; i < IRL_COUNT(markers); i++) {
        const cJSON *stop = dap_stopped(dap);
        // g++ gives the line of the brace to code that follows the prologue.
        int above = marker_line(source, markers[i]) - dap_line(dap);
        cr_expect(above == 0 || above == 1, "%s: stopped on line %d", markers[i], dap_line(dap));
        expect_int(markers[i], cJSON_GetArraySize(json_at(stop, "hitBreakpointIds")), 1 + (i == 1));
        dap_resume(dap, "continue");
    }
    cr_expect(!dap_stops_again(dap));
}

// In UTF-16 units, from 1.
static int column_of(const char *marker, const char *code)
{
    const char *line = irl_line_start(read_file(source_path(source)), marker_line(source, marker));
    int column = 1;
    for (const char *end = strstr(line, code); line < end; line++)
        column += ((*line & 0xc0) != 0x80) + ((unsigned char)*line >= 0xf0);
    return column;
}

// Stops at @p code once for each of the @p values that @p expression then has.
static void expect_column(struct dap *dap, const char *marker, const char *code,
                          const char *expression, const char *values)
{
    int column = column_of(marker, code);
    const cJSON *set = dap_set_breakpoints(dap, source, "[{'line': %d, 'column': %d}]",
                                           marker_line(source, marker), column);
    int found = json_int_at(set, "0.column");
    cr_expect(found >= column && found <= column + (int)strlen(code), "%s: column %d", code, found);
    irl_strings each = split(values, ' ');
    IRL_EACH(value, &each) {
        expect_stop(dap, dap_step(dap, "continue"), "breakpoint", source, marker);
        expect_text(code, dap_value(dap, expression), *value);
    }
}

CompilerTest(columns, "detours")
{
    AUTO_DAP *dap = dap_run_to(engine, program, source, "statements");
    expect_column(dap, "statements", "b = twice(a + 4)", "a * 1000 + b * 100 + trail", "1021");
    expect_column(dap, "statements", "c = 3", "b + c", "10");
    expect_column(dap, "loop", "c += i", "c", "3 3 4");
    expect_column(dap, "lambda", "return x + 1", "x", "10 11");
    expect_column(dap, "third", "T c = b + 1", "b", "2 2.5");
    dap_resume(dap, "continue");
    cr_expect(!dap_stops_again(dap));
}

static const cJSON *targets_at(struct dap *dap, const char *file, const char *marker)
{
    return dap_try(dap, "gotoTargets", "{'source': {'path': '%s'}, 'line': %d}", source_path(file),
                   marker_line(file, marker));
}

static void expect_jump(struct dap *dap, const char *marker, const char *landing)
{
    const cJSON *target = json_at(targets_at(dap, source, marker), "body.targets.0");
    expect_int("the target's line", json_int_at(target, "line"), marker_line(source, landing));
    dap_ask(dap, "goto", "{'threadId': %d, 'targetId': %d}", dap->thread,
            json_int_at(target, "id"));
    expect_stop(dap, dap_stopped(dap), "goto", source, landing);
}

CompilerTest(jump_to_cursor, "detours")
{
    AUTO_DAP *dap = dap_run_to(engine, program, source, "one");
    cr_expect(cJSON_IsTrue(json_at(dap->capabilities, "supportsGotoTargetsRequest")));
    expect_jump(dap, "blank", "ten");
    expect_stop(dap, dap_step(dap, "next"), "step", source, "hundred");
    expect_text("a line was left out", dap_value(dap, "total"), "10");
    expect_jump(dap, "one", "one"); // its breakpoint is not hit before the next round
    expect_stop(dap, dap_step(dap, "continue"), "breakpoint", source, "one");
    expect_text("lines ran again", dap_value(dap, "total"), "121");
    expect_match("another function", json_string_at(targets_at(dap, source, "main"), "message"),
                 "*outside cursor*");
    expect_match("a wrong id",
                 dap_refused(dap, "goto", "{'threadId': %d, 'targetId': 99}", dap->thread),
                 "*no target*99*");
    expect_jump(dap, "total", "total");
    dap_resume(dap, "continue");
    expect_int("exit code", dap_exited(dap), 121);
}

static const char optimized[] = "optimized.c";

CompilerTest(over_tail_calls, "optimized")
{
    AUTO_DAP *dap = dap_run_to(engine, program, optimized, "front");
    static const char *const functions[] = {"front", "by_pointer"};
    for (size_t i = 0; i < IRL_COUNT(functions); i++) {
        if (i)
            dap_continue_to(dap, optimized, functions[i]);
        dap_set_breakpoints(dap, optimized, "[{'line': %d, 'condition': 'n < 0'}]",
                            i ? 1000 : marker_line(optimized, "last"));
        for (int steps = 0; steps < 4 && irl_starts_with(dap_backtrace(dap), functions[i]); steps++)
            dap_step(dap, "next");
        expect_text(functions[i], dap_backtrace(dap), "main");
    }
}

// The last function of optimized.c that begins at or above @p line.
static const char *function_with_line(int line)
{
    irl_strings lines = split(read_file(source_path(optimized)), '\n');
    while (line > 1 && !irl_equal(lines.at[line], "{") && !irl_equal(lines.at[line - 1], "{"))
        line--;
    line -= irl_equal(lines.at[line - 1], "{");
    return replace_all(lines.at[line - 1], "^[A-Za-z ]* ([a-z_]+)\\(.*$", "\\1");
}

static void expect_own_lines(struct dap *dap)
{
    IRL_JSON_EACH(frame, dap_frames(dap))
        expect_text(FORMAT("the function of line %d", json_int_at(frame, "line")),
                    json_string_at(frame, "name"), function_with_line(json_int_at(frame, "line")));
}

CompilerTest(names_and_lines_belong_together, "optimized")
{
    AUTO_DAP *dap = dap_run_to(engine, program, optimized, "call");
    expect_text("before an inlined call", dap_backtrace(dap), "blend < main");
    expect_int("its line", dap_line(dap), marker_line(optimized, "call"));
    expect_match("a jump", json_string_at(targets_at(dap, optimized, "after_call"), "message"),
                 "*blend is optimised*");
    expect_stop(dap, dap_step(dap, "next"), "step", optimized, "after_call");
    static const char *const moves[] = {"stepIn", "next", "stepIn", "stepOut", "stepIn"};
    int steps = 0;
    for (; !irl_equal(dap_backtrace(dap), "main"); steps++) {
        int depth = cJSON_GetArraySize(dap_frames(dap));
        const char *move = moves[steps % IRL_COUNT(moves)];
        move = depth == 2 && irl_equal(move, "stepOut") ? "next" : move;
        dap_step(dap, move);
        expect_own_lines(dap);
        if (depth == 2 && irl_equal(move, "next"))
            cr_expect_leq(cJSON_GetArraySize(dap_frames(dap)), depth, "%s", dap_backtrace(dap));
    }
    cr_expect_geq(steps, 4);
}

static void detours_dropped_functions_lend_no_lines(const char *engine, const char *program)
{
    AUTO_DAP *dap = dap_run_to(engine, program, "dropped.c", "first");
    expect_int("the caller", json_int_at(dap_frames(dap), "1.line"),
               marker_line("dropped.c", "call"));
    expect_stop(dap, dap_step(dap, "next"), "step", "dropped.c", "second");
    expect_stop(dap, dap_step(dap, "next"), "step", "dropped.c", "third");
    expect_stop(dap, dap_step(dap, "stepOut"), "step", "dropped.c", "call");
}
TestVariant(detours, dropped_functions_lend_no_lines, bfd_gcc, "lldb", "dropped_bfd_gcc");
TestVariant(detours, dropped_functions_lend_no_lines, bfd_clang, "gdb", "dropped_bfd_clang");
TestVariant(detours, dropped_functions_lend_no_lines, lld, "lldb", "dropped_lld_clang");
TestVariant(detours, dropped_functions_lend_no_lines, gold, "gdb", "dropped_gold_gcc");

EngineTest(detours, a_complex_long_double_is_returned_in_registers)
{
    const char *dir = temp_dir();
    const char *file =
        write_file(FORMAT("%s/complex.c", dir), "_Complex long double root(void) {\n"
                                                "    return 1.5L - 4.0Li; // STOP root\n"
                                                "}\n"
                                                "int main(void) { root(); return 0; }\n");
    shell(dir, "%s -g %s -o complex", irl_equal(engine, "gdb") ? "gcc" : "clang-19", file);
    AUTO_DAP *dap = dap_run_to(engine, FORMAT("%s/complex", dir), file, "root");
    dap_step(dap, "stepOut");
    expect_match("value", dap_row(dap, "(return)").value, "1.5 *-*4i");
}

// At -O2, g++ moves what cleans up after an exception to a cold part, which lies before the
// function.
EngineTest(detours, a_line_with_a_cold_part)
{
    const char *dir = temp_dir();
    const char *file = write_file(FORMAT("%s/cold.cc", dir),
                                  "volatile int count;\n"
                                  "struct Scope { ~Scope() { count = 0; } };\n"
                                  "__attribute__((noipa)) void work() { if (count > 9) throw 1; }\n"
                                  "int main() {\n"
                                  "    Scope scope;\n"
                                  "    for (count = 0; count < 2; count = count + 1) try {\n"
                                  "        work();\n"
                                  "    } catch (int) { count = 5; }\n"
                                  "    work(); // STOP last\n"
                                  "    count = 20; try { work(); } catch (int) {\n"
                                  "        count = 7; // STOP handler\n"
                                  "    }\n"
                                  "}\n");
    shell(dir, "g++ -g -O2 cold.cc -o cold");
    AUTO_DAP *dap = dap_run_to(engine, FORMAT("%s/cold", dir), file, "last");
    dap_break_at(dap, file, "handler");
    dap_resume(dap, "continue");
    cr_assert(dap_stops_again(dap));
    expect_stop(dap, dap_stopped(dap), "breakpoint", file, "handler");
    expect_text("count", dap_value(dap, "count"), "20");
}
