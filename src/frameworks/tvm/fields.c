// A class's fields, from tvm-ffi's reflection.
#include "ffi.h"
#include "irlens/emulator.h"
#include "irlens/protocol.h"

enum { METADATA_LIMIT = 1 << 16, BYTES_LIMIT = 1024, DEPTH_LIMIT = 64, OBJECT_LIMIT = 1 << 20 };

// NULL for what is held as an object or an Any.
static struct irl_type *plain_type(struct irl_tvm *tvm, const char *name, uint64_t size)
{
    struct irl_modules *modules = tvm->views->modules;
    if (irl_equal(name, "int"))
        return irl_type_integer(modules, size, true);
    if (irl_equal(name, "bool"))
        return irl_type_builtin(modules, IRL_BOOL);
    if (irl_equal(name, "float"))
        return irl_type_builtin(modules, size == sizeof(float) ? IRL_F32 : IRL_F64);
    if (irl_equal(name, "DataType") || irl_equal(name, "dtype"))
        return tvm->dtype;
    if (irl_equal(name, "Device"))
        return tvm->device;
    if (irl_equal(name, "ctypes.c_void_p") || irl_ends_with(name, "*"))
        return irl_type_pointer_to(
            irl_type_builtin(modules, irl_ends_with(name, "char*") ? IRL_CHAR : IRL_VOID));
    return irl_equal(name, "std::string") ? irl_tvm_std_string(modules, size) : NULL;
}

// Named so that the view of libstdc++'s own applies.
static struct irl_type *std_optional(struct irl_modules *modules, struct irl_type *of,
                                     uint64_t size)
{
    IRL_AUTO_FREE char *name = irl_format("std::optional<%s>", irl_type_name(of));
    struct irl_type *optional = irl_type_make_struct(modules, name, size);
    struct irl_type *payload = irl_type_make_struct(modules, "payload", size),
                    *storage = irl_type_make_struct(modules, "storage", of->size);
    irl_type_add_field(storage, "_M_value", of, 0);
    irl_type_add_field(payload, "_M_payload", storage, 0);
    irl_type_add_field(payload, "_M_engaged", irl_type_builtin(modules, IRL_BOOL), of->size);
    irl_type_add_field(optional, "_M_payload", payload, 0);
    return optional;
}

// The name that a schema has for values of this type index; NULL for any but a scalar's.
static const char *scalar_name(uint32_t index)
{
    static const char *const names[] = {
        [FFI_INT] = "int",       [FFI_BOOL] = "bool",      [FFI_FLOAT] = "float",
        [FFI_POINTER] = "void*", [FFI_DTYPE] = "DataType", [FFI_DEVICE] = "Device"};
    return index < IRL_COUNT(names) ? names[index] : NULL;
}

// TVM 0.21 has no schemas. What is no scalar is held as an object or an Any, but for std::string.
static const char *name_by_index(struct irl_tvm *tvm, struct irl_stop *stop,
                                 const struct ffi_field_info *field)
{
    if (scalar_name(field->static_index))
        return scalar_name(field->static_index);
    const struct irl_tvm_class *class = irl_tvm_class(tvm, stop, field->static_index);
    bool is_string = class && irl_equal(class->kind, "String");
    return is_string && (uint64_t)field->size > tvm->any->size ? "std::string" : "Object";
}

// A class from C++ has its schema as JSON in a string; one from Python has it in place.
static cJSON *read_schema(struct irl_stop *stop, const struct ffi_field_info *field,
                          bool *is_scripted)
{
    IRL_AUTO_JSON *metadata = cJSON_Parse(ffi_text(stop, field->metadata, METADATA_LIMIT));
    *is_scripted = cJSON_IsObject(irl_json_get(metadata, "type_schema"));
    if (*is_scripted)
        return cJSON_DetachItemFromObject(metadata, "type_schema");
    return cJSON_Parse(irl_json_string(metadata, "type_schema"));
}

// What an Optional holds; NULL for any other schema.
static const char *optional_of(const cJSON *schema)
{
    if (!irl_equal(irl_json_string(schema, "type"), "Optional"))
        return NULL;
    return irl_json_string(irl_json_first(irl_json_get(schema, "args")), "type");
}

// The type index of what the field's getter makes of two words, or -1.
static int32_t index_read_from(struct irl_stop *stop, const struct ffi_field_info *field,
                               uint64_t first, uint64_t second)
{
    IRL_AUTO_EMULATOR *emulator = irl_emulator_create(stop);
    uint64_t words[] = {first, second}, place = irl_emulator_allocate(emulator, sizeof words);
    uint64_t result = irl_emulator_allocate(emulator, sizeof(struct ffi_any));
    irl_emulator_write(emulator, place, words, sizeof words);
    if (irl_emulator_call(emulator, &(struct irl_emulated_call){field->getter, {place, result}}))
        return -1;
    return (int32_t)irl_emulator_word(emulator, result);
}

// An optional int or float has two words as a std::optional and as an Any, and releases differ. The
// getter tells: what is the int zero as an Any is an empty std::optional. NULL if it does not.
static struct irl_type *any_or_optional(struct irl_tvm *tvm, struct irl_stop *stop,
                                        const struct ffi_field_info *field)
{
    int32_t index = index_read_from(stop, field, FFI_INT, 0);
    if (index != FFI_NONE)
        return index < 0 ? NULL : tvm->any;
    struct irl_type *held =
        plain_type(tvm, scalar_name(index_read_from(stop, field, 0, true)), WORD);
    return held ? std_optional(stop->modules, held, field->size) : NULL;
}

// The static type index is often -1. The schema and the size say what a field is; NULL if they do
// not.
static struct irl_type *field_type(struct irl_tvm *tvm, struct irl_stop *stop,
                                   const struct ffi_field_info *field)
{
    bool is_scripted;
    IRL_AUTO_JSON *schema = read_schema(stop, field, &is_scripted);
    const char *name = schema ? irl_json_string(schema, "type") : name_by_index(tvm, stop, field);
    const char *inner = optional_of(schema);
    uint64_t size = field->size;
    struct irl_type *type = plain_type(tvm, name, size);
    if (type)
        return type->size == size ? type : NULL;
    struct irl_type *held =
        plain_type(tvm, inner, irl_equal(inner, "std::string") ? size - WORD : size / 2);
    if (size == tvm->any->size && !is_scripted && (held || !schema))
        return any_or_optional(tvm, stop, field);
    if (held && !is_scripted)
        return std_optional(stop->modules, held, size);
    if (!name || irl_starts_with(name, "std::"))
        return NULL;
    if (size == tvm->any->size)
        return tvm->any;
    return size == tvm->handle->size ? tvm->handle : NULL;
}

// ---- The table of fields ----

// The field's name, or NULL if what is at @p address describes no field.
static const char *read_field(struct irl_stop *stop, uint64_t address, struct ffi_field_info *field)
{
    if (!irl_read(stop, address, field, sizeof *field) || field->size <= 0 ||
        field->size >= OBJECT_LIMIT || !field->offset || llabs(field->offset) >= OBJECT_LIMIT ||
        field->alignment <= 0 || field->alignment & (field->alignment - 1) ||
        field->size % field->alignment || field->offset % field->alignment)
        return NULL;
    const char *name = ffi_text(stop, field->name, KEY_LIMIT);
    return name && *name && strlen(name) == field->name.size ? name : NULL;
}

// What a sample of the classes says of a size for the entries of their fields.
struct evidence {
    int64_t class_count;
    unsigned fields, neighbours; // neighbours: pairs of fields at different offsets
    unsigned indices_of_objects; // static type indices that are not those of scalars
};

static bool gather_evidence(struct irl_stop *stop, const struct ffi_type_info *info,
                            uint64_t entry_size, struct evidence *evidence)
{
    int64_t last_offset = 0;
    for (int32_t i = 0; i < info->field_count; i++) {
        struct ffi_field_info field;
        if (!read_field(stop, info->fields + i * entry_size, &field) ||
            !irl_modules_is_code(stop->modules, field.getter) || field.static_index < -1 ||
            field.static_index >= evidence->class_count)
            return false;
        evidence->fields++;
        evidence->neighbours += i && field.offset != last_offset;
        evidence->indices_of_objects += field.static_index < 0 || field.static_index >= FFI_OBJECT;
        last_offset = field.offset;
    }
    return true;
}

static bool fields_are_sound(const struct irl_probe *probe, uint64_t entry_size)
{
    enum { SAMPLE = 8 };
    struct irl_tvm *tvm = irl_tvm_state(probe->viewer);
    uint64_t count = irl_tvm_class_count(tvm, probe->stop);
    struct evidence evidence = {.class_count = (int64_t)count};
    for (uint64_t index = FFI_OBJECT; index < count && evidence.fields < SAMPLE; index++) {
        const struct irl_tvm_class *class = irl_tvm_class(tvm, probe->stop, index);
        struct ffi_type_info info;
        if (class && irl_read(probe->stop, class->entry, &info, sizeof info) &&
            !gather_evidence(probe->stop, &info, entry_size, &evidence))
            return false;
    }
    return evidence.neighbours && evidence.indices_of_objects;
}

// The members are part of the C interface, which may add others after them.
static const struct irl_fact field_entry_size = {
    "TVMFFIFieldInfo", .topic = "the layout",
    .candidates = {sizeof(struct ffi_field_info), sizeof(struct ffi_field_info) + 8 * WORD, WORD},
    .check = fields_are_sound};

const struct irl_fact *irl_tvm_reflection_doubt(struct irl_viewer *viewer)
{
    struct irl_tvm *tvm = irl_tvm_state(viewer);
    if (!tvm->has_table)
        return tvm->table_doubt;
    if (tvm->classic)
        return irl_tvm_visitor_doubt(viewer);
    if (!irl_tvm_holds(viewer, &field_entry_size, 0))
        return &field_entry_size;
    return irl_tvm_any_doubt(viewer); // which has the numbering of types
}

// False unless all were added. A field of an unknown type is shown as its bytes.
static bool add_fields(struct irl_viewer *viewer, struct irl_tvm_class *class,
                       struct irl_type *into, int depth)
{
    struct irl_tvm *tvm = irl_tvm_state(viewer);
    struct irl_stop *stop = viewer->stop;
    struct irl_tvm_class *parent = irl_tvm_parent(tvm, stop, class);
    struct ffi_type_info info;
    uint64_t entry_size;
    if ((parent && depth < DEPTH_LIMIT && !add_fields(viewer, parent, into, depth + 1)) ||
        !irl_read(stop, class->entry, &info, sizeof info) ||
        (uint32_t)info.field_count > FFI_FIELD_LIMIT ||
        !irl_tvm_settle(viewer, &field_entry_size, 0, NULL, &entry_size))
        return false;
    for (int32_t i = 0; i < info.field_count; i++) {
        struct ffi_field_info field;
        const char *name = read_field(stop, info.fields + i * entry_size, &field);
        if (!name)
            return false;
        if (irl_type_field(into, name)) // a subclass may list its parent's again
            continue;
        struct irl_type *type = field_type(tvm, stop, &field);
        if (!type)
            type = irl_type_array_of(&stop->modules->arena, irl_type_builtin(stop->modules, IRL_U8),
                                     IRL_MIN(field.size, BYTES_LIMIT));
        irl_type_add_field(into, name, type, field.offset);
    }
    // A class that has registered nothing may well have members.
    return depth || info.metadata || irl_type_layout(into)->fields.count;
}

struct irl_type *irl_tvm_reflected(struct irl_viewer *viewer, struct irl_tvm_class *class,
                                   uint64_t object)
{
    struct irl_tvm *tvm = irl_tvm_state(viewer);
    if (class->reflected)
        return class->reflected;
    if (!tvm->has_table || irl_tvm_reflection_doubt(viewer))
        return tvm->no_fields;
    struct irl_type *type =
        irl_type_make_struct(viewer->stop->modules, class->key, tvm->header.size);
    if (tvm->classic)
        class->is_whole = irl_tvm_add_visited_fields(viewer, class, object, type);
    else
        class->is_whole = add_fields(viewer, class, type, 0);
    if (!irl_interrupted())
        class->reflected = type;
    return type;
}

// ---- What structural equality makes of a class ----

// These came with the release in which an object's header grew to three words.
static bool read_comparable(struct irl_viewer *viewer, const struct irl_tvm_class *class,
                            struct ffi_type_info *ret)
{
    const struct irl_tvm *tvm = irl_tvm_state(viewer);
    return !tvm->classic && tvm->header.size > 2 * WORD && !irl_tvm_reflection_doubt(viewer) &&
           irl_read(viewer->stop, class->entry, ret, sizeof *ret) &&
           (uint32_t)ret->field_count <= FFI_FIELD_LIMIT;
}

uint64_t irl_tvm_field_flags(struct irl_viewer *viewer, struct irl_tvm_class *class,
                             const char *name)
{
    struct ffi_type_info info;
    struct ffi_field_info field;
    uint64_t entry_size;
    for (int depth = 0; class && depth < DEPTH_LIMIT && read_comparable(viewer, class, &info) &&
                        irl_tvm_settle(viewer, &field_entry_size, 0, NULL, &entry_size);
         depth++) {
        for (int32_t i = 0; i < info.field_count; i++)
            if (irl_equal(read_field(viewer->stop, info.fields + i * entry_size, &field), name))
                return field.flags;
        class = irl_tvm_parent(irl_tvm_state(viewer), viewer->stop, class);
    }
    return 0;
}

int irl_tvm_comparison_of(struct irl_viewer *viewer, const struct irl_tvm_class *class)
{
    struct ffi_type_info info;
    struct ffi_type_metadata metadata;
    bool is_read = read_comparable(viewer, class, &info) &&
                   irl_read(viewer->stop, info.metadata, &metadata, sizeof metadata);
    return is_read ? metadata.comparison : 0;
}
