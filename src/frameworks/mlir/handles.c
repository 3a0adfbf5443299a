// Opening a value of one of MLIR's classes.
#include "nodes.h"

static irl_mlir_opener *const openers[WHAT_COUNT] = {
    [WHAT_OP] = irl_mlir_open_op,
    [WHAT_BLOCK] = irl_mlir_open_block,
    [WHAT_REGION] = irl_mlir_open_region,
    [WHAT_OPERAND] = irl_mlir_open_operand,
    [WHAT_BLOCK_OPERAND] = irl_mlir_open_block_operand,
    [WHAT_CONTEXT] = irl_mlir_open_context,
    [WHAT_DIALECT] = irl_mlir_open_dialect,
    [WHAT_OP_HANDLE] = irl_mlir_open_op,
    [WHAT_VALUE] = irl_mlir_open_value,
    [WHAT_TYPE] = irl_mlir_open_type,
    [WHAT_ATTRIBUTE] = irl_mlir_open_attribute,
    [WHAT_LOCATION] = irl_mlir_open_attribute,
    [WHAT_FOLD_RESULT] = irl_mlir_open_fold_result,
    [WHAT_EXPR] = irl_mlir_open_expr,
    [WHAT_MAP] = irl_mlir_open_map,
    [WHAT_SET] = irl_mlir_open_set,
    [WHAT_OP_NAME] = irl_mlir_open_op_name,
    [WHAT_TYPE_ID] = irl_mlir_open_type_id,
};

static bool open_known(struct irl_mlir *mlir, struct irl_node *node,
                       const struct irl_mlir_verdict *verdict)
{
    struct irl_value base = irl_value_part(&node->value, node->value.type, verdict->offset);
    if (irl_mlir_is_object(verdict->what) && !irl_value_in_memory(&base))
        return false;
    uint64_t address = base.place.address;
    const char *trouble = NULL;
    if (!irl_mlir_is_object(verdict->what))
        trouble = irl_value_read(mlir->stop, &base, &address, sizeof address);
    node->identity = address;
    if (!trouble)
        trouble = openers[verdict->what](mlir, node, address);
    // The user's own class may merely be named like a handle.
    if (trouble && verdict->suggested &&
        !irl_starts_with(irl_type_canonical(node->value.type), "mlir::")) {
        irl_node_reset(node);
        return false;
    }
    if (irl_is_unknown_layout(trouble)) {
        irl_open_unknown_layout(mlir->viewer, node, trouble);
    } else {
        node->trouble = trouble;
        node->viewed = trouble != irl_null;
        if (trouble)
            node->identity = 0;
    }
    node->is_ir_object = irl_mlir_is_object(verdict->what);
    return true;
}

bool irl_mlir_open(struct irl_viewer *viewer, struct irl_node *node)
{
    struct irl_mlir *mlir = irl_mlir_of(viewer);
    const struct irl_mlir_verdict *verdict = irl_mlir_verdict_on(mlir, node->value.type);
    if (verdict->what == WHAT_RANGE)
        return irl_mlir_open_range(mlir, node);
    return verdict->what && open_known(mlir, node, verdict);
}

const char *irl_mlir_printed_as(struct irl_viewer *viewer, const struct irl_node *node)
{
    struct irl_mlir *mlir = irl_mlir_of(viewer);
    struct irl_mlir_object object = irl_mlir_object_of(node);
    if (object.kind)
        return object.kind->is_type ? "Type" : "Attribute";
    if (!irl_mlir_is_op_node(node))
        return irl_among(node->key, "OpResult BlockArgument") ? "Value" : node->key;
    struct irl_mlir_op op;
    if (irl_mlir_read_op(mlir, node->identity, &op) ||
        irl_mlir_op_state(mlir, &op) == irl_mlir_erased)
        return NULL;
    return "Operation";
}
