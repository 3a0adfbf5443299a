// Template parameters by name. DWARF has the names of the primary template, where a partial
// specialisation, or a member that is defined outside its class, has names of its own.
#include "scopes.h"

enum { DEPTH_LIMIT = 16 };

static bool is_parameter(Dwarf_Die *die)
{
    return dwarf_tag(die) == DW_TAG_template_type_parameter ||
           dwarf_tag(die) == DW_TAG_template_value_parameter;
}

static struct irl_meaning described_parameter(const struct irl_search *search,
                                              struct irl_module *module, Dwarf_Die scope)
{
    struct irl_meaning meaning = {0};
    const irl_dies *children = irl_declarations_in(search->stop->modules, &scope);
    IRL_EACH(each, children)
        if (is_parameter(each) && irl_equal(dwarf_diename(each), search->name))
            irl_search_add(search, module, *each, &meaning);
    return meaning;
}

struct irl_meaning irl_search_function_parameters(const struct irl_search *search,
                                                  Dwarf_Die *function)
{
    struct irl_module *module = search->frame->module;
    // They may be in the function's code, in its abstract form or in its declaration.
    Dwarf_Die forms[] = {*function, *function, irl_die_declaration(function)}, owner = *function;
    irl_die_follow(function, DW_AT_abstract_origin, &forms[1]);
    irl_dies parameters = {0};
    for (size_t i = 0; i < IRL_COUNT(forms) && !parameters.count; i++) {
        owner = forms[i];
        const irl_dies *children = irl_declarations_in(search->stop->modules, &owner);
        IRL_EACH(each, children)
            if (is_parameter(each))
                IRL_PUSH(&search->stop->arena, &parameters, *each);
    }
    const struct irl_definition *head = irl_definition_of(module, function);
    if (!head || head->parameters.count - head->own_parameters != parameters.count)
        return described_parameter(search, module, owner);
    struct irl_meaning meaning = {0};
    for (size_t i = 0; i < parameters.count; i++)
        if (irl_equal(head->parameters.at[head->own_parameters + i], search->name))
            irl_search_add(search, module, parameters.at[i], &meaning);
    return meaning;
}

// Argument number @p index of an instance.
static struct irl_meaning argument_of(const struct irl_search *search, struct irl_type *instance,
                                      size_t index)
{
    struct irl_arena *arena = &search->stop->arena;
    struct irl_meaning meaning = {0};
    irl_strings spelled = {0};
    instance = irl_type_real(instance);
    const char *open = strchr(irl_last_component(irl_type_name(instance)), '<');
    if (!instance->module || !open || !irl_split_arguments(arena, open, &spelled) ||
        index >= spelled.count)
        return meaning;
    irl_dies parameters = {0};
    const irl_dies *children = irl_declarations_in(instance->modules, &instance->die);
    IRL_EACH(each, children) {
        if (dwarf_tag(each) == DW_TAG_GNU_template_parameter_pack)
            IRL_DIE_EACH(element, each)
                IRL_PUSH(arena, &parameters, element);
        else if (is_parameter(each) || dwarf_tag(each) == DW_TAG_GNU_template_template_param)
            IRL_PUSH(arena, &parameters, *each);
    }
    if (parameters.count == spelled.count) // g++ leaves out those that have no name
        irl_search_add(search, instance->module, parameters.at[index], &meaning);
    else if ((meaning.type = irl_type_spelled(search->stop, NULL, spelled.at[index])))
        meaning.kind = IRL_MEANS_TYPE;
    return meaning;
}

static struct irl_meaning deduce_from_list(const struct irl_search *search,
                                           const irl_strings *patterns, struct irl_type *instance,
                                           int depth);

// What the name stands for, if @p argument is written as `T`, `T*`, `T&` or `Box<T>`.
static struct irl_meaning deduce(const struct irl_search *search, const char *pattern,
                                 struct irl_meaning argument, int depth)
{
    struct irl_arena *arena = &search->stop->arena;
    if (irl_equal(pattern, search->name))
        return argument;
    if (argument.kind != IRL_MEANS_TYPE || depth > DEPTH_LIMIT)
        return (struct irl_meaning){0};
    struct irl_type *type = irl_type_strip(argument.type);
    if ((irl_ends_with(pattern, "*") && type->kind == IRL_TYPE_POINTER) ||
        (irl_ends_with(pattern, "&") && type->kind == IRL_TYPE_REFERENCE)) {
        size_t length = strlen(pattern) - (irl_ends_with(pattern, "&&") ? 2 : 1);
        argument.type = type->target;
        return deduce(search, irl_arena_strndup(arena, pattern, length), argument, depth + 1);
    }
    irl_strings inner = {0};
    const char *open = strchr(pattern, '<');
    const char *close = open ? irl_split_arguments(arena, open, &inner) : NULL;
    // An alias template may take its arguments in another order.
    if (!close || close[1] ||
        !irl_equal(irl_simple_name(arena, pattern), irl_simple_name(arena, irl_type_name(type))))
        return (struct irl_meaning){0};
    return deduce_from_list(search, &inner, type, depth + 1);
}

static struct irl_meaning deduce_from_list(const struct irl_search *search,
                                           const irl_strings *patterns, struct irl_type *instance,
                                           int depth)
{
    struct irl_meaning meaning = {0};
    struct irl_search any = *search;
    any.wanted = IRL_WANT_ANY;
    for (size_t i = 0; i < patterns->count && !meaning.kind; i++)
        if (strstr(patterns->at[i], search->name))
            meaning = deduce(search, patterns->at[i], argument_of(&any, instance, i), depth);
    return meaning;
}

static bool has_parameter(const struct irl_definition *head, const char *name)
{
    IRL_EACH(each, &head->parameters)
        if (irl_equal(*each, name))
            return true;
    return false;
}

static bool is_mentioned(const irl_strings *patterns, const char *name)
{
    IRL_EACH(each, patterns)
        for (const char *at = *each; (at = strstr(at, name)); at++)
            if ((at == *each || !irl_is_word_char(at[-1])) && !irl_is_word_char(at[strlen(name)]))
                return true;
    return false;
}

struct irl_meaning irl_search_class_parameters(const struct irl_search *search,
                                               struct irl_type *class, const irl_definitions *inner)
{
    struct irl_arena *arena = &search->stop->arena;
    if (!class->module || !strchr(irl_last_component(irl_type_name(class)), '<'))
        return (struct irl_meaning){0};
    const char *name = irl_simple_name(arena, irl_type_name(class));
    const struct irl_definition *head = NULL;
    irl_strings patterns = {0};
    IRL_EACH(each, inner)
        if (!head && irl_written_arguments(arena, *each, name, &patterns))
            head = *each;
    bool is_primary = false;
    if (!head && (head = irl_definition_of(class->module, &class->die)))
        is_primary = !irl_written_arguments(arena, head, name, &patterns);
    struct irl_meaning meaning = {0};
    if (is_primary || !head || !head->is_template)
        meaning = described_parameter(search, class->module, class->die);
    if (!head || !head->is_template)
        return meaning;
    for (size_t i = head->own_parameters; is_primary && i < head->parameters.count; i++)
        IRL_PUSH(arena, &patterns, head->parameters.at[i]);
    if (!has_parameter(head, search->name) || !is_mentioned(&patterns, search->name))
        return (struct irl_meaning){0};
    if (!meaning.kind)
        meaning = deduce_from_list(search, &patterns, class, 0);
    if (meaning.kind)
        return meaning;
    return irl_unknown_meaning(
        irl_arena_format(arena, "`%s` is a parameter of %s that the debug info does not describe",
                         search->name, irl_type_name(class)));
}
