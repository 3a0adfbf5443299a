// SSA names are not stored. These are the ones that MLIR's generic form gives to the outermost op,
// so a value has one name wherever it is shown in a stop.
#include "memory.h"

enum { NESTING_LIMIT = 100000, LOGGED_LIMIT = 500 };

static char numbered, too_large; // what is known of an outermost op

struct numbering {
    struct irl_mlir *mlir;
    uint32_t values, arguments;
    irl_addresses regions; // still to do; the last comes first
};

// Ops and blocks share a table. Neither is at an odd address.
static uint64_t block_key(uint64_t block)
{
    return block + 1;
}

static uint64_t root_key(uint64_t address)
{
    return address + 3;
}

static void number_op(struct numbering *numbering, uint64_t address, uint32_t *number)
{
    struct irl_mlir *mlir = numbering->mlir;
    if (irl_mlir_get(mlir, address, OP_RESULTS)) {
        *number = numbering->values++;
        irl_table_put(&mlir->numbers, address, number);
    }
    struct irl_mlir_op op;
    if (irl_mlir_get(mlir, address, OP_REGIONS) && !irl_mlir_read_op(mlir, address, &op))
        for (uint64_t i = 0; i < op.regions.count; i++)
            IRL_PUSH(NULL, &numbering->regions, irl_mlir_region_at(mlir, &op, i));
}

static void number_block(struct numbering *numbering, uint64_t block, uint32_t index)
{
    struct irl_mlir *mlir = numbering->mlir;
    if (irl_table_get(&mlir->numbers, block_key(block)))
        return;
    uint32_t *counter = index ? &numbering->values : &numbering->arguments;
    irl_table_put(&mlir->numbers, block_key(block),
                  irl_arena_copy(mlir->arena, &(struct irl_mlir_label){index, *counter},
                                 sizeof(struct irl_mlir_label)));
    *counter += irl_mlir_arguments(mlir, block).count;
    const struct irl_mlir_list *ops = irl_mlir_ops_in(mlir, block);
    uint32_t *numbers = irl_arena_alloc(mlir->arena, ops->items.count * sizeof *numbers);
    for (size_t i = 0; i < ops->items.count; i++)
        number_op(numbering, ops->items.at[i], &numbers[i]);
}

static void number_from(struct irl_mlir *mlir, uint64_t op, uint64_t region, uint64_t block)
{
    struct numbering numbering = {mlir};
    if (op)
        number_op(&numbering, op, IRL_NEW(mlir->arena, uint32_t));
    else if (region)
        IRL_PUSH(NULL, &numbering.regions, region);
    else
        number_block(&numbering, block, 0);
    while (numbering.regions.count && !irl_interrupted()) {
        const struct irl_mlir_list *blocks =
            irl_mlir_blocks_in(mlir, numbering.regions.at[--numbering.regions.count]);
        for (size_t i = 0; i < blocks->items.count; i++)
            number_block(&numbering, blocks->items.at[i], i);
    }
    free(numbering.regions.at);
    if (irl_interrupted())
        irl_table_deinit(&mlir->numbers);
}

static void count_in_region(struct irl_mlir *mlir, uint64_t region, int *left);

static void count_in_op(struct irl_mlir *mlir, uint64_t address, int *left)
{
    struct irl_mlir_op op;
    if (--*left > 0 && irl_mlir_get(mlir, address, OP_REGIONS) &&
        !irl_mlir_read_op(mlir, address, &op))
        for (uint64_t i = 0; i < op.regions.count && --*left > 0; i++)
            count_in_region(mlir, irl_mlir_region_at(mlir, &op, i), left);
}

// These follow the links by themselves, since a list is always read to its end.
static void count_in_block(struct irl_mlir *mlir, uint64_t block, int *left)
{
    uint64_t end = block + irl_mlir_offset(mlir, BLOCK_OPS);
    for (uint64_t link = irl_mlir_link_after(mlir, end); link && link != end && *left > 0;
         link = irl_mlir_link_after(mlir, link))
        count_in_op(mlir, link - irl_mlir_link_offset(mlir, OP_NEXT), left);
}

static void count_in_region(struct irl_mlir *mlir, uint64_t region, int *left)
{
    uint64_t end = region + irl_mlir_offset(mlir, REGION_BLOCKS);
    for (uint64_t link = irl_mlir_link_after(mlir, end); link && link != end && --*left > 0;
         link = irl_mlir_link_after(mlir, link))
        count_in_block(mlir, link - irl_mlir_link_offset(mlir, BLOCK_NEXT), left);
}

// To number a large module anew for each op that is logged would take quadratic time.
static bool is_too_large_to_log(struct irl_mlir *mlir, uint64_t op, uint64_t region, uint64_t block)
{
    int left = LOGGED_LIMIT;
    if (op)
        count_in_op(mlir, op, &left);
    else if (region)
        count_in_region(mlir, region, &left);
    else
        count_in_block(mlir, block, &left);
    return left <= 0;
}

// While it is being built, the outermost thing may be a block or a region.
static void number_around(struct irl_mlir *mlir, uint64_t op, uint64_t block)
{
    uint64_t region = 0;
    for (size_t depth = 0; depth < NESTING_LIMIT && !region; depth++) {
        block = op ? irl_mlir_get(mlir, op, OP_BLOCK) : block;
        if (!block)
            break;
        region = irl_mlir_region_of(mlir, block);
        op = irl_mlir_get(mlir, region, REGION_OP);
        if (!op)
            break;
        region = 0;
    }
    uint64_t root = block;
    if (op || region)
        root = op ? op : region;
    const char *state = root ? irl_table_get(&mlir->numbers, root_key(root)) : &numbered;
    if (state == &numbered || (state == &too_large && mlir->viewer->logging))
        return;
    if (mlir->viewer->logging && is_too_large_to_log(mlir, op, region, block))
        return irl_table_put(&mlir->numbers, root_key(root), &too_large);
    irl_table_put(&mlir->numbers, root_key(root), &numbered);
    number_from(mlir, op, region, block);
}

int64_t irl_mlir_op_number(struct irl_mlir *mlir, uint64_t op)
{
    if (!irl_table_get(&mlir->numbers, op))
        number_around(mlir, op, 0);
    const uint32_t *number = irl_table_get(&mlir->numbers, op);
    return number ? (int64_t)*number : -1;
}

const struct irl_mlir_label *irl_mlir_label(struct irl_mlir *mlir, uint64_t block)
{
    if (!irl_table_get(&mlir->numbers, block_key(block)))
        number_around(mlir, 0, block);
    return irl_table_get(&mlir->numbers, block_key(block));
}
