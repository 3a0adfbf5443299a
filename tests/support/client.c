// The client's connection and messages.
#include "client.h"

#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <unistd.h>

// NAME.sent has a line for each message of ours; NAME.received has the adapter's bytes.
static void open_logs(struct dap *dap)
{
    const char *dir = getenv("IRLENS_TEST_LOGS");
    if (!dir)
        return;
    char *path = FORMAT("%s/XXXXXX.sent", dir);
    dap->sent_log = mkostemps(path, strlen(".sent"), O_CLOEXEC);
    *strrchr(path, '.') = '\0';
    dap->received_log = open(FORMAT("%s.received", path), O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
    if (dap->sent_log < 0 || dap->received_log < 0)
        test_fail("cannot create logs in %s", dir);
}

static void log_sent(struct dap *dap, const char *json)
{
    if (dap->sent_log >= 0)
        dprintf(dap->sent_log, "%s\n", json);
}

static struct dap *create(int to_adapter, int from_adapter)
{
    signal(SIGPIPE, SIG_IGN);
    struct dap *dap = IRL_NEW(&test_arena, struct dap);
    *dap = (struct dap){
        .to_adapter = to_adapter, .from_adapter = from_adapter, .sent_log = -1, .received_log = -1};
    open_logs(dap);
    return dap;
}

struct dap *dap_spawn(const char *const *argv)
{
    int input[2], output[2];
    if (pipe2(input, O_CLOEXEC) != 0 || pipe2(output, O_CLOEXEC) != 0)
        test_fail("cannot create pipes");
    struct dap *dap = create(input[1], output[0]);
    dap->pid = spawn(argv, input[0], output[1], STDERR_FILENO);
    close(input[0]);
    close(output[1]);
    return dap;
}

struct dap *dap_connect(int fd)
{
    return create(fd, fcntl(fd, F_DUPFD_CLOEXEC, 0));
}

// The end of the conversation, to explain a failure.
static const char *last_messages(const struct dap *dap)
{
    const char *text = "";
    for (size_t i = dap->received.count - IRL_MIN(dap->received.count, 4); i < dap->received.count;
         i++)
        text = FORMAT("%s\n    %.300s", text, json_text(dap->received.at[i].json));
    return text;
}

// Reads one more message. False at the end of the stream.
static bool receive(struct dap *dap, const char *awaited)
{
    for (;;) {
        cJSON *json;
        struct irl_error *error = irl_dap_read(&dap->reader, &json);
        if (error)
            test_fail("the adapter broke the framing: %s", irl_error_take(&test_arena, error));
        if (json) {
            IRL_PUSH(&test_arena, &dap->received, (struct dap_message){json});
            return true;
        }
        int patience = dap->is_slow ? 4 * HANG_MS : HANG_MS;
        if (poll(&(struct pollfd){.fd = dap->from_adapter, .events = POLLIN}, 1, patience) == 0) {
            if (dap->pid)
                kill(dap->pid, SIGKILL);
            test_fail("hung waiting for %s, after:%s", awaited, last_messages(dap));
        }
        char chunk[65536];
        ssize_t size = read(dap->from_adapter, chunk, sizeof chunk);
        if (size <= 0)
            return false;
        if (dap->received_log >= 0)
            irl_write_all(dap->received_log, chunk, size);
        irl_buf_add(&dap->reader.input, chunk, size);
    }
}

static const cJSON *message_at(struct dap *dap, size_t index, const char *awaited)
{
    if (index == dap->received.count && !receive(dap, awaited))
        test_fail("the adapter ended before %s, after:%s", awaited, last_messages(dap));
    return dap->received.at[index].json;
}

static bool is_message(const cJSON *message, const char *type, const char *name)
{
    return irl_equal(irl_json_string(message, "type"), type) &&
           irl_equal(irl_json_string(message, irl_equal(type, "event") ? "event" : "command"),
                     name);
}

static int count_messages(const struct dap *dap, const char *type, const char *name)
{
    int count = 0;
    IRL_EACH(message, &dap->received)
        count += is_message(message->json, type, name);
    return count;
}

void dap_hang_up(struct dap *dap)
{
    int *fds[] = {&dap->to_adapter, &dap->from_adapter, &dap->sent_log, &dap->received_log};
    for (size_t i = 0; i < IRL_COUNT(fds); i++) {
        if (*fds[i] >= 0)
            close(*fds[i]);
        *fds[i] = -1;
    }
    irl_buf_deinit(&dap->reader.input);
}

void dap_close(struct dap *dap)
{
    if (dap->to_adapter < 0)
        return;
    if (!count_messages(dap, "response", "disconnect"))
        dap_ask(dap, "disconnect", "{}");
    if (dap->pid) {
        close(dap->to_adapter);
        dap->to_adapter = -1;
        while (receive(dap, "the end of its output")) {
        }
    }
    dap_hang_up(dap);
    int status = dap->pid ? wait_for_exit(dap->pid) : 0;
    if (status != 0)
        test_fail("the adapter ended with status %d", status);
}

void dap_send_message(struct dap *dap, const cJSON *message)
{
    log_sent(dap, json_text(message));
    if (!irl_dap_write(dap->to_adapter, message, false))
        test_fail("the adapter ended before %s, after:%s", json_text(message), last_messages(dap));
}

void dap_send_raw(struct dap *dap, const char *bytes)
{
    log_sent(dap, "{\"type\": \"raw\"}");
    if (!irl_write_all(dap->to_adapter, bytes, strlen(bytes)))
        test_fail("the adapter stopped reading, after:%s", last_messages(dap));
}

int dap_send(struct dap *dap, const char *command, const char *arguments, ...)
{
    va_list args;
    va_start(args, arguments);
    cJSON *parsed = cJSON_Duplicate(json_vparse(arguments, args), true);
    va_end(args);
    dap_send_message(dap, json_keep(irl_dap_request(++dap->seq, command, parsed)));
    return dap->seq;
}

void dap_reply(struct dap *dap, const cJSON *request, bool success, const char *body, ...)
{
    va_list args;
    va_start(args, body);
    const cJSON *parsed = json_vparse(body, args);
    va_end(args);
    dap_send_message(dap, json_parse("{'seq': %d, 'type': 'response', 'request_seq': %d, "
                                     "'command': '%s', 'success': %s, 'body': %s}",
                                     ++dap->seq, json_int_at(request, "seq"),
                                     json_string_at(request, "command"), success ? "true" : "false",
                                     json_text(parsed)));
}

cJSON *dap_take_response(struct dap *dap, int seq)
{
    for (cJSON *message; (message = irl_dap_receive(&dap->reader, dap->from_adapter, HANG_MS));
         cJSON_Delete(message))
        if (irl_json_int(message, "request_seq", -1) == seq)
            return message;
    test_fail("request %d has no response", seq);
}

const cJSON *dap_response(struct dap *dap, int seq)
{
    for (size_t i = dap->received.count; i-- > 0;)
        if (irl_json_int(dap->received.at[i].json, "request_seq", -1) == seq)
            return dap->received.at[i].json;
    const char *awaited = FORMAT("the response to request %d", seq);
    for (;;) {
        const cJSON *message = message_at(dap, dap->received.count, awaited);
        if (irl_json_int(message, "request_seq", -1) == seq)
            return message;
    }
}

const cJSON *dap_success(struct dap *dap, int seq)
{
    const cJSON *response = dap_response(dap, seq);
    if (!irl_json_bool(response, "success", false))
        test_fail("a request failed: %s", json_text(response));
    return irl_json_get(response, "body");
}

const char *dap_failure(struct dap *dap, int seq)
{
    const cJSON *response = dap_response(dap, seq);
    if (irl_json_bool(response, "success", true))
        test_fail("a request should have failed: %s", json_text(response));
    return json_string_at(response, "message");
}

static const cJSON *take(struct dap *dap, const char *type, const char *name)
{
    const char *awaited = FORMAT("the %s %s", name, type);
    uint64_t deadline = irl_now_ms() + 5ULL * HANG_MS; // a program's output may go on for ever
    for (size_t i = 0;; i++) {
        const cJSON *message = message_at(dap, i, awaited);
        if (irl_now_ms() > deadline)
            test_fail("%s never came, after:%s", awaited, last_messages(dap));
        if (dap->received.at[i].taken)
            continue;
        if (is_message(message, type, name)) {
            dap->received.at[i].taken = true;
            return message;
        }
        if (irl_equal(name, "stopped") && is_message(message, "event", "terminated"))
            test_fail("the session ended before a stop, after:%s", last_messages(dap));
    }
}

const cJSON *dap_event(struct dap *dap, const char *name)
{
    return irl_json_get(take(dap, "event", name), "body");
}

bool dap_stops_again(struct dap *dap)
{
    for (size_t i = 0;; i++) {
        const cJSON *message = message_at(dap, i, "a stop or the end");
        if (is_message(message, "event", "terminated"))
            return false;
        if (is_message(message, "event", "stopped") && !dap->received.at[i].taken)
            return true;
    }
}

int dap_event_count(const struct dap *dap, const char *name)
{
    return count_messages(dap, "event", name);
}

const cJSON *dap_reverse_request(struct dap *dap, const char *command)
{
    return take(dap, "request", command);
}

const char *dap_output(const struct dap *dap, const char *category)
{
    IRL_AUTO_BUF text = {0};
    IRL_EACH(message, &dap->received)
        if (is_message(message->json, "event", "output") &&
            (!category || irl_equal(json_string_at(message->json, "body.category"), category)))
            irl_buf_puts(&text, json_string_at(message->json, "body.output"));
    return FORMAT("%s", irl_buf_text(&text));
}

const char *dap_await_output(struct dap *dap, const char *category, const char *text)
{
    for (;;) {
        const char *output = dap_output(dap, category);
        if (strstr(output, text))
            return output;
        message_at(dap, dap->received.count, FORMAT("the output \"%s\"", text));
    }
}

void dap_forget(struct dap *dap)
{
    for (; dap->received.count; dap->received.count--)
        cJSON_Delete((cJSON *)dap->received.at[dap->received.count - 1].json);
}
