// Line tables and the names of source files.
#include "internal.h"

struct row {
    uint64_t address;
    int line;
    bool statement, end;
};

static struct row row_at(Dwarf_Lines *lines, size_t index)
{
    Dwarf_Line *line = dwarf_onesrcline(lines, index);
    struct row row = {0};
    dwarf_lineaddr(line, &row.address);
    dwarf_lineno(line, &row.line);
    dwarf_linebeginstatement(line, &row.statement);
    dwarf_lineendsequence(line, &row.end);
    return row;
}

static const char *join_directory(struct irl_unit *unit, const char *file)
{
    Dwarf_Attribute attribute;
    const char *directory =
        dwarf_formstring(dwarf_attr(&unit->skeleton, DW_AT_comp_dir, &attribute));
    if (!file || file[0] == '/' || !directory)
        return file;
    // libdw has already put a relative directory before the files that are directly in it.
    if (directory[0] != '/' && irl_starts_with(file, directory) && file[strlen(directory)] == '/')
        return file;
    struct irl_modules *modules = unit->module->owner;
    char *joined = irl_table_get(&modules->die_names, (uintptr_t)file);
    if (!joined) {
        joined = irl_arena_format(&modules->arena, "%s/%s", directory, file);
        irl_table_put(&modules->die_names, (uintptr_t)file, joined);
    }
    return joined;
}

// Optimised code has several rows at one address. Engines show the last that starts a statement.
static size_t choose_row(Dwarf_Lines *lines, size_t last, int prefer)
{
    uint64_t address = row_at(lines, last).address;
    size_t chosen = last;
    for (size_t i = last + 1; i-- > 0;) {
        struct row row = row_at(lines, i);
        if (row.address != address || row.end)
            break;
        if (prefer && row.line == prefer)
            return i;
        if (row.statement && row.line && !row_at(lines, chosen).statement)
            chosen = i;
    }
    return chosen;
}

// How many rows are at or below an address in the file.
static size_t rank_of(Dwarf_Lines *lines, size_t count, uint64_t address)
{
    size_t low = 0;
    for (size_t high = count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (row_at(lines, middle).address <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

// clang marks the place. g++ gives the prologue a row of its own.
uint64_t irl_module_prologue_end(struct irl_module *module, uint64_t start, uint64_t end)
{
    struct irl_unit *unit = irl_module_unit_at(module, start);
    Dwarf_Lines *lines;
    size_t count;
    if (!unit || dwarf_getsrclines(&unit->skeleton, &lines, &count) != 0)
        return start;
    uint64_t second = start;
    size_t rows = 0;
    for (size_t i = rank_of(lines, count, start - module->bias - 1); i < count; i++) {
        struct row row = row_at(lines, i);
        bool marked = false;
        dwarf_lineprologueend(dwarf_onesrcline(lines, i), &marked);
        if (row.address + module->bias >= end)
            break;
        if (marked)
            return row.address + module->bias;
        if (!row.end && ++rows == 2)
            second = row.address + module->bias;
    }
    return second;
}

bool irl_module_line_at(struct irl_module *module, uint64_t address, int prefer,
                        struct irl_line *ret)
{
    struct irl_unit *unit = irl_module_unit_at(module, address);
    Dwarf_Lines *lines;
    size_t count;
    if (!unit || dwarf_getsrclines(&unit->skeleton, &lines, &count) != 0)
        return false;
    size_t low = rank_of(lines, count, address - module->bias);
    if (!low || row_at(lines, low - 1).end)
        return false;
    size_t chosen = choose_row(lines, low - 1, prefer);
    // Line 0 marks code that the compiler added; the line before it is the best to show.
    while (chosen && !row_at(lines, chosen).line && !row_at(lines, chosen - 1).end)
        chosen--;
    Dwarf_Line *line = dwarf_onesrcline(lines, chosen);
    *ret = (struct irl_line){.file = join_directory(unit, dwarf_linesrc(line, NULL, NULL)),
                             .line = row_at(lines, chosen).line};
    dwarf_linecol(line, &ret->column);
    size_t first = chosen;
    while (first && !row_at(lines, first - 1).end && row_at(lines, first - 1).line == ret->line)
        first--;
    while (low + 1 < count && !row_at(lines, low).end && row_at(lines, low).line == ret->line)
        low++;
    ret->start = row_at(lines, first).address + module->bias;
    ret->end = row_at(lines, IRL_MIN(low, count - 1)).address + module->bias;
    return ret->file && ret->line > 0;
}

const char *irl_die_file(struct irl_module *module, Dwarf_Die *die, unsigned attribute)
{
    Dwarf_Attribute found;
    Dwarf_Word index;
    if (dwarf_formudata(dwarf_attr_integrate(die, attribute, &found), &index) != 0)
        return NULL;
    struct irl_unit *unit = irl_unit_of(module, &(Dwarf_Die){.cu = found.cu});
    Dwarf_Files *files;
    if (dwarf_getsrcfiles(&unit->skeleton, &files, NULL) != 0)
        return NULL;
    return join_directory(unit, dwarf_filesrc(files, index, NULL, NULL));
}

void irl_module_sources(struct irl_module *module, struct irl_arena *arena, irl_strings *into)
{
    struct irl_debug *debug = irl_debug_units(module);
    for (size_t i = 0; i < debug->units.count; i++) {
        struct irl_unit *unit = debug->units.at[i];
        Dwarf_Die *root = irl_unit_root(unit);
        const char *name =
            root && dwarf_tag(root) == DW_TAG_compile_unit ? dwarf_diename(root) : NULL;
        Dwarf_Attribute attribute;
        const char *directory =
            dwarf_formstring(dwarf_attr(&unit->skeleton, DW_AT_comp_dir, &attribute));
        if (name)
            IRL_PUSH(arena, into,
                     name[0] == '/' || !directory
                         ? name
                         : irl_arena_format(arena, "%s/%s", directory, name));
    }
}
