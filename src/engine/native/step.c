// Steps, which end where GDB's do. A line runs at full speed, with traps on its ways out.
#include "irlens/linespec.h"
#include "native.h"

#include <dwarf.h>

enum { STUB_MOVE_LIMIT = 256 };

static void destroy_stop_at(struct irl_stop **stop)
{
    irl_stop_destroy(*stop);
}
#define AUTO_STOP IRL_CLEANUP(destroy_stop_at) struct irl_stop

static bool enters_calls(const struct irl_native_step *step)
{
    return step->how == IRL_RESUME_STEP_IN || step->how == IRL_RESUME_ENTER;
}

static bool is_by_instruction(const struct irl_native_step *step)
{
    return step->how == IRL_RESUME_STEP_INSTRUCTION || step->how == IRL_RESUME_NEXT_INSTRUCTION;
}

// Not so if a signal's handler or an interrupted system call comes first.
static bool is_at_instruction(struct irl_native_thread *thread)
{
    return thread->news.passed == irl_thread_pc(thread);
}

// ---- Moves. Each gives true, for "the step goes on". ----

static void release_traps(struct irl_native *native)
{
    IRL_EACH(address, &native->step.traps)
        irl_trap_release(native, *address);
    native->step.traps.count = 0;
}

static bool add_trap(struct irl_native *native, uint64_t address)
{
    if (!irl_trap_use(native, address))
        return false;
    IRL_PUSH(NULL, &native->step.traps, address);
    return true;
}

static void begin_move(struct irl_native *native, enum irl_step_phase phase, uint64_t start,
                       uint64_t end)
{
    release_traps(native);
    native->step.phase = phase;
    native->step.start = start;
    native->step.end = end;
}

static bool move_once(struct irl_native *native)
{
    struct irl_native_thread *thread = native->step.thread;
    begin_move(native, IRL_STEP_MOVED, 0, 0);
    if (is_at_instruction(thread))
        irl_native_execute(native, thread);
    else
        thread->steps_once = true;
    thread->steps_once |= thread->stop == IRL_STOPPED_IN_KERNEL;
    if (!thread->steps_once && !thread->news.report && !thread->is_gone)
        irl_native_set_report(native, thread, IRL_REPORT_ARRIVAL);
    return true;
}

// Recursion may come to the same place, with a lower stack pointer than @p sp.
static bool run_to(struct irl_native *native, enum irl_step_phase phase, uint64_t pc, uint64_t sp)
{
    begin_move(native, phase, pc, sp);
    return add_trap(native, pc);
}

static bool move_over(struct irl_native *native, enum irl_step_phase after_call)
{
    struct irl_native_thread *thread = native->step.thread;
    struct irl_decoded next;
    if (!is_at_instruction(thread) || !irl_native_decode(native, irl_thread_pc(thread), &next) ||
        next.flow != IRL_FLOW_CALL)
        return move_once(native);
    return run_to(native, after_call, next.address + next.size,
                  thread->state.registers.values[irl_arch.sp]);
}

// To the first frame whose CFA is at least @p cfa. If there is none, the program just runs.
static bool run_back_to(struct irl_native *native, const struct irl_frame *top, uint64_t cfa,
                        enum irl_step_phase phase)
{
    const struct irl_frame *frame;
    for (size_t i = top->depth + 1; (frame = irl_stack_frame(top->stop, top->thread, i)); i++)
        if (!frame->is_tail_call && (frame->cfa >= cfa || !frame->cfa))
            return run_to(native, phase, frame->pc,
                          irl_frame_registers(frame)->values[irl_arch.sp]);
    irl_native_step_end(native);
    return true;
}

// Only running it tells where such an instruction leads.
static bool may_leave(const struct irl_native_step *step, const struct irl_decoded *instruction)
{
    return instruction->flow == IRL_FLOW_AWAY ||
           (instruction->flow == IRL_FLOW_CALL && enters_calls(step));
}

static bool run_range(struct irl_native *native, uint64_t start, uint64_t end)
{
    struct irl_native_step *step = &native->step;
    struct irl_decoded each;
    if (is_at_instruction(step->thread) &&
        (!irl_native_decode(native, irl_thread_pc(step->thread), &each) || may_leave(step, &each)))
        return move_once(native);
    begin_move(native, IRL_STEP_IN_RANGE, start, end);
    uint64_t at = start;
    for (; at < end && irl_native_decode(native, at, &each); at += each.size) {
        if (may_leave(step, &each))
            add_trap(native, at);
        else if (each.flow == IRL_FLOW_JUMP && (each.target < start || each.target >= end))
            add_trap(native, each.target);
    }
    add_trap(native, at);
    return true;
}

// ---- Lines ----

// Where a row with the step's own line number may still end it, the range ends at the next
// statement.
static bool run_line(struct irl_native *native, struct irl_frame *frame,
                     const struct irl_line *line)
{
    struct irl_native_step *step = &native->step;
    if (line->line == step->line &&
        !(enters_calls(step) && irl_frame_declarations(frame)->optimized))
        return run_range(native, line->start, line->end);
    irl_lines later = {0};
    irl_module_statements(frame->module, frame->pc + 1, line->end, &frame->stop->arena, &later);
    return run_range(native, frame->pc, later.count ? later.at[0].start : line->end);
}

static void set_origin(struct irl_native_step *step, const struct irl_frame *frame,
                       const struct irl_line *line)
{
    step->cfa = frame->cfa;
    step->function = frame->function.addr;
    step->depth = frame->depth;
    step->file = line->file;
    step->line = line->line;
}

static bool is_origin_line(const struct irl_native_step *step, const struct irl_line *line)
{
    return line->line == step->line && irl_equal(line->file, step->file);
}

// Whether @p frame is the step's own, or a call that is inlined in that.
static bool is_in_origin(const struct irl_native_step *step, const struct irl_frame *frame)
{
    if (frame->cfa != step->cfa || frame->depth < step->depth)
        return false;
    const struct irl_frame *own =
        irl_stack_frame(frame->stop, frame->thread, frame->depth - step->depth);
    return own && own->function.addr == step->function;
}

static bool starts_statement(const struct irl_frame *frame)
{
    irl_lines here = {0};
    irl_module_statements(frame->module, frame->pc, frame->pc + 1, &frame->stop->arena, &here);
    return here.count > 0;
}

static size_t inlined_calls_at(const struct irl_frame *frame)
{
    size_t calls = 0;
    IRL_EACH(scope, irl_module_scopes_at(frame->module, frame->pc))
        calls += dwarf_tag(scope) == DW_TAG_inlined_subroutine;
    return calls;
}

// With no move: the thread stands at its first instruction already.
static bool enter_inlined_call(struct irl_native *native, size_t depth)
{
    native->engine.unbegun_depth = depth + 1;
    return false;
}

// In the physical frame that the step began in, or outside it.
static bool go_on_by_line(struct irl_native *native, struct irl_frame *frame)
{
    struct irl_native_step *step = &native->step;
    struct irl_line line;
    if (!frame->module || !irl_module_line_at(frame->module, frame->pc, 0, &line))
        return false;
    bool in_origin = is_in_origin(step, frame),
         in_inlined = in_origin && frame->depth > step->depth;
    if (step->how == IRL_RESUME_STEP_OUT)
        return in_origin && run_line(native, frame, &line);
    if (in_inlined)
        return !enters_calls(step) && run_line(native, frame, &line);
    if (in_origin && inlined_calls_at(frame) > frame->depth) { // one begins here
        if (!is_origin_line(step, &frame->source))
            return false;
        return enters_calls(step) ? enter_inlined_call(native, frame->depth + 1)
                                  : run_line(native, frame, &line);
    }
    bool is_other_line = !is_origin_line(step, &line);
    if (is_other_line && starts_statement(frame))
        return false;
    // The rest of a line that is entered in its middle belongs to the step. A piece of another
    // statement that was moved here changes nothing.
    bool is_moved_piece = is_other_line && line.start == frame->pc;
    if (!is_moved_piece || !in_origin)
        set_origin(step, frame, &line);
    if (is_moved_piece && !in_origin) // after a return: that statement has yet to begin
        step->line = 0;
    return run_line(native, frame, &line);
}

// A call to another module goes through a stub, and the first time through the loader too.
static bool is_in_stub(struct irl_native *native, const struct irl_frame *frame)
{
    struct irl_native_step *step = &native->step;
    struct irl_modules *modules = frame->stop->modules;
    bool in_loader = frame->module &&
                     frame->module == irl_modules_at(modules, native->loader_trap) &&
                     frame->module != native->target->executable;
    uint8_t code[IRL_SCRATCH_BYTES];
    bool is_stub;
    if (step->stub_moves && in_loader)
        is_stub = true;
    else if (frame->has_debug || irl_modules_symbol_at(modules, frame->pc, NULL))
        is_stub = false;
    else if (step->stub_moves)
        is_stub = frame->module == step->stub_module;
    else
        is_stub = irl_arch_stub_slot(code, irl_native_read(native, frame->pc, sizeof code, code),
                                     frame->pc) != 0;
    if (!step->stub_moves)
        step->stub_module = frame->module;
    step->stub_moves = is_stub && step->stub_moves < STUB_MOVE_LIMIT ? step->stub_moves + 1 : 0;
    return step->stub_moves > 0;
}

static bool go_on_in_callee(struct irl_native *native, const struct irl_frame *frame)
{
    struct irl_native_step *step = &native->step;
    if (!frame->source.file)
        return step->how != IRL_RESUME_ENTER &&
               run_back_to(native, frame, step->cfa, IRL_STEP_RETURNING);
    uint64_t body = irl_module_function_body(frame->module, frame->pc);
    return body > frame->pc && run_to(native, IRL_STEP_ARRIVING, body, 0);
}

static bool look_around(struct irl_native *native)
{
    struct irl_native_step *step = &native->step;
    AUTO_STOP *stop = irl_stop_create(native->target, step->thread->id);
    struct irl_frame *frame = irl_stack_frame(stop, stop->thread, 0);
    if (!frame)
        return false;
    bool may_have_called =
        enters_calls(step) && (step->phase == IRL_STEP_MOVED || step->stub_moves);
    if (enters_calls(step) && is_in_stub(native, frame))
        return move_over(native, IRL_STEP_RETURNING);
    if (frame->cfa && frame->cfa < step->cfa)
        return may_have_called ? go_on_in_callee(native, frame)
                               : run_back_to(native, frame, step->cfa, IRL_STEP_RETURNING);
    if (step->phase == IRL_STEP_IN_RANGE && frame->pc >= step->start && frame->pc < step->end)
        return move_once(native);
    return go_on_by_line(native, frame);
}

// It starts from the frame and the line that the user sees.
static bool first_move(struct irl_native *native, size_t unbegun_depth)
{
    struct irl_native_step *step = &native->step;
    struct irl_native_thread *thread = step->thread;
    AUTO_STOP *stop = irl_stop_create(native->target, thread->id);
    stop->line = step->line;
    stop->at_statement = is_at_instruction(thread);
    native->engine.unbegun_depth = unbegun_depth;
    struct irl_frame *frame = irl_stack_frame(stop, thread->id, 0);
    native->engine.unbegun_depth = 1;
    if (!frame)
        return false;
    set_origin(step, frame, &frame->source);
    struct irl_line line;
    if (step->how == IRL_RESUME_STEP_OUT && !frame->depth)
        return run_back_to(native, frame, frame->cfa + 1, IRL_STEP_ARRIVING);
    if (enters_calls(step) && thread->news.is_signal_shown) // into its handler
        return move_once(native);
    if (!frame->module || !irl_module_line_at(frame->module, frame->pc, 0, &line))
        return run_back_to(native, frame, frame->cfa + 1, IRL_STEP_RETURNING);
    size_t next_depth = IRL_MAX(frame->depth + 1, unbegun_depth);
    if (enters_calls(step) && next_depth <= inlined_calls_at(frame) && !frame->source.start)
        return enter_inlined_call(native, next_depth);
    return run_line(native, frame, &line);
}

void irl_native_step_begin(struct irl_native *native, struct irl_native_thread *thread,
                           enum irl_resume how)
{
    irl_native_step_end(native);
    native->step = (struct irl_native_step){thread, how, IRL_STEP_STARTING};
    if (thread == native->current) {
        native->step.line = native->current_line;
        native->step.depth = native->engine.unbegun_depth;
    }
    if (!thread->news.report)
        irl_native_set_report(native, thread, IRL_REPORT_ARRIVAL);
}

bool irl_native_step_on(struct irl_native *native)
{
    struct irl_native_step *step = &native->step;
    const uint64_t *registers = step->thread->state.registers.values;
    native->engine.unbegun_depth = 1;
    if (step->phase == IRL_STEP_STARTING && step->how == IRL_RESUME_NEXT_INSTRUCTION)
        return move_over(native, IRL_STEP_ARRIVING);
    if (step->phase == IRL_STEP_STARTING && (is_by_instruction(step) || !native->target))
        return move_once(native);
    if (step->phase == IRL_STEP_STARTING)
        return first_move(native, step->depth);
    bool awaits_place = step->phase == IRL_STEP_RETURNING || step->phase == IRL_STEP_ARRIVING;
    if (awaits_place &&
        (registers[irl_arch.pc] != step->start || registers[irl_arch.sp] < step->end))
        return true;
    if (step->phase == IRL_STEP_ARRIVING || is_by_instruction(step) || !native->target)
        return false;
    return look_around(native);
}

void irl_native_step_end(struct irl_native *native)
{
    if (!native->step.thread)
        return;
    release_traps(native);
    free(native->step.traps.at);
    native->step.thread->steps_once = false;
    native->step = (struct irl_native_step){0};
}
