// `$diff`, and the `changes` row.
#include "internal.h"
#include "irlens/framework.h"
#include "irlens/ir_source.h"

enum { WATCH_LIMIT = 256, MARK_LIMIT = 160 };

/** A value at one stop. */
struct reading {
    char *text;
    struct irl_snapshot *snapshot;        // NULL unless it is IR that a snapshot can start at
    const struct irl_diff_syntax *syntax; // NULL unless it is IR
    bool is_printed;                      // the text is the compiler's own
};

/** What one expression gave at the last two stops at which it was asked for. */
struct watched {
    struct reading earlier, latest;
    unsigned stop; // of `latest`
};

static void reading_deinit(struct reading *reading)
{
    free(reading->text);
    irl_snapshot_unref(reading->snapshot);
    *reading = (struct reading){0};
}

static bool is_full(const struct irl_table *all)
{
    enum { SIZE_LIMIT = 256 << 20 };
    size_t size = 0;
    for (size_t i = 0; i < all->capacity; i++) {
        const struct watched *watched = all->slots[i].value;
        size += watched ? strlen(watched->latest.text) : 0;
        if (watched && watched->latest.snapshot)
            size += watched->latest.snapshot->edges.count * sizeof(struct irl_edge);
    }
    return all->count >= WATCH_LIMIT || size > SIZE_LIMIT;
}

static void forget_watched(struct irl_table *all)
{
    for (size_t i = 0; i < all->capacity; i++) {
        struct watched *watched = all->slots[i].value;
        if (!watched)
            continue;
        reading_deinit(&watched->earlier);
        reading_deinit(&watched->latest);
        free(watched);
    }
    irl_table_deinit(all);
}

void irl_ir_source_deinit(struct irl_ir_source *source)
{
    forget_watched(&source->watched);
}

// ---- A value with no snapshot has only its text, which may leave something out. ----

// How the marks start that stand for what could not be read.
static const char *const placeholders[] = {
    "<unknown layout", "<invalid",  "<no debug info", "<incomplete type",
    "<not known",      "<not read", "<optimized out", "<the rest is left out"};

// Strings are the program's own words. A quote that its line does not close starts none.
static const char *past_string(const char *quote)
{
    for (const char *c = quote + 1; *c && *c != '\n'; c++) {
        if (*c == '"')
            return c + 1;
        if (*c == '\\' && c[1])
            c++;
    }
    return quote + 1;
}

static const char *first_mark(const char *text, const char *const *marks, size_t count)
{
    while ((text = strpbrk(text, "<\""))) {
        for (size_t i = 0; i < count; i++)
            if (irl_starts_with(text, marks[i]))
                return text;
        text = *text == '"' ? past_string(text) : text + 1;
    }
    return NULL;
}

static struct irl_error *check_is_whole(const char *text)
{
    static const char *const unread_parameters = "<" IRL_ELLIPSIS ">";
    const char *mark = first_mark(text, placeholders, IRL_COUNT(placeholders));
    if (!mark && first_mark(text, &unread_parameters, 1))
        return irl_fail("the texts are equal, but the parameters that read %s may differ",
                        unread_parameters);
    if (!mark)
        return NULL;
    size_t length = strcspn(mark, ">\n");
    length += mark[length] == '>';
    return irl_fail("part of the IR reads %.*s", (int)irl_utf8_prefix(mark, length, MARK_LIMIT),
                    mark);
}

// ---- Comparing two values ----

static struct irl_error *read_value(struct irl_viewer *viewer, const struct irl_value *value,
                                    struct reading *ret)
{
    const struct irl_node *node = irl_node_object(irl_open(viewer, value));
    const char *trouble = irl_open(viewer, value)->trouble;
    if (trouble && trouble != irl_null)
        return irl_fail("$diff: the value is %s", trouble);
    const struct irl_snapshot_format *format = node->framework ? node->framework->snapshots : NULL;
    const char *text = irl_full_text(value);
    if (!text && viewer->ir) {
        text = viewer->ir->printed(viewer, value);
        ret->is_printed = text != NULL;
    }
    if (!text)
        text = format ? irl_document_to_diff(viewer, value) : irl_document(viewer, value);
    ret->text = irl_strdup(text);
    ret->syntax = format ? &format->syntax : NULL;
    if (format && format->is_root(viewer, node))
        ret->snapshot = irl_snapshot_take(viewer, format, node->identity);
    return irl_interrupted() ? irl_error_create(IRL_ERROR_CANCELLED, "cancelled") : NULL;
}

// A diff that has lines speaks for itself, placeholders and all. An empty one claims much more.
static struct irl_error *compare(struct irl_viewer *viewer, const char *const labels[static 2],
                                 const struct reading *old, const struct reading *new,
                                 struct irl_diff *ret)
{
    struct irl_version was = {{labels[0], old->text}, old->snapshot};
    struct irl_version is = {{labels[1], new->text}, new->snapshot};
    bool texts_are_equal = irl_equal(old->text, new->text);
    if (!old->snapshot || !new->snapshot || old->syntax != new->syntax) {
        if (texts_are_equal)
            IRL_TRY(check_is_whole(new->text));
        return irl_diff(viewer->arena, new->syntax, was.side, is.side, ret);
    }
    struct irl_comparison changes = irl_compare(viewer, old->snapshot, new->snapshot);
    if (changes.verdict == IRL_CHANGED)
        return irl_show_change(viewer, was, is, ret);
    if (changes.verdict == IRL_NOT_COMPARED && texts_are_equal)
        return irl_fail("%s", changes.remark);
    if (!changes.remark && old->snapshot->era == new->snapshot->era) // only the order of maps
        return NULL;
    return irl_diff(viewer->arena, new->syntax, was.side, is.side, ret);
}

// ---- The row. Its elements are the diff's lines, for editors that cannot open it in a tab. ----

struct changes {
    struct irl_comparison comparison;
    irl_strings lines; // where each starts
};

static void print_changes(struct irl_printer *printer, struct irl_node *node)
{
    const struct irl_comparison *comparison = &((struct changes *)node->data)->comparison;
    const struct irl_diff *diff = &comparison->diff;
    if (comparison->remark)
        irl_printf(printer, "no changes: %s", comparison->remark);
    else if (!*diff->text)
        irl_print(printer, "no changes");
    else if (irl_printer_style(printer)->whole)
        irl_print(printer, diff->text);
    else
        irl_printf(printer, "+%zu -%zu lines", diff->added, diff->removed);
}

static struct irl_entry change_line(struct irl_viewer *viewer, struct irl_node *node,
                                    uint64_t index)
{
    return irl_line_entry(viewer, ((struct changes *)node->data)->lines.at[index]);
}

struct irl_value irl_changes_value(struct irl_viewer *viewer, struct irl_comparison comparison)
{
    static const struct irl_node_ops ops = {
        .print = print_changes, .element = change_line, .language = "diff"};
    struct changes *changes = IRL_NEW(viewer->arena, struct changes);
    changes->comparison = comparison;
    changes->lines = irl_line_starts(viewer->arena, comparison.diff.text);
    return irl_node_value(
        viewer, (struct irl_node){.ops = &ops, .data = changes, .count = changes->lines.count});
}

// ---- $diff ----

static bool follows_its_pass(const struct irl_builtin_call *call)
{
    struct irl_viewer *viewer = call->viewer;
    return viewer->ir && call->node->identity &&
           viewer->ir->ends_pass_on(viewer, call->host->frame, call->node->identity);
}

// Takes @p now, and keeps beside it the reading from the last stop before this one.
static const struct watched *exchange(struct irl_table *all, const char *expression, unsigned stop,
                                      struct reading *now)
{
    uint64_t key = irl_hash_text(expression);
    struct watched *watched = irl_table_get(all, key);
    if (!watched && is_full(all))
        forget_watched(all);
    if (!watched)
        irl_table_put(all, key, watched = irl_alloc(sizeof *watched));
    if (watched->stop != stop) {
        reading_deinit(&watched->earlier);
        watched->earlier = watched->latest;
    } else {
        reading_deinit(&watched->latest);
    }
    watched->latest = *now;
    watched->stop = stop;
    *now = (struct reading){0};
    return watched;
}

static struct irl_error *diff_in_time(const struct irl_builtin_call *call, struct irl_diff *ret)
{
    struct irl_viewer *viewer = call->viewer;
    const char *name = call->call->first_text;
    IRL_CLEANUP(reading_deinit) struct reading now = {0};
    if (!viewer->ir)
        return irl_fail("$diff needs two arguments here");
    IRL_TRY(read_value(viewer, call->subject, &now));
    // The compiler's text is not to be compared with that from memory.
    const char *key = now.is_printed ? IRL_JOIN(viewer->arena, name, "\nprinted") : name;
    const struct watched *watched = exchange(&viewer->ir->watched, key, call->stop->serial, &now);
    if (!watched->earlier.text) {
        ret->text = irl_arena_format(
            viewer->arena, "this is the first time: %s is kept, to compare at a later stop", name);
        return NULL;
    }
    const char *labels[] = {IRL_JOIN(viewer->arena, name, ", earlier"),
                            IRL_JOIN(viewer->arena, name, ", now")};
    return compare(viewer, labels, &watched->earlier, &watched->latest, ret);
}

static struct irl_error *diff_of_two(const struct irl_builtin_call *call, struct irl_diff *ret)
{
    IRL_CLEANUP(reading_deinit) struct reading old = {0};
    IRL_CLEANUP(reading_deinit) struct reading new = {0};
    IRL_TRY(read_value(call->viewer, call->subject, &old));
    IRL_TRY(read_value(call->viewer, call->operand, &new));
    return compare(call->viewer, (const char *const[]){"a", "b"}, &old, &new, ret);
}

struct irl_error *irl_builtin_diff(const struct irl_builtin_call *call, struct irl_value *ret)
{
    struct irl_diff diff = {""};
    if (call->operand)
        IRL_TRY(diff_of_two(call, &diff));
    else if (follows_its_pass(call))
        IRL_TRY(call->viewer->ir->pass_diff(call->viewer, call->host->frame, &diff));
    else
        IRL_TRY(diff_in_time(call, &diff));
    *ret = irl_value_text(call->stop, diff.text);
    return NULL;
}
