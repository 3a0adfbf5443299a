// Giving up the program: killing it, or letting it go with nothing of irlens's in it.
#include "native.h"

#include <sys/ptrace.h>
#include <unistd.h>

enum { DYING_MS = 2000 };

void irl_native_kill(struct irl_native *native)
{
    if (native->ended)
        return;
    kill(native->engine.pid, SIGKILL);
    for (uint64_t until = irl_now_ms() + DYING_MS; !native->ended && irl_now_ms() < until;)
        irl_native_wait(native);
}

static void detach_thread(struct irl_native *native, struct irl_native_thread *thread)
{
    siginfo_t *signal = &thread->news.signal;
    if (thread->news.is_signal_shown && !irl_native_passes_signal(native, signal))
        signal->si_signo = 0;
    if (thread->watches_serial)
        irl_arch_clear_watches(thread->kernel_id);
    irl_thread_release(thread, PTRACE_DETACH, irl_native_prepare_signal(native, thread));
    thread->is_gone = true;
}

void irl_native_detach(struct irl_native *native)
{
    irl_native_stop_all(native);
    irl_native_end_recording(native);
    irl_traps_lift_all(native, native->engine.pid);
    for (size_t i = 0; i < native->threads.count; i++) {
        struct irl_native_thread *thread = native->threads.at[i];
        thread->news.report = IRL_REPORT_SIGNAL; // so that it stays, once it has stopped
        if (irl_native_stop_thread(native, thread))
            detach_thread(native, thread);
    }
}

void irl_native_free(struct irl_native *native)
{
    IRL_EACH(id, &native->newborn) { // forks whose parents were killed before they told of them
        irl_traps_lift_all(native, *id);
        ptrace(PTRACE_DETACH, *id, NULL, NULL);
    }
    free(native->newborn.at);
    free(native->step.traps.at);
    irl_native_free_sites(native);
    irl_traps_forget(native, 0, UINT64_MAX);
    IRL_EACH(thread, &native->threads)
        free(*thread);
    free(native->threads.at);
    if (native->memory >= 0)
        close(native->memory);
}
