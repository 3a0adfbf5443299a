// A compiler may describe a class only in its "home": the unit that has its constructor or its
// vtable. The symbols of constructors and destructors lead there with no index.
#include "internal.h"

#include <ctype.h>

enum { SYMBOLS_AT_ONCE = 1 << 16, PART_LIMIT = 1024 };

struct home {
    struct home *next;
    uint64_t address;
};

// From `_ZN3ast4NodeC2Ev`, the hash of `ast` and `Node`. Templates and other functions give 0.
static uint64_t class_of_symbol(const char *symbol)
{
    uint64_t hash = 0;
    if (symbol[0] != '_' || symbol[1] != 'Z' || symbol[2] != 'N')
        return 0;
    for (symbol += 3; isdigit((unsigned char)*symbol);) {
        size_t length = 0;
        while (isdigit((unsigned char)*symbol) && length < PART_LIMIT)
            length = length * 10 + (*symbol++ - '0');
        if (strnlen(symbol, length) < length)
            return 0;
        hash = irl_hash(hash, symbol, length);
        symbol += length;
    }
    // The constructor for a base, and the deleting destructor, which goes with the vtable.
    return irl_starts_with(symbol, "C2") || irl_starts_with(symbol, "D0") ? hash : 0;
}

static void read_homes(struct irl_module *module)
{
    size_t count;
    const struct irl_symbol *symbols = irl_module_symbols(module, &count);
    for (size_t i = 0; i < count; i++) {
        uint64_t key = symbols[i].type == STT_FUNC ? class_of_symbol(symbols[i].name) : 0;
        if (key) {
            struct home *home = IRL_NEW(&module->owner->arena, struct home);
            *home = (struct home){irl_table_get(&module->homes, key), symbols[i].address};
            irl_table_put(&module->homes, key, home);
        }
        if (i % SYMBOLS_AT_ONCE == SYMBOLS_AT_ONCE - 1)
            irl_release_pages(module->elf, irl_section_bytes(module->elf, ".strtab"));
    }
    module->homes_read = true;
}

void irl_home_units(struct irl_module *module, const char *qualified, irl_units *into)
{
    if (strpbrk(qualified, "<("))
        return;
    uint64_t key = 0;
    for (size_t length; (length = strcspn(qualified += strspn(qualified, ":"), ":"));
         qualified += length)
        key = irl_hash(key, qualified, length);
    if (!module->homes_read)
        read_homes(module);
    for (struct home *home = irl_table_get(&module->homes, key); home; home = home->next) {
        struct irl_unit *unit = irl_module_unit_at(module, home->address + module->bias);
        if (unit)
            IRL_PUSH(NULL, into, unit);
    }
}
