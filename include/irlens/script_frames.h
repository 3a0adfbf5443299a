// The calls of a script that an interpreter is running. A stack shows them in place of the
// interpreter's own frame.
#pragma once

#include "irlens/views.h"

struct irl_script_frame {
    uint64_t address;       // of the interpreter's record of it
    const char *name;       // qualified, as in "Pass.__call__"
    struct irl_line source; // `file` may be no path, such as "<string>"
};

typedef IRL_VEC(struct irl_script_frame) irl_script_frames;

/** What a framework that is an interpreter supplies. */
struct irl_interpreter {
    const char *program;                 // a pattern for the name of its executable
    const char *command, *script_suffix; // that usually runs a script; and how a script's name ends
    /**
     * Adds the calls that @p frame is interpreting, innermost first; none if it is no such frame.
     * @param cache The framework's own, in @p arena. NULL at the first frame of a stack.
     */
    void (*add_frames)(struct irl_arena *arena, void **cache, const struct irl_frame *frame,
                       irl_script_frames *into);
    const char *locals_note; // for the variables of such a frame
};

/** One walk over a stack. Set the first two members. */
struct irl_script_reader {
    const struct irl_viewer *viewer;
    struct irl_arena *arena;                   // holds all results
    const struct irl_interpreter *interpreter; // that gave the latest frames
    void **caches;                             // private
};

irl_script_frames irl_script_frames_in(struct irl_script_reader *reader,
                                       const struct irl_frame *frame);
