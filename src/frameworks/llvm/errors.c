// LLVM's fatal errors: the exception filter `llvm_fatal`, and what a stack tells of one.
#include "llvm.h"
#include "stops.h"

static const struct irl_service fatal_service;

// The other forms of report_fatal_error call the one that takes a Twine.
static void on_fatal(struct irl_session *session, struct irl_hooked_call *call)
{
    struct irl_viewer *viewer = irl_hook_viewer(session);
    const char *message = irl_arena_format(viewer->arena, "LLVM ERROR: %.*s", IRL_ERROR_TEXT_LIMIT,
                                           irl_llvm_twine_text(viewer, call->arguments[0]));
    irl_filter_hit(session, &fatal_service, "LLVM error", message);
}

static void on_unreachable(struct irl_session *session, struct irl_hooked_call *call)
{
    struct irl_stop *stop = irl_hook_stop(session);
    const char *reason = irl_read_string(stop, call->arguments[0], IRL_ERROR_TEXT_LIMIT);
    const char *message = "UNREACHABLE executed";
    if (reason)
        message = IRL_JOIN(&stop->arena, message, ": ", reason);
    const char *file = irl_read_string(stop, call->arguments[1], IRL_ERROR_TEXT_LIMIT);
    irl_halt_at_failure(session, &(struct irl_failure){message, {file, (int)call->arguments[2]}});
    irl_filter_hit(session, &fatal_service, "LLVM error", message);
}

static const struct irl_hook fatal_hook = {
    IRL_PATTERNS("_ZN4llvm18report_fatal_errorERKNS_5TwineEb"), on_fatal};
static const struct irl_hook unreachable_hook = {
    IRL_PATTERNS("_ZN4llvm25llvm_unreachable_internal*"), on_unreachable};
static const struct irl_service fatal_service = {.hooks =
                                                     IRL_HOOKS(&fatal_hook, &unreachable_hook)};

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
