// Types as a user or an engine writes them.
#include "irlens/lookup.h"

enum { DECLARATOR_LIMIT = 64 };

struct irl_type *irl_type_predefined(struct irl_modules *modules, const char *name)
{
    static const struct {
        const char *names;
        enum irl_builtin which;
    } aliases[] = {{"int16_t", IRL_I16},
                   {"uint16_t", IRL_U16},
                   {"int32_t", IRL_I32},
                   {"uint32_t", IRL_U32},
                   {"int64_t ssize_t intptr_t ptrdiff_t intmax_t", IRL_I64},
                   {"uint64_t size_t uintptr_t uintmax_t", IRL_U64},
                   {"__int128_t", IRL_I128},
                   {"__uint128_t", IRL_U128},
                   {"_Float128", IRL_F128},
                   {"nullptr_t", IRL_NULLPTR},
                   {"_Bool", IRL_BOOL}};
    IRL_AUTO_BUF canonical = {0};
    irl_canonical_name(&canonical, name);
    name = irl_buf_text(&canonical);
    if (irl_starts_with(name, "std::") && irl_ends_with(name, "_t"))
        name += strlen("std::");
    for (enum irl_builtin which = IRL_VOID; which < IRL_TEXT; which++)
        if (irl_equal(name, irl_type_name(irl_type_builtin(modules, which))))
            return irl_type_builtin(modules, which);
    for (size_t i = 0; i < IRL_COUNT(aliases); i++)
        if (*name && !strchr(name, ' ') && irl_among(name, aliases[i].names))
            return irl_type_builtin(modules, aliases[i].which);
    return NULL;
}

static struct irl_type *find_type(struct irl_stop *stop, struct irl_frame *frame, const char *name,
                                  bool is_global)
{
    struct irl_type *type = irl_type_predefined(stop->modules, name);
    if (type || !*name)
        return type;
    if (is_global)
        name = IRL_JOIN(&stop->arena, "::", name);
    struct irl_meaning meaning = irl_lookup(stop, frame, name, IRL_WANT_SCOPE);
    if (meaning.kind == IRL_MEANS_TYPE) {
        bool is_alias = meaning.type->kind == IRL_TYPE_ALIAS; // whose name is to be kept
        return is_alias ? meaning.type : irl_type_real(meaning.type);
    }
    if (meaning.kind == IRL_MEANS_UNKNOWN && !strstr(name, "::")) // any other would be unrelated
        return NULL;
    struct irl_found found;
    if (!irl_find_anywhere(stop, frame, IRL_NAME_TYPE, name, &found))
        return NULL;
    return irl_type_from_die(found.module, &found.die);
}

static bool take_word(const char **at, const char *word)
{
    const char *start = *at + (**at == ' ');
    if (!irl_starts_with(start, word) || irl_is_word_char(start[strlen(word)]))
        return false;
    *at = start + strlen(word);
    return true;
}

// Applies the stars, ampersands and qualifiers at the start of a declarator.
static struct irl_type *apply_prefixes(struct irl_type *type, const char **at)
{
    for (int i = 0; i < DECLARATOR_LIMIT; i++) {
        if (take_word(at, "const")) {
            type = irl_type_qualified(type, IRL_CONST);
        } else if (take_word(at, "volatile")) {
            type = irl_type_qualified(type, IRL_VOLATILE);
        } else if (**at == '*' && irl_type_strip(type)->kind != IRL_TYPE_REFERENCE) {
            type = irl_type_pointer_to(type);
            ++*at;
        } else if (**at == '&') {
            bool to_rvalue = (*at)[1] == '&';
            if (irl_type_strip(type)->kind != IRL_TYPE_REFERENCE)
                type = irl_type_reference_to(type, to_rvalue);
            *at += 1 + to_rvalue;
        } else {
            break;
        }
    }
    return type;
}

static struct irl_type *apply_bounds(struct irl_type *type, const char *text, int rank)
{
    if (!*text)
        return type;
    char *end;
    uint64_t count = *text == '[' ? strtoull(text + 1, &end, 10) : 0;
    if (!count || *end != ']' || rank > DECLARATOR_LIMIT)
        return NULL;
    struct irl_type *element = apply_bounds(type, end + 1, rank + 1);
    return element ? irl_type_array_of(&type->modules->arena, element, count) : NULL;
}

// Such as `*const*`, `[3]` or `(&)[2][3]`. Functions are left to the engine.
static struct irl_type *apply_declarator(struct irl_type *type, const char *text)
{
    type = apply_prefixes(type, &text);
    if (*text != '(')
        return apply_bounds(type, text, 0);
    const char *close = strchr(text++, ')');
    if (!close || !close[1])
        return NULL;
    type = apply_bounds(type, close + 1, 0);
    if (type)
        type = apply_prefixes(type, &text);
    return text == close ? type : NULL;
}

struct irl_type *irl_type_declared(struct irl_type *type, const char *declarator)
{
    IRL_AUTO_BUF canonical = {0};
    irl_canonical_name(&canonical, declarator);
    return apply_declarator(type, irl_buf_text(&canonical));
}

// In the canonical spelling the qualifiers follow the name.
static const char *declarator_start(const char *text)
{
    const char *at = text;
    for (int depth = 0; *at; at++) {
        const char *word = at;
        bool starts_word = at > text && (*at == ' ' || at[-1] == '>');
        if (!depth &&
            (strchr("*&[", *at) || (*at == '(' && at[1] && strchr("*&", at[1])) ||
             (starts_word && (take_word(&word, "const") || take_word(&word, "volatile")))))
            break;
        depth += (*at == '<' || *at == '(') - (*at == '>' || *at == ')');
    }
    return at;
}

struct irl_type *irl_type_spelled(struct irl_stop *stop, struct irl_frame *frame, const char *text)
{
    IRL_AUTO_BUF canonical = {0};
    irl_canonical_name(&canonical, text);
    const char *whole = irl_buf_text(&canonical), *declarator = declarator_start(whole);
    const char *name = irl_arena_strndup(&stop->arena, whole, declarator - whole);
    bool is_global = frame && irl_starts_with(text, "::");
    if (irl_starts_with(name, "::"))
        name += strlen("::");
    struct irl_type *type = find_type(stop, frame, name, is_global);
    return type ? apply_declarator(type, declarator) : NULL;
}

struct irl_type *irl_type_named(struct irl_stop *stop, struct irl_frame *frame, const char *text)
{
    struct irl_type *type = irl_type_spelled(stop, frame, text);
    return type && type->kind == IRL_TYPE_REFERENCE ? type->target : type;
}

static const char *spell_argument(struct irl_stop *stop, struct irl_frame *frame, const char *text)
{
    bool is_name =
        *text &&
        !text[strspn(text, ":_0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz")];
    struct irl_type *type = irl_type_predefined(stop->modules, text);
    struct irl_meaning meaning = {0};
    if (is_name && !type)
        meaning = irl_lookup(stop, frame, text, IRL_WANT_ANY);
    if (meaning.kind == IRL_MEANS_TYPE)
        type = meaning.type;
    if (type && !irl_type_qualifiers(type)) {
        enum irl_builtin fundamental = irl_type_fundamental(type);
        if (fundamental != IRL_BUILTIN_COUNT)
            type = irl_type_builtin(stop->modules, fundamental);
        return irl_type_canonical(type);
    }
    if (meaning.kind != IRL_MEANS_STATIC)
        return text;
    IRL_AUTO_BUF number = {0};
    struct irl_value value = irl_static_value(stop, stop->thread, meaning.found);
    const char *trouble = irl_value_format(stop, &value, false, &number);
    return trouble ? text : irl_arena_strdup(&stop->arena, number.data);
}

const char *irl_spell_arguments(struct irl_stop *stop, struct irl_frame *frame, const char *text)
{
    IRL_AUTO_BUF canonical = {0}, spelled = {0};
    irl_canonical_name(&canonical, text);
    for (const char *at = irl_buf_text(&canonical);; at++) {
        const char *start = at;
        at = irl_argument_end(start);
        irl_buf_puts(&spelled, spell_argument(stop, frame,
                                              irl_arena_strndup(&stop->arena, start, at - start)));
        if (*at != ',')
            return irl_arena_strdup(&stop->arena, irl_buf_text(&spelled));
        irl_buf_putc(&spelled, ',');
    }
}
