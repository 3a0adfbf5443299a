// `irlens doctor -- COMMAND`: the frameworks that a run loads, and their layouts on its own IR.
#include "doctor.h"
#include "irlens/facts.h"
#include "irlens/mlir.h"

// Each pass is a slow stop, and the first few have nearly every kind of object.
enum { PASSES_TO_READ = 24 };

struct checkup {
    struct irl_arena *arena;
    struct irl_launch launch;
    struct irl_session *session;
    size_t passes;
    const char *unread; // what was missing from the IR of the first pass that lacked something
    bool has_framework, is_sound;
    int exit_code;
};

static void on_pass(void *arg, enum irl_pass_event event, const struct irl_pass *pass,
                    struct irl_viewer *viewer)
{
    struct checkup *checkup = arg;
    if (event == IRL_PASS_BEGINS && pass->mlir)
        irl_mlir_settle_all(viewer, pass->subject);
    if (event != IRL_PASS_ENDS)
        return;
    checkup->passes++;
    struct irl_diff diff;
    const char *failure = irl_error_take(viewer->arena, irl_pass_diff(viewer, pass, &diff));
    if (failure && !checkup->unread)
        checkup->unread = IRL_JOIN(checkup->arena, pass->name->shown, ", since ", failure);
}

static void on_turn(void *arg)
{
    struct checkup *checkup = arg;
    struct irl_viewer *viewer;
    if (checkup->passes >= PASSES_TO_READ)
        irl_session_ignore_passes(checkup->session);
    if (irl_session_state(checkup->session) == IRL_SESSION_STOPPED &&
        irl_succeeded(irl_session_viewer(checkup->session, &viewer))) {
        IRL_EACH_FRAMEWORK(framework, &irl_all_frameworks)
            if (framework->settle)
                framework->settle(viewer);
    }
}

static void report_facts(struct irl_arena *arena, const struct irl_views *views,
                         const char *framework)
{
    size_t tried = 0, settled = 0;
    IRL_EACH(findings, irl_all_findings(views)) {
        if (!irl_equal((*findings)->framework, framework))
            continue;
        IRL_EACH(finding, &(*findings)->all) {
            tried++;
            if ((*finding)->source == IRL_FACT_UNSETTLED)
                irl_report("note", "%s: could not settle %s", framework,
                           irl_fact_name(arena, (*finding)->fact));
            else
                settled++;
        }
    }
    if (tried)
        irl_report(settled == tried ? "ok" : "note",
                   "%s: %zu of %zu facts about layouts are settled", framework, settled, tried);
    else
        irl_report("note", "%s: no facts about layouts were tried, since no pass had its IR",
                   framework);
}

static void on_leaving(void *arg, struct irl_modules *modules, struct irl_views *views)
{
    struct checkup *checkup = arg;
    irl_framework_copies all = irl_find_frameworks(checkup->arena, modules);
    checkup->has_framework |= all.count > 0;
    // The copies of one framework follow one another.
    for (size_t first = 0, end = 0; first < all.count; first = end) {
        while (end < all.count && irl_equal(all.at[end].name, all.at[first].name))
            end++;
        irl_framework_copies same = {all.at + first, end - first};
        checkup->is_sound &= irl_check_frameworks(checkup->arena, &same);
        report_facts(checkup->arena, views, all.at[first].name);
    }
}

// Standard output is for the report alone.
static void on_output(void *arg, const char *category, const char *text)
{
    (void)arg;
    irl_terminal_output(category, text);
}

static void on_ended(void *arg, const int *exit_code)
{
    ((struct checkup *)arg)->exit_code = exit_code ? *exit_code : IRL_EXIT_FAILURE;
}

// It is stopped at its end too, for the libraries that come late and the runs that have no pass.
static struct irl_error *run_to_end(struct checkup *checkup, struct irl_loop *loop)
{
    struct irl_breakpoint_status status;
    IRL_TRY(irl_session_start(checkup->session, &checkup->launch));
    irl_session_set_breakpoints(checkup->session, IRL_BREAK_FUNCTION, NULL,
                                &(struct irl_breakpoint_spec){.name = "_exit"}, 1, &status);
    return irl_run_to_end(checkup->session, loop, on_turn, checkup);
}

static void report_run(const struct checkup *checkup)
{
    const char *program = checkup->launch.engine.program;
    if (!checkup->has_framework)
        irl_report("note", "%s loaded no TVM, MLIR or LLVM. Its child processes were not followed",
                   program);
    if (checkup->unread)
        irl_report("note", "passes: one was not compared: %s", checkup->unread);
    else if (checkup->passes)
        irl_report("ok", "passes: %zu checked, and their IR was read in full", checkup->passes);
    if (checkup->exit_code)
        irl_report("note", "%s exited with code %d, so it may not have loaded everything", program,
                   checkup->exit_code);
}

static int run(struct irl_loop *loop, void *arg)
{
    struct checkup *checkup = arg;
    struct irl_listener listener = {.arg = checkup,
                                    .output = on_output,
                                    .ended = on_ended,
                                    .pass = on_pass,
                                    .leaving = on_leaving};
    checkup->session = irl_session_create(loop, &listener);
    struct irl_error *error = run_to_end(checkup, loop);
    irl_session_destroy(checkup->session);
    if (error)
        irl_report("problem", "%s", error->message);
    else
        report_run(checkup);
    return irl_succeeded(error) && checkup->is_sound ? 0 : IRL_EXIT_FAILURE;
}

bool irl_check_command(struct irl_arena *arena, char **words)
{
    struct checkup checkup = {arena, .is_sound = true};
    irl_take_command(arena, words, &checkup.launch);
    fflush(stdout);
    return irl_loop_run(run, &checkup) == 0;
}
