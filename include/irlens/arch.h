// What is particular to the processor whose programs irlens reads by itself.
#pragma once

#include "irlens/base.h"

#include <sys/types.h>

enum { IRL_REGISTER_COUNT = 19, IRL_VECTOR_SIZE = 16, IRL_PAGE_SIZE = 4096, IRL_WATCH_SLOTS = 4 };

/** The word-sized registers. Those that DWARF numbers keep its numbers. */
struct irl_registers {
    uint64_t values[IRL_REGISTER_COUNT];
    uint32_t known; // a bit for each
};

struct irl_arch {
    const char *name;
    unsigned elf_machine;
    const char *register_names[IRL_REGISTER_COUNT];
    unsigned pc, sp, fp, thread_pointer, flags;
    unsigned unwound_count; // registers below this number have DWARF's numbers and CFI rules
    uint32_t callee_saved;
    unsigned arguments[6], result;
    unsigned longest_instruction, watch_size, stack_alignment;
    uint8_t breakpoint;     // the instruction that a debugger puts in
    uint8_t return_zero[3]; // the whole code of a function that does so
};

extern const struct irl_arch irl_arch;

/** The number of a word-sized register, or -1. */
int irl_arch_register_named(const char *name);
/** Whether the processor has any register of this name. */
bool irl_arch_is_register(const char *name);
/** The name of the floating-point or vector register with DWARF's @p number, or false. */
bool irl_arch_vector_name(unsigned number, char name[static 8]);

/** Reads an NT_PRSTATUS note. False if it is too short. */
bool irl_arch_core_thread(const void *note, size_t size, int *thread, int *signal,
                          struct irl_registers *registers);
/** Reads the vector register with DWARF's @p number from an NT_FPREGSET note. */
bool irl_arch_core_vector(const void *note, size_t size, unsigned number,
                          uint8_t ret[static IRL_VECTOR_SIZE]);

/** Turns the registers at a function's first instruction into its caller's, but for the pc. @return
 * where the pc is saved. */
uint64_t irl_arch_leave_entry(struct irl_registers *registers);
/** Where the frame with this CFA keeps its return address. */
uint64_t irl_arch_return_slot(uint64_t cfa);
/** Where the thread-local block of the executable starts. */
uint64_t irl_arch_static_tls(uint64_t thread_pointer, uint64_t size, uint64_t alignment);
/** Where the pointer to a thread's table of thread-local blocks is. */
uint64_t irl_arch_dtv_slot(uint64_t thread_pointer);
/** A `long double` as the program stores it. */
long double irl_arch_long_double(const uint8_t bytes[static 10]);

/** What a relocation of an object file writes. */
struct irl_arch_relocation {
    size_t size;      // 0 for a type that neither debug info nor unwind tables use
    bool is_relative; // to the place itself
};

struct irl_arch_relocation irl_arch_relocation(unsigned type);

/** One scalar of a value that is returned. */
struct irl_arch_scalar {
    unsigned offset, size;
    enum { IRL_SCALAR_INTEGER, IRL_SCALAR_FLOAT, IRL_SCALAR_LONG_DOUBLE } kind;
};

/** Where some bytes of a returned value are: in the register with DWARF's `number`. */
struct irl_arch_part {
    unsigned number, size;
};

/** How a trivially copied value is returned. @return the parts; 0 if `result` points to it. */
size_t irl_arch_return_parts(const struct irl_arch_scalar *scalars, size_t count, size_t size,
                             struct irl_arch_part ret[static 2]);

/** The same for a `_Complex long double` that is not part of a class. */
size_t irl_arch_complex_long_double_parts(struct irl_arch_part ret[static 2]);

enum { IRL_VECTOR_ARGUMENTS = 8 };

/** A call whose arguments have been sorted by where the ABI wants them. */
struct irl_arch_call {
    uint64_t function;
    uint64_t integers[6], vectors[IRL_VECTOR_ARGUMENTS];
    const uint64_t *stack;
    size_t vector_count, stack_count;
    const struct irl_arch_part *result_parts;
    size_t result_count;
};

/** Where a thread keeps the secret with which glibc hides the pointers in a jmp_buf. */
uint64_t irl_arch_pointer_guard_slot(uint64_t thread_pointer);
enum { IRL_JMP_BUF_WORDS = 8 };
/** Where a longjmp() with this buffer goes on. */
void irl_arch_longjmp_target(const uint64_t buffer[static IRL_JMP_BUF_WORDS], uint64_t guard,
                             uint64_t *pc, uint64_t *sp);

/** What an instruction does with the address of code. */
struct irl_arch_use {
    enum {
        IRL_USE_NONE,
        IRL_USE_ADDRESS,  // calls, jumps to or takes `address`
        IRL_USE_SLOT,     // does so with the word at `address`
        IRL_USE_COMPUTED, // calls or jumps to what only a run can tell
    } kind;
    uint64_t address;
};

/** Where control goes from an instruction. */
struct irl_arch_flow {
    size_t length;   // 0 if it is no instruction
    uint64_t target; // of a direct jump, or 0
    bool goes_on;    // to the next, at least sometimes
};

/** What an instruction does with a place in its function's frame. */
struct irl_arch_slot_use {
    uint64_t address; // 0 if it names none
    bool is_taken;    // it only puts the address in a register
};

// Each of these is given the @p size bytes of @p code that are at @p address.

/** @param registers The frame's. */
struct irl_arch_slot_use irl_arch_slot_use_at(const uint8_t *code, size_t size,
                                              const uint64_t *registers);
/** For an opcode that would be at @p address. */
struct irl_arch_use irl_arch_use_at(const uint8_t *code, size_t size, uint64_t address);
/** For a whole instruction, and only if it is a call. */
struct irl_arch_use irl_arch_call_at(const uint8_t *code, size_t size, uint64_t address);
struct irl_arch_decoded {
    size_t size;      // 1 for bytes that are no instruction
    uint64_t address; // that it jumps to or uses, if that is relative to its own; or 0
    bool is_return;
};

/** For a whole instruction. Adds its assembly to @p text, unless that is NULL. */
struct irl_arch_decoded irl_arch_disassemble(const uint8_t *code, size_t size, uint64_t address,
                                             struct irl_buf *text);
struct irl_arch_flow irl_arch_flow_at(const uint8_t *code, size_t size, uint64_t address);
/** The word through which a stub of the loader's jumps, or 0 if this is no stub. */
uint64_t irl_arch_stub_slot(const uint8_t *code, size_t size, uint64_t address);
/** The bytes with which a function sets up its frame pointer, as all unoptimised ones do; or 0. */
size_t irl_arch_frame_setup_size(const uint8_t *code, size_t size);

// ---- A thread that irlens has stopped with ptrace ----

bool irl_arch_get_registers(pid_t thread, struct irl_registers *ret);
/** Also gives up the system call that the thread was in. */
bool irl_arch_set_registers(pid_t thread, const struct irl_registers *registers);
/** The system call that it is about to make fails with ENOSYS. */
void irl_arch_refuse_system_call(pid_t thread);
void irl_arch_clear_watches(pid_t thread);
