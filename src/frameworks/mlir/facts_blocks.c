// What live blocks and regions show of their layouts.
#include "memory.h"

enum { BLOCK_REACH = 96, REGION_REACH = 32, MALLOC_ALIGNMENT = 16 };

// ---- Blocks ----

// An empty list in the next allocation would hold too, so only the first that does counts.
static bool holds_first_ops(struct irl_mlir *mlir, uint64_t block, uint64_t offset)
{
    if (!irl_mlir_has_ops_at(mlir, block, offset))
        return false;
    for (uint64_t before = 0; before < offset; before += IRL_MLIR_WORD)
        if (irl_mlir_has_ops_at(mlir, block, before))
            return false;
    return true;
}

// Its neighbour in the list is a block, or the region whose list it is.
static bool holds_next(struct irl_mlir *mlir, uint64_t block, uint64_t offset)
{
    uint64_t link = block + offset - IRL_MLIR_WORD, next = irl_mlir_link_after(mlir, link);
    return offset && offset < irl_mlir_offset(mlir, BLOCK_OPS) && next && next != link;
}

// The list of blocks passes through a link that is inside the region.
static bool holds_region(struct irl_mlir *mlir, uint64_t block, uint64_t offset)
{
    uint64_t own = block + irl_mlir_link_offset(mlir, BLOCK_NEXT), link = own;
    uint64_t region = irl_mlir_untagged(irl_mlir_word(mlir, block + offset));
    if (!region || block + offset - own < IRL_MLIR_PAIR ||
        offset >= irl_mlir_offset(mlir, BLOCK_OPS))
        return false;
    for (size_t i = 0; i < IRL_MLIR_COUNT_LIMIT && (i % 1024 || !irl_interrupted()); i++) {
        link = irl_mlir_link_after(mlir, link);
        if (!link || link == own)
            return false;
        if (link - region <= REGION_REACH)
            return true;
    }
    return false;
}

// Nothing points to the start of an empty block, but malloc() aligns it.
static bool is_live_block(struct irl_mlir *mlir, uint64_t block)
{
    for (uint64_t offset = 0; offset <= BLOCK_REACH; offset += IRL_MLIR_WORD) {
        if (!irl_mlir_has_ops_at(mlir, block, offset))
            continue;
        if (irl_mlir_link_after(mlir, block + offset) != block + offset)
            return true;
        return block % MALLOC_ALIGNMENT == 0 && offset > irl_mlir_offset(mlir, BLOCK_REGION) &&
               holds_region(mlir, block, irl_mlir_offset(mlir, BLOCK_REGION));
    }
    return false;
}

// A result is followed by its op, which names the block too.
static bool is_argument_of(struct irl_mlir *mlir, uint64_t value, uint64_t block)
{
    for (uint64_t at = value; at <= value + IRL_MLIR_PAIR; at += IRL_MLIR_WORD)
        if (irl_mlir_has_type_at(mlir, at))
            return irl_mlir_word(mlir, at) % IRL_MLIR_WORD >= IRL_MLIR_FAR_RESULT &&
                   irl_mlir_occurrences(mlir, block, at, 2 * IRL_MLIR_PAIR);
    return false;
}

// They are a std::vector, which starts with its two ends.
static bool holds_arguments(struct irl_mlir *mlir, uint64_t block, uint64_t offset)
{
    uint64_t begin = irl_mlir_word(mlir, block + offset);
    uint64_t end = irl_mlir_word(mlir, block + offset + IRL_MLIR_WORD);
    return begin && begin < end && end - begin < IRL_MLIR_COUNT_LIMIT &&
           is_argument_of(mlir, irl_mlir_word(mlir, begin), block) &&
           is_argument_of(mlir, irl_mlir_word(mlir, end - IRL_MLIR_WORD), block);
}

// If they were in another kind of container, its pointer would still lead to the first.
static bool lacks_arguments(struct irl_mlir *mlir, uint64_t block, const struct irl_mlir_fact *fact)
{
    uint64_t usual = block + irl_mlir_offset(mlir, fact->field), begin = irl_mlir_word(mlir, usual);
    if (begin != irl_mlir_word(mlir, usual + IRL_MLIR_WORD))
        return false;
    for (uint64_t at = block; at <= block + BLOCK_REACH; at += IRL_MLIR_WORD) {
        uint64_t array = irl_mlir_word(mlir, at);
        if (array != begin && is_argument_of(mlir, irl_mlir_word(mlir, array), block))
            return false;
    }
    return true;
}

// A region would pass for a use, by its list and its op.
static bool holds_first_use(struct irl_mlir *mlir, uint64_t block, uint64_t offset)
{
    return offset < irl_mlir_offset(mlir, BLOCK_OPS) &&
           offset - irl_mlir_link_offset(mlir, BLOCK_NEXT) >= IRL_MLIR_PAIR &&
           irl_mlir_heads_uses(mlir, block, offset);
}

static const struct irl_mlir_fact block_facts[] = {
    // At 40 since a block has an id (llvm-project #207617).
    {BLOCK_OPS, IRL_MLIR_U64("Block", "operations", BLOCK_REACH), 32, holds_first_ops},
    {BLOCK_NEXT, IRL_MLIR_U64("Block", "Next", BLOCK_REACH), 16, holds_next, irl_mlir_is_zero},
    {BLOCK_REGION, IRL_MLIR_U64("Block", "parentValidOpOrderPair", BLOCK_REACH), 24, holds_region,
     irl_mlir_is_zero, .after = BLOCK_NEXT},
    {BLOCK_ARGUMENTS, IRL_MLIR_U64("Block", "arguments", BLOCK_REACH), 48, holds_arguments,
     lacks_arguments, .after = BLOCK_OPS},
    {BLOCK_FIRST_USE, IRL_MLIR_U64("Block", "firstUse", BLOCK_REACH), 0, holds_first_use,
     irl_mlir_is_zero},
};

const struct irl_mlir_facts irl_mlir_block_facts = {"block", is_live_block, block_facts,
                                                    IRL_COUNT(block_facts)};

// ---- Regions ----

static bool has_blocks(struct irl_mlir *mlir, uint64_t region)
{
    for (uint64_t offset = 0; offset <= REGION_REACH; offset += IRL_MLIR_WORD)
        if (irl_mlir_has_blocks_at(mlir, region, offset) &&
            irl_mlir_link_after(mlir, region + offset) != region + offset)
            return true;
    return false;
}

// A region that stands alone may be followed by anything, so an op that is named in another place
// than the usual one has to have this region where its first belongs.
static bool holds_op(struct irl_mlir *mlir, uint64_t region, uint64_t offset)
{
    uint64_t op = irl_mlir_word(mlir, region + offset);
    if (!irl_mlir_is_op(mlir, op))
        return false;
    return offset == irl_mlir_offset(mlir, REGION_OP) ||
           (irl_mlir_get(mlir, op, OP_REGIONS) && irl_mlir_first_region(mlir, op) == region);
}

static const struct irl_mlir_fact region_facts[] = {
    {REGION_BLOCKS, IRL_MLIR_U64("Region", "blocks", REGION_REACH), 0, irl_mlir_has_blocks_at},
    {REGION_OP, IRL_MLIR_U64("Region", "container", REGION_REACH), 16, holds_op, irl_mlir_is_zero,
     .after = REGION_BLOCKS},
};

const struct irl_mlir_facts irl_mlir_region_facts = {"region", has_blocks, region_facts,
                                                     IRL_COUNT(region_facts)};
