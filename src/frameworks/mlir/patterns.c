// The attempts of MLIR's rewrite patterns. The patterns are learnt from each driver as it starts,
// and only the matchAndRewrite() of those that are wanted is hooked, so the others cost nothing.
#include "failures.h"

enum { WORD = 8, PATTERN_LIMIT = 1 << 16, NESTING_LIMIT = 100000 };

/** The IR as it was before an attempt that `after-pattern:` waits for. */
struct kept_ir {
    int thread;
    uint64_t cfa;
    struct irl_pass *rewrite;
};

struct state {
    IRL_VEC(struct kept_ir) kept; // until a later attempt takes their place on the stack
    uint64_t slot;                // of matchAndRewrite() in a vtable, once it is known
    struct irl_set compared;      // each kind of pattern with each breakpoint
    struct irl_set informed;      // 1 + the ids of the breakpoints that have met the running driver
};

static void deinit_state(void *arg)
{
    struct state *state = arg;
    IRL_EACH(kept, &state->kept)
        irl_pass_unref(kept->rewrite);
    free(state->kept.at);
    irl_set_deinit(&state->compared);
    irl_set_deinit(&state->informed);
}

static struct state *state_of(struct irl_session *session)
{
    static const struct irl_hook_state kind = {sizeof(struct state), deinit_state};
    return irl_hook_state(session, &kind);
}

// The address of the pattern's matchAndRewrite().
static uint64_t method_of(struct irl_session *session, const struct irl_rewrite_pattern *pattern)
{
    static const char rewrite[] =
        "_ZNK4mlir14RewritePattern7rewriteEPNS_9OperationERNS_15PatternRewriterE";
    // It follows the two destructors and, up to MLIR 20, rewrite() and match().
    enum { SLOT_AFTER_DESTRUCTORS = 2, SLOT_AFTER_MATCH = 4 };
    struct irl_stop *stop = irl_hook_stop(session);
    struct state *state = state_of(session);
    if (!state->slot)
        state->slot = irl_modules_function(stop->modules, rewrite) ? SLOT_AFTER_MATCH
                                                                   : SLOT_AFTER_DESTRUCTORS;
    uint64_t method;
    irl_read_word(stop, pattern->vtable + state->slot * WORD, &method);
    return method;
}

// ---- after-pattern:NAME ----

static bool fits_any(struct irl_session *session, const struct irl_service *service,
                     const irl_strings *names)
{
    IRL_EACH_BREAKPOINT(breakpoint, session, service)
        if (irl_breakpoint_fits(breakpoint, names))
            return true;
    return false;
}

// A pattern may change all that its pass runs on. Other threads may be changing what is outside.
static uint64_t scope_of(struct irl_viewer *viewer, uint64_t op)
{
    const struct irl_pass *pass =
        irl_ir_context(viewer, irl_stack_frame(viewer->stop, viewer->stop->thread, 0), 0).pass;
    uint64_t parent;
    for (size_t depth = 0; depth < NESTING_LIMIT && (!pass || op != pass->subject) &&
                           (parent = irl_mlir_op_parent(viewer, op));
         depth++)
        op = parent;
    return op;
}

// One rewrite is compared as a pass is.
static void keep_ir(struct irl_session *session, const struct irl_hooked_call *call,
                    const char *pattern)
{
    struct irl_viewer *viewer = irl_hook_viewer(session);
    struct state *state = state_of(session);
    for (size_t i = state->kept.count; i-- > 0;)
        if (state->kept.at[i].thread == call->thread && state->kept.at[i].cfa <= call->cfa) {
            irl_pass_unref(state->kept.at[i].rewrite);
            IRL_REMOVE(&state->kept, i);
        }
    struct irl_pass_name *name = irl_alloc(sizeof *name + strlen(pattern) + 1);
    name->shown = memcpy(name + 1, pattern, strlen(pattern) + 1);
    struct irl_pass *rewrite = irl_pass_create(
        &(struct irl_pass){&irl_mlir_ir, name, scope_of(viewer, call->arguments[1]), .data = name});
    irl_pass_keep_ir(viewer, rewrite);
    rewrite->phase = IRL_PASS_AFTER;
    IRL_PUSH(NULL, &state->kept, {call->thread, call->cfa, rewrite});
}

// The op may have been erased by now, so the call has kept its name.
static void stop_after(struct irl_session *session, const struct irl_hooked_call *call,
                       const irl_strings *names)
{
    IRL_EACH(kept, &state_of(session)->kept)
        if (kept->thread == call->thread && kept->cfa == call->cfa)
            irl_halt_after_rewrite(session, kept->rewrite);
    if (irl_service_hit(session, &irl_after_pattern_service, names))
        irl_halt_describe(session, "the pattern %s has been applied to %s", names->at[0],
                          call->data ? (const char *)call->data : "an op");
}

// ---- Attempts ----

static const char *first_of(const irl_strings *names)
{
    return names->count ? names->at[0] : irl_unnamed_pattern;
}

static void tell_of_attempt(struct irl_session *session, struct irl_pattern pattern, uint64_t op)
{
    struct irl_history *history = irl_session_history(session);
    if (irl_history_wants(history, IRL_PATTERN_IS_TRIED | IRL_PATTERN_HAS_RETURNED))
        irl_history_tell(history,
                         &(struct irl_history_event){IRL_PATTERN_IS_TRIED, irl_hook_viewer(session),
                                                     .object = {&irl_mlir_ir, op},
                                                     irl_cause_of_attempt(session, pattern, op)});
}

static void tell_of_return(struct irl_session *session, const char *pattern, uint64_t result)
{
    irl_history_tell(irl_session_history(session),
                     &(struct irl_history_event){IRL_PATTERN_HAS_RETURNED, irl_hook_viewer(session),
                                                 .cause.pattern = pattern,
                                                 .failed = !(uint8_t)result});
}

// Patterns share this method, and one's may call another's.
static void on_try(struct irl_session *session, struct irl_hooked_call *call)
{
    struct irl_viewer *viewer = irl_hook_viewer(session);
    struct irl_rewrite_pattern pattern;
    if (!irl_read_pattern(viewer->stop, call->arguments[0], &pattern) ||
        method_of(session, &pattern) != call->address)
        return;
    irl_strings names = irl_pattern_names(viewer->stop, &pattern);
    uint64_t op = call->arguments[1];
    tell_of_attempt(session, (struct irl_pattern){call->arguments[0], first_of(&names)}, op);
    bool stops_after = fits_any(session, &irl_after_pattern_service, &names);
    if (stops_after) {
        keep_ir(session, call, names.at[0]);
        call->data = irl_strdup(irl_mlir_op_name(viewer, op));
    }
    if (stops_after || irl_history_wants(irl_session_history(session), IRL_PATTERN_HAS_RETURNED))
        irl_call_await(session, irl_call_keep(session, call));
    irl_halt_at(session, (struct irl_ir_object){&irl_mlir_ir, op});
    if (fits_any(session, &irl_pattern_service, &names))
        irl_mlir_follow_attempt(session, call, names.at[0]);
    if (!irl_service_hit(session, &irl_pattern_service, &names))
        return;
    const char *op_name = irl_mlir_op_name(viewer, op);
    irl_halt_describe(session, "the pattern %s is tried on %s", names.at[0],
                      op_name ? op_name : "an op");
    irl_show_op(session, op, NULL);
}

static void on_tried(struct irl_session *session, struct irl_hooked_call *call, uint64_t result)
{
    struct irl_stop *stop = irl_hook_stop(session);
    struct irl_rewrite_pattern pattern;
    irl_strings names = {0};
    if (irl_read_pattern(stop, call->arguments[0], &pattern))
        names = irl_pattern_names(stop, &pattern);
    tell_of_return(session, first_of(&names), result);
    if ((uint8_t)result && call->data)
        stop_after(session, call, &names);
}

static const struct irl_hook try_hook = {.enter = on_try, .leave = on_tried};

// A PDL pattern has matched by the time that the interpreter is asked to rewrite.
static void on_pdl_rewrite(struct irl_session *session, struct irl_hooked_call *call)
{
    tell_of_attempt(session, (struct irl_pattern){.name = irl_pdl_pattern}, 0);
    irl_call_await(session, irl_call_keep(session, call));
}

static void on_pdl_rewritten(struct irl_session *session, struct irl_hooked_call *call,
                             uint64_t result)
{
    (void)call;
    tell_of_return(session, irl_pdl_pattern, result);
}

static const struct irl_hook pdl_hook = {IRL_PATTERNS("_ZNK4mlir6detail11PDLByteCode7rewriteE*"),
                                         on_pdl_rewrite, on_pdl_rewritten};

// ---- Drivers ----

static const struct irl_service *const services[] = {&irl_pattern_service,
                                                     &irl_after_pattern_service};

// False if this has been asked before. @param asker The id of a breakpoint, or -1 for the history.
static bool is_new_to(struct irl_session *session, const struct irl_rewrite_pattern *pattern,
                      int asker)
{
    uint64_t key[] = {pattern->vtable, pattern->debug_name, asker};
    return irl_set_add(&state_of(session)->compared, irl_hash(0, key, sizeof key) | 1);
}

static void learn_pattern(struct irl_session *session, const struct irl_rewrite_pattern *pattern)
{
    bool wanted =
        irl_history_wants(irl_session_history(session), irl_pattern_event_service.events) &&
        is_new_to(session, pattern, -1);
    for (size_t i = 0; i < IRL_COUNT(services); i++)
        IRL_EACH_BREAKPOINT(breakpoint, session, services[i]) {
            if (!is_new_to(session, pattern, irl_breakpoint_id(breakpoint)))
                continue;
            irl_strings names = irl_pattern_names(irl_hook_stop(session), pattern);
            wanted |= irl_breakpoint_fits(breakpoint, &names);
        }
    if (wanted)
        irl_hooks_place(session, &try_hook, method_of(session, pattern));
}

static void learn_vector(struct irl_session *session, uint64_t address)
{
    uint64_t ends[2], element;
    struct irl_rewrite_pattern pattern;
    if (!irl_read(irl_hook_stop(session), address, ends, sizeof ends))
        return;
    for (size_t i = 0; i < IRL_MIN((ends[1] - ends[0]) / WORD, PATTERN_LIMIT) &&
                       irl_read_word(irl_hook_stop(session), ends[0] + i * WORD, &element) &&
                       irl_read_pattern(irl_hook_stop(session), element, &pattern);
         i++)
        learn_pattern(session, &pattern);
}

// The applicator refers to a frozen set, whose two vectors follow a DenseMap. With assertions that
// is a word longer.
static void on_driver(struct irl_session *session, struct irl_hooked_call *call)
{
    enum { MAP_SIZE = 24, CHECKED_MAP_SIZE = 32, VECTOR_SIZE = 24 };
    static const uint64_t vectors[] = {MAP_SIZE, MAP_SIZE + VECTOR_SIZE, CHECKED_MAP_SIZE,
                                       CHECKED_MAP_SIZE + VECTOR_SIZE};
    uint64_t set, contents;
    irl_history_tell(irl_session_history(session),
                     &(struct irl_history_event){IRL_DRIVER_BEGINS, irl_hook_viewer(session)});
    if (irl_read_word(irl_hook_stop(session), call->arguments[0], &set) &&
        irl_read_word(irl_hook_stop(session), set, &contents))
        for (size_t i = 0; i < IRL_COUNT(vectors); i++)
            learn_vector(session, contents + vectors[i]);
}

static void report_untried(struct irl_session *session, const struct irl_service *service,
                           const char *pattern)
{
    irl_session_say(session, "irlens: no pattern called %s was %s", pattern,
                    service == &irl_pattern_service ? "tried" : "applied");
}

static const struct irl_hook driver_hook = {
    IRL_PATTERNS("_ZN4mlir17PatternApplicator14applyCostModelE*"), on_driver};

static const char pending[] =
    "pending: no module that is loaded has the symbols of mlir::PatternApplicator";

const struct irl_service irl_pattern_service = {
    .label = "pattern:",
    .prefix = "pattern:",
    .hooks = IRL_HOOKS(&driver_hook, &try_hook, &irl_attempt_reason_hook),
    .pending = pending,
    .report_unreached = report_untried};

const struct irl_service irl_after_pattern_service = {.prefix = "after-pattern:",
                                                      .hooks = IRL_HOOKS(&driver_hook, &try_hook),
                                                      .pending = pending,
                                                      .report_unreached = report_untried};

const struct irl_service irl_pattern_event_service = {
    .events = IRL_PATTERN_IS_TRIED | IRL_PATTERN_HAS_RETURNED | IRL_DRIVER_BEGINS,
    .hooks = IRL_HOOKS(&driver_hook, &try_hook, &pdl_hook)};

// A new breakpoint may have missed the start of a driver, so it also waits for one op's turn.

static bool has_new_breakpoint(struct irl_session *session)
{
    for (size_t i = 0; i < IRL_COUNT(services); i++)
        IRL_EACH_BREAKPOINT(breakpoint, session, services[i])
            if (!irl_set_has(&state_of(session)->informed,
                             1 + (uint64_t)irl_breakpoint_id(breakpoint)))
                return true;
    return false;
}

static void on_running_driver(struct irl_session *session, struct irl_hooked_call *call)
{
    on_driver(session, call);
    for (size_t i = 0; i < IRL_COUNT(services); i++)
        IRL_EACH_BREAKPOINT(breakpoint, session, services[i])
            irl_set_add(&state_of(session)->informed, 1 + (uint64_t)irl_breakpoint_id(breakpoint));
    irl_hooks_sync(session);
}

static const struct irl_hook running_driver_hook = {
    IRL_PATTERNS("_ZN4mlir17PatternApplicator15matchAndRewriteE*"), on_running_driver};

const struct irl_service irl_late_pattern_service = {.wanted = has_new_breakpoint,
                                                     .hooks = IRL_HOOKS(&running_driver_hook)};
