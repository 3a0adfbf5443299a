// Stopping when a row changes, or is read.
#include "e2e.h"

static void watch(struct dap *dap, const cJSON *info, const char *settings)
{
    const cJSON *set = dap_ask(dap, "setDataBreakpoints", "{'breakpoints': [{'dataId': %s%s}]}",
                               json_quote(json_string_at(info, "dataId")), settings);
    expect_match(json_text(info), json_text(set), "*\"verified\":true*");
}

static const cJSON *info_of_row(struct dap *dap, int parent, const char *name)
{
    return dap_ask(dap, "dataBreakpointInfo", "{'variablesReference': %d, 'name': '%s'}", parent,
                   name);
}

static const cJSON *info_of_expression(struct dap *dap, const char *expression)
{
    return dap_ask(dap, "dataBreakpointInfo", "{'name': '%s', 'frameId': %d}", expression,
                   dap->frame);
}

static void expect_hit(struct dap *dap, const char *expression, const char *value)
{
    expect_text(FORMAT("reason for %s", expression),
                json_string_at(dap_step(dap, "continue"), "reason"), "data breakpoint");
    expect_text(expression, dap_value(dap, expression), value);
}

EngineTest(data_breakpoints, on_rows_and_expressions)
{
    AUTO_DAP *dap = dap_run_to(engine, "everyday", "everyday.cc", "watch");
    watch(dap, info_of_row(dap, dap_scope(dap, "Locals"), "counter"), "");
    expect_hit(dap, "counter", "10");
    watch(dap, info_of_row(dap, dap_row(dap, "record/corner").reference, "y"), "");
    expect_hit(dap, "record.corner.y", "20");
    watch(dap, info_of_expression(dap, "row[2]"), "");
    expect_hit(dap, "row[2]", "30");
    watch(dap, info_of_row(dap, dap_scope(dap, "Globals"), "global_total"), "");
    expect_hit(dap, "global_total", "40");
    watch(dap, info_of_expression(dap, "record.id"), ", \"accessType\": \"readWrite\"");
    expect_hit(dap, "record.id", "1");
    dap_ask(dap, "setDataBreakpoints", "{'breakpoints': []}");
    dap_resume(dap, "continue");
    expect_int("exit code", dap_exited(dap), 0);
}

EngineTest(data_breakpoints, on_a_row_wider_than_a_word)
{
    AUTO_DAP *dap = dap_run_to(engine, "everyday", "everyday.cc", "watch");
    watch(dap, info_of_row(dap, dap_scope(dap, "Locals"), "row"), "");
    expect_hit(dap, "row", "size=3 [1, 2, 30]");
}

EngineTest(data_breakpoints, with_a_condition_that_fails)
{
    AUTO_DAP *dap = dap_run_to(engine, "everyday", "everyday.cc", "watch");
    watch(dap, info_of_expression(dap, "counter"), ", \"condition\": \"counter == 99\"");
    dap_break_at(dap, "everyday.cc", "watched");
    expect_stop(dap, dap_step(dap, "continue"), "breakpoint", "everyday.cc", "watched");
}

Test(data_breakpoints, not_on_what_has_no_address)
{
    AUTO_DAP *dap = dap_run_to("gdb", "everyday", "everyday.cc", "watch");
    const cJSON *info = info_of_expression(dap, "counter + 1");
    cr_expect(cJSON_IsNull(cJSON_GetObjectItem(info, "dataId")) &&
                  *json_string_at(info, "description"),
              "%s", json_text(info));
}

// The call at depth 2 ends by a return, or by longjmp(). The program then does it all again.
static void expect_end_with_call(const char *engine, const char *variable, const char *jumps)
{
    AUTO_DAP *dap = dap_open();
    dap_launch(dap, engine, "tracee", "{'args': ['locals', '%s']}", jumps);
    dap_set_breakpoints(dap, "tracee.c", "[{'line': %d, 'condition': 'depth == 2'}]",
                        marker_line("tracee.c", "nest"));
    dap_configured(dap);
    dap_stopped(dap);
    const cJSON *first = info_of_expression(dap, variable);
    watch(dap, first, "");
    expect_hit(dap, "depth", "2");
    expect_stop(dap, dap_step(dap, "continue"), "breakpoint", "tracee.c", "nest");
    expect_match("console", dap_output(dap, "console"), "*data breakpoint * has ended*");
    const cJSON *again = dap_ask(dap, "setDataBreakpoints", "{'breakpoints': [{'dataId': %s}]}",
                                 json_quote(json_string_at(first, "dataId")));
    expect_match("the same, sent again", json_text(again), "*\"verified\":false*");
    watch(dap, info_of_expression(dap, variable), "");
    expect_hit(dap, variable, "5");
    dap_resume(dap, "continue");
    cr_assert(!dap_stops_again(dap));
}

EngineTest(data_breakpoints, on_a_local_end_with_its_call)
{
    expect_end_with_call(engine, "local", "0");
}

Test(data_breakpoints, end_with_a_call_that_is_jumped_out_of)
{
    expect_end_with_call("native", "local", "1");
}

Test(data_breakpoints, on_an_argument_on_the_stack_end_with_its_call)
{
    expect_end_with_call("native", "on_stack", "0");
}
