// The rows of values, blocks and regions.
#include "nodes.h"

static const char *state_of(struct irl_mlir *mlir, const struct irl_mlir_value *value)
{
    struct irl_mlir_op op;
    if (value->is_argument || irl_mlir_read_op(mlir, value->owner, &op))
        return NULL;
    return irl_mlir_op_state(mlir, &op);
}

static void write_value(struct irl_mlir_text *text, uint64_t address, const void *data)
{
    const char *state = state_of(text->mlir, data);
    if (state)
        IRL_MLIR_PUTF(text, "%s ", state);
    irl_mlir_put_value(text, address);
    if (text->own_row) {
        irl_mlir_put(text, " : ");
        irl_mlir_put_type(text, irl_mlir_type_of(text->mlir, address));
    }
}

static void print_value(struct irl_printer *printer, struct irl_node *node)
{
    irl_mlir_print(printer, write_value, node->identity, node->data);
}

static void value_fields(struct irl_viewer *viewer, struct irl_node *node, irl_rows *into)
{
    struct irl_mlir *mlir = irl_mlir_of(viewer);
    const struct irl_mlir_value *value = node->data;
    IRL_MLIR_ROW(mlir, into, "type", irl_mlir_make(mlir, WHAT_TYPE, value->type));
    if (value->is_argument)
        IRL_MLIR_ROW(mlir, into, "block", irl_mlir_make(mlir, WHAT_BLOCK, value->owner),
                     .back = true);
    else
        IRL_MLIR_ROW(mlir, into, "definingOp", irl_mlir_make(mlir, WHAT_OP, value->owner));
    struct irl_mlir_run users = irl_mlir_users(mlir, irl_mlir_uses_of(mlir, value->address));
    IRL_MLIR_ROW(mlir, into, "users", irl_mlir_run_value(mlir, users), .back = true);
}

static bool value_member(struct irl_viewer *viewer, struct irl_node *node, const char *name,
                         struct irl_value *ret)
{
    struct irl_mlir *mlir = irl_mlir_of(viewer);
    const struct irl_mlir_value *value = node->data;
    bool argument = value->is_argument;
    if (irl_equal(name, "definingOp"))
        *ret = irl_mlir_make(mlir, WHAT_OP, 0);
    else if (irl_equal(name, "owner"))
        *ret = irl_mlir_make(mlir, argument ? WHAT_BLOCK : WHAT_OP, value->owner);
    else if (irl_equal(name, "parentBlock"))
        *ret = irl_mlir_make(mlir, WHAT_BLOCK,
                             argument ? value->owner : irl_mlir_get(mlir, value->owner, OP_BLOCK));
    else if (irl_equal(name, "location"))
        *ret = irl_mlir_make(mlir, WHAT_LOCATION,
                             argument ? irl_mlir_get(mlir, value->address, ARGUMENT_LOCATION)
                                      : irl_mlir_get(mlir, value->owner, OP_LOCATION));
    else if (irl_equal(name, argument ? "argNumber" : "resultNumber"))
        *ret = irl_value_int(mlir->stop, (int64_t)value->index);
    else
        return false;
    return true;
}

const char *irl_mlir_open_value(struct irl_mlir *mlir, struct irl_node *node, uint64_t address)
{
    static const struct irl_node_ops ops = {print_value,
                                            value_fields,
                                            value_member,
                                            .method = irl_mlir_method,
                                            .searched_field = irl_no_searched_field,
                                            .has_fields = true};
    struct irl_mlir_value value;
    const char *trouble = irl_mlir_read_value(mlir, address, &value);
    if (trouble)
        return trouble;
    if (state_of(mlir, &value) == irl_mlir_erased)
        return irl_invalid(mlir->stop, "a result of an erased %s",
                           irl_mlir_op_name(mlir->viewer, value.owner));
    node->ops = &ops;
    node->data = irl_arena_copy(mlir->arena, &value, sizeof value);
    node->type_name = value.is_argument ? "mlir::BlockArgument" : "mlir::OpResult";
    node->key = node->kind = value.is_argument ? "BlockArgument" : "OpResult";
    return NULL;
}

static void put_count(struct irl_mlir_text *text, uint64_t count, const char *noun)
{
    IRL_MLIR_PUTF(text, "%" PRIu64 " %s%s", count, noun, count == 1 ? "" : "s");
}

// `^bb1(%3: i32): 2 ops [%4 = arith.addi, cf.br]`
static void write_block(struct irl_mlir_text *text, uint64_t block, const void *data)
{
    (void)data;
    if (text->whole)
        return irl_mlir_put_generic_block(text, block);
    irl_mlir_put(text, irl_mlir_region_of(text->mlir, block) ? "" : "<detached> ");
    if (!text->own_row)
        return irl_mlir_put_label(text, block);
    irl_mlir_put_block_header(text, block);
    irl_mlir_put(text, ": ");
    put_count(text, irl_mlir_ops_in(text->mlir, block)->items.count, "op");
}

static void print_elements(struct irl_printer *printer, struct irl_node *node)
{
    const struct irl_style *style = irl_printer_style(printer);
    if (style->whole || !style->own_row || !node->count)
        return;
    irl_print(printer, " [");
    irl_print_list(printer, node, (struct irl_list_style){0});
    irl_print(printer, "]");
}

static void print_block(struct irl_printer *printer, struct irl_node *node)
{
    irl_mlir_print(printer, write_block, node->identity, NULL);
    print_elements(printer, node);
}

static struct irl_value arguments_of(struct irl_mlir *mlir, uint64_t block)
{
    struct irl_mlir_span none = {0};
    return irl_mlir_run_value(
        mlir, irl_mlir_pointers(WHAT_VALUE, block ? irl_mlir_arguments(mlir, block) : none));
}

static void block_fields(struct irl_viewer *viewer, struct irl_node *node, irl_rows *into)
{
    struct irl_mlir *mlir = irl_mlir_of(viewer);
    uint64_t block = node->identity;
    struct irl_mlir_list predecessors =
        irl_mlir_predecessors_from(mlir, irl_mlir_get(mlir, block, BLOCK_FIRST_USE));
    IRL_MLIR_ROW(mlir, into, "arguments", arguments_of(mlir, block));
    IRL_MLIR_ROW(mlir, into, "predecessors",
                 irl_mlir_run_value(mlir, irl_mlir_listed(WHAT_BLOCK, &predecessors)),
                 .back = true);
    IRL_MLIR_ROW(mlir, into, "parent",
                 irl_mlir_make(mlir, WHAT_REGION, irl_mlir_region_of(mlir, block)), .back = true);
}

static bool block_member(struct irl_viewer *viewer, struct irl_node *node, const char *name,
                         struct irl_value *ret)
{
    struct irl_mlir *mlir = irl_mlir_of(viewer);
    const struct irl_mlir_run *ops = node->data;
    struct irl_mlir_op last = {0};
    if (irl_equal(name, "operations") || irl_equal(name, "ops"))
        *ret = irl_mlir_run_value(mlir, *ops);
    else if (irl_equal(name, "parentOp"))
        *ret = irl_mlir_make(
            mlir, WHAT_OP, irl_mlir_get(mlir, irl_mlir_region_of(mlir, node->identity), REGION_OP));
    else if (irl_equal(name, "successors") &&
             (!ops->count || !irl_mlir_read_op(mlir, ops->known[ops->count - 1], &last)))
        *ret = irl_mlir_run_value(mlir, irl_mlir_uses(mlir, WHAT_BLOCK, last.successors));
    else
        return false;
    return true;
}

static void set_list(struct irl_mlir *mlir, struct irl_node *node, struct irl_mlir_run run,
                     const struct irl_node_ops *ops)
{
    irl_mlir_set_run(mlir, node, run);
    node->ops = ops;
}

const char *irl_mlir_open_block(struct irl_mlir *mlir, struct irl_node *node, uint64_t address)
{
    static const struct irl_node_ops ops = {print_block,
                                            block_fields,
                                            block_member,
                                            irl_mlir_run_entry,
                                            .method = irl_mlir_method,
                                            .searched_field = irl_no_searched_field,
                                            .has_fields = true};
    const char *trouble = irl_mlir_check_block(mlir, address);
    if (trouble)
        return trouble;
    set_list(mlir, node, irl_mlir_listed(WHAT_OP, irl_mlir_ops_in(mlir, address)), &ops);
    node->type_name = "mlir::Block";
    node->key = node->kind = "Block";
    return node->trouble;
}

// `region of scf.for: 1 block, 3 ops`
static void write_region(struct irl_mlir_text *text, uint64_t region, const void *data)
{
    const struct irl_mlir_run *blocks = data;
    struct irl_mlir *mlir = text->mlir;
    if (text->whole)
        return irl_mlir_put_generic_region(text, region);
    const char *owner = irl_mlir_op_name(mlir->viewer, irl_mlir_get(mlir, region, REGION_OP));
    uint64_t ops = 0;
    for (uint64_t i = 0; i < blocks->count && !irl_interrupted(); i++)
        ops += irl_mlir_ops_in(mlir, blocks->known[i])->items.count;
    if (text->own_row && owner)
        IRL_MLIR_PUTF(text, "region of %s: ", owner);
    else if (text->own_row)
        irl_mlir_put(text, "<detached> region: ");
    irl_mlir_put(text, text->own_row ? "" : "{");
    put_count(text, blocks->count, "block");
    irl_mlir_put(text, ", ");
    put_count(text, ops, "op");
    irl_mlir_put(text, text->own_row ? "" : "}");
}

static void print_region(struct irl_printer *printer, struct irl_node *node)
{
    irl_mlir_print(printer, write_region, node->identity, node->data);
}

static struct irl_value ops_of_region(struct irl_mlir *mlir, const struct irl_mlir_run *blocks)
{
    struct irl_mlir_list all = {0};
    for (uint64_t i = 0; i < blocks->count && !irl_interrupted(); i++) {
        const struct irl_mlir_list *ops = irl_mlir_ops_in(mlir, blocks->known[i]);
        if (blocks->count == 1)
            return irl_mlir_run_value(mlir, irl_mlir_listed(WHAT_OP, ops));
        irl_mlir_append(mlir, &all, ops);
    }
    return irl_mlir_run_value(mlir, irl_mlir_listed(WHAT_OP, &all));
}

static void region_fields(struct irl_viewer *viewer, struct irl_node *node, irl_rows *into)
{
    struct irl_mlir *mlir = irl_mlir_of(viewer);
    const struct irl_mlir_run *blocks = node->data;
    // These two save a click. A walk of the tree meets what they hold in the blocks.
    IRL_MLIR_ROW(mlir, into, "arguments", arguments_of(mlir, blocks->count ? blocks->known[0] : 0),
                 .back = true);
    IRL_MLIR_ROW(mlir, into, "operations", ops_of_region(mlir, blocks), .back = true);
    IRL_MLIR_ROW(mlir, into, "parent",
                 irl_mlir_make(mlir, WHAT_OP, irl_mlir_get(mlir, node->identity, REGION_OP)),
                 .back = true);
}

static bool region_member(struct irl_viewer *viewer, struct irl_node *node, const char *name,
                          struct irl_value *ret)
{
    struct irl_mlir *mlir = irl_mlir_of(viewer);
    const struct irl_mlir_run *blocks = node->data;
    if (irl_equal(name, "blocks"))
        *ret = irl_mlir_run_value(mlir, *blocks);
    else if (irl_equal(name, "ops"))
        *ret = ops_of_region(mlir, blocks);
    else
        return false;
    return true;
}

const char *irl_mlir_open_region(struct irl_mlir *mlir, struct irl_node *node, uint64_t address)
{
    static const struct irl_node_ops ops = {print_region,
                                            region_fields,
                                            region_member,
                                            irl_mlir_run_entry,
                                            .method = irl_mlir_method,
                                            .searched_field = irl_no_searched_field,
                                            .has_fields = true};
    const char *trouble = irl_mlir_check_region(mlir, address);
    if (trouble)
        return trouble;
    struct irl_mlir_op owner;
    if (!irl_mlir_read_op(mlir, irl_mlir_get(mlir, address, REGION_OP), &owner) &&
        irl_mlir_op_state(mlir, &owner) == irl_mlir_erased)
        return irl_invalid(mlir->stop, "a region of an erased %s", owner.name->text);
    set_list(mlir, node, irl_mlir_listed(WHAT_BLOCK, irl_mlir_blocks_in(mlir, address)), &ops);
    node->type_name = "mlir::Region";
    node->key = node->kind = "Region";
    return node->trouble;
}
