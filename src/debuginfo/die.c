// Attributes and qualified names of DIEs.
#include "internal.h"

enum { CHAIN_LIMIT = 8 };

uint64_t irl_die_number(Dwarf_Die *die, unsigned attribute, uint64_t otherwise)
{
    Dwarf_Attribute found;
    Dwarf_Word number;
    if (dwarf_formudata(dwarf_attr_integrate(die, attribute, &found), &number) != 0)
        return otherwise;
    return number;
}

bool irl_die_flag(Dwarf_Die *die, unsigned attribute)
{
    Dwarf_Attribute found;
    bool flag;
    return dwarf_formflag(dwarf_attr_integrate(die, attribute, &found), &flag) == 0 && flag;
}

bool irl_die_follow(Dwarf_Die *die, unsigned attribute, Dwarf_Die *ret)
{
    Dwarf_Attribute found;
    return dwarf_formref_die(dwarf_attr_integrate(die, attribute, &found), ret) != NULL;
}

const char *irl_die_string(Dwarf_Die *die, unsigned attribute)
{
    Dwarf_Attribute found;
    return dwarf_formstring(dwarf_attr_integrate(die, attribute, &found));
}

const char *irl_die_symbol(Dwarf_Die *die)
{
    const char *symbol = irl_die_string(die, DW_AT_linkage_name);
    return symbol ? symbol : dwarf_diename(die);
}

size_t irl_die_expression(Dwarf_Die *die, unsigned attribute, Dwarf_Op **ret)
{
    Dwarf_Attribute found;
    size_t count;
    return dwarf_getlocation(dwarf_attr(die, attribute, &found), ret, &count) == 0 ? count : 0;
}

bool irl_die_has_code(Dwarf_Die *die)
{
    return dwarf_hasattr(die, DW_AT_low_pc) || dwarf_hasattr(die, DW_AT_ranges);
}

bool irl_die_is_public(Dwarf_Die *die, struct irl_type *owner)
{
    bool in_class = owner->module && dwarf_tag(&owner->die) == DW_TAG_class_type;
    uint64_t by_default = in_class ? DW_ACCESS_private : DW_ACCESS_public;
    return irl_die_number(die, DW_AT_accessibility, by_default) == DW_ACCESS_public;
}

// Both compilers write a negative number as a LEB, so the forms of a fixed size are unsigned.
bool irl_attribute_is_signed(Dwarf_Attribute *attribute)
{
    unsigned form = dwarf_whatform(attribute);
    return form == DW_FORM_sdata || form == DW_FORM_implicit_const;
}

bool irl_die_constant(Dwarf_Die *die, uint64_t *ret)
{
    Dwarf_Attribute found;
    if (!dwarf_attr_integrate(die, DW_AT_const_value, &found))
        return false;
    if (irl_attribute_is_signed(&found))
        return dwarf_formsdata(&found, (Dwarf_Sword *)ret) == 0;
    return dwarf_formudata(&found, ret) == 0;
}

Dwarf_Die irl_die_declaration(Dwarf_Die *die)
{
    Dwarf_Die at = *die, next;
    Dwarf_Attribute link;
    for (int i = 0; i < CHAIN_LIMIT; i++) {
        // The declaration in a type unit may lead back to the definition beside it.
        bool stub = !dwarf_hasattr(&at, DW_AT_name) && dwarf_attr(&at, DW_AT_signature, &link);
        if (!(stub || dwarf_attr(&at, DW_AT_abstract_origin, &link) ||
              dwarf_attr(&at, DW_AT_specification, &link)) ||
            !dwarf_formref_die(&link, &next))
            break;
        at = next;
    }
    return at;
}

bool irl_tag_is_template_parameter(int tag)
{
    return tag == DW_TAG_template_type_parameter || tag == DW_TAG_template_value_parameter ||
           tag == DW_TAG_GNU_template_parameter_pack || tag == DW_TAG_GNU_template_template_param;
}

// As with -gsimple-template-names.
static bool lacks_arguments(Dwarf_Die *die, const char *name)
{
    Dwarf_Die first;
    return !strchr(name, '<') && dwarf_child(die, &first) == 0 &&
           irl_tag_is_template_parameter(dwarf_tag(&first));
}

bool irl_die_is_closure(Dwarf_Die *die)
{
    const char *name = dwarf_diename(die);
    if (name)
        return irl_starts_with(name, "<lambda");
    bool only_captures = dwarf_tag(die) == DW_TAG_class_type; // clang may list no methods
    IRL_DIE_EACH(child, die)
        if (dwarf_tag(&child) == DW_TAG_subprogram) {
            const char *method = dwarf_diename(&child);
            if (irl_starts_with(method, "operator()") || (method && strstr(method, "<lambda")))
                return true;
            only_captures = false;
        }
    return only_captures;
}

static void add_value_argument(struct irl_buf *into, struct irl_module *module, Dwarf_Die *die)
{
    struct irl_type *type = irl_type_strip(irl_type_of_die(module, die));
    uint64_t value = 0;
    irl_die_constant(die, &value);
    if (type->kind == IRL_TYPE_ENUM)
        irl_buf_printf(into, "(%s)", irl_type_name(type));
    if (type->kind == IRL_TYPE_BOOL)
        irl_buf_puts(into, value ? "true" : "false");
    else
        irl_buf_printf(into, type->is_signed ? "%" PRId64 : "%" PRIu64, value);
}

static void add_arguments(struct irl_buf *into, struct irl_module *module, Dwarf_Die *die,
                          bool in_pack)
{
    IRL_DIE_EACH(child, die) {
        int tag = dwarf_tag(&child);
        if (tag == DW_TAG_GNU_template_parameter_pack && !in_pack)
            add_arguments(into, module, &child, true);
        if (!irl_tag_is_template_parameter(tag) || tag == DW_TAG_GNU_template_parameter_pack)
            continue;
        if (!irl_ends_with(into->data, "<"))
            irl_buf_puts(into, ", ");
        const char *template = irl_die_string(&child, DW_AT_GNU_template_name);
        if (tag == DW_TAG_template_value_parameter)
            add_value_argument(into, module, &child);
        else if (template)
            irl_buf_puts(into, template);
        else
            irl_buf_puts(into, irl_type_name(irl_type_of_die(module, &child)));
    }
}

static const char *unnamed(Dwarf_Die *die)
{
    switch (dwarf_tag(die)) {
    case DW_TAG_namespace:
        return IRL_ANONYMOUS;
    case DW_TAG_union_type:
        return "(unnamed union)";
    case DW_TAG_enumeration_type:
        return "(unnamed enum)";
    case DW_TAG_structure_type:
    case DW_TAG_class_type:
        return irl_die_is_closure(die) ? "(lambda)" : "(unnamed struct)";
    default:
        return "(unnamed)";
    }
}

static void add_scope(struct irl_buf *into, struct irl_module *module, Dwarf_Die *die)
{
    Dwarf_Die parent;
    if (!irl_die_parent(module, die, &parent))
        return;
    if (dwarf_tag(&parent) == DW_TAG_enumeration_type && !irl_die_flag(&parent, DW_AT_enum_class))
        add_scope(into, module, &parent);
    else
        irl_buf_printf(into, "%s::", irl_die_name(module, &parent));
}

const char *irl_die_name(struct irl_module *module, Dwarf_Die *die)
{
    struct irl_modules *modules = module->owner;
    char *known = irl_table_get(&modules->die_names, (uintptr_t)die->addr);
    if (known)
        return known;
    // In damaged debug info a name may contain itself.
    irl_table_put(&modules->die_names, (uintptr_t)die->addr, "?");
    Dwarf_Die declaration = irl_die_declaration(die);
    const char *own = dwarf_diename(&declaration);
    if (!own)
        own = dwarf_diename(die);
    IRL_AUTO_BUF name = {0};
    add_scope(&name, module, &declaration);
    irl_add_usual_name(&name, own ? own : unnamed(&declaration));
    if (own && irl_tag_is_class(dwarf_tag(die)) && lacks_arguments(&declaration, own)) {
        irl_buf_putc(&name, '<');
        add_arguments(&name, module, &declaration, false);
        irl_buf_puts(&name, irl_ends_with(name.data, ">") ? " >" : ">");
    }
    known = irl_arena_strdup(&modules->arena, name.data);
    irl_table_put(&modules->die_names, (uintptr_t)die->addr, known);
    return known;
}
