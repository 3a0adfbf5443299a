// Floats in the digits that LLVM gives them, which are not always the nearest ones.
#include "floats.h"
#include "natural.h"

enum { SHORT_DIGITS = 6, MOST_PADDING = 3 };

/** digits * 10^power */
struct decimal {
    char digits[48]; // with no zero at the end, unless it is all
    int count, power;
};

static void round_half_up(struct decimal *number, bool up)
{
    char dropped = up ? '9' : '0';
    for (; number->count && number->digits[number->count - 1] == dropped; number->count--)
        number->power++;
    if (!number->count)
        number->digits[number->count++] = '0';
    if (up)
        number->digits[number->count - 1]++;
    number->digits[number->count] = '\0';
}

/** LLVM cuts to about @p most digits, by 196/59 for log2(10), and only then rounds. */
static struct decimal to_decimal(struct irl_float_parts parts, int precision, int most)
{
    if (parts.class == IRL_ZERO)
        return (struct decimal){"0", 1, 0};
    int twos = parts.exponent - precision + 1;
    for (; !(parts.significand & 1); twos++)
        parts.significand >>= 1;
    IRL_AUTO_NATURAL exact = irl_natural_from(&parts.significand, sizeof parts.significand);
    irl_natural_scale(&exact, twos < 0 ? 5 : 2, abs(twos));
    int spare_bits = (int)irl_natural_bits(&exact) - (most * 196 + 58) / 59;
    int cut = IRL_MAX(spare_bits, 0) * 59 / 196;
    irl_natural_scale(&exact, 10, -cut);
    IRL_AUTO_BUF all = {0};
    irl_natural_take_digits(&exact, &all);
    struct decimal number = {.count = IRL_MIN((int)all.length, most)};
    number.power = IRL_MIN(twos, 0) + cut + (int)all.length - number.count;
    memcpy(number.digits, all.data, number.count);
    round_half_up(&number, all.data[number.count] >= '5');
    return number;
}

/** Compares a decimal with quarters * 2^twos. */
static int compare(const struct decimal *number, __uint128_t quarters, int twos)
{
    uint64_t digits = strtoull(number->digits, NULL, 10);
    IRL_AUTO_NATURAL left = irl_natural_from(&digits, sizeof digits);
    IRL_AUTO_NATURAL right = irl_natural_from(&quarters, sizeof quarters);
    irl_natural_scale(number->power > 0 ? &left : &right, 10, abs(number->power));
    irl_natural_scale(twos > 0 ? &right : &left, 2, abs(twos));
    return irl_natural_compare(&left, &right);
}

/** Whether @p parts is the float nearest to @p number, ties going to the even one. */
static bool reads_back(const struct decimal *number, struct irl_float_parts parts,
                       const struct irl_float_format *format)
{
    int twos = parts.exponent - (int)format->precision - 1, odd = (int)(parts.significand & 1);
    bool finer_below = parts.significand == (__uint128_t)1 << (format->precision - 1) &&
                       parts.exponent > format->min_exponent;
    return compare(number, parts.significand * 4 - (finer_below ? 1 : 2), twos) >= odd &&
           compare(number, parts.significand * 4 + 2, twos) <= -odd;
}

bool irl_apfloat_short_text(struct irl_buf *into, struct irl_apfloat number)
{
    struct irl_float_parts parts = irl_float_split(number);
    if (parts.class == IRL_NAN || parts.class == IRL_INFINITE)
        return false;
    struct decimal text = to_decimal(parts, (int)number.format->precision, SHORT_DIGITS);
    if (parts.class == IRL_NORMAL && !reads_back(&text, parts, number.format))
        return false;
    irl_buf_printf(into, "%s%c.%s%0*de%+03d", parts.negative ? "-" : "", text.digits[0],
                   text.digits + 1, SHORT_DIGITS + 1 - text.count, 0, text.power + text.count - 1);
    return true;
}

void irl_apfloat_text(struct irl_buf *into, struct irl_apfloat number)
{
    struct irl_float_parts parts = irl_float_split(number);
    if (parts.class == IRL_NAN)
        return irl_buf_puts(into, "NaN");
    if (parts.class == IRL_INFINITE)
        return irl_buf_puts(into, parts.negative ? "-Inf" : "+Inf");
    int precision = (int)number.format->precision, most = 2 + precision * 59 / 196;
    struct decimal text = to_decimal(parts, precision, most);
    int whole = text.count + text.power; // digits before the point
    irl_buf_puts(into, parts.negative ? "-" : "");
    if (text.power >= 0 ? text.power > MOST_PADDING || whole > most : 1 - whole > MOST_PADDING)
        irl_buf_printf(into, "%c.%sE%+d", text.digits[0], text.count > 1 ? text.digits + 1 : "0",
                       whole - 1);
    else if (text.power >= 0)
        irl_buf_printf(into, "%s%.*s", text.digits, text.power, "000");
    else if (whole > 0)
        irl_buf_printf(into, "%.*s.%s", whole, text.digits, text.digits + whole);
    else
        irl_buf_printf(into, "0.%.*s%s", -whole, "000", text.digits);
}

bool irl_apfloat_exact_text(struct irl_buf *into, struct irl_apfloat number)
{
    if (irl_apfloat_short_text(into, number))
        return false;
    size_t start = into->length;
    irl_apfloat_text(into, number);
    if (strchr(into->data + start, '.'))
        return false;
    irl_buf_truncate(into, start);
    irl_apint_hex(into, (struct irl_apint){number.format->width, (const uint8_t *)&number.bits});
    return true;
}
