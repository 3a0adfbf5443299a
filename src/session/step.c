// Steps. Any stop ends an engine's step, even one that the user never sees, so the session keeps
// its own idea of where the step must end, and steers there.
#include "internal.h"

struct irl_frame *irl_frame_at_depth(struct irl_frame *frame, size_t depth)
{
    if (frame->depth <= depth)
        return frame;
    struct irl_frame *outer =
        irl_stack_frame(frame->stop, frame->thread, frame->index + frame->depth - depth);
    return outer ? outer : frame;
}

// Names the function of a physical frame, whichever part or clone of it the frame is in.
static const void *identity_of(struct irl_frame *frame)
{
    struct irl_frame *physical = irl_frame_at_depth(frame, 0);
    return physical->has_debug ? irl_die_declaration(&physical->function).addr : NULL;
}

// Whether another function has taken over the step's frame.
static bool is_tail_called(struct irl_frame *frame, const struct irl_step *step)
{
    return frame->cfa == step->cfa && step->physical && identity_of(frame) != step->physical;
}

// Whether @p frame is the step's own, or a call that is inlined in that.
static bool is_in_steps_frame(struct irl_frame *frame, const struct irl_step *step)
{
    return frame->cfa == step->cfa &&
           irl_frame_at_depth(frame, step->depth)->function.addr == step->function;
}

bool irl_step_passes_over(const struct irl_step *step, struct irl_frame *frame)
{
    if (frame->cfa != step->cfa)
        return frame->cfa < step->cfa;
    if (step->how == IRL_RESUME_STEP_OUT)
        return !step->depth || is_in_steps_frame(frame, step) || is_tail_called(frame, step);
    return is_tail_called(frame, step) ||
           (frame->depth > step->depth && is_in_steps_frame(frame, step));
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
    step->guard = irl_site_plant_at(session, frame->pc);
    step->guard_address = frame->pc;
    return step->guard != 0;
}

void irl_step_redirect(struct irl_session *session, uint64_t cfa)
{
    struct irl_step *step = &session->step;
    irl_step_in_end(session);
    *step = (struct irl_step){.active = true,
                              .steering = true,
                              .how = IRL_RESUME_STEP_OUT,
                              .thread = step->thread,
                              .cfa = cfa - 1,
                              .exception = step->exception,
                              .guard = step->guard,
                              .guard_address = step->guard_address};
}

static enum irl_resume first_move(struct irl_session *session, struct irl_frame *frame)
{
    struct irl_step *step = &session->step;
    enum irl_resume how = step->how;
    if (how == IRL_RESUME_STEP_OUT && !frame->depth && frame->cfa) {
        step->result = frame->has_debug ? irl_type_of_die(frame->module, &frame->function) : NULL;
        // irlens's own stack is right where an engine's may not be.
        if (!irl_step_run_back_to(session, frame->cfa + 1, &how))
            how = IRL_RESUME_STEP_OUT;
    } else if (how == IRL_RESUME_STEP_OUT && frame->cfa) {
        // An engine may not know that it is in this inlined call, and would leave the one around.
        how = IRL_RESUME_NEXT;
    }
    step->seeking = how == IRL_RESUME_STEP_IN && irl_step_in_begin(session, &how);
    return how;
}

enum irl_resume irl_step_begin(struct irl_session *session, enum irl_resume how, int thread)
{
    bool after_jump = session->steps.jumped_thread == thread;
    session->steps.jumped_thread = 0;
    if (how == IRL_RESUME_CONTINUE)
        irl_exits_unwatch(session);
    else if (how != IRL_RESUME_STEP_INSTRUCTION)
        irl_exits_watch(session);
    struct irl_frame *frame =
        how != IRL_RESUME_CONTINUE || after_jump ? irl_stack_frame(session->stop, thread, 0) : NULL;
    if (!frame)
        return how;
    struct irl_step *step = &session->step;
    *step = (struct irl_step){.active = true,
                              .how = how,
                              .thread = thread,
                              .pc = frame->pc,
                              .cfa = frame->cfa,
                              .depth = frame->depth,
                              .line = frame->source.line,
                              .function = frame->function.addr,
                              .physical = identity_of(frame)};
    how = first_move(session, frame);
    if (!after_jump)
        return how;
    // Engines differ on whether a breakpoint at a jump's target is hit as the program goes on. A
    // hit before the first instruction has run is known for what it is.
    step->after_jump = step->steering = true;
    return IRL_RESUME_STEP_INSTRUCTION;
}

bool irl_step_is_yet_to_move(struct irl_session *session, int thread)
{
    const struct irl_step *step = &session->step;
    if (!step->after_jump || thread != step->thread)
        return false;
    const struct irl_frame *frame = irl_stack_frame(session->stop, thread, 0);
    return frame && frame->pc == step->pc;
}

static bool run_freely(struct irl_session *session, enum irl_resume *how)
{
    irl_step_end(session);
    *how = IRL_RESUME_CONTINUE;
    return true;
}

// In the physical frame that the step began in, or outside it. @p stepped: the engine's own step
// has ended here.
static bool go_on_by_line(struct irl_session *session, struct irl_frame *frame, bool stepped,
                          enum irl_resume *how)
{
    struct irl_step *step = &session->step;
    bool in_inlined_call = irl_step_passes_over(step, frame);
    *how = IRL_RESUME_NEXT;
    if (step->how == IRL_RESUME_STEP_OUT && in_inlined_call)
        return true;
    if (in_inlined_call) {
        struct irl_frame *own = irl_frame_at_depth(frame, step->depth);
        if (own->source.line == step->line)
            return true;
        irl_stack_begin_at(own); // its next line starts with an inlined call
        return false;
    }
    if (step->how == IRL_RESUME_STEP_OUT || (stepped && frame->cfa != step->cfa))
        return false;
    *how = step->how;
    bool moved = frame->pc != step->pc || frame->cfa != step->cfa;
    if (!frame->source.file)
        return !moved;
    if (frame->source.line == step->line && is_in_steps_frame(frame, step))
        return !stepped || step->how == IRL_RESUME_NEXT;
    return !stepped && frame->source.start && frame->source.start != frame->pc;
}

// A step over, a step out, a step of one instruction, or a step in that the engine makes alone.
static bool steer(struct irl_session *session, struct irl_frame *frame, bool stepped,
                  enum irl_resume *how)
{
    struct irl_step *step = &session->step;
    bool moved = frame->pc != step->pc || frame->cfa != step->cfa;
    bool by_instruction =
        step->how == IRL_RESUME_NEXT_INSTRUCTION || step->how == IRL_RESUME_STEP_INSTRUCTION;
    // A method whose result needs adjusting returns to its thunk.
    if (!by_instruction && step->cfa && frame->cfa > step->cfa && irl_frame_is_thunk(frame)) {
        irl_step_redirect(session, frame->cfa + 1);
        stepped = false;
    }
    if (stepped && (!step->cfa || !frame->cfa || step->how == IRL_RESUME_STEP_IN))
        return false;
    if (step->how == IRL_RESUME_STEP_INSTRUCTION && moved)
        return false;
    if (step->how == IRL_RESUME_STEP_IN && irl_step_passes_over(step, frame) && frame->source.file)
        return false;
    if (!by_instruction && is_tail_called(frame, step))
        irl_step_redirect(session, step->cfa + 1);
    bool leaves_physical = step->how == IRL_RESUME_STEP_OUT && !step->depth && step->cfa;
    if (frame->cfa < step->cfa + leaves_physical)
        return irl_step_run_back_to(session, step->cfa + leaves_physical, how);
    drop_guard(session);
    step->steering = false;
    *how = step->how;
    if (by_instruction || !step->cfa)
        return !moved || (!by_instruction && !stepped);
    if (step->handler.cfa)
        return irl_exits_enter_handler(session, frame, how);
    return go_on_by_line(session, frame, stepped, how);
}

bool irl_step_advance(struct irl_session *session, const struct irl_event *event,
                      enum irl_resume *how)
{
    struct irl_step *step = &session->step;
    struct irl_frame *frame = irl_stack_frame(session->stop, step->thread, 0);
    step->after_jump &= event->thread != step->thread;
    if (!frame || step->how == IRL_RESUME_CONTINUE) // without a frame, the thread has ended
        return run_freely(session, how);
    session->halt.thread = session->stop->thread = step->thread;
    irl_exits_follow(session, frame);
    *how = IRL_RESUME_CONTINUE;
    if (irl_exits_is_unwinding(step, frame))
        return true;
    if (step->seeking)
        return irl_step_in_advance(session, event, how);
    bool stepped =
        event->cause == IRL_CAUSE_STEP && event->thread == step->thread && !step->steering;
    return steer(session, frame, stepped, how);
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
    irl_site_remove(session, &session->steps.landing);
    irl_step_in_end(session);
    *step = (struct irl_step){0};
}

void irl_step_abandon(struct irl_session *session)
{
    session->step.result = NULL;
    if (session->step.how != IRL_RESUME_STEP_INSTRUCTION)
        irl_step_end(session);
    irl_exits_unwatch(session);
    session->steps.exits_listed = false;
}

// Another thread's hit may be told only after the step has ended.
bool irl_step_knows(const struct irl_session *session, int site)
{
    IRL_EACH(snare, &session->steps.snares)
        if (snare->site == site)
            return true;
    IRL_EACH(exit, &session->steps.exits)
        if (exit->site == site)
            return true;
    return site == session->step.guard || site == session->steps.landing;
}
