// A unit's part of .debug_line.
#pragma once

#include "internal.h"

/** Its header. */
struct irl_line_program {
    struct irl_module *module;
    const char *directory;        // in which the compiler ran; may be NULL
    struct irl_bytes names, code; // names: the tables of directories and files
    const unsigned char *operand_counts;
    unsigned version, offset_size, instruction_size, line_range, opcode_base;
    int line_base;
    bool default_statement;
};

/** False if the unit has none, or it is damaged. */
bool irl_line_program_open(struct irl_unit *unit, struct irl_line_program *ret);

// Any thread may call the rest.

/** The files by their numbers. Cheap: it runs nothing. */
irl_line_files irl_line_program_files(const struct irl_line_program *program,
                                      struct irl_arena *arena);
/** @param compiled_in The directory in which the compiler ran; may be NULL. */
const char *irl_line_file_path(const char *compiled_in, const struct irl_line_file *file,
                               struct irl_arena *arena);
/** The rows of the code that the module has, by address. */
irl_line_rows irl_line_program_run(const struct irl_line_program *program, struct irl_arena *arena);
