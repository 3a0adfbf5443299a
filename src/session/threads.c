// The list of threads, which a client may ask for while the program runs.
#include "hooks.h"

void irl_threads_on_event(struct irl_session *session, int thread, bool started)
{
    irl_threads *known = &session->threads;
    size_t index = 0;
    while (index < known->count && known->at[index].id != thread)
        index++;
    if (started && known->count && index == known->count) {
        IRL_PUSH(NULL, known, {thread, irl_format("Thread %d", thread)});
    } else if (!started && index < known->count) {
        free((char *)known->at[index].name);
        IRL_REMOVE(known, index);
    }
    if (!started)
        irl_calls_end_thread(session, thread);
    if (session->listener.thread)
        session->listener.thread(session->listener.arg, thread, started);
}

struct irl_error *irl_session_threads(struct irl_session *session, struct irl_arena *arena,
                                      irl_threads *into)
{
    struct irl_engine *engine = session->engine;
    // While the program runs, an engine may refuse or be slow, so the last list stands.
    if (engine && (session->state != IRL_SESSION_RUNNING || !session->threads.count)) {
        irl_threads now = {0};
        struct irl_error *error = engine->ops->threads(engine, arena, &now);
        if (error && session->state != IRL_SESSION_RUNNING)
            return error;
        irl_error_destroy(error);
        for (; session->threads.count; session->threads.count--)
            free((char *)session->threads.at[session->threads.count - 1].name);
        IRL_EACH(thread, &now)
            IRL_PUSH(NULL, &session->threads, {thread->id, irl_strdup(thread->name)});
    }
    IRL_EACH(thread, &session->threads)
        IRL_PUSH(arena, into, {thread->id, irl_arena_strdup(arena, thread->name)});
    if (engine && !into->count)
        IRL_PUSH(arena, into, {engine->thread, "main"});
    return NULL;
}
