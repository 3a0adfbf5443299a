// The structure of a Halide statement, to compare across a lowering step.
#include "halide.h"

#include "irlens/snapshot.h"

enum { WORD = 8 };

static void add_string(struct irl_stop *stop, struct irl_snapshot *snapshot, struct irl_edge edge,
                       uint64_t address)
{
    struct irl_halide_span span;
    const char *trouble = irl_halide_read_string(stop, address, &span);
    if (trouble || !irl_hash_memory(stop, span.first, span.count, &edge.value))
        return irl_snapshot_cut(snapshot, trouble ? trouble : irl_unreadable(stop, span.first));
    const char *start = irl_read_string(stop, span.first, IRL_MIN(span.count, IRL_SUMMARY_LIMIT));
    edge.text = irl_arena_format(&snapshot->arena, "\"%s\"", start ? start : "");
    irl_snapshot_add(snapshot, edge);
}

// Adds an edge for @p size bytes, which is a child if they are a handle that refers to a node.
static void add_word(struct irl_stop *stop, struct irl_snapshot *snapshot, struct irl_edge edge,
                     uint64_t address, size_t size)
{
    if (!irl_read(stop, address, &edge.value, size))
        return irl_snapshot_cut(snapshot, irl_unreadable(stop, address));
    bool is_handle = edge.sort == HALIDE_EXPR || edge.sort == HALIDE_STMT;
    edge.role = is_handle && edge.value ? IRL_EDGE_CHILD : IRL_EDGE_LEAF;
    irl_snapshot_add(snapshot, edge);
}

static void add_value(struct irl_stop *stop, struct irl_snapshot *snapshot, struct irl_edge edge,
                      uint64_t address)
{
    enum { SIZE_WITHOUT_POINTER = 4 };
    enum irl_halide_sort sort = edge.sort;
    switch (sort) {
    case HALIDE_STRING:
        return add_string(stop, snapshot, edge, address);
    case HALIDE_TYPE: // its code, bits and lanes, and then the C++ type that a handle points to
        add_word(stop, snapshot, edge, address, SIZE_WITHOUT_POINTER);
        edge.sort = HALIDE_REFERENCE;
        edge.is_label = true;
        return add_word(stop, snapshot, edge, address + WORD, WORD);
    case HALIDE_RANGE:
    case HALIDE_ALIGNMENT:
    case HALIDE_FUNCTION:
        edge.sort = sort == HALIDE_RANGE ? HALIDE_EXPR : HALIDE_INT64;
        edge.is_label = sort == HALIDE_FUNCTION;
        add_word(stop, snapshot, edge, address, WORD);
        return add_word(stop, snapshot, edge, address + WORD, WORD);
    default:
        edge.is_label = sort == HALIDE_REFERENCE;
        return add_word(stop, snapshot, edge, address, irl_halide_sorts[sort].size);
    }
}

static void add_elements(struct irl_stop *stop, struct irl_snapshot *snapshot, struct irl_edge edge,
                         uint64_t address)
{
    struct irl_halide_span span;
    const char *trouble = irl_halide_read_vector(stop, address, edge.sort, &span);
    if (trouble)
        return irl_snapshot_cut(snapshot, trouble);
    irl_snapshot_add(snapshot, (struct irl_edge){edge.name, span.count, .sort = HALIDE_INT64});
    for (uint64_t i = 0; i < span.count && !snapshot->is_cut; i++) {
        edge.position = i + 1;
        add_value(stop, snapshot, edge, span.first + i * irl_halide_sorts[edge.sort].size);
    }
}

// What was moved out of the statement counts as more children of it. A kernel counts by its text,
// so that it is the same before and after its nodes are freed.
static void add_outlined(struct irl_snapshot *snapshot, const struct irl_halide_pipeline *pipeline)
{
    if (pipeline->gap)
        irl_snapshot_cut(snapshot, pipeline->gap);
    IRL_EACH(outlined, &pipeline->outlined) {
        const char *name = irl_arena_strdup(&snapshot->arena, outlined->name);
        uint64_t hash = irl_hash_text(outlined->text ? outlined->text : outlined->heading);
        irl_snapshot_add(snapshot, (struct irl_edge){"functions", hash, .sort = HALIDE_STRING,
                                                     .is_attached = true, .text = name});
        if (outlined->body)
            irl_snapshot_add(snapshot,
                             (struct irl_edge){name, outlined->body, IRL_EDGE_CHILD, HALIDE_STMT,
                                               .is_label = outlined->text != NULL,
                                               .is_attached = true});
    }
}

static void read_node(struct irl_viewer *viewer, struct irl_snapshot *snapshot,
                      struct irl_snapshot_node *node)
{
    struct irl_stop *stop = viewer->stop;
    const struct irl_halide_shape *shape = irl_halide_shape_at(viewer, node->address);
    if (!shape)
        return irl_snapshot_cut(snapshot, irl_invalid(stop, "no live Halide node"));
    node->kind = shape->kind;
    node->kind_hash = irl_hash_text(shape->kind);
    snapshot->size++;
    if (!shape->is_settled)
        irl_snapshot_miss(snapshot, "%s", irl_unknown_layout(stop, &shape->fact));
    for (const struct irl_halide_member *member = shape->members; member->name; member++) {
        struct irl_edge edge = {member->name, .sort = member->sort};
        if (member->is_vector)
            add_elements(stop, snapshot, edge, node->address + member->offset);
        else
            add_value(stop, snapshot, edge, node->address + member->offset);
    }
    const struct irl_halide_pipeline *pipeline =
        snapshot->nodes.count ? NULL : irl_halide_pipeline_at(viewer, node->address);
    if (pipeline)
        add_outlined(snapshot, pipeline);
}

static const char *describe(struct irl_viewer *viewer, const struct irl_edge *leaf)
{
    if (leaf->sort == HALIDE_EXPR || leaf->sort == HALIDE_STMT)
        return irl_null;
    uint64_t bytes[2] = {leaf->value}; // room for a Type
    struct irl_value value = irl_value_holding(viewer->stop, irl_halide_type(viewer, leaf->sort),
                                               bytes, irl_halide_sorts[leaf->sort].size);
    return irl_summary(viewer, &value, (struct irl_style){0});
}

const struct irl_snapshot_format irl_halide_snapshots = {
    .read = read_node,
    .describe = describe,
    .labels = "which buffers, parameters and functions its names refer to",
};
