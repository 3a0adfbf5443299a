// A step in that ends in the user's code. The engine steps the user's line. Whenever that enters
// skipped code, the program runs freely, to a temporary site on what it may call or back to the
// line. Each move is chosen from the stack alone, so any hidden stop may come between two.
#include "internal.h"

enum { FRAME_LIMIT = 4096, INLINED_MOVE_LIMIT = 64 };

static bool is_start(const struct irl_step *step, const struct irl_frame *frame)
{
    return !step->left && frame->cfa == step->cfa && frame->depth == step->depth &&
           frame->function.addr == step->function;
}

// The innermost frame that the step may end in.
static struct irl_frame *find_home(struct irl_session *session)
{
    struct irl_step *step = &session->step;
    struct irl_frame *frame;
    for (size_t i = 0; i < FRAME_LIMIT && (frame = irl_stack_frame(session->stop, step->thread, i));
         i++) {
        if (frame->is_tail_call)
            continue;
        step->left |= frame->cfa > step->cfa;
        bool is_outermost = step->outermost_cfa && frame->cfa >= step->outermost_cfa;
        if (is_start(step, frame) || is_outermost ||
            irl_session_role(session, frame) == IRL_ROLE_USERS)
            return frame;
    }
    return NULL;
}

static void set_temporary_sites(struct irl_session *session, const struct irl_frame *home)
{
    irl_addresses places = irl_reach_from_stack(session, home);
    IRL_EACH(place, &places)
        irl_step_set_site(session, *place);
}

static bool move_by(struct irl_session *session, enum irl_resume move, enum irl_resume *how)
{
    irl_site_remove(session, &session->step.guard);
    session->step.passing = false;
    *how = move;
    return true;
}

static bool pass_through(struct irl_session *session, const struct irl_frame *top,
                         const struct irl_frame *home, enum irl_resume *how)
{
    struct irl_step *step = &session->step;
    if (top->cfa == home->cfa) { // an inlined call has no return address to wait at
        if (++step->inlined_moves < INLINED_MOVE_LIMIT)
            return move_by(session, IRL_RESUME_ENTER, how);
        set_temporary_sites(session, home);
        return move_by(session, IRL_RESUME_STEP_OUT, how);
    }
    if (!step->passing) {
        set_temporary_sites(session, home);
        if (!step->script.serial)
            irl_script_step_await_entry(session);
    }
    step->passing = true;
    return irl_step_run_back_to(session, home->cfa, how);
}

// In a frame of the user's that is not the one in which the step began.
static bool finish_prologue(struct irl_session *session, const struct irl_frame *top,
                            enum irl_resume *how)
{
    uint64_t body = top->depth ? 0 : irl_module_function_body(top->module, top->pc);
    if (top->pc >= body)
        return false;
    irl_step_set_site(session, body);
    *how = IRL_RESUME_CONTINUE;
    return irl_step_has_site(session, body);
}

static bool go_on_in_start(struct irl_session *session, struct irl_frame *top, bool stepped,
                           enum irl_resume *how)
{
    struct irl_step *step = &session->step;
    enum irl_resume enter = irl_call_is_computed(session->stop, top->pc)
                                ? IRL_RESUME_STEP_INSTRUCTION
                                : IRL_RESUME_ENTER;
    if (step->target == top->pc) {
        step->target = 0;
        return move_by(session, enter, how);
    }
    bool on_new_line = top->source.file && top->source.line != step->line &&
                       (stepped || !top->source.start || top->source.start == top->pc);
    if (on_new_line && (step->began_skipped || irl_session_role(session, top) == IRL_ROLE_USERS))
        return false;
    return move_by(session, step->aimed ? IRL_RESUME_NEXT : enter, how);
}

// Calls before the target are stepped over, whoever's they are.
static bool approach_target(struct irl_session *session, const struct irl_frame *top,
                            enum irl_resume *how)
{
    if (top->cfa < session->step.cfa)
        return irl_step_run_back_to(session, session->step.cfa, how);
    return top->cfa == session->step.cfa && move_by(session, IRL_RESUME_STEP_OUT, how);
}

bool irl_step_in_advance(struct irl_session *session, const struct irl_event *event,
                         enum irl_resume *how)
{
    struct irl_step *step = &session->step;
    struct irl_frame *top = irl_stack_frame(session->stop, step->thread, 0);
    if (step->target == top->pc && top->cfa == step->cfa && !is_start(step, top))
        step->target = 0; // an inlined call, which the engine has entered
    if (step->target && !is_start(step, top))
        return approach_target(session, top, how);
    struct irl_frame *home = find_home(session);
    if (!home && top->module && irl_is_runtime(top->module)) { // out of main, or of a thread
        irl_step_end(session);
        *how = IRL_RESUME_CONTINUE;
        return true;
    }
    if (!home)
        return false;
    bool has_entered =
        !is_start(step, home) && (home->cfa != step->cfa || home->depth > step->depth);
    if (home != top && home->cfa == top->cfa && has_entered &&
        irl_step_has_site(session, top->pc)) {
        irl_stack_begin_at(home); // its first instruction is that of a skipped call
        return false;
    }
    if (home != top)
        return pass_through(session, top, home, how);
    if (!is_start(step, top))
        return finish_prologue(session, top, how);
    return go_on_in_start(session, top,
                          event->cause == IRL_CAUSE_STEP && event->thread == step->thread, how);
}

// LLDB waits for a callee's second line, which may never run, and steps over a thunk whose line is
// 0. So a call through a pointer is entered by its one instruction. At worst, the step ends as its
// own frame returns.
static void prevent_overshoot(struct irl_session *session, struct irl_frame *top)
{
    irl_addresses calls = irl_computed_calls(session, top);
    IRL_EACH(call, &calls)
        irl_step_set_site(session, *call);
    irl_addresses callees = irl_reach_from_line(session, top);
    IRL_EACH(place, &callees)
        irl_step_set_site(session, *place);
    struct irl_frame *caller = irl_stack_frame(session->stop, top->thread, top->depth + 1);
    if (caller && !caller->is_tail_call && caller->module && !irl_is_runtime(caller->module))
        irl_step_set_site(session, caller->pc);
}

// Skipped code counts as the start only for a target, or if nothing around it is the user's.
static struct irl_frame *choose_start(struct irl_session *session, struct irl_frame *top)
{
    struct irl_step *step = &session->step;
    step->left = true;
    struct irl_frame *users = find_home(session), *home = users && !step->aimed ? users : top;
    step->left = home->cfa != top->cfa;
    step->began_skipped = home != users;
    step->depth = home->depth;
    step->line = home->source.line;
    step->function = home->function.addr;
    return home->source.file || (users && step->outermost_cfa) ? home : NULL;
}

bool irl_step_in_begin(struct irl_session *session, enum irl_resume *how)
{
    struct irl_step *step = &session->step;
    struct irl_frame *top = irl_stack_frame(session->stop, step->thread, 0);
    step->target = session->steps.chosen_target;
    step->aimed = step->target != 0;
    struct irl_frame *home = top->cfa ? choose_start(session, top) : NULL;
    if (!home)
        return false;
    session->steps.temporary_sites.count = 0;
    session->steps.temporary_sites_set = true;
    if (step->target && step->target != top->pc)
        irl_step_set_site(session, step->target);
    else if (home == top)
        prevent_overshoot(session, top);
    return home == top ? go_on_in_start(session, top, false, how)
                       : pass_through(session, top, home, how);
}
