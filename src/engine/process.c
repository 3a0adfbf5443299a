// What /proc tells of a process on this machine.
#include "internal.h"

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

long irl_process_status(pid_t pid, const char *label, int base)
{
    IRL_AUTO_BUF status = {0};
    IRL_AUTO_FREE char *path = irl_format("/proc/%d/status", pid);
    irl_error_destroy(irl_read_file(path, STATUS_LIMIT, &status));
    const char *line = strstr(irl_buf_text(&status), label);
    return line ? (long)strtoul(line + strlen(label), NULL, base) : -1;
}

static bool is_in_signal_set(pid_t pid, const char *label, int signal)
{
    long set = irl_process_status(pid, label, 16);
    return set != -1 && (unsigned long)set >> (signal - 1) & 1;
}

bool irl_process_catches(pid_t pid, int signal)
{
    return is_in_signal_set(pid, "\nSigCgt:", signal);
}

// No thread ever takes SIGKILL from the queue that they share, so it shows there to the end.
bool irl_process_was_killed(pid_t pid)
{
    return is_in_signal_set(pid, "\nShdPnd:", SIGKILL);
}

bool irl_process_has_memory(pid_t pid)
{
    char byte;
    struct iovec here = {&byte, 1}, there = {NULL, 1};
    return process_vm_readv(pid, &here, 1, &there, 1, 0) >= 0 || errno != ESRCH;
}
