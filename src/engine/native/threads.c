// The threads, and what the kernel tells of them: traps, signals, new threads, forks, execs, exits.
#include "native.h"

#include <errno.h>
#include <limits.h>
#include <linux/kcmp.h>
#include <sys/ptrace.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

enum { PENDING_LIMIT = 32, LIBRARY_SIGNAL = 32 }; // glibc keeps that and the next for its threads
enum { RESTART_UNLESS_HANDLED = 514 };            // the kernel's ERESTARTNOHAND

struct irl_native_thread *irl_native_add_thread(struct irl_native *native, pid_t id, bool is_guest)
{
    struct irl_native_thread *thread = irl_alloc(sizeof *thread);
    thread->kernel_id = id;
    thread->is_guest = is_guest;
    IRL_PUSH(NULL, &native->threads, thread);
    if (is_guest)
        return thread;
    thread->id = ++native->last_thread_id;
    irl_engine_post(&native->engine, (struct irl_event){IRL_EVENT_THREAD_STARTED, thread->id});
    return thread;
}

static void end_thread(struct irl_native *native, struct irl_native_thread *thread)
{
    if (!thread->is_gone && !thread->is_guest)
        irl_engine_post(&native->engine, (struct irl_event){IRL_EVENT_THREAD_EXITED, thread->id});
    thread->is_gone = true;
    thread->stop = IRL_RUNS;
    thread->news.report = IRL_REPORT_NONE;
}

struct irl_native_thread *irl_native_thread(const struct irl_native *native, int id)
{
    IRL_EACH(thread, &native->threads)
        if (!(*thread)->is_gone && !(*thread)->is_guest && (!id || (*thread)->id == id))
            return *thread;
    return NULL;
}

static struct irl_native_thread *thread_with_kernel_id(const struct irl_native *native, pid_t id)
{
    IRL_EACH(thread, &native->threads)
        if ((*thread)->kernel_id == id && !(*thread)->is_gone)
            return *thread;
    return NULL;
}

void irl_native_free_gone_threads(struct irl_native *native)
{
    for (size_t i = native->threads.count; i-- > 0;) {
        struct irl_native_thread *thread = native->threads.at[i];
        if (!thread->is_gone || thread == native->current || thread == native->step.thread)
            continue;
        free(thread);
        IRL_REMOVE(&native->threads, i);
    }
}

// ---- Registers ----

struct irl_thread_state *irl_thread_state(struct irl_native_thread *thread)
{
    if (!thread->has_state && thread->stop != IRL_RUNS)
        thread->has_state = irl_tracing.read_thread(thread->kernel_id, &thread->state);
    return thread->has_state ? &thread->state : NULL;
}

uint64_t irl_thread_pc(struct irl_native_thread *thread)
{
    const struct irl_thread_state *state = irl_thread_state(thread);
    return state ? state->registers.values[irl_arch.pc] : 0;
}

void irl_thread_write_state(struct irl_native_thread *thread)
{
    if (thread->state_changed)
        irl_tracing.write_thread(thread->kernel_id, &thread->state);
    thread->state_changed = false;
}

// This fails only for a thread that has been killed, whose end is then told as any other.
void irl_thread_release(struct irl_native_thread *thread, int request, int signal)
{
    irl_thread_write_state(thread);
    ptrace(request, thread->kernel_id, NULL, (long)signal);
    thread->stop = IRL_RUNS;
    thread->has_state = false;
}

// ---- Signals and traps ----

void irl_native_set_report(struct irl_native *native, struct irl_native_thread *thread,
                           enum irl_report report)
{
    thread->news.report = report;
    thread->news.order = ++native->last_order;
}

// Programs get these as a matter of course.
static bool is_quiet(int signal)
{
    static const int quiet[] = {SIGALRM, SIGVTALRM, SIGPROF,  SIGCHLD,        SIGCONT,
                                SIGURG,  SIGIO,     SIGWINCH, LIBRARY_SIGNAL, LIBRARY_SIGNAL + 1};
    for (size_t i = 0; i < IRL_COUNT(quiet); i++)
        if (signal == quiet[i])
            return true;
    return false;
}

// The kernel lets only what was queued with a value be sent again as it was.
void irl_send_signal_again(pid_t pid, pid_t thread, const siginfo_t *signal)
{
    if (syscall(SYS_rt_tgsigqueueinfo, pid, thread, signal->si_signo, signal) != 0)
        tgkill(pid, thread, signal->si_signo);
}

void irl_native_take_signal(struct irl_native *native, struct irl_native_thread *thread,
                            const siginfo_t *signal)
{
    if (thread->news.signal.si_signo) // it can be given only one
        irl_send_signal_again(native->engine.pid, thread->kernel_id, &thread->news.signal);
    thread->news.signal = *signal;
    thread->news.is_signal_shown = false;
    if (!thread->is_guest && !is_quiet(signal->si_signo))
        irl_native_set_report(native, thread, IRL_REPORT_SIGNAL);
}

// Moves the pc back to the trap, if it has just met one.
static bool has_met_trap(struct irl_native *native, struct irl_native_thread *thread)
{
    uint64_t address = irl_thread_pc(thread) - sizeof irl_arch.breakpoint;
    if (!irl_trap_was_at(native, address))
        return false;
    thread->state.registers.values[irl_arch.pc] = address;
    thread->state_changed = true;
    return true;
}

static bool is_own_sigtrap(struct irl_native *native, struct irl_native_thread *thread, int code)
{
    if (code == SI_KERNEL)
        return has_met_trap(native, thread);
    if (code != TRAP_HWBKPT && !(thread->steps_once && code > 0))
        return false;
    thread->news.watch_hits = irl_tracing.take_watch_hits(thread->kernel_id);
    if (code == SIGTRAP) // a step into a handler ends in a stop of another kind
        thread->stop = IRL_STOPPED_BY_TRACER;
    return true;
}

// The kernel unblocks SIGTRAP to report a trap, and keeps no record of that. A thread that blocks
// all the other signals of faults has blocked every signal, and so this one too.
static void block_sigtrap_again(pid_t thread)
{
    uint64_t mask, faults = irl_signal_bit(SIGSEGV) | irl_signal_bit(SIGBUS) |
                            irl_signal_bit(SIGILL) | irl_signal_bit(SIGFPE);
    if (ptrace(PTRACE_GETSIGMASK, thread, sizeof mask, &mask) != 0 || (mask & faults) != faults)
        return;
    mask |= irl_signal_bit(SIGTRAP);
    ptrace(PTRACE_SETSIGMASK, thread, sizeof mask, &mask);
}

// Some waits, such as epoll_wait(), fail at any stop, even one for a signal that is ignored. With
// no tracer only a handler would end them. A close() has taken effect even though it fails.
static void keep_waiting(struct irl_native_thread *thread)
{
    struct irl_thread_state *state = irl_thread_state(thread);
    if (!state || state->system_call < 0 || state->system_call == SYS_close ||
        state->registers.values[irl_arch.result] != (uint64_t)-EINTR)
        return;
    state->registers.values[irl_arch.result] = (uint64_t)-RESTART_UNLESS_HANDLED;
    state->restarts = thread->state_changed = true;
}

static void on_signal(struct irl_native *native, struct irl_native_thread *thread)
{
    siginfo_t signal;
    thread->stop = IRL_STOPPED_FOR_SIGNAL;
    if (ptrace(PTRACE_GETSIGINFO, thread->kernel_id, NULL, &signal) != 0)
        return;
    if (signal.si_signo != SIGTRAP || !is_own_sigtrap(native, thread, signal.si_code)) {
        keep_waiting(thread);
        irl_native_take_signal(native, thread, &signal);
        return;
    }
    block_sigtrap_again(thread->kernel_id);
    thread->steps_once = false;
    thread->interrupted_at = 0;
    if (thread->is_guest)
        thread->news.passed = irl_thread_pc(thread);
    else
        irl_native_set_report(native, thread, IRL_REPORT_ARRIVAL);
}

static bool has_sigtrap_pending(pid_t thread)
{
    siginfo_t pending[PENDING_LIMIT];
    struct __ptrace_peeksiginfo_args range = {.nr = PENDING_LIMIT};
    long count = ptrace(PTRACE_PEEKSIGINFO, thread, &range, pending);
    for (long i = 0; i < count; i++)
        if (pending[i].si_signo == SIGTRAP && pending[i].si_code > 0)
            return true;
    return false;
}

// A thread that is interrupted just as it meets a trap has yet to take the signal for that.
static void on_interrupt(struct irl_native_thread *thread, int signal)
{
    thread->stop = signal == SIGTRAP ? IRL_STOPPED_BY_TRACER : IRL_STOPPED_BY_JOB_CONTROL;
    keep_waiting(thread);
    if (has_sigtrap_pending(thread->kernel_id))
        irl_thread_release(thread, PTRACE_CONT, 0);
}

// ---- Beginnings and ends ----

static bool take_newborn(struct irl_native *native, pid_t id)
{
    IRL_EACH(newborn, &native->newborn)
        if (*newborn == id) {
            IRL_REMOVE(&native->newborn, newborn - native->newborn.at);
            return true;
        }
    return false;
}

// 0 if the parent has been killed since it told of the birth. It may then be in its last stop
// already, whose message is an exit status.
static pid_t child_of(pid_t parent, int event)
{
    unsigned long message;
    siginfo_t stop;
    if (ptrace(PTRACE_GETEVENTMSG, parent, NULL, &message) != 0 ||
        ptrace(PTRACE_GETSIGINFO, parent, NULL, &stop) != 0 || stop.si_code >> 8 != event)
        return 0;
    return (pid_t)message;
}

// False if it has been killed instead. Its end waits for no other thread's, as it has started none.
static bool await_first_stop(struct irl_native *native, pid_t id)
{
    int status;
    if (take_newborn(native, id))
        return true;
    if (waitpid(id, &status, __WALL) < 0 || !WIFSTOPPED(status))
        return false;
    if (status >> 16 == PTRACE_EVENT_EXIT)
        ptrace(PTRACE_CONT, id, NULL, NULL);
    return status >> 16 != PTRACE_EVENT_EXIT;
}

// A child with memory of its own loses its copies of the traps, and is let go. One that shares the
// program's is helped past them until it runs another executable.
static void on_birth(struct irl_native *native, struct irl_native_thread *parent, int event)
{
    parent->stop = IRL_STOPPED_IN_KERNEL;
    pid_t id = child_of(parent->kernel_id, event);
    if (!id || !await_first_stop(native, id))
        return;
    bool is_thread = tgkill(native->engine.pid, id, 0) == 0;
    if (is_thread || event == PTRACE_EVENT_VFORK ||
        syscall(SYS_kcmp, parent->kernel_id, id, KCMP_VM, 0, 0) == 0) {
        struct irl_native_thread *child = irl_native_add_thread(native, id, !is_thread);
        child->stop = IRL_STOPPED_BY_TRACER;
        child->in_call = parent->in_call;
        return;
    }
    irl_traps_lift_all(native, id);
    ptrace(PTRACE_DETACH, id, NULL, NULL);
}

// An executable such as sudo does not get its privileges while it is traced.
static void on_guest_system_call(struct irl_native *native, struct irl_native_thread *guest)
{
    guest->stop = IRL_STOPPED_IN_KERNEL;
    const struct irl_thread_state *state = irl_thread_state(guest);
    char name[PATH_MAX] = "";
    struct stat file;
    if (!state || state->system_call != SYS_execve)
        return;
    irl_native_read(native, state->registers.values[irl_arch.arguments[0]], sizeof name - 1,
                    (uint8_t *)name);
    IRL_AUTO_FREE char *path =
        irl_format("/proc/%d/%s/%s", guest->kernel_id, name[0] == '/' ? "root" : "cwd", name);
    if (stat(path, &file) != 0 || !S_ISREG(file.st_mode) || !(file.st_mode & (S_ISUID | S_ISGID)))
        return;
    irl_thread_release(guest, PTRACE_DETACH, 0);
    end_thread(native, guest);
}

// Whichever thread made the call has taken the process's id, and the others are gone.
static void on_exec(struct irl_native *native)
{
    pid_t pid = native->engine.pid;
    unsigned long former = pid;
    ptrace(PTRACE_GETEVENTMSG, pid, NULL, &former);
    struct irl_native_thread *thread = thread_with_kernel_id(native, (pid_t)former);
    IRL_EACH(other, &native->threads)
        if (*other != thread && !(*other)->is_guest)
            end_thread(native, *other);
    if (!thread)
        thread = irl_native_add_thread(native, pid, false);
    *thread = (struct irl_native_thread){thread->id, pid, .stop = IRL_STOPPED_IN_KERNEL};
    irl_traps_forget(native, 0, UINT64_MAX);
    irl_native_open_memory(native);
    memset(native->watches, 0, sizeof native->watches);
    native->target = NULL; // until the session has read the new executable
    native->modules.count = 0;
    native->recorder = (struct irl_recorder){0};
    native->scratch = irl_thread_pc(thread);
    native->loader_trap = native->throw_function = 0;
    native->is_dying = false;
    native->engine.executables++;
    irl_native_set_report(native, thread, IRL_REPORT_EXEC);
    ptrace(PTRACE_INTERRUPT, pid, NULL, NULL); // so that it stops again once it has left the kernel
    irl_thread_release(thread, PTRACE_CONT, 0);
}

// The first thread's own status comes only after those of all the others, so this stands for it.
static void on_leaving(struct irl_native *native, struct irl_native_thread *thread, pid_t id)
{
    struct irl_thread_state state;
    if (thread && !thread->is_guest)
        native->is_dying |= !irl_tracing.read_thread(id, &state) || state.system_call != SYS_exit;
    if (thread)
        end_thread(native, thread);
    take_newborn(native, id);
    ptrace(PTRACE_CONT, id, NULL, NULL);
}

static void on_end(struct irl_native *native, struct irl_native_thread *thread, pid_t id,
                   int status)
{
    if (thread)
        end_thread(native, thread);
    if (id != native->engine.pid)
        return;
    IRL_EACH(other, &native->threads)
        if (!(*other)->is_guest)
            end_thread(native, *other);
    native->ended = true;
    irl_engine_post(&native->engine,
                    (struct irl_event){IRL_EVENT_EXITED, .exit_code = WEXITSTATUS(status),
                                       .signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0});
}

void irl_native_take_status(struct irl_native *native, pid_t id, int status)
{
    struct irl_native_thread *thread = thread_with_kernel_id(native, id);
    int event = status >> 16;
    native->statuses++;
    if (!WIFSTOPPED(status)) {
        on_end(native, thread, id, status);
    } else if (event == PTRACE_EVENT_EXIT) {
        on_leaving(native, thread, id);
    } else if (event == PTRACE_EVENT_EXEC && id == native->engine.pid) {
        on_exec(native);
    } else if (event == PTRACE_EVENT_EXEC) {
        ptrace(PTRACE_DETACH, id, NULL, NULL);
        on_end(native, thread, id, status);
    } else if (!thread) {
        IRL_PUSH(NULL, &native->newborn, id);
    } else if (event == PTRACE_EVENT_STOP) {
        on_interrupt(thread, WSTOPSIG(status));
    } else if (event) {
        on_birth(native, thread, event);
    } else if (WSTOPSIG(status) == IRL_SYSTEM_CALL_STOP) {
        on_guest_system_call(native, thread);
    } else {
        on_signal(native, thread);
    }
}

// With __WCLONE, irlens's own children are left alone, and all that it traces still count.
void irl_native_reap(struct irl_native *native)
{
    int status;
    for (pid_t id; (id = waitpid(-1, &status, WNOHANG | __WCLONE)) > 0;)
        irl_native_take_status(native, id, status);
}

// Waiting for that thread alone could last for ever: the first thread's end is told only once all
// the others have been reaped.
bool irl_native_await_stop(struct irl_native *native, struct irl_native_thread *thread, int *status)
{
    unsigned executables = native->engine.executables;
    while (!thread->is_gone && executables == native->engine.executables) {
        pid_t id = waitpid(-1, status, __WCLONE);
        if (id < 0)
            return false;
        int event = *status >> 16;
        if (id == thread->kernel_id && WIFSTOPPED(*status) &&
            (!event || event == PTRACE_EVENT_STOP))
            return true;
        irl_native_take_status(native, id, *status);
    }
    return false;
}

bool irl_native_seize(struct irl_native *native, struct irl_native_thread *thread)
{
    const long options = PTRACE_O_TRACECLONE | PTRACE_O_TRACEFORK | PTRACE_O_TRACEVFORK |
                         PTRACE_O_TRACEEXEC | PTRACE_O_TRACEEXIT | PTRACE_O_TRACESYSGOOD |
                         PTRACE_O_EXITKILL;
    int status;
    if (ptrace(PTRACE_SEIZE, thread->kernel_id, NULL, options) != 0 ||
        ptrace(PTRACE_INTERRUPT, thread->kernel_id, NULL, NULL) != 0 ||
        waitpid(thread->kernel_id, &status, __WALL) < 0)
        return false;
    irl_native_take_status(native, thread->kernel_id, status);
    return true;
}
