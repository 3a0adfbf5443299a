// Requests that set breakpoints.
#include "server.h"

static struct irl_breakpoint_spec with_conditions(const cJSON *json)
{
    return (struct irl_breakpoint_spec){.condition = irl_json_string(json, "condition"),
                                        .hit_condition = irl_json_string(json, "hitCondition"),
                                        .log_message = irl_json_string(json, "logMessage")};
}

static struct irl_error *apply(struct irl_exchange *exchange, enum irl_breakpoint_kind kind,
                               const char *file, const irl_breakpoint_specs *specs)
{
    struct irl_breakpoint_status *statuses =
        irl_arena_alloc(&exchange->arena, specs->count * sizeof *statuses);
    irl_session_set_breakpoints(exchange->session, kind, file, specs->at, specs->count, statuses);
    cJSON *list = cJSON_AddArrayToObject(exchange->body, "breakpoints");
    for (size_t i = 0; i < specs->count; i++)
        irl_put_breakpoint(exchange->server, irl_json_append(list), &statuses[i]);
    return NULL;
}

struct irl_error *irl_on_set_breakpoints(struct irl_exchange *exchange)
{
    const cJSON *source = irl_json_get(exchange->arguments, "source");
    const char *path = irl_json_string(source, "path");
    bool in_document = irl_is_document(source); // which has no code
    if (!in_document && (!path || !*path))
        return irl_fail("setBreakpoints needs source.path");
    path = in_document ? NULL : irl_client_path(&exchange->arena, path);
    const cJSON *list = irl_json_get(exchange->arguments, "breakpoints");
    irl_breakpoint_specs specs = {0};
    IRL_JSON_EACH(json, list ? list : irl_json_get(exchange->arguments, "lines")) {
        struct irl_breakpoint_spec spec = with_conditions(json);
        int64_t line = cJSON_IsNumber(json) ? json->valueint : irl_json_int(json, "line", -1);
        spec.name = path;
        if (line >= 0 && line < INT32_MAX)
            spec.line = (int)line + 1 - exchange->server->client.line_base;
        int64_t column = irl_json_int(json, "column", -1);
        if (column >= 0 && column < INT32_MAX)
            spec.column = (int)column + 1 - exchange->server->client.column_base;
        IRL_PUSH(&exchange->arena, &specs, spec);
    }
    return apply(exchange, IRL_BREAK_SOURCE, path, &specs);
}

struct irl_error *irl_on_set_function_breakpoints(struct irl_exchange *exchange)
{
    irl_breakpoint_specs specs = {0};
    IRL_JSON_EACH(json, irl_json_get(exchange->arguments, "breakpoints")) {
        struct irl_breakpoint_spec spec = with_conditions(json);
        spec.name = irl_json_string(json, "name");
        IRL_PUSH(&exchange->arena, &specs, spec);
    }
    return apply(exchange, IRL_BREAK_FUNCTION, NULL, &specs);
}

struct irl_error *irl_on_set_instruction_breakpoints(struct irl_exchange *exchange)
{
    irl_breakpoint_specs specs = {0};
    IRL_JSON_EACH(json, irl_json_get(exchange->arguments, "breakpoints")) {
        struct irl_breakpoint_spec spec = with_conditions(json);
        spec.address =
            irl_json_address(json, "instructionReference") + irl_json_int(json, "offset", 0);
        IRL_PUSH(&exchange->arena, &specs, spec);
    }
    return apply(exchange, IRL_BREAK_INSTRUCTION, NULL, &specs);
}

struct irl_error *irl_on_set_exception_breakpoints(struct irl_exchange *exchange)
{
    irl_breakpoint_specs specs = {0};
    IRL_JSON_EACH(filter, irl_json_get(exchange->arguments, "filters"))
        IRL_PUSH(&exchange->arena, &specs, {.name = cJSON_GetStringValue(filter)});
    return apply(exchange, IRL_BREAK_EXCEPTION, NULL, &specs);
}

static enum irl_access access_named(const char *name)
{
    if (irl_equal(name, "read"))
        return IRL_ACCESS_READ;
    if (irl_equal(name, "readWrite"))
        return IRL_ACCESS_ANY;
    return IRL_ACCESS_WRITE;
}

// A data id is "ADDRESS/SIZE/SERIAL". The last tells a variable from an earlier one in its place.
struct irl_error *irl_on_set_data_breakpoints(struct irl_exchange *exchange)
{
    irl_breakpoint_specs specs = {0};
    IRL_JSON_EACH(json, irl_json_get(exchange->arguments, "breakpoints")) {
        struct irl_breakpoint_spec spec = with_conditions(json);
        const char *id = irl_json_string(json, "dataId");
        spec.name = id;
        spec.address = irl_json_address(json, "dataId");
        if (id && strchr(id, '/'))
            spec.size = strtoull(strchr(id, '/') + 1, NULL, 10);
        spec.access = access_named(irl_json_string(json, "accessType"));
        IRL_PUSH(&exchange->arena, &specs, spec);
    }
    return apply(exchange, IRL_BREAK_DATA, NULL, &specs);
}

// In DAP that is a success, with no id.
static struct irl_error *refuse_watch(struct irl_exchange *exchange, const char *why)
{
    cJSON_AddNullToObject(exchange->body, "dataId");
    irl_json_put_string(exchange->body, "description", why);
    return NULL;
}

struct irl_error *irl_on_data_breakpoint_info(struct irl_exchange *exchange)
{
    static unsigned serial;
    struct irl_frame *frame = NULL;
    struct irl_row row = {.path = irl_json_string(exchange->arguments, "name")};
    if (irl_json_int(exchange->arguments, "variablesReference", 0)) {
        IRL_TRY(irl_requested_child(exchange, &row, &frame));
    } else {
        IRL_TRY(irl_requested_scope(exchange, &frame));
        IRL_TRY(irl_session_evaluate(exchange->session, frame, row.path ? row.path : "", false,
                                     &row.value));
    }
    // A variable above its declaration already has its place.
    struct irl_value value = irl_settable_part(exchange->viewer, &row.value);
    if (value.place.trouble == irl_not_initialised && value.place.address)
        value.place.trouble = NULL;
    uint64_t size =
        value.bit_size ? (value.bit_offset + value.bit_size + 7U) / 8 : irl_type_size(value.type);
    if (exchange->server->launch.engine.core)
        return refuse_watch(exchange, "a core file cannot run");
    if (!irl_value_in_memory(&value) || !size)
        return refuse_watch(exchange, IRL_JOIN(&exchange->arena, row.path ? row.path : "it",
                                               " is not in memory, so it cannot be watched"));
    uint64_t watched = IRL_MIN(size, IRL_WATCH_SLOTS * (uint64_t)irl_arch.watch_size);
    const char *accesses[] = {"write", "read", "readWrite"}, *description = row.path;
    if (watched < size)
        description = irl_arena_format(&exchange->arena, "the first %" PRIu64 " bytes of %s",
                                       watched, row.path);
    irl_json_put_string(exchange->body, "dataId",
                        irl_arena_format(&exchange->arena, "0x%" PRIx64 "/%" PRIu64 "/%u",
                                         value.place.address, watched, ++serial));
    irl_json_put_string(exchange->body, "description", description);
    irl_json_put_strings(exchange->body, "accessTypes",
                         &(irl_strings){accesses, IRL_COUNT(accesses)});
    return NULL;
}
