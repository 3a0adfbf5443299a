// The hooks behind the exception filters that stop where a compiler raises an error.
#include "raised.h"

#include "irlens/python.h"
#include "rewrites.h"

enum { CALLER_LIMIT = 8, IMPORTER_LIMIT = 128, DIAGNOSTIC_IN_FLIGHT = 8 };

static void stop_for(struct irl_session *session, const struct irl_service *service, const char *id,
                     const char *message)
{
    IRL_EACH(breakpoint, &session->breakpoints) {
        if ((*breakpoint)->service != service || !irl_breakpoint_hit(session, *breakpoint))
            continue;
        IRL_AUTO_BUF valid = {0};
        irl_buf_add_valid(&valid, message, strlen(message));
        while (valid.length && strchr(" \n", valid.data[valid.length - 1]))
            irl_buf_truncate(&valid, valid.length - 1);
        session->halt.exception = id;
        irl_halt_describe(session, "%s", irl_buf_text(&valid));
    }
}

static const char *text_at(struct irl_session *session, uint64_t address)
{
    const char *text = irl_read_string(session->stop, address, IRL_RAISED_TEXT_LIMIT);
    return text ? text : "";
}

#define FILTER(service, filter, ...)                                                               \
    static bool claims_##filter(const struct irl_breakpoint *breakpoint)                           \
    {                                                                                              \
        return breakpoint->kind == IRL_BREAK_EXCEPTION &&                                          \
               irl_equal(breakpoint->spec.name, #filter);                                          \
    }                                                                                              \
    const struct irl_service service = {                                                           \
        .claims = claims_##filter, .hooks = (const struct irl_hook *const[]){__VA_ARGS__, NULL}}

// ---- TVM. Each FFI boundary throws an error again, but only a new one passes these hooks. ----

static void on_backtrace(struct irl_session *session, struct irl_hooked_call *call)
{
    if (call->arguments[0]) // a backtrace with no file is Python's, for an old error
        session->last_error = 0;
}

// The package asks for hundreds of things that may not exist, and catches the errors.
static bool is_importing_tvm(struct irl_stop *stop)
{
    struct irl_python python = {.arena = &stop->arena};
    struct irl_frame *frame;
    for (size_t i = 0; i < IMPORTER_LIMIT && (frame = irl_stack_frame(stop, stop->thread, i));
         i++) {
        irl_python_calls calls = irl_python_calls_in(&python, frame);
        IRL_EACH(call, &calls) {
            if (irl_starts_with(call->source.file, "<frozen importlib"))
                return true;
            if (!strstr(call->source.file, "/tvm/") && !strstr(call->source.file, "/tvm_ffi/"))
                return false;
        }
    }
    return false;
}

static void on_throw(struct irl_session *session, struct irl_hooked_call *call)
{
    struct irl_thrown thrown =
        irl_read_thrown(session->stop, call->arguments[0], call->arguments[1]);
    const char *message = thrown.message ? thrown.message : "";
    uint64_t key = irl_hash(thrown.identity, message, strlen(message));
    if (!thrown.kind || key == session->last_error || is_importing_tvm(session->stop))
        return;
    session->last_error = key;
    stop_for(session, &irl_tvm_error_service, thrown.kind,
             irl_arena_format(&session->stop->arena, "%s: %s", thrown.kind, message));
}

static const struct irl_hook backtrace_hook = {IRL_SYMBOLS("TVMFFIBacktrace", "TVMFFIErrorCreate",
                                                           "TVMFFITraceback",
                                                           "_ZN3tvm7runtime9Backtrace*"),
                                               on_backtrace};
static const struct irl_hook throw_hook = {IRL_SYMBOLS("__cxa_throw"), on_throw};
FILTER(irl_tvm_error_service, tvm_error, &backtrace_hook, &throw_hook);

// ---- MLIR ----

static void stop_for_diagnostic(struct irl_session *session, uint64_t diagnostic)
{
    const char *message = irl_read_diagnostic(&session->viewer, diagnostic);
    uint64_t location;
    if (!message || !irl_read_word(session->stop, diagnostic, &location))
        return;
    stop_for(session, &irl_mlir_error_service, "MLIR error", message);
    irl_lines lines = irl_location_lines(session, location);
    if (lines.count && session->halt.exception) {
        session->halt.op_text = "the diagnostic's location";
        session->halt.op_source = lines.at[0];
    }
}

static void on_report(struct irl_session *session, struct irl_hooked_call *call)
{
    uint64_t engine;
    if (irl_read_word(session->stop, call->arguments[0], &engine) && engine)
        stop_for_diagnostic(session, call->arguments[0] + DIAGNOSTIC_IN_FLIGHT);
}

// What was reported comes here next, and again when the threads of a pass have been joined.
static void on_emit(struct irl_session *session, struct irl_hooked_call *call)
{
    struct irl_frame *frame;
    for (size_t i = 1;
         i < CALLER_LIMIT && (frame = irl_stack_frame(session->stop, call->thread, i)); i++)
        if (irl_equal(irl_frame_name(frame), "mlir::InFlightDiagnostic::report") ||
            strstr(irl_frame_name(frame), "ParallelDiagnosticHandler"))
            return;
    stop_for_diagnostic(session, call->arguments[1]);
}

static const struct irl_hook report_hook = {IRL_SYMBOLS("_ZN4mlir18InFlightDiagnostic6reportEv"),
                                            on_report};
static const struct irl_hook emit_hook = {IRL_SYMBOLS("_ZN4mlir16DiagnosticEngine4emitEO*"),
                                          on_emit};
FILTER(irl_mlir_error_service, mlir_error, &report_hook, &emit_hook);

// ---- Assertions ----

static void stop_for_assertion(struct irl_session *session, uint64_t condition, uint64_t file,
                               uint64_t line)
{
    stop_for(session, &irl_assert_service, "Assertion failed",
             irl_arena_format(&session->stop->arena, "%s:%u: Assertion `%s' failed",
                              text_at(session, file), (unsigned)line, text_at(session, condition)));
}

static void on_assert(struct irl_session *session, struct irl_hooked_call *call)
{
    stop_for_assertion(session, call->arguments[0], call->arguments[1], call->arguments[2]);
}

static void on_library_assert(struct irl_session *session, struct irl_hooked_call *call)
{
    stop_for_assertion(session, call->arguments[3], call->arguments[0], call->arguments[1]);
}

static const struct irl_hook assert_hook = {IRL_SYMBOLS("__assert_fail"), on_assert};
static const struct irl_hook library_assert_hook = {IRL_SYMBOLS("_ZSt21__glibcxx_assert_fail*"),
                                                    on_library_assert};
FILTER(irl_assert_service, assert, &assert_hook, &library_assert_hook);

// ---- LLVM. The other forms of report_fatal_error call the one that takes a Twine. ----

static void on_fatal(struct irl_session *session, struct irl_hooked_call *call)
{
    stop_for(session, &irl_llvm_fatal_service, "LLVM error",
             irl_arena_format(&session->stop->arena, "LLVM ERROR: %.*s", IRL_RAISED_TEXT_LIMIT,
                              irl_twine_text(&session->viewer, call->arguments[0])));
}

static void on_unreachable(struct irl_session *session, struct irl_hooked_call *call)
{
    stop_for(session, &irl_llvm_fatal_service, "LLVM error",
             irl_arena_format(&session->stop->arena, "UNREACHABLE executed%s%s",
                              call->arguments[0] ? ": " : "",
                              text_at(session, call->arguments[0])));
}

static const struct irl_hook fatal_hook = {
    IRL_SYMBOLS("_ZN4llvm18report_fatal_errorERKNS_5TwineEb"), on_fatal};
static const struct irl_hook unreachable_hook = {
    IRL_SYMBOLS("_ZN4llvm25llvm_unreachable_internal*"), on_unreachable};
FILTER(irl_llvm_fatal_service, llvm_fatal, &fatal_hook, &unreachable_hook);
