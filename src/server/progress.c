// Progress events for whichever request takes long.
#include "server.h"

enum { FIRST_MS = 300, EVERY_MS = 100 };

static const char *title_of(const struct irl_request *request)
{
    static const char *const titles[][2] = {
        {"launch", "Starting the program"}, {"attach", "Attaching"},
        {"restart", "Restarting"},          {"stackTrace", "Reading the stack"},
        {"variables", "Reading variables"}, {"evaluate", "Evaluating"},
        {"locations", "Printing the IR"},   {"disassemble", "Disassembling"}};
    for (size_t i = 0; i < IRL_COUNT(titles); i++)
        if (irl_equal(request->command, titles[i][0]))
            return titles[i][1];
    return strstr(request->command, "Breakpoints") ? "Placing breakpoints" : "Working";
}

static cJSON *body_for(const struct irl_request *request)
{
    IRL_AUTO_FREE char *id = irl_format("%" PRId64, request->seq);
    cJSON *body = cJSON_CreateObject();
    irl_json_put_string(body, "progressId", id);
    return body;
}

static void show(struct irl_progress *progress)
{
    struct irl_request_progress *own = IRL_CONTAINER(progress, struct irl_request_progress, state);
    progress->due = irl_now_ms() + EVERY_MS;
    if (own->started && progress->done == own->shown)
        return;
    cJSON *body = body_for(own->request);
    if (progress->title) {
        IRL_AUTO_FREE char *message = irl_format("%s %s", progress->title, progress->subject);
        irl_json_put_string(body, "message", message);
        irl_json_put_int(body, "percentage", (int64_t)(100 * progress->done / progress->total));
    }
    if (!own->started) {
        const struct irl_command *command = irl_command_named(own->request->command);
        irl_json_put_string(body, "title", title_of(own->request));
        irl_json_put_int(body, "requestId", own->request->seq);
        irl_json_put_bool(body, "cancellable", command && command->traits & IRL_ONLY_READS);
    }
    irl_server_event(own->server, own->started ? "progressUpdate" : "progressStart", body);
    own->started = true;
    own->shown = progress->done;
}

void irl_progress_begin(struct irl_request_progress *progress, struct irl_server *server,
                        const struct irl_request *request)
{
    *progress = (struct irl_request_progress){
        {.due = irl_now_ms() + FIRST_MS, .show = show}, server, request};
    irl_set_progress(server->client.progress ? &progress->state : NULL);
}

void irl_progress_end(struct irl_request_progress *progress)
{
    irl_set_progress(NULL);
    if (progress->started)
        irl_server_event(progress->server, "progressEnd", body_for(progress->request));
}
