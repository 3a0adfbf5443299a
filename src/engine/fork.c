// A throw-away fork of the stopped program, in which code can run and fail without harm.
//
// The engine makes one call, to clone(). The child is made so that neither the engine nor the
// program hears of it, and it sleeps. irlens then traces it by itself, which makes each further
// call a matter of microseconds. The child shares nothing that it can change: its files are closed,
// and it is refused every system call that could reach outside it.
#include "internal.h"

#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <linux/futex.h>
#include <sched.h>
#include <signal.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    STACK_MARGIN = 2048, // below the stopped frame, for what the engine's own call puts there
    SLEEP_S = 20,        // after which a fork that irlens has not taken up ends by itself
    SIGNAL_RETRIES = 4,
    TICK_US = 50000,
    WORDS_LIMIT = 400,
    LIST_LIMIT = 1 << 20,
    SYSCALL_STOP = SIGTRAP | 0x80,
};

struct irl_fork {
    struct irl_engine *engine;
    struct irl_fork_spec spec;
    pid_t pid, inner_pid; // as irlens and as the program number it
    int memory;
    bool traced;
    struct irl_buf last_words; // what it has tried to write to standard error
};

// ---- Running ----

// The wait is short, since the fork has a timer whose signal stops it.
static struct irl_error *await_stop(struct irl_fork *fork, uint64_t until, int *status)
{
    fork->traced = waitpid(fork->pid, status, __WALL) > 0 && WIFSTOPPED(*status);
    if (!fork->traced)
        return irl_fail("the fork of the program has been killed");
    if (irl_interrupted())
        return irl_error_create(IRL_ERROR_CANCELLED, "cancelled");
    if (irl_now_ms() >= until)
        return irl_fail("it did not return within %d s", IRL_CALL_TIMEOUT_MS / 1000);
    return NULL;
}

static bool stays_inside(uint64_t number)
{
    // The only files that it has are those that it makes in memory.
    static const long harmless[] = {
        SYS_brk,   SYS_mmap,         SYS_munmap,      SYS_mremap,      SYS_mprotect,
        SYS_futex, SYS_memfd_create, SYS_write,       SYS_lseek,       SYS_fstat,
        SYS_close, SYS_newfstatat,   SYS_close_range, SYS_getrandom,   SYS_clock_gettime,
        SYS_statx, SYS_gettid,       SYS_getpid,      SYS_sched_yield, SYS_setitimer};
    for (size_t i = 0; i < IRL_COUNT(harmless); i++)
        if (number == (uint64_t)harmless[i])
            return true;
    return false;
}

static bool is_futex_wait(uint64_t number, uint64_t operation)
{
    int command = (int)operation & FUTEX_CMD_MASK;
    return number == SYS_futex &&
           (command == FUTEX_WAIT || command == FUTEX_WAIT_BITSET || command == FUTEX_LOCK_PI);
}

static void keep_words(struct irl_fork *fork, uint64_t address, size_t size)
{
    char words[WORDS_LIMIT];
    size = IRL_MIN(size, sizeof words - fork->last_words.length);
    if (irl_fork_read(fork, address, words, size))
        irl_buf_add(&fork->last_words, words, size);
}

static struct irl_error *gave_up(const struct irl_fork *fork)
{
    const char *words = irl_buf_text(&fork->last_words);
    return irl_fail("it gave up%s%.*s", *words ? ": " : "", (int)strcspn(words, "\n"), words);
}

// With one thread, whatever it waits for will never come.
static struct irl_error *on_system_call(struct irl_fork *fork)
{
    struct __ptrace_syscall_info info;
    if (ptrace(PTRACE_GET_SYSCALL_INFO, fork->pid, sizeof info, &info) < 0)
        return irl_fail("cannot trace the fork of the program: %m");
    if (info.op != PTRACE_SYSCALL_INFO_ENTRY)
        return NULL;
    uint64_t number = info.entry.nr;
    const uint64_t *arguments = info.entry.args;
    if (is_futex_wait(number, arguments[1]))
        return irl_fail("it needs a lock that a stopped thread holds, or that thread's work");
    if (number == SYS_clone || number == SYS_clone3)
        return irl_fail("it needs another thread");
    if (number == SYS_tgkill || number == SYS_exit_group)
        return gave_up(fork);
    if (number == SYS_write && arguments[0] == STDERR_FILENO)
        keep_words(fork, arguments[1], arguments[2]);
    if (!stays_inside(number))
        irl_arch_refuse_system_call(fork->pid);
    return NULL;
}

// The fork has a copy of each breakpoint that was in the program. An engine reads around its own.
static bool lift_breakpoint(struct irl_fork *fork, struct irl_registers *registers)
{
    uint64_t address = registers->values[irl_arch.pc] - sizeof irl_arch.breakpoint;
    uint64_t offset = address % IRL_PAGE_SIZE;
    uint8_t page[IRL_PAGE_SIZE], found = 0;
    if (!irl_fork_read(fork, address, &found, sizeof found) || found != irl_arch.breakpoint ||
        fork->engine->ops->read(fork->engine, address - offset, sizeof page, page) <= offset ||
        page[offset] == found)
        return false;
    registers->values[irl_arch.pc] = address;
    return irl_fork_write(fork, address, &page[offset], sizeof found) &&
           irl_arch_set_registers(fork->pid, registers);
}

static bool is_fault(const struct irl_fork *fork)
{
    siginfo_t info;
    return ptrace(PTRACE_GETSIGINFO, fork->pid, NULL, &info) == 0 && info.si_code > 0 &&
           (info.si_signo == SIGSEGV || info.si_signo == SIGBUS || info.si_signo == SIGILL ||
            info.si_signo == SIGFPE || info.si_signo == SIGTRAP);
}

// No signal is delivered: a compiler's handler would delete its output files.
static struct irl_error *run_to_return(struct irl_fork *fork, uint64_t caller_sp, uint64_t *ret)
{
    for (uint64_t until = irl_now_ms() + IRL_CALL_TIMEOUT_MS;;) {
        int status;
        ptrace(PTRACE_SYSCALL, fork->pid, NULL, NULL);
        IRL_TRY(await_stop(fork, until, &status));
        struct irl_registers registers;
        int signal = WSTOPSIG(status);
        if (signal == SYSCALL_STOP)
            IRL_TRY(on_system_call(fork));
        if (signal == SYSCALL_STOP || status >> 16 || !is_fault(fork) ||
            !irl_arch_get_registers(fork->pid, &registers))
            continue;
        if (!registers.values[irl_arch.pc] && registers.values[irl_arch.sp] == caller_sp) {
            *ret = registers.values[irl_arch.result];
            return NULL;
        }
        if (signal != SIGTRAP || !lift_breakpoint(fork, &registers))
            return irl_fail("it crashed with %s", irl_signal_name(signal));
    }
}

// The function returns to address 0, which faults.
struct irl_error *irl_fork_call(struct irl_fork *fork, uint64_t function,
                                const uint64_t arguments[static 6], uint64_t *ret)
{
    struct irl_registers registers;
    uint64_t caller_sp = fork->spec.stack, return_address = 0;
    if (!irl_arch_get_registers(fork->pid, &registers))
        return irl_fail("cannot trace the fork of the program: %m");
    for (size_t i = 0; i < IRL_COUNT(irl_arch.arguments); i++)
        registers.values[irl_arch.arguments[i]] = arguments[i];
    registers.values[irl_arch.pc] = function;
    registers.values[irl_arch.sp] = irl_arch_return_slot(caller_sp);
    if (!irl_fork_write(fork, irl_arch_return_slot(caller_sp), &return_address,
                        sizeof return_address) ||
        !irl_arch_set_registers(fork->pid, &registers))
        return irl_fail("cannot prepare a call in the fork of the program: %m");
    return run_to_return(fork, caller_sp, ret);
}

bool irl_fork_read(struct irl_fork *fork, uint64_t address, void *into, size_t size)
{
    return pread(fork->memory, into, size, (off_t)address) == (ssize_t)size;
}

bool irl_fork_write(struct irl_fork *fork, uint64_t address, const void *bytes, size_t size)
{
    return pwrite(fork->memory, bytes, size, (off_t)address) == (ssize_t)size;
}

// ---- Its start and its end ----

// These calls are short, and one that was cut off would leave a process behind. A signal that has
// been waiting for the program ends a call before it has begun, and is then held back.
static struct irl_error *call_in_program(const struct irl_fork *fork, uint64_t function,
                                         const uint64_t arguments[static 6], uint64_t *ret)
{
    struct irl_engine *engine = fork->engine;
    const _Atomic uint64_t *deadline = irl_set_deadline(NULL);
    struct irl_error *error = NULL;
    for (int tries = 0; tries < SIGNAL_RETRIES; tries++) {
        uint64_t held = engine->held_signals;
        irl_error_destroy(error);
        error = irl_engine_call(engine, fork->spec.place, function, arguments, ret);
        if (!error || engine->held_signals == held)
            break;
    }
    irl_set_deadline(deadline);
    return error;
}

static bool is_the_fork(const struct irl_fork *fork, pid_t pid)
{
    return irl_process_status(pid, "\nPPid:", 10) == fork->engine->pid &&
           irl_process_inner_pid(pid) == fork->inner_pid;
}

// A program in a container numbers processes in its own way.
static pid_t find_fork(const struct irl_fork *fork)
{
    if (is_the_fork(fork, fork->inner_pid))
        return fork->inner_pid;
    IRL_AUTO_FREE char *pattern = irl_format("/proc/%d/task/*/children", fork->engine->pid);
    IRL_AUTO_BUF children = {0};
    glob_t lists = {0};
    glob(pattern, GLOB_NOSORT, NULL, &lists);
    for (size_t i = 0; i < lists.gl_pathc; i++)
        irl_error_destroy(irl_read_file(lists.gl_pathv[i], LIST_LIMIT, &children));
    globfree(&lists);
    char *rest = children.data;
    for (pid_t child; rest && (child = (pid_t)strtol(rest, &rest, 10)) > 0;)
        if (is_the_fork(fork, child))
            return child;
    return 0;
}

static bool seize(struct irl_fork *fork)
{
    fork->pid = find_fork(fork);
    fork->traced = fork->pid && ptrace(PTRACE_SEIZE, fork->pid, NULL,
                                       PTRACE_O_EXITKILL | PTRACE_O_TRACESYSGOOD) == 0;
    if (!fork->traced)
        return false;
    int status;
    ptrace(PTRACE_INTERRUPT, fork->pid, NULL, NULL);
    fork->traced = waitpid(fork->pid, &status, __WALL) > 0 && WIFSTOPPED(status);
    IRL_AUTO_FREE char *path = irl_format("/proc/%d/mem", fork->pid);
    fork->memory = open(path, O_RDWR | O_CLOEXEC);
    return fork->traced && fork->memory >= 0;
}

static struct irl_error *make_system_call(struct irl_fork *fork, const uint64_t arguments[static 6])
{
    uint64_t failed = 0;
    IRL_TRY(irl_fork_call(fork, fork->spec.syscall, arguments, &failed));
    return failed ? irl_fail("system call %" PRIu64 " fails in the fork", arguments[0]) : NULL;
}

static struct irl_error *prepare(struct irl_fork *fork)
{
    struct itimerval timer = {.it_interval.tv_usec = TICK_US, .it_value.tv_usec = TICK_US};
    uint64_t none_blocked = 0, timer_at = fork->spec.stack; // calls use only what is below that
    if (ptrace(PTRACE_SETSIGMASK, fork->pid, sizeof none_blocked, &none_blocked) != 0 ||
        !irl_fork_write(fork, timer_at, &timer, sizeof timer))
        return irl_fail("cannot trace the fork of the program: %m");
    IRL_TRY(make_system_call(fork, (uint64_t[6]){SYS_setitimer, ITIMER_REAL, timer_at}));
    return make_system_call(fork, (uint64_t[6]){SYS_close_range, 0, UINT32_MAX});
}

struct irl_error *irl_fork_create(struct irl_engine *engine, const struct irl_fork_spec *spec,
                                  struct irl_fork **ret)
{
    *ret = NULL;
    if (!engine->can_fork || !spec->clone || !spec->sleep || !spec->syscall)
        return NULL;
    struct irl_fork *fork = irl_alloc(sizeof *fork);
    *fork = (struct irl_fork){.engine = engine, .spec = *spec, .memory = -1};
    fork->spec.stack = (spec->stack - STACK_MARGIN) & -(uint64_t)irl_arch.stack_alignment;
    // With no signal among the flags, its end sends no SIGCHLD, and a plain wait() passes it over.
    uint64_t arguments[6] = {spec->sleep, fork->spec.stack, CLONE_UNTRACED, SLEEP_S}, pid = 0;
    struct irl_error *error = call_in_program(fork, spec->clone, arguments, &pid);
    fork->inner_pid = IRL_MAX((pid_t)pid, 0);
    bool seized = fork->inner_pid && seize(fork);
    if (seized)
        error = prepare(fork);
    if (seized && !error)
        *ret = fork;
    else
        irl_fork_destroy(fork);
    return error;
}

void irl_fork_destroy(struct irl_fork *fork)
{
    if (!fork)
        return;
    uint64_t inner_pid = fork->inner_pid, ignored;
    if (fork->pid)
        kill(fork->pid, SIGKILL);
    else if (inner_pid)
        irl_error_destroy(call_in_program(fork, fork->spec.syscall,
                                          (uint64_t[6]){SYS_kill, inner_pid, SIGKILL}, &ignored));
    for (int status; fork->traced;)
        fork->traced = waitpid(fork->pid, &status, __WALL) > 0 && WIFSTOPPED(status);
    if (inner_pid) // only its parent can reap it
        irl_error_destroy(call_in_program(
            fork, fork->spec.syscall, (uint64_t[6]){SYS_wait4, inner_pid, 0, __WALL}, &ignored));
    if (fork->memory >= 0)
        close(fork->memory);
    irl_buf_deinit(&fork->last_words);
    free(fork);
}
