// What a run's history adds to expressions, such as `$pass`. The views are lent it as `viewer->ir`.
#pragma once

#include "irlens/diff.h"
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
    struct irl_table snapshots; // private: what `$diff(x)` has seen
};

void irl_ir_source_deinit(struct irl_ir_source *source);

/** A diff of two texts of IR. Fails if either has a mark for something that could not be read. */
struct irl_error *irl_compare_whole_texts(struct irl_viewer *viewer, struct irl_diff_side old,
                                          struct irl_diff_side new, struct irl_diff *ret);
/** A value whose document is @p diff, and whose elements are its lines. */
struct irl_value irl_diff_value(struct irl_viewer *viewer, struct irl_diff diff);
