// Requests as they arrive, on the loop thread. They are answered in order, but one that ends a
// stop or the session puts a deadline on the work before it, so that it is never long behind.
#include "server.h"

enum { OVERTAKE_MS = 250, CLOSE_MS = 1000 };

static void bring_forward(_Atomic uint64_t *deadline, uint64_t time)
{
    if (!*deadline || time < *deadline)
        *deadline = time;
}

static bool is_cancelled(const struct irl_request *cancel, const struct irl_request *request)
{
    const char *progress = irl_json_string(cancel->arguments, "progressId");
    return irl_json_int(cancel->arguments, "requestId", -1) == request->seq ||
           (progress && strtoll(progress, NULL, 10) == request->seq);
}

static void set_deadlines(struct irl_inbox *inbox, const struct irl_request *newest,
                          unsigned traits)
{
    bool cancels = irl_equal(newest->command, "cancel"),
         pauses = irl_equal(newest->command, "pause");
    if (traits & IRL_CLOSES)
        bring_forward(&inbox->closing, irl_now_ms() + CLOSE_MS);
    for (struct irl_request *earlier = inbox->first;
         earlier && (cancels || traits & (IRL_OVERTAKES | IRL_CLOSES)); earlier = earlier->next) {
        const struct irl_command *command = irl_command_named(earlier->command);
        bool only_reads = command && command->traits & IRL_ONLY_READS;
        // What the user has typed may be meant to change something.
        bool typed = irl_equal(irl_json_string(earlier->arguments, "context"), "repl");
        if (traits & IRL_CLOSES)
            bring_forward(&earlier->deadline, inbox->closing);
        else if (only_reads && cancels && is_cancelled(newest, earlier))
            bring_forward(&earlier->deadline, 1);
        else if (only_reads && !cancels && (pauses || !typed))
            bring_forward(&earlier->deadline, irl_now_ms() + OVERTAKE_MS);
    }
}

static void add(struct irl_inbox *inbox, cJSON *message, char *malformed)
{
    struct irl_request *request = irl_alloc(sizeof *request);
    *request = (struct irl_request){.message = message,
                                    .malformed = malformed,
                                    .command = irl_json_string(message, "command"),
                                    .arguments = irl_json_get(message, "arguments"),
                                    .seq = irl_json_int(message, "seq", -1)};
    const struct irl_command *command = irl_command_named(request->command);
    set_deadlines(inbox, request, command && !malformed ? command->traits : 0);
    if (inbox->first)
        inbox->last->next = request;
    else
        inbox->first = request;
    inbox->last = request;
}

// The only request that irlens makes is runInTerminal, from within the launch that it is answering.
static void take_response(struct irl_inbox *inbox, cJSON *message)
{
    if (!irl_json_bool(message, "success", true) && inbox->first && !inbox->terminal_failure) {
        const char *why = irl_json_string(message, "message");
        inbox->terminal_failure = irl_strdup(why ? why : "it gave no reason");
        bring_forward(&inbox->first->deadline, 1);
    }
    cJSON_Delete(message);
}

void irl_inbox_receive(void *arg, const char *data, size_t length)
{
    struct irl_inbox *inbox = arg;
    pthread_mutex_lock(&inbox->lock);
    irl_buf_add(&inbox->reader.input, data, length);
    for (;;) {
        cJSON *message;
        struct irl_error *error = irl_dap_read(&inbox->reader, &message);
        if (!error && !message)
            break;
        if (irl_equal(irl_json_string(message, "type"), "response"))
            take_response(inbox, message);
        else
            add(inbox, message, error ? irl_strdup(error->message) : NULL);
        irl_error_destroy(error);
    }
    if (!length) {
        inbox->ended = true;
        set_deadlines(inbox, &(struct irl_request){0}, IRL_CLOSES);
    }
    pthread_mutex_unlock(&inbox->lock);
}

struct irl_request *irl_inbox_peek(struct irl_inbox *inbox, bool *ended)
{
    pthread_mutex_lock(&inbox->lock);
    struct irl_request *first = inbox->first;
    *ended = inbox->ended;
    pthread_mutex_unlock(&inbox->lock);
    return first;
}

void irl_inbox_pop(struct irl_inbox *inbox)
{
    pthread_mutex_lock(&inbox->lock);
    struct irl_request *first = inbox->first;
    inbox->first = first->next;
    pthread_mutex_unlock(&inbox->lock);
    cJSON_Delete(first->message);
    free(first->malformed);
    free(first);
}
