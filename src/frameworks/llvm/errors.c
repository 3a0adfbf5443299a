// LLVM's fatal errors: the exception filter `llvm_fatal`, and what a stack tells of one.
#include "llvm.h"
#include "stops.h"
#include "streams.h"

static const struct irl_service fatal_service;

static void hit(struct irl_session *session, const char *message, struct irl_line source)
{
    irl_halt_at_failure(session, &(struct irl_failure){message, source, .is_fatal = true});
    irl_filter_hit(session, &fatal_service, "LLVM error", message);
}

// The other forms of report_fatal_error call the one that takes a Twine.
static void on_fatal(struct irl_session *session, struct irl_hooked_call *call)
{
    struct irl_viewer *viewer = irl_hook_viewer(session);
    const char *message = irl_arena_format(viewer->arena, "LLVM ERROR: %.*s", IRL_ERROR_TEXT_LIMIT,
                                           irl_llvm_twine_text(viewer, call->arguments[0]));
    hit(session, message, (struct irl_line){0});
}

static void on_unreachable(struct irl_session *session, struct irl_hooked_call *call)
{
    struct irl_stop *stop = irl_hook_stop(session);
    const char *reason = irl_read_string(stop, call->arguments[0], IRL_ERROR_TEXT_LIMIT);
    const char *message = "UNREACHABLE executed";
    if (reason)
        message = IRL_JOIN(&stop->arena, message, ": ", reason);
    const char *file = irl_read_string(stop, call->arguments[1], IRL_ERROR_TEXT_LIMIT);
    hit(session, message, (struct irl_line){file, (int)call->arguments[2]});
}

// An error in the input, such as bad inline assembly, goes to the handler of the LLVMContext. That
// ends the program, at once or when the passes have run.
static void on_diagnostic(struct irl_session *session, struct irl_hooked_call *call)
{
    enum { SEVERITY = 12, ERROR = 0 };            // of a DiagnosticInfo
    enum { PRINT_SLOT = 24, VTABLE_HEADER = 16 }; // print() follows an anchor and the destructors
    struct irl_stop *stop = irl_hook_stop(session);
    struct irl_stream_print print = {.object = call->arguments[1]};
    uint8_t severity;
    uint64_t vtable;
    if (!irl_read(stop, print.object + SEVERITY, &severity, sizeof severity) || severity != ERROR ||
        !irl_read_word(stop, print.object, &vtable))
        return;
    irl_read_word(stop, vtable + PRINT_SLOT, &print.printer);
    uint64_t wrapper = irl_module_object(irl_modules_at(stop->modules, call->address),
                                         "_ZTVN4llvm27DiagnosticPrinterRawOStreamE");
    print.wrapper_vtable = wrapper + VTABLE_HEADER;
    const char *text;
    if (!wrapper || irl_interpret_print(stop, &print, &text))
        text = "its text cannot be read";
    // The `line` of inline assembly is a number that only the front end can read.
    static const char words[] = " at line ";
    const char *cookie = strstr(text, words);
    if (cookie && cookie[strlen(words) + strspn(cookie + strlen(words), "0123456789")])
        cookie = NULL;
    int length = IRL_MIN(cookie ? (size_t)(cookie - text) : strlen(text), IRL_ERROR_TEXT_LIMIT);
    hit(session, irl_arena_format(&stop->arena, "LLVM: %.*s", length, text), (struct irl_line){0});
}

static const struct irl_hook fatal_hook = {
    IRL_PATTERNS("_ZN4llvm18report_fatal_errorERKNS_5TwineEb"), on_fatal};
static const struct irl_hook unreachable_hook = {
    IRL_PATTERNS("_ZN4llvm25llvm_unreachable_internal*"), on_unreachable};
static const struct irl_hook diagnostic_hook = {
    IRL_PATTERNS("_ZN4llvm11LLVMContext8diagnoseERKNS_14DiagnosticInfoE"), on_diagnostic};
static const struct irl_service fatal_service = {
    .hooks = IRL_HOOKS(&fatal_hook, &unreachable_hook, &diagnostic_hook)};

const struct irl_exception_filter irl_llvm_filters[] = {
    {"llvm_fatal", "LLVM: fatal errors", &fatal_service}, {0}};

// The line that was printed is put together in the frame, unless it is too long for its room there.
static const char *printed_line(struct irl_frame *frame)
{
    static const char start[] = "LLVM ERROR: ";
    enum { ROOM = 64 };
    uint64_t sp = irl_frame_registers(frame)->values[irl_arch.sp];
    size_t size = IRL_MIN(frame->cfa - sp, IRL_PAGE_SIZE);
    const char *bytes = irl_read_bytes(frame->stop, sp, size);
    const char *line = bytes ? memmem(bytes, size, start, strlen(start)) : NULL;
    size_t length = line ? strcspn(line, "\n") : 0;
    if (!line || length >= ROOM || line[length] != '\n')
        return "LLVM ERROR, whose text is no longer in memory";
    return irl_arena_strndup(&frame->stop->arena, line, length);
}

bool irl_llvm_read_error(struct irl_session *session, struct irl_frame *frame,
                         struct irl_failure *into)
{
    (void)session;
    const char *symbol = irl_modules_symbol_at(frame->stop->modules, frame->pc - 1, NULL);
    if (frame->depth || !frame->index)
        return false;
    if (irl_starts_with(symbol, fatal_hook.symbols[0]))
        into->message = printed_line(frame);
    else if (symbol && irl_matches(unreachable_hook.symbols[0], symbol))
        into->message = "UNREACHABLE executed";
    return into->message;
}
