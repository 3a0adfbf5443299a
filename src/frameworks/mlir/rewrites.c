// Stops at which an op is created, replaced, erased or changed in place.
#include "stops.h"

enum { CREATOR_LIMIT = 16 };

static void describe(struct irl_session *session, uint64_t op, const char *event,
                     struct irl_pattern pattern)
{
    const char *name = irl_mlir_op_name(irl_hook_viewer(session), op);
    irl_halt_describe(session, "%s %s%s%s", name ? name : "an op", event,
                      pattern.name ? " by the pattern " : "", pattern.name ? pattern.name : "");
}

// ---- op:NAME ----

// The op is in its block, with its regions, only when the outermost of these returns.
static bool is_creator(struct irl_frame *frame)
{
    return irl_equal(irl_frame_name(frame), "mlir::Operation::create") ||
           irl_equal(irl_frame_name(frame), "mlir::OpBuilder::create");
}

static void on_create(struct irl_session *session, struct irl_hooked_call *call)
{
    const char *name = irl_mlir_name_text(irl_hook_viewer(session), call->arguments[1]);
    bool wanted = false;
    IRL_EACH_BREAKPOINT(breakpoint, session, &irl_op_service)
        wanted |= irl_breakpoint_fits(breakpoint, &(irl_strings){&name, 1});
    if (!wanted)
        return;
    struct irl_hooked_call outermost = *call;
    struct irl_frame *frame;
    for (size_t i = 1;
         i < CREATOR_LIMIT && (frame = irl_stack_frame(irl_hook_stop(session), call->thread, i));
         i++) {
        if (frame->depth || frame->is_tail_call)
            continue;
        if (!is_creator(frame) ||
            !irl_read_word(irl_hook_stop(session), irl_arch_return_slot(frame->cfa),
                           &outermost.return_address))
            break;
        outermost.cfa = frame->cfa;
    }
    irl_call_await(session, irl_call_keep(session, &outermost));
}

static void on_created(struct irl_session *session, struct irl_hooked_call *call, uint64_t op)
{
    (void)call;
    const char *name = irl_mlir_op_name(irl_hook_viewer(session), op);
    irl_halt_at(session, (struct irl_ir_object){&irl_mlir_ir, op});
    if (!irl_service_hit(session, &irl_op_service, &(irl_strings){&name, 1}))
        return;
    describe(session, op, "created", irl_running_pattern(session));
    irl_show_op(session, op, NULL);
}

// Every other overload calls this one.
const char *const irl_op_creators[] = {
    "_ZN4mlir9Operation6createENS_8LocationE*14DictionaryAttrE*",
    "_ZN4mlir9Operation6createENS_8LocationE*13NamedAttrListENS_10BlockRangeEj", NULL};

static const struct irl_hook create_hook = {irl_op_creators, on_create, on_created};

const struct irl_service irl_op_service = {.label = "op:",
                                           .prefix = "op:",
                                           .hooks = IRL_HOOKS(&create_hook),
                                           .pending = irl_op_pending,
                                           .report_unreached = irl_report_unmade};

// ---- Lines ----

// The place among @p lines that @p breakpoint is on, or NULL.
static const struct irl_line *place_of(const struct irl_breakpoint *breakpoint,
                                       const irl_lines *lines)
{
    const struct irl_breakpoint_spec *spec = irl_breakpoint_spec(breakpoint);
    IRL_EACH(place, lines)
        if (place->line == spec->line &&
            (irl_equal(place->file, spec->name) || irl_same_file(place->file, spec->name)))
            return place;
    return NULL;
}

static bool is_on_a_line(struct irl_session *session, uint64_t op)
{
    if (!irl_service_next(session, &irl_rewrite_service, &(size_t){0}))
        return false;
    irl_lines lines = irl_op_lines(session, op);
    IRL_EACH_BREAKPOINT(breakpoint, session, &irl_rewrite_service)
        if (place_of(breakpoint, &lines))
            return true;
    return false;
}

static void hit_lines(struct irl_session *session, uint64_t op, const char *event,
                      struct irl_pattern pattern)
{
    irl_lines lines = irl_op_lines(session, op);
    irl_halt_at(session, (struct irl_ir_object){&irl_mlir_ir, op});
    IRL_EACH_BREAKPOINT(breakpoint, session, &irl_rewrite_service) {
        const struct irl_line *place = place_of(breakpoint, &lines);
        if (place && irl_breakpoint_hit(session, breakpoint) &&
            !irl_session_halt(session)->top_text) {
            describe(session, op, event, pattern);
            irl_show_op(session, op, place);
        }
    }
}

/** An op that has been stopped at as it was replaced, and is not yet erased. */
struct retired_op {
    uint64_t op, location, pattern;
};

typedef IRL_VEC(struct retired_op) retired_list;

static void free_retired(void *state)
{
    free(((retired_list *)state)->at);
}

static retired_list *retired_ops(struct irl_session *session)
{
    static const struct irl_hook_state kind = {sizeof(retired_list), free_retired};
    return irl_hook_state(session, &kind);
}

static struct retired_op *find_retired(struct irl_session *session, uint64_t op)
{
    uint64_t location = irl_mlir_op_location(irl_hook_viewer(session), op);
    IRL_EACH(retired, retired_ops(session))
        if (retired->op == op && retired->location == location)
            return retired;
    return NULL;
}

// One overload calls another, and the op is erased after that: all of it is one stop. Another
// pattern may take the op again, once a conversion has been rolled back.
static void retire(struct irl_session *session, uint64_t op, const char *event)
{
    if (!is_on_a_line(session, op))
        return;
    struct irl_pattern pattern = irl_running_pattern(session);
    struct retired_op *known = find_retired(session, op);
    if (known && known->pattern == pattern.address)
        return;
    if (known)
        known->pattern = pattern.address;
    else
        IRL_PUSH(NULL, retired_ops(session),
                 {op, irl_mlir_op_location(irl_hook_viewer(session), op), pattern.address});
    hit_lines(session, op, event, pattern);
}

static void on_replace(struct irl_session *session, struct irl_hooked_call *call)
{
    retire(session, call->arguments[1], "replaced");
}

static void on_erase_later(struct irl_session *session, struct irl_hooked_call *call)
{
    retire(session, call->arguments[1], "erased");
}

// An op that is in no other is only being disposed of, as each module is in the end.
static void on_erase(struct irl_session *session, struct irl_hooked_call *call)
{
    uint64_t op = call->arguments[0];
    retired_list *retired = retired_ops(session);
    struct retired_op *known = find_retired(session, op);
    if (known)
        IRL_REMOVE(retired, known - retired->at);
    else if (irl_mlir_op_parent(irl_hook_viewer(session), op) && is_on_a_line(session, op))
        hit_lines(session, op, "erased", irl_running_pattern(session));
}

static void on_change(struct irl_session *session, struct irl_hooked_call *call)
{
    uint64_t op = call->arguments[1];
    if (!find_retired(session, op) && is_on_a_line(session, op))
        hit_lines(session, op, "changed in place", irl_running_pattern(session));
}

static const struct irl_hook replace_hook = {
    IRL_PATTERNS("_ZN4mlir12RewriterBase9replaceOpE*",
                 "_ZN4mlir25ConversionPatternRewriter9replaceOpE*",
                 "_ZN4mlir25ConversionPatternRewriter21replaceOpWithMultipleE*"),
    on_replace};
static const struct irl_hook erase_later_hook = {
    IRL_PATTERNS("_ZN4mlir25ConversionPatternRewriter7eraseOpE*"), on_erase_later};
static const struct irl_hook erase_hook = {IRL_PATTERNS("_ZN4mlir9Operation5eraseEv"), on_erase};
static const struct irl_hook change_hook = {
    IRL_PATTERNS("_ZN4mlir12RewriterBase22finalizeOpModificationE*",
                 "_ZN4mlir12RewriterBase18finalizeRootUpdateE*"),
    on_change};

const struct irl_service irl_rewrite_service = {
    .label = "lines of .mlir files",
    .lines = &irl_mlir_lines,
    .hooks = IRL_HOOKS(&replace_hook, &erase_later_hook, &erase_hook, &change_hook),
    .pending = "pending: no module that is loaded has the symbols of MLIR's rewriter"};
