// The calls of a script that an interpreter is running. A stack shows them in place of the
// interpreter's own frame, and that frame has their variables and their language's expressions.
#pragma once

#include "irlens/views.h"

struct irl_script_frame {
    const struct irl_interpreter *interpreter;
    const void *own;        // the interpreter's record of it, in the stop's arena
    const char *name;       // qualified, as in "Pass.__call__"
    struct irl_line source; // `file` may be no path, such as "<string>"
};

typedef IRL_VEC(struct irl_script_frame) irl_script_frames;

/** What a framework that is an interpreter supplies. All results live in the stop's arena. */
struct irl_interpreter {
    const char *program;                 // a pattern for the name of its executable
    const char *command, *script_suffix; // that usually runs a script; and how a script's name ends
    /**
     * Adds the calls that @p frame is interpreting, innermost first; none if it is no such frame.
     * @param cache The framework's own. NULL at the first frame of a stack.
     */
    void (*add_frames)(struct irl_viewer *, void **cache, const struct irl_frame *frame,
                       irl_script_frames *into);
    /** Why the calls that @p frame may be interpreting cannot be read, or NULL. */
    const char *(*problem)(struct irl_viewer *, const struct irl_frame *frame);
    /** The function by which native code enters a script, or 0 if the program has none. */
    uint64_t (*entry)(struct irl_viewer *);
    /** Those that a script can call directly. It may be slow, and have repeats. */
    irl_addresses (*native_functions)(struct irl_viewer *);
    /** The locals or the globals of a call, with their paths. */
    void (*list_variables)(struct irl_viewer *, const struct irl_script_frame *, enum irl_scope,
                           irl_rows *into);
    /**
     * Evaluates an expression of the script's language.
     * @param host Answers for `$` names and functions, and for the values of other frameworks.
     * @param as_condition The result is then a `bool`.
     */
    struct irl_error *(*evaluate)(struct irl_viewer *, struct irl_expr_host *host,
                                  const struct irl_script_frame *, const char *text,
                                  bool as_condition, struct irl_value *ret);
};

/** One walk over a stack. Set the first two members. */
struct irl_script_reader {
    struct irl_viewer *viewer;
    struct irl_arena *arena;
    void **caches; // private
};

irl_script_frames irl_script_frames_in(struct irl_script_reader *reader,
                                       const struct irl_frame *frame);
/** The call that @p frame, which may be NULL, stands for; or NULL if it is only itself. */
const struct irl_script_frame *irl_script_frame_of(struct irl_viewer *viewer,
                                                   const struct irl_frame *frame);
/** @p frame, which may be NULL, as it stands for another of its calls than the innermost. */
struct irl_frame *irl_frame_for_call(struct irl_frame *frame, size_t call);
/** What keeps an interpreter's calls in @p frame from being shown, or NULL. */
const char *irl_script_problem(struct irl_viewer *viewer, const struct irl_frame *frame);
/** The value of a row whose children are a call's variables. */
struct irl_value irl_script_scope(struct irl_viewer *viewer, const struct irl_script_frame *call,
                                  enum irl_scope scope);
