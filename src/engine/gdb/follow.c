// Following a child. While one is sought, GDB holds the whole family of processes, and the session
// hears only of the first. Once one matches, GDB lets the others go; when that one ends, it takes
// the first again. Records only set `next`, since no command can be sent while one is being read.
#include "gdb.h"

#include <signal.h>

static const char *const caught_events[] = {"fork", "vfork", "exec"};

struct member {
    int id; // GDB's number of a thread, or of an inferior
    pid_t pid;
};

typedef IRL_VEC(struct member) members;

struct irl_gdb_follow {
    char *pattern;
    pid_t root, chosen, last_ended;
    members inferiors, threads;
    int catchpoints[IRL_COUNT(caught_events)];
    bool has_matched;
    bool in_vfork;              // a child has its parent's memory, until it calls exec or ends
    int exit_code, exit_signal; // of the child that was followed
    enum { WAIT, GO_ON, GO_ON_IN_ROOT, ENTER_FORK, ADOPT, RETURN } next;
};

static pid_t pid_of(const members *list, int id)
{
    IRL_EACH(member, list)
        if (member->id == id)
            return member->pid;
    return 0;
}

static int first_of(const members *list, pid_t pid)
{
    IRL_EACH(member, list)
        if (member->pid == pid)
            return member->id;
    return 0;
}

// Gives the pid that it had.
static pid_t forget(members *list, int id)
{
    pid_t pid = pid_of(list, id);
    for (size_t i = list->count; i-- > 0;)
        if (list->at[i].id == id)
            IRL_REMOVE(list, i);
    return pid;
}

static int inferior_number(const struct irl_mi_value *results, const char *name)
{
    const char *group = irl_mi_text(results, name); // "i2"
    return irl_starts_with(group, "i") ? (int)strtol(group + 1, NULL, 10) : 0;
}

static bool choose(struct irl_gdb_follow *follow, pid_t pid)
{
    IRL_AUTO_FREE char *command = irl_process_command(pid);
    if (pid && pid != follow->root && irl_matches(follow->pattern, command))
        follow->chosen = pid;
    return follow->chosen != 0;
}

static bool takes_exit(struct irl_gdb *gdb, const struct irl_mi_value *results)
{
    struct irl_gdb_follow *follow = gdb->follow;
    struct irl_engine *engine = &gdb->debugger.engine;
    follow->in_vfork = false;
    if (follow->last_ended == follow->root) {
        if (!follow->has_matched)
            irl_engine_note(engine, "no child's command line matched followChild");
        return false;
    }
    if (follow->last_ended != engine->pid) {
        follow->chosen = follow->last_ended == follow->chosen ? 0 : follow->chosen;
        follow->next = follow->chosen ? ADOPT : GO_ON_IN_ROOT;
        return true;
    }
    struct irl_event end = irl_gdb_read_exit(results);
    follow->exit_code = end.exit_code;
    follow->exit_signal = end.signal;
    follow->next = RETURN;
    return true;
}

static bool takes_stop(struct irl_gdb *gdb, const struct irl_mi_value *results)
{
    struct irl_gdb_follow *follow = gdb->follow;
    const char *reason = irl_mi_text(results, "reason");
    pid_t pid = pid_of(&follow->threads, (int)irl_mi_number(results, "thread-id"));
    if (!gdb->running || gdb->quiet)
        return false;
    if (irl_starts_with(reason, "exited"))
        return takes_exit(gdb, results);
    if (gdb->debugger.engine.pid != follow->root)
        return false;
    bool forks = irl_equal(reason, "fork"), execs = irl_equal(reason, "exec");
    follow->in_vfork = irl_equal(reason, "vfork") || (follow->in_vfork && !execs);
    if (follow->chosen || (execs && choose(follow, pid)))
        follow->next = ADOPT;
    else if (forks && choose(follow, (pid_t)irl_mi_number(results, "newpid")))
        follow->next = ENTER_FORK;
    else if (forks || execs || follow->in_vfork || pid != follow->root ||
             irl_equal(reason, "breakpoint-hit"))
        follow->next = GO_ON;
    else
        return false;
    gdb->hit = (struct irl_event){0};
    return true;
}

bool irl_gdb_follow_takes(struct irl_gdb *gdb, const struct irl_mi_record *record)
{
    struct irl_gdb_follow *follow = gdb->follow;
    const struct irl_mi_value *results = &record->results;
    int thread = (int)irl_mi_number(results, "id");
    pid_t pid = (pid_t)irl_mi_number(results, "pid");
    if (irl_equal(record->name, "stopped"))
        return takes_stop(gdb, results);
    if (irl_equal(record->name, "thread-group-started")) {
        IRL_PUSH(NULL, &follow->inferiors, {inferior_number(results, "id"), pid});
        return pid != follow->root;
    }
    if (irl_equal(record->name, "thread-group-exited")) {
        follow->last_ended = forget(&follow->inferiors, inferior_number(results, "id"));
        return follow->last_ended != follow->root;
    }
    if (irl_equal(record->name, "thread-created")) {
        pid = pid_of(&follow->inferiors, inferior_number(results, "group-id"));
        IRL_PUSH(NULL, &follow->threads, {thread, pid});
        return pid != gdb->debugger.engine.pid;
    }
    return irl_equal(record->name, "thread-exited") &&
           forget(&follow->threads, thread) != gdb->debugger.engine.pid;
}

bool irl_gdb_follow_hides(const struct irl_gdb *gdb, int thread)
{
    return gdb->follow && pid_of(&gdb->follow->threads, thread) != gdb->debugger.engine.pid;
}

static struct irl_error *set_running(struct irl_gdb *gdb, const char *after_fork, bool all)
{
    IRL_TRY(irl_gdb_console(gdb, "set follow-fork-mode %s", after_fork));
    return irl_gdb_console(gdb, "set schedule-multiple %s", all ? "on" : "off");
}

// The child of a vfork runs alone. GDB 13 would wait for ever to stop its parent, if anything else
// happened meanwhile.
static struct irl_error *go_on(struct irl_gdb *gdb)
{
    bool alone = gdb->follow->in_vfork;
    IRL_TRY(set_running(gdb, alone ? "child" : "parent", !alone));
    return irl_gdb_resume(gdb, "-exec-continue");
}

// Libraries' symbols are not read while seeking: each fork would read them all again.
static struct irl_error *set_seeking(struct irl_gdb *gdb, bool seeking)
{
    int *catchpoints = gdb->follow->catchpoints;
    IRL_TRY(irl_gdb_console(gdb, "set detach-on-fork %s", seeking ? "off" : "on"));
    IRL_TRY(set_running(gdb, "parent", seeking));
    IRL_TRY(irl_gdb_console(gdb, "set auto-solib-add %s", seeking ? "off" : "on"));
    for (size_t i = 0; i < IRL_COUNT(caught_events); i++) {
        if (!seeking) {
            IRL_TRY(irl_gdb_run(gdb, "-break-delete %d", catchpoints[i]));
            continue;
        }
        IRL_TRY(irl_gdb_console(gdb, "catch %s", caught_events[i]));
        IRL_TRY(irl_gdb_run(gdb, "-data-evaluate-expression $bpnum"));
        catchpoints[i] = (int)irl_mi_number(&gdb->reply.results, "value");
    }
    return NULL;
}

struct irl_error *irl_gdb_follow_start(struct irl_gdb *gdb, const struct irl_engine_config *config)
{
    gdb->follow = irl_alloc(sizeof *gdb->follow);
    gdb->follow->pattern = irl_format("*%s*", config->follow_child);
    gdb->follow->root = config->pid;
    return set_seeking(gdb, true);
}

void irl_gdb_follow_destroy(struct irl_gdb_follow *follow)
{
    if (!follow)
        return;
    free(follow->pattern);
    free(follow->inferiors.at);
    free(follow->threads.at);
    free(follow);
}

// A stop on no breakpoint lets the session move its own to the new process. One that was asked of
// the process that has been left is asked again.
static struct irl_error *start_in_new_process(struct irl_gdb *gdb)
{
    struct irl_engine *engine = &gdb->debugger.engine;
    gdb->vanished = gdb->running = false;
    if (gdb->interrupting)
        kill(engine->pid, SIGSTOP);
    irl_engine_post(engine, (struct irl_event){IRL_EVENT_STOPPED, .thread = engine->thread,
                                               .cause = IRL_CAUSE_BREAKPOINT});
    return NULL;
}

static struct irl_error *release_others(struct irl_gdb *gdb)
{
    const struct irl_gdb_follow *follow = gdb->follow;
    for (size_t i = follow->inferiors.count; i-- > 0;) { // each leaves the list as it is let go
        struct member inferior = follow->inferiors.at[i];
        // GDB 13 may go on listing one that has ended, with no threads.
        if (inferior.pid != follow->chosen && first_of(&follow->threads, inferior.pid))
            IRL_TRY(irl_gdb_run(gdb, "-target-detach i%d", inferior.id));
    }
    return NULL;
}

static struct irl_error *adopt(struct irl_gdb *gdb)
{
    struct irl_gdb_follow *follow = gdb->follow;
    struct irl_engine *engine = &gdb->debugger.engine;
    int thread = first_of(&follow->threads, follow->chosen);
    // Symbols come first, so that the others do not get ahead while they are read.
    IRL_TRY(irl_gdb_run(gdb, "-thread-select %d", thread));
    IRL_TRY(irl_gdb_console(gdb, "sharedlibrary"));
    IRL_TRY(release_others(gdb));
    if (gdb->interrupting)
        kill(follow->root, SIGCONT);
    engine->pid = follow->chosen;
    engine->thread = thread;
    follow->chosen = 0;
    follow->has_matched = true;
    irl_engine_post(engine, (struct irl_event){IRL_EVENT_THREAD_STARTED, .thread = engine->thread});
    IRL_AUTO_FREE char *command = irl_process_command(engine->pid);
    irl_engine_note(engine, "following child %d: %.*s", engine->pid, IRL_COMMAND_SHOWN, command);
    IRL_TRY(irl_gdb_run(gdb, "-thread-select %d", engine->thread));
    IRL_TRY(set_seeking(gdb, false));
    return start_in_new_process(gdb);
}

static struct irl_error *attach_to_root(struct irl_gdb *gdb)
{
    IRL_TRY(set_seeking(gdb, true));
    IRL_TRY(irl_gdb_console(gdb, "inferior 1"));
    gdb->connected = false;
    IRL_TRY(irl_gdb_run(gdb, "-target-attach %d", gdb->follow->root));
    return irl_debugger_await(&gdb->debugger, &gdb->connected, 0, false);
}

static struct irl_error *return_to_root(struct irl_gdb *gdb)
{
    struct irl_gdb_follow *follow = gdb->follow;
    struct irl_engine *engine = &gdb->debugger.engine;
    irl_engine_note(engine, "child %d has ended", engine->pid);
    engine->pid = follow->root;
    gdb->quiet = true;
    bool attached = irl_succeeded(attach_to_root(gdb));
    gdb->quiet = false;
    if (!attached) // the parent has ended too
        irl_debugger_end(&gdb->debugger,
                         (struct irl_event){IRL_EVENT_EXITED, .signal = follow->exit_signal,
                                            .exit_code = follow->exit_code});
    return gdb->debugger.ended ? NULL : start_in_new_process(gdb);
}

static struct irl_error *make_move(struct irl_gdb *gdb)
{
    struct irl_gdb_follow *follow = gdb->follow;
    __auto_type move = follow->next;
    follow->next = WAIT;
    switch (move) {
    case GO_ON_IN_ROOT:
        IRL_TRY(irl_gdb_run(gdb, "-thread-select %d", first_of(&follow->threads, follow->root)));
        return go_on(gdb);
    case ENTER_FORK: // the child becomes an inferior only as the fork returns
        IRL_TRY(set_running(gdb, "child", false));
        return irl_gdb_resume(gdb, "-exec-step-instruction");
    case ADOPT:
        return adopt(gdb);
    case RETURN:
        return return_to_root(gdb);
    default:
        return go_on(gdb);
    }
}

void irl_gdb_follow_poll(struct irl_gdb *gdb)
{
    while (gdb->follow->next != WAIT && !gdb->debugger.ended) {
        struct irl_error *error = make_move(gdb);
        if (error)
            irl_debugger_end(&gdb->debugger,
                             (struct irl_event){IRL_EVENT_LOST,
                                                .text = irl_format("GDB cannot follow a child: %s",
                                                                   error->message)});
        irl_error_destroy(error);
    }
}
