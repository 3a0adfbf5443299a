#include "../../src/views/rules/rules.h"
#include "fake.h"
#include "irlens/print.h"

Test(summaries, of_std_string, .timeout = 120)
{
    static const char cxx11[] =
        "std::__cxx11::basic_string<char, std::char_traits<char>, std::allocator<char> >";
    static const char libcxx[] =
        "std::__1::basic_string<char, std::__1::char_traits<char>, std::__1::allocator<char> >";
    static const struct {
        const char *type;
        uint64_t words[4];
        const char *want;
    } rows[] = {
        {cxx11, {FAKE_PAGE + 16, 2, 0x6968}, "\"hi\""},
        {cxx11, {FAKE_PAGE + 16, 4, 0x22ff000a}, "\"\\n\\x00\\xff\\\"\""},
        {cxx11, {FAKE_PAGE + 16, 0}, "\"\""},
        {cxx11, {0}, "<invalid: not a constructed string>"},
        {cxx11, {FAKE_PAGE + 16, 16}, "<invalid: not a constructed string>"},
        {cxx11, {0x20000, 3, 30}, "<invalid: cannot read 3 characters at 0x20000>"},
        {libcxx, {0x696804}, "\"hi\""},
        {libcxx, {33, 2, FAKE_PAGE + 24, 0x6968}, "\"hi\""},
    };
    AUTO_FAKE *fake = fake_create();
    for (size_t i = 0; i < IRL_COUNT(rows); i++) {
        fake_store(fake, rows[i].words, 4);
        const char *got = fake_summary(
            fake,
            irl_value_at(irl_type_make_struct(fake->target.modules, rows[i].type, 32), FAKE_PAGE));
        cr_expect_str_eq(got, rows[i].want, "row %zu gave %s", i, got);
    }
}

// As clang leaves it: no DIE describes the vector, and only its name mentions the element.
Test(summaries, of_a_vector_of_an_mlir_class_that_is_only_named, .timeout = 120)
{
    AUTO_FAKE *fake = fake_create();
    struct irl_type *vector = irl_type_make_struct(
        fake->target.modules, "llvm::SmallVectorImpl<mlir::NamedAttribute>", 0);
    vector->declared_only = true;
    fake_store(fake, (uint64_t[]){FAKE_PAGE + 16, UINT64_C(2) << 32 | 2}, 2);
    const char *got = fake_summary(fake, irl_value_at(vector, FAKE_PAGE));
    cr_expect(irl_matches("size=2 [*]", got), "got %s", got);
}

// A kind comes from the program's memory too.
Test(summaries, a_kind_that_is_not_utf8_is_escaped, .timeout = 120)
{
    AUTO_FAKE *fake = fake_create();
    struct irl_node node = {.labelled = true, .kind = "A\xff", .words = "1"};
    cr_expect_str_eq(fake_summary(fake, irl_node_value(&fake->viewer, node)), "A\\xff: 1");
}

Test(summaries, a_count_that_dap_cannot_carry_gives_no_elements, .timeout = 120)
{
    AUTO_FAKE *fake = fake_create();
    struct irl_value first = irl_value_at(fake_type(fake, IRL_CHAR), FAKE_PAGE);
    struct irl_node node = {0};
    irl_node_set_array(&fake->viewer, &node, &first, 1);
    for (node.count = INT32_MAX; node.count <= INT32_MAX + UINT64_C(1); node.count++) {
        struct irl_value list = irl_node_value(&fake->viewer, node);
        cr_expect_eq(irl_element_count(&fake->viewer, &list),
                     node.count == INT32_MAX ? INT32_MAX : 0);
    }
}

Test(summaries, a_long_list_keeps_its_first_elements, .timeout = 120)
{
    AUTO_FAKE *fake = fake_create();
    const char *got = fake_summary(
        fake, irl_value_at(irl_type_array_of(fake->viewer.arena, fake_type(fake, IRL_I32), 1000),
                           FAKE_PAGE));
    cr_expect(irl_matches("size=1000 [0, 0, *, 0, …]", got), "got %s", got);
    cr_expect_geq(irl_utf8_count(got, strlen(got)), IRL_SUMMARY_LIMIT - 3);
}

Test(summaries, of_any_memory_are_one_short_valid_line, .timeout = 120)
{
    AUTO_FAKE *fake = fake_create();
    struct irl_type *node = irl_type_make_struct(fake->target.modules, "node", 256);
    irl_type_add_field(node, "next", irl_type_pointer_to(node), 0);
    irl_type_add_field(node, "text", irl_type_pointer_to(fake_type(fake, IRL_CHAR)), 8);
    irl_type_add_field(node, "real", fake_type(fake, IRL_F64), 16);
    irl_type_add_field(node, "any", irl_type_make_struct(fake->target.modules, "tvm::ffi::Any", 16),
                       24);
    irl_type_add_field(node, "letters",
                       irl_type_array_of(fake->viewer.arena, fake_type(fake, IRL_CHAR), 200), 40);
    for (uint64_t seed = 7, round = 0; round < 500; round++) {
        uint64_t words[64];
        for (size_t i = 0; i < IRL_COUNT(words); i++) {
            uint64_t noise = (uint64_t)fake_random(&seed) << 33 ^ fake_random(&seed);
            words[i] = noise % 4 == 0   ? FAKE_PAGE + (noise >> 8) % 32 * 8
                       : noise % 4 == 1 ? (noise >> 8) % 80
                                        : noise;
        }
        fake_store(fake, words, IRL_COUNT(words));
        const char *got = fake_summary(fake, irl_value_at(node, FAKE_PAGE));
        IRL_AUTO_BUF valid = {0};
        irl_buf_add_valid(&valid, got, strlen(got));
        cr_assert(irl_equal(valid.data, got) && !strchr(got, '\n') &&
                      irl_utf8_count(got, strlen(got)) <= IRL_SUMMARY_LIMIT,
                  "round %" PRIu64 " gave %s", round, got);
    }
}

// Two texts with one identity would read as a cycle.
Test(summaries, objects_at_any_distance_have_texts_of_their_own)
{
    static const struct irl_node_ops ops = {irl_print_default};
    struct irl_node outer = {.ops = &ops, .key = "outer", .identity = 0x1aa0d00};
    uint64_t whole = irl_text_identity(&outer, &(struct irl_style){.whole = true});
    for (int bit = 3; bit < 47; bit++) {
        struct irl_node inner = outer;
        inner.identity ^= UINT64_C(1) << bit;
        cr_expect_neq(irl_text_identity(&inner, &(struct irl_style){0}), whole, "bit %d", bit);
    }
}
