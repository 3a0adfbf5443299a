// The heads of classes and functions, and the bodies of classes, from the source. DWARF describes a
// template's instance, and not how the template was written.
#include "internal.h"
#include "source_text.h"

static const char *statement_start(const char *file, const char *at)
{
    while (at > file && !strchr(";{}", at[-1]))
        at--;
    return at;
}

// The brace that is open at @p at, or NULL.
static const char *open_brace(const char *file, const char *at)
{
    for (int depth = 0; at-- > file;) {
        depth += (*at == '}') - (*at == '{');
        if (depth < 0)
            return at;
    }
    return NULL;
}

const char *irl_split_arguments(struct irl_arena *arena, const char *open, irl_strings *ret)
{
    const char *end = open;
    do {
        const char *start = end + 1;
        end = irl_argument_end(start);
        if (!*end || memchr(start, ';', end - start))
            return NULL;
        if (irl_skip_blanks(start) < end)
            IRL_PUSH(arena, ret, irl_compact_text(arena, start, end));
    } while (*end == ',');
    return end;
}

// Of `class T = int`, `int (*F)(int)` or `ns::Kind`.
static const char *parameter_name(struct irl_arena *arena, const char *text)
{
    const char *end = text + strcspn(text, "=)");
    const char *name = irl_last_word(arena, text, end), *start = end - strlen(name);
    bool is_its_type = start == text || start[-1] == ':' || !irl_starts_with(start, name);
    return is_its_type ? "" : name;
}

// Adds the parameters of each `template <...>` in a head. False if one cannot be read.
static bool read_clauses(struct irl_arena *arena, const char *at, const char *end,
                         struct irl_definition *into)
{
    while ((at = irl_find_word(at, end, "template"))) {
        irl_strings written = {0};
        at = irl_skip_blanks(at + strlen("template"));
        if (*at != '<')
            continue;
        at = irl_split_arguments(arena, at, &written);
        if (!at || at > end)
            return false;
        into->is_template = true;
        into->own_parameters = into->parameters.count;
        IRL_EACH(each, &written)
            IRL_PUSH(arena, &into->parameters, parameter_name(arena, *each));
    }
    return true;
}

// The last `struct`, `class` or `union` between the two, or NULL.
static const char *class_key(const char *from, const char *to)
{
    static const char *const keys[] = {"struct", "class", "union"};
    const char *last = NULL;
    for (size_t i = 0; i < IRL_COUNT(keys); i++)
        for (const char *at = from; (at = irl_find_word(at, to, keys[i])); at++)
            if (!last || at > last)
                last = at;
    return last;
}

// Whether what is around a name suits the definition of a class, or else of a function.
static bool is_defined_here(const struct irl_definition *place, const char *name, bool is_class)
{
    const char *next = irl_skip_blanks(place->name + strlen(name));
    if (*place->body != '{')
        return false;
    if (!is_class)
        return *next == '(' || *next == '<' || irl_equal(name, "operator");
    const char *key = class_key(place->start, place->name);
    return key && !irl_starts_with(next, "::") &&
           (strchr("<:{", *next) || irl_starts_with(next, "final"));
}

static bool find_definition(struct irl_module *module, Dwarf_Die *die, struct irl_definition *ret)
{
    struct irl_arena *arena = &module->owner->arena;
    const char *name = dwarf_diename(die);
    int line = (int)irl_die_number(die, DW_AT_decl_line, 0);
    if (!name || line < 1)
        return false;
    name += *name == '~';
    size_t length = 0;
    while (irl_is_word_char(name[length]))
        length++;
    name = irl_arena_strndup(arena, name, length);
    const char *file = irl_source_of(module, die), *at = irl_line_start(file, line);
    const char *end = strchrnul(at, '\n');
    if (end > at && end[-1] == ':') // g++ gives the line of the qualifier
        end = strchrnul(irl_skip_blanks(end), '\n');
    for (; (at = irl_find_word(at, end, name)); at++) {
        *ret = (struct irl_definition){file, statement_start(file, at), at, irl_next_of(at, ";{")};
        ret->is_friend = irl_find_word(ret->start, at, "friend");
        if (is_defined_here(ret, name, irl_tag_is_class(dwarf_tag(die))))
            return read_clauses(arena, ret->start, at, ret);
    }
    return false;
}

const struct irl_definition *irl_definition_of(struct irl_module *module, Dwarf_Die *die)
{
    struct irl_modules *modules = module->owner;
    uint64_t key = irl_lookup_key(die->addr, "definition");
    struct irl_definition *definition = irl_table_get(&modules->lookups, key);
    if (!definition) {
        definition = IRL_NEW(&modules->arena, struct irl_definition);
        if (!find_definition(module, die, definition))
            definition->body = NULL;
        irl_table_put(&modules->lookups, key, definition);
    }
    return definition->body ? definition : NULL;
}

bool irl_written_arguments(struct irl_arena *arena, const struct irl_definition *definition,
                           const char *name, irl_strings *ret)
{
    bool found = false;
    const char *end = definition->name + strlen(name);
    // The last one counts, since a function's result may be of the same template.
    for (const char *at = definition->start; (at = irl_find_word(at, end, name)); at++) {
        irl_strings written = {0};
        const char *open = irl_skip_blanks(at + strlen(name));
        const char *close = *open == '<' ? irl_split_arguments(arena, open, &written) : NULL;
        if (!close)
            continue;
        // It must be the name itself or a part of its qualifier, with no other word between.
        const char *rest = irl_compact_text(arena, close + 1, definition->name + 1);
        bool qualifies = irl_starts_with(rest, "::") && !strpbrk(rest, " ") &&
                         (definition->name[-1] == '~' || strrchr(rest, ':')[2] == '\0');
        if (qualifies || at == definition->name) {
            *ret = written;
            found = true;
        }
    }
    return found;
}

const char *irl_class_around(struct irl_arena *arena, const struct irl_definition *definition,
                             const char **body)
{
    *body = open_brace(definition->file, definition->start);
    const char *key = *body ? class_key(statement_start(definition->file, *body), *body) : NULL;
    if (!key)
        return "";
    const char *end = irl_next_of(key, "<:{"), *final = irl_find_word(key, end, "final");
    return irl_last_word(arena, key, final ? final : end);
}

// ---- Bases ----

static irl_strings written_bases(struct irl_arena *arena, const struct irl_definition *class)
{
    irl_strings bases = {0}, arguments = {0};
    const char *at = irl_next_of(class->name, "<:{");
    if (*at == '<' && (at = irl_split_arguments(arena, at, &arguments)))
        at = irl_next_of(at, ":{");
    if (at && *at == ':')
        irl_split_arguments(arena, IRL_JOIN(arena, irl_compact_text(arena, at, class->body), ">"),
                            &bases);
    return bases;
}

static bool mentions(const char *text, const char *word)
{
    return irl_find_word(text, text + strlen(text), word);
}

static enum irl_answer read_dependence(struct irl_arena *arena, const struct irl_definition *class,
                                       const char *base, size_t index, size_t count)
{
    struct irl_definition around = {0};
    const char *outermost = NULL; // the start of the templates around the class
    for (const char *brace = class->body; brace; brace = open_brace(class->file, brace)) {
        size_t before = around.parameters.count;
        if (!read_clauses(arena, statement_start(class->file, brace), brace, &around))
            return IRL_CANNOT_TELL;
        if (around.parameters.count > before)
            outermost = brace;
    }
    if (!outermost) // an explicit specialisation, or a template that a macro introduces
        return class->is_template ? IRL_NO : IRL_CANNOT_TELL;
    irl_strings bases = written_bases(arena, class);
    if (bases.count != count)
        return IRL_CANNOT_TELL;
    IRL_EACH(parameter, &around.parameters)
        if (mentions(bases.at[index], *parameter))
            return IRL_YES;
    // A typedef, a macro or something that the template itself declares may hide a parameter.
    bool is_plain = mentions(bases.at[index], base) && outermost == class->body;
    return is_plain ? IRL_NO : IRL_CANNOT_TELL;
}

enum irl_answer irl_base_is_dependent(struct irl_type *class, struct irl_type *base, size_t index,
                                      size_t count)
{
    static enum irl_answer answers[] = {IRL_NO, IRL_YES, IRL_CANNOT_TELL};
    struct irl_modules *modules = class->modules;
    if (!class->module || !strchr(irl_type_name(class), '<'))
        return IRL_NO;
    const struct irl_definition *definition = irl_definition_of(class->module, &class->die);
    if (!definition)
        return IRL_CANNOT_TELL;
    uint64_t key = irl_hash(irl_lookup_key(class, "base"), &index, sizeof index);
    enum irl_answer *known = irl_table_get(&modules->lookups, key);
    if (!known) {
        const char *name = irl_simple_name(&modules->arena, irl_type_name(irl_type_strip(base)));
        known = &answers[read_dependence(&modules->arena, definition, name, index, count)];
        irl_table_put(&modules->lookups, key, known);
    }
    return *known;
}

// ---- Members ----

// The names in a list such as `a = 1, b[2], c`, up to @p end.
static void read_declarators(struct irl_arena *arena, const char *at, const char *end,
                             const char *type, struct irl_scope_text *into)
{
    while (at < end) {
        const char *stop = at;
        while (stop < end && !strchr("=,[{(", *stop))
            stop = *stop == '<' ? strchrnul(irl_argument_end(stop + 1), '>') : stop + 1;
        if (stop > end || *stop == '(')
            return;
        const char *name = irl_last_word(arena, at, stop);
        if (irl_ends_with(irl_compact_text(arena, at, stop), IRL_JOIN(arena, "::", name)))
            return; // it defines a member of another scope
        IRL_PUSH(arena, &into->members, {name, type, irl_read_initialiser(arena, stop)});
        type = NULL;
        at = irl_argument_end(stop);
        if (*at++ != ',')
            return;
    }
}

// The `int` of `static constexpr int limit = 3`, or NULL.
static const char *constant_type(struct irl_arena *arena, const char *start, const char *end)
{
    const char *equals = memchr(start, '=', end - start);
    const char *at = irl_find_word(start, end, "constexpr");
    if (!at)
        at = irl_find_word(start, end, "const");
    if (!at || !equals || at > equals || irl_find_word(start, end, "template"))
        return NULL;
    const char *text = irl_compact_text(arena, irl_next_of(at, " \t\n"), equals);
    size_t name = strlen(irl_last_word(arena, text, text + strlen(text)));
    if (irl_starts_with(text, "static "))
        text += strlen("static ");
    // The words of a type may also come before `const`, as in `unsigned const int`.
    const char *before = irl_last_word(arena, start, at);
    if (strlen(text) <= name ||
        (*before && !irl_among(before, "static inline public protected private")))
        return NULL;
    return irl_arena_strndup(arena, text, strlen(text) - name);
}

// @p end is at the `;` of a member, or at its first brace.
static void read_member(struct irl_arena *arena, const char *start, const char *end,
                        bool in_namespace, struct irl_scope_text *into)
{
    struct irl_using using = {0};
    const char *keyword = irl_find_word(start, end, "using");
    if (irl_find_word(start, end, "friend"))
        return;
    if (keyword && irl_read_using(arena, keyword, &using)) {
        if (using.kind == IRL_USING_ALIAS)
            IRL_PUSH(arena, &into->members, {using.name});
        else
            IRL_PUSH(arena, &into->usings, using);
    } else if (irl_find_word(start, end, "static") || irl_find_word(start, end, "constexpr") ||
               irl_find_word(start, end, "typedef") ||
               (in_namespace && irl_starts_with(irl_skip_blanks(start), "const "))) {
        read_declarators(arena, start, end, constant_type(arena, start, end), into);
    } else if (*end == '{' && irl_find_word(start, end, "enum") && !class_key(start, end) &&
               !memchr(start, '(', end - start)) {
        read_declarators(arena, end + 1, irl_past_group(end) - 1, NULL, into);
    }
}

// From the brace at @p body up to its end, or up to @p limit if that is not NULL.
static void read_members(struct irl_arena *arena, const char *body, const char *limit,
                         struct irl_scope_text *into)
{
    for (const char *at = body + 1; *at;) {
        const char *end = irl_next_of(at, ";{}");
        if (!*end || *end == '}' || (limit && end >= limit))
            break;
        read_member(arena, at, end, limit != NULL, into);
        at = *end == '{' ? irl_past_group(end) : end + 1;
    }
}

const struct irl_scope_text *irl_namespace_text(struct irl_namespace *space,
                                                const struct irl_definition *inside)
{
    struct irl_modules *modules = space->module->owner;
    uint64_t key =
        irl_hash((uintptr_t)space, (const void *)&inside, sizeof(struct irl_definition *));
    struct irl_scope_text *text = irl_table_get(&modules->lookups, key);
    if (text)
        return text;
    text = IRL_NEW(&modules->arena, struct irl_scope_text);
    irl_table_put(&modules->lookups, key, text);
    for (const char *brace = inside->start; (brace = open_brace(inside->file, brace));) {
        const char *start = statement_start(inside->file, brace);
        if (irl_find_word(start, brace, "namespace") &&
            irl_equal(irl_last_word(&modules->arena, start, brace), space->name)) {
            read_members(&modules->arena, brace, inside->start, text);
            break;
        }
    }
    return text;
}

const struct irl_scope_text *irl_class_text(struct irl_type *class)
{
    struct irl_modules *modules = class->modules;
    uint64_t key = irl_lookup_key(class, "text");
    struct irl_scope_text *text = irl_table_get(&modules->lookups, key);
    if (text)
        return text;
    text = IRL_NEW(&modules->arena, struct irl_scope_text);
    irl_table_put(&modules->lookups, key, text);
    const struct irl_definition *definition = NULL;
    if (class->module && class->kind == IRL_TYPE_STRUCT)
        definition = irl_definition_of(class->module, &class->die);
    if (definition)
        read_members(&modules->arena, definition->body, NULL, text);
    return text;
}
