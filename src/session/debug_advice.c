// Whether to tell the user to build the program with debug info. Passes and IR need none.
#include "hooks.h"
#include "irlens/copies.h"

// Nobody would rebuild what the system has installed, or what only runs or starts the user's code.
static bool is_ready_made(const struct irl_session *session, const struct irl_module *executable)
{
    return irl_starts_with(executable->path, "/usr/bin/") ||
           irl_starts_with(executable->path, "/usr/lib/") ||
           irl_is_interpreter(session->catalog->frameworks, executable) ||
           irl_among(executable->name, "sh bash dash zsh busybox env");
}

static bool is_compiler(struct irl_session *session, struct irl_module *executable)
{
    IRL_EACH_FRAMEWORK(framework, session->catalog->frameworks) {
        const char *library = framework->library_mark, *symbols[] = {framework->symbol_mark, NULL};
        if (!framework->pass_manager)
            continue;
        if (library && irl_module_needs(executable,
                                        IRL_JOIN(&session->arena, "*", irl_basename(library), "*")))
            return true;
        if (symbols[0] && irl_module_sample_has_symbol(executable, symbols))
            return true;
    }
    return false;
}

static bool is_debug_info_missed(struct irl_session *session, struct irl_module *executable)
{
    bool follows_ir = false;
    IRL_EACH(breakpoint, &session->breakpoints) {
        if (irl_is_meant_for_a_service(session, *breakpoint))
            follows_ir = true;
        else if ((*breakpoint)->kind == IRL_BREAK_SOURCE && !(*breakpoint)->status.verified)
            return true;
    }
    return !follows_ir && !is_compiler(session, executable);
}

void irl_advise_on_debug_info(struct irl_session *session)
{
    struct irl_module *executable = session->target->executable;
    if (!session->launch.engine.unattended && !is_ready_made(session, executable) &&
        !irl_module_has_debug(executable) && !irl_module_debug_problem(executable) &&
        is_debug_info_missed(session, executable))
        irl_session_warn(session,
                         "%s has no debug info, so its own lines and variables cannot be "
                         "shown. Build it with -g.",
                         executable->name);
}
