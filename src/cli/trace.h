// `irlens trace`. trace.c runs the compiler and judges each pass that the filters choose. All that
// comes of that, the lines on standard output included, is the work of *parts*, which trace_main.c
// lists.
#pragma once

#include "irlens/protocol.h"
#include "run.h"
#include "trace_clock.h"

enum irl_trace_verdict {
    IRL_TRACE_UNCHANGED,
    IRL_TRACE_CHANGED,
    IRL_TRACE_NOT_COMPARED,
    IRL_TRACE_DID_NOT_FINISH,
};

extern const char *const irl_trace_verdicts[]; // in words

/** A pass that is over. */
struct irl_traced_pass {
    struct irl_pass *pass;
    struct irl_viewer *viewer; // at its end; NULL if it did not finish
    size_t number;             // from 1, in the order in which all passes end
    const char *title;         // its name, and what it ran on
    const char *on;            // the latter alone
    const char *options;       // or NULL
    double seconds;
    enum irl_trace_verdict verdict;
    const char *reason; // why it was not compared, or what an "unchanged" leaves out; or NULL
    struct irl_diff diff;
    bool is_printed; // the diff has the compiler's own text
    bool is_counted;
    uint64_t size; // of its IR

    // A part may change these, for the listing, which comes last.
    bool is_hidden;       // by `--changed`
    struct irl_buf notes; // whole lines, to go under the pass's own
    cJSON *json;          // more members for its object; NULL without `--json`
};

struct irl_trace;

/** Each function is given the part's state, which is zeroed at first. Any may be NULL. */
struct irl_trace_part {
    size_t state_size;
    void (*add_options)(void *state, struct irl_trace *, struct irl_options *options);
    /** Before the program starts. `trace->run.session` takes observers and breakpoints. */
    struct irl_error *(*start)(void *state, struct irl_trace *);
    void (*pass_begins)(void *state, struct irl_trace *, struct irl_viewer *, struct irl_pass *);
    void (*pass_ends)(void *state, struct irl_trace *, struct irl_traced_pass *);
    /** At a signal, or at a breakpoint that some part has set. The program then goes on. */
    void (*stopped)(void *state, struct irl_trace *);
    /** After the program has ended. */
    struct irl_error *(*finish)(void *state, struct irl_trace *);
    void (*deinit)(void *state);
    /** After the command line has been read. An error is a misuse. */
    struct irl_error *(*check_options)(void *state, struct irl_trace *);
};

struct irl_trace {
    struct irl_run run;
    IRL_VEC(struct irl_trace_slot {
        const struct irl_trace_part *part;
        void *state;
    })
    parts;

    // From the command line.
    irl_strings pass_patterns, function_patterns;
    const char *text; // "compiler" or "memory"
    bool only_changed, is_json;

    size_t passes, changed, not_compared; // of those that were chosen, so far
    size_t all_passes;
    bool has_begun_pass;
    bool has_failed; // a part has said why the exit status is not to be 0

    // Private.
    struct irl_observer observer;
    struct irl_trace_clock clock;
    IRL_VEC(struct irl_running_pass) running;
    struct irl_set met_patterns; // the addresses of those that have fitted something
    const char *unhooked;        // why the passes of some framework were not seen, or NULL
    irl_strings hints;           // for each of `pass_patterns`: what to say if none has fitted it
    bool lacks_functions;        // the IR has none that `--function` could choose
    bool in_terminal, progress_shown;
};

// ---- trace.c ----

/** Runs the compiler, and returns the exit status. */
int irl_trace_run(struct irl_trace *trace);
/** Clears the line that names the running pass. Call it before printing. */
void irl_trace_make_room(struct irl_trace *trace);
/** No more passes are wanted, so the compiler runs on to its end at full speed. */
void irl_trace_let_go(struct irl_trace *trace);

// ---- trace_verdicts.c ----

/** With `--function`, each function that is chosen is compared as if the pass ran on it alone. */
typedef IRL_VEC(struct irl_watched_function {
    char *name;
    struct irl_pass *pass; // NULL once it has been compared
}) irl_watched_functions;

irl_ir_functions irl_chosen_functions(struct irl_viewer *viewer, const struct irl_pass *pass,
                                      const irl_strings *patterns);
irl_watched_functions irl_watch_functions(struct irl_viewer *viewer, const struct irl_pass *pass,
                                          const irl_ir_functions *functions);
void irl_watched_functions_deinit(irl_watched_functions *watched);
/** These set the verdict, the diff and the size. */
void irl_judge_pass(struct irl_traced_pass *traced);
void irl_judge_functions(struct irl_traced_pass *traced, irl_watched_functions *before,
                         const irl_ir_functions *after);

// ---- The parts ----

extern const struct irl_trace_part irl_trace_until, irl_trace_patterns, irl_trace_check,
    irl_trace_files, irl_trace_html, irl_trace_listing, irl_trace_report;
