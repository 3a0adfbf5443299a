// The program's own table of types: keys and parents in every TVM, and fields in tvm-ffi.
#include "irlens/protocol.h"
#include "tvm.h"

#include <elf.h>

enum {
    KEY_LIMIT = 512,
    METADATA_LIMIT = 1 << 16,
    FIELD_LIMIT = 1024,
    CLASS_LIMIT = 1 << 20,
    DEPTH_LIMIT = 64,
    SEARCH_LIMIT = 1 << 20
};
enum { FFI_OBJECT = 64, FFI_BIG_INT = 78 };

// From tvm/ffi/c_api.h.
struct ffi_bytes {
    uint64_t data, size;
};

struct ffi_type_info {
    int32_t index, depth;
    struct ffi_bytes key;
    uint64_t ancestors, key_hash;
    int32_t field_count, method_count;
    uint64_t fields;
};

struct ffi_field_info {
    struct ffi_bytes name, doc, metadata;
    int64_t flags, size, alignment, offset;
    uint64_t getter, setter, default_value[2];
    int32_t static_index;
};

// From TypeInfo in classic TVM's object.cc. Either string ABI starts with a pointer to the text.
struct classic_type_info {
    uint32_t index, parent, slots[2];
    uint64_t can_overflow, key, after_key;
};

static const char *read_text(struct irl_stop *stop, struct ffi_bytes bytes, size_t limit)
{
    return bytes.size <= limit ? irl_read_bytes(stop, bytes.data, bytes.size) : NULL;
}

static bool find_classic(struct irl_tvm *tvm, struct irl_stop *stop)
{
    enum { VECTOR_AT = 48, OLD_STRING_ENTRY = 40, CXX11_STRING_ENTRY = 64 };
    static const char root[] = "runtime.Object";
    uint64_t context =
                 irl_modules_object(stop->modules, "_ZZN3tvm7runtime11TypeContext6GlobalEvE4inst"),
             first;
    struct classic_type_info info;
    if (!context || !irl_read_word(stop, context + VECTOR_AT, &first) ||
        !irl_read(stop, first, &info, sizeof info) ||
        !irl_equal(irl_read_string(stop, info.key, KEY_LIMIT), root))
        return false;
    tvm->table = IRL_TVM_CLASSIC;
    tvm->entries = context + VECTOR_AT;
    tvm->entry_size = info.after_key == strlen(root) ? CXX11_STRING_ENTRY : OLD_STRING_ENTRY;
    return true;
}

static bool is_ffi_vector(struct irl_stop *stop, uint64_t vector)
{
    uint64_t ends[2], entry;
    struct ffi_type_info info;
    return vector % sizeof entry == 0 && irl_read(stop, vector, ends, sizeof ends) &&
           ends[1] - ends[0] > FFI_OBJECT * sizeof entry &&
           ends[1] - ends[0] < CLASS_LIMIT * sizeof entry &&
           irl_read_word(stop, ends[0] + FFI_OBJECT * sizeof entry, &entry) &&
           irl_read(stop, entry, &info, sizeof info) && info.index == FFI_OBJECT &&
           irl_ends_with(read_text(stop, info.key, KEY_LIMIT), ".Object");
}

// The table's symbol is stripped, but one word of the library's .bss points to the table.
static bool search_module(struct irl_tvm *tvm, struct irl_stop *stop, struct irl_module *module)
{
    enum { VECTOR_AT = 8, LOWEST_HEAP = 1 << 16 };
    IRL_EACH(segment, &module->segments) {
        uint64_t start = (module->bias + segment->address + segment->file_size) & ~UINT64_C(7),
                 word;
        uint64_t size = segment->type == PT_LOAD
                            ? IRL_MIN(segment->size - segment->file_size, SEARCH_LIMIT)
                            : 0;
        for (uint64_t at = 0; at < size && irl_read_word(stop, start + at, &word);
             at += sizeof word)
            if (word >= LOWEST_HEAP && !(word >> 56) && !irl_modules_at(stop->modules, word) &&
                is_ffi_vector(stop, word + VECTOR_AT)) {
                tvm->table = IRL_TVM_FFI;
                tvm->entries = word + VECTOR_AT;
                tvm->entry_size = sizeof word;
                return true;
            }
    }
    return false;
}

void irl_tvm_find_table(struct irl_tvm *tvm, struct irl_stop *stop)
{
    if (tvm->table || tvm->searched_at == stop->serial)
        return;
    IRL_EACH(module, &stop->modules->loaded)
        if (irl_starts_with((*module)->name, "libtvm_ffi") && search_module(tvm, stop, *module))
            return;
    if (find_classic(tvm, stop))
        return;
    struct irl_module *linked_into =
        irl_modules_at(stop->modules, irl_modules_function(stop->modules, "TVMFFIGetTypeInfo"));
    if (!(linked_into && search_module(tvm, stop, linked_into)) && !irl_interrupted())
        tvm->searched_at = stop->serial;
}

uint64_t irl_tvm_class_count(struct irl_tvm *tvm, struct irl_stop *stop)
{
    uint64_t ends[2];
    return tvm->table && irl_read(stop, tvm->entries, ends, sizeof ends)
               ? IRL_MIN((ends[1] - ends[0]) / tvm->entry_size, CLASS_LIMIT)
               : 0;
}

struct irl_tvm_class *irl_tvm_class(struct irl_tvm *tvm, struct irl_stop *stop, uint32_t index)
{
    struct irl_tvm_class *known = irl_table_get(&tvm->classes, index), class = {.index = index};
    uint64_t first;
    if (known || index >= irl_tvm_class_count(tvm, stop) ||
        !irl_read_word(stop, tvm->entries, &first))
        return known;
    uint64_t entry = first + index * tvm->entry_size;
    struct classic_type_info classic;
    struct ffi_type_info info;
    if (tvm->table == IRL_TVM_CLASSIC && irl_read(stop, entry, &classic, sizeof classic) &&
        classic.index == index) {
        class.key = irl_read_string(stop, classic.key, KEY_LIMIT);
        class.info = classic.parent;
    } else if (tvm->table == IRL_TVM_FFI && irl_read_word(stop, entry, &class.info) &&
               irl_read(stop, class.info, &info, sizeof info)) {
        class.key = read_text(stop, info.key, KEY_LIMIT);
    }
    if (!class.key || !*class.key)
        return NULL;
    class.key = irl_arena_strdup(tvm->arena, class.key);
    class.kind = strrchr(class.key, '.') ? strrchr(class.key, '.') + 1 : class.key;
    known = irl_arena_copy(tvm->arena, &class, sizeof class);
    irl_table_put(&tvm->classes, index, known);
    return known;
}

struct irl_tvm_class *irl_tvm_parent(struct irl_tvm *tvm, struct irl_stop *stop,
                                     struct irl_tvm_class *class)
{
    uint64_t entry;
    uint32_t index = tvm->table == IRL_TVM_CLASSIC ? class->info : class->index;
    struct ffi_type_info info;
    if (tvm->table == IRL_TVM_FFI && irl_read(stop, class->info, &info, sizeof info) &&
        info.depth > 0 &&
        irl_read_word(stop, info.ancestors + (info.depth - 1) * sizeof entry, &entry))
        irl_read(stop, entry, &index, sizeof index);
    return index < class->index ? irl_tvm_class(tvm, stop, index)
                                : NULL; // a parent is registered first
}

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
    if (irl_equal(name, "int") && size <= sizeof(int64_t))
        return irl_type_integer(modules, size, true);
    if (irl_equal(name, "bool") || irl_equal(name, "float"))
        return irl_type_builtin(modules, name[0] == 'b'          ? IRL_BOOL
                                         : size == sizeof(float) ? IRL_F32
                                                                 : IRL_F64);
    if (irl_equal(name, "DataType") || irl_equal(name, "Device"))
        return name[1] == 'a' ? tvm->dtype : tvm->device;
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

// The static type index is often -1. The schema and the size say what a field is.
static struct irl_type *field_type(struct irl_tvm *tvm, struct irl_stop *stop,
                                   const struct ffi_field_info *field)
{
    struct irl_modules *modules = stop->modules;
    IRL_AUTO_JSON *metadata = cJSON_Parse(read_text(stop, field->metadata, METADATA_LIMIT));
    IRL_AUTO_JSON *schema = cJSON_Parse(irl_json_string(metadata, "type_schema"));
    const char *name = irl_json_string(schema, "type");
    uint64_t size = field->size;
    struct irl_type *type = plain_type(tvm, name, size);
    if (type)
        return type;
    if (irl_equal(name, "Optional")) {
        const char *inner = irl_json_string(irl_json_first(irl_json_get(schema, "args")), "type");
        // The releases that have ffi.BigInt keep every optional scalar in an Any.
        bool in_any = size == tvm->any->size && irl_tvm_class(tvm, stop, FFI_BIG_INT);
        type = in_any
                   ? NULL
                   : plain_type(tvm, inner, irl_equal(inner, "std::string") ? size - 8 : size / 2);
        if (type)
            return std_optional(modules, type, size);
    }
    if (name && (size == tvm->handle->size || size == tvm->any->size))
        return size == tvm->any->size ? tvm->any : tvm->handle;
    return irl_type_array_of(&modules->arena, irl_type_builtin(modules, IRL_U8),
                             IRL_MIN(size, FIELD_LIMIT));
}

static void add_fields(struct irl_tvm *tvm, struct irl_stop *stop, struct irl_tvm_class *class,
                       struct irl_type *into, int depth)
{
    struct irl_tvm_class *parent = irl_tvm_parent(tvm, stop, class);
    if (parent && depth < DEPTH_LIMIT)
        add_fields(tvm, stop, parent, into, depth + 1);
    struct ffi_type_info info;
    struct ffi_field_info field;
    if (!irl_read(stop, class->info, &info, sizeof info))
        return;
    for (int32_t i = 0; i < info.field_count && i < FIELD_LIMIT &&
                        irl_read(stop, info.fields + i * sizeof field, &field, sizeof field);
         i++) {
        const char *name = read_text(stop, field.name, KEY_LIMIT);
        if (name && !irl_type_field(into, name)) // a subclass may list its parent's again
            irl_type_add_field(into, name, field_type(tvm, stop, &field), field.offset);
    }
}

struct irl_type *irl_tvm_reflected(struct irl_tvm *tvm, struct irl_stop *stop,
                                   struct irl_tvm_class *class)
{
    struct irl_type *type = class->reflected;
    if (!type) {
        type = irl_type_make_struct(stop->modules, class->key, tvm->header.size);
        if (tvm->table == IRL_TVM_FFI)
            add_fields(tvm, stop, class, type, 0);
        class->reflected = irl_interrupted() ? NULL : type;
    }
    return type;
}
