// Where a line begins. The bytecode of a statement that spans lines comes back to its first line,
// and the compiler copies some statements, so a line's first instruction is not enough.
#include "running.h"

static bool is_comprehension(const struct irl_py *py, const struct irl_py_code *code)
{
    const char *name = irl_py_text(py, code->name), *dot = name ? strrchr(name, '.') : NULL;
    return irl_among(dot ? dot + 1 : name, "<listcomp> <setcomp> <dictcomp> <genexpr>");
}

enum { OLD_JUMP_ABSOLUTE = 113, OLD_EXTENDED_ARG = 144, BYTE_BITS = 8 };

struct finder {
    const struct irl_py *py;
    const struct irl_py_code *code;
    const uint8_t *bytecode;
    irl_py_pieces pieces;
    bool echoes;
    struct irl_arena *arena;
    irl_py_line_starts starts;
};

static uint8_t opcode_at(const struct finder *finder, uint64_t unit)
{
    return finder->bytecode[unit * PY_CODE_UNIT];
}

static uint8_t argument_at(const struct finder *finder, uint64_t unit)
{
    return finder->bytecode[unit * PY_CODE_UNIT + 1];
}

// 3.10 has no spans, so the opcode must do. `while True` has a NOP at its top, and a jump at its
// end.
static uint64_t signature_of(const struct finder *finder, const struct irl_py_piece *piece,
                             uint32_t unit)
{
    if (finder->py->layout->minor > 10)
        return piece->signature;
    uint8_t opcode = opcode_at(finder, unit);
    return opcode == OLD_JUMP_ABSOLUTE ? finder->py->layout->opcodes.nop : opcode;
}

static void add_start(struct finder *finder, int64_t unit, bool may_be_copy)
{
    const struct irl_py_piece *piece = irl_py_piece_at(&finder->pieces, unit);
    if (piece && piece->line && unit >= finder->code->first_traceable && unit < finder->code->units)
        IRL_PUSH(finder->arena, &finder->starts,
                 {unit, piece->line, may_be_copy ? signature_of(finder, piece, unit) : 0,
                  finder->echoes && piece->line == finder->code->first_line});
}

// In 3.10 every unit is an instruction, so its jumps can be listed.
static void add_old_targets(struct finder *finder)
{
    static const char absolute[] = {111, 112, OLD_JUMP_ABSOLUTE, 114, 115, 121, 0};
    enum { SETUP_FINALLY = 122, JUMP_FORWARD = 110, FOR_ITER = 93 };
    for (uint32_t unit = 0, argument = 0; unit < finder->code->units; unit++) {
        uint8_t opcode = opcode_at(finder, unit);
        argument = argument << BYTE_BITS | argument_at(finder, unit);
        if (opcode == OLD_EXTENDED_ARG)
            continue;
        int64_t target = opcode && strchr(absolute, opcode) ? (int64_t)argument : -1;
        if (opcode == SETUP_FINALLY || opcode == JUMP_FORWARD || opcode == FOR_ITER)
            target = (int64_t)unit + 1 + argument;
        argument = 0;
        const struct irl_py_piece *from = irl_py_piece_at(&finder->pieces, unit);
        const struct irl_py_piece *to = irl_py_piece_at(&finder->pieces, target);
        if (from && to && target != to->first && (target <= unit || from->line != to->line))
            add_start(finder, target, target > unit);
    }
}

// How far after itself a backward jump counts from, or 0. 3.14 jumps to the start of a `while`.
static unsigned backward_base(const struct finder *finder, uint8_t opcode)
{
    enum { JUMP = 140, QUICK_JUMP = 38, FIRST_CONDITIONAL = 173, LAST_CONDITIONAL = 176 };
    enum { JUMP_IN_13 = 77 };
    unsigned minor = finder->py->layout->minor;
    if (minor == 11)
        return opcode == JUMP || opcode == QUICK_JUMP ||
               (opcode >= FIRST_CONDITIONAL && opcode <= LAST_CONDITIONAL);
    if (minor == 13)
        return opcode == JUMP_IN_13 ? 2 : 0; // it has a cache
    return minor == 12 && opcode == JUMP;
}

// Whether the loop of the FOR_ITER at @p unit goes on past @p piece.
static bool leaves_piece(const struct finder *finder, const struct irl_py_piece *piece,
                         uint32_t unit)
{
    return opcode_at(finder, unit) == finder->py->layout->opcodes.extended_arg ||
           unit + argument_at(finder, unit) + 2 > piece->end;
}

// A `for` loop comes back to the instruction after the one that makes its iterator, and a `while`
// on one line to its body. The loops of an inlined comprehension do not count. A cache may look
// like any instruction, but no harm comes of a start that is never run, or only on the way forward.
static void add_loop_heads(struct finder *finder, const struct irl_py_piece *piece)
{
    const struct irl_py_layout *layout = finder->py->layout;
    bool has_comprehension = false;
    for (uint32_t unit = piece->first; unit < IRL_MIN(piece->end, finder->code->units); unit++) {
        uint8_t opcode = opcode_at(finder, unit);
        has_comprehension |= layout->minor >= 12 && opcode == layout->opcodes.load_fast_and_clear;
        bool makes_iterator =
            opcode == layout->opcodes.get_iter || opcode == layout->opcodes.get_aiter;
        if (makes_iterator && unit + 1 < IRL_MIN(piece->end, finder->code->units) &&
            (!has_comprehension || leaves_piece(finder, piece, unit + 1)))
            add_start(finder, unit + 1, false);
        int64_t target = (int64_t)unit + backward_base(finder, opcode) - argument_at(finder, unit);
        const struct irl_py_piece *to = irl_py_piece_at(&finder->pieces, target);
        if (backward_base(finder, opcode) && !has_comprehension && to && to->line == piece->line &&
            target != to->first && to->end >= piece->first)
            add_start(finder, target, false);
    }
}

irl_py_line_starts irl_py_line_starts_of(const struct irl_py *py, const struct irl_py_code *code,
                                         struct irl_arena *arena)
{
    const char *bytecode =
        irl_read_bytes(py->stop, code->start, (size_t)code->units * PY_CODE_UNIT);
    struct finder finder = {py,
                            code,
                            (const uint8_t *)bytecode,
                            irl_py_pieces_of(py, code),
                            code->is_function ? is_comprehension(py, code)
                                              : !irl_py_text_is(py, code->name, "<module>"),
                            arena};
    if (!bytecode)
        return finder.starts;
    IRL_EACH(piece, &finder.pieces)
        if (piece->first < code->units)
            add_start(&finder, piece->first, true);
    if (py->layout->minor == 10)
        add_old_targets(&finder);
    IRL_EACH(piece, &finder.pieces)
        if (py->layout->minor > 10)
            add_loop_heads(&finder, piece);
    return finder.starts;
}

struct progress {
    uint32_t unit;      // that was last seen
    uint64_t signature; // of the piece with which the line last began
};

bool irl_py_line_begins(struct irl_py_running *running, const struct irl_py *py,
                        const struct irl_py_call *call, const struct irl_py_line_start *start)
{
    irl_py_pieces pieces = irl_py_pieces_of(py, &call->code);
    const struct irl_py_piece *before = irl_py_piece_at(&pieces, call->unit);
    uint64_t parts[] = {call->frame, call->code.address, start->line};
    uint64_t key = irl_hash(0, parts, sizeof parts);
    struct progress *progress = irl_table_get(&running->progress, key);
    // 3.10 has already overwritten the frame's record of the instruction before.
    bool goes_on = py->layout->minor > 10 && before && before->line == start->line &&
                   call->unit < start->unit && call->unit >= call->code.first_traceable;
    // Further on in the bytecode, a line begins again only in a copy of its statement.
    if (progress && start->unit > progress->unit)
        goes_on |= !start->signature || start->signature != progress->signature;
    if (!progress) {
        progress = IRL_NEW(&running->progress_arena, struct progress);
        irl_table_put(&running->progress, key, progress);
    }
    progress->unit = start->unit;
    if (!goes_on && start->signature)
        progress->signature = start->signature;
    return !goes_on;
}
