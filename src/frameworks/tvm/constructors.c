// The constructors of TVM's nodes, for `op:Mod` and for the stack that made a node. Each is that of
// a handle class, which is named after the node, and leaves the node's address in the handle.
#include "irlens/backtrace.h"
#include "stops.h"
#include "tvm.h"

#include <ctype.h>

enum { NAME_LIMIT = 128 };

// The namespaces of IR. The others have analyses, containers and the runtime, whose constructors
// are called far more often.
static const char ir_scopes[] = "tvm prim tir tirx s_tir te relax relay";
static const char not_nodes[] = "PrimExpr Span Array Map String Integer Bool";

// False unless @p symbol is `_ZN3tvm...3ModC2E...`, and no copy or move.
static bool read_class(const char *symbol, char name[static NAME_LIMIT])
{
    char scope[NAME_LIMIT] = "";
    const char *at = symbol + strlen("_ZN");
    name[0] = '\0';
    while (isdigit((unsigned char)*at)) {
        char *start;
        size_t length = strtoul(at, &start, 10);
        if (length >= NAME_LIMIT || strnlen(start, length) < length)
            return false;
        memcpy(scope, name, NAME_LIMIT);
        memcpy(name, start, length);
        name[length] = '\0';
        at = start + length;
    }
    if (!irl_starts_with(at, "C1E") && !irl_starts_with(at, "C2E"))
        return false;
    const char *parameters = at + strlen("C2E");
    bool only_wraps = irl_equal(parameters, "v") || irl_matches("RKS*_", parameters) ||
                      irl_matches("OS*_", parameters) || strstr(parameters, "UnsafeInit");
    // Those of the same class have no more than one substitution, such as `RKS1_`.
    if (only_wraps && (strlen(parameters) <= strlen("RKS10_") || strstr(parameters, "UnsafeInit")))
        return false;
    return irl_among(scope, ir_scopes) && !irl_among(name, not_nodes) &&
           !irl_ends_with(name, "Node") && !irl_ends_with(name, "Mutator") &&
           !irl_ends_with(name, "Visitor") && !strstr(parameters, "9ObjectPtrI");
}

// A breakpoint may give the key, such as `tir.Mod`, which only the node itself can confirm.
static bool is_needed(struct irl_session *session, const char *symbol)
{
    char name[NAME_LIMIT];
    if (!read_class(symbol, name))
        return false;
    IRL_EACH_BREAKPOINT(breakpoint, session, &irl_tvm_node_service) {
        const char *spec = irl_breakpoint_spec(breakpoint)->name, *dot = strrchr(spec, '.');
        if (irl_breakpoint_fits(breakpoint, &(irl_strings){&(const char *){name}, 1}) ||
            (dot && irl_matches(dot + 1, name)))
            return true;
    }
    return irl_history_wants_creation(irl_session_history(session), name);
}

static const struct irl_hook constructor_hook;

// While the loader runs TVM's initialisers, its classes have yet to list their fields.
static bool is_initialising(struct irl_session *session)
{
    const irl_backtrace *backtrace = irl_backtrace_of(irl_hook_viewer(session));
    IRL_EACH(frame, backtrace)
        if (frame->point->module && irl_starts_with(frame->point->module->name, "ld-"))
            return true;
    return false;
}

// One constructor may hand the same handle on to another.
static void on_enter(struct irl_session *session, struct irl_hooked_call *call)
{
    if (is_initialising(session))
        return;
    const struct irl_hooked_call *outer = irl_call_around(
        session, irl_stack_frame(irl_hook_stop(session), call->thread, 0), &constructor_hook, NULL);
    if (!outer || outer->arguments[0] != call->arguments[0])
        irl_call_await(session, irl_call_keep(session, call));
}

static void stop_at(struct irl_session *session, uint64_t object)
{
    struct irl_viewer *viewer = irl_hook_viewer(session);
    if (!irl_service_next(session, &irl_tvm_node_service, &(size_t){0}))
        return;
    struct irl_value value = irl_tvm_object(viewer, object);
    const struct irl_node *node = irl_open(viewer, &value);
    const char *names[] = {node->kind, node->key};
    irl_halt_at(session, (struct irl_ir_object){&irl_tvm_ir, object});
    if (irl_service_hit(session, &irl_tvm_node_service, &(irl_strings){names, IRL_COUNT(names)}))
        irl_halt_describe(session, "%s created", node->kind);
}

// A constructor may give a node that was there already, which then has another owner too.
static void on_leave(struct irl_session *session, struct irl_hooked_call *call, uint64_t result)
{
    (void)result;
    struct irl_viewer *viewer = irl_hook_viewer(session);
    uint64_t object = irl_tvm_word(viewer, call->arguments[0]);
    char name[NAME_LIMIT];
    struct irl_tvm_head head;
    if (!read_class(call->symbol, name) || !irl_equal(irl_tvm_ir.kind(viewer, object), name) ||
        !irl_tvm_is_live(viewer, object, &head) || head.count != 1)
        return;
    irl_history_tell(irl_session_history(session),
                     &(struct irl_history_event){IRL_OBJECT_WAS_CREATED, viewer,
                                                 .object = {&irl_tvm_ir, object}});
    stop_at(session, object);
}

static const struct irl_hook constructor_hook = {IRL_PATTERNS("_ZN3tvm*C1E*", "_ZN3tvm*C2E*"),
                                                 on_enter, on_leave, .needs = is_needed};

const struct irl_service irl_tvm_node_service = {.label = "op:",
                                                 .prefix = "op:",
                                                 .events = IRL_OBJECT_WAS_CREATED,
                                                 .hooks = IRL_HOOKS(&constructor_hook),
                                                 .pending = irl_op_pending,
                                                 .report_unreached = irl_report_unmade};
