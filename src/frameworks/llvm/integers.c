// Integers of any width.
#include "natural.h"
#include "numbers.h"

// Decimal digits cost the square of the width, so a wider integer is shown in hex.
enum { DECIMAL_WIDTH_LIMIT = 1 << 17, WIDTH_LIMIT = 1 << 24, BILLION = 1000000000 };

static void trim(struct irl_natural *number)
{
    while (number->limbs.count && !number->limbs.at[number->limbs.count - 1])
        number->limbs.count--;
}

struct irl_natural irl_natural_from(const void *bytes, size_t size)
{
    size_t count = size / 4 + 1;
    struct irl_natural number = {{irl_alloc(count * 4), count, count}};
    memcpy(number.limbs.at, bytes, size);
    trim(&number);
    return number;
}

void irl_natural_deinit(struct irl_natural *number)
{
    free(number->limbs.at);
}

static void multiply(struct irl_natural *number, uint32_t factor)
{
    uint64_t carry = 0;
    IRL_EACH(limb, &number->limbs) {
        carry += (uint64_t)*limb * factor;
        *limb = (uint32_t)carry;
        carry >>= 32;
    }
    if (carry)
        IRL_PUSH(NULL, &number->limbs, (uint32_t)carry);
}

static uint32_t divide(struct irl_natural *number, uint32_t divisor)
{
    uint64_t rest = 0;
    for (size_t i = number->limbs.count; i--;) {
        rest = rest << 32 | number->limbs.at[i];
        number->limbs.at[i] = (uint32_t)(rest / divisor);
        rest %= divisor;
    }
    trim(number);
    return (uint32_t)rest;
}

void irl_natural_scale(struct irl_natural *number, uint32_t base, int power)
{
    for (int left = abs(power); left;) {
        uint32_t step = 1;
        for (; left && step <= UINT32_MAX / base; left--)
            step *= base;
        if (power > 0)
            multiply(number, step);
        else
            divide(number, step);
    }
}

unsigned irl_natural_bits(const struct irl_natural *number)
{
    size_t count = number->limbs.count;
    return count ? count * 32 - __builtin_clz(number->limbs.at[count - 1]) : 0;
}

int irl_natural_compare(const struct irl_natural *a, const struct irl_natural *b)
{
    int order = IRL_COMPARE(a->limbs.count, b->limbs.count);
    for (size_t i = a->limbs.count; !order && i--;)
        order = IRL_COMPARE(a->limbs.at[i], b->limbs.at[i]);
    return order;
}

void irl_natural_take_digits(struct irl_natural *number, struct irl_buf *into)
{
    IRL_VEC(uint32_t) groups = {0};
    do
        IRL_PUSH(NULL, &groups, divide(number, BILLION));
    while (number->limbs.count);
    for (size_t i = groups.count; i--;)
        irl_buf_printf(into, "%0*" PRIu32, i + 1 == groups.count ? 1 : 9, groups.at[i]);
    free(groups.at);
}

const char *irl_apint_read(struct irl_stop *stop, uint64_t address, struct irl_apint *ret)
{
    uint64_t word;
    uint32_t width;
    if (!irl_read_word(stop, address, &word) || !irl_read(stop, address + 8, &width, sizeof width))
        return irl_unreadable(stop, address);
    if (width > WIDTH_LIMIT)
        return irl_invalid(stop, "an integer of %" PRIu32 " bits", width);
    if (width < 64 && word >> width)
        return width ? irl_invalid(stop, "more bits than its width of %" PRIu32, width)
                     : irl_invalid(stop, "moved from, or not constructed");
    uint64_t data = width <= 64 ? address : word;
    const char *bytes = irl_read_bytes(stop, data, (width + 7) / 8);
    *ret = (struct irl_apint){width, (const uint8_t *)bytes};
    return bytes ? NULL : irl_unreadable(stop, data);
}

/** The number, or its two's complement. */
static struct irl_natural magnitude(struct irl_apint number, bool negate)
{
    size_t size = (number.width + 7) / 8;
    IRL_AUTO_FREE uint8_t *bytes = irl_alloc(size + 1);
    unsigned carry = 1;
    for (size_t i = 0; i < size; i++) {
        carry += (uint8_t)~number.bytes[i];
        bytes[i] = negate ? (uint8_t)carry : number.bytes[i];
        carry >>= 8;
    }
    bytes[number.width / 8] &= (1U << number.width % 8) - 1;
    return irl_natural_from(bytes, size);
}

void irl_apint_decimal(struct irl_buf *into, struct irl_apint number, bool is_signed)
{
    unsigned top = number.width - 1;
    bool negative = is_signed && number.width && number.bytes[top / 8] >> top % 8 & 1;
    IRL_AUTO_NATURAL size = magnitude(number, negative);
    if (irl_natural_bits(&size) > DECIMAL_WIDTH_LIMIT) {
        irl_apint_hex(into, number);
        return;
    }
    irl_buf_puts(into, negative ? "-" : "");
    irl_natural_take_digits(&size, into);
}

void irl_apint_hex(struct irl_buf *into, struct irl_apint number)
{
    IRL_AUTO_NATURAL size = magnitude(number, false);
    irl_buf_puts(into, size.limbs.count ? "0x" : "0x0");
    for (size_t i = size.limbs.count; i--;)
        irl_buf_printf(into, "%0*" PRIX32, i + 1 == size.limbs.count ? 1 : 8, size.limbs.at[i]);
}
