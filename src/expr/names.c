// Names and types in the text of an expression. Whether `(a) - b` is a cast, and `a < b > (c)` a
// call, depends on what `a` is.
#include "irlens/lookup.h"
#include "syntax.h"

#include <ctype.h>

enum { ARGUMENTS_LIMIT = 4096 }; // the length of the text between `<` and `>`

// The `>` that closes the `<` at @p text, if what is between can be template arguments.
static const char *arguments_end(const char *text)
{
    int angles = 0, parentheses = 0;
    for (const char *c = text; *c && c < text + ARGUMENTS_LIMIT; c++) {
        bool is_logical = (irl_starts_with(c, "&&") && !strchr(",>)", *skip_space(c + 2))) ||
                          irl_starts_with(c, " and ") || irl_starts_with(c, " or ");
        if (is_logical || strchr("|=?.+/%^!\"#;", *c) || irl_starts_with(c, "->") ||
            irl_starts_with(c, "<<"))
            return NULL;
        angles += (*c == '<') - (*c == '>');
        parentheses += (*c == '(') - (*c == ')');
        if (parentheses < 0 || !angles)
            return parentheses ? NULL : c;
    }
    return NULL;
}

size_t irl_name_length(const char *text)
{
    const char *end = text;
    for (;;) {
        const char *scope = end != text && *end == '<' ? arguments_end(end) : NULL;
        const char *joint = scope ? scope + 1 : end;
        const char *word = joint + (irl_starts_with(joint, "::") ? 2 : 0);
        if (!irl_is_word_char(*word) || isdigit((unsigned char)*word) ||
            (end != text && word == joint))
            break;
        for (end = word; irl_is_word_char(*end);)
            end++;
    }
    while (end != text && *end == '#' && isdigit((unsigned char)end[1]))
        end += 1 + strspn(end + 1, "0123456789");
    return end - text;
}

bool irl_expr_is_name(const char *text)
{
    return *text && !text[irl_name_length(text)];
}

static bool is_type_keyword(struct irl_parser *parser, const char *text)
{
    return irl_among(irl_arena_strndup(parser->arena, text, irl_name_length(text)),
                     "int char long short unsigned signed bool float double void const volatile "
                     "struct class enum union wchar_t char8_t char16_t char32_t __int128 "
                     "_Float16 __bf16 __float128");
}

static bool is_qualifier(const char *text)
{
    size_t length = irl_name_length(text);
    return length &&
           (strncmp(text, "const", length) == 0 || strncmp(text, "volatile", length) == 0);
}

// Past the stars, ampersands and qualifiers at @p text.
static const char *skip_prefixes(const char *text)
{
    while (*text == '*' || *text == '&' || is_qualifier(text))
        text = skip_space(text + IRL_MAX(irl_name_length(text), 1));
    return text;
}

// The `)` that ends a type that starts at @p text, or NULL if this cannot be one.
static const char *type_end(struct irl_parser *parser, const char *text, bool *is_lone_name)
{
    bool has_keyword = false;
    size_t names = 0;
    for (size_t length; (length = irl_name_length(text)); text = skip_space(text)) {
        if (*text == '$' && text[1] != 'T') // a rule's `$T1` is a type
            return NULL;
        bool is_keyword = is_type_keyword(parser, text);
        has_keyword |= is_keyword;
        names += !is_keyword;
        text = skip_space(text + length);
        const char *close = *text == '<' ? arguments_end(text) : NULL;
        if (close) {
            text = close + 1;
            has_keyword = true; // template arguments also show that it is no variable
        }
    }
    const char *after_names = text;
    text = skip_prefixes(text);
    if (*text == '(' && strchr("*&", *skip_space(text + 1))) { // as in `int (*)[3]`
        text = skip_prefixes(skip_space(text + 1));
        if (*text != ')' || *(text = skip_space(text + 1)) != '[')
            return NULL;
    }
    *is_lone_name = !has_keyword && text == after_names;
    while (!*is_lone_name && *text == '[' && text[1 + strspn(text + 1, "0123456789")] == ']')
        text = skip_space(strchr(text, ']') + 1);
    return *text == ')' && names <= 1 ? text : NULL;
}

static bool is_value(const struct irl_meaning *meaning)
{
    return meaning->kind != IRL_MEANS_NOTHING && meaning->kind != IRL_MEANS_TYPE &&
           meaning->kind != IRL_MEANS_NAMESPACE && meaning->kind != IRL_MEANS_FUNCTIONS;
}

static struct irl_meaning meaning_of(struct irl_parser *parser, const char *name)
{
    parser->guessed = true;
    if (!parser->host)
        return (struct irl_meaning){0};
    return irl_lookup(parser->host->stop, parser->host->frame, name, IRL_WANT_ANY);
}

// A lone name in parentheses, before @p next.
static bool is_type_name(struct irl_parser *parser, const char *name, const char *next,
                         bool before_operand)
{
    bool may_be_operand = *next && strchr("+-*&", *next) && !irl_starts_with(next, "->");
    bool is_operand = irl_is_word_char(*next) || (*next && strchr("(~\"'", *next)) ||
                      irl_starts_with(next, "::") || (*next == '!' && next[1] != '=') ||
                      (*next == '.' && isdigit((unsigned char)next[1]));
    if (irl_among(irl_arena_strndup(parser->arena, next, irl_name_length(next)),
                  "and or xor bitand bitor not_eq and_eq or_eq xor_eq"))
        is_operand = false;
    if (before_operand && !is_operand && !may_be_operand)
        return false;
    struct irl_meaning meaning = meaning_of(parser, name);
    if (meaning.kind)
        return meaning.kind == IRL_MEANS_TYPE;
    return (before_operand && is_operand) || irl_ends_with(name, "_t") ||
           (parser->host && before_operand &&
            irl_type_named(parser->host->stop, parser->host->frame, name));
}

const char *irl_take_parenthesised_type(struct irl_parser *parser, bool before_operand)
{
    const char *open = skip_space(parser->at), *start = skip_space(open + (*open == '('));
    if (*open != '(' || !irl_name_length(start))
        return NULL;
    bool is_lone_name;
    const char *end = type_end(parser, start, &is_lone_name);
    if (!end)
        return NULL;
    size_t length = is_lone_name ? irl_name_length(start) : (size_t)(end - start);
    const char *type = irl_arena_strndup(parser->arena, start, length);
    if (is_lone_name && !is_type_name(parser, type, skip_space(end + 1), before_operand))
        return NULL;
    parser->at = end + 1;
    return type;
}

const char *irl_take_template_arguments(struct irl_parser *parser, const char *name, bool is_member)
{
    const char *open = skip_space(parser->at), *close = *open == '<' ? arguments_end(open) : NULL;
    if (!close || !strchr("({", *skip_space(close + 1)) || !*skip_space(close + 1))
        return NULL;
    // The class of a member is not known yet, but no variable is a template argument.
    const char *first = skip_space(open + 1);
    if (is_member)
        name = irl_arena_strndup(parser->arena, first, irl_name_length(first));
    struct irl_meaning meaning = meaning_of(parser, name);
    bool is_constant = is_member && meaning.kind == IRL_MEANS_STATIC &&
                       dwarf_hasattr(&meaning.found.die, DW_AT_const_value);
    if ((is_value(&meaning) && !is_constant) || (!irl_name_length(first) && open != parser->at))
        return NULL;
    parser->at = close + 1;
    return irl_arena_strndup(parser->arena, open + 1, close - open - 1);
}
