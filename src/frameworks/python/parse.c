// The parser of Python's expressions.
#include "syntax.h"

#include <ctype.h>

struct parser {
    const struct irl_py *py;
    struct irl_arena *arena;
    const char *at;
    int depth;
    struct irl_error *error; // the first; from then on, nothing more is accepted
};

static struct irl_py_expr *parse_expression(struct parser *parser);
static struct irl_py_expr *parse_level(struct parser *parser, size_t level);

static void fail(struct parser *parser, const char *expected)
{
    if (parser->error)
        return;
    if (*parser->at)
        parser->error =
            irl_fail("expected %s in this Python expression, at `%.20s`", expected, parser->at);
    else
        parser->error = irl_fail("expected %s at the end of this Python expression", expected);
}

static bool is_name_char(char c)
{
    return isalnum((unsigned char)c) || c == '_' || (unsigned char)c >= 0x80;
}

bool irl_py_is_name(const char *text)
{
    const char *end = text;
    while (is_name_char(*end))
        end++;
    return end > text && !*end && !isdigit((unsigned char)*text);
}

static const char *skip_spaces(struct parser *parser)
{
    parser->at += strspn(parser->at, " \t\r\n");
    return parser->at;
}

// A space in @p token stands for any, as in `not in`.
static bool accept(struct parser *parser, const char *token)
{
    static const char *const longer[] = {
        "**", "//", "<<", ">>", "<=", ">=", "->", "..", "&&", "||"};
    const char *start = skip_spaces(parser), *at = start;
    for (const char *wanted = token; *wanted; wanted++) {
        size_t length = *wanted == ' ' ? strspn(at, " \t\r\n") : *at == *wanted;
        if (!length)
            return false;
        at += length;
    }
    if (parser->error || (is_name_char(at[-1]) && is_name_char(*at)))
        return false;
    for (size_t i = 0; !token[1] && i < IRL_COUNT(longer); i++)
        if (irl_starts_with(start, longer[i]))
            return false;
    parser->at = at;
    return true;
}

static void expect(struct parser *parser, const char *token)
{
    if (!accept(parser, token))
        fail(parser, IRL_JOIN(parser->arena, "`", token, "`"));
}

static struct irl_py_expr *make(struct parser *parser, struct irl_py_expr expr,
                                struct irl_py_expr *first)
{
    struct irl_py_expr *made = irl_arena_copy(parser->arena, &expr, sizeof expr);
    if (first)
        IRL_PUSH(parser->arena, &made->operands, first);
    return made;
}

static const char *parse_name(struct parser *parser)
{
    const char *start = skip_spaces(parser);
    parser->at += *start == '$';
    if (!is_name_char(*parser->at) || isdigit((unsigned char)*start))
        fail(parser, "a value");
    while (is_name_char(*parser->at))
        parser->at++;
    return irl_arena_strndup(parser->arena, start, parser->at - start);
}

// ---- Literals ----

static int digit_value(char c)
{
    if (isdigit((unsigned char)c))
        return c - '0';
    return isxdigit((unsigned char)c) ? tolower(c) - 'a' + 10 : INT8_MAX;
}

static struct irl_py_value parse_number(struct parser *parser)
{
    enum { INT_BITS = 120 };
    const char *start = parser->at, *prefix = start[0] == '0' && start[1] ? start + 1 : "-";
    int base = 10;
    if (strchr("xXoObB", *prefix)) {
        static const int bases[] = {['x'] = 16, ['o'] = 8, ['b'] = 2};
        base = bases[tolower(*prefix)];
        parser->at += 2;
    }
    __int128 integer = 0;
    for (; *parser->at == '_' || digit_value(*parser->at) < base; parser->at++)
        if (*parser->at != '_' && !(integer >> INT_BITS))
            integer = integer * base + digit_value(*parser->at);
    const char *after = parser->at;
    if (base == 10 && ((*after == '.' && after[1] != '.') || tolower(*after) == 'e'))
        return irl_py_float(strtod(start, (char **)&parser->at));
    if (integer >> INT_BITS) {
        parser->at = start;
        fail(parser, "an int of at most 120 bits");
    }
    return irl_py_int(integer);
}

static uint32_t parse_digits(struct parser *parser, int base, int most)
{
    uint32_t number = 0;
    for (; most && digit_value(*parser->at) < base; most--)
        number = number * base + digit_value(*parser->at++);
    if (most && base == 16)
        fail(parser, "a hexadecimal digit");
    return number;
}

// After the backslash. An escape that Python does not know keeps it.
static uint32_t parse_escape(struct parser *parser, bool is_bytes)
{
    static const char letters[] = "abfnrtv\\'\"", meanings[] = "\a\b\f\n\r\t\v\\'\"";
    char letter = *parser->at;
    if (digit_value(letter) < 8)
        return parse_digits(parser, 8, 3);
    if (!letter || (!strchr(letters, letter) && !strchr(is_bytes ? "x" : "xuU", letter)))
        return '\\';
    parser->at++;
    if (strchr(letters, letter))
        return meanings[strchr(letters, letter) - letters];
    static const int lengths[] = {['x'] = 2, ['u'] = 4, ['U'] = 8};
    return parse_digits(parser, 16, lengths[(int)letter]);
}

static struct irl_py_value parse_string(struct parser *parser, size_t prefix_length)
{
    const char *prefix = irl_arena_strndup(parser->arena, parser->at, prefix_length);
    bool is_bytes = strpbrk(prefix, "bB"), is_raw = strpbrk(prefix, "rR");
    char quote = parser->at[prefix_length];
    IRL_VEC(uint32_t) chars = {0};
    bool is_escaped = false; // in a raw string, where the backslash stays
    for (parser->at += prefix_length + 1; *parser->at && (is_escaped || *parser->at != quote);) {
        const char *start = parser->at;
        size_t size = IRL_MAX(irl_utf8_size(start, strnlen(start, sizeof(uint32_t))), 1);
        parser->at += size;
        is_escaped = is_raw && !is_escaped && *start == '\\';
        IRL_PUSH(parser->arena, &chars,
                 *start == '\\' && !is_raw ? parse_escape(parser, is_bytes)
                                           : irl_py_str(parser->py, start, size).chars[0]);
    }
    if (*parser->at)
        parser->at++;
    else
        fail(parser, "a closing quote");
    return (struct irl_py_value){is_bytes ? PY_KIND_BYTES : PY_KIND_STR, .count = chars.count,
                                 .chars = chars.at};
}

// ---- Operands ----

// Up to and past @p close. Tells whether there was a comma.
static bool parse_list(struct parser *parser, const char *close, struct irl_py_expr *into)
{
    bool has_comma = false;
    while (!parser->error && !accept(parser, close)) {
        IRL_PUSH(parser->arena, &into->operands, parse_expression(parser));
        if (!accept(parser, ",")) {
            expect(parser, close);
            break;
        }
        has_comma = true;
    }
    return has_comma;
}

static struct irl_py_expr *parse_display(struct parser *parser, enum irl_py_kind kind,
                                         const char *close)
{
    struct irl_py_expr *display =
        make(parser, (struct irl_py_expr){PY_EXPR_DISPLAY, .literal.kind = kind}, NULL);
    bool has_comma = parse_list(parser, close, display);
    if (kind == PY_KIND_SET && !display->operands.count)
        display->literal.kind = PY_KIND_DICT;
    return kind == PY_KIND_TUPLE && display->operands.count == 1 && !has_comma
               ? display->operands.at[0]
               : display;
}

static struct irl_py_expr *parse_atom(struct parser *parser)
{
    const char *at = skip_spaces(parser);
    size_t prefix = strspn(at, "bBrR");
    struct irl_py_expr atom = {PY_EXPR_LITERAL};
    if (accept(parser, "("))
        return parse_display(parser, PY_KIND_TUPLE, ")");
    if (accept(parser, "["))
        return parse_display(parser, PY_KIND_LIST, "]");
    if (accept(parser, "{"))
        return parse_display(parser, PY_KIND_SET, "}");
    if (isdigit((unsigned char)at[*at == '.']))
        atom.literal = parse_number(parser);
    else if (prefix <= 2 && (at[prefix] == '\'' || at[prefix] == '"'))
        atom.literal = parse_string(parser, prefix);
    else if (accept(parser, "True") || accept(parser, "False"))
        atom.literal = irl_py_bool(*at == 'T');
    else if (!accept(parser, "None"))
        atom = (struct irl_py_expr){PY_EXPR_NAME, parse_name(parser)};
    return make(parser, atom, NULL);
}

static struct irl_py_expr *parse_bound(struct parser *parser)
{
    return strchr(":]", *skip_spaces(parser)) ? NULL : parse_expression(parser);
}

// After the bracket.
static struct irl_py_expr *parse_subscript(struct parser *parser, struct irl_py_expr *subject)
{
    struct irl_py_expr *whole = make(parser, (struct irl_py_expr){PY_EXPR_SUBSCRIPT}, subject);
    whole->word = accept(parser, "#") ? "#" : "";
    struct irl_py_expr *key = parse_bound(parser);
    if (key && accept(parser, ",")) {
        key =
            make(parser, (struct irl_py_expr){PY_EXPR_DISPLAY, .literal.kind = PY_KIND_TUPLE}, key);
        parse_list(parser, "]", key);
        IRL_PUSH(parser->arena, &whole->operands, key);
        return whole;
    }
    IRL_PUSH(parser->arena, &whole->operands, key);
    if (key && accept(parser, "..")) {
        whole->form = PY_EXPR_RANGE;
        IRL_PUSH(parser->arena, &whole->operands, parse_expression(parser));
    } else if (accept(parser, ":")) {
        whole->form = PY_EXPR_SLICE;
        IRL_PUSH(parser->arena, &whole->operands, parse_bound(parser));
        IRL_PUSH(parser->arena, &whole->operands, accept(parser, ":") ? parse_bound(parser) : NULL);
    } else if (!key) {
        fail(parser, "a subscript");
    }
    expect(parser, "]");
    return whole;
}

// The tree is evaluated by recursion, so a long chain counts as deep too.
static void deepen(struct parser *parser)
{
    if (++parser->depth > IRL_EXPR_NESTING_LIMIT && !parser->error)
        parser->error =
            irl_fail("the expression is nested more than %d deep", IRL_EXPR_NESTING_LIMIT);
}

// The path of a row of the IR may have C's arrow.
static struct irl_py_expr *parse_postfix(struct parser *parser)
{
    struct irl_py_expr *expr = parse_atom(parser);
    for (;; deepen(parser)) {
        if (accept(parser, ".") || accept(parser, "->")) {
            expr = make(parser, (struct irl_py_expr){PY_EXPR_ATTRIBUTE, parse_name(parser)}, expr);
        } else if (accept(parser, "[")) {
            expr = parse_subscript(parser, expr);
        } else if (accept(parser, "(")) {
            expr = make(parser, (struct irl_py_expr){PY_EXPR_CALL}, expr);
            parse_list(parser, ")", expr);
        } else {
            return expr;
        }
    }
}

// ---- Operators ----

// From the loosest.
static const struct {
    enum { PREFIX, INFIX, COMPARING } shape;
    const char *operators[11];
} levels[] = {
    {INFIX, {"or"}},
    {INFIX, {"and"}},
    {PREFIX, {"not"}},
    {COMPARING, {"==", "!=", "<=", ">=", "<", ">", "not in", "in", "is not", "is"}},
    {INFIX, {"|"}},
    {INFIX, {"^"}},
    {INFIX, {"&"}},
    {INFIX, {"<<", ">>"}},
    {INFIX, {"+", "-"}},
    {INFIX, {"*", "//", "/", "%"}},
    {PREFIX, {"-", "+", "~"}},
};

static const char *accept_operator(struct parser *parser, size_t level)
{
    for (const char *const *each = levels[level].operators; *each; each++)
        if (accept(parser, *each))
            return *each;
    return NULL;
}

static struct irl_py_expr *parse_power(struct parser *parser)
{
    struct irl_py_expr *base = parse_postfix(parser);
    if (!accept(parser, "**"))
        return base;
    deepen(parser);
    struct irl_py_expr *power = make(parser, (struct irl_py_expr){PY_EXPR_BINARY, "**"}, base);
    IRL_PUSH(parser->arena, &power->operands, parse_level(parser, IRL_COUNT(levels) - 1));
    return power;
}

static struct irl_py_expr *parse_level(struct parser *parser, size_t level)
{
    if (level == IRL_COUNT(levels))
        return parse_power(parser);
    int depth = parser->depth;
    const char *word = levels[level].shape == PREFIX ? accept_operator(parser, level) : NULL;
    struct irl_py_expr *expr;
    if (word) {
        deepen(parser);
        expr = make(parser, (struct irl_py_expr){PY_EXPR_UNARY, word}, parse_level(parser, level));
    } else {
        expr = parse_level(parser, level + 1);
    }
    for (bool is_chained = false;
         levels[level].shape != PREFIX && (word = accept_operator(parser, level));
         is_chained = true) {
        deepen(parser);
        expr = make(parser, (struct irl_py_expr){PY_EXPR_BINARY, word, .is_chained = is_chained},
                    expr);
        if (levels[level].shape == COMPARING)
            expr->form = PY_EXPR_COMPARISON;
        IRL_PUSH(parser->arena, &expr->operands, parse_level(parser, level + 1));
    }
    parser->depth = depth;
    return expr;
}

static struct irl_py_expr *parse_expression(struct parser *parser)
{
    const char *start = skip_spaces(parser);
    deepen(parser);
    struct irl_py_expr *expr = parse_level(parser, 0);
    if (accept(parser, "if")) {
        expr = make(parser, (struct irl_py_expr){PY_EXPR_CONDITIONAL}, expr);
        IRL_PUSH(parser->arena, &expr->operands, parse_level(parser, 0));
        expect(parser, "else");
        IRL_PUSH(parser->arena, &expr->operands, parse_expression(parser));
    }
    parser->depth--;
    expr->text = irl_arena_strndup(parser->arena, start, parser->at - start);
    return expr;
}

struct irl_error *irl_py_parse(const struct irl_py *py, const char *text, struct irl_py_expr **ret)
{
    if (strlen(text) > IRL_EXPR_LENGTH_LIMIT)
        return irl_fail("the expression is longer than %d bytes", IRL_EXPR_LENGTH_LIMIT);
    struct parser parser = {py, &py->stop->arena, text};
    *ret = parse_expression(&parser);
    if (accept(&parser, ",")) {
        *ret = make(&parser, (struct irl_py_expr){PY_EXPR_DISPLAY, .literal.kind = PY_KIND_TUPLE},
                    *ret);
        do
            IRL_PUSH(parser.arena, &(*ret)->operands, parse_expression(&parser));
        while (accept(&parser, ","));
    }
    if (!parser.error && *skip_spaces(&parser) == '=')
        return irl_fail("irlens cannot assign in a Python frame; to compare, write ==");
    if (*skip_spaces(&parser))
        fail(&parser, "an operator");
    return parser.error;
}
