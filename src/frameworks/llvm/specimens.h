// Specimens: objects that LLVM's own constructors make in the emulator, from arguments that irlens
// chooses. They show how this build lays out and numbers its classes, and the program is untouched.
#pragma once

#include "ir.h"

#include "irlens/emulator.h"

enum {
    IRL_SPECIMEN_SIZE = 256, // all of any value or type
    // Numbers that a specimen holds in one place only.
    IRL_SPECIMEN_WIDTH = 0x1a2b3,
    IRL_SPECIMEN_LENGTH = 0x4c5d6,
    IRL_SPECIMEN_PARAMETERS = 22,
};

struct irl_specimens {
    struct irl_ll *ll;
    struct irl_ll_study *study;
    struct irl_emulator *emulator;

    // Private.
    struct irl_arena arena;
    struct irl_table functions; // by the name of their class
    struct irl_table made;      // by their names
};

void irl_specimens_init(struct irl_specimens *lab, struct irl_ll *ll, struct irl_ll_study *study);
void irl_specimens_deinit(struct irl_specimens *lab);

/** The function of this copy whose symbol fits @p pattern, which begins with its class; or 0. */
uint64_t irl_specimens_function(struct irl_specimens *lab, const char *pattern);
/** Calls it with two arguments. False if there is no result. */
bool irl_specimens_call(struct irl_specimens *lab, uint64_t function, uint64_t first,
                        uint64_t second, uint64_t results[static IRL_CPU_RESULTS]);

/**
 * The specimen of a value, by its kind, or of a type, by its kind and "Ty". It is made once.
 * 0 if the program has no code that makes one.
 */
uint64_t irl_specimen(struct irl_specimens *lab, const char *name);
/** Another one, with @p parameter for the `x` of its recipe. */
uint64_t irl_specimen_with(struct irl_specimens *lab, const char *name, uint64_t parameter);
/** Zeroed memory for an object, with room for operands before it. */
uint64_t irl_specimen_blank(struct irl_specimens *lab);

uint64_t irl_specimen_get(struct irl_specimens *lab, uint64_t object, enum irl_ll_member member,
                          unsigned bits);

/** Fills in the numberings of values, types, opcodes, operations and predicates. */
void irl_ll_derive_numberings(struct irl_specimens *lab);
