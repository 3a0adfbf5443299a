// Whether an op is in its block, detached or erased. Nothing marks one, so this goes by the traces.
#include "memory.h"

const char irl_mlir_erased[] = "<erased>";

static bool result_is_intact(struct irl_mlir *mlir, uint64_t op, uint64_t index)
{
    uint64_t result = irl_mlir_result(mlir, op, index);
    uint64_t use = irl_mlir_get(mlir, result, VALUE_FIRST_USE);
    return irl_mlir_has_result(mlir, op, index) &&
           (!use || irl_mlir_get(mlir, use, USE_VALUE) == result);
}

// Destroying an op takes its operands off their values' lists, and then the allocator, or the next
// user of its memory, writes over its first words.
static bool shows_destruction(struct irl_mlir *mlir, const struct irl_mlir_op *op)
{
    uint64_t back = op->operands.count ? irl_mlir_get(mlir, op->operands.start, USE_BACK) : 0;
    if (back && irl_mlir_word(mlir, back) != op->operands.start)
        return true;
    if (op->result_count && !result_is_intact(mlir, op->address, op->result_count - 1))
        return true;
    // An op is given its block just before it is linked into it.
    if (op->block)
        return irl_mlir_misfit(mlir, &irl_mlir_block_facts, op->block) ||
               !irl_mlir_is_block(mlir, op->block);
    // It loses its block just before it is unlinked.
    uint64_t link = op->address + irl_mlir_link_offset(mlir, OP_NEXT);
    return !irl_mlir_link_after(mlir, link) &&
           (irl_mlir_word(mlir, link) || irl_mlir_word(mlir, link + IRL_MLIR_WORD));
}

// An erased op still decodes. One that lives is in a list whose next link points back to it.
const char *irl_mlir_op_state(struct irl_mlir *mlir, const struct irl_mlir_op *op)
{
    if (op->block && irl_mlir_link_after(mlir, op->address + irl_mlir_link_offset(mlir, OP_NEXT)))
        return NULL;
    if (shows_destruction(mlir, op))
        return irl_mlir_erased;
    bool has_body = op->regions.count && irl_mlir_blocks_in(mlir, op->regions.start)->items.count;
    if (has_body && irl_equal(op->name->text, "builtin.module"))
        return NULL;
    bool has_use = op->operands.count && irl_mlir_get(mlir, op->operands.start, USE_BACK);
    return has_use || has_body ? "<detached>" : "<detached or erased>";
}
