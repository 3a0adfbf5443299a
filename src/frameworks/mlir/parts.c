// The rows of the smaller classes: uses, fold results, op names, TypeIDs, contexts and dialects.
#include "nodes.h"

static void write_operand(struct irl_mlir_text *text, uint64_t use, const void *data)
{
    struct irl_mlir *mlir = text->mlir;
    const struct irl_mlir_op *owner = data;
    uint64_t value = irl_mlir_get(mlir, use, USE_VALUE), size = irl_mlir_offset(mlir, USE_SIZE);
    bool is_successor = use - owner->successors.start < owner->successors.count * size;
    (is_successor ? irl_mlir_put_label : irl_mlir_put_value)(text, value);
    if (!text->own_row)
        return;
    if (!is_successor) {
        irl_mlir_put(text, " : ");
        irl_mlir_put_type(text, irl_mlir_type_of(mlir, value));
    }
    IRL_MLIR_PUTF(text, ", %s %" PRIu64 " of %s", is_successor ? "successor" : "operand",
                  (use - (is_successor ? owner->successors : owner->operands).start) / size,
                  owner->name->text);
}

static void print_operand(struct irl_printer *printer, struct irl_node *node)
{
    irl_mlir_print(printer, write_operand, node->identity, node->data);
}

static void operand_fields(struct irl_viewer *viewer, struct irl_node *node, irl_rows *into)
{
    struct irl_mlir *mlir = irl_mlir_of(viewer);
    const struct irl_mlir_op *owner = node->data;
    bool is_successor = irl_equal(node->kind, "BlockOperand");
    uint64_t first = (is_successor ? owner->successors : owner->operands).start;
    IRL_MLIR_ROW(mlir, into, "value",
                 irl_mlir_make(mlir, is_successor ? WHAT_BLOCK : WHAT_VALUE,
                               irl_mlir_get(mlir, node->identity, USE_VALUE)));
    IRL_MLIR_ROW(mlir, into, "owner", irl_mlir_make(mlir, WHAT_OP, owner->address), .back = true);
    IRL_MLIR_ROW(mlir, into, "operandNumber",
                 irl_value_int(mlir->stop, (int64_t)((node->identity - first) /
                                                     irl_mlir_offset(mlir, USE_SIZE))));
}

static const char *open_use(struct irl_mlir *mlir, struct irl_node *node, uint64_t use,
                            enum irl_mlir_what what)
{
    static const struct irl_node_ops ops = {print_operand, operand_fields,
                                            .method = irl_mlir_method,
                                            .searched_field = irl_no_searched_field};
    struct irl_mlir_op owner;
    const char *trouble = irl_mlir_check_use(mlir, use);
    if (!trouble)
        trouble = irl_mlir_read_op(mlir, irl_mlir_get(mlir, use, USE_OWNER), &owner);
    if (trouble)
        return trouble;
    struct irl_mlir_span uses = what == WHAT_OPERAND ? owner.operands : owner.successors;
    if (use - uses.start >= uses.count * irl_mlir_offset(mlir, USE_SIZE))
        return irl_mlir_none_at(mlir, "operand", use);
    if (irl_mlir_op_state(mlir, &owner) == irl_mlir_erased)
        return irl_invalid(mlir->stop, "an operand of an erased %s", owner.name->text);
    node->ops = &ops;
    node->data = irl_arena_copy(mlir->arena, &owner, sizeof owner);
    node->key = node->kind = what == WHAT_OPERAND ? "OpOperand" : "BlockOperand";
    return NULL;
}

const char *irl_mlir_open_operand(struct irl_mlir *mlir, struct irl_node *node, uint64_t use)
{
    return open_use(mlir, node, use, WHAT_OPERAND);
}

const char *irl_mlir_open_block_operand(struct irl_mlir *mlir, struct irl_node *node, uint64_t use)
{
    return open_use(mlir, node, use, WHAT_BLOCK_OPERAND);
}

// A PointerUnion of an attribute and a value. What it points to tells which, however it is tagged.
const char *irl_mlir_open_fold_result(struct irl_mlir *mlir, struct irl_node *node, uint64_t word)
{
    node->identity = irl_mlir_untagged(word);
    if (irl_mlir_kind_at(mlir, node->identity, false))
        return irl_mlir_open_attribute(mlir, node, node->identity);
    return irl_mlir_open_value(mlir, node, node->identity);
}

const char *irl_mlir_open_op_name(struct irl_mlir *mlir, struct irl_node *node, uint64_t address)
{
    static const struct irl_node_ops ops = {.method = irl_mlir_method};
    const struct irl_mlir_name *name = irl_mlir_read_name(mlir, address);
    if (!name)
        return irl_mlir_no_name(mlir, address);
    node->ops = &ops;
    node->string = irl_word_of(mlir->viewer, name->text);
    return NULL;
}

const char *irl_mlir_open_type_id(struct irl_mlir *mlir, struct irl_node *node, uint64_t id)
{
    const char *name = irl_mlir_class_of_id(mlir, id);
    node->words = name ? name : irl_arena_format(mlir->arena, "TypeID 0x%" PRIx64, id);
    return id ? NULL : irl_null;
}

const char *irl_mlir_open_context(struct irl_mlir *mlir, struct irl_node *node, uint64_t address)
{
    if (!irl_is_readable(mlir->stop, irl_mlir_word(mlir, address)))
        return irl_mlir_none_at(mlir, "context", address);
    node->words = irl_arena_format(mlir->arena, "MLIRContext @0x%" PRIx64, address);
    return NULL;
}

const char *irl_mlir_open_dialect(struct irl_mlir *mlir, struct irl_node *node, uint64_t address)
{
    if (irl_mlir_misfit(mlir, &irl_mlir_dialect_facts, address))
        irl_mlir_survey_stack(mlir);
    const char *name = irl_mlir_identifier_at(mlir, address + irl_mlir_offset(mlir, DIALECT_NAME));
    if (!name || !irl_modules_at(mlir->stop->modules, irl_mlir_word(mlir, address)))
        return irl_mlir_refusal(mlir, &irl_mlir_dialect_facts, address, DIALECT_NAME);
    node->object = irl_value_whole(mlir->stop, &node->value, &node->type_name);
    node->words = irl_arena_format(mlir->arena, "dialect %s", name);
    return NULL;
}
