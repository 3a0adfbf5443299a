// The program's own table of types: their keys and parents.
#include "ffi.h"

#include <elf.h>

enum { CLASS_LIMIT = 1 << 20, SEARCH_LIMIT = 1 << 20 };

// From TypeInfo in classic TVM's object.cc. Either string ABI starts with a pointer to the text.
struct classic_type_info {
    uint32_t index, parent, slots[2];
    uint64_t can_overflow, key, after_key;
};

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
           irl_ends_with(ffi_text(stop, info.key, KEY_LIMIT), ".Object");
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
        class.key = ffi_text(stop, info.key, KEY_LIMIT);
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
