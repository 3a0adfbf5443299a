// A call runs its own thread only, and one that is given up says so.
#include "e2e.h"
#include "outside.h"

#include <signal.h>

static const char program[] = "called", source[] = "called.cc";

static const char *console(struct dap *dap, const char *expression)
{
    return dap_evaluate(dap, "repl", expression).value;
}

static void expect_end(struct dap *dap, const char *output)
{
    dap_set_breakpoints(dap, source, "[]");
    dap_resume(dap, "continue");
    expect_int("status", dap_exited(dap), 0);
    expect_match("output", dap_output(dap, "stdout"), output);
}

// Left to itself, LLDB lets the others run after 250 ms.
EngineTest(calls, lose_no_hit_of_another_thread)
{
    AUTO_DAP *dap = dap_run_to(engine, program, source, "turn");
    expect_text("a function", console(dap, "nap(400)"), "0");
    expect_text("an operator", console(dap, "napper[50]"), "0");
    int hits = 1;
    for (dap_resume(dap, "continue"); dap_stops_again(dap); dap_resume(dap, "continue")) {
        dap_stopped(dap);
        hits++;
        expect_text("at a later hit", console(dap, "nap(1)"), "0");
    }
    expect_int("hits", hits, 9);
    expect_int("status", dap_exited(dap), 0);
}

// The others may have reached the breakpoint too, with the engine yet to tell of that.
EngineTest(calls, lose_no_hit_of_the_thread_that_they_borrow)
{
    AUTO_DAP *dap = dap_run_to(engine, program, source, "turn");
    int hits = 0;
    do {
        if (hits++)
            dap_stopped(dap);
        int stopped = dap->thread;
        IRL_JSON_EACH(thread, json_at(dap_ask(dap, "threads", "{}"), "threads")) {
            dap->thread = json_int_at(thread, "id");
            dap->frame = json_int_at(dap_frames(dap), "0.id");
            expect_text("a call", console(dap, "nap(0)"), "0");
        }
        dap->thread = stopped;
        dap_resume(dap, "continue");
    } while (dap_stops_again(dap));
    expect_int("hits", hits, 9);
}

EngineTest(calls, that_are_abandoned_say_why_and_warn_of_damage)
{
    static const struct expected_row rows[] = {
        {"wait_for_lock()", "error: the call did not return within 5 s (the other threads stay "
                            "stopped...may be damaged..."},
        {"crash()", "error: the call was stopped by SIGSEGV...may be damaged..."},
        {"raise_error()", "error: the call threw an exception...may be damaged..."},
        {"turns_taken", "0"},
    };
    AUTO_DAP *dap = dap_run_to(engine, program, source, "ready");
    EXPECT_RESULTS(dap, "repl", rows);
    expect_end(dap, "*9 turns, 0 signals*");
}

EngineTest(calls, may_start_a_process)
{
    AUTO_DAP *dap = dap_run_to(engine, program, source, "ready");
    dap_break_at(dap, source, "turn");
    expect_text("vfork", console(dap, "run_shell()"), "3");
    expect_text("fork, past a breakpoint", console(dap, "take_turn_in_child()"), "0");
    if (irl_equal(engine, "lldb"))
        expect_match("in a command", console(dap, "`p run_shell()"), "*3*");
    expect_stop(dap, dap_step(dap, "continue"), "breakpoint", source, "turn");
    expect_end(dap, "*9 turns, 0 signals*");
}

EngineTest(calls, that_are_cancelled_warn_too)
{
    AUTO_DAP *dap = dap_run_to(engine, program, source, "ready");
    int seq =
        dap_send(dap, "evaluate",
                 "{'expression': 'wait_for_lock()', 'context': 'repl', 'frameId': %d}", dap->frame);
    process_await_sleep(json_int_at(dap_event(dap, "process"), "systemProcessId"));
    dap_ask(dap, "cancel", "{'requestId': %d}", seq);
    expect_text("the call", dap_failure(dap, seq), "cancelled");
    dap_await_output(dap, "console", "may be damaged");
    expect_end(dap, "*9 turns, 0 signals*");
}

EngineTest(calls, keep_a_signal_that_comes_for_the_program)
{
    AUTO_DAP *dap = dap_run_to(engine, program, source, "ready");
    kill(json_int_at(dap_event(dap, "process"), "systemProcessId"), SIGUSR1);
    console(dap, "nap(0)"); // the signal ends it, or one of LLDB's own that comes first
    expect_text("once more", console(dap, "nap(0)"), "0");
    expect_match("the stop", json_text(dap_step(dap, "continue")), "*SIGUSR1*");
    expect_end(dap, "*9 turns, 1 signals*");
}

// Whether GDB sees the exit by itself depends on which thread it hears of first.
static void calls_that_end_the_program_give_its_exit(const char *engine)
{
    for (int i = 0; i < 3; i++) {
        AUTO_DAP *dap = dap_run_to(engine, program, source, "ready");
        expect_match("the call", console(dap, "end_program()"), "error: *ended during the call*");
        expect_int("status", dap_exited(dap), 4);
    }
}
TestVariant(calls, that_end_the_program_give_its_exit, gdb, "gdb");
TestVariant(calls, that_end_the_program_give_its_exit, native, "native");

static void calls_that_end_their_thread_leave_the_others(const char *engine)
{
    AUTO_DAP *dap = dap_run_to(engine, program, source, "ready");
    int main_thread = dap->thread;
    expect_match("the call", console(dap, "end_thread()"), "error: *ended its thread*damaged*");
    dap_stopped(dap);
    cr_expect_neq(dap->thread, main_thread);
    expect_text("memory", console(dap, "turns_taken"), "0");
    dap_resume(dap, "continue");
    kill(json_int_at(dap_event(dap, "process"), "systemProcessId"), SIGKILL);
    expect_int("status", dap_exited(dap), 128 + SIGKILL);
}
TestVariant(calls, that_end_their_thread_leave_the_others, gdb, "gdb");
TestVariant(calls, that_end_their_thread_leave_the_others, native, "native");
