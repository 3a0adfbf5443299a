// Reading ops, values, blocks and regions. Each is checked against what it points to, since a
// handle may be stale or never have been set.
#include "memory.h"

// The low bits of a value's type tell what it is: one of the first results, a later one, or an
// argument.
enum { FAR_RESULT = 6, ARGUMENT = 7, NESTING_LIMIT = 100000 };

const char irl_mlir_erased[] = "<erased>";

const char *irl_mlir_none_at(struct irl_mlir *mlir, const char *what, uint64_t address)
{
    if (!address)
        return irl_null;
    return irl_is_readable(mlir->stop, address)
               ? irl_invalid(mlir->stop, "no %s at 0x%" PRIx64 ": freed, or never set", what,
                             address)
               : irl_unreadable(mlir->stop, address);
}

const struct irl_mlir_name *irl_mlir_read_name(struct irl_mlir *mlir, uint64_t address)
{
    struct irl_mlir_name *name = address ? irl_table_get(&mlir->names, address) : NULL;
    const char *text = name ? NULL : irl_mlir_string(mlir, irl_mlir_get(mlir, address, NAME_TEXT));
    if (text) {
        name = irl_arena_copy(mlir->arena, &(struct irl_mlir_name){text, address}, sizeof *name);
        irl_table_put(&mlir->names, address, name);
    }
    return name;
}

uint64_t irl_mlir_result(struct irl_mlir *mlir, uint64_t op, uint64_t index)
{
    uint64_t near = IRL_MIN(index + 1, FAR_RESULT), far = index + 1 - near;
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

static bool parts_fit(struct irl_mlir *mlir, const struct irl_mlir_op *op)
{
    uint64_t use_size = irl_mlir_offset(mlir, USE_SIZE);
    return op->result_count < IRL_MLIR_COUNT_LIMIT &&
           (!op->result_count ||
            irl_is_readable(mlir->stop,
                            irl_mlir_result(mlir, op->address, op->result_count - 1))) &&
           irl_mlir_span_is_readable(mlir, op->operands, use_size) &&
           irl_mlir_span_is_readable(mlir, op->successors, use_size) &&
           (!op->regions.count ||
            irl_mlir_get(mlir, irl_mlir_region_at(mlir, op, op->regions.count - 1), REGION_OP) ==
                op->address);
}

const char *irl_mlir_read_op(struct irl_mlir *mlir, uint64_t address, struct irl_mlir_op *ret)
{
    *ret =
        (struct irl_mlir_op){.address = address,
                             .block = irl_mlir_get(mlir, address, OP_BLOCK),
                             .location = irl_mlir_get(mlir, address, OP_LOCATION),
                             .attributes = irl_mlir_get(mlir, address, OP_ATTRIBUTES),
                             .name = irl_mlir_read_name(mlir, irl_mlir_get(mlir, address, OP_NAME)),
                             .result_count = irl_mlir_get(mlir, address, OP_RESULTS)};
    if (ret->name && irl_mlir_object_at(mlir, ret->location, false).kind) {
        read_trailing(mlir, ret);
        if (parts_fit(mlir, ret)) {
            mlir->confirmed = true;
            return NULL;
        }
    }
    *ret = (struct irl_mlir_op){.address = address};
    return irl_mlir_none_at(mlir, "op", address);
}

static bool result_is_intact(struct irl_mlir *mlir, uint64_t op, uint64_t index)
{
    uint64_t result = irl_mlir_result(mlir, op, index);
    uint64_t use = irl_mlir_get(mlir, result, VALUE_FIRST_USE);
    return irl_mlir_get(mlir, result, VALUE_TYPE) % IRL_MLIR_WORD == IRL_MIN(index, FAR_RESULT) &&
           irl_mlir_object_at(mlir, irl_mlir_type_of(mlir, result), true).kind &&
           (!use || irl_mlir_get(mlir, use, USE_VALUE) == result);
}

// An erased op still decodes. What gives it away is that its operands were taken off their values'
// lists, and that the allocator wrote over its first words.
const char *irl_mlir_op_state(struct irl_mlir *mlir, const struct irl_mlir_op *op)
{
    if (op->block)
        return NULL;
    uint64_t next_at = op->address + irl_mlir_offset(mlir, OP_NEXT);
    uint64_t back = op->operands.count ? irl_mlir_get(mlir, op->operands.start, USE_BACK) : 0;
    if ((back && irl_mlir_word(mlir, back) != op->operands.start) ||
        (op->result_count
             ? !result_is_intact(mlir, op->address, op->result_count - 1)
             : irl_mlir_word(mlir, next_at) || irl_mlir_word(mlir, next_at - IRL_MLIR_WORD)))
        return irl_mlir_erased;
    bool has_body = op->regions.count && irl_mlir_blocks_in(mlir, op->regions.start)->items.count;
    if (has_body && irl_equal(op->name->text, "builtin.module"))
        return NULL;
    return back || has_body ? "<detached>" : "<detached or erased>";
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

static bool owner_has(struct irl_mlir *mlir, const struct irl_mlir_value *value)
{
    if (!value->is_argument)
        return value->index < irl_mlir_get(mlir, value->owner, OP_RESULTS) &&
               irl_mlir_read_name(mlir, irl_mlir_get(mlir, value->owner, OP_NAME));
    struct irl_mlir_span arguments = irl_mlir_arguments(mlir, value->owner);
    return value->index < arguments.count &&
           irl_mlir_word(mlir, arguments.start + value->index * IRL_MLIR_WORD) == value->address;
}

const char *irl_mlir_read_value(struct irl_mlir *mlir, uint64_t address, struct irl_mlir_value *ret)
{
    uint64_t kind = irl_mlir_get(mlir, address, VALUE_TYPE) % IRL_MLIR_WORD;
    *ret = (struct irl_mlir_value){.address = address,
                                   .type = irl_mlir_type_of(mlir, address),
                                   .index = kind,
                                   .is_argument = kind == ARGUMENT};
    if (ret->is_argument) {
        ret->index = irl_mlir_get(mlir, address, ARGUMENT_INDEX);
        ret->owner = irl_mlir_get(mlir, address, ARGUMENT_BLOCK);
    } else {
        ret->index += kind == FAR_RESULT ? irl_mlir_get(mlir, address, FAR_RESULT_INDEX) : 0;
        ret->owner = address - irl_mlir_result(mlir, 0, ret->index);
    }
    bool sound =
        (!ret->type || irl_mlir_object_at(mlir, ret->type, true).kind) && owner_has(mlir, ret);
    return sound ? NULL : irl_mlir_none_at(mlir, "value", address);
}

// A link is the pair of pointers Prev and Next. With assertions on, Prev carries a flag.
static uint64_t link_after(struct irl_mlir *mlir, uint64_t link)
{
    uint64_t next = irl_mlir_word(mlir, link + IRL_MLIR_WORD);
    return next && irl_mlir_untagged(irl_mlir_word(mlir, next)) == link ? next : 0;
}

static const struct irl_mlir_list *list_at(struct irl_mlir *mlir, uint64_t sentinel,
                                           enum irl_mlir_field next_field)
{
    struct irl_mlir_list *list = irl_table_get(&mlir->lists, sentinel);
    if (list)
        return list;
    list = IRL_NEW(mlir->arena, struct irl_mlir_list);
    uint64_t link_offset = irl_mlir_offset(mlir, next_field) - IRL_MLIR_WORD;
    uint64_t link = link_after(mlir, sentinel);
    for (; link && link != sentinel && list->items.count < IRL_MLIR_COUNT_LIMIT &&
           (list->items.count % 1024 || !irl_interrupted());
         link = link_after(mlir, link))
        IRL_PUSH(mlir->arena, &list->items, link - link_offset);
    list->broken = link != sentinel;
    if (!irl_interrupted())
        irl_table_put(&mlir->lists, sentinel, list);
    return list;
}

const struct irl_mlir_list *irl_mlir_ops_in(struct irl_mlir *mlir, uint64_t block)
{
    return list_at(mlir, block + irl_mlir_offset(mlir, BLOCK_OPS), OP_NEXT);
}

const struct irl_mlir_list *irl_mlir_blocks_in(struct irl_mlir *mlir, uint64_t region)
{
    return list_at(mlir, region + irl_mlir_offset(mlir, REGION_BLOCKS), BLOCK_NEXT);
}

const char *irl_mlir_check_block(struct irl_mlir *mlir, uint64_t block)
{
    uint64_t sentinel = block + irl_mlir_offset(mlir, BLOCK_OPS),
             first = link_after(mlir, sentinel);
    uint64_t first_op = first + IRL_MLIR_WORD - irl_mlir_offset(mlir, OP_NEXT);
    uint64_t previous_at = block + irl_mlir_offset(mlir, BLOCK_NEXT) - IRL_MLIR_WORD;
    uint64_t use = irl_mlir_get(mlir, block, BLOCK_FIRST_USE);
    bool sound = first && (first == sentinel || irl_mlir_get(mlir, first_op, OP_BLOCK) == block) &&
                 irl_mlir_span_is_readable(mlir, irl_mlir_arguments(mlir, block), IRL_MLIR_WORD) &&
                 (!use || irl_mlir_get(mlir, use, USE_VALUE) == block) &&
                 (irl_mlir_region_of(mlir, block) || !irl_mlir_word(mlir, previous_at));
    return sound ? NULL : irl_mlir_none_at(mlir, "block", block);
}

const char *irl_mlir_check_region(struct irl_mlir *mlir, uint64_t region)
{
    struct irl_mlir_op op;
    uint64_t owner = irl_mlir_get(mlir, region, REGION_OP);
    bool sound = link_after(mlir, region + irl_mlir_offset(mlir, REGION_BLOCKS)) &&
                 (!owner || !irl_mlir_read_op(mlir, owner, &op));
    return sound ? NULL : irl_mlir_none_at(mlir, "region", region);
}

struct irl_mlir_list irl_mlir_uses_from(struct irl_mlir *mlir, uint64_t first)
{
    struct irl_mlir_list uses = {0};
    uint64_t next_offset = irl_mlir_offset(mlir, USE_NEXT);
    for (uint64_t use = first; use && !uses.broken;) {
        IRL_PUSH(mlir->arena, &uses.items, use);
        uint64_t next = irl_mlir_get(mlir, use, USE_NEXT);
        uses.broken =
            next && (next == first || irl_mlir_get(mlir, next, USE_BACK) != use + next_offset ||
                     uses.items.count == IRL_MLIR_COUNT_LIMIT || irl_interrupted());
        use = next;
    }
    return uses;
}

struct irl_mlir_list irl_mlir_predecessors_from(struct irl_mlir *mlir, uint64_t first)
{
    struct irl_mlir_list list = irl_mlir_uses_from(mlir, first);
    IRL_EACH(item, &list.items)
        *item = irl_mlir_get(mlir, irl_mlir_get(mlir, *item, USE_OWNER), OP_BLOCK);
    return list;
}

const char *irl_mlir_name_text(struct irl_viewer *viewer, uint64_t name)
{
    const struct irl_mlir_name *read = irl_mlir_read_name(irl_mlir_of(viewer), name);
    return read ? read->text : NULL;
}

const char *irl_mlir_op_name(struct irl_viewer *viewer, uint64_t op)
{
    return irl_mlir_name_text(viewer, irl_mlir_get(irl_mlir_of(viewer), op, OP_NAME));
}

uint64_t irl_mlir_op_location(struct irl_viewer *viewer, uint64_t op)
{
    return irl_mlir_op_name(viewer, op) ? irl_mlir_get(irl_mlir_of(viewer), op, OP_LOCATION) : 0;
}

uint64_t irl_mlir_op_parent(struct irl_viewer *viewer, uint64_t op)
{
    struct irl_mlir *mlir = irl_mlir_of(viewer);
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
