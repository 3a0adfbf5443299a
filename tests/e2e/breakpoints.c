#include "e2e.h"
#include "outside.h"

// Continues `flow` from stop to stop until it reaches its last line, noting @p expression at each.
static const char *values_at_stops(struct dap *dap, const char *expression, const char *reason)
{
    const char *values = "";
    int end = marker_line("flow.c", "end");
    dap_configured(dap);
    for (const cJSON *stop = dap_stopped(dap); dap_line(dap) != end;
         stop = dap_step(dap, "continue")) {
        expect_text("reason", json_string_at(stop, "reason"), reason);
        values = FORMAT("%s%s%s", values, *values ? " " : "", dap_value(dap, expression));
    }
    return values;
}

// Launches `flow` with a breakpoint in its loop, which has @p members, and one on its last line.
static struct dap *break_in_loop(const char *engine, const char *members)
{
    struct dap *dap = dap_open();
    dap_launch(dap, engine, "flow", "{}");
    dap_set_breakpoints(dap, "flow.c", "[{'line': %d, %s}, {'line': %d}]",
                        marker_line("flow.c", "loop"), replace_all(members, "'", "\""),
                        marker_line("flow.c", "end"));
    return dap;
}

EngineTest(breakpoints, line_is_verified_and_named_in_the_stop)
{
    AUTO_DAP *dap = dap_open();
    dap_launch(dap, engine, "flow", "{}");
    const cJSON *breakpoint = dap_break_at(dap, "flow.c", "comment");
    cr_expect(irl_json_bool(breakpoint, "verified", false), "%s", json_text(breakpoint));
    expect_int("moved to code", json_int_at(breakpoint, "line"), marker_line("flow.c", "call"));
    dap_configured(dap);
    const cJSON *stop = dap_stopped(dap);
    expect_stop(dap, stop, "breakpoint", "flow.c", "call");
    expect_text("ids", json_text(json_at(stop, "hitBreakpointIds")),
                FORMAT("[%d]", json_int_at(breakpoint, "id")));
}

EngineTest(breakpoints, may_be_set_before_launch)
{
    AUTO_DAP *dap = dap_open();
    dap_break_at(dap, "flow.c", "call");
    dap_launch(dap, engine, "flow", "{}");
    dap_configured(dap);
    expect_stop(dap, dap_stopped(dap), "breakpoint", "flow.c", "call");
}

EngineTest(breakpoints, a_new_set_replaces_the_old)
{
    AUTO_DAP *dap = dap_run_to(engine, "flow", "flow.c", "loop");
    dap_continue_to(dap, "flow.c", "descend");
    dap_set_breakpoints(dap, "flow.c", "[]");
    dap_resume(dap, "continue");
    expect_int("exit code", dap_exited(dap), 0);
    expect_int("stops", dap_event_count(dap, "stopped"), 2);
}

EngineTest(breakpoints, conditions_and_hit_counts)
{
    static const struct {
        const char *members, *stops;
    } rows[] = {
        {"'condition': ''", "1 2 3 4 5 6"},
        {"'condition': 'i % 2 == 1 && total > 0'", "3 5"},
        {"'condition': 'square(i) == 16'", "4"}, // a call, which the engine makes
        {"'hitCondition': '3'", "3 4 5 6"},
        {"'hitCondition': '==3'", "3"},
        {"'hitCondition': '>3'", "4 5 6"},
        {"'hitCondition': '>=3'", "3 4 5 6"},
        {"'hitCondition': '<3'", "1 2"},
        {"'hitCondition': '%2'", "2 4 6"},
        {"'condition': 'i > 2', 'hitCondition': '==2'", "4"},
    };
    for (size_t i = 0; i < IRL_COUNT(rows); i++) {
        AUTO_DAP *dap = break_in_loop(engine, rows[i].members);
        expect_text(rows[i].members, values_at_stops(dap, "i", "breakpoint"), rows[i].stops);
    }
}

EngineTest(breakpoints, a_broken_condition_stops_and_says_why)
{
    AUTO_DAP *dap = break_in_loop(engine, "'condition': 'no_such_name > 1'");
    dap_configured(dap);
    const cJSON *stop = dap_stopped(dap);
    expect_stop(dap, stop, "breakpoint", "flow.c", "loop");
    expect_match("explanation", FORMAT("%s%s", json_text(stop), dap_output(dap, NULL)),
                 "*no_such_name*");
}

Test(breakpoints, impossible_ones_are_unverified_with_a_message)
{
    AUTO_DAP *dap = dap_open();
    dap_launch(dap, "gdb", "flow", "{}");
    const cJSON *breakpoints = dap_set_breakpoints(
        dap, "flow.c", "[{'line': 9999}, {'line': %d, 'hitCondition': 'often'}]",
        marker_line("flow.c", "loop"));
    expect_int("answers", cJSON_GetArraySize(breakpoints), 2);
    IRL_JSON_EACH(breakpoint, breakpoints)
        cr_expect(!irl_json_bool(breakpoint, "verified", true) &&
                      *json_string_at(breakpoint, "message"),
                  "%s", json_text(breakpoint));
    dap_configured(dap);
    expect_int("exit code", dap_exited(dap), 0);
}

EngineTest(breakpoints, log_messages_print_and_do_not_stop)
{
    AUTO_DAP *dap =
        break_in_loop(engine, "'logMessage': 'turn {i}: {total + 1}', 'condition': 'i < 4'");
    expect_text("stops", values_at_stops(dap, "i", "breakpoint"), "");
    expect_match("console", dap_output(dap, "console"), "*turn 1: 1\nturn 2: 2\nturn 3: 6\n");
}

EngineTest(breakpoints, on_functions)
{
    AUTO_DAP *dap = dap_open();
    dap_launch(dap, engine, "flow", "{}");
    dap_break_at(dap, "flow.c", "end");
    const cJSON *body = dap_ask(dap, "setFunctionBreakpoints",
                                "{'breakpoints': [{'name': 'square', 'condition': 'n > 4'}, "
                                "{'name': 'no_such_function'}]}");
    expect_text("square", json_text(json_at(body, "breakpoints.0.verified")), "true");
    expect_text("no_such_function", json_text(json_at(body, "breakpoints.1.verified")), "false");
    expect_text("n", values_at_stops(dap, "n", "function breakpoint"), "5 6 10");
}

EngineTest(breakpoints, on_qualified_methods)
{
    AUTO_DAP *dap = dap_open();
    dap_launch(dap, engine, "throws", "{}");
    dap_ask(dap, "setFunctionBreakpoints", "{'breakpoints': [{'name': 'parser::Reader::fail'}]}");
    dap_configured(dap);
    expect_stop(dap, dap_stopped(dap), "function breakpoint", "throws.cc", "throw");
    expect_text("stack", dap_backtrace(dap), "parser::Reader::fail < main");
}

EngineTest(breakpoints, may_be_set_while_running)
{
    AUTO_DAP *dap = dap_open();
    dap_launch(dap, engine, "flow", "{'args': ['spin']}");
    dap_configured(dap);
    dap_await_output(dap, "stdout", "spinning");
    dap_break_at(dap, "flow.c", "sleep");
    expect_stop(dap, dap_stopped(dap), "breakpoint", "flow.c", "sleep");
}

static void expect_pending_until_loaded(struct dap *dap, const cJSON *pending, const char *reason)
{
    cr_expect(!irl_json_bool(pending, "verified", true), "%s", json_text(pending));
    dap_configured(dap);
    expect_stop(dap, dap_stopped(dap), reason, "late_library.c", "late");
    expect_text("half", dap_value(dap, "half"), "21");
    const cJSON *changed;
    do
        changed = json_at(dap_event(dap, "breakpoint"), "breakpoint");
    while (!irl_json_bool(changed, "verified", false));
    expect_int("id", json_int_at(changed, "id"), json_int_at(pending, "id"));
}

static struct dap *launch_late_host(const char *engine)
{
    struct dap *dap = dap_open();
    dap_launch(dap, engine, "late_host", "{'args': [%s]}",
               json_quote(program_path("late_library.so")));
    return dap;
}

EngineTest(breakpoints, pending_line)
{
    AUTO_DAP *dap = launch_late_host(engine);
    expect_pending_until_loaded(dap, dap_break_at(dap, "late_library.c", "late"), "breakpoint");
}

EngineTest(breakpoints, pending_function)
{
    AUTO_DAP *dap = launch_late_host(engine);
    const cJSON *body =
        dap_ask(dap, "setFunctionBreakpoints", "{'breakpoints': [{'name': 'late_entry'}]}");
    expect_pending_until_loaded(dap, json_at(body, "breakpoints.0"), "function breakpoint");
}

EngineTest(breakpoints, on_throw_and_catch)
{
    static const struct {
        const char *filter, *stack;
    } rows[] = {
        {"cpp_throw", "*parser::Reader::fail < main"},
        {"cpp_catch", "*catch < main"},
    };
    for (size_t i = 0; i < IRL_COUNT(rows); i++) {
        AUTO_DAP *dap = dap_open();
        dap_launch(dap, engine, "throws", "{}");
        dap_ask(dap, "setExceptionBreakpoints", "{'filters': ['%s']}", rows[i].filter);
        dap_configured(dap);
        expect_text(rows[i].filter, json_string_at(dap_stopped(dap), "reason"), "exception");
        expect_match(rows[i].filter, dap_backtrace(dap), rows[i].stack);
        dap_resume(dap, "continue");
        expect_int("exit code", dap_exited(dap), 0);
    }
}

// Debug info for libstdc++ gives the function a namespace, which its symbol lacks.
EngineTest(breakpoints, on_throw_in_a_runtime_with_debug_info)
{
    const char *dir = temp_dir();
    write_file(FORMAT("%s/runtime.cc", dir),
               "#include <unistd.h>\n"
               "namespace __cxxabiv1 {\n"
               "extern \"C\" void __cxa_throw(void *, void *, void (*)(void *)) { _exit(0); }\n"
               "}\n");
    shell(dir, "g++ -g -shared -fPIC runtime.cc -o libruntime.so");
    AUTO_DAP *dap = dap_open();
    dap_launch(dap, engine, "throws", "{'env': {'LD_PRELOAD': '%s/libruntime.so'}}", dir);
    dap_ask(dap, "setExceptionBreakpoints", "{'filters': ['cpp_throw']}");
    dap_configured(dap);
    expect_text("reason", json_string_at(dap_stopped(dap), "reason"), "exception");
    expect_match("stack", dap_backtrace(dap), "*parser::Reader::fail < main");
}

EngineTest(breakpoints, exception_filters_can_be_cleared)
{
    AUTO_DAP *dap = dap_open();
    dap_launch(dap, engine, "throws", "{}");
    dap_ask(dap, "setExceptionBreakpoints", "{'filters': ['cpp_throw', 'cpp_catch']}");
    dap_configured(dap);
    dap_stopped(dap);
    dap_ask(dap, "setExceptionBreakpoints", "{'filters': []}");
    dap_resume(dap, "continue");
    expect_int("exit code", dap_exited(dap), 0);
}
