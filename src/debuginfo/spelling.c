// C++ names as text: demangling, and one spelling for what tools write differently.
#include "internal.h"

#include <ctype.h>

// NOLINTNEXTLINE(bugprone-reserved-identifier): libstdc++ declares it for C++ only
extern char *__cxa_demangle(const char *symbol, char *buffer, size_t *size, int *status);

enum { DEPTH_LIMIT = 256 };
enum {
    CONST = 1,
    VOLATILE = 2,
    SIGNED = 4,
    UNSIGNED = 8,
    SHORT = 16,
    LONG = 32,
    LONG_LONG = 64,
    INT = 128,
    CHAR = 256,
    DOUBLE = 512,
    INT128 = 1024,
    IGNORED = 2048
};

static unsigned specifier(const char *word, size_t length)
{
    static const struct {
        const char *word;
        unsigned flag;
    } words[] = {{"const", CONST},       {"volatile", VOLATILE}, {"signed", SIGNED},
                 {"unsigned", UNSIGNED}, {"short", SHORT},       {"long", LONG},
                 {"int", INT},           {"char", CHAR},         {"double", DOUBLE},
                 {"__int128", INT128},   {"struct", IGNORED},    {"class", IGNORED},
                 {"union", IGNORED},     {"enum", IGNORED}};
    for (size_t i = 0; i < IRL_COUNT(words); i++)
        if (words[i].word[0] == word[0] && strlen(words[i].word) == length &&
            memcmp(words[i].word, word, length) == 0)
            return words[i].flag;
    return 0;
}

static void add_word(struct irl_buf *into, const char *word, size_t length)
{
    if (into->length && irl_is_word_char(into->data[into->length - 1]))
        irl_buf_putc(into, ' ');
    irl_buf_add(into, word, length);
}

// The type that the specifiers make, without its sign; NULL if they are only qualifiers.
static const char *type_word(unsigned flags)
{
    if (flags & CHAR)
        return "char";
    if (flags & INT128)
        return "__int128";
    if (flags & DOUBLE)
        return flags & LONG ? "long double" : "double";
    if (flags & SHORT)
        return "short";
    if (flags & LONG_LONG)
        return "long long";
    if (flags & LONG)
        return "long";
    return flags & (INT | SIGNED | UNSIGNED) ? "int" : NULL;
}

// Specifiers may come in any order, so they are held back until their type ends.
static void flush_specifiers(struct irl_buf *into, unsigned *held)
{
    unsigned flags = *held;
    if (flags & UNSIGNED)
        add_word(into, "unsigned", strlen("unsigned"));
    else if (flags & SIGNED && flags & CHAR) // of no other type does it make a difference
        add_word(into, "signed", strlen("signed"));
    const char *type = type_word(flags);
    if (type)
        add_word(into, type, strlen(type));
    if (flags & CONST)
        add_word(into, "const", strlen("const"));
    if (flags & VOLATILE)
        add_word(into, "volatile", strlen("volatile"));
    *held = 0;
}

static const char *take_word(struct irl_buf *into, const char *text, unsigned *held)
{
    size_t length = 0;
    while (irl_is_word_char(text[length]))
        length++;
    unsigned flag = specifier(text, length);
    if (flag == LONG && *held & LONG)
        flag = LONG_LONG;
    *held |= flag;
    if (isdigit((unsigned char)*text)) // 3, 3ul and 3UL are one argument
        add_word(into, text, strspn(text, "0123456789"));
    else if (!flag)
        add_word(into, text, length);
    return text + length;
}

void irl_canonical_name(struct irl_buf *into, const char *name)
{
    unsigned held[DEPTH_LIMIT] = {0};
    size_t depth = 0;
    if (irl_starts_with(name, "::"))
        name += strlen("::");
    while (*name) {
        if (irl_is_word_char(*name)) {
            name = take_word(into, name, &held[depth]);
        } else if (irl_starts_with(name, "[abi:") && strchr(name, ']')) {
            name = strchr(name, ']') + 1;
        } else if (irl_starts_with(name, "(anonymous namespace)") ||
                   irl_starts_with(name, "{anonymous}")) {
            irl_buf_puts(into, "(anonymous namespace)");
            name += strcspn(name, ")}") + 1;
        } else {
            char c = *name++;
            if (strchr("*&,>()[", c))
                flush_specifiers(into, &held[depth]);
            if (c != ' ')
                irl_buf_putc(into, c);
            depth += (c == '<' || c == '(') && depth + 1 < DEPTH_LIMIT;
            depth -= (c == '>' || c == ')') && depth > 0;
        }
    }
    flush_specifiers(into, &held[depth]);
}

void irl_add_usual_name(struct irl_buf *into, const char *name)
{
    static const char *const spellings[][2] = {
        {"long long unsigned int", "unsigned long long"}, {"long long int", "long long"},
        {"long unsigned int", "unsigned long"},           {"long int", "long"},
        {"short unsigned int", "unsigned short"},         {"short int", "short"}};
    while (*name) {
        size_t length = 0, i = 0;
        while (i < IRL_COUNT(spellings) && !(irl_starts_with(name, spellings[i][0]) &&
                                             !irl_is_word_char(name[strlen(spellings[i][0])])))
            i++;
        if (i < IRL_COUNT(spellings)) {
            irl_buf_puts(into, spellings[i][1]);
            name += strlen(spellings[i][0]);
            continue;
        }
        while (irl_is_word_char(name[length]))
            length++;
        irl_buf_add(into, name, IRL_MAX(length, 1));
        name += IRL_MAX(length, 1);
    }
}

const char *irl_argument_end(const char *text)
{
    for (int depth = 0; *text && (depth || (*text != ',' && *text != '>')); text++)
        depth += (*text == '<' || *text == '(' || *text == '{') -
                 (*text == '>' || *text == ')' || *text == '}');
    return text;
}

// Skips `operator<<`, `operator()` and the like, whose brackets pair with nothing.
static const char *skip_operator(const char *text)
{
    if (!irl_starts_with(text, "operator") || irl_is_word_char(text[strlen("operator")]))
        return text;
    text += strlen("operator");
    if (irl_starts_with(text, "()"))
        return text + 2;
    if (*text == ' ') // `operator new`, or a conversion
        return text + strcspn(text, "(");
    return text + strspn(text, "<>=!+-*/%^&|~[], ");
}

// Where a function's name and its last component start, and where its parameters do.
struct parts {
    const char *name, *last, *parameters;
};

static struct parts split(const char *text)
{
    struct parts parts = {text, text, NULL};
    int depth = 0;
    for (const char *p = text; *p; p++) {
        p = skip_operator(p);
        if (!*p)
            break;
        if (depth == 0 && irl_starts_with(p, "::")) {
            parts.last = p + 2;
            parts.parameters = NULL;
        } else if (depth == 0 && *p == ' ' && !parts.parameters &&
                   !irl_starts_with(p, " const::")) {
            parts.name = parts.last = p + 1;
        } else if (depth == 0 && *p == '(' && p != parts.last && !parts.parameters) {
            parts.parameters = p;
        }
        depth += (strchr("<({[", *p) != NULL) - (depth > 0 && strchr(">)}]", *p) != NULL);
    }
    if (!parts.parameters)
        parts.parameters = text + strlen(text);
    return parts;
}

const char *irl_function_name(struct irl_arena *arena, const char *signature)
{
    struct parts parts = split(signature);
    return irl_arena_strndup(arena, parts.name, parts.parameters - parts.name);
}

const char *irl_function_parameters(const char *signature)
{
    return split(signature).parameters;
}

void irl_name_components(struct irl_arena *arena, const char *name, irl_strings *into)
{
    const char *start = name;
    int depth = 0;
    for (const char *p = name; *(p = skip_operator(p)); p++) {
        if (depth == 0 && irl_starts_with(p, "::")) {
            IRL_PUSH(arena, into, irl_arena_strndup(arena, start, p - start));
            start = ++p + 1;
        } else if (strchr("<({[", *p)) {
            depth++;
        } else if (depth > 0 && strchr(">)}]", *p)) {
            depth--;
        }
    }
    IRL_PUSH(arena, into, start);
}

const char *irl_simple_name(struct irl_arena *arena, const char *name)
{
    struct parts parts = split(name);
    const char *end = skip_operator(parts.last);
    if (end == parts.last && *end)
        end += 1 + strcspn(end + 1, "<[");
    return irl_arena_strndup(arena, parts.last, IRL_MIN(end, parts.parameters) - parts.last);
}

const char *irl_demangle(struct irl_arena *arena, const char *symbol)
{
    const char *bare = irl_arena_strndup(arena, symbol, strcspn(symbol, "@"));
    IRL_AUTO_FREE char *name =
        irl_starts_with(bare, "_Z") ? __cxa_demangle(bare, NULL, NULL, NULL) : NULL;
    return name ? irl_arena_strdup(arena, name) : bare;
}

// The length of the token at `text`. The brackets of `operator<<` and `->` pair with nothing.
static size_t token_length(const char *text)
{
    size_t length = 0;
    while (irl_is_word_char(text[length]))
        length++;
    if (length == strlen("operator") && irl_starts_with(text, "operator"))
        return length + (irl_starts_with(text + length, "()") ? 2 : strspn(text + length, "<>=-"));
    if (irl_starts_with(text, "(anonymous namespace)"))
        return strlen("(anonymous namespace)");
    if (irl_starts_with(text, "->"))
        return strlen("->");
    return IRL_MAX(length, 1);
}

void irl_add_outer_name(struct irl_buf *into, const char *name, int kept)
{
    int depth = 0;
    for (size_t length; *name; name += length) {
        length = token_length(name);
        bool opens = length == 1 && strchr("<(", *name), closes = strchr(">)", *name) != NULL;
        depth -= closes && depth > 0;
        if (depth <= kept)
            irl_buf_add(into, name, length);
        if (opens && depth++ == kept && !strchr(">)", name[1]))
            irl_buf_puts(into, IRL_ELLIPSIS);
    }
}

const char *irl_without_anonymous(const char *name)
{
    static const char *const prefixes[] = {"(anonymous namespace)::", "{anonymous}::"};
    for (size_t i = 0; i < IRL_COUNT(prefixes); i++)
        if (irl_starts_with(name, prefixes[i]))
            return name + strlen(prefixes[i]);
    return name;
}
