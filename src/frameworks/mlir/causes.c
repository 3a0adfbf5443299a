// Who is at work on an op: a pattern, a fold, the parser. The symbols on the stack tell, so the
// many attempts that come to nothing cost no stop. A rewrite is noticed at its first effect, and
// its end is then awaited.
#include "irlens/backtrace.h"
#include "stops.h"

enum { WORD = 8 };

const char irl_unnamed_pattern[] = "(unnamed)", irl_pdl_pattern[] = "(written in PDL)";

const char irl_a_fold[] = "a fold";
static const char the_conversion[] = "the dialect conversion", the_parser[] = "the parser";

// ---- What a function is for ----

enum role {
    CARRIES_OUT = 1 << 0, // what its caller has decided
    CREATES = 1 << 1,
    CLONES = 1 << 2,
    REWIRES = 1 << 3,
    MATCHES = 1 << 4, // it is a pattern's
    INTERPRETS_PDL = 1 << 5,
    APPLIES_PATTERN = 1 << 6,
    DRIVES_GREEDILY = 1 << 7,
    DRIVES_CONVERSION = 1 << 8,
    BEGINS_CONVERSION = 1 << 9,
    ONLY_ANALYSES = 1 << 10,
    RUNS_PASS = 1 << 11,
    CALLS_PATTERN = 1 << 12, // of one call, and learnt from the stacks
};

static const struct known_function {
    const char *const *symbols;
    unsigned roles;
    const char *agent;
} known_functions[] = {
    {IRL_PATTERNS("_ZN4mlir9Operation6createE*"), CREATES},
    {IRL_PATTERNS("_ZN4mlir9Operation5cloneE*", "_ZN4mlir9Operation19cloneWithoutRegionsE*"),
     CLONES},
    {IRL_PATTERNS("_ZN4mlir9Operation*", "_ZN4mlir9OpBuilder*", "_ZN4mlir20ImplicitLocOpBuilder*",
                  "_ZN4mlir12RewriterBase*", "_ZN4mlir25ConversionPatternRewriter*",
                  "_ZN4mlir5Block*", "_ZN4mlir6Region*", "_ZN4llvm12ilist_traitsIN4mlir*",
                  "_ZN*Op6createER*9OpBuilderE*", "_ZN*Op6createER*20ImplicitLocOpBuilderE*",
                  "_ZN4mlir8ModuleOp6createE*", "mlirOperation*"),
     CARRIES_OUT},
    {IRL_PATTERNS("_ZN4mlir12RewriterBase*replace*",
                  "_ZN4mlir6detail29ConversionPatternRewriterImpl*"),
     REWIRES},
    {IRL_PATTERNS("_ZNK*15matchAndRewriteE*"), MATCHES},
    {IRL_PATTERNS("_ZNK4mlir6detail11PDLByteCode7rewriteE*"), MATCHES | INTERPRETS_PDL},
    {IRL_PATTERNS("_ZN4mlir17PatternApplicator15matchAndRewriteE*"), APPLIES_PATTERN},
    {IRL_PATTERNS("_ZN4mlir28applyPatternsAndFoldGreedilyE*", "_ZN4mlir21applyPatternsGreedilyE*",
                  "_ZN4mlir22applyOpPatternsAndFoldE*", "_ZN4mlir23applyOpPatternsGreedilyE*"),
     DRIVES_GREEDILY},
    {IRL_PATTERNS("_ZN4mlir18OperationConverter*"), DRIVES_CONVERSION},
    {IRL_PATTERNS("_ZN4mlir22applyPartialConversionE*", "_ZN4mlir19applyFullConversionE*"),
     DRIVES_CONVERSION | BEGINS_CONVERSION},
    {IRL_PATTERNS("_ZN4mlir23applyAnalysisConversionE*"),
     DRIVES_CONVERSION | BEGINS_CONVERSION | ONLY_ANALYSES},
    {IRL_PATTERNS("_ZN4mlir6detail17OpToOpPassAdaptor3runE*"), RUNS_PASS},

    {IRL_PATTERNS("_ZN4mlir18parseAsmSourceFileE*", "_ZN4mlir*parseSourceFile*",
                  "_ZN4mlir*parseSourceString*", "_ZN4mlir16readBytecodeFileE*",
                  "_ZN4mlir14BytecodeReader*", "_ZN4mlir6detail*constructContainerOpForParser*",
                  "mlirModuleCreateParse*"),
     .agent = the_parser},
    {IRL_PATTERNS("_ZN4mlir9Operation4foldE*", "_ZN4mlir9OpBuilder7tryFoldE*",
                  "_ZN4mlir15OperationFolder9tryToFoldE*",
                  "_ZN12_GLOBAL__N_118OperationLegalizer16legalizeWithFoldE*"),
     .agent = irl_a_fold},
    {IRL_PATTERNS("_ZN4mlir15OperationFolder19insertKnownConstantE*"),
     .agent = "the merging of constants"},
    {IRL_PATTERNS("_ZN4mlir10inlineCallE*", "_ZN4mlir12inlineRegionE*"), .agent = "the inliner"},
    {IRL_PATTERNS("_ZN4mlir15simplifyRegionsE*"), .agent = "the simplification of regions"},
    {IRL_PATTERNS("_ZN4mlir6detail29ConversionPatternRewriterImpl*"), .agent = the_conversion},
};

/** What is known of one place in the code. */
struct point {
    const char *agent;
    unsigned roles;
    uint16_t pattern_offset, op_offset; // below the CFA, of a driver's variables; 0 until known
    bool is_known;
};

struct state {
    IRL_VEC(struct point) points;   // by their indices
    struct irl_table pattern_names; // by vtable and debug name
    struct irl_arena arena;
    bool knows_call_of_pattern; // in a conversion
};

static void deinit_state(void *arg)
{
    struct state *state = arg;
    free(state->points.at);
    irl_table_deinit(&state->pattern_names);
    irl_arena_deinit(&state->arena);
}

static struct state *state_of(struct irl_session *session)
{
    static const struct irl_hook_state kind = {sizeof(struct state), deinit_state};
    return irl_hook_state(session, &kind);
}

static bool fits(const char *const *patterns, const char *symbol)
{
    while (*patterns && !irl_matches(*patterns, symbol))
        patterns++;
    return *patterns;
}

// The result does not survive the next call.
static struct point *point_of(struct state *state, const struct irl_backtrace_frame *frame)
{
    while (state->points.count <= frame->point->index)
        IRL_PUSH(NULL, &state->points, {0});
    struct point *point = &state->points.at[frame->point->index];
    for (size_t i = 0; !point->is_known && i < IRL_COUNT(known_functions); i++) {
        if (!fits(known_functions[i].symbols, frame->point->symbol))
            continue;
        point->roles |= known_functions[i].roles;
        if (known_functions[i].agent)
            point->agent = known_functions[i].agent;
    }
    point->is_known = true;
    return point;
}

bool irl_is_cloning(struct irl_session *session)
{
    const irl_backtrace *backtrace = irl_backtrace_of(irl_hook_viewer(session));
    IRL_EACH(frame, backtrace) {
        unsigned roles = point_of(state_of(session), frame)->roles;
        if (!(roles & CREATES))
            return roles & CLONES;
    }
    return false;
}

// ---- Reading a stack ----

/** A stack, from its top to the innermost driver or pass. Each frame may be NULL. */
struct reading {
    const char *agent;
    unsigned roles;    // of the frames inside the applicator, or else inside the driver
    unsigned driver;   // its roles
    size_t own_frames; // as in `struct irl_cause`
    const struct irl_backtrace_frame *method; // the outermost of a pattern
    const struct irl_backtrace_frame *applicator, *conversion;
};

static void read_inner_frames(struct state *state, const irl_backtrace *backtrace,
                              struct reading *reading)
{
    enum { ENDS = APPLIES_PATTERN | DRIVES_GREEDILY | DRIVES_CONVERSION | RUNS_PASS };
    IRL_EACH(frame, backtrace) {
        const struct point *point = point_of(state, frame);
        if (point->roles & CARRIES_OUT && frame == backtrace->at + reading->own_frames)
            reading->own_frames++;
        if (point->agent && (!reading->agent || point->agent == the_parser))
            reading->agent = point->agent;
        if (point->roles & MATCHES)
            reading->method = frame;
        if (point->roles & APPLIES_PATTERN)
            reading->applicator = frame;
        reading->roles |= point->roles;
        if (point->roles & ENDS)
            return;
    }
}

static struct reading read_stack(struct irl_session *session)
{
    struct state *state = state_of(session);
    const irl_backtrace *backtrace = irl_backtrace_of(irl_hook_viewer(session));
    struct reading reading = {0};
    read_inner_frames(state, backtrace, &reading);
    IRL_EACH(frame, backtrace) {
        unsigned roles = point_of(state, frame)->roles;
        reading.driver |= roles & (DRIVES_GREEDILY | DRIVES_CONVERSION | ONLY_ANALYSES);
        if (roles & BEGINS_CONVERSION)
            reading.conversion = frame;
        // A pattern that runs on top of another may have a driver of its own, which has no symbol.
        bool is_outer_pattern = reading.applicator && frame > reading.applicator && roles & MATCHES;
        if (is_outer_pattern || roles & (DRIVES_GREEDILY | BEGINS_CONVERSION | RUNS_PASS))
            break;
    }
    return reading;
}

// The applicator also calls a conversion back, which then legalises or undoes the pattern's work. A
// pattern's own code may have no symbol, but the call that leads to it is always the same.
static bool is_in_callback(struct state *state, const struct reading *reading)
{
    if (!(reading->driver & DRIVES_CONVERSION))
        return false;
    if (!reading->method)
        return state->knows_call_of_pattern && !(reading->roles & CALLS_PATTERN);
    if (!(reading->roles & INTERPRETS_PDL)) {
        point_of(state, reading->method + 1)->roles |= CALLS_PATTERN;
        state->knows_call_of_pattern = true;
    }
    return false;
}

bool irl_is_conversions_own(struct irl_session *session)
{
    struct reading reading = read_stack(session);
    if (reading.applicator)
        return is_in_callback(state_of(session), &reading);
    return reading.driver & DRIVES_CONVERSION && !reading.method;
}

// ---- The driver's variables ----

static uint64_t read_variable(struct irl_session *session, const struct irl_backtrace_frame *frame,
                              uint16_t *offset, irl_word_test *test, const void *arg)
{
    uint64_t word;
    if (*offset && irl_read_word(irl_hook_stop(session), frame->cfa - *offset, &word))
        return test(session, word, arg) ? word : 0;
    struct irl_driver_variable found =
        irl_driver_variable(session, frame->sp, frame->cfa, test, arg);
    if (found.is_captured)
        *offset = frame->cfa - found.address;
    return found.value;
}

static const char *name_of(struct irl_session *session, uint64_t address)
{
    struct state *state = state_of(session);
    struct irl_stop *stop = irl_hook_stop(session);
    struct irl_rewrite_pattern pattern;
    irl_read_pattern(stop, address, &pattern);
    uint64_t key = irl_hash(pattern.vtable, &pattern.debug_name, sizeof pattern.debug_name);
    char *name = irl_table_get(&state->pattern_names, key);
    if (name)
        return name;
    const char *read = irl_pattern_at(stop, address).name;
    name = irl_arena_strdup(&state->arena, read ? read : irl_unnamed_pattern);
    // A name on the heap, as a pattern from Python has, may be another's later.
    if (!pattern.debug_name || irl_modules_at(stop->modules, pattern.debug_name))
        irl_table_put(&state->pattern_names, key, name);
    return name;
}

// Where the applicator has no frame of its own, or its variable is not found, a symbol may tell.
static const char *name_by_symbol(struct irl_arena *arena, const struct reading *reading)
{
    if (reading->roles & INTERPRETS_PDL)
        return irl_pdl_pattern;
    if (!reading->method)
        return irl_unnamed_pattern;
    const char *name = irl_without_anonymous(
        irl_function_name(arena, irl_demangle(arena, reading->method->point->symbol)));
    if (irl_matches("mlir::*ConversionPattern*", name) || irl_starts_with(name, "mlir::detail::") ||
        !irl_ends_with(name, "::matchAndRewrite"))
        return irl_unnamed_pattern;
    return irl_arena_strndup(arena, name, strlen(name) - strlen("::matchAndRewrite"));
}

static struct irl_pattern pattern_of(struct irl_session *session, const struct reading *reading)
{
    uint64_t base = 0;
    if (reading->applicator && !(reading->roles & INTERPRETS_PDL))
        base = read_variable(session, reading->applicator,
                             &point_of(state_of(session), reading->applicator)->pattern_offset,
                             irl_is_pattern_base, NULL);
    if (base)
        return (struct irl_pattern){base - WORD, name_of(session, base - WORD)};
    return (struct irl_pattern){.name = name_by_symbol(&irl_hook_stop(session)->arena, reading)};
}

// @param arg The name that the op must have, or NULL.
static bool is_live_op(struct irl_session *session, uint64_t word, const void *arg)
{
    const struct irl_origins *origins = irl_history_origins(irl_session_history(session));
    irl_origin_id id = origins ? irl_origin_at(origins, word) : 0;
    if (!id)
        return false;
    struct irl_origin origin = irl_origin(origins, id);
    return !origin.is_gone && (!arg || irl_equal(origin.kind, arg));
}

// The op that the pattern is tried on, or 0. It is asked before the pattern can have erased that.
static uint64_t root_of(struct irl_session *session, const struct irl_backtrace_frame *applicator,
                        uint64_t pattern)
{
    uint64_t op_name = irl_pattern_at(irl_hook_stop(session), pattern).op_name;
    const char *name = op_name ? irl_mlir_name_text(irl_hook_viewer(session), op_name) : NULL;
    return read_variable(session, applicator, &point_of(state_of(session), applicator)->op_offset,
                         is_live_op, name);
}

// ---- Rewrites: the calls of the applicator, and whole conversions ----

struct rewrite {
    uint64_t pattern;
    bool rolls_back_on_failure, always_rolls_back;
};

static void tell_of_end(struct irl_session *session, const struct irl_hooked_call *call,
                        bool failed)
{
    const struct rewrite *rewrite = call->data;
    irl_history_tell(
        irl_session_history(session),
        &(struct irl_history_event){
            IRL_REWRITE_ENDS, irl_hook_viewer(session), .cause.rewrite = call->cfa,
            .failed = rewrite->always_rolls_back || (failed && rewrite->rolls_back_on_failure)});
}

static void on_rewrite_end(struct irl_session *session, struct irl_hooked_call *call,
                           uint64_t succeeded)
{
    tell_of_end(session, call, !(uint8_t)succeeded);
}

static const struct irl_hook rewrite_hook = {.leave = on_rewrite_end};

// False if this very rewrite has begun already. Another in the same frame has failed.
static bool open_rewrite(struct irl_session *session, const struct irl_backtrace_frame *frame,
                         struct rewrite rewrite)
{
    struct irl_stop *stop = irl_hook_stop(session);
    struct irl_hooked_call *kept = irl_call_at(session, &rewrite_hook, frame->cfa);
    if (kept && ((struct rewrite *)kept->data)->pattern == rewrite.pattern)
        return false;
    if (kept) {
        tell_of_end(session, kept, true);
    } else {
        struct irl_hooked_call call = {&rewrite_hook, frame->point->symbol, stop->thread,
                                       frame->cfa, .data = irl_alloc(sizeof rewrite)};
        irl_read_word(stop, irl_arch_return_slot(frame->cfa), &call.return_address);
        kept = irl_call_keep(session, &call);
        irl_call_await(session, kept);
    }
    *(struct rewrite *)kept->data = rewrite;
    return true;
}

static void tell_of_start(struct irl_session *session, const struct irl_backtrace_frame *frame,
                          uint64_t op)
{
    irl_history_tell(irl_session_history(session),
                     &(struct irl_history_event){IRL_REWRITE_BEGINS, irl_hook_viewer(session),
                                                 .object = {&irl_mlir_ir, op},
                                                 .cause.rewrite = frame->cfa});
}

// @param op That the pattern is tried on; 0 if it has to be found.
static uint64_t begin_rewrites(struct irl_session *session, const struct reading *reading,
                               uint64_t pattern, uint64_t op)
{
    if (!irl_history_wants(irl_session_history(session), IRL_REWRITE_EVENTS))
        return 0;
    struct rewrite whole = {0, true, reading->driver & ONLY_ANALYSES};
    if (reading->conversion && open_rewrite(session, reading->conversion, whole))
        tell_of_start(session, reading->conversion, 0);
    const struct irl_backtrace_frame *applicator = reading->applicator;
    if (!applicator)
        return 0;
    if (open_rewrite(session, applicator,
                     (struct rewrite){pattern, reading->driver & DRIVES_CONVERSION}))
        tell_of_start(session, applicator, op ? op : root_of(session, applicator, pattern));
    return applicator->cfa;
}

struct irl_cause irl_cause_of_attempt(struct irl_session *session, struct irl_pattern pattern,
                                      uint64_t op)
{
    struct reading reading = read_stack(session);
    struct irl_cause cause = {.pattern = pattern.name,
                              .is_tentative = reading.driver & DRIVES_CONVERSION};
    // One pattern may call another, which is then no attempt of the applicator's.
    if (cause.is_tentative && (!op || pattern_of(session, &reading).address == pattern.address))
        cause.rewrite = begin_rewrites(session, &reading, pattern.address, op);
    return cause;
}

// ---- Causes ----

// The greedy driver itself makes and replaces ops only to fold them, and erases those that are
// dead.
static const char *driver_as_agent(const struct reading *reading,
                                   const struct irl_history_event *event)
{
    if (reading->driver & DRIVES_CONVERSION)
        return the_conversion;
    if (!(reading->driver & DRIVES_GREEDILY))
        return NULL;
    bool is_dead = event->kind == IRL_OBJECT_IS_ERASED && !(reading->roles & REWIRES);
    return is_dead ? "the removal of dead code" : irl_a_fold;
}

void irl_tell_of_op(struct irl_session *session, struct irl_history_event event)
{
    struct irl_history *history = irl_session_history(session);
    if (!irl_history_wants(history, event.kind))
        return;
    struct reading reading = read_stack(session);
    if (event.cause.agent) // the hook knows better
        reading.agent = event.cause.agent;
    struct irl_pattern pattern = {0};
    if (reading.applicator || reading.method)
        pattern = pattern_of(session, &reading);
    bool is_drivers =
        !pattern.name || (reading.applicator && is_in_callback(state_of(session), &reading));
    event.viewer = irl_hook_viewer(session);
    event.rewires = event.kind == IRL_OBJECT_WAS_CHANGED && reading.roles & REWIRES;
    // A conversion announces a change around each fold, whatever comes of that.
    if (event.kind == IRL_OBJECT_WAS_CHANGED && !event.rewires && !event.cause.agent &&
        is_drivers && reading.driver & DRIVES_CONVERSION)
        return;
    event.cause = (struct irl_cause){reading.agent, pattern.name,
                                     begin_rewrites(session, &reading, pattern.address, 0),
                                     reading.own_frames, reading.driver & DRIVES_CONVERSION};
    if (!reading.agent && is_drivers)
        event.cause.agent = driver_as_agent(&reading, &event);
    // What a callback does is about the ops that the pattern has made, and not about its own op.
    if (is_drivers)
        event.cause.rewrite = 0;
    if (reading.agent == the_parser) // its frames follow the nesting of the text
        event.cause.own_frames = SIZE_MAX;
    irl_history_tell(history, &event);
}
