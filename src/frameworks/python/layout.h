// Where CPython keeps what irlens reads, on a 64-bit processor.
#pragma once

#include "irlens/python.h"

/** Offsets, named after the structure and its member. */
struct irl_python_layout {
    unsigned minor;
    bool describes_itself; // the first three below are where _PyRuntime holds those offsets
    unsigned runtime_interpreters, interpreter_next, interpreter_threads;
    unsigned thread_next;
    unsigned thread_frame; // or, with `has_cframes`, the thread's _PyCFrame
    bool has_cframes;
    unsigned cframe_frame, cframe_previous;
    unsigned frame_code, frame_previous, frame_instruction, frame_owner;
    unsigned frame_is_entry; // 0 where a frame on the C stack marks each entry instead
    unsigned code_first_line, code_file, code_name, code_lines, code_first_traceable, code_start;
    unsigned ascii_text, unicode_text;
};

/** Fills in the name and the source of a call, from its code object and its code @p unit. */
bool irl_python_describe(const struct irl_python *python, uint64_t code, uint64_t unit,
                         struct irl_python_call *call);
