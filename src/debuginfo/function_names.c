// Whether a function is the one that a user's shorter name means.
#include "linespec.h"

enum { TYPE_DEPTH_LIMIT = 16 };

static const char *canonical(struct irl_arena *arena, const char *text)
{
    IRL_AUTO_BUF result = {0};
    irl_canonical_name(&result, text);
    return irl_arena_strdup(arena, irl_buf_text(&result));
}

// Otherwise the space in `f (int)` or `ns:: f` would seem to end a result type.
static const char *without_loose_spaces(struct irl_arena *arena, const char *text)
{
    char *result = irl_arena_alloc(arena, strlen(text) + 1), *end = result;
    for (; *text; text++) {
        bool starts_name = irl_is_word_char(text[1]) || irl_starts_with(text + 1, IRL_ANONYMOUS);
        bool follows_scope = end == result || end[-1] == ':' || end[-1] == '~';
        if (*text != ' ' || (starts_name && !follows_scope))
            *end++ = *text;
    }
    return result;
}

struct irl_function_name irl_function_name_parse(struct irl_arena *arena, const char *text)
{
    text = without_loose_spaces(arena, text);
    struct irl_function_name name = {.parameters = canonical(arena, irl_function_parameters(text))};
    if (irl_starts_with(name.parameters, "(void)"))
        name.parameters = IRL_JOIN(arena, "()", name.parameters + strlen("(void)"));
    text = irl_function_name(arena, text);
    name.is_rooted = irl_starts_with(text, "::");
    irl_name_components(arena, name.is_rooted ? text + strlen("::") : text, &name.components);
    IRL_EACH(component, &name.components)
        *component = canonical(arena, *component);
    return name;
}

// ---- Names from debug info ----

// As in a symbol, typedefs are seen through at every level.
static void add_type(struct irl_buf *into, struct irl_type *type, int depth)
{
    struct irl_type *stripped = irl_type_strip(type);
    bool is_indirect = stripped->kind == IRL_TYPE_POINTER || stripped->kind == IRL_TYPE_REFERENCE;
    enum irl_type_kind inner = is_indirect ? irl_type_strip(stripped->target)->kind : IRL_TYPE_VOID;
    if (!is_indirect || inner == IRL_TYPE_FUNCTION || inner == IRL_TYPE_ARRAY ||
        depth == TYPE_DEPTH_LIMIT) {
        irl_buf_puts(into, irl_type_name(stripped));
        return;
    }
    add_type(into, stripped->target, depth + 1);
    if (irl_type_qualifiers(stripped->target) & IRL_CONST)
        irl_buf_puts(into, " const");
    if (irl_type_qualifiers(stripped->target) & IRL_VOLATILE)
        irl_buf_puts(into, " volatile");
    if (stripped->kind == IRL_TYPE_POINTER)
        irl_buf_putc(into, '*');
    else
        irl_buf_puts(into, irl_ends_with(irl_type_name(stripped), "&&") ? "&&" : "&");
}

static void add_parameters(struct irl_buf *into, struct irl_module *module, Dwarf_Die *function)
{
    const char *separator = "", *qualifier = "";
    irl_buf_putc(into, '(');
    IRL_DIE_EACH(child, function) {
        if (dwarf_tag(&child) != DW_TAG_formal_parameter)
            continue;
        struct irl_type *type = irl_type_of_die(module, &child);
        if (irl_die_flag(&child, DW_AT_artificial)) {
            struct irl_type *object = irl_type_strip(type)->target;
            if (object && irl_type_qualifiers(object) & IRL_CONST)
                qualifier = " const";
            continue;
        }
        irl_buf_puts(into, separator);
        add_type(into, type, 0);
        separator = ", ";
    }
    irl_buf_printf(into, ")%s", qualifier);
}

const char *irl_die_signature(struct irl_module *module, Dwarf_Die *function,
                              struct irl_arena *arena)
{
    const char *symbol = irl_die_symbol(function);
    if (irl_starts_with(symbol, "_Z"))
        return irl_demangle(arena, symbol);
    // g++ gives none to a function that only its unit can call.
    Dwarf_Die declaration = irl_die_declaration(function);
    IRL_AUTO_BUF signature = {0};
    irl_buf_puts(&signature, irl_die_name(module, &declaration));
    add_parameters(&signature, module, &declaration);
    return irl_arena_strdup(arena, signature.data);
}

// ---- Matching ----

static bool component_fits(const char *wanted, const char *actual)
{
    if (!irl_starts_with(actual, wanted))
        return false;
    const char *rest = actual + strlen(wanted);
    bool are_arguments = rest[0] == '<' && rest[1] != '<' && irl_ends_with(rest, ">");
    return !*rest || are_arguments;
}

// The anonymous namespace, and the inline ones of libstdc++ and libc++.
static bool may_be_left_out(const char *component)
{
    return irl_equal(component, IRL_ANONYMOUS) || irl_among(component, "__cxx11 __1 __2");
}

enum irl_name_fit irl_function_name_fit(const struct irl_function_name *wanted,
                                        const struct irl_function_name *actual)
{
    size_t left = wanted->components.count;
    for (size_t i = actual->components.count; i-- > 0 && (left || wanted->is_rooted);) {
        const char *component = actual->components.at[i];
        if (left && component_fits(wanted->components.at[left - 1], component))
            left--;
        else if (!may_be_left_out(component))
            return IRL_FIT_NONE;
    }
    if (left)
        return IRL_FIT_NONE;
    // The symbol of a C function has no parameters.
    if (!*wanted->parameters || !*actual->parameters ||
        irl_equal(wanted->parameters, actual->parameters))
        return IRL_FIT_EXACT;
    if (irl_ends_with(wanted->parameters, ")") &&
        irl_starts_with(actual->parameters, wanted->parameters))
        return IRL_FIT_OTHER_QUALIFIERS;
    return IRL_FIT_OTHER_OVERLOAD;
}

// ---- Typedefs ----

static size_t qualified_name_length(const char *text)
{
    size_t length = 0;
    while (irl_is_word_char(text[length]) || text[length] == ':')
        length++;
    return length;
}

static bool add_meaning(struct irl_buf *into, struct irl_unit *unit, const char *text,
                        size_t length)
{
    IRL_AUTO_FREE char *name = irl_format("%.*s", (int)length, text);
    struct irl_name_query query = {IRL_NAME_TYPE, name, .indexed_only = true, .near = unit};
    struct irl_found found;
    if (!irl_modules_find(unit->module->owner, &query, &found) ||
        dwarf_tag(&found.die) != DW_TAG_typedef)
        return false;
    add_type(into, irl_type_from_die(found.module, &found.die), 0);
    return true;
}

const char *irl_expand_typedefs(struct irl_unit *unit, const char *text, struct irl_arena *arena)
{
    // With `const` after its type, as in `T const&`, a pointer can take the place of `T`.
    const char *name = irl_function_name(arena, without_loose_spaces(arena, text));
    text = IRL_JOIN(arena, name, canonical(arena, irl_function_parameters(text)));
    IRL_AUTO_BUF result = {0};
    for (const char *start = text; *text;) {
        size_t length = qualified_name_length(text);
        const char *last_colon = text == start ? memrchr(text, ':', length) : NULL;
        if (last_colon && last_colon > text + 1) // the function's own name is no type; its scope is
            length = last_colon - 1 - text;
        if (!length || !add_meaning(&result, unit, text, length))
            irl_buf_add(&result, text, IRL_MAX(length, 1));
        text += IRL_MAX(length, 1);
    }
    return irl_arena_strdup(arena, irl_buf_text(&result));
}
