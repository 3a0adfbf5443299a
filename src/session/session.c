// A session's start, and the engine's events.
#include "hooks.h"
#include "irlens/native.h"

#include "irlens/copies.h"

#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>
#include <uv.h>

enum { STATUS_WAIT_MS = 200, SIGNAL_EXIT = 128 };

struct irl_session *irl_session_create(struct irl_loop *loop,
                                       const struct irl_frameworks *frameworks,
                                       const struct irl_listener *listener)
{
    struct irl_session *session = irl_alloc(sizeof *session);
    session->loop = loop;
    session->listener = *listener;
    session->catalog = irl_catalog_create(frameworks);
    session->history = irl_history_create(irl_pass_context, session);
    irl_history_use_printer(session->history, irl_session_printed, session);
    return session;
}

void irl_session_destroy(struct irl_session *session)
{
    irl_session_end(session, NULL);
    IRL_EACH(breakpoint, &session->breakpoints)
        irl_breakpoint_destroy(*breakpoint);
    free(session->breakpoints.at);
    irl_history_destroy(session->history);
    irl_catalog_destroy(session->catalog);
    free(session);
}

static struct irl_error *connect_engine(struct irl_session *session)
{
    struct irl_engine_config *config = &session->launch.engine;
    int targets = (config->pid != 0) + (config->core != NULL) + (config->remote != NULL);
    if (targets > 1)
        return irl_fail("pid, coreFile and remote exclude each other");
    if (!targets && !config->program)
        return irl_fail("there is nothing to debug: set program, pid, coreFile or remote");
    if (config->program)
        config->program = irl_locate_program(&session->arena, &session->launch);
    if (config->program && !config->pid)
        IRL_TRY(irl_refuse_non_program(session->catalog->frameworks, &session->launch));
    if (!targets)
        IRL_TRY(irl_program_launch(session));
    config->unattended |= session->launch.no_debug;
    if (irl_native_is_chosen(config))
        IRL_TRY(irl_native_create(session->loop, config, &session->engine));
    else
        IRL_TRY(irl_engine_create(session->loop, config, &session->engine));
    session->known_ops = session->engine->ops;
    return irl_session_open_stop(session, session->engine->thread);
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
    irl_children_watch(session);
    irl_breakpoints_plant(session);
    irl_session_report(session);
    return NULL;
}

void irl_session_observe(struct irl_session *session, struct irl_observer *observer)
{
    if (session->hooks.recorded_site) // it must hear of the next pass
        irl_error_destroy(irl_session_hold(session));
    irl_history_observe(session->history, observer);
    session->hooks.are_stale = true;
}

void irl_session_ignore_passes(struct irl_session *session)
{
    session->launch.no_pass_hooks = true;
    session->hooks.are_stale = true;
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
        if (listener->resumed)
            listener->resumed(listener->arg, false);
        return;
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
        return irl_session_output(session, "stdout", event->text);
    }
}

bool irl_session_pump(struct irl_session *session)
{
    bool busy = irl_program_pump(session, false);
    irl_children_pump(session);
    struct irl_event event;
    if (!session->engine || !irl_engine_next_event(session->engine, &event))
        return busy;
    session->handling_since = uv_hrtime();
    on_event(session, &event);
    session->handling_time += uv_hrtime() - session->handling_since;
    session->handling_since = 0;
    free(event.text);
    return true;
}

uint64_t irl_session_program_time(const struct irl_session *session)
{
    uint64_t now = session->handling_since ? session->handling_since : uv_hrtime();
    return now - session->handling_time;
}
