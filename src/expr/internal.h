// What the files of the evaluator share. Unless it says otherwise, a function here takes values
// whose references have been followed.
#pragma once

#include "irlens/lookup.h"
#include "syntax.h"

static inline bool is_integer(const struct irl_value *value)
{
    enum irl_type_kind kind = irl_value_kind(value);
    return kind == IRL_TYPE_INT || kind == IRL_TYPE_CHAR || kind == IRL_TYPE_BOOL ||
           kind == IRL_TYPE_ENUM;
}

static inline bool is_number(const struct irl_value *value)
{
    return irl_kind_is_number(irl_value_kind(value));
}

static inline bool is_pointer(const struct irl_value *value)
{
    return irl_value_kind(value) == IRL_TYPE_POINTER;
}

static inline bool is_text(const struct irl_value *value)
{
    return irl_value_kind(value) == IRL_TYPE_TEXT;
}

static inline bool is_class(const struct irl_value *value)
{
    return !value->node && irl_value_kind(value) == IRL_TYPE_STRUCT;
}

static inline struct irl_type *pointee_of(struct irl_type *pointer)
{
    return irl_type_strip(pointer)->target;
}

static inline struct irl_type *without_reference(struct irl_type *type)
{
    return irl_type_strip(type)->kind == IRL_TYPE_REFERENCE ? pointee_of(type) : type;
}

static inline unsigned qualifiers_of(const struct irl_value *value)
{
    return irl_type_qualifiers(value->type) | (value->is_const ? IRL_CONST : 0);
}

static inline struct irl_type *builtin(const struct irl_expr_host *host, enum irl_builtin which)
{
    return irl_type_builtin(host->stop->modules, which);
}

/** The error for an operand that could not be read; NULL if there is no @p trouble. */
static inline struct irl_error *unusable(const char *trouble)
{
    return trouble ? irl_fail_on(trouble, "an operand") : NULL;
}

// ---- evaluate.c ----

/** Evaluates @p expr, and follows a reference. */
struct irl_error *irl_evaluate_operand(struct irl_expr_host *host, const struct irl_expr *expr,
                                       struct irl_value *ret);

// ---- operands.c ----

bool irl_is_lvalue(const struct irl_value *value);
bool irl_is_null_constant(struct irl_stop *stop, const struct irl_value *value);
/** A value of that type, for where only the type counts. */
struct irl_value irl_placeholder(struct irl_stop *stop, struct irl_type *type);
/** The type of a value as an argument: that of a pointer for an array, a function or a text. */
struct irl_type *irl_decayed_type(const struct irl_value *value);
/** Leaves `type` NULL in @p ret if no view answers. */
struct irl_error *irl_ask_views(struct irl_expr_host *host, const struct irl_operation *operation,
                                struct irl_value *ret);
/** A scalar or a text: references followed, arrays decayed, and classes converted. */
struct irl_error *irl_as_operand(struct irl_expr_host *host, const struct irl_value *value,
                                 bool identity, struct irl_value *ret);
/** The scalar of @p type, or the nearest to it, that a class gives in a cast or a condition. */
struct irl_error *irl_class_as(struct irl_expr_host *host, const struct irl_value *value,
                               struct irl_type *type, struct irl_value *ret);

// ---- arithmetic.c: the built-in operators on numbers ----

bool irl_is_scoped_enum(struct irl_type *type);
struct irl_type *irl_promoted_type(const struct irl_value *value);
/** By the usual arithmetic conversions. */
struct irl_type *irl_common_type(const struct irl_value *a, const struct irl_value *b);
/** From any scalar to a number, an enum or a pointer, with no adjustment for bases. */
struct irl_error *irl_convert_scalar(struct irl_stop *stop, const struct irl_value *value,
                                     struct irl_type *type, struct irl_value *ret);
struct irl_value irl_ordering(struct irl_stop *stop, enum irl_operator op, bool less, bool equal,
                              bool greater);
struct irl_error *irl_arithmetic(struct irl_expr_host *host, enum irl_operator op,
                                 const struct irl_value *left, const struct irl_value *right,
                                 struct irl_value *ret);
struct irl_error *irl_unary_arithmetic(struct irl_expr_host *host, char sign,
                                       const struct irl_value *value, struct irl_value *ret);

static inline bool is_comparison(enum irl_operator op)
{
    return op >= IRL_OP_EQ && op <= IRL_OP_GE;
}

/** The comparison that says the same of the operands the other way round. */
static inline enum irl_operator mirrored(enum irl_operator op)
{
    static const enum irl_operator mirrors[] = {IRL_OP_EQ, IRL_OP_NE, IRL_OP_GT,
                                                IRL_OP_GE, IRL_OP_LT, IRL_OP_LE};
    return mirrors[op - IRL_OP_EQ];
}

// ---- builtin.c: the built-in operators on all else ----

struct irl_error *irl_builtin_binary(struct irl_expr_host *host, enum irl_operator op,
                                     const struct irl_value operands[static 2], bool by_identity,
                                     struct irl_value *ret);
struct irl_error *irl_builtin_unary(struct irl_expr_host *host, char sign,
                                    const struct irl_value *value, struct irl_value *ret);
struct irl_error *irl_builtin_index(struct irl_expr_host *host,
                                    const struct irl_value operands[static 2],
                                    struct irl_value *ret);
/** @param op IRL_OP_COUNT for a plain `=`. */
struct irl_error *irl_builtin_assign(struct irl_expr_host *host, enum irl_operator op,
                                     const struct irl_value operands[static 2],
                                     struct irl_value *ret);
/** Whether assigning a @p class to another copies its bytes, and does no more. */
bool irl_assigns_trivially(struct irl_stop *stop, struct irl_type *class);
/** The type to which C++ converts two pointers or null constants; NULL if there is none. */
struct irl_type *irl_common_pointer(struct irl_stop *stop, const struct irl_value *a,
                                    const struct irl_value *b);

// ---- operators.c: a class's own operator, a view's or the built-in one ----

/** @param expr Of the operator, with `kind`, `op` and `text` set. */
struct irl_error *irl_apply(struct irl_expr_host *host, const struct irl_expr *expr,
                            const struct irl_value *operands, struct irl_value *ret);

/** `(a <=> b) op 0`, where @p operands are `a` and `b`. */
struct irl_error *irl_compare_three_way(struct irl_expr_host *host, enum irl_operator op,
                                        const struct irl_value operands[static 2],
                                        struct irl_value *ret);

// ---- casts.c ----

struct irl_error *irl_cast(struct irl_expr_host *host, enum irl_cast cast,
                           const struct irl_value *value, struct irl_type *type,
                           struct irl_value *ret);

// ---- overloads.c ----

/** A function as its declaration describes it. */
struct irl_callee {
    struct irl_found found;
    const char *name, *library; // its own name, and the outermost namespace around it or ""
    struct irl_type *result;
    struct irl_type *object; // the class of `this`, with its qualifiers; NULL if there is none
    IRL_VEC(struct irl_type *) parameters, template_types;
    bool is_variadic, is_template, is_explicit, needs_lvalue, needs_rvalue;
};

/** What overload resolution gives. `callee` is NULL if no function is viable. */
struct irl_choice {
    const struct irl_callee *callee;
    const char *problem; // why it may not be the one that C++ would call, or NULL
    bool is_exact;       // some argument needs no conversion, and none a class's own
    bool is_qualified;   // as in `Base::f()`, which does not go through the vtable
};

struct irl_overloads {
    const irl_founds *functions;
    const struct irl_value *object; // may be NULL
    const struct irl_value *arguments;
    size_t count;
    const char *template_arguments; // that were written out, or NULL
    bool is_operator;               // so `object` is the first argument of a free function
    bool is_implicit;               // a constructor in a conversion, whose argument has no other
};

/** Of a function's declaration, or of a function type. */
const struct irl_callee *irl_callee_of(struct irl_found function);
struct irl_choice irl_resolve(struct irl_stop *stop, const struct irl_overloads *overloads);
/** Whether another overload would be called if @p chosen is not declared yet, as it may not be. */
bool irl_has_earlier_rival(struct irl_expr_host *host, const struct irl_overloads *overloads,
                           const struct irl_callee *chosen);
/** The conversion function of @p value for @p type; for any scalar if that is NULL. */
struct irl_choice irl_find_conversion(struct irl_stop *stop, const struct irl_value *value,
                                      struct irl_type *type, bool is_explicit);
struct irl_choice irl_find_constructor(struct irl_stop *stop, struct irl_type *class,
                                       const struct irl_value *arguments, size_t count,
                                       bool is_implicit);

// ---- ranks.c: implicit conversion sequences ----

enum irl_rank {
    IRL_RANK_EXACT,
    IRL_RANK_PROMOTION,
    IRL_RANK_CONVERSION,
    IRL_RANK_USER,
    IRL_RANK_ELLIPSIS,
    IRL_RANK_NONE
};

struct irl_sequence {
    enum irl_rank rank;
    enum irl_rank second;          // after a class's own conversion
    const struct irl_callee *user; // that conversion
    struct irl_type *target;       // that a reference or a pointer leads to, or the class itself
    bool is_reference, is_rvalue_reference;
    bool pointer_to_bool, to_underlying, is_doubtful;
};

struct irl_sequence irl_implicit_conversion(struct irl_stop *stop, const struct irl_value *value,
                                            struct irl_type *type, bool allows_user_conversion);
/** Negative if @p a is the better, and 0 if neither is. */
int irl_compare_sequences(const struct irl_sequence *a, const struct irl_sequence *b);

// ---- running.c ----

static inline bool irl_is_standard(const struct irl_callee *callee)
{
    return irl_equal(callee->library, "std") || irl_starts_with(callee->library, "__gnu_");
}

/** The result of @p callee, where only its type counts. */
struct irl_value irl_result_placeholder(struct irl_stop *stop, const struct irl_callee *callee);
/** Whether the chosen function must answer for these operands, and not their views. */
bool irl_must_run(struct irl_expr_host *host, const struct irl_choice *choice,
                  const struct irl_value *operands, size_t count);
/** Whether the chosen function has the last word after a view has failed with @p error. */
bool irl_may_run_instead(const struct irl_expr_host *host, const struct irl_choice *choice,
                         const struct irl_error *error);
/** Calls the chosen function. @p object is NULL if there is none. */
struct irl_error *irl_run(struct irl_expr_host *host, const struct irl_choice *choice,
                          const struct irl_value *object, const struct irl_value *arguments,
                          size_t count, struct irl_value *ret);
/** The same for the function at @p address, which has the type @p callee. */
struct irl_error *irl_run_at(struct irl_expr_host *host, const struct irl_callee *callee,
                             uint64_t address, const struct irl_value *arguments, size_t count,
                             struct irl_value *ret);
/** Makes a temporary with the chosen constructor. */
struct irl_error *irl_construct(struct irl_expr_host *host, const struct irl_choice *choice,
                                const struct irl_value *arguments, size_t count,
                                struct irl_value *ret);

// ---- members.c and calls.c ----

/** What stands before a `.` or a `->`. */
struct irl_receiver {
    struct irl_value shown;  // whose view may have the member
    struct irl_value object; // the class that C++ looks in; `type` is NULL if there is none
    struct irl_choice arrow; // an `operator->` that a view has stood in for
    struct irl_value answer; // what a view gave for the `->`; `type` is NULL if none did
};

struct irl_error *irl_receiver_of(struct irl_expr_host *host, const struct irl_value *subject,
                                  bool arrow, struct irl_receiver *ret);
/** A name, which may be qualified, after a `.`. */
struct irl_meaning irl_member_meaning(struct irl_expr_host *host, const struct irl_value *object,
                                      const char *name, enum irl_wanted wanted);
struct irl_error *irl_evaluate_member(struct irl_expr_host *host, const struct irl_expr *expr,
                                      const struct irl_value *subject, struct irl_value *ret);
/** @param cast As in `struct irl_call`. */
struct irl_error *irl_evaluate_call(struct irl_expr_host *host, const struct irl_expr *expr,
                                    const char *cast, struct irl_value *ret);
/** The operator that a class or an enum among @p operands has of its own. */
struct irl_choice irl_find_operator(struct irl_expr_host *host, const char *token,
                                    const struct irl_value *operands, size_t count);
