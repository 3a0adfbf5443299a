// Programs behind gdbserver and lldb-server.
#include "e2e.h"
#include "outside.h"

static void expect_round_trips(struct dap *dap, const struct stub *stub, int limit)
{
    dap_frames(dap);
    int locals = dap_scope(dap, "Locals"), before = stub->packets;
    row_list rows = dap_children(dap, locals);
    int trips = stub->packets - before;
    expect_text("index", row_named(rows, "index").value, "Add: i * 4 + 1");
    cr_expect(trips > 0 && trips <= limit, "%d round trips, after %d", trips, before);
}

DebuggerTest(remote, locals_take_few_round_trips)
{
    struct stub *stub = stub_run(engine, "tvm_current_gcc");
    AUTO_DAP *dap = dap_open();
    dap_launch(dap, engine, "tvm_current_gcc", "{'remote': '%s'}", stub->address);
    dap_break_at(dap, "tvm_locals.cc", "locals");
    dap_configured(dap);
    dap_stopped(dap);
    // TVM's classes are read and their layouts checked once. They lie far apart, which costs most
    // with gdbserver 13's packets of 9 KB.
    bool small = irl_equal(engine, "gdb") && strstr(RUN(gdbserver_path(), "--version").out, " 13.");
    expect_round_trips(dap, stub, small ? 65 : 36);
    dap_step(dap, "next");
    expect_round_trips(dap, stub, 30);
}

DebuggerTest(remote, stop_on_entry_of_a_launch_is_in_main)
{
    AUTO_DAP *dap = dap_open();
    dap_launch(dap, engine, "everyday", "{'remote': %s, 'stopOnEntry': true}",
               json_quote(stub_pipe(engine, "everyday")));
    dap_configured(dap);
    expect_text("reason", json_string_at(dap_stopped(dap), "reason"), "entry");
    expect_text("stack", dap_backtrace(dap), "main");
    dap_resume(dap, "continue");
    expect_int("exit code", dap_exited(dap), 0);
}

DebuggerTest(remote, pause_stops_and_disconnect_kills_what_was_launched)
{
    struct stub *stub = stub_run(engine, "ticker");
    AUTO_DAP *dap = dap_open();
    dap_launch(dap, engine, "ticker", "{'remote': '%s'}", stub->address);
    dap_break_at(dap, "ticker.c", "tick");
    dap_configured(dap);
    dap_stopped(dap);
    dap_set_breakpoints(dap, "ticker.c", "[]");
    dap_resume(dap, "continue");
    expect_text("reason", json_string_at(dap_step(dap, "pause"), "reason"), "pause");
    expect_match("stack", dap_backtrace(dap), "*main");

    pid_list programs = descendants(stub->pid);
    expect_int("programs under the stub", (long long)programs.count, 1);
    dap_ask(dap, "disconnect", "{}");
    IRL_EACH(program, &programs)
        cr_expect(process_ends(*program, HANG_MS), "the program outlives the session");
}

DebuggerTest(remote, disconnect_spares_what_was_attached_to)
{
    struct process ticker = ticker_start(NULL);
    struct dap *dap = dap_open();
    dap_attach(dap, engine, "ticker", "{'remote': '%s'}", stub_attach(engine, ticker.pid)->address);
    dap_break_at(dap, "ticker.c", "tick");
    dap_configured(dap);
    expect_stop(dap, dap_stopped(dap), "breakpoint", "ticker.c", "tick");
    dap_close(dap);
    ticker_await_freedom(ticker);
}

DebuggerTest(remote, source_map_leads_to_the_local_file)
{
    const char *dir = temp_dir(), *program = FORMAT("%s/ticker", dir);
    const char *source = FORMAT("%s/ticker.c", dir);
    shell(dir, "cp \"$SOURCES/ticker.c\" .;"
               "gcc -g -fdebug-prefix-map=\"$PWD\"=/far/away ticker.c -o ticker");
    AUTO_DAP *dap = dap_open();
    dap_launch(dap, engine, program, "{'remote': %s, 'sourceMap': {'/far/away': %s}}",
               json_quote(stub_pipe(engine, program)), json_quote(dir));
    dap_break_at(dap, source, "tick");
    dap_configured(dap);
    expect_stop(dap, dap_stopped(dap), "breakpoint", source, "tick");
    expect_text("path", json_string_at(dap_frames(dap), "0.source.path"), source);
}

// The library that runs is stripped. Only its copy in the sysroot has debug info.
DebuggerTest(remote, libraries_are_read_from_the_sysroot)
{
    const char *dir = copy_of_crash(), *root = temp_dir(), *program = FORMAT("%s/crash", dir);
    shell(
        dir,
        "root='%s'; mkdir -p \"$root$PWD\"; cp crash libcrash.so \"$root$PWD\"; strip libcrash.so;"
        "ldd ./crash | grep -o '/[^ ]*' | grep -v libcrash | xargs cp --parents -t \"$root\"",
        root);
    AUTO_DAP *dap = dap_open();
    dap_launch(dap, engine, program, "{'remote': %s, 'sysroot': %s}",
               json_quote(stub_pipe(engine, program)), json_quote(root));
    dap_configured(dap);
    expect_stop(dap, dap_stopped(dap), "exception", "crash_library.c", "crash");
    expect_text("mark", dap_row(dap, "mark").value, "99");
}

DebuggerTest(remote, a_refused_connection_is_named)
{
    int port;
    loopback_bind(&port);
    AUTO_DAP *dap = dap_open();
    int seq = dap_attach(dap, engine, "ticker", "{'remote': '127.0.0.1:%d'}", port);
    expect_match("message", dap_failure(dap, seq), FORMAT("*127.0.0.1:%d*refused*", port));
}

DebuggerTest(remote, a_pipe_command_that_fails_is_named)
{
    AUTO_DAP *dap = dap_open();
    int seq = dap_attach(dap, engine, "ticker", "{'remote': '| false'}");
    expect_match("message", dap_failure(dap, seq), "*cannot connect*false*");
}
