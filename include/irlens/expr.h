// Expressions of C++ over values. Where C++ gives one a meaning, the evaluator gives that or an
// error. It knows nothing of views: its host says what the rest means, and lends it the means to
// run code in the program.
#pragma once

#include "irlens/value.h"

enum { IRL_EXPR_LENGTH_LIMIT = 64 << 10, IRL_EXPR_NESTING_LIMIT = 256 };

struct irl_expr;

/**
 * A syntax error is IRL_ERROR_UNKNOWN, since it may be an engine's own syntax.
 * @param[out] end Where the expression stopped; if NULL, it must take all of @p text.
 */
struct irl_error *irl_expr_parse(struct irl_arena *arena, const char *text, const char **end,
                                 struct irl_expr **ret);
/** Whether `.member` may follow @p text with no parentheses around it. */
bool irl_expr_is_path(const char *text);
/** Whether @p text may follow a dot. */
bool irl_expr_is_name(const char *text);

struct irl_call {
    const char *name;
    const char *type;                 // of `as<T>()`, or NULL
    const struct irl_value *receiver; // NULL unless it is a method
    const struct irl_value *arguments;
    size_t count;
    const char *first_text; // the first argument as it was written
    bool arrow;             // the method was named after `->`
    const char *cast;       // the type that the result is cast to, or NULL
};

/** The error for a call that cannot be answered from memory. */
static inline struct irl_error *irl_call_declined(const struct irl_call *call)
{
    return irl_unknown("calling %s would run code in the program", call->name);
}

/** A call as the machine makes it: `this` and each reference are pointers among the arguments. */
struct irl_invocation {
    uint64_t address;
    const struct irl_value *arguments; // scalars, and classes whose bytes may be copied
    size_t count;
    struct irl_type *result; // no reference
};

/** Lent to a host by whoever allows an expression to run code in the program. */
struct irl_runner {
    /** The text that the program's own printer gives for an IR node. */
    struct irl_error *(*dump)(const struct irl_runner *, const struct irl_value *subject,
                              struct irl_value *ret);
    /** Has the engine call a function by its name, where debug info does not describe it. */
    struct irl_error *(*call)(const struct irl_runner *, const struct irl_call *,
                              struct irl_value *ret);
    /** A result that is a class is left in the program's memory. */
    struct irl_error *(*invoke)(const struct irl_runner *, const struct irl_invocation *,
                                struct irl_value *ret);
    /** Memory in the program for a temporary. It is never freed, since a row may show it. */
    struct irl_error *(*allocate)(const struct irl_runner *, uint64_t size, uint64_t *ret);
    /** Calls @p destructor for the temporary at @p object, once nothing shows that any more. */
    void (*destroy_later)(const struct irl_runner *, uint64_t destructor, uint64_t object);
};

/** Lent to a host by whoever allows an expression to use the names that only the engine knows. */
struct irl_namer {
    /** The value of @p name with @p before it, which is "", "&", a cast or "sizeof". */
    bool (*find)(const struct irl_namer *, const char *before, const char *name,
                 struct irl_value *ret);
};

/** An operator or a conversion of which an operand is a class, or a value that a view made. */
struct irl_operation {
    const char *token;                // "==", "*", "!", "->", "[]", "+=" ...; NULL in a conversion
    const struct irl_value *operands; // with references followed
    size_t count;                     // 1 or 2
    struct irl_type *type;            // that a conversion is to: `bool` in a condition
};

/** Whether the view of a value may answer in place of an operator or a method of its class. */
enum irl_stand_in { IRL_VIEW_MAY_NOT, IRL_VIEW_UNLESS_CODE_RUNS, IRL_VIEW_MAY };

struct irl_expr_host;

struct irl_expr_ops {
    struct irl_error *(*name)(struct irl_expr_host *, const char *name, struct irl_value *ret);
    struct irl_error *(*member)(struct irl_expr_host *, const struct irl_value *, const char *name,
                                struct irl_value *ret);
    /** `x[key]`, or with @p by_position `x[#key]`. */
    struct irl_error *(*index)(struct irl_expr_host *, const struct irl_value *,
                               const struct irl_value *key, bool by_position,
                               struct irl_value *ret);
    struct irl_error *(*slice)(struct irl_expr_host *, const struct irl_value *, uint64_t first,
                               uint64_t last, struct irl_value *ret);
    struct irl_error *(*call)(struct irl_expr_host *, const struct irl_call *,
                              struct irl_value *ret);
    /**
     * What a class counts as beside an operator: a number, a text, or a pointer to the object that
     * it stands for. With @p identity, the pointer where there is a choice. Else the value itself.
     */
    struct irl_value (*operand)(struct irl_expr_host *, const struct irl_value *, bool identity);
    /** The type that a cast names. If NULL, it is looked up from the frame. */
    struct irl_error *(*type)(struct irl_expr_host *, const char *name, struct irl_type **ret);
    /**
     * Lets a view answer an operation before anything else is tried. For `->` the answer is a
     * pointer or the object itself. No error and no `type` in @p ret mean that no view has a say.
     * After IRL_ERROR_UNKNOWN only the program's own operator may answer; other errors are final.
     */
    struct irl_error *(*operate)(struct irl_expr_host *, const struct irl_operation *,
                                 struct irl_value *ret);
    /**
     * @param name Of the function, such as "operator[]"; "" asks whether there is any view.
     * @param library The outermost namespace in which it is declared, or "".
     */
    enum irl_stand_in (*stands_in)(struct irl_expr_host *, const struct irl_value *,
                                   const char *name, const char *library);
    /** Whether a view knows the class of this name with no debug info. May be NULL. */
    bool (*knows_class)(struct irl_expr_host *, const char *name);
};

struct irl_expr_host {
    const struct irl_expr_ops *ops;
    struct irl_stop *stop;
    struct irl_frame *frame;         // for the names of types; may be NULL
    const struct irl_runner *runner; // NULL in a hover and in a rule
    const struct irl_namer *namer;   // the same, but a core file has one
    bool in_view;     // a view's expression, whose members and operators are always the views'
    bool unevaluated; // only the type of the result counts, as under `sizeof`
};

/** Parses @p text with what the host's frame knows of its names, and evaluates it. */
struct irl_error *irl_expr_evaluate_text(struct irl_expr_host *host, const char *text,
                                         struct irl_value *ret);
struct irl_error *irl_expr_evaluate(struct irl_expr_host *host, const struct irl_expr *expr,
                                    struct irl_value *ret);
struct irl_error *irl_expr_truth(struct irl_expr_host *host, const struct irl_value *value,
                                 bool *ret);
struct irl_error *irl_expr_integer(struct irl_expr_host *host, const struct irl_value *value,
                                   uint64_t *ret);
/** Applies the binary operator that is spelled @p token, such as "<". */
struct irl_error *irl_expr_binary(struct irl_expr_host *host, const char *token,
                                  const struct irl_value *left, const struct irl_value *right,
                                  struct irl_value *ret);
/** As `target = value`. */
struct irl_error *irl_expr_assign(struct irl_expr_host *host, const struct irl_value *target,
                                  const struct irl_value *value);
/** As `==`, but what cannot be compared is unequal. */
bool irl_expr_equal(struct irl_expr_host *host, const struct irl_value *a,
                    const struct irl_value *b);
/** Whether `value.name` is @p member, which is what a view calls so, and not another of C++'s. */
bool irl_expr_member_is(struct irl_expr_host *host, const struct irl_value *value, bool is_this,
                        const char *name, const struct irl_value *member);
/** Whether `value[0]` would be an operator of the program's own, and not the view's element. */
bool irl_expr_has_own_subscript(struct irl_expr_host *host, const struct irl_value *value);
/** As a C-style cast. */
struct irl_error *irl_expr_convert(struct irl_expr_host *host, const struct irl_value *value,
                                   struct irl_type *type, struct irl_value *ret);
