// The debug console: engine commands, calls and completions.
#include "e2e.h"

static const char *console(struct dap *dap, const char *text)
{
    return dap_evaluate(dap, "repl", text).value;
}

static void expect_usable(struct dap *dap)
{
    expect_text("stack", dap_backtrace(dap), "edit < main");
    expect_text("a call", console(dap, "twice(number)"), "2");
    expect_int("stops that the client heard of", dap_event_count(dap, "stopped"), 1);
    dap_resume(dap, "continue");
    expect_int("exit code", dap_exited(dap), 0);
}

EngineTest(console, commands_run_in_the_selected_frame)
{
    AUTO_DAP *dap = dap_run_to(engine, "everyday", "everyday.cc", "edit");
    expect_match("bt", console(dap, "`bt"), "*edit*main*");
    expect_match("a bad command", console(dap, "`no-such-command"), "*no-such-command*");
    dap->frame = json_int_at(dap_frames(dap), "1.id");
    expect_match("in main", console(dap, "`p argc + 100"), "*101*");
}

EngineTest(console, a_command_that_writes_is_seen)
{
    AUTO_DAP *dap = dap_run_to(engine, "everyday", "everyday.cc", "edit");
    expect_text("before", dap_value(dap, "number"), "1");
    console(dap, "`p number = 5");
    expect_text("after", dap_value(dap, "number"), "5");
}

EngineTest(console, a_command_that_moves_the_program_is_followed)
{
    AUTO_DAP *dap = dap_run_to(engine, "everyday", "everyday.cc", "watch");
    console(dap, "`next");
    dap_stopped(dap);
    expect_int("line", dap_line(dap), marker_line("everyday.cc", "watch") + 1);
}

EngineTest(console, calls_give_rows)
{
    static const struct expected_row rows[] = {
        {"twice(21)", "42", "int"},
        {"halve(number)", "0.5"},
        {"make_point()", "{x = 1, y = 2}", "Point", "x y"},
        {"no_such_function(1)", "error: ...no_such_function..."},
    };
    AUTO_DAP *dap = dap_run_to(engine, "everyday", "everyday.cc", "edit");
    EXPECT_RESULTS(dap, "repl", rows);
    expect_match("from a hover", dap_evaluate(dap, "hover", "twice(21)").value, "error: *");
    expect_usable(dap);
}

EngineTest(console, a_call_passes_over_breakpoints)
{
    AUTO_DAP *dap = dap_run_to(engine, "everyday", "everyday.cc", "edit");
    dap_break_at(dap, "everyday.cc", "int");
    expect_text("result", console(dap, "twice(4)"), "8");
    expect_stop(dap, dap_step(dap, "continue"), "breakpoint", "everyday.cc", "int");
    expect_text("number", dap_value(dap, "number"), "21");
}

EngineTest(console, a_crashing_call_is_undone)
{
    AUTO_DAP *dap = dap_run_to(engine, "everyday", "everyday.cc", "edit");
    expect_match("result", console(dap, "crash(0)"), "error: *");
    expect_usable(dap);
}

EngineTest(console, an_endless_call_is_ended)
{
    AUTO_DAP *dap = dap_run_to(engine, "everyday", "everyday.cc", "edit");
    expect_match("result", console(dap, "endless()"), "error: *");
    expect_usable(dap);
}

Test(console, completions)
{
    static const struct {
        const char *text, *offered, *not_offered;
    } rows[] = {
        {"num", "number", "ratio"},      {"1 + rec", "record", "number"},
        {"record.", "corner", "number"}, {"record.corner.", "y", "id"},
        {"pointer->", "x", "pointer"},   {"$ty", "$type", "number"},
    };
    AUTO_DAP *dap = dap_run_to("gdb", "everyday", "everyday.cc", "edit");
    for (size_t i = 0; i < IRL_COUNT(rows); i++) {
        const char *targets =
            json_text(dap_ask(dap, "completions", "{'text': '%s', 'column': %zu, 'frameId': %d}",
                              rows[i].text, strlen(rows[i].text) + 1, dap->frame));
        cr_expect(strstr(targets, FORMAT("\"label\":\"%s\"", rows[i].offered)) &&
                      !strstr(targets, FORMAT("\"label\":\"%s\"", rows[i].not_offered)),
                  "%s: got %s", rows[i].text, targets);
    }
}
