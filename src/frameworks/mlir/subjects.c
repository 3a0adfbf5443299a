// An op as the history sees it: what a pass runs on.
#include "irlens/node.h"
#include "snapshot.h"
#include "stops.h"
#include "uniqued.h"

// A view file may have its own text for the op.
static const char *text_of(struct irl_viewer *viewer, const struct irl_snapshot *snapshot)
{
    struct irl_value op = irl_mlir_op(viewer, snapshot->nodes.at[0].address);
    if (irl_views_have_files(viewer->views) && irl_open(viewer, &op)->custom)
        return irl_document(viewer, &op);
    return irl_mlir_snapshot_text(viewer, snapshot);
}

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
    .snapshots = &irl_mlir_snapshot_format,
    .in_place = true,
    .value = irl_mlir_op,
    .text = text_of,
    .label = label_of,
    .module = module_of,
    .find_functions = irl_mlir_find_functions,
    .options = irl_mlir_pass_options,
    .settle = irl_mlir_settle_all,
    .kind = irl_mlir_skim_name,
    .places = irl_op_places,
    .parent = irl_mlir_op_parent,
    .walk = irl_mlir_walk_ops,
    .digest = irl_mlir_op_digest,
    .is_in_context = irl_mlir_is_in_context,
    .module_kind = "builtin.module",
};
