// An op as the history sees it: what a pass runs on.
#include "stops.h"

static const char *label_of(struct irl_viewer *viewer, uint64_t op)
{
    const char *name = irl_mlir_op_name(viewer, op);
    const char *symbol = name ? irl_mlir_op_symbol(viewer, op) : NULL;
    return symbol ? irl_arena_format(viewer->arena, "%s @%.100s", name, symbol) : name;
}

static struct irl_value module_of(struct irl_viewer *viewer, const struct irl_pass *pass,
                                  uint64_t op)
{
    (void)pass;
    return irl_mlir_op(viewer, irl_mlir_op_top(viewer, op));
}

const struct irl_ir irl_mlir_ir = {
    .suffix = "mlir",
    .unit = "ops",
    .counted = "*.*",
    .in_place = true,
    .value = irl_mlir_op,
    .text = irl_mlir_op_alone,
    .label = label_of,
    .module = module_of,
    .settle = irl_mlir_settle_all,
};
