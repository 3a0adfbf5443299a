// Applying rules to a node when it is opened: what it is, counts as and contains.
#include "rules.h"

enum { SUBCLASS_LIMIT = 8 };

static struct irl_error *set_kind(struct irl_viewer *viewer, struct irl_node *node,
                                  const struct irl_rule *rule)
{
    struct irl_rule_scope scope = irl_rule_scope(viewer, rule, node, NULL);
    struct irl_value value;
    IRL_TRY(irl_rule_evaluate(&scope, rule->kind, &value));
    const char *text = irl_full_text(&value);
    if (!text && irl_value_kind(&value) == IRL_TYPE_ENUM)
        text = irl_summary(viewer, &value, (struct irl_style){0});
    if (!text)
        text = irl_node_text(irl_open(viewer, &value));
    if (!text)
        return irl_fail("`kind` is neither a string nor an enum");
    node->kind = text;
    return NULL;
}

static struct irl_error *set_value(struct irl_viewer *viewer, struct irl_node *node,
                                   const struct irl_rule *rule)
{
    struct irl_rule_scope scope = irl_rule_scope(viewer, rule, node, NULL);
    struct irl_value value;
    IRL_TRY(irl_rule_evaluate(&scope, rule->value, &value));
    const struct irl_node *inner = irl_open(viewer, &value);
    node->number = inner->number;
    node->string = inner->string;
    if (inner->string && inner->string->unquoted) // a word is one only on its own node
        node->string = irl_string_of(viewer, inner->string->text, inner->string->length);
    return NULL;
}

// ---- Views of files, which go on top of what is built in ----

// What the node showed before is still what the rule's names mean.
static struct irl_error *replace_content(struct irl_viewer *viewer, struct irl_node *node,
                                         const struct irl_view *view, const struct irl_node *shown)
{
    struct irl_node *subject = irl_node_copy(viewer, shown);
    if (view->edits_rows || view->subclass)
        irl_custom_attach(viewer, subject, view);
    struct irl_rule_scope scope = irl_rule_scope(viewer, view->content, subject, NULL);
    struct irl_node *filled = irl_node_copy(viewer, node); // so that a failure changes nothing
    irl_node_clear_content(filled);
    IRL_TRY(irl_rule_fill(&scope, filled));
    irl_node_become(node, filled);
    return NULL;
}

static void label(struct irl_viewer *viewer, struct irl_node *node, const struct irl_view *view)
{
    struct irl_error *error = view->kind ? set_kind(viewer, node, view->kind) : NULL;
    if (error)
        irl_rule_misfit(viewer, node, view->kind, error);
    if (!view->node || irl_node_language(node))
        return;
    struct irl_type *type = node->object.type ? node->object.type : node->value.type;
    node->kind = node->kind ? node->kind : irl_simple_name(viewer->arena, irl_class_name(type));
    node->labelled = view->node->node;
    if (!node->key)
        node->is_ir_object = node->labelled && irl_value_kind(&node->value) == IRL_TYPE_STRUCT;
}

static void apply_view(struct irl_viewer *viewer, struct irl_node *node,
                       const struct irl_view *view, const struct irl_node *shown)
{
    struct irl_error *error = view->content ? replace_content(viewer, node, view, shown) : NULL;
    if (error)
        return irl_rule_misfit(viewer, node, view->content, error);
    node->viewed = true;
    if (node->trouble)
        return;
    if (view->alone && !view->content)
        node->rule = NULL;
    irl_custom_attach(viewer, node, view);
    label(viewer, node, view);
    error = view->value ? set_value(viewer, node, view->value) : NULL;
    if (error)
        irl_rule_misfit(viewer, node, view->value, error);
}

// The real class may have a `subclass` of its own. @return the view of the last class found.
static const struct irl_view *descend(struct irl_viewer *viewer, struct irl_node *node,
                                      const struct irl_view *view)
{
    const struct irl_rule *used = NULL;
    for (int i = 0; i < SUBCLASS_LIMIT && view->subclass && view->subclass != used; i++) {
        used = view->subclass;
        struct irl_error *error = irl_rule_subclass(viewer, node, used);
        if (error)
            irl_rule_misfit(viewer, node, used, error);
        if (error || used->subclass->of)
            break;
        const struct irl_view *real = irl_view_for(viewer->views->rules, node->object.type, NULL);
        view = real ? real : view;
    }
    return view;
}

static void apply_to_own_type(struct irl_viewer *viewer, struct irl_node *node)
{

    const char *name;
    struct irl_value whole = irl_value_whole(viewer->stop, &node->value, &name);
    const struct irl_view *view = irl_view_for(viewer->views->rules, whole.type, NULL);
    if (!view)
        return;
    const struct irl_node *shown = node;
    bool afresh = view->alone || view->subclass;
    if (afresh || (view->content && (node->viewed || node->trouble))) {
        if (!afresh)
            shown = irl_node_copy(viewer, node);
        irl_node_reset(node);
        irl_open_plain(viewer, node);
    }
    if (!node->trouble)
        view = descend(viewer, node, view);
    if (!node->trouble)
        apply_view(viewer, node, view, shown);
}

void irl_view_files_apply(struct irl_viewer *viewer, struct irl_node *node)
{
    struct irl_rules *rules = viewer->views->rules;
    if (!rules->own.count)
        return;
    // A handle of the built-in views takes the view of its object, and then one of its own.
    bool is_object = node->key && !node->custom && !irl_node_pointee(node) && !node->trouble;
    const struct irl_view *view =
        is_object ? irl_view_for(rules, node->real.type, node->key) : NULL;
    if (view)
        apply_view(viewer, node, view, node);
    if (!is_object || !node->is_ir_object)
        apply_to_own_type(viewer, node);
}

// ---- Built-in rules ----

static struct irl_error *shape(struct irl_viewer *viewer, struct irl_node *node,
                               const struct irl_rule *rule)
{
    struct irl_rule_scope scope = irl_rule_scope(viewer, rule, node, NULL);
    if (rule->as)
        return irl_rule_fill(&scope, node);
    if (rule->kind)
        IRL_TRY(set_kind(viewer, node, rule));
    if (rule->value)
        IRL_TRY(set_value(viewer, node, rule));
    if (rule->items.count)
        IRL_TRY(irl_rule_fill(&scope, node));
    node->rule = rule;
    node->viewed = true;
    return NULL;
}

void irl_rule_apply(struct irl_viewer *viewer, struct irl_node *node, const struct irl_rule *rule)
{
    if (!rule || node->trouble)
        return;
    // Most rules are text alone, and large IR is printed faster without the state that rows need.
    if (rule->fields.count || rule->hide.count || rule->rename.count || rule->subclass ||
        (rule->node && !rule->kind)) {
        const struct irl_view *view = irl_view_of_rule(viewer->views->rules, rule);
        return apply_view(viewer, node, descend(viewer, node, view), node);
    }
    struct irl_error *error = shape(viewer, node, rule);
    if (error)
        irl_rule_misfit(viewer, node, rule, error);
}
