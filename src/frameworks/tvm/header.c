// The header that starts every object: where its members are, and whether an object lives.
#include "ffi.h"

enum { COUNT_LIMIT = 1 << 26, WEAK_LIMIT = 1 << 12, HEADER_LIMIT = 8 * WORD };

// ---- Working the layout out from an object whose class is known beforehand ----

struct specimen {
    uint64_t address;
    uint32_t index;
};

// How far into the block at @p address there is a copy of @p key; HEADER_LIMIT if nowhere.
static uint64_t distance_to_key(struct irl_stop *stop, uint64_t address, struct ffi_bytes key)
{
    uint64_t at = WORD;
    for (struct ffi_bytes bytes; at < HEADER_LIMIT; at += WORD)
        if (irl_read(stop, address + at, &bytes, sizeof bytes) && bytes.data == key.data &&
            bytes.size == key.size)
            break;
    return at;
}

// An entry of tvm-ffi's table owns its key, as a string object. Any other block that the entry
// points to can only run into that object, and so has the key further on.
static struct specimen key_of_root(struct irl_viewer *viewer)
{
    enum { ENTRY_LIMIT = 16 * WORD };
    struct irl_tvm *tvm = irl_tvm_state(viewer);
    const struct irl_tvm_class *root = irl_tvm_class(tvm, viewer->stop, FFI_OBJECT);
    const struct irl_tvm_class *string = irl_tvm_class_with_key(tvm, viewer->stop, "*.String");
    struct ffi_type_info info;
    if (!root || !string || !irl_read(viewer->stop, root->entry, &info, sizeof info))
        return (struct specimen){0};
    struct specimen specimen = {.index = string->index};
    uint64_t least = HEADER_LIMIT;
    for (uint64_t at = sizeof info; at < ENTRY_LIMIT; at += WORD) {
        uint64_t block = irl_tvm_word(viewer, root->entry + at);
        uint64_t distance = distance_to_key(viewer->stop, block, info.key);
        if (distance < least) {
            least = distance;
            specimen.address = block;
        }
    }
    return specimen;
}

// Classic TVM makes a variable for infinity as it loads.
static struct specimen infinity(struct irl_viewer *viewer)
{
    struct irl_tvm *tvm = irl_tvm_state(viewer);
    const struct irl_tvm_class *variable = irl_tvm_class_with_key(tvm, viewer->stop, "tir.Var");
    uint64_t handle = irl_module_object(tvm->library, "_ZN3tvm5arith14SymbolicLimits8pos_inf_E");
    if (!variable || !handle)
        return (struct specimen){0};
    return (struct specimen){irl_tvm_word(viewer, handle), variable->index};
}

// The deleter is the first pointer to code, and ends the header. Before it, one number is the type
// index. The greatest of the others is the count: the weak count of tvm-ffi is one, and two tables
// hold a key.
static bool examine(struct irl_viewer *viewer, struct specimen specimen, struct irl_tvm_header *ret)
{
    uint64_t end = WORD;
    while (end < HEADER_LIMIT && !irl_modules_is_code(viewer->stop->modules,
                                                      irl_tvm_word(viewer, specimen.address + end)))
        end += WORD;
    uint32_t numbers[HEADER_LIMIT / sizeof(uint32_t)], greatest = 0;
    if (end == HEADER_LIMIT || !irl_read(viewer->stop, specimen.address, numbers, end))
        return false;
    unsigned indices = 0, counts = 0;
    for (unsigned i = 0; i < end / sizeof *numbers; i++) {
        if (numbers[i] == specimen.index) {
            ret->index_at = i * sizeof *numbers;
            indices++;
        } else if (numbers[i] && numbers[i] >= greatest && numbers[i] < WEAK_LIMIT) {
            counts = numbers[i] == greatest ? counts + 1 : 1;
            greatest = numbers[i];
            ret->count_at = i * sizeof *numbers;
        }
    }
    ret->deleter_at = end;
    return indices == 1 && counts == 1;
}

// ---- Failing that, the headers of the releases are tried on an object that was asked for ----

static const struct irl_tvm_header small_header = {.index_at = 0, .count_at = 4, .deleter_at = 8};
static const struct irl_tvm_header ffi_header = {.index_at = 8, .count_at = 0, .deleter_at = 16};

static bool read_head(struct irl_stop *stop, const struct irl_tvm_header *header, uint64_t address,
                      struct irl_tvm_head *ret)
{
    return address % WORD == 0 &&
           irl_read(stop, address + header->index_at, &ret->index, sizeof ret->index) &&
           irl_read(stop, address + header->count_at, &ret->count, sizeof ret->count) &&
           irl_read_word(stop, address + header->deleter_at, &ret->deleter);
}

static const struct irl_tvm_class *class_of_objects(struct irl_viewer *viewer, uint32_t index)
{
    struct irl_tvm *tvm = irl_tvm_state(viewer);
    bool is_scalar = !tvm->classic && index < FFI_OBJECT; // the table lists those too
    return is_scalar ? NULL : irl_tvm_class(tvm, viewer->stop, index);
}

static bool has_header(struct irl_viewer *viewer, uint64_t address,
                       const struct irl_tvm_header *header)
{
    struct irl_tvm_head head;
    return read_head(viewer->stop, header, address, &head) && head.count &&
           head.count < COUNT_LIMIT && irl_modules_is_code(viewer->stop->modules, head.deleter) &&
           class_of_objects(viewer, head.index);
}

static bool work_out_header(const struct irl_probe *probe, struct irl_tvm_header *ret)
{
    struct irl_viewer *viewer = probe->viewer;
    bool classic = irl_tvm_state(viewer)->classic;
    struct specimen specimen = classic ? infinity(viewer) : key_of_root(viewer);
    if (specimen.address)
        return examine(viewer, specimen, ret);
    *ret = small_header;
    if (has_header(viewer, probe->witness, ret))
        return true;
    *ret = ffi_header;
    return !classic && has_header(viewer, probe->witness, ret);
}

// ---- The facts ----

enum { INDEX, COUNT, DELETER, FACT_COUNT };

static bool derive_member(const struct irl_probe *probe, uint64_t *ret);

static const struct irl_fact facts[FACT_COUNT] = {
    [INDEX] = {"Object", "type_index type_index_", .derive = derive_member},
    [COUNT] = {"Object", "ref_counter ref_counter_ strong_ref_count combined_ref_count",
               .derive = derive_member},
    [DELETER] = {"Object", "deleter deleter_", .derive = derive_member}};

static bool derive_member(const struct irl_probe *probe, uint64_t *ret)
{
    struct irl_tvm_header header;
    if (!irl_tvm_state(probe->viewer)->has_table || !work_out_header(probe, &header))
        return false;
    const unsigned offsets[FACT_COUNT] = {header.index_at, header.count_at, header.deleter_at};
    *ret = offsets[probe->fact - facts];
    return true;
}

static void settle_header(struct irl_viewer *viewer, uint64_t witness, struct irl_type *class)
{
    struct irl_tvm *tvm = irl_tvm_state(viewer);
    uint64_t offsets[FACT_COUNT];
    for (size_t i = 0; i < FACT_COUNT; i++)
        if (!irl_tvm_settle(viewer, &facts[i], witness, class, &offsets[i])) {
            tvm->header_doubt = &facts[i];
            return;
        }
    tvm->header = (struct irl_tvm_header){offsets[INDEX], offsets[COUNT], offsets[DELETER],
                                          offsets[DELETER] + WORD};
    tvm->has_header = true;
    tvm->header_doubt = NULL;
    irl_tvm_make_handle_types(tvm);
}

void irl_tvm_find_header(struct irl_viewer *viewer, uint64_t witness)
{
    settle_header(viewer, witness, NULL);
}

struct irl_tvm *irl_tvm_of(struct irl_viewer *viewer)
{
    struct irl_tvm *tvm = irl_tvm_state(viewer);
    if ((tvm->has_table && tvm->has_header) || tvm->tried_at == viewer->stop->serial)
        return tvm;
    if (!tvm->has_table)
        irl_tvm_find_table(viewer);
    if (tvm->has_table && !tvm->has_header)
        irl_tvm_find_header(viewer, 0);
    if (!irl_interrupted())
        tvm->tried_at = viewer->stop->serial;
    return tvm;
}

void irl_tvm_learn_header(struct irl_viewer *viewer, struct irl_type *object)
{
    struct irl_tvm *tvm = irl_tvm_of(viewer);
    const struct irl_field *c_header = irl_type_field(object, "header_");
    if (tvm->has_header || !object->module || (c_header && c_header->offset))
        return;
    if (!tvm->library)
        tvm->classic = !c_header;
    settle_header(viewer, 0, c_header ? c_header->type : object);
}

// ---- Live objects ----

// Where tvm-ffi has a word for the counts, its upper half is the weak one.
static bool weak_count_is_sound(struct irl_viewer *viewer, uint64_t address)
{
    const struct irl_tvm *tvm = irl_tvm_state(viewer);
    const struct irl_tvm_header *header = &tvm->header;
    bool has_word = !tvm->classic && header->count_at % WORD == 0 &&
                    header->index_at / WORD != header->count_at / WORD;
    return !has_word || irl_tvm_word(viewer, address + header->count_at) >> 32 < WEAK_LIMIT;
}

bool irl_tvm_is_live(struct irl_viewer *viewer, uint64_t address, struct irl_tvm_head *ret)
{
    struct irl_stop *stop = viewer->stop;
    struct irl_tvm *tvm = irl_tvm_state(viewer);
    struct irl_tvm_head head;
    if (!tvm->has_header || !read_head(stop, &tvm->header, address, &head) ||
        (tvm->has_table && !class_of_objects(viewer, head.index)))
        return false;
    if (ret)
        *ret = head;
    if (!head.count) // it is on the stack, or static
        return !head.deleter && head.index && tvm->has_table;
    // The allocator overwrites the start of what is freed, and so the counts. With tvm-ffi, code
    // that was compiled at run time may make objects too.
    return head.count < COUNT_LIMIT && weak_count_is_sound(viewer, address) &&
           (!head.deleter || irl_modules_is_code(stop->modules, head.deleter) ||
            (tvm->has_table && !tvm->classic && irl_is_readable(stop, head.deleter)));
}

struct irl_value irl_tvm_object(struct irl_viewer *viewer, uint64_t address)
{
    return irl_value_from_bits(viewer->stop, irl_tvm_of(viewer)->handle, address);
}
