// Running and stopping: which stops the user sees, and what follows those that stay hidden.
#include "hooks.h"

#include <signal.h>

// A debugger that has taken over may need help with libraries and names that irlens needed none
// with.
static void notice_hand_over(struct irl_session *session)
{
    if (session->known_ops == session->engine->ops)
        return;
    session->known_ops = session->engine->ops;
    session->libraries.known.count = 0;
    irl_breakpoints_retry(session);
}

static struct irl_error *move(struct irl_session *session, enum irl_resume how, int thread)
{
    struct irl_engine *engine = session->engine;
    struct irl_target *target = session->target;
    irl_session_destroy_temporaries(session, 0);
    notice_hand_over(session);
    target->loader_watched =
        session->loader_site && (target->loader_watched || session->stop->listed);
    irl_passes_resume(session);
    IRL_EACH(service, &session->catalog->services)
        if ((*service)->before_resume && irl_hooks_may_be_placed(session))
            (*service)->before_resume(session);
    irl_engine_release_signals(engine);
    struct irl_error *error = engine->ops->resume(engine, how, thread);
    if (error && !irl_engine_notice_kill(engine))
        return error;
    irl_error_destroy(error);
    irl_session_close_stop(session);
    session->state = IRL_SESSION_RUNNING;
    return NULL;
}

static void show_stop(struct irl_session *session, const char *reason)
{
    if (!irl_session_stop_others(session)) {
        irl_session_say(session,
                        "irlens: thread %d was about to stop (%s) when another thread ended it",
                        session->halt.thread, reason);
        irl_error_destroy(move(session, IRL_RESUME_CONTINUE, session->halt.thread));
        return;
    }
    if (!session->launch.engine.remote) // the user may have deleted the loader's breakpoint
        irl_stop_list_modules(session->stop);
    session->next_files_check = 0;
    irl_session_watch_files(session);
    IRL_EACH(service, &session->catalog->services)
        if ((*service)->before_show)
            (*service)->before_show(session);
    session->halt.reason = reason;
    session->state = IRL_SESSION_STOPPED;
    session->pause_wanted = session->users_move = false;
    irl_step_end(session);
    irl_session_hand_over_if_unreadable(session);
    irl_program_pump(session, true);
    irl_session_report(session);
    if (session->listener.stopped)
        session->listener.stopped(session->listener.arg, &session->halt);
}

void irl_session_show_stop(struct irl_session *session, const char *reason)
{
    show_stop(session, reason);
}

static void show_signal(struct irl_session *session, int signal)
{
    struct irl_arena *arena = &session->stop->arena;
    const char *meaning = sigdescr_np(signal);
    session->halt.signal = signal;
    session->halt.exception = irl_arena_strdup(arena, irl_signal_name(signal));
    session->halt.description = irl_arena_format(arena, "%s%s%s", session->halt.exception,
                                                 meaning ? ": " : "", meaning ? meaning : "");
    uint64_t address;
    if (irl_engine_fault_address(session->engine, session->stop->thread, signal, &address))
        session->halt.description =
            irl_arena_format(arena, "%s at address 0x%" PRIx64, session->halt.description, address);
    show_stop(session, "exception");
}

static void show_engines_reason(struct irl_session *session, const char *reason)
{
    session->halt.description = irl_arena_strdup(&session->stop->arena, reason);
    show_stop(session, "pause");
}

// The signal goes to whichever thread the kernel picks.
static void show_pause(struct irl_session *session)
{
    if (session->pause_thread && irl_stack_frame(session->stop, session->pause_thread, 0))
        session->halt.thread = session->stop->thread = session->pause_thread;
    show_stop(session, "pause");
}

static void show_failure(struct irl_session *session, const char *reason)
{
    irl_session_say(session, "irlens: %s could not go on: %s", session->engine->ops->name, reason);
    session->halt.is_stuck = true;
    show_stop(session, "pause");
}

// A stop that cannot be left is shown, unless there is nothing left to show.
static void go_on(struct irl_session *session, enum irl_resume how, int thread)
{
    struct irl_error *error = move(session, how, thread);
    if (error && error->code == IRL_ERROR_OTHER)
        show_failure(session, error->message);
    irl_error_destroy(error);
}

// Asks the engine to stop in main, and tells whether it will.
static bool plant_entry(struct irl_session *session)
{
    struct irl_engine *engine = session->engine;
    struct irl_site site = {0};
    bool fresh =
        session->launch.engine.launched || (session->launch.engine.remote && !engine->spare);
    if (fresh && irl_module_function(session->target->executable, "main"))
        irl_error_destroy(
            engine->ops->plant(engine, &(struct irl_site_spec){IRL_SITE_FUNCTION, "main"}, &site));
    session->entry_site = site.id;
    return site.id != 0;
}

void irl_session_go(struct irl_session *session)
{
    if (session->state != IRL_SESSION_READY)
        return;
    irl_advise_on_debug_info(session);
    struct irl_engine *engine = session->engine;
    bool is_core = session->launch.engine.core != NULL;
    if (is_core && engine->signal && engine->signal != SIGSTOP &&
        engine->signal != SIGTRAP) // gcore leaves those
        show_signal(session, engine->signal);
    else if (is_core || (session->launch.stop_on_entry && !plant_entry(session)))
        show_stop(session, "entry");
    else
        go_on(session, IRL_RESUME_CONTINUE, engine->thread);
}

struct irl_error *irl_session_resume(struct irl_session *session, enum irl_resume how, int thread)
{
    struct irl_viewer *viewer;
    IRL_TRY(irl_session_viewer(session, &viewer));
    if (session->launch.engine.core)
        return irl_fail("a core file cannot run");
    thread = thread ? thread : session->halt.thread;
    if (how != IRL_RESUME_CONTINUE && !irl_stack_frame(session->stop, thread, 0)) {
        if (!irl_engine_has_stopped(session->engine))
            return irl_stack_failure(session->stop, thread);
        how = IRL_RESUME_CONTINUE; // it has been killed, and its exit comes next
    }
    if (how == IRL_RESUME_STEP_OUT && !irl_stack_frame(session->stop, thread, 1))
        how = IRL_RESUME_CONTINUE; // out of main
    how = irl_step_begin(session, how, thread);
    struct irl_error *error =
        move(session, how, how == IRL_RESUME_CONTINUE ? session->halt.thread : thread);
    if (error)
        irl_step_end(session);
    else if (session->listener.resumed)
        session->listener.resumed(session->listener.arg, true);
    return error;
}

struct irl_error *irl_session_step_into(struct irl_session *session, int thread, uint64_t target)
{
    session->steps.chosen_target = target;
    struct irl_error *error = irl_session_resume(session, IRL_RESUME_STEP_IN, thread);
    session->steps.chosen_target = 0;
    return error;
}

struct irl_error *irl_session_pause(struct irl_session *session, int thread)
{
    if (session->state == IRL_SESSION_IDLE)
        return irl_error_create(IRL_ERROR_NOT_STOPPED, "there is no program");
    if (session->state != IRL_SESSION_RUNNING)
        return NULL;
    session->pause_wanted = true;
    session->pause_thread = thread;
    return irl_engine_has_stopped(session->engine) ? NULL : irl_session_interrupt(session);
}

static bool was_hit(const struct irl_event *event, int site)
{
    for (size_t i = 0; i < event->hit_count; i++)
        if (event->hits[i] == site)
            return true;
    return false;
}

// A stop that holds only another thread has not disturbed the step.
static void go_on_with_step(struct irl_session *session, const struct irl_event *event)
{
    enum irl_resume how = IRL_RESUME_CONTINUE;
    bool is_aside = session->engine->others_run && event->thread != session->step.thread;
    if (!is_aside && !irl_step_advance(session, event, &how))
        show_stop(session, "step");
    else
        go_on(session, how, how == IRL_RESUME_CONTINUE ? event->thread : session->step.thread);
}

static void go_on_unseen(struct irl_session *session, const struct irl_event *event,
                         bool has_begun_unasked_pass)
{
    irl_recording_consider(session, event, has_begun_unasked_pass);
    go_on(session, IRL_RESUME_CONTINUE, event->thread);
}

void irl_session_on_stop(struct irl_session *session, const struct irl_event *event)
{
    bool unexplained = event->cause == IRL_CAUSE_OTHER || event->cause == IRL_CAUSE_FAILURE;
    if (unexplained && irl_engine_notice_kill(session->engine))
        return;
    struct irl_error *error = irl_session_open_stop(session, event->thread);
    if (error) {
        irl_session_abort(session, error);
        return;
    }
    if (event->hit_count)
        irl_stop_is_like(session->stop, (uint64_t)event->hits[0] << 32 | event->thread);
    irl_recording_replay(session);
    uint64_t unasked_passes = session->unasked_passes;
    bool ours = event->cause == IRL_CAUSE_SIGNAL && session->interrupts &&
                (event->signal == SIGSTOP || (event->signal == SIGINT && !session->engine->local));
    bool at_entry = was_hit(event, session->entry_site),
         at_loader = was_hit(event, session->loader_site);
    bool known = irl_breakpoints_know(session, event); // before hooks remove any
    session->interrupts -= ours;
    if (at_entry)
        irl_site_remove(session, &session->entry_site);
    if (at_loader || (event->cause == IRL_CAUSE_BREAKPOINT && !event->hit_count)) // a new process
        irl_stop_list_modules(session->stop);
    if (session->hooks.are_stale || session->hooks.pid != session->engine->pid ||
        session->hooks.generation != session->target->modules->generation)
        irl_breakpoints_retry(session);

    irl_passes_resume(session); // in case an engine command did
    irl_hooks_trigger(session, event);
    irl_breakpoints_end_with_frames(session, event);
    irl_breakpoints_trigger(session, event);
    if (event->cause == IRL_CAUSE_FAILURE)
        show_failure(session, event->text);
    else if (session->halt.reason)
        show_stop(session, session->halt.reason);
    else if (at_entry)
        show_stop(session, "entry");
    else if (event->cause == IRL_CAUSE_SIGNAL && !ours && !session->launch.no_debug)
        show_signal(session, event->signal);
    else if (session->pause_wanted)
        show_pause(session);
    else if (event->cause == IRL_CAUSE_OTHER && !(event->text && session->launch.no_debug))
        show_engines_reason(session, event->text);
    else if (event->cause == IRL_CAUSE_BREAKPOINT && !known)
        show_stop(session, "breakpoint"); // one that was set by an engine command
    else if (session->step.active)
        go_on_with_step(session, event);
    else if (session->users_move && event->cause == IRL_CAUSE_STEP)
        show_stop(session, "step");
    else
        go_on_unseen(session, event, session->unasked_passes != unasked_passes);
}
