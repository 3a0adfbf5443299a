// The indexes that compilers and linkers write. They say where to look first, and no more: one may
// be empty, leave out whole kinds of names, or spell a template in its own way.
#include "internal.h"

#include <ctype.h>

enum { WORD = 4, GDB_UNIT_ENTRY = 16, GDB_UNIT_MASK = (1 << 24) - 1, CANDIDATE_LIMIT = 64 };
enum { INDEX_OF_UNIT = 1 }; // DW_IDX_compile_unit

// One of the tables of .debug_names. Unless the linker has joined them, each unit has its own.
struct name_table {
    struct irl_unit_bytes bytes; // for its end, and the size of an offset
    uint32_t unit_count, bucket_count, name_count;
    unsigned char *units, *buckets, *hashes, *names, *entries, *abbreviations, *pool;
};

static uint64_t number_at(unsigned char *array, uint64_t index, size_t size,
                          const unsigned char *end)
{
    if (array >= end || index >= (uint64_t)(end - array) / size)
        return 0;
    unsigned char *at = array + index * size;
    return irl_read_fixed(&at, end, size);
}

static void add_unit(struct irl_debug *debug, uint64_t offset, irl_units *into)
{
    struct irl_unit *unit = irl_table_get(&debug->unit_by_offset, offset);
    if (unit && !unit->outlined && !(into->count && into->at[into->count - 1] == unit))
        IRL_PUSH(NULL, into, unit);
}

static bool is_name(struct irl_bytes strings, uint64_t offset, const char *name)
{
    size_t size = strings.end - strings.start, length = strlen(name) + 1;
    return offset < size && length <= size - offset &&
           !memcmp(strings.start + offset, name, length);
}

static void search_gdb_index(struct irl_debug *debug, const char *name, irl_units *into)
{
    struct irl_bytes all = irl_section_bytes(dwarf_getelf(debug->dwarf), ".gdb_index");
    uint64_t version = number_at(all.start, 0, WORD, all.end), size = all.end - all.start;
    uint64_t units = number_at(all.start, 1, WORD, all.end),
             units_end = number_at(all.start, 2, WORD, all.end),
             slots = number_at(all.start, 4, WORD, all.end),
             slots_end = number_at(all.start, 5, WORD, all.end),
             pool = number_at(all.start, version < 9 ? 5 : 6, WORD, all.end);
    if (version < 7 || version > 9 || units > units_end || units_end > slots || slots > slots_end ||
        slots_end > pool || pool > size)
        return;
    uint32_t hash = 0, count = (slots_end - slots) / WORD / 2;
    for (const char *c = name; *c; c++)
        hash = hash * 67 + tolower((unsigned char)*c) - 113;
    for (uint32_t tries = 0, slot = hash; tries < count; tries++, slot += hash * 17 | 1) {
        uint64_t both = number_at(all.start + slots, slot & (count - 1), sizeof both, all.end);
        if (!both || both >> 32 >= size - pool)
            return;
        if (!is_name(all, pool + (uint32_t)both, name))
            continue;
        unsigned char *list = all.start + pool + (both >> 32);
        for (uint64_t i = 1; i <= IRL_MIN(number_at(list, 0, WORD, all.end), CANDIDATE_LIMIT);
             i++) {
            uint64_t unit = number_at(list, i, WORD, all.end) & GDB_UNIT_MASK;
            if (unit < (units_end - units) / GDB_UNIT_ENTRY)
                add_unit(debug, number_at(all.start + units, 2 * unit, sizeof unit, all.end), into);
        }
        return;
    }
}

static bool read_table(unsigned char *at, unsigned char *end, struct name_table *ret)
{
    uint64_t length = irl_read_fixed(&at, end, WORD), size = length == UINT32_MAX ? 2 * WORD : WORD;
    if (size > WORD)
        length = irl_read_fixed(&at, end, size);
    uint32_t header[8]; // version, counts of three kinds of units, of buckets and names, two sizes
    if (at > end || length > (uint64_t)(end - at) || length < sizeof header)
        return false;
    memcpy(header, at, sizeof header);
    *ret = (struct name_table){
        {.header = at, .end = at + length, .offset_size = size}, header[1], header[4], header[5]};
    uint64_t sizes[] = {sizeof header + header[7],
                        size * ((uint64_t)header[1] + header[2]) + sizeof(uint64_t) * header[3],
                        (uint64_t)WORD * header[4],
                        header[4] ? (uint64_t)WORD * header[5] : 0,
                        size * header[5],
                        size * header[5],
                        header[6]};
    unsigned char **parts[] = {&ret->units,   &ret->buckets,       &ret->hashes, &ret->names,
                               &ret->entries, &ret->abbreviations, &ret->pool};
    for (size_t i = 0; i < IRL_COUNT(parts); i++)
        *parts[i] = at += IRL_MIN(sizes[i], (uint64_t)(ret->bytes.end - at));
    return true;
}

// The pairs of index and form in an abbreviation, or NULL.
static unsigned char *attributes_of(const struct name_table *table, uint64_t code)
{
    unsigned char *at = table->abbreviations;
    for (uint64_t each; code && (each = irl_read_leb(&at, table->pool));) {
        irl_read_leb(&at, table->pool); // the tag
        if (each == code)
            return at;
        for (uint64_t index = 1; index; irl_read_leb(&at, table->pool))
            index = irl_read_leb(&at, table->pool);
    }
    return NULL;
}

static void add_entries(struct irl_debug *debug, const struct name_table *table, uint64_t offset,
                        irl_units *into)
{
    const struct irl_unit_bytes *bytes = &table->bytes;
    unsigned char *at = table->pool + IRL_MIN(offset, (uint64_t)(bytes->end - table->pool));
    for (unsigned char *pair; into->count < CANDIDATE_LIMIT &&
                              (pair = attributes_of(table, irl_read_leb(&at, bytes->end)));) {
        uint64_t unit = 0;
        for (uint64_t index; (index = irl_read_leb(&pair, table->pool));) {
            uint64_t value = irl_skim_form(bytes, irl_read_leb(&pair, table->pool), &at);
            unit = index == INDEX_OF_UNIT ? value : unit;
        }
        if (unit < table->unit_count)
            add_unit(debug, number_at(table->units, unit, bytes->offset_size, bytes->end), into);
    }
}

static void search_debug_names(struct irl_debug *debug, const char *name, irl_units *into)
{
    struct irl_bytes all = irl_debug_section(debug->dwarf, "names"),
                     strings = irl_debug_section(debug->dwarf, "str");
    uint32_t hash = 5381;
    for (const char *c = name; *c; c++)
        hash = hash * 33 + tolower((unsigned char)*c);
    struct name_table table;
    for (unsigned char *at = all.start;
         at && into->count < CANDIDATE_LIMIT && read_table(at, all.end, &table);
         at = table.bytes.end) {
        unsigned char *end = table.bytes.end;
        size_t size = table.bytes.offset_size;
        uint32_t buckets = table.bucket_count, each;
        uint64_t index = buckets ? number_at(table.buckets, hash % buckets, WORD, end) : 0;
        for (; index && index <= table.name_count &&
               (each = number_at(table.hashes, index - 1, WORD, table.names)) % buckets ==
                   hash % buckets &&
               table.hashes + WORD * index <= table.names;
             index++)
            if (each == hash &&
                is_name(strings, number_at(table.names, index - 1, size, end), name))
                add_entries(debug, &table, number_at(table.entries, index - 1, size, end), into);
    }
}

void irl_listed_units(struct irl_module *module, const char *qualified, const char *own,
                      irl_units *into)
{
    struct irl_debug *debug = irl_debug_units(module);
    if (!debug->dwarf)
        return;
    search_gdb_index(debug, qualified, into);
    search_debug_names(debug, own, into);
}
