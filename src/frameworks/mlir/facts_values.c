// What live uses and values show of their layouts.
#include "text.h"

// Uses and results lie side by side, so a search must end before it meets the same member again.
enum { USE_REACH = 40, VALUE_REACH = 24, ARGUMENT_REACH = 56, FAR_RESULT_REACH = 56 };

// ---- Uses: OpOperand and BlockOperand ----

// A use that is on its value's list has a pointer `back` to the word that points to the use.
static bool holds_back(struct irl_mlir *mlir, uint64_t use, uint64_t offset)
{
    return use && irl_mlir_word(mlir, irl_mlir_word(mlir, use + offset)) == use;
}

static bool is_live_use(struct irl_mlir *mlir, uint64_t use)
{
    for (uint64_t offset = 0; offset <= VALUE_REACH; offset += IRL_MLIR_WORD)
        if (holds_back(mlir, use, offset))
            return true;
    return false;
}

// The links of ops, blocks and regions point back in the same way.
static bool is_use_witness(struct irl_mlir *mlir, uint64_t use)
{
    return is_live_use(mlir, use) &&
           !irl_mlir_is_op(mlir, use - irl_mlir_link_offset(mlir, OP_NEXT)) &&
           !irl_mlir_is_block(mlir, use - irl_mlir_link_offset(mlir, BLOCK_NEXT)) &&
           !irl_mlir_is_block(mlir, use - irl_mlir_offset(mlir, BLOCK_OPS)) &&
           !irl_mlir_is_region_of(mlir, use, irl_mlir_get(mlir, use, REGION_OP));
}

static bool holds_owner(struct irl_mlir *mlir, uint64_t use, uint64_t offset)
{
    return irl_mlir_is_op(mlir, irl_mlir_word(mlir, use + offset));
}

static bool holds_next_use(struct irl_mlir *mlir, uint64_t use, uint64_t offset)
{
    return offset < irl_mlir_offset(mlir, USE_OWNER) + IRL_MLIR_PAIR &&
           irl_mlir_get(mlir, irl_mlir_word(mlir, use + offset), USE_BACK) == use + offset;
}

// The `back` of the first use on a list points into the value.
static bool holds_used(struct irl_mlir *mlir, uint64_t use, uint64_t offset)
{
    if (offset == irl_mlir_offset(mlir, USE_BACK) || offset == irl_mlir_offset(mlir, USE_NEXT))
        return false;
    uint64_t used = irl_mlir_word(mlir, use + offset), back = irl_mlir_get(mlir, use, USE_BACK);
    if (!used || irl_mlir_is_op(mlir, used))
        return false;
    return back - used <= IRL_MLIR_WORD || irl_mlir_is_block(mlir, used) ||
           irl_mlir_has_type_at(mlir, used + irl_mlir_offset(mlir, VALUE_TYPE));
}

// It was dropped, or its op was erased.
static bool is_unlisted(struct irl_mlir *mlir, uint64_t use, const struct irl_mlir_fact *fact)
{
    (void)fact;
    return !is_live_use(mlir, use);
}

static bool is_last_use(struct irl_mlir *mlir, uint64_t use, const struct irl_mlir_fact *fact)
{
    return !is_live_use(mlir, use) || irl_mlir_is_zero(mlir, use, fact);
}

static const struct irl_mlir_fact use_facts[] = {
    {USE_OWNER, IRL_MLIR_U64("OpOperand", "owner", USE_REACH), 16, holds_owner},
    {USE_BACK, IRL_MLIR_U64("OpOperand", "back", USE_REACH), 8, holds_back, is_unlisted},
    {USE_NEXT, IRL_MLIR_U64("OpOperand", "nextUse", USE_REACH), 0, holds_next_use, is_last_use},
    {USE_VALUE, IRL_MLIR_U64("OpOperand", "value", USE_REACH), 24, holds_used, is_unlisted,
     .after = USE_OWNER},
};

const struct irl_mlir_facts irl_mlir_use_facts = {"operand", is_use_witness, use_facts,
                                                  IRL_COUNT(use_facts)};

// ---- Values ----

static bool holds_type(struct irl_mlir *mlir, uint64_t value, uint64_t offset)
{
    return irl_mlir_has_type_at(mlir, value + offset);
}

static bool is_used(struct irl_mlir *mlir, uint64_t value)
{
    for (uint64_t offset = 0; offset <= VALUE_REACH; offset += IRL_MLIR_WORD)
        if (irl_mlir_heads_uses(mlir, value, offset))
            return true;
    return false;
}

static const struct irl_mlir_fact value_facts[] = {
    {VALUE_TYPE, IRL_MLIR_U64("detail::ValueImpl", "typeAndKind", IRL_MLIR_PAIR), 8, holds_type},
    {VALUE_FIRST_USE, IRL_MLIR_U64("detail::ValueImpl", "firstUse", VALUE_REACH), 0,
     irl_mlir_heads_uses, irl_mlir_is_zero},
    // The reader of each value checks that its kind leads to an owner that has it.
    {VALUE_KINDS,
     {"mlir::detail::ValueImpl::Kind", .topic = "the numbering"},
     .is_moot = irl_mlir_is_tested_by_use},
};

const struct irl_mlir_facts irl_mlir_value_facts = {"value", is_used, value_facts,
                                                    IRL_COUNT(value_facts)};

// ---- Results. The first six lie just before their op, and have their number as their kind. ----

static bool holds_near_size(struct irl_mlir *mlir, uint64_t result, uint64_t size)
{
    uint64_t index = irl_mlir_value_kind(mlir, result), op = result + (index + 1) * size;
    return index < IRL_MLIR_FAR_RESULT && irl_mlir_is_op(mlir, op) &&
           !irl_mlir_has_type_at(mlir, op + irl_mlir_offset(mlir, VALUE_TYPE)) &&
           !irl_mlir_value_kind(mlir, op - size) &&
           holds_type(mlir, op - size, irl_mlir_offset(mlir, VALUE_TYPE));
}

static bool is_far(struct irl_mlir *mlir, uint64_t result, const struct irl_mlir_fact *fact)
{
    (void)fact;
    return irl_mlir_value_kind(mlir, result) == IRL_MLIR_FAR_RESULT;
}

static bool is_near(struct irl_mlir *mlir, uint64_t result, const struct irl_mlir_fact *fact)
{
    return !is_far(mlir, result, fact);
}

static bool leads_to_op(struct irl_mlir *mlir, uint64_t result, uint64_t offset)
{
    (void)offset;
    uint64_t index = IRL_MLIR_FAR_RESULT + irl_mlir_get(mlir, result, FAR_RESULT_INDEX);
    return irl_mlir_value_kind(mlir, result) == IRL_MLIR_FAR_RESULT &&
           irl_mlir_is_op(mlir, result - irl_mlir_result(mlir, 0, index));
}

// Any padding would read as the index of the first of them.
static bool holds_far_index(struct irl_mlir *mlir, uint64_t result, uint64_t offset)
{
    return irl_mlir_get(mlir, result, FAR_RESULT_INDEX) && leads_to_op(mlir, result, offset);
}

static bool has_no_far_index(struct irl_mlir *mlir, uint64_t result,
                             const struct irl_mlir_fact *fact)
{
    return is_near(mlir, result, fact) || !irl_mlir_get(mlir, result, FAR_RESULT_INDEX);
}

#define FAR_RESULT "detail::OutOfLineOpResult"

static const struct irl_mlir_fact result_facts[] = {
    {NEAR_RESULT_SIZE, IRL_MLIR_SIZE("detail::InlineOpResult", USE_REACH), 16, holds_near_size,
     is_far, .after = VALUE_TYPE},
    {FAR_RESULT_SIZE, IRL_MLIR_SIZE(FAR_RESULT, FAR_RESULT_REACH), 24, leads_to_op, is_near,
     .after = NEAR_RESULT_SIZE, .only_usual = true},
    {FAR_RESULT_INDEX, IRL_MLIR_U64(FAR_RESULT, "outOfLineIndex", FAR_RESULT_REACH), 16,
     holds_far_index, has_no_far_index, .after = NEAR_RESULT_SIZE, .only_usual = true},
};

const struct irl_mlir_facts irl_mlir_result_facts = {"value", is_used, result_facts,
                                                     IRL_COUNT(result_facts)};

// ---- A block's arguments ----

static bool holds_block(struct irl_mlir *mlir, uint64_t value, uint64_t offset)
{
    uint64_t block = irl_mlir_word(mlir, value + offset);
    if (!block || !irl_mlir_link_after(mlir, block + irl_mlir_offset(mlir, BLOCK_OPS)) ||
        irl_mlir_misfit(mlir, &irl_mlir_block_facts, block))
        return false;
    struct irl_mlir_span arguments = irl_mlir_arguments(mlir, block);
    return arguments.count < IRL_MLIR_COUNT_LIMIT &&
           irl_mlir_occurrences(mlir, value, arguments.start, arguments.count * IRL_MLIR_WORD);
}

static bool is_in_block(struct irl_mlir *mlir, uint64_t value)
{
    return irl_mlir_shows(mlir, value, irl_mlir_argument_facts.facts);
}

static bool holds_index(struct irl_mlir *mlir, uint64_t value, uint64_t offset)
{
    uint64_t index = irl_mlir_word(mlir, value + offset);
    return index &&
           irl_mlir_is_argument(mlir, value, irl_mlir_get(mlir, value, ARGUMENT_BLOCK), index);
}

static bool is_first(struct irl_mlir *mlir, uint64_t value, const struct irl_mlir_fact *fact)
{
    return !irl_mlir_get(mlir, value, fact->field) &&
           irl_mlir_is_argument(mlir, value, irl_mlir_get(mlir, value, ARGUMENT_BLOCK), 0);
}

static bool holds_location(struct irl_mlir *mlir, uint64_t value, uint64_t offset)
{
    return irl_mlir_has_location_at(mlir, value + offset,
                                    offset == irl_mlir_offset(mlir, ARGUMENT_LOCATION));
}

#define ARGUMENT "detail::BlockArgumentImpl"

static const struct irl_mlir_fact argument_facts[] = {
    {ARGUMENT_BLOCK, IRL_MLIR_U64(ARGUMENT, "owner", ARGUMENT_REACH), 16, holds_block,
     .after = VALUE_TYPE},
    {ARGUMENT_INDEX, IRL_MLIR_U64(ARGUMENT, "index", ARGUMENT_REACH), 24, holds_index, is_first,
     .after = ARGUMENT_BLOCK},
    {ARGUMENT_LOCATION, IRL_MLIR_U64(ARGUMENT, "loc", ARGUMENT_REACH), 32, holds_location,
     .after = ARGUMENT_INDEX},
};

const struct irl_mlir_facts irl_mlir_argument_facts = {"value", is_in_block, argument_facts,
                                                       IRL_COUNT(argument_facts)};
