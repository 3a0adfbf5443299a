// What irlens has planted by address must not follow a process into its next executable.
#include "e2e.h"

static struct dap *run_to_exec(const char *engine, const char *command)
{
    struct dap *dap = dap_open();
    dap_launch(dap, engine, "execs", "{'args': ['%s']}", command);
    dap_ask(dap, "setExceptionBreakpoints", "{'filters': ['assert']}"); // a hook
    dap_break_at(dap, "execs.c", "exec");
    dap_break_at(dap, "flow.c", "leaf");
    dap_configured(dap);
    dap_stopped(dap);
    return dap;
}

static void execs_a_step_runs_on_to_a_breakpoint(const char *engine, const char *step)
{
    AUTO_DAP *dap = run_to_exec(engine, program_path("flow"));
    expect_stop(dap, dap_step(dap, step), "breakpoint", "flow.c", "leaf");
    expect_stop(dap, dap_step(dap, "stepOut"), "step", "flow.c", "inner");
    dap_resume(dap, "continue");
    expect_int("exit code", dap_exited(dap), 0);
}
TestVariant(execs, a_step_runs_on_to_a_breakpoint, over, "gdb", "next");
TestVariant(execs, a_step_runs_on_to_a_breakpoint, in, "gdb", "stepIn");
TestVariant(execs, a_step_runs_on_to_a_breakpoint, out, "gdb", "stepOut");
TestVariant(execs, a_step_runs_on_to_a_breakpoint, over_native, "native", "next");
TestVariant(execs, a_step_runs_on_to_a_breakpoint, out_lldb, "lldb", "stepOut");

Test(execs, breakpoints_on_addresses_are_withdrawn)
{
    AUTO_DAP *dap = run_to_exec("gdb", program_path("flow"));
    const char *caller = json_string_at(dap_frames(dap), "1.instructionPointerReference");
    const cJSON *set = dap_ask(dap, "setInstructionBreakpoints",
                               "{'breakpoints': [{'instructionReference': '%s'}]}", caller);
    expect_stop(dap, dap_step(dap, "continue"), "breakpoint", "flow.c", "leaf");
    const cJSON *changed;
    do
        changed = dap_event(dap, "breakpoint");
    while (json_int_at(changed, "breakpoint.id") != json_int_at(set, "breakpoints.0.id"));
    expect_match("the event", json_text(changed), "*\"verified\":false*another executable*");
}

Test(execs, hooks_outlast_one_that_fails)
{
    AUTO_DAP *dap = run_to_exec("gdb", "./no such program");
    expect_match("description", json_string_at(dap_step(dap, "continue"), "description"),
                 "*attempts == 0*");
}
