// Modules for code that the program has generated. A JIT describes it with an object file whose
// sections have been given their addresses, but which no linker has seen; or only with the table
// that lets exceptions pass through it.
#include "internal.h"
#include "irlens/arch.h"

struct object {
    char *bytes;
    size_t size;
    Elf64_Shdr *sections;
    size_t section_count;
};

// NULL unless that many bytes are there, aligned as ELF's tables are.
static void *table_at(const struct object *object, uint64_t offset, uint64_t size)
{
    bool fits = offset <= object->size && size <= object->size - offset;
    return fits && offset % sizeof(uint64_t) == 0 ? object->bytes + offset : NULL;
}

static void *entries_of(const struct object *object, uint64_t section, size_t entry_size,
                        size_t *count)
{
    *count = 0;
    if (section >= object->section_count)
        return NULL;
    const Elf64_Shdr *header = &object->sections[section];
    void *entries = table_at(object, header->sh_offset, header->sh_size);
    if (entries)
        *count = header->sh_size / entry_size;
    return entries;
}

static uint64_t address_of(const struct object *object, size_t section)
{
    bool is_loaded =
        section < object->section_count && object->sections[section].sh_flags & SHF_ALLOC;
    return is_loaded ? object->sections[section].sh_addr : 0;
}

static void place_symbols(const struct object *object, size_t table)
{
    size_t count;
    Elf64_Sym *symbols = entries_of(object, table, sizeof *symbols, &count);
    for (size_t i = 0; i < count; i++)
        symbols[i].st_value += address_of(object, symbols[i].st_shndx);
}

static void apply_relocations(const struct object *object, size_t table)
{
    const Elf64_Shdr *header = &object->sections[table];
    if (header->sh_info >= object->section_count)
        return;
    Elf64_Shdr patched = object->sections[header->sh_info];
    uint64_t address = address_of(object, header->sh_info);
    if (patched.sh_offset > object->size || patched.sh_size > object->size - patched.sh_offset)
        return;
    size_t count, symbol_count;
    const Elf64_Rela *relocations = entries_of(object, table, sizeof *relocations, &count);
    const Elf64_Sym *symbols = entries_of(object, header->sh_link, sizeof *symbols, &symbol_count);
    for (size_t i = 0; i < count; i++) {
        Elf64_Rela each = relocations[i];
        struct irl_arch_relocation how = irl_arch_relocation(ELF64_R_TYPE(each.r_info));
        if (ELF64_R_SYM(each.r_info) >= symbol_count || each.r_offset > patched.sh_size ||
            how.size > patched.sh_size - each.r_offset)
            continue;
        uint64_t value = symbols[ELF64_R_SYM(each.r_info)].st_value + each.r_addend;
        if (how.is_relative)
            value -= address + each.r_offset;
        memcpy(object->bytes + patched.sh_offset + each.r_offset, &value, how.size);
    }
}

static void link_in_place(const struct object *object)
{
    for (size_t i = 0; i < object->section_count; i++)
        if (object->sections[i].sh_type == SHT_SYMTAB)
            place_symbols(object, i);
    for (size_t i = 0; i < object->section_count; i++)
        if (object->sections[i].sh_type == SHT_RELA)
            apply_relocations(object, i);
}

// The segments are marked writable, so that the code is read from the program and not from here.
static void add_code_segments(struct irl_module *module, const struct object *object)
{
    module->low = UINT64_MAX;
    for (size_t i = 0; i < object->section_count; i++) {
        const Elf64_Shdr *section = &object->sections[i];
        if (!(section->sh_flags & SHF_EXECINSTR) || !section->sh_size)
            continue;
        IRL_PUSH(&module->owner->arena, &module->segments,
                 {.address = section->sh_addr,
                  .size = section->sh_size,
                  .offset = section->sh_offset,
                  .type = PT_LOAD,
                  .flags = PF_R | PF_W | PF_X});
        module->low = IRL_MIN(module->low, section->sh_addr);
        module->high = IRL_MAX(module->high, section->sh_addr + section->sh_size);
    }
    module->low = IRL_MIN(module->low, module->high);
}

struct irl_module *irl_module_open_generated(struct irl_modules *modules, const char *image,
                                             size_t size)
{
    struct object object = {irl_arena_copy(&modules->arena, image, size), size};
    const Elf64_Ehdr *file = table_at(&object, 0, sizeof *file);
    if (file)
        object.sections = table_at(&object, file->e_shoff, file->e_shnum * sizeof(Elf64_Shdr));
    if (object.sections) {
        object.section_count = file->e_shnum;
        if (file->e_type == ET_REL)
            link_in_place(&object);
    }
    struct irl_module *module = irl_module_open_image(modules, IRL_GENERATED, object.bytes, size);
    module->segments.count = 0;
    add_code_segments(module, &object);
    return module;
}

// libdw reads such a table only from an ELF file, so it is put in one.
struct irl_module *irl_module_open_unwind_table(struct irl_modules *modules, const char *table,
                                                size_t size, uint64_t address)
{
    enum { NO_SECTION, NAMES_SECTION, TABLE_SECTION, SECTION_COUNT };
    struct wrapper {
        Elf64_Ehdr file;
        Elf64_Shdr sections[SECTION_COUNT];
        char names[16];
        char table[];
    } *wrapper = irl_arena_alloc(&modules->arena, sizeof *wrapper + size);
    wrapper->file = (Elf64_Ehdr){
        .e_ident = {ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS64, ELFDATA2LSB, EV_CURRENT},
        .e_type = ET_EXEC,
        .e_machine = irl_arch.elf_machine,
        .e_version = EV_CURRENT,
        .e_shoff = offsetof(struct wrapper, sections),
        .e_ehsize = sizeof(Elf64_Ehdr),
        .e_shentsize = sizeof(Elf64_Shdr),
        .e_shnum = SECTION_COUNT,
        .e_shstrndx = NAMES_SECTION};
    memcpy(wrapper->names + 1, ".eh_frame", sizeof ".eh_frame");
    wrapper->sections[NAMES_SECTION] = (Elf64_Shdr){.sh_type = SHT_STRTAB,
                                                    .sh_offset = offsetof(struct wrapper, names),
                                                    .sh_size = sizeof wrapper->names};
    wrapper->sections[TABLE_SECTION] = (Elf64_Shdr){.sh_name = 1,
                                                    .sh_type = SHT_PROGBITS,
                                                    .sh_flags = SHF_ALLOC,
                                                    .sh_addr = address,
                                                    .sh_offset = offsetof(struct wrapper, table),
                                                    .sh_size = size};
    memcpy(wrapper->table, table, size);
    return irl_module_open_image(modules, IRL_GENERATED, (char *)wrapper, sizeof *wrapper + size);
}
