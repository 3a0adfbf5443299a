// MLIR's passes: in the stock mlir-opt, and in a user's program.
#include "passes.h"

#define PIPELINE                                                                                   \
    "--pass-pipeline=builtin.module(func.func(cse,canonicalize),inline,convert-scf-to-cf)"
static const char source[] = "mlir_passes.cc";

static struct dap *launch_opt(const char *engine, const char *input, const char *option)
{
    struct dap *dap = dap_open();
    dap_launch(dap, engine, mlir_opt(), "{'args': ['%s', '%s', '%s', '-o=/dev/null']}", PIPELINE,
               input, option);
    return dap;
}

EngineTest(passes_mlir, stops_by_argument_or_class)
{
    AUTO_DAP *dap = launch_opt(engine, source_path("passes.mlir"), "--mlir-disable-threading");
    break_on_passes(dap,
                    "[{'name': 'pass:CSE*', 'hitCondition': '== 2'}, {'name': 'pass:*Adaptor*'}]");
    dap_configured(dap);
    expect_pass_stop(dap, "before pass cse on func.func @twice");
    expect_text("rows", row_names(ir_rows(dap)), "pass op module");
    expect_text("op", dap_value(dap, "$key($op)"), "\"func.func\"");
    expect_text("module", dap_value(dap, "$len($find($module, \"func.func\"))"), "3");
    expect_rows_evaluate(dap, ir_rows(dap), 1);

    // The end of a pass that has begun.
    break_on_passes(dap, "[{'name': 'after-pass:cse'}]");
    continue_to_pass(dap, "after pass cse on func.func @twice");
    expect_text("changes", row_named(ir_rows(dap), "changes").value, "+1 -2 lines");
    expect_match("diff", text_of(dap, "$diff($module)"),
                 "*\n-  %1 = \"arith.muli\"(%arg0, %arg0)*");

    break_on_passes(
        dap,
        "[{'name': 'pass:*Adaptor*'}, {'name': 'pass:canonicalise'},"
        " {'name': 'pass:Canonicalizer*', 'condition': '$pass.parent == \\\"inline\\\"',"
        "  'hitCondition': '== 1'}, {'name': 'after-pass:*', 'condition': %s}]",
        json_quote("$len($find($module, \"cf.br\")) > 0"));
    continue_to_pass(dap, "before pass canonicalize on func.func @*");
    continue_to_pass(dap, "after pass convert-scf-to-cf on builtin.module");
    dap_resume(dap, "continue");
    expect_int("exit code", dap_exited(dap), 0);
    expect_match("console", dap_output(dap, "console"),
                 "*pass:*Adaptor*: no pass of that name ran*"
                 "pass:canonicalise: no pass of that name ran. The closest of those that ran: "
                 "canonicalize, *");
}

// The second field of each line of a trace that is about a pass.
static const char *traced_names(const char *trace)
{
    const char *names = "";
    irl_strings lines = split(trace, '\n');
    IRL_EACH(line, &lines)
        if (irl_matches("* ops  *changed*", *line))
            names = FORMAT("%s%s\n", names, replace_all(*line, "^ *[0-9]+ +([^ ]+) .*", "\\1"));
    return names;
}

static const char *dumped_names(const char *errors)
{
    return replace_all(lines_after(errors, "// -----// IR Dump After "),
                       "[^(\n]*\\(([^)]*)\\)[^\n]*", "\\1");
}

EngineTest(passes_mlir, trace_lists_what_mlir_prints)
{
    struct outcome run =
        RUN(irlens_path(), "trace", "--engine", engine, "--", mlir_opt(), PIPELINE,
            source_path("passes.mlir"), "--mlir-disable-threading", "--mlir-print-ir-after-all");
    expect_int("status", run.status, 0);
    cr_expect_geq(split(run.out, '\n').count, 8);
    expect_lines("passes", traced_names(run.out), dumped_names(run.err));
    expect_match("a line", run.out, "*  cse on func.func @twice  * 4 ops  changed: +1 -2 lines\n*");

    const char *changed = "";
    irl_strings lines = split(run.out, '\n');
    IRL_EACH(line, &lines)
        changed = strstr(*line, " changed") ? FORMAT("%s%s\n", changed, *line) : changed;
    expect_lines("those that change the IR", traced_names(changed),
                 dumped_names(RUN(mlir_opt(), PIPELINE, source_path("passes.mlir"),
                                  "--mlir-disable-threading", "--mlir-print-ir-after-change",
                                  "--mlir-print-ir-after-all")
                                  .err));
}

// With this view, the change to @twice does not show in the text, so the diff gives its paths.
Test(passes_mlir, trace_takes_views_and_shows_progress_on_a_terminal)
{
    const char *views =
        write_file(FORMAT("%s/views.json", temp_dir()),
                   "{\"version\": 1, \"views\": [{\"key\": \"func.func\", \"text\": \"hidden\"}]}");
    const char *command =
        FORMAT("'%s' trace --text memory --views '%s' -- '%s' '%s' --mlir-disable-threading '%s' "
               "-o=/dev/null",
               irlens_path(), views, mlir_opt(), PIPELINE, source_path("passes.mlir"));
    expect_match("output", RUN("script", "-qec", command, "/dev/null").out,
                 "*running cse on func.func @twice\r\033[K   3  cse on func.func @twice            "
                 "     * ms       4 ops  changed: +* -* lines\r\n*");
}

// In each, cse finds one product to remove if the function's number is odd.
static const char *many_functions(int count)
{
    IRL_AUTO_BUF text = {0};
    for (int i = 0; i < count; i++)
        irl_buf_printf(&text,
                       "func.func @f%d(%%x: i32) -> i32 {\n  %%a = arith.muli %%x, %%x : i32\n"
                       "  %%b = arith.muli %%x, %%%c : i32\n  %%c = arith.addi %%a, %%b : i32\n"
                       "  return %%c : i32\n}\n",
                       i, i % 2 ? 'x' : 'a');
    return write_file(FORMAT("%s/many.mlir", temp_dir()), text.data);
}

EngineTest(passes_mlir, threads_each_have_their_own)
{
    enum { FUNCTIONS = 60 };
    // LLDB may give up a call for another thread's hit, and then the text would come from memory.
    const char *text = irl_equal(engine, "lldb") ? "--text=memory" : "--text=compiler";
    struct outcome run = RUN(irlens_path(), "trace", text, "--engine", engine, "--", mlir_opt(),
                             "--pass-pipeline=builtin.module(func.func(cse))",
                             many_functions(FUNCTIONS), "-o=/dev/null");
    irl_strings lines = split(run.out, '\n');
    expect_int("passes", (long long)lines.count, FUNCTIONS);
    IRL_EACH(line, &lines)
        expect_match("a line", *line,
                     strtol(strchrnul(*line, '@') + 2, NULL, 10) % 2
                         ? "* 4 ops  changed: +1 -2 lines"
                         : "* 5 ops  unchanged");
}

EngineTest(passes_mlir, pause_works_among_hidden_stops)
{
    AUTO_DAP *dap = launch_opt(engine, many_functions(3000), "--mlir-disable-threading");
    break_on_passes(dap, "[{'name': 'pass:cse', 'hitCondition': '== 5', 'logMessage': 'under way'},"
                         " {'name': 'pass:*', 'condition': '$pass == \\\"none\\\"'}]");
    dap_configured(dap);
    dap_await_output(dap, "console", "under way");
    dap_ask(dap, "pause", "{'threadId': 1}");
    expect_text("reason", json_string_at(dap_stopped(dap), "reason"), "pause");
    break_on_passes(dap, "[{'name': 'after-pass:canonicalize'}]");
    continue_to_pass(dap, "after pass canonicalize on func.func @f*");
}

EngineTest(passes_mlir, of_the_users_own)
{
    AUTO_DAP *dap = dap_run_to(engine, mlir_program("mlir_passes"), source, "mark");
    expect_text("pass", dap_value(dap, "$pass"), "mark-module");
    expect_match("op", dap_value(dap, "$op"), "*@inner*");
    expect_match("module", dap_value(dap, "$module"), "*@outer*");
    break_on_passes(dap, "[{'name': 'after-pass:MarkPass'}, {'name': 'after-pass:toy::Refuse*'}]");
    continue_to_pass(dap, "after pass mark-module on builtin.module @inner");
    expect_match("changes", row_named(ir_rows(dap), "changes").value,
                 "<not known: *was not kept*>");
    continue_to_pass(dap, "after pass RefusePass on builtin.module @outer, which failed");
    expect_text("failed", dap_value(dap, "$pass.failed"), "true");
}

Test(passes_mlir, hooks_can_be_turned_off)
{
    AUTO_DAP *dap = dap_open();
    dap_launch(dap, "gdb", mlir_program("mlir_passes"), "{'passHooks': false}");
    dap_break_at(dap, source, "mark");
    dap_configured(dap);
    dap_stopped(dap);
    dap_set_breakpoints(dap, source, "[]");
    expect_match("the engine's list", text_of(dap, "`info breakpoints"), "No breakpoints*");
    expect_text("pass", dap_value(dap, "$pass"), "mark-module");
    break_in(dap, "pass:RefusePass");
    continue_to_pass(dap, "before pass RefusePass *");
}

EngineTest(passes_mlir, an_attach_finds_the_running_pass)
{
    // The first pass waits to print, since the pipe is full.
    struct process opt = process_start_blocked(
        ARGV("/bin/sh", "-c",
             FORMAT("exec %s --mlir-disable-threading --print-op-stats --symbol-dce %s 2>&1",
                    mlir_opt(), source_path("passes.mlir"))));
    AUTO_DAP *dap = dap_open();
    dap_attach(dap, engine, NULL, "{'pid': %d, 'stopOnEntry': true}", opt.pid);
    expect_match("breakpoint", json_text(break_in(dap, "pass:symbol-dce")), "*\"verified\":true*");
    dap_configured(dap);
    dap_stopped(dap);
    expect_match("pass", row_named(ir_rows(dap), "pass").value, "print-op-stats");
    expect_match("op", dap_value(dap, "$op"), "builtin.module*");
    process_drain(opt);
    continue_to_pass(dap, "before pass symbol-dce on builtin.module");
}
