// Threaded code: an interpreter in which the handler of each instruction fetches the next, and
// jumps to its handler through a table. This reads such handlers, and writes code to put before
// one.
#pragma once

#include "irlens/arch.h"

/** The addresses that the instructions of a function name, once for each time. */
irl_addresses irl_code_references(struct irl_arena *arena, const uint8_t *code, size_t size,
                                  uint64_t address);
/** Whether a call of this function changes no register. */
bool irl_function_is_empty(const uint8_t *code, size_t size);

/** Where a handler finds its place in the bytecode as it is entered. */
struct irl_bytecode_pointer {
    unsigned number; // of a register, as DWARF has it
    bool is_spilled; // it is on the stack, at `offset` from that register
    int32_t offset;
    int32_t next; // how far after what it points to the next instruction is
};

/** Copies the code at @p address, and tells how many bytes there were. */
typedef size_t irl_code_reader(void *arg, uint64_t address, uint8_t *into, size_t size);
/** Works it out from @p handler, which must be that of an instruction that does nothing. */
bool irl_find_bytecode_pointer(irl_code_reader *read, void *arg, uint64_t handler,
                               struct irl_bytecode_pointer *ret);

/** Code that is being written for `start`. What it jumps to must be within 2 GB. */
struct irl_assembly {
    uint64_t start;
    struct irl_buf code;
};

void irl_emit_jump(struct irl_assembly *assembly, uint64_t target);
void irl_emit_call(struct irl_assembly *assembly, uint64_t target);

struct irl_case {
    uint32_t value;
    uint64_t target;
};

/**
 * Jumps by the low half of @p pointer, in a binary search. It changes only the flags.
 * @param cases Sorted by value.
 */
void irl_emit_switch(struct irl_assembly *assembly, const struct irl_bytecode_pointer *pointer,
                     const struct irl_case *cases, size_t count, uint64_t otherwise);
