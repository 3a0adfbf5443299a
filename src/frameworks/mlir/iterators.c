// Iterators over ops and blocks, ranges of them, and builders, which hold one.
#include "nodes.h"

static uint64_t op_of_link(struct irl_mlir *mlir, uint64_t link)
{
    return link - irl_mlir_link_offset(mlir, OP_NEXT);
}

// The block whose list of ops @p link closes, or 0.
static uint64_t block_ending_at(struct irl_mlir *mlir, uint64_t link)
{
    irl_mlir_survey(mlir, link);
    uint64_t block = link - irl_mlir_offset(mlir, BLOCK_OPS);
    return irl_mlir_is_block(mlir, block) ? block : 0;
}

static void write_end(struct irl_mlir_text *text, uint64_t block, const void *data)
{
    (void)data;
    irl_mlir_put(text, "the end of ");
    irl_mlir_put_label(text, block);
}

// An iterator points to the link inside an op, or to the one that closes its block's list.
static struct irl_value position_at(struct irl_mlir *mlir, uint64_t link)
{
    if (!link)
        return irl_mlir_make(mlir, WHAT_OP, 0);
    uint64_t block = block_ending_at(mlir, link);
    if (!block)
        return irl_mlir_make(mlir, WHAT_OP, op_of_link(mlir, link));
    return irl_words(mlir->viewer, irl_mlir_line(mlir, write_end, block, NULL));
}

void irl_mlir_open_op_iterator(struct irl_mlir *mlir, struct irl_node *node, const uint64_t *words)
{
    struct irl_value position = position_at(mlir, words[0]);
    irl_node_forward(mlir->viewer, node, &position);
}

// The ops from `link` to the end of its block or, if there is a region, to the end of that.
static struct irl_mlir_list ops_from(struct irl_mlir *mlir, uint64_t link, uint64_t region)
{
    struct irl_mlir_list found = {0};
    if (!link || block_ending_at(mlir, link))
        return found;
    uint64_t first = op_of_link(mlir, link), block = irl_mlir_get(mlir, first, OP_BLOCK);
    struct irl_mlir_list alone = {{&block, 1}};
    IRL_EACH(each, &(region ? irl_mlir_blocks_in(mlir, region) : &alone)->items) {
        const struct irl_mlir_list *ops = irl_mlir_ops_in(mlir, *each);
        IRL_EACH(op, &ops->items)
            if (found.items.count || *op == first)
                IRL_PUSH(mlir->arena, &found.items, *op);
        if (ops->trouble)
            found.trouble = ops->trouble;
    }
    if (!found.items.count && !found.trouble)
        found.trouble = irl_mlir_none_at(mlir, "op", first);
    return found;
}

static bool is_of_class(struct irl_mlir *mlir, uint64_t op, const char *iterator)
{
    const struct irl_mlir_name *name = irl_mlir_read_name(mlir, irl_mlir_get(mlir, op, OP_NAME));
    const char *class_name = name ? irl_mlir_op_class(mlir, name)->name : NULL;
    const char *wanted = strchr(iterator, '<') + 1;
    return class_name && irl_starts_with(wanted, class_name) && wanted[strlen(class_name)] == ',';
}

// An iterator over a region is the region, a block and an op. One for a class of ops wraps another.
void irl_mlir_open_op_range(struct irl_mlir *mlir, struct irl_node *node, const uint64_t *words)
{
    const char *name = irl_type_canonical(node->value.type), *filter = strstr(name, "op_iterator<");
    enum { REGION, BLOCK_LINK, OP_LINK };
    struct irl_mlir_list ops = {0};
    if (!strstr(name, "Region::OpIterator"))
        ops = ops_from(mlir, words[0], 0);
    else if (words[BLOCK_LINK] != words[REGION] + irl_mlir_offset(mlir, REGION_BLOCKS))
        ops = ops_from(mlir, words[OP_LINK], words[REGION]);
    if (filter && ops.items.count && !is_of_class(mlir, ops.items.at[0], filter)) {
        node->viewed = false; // only code can tell which ops have an interface
        return;
    }
    size_t kept = 0;
    IRL_EACH(op, &ops.items)
        if (!filter || is_of_class(mlir, *op, filter))
            ops.items.at[kept++] = *op;
    ops.items.count = kept;
    irl_mlir_set_run(mlir, node, irl_mlir_listed(WHAT_OP, &ops));
}

void irl_mlir_open_predecessors(struct irl_mlir *mlir, struct irl_node *node, const uint64_t *words)
{
    struct irl_mlir_list blocks = irl_mlir_predecessors_from(mlir, words[0]);
    irl_mlir_set_run(mlir, node, irl_mlir_listed(WHAT_BLOCK, &blocks));
}

struct builder {
    uint64_t context, listener, block, point;
};

static void builder_fields(struct irl_viewer *viewer, struct irl_node *node, irl_rows *into)
{
    struct irl_mlir *mlir = irl_mlir_of(viewer);
    const struct builder *builder = node->data;
    IRL_MLIR_ROW(mlir, into, "context", irl_mlir_make(mlir, WHAT_CONTEXT, builder->context));
    IRL_MLIR_ROW(mlir, into, "block", irl_mlir_make(mlir, WHAT_BLOCK, builder->block));
    IRL_MLIR_ROW(mlir, into, "insertPoint", position_at(mlir, builder->block ? builder->point : 0));
}

static void print_builder(struct irl_printer *printer, struct irl_node *node)
{
    struct irl_mlir *mlir = irl_mlir_of(irl_printer_viewer(printer));
    const struct builder *builder = node->data;
    if (!builder->block)
        return irl_print(printer, "builder with no insertion point");
    struct irl_value position = position_at(mlir, builder->point);
    irl_print(printer, position.node ? "builder at " : "builder before ");
    irl_print_value(printer, &position, (struct irl_style){0});
}

// Without debug info for the class, these are only the usual places of its members.
static bool is_builder(struct irl_mlir *mlir, const struct builder *builder)
{
    if (!irl_is_readable(mlir->stop, irl_mlir_word(mlir, builder->context)))
        return false;
    if (!builder->block)
        return !builder->point;
    return !irl_mlir_check_block(mlir, builder->block) && builder->point;
}

// A rewriter is a builder behind a vtable pointer.
void irl_mlir_open_builder(struct irl_mlir *mlir, struct irl_node *node, const uint64_t *words)
{
    static const struct irl_node_ops ops = {print_builder, builder_fields,
                                            .method = irl_mlir_method, .has_fields = true};
    bool is_rewriter = strstr(irl_type_canonical(node->value.type), "Rewriter");
    struct builder *builder = irl_arena_copy(mlir->arena, words + is_rewriter, sizeof *builder);
    irl_value_member_word(mlir->stop, &node->value, "context", &builder->context);
    irl_value_member_word(mlir->stop, &node->value, "block", &builder->block);
    irl_value_member_word(mlir->stop, &node->value, "insertPoint.NodePtr", &builder->point);
    node->viewed = is_builder(mlir, builder);
    node->ops = &ops;
    node->data = builder;
}
