// MLIR's errors: the op that each is about, the exception filter `mlir_error`, and what a stack
// tells of one.
#include "../llvm/llvm.h"
#include "failures.h"
#include "memory.h"

enum { CALLER_LIMIT = 8, HOLDER_LIMIT = 16 };
enum { DIAGNOSTIC_IN_FLIGHT = 8 }; // an InFlightDiagnostic has its engine first

// ---- The op. A diagnostic has only its location, which other ops may share. ----

static void deinit_accused(void *table)
{
    struct irl_table *accused = table;
    for (size_t i = 0; i < accused->capacity; i++)
        free(accused->slots[i].value);
    irl_table_deinit(accused);
}

// The op whose emitError() the stopped thread has called last, or 0.
static uint64_t *accused_op(struct irl_session *session)
{
    static const struct irl_hook_state kind = {sizeof(struct irl_table), deinit_accused};
    struct irl_table *accused = irl_hook_state(session, &kind);
    int thread = irl_hook_stop(session)->thread;
    if (!irl_table_get(accused, thread))
        irl_table_put(accused, thread, irl_alloc(sizeof(uint64_t)));
    return irl_table_get(accused, thread);
}

// The result comes first, and then the op.
static void on_accusation(struct irl_session *session, struct irl_hooked_call *call)
{
    *accused_op(session) = call->arguments[1];
}

static bool names_an_op(const char *message)
{
    return irl_matches("'*' op *", message) || irl_starts_with(message, "failed to legalize op");
}

static bool fits(struct irl_viewer *viewer, uint64_t op, const struct irl_mlir_error *error)
{
    const char *name = irl_mlir_held_op(viewer, op) ? irl_mlir_op_name(viewer, op) : NULL;
    if (!name || irl_mlir_op_location(viewer, op) != error->location)
        return false;
    return !names_an_op(error->message) ||
           strstr(error->message, IRL_JOIN(viewer->arena, "'", name, "'"));
}

static bool find_in_frames(struct irl_viewer *viewer, const struct irl_frame *raising,
                           const struct irl_mlir_error *error, struct irl_failure *into)
{
    const struct irl_frame *frame;
    for (size_t i = raising->index, holders = 0;
         holders < HOLDER_LIMIT && (frame = irl_stack_frame(viewer->stop, raising->thread, i));
         i++) {
        irl_frame_words words = irl_frame_words_of(frame);
        holders += words.count != 0;
        IRL_EACH(word, &words)
            if (fits(viewer, word->value, error)) {
                into->object = (struct irl_ir_object){&irl_mlir_ir, word->value};
                into->found_in =
                    irl_arena_format(viewer->arena, "frame %zu, with the error's location", i);
                return true;
            }
    }
    return false;
}

struct located {
    struct irl_viewer *viewer;
    const struct irl_mlir_error *error;
    uint64_t op;
    size_t count;
};

static void note_if_located(void *arg, uint64_t op, const char *kind, struct irl_object_state state)
{
    (void)kind;
    (void)state;
    struct located *located = arg;
    if (irl_mlir_op_location(located->viewer, op) == located->error->location &&
        fits(located->viewer, op, located->error)) {
        located->op = op;
        located->count++;
    }
}

// A diagnostic may be made long before it is reported, when no frame has its op any more.
static void find_in_pass(struct irl_viewer *viewer, const struct irl_frame *raising,
                         const struct irl_mlir_error *error, struct irl_failure *into)
{
    const struct irl_pass *pass = irl_ir_context(viewer, raising, 0).pass;
    struct located located = {viewer, error};
    if (!pass || pass->ir != &irl_mlir_ir ||
        !irl_mlir_ir.walk(viewer, pass->subject, note_if_located, &located) || located.count != 1)
        return;
    into->object = (struct irl_ir_object){&irl_mlir_ir, located.op};
    into->found_in = "the IR, where it alone has the error's location";
}

static const struct irl_tried *tried_on(struct irl_session *session, uint64_t op)
{
    static const struct irl_tried in_core = {.unknown =
                                                 "a core file does not keep what patterns said"};
    static const struct irl_tried unseen = {.unknown = "irlens did not see this conversion begin"};
    const struct irl_tried *tried = irl_mlir_tried_on(session, op);
    if (tried)
        return tried;
    return irl_session_launch(session)->engine.core ? &in_core : &unseen;
}

static struct irl_failure failure_of(struct irl_session *session, const struct irl_frame *raising,
                                     const struct irl_mlir_error *error)
{
    struct irl_viewer *viewer = irl_hook_viewer(session);
    struct irl_failure failure = {error->message};
    irl_lines lines = irl_location_lines(session, error->location);
    if (lines.count) {
        failure.source = lines.at[0];
        failure.object.ir = &irl_mlir_ir; // so no op from another place is taken for it
    }
    uint64_t *accused = accused_op(session);
    if (fits(viewer, *accused, error))
        failure.object = (struct irl_ir_object){&irl_mlir_ir, *accused};
    else if (!find_in_frames(viewer, raising, error, &failure))
        find_in_pass(viewer, raising, error, &failure);
    *accused = 0;
    if (irl_starts_with(error->message, "failed to legalize operation"))
        failure.tried = tried_on(session, failure.object.address);
    return failure;
}

// ---- The filter ----

static const struct irl_service error_service;

static void stop_for_diagnostic(struct irl_session *session, uint64_t diagnostic)
{
    struct irl_viewer *viewer = irl_hook_viewer(session);
    const struct irl_frame *top = irl_stack_frame(viewer->stop, viewer->stop->thread, 0);
    struct irl_mlir_error error;
    if (!irl_mlir_read_error(viewer, diagnostic, &error))
        return;
    struct irl_failure failure = failure_of(session, top, &error);
    irl_halt_at_failure(session, &failure);
    const char *text = IRL_JOIN(viewer->arena, "error: ", error.message);
    irl_mlir_places places = irl_mlir_location_places(viewer, error.location);
    if (places.count)
        text = irl_arena_format(viewer->arena, "%s:%u:%u: %s", places.at->file, places.at->line,
                                places.at->column, text);
    if (irl_filter_hit(session, &error_service, "MLIR error", text) && failure.source.file)
        irl_halt_show_frame(session, "the diagnostic's location", failure.source);
}

static void on_report(struct irl_session *session, struct irl_hooked_call *call)
{
    uint64_t engine;
    if (irl_read_word(irl_hook_stop(session), call->arguments[0], &engine) && engine)
        stop_for_diagnostic(session, call->arguments[0] + DIAGNOSTIC_IN_FLIGHT);
}

// What was reported comes here next, and again when the threads of a pass have been joined.
static void on_emit(struct irl_session *session, struct irl_hooked_call *call)
{
    struct irl_frame *frame;
    for (size_t i = 1;
         i < CALLER_LIMIT && (frame = irl_stack_frame(irl_hook_stop(session), call->thread, i));
         i++)
        if (irl_equal(irl_frame_name(frame), "mlir::InFlightDiagnostic::report") ||
            strstr(irl_frame_name(frame), "ParallelDiagnosticHandler"))
            return;
    stop_for_diagnostic(session, call->arguments[1]);
}

static const struct irl_hook report_hook = {IRL_PATTERNS("_ZN4mlir18InFlightDiagnostic6reportEv"),
                                            on_report};
static const struct irl_hook emit_hook = {IRL_PATTERNS("_ZN4mlir16DiagnosticEngine4emitEO*"),
                                          on_emit};
static const struct irl_hook accusation_hook = {
    IRL_PATTERNS("_ZN4mlir9Operation9emitErrorE*", "_ZN4mlir9Operation11emitOpErrorE*"),
    on_accusation};
static const struct irl_service error_service = {
    .hooks = IRL_HOOKS(&report_hook, &emit_hook, &accusation_hook, &irl_conversion_hook,
                       &irl_mismatch_hook, &irl_turn_reason_hook)};

const struct irl_exception_filter irl_mlir_filters[] = {
    {"mlir_error", "MLIR: error diagnostics", &error_service}, {0}};

static bool turns_are_wanted(struct irl_session *session)
{
    return irl_mlir_is_converting(session) &&
           irl_service_next(session, &error_service, &(size_t){0});
}

const struct irl_service irl_turn_service = {.wanted = turns_are_wanted,
                                             .hooks = IRL_HOOKS(&irl_turn_hook)};

// ---- The same from a stack ----

static bool find_error(struct irl_viewer *viewer, const struct irl_frame *frame,
                       struct irl_mlir_error *ret)
{
    irl_frame_words words = irl_frame_words_of(frame);
    IRL_EACH(word, &words)
        for (uint64_t offset = 0; offset <= DIAGNOSTIC_IN_FLIGHT; offset += DIAGNOSTIC_IN_FLIGHT)
            if (irl_mlir_read_error(viewer, word->value + offset, ret) &&
                irl_mlir_is_location_at(viewer, ret->location))
                return true;
    return false;
}

// Whoever called emitError() has yet to add the rest of the message.
static bool read_accusation(struct irl_session *session, const struct irl_frame *frame,
                            struct irl_failure *into)
{
    struct irl_viewer *viewer = irl_hook_viewer(session);
    uint64_t given[IRL_COUNT(irl_arch.arguments)];
    if (!irl_frame_entry_arguments(frame, given) || !irl_mlir_held_op(viewer, given[1]))
        return false;
    irl_lines lines = irl_op_lines(session, given[1]);
    into->message = IRL_JOIN(viewer->arena, irl_llvm_twine_text(viewer, given[2]), IRL_ELLIPSIS);
    into->source = lines.count ? lines.at[0] : (struct irl_line){0};
    into->object = (struct irl_ir_object){&irl_mlir_ir, given[1]};
    return true;
}

bool irl_mlir_read_failure(struct irl_session *session, struct irl_frame *frame,
                           struct irl_failure *into)
{
    const char *name = irl_frame_name(frame);
    if (irl_session_halt(session)->raised) // then a hook has told all of it
        return false;
    if (irl_among(name, "mlir::Operation::emitError mlir::Operation::emitOpError"))
        return read_accusation(session, frame, into);
    bool is_reporting =
        irl_among(name, "mlir::InFlightDiagnostic::report mlir::DiagnosticEngine::emit "
                        "mlir::detail::DiagnosticEngineImpl::emit");
    // A debugger that was asked to stop in one of those also stops in its stub, which has no name.
    bool may_be_stub = !frame->index && !irl_session_halt(session)->exception &&
                       !irl_modules_symbol_at(frame->stop->modules, frame->pc, NULL);
    struct irl_mlir_error error;
    if ((!is_reporting && !may_be_stub) || !find_error(irl_hook_viewer(session), frame, &error))
        return false;
    *into = failure_of(session, frame, &error);
    return true;
}
