// Works out what one of the program's functions would do, without running it: irlens interprets its
// instructions on a private copy of the pages that it touches. Nothing in the program changes, so
// this works in a core file too. A function that makes a system call, throws, faults, takes too
// long or uses an instruction that is not known simply has no result.
#pragma once

#include "irlens/cpu.h"
#include "irlens/target.h"

/** One copy of a stop's memory. Each call sees what the calls before it wrote. */
struct irl_emulator;

/** The emulator must not outlive @p stop, nor be used after the program has been changed. */
struct irl_emulator *irl_emulator_create(struct irl_stop *stop);
void irl_emulator_destroy(struct irl_emulator *emulator);

static inline void irl_emulator_destroy_at(struct irl_emulator **emulator)
{
    irl_emulator_destroy(*emulator);
}
#define IRL_AUTO_EMULATOR IRL_CLEANUP(irl_emulator_destroy_at) struct irl_emulator

/** A call that the interpreted code makes to a function that its module imports. */
struct irl_import {
    const char *symbol;
    uint64_t arguments[IRL_CPU_ARGUMENTS], result;
    double real; // the first floating argument, and then the floating result
};

enum irl_import_answer { IRL_IMPORT_DECLINED, IRL_IMPORT_ANSWERED, IRL_IMPORT_FAILED };

/** A call, with the arguments and results that go in general registers. */
struct irl_emulated_call {
    uint64_t function; // 0 fails
    uint64_t arguments[IRL_CPU_ARGUMENTS];
    uint64_t results[IRL_CPU_RESULTS];
    /** If set, it is told of each read that an instruction makes. */
    void (*on_read)(struct irl_emulated_call *call, uint64_t address, size_t size);
    /** If set, it stands in for the functions that irl_emulator_callback() gives. */
    uint64_t (*on_callback)(struct irl_emulated_call *call, unsigned number,
                            const uint64_t arguments[static IRL_CPU_ARGUMENTS]);
    uint64_t stack_arguments[8]; // those that follow the ones in registers
    /** If set, it may stand in for an imported function. One that it declines is interpreted. */
    enum irl_import_answer (*on_import)(struct irl_emulated_call *call, struct irl_import *import);
    uint64_t step_limit; // 0 for the usual, which takes about a second
};

/** @return why there is no result, or NULL. After a failure the copy may be half changed. */
const char *irl_emulator_call(struct irl_emulator *emulator, struct irl_emulated_call *call);
/** One call on a copy of its own. */
const char *irl_emulate(struct irl_stop *stop, struct irl_emulated_call *call);

enum { IRL_EMULATOR_CALLBACKS = 64 };
/** The address of a function that exists only in the copy. */
uint64_t irl_emulator_callback(unsigned number);

/** Zeroed memory that exists only in the copy, or 0 if there is no more. */
uint64_t irl_emulator_allocate(struct irl_emulator *emulator, uint64_t size);
/** Whether @p address is on the copy's own stack or heap. */
bool irl_emulator_owns(const struct irl_emulator *emulator, uint64_t address);
/** Such memory for one word, such as a handle whose method is called. */
uint64_t irl_emulator_place_word(struct irl_emulator *emulator, uint64_t word);
bool irl_emulator_read(struct irl_emulator *emulator, uint64_t address, void *into, size_t size);
bool irl_emulator_write(struct irl_emulator *emulator, uint64_t address, const void *bytes,
                        size_t size);
/** 0 if it cannot be read. */
uint64_t irl_emulator_word(struct irl_emulator *emulator, uint64_t address);
