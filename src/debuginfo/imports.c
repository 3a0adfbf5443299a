// The functions that a module calls in others, by the slots that the loader fills.
#include "internal.h"

static const char *import_in(struct irl_module *module, const char *section_name, uint64_t slot,
                             uint64_t *own)
{
    Elf_Scn *section = irl_elf_section(module->elf, section_name);
    GElf_Shdr header, table;
    if (!section || !gelf_getshdr(section, &header))
        return NULL;
    Elf_Scn *symbols = elf_getscn(module->elf, header.sh_link);
    Elf_Data *data = elf_getdata(section, NULL);
    GElf_Rela relocation;
    GElf_Sym symbol;
    for (int i = 0; gelf_getrela(data, i, &relocation); i++) {
        if (relocation.r_offset + module->bias != slot)
            continue;
        if (!gelf_getshdr(symbols, &table) ||
            !gelf_getsym(elf_getdata(symbols, NULL), (int)GELF_R_SYM(relocation.r_info), &symbol))
            return NULL;
        *own = symbol.st_shndx == SHN_UNDEF ? 0 : symbol.st_value + module->bias;
        return elf_strptr(module->elf, table.sh_link, symbol.st_name);
    }
    return NULL;
}

const char *irl_module_import(struct irl_module *module, uint64_t slot, uint64_t *own)
{
    *own = 0;
    const char *name = import_in(module, ".rela.plt", slot, own);
    if (!name)
        name = import_in(module, ".rela.dyn", slot, own);
    return name && *name ? name : NULL;
}
