// Writing the filters, and taking a thread out of one. See dispatch.h.
//
// The region starts with a *tail* for each entry of each table, which calls the trap and goes on to
// the handler. Filters follow. New ones are added after the old, in which a thread may still be.
#include "dispatch.h"

#include <sys/mman.h>

enum { REGION_SIZE = 16 << 20, TAIL_SIZE = 16, TAILS_SIZE = 2 * PY_OPCODE_COUNT * TAIL_SIZE };
// From here on, opcodes stand in for another while the program is traced or profiled.
enum { FIRST_TRACING_OPCODE = 230 };
enum { LOAD_CONST = 100, LOAD_FAST = 124, STORE_FAST = 125 }; // in 3.11 and 3.12

static uint64_t tail_of(const struct irl_py_filters *filters, size_t table, unsigned opcode)
{
    return filters->region + (table * PY_OPCODE_COUNT + opcode) * TAIL_SIZE;
}

static struct irl_error *write_code(const struct irl_py *py, struct irl_assembly *assembly)
{
    struct irl_error *error = NULL;
    if (assembly->code.length)
        error = irl_write(py->stop, assembly->start, assembly->code.data, assembly->code.length);
    irl_buf_deinit(&assembly->code);
    return error;
}

static void pad(struct irl_assembly *assembly, size_t remainder)
{
    while (assembly->code.length % TAIL_SIZE != remainder)
        irl_buf_putc(&assembly->code, 0);
}

// It must be within a jump of the interpreter. The farthest places are tried first, so as to leave
// a heap room to grow, and those below it before those above, where the stack may be.
static struct irl_error *map_near(const struct irl_py *py, uint64_t *ret)
{
    enum { PLACES = 48, SPACING = 32 << 20, FIXED_NOREPLACE = 0x100000 };
    const struct irl_module *module = py->cpython->module;
    uint64_t mmap_at = irl_modules_function(py->stop->modules, "mmap");
    for (uint64_t i = 0; mmap_at && i < UINT64_C(2) * PLACES; i++) {
        uint64_t distance = (PLACES - i % PLACES) * SPACING;
        uint64_t place = i < PLACES ? module->low - distance : module->high + distance;
        place -= place % IRL_PAGE_SIZE;
        if ((i < PLACES && module->low <= distance) || irl_is_readable(py->stop, place))
            continue;
        const uint64_t arguments[] = {place,
                                      REGION_SIZE,
                                      PROT_READ | PROT_EXEC,
                                      MAP_PRIVATE | MAP_ANONYMOUS | FIXED_NOREPLACE,
                                      UINT64_MAX,
                                      0};
        IRL_TRY(irl_engine_call(py->stop->target->engine,
                                (struct irl_engine_place){py->stop->thread}, mmap_at, arguments,
                                ret));
        if (*ret == place)
            return NULL;
    }
    return irl_fail("the program could not map memory near the interpreter");
}

static struct irl_error *map_region(struct irl_py_filters *filters, const struct irl_py *py,
                                    const struct irl_py_dispatch *dispatch)
{
    uint64_t region = 0;
    IRL_TRY(map_near(py, &region));
    struct irl_assembly tails = {region};
    for (size_t table = 0; table < dispatch->table_count; table++)
        for (unsigned opcode = 0; opcode < PY_OPCODE_COUNT; opcode++) {
            irl_emit_call(&tails, dispatch->trap);
            irl_emit_jump(&tails, dispatch->tables[table].handlers[opcode]);
            pad(&tails, 0);
        }
    IRL_TRY(write_code(py, &tails));
    filters->region = region;
    filters->used = TAILS_SIZE;
    return NULL;
}

struct watched {
    uint64_t address;
    uint8_t opcode, opcode_before;
    bool follows_watched;
};

struct plan {
    const struct irl_py *py;
    const struct irl_py_dispatch *dispatch;
    struct irl_py_filters *filters;
    IRL_VEC(struct watched) instructions;
};

// In 3.11 and 3.12 such an opcode does the next instruction too, even on another line.
static bool is_fused(const struct plan *plan, unsigned opcode)
{
    unsigned family = plan->dispatch->families[opcode];
    return (plan->py->layout->minor == 11 || plan->py->layout->minor == 12) && family != opcode &&
           (family == LOAD_CONST || family == LOAD_FAST || family == STORE_FAST);
}

// The interpreter changes an opcode as it runs: within its family, and to and from a tracing one.
static bool may_become(const struct plan *plan, unsigned present, unsigned opcode)
{
    const uint8_t *families = plan->dispatch->families;
    return families[present] == families[opcode] || present >= FIRST_TRACING_OPCODE ||
           opcode >= FIRST_TRACING_OPCODE;
}

static int by_case(const void *a, const void *b)
{
    return IRL_COMPARE(((const struct irl_case *)a)->value, ((const struct irl_case *)b)->value);
}

typedef IRL_VEC(struct irl_case) case_list;

static void list_cases(const struct plan *plan, size_t index, unsigned opcode, case_list *into)
{
    const struct irl_py_table *table = &plan->dispatch->tables[index];
    unsigned family = plan->dispatch->families[opcode];
    uint64_t lead = PY_CODE_UNIT - table->pointer.next; // of the pointer over the instruction
    IRL_EACH(each, &plan->instructions) {
        // Before a watched instruction, a fused opcode does only its first half.
        if (is_fused(plan, opcode) && may_become(plan, each->opcode_before, opcode)) {
            if (each->follows_watched && into->count) // that case gives way to this one
                into->count--;
            IRL_PUSH(NULL, into,
                     {each->address - PY_CODE_UNIT + lead,
                      each->follows_watched ? tail_of(plan->filters, index, family)
                                            : table->handlers[family]});
        }
        if (may_become(plan, each->opcode, opcode))
            IRL_PUSH(NULL, into, {each->address + lead, tail_of(plan->filters, index, opcode)});
    }
    IRL_SORT(into, by_case);
}

// Adds the filters for one table to @p assembly, and the table's new entries to @p entries.
static void assemble(const struct plan *plan, size_t index, struct irl_assembly *assembly,
                     struct irl_buf *entries)
{
    const struct irl_py_table *table = &plan->dispatch->tables[index];
    for (unsigned opcode = table->first; opcode < table->first + table->count; opcode++) {
        uint64_t handler = table->handlers[opcode], entry = handler;
        case_list cases = {0};
        list_cases(plan, index, opcode, &cases);
        if (cases.count) {
            pad(assembly, TAIL_SIZE - sizeof handler);
            irl_buf_add(&assembly->code, &handler, sizeof handler);
            entry = assembly->start + assembly->code.length;
            irl_emit_switch(assembly, &table->pointer, cases.at, cases.count, handler);
            IRL_PUSH(NULL, &plan->filters->written, {entry, handler});
        }
        free(cases.at);
        entry -= table->is_relative ? table->address : 0;
        irl_buf_add(entries, &entry, table->is_relative ? sizeof(int32_t) : sizeof entry);
    }
    pad(assembly, 0);
}

static struct irl_error *install(const struct plan *plan, size_t index)
{
    struct irl_py_filters *filters = plan->filters;
    struct irl_assembly assembly = {filters->region + filters->used};
    IRL_AUTO_BUF entries = {0};
    assemble(plan, index, &assembly, &entries);
    size_t size = assembly.code.length;
    if (size > REGION_SIZE / 4) {
        irl_buf_deinit(&assembly.code);
        return irl_fail("there are too many places to watch");
    }
    IRL_TRY(write_code(plan->py, &assembly));
    filters->used += size;
    return irl_write(plan->py->stop, plan->dispatch->tables[index].address, entries.data,
                     entries.length);
}

static int by_address(const void *a, const void *b)
{
    return IRL_COMPARE(*(const uint64_t *)a, *(const uint64_t *)b);
}

struct irl_error *irl_py_watch(struct irl_py_filters *filters, const struct irl_py *py,
                               const struct irl_py_dispatch *dispatch, irl_addresses *instructions)
{
    struct plan plan = {py, dispatch, filters};
    uint64_t hash = 0, last = 0;
    IRL_SORT(instructions, by_address);
    IRL_EACH(address, instructions) {
        if (*address == last)
            continue;
        struct watched each = {*address, irl_py_byte(py, *address),
                               irl_py_byte(py, *address - PY_CODE_UNIT),
                               *address - PY_CODE_UNIT == last};
        IRL_PUSH(&py->stop->arena, &plan.instructions, each);
        hash = irl_hash(hash + dispatch->families[each.opcode], address, sizeof *address);
        last = *address;
    }
    if (hash == filters->watched)
        return NULL;
    if (!filters->region)
        IRL_TRY(map_region(filters, py, dispatch));
    if (filters->used > REGION_SIZE / 2) { // the oldest have long been left
        filters->used = TAILS_SIZE;
        filters->written.count = 0;
    }
    filters->watched = 1; // in case only some of it is written
    for (size_t i = 0; i < dispatch->table_count; i++)
        IRL_TRY(install(&plan, i));
    filters->watched = hash;
    return NULL;
}

// The table whose tail has @p address, with the opcode; or NULL.
static const struct irl_py_table *find_tail(const struct irl_py_filters *filters,
                                            const struct irl_py_dispatch *dispatch,
                                            uint64_t address, unsigned *opcode)
{
    uint64_t index = (address - filters->region) / TAIL_SIZE;
    *opcode = index % PY_OPCODE_COUNT;
    if (!filters->region || index / PY_OPCODE_COUNT >= dispatch->table_count)
        return NULL;
    return &dispatch->tables[index / PY_OPCODE_COUNT];
}

// Makes the registers of a thread at the trap those that it will have back in the tail.
static void return_from_trap(const struct irl_py *py, const struct irl_py_dispatch *dispatch,
                             struct irl_registers *registers)
{
    if (registers->values[irl_arch.pc] == dispatch->trap)
        registers->values[irl_arch.pc] = irl_py_word(py, irl_arch_leave_entry(registers));
}

uint64_t irl_py_trapped_at(const struct irl_py_filters *filters, const struct irl_py *py,
                           const struct irl_py_dispatch *dispatch, struct irl_registers *registers)
{
    struct irl_registers at_trap = *registers;
    unsigned opcode;
    return_from_trap(py, dispatch, registers);
    const struct irl_py_table *table =
        find_tail(filters, dispatch, registers->values[irl_arch.pc], &opcode);
    if (!table)
        return 0;
    const struct irl_bytecode_pointer *pointer = &table->pointer;
    uint64_t place = at_trap.values[pointer->number];
    if (pointer->is_spilled)
        place = irl_py_word(py, registers->values[pointer->number] + pointer->offset);
    return place + pointer->next - PY_CODE_UNIT;
}

struct irl_error *irl_py_leave_filter(const struct irl_py_filters *filters, const struct irl_py *py,
                                      const struct irl_py_dispatch *dispatch, int thread)
{
    struct irl_engine *engine = py->stop->target->engine;
    struct irl_registers registers;
    IRL_TRY(engine->ops->registers(engine, thread, &registers));
    return_from_trap(py, dispatch, &registers);
    uint64_t pc = registers.values[irl_arch.pc], handler;
    unsigned opcode;
    const struct irl_py_table *table = find_tail(filters, dispatch, pc, &opcode);
    size_t rank = IRL_RANK(&filters->written, start, pc);
    if (table)
        handler = table->handlers[opcode];
    else if (rank && pc < filters->region + filters->used)
        handler = filters->written.at[rank - 1].handler;
    else
        return NULL;
    irl_stop_forget(py->stop);
    IRL_TRY(engine->ops->set_register(engine, thread, irl_arch.sp, registers.values[irl_arch.sp]));
    return engine->ops->set_register(engine, thread, irl_arch.pc, handler);
}
