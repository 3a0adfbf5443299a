// Tensors at run time: a DLTensor, alone or after an object's header.
#include "irlens/snapshot.h"
#include "tvm.h"

enum { RANK_LIMIT = 64, NESTED_ELEMENT_LIMIT = 64 };

// The bytes of all the tensors in one text.
enum { DIGEST_LIMIT = 1 << 30, SLOW_DIGEST_LIMIT = 4 << 20 };

// From dlpack.h.
enum { CPU = 1, CUDA_HOST = 3, ROCM_HOST = 11 };
enum { INT, UINT, FLOAT, BFLOAT = 4 };

struct dl_tensor {
    uint64_t data;
    int32_t device_type, device_id, rank;
    uint8_t code, bits;
    uint16_t lanes;
    uint64_t shape, strides, byte_offset;
};

struct tensor {
    struct dl_tensor dl;
    uint64_t address;
    struct irl_type *element; // NULL if the elements cannot be shown
    int rank;                 // the lanes of a vector dtype are one more dimension
    uint64_t total;
    bool is_compact; // in row-major order, with no gaps
    struct dimension {
        int64_t extent, stride; // in bytes
    } dimensions[];
};

// The elements that share their first indices.
struct section {
    const struct tensor *tensor;
    int depth;
    uint64_t address;
};

static struct irl_type *element_type(struct irl_viewer *viewer, const struct dl_tensor *dl)
{
    struct irl_tvm *tvm = irl_tvm_of(viewer);
    struct irl_modules *modules = tvm->views->modules;
    bool whole_word = dl->bits == 8 || dl->bits == 16 || dl->bits == 32 || dl->bits == 64;
    if (irl_tvm_is_bool(viewer, dl->code, dl->bits))
        return irl_type_builtin(modules, IRL_BOOL);
    if (dl->code <= UINT && whole_word)
        return irl_type_integer(modules, dl->bits / 8, dl->code == INT);
    if (dl->code == FLOAT && (dl->bits == 32 || dl->bits == 64))
        return irl_type_builtin(modules, dl->bits == 32 ? IRL_F32 : IRL_F64);
    if ((dl->code != FLOAT && dl->code != BFLOAT) || dl->bits != 16)
        return NULL;
    struct irl_type **half = &tvm->halves[dl->code == BFLOAT];
    if (!*half) {
        *half = irl_type_make_struct(modules, dl->code == BFLOAT ? "bfloat16" : "float16", 2);
        (*half)->kind = IRL_TYPE_FLOAT;
    }
    return *half;
}

static struct irl_value section_value(struct irl_viewer *viewer, struct section section);

static struct irl_entry section_element(struct irl_viewer *viewer, struct irl_node *node,
                                        uint64_t index)
{
    struct section part = *(struct section *)node->data;
    part.address += index * part.tensor->dimensions[part.depth++].stride;
    return (struct irl_entry){.value = section_value(viewer, part)};
}

static struct irl_value section_value(struct irl_viewer *viewer, struct section section)
{
    static const struct irl_node_ops ops = {.element = section_element};
    if (section.depth == section.tensor->rank)
        return irl_value_at(section.tensor->element, section.address);
    return irl_node_value(
        viewer, (struct irl_node){.ops = &ops,
                                  .data = irl_arena_copy(viewer->arena, &section, sizeof section),
                                  .count = section.tensor->dimensions[section.depth].extent});
}

static struct irl_value elements_of(struct irl_viewer *viewer, const struct tensor *tensor)
{
    return section_value(
        viewer, (struct section){tensor, .address = tensor->dl.data + tensor->dl.byte_offset});
}

static struct irl_value extents_at(struct irl_viewer *viewer, uint64_t address, uint64_t count)
{
    struct irl_value list = irl_node_value(viewer, (struct irl_node){0}),
                     first =
                         irl_value_at(irl_type_builtin(viewer->stop->modules, IRL_I64), address);
    irl_node_set_array(viewer, list.node, &first, count);
    return list;
}

enum { DTYPE_ROW, SHAPE_ROW, DEVICE_ROW };

static void tensor_fields(struct irl_viewer *viewer, struct irl_node *node, irl_rows *into)
{
    const struct tensor *tensor = node->data;
    struct irl_tvm *tvm = irl_tvm_state(viewer);
    struct irl_modules *modules = viewer->stop->modules;
#define AT(member, type) irl_value_at(type, tensor->address + offsetof(struct dl_tensor, member))
    const struct irl_row rows[] = {
        {"dtype", .value = AT(code, tvm->dtype)},
        {"shape", .value = extents_at(viewer, tensor->dl.shape, tensor->dl.rank)},
        {"device", .value = AT(device_type, tvm->device)},
        {"strides", .value = tensor->dl.strides
                                 ? extents_at(viewer, tensor->dl.strides, tensor->dl.rank)
                                 : irl_value_trouble(viewer->stop, irl_null)},
        {"ndim", .value = AT(rank, irl_type_builtin(modules, IRL_I32))},
        {"data", .value = AT(data, irl_type_pointer_to(irl_type_builtin(modules, IRL_VOID)))},
        {"byte_offset", .value = AT(byte_offset, irl_type_builtin(modules, IRL_U64))}};
#undef AT
    for (size_t i = 0; i < IRL_COUNT(rows); i++)
        IRL_PUSH(viewer->arena, into, rows[i]);
    if (tensor->element)
        IRL_PUSH(viewer->arena, into, {"elements", .value = elements_of(viewer, tensor)});
}

static bool is_on_host(const struct dl_tensor *dl)
{
    return dl->device_type == CPU || dl->device_type == CUDA_HOST || dl->device_type == ROCM_HOST;
}

// Elements below a byte are packed, except in classic TVM, and for a bool of one bit.
static __uint128_t size_in_bytes(const struct irl_tvm *tvm, const struct tensor *tensor)
{
    unsigned bits = tensor->dl.bits * tensor->dl.lanes;
    if (tvm->classic || (bits == 1 && tensor->dl.code == UINT))
        bits = (bits + 7) / 8 * 8;
    return ((__uint128_t)tensor->total * bits + 7) / 8;
}

const char *irl_tvm_hash_elements(struct irl_viewer *viewer, const struct irl_node *node,
                                  uint64_t *ret)
{
    const struct tensor *tensor = node->data;
    __uint128_t size = size_in_bytes(irl_tvm_state(viewer), tensor);
    if (!is_on_host(&tensor->dl))
        return "in a device's memory";
    if (!tensor->is_compact)
        return "not side by side";
    return irl_snapshot_hash_memory(viewer->stop, tensor->dl.data + tensor->dl.byte_offset,
                                    IRL_MIN(size, INT64_MAX), ret);
}

// Stands for elements that a whole text leaves out, so that the text changes when they do.
static void print_digest(struct irl_printer *printer, const struct irl_node *node)
{
    struct irl_viewer *viewer = irl_printer_viewer(printer);
    __uint128_t size = size_in_bytes(irl_tvm_state(viewer), node->data);
    uint64_t limit = irl_reads_slowly(viewer->stop) ? SLOW_DIGEST_LIMIT : DIGEST_LIMIT, digest = 0;
    const char *obstacle =
        size > limit - *irl_printer_digested(printer)
            ? irl_arena_format(viewer->arena, "beyond %" PRIu64 " MB in all", limit >> 20)
            : irl_tvm_hash_elements(viewer, node, &digest);
    if (obstacle) {
        irl_printf(printer, " = <not read: a tensor's elements %s>", obstacle);
        return;
    }
    *irl_printer_digested(printer) += size;
    irl_printf(printer, " = <digest %016" PRIx64 ">", digest);
}

// Inside IR, a model's weights would bury the rest.
static void print_tensor(struct irl_printer *printer, struct irl_node *node)
{
    struct irl_viewer *viewer = irl_printer_viewer(printer);
    const struct tensor *tensor = node->data;
    const irl_rows *fields = irl_node_fields(viewer, node);
    bool alone = irl_printer_style(printer)->own_row || irl_printer_style(printer)->whole;
    irl_print_value(printer, &fields->at[DTYPE_ROW].value, (struct irl_style){0});
    irl_print_value(printer, &fields->at[SHAPE_ROW].value, (struct irl_style){0});
    if (alone || tensor->dl.device_type != CPU) {
        irl_print(printer, " on ");
        irl_print_value(printer, &fields->at[DEVICE_ROW].value, (struct irl_style){0});
    }
    if (tensor->element && (alone || tensor->total <= NESTED_ELEMENT_LIMIT)) {
        irl_print(printer, " = ");
        irl_print_value(printer, &fields->at[fields->count - 1].value, (struct irl_style){0});
    } else if (irl_printer_is_document(printer) && tensor->total) {
        print_digest(printer, node);
    }
}

// Without strides, the last index changes fastest.
static bool read_dimensions(struct irl_stop *stop, struct tensor *tensor)
{
    const struct dl_tensor *dl = &tensor->dl;
    uint64_t size = tensor->element ? tensor->element->size : 1;
    tensor->rank = dl->rank + (dl->lanes > 1);
    tensor->dimensions[dl->rank] = (struct dimension){dl->lanes, (int64_t)size};
    tensor->total = 1;
    tensor->is_compact = true;
    for (int i = dl->rank; i-- > 0;) {
        uint64_t extent, compact_stride = tensor->total, stride = compact_stride;
        if (!irl_read_word(stop, dl->shape + i * sizeof extent, &extent) || extent > INT64_MAX ||
            (dl->strides && !irl_read_word(stop, dl->strides + i * sizeof stride, &stride)) ||
            __builtin_mul_overflow(tensor->total, extent, &tensor->total))
            return false;
        if (extent > 1 && stride != compact_stride)
            tensor->is_compact = false;
        tensor->dimensions[i] =
            (struct dimension){(int64_t)extent, (int64_t)(stride * size * dl->lanes)};
    }
    return true;
}

static bool is_constructed(const struct dl_tensor *dl)
{
    return dl->rank >= 0 && dl->rank <= RANK_LIMIT && dl->lanes && dl->bits;
}

void irl_tvm_open_tensor(struct irl_viewer *viewer, struct irl_node *node, uint64_t address)
{
    static const struct irl_node_ops ops = {.print = print_tensor, .fields = tensor_fields};
    struct irl_stop *stop = viewer->stop;
    struct dl_tensor dl;
    node->viewed = node->labelled = true;
    if (!irl_read(stop, address, &dl, sizeof dl)) {
        node->trouble = irl_unreadable(stop, address);
        return;
    }
    if (!is_constructed(&dl)) {
        node->trouble = irl_invalid(stop, "not a constructed tensor");
        return;
    }
    struct tensor *tensor =
        irl_arena_alloc(viewer->arena, sizeof *tensor + (dl.rank + 1) * sizeof *tensor->dimensions);
    *tensor = (struct tensor){dl, address, element_type(viewer, &dl)};
    if (!read_dimensions(stop, tensor))
        node->trouble = irl_invalid(stop, "a tensor with no sound shape");
    if (!is_on_host(&dl))
        node->note = "its elements are in the device's memory";
    else if (!tensor->element)
        node->note = "irlens cannot decode elements of this dtype";
    else if (tensor->total && !irl_is_readable(stop, dl.data + dl.byte_offset))
        node->note = "its elements cannot be read";
    tensor->element = node->note ? NULL : tensor->element;
    node->ops = &ops;
    node->data = tensor;
}

static bool tensor_fits(struct irl_viewer *viewer, uint64_t object, uint64_t start)
{
    enum { DEVICE_LIMIT = 1 << 12 }; // for the kind of a device, and for its number
    struct dl_tensor dl;
    (void)object;
    return irl_read(viewer->stop, start, &dl, sizeof dl) && is_constructed(&dl) &&
           dl.device_type > 0 && dl.device_type < DEVICE_LIMIT &&
           (uint32_t)dl.device_id < DEVICE_LIMIT &&
           (!dl.rank || irl_is_readable(viewer->stop, dl.shape));
}

void irl_tvm_open_tensor_object(struct irl_viewer *viewer, struct irl_node *node)
{
    // The DLTensor is a member in classic TVM. In tvm-ffi it is a base, which starts with `data`.
    static const struct irl_tvm_layout layout = {tensor_fits,
                                                 {IRL_TVM_MEMBER("TensorObj", "dl_tensor data")}};
    uint64_t at[IRL_TVM_MEMBER_LIMIT];
    if (irl_tvm_place(viewer, node, &layout, at))
        irl_tvm_open_tensor(viewer, node, at[0]);
}
