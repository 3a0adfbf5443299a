// `irlens trace`. trace.c runs the compiler and judges each pass. All that comes of that, the lines
// on standard output included, is the work of *parts*, which trace_main.c lists.
#pragma once

#include "irlens/protocol.h"
#include "run.h"

enum irl_trace_verdict {
    IRL_TRACE_UNCHANGED,
    IRL_TRACE_CHANGED,
    IRL_TRACE_NOT_COMPARED,
    IRL_TRACE_DID_NOT_FINISH,
};

/** A pass that is over. */
struct irl_traced_pass {
    struct irl_pass *pass;
    struct irl_viewer *viewer; // at its end; NULL if it did not finish
    size_t number;             // from 1, in the order in which the passes end
    const char *title;
    enum irl_trace_verdict verdict;
    const char *reason; // why it was not compared; if unchanged, "only locations differ" or NULL
    struct irl_diff diff;
    bool is_counted;
    uint64_t size; // of its IR

    // A part may add to these, for the listing, which comes last.
    struct irl_buf notes; // whole lines, to go under the pass's own
    cJSON *json;          // members of its object; NULL without `--json`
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
};

struct irl_trace {
    struct irl_run run;
    IRL_VEC(struct irl_trace_slot {
        const struct irl_trace_part *part;
        void *state;
    })
    parts;
    size_t passes, changed, not_compared; // so far

    // Private.
    struct irl_observer observer;
    const char *unhooked; // why the passes of some framework were not seen, or NULL
    bool in_terminal, progress_shown;
};

/** Runs the compiler, and returns the exit status. */
int irl_trace_run(struct irl_trace *trace);
/** Clears the line that names the running pass. Call it before printing. */
void irl_trace_make_room(struct irl_trace *trace);
/** No more passes are wanted, so the compiler runs on to its end at full speed. */
void irl_trace_let_go(struct irl_trace *trace);

extern const struct irl_trace_part irl_trace_listing;
