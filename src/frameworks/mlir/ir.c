// Reading ops, values, blocks and regions. Each is checked against what it points to, since a
// handle may be stale or never have been set.
#include "memory.h"

enum { NESTING_LIMIT = 100000 };

const char irl_mlir_erased[] = "<erased>";

const char *irl_mlir_none_at(struct irl_mlir *mlir, const char *what, uint64_t address)
{
    if (!address)
        return irl_null;
    if (!irl_is_readable(mlir->stop, address))
        return irl_unreadable(mlir->stop, address);
    return irl_invalid(mlir->stop, "no %s at 0x%" PRIx64, what, address);
}

const struct irl_mlir_name *irl_mlir_read_name(struct irl_mlir *mlir, uint64_t address)
{
    if (!address || address % IRL_MLIR_WORD)
        return NULL;
    struct irl_mlir_name *name = irl_table_get(&mlir->names, address);
    if (name) {
        mlir->copy = name->copy;
        return name;
    }
    // A location starts with a string too, and must not be taken to show where an op has its name.
    if (!irl_mlir_slot(mlir, OP_NAME)->described && !irl_mlir_has_vtable(mlir, address))
        return NULL;
    // The first reading tells which copy of MLIR it is from.
    irl_mlir_string(mlir, irl_mlir_get(mlir, address, NAME_TEXT));
    if (irl_mlir_misfit(mlir, &irl_mlir_name_facts, address) == NAME_TEXT)
        return NULL;
    const char *text = irl_mlir_string(mlir, irl_mlir_get(mlir, address, NAME_TEXT));
    if (!text)
        return NULL;
    name = IRL_NEW(mlir->arena, struct irl_mlir_name);
    *name = (struct irl_mlir_name){text, address, mlir->copy};
    irl_table_put(&mlir->names, address, name);
    return name;
}

const char *irl_mlir_no_name(struct irl_mlir *mlir, uint64_t address)
{
    if (irl_is_readable(mlir->stop, address) && !irl_mlir_is_settled(mlir, NAME_TEXT))
        irl_mlir_survey_stack(mlir);
    return irl_mlir_refusal(mlir, &irl_mlir_name_facts, address, NAME_TEXT);
}

uint64_t irl_mlir_result(struct irl_mlir *mlir, uint64_t op, uint64_t index)
{
    uint64_t near = IRL_MIN(index + 1, IRL_MLIR_FAR_RESULT), far = index + 1 - near;
    return op - near * irl_mlir_offset(mlir, NEAR_RESULT_SIZE) -
           (far ? far * irl_mlir_offset(mlir, FAR_RESULT_SIZE) : 0);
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

static enum irl_mlir_field read_op(struct irl_mlir *mlir, uint64_t address, void *ret)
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

const char *irl_mlir_read_op(struct irl_mlir *mlir, uint64_t address, struct irl_mlir_op *ret)
{
    const char *trouble = irl_mlir_read(mlir, &irl_mlir_op_facts, read_op, address, ret);
    if (trouble)
        *ret = (struct irl_mlir_op){.address = address};
    return trouble;
}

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

uint64_t irl_mlir_used(struct irl_mlir *mlir, struct irl_mlir_span uses, uint64_t index)
{
    return irl_mlir_get(mlir, uses.start + index * irl_mlir_offset(mlir, USE_SIZE), USE_VALUE);
}

uint64_t irl_mlir_region_at(struct irl_mlir *mlir, const struct irl_mlir_op *op, uint64_t index)
{
    return op->regions.start + index * irl_mlir_offset(mlir, REGION_SIZE);
}

uint64_t irl_mlir_type_of(struct irl_mlir *mlir, uint64_t value)
{
    return irl_mlir_untagged(irl_mlir_get(mlir, value, VALUE_TYPE));
}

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
    return irl_mlir_is_argument(mlir, value->address, value->owner, value->index) ? NO_FIELD
                                                                                  : ARGUMENT_BLOCK;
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

static enum irl_mlir_field read_value(struct irl_mlir *mlir, uint64_t address, void *ret)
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

const char *irl_mlir_read_value(struct irl_mlir *mlir, uint64_t address, struct irl_mlir_value *ret)
{
    *ret = (struct irl_mlir_value){.address = address};
    return irl_mlir_read(mlir, &irl_mlir_value_facts, read_value, address, ret);
}

static enum irl_mlir_field check_use(struct irl_mlir *mlir, uint64_t use, void *unused)
{
    (void)unused;
    enum irl_mlir_field misfit = irl_mlir_misfit(mlir, &irl_mlir_use_facts, use);
    if (!misfit && !irl_mlir_is_op(mlir, irl_mlir_get(mlir, use, USE_OWNER)))
        misfit = USE_OWNER;
    return misfit;
}

const char *irl_mlir_check_use(struct irl_mlir *mlir, uint64_t use)
{
    return irl_mlir_read(mlir, &irl_mlir_use_facts, check_use, use, NULL);
}

static enum irl_mlir_field check_block(struct irl_mlir *mlir, uint64_t block, void *unused)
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
    if (use && (misfit = irl_mlir_misfit(mlir, &irl_mlir_use_facts, use)))
        return misfit;
    if (use && irl_mlir_get(mlir, use, USE_VALUE) != block)
        return BLOCK_FIRST_USE;
    uint64_t previous = irl_mlir_word(mlir, block + irl_mlir_link_offset(mlir, BLOCK_NEXT));
    if (previous && !irl_mlir_region_of(mlir, block))
        return BLOCK_REGION;
    return arguments.count
               ? irl_mlir_misfit(mlir, &irl_mlir_value_facts, irl_mlir_word(mlir, arguments.start))
               : NO_FIELD;
}

const char *irl_mlir_check_block(struct irl_mlir *mlir, uint64_t block)
{
    return irl_mlir_read(mlir, &irl_mlir_block_facts, check_block, block, NULL);
}

static enum irl_mlir_field check_region(struct irl_mlir *mlir, uint64_t region, void *unused)
{
    (void)unused;
    enum irl_mlir_field misfit = irl_mlir_misfit(mlir, &irl_mlir_region_facts, region);
    if (misfit)
        return misfit;
    uint64_t owner = irl_mlir_get(mlir, region, REGION_OP);
    if (!irl_mlir_is_region_of(mlir, region, owner))
        return REGION_BLOCKS;
    struct irl_mlir_op op;
    return owner ? read_op(mlir, owner, &op) : NO_FIELD;
}

const char *irl_mlir_check_region(struct irl_mlir *mlir, uint64_t region)
{
    return irl_mlir_read(mlir, &irl_mlir_region_facts, check_region, region, NULL);
}

const char *irl_mlir_name_text(struct irl_viewer *viewer, uint64_t name)
{
    const struct irl_mlir_name *read = irl_mlir_read_name(irl_mlir_of(viewer), name);
    return read ? read->text : NULL;
}

const char *irl_mlir_op_name(struct irl_viewer *viewer, uint64_t op)
{
    struct irl_mlir *mlir = irl_mlir_of(viewer);
    if (op)
        irl_mlir_survey(mlir, op);
    return irl_mlir_name_text(viewer, irl_mlir_get(mlir, op, OP_NAME));
}

uint64_t irl_mlir_op_location(struct irl_viewer *viewer, uint64_t op)
{
    struct irl_mlir_op read;
    return irl_mlir_read_op(irl_mlir_of(viewer), op, &read) ? 0 : read.location;
}

uint64_t irl_mlir_op_parent(struct irl_viewer *viewer, uint64_t op)
{
    struct irl_mlir *mlir = irl_mlir_of(viewer);
    if (!irl_mlir_op_name(viewer, op))
        return 0;
    uint64_t region = irl_mlir_region_of(mlir, irl_mlir_get(mlir, op, OP_BLOCK));
    uint64_t parent = irl_mlir_get(mlir, region, REGION_OP);
    return irl_mlir_op_name(viewer, parent) ? parent : 0;
}

uint64_t irl_mlir_op_top(struct irl_viewer *viewer, uint64_t op)
{
    for (size_t depth = 0; depth < NESTING_LIMIT; depth++) {
        uint64_t parent = irl_mlir_op_parent(viewer, op);
        if (!parent)
            return irl_mlir_op_name(viewer, op) ? op : 0;
        op = parent;
    }
    return 0;
}
