// What a compiler has failed on, in no framework's terms. Frameworks read the parts that they know,
// the session puts those together, and the IR scope and the report of `irlens show` present them.
#pragma once

#include "irlens/history.h"

struct irl_session;

// ---- What a frame holds, when no debug info tells ----

struct irl_frame_word {
    uint64_t value;
    uint64_t slot;   // its address on the stack; 0 if it is in a register
    unsigned number; // of that register
};

typedef IRL_VEC(struct irl_frame_word) irl_frame_words;

/**
 * The registers that are known in a physical frame, and then its stack slots. A slot may hold what
 * an earlier call has left there. Empty for an inlined call.
 */
irl_frame_words irl_frame_words_of(const struct irl_frame *frame);
/** How many of @p words are @p value. */
size_t irl_frame_words_count(const irl_frame_words *words, uint64_t value);
/** The arguments of a frame that stands at its function's first instruction. False elsewhere. */
bool irl_frame_entry_arguments(const struct irl_frame *frame,
                               uint64_t ret[static IRL_COUNT(irl_arch.arguments)]);
/** The id by which the kernel knows the frame's thread, or 0. */
pid_t irl_frame_kernel_thread(const struct irl_frame *frame);

// ---- Patterns that did not apply ----

struct irl_attempt;
typedef IRL_VEC(struct irl_attempt) irl_attempts;

struct irl_attempt {
    const char *pattern;
    const char *outcome; // in words: the reason that it gave, or what it made that was of no use
    bool takes_any;      // it is not for ops of one name
    irl_attempts inner;  // on what it made
};

/** The patterns that were tried on an op. */
struct irl_tried {
    irl_attempts attempts; // those for ops of its name come first
    const char *unknown;   // why they cannot be listed, or NULL
};

// ---- A failure. All of it lives in the stop's arena, and any member may be NULL or 0. ----

struct irl_find {
    const char *place; // "r12 of frame 3"
    struct irl_ir_object object;
};

struct irl_failure {
    // From whoever reads the error.
    const char *message;    // without its place
    struct irl_line source; // that the message names
    bool is_thrown;         // so the program has handled it, if it goes on with its work
    bool is_uncaught;       // nothing has handled it, and it may be an earlier error in a new form
    bool is_fatal;          // the compilation fails, even if its passes go on
    uint64_t exception;     // the address of a thrown object, which a rethrow keeps
    struct irl_ir_object object;
    const struct irl_tried *tried;

    // From the session.
    const char *signal;   // in words, with the address of a fault
    const char *earlier;  // the message of an error that was being reported when this one came
    const char *found_in; // where `object` was, unless the error itself is about it
    IRL_VEC(struct irl_find) finds; // in the frames that have no debug info, innermost first
    const char *pattern;
    const struct irl_pass *pass;
    bool is_pass_elsewhere;   // this thread runs none, and works for that of another
    const char *pass_unknown; // why there may be a pass all the same
};

/** How likely an object that a failing thread holds is to be what it has failed on. */
enum irl_suspicion {
    IRL_NO_OBJECT,
    IRL_BYSTANDER, // such as the whole of what the pass runs on, or a constant
    IRL_SUSPECT,
    IRL_ERASED,
};

/** A command that runs one pass alone. */
struct irl_rerun {
    const char *input; // the path of the IR from before the pass
    irl_strings command;
    const char *script; // the text of a script that is to be saved at `script_path`, or NULL
    const char *script_path;
    const char *caveat; // or NULL
};

/**
 * A framework's part in explaining a failure. With none, its exception filters and its passes still
 * give a report. Any member may be NULL, but `judge` needs `ir`.
 */
struct irl_failure_reader {
    /**
     * If @p frame is in the middle of raising one of its errors, fills in @p into and gives true.
     * This serves a core file, and a signal that the error has led to.
     */
    bool (*read)(struct irl_session *, struct irl_frame *frame, struct irl_failure *into);
    const struct irl_ir *ir;
    /** @param address May hold anything. @param pass That is running, or NULL. */
    enum irl_suspicion (*judge)(struct irl_viewer *, const struct irl_pass *pass, uint64_t address);
    /** The function that @p object is in, or 0. By default it is the one that the pass is at. */
    uint64_t (*function_of)(struct irl_viewer *, uint64_t object);
    /** The name of the function that @p pass is at, if its text does not have that; or NULL. */
    const char *(*function_name)(struct irl_viewer *, const struct irl_pass *pass);
    /** The places in the compiler's input that @p object is from. */
    irl_lines (*places)(struct irl_session *, uint64_t object);
    /** The name of the pattern that the stopped thread is in, or NULL; and its op, if that is
     * known.
     */
    const char *(*pattern)(struct irl_session *, uint64_t *op);
    /** Fills in the command for @p pass, which is running. The two paths are set. */
    void (*rerun)(struct irl_session *, const struct irl_pass *pass, struct irl_rerun *into);
};

/** Says what an error is in detail. Call it before irl_filter_hit(), so that conditions see it. */
void irl_halt_at_failure(struct irl_session *session, const struct irl_failure *failure);
/** Gives this stop's IR scope the row `tried`. @p tried must last for the stop. */
void irl_halt_show_tried(struct irl_session *session, const struct irl_tried *tried);
/** What this stop is for, if that is an error, an exception or a signal; otherwise NULL. */
const struct irl_failure *irl_session_failure(struct irl_session *session);
/** The reader for @p ir, or NULL. */
const struct irl_failure_reader *irl_failure_reader_of(const struct irl_frameworks *frameworks,
                                                       const struct irl_ir *ir);
