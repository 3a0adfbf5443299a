// Making nodes, and reading them whatever their kind.
#include "rules/rules.h"

enum { OPEN_DEPTH_LIMIT = 64, EFFORT_OF_OPENING = 100 };

static const struct irl_node_ops default_ops;

// ---- Making ----

// 0 for a value that has no address, and so is opened anew each time.
static uint64_t cache_key(const struct irl_value *value)
{
    uint64_t parts[] = {(uintptr_t)value->type, value->place.address,
                        value->raw | value->bit_offset << 8 | value->bit_size << 16};
    return irl_value_in_memory(value) ? irl_hash(0, parts, sizeof parts) : 0;
}

struct irl_node *irl_open(struct irl_viewer *viewer, const struct irl_value *value)
{
    if (value->node)
        return value->node;
    if (viewer->changes != viewer->stop->changes)
        irl_viewer_forget(viewer);
    viewer->changes = viewer->stop->changes;
    viewer->stop->effort += EFFORT_OF_OPENING;
    uint64_t key = cache_key(value);
    struct irl_node *node = key ? irl_table_get(&viewer->nodes, key) : NULL;
    if (node)
        return node;
    node = IRL_NEW(viewer->arena, struct irl_node);
    node->ops = &default_ops;
    node->value = *value;
    node->value.is_ancestor = false;
    viewer->depth++;
    if (value->place.trouble)
        node->trouble = value->place.trouble;
    else if (viewer->depth > OPEN_DEPTH_LIMIT)
        node->trouble = irl_invalid(viewer->stop, "it leads to itself");
    else
        viewer->views->open(viewer, node);
    viewer->depth--;
    if (key && !irl_interrupted())
        irl_table_put(&viewer->nodes, key, node);
    return node;
}

void irl_node_reset(struct irl_node *node)
{
    *node = (struct irl_node){.value = node->value, .ops = &default_ops};
}

void irl_node_clear_content(struct irl_node *node)
{
    node->ops = &default_ops;
    node->string = NULL;
    node->words = NULL;
    node->number.type = NULL;
    node->keyed = false;
    node->via_pointer = false;
    node->rule = NULL;
    node->cache = NULL;
}

struct irl_node *irl_node_copy(struct irl_viewer *viewer, const struct irl_node *node)
{
    struct irl_node *copy = irl_arena_copy(viewer->arena, node, sizeof *node);
    copy->cache = NULL;
    return copy;
}

void irl_node_become(struct irl_node *node, const struct irl_node *other)
{
    struct irl_value own = node->value;
    *node = *other;
    node->value = own;
    node->cache = NULL;
}

void irl_node_forward(struct irl_viewer *viewer, struct irl_node *node,
                      const struct irl_value *inner)
{
    irl_node_become(node, irl_open(viewer, inner));
    node->viewed = true;
    node->via_pointer = false;
    node->is_ir_object = false;
}

struct irl_value irl_node_value(struct irl_viewer *viewer, struct irl_node node)
{
    struct irl_node *copy = irl_node_copy(viewer, &node);
    if (!copy->ops)
        copy->ops = &default_ops;
    copy->value =
        (struct irl_value){.type = irl_type_builtin(viewer->stop->modules, IRL_VOID), .node = copy};
    return copy->value;
}

struct irl_value irl_words(struct irl_viewer *viewer, const char *text)
{
    return irl_node_value(viewer, (struct irl_node){.words = text});
}

void irl_add_member_rows(struct irl_viewer *viewer, const struct irl_value *object, irl_rows *into)
{
    IRL_EACH(field, &irl_type_layout(object->type)->fields)
        IRL_PUSH(viewer->arena, into,
                 {.name = field->name, .value = irl_value_field(viewer->stop, object, field)});
}

const char *irl_no_searched_field(struct irl_viewer *viewer, const struct irl_node *node)
{
    (void)viewer, (void)node;
    return "";
}

// ---- What a node is ----

struct irl_node *irl_node_object(struct irl_node *node)
{
    while (irl_node_pointee(node))
        node = irl_node_pointee(node);
    return node;
}

uint64_t irl_node_identity(const struct irl_node *node)
{
    if (!node->identity || node->key)
        return node->identity;
    // A class and its first member share an address. Each unit has its own copy of a class, so
    // only the name tells.
    const char *name = irl_type_canonical(node->real.type ? node->real.type : node->value.type);
    return irl_hash(node->identity, name, strlen(name));
}

const char *irl_shown_type(const struct irl_node *node, const struct irl_value *value)
{
    if (node->type_name || value->node)
        return node->type_name;
    return irl_type_name(value->type);
}

const char *irl_node_note(const struct irl_node *node)
{
    for (const struct irl_custom *custom = node->custom; custom; custom = custom->under->custom)
        if (custom->note)
            return custom->note;
    if (!node->note && irl_node_pointee(node))
        return irl_node_note(irl_node_pointee(node));
    return node->note;
}

struct irl_value irl_pointer_to_object(struct irl_viewer *viewer, const struct irl_node *node)
{
    struct irl_stop *stop = viewer->stop;
    if (node->real.type)
        return irl_value_from_bits(stop, irl_type_pointer_to(node->real.type),
                                   node->real.place.address);
    return irl_value_from_bits(stop, irl_type_pointer_to(irl_type_builtin(stop->modules, IRL_VOID)),
                               node->identity);
}

// ---- What it holds ----

struct irl_node_cache *irl_node_cache(struct irl_viewer *viewer, struct irl_node *node)
{
    if (!node->cache)
        node->cache = IRL_NEW(viewer->arena, struct irl_node_cache);
    return node->cache;
}

// A view's field is missing while it is being worked out. Such a list is still kept for as long as
// that lasts, since a loop asks for it at each turn.
static bool may_be_partial(struct irl_viewer *viewer, struct irl_node *node)
{
    return irl_interrupted() || (viewer->views->rules->nesting && irl_node_object(node)->custom);
}

static void add_members_in_order(struct irl_viewer *viewer, struct irl_node *node, irl_rows *into)
{
    irl_add_member_rows(viewer, &node->object, into);
    for (size_t i = 0, left = into->count; left && node->ops->comes_last; left--) {
        struct irl_row field = into->at[i];
        if (node->ops->comes_last(viewer, node, &field)) {
            IRL_REMOVE(into, i);
            into->at[into->count++] = field;
        } else {
            i++;
        }
    }
}

const irl_rows *irl_node_fields(struct irl_viewer *viewer, struct irl_node *node)
{
    static const irl_rows none;
    if (node->trouble)
        return &none;
    struct irl_node_cache *cache = irl_node_cache(viewer, node);
    if (cache->fields && cache->changes == viewer->stop->changes &&
        (!cache->is_partial || may_be_partial(viewer, node)))
        return cache->fields;
    irl_rows *fields = IRL_NEW(viewer->arena, irl_rows);
    if (node->custom)
        node->custom->ops->fields(viewer, node, fields);
    else if (node->ops->fields)
        node->ops->fields(viewer, node, fields);
    else if (node->object.type && !node->ops->element && (!node->string || node->labelled))
        add_members_in_order(viewer, node, fields);
    cache->fields = fields;
    cache->is_partial = may_be_partial(viewer, node);
    cache->changes = viewer->stop->changes;
    return fields;
}

bool irl_node_shown_member(struct irl_viewer *viewer, struct irl_node *node, const char *name,
                           struct irl_value *ret)
{
    if (node->custom)
        return node->custom->ops->member(viewer, node, name, ret);
    // A pointer's own operation asks its target for this member alone, which is less work.
    if (node->ops->fields && !irl_node_pointee(node))
        IRL_EACH(field, irl_node_fields(viewer, node))
            if (irl_equal(field->name, name)) {
                *ret = field->value;
                return true;
            }
    if (node->object.type && irl_value_member(viewer->stop, &node->object, name, ret))
        return true;
    return node->ops->member && !node->trouble && node->ops->member(viewer, node, name, ret);
}

bool irl_node_member(struct irl_viewer *viewer, struct irl_node *node, const char *name,
                     struct irl_value *ret)
{
    return irl_node_shown_member(viewer, node, name, ret) ||
           irl_value_member(viewer->stop, &node->value, name, ret);
}

struct irl_entry irl_node_element(struct irl_viewer *viewer, struct irl_node *node, uint64_t index)
{
    return node->ops->element(viewer, node, index);
}

struct irl_node *irl_container_of(struct irl_viewer *viewer, struct irl_node *node)
{
    if (!node->labelled || node->ops->element)
        return node;
    struct irl_node *only = NULL;
    IRL_EACH(field, irl_node_fields(viewer, node)) {
        struct irl_node *child = irl_open(viewer, &field->value);
        if (child->trouble || irl_equal(field->name, "span")) // its place in the source
            continue;
        if (only)
            return node;
        only = child;
    }
    return only && irl_node_has_elements(only) ? only : node;
}

const char *irl_full_text(const struct irl_value *value)
{
    if (value->node || irl_value_kind(value) != IRL_TYPE_TEXT)
        return NULL;
    return (const char *)value->place.bytes;
}
