// A thread's frames, with inlined calls as frames of their own, unwound as far as is asked.
#include "internal.h"

enum {
    FRAME_LIMIT = 1 << 20,
    OUTERMOST_KEPT = 1000,
    ENGINE_FRAME_LIMIT = 4096,
    ENGINE_FRAME_SLACK = 32
};

struct stack {
    IRL_VEC(struct irl_frame *) frames;
    struct irl_activation *last; // NULL once the end is reached
    const char *failure, *cut;
    bool has_skipped;
    size_t sourced; // how many frames borrow_source() has seen
};

static struct irl_frame *add_frame(struct stack *stack, struct irl_stop *stop, int thread)
{
    struct irl_frame *frame = IRL_NEW(&stop->arena, struct irl_frame);
    *frame = (struct irl_frame){.stop = stop, .thread = thread, .index = stack->frames.count};
    IRL_PUSH(&stop->arena, &stack->frames, frame);
    return frame;
}

static bool same_function(struct irl_arena *arena, const char *ours, const char *engines)
{
    return ours && engines &&
           irl_equal(irl_simple_name(arena, ours), irl_simple_name(arena, engines));
}

// At the first instruction of an inlined call, an engine may still stand on the line of the call.
// Its next step starts from there, so that is what must be shown.
static bool is_entered(struct irl_activation *activation, Dwarf_Die *call, size_t depth)
{
    struct irl_stop *stop = activation->stop;
    struct irl_engine *engine = stop->target->engine;
    uint64_t pc = activation->pc - activation->module->bias;
    Dwarf_Addr entry;
    bool starts =
        dwarf_haspc(call, pc - 1) <= 0 || (dwarf_entrypc(call, &entry) == 0 && entry == pc);
    if (!starts || !activation->innermost || activation->thread != stop->thread)
        return true;
    if (!engine->ops->frames)
        return !engine->unbegun_depth || depth < engine->unbegun_depth;
    irl_engine_frames top = {0};
    if (!irl_succeeded(engine->ops->frames(engine, &stop->arena, activation->thread, 1, &top)) ||
        !top.count)
        return true;
    if (same_function(&stop->arena, dwarf_diename(call), top.at[0].function))
        return true;
    IRL_EACH(scope, &activation->scopes)
        if (scope < call && same_function(&stop->arena, dwarf_diename(scope), top.at[0].function))
            return false;
    return true;
}

// One for each inlined call, from the innermost outwards, and then one for the function itself.
static void add_frames(struct stack *stack, struct irl_activation *activation)
{
    struct irl_stop *stop = activation->stop;
    bool is_chosen;
    struct irl_line source = irl_activation_line(activation, &is_chosen);
    Dwarf_Die *scopes = activation->scopes.at;
    size_t depth = 0, end = activation->scopes.count;
    for (size_t i = 1; i < end; i++)
        depth += irl_scope_is_call(&scopes[i]);
    for (bool shown = is_chosen;; depth--) {
        size_t first = end ? end - 1 : 0;
        while (first && !irl_scope_is_call(&scopes[first]))
            first--;
        shown = shown || !first || is_entered(activation, &scopes[first], depth);
        if (shown) {
            struct irl_frame *frame = add_frame(stack, stop, activation->thread);
            frame->activation = activation;
            frame->pc = activation->pc;
            frame->cfa = activation->cfa;
            frame->depth = depth;
            frame->module = activation->module;
            frame->is_tail_call = activation->is_tail_call;
            frame->has_debug = end > 0;
            frame->function = end ? scopes[first] : (Dwarf_Die){0};
            frame->source = source;
            frame->first_scope = first;
            frame->end_scope = end;
        }
        if (!first)
            return;
        source = (struct irl_line){
            .file = irl_die_file(activation->module, &scopes[first], DW_AT_call_file),
            .line = (int)irl_die_number(&scopes[first], DW_AT_call_line, 0),
            .column = (int)irl_die_number(&scopes[first], DW_AT_call_column, 0)};
        end = first;
    }
}

// The engine may be able to read debug info that libdw cannot.
static void borrow_source(struct irl_frame *frame)
{
    struct irl_engine *engine = frame->stop->target->engine;
    struct irl_engine_place place;
    irl_engine_frames theirs = {0};
    if (frame->source.file || !frame->module || !irl_module_debug_problem(frame->module) ||
        !engine->ops->frames)
        return;
    if (irl_succeeded(irl_frame_engine_place(frame, &place)) &&
        irl_succeeded(engine->ops->frames(engine, &frame->stop->arena, frame->thread,
                                          place.level + 1, &theirs)) &&
        (int)theirs.count > place.level)
        frame->source = (struct irl_line){.file = theirs.at[place.level].file,
                                          .line = theirs.at[place.level].line};
}

static struct irl_error *take_engine_frames(struct stack *stack, struct irl_stop *stop, int thread)
{
    struct irl_engine *engine = stop->target->engine;
    irl_engine_frames frames = {0};
    IRL_TRY(irl_engine_need_debugger(engine, "a program for another processor"));
    IRL_TRY(engine->ops->frames(engine, &stop->arena, thread, ENGINE_FRAME_LIMIT, &frames));
    if (frames.count == ENGINE_FRAME_LIMIT)
        stack->cut = "the engine was asked for no more frames";
    IRL_EACH(theirs, &frames) {
        struct irl_frame *frame = add_frame(stack, stop, thread);
        frame->pc = theirs->pc;
        frame->name = theirs->function ? irl_function_name(&stop->arena, theirs->function) : "??";
        frame->source = (struct irl_line){.file = theirs->file, .line = theirs->line};
    }
    return NULL;
}

static struct irl_error *start_stack(struct stack *stack, struct irl_stop *stop, int thread)
{
    struct irl_engine *engine = stop->target->engine;
    if (stop->target->foreign)
        return take_engine_frames(stack, stop, thread);
    struct irl_registers registers;
    IRL_TRY(engine->ops->registers(engine, thread, &registers));
    if (!(registers.known >> irl_arch.pc & 1))
        return irl_fail("%s gave no registers", engine->ops->name);
    stack->last = irl_activation_first(stop, thread, &registers);
    add_frames(stack, stack->last);
    return NULL;
}

static struct stack *stack_of(struct irl_stop *stop, int thread)
{
    struct stack *stack = irl_table_get(&stop->stacks, thread);
    if (!stack) {
        stack = IRL_NEW(&stop->arena, struct stack);
        stack->failure = irl_error_take(&stop->arena, start_stack(stack, stop, thread));
        if (!stack->failure)
            irl_table_put(&stop->stacks, thread, stack);
    }
    return stack;
}

static bool is_main(struct irl_frame *frame)
{
    return frame->module == frame->stop->target->executable &&
           irl_equal(irl_frame_name(frame), "main");
}

// Past the limit, only the outermost frames are kept: they say how an endless recursion began.
static void add_caller(struct stack *stack)
{
    struct irl_activation *callee = stack->last, *caller = NULL;
    size_t count = stack->frames.count, skipped = 0;
    if (is_main(stack->frames.at[count - 1])) {
        stack->last = NULL;
        return;
    }
    if (count < FRAME_LIMIT || (stack->has_skipped && count < FRAME_LIMIT + FRAME_LIMIT / 8)) {
        caller = irl_activation_caller(callee);
    } else if (!stack->has_skipped) {
        caller = irl_activation_skip(callee, OUTERMOST_KEPT, &skipped);
        if (irl_interrupted())
            return;
        stack->has_skipped = !callee->is_tail_call;
    }
    stack->last = caller;
    if (caller) {
        add_frames(stack, caller);
        stack->frames.at[count]->skipped = skipped;
    } else if (callee->next_physical) {
        stack->cut = "it is too deep to follow further";
    } else if (!callee->is_outermost) {
        stack->cut = "the caller of the last frame cannot be found";
    }
}

const char *irl_stack_cut(struct irl_stop *stop, int thread)
{
    return stack_of(stop, thread)->cut;
}

struct irl_frame *irl_stack_frame(struct irl_stop *stop, int thread, size_t index)
{
    struct stack *stack = stack_of(stop, thread);
    while (index >= stack->frames.count && stack->last && !irl_interrupted())
        add_caller(stack);
    while (stack->sourced < stack->frames.count)
        borrow_source(stack->frames.at[stack->sourced++]);
    return index < stack->frames.count ? stack->frames.at[index] : NULL;
}

void irl_stack_begin_at(struct irl_frame *frame)
{
    struct stack *stack = stack_of(frame->stop, frame->thread);
    size_t dropped = frame->index;
    for (size_t i = 0; i < dropped; i++)
        IRL_REMOVE(&stack->frames, 0);
    IRL_EACH(each, &stack->frames)
        (*each)->index -= dropped;
    stack->sourced -= dropped;
}

struct irl_error *irl_stack_failure(struct irl_stop *stop, int thread)
{
    const char *failure = stack_of(stop, thread)->failure;
    return irl_fail("cannot read the stack of thread %d: %s", thread,
                    failure ? failure : "it has no such frame");
}

const char *irl_frame_name(struct irl_frame *frame)
{
    if (frame->name) // as has one that stands for a recorded address, and is of no stop
        return frame->name;
    struct irl_arena *arena = &frame->stop->arena;
    struct irl_activation *activation = frame->activation;
    Dwarf_Die parent;
    // Under -g1, and in clang's inlining info, a function is listed outside its namespace.
    // g++ names a thunk by its symbol.
    const char *name = frame->has_debug ? dwarf_diename(&frame->function) : NULL;
    bool placed = name && !irl_starts_with(name, "_ZT") &&
                  (frame->depth || irl_die_parent(frame->module, &frame->function, &parent) ||
                   !dwarf_hasattr_integrate(&frame->function, DW_AT_linkage_name));
    const char *symbol =
        placed ? NULL : irl_modules_symbol_at(frame->stop->modules, activation->lookup, NULL);
    if (activation->is_signal)
        frame->name = "<signal handler called>";
    else if (symbol)
        frame->name = irl_function_name(arena, irl_demangle(arena, symbol));
    else if (frame->has_debug)
        frame->name = irl_die_name(frame->module, &frame->function);
    else if (frame->module)
        frame->name = irl_arena_format(arena, "%s+%#" PRIx64, frame->module->name,
                                       frame->pc - frame->module->bias);
    else if (activation->is_generated)
        frame->name = irl_arena_format(arena, IRL_GENERATED " at 0x%" PRIx64, frame->pc);
    else
        frame->name = irl_arena_format(arena, "0x%" PRIx64, frame->pc);
    return frame->name;
}

const struct irl_registers *irl_frame_registers(const struct irl_frame *frame)
{
    static const struct irl_registers none;
    return frame->activation ? &frame->activation->registers : &none;
}

struct irl_place irl_frame_register(struct irl_frame *frame, unsigned number, bool vector)
{
    if (!frame->activation)
        return (struct irl_place){.trouble = irl_unsupported_location};
    return irl_activation_register(frame->activation, number, vector);
}

struct irl_unit *irl_frame_unit(const struct irl_frame *frame)
{
    if (!frame || !frame->activation)
        return NULL;
    return irl_module_unit_at(frame->module, frame->activation->lookup);
}

static bool is_like(struct irl_frame *frame, bool by_name, const char *function, uint64_t pc)
{
    if (by_name)
        return same_function(&frame->stop->arena, irl_frame_name(frame), function);
    return pc == frame->pc;
}

static bool find_level(struct irl_frame *frame, const irl_engine_frames *theirs, bool by_name,
                       int *ret)
{
    size_t earlier = 0;
    for (size_t i = 0; i < frame->index; i++) {
        struct irl_frame *other = irl_stack_frame(frame->stop, frame->thread, i);
        if (other && is_like(frame, by_name, irl_frame_name(other), other->pc))
            earlier++;
    }
    IRL_EACH(other, theirs)
        if (is_like(frame, by_name, other->function, other->pc) && earlier-- == 0) {
            *ret = (int)(other - theirs->at);
            return true;
        }
    return false;
}

// Engines differ on inlined calls and tail calls, so levels do not carry over. The n-th frame of
// a function does, or else the n-th with the same pc.
struct irl_error *irl_frame_engine_place(struct irl_frame *frame, struct irl_engine_place *ret)
{
    struct irl_stop *stop = frame->stop;
    struct irl_engine *engine = stop->target->engine;
    *ret = (struct irl_engine_place){frame->thread, (int)frame->index};
    if (!frame->activation || !frame->index || !engine->ops->frames)
        return NULL;
    irl_engine_frames theirs = {0};
    IRL_TRY(engine->ops->frames(engine, &stop->arena, frame->thread,
                                (int)frame->index * 2 + ENGINE_FRAME_SLACK, &theirs));
    if (find_level(frame, &theirs, true, &ret->level) ||
        find_level(frame, &theirs, false, &ret->level))
        return NULL;
    return irl_fail("%s does not have this frame", engine->ops->name);
}
