// The formats of floats, and how APFloat keeps one.
#include "floats.h"

#include <math.h>

static const struct irl_float_format formats[] = {
    {"f64", 64, 53, -1022, 1023, IRL_FLOAT_IEEE},
    {"f32", 32, 24, -126, 127, IRL_FLOAT_IEEE},
    {"f16", 16, 11, -14, 15, IRL_FLOAT_IEEE},
    {"bf16", 16, 8, -126, 127, IRL_FLOAT_IEEE},
    {"tf32", 19, 11, -126, 127, IRL_FLOAT_IEEE},
    {"f80", 80, 64, -16382, 16383, IRL_FLOAT_IEEE},
    {"f128", 128, 113, -16382, 16383, IRL_FLOAT_IEEE},
    {"f8E5M2", 8, 3, -14, 15, IRL_FLOAT_IEEE},
    {"f8E4M3", 8, 4, -6, 7, IRL_FLOAT_IEEE},
    {"f8E3M4", 8, 5, -2, 3, IRL_FLOAT_IEEE},
    {"f8E4M3FN", 8, 4, -6, 8, IRL_FLOAT_NAN_ALL_ONES},
    {"f8E8M0FNU", 8, 1, -127, 127, IRL_FLOAT_NAN_ALL_ONES},
    {"f8E5M2FNUZ", 8, 3, -15, 15, IRL_FLOAT_NAN_MINUS_ZERO},
    {"f8E4M3FNUZ", 8, 4, -7, 7, IRL_FLOAT_NAN_MINUS_ZERO},
    {"f8E4M3B11FNUZ", 8, 4, -10, 4, IRL_FLOAT_NAN_MINUS_ZERO},
    {"f6E3M2FN", 6, 3, -2, 4, IRL_FLOAT_FINITE},
    {"f6E2M3FN", 6, 4, 0, 2, IRL_FLOAT_FINITE},
    {"f4E2M1FN", 4, 2, 0, 2, IRL_FLOAT_FINITE},
    {"ppc_fp128", 128, 106, -969, 1023, IRL_FLOAT_IEEE}, // the sum of two doubles
};

static const struct irl_float_format *const plain_double = formats;
static const struct irl_float_format *const double_double = &formats[IRL_COUNT(formats) - 1];

const struct irl_float_format *irl_float_format_named(const char *name)
{
    for (size_t i = 0; i < IRL_COUNT(formats); i++)
        if (irl_equal(formats[i].name, name))
            return &formats[i];
    return NULL;
}

static __uint128_t ones(unsigned count)
{
    return count < 128 ? ((__uint128_t)1 << count) - 1 : ~(__uint128_t)0;
}

struct irl_apfloat irl_apfloat_from_bytes(const struct irl_float_format *format, const void *bytes)
{
    __uint128_t bits = 0;
    memcpy(&bits, bytes, (format->width + 7) / 8);
    return (struct irl_apfloat){format, bits & ones(format->width)};
}

/** Where the fields of a format lie. One with no fraction has no sign and no zero either. */
struct encoding {
    unsigned fraction_bits;
    int bias, top_exponent;
    bool has_sign;
    __uint128_t leading_one;
};

static struct encoding encoding_of(const struct irl_float_format *format)
{
    bool has_sign = format->precision > 1, stores_leading_one = format->width == 80;
    unsigned fraction_bits = format->precision - !stores_leading_one;
    return (struct encoding){.fraction_bits = fraction_bits,
                             .bias = has_sign - format->min_exponent,
                             .top_exponent = (int)ones(format->width - fraction_bits - has_sign),
                             .has_sign = has_sign,
                             .leading_one = ones(format->precision - 1) + 1};
}

static struct irl_float_parts split_single(const struct irl_float_format *format, __uint128_t bits)
{
    struct encoding code = encoding_of(format);
    int field = (int)(bits >> code.fraction_bits % 128) & code.top_exponent;
    __uint128_t fraction = bits & (code.leading_one - 1);
    bool tiny = !field && code.has_sign, top = field == code.top_exponent;
    struct irl_float_parts parts = {.class = IRL_NORMAL,
                                    .negative = code.has_sign && bits >> (format->width - 1),
                                    .exponent = tiny ? format->min_exponent : field - code.bias,
                                    .significand = fraction | (tiny ? 0 : code.leading_one)};
    if (top && format->specials == IRL_FLOAT_IEEE)
        parts.class = fraction ? IRL_NAN : IRL_INFINITE;
    else if (top && format->specials == IRL_FLOAT_NAN_ALL_ONES && fraction == code.leading_one - 1)
        parts.class = IRL_NAN;
    else if (!parts.significand)
        parts.class =
            parts.negative && format->specials == IRL_FLOAT_NAN_MINUS_ZERO ? IRL_NAN : IRL_ZERO;
    return parts;
}

/** The sum, rounded to 106 bits. */
static struct irl_float_parts split_pair(__uint128_t bits)
{
    enum { SPARE = 20 };
    struct irl_float_parts sum = split_single(plain_double, (uint64_t)bits);
    struct irl_float_parts low = split_single(plain_double, bits >> 64);
    if (sum.class != IRL_NORMAL)
        return sum;
    int gap = sum.exponent - low.exponent;
    __uint128_t total = sum.significand << (53 + SPARE), added = 0;
    if (low.class == IRL_NORMAL && gap > 0 && gap < 128)
        added = low.significand << (53 + SPARE) >> gap;
    total = low.negative == sum.negative ? total + added : total - added;
    for (; total >> (106 + SPARE); sum.exponent++)
        total >>= 1;
    for (; total && !(total >> (105 + SPARE)); sum.exponent--)
        total <<= 1;
    sum.significand = (total + ones(SPARE - 1) + (total >> SPARE & 1)) >> SPARE;
    sum.class = sum.significand ? IRL_NORMAL : IRL_ZERO;
    return sum;
}

struct irl_float_parts irl_float_split(struct irl_apfloat number)
{
    if (number.format == double_double)
        return split_pair(number.bits);
    return split_single(number.format, number.bits);
}

static __uint128_t join(const struct irl_float_format *format, struct irl_float_parts parts)
{
    struct encoding code = encoding_of(format);
    int field = code.top_exponent;
    if (parts.class == IRL_NAN && format->specials == IRL_FLOAT_NAN_MINUS_ZERO)
        return ones(format->width - 1) + 1;
    if (parts.class == IRL_ZERO)
        parts.significand = field = 0;
    else if (parts.class == IRL_INFINITE)
        parts.significand = code.leading_one;
    else if (parts.class == IRL_NORMAL)
        field = parts.significand & code.leading_one ? parts.exponent + code.bias : 0;
    __uint128_t sign = parts.negative && code.has_sign ? ones(format->width - 1) + 1 : 0;
    return sign | (ones(code.fraction_bits) + 1) * field |
           (parts.significand & ones(code.fraction_bits));
}

/** By the start of a struct fltSemantics, which no two formats share. */
static const struct irl_float_format *format_at(struct irl_stop *stop, uint64_t semantics)
{
    struct {
        int32_t max_exponent, min_exponent;
        uint32_t precision, width;
    } head;
    if (!irl_read(stop, semantics, &head, sizeof head))
        return NULL;
    if (head.max_exponent == -1 && !head.min_exponent && !head.precision && head.width == 128)
        return double_double;
    for (const struct irl_float_format *format = formats; format < double_double; format++)
        if (format->max_exponent == head.max_exponent && format->width == head.width &&
            format->min_exponent == head.min_exponent && format->precision == head.precision)
            return format;
    return NULL;
}

struct stored {
    uint64_t semantics, significand;
    int32_t exponent;
    uint8_t flags;
};

static const char *read_single(struct irl_stop *stop, const struct stored *stored,
                               struct irl_apfloat *ret)
{
    const struct irl_float_format *format = ret->format;
    struct irl_float_parts parts = {.class = stored->flags & 7,
                                    .negative = stored->flags & 8,
                                    .exponent = stored->exponent,
                                    .significand = stored->significand};
    if (format->precision >= 64 && !irl_read(stop, stored->significand, &parts.significand, 16))
        return irl_unreadable(stop, stored->significand);
    bool fits = parts.exponent >= format->min_exponent && parts.exponent <= format->max_exponent &&
                !(parts.significand >> format->precision);
    if (parts.class > IRL_ZERO || (parts.class == IRL_NORMAL && !fits))
        return irl_invalid(stop, "not a value of %s", format->name);
    ret->bits = join(format, parts);
    return NULL;
}

/** A DoubleAPFloat points to two APFloats, which have 8 bytes of padding in front before 20. */
static const char *read_pair(struct irl_stop *stop, uint64_t pair, struct irl_apfloat *ret)
{
    for (uint64_t padding = 0; padding <= 8; padding += 8) {
        struct stored halves[2];
        struct irl_apfloat read[2];
        bool good = true;
        for (uint64_t i = 0; good && i < 2; i++) {
            read[i].format = plain_double;
            good = irl_read(stop, pair + padding + i * (24 + padding), &halves[i], 24) &&
                   format_at(stop, halves[i].semantics) == plain_double &&
                   !read_single(stop, &halves[i], &read[i]);
        }
        if (good) {
            ret->bits = read[1].bits << 64 | read[0].bits;
            return NULL;
        }
    }
    return irl_invalid(stop, "not a pair of doubles");
}

const char *irl_apfloat_read(struct irl_stop *stop, uint64_t address, struct irl_apfloat *ret)
{
    struct stored stored;
    if (!irl_read(stop, address, &stored, sizeof stored))
        return irl_unreadable(stop, address);
    ret->format = format_at(stop, stored.semantics);
    if (!ret->format)
        return irl_invalid(stop, "no known float format; moved from, or not constructed");
    if (ret->format == double_double)
        return read_pair(stop, stored.significand, ret);
    return read_single(stop, &stored, ret);
}

// The later place first: padding may hold a stale format, while a significand points to none.
const char *irl_apfloat_read_padded(struct irl_stop *stop, uint64_t address,
                                    const struct irl_float_format *expected,
                                    struct irl_apfloat *ret)
{
    uint64_t word;
    const struct irl_float_format *format =
        irl_read_word(stop, address + 8, &word) ? format_at(stop, word) : NULL;
    bool padded = format && (!expected || format == expected);
    return irl_apfloat_read(stop, address + (padded ? 8 : 0), ret);
}

long double irl_apfloat_real(struct irl_apfloat number)
{
    struct irl_float_parts parts = irl_float_split(number);
    int power = parts.exponent - (int)number.format->precision + 1;
    long double size = ldexpl(parts.significand, power);
    if (parts.class == IRL_NAN)
        size = NAN;
    else if (parts.class == IRL_INFINITE)
        size = INFINITY;
    return parts.negative ? -size : size;
}
