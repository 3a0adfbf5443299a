// Looking a name up in namespaces, with their using-directives.
#include "scopes.h"

enum { CHAIN_LIMIT = 16, ARGUMENT_DEPTH = 3, ARGUMENT_LIMIT = 16 };

static bool add_once(struct irl_arena *arena, irl_namespaces *list, struct irl_namespace *space)
{
    IRL_EACH(each, list)
        if (*each == space)
            return false;
    IRL_PUSH(arena, list, space);
    return true;
}

struct irl_namespace *irl_namespace_named_by(struct irl_namespace *global,
                                             struct irl_module *module, Dwarf_Die die)
{
    for (int i = 0; i < CHAIN_LIMIT && dwarf_tag(&die) != DW_TAG_namespace; i++)
        if (!irl_die_follow(&die, DW_AT_import, &die))
            return NULL;
    return irl_namespace_around(global, module, &die);
}

void irl_search_namespace(const struct irl_search *search, struct irl_namespace *space,
                          struct irl_meaning *into)
{
    bool described = false;
    for (const struct irl_declared *each = irl_namespace_declares(space, search->bare); each;
         each = each->next) {
        Dwarf_Die die = each->die;
        int tag = dwarf_tag(&die);
        described = true;
        // The line of a function or a class is that of its definition, and not its declaration.
        bool has_own_line = tag == DW_TAG_variable || tag == DW_TAG_enumerator ||
                            tag == DW_TAG_typedef || tag == DW_TAG_imported_declaration;
        if (!has_own_line || !irl_is_declared_later(search->frame, space->module, &die))
            irl_search_add(search, space->module, die, into);
    }
    if (!described || into->kind == IRL_MEANS_FUNCTIONS)
        irl_search_symbols(search, space, into);
    IRL_EACH(inner, &space->inlined)
        irl_search_namespace(search, *inner, into);
}

// Adds the namespaces that the directives in force in @p space nominate.
static void add_nominated(const struct irl_search *search, struct irl_namespace *space,
                          irl_namespaces *into)
{
    struct irl_namespace *global = irl_global_namespace(space->unit);
    IRL_EACH(directive, &space->directives) {
        struct irl_namespace *used = irl_namespace_named_by(global, space->module, *directive);
        if (used && !irl_is_declared_later(search->frame, space->module, directive))
            add_once(&search->stop->arena, into, used);
    }
    IRL_EACH(inner, &space->inlined)
        add_nominated(search, *inner, into);
}

struct irl_meaning irl_search_qualified(const struct irl_search *search,
                                        struct irl_namespace *space)
{
    struct irl_meaning meaning = {0};
    irl_namespaces queue = {0};
    IRL_PUSH(&search->stop->arena, &queue, space);
    for (size_t i = 0; i < queue.count; i++) {
        struct irl_meaning here = {0};
        irl_search_namespace(search, queue.at[i], &here);
        if (here.kind)
            irl_search_namespace(search, queue.at[i], &meaning);
        else
            add_nominated(search, queue.at[i], &queue);
    }
    return meaning;
}

static bool encloses(const struct irl_namespace *outer, const struct irl_namespace *inner)
{
    while (inner && inner != outer)
        inner = inner->parent;
    return inner != NULL;
}

// A directive makes names appear in the nearest namespace that holds both it and them.
struct irl_meaning irl_search_outwards(const struct irl_search *search, struct irl_namespace *space,
                                       irl_namespaces used)
{
    struct irl_meaning meaning = {0};
    for (size_t followed = 0; space && !meaning.kind; space = space->parent) {
        add_nominated(search, space, &used);
        while (followed < used.count)
            add_nominated(search, used.at[followed++], &used);
        irl_search_namespace(search, space, &meaning);
        IRL_EACH(each, &used)
            if (encloses(space, *each))
                irl_search_namespace(search, *each, &meaning);
        if (!meaning.kind)
            meaning = irl_search_omitted_in(search, space);
    }
    return meaning;
}

// ---- Argument-dependent lookup ----

struct associated {
    struct irl_arena *arena;
    struct irl_namespace *global;
    irl_namespaces spaces;
    irl_strings names; // of the classes and enums
};

static void associate_one(struct associated *all, struct irl_type *type)
{
    if (!type->module)
        return;
    struct irl_namespace *space = irl_namespace_around(all->global, type->module, &type->die);
    while (space->is_inline && space->name)
        space = space->parent;
    add_once(all->arena, &all->spaces, space);
    IRL_PUSH(all->arena, &all->names, irl_simple_name(all->arena, irl_type_name(type)));
}

static void associate(struct associated *all, struct irl_type *type, int depth)
{
    type = irl_type_strip(type);
    for (int i = 0; i < CHAIN_LIMIT && type->target && type->kind != IRL_TYPE_ENUM; i++)
        type = irl_type_strip(type->target);
    if (type->kind != IRL_TYPE_STRUCT && type->kind != IRL_TYPE_ENUM)
        return;
    associate_one(all, type);
    if (depth && type->declared_only) // its definition is not worth a search
        return;
    if (!depth)
        IRL_EACH(base, &irl_type_layout(type)->bases)
            associate_one(all, base->type);
    struct irl_type *argument;
    for (size_t i = 0;
         depth < ARGUMENT_DEPTH && i < ARGUMENT_LIMIT && (argument = irl_type_argument(type, i));
         i++)
        associate(all, argument, depth + 1);
}

static void add_functions(struct irl_stop *stop, struct irl_meaning found, struct irl_meaning *into)
{
    if (found.kind != IRL_MEANS_FUNCTIONS)
        return;
    into->kind = IRL_MEANS_FUNCTIONS;
    into->has_undescribed |= found.has_undescribed;
    IRL_EACH(function, &found.functions)
        IRL_PUSH(&stop->arena, &into->functions, *function);
}

void irl_lookup_by_arguments(struct irl_stop *stop, struct irl_frame *frame, const char *name,
                             const struct irl_value *arguments, size_t count,
                             struct irl_meaning *into)
{
    struct irl_unit *unit = irl_frame_unit(frame);
    for (size_t i = 0; !unit && i < count; i++) {
        struct irl_type *type = irl_type_strip(arguments[i].type);
        unit = type->module ? irl_die_unit(type->module, &type->die) : NULL;
    }
    if (!unit)
        return;
    struct associated all = {&stop->arena, irl_global_namespace(unit)};
    for (size_t i = 0; i < count; i++)
        associate(&all, arguments[i].type, 0);
    struct irl_search search = irl_search_for(stop, frame, name, IRL_WANT_CALLABLE);
    bool is_operator =
        irl_starts_with(name, "operator") && !irl_is_word_char(name[strlen("operator")]);
    search.mentioned = is_operator ? &all.names : NULL;
    if (is_operator)
        add_functions(stop, irl_search_unqualified(&search, true), into);
    IRL_EACH(space, &all.spaces) {
        struct irl_meaning here = {0};
        irl_search_namespace(&search, *space, &here);
        add_functions(stop, here, into);
    }
}
