// Steps. Any stop ends an engine's step, even one that the user never sees, so the session keeps
// its own idea of where the step must end, and steers there.
#include "internal.h"

static bool is_inside(const struct irl_frame *frame, const struct irl_step *step)
{
    return frame->cfa < step->cfa || (frame->cfa == step->cfa && frame->depth > step->depth);
}

static void drop_guard(struct irl_session *session)
{
    irl_site_remove(session, &session->step.guard);
}

bool irl_step_run_back_to(struct irl_session *session, uint64_t cfa, enum irl_resume *how)
{
    struct irl_step *step = &session->step;
    const struct irl_frame *frame;
    for (size_t i = 1; (frame = irl_stack_frame(session->stop, step->thread, i)) &&
                       (frame->cfa < cfa || frame->is_tail_call);)
        i++;
    *how = IRL_RESUME_CONTINUE;
    step->steering = true;
    if (!frame)
        return false;
    if (step->guard && step->guard_address == frame->pc)
        return true;
    drop_guard(session);
    struct irl_site site = {0};
    irl_error_destroy(session->engine->ops->plant(
        session->engine, &(struct irl_site_spec){IRL_SITE_ADDRESS, .address = frame->pc}, &site));
    step->guard = site.id;
    step->guard_address = frame->pc;
    return site.id != 0;
}

enum irl_resume irl_step_begin(struct irl_session *session, enum irl_resume how, int thread)
{
    struct irl_frame *frame = irl_stack_frame(session->stop, thread, 0);
    struct irl_step *step = &session->step;
    *step = (struct irl_step){.active = true,
                              .how = how,
                              .thread = thread,
                              .pc = frame->pc,
                              .cfa = frame->cfa,
                              .depth = frame->depth,
                              .line = frame->source.line};
    if (how == IRL_RESUME_STEP_OUT && !frame->depth && frame->cfa) {
        step->result = frame->has_debug ? irl_type_of_die(frame->module, &frame->function) : NULL;
        // irlens's own stack is right where an engine's may not be.
        if (!irl_step_run_back_to(session, frame->cfa + 1, &how))
            how = IRL_RESUME_STEP_OUT;
    }
    step->seeking = how == IRL_RESUME_STEP_IN && irl_step_in_begin(session, &how);
    return how;
}

bool irl_step_advance(struct irl_session *session, const struct irl_event *event,
                      enum irl_resume *how)
{
    struct irl_step *step = &session->step;
    if (event->cause == IRL_CAUSE_STEP && event->thread == step->thread && !step->steering &&
        !step->seeking)
        return false;
    const struct irl_frame *frame = irl_stack_frame(session->stop, step->thread, 0);
    if (!frame) { // the thread has ended
        irl_step_end(session);
        *how = IRL_RESUME_CONTINUE;
        return true;
    }
    session->halt.thread = session->stop->thread = step->thread;
    if (step->seeking)
        return irl_step_in_advance(session, event, how);
    bool leaving = step->how == IRL_RESUME_STEP_OUT,
         moved = frame->pc != step->pc || frame->cfa != step->cfa;
    if (step->how == IRL_RESUME_STEP_INSTRUCTION && moved)
        return false;
    if (step->how == IRL_RESUME_STEP_IN && is_inside(frame, step) && frame->source.file)
        return false;
    if (frame->cfa < step->cfa || (leaving && frame->cfa == step->cfa && !step->depth))
        return irl_step_run_back_to(session, step->cfa + (leaving && !step->depth), how);
    drop_guard(session);
    step->steering = is_inside(frame, step);
    *how = step->steering ? IRL_RESUME_STEP_OUT : step->how;
    if (step->steering)
        return true;
    if (leaving)
        return frame->cfa == step->cfa && frame->depth == step->depth;
    if (step->how == IRL_RESUME_NEXT_INSTRUCTION || !frame->source.file)
        return !moved;
    bool on_new_line = frame->source.line != step->line || frame->cfa != step->cfa;
    return !(on_new_line && (!frame->source.start || frame->source.start == frame->pc));
}

void irl_step_end(struct irl_session *session)
{
    struct irl_step *step = &session->step;
    struct irl_frame *frame = step->result ? irl_stack_frame(session->stop, step->thread, 0) : NULL;
    bool returned = frame && frame->pc == step->guard_address && frame->cfa > step->cfa &&
                    step->thread == session->halt.thread;
    if (returned && irl_type_strip(step->result)->kind != IRL_TYPE_VOID)
        session->viewer.returned = irl_value_returned(frame, step->result);
    drop_guard(session);
    irl_step_in_end(session);
    *step = (struct irl_step){0};
}

void irl_step_abandon(struct irl_session *session)
{
    session->step.result = NULL;
    if (session->step.how != IRL_RESUME_STEP_INSTRUCTION)
        irl_step_end(session);
}

// Another thread's hit may be told only after the step has ended.
bool irl_step_knows(const struct irl_session *session, int site)
{
    IRL_EACH(snare, &session->steps.snares)
        if (snare->site == site)
            return true;
    return site == session->step.guard;
}
