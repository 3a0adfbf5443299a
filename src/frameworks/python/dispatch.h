// Stopping before chosen instructions of bytecode, while all the others run at full speed.
//
// CPython goes from one instruction to the next through a table of handlers, one for each opcode.
// irlens points the entries of the opcodes in question at *filters*: a few instructions that
// compare the interpreter's place with the chosen ones, and go on to the handler. At a match the
// filter first calls the *trap*, an empty function of the interpreter's on which irlens has a hook.
//
// No bytecode and no object changes, so the program cannot tell. With no debugger the trap just
// returns, so a forked child, or a process that has outlived irlens, runs on.
#pragma once

#include "irlens/threaded.h"
#include "layout.h"

enum { PY_OPCODE_COUNT = 256 };

/** Kept for binary compatibility, and empty since 3.9. */
#define IRL_PY_TRAP "PyEval_InitThreads"

struct irl_py_table {
    uint64_t address;
    unsigned first, count; // the opcodes that it has entries for
    bool is_relative;      // an entry is a distance from the table, in 32 bits
    uint64_t handlers[PY_OPCODE_COUNT];
    struct irl_bytecode_pointer pointer;
};

/** How one interpreter dispatches. */
struct irl_py_dispatch {
    const char *problem;           // why no filter can be put in; then nothing below counts
    struct irl_py_table tables[2]; // 3.10 also has that of a `switch`, for some instructions
    size_t table_count;
    uint8_t families[PY_OPCODE_COUNT]; // the opcode that each is a specialised form of, or itself
    uint64_t trap;
};

struct irl_py_dispatch irl_py_study_dispatch(const struct irl_py *py);

/** The filters in one process. A zeroed one has none. */
struct irl_py_filters {
    uint64_t region, used; // that irlens has mapped
    uint64_t watched;      // a hash of the instructions; 0 if the tables are as they were
    IRL_VEC(struct irl_py_filter {
        uint64_t start;
        uint64_t handler;
    }) written; // on the heap, in order
};

/** Makes @p instructions, which it sorts, the only ones that lead to the trap. */
struct irl_error *irl_py_watch(struct irl_py_filters *filters, const struct irl_py *py,
                               const struct irl_py_dispatch *dispatch, irl_addresses *instructions);
/** The instruction that a thread at the trap is about to run, or 0 if no filter sent it there. */
uint64_t irl_py_trapped_at(const struct irl_py_filters *filters, const struct irl_py *py,
                           const struct irl_py_dispatch *dispatch, struct irl_registers *registers);
/** Moves a thread that is in a filter or at the trap on to the handler, where it can be unwound. */
struct irl_error *irl_py_leave_filter(const struct irl_py_filters *filters, const struct irl_py *py,
                                      const struct irl_py_dispatch *dispatch, int thread);
