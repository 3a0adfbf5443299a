// A debugger takes over from the native engine at the same stop, and nothing is lost.
#include "e2e.h"
#include "outside.h"

static const char program[] = "tracee", source[] = "tracee.c";

// With `native`, `enginePath` names the debugger that takes over.
static struct dap *launch(const char *debugger, const char *scene, const char *rounds)
{
    struct dap *dap = dap_spawn(ARGV(irlens_path()));
    dap_initialize(dap, "{'supportsProgressReporting': true}");
    const char *path = irl_equal(debugger, "lldb") ? "lldb-dap-19" : debugger;
    dap_launch(dap, "native", program, "{'args': ['%s', '%s'], 'enginePath': '%s'}", scene, rounds,
               engine_path(debugger) ? engine_path(debugger) : path);
    return dap;
}

static const char *console(struct dap *dap, const char *text)
{
    return dap_evaluate(dap, "repl", text).value;
}

static void hand_over(struct dap *dap, const char *debugger)
{
    if (irl_equal(debugger, "gdb"))
        expect_match("a command", console(dap, "`show version"), "*GNU gdb*");
    else
        expect_match("a command", console(dap, "`version"), "*lldb version*");
}

static const char *thread_ids(struct dap *dap)
{
    const char *ids = "";
    IRL_JSON_EACH(thread, json_at(dap_ask(dap, "threads", "{}"), "threads"))
        ids = FORMAT("%s %d", ids, json_int_at(thread, "id"));
    return ids;
}

static void expect_remaining_visits(struct dap *dap, int count)
{
    int hits = 0;
    for (dap_resume(dap, "continue"); dap_stops_again(dap); dap_resume(dap, "continue"), hits++)
        expect_stop(dap, dap_stopped(dap), "breakpoint", source, "visit");
    expect_int("hits", hits, count);
    expect_int("status", dap_exited(dap), 7);
}

// By then other threads have met the breakpoint, and have yet to tell of that.
DebuggerTest(hand_over, keeps_threads_and_hits)
{
    AUTO_DAP *dap = launch(engine, "crowd", "3");
    dap_break_at(dap, source, "visit");
    dap_configured(dap);
    dap_stopped(dap);
    dap_step(dap, "continue");
    const char *threads = thread_ids(dap), *stack = dap_backtrace(dap);
    hand_over(dap, engine);
    expect_text("threads", thread_ids(dap), threads);
    expect_text("stack", dap_backtrace(dap), stack);
    expect_match("the debugger's own frame", console(dap, "`p round"),
                 FORMAT("* %s", dap_value(dap, "round")));
    expect_remaining_visits(dap, 10);
    expect_text("output", dap_output(dap, "stdout"), "12 visits, children 0\n");
    expect_match("note", dap_output(dap, "console"), "*runs the program from here on*");
}

DebuggerTest(hand_over, keeps_a_watch_and_steps_on)
{
    AUTO_DAP *dap = launch(engine, "crowd", "1");
    dap_set_breakpoints(dap, source, "[{'line': %d, 'hitCondition': '==4'}]",
                        marker_line(source, "visit"));
    dap_configured(dap);
    dap_stopped(dap);
    const cJSON *info =
        dap_ask(dap, "dataBreakpointInfo", "{'name': 'watched', 'frameId': %d}", dap->frame);
    dap_ask(dap, "setDataBreakpoints", "{'breakpoints': [{'dataId': %s}]}",
            json_quote(json_string_at(info, "dataId")));
    hand_over(dap, engine);
    int thread = dap->thread;
    expect_text("a step", json_string_at(dap_step(dap, "next"), "reason"), "step");
    expect_int("its line", dap_line(dap), marker_line(source, "visit") + 1);
    expect_int("its thread", dap->thread, thread);
    expect_stop(dap, dap_step(dap, "continue"), "data breakpoint", source, "joined");
}

// Each is shown once, and delivered once.
DebuggerTest(hand_over, keeps_a_pending_signal)
{
    static const char *const shown[] = {"SIGUSR1*", "SIGSEGV*", "SIGTERM*", "SIGINT*"};
    static const size_t stops[] = {0, 1, 3};
    for (size_t run = 0; run < IRL_COUNT(stops); run++) {
        AUTO_DAP *dap = launch(engine, "signals", "1");
        dap_configured(dap);
        for (size_t i = 0; i < IRL_COUNT(shown); i++) {
            expect_match("the stop", json_string_at(dap_stopped(dap), "description"), shown[i]);
            if (i == stops[run])
                hand_over(dap, engine);
            dap_resume(dap, "continue");
        }
        cr_assert(!dap_stops_again(dap));
        struct outcome bare = RUN(program_path(program), "signals", "1");
        expect_text("output", dap_output(dap, "stdout"), bare.out);
        expect_text("what came with the signal", dap_output(dap, "stderr"), bare.err);
    }
}

Test(hand_over, comes_at_a_hidden_stop_too)
{
    AUTO_DAP *dap = launch("gdb", "crowd", "3");
    dap_set_breakpoints(dap, source, "[{'line': %d, 'condition': '{int}&round > 1'}]",
                        marker_line(source, "visit"));
    dap_configured(dap);
    dap_stopped(dap);
    expect_remaining_visits(dap, 3);
}

Test(hand_over, lets_a_command_resume_the_program)
{
    AUTO_DAP *dap = launch("gdb", "crowd", "1");
    dap_set_breakpoints(dap, source, "[{'line': %d, 'hitCondition': '4'}]",
                        marker_line(source, "visit"));
    dap_configured(dap);
    dap_stopped(dap);
    console(dap, "`continue");
    cr_expect(!dap_stops_again(dap));
}

Test(hand_over, is_not_for_a_name_that_nothing_has)
{
    AUTO_DAP *dap = launch("gdb", "crowd", "1");
    dap_break_at(dap, source, "joined");
    dap_configured(dap);
    dap_stopped(dap);
    static const char *const wrong[] = {"round", "time", "$op", "no_such_function(1)"};
    for (size_t i = 0; i < IRL_COUNT(wrong); i++)
        expect_match(wrong[i], dap_value(dap, wrong[i]), "error: *");
    expect_text("a call of irlens's own", console(dap, "(visit(1), visits)"), "5");
    dap_ask(dap, "threads", "{}");
    expect_text("notes", dap_output(dap, "console"), "");
    expect_text("a register", console(dap, "$cs"), "51");
    dap_await_output(dap, "console", "GDB runs the program from here on");
}

Test(hand_over, comes_at_once_for_another_processor)
{
    AUTO_DAP *dap = dap_run_to("native", "freestanding", "freestanding.c", "area");
    expect_text("a local", dap_row(dap, "product").value, "12");
    dap_resume(dap, "continue");
    expect_int("exit code", dap_exited(dap), 12);
}

static void expect_session_goes_on(struct dap *dap, const char *refusal)
{
    dap_break_at(dap, source, "visit");
    dap_configured(dap);
    dap_stopped(dap);
    expect_match("the command", console(dap, "`info threads"), refusal);
    expect_remaining_visits(dap, 7);
}

Test(hand_over, with_no_debugger_only_that_request_fails)
{
    AUTO_DAP *dap = dap_spawn(ARGV("env", FORMAT("PATH=%s", temp_dir()), irlens_path()));
    dap_initialize(dap, "{}");
    dap_launch(dap, "auto", program, "{'args': ['crowd', '2']}");
    expect_session_goes_on(dap, "error: *needs GDB or LLDB*install*");
}

Test(hand_over, to_a_debugger_that_fails_shows_progress_and_is_undone)
{
    const char *dir = temp_dir();
    shell(dir, "printf '#!/bin/sh\\nsleep 0.6; echo broken >&2' >debugger; chmod +x debugger");
    AUTO_DAP *dap = launch(FORMAT("%s/debugger", dir), "crowd", "2");
    expect_session_goes_on(dap, "error: *could not take over*broken*");
    const cJSON *progress;
    do
        progress = dap_event(dap, "progressStart");
    while (!irl_equal(json_string_at(progress, "title"), "Evaluating"));
    expect_text("progress", json_string_at(progress, "message"), "Handing the program over to GDB");
}
