// Whether an address holds an op, a value, a block or a region, by the layout as far as it is
// known. The facts of each of those lean on the others, through these functions.
#include "text.h"

// ---- Ops ----

uint64_t irl_mlir_link_after(struct irl_mlir *mlir, uint64_t link)
{
    // A link is the pair of pointers Prev and Next. With assertions on, Prev carries a flag.
    uint64_t next = irl_mlir_word(mlir, link + IRL_MLIR_WORD);
    return next && irl_mlir_untagged(irl_mlir_word(mlir, next)) == link ? next : 0;
}

uint64_t irl_mlir_link_offset(struct irl_mlir *mlir, enum irl_mlir_field next_field)
{
    return irl_mlir_offset(mlir, next_field) - IRL_MLIR_WORD;
}

bool irl_mlir_has_name_at(struct irl_mlir *mlir, uint64_t op, uint64_t offset)
{
    return op && irl_mlir_read_name(mlir, irl_mlir_word(mlir, op + offset));
}

static struct irl_mlir_object attribute_at(struct irl_mlir *mlir, uint64_t address)
{
    uint64_t storage = irl_mlir_word(mlir, address);
    return (struct irl_mlir_object){storage, irl_mlir_kind_at(mlir, storage, false)};
}

bool irl_mlir_has_attributes_at(struct irl_mlir *mlir, uint64_t op, uint64_t offset)
{
    return irl_mlir_is(attribute_at(mlir, op + offset), "dictionary");
}

// A name alone is often found by chance, in whatever comes after a smaller object. That matters
// where the layout is learnt from what passes for an op.
bool irl_mlir_is_op(struct irl_mlir *mlir, uint64_t address)
{
    if (!irl_mlir_has_name_at(mlir, address, irl_mlir_offset(mlir, OP_NAME)))
        return false;
    const struct irl_mlir_slot *attributes = irl_mlir_slot(mlir, OP_ATTRIBUTES);
    return !attributes->settled || attributes->described ||
           irl_mlir_has_attributes_at(mlir, address, attributes->offset);
}

// A dialect may have locations of its own, which only the usual place vouches for.
bool irl_mlir_has_location_at(struct irl_mlir *mlir, uint64_t address, bool is_usual_place)
{
    struct irl_mlir_object location = attribute_at(mlir, address);
    if (is_usual_place)
        return location.kind && !irl_mlir_is(location, "dictionary");
    return irl_mlir_is_location(location);
}

uint64_t irl_mlir_properties_size(struct irl_mlir *mlir, uint64_t op)
{
    return irl_mlir_get(mlir, op, OP_PROPERTIES) * IRL_MLIR_WORD;
}

uint64_t irl_mlir_operand_storage(struct irl_mlir *mlir, uint64_t op)
{
    return irl_mlir_get(mlir, op, OP_HAS_OPERANDS) ? op + irl_mlir_offset(mlir, OP_SIZE) : 0;
}

uint64_t irl_mlir_first_successor(struct irl_mlir *mlir, uint64_t op)
{
    uint64_t storage_size =
        irl_mlir_operand_storage(mlir, op) ? irl_mlir_offset(mlir, OPERANDS_SIZE) : 0;
    return op + irl_mlir_offset(mlir, OP_SIZE) + storage_size + irl_mlir_properties_size(mlir, op);
}

uint64_t irl_mlir_first_region(struct irl_mlir *mlir, uint64_t op)
{
    return irl_mlir_first_successor(mlir, op) +
           irl_mlir_get(mlir, op, OP_SUCCESSORS) * irl_mlir_offset(mlir, USE_SIZE);
}

// ---- Values ----

uint64_t irl_mlir_result(struct irl_mlir *mlir, uint64_t op, uint64_t index)
{
    uint64_t near = IRL_MIN(index + 1, IRL_MLIR_FAR_RESULT), far = index + 1 - near;
    return op - near * irl_mlir_offset(mlir, NEAR_RESULT_SIZE) -
           (far ? far * irl_mlir_offset(mlir, FAR_RESULT_SIZE) : 0);
}

uint64_t irl_mlir_type_of(struct irl_mlir *mlir, uint64_t value)
{
    return irl_mlir_untagged(irl_mlir_get(mlir, value, VALUE_TYPE));
}

bool irl_mlir_has_type_at(struct irl_mlir *mlir, uint64_t address)
{
    return irl_mlir_kind_at(mlir, irl_mlir_untagged(irl_mlir_word(mlir, address)), true);
}

uint64_t irl_mlir_value_kind(struct irl_mlir *mlir, uint64_t value)
{
    return irl_mlir_get(mlir, value, VALUE_TYPE) % IRL_MLIR_WORD;
}

bool irl_mlir_has_result(struct irl_mlir *mlir, uint64_t op, uint64_t index)
{
    uint64_t result = irl_mlir_result(mlir, op, index);
    return irl_mlir_value_kind(mlir, result) == IRL_MIN(index, IRL_MLIR_FAR_RESULT) &&
           irl_mlir_has_type_at(mlir, result + irl_mlir_offset(mlir, VALUE_TYPE));
}

bool irl_mlir_heads_uses(struct irl_mlir *mlir, uint64_t used, uint64_t offset)
{
    uint64_t use = irl_mlir_word(mlir, used + offset);
    return use && irl_mlir_get(mlir, use, USE_BACK) == used + offset &&
           irl_mlir_get(mlir, use, USE_VALUE) == used &&
           irl_mlir_is_op(mlir, irl_mlir_get(mlir, use, USE_OWNER));
}

// ---- Blocks and regions ----

uint64_t irl_mlir_region_of(struct irl_mlir *mlir, uint64_t block)
{
    return irl_mlir_untagged(irl_mlir_get(mlir, block, BLOCK_REGION));
}

struct irl_mlir_span irl_mlir_arguments(struct irl_mlir *mlir, uint64_t block)
{
    struct irl_mlir_span ends =
        irl_mlir_span_at(mlir, block + irl_mlir_offset(mlir, BLOCK_ARGUMENTS));
    return (struct irl_mlir_span){ends.start, (ends.count - ends.start) / IRL_MLIR_WORD};
}

bool irl_mlir_is_argument(struct irl_mlir *mlir, uint64_t value, uint64_t block, uint64_t index)
{
    struct irl_mlir_span arguments = irl_mlir_arguments(mlir, block);
    return index < arguments.count &&
           irl_mlir_word(mlir, arguments.start + index * IRL_MLIR_WORD) == value;
}

// The list is empty, or its first op names this block as its own.
bool irl_mlir_has_ops_at(struct irl_mlir *mlir, uint64_t block, uint64_t offset)
{
    uint64_t first = irl_mlir_link_after(mlir, block + offset);
    uint64_t op = first - irl_mlir_link_offset(mlir, OP_NEXT);
    return first && (first == block + offset ||
                     (irl_mlir_get(mlir, op, OP_BLOCK) == block && irl_mlir_is_op(mlir, op)));
}

bool irl_mlir_is_block(struct irl_mlir *mlir, uint64_t address)
{
    return address && irl_mlir_has_ops_at(mlir, address, irl_mlir_offset(mlir, BLOCK_OPS));
}

// The list is empty, or its first block names this region as its own.
bool irl_mlir_has_blocks_at(struct irl_mlir *mlir, uint64_t region, uint64_t offset)
{
    uint64_t first = irl_mlir_link_after(mlir, region + offset);
    if (!first || first == region + offset)
        return first && offset == irl_mlir_offset(mlir, REGION_BLOCKS);
    return irl_mlir_region_of(mlir, first - irl_mlir_link_offset(mlir, BLOCK_NEXT)) == region;
}

bool irl_mlir_is_region_of(struct irl_mlir *mlir, uint64_t region, uint64_t op)
{
    return irl_mlir_get(mlir, region, REGION_OP) == op &&
           irl_mlir_has_blocks_at(mlir, region, irl_mlir_offset(mlir, REGION_BLOCKS));
}
