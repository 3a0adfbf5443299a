// Attaching to a process, and leaving it as it was.
#include "e2e.h"
#include "outside.h"

#include <linux/capability.h>
#include <signal.h>
#include <sys/prctl.h>

static struct dap *attach_at_tick(const char *engine, const char *request, struct process ticker)
{
    struct dap *dap = dap_open();
    dap_start(dap, request, engine, NULL, "{'pid': %d}", ticker.pid);
    dap_break_at(dap, "ticker.c", "tick");
    dap_configured(dap);
    expect_stop(dap, dap_stopped(dap), "breakpoint", "ticker.c", "tick");
    expect_text("answer", dap_row(dap, "answer").value, "42");
    return dap;
}

// The breakpoint stays in the running process, since its condition never holds.
static void run_on_over_breakpoint(struct dap *dap, struct process ticker)
{
    dap_set_breakpoints(dap, "ticker.c", "[{'line': %d, 'condition': 'answer == 0'}]",
                        marker_line("ticker.c", "tick"));
    process_drain(ticker);
    dap_resume(dap, "continue");
    process_await(ticker, "..");
}

static void kill_adapter(struct dap *dap)
{
    kill(dap->pid, SIGKILL);
    wait_for_exit(dap->pid);
    dap_hang_up(dap);
}

// GDB reads no command while one of its console runs the program.
static void kill_adapter_in_console_continue(struct dap *dap)
{
    dap_set_breakpoints(dap, "ticker.c", "[]");
    dap_evaluate(dap, "repl", "`continue");
    kill_adapter(dap);
}

static void hang_up(struct dap *dap)
{
    dap_hang_up(dap);
    wait_for_exit(dap->pid);
}

static void expect_survival(const char *engine, const char *request, bool running,
                            void (*leave)(struct dap *))
{
    struct process ticker = ticker_start(NULL);
    struct dap *dap = attach_at_tick(engine, request, ticker);
    if (running)
        run_on_over_breakpoint(dap, ticker);
    pid_list helpers = descendants(dap->pid);
    leave(dap);
    IRL_EACH(helper, &helpers)
        cr_expect(process_ends(*helper, HANG_MS), "process %d outlives irlens", *helper);
    ticker_await_freedom(ticker);
}

#define SURVIVES(name, request, running, leave)                                                    \
    DebuggerTest(attach, process_survives_##name)                                                  \
    {                                                                                              \
        expect_survival(engine, request, running, leave);                                          \
    }

SURVIVES(disconnect_at_a_breakpoint, "attach", false, dap_close)
SURVIVES(disconnect_while_running, "attach", true, dap_close)
SURVIVES(disconnect_of_a_launch_request, "launch", false, dap_close)
SURVIVES(end_of_input, "attach", false, hang_up)
SURVIVES(sigkill_at_a_breakpoint, "attach", false, kill_adapter)
SURVIVES(sigkill_while_running, "attach", true, kill_adapter)
SURVIVES(sigkill_in_a_console_continue, "attach", false, kill_adapter_in_console_continue)

DebuggerTest(attach, disconnect_kills_when_asked_to)
{
    struct process ticker = ticker_start(NULL);
    AUTO_DAP *dap = attach_at_tick(engine, "attach", ticker);
    dap_ask(dap, "disconnect", "{'terminateDebuggee': true}");
    expect_int("status", wait_for_exit(ticker.pid), 128 + SIGKILL);
}

DebuggerTest(attach, stop_on_entry_stops_where_the_process_is)
{
    AUTO_DAP *dap = dap_open();
    dap_attach(dap, engine, NULL, "{'pid': %d, 'stopOnEntry': true}", ticker_start(NULL).pid);
    dap_configured(dap);
    expect_text("reason", json_string_at(dap_stopped(dap), "reason"), "entry");
    expect_match("stack", dap_backtrace(dap), "*main");
}

DebuggerTest(attach, refusal_by_the_kernel_is_explained)
{
    struct process ticker = ticker_start("undumpable");
    prctl(PR_CAPBSET_DROP, CAP_SYS_PTRACE); // for root; other users have nothing to drop
    AUTO_DAP *dap = dap_open();
    expect_match("message",
                 dap_failure(dap, dap_attach(dap, engine, NULL, "{'pid': %d}", ticker.pid)),
                 FORMAT("*%d*ptrace_scope*", ticker.pid));
    ticker_await_freedom(ticker);
}

Test(attach, a_traced_process_is_refused)
{
    struct process ticker = ticker_start(NULL);
    AUTO_DAP *first = attach_at_tick("gdb", "attach", ticker);
    AUTO_DAP *second = dap_open();
    expect_match("message",
                 dap_failure(second, dap_attach(second, NULL, NULL, "{'pid': %d}", ticker.pid)),
                 "*already traced*");
}

Test(attach, a_missing_process_is_refused)
{
    AUTO_DAP *dap = dap_open();
    expect_match("message", dap_failure(dap, dap_attach(dap, NULL, NULL, "{'pid': %d}", INT32_MAX)),
                 "*no such process*");
}
