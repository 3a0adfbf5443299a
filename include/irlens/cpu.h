// An interpreter of the instructions that compilers emit for integers, pointers and copies. It
// makes no system call, and touches only the pages that it is given.
#pragma once

#include "irlens/arch.h"

enum { IRL_CPU_ARGUMENTS = 6, IRL_CPU_RESULTS = 2, IRL_CPU_VECTOR_SIZE = 32 };

struct irl_instruction;

struct irl_cpu {
    /** Copies to or from memory. False if some of it is not there. */
    bool (*access)(struct irl_cpu *cpu, uint64_t address, void *bytes, size_t size, bool writing);
    uint64_t pc, thread_pointer;
    bool faulted; // the last instruction could not be carried out

    // Private.
    uint64_t registers[16];
    uint8_t vectors[16][IRL_CPU_VECTOR_SIZE];
    bool carry, zero, sign, overflow, parity;
};

/** NULL unless @p code, which is at @p address, begins with an instruction that is known. */
const struct irl_instruction *irl_cpu_decode(struct irl_arena *arena, const uint8_t *code,
                                             size_t size, uint64_t address);
/** Carries out @p instruction, which is the one at `cpu->pc`. */
void irl_cpu_step(struct irl_cpu *cpu, const struct irl_instruction *instruction);
/** The word of its module through which @p instruction calls or jumps, or 0. */
uint64_t irl_cpu_slot_of(const struct irl_instruction *instruction);
/** Steps such an instruction as if that word held @p target. */
void irl_cpu_step_to(struct irl_cpu *cpu, const struct irl_instruction *instruction,
                     uint64_t target);

/** Sets the registers as at the start of a call that returns to @p return_address. */
void irl_cpu_enter(struct irl_cpu *cpu, uint64_t function,
                   const uint64_t arguments[static IRL_CPU_ARGUMENTS], uint64_t stack_top,
                   uint64_t return_address);
/** At a function's first instruction. */
uint64_t irl_cpu_argument(const struct irl_cpu *cpu, size_t index);
/** Where a function's first floating argument is, and then its floating result. */
void *irl_cpu_real(struct irl_cpu *cpu);
/** Leaves a function from its first instruction. */
void irl_cpu_return(struct irl_cpu *cpu, uint64_t result);
/** One of the words that a function has just returned. */
uint64_t irl_cpu_result(const struct irl_cpu *cpu, size_t index);
