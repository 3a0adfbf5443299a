// An attached process outlives whatever dies around it.
#include "e2e.h"
#include "outside.h"

#include <signal.h>

static const char source[] = "called.cc";

struct scene {
    struct dap *dap;
    struct process program;
};

static struct scene stop_at_tick(const char *engine)
{
    struct scene scene = {dap_open(), process_start(ARGV(program_path("called"), "tick"))};
    process_await(scene.program, ".");
    dap_attach(scene.dap, engine, NULL, "{'pid': %d}", scene.program.pid);
    dap_break_at(scene.dap, source, "tick");
    dap_configured(scene.dap);
    dap_stopped(scene.dap);
    return scene;
}

static struct scene block_in_a_call(const char *engine)
{
    struct scene scene = stop_at_tick(engine);
    dap_send(scene.dap, "evaluate",
             "{'expression': 'wait_for_lock()', 'context': 'repl', 'frameId': %d}",
             scene.dap->frame);
    process_await_sleep(scene.program.pid);
    return scene;
}

static void await_ticks(struct scene scene)
{
    process_drain(scene.program);
    process_await(scene.program, "...");
}

// The signal leads it to the line `seldom`, and changes `signals_caught`.
static void expect_unharmed(struct scene scene, pid_list helpers)
{
    IRL_EACH(pid, &helpers)
        cr_assert(process_ends(*pid, HANG_MS), "process %d lives on", *pid);
    kill(scene.program.pid, SIGUSR1);
    await_ticks(scene);
    dap_hang_up(scene.dap);
}

// The keeper is irlens's child, the engine is the keeper's, and LLDB's server is the engine's.
enum helper { KEEPER, ENGINE, SERVER };

static pid_list kill_helper(struct scene scene, enum helper which)
{
    pid_list helpers = descendants(scene.dap->pid);
    cr_assert_gt(helpers.count, which);
    kill(helpers.at[which], SIGKILL);
    return helpers;
}

DebuggerTest(survival, irlens_killed_in_a_call)
{
    struct scene scene = block_in_a_call(engine);
    pid_list helpers = descendants(scene.dap->pid);
    kill(scene.dap->pid, SIGKILL);
    expect_unharmed(scene, helpers);
}

DebuggerTest(survival, editor_gone_in_a_call)
{
    struct scene scene = block_in_a_call(engine);
    pid_list helpers = descendants(scene.dap->pid);
    dap_hang_up(scene.dap);
    expect_unharmed(scene, helpers);
}

DebuggerTest(survival, keeper_killed)
{
    struct scene scene = stop_at_tick(engine);
    pid_list helpers = kill_helper(scene, KEEPER);
    expect_stop(scene.dap, dap_step(scene.dap, "continue"), "breakpoint", source, "tick");
    dap_ask(scene.dap, "disconnect", "{}");
    expect_unharmed(scene, helpers);
}

static void survival_killed_at_a_stop(const char *engine, enum helper which)
{
    struct scene scene = stop_at_tick(engine);
    pid_list helpers = kill_helper(scene, which);
    dap_try(scene.dap, "continue", "{'threadId': %d}", scene.dap->thread);
    expect_unharmed(scene, helpers);
}
TestVariant(survival, killed_at_a_stop, gdb, "gdb", ENGINE);
TestVariant(survival, killed_at_a_stop, lldb, "lldb", ENGINE);
TestVariant(survival, killed_at_a_stop, lldb_server, "lldb", SERVER);

static void watch(struct dap *dap, const char *name)
{
    const cJSON *info =
        dap_ask(dap, "dataBreakpointInfo", "{'name': '%s', 'frameId': %d}", name, dap->frame);
    const cJSON *set = dap_ask(dap, "setDataBreakpoints", "{'breakpoints': [{'dataId': %s}]}",
                               json_quote(json_string_at(info, "dataId")));
    cr_assert(cJSON_IsTrue(json_at(set, "breakpoints.0.verified")));
}

// It would trap within an instruction or two of being let go.
static void survival_killed_on_the_brink(const char *engine, enum helper which, bool watching)
{
    struct scene scene = {dap_open(), process_start(ARGV(program_path("called"), "tick", "spin"))};
    struct dap *dap = scene.dap;
    process_await(scene.program, ".");
    dap_attach(dap, engine, NULL, "{'pid': %d}", scene.program.pid);
    dap_break_at(dap, source, "turn");
    dap_configured(dap);
    dap_stopped(dap);
    if (watching) {
        watch(dap, "turns_taken");
        dap_step(dap, "continue");
    } else {
        dap_step(dap, "next");
    }
    if (irl_equal(engine, "lldb")) // after which its breakpoints stay in the program
        dap_evaluate(dap, "repl", "`version");
    expect_unharmed(scene, kill_helper(scene, which));
}
TestVariant(survival, killed_on_the_brink, gdb_step, "gdb", ENGINE, false);
TestVariant(survival, killed_on_the_brink, gdb_watch, "gdb", ENGINE, true);
TestVariant(survival, killed_on_the_brink, lldb_step, "lldb", ENGINE, false);
TestVariant(survival, killed_on_the_brink, lldb_server_watch, "lldb", SERVER, true);

static void survival_killed_while_it_runs(const char *engine, enum helper which)
{
    struct scene scene = stop_at_tick(engine);
    struct dap *dap = scene.dap;
    dap_break_at(dap, source, "seldom");
    watch(dap, "signals_caught");
    dap_resume(dap, "continue");
    await_ticks(scene);
    expect_unharmed(scene, kill_helper(scene, which));
}
TestVariant(survival, killed_while_it_runs, gdb, "gdb", ENGINE);
TestVariant(survival, killed_while_it_runs, lldb, "lldb", ENGINE);
TestVariant(survival, killed_while_it_runs, lldb_server, "lldb", SERVER);

Test(survival, breakpoints_that_lldb_has_lifted_are_hit_once_each)
{
    struct scene scene = stop_at_tick("lldb");
    AUTO_DAP *dap = scene.dap;
    long first = strtol(dap_value(dap, "ticks"), NULL, 10);
    for (long turn = 1; turn <= 3; turn++) {
        expect_text("a call", dap_value(dap, "nap(0)"), "0");
        cr_expect(cJSON_IsTrue(json_at(dap_break_at(dap, source, "tick"), "verified")));
        expect_stop(dap, dap_step(dap, "continue"), "breakpoint", source, "tick");
        expect_text("ticks", dap_value(dap, "ticks"), FORMAT("%ld", first + turn));
    }
}
