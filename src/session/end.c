// The end of a run.
#include "hooks.h"

#include <signal.h>

enum { GRACE_MS = 1000 };

// Takes out what services have put into a program that is to run on.
static void restore_program(struct irl_session *session)
{
    IRL_EACH(service, &session->catalog->services) {
        if (!(*service)->has_changed_program || !(*service)->has_changed_program(session))
            continue;
        if (!session->stop && irl_succeeded(irl_session_hold(session)))
            irl_error_destroy(irl_session_open_stop(session, session->engine->thread));
        if (session->stop)
            (*service)->restore_program(session);
    }
}

void irl_session_end(struct irl_session *session, const bool *kill)
{
    struct irl_engine *engine = session->engine;
    if (engine && kill)
        engine->spare = !*kill;
    bool spare = engine && engine->spare;
    if (spare && session->state == IRL_SESSION_RUNNING && session->launch.engine.remote)
        irl_error_destroy(
            irl_session_hold(session)); // a server takes no packet while its program runs
    if (spare && session->state == IRL_SESSION_STOPPED)
        irl_session_destroy_temporaries(session, 0);
    if (spare && !engine->lost)
        restore_program(session);
    if (session->program && spare)
        irl_keeper_release(session->program);
    else if (session->program)
        irl_keeper_dismiss(session->program);
    irl_hooks_reset(session, false);
    irl_session_drop_target(session);
    irl_engine_destroy(engine);
    irl_program_close(session);
    irl_children_close(session);
    irl_breakpoints_reset(session);
    irl_arena_deinit(&session->arena);
    IRL_EACH(thread, &session->threads)
        free((char *)thread->name);
    free(session->threads.at);
    *session = (struct irl_session){.loop = session->loop,
                                    .listener = session->listener,
                                    .catalog = session->catalog,
                                    .history = session->history,
                                    .breakpoints = session->breakpoints,
                                    .last_breakpoint_id = session->last_breakpoint_id};
}

void irl_session_terminate(struct irl_session *session)
{
    struct irl_engine *engine = session->engine;
    pid_t pid = session->program ? irl_keeper_child(session->program) : 0;
    // The signal waits while the program is held, and is the first thing that it meets once free.
    if (pid && pid == engine->pid && irl_process_catches(pid, SIGTERM) &&
        irl_succeeded(irl_session_hold(session)) && kill(pid, SIGTERM) == 0) {
        irl_hooks_reset(session, false);
        irl_session_drop_target(session);
        engine->spare = true;
        irl_engine_destroy(engine);
        session->engine = NULL;
        irl_keeper_status(session->program, GRACE_MS, &(int){0});
        irl_program_pump(session, true);
    }
    irl_session_end(session, NULL);
}

void irl_session_abort(struct irl_session *session, struct irl_error *error)
{
    if (session->engine && irl_engine_notice_kill(session->engine)) {
        irl_error_destroy(error);
        return;
    }
    irl_program_pump(session, true);
    irl_session_say(session, "irlens: error: %s", error->message);
    irl_error_destroy(error);
    irl_session_end(session, NULL);
    if (session->listener.ended)
        session->listener.ended(session->listener.arg, NULL);
}
