// From the threads' reports to the session's stops, one at a time. A stop holds only its own thread
// until the session asks for the others.
#include "native.h"

enum { REPORTS_AT_ONCE = 64 }; // after which the session gets a turn

bool irl_native_passes_signal(const struct irl_native *native, const siginfo_t *signal)
{
    // These are ways to ask for a debugger: a stop, a breakpoint instruction, and Ctrl-C.
    bool is_for_debugger = signal->si_signo == SIGSTOP || signal->si_signo == SIGTRAP ||
                           (signal->si_signo == SIGINT && signal->si_code == SI_KERNEL);
    return native->config->unattended || !is_for_debugger;
}

static void post_stop(struct irl_native *native, struct irl_native_thread *thread,
                      struct irl_event event)
{
    if (thread == native->step.thread)
        irl_native_step_end(native);
    event.kind = IRL_EVENT_STOPPED;
    event.thread = native->engine.thread = thread->id;
    native->current = thread;
    irl_native_end_recording(native);
    native->engine.others_run = !native->holds_all;
    irl_engine_post(&native->engine, event);
}

// A trap that is put under a thread that stands still does not stop it again.
static void post_pause(struct irl_native *native, struct irl_native_thread *thread,
                       struct irl_event event)
{
    uint64_t pc = irl_thread_pc(thread);
    if (pc && !irl_trap_at(native, pc) && !thread->state.restarts && !thread->news.is_signal_shown)
        thread->news.passed = pc;
    native->engine.unbegun_depth = 1;
    native->current_line = 0;
    post_stop(native, thread, event);
}

static void on_arrival(struct irl_native *native, struct irl_native_thread *thread)
{
    struct irl_hits hits = {{.cause = IRL_CAUSE_BREAKPOINT}};
    native->current = thread; // so it stays, should finding the hits take a call
    irl_native_take_hits(native, thread, &hits);
    native->current = NULL;
    native->current_line = hits.line;
    if (hits.event.hit_count) {
        native->engine.unbegun_depth = hits.depth == SIZE_MAX ? 0 : hits.depth + 1;
        post_stop(native, thread, hits.event);
    } else if (thread == native->step.thread && !irl_native_step_on(native)) {
        post_stop(native, thread, (struct irl_event){.cause = IRL_CAUSE_STEP});
    }
}

static void on_report(struct irl_native *native, struct irl_native_thread *thread)
{
    enum irl_report report = thread->news.report;
    thread->news.report = IRL_REPORT_NONE;
    if (!irl_thread_state(thread))
        return;
    if (report == IRL_REPORT_ARRIVAL) {
        on_arrival(native, thread);
    } else if (report == IRL_REPORT_SIGNAL) {
        thread->news.is_signal_shown = true;
        post_pause(
            native, thread,
            (struct irl_event){.cause = IRL_CAUSE_SIGNAL, .signal = thread->news.signal.si_signo});
    } else { // the session takes up the new executable at a stop that it does not show
        native->step.traps.count = 0;
        irl_native_step_end(native);
        post_stop(native, thread, (struct irl_event){.cause = IRL_CAUSE_BREAKPOINT});
    }
}

static struct irl_native_thread *next_to_report(const struct irl_native *native)
{
    struct irl_native_thread *first = NULL;
    IRL_EACH(thread, &native->threads)
        if ((*thread)->news.report && (*thread)->stop != IRL_RUNS &&
            (!first || (*thread)->news.order < first->news.order))
            first = *thread;
    return first;
}

// The stop that the user sees is of a thread that has gone, so another takes its place.
static void stop_in_survivor(struct irl_native *native)
{
    struct irl_native_thread *thread = irl_native_thread(native, 0);
    native->owes_stop = false;
    if (!thread)
        return;
    irl_native_stop_all(native);
    if (thread->news.report == IRL_REPORT_EXEC)
        thread->news.report = IRL_REPORT_NONE;
    irl_engine_post(&native->engine, (struct irl_event){IRL_EVENT_RUNNING});
    post_pause(native, thread,
               (struct irl_event){.text = irl_strdup("a call has ended its thread")});
}

static void take_reports(struct irl_native *native)
{
    struct irl_native_thread *thread;
    for (int count = 0; !native->current && (thread = next_to_report(native)); count++) {
        if (count == REPORTS_AT_ONCE) {
            irl_loop_skip_wait(native->loop);
            return;
        }
        on_report(native, thread);
    }
}

void irl_native_poll(struct irl_engine *engine)
{
    struct irl_native *native = irl_native_of(engine);
    if (native->ended)
        return;
    if (native->owes_stop)
        stop_in_survivor(native);
    if (native->current || next_to_report(native))
        irl_native_reap(native);
    else
        irl_native_linger(native);
    take_reports(native);
    irl_native_run_threads(native);
    if (!native->current && next_to_report(native))
        irl_loop_skip_wait(native->loop);
    irl_native_free_gone_threads(native);
}

struct irl_error *irl_native_resume(struct irl_engine *engine, enum irl_resume how, int id)
{
    struct irl_native *native = irl_native_of(engine);
    struct irl_native_thread *current = native->current, *thread = irl_native_thread(native, id);
    irl_native_follow_libraries(native, current); // a call may have loaded one
    if (current && current->news.is_signal_shown &&
        !irl_native_passes_signal(native, &current->news.signal)) {
        current->news.signal.si_signo = 0;
        current->news.is_signal_shown = false;
    }
    if (native->holds_all) {
        irl_native_step_end(native);
        irl_native_read_watched(native);
    }
    if (how != IRL_RESUME_CONTINUE && thread && irl_native_stop_thread(native, thread))
        irl_native_step_begin(native, thread, how);
    native->current = NULL;
    native->holds_all = native->owes_stop = engine->others_run = false;
    irl_native_run_threads(native);
    if (next_to_report(native))
        irl_loop_skip_wait(native->loop);
    return NULL;
}

bool irl_native_stop_others(struct irl_engine *engine)
{
    struct irl_native *native = irl_native_of(engine);
    irl_native_stop_all(native);
    irl_native_step_end(native);
    return native->current && !native->current->is_gone && !native->is_dying;
}

struct irl_error *irl_native_interrupt(struct irl_engine *engine)
{
    struct irl_native *native = irl_native_of(engine);
    irl_native_stop_others(engine);
    struct irl_native_thread *thread = irl_native_thread(native, engine->thread);
    if (!thread || thread->stop == IRL_RUNS)
        thread = irl_native_thread(native, 0);
    if (native->current || !thread || native->is_dying)
        return NULL;
    if (thread->news.report == IRL_REPORT_EXEC)
        thread->news.report = IRL_REPORT_NONE;
    post_pause(native, thread, (struct irl_event){.cause = IRL_CAUSE_SIGNAL, .signal = SIGSTOP});
    return NULL;
}
