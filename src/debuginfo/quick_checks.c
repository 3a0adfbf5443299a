// Cheap looks at a module, which tell whether a closer one is worth its time.
#include "internal.h"

static bool fits_any(const char *const *patterns, const char *name)
{
    while (name && *patterns && !irl_matches(*patterns, name))
        patterns++;
    return name && *patterns;
}

static Elf_Data *linked_table(Elf *elf, const char *name, size_t *strings)
{
    Elf_Scn *section = irl_elf_section(elf, name);
    GElf_Shdr header;
    if (!section || !gelf_getshdr(section, &header))
        return NULL;
    *strings = header.sh_link;
    return elf_getdata(section, NULL);
}

bool irl_module_stands_alone(const struct irl_module *module)
{
    static const char *const runtimes[] = {"libc.so*",    "libm.so*",       "libstdc++.so*",
                                           "libc++*.so*", "libgcc_s.so*",   "libunwind.so*",
                                           "ld-linux*",   "libpthread.so*", NULL};
    static const char *const loaders[] = {"dlopen", "dlmopen", "execl*", "execv*", "fexecve", NULL};
    size_t strings = 0;
    Elf_Data *table = linked_table(module->elf, ".dynamic", &strings);
    GElf_Dyn entry;
    for (int i = 0; table && gelf_getdyn(table, i, &entry); i++)
        if (entry.d_tag == DT_NEEDED &&
            !fits_any(runtimes, elf_strptr(module->elf, strings, entry.d_un.d_val)))
            return false;
    table = linked_table(module->elf, ".dynsym", &strings);
    GElf_Sym symbol;
    for (int i = 1; table && gelf_getsym(table, i, &symbol); i++)
        if (symbol.st_shndx == SHN_UNDEF &&
            fits_any(loaders, elf_strptr(module->elf, strings, symbol.st_name)))
            return false;
    return true;
}

bool irl_module_needs(const struct irl_module *module, const char *pattern)
{
    size_t strings = 0;
    Elf_Data *table = linked_table(module->elf, ".dynamic", &strings);
    GElf_Dyn entry;
    for (int i = 0; table && gelf_getdyn(table, i, &entry); i++)
        if (entry.d_tag == DT_NEEDED &&
            fits_any((const char *[]){pattern, NULL},
                     elf_strptr(module->elf, strings, entry.d_un.d_val)))
            return true;
    return false;
}

bool irl_module_sample_has_symbol(const struct irl_module *module, const char *const *patterns)
{
    enum { SAMPLES = 96 };
    size_t strings = 0;
    Elf_Data *table = linked_table(module->elf, ".symtab", &strings);
    if (!table)
        table = linked_table(module->elf, ".dynsym", &strings);
    Elf_Data *names = table ? elf_getdata(elf_getscn(module->elf, strings), NULL) : NULL;
    if (!names || !names->d_buf || !names->d_size || ((char *)names->d_buf)[names->d_size - 1])
        return false;
    size_t count = table->d_size / sizeof(GElf_Sym);
    GElf_Sym symbol;
    for (size_t i = 1; i < count && gelf_getsym(table, (int)i, &symbol); i += count / SAMPLES + 1)
        if (symbol.st_name < names->d_size &&
            fits_any(patterns, (char *)names->d_buf + symbol.st_name))
            return true;
    return false;
}
