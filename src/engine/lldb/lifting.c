// What is switched off while the program is stopped, and on again before it resumes.
#include "lldb.h"

static void switch_sites(struct irl_lldb *lldb, bool lifted)
{
    IRL_AUTO_BUF breakpoints = {0};
    IRL_AUTO_BUF watchpoints = {0};
    IRL_EACH(known, &lldb->sites) {
        if (known->lifted != lifted)
            irl_buf_printf(known->spec.kind == IRL_SITE_WATCH ? &watchpoints : &breakpoints, " %d",
                           known->site.id % IRL_LLDB_WATCH_IDS);
        known->lifted = lifted;
    }
    const char *verb = lifted ? "disable" : "enable";
    if (breakpoints.length)
        irl_error_destroy(irl_lldb_console(lldb, NULL, "breakpoint %s%s", verb, breakpoints.data));
    if (watchpoints.length)
        irl_error_destroy(irl_lldb_console(lldb, NULL, "watchpoint %s%s", verb, watchpoints.data));
}

// The server's features are those that were last asked for. It does not see the first in the list.
static void switch_forks(struct irl_lldb *lldb, bool hidden)
{
    if (lldb->forks_hidden == hidden)
        return;
    lldb->forks_hidden = hidden;
    irl_error_destroy(irl_lldb_console(lldb, NULL,
                                       "process plugin packet send qSupported:;multiprocess+%s",
                                       hidden ? "" : ";fork-events+;vfork-events+"));
}

// LLDB leaves its breakpoints in a program that is stopped, which stands on one of them. Should
// LLDB die together with its keeper, so would an attached program, at once.
void irl_lldb_lift_sites(struct irl_lldb *lldb)
{
    const struct irl_engine *engine = &lldb->debugger.engine;
    if (engine->spare && engine->local && !lldb->debugger.ended && !lldb->user_switches_sites)
        switch_sites(lldb, true);
}

// LLDB abandons a call that forks, never lets the child go, and after a vfork waits for ever. A
// server that is not to report forks lets the child go by itself, with any breakpoints still in it.
void irl_lldb_prepare_call(struct irl_lldb *lldb)
{
    switch_forks(lldb, true);
    if (!lldb->user_switches_sites)
        switch_sites(lldb, true);
}

void irl_lldb_prepare_run(struct irl_lldb *lldb)
{
    switch_forks(lldb, false);
    switch_sites(lldb, false);
}
