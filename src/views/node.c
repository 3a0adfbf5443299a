// Opening values, and reading nodes.
#include "../frameworks/mlir/memory.h"
#include "rules/rules.h"

enum { OPEN_DEPTH_LIMIT = 64, EFFORT_OF_OPENING = 100 };

static const struct irl_node_ops default_ops;

struct irl_views *irl_views_create(struct irl_modules *modules,
                                   const struct irl_frameworks *frameworks)
{
    struct irl_views *views = irl_alloc(sizeof *views);
    views->modules = modules;
    views->frameworks = frameworks;
    views->rules = irl_rules_create(&views->arena);
    return views;
}

void irl_views_destroy(struct irl_views *views)
{
    if (!views)
        return;
    irl_tvm_destroy(views->tvm);
    irl_mlir_destroy(views->mlir);
    irl_llvm_destroy(views->llvm);
    irl_table_deinit(&views->loadable_ops);
    irl_table_deinit(&views->std_classes);
    IRL_EACH(findings, &views->findings)
        irl_table_deinit(&(*findings)->by_fact);
    irl_rules_deinit(views->rules);
    irl_arena_deinit(&views->arena);
    free(views);
}

void irl_viewer_init(struct irl_viewer *viewer, struct irl_views *views, struct irl_stop *stop)
{
    *viewer = (struct irl_viewer){
        .stop = stop, .arena = &stop->arena, .views = views, .engine_values = true};
}

void irl_viewer_forget(struct irl_viewer *viewer)
{
    irl_table_deinit(&viewer->nodes);
    irl_table_deinit(&viewer->positions);
}

void irl_viewer_deinit(struct irl_viewer *viewer)
{
    irl_viewer_forget(viewer);
}

void irl_views_return_to(struct irl_viewer *viewer)
{
    if (viewer->views->mlir)
        irl_mlir_of(viewer);
}

static void open_raw(struct irl_viewer *viewer, struct irl_node *node)
{
    struct irl_value viewed = node->value;
    viewed.raw = false;
    irl_open_plain(viewer, node);
    const struct irl_node *shown = irl_open(viewer, &viewed);
    if (shown->key && shown->identity &&
        (shown->language || (shown->pointee && shown->pointee->language)))
        node->words =
            irl_arena_format(viewer->arena, "%s @0x%" PRIx64, shown->key, shown->identity);
    else if (shown->key && shown->identity && (!shown->via_pointer || shown->labelled))
        node->words = irl_arena_format(viewer->arena, "%s @0x%" PRIx64 ", %" PRIu64 " reference%s",
                                       shown->key, shown->identity, shown->references,
                                       shown->references == 1 ? "" : "s");
    node->references = shown->references;
    irl_custom_raw(viewer, node, shown);
}

static void open_new(struct irl_viewer *viewer, struct irl_node *node)
{
    const struct irl_value *value = &node->value;
    if (value->place.trouble || viewer->depth > OPEN_DEPTH_LIMIT) {
        node->trouble =
            value->place.trouble ? value->place.trouble : "<invalid: it leads to itself>";
    } else if (irl_type_change(value->type)) {
        node->trouble = irl_invalid(viewer->stop, "%s", irl_type_change(value->type));
    } else if (irl_value_kind(value) == IRL_TYPE_REFERENCE) {
        struct irl_value target = irl_value_target(viewer->stop, value);
        *node = *irl_open(viewer, &target);
        node->fields = NULL;
    } else if (value->raw) {
        open_raw(viewer, node);
    } else if (irl_value_kind(value) != IRL_TYPE_STRUCT) {
        irl_open_plain(viewer, node);
    } else if (!irl_open_mlir(viewer, node) && !irl_open_std(viewer, node) &&
               !irl_open_tvm(viewer, node) && !irl_open_llvm(viewer, node)) {
        irl_open_plain(viewer, node);
        irl_tvm_complete_mutator(viewer, node);
        irl_rule_apply(viewer, node, irl_rules_for_type(viewer->views->rules, node->object.type));
        irl_open_std_heir(viewer, node);
    }
}

struct irl_node *irl_open(struct irl_viewer *viewer, const struct irl_value *value)
{
    if (value->node)
        return value->node;
    if (viewer->changes != viewer->stop->changes)
        irl_viewer_forget(viewer);
    viewer->changes = viewer->stop->changes;
    uint64_t parts[] = {(uintptr_t)value->type, value->place.address,
                        value->raw | value->bit_offset << 8 | value->bit_size << 16};
    uint64_t key = irl_value_in_memory(value) ? irl_hash(0, parts, sizeof parts) : 0;
    viewer->stop->effort += EFFORT_OF_OPENING;
    struct irl_node *node = key ? irl_table_get(&viewer->nodes, key) : NULL;
    if (node)
        return node;
    node = IRL_NEW(viewer->arena, struct irl_node);
    node->ops = &default_ops;
    node->value = *value;
    node->value.is_ancestor = false;
    viewer->depth++;
    open_new(viewer, node);
    if (!value->raw && !value->place.trouble && irl_value_kind(value) != IRL_TYPE_REFERENCE &&
        viewer->depth <= OPEN_DEPTH_LIMIT)
        irl_view_files_apply(viewer, node);
    viewer->depth--;
    if (key && !irl_interrupted())
        irl_table_put(&viewer->nodes, key, node);
    return node;
}

void irl_node_forward(struct irl_viewer *viewer, struct irl_node *node,
                      const struct irl_value *inner)
{
    struct irl_value own = node->value;
    *node = *irl_open(viewer, inner);
    node->value = own;
    node->viewed = true;
    node->via_pointer = node->is_ir_object = false;
    node->fields = NULL;
    node->summary = NULL;
}

struct irl_value irl_node_value(struct irl_viewer *viewer, struct irl_node node)
{
    struct irl_node *copy = irl_arena_copy(viewer->arena, &node, sizeof node);
    copy->ops = node.ops ? node.ops : &default_ops;
    copy->value =
        (struct irl_value){.type = irl_type_builtin(viewer->stop->modules, IRL_VOID), .node = copy};
    return copy->value;
}

struct irl_value irl_words(struct irl_viewer *viewer, const char *text)
{
    return irl_node_value(viewer, (struct irl_node){.words = text});
}

struct irl_node *irl_container_of(struct irl_viewer *viewer, struct irl_node *node)
{
    if (!node->labelled || node->ops->element)
        return node;
    struct irl_node *only = NULL;
    IRL_EACH(field, irl_node_fields(viewer, node)) {
        struct irl_node *child = irl_open(viewer, &field->value);
        if (child->trouble || irl_equal(field->name, "span"))
            continue;
        if (only)
            return node;
        only = child;
    }
    return only && irl_node_has_elements(only) ? only : node;
}

void irl_add_member_rows(struct irl_viewer *viewer, const struct irl_value *object, irl_rows *into)
{
    IRL_EACH(field, &irl_type_layout(object->type)->fields)
        IRL_PUSH(viewer->arena, into,
                 {.name = field->name, .value = irl_value_field(viewer->stop, object, field)});
}

// A view's field is missing while it is being worked out. Such a list is still kept for as long as
// that lasts, since a loop asks for it at each turn.
static bool may_be_partial(struct irl_viewer *viewer, struct irl_node *node)
{
    return irl_interrupted() || (viewer->views->rules->nesting && irl_node_object(node)->custom);
}

const irl_rows *irl_node_fields(struct irl_viewer *viewer, struct irl_node *node)
{
    static const irl_rows none;
    if (node->trouble)
        return &none;
    if (node->fields && node->fields_changes == viewer->stop->changes &&
        (!node->fields_partial || may_be_partial(viewer, node)))
        return node->fields;
    irl_rows *fields = IRL_NEW(viewer->arena, irl_rows);
    if (node->custom)
        irl_custom_fields(viewer, node->custom, fields);
    else if (node->ops->fields)
        node->ops->fields(viewer, node, fields);
    else if (node->object.type && !node->ops->element && (!node->string || node->labelled))
        irl_add_member_rows(viewer, &node->object, fields);
    node->fields = fields;
    node->fields_partial = may_be_partial(viewer, node);
    node->fields_changes = viewer->stop->changes;
    return fields;
}

bool irl_node_member(struct irl_viewer *viewer, struct irl_node *node, const char *name,
                     struct irl_value *ret)
{
    struct irl_stop *stop = viewer->stop;
    if (node->custom)
        return irl_custom_member(viewer, node->custom, name, ret) ||
               irl_value_member(stop, &node->value, name, ret);
    if (node->ops->fields && !node->pointee) // which is asked below, for this member alone
        IRL_EACH(field, irl_node_fields(viewer, node))
            if (irl_equal(field->name, name)) {
                *ret = field->value;
                return true;
            }
    return (node->object.type && irl_value_member(stop, &node->object, name, ret)) ||
           (node->ops->member && !node->trouble && node->ops->member(viewer, node, name, ret)) ||
           irl_value_member(stop, &node->value, name, ret);
}

struct irl_entry irl_node_element(struct irl_viewer *viewer, struct irl_node *node, uint64_t index)
{
    return node->ops->element(viewer, node, index);
}

struct irl_value irl_string_at(struct irl_viewer *viewer, uint64_t address, uint64_t length)
{
    struct irl_node node = {0};
    irl_node_set_string(viewer, &node, address, length, 1);
    return irl_node_value(viewer, node);
}
