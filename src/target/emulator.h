// What the emulator shares with its models of the C library.
#pragma once

#include "irlens/emulator.h"

/** Stands in for a function. False if it cannot. */
typedef bool irl_model(struct irl_emulator *emulator, const uint64_t *arguments, uint64_t *result);

/** The model of the function that has this symbol, or NULL. */
irl_model *irl_model_named(const char *symbol);
/** The size of a block that irl_emulator_allocate() gave, or 0 for any other address. */
uint64_t irl_emulator_size_of(struct irl_emulator *emulator, uint64_t block);
