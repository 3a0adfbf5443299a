// Runs a compiler for `irlens trace`, chooses its passes, and tells the parts of each.
#include "trace.h"

#include <unistd.h>

enum { PROGRESS_WIDTH = 60 };

/** A pass that has been chosen. Its texts are on the heap, since it may end with no stop. */
struct irl_running_pass {
    const struct irl_pass *pass;
    char *label, *options;
    irl_watched_functions functions;
    struct irl_instant begin;
};

static struct irl_trace *trace_of(struct irl_run *run)
{
    return IRL_CONTAINER(run, struct irl_trace, run);
}

void irl_trace_make_room(struct irl_trace *trace)
{
    if (trace->progress_shown)
        irl_terminal_erase_line(stderr);
    trace->progress_shown = false;
}

void irl_trace_let_go(struct irl_trace *trace)
{
    trace->observer.kinds = 0;
    irl_session_ignore_passes(trace->run.session);
}

// ---- Choosing ----

static bool is_chosen(struct irl_trace *trace, const struct irl_pass *pass)
{
    bool fits = !trace->pass_patterns.count && irl_pass_name_fits(pass->name, "*");
    IRL_EACH(pattern, &trace->pass_patterns)
        if (irl_pass_name_fits(pass->name, *pattern)) {
            irl_set_add(&trace->met_patterns, (uintptr_t)pattern);
            fits = true;
        }
    return fits;
}

static irl_ir_functions chosen_functions(struct irl_trace *trace, struct irl_viewer *viewer,
                                         const struct irl_pass *pass)
{
    irl_ir_functions functions = irl_chosen_functions(viewer, pass, &trace->function_patterns);
    trace->lacks_functions = !pass->ir->find_functions;
    IRL_EACH(pattern, &trace->function_patterns)
        IRL_EACH(function, &functions)
            if (irl_matches(*pattern, function->name))
                irl_set_add(&trace->met_patterns, (uintptr_t)pattern);
    return functions;
}

static void report_unmet_patterns(struct irl_trace *trace)
{
    for (size_t i = 0; i < trace->hints.count; i++)
        if (!irl_set_has(&trace->met_patterns, (uintptr_t)&trace->pass_patterns.at[i]))
            irl_complain("--pass %s: %s", trace->pass_patterns.at[i], trace->hints.at[i]);
    IRL_EACH(pattern, &trace->function_patterns)
        if (trace->all_passes && !irl_set_has(&trace->met_patterns, (uintptr_t)pattern))
            irl_complain("--function %s: %s", *pattern,
                         trace->lacks_functions
                             ? "this IR has no functions to choose from, so leave the option out"
                             : "no pass that was taken had a function of that name");
}

// ---- Passes ----

static void begin_pass(struct irl_trace *trace, struct irl_viewer *viewer, struct irl_pass *pass,
                       struct irl_instant now)
{
    trace->has_begun_pass = true;
    if (trace->in_terminal) {
        irl_trace_make_room(trace);
        irl_terminal_printf(stderr, "running %.*s", PROGRESS_WIDTH, irl_pass_title(viewer, pass));
        trace->progress_shown = true;
    }
    if (!is_chosen(trace, pass))
        return;
    const struct irl_ir *ir = pass->ir;
    struct irl_running_pass running = {pass, .begin = now};
    if (ir->label)
        running.label = irl_strdup(ir->label(viewer, pass->subject));
    if (ir->options)
        running.options = irl_strdup(ir->options(viewer, pass));
    if (trace->function_patterns.count) {
        irl_ir_functions functions = chosen_functions(trace, viewer, pass);
        running.functions = irl_watch_functions(viewer, pass, &functions);
    } else {
        irl_pass_keep_ir(viewer, pass);
    }
    IRL_PUSH(NULL, &trace->running, running);
    IRL_EACH(slot, &trace->parts)
        if (slot->part->pass_begins)
            slot->part->pass_begins(slot->state, trace, viewer, pass);
}

// False if `--function` leaves the pass out.
static bool judge(struct irl_trace *trace, struct irl_running_pass *running,
                  struct irl_traced_pass *traced)
{
    if (!traced->viewer)
        return true; // it may have ended the run, whatever it ran on
    if (!trace->function_patterns.count) {
        irl_judge_pass(traced);
        return true;
    }
    irl_ir_functions functions = chosen_functions(trace, traced->viewer, traced->pass);
    irl_judge_functions(traced, &running->functions, &functions);
    return functions.count || running->functions.count;
}

static void tell_of_end(struct irl_trace *trace, struct irl_traced_pass *traced)
{
    trace->passes++;
    trace->changed += traced->verdict == IRL_TRACE_CHANGED;
    trace->not_compared += traced->verdict == IRL_TRACE_NOT_COMPARED;
    traced->is_hidden =
        trace->only_changed && traced->verdict == IRL_TRACE_UNCHANGED && !traced->pass->failed;
    if (trace->is_json)
        traced->json = cJSON_CreateObject();
    IRL_EACH(slot, &trace->parts)
        if (slot->part->pass_ends)
            slot->part->pass_ends(slot->state, trace, traced);
    cJSON_Delete(traced->json);
    irl_buf_deinit(&traced->notes);
}

static void forget_pass(struct irl_trace *trace, struct irl_running_pass *running)
{
    free(running->label);
    free(running->options);
    irl_watched_functions_deinit(&running->functions);
    IRL_REMOVE(&trace->running, running - trace->running.at);
}

// @param viewer NULL if it did not finish.
static void end_pass(struct irl_trace *trace, struct irl_viewer *viewer, struct irl_pass *pass,
                     struct irl_instant now)
{
    trace->all_passes += irl_pass_name_fits(pass->name, "*") || is_chosen(trace, pass);
    struct irl_running_pass *running = NULL;
    IRL_EACH(each, &trace->running)
        if (each->pass == pass)
            running = each;
    if (!running && viewer && pass->before.snapshot && is_chosen(trace, pass)) {
        // Its beginning could not be stopped at, but its framework knows what it was given.
        IRL_PUSH(NULL, &trace->running, {pass, .begin = now});
        running = &trace->running.at[trace->running.count - 1];
    }
    if (!running)
        return;
    const char *name = pass->name->shown;
    IRL_AUTO_FREE char *title =
        running->label ? irl_format("%s on %s", name, running->label) : irl_strdup(name);
    const struct irl_traced_pass unfinished = {.pass = pass,
                                               .number = trace->all_passes,
                                               .title = title,
                                               .on = running->label ? running->label : "module",
                                               .options = running->options,
                                               .verdict = IRL_TRACE_DID_NOT_FINISH,
                                               .diff = {""}};
    struct irl_traced_pass traced = unfinished;
    traced.viewer = viewer;
    if (viewer)
        traced.seconds = irl_seconds_between(running->begin, now);
    if (judge(trace, running, &traced)) {
        if (viewer && irl_session_loss(trace->run.session)) // what has been read means nothing
            traced = unfinished;
        tell_of_end(trace, &traced);
    }
    forget_pass(trace, running);
}

static void on_event(struct irl_observer *observer, const struct irl_history_event *event)
{
    struct irl_trace *trace = IRL_CONTAINER(observer, struct irl_trace, observer);
    if (event->kind == IRL_PASS_WAS_LEFT)
        return end_pass(trace, NULL, event->pass, (struct irl_instant){0});
    struct irl_instant now =
        irl_trace_clock_hold(&trace->clock, trace->run.session, event->viewer->stop);
    if (event->kind == IRL_PASS_BEGINS)
        begin_pass(trace, event->viewer, event->pass, now);
    else
        end_pass(trace, event->viewer, event->pass, now);
    irl_trace_clock_release(&trace->clock);
}

// ---- The run ----

static struct irl_error *prepare(struct irl_run *run)
{
    struct irl_trace *trace = trace_of(run);
    trace->observer =
        (struct irl_observer){IRL_PASS_EVENTS, on_event, .passes = trace->pass_patterns};
    irl_session_observe(run->session, &trace->observer);
    if (irl_equal(trace->text, "compiler")) {
        irl_history_keep_texts(irl_session_history(run->session), IRL_TEXT_OF_COMPILER);
        irl_history_show_text(irl_session_history(run->session), IRL_TEXT_OF_COMPILER);
    }
    IRL_EACH(slot, &trace->parts)
        if (slot->part->start)
            IRL_TRY(slot->part->start(slot->state, trace));
    return NULL;
}

static bool on_stopped(struct irl_run *run)
{
    struct irl_trace *trace = trace_of(run);
    IRL_EACH(slot, &trace->parts)
        if (slot->part->stopped)
            slot->part->stopped(slot->state, trace);
    return true;
}

static void make_room(struct irl_run *run)
{
    irl_trace_make_room(trace_of(run));
}

static void keep_hints(struct irl_trace *trace)
{
    struct irl_arena *arena = &trace->run.arena;
    const struct irl_history *history = irl_session_history(trace->run.session);
    irl_strings hints = {0};
    IRL_EACH(pattern, &trace->pass_patterns)
        IRL_PUSH(arena, &hints, irl_history_explain_unseen(history, arena, *pattern));
    if (hints.count && hints.at[0]) // otherwise this executable ran no pass
        trace->hints = hints;
}

static void on_leaving(struct irl_run *run, struct irl_modules *modules, struct irl_views *views)
{
    (void)views;
    struct irl_trace *trace = trace_of(run);
    keep_hints(trace);
    // A list that leaves passes out must not pass for whole.
    struct irl_framework_copy copy;
    if (irl_find_hidden_passes(&irl_all_frameworks, modules, &copy))
        trace->unhooked = irl_hidden_passes(&run->arena, &copy);
}

static struct irl_error *finish(struct irl_run *run)
{
    struct irl_trace *trace = trace_of(run);
    irl_trace_make_room(trace);
    if (trace->unhooked)
        return irl_fail("%s", trace->unhooked);
    if (run->has_ended)
        report_unmet_patterns(trace);
    IRL_EACH(slot, &trace->parts)
        if (slot->part->finish)
            IRL_TRY(slot->part->finish(slot->state, trace));
    return NULL;
}

int irl_trace_run(struct irl_trace *trace)
{
    static const struct irl_run_ops ops = {.prepare = prepare,
                                           .stopped = on_stopped,
                                           .make_room = make_room,
                                           .leaving = on_leaving,
                                           .finish = finish};
    trace->run.ops = &ops;
    trace->in_terminal = isatty(STDERR_FILENO);
    irl_run_set_unattended(&trace->run);
    struct irl_error *error = irl_run_program(&trace->run);
    irl_trace_make_room(trace);
    while (trace->running.count)
        forget_pass(trace, trace->running.at);
    free(trace->running.at);
    irl_set_deinit(&trace->met_patterns);
    irl_trace_clock_deinit(&trace->clock);
    if (error)
        irl_complain("%s", error->message);
    if (!irl_succeeded(error) || trace->run.exit_code < 0)
        return IRL_EXIT_FAILURE;
    if (!trace->run.exit_code && trace->has_failed)
        return IRL_EXIT_FAILURE;
    return trace->run.exit_code;
}
