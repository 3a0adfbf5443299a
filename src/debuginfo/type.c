// Types: from DIEs, and made by irlens.
#include "stand_in.h"

enum { ALIAS_LIMIT = 64, RANK_LIMIT = 16, POINTER_SIZE = 8 };

void irl_builtins_init(struct irl_modules *modules)
{
    static const struct irl_type builtins[IRL_BUILTIN_COUNT] = {
        [IRL_VOID] = {IRL_TYPE_VOID, .name = "void"},
        [IRL_BOOL] = {IRL_TYPE_BOOL, 1, .name = "bool"},
        [IRL_CHAR] = {IRL_TYPE_CHAR, 1, .is_signed = true, .name = "char"},
        [IRL_I8] = {IRL_TYPE_INT, 1, .is_signed = true, .name = "int8_t"},
        [IRL_U8] = {IRL_TYPE_INT, 1, .name = "uint8_t"},
        [IRL_I16] = {IRL_TYPE_INT, 2, .is_signed = true, .name = "short"},
        [IRL_U16] = {IRL_TYPE_INT, 2, .name = "unsigned short"},
        [IRL_I32] = {IRL_TYPE_INT, 4, .is_signed = true, .name = "int"},
        [IRL_U32] = {IRL_TYPE_INT, 4, .name = "unsigned int"},
        [IRL_I64] = {IRL_TYPE_INT, 8, .is_signed = true, .name = "long"},
        [IRL_U64] = {IRL_TYPE_INT, 8, .name = "unsigned long"},
        [IRL_F32] = {IRL_TYPE_FLOAT, 4, .name = "float"},
        [IRL_F64] = {IRL_TYPE_FLOAT, 8, .name = "double"},
        [IRL_SIGNED_CHAR] = {IRL_TYPE_INT, 1, .is_signed = true, .name = "signed char"},
        [IRL_UNSIGNED_CHAR] = {IRL_TYPE_INT, 1, .name = "unsigned char"},
        [IRL_WCHAR] = {IRL_TYPE_CHAR, 4, .is_signed = true, .name = "wchar_t"},
        [IRL_CHAR8] = {IRL_TYPE_CHAR, 1, .name = "char8_t"},
        [IRL_CHAR16] = {IRL_TYPE_CHAR, 2, .name = "char16_t"},
        [IRL_CHAR32] = {IRL_TYPE_CHAR, 4, .name = "char32_t"},
        [IRL_LONG_LONG] = {IRL_TYPE_INT, 8, .is_signed = true, .name = "long long"},
        [IRL_UNSIGNED_LONG_LONG] = {IRL_TYPE_INT, 8, .name = "unsigned long long"},
        [IRL_I128] = {IRL_TYPE_INT, 16, .is_signed = true, .name = "__int128"},
        [IRL_U128] = {IRL_TYPE_INT, 16, .name = "unsigned __int128"},
        [IRL_F16] = {IRL_TYPE_FLOAT, 2, .name = "_Float16"},
        [IRL_BF16] = {IRL_TYPE_FLOAT, 2, .name = "__bf16"},
        [IRL_LONG_DOUBLE] = {IRL_TYPE_FLOAT, 16, .name = "long double"},
        [IRL_F128] = {IRL_TYPE_FLOAT, 16, .name = "__float128"},
        [IRL_NULLPTR] = {IRL_TYPE_POINTER, POINTER_SIZE, .name = "decltype(nullptr)"},
        [IRL_TEXT] = {IRL_TYPE_TEXT, .name = "text"},
        [IRL_REGISTER] = {IRL_TYPE_INT, 8, .name = "uint64_t"},
    };
    for (size_t i = 0; i < IRL_BUILTIN_COUNT; i++) {
        modules->builtins[i] = builtins[i];
        modules->builtins[i].modules = modules;
    }
    modules->builtins[IRL_NULLPTR].target = &modules->builtins[IRL_VOID];
}

struct irl_type *irl_type_builtin(struct irl_modules *modules, enum irl_builtin which)
{
    return &modules->builtins[which];
}

struct irl_type *irl_type_integer(struct irl_modules *modules, uint64_t size, bool is_signed)
{
    switch (size) {
    case 1:
        return &modules->builtins[is_signed ? IRL_I8 : IRL_U8];
    case 2:
        return &modules->builtins[is_signed ? IRL_I16 : IRL_U16];
    case 4:
        return &modules->builtins[is_signed ? IRL_I32 : IRL_U32];
    default:
        return &modules->builtins[is_signed ? IRL_I64 : IRL_U64];
    }
}

static struct irl_type *make(struct irl_arena *arena, struct irl_modules *modules,
                             enum irl_type_kind kind, uint64_t size)
{
    struct irl_type *type = IRL_NEW(arena, struct irl_type);
    *type = (struct irl_type){.kind = kind, .size = size, .modules = modules};
    return type;
}

struct irl_type *irl_type_pointer_to(struct irl_type *type)
{
    if (!type->pointer) {
        type->pointer = make(&type->modules->arena, type->modules, IRL_TYPE_POINTER, POINTER_SIZE);
        type->pointer->target = type;
    }
    return type->pointer;
}

// Makes a qualified type or a reference, once.
static struct irl_type *derive(struct irl_type *type, struct irl_type **kept,
                               enum irl_type_kind kind, const char *qualifier)
{
    if (!*kept) {
        *kept = make(&type->modules->arena, type->modules, kind,
                     kind == IRL_TYPE_REFERENCE ? POINTER_SIZE : 0);
        (*kept)->target = type;
        (*kept)->qualifier = qualifier;
    }
    return *kept;
}

struct irl_type *irl_type_reference_to(struct irl_type *type, bool to_rvalue)
{
    return derive(type, &type->references[to_rvalue], IRL_TYPE_REFERENCE, to_rvalue ? "&&" : "&");
}

unsigned irl_type_qualifiers(struct irl_type *type)
{
    unsigned qualifiers = 0;
    for (int i = 0; i < ALIAS_LIMIT; i++, type = type->target) {
        if (type->kind != IRL_TYPE_ALIAS && type->kind != IRL_TYPE_ARRAY)
            break;
        if (irl_equal(type->qualifier, "const"))
            qualifiers |= IRL_CONST;
        if (irl_equal(type->qualifier, "volatile"))
            qualifiers |= IRL_VOLATILE;
    }
    return qualifiers;
}

struct irl_type *irl_type_qualified(struct irl_type *type, unsigned qualifiers)
{
    qualifiers &= ~irl_type_qualifiers(type);
    if (qualifiers & IRL_VOLATILE)
        type = derive(type, &type->qualified[0], IRL_TYPE_ALIAS, "volatile");
    if (qualifiers & IRL_CONST)
        type = derive(type, &type->qualified[1], IRL_TYPE_ALIAS, "const");
    return type;
}

struct irl_type *irl_type_array_of(struct irl_arena *arena, struct irl_type *element,
                                   uint64_t count)
{
    struct irl_type *type = make(arena, element->modules, IRL_TYPE_ARRAY, 0);
    type->target = element;
    type->count = count;
    return type;
}

struct irl_type *irl_type_make_struct(struct irl_modules *modules, const char *name, uint64_t size)
{
    struct irl_type *type = make(&modules->arena, modules, IRL_TYPE_STRUCT, size);
    type->name = irl_arena_strdup(&modules->arena, name);
    type->layout = IRL_NEW(&modules->arena, struct irl_layout);
    return type;
}

void irl_type_add_field(struct irl_type *type, const char *name, struct irl_type *of,
                        uint64_t offset)
{
    name = irl_arena_strdup(&type->modules->arena, name);
    IRL_PUSH(&type->modules->arena, &type->layout->fields,
             {.name = name, .declared = name, .type = of, .owner = type, .offset = offset});
}

static void read_base_type(struct irl_type *type)
{
    uint64_t encoding = irl_die_number(&type->die, DW_AT_encoding, DW_ATE_unsigned);
    IRL_AUTO_BUF name = {0};
    irl_add_usual_name(&name, dwarf_diename(&type->die) ? dwarf_diename(&type->die) : "(unnamed)");
    type->name = irl_arena_strdup(&type->modules->arena, irl_buf_text(&name));
    type->is_signed = encoding == DW_ATE_signed || encoding == DW_ATE_signed_char;
    if (encoding == DW_ATE_boolean)
        type->kind = IRL_TYPE_BOOL;
    else if (encoding == DW_ATE_float)
        type->kind = IRL_TYPE_FLOAT;
    else if (encoding == DW_ATE_complex_float)
        type->kind = IRL_TYPE_COMPLEX;
    else if (encoding == DW_ATE_signed_char || encoding == DW_ATE_unsigned_char ||
             encoding == DW_ATE_UTF || irl_among(type->name, "wchar_t char8_t"))
        type->kind = IRL_TYPE_CHAR;
    else
        type->kind = IRL_TYPE_INT;
}

static void read_bound(struct irl_type *array, Dwarf_Die *subrange)
{
    Dwarf_Attribute bound;
    bool is_count = dwarf_attr_integrate(subrange, DW_AT_count, &bound) != NULL;
    array->unbounded = true;
    if (!is_count && !dwarf_attr_integrate(subrange, DW_AT_upper_bound, &bound))
        return;
    if (dwarf_whatform(&bound) != DW_FORM_sec_offset &&
        dwarf_formudata(&bound, &array->count) == 0) {
        array->count += !is_count; // an upper bound is the last index
        array->unbounded = false;
    } else {
        array->count = 0;
        array->bound = *subrange;
    }
}

static void read_array(struct irl_type *type)
{
    struct irl_type *element = irl_type_of_die(type->module, &type->die), *row = NULL;
    type->kind = IRL_TYPE_ARRAY;
    type->is_vector = irl_die_flag(&type->die, DW_AT_GNU_vector);
    type->target = element;
    IRL_DIE_EACH(child, &type->die) {
        if (dwarf_tag(&child) != DW_TAG_subrange_type)
            continue;
        if (row)
            row = row->target = irl_type_array_of(&type->modules->arena, element, 0);
        else
            row = type;
        row->module = type->module;
        read_bound(row, &child);
    }
}

static void read_enum(struct irl_type *type)
{
    type->kind = IRL_TYPE_ENUM;
    type->target = irl_type_of_die(type->module, &type->die);
    struct irl_type *underlying = irl_type_strip(type->target);
    type->is_signed = underlying->kind == IRL_TYPE_VOID || underlying->is_signed;
    if (!type->size)
        type->size = underlying->size;
}

static void read_derived(struct irl_type *type, enum irl_type_kind kind, const char *qualifier)
{
    type->target = irl_type_of_die(type->module, &type->die);
    type->kind = kind;
    type->qualifier = qualifier;
    if (kind == IRL_TYPE_MEMBER_POINTER && type->target->kind == IRL_TYPE_FUNCTION)
        type->size = 2 * (uint64_t)POINTER_SIZE;
    else if (kind != IRL_TYPE_ALIAS && kind != IRL_TYPE_FUNCTION)
        type->size = POINTER_SIZE;
}

static void read_type(struct irl_type *type)
{
    static const struct {
        int tag;
        enum irl_type_kind kind;
        const char *qualifier;
    } derived[] = {
        {DW_TAG_pointer_type, IRL_TYPE_POINTER, NULL},
        {DW_TAG_typedef, IRL_TYPE_ALIAS, NULL},
        {DW_TAG_template_alias, IRL_TYPE_ALIAS, NULL},
        {DW_TAG_const_type, IRL_TYPE_ALIAS, "const"},
        {DW_TAG_volatile_type, IRL_TYPE_ALIAS, "volatile"},
        {DW_TAG_restrict_type, IRL_TYPE_ALIAS, "restrict"},
        {DW_TAG_atomic_type, IRL_TYPE_ALIAS, "_Atomic"},
        {DW_TAG_reference_type, IRL_TYPE_REFERENCE, "&"},
        {DW_TAG_rvalue_reference_type, IRL_TYPE_REFERENCE, "&&"},
        {DW_TAG_ptr_to_member_type, IRL_TYPE_MEMBER_POINTER, NULL},
        {DW_TAG_subroutine_type, IRL_TYPE_FUNCTION, NULL},
        {DW_TAG_subprogram, IRL_TYPE_FUNCTION, NULL},
    };
    int tag = dwarf_tag(&type->die);
    type->size = irl_die_number(&type->die, DW_AT_byte_size, 0);
    type->declared_only = dwarf_hasattr(&type->die, DW_AT_declaration);
    for (size_t i = 0; i < IRL_COUNT(derived); i++)
        if (derived[i].tag == tag)
            read_derived(type, derived[i].kind, derived[i].qualifier);
    if (tag == DW_TAG_base_type) {
        read_base_type(type);
    } else if (tag == DW_TAG_array_type) {
        read_array(type);
    } else if (tag == DW_TAG_enumeration_type) {
        read_enum(type);
    } else if (irl_tag_is_class(tag)) {
        type->kind = IRL_TYPE_STRUCT;
        type->is_union = tag == DW_TAG_union_type;
    } else if (tag == DW_TAG_unspecified_type && dwarf_diename(&type->die)) { // nullptr's
        read_derived(type, IRL_TYPE_POINTER, NULL);
        type->name = dwarf_diename(&type->die);
    }
}

struct irl_type *irl_type_from_die(struct irl_module *module, Dwarf_Die *die)
{
    Dwarf_Die in_type_unit;
    Dwarf_Attribute signature;
    if (dwarf_formref_die(dwarf_attr(die, DW_AT_signature, &signature), &in_type_unit))
        die = &in_type_unit;
    struct irl_modules *modules = module->owner;
    struct irl_type *type = irl_table_get(&modules->types, (uintptr_t)die->addr);
    if (!type) {
        type = make(&modules->arena, modules, IRL_TYPE_VOID, 0);
        type->module = module;
        type->die = *die;
        irl_table_put(&modules->types, (uintptr_t)die->addr, type);
        read_type(type);
    }
    return type;
}

struct irl_type *irl_type_of_die(struct irl_module *module, Dwarf_Die *die)
{
    Dwarf_Die type;
    if (!irl_die_follow(die, DW_AT_type, &type))
        return irl_type_builtin(module->owner, IRL_VOID);
    return irl_type_from_die(module, &type);
}

struct irl_type *irl_type_strip(struct irl_type *type)
{
    for (int i = 0; type->kind == IRL_TYPE_ALIAS; i++) {
        if (i == ALIAS_LIMIT) // damaged debug info may have a circle
            return irl_type_builtin(type->modules, IRL_VOID);
        type = type->target;
    }
    return type;
}

struct irl_type *irl_type_real(struct irl_type *type)
{
    type = irl_type_strip(type);
    if (type->declared_only && !type->module && !type->definition) // irlens made it: no unit has it
        type->definition = irl_type_stand_in(type, false);
    if (type->definition)
        return type->definition;
    if (!type->declared_only || !type->module ||
        (type->kind != IRL_TYPE_STRUCT && type->kind != IRL_TYPE_ENUM))
        return type;
    // A search that failed is made again once other modules are loaded.
    if (type->searched_in != type->modules->generation + 1) {
        // A string's stand-in serves as well as its definition, which few programs have.
        struct irl_type *found = irl_type_stand_in(type, true);
        if (!found)
            found = irl_modules_find_type(type->modules, irl_type_name(type),
                                          irl_unit_of(type->module, &type->die));
        if (!found && !irl_interrupted())
            found = irl_type_stand_in(type, false);
        if (found)
            found = irl_type_strip(found);
        if (found && found->kind == type->kind && !found->declared_only)
            type->definition = found;
        else if (!irl_interrupted())
            type->searched_in = type->modules->generation + 1;
    }
    return type->definition ? type->definition : type;
}

uint64_t irl_type_size(struct irl_type *type)
{
    uint64_t count = 1;
    type = irl_type_real(type);
    for (int rank = 0; type->kind == IRL_TYPE_ARRAY && rank < RANK_LIMIT; rank++) {
        count *= type->count;
        type = irl_type_real(type->target);
    }
    return count * type->size;
}

static struct irl_type *find_argument(struct irl_module *module, Dwarf_Die *die, size_t *index,
                                      bool in_pack)
{
    IRL_DIE_EACH(child, die) {
        int tag = dwarf_tag(&child);
        struct irl_type *found = NULL;
        if (tag == DW_TAG_GNU_template_parameter_pack && !in_pack)
            found = find_argument(module, &child, index, true);
        else if ((tag == DW_TAG_template_type_parameter ||
                  tag == DW_TAG_template_value_parameter) &&
                 (*index)-- == 0)
            found = irl_type_of_die(module, &child);
        if (found)
            return found;
    }
    return NULL;
}

struct irl_type *irl_type_argument(struct irl_type *type, size_t index)
{
    type = irl_type_real(type);
    return type->module ? find_argument(type->module, &type->die, &index, false) : NULL;
}

const struct irl_enumerator *irl_type_enumerators(struct irl_type *type, size_t *count)
{
    type = irl_type_real(type);
    uint64_t value;
    if (type->kind == IRL_TYPE_ENUM && !type->enumerators.count)
        IRL_DIE_EACH(child, &type->die)
            if (dwarf_tag(&child) == DW_TAG_enumerator && dwarf_diename(&child) &&
                irl_die_constant(&child, &value))
                IRL_PUSH(&type->modules->arena, &type->enumerators, {dwarf_diename(&child), value});
    *count = type->enumerators.count;
    return type->enumerators.at;
}

bool irl_type_is_closure(struct irl_type *type)
{
    type = irl_type_strip(type);
    return type->kind == IRL_TYPE_STRUCT && type->module && irl_die_is_closure(&type->die);
}
