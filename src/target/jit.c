// Code that the program has generated. It is looked for only when a stack leads outside every
// module, and afresh at each stop, since a JIT frees its code and uses the memory again.
#include "internal.h"

enum {
    OBJECT_COUNT_LIMIT = 1 << 16,
    OBJECT_SIZE_LIMIT = 1 << 28,
    TABLE_SIZE_LIMIT = 1 << 24,
    PAGES_SEARCHED = 512, // on each side of the code
    PAGES_SEARCHED_SLOWLY = 16,
};

// The same bytes at a later stop give the same module.
static struct irl_module *open_once(struct irl_stop *stop, uint64_t address, size_t size,
                                    bool is_object)
{
    const char *bytes = irl_read_bytes(stop, address, size);
    if (!bytes)
        return NULL;
    struct irl_table *opened = &stop->target->generated;
    uint64_t key = irl_hash(address, bytes, size);
    struct irl_module *module = irl_table_get(opened, key);
    if (module)
        return module;
    module = is_object ? irl_module_open_generated(stop->modules, bytes, size)
                       : irl_module_open_unwind_table(stop->modules, bytes, size, address);
    irl_table_put(opened, key, module);
    return module;
}

// ---- GDB's JIT interface: a list of object files, which the JIT keeps for debuggers ----

struct jit_descriptor {
    uint32_t version, action;
    uint64_t relevant_entry, first_entry;
};

struct jit_entry {
    uint64_t next, previous, object, size;
};

// It reads only the object's headers.
static bool has_code_at(struct irl_stop *stop, uint64_t entry_address, uint64_t address)
{
    struct jit_entry entry;
    Elf64_Ehdr file;
    Elf64_Shdr section;
    if (!irl_read(stop, entry_address, &entry, sizeof entry) ||
        !irl_read(stop, entry.object, &file, sizeof file) ||
        memcmp(file.e_ident, ELFMAG, SELFMAG) != 0)
        return false;
    uint64_t sections = entry.object + file.e_shoff;
    for (size_t i = 0; i < file.e_shnum; i++) {
        if (!irl_read(stop, sections + i * sizeof section, &section, sizeof section))
            break;
        if (section.sh_flags & SHF_EXECINSTR && address - section.sh_addr < section.sh_size)
            return true;
    }
    return false;
}

// Each module that has a JIT linked into it may have a list of its own.
irl_addresses irl_jit_entries(struct irl_stop *stop, struct irl_module *owner)
{
    irl_addresses entries = {0};
    struct jit_descriptor descriptor;
    if (!irl_read(stop, irl_module_object(owner, "__jit_debug_descriptor"), &descriptor,
                  sizeof descriptor))
        return entries;
    struct jit_entry entry;
    for (uint64_t at = descriptor.first_entry;
         entries.count < OBJECT_COUNT_LIMIT && irl_read(stop, at, &entry, sizeof entry);
         at = entry.next)
        IRL_PUSH(&stop->arena, &entries, at);
    return entries;
}

struct irl_module *irl_jit_entry_open(struct irl_stop *stop, uint64_t address)
{
    struct jit_entry entry;
    if (!irl_read(stop, address, &entry, sizeof entry) || entry.size > OBJECT_SIZE_LIMIT)
        return NULL;
    return open_once(stop, entry.object, entry.size, true);
}

struct irl_module *irl_generated_module_at(struct irl_stop *stop, uint64_t address)
{
    if (!irl_is_readable(stop, address))
        return NULL;
    IRL_EACH(owner, &stop->modules->loaded) {
        irl_addresses entries = irl_jit_entries(stop, *owner);
        IRL_EACH(entry, &entries) {
            if (irl_interrupted() || !has_code_at(stop, *entry, address))
                continue;
            struct irl_module *module = irl_jit_entry_open(stop, *entry);
            if (module && irl_module_segment_at(module, address)) {
                IRL_PUSH(&stop->modules->arena, &stop->modules->generated, module);
                return module;
            }
        }
    }
    return NULL;
}

// ---- Unwind tables ----
// A JIT that tells debuggers nothing still loads its code's .eh_frame, close to the code. Only the
// C++ runtime's private state says where, so it is searched for. A table says which addresses it
// is for, so a wrong one is not taken.

// What follows the length of a table's first record: the id of a CIE, version 1, and the letter
// with which its augmentation starts.
static const char table_signature[] = {0, 0, 0, 0, 1, 'z'};

// Its records each start with their length, and the last has none.
static size_t table_size(struct irl_stop *stop, uint64_t table)
{
    size_t size = 0;
    uint32_t length;
    while (irl_read(stop, table + size, &length, sizeof length) && length &&
           size + length < TABLE_SIZE_LIMIT &&
           irl_is_readable(stop, table + size + sizeof length + length - 1))
        size += sizeof length + length;
    return size;
}

static struct irl_module *search_page(struct irl_stop *stop, uint64_t page, uint64_t address)
{
    char bytes[IRL_PAGE_SIZE + sizeof table_signature];
    size_t size = irl_read_some(stop, page, bytes, sizeof bytes);
    for (size_t at = 0; at + sizeof table_signature <= size; at += sizeof(uint32_t)) {
        if (memcmp(bytes + at, table_signature, sizeof table_signature) != 0)
            continue;
        uint64_t table = page + at - sizeof(uint32_t);
        size_t length = table_size(stop, table);
        struct irl_module *module = length ? open_once(stop, table, length, false) : NULL;
        if (module && irl_module_frame_rules(module, address))
            return module;
    }
    return NULL;
}

// The next page up or down that is in no module.
static uint64_t next_page(struct irl_modules *modules, uint64_t page, int direction)
{
    page += (int64_t)direction * IRL_PAGE_SIZE;
    for (struct irl_module *module; (module = irl_modules_at(modules, page));) {
        page = direction > 0 ? module->high + IRL_PAGE_SIZE - 1 : module->low - 1;
        page -= page % IRL_PAGE_SIZE;
    }
    return page;
}

Dwarf_Frame *irl_generated_frame_rules(struct irl_stop *stop, uint64_t address)
{
    struct irl_module *found = stop->last_unwind_table;
    if (found && irl_module_frame_rules(found, address))
        return irl_module_frame_rules(found, address);
    if (!irl_is_readable(stop, address))
        return NULL;
    uint64_t above = address - address % IRL_PAGE_SIZE, below = above;
    size_t limit = stop->target->remote ? PAGES_SEARCHED_SLOWLY : PAGES_SEARCHED;
    found = NULL;
    for (size_t i = 0; !found && i < limit && !irl_interrupted(); i++) {
        below = next_page(stop->modules, below, -1);
        found = search_page(stop, above, address);
        if (!found)
            found = search_page(stop, below, address);
        above = next_page(stop->modules, above, 1);
    }
    stop->last_unwind_table = found;
    return found ? irl_module_frame_rules(found, address) : NULL;
}
