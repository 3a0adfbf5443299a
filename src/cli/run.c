#include "run.h"

#include <sys/stat.h>
#include <unistd.h>

enum { WAIT_MS = 1000 };

void irl_run_add_options(struct irl_run *run, struct irl_options *options)
{
    IRL_OPTION(options, "engine", .text = &run->launch.engine.name);
    IRL_OPTION(options, "views", .list = &run->launch.views);
}

void irl_run_set_command(struct irl_run *run, char **words)
{
    run->launch.engine.program = *words;
    run->launch.path_first = true;
    for (size_t i = 1; *words && words[i]; i++)
        IRL_PUSH(&run->arena, &run->launch.args, words[i]);
}

void irl_run_set_unattended(struct irl_run *run)
{
    run->launch.engine.unattended = true;
    // A compiler that sees a terminal may add colours, or refuse to write binary output.
    run->launch.no_terminal = !isatty(STDERR_FILENO);
    // A terminal stays with irlens, since the program runs in a session of its own.
    struct stat input;
    if (fstat(STDIN_FILENO, &input) == 0 && (S_ISREG(input.st_mode) || S_ISFIFO(input.st_mode)))
        run->launch.input = irl_arena_format(&run->arena, "/proc/%d/fd/0", getpid());
}

// ---- The listener ----

static void on_output(void *arg, const char *category, const char *text)
{
    struct irl_run *run = arg;
    if (run->ops->make_room)
        run->ops->make_room(run);
    irl_terminal_output(category, text);
}

static void on_raw_output(void *arg, const char *bytes, size_t length)
{
    struct irl_run *run = arg;
    if (run->ops->make_room)
        run->ops->make_room(run);
    irl_terminal_pass_on(bytes, length);
    if (run->overhear)
        run->overhear(run->overhear_arg, bytes, length);
}

static void on_ended(void *arg, const int *exit_code)
{
    struct irl_run *run = arg;
    run->has_ended = true;
    run->exit_code = exit_code ? *exit_code : -1;
}

static void on_breakpoint(void *arg, const struct irl_breakpoint_status *status)
{
    struct irl_run *run = arg;
    if (run->ops->breakpoint)
        run->ops->breakpoint(run, status);
}

static void on_leaving(void *arg, struct irl_modules *modules, struct irl_views *views)
{
    struct irl_run *run = arg;
    if (run->ops->leaving)
        run->ops->leaving(run, modules, views);
}

// ---- Running ----

static struct irl_error *keep_going(struct irl_run *run, struct irl_loop *loop)
{
    struct irl_session *session = run->session;
    while (irl_session_state(session) != IRL_SESSION_IDLE && !run->is_finished) {
        uint64_t ticket = irl_loop_ticket(loop);
        if (irl_session_state(session) != IRL_SESSION_STOPPED) {
            if (!irl_session_pump(session))
                irl_loop_wait(loop, ticket, WAIT_MS);
            continue;
        }
        if (run->ops->stopped && !run->ops->stopped(run))
            break;
        if (irl_session_halt(session)->is_stuck)
            return irl_fail("the program was ended, since it could not go on");
        IRL_TRY(irl_session_resume(session, IRL_RESUME_CONTINUE, 0));
    }
    return NULL;
}

static struct irl_error *run_session(struct irl_run *run, struct irl_loop *loop)
{
    const struct irl_run_ops *ops = run->ops;
    if (ops->prepare)
        IRL_TRY(ops->prepare(run));
    IRL_TRY(irl_session_start(run->session, &run->launch));
    if (ops->started)
        IRL_TRY(ops->started(run));
    while (irl_session_pump(run->session))
        ;
    irl_session_go(run->session);
    IRL_TRY(keep_going(run, loop));
    return ops->finish ? ops->finish(run) : NULL;
}

static int run_on_loop(struct irl_loop *loop, void *arg)
{
    struct irl_run *run = arg;
    struct irl_listener listener = {.arg = run,
                                    .output = on_output,
                                    .raw_output = on_raw_output,
                                    .ended = on_ended,
                                    .breakpoint = on_breakpoint,
                                    .leaving = on_leaving};
    run->session = irl_session_create(loop, &irl_all_frameworks, &listener);
    run->error = run_session(run, loop);
    irl_session_destroy(run->session);
    run->session = NULL;
    return 0;
}

struct irl_error *irl_run_program(struct irl_run *run)
{
    if (irl_loop_run(run_on_loop, run) != 0 && !run->error)
        return irl_fail("cannot start irlens's own threads");
    return run->error;
}
