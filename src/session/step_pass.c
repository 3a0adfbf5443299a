// Steps from a stop whose top frame stands for a pass. They end where a pass begins or ends, which
// passes.c hears of. An ordinary step goes on beneath, for what may come first: the user's own
// code, or the handler of an exception that leaves the pass.
#include "hooks.h"

// The innermost call of the thread whose pass has yet to end, or NULL.
static const struct irl_hooked_call *running_call(struct irl_session *session,
                                                  const struct irl_frame *top)
{
    const struct irl_hooked_call *call = NULL;
    while ((call = irl_call_around(session, top, NULL, call)))
        if (call->pass && call->pass->phase != IRL_PASS_AFTER)
            return call;
    return NULL;
}

static void aim(struct irl_session *session, struct irl_pass *pass, enum irl_pass_goal goal)
{
    session->pass_step = (struct irl_pass_step){goal, irl_pass_ref(pass)};
    irl_hooks_sync(session);
}

static bool run_back_to(struct irl_session *session, uint64_t cfa, enum irl_resume *how)
{
    irl_step_redirect(session, cfa);
    irl_step_run_back_to(session, cfa, how);
    return true;
}

static bool run_to_next_pass(struct irl_session *session, enum irl_resume *how)
{
    irl_step_end(session);
    irl_exits_unwatch(session);
    aim(session, session->halt.pass, IRL_GOAL_NEXT_PASS);
    *how = IRL_RESUME_CONTINUE;
    return true;
}

bool irl_pass_step_begin(struct irl_session *session, struct irl_frame *top, enum irl_resume *how)
{
    struct irl_step *step = &session->step;
    struct irl_pass *pass = session->halt.pass;
    bool enters = step->how == IRL_RESUME_STEP_IN, leaves = step->how == IRL_RESUME_STEP_OUT;
    if (!session->halt.is_for_pass || step->thread != pass->thread ||
        !(enters || leaves || step->how == IRL_RESUME_NEXT) || session->steps.chosen_target)
        return false;
    bool is_script;
    const struct irl_frame *home = irl_step_find_home(session, true, &is_script);
    const struct irl_hooked_call *call = running_call(session, top);
    if (call && (pass->phase != IRL_PASS_AFTER || leaves)) {
        uint64_t outside = call->cfa + 1;
        aim(session, call->pass, IRL_GOAL_END_OF_PASS);
        if (enters && !home)
            step->outermost_cfa = outside;
        return !enters && run_back_to(session, outside, how);
    }
    if (!home || !(enters || leaves))
        return run_to_next_pass(session, how);
    if (enters)
        aim(session, pass, IRL_GOAL_NEXT_PASS);
    return leaves && !is_script && home->cfa > top->cfa && run_back_to(session, home->cfa, how);
}

static bool contains(struct irl_viewer *viewer, const struct irl_ir *ir, uint64_t outer,
                     uint64_t inner)
{
    enum { NESTING_LIMIT = 256 };
    for (int depth = 0; inner && inner != outer && ir->parent && depth < NESTING_LIMIT; depth++)
        inner = ir->parent(viewer, inner);
    return inner == outer;
}

// Other threads may be at work on other functions all along. But a pipeline also moves from thread
// to thread, as it goes from a module to its functions and back.
static bool follows(struct irl_viewer *viewer, const struct irl_pass *pass,
                    const struct irl_pass *earlier)
{
    if (pass->thread == earlier->thread)
        return true;
    return pass->ir == earlier->ir &&
           (contains(viewer, pass->ir, pass->subject, earlier->subject) ||
            contains(viewer, pass->ir, earlier->subject, pass->subject));
}

bool irl_pass_step_arrives(struct irl_session *session, const struct irl_pass *pass)
{
    const struct irl_pass_step *step = &session->pass_step;
    if (pass->phase == IRL_PASS_AFTER)
        return irl_pass_step_awaits(session, pass);
    return step->goal == IRL_GOAL_NEXT_PASS && follows(&session->viewer, pass, step->pass);
}

bool irl_pass_step_awaits(const struct irl_session *session, const struct irl_pass *pass)
{
    return session->pass_step.goal == IRL_GOAL_END_OF_PASS && session->pass_step.pass == pass;
}

const struct irl_pass *irl_pass_being_stepped(const struct irl_session *session)
{
    return session->halt.is_for_pass ? session->halt.pass : session->pass_step.pass;
}
