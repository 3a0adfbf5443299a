// Numbers and strings, as Python writes them.
#include "value.h"

#include <locale.h>
#include <math.h>
#include <wctype.h>

// With the fewest digits that read back as the same number.
void irl_py_add_float(struct irl_buf *into, double real, bool with_point)
{
    enum { MOST_DIGITS = 17, LOWEST_PLAIN = -4, HIGHEST_PLAIN = 15 };
    if (!isfinite(real)) {
        irl_buf_printf(into, "%s%s", real < 0 ? "-" : "", isnan(real) ? "nan" : "inf");
        return;
    }
    char text[32];
    for (int digits = 1; digits <= MOST_DIGITS; digits++) {
        snprintf(text, sizeof text, "%.*e", digits - 1, fabs(real));
        if (strtod(text, NULL) == fabs(real))
            break;
    }
    irl_buf_puts(into, signbit(real) ? "-" : "");
    char *mark = strchr(text, 'e');
    int exponent = (int)strtol(mark + 1, NULL, 10);
    if (exponent < LOWEST_PLAIN || exponent > HIGHEST_PLAIN) {
        irl_buf_puts(into, text);
        return;
    }
    *mark = '\0';
    if (text[1] == '.')
        memmove(text + 1, text + 2, strlen(text + 1));
    int count = (int)strlen(text);
    for (int place = IRL_MAX(exponent, 0); place >= 0 || exponent - place < count; place--) {
        int index = exponent - place;
        irl_buf_puts(into, place == -1 ? "." : "");
        irl_buf_putc(into, (char)(index >= 0 && index < count ? text[index] : '0'));
    }
    if (with_point && count <= exponent + 1)
        irl_buf_puts(into, ".0");
}

void irl_py_add_digits(struct irl_buf *into, const struct irl_py_digits *digits)
{
    enum { BILLION = 1000000000 };
    IRL_AUTO_FREE uint32_t *groups = irl_alloc((2 * digits->count + 1) * sizeof *groups);
    size_t count = 1;
    for (size_t i = digits->count; i-- > 0;) {
        uint64_t carry = digits->at[i];
        for (size_t k = 0; k < count || carry; k++) {
            carry += (uint64_t)groups[k] << PY_DIGIT_BITS;
            groups[k] = carry % BILLION;
            carry /= BILLION;
            count = IRL_MAX(count, k + 1);
        }
    }
    irl_buf_printf(into, "%s%" PRIu32, digits->is_negative ? "-" : "", groups[--count]);
    while (count)
        irl_buf_printf(into, "%09" PRIu32, groups[--count]);
}

void irl_py_add_int(struct irl_buf *into, __int128 integer)
{
    uint32_t parts[5];
    __uint128_t size = integer < 0 ? -(__uint128_t)integer : (__uint128_t)integer;
    for (size_t i = 0; i < IRL_COUNT(parts); i++, size >>= PY_DIGIT_BITS)
        parts[i] = size & ((1 << PY_DIGIT_BITS) - 1);
    irl_py_add_digits(into, &(struct irl_py_digits){parts, IRL_COUNT(parts), integer < 0});
}

// Python escapes controls, formats, separators, surrogates, and what is private or unassigned. The
// C library knows what is unassigned, and counts most of the others as printable.
static bool is_printable(uint32_t character)
{
    static const uint32_t escaped[][2] = {
        {0x0, 0x1f},          {0x7f, 0xa0},       {0xad, 0xad},       {0x600, 0x605},
        {0x61c, 0x61c},       {0x6dd, 0x6dd},     {0x70f, 0x70f},     {0x890, 0x891},
        {0x8e2, 0x8e2},       {0x1680, 0x1680},   {0x180e, 0x180e},   {0x2000, 0x200f},
        {0x2028, 0x202f},     {0x205f, 0x206f},   {0x3000, 0x3000},   {0xd800, 0xf8ff},
        {0xfeff, 0xfeff},     {0xfff0, 0xfffb},   {0x110bd, 0x110bd}, {0x110cd, 0x110cd},
        {0x13430, 0x1343f},   {0x1bca0, 0x1bca3}, {0x1d173, 0x1d17a}, {0xe0000, 0xe00ff},
        {0xe01f0, UINT32_MAX}};
    for (size_t i = 0; i < IRL_COUNT(escaped) && character >= escaped[i][0]; i++)
        if (character <= escaped[i][1])
            return false;
    if (character < 0x100)
        return true;
    static locale_t unicode;
    if (!unicode)
        unicode = newlocale(LC_CTYPE_MASK, "C.UTF-8", (locale_t)0);
    return !unicode || iswprint_l(character, unicode);
}

static bool has_character(const struct irl_py_chars *chars, uint32_t character)
{
    for (size_t i = 0; i < chars->count; i++)
        if (chars->at[i] == character)
            return true;
    return false;
}

void irl_py_add_quoted(struct irl_buf *into, const struct irl_py_chars *chars, bool is_bytes)
{
    static const char letters[] = {['\t'] = 't', ['\n'] = 'n', ['\r'] = 'r'};
    char quote = has_character(chars, '\'') && !has_character(chars, '"') ? '"' : '\'';
    irl_buf_printf(into, "%s%c", is_bytes ? "b" : "", quote);
    for (size_t i = 0; i < chars->count; i++) {
        uint32_t character = chars->at[i];
        if (character == (uint32_t)quote || character == '\\')
            irl_buf_printf(into, "\\%c", (char)character);
        else if (character < sizeof letters && letters[character])
            irl_buf_printf(into, "\\%c", letters[character]);
        else if (is_printable(character) && (!is_bytes || character < 0x80))
            irl_buf_add_codepoint(into, character);
        else if (character <= UINT8_MAX)
            irl_buf_printf(into, "\\x%02" PRIx32, character);
        else if (character <= UINT16_MAX)
            irl_buf_printf(into, "\\u%04" PRIx32, character);
        else
            irl_buf_printf(into, "\\U%08" PRIx32, character);
    }
    irl_buf_printf(into, "%s%c", chars->count < chars->total ? IRL_ELLIPSIS : "", quote);
}
