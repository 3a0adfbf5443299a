// TVM's objects as nodes.
#include "tvm.h"

enum { OFTEN_SHARED = 4 };

// A function's `attrs` is read as the map that it wraps: `attrs["global_symbol"]`.
static bool attribute_named(struct irl_viewer *viewer, struct irl_node *node, const char *name,
                            struct irl_value *ret)
{
    if (!irl_equal(node->kind, "DictAttrs"))
        return false;
    const irl_rows *fields = irl_node_fields(viewer, node);
    if (fields->count != 1)
        return false;
    struct irl_node *map = irl_open(viewer, &fields->at->value);
    if (!map->keyed || !irl_node_has_elements(map))
        return false;
    for (uint64_t i = 0; i < map->count; i++) {
        struct irl_entry entry = irl_node_element(viewer, map, i);
        if (!entry.key.type || irl_interrupted())
            break;
        if (irl_equal(irl_node_text(irl_open(viewer, &entry.key)), name)) {
            *ret = entry.value;
            return true;
        }
    }
    return false;
}

static bool object_member(struct irl_viewer *viewer, struct irl_node *node, const char *name,
                          struct irl_value *ret)
{
    struct irl_tvm *tvm = irl_tvm_state(viewer);
    struct irl_value header = irl_value_at(tvm->object, node->identity);
    if (irl_value_member(viewer->stop, &node->real, name, ret))
        return true;
    // Beside debug info, reflection still has its own names for some members.
    const struct irl_tvm_shape *shape = node->data;
    struct irl_value reflected =
        irl_value_at(irl_tvm_reflected(viewer, shape->class, node->identity), node->identity);
    return irl_value_member(viewer->stop, &reflected, name, ret) ||
           irl_value_member(viewer->stop, &header, name, ret) ||
           attribute_named(viewer, node, name, ret);
}

// The text of an op's attributes, or of a node with no rule, is its fields in their own order.
static bool says_nothing(struct irl_viewer *viewer, const struct irl_node *node,
                         const struct irl_row *field)
{
    const struct irl_node *value = irl_open(viewer, &field->value);
    bool is_empty = value->trouble == irl_null || (value->keyed && !value->count);
    return irl_equal(field->name, "span") ||
           (is_empty && node->rule && !strstr(node->kind, "Attr"));
}

// The text of a node that lacks some fields. `{}` alone would say that it has no others.
static void print_with_gap(struct irl_printer *printer, struct irl_node *node)
{
    const struct irl_tvm_shape *shape = node->data;
    if (!irl_printer_style(printer)->own_row)
        irl_printf(printer, "%s ", node->kind);
    irl_print(printer, "{");
    irl_print_list(printer, node, (struct irl_list_style){.fields = true});
    irl_printf(printer, ", %s}", shape->gap);
}

// NULL unless there is a live object at @p address.
static const struct irl_tvm_shape *identify(struct irl_viewer *viewer, uint64_t address,
                                            struct irl_tvm_head *head)
{
    struct irl_tvm *tvm = irl_tvm_of(viewer);
    if (tvm->has_table && !tvm->has_header)
        irl_tvm_find_header(viewer, address);
    return irl_tvm_is_live(viewer, address, head) ? irl_tvm_shape(viewer, address, head) : NULL;
}

static const char *why_no_object(struct irl_viewer *viewer)
{
    const struct irl_tvm *tvm = irl_tvm_state(viewer);
    const struct irl_module *other = irl_tvm_other_library(tvm);
    if (!tvm->has_header)
        return "the program has not loaded TVM";
    if (other)
        return IRL_JOIN(viewer->arena, "it may be one of ", other->name, ", a second TVM");
    return "it is freed, or never was one";
}

// An object is called freed only by a header whose layout is settled.
static void open_unidentified(struct irl_viewer *viewer, struct irl_node *node, uint64_t address)
{
    struct irl_stop *stop = viewer->stop;
    const struct irl_tvm *tvm = irl_tvm_state(viewer);
    const struct irl_fact *doubt = tvm->table_doubt ? tvm->table_doubt : tvm->header_doubt;
    if (address % WORD)
        node->trouble = irl_invalid(stop, "0x%" PRIx64 " is not aligned", address);
    else if (!irl_is_readable(stop, address))
        node->trouble = irl_unreadable(stop, address);
    else if (!tvm->has_header && doubt)
        irl_open_unknown_layout(viewer, node, irl_unknown_layout(stop, doubt));
    else
        node->trouble = irl_invalid(stop, "no live TVM object at 0x%" PRIx64 ": %s", address,
                                    why_no_object(viewer));
}

static void open_container(struct irl_viewer *viewer, struct irl_node *node)
{
    const struct irl_fact *doubt = NULL;
    if (!irl_tvm_state(viewer)->classic && irl_among(node->kind, "Array List Map Dict"))
        doubt = irl_tvm_any_doubt(viewer);
    if (doubt)
        irl_open_unknown_layout(viewer, node, irl_unknown_layout(viewer->stop, doubt));
    else
        irl_tvm_container(node->key)(viewer, node);
}

static void open_object(struct irl_viewer *viewer, struct irl_node *node, uint64_t address)
{
    static const struct irl_node_ops ops = {.member = object_member, .comes_last = says_nothing},
                                     with_gap = {.member = object_member,
                                                 .print = print_with_gap,
                                                 .comes_last = says_nothing};
    struct irl_tvm_head head;
    node->viewed = true;
    if (!address) {
        node->trouble = irl_null;
        return;
    }
    const struct irl_tvm_shape *shape = identify(viewer, address, &head);
    if (!shape)
        return open_unidentified(viewer, node, address);
    node->identity = address;
    node->references = head.count;
    node->key = shape->class->key;
    node->kind = shape->class->kind;
    node->type_name = shape->type_name;
    node->note = shape->note;
    node->real = irl_value_at(shape->real ? shape->real : irl_tvm_state(viewer)->object,
                              address - shape->header_offset);
    if (!shape->shown)
        return open_container(viewer, node);
    node->ops = shape->gap ? &with_gap : &ops;
    node->data = (void *)shape;
    node->object = irl_value_at(shape->shown, address);
    node->labelled = true;
    if (!irl_type_layout(shape->shown)->fields.count)
        node->words = shape->gap;
    irl_rule_apply(viewer, node, shape->rule);
}

// Variables and types have thousands of handles each, so what is shared is opened once.
void irl_tvm_open_object(struct irl_viewer *viewer, struct irl_node *node, uint64_t address)
{
    uint64_t key = irl_hash(1, &address, sizeof address);
    const struct irl_node *known = irl_table_get(&viewer->nodes, key);
    if (known) {
        bool is_ir_object = node->is_ir_object;
        irl_node_become(node, known);
        node->is_ir_object = is_ir_object;
        return;
    }
    open_object(viewer, node, address);
    if (node->references >= OFTEN_SHARED && !irl_interrupted())
        irl_table_put(&viewer->nodes, key, irl_node_copy(viewer, node));
}

bool irl_tvm_is_instance(struct irl_viewer *viewer, uint64_t address, const char *kind)
{
    struct irl_tvm_head head;
    const struct irl_tvm_shape *shape = identify(viewer, address, &head);
    for (struct irl_tvm_class *class = shape ? shape->class : NULL; class;
         class = irl_tvm_parent(irl_tvm_state(viewer), viewer->stop, class))
        if (irl_equal(class->kind, kind))
            return true;
    return false;
}
