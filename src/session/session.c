// A session's life: starting, the engine's events, and the end.
#include "passes.h"

#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

enum { STATUS_WAIT_MS = 200, GRACE_MS = 1000, SIGNAL_EXIT = 128 };

struct irl_session *irl_session_create(struct irl_loop *loop, const struct irl_listener *listener)
{
    struct irl_session *session = irl_alloc(sizeof *session);
    session->loop = loop;
    session->listener = *listener;
    return session;
}

void irl_session_destroy(struct irl_session *session)
{
    irl_session_end(session, NULL);
    IRL_EACH(breakpoint, &session->breakpoints)
        irl_breakpoint_destroy(*breakpoint);
    free(session->breakpoints.at);
    free(session);
}

enum irl_session_state irl_session_state(const struct irl_session *session)
{
    return session->state;
}

struct irl_target *irl_session_target(const struct irl_session *session)
{
    return session->target;
}

const struct irl_halt *irl_session_halt(const struct irl_session *session)
{
    return &session->halt;
}

struct irl_error *irl_session_viewer(struct irl_session *session, struct irl_viewer **ret)
{
    *ret = &session->viewer;
    if (session->state == IRL_SESSION_STOPPED || session->state == IRL_SESSION_READY)
        return NULL;
    return irl_error_create(IRL_ERROR_NOT_STOPPED, session->state == IRL_SESSION_RUNNING
                                                       ? "the program is running"
                                                       : "there is no program");
}

static void output(struct irl_session *session, const char *category, const char *text,
                   bool whole_line)
{
    IRL_AUTO_BUF valid = {0};
    irl_buf_add_valid(&valid, text, strlen(text));
    if (whole_line && !irl_ends_with(text, "\n"))
        irl_buf_putc(&valid, '\n');
    session->listener.output(session->listener.arg, category, valid.data);
}

void irl_session_say(struct irl_session *session, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    IRL_AUTO_FREE char *text = irl_vformat(format, args);
    va_end(args);
    output(session, "console", text, true);
}

void irl_session_report(struct irl_session *session)
{
    struct irl_target *target = session->target;
    if (!target)
        return;
    IRL_EACH(note, &target->notes)
        irl_session_say(session, "irlens: %s", *note);
    target->notes.count = 0;
    IRL_EACH(each, &target->modules->loaded) {
        struct irl_module *module = *each;
        if (module->reported || !irl_module_debug_problem(module))
            continue;
        module->reported = true;
        irl_session_say(session, "irlens: cannot read the debug info of %s: %s.%s", module->name,
                        irl_module_debug_problem(module),
                        session->engine->ops->locals
                            ? " Its variables are the engine's own, without views."
                            : "");
    }
}

static void drop_target(struct irl_session *session)
{
    irl_session_close_stop(session);
    irl_passes_reset(session);
    if (session->views && session->listener.leaving)
        session->listener.leaving(session->listener.arg, session->target->modules, session->views);
    irl_views_destroy(session->views);
    irl_target_destroy(session->target);
    session->views = NULL;
    session->target = NULL;
}

struct irl_error *irl_session_open_stop(struct irl_session *session, int thread)
{
    irl_session_close_stop(session);
    if (session->target && irl_target_is_stale(session->target)) {
        irl_step_abandon(session);
        irl_breakpoints_drop_addresses(session);
        irl_hooks_reset(session, true);
        drop_target(session);
    }
    if (!session->target) {
        struct irl_target *target;
        IRL_TRY(irl_target_create(session->engine, &session->launch.engine, &target));
        session->target = target;
        session->views = irl_views_create(target->modules, &irl_all_frameworks);
        session->views_stamp = 0;
        irl_session_watch_views(session);
    }
    irl_session_watch_files(session);
    session->stop = irl_stop_create(session->target, thread);
    irl_viewer_init(&session->viewer, session->views, session->stop);
    session->viewer.engine_values = !getenv("IRLENS_NO_ENGINE_VALUES");
    session->passes.source.context = irl_pass_context;
    session->viewer.ir = &session->passes.source;
    session->halt = (struct irl_halt){.thread = thread};
    return NULL;
}

void irl_session_close_stop(struct irl_session *session)
{
    irl_viewer_deinit(&session->viewer);
    memset(&session->temporaries, 0, sizeof session->temporaries);
    irl_stop_destroy(session->stop);
    session->stop = NULL;
    session->halt = (struct irl_halt){0};
}

static struct irl_error *connect_engine(struct irl_session *session)
{
    struct irl_engine_config *config = &session->launch.engine;
    int targets = (config->pid != 0) + (config->core != NULL) + (config->remote != NULL);
    if (targets > 1)
        return irl_fail("pid, coreFile and remote exclude each other");
    if (!targets && !config->program)
        return irl_fail("there is nothing to debug: set program, pid, coreFile or remote");
    if (config->program && config->program[0] != '/' && session->launch.cwd) {
        const char *in_cwd =
            irl_arena_format(&session->arena, "%s/%s", session->launch.cwd, config->program);
        config->program = access(in_cwd, F_OK) == 0 ? in_cwd : config->program;
    }
    if (!targets)
        IRL_TRY(irl_program_launch(session));
    else if (config->program && !config->pid && access(config->program, R_OK) != 0)
        return irl_fail("cannot open the program %s: %m", config->program);
    config->unattended = session->launch.no_debug || session->listener.pass;
    IRL_TRY(irl_engine_create(session->loop, config, &session->engine));
    return irl_session_open_stop(session, session->engine->thread);
}

// These run or start the user's code, and nobody would rebuild them.
static bool is_host(const struct irl_module *executable)
{
    static const char *const names[] = {"python*", "sh", "bash", "dash", "zsh", "busybox", "env"};
    for (size_t i = 0; i < IRL_COUNT(names); i++)
        if (irl_matches(names[i], executable->name))
            return true;
    return false;
}

struct irl_error *irl_session_start(struct irl_session *session, const struct irl_launch *launch)
{
    if (session->state != IRL_SESSION_IDLE)
        return irl_fail("a program is already being debugged");
    session->launch = *launch;
    IRL_EACH(pair, &launch->source_map)
        IRL_PUSH(&session->arena, &session->source_map, *pair);
    struct irl_error *error = connect_engine(session);
    if (error) {
        irl_session_end(session, NULL);
        return error;
    }
    session->state = IRL_SESSION_READY;
    struct irl_module *executable = session->target->executable;
    if (!session->listener.pass && !is_host(executable) && !irl_module_has_debug(executable) &&
        !irl_module_debug_problem(executable))
        irl_session_say(session,
                        "irlens: %s has no debug info, so its own lines and variables cannot be "
                        "shown. Build it with -g.",
                        executable->name);
    irl_children_watch(session);
    irl_breakpoints_plant(session);
    irl_session_report(session);
    return NULL;
}

void irl_session_ignore_passes(struct irl_session *session)
{
    session->listener.pass = NULL;
    session->launch.no_pass_hooks = true;
    session->hooks.pid = 0; // as in a new process, the next stop places the hooks afresh
}

void irl_session_end(struct irl_session *session, const bool *kill)
{
    struct irl_engine *engine = session->engine;
    if (engine && kill)
        engine->spare = !*kill;
    bool spare = engine && engine->spare;
    if (spare && session->state == IRL_SESSION_RUNNING && session->launch.engine.remote)
        irl_error_destroy(
            irl_session_hold(session)); // a server takes no packet while its program runs
    if (spare && session->state == IRL_SESSION_STOPPED)
        irl_session_destroy_temporaries(session, 0);
    if (session->program)
        (spare ? irl_keeper_release : irl_keeper_dismiss)(session->program);
    irl_hooks_reset(session, false);
    drop_target(session);
    irl_engine_destroy(engine);
    irl_program_close(session);
    irl_children_close(session);
    irl_breakpoints_reset(session);
    irl_arena_deinit(&session->arena);
    IRL_EACH(thread, &session->threads)
        free((char *)thread->name);
    free(session->threads.at);
    *session = (struct irl_session){.loop = session->loop,
                                    .listener = session->listener,
                                    .breakpoints = session->breakpoints,
                                    .last_breakpoint_id = session->last_breakpoint_id};
}

void irl_session_terminate(struct irl_session *session)
{
    struct irl_engine *engine = session->engine;
    pid_t pid = session->program ? irl_keeper_child(session->program) : 0;
    // The signal waits while the program is held, and is the first thing that it meets once free.
    if (pid && pid == engine->pid && irl_process_catches(pid, SIGTERM) &&
        irl_succeeded(irl_session_hold(session)) && kill(pid, SIGTERM) == 0) {
        irl_hooks_reset(session, false);
        drop_target(session);
        engine->spare = true;
        irl_engine_destroy(engine);
        session->engine = NULL;
        irl_keeper_status(session->program, GRACE_MS, &(int){0});
        irl_program_pump(session, true);
    }
    irl_session_end(session, NULL);
}

void irl_session_abort(struct irl_session *session, struct irl_error *error)
{
    if (session->engine && irl_engine_notice_kill(session->engine)) {
        irl_error_destroy(error);
        return;
    }
    irl_program_pump(session, true);
    irl_session_say(session, "irlens: error: %s", error->message);
    irl_error_destroy(error);
    irl_session_end(session, NULL);
    if (session->listener.ended)
        session->listener.ended(session->listener.arg, NULL);
}

static void on_exit_event(struct irl_session *session, const struct irl_event *event)
{
    int signal = event->signal, code = event->exit_code, status;
    // LLDB gives a signal's number as if it were an exit code. The program's parent knows better.
    if (session->program && irl_keeper_status(session->program, STATUS_WAIT_MS, &status)) {
        signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
        code = WEXITSTATUS(status);
    }
    irl_program_pump(session, true);
    if (signal)
        irl_session_say(session, "irlens: the program was ended by %s", irl_signal_name(signal));
    irl_breakpoints_exited(session);
    irl_session_end(session, &(bool){true});
    if (session->listener.ended)
        session->listener.ended(session->listener.arg,
                                &(int){signal ? SIGNAL_EXIT + signal : code});
}

// An engine may take the death of its program for the loss of a connection, or crash at it.
static void on_loss_event(struct irl_session *session, const struct irl_event *event)
{
    int status;
    if (session->program && irl_keeper_status(session->program, STATUS_WAIT_MS, &status) &&
        WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL)
        on_exit_event(session, event);
    else
        irl_session_abort(session, irl_fail("%s", event->text));
}

static void on_event(struct irl_session *session, const struct irl_event *event)
{
    const struct irl_listener *listener = &session->listener;
    switch (event->kind) {
    case IRL_EVENT_STOPPED:
        return irl_session_on_stop(session, event);
    case IRL_EVENT_RUNNING:
        irl_session_close_stop(session);
        session->state = IRL_SESSION_RUNNING;
        session->users_move = true;
        return listener->resumed ? listener->resumed(listener->arg, false) : (void)0;
    case IRL_EVENT_EXITED:
        return on_exit_event(session, event);
    case IRL_EVENT_LOST:
        return on_loss_event(session, event);
    case IRL_EVENT_THREAD_STARTED:
    case IRL_EVENT_THREAD_EXITED:
        return irl_threads_on_event(session, event->thread,
                                    event->kind == IRL_EVENT_THREAD_STARTED);
    case IRL_EVENT_SITE_CHANGED:
        return irl_breakpoints_site_changed(session, event->site);
    case IRL_EVENT_SITE_DELETED:
        return irl_breakpoints_site_deleted(session, event->site.id);
    case IRL_EVENT_NOTE:
        return irl_session_say(session, "irlens: %s", event->text);
    case IRL_EVENT_OUTPUT:
        return output(session, "stdout", event->text, false);
    }
}

bool irl_session_pump(struct irl_session *session)
{
    bool busy = irl_program_pump(session, false);
    irl_children_pump(session);
    struct irl_event event;
    if (!session->engine || !irl_engine_next_event(session->engine, &event))
        return busy;
    on_event(session, &event);
    free(event.text);
    return true;
}

const char *irl_session_loss(struct irl_session *session)
{
    struct irl_engine *engine = session->engine;
    if (!engine || !engine->ops->poll)
        return NULL;
    if (engine->local && !irl_process_has_memory(engine->pid) && irl_engine_notice_kill(engine))
        return "the program has been killed";
    engine->ops->poll(engine);
    IRL_EACH(event, &engine->events)
        if (event->kind == IRL_EVENT_LOST)
            return event->text;
    return NULL;
}
