// The ELF files of a program, and where they are loaded.
#include "internal.h"
#include "irlens/files.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

struct irl_modules *irl_modules_create(const irl_strings *debug_dirs)
{
    elf_version(EV_CURRENT);
    irl_mappings_guard();
    struct irl_modules *modules = irl_alloc(sizeof *modules);
    IRL_AUTO_BUF path = {0};
    IRL_EACH(directory, debug_dirs) {
        IRL_AUTO_FREE char *absolute = realpath(*directory, NULL);
        if (absolute)
            irl_buf_printf(&path, "%s:", absolute);
    }
    // The empty entry is the module's own directory.
    modules->debug_path =
        irl_arena_format(&modules->arena, "%s:.debug:/usr/lib/debug", irl_buf_text(&path));
    irl_builtins_init(modules);
    return modules;
}

static void close_file(struct irl_module *module)
{
    irl_module_unwatch(module);
    irl_symbols_destroy(module->symbols);
    irl_debug_close(module);
    irl_table_deinit(&module->homes);
    irl_table_deinit(&module->scopes);
    for (size_t i = 0; i < module->frame_rules.capacity; i++)
        free(module->frame_rules.slots[i].value);
    irl_table_deinit(&module->frame_rules);
    if (module->cfi)
        dwarf_cfi_end(module->cfi);
    elf_end(module->elf);
    elf_end(module->retired_elf);
    module->symbols = NULL;
    module->cfi = NULL;
    module->unindexed = NULL;
    module->elf = module->retired_elf = NULL;
}

void irl_modules_destroy(struct irl_modules *modules)
{
    if (!modules)
        return;
    IRL_EACH(module, &modules->all)
        close_file(*module);
    irl_table_deinit(&modules->types);
    irl_table_deinit(&modules->die_names);
    irl_table_deinit(&modules->lookups);
    irl_table_deinit(&modules->vtables);
    irl_arena_deinit(&modules->arena);
    free(modules);
}

static void read_build_id(struct irl_module *module, const GElf_Phdr *header)
{
    Elf_Data *data = elf_getdata_rawchunk(module->elf, (int64_t)header->p_offset, header->p_filesz,
                                          header->p_align == 8 ? ELF_T_NHDR8 : ELF_T_NHDR);
    GElf_Nhdr note;
    size_t name, description;
    for (size_t at = 0; data && (at = gelf_getnote(data, at, &note, &name, &description));) {
        if (note.n_type != NT_GNU_BUILD_ID || note.n_namesz != sizeof ELF_NOTE_GNU)
            continue;
        module->build_id =
            irl_arena_copy(&module->owner->arena, (char *)data->d_buf + description, note.n_descsz);
        module->build_id_size = note.n_descsz;
        module->build_id_address = header->p_vaddr + description;
    }
}

static void read_headers(struct irl_module *module)
{
    GElf_Ehdr file;
    size_t count;
    if (!gelf_getehdr(module->elf, &file) || elf_getphdrnum(module->elf, &count) != 0) {
        irl_module_reject(module, "it is not an ELF file");
        return;
    }
    module->entry = file.e_entry;
    module->machine = file.e_machine;
    for (size_t i = 0; i < count; i++) {
        GElf_Phdr header;
        if (!gelf_getphdr(module->elf, (int)i, &header))
            continue;
        IRL_PUSH(&module->owner->arena, &module->segments,
                 {header.p_vaddr, header.p_memsz, header.p_offset, header.p_filesz, header.p_align,
                  header.p_type, header.p_flags});
        if (header.p_type == PT_NOTE)
            read_build_id(module, &header);
    }
}

static struct irl_module *add_module(struct irl_modules *modules, const char *path)
{
    struct irl_module *module = IRL_NEW(&modules->arena, struct irl_module);
    module->owner = modules;
    module->path = irl_arena_strdup(&modules->arena, path);
    module->name = irl_basename(module->path);
    IRL_PUSH(&modules->arena, &modules->all, module);
    return module;
}

struct irl_module *irl_module_open(struct irl_modules *modules, const char *path, const char *file)
{
    struct irl_module *module = add_module(modules, path);
    module->file = irl_arena_strdup(&modules->arena, file);
    int fd = open(file, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (fd < 0) {
        irl_module_reject(module, strerror(errno));
        return module;
    }
    struct stat status = {0};
    fstat(fd, &status);
    module->device = status.st_dev;
    module->inode = status.st_ino;
    module->elf = elf_begin(fd, ELF_C_READ_MMAP, NULL);
    elf_cntl(module->elf, ELF_C_FDREAD);
    close(fd);
    irl_module_watch(module, module->elf, true);
    read_headers(module);
    return module;
}

struct irl_module *irl_module_open_image(struct irl_modules *modules, const char *path, char *image,
                                         size_t size)
{
    struct irl_module *module = add_module(modules, path);
    module->elf = elf_memory(image, size);
    read_headers(module);
    return module;
}

void irl_module_place(struct irl_module *module, uint64_t bias)
{
    module->bias = module->low = module->high = bias;
    bool first = true;
    IRL_EACH(segment, &module->segments) {
        if (segment->type != PT_LOAD)
            continue;
        if (first)
            module->low = bias + segment->address - segment->offset;
        module->high = bias + segment->address + segment->size;
        first = false;
    }
}

void irl_module_reject(struct irl_module *module, const char *problem)
{
    close_file(module);
    module->problem = irl_arena_strdup(&module->owner->arena, problem);
}

struct irl_module *irl_modules_at(const struct irl_modules *modules, uint64_t address)
{
    IRL_EACH(module, &modules->loaded)
        if (address >= (*module)->low && address < (*module)->high)
            return *module;
    IRL_EACH(module, &modules->generated)
        if (irl_module_segment_at(*module, address))
            return *module;
    return NULL;
}

const struct irl_segment *irl_module_segment(const struct irl_module *module, uint32_t type)
{
    IRL_EACH(segment, &module->segments)
        if (segment->type == type)
            return segment;
    return NULL;
}

const struct irl_segment *irl_module_segment_at(const struct irl_module *module, uint64_t address)
{
    IRL_EACH(segment, &module->segments)
        if (segment->type == PT_LOAD && address - module->bias - segment->address < segment->size)
            return segment;
    return NULL;
}

bool irl_module_read_constant(const struct irl_module *module, uint64_t address, uint8_t *page,
                              size_t page_size)
{
    const struct irl_segment *segment = irl_module_segment_at(module, address);
    if (!segment || segment->flags & PF_W)
        return false;
    size_t size;
    const char *file = elf_rawfile(module->elf, &size);
    if (!file)
        return false;
    uint64_t offset =
        address - address % page_size - module->bias - segment->address + segment->offset;
    if (offset < size)
        memcpy(page, file + offset, IRL_MIN(page_size, size - offset));
    return offset < size;
}

const char *irl_module_constants(const struct irl_module *module, size_t *size)
{
    struct irl_bytes bytes = irl_section_bytes(module->elf, ".rodata");
    *size = bytes.end - bytes.start;
    return (const char *)bytes.start;
}

bool irl_modules_is_code(const struct irl_modules *modules, uint64_t address)
{
    const struct irl_module *module = irl_modules_at(modules, address);
    if (module && module->problem) // without its file, any address in it may be code
        return true;
    const struct irl_segment *segment = module ? irl_module_segment_at(module, address) : NULL;
    return segment && (segment->flags & PF_X);
}

// The index of .eh_frame has one entry for an address. Where a function with no code starts there
// too, the entry may be that one's. libdw searches a copy of the section that has no index.
static Dwarf_CFI *unindexed_rules(struct irl_module *module, uint64_t file_address)
{
    GElf_Shdr code, header;
    if (!gelf_getshdr(irl_elf_section(module->elf, ".text"), &code) ||
        file_address - code.sh_addr >= code.sh_size ||
        !gelf_getshdr(irl_elf_section(module->elf, ".eh_frame"), &header))
        return NULL;
    struct irl_bytes table = irl_section_bytes(module->elf, ".eh_frame");
    if (!module->unindexed && table.start) {
        module->unindexed = irl_module_open_unwind_table(module->owner, (const char *)table.start,
                                                         table.end - table.start, header.sh_addr);
        module->unindexed->cfi = dwarf_getcfi_elf(module->unindexed->elf);
    }
    return module->unindexed ? module->unindexed->cfi : NULL;
}

static Dwarf_Frame *read_frame_rules(struct irl_module *module, uint64_t file_address)
{
    Dwarf_Frame *rules;
    if (!module->cfi)
        module->cfi = dwarf_getcfi_elf(module->elf);
    if (module->cfi && dwarf_cfi_addrframe(module->cfi, file_address, &rules) == 0)
        return rules;
    Dwarf *dwarf = irl_debug_open(module)->dwarf;
    Dwarf_CFI *debug_frame = dwarf ? dwarf_getcfi(dwarf) : NULL;
    if (debug_frame && dwarf_cfi_addrframe(debug_frame, file_address, &rules) == 0)
        return rules;
    Dwarf_CFI *unindexed =
        irl_module_segment(module, PT_GNU_EH_FRAME) ? unindexed_rules(module, file_address) : NULL;
    return unindexed && dwarf_cfi_addrframe(unindexed, file_address, &rules) == 0 ? rules : NULL;
}

// A breakpoint with a condition asks about the same few addresses again and again.
Dwarf_Frame *irl_module_frame_rules(struct irl_module *module, uint64_t address)
{
    if (!module->elf)
        return NULL;
    address -= module->bias;
    Dwarf_Frame *rules = irl_table_get(&module->frame_rules, address);
    if (!rules && (rules = read_frame_rules(module, address)))
        irl_table_put(&module->frame_rules, address, rules);
    return rules;
}

Elf_Scn *irl_elf_section(Elf *elf, const char *name)
{
    size_t names;
    if (!elf || elf_getshdrstrndx(elf, &names) != 0)
        return NULL;
    GElf_Shdr header;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));)
        if (gelf_getshdr(section, &header) && header.sh_type != SHT_NOBITS &&
            irl_equal(elf_strptr(elf, names, header.sh_name), name))
            return section;
    return NULL;
}
