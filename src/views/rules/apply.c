// Applying a rule to a node when it is opened: what it is, counts as and contains.
#include "rules.h"

void irl_rule_misfit(struct irl_viewer *viewer, struct irl_node *node, const struct irl_rule *rule,
                     struct irl_error *error)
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
    if (rule->kind) {
        IRL_TRY(irl_expr_evaluate(&host.host, rule->kind, &value));
        if (!irl_full_text(&value))
            return irl_fail("`kind` is no text");
        node->kind = irl_full_text(&value);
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
        irl_rule_misfit(viewer, node, rule, error);
}
