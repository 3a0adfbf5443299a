// Steps that may end on a line of a script. The interpreter's framework watches for that, and the
// program runs freely meanwhile. This file watches for the other ends, in the user's native code: a
// function that a step in comes to, and a frame further out that control comes back to.
#include "hooks.h"
#include "irlens/script_frames.h"

enum { FRAME_LIMIT = 4096, GATEWAY_LIMIT = 64 };

const struct irl_script_step *irl_session_script_step(const struct irl_session *session)
{
    return session->step.script.serial ? &session->step.script : NULL;
}

void irl_script_step_arrive(struct irl_session *session)
{
    if (!session->halt.reason)
        session->halt.reason = "step";
}

struct irl_frame *irl_step_find_home(struct irl_session *session, bool or_script, bool *is_script)
{
    struct irl_script_reader reader = {&session->viewer, session->viewer.arena};
    struct irl_frame *frame;
    for (size_t i = 0;
         i < FRAME_LIMIT && (frame = irl_stack_frame(session->stop, session->step.thread, i));
         i++) {
        *is_script = irl_script_frames_in(&reader, frame).count > 0;
        if (*is_script ? or_script
                       : !frame->is_tail_call && irl_session_role(session, frame) == IRL_ROLE_USERS)
            return frame;
    }
    *is_script = false;
    return NULL;
}

static void tell_framework(struct irl_session *session, bool returns)
{
    struct irl_step *step = &session->step;
    step->script = (struct irl_script_step){++session->steps.script_steps, step->thread,
                                            step->how == IRL_RESUME_STEP_IN, returns};
    irl_hooks_sync(session);
}

static void set_sites(struct irl_session *session, irl_addresses places)
{
    IRL_EACH(place, &places)
        irl_step_set_site(session, *place);
}

// @param host The frame that is running the script.
static void begin(struct irl_session *session, const struct irl_frame *host, bool returns)
{
    struct irl_step *step = &session->step;
    enum irl_resume how = step->how;
    irl_step_redirect(session, host->cfa + 1);
    step->how = how;
    step->is_in_script = true;
    bool is_script;
    const struct irl_frame *outer = irl_step_find_home(session, false, &is_script);
    irl_site_remove(session, &step->guard);
    if (outer) {
        step->return_cfa = outer->cfa;
        irl_step_run_back_to(session, outer->cfa, &how);
    }
    if (step->how == IRL_RESUME_STEP_IN) {
        session->steps.temporary_sites.count = 0;
        session->steps.temporary_sites_set = true;
        set_sites(session, irl_reach_from_script(session));
    }
    tell_framework(session, returns);
}

bool irl_script_step_begin(struct irl_session *session, struct irl_frame *top)
{
    enum irl_resume how = session->step.how;
    bool is_script;
    if (how != IRL_RESUME_NEXT && how != IRL_RESUME_STEP_IN && how != IRL_RESUME_STEP_OUT)
        return false;
    const struct irl_frame *host = irl_step_find_home(session, true, &is_script);
    // In a library that has lines, a step over goes line by line.
    bool is_in_library = is_script && host->cfa != top->cfa && top->module != host->module &&
                         top->source.file && !irl_is_runtime(top->module);
    if (!is_script || (how == IRL_RESUME_NEXT && is_in_library))
        return false;
    begin(session, host, how == IRL_RESUME_STEP_OUT);
    return true;
}

void irl_script_step_await_entry(struct irl_session *session)
{
    IRL_EACH_FRAMEWORK(framework, session->catalog->frameworks) {
        uint64_t entry =
            framework->interpreter ? framework->interpreter->entry(&session->viewer) : 0;
        if (entry && !session->step.interpreter_site) {
            session->step.interpreter_site = irl_site_plant_at(session, entry);
            session->step.interpreter_entry = entry;
        }
    }
}

void irl_script_step_take_over(struct irl_session *session, struct irl_frame *top)
{
    struct irl_step *step = &session->step;
    if (step->interpreter_site && top->pc == step->interpreter_entry) {
        irl_site_remove(session, &step->interpreter_site);
        tell_framework(session, true);
    }
    bool is_by_line = step->how == IRL_RESUME_NEXT || step->how == IRL_RESUME_STEP_IN ||
                      step->how == IRL_RESUME_STEP_OUT;
    bool is_script;
    if (step->is_in_script || !is_by_line || !step->cfa || top->cfa < step->cfa ||
        irl_step_owns_frame(top, step))
        return;
    const struct irl_frame *host = irl_step_find_home(session, true, &is_script);
    if (is_script)
        begin(session, host, true);
}

bool irl_script_step_advance(struct irl_session *session, struct irl_frame *top)
{
    struct irl_step *step = &session->step;
    bool is_script;
    if (step->guard && top->pc == step->guard_address && top->cfa >= step->return_cfa &&
        !irl_exits_is_unwinding(step, top))
        return false;
    if (step->how != IRL_RESUME_STEP_IN || !irl_step_has_site(session, top->pc))
        return true;
    struct irl_frame *home = irl_step_find_home(session, true, &is_script);
    if (home && !is_script && home->cfa == top->cfa) {
        irl_stack_begin_at(home); // its first instruction may be that of a skipped call
        return false;
    }
    if (home && step->gateways_passed++ < GATEWAY_LIMIT)
        set_sites(session, irl_reach_from_stack(session, home));
    return true;
}

bool irl_script_is_nearest(struct irl_session *session)
{
    bool is_script;
    return irl_step_find_home(session, true, &is_script) == NULL || is_script;
}
