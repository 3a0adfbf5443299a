// TVM's values that are no objects: the facts about Any, dtypes and devices.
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
            irl_tvm_class(irl_tvm_state(probe->viewer), probe->stop, index);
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
    struct irl_tvm *tvm = irl_tvm_state(viewer);
    // Anything but a string could need this very fact to be opened.
    if (!holds_object(viewer, &pair[0]) || pair[1].index != FFI_INT ||
        !irl_equal(irl_tvm_class(tvm, viewer->stop, pair[0].index)->kind, "String"))
        return false;
    const struct irl_tvm_class *class = irl_tvm_class(tvm, viewer->stop, pair[1].word);
    struct irl_value key = irl_tvm_object(viewer, pair[0].word);
    return class && class->index >= FFI_OBJECT &&
           irl_equal(irl_node_text(irl_open(viewer, &key)), class->key);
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
    const struct irl_tvm *tvm = irl_tvm_state(probe->viewer);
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

// ---- What containers hold ----

struct irl_type *irl_tvm_element_type(const struct irl_tvm *tvm)
{
    return tvm->classic ? tvm->handle : tvm->any;
}

bool irl_tvm_is_element(struct irl_viewer *viewer, uint64_t address)
{
    uint64_t object;
    if (!irl_tvm_state(viewer)->classic)
        return irl_tvm_is_any(viewer, address);
    return irl_read_word(viewer->stop, address, &object) &&
           (!object || irl_tvm_is_live(viewer, object, NULL));
}

bool irl_tvm_is_text(struct irl_viewer *viewer, uint64_t address)
{
    struct ffi_bytes text;
    char terminator;
    return irl_read(viewer->stop, address, &text, sizeof text) && text.size <= UINT32_MAX &&
           irl_is_readable(viewer->stop, text.data) &&
           irl_read(viewer->stop, text.data + text.size, &terminator, 1) && !terminator;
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

static void set_word(struct irl_viewer *viewer, struct irl_node *node, const char *word)
{
    node->string = irl_word_of(viewer, word);
    node->viewed = true;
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
    set_word(viewer, node, irl_arena_strdup(viewer->arena, text.data));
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
    set_word(viewer, node,
             name ? irl_arena_format(viewer->arena, "%s:%u", name, device[1])
                  : irl_arena_format(viewer->arena, "device%u:%u", device[0], device[1]));
}
