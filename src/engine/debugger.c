// A debugger's process, and waiting for its answers.
#include "internal.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

// One that must detach gets time to finish reading symbols first.
enum { POLL_MS = 20, PATIENCE_MS = 200, DETACH_PATIENCE_MS = 30000, LAST_WORDS = 400 };

struct irl_error *irl_debugger_start(struct irl_debugger *debugger, const irl_strings *argv,
                                     int extra_fd)
{
    int input[2], output[2], errors[2];
    if (pipe2(input, O_CLOEXEC) != 0 || pipe2(output, O_CLOEXEC) != 0 ||
        pipe2(errors, O_CLOEXEC) != 0)
        return irl_fail("cannot make a pipe: %s", strerror(errno));
    // The keeper holds the output open too: lldb-dap would die of SIGPIPE before it had detached.
    struct irl_keeper_spec spec = {.path = argv->at[0],
                                   .argv = *argv,
                                   .stdio = {input[0], output[1], errors[1]},
                                   .held = {input[1], output[0]},
                                   .outlive = debugger->engine.spare,
                                   .extra = extra_fd};
    struct irl_error *error = irl_keeper_start(&spec, NULL, NULL, &debugger->keeper);
    for (size_t i = 0; i < IRL_COUNT(spec.stdio); i++)
        close(spec.stdio[i]);
    debugger->input = input[1];
    debugger->path = irl_strdup(argv->at[0]);
    debugger->output = irl_channel_create(debugger->loop, output[0], NULL, NULL);
    debugger->errors = irl_channel_create(debugger->loop, errors[0], NULL, NULL);
    return error;
}

static bool tell_keeper(struct irl_debugger *debugger, const char *words)
{
    const struct irl_engine *engine = &debugger->engine;
    struct irl_farewell farewell = {.words = words,
                                    .patience_ms = PATIENCE_MS,
                                    .sweep = !engine->spare,
                                    .takes_sigint = debugger->takes_sigint,
                                    .has_failed = debugger->has_failed};
    if (engine->spare && !debugger->ended)
        farewell.patience_ms = DETACH_PATIENCE_MS;
    if (engine->spare && engine->local && (!debugger->ended || debugger->has_failed))
        farewell.program = engine->pid;
    return !debugger->keeper || irl_keeper_set_farewell(debugger->keeper, &farewell);
}

void irl_debugger_set_farewell(struct irl_debugger *debugger, const char *farewell)
{
    tell_keeper(debugger, farewell);
}

// What the keeper would have done.
static void see_off(struct irl_debugger *debugger, const char *farewell)
{
    const struct irl_engine *engine = &debugger->engine;
    irl_write_all(debugger->input, farewell, strlen(farewell));
    for (uint64_t until = irl_now_ms() + DETACH_PATIENCE_MS;
         engine->local && !debugger->has_failed && irl_now_ms() < until &&
         irl_process_status(engine->pid, "\nTracerPid:", 10) > 0;)
        usleep(POLL_MS * 1000);
    if (engine->local && debugger->has_failed)
        irl_rescue(engine->pid);
}

void irl_debugger_deinit(struct irl_debugger *debugger, const char *farewell)
{
    if (!tell_keeper(debugger, farewell) && debugger->engine.spare)
        see_off(debugger, farewell);
    if (debugger->output)
        close(debugger->input);
    irl_keeper_destroy(debugger->keeper);
    irl_channel_destroy(debugger->output);
    irl_channel_destroy(debugger->errors);
    irl_buf_deinit(&debugger->last_words);
    free(debugger->path);
}

void irl_debugger_end(struct irl_debugger *debugger, struct irl_event event)
{
    debugger->has_failed |= !debugger->ended && event.kind == IRL_EVENT_LOST;
    if (debugger->ended)
        free(event.text);
    else
        irl_engine_post(&debugger->engine, event);
    debugger->ended = true;
}

static struct irl_error *loss(struct irl_debugger *debugger)
{
    const char *words = irl_buf_text(&debugger->last_words);
    return irl_error_create(IRL_ERROR_ENGINE_LOST, "%s (%s) ended unexpectedly%s%s",
                            debugger->engine.ops->name, debugger->path, *words ? ": " : "", words);
}

void irl_debugger_poll(struct irl_debugger *debugger)
{
    if (debugger->engine.lost)
        return;
    bool open = debugger->receive(debugger);
    if (!open)
        irl_channel_flush(debugger->errors);
    irl_channel_take(debugger->errors, &debugger->last_words);
    if (debugger->last_words.length > LAST_WORDS)
        irl_buf_drop_front(&debugger->last_words, debugger->last_words.length - LAST_WORDS);
    if (open)
        return;
    debugger->engine.lost = true;
    struct irl_error *error = loss(debugger);
    irl_debugger_end(debugger,
                     (struct irl_event){IRL_EVENT_LOST, .text = irl_strdup(error->message)});
    irl_error_destroy(error);
}

struct irl_error *irl_debugger_send(struct irl_debugger *debugger, const struct irl_buf *bytes)
{
    if (debugger->engine.lost)
        return loss(debugger);
    irl_write_all(debugger->input, bytes->data,
                  bytes->length); // a failure shows as the end of its output
    return NULL;
}

struct irl_error *irl_debugger_await(struct irl_debugger *debugger, const bool *done,
                                     uint64_t until, bool insist)
{
    for (;;) {
        uint64_t ticket = irl_loop_ticket(debugger->loop);
        irl_debugger_poll(debugger);
        if (*done)
            return NULL;
        if (debugger->engine.lost)
            return loss(debugger);
        if (until && irl_now_ms() >= until)
            return irl_error_create(IRL_ERROR_CANCELLED, "%s did not answer in time",
                                    debugger->engine.ops->name);
        if (!insist && irl_interrupted())
            return irl_error_create(IRL_ERROR_CANCELLED, "cancelled");
        irl_loop_wait(debugger->loop, ticket, POLL_MS);
    }
}

// Unsigned, so that ids which have wrapped around come last.
static int compare_threads(const void *a, const void *b, void *process)
{
    return IRL_COMPARE((uint32_t)(((const struct irl_thread *)a)->kernel_id - *(pid_t *)process),
                       (uint32_t)(((const struct irl_thread *)b)->kernel_id - *(pid_t *)process));
}

void irl_threads_sort(irl_threads *threads, pid_t process)
{
    if (threads->count)
        qsort_r(threads->at, threads->count, sizeof *threads->at, compare_threads, &process);
}
