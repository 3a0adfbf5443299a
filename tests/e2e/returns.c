// After a step out, Locals has the value that was just returned.
#include "e2e.h"

EngineTest(returns, in_each_place_that_the_abi_has)
{
    static const struct {
        const char *marker;
        struct expected_row row;
    } rows[] = {
        {"int", {"(return)", "42", "int"}},
        {"double", {"(return)", "1.5", "double"}},
        {"point", {"(return)", "{x = 1, y = 2}", "Point", "x y"}},
        {"mixed", {"(return)", "{count = 3, weight = 0.25}", "Mixed"}},
        {"large", {"(return)", "{a = 7, b = 8, c = 9}", "Large"}},
    };
    AUTO_DAP *dap = dap_run_to(engine, "everyday", "everyday.cc", "edit");
    for (size_t i = 0; i < IRL_COUNT(rows); i++) {
        dap_continue_to(dap, "everyday.cc", rows[i].marker);
        dap_step(dap, "stepOut");
        expect_rows(dap, &rows[i].row, 1);
        expect_rows_evaluate(dap, dap_locals(dap), 2);
    }
}

EngineTest(returns, no_row_for_void_or_at_a_later_stop)
{
    AUTO_DAP *dap = dap_run_to(engine, "everyday", "everyday.cc", "int");
    dap_step(dap, "stepOut");
    dap_step(dap, "next");
    expect_text("at a later stop", row_names(dap_locals(dap)), "argc argv wish");
    dap_continue_to(dap, "everyday.cc", "void");
    dap_step(dap, "stepOut");
    expect_text("after a void function", row_names(dap_locals(dap)), "argc argv wish");
}

EngineTest(returns, a_handle_through_a_hidden_pointer)
{
    static const struct expected_row rows[] = {
        {"(return)", "Add: i * 4 + 1", "...AddNode"},
        {"(return)/a", "Mul: i * 4"},
    };
    AUTO_DAP *dap = dap_run_to(engine, "tvm_returns", "tvm_returns.cc", "handle");
    dap_set_breakpoints(dap, "tvm_returns.cc", "[]");
    dap_step(dap, "stepOut");
    EXPECT_ROWS(dap, rows);
}
