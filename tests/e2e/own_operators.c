// The operators and accessors of LLVM's, MLIR's and TVM's classes, against what the program prints.
#include "e2e.h"

enum { EXPRESSION, VALUE, CONFIDENCE, COLUMNS };

// Hovers, since the program's code must not answer. A line "end" follows each stop but the last.
static void expect_as_printed(const char *program, const char *source, const char *stops)
{
    struct outcome printed = RUN(program_path(program));
    cr_assert_eq(printed.status, 0, "%s", printed.err);
    irl_strings lines = split(printed.out, '\n'), markers = split(stops, ' ');
    size_t stop = 0;
    AUTO_DAP *dap = dap_run_to("gdb", program, source, markers.at[stop]);
    IRL_EACH(line, &lines) {
        if (irl_equal(*line, "end")) {
            cr_assert_lt(++stop, markers.count);
            dap_continue_to(dap, source, markers.at[stop]);
            continue;
        }
        irl_strings columns = split(*line, '\t');
        cr_assert_eq(columns.count, COLUMNS, "%s", *line);
        const char *got = dap_evaluate(dap, "hover", columns.at[EXPRESSION]).value;
        if (!irl_starts_with(got, "error: ") || irl_equal(columns.at[CONFIDENCE], "sure"))
            expect_text(columns.at[EXPRESSION], got, columns.at[VALUE]);
    }
    expect_int("stops", (long long)stop + 1, (long long)markers.count);
    cr_expect_gt(lines.count, 50);
}

Test(own_operators, of_llvm_and_mlir)
{
    expect_as_printed(mlir_program("own_operators_llvm"), "own_operators_llvm.cc",
                      "containers values handles");
}

Test(own_operators, of_classic_tvm)
{
    expect_as_printed("own_operators_tvm_classic", "own_operators_tvm.cc", "handles");
}

Test(own_operators, of_current_tvm)
{
    expect_as_printed("own_operators_tvm_current", "own_operators_tvm.cc", "handles");
}
