// A program's children: left unharmed, named when they load TVM, and followed when asked for.
#include "hosted.h"

static const char script[] = "hosted_children.py", all_well[] = "statuses 0 0 0 0 0 0 0\n";

static struct dap *launch_family(const char *engine, const char *follow)
{
    struct dap *dap = dap_open();
    // LLDB itself can hang after vforks that overlap.
    const char *pace = irl_equal(engine, "gdb") ? "--at-once" : "--in-turn";
    dap_launch(dap, engine, any_python(), "{'args': [%s, '%s'], 'followChild': '%s'}",
               json_quote(source_path(script)), pace, follow);
    break_in(dap, "getppid");
    dap_configured(dap);
    return dap;
}

static void expect_normal_end(struct dap *dap)
{
    dap_resume(dap, "continue");
    expect_int("exit code", dap_exited(dap), 7);
    expect_text("output", dap_output(dap, "stdout"), all_well);
}

EngineTest(children, do_not_die_on_an_inherited_breakpoint)
{
    AUTO_DAP *dap = launch_family(engine, "");
    dap_stopped(dap);
    expect_match("stack", python_backtrace(dap), "work:* < parent:*");
    expect_normal_end(dap);
    expect_text("console", dap_output(dap, "console"), "");
}

Test(children, one_that_runs_a_matching_command_is_followed)
{
    AUTO_DAP *dap = launch_family("gdb", "*.py second-*");
    dap_stopped(dap);
    expect_match("console", dap_output(dap, "console"), "*following child *second-worker\n");
    expect_text("stack", replace_all(python_backtrace(dap), ":[0-9]+", ""), "work < <module>");
    expect_int("threads", cJSON_GetArraySize(json_at(dap_ask(dap, "threads", "{}"), "threads")), 1);
    expect_normal_end(dap);
}

Test(children, a_fork_is_followed_by_its_parents_command)
{
    AUTO_DAP *dap = launch_family("gdb", script);
    dap_stopped(dap);
    expect_match("stack", python_backtrace(dap), "work:* < in_fork:* < parent:*");
    dap_ask(dap, "setFunctionBreakpoints", "{'breakpoints': []}");
    expect_normal_end(dap);
}

Test(children, of_an_attached_process_are_followed_and_left_running)
{
    static const char loop[] = "while echo .; do sleep 0.05; $0 $1 worker || exit; done";
    struct process parent =
        process_start(ARGV("sh", "-c", loop, any_python(), source_path(script)));
    process_await(parent, ".");
    struct dap *dap = dap_open();
    dap_attach(dap, "gdb", NULL, "{'pid': %d, 'followChild': '.py worker'}", parent.pid);
    break_in(dap, "getppid");
    dap_configured(dap);
    dap_stopped(dap);
    expect_match("stack", python_backtrace(dap), "work:*");
    dap_close(dap);
    process_drain(parent);
    process_await(parent, ".\n.\n");
}

Test(children, a_pattern_that_never_matches_is_reported)
{
    AUTO_DAP *dap = launch_family("gdb", "no such worker");
    expect_int("exit code", dap_exited(dap), 7);
    expect_text("output", dap_output(dap, "stdout"), all_well);
    expect_match("console", dap_output(dap, "console"), "*no child*matched followChild*");
}

Test(children, the_parent_can_be_paused_while_one_is_sought)
{
    AUTO_DAP *dap = dap_open();
    dap_launch(dap, "gdb", "/bin/sh",
               "{'args': ['-c', '(echo forked; exec sleep 600); exit'], 'followChild': 'worker'}");
    dap_configured(dap);
    dap_await_output(dap, "stdout", "forked");
    dap_ask(dap, "pause", "{'threadId': 1}");
    expect_text("reason", json_string_at(dap_stopped(dap), "reason"), "pause");
    expect_int("threads", cJSON_GetArraySize(json_at(dap_ask(dap, "threads", "{}"), "threads")), 1);
}

Test(children, following_is_refused_where_it_cannot_work)
{
    AUTO_DAP *dap = dap_open();
    expect_match("under LLDB",
                 dap_failure(dap, dap_launch(dap, "lldb", any_python(), "{'followChild': 'x'}")),
                 "*followChild*GDB*");
    expect_match(
        "in a core",
        dap_failure(dap, dap_attach(dap, NULL, NULL, "{'coreFile': 'core', 'followChild': 'x'}")),
        "*followChild*");
}

// The shell stays, so Python is its child.
static struct dap *launch_tvm_in_child(const char *engine, const char *follow)
{
    const char *python = python_with_tvm();
    struct dap *dap = dap_open();
    dap_launch(dap, engine, "/bin/sh",
               "{'args': ['-c', '$0 $1 wait; exit', '%s', %s], 'followChild': '%s'}", python,
               json_quote(source_path("hosted_compile.py")), follow);
    break_in(dap, PASS_HOOK);
    dap_configured(dap);
    return dap;
}

EngineTest(children, one_that_loads_tvm_is_named)
{
    AUTO_DAP *dap = launch_tvm_in_child(engine, "");
    const char *console = dap_await_output(dap, "console", "followChild");
    pid_list family = descendants(json_int_at(dap_event(dap, "process"), "systemProcessId"));
    cr_assert_eq(family.count, 1);
    expect_match(
        "console", console,
        FORMAT("irlens: child process %d has loaded TVM*hosted_compile.py wait\n*", family.at[0]));
}

Test(children, a_followed_one_stops_in_tvm)
{
    struct dap *dap = launch_tvm_in_child("gdb", "hosted_compile.py wait");
    dap_stopped(dap);
    expect_text("pass", dap_value(dap, "$rdx.name"), "\"tirx.RemoveNoOp\"");
    pid_list family = descendants(dap->pid);
    dap_close(dap);
    IRL_EACH(process, &family)
        cr_expect(process_ends(*process, HANG_MS), "process %d outlives irlens", *process);
}
