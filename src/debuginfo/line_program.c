// Runs a unit's line program (DWARF 5, section 6.2). libdw sorts all rows of a unit by address,
// which mixes those of a function that the linker dropped with those of the code that it overlaps.
// Here they stay in their sequences, so that such a function can be left out whole.
#include "line_program.h"

enum { LAST_OPCODE = 255, FORMAT_LIMIT = 255 };

bool irl_line_program_open(struct irl_unit *unit, struct irl_line_program *ret)
{
    Dwarf_Attribute attribute;
    Dwarf_Word offset;
    if (dwarf_formudata(dwarf_attr(&unit->skeleton, DW_AT_stmt_list, &attribute), &offset) != 0)
        return false;
    struct irl_debug *debug = unit->module->debug;
    if (!debug->line_section.start) {
        debug->line_section = irl_debug_section(debug->dwarf, "line");
        debug->line_strings = irl_debug_section(debug->dwarf, "line_str");
    }
    unsigned char *end = debug->line_section.end;
    if (dwarf_cu_getdwarf(unit->skeleton.cu) != debug->dwarf ||
        offset >= (uint64_t)(end - debug->line_section.start))
        return false;
    *ret = (struct irl_line_program){.module = unit->module, .offset_size = 4};
    ret->directory = irl_die_string(&unit->skeleton, DW_AT_comp_dir);
    unsigned char *at = debug->line_section.start + offset;
    uint64_t length = irl_read_fixed(&at, end, 4);
    if (length == UINT32_MAX) { // the mark of 64-bit DWARF
        ret->offset_size = 8;
        length = irl_read_fixed(&at, end, 8);
    }
    if (at > end || length > (uint64_t)(end - at))
        return false;
    end = at + length;
    ret->version = irl_read_fixed(&at, end, 2);
    if (ret->version >= 5)
        at += 2; // the sizes of an address and of a segment selector
    uint64_t header_length = irl_read_fixed(&at, end, ret->offset_size);
    if (ret->version < 2 || ret->version > 5 || at > end || header_length > (uint64_t)(end - at))
        return false;
    ret->code = (struct irl_bytes){at + header_length, end};
    ret->instruction_size = irl_read_fixed(&at, end, 1);
    if (ret->version >= 4)
        at++; // operations in an instruction, which only a VLIW processor has several of
    ret->default_statement = irl_read_fixed(&at, end, 1);
    ret->line_base =
        (signed char)irl_read_fixed(&at, end, 1); // NOLINT(bugprone-signed-char-misuse)
    ret->line_range = irl_read_fixed(&at, end, 1);
    ret->opcode_base = irl_read_fixed(&at, end, 1);
    ret->operand_counts = at;
    ret->names = (struct irl_bytes){at + ret->opcode_base - 1, ret->code.start};
    return ret->line_range && ret->opcode_base && ret->names.start <= ret->names.end;
}

// ---- The names of files ----

// "" past the end.
static const char *read_string(unsigned char **at, const unsigned char *end)
{
    unsigned char *start = *at, *terminator = start < end ? memchr(start, 0, end - start) : NULL;
    if (!terminator)
        return "";
    *at = terminator + 1;
    return (const char *)start;
}

struct field {
    const char *text; // "" for a form that holds no string, or that no compiler uses here
    uint64_t number;
};

static struct field read_field(const struct irl_line_program *program, unsigned form,
                               unsigned char **at)
{
    if (form == DW_FORM_string)
        return (struct field){read_string(at, program->names.end)};
    struct irl_unit_bytes bytes = {.header = program->names.start,
                                   .end = program->names.end,
                                   .offset_size = program->offset_size};
    uint64_t number = irl_skim_form(&bytes, form, at);
    struct irl_bytes strings = program->module->debug->line_strings;
    if (form != DW_FORM_line_strp || number >= (uint64_t)(strings.end - strings.start))
        return (struct field){"", number};
    strings.start += number;
    return (struct field){read_string(&strings.start, strings.end)};
}

// Directory 0 is the compiler's own.
static const char *directory_numbered(const irl_line_files *directories, uint64_t number)
{
    return number > 0 && number < directories->count ? directories->at[number].name : "";
}

// One of DWARF 5's two tables, of directories and of files. Each says which fields it has.
static irl_line_files read_entries(const struct irl_line_program *program, unsigned char **at,
                                   const irl_line_files *directories, struct irl_arena *arena)
{
    const unsigned char *end = program->names.end;
    struct {
        unsigned content, form;
    } formats[FORMAT_LIMIT];
    size_t format_count = irl_read_fixed(at, end, 1);
    for (size_t i = 0; i < format_count; i++) {
        formats[i].content = irl_read_leb(at, end);
        formats[i].form = irl_read_leb(at, end);
    }
    irl_line_files entries = {0};
    uint64_t count = irl_read_leb(at, end);
    for (count = IRL_MIN(count, (uint64_t)(end - program->names.start)); count; count--) {
        struct irl_line_file entry = {"", ""};
        for (size_t i = 0; i < format_count; i++) {
            struct field field = read_field(program, formats[i].form, at);
            if (formats[i].content == DW_LNCT_path)
                entry.name = field.text;
            else if (formats[i].content == DW_LNCT_directory_index)
                entry.directory = directory_numbered(directories, field.number);
        }
        IRL_PUSH(arena, &entries, entry);
    }
    return entries;
}

irl_line_files irl_line_program_files(const struct irl_line_program *program,
                                      struct irl_arena *arena)
{
    unsigned char *at = program->names.start, *end = program->names.end;
    irl_line_files directories = {0}, files = {0};
    if (program->version >= 5) {
        directories = read_entries(program, &at, &(irl_line_files){0}, arena);
        return read_entries(program, &at, &directories, arena);
    }
    // Before that, both tables count from 1 and end in an empty name.
    IRL_PUSH(arena, &directories, {"", ""});
    for (const char *name; *(name = read_string(&at, end));)
        IRL_PUSH(arena, &directories, {name, ""});
    IRL_PUSH(arena, &files, {"", ""});
    for (const char *name; *(name = read_string(&at, end));) {
        IRL_PUSH(arena, &files, {name, directory_numbered(&directories, irl_read_leb(&at, end))});
        irl_read_leb(&at, end); // its time
        irl_read_leb(&at, end); // its size
    }
    return files;
}

const char *irl_line_file_path(const char *compiled_in, const struct irl_line_file *file,
                               struct irl_arena *arena)
{
    const char *path = file->name;
    if (*path != '/' && *file->directory)
        path = IRL_JOIN(arena, file->directory, "/", path);
    if (*path == '/' || !compiled_in)
        return path;
    // -fdebug-prefix-map may make both relative, and then they start from the same place.
    if (*compiled_in != '/' && irl_starts_with(path, compiled_in) &&
        path[strlen(compiled_in)] == '/')
        return path;
    return IRL_JOIN(arena, compiled_in, "/", path);
}

// ---- The rows ----

struct sequence {
    uint64_t low, high;
    size_t first, count; // of its rows
};

struct machine {
    const struct irl_line_program *program;
    unsigned char *at;
    struct irl_line_row row;
    irl_line_rows rows;
    IRL_VEC(struct sequence) sequences;
    size_t first; // row of the sequence under way
};

static void begin_sequence(struct machine *machine)
{
    machine->first = machine->rows.count;
    machine->row = (struct irl_line_row){
        .file = 1, .line = 1, .statement = machine->program->default_statement};
}

static void add_row(struct machine *machine)
{
    IRL_PUSH(NULL, &machine->rows, machine->row);
    machine->row.prologue_end = false;
}

static void end_sequence(struct machine *machine)
{
    machine->row.end = true;
    add_row(machine);
    struct sequence sequence = {machine->rows.at[machine->first].address, machine->row.address,
                                machine->first, machine->rows.count - machine->first};
    if (irl_range_is_code(machine->program->module, sequence.low, sequence.high))
        IRL_PUSH(NULL, &machine->sequences, sequence);
    else
        machine->rows.count = machine->first;
    begin_sequence(machine);
}

static void run_extended(struct machine *machine)
{
    unsigned char *end = machine->program->code.end;
    uint64_t length = irl_read_leb(&machine->at, end);
    unsigned char *at = machine->at;
    if (at >= end || length > (uint64_t)(end - at)) {
        machine->at = end;
        return;
    }
    machine->at += length;
    unsigned opcode = irl_read_fixed(&at, machine->at, 1);
    if (opcode == DW_LNE_end_sequence)
        end_sequence(machine);
    else if (opcode == DW_LNE_set_address && length - 1 <= sizeof(uint64_t))
        machine->row.address = irl_read_fixed(&at, end, length - 1);
}

static uint64_t read_signed_leb(unsigned char **at, const unsigned char *end)
{
    enum { BITS_IN_BYTE = 7, SIGN = 0x40 };
    unsigned char *start = *at;
    uint64_t number = irl_read_leb(at, end);
    size_t bits = (size_t)(*at - start) * BITS_IN_BYTE;
    bool negative = *at <= end && bits < 64 && ((*at)[-1] & SIGN);
    return negative ? number | UINT64_MAX << bits : number;
}

static void advance(struct machine *machine, uint64_t instructions)
{
    machine->row.address += instructions * machine->program->instruction_size;
}

static void run_standard(struct machine *machine, unsigned opcode)
{
    const struct irl_line_program *program = machine->program;
    struct irl_line_row *row = &machine->row;
    unsigned char **at = &machine->at, *end = program->code.end;
    switch (opcode) {
    case DW_LNS_copy:
        add_row(machine);
        break;
    case DW_LNS_advance_pc:
        advance(machine, irl_read_leb(at, end));
        break;
    case DW_LNS_advance_line:
        row->line += read_signed_leb(at, end);
        break;
    case DW_LNS_set_file:
        row->file = irl_read_leb(at, end);
        break;
    case DW_LNS_set_column:
        row->column = irl_read_leb(at, end);
        break;
    case DW_LNS_negate_stmt:
        row->statement = !row->statement;
        break;
    case DW_LNS_const_add_pc:
        advance(machine, (LAST_OPCODE - program->opcode_base) / program->line_range);
        break;
    case DW_LNS_fixed_advance_pc:
        row->address += irl_read_fixed(at, end, 2);
        break;
    case DW_LNS_set_prologue_end:
        row->prologue_end = true;
        break;
    default:
        for (unsigned i = 0; i < program->operand_counts[opcode - 1]; i++)
            irl_read_leb(at, end);
    }
}

// One byte advances both the address and the line.
static void run_special(struct machine *machine, unsigned opcode)
{
    const struct irl_line_program *program = machine->program;
    unsigned step = opcode - program->opcode_base;
    advance(machine, step / program->line_range);
    machine->row.line += program->line_base + step % program->line_range;
    add_row(machine);
}

static int compare_sequences(const void *left, const void *right)
{
    const struct sequence *a = left, *b = right;
    if (a->low != b->low)
        return IRL_COMPARE(a->low, b->low);
    return IRL_COMPARE(a->first, b->first);
}

irl_line_rows irl_line_program_run(const struct irl_line_program *program, struct irl_arena *arena)
{
    struct machine machine = {program, program->code.start};
    begin_sequence(&machine);
    while (machine.at < program->code.end) {
        unsigned opcode = *machine.at++;
        if (opcode >= program->opcode_base)
            run_special(&machine, opcode);
        else if (opcode)
            run_standard(&machine, opcode);
        else
            run_extended(&machine);
    }
    IRL_SORT(&machine.sequences, compare_sequences);
    irl_line_rows rows = {irl_arena_alloc(arena, machine.rows.count * sizeof *rows.at)};
    uint64_t covered = 0;
    IRL_EACH(sequence, &machine.sequences) {
        if (sequence->low < covered) // a copy that the linker has folded into an earlier one
            continue;
        memcpy(rows.at + rows.count, machine.rows.at + sequence->first,
               sequence->count * sizeof *rows.at);
        rows.count += sequence->count;
        covered = sequence->high;
    }
    free(machine.rows.at);
    free(machine.sequences.at);
    return rows;
}
