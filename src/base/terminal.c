// The one place that writes to a terminal.
#include "irlens/terminal.h"

// Of a valid UTF-8 character of @p size bytes.
static uint32_t codepoint_at(const char *bytes, size_t size)
{
    static const unsigned char bits_of_lead[] = {0, 0x7f, 0x1f, 0x0f, 0x07};
    uint32_t codepoint = bytes[0] & bits_of_lead[size];
    for (size_t i = 1; i < size; i++)
        codepoint = codepoint << 6 | (bytes[i] & 0x3f);
    return codepoint;
}

static bool is_control(uint32_t codepoint)
{
    static const struct {
        uint32_t first, last;
    } ranges[] = {
        {0x00, 0x1f},     // C0
        {0x7f, 0x9f},     // DEL and C1, of which U+009B does what ESC [ does
        {0x2028, 0x202e}, // line and paragraph separators; overrides of the text's direction
        {0x2066, 0x2069}, // isolates, which also turn the rest of a line around
    };
    for (size_t i = 0; i < IRL_COUNT(ranges); i++)
        if (codepoint >= ranges[i].first && codepoint <= ranges[i].last)
            return true;
    return false;
}

// From DEL on, an escape is one that JSON has too: cJSON leaves those characters as they are.
static void add_escape(struct irl_buf *buf, uint32_t codepoint)
{
    if (codepoint == '\n')
        irl_buf_puts(buf, "\\n");
    else if (codepoint == '\r')
        irl_buf_puts(buf, "\\r");
    else if (codepoint == '\t')
        irl_buf_puts(buf, "\\t");
    else if (codepoint < ' ')
        irl_buf_printf(buf, "\\x%02" PRIx32, codepoint);
    else
        irl_buf_printf(buf, "\\u%04" PRIx32, codepoint);
}

void irl_buf_add_printable(struct irl_buf *buf, const char *bytes, size_t length)
{
    size_t added = 0;
    for (size_t at = 0, size; at < length; at += size) {
        size = 1;
        if (bytes[at] >= ' ' && bytes[at] <= '~')
            continue;
        size_t valid = irl_utf8_size(bytes + at, length - at);
        size = IRL_MAX(valid, 1);
        if (valid && !is_control(codepoint_at(bytes + at, size)))
            continue;
        irl_buf_add(buf, bytes + added, at - added);
        if (valid)
            add_escape(buf, codepoint_at(bytes + at, size));
        else
            irl_buf_printf(buf, "\\x%02x", (unsigned char)bytes[at]);
        added = at + size;
    }
    irl_buf_add(buf, bytes + added, length - added);
}

void irl_buf_add_printable_lines(struct irl_buf *buf, const char *text)
{
    for (;; text++) {
        size_t length = strcspn(text, "\n\t");
        irl_buf_add_printable(buf, text, length);
        text += length;
        if (!*text)
            return;
        irl_buf_putc(buf, *text);
    }
}

void irl_terminal_printf(FILE *stream, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    IRL_AUTO_FREE char *text = irl_vformat(format, args);
    va_end(args);
    bool ends_line = irl_ends_with(format, "\n");
    IRL_AUTO_BUF line = {0};
    irl_buf_add_printable(&line, text, strlen(text) - ends_line);
    if (ends_line)
        irl_buf_putc(&line, '\n');
    fputs(line.data, stream);
}

void irl_terminal_lines(FILE *stream, const char *text)
{
    IRL_AUTO_BUF lines = {0};
    irl_buf_add_printable_lines(&lines, text);
    fputs(lines.data, stream);
}

void irl_complain(const char *format, ...)
{
    va_list args;
    va_start(args, format);
    IRL_AUTO_FREE char *message = irl_vformat(format, args);
    va_end(args);
    irl_terminal_printf(stderr, "irlens: %s\n", message);
}

void irl_complain_plainly(const char *message)
{
    fprintf(stderr, "irlens: %s\n", message);
}

void irl_terminal_output(const char *category, const char *text)
{
    if (irl_equal(category, "console"))
        irl_terminal_printf(stderr, "%.*s\n", (int)strlen(text) - irl_ends_with(text, "\n"), text);
    else
        fputs(text, stderr);
}

void irl_terminal_pass_on(const char *bytes, size_t length)
{
    fwrite(bytes, 1, length, stderr);
}

void irl_terminal_control(FILE *stream, const char *sequence)
{
    fprintf(stream, "\033[%s", sequence);
}

void irl_terminal_erase_line(FILE *stream)
{
    fputc('\r', stream);
    irl_terminal_control(stream, "K");
}

void irl_terminal_put_made(FILE *stream, const char *text)
{
    fputs(text, stream);
}
