// Requests that list and set variables.
#include "server.h"

enum { PAGE_LIMIT = 100000, EFFORT_PER_ROW = 50000 };

// The text is not copied: it is in the stop's arena, which outlasts the response.
static void put_text(cJSON *json, const char *name, const char *text)
{
    if (text)
        cJSON_AddItemToObjectCS(json, name, cJSON_CreateStringReference(text));
}

// VS Code cuts whatever has a slash out of a value's link, for a link of its own that has no line.
// So `loc("/src/a.mlir":3:4)` becomes `loc("a.mlir":3:4)`.
static const char *without_folders(struct irl_arena *arena, const char *text)
{
    char *copy = irl_arena_strdup(arena, text), *out = copy, *path = copy;
    bool quoted = false;
    for (const char *in = text; *in; in++) {
        if (*in == '/') {
            out = path;
            continue;
        }
        *out++ = *in;
        quoted ^= *in == '"';
        if (*in == '"' || (*in == ' ' && !quoted))
            path = out;
    }
    *out = '\0';
    return copy;
}

void irl_put_row(struct irl_exchange *exchange, cJSON *json, const char *value_name,
                 const struct irl_row *row, const struct irl_frame *frame)
{
    struct irl_server *server = exchange->server;
    struct irl_description shown = irl_describe(exchange->viewer, &row->value);
    if (shown.source && server->client.is_extension)
        shown.summary = without_folders(exchange->viewer->arena, shown.summary);
    put_text(json, value_name, shown.summary);
    put_text(json, "type", server->client.types ? shown.type : NULL);
    bool opens = shown.element_count || shown.has_named;
    irl_json_put_int(json, "variablesReference", opens ? irl_reference_id(server, row, frame) : 0);
    if (shown.is_ir || shown.source)
        irl_json_put_int(json, "valueLocationReference", irl_reference_id(server, row, frame));
    if (server->client.memory && shown.address)
        irl_json_put_address(json, "memoryReference", shown.address);
    if (server->client.paging && shown.element_count) {
        IRL_PASSING_ROWS(named);
        irl_named_rows(exchange->viewer, row, &named);
        irl_json_put_int(json, "indexedVariables", (int64_t)shown.element_count);
        irl_json_put_int(json, "namedVariables", (int64_t)named.count);
    }
}

// Without a filter, a page counts through the elements and then the named rows.
static void select_rows(struct irl_exchange *exchange, const struct irl_row *parent, irl_rows *into)
{
    struct irl_viewer *viewer = exchange->viewer;
    const char *filter = irl_json_string(exchange->arguments, "filter");
    uint64_t start = IRL_MAX(irl_json_int(exchange->arguments, "start", 0), 0),
             count = IRL_MAX(irl_json_int(exchange->arguments, "count", 0), 0);
    if (!filter && !start && !count) {
        irl_child_rows(viewer, parent, into);
        return;
    }
    count = count ? IRL_MIN(count, PAGE_LIMIT) : PAGE_LIMIT;
    if (irl_equal(filter, "named"))
        start += irl_element_count(viewer, &parent->value);
    if (irl_equal(filter, "indexed"))
        irl_element_rows(viewer, parent, start, count, into);
    else
        irl_page_rows(viewer, parent, start, count, into);
}

struct irl_error *irl_on_variables(struct irl_exchange *exchange)
{
    struct irl_row parent = {0};
    struct irl_frame *frame = NULL;
    IRL_TRY(irl_requested_reference(exchange, &parent, &frame));
    IRL_PASSING_ROWS(rows);
    select_rows(exchange, &parent, &rows);
    const struct irl_stop *stop = exchange->viewer->stop;
    uint64_t budget =
        irl_stop_effort(stop) + irl_stop_allowance(stop) + rows.count * EFFORT_PER_ROW;
    cJSON *list = cJSON_AddArrayToObject(exchange->body, "variables");
    for (size_t i = 0; i < rows.count && !irl_interrupted(); i++) {
        cJSON *json = irl_json_append(list);
        put_text(json, "name", rows.at[i].name);
        put_text(json, "evaluateName", rows.at[i].path);
        if (irl_stop_effort(stop) < budget) {
            irl_put_row(exchange, json, "value", &rows.at[i], frame);
            continue;
        }
        irl_json_put_string(json, "value",
                            "<not read: the rows above took too long; open it to read it>");
        irl_json_put_int(json, "variablesReference",
                         irl_reference_id(exchange->server, &rows.at[i], frame));
    }
    return NULL;
}

static struct irl_error *assign(struct irl_exchange *exchange, struct irl_frame *frame,
                                struct irl_row *row)
{
    const char *text = irl_json_string(exchange->arguments, "value");
    if (!text)
        return irl_fail("%s needs a value", exchange->request->command);
    IRL_TRY(irl_session_assign(exchange->session, frame, row, text));
    frame = frame ? irl_stack_frame(exchange->viewer->stop, frame->thread, frame->index) : NULL;
    if (!irl_value_in_memory(&row->value)) // it was a copy
        IRL_TRY(irl_session_evaluate(exchange->session, frame, row->path, true, &row->value));
    irl_put_row(exchange, exchange->body, "value", row, frame);
    exchange->server->afterwards = irl_server_invalidate; // other rows show the old value
    return NULL;
}

struct irl_error *irl_on_set_variable(struct irl_exchange *exchange)
{
    struct irl_row row = {0};
    struct irl_frame *frame = NULL;
    IRL_TRY(irl_requested_child(exchange, &row, &frame));
    return assign(exchange, frame, &row);
}

struct irl_error *irl_on_set_expression(struct irl_exchange *exchange)
{
    const char *text = irl_json_string(exchange->arguments, "expression");
    struct irl_row row = {.path = irl_arena_strdup(exchange->viewer->arena, text ? text : "")};
    struct irl_frame *frame = NULL;
    row.name = row.path;
    IRL_TRY(irl_requested_scope(exchange, &frame));
    IRL_TRY(irl_session_evaluate(exchange->session, frame, row.path, true, &row.value));
    return assign(exchange, frame, &row);
}
