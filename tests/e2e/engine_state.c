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
    int call = dap_send(dap, "evaluate", "{'expression': 'halve(1)', 'context': 'watch'}");
    await_wait(dap, call);
    dap_ask(dap, "cancel", "{'requestId': %d}", call);
    kill(gdb, SIGCONT);
    dap_resume(dap, "continue");
    cr_assert(dap_stops_again(dap));
    expect_stop(dap, dap_stopped(dap), "breakpoint", "everyday.cc", "int");
}
