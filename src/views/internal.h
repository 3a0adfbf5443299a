// What the files of the views share, and frameworks have no use for.
#pragma once

#include "irlens/builtins.h"
#include "irlens/print.h"

/** What has been worked out from a node. A copy of the node starts without. */
struct irl_node_cache {
    irl_rows *fields;
    unsigned changes; // of the stop, when those were read
    bool is_partial;
    const char *summary;
};

// ---- In viewer.c and node.c ----

/** Makes the frameworks forget any other viewer, which is about to be destroyed. */
void irl_views_return_to(struct irl_viewer *viewer);
struct irl_node_cache *irl_node_cache(struct irl_viewer *viewer, struct irl_node *node);
/** Takes its text, number and elements from @p node. What it is stays. */
void irl_node_clear_content(struct irl_node *node);
/** The container that is all there is to an IR node, such as a sequence; otherwise @p node. */
struct irl_node *irl_container_of(struct irl_viewer *viewer, struct irl_node *node);

// ---- In strings.c ----

/** Makes @p node the characters from @p first to a terminator, and at most @p room of them. */
void irl_node_set_c_string(struct irl_viewer *viewer, struct irl_node *node,
                           const struct irl_value *first, uint64_t room);
/** How many characters a string has, by the program's count where there is one. */
static inline uint64_t irl_string_size(const struct irl_string *string)
{
    return string->units ? string->units : string->length;
}

// ---- In slices.c ----

/** Some of the elements of a node or, if it has none, of its fields. */
struct irl_slice {
    struct irl_node *whole;
    uint64_t first_index;
};

struct irl_error *irl_slice(struct irl_viewer *viewer, struct irl_node *whole, uint64_t first,
                            uint64_t last, struct irl_value *ret);
/** NULL unless @p node is a slice. */
const struct irl_slice *irl_slice_of(const struct irl_node *node);
/** The index that its first element is shown with. */
uint64_t irl_first_index(const struct irl_node *node);

// ---- In identity.c and rows.c ----

/** Tells the rows from @p first on what is above them, and marks those that lead back there. */
void irl_link_rows(struct irl_viewer *viewer, const struct irl_row *parent, irl_rows *rows,
                   size_t first);
/** The path of @p row without that mark. */
const char *irl_forward_path(struct irl_viewer *viewer, const struct irl_row *row);
const char *irl_ancestor_summary(struct irl_viewer *viewer, const char *summary);
/** The child at a position among the fields and then the elements. */
struct irl_row irl_row_at(struct irl_viewer *viewer, const struct irl_row *parent,
                          uint64_t position);

// ---- Expressions ----

irl_builtin_fn irl_builtin_diff, irl_builtin_length, irl_builtin_lines, irl_builtin_references;
/** The entry called @p name in a @p table, which may be NULL; or NULL. */
const struct irl_builtin_entry *irl_find_builtin(const struct irl_builtin_entry *table,
                                                 const char *name);
struct irl_error *irl_call_function(struct irl_view_host *host, const struct irl_call *call,
                                    struct irl_value *ret);
void irl_builtin_names(struct irl_viewer *viewer, irl_strings *into);
/** What a framework's class is in a condition. False if its view does not tell. */
bool irl_view_truth(struct irl_viewer *viewer, const struct irl_value *value, bool *ret);
/** The `operate` operation of expressions: the operators of the classes that the views know. */
struct irl_error *irl_view_operate(struct irl_expr_host *host,
                                   const struct irl_operation *operation, struct irl_value *ret);
/** A variable, register or scope, as seen from @p frame. */
struct irl_error *irl_frame_lookup(struct irl_viewer *viewer, struct irl_frame *frame,
                                   const char *name, struct irl_value *ret);
void irl_engine_locals(struct irl_viewer *viewer, struct irl_frame *frame, irl_rows *into);
extern const struct irl_expr_ops irl_view_expr_ops;
