// The report of a failed compile: report.c words one failure, and failure_log.c works out which of
// a run's failures has ended it.
#pragma once

#include "irlens/failure.h"
#include "irlens/script_frames.h"
#include "run.h"

// ---- stack.c ----

struct irl_stack_entry {
    struct irl_frame *frame;
    const struct irl_script_frame *call; // that the frame is interpreting, or NULL
    const char *name;
    struct irl_line source;
    enum irl_role role;
};

typedef IRL_VEC(struct irl_stack_entry) irl_stack_entries;

/** The stopped thread's innermost frames, with a script's calls in place of its interpreter. */
irl_stack_entries irl_stack_entries_of(struct irl_session *session, struct irl_viewer *viewer,
                                       size_t limit);
/** @p text and, at its right, the place if there is one; relative, if it is under this folder. */
const char *irl_with_place(struct irl_arena *arena, const char *text, struct irl_line place);
/** "#3  NAME   FILE:LINE". */
const char *irl_stack_entry_text(struct irl_arena *arena, const struct irl_stack_entry *entry);

// ---- report.c ----

/** Prints the report of the failure that @p session is stopped at. */
void irl_print_report(struct irl_session *session, const struct irl_failure *failure);

// ---- reproducer.c ----

/** Keeps the IR from before each pass that is running. Zero it, and set `folder`. */
struct irl_reproducer {
    const char *folder;

    // Private.
    struct irl_session *session;
    struct irl_observer observer;
    IRL_VEC(struct irl_pass_input) inputs;
};

/** The files that would reproduce one failure. All is on the heap, and any may be NULL. */
struct irl_reproduction {
    char *input_path, *input, *script_path, *script;
    char *lines; // that tell the user of them, or why there are none
};

struct irl_error *irl_reproducer_start(struct irl_reproducer *reproducer, struct irl_run *run);
/** @param pass That is running at this stop, or NULL. */
struct irl_reproduction irl_reproduction_of(struct irl_reproducer *reproducer,
                                            const struct irl_pass *pass);
/** Writes the files, and prints the lines. */
struct irl_error *irl_reproduction_save(const struct irl_reproduction *reproduction, FILE *stream);
void irl_reproduction_deinit(struct irl_reproduction *reproduction);
void irl_reproducer_deinit(struct irl_reproducer *reproducer);

// ---- failure_log.c ----

/** The errors and signals of one run. Zero it, and set any of the first three members. */
struct irl_failure_log {
    /** Prints what is to be said of a stop, in place of irl_print_report(). */
    void (*print)(struct irl_failure_log *, const struct irl_failure *failure);
    bool is_terse; // nothing but one such text is to be printed
    struct irl_reproducer reproducer;

    // Private.
    struct irl_run *run;
    struct irl_observer observer;
    IRL_VEC(struct irl_logged_failure) failures;
    size_t error_count;
    struct irl_buf line; // of the program's output, as far as it has come
    size_t line_number;
};

/** Before the program starts. */
struct irl_error *irl_failure_log_start(struct irl_failure_log *log, struct irl_run *run);
/** At each stop. */
void irl_failure_log_add(struct irl_failure_log *log);
/**
 * After a run that has failed: prints the report of what ended it, to @p stream.
 * @param[out] ret False if none of its failures has.
 */
struct irl_error *irl_failure_log_report(struct irl_failure_log *log, FILE *stream, bool *ret);
void irl_failure_log_deinit(struct irl_failure_log *log);
