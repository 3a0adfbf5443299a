// Which Python calls belong to which C frame. Each entry into the interpreter leaves a record on
// the C stack, so an address tells, with no symbol and no thread id.
#include "layout.h"

enum { RECORD_LIMIT = 1 << 20, OBJECT_TYPE = 8, CODE_UNIT = 2 };
enum { OWNED_BY_GENERATOR = 1, OWNED_BY_C_STACK = 3 };

// The calls that one entry into the interpreter has made without leaving it.
struct irl_python_run {
    uint64_t anchor; // on the C stack
    uint64_t innermost;
};

// clang-format off
static const struct irl_python_layout layouts[] = {
    {.minor = 11, .runtime_interpreters = 40, .interpreter_next = 0, .interpreter_threads = 16,
     .thread_next = 8, .thread_frame = 56, .has_cframes = true, .cframe_frame = 8,
     .cframe_previous = 16, .frame_code = 32, .frame_previous = 48, .frame_instruction = 56,
     .frame_owner = 69, .frame_is_entry = 68, .code_first_line = 72, .code_file = 112,
     .code_name = 128, .code_lines = 136, .code_first_traceable = 168, .code_start = 184,
     .ascii_text = 48, .unicode_text = 72},
    {.minor = 12, .runtime_interpreters = 40, .interpreter_next = 0, .interpreter_threads = 72,
     .thread_next = 8, .thread_frame = 56, .has_cframes = true, .cframe_frame = 0,
     .cframe_previous = 8, .frame_code = 0, .frame_previous = 8, .frame_instruction = 56,
     .frame_owner = 70, .code_first_line = 68, .code_file = 112, .code_name = 128,
     .code_lines = 136, .code_first_traceable = 176, .code_start = 192, .ascii_text = 40,
     .unicode_text = 56},
    {.minor = 13, .describes_itself = true, .runtime_interpreters = 40, .interpreter_next = 64,
     .interpreter_threads = 72, .thread_next = 8, .thread_frame = 72, .frame_code = 0,
     .frame_previous = 8, .frame_instruction = 56, .frame_owner = 70, .code_first_line = 68,
     .code_file = 112, .code_name = 128, .code_lines = 136, .code_first_traceable = 184,
     .code_start = 200, .ascii_text = 40, .unicode_text = 56},
};
// clang-format on

// 0 if it cannot be read, which ends a list.
static uint64_t word_at(const struct irl_python *python, uint64_t address)
{
    uint64_t word;
    return irl_read_word(python->stop, address, &word) ? word : 0;
}

static uint8_t byte_at(const struct irl_python *python, uint64_t address)
{
    uint8_t byte = 0;
    irl_read(python->stop, address, &byte, sizeof byte);
    return byte;
}

// Whether a list goes on at `record`. A damaged one may be a ring.
static bool visit(struct irl_python *python, uint64_t record)
{
    if (!record || !python->budget || irl_interrupted())
        return false;
    python->budget--;
    return true;
}

static bool is_on_c_stack(const struct irl_python *python, uint64_t frame)
{
    return byte_at(python, frame + python->layout->frame_owner) == OWNED_BY_C_STACK;
}

static void add_thread(struct irl_python *python, uint64_t thread)
{
    const struct irl_python_layout *layout = python->layout;
    uint64_t at = word_at(python, thread + layout->thread_frame);
    if (layout->has_cframes) {
        for (; visit(python, at); at = word_at(python, at + layout->cframe_previous))
            IRL_PUSH(python->arena, &python->runs,
                     {at, word_at(python, at + layout->cframe_frame)});
        return;
    }
    for (uint64_t innermost = at, previous; visit(python, at); at = previous) {
        previous = word_at(python, at + layout->frame_previous);
        if (is_on_c_stack(python, at)) {
            IRL_PUSH(python->arena, &python->runs, {at, innermost});
            innermost = previous;
        }
    }
}

static void add_threads(struct irl_python *python, uint64_t runtime)
{
    const struct irl_python_layout *layout = python->layout;
    uint64_t first = layout->runtime_interpreters, next = layout->interpreter_next,
             threads = layout->interpreter_threads;
    if (layout->describes_itself) {
        first = word_at(python, runtime + first);
        next = word_at(python, runtime + next);
        threads = word_at(python, runtime + threads);
    }
    for (uint64_t interpreter = word_at(python, runtime + first); visit(python, interpreter);
         interpreter = word_at(python, interpreter + next))
        for (uint64_t thread = word_at(python, interpreter + threads); visit(python, thread);
             thread = word_at(python, thread + layout->thread_next))
            add_thread(python, thread);
}

static void find_interpreter(struct irl_python *python, const struct irl_frame *frame)
{
    // A frame with debug info is named without its module's symbols, which may be many.
    if (frame->has_debug && !strstr(frame->module->name, "python"))
        return;
    if (!irl_module_function(frame->module, "_PyEval_EvalFrameDefault"))
        return;
    struct irl_modules *modules = frame->stop->modules;
    python->stop = frame->stop;
    python->module = frame->module;
    python->code_type = irl_modules_object(modules, "PyCode_Type");
    python->budget = RECORD_LIMIT;
    uint64_t version = word_at(python, irl_modules_object(modules, "Py_Version"));
    for (size_t i = 0; i < IRL_COUNT(layouts); i++)
        if (version >> 16 == (3 << 8 | layouts[i].minor))
            python->layout = &layouts[i];
    if (python->layout)
        add_threads(python, irl_modules_object(modules, "_PyRuntime"));
}

static bool add_call(struct irl_python *python, uint64_t frame, irl_python_calls *into)
{
    const struct irl_python_layout *layout = python->layout;
    uint64_t code = word_at(python, frame + layout->frame_code);
    int32_t first_traceable;
    if (word_at(python, code + OBJECT_TYPE) != python->code_type ||
        !irl_read(python->stop, code + layout->code_first_traceable, &first_traceable,
                  sizeof first_traceable))
        return false;
    int64_t offset =
        (int64_t)(word_at(python, frame + layout->frame_instruction) - code - layout->code_start);
    // Python's own tracebacks also leave out a call that has not begun, and its trampolines.
    if (offset < (int64_t)first_traceable * CODE_UNIT &&
        byte_at(python, frame + layout->frame_owner) != OWNED_BY_GENERATOR)
        return true;
    struct irl_python_call call = {.address = frame};
    if (!irl_python_describe(python, code, IRL_MAX(offset, 0) / CODE_UNIT, &call))
        return false;
    IRL_PUSH(python->arena, into, call);
    return true;
}

static irl_python_calls calls_of(struct irl_python *python, const struct irl_python_run *run)
{
    const struct irl_python_layout *layout = python->layout;
    irl_python_calls calls = {0};
    for (uint64_t frame = run->innermost; visit(python, frame);
         frame = word_at(python, frame + layout->frame_previous)) {
        if (is_on_c_stack(python, frame))
            return calls;
        if (!add_call(python, frame, &calls))
            break;
        if (layout->frame_is_entry && byte_at(python, frame + layout->frame_is_entry))
            return calls;
    }
    return (irl_python_calls){0};
}

irl_python_calls irl_python_calls_in(struct irl_python *python, const struct irl_frame *frame)
{
    if (!frame->module || frame->depth || frame->is_tail_call)
        return (irl_python_calls){0};
    if (!python->module)
        find_interpreter(python, frame);
    uint64_t sp = irl_frame_registers(frame)->values[irl_arch.sp];
    IRL_EACH(run, &python->runs)
        if (frame->module == python->module && run->anchor >= sp && run->anchor < frame->cfa)
            return calls_of(python, run);
    return (irl_python_calls){0};
}
