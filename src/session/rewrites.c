// Stops at which an op is created, replaced, erased or changed in place.
#include "rewrites.h"

#include "irlens/mlir.h"

enum { CREATOR_LIMIT = 16 };

void irl_show_op(struct irl_session *session, uint64_t op, const struct irl_line *place)
{
    irl_lines lines = irl_op_lines(session, op);
    struct irl_value value = irl_mlir_op(&session->viewer, op);
    session->halt.op_text = irl_describe(&session->viewer, &value).summary;
    session->halt.op_source = place ? *place : lines.count ? lines.at[0] : (struct irl_line){0};
}

static void describe(struct irl_session *session, uint64_t op, const char *event,
                     struct irl_pattern pattern)
{
    const char *name = irl_mlir_op_name(&session->viewer, op);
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
    const char *name = irl_mlir_name_text(&session->viewer, call->arguments[1]);
    bool wanted = false;
    IRL_EACH(breakpoint, &session->breakpoints)
        wanted |= (*breakpoint)->service == &irl_op_service &&
                  irl_breakpoint_fits(*breakpoint, &(irl_strings){&name, 1});
    if (!wanted)
        return;
    struct irl_hooked_call outermost = *call;
    struct irl_frame *frame;
    for (size_t i = 1;
         i < CREATOR_LIMIT && (frame = irl_stack_frame(session->stop, call->thread, i)); i++) {
        if (frame->depth || frame->is_tail_call)
            continue;
        if (!is_creator(frame) || !irl_read_word(session->stop, irl_arch_return_slot(frame->cfa),
                                                 &outermost.return_address))
            break;
        outermost.cfa = frame->cfa;
    }
    irl_call_await(session, irl_call_keep(session, &outermost));
}

static void on_created(struct irl_session *session, struct irl_hooked_call *call, uint64_t op)
{
    (void)call;
    const char *name = irl_mlir_op_name(&session->viewer, op);
    session->halt.op = op;
    if (!irl_service_hit(session, &irl_op_service, &(irl_strings){&name, 1}))
        return;
    describe(session, op, "created", irl_running_pattern(session));
    irl_show_op(session, op, NULL);
}

static void report_unmade(struct irl_session *session, const struct irl_breakpoint *breakpoint)
{
    if (!breakpoint->reached)
        irl_session_say(session, "irlens: no op called %s was created", breakpoint->pattern);
}

// Every other overload calls this one.
static const struct irl_hook create_hook = {
    IRL_SYMBOLS("_ZN4mlir9Operation6createENS_8LocationE*14DictionaryAttrE*",
                "_ZN4mlir9Operation6createENS_8LocationE*13NamedAttrListENS_10BlockRangeEj"),
    on_create, on_created};

const struct irl_service irl_op_service = {
    .prefix = "op:",
    .hooks = (const struct irl_hook *const[]){&create_hook, NULL},
    .pending = "pending: no module that is loaded has the symbol of mlir::Operation::create",
    .exited = report_unmade};

// ---- Lines ----

static bool is_on_a_line(struct irl_session *session, uint64_t op)
{
    irl_lines lines = irl_op_lines(session, op);
    IRL_EACH(breakpoint, &session->breakpoints)
        IRL_EACH(place, &lines)
            if (irl_is_ir_line(session, *breakpoint) && irl_ir_line_fits(*breakpoint, place))
                return true;
    return false;
}

static void hit_lines(struct irl_session *session, uint64_t op, const char *event,
                      struct irl_pattern pattern)
{
    irl_lines lines = irl_op_lines(session, op);
    session->halt.op = op;
    IRL_EACH(breakpoint, &session->breakpoints)
        IRL_EACH(place, &lines) {
            if (!irl_is_ir_line(session, *breakpoint) || !irl_ir_line_fits(*breakpoint, place))
                continue;
            if (irl_breakpoint_hit(session, *breakpoint) && !session->halt.op_text) {
                describe(session, op, event, pattern);
                irl_show_op(session, op, place);
            }
            break;
        }
}

static struct irl_retired_op *find_retired(struct irl_session *session, uint64_t op)
{
    uint64_t location = irl_mlir_op_location(&session->viewer, op);
    IRL_EACH(retired, &session->retired_ops)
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
    struct irl_retired_op *known = find_retired(session, op);
    if (known && known->pattern == pattern.address)
        return;
    if (known)
        known->pattern = pattern.address;
    else
        IRL_PUSH(&session->arena, &session->retired_ops,
                 {op, irl_mlir_op_location(&session->viewer, op), pattern.address});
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
    struct irl_retired_op *known = find_retired(session, op);
    if (known)
        IRL_REMOVE(&session->retired_ops, known - session->retired_ops.at);
    else if (irl_mlir_op_parent(&session->viewer, op) && is_on_a_line(session, op))
        hit_lines(session, op, "erased", irl_running_pattern(session));
}

static void on_change(struct irl_session *session, struct irl_hooked_call *call)
{
    uint64_t op = call->arguments[1];
    if (!find_retired(session, op) && is_on_a_line(session, op))
        hit_lines(session, op, "changed in place", irl_running_pattern(session));
}

static bool has_ir_lines(struct irl_session *session)
{
    IRL_EACH(breakpoint, &session->breakpoints)
        if (irl_is_ir_line(session, *breakpoint))
            return true;
    return false;
}

static const struct irl_hook replace_hook = {
    IRL_SYMBOLS("_ZN4mlir12RewriterBase9replaceOpE*",
                "_ZN4mlir25ConversionPatternRewriter9replaceOpE*",
                "_ZN4mlir25ConversionPatternRewriter21replaceOpWithMultipleE*"),
    on_replace};
static const struct irl_hook erase_later_hook = {
    IRL_SYMBOLS("_ZN4mlir25ConversionPatternRewriter7eraseOpE*"), on_erase_later};
static const struct irl_hook erase_hook = {IRL_SYMBOLS("_ZN4mlir9Operation5eraseEv"), on_erase};
static const struct irl_hook change_hook = {
    IRL_SYMBOLS("_ZN4mlir12RewriterBase22finalizeOpModificationE*",
                "_ZN4mlir12RewriterBase18finalizeRootUpdateE*"),
    on_change};

const struct irl_service irl_ir_line_service = {
    .is_meant = irl_is_mlir_line,
    .wanted = has_ir_lines,
    .hooks = (const struct irl_hook *const[]){&replace_hook, &erase_later_hook, &erase_hook,
                                              &change_hook, NULL},
    .pending = "pending: no module that is loaded has the symbols of MLIR's rewriter"};
