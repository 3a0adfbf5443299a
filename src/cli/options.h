// A command's options. Each file that has some adds them to one list, with where their values go.
#pragma once

#include "irlens/base.h"

enum { IRL_EXIT_FAILURE = 1, IRL_EXIT_USAGE = 2, IRL_GO_ON = -1 };

/** Set `name` and one of the four destinations. */
struct irl_option {
    const char *name; // without its dashes
    char letter;      // or 0
    bool *flag;
    const char **text;
    irl_strings *list; // it may be repeated
    int *number;       // from `least` to `most`
    int least, most;
    const char *choices; // for a text: the words that it may be, separated by spaces; or NULL
};

struct irl_options {
    struct irl_arena *arena; // holds the lists too
    IRL_VEC(struct irl_option) all;
    bool end_at_program; // what follows the first other word is not looked at, even without `--`
};

#define IRL_OPTION(options, ...) IRL_PUSH((options)->arena, &(options)->all, {__VA_ARGS__})

/**
 * Reads the options of @p argv, and `--help`.
 * @param[out] rest The other words, up to a NULL.
 * @return IRL_GO_ON, or the status to exit with.
 */
int irl_parse_options(const struct irl_options *options, int argc, char **argv, char ***rest);
/** False unless all of @p text is a number from @p least to @p most. */
bool irl_parse_int(const char *text, long least, long most, int *ret);

/** Says which command the two after it speak of. @param name NULL for none. */
void irl_set_command(const char *name, const char *help);
/** Prints the command's help, and returns the exit status. */
int irl_usage(void);
/** Says what is wrong with the command line, and returns IRL_EXIT_USAGE. */
int irl_misuse(const char *format, ...) IRL_PRINTF(1);
/** Prints the last text of a run, and returns the exit status. */
int irl_print_and_finish(const char *text);
