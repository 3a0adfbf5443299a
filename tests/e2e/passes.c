// What does not need a compiler: `$diff`, and pass breakpoints in a program that has no passes.
#include "passes.h"

const cJSON *break_on_passes(struct dap *dap, const char *breakpoints, ...)
{
    va_list args;
    va_start(args, breakpoints);
    const char *list = json_text(json_vparse(breakpoints, args));
    va_end(args);
    return json_at(dap_ask(dap, "setFunctionBreakpoints", "{'breakpoints': %s}", list),
                   "breakpoints");
}

void expect_pass_stop(struct dap *dap, const char *description)
{
    const cJSON *stop = dap_stopped(dap);
    expect_text("reason", json_string_at(stop, "reason"), "function breakpoint");
    expect_match("description", json_string_at(stop, "description"), description);
}

void continue_to_pass(struct dap *dap, const char *description)
{
    dap_resume(dap, "continue");
    expect_pass_stop(dap, description);
}

const char *scope_names(struct dap *dap)
{
    const char *names = "";
    IRL_JSON_EACH(scope, json_at(dap_ask(dap, "scopes", "{'frameId': %d}", dap->frame), "scopes"))
        names = FORMAT("%s%s%s", names, *names ? " " : "", json_string_at(scope, "name"));
    return names;
}

row_list ir_rows(struct dap *dap)
{
    return dap_children(dap, dap_scope(dap, "IR"));
}

const char *text_of(struct dap *dap, const char *expression)
{
    return dap_evaluate(dap, "repl", expression).value;
}

const char *lines_after(const char *text, const char *prefix)
{
    const char *found = "";
    irl_strings lines = split(text, '\n');
    IRL_EACH(line, &lines)
        if (irl_starts_with(*line, prefix))
            found = FORMAT("%s%s\n", found, *line + strlen(prefix));
    return found;
}

Test(passes, a_program_without_any_has_no_hidden_breakpoint)
{
    AUTO_DAP *dap = dap_run_to("gdb", "ticker", "ticker.c", "tick");
    dap_set_breakpoints(dap, "ticker.c", "[]");
    expect_match("the engine's list", text_of(dap, "`info breakpoints"), "No breakpoints*");
    expect_text("scopes", scope_names(dap), "Locals Globals Registers");
    text_of(dap, "`set $op = 7");
    expect_text("the engine's own variable", dap_value(dap, "$op"), "7");
}

EngineTest(passes, breakpoints_that_cannot_be_placed_say_why)
{
    AUTO_DAP *dap = dap_open();
    dap_launch(dap, engine, "flow", "{}");
    const cJSON *set = break_on_passes(
        dap, "[{'name': 'pass:cse'}, {'name': 'after-pass: '}, {'name': 'pass::run'}]");
    expect_match("no compiler", json_text(json_at(set, "0")),
                 "*\"verified\":false*pending: *TVM's, MLIR's*pass manager*");
    expect_match("no name", json_string_at(set, "1.message"), "a name must follow `after-pass:`*");
    expect_match("a namespace", json_string_at(set, "2.message"), "*has this function");
    dap_configured(dap);
    dap_exited(dap);
    expect_match("console", dap_output(dap, "console"),
                 "*pass:cse: no pass of that name ran. The program loaded no pass manager*");
}

Test(passes, the_launch_key_is_checked)
{
    AUTO_DAP *dap = dap_open();
    expect_match("failure", dap_failure(dap, dap_launch(dap, "gdb", "flow", "{'passHooks': 'no'}")),
                 "*passHooks*true or false*");
}

Test(passes, diff_compares_two_values_or_two_stops)
{
    AUTO_DAP *dap = dap_run_to("gdb", "ticker", "ticker.c", "tick");
    expect_text("two texts", text_of(dap, "$diff(\"a\\nb\\nc\", \"a\\nB\\nc\")"),
                "--- a\n+++ b\n@@ -1,3 +1,3 @@\n a\n-b\n+B\n c");
    expect_text("the same", text_of(dap, "$diff(1, 1)"), "");
    for (int asked = 0; asked < 2; asked++)
        expect_match("at first", text_of(dap, "$diff(turn)"), "this is the first time*");
    const char *earlier = dap_value(dap, "turn");
    dap_step(dap, "continue");
    for (int asked = 0; asked < 2; asked++)
        expect_text("later", text_of(dap, "$diff(turn)"),
                    FORMAT("--- turn, earlier\n+++ turn, now\n@@ -1 +1 @@\n-%s\n+%s", earlier,
                           dap_value(dap, "turn")));
    expect_match("no argument", text_of(dap, "$diff()"), "error: $diff takes *");
}

Test(passes, trace_passes_on_the_exit_code_and_refuses_misuse)
{
    struct outcome run = RUN(irlens_path(), "trace", "--", "/bin/sh", "-c", "echo said; exit 3");
    expect_int("status", run.status, 3);
    expect_text("output", run.out, "");
    expect_match("errors", run.err, "*said*no pass of TVM's, MLIR's* ran*");
    expect_int("a signal", RUN(irlens_path(), "trace", "/bin/sh", "-c", "kill -SEGV $$").status,
               139);
    expect_int("no program", RUN(irlens_path(), "trace", "--diff").status, 2);
    expect_match("no such program", RUN(irlens_path(), "trace", "/no/such").err, "*cannot run*");
}
