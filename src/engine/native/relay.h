// Once a debugger has taken over, the native engine only relays. It keeps the ids that the session
// and the editor know, and finishes what the threads were doing at that stop.
#pragma once

#include "native.h"

/** One thread or site, as the native engine and the debugger number it. */
struct irl_id_pair {
    int ours, theirs;
};

typedef IRL_VEC(struct irl_id_pair) irl_id_pairs;

/** Where a thread has stood. */
struct irl_thread_place {
    int thread;
    struct irl_registers registers;
};

/** A signal that a thread had been stopped for, and is to get when the program resumes. */
struct irl_owed_signal {
    int thread;
    siginfo_t info;
    pid_t kernel_id;
    uint64_t pc;
    bool is_shown; // the user is not to see it again
    bool is_sent;  // or need not be, since its instruction faults again
};

struct irl_relay {
    struct irl_engine_ops ops;
    struct irl_engine_config config;
    struct irl_engine *debugger;
    bool is_lldb;
    irl_id_pairs threads, sites;
    IRL_VEC(struct irl_event) owed_hits; // of other threads, at the stop of the hand-over
    IRL_VEC(struct irl_owed_signal) signals;
    IRL_VEC(struct irl_thread_place) places; // of all threads at that stop
    // Of those whose stops have been told. Debuggers differ on whether they stop them there again.
    IRL_VEC(struct irl_thread_place) passed;
    unsigned interrupts; // asked for, and not yet seen
    int moved_thread;    // that the relay itself is moving by one instruction, or 0
};

/** Makes the engine a relay to `relay->debugger`, and gives that the sites. */
void irl_relay_begin(struct irl_native *native, struct irl_relay *relay);
void irl_relay_destroy(struct irl_relay *relay);
