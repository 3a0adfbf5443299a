// The expression parser. It has no symbol table, so it tells a cast by its shape.
#include "internal.h"

#include <ctype.h>
#include <errno.h>

struct parser {
    struct irl_arena *arena;
    const char *at;
    int depth;
    struct irl_error *error; // the first; once it is set, every rule returns at once
};

static struct irl_expr *parse_choice(struct parser *parser);
static struct irl_expr *parse_unary(struct parser *parser);

static const char *skip_space(const char *text)
{
    return text + strspn(text, " \t\r\n");
}

static struct irl_expr *make(struct parser *parser, struct irl_expr expr)
{
    return irl_arena_copy(parser->arena, &expr, sizeof expr);
}

static struct irl_expr *expected(struct parser *parser, const char *what)
{
    const char *rest = skip_space(parser->at);
    if (!parser->error)
        parser->error = *rest ? irl_unknown("expected %s before `%.20s`", what, rest)
                              : irl_unknown("expected %s at the end of the expression", what);
    return make(parser, (struct irl_expr){IRL_EXPR_NULL});
}

static bool accept(struct parser *parser, const char *token)
{
    const char *at = skip_space(parser->at);
    size_t length = strlen(token);
    if (parser->error || strncmp(at, token, length) != 0 ||
        (irl_is_word_char(token[0]) && irl_is_word_char(at[length])))
        return false;
    parser->at = at + length;
    return true;
}

static void expect(struct parser *parser, const char *token)
{
    if (!accept(parser, token))
        expected(parser, irl_arena_format(parser->arena, "`%s`", token));
}

// A qualified name, with the `#2` that tells siblings apart.
static size_t name_length(const char *text)
{
    const char *end = text;
    for (;;) {
        const char *word = end + (irl_starts_with(end, "::") ? 2 : 0);
        if (!irl_is_word_char(*word) || isdigit((unsigned char)*word) ||
            (end != text && word == end))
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
    return *text && !text[name_length(text)];
}

static const char *take_name(struct parser *parser)
{
    const char *start = skip_space(parser->at);
    size_t length = name_length(start);
    parser->at = start + length;
    return length ? irl_arena_strndup(parser->arena, start, length) : NULL;
}

// The `)` that ends a type name that starts at `text`, or NULL if this cannot be one.
static const char *type_end(const char *text)
{
    bool after_name = false;
    for (text = skip_space(text); *text != ')'; text = skip_space(text)) {
        if (name_length(text) && (*text != '$' || text[1] == 'T') && !after_name) // a rule's `$T1`
            text += name_length(text);
        else if (*text == '<' && !after_name) {
            while (*(text = irl_argument_end(text + 1)) == ',')
                ;
            if (*text++ != '>')
                return NULL;
        } else if (*text == '*' || *text == '&' || (after_name && irl_starts_with(text, "const"))) {
            after_name = true;
            text += *text == 'c' ? strlen("const") : 1;
        } else
            return NULL;
    }
    return text;
}

static bool is_plainly_a_type(const char *start, const char *end)
{
    static const char *const words[] = {"int",    "char",   "long",  "short",  "unsigned",
                                        "signed", "bool",   "float", "double", "void",
                                        "const",  "struct", "class", "enum",   "union"};
    while (end > start && isspace((unsigned char)end[-1]))
        end--;
    size_t first = name_length(start);
    for (size_t i = 0; i < IRL_COUNT(words); i++)
        if (strlen(words[i]) == first && memcmp(words[i], start, first) == 0)
            return true;
    return strchr("*&>", end[-1]) || (end - start > 2 && memcmp(end - 2, "_t", 2) == 0);
}

// Takes "(TYPE)". A lone name is a type only before something that can start nothing but an
// operand.
static const char *take_parenthesised_type(struct parser *parser)
{
    const char *open = skip_space(parser->at), *start = skip_space(open + (*open == '('));
    const char *end = *open == '(' && name_length(start) ? type_end(start) : NULL;
    if (!end)
        return NULL;
    const char *next = skip_space(end + 1);
    bool operand_follows = irl_is_word_char(*next) || (*next && strchr("(~\"'", *next)) ||
                           (*next == '!' && next[1] != '=');
    if (!operand_follows && !is_plainly_a_type(start, end))
        return NULL;
    parser->at = end + 1;
    return irl_arena_strndup(parser->arena, start, end - start);
}

// Takes "<TYPE>" if a `(` follows it.
static const char *take_template_argument(struct parser *parser)
{
    const char *start = parser->at, *end = *start == '<' ? irl_argument_end(start + 1) : NULL;
    if (!end || *end != '>' || *skip_space(end + 1) != '(' || !name_length(skip_space(start + 1)))
        return NULL;
    parser->at = end + 1;
    return irl_arena_strndup(parser->arena, start + 1, end - start - 1);
}

static struct irl_expr *parse_number(struct parser *parser)
{
    const char *start = parser->at, *after_digits = start + strspn(start, "0123456789");
    struct irl_expr number = {IRL_EXPR_INTEGER};
    char *end;
    if ((*after_digits == '.' && after_digits[1] != '.') || tolower(*after_digits) == 'e') {
        number = (struct irl_expr){IRL_EXPR_REAL, .real = strtod(start, &end)};
        number.literal = tolower(*end) == 'f' ? IRL_F32 : IRL_F64;
        end += number.literal == IRL_F32;
    } else {
        bool binary = irl_starts_with(start, "0b");
        errno = 0;
        number.integer = strtoull(start + (binary ? 2 : 0), &end, binary ? 2 : 0);
        if (errno)
            return expected(parser, "a number that fits 64 bits");
        size_t suffix = strspn(end, "uUlL"), letters_u = strcspn(end, "uU") < suffix;
        bool may_be_unsigned = letters_u || *start == '0'; // any base but ten
        bool is_long =
            suffix > letters_u || number.integer > (may_be_unsigned ? UINT32_MAX : INT32_MAX);
        number.literal = (is_long ? IRL_I64 : IRL_I32) +
                         (letters_u || number.integer > (is_long ? INT64_MAX : INT32_MAX));
        end += suffix;
    }
    parser->at = end;
    return irl_is_word_char(*end) ? expected(parser, "an operator") : make(parser, number);
}

static struct irl_expr *parse_quoted(struct parser *parser)
{
    char quote = *parser->at++;
    IRL_AUTO_BUF text = {0};
    while (*parser->at && *parser->at != quote) {
        char c = *parser->at++;
        if (c == '\\')
            c = irl_unescape(&parser->at);
        irl_buf_putc(&text, c);
    }
    if (!*parser->at || (quote == '\'' && text.length != 1))
        return expected(parser,
                        quote == '"' ? "a closing quote" : "one character between single quotes");
    parser->at++;
    if (quote == '\'')
        return make(parser, (struct irl_expr){IRL_EXPR_INTEGER, .literal = IRL_CHAR,
                                              .integer = (unsigned char)text.data[0]});
    return make(parser, (struct irl_expr){IRL_EXPR_STRING,
                                          .text = irl_arena_strndup(
                                              parser->arena, irl_buf_text(&text), text.length),
                                          .integer = text.length});
}

// After a name: a call, or else `plain`.
static struct irl_expr *parse_call(struct parser *parser, struct irl_expr plain)
{
    plain.type = take_template_argument(parser);
    if (!accept(parser, "("))
        return make(parser, plain);
    plain.kind = IRL_EXPR_CALL;
    for (struct irl_expr *last = NULL; !parser->error && !accept(parser, ")");) {
        if (plain.b)
            expect(parser, ",");
        const char *start = skip_space(parser->at);
        struct irl_expr *argument = parse_choice(parser);
        *(last ? &last->next : &plain.b) = argument;
        last = argument;
        if (!plain.first_text && !parser->error)
            plain.first_text = irl_arena_strndup(parser->arena, start, parser->at - start);
    }
    if (plain.type && !plain.a && plain.b && !plain.b->next && irl_ends_with(plain.text, "_cast") &&
        !irl_equal(plain.text, "dynamic_cast"))
        plain =
            (struct irl_expr){IRL_EXPR_CAST, .a = plain.b, .type = plain.type, .text = plain.text};
    return make(parser, plain);
}

static struct irl_expr *parse_primary(struct parser *parser)
{
    const char *at = parser->at = skip_space(parser->at);
    if (isdigit((unsigned char)at[*at == '.']))
        return parse_number(parser);
    if (*at == '"' || *at == '\'')
        return parse_quoted(parser);
    if (accept(parser, "(")) {
        struct irl_expr *inner = parse_choice(parser);
        expect(parser, ")");
        return inner;
    }
    if (accept(parser, "nullptr") || accept(parser, "NULL"))
        return make(parser, (struct irl_expr){IRL_EXPR_NULL});
    if (accept(parser, "true") || accept(parser, "false"))
        return make(parser, (struct irl_expr){IRL_EXPR_INTEGER, .literal = IRL_BOOL,
                                              .integer = *at == 't'});
    const char *name = take_name(parser);
    return name ? parse_call(parser, (struct irl_expr){IRL_EXPR_NAME, .text = name})
                : expected(parser, "a value");
}

static struct irl_expr *parse_subscript(struct parser *parser, struct irl_expr *subject)
{
    struct irl_expr subscript = {accept(parser, "#") ? IRL_EXPR_POSITION : IRL_EXPR_INDEX,
                                 .a = subject};
    subscript.b = parse_choice(parser);
    if (accept(parser, "..")) {
        subscript.kind = IRL_EXPR_SLICE;
        subscript.c = parse_choice(parser);
    }
    expect(parser, "]");
    return make(parser, subscript);
}

static struct irl_expr *parse_postfix(struct parser *parser)
{
    struct irl_expr *expr = parse_primary(parser);
    while (!irl_starts_with(skip_space(parser->at), "..")) {
        bool arrow = accept(parser, "->");
        if (arrow || accept(parser, ".")) {
            const char *name = take_name(parser);
            expr = name ? parse_call(parser, (struct irl_expr){IRL_EXPR_MEMBER, .a = expr,
                                                               .text = name, .arrow = arrow})
                        : expected(parser, "a member's name");
        } else if (accept(parser, "[")) {
            expr = parse_subscript(parser, expr);
        } else {
            break;
        }
    }
    return expr;
}

static struct irl_expr *parse_prefixed(struct parser *parser)
{
    const char *at = skip_space(parser->at), *type;
    if (irl_starts_with(at, "++") || irl_starts_with(at, "--"))
        return expected(parser, "a value");
    if (*at && strchr("-+!~*&", *at)) {
        parser->at = at + 1;
        return make(parser,
                    (struct irl_expr){IRL_EXPR_UNARY, .sign = *at, .a = parse_unary(parser)});
    }
    if (accept(parser, "sizeof")) {
        type = take_parenthesised_type(parser);
        return make(parser, (struct irl_expr){IRL_EXPR_SIZE, .type = type,
                                              .a = type ? NULL : parse_unary(parser)});
    }
    type = take_parenthesised_type(parser);
    return type ? make(parser,
                       (struct irl_expr){IRL_EXPR_CAST, .type = type, .a = parse_unary(parser)})
                : parse_postfix(parser);
}

static struct irl_expr *nested(struct parser *parser, struct irl_expr *(*rule)(struct parser *))
{
    if (!parser->error && parser->depth == 2 * IRL_EXPR_NESTING_LIMIT) // two rules count each level
        parser->error =
            irl_fail("the expression is nested more than %d deep", IRL_EXPR_NESTING_LIMIT);
    if (parser->error)
        return expected(parser, "a value");
    parser->depth++;
    struct irl_expr *expr = rule(parser);
    parser->depth--;
    return expr;
}

static struct irl_expr *parse_unary(struct parser *parser)
{
    return nested(parser, parse_prefixed);
}

static struct irl_expr *parse_binary(struct parser *parser, int least)
{
    // Longer tokens come before those that they start with. Level 0 is for the engine alone.
    static const struct {
        const char *token;
        enum irl_operator op;
        int level;
    } operators[] = {{"++", IRL_OP_ADD, 0},    {"--", IRL_OP_SUB, 0},    {"??", IRL_OP_ELSE, 1},
                     {"||", IRL_OP_OR, 2},     {"&&", IRL_OP_AND, 3},    {"|", IRL_OP_BIT_OR, 4},
                     {"^", IRL_OP_BIT_XOR, 5}, {"&", IRL_OP_BIT_AND, 6}, {"==", IRL_OP_EQ, 7},
                     {"!=", IRL_OP_NE, 7},     {"<<", IRL_OP_SHL, 9},    {">>", IRL_OP_SHR, 9},
                     {"<=", IRL_OP_LE, 8},     {">=", IRL_OP_GE, 8},     {"<", IRL_OP_LT, 8},
                     {">", IRL_OP_GT, 8},      {"+", IRL_OP_ADD, 10},    {"-", IRL_OP_SUB, 10},
                     {"*", IRL_OP_MUL, 11},    {"/", IRL_OP_DIV, 11},    {"%", IRL_OP_MOD, 11}};
    struct irl_expr *left = parse_unary(parser);
    for (;;) {
        size_t i = 0;
        while (i < IRL_COUNT(operators) &&
               !irl_starts_with(skip_space(parser->at), operators[i].token))
            i++;
        if (i == IRL_COUNT(operators) || operators[i].level < least ||
            !accept(parser, operators[i].token))
            return left;
        left = make(parser, (struct irl_expr){IRL_EXPR_BINARY, .op = operators[i].op, .a = left,
                                              .b = parse_binary(parser, operators[i].level + 1)});
    }
}

static struct irl_expr *parse_conditional(struct parser *parser)
{
    struct irl_expr choice = {IRL_EXPR_CHOICE, .a = parse_binary(parser, 1)};
    if (!accept(parser, "?"))
        return choice.a;
    choice.b = parse_choice(parser);
    expect(parser, ":");
    choice.c = parse_choice(parser);
    return make(parser, choice);
}

static struct irl_expr *parse_choice(struct parser *parser)
{
    return nested(parser, parse_conditional);
}

struct irl_error *irl_expr_parse(struct irl_arena *arena, const char *text, const char **end,
                                 struct irl_expr **ret)
{
    if (strnlen(text, IRL_EXPR_LENGTH_LIMIT + 1) > IRL_EXPR_LENGTH_LIMIT)
        return irl_fail("the expression is longer than the limit of %d bytes",
                        IRL_EXPR_LENGTH_LIMIT);
    struct parser parser = {.arena = arena, .at = text};
    *ret = parse_choice(&parser);
    if (end)
        *end = skip_space(parser.at);
    else if (*skip_space(parser.at))
        expected(&parser, "an operator");
    return parser.error;
}

bool irl_expr_is_path(const char *text)
{
    IRL_AUTO_ARENA arena = {0};
    struct parser parser = {.arena = &arena, .at = text};
    parse_postfix(&parser);
    return irl_succeeded(parser.error) && !*skip_space(parser.at);
}
