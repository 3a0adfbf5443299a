// An Any of tvm-ffi's, which reads as what it holds.
#include "ffi.h"

// The type of a payload that reads as an ordinary value, or NULL.
static struct irl_type *payload_type(struct irl_tvm *tvm, int32_t index)
{
    struct irl_modules *modules = tvm->views->modules;
    switch (index) {
    case FFI_INT:
        return irl_type_builtin(modules, IRL_I64);
    case FFI_BOOL:
        return irl_type_builtin(modules, IRL_BOOL);
    case FFI_FLOAT:
        return irl_type_builtin(modules, IRL_F64);
    case FFI_DTYPE:
        return tvm->dtype;
    case FFI_DEVICE:
        return tvm->device;
    case FFI_C_STRING:
        return irl_type_pointer_to(irl_type_builtin(modules, IRL_CHAR));
    case FFI_POINTER:
        return irl_type_pointer_to(irl_type_builtin(modules, IRL_VOID));
    default:
        return NULL;
    }
}

static void open_payload(struct irl_viewer *viewer, struct irl_node *node, int32_t index,
                         struct irl_type *type)
{
    struct irl_value own = node->value;
    struct irl_value payload = irl_value_part(&own, type, offsetof(struct ffi_any, word));
    if (index == FFI_INT) { // the commonest, so it is spared a second node
        node->value = payload;
        irl_open_plain(viewer, node);
        node->value = own;
    } else {
        irl_node_forward(viewer, node, &payload);
    }
    node->viewed = irl_type_strip(own.type)->module != NULL; // an element has no C++ form to show
    node->type_name = irl_type_name(type);
}

static void open_none(struct irl_node *node)
{
    const char *name = irl_type_canonical(node->value.type);
    node->trouble = irl_null;
    if (irl_ends_with(name, "Any") || irl_ends_with(name, "AnyView"))
        node->words = "None";
}

static void open_small_string(struct irl_viewer *viewer, struct irl_node *node,
                              const struct ffi_any *any)
{
    uint64_t address = node->value.place.address + offsetof(struct ffi_any, bytes);
    if (irl_value_in_memory(&node->value)) // so that c_str() has an address to give
        irl_node_set_string(viewer, node, address, any->length, 1);
    else
        node->string = irl_string_of(
            viewer, irl_arena_strndup(viewer->arena, any->bytes, any->length), any->length);
    node->kind = any->index == FFI_SMALL_STRING ? "String" : "Bytes";
    node->type_name = any->index == FFI_SMALL_STRING ? "tvm::ffi::String" : "tvm::ffi::Bytes";
}

void irl_tvm_open_any(struct irl_viewer *viewer, struct irl_node *node)
{
    struct irl_stop *stop = viewer->stop;
    struct ffi_any any;
    node->trouble = irl_value_read(stop, &node->value, &any, sizeof any);
    if (node->trouble)
        return;
    const struct irl_fact *doubt = irl_tvm_any_doubt(viewer);
    if (doubt)
        return irl_open_unknown_layout(viewer, node, irl_unknown_layout(stop, doubt));
    struct irl_type *type = payload_type(irl_tvm_state(viewer), any.index);
    bool is_small = any.index == FFI_SMALL_STRING || any.index == FFI_SMALL_BYTES;
    struct ffi_bytes bytes;
    uint64_t object;
    node->viewed = true;
    if (type) {
        open_payload(viewer, node, any.index, type);
    } else if (any.index == FFI_NONE) {
        open_none(node);
    } else if (is_small && any.length < sizeof any.bytes) {
        open_small_string(viewer, node, &any);
    } else if (any.index == FFI_BYTES_POINTER && irl_read(stop, any.word, &bytes, sizeof bytes)) {
        irl_node_set_string(viewer, node, bytes.data, bytes.size, 1);
    } else if (any.index == FFI_TENSOR_POINTER) {
        node->kind = "DLTensor";
        irl_tvm_open_tensor(viewer, node, any.word);
    } else if (any.index == FFI_RVALUE_REFERENCE && irl_read_word(stop, any.word, &object)) {
        irl_tvm_open_object(viewer, node, object);
    } else if (any.index >= FFI_OBJECT && any.word) {
        irl_tvm_open_object(viewer, node, any.word);
    } else {
        node->trouble = irl_invalid(stop, "an Any with type index %d", any.index);
    }
}
