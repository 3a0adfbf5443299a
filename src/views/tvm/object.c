// TVM's handles, and the objects behind them.
#include "../rules/rules.h"
#include "ffi.h"

enum { COUNT_LIMIT = 1 << 26, WEAK_LIMIT = 1 << 12, VTABLE_POINTER = 8, OFTEN_SHARED = 4 };

static const struct irl_tvm_header small_header = {
    .index_at = 0, .count_at = 4, .deleter_at = 8, .size = 16};
static const struct irl_tvm_header ffi_header = {
    .index_at = 8, .count_at = 0, .deleter_at = 16, .size = 24};

// What a C++ type is to TVM. It is worked out once, and kept on the type.
struct role {
    enum { NONE, HANDLE, OBJECT, ANY, DTYPE, DEVICE, TENSOR, UNDESCRIBED } kind;
    uint64_t offset; // of the pointer in a handle, or of the header in an object
};

static struct irl_type *make_struct(struct irl_modules *modules, const char *name, uint64_t size,
                                    const char *const *fields, const enum irl_builtin *types)
{
    struct irl_type *type = irl_type_make_struct(modules, name, size);
    for (uint64_t offset = 0; *fields; offset += irl_type_builtin(modules, *types++)->size)
        irl_type_add_field(type, *fields++, irl_type_builtin(modules, *types), offset);
    return type;
}

static void set_header(struct irl_tvm *tvm, struct irl_tvm_header header)
{
    struct irl_modules *modules = tvm->views->modules;
    tvm->header = header;
    tvm->object = irl_type_make_struct(
        modules, tvm->classic ? "tvm::runtime::Object" : "tvm::ffi::Object", header.size);
    irl_type_add_field(tvm->object, "type_index_", irl_type_builtin(modules, IRL_I32),
                       header.index_at);
    irl_type_add_field(tvm->object, "ref_counter_", irl_type_builtin(modules, IRL_I32),
                       header.count_at);
    irl_type_add_field(tvm->object, "deleter_",
                       irl_type_pointer_to(irl_type_builtin(modules, IRL_VOID)), header.deleter_at);
    tvm->handle = irl_type_make_struct(
        modules, tvm->classic ? "tvm::runtime::ObjectRef" : "tvm::ffi::ObjectRef",
        sizeof(uint64_t));
    irl_type_add_field(tvm->handle, "data_", irl_type_pointer_to(tvm->object), 0);
}

struct irl_tvm *irl_tvm_of(struct irl_viewer *viewer)
{
    struct irl_views *views = viewer->views;
    struct irl_tvm *tvm = views->tvm;
    if (!tvm) {
        tvm = views->tvm = IRL_NEW(&views->arena, struct irl_tvm);
        *tvm = (struct irl_tvm){.views = views, .arena = &views->arena};
        tvm->any = make_struct(views->modules, "tvm::ffi::Any", 16,
                               (const char *[]){"type_index", "small_str_len", "v_int64", NULL},
                               (enum irl_builtin[]){IRL_I32, IRL_U32, IRL_I64});
        tvm->dtype = make_struct(views->modules, "DLDataType", 4,
                                 (const char *[]){"code", "bits", "lanes", NULL},
                                 (enum irl_builtin[]){IRL_U8, IRL_U8, IRL_U16});
        tvm->device = make_struct(views->modules, "DLDevice", 8,
                                  (const char *[]){"device_type", "device_id", NULL},
                                  (enum irl_builtin[]){IRL_I32, IRL_I32});
        set_header(tvm, ffi_header);
    }
    if (!tvm->table) {
        irl_tvm_find_table(tvm, viewer->stop);
        if (tvm->table == IRL_TVM_CLASSIC) {
            tvm->classic = true;
            set_header(tvm, small_header);
        }
    }
    return tvm;
}

void irl_tvm_destroy(struct irl_tvm *tvm)
{
    if (!tvm)
        return;
    irl_table_deinit(&tvm->classes);
    irl_table_deinit(&tvm->shapes);
    irl_table_deinit(&tvm->named_indices);
}

static bool offset_of(struct irl_stop *stop, struct irl_type *type, const char *const *paths,
                      unsigned *ret)
{
    struct irl_value whole = irl_value_at(type, 0), member;
    for (; *paths; paths++)
        if (irl_value_member(stop, &whole, *paths, &member)) {
            *ret = member.place.address;
            return true;
        }
    return false;
}

// Takes the header's layout from debug info, which knows it for any release.
static void learn_header(struct irl_viewer *viewer, struct irl_type *object)
{
    struct irl_tvm *tvm = irl_tvm_of(viewer);
    struct irl_stop *stop = viewer->stop;
    struct irl_tvm_header header = {.size = irl_type_size(object)};
    if (tvm->header_described || !object->module ||
        !offset_of(stop, object, (const char *[]){"type_index_", "header_.type_index", NULL},
                   &header.index_at) ||
        !offset_of(stop, object,
                   (const char *[]){"ref_counter_", "header_.ref_counter",
                                    "header_.strong_ref_count", "header_.combined_ref_count", NULL},
                   &header.count_at) ||
        !offset_of(stop, object, (const char *[]){"deleter_", "header_.deleter", NULL},
                   &header.deleter_at))
        return;
    tvm->classic = irl_type_field(object, "type_index_") != NULL;
    tvm->header_described = true;
    set_header(tvm, header);
}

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
            learn_header(viewer, pointer.type);
        return (struct role){HANDLE, base.offset};
    }
    if (irl_type_base(type, "tvm::*::Object", &base) && !base.hop) {
        learn_header(viewer, base.type);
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
    struct irl_tvm_class *class = node->data;
    struct irl_value reflected =
        irl_value_at(irl_tvm_reflected(tvm, viewer->stop, class), node->identity);
    return irl_value_member(viewer->stop, &reflected, name, ret) ||
           irl_value_member(viewer->stop, &header, name, ret) ||
           attribute_named(viewer, node, name, ret);
}

// With no debug info, the first live object tells TVM 0.21's header from the later one. Neither
// passes for the other, since each has its deleter's code address where the other has a number.
static void recognise_header(struct irl_tvm *tvm, struct irl_stop *stop, uint64_t address)
{
    struct {
        uint32_t index, count;
        uint64_t deleter;
    } small;
    if (irl_read(stop, address, &small, sizeof small) && small.count && small.count < COUNT_LIMIT &&
        irl_modules_is_code(stop->modules, small.deleter) &&
        irl_tvm_class(tvm, stop, small.index)) {
        set_header(tvm, small_header);
        tvm->header_seen = true;
    }
}

// Checks the header, and returns the trouble with it.
static const char *identify(struct irl_viewer *viewer, uint64_t address,
                            const struct irl_tvm_shape **shape, uint32_t *count)
{
    struct irl_stop *stop = viewer->stop;
    struct irl_tvm *tvm = irl_tvm_of(viewer);
    uint32_t index, weak = 0;
    uint64_t deleter;
    if (address % sizeof deleter)
        return irl_invalid(stop, "0x%" PRIx64 " is not aligned", address);
    if (tvm->table == IRL_TVM_FFI && !tvm->header_described && !tvm->header_seen)
        recognise_header(tvm, stop, address);
    if (!irl_read(stop, address + tvm->header.index_at, &index, sizeof index) ||
        !irl_read(stop, address + tvm->header.count_at, count, sizeof *count) ||
        !irl_read_word(stop, address + tvm->header.deleter_at, &deleter))
        return irl_unreadable(stop, address);
    if (tvm->header.size == ffi_header.size && tvm->header.count_at == ffi_header.count_at)
        irl_read(stop, address + sizeof *count, &weak, sizeof weak);
    // The allocator overwrites the start of what is freed, and so the counts.
    bool sound = *count && *count < COUNT_LIMIT && weak < WEAK_LIMIT &&
                 (!deleter || irl_modules_is_code(stop->modules, deleter) ||
                  (tvm->table == IRL_TVM_FFI && irl_is_readable(stop, deleter)));
    bool uncounted = !*count && !deleter && index && tvm->table;       // on the stack, or static
    bool is_object = tvm->table != IRL_TVM_FFI || index >= FFI_OBJECT; // the table lists int too
    *shape = is_object && (sound || uncounted) ? irl_tvm_shape(tvm, stop, index, deleter) : NULL;
    tvm->header_seen |= *shape && sound;
    return *shape
               ? NULL
               : irl_invalid(stop,
                             "no live TVM object at 0x%" PRIx64 ": it is freed, or never was one",
                             address);
}

static void open_object(struct irl_viewer *viewer, struct irl_node *node, uint64_t address)
{
    static const struct irl_node_ops ops = {.member = object_member};
    const struct irl_tvm_shape *shape = NULL;
    uint32_t count = 0;
    node->viewed = true;
    node->trouble = address ? identify(viewer, address, &shape, &count) : irl_null;
    if (!shape)
        return;
    struct irl_tvm *tvm = viewer->views->tvm;
    node->identity = address;
    node->references = count;
    node->key = shape->class->key;
    node->kind = shape->class->kind;
    node->type_name = shape->type_name;
    node->note = shape->note;
    node->real =
        irl_value_at(shape->real ? shape->real : tvm->object, address - shape->header_offset);
    irl_tvm_container_fn *open_container = shape->shown ? NULL : irl_tvm_container(node->key);
    if (open_container) {
        open_container(viewer, node, address + tvm->header.size);
        return;
    }
    node->ops = &ops;
    node->data = shape->class;
    node->object = irl_value_at(shape->shown, address);
    node->labelled = true;
    if (shape->note &&
        !irl_type_layout(shape->shown)->fields.count) // `{}` would say that it has none
        node->words = irl_arena_format(viewer->arena, "<no debug info for %s>", node->kind);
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
    const struct irl_tvm_shape *shape = NULL;
    uint32_t count;
    identify(viewer, address, &shape, &count);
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
        address += irl_tvm_is_instance(viewer, address, kind) ? 0 : VTABLE_POINTER;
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
