// What the protocol asks of `evaluate` and `completions`.
#include "e2e.h"

static struct dap *run_to_ready(const char *engine)
{
    return dap_run_to(engine, "requests", "requests.cc", "ready");
}

EngineTest(requests, copy_value_gives_a_whole_string)
{
    static const struct {
        const char *expression;
        long long length;
    } strings[] = {
        {"text", 100000}, {"pointer", 100000}, {"wide", 70000}, {"packed.unterminated", 70000}};
    AUTO_DAP *dap = run_to_ready(engine);
    for (size_t i = 0; i < IRL_COUNT(strings); i++) {
        const char *copy = dap_evaluate(dap, "clipboard", strings[i].expression).value;
        expect_int(strings[i].expression, (long long)strlen(copy), strings[i].length + 2);
        cr_expect(irl_ends_with(copy, "xZ\""), "%s is cut", strings[i].expression);
    }
    expect_text("c_str()", dap_evaluate(dap, "repl", "lines.c_str()").value, "a\nb");
    expect_match("its row", dap_row(dap, "text").value, "\"xxx*x…\"");
}

// The text is more than this client takes in one message. Its ellipsis has three bytes.
Test(requests, a_string_is_cut_at_the_limit)
{
    AUTO_DAP *dap = run_to_ready("gdb");
    expect_text("bytes", dap_value(dap, "$len($ir(too_long))"), FORMAT("%d", (32 << 20) + 2));
}

static const char *with_no_frame(struct dap *dap, const char *expression)
{
    const cJSON *response =
        dap_try(dap, "evaluate", "{'expression': '%s', 'context': 'watch'}", expression);
    return json_string_at(response, json_at(response, "body.result") ? "body.result" : "message");
}

EngineTest(requests, no_frame_is_the_global_scope)
{
    AUTO_DAP *dap = run_to_ready(engine);
    expect_text("in the frame", dap_value(dap, "level"), "2");
    expect_text("a hidden global", with_no_frame(dap, "level"), "1");
    expect_match("a local", with_no_frame(dap, "only_local"), "*only_local*");
    expect_text("a call", with_no_frame(dap, "twice(level)"), "2");
    expect_text("a scope", with_no_frame(dap, "$locals.level"), "2");
    dap_ask(dap, "setExpression", "{'expression': 'level', 'value': 'level + 10'}");
    expect_text("the global, once set", with_no_frame(dap, "level"), "11");
    expect_text("the local", dap_value(dap, "level"), "2");
    expect_text(
        "completions",
        json_text(json_at(dap_ask(dap, "completions", "{'text': 'only', 'column': 5}"), "targets")),
        "[]");
}

static void requests_completions_say_what_they_replace(int first_column)
{
    static const struct {
        const char *text;
        int line, cursor, start, length; // counted from 0, in UTF-16 units
    } rows[] = {
        {"only", 0, 4, 0, 4},        {"1 + only_l + 2", 0, 10, 4, 6}, {"packed.", 0, 7, 7, 0},
        {"packed.aft", 0, 10, 7, 3}, {"\"😀\" == only", 0, 12, 8, 4}, {"1 +\n  only", 1, 6, 2, 4},
    };
    AUTO_DAP *dap = dap_spawn((const char *[]){irlens_path(), NULL});
    dap_initialize(dap, "{'columnsStartAt1': %s}", first_column ? "true" : "false");
    dap_launch_to(dap, "gdb", "requests", "requests.cc", "ready");
    for (size_t i = 0; i < IRL_COUNT(rows); i++) {
        const cJSON *body = dap_ask(
            dap, "completions", "{'text': %s, 'line': %d, 'column': %d, 'frameId': %d}",
            json_quote(rows[i].text), rows[i].line + 1, rows[i].cursor + first_column, dap->frame);
        expect_int(rows[i].text, json_int_at(body, "targets.0.start"),
                   rows[i].start + first_column);
        expect_int(rows[i].text, json_int_at(body, "targets.0.length"), rows[i].length);
    }
}
TestVariant(requests, completions_say_what_they_replace, from_0, 0);
TestVariant(requests, completions_say_what_they_replace, from_1, 1);

Test(requests, a_class_with_no_debug_info_does_not_read_as_empty)
{
    static const struct expected_row rows[] = {
        {"service", "0x? Impl {<no debug info>}", NULL, "[note]"},
        {"hidden", "0x? Hidden {<no debug info>}", NULL, "[note]"},
        {"plain", "Service {}"},
    };
    AUTO_DAP *dap = run_to_ready("gdb");
    EXPECT_ROWS(dap, rows);
}
