// Long lists, for clients that page and for those that do not.
#include "e2e.h"

Test(paging, other_clients_get_range_rows)
{
    static const struct expected_row rows[] = {
        {"fits", "size=200 [...…]", NULL, "[0] [1] ... [199]"},
        {"over", "size=201 [...", NULL, "[0..99] [100..199] [200...]"},
        {"over/[100..199]", NULL, NULL, "[100] [101] ... [199]"},
        {"many", "size=25000 [0, 1, 2, ...…]"},
    };
    AUTO_DAP *dap = dap_run_to("gdb", "c_types_gcc", "c_types.c", "arrays");
    EXPECT_ROWS(dap, rows);
    expect_text("evaluateName", dap_row(dap, "over/[0..99]").evaluate_name, "over[0..99]");
    expect_rows_evaluate(dap, dap_locals(dap), 2);
}

// Counts the elements under the range rows, each of which must hold its own index.
static int count_elements(struct dap *dap, int reference, int count)
{
    row_list rows = dap_children(dap, reference);
    IRL_EACH(row, &rows) {
        if (strstr(row->name, ".."))
            count = count_elements(dap, row->reference, count);
        else if (irl_equal(row->name, FORMAT("[%d]", count)) &&
                 irl_equal(row->value, FORMAT("%d", count)))
            count++;
        else
            test_fail("element %d is %s = %s", count, row->name, row->value);
    }
    return count;
}

Test(paging, range_rows_reach_every_element_once)
{
    AUTO_DAP *dap = dap_run_to("gdb", "c_types_gcc", "c_types.c", "arrays");
    expect_int("elements", count_elements(dap, dap_row(dap, "many").reference, 0), 25000);
}

static struct dap *run_paging_client_to_arrays(const char *program, const char *source)
{
    struct dap *dap = dap_spawn(ARGV(irlens_path()));
    dap_initialize(dap, "{'supportsVariablePaging': true}");
    dap_launch_to(dap, "gdb", program, source, "arrays");
    return dap;
}

static row_list page(struct dap *dap, struct row row, const char *filter, int start, int count)
{
    return rows_of(dap_ask(dap, "variables",
                           "{'variablesReference': %d, 'filter': '%s', 'start': %d, 'count': %d}",
                           row.reference, filter, start, count));
}

Test(paging, start_count_and_filter_are_honoured)
{
    static const struct {
        const char *filter;
        int start, count;
        const char *names;
    } rows[] = {
        {"indexed", 0, 2, "[0] [1]"},       {"indexed", 12345, 2, "[12345] [12346]"},
        {"indexed", 24999, 100, "[24999]"}, {"indexed", 24998, 0, "[24998] [24999]"},
        {"indexed", 25000, 100, ""},        {"named", 0, 0, ""},
    };
    AUTO_DAP *dap = run_paging_client_to_arrays("c_types_gcc", "c_types.c");
    struct row many = dap_row(dap, "many");
    expect_int("indexedVariables", many.indexed, 25000);
    for (size_t i = 0; i < IRL_COUNT(rows); i++)
        expect_text(FORMAT("%s from %d", rows[i].filter, rows[i].start),
                    row_names(page(dap, many, rows[i].filter, rows[i].start, rows[i].count)),
                    rows[i].names);
}

static void paging_tvm_array(const char *program)
{
    AUTO_DAP *dap = run_paging_client_to_arrays(program, "tvm_locals.cc");
    struct row huge = dap_row(dap, "huge");
    expect_match("value", huge.value, "size=100000 [0, 1, 2, *…]");
    expect_int("indexedVariables", huge.indexed, 100000);
    expect_int("namedVariables", huge.named, 1);
    expect_text("named", row_names(page(dap, huge, "named", 0, 0)), "[raw]");
    row_list last = page(dap, huge, "indexed", 99900, 100);
    expect_int("rows", (long long)last.count, 100);
    expect_text("last", row_named(last, "[99999]").value, "IntImm: 99999");
}
TestVariant(paging, tvm_array, current, "tvm_current_gcc");
TestVariant(paging, tvm_array, classic, "tvm_classic_gcc");

Test(paging, what_lies_past_the_budget_of_a_request_says_so)
{
    AUTO_DAP *dap = dap_run_to("gdb", "slow_rows", "slow_rows.cc", "copied");
    row_list rows = dap_children(dap, dap_evaluate(dap, "watch", "copies.lists").reference);
    expect_match("first", row_named(rows, "[0]").value, "size=1000000 [7, 7, *");
    expect_match("last", row_named(rows, "[99]").value, "<not read: *");
    expect_match("opened", row_names(dap_children(dap, row_named(rows, "[99]").reference)),
                 "[0..*");

    const char *text = dap_evaluate(dap, "clipboard", "$ir(numbers)").value;
    expect_match("$ir", text, "[7, 7, *\n<the rest is left out: there are too many plain values>");
    cr_expect(strlen(text) > 1000000 * strlen("7, "), "fewer than a million numbers are shown");
    expect_match("$ir", dap_evaluate(dap, "clipboard", "$ir(wild)").value,
                 "[<invalid: *\n<the rest is left out: too many values are invalid>");
    expect_text("$find", dap_value(dap, "$find(wild, \"Add\")"),
                "error: $find gave up: too many values are invalid");
}
