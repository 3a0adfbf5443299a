// Looking a name up in a class and its bases.
#include "scopes.h"

enum { DEPTH_LIMIT = 64 };

static bool is_called(struct irl_type *class, const char *name)
{
    const char *own = class->module ? dwarf_diename(&class->die) : NULL;
    return own && irl_bare_name_length(own) == strlen(name) && irl_starts_with(own, name);
}

static struct irl_meaning own_member(const struct irl_search *search, struct irl_type *class)
{
    struct irl_meaning meaning = {0};
    // Inside a class its own name means the class, and not its constructors.
    if (is_called(class, search->name) &&
        (search->wanted == IRL_WANT_SCOPE || !irl_type_field(class, search->name)))
        return (struct irl_meaning){IRL_MEANS_TYPE, .type = class};
    for (const struct irl_declared *each = irl_type_declares(class, search->bare); each;
         each = each->next) {
        Dwarf_Die die = each->die, owner;
        irl_search_add(search, class->module, die, &meaning);
        if (meaning.kind == IRL_MEANS_TYPE || !meaning.kind)
            continue;
        meaning.type = class;
        if (meaning.kind == IRL_MEANS_FIELD && dwarf_tag(&die) == DW_TAG_imported_declaration &&
            irl_die_parent(class->module, &meaning.found.die, &owner))
            meaning.type = irl_type_real(irl_type_from_die(class->module, &owner));
    }
    return meaning;
}

// What a class declares hides what its virtual base does, by whatever way that is reached.
static bool dominates(const struct irl_meaning *a, const struct irl_meaning *b)
{
    struct irl_field base;
    return a->named_in && b->named_in && irl_type_count_base(a->named_in, b->named_in, &base) &&
           base.hop;
}

static struct irl_meaning search_class(const struct irl_search *search, struct irl_type *class,
                                       int depth);

// Adds what one base gives to what the others have.
static void merge(struct irl_meaning *into, const struct irl_meaning *other)
{
    if (!other->kind || (into->kind && dominates(into, other)))
        return;
    if (!into->kind || dominates(other, into))
        *into = *other;
    else if (!irl_type_same(into->named_in, other->named_in))
        into->kind = IRL_MEANS_AMBIGUOUS;
}

static struct irl_meaning search_bases(const struct irl_search *search, struct irl_type *class,
                                       int depth)
{
    struct irl_meaning meaning = {0};
    IRL_EACH(base, &irl_type_layout(class)->bases) {
        if (base->owner != class || depth > DEPTH_LIMIT)
            continue;
        struct irl_meaning other = search_class(search, base->type, depth + 1);
        merge(&meaning, &other);
    }
    return meaning;
}

// What `using path;` names: in the base of that name, or in any if the path has another for it.
static struct irl_meaning search_used_base(const struct irl_search *search, struct irl_type *class,
                                           const char *path, int depth)
{
    struct irl_arena *arena = &search->stop->arena;
    size_t length = irl_last_component(path) - path;
    if (length <= strlen("::") || depth > DEPTH_LIMIT)
        return (struct irl_meaning){0};
    const char *name =
        irl_simple_name(arena, irl_arena_strndup(arena, path, length - strlen("::")));
    struct irl_meaning meaning = {0};
    IRL_EACH(base, &irl_type_layout(class)->bases) {
        if (!is_called(irl_type_real(base->type), name))
            continue;
        struct irl_meaning other = search_class(search, base->type, depth + 1);
        merge(&meaning, &other);
    }
    return meaning.kind ? meaning : search_bases(search, class, depth);
}

struct irl_meaning irl_search_used_enum(const struct irl_search *search, const char *path)
{
    // An enumerator is no scope, so the search for the enum does not come back here.
    if (search->wanted == IRL_WANT_SCOPE)
        return (struct irl_meaning){0};
    struct irl_meaning used = irl_lookup(search->stop, search->frame, path, IRL_WANT_SCOPE);
    if (used.kind != IRL_MEANS_TYPE || irl_type_strip(used.type)->kind != IRL_TYPE_ENUM)
        return (struct irl_meaning){0};
    struct irl_meaning meaning = own_member(search, irl_type_real(used.type));
    return meaning.kind == IRL_MEANS_STATIC ? meaning : (struct irl_meaning){0};
}

// With the using-declarations, which clang does not describe. `named_in` is @p class.
static struct irl_meaning declared_member(const struct irl_search *search, struct irl_type *class,
                                          int depth)
{
    struct irl_meaning meaning = own_member(search, class);
    IRL_EACH(using, &irl_class_text(class)->usings) {
        struct irl_meaning used = {0};
        if (using->kind == IRL_USING_ENUM && !meaning.kind)
            used = irl_search_used_enum(search, using->path);
        else if (irl_equal(using->name, search->bare))
            used = search_used_base(search, class, using->path, depth);
        if (!meaning.kind)
            meaning = used;
        else if (meaning.kind == IRL_MEANS_FUNCTIONS)
            IRL_EACH(function, &used.functions)
                IRL_PUSH(&search->stop->arena, &meaning.functions, *function);
    }
    meaning.named_in = class;
    return meaning;
}

// `named_in` of the result is the class that declares the name.
static struct irl_meaning search_class(const struct irl_search *search, struct irl_type *class,
                                       int depth)
{
    class = irl_type_real(class);
    struct irl_meaning meaning = declared_member(search, class, depth);
    if (!meaning.kind)
        meaning = irl_search_omitted_member(search, class);
    return meaning.kind ? meaning : search_bases(search, class, depth);
}

struct irl_meaning irl_lookup_member(struct irl_stop *stop, struct irl_type *class,
                                     const char *name, enum irl_wanted wanted)
{
    struct irl_search search = irl_search_for(stop, NULL, name, wanted);
    struct irl_meaning meaning = search_class(&search, class, 0);
    meaning.named_in = class;
    return meaning;
}

struct irl_meaning irl_search_own_class(const struct irl_search *search, struct irl_type *class,
                                        bool *in_doubt)
{
    class = irl_type_real(class);
    struct irl_meaning meaning = declared_member(search, class, 0);
    if (!meaning.kind)
        meaning = irl_search_omitted_member(search, class);
    if (meaning.kind)
        return meaning;
    size_t index = 0, count = 0;
    IRL_EACH(base, &irl_type_layout(class)->bases)
        count += base->owner == class;
    IRL_EACH(base, &irl_type_layout(class)->bases) {
        if (base->owner != class)
            continue;
        enum irl_answer depends = irl_base_is_dependent(class, base->type, index++, count);
        if (depends == IRL_YES)
            continue;
        struct irl_meaning other = search_class(search, base->type, 1);
        *in_doubt |= other.kind && depends == IRL_CANNOT_TELL;
        merge(&meaning, &other);
    }
    meaning.named_in = class;
    return meaning;
}
