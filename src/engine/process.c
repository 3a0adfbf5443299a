// What /proc tells of a process on this machine.
#include "internal.h"

#include <dirent.h>
#include <errno.h>
#include <signal.h>
#include <sys/uio.h>

enum { COMMAND_LIMIT = 1 << 22, STATUS_LIMIT = 1 << 20 };

char *irl_process_command(pid_t pid)
{
    IRL_AUTO_FREE char *path = irl_format("/proc/%d/cmdline", pid);
    IRL_AUTO_BUF words = {0};
    irl_error_destroy(irl_read_file(path, COMMAND_LIMIT, &words));
    for (size_t i = 0; i + 1 < words.length; i++)
        if (!words.data[i] || words.data[i] == '\n')
            words.data[i] = ' ';
    return irl_strdup(irl_buf_text(&words));
}

// What follows the label in /proc/PID/status, up to the end of its line; or NULL. Free it.
static char *status_line(pid_t pid, const char *label)
{
    IRL_AUTO_BUF status = {0};
    IRL_AUTO_FREE char *path = irl_format("/proc/%d/status", pid);
    irl_error_destroy(irl_read_file(path, STATUS_LIMIT, &status));
    const char *line = strstr(irl_buf_text(&status), label);
    if (!line)
        return NULL;
    line += strlen(label);
    return irl_format("%.*s", (int)strcspn(line, "\n"), line);
}

long irl_process_status(pid_t pid, const char *label, int base)
{
    IRL_AUTO_FREE char *line = status_line(pid, label);
    return line ? (long)strtoul(line, NULL, base) : -1;
}

pid_t irl_process_inner_pid(pid_t pid)
{
    IRL_AUTO_FREE char *ids = status_line(pid, "\nNSpid:"); // the outermost first
    const char *last = ids ? strrchr(ids, '\t') : NULL;
    return last ? (pid_t)strtol(last, NULL, 10) : -1;
}

irl_thread_ids irl_process_threads(pid_t pid)
{
    irl_thread_ids threads = {0};
    IRL_AUTO_FREE char *path = irl_format("/proc/%d/task", pid);
    DIR *tasks = opendir(path);
    if (!tasks)
        return threads;
    for (const struct dirent *task; (task = readdir(tasks));)
        if (task->d_name[0] != '.')
            IRL_PUSH(NULL, &threads, (pid_t)strtol(task->d_name, NULL, 10));
    closedir(tasks);
    return threads;
}

bool irl_process_runs(pid_t pid)
{
    irl_thread_ids threads = irl_process_threads(pid);
    bool runs = false;
    IRL_EACH(thread, &threads) {
        IRL_AUTO_FREE char *state = status_line(*thread, "\nState:\t");
        runs |= state && strchr("RSD", *state) && // running, sleeping, waiting for a disk
                irl_process_status(*thread, "\nTracerPid:", 10) > 0;
    }
    free(threads.at);
    return runs;
}

static uint64_t signal_set(pid_t pid, const char *label)
{
    IRL_AUTO_FREE char *line = status_line(pid, label);
    return line ? strtoull(line, NULL, 16) : 0;
}

bool irl_process_catches(pid_t pid, int signal)
{
    return signal_set(pid, "\nSigCgt:") & irl_signal_bit(signal);
}

uint64_t irl_process_pending(pid_t pid)
{
    return signal_set(pid, "\nShdPnd:");
}

// No thread ever takes SIGKILL from the queue that they share, so it shows there to the end.
bool irl_process_was_killed(pid_t pid)
{
    return irl_process_pending(pid) & irl_signal_bit(SIGKILL);
}

bool irl_process_has_memory(pid_t pid)
{
    char byte;
    struct iovec here = {&byte, 1}, there = {NULL, 1};
    return process_vm_readv(pid, &here, 1, &there, 1, 0) >= 0 || errno != ESRCH;
}
