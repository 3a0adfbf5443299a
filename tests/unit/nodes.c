// Nodes, their rows, and their troubles.
#include "fake.h"
#include "irlens/builtins.h"

enum { UNMAPPED = 0x20000, COUNT = 300 };

// `struct Link { long value; Link *next; }`
static struct irl_type *link_type(struct fake *fake)
{
    struct irl_type *type = irl_type_make_struct(fake->target.modules, "Link", 16);
    irl_type_add_field(type, "value", fake_type(fake, IRL_I64), 0);
    irl_type_add_field(type, "next", irl_type_pointer_to(type), 8);
    return type;
}

// The longs from 0 up.
static struct irl_value counting_array(struct fake *fake)
{
    uint64_t words[COUNT];
    for (size_t i = 0; i < COUNT; i++)
        words[i] = i;
    fake_store(fake, words, COUNT);
    return irl_value_at(irl_type_array_of(fake->viewer.arena, fake_type(fake, IRL_I64), COUNT),
                        FAKE_PAGE);
}

static struct irl_row child(struct fake *fake, struct irl_row parent, size_t index)
{
    irl_rows rows = {0};
    irl_child_rows(&fake->viewer, &parent, &rows);
    cr_assert_lt(index, rows.count, "%s has %zu rows", parent.path, rows.count);
    return rows.at[index];
}

Test(nodes, a_value_is_opened_once_until_memory_changes, .timeout = 10)
{
    AUTO_FAKE *fake = fake_create();
    struct irl_value link = irl_value_at(link_type(fake), FAKE_PAGE);
    fake_store(fake, (uint64_t[]){1, 0}, 2);
    const struct irl_node *first = irl_open(&fake->viewer, &link);
    cr_expect_eq(irl_open(&fake->viewer, &link), first);
    cr_expect_str_eq(fake_summary(fake, link), "{value = 1, next = <null>}");
    fake_store(fake, (uint64_t[]){2}, 1);
    cr_expect_neq(irl_open(&fake->viewer, &link), first);
    cr_expect_str_eq(fake_summary(fake, link), "{value = 2, next = <null>}");
}

Test(nodes, a_copy_shares_nothing_that_was_worked_out, .timeout = 10)
{
    AUTO_FAKE *fake = fake_create();
    struct irl_viewer *viewer = &fake->viewer;
    struct irl_value link = irl_value_at(link_type(fake), FAKE_PAGE);
    struct irl_node *node = irl_open(viewer, &link);
    cr_assert_eq(irl_node_fields(viewer, node)->count, 2);
    struct irl_node *copy = irl_node_copy(viewer, node);
    copy->object.type = NULL;
    cr_expect_eq(irl_node_fields(viewer, copy)->count, 0);
    cr_expect_eq(irl_node_fields(viewer, node)->count, 2);
}

Test(nodes, a_forwarded_node_keeps_its_own_value, .timeout = 10)
{
    AUTO_FAKE *fake = fake_create();
    struct irl_value array = counting_array(fake), link = irl_value_at(link_type(fake), FAKE_PAGE);
    struct irl_node *node = irl_node_copy(&fake->viewer, irl_open(&fake->viewer, &link));
    irl_node_fields(&fake->viewer, node);
    irl_node_forward(&fake->viewer, node, &array);
    cr_expect_eq(node->value.type, link.type);
    cr_expect_eq(node->count, COUNT);
    cr_expect(node->viewed);
    cr_expect_eq(irl_node_fields(&fake->viewer, node)->count, 0);
}

Test(nodes, only_a_trouble_is_invalid_whatever_a_text_says, .timeout = 10)
{
    AUTO_FAKE *fake = fake_create();
    struct irl_viewer *viewer = &fake->viewer;
    struct irl_value pointer =
        irl_value_from_bits(fake->stop, irl_type_pointer_to(link_type(fake)), UNMAPPED);
    struct irl_description shown = irl_describe(viewer, &pointer);
    cr_expect_str_eq(shown.summary, "<invalid: cannot read 0x20000>");
    cr_expect(shown.is_invalid);
    struct irl_value words = irl_words(viewer, shown.summary);
    cr_expect_not(irl_describe(viewer, &words).is_invalid);
    struct irl_value null = irl_value_from_bits(fake->stop, pointer.type, 0);
    cr_expect_not(irl_describe(viewer, &null).is_invalid);
}

Test(nodes, an_error_keeps_the_trouble_that_it_is_due_to, .timeout = 10)
{
    AUTO_FAKE *fake = fake_create();
    struct irl_value link = irl_value_at(link_type(fake), FAKE_PAGE), result;
    struct irl_view_host host = irl_host_for(&fake->viewer, NULL, irl_open(&fake->viewer, &link));
    host.host.in_view = true;
    struct irl_error *error = irl_expr_evaluate_text(&host.host, "next->value + 1", &result);
    cr_assert(error);
    cr_expect_eq(error->trouble, irl_null, "%s", error->message);
    irl_error_destroy(error);
}

Test(nodes, paths_have_parentheses_only_where_they_are_needed, .timeout = 10)
{
    AUTO_FAKE *fake = fake_create();
    fake_store(fake, (uint64_t[]){1, FAKE_PAGE + 16, 2, FAKE_PAGE}, 4);
    struct irl_value link = irl_value_at(link_type(fake), FAKE_PAGE);
    cr_expect_str_eq(child(fake, (struct irl_row){"a", "a", link}, 0).path, "a.value");
    struct irl_row next = child(fake, (struct irl_row){"*p", "*p", link}, 1);
    cr_expect_str_eq(next.path, "(*p).next");
    cr_expect(next.is_postfix);
    struct irl_row back = child(fake, next, 1);
    cr_expect_str_eq(back.path, "$back((*p).next->next)");
    cr_expect_str_eq(child(fake, back, 0).path, "(*p).next->next->value");
}

Test(nodes, a_long_list_is_folded_into_ranges_that_keep_their_indices, .timeout = 10)
{
    AUTO_FAKE *fake = fake_create();
    struct irl_value array = counting_array(fake);
    struct irl_row range = child(fake, (struct irl_row){"a", "a", array}, 2);
    cr_expect_str_eq(range.path, "a[200..299]");
    struct irl_row element = child(fake, range, 5);
    cr_expect_str_eq(element.path, "a[205]");
    cr_expect_str_eq(fake_summary(fake, element.value), "205");
}

Test(nodes, a_slice_of_a_slice_counts_as_the_whole_does, .timeout = 10)
{
    static const char *const rows[][2] = {
        {"this[10..19][12..13]", "size=2 [12, 13]"},
        {"this[10..19][15]", "15"},
        {"this[10..19][9]", "index 9 is out of range: the size is 10"},
        {"this[299..300]", "the range 299..300 is not within a size of 300"},
    };
    AUTO_FAKE *fake = fake_create();
    struct irl_value array = counting_array(fake);
    for (size_t i = 0; i < IRL_COUNT(rows); i++) {
        const char *got = fake_evaluate(fake, array, rows[i][0]);
        cr_expect_str_eq(got, rows[i][1], "%s: got %s", rows[i][0], got);
    }
}

static void count_start(void *state, struct irl_views *views)
{
    (void)views;
    ++*(int *)state;
}

Test(nodes, each_type_of_state_is_made_once, .timeout = 10)
{
    static const struct irl_state_type one = {sizeof(int), count_start}, other = {sizeof(int)};
    AUTO_FAKE *fake = fake_create();
    int *state = irl_views_state(fake->viewer.views, &one);
    cr_expect_eq(irl_views_state(fake->viewer.views, &one), state);
    cr_expect_eq(*state, 1);
    cr_expect_eq(*(int *)irl_views_state(fake->viewer.views, &other), 0);
}
