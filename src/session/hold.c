// Holding a running program, and the sites that irlens plants for itself.
#include "internal.h"

enum { HOLD_TIMEOUT_MS = 10000, POLL_MS = 20 };

bool irl_engine_has_stopped(struct irl_engine *engine)
{
    engine->ops->poll(engine);
    IRL_EACH(event, &engine->events)
        if (event->kind == IRL_EVENT_STOPPED || event->kind == IRL_EVENT_EXITED ||
            event->kind == IRL_EVENT_LOST)
            return true;
    return false;
}

struct irl_error *irl_session_interrupt(struct irl_session *session)
{
    session->interrupts++;
    return session->engine->ops->interrupt(session->engine);
}

struct irl_error *irl_session_hold(struct irl_session *session)
{
    if (session->state != IRL_SESSION_RUNNING || session->stop ||
        irl_engine_has_stopped(session->engine))
        return NULL;
    IRL_TRY(irl_session_interrupt(session));
    for (uint64_t until = irl_now_ms() + HOLD_TIMEOUT_MS;
         irl_now_ms() < until && !irl_interrupted();) {
        uint64_t ticket = irl_loop_ticket(session->loop);
        if (irl_engine_has_stopped(session->engine))
            return NULL;
        irl_loop_wait(session->loop, ticket, POLL_MS);
    }
    return irl_fail("the program did not stop");
}

bool irl_session_stop_others(struct irl_session *session)
{
    struct irl_engine *engine = session->engine;
    if (!engine->others_run)
        return true;
    bool lives = engine->ops->stop_others(engine);
    irl_stop_forget_memory(session->stop);
    irl_viewer_forget(&session->viewer);
    return lives;
}

int irl_site_plant_at(struct irl_session *session, uint64_t address)
{
    struct irl_site site = {0};
    irl_error_destroy(session->engine->ops->plant(
        session->engine, &(struct irl_site_spec){IRL_SITE_ADDRESS, .address = address}, &site));
    return site.id;
}

void irl_site_remove(struct irl_session *session, int *site)
{
    if (!*site)
        return;
    session->engine->ops->unplant(session->engine, *site);
    session->removed_sites[session->removed_count++ % IRL_COUNT(session->removed_sites)] = *site;
    *site = 0;
}
