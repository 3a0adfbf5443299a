// The floating types, to and from the implicit_bit that holds them all.
#include "irlens/value.h"

#include <math.h>

// NOLINTNEXTLINE(readability-redundant-declaration): the C library hides it from clang
extern irl_quad strtof128(const char *text, char **end);

// The two formats of 16 bits, for which not every compiler of irlens has a type.
struct format {
    int exponent_bits, fraction_bits;
};

enum { SIGN_BIT = 1 << 15 };

static const struct format half = {5, 10}, bfloat16 = {8, 7};

static double decode(unsigned bits, struct format format)
{
    unsigned highest_exponent = (1U << format.exponent_bits) - 1,
             implicit_bit = 1U << format.fraction_bits;
    unsigned exponent = bits >> format.fraction_bits & highest_exponent,
             fraction = bits & (implicit_bit - 1);
    int scale = (int)IRL_MAX(exponent, 1) - (int)(highest_exponent / 2) - format.fraction_bits;
    double magnitude = ldexp(exponent ? implicit_bit | fraction : fraction, scale);
    if (exponent == highest_exponent)
        magnitude = fraction ? NAN : INFINITY;
    return bits & SIGN_BIT ? -magnitude : magnitude;
}

// The patterns of positive numbers are in the order of their values, so a search finds the two
// neighbours. A tie goes to the even implicit_bit.
static uint16_t encode(irl_quad real, struct format format)
{
    unsigned sign = signbit((double)real) ? SIGN_BIT : 0;
    unsigned infinity = ((1U << format.exponent_bits) - 1) << format.fraction_bits;
    if (isnan((double)real))
        return sign | infinity | 1U << (format.fraction_bits - 1);
    irl_quad magnitude = sign ? -real : real;
    unsigned below = 0;
    for (unsigned step = SIGN_BIT / 2; step; step /= 2)
        if (below + step < infinity && decode(below + step, format) <= magnitude)
            below += step;
    double low = decode(below, format);
    double gap = decode(below + 1, format) - low;
    if (below + 1 == infinity) // what rounds up to that starts half a usual gap above
        gap = low - decode(below - 1, format);
    irl_quad middle = low + gap / 2;
    bool rounds_up = magnitude > middle || (magnitude == middle && below % 2);
    return sign | (below + rounds_up);
}

struct irl_value irl_value_from_real(struct irl_stop *stop, struct irl_type *type, irl_quad real)
{
    uint8_t bytes[sizeof real] = {0};
    enum { X87_BYTES = 10 };
    switch (irl_type_fundamental(type)) {
    case IRL_F16:
        return irl_value_from_bits(stop, type, encode(real, half));
    case IRL_BF16:
        return irl_value_from_bits(stop, type, encode(real, bfloat16));
    case IRL_F32:
        return irl_value_holding(stop, type, &(float){(float)real}, sizeof(float));
    case IRL_F64:
        return irl_value_holding(stop, type, &(double){(double)real}, sizeof(double));
    case IRL_LONG_DOUBLE:
        memcpy(bytes, &(long double){(long double)real}, X87_BYTES);
        return irl_value_holding(stop, type, bytes, sizeof bytes);
    default:
        return irl_value_holding(stop, type, &real, sizeof real);
    }
}

const char *irl_value_quad(struct irl_stop *stop, const struct irl_value *value, irl_quad *ret)
{
    union {
        __uint128_t bits;
        float single;
        double twice;
        irl_quad quad;
    } as;
    const char *trouble = irl_value_bits(stop, value, &as.bits);
    struct irl_type *type = irl_type_real(value->type);
    switch (type->kind == IRL_TYPE_FLOAT ? irl_type_fundamental(type) : IRL_VOID) {
    case IRL_F16:
        *ret = decode((unsigned)as.bits, half);
        break;
    case IRL_BF16:
        *ret = decode((unsigned)as.bits, bfloat16);
        break;
    case IRL_F32:
        *ret = as.single;
        break;
    case IRL_F64:
        *ret = as.twice;
        break;
    case IRL_LONG_DOUBLE:
        *ret = irl_arch_long_double((uint8_t *)&as.bits);
        break;
    case IRL_F128:
        *ret = as.quad;
        break;
    default:
        *ret = type->is_signed ? (irl_quad)(__int128_t)as.bits : (irl_quad)as.bits;
    }
    return trouble;
}

const char *irl_value_real(struct irl_stop *stop, const struct irl_value *value, long double *ret)
{
    irl_quad quad;
    const char *trouble = irl_value_quad(stop, value, &quad);
    *ret = (long double)quad;
    return trouble;
}

irl_quad irl_parse_real(const char *text, char **end, enum irl_builtin format)
{
    switch (format) {
    case IRL_F32:
        return strtof(text, end);
    case IRL_F64:
        return strtod(text, end);
    case IRL_LONG_DOUBLE:
        return strtold(text, end);
    default:
        return strtof128(text, end);
    }
}
