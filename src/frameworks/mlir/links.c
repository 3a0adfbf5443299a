// Following MLIR's linked lists: the ops of a block, the blocks of a region, and the uses of a
// value.
#include "memory.h"

static const char *broken(struct irl_mlir *mlir)
{
    return irl_invalid(mlir->stop, "the list is broken here");
}

static void follow(struct irl_mlir *mlir, uint64_t sentinel, enum irl_mlir_field next_field,
                   struct irl_mlir_list *list)
{
    uint64_t link_offset = irl_mlir_link_offset(mlir, next_field);
    uint64_t link = irl_mlir_link_after(mlir, sentinel);
    while (link && link != sentinel && list->items.count < IRL_MLIR_COUNT_LIMIT &&
           (list->items.count % 1024 || !irl_interrupted())) {
        IRL_PUSH(mlir->arena, &list->items, link - link_offset);
        link = irl_mlir_link_after(mlir, link);
    }
    list->trouble = link == sentinel ? NULL : broken(mlir);
}

// Nothing is kept of a reading that was cut short, or that was made before all was settled.
static const struct irl_mlir_list *keep(struct irl_mlir *mlir, uint64_t key,
                                        struct irl_mlir_list *list)
{
    if (!irl_interrupted() && !mlir->surveying)
        irl_table_put(&mlir->lists, key, list);
    return list;
}

const struct irl_mlir_list *irl_mlir_ops_in(struct irl_mlir *mlir, uint64_t block)
{
    struct irl_mlir_list *list = irl_table_get(&mlir->lists, block);
    if (list)
        return list;
    list = IRL_NEW(mlir->arena, struct irl_mlir_list);
    struct irl_mlir_copy *copy = irl_table_get(&mlir->checked_blocks, block);
    if (copy)
        mlir->copy = copy;
    else
        list->trouble = irl_mlir_check_block(mlir, block);
    if (!list->trouble)
        follow(mlir, block + irl_mlir_offset(mlir, BLOCK_OPS), OP_NEXT, list);
    return keep(mlir, block, list);
}

const struct irl_mlir_list *irl_mlir_blocks_in(struct irl_mlir *mlir, uint64_t region)
{
    uint64_t key = region + 1; // no block is at an odd address
    struct irl_mlir_list *list = irl_table_get(&mlir->lists, key);
    if (list)
        return list;
    list = IRL_NEW(mlir->arena, struct irl_mlir_list);
    list->trouble = irl_mlir_check_region(mlir, region);
    if (!list->trouble)
        follow(mlir, region + irl_mlir_offset(mlir, REGION_BLOCKS), BLOCK_NEXT, list);
    // Their users read their arguments with no further check.
    for (size_t i = 0; i < list->items.count && !irl_interrupted(); i++) {
        const char *trouble = irl_mlir_check_block(mlir, list->items.at[i]);
        if (trouble) {
            list->items.count = i;
            list->trouble = trouble;
        } else if (!mlir->surveying) {
            irl_table_put(&mlir->checked_blocks, list->items.at[i], mlir->copy);
        }
    }
    return keep(mlir, key, list);
}

struct irl_mlir_list irl_mlir_uses_from(struct irl_mlir *mlir, uint64_t first)
{
    struct irl_mlir_list uses = {0};
    for (uint64_t use = first; use && !uses.trouble;) {
        uses.trouble = irl_mlir_check_use(mlir, use);
        if (uses.trouble)
            break;
        IRL_PUSH(mlir->arena, &uses.items, use);
        uint64_t next = irl_mlir_get(mlir, use, USE_NEXT);
        bool points_back =
            irl_mlir_get(mlir, next, USE_BACK) == use + irl_mlir_offset(mlir, USE_NEXT);
        if (next && (next == first || !points_back || uses.items.count == IRL_MLIR_COUNT_LIMIT ||
                     irl_interrupted()))
            uses.trouble = broken(mlir);
        use = next;
    }
    return uses;
}

struct irl_mlir_list irl_mlir_uses_of(struct irl_mlir *mlir, uint64_t value)
{
    struct irl_mlir_value unused;
    const char *trouble = irl_mlir_read_value(mlir, value, &unused);
    if (trouble)
        return (struct irl_mlir_list){.trouble = trouble};
    return irl_mlir_uses_from(mlir, irl_mlir_get(mlir, value, VALUE_FIRST_USE));
}

struct irl_mlir_list irl_mlir_owners(struct irl_mlir *mlir, struct irl_mlir_list uses)
{
    IRL_EACH(item, &uses.items)
        *item = irl_mlir_get(mlir, *item, USE_OWNER);
    return uses;
}

struct irl_mlir_list irl_mlir_predecessors_from(struct irl_mlir *mlir, uint64_t first)
{
    struct irl_mlir_list list = irl_mlir_owners(mlir, irl_mlir_uses_from(mlir, first));
    IRL_EACH(item, &list.items)
        *item = irl_mlir_get(mlir, *item, OP_BLOCK);
    return list;
}

void irl_mlir_append(struct irl_mlir *mlir, struct irl_mlir_list *list,
                     const struct irl_mlir_list *more)
{
    if (list->trouble)
        return;
    IRL_EACH(item, &more->items)
        IRL_PUSH(mlir->arena, &list->items, *item);
    list->trouble = more->trouble;
}
