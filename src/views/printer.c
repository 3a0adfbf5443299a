// Turning one node into pieces. Nested values stay unexpanded, so nothing here recurses.
#include "printer.h"
#include "rules/rules.h"

#include <limits.h>

struct irl_viewer *irl_printer_viewer(const struct irl_printer *printer)
{
    return printer->viewer;
}

const struct irl_style *irl_printer_style(const struct irl_printer *printer)
{
    return printer->style;
}

void irl_printer_deinit(struct irl_printer *printer)
{
    irl_arena_deinit(&printer->arena);
    irl_arena_deinit(&printer->names_arena);
    irl_table_deinit(&printer->names);
}

static struct irl_piece *emit(struct irl_printer *printer, struct irl_piece piece)
{
    struct irl_piece *added =
        printer->spare ? printer->spare : IRL_NEW(&printer->arena, struct irl_piece);
    printer->spare = added->next;
    *added = piece;
    *printer->link = added;
    printer->link = &added->next;
    return added;
}

void irl_print(struct irl_printer *printer, const char *text)
{
    emit(printer, (struct irl_piece){.kind = IRL_PIECE_TEXT, .text = text});
}

void irl_printf(struct irl_printer *printer, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    irl_print(printer, irl_arena_vformat(&printer->arena, format, args));
    va_end(args);
}

static struct irl_piece *emit_value(struct irl_printer *printer, const struct irl_value *value,
                                    struct irl_style style)
{
    return emit(printer,
                (struct irl_piece){.kind = IRL_PIECE_VALUE, .value = *value, .style.each = style});
}

void irl_print_value(struct irl_printer *printer, const struct irl_value *value,
                     struct irl_style style)
{
    emit_value(printer, value, style);
}

static uint64_t list_length(struct irl_printer *printer, struct irl_node *node,
                            const struct irl_list_style *style)
{
    return style->fields                 ? irl_node_fields(printer->viewer, node)->count
           : irl_node_has_elements(node) ? node->count
                                         : 0;
}

void irl_print_list(struct irl_printer *printer, struct irl_node *node, struct irl_list_style style)
{
    if (list_length(printer, node, &style))
        emit(printer, (struct irl_piece){.kind = IRL_PIECE_REST, .node = node, .style = style});
}

void irl_print_break(struct irl_printer *printer, const char *in_one_line)
{
    emit(printer, (struct irl_piece){.kind = IRL_PIECE_BREAK, .text = in_one_line});
}

void irl_print_indent(struct irl_printer *printer, int change)
{
    emit(printer, (struct irl_piece){.kind = IRL_PIECE_INDENT, .index = change});
}

void irl_print_precedence(struct irl_printer *printer, int precedence)
{
    printer->precedence = precedence;
}

void irl_print_name(struct irl_printer *printer, const char *name, uint64_t identity)
{
    char *chosen = irl_table_get(&printer->names, identity);
    if (!chosen) {
        size_t *uses = irl_table_get(&printer->names, irl_hash(1, name, strlen(name)));
        if (!uses)
            irl_table_put(&printer->names, irl_hash(1, name, strlen(name)),
                          uses = IRL_NEW(&printer->names_arena, size_t));
        do // as TVM does: i, i_1, i_2
            chosen = *uses ? irl_arena_format(&printer->names_arena, "%s_%zu", name, *uses)
                           : irl_arena_strdup(&printer->names_arena, name);
        while (++*uses && irl_table_get(&printer->names, irl_hash_text(chosen)));
        irl_table_put(&printer->names, irl_hash_text(chosen), chosen);
        irl_table_put(&printer->names, identity, chosen);
    }
    irl_print(printer, chosen);
}

void irl_print_forget_names(struct irl_printer *printer)
{
    if (printer->in_order)
        irl_table_deinit(&printer->names);
}

void irl_print_restart(struct irl_printer *printer)
{
    printer->first = NULL;
    printer->link = &printer->first;
    printer->precedence = INT_MAX;
}

void irl_print_default(struct irl_printer *printer, struct irl_node *node)
{
    if (node->string) {
        struct irl_style style = {.bare = node->unquoted || printer->style->bare};
        if (printer->in_order) // it is a document, and not one line
            node = irl_whole_string(printer->viewer, node);
        emit(printer,
             (struct irl_piece){.kind = IRL_PIECE_STRING, .node = node, .style.each = style});
    } else if (node->ops->print) {
        node->ops->print(printer, node);
    } else if (node->ops->element) {
        if (printer->style->own_row)
            irl_printf(printer, "size=%" PRIu64 " ", node->count);
        irl_print(printer, node->keyed ? "{" : "[");
        irl_print_list(printer, node, (struct irl_list_style){0});
        irl_print(printer, node->keyed ? "}" : "]");
    } else {
        if (node->kind && !(node->labelled && printer->style->own_row))
            irl_printf(printer, "%s ", node->kind);
        irl_print(printer, "{");
        irl_print_list(printer, node, (struct irl_list_style){.fields = true});
        irl_print(printer, "}");
    }
}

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
    after.previous_element = emit_value(printer, &entry.value, rest->style.each);
    if ((uint64_t)after.index < list_length(printer, rest->node, &rest->style))
        emit(printer, after);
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
    const struct irl_node *node = piece->node;
    const char *quote = piece->style.each.bare ? "" : "\"";
    size_t taken = node->length <= room
                       ? node->length
                       : irl_utf8_whole(node->string, IRL_MIN(node->length, 4 * room));
    IRL_AUTO_BUF text = {0};
    irl_buf_add_escaped(&text, node->string, taken);
    room -= IRL_MIN(room, 2 * strlen(quote));
    bool cut = taken < node->length || node->length_beyond ||
               irl_utf8_count(irl_buf_text(&text), text.length) > room;
    if (cut)
        irl_buf_truncate(&text,
                         irl_utf8_prefix(irl_buf_text(&text), text.length, room - (room > 0)));
    irl_buf_puts(into, quote);
    irl_buf_add(into, text.data, text.length);
    irl_buf_puts(into, cut ? IRL_ELLIPSIS : "");
    irl_buf_puts(into, quote);
}
