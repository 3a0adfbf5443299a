// The step that is under way: which frames are its own, its sites, and its end.
#include "internal.h"

struct irl_frame *irl_frame_at_depth(struct irl_frame *frame, size_t depth)
{
    if (frame->depth <= depth)
        return frame;
    struct irl_frame *outer =
        irl_stack_frame(frame->stop, frame->thread, frame->index + frame->depth - depth);
    return outer ? outer : frame;
}

const void *irl_frame_identity(struct irl_frame *frame)
{
    struct irl_frame *physical = irl_frame_at_depth(frame, 0);
    return physical->has_debug ? irl_die_declaration(&physical->function).addr : NULL;
}

bool irl_step_is_tail_called(struct irl_frame *frame, const struct irl_step *step)
{
    return frame->cfa == step->cfa && step->physical && irl_frame_identity(frame) != step->physical;
}

bool irl_step_owns_frame(struct irl_frame *frame, const struct irl_step *step)
{
    return frame->cfa == step->cfa &&
           irl_frame_at_depth(frame, step->depth)->function.addr == step->function;
}

bool irl_step_passes_over(const struct irl_step *step, struct irl_frame *frame)
{
    if (frame->cfa != step->cfa)
        return frame->cfa < step->cfa;
    if (step->how == IRL_RESUME_STEP_OUT)
        return !step->depth || irl_step_owns_frame(frame, step) ||
               irl_step_is_tail_called(frame, step);
    return irl_step_is_tail_called(frame, step) ||
           (frame->depth > step->depth && irl_step_owns_frame(frame, step));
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
    irl_site_remove(session, &session->step.guard);
    step->guard = irl_site_plant_at(session, frame->pc);
    step->guard_address = frame->pc;
    return step->guard != 0;
}

bool irl_step_has_site(const struct irl_session *session, uint64_t address)
{
    IRL_EACH(each, &session->steps.temporary_sites)
        if (each->address == address)
            return true;
    return false;
}

void irl_step_set_site(struct irl_session *session, uint64_t address)
{
    int site = irl_step_has_site(session, address) ? 0 : irl_site_plant_at(session, address);
    if (site)
        IRL_PUSH(&session->arena, &session->steps.temporary_sites, {site, address});
}

static void remove_temporary_sites(struct irl_session *session)
{
    irl_site_remove(session, &session->step.interpreter_site);
    if (!session->steps.temporary_sites_set)
        return;
    session->steps.temporary_sites_set = false;
    IRL_EACH(each, &session->steps.temporary_sites)
        session->engine->ops->unplant(session->engine, each->site);
}

void irl_step_redirect(struct irl_session *session, uint64_t cfa)
{
    struct irl_step *step = &session->step;
    remove_temporary_sites(session);
    *step = (struct irl_step){.active = true,
                              .steering = true,
                              .how = IRL_RESUME_STEP_OUT,
                              .thread = step->thread,
                              .cfa = cfa - 1,
                              .exception = step->exception,
                              .guard = step->guard,
                              .guard_address = step->guard_address};
}

bool irl_step_is_yet_to_move(struct irl_session *session, int thread)
{
    const struct irl_step *step = &session->step;
    if (!step->after_jump || thread != step->thread)
        return false;
    const struct irl_frame *frame = irl_stack_frame(session->stop, thread, 0);
    return frame && frame->pc == step->pc;
}

void irl_step_end(struct irl_session *session)
{
    struct irl_step *step = &session->step;
    struct irl_frame *frame = step->result ? irl_stack_frame(session->stop, step->thread, 0) : NULL;
    bool returned = frame && frame->pc == step->guard_address && frame->cfa > step->cfa &&
                    step->thread == session->halt.thread;
    if (returned && irl_type_strip(step->result)->kind != IRL_TYPE_VOID)
        session->viewer.returned = irl_value_returned(frame, step->result);
    irl_site_remove(session, &session->step.guard);
    irl_site_remove(session, &session->steps.landing);
    remove_temporary_sites(session);
    session->hooks.are_stale |= step->script.serial || session->pass_step.pass;
    irl_pass_unref(session->pass_step.pass);
    session->pass_step = (struct irl_pass_step){0};
    *step = (struct irl_step){0};
}

// Another thread's hit may be told only after the step has ended.
bool irl_step_knows(const struct irl_session *session, int site)
{
    IRL_EACH(each, &session->steps.temporary_sites)
        if (each->site == site)
            return true;
    IRL_EACH(exit, &session->steps.exits)
        if (exit->site == site)
            return true;
    return site == session->step.guard || site == session->step.interpreter_site ||
           site == session->steps.landing;
}
