// Values that no view claims: C and C++ as they are.
#include "rules/rules.h"

enum { ELEMENT_LIMIT = INT32_MAX };

static void print_scalar(struct irl_printer *printer, struct irl_node *node)
{
    struct irl_viewer *viewer = irl_printer_viewer(printer);
    IRL_AUTO_BUF text = {0};
    const char *trouble = irl_value_format(viewer->stop, &node->number,
                                           viewer->hex || irl_printer_style(printer)->hex, &text);
    irl_printf(printer, "%s", trouble ? trouble : irl_buf_text(&text));
}

static const struct irl_node_ops scalar_ops = {.print = print_scalar}, string_ops;

static struct irl_entry array_element(struct irl_viewer *viewer, struct irl_node *node,
                                      uint64_t index)
{
    (void)viewer;
    const struct irl_value *first = node->data;
    return (struct irl_entry){
        .value = irl_value_part(first, first->type, index * irl_type_size(first->type))};
}

static const struct irl_node_ops array_ops = {.element = array_element};

void irl_node_set_array(struct irl_viewer *viewer, struct irl_node *node,
                        const struct irl_value *first, uint64_t count)
{
    struct irl_stop *stop = viewer->stop;
    uint64_t size = irl_type_size(first->type), start = first->place.address;
    node->ops = &array_ops;
    node->data = irl_arena_copy(viewer->arena, first, sizeof *first);
    node->count = count;
    if (count > ELEMENT_LIMIT)
        node->trouble = irl_invalid(stop, "a size of %" PRId64, (int64_t)count);
    else if (count && first->place.trouble)
        node->trouble =
            irl_invalid(stop, "%" PRIu64 " elements at %s", count, first->place.trouble);
    else if (count > 1 && !size && irl_type_real(first->type)->declared_only)
        node->trouble =
            irl_invalid(stop, "no debug info gives the size of %s", irl_type_name(first->type));
    else if (count && irl_value_in_memory(first) && !irl_is_readable(stop, start))
        node->trouble = irl_unreadable(stop, start);
    else if (count && size && irl_value_in_memory(first) &&
             !irl_is_readable(stop, start + count * size - 1))
        node->trouble = irl_invalid(stop, "%" PRIu64 " elements reach past readable memory", count);
}

static unsigned character_width(struct irl_type *type)
{
    // Bytes that are called uint8_t are numbers.
    bool is_text = irl_type_strip(type)->kind == IRL_TYPE_CHAR &&
                   !irl_ends_with(irl_type_name(type), "int8_t");
    return is_text && irl_type_size(type) <= sizeof(uint32_t) ? irl_type_size(type) : 0;
}

static void open_array(struct irl_viewer *viewer, struct irl_node *node, struct irl_type *type)
{
    struct irl_value first = irl_value_part(&node->value, type->target, 0);
    unsigned width = character_width(type->target);
    irl_node_set_array(viewer, node, &first, type->count);
    if (type->unbounded && !node->trouble) { // only its first element can be shown
        node->count = 1;
        node->note = "the length of this array is not known";
    }
    if (width && !node->trouble && !type->is_vector)
        irl_node_set_c_string(viewer, node, &first, type->unbounded ? UINT64_MAX : type->count);
}

// With no member to show, `Impl {}` would claim that the class is empty.
static void print_undescribed(struct irl_printer *printer, struct irl_node *node)
{
    if (node->kind && !(node->labelled && irl_printer_style(printer)->own_row))
        irl_printf(printer, "%s ", node->kind);
    irl_print(printer, "{");
    if (irl_node_fields(irl_printer_viewer(printer), node)->count)
        irl_print_list(printer, node, (struct irl_list_style){.fields = true});
    else
        irl_print(printer, "<no debug info>");
    irl_print(printer, "}");
}

static const struct irl_node_ops undescribed_ops = {.print = print_undescribed};

static void open_struct(struct irl_viewer *viewer, struct irl_node *node)
{
    struct irl_stop *stop = viewer->stop;
    const char *name = NULL;
    node->real = node->object =
        node->value.raw ? node->value : irl_value_whole(stop, &node->value, &name);
    if (irl_value_in_memory(&node->object)) {
        node->identity = node->object.place.address;
        node->trouble =
            irl_is_readable(stop, node->identity) ? NULL : irl_unreadable(stop, node->identity);
    }
    struct irl_type *type = irl_type_real(node->object.type);
    const char *missing =
        type->declared_only ? irl_type_name(type) : irl_type_layout(type)->missing_base;
    if (name) {
        bool described = node->object.type != node->value.type ||
                         irl_equal(irl_simple_name(viewer->arena, name),
                                   irl_simple_name(viewer->arena, irl_type_name(type)));
        node->type_name = described ? irl_type_name(type) : name;
        node->kind = irl_simple_name(viewer->arena, name);
        missing = described ? missing : name;
    }
    if (missing) {
        node->ops = &undescribed_ops;
        node->note = irl_arena_format(
            viewer->arena, "no debug info describes %s, so its members are missing", missing);
    }
    if (type->declared_only && !name && !node->trouble)
        node->trouble = irl_arena_format(viewer->arena, "<incomplete type %s>",
                                         irl_simple_name(viewer->arena, irl_type_name(type)));
}

// A pointer has the children of what it points to. Its text is its address, and in its own row
// the target's text too. Inside other text, it stands for a target that has a text from a view.
static void print_pointer(struct irl_printer *printer, struct irl_node *node)
{
    struct irl_viewer *viewer = irl_printer_viewer(printer);
    struct irl_node *pointee = node->data;
    struct irl_value shown = {.type = irl_type_builtin(viewer->stop->modules, IRL_VOID),
                              .node = pointee};
    const struct irl_view *view = pointee->custom ? pointee->custom->view : NULL;
    if (view && (view->text || view->content) && !irl_printer_style(printer)->own_row)
        return irl_print_value(printer, &shown, *irl_printer_style(printer));
    if (node->number.place.pointee)
        irl_print(printer, "<synthetic pointer>");
    else
        irl_printf(printer, "0x%" PRIx64, node->identity);
    if (!irl_printer_style(printer)->own_row ||
        irl_value_kind(&pointee->value) == IRL_TYPE_POINTER ||
        (pointee->number.type && !pointee->viewed) || pointee->trouble)
        return;
    irl_print(printer, " ");
    irl_print_value(printer, &shown, (struct irl_style){.own_row = true});
}

static void pointer_fields(struct irl_viewer *viewer, struct irl_node *node, irl_rows *into)
{
    *into = *irl_node_fields(viewer, node->data);
}

static bool pointer_member(struct irl_viewer *viewer, struct irl_node *node, const char *name,
                           struct irl_value *ret)
{
    return irl_node_member(viewer, node->data, name, ret);
}

static struct irl_entry pointer_element(struct irl_viewer *viewer, struct irl_node *node,
                                        uint64_t index)
{
    return irl_node_element(viewer, node->data, index);
}

static struct irl_entry pointer_target(struct irl_viewer *viewer, struct irl_node *node,
                                       uint64_t index)
{
    (void)viewer, (void)index;
    return (struct irl_entry){.value = node->real};
}

static void print_address(struct irl_printer *printer, struct irl_node *node)
{
    if (node->number.place.pointee)
        irl_print(printer, "<synthetic pointer>");
    else
        print_scalar(printer, node);
}

static const struct irl_node_ops class_pointer_ops = {print_pointer, pointer_fields, pointer_member,
                                                      .is_pointer = true};
static const struct irl_node_ops container_pointer_ops = {
    print_pointer, pointer_fields, pointer_member, pointer_element, .is_pointer = true};
static const struct irl_node_ops scalar_pointer_ops = {.print = print_address,
                                                       .element = pointer_target};

static void point_at_class(struct irl_viewer *viewer, struct irl_node *node,
                           const struct irl_value *target)
{
    struct irl_node *pointee = irl_open(viewer, target);
    if (pointee->is_ir_object) { // an IR node reads as its handle does
        irl_node_forward(viewer, node, target);
        node->via_pointer = true;
        return;
    }
    node->data = pointee;
    node->ops = irl_node_has_elements(pointee) ? &container_pointer_ops : &class_pointer_ops;
    node->trouble = irl_is_invalid(viewer->stop, pointee->trouble) ? pointee->trouble : NULL;
    node->via_pointer = true;
    node->viewed = pointee->viewed;
    node->count = pointee->count;
    node->keyed = pointee->keyed;
    node->note = pointee->note;
    node->kind = pointee->kind;
    node->key = pointee->key;
    node->references = pointee->references;
    // A handle has the identity of another object.
    bool is_itself = !pointee->viewed ||
                     (pointee->custom && !pointee->key && pointee->real.type &&
                      node->identity - pointee->identity < irl_type_size(pointee->real.type));
    if (is_itself && pointee->real.type) {
        node->real = pointee->real;
        node->identity = pointee->identity;
        node->type_name =
            pointee->type_name ? irl_arena_format(viewer->arena, "%s *", pointee->type_name) : NULL;
    }
}

static void open_pointer(struct irl_viewer *viewer, struct irl_node *node)
{
    struct irl_value target = irl_value_target(viewer->stop, &node->value);
    enum irl_type_kind kind = irl_value_kind(&target);
    unsigned width = character_width(target.type);
    node->real = target;
    node->identity = target.place.address;
    if (target.place.trouble && !node->value.place.pointee) {
        node->trouble = target.place.trouble;
    } else if (width) {
        node->ops = &string_ops;
        irl_node_set_c_string(viewer, node, &target, UINT64_MAX);
    } else if (kind == IRL_TYPE_STRUCT || kind == IRL_TYPE_ARRAY) {
        point_at_class(viewer, node, &target);
    } else if (kind != IRL_TYPE_VOID && kind != IRL_TYPE_FUNCTION) {
        node->ops = &scalar_pointer_ops;
        node->count = 1;
    }
}

void irl_open_plain(struct irl_viewer *viewer, struct irl_node *node)
{
    struct irl_type *type = irl_type_strip(node->value.type);
    switch (type->kind) {
    case IRL_TYPE_STRUCT:
        return open_struct(viewer, node);
    case IRL_TYPE_ARRAY:
        return open_array(viewer, node, type);
    case IRL_TYPE_TEXT:
        node->string =
            irl_string_of(viewer, (const char *)node->value.place.bytes, node->value.place.size);
        return;
    case IRL_TYPE_VOID:
        node->trouble = "void";
        return;
    default:
        node->ops = &scalar_ops;
        node->number = node->value;
        if (type->kind == IRL_TYPE_POINTER)
            open_pointer(viewer, node);
    }
}
