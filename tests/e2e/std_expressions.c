// The standard library's operators and accessors, against what g++ and clang compute.
// tests/programs/std_expressions.py writes the program.
#include "libcxx.h"

enum { EXPRESSION, VALUE, PROMOTED_TYPE, CONFIDENCE, COLUMNS };
enum { FEWEST_EXPRESSIONS = 1400 };

// A character's row has its number first. A float has the fewest digits that tell it apart.
static bool is_same_value(const char *got, const char *wanted, const char *type)
{
    char *end;
    if (irl_among(wanted, "true false") || irl_among(got, "true false"))
        return irl_equal(got, wanted);
    long double number = strtold(got, &end);
    if (end == got || (*end && *end != ' '))
        return false;
    if (irl_equal(type, "float"))
        return strtof(got, NULL) == strtof(wanted, NULL);
    if (irl_equal(type, "double") && !strstr(wanted, "nan"))
        return strtod(got, NULL) == strtod(wanted, NULL);
    return strstr(wanted, "nan") ? strstr(got, "nan") != NULL : number == strtold(wanted, NULL);
}

// Each is a hover, so neither an engine nor the program's code can answer.
static void std_expressions_agree(const char *engine, const char *program, const char *oracle)
{
    struct outcome printed = RUN(program_path(oracle));
    cr_assert_eq(printed.status, 0, "%s", printed.err);
    irl_strings lines = split(printed.out, '\n');
    cr_assert_geq(lines.count, FEWEST_EXPRESSIONS);
    AUTO_DAP *dap = dap_run_to(engine, program, program_path("std_expressions.cpp"), "ready");
    size_t refused = 0;
    IRL_EACH(line, &lines) {
        irl_strings columns = split(*line, '\t');
        cr_assert_eq(columns.count, COLUMNS, "%s", *line);
        const char *expression = columns.at[EXPRESSION], *type = columns.at[PROMOTED_TYPE];
        const char *got = dap_evaluate(dap, "hover", expression).value;
        if (irl_starts_with(got, "error: ") && irl_equal(columns.at[CONFIDENCE], "doubtful")) {
            refused++;
        } else if (is_same_value(got, columns.at[VALUE], type)) {
            const char *promoted = FORMAT("+(%s)", expression);
            expect_text(promoted, dap_evaluate(dap, "hover", promoted).type, type);
        } else {
            expect_text(expression, got, columns.at[VALUE]);
        }
        dap_forget(dap);
    }
    cr_log_info("%s: %zu expressions, of which %zu were refused", program, lines.count, refused);
}

// The oracles have the code of every operator that is asked for, and the subjects have none.
TestVariant(std_expressions, agree, gcc, "gdb", "std_subject_gcc", "std_oracle_gcc");
TestVariant(std_expressions, agree, clang, "gdb", "std_subject_clang", "std_oracle_gcc");
TestVariant(std_expressions, agree, libcxx, "lldb", libcxx_program("std_subject_libcxx"),
            libcxx_program("std_oracle_libcxx"));
TestVariant(std_expressions, agree, gcc_used, "lldb", "std_oracle_gcc", "std_oracle_gcc");
TestVariant(std_expressions, agree, libcxx_used, "gdb", libcxx_program("std_oracle_libcxx"),
            libcxx_program("std_oracle_libcxx"));
