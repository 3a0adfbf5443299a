// What views add to expressions: `$` functions, accessors such as `size()`, and operators.
#pragma once

#include "irlens/node.h"

struct irl_view_host {
    struct irl_expr_host host;
    struct irl_viewer *viewer;
    struct irl_node *subject; // in a rule: names are its members
};

struct irl_view_host irl_host_for(struct irl_viewer *viewer, struct irl_frame *frame,
                                  struct irl_node *subject);
/** As irl_expr_equal(), but two constants of one value are two keys if each is an IR node. */
bool irl_is_same_key(struct irl_expr_host *host, const struct irl_value *a,
                     const struct irl_value *b);

// ---- Functions and accessors ----

struct irl_builtin_call {
    struct irl_expr_host *host;
    struct irl_viewer *viewer;
    struct irl_stop *stop;
    const struct irl_call *call;
    const struct irl_value *subject; // the receiver, or the first argument
    const struct irl_value *operand; // the argument after that, if it takes one
    struct irl_node *node;           // of the subject
};

typedef struct irl_error *irl_builtin_fn(const struct irl_builtin_call *call,
                                         struct irl_value *ret);

/** A table of them ends with one that has no name. */
struct irl_builtin_entry {
    const char *name;
    irl_builtin_fn *run;
    size_t operands;
    bool optional; // the operand may be left out
    bool gives_document;
};

/** The error for a subject that is not @p what. */
struct irl_error *irl_builtin_needs(const struct irl_builtin_call *call, const char *what);
/** `$dump`, `$key` and `has_value()`, for a library that has other names for them. */
irl_builtin_fn irl_builtin_dump, irl_builtin_key, irl_builtin_has_value;

/** Answers a method from memory. IRL_ERROR_UNKNOWN if only the program's own code can. */
struct irl_error *irl_call_method(struct irl_view_host *host, const struct irl_call *call,
                                  struct irl_value *ret);

/** Where each line of @p text starts, and the row for the line that starts at one of those. */
irl_strings irl_line_starts(struct irl_arena *arena, const char *text);
struct irl_entry irl_line_entry(struct irl_viewer *viewer, const char *start);

/**
 * The class, among @p type and its bases, whose member function @p name a call would find; or NULL.
 * @param[out] result The type that the first function of that name returns. May be NULL.
 */
struct irl_type *irl_declaring_class(struct irl_stop *stop, struct irl_type *type, const char *name,
                                     struct irl_type **result);

// ---- For a framework's operators ----

/** Whether @p value is of a class, or has a base, whose name fits @p pattern. */
bool irl_value_is_a(const struct irl_value *value, const char *pattern);
/** Whether @p value is a class that stands for an IR node, or for none. */
bool irl_is_handle(struct irl_viewer *viewer, const struct irl_value *value);
/** Whether @p operation is a comparison of two operands, by any of the six operators. */
bool irl_is_comparison(const struct irl_operation *operation);
/** What @p token, which is `==` or `!=`, gives for two operands that are @p equal or not. */
struct irl_value irl_equality(struct irl_stop *stop, const char *token, bool equal);
/** Compares the addresses of the objects that two handles stand for. */
struct irl_error *irl_compare_handles(struct irl_view_host *host,
                                      const struct irl_operation *operation, struct irl_value *ret);
