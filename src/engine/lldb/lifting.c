// LLDB leaves its breakpoints in a program that is stopped, which stands on one of them. Should
// LLDB then die, so would the program, at once. So while an attached program waits for the user,
// its breakpoints are switched off.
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

void irl_lldb_lift_sites(struct irl_lldb *lldb)
{
    const struct irl_engine *engine = &lldb->debugger.engine;
    if (engine->spare && engine->local && !lldb->debugger.ended && !lldb->user_switches_sites)
        switch_sites(lldb, true);
}

void irl_lldb_restore_sites(struct irl_lldb *lldb)
{
    switch_sites(lldb, false);
}
