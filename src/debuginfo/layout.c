// The members of a class, with those of its bases and anonymous unions in one list.
#include "internal.h"
#include "irlens/declarations.h"

enum { DEPTH_LIMIT = 64 };

// Where a base or an anonymous member lies in the class that is being laid out.
struct position {
    const struct irl_virtual_hop *hop;
    uint64_t offset;
    struct irl_type *owner;
    struct irl_type *direct_base; // through which it is reached; NULL in the class itself
    int depth;
};

struct builder {
    struct irl_arena *arena;
    struct irl_layout *layout;
    IRL_VEC(struct position) origins; // one for each field
    bool is_quick;
};

static void add_members(struct builder *builder, struct irl_type *type, struct position at);

static uint64_t member_offset(Dwarf_Die *die)
{
    Dwarf_Op *ops; // libdw gives a constant as DW_OP_plus_uconst too
    if (irl_die_expression(die, DW_AT_data_member_location, &ops) == 1)
        return ops[0].number;
    return irl_die_number(die, DW_AT_data_member_location, 0);
}

// The location of a virtual base is "dup, deref, SLOT, minus, deref, plus".
static uint64_t vtable_slot(Dwarf_Die *die)
{
    enum { SLOT_OP = 2, OP_COUNT = 6 };
    Dwarf_Op *ops;
    if (irl_die_expression(die, DW_AT_data_member_location, &ops) < OP_COUNT)
        return 0;
    const Dwarf_Op *slot = &ops[SLOT_OP];
    if (slot->atom >= DW_OP_lit0 && slot->atom <= DW_OP_lit31)
        return slot->atom - DW_OP_lit0;
    return slot->number;
}

static bool has_virtual_base(const struct irl_layout *layout, struct irl_type *base)
{
    IRL_EACH(known, &layout->bases)
        if (known->hop && known->offset == 0 &&
            irl_equal(irl_type_canonical(known->type), irl_type_canonical(base)))
            return true;
    return false;
}

// A failure is not remembered, since a full search may yet succeed.
static struct irl_type *quick_definition(struct irl_type *type)
{
    type = irl_type_strip(type);
    if (!type->declared_only || type->definition || !type->module)
        return irl_type_real(type);
    struct irl_name_query query = {.kind = IRL_NAME_TYPE,
                                   .name = irl_type_name(type),
                                   .is_quick = true,
                                   .near = irl_unit_of(type->module, &type->die)};
    struct irl_found found;
    return irl_modules_find(type->modules, &query, &found) ? irl_type_real(type) : type;
}

static void add_base(struct builder *builder, struct irl_type *derived, Dwarf_Die *die,
                     struct position at)
{
    struct irl_type *base = irl_type_of_die(derived->module, die);
    base = builder->is_quick ? quick_definition(base) : irl_type_real(base);
    if (irl_die_number(die, DW_AT_virtuality, DW_VIRTUALITY_none) != DW_VIRTUALITY_none) {
        builder->layout->polymorphic = true;
        if (has_virtual_base(builder->layout, base))
            return;
        struct irl_virtual_hop hop = {at.hop, at.offset, vtable_slot(die)};
        at.hop = irl_arena_copy(builder->arena, &hop, sizeof hop);
        at.offset = 0;
    } else {
        at.offset += member_offset(die);
    }
    at.owner = base;
    if (!at.direct_base)
        at.direct_base = base;
    IRL_PUSH(builder->arena, &builder->layout->bases,
             {.type = base,
              .owner = derived,
              .hop = at.hop,
              .offset = at.offset,
              .is_public_base = irl_die_is_public(die, derived)});
    if (base->declared_only)
        builder->layout->missing_base = irl_type_name(base);
    else
        add_members(builder, base, at);
}

static void place_bits(struct irl_field *field, Dwarf_Die *die)
{
    uint64_t size = irl_die_number(die, DW_AT_bit_size, 0);
    if (!size || size >= 8 * sizeof(__uint128_t))
        return;
    uint64_t first = irl_die_number(die, DW_AT_data_bit_offset, 0);
    if (dwarf_hasattr(die, DW_AT_bit_offset)) { // counts from the top of the storage unit
        uint64_t unit = irl_die_number(die, DW_AT_byte_size, irl_type_size(field->type));
        first = unit * 8 - irl_die_number(die, DW_AT_bit_offset, 0) - size;
    }
    field->offset += first / 8;
    field->bit_offset = first % 8;
    field->bit_size = size;
}

static void add_member(struct builder *builder, struct irl_type *type, Dwarf_Die *die,
                       struct position at)
{
    const char *name = dwarf_diename(die);
    if (irl_starts_with(name, "_vptr") && irl_die_flag(die, DW_AT_artificial)) {
        builder->layout->polymorphic = true;
        return;
    }
    if (dwarf_hasattr(die, DW_AT_declaration) || dwarf_hasattr(die, DW_AT_external)) // static
        return;
    struct irl_field field = {
        .type = irl_type_of_die(type->module, die), .owner = at.owner, .hop = at.hop};
    at.offset = field.offset = at.offset + member_offset(die);
    if (!name) {
        add_members(builder, irl_type_real(field.type), at);
        return;
    }
    if (irl_starts_with(name, "__") && irl_type_is_closure(type)) // g++ calls a capture `__x`
        name += 2;
    field.name = field.declared = name;
    place_bits(&field, die);
    IRL_PUSH(builder->arena, &builder->layout->fields, field);
    IRL_PUSH(NULL, &builder->origins, at);
}

static void add_members(struct builder *builder, struct irl_type *type, struct position at)
{
    if (type->kind != IRL_TYPE_STRUCT || !type->module || ++at.depth > DEPTH_LIMIT)
        return;
    IRL_DIE_EACH(child, &type->die) {
        int tag = dwarf_tag(&child);
        if (tag == DW_TAG_inheritance)
            add_base(builder, type, &child, at);
        else if (tag == DW_TAG_member)
            add_member(builder, type, &child, at);
    }
}

// As in C++, a member hides those of its name further up; the others take a base's name.
static const char *qualified_name(struct builder *builder, size_t index)
{
    const struct irl_field *fields = builder->layout->fields.at;
    const struct position *own = &builder->origins.at[index];
    bool hidden = false, same_owner = false;
    for (size_t i = 0; i < builder->origins.count; i++) {
        if (i == index || !irl_equal(fields[i].declared, fields[index].declared))
            continue;
        const struct position *other = &builder->origins.at[i];
        hidden |= other->depth <= own->depth || other->direct_base != own->direct_base;
        same_owner |= fields[i].owner == fields[index].owner;
    }
    if (!hidden || !own->direct_base)
        return fields[index].declared;
    const char *base =
        irl_simple_name(builder->arena, irl_type_name(same_owner ? own->direct_base : own->owner));
    return irl_arena_format(builder->arena, "%s::%s", base, fields[index].declared);
}

static void make_names_unique(struct builder *builder)
{
    IRL_AUTO_TABLE taken = {0};
    for (size_t i = 0; i < builder->origins.count; i++) {
        const char *name = qualified_name(builder, i);
        builder->layout->fields.at[i].name = irl_unique_name(builder->arena, &taken, name);
    }
}

static struct irl_layout *build_layout(struct irl_type *type, bool is_quick)
{
    struct irl_arena *arena = &type->modules->arena;
    struct builder builder = {arena, IRL_NEW(arena, struct irl_layout), .is_quick = is_quick};
    add_members(&builder, type, (struct position){.owner = type});
    make_names_unique(&builder);
    free(builder.origins.at);
    return builder.layout;
}

const struct irl_layout *irl_type_layout(struct irl_type *type)
{
    static const struct irl_layout empty;
    type = irl_type_real(type);
    if (type->kind != IRL_TYPE_STRUCT || type->declared_only)
        return &empty;
    // A base that was missing may be in a module that has been loaded since.
    if (type->layout &&
        (!type->layout->missing_base || type->searched_in == type->modules->generation + 1))
        return type->layout;
    struct irl_layout *layout = build_layout(type, false);
    if (!irl_interrupted())
        type->searched_in = type->modules->generation + 1;
    return type->layout = layout;
}

const struct irl_layout *irl_type_quick_layout(struct irl_type *type)
{
    type = irl_type_real(type);
    if (type->kind != IRL_TYPE_STRUCT || type->declared_only)
        return irl_type_layout(type);
    if (!type->layout) // irl_type_layout() builds it again if a base is missing
        type->layout = build_layout(type, true);
    return type->layout;
}

// clang states an `alignas` only on the member that has it.
static uint64_t stated_alignment(struct irl_type *type)
{
    uint64_t alignment = type->module ? irl_die_number(&type->die, DW_AT_alignment, 1) : 1;
    if (type->module && type->kind == IRL_TYPE_STRUCT)
        IRL_DIE_EACH(child, &type->die)
            if (dwarf_tag(&child) == DW_TAG_member && !dwarf_hasattr(&child, DW_AT_declaration))
                alignment = IRL_MAX(alignment, irl_die_number(&child, DW_AT_alignment, 1));
    return alignment;
}

static uint64_t alignment_of(struct irl_type *type, int depth)
{
    type = irl_type_real(type);
    if (depth > DEPTH_LIMIT)
        return 1;
    const struct irl_layout *layout = irl_type_layout(type);
    uint64_t alignment = stated_alignment(type);
    if (type->module && dwarf_hasattr(&type->die, DW_AT_alignment) && irl_is_written_packed(type))
        return IRL_MAX(alignment, 1);
    if (layout->polymorphic || layout->missing_base || type->declared_only ||
        type->kind == IRL_TYPE_MEMBER_POINTER)
        alignment = IRL_MAX(alignment, sizeof(uint64_t));
    IRL_EACH(base, &layout->bases)
        alignment = IRL_MAX(alignment, stated_alignment(base->type));
    if (type->kind == IRL_TYPE_ARRAY && type->is_vector)
        return IRL_MAX(irl_type_size(type), 1);
    if (type->kind == IRL_TYPE_ARRAY)
        return alignment_of(type->target, depth + 1);
    if (type->kind == IRL_TYPE_COMPLEX)
        alignment = IRL_MAX(alignment, type->size / 2);
    else if (type->kind != IRL_TYPE_STRUCT && type->kind != IRL_TYPE_MEMBER_POINTER)
        alignment = IRL_MAX(alignment, type->size);
    bool packed = false;
    IRL_EACH(field, &layout->fields) {
        uint64_t member = alignment_of(field->type, depth + 1);
        alignment = IRL_MAX(alignment, member);
        packed |= !field->bit_size && field->offset % member;
    }
    alignment = IRL_MAX(alignment, 1);
    packed |= type->size % alignment != 0;
    return packed ? stated_alignment(type) : alignment;
}

bool irl_type_alignment_is_known(struct irl_type *type)
{
    type = irl_type_real(type);
    while (type->kind == IRL_TYPE_ARRAY)
        type = irl_type_real(type->target);
    if (type->kind != IRL_TYPE_STRUCT || type->size % 2 || stated_alignment(type) > 1)
        return true;
    uint64_t widest = 1;
    IRL_EACH(field, &irl_type_layout(type)->fields) {
        uint64_t member = irl_type_alignment(field->type);
        if (!field->bit_size && member > 1 && field->offset % 2) // packed to single bytes
            return true;
        widest = IRL_MAX(widest, member);
    }
    return widest == 1 || (irl_type_alignment(type) >= widest && !irl_is_written_packed(type));
}

uint64_t irl_type_alignment(struct irl_type *type)
{
    return alignment_of(type, 0);
}

const struct irl_field *irl_type_field(struct irl_type *type, const char *name)
{
    const struct irl_layout *layout = irl_type_layout(type);
    IRL_EACH(field, &layout->fields)
        if (irl_equal(field->name, name))
            return field;
    IRL_EACH(field, &layout->fields)
        if (irl_equal(field->declared, name))
            return field;
    return NULL;
}

bool irl_type_base(struct irl_type *type, const char *pattern, struct irl_field *ret)
{
    if (irl_type_strip(type)->kind != IRL_TYPE_STRUCT)
        return false;
    *ret = (struct irl_field){.type = irl_type_strip(type)};
    if (irl_matches(pattern, irl_type_canonical(type)))
        return true;
    const struct irl_layout *layout = irl_type_layout(type);
    IRL_EACH(base, &layout->bases)
        if (irl_matches(pattern, irl_type_canonical(base->type))) {
            *ret = *base;
            return true;
        }
    return false;
}
