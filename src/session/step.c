// Steps. Any stop ends an engine's step, even one that the user never sees, so the session keeps
// its own idea of where the step must end, and steers there.
#include "internal.h"

static enum irl_resume first_move(struct irl_session *session, struct irl_frame *frame,
                                  bool after_jump)
{
    struct irl_step *step = &session->step;
    enum irl_resume how = step->how;
    if (!after_jump && irl_pass_step_begin(session, frame, &how))
        return how;
    if (irl_script_step_begin(session, frame))
        return IRL_RESUME_CONTINUE;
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
                              .physical = irl_frame_identity(frame)};
    how = first_move(session, frame, after_jump);
    if (!after_jump)
        return how;
    // Engines differ on whether a breakpoint at a jump's target is hit as the program goes on. A
    // hit before the first instruction has run is known for what it is.
    step->after_jump = step->steering = true;
    return IRL_RESUME_STEP_INSTRUCTION;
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
    if (frame->source.line == step->line && irl_step_owns_frame(frame, step))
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
    if (!by_instruction && irl_step_is_tail_called(frame, step))
        irl_step_redirect(session, step->cfa + 1);
    bool leaves_physical = step->how == IRL_RESUME_STEP_OUT && !step->depth && step->cfa;
    if (frame->cfa < step->cfa + leaves_physical)
        return irl_step_run_back_to(session, step->cfa + leaves_physical, how);
    irl_site_remove(session, &session->step.guard);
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
    irl_script_step_take_over(session, frame);
    if (!step->is_in_script || !irl_script_is_nearest(session)) // what a library catches is no end
        irl_exits_follow(session, frame);
    *how = IRL_RESUME_CONTINUE;
    if (step->is_in_script)
        return irl_script_step_advance(session, frame);
    if (irl_exits_is_unwinding(step, frame))
        return true;
    if (step->seeking)
        return irl_step_in_advance(session, event, how);
    bool stepped =
        event->cause == IRL_CAUSE_STEP && event->thread == step->thread && !step->steering;
    return steer(session, frame, stepped, how);
}

void irl_step_abandon(struct irl_session *session)
{
    session->step.result = NULL;
    if (session->step.how != IRL_RESUME_STEP_INSTRUCTION)
        irl_step_end(session);
    irl_exits_unwatch(session);
    session->steps.exits_listed = false;
}
