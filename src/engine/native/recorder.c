// Recording the calls of one function with no stop. Even a quick stop costs many times what a small
// pass does. So the function's first instructions make way for a jump to code that stores its
// arguments in a table, by the stack pointer. That lasts until the program next stops for anything.
#include "irlens/native.h"
#include "native.h"

#include <sys/mman.h>
#include <unistd.h>

static const size_t table_size = IRL_RECORD_SLOTS * sizeof(struct irl_call_record);

// How many bytes of whole instructions the jump needs; 0 if they cannot run elsewhere.
static size_t measure_start(struct irl_native *native, uint64_t function)
{
    struct irl_decoded each;
    size_t size = 0;
    for (; size < irl_tracing.jump_size; size += each.size)
        if (!irl_native_decode(native, function + size, &each) || each.flow != IRL_FLOW_ON ||
            each.uses_pc || (size && irl_trap_at(native, function + size)))
            return 0;
    return size;
}

static bool has_jump_into(struct irl_native *native, uint64_t function, size_t size)
{
    struct irl_module *module = irl_modules_at(native->target->modules, function);
    const struct irl_symbol *symbol;
    if (!module || !irl_module_symbols_at(module, function, &symbol, 1) || symbol->size <= size)
        return true;
    struct irl_decoded each;
    for (uint64_t at = function; at < function + symbol->size; at += each.size)
        if (!irl_native_decode(native, at, &each) ||
            (each.flow == IRL_FLOW_JUMP && each.target - function < size))
            return true;
    return false;
}

// Also one that a signal has interrupted there, whose handler may not have returned yet.
static bool has_thread_inside(struct irl_native *native, uint64_t function, size_t size)
{
    IRL_EACH(each, &native->threads) {
        struct irl_native_thread *thread = *each;
        if (thread->is_gone)
            continue;
        uint64_t pc = irl_thread_pc(thread);
        if (!pc || thread->is_guest || (pc > function && pc < function + size) ||
            thread->interrupted_at - function < size)
            return true;
    }
    return false;
}

static uint64_t map_memory(struct irl_native *native, size_t size, int protection)
{
    uint64_t address = 0;
    struct irl_arch_part word = {irl_arch.result, sizeof address};
    struct irl_arch_call call = {irl_modules_function(native->target->modules, "mmap"),
                                 {0, size, protection, MAP_PRIVATE | MAP_ANONYMOUS, -1},
                                 .result_parts = &word,
                                 .result_count = 1};
    if (!call.function || !irl_succeeded(irl_native_call(native, native->current, &call, &address)))
        return 0;
    return address == (uintptr_t)MAP_FAILED ? 0 : address;
}

static bool write_recorder(struct irl_native *native, uint64_t function, size_t size)
{
    struct irl_recorder *recorder = &native->recorder;
    if (!recorder->table)
        recorder->table = map_memory(native, table_size, PROT_READ | PROT_WRITE);
    if (recorder->table && !recorder->code)
        recorder->code = map_memory(native, IRL_PAGE_SIZE, PROT_READ | PROT_EXEC);
    if (!recorder->code)
        return false;
    IRL_AUTO_BUF code = {0};
    IRL_AUTO_FREE uint8_t *zeros = irl_alloc(table_size);
    irl_native_read(native, function, size, recorder->original);
    irl_tracing.add_recording(&code, recorder->table);
    recorder->moved_at = recorder->code + code.length;
    irl_buf_add(&code, recorder->original, size);
    irl_tracing.add_jump(&code, function + size);
    return irl_native_write(native, recorder->code, code.length, (uint8_t *)code.data) &&
           irl_native_write(native, recorder->table, table_size, zeros);
}

static bool write_code(const struct irl_native *native, uint64_t address, const void *code,
                       size_t size)
{
    return pwrite(native->memory, code, size, (off_t)address) == (ssize_t)size;
}

bool irl_native_record(struct irl_engine *engine)
{
    if (!engine->ops->use_target) // a debugger runs the program
        return false;
    struct irl_native *native = irl_native_of(engine);
    uint64_t function = irl_thread_pc(native->current);
    const struct irl_trap *trap = irl_trap_at(native, function);
    size_t size = trap && trap->users == 1 ? measure_start(native, function) : 0;
    if (!size || !native->target || native->step.thread || has_jump_into(native, function, size) ||
        !write_recorder(native, function, size))
        return false;
    irl_native_stop_all(native);
    IRL_AUTO_BUF jump = {0};
    irl_tracing.add_jump(&jump, native->recorder.code);
    if (!irl_trap_at(native, function) || has_thread_inside(native, function, size) ||
        !write_code(native, function, jump.data, jump.length))
        return false;
    native->recorder.function = function;
    native->recorder.size = size;
    IRL_EACH(thread, &native->threads) // those that have met the trap are recorded instead
        if ((*thread)->news.passed == function)
            (*thread)->news.passed = 0;
    return true;
}

void irl_native_end_recording(struct irl_native *native)
{
    struct irl_recorder *recorder = &native->recorder;
    if (!recorder->function)
        return;
    irl_native_stop_all(native);
    if (!recorder->function) // it has run another executable meanwhile
        return;
    write_code(native, recorder->function, recorder->original, recorder->size);
    write_code(native, recorder->function, &irl_arch.breakpoint, sizeof irl_arch.breakpoint);
    IRL_EACH(each, &native->threads) {
        struct irl_native_thread *thread = *each;
        uint64_t pc = irl_thread_pc(thread);
        if (pc - recorder->code >= IRL_PAGE_SIZE)
            continue;
        uint64_t done = pc > recorder->moved_at ? pc - recorder->moved_at : 0;
        thread->state.registers.values[irl_arch.pc] = recorder->function + done;
        thread->state_changed = true;
    }
    recorder->function = 0;
}

enum irl_record_state irl_native_recorded(struct irl_engine *engine, uint64_t cfa,
                                          uint64_t arguments[static 6])
{
    struct irl_native *native = irl_native_of(engine);
    uint64_t sp = irl_arch_return_slot(cfa), sum = 0;
    struct irl_call_record record = {0};
    irl_native_read(native, native->recorder.table + irl_tracing.record_slot(sp) * sizeof record,
                    sizeof record, (uint8_t *)&record);
    if (!record.sp)
        return IRL_RECORD_NONE;
    irl_native_read(native, sp, sizeof sum, (uint8_t *)&sum);
    for (size_t i = 0; i < IRL_COUNT(record.arguments); i++)
        sum += arguments[i] = record.arguments[i];
    return record.sp == sp && record.sum == sum + sp ? IRL_RECORD_FOUND : IRL_RECORD_OVERWRITTEN;
}
