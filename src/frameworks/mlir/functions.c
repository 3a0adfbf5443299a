// Finding functions by their symbol names.
#include "memory.h"
#include "stops.h"

enum { NESTING_LIMIT = 64 };

// NULL unless it fits.
static const char *fitting_name(struct irl_viewer *viewer, uint64_t op, const irl_strings *patterns)
{
    const char *name = irl_mlir_op_symbol(viewer, op);
    return name && irl_matches_one_of(patterns, name) ? name : NULL;
}

static void search(struct irl_viewer *viewer, uint64_t address, const irl_strings *patterns,
                   int depth, irl_ir_functions *into)
{
    struct irl_mlir *mlir = irl_mlir_of(viewer);
    struct irl_mlir_op op;
    if (depth == NESTING_LIMIT || irl_mlir_read_op(mlir, address, &op) || !op.regions.count)
        return;
    const char *name = fitting_name(viewer, address, patterns);
    if (name)
        IRL_PUSH(viewer->arena, into, {name, address});
    // Most of a module is in its functions, and none is inside another.
    if (name || irl_ends_with(op.name->text, ".func"))
        return;
    for (uint64_t i = 0; i < op.regions.count; i++) {
        const struct irl_mlir_list *blocks =
            irl_mlir_blocks_in(mlir, irl_mlir_region_at(mlir, &op, i));
        IRL_EACH(block, &blocks->items) {
            const struct irl_mlir_list *ops = irl_mlir_ops_in(mlir, *block);
            IRL_EACH(inner, &ops->items)
                search(viewer, *inner, patterns, depth + 1, into);
        }
    }
}

void irl_mlir_find_functions(struct irl_viewer *viewer, uint64_t op, const irl_strings *patterns,
                             irl_ir_functions *into)
{
    uint64_t outer = op;
    for (int depth = 0; depth < NESTING_LIMIT && (outer = irl_mlir_op_parent(viewer, outer));
         depth++) {
        const char *name = fitting_name(viewer, outer, patterns);
        if (name) {
            IRL_PUSH(viewer->arena, into, {name, op});
            return;
        }
    }
    search(viewer, op, patterns, 0, into);
}
