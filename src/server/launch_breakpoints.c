// The breakpoints of the launch key `functionBreakpoints`. They are apart from the client's own.
// It has no list in which to mark them, so what is wrong with one is said in words.
#include "server.h"

static bool is_pending(const char *trouble)
{
    return irl_starts_with(trouble, "pending");
}

static void complain(struct irl_server *server, const struct irl_launch_breakpoint *breakpoint)
{
    IRL_AUTO_FREE char *text =
        irl_format("functionBreakpoints: %s is not set: %s", breakpoint->name, breakpoint->trouble);
    irl_server_warn(server, text);
}

bool irl_launch_breakpoints_update(struct irl_server *server,
                                   const struct irl_breakpoint_status *status)
{
    IRL_EACH(breakpoint, &server->launch_breakpoints) {
        if (breakpoint->id != status->id)
            continue;
        free(breakpoint->trouble);
        breakpoint->trouble = status->verified ? NULL : irl_strdup(status->message);
        if (breakpoint->trouble && !is_pending(breakpoint->trouble))
            complain(server, breakpoint);
        return true;
    }
    return false;
}

void irl_launch_breakpoints_set(struct irl_server *server)
{
    const irl_breakpoint_specs *specs = &server->keys.function_breakpoints;
    if (!specs->count && !server->launch_breakpoints.count)
        return;
    IRL_AUTO_ARENA arena = {0};
    struct irl_breakpoint_status *statuses =
        irl_arena_alloc(&arena, specs->count * sizeof *statuses);
    size_t count = server->launch.no_debug ? 0 : specs->count;
    irl_session_set_breakpoints(server->session, IRL_BREAK_FUNCTION, "launch", specs->at, count,
                                statuses);
    irl_launch_breakpoints_deinit(server);
    for (size_t i = 0; i < count; i++) {
        IRL_PUSH(NULL, &server->launch_breakpoints, {specs->at[i].name, statuses[i].id});
        irl_launch_breakpoints_update(server, &statuses[i]);
    }
}

void irl_launch_breakpoints_report(struct irl_server *server)
{
    IRL_EACH(breakpoint, &server->launch_breakpoints)
        if (is_pending(breakpoint->trouble))
            complain(server, breakpoint);
}

void irl_launch_breakpoints_deinit(struct irl_server *server)
{
    IRL_EACH(breakpoint, &server->launch_breakpoints)
        free(breakpoint->trouble);
    free(server->launch_breakpoints.at);
    memset(&server->launch_breakpoints, 0, sizeof server->launch_breakpoints);
}
