// The standard library, against what the program itself prints.
#include "libcxx.h"

static const char source[] = "std_values.cc";

#define StdTest(name)                                                                              \
    static void std_values_##name(const char *engine, const char *program);                        \
    TestVariant(std_values, name, gcc, "gdb", "std_gcc");                                          \
    TestVariant(std_values, name, gcc_old_abi, "gdb", "std_gcc_old_abi");                          \
    TestVariant(std_values, name, gcc_debug, "gdb", "std_gcc_debug");                              \
    TestVariant(std_values, name, clang, "gdb", "std_clang");                                      \
    TestVariant(std_values, name, libcxx_lldb, "lldb", libcxx_program("std_libcxx"));              \
    static void std_values_##name(const char *engine, const char *program)

// Hovers, since no engine may answer them.
static void expect_as_printed(struct dap *dap, const char *stop)
{
    const char *end = FORMAT("end of %s\n", stop);
    irl_strings lines = split(replace_all(dap_await_output(dap, "stdout", end), "\r", ""), '\n');
    size_t checked = 0;
    for (size_t i = lines.count - 1; i > 0 && strchr(lines.at[i - 1], '\t'); i--, checked++) {
        irl_strings parts = split(lines.at[i - 1], '\t');
        expect_text(parts.at[0], mask_addresses(dap_evaluate(dap, "hover", parts.at[0]).value),
                    parts.at[1]);
    }
    cr_expect_gt(checked, 0, "the program printed nothing for %s", stop);
}

static void check_containers(struct dap *dap)
{
    static const struct expected_row rows[] = {
        {"full/by_number", NULL, NULL, "[-1] [3] [8] [raw]"},
        {"full/repeats", NULL, NULL, "[1] [1]#2 [1]#3 [2] [raw]"},
        {"full/unique", "0x? {x = 1, y = 2}", NULL, "x y [raw]"},
        {"full/weak", "0x? {x = 3, y = 4}", NULL, "x y [raw]"},
        {"stack", "size=3 [1, 3, 2]"},
        {"fifo", "size=3 [1, 3, 2]"},
        {"heap", "size=3 [3, ...]"},
        {"bits", "1000000110"},
        {"bits/[9]", "true"},
        {"count", "7"},
        {"ready", "true"},
        {"latest", "0x? {x = 1, y = 2}"},
        {"wrapped", "size=3 [2, 5, 7]"},
        {"wide", "\"wide é, and long enough for the heap\""},
        {"utf16", "\"\U0001F600!\""},
        {"utf16_view", "\"\U0001F600!\""},
        {"utf32", "\"é\""},
        {"utf8", "\"é\""},
        {"path", "size=1 [4]", "Path", "[0] cost [raw]"},
        {"pair", NULL, NULL, "first second [raw]"},
        {"tuple", NULL, NULL, "[0] [1] [2] [3] [raw]"},
    };
    static const struct expected_row refused[] = {
        {"full.by_name[\"b\"]", "error: ...no key \"b\""},
        {"full.hashed[\"b\"]", "error: ...no key \"b\""},
        {"full.numbers[3]", "error: ...out of range..."},
        {"empty.list.front()", "error: ...empty"},
    };
    expect_as_printed(dap, "containers");
    EXPECT_ROWS(dap, rows);
    EXPECT_RESULTS(dap, "hover", refused);
    expect_rows_evaluate(dap, dap_locals(dap), 3);
}

static void check_iterators(struct dap *dap)
{
    static const struct expected_row rows[] = {
        {"in_vector", "0x? 5"},
        {"in_map", "0x? (\"k\", 1)", NULL, "first second [raw]"},
        {"in_list", "0x? \"x\""},
        {"in_text", "0x? 111 'o'"},
        {"in_flags", "true"},
        {"as_size", "0x? 3", NULL, "[0] [raw]"},
        {"vector_end", "<end>", NULL, "[raw]"},
        {"deque_end", "<end>"},
        {"list_end", "<end>"},
        {"counting_end", "<end>"},
        {"chain_end", "<end>"},
        {"map_end", "<end>"},
        {"set_end", "<end>"},
        {"hashed_end", "<end>"},
        {"nothing_end", "<end>"},
    };
    expect_as_printed(dap, "iterators");
    EXPECT_ROWS(dap, rows);
    expect_text("past the end", dap_evaluate(dap, "hover", "*map_end").value, "<end>");
    expect_rows_evaluate(dap, dap_locals(dap), 2);
}

static void expect_link(struct dap *dap, const char *name, const char *marker)
{
    int reference = json_int_at(dap_row(dap, name).json, "valueLocationReference");
    cr_assert_gt(reference, 0, "%s has no link", name);
    const cJSON *place = dap_ask(dap, "locations", "{'locationReference': %d}", reference);
    expect_text(name, json_string_at(place, "source.path"), source_path(source));
    expect_int(name, json_int_at(place, "line"), marker_line(source, marker));
}

static void check_owners(struct dap *dap)
{
    static const struct expected_row rows[] = {
        {"shape", "0x? Circle {r = 2}", "Circle *", "r [raw]"},
        {"shared_shape", "0x? Circle {r = 2}", "Circle *", "r [raw]"},
        {"as_base", "0x? {x = 1, y = 2, label = 3}", "Labelled *"},
        {"made", "0x? {x = 1, y = 2}", "Point *", "x y [raw]"},
        {"adopted", "0x? {x = 3, y = 4}", "Point *"},
        {"with_deleter", "0x? {x = 5, y = 6}", "Point *"},
        {"by_deleter", "0x? {x = 7, y = 8}", "Point *"},
        {"aliased", "0x?", NULL, "[raw]"},
        {"text", "0x? \"held\""},
        {"erased", "0x? {x = 9, y = 10}", "Point *"},
        {"erased_by_lambda", "0x? {x = 11, y = 12}", "Point *"},
        {"untyped", "0x?", NULL, "[raw]"},
        {"expired", "<expired>", NULL, "[raw]"},
        {"ring", "0x? {id = 0, next = {id = 1, next = <back to ...>, back = 0x?}, back = <null>}"},
        {"no_any", "<null>"},
        {"small_any", "5", "int"},
        {"large_any", "\"in an any\""},
        {"point_any", "Point {x = 1, y = 2}", "Point", "x y [raw]"},
        {"alternative", "Point {x = 3, y = 4}", "Point", "x y [raw]"},
        {"no_function", "<null>"},
        {"pointer", "twice(int)"},
        {"functor", "Adder {amount = 4}", NULL, "amount [raw]"},
        {"small", "lambda at std_values.cc:... {offset = 3}", NULL, "offset [raw]"},
        {"large", "lambda at std_values.cc:... {prefix = \"p\"}"},
        {"owning", "lambda at std_values.cc:... {list = [7, 7]}"},
    };
    expect_as_printed(dap, "owners");
    EXPECT_ROWS(dap, rows);
    expect_text("a range", dap_evaluate(dap, "hover", "block[0..2]").value, "size=3 [4, 5, 6]");
    expect_text("owners", dap_evaluate(dap, "hover", "$refs(list)").value, "2");
    expect_link(dap, "pointer", "function");
    static const char *const callables[] = {"functor", "small", "large", "owning", "bare"};
    for (size_t i = 0; i < IRL_COUNT(callables); i++)
        expect_link(dap, callables[i], callables[i]);
    expect_rows_evaluate(dap, dap_locals(dap), 3);
}

static row_list page_of(struct dap *dap, const char *name, int start, int count)
{
    return rows_of(
        dap_ask(dap, "variables",
                "{'variablesReference': %d, 'filter': 'indexed', 'start': %d, 'count': %d}",
                dap_row(dap, name).reference, start, count));
}

static void check_huge(struct dap *dap)
{
    static const char *const names[] = {"vector", "deque", "list", "chain", "map", "flags"};
    static const int starts[] = {29900, 0, 20000, 4090, 15000, 14950};
    expect_as_printed(dap, "huge");
    for (size_t i = 0; i < IRL_COUNT(names); i++) {
        expect_match(names[i], dap_row(dap, names[i]).value, "size=30000 *");
        for (size_t k = 0; k < IRL_COUNT(starts); k++) {
            row_list rows = page_of(dap, names[i], starts[k], 100);
            cr_assert_eq(rows.count, 100, "%s from %d", names[i], starts[k]);
            for (int n = starts[k]; n < starts[k] + 100; n++)
                expect_text(FORMAT("%s[%d]", names[i], n), rows.at[n - starts[k]].value,
                            !irl_equal(names[i], "flags") ? FORMAT("%d", n)
                            : n % 3                       ? "false"
                                                          : "true");
        }
    }
    row_list repeats = page_of(dap, "repeats", 598, 4);
    expect_text("one key over pages", row_names(repeats), "[1]#299 [1]#300 [2] [2]#2");
    expect_rows_evaluate(dap, repeats, 1);
    expect_rows_evaluate(dap, page_of(dap, "hashed", 29990, 10), 1);
}

static void check_garbage(struct dap *dap)
{
    static const struct expected_row rows[] = {
        {"overstated[#2]", "3"},
        {"overstated[#3]", "<invalid: the container has fewer elements than its size>"},
        {"overstated[#999999]", "<invalid: the container has fewer elements than its size>"},
        {"looped", "<invalid: the list runs in a circle>"},
    };
    EXPECT_RESULTS(dap, "hover", rows);
    row_list kinds = dap_children(dap, dap_row(dap, "junk").reference);
    cr_assert_eq(kinds.count, 8);
    IRL_EACH(kind, &kinds) {
        row_list members = dap_children(dap, kind->reference);
        cr_assert_gt(members.count, 20);
        IRL_EACH(member, &members) {
            expect_match(member->evaluate_name, member->value, "<invalid: *>");
            expect_text(member->evaluate_name, row_names(dap_children(dap, member->reference)),
                        "[raw]");
        }
    }
}

StdTest(every_type)
{
    static const struct {
        const char *marker;
        void (*check)(struct dap *);
    } later[] = {{"iterators", check_iterators},
                 {"owners", check_owners},
                 {"huge", check_huge},
                 {"garbage", check_garbage}};
    AUTO_DAP *dap = dap_run_to(engine, program, source, "containers");
    check_containers(dap);
    for (size_t i = 0; i < IRL_COUNT(later); i++) {
        dap_continue_to(dap, source, later[i].marker);
        later[i].check(dap);
    }
}

static void std_values_only_declared(const char *program)
{
    static const struct expected_row rows[] = {
        {"given/names", "size=2 [\"a\", \"b\"]"},
        {"given/sizes", "size=1 {\"k\": [1, 2]}"},
        {"given/axes", "size=2 [3, 4]"},
        {"given/remap", "size=1 {5: 6}"},
        {"given/order", "size=1 [7]"},
        {"given/work", "size=2 [8, 9]"},
        {"given/pair", "size=2 [\"x\", \"y\"]"},
    };
    AUTO_DAP *dap = dap_run_to("gdb", program, "std_declared.cc", "declared");
    EXPECT_ROWS(dap, rows);
    expect_rows_evaluate(dap, dap_locals(dap), 4);
}
TestVariant(std_values, only_declared, clang, "std_declared_clang");
TestVariant(std_values, only_declared, libcxx, "std_declared_libcxx");
