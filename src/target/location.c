// Where a DIE puts its value: in a constant, or in the pieces that its location has for this pc.
#include "internal.h"

enum { DEPTH_LIMIT = 16, COMPOSITE_LIMIT = 1 << 16 };

const char irl_optimized_out[] = "<optimized out>";
const char irl_not_initialised[] = "<not yet initialised>";
const char irl_unsupported_location[] = "<invalid: irlens cannot read this location>";

struct irl_location_context irl_context_of(struct irl_activation *activation, int depth)
{
    return (struct irl_location_context){.stop = activation->stop,
                                         .thread = activation->thread,
                                         .module = activation->module,
                                         .activation = activation,
                                         .depth = depth};
}

bool irl_place_word(const struct irl_place *place, uint64_t *ret)
{
    *ret = 0;
    if (place->bytes)
        memcpy(ret, place->bytes, IRL_MIN(place->size, sizeof *ret));
    else
        *ret = place->address;
    return !place->trouble && !place->pointee;
}

struct irl_place irl_place_holding(struct irl_arena *arena, const void *bytes, size_t size)
{
    return (struct irl_place){.bytes = irl_arena_copy(arena, bytes, size), .size = size};
}

struct irl_place irl_place_of_block(Dwarf_Attribute *attribute)
{
    Dwarf_Block block;
    if (dwarf_formblock(attribute, &block) != 0)
        return (struct irl_place){.trouble = irl_unsupported_location};
    return (struct irl_place){.bytes = block.data, .size = block.length};
}

struct irl_place irl_locate_attribute(const struct irl_location_context *context,
                                      Dwarf_Attribute *attribute)
{
    struct irl_location_context inner = *context;
    inner.attribute = attribute;
    inner.wants_value = false;
    inner.depth++;
    Dwarf_Op *ops;
    size_t count;
    uint64_t pc = 0;
    if (context->activation)
        pc = context->activation->lookup - context->activation->module->bias;
    int found = attribute ? dwarf_getlocation_addr(attribute, pc, &ops, &count, 1) : 0;
    if (found < 0)
        return (struct irl_place){.trouble = irl_unsupported_location};
    if (found == 0)
        return (struct irl_place){.trouble = irl_optimized_out};
    return irl_locate_ops(&inner, ops, count);
}

static bool is_piece(const Dwarf_Op *op)
{
    return op->atom == DW_OP_piece || op->atom == DW_OP_bit_piece;
}

static uint64_t piece_bits(const Dwarf_Op *piece)
{
    return IRL_MIN(piece->number, COMPOSITE_LIMIT) * (piece->atom == DW_OP_piece ? 8 : 1);
}

static bool source_byte(struct irl_stop *stop, const struct irl_place *place, uint64_t index,
                        uint8_t *ret)
{
    if (place->bytes)
        *ret = index < place->size ? place->bytes[index] : 0;
    return !place->trouble && !place->pointee &&
           (place->bytes || irl_read(stop, place->address + index, ret, 1));
}

struct irl_place irl_locate_ops(const struct irl_location_context *context, const Dwarf_Op *ops,
                                size_t count)
{
    uint64_t total = 0, at = 0;
    for (size_t i = 0; i < count; i++)
        if (is_piece(&ops[i]))
            total += piece_bits(&ops[i]);
    if (context->depth > DEPTH_LIMIT || total / 8 > COMPOSITE_LIMIT)
        return (struct irl_place){.trouble = irl_unsupported_location};
    if (!total)
        return irl_locate_piece(context, ops, count);
    size_t size = (total + 7) / 8;
    uint8_t *bytes = irl_arena_alloc(&context->stop->arena, 2 * size), *absent = bytes + size;
    for (size_t first = 0, i = 0; i < count; i++) {
        if (!is_piece(&ops[i]))
            continue;
        struct irl_place piece = irl_locate_piece(context, ops + first, i - first);
        uint64_t from = ops[i].atom == DW_OP_bit_piece ? ops[i].number2 : 0;
        for (uint64_t end = at + piece_bits(&ops[i]); at < end; at++, from++) {
            uint8_t byte = 0;
            uint8_t bit = 1 << at % 8;
            if (!source_byte(context->stop, &piece, from / 8, &byte))
                absent[at / 8] |= bit;
            if (byte >> from % 8 & 1)
                bytes[at / 8] |= bit;
        }
        first = i + 1;
    }
    return (struct irl_place){.bytes = bytes, .absent = absent, .size = size};
}

struct irl_place irl_locate_die(const struct irl_location_context *context, Dwarf_Die *die)
{
    Dwarf_Attribute attribute;
    if (dwarf_attr_integrate(die, DW_AT_location, &attribute))
        return irl_locate_attribute(context, &attribute);
    if (!dwarf_attr_integrate(die, DW_AT_const_value, &attribute))
        return (struct irl_place){.trouble = irl_optimized_out};
    uint64_t words[2] = {0};
    const char *text = dwarf_formstring(&attribute);
    if (text)
        return (struct irl_place){.bytes = (const uint8_t *)text, .size = strlen(text) + 1};
    if (!irl_die_constant(die, words))
        return irl_place_of_block(&attribute);
    if (irl_attribute_is_signed(&attribute) && (int64_t)words[0] < 0)
        words[1] = UINT64_MAX; // for a type of 128 bits
    return irl_place_holding(&context->stop->arena, words, sizeof words);
}

bool irl_compute(const struct irl_location_context *context, Dwarf_Attribute *attribute,
                 uint64_t *ret)
{
    struct irl_place place = irl_locate_attribute(context, attribute);
    return irl_place_word(&place, ret);
}
