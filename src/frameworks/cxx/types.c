// The types that a template is given, and those that a type-erased owner has forgotten.
#include "std.h"

#include <dwarf.h>

enum { ALIAS_LIMIT = 16, SCOPE_LIMIT = 8, DELETING_DESTRUCTOR = 1 };

const char *irl_std_argument_text(struct irl_viewer *viewer, const char *arguments, size_t index)
{
    for (; arguments && index; index--) {
        arguments = irl_argument_end(arguments);
        arguments = *arguments == ',' ? arguments + 1 : NULL;
    }
    if (arguments && *arguments && *arguments != '>')
        return irl_arena_strndup(viewer->arena, arguments, irl_argument_end(arguments) - arguments);
    return NULL;
}

static struct irl_type *argument_named(struct irl_viewer *viewer, const char *arguments,
                                       size_t index)
{
    const char *text = irl_std_argument_text(viewer, arguments, index);
    // No search by name finds a lambda, and one that fails reads all of the debug info.
    if (!text || irl_ends_with(text, "&") || strstr(text, "{lambda") || strstr(text, "::$_"))
        return NULL;
    if (irl_starts_with(text, "std::")) { // it may have a stand-in
        struct irl_type *declared = irl_type_make_struct(viewer->stop->modules, text, 0);
        declared->declared_only = true;
        if (!irl_type_real(declared)->declared_only)
            return irl_type_real(declared);
    }
    return irl_type_named(viewer->stop, NULL, irl_arena_format(viewer->arena, "::%s", text));
}

struct irl_type *irl_std_argument(struct irl_viewer *viewer, struct irl_type *type, size_t index)
{
    struct irl_type *argument = irl_type_argument(type, index);
    const char *open = strchr(irl_type_canonical(type), '<');
    return argument || !open ? argument : argument_named(viewer, open + 1, index);
}

struct irl_type *irl_std_element(struct irl_viewer *viewer, struct irl_std_class *class)
{
    if (!class->argument)
        class->argument = irl_std_argument(viewer, class->type, 0);
    return class->argument;
}

static struct irl_type *own_dereferenced(struct irl_type *type)
{
    type = irl_type_real(type);
    if (type->module)
        IRL_DIE_EACH(child, &type->die)
            if (irl_equal(dwarf_diename(&child), "operator*")) {
                struct irl_type *result = irl_type_strip(irl_type_of_die(type->module, &child));
                return result->kind == IRL_TYPE_REFERENCE ? result->target : NULL;
            }
    return NULL;
}

struct irl_type *irl_std_dereferenced(struct irl_type *type)
{
    struct irl_type *found = own_dereferenced(type);
    IRL_EACH(base, &irl_type_layout(type)->bases)
        found = found ? found : own_dereferenced(base->type);
    return found;
}

// The name of the function at `address`; NULL if it has none, and "" if it has several.
static const char *function_name(struct irl_viewer *viewer, struct irl_module *module,
                                 uint64_t address)
{
    const struct irl_symbol *symbols[ALIAS_LIMIT];
    size_t count = irl_module_symbols_at(module, address, symbols, ALIAS_LIMIT);
    for (size_t i = 1; i < count; i++)
        if (strncmp(symbols[0]->name, symbols[i]->name, strcspn(symbols[0]->name, ".@")) != 0)
            return "";
    return count ? irl_demangle(viewer->arena, symbols[0]->name) : NULL;
}

// From a qualified name whose first template is the class.
static void read_origin(struct irl_viewer *viewer, const char *name, struct irl_std_origin *ret)
{
    const char *open = name ? strchr(name, '<') : NULL;
    if (!open)
        return;
    ret->name = irl_simple_name(viewer->arena, irl_arena_strndup(viewer->arena, name, open - name));
    ret->arguments = open + 1;
}

bool irl_std_origin_of_function(struct irl_viewer *viewer, uint64_t address,
                                struct irl_std_origin *ret)
{
    *ret = (struct irl_std_origin){0};
    struct irl_module *module = irl_modules_at(viewer->stop->modules, address);
    const char *name = module ? function_name(viewer, module, address) : "";
    Dwarf_Die function, owner;
    if (irl_equal(name, ""))
        return false;
    read_origin(viewer, name, ret);
    if (irl_module_function_at(module, address, &function) &&
        irl_die_parent(module, &function, &owner) &&
        irl_type_from_die(module, &owner)->kind == IRL_TYPE_STRUCT) {
        ret->type = irl_type_from_die(module, &owner);
        if (!ret->name)
            read_origin(viewer, irl_type_name(ret->type), ret);
    }
    return ret->name != NULL;
}

bool irl_std_origin_of_vtable(struct irl_viewer *viewer, uint64_t vtable,
                              struct irl_std_origin *ret)
{
    struct irl_std_origin own;
    *ret = (struct irl_std_origin){0};
    read_origin(viewer, irl_class_of_vtable(viewer->stop, vtable), ret);
    // No class inherits this function, and its debug info finds classes that no name can.
    uint64_t destructor =
        irl_std_word(viewer, vtable + DELETING_DESTRUCTOR * (uint64_t)IRL_STD_WORD);
    if (ret->name && irl_std_origin_of_function(viewer, destructor, &own) &&
        irl_equal(own.name, ret->name))
        ret->type = own.type;
    return ret->name != NULL;
}

struct irl_type *irl_std_origin_argument(struct irl_viewer *viewer,
                                         const struct irl_std_origin *origin, size_t index)
{
    struct irl_type *type = origin->type ? irl_type_argument(origin->type, index) : NULL;
    return type ? type : argument_named(viewer, origin->arguments, index);
}

// A function's template parameters are on its definition, or on what that refers to.
static struct irl_type *with_parameters(struct irl_module *module, Dwarf_Die die)
{
    for (int i = 0; i < SCOPE_LIMIT; i++) {
        struct irl_type *scope = irl_type_from_die(module, &die);
        if (irl_type_argument(scope, 0))
            return scope;
        if (!irl_die_follow(&die, DW_AT_abstract_origin, &die) &&
            !irl_die_follow(&die, DW_AT_specification, &die))
            break;
    }
    return NULL;
}

static struct irl_type *sole_argument(struct irl_module *module, Dwarf_Die die)
{
    for (int i = 0; i < SCOPE_LIMIT && dwarf_tag(&die) != DW_TAG_namespace; i++) {
        struct irl_type *scope = with_parameters(module, die);
        if (scope)
            return irl_type_argument(scope, 1) ? NULL : irl_type_argument(scope, 0);
        if (!irl_die_parent(module, &die, &die))
            break;
    }
    return NULL;
}

static struct irl_type *type_for_function(struct irl_viewer *viewer, uint64_t address)
{
    struct irl_module *module = irl_modules_at(viewer->stop->modules, address);
    Dwarf_Die function;
    if (!module || irl_equal(function_name(viewer, module, address), "") ||
        !irl_module_function_at(module, address, &function))
        return NULL;
    return sole_argument(module, function);
}

struct irl_type *irl_std_deleted_type(struct irl_viewer *viewer, const struct irl_value *deleter)
{
    struct irl_value callable = irl_value_referent(viewer->stop, deleter);
    struct irl_std_object wrapper;
    if (irl_std_read(viewer, &callable, &wrapper) && irl_equal(wrapper.class->name, "function"))
        callable = wrapper.class->template->target(viewer, &wrapper);
    struct irl_type *type = irl_type_real(callable.type), *found = NULL;
    uint64_t address;
    if (type->kind == IRL_TYPE_POINTER && !irl_value_word(viewer->stop, &callable, &address))
        found = type_for_function(viewer, address);
    else if (type->kind == IRL_TYPE_STRUCT && type->module &&
             !irl_starts_with(irl_type_canonical(type), "std::"))
        found = sole_argument(type->module, type->die);
    // An integer may as well be the value of a parameter such as `Align<16>`.
    return found && irl_type_strip(found)->kind == IRL_TYPE_STRUCT ? found : NULL;
}
