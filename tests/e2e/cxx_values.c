// The kinds of type that C++ adds, and the real class behind a pointer.
#include "e2e.h"

// The address with which a pointer's value begins.
static unsigned long long address_in(struct dap *dap, const char *name)
{
    return strtoull(dap_row(dap, name).value, NULL, 16);
}

TypesTest(cxx_values, kinds, "cxx_types")
{
    static const struct expected_row rows[] = {
        {"reference", "41", "int &"},
        {"temporary", "5", "int &&"},
        {"left_reference", "{x = 1, l = 2}", "const Left &", "x l"},
        {"both", NULL, "Both", "...x l Right::x r own"},
        {"both/Right::x", "3"},
        {"diamond/top", "1"},
        {"diamond/west", "2"},
        {"diamond/east", "3"},
        {"diamond/bottom", "4"},
        {"east/top", "1"},
        {"circle", "...{r = 2}", "Circle", "r"},
        {"shape", "0x? Circle {r = 2}", "Circle *", "r"},
        {"shape_reference", "...{r = 2}", "Circle...", "r"},
        {"no_shape", "<null>", "Shape *", ""},
        {"hidden_shape", "0x? ...Hidden {secret = 8}", "...Hidden *", "secret"},
        {"second_base", "0x? Badge {r = 2, id = 7, rank = 3}", "Badge *", "r id rank"},
        {"not_a_shape", NULL, "Shape *"},
        {"axis", "Y", "geo::Axis"},
        {"box", "{items = [1, 2]}", "geo::Box<int, 2>"},
        {"counter", "{count = 6}", "geo::Counter"},
        {"empty", "{}", "Empty", ""},
        {"nothing", "<null>"},
        {"wide", "97..."},
        {"brief", "\"short\""},
        {"lengthy", "\"too long to be stored in place\""},
        {"blank", "\"\""},
        {"with_nul", "\"a\\...0...b\""},
        {"lambda", NULL, NULL, "number left"},
        {"lambda/number", "41"},
        {"lambda/left", "{x = 1, l = 2}"},
    };
    AUTO_DAP *dap = dap_run_to(engine, program, "cxx_types.cc", "kinds");
    EXPECT_ROWS(dap, rows);
    expect_int("the virtual base shows once",
               (long long)dap_children(dap, dap_row(dap, "diamond").reference).count, 4);
    cr_expect_eq(address_in(dap, "second_base"), address_in(dap, "whole"),
                 "the address is not that of the whole object");
    expect_rows_evaluate(dap, dap_locals(dap), 3);
}

TypesTest(cxx_values, lambdas_and_methods_see_their_members, "cxx_types")
{
    AUTO_DAP *dap = dap_run_to(engine, program, "cxx_types.cc", "lambda");
    static const struct expected_row in_lambda[] = {
        {"extra", "1"}, {"number", "41"}, {"left.l", "2"}};
    EXPECT_RESULTS(dap, "hover", in_lambda);

    dap_continue_to(dap, "cxx_types.cc", "method");
    static const struct expected_row in_method[] = {
        {"this", "0x? {count = 6}"},
        {"count + amount", "8"},
        {"this->count", "6"},
        {"geo::Counter::instances", "12"},
    };
    EXPECT_RESULTS(dap, "hover", in_method);
    expect_text("stack", dap_backtrace(dap), "geo::Counter::add < run < main");
}

static void cxx_values_declared_class(const char *engine, const char *program)
{
    static const struct expected_row rows[] = {
        {"secret", "0x? {code = 42}", "Secret *", "code"},
        {"keyed", "...{key = 5}", "Keyed", "key"},
        {"derived", "0x? Private {key = 5, extra = 6}", "Private *", "key extra"},
    };
    AUTO_DAP *dap = dap_run_to(engine, program, "declared_user.cc", "declared");
    EXPECT_ROWS(dap, rows);
}
TestVariant(cxx_values, declared_class, in_another_unit_gcc, "gdb", "declared_gcc");
TestVariant(cxx_values, declared_class, in_another_unit_clang, "gdb", "declared_clang");
TestVariant(cxx_values, declared_class, in_another_module, "gdb", "declared_shared");
TestVariant(cxx_values, declared_class, in_another_module_lldb, "lldb", "declared_shared");
