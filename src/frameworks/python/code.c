// CPython's code objects: their names, and their tables of lines.
#include "layout.h"

enum { TEXT_LIMIT = 4096, TABLE_LIMIT = 1 << 24, OBJECT_SIZE = 16, BYTES_DATA = 32 };
enum { UNICODE_STATE = 32, STATE_COMPACT = 1 << 5, STATE_ASCII = 1 << 6 };

// The forms of an entry in a table of lines. Those below the first stay on the same line.
enum { ONE_LINE = 10, NO_COLUMNS = 13, NO_LINE = 15, ENTRY_START = 0x80 };

static void add_character(struct irl_buf *text, uint32_t character)
{
    if (character >= 0xdc80 && character <= 0xdcff) // stands for a byte of a path that is no UTF-8
        irl_buf_putc(text, (char)character);
    else
        irl_buf_add_codepoint(text, character);
}

// The `str` that `slot` points to, as UTF-8; NULL if there is none.
static const char *read_text(const struct irl_python *python, uint64_t slot)
{
    struct irl_stop *stop = python->stop;
    uint64_t object, length;
    uint8_t state;
    if (!irl_read_word(stop, slot, &object) ||
        !irl_read_word(stop, object + OBJECT_SIZE, &length) || length > TEXT_LIMIT ||
        !irl_read(stop, object + UNICODE_STATE, &state, sizeof state) || !(state & STATE_COMPACT))
        return NULL;
    unsigned width = state >> 2 & 7;
    if (width != 1 && width != 2 && width != 4)
        return NULL;
    uint64_t start =
        object + (state & STATE_ASCII ? python->layout->ascii_text : python->layout->unicode_text);
    IRL_AUTO_BUF text = {0};
    for (uint64_t i = 0; i < length; i++) {
        uint32_t character = 0;
        if (!irl_read(stop, start + i * width, &character, width))
            return NULL;
        add_character(&text, character);
    }
    return irl_arena_strdup(python->arena, irl_buf_text(&text));
}

// Six bits to a byte, lowest first; the lowest of all is the sign.
static int64_t read_signed(const uint8_t *at, const uint8_t *end)
{
    int64_t bits = 0;
    for (unsigned shift = 0; at < end && shift < 32; shift += 6) {
        bits |= (int64_t)(*at & 0x3f) << shift;
        if (!(*at++ & 0x40))
            break;
    }
    return bits & 1 ? -(bits >> 1) : bits >> 1;
}

// An instruction that has no line of its own gets that of the one before it. 0 past the end.
static int line_of(const uint8_t *at, const uint8_t *end, int64_t line, uint64_t unit)
{
    for (uint64_t covered = 0; at < end; at++) {
        if (!(*at & ENTRY_START))
            continue;
        unsigned form = *at >> 3 & 15;
        if (form >= ONE_LINE && form != NO_LINE)
            line += form < NO_COLUMNS ? form - ONE_LINE : read_signed(at + 1, end);
        covered += (*at & 7) + 1;
        if (unit < covered)
            return line > 0 && line <= INT32_MAX ? (int)line : 0;
    }
    return 0;
}

static int read_line(const struct irl_python *python, uint64_t code, uint64_t unit)
{
    struct irl_stop *stop = python->stop;
    uint64_t object, size;
    int32_t first;
    if (!irl_read(stop, code + python->layout->code_first_line, &first, sizeof first) ||
        !irl_read_word(stop, code + python->layout->code_lines, &object) ||
        !irl_read_word(stop, object + OBJECT_SIZE, &size) || size > TABLE_LIMIT)
        return 0;
    IRL_AUTO_FREE uint8_t *table = irl_alloc(size + 1);
    return irl_read(stop, object + BYTES_DATA, table, size)
               ? line_of(table, table + size, first, unit)
               : 0;
}

bool irl_python_describe(const struct irl_python *python, uint64_t code, uint64_t unit,
                         struct irl_python_call *call)
{
    call->name = read_text(python, code + python->layout->code_name);
    call->source.file = read_text(python, code + python->layout->code_file);
    call->source.line = read_line(python, code, unit);
    return call->name && call->source.file;
}
