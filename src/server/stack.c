// Requests about threads, frames and modules.
#include "frame_style.h"
#include "server.h"

#include <ctype.h>
#include <unistd.h>

// A client that asks for a whole stack gets this much of an endless recursion.
enum { UNPAGED_FRAME_LIMIT = 10000 };

const char *irl_client_path(struct irl_arena *arena, const char *path)
{
    const char *authority = *path == '/' ? NULL : strstr(path, "://");
    if (!authority || !strchr(authority + 3, '/'))
        return path;
    char *decoded = irl_arena_strdup(arena, strchr(authority + 3, '/')), *out = decoded;
    for (const char *in = decoded; *in; in++)
        if (*in == '%' && isxdigit((unsigned char)in[1]) && isxdigit((unsigned char)in[2])) {
            *out++ = (char)strtol((char[]){in[1], in[2], '\0'}, NULL, 16);
            in += 2;
        } else {
            *out++ = *in;
        }
    *out = '\0';
    return decoded;
}

static void put_path(struct irl_server *server, cJSON *source, const char *path)
{
    IRL_AUTO_BUF uri = {0};
    for (const char *c = path; server->client.uris && *c; c++)
        irl_buf_printf(&uri,
                       isalnum((unsigned char)*c) || strchr("/-_.~", *c) ? "%s%c" : "%s%%%02X",
                       c == path ? "file://" : "", (unsigned char)*c);
    irl_json_put_string(source, "name", irl_basename(path));
    irl_json_put_string(source, "path", uri.data ? uri.data : path);
}

bool irl_put_source(struct irl_exchange *exchange, cJSON *json, const char *source_name,
                    const struct irl_line *line)
{
    struct irl_server *server = exchange->server;
    if (!line->file || line->line <= 0)
        return false;
    const char *path = irl_session_source(exchange->session, line->file);
    cJSON *source = cJSON_AddObjectToObject(json, source_name);
    put_path(server, source, path);
    if (access(path, R_OK) != 0)
        irl_json_put_string(source, "presentationHint", "deemphasize");
    irl_json_put_int(json, "line", line->line - 1 + server->client.line_base);
    irl_json_put_int(json, "column", IRL_MAX(line->column, 1) - 1 + server->client.column_base);
    return true;
}

struct irl_error *irl_on_threads(struct irl_exchange *exchange)
{
    irl_threads threads = {0};
    IRL_TRY(irl_session_threads(exchange->session, &exchange->arena, &threads));
    cJSON *list = cJSON_AddArrayToObject(exchange->body, "threads");
    IRL_EACH(thread, &threads) {
        cJSON *json = irl_json_append(list);
        irl_json_put_int(json, "id", thread->id);
        irl_json_put_string(json, "name", thread->name);
    }
    return NULL;
}

// Each Python call has an id of its own, which leads to the frame that interprets it.
static int64_t call_id(struct irl_server *server, const struct irl_frame *frame,
                       const struct irl_python_call *call)
{
    uint64_t key = irl_hash(0, &call->address, sizeof call->address);
    size_t *position = irl_table_get(&server->frame_ids, key);
    if (!position) {
        IRL_PUSH(NULL, &server->frames, {frame->thread, frame->index});
        position = irl_arena_copy(&frame->stop->arena, &server->frames.count, sizeof *position);
        irl_table_put(&server->frame_ids, key, position);
    }
    return server->frame_base + (int64_t)*position;
}

// With `call`, that is shown in the frame's place.
static void put_frame(struct irl_exchange *exchange, cJSON *json, struct irl_frame *frame,
                      const struct irl_python_call *call)
{
    struct irl_server *server = exchange->server;
    struct irl_line source = call ? call->source : frame->source;
    const char *name = call ? call->name : irl_frame_label(&exchange->arena, frame);
    if (call && source.file[0] == '<') { // code that came from no file
        name = irl_arena_format(&exchange->arena, "%s (%s:%d)", name, source.file, source.line);
        source.file = NULL;
    }
    irl_json_put_int(json, "id", call ? call_id(server, frame, call) : irl_frame_id(server, frame));
    irl_json_put_string(json, "name", name);
    irl_json_put_address(json, "instructionPointerReference", frame->pc);
    if (frame->module)
        irl_json_put_address(json, "moduleId", frame->module->low);
    if (!irl_put_source(exchange, json, "source", &source)) {
        irl_json_put_int(json, "line", 0);
        irl_json_put_int(json, "column", 0);
    }
    if (call ? irl_python_call_is_dim(call) : irl_frame_is_dim(frame))
        irl_json_put_string(json, "presentationHint", "subtle");
}

struct irl_error *irl_on_stack_trace(struct irl_exchange *exchange)
{
    struct irl_stop *stop = exchange->viewer->stop;
    int thread = (int)irl_json_int(exchange->arguments, "threadId", stop->thread);
    int64_t first = IRL_MAX(irl_json_int(exchange->arguments, "startFrame", 0), 0),
            count = irl_json_int(exchange->arguments, "levels", 0);
    if (!irl_stack_frame(stop, thread, 0))
        return irl_stack_failure(stop, thread);
    cJSON *list = cJSON_AddArrayToObject(exchange->body, "stackFrames");
    struct irl_python python = {.arena = &exchange->arena};
    int64_t row = 0, end = first + (count > 0 ? count : UNPAGED_FRAME_LIMIT);
    struct irl_frame *frame;
    for (size_t index = 0; row < end && (frame = irl_stack_frame(stop, thread, index)); index++) {
        irl_python_calls calls = irl_python_calls_in(&python, frame);
        for (size_t i = 0; i < IRL_MAX(calls.count, 1) && row < end; i++)
            if (row++ >= first)
                put_frame(exchange, irl_json_append(list), frame,
                          calls.count ? &calls.at[i] : NULL);
    }
    if (row < end && row > first) // the total is known only at the end
        irl_json_put_int(exchange->body, "totalFrames", row);
    return NULL;
}

struct irl_error *irl_on_scopes(struct irl_exchange *exchange)
{
    struct irl_frame *frame = NULL;
    IRL_TRY(irl_requested_frame(exchange, &frame));
    if (!frame)
        return irl_stack_failure(exchange->viewer->stop, exchange->viewer->stop->thread);
    cJSON *list = cJSON_AddArrayToObject(exchange->body, "scopes");
    enum irl_scope last = frame->stop->target->foreign ? IRL_SCOPE_LOCALS : IRL_SCOPE_REGISTERS;
    for (enum irl_scope scope = IRL_SCOPE_LOCALS; scope <= last; scope++) {
        struct irl_row row = irl_scope_row(exchange->viewer, frame, scope);
        cJSON *json = irl_json_append(list);
        irl_json_put_string(json, "name", row.name);
        irl_json_put_string(json, "presentationHint",
                            scope == IRL_SCOPE_LOCALS      ? "locals"
                            : scope == IRL_SCOPE_REGISTERS ? "registers"
                                                           : NULL);
        irl_json_put_int(json, "variablesReference",
                         irl_reference_id(exchange->server, &row, frame));
        irl_json_put_bool(json, "expensive", scope != IRL_SCOPE_LOCALS);
    }
    return NULL;
}

struct irl_error *irl_on_exception_info(struct irl_exchange *exchange)
{
    const struct irl_halt *halt = irl_session_halt(exchange->session);
    if (!halt->exception)
        return irl_fail("the program is not stopped at an exception");
    irl_json_put_string(exchange->body, "exceptionId", halt->exception);
    irl_json_put_string(exchange->body, "description", halt->description);
    irl_json_put_string(exchange->body, "breakMode", "always");
    return NULL;
}

struct irl_error *irl_on_modules(struct irl_exchange *exchange)
{
    struct irl_target *target = irl_session_target(exchange->session);
    if (irl_succeeded(irl_session_viewer(exchange->session, &exchange->viewer)))
        irl_stop_list_modules(exchange->viewer->stop);
    uint64_t first = irl_json_int(exchange->arguments, "startModule", 0),
             count = irl_json_int(exchange->arguments, "moduleCount", 0);
    size_t total = target ? target->modules->loaded.count : 0;
    cJSON *list = cJSON_AddArrayToObject(exchange->body, "modules");
    for (size_t i = first; i < total && (!count || i - first < count); i++) {
        struct irl_module *module = target->modules->loaded.at[i];
        cJSON *json = irl_json_append(list);
        irl_json_put_address(json, "id", module->low);
        irl_json_put_string(json, "name", module->name);
        irl_json_put_string(json, "path", module->path);
        irl_json_put_string(json, "addressRange",
                            irl_arena_format(&exchange->arena, "0x%" PRIx64 "-0x%" PRIx64,
                                             module->low, module->high));
        const char *problem = module->problem ? module->problem : irl_module_debug_problem(module);
        irl_json_put_string(json, "symbolStatus",
                            problem                           ? problem
                            : irl_module_embeds_debug(module) ? "has debug info"
                                                              : "no debug info in the file itself");
    }
    irl_json_put_int(exchange->body, "totalModules", (int64_t)total);
    return NULL;
}
