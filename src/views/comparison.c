// Comparing two snapshots, and saying where they differ when their texts do not.
#include "irlens/snapshot.h"
#include "irlens/views.h"

enum {
    DIFFERENCE_LIMIT = 10,
    VALUE_DEPTH = 2,
    VALUE_EDGES = 6,
    VALUE_LENGTH = 400,
    PATH_ENDS = 24
};

struct irl_comparison irl_compare(struct irl_viewer *viewer, const struct irl_snapshot *old,
                                  const struct irl_snapshot *new)
{
    const struct irl_snapshot_node *was = old->nodes.at, *is = new->nodes.at;
    if (!old->is_cut && !new->is_cut && was->hash != is->hash)
        return (struct irl_comparison){IRL_CHANGED, .diff = {""}};
    const char *gap = new->is_cut || !old->gap ? new->gap : old->gap;
    if (gap)
        return (struct irl_comparison){
            IRL_NOT_COMPARED, irl_arena_strdup(viewer->arena, gap), {""}};
    const char *remark = NULL;
    if (was->full_hash != is->full_hash)
        remark = IRL_JOIN(viewer->arena, "only ", new->format->labels, " differ");
    return (struct irl_comparison){IRL_UNCHANGED, remark, {""}};
}

// ---- Values, from the snapshot alone: the old IR may be gone ----

static void put_edge(struct irl_viewer *viewer, struct irl_buf *into,
                     const struct irl_snapshot *snapshot, const struct irl_edge *edge, int depth);

static void put_node(struct irl_viewer *viewer, struct irl_buf *into,
                     const struct irl_snapshot *snapshot, const struct irl_snapshot_node *node,
                     int depth)
{
    irl_buf_puts(into, node->kind);
    if (node->is_variable && !node->is_bound)
        irl_buf_printf(into, " at 0x%" PRIx64, node->address);
    else if (node->number)
        irl_buf_printf(into, " #%" PRIu32, node->number);
    if (!node->edge_count)
        return;
    irl_buf_puts(into, " {");
    uint32_t shown = 0;
    for (uint32_t i = 0; i < node->edge_count; i++) {
        const struct irl_edge *edge = &irl_snapshot_edges(snapshot, node)[i];
        if (edge->is_label && !(node->is_variable && edge->text && *edge->text == '"'))
            continue;
        irl_buf_puts(into, shown ? ", " : "");
        if (depth == VALUE_DEPTH || shown++ == VALUE_EDGES) {
            irl_buf_puts(into, IRL_ELLIPSIS);
            break;
        }
        if (edge->name)
            irl_buf_printf(into, "%s = ", edge->name);
        put_edge(viewer, into, snapshot, edge, depth + 1);
    }
    irl_buf_puts(into, "}");
}

static void put_edge(struct irl_viewer *viewer, struct irl_buf *into,
                     const struct irl_snapshot *snapshot, const struct irl_edge *edge, int depth)
{
    if (edge->role == IRL_EDGE_CHILD)
        put_node(viewer, into, snapshot, &snapshot->nodes.at[edge->value], depth);
    else if (edge->role == IRL_EDGE_USE)
        irl_buf_printf(into, "definition #%" PRIu64, edge->value);
    else
        irl_buf_puts(into, edge->text ? edge->text : snapshot->format->describe(viewer, edge));
}

// ---- The search. It goes down both graphs in step, wherever their hashes differ. ----

struct step {
    const struct irl_snapshot_node *old, *new;
    uint32_t next_edge;
};

struct search {
    struct irl_viewer *viewer;
    const struct irl_snapshot *old, *new;
    IRL_VEC(struct step) path;
    struct irl_set seen; // old nodes
    struct irl_buf text;
    size_t differences;
};

static void put_step(struct irl_buf *into, const struct irl_edge *edge)
{
    if (edge->name)
        irl_buf_printf(into, "%s%s", into->length && *edge->name != '[' ? "." : "", edge->name);
    if (edge->position)
        irl_buf_printf(into, "[%" PRIu32 "]", edge->position - 1);
}

// The path to the edges that the search has just passed, of which @p last is one.
static void put_path(struct irl_buf *into, const struct search *search, const struct irl_edge *last)
{
    size_t count = search->path.count ? search->path.count - 1 : 0;
    for (size_t i = 0; i < count; i++) {
        const struct step *step = &search->path.at[i];
        if (i < PATH_ENDS || i + PATH_ENDS >= count)
            put_step(into, &irl_snapshot_edges(search->old, step->old)[step->next_edge - 1]);
        else if (i == PATH_ENDS)
            irl_buf_puts(into, IRL_ELLIPSIS);
    }
    put_step(into, last);
}

// Either edge may be NULL, where the other node has more.
static void report(struct search *search, const struct irl_edge *old, const struct irl_edge *new)
{
    const struct irl_edge *edges[] = {old, new};
    const struct irl_snapshot *snapshots[] = {search->old, search->new};
    struct irl_buf values[2] = {{0}};
    for (size_t i = 0; i < 2; i++) {
        if (edges[i])
            put_edge(search->viewer, &values[i], snapshots[i], edges[i], 0);
        else
            irl_buf_puts(&values[i], "<absent>");
        irl_buf_shorten(&values[i], VALUE_LENGTH);
    }
    bool read_alike = irl_equal(values[0].data, values[1].data);
    for (size_t i = 0; i < 2; i++) {
        IRL_AUTO_BUF path = {0};
        put_path(&path, search, edges[i] ? edges[i] : edges[!i]);
        irl_buf_printf(&search->text, "\n%c%s%s%s", "-+"[i], irl_buf_text(&path),
                       path.length ? " = " : "", irl_buf_text(&values[i]));
        if (read_alike && edges[i] && edges[i]->role == IRL_EDGE_LEAF)
            irl_buf_printf(&search->text, " <0x%" PRIx64 ">", edges[i]->value);
        irl_buf_deinit(&values[i]);
    }
    search->differences++;
}

static bool is_same_place(const struct irl_edge *old, const struct irl_edge *new)
{
    return old->position == new->position &&
           (old->name == new->name || irl_equal(old->name, new->name));
}

static void compare_edges(struct search *search, const struct irl_edge *old,
                          const struct irl_edge *new)
{
    if (old->is_label && new->is_label)
        return;
    if (old->role != IRL_EDGE_CHILD || new->role != IRL_EDGE_CHILD) {
        if (old->role != new->role || old->sort != new->sort || old->value != new->value)
            report(search, old, new);
        return;
    }
    const struct irl_snapshot_node *was = &search->old->nodes.at[old->value];
    const struct irl_snapshot_node *is = &search->new->nodes.at[new->value];
    if (was->hash == is->hash || !irl_set_add(&search->seen, old->value + 1))
        return;
    bool is_same_free =
        was->is_bound == is->is_bound && (was->is_bound || was->address == is->address);
    // One variable more shifts the numbers of all later ones, which is no news.
    bool is_another = was->number != is->number && !search->differences;
    if (was->kind_hash != is->kind_hash || is_another || (was->is_variable && !is_same_free))
        report(search, old, new);
    else
        IRL_PUSH(NULL, &search->path, {was, is});
}

static void take_step(struct search *search)
{
    struct step *step = &search->path.at[search->path.count - 1];
    uint32_t index = step->next_edge++;
    const struct irl_edge *old = NULL, *new = NULL;
    if (index < step->old->edge_count)
        old = &irl_snapshot_edges(search->old, step->old)[index];
    if (index < step->new->edge_count)
        new = &irl_snapshot_edges(search->new, step->new)[index];
    if (old && new && is_same_place(old, new))
        return compare_edges(search, old, new);
    // The rest of the two nodes is out of step.
    if (old || new)
        report(search, old, new);
    search->path.count--;
}

static struct irl_diff list_differences(struct irl_viewer *viewer, struct irl_version old,
                                        struct irl_version new)
{
    struct search search = {viewer, old.snapshot, new.snapshot};
    irl_buf_printf(&search.text, "--- %s\n+++ %s\n@@ the texts are equal, but the IR differs @@",
                   old.side.label, new.side.label);
    const struct irl_edge root = {.role = IRL_EDGE_CHILD};
    compare_edges(&search, &root, &root);
    while (search.path.count && search.differences < DIFFERENCE_LIMIT)
        take_step(&search);
    if (search.path.count)
        irl_buf_puts(&search.text, "\n@@ there may be more @@");
    if (!search.differences) // it is in a shared node, on a path that was not taken again
        report(&search, &root, &root);
    struct irl_diff diff = {irl_arena_strdup(viewer->arena, search.text.data), search.differences,
                            search.differences};
    irl_buf_deinit(&search.text);
    irl_set_deinit(&search.seen);
    free(search.path.at);
    return diff;
}

const char *irl_document_to_diff(struct irl_viewer *viewer, const struct irl_value *value)
{
    struct irl_viewer *home = irl_home_viewer(viewer);
    bool did_sort = home->sorts_keys;
    home->sorts_keys = true;
    const char *text = irl_document(viewer, value);
    home->sorts_keys = did_sort;
    return text;
}

struct irl_error *irl_show_change(struct irl_viewer *viewer, struct irl_version old,
                                  struct irl_version new, struct irl_diff *ret)
{
    IRL_TRY(irl_diff(viewer->arena, &new.snapshot->format->syntax, old.side, new.side, ret));
    const struct irl_snapshot_format *format = new.snapshot->format;
    struct irl_diff more = {""};
    if (format->explain)
        more = format->explain(viewer, old.snapshot, new.snapshot);
    if (*more.text && !*ret->text)
        ret->text = IRL_JOIN(viewer->arena, "--- ", old.side.label, "\n+++ ", new.side.label);
    if (*more.text)
        *ret = (struct irl_diff){IRL_JOIN(viewer->arena, ret->text, more.text),
                                 ret->added + more.added, ret->removed + more.removed};
    if (!*ret->text)
        *ret = list_differences(viewer, old, new);
    return NULL;
}
