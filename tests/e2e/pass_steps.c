// Steps from the frame that stands for a pass, and what is said about pass breakpoints.
#include "passes.h"

static const char pipeline[] =
    "--pass-pipeline=builtin.module(func.func(cse,canonicalize),symbol-dce,func.func(sccp))";

// Stops at a pass, and takes the breakpoint away: a step must not depend on it.
static struct dap *stop_at(const char *engine, const char *program, const char *keys,
                           const char *breakpoint)
{
    struct dap *dap = dap_open();
    dap_launch(dap, engine, program, "%s", replace_all(keys, "'", "\""));
    break_on_passes(dap, "[{'name': '%s'}]", breakpoint);
    dap_configured(dap);
    expect_pass_stop(dap, "* pass *");
    break_on_passes(dap, "[]");
    return dap;
}

static void step_to_pass(struct dap *dap, const char *command, const char *description)
{
    const cJSON *stop = dap_step(dap, command);
    expect_text(command, json_string_at(stop, "reason"), "step");
    expect_match(command, json_string_at(stop, "description"), description);
    expect_match("the top frame", json_string_at(dap_frames(dap), "0.name"), description);
}

static const char *top_source(struct dap *dap)
{
    int reference = json_int_at(dap_frames(dap), "0.source.sourceReference");
    return json_string_at(dap_ask(dap, "source", "{'sourceReference': %d}", reference), "content");
}

static const char *changes(struct dap *dap)
{
    return row_named(ir_rows(dap), "changes").value;
}

EngineTest(pass_steps, go_from_pass_to_pass)
{
    AUTO_DAP *dap =
        stop_at(engine, mlir_opt(),
                FORMAT("{'args': ['%s', '%s', '--mlir-disable-threading'], 'passHooks': false}",
                       pipeline, source_path("passes.mlir")),
                "pass:cse");
    step_to_pass(dap, "stepOut", "after pass cse on func.func @fold");
    step_to_pass(dap, "next", "before pass canonicalize on func.func @fold");
    step_to_pass(dap, "stepIn", "after pass canonicalize on func.func @fold");
    step_to_pass(dap, "stepIn", "before pass cse on func.func @twice");
    expect_match("the IR before", top_source(dap), "*arith.muli*arith.muli*");
    step_to_pass(dap, "next", "after pass cse on func.func @twice");
    expect_text("changes", changes(dap), "+1 -2 lines");
    cr_expect(!irl_matches("*arith.muli*arith.muli*", top_source(dap)));
    step_to_pass(dap, "stepOut", "before pass canonicalize on func.func @twice");

    dap_ask(dap, "next", "{'threadId': %d, 'granularity': 'instruction'}", dap->thread);
    dap_stopped(dap);
    expect_match("an instruction", dap_backtrace(dap), "mlir::detail::OpToOpPassAdaptor::run <*");
    dap_resume(dap, "continue");
    expect_int("exit code", dap_exited(dap), 0);
}

Test(pass_steps, follow_a_pipeline_from_thread_to_thread)
{
    AUTO_DAP *dap = stop_at("native", mlir_opt(),
                            FORMAT("{'args': ['%s', '%s']}", pipeline, source_path("passes.mlir")),
                            "after-pass:symbol-dce");
    step_to_pass(dap, "next", "before pass sccp on func.func @*");
    const char *function = dap_value(dap, "$op");
    step_to_pass(dap, "next", "after pass sccp on func.func @*");
    expect_text("the function", dap_value(dap, "$op"), function);
}

Test(pass_steps, enter_the_users_code)
{
    AUTO_DAP *dap = stop_at("native", mlir_program("mlir_passes"), "{}", "pass:mark-module");
    dap_step(dap, "stepIn");
    expect_match("in the pass", dap_backtrace(dap), "*MarkPass::runOnOperation <*");

    AUTO_DAP *other =
        stop_at("native", mlir_program("mlir_passes"), "{}", "after-pass:mark-module");
    dap_step(other, "stepOut");
    expect_text("out of the pipeline", dap_backtrace(other), "main");
}

EngineTest(pass_steps, in_tvm)
{
    AUTO_DAP *dap = stop_at(engine, "tvm_current_passes", "{}", "pass:Simplify");
    step_to_pass(dap, "next", "after pass *.Simplify");
    expect_match("changes", changes(dap), "+* -* lines");
    step_to_pass(dap, "next", "before pass my.ForToWhile");
    step_to_pass(dap, "stepOut", "after pass my.ForToWhile");
    step_to_pass(dap, "stepOut", "after pass pipeline");
    dap_step(dap, "stepIn");
    expect_text("back in the user's code", dap_backtrace(dap), "run_pipeline < main");
}

Test(pass_steps, in_a_script)
{
    const char *keys = FORMAT("{'args': ['-B', '%s', 'nest']}", source_path("passes_pipeline.py"));
    AUTO_DAP *dap = stop_at("native", python_with_tvm(), keys, "pass:Raises");
    dap_step(dap, "next");
    expect_match("an exception ends the step", dap_backtrace(dap), "recover <*");
    break_on_passes(dap, "[{'name': 'pass:Inner'}]");
    continue_to_pass(dap, "before pass Inner");
    step_to_pass(dap, "next", "after pass Inner");
    step_to_pass(dap, "stepOut", "after pass Outer");
    dap_step(dap, "stepOut");
    expect_match("out of the pipeline", dap_backtrace(dap), "nest <*");
}

Test(pass_steps, in_halide)
{
    AUTO_DAP *dap = stop_at("native", "halide_21", "{'args': ['lower']}", "pass:vectorize_loops");
    step_to_pass(dap, "next", "after pass vectorize_loops");
    expect_match("changes", changes(dap), "+* -* lines");
    step_to_pass(dap, "next", "before pass *");
}

static const char *small_function(void)
{
    const char *path = FORMAT("%s/f.ll", temp_dir());
    write_file(path, "define i32 @f(i32 %x) {\n  %a = mul i32 %x, 8\n  ret i32 %a\n}\n");
    return path;
}

EngineTest(pass_steps, in_llvm)
{
    AUTO_DAP *dap = stop_at(
        engine, "/usr/lib/llvm-19/bin/opt",
        FORMAT("{'args': ['-passes=instcombine,dce', '-disable-output', '%s']}", small_function()),
        "pass:instcombine");
    step_to_pass(dap, "next", "after pass instcombine on @f");
    expect_match("diff", text_of(dap, "$diff($module)"), "*\n+  %a = shl i32 %x, 3\n*");
    step_to_pass(dap, "next", "before pass dce on @f");
    step_to_pass(dap, "stepIn", "after pass dce on @f");
    cr_expect_null(strstr(dap_output(dap, NULL), "debug info"), "%s", dap_output(dap, NULL));
}

Test(pass_steps, instruction_selection_starts_from_the_function)
{
    AUTO_DAP *dap =
        stop_at("native", "/usr/lib/llvm-19/bin/llc",
                FORMAT("{'args': ['%s', '-o=/dev/null']}", small_function()), "pass:x86-isel");
    expect_text("name", json_string_at(dap_frames(dap), "0.source.name"), "before-x86-isel.ll");
    expect_match("before", top_source(dap), "define i32 @f(*mul i32 %x, 8*");
    step_to_pass(dap, "next", "after pass x86-isel on machine code of @f");
    expect_match("after", top_source(dap), "# Machine code for function f:*RET*");
}

Test(pass_steps, a_breakpoint_of_the_wrong_form_gets_advice)
{
    AUTO_DAP *dap = dap_open();
    dap_launch(dap, "native", "flow_bare", "{}");
    for (int sent = 0; sent < 2; sent++) {
        const cJSON *set = break_on_passes(dap, "[{'name': 'cse'}, {'name': 'after_pass:cse'},"
                                                " {'name': 'flow.c:9'}, {'name': 'pass:cse'}]");
        expect_match("no prefix", json_string_at(set, "0.message"), "pending: *write pass:cse");
        expect_match("a wrong one", json_string_at(set, "1.message"),
                     "pending: *are pass:NAME, after-pass:NAME, *op:NAME*");
        expect_match("a line", json_string_at(set, "2.message"), "pending: *To stop at a line*");
    }
    dap_configured(dap);
    dap_exited(dap);
    expect_match("console", dap_output(dap, "console"), "*child processes are not debugged*");
    cr_expect_null(strstr(dap_output(dap, NULL), "with -g"), "%s", dap_output(dap, NULL));
    expect_match("show", RUN(irlens_path(), "show", "--at", "cse", "--", program_path("flow")).err,
                 "*never reached cse*write pass:cse*");
}
