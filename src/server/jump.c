// Requests for a jump to the cursor.
#include "server.h"

// The request names no thread. The one that stopped is the likeliest, and its refusal is reported.
static struct irl_error *find_target(struct irl_exchange *exchange, const char *path, int line,
                                     struct irl_line *ret)
{
    struct irl_session *session = exchange->session;
    struct irl_error *error =
        irl_session_jump_target(session, irl_session_halt(session)->thread, path, line, ret);
    irl_threads threads = {0};
    if (error)
        irl_error_destroy(irl_session_threads(session, &exchange->arena, &threads));
    IRL_EACH(thread, &threads)
        if (irl_succeeded(irl_session_jump_target(session, thread->id, path, line, ret))) {
            irl_error_destroy(error);
            return NULL;
        }
    return error;
}

struct irl_error *irl_on_goto_targets(struct irl_exchange *exchange)
{
    struct irl_server *server = exchange->server;
    const char *path = irl_json_string(irl_json_get(exchange->arguments, "source"), "path");
    int64_t line = irl_json_int(exchange->arguments, "line", -1);
    if (!path || line < server->client.line_base || line >= INT32_MAX)
        return irl_fail("gotoTargets needs source.path and a line");
    path = irl_client_path(&exchange->arena, path);
    struct irl_line target;
    IRL_TRY(find_target(exchange, path, (int)line + 1 - server->client.line_base, &target));
    IRL_PUSH(NULL, &server->jumps, {irl_strdup(path), target.line});
    cJSON *json = irl_json_append(cJSON_AddArrayToObject(exchange->body, "targets"));
    irl_json_put_int(json, "id", (int64_t)server->jumps.count);
    irl_json_put_string(
        json, "label",
        irl_arena_format(&exchange->arena, "%s:%d", irl_basename(path), target.line));
    irl_json_put_int(json, "line", target.line - 1 + server->client.line_base);
    irl_json_put_address(json, "instructionPointerReference", target.start);
    return NULL;
}

static void announce_jump(struct irl_server *server)
{
    irl_session_show_stop(server->session, "goto");
}

struct irl_error *irl_on_goto(struct irl_exchange *exchange)
{
    struct irl_server *server = exchange->server;
    int64_t id = irl_json_int(exchange->arguments, "targetId", 0);
    if (id < 1 || id > (int64_t)server->jumps.count)
        return irl_fail("gotoTargets has given no target with the id %" PRId64, id);
    int thread = (int)irl_json_int(exchange->arguments, "threadId", exchange->viewer->stop->thread);
    const struct irl_jump *jump = &server->jumps.at[id - 1];
    IRL_TRY(irl_session_jump(exchange->session, thread, jump->path, jump->line));
    server->afterwards = announce_jump;
    return NULL;
}
