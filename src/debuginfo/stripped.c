// Finding functions and vtables in a module that has no symbols for them.
#include "irlens/stripped.h"

#include "internal.h"
#include "irlens/arch.h"

enum { WORD = 8, VTABLE_HEADER = 2 * WORD, TYPE_INFO_NAME = WORD };

/** An entry of the table in .eh_frame_hdr. Both are relative to the start of that section. */
struct index_entry {
    int32_t function, rules;
};

struct irl_stripped {
    struct irl_module *module;
    struct irl_arena arena;
    uint64_t *words; // of the segment that is constant once it is relocated; addresses in the file
    uint64_t words_at, word_count;
    uint64_t got_start, got_end; // the part of that through which code reaches other code and data
    const struct index_entry *index;
    uint64_t index_base, index_count;
    irl_vtables vtables;
};

// ---- The file ----

// The bytes from @p address to the end of its segment; none if the file does not have it.
static struct irl_bytes bytes_at(const struct irl_module *module, uint64_t address)
{
    size_t size = 0;
    uint8_t *file = (uint8_t *)elf_rawfile(module->elf, &size);
    const struct irl_segment *segment = irl_module_segment_at(module, address);
    if (!file || !segment || segment->offset > size || segment->file_size > size - segment->offset)
        return (struct irl_bytes){0};
    uint64_t offset = address - module->bias - segment->address;
    if (offset >= segment->file_size)
        return (struct irl_bytes){0};
    file += segment->offset;
    return (struct irl_bytes){.start = file + offset, .end = file + segment->file_size};
}

static size_t size_of(struct irl_bytes bytes)
{
    return bytes.end - bytes.start;
}

static bool read_index(struct irl_stripped *stripped)
{
    // Version 1, and the encodings that every linker uses: 4 bytes for each number.
    static const uint8_t usual[] = {1, 0x1b, 0x03, 0x3b};
    enum { COUNT_AT = 8, HEADER_SIZE = 12 };
    const struct irl_segment *segment = irl_module_segment(stripped->module, PT_GNU_EH_FRAME);
    if (!segment || segment->address % _Alignof(struct index_entry))
        return false;
    stripped->index_base = stripped->module->bias + segment->address;
    struct irl_bytes bytes = bytes_at(stripped->module, stripped->index_base);
    if (size_of(bytes) < HEADER_SIZE || memcmp(bytes.start, usual, sizeof usual) != 0)
        return false;
    uint32_t count;
    memcpy(&count, bytes.start + COUNT_AT, sizeof count);
    stripped->index = (const struct index_entry *)(bytes.start + HEADER_SIZE);
    stripped->index_count = count;
    return count <= (size_of(bytes) - HEADER_SIZE) / sizeof(struct index_entry);
}

// A word that has no entry here holds its address already, as with packed relocations.
static void relocate(struct irl_stripped *stripped)
{
    Elf *elf = stripped->module->elf;
    Elf_Scn *section = irl_elf_section(elf, ".rela.dyn");
    GElf_Shdr header;
    if (!section || !gelf_getshdr(section, &header))
        return;
    Elf_Data *data = elf_getdata(section, NULL);
    Elf_Data *symbols = elf_getdata(elf_getscn(elf, header.sh_link), NULL);
    GElf_Rela relocation;
    for (int i = 0; gelf_getrela(data, i, &relocation); i++) {
        uint64_t index = (relocation.r_offset + stripped->module->bias - stripped->words_at) / WORD;
        GElf_Sym symbol;
        if (index < stripped->word_count &&
            gelf_getsym(symbols, (int)GELF_R_SYM(relocation.r_info), &symbol))
            stripped->words[index] = symbol.st_value + relocation.r_addend;
    }
}

static bool read_words(struct irl_stripped *stripped)
{
    struct irl_module *module = stripped->module;
    const struct irl_segment *segment = irl_module_segment(module, PT_GNU_RELRO);
    if (!segment || segment->address % WORD)
        return false;
    stripped->words_at = module->bias + segment->address;
    struct irl_bytes bytes = bytes_at(module, stripped->words_at);
    stripped->word_count = IRL_MIN(segment->size, size_of(bytes)) / WORD;
    if (!stripped->word_count)
        return false;
    stripped->words = irl_arena_copy(&stripped->arena, bytes.start, stripped->word_count * WORD);
    relocate(stripped);
    GElf_Shdr got;
    if (gelf_getshdr(irl_elf_section(module->elf, ".got"), &got)) {
        stripped->got_start = module->bias + got.sh_addr;
        stripped->got_end = stripped->got_start + got.sh_size;
    }
    return true;
}

// The address that the word at @p address will hold, or 0.
static uint64_t pointer_at(const struct irl_stripped *stripped, uint64_t address)
{
    uint64_t index = (address - stripped->words_at) / WORD;
    if (index >= stripped->word_count || !stripped->words[index])
        return 0;
    return stripped->words[index] + stripped->module->bias;
}

struct irl_stripped *irl_stripped_create(struct irl_module *module)
{
    struct irl_stripped *stripped = irl_alloc(sizeof *stripped);
    stripped->module = module;
    if (module->elf && read_index(stripped) && read_words(stripped))
        return stripped;
    irl_stripped_destroy(stripped);
    return NULL;
}

void irl_stripped_destroy(struct irl_stripped *stripped)
{
    if (stripped)
        irl_arena_deinit(&stripped->arena);
    free(stripped);
}

// ---- Functions ----

static uint64_t start_of(const struct irl_stripped *stripped, uint64_t index)
{
    return stripped->index_base + stripped->index[index].function;
}

// How many functions start at or before @p address.
static uint64_t count_up_to(const struct irl_stripped *stripped, uint64_t address)
{
    uint64_t low = 0, high = stripped->index_count;
    while (low < high) {
        uint64_t middle = low + (high - low) / 2;
        if (start_of(stripped, middle) <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

uint64_t irl_stripped_size(const struct irl_stripped *stripped, uint64_t function)
{
    uint64_t count = count_up_to(stripped, function);
    if (!count || start_of(stripped, count - 1) != function)
        return 0;
    uint64_t size = size_of(bytes_at(stripped->module, function));
    if (count == stripped->index_count)
        return size;
    return IRL_MIN(size, start_of(stripped, count) - function);
}

// The addresses outside @p function that its code has, directly or in the GOT.
static irl_addresses references_of(struct irl_stripped *stripped, uint64_t function)
{
    irl_addresses references = {0};
    uint64_t size = irl_stripped_size(stripped, function);
    const uint8_t *code = bytes_at(stripped->module, function).start;
    for (uint64_t at = 0; at < size;) {
        struct irl_arch_decoded decoded =
            irl_arch_disassemble(code + at, size - at, function + at, NULL);
        uint64_t address = decoded.address;
        if (address >= stripped->got_start && address < stripped->got_end)
            address = pointer_at(stripped, address);
        if (address && address - function >= size)
            IRL_PUSH(&stripped->arena, &references, address);
        at += decoded.size;
    }
    return references;
}

irl_addresses irl_stripped_callees(struct irl_stripped *stripped, uint64_t function)
{
    irl_addresses references = references_of(stripped, function), callees = {0};
    struct irl_set seen = {0};
    IRL_EACH(address, &references)
        if (irl_stripped_size(stripped, *address) && irl_set_add(&seen, *address))
            IRL_PUSH(&stripped->arena, &callees, *address);
    irl_set_deinit(&seen);
    return callees;
}

bool irl_stripped_uses(struct irl_stripped *stripped, uint64_t function, uint64_t first,
                       uint64_t last)
{
    irl_addresses references = references_of(stripped, function);
    IRL_EACH(address, &references)
        if (*address >= first && *address <= last)
            return true;
    return false;
}

// ---- Texts ----

// NULL unless a text that ends is at @p address.
static const char *text_at(const struct irl_module *module, uint64_t address)
{
    struct irl_bytes bytes = bytes_at(module, address);
    return bytes.start && memchr(bytes.start, '\0', size_of(bytes)) ? (const char *)bytes.start
                                                                    : NULL;
}

bool irl_stripped_uses_text(struct irl_stripped *stripped, uint64_t function, const char *text)
{
    irl_addresses references = references_of(stripped, function);
    IRL_EACH(address, &references)
        if (irl_equal(text_at(stripped->module, *address), text))
            return true;
    return false;
}

// The linker merges equal texts, so there is one.
static uint64_t address_of_text(const struct irl_module *module, const char *text)
{
    GElf_Shdr header;
    size_t size;
    const char *constants = irl_module_constants(module, &size);
    const char *found = constants ? memmem(constants, size, text, strlen(text) + 1) : NULL;
    if (!found || !gelf_getshdr(irl_elf_section(module->elf, ".rodata"), &header))
        return 0;
    return module->bias + header.sh_addr + (found - constants);
}

// Decoding would take minutes. An instruction that takes an address ends with its distance.
irl_addresses irl_stripped_users_of_text(struct irl_stripped *stripped, const char *text)
{
    irl_addresses users = {0};
    uint64_t target = address_of_text(stripped->module, text);
    for (uint64_t i = 0; target && i + 1 < stripped->index_count; i++) {
        uint64_t function = start_of(stripped, i);
        struct irl_bytes code = bytes_at(stripped->module, function);
        uint64_t size = IRL_MIN(size_of(code), start_of(stripped, i + 1) - function);
        uint32_t distance = 0, wanted = target - function - sizeof distance;
        uint64_t at = 0;
        for (; at + sizeof distance <= size; at++) {
            memcpy(&distance, code.start + at, sizeof distance);
            if (distance == (uint32_t)(wanted - at))
                break;
        }
        if (at + sizeof distance <= size && irl_stripped_uses(stripped, function, target, target))
            IRL_PUSH(&stripped->arena, &users, function);
    }
    return users;
}

// ---- Vtables ----

uint64_t irl_stripped_virtual(struct irl_stripped *stripped, uint64_t vtable, size_t slot)
{
    uint64_t function = vtable ? pointer_at(stripped, vtable + slot * WORD) : 0;
    return irl_stripped_size(stripped, function) ? function : 0;
}

// Before its functions, a class's first vtable has a zero and the address of its std::type_info.
const irl_vtables *irl_stripped_vtables(struct irl_stripped *stripped)
{
    if (stripped->vtables.count)
        return &stripped->vtables;
    for (uint64_t i = 0; i < stripped->word_count; i++) {
        uint64_t vtable = stripped->words_at + i * WORD + VTABLE_HEADER;
        uint64_t type_info = stripped->words[i] ? 0 : pointer_at(stripped, vtable - WORD);
        uint64_t name = type_info ? pointer_at(stripped, type_info + TYPE_INFO_NAME) : 0;
        if (!name || !irl_stripped_virtual(stripped, vtable, 0))
            continue;
        const char *mangled = text_at(stripped->module, name);
        if (mangled) // g++ puts a star before the name of a class that is local to its unit
            IRL_PUSH(&stripped->arena, &stripped->vtables, {mangled + (*mangled == '*'), vtable});
    }
    return &stripped->vtables;
}

uint64_t irl_stripped_vtable(struct irl_stripped *stripped, const char *pattern)
{
    const irl_vtables *vtables = irl_stripped_vtables(stripped);
    IRL_EACH(vtable, vtables)
        if (irl_matches(pattern, vtable->mangled))
            return vtable->address;
    return 0;
}

// ---- Symbols ----

void irl_module_recover_symbol(struct irl_module *module, const char *symbol, uint64_t address)
{
    struct irl_modules *modules = module->owner;
    uint64_t in_file = address - module->bias;
    irl_table_put(&modules->lookups, irl_lookup_key(module, symbol),
                  irl_arena_copy(&modules->arena, &in_file, sizeof in_file));
}

uint64_t irl_module_recovered(const struct irl_module *module, const char *symbol)
{
    const uint64_t *in_file =
        irl_table_get(&module->owner->lookups, irl_lookup_key(module, symbol));
    return in_file ? *in_file + module->bias : 0;
}
