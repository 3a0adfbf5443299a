// `irlens doctor -- COMMAND`: the frameworks that a run loads, and their layouts on its own IR.
#include "doctor.h"
#include "irlens/facts.h"
#include "run.h"

// Each pass is a slow stop, and the first few have nearly every kind of object.
enum { PASSES_TO_READ = 24 };

struct checkup {
    struct irl_run run;
    struct irl_observer observer;
    size_t passes;
    const char *unread; // what was missing from the IR of the first pass that lacked something
    bool has_framework, is_sound;
};

static struct checkup *checkup_of(struct irl_run *run)
{
    return IRL_CONTAINER(run, struct checkup, run);
}

static void on_pass(struct irl_observer *observer, const struct irl_history_event *event)
{
    struct checkup *checkup = IRL_CONTAINER(observer, struct checkup, observer);
    struct irl_viewer *viewer = event->viewer;
    struct irl_pass *pass = event->pass;
    if (event->kind == IRL_PASS_BEGINS) {
        if (pass->ir->settle)
            pass->ir->settle(viewer, pass->subject);
        irl_pass_keep_ir(viewer, pass);
        return;
    }
    struct irl_comparison changes = irl_pass_compare(viewer, pass);
    const char *failure = changes.verdict == IRL_NOT_COMPARED ? changes.remark : NULL;
    if (failure && !checkup->unread)
        checkup->unread = IRL_JOIN(&checkup->run.arena, pass->name->shown, ", since ", failure);
    if (++checkup->passes == PASSES_TO_READ) {
        observer->kinds = 0;
        irl_session_ignore_passes(checkup->run.session);
    }
}

static bool on_stopped(struct irl_run *run)
{
    struct irl_viewer *viewer;
    if (!irl_succeeded(irl_session_viewer(run->session, &viewer)))
        return true;
    IRL_EACH_FRAMEWORK(framework, &irl_all_frameworks)
        if (framework->settle)
            framework->settle(viewer);
    return true;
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

static void on_leaving(struct irl_run *run, struct irl_modules *modules, struct irl_views *views)
{
    struct checkup *checkup = checkup_of(run);
    irl_framework_copies all = irl_find_frameworks(&run->arena, &irl_all_frameworks, modules);
    checkup->has_framework |= all.count > 0;
    // The copies of one framework follow one another.
    for (size_t first = 0, end = 0; first < all.count; first = end) {
        while (end < all.count && all.at[end].framework == all.at[first].framework)
            end++;
        irl_framework_copies same = {all.at + first, end - first};
        checkup->is_sound &= irl_check_frameworks(&run->arena, &same);
        report_facts(&run->arena, views, all.at[first].framework->name);
    }
}

// It is stopped at its end too, for the libraries that come late and the runs that have no pass.
static struct irl_error *prepare(struct irl_run *run)
{
    struct irl_breakpoint_status status;
    irl_session_observe(run->session, &checkup_of(run)->observer);
    irl_session_set_breakpoints(run->session, IRL_BREAK_FUNCTION, NULL,
                                &(struct irl_breakpoint_spec){.name = "_exit"}, 1, &status);
    return NULL;
}

static struct irl_error *report_run(struct irl_run *run)
{
    const struct checkup *checkup = checkup_of(run);
    const char *program = run->launch.engine.program;
    if (!checkup->has_framework)
        irl_report("note", "%s loaded no %s. Its child processes were not followed", program,
                   irl_findable_names(&run->arena, &irl_all_frameworks));
    if (checkup->unread)
        irl_report("note", "passes: one was not compared: %s", checkup->unread);
    else if (checkup->passes)
        irl_report("ok", "passes: %zu checked, and their IR was read in full", checkup->passes);
    if (run->exit_code)
        irl_report("note", "%s exited with code %d, so it may not have loaded everything", program,
                   run->exit_code < 0 ? IRL_EXIT_FAILURE : run->exit_code);
    return NULL;
}

bool irl_check_command(char **words)
{
    static const struct irl_run_ops ops = {
        .prepare = prepare, .stopped = on_stopped, .leaving = on_leaving, .finish = report_run};
    struct checkup checkup = {{&ops}, {IRL_PASS_BEGINS | IRL_PASS_ENDS, on_pass}, .is_sound = true};
    irl_run_set_command(&checkup.run, words);
    irl_run_set_unattended(&checkup.run);
    fflush(stdout);
    struct irl_error *error = irl_run_program(&checkup.run);
    if (error)
        irl_report("problem", "%s", error->message);
    irl_arena_deinit(&checkup.run.arena);
    return irl_succeeded(error) && checkup.is_sound;
}
