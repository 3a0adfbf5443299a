// Frames: which C frame runs each, and their variables. Every entry into the interpreter leaves a
// record on the C stack, so an address tells, with no symbol and no thread id.
#include "code.h"

enum {
    RECORD_LIMIT = 1 << 20,
    THREAD_STATE_SIZE = 512,
    OWNED_BY_GENERATOR = 1,
    OWNED_BY_C_STACK = 3
};

// From 3.14, a frame's references have flags in their lowest bits.
static uint64_t reference_at(const struct irl_py *py, uint64_t address)
{
    return irl_py_word(py, address) & ~UINT64_C(3);
}

// Whether a list goes on at @p record. A damaged one may be a ring.
static bool visit(size_t *visited, uint64_t record)
{
    return record && ++*visited <= RECORD_LIMIT && !irl_interrupted();
}

// From 3.12, such a frame marks each entry into the interpreter.
static bool is_on_c_stack(const struct irl_py *py, uint64_t frame)
{
    return py->layout->minor >= 12 &&
           irl_py_byte(py, frame + py->layout->frame_owner) >= OWNED_BY_C_STACK;
}

static irl_addresses follow(const struct irl_py *py, uint64_t first, unsigned link, size_t *visited)
{
    irl_addresses list = {0};
    for (uint64_t at = first; visit(visited, at); at = irl_py_word(py, at + link))
        IRL_PUSH(&py->stop->arena, &list, at);
    return list;
}

static void add_runs(const struct irl_py *py, uint64_t thread, size_t *visited, irl_py_runs *into)
{
    const struct irl_py_layout *layout = py->layout;
    struct irl_arena *arena = &py->stop->arena;
    irl_addresses frames = {0}, cframes = {0};
    if (layout->thread_frame)
        frames = follow(py, irl_py_word(py, thread + layout->thread_frame), layout->frame_previous,
                        visited);
    // The outermost record is part of the thread's state, and in 3.10 its link is never set.
    for (uint64_t at = layout->thread_cframe ? irl_py_word(py, thread + layout->thread_cframe) : 0;
         at - thread >= THREAD_STATE_SIZE && visit(visited, at);
         at = irl_py_word(py, at + layout->cframe_previous))
        IRL_PUSH(arena, &cframes, at);
    if (layout->minor == 10) {
        // Each call has a C frame. The innermost may be in only one of the lists yet.
        for (size_t left = IRL_MIN(frames.count, cframes.count); left > 0; left--)
            IRL_PUSH(arena, into,
                     {cframes.at[cframes.count - left], frames.at[frames.count - left]});
        return;
    }
    IRL_EACH(cframe, &cframes)
        IRL_PUSH(arena, into, {*cframe, irl_py_word(py, *cframe + layout->cframe_frame)});
    for (size_t i = 0, innermost = 0; i < frames.count; i++)
        if (is_on_c_stack(py, frames.at[i])) {
            IRL_PUSH(arena, into, {frames.at[i], frames.at[innermost]});
            innermost = i + 1;
        }
}

irl_addresses irl_py_interpreters(const struct irl_py *py)
{
    return follow(py, irl_py_word(py, py->cpython->runtime + py->layout->runtime_interpreters),
                  py->layout->interpreter_next, &(size_t){0});
}

irl_py_runs irl_py_all_runs(const struct irl_py *py)
{
    irl_py_runs runs = {0};
    size_t visited = 0;
    irl_addresses interpreters = irl_py_interpreters(py);
    IRL_EACH(interpreter, &interpreters) {
        irl_addresses threads =
            follow(py, irl_py_word(py, *interpreter + py->layout->interpreter_threads),
                   py->layout->thread_next, &visited);
        IRL_EACH(thread, &threads)
            add_runs(py, *thread, &visited, &runs);
    }
    return runs;
}

bool irl_py_read_call(const struct irl_py *py, uint64_t frame, struct irl_py_call *ret)
{
    const struct irl_py_layout *layout = py->layout;
    ret->frame = frame;
    if (!irl_py_read_code(py, reference_at(py, frame + layout->frame_code), &ret->code))
        return false;
    uint64_t instruction = frame + layout->frame_instruction;
    if (layout->minor == 10)
        ret->unit = irl_py_int32(py, instruction);
    else
        ret->unit = (int64_t)(irl_py_word(py, instruction) - ret->code.start) / PY_CODE_UNIT;
    return ret->unit >= -1 && ret->unit <= ret->code.units;
}

int irl_py_call_line(const struct irl_py *py, const struct irl_py_call *call)
{
    irl_py_pieces pieces = irl_py_pieces_of(py, &call->code);
    int line = call->code.first_line;
    IRL_EACH(piece, &pieces)
        if (piece->line && piece->first <= call->unit)
            line = piece->line;
    return line;
}

// Python's own tracebacks also leave out a call that has not begun, and its trampolines.
static bool has_begun(const struct irl_py *py, const struct irl_py_call *call)
{
    return call->unit + 1 >= call->code.first_traceable ||
           irl_py_byte(py, call->frame + py->layout->frame_owner) == OWNED_BY_GENERATOR;
}

irl_py_calls irl_py_calls_of(const struct irl_py *py, const struct irl_py_run *run)
{
    const struct irl_py_layout *layout = py->layout;
    irl_py_calls calls = {0};
    size_t visited = 0;
    for (uint64_t frame = run->innermost; visit(&visited, frame);
         frame = irl_py_word(py, frame + layout->frame_previous)) {
        struct irl_py_call call;
        if (is_on_c_stack(py, frame))
            return calls;
        if (!irl_py_read_call(py, frame, &call))
            break;
        if (has_begun(py, &call))
            IRL_PUSH(&py->stop->arena, &calls, call);
        if (layout->minor == 10 ||
            (layout->frame_is_entry && irl_py_byte(py, frame + layout->frame_is_entry)))
            return calls;
    }
    return (irl_py_calls){0};
}

enum { KIND_HIDDEN = 0x10, KIND_CELL = 0x40, KIND_FREE = 0x80 };

// An argument that a closure uses has two places in 3.10, and only the second counts.
static void add_variable(const struct irl_py *py, uint64_t slot, uint64_t name, uint8_t kind,
                         irl_py_variables *into)
{
    struct irl_py_variable variable = {irl_py_text(py, name), reference_at(py, slot),
                                       kind & KIND_HIDDEN};
    if (kind & (KIND_CELL | KIND_FREE) && irl_py_is(py, variable.object, PY_CELL))
        variable.object = irl_py_word(py, variable.object + PY_OBJECT_BODY);
    IRL_EACH(earlier, into)
        if (!earlier->object && irl_equal(earlier->name, variable.name)) {
            *earlier = variable;
            return;
        }
    if (variable.name)
        IRL_PUSH(&py->stop->arena, into, variable);
}

// In a function, the variable of an inlined comprehension is marked only by how it is used.
static bool is_of_comprehension(const struct irl_py *py, const struct irl_py_code *code,
                                size_t index)
{
    const uint8_t saves_it[PY_CODE_UNIT] = {py->layout->opcodes.load_fast_and_clear, index};
    for (uint64_t unit = 0; saves_it[0] && index <= UINT8_MAX && unit < code->units; unit++) {
        uint8_t instruction[PY_CODE_UNIT];
        if (!irl_read(py->stop, code->start + unit * PY_CODE_UNIT, instruction, sizeof instruction))
            break;
        if (memcmp(instruction, saves_it, sizeof saves_it) == 0)
            return true;
    }
    return false;
}

bool irl_py_hides_name(const struct irl_py *py, const struct irl_py_call *call,
                       const irl_py_variables *variables, size_t index)
{
    return !variables->at[index].is_hidden && !is_of_comprehension(py, &call->code, index);
}

irl_py_variables irl_py_variables_of(const struct irl_py *py, const struct irl_py_call *call)
{
    enum { OLD_FREE_NAMES = 80, OLD_CELL_NAMES = 88 };
    const struct irl_py_layout *layout = py->layout;
    uint64_t code = call->code.address, slot = call->frame + layout->frame_variables;
    irl_py_variables variables = {0};
    irl_addresses names = irl_py_tuple(py, irl_py_word(py, code + layout->code_variable_names));
    uint64_t kinds = irl_py_word(py, code + layout->code_variable_kinds) + PY_BYTES_DATA;
    for (size_t i = 0; i < names.count; i++, slot += PY_WORD)
        add_variable(py, slot, names.at[i], layout->minor > 10 ? irl_py_byte(py, kinds + i) : 0,
                     &variables);
    static const unsigned old_lists[] = {OLD_CELL_NAMES, OLD_FREE_NAMES};
    for (size_t list = 0; layout->minor == 10 && list < IRL_COUNT(old_lists); list++) {
        names = irl_py_tuple(py, irl_py_word(py, code + old_lists[list]));
        for (size_t i = 0; i < names.count; i++, slot += PY_WORD)
            add_variable(py, slot, names.at[i], KIND_CELL, &variables);
    }
    return variables;
}
