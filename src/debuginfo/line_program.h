// A unit's part of .debug_line.
#pragma once

#include "internal.h"

/** Its header. */
struct irl_line_program {
    struct irl_module *module;
    struct irl_bytes names, code; // names: the tables of directories and files
    const unsigned char *operand_counts;
    unsigned version, offset_size, instruction_size, line_range, opcode_base;
    int line_base;
    bool default_statement;
};

/** False if the unit has none, or it is damaged. */
bool irl_line_program_open(struct irl_unit *unit, struct irl_line_program *ret);
/** The files' names by their numbers, without their directories. Cheap: it runs nothing. */
irl_strings irl_line_program_files(const struct irl_line_program *program, struct irl_arena *arena);
/** The rows of the code that the module has, by address. */
irl_line_rows irl_line_program_run(const struct irl_line_program *program, struct irl_arena *arena);
