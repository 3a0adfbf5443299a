// MLIR's rewrite patterns. `pattern:NAME` learns them from each driver as it starts, and stops in
// the matchAndRewrite() of those that fit, so other patterns cost nothing.
#include "irlens/mlir.h"
#include "rewrites.h"

enum { WORD = 8, FRAME_LIMIT = 256, FRAME_WORDS = 512, PATTERN_LIMIT = 1 << 16, NAME_LIMIT = 1024 };

struct rewrite_pattern {
    uint64_t vtable, root;
    uint32_t root_kind, benefit;
    uint64_t context, generated;
    uint32_t generated_count, generated_capacity;
    uint64_t generated_inline[2];
    uint64_t debug_name, debug_name_length;
};

static bool read_pattern(struct irl_stop *stop, uint64_t address, struct rewrite_pattern *ret)
{
    enum { ROOT_KIND_COUNT = 4 };
    if (address % WORD || !irl_read(stop, address, ret, sizeof *ret))
        return false;
    bool is_inline = ret->generated == address + offsetof(struct rewrite_pattern, generated_inline);
    return irl_modules_at(stop->modules, ret->vtable) && ret->root_kind < ROOT_KIND_COUNT &&
           ret->generated_count <= ret->generated_capacity &&
           (is_inline ? ret->generated_capacity == IRL_COUNT(ret->generated_inline)
                      : ret->generated_count > IRL_COUNT(ret->generated_inline) &&
                            ret->generated_capacity < NAME_LIMIT);
}

// Its class and its debug name, each also without namespaces and without template arguments.
static irl_strings names_of(struct irl_stop *stop, const struct rewrite_pattern *pattern)
{
    const char *whole[] = {
        irl_class_of_vtable(stop, pattern->vtable),
        irl_read_bytes(stop, pattern->debug_name, IRL_MIN(pattern->debug_name_length, NAME_LIMIT))};
    irl_strings names = {0};
    for (size_t i = 0; i < IRL_COUNT(whole); i++) {
        if (!whole[i] || !*whole[i])
            continue;
        const char *name = irl_without_anonymous(whole[i]), *arguments = strchrnul(name, '<');
        for (const char *tail = name; tail && tail < arguments;
             tail = strstr(tail, "::") ? strstr(tail, "::") + 2 : NULL) {
            IRL_PUSH(&stop->arena, &names, tail);
            IRL_PUSH(&stop->arena, &names, irl_arena_strndup(&stop->arena, tail, arguments - tail));
        }
        IRL_PUSH(&stop->arena, &names, whole[i]);
    }
    return names;
}

// ---- The pattern that is running ----

// The driver's variable points past the vtable pointer, to the base class Pattern. It is captured
// by reference, which tells it from what older calls have left in the frame.
static uint64_t pattern_in_driver(struct irl_frame *frame)
{
    struct irl_stop *stop = frame->stop;
    uint64_t words[FRAME_WORDS], low = irl_frame_registers(frame)->values[irl_arch.sp], only = 0;
    size_t count = irl_read_some(stop, low, words, IRL_MIN(frame->cfa - low, sizeof words)) / WORD;
    bool several = false;
    struct rewrite_pattern pattern;
    for (size_t i = 0; i < count; i++) {
        uint64_t address = words[i] - WORD;
        if (!read_pattern(stop, address, &pattern))
            continue;
        for (size_t k = 0; k < count; k++)
            if (words[k] == low + i * WORD)
                return address;
        several |= only && only != address;
        only = address;
    }
    return several ? 0 : only;
}

struct irl_pattern irl_running_pattern(struct irl_session *session)
{
    static const char method[] = "::matchAndRewrite";
    struct irl_stop *stop = session->stop;
    struct irl_pattern found = {0};
    struct irl_frame *frame;
    for (size_t i = 0; i < FRAME_LIMIT && (frame = irl_stack_frame(stop, stop->thread, i)); i++) {
        const char *name = irl_without_anonymous(irl_frame_name(frame));
        if (!irl_ends_with(name, method))
            continue;
        if (irl_starts_with(name, "mlir::PatternApplicator::")) {
            found.address = pattern_in_driver(frame);
            break;
        }
        bool is_base = irl_matches("mlir::*ConversionPattern*", name) ||
                       irl_starts_with(name, "mlir::detail::");
        if (!found.name && !is_base)
            found.name = irl_arena_strndup(&stop->arena, name, strlen(name) - strlen(method));
    }
    struct rewrite_pattern pattern;
    irl_strings names =
        read_pattern(stop, found.address, &pattern) ? names_of(stop, &pattern) : (irl_strings){0};
    found.name = names.count ? names.at[0] : found.name;
    return found;
}

// ---- pattern:NAME ----

// Up to MLIR 20, rewrite() and match() come between it and the destructors.
static uint64_t method_of(struct irl_session *session, const struct rewrite_pattern *pattern)
{
    static const char rewrite[] =
        "_ZNK4mlir14RewritePattern7rewriteEPNS_9OperationERNS_15PatternRewriterE";
    if (!session->pattern_slot)
        session->pattern_slot = irl_modules_function(session->stop->modules, rewrite) ? 4 : 2;
    uint64_t method;
    irl_read_word(session->stop, pattern->vtable + session->pattern_slot * WORD, &method);
    return method;
}

// Patterns share this method, and one's may call another's.
static void on_try(struct irl_session *session, struct irl_hooked_call *call)
{
    struct irl_stop *stop = session->stop;
    struct rewrite_pattern pattern;
    if (!read_pattern(stop, call->arguments[0], &pattern) ||
        method_of(session, &pattern) != irl_stack_frame(stop, call->thread, 0)->pc)
        return;
    irl_strings names = names_of(stop, &pattern);
    uint64_t op = session->halt.op = call->arguments[1];
    if (!irl_service_hit(session, &irl_pattern_service, &names))
        return;
    const char *op_name = irl_mlir_op_name(&session->viewer, op);
    irl_halt_describe(session, "the pattern %s is tried on %s", names.at[0],
                      op_name ? op_name : "an op");
    irl_show_op(session, op, NULL);
}

static const struct irl_hook try_hook = {(const char *const[]){NULL}, on_try};

static void learn_pattern(struct irl_session *session, const struct rewrite_pattern *pattern)
{
    uint64_t key = irl_hash(pattern->vtable, &pattern->debug_name, sizeof pattern->debug_name);
    IRL_EACH(each, &session->breakpoints) {
        struct irl_breakpoint *breakpoint = *each;
        if (breakpoint->service != &irl_pattern_service ||
            irl_table_get(&breakpoint->patterns, key))
            continue;
        irl_table_put(&breakpoint->patterns, key, breakpoint);
        irl_strings names = names_of(session->stop, pattern);
        if (irl_breakpoint_fits(breakpoint, &names))
            irl_hooks_place(session, &try_hook, method_of(session, pattern));
    }
}

static void learn_vector(struct irl_session *session, uint64_t address)
{
    uint64_t ends[2], element;
    struct rewrite_pattern pattern;
    if (!irl_read(session->stop, address, ends, sizeof ends))
        return;
    for (size_t i = 0; i < IRL_MIN((ends[1] - ends[0]) / WORD, PATTERN_LIMIT) &&
                       irl_read_word(session->stop, ends[0] + i * WORD, &element) &&
                       read_pattern(session->stop, element, &pattern);
         i++)
        learn_pattern(session, &pattern);
}

// The applicator refers to a frozen set, whose two vectors follow a DenseMap. With assertions that
// is a word longer.
static void on_driver(struct irl_session *session, struct irl_hooked_call *call)
{
    static const uint64_t vectors[] = {24, 48, 32, 56};
    uint64_t set, contents;
    if (irl_read_word(session->stop, call->arguments[0], &set) &&
        irl_read_word(session->stop, set, &contents))
        for (size_t i = 0; i < IRL_COUNT(vectors); i++)
            learn_vector(session, contents + vectors[i]);
}

static void report_untried(struct irl_session *session, const struct irl_breakpoint *breakpoint)
{
    if (!breakpoint->reached)
        irl_session_say(session, "irlens: no pattern called %s was tried", breakpoint->pattern);
}

static const struct irl_hook driver_hook = {
    IRL_SYMBOLS("_ZN4mlir17PatternApplicator14applyCostModelE*"), on_driver};

const struct irl_service irl_pattern_service = {
    .prefix = "pattern:",
    .hooks = (const struct irl_hook *const[]){&driver_hook, &try_hook, NULL},
    .pending = "pending: no module that is loaded has the symbols of mlir::PatternApplicator",
    .exited = report_untried};

// A new breakpoint may have missed the start of a driver, so it also waits for one op's turn.

static bool has_new_breakpoint(struct irl_session *session)
{
    IRL_EACH(breakpoint, &session->breakpoints)
        if ((*breakpoint)->service == &irl_pattern_service && !(*breakpoint)->refusal &&
            !(*breakpoint)->met_driver)
            return true;
    return false;
}

static void on_running_driver(struct irl_session *session, struct irl_hooked_call *call)
{
    on_driver(session, call);
    IRL_EACH(breakpoint, &session->breakpoints)
        (*breakpoint)->met_driver = true;
    irl_hooks_sync(session);
}

static const struct irl_hook running_driver_hook = {
    IRL_SYMBOLS("_ZN4mlir17PatternApplicator15matchAndRewriteE*"), on_running_driver};

const struct irl_service irl_late_pattern_service = {
    .wanted = has_new_breakpoint,
    .hooks = (const struct irl_hook *const[]){&running_driver_hook, NULL}};
