// TVM's values that are no objects: Any, dtypes and devices.
#include "ffi.h"

struct any {
    int32_t index;
    uint32_t length;
    union {
        uint64_t word;
        char bytes[8];
    };
};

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

void irl_tvm_open_any(struct irl_viewer *viewer, struct irl_node *node)
{
    struct irl_stop *stop = viewer->stop;
    struct any any;
    uint64_t words[2];
    node->trouble = irl_value_read(stop, &node->value, &any, sizeof any);
    if (node->trouble)
        return;
    struct irl_type *type = payload_type(irl_tvm_of(viewer), any.index);
    node->viewed = true;
    if (type) {
        struct irl_value payload = irl_value_part(&node->value, type, offsetof(struct any, word));
        if (any.index == FFI_INT) { // the commonest, so it is spared a second node
            struct irl_value own = node->value;
            node->value = payload;
            irl_open_plain(viewer, node);
            node->value = own;
        } else {
            irl_node_forward(viewer, node, &payload);
        }
        node->viewed =
            irl_type_strip(node->value.type)->module != NULL; // an element has no C++ form to show
        node->type_name = irl_type_name(type);
    } else if (any.index == FFI_NONE) {
        bool holds_anything = irl_ends_with(irl_type_canonical(node->value.type), "Any") ||
                              irl_ends_with(irl_type_canonical(node->value.type), "AnyView");
        node->trouble = irl_null;
        node->words = holds_anything ? "None" : NULL;
    } else if ((any.index == FFI_SMALL_STRING || any.index == FFI_SMALL_BYTES) &&
               any.length < sizeof any.bytes) {
        node->string = irl_arena_strndup(viewer->arena, any.bytes, node->length = any.length);
        node->kind = any.index == FFI_SMALL_STRING ? "String" : "Bytes";
        node->type_name = any.index == FFI_SMALL_STRING ? "tvm::ffi::String" : "tvm::ffi::Bytes";
    } else if (any.index == FFI_BYTES_POINTER && irl_read(stop, any.word, words, sizeof words)) {
        irl_node_set_string(viewer, node, words[0], words[1], 1);
    } else if (any.index == FFI_TENSOR_POINTER) {
        node->kind = "DLTensor";
        irl_tvm_open_tensor(viewer, node, any.word);
    } else if (any.index == FFI_RVALUE_REFERENCE && irl_read_word(stop, any.word, words)) {
        irl_tvm_open_object(viewer, node, words[0]);
    } else if (any.index >= FFI_OBJECT && any.word) {
        irl_tvm_open_object(viewer, node, any.word);
    } else {
        node->trouble = irl_invalid(stop, "an Any with type index %d", any.index);
    }
}

static void set_word(struct irl_node *node, const char *word)
{
    node->string = word;
    node->length = strlen(word);
    node->unquoted = node->viewed = true;
}

// As TVM writes them. Codes from 6 differ between classic TVM and DLPack 1.1.
static void add_scalar_type(struct irl_buf *into, bool classic, unsigned code, unsigned bits)
{
    enum { UINT = 1, HANDLE = 3, FIRST_WITHOUT_BITS = 6 };
    static const char *const sized[] = {"int", "uint", "float", "handle", "bfloat", "complex"};
    static const char *const classic_names[] = {"e4m3_float8", "e5m2_float8", "float4_e2m1fn"};
    static const char *const names[] = {
        "bool",           "float8_e3m4",     "float8_e4m3",   "float8_e4m3b11fnuz",
        "float8_e4m3fn",  "float8_e4m3fnuz", "float8_e5m2",   "float8_e5m2fnuz",
        "float8_e8m0fnu", "float6_e2m3fn",   "float6_e3m2fn", "float4_e2m1fn"};
    if ((code == UINT && bits == 1 && classic) || code == HANDLE)
        irl_buf_puts(into, code == UINT ? "bool" : bits ? "handle" : "void");
    else if (code < FIRST_WITHOUT_BITS)
        irl_buf_printf(into, "%s%u", sized[code], bits);
    else if (code - FIRST_WITHOUT_BITS < (classic ? IRL_COUNT(classic_names) : IRL_COUNT(names)))
        irl_buf_puts(into, (classic ? classic_names : names)[code - FIRST_WITHOUT_BITS]);
    else
        irl_buf_printf(into, "custom[%u]%u", code, bits);
}

void irl_tvm_open_dtype(struct irl_viewer *viewer, struct irl_node *node)
{
    struct {
        uint8_t code, bits;
        int16_t lanes; // negative for a multiple of vscale
    } dtype;
    node->trouble = irl_value_read(viewer->stop, &node->value, &dtype, sizeof dtype);
    if (node->trouble)
        return;
    struct irl_tvm *tvm = irl_tvm_of(viewer);
    IRL_AUTO_BUF text = {0};
    add_scalar_type(&text, irl_tvm_has_old_dtypes(tvm), dtype.code, dtype.bits);
    if (dtype.lanes > 1 || dtype.lanes < -1)
        irl_buf_printf(&text, dtype.lanes > 1 ? "x%d" : "xvscalex%d", abs(dtype.lanes));
    node->object = irl_value_part(&node->value, tvm->dtype, 0);
    set_word(node, irl_arena_strdup(viewer->arena, text.data));
}

void irl_tvm_open_device(struct irl_viewer *viewer, struct irl_node *node)
{
    static const char *const names[] = {
        [1] = "cpu", "cuda",      "cuda_host", "opencl",       [7] = "vulkan", "metal",  "vpi",
        "rocm",      "rocm_host", "ext_dev",   "cuda_managed", "oneapi",       "webgpu", "hexagon"};
    uint32_t device[2];
    node->trouble = irl_value_read(viewer->stop, &node->value, device, sizeof device);
    if (node->trouble)
        return;
    const char *name = device[0] < IRL_COUNT(names) ? names[device[0]] : NULL;
    node->object = irl_value_part(&node->value, irl_tvm_of(viewer)->device, 0);
    set_word(node, name ? irl_arena_format(viewer->arena, "%s:%u", name, device[1])
                        : irl_arena_format(viewer->arena, "device%u:%u", device[0], device[1]));
}
