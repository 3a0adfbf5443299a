// Turning one node into pieces. Nested values stay unexpanded, so nothing here recurses.
#include "printer.h"
#include "rules/rules.h"

static void expand_value(struct irl_printer *printer, struct irl_node *node)
{
    if (node->trouble || node->words)
        irl_print(printer, node->words ? node->words : node->trouble);
    else if (!irl_rule_print(printer, node))
        irl_print_default(printer, node);
    if (printer->precedence < printer->style->precedence) {
        irl_print(printer, ")");
        struct irl_piece *inside = printer->first;
        printer->link = &printer->first;
        irl_print(printer, "(");
        printer->first->next = inside;
    }
}

static void expand_rest(struct irl_printer *printer, const struct irl_piece *rest)
{
    struct irl_piece after = {
        .kind = IRL_PIECE_REST, .node = rest->node, .index = rest->index + 1, .style = rest->style};
    if (rest->index && rest->style.lines)
        irl_print_break(printer, "; ");
    else if (rest->index)
        irl_print(printer, rest->style.separator ? rest->style.separator : ", ");
    struct irl_entry entry;
    if (rest->style.fields) {
        const struct irl_row *field =
            &irl_node_fields(printer->viewer, rest->node)->at[rest->index];
        irl_print(printer, IRL_JOIN(&printer->arena, field->name, " = "));
        entry = (struct irl_entry){.value = field->value};
    } else {
        entry = irl_node_element(printer->viewer, rest->node, rest->index);
    }
    if (entry.key.type) {
        irl_print_value(printer, &entry.key, (struct irl_style){0});
        irl_print(printer, ": ");
    }
    after.previous_element = irl_emit(printer, (struct irl_piece){.kind = IRL_PIECE_VALUE,
                                                                  .value = entry.value,
                                                                  .style.each = rest->style.each});
    if ((uint64_t)after.index < irl_list_length(printer, rest->node, &rest->style))
        irl_emit(printer, after);
}

struct irl_piece *irl_expand(struct irl_printer *printer, const struct irl_piece *piece)
{
    irl_print_restart(printer);
    printer->style = &piece->style.each;
    printer->parts = 0;
    printer->element = NULL;
    if (piece->kind == IRL_PIECE_REST)
        expand_rest(printer, piece);
    else
        expand_value(printer, irl_open(printer->viewer, &piece->value));
    return printer->first;
}

void irl_add_string(struct irl_buf *into, const struct irl_piece *piece, size_t room)
{
    const struct irl_string *string = piece->string;
    const char *quote = piece->style.each.bare ? "" : "\"";
    size_t taken;
    if (string->length <= room)
        taken = string->length;
    else
        taken = irl_utf8_whole(string->text, IRL_MIN(string->length, 4 * room));
    IRL_AUTO_BUF text = {0};
    irl_buf_add_escaped(&text, string->text, taken);
    room -= IRL_MIN(room, 2 * strlen(quote));
    bool cut = taken < string->length || string->length_beyond ||
               irl_utf8_count(irl_buf_text(&text), text.length) > room;
    if (cut)
        irl_buf_truncate(&text,
                         irl_utf8_prefix(irl_buf_text(&text), text.length, room - (room > 0)));
    irl_buf_puts(into, quote);
    irl_buf_add(into, text.data, text.length);
    irl_buf_puts(into, cut ? IRL_ELLIPSIS : "");
    irl_buf_puts(into, quote);
}
