// Printing a node by the templates of its rule.
#include "../printer.h"
#include "rules.h"

#include <limits.h>

enum { PART_LIMIT = 10000, SORT_LIMIT = 100000 };

// A list whose elements are printed with a form. They stay unexpanded until there is room for them.
struct listing {
    const struct irl_rule *rule;
    const struct irl_template_part *part;
    struct irl_node *owner, *list;
    struct sort_key *order; // of the elements, or NULL for their own
};

struct sort_key {
    const char *text;
    uint64_t index;
};

struct listed {
    const struct listing *listing;
    struct irl_item item;
};

static struct irl_error *choose(struct irl_rule_scope *scope, const irl_templates *templates,
                                const struct irl_template **ret)
{
    IRL_EACH(template, templates) {
        bool holds = true;
        if (template->condition)
            IRL_TRY(irl_rule_test(scope, template->condition, &holds));
        if (holds) {
            *ret = template;
            break;
        }
    }
    return NULL;
}

static struct irl_error *print_parts(struct irl_printer *printer, struct irl_rule_scope *scope,
                                     const struct irl_template *template);

static struct irl_error *print_form(struct irl_printer *printer, const struct irl_form *form,
                                    struct irl_node *subject, const struct irl_rule *rule,
                                    const struct irl_item *item)
{
    struct irl_rule_scope scope = irl_rule_scope(printer->viewer, rule, subject, item);
    const struct irl_template *template = NULL;
    IRL_TRY(choose(&scope, &form->text, &template));
    return template ? print_parts(printer, &scope, template) : NULL;
}

static void print_item(struct irl_printer *printer, struct irl_node *node)
{
    const struct listed *listed = node->data;
    const struct listing *listing = listed->listing;
    const struct irl_item *item = &listed->item;
    struct irl_viewer *viewer = irl_printer_viewer(printer);
    struct irl_node *subject = irl_open(viewer, &item->entry.value);
    printer->element = subject;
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
    struct listed *listed = IRL_NEW(viewer->arena, struct listed);
    *listed = (struct listed){listing, {listing->owner, index}};
    struct irl_item *item = &listed->item;
    if (listing->part->formats & IRL_FORMAT_FIELDS) {
        const struct irl_row *field = &irl_node_fields(viewer, listing->list)->at[index];
        item->entry = (struct irl_entry){irl_value_text(viewer->stop, field->name), field->value};
    } else {
        item->entry = irl_node_element(viewer, listing->list,
                                       listing->order ? listing->order[index].index : index);
    }
    return (struct irl_entry){
        .value = irl_node_value(viewer, (struct irl_node){.ops = &ops, .data = listed})};
}

// NULL unless @p node is all that its class and its address make of it.
static struct irl_node *reopen(struct irl_viewer *other, const struct irl_node *node)
{
    if (!node || node->value.node || !irl_value_in_memory(&node->value) ||
        irl_value_kind(&node->value) != IRL_TYPE_STRUCT)
        return NULL;
    struct irl_node *again = irl_open(other, &node->value);
    return again->ops == node->ops && again->count == node->count && !again->trouble ? again : NULL;
}

static struct irl_node *open_listing(struct irl_viewer *viewer, struct listing listing,
                                     uint64_t count);

static struct irl_node *reopen_listing(struct irl_viewer *other, const struct irl_node *node)
{
    struct listing listing = *(const struct listing *)node->data;
    listing.owner = reopen(other, listing.owner);
    listing.list = reopen(other, listing.list);
    return listing.owner && listing.list ? open_listing(other, listing, node->count) : NULL;
}

static int compare_keys(const void *a, const void *b)
{
    return strverscmp(((const struct sort_key *)a)->text, ((const struct sort_key *)b)->text);
}

static struct sort_key *sorted_keys(struct irl_viewer *viewer, struct irl_node *map)
{
    struct sort_key *keys = irl_arena_alloc(viewer->arena, map->count * sizeof *keys);
    for (uint64_t i = 0; i < map->count; i++) {
        struct irl_entry entry = irl_node_element(viewer, map, i);
        keys[i] = (struct sort_key){"", i};
        if (entry.key.type)
            keys[i].text = viewer->views->rules->summary(viewer, &entry.key, (struct irl_style){0});
    }
    qsort(keys, map->count, sizeof *keys, compare_keys);
    return keys;
}

static struct irl_node *open_listing(struct irl_viewer *viewer, struct listing listing,
                                     uint64_t count)
{
    bool sorts = irl_home_viewer(viewer)->sorts_keys && listing.list->keyed && count <= SORT_LIMIT;
    listing.order = sorts ? sorted_keys(viewer, listing.list) : NULL;
    static const struct irl_node_ops ops = {.element = listing_element, .reopen = reopen_listing};
    void *data = irl_arena_copy(viewer->arena, &listing, sizeof listing);
    return irl_node_value(viewer, (struct irl_node){.ops = &ops, .data = data, .count = count})
        .node;
}

static struct irl_error *print_list(struct irl_printer *printer, struct irl_rule_scope *scope,
                                    const struct irl_template_part *part, struct irl_node *list,
                                    struct irl_style each)
{
    struct irl_viewer *viewer = scope->view.viewer;
    struct irl_list_style style = {each, .lines = part->formats & IRL_FORMAT_LINES,
                                   .fields = part->formats & IRL_FORMAT_FIELDS,
                                   .separator = part->text};
    if (irl_is_invalid(viewer->stop, list->words)) {
        irl_print(printer, list->words);
        return NULL;
    }
    if (!style.fields && !irl_node_has_elements(list))
        return irl_fail("the formats `list` and `lines` need a container");
    uint64_t count = style.fields ? irl_node_fields(viewer, list)->count : list->count;
    if (style.fields && !count && list->note)
        return irl_fail("its fields are not known");
    if (part->form) {
        list = open_listing(viewer, (struct listing){scope->rule, part, scope->view.subject, list},
                            count);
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
    const char *dot = formats & IRL_FORMAT_LAST ? strchr(node->string->text, '.') : NULL;
    const char *word = dot ? dot + 1 : node->string->text;
    irl_buf_add_escaped(&text, word, strlen(word));
    if (formats & IRL_FORMAT_NAME)
        irl_print_name(printer, text.length ? text.data : "v", owner);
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

static struct irl_error *print_choice(struct irl_printer *printer, struct irl_rule_scope *scope,
                                      const irl_strings *choices, const struct irl_value *value)
{
    uint64_t number = 0;
    IRL_TRY(irl_expr_integer(&scope->view.host, value, &number));
    if (number >= choices->count || !*choices->at[number])
        return irl_fail("it has no word for %" PRId64, (int64_t)number);
    irl_print(printer, choices->at[number]);
    return NULL;
}

static struct irl_error *print_formatted(struct irl_printer *printer, struct irl_rule_scope *scope,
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
    if (formats & IRL_FORMAT_TIGHT)
        style.precedence = INT_MAX;
    else if (formats & IRL_FORMAT_RIGHT)
        style.precedence = precedence + 1;
    else if (formats & IRL_FORMAT_LEFT)
        style.precedence = precedence;
    else
        style.precedence = 0;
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

static struct irl_error *print_value(struct irl_printer *printer, struct irl_rule_scope *scope,
                                     const struct irl_template_part *part, int precedence)
{
    struct irl_value value;
    IRL_TRY(irl_rule_evaluate(scope, part->expr, &value));
    if (part->formats & IRL_FORMAT_BLOCK) {
        irl_print_indent(printer, 1);
        irl_print_break(printer, " ");
    }
    IRL_TRY(print_formatted(printer, scope, part, &value, precedence));
    if (part->formats & IRL_FORMAT_BLOCK)
        irl_print_indent(printer, -1);
    return NULL;
}

static struct irl_error *print_parts(struct irl_printer *printer, struct irl_rule_scope *scope,
                                     const struct irl_template *template)
{
    for (size_t next = 0; next < template->parts.count;) {
        const struct irl_template_part *part = &template->parts.at[next++];
        bool holds = false;
        if (++printer->parts > PART_LIMIT) // forms that each use the last one twice
            return irl_fail("its text has more than %d parts", PART_LIMIT);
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
                IRL_TRY(irl_rule_test(scope, part->expr, &holds));
            next = holds ? next : part->skip_to;
            break;
        }
    }
    return NULL;
}

// Leaves @p printed alone if no template's condition holds.
static struct irl_error *print_first(struct irl_printer *printer, struct irl_node *subject,
                                     const struct irl_rule *rule, bool in_full, bool *printed)
{
    struct irl_rule_scope scope = irl_rule_scope(printer->viewer, rule, subject, NULL);
    const struct irl_template *template = NULL;
    if (in_full)
        IRL_TRY(choose(&scope, &rule->summary, &template));
    if (!template)
        IRL_TRY(choose(&scope, &rule->text, &template));
    if (!template)
        return NULL;
    if (template->precedence)
        irl_print_precedence(printer, template->precedence);
    IRL_TRY(print_parts(printer, &scope, template));
    *printed = true;
    return NULL;
}

static bool is_in_full(const struct irl_rule *with_text, const struct irl_style *style)
{
    return style->own_row || (style->whole && (!with_text || with_text->named));
}

// False if nothing was printed. After a misfit, the text is the built-in one.
static bool print_custom(struct irl_printer *printer, struct irl_node *node,
                         struct irl_custom *custom)
{
    bool printed = false, in_full = is_in_full(custom->view->text, printer->style);
    IRL_EACH(rule, &custom->view->rules) {
        struct irl_error *error = print_first(printer, custom->subject, *rule, in_full, &printed);
        if (error) {
            irl_print_restart(printer);
            irl_rule_misfit(printer->viewer, node, *rule, error);
        }
        if (error || printed)
            break;
    }
    return printed;
}

bool irl_rule_print(struct irl_printer *printer, struct irl_node *node)
{
    for (struct irl_custom *custom = node->custom; custom; custom = custom->under->custom)
        if (print_custom(printer, node, custom))
            return true;
    bool printed = false;
    struct irl_error *error = NULL;
    if (node->rule)
        error = print_first(printer, node, node->rule, is_in_full(node->rule, printer->style),
                            &printed);
    if (error) {
        irl_print_restart(printer);
        irl_rule_misfit(printer->viewer, node, node->rule, error);
    }
    return printed;
}

uint64_t irl_text_identity(const struct irl_node *node, const struct irl_style *style)
{
    if (!node->identity || (!node->custom && (node->string || irl_node_pointee(node))))
        return 0;
    const struct irl_view *view = node->custom ? node->custom->view : NULL;
    const struct irl_rule *rule = node->rule;
    // A node's summary may hold its text, which is no cycle.
    bool in_full = (view && view->has_summary && is_in_full(view->text, style)) ||
                   (rule && rule->summary.count && is_in_full(rule, style)) ||
                   (node->ops->print && (style->own_row || style->whole));
    uintptr_t how[] = {view ? (uintptr_t)view : (uintptr_t)node->ops, in_full};
    return irl_hash(irl_node_identity(node), how, sizeof how);
}
