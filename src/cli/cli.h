// The commands. Each takes the arguments from its own name on, and returns the exit status.
#pragma once

#include "irlens/frameworks.h"
#include "irlens/session.h"
#include "irlens/terminal.h"

enum { IRL_EXIT_FAILURE = 1, IRL_EXIT_USAGE = 2 };

/** `show`, or `graph` if that is the name. */
int irl_show_main(int argc, char **argv);
int irl_trace_main(int argc, char **argv);
int irl_doctor_main(int argc, char **argv);
int irl_under_gdb_main(void);

extern const char irl_main_help[], irl_show_help[], irl_graph_help[], irl_trace_help[],
    irl_doctor_help[];
/** Prints the help of the command that is running, and returns the exit status. */
int irl_usage(void);
/** Says what is wrong with the command line, and returns IRL_EXIT_USAGE. */
int irl_misuse(const char *format, ...) IRL_PRINTF(1);
/** irl_misuse() for what getopt_long() has refused. */
int irl_bad_option(int option, const char *word);
/** False unless all of @p text is a number from @p least to @p most. */
bool irl_parse_int(const char *text, long least, long most, int *ret);

/** Sets the program, its arguments and its input from @p words, which end with NULL. */
void irl_take_command(struct irl_arena *arena, char **words, struct irl_launch *launch);
/** Lets a started program run to its end. @p on_turn is called at least once at each stop. */
struct irl_error *irl_run_to_end(struct irl_session *session, struct irl_loop *loop,
                                 void (*on_turn)(void *arg), void *arg);
/** Says why the passes of @p copy cannot be seen. */
const char *irl_hidden_passes(struct irl_arena *arena, const struct irl_framework_copy *copy);

// These two print whole lines, in colour if standard output is a terminal and NO_COLOR is not set.
void irl_put_row_line(int level, const char *name, struct irl_description shown,
                      const char *same_as);
/** A unified diff gets its usual colours. */
void irl_put_text(const char *text);

/** Prints rows as an indented tree, or as JSON, with @p depth levels of children. */
void irl_print_rows(struct irl_viewer *viewer, const irl_rows *rows, int depth, bool json);
