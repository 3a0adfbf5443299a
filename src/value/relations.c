// How C++ relates types. Each unit has DIEs of its own for a type, so they are compared by shape
// and by name.
#include "irlens/value.h"

#include <dwarf.h>

enum { DEPTH_LIMIT = 32 };

static enum irl_builtin floating_type(struct irl_type *type)
{
    const char *name = irl_type_name(type);
    switch (type->size) {
    case 2:
        return strstr(name, "bf") ? IRL_BF16 : IRL_F16;
    case sizeof(float):
        return IRL_F32;
    case sizeof(double):
        return IRL_F64;
    default:
        return strstr(name, "128") ? IRL_F128 : IRL_LONG_DOUBLE;
    }
}

static enum irl_builtin integer_type(struct irl_type *type)
{
    static const enum irl_builtin by_name[] = {IRL_CHAR,
                                               IRL_WCHAR,
                                               IRL_CHAR8,
                                               IRL_CHAR16,
                                               IRL_CHAR32,
                                               IRL_LONG_LONG,
                                               IRL_UNSIGNED_LONG_LONG};
    static const enum irl_builtin by_size[] = {IRL_SIGNED_CHAR, IRL_UNSIGNED_CHAR, IRL_I16, IRL_U16,
                                               IRL_I32,         IRL_U32,           IRL_I64, IRL_U64,
                                               IRL_I128,        IRL_U128};
    const char *name = irl_type_name(type);
    if (strstr(name, "BitInt")) // which has rules of its own, and a width that is not recorded
        return IRL_BUILTIN_COUNT;
    for (size_t i = 0; i < IRL_COUNT(by_name); i++)
        if (irl_equal(name, irl_type_name(irl_type_builtin(type->modules, by_name[i]))))
            return by_name[i];
    for (size_t i = 0; i < IRL_COUNT(by_size); i++) {
        const struct irl_type *builtin = irl_type_builtin(type->modules, by_size[i]);
        if (builtin->size == type->size && builtin->is_signed == type->is_signed)
            return by_size[i];
    }
    return IRL_BUILTIN_COUNT;
}

enum irl_builtin irl_type_fundamental(struct irl_type *type)
{
    type = irl_type_strip(type);
    switch (type->kind) {
    case IRL_TYPE_VOID:
        return IRL_VOID;
    case IRL_TYPE_BOOL:
        return IRL_BOOL;
    case IRL_TYPE_INT:
    case IRL_TYPE_CHAR:
        return integer_type(type);
    case IRL_TYPE_FLOAT:
        return floating_type(type);
    case IRL_TYPE_POINTER:
        return irl_equal(type->name, "decltype(nullptr)") ? IRL_NULLPTR : IRL_BUILTIN_COUNT;
    default:
        return IRL_BUILTIN_COUNT;
    }
}

static bool match(struct irl_type *a, struct irl_type *b, bool with_qualifiers, int depth);

// The parameters of a function type, without `this`.
static bool next_parameter(struct irl_type *function, Dwarf_Die *at, bool first)
{
    if (!function->module)
        return false;
    int status = first ? dwarf_child(&function->die, at) : dwarf_siblingof(at, at);
    if (status != 0)
        return false;
    while (dwarf_tag(at) != DW_TAG_formal_parameter || irl_die_flag(at, DW_AT_artificial))
        if (dwarf_siblingof(at, at))
            return false;
    return true;
}

static bool same_parameters(struct irl_type *a, struct irl_type *b, int depth)
{
    Dwarf_Die of_a, of_b;
    for (bool first = true;; first = false) {
        bool a_has = next_parameter(a, &of_a, first), b_has = next_parameter(b, &of_b, first);
        if (!a_has || !b_has)
            return a_has == b_has;
        if (!match(irl_type_of_die(a->module, &of_a), irl_type_of_die(b->module, &of_b), true,
                   depth))
            return false;
    }
}

static bool match(struct irl_type *a, struct irl_type *b, bool with_qualifiers, int depth)
{
    a = irl_type_strip(a);
    b = irl_type_strip(b);
    if (a == b || ++depth > DEPTH_LIMIT)
        return a == b;
    enum irl_builtin of_a = irl_type_fundamental(a), of_b = irl_type_fundamental(b);
    if (of_a != IRL_BUILTIN_COUNT || of_b != IRL_BUILTIN_COUNT)
        return of_a == of_b;
    if (a->kind != b->kind)
        return false;
    switch (a->kind) {
    case IRL_TYPE_FUNCTION:
        return match(a->target, b->target, true, depth) && same_parameters(a, b, depth);
    case IRL_TYPE_ARRAY:
    case IRL_TYPE_POINTER:
    case IRL_TYPE_REFERENCE:
        if (with_qualifiers && irl_type_qualifiers(a->target) != irl_type_qualifiers(b->target))
            return false;
        return a->count == b->count && !a->qualifier == !b->qualifier &&
               (!a->qualifier || irl_equal(a->qualifier, b->qualifier)) &&
               match(a->target, b->target, with_qualifiers, depth);
    default:
        // All lambdas, and all classes and enums with no name, are spelled alike.
        if (a->module && b->module && irl_ends_with(irl_type_name(a), ")"))
            return a->size == b->size && a->die.cu != b->die.cu &&
                   irl_die_number(&a->die, DW_AT_decl_line, 0) ==
                       irl_die_number(&b->die, DW_AT_decl_line, 0);
        return irl_equal(irl_type_canonical(a), irl_type_canonical(b));
    }
}

bool irl_type_same(struct irl_type *a, struct irl_type *b)
{
    return match(a, b, true, 0);
}

bool irl_type_similar(struct irl_type *a, struct irl_type *b)
{
    return match(a, b, false, 0);
}

size_t irl_type_count_base(struct irl_type *derived, struct irl_type *base, struct irl_field *first)
{
    size_t count = 0;
    if (irl_type_strip(derived)->kind != IRL_TYPE_STRUCT ||
        irl_type_strip(base)->kind != IRL_TYPE_STRUCT || irl_type_same(derived, base))
        return 0;
    IRL_EACH(each, &irl_type_layout(derived)->bases)
        if (irl_type_same(each->type, base) && count++ == 0 && first)
            *first = *each;
    return count;
}
