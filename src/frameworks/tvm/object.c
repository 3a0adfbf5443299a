// TVM's handles, and the objects behind them.
#include "../../views/rules/rules.h"
#include "tvm.h"

enum { OFTEN_SHARED = 4 };

// What a C++ type is to TVM. It is worked out once, and kept on the type.
struct role {
    enum { NONE, HANDLE, OBJECT, ANY, DTYPE, DEVICE, TENSOR, UNDESCRIBED } kind;
    uint64_t offset; // of the pointer in a handle, or of the header in an object
};

static bool is_one_of(const char *name, const char *const *patterns)
{
    while (*patterns && !irl_matches(*patterns, name))
        patterns++;
    return *patterns != NULL;
}

static struct role classify(struct irl_viewer *viewer, struct irl_type *type, const char *name)
{
    struct irl_field base, pointer;
    if (is_one_of(name,
                  (const char *[]){"DLDataType", "tvm::runtime::DataType", "tvm::DataType", NULL}))
        return (struct role){DTYPE};
    if (irl_equal(name, "DLDevice"))
        return (struct role){DEVICE};
    if (irl_equal(name, "DLTensor"))
        return (struct role){TENSOR};
    if (irl_type_base(type, "tvm::*::ObjectRef", &base) ||
        irl_type_base(type, "tvm::*::ObjectPtr<*", &base)) {
        struct irl_value whole = irl_value_at(base.type, 0), data;
        if ((irl_value_member(viewer->stop, &whole, "data_.data_", &data) ||
             irl_value_member(viewer->stop, &whole, "data_", &data)) &&
            irl_value_kind(&data) == IRL_TYPE_POINTER &&
            irl_type_base(irl_type_strip(data.type)->target, "tvm::*::Object", &pointer))
            irl_tvm_learn_header(viewer, pointer.type);
        return (struct role){HANDLE, base.offset};
    }
    if (irl_type_base(type, "tvm::*::Object", &base) && !base.hop) {
        irl_tvm_learn_header(viewer, base.type);
        return (struct role){OBJECT, base.offset};
    }
    if (irl_equal(name, "TVMFFIObject"))
        return (struct role){OBJECT};
    if (is_one_of(name, (const char *[]){"TVMFFIAny", "tvm::ffi::Any", "tvm::ffi::AnyView",
                                         "tvm::ffi::String", "tvm::ffi::Bytes", "tvm::ffi::BigInt",
                                         "tvm::ffi::Variant<*", NULL}))
        return (struct role){ANY};
    bool incomplete = irl_type_real(type)->declared_only || irl_type_layout(type)->missing_base;
    return (struct role){incomplete && irl_starts_with(name, "tvm::") ? UNDESCRIBED : NONE};
}

static const struct role *role_of(struct irl_viewer *viewer, struct irl_type *type)
{
    struct irl_type *alias = type;
    type = irl_type_strip(type);
    if (type->view)
        return type->view;
    // The structs of C interfaces have only the name of their typedef.
    while (alias != type && alias->target != type)
        alias = alias->target;
    const char *name = irl_type_canonical(type);
    struct role role =
        classify(viewer, type, irl_starts_with(name, "(unnamed") ? irl_type_name(alias) : name);
    void *kept = irl_arena_copy(&viewer->views->arena, &role, sizeof role);
    return irl_interrupted() ? kept : (type->view = kept);
}

// A function's `attrs` is read as the map that it wraps: `attrs["global_symbol"]`.
static bool attribute_named(struct irl_viewer *viewer, struct irl_node *node, const char *name,
                            struct irl_value *ret)
{
    const irl_rows *fields =
        irl_equal(node->kind, "DictAttrs") ? irl_node_fields(viewer, node) : NULL;
    struct irl_node *map =
        fields && fields->count == 1 ? irl_open(viewer, &fields->at->value) : NULL;
    for (uint64_t i = 0; map && map->keyed && irl_node_has_elements(map) && i < map->count; i++) {
        struct irl_entry entry = irl_node_element(viewer, map, i);
        if (!entry.key.type || irl_interrupted())
            break;
        if (irl_equal(irl_open(viewer, &entry.key)->string, name)) {
            *ret = entry.value;
            return true;
        }
    }
    return false;
}

static bool object_member(struct irl_viewer *viewer, struct irl_node *node, const char *name,
                          struct irl_value *ret)
{
    struct irl_tvm *tvm = viewer->views->tvm;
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
    const struct irl_tvm *tvm = viewer->views->tvm;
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
    const struct irl_tvm *tvm = viewer->views->tvm;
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
    if (!viewer->views->tvm->classic && irl_among(node->kind, "Array List Map Dict"))
        doubt = irl_tvm_any_doubt(viewer);
    if (doubt)
        irl_open_unknown_layout(viewer, node, irl_unknown_layout(viewer->stop, doubt));
    else
        irl_tvm_container(node->key)(viewer, node);
}

static void open_object(struct irl_viewer *viewer, struct irl_node *node, uint64_t address)
{
    static const struct irl_node_ops ops = {.member = object_member},
                                     with_gap = {.member = object_member, .print = print_with_gap};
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
    node->real = irl_value_at(shape->real ? shape->real : viewer->views->tvm->object,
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
    struct irl_value own = node->value;
    uint64_t key = irl_hash(1, &address, sizeof address);
    const struct irl_node *known = irl_table_get(&viewer->nodes, key);
    if (known) {
        bool is_ir_object = node->is_ir_object;
        *node = *known;
        node->value = own;
        node->is_ir_object = is_ir_object;
        return;
    }
    open_object(viewer, node, address);
    if (node->references >= OFTEN_SHARED && !irl_interrupted())
        irl_table_put(&viewer->nodes, key, irl_arena_copy(viewer->arena, node, sizeof *node));
}

struct irl_value irl_tvm_object(struct irl_viewer *viewer, uint64_t address)
{
    return irl_value_from_bits(viewer->stop, irl_tvm_of(viewer)->handle, address);
}

bool irl_tvm_is_instance(struct irl_viewer *viewer, uint64_t address, const char *kind)
{
    struct irl_tvm_head head;
    const struct irl_tvm_shape *shape = identify(viewer, address, &head);
    for (struct irl_tvm_class *class = shape ? shape->class : NULL; class;
         class = irl_tvm_parent(viewer->views->tvm, viewer->stop, class))
        if (irl_equal(class->kind, kind))
            return true;
    return false;
}

// clang may only declare a class. It is a node or a handle if the object there is of the class's
// kind.
static bool open_undescribed(struct irl_viewer *viewer, struct irl_node *node)
{
    const char *name = irl_type_canonical(node->value.type),
               *kind = irl_tvm_stem(viewer->arena, name);
    uint64_t address = node->value.place.address;
    node->is_ir_object = irl_ends_with(name, "Node") || irl_ends_with(name, "Obj");
    if (node->is_ir_object)
        address += irl_tvm_is_instance(viewer, address, kind) ? 0 : WORD; // past a vtable pointer
    else if (irl_value_read(viewer->stop, &node->value, &address, sizeof address))
        return false;
    if (!irl_tvm_is_instance(viewer, address, kind))
        return node->is_ir_object = false;
    irl_tvm_open_object(viewer, node, address);
    return true;
}

bool irl_open_tvm(struct irl_viewer *viewer, struct irl_node *node)
{
    const struct role *role = role_of(viewer, node->value.type);
    struct irl_value part = irl_value_part(&node->value, node->value.type, role->offset);
    uint64_t address = 0;
    switch (role->kind) {
    case HANDLE:
        node->trouble = irl_value_read(viewer->stop, &part, &address, sizeof address);
        if (!node->trouble)
            irl_tvm_open_object(viewer, node, address);
        return true;
    case OBJECT:
        if (!irl_value_in_memory(&part))
            return false;
        irl_tvm_open_object(viewer, node, part.place.address);
        return node->is_ir_object = true;
    case ANY:
        irl_tvm_open_any(viewer, node);
        return true;
    case DTYPE:
        irl_tvm_open_dtype(viewer, node);
        return true;
    case DEVICE:
        irl_tvm_open_device(viewer, node);
        return true;
    case TENSOR:
        if (!irl_value_in_memory(&part))
            return false;
        node->kind = "DLTensor";
        irl_tvm_open_tensor(viewer, node, part.place.address);
        return true;
    default:
        return role->kind == UNDESCRIBED && open_undescribed(viewer, node);
    }
}
