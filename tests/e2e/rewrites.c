// Breakpoints on MLIR's rewrites: `op:`, `pattern:`, and lines that ops' locations name.
#include "e2e.h"
#include "outside.h"

// One line for each stop until the program ends: its description, and its top frame's place.
static const char *all_stops(struct dap *dap, const char *reason)
{
    IRL_AUTO_BUF stops = {0};
    for (; dap_stops_again(dap); dap_resume(dap, "continue")) {
        const cJSON *stop = dap_stopped(dap), *top = json_at(dap_frames(dap), "0");
        expect_text("reason", json_string_at(stop, "reason"), reason);
        expect_text("the top frame", json_string_at(top, "name"), dap_value(dap, "$op"));
        expect_int("its path is whole", *json_string_at(top, "source.path"), '/');
        irl_buf_printf(&stops, "%s:%d %s\n", json_string_at(top, "source.name"),
                       json_int_at(top, "line"), json_string_at(stop, "description"));
    }
    return FORMAT("%s", irl_buf_text(&stops));
}

static struct dap *launch_rewrites(const char *engine)
{
    struct dap *dap = dap_open();
    dap_launch(dap, engine, mlir_program("mlir_rewrites"),
               "{'args': ['rewrites.mlir'], 'cwd': '%s'}", source_path("."));
    return dap;
}

EngineTest(rewrites, lines_in_a_users_program)
{
    AUTO_DAP *dap = launch_rewrites(engine);
    const cJSON *set = dap_set_breakpoints(dap, "rewrites.mlir",
                                           "[{'line': 3}, {'line': 4, 'condition': "
                                           "'$len($op.operands) == 2'}, {'line': 5}, {'line': 6}, "
                                           "{'line': 1}, {'line': 99}]");
    expect_text("a comment", json_string_at(set, "4.message"), "no op starts on this line");
    expect_text("too far", json_string_at(set, "5.message"), "the file ends before this line");
    dap_configured(dap);
    irl_strings stops = split(all_stops(dap, "breakpoint"), '\n');
    static const char *const wanted[] = {
        "rewrites.mlir:3 arith.muli replaced by the pattern MulToShift",
        "rewrites.mlir:4 arith.subi changed in place by the pattern MarkSub",
        "rewrites.mlir:5 user.note erased by the pattern DropNote",
        "rewrites.mlir:6 arith.divsi replaced by the pattern LowerDiv"};
    for (size_t i = 0; i < IRL_COUNT(wanted); i++) {
        int count = 0;
        IRL_EACH(stop, &stops)
            count += irl_equal(*stop, wanted[i]);
        expect_int(wanted[i], count, 1);
    }
    IRL_EACH(stop, &stops)
        cr_expect(!strstr(*stop, "erased") || irl_equal(*stop, wanted[2]), "%s", *stop);
}

Test(rewrites, a_line_that_a_location_names)
{
    const char *dir = temp_dir(),
               *model = write_file(FORMAT("%s/model.py", dir), "def f(a, b):\n    return a * b\n");
    AUTO_DAP *dap = dap_open();
    dap_launch(dap, "gdb", mlir_program("mlir_rewrites"), "{'args': ['%s'], 'cwd': '%s'}",
               source_path("rewrites.mlir"), dir);
    dap_set_breakpoints(dap, model,
                        "[{'line': 2, 'condition': '$key($op) == \\\"arith.muli\\\"'}]");
    dap_configured(dap);
    expect_match("stops", all_stops(dap, "breakpoint"),
                 "*model.py:2 arith.muli replaced by the pattern MulToShift\n*");
}

// One of the rewriter's functions is among so many others that no sample of the symbols has it.
Test(rewrites, a_mlir_file_has_all_symbols_searched)
{
    const char *dir = temp_dir(), *model = write_file(FORMAT("%s/model.toy", dir), "a * b\n");
    write_file(FORMAT("%s/a.c", dir),
               "__attribute__((used)) static void _ZN4mlir9Operation5eraseEv(void) {}\n"
               "int main(void) { return 0; }\n");
    shell(dir, "seq -f 'char other%%.0f;' 20000 >>a.c; gcc a.c -o a");
    AUTO_DAP *dap = dap_open();
    dap_launch(dap, "gdb", FORMAT("%s/a", dir), "{}");
    expect_match("another file", json_text(dap_set_breakpoints(dap, model, "[{'line': 1}]")),
                 "*\"verified\":false*");
    expect_match("a .mlir file",
                 json_text(dap_set_breakpoints(dap, "rewrites.mlir", "[{'line': 3}]")),
                 "*\"verified\":true*");
    dap_configured(dap);
    expect_int("exit code", dap_exited(dap), 0);
}

EngineTest(rewrites, ops_and_patterns_in_a_users_program)
{
    AUTO_DAP *dap = launch_rewrites(engine);
    dap_ask(
        dap, "setFunctionBreakpoints",
        "{'breakpoints': [{'name': 'op:arith.div?i'}, {'name': 'op:*.divui'}, "
        "{'name': 'pattern:Lower*'}, {'name': 'pattern:Missing'}, {'name': 'pattern:MulToShift',"
        " 'condition': '$key($op.operands[0].definingOp) == \\\"user.source\\\"'}]}");
    dap_configured(dap);
    expect_lines("stops", all_stops(dap, "function breakpoint"),
                 "rewrites.mlir:3 the pattern MulToShift is tried on arith.muli\n"
                 "rewrites.mlir:6 the pattern LowerDiv is tried on arith.divsi\n"
                 "rewrites.mlir:6 arith.divui created by the pattern LowerDiv\n");
    expect_match("console", dap_output(dap, "console"),
                 "*no op called arith.div?i was created\n*no pattern called Missing was tried\n*");
}

Test(rewrites, a_log_message_does_not_number_a_large_module)
{
    IRL_AUTO_BUF text = {0};
    irl_buf_puts(&text, "func.func @f(%v0: i32) {\n%a = arith.muli %v0, %v0 : i32\n");
    for (int i = 1; i <= 600; i++)
        irl_buf_printf(&text, "%%v%d = \"x.y\"(%%v%d) : (i32) -> i32\n", i, i - 1);
    irl_buf_puts(&text,
                 "%b = arith.muli %a, %v600 : i32\n%c = arith.subi %b, %b : i32\nreturn\n}\n");
    AUTO_DAP *dap = dap_open();
    dap_launch(dap, "gdb", mlir_opt(), "{'args': ['%s', '--allow-unregistered-dialect']}",
               write_file(FORMAT("%s/large.mlir", temp_dir()), irl_buf_text(&text)));
    dap_ask(dap, "setFunctionBreakpoints",
            "{'breakpoints': [{'name': 'op:arith.*', 'logMessage': 'made {$op}'}, "
            "{'name': 'op:arith.subi'}]}");
    dap_configured(dap);
    dap_stopped(dap);
    expect_match(
        "console", dap_output(dap, "console"),
        "*made %0 = arith.muli(%arg0, %arg0) : i32\nmade %? = arith.muli(%?, %?) : i32\n*");
    expect_text("at a stop", dap_value(dap, "$op"), "%602 = arith.subi(%601, %601) : i32");
}

Test(rewrites, a_pattern_in_a_driver_that_is_running)
{
    AUTO_DAP *dap = launch_rewrites("gdb");
    dap_break_at(dap, "mlir_rewrites.cc", "match");
    dap_configured(dap);
    dap_stopped(dap);
    dap_set_breakpoints(dap, "mlir_rewrites.cc", "[]");
    dap_ask(dap, "setFunctionBreakpoints", "{'breakpoints': [{'name': 'pattern:MarkSub'}]}");
    expect_text("description", json_string_at(dap_step(dap, "continue"), "description"),
                "the pattern MarkSub is tried on arith.subi");
    expect_stop(dap, dap_step(dap, "next"), "step", "mlir_rewrites.cc", "mark");
    dap_ask(dap, "setFunctionBreakpoints", "{'breakpoints': [{'name': 'pattern:LowerDiv'}]}");
    dap_step(dap, "continue");
    expect_text(
        "the first scope",
        json_string_at(dap_ask(dap, "scopes", "{'frameId': %d}", dap->frame), "scopes.0.name"),
        "IR");
    expect_stop(dap, dap_step(dap, "stepIn"), "step", "mlir_rewrites.cc", "lower");
}

// A step over a driver meets the hooks of a line that nothing touches, and of a false condition.
EngineTest(rewrites, hidden_stops_do_not_end_a_step)
{
    AUTO_DAP *dap = launch_rewrites(engine);
    dap_break_at(dap, "mlir_rewrites.cc", "greedy");
    dap_set_breakpoints(dap, "rewrites.mlir", "[{'line': 2}]");
    dap_ask(dap, "setFunctionBreakpoints",
            "{'breakpoints': [{'name': 'pattern:*', 'condition': '$len($op.operands) > 2'}]}");
    dap_configured(dap);
    dap_stopped(dap);
    expect_stop(dap, dap_step(dap, "stepIn"), "step", "mlir_rewrites.cc", "match");
    expect_stop(dap, dap_step(dap, "next"), "step", "mlir_rewrites.cc", "replace");
    expect_text("reason", json_string_at(dap_step(dap, "next"), "reason"), "step");
    expect_int("line", dap_line(dap), marker_line("mlir_rewrites.cc", "replace") + 1);
}

enum { FUNCTIONS = 6, FUNCTION_LINES = 5 };

static const char *write_functions(const char *dir, const char *separator)
{
    IRL_AUTO_BUF text = {0};
    for (int i = 0; i < FUNCTIONS; i++)
        irl_buf_printf(&text,
                       "func.func @f%d(%%a: i32, %%b: i32) -> i32 {\n"
                       "  %%0 = arith.subi %%a, %%b : i32\n"
                       "  %%1 = arith.subi %%0, %%a : i32\n"
                       "  return %%1 : i32 }\n%s\n",
                       i, separator);
    return write_file(FORMAT("%s/input.mlir", dir), text.data);
}

// Its patterns have no symbols, and each function is canonicalised on a thread of the pool.
EngineTest(rewrites, stock_mlir_opt)
{
    const char *dir = temp_dir(), *input = write_functions(dir, "");
    AUTO_DAP *dap = dap_open();
    dap_launch(dap, engine, mlir_opt(),
               "{'args': ['input.mlir', '--pass-pipeline=builtin.module(func.func(canonicalize),"
               "convert-arith-to-llvm)'], 'cwd': '%s'}",
               dir);
    IRL_AUTO_BUF lines = {0};
    for (int i = 0; i < FUNCTIONS; i++)
        irl_buf_printf(&lines, "%s{\"line\": %d}", i ? ", " : "", i * FUNCTION_LINES + 3);
    dap_set_breakpoints(dap, input, "[%s]", lines.data);
    dap_configured(dap);
    const char *stops = all_stops(dap, "breakpoint");
    for (int i = 0; i < FUNCTIONS; i++)
        expect_match(
            "stops", stops,
            FORMAT("*input.mlir:%1$d arith.subi replaced by the pattern SubISubILHSRHSLHS\n"
                   "*input.mlir:%1$d arith.subi replaced by the pattern mlir::"
                   "VectorConvertToLLVMPattern<mlir::arith::SubIOp*",
                   i * FUNCTION_LINES + 3));
}

Test(rewrites, stock_mlir_opt_with_split_input)
{
    const char *input = write_functions(temp_dir(), "// -----");
    AUTO_DAP *dap = dap_open();
    dap_launch(dap, "gdb", mlir_opt(), "{'args': ['%s', '--split-input-file', '--canonicalize']}",
               input);
    dap_ask(dap, "setFunctionBreakpoints",
            "{'breakpoints': [{'name': 'pattern:SubISubILHSRHSLHS', 'hitCondition': '==1', "
            "'condition': '$op.parent.attributes[\\\"sym_name\\\"] == \\\"f2\\\"'}]}");
    dap_configured(dap);
    expect_match("stops", all_stops(dap, "function breakpoint"),
                 "input.mlir:12 the pattern SubISubILHSRHSLHS is tried on arith.subi\n");
}

Test(rewrites, without_mlir_they_say_why)
{
    AUTO_DAP *dap = dap_run_to("gdb", "flow", "flow.c", "call");
    const cJSON *line = dap_set_breakpoints(dap, "rewrites.mlir", "[{'line': 3}]"),
                *named = dap_ask(dap, "setFunctionBreakpoints",
                                 "{'breakpoints': [{'name': 'op:a.b'}, {'name': 'pattern:P'}, "
                                 "{'name': 'op:'}]}");
    expect_match("a line", json_string_at(line, "0.message"), "pending: *MLIR's rewriter");
    expect_match("an op", json_string_at(named, "breakpoints.0.message"),
                 "pending: *makes such an op*");
    expect_match("a pattern", json_string_at(named, "breakpoints.1.message"), "*PatternApplicator");
    expect_match("no name", json_string_at(named, "breakpoints.2.message"), "a name must follow*");
    cr_expect(cJSON_IsFalse(json_at(line, "0.verified")));
}
