// Changing values. The program prints them afterwards, which shows that it saw the change.
#include "e2e.h"

static const struct edit {
    const char *parent, *name, *expression, *text, *shown;
} edits[] = {
    {NULL, "number", "number", "6 * -7", "-42"},
    {NULL, "ratio", "ratio", "2", "2"},
    {NULL, "flag", "flag", "true", "true"},
    {NULL, "letter", "letter", "'z'", "122 'z'"},
    {NULL, "mode", "mode", "busy", "busy"},
    {"record/corner", "y", "record.corner.y", "0x10", "16"},
    {"record", "low", "record.low", "6", "6"},
    {"row", "[1]", "row[1]", "number + 2", "-40"},
    {"pointer", "x", "pointer->x", "9", "9"},
};

#define EDITED "number=-42 ratio=2 flag=1 letter=z mode=1 y=16 low=6 high=2 row=-40 x=9 *"
#define UNTOUCHED "number=1 ratio=0.5 flag=0 letter=a mode=0 y=3 low=1 high=2 row=2 x=2 *"

static const cJSON *set_variable(struct dap *dap, int parent, const char *name, const char *text)
{
    return dap_try(dap, "setVariable", "{'variablesReference': %d, 'name': '%s', 'value': %s}",
                   parent, name, json_quote(text));
}

static const cJSON *set_expression(struct dap *dap, const char *expression, const char *text)
{
    return dap_try(dap, "setExpression", "{'expression': %s, 'value': %s, 'frameId': %d}",
                   json_quote(expression), json_quote(text), dap->frame);
}

static void expect_set(struct dap *dap, const cJSON *response, const char *expression,
                       const char *shown)
{
    expect_text(FORMAT("%s in %s", expression, json_text(response)),
                json_string_at(response, "body.value"), shown);
    expect_text(FORMAT("%s, read again", expression), dap_value(dap, expression), shown);
}

static void expect_printed(struct dap *dap, const char *pattern)
{
    dap_resume(dap, "continue");
    expect_match("output", dap_await_output(dap, "stdout", "\n"), pattern);
}

EngineTest(editing, set_variable)
{
    AUTO_DAP *dap = dap_run_to(engine, "everyday", "everyday.cc", "edit");
    for (const struct edit *edit = edits; edit < edits + IRL_COUNT(edits); edit++) {
        int parent = edit->parent ? dap_row(dap, edit->parent).reference : dap_scope(dap, "Locals");
        expect_set(dap, set_variable(dap, parent, edit->name, edit->text), edit->expression,
                   edit->shown);
    }
    expect_set(dap, set_variable(dap, dap_scope(dap, "Globals"), "global_total", "12"),
               "global_total", "12");
    expect_printed(dap, EDITED "total=12*");
}

EngineTest(editing, set_expression)
{
    AUTO_DAP *dap = dap_run_to(engine, "everyday", "everyday.cc", "edit");
    for (const struct edit *edit = edits; edit < edits + IRL_COUNT(edits); edit++)
        expect_set(dap, set_expression(dap, edit->expression, edit->text), edit->expression,
                   edit->shown);
    expect_printed(dap, EDITED);
}

EngineTest(editing, what_makes_no_sense_changes_nothing)
{
    static const struct {
        const char *expression, *text;
    } rows[] = {
        {"number", "no_such_name"}, {"number", ""},        {"number", "record"}, {"record", "1"},
        {"number + 1", "2"},        {"no_such_name", "1"}, {"*(int *)8", "1"}};
    AUTO_DAP *dap = dap_run_to(engine, "everyday", "everyday.cc", "edit");
    for (size_t i = 0; i < IRL_COUNT(rows); i++)
        expect_match(FORMAT("%s = %s", rows[i].expression, rows[i].text),
                     json_text(set_expression(dap, rows[i].expression, rows[i].text)),
                     "*\"success\":false*");
    expect_printed(dap, UNTOUCHED);
}

EngineTest(editing, read_and_write_memory)
{
    AUTO_DAP *dap = dap_spawn(ARGV(irlens_path()));
    dap_initialize(dap, "{'supportsMemoryReferences': true}");
    dap_launch_to(dap, engine, "everyday", "everyday.cc", "edit");
    const cJSON *row = dap_row(dap, "bytes").json;
    const char *bytes = json_string_at(row, "memoryReference");
    const cJSON *read =
        dap_ask(dap, "readMemory", "{'memoryReference': '%s', 'offset': 2, 'count': 4}", bytes);
    expect_text("\"lens\" in base64", json_string_at(read, "data"), "bGVucw==");
    cr_expect_eq(irl_json_address(read, "address"), irl_json_address(row, "memoryReference") + 2);

    const cJSON *unmapped = dap_ask(dap, "readMemory", "{'memoryReference': '0x10', 'count': 4}");
    expect_text("data at 0x10", json_string_at(unmapped, "data"), "");
    expect_int("unreadable bytes", json_int_at(unmapped, "unreadableBytes"), 4);
    dap_refused(dap, "writeMemory", "{'memoryReference': '0x10', 'data': 'SVI='}");

    dap_ask(dap, "writeMemory", "{'memoryReference': '%s', 'data': 'SVI='}", bytes);
    expect_text("bytes[1]", dap_value(dap, "bytes[1]"), "82 'R'");
    expect_printed(dap, "*bytes=IRlens *");
}

EngineTest(editing, set_a_register)
{
    AUTO_DAP *dap = dap_run_to(engine, "everyday", "everyday.cc", "int");
    dap_step(dap, "stepOut");
    set_variable(dap, dap_scope(dap, "Registers"), "rax", "0x1234");
    expect_match("rax", row_named(dap_children(dap, dap_scope(dap, "Registers")), "rax").value,
                 "0x*1234");
}
