#include "e2e.h"

static void expect_step(struct dap *dap, const char *command, const char *marker)
{
    expect_stop(dap, dap_step(dap, command), "step", "flow.c", marker);
}

EngineTest(steps, over)
{
    AUTO_DAP *dap = dap_run_to(engine, "flow", "flow.c", "call");
    expect_step(dap, "next", "after_call");
    expect_text("once", dap_value(dap, "once"), "100");
}

EngineTest(steps, in_and_out)
{
    AUTO_DAP *dap = dap_run_to(engine, "flow", "flow.c", "call");
    expect_step(dap, "stepIn", "square");
    expect_text("n", dap_value(dap, "n"), "10");
    expect_step(dap, "stepOut", "call");
    expect_text("stack", dap_backtrace(dap), "main");
}

EngineTest(steps, end_at_a_breakpoint_on_the_way)
{
    AUTO_DAP *dap = dap_run_to(engine, "flow", "flow.c", "call");
    dap_break_at(dap, "flow.c", "square");
    expect_stop(dap, dap_step(dap, "next"), "breakpoint", "flow.c", "square");
    dap_resume(dap, "continue"); // and nothing is left of the step
    expect_int("exit code", dap_exited(dap), 0);
}

static void break_never(struct dap *dap, const char *marker)
{
    dap_set_breakpoints(dap, "flow.c", "[{'line': %d, 'condition': 'calls < 0'}]",
                        marker_line("flow.c", marker));
}

EngineTest(steps, over_a_false_condition)
{
    AUTO_DAP *dap = dap_run_to(engine, "flow", "flow.c", "call");
    break_never(dap, "square");
    expect_step(dap, "next", "after_call");
}

EngineTest(steps, onto_a_false_condition)
{
    AUTO_DAP *dap = dap_run_to(engine, "flow", "flow.c", "call");
    break_never(dap, "square");
    expect_step(dap, "stepIn", "square");
    dap_continue_to(dap, "flow.c", "recurse");
    break_never(dap, "unwound");
    expect_step(dap, "next", "unwound");
    expect_text("depth", dap_value(dap, "depth"), "50");
}

EngineTest(steps, over_a_log_message)
{
    AUTO_DAP *dap = dap_run_to(engine, "flow", "flow.c", "call");
    dap_set_breakpoints(dap, "flow.c", "[{'line': %d, 'logMessage': 'n is {n}'}]",
                        marker_line("flow.c", "square"));
    expect_step(dap, "next", "after_call");
    expect_match("console", dap_output(dap, "console"), "*n is 10\n");
}

EngineTest(steps, over_recursion_with_false_conditions)
{
    AUTO_DAP *dap = dap_run_to(engine, "flow", "flow.c", "recurse");
    break_never(dap, "descend");
    expect_step(dap, "next", "unwound");
    expect_text("depth", dap_value(dap, "depth"), "50");
}

EngineTest(steps, out_of_recursion_with_false_conditions)
{
    AUTO_DAP *dap = dap_run_to(engine, "flow", "flow.c", "recurse");
    dap_step(dap, "continue");
    break_never(dap, "descend");
    expect_step(dap, "stepOut", "recurse");
    expect_text("depth", dap_value(dap, "depth"), "50");
}

EngineTest(steps, pause_interrupts_a_step_and_a_continue)
{
    AUTO_DAP *dap = dap_open();
    dap_launch(dap, engine, "flow", "{'args': ['spin']}");
    dap_break_at(dap, "flow.c", "spin");
    dap_configured(dap);
    dap_stopped(dap);
    static const char *const commands[] = {"next", "continue"};
    for (size_t i = 0; i < IRL_COUNT(commands); i++) {
        dap_resume(dap, commands[i]);
        dap_await_output(dap, "stdout", "spinning");
        expect_text("stack while running",
                    dap_refused(dap, "stackTrace", "{'threadId': %d}", dap->thread), "notStopped");
        expect_text(commands[i], json_string_at(dap_step(dap, "pause"), "reason"), "pause");
        expect_match(commands[i], dap_backtrace(dap), "*spin < main");
    }
}
