// `$diff`, and the `changes` row.
#include "internal.h"
#include "irlens/ir_source.h"

enum { SNAPSHOT_LIMIT = 256, MARK_LIMIT = 160 };

/** What one expression gave at the last two stops at which it was asked for. */
struct snapshot {
    char *earlier, *latest;
    unsigned stop; // of `latest`
};

static bool is_full(const struct irl_table *snapshots)
{
    enum { SIZE_LIMIT = 256 << 20 };
    size_t size = 0;
    for (size_t i = 0; i < snapshots->capacity; i++) {
        const struct snapshot *snapshot = snapshots->slots[i].value;
        size += snapshot ? strlen(snapshot->latest) : 0;
    }
    return snapshots->count >= SNAPSHOT_LIMIT || size > SIZE_LIMIT;
}

static void forget_snapshots(struct irl_table *snapshots)
{
    for (size_t i = 0; i < snapshots->capacity; i++) {
        struct snapshot *snapshot = snapshots->slots[i].value;
        if (!snapshot)
            continue;
        free(snapshot->earlier);
        free(snapshot->latest);
        free(snapshot);
    }
    irl_table_deinit(snapshots);
}

void irl_ir_source_deinit(struct irl_ir_source *source)
{
    forget_snapshots(&source->snapshots);
}

// ---- Two texts that leave something out may be equal while the IR differs, or the reverse. ----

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
    const char *mark = first_mark(text, placeholders, IRL_COUNT(placeholders));
    if (!mark)
        return NULL;
    size_t length = strcspn(mark, ">\n");
    length += mark[length] == '>';
    return irl_fail("part of the IR reads %.*s", (int)irl_utf8_prefix(mark, length, MARK_LIMIT),
                    mark);
}

// A diff that has lines speaks for itself, placeholders and all. An empty one claims too much.
static struct irl_error *compare(struct irl_viewer *viewer, struct irl_diff_side old,
                                 struct irl_diff_side new, struct irl_diff *ret)
{
    // An MLIR type or attribute with this mark always reads the same, so it fakes no change.
    static const char *const unread_parameters = "<" IRL_ELLIPSIS ">";
    if (irl_equal(old.text, new.text)) {
        IRL_TRY(check_is_whole(new.text));
        if (first_mark(new.text, &unread_parameters, 1))
            return irl_fail("the texts are equal, but the parameters that read %s may differ",
                            unread_parameters);
    }
    return irl_diff(viewer->arena, NULL, old, new, ret);
}

static struct irl_error *text_of(struct irl_viewer *viewer, const struct irl_value *value,
                                 const char **ret)
{
    const char *trouble = irl_open(viewer, value)->trouble;
    *ret = irl_full_text(value) ? irl_full_text(value) : irl_document(viewer, value);
    if (trouble && trouble != irl_null)
        return irl_fail("$diff: the value is %s", trouble);
    return irl_interrupted() ? irl_error_create(IRL_ERROR_CANCELLED, "cancelled") : NULL;
}

struct irl_error *irl_compare_whole_texts(struct irl_viewer *viewer, struct irl_diff_side old,
                                          struct irl_diff_side new, struct irl_diff *ret)
{
    IRL_TRY(check_is_whole(old.text));
    IRL_TRY(check_is_whole(new.text));
    return compare(viewer, old, new, ret);
}

// ---- The row. Its elements are the diff's lines, for editors that cannot open it in a tab. ----

struct changes {
    struct irl_diff diff;
    irl_strings lines; // where each starts
};

static void print_changes(struct irl_printer *printer, struct irl_node *node)
{
    const struct irl_diff *diff = &((struct changes *)node->data)->diff;
    if (!*diff->text)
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

struct irl_value irl_diff_value(struct irl_viewer *viewer, struct irl_diff diff)
{
    static const struct irl_node_ops ops = {
        .print = print_changes, .element = change_line, .language = "diff"};
    struct changes *changes = IRL_NEW(viewer->arena, struct changes);
    changes->diff = diff;
    changes->lines = irl_line_starts(viewer->arena, changes->diff.text);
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

// The text from the last stop before this one, or NULL.
static const char *exchange(struct irl_table *snapshots, const char *expression, unsigned stop,
                            const char *text)
{
    uint64_t key = irl_hash_text(expression);
    struct snapshot *snapshot = irl_table_get(snapshots, key);
    if (!snapshot && is_full(snapshots))
        forget_snapshots(snapshots);
    if (!snapshot)
        irl_table_put(snapshots, key, snapshot = irl_alloc(sizeof *snapshot));
    if (snapshot->stop != stop) {
        free(snapshot->earlier);
        snapshot->earlier = snapshot->latest;
    } else {
        free(snapshot->latest);
    }
    snapshot->latest = irl_strdup(text);
    snapshot->stop = stop;
    return snapshot->earlier;
}

static struct irl_error *diff_in_time(const struct irl_builtin_call *call, struct irl_diff *ret)
{
    struct irl_viewer *viewer = call->viewer;
    const char *name = call->call->first_text, *now;
    if (!viewer->ir)
        return irl_fail("$diff needs two arguments here");
    IRL_TRY(text_of(viewer, call->subject, &now));
    const char *earlier = exchange(&viewer->ir->snapshots, name, call->stop->serial, now);
    if (!earlier) {
        ret->text = irl_arena_format(
            viewer->arena, "this is the first time: %s is kept, to compare at a later stop", name);
        return NULL;
    }
    return compare(
        viewer,
        (struct irl_diff_side){irl_arena_format(viewer->arena, "%s, earlier", name), earlier},
        (struct irl_diff_side){irl_arena_format(viewer->arena, "%s, now", name), now}, ret);
}

static struct irl_error *diff_of_two(const struct irl_builtin_call *call, struct irl_diff *ret)
{
    struct irl_diff_side old = {"a"}, new = {"b"};
    IRL_TRY(text_of(call->viewer, call->subject, &old.text));
    IRL_TRY(text_of(call->viewer, call->operand, &new.text));
    return compare(call->viewer, old, new, ret);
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
