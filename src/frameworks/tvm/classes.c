// Which C++ classes are TVM's, and what each one leads to.
#include "tvm.h"

// What a C++ type is to TVM. It is worked out once.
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
    struct irl_table *roles = &irl_tvm_state(viewer)->roles;
    struct role *kept = irl_table_get(roles, (uintptr_t)type);
    if (kept)
        return kept;
    // The structs of C interfaces have only the name of their typedef.
    while (alias != type && alias->target != type)
        alias = alias->target;
    const char *name = irl_type_canonical(type);
    struct role role =
        classify(viewer, type, irl_starts_with(name, "(unnamed") ? irl_type_name(alias) : name);
    kept = irl_arena_copy(&viewer->views->arena, &role, sizeof role);
    if (!irl_interrupted())
        irl_table_put(roles, (uintptr_t)type, kept);
    return kept;
}

// clang may only declare a class. It is a node or a handle if the object there is of the class's
// kind.
static bool open_undescribed(struct irl_viewer *viewer, struct irl_node *node)
{
    const char *name = irl_type_canonical(node->value.type),
               *kind = irl_tvm_stem(viewer->arena, name);
    uint64_t address = node->value.place.address;
    bool is_object = irl_ends_with(name, "Node") || irl_ends_with(name, "Obj");
    if (is_object)
        address += irl_tvm_is_instance(viewer, address, kind) ? 0 : WORD; // past a vtable pointer
    else if (irl_value_read(viewer->stop, &node->value, &address, sizeof address))
        return false;
    if (!irl_tvm_is_instance(viewer, address, kind))
        return false;
    node->is_ir_object = is_object;
    irl_tvm_open_object(viewer, node, address);
    return true;
}

bool irl_tvm_open(struct irl_viewer *viewer, struct irl_node *node)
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
        node->is_ir_object = true;
        return true;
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
