// What lldb-dap does otherwise than irlens needs. Where GDB can do the same, it is the oracle.
#include "e2e.h"
#include "outside.h"

static const char *console(struct dap *dap, const char *text)
{
    return dap_evaluate(dap, "repl", text).value;
}

// Takes events until one has @p reason and is not about the selected thread.
static int other_thread(struct dap *dap, const char *reason)
{
    for (;;) {
        const cJSON *event = dap_event(dap, "thread");
        if (json_int_at(event, "threadId") != dap->thread &&
            irl_equal(json_string_at(event, "reason"), reason))
            return json_int_at(event, "threadId");
    }
}

// On its way the program gets SIGWINCH and SIGURG.
EngineTest(lldb_habits, other_threads_run_during_a_step)
{
    AUTO_DAP *dap = dap_run_to(engine, "corners", "corners.c", "spin");
    expect_text("stack", dap_backtrace(dap), "converse < main");
    int worker = other_thread(dap, "started");
    dap_set_breakpoints(dap, "corners.c", "[]");
    expect_stop(dap, dap_step(dap, "next"), "step", "corners.c", "answered");
    dap_continue_to(dap, "corners.c", "joined");
    expect_int("the thread that exited", other_thread(dap, "exited"), worker);
}

// The program exits with 0 if it has had every signal.
EngineTest(lldb_habits, a_quiet_signal_that_comes_with_a_hidden_stop_is_passed_on)
{
    AUTO_DAP *dap = dap_open();
    dap_launch(dap, engine, "quiet_signals", "{}");
    dap_set_breakpoints(dap, "quiet_signals.c", "[{'line': %d, 'condition': 'turn < 0'}]",
                        marker_line("quiet_signals.c", "turn"));
    dap_configured(dap);
    cr_assert_not(dap_stops_again(dap));
    expect_int("exit code", dap_exited(dap), 0);
}

Test(lldb_habits, a_trap_with_a_message_is_a_signal)
{
    AUTO_DAP *dap = dap_open();
    dap_launch(dap, "lldb", "corners", "{'args': ['trap']}");
    dap_configured(dap);
    cr_assert(dap_stops_again(dap));
    expect_match("stop", json_text(dap_stopped(dap)), "*exception*SIGILL*");
}

Test(lldb_habits, lines_and_instructions_have_nothing_foreign)
{
    AUTO_DAP *dap = dap_run_to("lldb", "corners", "corners.c", "joined");
    expect_int("line", json_int_at(dap_break_at(dap, "corners.c", "brace"), "line"),
               marker_line("corners.c", "brace"));
    const cJSON *code =
        dap_ask(dap, "disassemble", "{'memoryReference': '%s', 'instructionCount': 1}",
                replace_all(dap_value(dap, "&next_one"), "^.*(0x[0-9a-f]+).*$", "\\1"));
    expect_text("instruction", json_string_at(code, "instructions.0.symbol"), "next_one");
    expect_match("instruction", json_string_at(code, "instructions.0.instruction"), "endbr64*");
}

Test(lldb_habits, the_users_commands_do_not_mislead)
{
    AUTO_DAP *dap = dap_open();
    dap_break_at(dap, "corners.c", "alone");
    dap_launch(dap, "lldb", "corners",
               "{'args': ['wait'], 'initCommands': ['settings set thread-format first']}");
    dap_configured(dap);
    expect_stop(dap, dap_stopped(dap), "breakpoint", "corners.c", "alone");
    expect_text("no command", console(dap, "`"), "");
    console(dap, "`settings set thread-format second");
    console(dap, FORMAT("`tbreak corners.c:%d", marker_line("corners.c", "answered")));
    expect_stop(dap, dap_step(dap, "continue"), "breakpoint", "corners.c", "answered");
    console(dap, "`process detach");
    expect_match("after a detach", dap_refused(dap, "continue", "{}"),
                 "*no longer has the process*");
    dap_event(dap, "terminated");
}

Test(lldb_habits, a_sanitisers_stop_says_why)
{
    const char *dir = temp_dir();
    write_file(FORMAT("%s/sum.c", dir), "int main(int n, char **v) { return n + 2147483647; }\n");
    shell(dir, "clang-19 -g -fsanitize=undefined sum.c -o sum");
    AUTO_DAP *dap = dap_open();
    dap_launch(dap, "lldb", FORMAT("%s/sum", dir), "{}");
    dap_configured(dap);
    cr_assert(dap_stops_again(dap));
    expect_match("description", json_string_at(dap_stopped(dap), "description"), "*overflow*");
}

// With a libdw that cannot read zstd, irlens asks for LLDB's variables.
Test(lldb_habits, a_callers_variables_do_not_select_its_frame)
{
    const char *dir = temp_dir();
    shell(dir, "objcopy --compress-debug-sections=zstd \"$PROGRAMS/ticker\" ticker");
    AUTO_DAP *dap = dap_run_to("lldb", FORMAT("%s/ticker", dir), "ticker.c", "tick");
    int innermost = dap->frame;
    dap->frame = json_int_at(dap_frames(dap), "1.id");
    expect_text("in_main", dap_row(dap, "in_main").value, "7");
    dap->frame = innermost;
    expect_match("frame", console(dap, "`frame info"), "frame #0*");
}
