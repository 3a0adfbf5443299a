// Running a program for a command: one session, from its start to its end or to a stop.
#pragma once

#include "cli.h"

struct irl_run;

/** What a command does on the way. Any may be NULL. */
struct irl_run_ops {
    /** The session is there, and has no program yet: the time to add observers. */
    struct irl_error *(*prepare)(struct irl_run *);
    /** The program waits at its start: the time to set breakpoints. */
    struct irl_error *(*started)(struct irl_run *);
    /** At each stop that a user would see. True to go on, as without it; a signal is passed on. */
    bool (*stopped)(struct irl_run *);
    /** Before anything is written to standard error. */
    void (*make_room)(struct irl_run *);
    void (*breakpoint)(struct irl_run *, const struct irl_breakpoint_status *status);
    /** As in `struct irl_listener`. */
    void (*leaving)(struct irl_run *, struct irl_modules *modules, struct irl_views *views);
    /** The program has ended, or stands at the stop that was not to be left. */
    struct irl_error *(*finish)(struct irl_run *);
};

/** A command embeds one, and sets `ops` and `launch`. It frees the arena. */
struct irl_run {
    const struct irl_run_ops *ops;
    struct irl_arena arena;
    struct irl_launch launch;
    /** Is given all that the program writes, as that is passed on. May be NULL. */
    void (*overhear)(void *arg, const char *bytes, size_t length);
    void *overhear_arg;

    struct irl_session *session; // while irl_run_program() lasts
    bool has_ended;
    int exit_code;    // once it has ended; -1 if the session was lost
    bool is_finished; // set it at a hidden stop to end the run there, and the program with it

    struct irl_error *error; // private
};

/** Adds `--engine` and `--views`. */
void irl_run_add_options(struct irl_run *run, struct irl_options *options);
/** Sets the program and its arguments from @p words, which end with NULL. */
void irl_run_set_command(struct irl_run *run, char **words);
/** For a run that is to go as it would without irlens: it gets irlens's input, and every signal. */
void irl_run_set_unattended(struct irl_run *run);
/** The program's output goes to standard error, so that standard output is the command's alone. */
struct irl_error *irl_run_program(struct irl_run *run);
