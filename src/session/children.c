// Children are not debugged, so a breakpoint in a compiler would be missed without a word if
// that ran in one. No engine reports all descendants, so /proc is looked at from time to time.
#include "internal.h"

#include <dirent.h>
#include <sys/timerfd.h>

enum { PERIOD_NS = 150 * 1000 * 1000, PROC_FILE_LIMIT = 1 << 24, NOTE_LIMIT = 8 };

const char irl_hint_of_children[] =
    "child processes are not debugged. If the compiler runs in one, give irlens that command. A "
    "driver such as clang starts a child unless it is given -c and one source file.";

struct process {
    bool in_family, settled;               // settled: there is no more to say of it
    const struct irl_framework *framework; // that it had loaded at the last look, or NULL
};

struct irl_children {
    struct irl_channel *timer;
    struct irl_table processes; // by pid
    unsigned notes;
};

static bool read_proc(pid_t pid, const char *name, struct irl_buf *into)
{
    IRL_AUTO_FREE char *path = irl_format("/proc/%d/%s", pid, name);
    return irl_succeeded(irl_read_file(path, PROC_FILE_LIMIT, into)) && into->length;
}

// NULL until its parent is known.
static struct process *process_for(struct irl_session *session, pid_t pid)
{
    struct irl_table *known = &session->children->processes;
    struct process *process = irl_table_get(known, pid);
    IRL_AUTO_BUF status = {0};
    if (process || !read_proc(pid, "status", &status))
        return process;
    const char *field = strstr(status.data, "\nPPid:");
    uint64_t parent_pid = field ? strtoul(field + strlen("\nPPid:"), NULL, 10) : 0;
    const struct process *parent = parent_pid ? irl_table_get(known, parent_pid) : NULL;
    bool is_program = pid == session->engine->pid;
    if (parent_pid && !parent && !is_program)
        return NULL;
    process = IRL_NEW(&session->arena, struct process);
    process->in_family = is_program || (parent && parent->in_family);
    process->settled = is_program || !process->in_family;
    irl_table_put(known, pid, process);
    return process;
}

static const struct irl_framework *loaded_framework(const struct irl_frameworks *frameworks,
                                                    pid_t pid)
{
    IRL_AUTO_BUF maps = {0};
    if (!read_proc(pid, "maps", &maps))
        return NULL;
    IRL_EACH_FRAMEWORK(framework, frameworks)
        if (framework->library_mark && strstr(maps.data, framework->library_mark))
            return framework;
    return NULL;
}

// It takes two sightings: between fork and exec, any child has its parent's libraries.
static void look_at(struct irl_session *session, pid_t pid, struct process *process)
{
    const struct irl_framework *before = process->framework;
    process->framework = loaded_framework(session->catalog->frameworks, pid);
    if (!before || !process->framework)
        return;
    process->settled = true;
    session->children->notes++;
    IRL_AUTO_FREE char *command = irl_process_command(pid);
    irl_session_say(session,
                    "irlens: child process %d has loaded %s, and breakpoints do not apply to it: "
                    "%.*s\nTo debug it, set followChild to a part of that command line (GDB only), "
                    "or attach with \"pid\": %d.",
                    pid, process->framework->name, IRL_COMMAND_SHOWN, command, pid);
}

static void look(struct irl_session *session)
{
    DIR *proc = opendir("/proc");
    if (!proc)
        return;
    for (const struct dirent *entry;
         session->children->notes < NOTE_LIMIT && (entry = readdir(proc));) {
        pid_t pid = (pid_t)strtol(entry->d_name, NULL, 10);
        struct process *process = pid ? process_for(session, pid) : NULL;
        if (process && !process->settled)
            look_at(session, pid, process);
    }
    closedir(proc);
}

void irl_children_watch(struct irl_session *session)
{
    bool wanted = session->engine->local && !session->launch.engine.follow_child;
    int timer = wanted ? timerfd_create(CLOCK_MONOTONIC, TFD_CLOEXEC) : -1;
    if (timer < 0)
        return;
    const struct timespec period = {.tv_nsec = PERIOD_NS};
    timerfd_settime(timer, 0, &(struct itimerspec){period, period}, NULL);
    session->children = IRL_NEW(&session->arena, struct irl_children);
    session->children->timer = irl_channel_create(session->loop, timer, NULL, NULL);
}

void irl_children_pump(struct irl_session *session)
{
    IRL_AUTO_BUF ticks = {0};
    if (session->children && irl_channel_take(session->children->timer, &ticks) && ticks.length &&
        session->state == IRL_SESSION_RUNNING)
        look(session);
}

void irl_children_close(struct irl_session *session)
{
    if (!session->children)
        return;
    irl_channel_destroy(session->children->timer);
    irl_table_deinit(&session->children->processes);
}
