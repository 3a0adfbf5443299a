// Putting the views together, and choosing the one that opens a value.
#include "rules/rules.h"

// A row of raw members still says which IR node they are of.
static const char *raw_words(struct irl_viewer *viewer, struct irl_node *shown)
{
    if (!shown->key || !shown->identity)
        return NULL;
    const char *address =
        irl_arena_format(viewer->arena, "%s @0x%" PRIx64, shown->key, shown->identity);
    const struct irl_node *pointee = irl_node_pointee(shown);
    if (irl_node_language(shown) || (pointee && irl_node_language(pointee)))
        return address;
    if (shown->via_pointer && !shown->labelled)
        return NULL;
    return irl_arena_format(viewer->arena, "%s, %" PRIu64 " reference%s", address,
                            shown->references, shown->references == 1 ? "" : "s");
}

static void open_raw(struct irl_viewer *viewer, struct irl_node *node)
{
    struct irl_value viewed = node->value;
    viewed.raw = false;
    irl_open_plain(viewer, node);
    struct irl_node *shown = irl_open(viewer, &viewed);
    node->words = raw_words(viewer, shown);
    node->references = shown->references;
    irl_custom_raw(viewer, node, shown);
}

static void open_class(struct irl_viewer *viewer, struct irl_node *node)
{
    IRL_EACH_FRAMEWORK(framework, viewer->views->frameworks) {
        node->framework = framework; // a rule may ask while the node is still being opened
        bool is_claimed = framework->open && framework->open(viewer, node);
        if (!node->key)
            node->framework = NULL;
        if (is_claimed)
            return;
    }
    irl_open_plain(viewer, node);
    irl_rule_apply(viewer, node, irl_rule_for_type(viewer->views, node->object.type));
    IRL_EACH_FRAMEWORK(framework, viewer->views->frameworks)
        if (framework->open_derived && !node->trouble && !node->viewed && node->object.type)
            framework->open_derived(viewer, node);
}

static void open_value(struct irl_viewer *viewer, struct irl_node *node)
{
    struct irl_value value = node->value;
    enum irl_type_kind kind = irl_value_kind(&value);
    if (irl_type_change(value.type)) {
        node->trouble = irl_invalid(viewer->stop, "%s", irl_type_change(value.type));
    } else if (kind == IRL_TYPE_REFERENCE) {
        struct irl_value target = irl_value_target(viewer->stop, &value);
        const struct irl_node *referent = irl_open(viewer, &target);
        irl_node_become(node, referent);
        node->value = referent->value;
    } else if (value.raw) {
        open_raw(viewer, node);
    } else if (kind == IRL_TYPE_STRUCT) {
        open_class(viewer, node);
    } else {
        irl_open_plain(viewer, node);
    }
    if (!value.raw && kind != IRL_TYPE_REFERENCE)
        irl_view_files_apply(viewer, node);
}

struct irl_views *irl_views_create(struct irl_modules *modules,
                                   const struct irl_frameworks *frameworks)
{
    struct irl_views *views = irl_alloc(sizeof *views);
    views->modules = modules;
    views->frameworks = frameworks;
    views->open = open_value;
    views->expr_ops = &irl_view_expr_ops;
    views->rules = irl_rules_create(&views->arena, frameworks);
    views->rules->summary = irl_summary;
    IRL_EACH_FRAMEWORK(framework, frameworks)
        if (framework->init)
            framework->init(views);
    return views;
}

void irl_views_destroy(struct irl_views *views)
{
    if (!views)
        return;
    IRL_EACH(state, &views->states)
        if (state->type->deinit)
            state->type->deinit(state->data);
    IRL_EACH(findings, &views->findings)
        irl_table_deinit(&(*findings)->by_fact);
    irl_rules_deinit(views->rules);
    irl_arena_deinit(&views->arena);
    free(views);
}
