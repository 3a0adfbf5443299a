// Arithmetic on the typed numbers of a DWARF expression.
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
    if (operand.kind == IRL_OPERAND_UNSIGNED)
        return (long double)operand.bits;
    if (operand.kind != IRL_OPERAND_FLOAT)
        return (long double)as_signed(operand);
    if (operand.size == sizeof(float))
        return view.single;
    if (operand.size == sizeof(double))
        return view.twice;
    return irl_arch_long_double(view.bytes);
}

static struct irl_operand from_real(struct irl_operand like, long double real)
{
    if (like.kind != IRL_OPERAND_FLOAT) {
        bool fits = real > -0x1p127L && real < 0x1p127L;
        return irl_operand_like(like, fits ? (__int128_t)real : 0);
    }
    like.bits = 0;
    if (like.size == sizeof(float))
        memcpy(&like.bits, &(float){(float)real}, like.size);
    else if (like.size == sizeof(double))
        memcpy(&like.bits, &(double){(double)real}, like.size);
    else
        memcpy(&like.bits, &real, like.size);
    return like;
}

struct irl_operand irl_operand_convert(struct irl_operand from, struct irl_operand like)
{
    if (from.kind == IRL_OPERAND_FLOAT || like.kind == IRL_OPERAND_FLOAT)
        return from_real(like, as_real(from));
    if (from.kind == IRL_OPERAND_SIGNED)
        return irl_operand_like(like, as_signed(from));
    return irl_operand_like(like, from.bits);
}

bool irl_operand_unary(uint8_t atom, struct irl_operand *operand)
{
    bool negate = atom == DW_OP_neg || (atom == DW_OP_abs && as_real(*operand) < 0);
    if (negate && operand->kind == IRL_OPERAND_FLOAT)
        *operand = from_real(*operand, -as_real(*operand));
    else if (negate)
        *operand = irl_operand_like(*operand, -operand->bits);
    else if (atom == DW_OP_not)
        *operand = irl_operand_like(*operand, ~operand->bits);
    return atom == DW_OP_neg || atom == DW_OP_abs || atom == DW_OP_not;
}

static bool is_less(struct irl_operand a, struct irl_operand b)
{
    if (a.kind == IRL_OPERAND_FLOAT)
        return as_real(a) < as_real(b);
    if (a.kind == IRL_OPERAND_UNSIGNED)
        return a.bits < b.bits;
    return as_signed(a) < as_signed(b);
}

static bool compare(uint8_t atom, struct irl_operand a, struct irl_operand b)
{
    bool equal = a.kind == IRL_OPERAND_FLOAT ? as_real(a) == as_real(b) : a.bits == b.bits;
    switch (atom) {
    case DW_OP_eq:
        return equal;
    case DW_OP_ne:
        return !equal;
    case DW_OP_lt:
        return is_less(a, b);
    case DW_OP_le:
        return is_less(a, b) || equal;
    case DW_OP_gt:
        return is_less(b, a);
    default:
        return is_less(b, a) || equal;
    }
}

static bool real_arithmetic(uint8_t atom, struct irl_operand *left, long double b)
{
    long double a = as_real(*left), result;
    if (atom == DW_OP_plus)
        result = a + b;
    else if (atom == DW_OP_minus)
        result = a - b;
    else if (atom == DW_OP_mul)
        result = a * b;
    else if (atom == DW_OP_div)
        result = a / b;
    else
        return false;
    *left = from_real(*left, result);
    return true;
}

static __uint128_t divide(uint8_t atom, struct irl_operand a, struct irl_operand b)
{
    // Untyped operands are signed in a division and unsigned in a remainder.
    bool is_signed =
        a.kind == IRL_OPERAND_SIGNED || (a.kind == IRL_OPERAND_GENERIC && atom == DW_OP_div);
    if (!is_signed)
        return atom == DW_OP_div ? a.bits / b.bits : a.bits % b.bits;
    if (as_signed(b) == -1) // the lowest number divided by that would trap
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
