// The syntax tree, and what the files of the parser share.
#pragma once

#include "irlens/expr.h"

enum irl_operator {
    IRL_OP_ELSE,
    IRL_OP_OR,
    IRL_OP_AND,
    IRL_OP_BIT_OR,
    IRL_OP_BIT_XOR,
    IRL_OP_BIT_AND,
    IRL_OP_EQ,
    IRL_OP_NE,
    IRL_OP_LT,
    IRL_OP_LE,
    IRL_OP_GT,
    IRL_OP_GE,
    IRL_OP_THREE_WAY,
    IRL_OP_SHL,
    IRL_OP_SHR,
    IRL_OP_ADD,
    IRL_OP_SUB,
    IRL_OP_MUL,
    IRL_OP_DIV,
    IRL_OP_MOD,
    IRL_OP_MEMBER_OF,
    IRL_OP_MEMBER_THROUGH,
    IRL_OP_COMMA,
    IRL_OP_COUNT
};

struct irl_operator_syntax {
    const char *token;
    const char *assigning; // the token of its compound assignment, or NULL
    int level;             // of precedence
};

extern const struct irl_operator_syntax irl_operators[IRL_OP_COUNT];

enum irl_cast {
    IRL_C_CAST,
    IRL_STATIC_CAST,
    IRL_CONST_CAST,
    IRL_REINTERPRET_CAST,
    IRL_DYNAMIC_CAST,
};

struct irl_expr {
    enum {
        IRL_EXPR_INTEGER,
        IRL_EXPR_REAL,
        IRL_EXPR_STRING,
        IRL_EXPR_NAME,
        IRL_EXPR_MEMBER,   // a.text
        IRL_EXPR_INDEX,    // a[b]
        IRL_EXPR_POSITION, // a[#b]
        IRL_EXPR_SLICE,    // a[b..c]
        IRL_EXPR_CALL,     // a.text<type>(b, b->next, ...), where either `a` or `text` may be NULL
        IRL_EXPR_CAST,     // (type)a, or (decltype(b) type)a
        IRL_EXPR_SIZE,     // sizeof(type) or sizeof a; `text` is that word, or "alignof"
        IRL_EXPR_UNARY,    // text a
        IRL_EXPR_POSTFIX,  // a text
        IRL_EXPR_BINARY,   // a op b
        IRL_EXPR_ASSIGN,   // a text b, where `op` is IRL_OP_COUNT for a plain `=`
        IRL_EXPR_CHOICE,   // a ? b : c
        IRL_EXPR_GUESSED,  // a, which is `text` as it reads with nothing known of its names
    } kind;
    struct irl_expr *a, *b, *c, *next;
    const char *text, *type, *first_text;
    enum irl_operator op;
    enum irl_cast cast;
    bool arrow, parenthesised;
    enum irl_builtin literal;
    uint64_t integer; // or the bytes of a string; a wide one has its terminator among them
    irl_quad real;
};

struct irl_parser {
    struct irl_arena *arena;
    const char *at;
    int depth, calls;
    struct irl_error *error;    // the first; once it is set, every rule returns at once
    struct irl_expr_host *host; // says what names are; if NULL, they are told by their shape
    bool guessed;               // that was needed
};

struct irl_error *irl_parse_for(struct irl_expr_host *host, const char *text,
                                struct irl_expr **ret);

/** Reads the literal at @p at. @return what was expected there, or NULL. */
const char *irl_read_number(struct irl_arena *arena, const char **at, struct irl_expr *ret);
const char *irl_read_quoted(struct irl_arena *arena, const char **at, struct irl_expr *ret);
bool irl_starts_quoted(const char *text);

static inline const char *skip_space(const char *text)
{
    return text + strspn(text, " \t\r\n");
}

/** The length of a qualified name, with the `#2` that tells siblings apart. */
size_t irl_name_length(const char *text);
/** Takes "(TYPE)", and gives the type. NULL if the parentheses hold something else. */
const char *irl_take_parenthesised_type(struct irl_parser *parser, bool before_operand);
/** Takes the "<...>" after @p name if a `(` follows it, and gives what is inside. */
const char *irl_take_template_arguments(struct irl_parser *parser, const char *name,
                                        bool is_member);
