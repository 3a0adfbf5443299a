// What an editor shows of one value.
#include "numbers.h"

struct irl_value irl_settable_part(struct irl_viewer *viewer, const struct irl_value *value)
{
    struct irl_node *node = irl_open(viewer, value);
    return node->number.type && !node->key ? node->number : irl_value_referent(viewer->stop, value);
}

uint64_t irl_element_count(struct irl_viewer *viewer, const struct irl_value *value)
{
    const struct irl_node *node = irl_open(viewer, value);
    return irl_node_has_elements(node) ? node->count : 0;
}

const char *irl_shown_type(const struct irl_node *node, const struct irl_value *value)
{
    return node->type_name || value->node ? node->type_name : irl_type_name(value->type);
}

struct irl_description irl_describe(struct irl_viewer *viewer, const struct irl_value *value)
{
    const char *number = irl_bare_number_text(viewer, viewer->arena, value, false);
    if (number)
        return (struct irl_description){.summary = number,
                                        .type = irl_type_name(value->type),
                                        .address =
                                            irl_value_in_memory(value) ? value->place.address : 0,
                                        .is_settable = true};
    struct irl_node *node = irl_open(viewer, value);
    bool keep = !viewer->hex && !value->node;
    const char *summary = keep && node->summary
                              ? node->summary
                              : irl_summary(viewer, value, (struct irl_style){.own_row = true});
    if (keep && !irl_interrupted())
        node->summary = summary;
    struct irl_value part = irl_settable_part(viewer, value);
    enum irl_type_kind kind = irl_value_kind(&part);
    return (struct irl_description){
        .summary = value->is_ancestor ? irl_ancestor_summary(viewer, summary) : summary,
        .type = irl_shown_type(node, value),
        .address = node->identity || kind == IRL_TYPE_POINTER ? node->identity
                   : irl_value_in_memory(&node->value)        ? node->value.place.address
                                                              : 0,
        .element_count = irl_element_count(viewer, value),
        .has_named = node->viewed || irl_node_note(node) || node->has_fields ||
                     irl_node_fields(viewer, node)->count,
        .has_view = node->viewed,
        .is_ir = irl_node_is_ir(node),
        .language = node->language,
        .source = node->source,
        .is_settable = irl_kind_is_number(kind) || kind == IRL_TYPE_POINTER};
}

const char *irl_copy_text(struct irl_viewer *viewer, const struct irl_value *value)
{
    const struct irl_node *node = irl_open(viewer, value);
    return irl_node_is_ir(node) || (node->string && !node->trouble)
               ? irl_document(viewer, value)
               : irl_describe(viewer, value).summary;
}

const char *irl_full_text(const struct irl_value *value)
{
    return !value->node && irl_value_kind(value) == IRL_TYPE_TEXT ? (const char *)value->place.bytes
                                                                  : NULL;
}
