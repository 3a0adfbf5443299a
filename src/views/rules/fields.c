// The rows that a view adds, hides and renames.
#include "rules.h"

// A field is worked out once, when it is first needed.
struct irl_known_field {
    enum { UNKNOWN, IN_PROGRESS, PRESENT, ABSENT, MISFIT } state;
    struct irl_value value;
};

static void print_misfit(struct irl_printer *printer, struct irl_node *node)
{
    if (irl_node_note(node))
        irl_print(printer, irl_invalid(irl_printer_viewer(printer)->stop, "its view does not fit"));
}

static struct irl_error *work_out(struct irl_viewer *viewer, struct irl_node *holder,
                                  const struct irl_rule *field, struct irl_known_field *known)
{
    struct irl_rule_scope scope = irl_rule_scope(viewer, field, holder, NULL);
    bool holds = true;
    if (field->condition)
        IRL_TRY(irl_rule_test(&scope, field->condition, &holds));
    if (!holds)
        return NULL;
    if (field->as && !field->text.count)
        return irl_rule_evaluate(&scope, field->as, &known->value);
    static const struct irl_node_ops only_text = {.print = print_misfit};
    bool has_content = field->as || field->items.count;
    struct irl_value value =
        irl_node_value(viewer, (struct irl_node){.ops = has_content ? NULL : &only_text});
    if (has_content)
        IRL_TRY(irl_rule_fill(&scope, value.node));
    value.node->viewed = value.node->labelled = false;
    if (field->text.count) {
        irl_custom_attach(viewer, value.node, irl_view_of_rule(viewer->views->rules, field));
        value.node->custom->subject = holder;
    }
    known->value = value;
    return NULL;
}

// While a field is being worked out, its name means the member.
static const struct irl_known_field *field_at(struct irl_viewer *viewer, struct irl_custom *custom,
                                              size_t index)
{
    const irl_rule_list *fields = &custom->view->fields;
    if (!custom->fields)
        custom->fields = irl_arena_alloc(viewer->arena, fields->count * sizeof *custom->fields);
    struct irl_known_field *known = &custom->fields[index];
    if (known->state != UNKNOWN)
        return known;
    *known = (struct irl_known_field){IN_PROGRESS};
    struct irl_error *error = work_out(viewer, custom->subject, fields->at[index], known);
    known->state = error || known->value.type ? PRESENT : ABSENT;
    const struct irl_rules *rules = viewer->views->rules;
    if (irl_interrupted() || (rules->nesting && rules->too_deep)) { // no answer of its own
        known->state = UNKNOWN;
        irl_error_destroy(error);
    } else if (error && error->code == IRL_ERROR_UNKNOWN) {
        known->state = MISFIT;
        irl_rule_misfit(viewer, custom->subject, fields->at[index],
                        irl_error_wrap(error, "in `%s`", fields->at[index]->name));
    } else if (error) {
        known->value = irl_rule_failure(viewer, error);
    }
    return known;
}

static bool custom_member(struct irl_viewer *viewer, struct irl_node *node, const char *name,
                          struct irl_value *ret)
{
    struct irl_custom *custom = node->custom;
    const struct irl_view *view = custom->view;
    for (size_t i = 0; i < view->fields.count; i++) {
        const struct irl_known_field *known =
            irl_equal(view->fields.at[i]->name, name) ? field_at(viewer, custom, i) : NULL;
        if (known && known->state == PRESENT) {
            *ret = known->value;
            return true;
        }
    }
    const char *member = irl_view_renamed(view, name, true);
    return (member && irl_node_member(viewer, custom->under, member, ret)) ||
           irl_node_member(viewer, custom->under, name, ret);
}

// Beside elements that stand for a base, the members that the class adds to it.
static irl_rows members_of(struct irl_viewer *viewer, const struct irl_custom *custom)
{
    const struct irl_value *object = &custom->under->object;
    struct irl_type *base = custom->view->content_base;
    if (!base || custom->view->content->as || !object->type)
        return *irl_node_fields(viewer, custom->under);
    irl_rows rows = {0};
    IRL_EACH(field, &irl_type_layout(object->type)->fields)
        if (!irl_type_field(base, field->declared))
            IRL_PUSH(viewer->arena, &rows,
                     {.name = field->name, .value = irl_value_field(viewer->stop, object, field)});
    return rows;
}

static bool has_row(const irl_rows *rows, const char *name)
{
    IRL_EACH(row, rows)
        if (irl_equal(row->name, name))
            return true;
    return false;
}

// Where a field does not fit, no member is hidden.
static void custom_fields(struct irl_viewer *viewer, struct irl_node *node, irl_rows *into)
{
    struct irl_custom *custom = node->custom;
    const struct irl_view *view = custom->view;
    if (!view->edits_rows) {
        *into = *irl_node_fields(viewer, custom->under);
        return;
    }
    bool fits = true;
    for (size_t i = 0; i < view->fields.count; i++) {
        const struct irl_known_field *known = field_at(viewer, custom, i);
        fits &= known->state != MISFIT;
        if (known->state == PRESENT)
            IRL_PUSH(viewer->arena, into,
                     {.name = view->fields.at[i]->name, .value = known->value});
    }
    irl_rows members = members_of(viewer, custom);
    IRL_EACH(member, &members) {
        struct irl_row row = *member;
        const char *name = irl_view_renamed(view, row.name, false);
        row.name = name ? name : row.name;
        bool is_taken =
            has_row(into, row.name) || (!name && irl_view_renamed(view, row.name, true));
        if (!is_taken && !(fits && irl_view_hides(view, member->name)))
            IRL_PUSH(viewer->arena, into, row);
    }
}

void irl_custom_attach(struct irl_viewer *viewer, struct irl_node *node,
                       const struct irl_view *view)
{
    static const struct irl_node_ops ops = {.fields = custom_fields, .member = custom_member};
    struct irl_custom *custom = IRL_NEW(viewer->arena, struct irl_custom);
    *custom =
        (struct irl_custom){&ops, view, .subject = node, .under = irl_node_copy(viewer, node)};
    node->custom = custom;
    node->cache = NULL;
}

void irl_custom_raw(struct irl_viewer *viewer, struct irl_node *raw, const struct irl_node *shown)
{
    const struct irl_node *own = irl_node_object(raw);
    if (irl_node_pointee(shown))
        shown = irl_node_pointee(shown);
    if (!shown->custom || shown->key || raw->trouble || !shown->real.type ||
        !irl_value_in_memory(&shown->real))
        return;
    // A handle keeps its own members: its object lies elsewhere.
    if (own->identity - shown->identity >= irl_type_size(shown->real.type))
        return;
    raw->real = shown->real;
    raw->real.raw = true;
    if (irl_node_pointee(raw))
        raw->data = irl_open(viewer, &raw->real);
    else
        raw->object = raw->real;
    raw->identity = shown->identity;
    if (shown->labelled)
        raw->words = irl_arena_format(viewer->arena, "%s @0x%" PRIx64,
                                      irl_class_name(shown->real.type), shown->identity);
}
