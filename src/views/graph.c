// Values as Graphviz text. Objects are boxes, found breadth first. What lies inside an object, such
// as a container or a member struct, adds to the labels of its edges.
#include "internal.h"
#include "irlens/terminal.h"

enum {
    LINE_WIDTH = 72,
    LINE_LIMIT = 12,
    INSIDE_LIMIT = 6,  // levels within one box
    EDGES_PER_BOX = 8, // on average; they bound the picture as the boxes do
    ROWS_PER_BOX = 200,
};

struct box {
    size_t number;
    struct irl_node *node;
    const char *names; // of the roots that it is, or NULL
    irl_strings lines;
    int distance; // from a root
    bool cut;
};

struct graph {
    struct irl_viewer *viewer;
    struct irl_arena arena;
    IRL_VEC(struct box *) boxes;
    struct irl_table by_identity;
    struct irl_buf edges;
    size_t limit, edges_left, rows_left;
    int depth;
    bool cut, out_of_memory;
};

// Graphviz reads backslashes and HTML entities even between quotes.
static void add_text(struct irl_buf *into, const char *text)
{
    IRL_AUTO_BUF valid = {0};
    irl_buf_add_printable(&valid, text, strlen(text));
    size_t length = irl_utf8_prefix(irl_buf_text(&valid), valid.length, LINE_WIDTH);
    for (size_t i = 0; i < length; i++) {
        char c = valid.data[i];
        if (c == '"' || c == '\\')
            irl_buf_putc(into, '\\');
        if (c == '&')
            irl_buf_puts(into, "&amp;");
        else
            irl_buf_putc(into, c);
    }
    if (length < valid.length)
        irl_buf_puts(into, IRL_ELLIPSIS);
}

static const char *summary_of(struct graph *graph, struct irl_node *node)
{
    struct irl_value value = {.type = node->value.type, .node = node};
    return irl_summary(graph->viewer, &value, (struct irl_style){.own_row = true});
}

static bool is_leaf(struct graph *graph, struct irl_node *node)
{
    if (node->trouble || irl_node_is_ir(node))
        return node->trouble;
    return node->string || (!node->object.type && !irl_node_has_elements(node) &&
                            !irl_node_fields(graph->viewer, node)->count);
}

// NULL at the limit.
static struct box *box_of(struct graph *graph, struct irl_node *node, int distance)
{
    uint64_t identity = is_leaf(graph, node) ? 0 : irl_node_identity(node);
    struct box *box = identity ? irl_table_get(&graph->by_identity, identity) : NULL;
    if (box || graph->boxes.count == graph->limit || distance > graph->depth)
        return box;
    box = IRL_NEW(&graph->arena, struct box);
    *box = (struct box){graph->boxes.count, node, .distance = distance};
    IRL_PUSH(&graph->arena, &graph->boxes, box);
    if (identity)
        irl_table_put(&graph->by_identity, identity, box);
    return box;
}

static void add_edge(struct graph *graph, struct box *from, struct irl_node *to, const char *label)
{
    const struct box *box = graph->edges_left ? box_of(graph, to, from->distance + 1) : NULL;
    if (!box) {
        from->cut = true;
        graph->cut |= from->distance < graph->depth;
        return;
    }
    graph->edges_left--;
    irl_buf_printf(&graph->edges, "  n%zu -> n%zu [label=\"", from->number, box->number);
    add_text(&graph->edges, label);
    irl_buf_puts(&graph->edges, "\"];\n");
}

// An IR node's summary speaks for its plain members.
static void add_line(struct graph *graph, struct box *box, const char *label, struct irl_node *node)
{
    if (!irl_node_is_ir(box->node) && box->lines.count <= LINE_LIMIT)
        IRL_PUSH(&graph->arena, &box->lines,
                 box->lines.count == LINE_LIMIT
                     ? IRL_ELLIPSIS
                     : irl_arena_format(&graph->arena, "%s = %s", label, summary_of(graph, node)));
}

static bool holds_only_numbers(struct graph *graph, struct irl_node *node)
{
    if (!irl_node_has_elements(node) || irl_node_fields(graph->viewer, node)->count)
        return false;
    if (!node->count)
        return true;
    struct irl_entry first = irl_node_element(graph->viewer, node, 0);
    enum irl_type_kind kind = irl_value_kind(&first.value);
    return !first.key.type && !node->key && !node->ops->print && irl_kind_is_number(kind) &&
           !irl_open(graph->viewer, &first.value)->viewed;
}

static void add_children(struct graph *graph, struct box *box, struct irl_node *node,
                         const char *stem, int level);

static void add_child(struct graph *graph, struct box *box, const struct irl_value *value,
                      const char *label, int level)
{
    struct irl_node *link = irl_open(graph->viewer, value), *node = irl_node_object(link);
    // Others may point to an object in an array.
    bool is_element = irl_ends_with(label, "]") && !irl_node_has_elements(node);
    bool is_apart = link != node || irl_node_is_ir(node) || is_element || level == INSIDE_LIMIT ||
                    irl_value_kind(value) == IRL_TYPE_REFERENCE;
    if (is_leaf(graph, node) || (!is_apart && holds_only_numbers(graph, node)))
        add_line(graph, box, label, link);
    else if (is_apart)
        add_edge(graph, box, node, label);
    else
        add_children(graph, box, node, label, level + 1);
}

static bool may_go_on(struct graph *graph, struct box *box)
{
    graph->out_of_memory = irl_stop_is_full(graph->viewer->stop);
    if (!graph->rows_left || graph->out_of_memory || irl_interrupted())
        graph->cut = box->cut = true;
    else
        graph->rows_left--;
    return !box->cut;
}

static void add_element(struct graph *graph, struct box *box, const struct irl_entry *entry,
                        const char *stem, uint64_t index, int level)
{
    struct irl_arena *arena = &graph->arena;
    if (!entry->key.type) {
        add_child(graph, box, &entry->value,
                  irl_arena_format(arena, "%s[%" PRIu64 "]", stem, index), level);
        return;
    }
    const char *label = irl_arena_format(
        arena, "%s[%s]", stem, irl_summary(graph->viewer, &entry->key, (struct irl_style){0}));
    struct irl_node *key = irl_open(graph->viewer, &entry->key);
    if ((irl_node_is_ir(key) || irl_node_pointee(key)) && !key->trouble)
        add_edge(graph, box, irl_node_object(key), irl_arena_format(arena, "key of %s", label));
    add_child(graph, box, &entry->value, label, level);
}

static void add_children(struct graph *graph, struct box *box, struct irl_node *node,
                         const char *stem, int level)
{
    IRL_EACH(field, irl_node_fields(graph->viewer, node))
        if (!field->back && may_go_on(graph, box))
            add_child(
                graph, box, &field->value,
                irl_arena_format(&graph->arena, "%s%s%s", stem, *stem ? "." : "", field->name),
                level);
    for (uint64_t i = 0; irl_node_has_elements(node) && i < node->count && may_go_on(graph, box);
         i++) {
        struct irl_entry entry = irl_node_element(graph->viewer, node, i);
        add_element(graph, box, &entry, stem, irl_first_index(node) + i, level);
    }
}

static void fill_box(struct graph *graph, struct box *box)
{
    struct irl_node *node = box->node;
    if (graph->out_of_memory) { // a summary would open more nodes
        IRL_PUSH(&graph->arena, &box->lines, node->kind ? node->kind : IRL_ELLIPSIS);
        box->cut = true;
        return;
    }
    bool is_whole = is_leaf(graph, node) || holds_only_numbers(graph, node);
    const char *type = irl_shown_type(node, &node->value);
    IRL_PUSH(&graph->arena, &box->lines,
             is_whole || irl_node_is_ir(node) || node->viewed || !type ? summary_of(graph, node)
                                                                       : type);
    if (!is_whole)
        add_children(graph, box, node, "", 0);
}

static void add_root(struct graph *graph, const struct irl_row *root)
{
    struct box *box = box_of(graph, irl_node_object(irl_open(graph->viewer, &root->value)), 0);
    graph->cut |= !box;
    if (box)
        box->names = box->names ? irl_arena_format(&graph->arena, "%s, %s", box->names, root->name)
                                : root->name;
}

static void print_box(struct irl_buf *into, const struct box *box)
{
    irl_buf_printf(into, "  n%zu [label=\"", box->number);
    IRL_EACH(line, &box->lines) {
        add_text(into, *line);
        irl_buf_puts(into, "\\l");
    }
    irl_buf_putc(into, '"');
    if (box->names) {
        irl_buf_puts(into, ", penwidth=2, xlabel=\"");
        add_text(into, box->names);
        irl_buf_putc(into, '"');
    }
    irl_buf_puts(into, box->cut ? ", style=dashed];\n" : "];\n");
}

const char *irl_graph(struct irl_viewer *viewer, const irl_rows *roots, size_t limit, int depth)
{
    struct graph graph = {.viewer = viewer,
                          .limit = limit,
                          .depth = depth,
                          .edges_left = IRL_MAX(limit, IRL_GRAPH_DEFAULT) * EDGES_PER_BOX,
                          .rows_left = IRL_MAX(limit, IRL_GRAPH_DEFAULT) * ROWS_PER_BOX};
    IRL_EACH(root, roots)
        add_root(&graph, root);
    for (size_t i = 0; i < graph.boxes.count; i++)
        fill_box(&graph, graph.boxes.at[i]);
    IRL_AUTO_BUF text = {0};
    irl_buf_puts(&text, "digraph irlens {\n"
                        "  node [shape=box, fontname=\"monospace\", fontsize=10];\n"
                        "  edge [fontname=\"monospace\", fontsize=9];\n");
    if (graph.out_of_memory)
        irl_buf_puts(&text, "  labelloc=t;\n  label=\"Truncated, since this stop has used up its "
                            "memory: dashed boxes have more children.\";\n");
    else if (graph.cut)
        irl_buf_printf(&text,
                       "  labelloc=t;\n  label=\"Truncated at the limit of %zu node%s: dashed "
                       "boxes have more children.\";\n",
                       limit, limit == 1 ? "" : "s");
    IRL_EACH(box, &graph.boxes)
        print_box(&text, *box);
    irl_buf_printf(&text, "%s}", irl_buf_text(&graph.edges));
    irl_buf_deinit(&graph.edges);
    irl_table_deinit(&graph.by_identity);
    irl_arena_deinit(&graph.arena);
    return irl_arena_strdup(viewer->arena, text.data);
}
