// Handing the program to GDB or LLDB. It has no tracer for a moment, and must not move then. So it
// is stopped as a job is, which lasts until it gets SIGCONT.
#include "relay.h"

#include <sys/ptrace.h>
#include <sys/wait.h>

static bool is_live(const struct irl_native_thread *thread)
{
    return !thread->is_gone && !thread->is_guest;
}

static bool is_fault(const siginfo_t *signal)
{
    int number = signal->si_signo;
    return signal->si_code > 0 &&
           (number == SIGSEGV || number == SIGBUS || number == SIGILL || number == SIGFPE);
}

static void owe_signal(struct irl_native *native, struct irl_relay *relay,
                       struct irl_native_thread *thread)
{
    const struct irl_thread_news *news = &thread->news;
    if (!news->signal.si_signo ||
        (news->is_signal_shown && !irl_native_passes_signal(native, &news->signal)))
        return;
    IRL_PUSH(NULL, &relay->signals,
             {thread->id, news->signal, thread->kernel_id, irl_thread_pc(thread),
              news->is_signal_shown, is_fault(&news->signal)});
}

// One that stands at a trap has hit it, as far as a debugger can tell.
static void owe_hits(struct irl_native *native, struct irl_relay *relay,
                     struct irl_native_thread *thread)
{
    struct irl_thread_news news = thread->news;
    struct irl_hits hits = {{IRL_EVENT_STOPPED, thread->id, IRL_CAUSE_BREAKPOINT}};
    if (news.passed == irl_thread_pc(thread))
        IRL_PUSH(NULL, &relay->passed, {thread->id, thread->state.registers});
    irl_native_take_hits(native, thread, &hits);
    if (hits.event.hit_count)
        IRL_PUSH(NULL, &relay->owed_hits, hits.event);
    thread->news = news; // in case the debugger fails
}

// One thread begins the stop, and each other joins it before its next instruction.
static bool stop_as_job(struct irl_native *native, struct irl_native_thread *thread)
{
    tgkill(native->engine.pid, thread->kernel_id, SIGSTOP);
    for (int status, signal = 0;;) {
        irl_thread_release(thread, PTRACE_CONT, signal);
        if (!irl_native_await_stop(native, thread, &status))
            return false;
        int event = status >> 16;
        thread->stop = IRL_STOPPED_BY_TRACER;
        if (event && signal)
            return true;
        signal = !event && WSTOPSIG(status) == SIGSTOP ? SIGSTOP : 0;
        if (!event && !signal) // it was waiting for this thread
            native->engine.held_signals |= irl_signal_bit(WSTOPSIG(status));
    }
}

static struct irl_error *let_go(struct irl_native *native)
{
    if (!stop_as_job(native, native->current))
        return irl_fail("the program has ended");
    irl_traps_lift_all(native, native->engine.pid);
    IRL_EACH(thread, &native->threads) {
        if (!is_live(*thread))
            continue;
        irl_arch_clear_watches((*thread)->kernel_id);
        irl_thread_release(*thread, PTRACE_DETACH, 0);
    }
    return NULL;
}

static void take_back(struct irl_native *native)
{
    native->watches_serial++;
    for (size_t i = 0; i < native->threads.count; i++)
        if (is_live(native->threads.at[i]) && !irl_native_seize(native, native->threads.at[i]))
            native->threads.at[i]->is_gone = true;
    irl_traps_put_back(native);
    kill(native->engine.pid, SIGCONT);
    if (irl_native_thread(native, 0))
        return;
    native->ended = true;
    irl_engine_post(
        &native->engine,
        (struct irl_event){IRL_EVENT_LOST, .text = irl_strdup("the program was lost "
                                                              "as it was handed over")});
}

static struct irl_error *check_threads(struct irl_native *native)
{
    if (!irl_native_stop_others(&native->engine))
        return irl_fail("the program is ending");
    bool has_first = false;
    IRL_EACH(each, &native->threads) {
        struct irl_native_thread *thread = *each;
        if (!thread->is_gone && (thread->is_guest || !irl_thread_state(thread)))
            return irl_fail("a thread of the program cannot be stopped just now");
        has_first |= !thread->is_gone && thread->kernel_id == native->engine.pid;
    }
    return has_first ? NULL : irl_fail("the program's main thread has ended");
}

static struct irl_error *start_debugger(struct irl_native *native, struct irl_relay *relay)
{
    IRL_TRY(check_threads(native));
    for (size_t i = 0; i < native->threads.count; i++) {
        struct irl_native_thread *thread = native->threads.at[i];
        if (!is_live(thread))
            continue;
        IRL_PUSH(NULL, &relay->places, {thread->id, thread->state.registers});
        owe_signal(native, relay, thread);
        owe_hits(native, relay, thread);
    }
    IRL_TRY(let_go(native));
    struct irl_error *error = irl_engine_create(native->loop, &relay->config, &relay->debugger);
    if (error) {
        error->code = IRL_ERROR_OTHER; // the session has not lost its engine
        take_back(native);
    }
    return error;
}

struct irl_error *irl_native_hand_over(struct irl_engine *engine, const char *need)
{
    struct irl_native *native = irl_native_of(engine);
    struct irl_engine_config config = *native->config;
    config.name = NULL;
    bool is_lldb;
    IRL_AUTO_FREE char *path = NULL;
    struct irl_error *error = irl_debugger_locate(&config, &is_lldb, &path);
    if (error)
        return irl_error_wrap(error, "%s needs GDB or LLDB", need);
    const char *name = is_lldb ? "LLDB" : "GDB";
    struct irl_relay *relay = irl_alloc(sizeof *relay);
    relay->config = config;
    relay->is_lldb = is_lldb;
    // A debugger that was given up half way would take the program with it.
    const _Atomic uint64_t *deadline = irl_set_deadline(NULL);
    irl_progress("Handing the program over to", name, 0, 1);
    error = start_debugger(native, relay);
    if (error) {
        irl_relay_destroy(relay);
    } else {
        irl_engine_note(engine, "%s runs the program from here on, since %s needs it", name, need);
        irl_relay_begin(native, relay);
    }
    irl_set_deadline(deadline);
    return irl_error_wrap(error, "%s needs %s, which could not take over", need, name);
}
