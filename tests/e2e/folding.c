// With --icf=all two classes share a deleter, whose name is then no proof of an object's class.
#include "e2e.h"

static void expect_real_classes(const char *program)
{
    static const struct expected_row rows[] = {
        {"folded", "true"},
        {"apple", "Apple: {pips = 5}", "AppleNode", "pips [raw]"},
        {"plum", "Plum: {stones = 1}", "PlumNode", "stones [raw]"},
    };
    AUTO_DAP *dap = dap_run_to("gdb", program, "tvm_folded.cc", "folded");
    EXPECT_ROWS(dap, rows);
}

Test(folding, by_gold)
{
    expect_real_classes("tvm_folded_gold");
}

Test(folding, by_lld)
{
    expect_real_classes("tvm_folded_lld");
}
