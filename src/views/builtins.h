// What the `$` functions and the accessors share.
#pragma once

#include "node.h"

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

struct irl_builtin_entry {
    const char *name;
    irl_builtin_fn *run;
    size_t operands;
    bool optional; // the operand may be left out
    bool gives_document;
};

/** The error for a subject that is not @p what. */
struct irl_error *irl_builtin_needs(const struct irl_builtin_call *call, const char *what);
irl_builtin_fn irl_builtin_key, irl_builtin_length, irl_builtin_lines, irl_builtin_references;

/** Where each line of @p text starts, and the row for the line that starts at one of those. */
irl_strings irl_line_starts(struct irl_arena *arena, const char *text);
struct irl_entry irl_line_entry(struct irl_viewer *viewer, const char *start);
