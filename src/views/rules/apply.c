// Applying a rule to a node: its shape when it is opened, and its text when it is printed.
#include "rules.h"

#include <limits.h>

static void note_misfit(struct irl_viewer *viewer, struct irl_node *node,
                        const struct irl_rule *rule, struct irl_error *error)
{
    if (!node->note)
        node->note =
            irl_arena_format(viewer->arena, "%s does not fit: %s", rule->origin, error->message);
    irl_error_destroy(error);
}

static struct irl_error *shape_as_array(struct irl_view_host *host, struct irl_node *node,
                                        const struct irl_rule *rule)
{
    struct irl_value data, size;
    uint64_t count = 0;
    IRL_TRY(irl_expr_evaluate(&host->host, rule->data, &data));
    IRL_TRY(irl_expr_evaluate(&host->host, rule->size, &size));
    IRL_TRY(irl_expr_integer(&host->host, &size, &count));
    if (irl_value_kind(&data) != IRL_TYPE_POINTER && irl_value_kind(&data) != IRL_TYPE_ARRAY)
        return irl_fail("`data` is neither a pointer nor an array");
    struct irl_value first = irl_value_kind(&data) == IRL_TYPE_POINTER
                                 ? irl_value_target(host->host.stop, &data)
                                 : irl_value_part(&data, irl_type_strip(data.type)->target, 0);
    irl_node_set_array(host->viewer, node, &first, count);
    return NULL;
}

static struct irl_error *shape(struct irl_viewer *viewer, struct irl_node *node,
                               const struct irl_rule *rule)
{
    struct irl_view_host host = irl_host_for(viewer, NULL, node);
    struct irl_value value;
    if (rule->as) {
        IRL_TRY(irl_expr_evaluate(&host.host, rule->as, &value));
        irl_node_forward(viewer, node, &value);
        return NULL;
    }
    if (rule->value) {
        IRL_TRY(irl_expr_evaluate(&host.host, rule->value, &value));
        const struct irl_node *inner = irl_open(viewer, &value);
        node->number = inner->number;
        node->string = inner->string;
        node->length = inner->length;
    }
    if (rule->data)
        IRL_TRY(shape_as_array(&host, node, rule));
    node->rule = rule;
    node->viewed = true;
    return NULL;
}

void irl_rule_apply(struct irl_viewer *viewer, struct irl_node *node, const struct irl_rule *rule)
{
    struct irl_error *error = rule && !node->trouble ? shape(viewer, node, rule) : NULL;
    if (error)
        note_misfit(viewer, node, rule, error);
}

static struct irl_error *print_word(struct irl_printer *printer, struct irl_node *owner,
                                    const struct irl_value *value, unsigned formats)
{
    struct irl_viewer *viewer = irl_printer_viewer(printer);
    const struct irl_node *node = irl_open(viewer, value);
    IRL_AUTO_BUF text = {0};
    long double real;
    if (node->trouble) {
        irl_print(printer, node->trouble);
    } else if (formats & IRL_FORMAT_FLOAT) {
        if (!node->number.type || irl_value_real(viewer->stop, &node->number, &real))
            return irl_fail("the format `float` needs a number");
        irl_format_real(&text, real, irl_type_size(node->number.type));
        irl_printf(printer, "%s%s", text.data,
                   text.data[strspn(text.data, "-0123456789")] ? "" : ".0");
    } else {
        if (!node->string)
            return irl_fail("the formats `name` and `last` need a string");
        const char *word = formats & IRL_FORMAT_LAST && strchr(node->string, '.')
                               ? strchr(node->string, '.') + 1
                               : node->string;
        irl_buf_add_escaped(&text, word, strlen(word));
        if (formats & IRL_FORMAT_NAME)
            irl_print_name(printer, text.length ? text.data : "v", owner->identity);
        else
            irl_printf(printer, "%s", irl_buf_text(&text));
    }
    return NULL;
}

static struct irl_error *print_part(struct irl_printer *printer, struct irl_view_host *host,
                                    const struct irl_template_part *part, int precedence)
{
    struct irl_value value;
    unsigned formats = part->formats;
    IRL_TRY(irl_expr_evaluate(&host->host, part->expr, &value));
    if (formats & (IRL_FORMAT_FLOAT | IRL_FORMAT_NAME | IRL_FORMAT_LAST))
        return print_word(printer, host->subject, &value, formats);
    struct irl_style style = {.own_row = formats & IRL_FORMAT_FULL,
                              .bare = formats & IRL_FORMAT_BARE,
                              .hex = formats & IRL_FORMAT_HEX};
    style.precedence = formats & IRL_FORMAT_TIGHT   ? INT_MAX
                       : formats & IRL_FORMAT_RIGHT ? precedence + 1
                       : formats & IRL_FORMAT_LEFT  ? precedence
                                                    : 0;
    struct irl_node *list =
        formats & (IRL_FORMAT_LIST | IRL_FORMAT_LINES) ? irl_open(host->viewer, &value) : NULL;
    if (list && !list->trouble && !irl_node_has_elements(list))
        return irl_fail("the formats `list` and `lines` need a container");
    if (formats & IRL_FORMAT_BLOCK) {
        irl_print_indent(printer, 1);
        irl_print_break(printer, " ");
    }
    if (list && !list->trouble)
        irl_print_list(printer, list,
                       (struct irl_list_style){style, .lines = formats & IRL_FORMAT_LINES});
    else
        irl_print_value(printer, &value, style);
    if (formats & IRL_FORMAT_BLOCK)
        irl_print_indent(printer, -1);
    return NULL;
}

static struct irl_error *choose(struct irl_view_host *host, const irl_templates *templates,
                                const struct irl_template **ret)
{
    IRL_EACH(template, templates) {
        struct irl_value value;
        bool holds = true;
        if (template->condition) {
            struct irl_error *error = irl_expr_evaluate(&host->host, template->condition, &value);
            error = error ? error : irl_expr_truth(&host->host, &value, &holds);
            if (error && error->code == IRL_ERROR_UNKNOWN)
                return error;
            // A child that cannot be read meets no condition, and shows its trouble in the text.
            holds = irl_succeeded(error) && holds;
        }
        *ret = holds ? template : NULL;
        if (holds)
            break;
    }
    return NULL;
}

static struct irl_error *print_template(struct irl_printer *printer, struct irl_view_host *host,
                                        const struct irl_template *template)
{
    if (template->precedence)
        irl_print_precedence(printer, template->precedence);
    IRL_EACH(part, &template->parts)
        if (part->expr)
            IRL_TRY(print_part(printer, host, part, template->precedence));
        else if (part->text)
            irl_print(printer, part->text);
        else
            irl_print_break(printer, "; ");
    return NULL;
}

bool irl_rule_print(struct irl_printer *printer, struct irl_node *node)
{
    const struct irl_rule *rule = node->rule;
    if (!rule)
        return false;
    struct irl_view_host host = irl_host_for(irl_printer_viewer(printer), NULL, node);
    const struct irl_template *template = NULL;
    struct irl_error *error =
        irl_printer_style(printer)->own_row ? choose(&host, &rule->summary, &template) : NULL;
    if (!error && !template)
        error = choose(&host, &rule->text, &template);
    if (!error && template)
        error = print_template(printer, &host, template);
    if (!error)
        return template != NULL;
    irl_print_restart(printer);
    note_misfit(host.viewer, node, rule, error);
    return false;
}
