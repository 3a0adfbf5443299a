// The rows of ops.
#include "nodes.h"

static void put_symbol_name(struct irl_mlir_text *text, const irl_mlir_entries *attributes)
{
    IRL_EACH(entry, attributes) {
        const char *name = NULL;
        if (irl_equal(entry->name, "sym_name"))
            name = irl_mlir_string(text->mlir, entry->attribute);
        if (name) {
            irl_mlir_put(text, " @");
            irl_mlir_put_keyword(text, name);
        }
    }
}

static void put_notable(struct irl_mlir_text *text, irl_mlir_entries *attributes)
{
    struct irl_mlir *mlir = text->mlir;
    size_t kept = 0;
    IRL_EACH(entry, attributes)
        if (!entry->routine && !irl_equal(entry->name, "sym_name") &&
            !irl_mlir_is_default(mlir, irl_mlir_object_at(mlir, entry->attribute, false)))
            attributes->at[kept++] = *entry;
    attributes->count = kept;
    irl_mlir_put(text, kept ? " {" : "");
    irl_mlir_put_entries(text, attributes);
    irl_mlir_put(text, kept ? "}" : "");
}

// `%6 = arith.addf(%arg4, %5) : f32`; among other values, only `%6 = arith.addf`.
static void write_op(struct irl_mlir_text *text, uint64_t address, const void *data)
{
    (void)data;
    struct irl_mlir *mlir = text->mlir;
    struct irl_mlir_op op;
    if (irl_mlir_read_op(mlir, address, &op))
        return irl_mlir_put_generic_op(text, address);
    const char *state = irl_mlir_op_state(mlir, &op);
    if (text->whole && state != irl_mlir_erased)
        return irl_mlir_put_generic_op(text, address);
    if (state)
        IRL_MLIR_PUTF(text, "%s ", state);
    if (state == irl_mlir_erased)
        return irl_mlir_put(text, op.name->text);
    irl_mlir_entries attributes = irl_mlir_all_attributes(mlir, &op);
    irl_mlir_put_results(text, &op);
    irl_mlir_put(text, op.name->text);
    put_symbol_name(text, &attributes);
    if (!text->own_row)
        return;
    if (op.operands.count)
        irl_mlir_put_operands(text, &op);
    irl_mlir_put_successors(text, &op);
    put_notable(text, &attributes);
    if (op.result_count) {
        irl_mlir_put(text, " : ");
        irl_mlir_put_result_types(text, &op);
    }
}

static void print_op(struct irl_printer *printer, struct irl_node *node)
{
    irl_mlir_print(printer, write_op, node->identity, NULL);
}

static struct irl_mlir_run results_of(const struct irl_mlir_op *op)
{
    return (struct irl_mlir_run){WHAT_VALUE, op->result_count, .results_of = op->address};
}

static void op_fields(struct irl_viewer *viewer, struct irl_node *node, irl_rows *into)
{
    struct irl_mlir *mlir = irl_mlir_of(viewer);
    struct irl_mlir_op op;
    if (irl_mlir_read_op(mlir, node->identity, &op))
        return;
    struct irl_mlir_run regions = {WHAT_REGION, op.regions.count, op.regions.start,
                                   irl_mlir_offset(mlir, REGION_SIZE)};
    IRL_MLIR_ROW(mlir, into, "operands",
                 irl_mlir_run_value(mlir, irl_mlir_uses(mlir, WHAT_VALUE, op.operands)));
    IRL_MLIR_ROW(mlir, into, "results", irl_mlir_run_value(mlir, results_of(&op)));
    IRL_MLIR_ROW(mlir, into, "attributes",
                 irl_mlir_entries_value(mlir, irl_mlir_all_attributes(mlir, &op)));
    IRL_MLIR_ROW(mlir, into, "regions", irl_mlir_run_value(mlir, regions));
    IRL_MLIR_ROW(mlir, into, "successors",
                 irl_mlir_run_value(mlir, irl_mlir_uses(mlir, WHAT_BLOCK, op.successors)));
    IRL_MLIR_ROW(mlir, into, "location", irl_mlir_make(mlir, WHAT_LOCATION, op.location));
    IRL_MLIR_ROW(mlir, into, "parent",
                 irl_mlir_make(mlir, WHAT_OP, irl_mlir_op_parent(viewer, op.address)),
                 .back = true);
}

static struct irl_value users_of(struct irl_mlir *mlir, const struct irl_mlir_op *op)
{
    struct irl_mlir_list all = {0};
    for (uint64_t i = 0; i < op->result_count && !irl_interrupted(); i++) {
        struct irl_mlir_list uses = irl_mlir_uses_of(mlir, irl_mlir_result(mlir, op->address, i));
        irl_mlir_append(mlir, &all, &uses);
    }
    return irl_mlir_run_value(mlir, irl_mlir_users(mlir, all));
}

static uint64_t neighbour(struct irl_mlir *mlir, const struct irl_mlir_op *op, bool next)
{
    uint64_t link_offset = irl_mlir_link_offset(mlir, OP_NEXT);
    uint64_t link = irl_mlir_untagged(
        irl_mlir_word(mlir, op->address + link_offset + (next ? IRL_MLIR_WORD : 0)));
    if (!op->block || link == op->block + irl_mlir_offset(mlir, BLOCK_OPS))
        return 0;
    return link - link_offset;
}

static bool op_member(struct irl_viewer *viewer, struct irl_node *node, const char *name,
                      struct irl_value *ret)
{
    struct irl_mlir *mlir = irl_mlir_of(viewer);
    struct irl_mlir_op op;
    if (irl_mlir_read_op(mlir, node->identity, &op))
        return false;
    if (irl_equal(name, "name"))
        *ret = irl_mlir_make(mlir, WHAT_OP_NAME, op.name->address);
    else if (irl_equal(name, "operation"))
        *ret = irl_mlir_make(mlir, WHAT_OP, op.address);
    else if (irl_equal(name, "block"))
        *ret = irl_mlir_make(mlir, WHAT_BLOCK, op.block);
    else if (irl_equal(name, "parentRegion"))
        *ret = irl_mlir_make(mlir, WHAT_REGION, irl_mlir_region_of(mlir, op.block));
    else if (irl_equal(name, "nextNode") || irl_equal(name, "prevNode"))
        *ret = irl_mlir_make(mlir, WHAT_OP, neighbour(mlir, &op, *name == 'n'));
    else if (irl_equal(name, "users"))
        *ret = users_of(mlir, &op);
    else
        return false;
    return true;
}

// Most ops have no regions, and are then spared the listing of their fields.
static const char *searched_field(struct irl_viewer *viewer, const struct irl_node *node)
{
    return irl_mlir_get(irl_mlir_of(viewer), node->identity, OP_REGIONS) ? "regions" : "";
}

static const struct irl_node_ops op_ops = {print_op,
                                           op_fields,
                                           op_member,
                                           .method = irl_mlir_method,
                                           .searched_field = searched_field,
                                           .has_fields = true};

bool irl_mlir_is_op_node(const struct irl_node *node)
{
    return node->ops == &op_ops && !node->trouble;
}

const char *irl_mlir_open_op(struct irl_mlir *mlir, struct irl_node *node, uint64_t address)
{
    struct irl_mlir_op op;
    const char *trouble = irl_mlir_read_op(mlir, address, &op);
    if (trouble)
        return trouble;
    const char *class_name = irl_mlir_op_class(mlir, op.name)->name,
               *dot = strchr(op.name->text, '.');
    node->ops = &op_ops;
    node->type_name = class_name ? class_name : "mlir::Operation";
    node->key = op.name->text;
    node->kind = dot ? dot + 1 : node->key;

    return NULL;
}
