// MLIR's rewrite patterns. `pattern:NAME` learns them from each driver as it starts, and stops in
// the matchAndRewrite() of those that fit, so other patterns cost nothing.
#include "failures.h"

enum { WORD = 8, FRAME_LIMIT = 256, FRAME_WORDS = 512, PATTERN_LIMIT = 1 << 16, NAME_LIMIT = 1024 };

/** The start of an mlir::RewritePattern. `generated` is a SmallVector of the ops that it makes. */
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
    enum { ROOT_KIND_COUNT = 4, GENERATED_LIMIT = 1024 };
    if (address % WORD || !irl_read(stop, address, ret, sizeof *ret))
        return false;
    bool is_inline = ret->generated == address + offsetof(struct rewrite_pattern, generated_inline);
    if (!irl_modules_at(stop->modules, ret->vtable) || ret->root_kind >= ROOT_KIND_COUNT ||
        ret->generated_count > ret->generated_capacity)
        return false;
    if (is_inline)
        return ret->generated_capacity == IRL_COUNT(ret->generated_inline);
    return ret->generated_count > IRL_COUNT(ret->generated_inline) &&
           ret->generated_capacity < GENERATED_LIMIT;
}

// NULL if @p name has no scope.
static const char *past_scope(const char *name)
{
    const char *colons = strstr(name, "::");
    return colons ? colons + strlen("::") : NULL;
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
        for (const char *tail = name; tail && tail < arguments; tail = past_scope(tail)) {
            IRL_PUSH(&stop->arena, &names, tail);
            IRL_PUSH(&stop->arena, &names, irl_arena_strndup(&stop->arena, tail, arguments - tail));
        }
        IRL_PUSH(&stop->arena, &names, whole[i]);
    }
    return names;
}

struct irl_pattern irl_pattern_at(struct irl_stop *stop, uint64_t address)
{
    enum { ROOT_IS_OP_NAME = 1 };
    struct rewrite_pattern pattern;
    if (!read_pattern(stop, address, &pattern))
        return (struct irl_pattern){0};
    irl_strings names = names_of(stop, &pattern);
    return (struct irl_pattern){address, names.count ? names.at[0] : NULL,
                                pattern.root_kind != ROOT_IS_OP_NAME};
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
    struct irl_stop *stop = irl_hook_stop(session);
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
    irl_strings names = {0};
    if (read_pattern(stop, found.address, &pattern))
        names = names_of(stop, &pattern);
    if (names.count)
        found.name = names.at[0];
    return found;
}

// ---- pattern:NAME ----

struct state {
    uint64_t slot;           // of matchAndRewrite() in a vtable, once it is known
    struct irl_set compared; // each kind of pattern with each breakpoint
    struct irl_set informed; // 1 + the ids of the breakpoints that have met the running driver
};

static void deinit_state(void *arg)
{
    struct state *state = arg;
    irl_set_deinit(&state->compared);
    irl_set_deinit(&state->informed);
}

static struct state *state_of(struct irl_session *session)
{
    static const struct irl_hook_state kind = {sizeof(struct state), deinit_state};
    return irl_hook_state(session, &kind);
}

// The address of the pattern's matchAndRewrite().
static uint64_t method_of(struct irl_session *session, const struct rewrite_pattern *pattern)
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

// Patterns share this method, and one's may call another's.
static void on_try(struct irl_session *session, struct irl_hooked_call *call)
{
    struct irl_stop *stop = irl_hook_stop(session);
    struct rewrite_pattern pattern;
    if (!read_pattern(stop, call->arguments[0], &pattern) ||
        method_of(session, &pattern) != call->address)
        return;
    irl_strings names = names_of(stop, &pattern);
    uint64_t op = call->arguments[1];
    struct irl_history_event event = {IRL_PATTERN_IS_TRIED, irl_hook_viewer(session),
                                      .object = {&irl_mlir_ir, op},
                                      .pattern = names.count ? names.at[0] : NULL};
    irl_history_tell(irl_session_history(session), &event);
    irl_halt_at(session, event.object);
    IRL_EACH_BREAKPOINT(breakpoint, session, &irl_pattern_service)
        if (irl_breakpoint_fits(breakpoint, &names)) {
            irl_mlir_follow_attempt(session, call, names.at[0]);
            break;
        }
    if (!irl_service_hit(session, &irl_pattern_service, &names))
        return;
    const char *op_name = irl_mlir_op_name(irl_hook_viewer(session), op);
    irl_halt_describe(session, "the pattern %s is tried on %s", names.at[0],
                      op_name ? op_name : "an op");
    irl_show_op(session, op, NULL);
}

static const struct irl_hook try_hook = {.enter = on_try};

static void learn_pattern(struct irl_session *session, const struct rewrite_pattern *pattern)
{
    bool wanted = irl_history_wants(irl_session_history(session), IRL_PATTERN_IS_TRIED);
    IRL_EACH_BREAKPOINT(breakpoint, session, &irl_pattern_service) {
        uint64_t key[] = {pattern->vtable, pattern->debug_name, irl_breakpoint_id(breakpoint)};
        if (!irl_set_add(&state_of(session)->compared, irl_hash(0, key, sizeof key) | 1))
            continue;
        irl_strings names = names_of(irl_hook_stop(session), pattern);
        wanted |= irl_breakpoint_fits(breakpoint, &names);
    }
    if (wanted)
        irl_hooks_place(session, &try_hook, method_of(session, pattern));
}

static void learn_vector(struct irl_session *session, uint64_t address)
{
    uint64_t ends[2], element;
    struct rewrite_pattern pattern;
    if (!irl_read(irl_hook_stop(session), address, ends, sizeof ends))
        return;
    for (size_t i = 0; i < IRL_MIN((ends[1] - ends[0]) / WORD, PATTERN_LIMIT) &&
                       irl_read_word(irl_hook_stop(session), ends[0] + i * WORD, &element) &&
                       read_pattern(irl_hook_stop(session), element, &pattern);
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
    if (irl_read_word(irl_hook_stop(session), call->arguments[0], &set) &&
        irl_read_word(irl_hook_stop(session), set, &contents))
        for (size_t i = 0; i < IRL_COUNT(vectors); i++)
            learn_vector(session, contents + vectors[i]);
}

static void report_untried(struct irl_session *session, const struct irl_service *service,
                           const char *pattern)
{
    (void)service;
    irl_session_say(session, "irlens: no pattern called %s was tried", pattern);
}

static const struct irl_hook driver_hook = {
    IRL_PATTERNS("_ZN4mlir17PatternApplicator14applyCostModelE*"), on_driver};

const struct irl_service irl_pattern_service = {
    .label = "pattern:",
    .prefix = "pattern:",
    .events = IRL_PATTERN_IS_TRIED,
    .hooks = IRL_HOOKS(&driver_hook, &try_hook, &irl_attempt_reason_hook),
    .pending = "pending: no module that is loaded has the symbols of mlir::PatternApplicator",
    .report_unreached = report_untried};

// A new breakpoint may have missed the start of a driver, so it also waits for one op's turn.

static bool has_new_breakpoint(struct irl_session *session)
{
    IRL_EACH_BREAKPOINT(breakpoint, session, &irl_pattern_service)
        if (!irl_set_has(&state_of(session)->informed, 1 + (uint64_t)irl_breakpoint_id(breakpoint)))
            return true;
    return false;
}

static void on_running_driver(struct irl_session *session, struct irl_hooked_call *call)
{
    on_driver(session, call);
    IRL_EACH_BREAKPOINT(breakpoint, session, &irl_pattern_service)
        irl_set_add(&state_of(session)->informed, 1 + (uint64_t)irl_breakpoint_id(breakpoint));
    irl_hooks_sync(session);
}

static const struct irl_hook running_driver_hook = {
    IRL_PATTERNS("_ZN4mlir17PatternApplicator15matchAndRewriteE*"), on_running_driver};

const struct irl_service irl_late_pattern_service = {.wanted = has_new_breakpoint,
                                                     .hooks = IRL_HOOKS(&running_driver_hook)};
