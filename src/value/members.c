// Looking a name up in a class and its bases.
#include "scopes.h"

enum { DEPTH_LIMIT = 64, ARGUMENT_LIMIT = 32 };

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

// DWARF does not say which bases depend on a template's parameters. One that is an argument, or
// has one in its own, is taken to.
static bool is_dependent(struct irl_type *class, struct irl_type *base)
{
    struct irl_type *argument;
    if (!irl_type_argument(class, 0))
        return false;
    const char *of_base = strchr(irl_type_canonical(base), '<');
    const char *own = strchr(irl_last_component(irl_type_canonical(class)), '<');
    for (size_t i = 0; i < ARGUMENT_LIMIT && (argument = irl_type_argument(class, i)); i++)
        if (irl_type_same(argument, base))
            return true;
    while (of_base && own && *own && *own != '>') {
        const char *start = own + 1;
        own = irl_argument_end(start);
        size_t length = own - start;
        for (const char *at = of_base; length && (at = memmem(at, strlen(at), start, length)); at++)
            if (!irl_is_word_char(at[-1]) && !irl_is_word_char(at[length]))
                return true;
    }
    return false;
}

// `named_in` of the result is the class that declares the name.
static struct irl_meaning search_class(const struct irl_search *search, struct irl_type *class,
                                       bool in_dependent_bases, int depth)
{
    class = irl_type_real(class);
    struct irl_meaning meaning = own_member(search, class);
    meaning.named_in = class;
    if (meaning.kind || depth > DEPTH_LIMIT)
        return meaning;
    IRL_EACH(base, &irl_type_layout(class)->bases) {
        if (base->owner != class || (!in_dependent_bases && is_dependent(class, base->type)))
            continue;
        struct irl_meaning other = search_class(search, base->type, true, depth + 1);
        if (!other.kind || (meaning.kind && dominates(&meaning, &other)))
            continue;
        if (!meaning.kind || dominates(&other, &meaning))
            meaning = other;
        else if (!irl_type_same(meaning.named_in, other.named_in))
            meaning.kind = IRL_MEANS_AMBIGUOUS;
    }
    return meaning;
}

struct irl_meaning irl_lookup_member(struct irl_stop *stop, struct irl_type *class,
                                     const char *name, enum irl_wanted wanted)
{
    struct irl_search search = irl_search_for(stop, NULL, name, wanted);
    struct irl_meaning meaning = search_class(&search, class, true, 0);
    meaning.named_in = class;
    return meaning;
}

struct irl_meaning irl_search_own_class(const struct irl_search *search, struct irl_type *class)
{
    struct irl_meaning meaning = search_class(search, class, false, 0);
    meaning.named_in = class;
    return meaning;
}
