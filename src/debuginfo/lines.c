// Line tables and the names of source files.
#include "line_program.h"

const irl_line_rows *irl_unit_rows(struct irl_unit *unit)
{
    static const irl_line_rows none;
    struct irl_line_program program;
    if (!unit)
        return &none;
    if (!unit->lines_read && irl_line_program_open(unit, &program))
        unit->lines = irl_line_program_run(&program, &unit->module->owner->arena);
    unit->lines_read = true;
    return &unit->lines;
}

// libdw runs a whole line program to list its files, so it is asked only about a table that is in
// another file: that of a split type unit, or of a unit that dwz has moved.
static irl_line_files read_files(struct irl_unit *unit)
{
    struct irl_arena *arena = &unit->module->owner->arena;
    struct irl_line_program program;
    if (irl_line_program_open(unit, &program))
        return irl_line_program_files(&program, arena);
    irl_line_files files = {0};
    Dwarf_Files *table;
    size_t count;
    if (dwarf_getsrcfiles(&unit->skeleton, &table, &count) != 0)
        return files;
    for (size_t i = 0; i < count; i++)
        IRL_PUSH(arena, &files, {dwarf_filesrc(table, i, NULL, NULL), ""});
    return files;
}

static const char *file_numbered(struct irl_unit *unit, size_t number)
{
    if (!unit->files.count)
        unit->files = read_files(unit);
    if (number >= unit->files.count)
        return NULL;
    struct irl_line_file *file = &unit->files.at[number];
    if (!file->path && *file->name)
        file->path = irl_line_file_path(irl_die_string(&unit->skeleton, DW_AT_comp_dir), file,
                                        &unit->module->owner->arena);
    return file->path;
}

void irl_unit_files(struct irl_unit *unit, struct irl_arena *arena, irl_strings *into)
{
    const char *path;
    for (size_t number = 1; (path = file_numbered(unit, number)); number++)
        IRL_PUSH(arena, into, path);
}

// Optimised code has several rows at one address. Engines show the last that starts a statement.
static size_t choose_row(const struct irl_line_row *rows, size_t last, int prefer)
{
    size_t chosen = last;
    for (size_t i = last + 1; i-- > 0;) {
        if (rows[i].address != rows[last].address || rows[i].end)
            break;
        if (prefer && (int)rows[i].line == prefer)
            return i;
        if (rows[i].statement && rows[i].line && !rows[chosen].statement)
            chosen = i;
    }
    return chosen;
}

// The last row at or below a run-time address, if its sequence covers that.
static bool find_row(struct irl_unit *unit, uint64_t address, size_t *ret)
{
    const irl_line_rows *rows = irl_unit_rows(unit);
    size_t rank = rows->count ? IRL_RANK(rows, address, address - unit->module->bias) : 0;
    *ret = rank - 1;
    return rank && !rows->at[rank - 1].end;
}

// @p chosen is at the same address as @p last.
static bool describe_row(struct irl_unit *unit, size_t chosen, size_t last, struct irl_line *ret)
{
    const struct irl_line_row *rows = unit->lines.at;
    // Line 0 marks code that the compiler added; the line before it is the best to show.
    while (chosen && !rows[chosen].line && !rows[chosen - 1].end)
        chosen--;
    size_t first = chosen, after = last + 1;
    while (first && !rows[first - 1].end && rows[first - 1].line == rows[chosen].line)
        first--;
    while (!rows[after].end && rows[after].line == rows[chosen].line)
        after++;
    *ret = (struct irl_line){.file = file_numbered(unit, rows[chosen].file),
                             .line = (int)rows[chosen].line,
                             .column = (int)rows[chosen].column,
                             .start = rows[first].address + unit->module->bias,
                             .end = rows[after].address + unit->module->bias};
    return ret->file && ret->line > 0;
}

bool irl_module_line_at(struct irl_module *module, uint64_t address, int prefer,
                        struct irl_line *ret)
{
    struct irl_unit *unit = irl_module_unit_at(module, address);
    size_t last;
    return find_row(unit, address, &last) &&
           describe_row(unit, choose_row(unit->lines.at, last, prefer), last, ret);
}

bool irl_module_instruction_line(struct irl_module *module, uint64_t address, struct irl_line *ret)
{
    struct irl_unit *unit = irl_module_unit_at(module, address);
    size_t last;
    return find_row(unit, address, &last) && describe_row(unit, last, last, ret);
}

static struct irl_line place_of(struct irl_unit *unit, const struct irl_line_row *row)
{
    return (struct irl_line){.file = file_numbered(unit, row->file),
                             .line = (int)row->line,
                             .column = (int)row->column,
                             .start = row->address + unit->module->bias,
                             .is_statement = row->statement};
}

void irl_module_statements(struct irl_module *module, uint64_t start, uint64_t end,
                           struct irl_arena *arena, irl_lines *into)
{
    struct irl_unit *unit = irl_module_unit_at(module, start);
    const irl_line_rows *rows = irl_unit_rows(unit);
    for (size_t i = IRL_RANK(rows, address, start - module->bias - 1);
         i < rows->count && rows->at[i].address + module->bias < end; i++)
        if (rows->at[i].statement && rows->at[i].line && !rows->at[i].end)
            IRL_PUSH(arena, into, place_of(unit, &rows->at[i]));
}

const char *irl_die_file(struct irl_module *module, Dwarf_Die *die, unsigned attribute)
{
    Dwarf_Attribute found;
    Dwarf_Word index;
    if (dwarf_formudata(dwarf_attr_integrate(die, attribute, &found), &index) != 0)
        return NULL;
    return file_numbered(irl_unit_of(module, &(Dwarf_Die){.cu = found.cu}), index);
}

void irl_module_sources(struct irl_module *module, struct irl_arena *arena, irl_strings *into)
{
    struct irl_debug *debug = irl_debug_units(module);
    for (size_t i = 0; i < debug->units.count; i++) {
        struct irl_unit *unit = debug->units.at[i];
        Dwarf_Die *root = irl_unit_root(unit);
        const char *name =
            root && dwarf_tag(root) == DW_TAG_compile_unit ? dwarf_diename(root) : NULL;
        const char *directory = irl_die_string(&unit->skeleton, DW_AT_comp_dir);
        if (name && name[0] != '/' && directory)
            name = IRL_JOIN(arena, directory, "/", name);
        if (name)
            IRL_PUSH(arena, into, name);
    }
}
