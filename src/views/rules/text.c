// Printing a node by the templates of its rule.
#include "rules.h"

#include <limits.h>

// What names mean in a template: members of the subject and, in a list, `$owner`, `$index` and
// `$name`.
struct scope {
    struct irl_view_host view;
    struct irl_expr_ops ops;
    const struct irl_expr_ops *outer;
    const struct irl_rule *rule;
    const struct item *item; // or NULL
};

// A list whose elements are printed with a form. They stay unexpanded until there is room for them.
struct listing {
    const struct irl_rule *rule;
    const struct irl_template_part *part;
    struct irl_node *owner, *list;
};

struct item {
    const struct listing *listing;
    uint64_t index;
    struct irl_entry entry;
};

static struct irl_error *scope_name(struct irl_expr_host *host, const char *name,
                                    struct irl_value *ret)
{
    const struct scope *scope = (struct scope *)host;
    const struct item *item = name[0] == '$' ? scope->item : NULL;
    const struct irl_node *subject = scope->view.subject;
    bool is_plain_number =
        subject->number.type && !subject->rule && !subject->key && !subject->trouble;
    if (item && irl_equal(name, "$owner"))
        *ret = (struct irl_value){.type = item->listing->owner->value.type,
                                  .node = item->listing->owner};
    else if (item && irl_equal(name, "$index"))
        *ret = irl_value_int(host->stop, (int64_t)item->index);
    else if (item && irl_equal(name, "$name") && item->entry.key.type)
        *ret = item->entry.key;
    else if (is_plain_number && irl_equal(name, "this")) // so that it keeps its type
        *ret = subject->number;
    else
        return scope->outer->name(host, name, ret);
    return NULL;
}

// `$matches(text, pattern, ...)`
static struct irl_error *scope_call(struct irl_expr_host *host, const struct irl_call *call,
                                    struct irl_value *ret)
{
    const struct scope *scope = (struct scope *)host;
    if (!irl_equal(call->name, "$matches") || !call->count)
        return scope->outer->call(host, call, ret);
    const char *text = irl_open(scope->view.viewer, call->arguments)->string;
    bool found = false;
    for (size_t i = 1; text && !found && i < call->count; i++)
        found = irl_full_text(&call->arguments[i]) &&
                irl_matches(irl_full_text(&call->arguments[i]), text);
    *ret = irl_value_bool(host->stop, found);
    return NULL;
}

static void scope_init(struct scope *scope, struct irl_printer *printer, struct irl_node *subject,
                       const struct irl_rule *rule, const struct item *item)
{
    scope->view = irl_host_for(irl_printer_viewer(printer), NULL, subject);
    scope->outer = scope->view.host.ops;
    scope->ops = *scope->outer;
    scope->ops.name = scope_name;
    scope->ops.call = scope_call;
    scope->view.host.ops = &scope->ops;
    scope->rule = rule;
    scope->item = item;
}

static struct irl_error *test(struct scope *scope, const struct irl_expr *condition, bool *ret)
{
    struct irl_value value;
    struct irl_error *error = irl_expr_evaluate(&scope->view.host, condition, &value);
    error = error ? error : irl_expr_truth(&scope->view.host, &value, ret);
    if (error && error->code == IRL_ERROR_UNKNOWN)
        return error;
    // A child that cannot be read meets no condition, and shows its trouble in the text.
    *ret = irl_succeeded(error) && *ret;
    return NULL;
}

static struct irl_error *choose(struct scope *scope, const irl_templates *templates,
                                const struct irl_template **ret)
{
    IRL_EACH(template, templates) {
        bool holds = true;
        if (template->condition)
            IRL_TRY(test(scope, template->condition, &holds));
        if (holds) {
            *ret = template;
            break;
        }
    }
    return NULL;
}

static struct irl_error *print_parts(struct irl_printer *printer, struct scope *scope,
                                     const struct irl_template *template);

static struct irl_error *print_form(struct irl_printer *printer, const struct irl_form *form,
                                    struct irl_node *subject, const struct irl_rule *rule,
                                    const struct item *item)
{
    struct scope scope;
    const struct irl_template *template = NULL;
    scope_init(&scope, printer, subject, rule, item);
    IRL_TRY(choose(&scope, &form->text, &template));
    return template ? print_parts(printer, &scope, template) : NULL;
}

static void print_item(struct irl_printer *printer, struct irl_node *node)
{
    const struct item *item = node->data;
    const struct listing *listing = item->listing;
    struct irl_viewer *viewer = irl_printer_viewer(printer);
    struct irl_node *subject = irl_open(viewer, &item->entry.value);
    if (listing->part->formats & IRL_FORMAT_APART)
        irl_print_forget_names(printer);
    struct irl_error *error =
        print_form(printer, listing->part->form, subject, listing->rule, item);
    if (!error)
        return;
    irl_print_restart(printer);
    if (subject->trouble) {
        irl_error_destroy(error);
        irl_print(printer, subject->trouble);
    } else {
        irl_rule_misfit(viewer, listing->owner, listing->rule, error);
        irl_print_default(printer, subject);
    }
}

static struct irl_entry listing_element(struct irl_viewer *viewer, struct irl_node *node,
                                        uint64_t index)
{
    static const struct irl_node_ops ops = {.print = print_item};
    const struct listing *listing = node->data;
    struct item *item = IRL_NEW(viewer->arena, struct item);
    *item = (struct item){listing, index};
    if (listing->part->formats & IRL_FORMAT_FIELDS) {
        const struct irl_row *field = &irl_node_fields(viewer, listing->list)->at[index];
        item->entry = (struct irl_entry){irl_value_text(viewer->stop, field->name), field->value};
    } else {
        item->entry = irl_node_element(viewer, listing->list, index);
    }
    return (struct irl_entry){
        .value = irl_node_value(viewer, (struct irl_node){.ops = &ops, .data = item})};
}

static struct irl_error *print_list(struct irl_printer *printer, struct scope *scope,
                                    const struct irl_template_part *part, struct irl_node *list,
                                    struct irl_style each)
{
    static const struct irl_node_ops ops = {.element = listing_element};
    struct irl_viewer *viewer = scope->view.viewer;
    struct irl_list_style style = {each, .lines = part->formats & IRL_FORMAT_LINES,
                                   .fields = part->formats & IRL_FORMAT_FIELDS};
    if (!style.fields && !irl_node_has_elements(list))
        return irl_fail("the formats `list` and `lines` need a container");
    uint64_t count = style.fields ? irl_node_fields(viewer, list)->count : list->count;
    if (style.fields && !count && list->note)
        return irl_fail("its fields are not known");
    if (part->form) {
        struct listing listing = {scope->rule, part, scope->view.subject, list};
        void *data = irl_arena_copy(viewer->arena, &listing, sizeof listing);
        list = irl_node_value(viewer, (struct irl_node){.ops = &ops, .data = data, .count = count})
                   .node;
        style.fields = false;
    }
    irl_print_list(printer, list, style);
    return NULL;
}

static struct irl_error *print_word(struct irl_printer *printer, const struct irl_node *owner,
                                    const struct irl_node *node, unsigned formats)
{
    IRL_AUTO_BUF text = {0};
    if (!node->string)
        return irl_fail("the formats `name` and `last` need a string");
    const char *dot = formats & IRL_FORMAT_LAST ? strchr(node->string, '.') : NULL;
    const char *word = dot ? dot + 1 : node->string;
    irl_buf_add_escaped(&text, word, strlen(word));
    if (formats & IRL_FORMAT_NAME)
        irl_print_name(printer, text.length ? text.data : "v", owner->identity);
    else
        irl_printf(printer, "%s", irl_buf_text(&text));
    return NULL;
}

static struct irl_error *print_float(struct irl_printer *printer, const struct irl_node *node)
{
    IRL_AUTO_BUF text = {0};
    long double real;
    if (!node->number.type ||
        irl_value_real(irl_printer_viewer(printer)->stop, &node->number, &real))
        return irl_fail("the format `float` needs a number");
    irl_format_real(&text, real, irl_type_size(node->number.type));
    irl_printf(printer, "%s%s", text.data, text.data[strspn(text.data, "-0123456789")] ? "" : ".0");
    return NULL;
}

static struct irl_error *print_choice(struct irl_printer *printer, struct scope *scope,
                                      const irl_strings *choices, const struct irl_value *value)
{
    uint64_t number = 0;
    IRL_TRY(irl_expr_integer(&scope->view.host, value, &number));
    if (number >= choices->count || !*choices->at[number])
        return irl_fail("it has no word for %" PRId64, (int64_t)number);
    irl_print(printer, choices->at[number]);
    return NULL;
}

static struct irl_error *print_formatted(struct irl_printer *printer, struct scope *scope,
                                         const struct irl_template_part *part,
                                         const struct irl_value *value, int precedence)
{
    enum {
        WORD = IRL_FORMAT_NAME | IRL_FORMAT_LAST,
        LIST = IRL_FORMAT_LIST | IRL_FORMAT_LINES | IRL_FORMAT_FIELDS
    };
    unsigned formats = part->formats;
    struct irl_style style = {.own_row = formats & IRL_FORMAT_FULL,
                              .bare = formats & IRL_FORMAT_BARE,
                              .hex = formats & IRL_FORMAT_HEX};
    style.precedence = formats & IRL_FORMAT_TIGHT   ? INT_MAX
                       : formats & IRL_FORMAT_RIGHT ? precedence + 1
                       : formats & IRL_FORMAT_LEFT  ? precedence
                                                    : 0;
    bool needs_node =
        formats & (WORD | LIST | IRL_FORMAT_FLOAT) || part->form || part->choices.count;
    struct irl_node *node = needs_node ? irl_open(scope->view.viewer, value) : NULL;
    bool is_this = node == scope->view.subject; // a form may be asked about a null element
    if (!node || (node->trouble && !(is_this && part->form)))
        irl_print_value(printer, value, style);
    else if (formats & LIST)
        return print_list(printer, scope, part, node, style);
    else if (part->form)
        return print_form(printer, part->form, node, scope->rule, scope->item);
    else if (part->choices.count)
        return print_choice(printer, scope, &part->choices, value);
    else if (formats & WORD)
        return print_word(printer, scope->view.subject, node, formats);
    else
        return print_float(printer, node);
    return NULL;
}

static struct irl_error *print_value(struct irl_printer *printer, struct scope *scope,
                                     const struct irl_template_part *part, int precedence)
{
    struct irl_value value;
    IRL_TRY(irl_expr_evaluate(&scope->view.host, part->expr, &value));
    if (part->formats & IRL_FORMAT_BLOCK) {
        irl_print_indent(printer, 1);
        irl_print_break(printer, " ");
    }
    IRL_TRY(print_formatted(printer, scope, part, &value, precedence));
    if (part->formats & IRL_FORMAT_BLOCK)
        irl_print_indent(printer, -1);
    return NULL;
}

static struct irl_error *print_parts(struct irl_printer *printer, struct scope *scope,
                                     const struct irl_template *template)
{
    for (size_t next = 0; next < template->parts.count;) {
        const struct irl_template_part *part = &template->parts.at[next++];
        bool holds = false;
        switch (part->kind) {
        case IRL_PART_TEXT:
            irl_print(printer, part->text);
            break;
        case IRL_PART_BREAK:
            irl_print_break(printer, "; ");
            break;
        case IRL_PART_VALUE:
            IRL_TRY(print_value(printer, scope, part, template->precedence));
            break;
        case IRL_PART_SKIP:
            if (part->expr)
                IRL_TRY(test(scope, part->expr, &holds));
            next = holds ? next : part->skip_to;
            break;
        }
    }
    return NULL;
}

bool irl_rule_print(struct irl_printer *printer, struct irl_node *node)
{
    const struct irl_rule *rule = node->rule;
    if (!rule)
        return false;
    struct scope scope;
    const struct irl_template *template = NULL;
    scope_init(&scope, printer, node, rule, NULL);
    const struct irl_style *style = irl_printer_style(printer);
    bool in_full = style->own_row || (style->whole && rule->named);
    struct irl_error *error = in_full ? choose(&scope, &rule->summary, &template) : NULL;
    if (!error && !template)
        error = choose(&scope, &rule->text, &template);
    if (!error && template && template->precedence)
        irl_print_precedence(printer, template->precedence);
    if (!error && template)
        error = print_parts(printer, &scope, template);
    if (!error)
        return template != NULL;
    irl_print_restart(printer);
    irl_rule_misfit(scope.view.viewer, node, rule, error);
    return false;
}
