// The client's view of a stop: frames, rows and expressions.
#include "client.h"

const cJSON *dap_frames(struct dap *dap)
{
    return json_at(dap_ask(dap, "stackTrace", "{'threadId': %d}", dap->thread), "stackFrames");
}

const char *dap_backtrace(struct dap *dap)
{
    IRL_AUTO_BUF names = {0};
    IRL_JSON_EACH(frame, dap_frames(dap))
        irl_buf_printf(&names, "%s%s", names.length ? " < " : "", json_string_at(frame, "name"));
    return FORMAT("%s", irl_buf_text(&names));
}

int dap_line(struct dap *dap)
{
    return json_int_at(dap_ask(dap, "stackTrace", "{'threadId': %d, 'levels': 1}", dap->thread),
                       "stackFrames.0.line");
}

int dap_scope(struct dap *dap, const char *name)
{
    const cJSON *scopes = json_at(dap_ask(dap, "scopes", "{'frameId': %d}", dap->frame), "scopes");
    IRL_JSON_EACH(scope, scopes)
        if (irl_equal(irl_json_string(scope, "name"), name))
            return json_int_at(scope, "variablesReference");
    test_fail("no scope %s in %s", name, json_text(scopes));
}

static struct row row_of(const cJSON *json, const char *name, const char *value)
{
    return (struct row){
        .name = name,
        .value = value,
        .type = json_string_at(json, "type"),
        .evaluate_name = json_string_at(json, "evaluateName"),
        .reference = (int)irl_json_int(json, "variablesReference", 0),
        .indexed = (int)irl_json_int(json, "indexedVariables", 0),
        .named = (int)irl_json_int(json, "namedVariables", 0),
        .json = json,
    };
}

row_list rows_of(const cJSON *body)
{
    row_list rows = {0};
    IRL_JSON_EACH(json, irl_json_get(body, "variables"))
        IRL_PUSH(&test_arena, &rows,
                 row_of(json, json_string_at(json, "name"), json_string_at(json, "value")));
    return rows;
}

row_list dap_children(struct dap *dap, int reference)
{
    return rows_of(reference ? dap_ask(dap, "variables", "{'variablesReference': %d}", reference)
                             : NULL);
}

row_list dap_locals(struct dap *dap)
{
    return dap_children(dap, dap_scope(dap, "Locals"));
}

const char *row_names(row_list rows)
{
    IRL_AUTO_BUF names = {0};
    IRL_EACH(row, &rows)
        irl_buf_printf(&names, "%s%s", names.length ? " " : "", row->name);
    return FORMAT("%s", irl_buf_text(&names));
}

struct row row_named(row_list rows, const char *name)
{
    IRL_EACH(row, &rows)
        if (irl_equal(row->name, name))
            return *row;
    test_fail("no row %s among: %s", name, row_names(rows));
}

struct row dap_row(struct dap *dap, const char *path)
{
    struct row row = row_of(NULL, "", "");
    row.reference = dap_scope(dap, "Locals");
    irl_strings names = split(path, '/');
    IRL_EACH(name, &names) {
        if (!row.reference)
            test_fail("%s: %s = %s does not open", path, row.name, row.value);
        row = row_named(dap_children(dap, row.reference), *name);
    }
    return row;
}

struct row dap_evaluate(struct dap *dap, const char *context, const char *expression)
{
    const cJSON *response =
        dap_try(dap, "evaluate", "{'expression': %s, 'context': '%s', 'frameId': %d}",
                json_quote(expression), context, dap->frame);
    if (!irl_json_bool(response, "success", false))
        return row_of(NULL, expression, FORMAT("error: %s", json_string_at(response, "message")));
    return row_of(json_at(response, "body"), expression, json_string_at(response, "body.result"));
}

const char *dap_value(struct dap *dap, const char *expression)
{
    return dap_evaluate(dap, "watch", expression).value;
}

static void add_tree(struct irl_buf *into, struct dap *dap, row_list rows, int level, int depth)
{
    IRL_EACH(row, &rows) {
        irl_buf_printf(into, "%*s%s: %s = %s\n", 2 * level, "", row->name, row->type,
                       mask_addresses(row->value));
        if (level + 1 < depth)
            add_tree(into, dap, dap_children(dap, row->reference), level + 1, depth);
    }
}

const char *dap_tree(struct dap *dap, row_list rows, int depth)
{
    IRL_AUTO_BUF tree = {0};
    add_tree(&tree, dap, rows, 0, depth);
    return FORMAT("%s", irl_buf_text(&tree));
}
