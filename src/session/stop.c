// The start and the end of a stop, and of what is known about one executable.
#include "hooks.h"

void irl_session_close_stop(struct irl_session *session)
{
    irl_found_passes_release(session);
    irl_viewer_deinit(&session->viewer);
    memset(&session->temporaries, 0, sizeof session->temporaries);
    irl_stop_destroy(session->stop);
    session->stop = NULL;
    irl_pass_unref(session->halt.pass);
    session->halt = (struct irl_halt){0};
}

static void lend_target(struct irl_engine *engine, struct irl_target *target)
{
    if (engine && engine->ops->use_target)
        engine->ops->use_target(engine, target);
}

void irl_session_drop_target(struct irl_session *session)
{
    lend_target(session->engine, NULL);
    irl_session_close_stop(session);
    irl_pass_unref(session->pass_step.pass);
    session->pass_step = (struct irl_pass_step){0};
    if (session->views && session->listener.leaving)
        session->listener.leaving(session->listener.arg, session->target->modules, session->views);
    irl_history_reset(session->history);
    irl_views_destroy(session->views);
    irl_target_destroy(session->target);
    session->views = NULL;
    session->target = NULL;
}

struct irl_error *irl_session_open_stop(struct irl_session *session, int thread)
{
    irl_session_close_stop(session);
    if (session->target && irl_target_is_stale(session->target)) {
        irl_step_abandon(session);
        irl_breakpoints_drop_addresses(session);
        irl_hooks_reset(session, true);
        irl_session_drop_target(session);
    }
    if (!session->target) {
        struct irl_target *target;
        IRL_TRY(irl_target_create(session->engine, &session->launch.engine, &target));
        session->target = target;
        lend_target(session->engine, target);
        session->views = irl_views_create(target->modules, session->catalog->frameworks);
        session->views_stamp = 0;
        irl_session_watch_views(session);
    }
    irl_session_watch_files(session);
    session->stop = irl_stop_create(session->target, thread);
    irl_viewer_init(&session->viewer, session->views, session->stop);
    session->viewer.engine_values = !getenv("IRLENS_NO_ENGINE_VALUES");
    irl_history_lend(session->history, &session->viewer);
    session->halt = (struct irl_halt){.thread = thread};
    return NULL;
}
