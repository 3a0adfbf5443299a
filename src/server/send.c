// Responses and events on their way to the client.
#include "server.h"

#include <errno.h>
#include <poll.h>
#include <unistd.h>

enum {
    WRITE_WAIT_MS = 300,
    ERROR_LIMIT = 100000, // characters; an error may quote its request
};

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
        if (!variables)
            variables = cJSON_AddObjectToObject(details, "variables");
        cJSON_AddStringToObject(variables, name, whole);
    }
}

// DAP has a word of its own for two kinds of failure.
static const char *short_message(const struct irl_error *error)
{
    if (error->code == IRL_ERROR_CANCELLED)
        return "cancelled";
    if (error->code == IRL_ERROR_NOT_STOPPED)
        return "notStopped";
    return error->message;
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
        irl_json_put_string(response, "message", short_message(error));
        irl_error_destroy(error);
    }
    cJSON_AddItemToObject(response, "body", body ? body : cJSON_CreateObject());
    irl_server_send(server, "response", response);
}

static void invalidate(struct irl_server *server, const char *area)
{
    if (!server->client.invalidation)
        return;
    cJSON *body = cJSON_CreateObject();
    irl_json_put_strings(body, "areas", &(irl_strings){.at = &area, .count = 1});
    irl_server_event(server, "invalidated", body);
}

void irl_server_invalidate(struct irl_server *server)
{
    invalidate(server, "variables");
}

void irl_server_invalidate_stacks(struct irl_server *server)
{
    invalidate(server, "stacks");
}

void irl_server_output(struct irl_server *server, const char *category, const char *text)
{
    if (server->client.hides_console && irl_equal(category, "console"))
        category = "stdout";
    cJSON *body = cJSON_CreateObject();
    irl_json_put_string(body, "category", category);
    irl_json_put_string(body, "output", text);
    irl_server_event(server, "output", body);
}

void irl_server_warn(struct irl_server *server, const char *text)
{
    IRL_AUTO_FREE char *line = irl_format("irlens: %s\n", text);
    irl_server_output(server, "console", line);
    if (!server->client.is_extension)
        return;
    cJSON *body = cJSON_CreateObject();
    irl_json_put_string(body, "text", text);
    irl_server_event(server, "irlensWarning", body);
}
