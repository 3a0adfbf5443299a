// Natural numbers of any size, with the few operations that printing needs.
#pragma once

#include "irlens/base.h"

struct irl_natural {
    IRL_VEC(uint32_t) limbs; // on the heap; least significant first, and the last is not 0
};

struct irl_natural irl_natural_from(const void *bytes, size_t size);
void irl_natural_deinit(struct irl_natural *number);
#define IRL_AUTO_NATURAL IRL_CLEANUP(irl_natural_deinit) struct irl_natural
/** Multiplies by a power of @p base, or divides and rounds down if @p power is negative. */
void irl_natural_scale(struct irl_natural *number, uint32_t base, int power);
unsigned irl_natural_bits(const struct irl_natural *number);
int irl_natural_compare(const struct irl_natural *a, const struct irl_natural *b);
/** Adds the decimal digits, and leaves 0 in @p number. */
void irl_natural_take_digits(struct irl_natural *number, struct irl_buf *into);
