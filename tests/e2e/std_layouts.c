// Each fact about the standard library's layouts is moved in turn. A container must then read as
// what it holds or as an unknown layout, and never as anything else.
#include "e2e.h"

static const char two_items[] = "size=2 [{n = 2}, {n = 5}]";

enum { INSERTIONS = 8 }; // the first is none

static const char *hover(struct dap *dap, int moved, const char *rest)
{
    return mask_addresses(dap_evaluate(dap, "hover", FORMAT("moved%d.%s", moved, rest)).value);
}

Test(std_layouts, follow_the_debug_info)
{
    static const char *const containers[] = {"vector",        "list", "forward_list",
                                             "unordered_set", "set",  "deque"};
    AUTO_DAP *dap = dap_run_to("gdb", "std_moved_described", "std_moved.cc", "moved");
    for (int moved = 0; moved < INSERTIONS; moved++) {
        for (size_t i = 0; i < IRL_COUNT(containers); i++) {
            const char *what = FORMAT("%s, moved at %d", containers[i], moved);
            expect_text(what, hover(dap, moved, containers[i]), two_items);
            expect_text(what, hover(dap, moved, FORMAT("%s.begin()->n", containers[i])), "2");
        }
        expect_text("capacity", hover(dap, moved, "vector.capacity()"), "3");
        expect_text("owners", hover(dap, moved, "shared.use_count()"), "3");
        expect_text("its object", hover(dap, moved, "shared"), "0x? {n = 2}");
        // A control block that does not confirm the pointer's place leaves it a `void *`.
        bool block_moved = moved >= 1 && moved <= 3;
        expect_text("a real type", hover(dap, moved, "erased"),
                    block_moved ? "0x?" : "0x? {n = 2}");
    }
}

Test(std_layouts, name_a_member_that_is_missing)
{
    static const struct expected_row rows[] = {
        {"renamed", "<unknown layout: the offset of std::optional::__engaged_>", NULL,
         "__val_ __has_value_ [note]"}};
    AUTO_DAP *dap = dap_run_to("gdb", "std_moved_described", "std_moved.cc", "moved");
    EXPECT_ROWS(dap, rows);
    expect_match("an operator", dap_evaluate(dap, "hover", "!renamed").value,
                 "error: *<unknown layout: *");
}

Test(std_layouts, assume_nothing_of_an_unstable_abi)
{
    static const struct {
        const char *name, *fact;
    } unknown[] = {
        {"list", "the offset of std::__list_node::__prev_"},
        {"forward_list", "the offset of std::__forward_list_node::__next_"},
        {"unordered_set", "the offset of std::__hash_node::__next_"},
        {"set", "the offset of std::__tree_node::__left_"},
        {"deque", "the size of a block of std::deque"},
        {"shared", "the offset of std::__shared_count::__shared_owners_"},
    };
    AUTO_DAP *dap = dap_run_to("gdb", "std_moved_hidden_nodes", "std_moved.cc", "moved");
    for (int moved = 0; moved < INSERTIONS; moved++) {
        expect_text("a vector with sizes", hover(dap, moved, "vector"), two_items);
        expect_text("capacity", hover(dap, moved, "vector.capacity()"), "3");
        for (size_t i = 0; i < IRL_COUNT(unknown); i++)
            expect_text(unknown[i].name, hover(dap, moved, unknown[i].name),
                        FORMAT("<unknown layout: %s>", unknown[i].fact));
        expect_match("size()", hover(dap, moved, "list.size()"), "error: *<unknown layout: *");
    }
}

// libc++'s deque ends with two counts that no other word bears out. Only its ABI vouches for them.
static bool has_no_witness(const char *program, const char *container, int place)
{
    enum { START = 4, SIZE = 5 };
    return irl_ends_with(program, "libcxx") && irl_equal(container, "deque") &&
           (place == START || place == SIZE);
}

static void std_layouts_check_what_is_assumed(const char *program)
{
    enum { PLACES = 11, FILLERS = 3 };
    static const struct {
        const char *name, *text;
    } containers[] = {
        {"vector", "size=2 [2, 5]"},        {"deque", "size=2 [2, 5]"},
        {"list", "size=2 [2, 5]"},          {"map", "size=2 {2: 3, 5: 6}"},
        {"unordered_map", "size=1 {2: 3}"},
    };
    AUTO_DAP *dap = dap_run_to("gdb", program, "std_undescribed.cc", "undescribed");
    for (size_t i = 0; i < IRL_COUNT(containers); i++) {
        const char *mark = FORMAT("<unknown layout: the members of std::%s>", containers[i].name);
        int unknown = 0;
        for (int copy = 0; copy < PLACES * FILLERS; copy++) {
            int place = copy / FILLERS;
            const char *path =
                FORMAT("*given.%s[%d][%d]", containers[i].name, place, copy % FILLERS);
            const char *got = dap_evaluate(dap, "hover", path).value;
            if (irl_equal(got, mark) && place < PLACES - 1)
                unknown++;
            else if (!has_no_witness(program, containers[i].name, place))
                expect_text(path, got, containers[i].text);
        }
        cr_expect_gt(unknown, 0, "the debug info describes %s after all", containers[i].name);
    }
}
TestVariant(std_layouts, check_what_is_assumed, libstdcxx, "std_undescribed_clang");
TestVariant(std_layouts, check_what_is_assumed, libcxx, "std_undescribed_libcxx");
