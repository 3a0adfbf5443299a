// The client, joined to Criterion.
#pragma once

#include "client.h"

#include <criterion/criterion.h>

/** Defines the tests NAME_gdb and NAME_lldb. The body that follows gets `engine`. */
#define EngineTest(suite, name)                                                                    \
    static void suite##_##name(const char *engine);                                                \
    Test(suite, name##_gdb)                                                                        \
    {                                                                                              \
        suite##_##name("gdb");                                                                     \
    }                                                                                              \
    Test(suite, name##_lldb)                                                                       \
    {                                                                                              \
        suite##_##name("lldb");                                                                    \
    }                                                                                              \
    static void suite##_##name(const char *engine)

// Each of these reports @p what, what it got and what it wanted, and lets the test go on.

void expect_text(const char *what, const char *got, const char *want);
/** In @p pattern only `*` is special: "*no such*" asks for those words anywhere. */
void expect_match(const char *what, const char *got, const char *pattern);
void expect_int(const char *what, long long got, long long want);
/** Like expect_text() for many lines, but reports only the first that differs. */
void expect_lines(const char *what, const char *got, const char *want);
/** The body of a `stopped` event has @p reason, and the innermost frame is at @p marker. */
void expect_stop(struct dap *dap, const cJSON *stop, const char *reason, const char *source,
                 const char *marker);

/** Texts are exact, except that `...` matches anything, addresses read `0x?`, and NULL is
 * unchecked. */
struct expected_row {
    const char *path, *value, *type, *children; // children as from row_names()
};
/** Checks rows found by dap_row(). */
void expect_rows(struct dap *dap, const struct expected_row *rows, size_t count);
#define EXPECT_ROWS(dap, table) expect_rows(dap, table, IRL_COUNT(table))
/** Checks the results of expressions, which stand in place of the paths. */
void expect_results(struct dap *dap, const char *context, const struct expected_row *rows,
                    size_t count);
#define EXPECT_RESULTS(dap, context, table) expect_results(dap, context, table, IRL_COUNT(table))
/** Down to @p depth: siblings' names differ, and each `evaluateName` gives its row's value. */
void expect_rows_evaluate(struct dap *dap, row_list rows, int depth);
