// Symbol tables, by address and by name. libdwfl's look-ups scan the whole table each time.
#include "internal.h"
#include "irlens/stripped.h"

#include <wchar.h>

// Symbols are filed under each bucket of addresses that they touch; a huge one only at its start.
enum { BUCKET_BITS = 12, BUCKETS_PER_SYMBOL = 1024, BUCKET_LIMIT = 1 << 22 };

struct link {
    uint32_t symbol, next; // next: 1 + an index, or 0
};

struct irl_symbols {
    IRL_VEC(struct irl_symbol) all;
    IRL_VEC(struct link) links;
    uint32_t *heads;
    size_t bucket_count;
    struct irl_table objects, scopes;
    struct irl_table functions; // those that have been asked for, found or not
    // Beside `all`, once they are needed: hashes of the whole names, and of how they start. They
    // are wide characters for the sake of wmemchr(), which searches millions in a millisecond.
    wchar_t *name_hashes, *start_hashes;
    bool complete; // from .symtab, or from all that could be found
};

void irl_symbols_destroy(struct irl_symbols *symbols)
{
    if (!symbols)
        return;
    free(symbols->all.at);
    free(symbols->links.at);
    free(symbols->heads);
    free(symbols->name_hashes);
    free(symbols->start_hashes);
    irl_table_deinit(&symbols->objects);
    irl_table_deinit(&symbols->scopes);
    irl_table_deinit(&symbols->functions);
    free(symbols);
}

static bool read_table(struct irl_symbols *symbols, Elf *elf, const char *name)
{
    Elf_Scn *section = irl_elf_section(elf, name);
    GElf_Shdr header;
    if (!section || !gelf_getshdr(section, &header))
        return false;
    Elf_Data *data = elf_getdata(section, NULL);
    Elf_Data *names = elf_getdata(elf_getscn(elf, header.sh_link), NULL);
    if (!data || !names || !names->d_buf || !names->d_size ||
        ((char *)names->d_buf)[names->d_size - 1])
        return false;
    GElf_Sym symbol;
    for (int i = 1; gelf_getsym(data, i, &symbol); i++) {
        uint8_t type = GELF_ST_TYPE(symbol.st_info);
        bool wanted =
            type == STT_FUNC || type == STT_GNU_IFUNC || type == STT_OBJECT || type == STT_TLS;
        if (wanted && symbol.st_shndx != SHN_UNDEF && symbol.st_shndx != SHN_ABS &&
            symbol.st_name < names->d_size)
            IRL_PUSH(NULL, &symbols->all,
                     {(char *)names->d_buf + symbol.st_name, symbol.st_value,
                      IRL_MIN(symbol.st_size, UINT32_MAX), type});
    }
    return true;
}

static struct irl_symbols *load(struct irl_module *module)
{
    if (!module->symbols) {
        module->symbols = irl_alloc(sizeof *module->symbols);
        module->symbols->complete = read_table(module->symbols, module->elf, ".symtab");
        if (!module->symbols->complete)
            read_table(module->symbols, module->elf, ".dynsym");
    }
    return module->symbols;
}

// Opening a separate debug file is slow, so its symbols wait until the exported ones fall short.
static bool load_separate(struct irl_module *module)
{
    struct irl_symbols *symbols = load(module);
    if (symbols->complete)
        return false;
    symbols->complete = true;
    Dwarf *dwarf = irl_debug_open(module)->dwarf;
    if (!dwarf || !irl_elf_section(dwarf_getelf(dwarf), ".symtab"))
        return false;
    irl_symbols_destroy(symbols);
    module->symbols = irl_alloc(sizeof *module->symbols);
    module->symbols->complete = true;
    return read_table(module->symbols, dwarf_getelf(dwarf), ".symtab");
}

const struct irl_symbol *irl_module_symbols(struct irl_module *module, size_t *count)
{
    *count = load(module)->all.count;
    return module->symbols->all.at;
}

const struct irl_symbol *irl_module_all_symbols(struct irl_module *module, size_t *count)
{
    load_separate(module);
    return irl_module_symbols(module, count);
}

bool irl_symbols_have_scope(struct irl_module *module, const char *scope)
{
    static bool answers[] = {false, true};
    struct irl_symbols *symbols = load(module);
    bool *known = irl_table_get(&symbols->scopes, irl_hash_text(scope)), found = known && *known;
    for (size_t i = 0; !known && !found && i < symbols->all.count; i++)
        found = irl_starts_with(symbols->all.at[i].name, "_ZN") &&
                irl_starts_with(symbols->all.at[i].name + 3, scope);
    irl_table_put(&symbols->scopes, irl_hash_text(scope), &answers[found]);
    return found;
}

static uint64_t bucket_of(const struct irl_module *module, uint64_t file_address)
{
    return (file_address + module->bias - module->low) >> BUCKET_BITS;
}

static void index_by_address(struct irl_module *module, struct irl_symbols *symbols)
{
    symbols->bucket_count =
        IRL_MIN(((module->high - module->low) >> BUCKET_BITS) + 1, BUCKET_LIMIT);
    symbols->heads = irl_alloc(symbols->bucket_count * sizeof *symbols->heads);
    for (size_t i = symbols->all.count; i-- > 0;) {
        const struct irl_symbol *symbol = &symbols->all.at[i];
        uint64_t first = bucket_of(module, symbol->address);
        uint64_t last = bucket_of(module, symbol->address + IRL_MAX(symbol->size, 1) - 1);
        last = IRL_MIN(last, first + BUCKETS_PER_SYMBOL);
        for (uint64_t b = first; b <= last && b < symbols->bucket_count && symbol->type != STT_TLS;
             b++) {
            IRL_PUSH(NULL, &symbols->links, {i, symbols->heads[b]});
            symbols->heads[b] = symbols->links.count;
        }
    }
}

static size_t search_address(struct irl_module *module, uint64_t address,
                             const struct irl_symbol **ret, size_t limit)
{
    struct irl_symbols *symbols = load(module);
    if (!symbols->heads)
        index_by_address(module, symbols);
    uint64_t bucket = bucket_of(module, address);
    size_t count = 0;
    if (bucket >= symbols->bucket_count || !symbols->links.at)
        return 0;
    for (uint32_t next = symbols->heads[bucket]; next && count < limit;
         next = symbols->links.at[next - 1].next) {
        const struct irl_symbol *symbol = &symbols->all.at[symbols->links.at[next - 1].symbol];
        if (address - symbol->address < IRL_MAX(symbol->size, 1))
            ret[count++] = symbol;
    }
    return count;
}

size_t irl_module_symbols_at(struct irl_module *module, uint64_t address,
                             const struct irl_symbol **ret, size_t limit)
{
    size_t count = search_address(module, address - module->bias, ret, limit);
    if (!count && load_separate(module))
        count = search_address(module, address - module->bias, ret, limit);
    return count;
}

// Among aliases, the one with the fewest leading underscores is shown, and then the shortest:
// `raise` rather than `gsignal` or `__GI_raise`.
static size_t obscurity(const struct irl_symbol *symbol)
{
    return strspn(symbol->name, "_") << 16 | IRL_MIN(strcspn(symbol->name, "@"), UINT16_MAX);
}

const char *irl_modules_symbol_at(struct irl_modules *modules, uint64_t address, uint64_t *start)
{
    struct irl_module *module = irl_modules_at(modules, address);
    const struct irl_symbol *found[8];
    size_t count = module ? irl_module_symbols_at(module, address, found, IRL_COUNT(found)) : 0;
    if (!count)
        return NULL;
    const struct irl_symbol *best = found[0];
    for (size_t i = 1; i < count; i++)
        if (obscurity(found[i]) < obscurity(best))
            best = found[i];
    if (start)
        *start = best->address + module->bias;
    return best->name;
}

// A copy of a library's object in the executable is named with its version: `stdout@GLIBC_2.2.5`.
static uint64_t name_key(const char *name)
{
    return irl_hash(0, name, strchrnul(name, '@') - name);
}

uint64_t irl_module_object(struct irl_module *module, const char *symbol)
{
    struct irl_symbols *symbols = load(module);
    if (!symbols->objects.count)
        IRL_EACH(each, &symbols->all)
            if (each->type == STT_OBJECT)
                irl_table_put(&symbols->objects, name_key(each->name), each);
    const struct irl_symbol *found = irl_table_get(&symbols->objects, name_key(symbol));
    return found ? found->address + module->bias : irl_module_recovered(module, symbol);
}

static wchar_t hash_start(const char *name, size_t length)
{
    return (wchar_t)irl_hash(0, name, strnlen(name, length));
}

static wchar_t *hash_names(const struct irl_symbols *symbols, size_t length)
{
    wchar_t *hashes = irl_alloc(symbols->all.count * sizeof *hashes);
    for (size_t i = 0; i < symbols->all.count; i++)
        hashes[i] = hash_start(symbols->all.at[i].name, length);
    return hashes;
}

// The index of the first symbol from @p start on that has @p hash; or their count.
static size_t next_with_hash(const struct irl_symbols *symbols, const wchar_t *hashes, wchar_t hash,
                             size_t start)
{
    const wchar_t *found = wmemchr(hashes + start, hash, symbols->all.count - start);
    return found ? (size_t)(found - hashes) : symbols->all.count;
}

const struct irl_symbol *irl_module_next_symbol(struct irl_module *module, const char *pattern,
                                                size_t *cursor)
{
    enum { START = 16 };
    struct irl_symbols *symbols = load(module);
    bool has_fixed_start = !memchr(pattern, '*', strnlen(pattern, START));
    if (has_fixed_start && !symbols->start_hashes)
        symbols->start_hashes = hash_names(symbols, START);
    wchar_t hash = hash_start(pattern, START);
    for (; *cursor < symbols->all.count; ++*cursor) {
        if (has_fixed_start)
            *cursor = next_with_hash(symbols, symbols->start_hashes, hash, *cursor);
        if (*cursor == symbols->all.count)
            break;
        if (irl_matches(pattern, symbols->all.at[*cursor].name))
            return &symbols->all.at[(*cursor)++];
    }
    return NULL;
}

static struct irl_symbol no_function;

// Most modules are asked for a few functions, and a scan costs less than hashing every name. A
// compiler's library is asked for hundreds.
static struct irl_symbol *seek_function(struct irl_symbols *symbols, const char *name)
{
    enum { SCAN_LIMIT = 4, WHOLE_NAME = INT32_MAX };
    if (symbols->functions.count == SCAN_LIMIT && !symbols->name_hashes)
        symbols->name_hashes = hash_names(symbols, WHOLE_NAME);
    wchar_t hash = hash_start(name, WHOLE_NAME);
    for (size_t i = 0; i < symbols->all.count; i++) {
        if (symbols->name_hashes)
            i = next_with_hash(symbols, symbols->name_hashes, hash, i);
        if (i < symbols->all.count && symbols->all.at[i].type == STT_FUNC &&
            irl_equal(symbols->all.at[i].name, name))
            return &symbols->all.at[i];
    }
    return &no_function;
}

uint64_t irl_module_function(struct irl_module *module, const char *symbol)
{
    struct irl_symbols *symbols = load(module);
    struct irl_symbol *found = irl_table_get(&symbols->functions, irl_hash_text(symbol));
    if (!found) {
        found = seek_function(symbols, symbol);
        irl_table_put(&symbols->functions, irl_hash_text(symbol), found);
    }
    if (found == &no_function)
        return irl_module_recovered(module, symbol);
    return found->address + module->bias;
}

static uint64_t first_definition(struct irl_modules *modules, const char *symbol,
                                 uint64_t (*search)(struct irl_module *, const char *))
{
    uint64_t address = 0;
    for (size_t i = 0; i < modules->loaded.count && !address; i++)
        address = search(modules->loaded.at[i], symbol);
    return address;
}

uint64_t irl_modules_object(struct irl_modules *modules, const char *symbol)
{
    return first_definition(modules, symbol, irl_module_object);
}

uint64_t irl_modules_function(struct irl_modules *modules, const char *symbol)
{
    return first_definition(modules, symbol, irl_module_function);
}
