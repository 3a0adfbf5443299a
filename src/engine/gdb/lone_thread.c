// When the only thread that was let run ends, as in a call, GDB stops waiting. It sends no record
// of that, or one that names no thread, and it keeps the dead thread selected.
#include "gdb.h"

#include <sys/wait.h>
#include <unistd.h>

enum { STAT_LIMIT = 4096, DYING_MS = 2000, POLL_US = 2000 };

// The fields of /proc/ID/stat that follow the name: first the state, and last the wait status.
static const char *stat_fields(struct irl_buf *stat, pid_t id)
{
    IRL_AUTO_FREE char *path = irl_format("/proc/%d/stat", id);
    irl_error_destroy(irl_read_file(path, STAT_LIMIT, stat));
    const char *name_end = strrchr(irl_buf_text(stat), ')');
    return name_end ? name_end + strlen(") ") : "X";
}

static bool all_threads_are(pid_t pid, const char *states)
{
    irl_thread_ids threads = irl_process_threads(pid);
    bool all = true;
    IRL_EACH(thread, &threads) {
        IRL_AUTO_BUF stat = {0};
        all &= strchr(states, *stat_fields(&stat, *thread)) != NULL;
    }
    free(threads.at);
    return all;
}

// If that thread called exit(), the others die too. GDB takes them for stopped, and waits no more.
static bool notice_exit(struct irl_gdb *gdb)
{
    pid_t pid = gdb->debugger.engine.pid;
    if (!gdb->debugger.engine.local)
        return false;
    uint64_t until = irl_now_ms() + DYING_MS;
    while (!all_threads_are(pid, "tTZX") && irl_now_ms() < until) // stopped or dead
        usleep(POLL_US);
    IRL_AUTO_BUF stat = {0};
    if (!all_threads_are(pid, "ZX"))
        return false;
    const char *last = strrchr(stat_fields(&stat, pid), ' ');
    if (!last)
        return false;
    int status = (int)strtol(last, NULL, 10);
    irl_debugger_end(&gdb->debugger,
                     (struct irl_event){IRL_EVENT_EXITED, .exit_code = WEXITSTATUS(status),
                                        .signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0});
    return true;
}

// False if a thread runs, or none is left.
static bool select_survivor(struct irl_gdb *gdb)
{
    bool was_running = gdb->running; // a stop that comes meanwhile names its own thread
    bool listed = irl_succeeded(irl_gdb_run(gdb, "-thread-info"));
    if (gdb->running != was_running || irl_interrupted())
        return false;
    if (!listed) { // a dying thread has no registers
        notice_exit(gdb);
        return false;
    }
    int survivor = 0;
    IRL_MI_EACH(thread, irl_gdb_result(gdb, "threads")) {
        int id = (int)irl_mi_number(thread, "id");
        if (!irl_equal(irl_mi_text(thread, "state"), "stopped"))
            return false;
        if (!survivor && !irl_gdb_follow_hides(gdb, id))
            survivor = id;
    }
    if (notice_exit(gdb) || !survivor)
        return false;
    gdb->debugger.engine.thread = survivor;
    irl_error_destroy(irl_gdb_run(gdb, "-thread-select %d", survivor));
    return true;
}

struct irl_error *irl_gdb_call_lost_thread(struct irl_gdb *gdb)
{
    bool survives = !gdb->debugger.ended && select_survivor(gdb);
    if (gdb->debugger.ended)
        return irl_fail("the program ended during the call");
    gdb->owes_stop = survives;
    return irl_call_lost_thread();
}

static void stop_if_idle(struct irl_gdb *gdb)
{
    struct irl_engine *engine = &gdb->debugger.engine;
    gdb->may_be_idle = false;
    if (!gdb->running || gdb->in_foreground || !select_survivor(gdb))
        return;
    gdb->running = false;
    irl_engine_note(engine, "the only thread that was running has ended");
    irl_engine_post(engine, (struct irl_event){IRL_EVENT_STOPPED, .thread = engine->thread});
}

// The stop that the user sees is of the thread that has gone, so another takes its place.
static void stop_in_survivor(struct irl_gdb *gdb)
{
    struct irl_engine *engine = &gdb->debugger.engine;
    gdb->owes_stop = false;
    irl_engine_post(engine, (struct irl_event){IRL_EVENT_RUNNING});
    irl_engine_post(engine, (struct irl_event){IRL_EVENT_STOPPED, .thread = engine->thread,
                                               .text = irl_strdup("a call has ended its thread")});
}

void irl_gdb_lone_thread_poll(struct irl_gdb *gdb)
{
    if (gdb->may_be_idle)
        stop_if_idle(gdb);
    if (gdb->owes_stop)
        stop_in_survivor(gdb);
}
