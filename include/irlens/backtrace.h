// The return addresses of the stopped thread, for hooks that want them at every hit. It is some
// fifty times as quick as irl_stack_frame(), since it follows only the stack and frame pointers,
// and works out each address once.
#pragma once

#include "irlens/views.h"

/** A place in the code that some stack has been at. It lasts as long as the views. */
struct irl_code_point {
    uint64_t address;          // inside the instruction: one less than a return address
    struct irl_module *module; // or NULL
    const char *symbol;        // mangled; "" if there is none
    uint32_t index;            // counts the points, from 0

    // Private.
    int32_t cfa_offset, saved_fp_offset;
    bool is_last, cfa_is_from_fp;
};

struct irl_backtrace_frame {
    const struct irl_code_point *point;
    uint64_t sp, cfa;
};

typedef IRL_VEC(struct irl_backtrace_frame) irl_backtrace;

/**
 * Physical frames, from the innermost. It ends early at code that has unusual unwinding rules or
 * none, and after some hundreds of frames. It lasts until the next stop asks.
 */
const irl_backtrace *irl_backtrace_of(struct irl_viewer *viewer);
const struct irl_code_point *irl_code_point_at(struct irl_views *views, uint32_t index);
