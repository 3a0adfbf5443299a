// The text of MLIR's diagnostics, which are still in pieces when raised, and the exception filter
// `mlir_error`.
#include "stops.h"

enum { PIECE_LIMIT = 256, CALLER_LIMIT = 8 };
enum { DIAGNOSTIC_IN_FLIGHT = 8 }; // an InFlightDiagnostic has its engine first

struct diagnostic {
    uint64_t location;
    uint32_t severity, padding;
    uint64_t arguments;
    uint32_t argument_count;
};

enum { SEVERITY_ERROR = 2 };

struct argument {
    enum { ATTRIBUTE, DOUBLE, INTEGER, STRING, TYPE, UNSIGNED } kind;
    union {
        uint64_t word;
        double number;
    };
    uint64_t length;
};

static void add_bytes(struct irl_buf *into, struct irl_stop *stop, uint64_t address, uint64_t size)
{
    size = IRL_MIN(size, IRL_ERROR_TEXT_LIMIT);
    const char *bytes = irl_read_bytes(stop, address, size);
    irl_buf_add(into, bytes ? bytes : "?", bytes ? size : 1);
}

static void add_argument(struct irl_buf *into, struct irl_viewer *viewer, struct argument argument)
{
    struct irl_value value;
    switch (argument.kind) {
    case ATTRIBUTE:
        value = irl_mlir_attribute(viewer, argument.word);
        return irl_buf_puts(into, irl_describe(viewer, &value).summary);
    case TYPE:
        value = irl_mlir_type(viewer, argument.word);
        return irl_buf_printf(into, "'%s'", irl_describe(viewer, &value).summary);
    case DOUBLE:
        return irl_buf_printf(into, "%e", argument.number);
    case STRING:
        return add_bytes(into, viewer->stop, argument.word, argument.length);
    default:
        return irl_buf_printf(into, argument.kind == INTEGER ? "%" PRId64 : "%" PRIu64,
                              argument.word);
    }
}

// NULL unless it is an error.
static const char *read_diagnostic(struct irl_viewer *viewer, uint64_t address)
{
    struct diagnostic diagnostic;
    if (!irl_read(viewer->stop, address, &diagnostic, sizeof diagnostic) ||
        diagnostic.severity != SEVERITY_ERROR)
        return NULL;
    IRL_AUTO_BUF text = {0};
    irl_mlir_places places = irl_mlir_location_places(viewer, diagnostic.location);
    if (places.count)
        irl_buf_printf(&text, "%s:%u:%u: ", places.at->file, places.at->line, places.at->column);
    irl_buf_puts(&text, "error: ");
    struct argument argument;
    for (size_t i = 0; i < IRL_MIN(diagnostic.argument_count, PIECE_LIMIT) &&
                       irl_read(viewer->stop, diagnostic.arguments + i * sizeof argument, &argument,
                                sizeof argument);
         i++)
        add_argument(&text, viewer, argument);
    return irl_arena_strdup(viewer->arena, text.data);
}

// ---- The filter ----

static const struct irl_service error_service;

static void stop_for_diagnostic(struct irl_session *session, uint64_t diagnostic)
{
    struct irl_viewer *viewer = irl_hook_viewer(session);
    const char *message = read_diagnostic(viewer, diagnostic);
    uint64_t location;
    if (!message || !irl_read_word(viewer->stop, diagnostic, &location) ||
        !irl_filter_hit(session, &error_service, "MLIR error", message))
        return;
    irl_lines lines = irl_location_lines(session, location);
    if (lines.count)
        irl_halt_show_frame(session, "the diagnostic's location", lines.at[0]);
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
static const struct irl_service error_service = {.hooks = IRL_HOOKS(&report_hook, &emit_hook)};

const struct irl_exception_filter irl_mlir_filters[] = {
    {"mlir_error", "MLIR: error diagnostics", &error_service}, {0}};
