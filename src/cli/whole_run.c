// Running a command from its start to its end, for `trace` and `doctor`.
#include "cli.h"

#include <sys/stat.h>
#include <unistd.h>

enum { WAIT_MS = 1000 };

// A terminal stays with irlens, since the program runs in a session of its own.
static const char *own_input(struct irl_arena *arena)
{
    struct stat status;
    return fstat(STDIN_FILENO, &status) == 0 &&
                   (S_ISREG(status.st_mode) || S_ISFIFO(status.st_mode))
               ? irl_arena_format(arena, "/proc/%d/fd/0", getpid())
               : NULL;
}

void irl_take_command(struct irl_arena *arena, char **words, struct irl_launch *launch)
{
    launch->engine.program = *words++;
    while (*words)
        IRL_PUSH(arena, &launch->args, *words++);
    launch->input = own_input(arena);
}

// A signal stops the program for irlens, and is then passed on.
struct irl_error *irl_run_to_end(struct irl_session *session, struct irl_loop *loop,
                                 void (*on_turn)(void *arg), void *arg)
{
    irl_session_go(session);
    while (irl_session_state(session) != IRL_SESSION_IDLE) {
        uint64_t ticket = irl_loop_ticket(loop);
        on_turn(arg);
        if (irl_session_halt(session)->is_stuck)
            return irl_fail("the program was ended, since it could not go on");
        if (irl_session_state(session) == IRL_SESSION_STOPPED)
            IRL_TRY(irl_session_resume(session, IRL_RESUME_CONTINUE, 0));
        else if (!irl_session_pump(session))
            irl_loop_wait(loop, ticket, WAIT_MS);
    }
    return NULL;
}

const char *irl_hidden_passes(struct irl_arena *arena, const struct irl_framework_copy *copy)
{
    return IRL_JOIN(arena, "the pass manager of ", copy->name, " in ", copy->module->name,
                    " cannot be hooked: the function that runs a pass has no symbol, because it "
                    "is stripped or inlined");
}
