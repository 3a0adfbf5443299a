// Whatever dies in the middle of a request, the request fails and the session ends.
#include "e2e.h"
#include "outside.h"

#include <signal.h>

static void kill_engine(struct dap *dap, struct stub *stub)
{
    (void)stub;
    pid_list all = descendants(dap->pid);
    IRL_EACH(pid, &all) {
        const char *name = read_file(FORMAT("/proc/%d/comm", *pid));
        if (irl_starts_with(name, "gdb") || irl_starts_with(name, "lldb-dap")) {
            kill(*pid, SIGKILL);
            return;
        }
    }
    test_fail("irlens runs no engine");
}

static void kill_stub(struct dap *dap, struct stub *stub)
{
    (void)dap;
    kill(stub->pid, SIGKILL);
}

static void cut_connection(struct dap *dap, struct stub *stub)
{
    (void)dap;
    stub_cut_connection(stub);
}

static void expect_failure_and_end(struct dap *dap, int seq)
{
    expect_match("response", json_text(dap_response(dap, seq)), "*\"success\":false*");
    dap_event(dap, "terminated");
}

static void expect_loss_in_a_read(const char *engine, void (*strike)(struct dap *, struct stub *))
{
    struct stub *stub = stub_run(engine, "everyday");
    AUTO_DAP *dap = dap_spawn(ARGV(irlens_path()));
    dap_initialize(dap, "{'supportsMemoryReferences': true}");
    dap_launch(dap, engine, "everyday", "{'remote': '%s'}", stub->address);
    dap_break_at(dap, "everyday.cc", "edit");
    dap_configured(dap);
    dap_stopped(dap);
    const char *on_stack = json_string_at(dap_row(dap, "pointer").json, "memoryReference");

    stub->holding = true;
    int packets = stub->packets; // so far below the stack's top, nothing is in any cache
    int seq = dap_send(dap, "readMemory", "{'memoryReference': '%s', 'offset': -90000, 'count': 8}",
                       on_stack);
    stub_await_packet(stub, packets);
    strike(dap, stub);
    expect_failure_and_end(dap, seq);
}

DebuggerTest(engine_loss, engine_killed_in_a_read)
{
    expect_loss_in_a_read(engine, kill_engine);
}

DebuggerTest(engine_loss, stub_killed_in_a_read)
{
    expect_loss_in_a_read(engine, kill_stub);
}

DebuggerTest(engine_loss, connection_cut_in_a_read)
{
    expect_loss_in_a_read(engine, cut_connection);
}

DebuggerTest(engine_loss, engine_killed_in_a_call)
{
    AUTO_DAP *dap = dap_run_to(engine, "everyday", "everyday.cc", "edit");
    int seq = dap_send(dap, "evaluate",
                       "{'expression': 'endless()', 'context': 'repl', 'frameId': %d}", dap->frame);
    dap_await_output(dap, "stdout", "spinning");
    kill_engine(dap, NULL);
    expect_failure_and_end(dap, seq);
}

DebuggerTest(engine_loss, connection_cut_while_running)
{
    struct process ticker = ticker_start(NULL);
    struct stub *stub = stub_attach(engine, ticker.pid);
    AUTO_DAP *dap = dap_open();
    dap_attach(dap, engine, "ticker", "{'remote': '%s'}", stub->address);
    dap_configured(dap);
    process_drain(ticker);
    process_await(ticker, "..");
    stub_cut_connection(stub);
    dap_event(dap, "terminated");
    expect_match("notes", dap_output(dap, NULL), "*connection*");
}

DebuggerTest(engine_loss, stub_killed_before_a_step)
{
    struct stub *stub = stub_run(engine, "everyday");
    AUTO_DAP *dap = dap_open();
    dap_launch(dap, engine, "everyday", "{'remote': '%s', 'stopOnEntry': true}", stub->address);
    dap_configured(dap);
    dap_stopped(dap);
    kill_stub(dap, stub);
    dap_try(dap, "next", "{'threadId': %d}", dap->thread);
    dap_event(dap, "terminated");
    expect_match("notes", dap_output(dap, NULL), "*connection*");
}

DebuggerTest(engine_loss, a_server_on_a_pipe_ends_too)
{
    AUTO_DAP *dap = dap_open();
    dap_launch(dap, engine, "everyday", "{'remote': %s, 'stopOnEntry': true}",
               json_quote(stub_pipe(engine, "everyday")));
    dap_configured(dap);
    dap_stopped(dap);
    pid_list all = descendants(dap->pid);
    kill_engine(dap, NULL);
    dap_event(dap, "terminated");
    IRL_EACH(pid, &all)
        cr_expect(process_ends(*pid, HANG_MS), "process %d lives on", *pid);
}
