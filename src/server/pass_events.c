// The events behind the extension's Passes view, which editors/vscode/src/passLog.ts describes.
// The extension keeps them, so that they outlast the session.
#include "server.h"

enum { DIFF_LIMIT = 4 << 20 }; // characters

static bool may_compare(const struct irl_server *server)
{
    return server->passes.comparing_ms < server->keys.comparing_limit_ms;
}

static cJSON *body_for(const struct irl_told_pass *told, const char *verdict)
{
    cJSON *body = cJSON_CreateObject();
    irl_json_put_int(body, "number", told->number);
    irl_json_put_string(body, "verdict", verdict);
    return body;
}

static void tell_of_beginning(struct irl_server *server, struct irl_viewer *viewer,
                              struct irl_pass *pass)
{
    struct irl_pass_events *passes = &server->passes;
    int64_t parent = 0;
    IRL_EACH(outer, &passes->running)
        if (outer->thread == pass->thread)
            parent = outer->number;
    struct irl_told_pass told = {pass, pass->thread, ++passes->count, may_compare(server)};
    IRL_PUSH(NULL, &passes->running, told);
    if (told.is_compared) {
        uint64_t start = irl_now_ms();
        irl_pass_keep_ir(viewer, pass);
        passes->comparing_ms += irl_now_ms() - start;
    }
    cJSON *body = body_for(&told, "running");
    irl_json_put_int(body, "parent", parent);
    irl_json_put_string(body, "name", pass->name->shown);
    irl_json_put_string(body, "title", irl_pass_title(viewer, pass));
    irl_server_event(server, "irlensPass", body);
}

static cJSON *with_detail(cJSON *body, const char *detail)
{
    irl_json_put_string(body, "detail", detail);
    return body;
}

static cJSON *not_compared(const struct irl_told_pass *told, const char *why)
{
    return with_detail(body_for(told, "not compared"), why);
}

static cJSON *verdict_on(struct irl_server *server, struct irl_viewer *viewer,
                         const struct irl_told_pass *told)
{
    if (!told->is_compared && !server->keys.comparing_limit_ms)
        return not_compared(told, "comparePasses is false");
    if (!told->is_compared)
        return not_compared(told, "comparing was slowing the program; set comparePasses to true");
    uint64_t start = irl_now_ms();
    struct irl_comparison comparison = irl_pass_compare(viewer, told->pass);
    server->passes.comparing_ms += irl_now_ms() - start;
    if (comparison.verdict == IRL_NOT_COMPARED)
        return not_compared(told, comparison.remark);
    if (comparison.verdict == IRL_UNCHANGED)
        return with_detail(body_for(told, "unchanged"), comparison.remark);
    struct irl_diff diff = comparison.diff;
    cJSON *body = body_for(told, "changed");
    irl_json_put_string(
        body, "detail",
        irl_arena_format(viewer->arena, "+%zu -%zu lines", diff.added, diff.removed));
    size_t length = irl_utf8_prefix(diff.text, strlen(diff.text), DIFF_LIMIT);
    irl_json_put_string(body, "diff",
                        irl_arena_format(viewer->arena, "%.*s%s", (int)length, diff.text,
                                         diff.text[length] ? "\n<the rest is left out>" : ""));
    return body;
}

static void tell_of_end(struct irl_server *server, const struct irl_history_event *event)
{
    struct irl_pass_events *passes = &server->passes;
    for (size_t i = passes->running.count; i-- > 0;) {
        const struct irl_told_pass *told = &passes->running.at[i];
        if (told->pass != event->pass)
            continue;
        cJSON *body = event->kind == IRL_PASS_ENDS ? verdict_on(server, event->viewer, told)
                                                   : body_for(told, "did not finish");
        irl_json_put_bool(body, "failed", event->pass->failed);
        irl_server_event(server, "irlensPass", body);
        IRL_REMOVE(&passes->running, i);
        return;
    }
}

static void notify(struct irl_observer *observer, const struct irl_history_event *event)
{
    struct irl_server *server = IRL_CONTAINER(observer, struct irl_server, passes.observer);
    if (event->kind == IRL_PASS_BEGINS)
        tell_of_beginning(server, event->viewer, event->pass);
    else
        tell_of_end(server, event);
}

void irl_pass_events_start(struct irl_server *server)
{
    if (!server->client.is_extension)
        return;
    free(server->passes.running.at);
    unsigned kinds = server->launch.no_pass_hooks ? 0 : IRL_PASS_EVENTS;
    server->passes = (struct irl_pass_events){.observer = {kinds, notify}};
    irl_session_observe(server->session, &server->passes.observer);
}
