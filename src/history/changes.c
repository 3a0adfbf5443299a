// What a pass has changed. The structure gives the verdict, and IR is printed once for each state
// that it is seen in: the text after one pass serves as the text before the next.
#include "internal.h"

void irl_history_use_printer(struct irl_history *history, irl_printer_fn *print, void *arg)
{
    history->print = print;
    history->print_arg = arg;
}

void irl_history_keep_texts(struct irl_history *history, unsigned texts)
{
    history->kept_texts = texts;
}

void irl_history_show_text(struct irl_history *history, enum irl_text text)
{
    history->shown_text = text;
}

static const char *printed_text(struct irl_viewer *viewer, const struct irl_pass *pass,
                                const struct irl_snapshot *snapshot)
{
    struct irl_history *history = irl_history_of(viewer);
    const char *text = irl_recent_text(&history->printed_texts, snapshot);
    if (text || !history->print)
        return text;
    struct irl_value subject = irl_pass_subject(viewer, pass);
    text = history->print(history->print_arg, &subject, true);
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

static void choose_text(struct irl_pass_ir *ir, bool wants_printed)
{
    ir->is_printed = ir->printed && (wants_printed || !ir->from_memory);
    ir->text = ir->is_printed ? ir->printed : ir->from_memory;
}

// @p ir is the subject as it is at this stop.
static void add_texts(struct irl_viewer *viewer, const struct irl_pass *pass,
                      struct irl_pass_ir *ir, unsigned texts)
{
    if (ir->snapshot->is_cut)
        return;
    if (pass->ir->has_printed_snapshots) {
        if (!ir->printed)
            ir->printed = irl_strdup(pass->ir->text(viewer, ir->snapshot));
        return;
    }
    if (texts & IRL_TEXT_OF_COMPILER && !ir->was_printer_tried) {
        ir->was_printer_tried = true;
        ir->printed = irl_strdup(printed_text(viewer, pass, ir->snapshot));
    }
    if ((texts & IRL_TEXT_FROM_MEMORY || !ir->printed) && !ir->from_memory)
        ir->from_memory = irl_strdup(memory_text(viewer, pass, ir->snapshot));
}

void irl_pass_keep_ir(struct irl_viewer *viewer, struct irl_pass *pass)
{
    const struct irl_history *history = irl_history_of(viewer);
    if (pass->before.snapshot && pass->phase != IRL_PASS_BEFORE)
        return;
    if (!pass->before.snapshot)
        pass->before.snapshot = irl_snapshot_take(viewer, pass->ir->snapshots, pass->subject);
    add_texts(viewer, pass, &pass->before, history->kept_texts);
    choose_text(&pass->before, history->shown_text == IRL_TEXT_OF_COMPILER);
    if (irl_interrupted())
        irl_pass_ir_deinit(&pass->before);
}

void irl_pass_take_over_ir(struct irl_pass *pass, const struct irl_pass *earlier)
{
    // IR that has not changed is not printed again.
    const struct irl_pass_ir *shown = earlier->after.text ? &earlier->after : &earlier->before;
    pass->before.snapshot = irl_snapshot_ref(earlier->after.snapshot);
    if (pass->ir->has_printed_snapshots)
        return;
    pass->before.printed = irl_strdup(shown->printed);
    pass->before.from_memory = irl_strdup(shown->from_memory);
}

bool irl_pass_was_read(struct irl_viewer *viewer, const struct irl_pass *pass)
{
    const struct irl_snapshot *snapshot = pass->after.snapshot;
    return snapshot && !snapshot->gap && pass->compared_at == irl_home_viewer(viewer)->stop->serial;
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

// It is of the same kind as the text before, if that can be.
const char *irl_pass_text(struct irl_viewer *viewer, const struct irl_pass *pass)
{
    struct irl_pass_ir *now = look_again(viewer, pass);
    struct irl_pass_ir *before = (struct irl_pass_ir *)&pass->before;
    bool wants_printed = irl_history_of(viewer)->shown_text == IRL_TEXT_OF_COMPILER;
    choose_text(before, wants_printed);
    if (before->text)
        wants_printed = before->is_printed;
    add_texts(viewer, pass, now, wants_printed ? IRL_TEXT_OF_COMPILER : IRL_TEXT_FROM_MEMORY);
    choose_text(now, wants_printed);
    choose_text(before, now->is_printed);
    return now->text;
}

bool irl_pass_is_printed(const struct irl_pass *pass)
{
    return pass->before.is_printed && (!pass->after.text || pass->after.is_printed);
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
    bool falls_back =
        irl_history_of(viewer)->shown_text == IRL_TEXT_OF_COMPILER && !irl_pass_is_printed(pass);
    const char *remark = falls_back ? " (text from memory)" : "";
    struct irl_version old = {{IRL_JOIN(viewer->arena, "before ", name, remark), before->text},
                              before->snapshot};
    struct irl_version new = {{IRL_JOIN(viewer->arena, when, name), after->text}, after->snapshot};
    // The printer has failed in between. With equal texts, the diff lists the fields that differ.
    if (before->is_printed != after->is_printed)
        old.side.text = new.side.text;
    const char *failure =
        irl_error_take(viewer->arena, irl_show_change(viewer, old, new, &changes.diff));
    return failure ? not_compared(failure) : changes;
}
