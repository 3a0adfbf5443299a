// Expressions over plain values, and when they may run code.
#include "e2e.h"

Test(expressions, need_no_engine)
{
    static const struct expected_row rows[] = {
        {"1 + 2 * 3", "7"},
        {"(pair.a + pair.b) * -2", "-6"},
        {"7 / 2 + 7 % 2", "4"},
        {"real * 3", "4.5"},
        {"1 << 4 | 1", "17"},
        {"to_pair->b == to_pair.b", "true"},
        {"small < 0 && !yes", "false"},
        {"no_pair && no_pair->a", "false"},
        {"yes ? 1 : 2", "1"},
        {"letter == 'a'", "true"},
        {"colour == GREEN", "true"},
        {"label == \"label\"", "true"},
        {"grid[1][length]", "6"},
        {"*to_int", "2"},
        {"to_int[1]", "3"},
        {"*(to_int - 1)", "1"},
        {"&pair == to_pair", "true"},
        {"*to_pair", "{a = 1, b = 2}", NULL, "a b"},
        {"((struct pair *)untyped)->b", "2"},
        {"(char)98", "98 'b'"},
        {"(int)real", "1"},
        {"sizeof(pair)", "8"},
        {"global_count", "11"},
        {"file_pair.b", "9"},
        {"$len(numbers)", "3"},
        {"no_such_name", "error: ...no_such_name..."},
        {"pair.nothing", "error: ...nothing..."},
        {"1 +", "error: ..."},
        {"1 / 0", "error: ...zero..."},
    };
    AUTO_DAP *dap = dap_run_to("gdb", "c_types_gcc", "c_types.c", "kinds");
    EXPECT_RESULTS(dap, "hover", rows);
}

EngineTest(expressions, calls_run_from_a_watch_and_never_from_a_hover)
{
    AUTO_DAP *dap = dap_run_to(engine, "flow", "flow.c", "call");
    expect_match("hover", dap_evaluate(dap, "hover", "square(3)").value, "error: *");
    expect_text("calls after the hover", dap_value(dap, "calls"), "6");
    expect_text("watch", dap_value(dap, "square(3)"), "9");
    expect_text("calls after the watch", dap_value(dap, "calls"), "7");
}
