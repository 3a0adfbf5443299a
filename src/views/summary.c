// One line for a value. Pieces are expanded breadth first for as long as the line has room, so
// what is left out is the deepest subtrees and the ends of lists.
#include "numbers.h"
#include "printer.h"
#include "rules/rules.h"

enum { EXPANSION_LIMIT = 1000, NESTED_STRING = 40, EFFORT_OF_EXPANSION = 200 };

struct line {
    struct irl_printer printer;
    IRL_VEC(struct irl_piece *) queue;
    size_t width;
};

static const char *placeholder(const struct irl_piece *piece)
{
    if (piece->kind == IRL_PIECE_TEXT || piece->kind == IRL_PIECE_BREAK)
        return piece->text;
    if (piece->kind == IRL_PIECE_INDENT)
        return "";
    if (piece->kind == IRL_PIECE_REST && piece->index)
        return piece->style.lines ? "; " IRL_ELLIPSIS : ", " IRL_ELLIPSIS;
    return IRL_ELLIPSIS;
}

static size_t width_of(const char *text)
{
    return irl_utf8_count(text, strlen(text));
}

// A long string among other things takes a share of the room, and not all of it.
static void settle_string(struct line *line, struct irl_piece *piece, size_t room, bool alone)
{
    IRL_AUTO_BUF text = {0};
    irl_add_string(&text, piece, room + 1);
    if (width_of(text.data) > room) {
        irl_buf_truncate(&text, 0);
        irl_add_string(&text, piece, alone ? room : IRL_MAX(room / 2, NESTED_STRING));
    }
    piece->kind = IRL_PIECE_TEXT;
    piece->text = irl_arena_strdup(&line->printer.arena, text.data);
}

// A value inside its own text is only named.
static struct irl_piece *expand_once(struct line *line, struct irl_piece *piece)
{
    struct irl_printer *printer = &line->printer;
    printer->viewer->stop->effort += EFFORT_OF_EXPANSION;
    if (piece->kind != IRL_PIECE_VALUE)
        return irl_expand(printer, piece);
    const char *number = irl_bare_number_text(printer->viewer, &printer->arena, &piece->value,
                                              piece->style.each.hex);
    if (number) {
        irl_print_restart(printer);
        irl_print(printer, number);
        return printer->first;
    }
    piece->value.node = irl_open(printer->viewer, &piece->value);
    const struct irl_node *node = piece->value.node;
    piece->identity = irl_text_identity(node, &piece->style.each);
    const struct irl_piece *above = piece->identity ? piece->parent : NULL;
    while (above && above->identity != piece->identity)
        above = above->parent;
    if (!above)
        return irl_expand(printer, piece);
    irl_print_restart(printer);
    irl_printf(printer, "<back to %s>", node->kind ? node->kind : "object");
    return printer->first;
}

static void try_expanding(struct line *line, struct irl_piece *piece, bool is_root)
{
    if (piece->kind == IRL_PIECE_REST && piece->previous_element &&
        !piece->previous_element->expanded) {
        line->width -= width_of(placeholder(piece)); // the element's own ellipsis stands for both
        piece->kind = IRL_PIECE_INDENT;
        return;
    }
    size_t width = line->width - width_of(placeholder(piece));
    struct irl_piece *first = expand_once(line, piece), *last = NULL;
    for (struct irl_piece *each = first; each; last = each, each = each->next) {
        if (each->kind == IRL_PIECE_STRING)
            settle_string(line, each, IRL_SUMMARY_LIMIT - IRL_MIN(width, IRL_SUMMARY_LIMIT),
                          line->queue.count <= 2);
        width += width_of(placeholder(each));
        each->parent = piece;
    }
    if (width > IRL_SUMMARY_LIMIT && !is_root)
        return;
    line->width = width;
    piece->expanded = true;
    piece->kind = IRL_PIECE_INDENT;
    for (struct irl_piece *each = first; each; each = each->next)
        if (each->kind == IRL_PIECE_VALUE || each->kind == IRL_PIECE_REST)
            IRL_PUSH(&line->printer.arena, &line->queue, each);
    if (last) {
        last->next = piece->next;
        piece->next = first;
    }
}

const char *irl_summary(struct irl_viewer *viewer, const struct irl_value *value,
                        struct irl_style style)
{
    const char *number = irl_bare_number_text(viewer, viewer->arena, value, style.hex);
    if (number)
        return number;
    struct irl_node *node = irl_open(viewer, value);
    IRL_AUTO_BUF joined = {0};
    if (node->labelled && style.own_row && !node->trouble)
        irl_buf_printf(&joined, "%s: ", node->kind);
    struct irl_piece root = {
        .kind = IRL_PIECE_VALUE, .value = {.type = value->type, .node = node}, .style.each = style};
    struct line line = {.printer = {viewer, .root = irl_node_object(node)},
                        .width = width_of(irl_buf_text(&joined)) + 1};
    IRL_PUSH(&line.printer.arena, &line.queue, &root);
    for (size_t i = 0; i < line.queue.count && i < EXPANSION_LIMIT && (!i || !irl_interrupted());
         i++)
        try_expanding(&line, line.queue.at[i], !i);
    for (const struct irl_piece *piece = &root; piece; piece = piece->next)
        if (piece->kind != IRL_PIECE_INDENT)
            irl_buf_puts(&joined, placeholder(piece));
    IRL_AUTO_BUF text = {0};
    irl_buf_add_valid(&text, irl_buf_text(&joined), joined.length);
    irl_printer_deinit(&line.printer);
    for (char *c = text.data; *c; c++)
        if ((unsigned char)*c < ' ')
            *c = ' ';
    irl_buf_shorten(&text, IRL_SUMMARY_LIMIT);
    return irl_arena_strdup(viewer->arena, text.data);
}
