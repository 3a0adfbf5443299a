// What the session tells, as DAP events.
#include "server.h"

static void on_stopped(void *arg, const struct irl_halt *halt)
{
    cJSON *body = cJSON_CreateObject();
    irl_ids_expire(arg);
    irl_json_put_string(body, "reason", halt->reason);
    irl_json_put_int(body, "threadId", halt->thread);
    irl_json_put_bool(body, "allThreadsStopped", true);
    irl_json_put_string(body, "description", halt->description);
    irl_json_put_string(body, "text", halt->description);
    if (halt->breakpoints.count)
        cJSON_AddItemToObject(
            body, "hitBreakpointIds",
            cJSON_CreateIntArray(halt->breakpoints.at, (int)halt->breakpoints.count));
    irl_server_event(arg, "stopped", body);
}

static void on_resumed(void *arg, bool asked)
{
    struct irl_server *server = arg;
    irl_ids_expire(server);
    if (asked)
        return;
    cJSON *body = cJSON_CreateObject();
    irl_json_put_int(body, "threadId", irl_session_target(server->session)->engine->thread);
    irl_json_put_bool(body, "allThreadsContinued", true);
    irl_server_event(server, "continued", body);
}

static void on_output(void *arg, const char *category, const char *text)
{
    irl_server_output(arg, category, text);
}

static void on_warning(void *arg, const char *text)
{
    irl_server_warn(arg, text);
}

static void on_ended(void *arg, const int *exit_code)
{
    struct irl_server *server = arg;
    irl_ids_expire(server);
    if (server->launch_reply.command)
        irl_server_respond(server, server->launch_reply.seq, server->launch_reply.command, NULL,
                           irl_fail("the session ended before the program ran"));
    server->launch_reply.command = NULL;
    if (exit_code) {
        irl_launch_breakpoints_report(server);
        cJSON *body = cJSON_CreateObject();
        irl_json_put_int(body, "exitCode", *exit_code);
        irl_server_event(server, "exited", body);
    }
    irl_server_event(server, "terminated", NULL);
}

static void on_thread(void *arg, int thread, bool started)
{
    cJSON *body = cJSON_CreateObject();
    irl_json_put_string(body, "reason", started ? "started" : "exited");
    irl_json_put_int(body, "threadId", thread);
    irl_server_event(arg, "thread", body);
}

void irl_put_breakpoint(const struct irl_server *server, cJSON *json,
                        const struct irl_breakpoint_status *status)
{
    irl_json_put_int(json, "id", status->id);
    irl_json_put_bool(json, "verified", status->verified);
    irl_json_put_string(json, "message", status->message);
    if (status->line > 0)
        irl_json_put_int(json, "line", status->line - 1 + server->client.line_base);
    if (status->column > 0)
        irl_json_put_int(json, "column", status->column - 1 + server->client.column_base);
    if (!status->verified)
        irl_json_put_string(json, "reason",
                            irl_starts_with(status->message, "pending") ? "pending" : "failed");
}

static void on_breakpoint(void *arg, const struct irl_breakpoint_status *status)
{
    if (irl_launch_breakpoints_update(arg, status))
        return;
    cJSON *body = cJSON_CreateObject();
    irl_json_put_string(body, "reason", "changed");
    irl_put_breakpoint(arg, cJSON_AddObjectToObject(body, "breakpoint"), status);
    irl_server_event(arg, "breakpoint", body);
}

static struct irl_error *run_in_terminal(void *arg, const irl_strings *argv, const char *cwd)
{
    struct irl_server *server = arg;
    cJSON *request = cJSON_CreateObject(),
          *arguments = cJSON_AddObjectToObject(request, "arguments");
    irl_json_put_string(request, "command", "runInTerminal");
    irl_json_put_string(arguments, "kind",
                        server->launch.external_terminal ? "external" : "integrated");
    irl_json_put_string(arguments, "title", irl_basename(server->launch.engine.program));
    irl_put_path(server, arguments, "cwd", irl_starts_with(cwd, "/") ? cwd : "");
    irl_json_put_strings(arguments, "args", argv);
    irl_server_send(server, "request", request);
    return NULL;
}

static void on_views_changed(void *arg)
{
    irl_server_invalidate(arg);
}

struct irl_listener irl_server_listener(struct irl_server *server)
{
    return (struct irl_listener){.arg = server,
                                 .stopped = on_stopped,
                                 .resumed = on_resumed,
                                 .output = on_output,
                                 .warning = on_warning,
                                 .ended = on_ended,
                                 .thread = on_thread,
                                 .breakpoint = on_breakpoint,
                                 .terminal = run_in_terminal,
                                 .views_changed = on_views_changed};
}
