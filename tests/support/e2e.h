// The client, joined to Criterion.
#pragma once

#include "client.h"

#include <criterion/criterion.h>

/** Defines the test NAME_VARIANT, which calls SUITE_NAME() with the other arguments. */
#define TestVariant(suite, name, variant, ...)                                                     \
    Test(suite, name##_##variant)                                                                  \
    {                                                                                              \
        suite##_##name(__VA_ARGS__);                                                               \
    }

/** Defines the tests NAME_native, NAME_gdb and NAME_lldb. The body that follows gets `engine`. */
#define EngineTest(suite, name)                                                                    \
    static void suite##_##name(const char *engine);                                                \
    TestVariant(suite, name, native, "native");                                                    \
    DebuggerTest(suite, name)

/** The same without NAME_native, for a program that irlens does not launch, or a debugger's ways.
 */
#define DebuggerTest(suite, name)                                                                  \
    static void suite##_##name(const char *engine);                                                \
    TestVariant(suite, name, gdb, "gdb");                                                          \
    TestVariant(suite, name, lldb, "lldb");                                                        \
    static void suite##_##name(const char *engine)

/** A test for each build of a TYPES_DEBUGGEES program. The body gets `engine` and `program`. */
#define TypesTest(suite, name, stem)                                                               \
    static void suite##_##name(const char *engine, const char *program);                           \
    TestVariant(suite, name, gcc_native, "native", stem "_gcc");                                   \
    TestVariant(suite, name, gcc, "gdb", stem "_gcc");                                             \
    TestVariant(suite, name, clang, "gdb", stem "_clang");                                         \
    TestVariant(suite, name, gcc_shared, "gdb", stem "_gcc_shared");                               \
    TestVariant(suite, name, clang_shared, "gdb", stem "_clang_shared");                           \
    TestVariant(suite, name, clang_shared_lldb, "lldb", stem "_clang_shared");                     \
    static void suite##_##name(const char *engine, const char *program)

/** A test for each build of tvm_locals.cc. The body gets `engine` and `program`. */
#define TvmTest(suite, name)                                                                       \
    static void suite##_##name(const char *engine, const char *program);                           \
    TestVariant(suite, name, current_gcc_native, "native", "tvm_current_gcc");                     \
    TestVariant(suite, name, current_gcc, "gdb", "tvm_current_gcc");                               \
    TestVariant(suite, name, current_clang, "gdb", "tvm_current_clang");                           \
    TestVariant(suite, name, classic_gcc, "gdb", "tvm_classic_gcc");                               \
    TestVariant(suite, name, current_gcc_lldb, "lldb", "tvm_current_gcc");                         \
    static void suite##_##name(const char *engine, const char *program)

static inline bool is_classic_tvm(const char *program)
{
    return irl_starts_with(program, "tvm_classic");
}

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
