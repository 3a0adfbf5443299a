// A pass that nobody has asked for matters only if the program stops inside it. So when the program
// stops for nothing but such passes, it is left to record them by itself. At its next stop, the
// hook hears of those that are still running.
#include "hooks.h"
#include "irlens/native.h"

enum { STOPS_BEFORE_RECORDING = 100 };

void irl_recording_consider(struct irl_session *session, const struct irl_event *event,
                            bool has_begun_unasked_pass)
{
    struct irl_hooks *hooks = &session->hooks;
    const struct irl_hook_site *site =
        event->hit_count == 1 ? irl_hook_site_with(session, event->hits[0]) : NULL;
    if (!site || !site->hook || !site->hook->may_be_late) {
        hooks->unasked_stops = 0;
        return;
    }
    if (!has_begun_unasked_pass || ++hooks->unasked_stops < STOPS_BEFORE_RECORDING ||
        irl_history_wants(session->history, IRL_PASS_EVENTS))
        return;
    hooks->unasked_stops = 0;
    if (irl_native_record(session->engine))
        hooks->recorded_site = site->id;
}

static void replay_call(struct irl_session *session, const struct irl_hook_site *site, uint64_t cfa)
{
    struct irl_stop *stop = session->stop;
    struct irl_hooked_call call = {site->hook, site->symbol, stop->thread, cfa,
                                   .address = site->address};
    enum irl_record_state state = irl_native_recorded(session->engine, cfa, call.arguments);
    irl_read_word(stop, irl_arch_return_slot(cfa), &call.return_address);
    // An earlier call in the same place must not pass for one whose record is lost.
    if (state == IRL_RECORD_FOUND ||
        (state == IRL_RECORD_OVERWRITTEN && irl_call_at(session, site->hook, cfa)))
        irl_calls_prune(session, &call);
    if (state == IRL_RECORD_FOUND)
        site->hook->enter(session, &call);
}

static void replay_thread(struct irl_session *session, struct irl_hook_site site)
{
    struct irl_stop *stop = session->stop;
    irl_addresses cfas = {0};
    const struct irl_frame *frame;
    for (size_t i = 0; (frame = irl_stack_frame(stop, stop->thread, i)); i++)
        if (!frame->depth && !frame->is_tail_call && frame->cfa)
            IRL_PUSH(&stop->arena, &cfas, frame->cfa);
    while (cfas.count)
        replay_call(session, &site, cfas.at[--cfas.count]);
}

void irl_recording_replay(struct irl_session *session)
{
    struct irl_hooks *hooks = &session->hooks;
    struct irl_stop *stop = session->stop;
    const struct irl_hook_site *found =
        hooks->recorded_site ? irl_hook_site_with(session, hooks->recorded_site) : NULL;
    hooks->recorded_site = 0;
    if (!found)
        return;
    struct irl_hook_site site = *found;
    int stopped = stop->thread;
    irl_threads threads = {0};
    irl_error_destroy(session->engine->ops->threads(session->engine, &stop->arena, &threads));
    hooks->is_replaying = hooks->has_recorded = true;
    IRL_EACH(thread, &threads) {
        stop->thread = thread->id;
        replay_thread(session, site);
    }
    hooks->is_replaying = false;
    stop->thread = stopped;
    irl_stop_forget(stop); // the stop's own line has yet to be chosen
}
