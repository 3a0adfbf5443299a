// Where a line begins. The bytecode of a statement that spans lines comes back to its first line,
// and the compiler copies some statements, so a line's first instruction is not enough.
#include "running.h"

static bool is_comprehension(const struct irl_py *py, const struct irl_py_code *code)
{
    const char *name = irl_py_text(py, code->name), *dot = name ? strrchr(name, '.') : NULL;
    return irl_among(dot ? dot + 1 : name, "<listcomp> <setcomp> <dictcomp> <genexpr>");
}

// Each turn of a `for` loop comes back to the instruction after the one that makes its iterator.
// A cache may look like that instruction; no harm comes of a start that is never run.
static bool is_loop_head(const struct irl_py *py, const struct irl_py_code *code,
                         const struct irl_py_piece *piece, uint32_t unit)
{
    uint64_t address = code->start + (uint64_t)unit * PY_CODE_UNIT;
    uint8_t before = irl_py_byte(py, address - PY_CODE_UNIT);
    if (unit == piece->first || before != py->layout->opcodes.get_iter)
        return unit > piece->first && before == py->layout->opcodes.get_aiter;
    // From 3.12 a comprehension is such a loop too, but one that ends on the line that it is on.
    return py->layout->minor < 12 || irl_py_byte(py, address) == py->layout->opcodes.extended_arg ||
           unit + irl_py_byte(py, address + 1) + 2 > piece->end;
}

irl_py_line_starts irl_py_line_starts_of(const struct irl_py *py, const struct irl_py_code *code,
                                         struct irl_arena *arena)
{
    bool echoes = code->is_function ? is_comprehension(py, code)
                                    : !irl_py_text_is(py, code->name, "<module>");
    irl_py_pieces pieces = irl_py_pieces_of(py, code);
    irl_py_line_starts starts = {0};
    IRL_EACH(piece, &pieces)
        for (uint32_t unit = piece->first;
             piece->line && unit >= code->first_traceable && unit < piece->end; unit++)
            if (unit == piece->first || is_loop_head(py, code, piece, unit))
                IRL_PUSH(arena, &starts,
                         {unit, piece->line, echoes && piece->line == code->first_line});
    return starts;
}

struct progress {
    uint32_t unit;      // that was last seen
    uint64_t signature; // of the piece with which the line last began
};

bool irl_py_line_begins(struct irl_py_running *running, const struct irl_py *py,
                        const struct irl_py_call *call, const struct irl_py_line_start *start)
{
    irl_py_pieces pieces = irl_py_pieces_of(py, &call->code);
    const struct irl_py_piece *piece = irl_py_piece_at(&pieces, start->unit);
    const struct irl_py_piece *before = irl_py_piece_at(&pieces, call->unit);
    uint64_t parts[] = {call->frame, call->code.address, start->line};
    uint64_t key = irl_hash(0, parts, sizeof parts);
    struct progress *progress = irl_table_get(&running->progress, key);
    // 3.10 has already overwritten the frame's record of the instruction before.
    bool goes_on = py->layout->minor > 10 && before && before->line == start->line &&
                   call->unit < start->unit && call->unit >= call->code.first_traceable;
    // Further on in the bytecode, a line begins again only in a copy of its statement.
    if (progress && start->unit > progress->unit)
        goes_on |= start->unit != piece->first || piece->signature != progress->signature;
    if (!progress) {
        progress = IRL_NEW(&running->progress_arena, struct progress);
        irl_table_put(&running->progress, key, progress);
    }
    progress->unit = start->unit;
    if (!goes_on)
        progress->signature = piece->signature;
    return !goes_on;
}
