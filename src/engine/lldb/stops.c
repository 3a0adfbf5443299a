// Why LLDB has stopped, and which threads there are. lldb-dap's events name one breakpoint of a
// thread and no new thread, and at a stop with no reason they say that every thread has exited. So
// all this comes from `thread list`.
#include "lldb.h"

#include <stdio.h>

// A frame recogniser replaces the reason that is not raw by a text of its own or of the program's.
const char irl_lldb_thread_format[] =
    "settings set thread-format 'thread #${thread.index}: tid = ${thread.id%tid}"
    "{, stop reason = ${thread.stop-reason-raw}}\\n'";

// @param words Such as "SIGSEGV: invalid address".
static bool stops_at_signal(struct irl_lldb *lldb, const char *words)
{
    IRL_AUTO_FREE char *name = irl_format("%.*s", (int)strcspn(words, ": "), words);
    const char *table = ""; // a row has the name, and whether it is passed on, stops, and is told
    irl_error_destroy(irl_lldb_console(lldb, &table, "process handle %s", name));
    const char *row = strstr(table, name);
    char stops[sizeof "false"] = "";
    return !row || sscanf(row, "%*s %*s %5s", stops) != 1 || !irl_equal(stops, "false");
}

// LLDB goes on from these by itself, unless another thread stops it.
static bool is_in_passing(struct irl_lldb *lldb, const char *reason)
{
    if (irl_starts_with(reason, "signal "))
        return !stops_at_signal(lldb, reason + strlen("signal "));
    return irl_equal(reason, "exec") || irl_equal(reason, "fork") ||
           irl_starts_with(reason, "vfork") || irl_equal(reason, "async interrupt");
}

static struct irl_event read_stop(int thread, const char *reason)
{
    struct irl_event event = {IRL_EVENT_STOPPED, .thread = thread};
    reason += irl_starts_with(reason, "one-shot ") ? strlen("one-shot ") : 0;
    bool watch = irl_starts_with(reason, "watchpoint ");
    if (watch || irl_starts_with(reason, "breakpoint ")) {
        event.cause = IRL_CAUSE_BREAKPOINT;
        for (const char *id = strchr(reason, ' '); *id == ' ';
             id += 1 + strspn(id + 1, "0123456789.-"))
            if (strtol(id, NULL, 10) > 0)
                irl_event_add_hit(&event,
                                  (int)strtol(id, NULL, 10) + (watch ? IRL_LLDB_WATCH_IDS : 0));
    } else if (irl_starts_with(reason, "signal ")) {
        event.cause = IRL_CAUSE_SIGNAL;
        event.signal = irl_signal_number(reason + strlen("signal "));
    } else if (strstr(reason, "step") || irl_starts_with(reason, "trace")) {
        event.cause = IRL_CAUSE_STEP;
    } else { // such as a sanitiser's finding
        event.text = irl_strdup(reason);
    }
    return event;
}

static void hold_stop(struct irl_lldb *lldb, struct irl_event event)
{
    IRL_PUSH(NULL, &lldb->held_stops, event);
    if (event.cause == IRL_CAUSE_STEP) { // the end of a step goes first
        lldb->held_stops.at[lldb->held_stops.count - 1] = lldb->held_stops.at[0];
        lldb->held_stops.at[0] = event;
    }
}

static void post_missing(struct irl_lldb *lldb, const irl_lldb_tids *these,
                         const irl_lldb_tids *from, enum irl_event_kind kind)
{
    IRL_AUTO_TABLE known = {0};
    IRL_EACH(thread, from)
        irl_table_put(&known, *thread, lldb);
    IRL_EACH(thread, these)
        if (!irl_table_get(&known, *thread))
            irl_engine_post(&lldb->debugger.engine, (struct irl_event){kind, .thread = *thread});
}

static void collect_stops(struct irl_lldb *lldb)
{
    const char *listing = "";
    irl_error_destroy(irl_lldb_console(lldb, &listing, "thread list"));
    irl_lldb_tids threads = {0};
    IRL_AUTO_FREE char *lines = irl_strdup(listing);
    for (char *rest = lines, *line; (line = strsep(&rest, "\n"));) {
        const char *id = strstr(line, ": tid = "), *reason = strstr(line, "stop reason = ");
        if (!id)
            continue;
        int thread = (int)strtol(strchr(id, '=') + 1, NULL, 0);
        IRL_PUSH(NULL, &threads, thread);
        if (*line == '*')
            lldb->selected_thread = thread;
        reason = reason ? strchr(reason, '=') + 2 : NULL;
        if (reason && !is_in_passing(lldb, reason))
            hold_stop(lldb, read_stop(thread, reason));
    }
    if (!threads.count)
        return;
    post_missing(lldb, &lldb->threads, &threads, IRL_EVENT_THREAD_EXITED);
    post_missing(lldb, &threads, &lldb->threads, IRL_EVENT_THREAD_STARTED);
    free(lldb->threads.at);
    lldb->threads = threads;
}

void irl_lldb_post_held_stop(struct irl_lldb *lldb)
{
    irl_engine_post(&lldb->debugger.engine, lldb->held_stops.at[0]);
    IRL_REMOVE(&lldb->held_stops, 0);
}

void irl_lldb_poll(struct irl_engine *engine)
{
    struct irl_lldb *lldb = irl_lldb_of(engine);
    irl_debugger_poll(&lldb->debugger);
    if (lldb->state == IRL_LLDB_STOPPED && !engine->events.count) // a hidden stop is over by now
        irl_lldb_lift_sites(lldb);
    if (lldb->state != IRL_LLDB_STOPPING)
        return;
    lldb->state = IRL_LLDB_STOPPED;
    lldb->selected_thread = 0;
    lldb->stopped_ms = irl_now_ms();
    lldb->may_have_left = false;
    engine->libraries++; // version 19 does not say when it loads one
    collect_stops(lldb);
    if (!lldb->held_stops.count)
        hold_stop(lldb, (struct irl_event){IRL_EVENT_STOPPED, .thread = engine->thread});
    // At an abort or a trap, LLDB may select the frame that it holds to be the cause.
    lldb->frames_moved = false;
    IRL_EACH(stop, &lldb->held_stops)
        if (stop->cause == IRL_CAUSE_SIGNAL || stop->cause == IRL_CAUSE_OTHER)
            irl_lldb_leave_selection(lldb);
    // LLDB would take up an interrupted step again at the next resume.
    if (lldb->stepping_thread && lldb->held_stops.at[0].cause != IRL_CAUSE_STEP &&
        irl_succeeded(irl_lldb_select(lldb, lldb->stepping_thread)))
        irl_error_destroy(irl_lldb_console(lldb, NULL, "thread plan discard 1"));
    lldb->stepping_thread = 0;
    if (!lldb->debugger.ended)
        irl_lldb_post_held_stop(lldb);
}
