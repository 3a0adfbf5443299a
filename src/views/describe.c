// What an editor shows of one value.
#include "numbers.h"

struct irl_value irl_settable_part(struct irl_viewer *viewer, const struct irl_value *value)
{
    struct irl_node *node = irl_open(viewer, value);
    return node->number.type && !node->key ? node->number : irl_value_referent(viewer->stop, value);
}

static const char *own_summary(struct irl_viewer *viewer, const struct irl_value *value,
                               struct irl_node *node)
{
    struct irl_style style = {.own_row = true};
    if (viewer->hex || value->node)
        return irl_summary(viewer, value, style);
    struct irl_node_cache *cache = irl_node_cache(viewer, node);
    if (cache->summary)
        return cache->summary;
    const char *summary = irl_summary(viewer, value, style);
    if (!irl_interrupted())
        cache->summary = summary;
    return summary;
}

static uint64_t address_of(const struct irl_value *value)
{
    return irl_value_in_memory(value) ? value->place.address : 0;
}

static bool has_named_rows(struct irl_viewer *viewer, struct irl_node *node)
{
    return node->viewed || irl_node_note(node) || (node->ops->has_fields && !node->trouble) ||
           irl_node_fields(viewer, node)->count;
}

struct irl_description irl_describe(struct irl_viewer *viewer, const struct irl_value *value)
{
    const char *number = irl_bare_number_text(viewer, viewer->arena, value, false);
    if (number)
        return (struct irl_description){.summary = number,
                                        .type = irl_type_name(value->type),
                                        .address = address_of(value),
                                        .is_settable = true};
    struct irl_node *node = irl_open(viewer, value);
    const char *summary = own_summary(viewer, value, node);
    struct irl_value part = irl_settable_part(viewer, value);
    enum irl_type_kind kind = irl_value_kind(&part);
    bool has_target = node->identity || kind == IRL_TYPE_POINTER;
    return (struct irl_description){
        .summary = value->is_ancestor ? irl_ancestor_summary(viewer, summary) : summary,
        .type = irl_shown_type(node, value),
        .address = has_target ? node->identity : address_of(&node->value),
        .element_count = irl_element_count(viewer, value),
        .has_named = has_named_rows(viewer, node),
        .has_view = node->viewed,
        .is_invalid = irl_is_invalid(viewer->stop, node->words ? node->words : node->trouble),
        .is_ir = irl_node_is_ir(node),
        .language = irl_node_language(node),
        .source = node->ops->source ? node->ops->source(viewer, node) : NULL,
        .is_settable = irl_kind_is_number(kind) || kind == IRL_TYPE_POINTER};
}

const char *irl_copy_text(struct irl_viewer *viewer, const struct irl_value *value)
{
    const struct irl_node *node = irl_open(viewer, value);
    if (irl_node_is_ir(node) || ((node->string || node->ops->copies_whole) && !node->trouble))
        return irl_document(viewer, value);
    return irl_describe(viewer, value).summary;
}

struct irl_error *irl_printable(struct irl_viewer *viewer, const struct irl_value *value,
                                struct irl_printable *ret)
{
    const struct irl_node *node = irl_node_object(irl_open(viewer, value));
    const struct irl_framework *framework = node->framework;
    *ret = (struct irl_printable){.framework = framework, .address = node->identity};
    if (!node->trouble && node->identity && framework && framework->printed_as)
        ret->class_name = framework->printed_as(viewer, node);
    if (ret->class_name)
        return NULL;
    return irl_fail("`%s` is no live object of a compiler's IR, so no printer is given it",
                    irl_describe(viewer, value).summary);
}
