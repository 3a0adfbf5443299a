// One side of a diff: its lines, and the values that they name.
#pragma once

#include "irlens/diff.h"

/** All that one name stands for, within one scope. */
struct irl_diff_value {
    const char *sigil_and_name; // a bare label's has the sigil that it is used with
    uint32_t length;
    uint64_t hash; // of its name
    uint32_t mention_count;
    uint32_t first_line, last_line; // of its scope
    uint32_t function;              // the first line of the outermost scope around it with values
    struct irl_diff_value *twin;    // the same value on the other side, or NULL
    const char *new_name;           // that it is shown by, or NULL for its own
};

struct irl_diff_mention {
    struct irl_diff_value *value;
    uint32_t start, length; // in its line
};

struct irl_diff_line {
    const char *text; // not terminated
    uint32_t length, indent;
    uint32_t parent; // the line that it is nested in, or IRL_UNALIGNED
    uint32_t first_mention, mention_count;
    uint64_t shape; // a hash of it without the made-up part of each name
};

struct irl_diff_text {
    struct irl_arena *arena;
    IRL_VEC(struct irl_diff_line) lines;
    IRL_VEC(struct irl_diff_mention) mentions;
    IRL_VEC(struct irl_diff_value *) values; // in the order of their first mentions
    uint64_t *keys;                          // of the lines, for irl_diff_align()
    uint32_t *partners;
};

static inline void irl_diff_align(const struct irl_diff_text *old, const struct irl_diff_text *new)
{
    irl_align((struct irl_sequence){old->keys, old->partners, old->lines.count},
              (struct irl_sequence){new->keys, new->partners, new->lines.count});
}

/** Gives the lines of both texts their shapes, parents and mentions. */
void irl_diff_read_names(const struct irl_diff_syntax *syntax, struct irl_diff_text *old,
                         struct irl_diff_text *new);
/** Finds the twins among the values, and renames those of @p new. No two of a scope read alike. */
void irl_diff_keep_names(struct irl_diff_text *old, struct irl_diff_text *new);
