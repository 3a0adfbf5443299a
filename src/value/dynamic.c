// The real type of an object, from its vtable or from its deleter.
#include "irlens/value.h"

#include <dwarf.h>

enum { ALIAS_LIMIT = 256, NAME_LIMIT = 4096, SLOT_LIMIT = 8, WORD = 8, OBJECT_LIMIT = 1 << 24 };

// The Itanium C++ ABI: two words come before the place that an object's vtable pointer points to.
enum { BEFORE_OFFSET_TO_TOP = 2 * WORD, BEFORE_TYPE_INFO = WORD };
enum { TYPE_INFO_NAME = WORD }; // it follows the vtable pointer of a std::type_info

// What a vtable was found to be for. It is kept with the modules, under the vtable's address.
struct vtable_class {
    const char *name;
    struct irl_type *type;
    unsigned generation;
};

const char *irl_class_of_type_info(struct irl_stop *stop, uint64_t type_info)
{
    uint64_t name;
    if (!irl_read_word(stop, type_info + TYPE_INFO_NAME, &name))
        return NULL;
    const char *mangled = irl_read_string(stop, name, NAME_LIMIT);
    if (!mangled)
        return NULL;
    if (*mangled == '*') // g++'s mark of a class that is local to its unit
        mangled++;
    static const char prefix[] = "typeinfo name for ";
    const char *text = irl_demangle(&stop->arena, IRL_JOIN(&stop->arena, "_ZTS", mangled));
    return irl_starts_with(text, prefix) ? text + sizeof prefix - 1 : NULL;
}

const char *irl_class_of_vtable(struct irl_stop *stop, uint64_t vtable)
{
    static const char prefix[] = "vtable for ";
    if (vtable % WORD || !irl_modules_at(stop->modules, vtable))
        return NULL;
    // A vtable with no functions ends where its pointer points.
    const char *symbol = irl_modules_symbol_at(stop->modules, vtable - 1, NULL);
    const char *text = irl_starts_with(symbol, "_ZTV") ? irl_demangle(&stop->arena, symbol) : NULL;
    if (irl_starts_with(text, prefix)) {
        text += strlen(prefix);
        const char *suffix = strstr(text, " [clone");
        return suffix ? irl_arena_strndup(&stop->arena, text, suffix - text) : text;
    }
    uint64_t type_info;
    bool plausible = (!symbol || irl_starts_with(symbol, "_ZT")) &&
                     irl_read_word(stop, vtable - BEFORE_TYPE_INFO, &type_info) &&
                     irl_modules_at(stop->modules, type_info);
    return plausible ? irl_class_of_type_info(stop, type_info) : NULL;
}

// A virtual function may be inherited, so its class counts only if it has the vtable's name. This
// finds classes that the index cannot: local ones, and the right one of an anonymous namespace.
static struct irl_type *find_class(struct irl_stop *stop, uint64_t vtable, const char *name)
{
    IRL_AUTO_BUF canonical = {0};
    irl_canonical_name(&canonical, name);
    bool is_local = strstr(canonical.data, ")::") || irl_starts_with(canonical.data, "main::");
    struct irl_unit *near = NULL;
    uint64_t function;
    for (uint64_t slot = 0;
         slot < SLOT_LIMIT && irl_read_word(stop, vtable + slot * WORD, &function); slot++) {
        struct irl_module *module = irl_modules_at(stop->modules, function);
        Dwarf_Die method, owner;
        if (!irl_modules_is_code(stop->modules, function))
            break;
        if (module != irl_modules_at(stop->modules, vtable) ||
            !irl_module_function_at(module, function, &method) ||
            !irl_die_parent(module, &method, &owner))
            continue;
        struct irl_type *type = irl_type_from_die(module, &owner);
        if (!near)
            near = irl_module_unit_at(module, function);
        if (type->kind == IRL_TYPE_STRUCT &&
            (irl_equal(irl_type_canonical(type), canonical.data) ||
             (is_local && irl_equal(irl_simple_name(&stop->arena, name),
                                    irl_simple_name(&stop->arena, irl_type_name(type))))))
            return irl_type_real(type);
    }
    return irl_modules_find_type(stop->modules, name, near);
}

static const struct vtable_class *class_of(struct irl_stop *stop, uint64_t vtable, uint64_t primary)
{
    struct irl_modules *modules = stop->modules;
    struct vtable_class *known = irl_table_get(&modules->vtables, vtable);
    if (known && known->generation == modules->generation)
        return known;
    const char *name = irl_class_of_vtable(stop, vtable);
    if (!name)
        return NULL;
    known = IRL_NEW(&modules->arena, struct vtable_class);
    *known = (struct vtable_class){irl_arena_strdup(&modules->arena, name),
                                   find_class(stop, primary, name), modules->generation};
    if (!irl_interrupted())
        irl_table_put(&modules->vtables, vtable, known);
    return known;
}

struct irl_value irl_value_whole(struct irl_stop *stop, const struct irl_value *value,
                                 const char **name)
{
    *name = NULL;
    uint64_t vtable, to_top, primary;
    if (!irl_value_in_memory(value) || irl_value_kind(value) != IRL_TYPE_STRUCT)
        return *value;
    bool may_have_vtable = irl_type_layout(value->type)->polymorphic ||
                           irl_type_layout(value->type)->missing_base ||
                           irl_type_real(value->type)->declared_only;
    if (!may_have_vtable || !irl_read_word(stop, value->place.address, &vtable) ||
        !irl_modules_at(stop->modules, vtable) ||
        !irl_read_word(stop, vtable - BEFORE_OFFSET_TO_TOP, &to_top) || -to_top > OBJECT_LIMIT ||
        !irl_read_word(stop, value->place.address + to_top, &primary))
        return *value;
    const struct vtable_class *found = class_of(stop, vtable, primary);
    if (!found)
        return *value;
    *name = found->name;
    return found->type ? irl_value_part(value, found->type, to_top) : *value;
}

irl_strings irl_deleter_classes(struct irl_stop *stop, uint64_t deleter,
                                const char *const *templates)
{
    irl_strings classes = {0};
    struct irl_module *module = irl_modules_at(stop->modules, deleter);
    const struct irl_symbol *symbols[ALIAS_LIMIT];
    size_t count = module ? irl_module_symbols_at(module, deleter, symbols, ALIAS_LIMIT) : 0;
    IRL_AUTO_TABLE seen = {0};
    for (size_t i = 0; i < count; i++) {
        const char *name = irl_demangle(&stop->arena, symbols[i]->name);
        for (const char *const *start = templates; *start; start++) {
            if (!irl_starts_with(name, *start))
                continue;
            const char *argument = name + strlen(*start), *end = irl_argument_end(argument);
            char *class_name =
                irl_arena_strndup(&stop->arena, argument, end - argument - (end[-1] == ' '));
            if (irl_unique_name(&stop->arena, &seen, class_name) == class_name)
                IRL_PUSH(&stop->arena, &classes, class_name);
        }
    }
    return classes;
}

// The whole object, followed by its bases in the order of its layout.
struct subobject {
    struct irl_value value;
    size_t parent;
    bool is_public;
};

typedef IRL_VEC(struct subobject) subobjects;

static subobjects list_subobjects(struct irl_stop *stop, const struct irl_value *whole)
{
    subobjects all = {0};
    IRL_PUSH(&stop->arena, &all, {*whole, 0, true});
    IRL_EACH(base, &irl_type_layout(whole->type)->bases) {
        size_t parent = all.count - 1;
        while (parent && !irl_type_same(all.at[parent].value.type, base->owner))
            parent--;
        IRL_PUSH(&stop->arena, &all,
                 {irl_value_field(stop, whole, base), parent, base->is_public_base});
    }
    return all;
}

// Whether @p part is @p outer itself, or is reached from it through public bases alone.
static bool is_public_part(struct irl_stop *stop, const struct irl_value *outer,
                           const struct irl_value *part)
{
    subobjects all = list_subobjects(stop, outer);
    IRL_EACH(each, &all) {
        each->is_public &= all.at[each->parent].is_public;
        if (each->is_public && each->value.place.address == part->place.address &&
            irl_type_same(each->value.type, part->type))
            return true;
    }
    return false;
}

struct irl_error *irl_value_dynamic_cast(struct irl_stop *stop, const struct irl_value *object,
                                         struct irl_type *type, struct irl_value *ret)
{
    const char *name;
    struct irl_value whole = irl_value_whole(stop, object, &name);
    if (!name)
        return irl_fail("no vtable tells the real class of this %s", irl_type_name(object->type));
    uint64_t vtable = 0;
    irl_read_word(stop, object->place.address, &vtable);
    const struct vtable_class *class = irl_table_get(&stop->modules->vtables, vtable);
    if (!class || !class->type || irl_type_layout(whole.type)->missing_base)
        return irl_fail("no debug info gives all the bases of %s", name);
    *ret = irl_value_part(&whole, type, 0);
    if (irl_type_strip(type)->kind == IRL_TYPE_VOID)
        return NULL;

    // First down to an object that holds this one, and failing that across the whole.
    size_t holders = 0, others = 0;
    struct irl_value holder = {0}, other = {0};
    subobjects all = list_subobjects(stop, &whole);
    IRL_EACH(each, &all) {
        if (!irl_type_same(each->value.type, type))
            continue;
        others++;
        other = each->value;
        if (is_public_part(stop, &each->value, object)) {
            holders++;
            holder = each->value;
        }
    }
    if (holders == 1)
        *ret = irl_value_part(&holder, type, 0);
    else if (others == 1 && is_public_part(stop, &whole, object) &&
             is_public_part(stop, &whole, &other))
        *ret = irl_value_part(&other, type, 0);
    else
        ret->place = (struct irl_place){.trouble = irl_null};
    return NULL;
}
