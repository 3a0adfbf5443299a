// Accelerator tables: the indexes that compilers and linkers write. They say where to look first,
// and no more: one may be empty, leave out whole kinds of names, or spell a template in its own
// way.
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

// .gdb_index starts with these words. But for the version, each is where a part of it starts.
enum { GDB_VERSION, GDB_UNITS, GDB_TYPE_UNITS, GDB_ADDRESSES, GDB_SYMBOLS, GDB_AFTER_SYMBOLS };

// As "Index Section Format" in GDB's manual defines it.
static uint32_t gdb_index_hash(const char *name)
{
    uint32_t hash = 0;
    for (const char *c = name; *c; c++)
        hash = hash * 67 + tolower((unsigned char)*c) - 113;
    return hash;
}

static void search_gdb_index(struct irl_debug *debug, const char *name, irl_units *into)
{
    struct irl_bytes all = irl_section_bytes(dwarf_getelf(debug->dwarf), ".gdb_index");
    uint64_t version = number_at(all.start, GDB_VERSION, WORD, all.end);
    uint64_t units = number_at(all.start, GDB_UNITS, WORD, all.end);
    uint64_t units_end = number_at(all.start, GDB_TYPE_UNITS, WORD, all.end);
    uint64_t slots = number_at(all.start, GDB_SYMBOLS, WORD, all.end);
    uint64_t slots_end = number_at(all.start, GDB_AFTER_SYMBOLS, WORD, all.end);
    // Version 9 has one more part before the pool of names and lists.
    uint64_t pool = number_at(all.start, GDB_AFTER_SYMBOLS + (version >= 9), WORD, all.end);
    uint64_t size = all.end - all.start;
    if (version < 7 || version > 9 || units > units_end || units_end > slots || slots > slots_end ||
        slots_end > pool || pool > size)
        return;
    uint32_t hash = gdb_index_hash(name), count = (slots_end - slots) / WORD / 2;
    for (uint32_t tries = 0, slot = hash; tries < count; tries++, slot += hash * 17 | 1) {
        // A slot has two offsets into the pool.
        uint64_t both = number_at(all.start + slots, slot & (count - 1), sizeof both, all.end);
        uint32_t name_offset = both, list_offset = both >> 32;
        if (!both || list_offset >= size - pool)
            return;
        if (!is_name(all, pool + name_offset, name))
            continue;
        unsigned char *list = all.start + pool + list_offset; // a count, and then the units
        for (uint64_t i = 1; i <= IRL_MIN(number_at(list, 0, WORD, all.end), CANDIDATE_LIMIT);
             i++) {
            uint64_t unit = number_at(list, i, WORD, all.end) & GDB_UNIT_MASK;
            if (unit < (units_end - units) / GDB_UNIT_ENTRY) // an entry is an offset and a length
                add_unit(debug, number_at(all.start + units, 2 * unit, sizeof unit, all.end), into);
        }
        return;
    }
}

// What follows the length of a table (DWARF 5, section 6.1.1.4.1).
struct name_table_header {
    uint16_t version, padding;
    uint32_t unit_count, local_type_unit_count, foreign_type_unit_count;
    uint32_t bucket_count, name_count, abbreviations_size, augmentation_size;
};

// Gives the next part of a table, and moves past it.
static unsigned char *take_part(unsigned char **at, uint64_t size, const unsigned char *end)
{
    unsigned char *part = *at;
    *at += IRL_MIN(size, (uint64_t)(end - part));
    return part;
}

static bool read_table(unsigned char *at, unsigned char *end, struct name_table *ret)
{
    uint64_t length = irl_read_fixed(&at, end, WORD), offset_size = WORD;
    if (length == UINT32_MAX) { // the mark of 64-bit DWARF
        offset_size = sizeof(uint64_t);
        length = irl_read_fixed(&at, end, offset_size);
    }
    struct name_table_header header;
    if (at > end || length > (uint64_t)(end - at) || length < sizeof header)
        return false;
    memcpy(&header, at, sizeof header);
    end = at + length;
    *ret = (struct name_table){.bytes = {.header = at, .end = end, .offset_size = offset_size},
                               .unit_count = header.unit_count,
                               .bucket_count = header.bucket_count,
                               .name_count = header.name_count};
    take_part(&at, sizeof header + header.augmentation_size, end);
    ret->units = take_part(&at, offset_size * header.unit_count, end);
    take_part(&at, offset_size * header.local_type_unit_count, end);
    take_part(&at, sizeof(uint64_t) * header.foreign_type_unit_count, end);
    ret->buckets = take_part(&at, (uint64_t)WORD * header.bucket_count, end);
    ret->hashes = take_part(&at, header.bucket_count ? (uint64_t)WORD * header.name_count : 0, end);
    ret->names = take_part(&at, offset_size * header.name_count, end);
    ret->entries = take_part(&at, offset_size * header.name_count, end);
    ret->abbreviations = take_part(&at, header.abbreviations_size, end);
    ret->pool = at;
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
            if (index == INDEX_OF_UNIT)
                unit = value;
        }
        if (unit < table->unit_count)
            add_unit(debug, number_at(table->units, unit, bytes->offset_size, bytes->end), into);
    }
}

// The DJB hash, of the name in lower case (DWARF 5, section 7.33).
static uint32_t debug_names_hash(const char *name)
{
    uint32_t hash = 5381;
    for (const char *c = name; *c; c++)
        hash = hash * 33 + tolower((unsigned char)*c);
    return hash;
}

// A bucket has the number, from 1, of its first name. Its other names follow that.
static void search_table(struct irl_debug *debug, const struct name_table *table,
                         struct irl_bytes strings, const char *name, irl_units *into)
{
    if (!table->bucket_count)
        return;
    unsigned char *end = table->bytes.end;
    size_t size = table->bytes.offset_size;
    uint32_t hash = debug_names_hash(name), bucket = hash % table->bucket_count;
    uint64_t number = number_at(table->buckets, bucket, WORD, end);
    for (; number && table->hashes + WORD * number <= table->names; number++) {
        uint32_t each = number_at(table->hashes, number - 1, WORD, table->names);
        if (each % table->bucket_count != bucket)
            return;
        if (each == hash && is_name(strings, number_at(table->names, number - 1, size, end), name))
            add_entries(debug, table, number_at(table->entries, number - 1, size, end), into);
    }
}

static void search_debug_names(struct irl_debug *debug, const char *name, irl_units *into)
{
    struct irl_bytes all = irl_debug_section(debug->dwarf, "names");
    struct irl_bytes strings = irl_debug_section(debug->dwarf, "str");
    struct name_table table;
    for (unsigned char *at = all.start;
         at && into->count < CANDIDATE_LIMIT && read_table(at, all.end, &table);
         at = table.bytes.end)
        search_table(debug, &table, strings, name, into);
}

void irl_accelerator_units(struct irl_module *module, const char *qualified, const char *own,
                           irl_units *into)
{
    struct irl_debug *debug = irl_debug_units(module);
    if (!debug->dwarf)
        return;
    search_gdb_index(debug, qualified, into);
    search_debug_names(debug, own, into);
}
