// The hooks that tell the history of each op.
#include "stops.h"

static struct irl_history_event event_on(enum irl_history_event_kind kind, uint64_t op)
{
    return (struct irl_history_event){kind, .object = {&irl_mlir_ir, op}};
}

// ---- Creation ----

/** The op that a thread is about to clone. The clone is made before anything inside it. */
struct cloning {
    int thread;
    uint64_t original;
};

typedef IRL_VEC(struct cloning) cloning_list;

static void free_clonings(void *state)
{
    free(((cloning_list *)state)->at);
}

static struct cloning *cloning_of(struct irl_session *session, int thread)
{
    static const struct irl_hook_state kind = {sizeof(cloning_list), free_clonings};
    cloning_list *list = irl_hook_state(session, &kind);
    IRL_EACH(cloning, list)
        if (cloning->thread == thread)
            return cloning;
    IRL_PUSH(NULL, list, {thread});
    return &list->at[list->count - 1];
}

static void on_clone(struct irl_session *session, struct irl_hooked_call *call)
{
    cloning_of(session, call->thread)->original = call->arguments[0];
}

static void on_created(struct irl_session *session, struct irl_hooked_call *call)
{
    struct irl_history_event event = event_on(IRL_OBJECT_WAS_CREATED, call->result);
    struct cloning *cloning = cloning_of(session, call->thread);
    uint64_t original = cloning->original;
    cloning->original = 0;
    if (original && irl_is_cloning(session))
        event.others = (irl_addresses){&original, 1};
    irl_tell_of_op(session, event);
}

// ---- Changes and ends ----

static void on_replace(struct irl_session *session, struct irl_hooked_call *call)
{
    enum { OLD_OP = 1, NEW_OP, RANGE_BASE = NEW_OP, RANGE_COUNT };
    struct irl_history_event event = event_on(IRL_OBJECT_IS_REPLACED, call->arguments[OLD_OP]);
    if (irl_ends_with(call->symbol, "EPNS_9OperationES2_"))
        event.others = (irl_addresses){&call->arguments[NEW_OP], 1};
    else if (irl_ends_with(call->symbol, "EPNS_9OperationENS_10ValueRangeE"))
        event.others = irl_mlir_defining_ops(irl_hook_viewer(session), call->arguments[RANGE_BASE],
                                             call->arguments[RANGE_COUNT]);
    else
        event.erases = irl_ends_with(call->symbol, "7eraseOpEPNS_9OperationE");
    irl_tell_of_op(session, event);
}

static void on_change(struct irl_session *session, struct irl_hooked_call *call)
{
    irl_tell_of_op(session, event_on(IRL_OBJECT_WAS_CHANGED, call->arguments[1]));
}

// A conversion then replaces the op with code that builds inline, so this is all there is to see.
static void on_fold(struct irl_session *session, struct irl_hooked_call *call)
{
    if (irl_is_conversions_own(session))
        irl_call_await(session, irl_call_keep(session, call));
}

static void on_folded(struct irl_session *session, struct irl_hooked_call *call, uint64_t succeeded)
{
    enum { OP = 1, RESULTS };
    struct irl_viewer *viewer = irl_hook_viewer(session);
    struct {
        uint64_t start;
        uint32_t count, capacity;
    } results; // a SmallVector
    if (!(uint8_t)succeeded ||
        !irl_read(viewer->stop, call->arguments[RESULTS], &results, sizeof results))
        return;
    struct irl_history_event event = event_on(
        results.count ? IRL_OBJECT_IS_REPLACED : IRL_OBJECT_WAS_CHANGED, call->arguments[OP]);
    event.cause.agent = irl_a_fold;
    event.others = irl_mlir_defining_ops(viewer, results.start, results.count);
    irl_tell_of_op(session, event);
}

static void on_destroy(struct irl_session *session, struct irl_hooked_call *call)
{
    irl_tell_of_op(session, event_on(IRL_OBJECT_IS_ERASED, call->arguments[0]));
}

static void on_exit_call(struct irl_session *session, struct irl_hooked_call *call)
{
    (void)call;
    irl_history_tell(irl_session_history(session),
                     &(struct irl_history_event){IRL_PROGRAM_EXITS, irl_hook_viewer(session)});
}

static const struct irl_hook created_hook = {irl_op_creators, on_created, .is_at_return = true};
static const struct irl_hook clone_hook = {
    IRL_PATTERNS("_ZN4mlir9Operation5cloneE*", "_ZN4mlir9Operation19cloneWithoutRegionsE*"),
    on_clone};
// A conversion only notes that an op is to be erased, as it does for a replacement.
static const struct irl_hook replace_hook = {
    IRL_PATTERNS("_ZN4mlir12RewriterBase9replaceOpE*",
                 "_ZN4mlir12RewriterBase20replaceAllOpUsesWithE*",
                 "_ZN4mlir25ConversionPatternRewriter9replaceOpE*",
                 "_ZN4mlir25ConversionPatternRewriter21replaceOpWithMultipleE*",
                 "_ZN4mlir25ConversionPatternRewriter7eraseOpE*"),
    on_replace};
static const struct irl_hook change_hook = {
    IRL_PATTERNS("_ZN4mlir12RewriterBase22finalizeOpModificationE*",
                 "_ZN4mlir12RewriterBase18finalizeRootUpdateE*",
                 "_ZN4mlir25ConversionPatternRewriter22finalizeOpModificationE*"),
    on_change};
static const struct irl_hook fold_hook = {IRL_PATTERNS("_ZN4mlir9OpBuilder7tryFoldE*"), on_fold,
                                          on_folded};
// Builds inline Operation::destroy(), but not the destructor that it calls.
static const struct irl_hook destroy_hook = {IRL_PATTERNS("_ZN4mlir9OperationD2Ev"), on_destroy};
static const struct irl_hook exit_hook = {IRL_PATTERNS("_exit"), on_exit_call};

const struct irl_service irl_origin_service = {
    .label = "why",
    .events = IRL_OBJECT_EVENTS,
    .hooks = IRL_HOOKS(&created_hook, &clone_hook, &replace_hook, &change_hook, &fold_hook,
                       &destroy_hook, &exit_hook)};
