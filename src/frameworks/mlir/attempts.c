// The patterns that a conversion has tried on an op, and why each has failed.
#include "failures.h"

enum { WORD = 8 };

/** A conversion's search for a pattern that legalizes one op. */
struct turn {
    uint64_t cfa, op, rewriter, listener;
    const char *op_name; // this and the next are known only for a turn inside another
    bool is_outermost;   // the op is in no other
    irl_attempts attempts;
    // Of the pattern that is running.
    const char *reason;
    const struct turn *failed_inner;
};

/** What one thread's conversion has tried on its latest op, and on what came of that. */
struct thread {
    int id;
    struct irl_arena arena;
    IRL_VEC(struct turn *) turns; // from the outermost
};

struct state {
    IRL_VEC(struct thread *) threads;
    unsigned conversions; // that are running
    bool is_converting;   // one is, or no other driver has run since
    uint64_t conversion_vtable;
};

static void deinit_state(void *arg)
{
    struct state *state = arg;
    IRL_EACH(thread, &state->threads) {
        irl_arena_deinit(&(*thread)->arena);
        free(*thread);
    }
    free(state->threads.at);
}

static struct state *state_of(struct irl_session *session)
{
    static const struct irl_hook_state kind = {sizeof(struct state), deinit_state};
    return irl_hook_state(session, &kind);
}

static struct thread *stopped_thread(struct irl_session *session)
{
    struct state *state = state_of(session);
    int id = irl_hook_stop(session)->thread;
    IRL_EACH(thread, &state->threads)
        if ((*thread)->id == id)
            return *thread;
    struct thread *thread = irl_alloc(sizeof *thread);
    thread->id = id;
    IRL_PUSH(NULL, &state->threads, thread);
    return thread;
}

static struct turn *current_turn(const struct thread *thread)
{
    return thread->turns.count ? thread->turns.at[thread->turns.count - 1] : NULL;
}

// ---- Conversions. The other drivers try far more patterns, and pay nothing for this. ----

static void on_conversion(struct irl_session *session, struct irl_hooked_call *call)
{
    struct state *state = state_of(session);
    irl_call_await(session, irl_call_keep(session, call));
    state->conversions++;
    if (state->is_converting)
        return;
    state->is_converting = true;
    irl_hooks_sync(session);
}

static void on_conversion_end(struct irl_session *session, struct irl_hooked_call *call,
                              uint64_t result)
{
    (void)call;
    (void)result;
    state_of(session)->conversions--;
}

const struct irl_hook irl_conversion_hook = {
    IRL_PATTERNS("_ZN4mlir22applyPartialConversionE*", "_ZN4mlir19applyFullConversionE*",
                 "_ZN4mlir18OperationConverter15applyConversionE*"),
    on_conversion, on_conversion_end};

bool irl_mlir_is_converting(struct irl_session *session)
{
    return state_of(session)->is_converting;
}

static bool is_of_conversion(struct irl_session *session, uint64_t rewriter)
{
    struct irl_stop *stop = irl_hook_stop(session);
    struct state *state = state_of(session);
    uint64_t vtable;
    if (!irl_read_word(stop, rewriter, &vtable))
        return false;
    if (vtable != state->conversion_vtable &&
        irl_equal(irl_class_of_vtable(stop, vtable), "mlir::ConversionPatternRewriter"))
        state->conversion_vtable = vtable;
    return vtable == state->conversion_vtable;
}

// PatternApplicator::matchAndRewrite() is given the op, the rewriter and three callbacks. The
// second of those, for a pattern that has failed, is the first argument on the stack.
static void on_turn(struct irl_session *session, struct irl_hooked_call *call)
{
    struct state *state = state_of(session);
    uint64_t op = call->arguments[1], rewriter = call->arguments[2], on_failure;
    if (!is_of_conversion(session, rewriter)) {
        state->is_converting = state->conversions;
        if (!state->is_converting)
            irl_hooks_sync(session);
        return;
    }
    struct irl_viewer *viewer = irl_hook_viewer(session);
    irl_read_word(viewer->stop, call->cfa, &on_failure);
    if (!irl_modules_is_code(viewer->stop->modules, on_failure))
        return;
    irl_hooks_place(session, &irl_mismatch_hook, on_failure);
    struct thread *thread = stopped_thread(session);
    const struct irl_frame *top = irl_stack_frame(viewer->stop, call->thread, 0);
    bool is_nested = irl_call_around(session, top, &irl_turn_hook, NULL);
    if (!is_nested) {
        irl_arena_deinit(&thread->arena);
        memset(&thread->turns, 0, sizeof thread->turns);
    }
    struct turn turn = {call->cfa, op, rewriter,
                        irl_mlir_listen(session, rewriter, &irl_turn_reason_hook)};
    if (is_nested) { // a rollback may have erased it by the time that these are needed
        turn.op_name = irl_arena_strdup(&thread->arena, irl_mlir_op_name(viewer, op));
        turn.is_outermost = !irl_mlir_op_parent(viewer, op);
    }
    IRL_PUSH(&thread->arena, &thread->turns, irl_arena_copy(&thread->arena, &turn, sizeof turn));
    struct irl_hooked_call *kept = irl_call_keep(session, call);
    if (is_nested)
        irl_call_await(session, kept);
}

static void on_nested_turn_end(struct irl_session *session, struct irl_hooked_call *call,
                               uint64_t succeeded)
{
    struct thread *thread = stopped_thread(session);
    const struct turn *inner = current_turn(thread);
    if (thread->turns.count < 2 || inner->cfa != call->cfa)
        return;
    thread->turns.count--;
    current_turn(thread)->failed_inner = (uint8_t)succeeded ? NULL : inner;
}

const struct irl_hook irl_turn_hook = {
    IRL_PATTERNS("_ZN4mlir17PatternApplicator15matchAndRewriteE*"), on_turn, on_nested_turn_end};

static void on_reason(struct irl_session *session, struct irl_hooked_call *call)
{
    struct thread *thread = stopped_thread(session);
    struct turn *turn = current_turn(thread);
    const char *reason = turn ? irl_mlir_hear(session, call, turn->listener, turn->reason) : NULL;
    if (reason)
        turn->reason = irl_arena_strdup(&thread->arena, reason);
}

const struct irl_hook irl_turn_reason_hook = {.enter = on_reason};

static irl_attempts in_order(struct irl_arena *arena, const irl_attempts *attempts)
{
    irl_attempts ordered = {0};
    for (int takes_any = 0; takes_any <= 1; takes_any++)
        IRL_EACH(attempt, attempts)
            if (attempt->takes_any == takes_any)
                IRL_PUSH(arena, &ordered, *attempt);
    return ordered;
}

// A conversion legalizes the ops that a pattern has made, and those that it has changed. By now it
// has rolled the pattern back, so only the latter are left.
static const char *outcome_of(struct irl_viewer *viewer, struct irl_arena *arena,
                              const struct turn *turn)
{
    const struct turn *inner = turn->failed_inner;
    if (!inner)
        return turn->reason ? turn->reason : irl_mlir_no_reason(turn->listener);
    const char *name = inner->op_name ? inner->op_name : "an op";
    const char *remark = inner->attempts.count ? "" : ": no pattern takes it";
    if (inner->rewriter != turn->rewriter)
        return IRL_JOIN(arena, "ran a conversion of its own, which could not legalize ", name,
                        remark);
    if (inner->op == turn->op)
        return "changed the op in place, and it could still not be legalized";
    if (inner->is_outermost || irl_mlir_op_parent(viewer, inner->op))
        return IRL_JOIN(arena, "changed ", name, " in place, which could then not be legalized",
                        remark);
    return IRL_JOIN(arena, "made ", name, ", which could not be legalized", remark);
}

// It is given the pattern's base class Pattern, which follows the vtable pointer.
static void on_mismatch(struct irl_session *session, struct irl_hooked_call *call)
{
    struct thread *thread = stopped_thread(session);
    struct turn *turn = current_turn(thread);
    if (!turn)
        return;
    struct irl_arena *arena = &thread->arena;
    struct irl_pattern pattern = irl_pattern_at(irl_hook_stop(session), call->arguments[1] - WORD);
    struct irl_attempt attempt = {
        pattern.name ? irl_arena_strdup(arena, pattern.name) : "a pattern with no name",
        outcome_of(irl_hook_viewer(session), arena, turn), pattern.takes_any};
    if (turn->failed_inner)
        attempt.inner = in_order(arena, &turn->failed_inner->attempts);
    IRL_PUSH(arena, &turn->attempts, attempt);
    turn->reason = NULL;
    turn->failed_inner = NULL;
}

const struct irl_hook irl_mismatch_hook = {.enter = on_mismatch};

// The thread's record lasts until its next turn, which is after this stop.
const struct irl_tried *irl_mlir_tried_on(struct irl_session *session, uint64_t op)
{
    struct irl_arena *arena = &irl_hook_stop(session)->arena;
    const struct turn *turn = current_turn(stopped_thread(session));
    if (turn && turn->failed_inner && turn->failed_inner->op == op)
        turn = turn->failed_inner; // a pattern has run a conversion of its own
    if (!turn || turn->op != op)
        return NULL;
    struct irl_tried *tried = IRL_NEW(arena, struct irl_tried);
    tried->attempts = in_order(arena, &turn->attempts);
    return tried;
}
