// Why a process cannot be attached to.
#include "internal.h"

#include <unistd.h>

enum { STATUS_LIMIT = 1 << 20 };

int irl_ptrace_scope(void)
{
    IRL_AUTO_BUF text = {0};
    irl_error_destroy(irl_read_file("/proc/sys/kernel/yama/ptrace_scope", STATUS_LIMIT, &text));
    return (int)strtol(irl_buf_text(&text), NULL, 10);
}

struct irl_error *irl_attach_obstacle(pid_t pid)
{
    long tracer = irl_process_status(pid, "\nTracerPid:", 10);
    if (tracer < 0)
        return irl_fail("cannot attach to process %d: there is no such process", pid);
    if (pid == getpid())
        return irl_fail("cannot attach to process %d: it is irlens itself", pid);
    return tracer ? irl_fail("cannot attach to process %d: it is already traced by process %ld",
                             pid, tracer)
                  : NULL;
}

struct irl_error *irl_attach_failure(pid_t pid, struct irl_error *failure)
{
    if (!failure || failure->code != IRL_ERROR_OTHER)
        return irl_error_wrap(failure, "cannot attach to process %d", pid);
    IRL_AUTO_BUF why = {0};
    irl_buf_printf(&why, "cannot attach to process %d: %s", pid, failure->message);
    irl_error_destroy(failure);
    irl_buf_truncate(&why, why.length - irl_ends_with(why.data, "."));
    long owner = irl_process_status(pid, "\nUid:", 10);
    int scope = irl_ptrace_scope();
    if (owner >= 0 && geteuid() != 0 && (uid_t)owner != geteuid())
        irl_buf_printf(&why, ". It belongs to user %ld, and irlens runs as user %u", owner,
                       geteuid());
    if (scope)
        irl_buf_printf(
            &why,
            ". kernel.yama.ptrace_scope is %d, which forbids attaching without CAP_SYS_PTRACE; "
            "`sudo sysctl kernel.yama.ptrace_scope=0` allows it",
            scope);
    else
        irl_buf_puts(
            &why, ". ptrace_scope is not the cause here; another user's process, one that is not "
                  "dumpable, or a container's limits need CAP_SYS_PTRACE");
    return irl_fail("%s", why.data);
}
