// Diffs of plain texts, and of IR whose values are named afresh.
#include "irlens/diff.h"

#include <criterion/criterion.h>

enum { LINES = 100000 };

static const struct irl_diff_syntax mlir = {"%^", "#!"}, python = {.has_no_braces = true},
                                    llvm = {"%", "#!", .only_numbers = true, .bare_labels = true};

static struct irl_diff diff_of(struct irl_arena *arena, const struct irl_diff_syntax *syntax,
                               const char *old, const char *new)
{
    struct irl_diff diff;
    cr_assert_null(irl_diff(arena, syntax, (struct irl_diff_side){"old", old},
                            (struct irl_diff_side){"new", new}, &diff));
    return diff;
}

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
    const char *old = numbers(&arena, 1, LINES);
    cr_expect_str_eq(diff_of(&arena, NULL, old, numbers(&arena, 1, 0)).text,
                     "--- old\n+++ new\n@@ -1,4 +1,3 @@\n-line 0\n line 1\n line 2\n line 3");
    struct irl_diff diff = diff_of(&arena, NULL, old, numbers(&arena, 7919, 0));
    cr_expect_gt(diff.added, LINES / 2);
    cr_expect_eq(diff.removed, diff.added + 1);
}

static uint64_t next_random(uint64_t *state, uint64_t below)
{
    *state = irl_hash(*state, "", 1);
    return *state % below;
}

// The length of the longest common subsequence, by the textbook's table.
static uint32_t longest_common(struct irl_sequence old, struct irl_sequence new)
{
    IRL_AUTO_FREE uint32_t *row = irl_alloc((new.count + 1) * sizeof *row);
    for (uint32_t i = 0; i < old.count; i++)
        for (uint32_t j = 1, diagonal = 0; j <= new.count; j++) {
            uint32_t above = row[j];
            row[j] = old.keys[i] == new.keys[j - 1] ? diagonal + 1 : IRL_MAX(above, row[j - 1]);
            diagonal = above;
        }
    return row[new.count];
}

Test(diffs, alignments_are_in_order_and_the_longest)
{
    enum { SHORT = 40, LONG = 4000, ROUNDS = 2000 };
    static uint64_t keys[2][LONG];
    static uint32_t partners[2][LONG];
    uint64_t state = 1;
    for (int round = 0; round < ROUNDS; round++) {
        bool is_long = round % 500 == 0; // and past the limit of edits
        uint64_t kinds = 1 + next_random(&state, is_long ? LONG : 8);
        struct irl_sequence sides[2];
        for (int side = 0; side < 2; side++) {
            sides[side] = (struct irl_sequence){keys[side], partners[side],
                                                is_long ? LONG : next_random(&state, SHORT)};
            for (uint32_t i = 0; i < sides[side].count; i++)
                keys[side][i] = next_random(&state, kinds);
        }
        irl_align(sides[0], sides[1]);
        uint32_t common = 0, next = 0;
        for (uint32_t i = 0; i < sides[0].count; i++) {
            uint32_t j = partners[0][i];
            if (j == IRL_UNALIGNED)
                continue;
            cr_assert(j >= next && partners[1][j] == i && keys[0][i] == keys[1][j], "%d", round);
            next = j + 1;
            common++;
        }
        cr_assert(is_long || common == longest_common(sides[0], sides[1]), "round %d", round);
    }
}

// The lines that a diff adds and removes.
static const char *changed_lines(struct irl_arena *arena, struct irl_diff diff)
{
    IRL_AUTO_BUF lines = {0};
    for (const char *at = strstr(diff.text, "\n@@"); at; at = strchr(at + 1, '\n'))
        if (at[1] == '+' || at[1] == '-')
            irl_buf_printf(&lines, "%.*s\n", (int)strcspn(at + 1, "\n"), at + 1);
    return irl_arena_strdup(arena, irl_buf_text(&lines));
}

static const struct {
    const char *name;
    const struct irl_diff_syntax *syntax;
    const char *old, *new, *changes;
} cases[] = {
    {"an op is removed", &mlir,
     "f(%arg0) {\n  %0 = neg %arg0\n  %1 = abs %arg0\n  %2 = add %1, %1\n  ret %2\n}",
     "f(%arg0) {\n  %0 = abs %arg0\n  %1 = add %0, %0\n  ret %1\n}", "-  %0 = neg %arg0\n"},
    {"a new op takes a name that is free", &mlir, "f {\n  %0 = a\n  %1 = b %0\n  ret %1\n}",
     "f {\n  %0 = z\n  %1 = a\n  %2 = b %1\n  ret %2\n}", "+  %3 = z\n"},
    {"an op that is replaced leaves its users alone", &mlir,
     "f(%arg0) {\n  %0 = two\n  %1 = mul %arg0, %0\n  %2 = neg %1\n  ret %2\n}",
     "f(%arg0) {\n  %0 = double %arg0\n  %1 = neg %0\n  ret %1\n}",
     "-  %0 = two\n-  %1 = mul %arg0, %0\n+  %1 = double %arg0\n"},
    {"operands that swap are a change", &mlir, "f {\n  %0 = a\n  %1 = b\n  %2 = z\n  sub %0, %1\n}",
     "f {\n  %0 = a\n  %1 = b\n  sub %1, %0\n}", "-  %2 = z\n-  sub %0, %1\n+  sub %1, %0\n"},
    {"a body is wrapped", &mlir, "f {\n  %0 = a\n  use %0\n}",
     "f {\n  %0 = if {\n    %1 = a\n    use %1\n  }\n}", "+  %2 = if {\n+  }\n"},
    {"each function has its own names", &mlir,
     "f {\n  %0 = a\n  use %0\n}\ng {\n  %0 = z\n  %1 = a\n  use %1\n}",
     "f {\n  %0 = a\n  use %0\n}\ng {\n  %0 = a\n  use %0\n}", "-  %0 = z\n"},
    {"scopes that are merged", &mlir,
     "f {\n  loop {\n    %0 = a\n    use %0\n  }\n  loop {\n    %0 = b\n    take %0\n  }\n}",
     "f {\n  loop {\n    %0 = a\n    use %0\n    %1 = b\n    take %1\n  }\n}",
     "-  }\n-  loop {\n-    %0 = b\n-    take %0\n+    %1 = b\n+    take %1\n"},
    {"blocks and aliases", &mlir,
     "#map = x\n#map1 = y\nf {\n  br ^bb2\n^bb1:\n  z #map\n^bb2:\n  ret #map1\n}",
     "#map = y\nf {\n  br ^bb1\n^bb1:\n  ret #map\n}", "-#map = x\n-^bb1:\n-  z #map\n"},
    {"a string is no name", &mlir, "f {\n  %0 = z\n  say \"%0\"\n}", "f {\n  say \"%1\"\n}",
     "-  %0 = z\n-  say \"%0\"\n+  say \"%1\"\n"},
    {"only names differ", &mlir, "%0 = a", "%1 = a", "-%0 = a\n+%1 = a\n"},
    {"numbered blocks", &llvm,
     "f(%x) {\n  %8 = z\n  br %9\n\n9:    ; preds\n  %10 = add %x\n  ret %10\n}",
     "f(%x) {\n  br %10\n\n10:   ; preds\n  %11 = add %x\n  ret %11\n}", "-  %8 = z\n"},
    {"suffixes", &python, "def f():\n    x = a()\n    x_1 = b()\n    use(x_1)",
     "def f():\n    x = b()\n    use(x)", "-    x = a()\n"},
    {"a statement leaves its loop", &python, "z\nfor i:\n    a\n    b", "for i:\n    a\nb",
     "-z\n-    b\n+b\n"},
    {"a loop is put around", &python, "def f():\n    a\n    b",
     "def f():\n    for i:\n        a\n        b", "+    for i:\n"},
};

Test(diffs, of_ir_show_only_what_changed)
{
    IRL_AUTO_ARENA arena = {0};
    for (size_t i = 0; i < IRL_COUNT(cases); i++) {
        struct irl_diff diff = diff_of(&arena, cases[i].syntax, cases[i].old, cases[i].new);
        cr_expect_str_eq(changed_lines(&arena, diff), cases[i].changes, "%s:\n%s", cases[i].name,
                         diff.text);
    }
}

// Ops that all look alike, and use earlier ones at random. Nothing uses every tenth, and those that
// @p dropped divides are left out.
static const char *random_function(struct irl_arena *arena, uint64_t seed, int count, int dropped)
{
    IRL_AUTO_FREE int *names = irl_alloc(count * sizeof *names);
    IRL_AUTO_BUF text = {0};
    IRL_CLEANUP(irl_set_deinit) struct irl_set taken = {0}; // of two equal ops, either may go
    irl_buf_puts(&text, "func {\n  %0 = first\n");
    for (int i = 1, next = 1; i < count; i++) {
        int operands[2];
        do {
            for (int j = 0; j < 2; j++) {
                operands[j] = i - 1 - (int)next_random(&seed, IRL_MIN(i, 20));
                operands[j] -= operands[j] && operands[j] % 10 == 0;
            }
        } while (!irl_set_add(&taken, irl_hash(0, operands, sizeof operands)));
        if (i % dropped)
            irl_buf_printf(&text, "  %%%d = add %%%d, %%%d\n", names[i] = next++,
                           names[operands[0]], names[operands[1]]);
    }
    return IRL_JOIN(arena, text.data, "}");
}

Test(diffs, of_ops_that_look_alike_have_a_line_for_each_that_is_removed)
{
    IRL_AUTO_ARENA arena = {0};
    for (int seed = 0; seed < 100; seed++) {
        int count = seed ? 200 : LINES;
        struct irl_diff diff = diff_of(&arena, &mlir, random_function(&arena, seed, count, count),
                                       random_function(&arena, seed, count, 30));
        cr_expect(!diff.added && diff.removed == (size_t)(count - 1) / 30, "seed %d: +%zu -%zu",
                  seed, diff.added, diff.removed);
    }
}
