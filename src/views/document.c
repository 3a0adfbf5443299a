// A value's whole text, indented. The pieces still to print are a list, so depth costs no stack.
#include "budget.h"
#include "numbers.h"
#include "printer.h"
#include "rules/rules.h"

// A shared node whose text is longer than REPEAT_LIMIT is printed once: a DAG would otherwise
// grow exponentially. Past INDENT_LIMIT, lines would make a deep chain quadratic.
enum {
    PIECE_LIMIT = 32 << 20,
    REPEAT_LIMIT = 2000,
    OPEN_NODE_LIMIT = 2500,
    EFFORT_OF_PIECE = 80, // with sending its text
    INDENT = 4,
    INDENT_LIMIT = 40
};

static char in_progress, is_short, is_long;

struct page {
    struct irl_printer printer;
    struct irl_buf text;
    struct irl_table states; // of nodes with an identity
    struct irl_budget budget;
    int indent;
};

static struct irl_piece *expand_before(struct page *page, struct irl_piece *piece,
                                       struct irl_piece *rest)
{
    struct irl_piece *first = irl_expand(&page->printer, piece), **link = &first;
    if (piece->kind == IRL_PIECE_VALUE)
        irl_budget_count(&page->budget, piece->value.node);
    while (*link)
        link = &(*link)->next;
    *link = rest;
    return first;
}

// Prints one piece, and returns those that follow it.
static struct irl_piece *print_piece(struct page *page, struct irl_piece *piece)
{
    struct irl_piece *next = piece->next;
    if (piece->kind == IRL_PIECE_VALUE && irl_add_bare_number(page->printer.viewer, &page->text,
                                                              &piece->value, piece->style.each.hex))
        *piece = (struct irl_piece){.kind = IRL_PIECE_TEXT, .text = ""};
    struct irl_node *node = piece->kind == IRL_PIECE_VALUE
                                ? irl_open(page->printer.viewer, &piece->value)
                                : piece->node;
    piece->value.node = node;
    uint64_t key = piece->kind == IRL_PIECE_VALUE ? irl_text_identity(node, &piece->style.each) : 0;
    const char *state = key ? irl_table_get(&page->states, key) : NULL;
    if (state == &in_progress || state == &is_long) {
        irl_buf_printf(&page->text, "<%s %s at 0x%" PRIx64 ">",
                       state == &is_long ? "the same" : "back to",
                       node->kind ? node->kind : "object", node->identity);
    } else if (key) {
        irl_table_put(&page->states, key, &in_progress);
        next = expand_before(page, piece, piece);
        *piece = (struct irl_piece){.next = piece->next,
                                    .kind = IRL_PIECE_END,
                                    .identity = key,
                                    .index = (int64_t)page->text.length};
        return next;
    } else if (piece->kind == IRL_PIECE_VALUE || piece->kind == IRL_PIECE_REST) {
        next = expand_before(page, piece, next);
    } else if (piece->kind == IRL_PIECE_END) {
        irl_table_put(&page->states, piece->identity,
                      (int64_t)page->text.length - piece->index > REPEAT_LIMIT ? &is_long
                                                                               : &is_short);
    } else if (piece->kind == IRL_PIECE_STRING) {
        irl_add_string(&page->text, piece, IRL_DOCUMENT_LIMIT);
    } else if (piece->kind == IRL_PIECE_BREAK) {
        while (page->text.length && page->text.data[page->text.length - 1] == ' ')
            irl_buf_truncate(&page->text, page->text.length - 1);
        irl_buf_printf(&page->text, "\n%*s", IRL_MIN(page->indent, INDENT_LIMIT) * INDENT, "");
    } else if (piece->kind == IRL_PIECE_INDENT) {
        page->indent += (int)piece->index;
    } else {
        irl_buf_puts(&page->text, piece->text);
    }
    piece->next = page->printer.spare;
    page->printer.spare = piece;
    return next;
}

const char *irl_document(struct irl_viewer *viewer, const struct irl_value *value)
{
    struct page page = {.printer = {.viewer = viewer, .in_order = true},
                        .budget = irl_budget_start(viewer->stop)};
    struct irl_piece *piece = IRL_NEW(&page.printer.arena, struct irl_piece);
    *piece = (struct irl_piece){.kind = IRL_PIECE_VALUE, .value = *value, .style.each.whole = true};
    for (size_t count = 0; piece && count < PIECE_LIMIT && page.text.length < IRL_DOCUMENT_LIMIT &&
                           !irl_budget_is_spent(&page.budget) && !irl_interrupted();
         count++) {
        viewer->stop->effort += EFFORT_OF_PIECE;
        piece = print_piece(&page, piece);
        // Few nodes are met twice, and a table of them all would miss the processor's caches. But
        // the views of files follow many links, and cost more to work out again.
        if (viewer->nodes.count > OPEN_NODE_LIMIT && !viewer->views->rules->own.count)
            irl_table_deinit(&viewer->nodes);
    }
    if (piece && irl_budget_is_spent(&page.budget))
        irl_buf_printf(&page.text, "\n<the rest is left out: %s>", irl_budget_reason(&page.budget));
    else if (piece)
        irl_buf_printf(&page.text, "\n<the rest is left out, at the limit of %d MB>",
                       IRL_DOCUMENT_LIMIT >> 20);
    const char *text = irl_arena_strdup(viewer->arena, irl_buf_text(&page.text));
    irl_printer_deinit(&page.printer);
    irl_buf_deinit(&page.text);
    irl_table_deinit(&page.states);
    return text;
}
