// The interpreter in a program, and what Python's table has for stacks, breakpoints and steps.
#pragma once

#include "code.h"
#include "irlens/hooks.h"
#include "irlens/script_frames.h"

// ---- state.c ----

/** What is known of the program's interpreter, for as long as its executable runs. */
struct irl_py_state {
    struct irl_cpython cpython; // `module` is NULL until one is found
    unsigned stop_serial;       // of the stop at which the rest counts
    int thread;                 // that stopped there
    struct irl_py_call trapped; // has the instruction that is next, which its frame does not yet
    irl_py_calls traceback;     // of an exception that has left these frames; innermost first
};

struct irl_py_state *irl_py_state_of(struct irl_viewer *viewer);
/**
 * Sets @p ret to read the program's interpreter.
 * @param module Where to look, if none has been found yet. May be NULL.
 * @return why it cannot be read, or NULL.
 */
const char *irl_py_open(struct irl_viewer *viewer, struct irl_module *module, struct irl_py *ret);
/** The same, looking in every module. Their symbols are read anyway once a hook is wanted. */
const char *irl_py_seek(struct irl_viewer *viewer, struct irl_py *ret);

// ---- frames.c ----

extern const struct irl_interpreter irl_python_interpreter;

// ---- lines.c and uncaught.c ----

extern const struct irl_service irl_python_lines, irl_python_uncaught;

// ---- skips.c ----

extern const struct irl_skips irl_python_skips;
