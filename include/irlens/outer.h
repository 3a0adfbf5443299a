// The outer engine: a debugger that has started irlens, where otherwise irlens starts one. It runs
// the program as its own user says, and irlens only looks. Both send requests over one line, in
// DAP's framing; editors/gdb/irlens.py is the other end.
#pragma once

#include "irlens/engine.h"
#include "irlens/protocol.h"

struct irl_outer_line {
    int input, output;
    struct irl_dap_reader reader;
};

/** Queues a stop of @p thread. Whatever was read before it is no longer to be trusted. */
void irl_outer_stopped(struct irl_engine *engine, int thread, unsigned libraries);
