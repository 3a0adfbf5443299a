// What the parts of `irlens doctor` share. A check prints its lines, and is false on a problem.
#pragma once

#include "cli.h"

/** Prints one line. @param verdict "ok", "note", "missing" or "problem". */
void irl_report(const char *verdict, const char *format, ...) IRL_PRINTF(2);
/** The start of what a tool prints; NULL if it fails or takes long. */
char *irl_output_of(struct irl_arena *arena, const char *path, const char *argument);

/** Looks at a file and at the libraries that it links, and runs none of them. */
bool irl_check_program(struct irl_arena *arena, const char *program);
/** Runs a command, whose @p words end with NULL, and looks at what it loads. */
bool irl_check_command(char **words);

/** Says what each copy is, and which hooks can be placed in it. */
bool irl_check_frameworks(struct irl_arena *arena, const irl_framework_copies *copies);
