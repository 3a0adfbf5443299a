// A range of a node's children: `x[10..19]`, and the rows into which a long list is folded.
#include "internal.h"

// Where a child of the slice is in the whole, which may be a slice too.
static uint64_t index_in_whole(const struct irl_slice *slice, uint64_t index)
{
    return slice->first_index - irl_first_index(slice->whole) + index;
}

static struct irl_entry slice_element(struct irl_viewer *viewer, struct irl_node *node,
                                      uint64_t index)
{
    const struct irl_slice *slice = node->data;
    return irl_node_element(viewer, slice->whole, index_in_whole(slice, index));
}

static struct irl_row slice_row(struct irl_viewer *viewer, struct irl_node *node, uint64_t index)
{
    const struct irl_slice *slice = node->data;
    return slice->whole->ops->row(viewer, slice->whole, index_in_whole(slice, index));
}

static void slice_fields(struct irl_viewer *viewer, struct irl_node *node, irl_rows *into)
{
    const struct irl_slice *slice = node->data;
    const irl_rows *all = irl_node_fields(viewer, slice->whole);
    for (uint64_t i = index_in_whole(slice, 0); i < all->count && into->count < node->count; i++)
        IRL_PUSH(viewer->arena, into, all->at[i]);
}

static const struct irl_node_ops of_elements = {.element = slice_element};
static const struct irl_node_ops of_rows = {.element = slice_element, .row = slice_row};
static const struct irl_node_ops of_fields = {.fields = slice_fields};

const struct irl_slice *irl_slice_of(const struct irl_node *node)
{
    bool is_slice = node->ops == &of_elements || node->ops == &of_rows || node->ops == &of_fields;
    return is_slice ? node->data : NULL;
}

uint64_t irl_first_index(const struct irl_node *node)
{
    const struct irl_slice *slice = irl_slice_of(node);
    return slice ? slice->first_index : 0;
}

struct irl_error *irl_slice(struct irl_viewer *viewer, struct irl_node *whole, uint64_t first,
                            uint64_t last, struct irl_value *ret)
{
    bool has_elements = irl_node_has_elements(whole);
    uint64_t count = has_elements ? whole->count : irl_node_fields(viewer, whole)->count;
    if (first > last || first < irl_first_index(whole) || last - irl_first_index(whole) >= count)
        return irl_fail("the range %" PRId64 "..%" PRId64 " is not within a size of %" PRIu64,
                        (int64_t)first, (int64_t)last, count);
    struct irl_slice slice = {whole, first};
    struct irl_node node = {.ops = &of_fields,
                            .data = irl_arena_copy(viewer->arena, &slice, sizeof slice),
                            .count = last - first + 1,
                            .keyed = whole->keyed};
    if (has_elements)
        node.ops = whole->ops->row ? &of_rows : &of_elements;
    *ret = irl_node_value(viewer, node);
    return NULL;
}
