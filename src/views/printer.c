// The pieces that a view prints, and the text of a node that has no other.
#include "printer.h"

#include "irlens/framework.h"

#include <limits.h>

struct irl_viewer *irl_printer_viewer(const struct irl_printer *printer)
{
    return printer->viewer;
}

const struct irl_style *irl_printer_style(const struct irl_printer *printer)
{
    return printer->style;
}

bool irl_printer_is_document(const struct irl_printer *printer)
{
    return printer->in_order;
}

uint64_t *irl_printer_digested(struct irl_printer *printer)
{
    return &printer->digested;
}

void irl_printer_deinit(struct irl_printer *printer)
{
    irl_arena_deinit(&printer->arena);
    irl_arena_deinit(&printer->names_arena);
    irl_table_deinit(&printer->names);
}

struct irl_piece *irl_emit(struct irl_printer *printer, struct irl_piece piece)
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
    irl_emit(printer, (struct irl_piece){.kind = IRL_PIECE_TEXT, .text = text});
}

void irl_printf(struct irl_printer *printer, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    irl_print(printer, irl_arena_vformat(&printer->arena, format, args));
    va_end(args);
}

void irl_print_value(struct irl_printer *printer, const struct irl_value *value,
                     struct irl_style style)
{
    irl_emit(printer,
             (struct irl_piece){.kind = IRL_PIECE_VALUE, .value = *value, .style.each = style});
}

uint64_t irl_list_length(struct irl_printer *printer, struct irl_node *node,
                         const struct irl_list_style *style)
{
    if (style->fields)
        return irl_node_fields(printer->viewer, node)->count;
    return irl_node_has_elements(node) ? node->count : 0;
}

void irl_print_list(struct irl_printer *printer, struct irl_node *node, struct irl_list_style style)
{
    if (irl_list_length(printer, node, &style))
        irl_emit(printer, (struct irl_piece){.kind = IRL_PIECE_REST, .node = node, .style = style});
}

void irl_print_break(struct irl_printer *printer, const char *in_one_line)
{
    irl_emit(printer, (struct irl_piece){.kind = IRL_PIECE_BREAK, .text = in_one_line});
}

void irl_print_indent(struct irl_printer *printer, int change)
{
    irl_emit(printer, (struct irl_piece){.kind = IRL_PIECE_INDENT, .index = change});
}

void irl_print_precedence(struct irl_printer *printer, int precedence)
{
    printer->precedence = precedence;
}

void irl_print_name(struct irl_printer *printer, const char *name, const struct irl_node *owner)
{
    const struct irl_framework *framework = owner->framework;
    uint64_t identity = owner->identity;
    if (framework && framework->name_of && identity) {
        uint64_t root = printer->root->framework == framework ? printer->root->identity : 0;
        struct irl_name_request request = {identity, name, root, printer->in_order};
        return irl_printf(printer, "%s", framework->name_of(printer->viewer, &request));
    }
    char *chosen = irl_table_get(&printer->names, identity);
    if (!chosen) {
        size_t *uses = irl_table_get(&printer->names, irl_hash(1, name, strlen(name)));
        if (!uses)
            irl_table_put(&printer->names, irl_hash(1, name, strlen(name)),
                          uses = IRL_NEW(&printer->names_arena, size_t));
        do // i, i_1, i_2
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
        const struct irl_string *string = node->string;
        struct irl_style style = {.bare = string->unquoted || printer->style->bare};
        if (irl_printer_is_document(printer))
            string = irl_whole_string(printer->viewer, string);
        irl_emit(printer, (struct irl_piece){
                              .kind = IRL_PIECE_STRING, .string = string, .style.each = style});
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
