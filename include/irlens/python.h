// The Python calls that a stopped CPython is running, read from its memory with no debug info.
// Part of the target layer.
#pragma once

#include "irlens/target.h"

struct irl_python_call {
    uint64_t address;       // of the interpreter's record of it
    const char *name;       // qualified, as in "Pass.__call__"
    struct irl_line source; // `file` may be no path, such as "<string>"
};

typedef IRL_VEC(struct irl_python_call) irl_python_calls;

/** What has been read of the interpreter at one stop. Zero it, and set `arena`. */
struct irl_python {
    struct irl_arena *arena; // holds all results

    // Private.
    struct irl_stop *stop;
    const struct irl_python_layout *layout;
    struct irl_module *module;
    uint64_t code_type;
    size_t budget;
    IRL_VEC(struct irl_python_run) runs;
};

/**
 * The calls that @p frame is interpreting, innermost first. There are none for any other frame,
 * for an unknown version of Python, or if one of them cannot be read.
 */
irl_python_calls irl_python_calls_in(struct irl_python *python, const struct irl_frame *frame);
