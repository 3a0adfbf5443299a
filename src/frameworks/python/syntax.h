// Python's expressions: those that need no code to run, with irlens's `$` names and `[#n]`,
// `[a..b]`.
#pragma once

#include "value.h"

struct irl_py_expr {
    enum {
        PY_EXPR_LITERAL,
        PY_EXPR_NAME,
        PY_EXPR_DISPLAY,   // a tuple, list or set of the operands; `literal` has its kind
        PY_EXPR_ATTRIBUTE, // `word` of the operand
        PY_EXPR_SUBSCRIPT, // the first operand by the second; by position if `word` is "#"
        PY_EXPR_SLICE,     // the first operand from, to and by the others, which may be NULL
        PY_EXPR_RANGE,     // the first operand from the second to the third, inclusive
        PY_EXPR_CALL,      // the first operand with the others
        PY_EXPR_UNARY,
        PY_EXPR_BINARY,
        PY_EXPR_COMPARISON,  // if the first operand is one too, and `is_chained`, the two share one
        PY_EXPR_CONDITIONAL, // the first operand if the second holds, else the third
    } form;
    const char *word; // the name or the operator
    const char *text; // as it was written
    struct irl_py_value literal;
    IRL_VEC(struct irl_py_expr *) operands;
    bool is_chained;
};

bool irl_py_is_name(const char *text);
struct irl_error *irl_py_parse(const struct irl_py *py, const char *text, struct irl_py_expr **ret);

// ---- operators.c. Each gives Python's result, or an error. ----

struct irl_error *irl_py_truth(const struct irl_py *py, const struct irl_py_value *given,
                               bool *ret);
struct irl_error *irl_py_unary(const struct irl_py *py, const char *token,
                               const struct irl_py_value *operand, struct irl_py_value *ret);
struct irl_error *irl_py_binary(const struct irl_py *py, const char *token,
                                const struct irl_py_value *left, const struct irl_py_value *right,
                                struct irl_py_value *ret);
/** Also `is`, `is not`, `in` and `not in`. */
struct irl_error *irl_py_compare(const struct irl_py *py, const char *token,
                                 const struct irl_py_value *left, const struct irl_py_value *right,
                                 bool *ret);
/** The position of @p key among the keys of a dict, or the items of another container; or -1. */
struct irl_error *irl_py_find(const struct irl_py *py, const struct irl_py_value *container,
                              const struct irl_py_value *key, int64_t *ret);
/** The number, string or None that a foreign value counts as; any other value itself. */
struct irl_py_value irl_py_plain(const struct irl_py *py, const struct irl_py_value *value);
/** Fails if the class of @p value has a method @p name that is written in Python. */
struct irl_error *irl_py_check_not_overridden(const struct irl_py *py,
                                              const struct irl_py_value *value, const char *name);

// ---- functions.c ----

struct irl_error *irl_py_subscript(const struct irl_py *py, const struct irl_py_value *container,
                                   const struct irl_py_value *key, struct irl_py_value *ret);
/** @param bounds The start, the stop and the step, each of which may be None. */
struct irl_error *irl_py_slice(const struct irl_py *py, const struct irl_py_value *container,
                               const struct irl_py_value bounds[static 3],
                               struct irl_py_value *ret);
/** One of Python's built-in functions. IRL_ERROR_UNKNOWN if irlens cannot stand in for it. */
struct irl_error *irl_py_call_builtin(const struct irl_py *py, const char *name,
                                      const irl_py_values *arguments, struct irl_py_value *ret);
/** The same for a method of a string or a dict. */
struct irl_error *irl_py_call_method(const struct irl_py *py, const struct irl_py_value *receiver,
                                     const char *name, const irl_py_values *arguments,
                                     struct irl_py_value *ret);

// ---- evaluate.c ----

struct irl_py_call;

/** @param host Answers for `$` names and functions, and for values that are not Python's. */
struct irl_error *irl_py_evaluate(const struct irl_py *py, const struct irl_py_call *call,
                                  struct irl_expr_host *host, const char *text,
                                  struct irl_py_value *ret);
