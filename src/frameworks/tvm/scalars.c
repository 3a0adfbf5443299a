// TVM's values that are no objects: Any, dtypes and devices.
#include "ffi.h"
#include "irlens/emulator.h"

// ---- The facts about Any ----

// The table of types lists the scalars too, each under the index that an Any has for it.
static bool scalars_are_numbered(const struct irl_probe *probe, uint64_t candidate)
{
    static const char *const keys[] = {"None",
                                       "int",
                                       "bool",
                                       "float",
                                       "void*",
                                       "DataType",
                                       "Device",
                                       "DLTensor*",
                                       "const char*",
                                       "TVMFFIByteArray*",
                                       "ObjectRValueRef",
                                       "ffi.SmallStr",
                                       "ffi.SmallBytes"};
    (void)candidate;
    for (uint32_t index = 0; index < IRL_COUNT(keys); index++) {
        const struct irl_tvm_class *class =
            irl_tvm_class(probe->viewer->views->tvm, probe->stop, index);
        // Early releases lack or do not list some of the later ones.
        if (class ? !irl_equal(class->key, keys[index]) : index <= FFI_DEVICE)
            return false;
    }
    return true;
}

// An Any repeats the type index of the object that it holds.
static bool holds_object(struct irl_viewer *viewer, const struct ffi_any *any)
{
    struct irl_tvm_head head;
    return any->index >= FFI_OBJECT && irl_tvm_is_live(viewer, any->word, &head) &&
           head.index == (uint32_t)any->index;
}

bool irl_tvm_is_any(struct irl_viewer *viewer, uint64_t address)
{
    struct ffi_any any;
    if (!irl_read(viewer->stop, address, &any, sizeof any))
        return false;
    if (any.index == FFI_NONE)
        return !any.word;
    return (uint32_t)any.index <= FFI_SMALL_BYTES || holds_object(viewer, &any);
}

static bool is_key_and_index(struct irl_viewer *viewer, const struct ffi_any pair[static 2])
{
    struct irl_tvm *tvm = viewer->views->tvm;
    // Anything but a string could need this very fact to be opened.
    if (!holds_object(viewer, &pair[0]) || pair[1].index != FFI_INT ||
        !irl_equal(irl_tvm_class(tvm, viewer->stop, pair[0].index)->kind, "String"))
        return false;
    const struct irl_tvm_class *class = irl_tvm_class(tvm, viewer->stop, pair[1].word);
    struct irl_value key = irl_tvm_object(viewer, pair[0].word);
    return class && class->index >= FFI_OBJECT &&
           irl_equal(irl_open(viewer, &key)->string, class->key);
}

// The table has a map from keys to indices, so there are such pairs of Any near to it.
static bool leads_to_pair(struct irl_viewer *viewer, uint64_t block, int depth)
{
    enum { REACH = 24 * WORD, BLOCK_REACH = 128 * WORD };
    struct irl_stop *stop = viewer->stop;
    struct ffi_any pair[2];
    for (uint64_t at = 0;
         at < (depth ? REACH : BLOCK_REACH) && irl_read(stop, block + at, pair, sizeof pair);
         at += WORD) {
        if (is_key_and_index(viewer, pair))
            return true;
        if (depth && leads_to_pair(viewer, irl_tvm_word(viewer, block + at), depth - 1))
            return true;
    }
    return false;
}

// The library's own function shows where an int is, and that nothing follows it.
static bool copies_an_int(struct irl_stop *stop, struct irl_module *library)
{
    const struct ffi_any given[2] = {{FFI_INT, .word = UINT64_MAX}, {-1, UINT32_MAX, {UINT64_MAX}}};
    struct ffi_any got[2];
    IRL_AUTO_EMULATOR *emulator = irl_emulator_create(stop);
    uint64_t from = irl_emulator_allocate(emulator, sizeof given);
    uint64_t to = irl_emulator_allocate(emulator, sizeof got);
    irl_emulator_write(emulator, from, given, sizeof given);
    struct irl_emulated_call call = {irl_module_function(library, "TVMFFIAnyViewToOwnedAny"),
                                     {from, to}};
    return !irl_emulator_call(emulator, &call) &&
           irl_emulator_read(emulator, to, got, sizeof got) && got[0].index == FFI_INT &&
           got[0].word == given[0].word && !got[1].index && !got[1].word;
}

static bool any_is_as_known(const struct irl_probe *probe, uint64_t candidate)
{
    enum { MAP_AND_ITS_BLOCKS = 2 };
    const struct irl_tvm *tvm = probe->viewer->views->tvm;
    (void)candidate;
    return copies_an_int(probe->stop, tvm->library) ||
           leads_to_pair(probe->viewer, tvm->entries, MAP_AND_ITS_BLOCKS);
}

const struct irl_fact *irl_tvm_any_doubt(struct irl_viewer *viewer)
{
    static const struct irl_fact numbering = {"TVMFFITypeIndex", .topic = "the numbering",
                                              .check = scalars_are_numbered};
    static const struct irl_fact layout = {"TVMFFIAny", .topic = "the layout",
                                           .check = any_is_as_known};
    struct irl_tvm *tvm = irl_tvm_of(viewer);
    if (tvm->has_any)
        return NULL;
    if (!tvm->has_table)
        return tvm->table_doubt ? tvm->table_doubt : &numbering;
    if (!irl_tvm_holds(viewer, &numbering, 0))
        return &numbering;
    tvm->has_any = irl_tvm_holds(viewer, &layout, 0);
    return tvm->has_any ? NULL : &layout;
}

// ---- Any ----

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
    struct ffi_any any;
    uint64_t words[2];
    node->trouble = irl_value_read(stop, &node->value, &any, sizeof any);
    if (node->trouble)
        return;
    const struct irl_fact *doubt = irl_tvm_any_doubt(viewer);
    if (doubt)
        return irl_open_unknown_layout(viewer, node, irl_unknown_layout(stop, doubt));
    struct irl_type *type = payload_type(viewer->views->tvm, any.index);
    node->viewed = true;
    if (type) {
        struct irl_value payload =
            irl_value_part(&node->value, type, offsetof(struct ffi_any, word));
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
        if (irl_value_in_memory(&node->value)) // so that c_str() has an address to give
            irl_node_set_string(viewer, node,
                                node->value.place.address + offsetof(struct ffi_any, bytes),
                                any.length, 1);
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

// ---- Dtypes and devices, whose layouts and numbers are DLPack's ----

enum { UINT = 1, HANDLE = 3, BOOL = 6 };

static bool derive_code_of_bool(const struct irl_probe *probe, uint64_t *ret)
{
    static const char name[] = "bool";
    IRL_AUTO_EMULATOR *emulator = irl_emulator_create(probe->stop);
    struct ffi_bytes text = {irl_emulator_allocate(emulator, sizeof name), strlen(name)};
    uint64_t view = irl_emulator_allocate(emulator, sizeof text);
    uint64_t dtype = irl_emulator_place_word(emulator, 0);
    irl_emulator_write(emulator, text.data, name, sizeof name);
    irl_emulator_write(emulator, view, &text, sizeof text);
    struct irl_emulated_call call = {
        irl_modules_function(probe->stop->modules, "TVMFFIDataTypeFromString"), {view, dtype}};
    if (irl_emulator_call(emulator, &call) || (int)call.results[0])
        return false;
    *ret = (uint8_t)irl_emulator_word(emulator, dtype);
    return true;
}

// TVM took up DLPack's code for bool some releases after tvm-ffi came. Before, it was uint1.
bool irl_tvm_is_bool(struct irl_viewer *viewer, unsigned code, unsigned bits)
{
    static const struct irl_fact code_of_bool = {"DLDataType", .topic = "the code for bool",
                                                 .derive = derive_code_of_bool};
    bool classic = irl_tvm_of(viewer)->classic;
    if (code != UINT || bits != 1)
        return code == BOOL && !classic;
    uint64_t used;
    return classic || (irl_tvm_settle(viewer, &code_of_bool, 0, NULL, &used) && used == UINT);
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
    enum { FIRST_WITHOUT_BITS = 6 };
    static const char *const sized[] = {"int", "uint", "float", "handle", "bfloat", "complex"};
    static const char *const classic_names[] = {"e4m3_float8", "e5m2_float8", "float4_e2m1fn"};
    static const char *const names[] = {
        "bool",           "float8_e3m4",     "float8_e4m3",   "float8_e4m3b11fnuz",
        "float8_e4m3fn",  "float8_e4m3fnuz", "float8_e5m2",   "float8_e5m2fnuz",
        "float8_e8m0fnu", "float6_e2m3fn",   "float6_e3m2fn", "float4_e2m1fn"};
    if (code == HANDLE)
        irl_buf_puts(into, bits ? "handle" : "void");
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
    if (irl_tvm_is_bool(viewer, dtype.code, dtype.bits))
        irl_buf_puts(&text, "bool");
    else
        add_scalar_type(&text, tvm->classic, dtype.code, dtype.bits);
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
