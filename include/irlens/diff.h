// Unified diffs of texts.
#pragma once

#include "irlens/base.h"

struct irl_diff_side {
    const char *label, *text;
};

struct irl_diff {
    const char *text; // with no line break at its end; "" if the two are the same
    size_t added, removed;
};

/** Gives up when irl_interrupted(). */
struct irl_error *irl_diff(struct irl_arena *arena, struct irl_diff_side old,
                           struct irl_diff_side new, struct irl_diff *ret);
