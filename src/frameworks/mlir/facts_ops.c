// What a live op shows of the layout of Operation, and of the parts that are allocated with it:
// its results before it, and after it the header of its operands, its properties, successors,
// regions and operands.
#include "text.h"

enum {
    HEADER_REACH = 112,
    USE_REACH = 56,
    REGION_REACH = 56,
    STORAGE_REACH = 32,
    FIRST_PART_REACH = 512,
    PROPERTIES_LIMIT = 255 * IRL_MLIR_WORD,
    REGION_COUNT_BITS = 23,
};

static bool is_in_list(struct irl_mlir *mlir, uint64_t link)
{
    uint64_t next = irl_mlir_link_after(mlir, link);
    return next && next != link;
}

// A region with blocks and an operand with a value both start with a link, and then name their op.
static bool owns_a_link(struct irl_mlir *mlir, uint64_t op)
{
    for (uint64_t at = op + IRL_MLIR_PAIR; at < op + FIRST_PART_REACH; at += IRL_MLIR_WORD) {
        if (irl_mlir_word(mlir, at) != op)
            continue;
        for (uint64_t before = IRL_MLIR_PAIR; before <= 2 * IRL_MLIR_PAIR; before += IRL_MLIR_WORD)
            if (is_in_list(mlir, at - before))
                return true;
    }
    return false;
}

// A result is just before its op, so it looks like an op with a few more members. Its type tells.
static bool holds_name(struct irl_mlir *mlir, uint64_t op, uint64_t offset)
{
    if (!irl_mlir_has_name_at(mlir, op, offset))
        return false;
    for (uint64_t before = 0; before < offset; before += IRL_MLIR_WORD)
        if (irl_mlir_has_type_at(mlir, op + before))
            return false;
    return true;
}

bool irl_mlir_may_be_owner(struct irl_mlir *mlir, uint64_t address)
{
    return owns_a_link(mlir, address) && irl_mlir_shows(mlir, address, irl_mlir_op_facts.facts);
}

static bool is_witness(struct irl_mlir *mlir, uint64_t op)
{
    if (!irl_mlir_is_settled(mlir, OP_NAME))
        return irl_mlir_may_be_owner(mlir, op);
    if (!irl_mlir_is_op(mlir, op))
        return false;
    for (uint64_t link = op; link < op + irl_mlir_offset(mlir, OP_NAME); link += IRL_MLIR_WORD)
        if (is_in_list(mlir, link))
            return true;
    return owns_a_link(mlir, op);
}

static bool holds_location(struct irl_mlir *mlir, uint64_t op, uint64_t offset)
{
    return irl_mlir_has_location_at(mlir, op + offset,
                                    offset == irl_mlir_offset(mlir, OP_LOCATION));
}

// The op's own members reach at least this far.
static uint64_t header_size(struct irl_mlir *mlir)
{
    uint64_t last = IRL_MAX(irl_mlir_offset(mlir, OP_NAME), irl_mlir_offset(mlir, OP_ATTRIBUTES));
    return IRL_MAX(last, irl_mlir_offset(mlir, OP_LOCATION)) + IRL_MLIR_WORD;
}

static bool holds_next(struct irl_mlir *mlir, uint64_t op, uint64_t offset)
{
    return offset && offset < header_size(mlir) && is_in_list(mlir, op + offset - IRL_MLIR_WORD);
}

// The list of ops ends in a link that is inside the block.
static bool holds_block(struct irl_mlir *mlir, uint64_t op, uint64_t offset)
{
    uint64_t link_offset = irl_mlir_link_offset(mlir, OP_NEXT);
    uint64_t block = irl_mlir_word(mlir, op + offset), link = op + link_offset;
    if (!block || offset >= header_size(mlir) || offset - link_offset < IRL_MLIR_PAIR)
        return false;
    for (size_t i = 0; i < IRL_MLIR_COUNT_LIMIT && (i % 1024 || !irl_interrupted()); i++) {
        link = irl_mlir_link_after(mlir, link);
        if (!link || link == op + link_offset)
            return false;
        if (link - block < HEADER_REACH && !irl_mlir_is_op(mlir, link - link_offset))
            return true;
    }
    return false;
}

static uint64_t count_at(struct irl_mlir *mlir, uint64_t op, uint64_t offset)
{
    uint64_t count = irl_mlir_number(mlir, op + offset, sizeof(uint32_t));
    return offset < header_size(mlir) && count < IRL_MLIR_COUNT_LIMIT ? count : 0;
}

static bool holds_result_count(struct irl_mlir *mlir, uint64_t op, uint64_t offset)
{
    uint64_t count = count_at(mlir, op, offset);
    return count && irl_mlir_has_result(mlir, op, 0) && irl_mlir_has_result(mlir, op, count - 1) &&
           !irl_mlir_has_result(mlir, op, count);
}

static uint64_t find_region(struct irl_mlir *mlir, uint64_t op, uint64_t from, uint64_t reach)
{
    for (uint64_t region = from; region <= from + reach; region += IRL_MLIR_WORD)
        if (irl_mlir_is_region_of(mlir, region, op))
            return region;
    return 0;
}

static bool holds_region_count(struct irl_mlir *mlir, uint64_t op, uint64_t offset)
{
    uint64_t count =
        irl_mlir_number(mlir, op + offset, sizeof(uint32_t)) % (1U << REGION_COUNT_BITS);
    if (!count || offset >= header_size(mlir))
        return false;
    uint64_t found = 0;
    for (uint64_t region = find_region(mlir, op, op + header_size(mlir), PROPERTIES_LIMIT); region;
         region = find_region(mlir, op, region + IRL_MLIR_WORD, REGION_REACH))
        found++;
    return found == count;
}

// The pointer leads past the other parts or, if the operands outgrew that room, to the heap.
static bool is_operand_array(struct irl_mlir *mlir, uint64_t op, uint64_t at)
{
    uint64_t array = irl_mlir_word(mlir, at);
    if (irl_mlir_link_after(mlir, at) || irl_mlir_link_after(mlir, at - IRL_MLIR_WORD))
        return false;
    return (array > at && array - at <= FIRST_PART_REACH) ||
           irl_mlir_occurrences(mlir, op, array, USE_REACH);
}

static bool shows_operand_storage(struct irl_mlir *mlir, uint64_t op, uint64_t reach)
{
    for (uint64_t offset = IRL_MLIR_WORD; offset <= reach; offset += IRL_MLIR_WORD)
        if (is_operand_array(mlir, op, op + header_size(mlir) + offset))
            return true;
    return false;
}

static bool holds_operand_flag(struct irl_mlir *mlir, uint64_t op, uint64_t offset)
{
    (void)offset;
    return irl_mlir_get(mlir, op, OP_HAS_OPERANDS) &&
           shows_operand_storage(mlir, op, STORAGE_REACH);
}

// The next allocation is often within reach, so this asks for a use that is on its value's list.
static bool lacks_operands(struct irl_mlir *mlir, uint64_t op, const struct irl_mlir_fact *fact)
{
    uint64_t storage = op + irl_mlir_offset(mlir, OP_SIZE);
    uint64_t use = irl_mlir_get(mlir, storage, OPERANDS_ARRAY);
    bool has_use = irl_mlir_get(mlir, use, USE_OWNER) == op &&
                   irl_mlir_word(mlir, irl_mlir_get(mlir, use, USE_BACK)) == use;
    return !irl_mlir_get(mlir, op, fact->field) && !has_use;
}

static uint64_t attribute_name_count(struct irl_mlir *mlir, uint64_t op)
{
    uint64_t name = irl_mlir_get(mlir, op, OP_NAME);
    return irl_mlir_span_at(mlir, name + irl_mlir_offset(mlir, NAME_ATTRIBUTES)).count;
}

// The size is in words, and each inherent attribute takes one.
static bool holds_properties_size(struct irl_mlir *mlir, uint64_t op, uint64_t offset)
{
    (void)offset;
    uint64_t words = irl_mlir_get(mlir, op, OP_PROPERTIES);
    return words && words >= attribute_name_count(mlir, op);
}

static bool lacks_properties(struct irl_mlir *mlir, uint64_t op, const struct irl_mlir_fact *fact)
{
    return !irl_mlir_get(mlir, op, fact->field) && !attribute_name_count(mlir, op);
}

// With operands, a larger op could not be told from a larger header of its operands.
static bool holds_size(struct irl_mlir *mlir, uint64_t op, uint64_t size)
{
    return size >= header_size(mlir) && !irl_mlir_get(mlir, op, OP_HAS_OPERANDS) &&
           irl_mlir_is_region_of(mlir, op + size + irl_mlir_properties_size(mlir, op), op);
}

static bool lacks_leading_region(struct irl_mlir *mlir, uint64_t op,
                                 const struct irl_mlir_fact *fact)
{
    (void)fact;
    return !irl_mlir_get(mlir, op, OP_REGIONS) || irl_mlir_get(mlir, op, OP_HAS_OPERANDS) ||
           irl_mlir_get(mlir, op, OP_SUCCESSORS);
}

static bool is_successor_of(struct irl_mlir *mlir, uint64_t use, uint64_t op)
{
    return irl_mlir_get(mlir, use, USE_OWNER) == op &&
           irl_mlir_is_block(mlir, irl_mlir_get(mlir, use, USE_VALUE));
}

static bool holds_successor_count(struct irl_mlir *mlir, uint64_t op, uint64_t offset)
{
    uint64_t count = count_at(mlir, op, offset), size = irl_mlir_offset(mlir, USE_SIZE);
    if (!count)
        return false;
    uint64_t end = irl_mlir_first_successor(mlir, op) + count * size;
    return is_successor_of(mlir, end - size, op) && !is_successor_of(mlir, end, op);
}

static bool lacks_successors(struct irl_mlir *mlir, uint64_t op, const struct irl_mlir_fact *fact)
{
    return !irl_mlir_get(mlir, op, fact->field) &&
           !is_successor_of(mlir, irl_mlir_first_successor(mlir, op), op);
}

static bool holds_operand_array(struct irl_mlir *mlir, uint64_t op, uint64_t offset)
{
    uint64_t storage = irl_mlir_operand_storage(mlir, op);
    return storage && is_operand_array(mlir, op, storage + offset);
}

static bool lacks_storage(struct irl_mlir *mlir, uint64_t op, const struct irl_mlir_fact *fact)
{
    (void)fact;
    return !irl_mlir_operand_storage(mlir, op);
}

// By any layout of uses: one that is on a list has a pointer to the word that points to it.
static bool is_live_use_of(struct irl_mlir *mlir, uint64_t use, uint64_t op)
{
    return irl_mlir_occurrences(mlir, op, use, USE_REACH) &&
           irl_mlir_use_facts.is_witness(mlir, use);
}

static uint64_t operand_array(struct irl_mlir *mlir, uint64_t op)
{
    return irl_mlir_get(mlir, irl_mlir_operand_storage(mlir, op), OPERANDS_ARRAY);
}

static uint64_t operand_count(struct irl_mlir *mlir, uint64_t op)
{
    return irl_mlir_get(mlir, irl_mlir_operand_storage(mlir, op), OPERANDS_COUNT);
}

static bool operand_count_fits(struct irl_mlir *mlir, uint64_t op)
{
    uint64_t count = operand_count(mlir, op), size = irl_mlir_offset(mlir, USE_SIZE);
    uint64_t end = operand_array(mlir, op) + count * size;
    return (!count || irl_mlir_occurrences(mlir, op, end - size, size)) &&
           !is_live_use_of(mlir, end, op);
}

// The capacity is next to it and nearly always equal, and any flag would pass for a count of one.
static bool holds_operand_count(struct irl_mlir *mlir, uint64_t op, uint64_t offset)
{
    (void)offset;
    return operand_count(mlir, op) > 1 && operand_count_fits(mlir, op);
}

static bool has_few_operands(struct irl_mlir *mlir, uint64_t op, const struct irl_mlir_fact *fact)
{
    (void)fact;
    return operand_count(mlir, op) <= 1 && operand_count_fits(mlir, op);
}

static bool holds_storage_size(struct irl_mlir *mlir, uint64_t op, uint64_t size)
{
    uint64_t storage = irl_mlir_operand_storage(mlir, op),
             next = storage + size + irl_mlir_properties_size(mlir, op);
    if (!storage)
        return false;
    if (irl_mlir_get(mlir, op, OP_SUCCESSORS))
        return is_successor_of(mlir, next, op);
    if (irl_mlir_get(mlir, op, OP_REGIONS))
        return irl_mlir_is_region_of(mlir, next, op);
    return next == operand_array(mlir, op);
}

static bool lacks_later_parts(struct irl_mlir *mlir, uint64_t op, const struct irl_mlir_fact *fact)
{
    (void)fact;
    return !irl_mlir_operand_storage(mlir, op) ||
           !(irl_mlir_properties_size(mlir, op) || irl_mlir_get(mlir, op, OP_SUCCESSORS) ||
             irl_mlir_get(mlir, op, OP_REGIONS));
}

// The first of two uses that are side by side, or 0.
static uint64_t pair_of_uses(struct irl_mlir *mlir, uint64_t op)
{
    if (operand_count(mlir, op) > 1)
        return operand_array(mlir, op);
    return irl_mlir_get(mlir, op, OP_SUCCESSORS) > 1 ? irl_mlir_first_successor(mlir, op) : 0;
}

static bool holds_use_size(struct irl_mlir *mlir, uint64_t op, uint64_t size)
{
    uint64_t use = pair_of_uses(mlir, op);
    return size && use && irl_mlir_get(mlir, use, USE_OWNER) == op &&
           irl_mlir_get(mlir, use + size, USE_OWNER) == op;
}

static bool lacks_two_uses(struct irl_mlir *mlir, uint64_t op, const struct irl_mlir_fact *fact)
{
    (void)fact;
    return !pair_of_uses(mlir, op);
}

static bool holds_region_size(struct irl_mlir *mlir, uint64_t op, uint64_t size)
{
    return size && irl_mlir_get(mlir, op, OP_REGIONS) > 1 &&
           irl_mlir_is_region_of(mlir, irl_mlir_first_region(mlir, op) + size, op);
}

static bool lacks_two_regions(struct irl_mlir *mlir, uint64_t op, const struct irl_mlir_fact *fact)
{
    (void)fact;
    return irl_mlir_get(mlir, op, OP_REGIONS) < 2;
}

#define STORAGE "detail::OperandStorage"

static const struct irl_mlir_fact facts[] = {
    {OP_NAME, IRL_MLIR_U64("Operation", "name", HEADER_REACH), 48, holds_name},
    {OP_LOCATION, IRL_MLIR_U64("Operation", "location", HEADER_REACH), 24, holds_location},
    {OP_ATTRIBUTES, IRL_MLIR_U64("Operation", "attrs", HEADER_REACH), 56,
     irl_mlir_has_attributes_at, .after = OP_NAME},
    {OP_NEXT, IRL_MLIR_U64("Operation", "Next", HEADER_REACH), 8, holds_next, irl_mlir_is_zero},
    {OP_BLOCK, IRL_MLIR_U64("Operation", "block", HEADER_REACH), 16, holds_block, irl_mlir_is_zero,
     .after = OP_NEXT},
    {OP_RESULTS, IRL_MLIR_U32("Operation", "numResults", HEADER_REACH), 36, holds_result_count,
     irl_mlir_is_zero, .after = OP_LOCATION},
    {OP_REGIONS, IRL_MLIR_BITS("Operation", "numRegions", 0, REGION_COUNT_BITS, HEADER_REACH, 4),
     44, holds_region_count, irl_mlir_is_zero, .after = OP_RESULTS},
    {OP_HAS_OPERANDS, IRL_MLIR_BITS("Operation", "hasOperandStorage", 7, 1, HEADER_REACH, 1), 46,
     holds_operand_flag, lacks_operands, .after = OP_REGIONS, .only_usual = true},
    {OP_PROPERTIES, IRL_MLIR_BITS("Operation", "propertiesStorageSize", 0, 8, HEADER_REACH, 1), 47,
     holds_properties_size, lacks_properties, .after = OP_REGIONS, .only_usual = true},
    {OP_SIZE, IRL_MLIR_SIZE("Operation", HEADER_REACH + IRL_MLIR_WORD), 64, holds_size,
     lacks_leading_region, .after = OP_ATTRIBUTES},
    {OPERANDS_ARRAY, IRL_MLIR_U64(STORAGE, "operandStorage", STORAGE_REACH), 8, holds_operand_array,
     lacks_storage},
    {OPERANDS_SIZE, IRL_MLIR_SIZE(STORAGE, STORAGE_REACH), 16, holds_storage_size,
     lacks_later_parts, .after = OPERANDS_ARRAY},
    {USE_SIZE, IRL_MLIR_SIZE("OpOperand", USE_REACH), 32, holds_use_size, lacks_two_uses,
     .after = USE_VALUE},
    {OPERANDS_COUNT, IRL_MLIR_U32(STORAGE, "numOperands", STORAGE_REACH), 4, holds_operand_count,
     has_few_operands, .after = OPERANDS_ARRAY, .only_usual = true},
    {OP_SUCCESSORS, IRL_MLIR_U32("Operation", "numSuccs", HEADER_REACH), 40, holds_successor_count,
     lacks_successors, .after = OP_RESULTS},
    // A region has 32 bytes since it numbers its blocks (llvm-project #207617).
    {REGION_SIZE, IRL_MLIR_SIZE("Region", REGION_REACH), 24, holds_region_size, lacks_two_regions,
     .after = REGION_OP},
};

const struct irl_mlir_facts irl_mlir_op_facts = {"op", is_witness, facts, IRL_COUNT(facts)};
