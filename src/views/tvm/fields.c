// A class's fields, from tvm-ffi's reflection.
#include "ffi.h"
#include "irlens/protocol.h"

enum { METADATA_LIMIT = 1 << 16, FIELD_LIMIT = 1024, DEPTH_LIMIT = 64, OBJECT_LIMIT = 1 << 20 };

static struct irl_type *std_string(struct irl_modules *modules, uint64_t size)
{
    const char *space = size == 32 ? "__cxx11::" : size == 24 ? "__1::" : "";
    IRL_AUTO_FREE char *name = irl_format(
        "std::%sbasic_string<char, std::char_traits<char>, std::allocator<char> >", space);
    struct irl_type *type = irl_type_make_struct(modules, name, size);
    irl_type_add_field(
        type, "words",
        irl_type_array_of(&modules->arena, irl_type_builtin(modules, IRL_REGISTER), size / 8), 0);
    return type;
}

// NULL for what is held as an object or an Any.
static struct irl_type *plain_type(struct irl_tvm *tvm, const char *name, uint64_t size)
{
    struct irl_modules *modules = tvm->views->modules;
    if (irl_equal(name, "int"))
        return irl_type_integer(modules, size, true);
    if (irl_equal(name, "bool") || irl_equal(name, "float"))
        return irl_type_builtin(modules, name[0] == 'b'          ? IRL_BOOL
                                         : size == sizeof(float) ? IRL_F32
                                                                 : IRL_F64);
    if (irl_equal(name, "DataType") || irl_equal(name, "dtype"))
        return tvm->dtype;
    if (irl_equal(name, "Device"))
        return tvm->device;
    if (irl_equal(name, "ctypes.c_void_p") || irl_ends_with(name, "*"))
        return irl_type_pointer_to(
            irl_type_builtin(modules, irl_ends_with(name, "char*") ? IRL_CHAR : IRL_VOID));
    return irl_equal(name, "std::string") ? std_string(modules, size) : NULL;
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

// TVM 0.21 has no schemas.
static const char *name_by_index(const struct ffi_field_info *field)
{
    static const char *const names[] = {
        [FFI_INT] = "int",       [FFI_BOOL] = "bool",      [FFI_FLOAT] = "float",
        [FFI_POINTER] = "void*", [FFI_DTYPE] = "DataType", [FFI_DEVICE] = "Device"};
    uint32_t index = field->static_index;
    return index < IRL_COUNT(names)            ? names[index]
           : field->static_index >= FFI_OBJECT ? "Object"
                                               : NULL;
}

// A class from C++ has its schema as JSON in a string; one from Python has it in place.
static cJSON *read_schema(struct irl_stop *stop, const struct ffi_field_info *field,
                          bool *from_python)
{
    IRL_AUTO_JSON *metadata = cJSON_Parse(ffi_text(stop, field->metadata, METADATA_LIMIT));
    *from_python = cJSON_IsObject(irl_json_get(metadata, "type_schema"));
    return *from_python ? cJSON_DetachItemFromObject(metadata, "type_schema")
                        : cJSON_Parse(irl_json_string(metadata, "type_schema"));
}

// What an Optional holds; NULL for any other schema.
static const char *optional_of(const cJSON *schema)
{
    return irl_equal(irl_json_string(schema, "type"), "Optional")
               ? irl_json_string(irl_json_first(irl_json_get(schema, "args")), "type")
               : NULL;
}

// An optional int or float has 16 bytes as a std::optional and as an Any. An optional bool or dtype
// shows by its size which a release uses; failing that, those with ffi.BigInt use Any.
static bool find_optionals_in_any(struct irl_tvm *tvm, struct irl_stop *stop)
{
    for (uint64_t index = irl_tvm_class_count(tvm, stop); index-- > 0;) {
        const struct irl_tvm_class *class = irl_tvm_class(tvm, stop, index);
        struct ffi_type_info info;
        struct ffi_field_info field;
        if (!class || !irl_read(stop, class->info, &info, sizeof info))
            continue;
        for (int32_t i = 0; i < IRL_MIN(info.field_count, FIELD_LIMIT) &&
                            irl_read(stop, info.fields + i * sizeof field, &field, sizeof field);
             i++) {
            bool from_python;
            IRL_AUTO_JSON *schema = read_schema(stop, &field, &from_python);
            if (!from_python && (irl_equal(optional_of(schema), "bool") ||
                                 irl_equal(optional_of(schema), "DataType")))
                return (uint64_t)field.size == tvm->any->size;
        }
    }
    return irl_tvm_class(tvm, stop, FFI_BIG_INT);
}

static bool optionals_in_any(struct irl_tvm *tvm, struct irl_stop *stop)
{
    if (!tvm->optionals_known)
        tvm->optionals_in_any = find_optionals_in_any(tvm, stop);
    tvm->optionals_known |= !irl_interrupted();
    return tvm->optionals_in_any;
}

// The static type index is often -1. The schema and the size say what a field is. One that they do
// not explain is shown as its bytes.
static struct irl_type *field_type(struct irl_tvm *tvm, struct irl_stop *stop,
                                   const struct ffi_field_info *field)
{
    struct irl_modules *modules = stop->modules;
    bool from_python;
    IRL_AUTO_JSON *schema = read_schema(stop, field, &from_python);
    const char *name = schema ? irl_json_string(schema, "type") : name_by_index(field),
               *inner = optional_of(schema);
    uint64_t size = field->size;
    struct irl_type *type = plain_type(tvm, name, size);
    if (type && type->size == size)
        return type;
    struct irl_type *held =
        plain_type(tvm, inner, irl_equal(inner, "std::string") ? size - 8 : size / 2);
    if (held && !from_python && (size != tvm->any->size || !optionals_in_any(tvm, stop)))
        return std_optional(modules, held, size);
    if (name && !type && !irl_starts_with(name, "std::") &&
        (size == tvm->handle->size || size == tvm->any->size))
        return size == tvm->any->size ? tvm->any : tvm->handle;
    return irl_type_array_of(&modules->arena, irl_type_builtin(modules, IRL_U8),
                             IRL_MIN(size, FIELD_LIMIT));
}

static bool is_sound(const struct ffi_field_info *field, const char *name)
{
    return name && *name && strlen(name) == field->name.size && field->size > 0 &&
           field->size < OBJECT_LIMIT && field->offset > -OBJECT_LIMIT &&
           field->offset < OBJECT_LIMIT && field->alignment > 0 &&
           !(field->alignment & (field->alignment - 1)) && field->size % field->alignment == 0;
}

// False if the table has a layout that is not known.
static bool add_fields(struct irl_tvm *tvm, struct irl_stop *stop, struct irl_tvm_class *class,
                       struct irl_type *into, int depth)
{
    struct irl_tvm_class *parent = irl_tvm_parent(tvm, stop, class);
    struct ffi_type_info info;
    if ((parent && depth < DEPTH_LIMIT && !add_fields(tvm, stop, parent, into, depth + 1)) ||
        !irl_read(stop, class->info, &info, sizeof info) ||
        (uint32_t)info.field_count > FIELD_LIMIT)
        return false;
    for (int32_t i = 0; i < info.field_count; i++) {
        struct ffi_field_info field;
        if (!irl_read(stop, info.fields + i * sizeof field, &field, sizeof field))
            return false;
        const char *name = ffi_text(stop, field.name, KEY_LIMIT);
        if (!is_sound(&field, name))
            return false;
        if (!irl_type_field(into, name)) // a subclass may list its parent's again
            irl_type_add_field(into, name, field_type(tvm, stop, &field), field.offset);
    }
    return true;
}

struct irl_type *irl_tvm_reflected(struct irl_tvm *tvm, struct irl_stop *stop,
                                   struct irl_tvm_class *class)
{
    struct irl_type *type = class->reflected;
    if (!type) {
        type = irl_type_make_struct(stop->modules, class->key, tvm->header.size);
        class->misread = tvm->table == IRL_TVM_FFI && !add_fields(tvm, stop, class, type, 0);
        class->reflected = irl_interrupted() ? NULL : type;
    }
    return type;
}
