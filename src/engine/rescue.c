// Taking out of a process what a dead engine has left in it. Its next breakpoint would kill it.
#include "internal.h"

#include <fcntl.h>
#include <signal.h>
#include <sys/ptrace.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

enum { RELEASE_TIMEOUT_MS = 2000, POLL_US = 100, MAPS_LIMIT = 64 << 20, PAGES_AT_ONCE = 512 };

// In an entry of /proc/PID/pagemap.
static const uint64_t page_present = UINT64_C(1) << 63, page_swapped = UINT64_C(1) << 62,
                      page_of_file = UINT64_C(1) << 61;

struct held_thread {
    pid_t id;
    int signal;        // that it was about to get, or 0
    bool has_answered; // by stopping, or by ending
};

struct rescue {
    pid_t pid;
    int memory, page_map;
    uint64_t entry; // LLDB's calls return to a breakpoint there, and would start the program again
    IRL_VEC(struct held_thread) threads;
};

struct mapping {
    uint64_t start, end, offset;
    int file;
};

static void restore_page(const struct rescue *rescue, const struct mapping *code, uint64_t address)
{
    uint8_t now[IRL_PAGE_SIZE], original[IRL_PAGE_SIZE];
    if (pread(rescue->memory, now, sizeof now, (off_t)address) != sizeof now)
        return;
    ssize_t size =
        pread(code->file, original, sizeof original, (off_t)(address - code->start + code->offset));
    for (ssize_t i = 0; i < size; i++)
        if (now[i] == irl_arch.breakpoint && original[i] != now[i] &&
            address + i != rescue->entry &&
            pwrite(rescue->memory, &original[i], 1, (off_t)(address + i)) != 1)
            return;
}

// A page that has been written to is the process's own, and no longer the file's.
static void restore_mapping(const struct rescue *rescue, const struct mapping *code)
{
    uint64_t entries[PAGES_AT_ONCE];
    for (uint64_t address = code->start; address < code->end;) {
        size_t count = IRL_MIN(PAGES_AT_ONCE, (code->end - address) / IRL_PAGE_SIZE);
        off_t place = (off_t)(address / IRL_PAGE_SIZE * sizeof *entries);
        if (pread(rescue->page_map, entries, count * sizeof *entries, place) <= 0)
            return;
        for (size_t i = 0; i < count; i++, address += IRL_PAGE_SIZE)
            if (entries[i] & (page_present | page_swapped) && !(entries[i] & page_of_file))
                restore_page(rescue, code, address);
    }
}

// A line reads "START-END r-xp OFFSET DEVICE INODE PATH". A file that has been replaced has
// " (deleted)" after its path, so it is not found.
static void restore_code(const struct rescue *rescue)
{
    IRL_AUTO_BUF maps = {0};
    IRL_AUTO_FREE char *maps_path = irl_format("/proc/%d/maps", rescue->pid);
    irl_error_destroy(irl_read_file(maps_path, MAPS_LIMIT, &maps));
    for (char *rest = maps.data, *line; (line = strsep(&rest, "\n"));) {
        struct mapping code = {.start = strtoull(line, &line, 16)};
        code.end = *line ? strtoull(line + 1, &line, 16) : 0;
        if (!irl_starts_with(line, " r-xp ") || !strchr(line, '/'))
            continue;
        code.offset = strtoull(line + strlen(" r-xp "), NULL, 16);
        IRL_AUTO_FREE char *path = irl_format("/proc/%d/root%s", rescue->pid, strchr(line, '/'));
        code.file = open(path, O_RDONLY | O_CLOEXEC);
        if (code.file < 0)
            continue;
        restore_mapping(rescue, &code);
        close(code.file);
    }
}

static struct held_thread *held_thread_with(const struct rescue *rescue, pid_t id)
{
    IRL_EACH(thread, &rescue->threads)
        if (thread->id == id)
            return thread;
    return NULL;
}

// @return whether a thread is left that could not be had, or one may have started meanwhile.
static bool seize_threads(struct rescue *rescue)
{
    irl_thread_ids all = irl_process_threads(rescue->pid);
    bool again = false;
    IRL_EACH(id, &all) {
        if (held_thread_with(rescue, *id))
            continue;
        again = true;
        if (ptrace(PTRACE_SEIZE, *id, NULL, NULL) == 0 &&
            ptrace(PTRACE_INTERRUPT, *id, NULL, NULL) == 0)
            IRL_PUSH(NULL, &rescue->threads, {*id});
    }
    free(all.at);
    return again;
}

static bool has_trap_pending(pid_t thread)
{
    uint64_t pending = irl_process_status(thread, "\nSigPnd:", 16),
             blocked = irl_process_status(thread, "\nSigBlk:", 16);
    return pending & ~blocked & irl_signal_bit(SIGTRAP);
}

// One that has just run into a breakpoint goes back to the instruction that was there.
static void take_stop(struct held_thread *thread, int status)
{
    siginfo_t info;
    struct irl_registers registers;
    irl_arch_clear_watches(thread->id);
    thread->signal = status >> 16 ? 0 : WSTOPSIG(status);
    if (thread->signal != SIGTRAP || ptrace(PTRACE_GETSIGINFO, thread->id, NULL, &info) != 0 ||
        info.si_code <= 0)
        return;
    thread->signal = 0;
    if (info.si_code == SI_KERNEL && irl_arch_get_registers(thread->id, &registers)) {
        registers.values[irl_arch.pc] -= sizeof irl_arch.breakpoint;
        irl_arch_set_registers(thread->id, &registers);
    }
}

// They are awaited together: if the process is killed, its first thread's end is told only once all
// the others have been reaped. With __WCLONE, irlens's own children are left alone.
static void await_stops(struct rescue *rescue)
{
    int status;
    pid_t id;
    for (size_t left = rescue->threads.count; left && (id = waitpid(-1, &status, __WCLONE)) > 0;) {
        struct held_thread *thread = held_thread_with(rescue, id);
        if (!thread || thread->has_answered)
            continue;
        // A trap that is pending can be dropped only once the thread has taken it.
        if (WIFSTOPPED(status) && status >> 16 && has_trap_pending(id) &&
            ptrace(PTRACE_CONT, id, NULL, NULL) == 0)
            continue;
        if (WIFSTOPPED(status))
            take_stop(thread, status);
        thread->has_answered = true;
        left--;
    }
}

static int open_in_proc(pid_t pid, const char *name, int mode)
{
    IRL_AUTO_FREE char *path = irl_format("/proc/%d/%s", pid, name);
    return open(path, mode | O_CLOEXEC);
}

static uint64_t entry_point(pid_t pid)
{
    IRL_AUTO_BUF auxv = {0};
    IRL_AUTO_FREE char *path = irl_format("/proc/%d/auxv", pid);
    irl_error_destroy(irl_read_file(path, MAPS_LIMIT, &auxv));
    struct irl_image image = {0};
    irl_image_from_auxv(auxv.data, auxv.length, &image);
    return image.entry;
}

void irl_rescue(pid_t pid)
{
    struct rescue rescue = {pid, open_in_proc(pid, "mem", O_RDWR),
                            open_in_proc(pid, "pagemap", O_RDONLY), entry_point(pid)};
    if (rescue.memory >= 0 && rescue.page_map >= 0) {
        restore_code(&rescue); // at once, since it may be running
        for (uint64_t until = irl_now_ms() + RELEASE_TIMEOUT_MS;
             seize_threads(&rescue) && irl_now_ms() < until;)
            usleep(POLL_US);
    }
    await_stops(&rescue);
    IRL_EACH(thread, &rescue.threads) // this clears the trap flag that a step has left
        ptrace(PTRACE_DETACH, thread->id, NULL, (long)thread->signal);
    free(rescue.threads.at);
    if (rescue.memory >= 0)
        close(rescue.memory);
    if (rescue.page_map >= 0)
        close(rescue.page_map);
}
