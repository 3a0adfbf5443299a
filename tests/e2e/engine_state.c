// What a command of the user's, or one that was abandoned, leaves behind in an engine.
#include "e2e.h"
#include "outside.h"

#include <signal.h>

static const char *console(struct dap *dap, const char *text)
{
    return dap_evaluate(dap, "repl", text).value;
}

EngineTest(engine_state, a_frame_that_a_command_selects_does_not_cut_the_stack)
{
    AUTO_DAP *dap = dap_run_to(engine, "everyday", "everyday.cc", "edit");
    console(dap, "`up");
    expect_text("stack", dap_backtrace(dap), "edit < main");
    expect_text("number", dap_value(dap, "number"), "1");
}

Test(engine_state, commands_that_read_more_lines_are_refused_under_any_name)
{
    static const char *const commands[] = {"command 1", "comm", "if(1)", "while(0)", "pyth", "she"};
    AUTO_DAP *dap = dap_run_to("gdb", "everyday", "everyday.cc", "edit");
    for (size_t i = 0; i < IRL_COUNT(commands); i++)
        expect_match(commands[i], console(dap, FORMAT("`%s", commands[i])), "*further lines*");
    expect_match("another command", console(dap, "`condition 1"), "*unconditional*");
}

Test(engine_state, output_need_not_end_its_line)
{
    AUTO_DAP *dap = dap_run_to("gdb", "everyday", "everyday.cc", "edit");
    expect_text("a word", console(dap, "`shell printf word"), "word");
    expect_text("a number", console(dap, "`shell printf 5"), "5");
}

static struct dap *run_with_progress(void)
{
    struct dap *dap = dap_spawn(ARGV(irlens_path()));
    dap_initialize(dap, "{'supportsProgressReporting': true}");
    dap_launch_to(dap, "gdb", "everyday", "everyday.cc", "edit");
    return dap;
}

// Returns once a request has been kept waiting by GDB.
static void await_wait(struct dap *dap, int seq)
{
    while (json_int_at(dap_event(dap, "progressStart"), "requestId") != seq)
        continue;
}

// The request is cancelled while GDB sleeps, so its output comes during the next one.
Test(engine_state, late_output_is_not_the_next_commands)
{
    AUTO_DAP *dap = run_with_progress();
    const char *dir = temp_dir();
    write_file(
        FORMAT("%s/slow", dir),
        FORMAT("shell cd %s; touch began; until [ -e go ]; do sleep 0.01; done\np 111\n", dir));
    int slow =
        dap_send(dap, "evaluate", "{'expression': '`source %s/slow', 'context': 'repl'}", dir);
    shell(dir, "until [ -e began ]; do sleep 0.01; done");
    dap_ask(dap, "cancel", "{'requestId': %d}", slow);
    expect_text("the first", dap_failure(dap, slow), "cancelled");
    int next = dap_send(dap, "evaluate", "{'expression': '`output 222', 'context': 'repl'}");
    await_wait(dap, next);
    write_file(FORMAT("%s/go", dir), "");
    expect_text("the second", json_string_at(dap_success(dap, next), "result"), "222");
}

// GDB is held, so that the call is cancelled at its first command.
Test(engine_state, a_cancelled_call_leaves_breakpoints_on)
{
    AUTO_DAP *dap = run_with_progress();
    dap_break_at(dap, "everyday.cc", "int");
    pid_t gdb = (pid_t)strtol(console(dap, "`shell echo $PPID"), NULL, 10);
    dap_backtrace(dap);
    cr_assert(gdb > 1 && kill(gdb, SIGSTOP) == 0);
    int call =
        dap_send(dap, "evaluate", "{'expression': 'halve(1)', 'context': 'watch', 'frameId': %d}",
                 dap->frame);
    await_wait(dap, call);
    dap_ask(dap, "cancel", "{'requestId': %d}", call);
    kill(gdb, SIGCONT);
    dap_resume(dap, "continue");
    cr_assert(dap_stops_again(dap));
    expect_stop(dap, dap_stopped(dap), "breakpoint", "everyday.cc", "int");
}

// Gives GDB's number for it.
static const char *break_at(struct dap *dap, const char *source, const char *marker)
{
    dap_break_at(dap, source, marker);
    return console(dap, "`output $bpnum");
}

Test(engine_state, a_hit_that_is_ignored_is_not_the_next_stops)
{
    AUTO_DAP *dap = dap_run_to("gdb", "flow", "flow.c", "start");
    console(dap, FORMAT("`ignore %s 6", break_at(dap, "flow.c", "square")));
    console(dap, FORMAT("`advance %d", marker_line("flow.c", "call")));
    expect_stop(dap, dap_stopped(dap), "step", "flow.c", "call");
    expect_stop(dap, dap_step(dap, "continue"), "breakpoint", "flow.c", "square");
    expect_text("n", dap_value(dap, "n"), "10");
}

Test(engine_state, a_call_leaves_breakpoints_as_they_were)
{
    AUTO_DAP *dap = dap_run_to("gdb", "flow", "flow.c", "start");
    console(dap, FORMAT("`disable %s", break_at(dap, "flow.c", "loop")));
    console(dap, "`watch calls");
    expect_text("the call", dap_value(dap, "square(3)"), "9");
    expect_text("reason", json_string_at(dap_step(dap, "continue"), "reason"), "breakpoint");
    expect_text("stack", dap_backtrace(dap), "square < main");
}

static const char *last_breakpoint_event(struct dap *dap, int *taken)
{
    dap_ask(dap, "threads", "{}");
    const cJSON *event = NULL;
    for (; *taken < dap_event_count(dap, "breakpoint"); ++*taken)
        event = dap_event(dap, "breakpoint");
    return event ? json_text(event) : "none";
}

Test(engine_state, delete_takes_the_users_breakpoints_and_no_hook)
{
    AUTO_DAP *dap = dap_open();
    dap_launch(dap, "gdb", "execs", "{'args': ['./no such program']}");
    dap_ask(dap, "setExceptionBreakpoints", "{'filters': ['assert']}");
    dap_break_at(dap, "execs.c", "exec");
    dap_configured(dap);
    dap_stopped(dap);
    dap_break_at(dap, "execs.c", "failed");
    console(dap, "`delete");
    while (!strstr(json_text(dap_event(dap, "breakpoint")), "an engine command has deleted it"))
        continue;
    dap_continue_to(dap, "execs.c", "failed");
    expect_match("description", json_string_at(dap_step(dap, "continue"), "description"),
                 "*attempts == 0*");
}

// Without `addr`, and with two locations that stay when their library goes.
Test(engine_state, a_breakpoint_is_verified_while_it_has_code)
{
    const char *dir = temp_dir(),
               *library = write_file(FORMAT("%s/twice.cc", dir),
                                     "template <class T> T twice(T v) { return v + v; }\n"
                                     "int both() { return twice(1) + twice(1.0); }\n");
    write_file(FORMAT("%s/host.c", dir),
               "#include <dlfcn.h>\nint main(int c, char **v) {\nvoid *l = dlopen(v[1], 1);\n"
               "dlclose(l);\nreturn 0; }\n");
    shell(dir, "g++ -g -shared -fPIC twice.cc -o twice.so; gcc -g host.c -o host");
    AUTO_DAP *dap = dap_open();
    dap_launch(dap, "gdb", FORMAT("%s/host", dir),
               "{'args': ['%s/twice.so'], 'initCommands': ['set print address off']}", dir);
    dap_set_breakpoints(dap, FORMAT("%s/host.c", dir), "[{'line': 4}, {'line': 5}]");
    expect_match("before", json_text(dap_set_breakpoints(dap, library, "[{'line': 1}]")),
                 "*\"verified\":false*");
    dap_configured(dap);
    dap_stopped(dap);
    int taken = 0;
    expect_match("loaded", last_breakpoint_event(dap, &taken), "*\"verified\":true*");
    dap_step(dap, "continue");
    expect_match("unloaded", last_breakpoint_event(dap, &taken), "*\"verified\":false*");
}

static void engine_state_the_only_running_thread_ends(bool by_command)
{
    const char *dir = temp_dir(),
               *source =
                   write_file(FORMAT("%s/a.c", dir),
                              "#include <pthread.h>\nvoid *work(void *a) {\n"
                              "return a; // STOP work\n}\nint main(void) { pthread_t t;\n"
                              "pthread_create(&t, 0, work, 0); return pthread_join(t, 0); }\n");
    shell(dir, "gcc -g -pthread a.c -o a");
    AUTO_DAP *dap = dap_run_to("gdb", FORMAT("%s/a", dir), source, "work");
    console(dap, "`set scheduler-locking on");
    if (by_command)
        console(dap, "`continue");
    else
        dap_resume(dap, "continue");
    expect_text("reason", json_string_at(dap_stopped(dap), "reason"), "pause");
    expect_int("thread", dap->thread, 1);
    console(dap, "`set scheduler-locking off");
    dap_resume(dap, "continue");
    expect_int("exit code", dap_exited(dap), 0);
}
TestVariant(engine_state, the_only_running_thread_ends, by_request, false);
TestVariant(engine_state, the_only_running_thread_ends, by_command, true);

// GDB reads no command while one of its console's runs the program.
Test(engine_state, a_remote_run_by_command_can_be_paused)
{
    AUTO_DAP *dap = dap_open();
    dap_launch(dap, "gdb", "ticker", "{'remote': %s}", json_quote(stub_pipe("gdb", "ticker")));
    dap_break_at(dap, "ticker.c", "tick");
    dap_configured(dap);
    dap_stopped(dap);
    dap_set_breakpoints(dap, "ticker.c", "[]");
    console(dap, "`continue");
    dap_event(dap, "continued");
    expect_text("reason", json_string_at(dap_step(dap, "pause"), "reason"), "pause");
}

Test(engine_state, a_run_by_command_is_let_go)
{
    struct process ticker = ticker_start(NULL);
    struct dap *dap = dap_open();
    dap_attach(dap, "gdb", NULL, "{'pid': %d}", ticker.pid);
    dap_break_at(dap, "ticker.c", "tick");
    dap_configured(dap);
    dap_stopped(dap);
    dap_set_breakpoints(dap, "ticker.c", "[]");
    console(dap, FORMAT("`ignore %s 1000000", break_at(dap, "ticker.c", "tick")));
    console(dap, "`continue");
    dap_close(dap);
    ticker_await_freedom(ticker);
}
