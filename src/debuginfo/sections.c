// The bytes of debug sections, as libdw has mapped or inflated them.
#include "internal.h"

#include <sys/mman.h>

enum { PAGE = 4096 };

// It came with .dwp files, in 0.191. The libdw that runs may be newer than the one built against.
// NOLINTNEXTLINE(readability-redundant-declaration): only newer headers have it
__attribute__((weak)) int dwarf_cu_dwp_section_info(Dwarf_CU *cu, unsigned section,
                                                    Dwarf_Off *offsetp, Dwarf_Off *sizep);

struct irl_bytes irl_section_bytes(Elf *elf, const char *name)
{
    Elf_Scn *section = irl_elf_section(elf, name);
    Elf_Data *data = section ? elf_getdata(section, NULL) : NULL;
    // libdw inflates only the sections that it reads, and .debug_names is none of them.
    if (data && data->d_type == ELF_T_CHDR)
        data = elf_compress(section, 0, 0) > 0 ? elf_getdata(section, NULL) : NULL;
    if (!data || !data->d_buf)
        return (struct irl_bytes){0};
    return (struct irl_bytes){data->d_buf, (unsigned char *)data->d_buf + data->d_size};
}

struct irl_bytes irl_debug_section(Dwarf *dwarf, const char *stem)
{
    static const char *const spellings[][2] = {
        {".debug_", ""}, {".debug_", ".dwo"}, {".zdebug_", ""}, {".zdebug_", ".dwo"}};
    struct irl_bytes bytes = {0};
    for (size_t i = 0; dwarf && i < IRL_COUNT(spellings) && !bytes.start; i++) {
        IRL_AUTO_FREE char *name = irl_format("%s%s%s", spellings[i][0], stem, spellings[i][1]);
        bytes = irl_section_bytes(dwarf_getelf(dwarf), name);
    }
    return bytes;
}

static struct irl_bytes strings_of(Dwarf *dwarf, const char *stem)
{
    struct irl_bytes strings = irl_debug_section(dwarf, stem);
    while (strings.end > strings.start && strings.end[-1])
        strings.end--;
    return strings;
}

static struct irl_bytes from(struct irl_bytes bytes, uint64_t offset)
{
    if (offset >= (uint64_t)(bytes.end - bytes.start))
        return (struct irl_bytes){0};
    return (struct irl_bytes){bytes.start + offset, bytes.end};
}

// A split unit's offsets follow a header that has no attribute pointing past it.
static uint64_t string_offsets_base(Dwarf_Die *root, unsigned version, unsigned offset_size)
{
    Dwarf_Attribute attribute;
    Dwarf_Word base = version < 5 ? 0 : 2 * offset_size;
    Dwarf_Off in_package = 0;
    dwarf_formudata(dwarf_attr(root, DW_AT_str_offsets_base, &attribute), &base);
    if (dwarf_cu_dwp_section_info)
        dwarf_cu_dwp_section_info(root->cu, DW_SECT_STR_OFFSETS, &in_package, NULL);
    return base + in_package;
}

static const struct irl_sections *sections_of(struct irl_debug *debug, Dwarf *dwarf)
{
    if (debug->sections.dwarf != dwarf)
        debug->sections = (struct irl_sections){
            dwarf,
            {irl_debug_section(dwarf, "info"), irl_debug_section(dwarf, "types")},
            {.abbreviations = irl_debug_section(dwarf, "abbrev"),
             .strings = strings_of(dwarf, "str"),
             .string_offsets = irl_debug_section(dwarf, "str_offsets"),
             .line_strings = strings_of(dwarf, "line_str"),
             .shared_strings = strings_of(dwarf_getalt(dwarf), "str")}};
    return &debug->sections;
}

bool irl_unit_bytes(struct irl_unit *unit, struct irl_unit_bytes *ret)
{
    Dwarf_Die *root = irl_unit_root(unit), top;
    if (!root)
        return false;
    const struct irl_sections *sections =
        sections_of(unit->module->debug, dwarf_cu_getdwarf(root->cu));
    *ret = sections->common;
    ret->root = root->addr;
    ret->header = ret->root - dwarf_cuoffset(root);
    Dwarf_Half version;
    Dwarf_Off abbreviations;
    if (!dwarf_cu_die(root->cu, &top, &version, &abbreviations, &ret->address_size,
                      &ret->offset_size, NULL, NULL))
        return false;
    unsigned char *at = ret->header + ret->offset_size - 4; // 64-bit DWARF starts with a mark
    uint64_t length = irl_read_fixed(&at, ret->root, ret->offset_size);
    for (size_t i = 0; i < IRL_COUNT(sections->units); i++)
        if (at > sections->units[i].start && at < sections->units[i].end)
            ret->end = at + IRL_MIN(length, (uint64_t)(sections->units[i].end - at));
    ret->reference_size = version == 2 ? ret->address_size : ret->offset_size;
    ret->abbreviations = from(ret->abbreviations, abbreviations);
    ret->string_offsets =
        from(ret->string_offsets, string_offsets_base(root, version, ret->offset_size));
    return ret->end != NULL;
}

void irl_release_pages(Elf *elf, struct irl_bytes bytes)
{
    size_t size, length = bytes.end - bytes.start, lead = -(uintptr_t)bytes.start % PAGE;
    uintptr_t file = (uintptr_t)elf_rawfile(elf, &size);
    // What was inflated could not be read again; nor could a file that was read to the heap.
    if (file % PAGE == 0 && (uintptr_t)bytes.start - file < size && length >= lead + PAGE)
        madvise(bytes.start + lead, (length - lead) / PAGE * PAGE, MADV_DONTNEED);
}

void irl_release_unit_pages(struct irl_debug *debug)
{
    static const char *const stems[] = {"info", "types", "str", "str_offsets"};
    for (size_t i = 0; i < IRL_COUNT(stems); i++)
        irl_release_pages(dwarf_getelf(debug->dwarf), irl_debug_section(debug->dwarf, stems[i]));
}
