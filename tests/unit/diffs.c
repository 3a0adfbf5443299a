// Diffs of long texts.
#include "irlens/diff.h"

#include <criterion/criterion.h>

enum { LINES = 100000 };

// Line i holds i times @p stride. A stride with no factor of LINES shuffles them.
static const char *numbers(struct irl_arena *arena, uint64_t stride, uint64_t left_out)
{
    IRL_AUTO_BUF text = {0};
    for (uint64_t i = 0; i < LINES; i++)
        if (i != left_out)
            irl_buf_printf(&text, "line %" PRIu64 "\n", i * stride % LINES);
    return irl_arena_strdup(arena, irl_buf_text(&text));
}

Test(diffs, of_long_texts_are_short_or_at_least_whole)
{
    IRL_AUTO_ARENA arena = {0};
    struct irl_diff_side old = {"old", numbers(&arena, 1, LINES)};
    struct irl_diff diff;
    cr_assert_null(
        irl_diff(&arena, old, (struct irl_diff_side){"new", numbers(&arena, 1, 0)}, &diff));
    cr_expect_str_eq(diff.text,
                     "--- old\n+++ new\n@@ -1,4 +1,3 @@\n-line 0\n line 1\n line 2\n line 3");
    cr_assert_null(
        irl_diff(&arena, old, (struct irl_diff_side){"new", numbers(&arena, 7919, 0)}, &diff));
    cr_expect_gt(diff.added, LINES / 2);
    cr_expect_eq(diff.removed, diff.added + 1);
}
