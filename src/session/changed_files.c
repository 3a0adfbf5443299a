// Programs, libraries and debug files that are overwritten in place during a session.
#include "internal.h"

const char *irl_session_watch_files(struct irl_session *session)
{
    struct irl_modules *modules = session->target ? session->target->modules : NULL;
    if (!modules || !irl_session_is_due(session, &session->next_files_check) ||
        !irl_modules_check_files(modules))
        return NULL;
    if (session->stop)
        irl_stop_forget(session->stop);
    const char *change = NULL;
    IRL_EACH(each, &modules->loaded) {
        struct irl_module *module = *each;
        if (!module->change || module->reported)
            continue;
        module->reported = true;
        change = module->change;
        irl_session_say(session,
                        "irlens: %s while in use, so the functions and variables of %s can no "
                        "longer be shown. Start the session again to see them",
                        change, module->name);
    }
    if (change && session->state == IRL_SESSION_STOPPED && session->listener.views_changed)
        session->listener.views_changed(session->listener.arg);
    return change;
}

struct irl_error *irl_session_blame_change(struct irl_session *session, struct irl_error *error)
{
    if (!error || error->code != IRL_ERROR_UNKNOWN)
        return error;
    IRL_EACH(module, &session->target->modules->loaded) {
        if (!(*module)->change)
            continue;
        // So the engine is not asked either: it reads the same file, and GDB dies of that.
        struct irl_error *blamed = irl_fail("%s (%s)", error->message, (*module)->change);
        irl_error_destroy(error);
        return blamed;
    }
    return error;
}
