// From declarations to what a name means, and from that to a value.
#include "scopes.h"

enum { CHAIN_LIMIT = 16 };

struct irl_search irl_search_for(struct irl_stop *stop, struct irl_frame *frame, const char *name,
                                 enum irl_wanted wanted)
{
    size_t length = irl_bare_name_length(name);
    const char *bare = name[length] ? irl_arena_strndup(&stop->arena, name, length) : name;
    if (name[length] == '<' && frame)
        name = IRL_JOIN(&stop->arena, bare, "<",
                        irl_spell_arguments(stop, frame, name + length + 1), ">");
    return (struct irl_search){stop, frame, name, bare, wanted};
}

bool irl_is_declared_later(const struct irl_frame *frame, struct irl_module *module, Dwarf_Die *die)
{
    Dwarf_Die at = *die;
    if (dwarf_tag(&at) == DW_TAG_enumerator && !irl_die_parent(module, die, &at))
        return false;
    if (!frame || !frame->source.file || frame->source.line < 1 ||
        (int)irl_die_number(&at, DW_AT_decl_line, 0) <= frame->source.line)
        return false;
    const char *file = irl_die_file(module, &at, DW_AT_decl_file);
    return file && irl_equal(irl_basename(file), irl_basename(frame->source.file));
}

bool irl_may_be_undeclared(struct irl_frame *frame, struct irl_found function)
{
    Dwarf_Die declaration = irl_die_declaration(&function.die), parent;
    if (!irl_is_declared_later(frame, function.module, &declaration) ||
        (irl_die_parent(function.module, &declaration, &parent) &&
         dwarf_tag(&parent) != DW_TAG_namespace))
        return false;
    return !irl_has_prototype(function.module, &declaration, frame->source.line);
}

// The instances of a template share its name. `Box<int>` picks one, and `Box` alone none.
static bool is_instance_named(const struct irl_search *search, struct irl_module *module,
                              Dwarf_Die *die)
{
    const char *own = irl_last_component(irl_die_name(module, die));
    if (search->name == search->bare)
        return !strchr(own, '<');
    IRL_AUTO_BUF wanted = {0}, has = {0};
    irl_canonical_name(&wanted, search->name);
    irl_canonical_name(&has, own);
    return irl_equal(wanted.data, has.data);
}

static struct irl_meaning meaning_of(const struct irl_search *search, struct irl_found found)
{
    struct irl_meaning meaning = {.found = found};
    Dwarf_Die *die = &meaning.found.die;
    switch (dwarf_tag(die)) {
    case DW_TAG_member:
        meaning.kind = dwarf_hasattr(die, DW_AT_declaration) ? IRL_MEANS_STATIC : IRL_MEANS_FIELD;
        break;
    case DW_TAG_variable:
    case DW_TAG_enumerator:
    case DW_TAG_template_value_parameter:
        meaning.kind = IRL_MEANS_STATIC;
        break;
    case DW_TAG_subprogram:
        meaning.kind = IRL_MEANS_FUNCTIONS;
        break;
    case DW_TAG_namespace:
        if (!irl_frame_unit(search->frame))
            break;
        meaning.kind = IRL_MEANS_NAMESPACE;
        meaning.space = irl_namespace_around(irl_global_namespace(irl_frame_unit(search->frame)),
                                             found.module, die);
        break;
    case DW_TAG_template_type_parameter:
        meaning.kind = IRL_MEANS_TYPE;
        meaning.type = irl_type_of_die(found.module, die);
        break;
    case DW_TAG_base_type:
    case DW_TAG_typedef:
    case DW_TAG_template_alias:
    case DW_TAG_enumeration_type:
    case DW_TAG_structure_type:
    case DW_TAG_class_type:
    case DW_TAG_union_type:
        if (is_instance_named(search, found.module, die)) {
            meaning.kind = IRL_MEANS_TYPE;
            meaning.type = irl_type_from_die(found.module, die);
        }
        break;
    default:
        break;
    }
    return meaning;
}

static bool is_same_entity(const struct irl_meaning *a, const struct irl_meaning *b)
{
    if (a->kind != b->kind)
        return false;
    if (a->kind == IRL_MEANS_TYPE)
        return irl_type_same(a->type, b->type);
    Dwarf_Die of_a = a->found.die, of_b = b->found.die;
    return irl_equal(irl_die_name(a->found.module, &of_a), irl_die_name(b->found.module, &of_b));
}

void irl_search_add(const struct irl_search *search, struct irl_module *module, Dwarf_Die die,
                    struct irl_meaning *into)
{
    for (int i = 0; i < CHAIN_LIMIT && dwarf_tag(&die) == DW_TAG_imported_declaration; i++)
        if (!irl_die_follow(&die, DW_AT_import, &die))
            return;
    struct irl_meaning new = meaning_of(search, (struct irl_found){module, die});
    bool is_scope = new.kind == IRL_MEANS_TYPE || new.kind == IRL_MEANS_NAMESPACE;
    if (!new.kind || (search->wanted == IRL_WANT_SCOPE && !is_scope))
        return;
    // In one scope a variable or a function hides a class, as `stat` does `struct stat`.
    if (!into->kind || (into->kind == IRL_MEANS_TYPE && !is_scope))
        *into = new;
    else if (new.kind == IRL_MEANS_TYPE && into->kind != IRL_MEANS_TYPE)
        return;
    else if (!(new.kind == IRL_MEANS_FUNCTIONS && into->kind == new.kind) &&
             !is_same_entity(into, &new))
        into->kind = IRL_MEANS_AMBIGUOUS;
    if (into->kind == IRL_MEANS_FUNCTIONS)
        IRL_PUSH(&search->stop->arena, &into->functions, new.found);
}

// ---- Values ----

static bool find_definition(struct irl_stop *stop, struct irl_found *variable, bool indexed_only)
{
    struct irl_unit *unit = irl_die_unit(variable->module, &variable->die);
    Dwarf_Die parent;
    bool in_block = irl_die_parent(variable->module, &variable->die, &parent) &&
                    dwarf_tag(&parent) == DW_TAG_subprogram;
    const char *name = irl_die_name(variable->module, &variable->die);
    struct irl_name_query query = {.kind = IRL_NAME_VALUE,
                                   .name = in_block ? irl_last_component(name) : name,
                                   .indexed_only = indexed_only,
                                   .near = unit};
    struct irl_found found;
    if (!irl_modules_find(stop->modules, &query, &found) ||
        !(irl_die_flag(&found.die, DW_AT_external) ||
          irl_die_unit(found.module, &found.die) == unit))
        return false;
    *variable = found;
    return true;
}

static struct irl_value enumerator_value(struct irl_stop *stop, struct irl_found found)
{
    Dwarf_Die parent;
    uint64_t constant;
    if (!irl_die_parent(found.module, &found.die, &parent) ||
        !irl_die_constant(&found.die, &constant))
        return irl_value_trouble(stop, irl_optimized_out);
    struct irl_type *type = irl_type_from_die(found.module, &parent);
    if (type->is_signed)
        return irl_value_from_bits(stop, type, (int64_t)constant);
    return irl_value_from_bits(stop, type, constant);
}

struct irl_value irl_static_value(struct irl_stop *stop, int thread, struct irl_found found)
{
    int tag = dwarf_tag(&found.die);
    if (tag == DW_TAG_enumerator)
        return enumerator_value(stop, found);
    bool is_constant = dwarf_hasattr(&found.die, DW_AT_const_value) &&
                       irl_type_qualifiers(irl_type_of_die(found.module, &found.die)) & IRL_CONST;
    if (dwarf_hasattr(&found.die, DW_AT_declaration) && !find_definition(stop, &found, true) &&
        !is_constant) {
        bool is_external = irl_die_flag(&found.die, DW_AT_external);
        uint64_t address =
            is_external ? irl_modules_object(stop->modules, irl_die_symbol(&found.die)) : 0;
        bool has_symbol = dwarf_hasattr(&found.die, DW_AT_linkage_name) ||
                          !strstr(irl_die_name(found.module, &found.die), "::");
        if (address && has_symbol)
            return irl_value_at(irl_type_of_die(found.module, &found.die), address);
        if (is_external)
            find_definition(stop, &found, false);
    }
    struct irl_variable variable = irl_global_variable(stop, thread, found.module, &found.die);
    struct irl_value value = {.type = variable.type, .place = variable.place};
    if (tag != DW_TAG_template_value_parameter)
        return value;
    // clang gives the address that is a pointer's or a reference's value as a location.
    enum irl_type_kind kind = irl_value_kind(&value);
    if (irl_value_in_memory(&value) && (kind == IRL_TYPE_POINTER || kind == IRL_TYPE_REFERENCE))
        value = irl_value_from_bits(stop, value.type, value.place.address);
    value.is_rvalue = kind != IRL_TYPE_REFERENCE;
    return value;
}

bool irl_base_value(struct irl_stop *stop, const struct irl_value *object, struct irl_type *class,
                    struct irl_value *ret)
{
    struct irl_field base;
    struct irl_value part = *object;
    if (!irl_type_same(object->type, class)) {
        if (irl_type_count_base(object->type, class, &base) != 1)
            return false;
        part = irl_value_field(stop, object, &base);
        part.type = irl_type_qualified(base.type, irl_type_qualifiers(object->type));
        part.is_const = object->is_const;
        part.is_rvalue = object->is_rvalue;
    }
    *ret = part;
    return true;
}

bool irl_field_value(struct irl_stop *stop, const struct irl_value *object,
                     const struct irl_meaning *meaning, struct irl_value *ret)
{
    struct irl_value owner;
    Dwarf_Die die = meaning->found.die;
    if (!irl_base_value(stop, object, meaning->named_in, &owner) ||
        !irl_base_value(stop, &owner, meaning->type, &owner))
        return false;
    IRL_EACH(field, &irl_type_layout(meaning->type)->fields) {
        if (field->owner != meaning->type || !irl_equal(field->declared, dwarf_diename(&die)))
            continue;
        *ret = irl_value_field(stop, &owner, field);
        ret->is_const = (owner.is_const || irl_type_qualifiers(owner.type) & IRL_CONST) &&
                        !irl_die_flag(&die, DW_AT_mutable);
        ret->is_rvalue = owner.is_rvalue;
        return true;
    }
    return false;
}

// The first parameter is the closure: `__closure` from g++, and `this` from clang.
bool irl_frame_closure(struct irl_frame *frame, struct irl_value *ret)
{
    if (!frame->has_debug || !irl_starts_with(dwarf_diename(&frame->function), "operator()"))
        return false;
    IRL_DIE_EACH(child, &frame->function) {
        if (dwarf_tag(&child) != DW_TAG_formal_parameter)
            continue;
        struct irl_type *type = irl_type_strip(irl_type_of_die(frame->module, &child));
        if (type->kind != IRL_TYPE_POINTER || !irl_type_is_closure(type->target))
            return false;
        struct irl_variable closure =
            irl_frame_variable(frame, &(struct irl_declaration){.die = child, .is_argument = true});
        *ret = irl_value_target(frame->stop,
                                &(struct irl_value){.type = closure.type, .place = closure.place});
        return true;
    }
    return false;
}
