// Every kind of C type, and which variables are in scope.
#include "e2e.h"

TypesTest(c_values, kinds, "c_types")
{
    static const struct expected_row rows[] = {
        {"length", "2", "int", ""},
        {"label", "\"label\"", "const char *"},
        {"letter", "97 'a'", "char"},
        {"newline", "10 '\\n'"},
        {"yes", "true"},
        {"small", "-300"},
        {"most", "4294967295", "unsigned int"},
        {"least", "-9223372036854775808", "int64_t"},
        {"largest", "18446744073709551615"},
        {"huge", "1267650600228229401496703205376"},
        {"single", "0.1", "float"},
        {"real", "1.5", "double"},
        {"whole", "2"},
        {"infinite", "inf"},
        {"extended", "0.25", "long double"},
        {"wave", "...1.5...2.5..."},
        {"colour", "GREEN", "...colour"},
        {"below", "BLUE"},
        {"unnamed", "77"},
        {"flags", "READ | RUN"},
        {"qualified", "3"},
        {"atomic", "4"},
        {"lasting", "5"},
        {"pair", "{a = 1, b = 2}", "...pair", "a b"},
        {"aliased", "{a = 3, b = 4}", "pair_t", "a b"},
        {"bits", "{low = 5, negative = -7, flag = true, wide = 78187493530, access = WRITE}"},
        {"bits/negative", "-7"},
        {"word", "{whole = 131073, halves = [1, 2]}", NULL, "whole halves"},
        {"tagged", NULL, NULL, "tag number same x y"},
        {"tagged/y", "4"},
        {"numbers", "size=3 [1, 2, 3]", "int...[3]", "[0] [1] [2]"},
        {"grid", "size=2 [...]", "int...[2][3]", "[0] [1]"},
        {"grid/[1]", "size=3 [4, 5, 6]"},
        {"pairs", "size=2 [{a = 1, b = 2}, {a = 3, b = 4}]"},
        {"variable", "size=2 [1, 2]"},
        {"buffer", "\"text\""},
        {"unterminated", "\"ok\""},
        {"escapes", "\"a\\\"b\\n\""},
        {"accents", "\"é€\""},
        {"not_utf8", "\"a\\xff\""},
        {"no_text", "<null>", NULL, ""},
        {"bad_text", "...<invalid: ...>"},
        {"long_text", "\"xxxxxxxx...…..."},
        {"to_int", "0x?", "int *", "[0]"},
        {"to_int/[0]", "2"},
        {"to_pointer/[0]/[0]", "2"},
        {"to_pair", "0x? {a = 1, b = 2}", "...pair *", "a b"},
        {"no_pair", "<null>", NULL, ""},
        {"bad_pair", "...<invalid: ...>..."},
        {"untyped", "0x?", "void *", ""},
        {"opaque", "0x?..."},
        {"function", "...twice...", "int (*)(int)"},
        {"ring/next/next/next/id", "1"},
    };
    AUTO_DAP *dap = dap_run_to(engine, program, "c_types.c", "kinds");
    EXPECT_ROWS(dap, rows);
    expect_match("arguments come first", row_names(dap_locals(dap)), "length label *");
    expect_rows_evaluate(dap, dap_locals(dap), 3);
}

TypesTest(c_values, scopes, "c_types")
{
    AUTO_DAP *dap = dap_run_to(engine, program, "c_types.c", "shadowed");
    static const struct expected_row shadowed[] = {{"argument", "40"},
                                                   {"x", "2"},
                                                   {"x#2", "1"},
                                                   {"later", "<not yet initialised>", "int", ""}};
    EXPECT_ROWS(dap, shadowed);
    expect_int("locals", (long long)dap_locals(dap).count, IRL_COUNT(shadowed));
    expect_rows_evaluate(dap, dap_locals(dap), 1);

    dap_continue_to(dap, "c_types.c", "declaring");
    static const struct expected_row declaring[] = {{"x", "1"}, {"later", "<not yet initialised>"}};
    EXPECT_ROWS(dap, declaring);

    dap_continue_to(dap, "c_types.c", "declared");
    expect_text("later", dap_row(dap, "later").value, "41");
}
