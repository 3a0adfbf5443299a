// The one-line text of TVM nodes, against TVM's own printer.
#include "e2e.h"

// From TVMScript to the text of a row. These rules, in order, are the whole difference.
static const char *normalise(const char *script)
{
    static const struct {
        const char *pattern, *replacement;
    } rules[] = {
        // The oracle writes a line break as \n.
        {"\\\\n", "\n"},
        // The declarations that the printer adds for free variables and buffers are dropped.
        {" *\\w+ = T\\.(int32|Buffer)\\([^\n]*\\)\n", ""},
        // float32 and bool constants are bare.
        {"T\\.(float32|bool)\\(([^()]*)\\)", "\\2"},
        // There is no `T.`.
        {"\\<T\\.", ""},
        // A block follows its colon, and statements are joined by semicolons.
        {":\n *", ": "},
        {"\n *", "; "},
    };
    for (size_t i = 0; i < IRL_COUNT(rules); i++)
        script = replace_all(script, rules[i].pattern, rules[i].replacement);
    return script;
}

static void expect_as_oracle(struct dap *dap, struct row row, const char *key, const char *script)
{
    const char *kind = replace_all(key, "^.*\\.", "");
    const char *type_suffix = irl_equal(kind, "Var") ? ": int32" : ""; // only in its own row
    expect_text(row.name, row.value, FORMAT("%s: %s%s", kind, normalise(script), type_suffix));
    expect_match(row.name, row.type, FORMAT("tvm::*%sNode", kind));
    expect_text(row.name, dap_evaluate(dap, "repl", FORMAT("$key(%s)", row.name)).value, key);
    expect_match(row.name, row_names(dap_children(dap, row.reference)), "* [raw]");
}

TvmTest(tvm_text, is_what_tvm_prints)
{
    struct outcome oracle = RUN("env", "ORACLE=1", program_path(program));
    cr_assert_eq(oracle.status, 0, "%s", oracle.err);
    AUTO_DAP *dap = dap_run_to(engine, program, "tvm_locals.cc", "locals");
    row_list locals = dap_locals(dap);
    irl_strings lines = split(oracle.out, '\n');
    int compared = 0;
    IRL_EACH(line, &lines) {
        irl_strings fields = split(*line, '\t');
        if (fields.count == 4 && irl_equal(fields.at[0], "oracle")) {
            expect_as_oracle(dap, row_named(locals, fields.at[1]), fields.at[2], fields.at[3]);
            compared++;
        }
    }
    cr_expect_geq(compared, 32, "the oracle spoke of only %d values", compared);
}

TvmTest(tvm_text, of_a_deep_expression_leaves_out_subtrees)
{
    AUTO_DAP *dap = dap_run_to(engine, program, "tvm_locals.cc", "arrays");
    expect_match("deep", dap_row(dap, "deep").value, "Add: *…* + 1998 + 1999");
    expect_text("deep.a.a.b", dap_value(dap, "deep.a.a.b"), "IntImm: 1997");
}
