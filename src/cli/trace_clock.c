// Two measures, each of which can only fall short. The thread's processor time misses its waits,
// as for workers or a linker. The wall time less irlens's misses what the thread did while irlens
// served another. So the longer one counts.
#include "trace_clock.h"

#include <fcntl.h>
#include <unistd.h>

enum { THREAD_LIMIT = 256 }; // that have a file open at one time

struct irl_thread_clock {
    int thread;
    int file;         // its `schedstat`, or -1
    uint64_t held_at; // its processor time at the start of the current event
    uint64_t lent;    // how much of that irlens has used, for printing
};

static uint64_t processor_time(const struct irl_thread_clock *thread)
{
    char text[32] = "";
    if (thread->file < 0 || pread(thread->file, text, sizeof text - 1, 0) <= 0)
        return thread->held_at;
    return strtoull(text, NULL, 10);
}

static int open_file(struct irl_stop *stop)
{
    struct irl_engine *engine = stop->target->engine;
    irl_threads threads = {0};
    if (engine->local)
        irl_error_destroy(engine->ops->threads(engine, &stop->arena, &threads));
    IRL_EACH(thread, &threads)
        if (thread->id == stop->thread)
            return open(irl_arena_format(&stop->arena, "/proc/%d/task/%d/schedstat", engine->pid,
                                         thread->kernel_id),
                        O_RDONLY | O_CLOEXEC);
    return -1;
}

static void forget_thread(struct irl_trace_clock *clock, size_t index)
{
    if (clock->threads.at[index].file >= 0)
        close(clock->threads.at[index].file);
    IRL_REMOVE(&clock->threads, index);
}

static size_t index_of(struct irl_trace_clock *clock, struct irl_stop *stop)
{
    for (size_t i = 0; i < clock->threads.count; i++)
        if (clock->threads.at[i].thread == stop->thread)
            return i;
    if (clock->threads.count == THREAD_LIMIT)
        forget_thread(clock, 1); // the first is the main thread, as a rule
    IRL_PUSH(NULL, &clock->threads, {stop->thread, open_file(stop)});
    return clock->threads.count - 1;
}

struct irl_instant irl_trace_clock_hold(struct irl_trace_clock *clock,
                                        const struct irl_session *session, struct irl_stop *stop)
{
    clock->held_thread = index_of(clock, stop);
    struct irl_thread_clock *thread = &clock->threads.at[clock->held_thread];
    thread->held_at = processor_time(thread);
    return (struct irl_instant){irl_session_program_time(session), thread->held_at - thread->lent};
}

void irl_trace_clock_release(struct irl_trace_clock *clock)
{
    struct irl_thread_clock *thread = &clock->threads.at[clock->held_thread];
    thread->lent += processor_time(thread) - thread->held_at;
}

double irl_seconds_between(struct irl_instant begin, struct irl_instant end)
{
    return (double)IRL_MAX(end.wall - begin.wall, end.processor - begin.processor) / 1e9;
}

void irl_trace_clock_deinit(struct irl_trace_clock *clock)
{
    while (clock->threads.count)
        forget_thread(clock, clock->threads.count - 1);
    free(clock->threads.at);
}
