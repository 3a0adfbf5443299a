// The expression parser.
#include "syntax.h"

#include <ctype.h>

const struct irl_operator_syntax irl_operators[IRL_OP_COUNT] = {
    [IRL_OP_ELSE] = {"??", NULL, 1},       [IRL_OP_OR] = {"||", NULL, 2},
    [IRL_OP_AND] = {"&&", NULL, 3},        [IRL_OP_BIT_OR] = {"|", "|=", 4},
    [IRL_OP_BIT_XOR] = {"^", "^=", 5},     [IRL_OP_BIT_AND] = {"&", "&=", 6},
    [IRL_OP_EQ] = {"==", NULL, 7},         [IRL_OP_NE] = {"!=", NULL, 7},
    [IRL_OP_LT] = {"<", NULL, 8},          [IRL_OP_LE] = {"<=", NULL, 8},
    [IRL_OP_GT] = {">", NULL, 8},          [IRL_OP_GE] = {">=", NULL, 8},
    [IRL_OP_THREE_WAY] = {"<=>", NULL, 9}, [IRL_OP_SHL] = {"<<", "<<=", 10},
    [IRL_OP_SHR] = {">>", ">>=", 10},      [IRL_OP_ADD] = {"+", "+=", 11},
    [IRL_OP_SUB] = {"-", "-=", 11},        [IRL_OP_MUL] = {"*", "*=", 12},
    [IRL_OP_DIV] = {"/", "/=", 12},        [IRL_OP_MOD] = {"%", "%=", 12},
    [IRL_OP_MEMBER_OF] = {".*", NULL, 13}, [IRL_OP_MEMBER_THROUGH] = {"->*", NULL, 13},
    [IRL_OP_COMMA] = {",", NULL, 0},
};

static struct irl_expr *parse_assignment(struct irl_parser *parser);
static struct irl_expr *parse_sequence(struct irl_parser *parser);
static struct irl_expr *parse_unary(struct irl_parser *parser);

static struct irl_expr *make(struct irl_parser *parser, struct irl_expr expr)
{
    return irl_arena_copy(parser->arena, &expr, sizeof expr);
}

static struct irl_expr *expected(struct irl_parser *parser, const char *what)
{
    const char *rest = skip_space(parser->at);
    if (!parser->error && *rest)
        parser->error = irl_unknown("expected %s before `%.20s`", what, rest);
    else if (!parser->error)
        parser->error = irl_unknown("expected %s at the end of the expression", what);
    return make(parser, (struct irl_expr){IRL_EXPR_INTEGER});
}

static size_t spelled_length(const char *at, const char *token)
{
    bool is_there = irl_starts_with(at, token) &&
                    !(irl_is_word_char(token[0]) && irl_is_word_char(at[strlen(token)]));
    return is_there ? strlen(token) : 0;
}

// The length of @p token, or of the word that C++ has for it, if that comes next. Otherwise 0.
static size_t token_length(const struct irl_parser *parser, const char *token)
{
    static const char *const words[][2] = {{"&&", "and"},   {"||", "or"},     {"!", "not"},
                                           {"~", "compl"},  {"&", "bitand"},  {"|", "bitor"},
                                           {"^", "xor"},    {"!=", "not_eq"}, {"&=", "and_eq"},
                                           {"|=", "or_eq"}, {"^=", "xor_eq"}};
    const char *at = skip_space(parser->at);
    if (parser->error || !token)
        return 0;
    for (size_t i = 0; i < IRL_COUNT(words) && islower((unsigned char)*at); i++)
        if (irl_equal(token, words[i][0]) && spelled_length(at, words[i][1]))
            return strlen(words[i][1]);
    return spelled_length(at, token);
}

static bool sees(const struct irl_parser *parser, const char *token)
{
    return token_length(parser, token) > 0;
}

static bool accept(struct irl_parser *parser, const char *token)
{
    size_t length = token_length(parser, token);
    if (length)
        parser->at = skip_space(parser->at) + length;
    return length > 0;
}

// In C, and in a view, `not` and `compl` may be names. Then no operand follows them.
static bool sees_lone_word(const struct irl_parser *parser)
{
    const char *at = skip_space(parser->at);
    size_t length = irl_name_length(at);
    const char *next = skip_space(at + length);
    return length && (strchr(")],?=<>|/%[", *next) || irl_starts_with(next, "->") ||
                      (*next == '.' && !isdigit((unsigned char)next[1])));
}

static void expect(struct irl_parser *parser, const char *token)
{
    if (!accept(parser, token))
        expected(parser, irl_arena_format(parser->arena, "`%s`", token));
}

static const char *take_name(struct irl_parser *parser)
{
    const char *start = skip_space(parser->at);
    size_t length = irl_name_length(start);
    parser->at = start + length;
    return length ? irl_arena_strndup(parser->arena, start, length) : NULL;
}

// After the opening bracket.
static struct irl_expr *parse_arguments(struct irl_parser *parser, struct irl_expr call,
                                        const char *close)
{
    enum { CALL_LIMIT = 1024 }; // a chain of calls is evaluated as deep as it is long
    if (++parser->calls > CALL_LIMIT && !parser->error)
        parser->error = irl_fail("the expression has more than %d calls", CALL_LIMIT);
    call.kind = IRL_EXPR_CALL;
    for (struct irl_expr *last = NULL; !parser->error && !accept(parser, close);) {
        if (call.b)
            expect(parser, ",");
        const char *start = skip_space(parser->at);
        struct irl_expr *argument = parse_assignment(parser);
        if (last)
            last->next = argument;
        else
            call.b = argument;
        last = argument;
        if (!call.first_text && !parser->error)
            call.first_text = irl_arena_strndup(parser->arena, start, parser->at - start);
    }
    return make(parser, call);
}

// After a name: a call, or else `plain`.
static struct irl_expr *parse_call(struct irl_parser *parser, struct irl_expr plain)
{
    plain.type = irl_take_template_arguments(parser, plain.text, plain.a);
    if (accept(parser, "("))
        return parse_arguments(parser, plain, ")");
    // In a view's template a brace may follow a name.
    if (parser->host && !plain.a && accept(parser, "{"))
        return parse_arguments(parser, plain, "}");
    return make(parser, plain);
}

// Takes `decltype(b)` and the declarator after it, up to one of the characters in @p ends.
static bool take_decltype(struct irl_parser *parser, const char *ends, struct irl_expr *into)
{
    if (!accept(parser, "decltype"))
        return false;
    expect(parser, "(");
    into->b = parse_sequence(parser);
    expect(parser, ")");
    size_t length = strcspn(parser->at, ends);
    into->type = irl_arena_strndup(parser->arena, parser->at, length);
    parser->at += length;
    return true;
}

static struct irl_expr *parse_named_cast(struct irl_parser *parser, enum irl_cast which)
{
    struct irl_expr cast = {IRL_EXPR_CAST, .cast = which};
    expect(parser, "<");
    if (!parser->error && !take_decltype(parser, ">", &cast)) {
        const char *start = skip_space(parser->at);
        parser->at = irl_argument_end(start);
        cast.type = irl_arena_strndup(parser->arena, start, parser->at - start);
    }
    expect(parser, ">");
    expect(parser, "(");
    cast.a = parse_sequence(parser);
    expect(parser, ")");
    return make(parser, cast);
}

static struct irl_expr *parse_primary(struct irl_parser *parser)
{
    static const char *const casts[] = {[IRL_STATIC_CAST] = "static_cast",
                                        [IRL_CONST_CAST] = "const_cast",
                                        [IRL_REINTERPRET_CAST] = "reinterpret_cast",
                                        [IRL_DYNAMIC_CAST] = "dynamic_cast"};
    const char *at = parser->at = skip_space(parser->at);
    bool is_number = isdigit((unsigned char)at[*at == '.']);
    if (is_number || irl_starts_quoted(at)) {
        struct irl_expr literal;
        const char *problem = is_number ? irl_read_number(parser->arena, &parser->at, &literal)
                                        : irl_read_quoted(parser->arena, &parser->at, &literal);
        return problem ? expected(parser, problem) : make(parser, literal);
    }
    if (accept(parser, "(")) {
        struct irl_expr *inner = parse_sequence(parser);
        expect(parser, ")");
        inner->parenthesised = true;
        return inner;
    }
    if (accept(parser, "nullptr") || accept(parser, "NULL") || accept(parser, "__null"))
        return make(parser, (struct irl_expr){IRL_EXPR_INTEGER, .literal = IRL_NULLPTR});
    if (accept(parser, "true") || accept(parser, "false"))
        return make(parser, (struct irl_expr){IRL_EXPR_INTEGER, .literal = IRL_BOOL,
                                              .integer = *at == 't'});
    for (enum irl_cast which = IRL_STATIC_CAST; which < IRL_COUNT(casts); which++)
        if (accept(parser, casts[which]))
            return parse_named_cast(parser, which);
    const char *name = take_name(parser);
    if (!name)
        return expected(parser, "a value");
    return parse_call(parser, (struct irl_expr){IRL_EXPR_NAME, .text = name});
}

static struct irl_expr *parse_subscript(struct irl_parser *parser, struct irl_expr *subject)
{
    struct irl_expr subscript = {accept(parser, "#") ? IRL_EXPR_POSITION : IRL_EXPR_INDEX,
                                 .a = subject};
    subscript.b = parse_assignment(parser);
    if (accept(parser, "..")) {
        subscript.kind = IRL_EXPR_SLICE;
        subscript.c = parse_assignment(parser);
    }
    expect(parser, "]");
    return make(parser, subscript);
}

// After the `.` or the `->`.
static struct irl_expr *parse_member(struct irl_parser *parser, struct irl_expr *subject,
                                     bool arrow)
{
    const char *name = take_name(parser);
    if (!name)
        return expected(parser, "a member's name");
    return parse_call(
        parser, (struct irl_expr){IRL_EXPR_MEMBER, .a = subject, .text = name, .arrow = arrow});
}

static const char *take_increment(struct irl_parser *parser)
{
    if (accept(parser, "++"))
        return "++";
    return accept(parser, "--") ? "--" : NULL;
}

static struct irl_expr *parse_postfix(struct irl_parser *parser)
{
    struct irl_expr *expr = parse_primary(parser);
    while (!sees(parser, "..") && !sees(parser, ".*") && !sees(parser, "->*")) {
        bool arrow = accept(parser, "->");
        const char *name;
        if (arrow || accept(parser, ".")) {
            expr = parse_member(parser, expr, arrow);
        } else if (accept(parser, "[")) {
            expr = parse_subscript(parser, expr);
        } else if (accept(parser, "(")) {
            bool names_function = expr->kind == IRL_EXPR_NAME || expr->kind == IRL_EXPR_MEMBER;
            expr =
                parse_arguments(parser, names_function ? *expr : (struct irl_expr){.a = expr}, ")");
        } else if ((name = take_increment(parser))) {
            expr = make(parser, (struct irl_expr){IRL_EXPR_POSTFIX, .a = expr, .text = name});
        } else {
            break;
        }
    }
    return expr;
}

// Takes "(TYPE)" into `type` and `b` of @p into.
static bool take_type(struct irl_parser *parser, bool before_operand, struct irl_expr *into)
{
    const char *start = parser->at;
    if (accept(parser, "(") && take_decltype(parser, ")", into)) {
        expect(parser, ")");
        return true;
    }
    parser->at = start;
    into->type = irl_take_parenthesised_type(parser, before_operand);
    return into->type != NULL;
}

static struct irl_expr *parse_prefixed(struct irl_parser *parser)
{
    static const char *const prefixes[] = {"++", "--", "-", "+", "!", "~", "*", "&"};
    static const char *const measures[] = {"sizeof", "alignof"};
    bool is_name = sees_lone_word(parser);
    for (size_t i = 0; i < IRL_COUNT(prefixes); i++)
        if (!is_name && accept(parser, prefixes[i]))
            return make(parser, (struct irl_expr){IRL_EXPR_UNARY, .text = prefixes[i],
                                                  .a = parse_unary(parser)});
    struct irl_expr expr = {IRL_EXPR_CAST};
    for (size_t i = 0; i < IRL_COUNT(measures); i++)
        if (accept(parser, measures[i])) {
            expr = (struct irl_expr){IRL_EXPR_SIZE, .text = measures[i]};
            if (!take_type(parser, false, &expr))
                expr.a = parse_unary(parser);
            return make(parser, expr);
        }
    if (!take_type(parser, true, &expr))
        return parse_postfix(parser);
    expr.a = parse_unary(parser);
    return make(parser, expr);
}

static struct irl_expr *nested(struct irl_parser *parser,
                               struct irl_expr *(*rule)(struct irl_parser *))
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

static struct irl_expr *parse_unary(struct irl_parser *parser)
{
    return nested(parser, parse_prefixed);
}

// The longest binary operator that comes next, or IRL_OP_COUNT. The start of an assignment is none.
static enum irl_operator next_operator(const struct irl_parser *parser)
{
    enum irl_operator found = IRL_OP_COUNT;
    for (enum irl_operator op = 0; op < IRL_OP_COMMA; op++)
        if (sees(parser, irl_operators[op].token) &&
            (found == IRL_OP_COUNT ||
             strlen(irl_operators[op].token) > strlen(irl_operators[found].token)))
            found = op;
    if (found != IRL_OP_COUNT && sees(parser, irl_operators[found].assigning))
        return IRL_OP_COUNT;
    return found;
}

// Precedence climbing: it takes the operators of level @p least and above.
static struct irl_expr *parse_binary(struct irl_parser *parser, int least)
{
    struct irl_expr *left = parse_unary(parser);
    for (enum irl_operator op;
         (op = next_operator(parser)) != IRL_OP_COUNT && irl_operators[op].level >= least;) {
        accept(parser, irl_operators[op].token);
        left =
            make(parser, (struct irl_expr){IRL_EXPR_BINARY, .op = op, .a = left,
                                           .b = parse_binary(parser, irl_operators[op].level + 1)});
    }
    return left;
}

static struct irl_expr *parse_conditional(struct irl_parser *parser)
{
    struct irl_expr expr = {IRL_EXPR_CHOICE, .a = parse_binary(parser, 1)};
    if (accept(parser, "?")) {
        expr.b = parse_sequence(parser);
        expect(parser, ":");
        expr.c = parse_assignment(parser);
        return make(parser, expr);
    }
    for (expr.op = 0; expr.op <= IRL_OP_COUNT; expr.op++) {
        expr.text = expr.op == IRL_OP_COUNT ? "=" : irl_operators[expr.op].assigning;
        if (accept(parser, expr.text)) {
            expr.kind = IRL_EXPR_ASSIGN;
            expr.b = parse_assignment(parser);
            return make(parser, expr);
        }
    }
    return expr.a;
}

static struct irl_expr *parse_assignment(struct irl_parser *parser)
{
    return nested(parser, parse_conditional);
}

static struct irl_expr *parse_sequence(struct irl_parser *parser)
{
    struct irl_expr *left = parse_assignment(parser);
    while (accept(parser, ","))
        left = make(parser, (struct irl_expr){IRL_EXPR_BINARY, .op = IRL_OP_COMMA, .a = left,
                                              .b = parse_assignment(parser)});
    return left;
}

static struct irl_error *parse(struct irl_parser *parser, const char **end, struct irl_expr **ret)
{
    if (strnlen(parser->at, IRL_EXPR_LENGTH_LIMIT + 1) > IRL_EXPR_LENGTH_LIMIT)
        return irl_fail("the expression is longer than the limit of %d bytes",
                        IRL_EXPR_LENGTH_LIMIT);
    *ret = end ? parse_assignment(parser) : parse_sequence(parser);
    if (end)
        *end = skip_space(parser->at);
    else if (*skip_space(parser->at))
        expected(parser, "an operator");
    return parser->error;
}

struct irl_error *irl_expr_parse(struct irl_arena *arena, const char *text, const char **end,
                                 struct irl_expr **ret)
{
    struct irl_parser parser = {.arena = arena, .at = text};
    IRL_TRY(parse(&parser, end, ret));
    if (parser.guessed)
        *ret = make(&parser,
                    (struct irl_expr){IRL_EXPR_GUESSED, .a = *ret,
                                      .text = irl_arena_strndup(arena, text, parser.at - text)});
    return NULL;
}

struct irl_error *irl_parse_for(struct irl_expr_host *host, const char *text, struct irl_expr **ret)
{
    return parse(&(struct irl_parser){.arena = &host->stop->arena, .at = text, .host = host}, NULL,
                 ret);
}

bool irl_expr_is_path(const char *text)
{
    IRL_AUTO_ARENA arena = {0};
    struct irl_parser parser = {.arena = &arena, .at = text};
    parse_postfix(&parser);
    return irl_succeeded(parser.error) && !*skip_space(parser.at);
}
