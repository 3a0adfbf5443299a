// The exception filter `llvm_fatal`.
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
