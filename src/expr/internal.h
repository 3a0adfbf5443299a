// The syntax tree, and the operators that the evaluator applies.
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
    IRL_OP_SHL,
    IRL_OP_SHR,
    IRL_OP_ADD,
    IRL_OP_SUB,
    IRL_OP_MUL,
    IRL_OP_DIV,
    IRL_OP_MOD,
};

struct irl_expr {
    enum {
        IRL_EXPR_INTEGER,
        IRL_EXPR_REAL,
        IRL_EXPR_STRING,
        IRL_EXPR_NULL,
        IRL_EXPR_NAME,
        IRL_EXPR_MEMBER,   // a.text
        IRL_EXPR_INDEX,    // a[b]
        IRL_EXPR_POSITION, // a[#b]
        IRL_EXPR_SLICE,    // a[b..c]
        IRL_EXPR_CALL,     // a.text<type>(b, b->next, ...), where a may be NULL
        IRL_EXPR_CAST,     // (type)a
        IRL_EXPR_SIZE,     // sizeof(type) or sizeof a
        IRL_EXPR_UNARY,    // sign a
        IRL_EXPR_BINARY,   // a op b
        IRL_EXPR_CHOICE,   // a ? b : c
    } kind;
    struct irl_expr *a, *b, *c, *next;
    const char *text, *type, *first_text;
    enum irl_operator op;
    char sign;
    bool arrow;
    enum irl_builtin literal;
    uint64_t integer; // or the length of a string
    double real;
};

/** Leaves `type` NULL in @p ret if no view answers. @p right may be NULL. */
struct irl_error *irl_ask_views(struct irl_expr_host *host, const char *token,
                                const struct irl_value *left, const struct irl_value *right,
                                struct irl_type *type, struct irl_value *ret);
#define ASK_VIEWS(host, token, left, right, to, ret)                                               \
    do {                                                                                           \
        struct irl_value answer_;                                                                  \
        IRL_TRY(irl_ask_views(host, token, left, right, to, &answer_));                            \
        if (answer_.type) {                                                                        \
            *(ret) = answer_;                                                                      \
            return NULL;                                                                           \
        }                                                                                          \
    } while (0)
struct irl_error *irl_apply_unary(struct irl_expr_host *host, char sign,
                                  const struct irl_value *value, struct irl_value *ret);
struct irl_error *irl_apply_binary(struct irl_expr_host *host, enum irl_operator op,
                                   const struct irl_value *left, const struct irl_value *right,
                                   struct irl_value *ret);
/** A number, a pointer or a text: references followed, arrays decayed, and classes asked of the
 * host. */
struct irl_error *irl_as_operand(struct irl_expr_host *host, const struct irl_value *value,
                                 bool identity, struct irl_value *ret);

static inline bool is_integer(const struct irl_value *value)
{
    enum irl_type_kind kind = irl_value_kind(value);
    return kind == IRL_TYPE_INT || kind == IRL_TYPE_CHAR || kind == IRL_TYPE_BOOL ||
           kind == IRL_TYPE_ENUM;
}

static inline bool is_pointer(const struct irl_value *value)
{
    return irl_value_kind(value) == IRL_TYPE_POINTER;
}

static inline bool is_text(const struct irl_value *value)
{
    return irl_value_kind(value) == IRL_TYPE_TEXT;
}

static inline struct irl_error *unusable(const char *trouble)
{
    return trouble ? irl_fail("an operand is %s", trouble) : NULL;
}
