// The commands. Each takes the arguments from its own name on, and returns the exit status.
#pragma once

#include "irlens/copies.h"
#include "irlens/protocol.h"
#include "irlens/session.h"
#include "irlens/terminal.h"
#include "options.h"

/** `show`, or `graph` if that is the name. */
int irl_show_main(int argc, char **argv);
int irl_trace_main(int argc, char **argv);
int irl_why_main(int argc, char **argv);
int irl_doctor_main(int argc, char **argv);
int irl_under_gdb_main(void);

extern const char irl_main_help[], irl_show_help[], irl_graph_help[], irl_trace_help[],
    irl_why_help[], irl_doctor_help[];

// These two print whole lines, in colour if standard output is a terminal and NO_COLOR is not set.
void irl_put_row_line(int level, const char *name, struct irl_description shown,
                      const char *same_as);
/** A unified diff gets its usual colours. */
void irl_put_text(const char *text);

/** One line of JSON Lines. */
void irl_put_json_line(const cJSON *json);
/** Prints rows as an indented tree, or as JSON, with @p depth levels of children. */
void irl_print_rows(struct irl_viewer *viewer, const irl_rows *rows, int depth, bool json);
