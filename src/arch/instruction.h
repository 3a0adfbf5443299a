// An x86-64 instruction, as the interpreter keeps it once Zydis has decoded it.
#pragma once

#include "irlens/cpu.h"

#include <Zydis/Mnemonic.h>

// The general registers, by their number in an instruction.
enum { RAX, RCX, RDX, RBX, RSP, RBP, RSI, RDI, R8, R9, NO_REGISTER = 0xff };

struct irl_operand {
    enum { OPERAND_REGISTER, OPERAND_VECTOR, OPERAND_MEMORY, OPERAND_IMMEDIATE } kind;
    uint8_t size;   // in bytes
    uint8_t number; // of the register, or of the base of an address
    uint8_t index, scale;
    bool high_byte;    // such as ah
    bool thread_local; // the address is relative to fs
    uint64_t value;    // an immediate or a displacement; absolute if it was relative to the pc
};

typedef void irl_executor(struct irl_cpu *cpu, const struct irl_instruction *instruction);

struct irl_instruction {
    irl_executor *execute;
    ZydisMnemonic mnemonic;
    uint64_t next;     // the address after it
    uint8_t size;      // of its operands, in bytes
    uint8_t condition; // of a conditional jump, move or set
    uint8_t lane;      // of a vector instruction: the size of one element
    uint8_t variant;   // and which of its executor's operations it is
    bool repeats;      // it has a rep prefix
    bool is_vex;       // it clears what it does not write of a vector register
    uint8_t count;
    struct irl_operand operands[4];
};

uint64_t irl_operand_address(const struct irl_cpu *cpu, const struct irl_operand *operand);
// These two take an operand of at most a word that is not a vector register.
uint64_t irl_operand_get(struct irl_cpu *cpu, const struct irl_operand *operand);
void irl_operand_set(struct irl_cpu *cpu, const struct irl_operand *operand, uint64_t value);

static inline uint64_t irl_truncate(uint64_t value, unsigned size)
{
    return size < sizeof value ? value & ((UINT64_C(1) << 8 * size) - 1) : value;
}

static inline int64_t irl_sign_extend(uint64_t value, unsigned size)
{
    unsigned spare = (64 - 8 * size) % 64;
    return (int64_t)(value << spare) >> spare;
}

static inline void irl_cpu_access(struct irl_cpu *cpu, uint64_t address, void *bytes, size_t size,
                                  bool writing)
{
    if (!cpu->access(cpu, address, bytes, size, writing))
        cpu->faulted = true;
}

// Each sets `execute` if the instruction is of its kind, and tells whether it is.
bool irl_choose_integer_executor(struct irl_instruction *instruction);
bool irl_choose_vector_executor(struct irl_instruction *instruction);
