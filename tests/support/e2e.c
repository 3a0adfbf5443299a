#include "e2e.h"

#include <fnmatch.h>

void test_fail(const char *format, ...)
{
    va_list args;
    va_start(args, format);
    const char *message = irl_arena_vformat(&test_arena, format, args);
    va_end(args);
    cr_assert_fail("%s", message);
    abort();
}

void expect_text(const char *what, const char *got, const char *want)
{
    cr_expect(irl_equal(got, want), "%s: got `%s`, wanted `%s`", what, got, want);
}

void expect_match(const char *what, const char *got, const char *pattern)
{
    cr_expect(irl_matches(pattern, got), "%s: got `%s`, wanted `%s`", what, got, pattern);
}

void expect_int(const char *what, long long got, long long want)
{
    cr_expect(got == want, "%s: got %lld, wanted %lld", what, got, want);
}

void expect_lines(const char *what, const char *got, const char *want)
{
    irl_strings a = split(got, '\n'), b = split(want, '\n');
    size_t i = 0;
    while (i < a.count && i < b.count && irl_equal(a.at[i], b.at[i]))
        i++;
    expect_text(FORMAT("%s, line %zu", what, i + 1), i < a.count ? a.at[i] : "(the end)",
                i < b.count ? b.at[i] : "(the end)");
}

void expect_stop(struct dap *dap, const cJSON *stop, const char *reason, const char *source,
                 const char *marker)
{
    expect_text(FORMAT("reason at %s", marker), json_string_at(stop, "reason"), reason);
    expect_int(FORMAT("line of %s", marker), dap_line(dap), marker_line(source, marker));
}

// Types are full of stars, so these tables have another wildcard.
static void expect_cell(const char *what, const char *got, const char *want)
{
    if (!want)
        return;
    const char *glob = replace_all(replace_all(want, "([[*?\\])", "\\\\1"), "\\.\\.\\.", "*");
    cr_expect(fnmatch(glob, mask_addresses(got), 0) == 0, "%s: got `%s`, wanted `%s`", what, got,
              want);
}

static void expect_row(struct dap *dap, struct row got, const struct expected_row *want)
{
    expect_cell(want->path, got.value, want->value);
    expect_cell(FORMAT("type of %s", want->path), got.type, want->type);
    if (want->children)
        expect_cell(FORMAT("children of %s", want->path),
                    row_names(dap_children(dap, got.reference)), want->children);
}

void expect_rows(struct dap *dap, const struct expected_row *rows, size_t count)
{
    for (size_t i = 0; i < count; i++)
        expect_row(dap, dap_row(dap, rows[i].path), &rows[i]);
}

void expect_results(struct dap *dap, const char *context, const struct expected_row *rows,
                    size_t count)
{
    for (size_t i = 0; i < count; i++)
        expect_row(dap, dap_evaluate(dap, context, rows[i].path), &rows[i]);
}

void expect_rows_evaluate(struct dap *dap, row_list rows, int depth)
{
    IRL_EACH(row, &rows) {
        // A passing assertion costs a message to the runner, and there are thousands of rows.
        if (row_named(rows, row->name).json != row->json)
            cr_expect_fail("two rows are named %s: %s", row->name, row->evaluate_name);
        const char *again = dap_evaluate(dap, "hover", row->evaluate_name).value;
        if (!irl_equal(again, row->value))
            expect_text(FORMAT("row %s as %s", row->name, row->evaluate_name), again, row->value);
        if (depth > 1)
            expect_rows_evaluate(dap, dap_children(dap, row->reference), depth - 1);
    }
}
