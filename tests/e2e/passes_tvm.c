// TVM's passes: in C++ programs on classic and current TVM, and in the released wheel.
#include "passes.h"

static const char source[] = "tvm_passes.cc";

static void expect_changes_open_as_a_diff(struct dap *dap)
{
    struct row changes = row_named(ir_rows(dap), "changes");
    expect_match("changes", changes.value, "+* -* lines");
    const cJSON *place = dap_ask(dap, "locations", "{'locationReference': %d}",
                                 json_int_at(changes.json, "valueLocationReference"));
    expect_text("the tab", json_string_at(place, "source.name"), "changes.diff");
    const char *diff = json_string_at(dap_ask(dap, "source", "{'sourceReference': %d}",
                                              json_int_at(place, "source.sourceReference")),
                                      "content");
    expect_match("its text", diff,
                 "--- before my.ForToWhile\n+++ after my.ForToWhile\n@@*\n-*for i in *\n+*while *");
    expect_text("$diff", FORMAT("%s\n", text_of(dap, "$diff($module)")), diff);
}

static void passes_tvm_in_cxx(const char *engine, const char *program)
{
    AUTO_DAP *dap = dap_open();
    dap_launch(dap, engine, program, "{}");
    break_on_passes(dap,
                    "[{'name': 'pass:Simplify'}, {'name': 'pass:simplyfy'},"
                    " {'name': 'after-pass:*', 'condition': %s}]",
                    json_quote("$len($find($module, \"While\")) > 0"));
    dap_break_at(dap, source, "visit");
    dap_configured(dap);
    expect_pass_stop(dap, "before pass tir*.Simplify");
    expect_text("scopes", scope_names(dap), "Locals IR Globals Registers");
    expect_text("rows", row_names(ir_rows(dap)), "pass module");
    expect_match("module", text_of(dap, "$ir($module)"), "*A[i] = Add(i, 0)");
    expect_text("parent", dap_value(dap, "$pass.parent"), "pipeline");

    expect_stop(dap, dap_step(dap, "continue"), "breakpoint", source, "visit");
    expect_text("inside", dap_value(dap, "$pass"), "my.ForToWhile");
    expect_text("when", dap_value(dap, "$pass.when"), "\"during\"");
    expect_text("rows inside", row_names(ir_rows(dap)), "pass module function");
    expect_match("its function", text_of(dap, "$ir($function)"), "*for i in *A[i] = i");
    expect_rows_evaluate(dap, ir_rows(dap), 2);

    continue_to_pass(dap, "after pass my.ForToWhile");
    expect_changes_open_as_a_diff(dap);
    continue_to_pass(dap, "after pass tir*.ConvertSSA");
    expect_text("no changes", row_named(ir_rows(dap), "changes").value, "no changes");
    break_on_passes(dap, "[{'name': 'pass:simplyfy'}]");
    dap_continue_to(dap, source, "done");
    expect_text("outside", scope_names(dap), "Locals Globals Registers");
    expect_text("no pass", dap_value(dap, "$pass == \"pipeline\""), "false");
    dap_resume(dap, "continue");
    dap_exited(dap);
    expect_match("console", dap_output(dap, "console"),
                 "*pass:simplyfy: no pass of that name ran. The closest of those that ran: "
                 "tir*.Simplify, *");
}
TestVariant(passes_tvm, in_cxx, classic, "gdb", "tvm_classic_passes");
TestVariant(passes_tvm, in_cxx, current_lldb, "lldb", "tvm_current_passes");

static void passes_tvm_a_step_outlasts_hidden_stops(const char *engine, const char *program)
{
    AUTO_DAP *dap = dap_run_to(engine, program, source, "run");
    break_on_passes(dap, "[{'name': 'after-pass:*', 'logMessage': 'saw {$pass}'}]");
    expect_stop(dap, dap_step(dap, "next"), "step", source, "done");
    expect_match("passes", lines_after(dap_output(dap, "console"), "saw "),
                 "*.Simplify\nmy.ForToWhile\n*.ConvertSSA\npipeline\n");
}
TestVariant(passes_tvm, a_step_outlasts_hidden_stops, current, "gdb", "tvm_current_passes");
TestVariant(passes_tvm, a_step_outlasts_hidden_stops, classic_lldb, "lldb", "tvm_classic_passes");

EngineTest(passes_tvm, hooks_move_on_after_an_exec)
{
    AUTO_DAP *dap = dap_open();
    dap_launch(dap, engine, "tvm_classic_passes", "{'args': ['%s']}",
               program_path("tvm_classic_passes"));
    break_on_passes(dap, "[{'name': 'after-pass:pipeline', 'logMessage': 'saw {$pass}'}]");
    dap_configured(dap);
    expect_int("exit code", dap_exited(dap), 0);
    expect_text("passes", lines_after(dap_output(dap, "console"), "saw "), "pipeline\npipeline\n");
}

Test(passes_tvm, a_core_has_the_pass_on_its_stack)
{
    const char *core = core_from_gcore("tvm_classic_passes", source, "visit");
    AUTO_DAP *dap = dap_open();
    dap_launch(dap, NULL, "tvm_classic_passes", "{'coreFile': '%s'}", core);
    expect_match("a breakpoint", json_string_at(break_in(dap, "pass:*"), "message"), "*core file*");
    dap_configured(dap);
    dap_stopped(dap);
    expect_match("pass", row_named(ir_rows(dap), "pass").value, "my.ForToWhile");
    expect_text("parent", dap_value(dap, "$pass.parent"), "pipeline");
    expect_match("module", dap_value(dap, "$module"), "IRModule: *");
    expect_match("function", text_of(dap, "$ir($function)"), "*for i in *A[i] = i");
}

// ---- The wheel ----

static struct dap *launch_script(const char *engine, const char *mode)
{
    const char *python = python_with_tvm();
    struct dap *dap = dap_open();
    dap_launch(dap, engine, python, "{'args': ['-B', '%s', '%s']}",
               source_path("passes_pipeline.py"), mode);
    return dap;
}

EngineTest(passes_tvm, breakpoints_see_what_an_instrument_sees)
{
    AUTO_DAP *dap = launch_script(engine, "compile");
    break_on_passes(dap, "[{'name': 'pass:*', 'logMessage': 'hook before {$pass}'},"
                         " {'name': 'after-pass:*', 'logMessage': 'hook after {$pass}'}]");
    dap_configured(dap);
    expect_int("exit code", dap_exited(dap), 0);
    const char *theirs = lines_after(dap_output(dap, "stdout"), "instrument ");
    cr_expect_gt(split(theirs, '\n').count, 100);
    expect_lines("passes", lines_after(dap_output(dap, "console"), "hook "),
                 FORMAT("before Doomed\nbefore Raises\n%s", theirs));
}

static const char *passes_of_all_threads(struct dap *dap)
{
    irl_strings found = {0};
    IRL_JSON_EACH(thread, json_at(dap_ask(dap, "threads", "{}"), "threads")) {
        dap->thread = json_int_at(thread, "id");
        dap->frame = json_int_at(dap_frames(dap), "0.id");
        if (strstr(scope_names(dap), "IR"))
            IRL_PUSH(&test_arena, &found,
                     FORMAT("%s, %s", dap_value(dap, "$pass"), dap_value(dap, "$module")));
    }
    return found.count == 2 ? FORMAT("%s; %s", found.at[0], found.at[1]) : "not two";
}

EngineTest(passes_tvm, the_scope_follows_exceptions_nesting_and_threads)
{
    AUTO_DAP *dap = launch_script(engine, "stops");
    break_in(dap, "getpriority");
    dap_configured(dap);
    expect_text("reason", json_string_at(dap_stopped(dap), "reason"), "function breakpoint");
    expect_text("after an exception", dap_value(dap, "$pass"), "<no pass is running>");
    dap_step(dap, "continue");
    expect_text("innermost", dap_value(dap, "$pass"), "Looks");
    expect_text("outermost", dap_value(dap, "$pass.parent.parent"), "Outer");
    expect_text("no more", dap_value(dap, "$pass.parent.parent.parent"), "<no pass is running>");
    dap_step(dap, "continue");
    expect_match("threads", passes_of_all_threads(dap), "Right, *right*; Left, *left*");
}

Test(passes_tvm, trace_lists_what_an_instrument_sees)
{
    struct outcome run = RUN(irlens_path(), "trace", "--diff", "--", python_with_tvm(), "-B",
                             source_path("passes_pipeline.py"), "compile");
    expect_int("status", run.status, 0);
    const char *names = "";
    irl_strings lines = split(run.out, '\n');
    IRL_EACH(line, &lines)
        if (irl_matches("* nodes  *changed*", *line))
            names = FORMAT("%s%s\n", names, replace_all(*line, "^ *[0-9]+ +([^ ]+) .*", "\\1"));
    expect_lines("passes", names, lines_after(run.err, "instrument after "));
    expect_match("the exception", run.out,
                 "   1    Raises * did not finish\n   2  Doomed * did not finish\n*");
    expect_match("a change", run.out,
                 "*.MakePackedAPI * changed: +* lines\n--- before tirx.MakePackedAPI\n*");
}

Test(passes_tvm, a_followed_child_has_them_too)
{
    const char *python = python_with_tvm();
    AUTO_DAP *dap = dap_open();
    dap_launch(dap, "gdb", "/bin/sh",
               "{'args': ['-c', '%s -B %s; true'], 'followChild': 'python3 -B'}", python,
               source_path("hosted_compile.py"));
    break_in(dap, "after-pass:RemoveNoOp");
    dap_configured(dap);
    expect_pass_stop(dap, "after pass tirx.RemoveNoOp");
    dap_resume(dap, "continue");
    expect_int("exit code", dap_exited(dap), 0);
}
