// Strings, and how the pieces that nodes print are laid out as a line or as a document.
#include "fake.h"
#include "irlens/print.h"

Test(texts, wide_characters_become_utf8, .timeout = 10)
{
    static const struct {
        uint64_t word, length;
        unsigned width;
        const char *want;
    } rows[] = {
        {0x6968, 2, 1, "hi"},
        {0x00e90068, 2, 2, "hé"},
        {0xde00d83d, 2, 2, "😀"}, // a pair of surrogates
        {0x1f600, 1, 4, "😀"},
    };
    AUTO_FAKE *fake = fake_create();
    for (size_t i = 0; i < IRL_COUNT(rows); i++) {
        fake_store(fake, &rows[i].word, 1);
        struct irl_value value = irl_node_value(&fake->viewer, (struct irl_node){0});
        irl_node_set_string(&fake->viewer, value.node, FAKE_PAGE, rows[i].length, rows[i].width);
        cr_expect_str_eq(irl_node_text(value.node), rows[i].want);
        cr_expect_eq(value.node->string->units, rows[i].length);
    }
}

Test(texts, a_string_is_read_whole_or_not_at_all, .timeout = 10)
{
    AUTO_FAKE *fake = fake_create();
    struct irl_value past = irl_string_at(&fake->viewer, FAKE_PAGE + IRL_PAGE_SIZE - 2, 3);
    cr_expect_null(past.node->string);
    cr_expect(irl_is_invalid(fake->stop, past.node->trouble));
}

Test(texts, a_long_string_is_cut_in_a_line_and_whole_in_a_document, .timeout = 10)
{
    enum { LENGTH = 1000 };
    AUTO_FAKE *fake = fake_create();
    memset(fake->page, 'a', LENGTH);
    struct irl_value string = irl_string_at(&fake->viewer, FAKE_PAGE, LENGTH);
    const char *line = fake_summary(fake, string);
    cr_expect_eq(irl_utf8_count(line, strlen(line)), IRL_SUMMARY_LIMIT);
    cr_expect(irl_ends_with(line, "a" IRL_ELLIPSIS "\""), "%s", line);
    cr_expect_eq(strlen(irl_document(&fake->viewer, &string)), LENGTH + strlen("\"\""));
}

Test(texts, a_word_has_no_quotes, .timeout = 10)
{
    AUTO_FAKE *fake = fake_create();
    struct irl_node word = {.string = irl_word_of(&fake->viewer, "int32")};
    cr_expect_str_eq(fake_summary(fake, irl_node_value(&fake->viewer, word)), "int32");
}

// `loop:` around the next, `count` deep.
static void print_nest(struct irl_printer *printer, struct irl_node *node)
{
    if (!node->count)
        return irl_print(printer, "pass");
    struct irl_value body = irl_node_value(
        irl_printer_viewer(printer), (struct irl_node){.ops = node->ops, .count = node->count - 1});
    irl_print(printer, "loop:");
    irl_print_indent(printer, 1);
    irl_print_break(printer, " ");
    irl_print_value(printer, &body, (struct irl_style){0});
    irl_print_indent(printer, -1);
}

static struct irl_value nest(struct fake *fake, uint64_t depth)
{
    static const struct irl_node_ops ops = {.print = print_nest};
    return irl_node_value(&fake->viewer, (struct irl_node){.ops = &ops, .count = depth});
}

Test(texts, a_break_is_a_new_line_only_in_a_document, .timeout = 10)
{
    AUTO_FAKE *fake = fake_create();
    struct irl_value value = nest(fake, 2);
    cr_expect_str_eq(fake_summary(fake, value), "loop: loop: pass");
    cr_expect_str_eq(irl_document(&fake->viewer, &value), "loop:\n    loop:\n        pass");
}

Test(texts, a_line_leaves_out_what_is_deepest_and_a_document_nothing, .timeout = 30)
{
    enum { DEPTH = 20000 }; // more than the stack would hold, if either recursed
    AUTO_FAKE *fake = fake_create();
    struct irl_value value = nest(fake, DEPTH);
    const char *line = fake_summary(fake, value);
    cr_expect(irl_starts_with(line, "loop: loop:") && irl_ends_with(line, ": " IRL_ELLIPSIS), "%s",
              line);
    size_t lines = 1;
    const char *document = irl_document(&fake->viewer, &value);
    for (const char *c = document; *c; c++)
        lines += *c == '\n';
    cr_expect_eq(lines, DEPTH + 1);
    cr_expect(irl_ends_with(document, " pass"));
}
