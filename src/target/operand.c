#include "operand.h"

struct irl_operand irl_operand_word(uint64_t word)
{
    return (struct irl_operand){word, sizeof word, IRL_OPERAND_GENERIC};
}

struct irl_operand irl_operand_like(struct irl_operand like, __uint128_t bits)
{
    like.bits = like.size < sizeof bits ? bits & (((__uint128_t)1 << like.size * 8) - 1) : bits;
    return like;
}

static __int128_t as_signed(struct irl_operand operand)
{
    unsigned spare = (sizeof operand.bits - operand.size) * 8;
    return (__int128_t)(operand.bits << spare) >> spare;
}

static long double as_real(struct irl_operand operand)
{
    union {
        __uint128_t bits;
        float single;
        double twice;
        uint8_t bytes[16];
    } view = {operand.bits};
    if (operand.kind != IRL_OPERAND_FLOAT)
        return operand.kind == IRL_OPERAND_UNSIGNED ? (long double)operand.bits
                                                    : (long double)as_signed(operand);
    return operand.size == sizeof(float)    ? view.single
           : operand.size == sizeof(double) ? view.twice
                                            : irl_arch_long_double(view.bytes);
}

static struct irl_operand from_real(struct irl_operand like, long double real)
{
    if (like.kind != IRL_OPERAND_FLOAT)
        return irl_operand_like(like, real > -0x1p127L && real < 0x1p127L ? (__int128_t)real : 0);
    float single = (float)real;
    double twice = (double)real;
    like.bits = 0;
    memcpy(&like.bits,
           like.size == sizeof single  ? (void *)&single
           : like.size == sizeof twice ? (void *)&twice
                                       : &real,
           like.size);
    return like;
}

struct irl_operand irl_operand_convert(struct irl_operand from, struct irl_operand like)
{
    if (from.kind == IRL_OPERAND_FLOAT || like.kind == IRL_OPERAND_FLOAT)
        return from_real(like, as_real(from));
    return irl_operand_like(like, from.kind == IRL_OPERAND_SIGNED ? (__uint128_t)as_signed(from)
                                                                  : from.bits);
}

bool irl_operand_unary(uint8_t atom, struct irl_operand *operand)
{
    bool negate = atom == DW_OP_neg || (atom == DW_OP_abs && as_real(*operand) < 0);
    if (negate)
        *operand = operand->kind == IRL_OPERAND_FLOAT ? from_real(*operand, -as_real(*operand))
                                                      : irl_operand_like(*operand, -operand->bits);
    else if (atom == DW_OP_not)
        *operand = irl_operand_like(*operand, ~operand->bits);
    return atom == DW_OP_neg || atom == DW_OP_abs || atom == DW_OP_not;
}

static bool compare(uint8_t atom, struct irl_operand a, struct irl_operand b)
{
    bool real = a.kind == IRL_OPERAND_FLOAT, is_unsigned = a.kind == IRL_OPERAND_UNSIGNED;
    bool less = real          ? as_real(a) < as_real(b)
                : is_unsigned ? a.bits < b.bits
                              : as_signed(a) < as_signed(b);
    bool equal = real ? as_real(a) == as_real(b) : a.bits == b.bits;
    switch (atom) {
    case DW_OP_eq:
        return equal;
    case DW_OP_ne:
        return !equal;
    case DW_OP_lt:
        return less;
    case DW_OP_le:
        return less || equal;
    default:
        return compare(atom == DW_OP_gt ? DW_OP_lt : DW_OP_le, b, a);
    }
}

static bool real_arithmetic(uint8_t atom, struct irl_operand *left, long double b)
{
    long double a = as_real(*left);
    *left = from_real(*left, atom == DW_OP_plus    ? a + b
                             : atom == DW_OP_minus ? a - b
                             : atom == DW_OP_mul   ? a * b
                                                   : a / b);
    return atom == DW_OP_plus || atom == DW_OP_minus || atom == DW_OP_mul || atom == DW_OP_div;
}

static __uint128_t divide(uint8_t atom, struct irl_operand a, struct irl_operand b)
{
    // Untyped operands are signed in a division and unsigned in a remainder.
    bool is_signed =
        a.kind == IRL_OPERAND_SIGNED || (a.kind == IRL_OPERAND_GENERIC && atom == DW_OP_div);
    if (!is_signed)
        return atom == DW_OP_div ? a.bits / b.bits : a.bits % b.bits;
    if (as_signed(b) == -1)
        return atom == DW_OP_div ? -a.bits : 0;
    return atom == DW_OP_div ? as_signed(a) / as_signed(b) : as_signed(a) % as_signed(b);
}

bool irl_operand_binary(uint8_t atom, struct irl_operand *left, struct irl_operand right)
{
    if (atom >= DW_OP_eq && atom <= DW_OP_ne) {
        *left = irl_operand_word(compare(atom, *left, right));
        return true;
    }
    if (left->kind == IRL_OPERAND_FLOAT)
        return real_arithmetic(atom, left, as_real(right));
    __uint128_t a = left->bits, b = right.bits, result;
    unsigned shift = IRL_MIN(b, 127);
    switch (atom) {
    case DW_OP_plus:
        result = a + b;
        break;
    case DW_OP_minus:
        result = a - b;
        break;
    case DW_OP_mul:
        result = a * b;
        break;
    case DW_OP_and:
        result = a & b;
        break;
    case DW_OP_or:
        result = a | b;
        break;
    case DW_OP_xor:
        result = a ^ b;
        break;
    case DW_OP_shl:
        result = a << shift;
        break;
    case DW_OP_shr:
        result = a >> shift;
        break;
    case DW_OP_shra:
        result = as_signed(*left) >> shift;
        break;
    case DW_OP_div:
    case DW_OP_mod:
        if (!b)
            return false;
        result = divide(atom, *left, right);
        break;
    default:
        return false;
    }
    *left = irl_operand_like(*left, result);
    return true;
}
