// Code objects, and their tables of lines.
#include "code.h"

enum { UNIT_LIMIT = 1 << 24, TABLE_LIMIT = 1 << 26 };
enum { FLAG_FUNCTION = 0x1, FLAG_GENERATOR = 0x20, FLAGS_OF_COROUTINES = 0x80 | 0x100 | 0x200 };

bool irl_py_read_code(const struct irl_py *py, uint64_t address, struct irl_py_code *ret)
{
    const struct irl_py_layout *layout = py->layout;
    if (!irl_py_is(py, address, PY_CODE))
        return false;
    int32_t flags = irl_py_int32(py, address + layout->code_flags);
    *ret = (struct irl_py_code){.address = address,
                                .name = irl_py_word(py, address + layout->code_name),
                                .file = irl_py_word(py, address + layout->code_file),
                                .first_line = irl_py_int32(py, address + layout->code_first_line),
                                .is_function = flags & FLAG_FUNCTION,
                                .is_generator = flags & (FLAG_GENERATOR | FLAGS_OF_COROUTINES),
                                .is_coroutine = flags & FLAGS_OF_COROUTINES};
    uint64_t units;
    if (layout->minor == 10) { // its bytecode is an object of its own
        uint64_t bytes = irl_py_word(py, address + layout->code_start);
        ret->start = bytes + PY_BYTES_DATA;
        units = irl_py_word(py, bytes + PY_OBJECT_BODY) / PY_CODE_UNIT;
    } else {
        ret->start = address + layout->code_start;
        units = irl_py_word(py, address + PY_OBJECT_BODY);
        ret->first_traceable = irl_py_int32(py, address + layout->code_first_traceable) + 1;
    }
    ret->units = (uint32_t)units;
    return units <= UNIT_LIMIT && irl_py_extends(py, ret->file, PY_STR);
}

struct table_reader {
    const struct irl_py *py;
    const struct irl_py_code *code;
    const uint8_t *at, *end;
    int64_t line;
    uint64_t signature; // of the last entry
    irl_py_pieces pieces;
};

static uint8_t argument_at(const struct table_reader *reader, uint32_t unit)
{
    return irl_py_byte(reader->py, reader->code->start + (uint64_t)unit * PY_CODE_UNIT + 1);
}

static void add_entry(struct table_reader *reader, uint32_t units, bool has_line,
                      uint64_t signature)
{
    irl_py_pieces *pieces = &reader->pieces;
    struct irl_py_piece *last = pieces->count ? &pieces->at[pieces->count - 1] : NULL;
    uint32_t first = last ? last->end : 0;
    int line = has_line && reader->line > 0 && reader->line <= INT32_MAX ? (int)reader->line : 0;
    // Two copies of a `finally` may follow each other.
    bool is_copy = last && signature == last->signature && signature != reader->signature &&
                   reader->py->layout->minor > 10 &&
                   argument_at(reader, first) == argument_at(reader, last->first);
    reader->signature = signature;
    // What sets the frame up has the line of `def`, which may have a statement too.
    if (last && last->line == line && first != reader->code->first_traceable && !is_copy)
        last->end += units;
    else if (units)
        IRL_PUSH(&reader->py->stop->arena, pieces, {first, first + units, line, signature});
}

// 3.10 has pairs: a count of bytes, and a change of line.
static void read_pairs(struct table_reader *reader)
{
    for (; reader->at + 1 < reader->end; reader->at += 2) {
        int change = reader->at[1] - (reader->at[1] > INT8_MAX) * (UINT8_MAX + 1); // it has a sign
        if (change != INT8_MIN)
            reader->line += change;
        add_entry(reader, reader->at[0] / PY_CODE_UNIT, change != INT8_MIN, 0);
    }
}

static unsigned read_byte(struct table_reader *reader)
{
    return reader->at < reader->end ? *reader->at++ : 0;
}

// Six bits to a byte, lowest first.
static uint64_t read_varint(struct table_reader *reader)
{
    enum { MORE = 0x40 };
    uint64_t bits = 0;
    for (unsigned shift = 0, byte = MORE; byte & MORE && shift < 32; shift += 6) {
        byte = read_byte(reader);
        bits |= (uint64_t)(byte & (MORE - 1)) << shift;
    }
    return bits;
}

static int64_t read_signed(struct table_reader *reader)
{
    int64_t bits = (int64_t)read_varint(reader);
    return bits & 1 ? -(bits >> 1) : bits >> 1;
}

// From 3.11, an entry has a form, a length, a change of line, and a span of the source.
static void read_location(struct table_reader *reader)
{
    enum { ONE_LINE = 10, NO_COLUMNS = 13, LONG = 14, NO_LINE = 15 };
    unsigned head = read_byte(reader), form = head >> 3 & 15;
    struct {
        uint64_t more_lines, column, end_column;
    } span = {0};
    if (form < ONE_LINE) {
        unsigned columns = read_byte(reader);
        span.column = form << 3 | columns >> 4;
        span.end_column = span.column + (columns & 15);
    } else if (form < NO_COLUMNS) {
        reader->line += form - ONE_LINE;
        span.column = read_byte(reader);
        span.end_column = read_byte(reader);
    } else if (form != NO_LINE) {
        reader->line += read_signed(reader);
    }
    if (form == LONG) {
        span.more_lines = read_varint(reader);
        span.column = read_varint(reader) - 1;
        span.end_column = read_varint(reader) - 1;
    }
    add_entry(reader, (head & 7) + 1, form != NO_LINE, irl_hash(0, &span, sizeof span));
}

irl_py_pieces irl_py_pieces_of(const struct irl_py *py, const struct irl_py_code *code)
{
    uint64_t table = irl_py_word(py, code->address + py->layout->code_lines);
    uint64_t size = irl_py_word(py, table + PY_OBJECT_BODY);
    if (!irl_py_is(py, table, PY_BYTES) || size > TABLE_LIMIT)
        return (irl_py_pieces){0};
    IRL_AUTO_FREE uint8_t *bytes = irl_alloc(size + 1);
    struct table_reader reader = {py, code, bytes, bytes + size, code->first_line};
    if (!irl_read(py->stop, table + PY_BYTES_DATA, bytes, size))
        return (irl_py_pieces){0};
    if (py->layout->minor == 10)
        read_pairs(&reader);
    else
        while (reader.at < reader.end)
            read_location(&reader);
    return reader.pieces;
}

const struct irl_py_piece *irl_py_piece_at(const irl_py_pieces *pieces, int64_t unit)
{
    size_t rank = unit < 0 ? 0 : IRL_RANK(pieces, first, (uint64_t)unit);
    return rank && unit < pieces->at[rank - 1].end ? &pieces->at[rank - 1] : NULL;
}
