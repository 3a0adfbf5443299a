// The inspector thread's loop: requests, the session's events, and what is sent back.
#include "irlens/server.h"
#include "irlens/files.h"
#include "server.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

enum {
    IDLE_WAIT_MS = 300, // after which the view files are looked at
    WRITE_WAIT_MS = 300,
    VALUE_LIMIT = 500000,
    ERROR_LIMIT = 100000, // characters; an error may quote its request
    INSPECTS = IRL_NEEDS_STOP | IRL_ONLY_READS
};

static const struct irl_command commands[] = {
    {"variables", irl_on_variables, INSPECTS},
    {"evaluate", irl_on_evaluate, IRL_ONLY_READS | IRL_MAY_MOVE},
    {"scopes", irl_on_scopes, INSPECTS},
    {"stackTrace", irl_on_stack_trace, INSPECTS},
    {"threads", irl_on_threads, 0},
    {"continue", irl_on_resume, IRL_OVERTAKES},
    {"next", irl_on_resume, IRL_OVERTAKES},
    {"stepIn", irl_on_resume, IRL_OVERTAKES},
    {"stepInTargets", irl_on_step_in_targets, INSPECTS},
    {"stepOut", irl_on_resume, IRL_OVERTAKES},
    {"gotoTargets", irl_on_goto_targets, INSPECTS},
    {"goto", irl_on_goto, IRL_NEEDS_STOP | IRL_OVERTAKES},
    {"pause", irl_on_pause, IRL_OVERTAKES},
    {"cancel", irl_on_cancel, 0},
    {"initialize", irl_on_initialize, 0},
    {"launch", irl_on_launch, 0},
    {"attach", irl_on_launch, 0},
    {"configurationDone", irl_on_configuration_done, 0},
    {"restart", irl_on_restart, IRL_OVERTAKES},
    {"terminate", irl_on_terminate, IRL_OVERTAKES},
    {"disconnect", irl_on_disconnect, IRL_CLOSES},
    {"setBreakpoints", irl_on_set_breakpoints, 0},
    {"setFunctionBreakpoints", irl_on_set_function_breakpoints, 0},
    {"setInstructionBreakpoints", irl_on_set_instruction_breakpoints, 0},
    {"setDataBreakpoints", irl_on_set_data_breakpoints, 0},
    {"setExceptionBreakpoints", irl_on_set_exception_breakpoints, 0},
    {"dataBreakpointInfo", irl_on_data_breakpoint_info, INSPECTS},
    {"exceptionInfo", irl_on_exception_info, INSPECTS},
    {"modules", irl_on_modules, IRL_ONLY_READS},
    {"completions", irl_on_completions, IRL_ONLY_READS},
    {"setVariable", irl_on_set_variable, IRL_NEEDS_STOP | IRL_MAY_MOVE},
    {"setExpression", irl_on_set_expression, IRL_NEEDS_STOP | IRL_MAY_MOVE},
    {"locations", irl_on_locations, INSPECTS},
    {"source", irl_on_source, 0},
    {"readMemory", irl_on_read_memory, INSPECTS},
    {"writeMemory", irl_on_write_memory, IRL_NEEDS_STOP},
    {"disassemble", irl_on_disassemble, INSPECTS},
};

const struct irl_command *irl_command_named(const char *name)
{
    for (size_t i = 0; i < IRL_COUNT(commands); i++)
        if (irl_equal(name, commands[i].name))
            return &commands[i];
    return NULL;
}

// A client may fall behind for as long as it likes. Once it has asked to disconnect, one that reads
// nothing is sent nothing more, and its requests are still carried out.
static void write_to_client(struct irl_server *server, const char *bytes, size_t size)
{
    struct pollfd room = {.fd = server->output, .events = POLLOUT};
    while (size && !server->client_is_deaf) {
        ssize_t written = write(server->output, bytes, size);
        if (written >= 0) {
            bytes += written;
            size -= written;
        } else if (errno != EAGAIN && errno != EINTR) {
            server->client_is_deaf = server->finished = true;
        } else if (poll(&room, 1, WRITE_WAIT_MS) == 0) {
            uint64_t closing = server->inbox.closing;
            server->client_is_deaf = closing && irl_now_ms() >= closing;
        }
    }
}

void irl_server_send(struct irl_server *server, const char *type, cJSON *message)
{
    irl_json_put_int(message, "seq", ++server->seq);
    irl_json_put_string(message, "type", type);
    IRL_AUTO_BUF framed = {0};
    irl_dap_frame(&framed, message, true);
    write_to_client(server, framed.data, framed.length);
    cJSON_Delete(message);
}

void irl_server_event(struct irl_server *server, const char *name, cJSON *body)
{
    cJSON *event = cJSON_CreateObject();
    irl_json_put_string(event, "event", name);
    if (body)
        cJSON_AddItemToObject(event, "body", body);
    irl_server_send(server, "event", event);
}

// What is between braces in a format names a variable, so each such name stands for itself.
static void put_format(cJSON *details, const char *text)
{
    irl_json_put_string(details, "format", text);
    cJSON *variables = NULL;
    IRL_AUTO_TABLE taken = {0};
    for (const char *end; (text = strchr(text, '{')) && (end = strchr(text, '}')); text = end) {
        IRL_AUTO_FREE char *name = irl_format("%.*s", (int)(end - text - 1), text + 1);
        if (irl_table_get(&taken, irl_hash_text(name)))
            continue;
        irl_table_put(&taken, irl_hash_text(name), details);
        IRL_AUTO_FREE char *whole = irl_format("{%s}", name);
        variables = variables ? variables : cJSON_AddObjectToObject(details, "variables");
        cJSON_AddStringToObject(variables, name, whole);
    }
}

void irl_server_respond(struct irl_server *server, int64_t seq, const char *command, cJSON *body,
                        struct irl_error *error)
{
    cJSON *response = cJSON_CreateObject();
    irl_json_put_int(response, "request_seq", seq);
    irl_json_put_string(response, "command", command);
    irl_json_put_bool(response, "success", !error);
    if (error) {
        error->message[irl_utf8_prefix(error->message, strlen(error->message), ERROR_LIMIT)] = '\0';
        cJSON_Delete(body);
        body = cJSON_CreateObject();
        cJSON *details = cJSON_AddObjectToObject(body, "error");
        irl_json_put_int(details, "id", error->code + 1);
        put_format(details, error->message);
        irl_json_put_string(response, "message",
                            error->code == IRL_ERROR_CANCELLED     ? "cancelled"
                            : error->code == IRL_ERROR_NOT_STOPPED ? "notStopped"
                                                                   : error->message);
        irl_error_destroy(error);
    }
    cJSON_AddItemToObject(response, "body", body ? body : cJSON_CreateObject());
    irl_server_send(server, "response", response);
}

struct irl_error *irl_requested_viewer(struct irl_exchange *exchange)
{
    IRL_TRY(irl_session_viewer(exchange->session, &exchange->viewer));
    exchange->viewer->paging = exchange->server->client.paging;
    exchange->viewer->hex =
        irl_json_bool(irl_json_get(exchange->arguments, "format"), "hex", false);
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
    unsigned faults = irl_mapping_faults();
    bool only_reads = command->traits & IRL_ONLY_READS;
    struct irl_error *error = only_reads && irl_interrupted() ? NULL : command->handler(exchange);
    if (only_reads && faults != irl_mapping_faults() &&
        irl_session_watch_files(exchange->session)) {
        irl_error_destroy(error);
        return irl_fail("a file of the program was truncated while it was being read");
    }
    // What was read while the work was being cut short, or the engine was going, may be incomplete.
    const char *loss = only_reads ? irl_session_loss(exchange->session) : NULL;
    if (!only_reads || !(loss || irl_interrupted()))
        return error;
    irl_error_destroy(error);
    return loss ? irl_error_create(IRL_ERROR_ENGINE_LOST, "%s", loss)
                : irl_error_create(IRL_ERROR_CANCELLED, "cancelled");
}

static void invalidate_stacks(struct irl_server *server)
{
    const char *area = "stacks";
    cJSON *body = cJSON_CreateObject();
    irl_json_put_strings(body, "areas", &(irl_strings){.at = &area, .count = 1});
    irl_server_event(server, "invalidated", body);
}

// The innermost frame, if a client is to be told when @p request changes it.
static const struct irl_frame *frame_to_watch(struct irl_server *server,
                                              const struct irl_request *request)
{
    const struct irl_command *command = irl_command_named(request->command);
    struct irl_viewer *viewer;
    return server->client.invalidation && command && command->traits & IRL_MAY_MOVE &&
                   irl_succeeded(irl_session_viewer(server->session, &viewer))
               ? irl_stack_frame(viewer->stop, viewer->stop->thread, 0)
               : NULL;
}

static void answer(struct irl_server *server, struct irl_request *request)
{
    if (!request->command || request->seq < 0 || request->seq > INT32_MAX) {
        IRL_AUTO_FREE char *text =
            irl_format("irlens: ignored a malformed message: %s\n",
                       request->malformed ? request->malformed : "it has no `command` or no `seq`");
        irl_server_listener(server).output(server, "console", text);
        if (request->seq >= 0 && request->seq <= INT32_MAX)
            irl_server_respond(server, request->seq, "", NULL,
                               irl_fail("the message is malformed: it has no `command`"));
        return;
    }
    struct irl_exchange exchange = {server, server->session, request, request->arguments,
                                    cJSON_CreateObject()};
    server->lineage = 0;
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
        invalidate_stacks(server);
}

static int serve(struct irl_loop *loop, void *arg)
{
    struct irl_server *server = arg;
    struct irl_listener listener = irl_server_listener(server);
    server->session = irl_session_create(loop, &listener);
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
    for (size_t i = 0; i < IRL_COUNT(server.documents); i++)
        free(server.documents[i]);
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
