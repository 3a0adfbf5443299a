// An op's inherent attributes. They lie in a struct of the op's own, which starts with a slot for
// each of its attribute names; native members and the sizes of operand groups follow.
#include "nodes.h"

// How many groups an op has is not stored, and a last group that is empty looks like padding. These
// upstream ops have an odd number in MLIR 19 or 22.
static const char odd_groups[] =
    " acc.bounds:5 acc.delete:3 acc.detach:3 acc.enter_data:5 acc.exit_data:5"
    " acc.kernel_environment:3 acc.kernels:11 acc.loop:11 acc.parallel:11 acc.set:3 affine.for:3"
    " amdgpu.fat_raw_buffer_cast:3 amdgpu.make_dma_descriptor:13 amdgpu.packed_trunc_2xfp8:3"
    " amdgpu.raw_buffer_atomic_cmpswap:5 amdgpu.raw_buffer_load:3 amx.tile_load:3"
    " arm_sme.outerproduct:5 bufferization.alloc_tensor:3 bufferization.dealloc:3 cf.cond_br:3"
    " cf.switch:3 gpu.alloc:3 gpu.create_dn_tensor:3 gpu.launch:11 gpu.launch_func:13 gpu.spmm:5"
    " llvm.cond_br:3 llvm.invoke:3 llvm.switch:3 nvgpu.device_async_copy:5 nvgpu.tma.async.load:7"
    " nvvm.barrier:3 nvvm.inline_ptx:3 nvvm.mma.sync:3 omp.distribute:3 omp.map.bounds:5"
    " omp.sections:3 omp.simd:3 omp.simd:7 omp.single:3 omp.target_data:5 omp.task:7 omp.task:9"
    " omp.taskgroup:3 omp.taskloop:9 omp.teams:7 omp.tile:3 omp.wsloop:7 pdl.operation:3"
    " pdl.replace:3 pdl_interp.create_operation:3 shard.shard_shape:3 spirv.BranchConditional:3"
    " spirv.Switch:3 tensor.insert_slice:5 tensor.pad:3 tensor.parallel_insert_slice:5"
    " transform.structured.fuse:3 transform.structured.tile_using_forall:5 vector.reshape:3 ";

// The native members of ops that every lowering to LLVM makes.
static const struct native {
    const char *op, *name;
    size_t size;
} natives[] = {
    {"llvm.add", "overflowFlags", 4},          {"llvm.sub", "overflowFlags", 4},
    {"llvm.mul", "overflowFlags", 4},          {"llvm.shl", "overflowFlags", 4},
    {"llvm.trunc", "overflowFlags", 4},        {"llvm.getelementptr", "noWrapFlags", 4},
    {"affine.linearize_index", "disjoint", 1},
};

static bool is_groups(const char *name)
{
    return irl_equal(name, "operandSegmentSizes") || irl_equal(name, "resultSegmentSizes");
}

static struct irl_mlir_entry groups_entry(struct irl_mlir *mlir, const char *name, uint64_t address,
                                          uint64_t count)
{
    struct irl_type *i32 = irl_type_builtin(mlir->stop->modules, IRL_I32);
    IRL_AUTO_BUF text = {0};
    for (uint64_t i = 0; i < count; i++)
        irl_buf_printf(&text, "%s%" PRId32, i ? ", " : ": ",
                       (int32_t)irl_mlir_number(mlir, address + i * i32->size, i32->size));
    return (struct irl_mlir_entry){
        .name = name,
        .text = irl_arena_format(mlir->arena, "array<i32%s>", irl_buf_text(&text)),
        .native = irl_value_at(irl_type_array_of(mlir->arena, i32, count), address),
        .routine = true};
}

static uint64_t count_groups(struct irl_mlir *mlir, const struct irl_mlir_op *op, uint64_t total,
                             struct irl_mlir_span room)
{
    uint64_t count = room.count / sizeof(uint32_t), sum = 0, last = 0;
    for (uint64_t i = 0; i < count; i++) {
        sum += last;
        last = irl_mlir_number(mlir, room.start + i * sizeof(uint32_t), sizeof(uint32_t));
    }
    IRL_AUTO_FREE char *listed = irl_format(" %s:%" PRIu64 " ", op->name->text, count - 1);
    bool padded = last ? sum == total : strstr(odd_groups, listed) != NULL;
    return count - (count && padded);
}

static void put_overflow(struct irl_mlir_text *text, uint64_t flags, const void *form)
{
    irl_mlir_put(text, "#llvm.overflow<");
    irl_mlir_put_cases(text, ((const struct irl_mlir_form *)form)->members, flags);
    irl_mlir_put(text, ">");
}

// `name` is NULL unless the op has a native member that irlens knows.
static struct irl_mlir_entry native_entry(struct irl_mlir *mlir, const char *op, uint64_t address)
{
    for (size_t i = 0; i < IRL_COUNT(natives); i++) {
        if (!irl_equal(natives[i].op, op))
            continue;
        uint64_t number = irl_mlir_number(mlir, address, natives[i].size);
        struct irl_mlir_entry entry = {
            .name = natives[i].name,
            .native = irl_value_at(irl_type_integer(mlir->stop->modules, natives[i].size, false),
                                   address),
            .routine = !number};
        if (natives[i].size == 1)
            entry.text = number ? "true" : "false";
        else if (irl_mlir_is_before(mlir, 21))
            entry.text = irl_mlir_line(mlir, put_overflow, number,
                                       irl_mlir_form_named("llvm.overflow", false));
        else
            entry.text = irl_arena_format(mlir->arena, "%" PRIu64 " : i32", number);
        return entry;
    }
    return (struct irl_mlir_entry){0};
}

static struct irl_mlir_entry bytes_entry(struct irl_mlir *mlir, struct irl_mlir_span bytes)
{
    IRL_AUTO_BUF text = {0};
    for (uint64_t i = 0; i < bytes.count; i++)
        irl_buf_printf(&text, "%02" PRIX64, irl_mlir_number(mlir, bytes.start + i, 1));
    return (struct irl_mlir_entry){
        .name = "native properties",
        .text = irl_arena_format(mlir->arena, "\"0x%s\"", irl_buf_text(&text)),
        .routine = true};
}

// What an op's attribute names say of its properties.
struct irl_mlir_slots {
    irl_strings attributes;
    const char *groups; // the name of the sizes, if there is one array of them
    size_t group_arrays;
};

static const struct irl_mlir_slots *slots_of(struct irl_mlir *mlir,
                                             const struct irl_mlir_name *name)
{
    struct irl_mlir_slots *slots = irl_table_get(&mlir->names, name->address + 1);
    if (slots)
        return slots;
    slots = IRL_NEW(mlir->arena, struct irl_mlir_slots);
    struct irl_mlir_span names =
        irl_mlir_span_at(mlir, name->address + irl_mlir_offset(mlir, NAME_ATTRIBUTES));
    for (uint64_t i = 0; i < IRL_MIN(names.count, UINT8_MAX); i++) {
        const char *text =
            irl_mlir_string(mlir, irl_mlir_word(mlir, names.start + i * IRL_MLIR_WORD));
        if (is_groups(text))
            slots->groups = slots->group_arrays++ ? NULL : text;
        else if (text)
            IRL_PUSH(mlir->arena, &slots->attributes, text);
    }
    irl_table_put(&mlir->names, name->address + 1, slots);
    return slots;
}

// An attribute of an interface's type takes a second word, for a table of functions.
static bool is_interface_table(struct irl_mlir *mlir, uint64_t word)
{
    return irl_is_readable(mlir->stop, word) && !irl_mlir_object_at(mlir, word, false).kind;
}

static void add_remainder(struct irl_mlir *mlir, const struct irl_mlir_op *op,
                          struct irl_mlir_span rest, struct irl_arena *arena,
                          irl_mlir_entries *into)
{
    const char *groups = slots_of(mlir, op->name)->groups;
    struct irl_mlir_entry native = native_entry(mlir, op->name->text, rest.start);
    if (native.name) {
        IRL_PUSH(arena, into, native);
        uint64_t size = IRL_MAX(irl_type_size(native.native.type), sizeof(uint32_t));
        rest = (struct irl_mlir_span){rest.start + size, groups ? rest.count - size : 0};
    }
    if (groups) {
        uint64_t total = *groups == 'o' ? op->operands.count : op->result_count;
        IRL_PUSH(arena, into,
                 groups_entry(mlir, groups, rest.start, count_groups(mlir, op, total, rest)));
    } else if (rest.count) {
        IRL_PUSH(arena, into, bytes_entry(mlir, rest));
    }
}

static void add_by_names(struct irl_mlir *mlir, const struct irl_mlir_op *op,
                         struct irl_arena *arena, irl_mlir_entries *into)
{
    const struct irl_mlir_slots *slots = slots_of(mlir, op->name);
    uint64_t at = op->properties.start, end = at + op->properties.count;
    for (size_t i = 0; i < slots->attributes.count && at < end; i++) {
        uint64_t attribute = irl_mlir_word(mlir, at);
        if (attribute && !irl_mlir_object_at(mlir, attribute, false).kind)
            break;
        at += IRL_MLIR_WORD;
        if (attribute)
            IRL_PUSH(arena, into, {slots->attributes.at[i], attribute});
        if (attribute && at < end && is_interface_table(mlir, irl_mlir_word(mlir, at)))
            at += IRL_MLIR_WORD;
    }
    if (at < end)
        add_remainder(mlir, op, (struct irl_mlir_span){at, end - at}, arena, into);
}

static void add_described(struct irl_mlir *mlir, const struct irl_value *properties, const char *op,
                          struct irl_arena *arena, irl_mlir_entries *into)
{
    IRL_EACH(field, &irl_type_layout(properties->type)->fields) {
        struct irl_value member = irl_value_field(mlir->stop, properties, field);
        uint64_t address = member.place.address, word = irl_mlir_word(mlir, address);
        struct irl_mlir_entry entry = {.name = field->name};
        if (is_groups(field->name)) {
            entry = groups_entry(mlir, field->name, address,
                                 irl_type_size(field->type) / sizeof(uint32_t));
        } else if (irl_mlir_is_attribute_handle(mlir, field->type)) {
            entry.attribute = word;
        } else if (irl_equal(native_entry(mlir, op, address).name, field->name)) {
            entry = native_entry(mlir, op, address);
        } else {
            entry.native = member;
            entry.text = irl_summary(mlir->viewer, &member, (struct irl_style){0});
        }
        if (entry.attribute || entry.text)
            IRL_PUSH(arena, into, entry);
    }
}

bool irl_mlir_has_properties(struct irl_mlir *mlir, const struct irl_mlir_name *name)
{
    const struct irl_mlir_slots *slots = slots_of(mlir, name);
    return slots->attributes.count || slots->group_arrays ||
           irl_mlir_op_class(mlir, name)->properties;
}

uint64_t irl_mlir_unregistered_properties(struct irl_mlir *mlir, const struct irl_mlir_op *op)
{
    const struct irl_mlir_slots *slots = slots_of(mlir, op->name);
    if (op->properties.count != IRL_MLIR_WORD || slots->attributes.count || slots->group_arrays ||
        irl_mlir_op_class(mlir, op->name)->name)
        return 0;
    uint64_t attribute = irl_mlir_word(mlir, op->properties.start);
    return irl_mlir_object_at(mlir, attribute, false).kind ? attribute : 0;
}

static int compare_entries(const void *a, const void *b)
{
    return strcmp(((const struct irl_mlir_entry *)a)->name,
                  ((const struct irl_mlir_entry *)b)->name);
}

void irl_mlir_add_properties(struct irl_mlir *mlir, const struct irl_mlir_op *op,
                             struct irl_arena *arena, irl_mlir_entries *into)
{
    if (!op->properties.count)
        return;
    const struct irl_mlir_op_class *class = irl_mlir_op_class(mlir, op->name);
    uint64_t whole = irl_mlir_unregistered_properties(mlir, op);
    struct irl_value described = irl_value_at(class->properties, op->properties.start);
    if (irl_mlir_is(irl_mlir_object_at(mlir, whole, false), "dictionary"))
        irl_mlir_add_dictionary(mlir, whole, arena, into);
    else if (whole)
        IRL_PUSH(arena, into, {"properties", whole});
    else if (class->properties && class->properties->size <= op->properties.count)
        add_described(mlir, &described, op->name->text, arena, into);
    else if (class->name || slots_of(mlir, op->name)->attributes.count ||
             irl_mlir_word(mlir, op->properties.start) ||
             native_entry(mlir, op->name->text, op->properties.start).name)
        add_by_names(mlir, op, arena, into);
    IRL_SORT(into, compare_entries);
}

irl_mlir_entries irl_mlir_all_attributes(struct irl_mlir *mlir, const struct irl_mlir_op *op)
{
    irl_mlir_entries entries = {0};
    irl_mlir_add_properties(mlir, op, mlir->arena, &entries);
    irl_mlir_add_dictionary(mlir, op->attributes, mlir->arena, &entries);
    return entries;
}
