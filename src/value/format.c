// Scalars as text.
#include "irlens/value.h"

#include <dwarf.h>
#include <math.h>

static void add_integer(struct irl_buf *into, __uint128_t bits, bool is_signed)
{
    char digits[48], *first = digits + sizeof digits;
    bool negative = is_signed && (__int128_t)bits < 0;
    if (negative)
        bits = -bits;
    for (; bits >> 64; bits /= 10) // a wide division is slow, so it is used only while it is needed
        *--first = (char)('0' + bits % 10);
    for (uint64_t rest = bits; rest || first == digits + sizeof digits; rest /= 10)
        *--first = (char)('0' + rest % 10);
    if (negative)
        *--first = '-';
    irl_buf_add(into, first, digits + sizeof digits - first);
}

static __uint128_t low_bytes(__uint128_t bits, uint64_t size)
{
    return size < sizeof bits ? bits & (((__uint128_t)1 << size * 8) - 1) : bits;
}

static void add_hex(struct irl_buf *into, __uint128_t bits)
{
    if (bits >> 64)
        irl_buf_printf(into, "0x%" PRIx64 "%016" PRIx64, (uint64_t)(bits >> 64), (uint64_t)bits);
    else
        irl_buf_printf(into, "0x%" PRIx64, (uint64_t)bits);
}

static long double read_back(const char *text, size_t size)
{
    if (size <= sizeof(float))
        return strtof(text, NULL);
    if (size == sizeof(double))
        return strtod(text, NULL);
    return strtold(text, NULL);
}

void irl_format_real(struct irl_buf *into, long double real, size_t size)
{
    enum { MOST_DIGITS = 21, PLAIN_LIMIT = 16 };
    char text[64];
    int digits = 1;
    for (; isfinite(real) && digits < MOST_DIGITS; digits++) {
        snprintf(text, sizeof text, "%.*Lg", digits, real);
        if (read_back(text, size) == real)
            break;
    }
    snprintf(text, sizeof text, "%.*Lg", digits, real);
    const char *exponent = strstr(text, "e+");
    if (exponent && strtol(exponent + 2, NULL, 10) < PLAIN_LIMIT) // 100, and not 1e+02
        snprintf(text, sizeof text, "%.0Lf", strtold(text, NULL));
    irl_buf_puts(into, text);
}

// NOLINTNEXTLINE(readability-redundant-declaration): the C library hides it from clang
extern int strfromf128(char *into, size_t size, const char *format, irl_quad real);

static void format_quad(struct irl_buf *into, irl_quad real)
{
    enum { FEWEST_DIGITS = 16, MOST_DIGITS = 36 }; // fewer would write 100 as 1e+02
    char format[16], text[64];
    for (int digits = FEWEST_DIGITS; digits <= MOST_DIGITS; digits++) {
        snprintf(format, sizeof format, "%%.%dg", digits);
        strfromf128(text, sizeof text, format, real);
        if (irl_parse_real(text, NULL, IRL_F128) == real)
            break;
    }
    irl_buf_puts(into, text);
}

// Each digit is a try of the C library's.
static void add_real(struct irl_stop *stop, struct irl_buf *into, irl_quad real,
                     struct irl_type *type)
{
    enum { EFFORT_OF_DIGIT = 700 };
    size_t before = into->length;
    if (irl_type_fundamental(type) == IRL_F128)
        format_quad(into, real);
    else
        irl_format_real(into, (long double)real, type->size);
    stop->effort += (into->length - before) * EFFORT_OF_DIGIT;
}

static void add_character(struct irl_buf *into, uint32_t code, uint64_t size)
{
    IRL_AUTO_BUF bytes = {0};
    if (size == 1)
        irl_buf_putc(&bytes, (char)code);
    else
        irl_buf_add_codepoint(&bytes, code);
    irl_buf_puts(into, " '");
    if (code == '"') // which needs no escape between single quotes
        irl_buf_putc(into, '"');
    else if (code == '\'')
        irl_buf_puts(into, "\\'");
    else if (!code)
        irl_buf_puts(into, "\\0");
    else
        irl_buf_add_escaped(into, bytes.data, bytes.length);
    irl_buf_putc(into, '\'');
}

static bool add_enumerators(struct irl_buf *into, struct irl_type *type, uint64_t value)
{
    size_t count, start = into->length;
    const struct irl_enumerator *all = irl_type_enumerators(type, &count);
    uint64_t rest = value = low_bytes(value, type->size);
    bool flags = true; // no enumerator has several bits, so a value may be a set of them
    for (size_t i = 0; i < count; i++) {
        if (low_bytes(all[i].value, type->size) == value) {
            irl_buf_puts(into, all[i].name);
            return true;
        }
        flags &= !(all[i].value & (all[i].value - 1));
    }
    for (size_t i = 0; flags && i < count; i++)
        if (rest & all[i].value) {
            irl_buf_printf(into, "%s%s", rest == value ? "" : " | ", all[i].name);
            rest &= ~all[i].value;
        }
    if (rest)
        irl_buf_truncate(into, start);
    return value && !rest;
}

static const char *add_complex(struct irl_stop *stop, const struct irl_value *value,
                               struct irl_buf *into)
{
    uint64_t half = irl_type_size(value->type) / 2;
    struct irl_type *part =
        irl_arena_copy(&stop->arena, irl_type_builtin(stop->modules, IRL_F64), sizeof *part);
    part->size = half;
    // The name tells the formats of one size apart.
    part->name = irl_type_name(irl_type_strip(value->type));
    struct irl_value real = irl_value_part(value, part, 0),
                     imaginary = irl_value_part(value, part, half);
    const char *trouble = irl_value_format(stop, &real, false, into);
    irl_buf_puts(into, " + ");
    if (!trouble)
        trouble = irl_value_format(stop, &imaginary, false, into);
    irl_buf_putc(into, 'i');
    return trouble;
}

static void add_code_address(struct irl_stop *stop, uint64_t address, struct irl_buf *into)
{
    uint64_t start;
    const char *symbol = irl_modules_symbol_at(stop->modules, address, &start);
    add_hex(into, address);
    if (symbol && start == address)
        irl_buf_printf(into, " %s", irl_demangle(&stop->arena, symbol));
}

static void add_member_pointer(struct irl_stop *stop, struct irl_type *type, uint64_t word,
                               struct irl_buf *into)
{
    bool to_function = irl_type_strip(type->target)->kind == IRL_TYPE_FUNCTION;
    Dwarf_Die die;
    if (word == (to_function ? 0 : UINT64_MAX)) {
        irl_buf_puts(into, irl_null);
        return;
    }
    if (!to_function && type->module && irl_die_follow(&type->die, DW_AT_containing_type, &die)) {
        struct irl_type *owner = irl_type_from_die(type->module, &die);
        IRL_EACH(field, &irl_type_layout(owner)->fields)
            if (field->offset == word && !field->hop) {
                irl_buf_printf(into, "&%s::%s", irl_type_name(owner), field->declared);
                return;
            }
    }
    if (!to_function)
        irl_buf_printf(into, "the member at offset %" PRIu64, word);
    else if (word & 1) // the ABI's mark of an offset into the vtable
        irl_buf_printf(into, "the virtual function in slot %" PRIu64, word / sizeof word);
    else
        add_code_address(stop, word, into);
}

const char *irl_value_format(struct irl_stop *stop, const struct irl_value *value, bool hex,
                             struct irl_buf *into)
{
    struct irl_type *type = irl_type_real(value->type);
    if (type->kind == IRL_TYPE_COMPLEX)
        return add_complex(stop, value, into);
    __uint128_t bits;
    irl_quad real;
    const char *trouble = irl_value_bits(stop, value, &bits);
    if (trouble)
        return trouble;
    if (type->kind == IRL_TYPE_FLOAT && !irl_value_quad(stop, value, &real))
        add_real(stop, into, real, type);
    else if (type->kind == IRL_TYPE_FUNCTION)
        add_code_address(stop, value->place.address, into);
    else if (type->kind == IRL_TYPE_POINTER &&
             irl_type_strip(type->target)->kind == IRL_TYPE_FUNCTION)
        add_code_address(stop, bits, into);
    else if (type->kind == IRL_TYPE_MEMBER_POINTER)
        add_member_pointer(stop, type, bits, into);
    else if (type->kind == IRL_TYPE_BOOL && bits <= 1)
        irl_buf_puts(into, bits ? "true" : "false");
    else if (type->kind == IRL_TYPE_ENUM && add_enumerators(into, type, bits))
        return NULL;
    else if (hex || type->kind == IRL_TYPE_POINTER ||
             type == irl_type_builtin(stop->modules, IRL_REGISTER))
        add_hex(into, low_bytes(bits, type->size));
    else
        add_integer(into, bits, type->is_signed);
    if (type->kind == IRL_TYPE_CHAR)
        add_character(into, low_bytes(bits, type->size), type->size);
    return NULL;
}
