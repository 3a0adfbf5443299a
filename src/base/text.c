// Growing buffers, UTF-8 and small tests on strings.
#include "irlens/base.h"

#include <ctype.h>

enum { LAST_CODEPOINT = 0x10ffff, FIRST_SURROGATE = 0xd800, SURROGATES_END = 0xe000 };
enum { REPLACEMENT_CHARACTER = 0xfffd };

// The characters that have an escape of one letter, and those letters.
static const char escaped[] = "\a\b\f\n\r\t\v\033\"\\", escapes[] = "abfnrtve\"\\";

void irl_buf_add(struct irl_buf *buf, const void *data, size_t length)
{
    if (!buf->data || buf->length + length >= buf->capacity) {
        buf->capacity = IRL_MAX(buf->length + length + 64, buf->capacity * 2);
        buf->data = irl_realloc(buf->data, buf->capacity);
    }
    if (length)
        memcpy(buf->data + buf->length, data, length);
    buf->length += length;
    buf->data[buf->length] = '\0';
}

void irl_buf_puts(struct irl_buf *buf, const char *text)
{
    irl_buf_add(buf, text, strlen(text));
}

void irl_buf_putc(struct irl_buf *buf, char c)
{
    irl_buf_add(buf, &c, 1);
}

void irl_buf_printf(struct irl_buf *buf, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    IRL_AUTO_FREE char *text = irl_vformat(format, args);
    va_end(args);
    irl_buf_puts(buf, text);
}

void irl_buf_add_codepoint(struct irl_buf *buf, uint32_t codepoint)
{
    if (codepoint > LAST_CODEPOINT || (codepoint >= FIRST_SURROGATE && codepoint < SURROGATES_END))
        codepoint = REPLACEMENT_CHARACTER;
    // A lead byte says how many more follow, and each of those has six bits.
    static const unsigned char leads[] = {0, 0xc0, 0xe0, 0xf0};
    int more = (codepoint >= 0x80) + (codepoint >= 0x800) + (codepoint >= 0x10000);
    irl_buf_putc(buf, (char)(leads[more] | codepoint >> (6 * more)));
    while (more-- > 0)
        irl_buf_putc(buf, (char)(0x80 | (codepoint >> (6 * more) & 0x3f)));
}

void irl_buf_add_escaped(struct irl_buf *buf, const char *bytes, size_t length)
{
    for (size_t i = 0; i < length;) {
        size_t plain = i;
        while (plain < length && bytes[plain] >= ' ' && bytes[plain] < 0x7f &&
               bytes[plain] != '"' && bytes[plain] != '\\')
            plain++;
        if (plain > i) {
            irl_buf_add(buf, bytes + i, plain - i);
            i = plain;
            continue;
        }
        unsigned char c = bytes[i];
        size_t size = irl_utf8_size(bytes + i, length - i);
        const char *special = c ? strchr(escaped, c) : NULL;
        if (special)
            irl_buf_printf(buf, "\\%c", escapes[special - escaped]);
        else if (!size || c < 0x20 || c == 0x7f)
            irl_buf_printf(buf, "\\x%02x", c);
        else
            irl_buf_add(buf, bytes + i, size);
        i += IRL_MAX(size, 1);
    }
}

void irl_buf_add_valid(struct irl_buf *buf, const char *bytes, size_t length)
{
    size_t start = 0;
    for (size_t i = 0; i < length;) {
        size_t size = (signed char)bytes[i] > 0 ? 1 : irl_utf8_size(bytes + i, length - i);
        if (size && bytes[i]) {
            i += size;
            continue;
        }
        irl_buf_add(buf, bytes + start, i - start);
        irl_buf_printf(buf, "\\x%02x", (unsigned char)bytes[i]);
        start = ++i;
    }
    irl_buf_add(buf, bytes + start, length - start);
}

void irl_buf_truncate(struct irl_buf *buf, size_t length)
{
    if (length < buf->length) {
        buf->length = length;
        buf->data[length] = '\0';
    }
}

void irl_buf_shorten(struct irl_buf *buf, size_t characters)
{
    if (irl_utf8_count(buf->data, buf->length) <= characters)
        return;
    irl_buf_truncate(buf, irl_utf8_prefix(buf->data, buf->length, characters - 1));
    irl_buf_puts(buf, IRL_ELLIPSIS);
}

void irl_buf_drop_front(struct irl_buf *buf, size_t length)
{
    if (!length)
        return;
    buf->length -= length;
    memmove(buf->data, buf->data + length, buf->length + 1);
}

const char *irl_buf_text(const struct irl_buf *buf)
{
    return buf->data ? buf->data : "";
}

void irl_buf_deinit(struct irl_buf *buf)
{
    free(buf->data);
    *buf = (struct irl_buf){0};
}

static bool is_continuation(char c)
{
    return (c & 0xc0) == 0x80;
}

// 0 for a byte that starts no character of UTF-8.
static size_t announced_size(unsigned char lead)
{
    switch (lead) {
    case 0x00 ... 0x7f:
        return 1;
    case 0xc2 ... 0xdf:
        return 2;
    case 0xe0 ... 0xef:
        return 3;
    case 0xf0 ... 0xf4:
        return 4;
    default:
        return 0;
    }
}

size_t irl_utf8_size(const char *bytes, size_t length)
{
    const unsigned char *u = (const unsigned char *)bytes;
    size_t size = announced_size(u[0]);
    if (size > length)
        return 0;
    for (size_t i = 1; i < size; i++)
        if (!is_continuation(bytes[i]))
            return 0;
    // Overlong forms, surrogates, and what is past U+10FFFF.
    if (size > 2 && ((u[0] == 0xe0 && u[1] < 0xa0) || (u[0] == 0xed && u[1] >= 0xa0) ||
                     (u[0] == 0xf0 && u[1] < 0x90) || (u[0] == 0xf4 && u[1] >= 0x90)))
        return 0;
    return size;
}

size_t irl_utf8_count(const char *text, size_t length)
{
    size_t count = 0;
    for (size_t i = 0; i < length; i++)
        count += !is_continuation(text[i]);
    return count;
}

size_t irl_utf8_prefix(const char *text, size_t length, size_t characters)
{
    for (size_t i = 0; i < length; i++)
        if (!is_continuation(text[i]) && characters-- == 0)
            return i;
    return length;
}

size_t irl_utf8_whole(const char *bytes, size_t length)
{
    for (size_t back = 1; back <= 3 && back <= length; back++)
        if (!is_continuation(bytes[length - back]))
            return announced_size(bytes[length - back]) > back ? length - back : length;
    return length;
}

static char read_digits(const char **cursor, const char *digits, size_t most, int base)
{
    char number[4] = "";
    size_t count = strspn(*cursor, digits);
    count = IRL_MIN(count, most);
    memcpy(number, *cursor, count);
    *cursor += count;
    return (char)strtol(number, NULL, base);
}

char irl_unescape(const char **cursor)
{
    char first = **cursor;
    if (!first)
        return '\\';
    if (first >= '0' && first <= '7')
        return read_digits(cursor, "01234567", 3, 8);
    ++*cursor;
    if (first == 'x' && isxdigit((unsigned char)**cursor))
        return read_digits(cursor, "0123456789abcdefABCDEF", 2, 16);
    const char *known = strchr(escapes, first);
    if (known)
        return escaped[known - escapes];
    return first;
}

bool irl_ends_with(const char *text, const char *suffix)
{
    size_t length = text ? strlen(text) : 0, size = strlen(suffix);
    return text && length >= size && strcmp(text + length - size, suffix) == 0;
}

bool irl_matches(const char *pattern, const char *text)
{
    const char *after_star = NULL, *retry = NULL;
    while (*text) {
        if (*pattern == '*') {
            after_star = ++pattern;
            retry = text;
        } else if (*pattern == *text) {
            pattern++;
            text++;
        } else if (after_star) {
            pattern = after_star;
            text = ++retry;
        } else {
            return false;
        }
    }
    return !pattern[strspn(pattern, "*")];
}

// The "optimal string alignment" distance: cost[i][j] is that of the first i and j letters.
size_t irl_edit_distance(const char *a, const char *b)
{
    enum { WORD_LIMIT = 64 };
    uint8_t cost[WORD_LIMIT + 1][WORD_LIMIT + 1] = {0};
    size_t rows = strnlen(a, WORD_LIMIT), columns = strnlen(b, WORD_LIMIT);
    for (size_t i = 0; i <= rows; i++)
        for (size_t j = 0; j <= columns; j++) {
            size_t best = i + j;
            if (i && j)
                best = IRL_MIN(cost[i - 1][j - 1] + (strncasecmp(a + i - 1, b + j - 1, 1) != 0),
                               IRL_MIN(cost[i - 1][j], cost[i][j - 1]) + 1);
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
                best = IRL_MIN(best, cost[i - 2][j - 2] + 1U);
            cost[i][j] = best;
        }
    return cost[rows][columns];
}

bool irl_matches_one_of(const irl_strings *patterns, const char *text)
{
    IRL_EACH(pattern, patterns)
        if (irl_matches(*pattern, text))
            return true;
    return false;
}

bool irl_among(const char *word, const char *words)
{
    size_t length = word && !strchr(word, ' ') ? strlen(word) : 0;
    for (const char *at = words; length && (at = strstr(at, word)); at += length)
        if ((at == words || at[-1] == ' ') && (!at[length] || at[length] == ' '))
            return true;
    return false;
}

bool irl_is_version(const char *text)
{
    unsigned dots = 0;
    if (!isdigit((unsigned char)*text))
        return false;
    for (; isalnum((unsigned char)*text) || (*text && strchr(".+-", *text)); text++)
        dots += *text == '.';
    return !*text && dots >= 2;
}

bool irl_is_word_char(char c)
{
    return isalnum((unsigned char)c) || c == '_' || c == '$' || (c & 0x80);
}

const char *irl_basename(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

const char *irl_line_start(const char *text, int line)
{
    for (; line > 1 && *text; line--) {
        text = strchrnul(text, '\n');
        text += *text != '\0';
    }
    return text;
}
