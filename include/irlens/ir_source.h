// What a run's history adds to expressions, such as `$pass`. The views are lent it as `viewer->ir`.
#pragma once

#include "irlens/snapshot.h"
#include "irlens/views.h"

struct irl_ir_source {
    /** False if @p name is none of its own. */
    bool (*lookup)(struct irl_viewer *, const struct irl_frame *frame, const char *name,
                   struct irl_value *ret);
    void (*add_names)(struct irl_viewer *, const struct irl_frame *frame, irl_strings *into);
    /** Whether a pass has just ended that worked on @p object, or on a part of that module. */
    bool (*ends_pass_on)(struct irl_viewer *, const struct irl_frame *frame, uint64_t object);
    /** What that pass did. */
    struct irl_error *(*pass_diff)(struct irl_viewer *, const struct irl_frame *frame,
                                   struct irl_diff *ret);
    /** The compiler's own text of @p value, if the user has asked for that; otherwise NULL. */
    const char *(*printed)(struct irl_viewer *, const struct irl_value *value);
    /** `$origin`, and whether @p node has a row for it. */
    struct irl_error *(*origin)(struct irl_viewer *, const struct irl_node *node,
                                struct irl_value *ret);
    bool (*has_origin)(struct irl_viewer *, const struct irl_node *node);
    struct irl_table watched; // private: what `$diff(x)` has seen
};

void irl_ir_source_deinit(struct irl_ir_source *source);

/** A value whose document is the diff, and whose elements are its lines. */
struct irl_value irl_changes_value(struct irl_viewer *viewer, struct irl_comparison comparison);
