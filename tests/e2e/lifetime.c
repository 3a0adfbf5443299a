// Cancelling, restarting and ending, and what is left afterwards.
#include "e2e.h"

#include <signal.h>

EngineTest(lifetime, cancel_ends_a_running_request_and_a_queued_one)
{
    AUTO_DAP *dap = dap_run_to(engine, "flow", "flow.c", "call");
    int running = dap_send(
        dap, "evaluate", "{'expression': 'spin()', 'context': 'repl', 'frameId': %d}", dap->frame);
    int queued = dap_send(dap, "scopes", "{'frameId': %d}", dap->frame);
    int cancels[] = {dap_send(dap, "cancel", "{'requestId': %d}", queued),
                     dap_send(dap, "cancel", "{'requestId': %d}", running)};
    expect_text("running", dap_failure(dap, running), "cancelled");
    expect_text("queued", dap_failure(dap, queued), "cancelled");
    for (size_t i = 0; i < IRL_COUNT(cancels); i++)
        dap_success(dap, cancels[i]);
    expect_stop(dap, dap_step(dap, "next"), "step", "flow.c", "after_call");
}

Test(lifetime, cancel_of_a_finished_or_unknown_request_is_harmless)
{
    AUTO_DAP *dap = dap_run_to("gdb", "flow", "flow.c", "call");
    dap_ask(dap, "cancel", "{'requestId': 1}");
    dap_ask(dap, "cancel", "{'requestId': 9999}");
    expect_text("total", dap_value(dap, "total"), "91");
}

static pid_t debuggee(struct dap *dap)
{
    return json_int_at(dap_event(dap, "process"), "systemProcessId");
}

EngineTest(lifetime, restart_begins_again_with_the_same_breakpoints)
{
    AUTO_DAP *dap = dap_run_to(engine, "flow", "flow.c", "loop");
    pid_t first = debuggee(dap);
    dap_step(dap, "continue");
    expect_text("before", dap_value(dap, "i"), "2");
    dap_ask(dap, "restart", "{}");
    expect_stop(dap, dap_stopped(dap), "breakpoint", "flow.c", "loop");
    expect_text("after", dap_value(dap, "i"), "1");
    expect_int("terminated events", dap_event_count(dap, "terminated"), 0);
    cr_expect(process_ends(first, HANG_MS), "the first run goes on");
}

// Leaves `flow` spinning or stopped, and lists every process that irlens has started for it.
static pid_list start_processes(struct dap *dap, const char *engine, bool stopped)
{
    dap_launch(dap, engine, "flow", "{'args': ['spin']}");
    if (stopped)
        dap_break_at(dap, "flow.c", "sleep");
    dap_configured(dap);
    if (stopped)
        dap_stopped(dap);
    else
        dap_await_output(dap, "stdout", "spinning");
    pid_list processes = descendants(dap->pid);
    cr_assert_geq(processes.count, 2, "an engine and a program should be running");
    IRL_PUSH(&test_arena, &processes, debuggee(dap));
    return processes;
}

static void expect_all_end(const char *when, pid_list processes, int timeout_ms)
{
    IRL_EACH(pid, &processes) {
        bool ended = process_ends(*pid, timeout_ms);
        cr_expect(ended, "process %d is left after %s", *pid, when);
        if (!ended)
            kill(*pid, SIGKILL);
    }
}

// Editors send a signal as soon as they have the answer.
EngineTest(lifetime, disconnect_cleans_up_before_it_answers)
{
    for (int stopped = 0; stopped < 2; stopped++) {
        AUTO_DAP *dap = dap_open();
        pid_list processes = start_processes(dap, engine, stopped);
        dap_ask(dap, "disconnect", "{}");
        expect_all_end("disconnect", processes, 0);
    }
}

EngineTest(lifetime, terminate_ends_the_program)
{
    AUTO_DAP *dap = dap_open();
    pid_list processes = start_processes(dap, engine, false);
    dap_ask(dap, "terminate", "{}");
    dap_event(dap, "terminated");
    cr_expect(process_ends(processes.at[processes.count - 1], HANG_MS), "the program goes on");
}

EngineTest(lifetime, nothing_outlives_irlens)
{
    static const struct {
        const char *name;
        int signal;
        bool stopped;
    } rows[] = {
        {"SIGKILL while running", SIGKILL, false},
        {"SIGKILL while stopped", SIGKILL, true},
        {"SIGTERM", SIGTERM, false},
        {"the end of input", 0, false},
    };
    for (size_t i = 0; i < IRL_COUNT(rows); i++) {
        struct dap *dap = dap_open();
        pid_list processes = start_processes(dap, engine, rows[i].stopped);
        if (rows[i].signal)
            kill(dap->pid, rows[i].signal);
        else
            dap_hang_up(dap);
        wait_for_exit(dap->pid);
        expect_all_end(rows[i].name, processes, HANG_MS);
        dap_hang_up(dap);
    }
}
