// Letting threads run, past the traps that they stand on, and stopping them.
#include "native.h"

#include <sys/ptrace.h>
#include <sys/uio.h>
#include <sys/wait.h>
#include <unistd.h>
#include <uv.h>

enum { STOP_TIMEOUT_MS = 3000, POLL_MS = 20, LINGER_NS = 150000, BACKOFF_LIMIT = 255 };
// Around the stack pointer: what is taken for the thread's own frame.
enum { FRAME_BELOW = 128, FRAME_ABOVE = 4096 };

// ---- One instruction ----

struct thread_memory {
    struct irl_memory memory;
    pid_t thread;
    uint64_t low, high;
};

// Unlike /proc/PID/mem, this fails where the instruction itself would.
static bool access_as_thread(struct irl_memory *memory, uint64_t address, void *bytes, size_t size,
                             bool writing)
{
    const struct thread_memory *own = (struct thread_memory *)memory;
    if (address < own->low || address >= own->high)
        return false;
    // NOLINTNEXTLINE(performance-no-int-to-ptr): an address in another process
    struct iovec here = {bytes, size}, there = {(void *)address, size};
    return (writing ? process_vm_writev : process_vm_readv)(own->thread, &here, 1, &there, 1, 0) ==
           (ssize_t)size;
}

// irlens's access is not atomic, and sets off no watch. So it keeps to the thread's own frame.
static bool emulate(struct irl_native *native, struct irl_native_thread *thread,
                    const struct irl_emulated *instruction)
{
    uint64_t sp = thread->state.registers.values[irl_arch.sp];
    struct thread_memory frame = {{access_as_thread}, thread->kernel_id, sp - FRAME_BELOW};
    frame.high = irl_native_is_watching(native) ? 0 : sp + FRAME_ABOVE;
    if (!instruction || !irl_tracing.emulate(instruction, &thread->state.registers, &frame.memory))
        return false;
    thread->state_changed = true;
    thread->news.passed = 0;
    return true;
}

static void update_watches(const struct irl_native *native, struct irl_native_thread *thread)
{
    if (thread->watches_serial != native->watches_serial && !thread->is_guest)
        irl_tracing.set_watches(thread->kernel_id, native->watches);
    thread->watches_serial = native->watches_serial;
}

// Runs the thread until it has a signal or makes a system call. False if it ends instead.
static bool run_briefly(struct irl_native *native, struct irl_native_thread *thread, int request,
                        int *status)
{
    do {
        irl_thread_release(thread, request, 0);
        if (!irl_native_await_stop(native, thread, status))
            return false;
    } while (*status >> 16); // an interrupt that came too late, or job control
    return true;
}

// A handler must not begin in the scratch memory. A fault that is blocked would lose its handler.
static uint64_t signals_to_defer(void)
{
    return ~(irl_signal_bit(SIGTRAP) | irl_signal_bit(SIGSEGV) | irl_signal_bit(SIGBUS) |
             irl_signal_bit(SIGILL) | irl_signal_bit(SIGFPE));
}

static bool run_in_scratch(struct irl_native *native, struct irl_native_thread *thread,
                           const struct irl_displaced *displaced, enum irl_flow flow, int *status)
{
    uint8_t original[sizeof displaced->code];
    uint64_t mask, deferring;
    off_t scratch = (off_t)native->scratch;
    unsigned executables = native->engine.executables;
    if (ptrace(PTRACE_GETSIGMASK, thread->kernel_id, sizeof mask, &mask) != 0 ||
        pread(native->memory, original, sizeof original, scratch) < 0 ||
        pwrite(native->memory, displaced->code, sizeof original, scratch) < 0)
        return false;
    deferring = mask | signals_to_defer();
    ptrace(PTRACE_SETSIGMASK, thread->kernel_id, sizeof deferring, &deferring);
    update_watches(native, thread);
    int request = PTRACE_SINGLESTEP;
    if (flow == IRL_FLOW_ON) // a step would stop at each round of a repeated instruction
        request = PTRACE_CONT;
    else if (flow == IRL_FLOW_SYSTEM_CALL) // which may block
        request = PTRACE_SYSCALL;
    bool lives = run_briefly(native, thread, request, status);
    if (lives)
        ptrace(PTRACE_SETSIGMASK, thread->kernel_id, sizeof mask, &mask);
    return executables == native->engine.executables &&
           pwrite(native->memory, original, sizeof original, scratch) > 0 && lives;
}

static void take_signal_in_scratch(struct irl_native *native, struct irl_native_thread *thread,
                                   uint64_t address, enum irl_outcome outcome)
{
    siginfo_t signal;
    if (ptrace(PTRACE_GETSIGINFO, thread->kernel_id, NULL, &signal) != 0)
        return;
    bool is_own = signal.si_signo == SIGTRAP &&
                  (signal.si_code == TRAP_TRACE || signal.si_code == TRAP_HWBKPT ||
                   outcome == IRL_REACHED_BREAKPOINT);
    if (is_own && irl_native_is_watching(native))
        thread->news.watch_hits = irl_tracing.take_watch_hits(thread->kernel_id);
    if (is_own && thread->news.watch_hits)
        irl_native_set_report(native, thread, IRL_REPORT_ARRIVAL);
    if (is_own)
        return;
    bool is_fault = signal.si_code > 0;
    if (is_fault && (uintptr_t)signal.si_addr == native->scratch)
        memcpy(&signal.si_addr, &address, sizeof signal.si_addr);
    if (is_fault) // the handler comes before the next try
        thread->news.passed = 0;
    irl_native_take_signal(native, thread, &signal);
}

static void displace(struct irl_native *native, struct irl_native_thread *thread,
                     const struct irl_decoded *instruction)
{
    struct irl_displaced displaced;
    struct irl_registers *registers = &thread->state.registers;
    int status;
    irl_tracing.displace(instruction, native->scratch, registers, &displaced);
    thread->state_changed = true;
    if (!run_in_scratch(native, thread, &displaced, instruction->flow, &status))
        return;
    bool in_kernel = WSTOPSIG(status) == IRL_SYSTEM_CALL_STOP;
    thread->stop = in_kernel ? IRL_STOPPED_IN_KERNEL : IRL_STOPPED_FOR_SIGNAL;
    if (!irl_thread_state(thread))
        return;
    struct thread_memory all = {{access_as_thread}, thread->kernel_id, 0, UINT64_MAX};
    enum irl_outcome outcome =
        irl_tracing.return_from(instruction, &displaced, registers, &all.memory);
    thread->state_changed = true;
    if (outcome != IRL_NOT_FINISHED)
        thread->news.passed = 0;
    if (!in_kernel)
        take_signal_in_scratch(native, thread, instruction->address, outcome);
}

// What cannot be decoded is run as it stands, to fault as it would have.
static void decode_to_run(struct irl_native *native, struct irl_trap *trap)
{
    struct irl_decoded *instruction = &trap->instruction;
    if (irl_native_decode(native, trap->address, instruction)) {
        trap->emulated = irl_tracing.prepare_emulation(&trap->arena, instruction);
        return;
    }
    *instruction = (struct irl_decoded){trap->address, .size = irl_arch.longest_instruction,
                                        .flow = IRL_FLOW_AWAY};
    irl_native_read(native, trap->address, instruction->size, instruction->bytes);
}

void irl_native_execute(struct irl_native *native, struct irl_native_thread *thread)
{
    struct irl_trap untrapped = {irl_thread_pc(thread)};
    struct irl_trap *trap = irl_trap_at(native, untrapped.address);
    if (!thread->has_state)
        return;
    if (!trap)
        trap = &untrapped;
    if (!trap->instruction.size)
        decode_to_run(native, trap);
    struct irl_decoded instruction = trap->instruction; // an exec would free the trap
    if (!emulate(native, thread, trap->emulated))
        displace(native, thread, &instruction);
    irl_arena_deinit(&untrapped.arena);
}

// ---- Running ----

int irl_native_prepare_signal(const struct irl_native *native, struct irl_native_thread *thread)
{
    siginfo_t *signal = &thread->news.signal;
    int number = signal->si_signo;
    if (number)
        thread->interrupted_at = irl_thread_pc(thread);
    if (number && thread->stop == IRL_STOPPED_FOR_SIGNAL) {
        ptrace(PTRACE_SETSIGINFO, thread->kernel_id, NULL, signal); // other stops have come between
    } else if (number) {
        irl_send_signal_again(native->engine.pid, thread->kernel_id, signal);
        number = 0;
    }
    signal->si_signo = 0;
    thread->news.is_signal_shown = false;
    return number;
}

static void run(struct irl_native *native, struct irl_native_thread *thread)
{
    uint64_t passed = thread->news.passed;
    if (passed && passed == irl_thread_pc(thread) && irl_trap_at(native, passed)) {
        irl_native_execute(native, thread);
        if (thread->stop == IRL_RUNS || thread->news.report)
            return;
    }
    thread->news.passed = 0;
    update_watches(native, thread);
    // With nobody to resume it, a stopped job waits for SIGCONT, as it does with no debugger.
    bool waits = thread->stop == IRL_STOPPED_BY_JOB_CONTROL && !thread->in_call &&
                 (native->config->unattended || thread->is_guest);
    int request = thread->is_guest ? PTRACE_SYSCALL : PTRACE_CONT;
    if (thread->steps_once)
        request = PTRACE_SINGLESTEP;
    irl_thread_release(thread, waits ? PTRACE_LISTEN : request,
                       irl_native_prepare_signal(native, thread));
}

void irl_native_run_threads(struct irl_native *native)
{
    for (size_t i = 0; i < native->threads.count; i++) {
        struct irl_native_thread *thread = native->threads.at[i];
        bool is_held = native->holds_all || thread == native->current;
        if (thread->stop == IRL_RUNS || thread->news.report ||
            (is_held && !thread->is_guest && !thread->in_call))
            continue;
        uint64_t statuses = native->statuses;
        run(native, thread);
        native->has_released = true;
        if (native->statuses != statuses) // others have stopped meanwhile
            irl_loop_skip_wait(native->loop);
    }
}

// Hidden stops come in quick succession, and waking an idle core costs more than one of them. On a
// busy machine the thread may be waiting for this very core, so each miss halves the tries.
void irl_native_linger(struct irl_native *native)
{
    uint64_t statuses = native->statuses;
    bool has_released = native->has_released;
    native->has_released = false;
    irl_native_reap(native);
    if (!has_released || native->statuses != statuses)
        return;
    if (native->linger_skips) {
        native->linger_skips--;
        return;
    }
    for (uint64_t until = uv_hrtime() + LINGER_NS;
         native->statuses == statuses && uv_hrtime() < until;)
        irl_native_reap(native);
    if (native->statuses == statuses)
        native->linger_skips = native->linger_backoff =
            IRL_MIN(2 * native->linger_backoff + 1, BACKOFF_LIMIT);
    else
        native->linger_backoff /= 2;
}

void irl_native_wait(struct irl_native *native)
{
    uint64_t ticket = irl_loop_ticket(native->loop), statuses = native->statuses;
    irl_native_run_threads(native);
    irl_native_linger(native);
    if (native->statuses != statuses)
        return;
    irl_loop_wait(native->loop, ticket, POLL_MS);
    irl_native_reap(native);
}

// ---- Stopping ----

// Its registers can be changed only once it has left the kernel.
static bool ask_to_stop(struct irl_native_thread *thread)
{
    if (thread->is_gone || (thread->stop != IRL_RUNS && thread->stop != IRL_STOPPED_IN_KERNEL))
        return false;
    ptrace(PTRACE_INTERRUPT, thread->kernel_id, NULL, NULL);
    if (thread->stop == IRL_STOPPED_IN_KERNEL)
        irl_thread_release(thread, PTRACE_CONT, 0);
    return true;
}

bool irl_native_stop_thread(struct irl_native *native, struct irl_native_thread *thread)
{
    for (uint64_t until = irl_now_ms() + STOP_TIMEOUT_MS; ask_to_stop(thread);) {
        if (irl_now_ms() >= until)
            return false;
        irl_native_wait(native);
    }
    return !thread->is_gone;
}

void irl_native_stop_all(struct irl_native *native)
{
    native->holds_all = true;
    native->engine.others_run = false;
    for (uint64_t until = irl_now_ms() + STOP_TIMEOUT_MS; irl_now_ms() < until;) {
        bool any_runs = false;
        IRL_EACH(thread, &native->threads)
            any_runs |= !(*thread)->is_guest && ask_to_stop(*thread);
        if (!any_runs) {
            irl_traps_prune(native);
            return;
        }
        irl_native_wait(native);
    }
}
