// With --icf=all two classes share a deleter, whose name is then no proof of an object's class.
#include "e2e.h"

static void expect_right_or_unsure(const char *program)
{
    static const struct {
        const char *name, *type, *field, *other_field;
    } rows[] = {{"apple", "AppleNode", "pips", "stones"}, {"plum", "PlumNode", "stones", "pips"}};
    AUTO_DAP *dap = dap_run_to("gdb", program, "tvm_folded.cc", "folded");
    expect_text("whether the linker folded the deleters", dap_row(dap, "folded").value, "true");
    for (size_t i = 0; i < IRL_COUNT(rows); i++) {
        struct row row = dap_row(dap, rows[i].name);
        const char *fields = dap_tree(dap, dap_children(dap, row.reference), 1);
        const char *shown =
            FORMAT("%s = %s\n%s%s", row.type, row.value, fields, dap_output(dap, NULL));
        bool right = irl_equal(row.type, rows[i].type) && strstr(fields, rows[i].field);
        cr_expect((right || strstr(shown, "ambiguous")) && !strstr(fields, rows[i].other_field),
                  "%s: %s", rows[i].name, shown);
    }
}

Test(folding, by_gold)
{
    expect_right_or_unsure("tvm_folded_gold");
}

Test(folding, by_lld)
{
    expect_right_or_unsure("tvm_folded_lld");
}
