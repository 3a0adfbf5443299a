// What LLVM's containers show, with and without debug info for them.
#include "e2e.h"

#define ITEM(id) "{serial = 9, ...id = " #id "}"
#define TWINE "\"hello-std1099511627776ff\""

static const struct expected_row sequences[] = {
    {"ref", "\"hello\"", NULL, "[raw]"},
    {"no_ref", "\"\""},
    {"literal", "\"fixed\""},
    {"text", "\"longer than eight\""},
    {"twine", TWINE},
    {"negative", "\"-3\""},
    {"vector", "size=3 [2, 5, 7]", NULL, "[0] [1] [2] [raw]"},
    {"array/[raw]/Length", "3"},
    {"bytes", "\"abc\""},
    {"octets", "size=2 [1, 2]"},
    {"nested", "size=3 [[\"a\"], [], [\"b\", \"c\"]]"},
    {"huge", "size=1000000 [3, 3, ..., …]"},
    {"source", "size=0 []"},
    {"target", "size=3 [1, 2, 3]"},
    {"array", "size=3 [2, 5, 7]"},
    {"no_array", "size=0 []"},
    {"slice", "size=2 [5, 7]"},
    {"range", "size=2 [2, 5]"},
    {"path", "{SmallVector = [4], closed = true}"},
    {"list", "size=2 [" ITEM(1) ", " ITEM(2) "]"},
    {"no_list", "size=0 []"},
    {"list_range", "size=1 [" ITEM(2) "]"},
    {"simple", "size=1 [" ITEM(3) "]"},
    {"bits", "size=70 {1, 69}"},
    {"small_bits", "size=5 {4}"},
    {"long_bits", "size=100 {99}"},
};

static const struct expected_row tables[] = {
    {"map", "size=2 {...}"},
    {"map/[3]", "\"three\""},
    {"no_map", "size=0 {}"},
    {"by_pointer", "size=1 {0x?: 2}"},
    {"by_name", "size=1 {\"\": 1}"},
    {"by_pair", "size=1 {(4294967295, 1): 1}"},
    {"by_point", "size=1 {{x = 3, y = 4}: 2}"},
    {"odd", "size=2 {2: 20, 4: 40}"},
    {"small", "size=1 {97 'a': 1}"},
    {"grown", "size=10 {...106 'j': 106...}"},
    {"set", "size=1 [7]"},
    {"many", "size=100000 [0, ..., …]"},
    {"small_set", "size=1 [-5]"},
    {"names", "size=1 {\"x\": 1}", NULL, "[\"x\"] [raw]"},
    {"words", "size=1 [\"only\"]"},
    {"ordered", "size=3 [9, 3, 4]"},
    {"small_ordered", "size=3 [9, 3, 4]"},
    {"listed", "size=3 {9: 4.5, 3: 1.5, 4: 2}"},
    {"tiny_set", "size=1 [6]"},
    {"spilled_set", "size=3 [3, 4, 9]"},
    {"few", "size=2 [\"gh\", \"h\"]"},
    {"more", "size=1 [\"h\"]"},
    {"symbols", "size=1 {\"a\": 2}"},
};

static const struct expected_row marked[] = {
    {"unsure", "size=3, among {1: 10, 2: 20, 3: 30, 88: 40}"},
    {"unsure/[note]", "not all of these are entries..."},
};

static const struct expected_row values[] = {
    {"integer", "i32 42"},
    {"minus", "i8 -1 (255)"},
    {"wide",
     "i128 -170141183460469231731687303715884105728 (170141183460469231731687303715884105728)"},
    {"flag", "i1 1"},
    {"integers", "size=2 [42, -1]"},
    {"is_unsigned", "u8 255"},
    {"is_signed", "i8 -1"},
    {"real", "f64 1.5"},
    {"single", "f32 0.100000001"},
    {"not_finite", "f16 -Inf"},
    {"tagged", "{pointer = 0x?, value = 3}"},
    {"tagged/pointer/y", "4"},
    {"flagged", "{pointer = <null>, value = true}"},
    {"either", "0x? {x = 3, y = 4}", "Point *"},
    {"other/[0]", "6"},
    {"neither", "<null>"},
    {"narrow/[0]", "6"},
    {"broad", "0x? {x = 3, y = 4}", "Point *"},
    {"no_points", "size=0 []"},
    {"one_point/[0]/y", "1"},
    {"two_points/[1]/y", "4"},
    {"shared/id", "5"},
    {"callback", "{counter = 6}"},
    {"no_callback", "<null>"},
    {"good", "success"},
    {"bad", "failure"},
    {"found", "4"},
    {"missing", "failure"},
    {"expected", "7"},
    {"expected_reference", "{x = 3, y = 4}"},
    {"unexpected", "error: LineError {line = 12}"},
    {"fine", "success"},
    {"error", "error: \"no such luck\""},
    {"result", "3"},
    {"no_file", "error: 2 (No such file or directory)"},
};

static const struct expected_row broken[] = {
    {"junk_vector", "<invalid: not a constructed vector>"},
    {"zeroed_vector", "<invalid: not a constructed vector>"},
    {"junk_ref", "<invalid: cannot read ...>"},
    {"junk_map", "<invalid: not a constructed table>"},
    {"junk_names", "<invalid: not a constructed table>"},
    {"junk_list", "<invalid: not a constructed list>"},
    {"junk_integer", "<invalid: an integer of ... bits>"},
    {"junk_real", "<invalid: no known float format...>"},
    {"junk_twine", "<invalid: not constructed...>"},
    {"junk_error", "<invalid: it points to no error>"},
    {"junk_result", "<invalid: not constructed>"},
    {"cyclic", "<invalid: the list is broken...>"},
    {"miscounted", "<invalid: its size is 2, but its buckets hold 1>"},
};

static const struct expected_row expressions[] = {
    {"vector[1] + huge[999999]", "8"},
    {"vector.size() + $len(map)", "5"},
    {"ref == \"hello\" && twine != \"\"", "true"},
    {"standard == \"std\" && \"st\" != standard && standard == standard", "true"},
    {"standard != ref && ref < standard && !(text == standard)", "true"},
    {"map[1]", "\"one\""},
    {"map[2]", "error: the map has no key 2"},
    {"names[\"x\"] + symbols[\"a\"]", "3"},
    {"many[99999] == last_of_many", "true"},
    {"integer + minus", "41"},
    {"real * 2", "3"},
    {"good && !bad", "true"},
    {"found + expected", "11"},
    {"bits[69] && !bits[68]", "true"},
};

static void llvm_containers_locals(const char *engine, const char *build)
{
    AUTO_DAP *dap = dap_run_to(engine, mlir_program(build), "llvm_containers.cc", "locals");
    EXPECT_ROWS(dap, sequences);
    EXPECT_ROWS(dap, tables);
    EXPECT_ROWS(dap, values);
    EXPECT_ROWS(dap, broken);
    EXPECT_RESULTS(dap, "watch", expressions);
    // Where its class is only declared, garbage cannot be told from a form that is not known.
    const char *junk = dap_value(dap, "junk_pointers");
    if (!irl_ends_with(build, "clang") || !irl_starts_with(junk, "<unknown layout: the members of"))
        expect_text("junk_pointers", junk, "<invalid: not a constructed table>");
    if (irl_equal(dap_value(dap, "has_markers"), "true"))
        EXPECT_ROWS(dap, marked);
    else
        expect_text("unsure", dap_value(dap, "unsure"), "size=3 {1: 10, 2: 20, 3: 30}");
    expect_rows_evaluate(dap, dap_locals(dap), 2);
}

TestVariant(llvm_containers, locals, gcc, "gdb", "llvm_containers_gcc");
TestVariant(llvm_containers, locals, clang, "lldb", "llvm_containers_clang");
TestVariant(llvm_containers, locals, with_assertions, "gdb", "llvm_containers_checked");

Test(llvm_containers, only_declared)
{
    static const struct expected_row rows[] = {
        {"vector", "size=3 [2, 5, 7]"},
        {"text", "\"longer than eight\""},
        {"integers", "size=2 [42, -1]"},
        {"map/[3]", "\"three\""},
        {"map/[raw]", "<incomplete type DenseMap>"},
        {"small", "size=1 {97 'a': 1}"},
        {"set", "size=1 [7]"},
        {"names", "size=1 {\"x\": 1}"},
        {"ordered", "size=3 [9, 3, 4]"},
        {"listed", "size=3 {9: 4.5, 3: 1.5, 4: 2}"},
        {"few", "size=2 [\"gh\", \"h\"]"},
        {"integer", "i8 -1"},
        {"real", "f64 1.5"},
        {"bits", "size=70 {1, 69}"},
        {"twine", TWINE},
        {"expected", "7"},
        {"error", "error: \"no such luck\""},
    };
    AUTO_DAP *dap =
        dap_run_to("gdb", mlir_program("llvm_borrower"), "llvm_borrower.cc", "borrowed");
    EXPECT_ROWS(dap, rows);
}

/** The numbers in a row, or in the program's own list of them. */
static const char *numbers_in(const char *text)
{
    return replace_all(replace_all(text, "^size=[0-9]+|^0x[0-9a-f]+", ""), "[^0-9-]+", " ");
}

// No debug info describes these tables, and no symbol tells whether they have epochs.
static void llvm_containers_in_every_state(const char *build)
{
    static const char *const tables[] = {"map",     "small",         "small_set", "pairs",
                                         "ordered", "small_ordered", "listed"};
    enum { STATES = 40 };
    AUTO_DAP *dap = dap_run_to("gdb", mlir_program(build), "llvm_tables.cc", "look");
    int unknown = 0;
    for (int state = 0; state < STATES; state++) {
        expect_match("the map's class", dap_row(dap, "map/[raw]").value, "<incomplete type*");
        for (size_t i = 0; i < IRL_COUNT(tables); i++) {
            const char *got = dap_value(dap, tables[i]);
            if (irl_starts_with(got, "<unknown layout: "))
                unknown++;
            else
                expect_text(FORMAT("%s in state %d: %s", tables[i], state, got), numbers_in(got),
                            numbers_in(dap_value(dap, FORMAT("contents[%zu]", i))));
        }
        dap_step(dap, "continue");
    }
    // A small table with Used bits may have little to confirm it.
    cr_expect_leq(unknown, STATES, "%d are unknown", unknown);
}

TestVariant(llvm_containers, in_every_state, plain, "llvm_tables_clang");
TestVariant(llvm_containers, in_every_state, with_epochs, "llvm_tables_epochs");
