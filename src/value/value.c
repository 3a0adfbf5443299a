// Making, reading and taking apart values.
#include "irlens/value.h"

enum { WIDEST_BITS = 128 };

const char irl_null[] = "<null>";

struct irl_value irl_value_at(struct irl_type *type, uint64_t address)
{
    return (struct irl_value){.type = type, .place.address = address};
}

struct irl_value irl_value_holding(struct irl_stop *stop, struct irl_type *type, const void *bytes,
                                   size_t size)
{
    return (struct irl_value){
        .type = type, .place = {.bytes = irl_arena_copy(&stop->arena, bytes, size), .size = size}};
}

struct irl_value irl_value_from_bits(struct irl_stop *stop, struct irl_type *type, __uint128_t bits)
{
    return irl_value_holding(stop, type, &bits, sizeof bits);
}

struct irl_value irl_value_int(struct irl_stop *stop, int64_t number)
{
    return irl_value_from_bits(stop, irl_type_builtin(stop->modules, IRL_I64), number);
}

struct irl_value irl_value_bool(struct irl_stop *stop, bool truth)
{
    return irl_value_from_bits(stop, irl_type_builtin(stop->modules, IRL_BOOL), truth);
}

struct irl_value irl_value_bytes(struct irl_stop *stop, const char *bytes, size_t length)
{
    return (struct irl_value){.type = irl_type_builtin(stop->modules, IRL_TEXT),
                              .place = {.bytes = (const uint8_t *)bytes, .size = length}};
}

struct irl_value irl_value_text(struct irl_stop *stop, const char *text)
{
    return irl_value_bytes(stop, text, strlen(text));
}

struct irl_value irl_value_trouble(struct irl_stop *stop, const char *trouble)
{
    return (struct irl_value){.type = irl_type_builtin(stop->modules, IRL_VOID),
                              .place.trouble = trouble};
}

const char *irl_unreadable(struct irl_stop *stop, uint64_t address)
{
    const char *why = irl_why_unreadable(stop, address);
    if (why)
        return irl_invalid(stop, "cannot read 0x%" PRIx64 ": %s", address, why);
    return irl_invalid(stop, "cannot read 0x%" PRIx64, address);
}

bool irl_value_in_memory(const struct irl_value *value)
{
    return !value->place.trouble && !value->place.bytes && !value->place.pointee && !value->node;
}

const char *irl_value_read(struct irl_stop *stop, const struct irl_value *value, void *into,
                           size_t size)
{
    const struct irl_place *place = &value->place;
    if (place->trouble)
        return place->trouble;
    if (place->pointee)
        return "<synthetic pointer>";
    if (!place->bytes) {
        bool is_read = irl_read(stop, place->address, into, size);
        return is_read ? NULL : irl_unreadable(stop, place->address);
    }
    if (size > place->size)
        return irl_optimized_out;
    for (size_t i = 0; place->absent && i < size; i++)
        if (place->absent[i])
            return irl_optimized_out;
    memcpy(into, place->bytes, size);
    return NULL;
}

static size_t bytes_spanned(const struct irl_value *value)
{
    uint64_t size = value->bit_size ? (value->bit_offset + value->bit_size + 7U) / 8
                                    : irl_type_size(value->type);
    enum { X87_BYTES = 10 }; // the rest is padding, which a constant or a register lacks
    if (size > sizeof(double) && irl_type_fundamental(value->type) == IRL_LONG_DOUBLE)
        return X87_BYTES;
    return IRL_MIN(size, sizeof(__uint128_t));
}

const char *irl_value_bits(struct irl_stop *stop, const struct irl_value *value, __uint128_t *ret)
{
    *ret = 0;
    size_t size = bytes_spanned(value);
    struct irl_value spanned = *value;
    // Of a bit-field only its own bits need be there, and not those of its neighbours.
    if (value->bit_size && value->place.absent && size <= value->place.size) {
        __uint128_t absent = 0;
        memcpy(&absent, value->place.absent, size);
        if (!(absent >> value->bit_offset << (WIDEST_BITS - value->bit_size)))
            spanned.place.absent = NULL;
    }
    const char *trouble = irl_value_read(stop, &spanned, ret, size);
    if (trouble || !size)
        return trouble;
    // A shift to the top and back drops the other bits, and extends the sign.
    unsigned spare = WIDEST_BITS - (value->bit_size ? value->bit_size : size * 8);
    __uint128_t top = *ret >> value->bit_offset << spare;
    if (irl_type_real(value->type)->is_signed)
        *ret = (__int128_t)top >> spare;
    else
        *ret = top >> spare;
    return NULL;
}

const char *irl_value_word(struct irl_stop *stop, const struct irl_value *value, uint64_t *ret)
{
    __uint128_t bits;
    const char *trouble = irl_value_bits(stop, value, &bits);
    *ret = bits;
    return trouble;
}

static struct irl_error *store_bytes(struct irl_stop *stop, const struct irl_place *place,
                                     const void *bytes, size_t size)
{
    struct irl_engine *engine = stop->target->engine;
    if (!place->bytes || (place->address && !place->thread))
        return irl_write(stop, place->address, bytes, size);
    uint64_t word;
    if (!place->thread || size > sizeof word)
        return irl_fail("this value is not in memory or in a register, so it cannot be changed");
    if (!engine->ops->set_register)
        return irl_fail("a core file cannot be changed");
    memcpy(&word, place->bytes, sizeof word);
    memcpy(&word, bytes, size);
    irl_stop_forget(stop);
    return engine->ops->set_register(engine, place->thread, place->number, word);
}

struct irl_error *irl_value_store(struct irl_stop *stop, const struct irl_value *to,
                                  const struct irl_value *from)
{
    __uint128_t bits = 0, old = 0;
    size_t size = bytes_spanned(to);
    const char *trouble = irl_value_read(stop, to, &old, size);
    if (!trouble)
        trouble = irl_value_bits(stop, from, &bits);
    if (trouble)
        return irl_fail_on(trouble, "the value");
    if (to->bit_size) {
        __uint128_t mask = (((__uint128_t)1 << to->bit_size) - 1) << to->bit_offset;
        bits = (old & ~mask) | (bits << to->bit_offset & mask);
    }
    return store_bytes(stop, &to->place, &bits, size);
}

struct irl_value irl_value_part(const struct irl_value *value, struct irl_type *type,
                                uint64_t offset)
{
    struct irl_value part = {.type = type, .place = value->place, .raw = value->raw};
    struct irl_place *place = &part.place;
    if (place->address || !place->bytes)
        place->address += offset;
    if (!offset)
        return part;
    place->thread = 0;
    if (place->pointee || (place->bytes && offset >= place->size)) {
        *place = (struct irl_place){.trouble = irl_optimized_out};
    } else if (place->bytes) {
        place->bytes += offset;
        if (place->absent)
            place->absent += offset;
        place->size -= offset;
    }
    return part;
}

static struct irl_value follow_hops(struct irl_stop *stop, const struct irl_value *value,
                                    const struct irl_virtual_hop *hop)
{
    if (!hop)
        return *value;
    struct irl_value before = follow_hops(stop, value, hop->before);
    struct irl_value derived = irl_value_part(&before, before.type, hop->offset);
    uint64_t vtable, distance;
    const char *trouble = irl_value_read(stop, &derived, &vtable, sizeof vtable);
    if (trouble)
        return irl_value_trouble(stop, trouble);
    if (!irl_read_word(stop, vtable - hop->slot, &distance))
        return irl_value_trouble(stop, irl_invalid(stop, "no vtable leads to this virtual base"));
    return irl_value_part(&derived, derived.type, distance);
}

struct irl_value irl_value_field(struct irl_stop *stop, const struct irl_value *value,
                                 const struct irl_field *field)
{
    struct irl_value start = follow_hops(stop, value, field->hop);
    struct irl_value member = irl_value_part(&start, field->type, field->offset);
    member.bit_offset = field->bit_offset;
    member.bit_size = field->bit_size;
    return member;
}

bool irl_value_member(struct irl_stop *stop, const struct irl_value *value, const char *path,
                      struct irl_value *ret)
{
    const char *dot = strchr(path, '.');
    const struct irl_field *field =
        irl_type_field(value->type, dot ? irl_arena_strndup(&stop->arena, path, dot - path) : path);
    if (!field)
        return false;
    struct irl_value member = irl_value_field(stop, value, field);
    if (dot)
        return irl_value_member(stop, &member, dot + 1, ret);
    *ret = member;
    return true;
}

bool irl_value_member_word(struct irl_stop *stop, const struct irl_value *value, const char *path,
                           uint64_t *ret)
{
    struct irl_value member;
    return irl_value_member(stop, value, path, &member) && !irl_value_word(stop, &member, ret);
}

struct irl_value irl_value_target(struct irl_stop *stop, const struct irl_value *value)
{
    struct irl_value target = {.type = irl_type_strip(value->type)->target, .raw = value->raw};
    if (value->place.pointee) {
        target.place = *value->place.pointee;
        return target;
    }
    target.place.trouble = irl_value_word(stop, value, &target.place.address);
    if (!target.place.trouble && !target.place.address)
        target.place.trouble = irl_null;
    return target;
}

struct irl_value irl_value_referent(struct irl_stop *stop, const struct irl_value *value)
{
    return irl_value_kind(value) == IRL_TYPE_REFERENCE ? irl_value_target(stop, value) : *value;
}

struct irl_value irl_value_decayed(struct irl_stop *stop, const struct irl_value *value)
{
    struct irl_type *type = irl_type_strip(value->type);
    if (type->kind != IRL_TYPE_ARRAY || !irl_value_in_memory(value))
        return *value;
    return irl_value_from_bits(stop, irl_type_pointer_to(type->target), value->place.address);
}
