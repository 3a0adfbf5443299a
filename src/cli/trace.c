// Runs a compiler for `irlens trace`, gives each pass its verdict, and tells the parts.
#include "trace.h"

#include <unistd.h>

enum { PROGRESS_WIDTH = 60 };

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

// ---- Passes ----

static void begin_pass(struct irl_trace *trace, struct irl_viewer *viewer, struct irl_pass *pass)
{
    if (trace->in_terminal) {
        irl_trace_make_room(trace);
        irl_terminal_printf(stderr, "running %.*s", PROGRESS_WIDTH, irl_pass_title(viewer, pass));
        trace->progress_shown = true;
    }
    irl_pass_keep_ir(viewer, pass);
    IRL_EACH(slot, &trace->parts)
        if (slot->part->pass_begins)
            slot->part->pass_begins(slot->state, trace, viewer, pass);
}

static void judge(struct irl_traced_pass *traced)
{
    struct irl_viewer *viewer = traced->viewer;
    struct irl_comparison changes = irl_pass_compare(viewer, traced->pass);
    const struct irl_snapshot *after = traced->pass->after.snapshot;
    traced->reason = changes.remark;
    traced->diff = changes.diff;
    traced->is_counted = !after->is_cut;
    traced->size = after->size;
    traced->title = irl_pass_title(viewer, traced->pass);
    if (changes.verdict == IRL_NOT_COMPARED)
        traced->verdict = IRL_TRACE_NOT_COMPARED;
    else
        traced->verdict = changes.verdict == IRL_CHANGED ? IRL_TRACE_CHANGED : IRL_TRACE_UNCHANGED;
}

static void end_pass(struct irl_trace *trace, struct irl_viewer *viewer, struct irl_pass *pass)
{
    const struct irl_traced_pass unfinished = {.pass = pass,
                                               .number = ++trace->passes,
                                               .title = pass->name->shown,
                                               .verdict = IRL_TRACE_DID_NOT_FINISH,
                                               .diff = {""}};
    struct irl_traced_pass traced = unfinished;
    traced.viewer = viewer;
    if (viewer)
        judge(&traced);
    if (viewer && irl_session_loss(trace->run.session)) // then what has been read means nothing
        traced = unfinished;
    trace->changed += traced.verdict == IRL_TRACE_CHANGED;
    trace->not_compared += traced.verdict == IRL_TRACE_NOT_COMPARED;
    IRL_EACH(slot, &trace->parts)
        if (slot->part->pass_ends)
            slot->part->pass_ends(slot->state, trace, &traced);
    irl_buf_deinit(&traced.notes);
}

static void on_event(struct irl_observer *observer, const struct irl_history_event *event)
{
    struct irl_trace *trace = IRL_CONTAINER(observer, struct irl_trace, observer);
    if (event->kind == IRL_PASS_BEGINS)
        begin_pass(trace, event->viewer, event->pass);
    else
        end_pass(trace, event->viewer, event->pass);
}

// ---- The run ----

static struct irl_error *prepare(struct irl_run *run)
{
    struct irl_trace *trace = trace_of(run);
    trace->observer = (struct irl_observer){IRL_PASS_EVENTS, on_event};
    irl_session_observe(run->session, &trace->observer);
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

// A list that leaves passes out must not pass for whole.
static void on_leaving(struct irl_run *run, struct irl_modules *modules, struct irl_views *views)
{
    (void)views;
    irl_framework_copies copies = irl_find_frameworks(&run->arena, &irl_all_frameworks, modules);
    IRL_EACH(copy, &copies)
        if (copy->hides_passes)
            trace_of(run)->unhooked = irl_hidden_passes(&run->arena, copy);
}

static struct irl_error *finish(struct irl_run *run)
{
    struct irl_trace *trace = trace_of(run);
    irl_trace_make_room(trace);
    if (trace->unhooked)
        return irl_fail("%s", trace->unhooked);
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
    if (error)
        irl_complain("%s", error->message);
    return irl_succeeded(error) && trace->run.exit_code >= 0 ? trace->run.exit_code
                                                             : IRL_EXIT_FAILURE;
}
