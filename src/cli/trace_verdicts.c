// The verdict on a pass, or on what it has done to the functions that `--function` chooses.
#include "trace.h"

const char *const irl_trace_verdicts[] = {[IRL_TRACE_UNCHANGED] = "unchanged",
                                          [IRL_TRACE_CHANGED] = "changed",
                                          [IRL_TRACE_NOT_COMPARED] = "not compared",
                                          [IRL_TRACE_DID_NOT_FINISH] = "did not finish"};

// Adds what @p pass has done to what @p traced has so far. Any change outweighs a doubt.
static void add_comparison(struct irl_traced_pass *traced, const struct irl_pass *pass,
                           struct irl_comparison changes)
{
    if (changes.verdict == IRL_CHANGED) {
        const struct irl_diff *before = &traced->diff, *more = &changes.diff;
        bool is_first = traced->verdict != IRL_TRACE_CHANGED;
        const char *text =
            is_first ? more->text : IRL_JOIN(traced->viewer->arena, before->text, "\n", more->text);
        traced->diff =
            (struct irl_diff){text, before->added + more->added, before->removed + more->removed};
        traced->is_printed = (is_first || traced->is_printed) && irl_pass_is_printed(pass);
        traced->verdict = IRL_TRACE_CHANGED;
        traced->reason = NULL;
    } else if (traced->verdict == IRL_TRACE_UNCHANGED && changes.remark) {
        traced->reason = changes.remark;
        if (changes.verdict == IRL_NOT_COMPARED)
            traced->verdict = IRL_TRACE_NOT_COMPARED;
    }
}

static void add_size(struct irl_traced_pass *traced, const struct irl_snapshot *snapshot)
{
    traced->is_counted = traced->is_counted && snapshot && !snapshot->is_cut;
    if (snapshot)
        traced->size += snapshot->size;
}

static void add_pass(struct irl_traced_pass *traced, const struct irl_pass *pass)
{
    add_comparison(traced, pass, irl_pass_compare(traced->viewer, pass));
    add_size(traced, pass->after.snapshot);
}

static void begin_judging(struct irl_traced_pass *traced)
{
    traced->verdict = IRL_TRACE_UNCHANGED;
    traced->is_counted = true;
}

void irl_judge_pass(struct irl_traced_pass *traced)
{
    begin_judging(traced);
    add_pass(traced, traced->pass);
}

// ---- Functions ----

irl_ir_functions irl_chosen_functions(struct irl_viewer *viewer, const struct irl_pass *pass,
                                      const irl_strings *patterns)
{
    irl_ir_functions functions = {0};
    if (pass->ir->find_functions)
        pass->ir->find_functions(viewer, pass->subject, patterns, &functions);
    return functions;
}

static struct irl_pass *pass_on(struct irl_viewer *viewer, const struct irl_pass *pass,
                                uint64_t function)
{
    struct irl_pass *part = irl_pass_create(&(struct irl_pass){pass->ir, pass->name, function});
    irl_pass_keep_ir(viewer, part);
    return part;
}

irl_watched_functions irl_watch_functions(struct irl_viewer *viewer, const struct irl_pass *pass,
                                          const irl_ir_functions *functions)
{
    irl_watched_functions watched = {0};
    IRL_EACH(function, functions)
        IRL_PUSH(NULL, &watched,
                 {irl_strdup(function->name), pass_on(viewer, pass, function->address)});
    return watched;
}

void irl_watched_functions_deinit(irl_watched_functions *watched)
{
    IRL_EACH(function, watched) {
        free(function->name);
        irl_pass_unref(function->pass);
    }
    free(watched->at);
}

// The function that @p part has kept was added or removed.
static void add_whole(struct irl_traced_pass *traced, const struct irl_pass *part, bool is_new)
{
    struct irl_arena *arena = traced->viewer->arena;
    const char *text = part->before.text ? part->before.text : "<unreadable>";
    struct irl_diff_side old = {IRL_JOIN(arena, "before ", part->name->shown), is_new ? "" : text};
    struct irl_diff_side new = {IRL_JOIN(arena, "after ", part->name->shown), is_new ? text : ""};
    struct irl_comparison changes = {IRL_CHANGED, .diff = {""}};
    irl_error_destroy(irl_diff(arena, NULL, old, new, &changes.diff));
    add_comparison(traced, part, changes);
}

// The search starts at @p hint, since a pass seldom changes the order.
static struct irl_pass *take_watched(irl_watched_functions *watched, const char *name, size_t hint)
{
    for (size_t i = 0; i < watched->count; i++) {
        struct irl_watched_function *function = &watched->at[(hint + i) % watched->count];
        struct irl_pass *part = function->pass;
        if (part && irl_equal(function->name, name)) {
            function->pass = NULL;
            return part;
        }
    }
    return NULL;
}

void irl_judge_functions(struct irl_traced_pass *traced, irl_watched_functions *before,
                         const irl_ir_functions *after)
{
    begin_judging(traced);
    IRL_EACH(function, after) {
        struct irl_pass *part = take_watched(before, function->name, function - after->at);
        if (part) {
            part->subject = function->address;
            part->phase = IRL_PASS_AFTER;
            add_pass(traced, part);
        } else {
            part = pass_on(traced->viewer, traced->pass, function->address);
            add_whole(traced, part, true);
            add_size(traced, part->before.snapshot);
        }
        irl_pass_unref(part);
    }
    IRL_EACH(function, before)
        if (function->pass)
            add_whole(traced, function->pass, false);
}
