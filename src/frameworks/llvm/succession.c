// The IR that one pass has left serves as the IR that the next is given, which halves the prints.
//
// That holds only where a pass manager goes from one of its passes straight to the next, on the
// same unit. Even there the new manager calls its instrumentation in between, and some of that
// changes the IR, as `-debugify-each` does. So the memory of the functions must be the same too.
#include "passes.h"

/** The pass that has ended last on a thread. */
struct ended_pass {
    int thread;
    struct irl_pass *pass; // NULL if no pass may take over its IR
    uint64_t cfa, return_address, footprint;
};

typedef IRL_VEC(struct ended_pass) ended_passes;

static void deinit(void *state)
{
    ended_passes *all = state;
    IRL_EACH(ended, all)
        irl_pass_unref(ended->pass);
    free(all->at);
}

static struct ended_pass *ended_on(struct irl_session *session, int thread)
{
    static const struct irl_hook_state type = {sizeof(ended_passes), deinit};
    ended_passes *all = irl_hook_state(session, &type);
    IRL_EACH(ended, all)
        if (ended->thread == thread)
            return ended;
    IRL_PUSH(NULL, all, {thread});
    return &all->at[all->count - 1];
}

// A hash of the unit's memory as it was last read, or 0 if it has none. Machine code cannot be
// walked, so it needs a manager with no instrumentation.
static uint64_t footprint_of(struct irl_viewer *viewer, const struct irl_ll_unit *unit,
                             bool must_hold)
{
    if (unit->kind == LL_MODULE_UNIT)
        return 0;
    if (unit->kind == LL_MACHINE_UNIT)
        return !unit->machine_function; // the legacy manager does not give it
    uint64_t hash = 0;
    irl_addresses functions = irl_ll_unit_functions(viewer, unit);
    IRL_EACH(function, &functions) {
        uint64_t footprint = irl_ll_last_footprint(viewer, *function);
        if (!footprint || (must_hold && !irl_ll_footprint_holds(viewer, *function)))
            return 0;
        hash = irl_hash(hash, &footprint, sizeof footprint);
    }
    return hash;
}

void irl_ll_forget_ended_pass(struct irl_session *session, int thread)
{
    struct ended_pass *ended = ended_on(session, thread);
    irl_pass_unref(ended->pass);
    ended->pass = NULL;
}

uint64_t irl_ll_ended_pass(struct irl_session *session, int thread)
{
    const struct irl_pass *pass = ended_on(session, thread)->pass;
    return pass ? pass->object : 0;
}

void irl_ll_note_ended_pass(struct irl_session *session, const struct irl_hooked_call *call,
                            const struct irl_ll_unit *unit)
{
    struct irl_viewer *viewer = irl_hook_viewer(session);
    irl_ll_forget_ended_pass(session, call->thread);
    // At a stop, a user could change the IR in any way.
    if (!irl_session_launch(session)->engine.unattended || !irl_pass_was_read(viewer, call->pass))
        return;
    uint64_t footprint = footprint_of(viewer, unit, false);
    if (footprint)
        *ended_on(session, call->thread) = (struct ended_pass){
            call->thread, irl_pass_ref(call->pass), call->cfa, call->return_address, footprint};
}

void irl_ll_take_over_ir(struct irl_session *session, const struct irl_hooked_call *call,
                         const struct irl_ll_unit *unit, struct irl_pass *pass)
{
    const struct ended_pass *ended = ended_on(session, call->thread);
    if (ended->pass && ended->pass->ir == pass->ir && ended->pass->subject == pass->subject &&
        ended->cfa == call->cfa && ended->return_address == call->return_address &&
        footprint_of(irl_hook_viewer(session), unit, true) == ended->footprint)
        irl_pass_take_over_ir(pass, ended->pass);
    irl_ll_forget_ended_pass(session, call->thread);
}
