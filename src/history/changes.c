// What a pass has changed. The structure gives the verdict, and IR is printed once for each state
// that it is seen in: the text after one pass serves as the text before the next.
#include "internal.h"

void irl_history_use_printer(struct irl_history *history, irl_pass_print_fn *print, void *arg)
{
    history->print = print;
    history->print_arg = arg;
}

static const char *printed_text(struct irl_viewer *viewer, const struct irl_pass *pass,
                                const struct irl_snapshot *snapshot)
{
    struct irl_history *history = irl_history_of(viewer);
    const char *text = irl_recent_text(&history->printed_texts, snapshot);
    if (text || !history->print)
        return text;
    text = history->print(history->print_arg, viewer, pass);
    if (text)
        irl_recent_texts_keep(&history->printed_texts, snapshot, text);
    return text;
}

static const char *memory_text(struct irl_viewer *viewer, const struct irl_pass *pass,
                               const struct irl_snapshot *snapshot)
{
    struct irl_history *history = irl_history_of(viewer);
    const char *text = irl_recent_text(&history->memory_texts, snapshot);
    if (text)
        return text;
    text = pass->ir->text(viewer, snapshot);
    if (irl_interrupted())
        return NULL;
    irl_recent_texts_keep(&history->memory_texts, snapshot, text);
    return text;
}

// @p ir is the subject as it is at this stop.
static void add_text(struct irl_viewer *viewer, const struct irl_pass *pass, struct irl_pass_ir *ir,
                     bool may_print)
{
    if (ir->text || ir->snapshot->is_cut)
        return;
    const char *text = may_print ? printed_text(viewer, pass, ir->snapshot) : NULL;
    ir->is_printed = text != NULL;
    ir->text = irl_strdup(text ? text : memory_text(viewer, pass, ir->snapshot));
}

void irl_pass_keep_ir(struct irl_viewer *viewer, struct irl_pass *pass)
{
    if (pass->before.snapshot)
        return;
    pass->before.snapshot = irl_snapshot_take(viewer, pass->ir->snapshots, pass->subject);
    add_text(viewer, pass, &pass->before, true);
    if (irl_interrupted())
        irl_pass_ir_deinit(&pass->before);
}

// `after` is only a cache for one stop, so it may change in a pass that is otherwise constant.
static struct irl_pass_ir *look_again(struct irl_viewer *viewer, const struct irl_pass *constant)
{
    struct irl_pass *pass = (struct irl_pass *)constant;
    const struct irl_stop *stop = irl_home_viewer(viewer)->stop;
    if (pass->after.snapshot && !pass->after.snapshot->is_cut &&
        pass->compared_at == stop->serial && pass->compared_changes == stop->changes)
        return &pass->after;
    irl_pass_ir_deinit(&pass->after);
    pass->after.snapshot = irl_snapshot_take(viewer, pass->ir->snapshots, pass->subject);
    pass->compared_at = stop->serial;
    pass->compared_changes = stop->changes;
    return &pass->after;
}

const char *irl_pass_text(struct irl_viewer *viewer, const struct irl_pass *pass)
{
    struct irl_pass_ir *now = look_again(viewer, pass);
    add_text(viewer, pass, now, !pass->before.text || pass->before.is_printed);
    return now->text;
}

static struct irl_comparison not_compared(const char *reason)
{
    return (struct irl_comparison){IRL_NOT_COMPARED, reason, {""}};
}

struct irl_comparison irl_pass_compare(struct irl_viewer *viewer, const struct irl_pass *pass)
{
    const struct irl_pass_ir *before = &pass->before, *after = look_again(viewer, pass);
    if (!before->snapshot)
        return not_compared(
            "the IR was not kept when the pass began: no pass breakpoint asked for it");
    struct irl_comparison changes = irl_compare(viewer, before->snapshot, after->snapshot);
    if (changes.verdict != IRL_CHANGED)
        return changes;
    if (!irl_pass_text(viewer, pass))
        return not_compared("cancelled");
    const char *name = pass->name->shown;
    const char *when = pass->phase == IRL_PASS_AFTER ? "after " : "during ";
    struct irl_version old = {{IRL_JOIN(viewer->arena, "before ", name), before->text},
                              before->snapshot};
    struct irl_version new = {{IRL_JOIN(viewer->arena, when, name), after->text}, after->snapshot};
    const char *failure =
        irl_error_take(viewer->arena, irl_show_change(viewer, old, new, &changes.diff));
    return failure ? not_compared(failure) : changes;
}
