// What the native engine needs of a processor. To port the engine, fill in one `struct
// irl_tracing`, as src/arch/x86_64_tracing.c does.
#pragma once

#include "irlens/arch.h"

enum { IRL_SCRATCH_BYTES = 16 }; // room for any instruction and a breakpoint after it

/** The registers of a thread that is stopped. */
struct irl_thread_state {
    struct irl_registers registers;
    long system_call;     // that it is in or has just made, or -1; set it so to give that up
    bool restarts;        // the kernel makes that call again when the thread goes on
    uint64_t kernels[34]; // all of them, as the kernel has them
};

/** Its floating-point and vector registers. */
struct irl_vector_state {
    unsigned note; // NT_*
    size_t size;
    uint8_t bytes[16384];
};

struct irl_watch {
    uint64_t address;
    unsigned size; // 0 if the slot is free
    bool reads;    // as well as writes
};

enum irl_flow {
    IRL_FLOW_ON,   // to the next instruction
    IRL_FLOW_JUMP, // to `target`, or perhaps on
    IRL_FLOW_CALL,
    IRL_FLOW_AWAY, // a return, or a jump that only a run can follow
    IRL_FLOW_SYSTEM_CALL,
};

struct irl_decoded {
    uint64_t address, target; // target: of a direct jump or call, or 0
    unsigned size;
    enum irl_flow flow;
    bool uses_pc; // to find its data
    uint8_t bytes[IRL_SCRATCH_BYTES];
};

/** An instruction that has been moved to other memory, to be run there. */
struct irl_displaced {
    uint8_t code[IRL_SCRATCH_BYTES];
    uint64_t scratch;
    int borrowed;   // a register that stands in for the pc, or -1
    uint64_t saved; // its own value
};

/** How a displaced instruction has ended. */
enum irl_outcome { IRL_NOT_FINISHED, IRL_FINISHED, IRL_REACHED_BREAKPOINT };

/** The program's memory. A copy may be refused. */
struct irl_memory {
    bool (*access)(struct irl_memory *, uint64_t address, void *bytes, size_t size, bool writing);
};

struct irl_emulated;

enum { IRL_RECORD_SLOTS = 8192 };

/** What a program stores of a call, at its first instruction. */
struct irl_call_record {
    uint64_t sp, arguments[6];
    uint64_t sum; // of those and the return address, since two threads may write at once
};

/** A function that is given a thread fails if that has been killed. */
struct irl_tracing {
    bool is_available; // irlens itself runs on this processor

    bool (*read_thread)(pid_t thread, struct irl_thread_state *ret);
    bool (*write_thread)(pid_t thread, const struct irl_thread_state *state);
    /** @param number DWARF's. */
    bool (*read_vector)(pid_t thread, unsigned number, uint8_t ret[static IRL_VECTOR_SIZE]);
    bool (*save_vectors)(pid_t thread, struct irl_vector_state *ret);
    bool (*restore_vectors)(pid_t thread, struct irl_vector_state *state);

    bool (*set_watches)(pid_t thread, const struct irl_watch watches[static IRL_WATCH_SLOTS]);
    /** A bit for each slot that the last instruction has set off. */
    unsigned (*take_watch_hits)(pid_t thread);

    /** Sets up @p call. @return the stack pointer once it has returned, or 0. */
    uint64_t (*begin_call)(pid_t thread, struct irl_thread_state *state, struct irl_memory *memory,
                           const struct irl_arch_call *call, uint64_t return_address);

    bool (*decode)(const uint8_t *code, size_t size, uint64_t address, struct irl_decoded *ret);
    /** NULL unless emulate() does exactly what the processor would. */
    const struct irl_emulated *(*prepare_emulation)(struct irl_arena *arena,
                                                    const struct irl_decoded *instruction);
    /** Changes nothing if it fails. */
    bool (*emulate)(const struct irl_emulated *instruction, struct irl_registers *registers,
                    struct irl_memory *memory);
    /** Also points @p registers at the copy. One whose flow goes on is followed by a breakpoint. */
    void (*displace)(const struct irl_decoded *instruction, uint64_t scratch,
                     struct irl_registers *registers, struct irl_displaced *ret);
    /** Makes it look as if the instruction had run in its own place. */
    enum irl_outcome (*return_from)(const struct irl_decoded *instruction,
                                    const struct irl_displaced *displaced,
                                    struct irl_registers *registers, struct irl_memory *memory);

    /** Adds code that fills in the record_slot() of @p table, and leaves the arguments alone. */
    void (*add_recording)(struct irl_buf *code, uint64_t table);
    size_t (*record_slot)(uint64_t sp);
    /** Adds `jump_size` bytes, of which a thread runs all or none. */
    void (*add_jump)(struct irl_buf *code, uint64_t target);
    size_t jump_size;
};

extern const struct irl_tracing irl_tracing;
