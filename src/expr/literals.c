// Numbers, characters and strings as they are written.
#include "syntax.h"

#include <ctype.h>
#include <errno.h>
#include <strings.h>

// The characters of a number, without the quotes between its digits. `1..3` is a range.
static char *take_number(struct irl_arena *arena, const char **at)
{
    IRL_AUTO_BUF text = {0};
    const char *c = *at, *exponents = strncasecmp(c, "0x", 2) == 0 ? "pP" : "eE";
    for (; *c; c++) {
        if (*c == '\'' && isxdigit((unsigned char)c[1]))
            continue;
        bool is_sign = (*c == '+' || *c == '-') && strchr(exponents, c[-1]);
        if (!irl_is_word_char(*c) && !is_sign && (*c != '.' || c[1] == '.'))
            break;
        irl_buf_putc(&text, *c);
    }
    *at = c;
    return irl_arena_strdup(arena, irl_buf_text(&text));
}

static const char *read_real(const char *text, struct irl_expr *ret)
{
    static const struct {
        const char *suffix;
        enum irl_builtin type;
    } suffixes[] = {{"", IRL_F64},    {"f", IRL_F32},   {"l", IRL_LONG_DOUBLE},
                    {"q", IRL_F128},  {"f16", IRL_F16}, {"bf16", IRL_BF16},
                    {"f32", IRL_F32}, {"f64", IRL_F64}, {"f128", IRL_F128}};
    char *end;
    irl_parse_real(text, &end, IRL_F64);
    for (size_t i = 0; i < IRL_COUNT(suffixes); i++)
        if (strcasecmp(end, suffixes[i].suffix) == 0) {
            *ret = (struct irl_expr){IRL_EXPR_REAL, .literal = suffixes[i].type,
                                     .real = irl_parse_real(text, NULL, suffixes[i].type)};
            return NULL;
        }
    return "a number";
}

// The first type that holds the number, among those that its suffix and its base allow.
static enum irl_builtin integer_type(uint64_t number, bool is_decimal, bool is_unsigned,
                                     size_t longs)
{
    if (!longs && !is_unsigned && number <= INT32_MAX)
        return IRL_I32;
    if (!longs && (is_unsigned || !is_decimal) && number <= UINT32_MAX)
        return IRL_U32;
    if (!is_unsigned && number <= INT64_MAX)
        return longs == 2 ? IRL_LONG_LONG : IRL_I64;
    return longs == 2 ? IRL_UNSIGNED_LONG_LONG : IRL_U64;
}

static const char *read_integer(char *text, struct irl_expr *ret)
{
    bool is_binary = strncasecmp(text, "0b", 2) == 0;
    char *suffix;
    errno = 0;
    uint64_t number;
    if (is_binary)
        number = strtoull(text + strlen("0b"), &suffix, 2);
    else
        number = strtoull(text, &suffix, 0);
    if (errno)
        return "a number that fits 64 bits";
    for (char *c = suffix; *c; c++)
        *c = (char)tolower((unsigned char)*c);
    if (*suffix && !irl_among(suffix, "u l ll z ul lu ull llu uz zu"))
        return "a number";
    bool is_unsigned = strchr(suffix, 'u');
    *ret = (struct irl_expr){
        IRL_EXPR_INTEGER, .integer = number,
        .literal = integer_type(number, *text != '0', is_unsigned, strlen(suffix) - is_unsigned)};
    return NULL;
}

const char *irl_read_number(struct irl_arena *arena, const char **at, struct irl_expr *ret)
{
    const char *end = *at;
    char *text = take_number(arena, &end);
    bool is_real = strpbrk(text, strncasecmp(text, "0x", 2) == 0 ? ".pP" : ".eE");
    const char *problem = is_real ? read_real(text, ret) : read_integer(text, ret);
    if (!problem)
        *at = end;
    return problem;
}

static const struct {
    const char *start;
    enum irl_builtin type;
} quotes[] = {{"\"", IRL_CHAR},    {"'", IRL_CHAR},    {"u8\"", IRL_CHAR}, {"u8'", IRL_CHAR8},
              {"L'", IRL_WCHAR},   {"u'", IRL_CHAR16}, {"U'", IRL_CHAR32}, {"L\"", IRL_WCHAR},
              {"u\"", IRL_CHAR16}, {"U\"", IRL_CHAR32}};

bool irl_starts_quoted(const char *text)
{
    for (size_t i = 0; i < IRL_COUNT(quotes); i++)
        if (irl_starts_with(text, quotes[i].start))
            return true;
    return false;
}

static uint32_t read_hex(const char **at, size_t most)
{
    static const char digits[] = "0123456789abcdef";
    uint32_t number = 0;
    for (; most && isxdigit((unsigned char)**at); most--, ++*at)
        number = number * 16 + (strchr(digits, tolower((unsigned char)**at)) - digits);
    return number;
}

// One character. @p is_code_point tells it from a code unit.
static uint32_t read_character(const char **at, bool is_wide, bool *is_code_point)
{
    const char *c = *at;
    *is_code_point = c[0] == '\\' && (c[1] == 'u' || c[1] == 'U') && isxdigit((unsigned char)c[2]);
    if (*is_code_point || (is_wide && irl_starts_with(c, "\\x"))) {
        *at += 2;
        return read_hex(at, c[1] == 'u' ? 4 : 8);
    }
    ++*at;
    if (*c == '\\')
        return (unsigned char)irl_unescape(at);
    size_t size = is_wide ? irl_utf8_size(c, strnlen(c, 4)) : 1;
    if (size < 2)
        return (unsigned char)*c;
    // UTF-8: the low bits of the lead byte, and then six from each byte that follows.
    uint32_t code = (unsigned char)*c & 0x7f >> size;
    for (; *at < c + size; ++*at)
        code = code << 6 | (**at & 0x3f);
    return code;
}

// A character of a wide string, in UTF-16 or UTF-32.
static void add_wide(struct irl_buf *text, enum irl_builtin type, uint32_t code)
{
    enum { PLANE = 0x10000, HIGH_SURROGATE = 0xd800, LOW_SURROGATE = 0xdc00, HALF_BITS = 10 };
    if (type == IRL_CHAR16 && code >= PLANE) {
        add_wide(text, type, HIGH_SURROGATE + (((code - PLANE) >> HALF_BITS) % (1 << HALF_BITS)));
        code = LOW_SURROGATE + code % (1 << HALF_BITS);
    }
    for (int shift = 0; shift < (type == IRL_CHAR16 ? 16 : 32); shift += 8)
        irl_buf_putc(text, (char)(code >> shift));
}

const char *irl_read_quoted(struct irl_arena *arena, const char **at, struct irl_expr *ret)
{
    size_t which = 0;
    while (!irl_starts_with(*at, quotes[which].start))
        which++;
    *at += strlen(quotes[which].start);
    char quote = (*at)[-1];
    bool is_wide = quotes[which].type != IRL_CHAR && quotes[which].type != IRL_CHAR8, is_code_point;
    IRL_AUTO_BUF text = {0};
    uint32_t code = 0;
    while (**at && **at != quote) {
        code = read_character(at, is_wide, &is_code_point);
        if (is_code_point && !is_wide)
            irl_buf_add_codepoint(&text, code);
        else if (is_wide && quote == '"')
            add_wide(&text, quotes[which].type, code);
        else
            irl_buf_putc(&text, (char)code);
    }
    if (!**at || (quote == '\'' && text.length != 1))
        return quote == '"' ? "a closing quote" : "one character between single quotes";
    ++*at;
    if (is_wide && quote == '"')
        add_wide(&text, quotes[which].type, 0);
    if (quote == '\'')
        *ret = (struct irl_expr){IRL_EXPR_INTEGER, .literal = quotes[which].type, .integer = code};
    else
        *ret = (struct irl_expr){
            IRL_EXPR_STRING, .literal = quotes[which].type, .integer = text.length,
            .text = irl_arena_copy(arena, irl_buf_text(&text), text.length + 1)};
    return NULL;
}
