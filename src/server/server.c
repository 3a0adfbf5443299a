// The inspector thread's loop, which answers requests and passes on the session's events.
#include "irlens/server.h"
#include "irlens/files.h"
#include "server.h"

#include <fcntl.h>
#include <unistd.h>

enum {
    IDLE_WAIT_MS = 300, // after which the view files are looked at
    VALUE_LIMIT = 500000,
};

// Fails if what was just read may be incomplete. @p faults was counted before the reading.
static struct irl_error *check_reading(struct irl_session *session, unsigned faults)
{
    if (faults != irl_mapping_faults() && irl_session_watch_files(session))
        return irl_fail("a file of the program was truncated while it was being read");
    const char *loss = irl_session_loss(session);
    if (loss)
        return irl_error_create(IRL_ERROR_ENGINE_LOST, "%s", loss);
    if (irl_interrupted())
        return irl_error_create(IRL_ERROR_CANCELLED, "cancelled");
    return NULL;
}

static struct irl_error *run_handler(struct irl_exchange *exchange)
{
    const struct irl_command *command = irl_command_named(exchange->request->command);
    if (exchange->request->malformed)
        return irl_fail("%s", exchange->request->malformed);
    if (!command)
        return irl_fail("irlens does not support the request `%s`", exchange->request->command);
    if (exchange->arguments && !cJSON_IsObject(exchange->arguments))
        return irl_fail("the arguments of `%s` are not an object", command->name);
    if (command->traits & IRL_NEEDS_STOP)
        IRL_TRY(irl_requested_viewer(exchange));
    if (!(command->traits & IRL_ONLY_READS))
        return command->handler(exchange);
    unsigned faults = irl_mapping_faults();
    struct irl_error *error = irl_interrupted() ? NULL : command->handler(exchange);
    struct irl_error *doubt = check_reading(exchange->session, faults);
    if (!doubt)
        return error;
    irl_error_destroy(error);
    return doubt;
}

// The innermost frame, if a client is to be told when @p request changes it.
static const struct irl_frame *frame_to_watch(struct irl_server *server,
                                              const struct irl_request *request)
{
    const struct irl_command *command = irl_command_named(request->command);
    struct irl_viewer *viewer;
    if (!server->client.invalidation || !command || !(command->traits & IRL_MAY_MOVE) ||
        !irl_succeeded(irl_session_viewer(server->session, &viewer)))
        return NULL;
    return irl_stack_frame(viewer->stop, viewer->stop->thread, 0);
}

static void answer(struct irl_server *server, struct irl_request *request)
{
    if (!request->command || request->seq < 0 || request->seq > INT32_MAX) {
        IRL_AUTO_FREE char *text =
            irl_format("irlens: ignored a malformed message: %s\n",
                       request->malformed ? request->malformed : "it has no `command` or no `seq`");
        irl_server_output(server, "console", text);
        if (request->seq >= 0 && request->seq <= INT32_MAX)
            irl_server_respond(server, request->seq, "", NULL,
                               irl_fail("the message is malformed: it has no `command`"));
        return;
    }
    struct irl_exchange exchange = {server, server->session, request, request->arguments,
                                    cJSON_CreateObject()};
    server->call_number = 0;
    irl_set_deadline(&request->deadline);
    struct irl_request_progress progress;
    irl_progress_begin(&progress, server, request);
    const struct irl_frame *before = frame_to_watch(server, request);
    struct irl_error *error = run_handler(&exchange);
    const struct irl_frame *after = before ? frame_to_watch(server, request) : NULL;
    bool moved = after && (after->pc != before->pc || after->cfa != before->cfa);
    irl_progress_end(&progress);
    irl_set_deadline(&server->inbox.closing);
    irl_arena_deinit(&exchange.arena);
    irl_session_report(server->session);
    if (server->reply_later)
        cJSON_Delete(exchange.body);
    else
        irl_server_respond(server, request->seq, request->command, exchange.body, error);
    void (*afterwards)(struct irl_server *) = server->afterwards;
    server->afterwards = NULL;
    server->reply_later = false;
    if (afterwards)
        afterwards(server);
    if (moved)
        irl_server_invalidate_stacks(server);
}

static int serve(struct irl_loop *loop, void *arg)
{
    struct irl_server *server = arg;
    struct irl_listener listener = irl_server_listener(server);
    server->session = irl_session_create(loop, &irl_all_frameworks, &listener);
    struct irl_channel *input =
        irl_channel_create(loop, server->input, irl_inbox_receive, &server->inbox);
    irl_set_deadline(&server->inbox.closing);
    for (bool answered = false; !server->finished;) {
        uint64_t ticket = irl_loop_ticket(loop);
        bool ended;
        struct irl_request *request = irl_inbox_peek(&server->inbox, &ended);
        bool busy = irl_session_pump(server->session);
        if (request || !(busy || answered)) {
            irl_session_watch_views(server->session);
            irl_session_watch_files(server->session);
        }
        bool linger = answered;
        answered = request != NULL;
        if (request) {
            answer(server, request);
            irl_inbox_pop(&server->inbox);
        } else if (ended) {
            break;
        } else if (!busy) {
            if (linger)
                irl_loop_linger(loop, ticket);
            irl_loop_wait(loop, ticket, IDLE_WAIT_MS);
        }
    }
    irl_channel_destroy(input);
    irl_session_destroy(server->session);
    return 0;
}

int irl_serve(int input, int output)
{
    struct irl_server server = {.input = input,
                                .output = output,
                                .inbox.lock = PTHREAD_MUTEX_INITIALIZER,
                                .inbox.reader.value_limit = VALUE_LIMIT,
                                .client = {.line_base = 1, .column_base = 1}};
    int flags = fcntl(output, F_GETFL);
    fcntl(output, F_SETFL, flags | O_NONBLOCK);
    int result = irl_loop_run(serve, &server);
    fcntl(output, F_SETFL, flags);
    while (server.inbox.first)
        irl_inbox_pop(&server.inbox);
    irl_ids_expire(&server);
    irl_documents_deinit(&server.documents);
    irl_launch_breakpoints_deinit(&server);
    free(server.passes.running.at);
    irl_buf_deinit(&server.inbox.reader.input);
    IRL_EACH(jump, &server.jumps)
        free(jump->path);
    free(server.jumps.at);
    irl_arena_deinit(&server.launch_arena);
    irl_table_deinit(&server.ascii_files);
    free(server.inbox.terminal_failure);
    close(output);
    return result;
}
