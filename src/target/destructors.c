// Which locals a function has destroyed. Debug info keeps them in scope to its end, and g++ goes
// back to the line of a `return` after their destructors, so only the code can tell. Unoptimised
// code takes the address of an object just before it calls the destructor.
#include "internal.h"

enum { LONGEST_INSTRUCTION = 15, INSTRUCTION_LIMIT = 1 << 17 };
// Of the loop that destroys an array: its instructions after the first, and those that set it up.
enum { LOOP_INSTRUCTIONS = 6, SETUP_INSTRUCTIONS = 2 };

struct instruction {
    uint64_t address;
    struct irl_arch_flow flow;
    struct irl_arch_slot_use slot;
    struct instruction *first_jump; // that leads here
    struct instruction *next_jump;  // that has the same target as this one
    bool is_call, calls_destructor, never_returns;
    unsigned seen_by; // the last search that has come here
};

struct irl_frame_instructions {
    IRL_VEC(struct instruction) all;
    struct instruction *current; // in a caller, the call; NULL if the code cannot be read
    unsigned searches;
};

static struct instruction *instruction_at(struct irl_frame_instructions *code, uint64_t address)
{
    size_t rank = IRL_RANK(&code->all, address, address);
    struct instruction *found = rank ? &code->all.at[rank - 1] : NULL;
    return found && address < found->address + found->flow.length ? found : NULL;
}

// The symbol of what the instruction at @p address calls: "" if that is not known, NULL if it is
// no call.
static const char *callee_of(struct irl_frame *frame, uint64_t address)
{
    enum { STUB_BYTES = 16 };
    uint8_t bytes[STUB_BYTES];
    size_t size = irl_read_some(frame->stop, address, bytes, sizeof bytes);
    struct irl_arch_use use = irl_arch_call_at(bytes, size, address);
    if (use.kind == IRL_USE_NONE)
        return NULL;
    const char *symbol = NULL;
    uint64_t slot = use.address, bound;
    if (use.kind == IRL_USE_ADDRESS) {
        symbol = irl_modules_symbol_at(frame->stop->modules, use.address, NULL);
        size = irl_read_some(frame->stop, use.address, bytes, sizeof bytes);
        slot = irl_arch_stub_slot(bytes, size, use.address);
    }
    if (!symbol && slot)
        symbol = irl_module_import(frame->module, slot, &bound);
    return symbol ? symbol : "";
}

static bool is_destructor(struct irl_arena *arena, const char *symbol)
{
    const char *tilde = strstr(irl_demangle(arena, symbol), "::~");
    return tilde && !strstr(tilde + strlen("::~"), "::"); // which would be a lambda in one
}

static void read_call(struct irl_frame *frame, struct instruction *instruction)
{
    const char *callee = callee_of(frame, instruction->address);
    instruction->is_call = callee != NULL;
    instruction->calls_destructor = callee && is_destructor(&frame->stop->arena, callee);
    instruction->never_returns = irl_among(callee, "_Unwind_Resume __cxa_throw __cxa_rethrow abort "
                                                   "exit __assert_fail __stack_chk_fail");
}

static struct irl_frame_instructions *instructions_of(struct irl_frame *frame)
{
    struct irl_declarations *declarations = frame->declarations;
    if (declarations->instructions)
        return declarations->instructions;
    struct irl_arena *arena = &frame->stop->arena;
    struct irl_frame_instructions *code = IRL_NEW(arena, struct irl_frame_instructions);
    declarations->instructions = code;
    Dwarf_Addr low, high;
    if (dwarf_lowpc(&frame->function, &low) != 0 || dwarf_highpc(&frame->function, &high) != 0)
        return code;
    const uint64_t *registers = irl_frame_registers(frame)->values;
    for (uint64_t at = low + frame->module->bias; at < high + frame->module->bias;) {
        uint8_t bytes[LONGEST_INSTRUCTION];
        size_t size = irl_read_some(frame->stop, at, bytes, sizeof bytes);
        struct irl_arch_flow flow = irl_arch_flow_at(bytes, size, at);
        if (!flow.length || code->all.count == INSTRUCTION_LIMIT)
            return code;
        IRL_PUSH(arena, &code->all, {at, flow, irl_arch_slot_use_at(bytes, size, registers)});
        read_call(frame, &code->all.at[code->all.count - 1]);
        at += flow.length;
    }
    IRL_EACH(jump, &code->all) {
        struct instruction *target = instruction_at(code, jump->flow.target);
        if (target) {
            jump->next_jump = target->first_jump;
            target->first_jump = jump;
        }
    }
    code->current = instruction_at(code, frame->activation->lookup);
    return code;
}

// The address of the local whose destructor @p call calls, or 0. One move may come in between.
static uint64_t destroyed_by(struct irl_frame *frame, const struct instruction *call)
{
    const struct instruction *first = instructions_of(frame)->all.at;
    for (const struct instruction *taker = call; taker > first && call - taker < 2;) {
        taker--;
        if (taker->slot.address)
            return taker->slot.is_taken && call->calls_destructor ? taker->slot.address : 0;
    }
    return 0;
}

// g++ destroys an array in a short loop, which starts by taking its address. Gives the loop's last
// instruction if @p head starts one, or NULL.
static const struct instruction *end_of_destroying_loop(const struct instruction *head)
{
    for (const struct instruction *jump = head->first_jump; jump; jump = jump->next_jump)
        if (jump > head && jump - head <= LOOP_INSTRUCTIONS && jump[-1].calls_destructor)
            return jump;
    return NULL;
}

static uint64_t array_being_destroyed(struct irl_frame *frame, const struct instruction *at)
{
    struct irl_frame_instructions *code = instructions_of(frame);
    size_t here = at - code->all.at;
    for (size_t i = here - IRL_MIN(here, LOOP_INSTRUCTIONS);
         i <= here + SETUP_INSTRUCTIONS && i < code->all.count; i++) {
        const struct instruction *end = end_of_destroying_loop(&code->all.at[i]);
        if (end && end >= at)
            return code->all.at[i].slot.address;
    }
    return 0;
}

uint64_t irl_frame_local_destroyed_at(struct irl_frame *frame, uint64_t address)
{
    struct irl_frame_instructions *code = instructions_of(frame);
    const struct instruction *first = instruction_at(code, address);
    struct irl_line line;
    if (!first || !irl_module_line_at(frame->module, address, 0, &line))
        return 0;
    uint64_t array = array_being_destroyed(frame, first);
    if (array)
        return array;
    for (const struct instruction *each = first;
         each < code->all.at + code->all.count && each->address < line.end && each->flow.goes_on &&
         !each->flow.target;
         each++)
        if (each->is_call)
            return destroyed_by(frame, each);
    return 0;
}

typedef IRL_VEC(struct instruction *) instruction_list;

// False if nothing is seen to lead to an instruction, as at a handler or a case of a switch.
static bool add_predecessors(struct irl_frame *frame, struct instruction *instruction,
                             instruction_list *into)
{
    struct irl_arena *arena = &frame->stop->arena;
    bool is_entry = instruction == instructions_of(frame)->all.at;
    size_t known = into->count;
    if (!is_entry && instruction[-1].flow.goes_on && !instruction[-1].never_returns)
        IRL_PUSH(arena, into, instruction - 1);
    for (struct instruction *jump = instruction->first_jump; jump; jump = jump->next_jump)
        if (jump < instruction) // what an earlier turn of a loop has destroyed is another object
            IRL_PUSH(arena, into, jump);
    return is_entry || instruction->first_jump || into->count > known;
}

// Goes back along each way that leads here, as far as the last use of the object.
static bool search_back(struct irl_frame *frame, uint64_t declared, uint64_t object, uint64_t size)
{
    struct irl_frame_instructions *code = instructions_of(frame);
    instruction_list pending = {0};
    if (!code->current || !add_predecessors(frame, code->current, &pending))
        return false;
    bool is_destroyed = false;
    code->searches++;
    while (pending.count) {
        struct instruction *each = pending.at[--pending.count];
        if (each->seen_by == code->searches || each->address < declared)
            continue;
        each->seen_by = code->searches;
        if (each->slot.address - object < IRL_MAX(size, 1)) {
            const struct instruction *end = end_of_destroying_loop(each);
            if (!end || (code->current >= each && code->current <= end))
                return false;
            is_destroyed = true;
        } else if (destroyed_by(frame, each) == object) {
            is_destroyed = true;
        } else if (!add_predecessors(frame, each, &pending)) {
            return false;
        }
    }
    return is_destroyed;
}

// Decoding a long function takes milliseconds, and loops and conditions come to one place again.
bool irl_frame_code_has_destroyed(struct irl_frame *frame, uint64_t declared, uint64_t object,
                                  uint64_t size)
{
    static bool answers[] = {false, true};
    struct irl_target *target = frame->stop->target;
    const uint64_t question[] = {frame->activation->lookup, declared, frame->cfa - object, size};
    uint64_t key = irl_hash(target->modules->generation, question, sizeof question);
    const bool *known = irl_table_get(&target->destructions, key);
    if (known)
        return *known;
    bool is_destroyed = search_back(frame, declared, object, size);
    if (!irl_interrupted())
        irl_table_put(&target->destructions, key, &answers[is_destroyed]);
    return is_destroyed;
}
