// Reading ops, values, blocks and regions. Each is checked against what it points to, since a
// handle may be stale or never have been set.
#include "memory.h"

uint64_t irl_mlir_used(struct irl_mlir *mlir, struct irl_mlir_span uses, uint64_t index)
{
    return irl_mlir_get(mlir, uses.start + index * irl_mlir_offset(mlir, USE_SIZE), USE_VALUE);
}

uint64_t irl_mlir_region_at(struct irl_mlir *mlir, const struct irl_mlir_op *op, uint64_t index)
{
    return op->regions.start + index * irl_mlir_offset(mlir, REGION_SIZE);
}

// What follows the op itself: its operands' header, properties, successors and regions.
static void read_trailing(struct irl_mlir *mlir, struct irl_mlir_op *op)
{
    uint64_t at = op->address + irl_mlir_offset(mlir, OP_SIZE);
    if (irl_mlir_get(mlir, op->address, OP_HAS_OPERANDS)) {
        op->operands = (struct irl_mlir_span){irl_mlir_get(mlir, at, OPERANDS_ARRAY),
                                              irl_mlir_get(mlir, at, OPERANDS_COUNT)};
        at += irl_mlir_offset(mlir, OPERANDS_SIZE);
    }
    op->properties =
        (struct irl_mlir_span){at, irl_mlir_get(mlir, op->address, OP_PROPERTIES) * IRL_MLIR_WORD};
    at += op->properties.count;
    op->successors = (struct irl_mlir_span){at, irl_mlir_get(mlir, op->address, OP_SUCCESSORS)};
    at += op->successors.count * irl_mlir_offset(mlir, USE_SIZE);
    op->regions = (struct irl_mlir_span){at, irl_mlir_get(mlir, op->address, OP_REGIONS)};
}

// Until the size of a result is settled, the last result has to bear it out.
static enum irl_mlir_field misfit_of_results(struct irl_mlir *mlir, const struct irl_mlir_op *op)
{
    if (!op->result_count)
        return NO_FIELD;
    uint64_t last = op->result_count - 1, result = irl_mlir_result(mlir, op->address, last);
    if (last >= IRL_MLIR_COUNT_LIMIT || !irl_is_readable(mlir->stop, result))
        return OP_RESULTS;
    enum irl_mlir_field size = last < IRL_MLIR_FAR_RESULT ? NEAR_RESULT_SIZE : FAR_RESULT_SIZE;
    if (irl_mlir_is_settled(mlir, size))
        return NO_FIELD;
    if (!irl_mlir_has_result(mlir, op->address, last))
        return size;
    return irl_mlir_misfit(mlir, &irl_mlir_value_facts, result);
}

static enum irl_mlir_field misfit_of_uses(struct irl_mlir *mlir, struct irl_mlir_span uses,
                                          enum irl_mlir_field count_field)
{
    if (!irl_mlir_span_is_readable(mlir, uses, irl_mlir_offset(mlir, USE_SIZE)))
        return count_field;
    return uses.count ? irl_mlir_misfit(mlir, &irl_mlir_use_facts, uses.start) : NO_FIELD;
}

static enum irl_mlir_field misfit_of_parts(struct irl_mlir *mlir, const struct irl_mlir_op *op)
{
    enum irl_mlir_field misfit = misfit_of_results(mlir, op);
    if (!misfit)
        misfit = misfit_of_uses(mlir, op->operands, OPERANDS_COUNT);
    if (!misfit)
        misfit = misfit_of_uses(mlir, op->successors, OP_SUCCESSORS);
    if (!misfit && op->properties.count)
        misfit = irl_mlir_misfit(mlir, &irl_mlir_name_facts, op->name->address);
    if (misfit || !op->regions.count)
        return misfit;
    uint64_t last = irl_mlir_region_at(mlir, op, op->regions.count - 1);
    if (irl_mlir_get(mlir, last, REGION_OP) == op->address)
        return NO_FIELD;
    return op->regions.count > 1 ? REGION_SIZE : REGION_OP;
}

enum irl_mlir_field irl_mlir_op_reader(struct irl_mlir *mlir, uint64_t address, void *ret)
{
    // The name tells which copy of MLIR it is from.
    if (!irl_mlir_is_op(mlir, address) && irl_mlir_is_settled(mlir, OP_NAME))
        return OP_NAME;
    enum irl_mlir_field misfit = irl_mlir_misfit(mlir, &irl_mlir_op_facts, address);
    if (misfit)
        return misfit;
    struct irl_mlir_op *op = ret;
    *op =
        (struct irl_mlir_op){.address = address,
                             .block = irl_mlir_get(mlir, address, OP_BLOCK),
                             .location = irl_mlir_get(mlir, address, OP_LOCATION),
                             .attributes = irl_mlir_get(mlir, address, OP_ATTRIBUTES),
                             .name = irl_mlir_read_name(mlir, irl_mlir_get(mlir, address, OP_NAME)),
                             .result_count = irl_mlir_get(mlir, address, OP_RESULTS)};
    if (!op->name)
        return OP_NAME;
    if (!irl_mlir_kind_at(mlir, op->location, false))
        return OP_LOCATION;
    read_trailing(mlir, op);
    return misfit_of_parts(mlir, op);
}

static enum irl_mlir_field read_argument(struct irl_mlir *mlir, struct irl_mlir_value *value)
{
    enum irl_mlir_field misfit = irl_mlir_misfit(mlir, &irl_mlir_argument_facts, value->address);
    if (misfit)
        return misfit;
    value->index = irl_mlir_get(mlir, value->address, ARGUMENT_INDEX);
    value->owner = irl_mlir_get(mlir, value->address, ARGUMENT_BLOCK);
    misfit = irl_mlir_misfit(mlir, &irl_mlir_block_facts, value->owner);
    if (misfit)
        return misfit;
    if (irl_mlir_is_argument(mlir, value->address, value->owner, value->index))
        return NO_FIELD;
    return ARGUMENT_BLOCK;
}

static enum irl_mlir_field read_result(struct irl_mlir *mlir, struct irl_mlir_value *value)
{
    enum irl_mlir_field misfit = irl_mlir_misfit(mlir, &irl_mlir_result_facts, value->address);
    if (misfit)
        return misfit;
    if (value->index == IRL_MLIR_FAR_RESULT)
        value->index += irl_mlir_get(mlir, value->address, FAR_RESULT_INDEX);
    value->owner = value->address - irl_mlir_result(mlir, 0, value->index);
    if (!irl_mlir_is_op(mlir, value->owner))
        return OP_NAME;
    if (!irl_mlir_is_settled(mlir, OP_RESULTS))
        misfit = irl_mlir_misfit(mlir, &irl_mlir_op_facts, value->owner);
    if (!misfit && value->index >= irl_mlir_get(mlir, value->owner, OP_RESULTS))
        misfit = OP_RESULTS;
    return misfit;
}

enum irl_mlir_field irl_mlir_value_reader(struct irl_mlir *mlir, uint64_t address, void *ret)
{
    enum irl_mlir_field misfit = irl_mlir_misfit(mlir, &irl_mlir_value_facts, address);
    if (misfit)
        return misfit;
    struct irl_mlir_value *value = ret;
    uint64_t kind = irl_mlir_get(mlir, address, VALUE_TYPE) % IRL_MLIR_WORD;
    *value = (struct irl_mlir_value){.address = address,
                                     .type = irl_mlir_type_of(mlir, address),
                                     .index = kind,
                                     .is_argument = kind == IRL_MLIR_ARGUMENT};
    if (value->type && !irl_mlir_kind_at(mlir, value->type, true))
        return VALUE_TYPE;
    misfit = value->is_argument ? read_argument(mlir, value) : read_result(mlir, value);
    // A value that is in use has an owner, even if its kind does not lead there.
    if (misfit && irl_mlir_is_settled(mlir, misfit) &&
        irl_mlir_value_facts.is_witness(mlir, address))
        return VALUE_KINDS;
    return misfit;
}

enum irl_mlir_field irl_mlir_use_reader(struct irl_mlir *mlir, uint64_t use, void *unused)
{
    (void)unused;
    enum irl_mlir_field misfit = irl_mlir_misfit(mlir, &irl_mlir_use_facts, use);
    if (!misfit && !irl_mlir_is_op(mlir, irl_mlir_get(mlir, use, USE_OWNER)))
        misfit = USE_OWNER;
    return misfit;
}

enum irl_mlir_field irl_mlir_block_reader(struct irl_mlir *mlir, uint64_t block, void *unused)
{
    (void)unused;
    enum irl_mlir_field misfit = irl_mlir_misfit(mlir, &irl_mlir_block_facts, block);
    if (misfit)
        return misfit;
    if (!irl_mlir_is_block(mlir, block))
        return BLOCK_OPS;
    struct irl_mlir_span arguments = irl_mlir_arguments(mlir, block);
    if (!irl_mlir_span_is_readable(mlir, arguments, IRL_MLIR_WORD))
        return BLOCK_ARGUMENTS;
    uint64_t use = irl_mlir_get(mlir, block, BLOCK_FIRST_USE);
    if (use)
        misfit = irl_mlir_misfit(mlir, &irl_mlir_use_facts, use);
    if (misfit)
        return misfit;
    if (use && irl_mlir_get(mlir, use, USE_VALUE) != block)
        return BLOCK_FIRST_USE;
    uint64_t previous = irl_mlir_word(mlir, block + irl_mlir_link_offset(mlir, BLOCK_NEXT));
    if (previous && !irl_mlir_region_of(mlir, block))
        return BLOCK_REGION;
    if (arguments.count)
        return irl_mlir_misfit(mlir, &irl_mlir_value_facts, irl_mlir_word(mlir, arguments.start));
    return NO_FIELD;
}

enum irl_mlir_field irl_mlir_region_reader(struct irl_mlir *mlir, uint64_t region, void *unused)
{
    (void)unused;
    enum irl_mlir_field misfit = irl_mlir_misfit(mlir, &irl_mlir_region_facts, region);
    if (misfit)
        return misfit;
    uint64_t owner = irl_mlir_get(mlir, region, REGION_OP);
    if (!irl_mlir_is_region_of(mlir, region, owner))
        return REGION_BLOCKS;
    struct irl_mlir_op op;
    return owner ? irl_mlir_op_reader(mlir, owner, &op) : NO_FIELD;
}

static bool has_name(struct irl_mlir *mlir, uint64_t op)
{
    return irl_mlir_has_name_at(mlir, op, irl_mlir_offset(mlir, OP_NAME));
}

uint64_t irl_mlir_parent_of(struct irl_mlir *mlir, uint64_t op)
{
    if (!has_name(mlir, op))
        return 0;
    uint64_t region = irl_mlir_region_of(mlir, irl_mlir_get(mlir, op, OP_BLOCK));
    uint64_t parent = irl_mlir_get(mlir, region, REGION_OP);
    return has_name(mlir, parent) ? parent : 0;
}
