// The typed numbers on the stack of a DWARF expression, and arithmetic on them.
#pragma once

#include "internal.h"

struct irl_operand {
    __uint128_t bits; // cut to `size`
    uint8_t size;
    enum { IRL_OPERAND_GENERIC, IRL_OPERAND_SIGNED, IRL_OPERAND_UNSIGNED, IRL_OPERAND_FLOAT } kind;
};

struct irl_operand irl_operand_word(uint64_t word);
/** @p bits in the type of @p like. */
struct irl_operand irl_operand_like(struct irl_operand like, __uint128_t bits);
/** The number that @p from is, in the type of @p like. */
struct irl_operand irl_operand_convert(struct irl_operand from, struct irl_operand like);
/** False if @p atom is no unary operation. */
bool irl_operand_unary(uint8_t atom, struct irl_operand *operand);
/** False if @p atom is no binary operation, or has no result for these. */
bool irl_operand_binary(uint8_t atom, struct irl_operand *left, struct irl_operand right);
