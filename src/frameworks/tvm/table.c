// The program's own table of types: where it is, and the keys and parents in it.
#include "ffi.h"

#include <elf.h>

enum { CLASS_LIMIT = 1 << 20, SEARCH_LIMIT = 1 << 20, LOWEST_HEAP = 1 << 16, ADDRESS_BITS = 56 };
enum { HEAD_LIMIT = 8 * WORD }; // how far into the table its vector is, or into an entry its key

static const char classic_root[] = "runtime.Object";

// In bytes; 0 if there is no std::vector.
static uint64_t vector_size(struct irl_stop *stop, uint64_t address, uint64_t *first)
{
    struct {
        uint64_t begin, end, room_end;
    } vector;
    if (!irl_read(stop, address, &vector, sizeof vector) || vector.begin > vector.end ||
        vector.end > vector.room_end)
        return 0;
    *first = vector.begin;
    return vector.end - vector.begin;
}

// ---- Finding the vector. It is known by the key of the root class. ----

static bool is_classic_root_key(struct irl_stop *stop, uint64_t address)
{
    uint64_t text; // either of libstdc++'s strings starts with this pointer
    return irl_read_word(stop, address, &text) && text >= LOWEST_HEAP &&
           irl_equal(irl_read_string(stop, text, sizeof classic_root), classic_root);
}

static bool is_ffi_root_key(struct irl_stop *stop, uint64_t address)
{
    struct ffi_bytes key;
    return irl_read(stop, address, &key, sizeof key) &&
           irl_ends_with(ffi_text(stop, key, KEY_LIMIT), ".Object");
}

static bool is_vector_of_types(const struct irl_tvm *tvm, struct irl_stop *stop, uint64_t vector)
{
    uint64_t root = 0, size = vector_size(stop, vector, &root);
    if (!size || size > CLASS_LIMIT * WORD || root < LOWEST_HEAP)
        return false;
    // Classic TVM holds its entries by value, and tvm-ffi by pointer.
    if (!tvm->classic &&
        (size <= FFI_OBJECT * WORD || !irl_read_word(stop, root + FFI_OBJECT * WORD, &root)))
        return false;
    for (uint64_t at = 0; at < HEAD_LIMIT; at += WORD)
        if (tvm->classic ? is_classic_root_key(stop, root + at) : is_ffi_root_key(stop, root + at))
            return true;
    return false;
}

// The table is a static of its library, or a static points to it.
static bool search_statics(const struct irl_tvm *tvm, struct irl_stop *stop, uint64_t start,
                           uint64_t size, uint64_t *ret)
{
    uint64_t word;
    for (uint64_t at = start; at < start + size && irl_read_word(stop, at, &word); at += WORD) {
        if (word < LOWEST_HEAP || word >> ADDRESS_BITS || word % WORD ||
            irl_modules_at(stop->modules, word))
            continue;
        if (is_vector_of_types(tvm, stop, *ret = at))
            return true;
        for (uint64_t into = 0; into < HEAD_LIMIT; into += WORD)
            if (is_vector_of_types(tvm, stop, *ret = word + into))
                return true;
    }
    return false;
}

static bool find_vector(const struct irl_probe *probe, uint64_t *ret)
{
    const struct irl_tvm *tvm = irl_tvm_state(probe->viewer);
    struct irl_module *library = tvm->library;
    uint64_t named =
        irl_module_object(library, tvm->classic ? "_ZZN3tvm7runtime11TypeContext6GlobalEvE4inst"
                                                : "_ZZN3tvm3ffi9TypeTable6GlobalEvE4inst");
    if (named && search_statics(tvm, probe->stop, named, HEAD_LIMIT, ret))
        return true;
    IRL_EACH(segment, &library->segments) {
        uint64_t bss = library->bias + segment->address + segment->file_size;
        if (segment->type == PT_LOAD &&
            search_statics(tvm, probe->stop, bss - bss % WORD,
                           IRL_MIN(segment->size - segment->file_size, SEARCH_LIMIT), ret))
            return true;
    }
    return false;
}

static const struct irl_fact classic_vector = {"tvm::runtime::TypeContext", .topic = "the address",
                                               .derive = find_vector};
static const struct irl_fact ffi_vector = {"tvm::ffi::TypeTable", .topic = "the address",
                                           .derive = find_vector};

// ---- A classic entry. The witness of each check is the vector. ----

// How TypeInfo starts, in classic TVM's object.cc.
struct classic_entry {
    uint32_t index, parent;
};

static bool has_root_key_at(const struct irl_probe *probe, uint64_t candidate)
{
    return is_classic_root_key(probe->stop,
                               irl_tvm_word(probe->viewer, probe->witness) + candidate);
}

// Each entry has its own index, or zero if it is only reserved. A parent is registered first.
static bool entries_are_numbered(const struct irl_probe *probe, uint64_t entry_size)
{
    uint64_t first = 0, size = vector_size(probe->stop, probe->witness, &first);
    unsigned children = 0, grandchildren = 0;
    if (size % entry_size)
        return false;
    for (uint64_t i = 1; i < size / entry_size; i++) {
        struct classic_entry entry, parent;
        if (!irl_read(probe->stop, first + i * entry_size, &entry, sizeof entry))
            return false;
        if (!entry.index)
            continue;
        if (entry.index != i || entry.parent >= i ||
            !irl_read(probe->stop, first + entry.parent * entry_size, &parent, sizeof parent) ||
            parent.index != entry.parent)
            return false;
        children += !entry.parent;
        grandchildren += entry.parent != 0;
    }
    return children && grandchildren;
}

static const struct irl_fact classic_key = {"tvm::runtime::TypeInfo", "name",
                                            .candidates = {WORD, HEAD_LIMIT, WORD},
                                            .check = has_root_key_at};
static const struct irl_fact classic_entry_size = {"tvm::runtime::TypeInfo", .topic = "the layout",
                                                   .candidates = {3 * WORD, 16 * WORD, WORD},
                                                   .check = entries_are_numbered};

// ---- An entry of tvm-ffi, which is part of its C interface ----

static uint32_t ffi_parent(struct irl_stop *stop, const struct ffi_type_info *info)
{
    uint64_t entry;
    uint32_t index;
    bool has_parent = info->depth > 0 &&
                      irl_read_word(stop, info->ancestors + (info->depth - 1U) * WORD, &entry) &&
                      irl_read(stop, entry, &index, sizeof index);
    return has_parent ? index : (uint32_t)info->index;
}

static bool is_sound_entry(struct irl_stop *stop, const struct ffi_type_info *info, uint64_t index)
{
    bool has_fields = info->field_count != 0;
    return (uint32_t)info->index == index && info->key.size && info->key.size <= KEY_LIMIT &&
           (!info->depth || ffi_parent(stop, info) < index) &&
           (uint32_t)info->field_count <= FFI_FIELD_LIMIT && has_fields == (info->fields != 0);
}

// The first entries are made together, so a slow link reads them in a page or two.
static bool ffi_entries_are_sound(const struct irl_probe *probe, uint64_t candidate)
{
    enum { SAMPLE = 16 };
    (void)candidate;
    uint64_t first = 0, count = vector_size(probe->stop, probe->witness, &first) / WORD;
    unsigned children = 0;
    for (uint64_t i = FFI_OBJECT; i < IRL_MIN(count, FFI_OBJECT + SAMPLE); i++) {
        uint64_t entry = irl_tvm_word(probe->viewer, first + i * WORD);
        struct ffi_type_info info;
        if (!entry)
            continue;
        if (!irl_read(probe->stop, entry, &info, sizeof info) ||
            !is_sound_entry(probe->stop, &info, i))
            return false;
        if (i == FFI_OBJECT &&
            !is_ffi_root_key(probe->stop, entry + offsetof(struct ffi_type_info, key)))
            return false;
        children += info.depth == 1 && ffi_parent(probe->stop, &info) == FFI_OBJECT;
    }
    return children;
}

static const struct irl_fact ffi_entry = {"TVMFFITypeInfo", .topic = "the layout",
                                          .check = ffi_entries_are_sound};

// ---- The table ----

static bool has_ffi(struct irl_module *module)
{
    return irl_starts_with(module->name, "libtvm_ffi.") ||
           irl_module_function(module, "TVMFFIGetTypeInfo");
}

static bool has_classic(struct irl_module *module)
{
    return irl_module_function(module, "TVMObjectTypeKey2Index") && !has_ffi(module);
}

// The first module that defines a function of the C interface is the one that the loader binds.
static struct irl_module *first_module(struct irl_modules *modules, const char *prefix,
                                       bool (*has_it)(struct irl_module *))
{
    IRL_EACH(module, &modules->loaded)
        if (irl_starts_with((*module)->name, prefix) && has_it(*module))
            return *module;
    return NULL;
}

// The usual names come first, which spares reading the symbols of every module. Beside classic TVM,
// tvm-ffi is there only for some other package.
static void find_library(struct irl_tvm *tvm, struct irl_modules *modules)
{
    static const char *const prefixes[] = {"libtvm", ""};
    if (tvm->library || tvm->sought_in == modules->generation + 1)
        return;
    for (size_t i = 0; i < IRL_COUNT(prefixes) && !tvm->library; i++) {
        tvm->library = first_module(modules, prefixes[i], has_classic);
        if (!tvm->library)
            tvm->library = first_module(modules, prefixes[i], has_ffi);
    }
    if (tvm->library)
        tvm->classic = has_classic(tvm->library);
    if (!irl_interrupted())
        tvm->sought_in = modules->generation + 1;
}

struct irl_module *irl_tvm_other_library(const struct irl_tvm *tvm)
{
    return first_module(tvm->views->modules, "libtvm", tvm->classic ? has_ffi : has_classic);
}

static const struct irl_fact *settle_table(struct irl_viewer *viewer, struct irl_tvm *tvm)
{
    const struct irl_fact *vector = tvm->classic ? &classic_vector : &ffi_vector;
    if (!irl_tvm_settle(viewer, vector, 0, NULL, &tvm->entries))
        return vector;
    if (!tvm->classic) {
        tvm->entry_size = WORD;
        return irl_tvm_holds(viewer, &ffi_entry, tvm->entries) ? NULL : &ffi_entry;
    }
    if (!irl_tvm_settle(viewer, &classic_key, tvm->entries, NULL, &tvm->key_at))
        return &classic_key;
    if (!irl_tvm_settle(viewer, &classic_entry_size, tvm->entries, NULL, &tvm->entry_size))
        return &classic_entry_size;
    return NULL;
}

void irl_tvm_find_table(struct irl_viewer *viewer)
{
    struct irl_tvm *tvm = irl_tvm_state(viewer);
    find_library(tvm, viewer->stop->modules);
    if (!tvm->library)
        return;
    tvm->table_doubt = settle_table(viewer, tvm);
    tvm->has_table = !tvm->table_doubt;
}

uint64_t irl_tvm_class_count(struct irl_tvm *tvm, struct irl_stop *stop)
{
    uint64_t first;
    if (!tvm->has_table)
        return 0;
    return IRL_MIN(vector_size(stop, tvm->entries, &first) / tvm->entry_size, CLASS_LIMIT);
}

static void read_classic_entry(struct irl_tvm *tvm, struct irl_stop *stop, uint64_t place,
                               struct irl_tvm_class *class)
{
    struct classic_entry entry;
    uint64_t text;
    if (!irl_read(stop, place, &entry, sizeof entry) || entry.index != class->index ||
        !irl_read_word(stop, place + tvm->key_at, &text))
        return;
    class->entry = place;
    class->key = irl_read_string(stop, text, KEY_LIMIT);
}

static void read_ffi_entry(struct irl_stop *stop, uint64_t place, struct irl_tvm_class *class)
{
    struct ffi_type_info info;
    if (!irl_read_word(stop, place, &class->entry) ||
        !irl_read(stop, class->entry, &info, sizeof info))
        return;
    class->key = ffi_text(stop, info.key, KEY_LIMIT);
}

struct irl_tvm_class *irl_tvm_class(struct irl_tvm *tvm, struct irl_stop *stop, uint32_t index)
{
    struct irl_tvm_class *known = irl_table_get(&tvm->classes, index), class = {.index = index};
    uint64_t first;
    if (known || index >= irl_tvm_class_count(tvm, stop) ||
        !irl_read_word(stop, tvm->entries, &first))
        return known;
    if (tvm->classic)
        read_classic_entry(tvm, stop, first + index * tvm->entry_size, &class);
    else
        read_ffi_entry(stop, first + index * tvm->entry_size, &class);
    if (!class.key || !*class.key)
        return NULL;
    class.key = irl_arena_strdup(tvm->arena, class.key);
    class.kind = strrchr(class.key, '.') ? strrchr(class.key, '.') + 1 : class.key;
    known = irl_arena_copy(tvm->arena, &class, sizeof class);
    irl_table_put(&tvm->classes, index, known);
    return known;
}

struct irl_tvm_class *irl_tvm_class_with_key(struct irl_tvm *tvm, struct irl_stop *stop,
                                             const char *key)
{
    uint64_t count = irl_tvm_class_count(tvm, stop);
    for (uint64_t index = 0; index < count; index++) {
        struct irl_tvm_class *class = irl_tvm_class(tvm, stop, index);
        if (class && irl_matches(key, class->key))
            return class;
    }
    return NULL;
}

struct irl_tvm_class *irl_tvm_parent(struct irl_tvm *tvm, struct irl_stop *stop,
                                     struct irl_tvm_class *class)
{
    uint32_t index = class->index;
    struct classic_entry entry;
    struct ffi_type_info info;
    if (tvm->classic && irl_read(stop, class->entry, &entry, sizeof entry))
        index = entry.parent;
    else if (!tvm->classic && irl_read(stop, class->entry, &info, sizeof info))
        index = ffi_parent(stop, &info);
    // A parent is registered first.
    return index < class->index ? irl_tvm_class(tvm, stop, index) : NULL;
}
