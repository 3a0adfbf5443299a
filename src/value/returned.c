// The value that a function has just returned.
#include "irlens/value.h"

#include <dwarf.h>

enum { REGISTER_BYTES = 16, DEPTH_LIMIT = 32 };

typedef IRL_VEC(struct irl_arch_scalar) scalars;

static bool is_copy_constructor(struct irl_type *type, Dwarf_Die *method, const char *class_name)
{
    if (!irl_equal(dwarf_diename(method), class_name))
        return false;
    size_t count = 0;
    bool takes_own_class = false;
    IRL_DIE_EACH(parameter, method) {
        if (dwarf_tag(&parameter) != DW_TAG_formal_parameter ||
            irl_die_flag(&parameter, DW_AT_artificial))
            continue;
        struct irl_type *taken = irl_type_strip(irl_type_of_die(type->module, &parameter));
        takes_own_class = taken->kind == IRL_TYPE_REFERENCE && irl_type_real(taken->target) == type;
        count++;
    }
    return count == 1 && takes_own_class;
}

// A class with a destructor or a copy constructor of its own is returned through a hidden pointer.
// clang says so; for g++ it follows from the methods.
static bool has_own_copying(struct irl_arena *arena, struct irl_type *type)
{
    uint64_t convention = irl_die_number(&type->die, DW_AT_calling_convention, 0);
    if (convention)
        return convention == DW_CC_pass_by_reference;
    const char *class_name = irl_simple_name(arena, irl_type_name(type));
    IRL_DIE_EACH(method, &type->die)
        if (dwarf_tag(&method) == DW_TAG_subprogram && !irl_die_flag(&method, DW_AT_artificial) &&
            !irl_die_flag(&method, DW_AT_deleted) &&
            irl_die_number(&method, DW_AT_defaulted, DW_DEFAULTED_no) != DW_DEFAULTED_in_class &&
            (irl_starts_with(dwarf_diename(&method), "~") ||
             is_copy_constructor(type, &method, class_name)))
            return true;
    return false;
}

// For a real or complex type. Only the name tells it from a float of 128 bits, and clang calls
// every complex type just "complex".
static bool is_long_double(struct irl_type *type)
{
    const char *name = irl_type_name(type);
    return (type->kind == IRL_TYPE_FLOAT || type->kind == IRL_TYPE_COMPLEX) &&
           (irl_ends_with(name, "long double") || irl_ends_with(name, "_Float64x") ||
            irl_ends_with(name, "__float80") || irl_equal(name, "complex"));
}

// False if the value cannot be in registers.
static bool flatten(struct irl_arena *arena, struct irl_type *type, unsigned offset, scalars *into,
                    int depth)
{
    type = irl_type_real(type);
    unsigned size = irl_type_size(type);
    if (depth > DEPTH_LIMIT || type->declared_only)
        return false;
    bool fits = true;
    if (type->kind == IRL_TYPE_STRUCT) {
        const struct irl_layout *layout = irl_type_layout(type);
        fits = !layout->polymorphic && !has_own_copying(arena, type);
        IRL_EACH(base, &layout->bases)
            fits = fits && !base->type->declared_only && !has_own_copying(arena, base->type);
        IRL_EACH(field, &layout->fields) {
            struct irl_type *part =
                field->bit_size ? irl_type_builtin(type->modules, IRL_U8) : field->type;
            fits = fits && flatten(arena, part, offset + field->offset, into, depth + 1);
        }
    } else if (type->kind == IRL_TYPE_ARRAY && !type->is_vector) {
        for (unsigned i = 0; i < type->count && i < REGISTER_BYTES; i++)
            fits = fits &&
                   flatten(arena, type->target, offset + i * (size / type->count), into, depth + 1);
    } else if (type->kind == IRL_TYPE_COMPLEX) {
        IRL_PUSH(arena, into, {offset, size / 2, IRL_SCALAR_FLOAT});
        IRL_PUSH(arena, into, {offset + size / 2, size / 2, IRL_SCALAR_FLOAT});
    } else if (size) {
        struct irl_arch_scalar scalar = {offset, size, IRL_SCALAR_INTEGER};
        if (is_long_double(type))
            scalar.kind = IRL_SCALAR_LONG_DOUBLE;
        else if (type->kind == IRL_TYPE_FLOAT || type->is_vector)
            scalar.kind = IRL_SCALAR_FLOAT;
        IRL_PUSH(arena, into, scalar);
    }
    return fits;
}

bool irl_type_copies_trivially(struct irl_arena *arena, struct irl_type *type)
{
    return flatten(arena, type, 0, &(scalars){0}, 0);
}

size_t irl_type_register_parts(struct irl_arena *arena, struct irl_type *type,
                               struct irl_arch_part ret[static 2])
{
    uint64_t size = irl_type_size(type);
    struct irl_type *real = irl_type_real(type);
    if (real->kind == IRL_TYPE_COMPLEX && size > REGISTER_BYTES && is_long_double(real))
        return irl_arch_complex_long_double_parts(ret);
    scalars found = {0};
    if (size > REGISTER_BYTES || !flatten(arena, type, 0, &found, 0))
        return 0;
    return irl_arch_return_parts(found.at, found.count, size, ret);
}

struct irl_value irl_value_returned(struct irl_frame *frame, struct irl_type *type)
{
    struct irl_arena *arena = &frame->stop->arena;
    struct irl_arch_part parts[2];
    size_t count = irl_type_register_parts(arena, type, parts);
    if (!count)
        return irl_value_at(type, irl_frame_registers(frame)->values[irl_arch.result]);
    size_t size = IRL_MAX(irl_type_size(type), REGISTER_BYTES);
    uint8_t *bytes = irl_arena_alloc(arena, size);
    for (size_t i = 0, at = 0; i < count; at += parts[i++].size) {
        struct irl_place part =
            irl_frame_register(frame, parts[i].number, parts[i].number >= irl_arch.unwound_count);
        if (part.trouble)
            return (struct irl_value){.type = type, .place = part};
        memcpy(bytes + at, part.bytes, parts[i].size);
    }
    return (struct irl_value){.type = type, .place = {.bytes = bytes, .size = size}};
}
