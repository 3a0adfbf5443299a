// From one physical frame to its caller. libdwfl's unwinder loses rbx, so the rules are applied
// here.
#include "internal.h"

enum { SKIP_LIMIT = 1 << 24 };

// They are copied, since irl_activation_line() may change them.
void irl_activation_find_scopes(struct irl_activation *activation)
{
    IRL_EACH(scope, irl_module_scopes_at(activation->module, activation->lookup))
        IRL_PUSH(&activation->stop->arena, &activation->scopes, *scope);
}

struct irl_place irl_activation_register(const struct irl_activation *activation, unsigned number,
                                         bool vector)
{
    struct irl_stop *stop = activation->stop;
    struct irl_engine *engine = stop->target->engine;
    if (vector) { // no call preserves these
        uint8_t *bytes = irl_arena_alloc(&stop->arena, IRL_VECTOR_SIZE);
        if (!activation->innermost)
            return (struct irl_place){.trouble = irl_optimized_out};
        if (!irl_succeeded(engine->ops->vector(engine, activation->thread, number, bytes)))
            return (struct irl_place){.trouble = irl_unsupported_location};
        return (struct irl_place){.bytes = bytes, .size = IRL_VECTOR_SIZE};
    }
    if (number >= IRL_REGISTER_COUNT || !(activation->registers.known >> number & 1))
        return (struct irl_place){.trouble = irl_optimized_out};
    return (struct irl_place){.address = activation->saved_at[number],
                              .bytes = (const uint8_t *)&activation->registers.values[number],
                              .size = sizeof(uint64_t),
                              .thread = activation->live >> number & 1 ? activation->thread : 0,
                              .number = number};
}

// Records that the caller's register has been worked out, or that it cannot be.
static void mark_unwound(struct irl_activation *caller, unsigned number, bool known,
                         uint64_t saved_at)
{
    uint32_t bit = 1U << number;
    caller->registers.known &= ~bit;
    if (known)
        caller->registers.known |= bit;
    caller->saved_at[number] = saved_at;
    caller->live &= ~bit;
}

static void restore(struct irl_activation *caller, unsigned number, uint64_t address)
{
    bool known = irl_read_word(caller->stop, address, &caller->registers.values[number]);
    mark_unwound(caller, number, known, address);
}

static void apply_rule(struct irl_activation *callee, Dwarf_Frame *rules, unsigned number,
                       struct irl_activation *caller)
{
    Dwarf_Op storage[3], *ops;
    size_t count;
    // With no rule, a register that calls preserve is unchanged, whatever libdw's defaults say.
    if (dwarf_frame_register(rules, (int)number, storage, &ops, &count) != 0 || !count)
        return;
    struct irl_location_context context = irl_context_of(callee, 0);
    struct irl_place place = irl_locate_ops(&context, ops, count);
    if (!place.bytes && !place.trouble)
        restore(caller, number, place.address);
    else
        mark_unwound(caller, number, irl_place_word(&place, &caller->registers.values[number]), 0);
}

static Dwarf_Frame *rules_for(struct irl_activation *activation)
{
    struct irl_module *module = activation->module;
    Dwarf_Frame *rules = module ? irl_module_frame_rules(module, activation->lookup) : NULL;
    if (rules || (module && !irl_equal(module->name, IRL_GENERATED)))
        return rules;
    rules = irl_generated_frame_rules(activation->stop, activation->lookup);
    activation->is_generated = rules != NULL;
    return rules;
}

static bool unwind_by_rules(struct irl_activation *callee, struct irl_activation *caller)
{
    Dwarf_Frame *rules = rules_for(callee);
    Dwarf_Op *ops;
    size_t count;
    if (!rules || dwarf_frame_cfa(rules, &ops, &count) != 0)
        return false;
    struct irl_location_context context = irl_context_of(callee, 0);
    struct irl_place cfa = irl_locate_ops(&context, ops, count);
    if (!irl_place_word(&cfa, &callee->cfa))
        return true;
    dwarf_frame_info(rules, NULL, NULL, &callee->is_signal);
    caller->registers.values[irl_arch.sp] = callee->cfa;
    caller->registers.known |= 1U << irl_arch.sp;
    for (unsigned number = 0; number < irl_arch.unwound_count; number++)
        apply_rule(callee, rules, number, caller);
    // A thread's first function has no rule for its return address.
    callee->is_outermost = !(caller->registers.known >> irl_arch.pc & 1) &&
                           caller->saved_at[irl_arch.pc] == callee->saved_at[irl_arch.pc];
    return true;
}

// For a jump to nowhere, generated code that has no rules, and a library whose file is missing.
static void unwind_by_guess(struct irl_activation *callee, struct irl_activation *caller)
{
    struct irl_stop *stop = callee->stop;
    uint64_t *values = caller->registers.values, frame = values[irl_arch.fp], word;
    bool just_called = callee->interrupted && irl_read_word(stop, values[irl_arch.sp], &word) &&
                       irl_modules_is_code(stop->modules, word);
    if (!just_called) {
        callee->is_outermost = !frame && (caller->registers.known >> irl_arch.fp & 1);
        if (!(caller->registers.known >> irl_arch.fp & 1) || frame < values[irl_arch.sp] ||
            frame % sizeof word)
            return;
        caller->registers.known &= 1U << irl_arch.thread_pointer; // any other may have been saved
        restore(caller, irl_arch.fp, frame);
        values[irl_arch.sp] = frame + sizeof word;
    }
    restore(caller, irl_arch.pc, irl_arch_leave_entry(&caller->registers));
    caller->registers.known |= 1U << irl_arch.sp;
    callee->cfa = values[irl_arch.sp];
    if (!irl_is_readable(stop, values[irl_arch.pc]) &&
        !irl_modules_at(stop->modules, values[irl_arch.pc]))
        caller->registers.known &= ~(1U << irl_arch.pc);
}

// Finds the module, and the caller's registers, which give the CFA too. False if there is no
// caller.
static bool unwind(struct irl_activation *activation, struct irl_activation *caller)
{
    struct irl_stop *stop = activation->stop;
    activation->pc = activation->registers.values[irl_arch.pc];
    // A return address is past its call, and may be in another line or function.
    activation->lookup = activation->interrupted ? activation->pc : activation->pc - 1;
    activation->module = irl_stop_module_at(stop, activation->lookup);
    *caller = (struct irl_activation){.stop = stop,
                                      .thread = activation->thread,
                                      .registers = activation->registers,
                                      .live = activation->live & irl_arch.callee_saved};
    memcpy(caller->saved_at, activation->saved_at, sizeof caller->saved_at);
    caller->registers.known &= irl_arch.callee_saved;
    if (!unwind_by_rules(activation, caller))
        unwind_by_guess(activation, caller);
    caller->interrupted = activation->is_signal;
    bool has_pc = caller->registers.known >> irl_arch.pc & 1;
    bool outwards =
        activation->cfa > activation->registers.values[irl_arch.sp] || activation->innermost;
    return has_pc && (activation->is_signal || (outwards && caller->registers.values[irl_arch.pc]));
}

static void complete(struct irl_activation *activation)
{
    struct irl_activation *caller = IRL_NEW(&activation->stop->arena, struct irl_activation);
    if (unwind(activation, caller))
        activation->next_physical = caller;
    irl_activation_find_scopes(activation);
}

struct irl_activation *irl_activation_skip(struct irl_activation *activation, size_t kept,
                                           size_t *skipped)
{
    *skipped = 0;
    if (!activation->next_physical)
        return irl_activation_caller(activation);
    // The last `kept` callers, and room for the next.
    size_t size = kept + 1, count = 1;
    IRL_AUTO_FREE struct irl_activation *ring = irl_alloc(size * sizeof *ring);
    ring[0] = *activation->next_physical;
    while (count < SKIP_LIMIT && !irl_interrupted() &&
           unwind(&ring[(count - 1) % size], &ring[count % size]))
        count++;
    *skipped = count - IRL_MIN(count, kept);
    struct irl_activation *first =
        irl_arena_copy(&activation->stop->arena, &ring[*skipped % size], sizeof *first);
    complete(first);
    return first;
}

struct irl_activation *irl_activation_first(struct irl_stop *stop, int thread,
                                            const struct irl_registers *registers)
{
    struct irl_activation *activation = IRL_NEW(&stop->arena, struct irl_activation);
    *activation = (struct irl_activation){.stop = stop,
                                          .thread = thread,
                                          .registers = *registers,
                                          .live = registers->known,
                                          .innermost = true,
                                          .interrupted = true};
    complete(activation);
    return activation;
}

struct irl_activation *irl_activation_caller(struct irl_activation *activation)
{
    struct irl_activation *caller = activation->next_physical;
    if (caller && !activation->caller) {
        complete(caller);
        irl_link_caller(activation, caller);
    }
    return activation->caller;
}
