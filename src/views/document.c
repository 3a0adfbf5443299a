// A value's whole text, indented. What is still to print is kept on a stack in the heap, so a deep
// value costs no recursion.
#include "irlens/terminal.h"
#include "numbers.h"
#include "printer.h"
#include "rules/rules.h"
#include "walk.h"

// A shared node whose text is longer than REPEAT_LIMIT is printed once: a DAG would otherwise
// grow exponentially. Past INDENT_LIMIT, lines would make a deep chain quadratic.
enum {
    PIECE_LIMIT = 32 << 20,
    REPEAT_LIMIT = 2000,
    EFFORT_OF_PIECE = 80, // with sending its text
    PIECES_SIZE = 256 << 10,
    INDENT = 4,
    INDENT_LIMIT = 40
};

// A piece that waits for its turn. A deep value has a few for each level.
struct pending {
    enum { TEXT, BREAK, INDENTATION, VALUE, REST, END } kind;
    union {
        uint32_t length; // of a text, which is at the end of `texts`
        int change;      // of the indentation
        struct {
            struct irl_held held; // the value; or the piece that is the rest of a list
            struct irl_style style;
        };
        struct __attribute__((packed)) {
            uint64_t identity; // of the text that ends
            uint32_t start;
        };
    };
};

struct page {
    struct irl_printer printer;
    struct irl_walk walk;
    IRL_VEC(struct pending) stack; // the last is printed first
    struct irl_buf text, texts;
    // The identity of each text that is being printed, and the complement of each that was long.
    struct irl_set known;
    size_t pieces;
    int indent;
    // A view in C may write a whole document as one text. In any other, a newline is the program's.
    bool text_has_lines;
};

static bool is_text(const struct irl_piece *piece)
{
    return piece->kind == IRL_PIECE_TEXT || piece->kind == IRL_PIECE_STRING;
}

static void add_text(const struct page *page, struct irl_buf *into, const struct irl_piece *piece)
{
    if (piece->kind == IRL_PIECE_STRING)
        irl_add_string(into, piece, IRL_DOCUMENT_LIMIT);
    else if (page->text_has_lines)
        irl_buf_add_printable_lines(into, piece->text);
    else
        irl_buf_add_printable(into, piece->text, strlen(piece->text));
}

static void push(struct page *page, const struct irl_piece *piece)
{
    struct pending pending = {BREAK};
    size_t before = page->texts.length;
    if (is_text(piece)) {
        add_text(page, &page->texts, piece);
        pending = (struct pending){TEXT, .length = page->texts.length - before};
    } else if (piece->kind == IRL_PIECE_INDENT) {
        pending = (struct pending){INDENTATION, .change = (int)piece->index};
    } else if (piece->kind == IRL_PIECE_VALUE) {
        pending = (struct pending){VALUE, .held = irl_walk_hold(&page->walk, &piece->value),
                                   .style = piece->style.each};
    } else if (piece->kind == IRL_PIECE_REST) {
        pending = (struct pending){REST, .held = irl_walk_pin(&page->walk, piece, sizeof *piece)};
    }
    IRL_PUSH(NULL, &page->stack, pending);
    page->walk.own_size = page->stack.count * sizeof pending + page->texts.length;
}

static struct irl_piece *unlink_first(struct irl_piece **list)
{
    struct irl_piece *first = *list;
    *list = first->next;
    return first;
}

static void link_first(struct irl_piece **list, struct irl_piece *piece)
{
    piece->next = *list;
    *list = piece;
}

// Moves pieces to @p reversed. A list among them gives a batch of its elements at once, so that a
// short one leaves no rest behind.
static void gather(struct page *page, struct irl_piece *pieces, struct irl_piece **reversed)
{
    uint64_t taken = 0;
    while (pieces) {
        struct irl_piece *piece = unlink_first(&pieces);
        page->walk.viewer->stop->effort += EFFORT_OF_PIECE;
        page->pieces++;
        if (is_text(piece) && !*reversed) { // nothing is printed before it
            add_text(page, &page->text, piece);
            link_first(&page->printer.spare, piece);
            continue;
        }
        if (piece->kind != IRL_PIECE_REST || taken++ >= irl_walk_batch(piece->node->count) ||
            !irl_walk_may_go_on(&page->walk)) {
            link_first(reversed, piece);
            continue;
        }
        struct irl_piece *expanded = irl_expand(&page->printer, piece);
        *page->printer.link = pieces;
        pieces = expanded;
        link_first(&page->printer.spare, piece);
    }
}

static void expand(struct page *page, const struct irl_piece *piece)
{
    struct irl_printer *printer = &page->printer;
    printer->viewer = page->walk.viewer;
    struct irl_piece *reversed = NULL;
    struct irl_piece *pieces = irl_expand(printer, piece);
    if (printer->element)
        irl_walk_count(&page->walk, printer->element);
    gather(page, pieces, &reversed);
    while (reversed) {
        push(page, reversed);
        link_first(&printer->spare, unlink_first(&reversed));
    }
    if (printer->arena.total > PIECES_SIZE) {
        irl_arena_deinit(&printer->arena);
        printer->spare = NULL;
    }
}

static void print_value(struct page *page, const struct pending *pending)
{
    struct irl_piece piece = {.kind = IRL_PIECE_VALUE,
                              .value = irl_walk_take(&page->walk, &pending->held),
                              .style.each = pending->style};
    if (irl_add_bare_number(page->walk.viewer, &page->text, &piece.value, pending->style.hex))
        return;
    struct irl_node *node = piece.value.node = irl_open(page->walk.viewer, &piece.value);
    uint64_t identity = irl_text_identity(node, &pending->style);
    bool was_long = identity && irl_set_has(&page->known, ~identity);
    if (was_long || (identity && !irl_set_add(&page->known, identity))) {
        const char *kind = node->kind ? node->kind : "object";
        irl_buf_puts(&page->text, was_long ? "<the same " : "<back to ");
        irl_buf_add_printable(&page->text, kind, strlen(kind));
        irl_buf_printf(&page->text, " at 0x%" PRIx64 ">", node->identity);
        return;
    }
    if (identity)
        IRL_PUSH(NULL, &page->stack, {END, .identity = identity, .start = page->text.length});
    irl_walk_count(&page->walk, node);
    page->text_has_lines = pending->style.whole && node->ops->print;
    expand(page, &piece);
    page->text_has_lines = false;
}

static void print_rest(struct page *page, const struct pending *pending)
{
    struct irl_piece rest = *(const struct irl_piece *)pending->held.data;
    rest.node = irl_walk_unpin_list(&page->walk, &pending->held, rest.node);
    expand(page, &rest);
}

static void break_line(struct page *page)
{
    while (page->text.length && page->text.data[page->text.length - 1] == ' ')
        irl_buf_truncate(&page->text, page->text.length - 1);
    irl_buf_printf(&page->text, "\n%*s", IRL_MIN(page->indent, INDENT_LIMIT) * INDENT, "");
}

static void print_next(struct page *page)
{
    struct pending pending = page->stack.at[--page->stack.count];
    switch (pending.kind) {
    case TEXT:
        irl_buf_add(&page->text, page->texts.data + page->texts.length - pending.length,
                    pending.length);
        irl_buf_truncate(&page->texts, page->texts.length - pending.length);
        break;
    case BREAK:
        break_line(page);
        break;
    case INDENTATION:
        page->indent += pending.change;
        break;
    case VALUE:
        print_value(page, &pending);
        break;
    case REST:
        print_rest(page, &pending);
        break;
    case END:
        irl_set_remove(&page->known, pending.identity);
        if (page->text.length > (size_t)pending.start + REPEAT_LIMIT)
            irl_set_add(&page->known, ~pending.identity);
        break;
    }
}

// What has been expanded is printed whatever the budget says: only opening more needs any.
static bool may_go_on(const struct page *page)
{
    const struct pending *next = &page->stack.at[page->stack.count - 1];
    if (next->kind == END || next->kind == INDENTATION)
        return true;
    if (page->text.length >= IRL_DOCUMENT_LIMIT)
        return false;
    return (next->kind != VALUE && next->kind != REST) ||
           (page->pieces < PIECE_LIMIT && irl_walk_may_go_on(&page->walk));
}

const char *irl_document(struct irl_viewer *viewer, const struct irl_value *value)
{
    struct page page = {
        .printer = {.root = irl_node_object(irl_open(viewer, value)), .in_order = true}};
    irl_walk_init(&page.walk, viewer);
    push(&page,
         &(struct irl_piece){.kind = IRL_PIECE_VALUE, .value = *value, .style.each.whole = true});
    while (page.stack.count && may_go_on(&page))
        print_next(&page);
    const char *obstacle = irl_walk_obstacle(&page.walk);
    if (page.stack.count && obstacle)
        irl_buf_printf(&page.text, "\n<the rest is left out: %s>", obstacle);
    else if (page.stack.count)
        irl_buf_printf(&page.text, "\n<the rest is left out, at the limit of %d MB>",
                       IRL_DOCUMENT_LIMIT >> 20);
    irl_walk_deinit(&page.walk);
    irl_printer_deinit(&page.printer);
    free(page.stack.at);
    irl_set_deinit(&page.known);
    irl_buf_deinit(&page.texts);
    return page.text.data ? irl_walk_keep(viewer->arena, page.text.data, page.text.length + 1) : "";
}
