// Unified diffs of texts, and of IR whose printer names its values afresh each time.
#pragma once

#include "irlens/base.h"

/**
 * How an IR's text writes the names that its printer makes up. With a syntax, a diff gives each
 * value on the new side the name that it had on the old, and ignores indentation.
 */
struct irl_diff_syntax {
    const char *local_sigils;  // start a name that ends with its scope, such as "%^"; or NULL
    const char *global_sigils; // start an alias that holds for the whole text, such as "#!"
    bool only_numbers;         // only `%12` is made up, and `%sum` is part of the IR
    bool bare_labels;          // a line that starts with `12:` defines `%12`
    bool has_no_braces;        // names have no sigil, and indentation alone tells what is nested
};

struct irl_diff_side {
    const char *label, *text;
};

struct irl_diff {
    const char *text; // with no line break at its end; "" if the two are the same
    size_t added, removed;
};

/**
 * Texts whose lines differ always give a diff that has some. It fails only when irl_interrupted().
 * @param syntax NULL to compare lines as they are.
 */
struct irl_error *irl_diff(struct irl_arena *arena, const struct irl_diff_syntax *syntax,
                           struct irl_diff_side old, struct irl_diff_side new,
                           struct irl_diff *ret);

// ---- Aligning two sequences ----

#define IRL_UNALIGNED UINT32_MAX

struct irl_sequence {
    const uint64_t *keys;
    uint32_t *partners; // the result: for each key, its position in the other, or IRL_UNALIGNED
    uint32_t count;
};

/**
 * Finds a common subsequence. It is the longest unless the two differ in over a thousand places
 * that matter, so the time is about linear. It is cut short when irl_interrupted().
 */
void irl_align(struct irl_sequence old, struct irl_sequence new);
