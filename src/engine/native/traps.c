// The program's memory, and the traps in it.
#include "native.h"

#include <fcntl.h>
#include <unistd.h>

#define EACH_TRAP(trap, native)                                                                    \
    for (size_t slot_ = 0; slot_ < (native)->traps.capacity; slot_++)                              \
        for (struct irl_trap *trap = (native)->traps.slots[slot_].value; trap; (trap) = NULL)

// Lifted traps are forgotten only when they are this many, since each step leaves a few.
enum { LIFTED_LIMIT = 64 };

static int open_memory_of(pid_t pid)
{
    IRL_AUTO_FREE char *path = irl_format("/proc/%d/mem", pid);
    return open(path, O_RDWR | O_CLOEXEC);
}

bool irl_native_open_memory(struct irl_native *native)
{
    if (native->memory >= 0)
        close(native->memory);
    native->memory = open_memory_of(native->engine.pid);
    return native->memory >= 0;
}

static bool write_byte(int memory, uint64_t address, uint8_t byte)
{
    return pwrite(memory, &byte, 1, (off_t)address) == 1;
}

static bool has_breakpoint(int memory, uint64_t address)
{
    uint8_t byte;
    return pread(memory, &byte, 1, (off_t)address) == 1 && byte == irl_arch.breakpoint;
}

struct irl_trap *irl_trap_at(const struct irl_native *native, uint64_t address)
{
    struct irl_trap *trap = irl_table_get(&native->traps, address);
    return trap && trap->users ? trap : NULL;
}

bool irl_trap_was_at(const struct irl_native *native, uint64_t address)
{
    const struct irl_trap *trap = irl_table_get(&native->traps, address);
    return trap && (trap->users || !has_breakpoint(native->memory, address));
}

size_t irl_native_read(struct irl_native *native, uint64_t address, size_t size, uint8_t *into)
{
    ssize_t got = pread(native->memory, into, size, (off_t)address);
    for (ssize_t i = 0; i < got; i++) {
        const struct irl_trap *trap =
            into[i] == irl_arch.breakpoint ? irl_trap_at(native, address + i) : NULL;
        if (trap)
            into[i] = trap->original;
    }
    return got < 0 ? 0 : got;
}

static void forget_instruction(struct irl_trap *trap)
{
    irl_arena_deinit(&trap->arena);
    trap->instruction.size = 0;
    trap->emulated = NULL;
}

bool irl_native_write(struct irl_native *native, uint64_t address, size_t size,
                      const uint8_t *bytes)
{
    IRL_AUTO_BUF patched = {0};
    irl_buf_add(&patched, bytes, size);
    for (uint64_t at = address - irl_arch.longest_instruction; at != address + size; at++) {
        struct irl_trap *trap = irl_trap_at(native, at);
        if (!trap)
            continue;
        forget_instruction(trap);
        if (at < address)
            continue;
        trap->original = bytes[at - address];
        patched.data[at - address] = (char)irl_arch.breakpoint;
    }
    return pwrite(native->memory, patched.data, size, (off_t)address) == (ssize_t)size;
}

bool irl_native_decode(struct irl_native *native, uint64_t address, struct irl_decoded *ret)
{
    uint8_t code[IRL_SCRATCH_BYTES];
    size_t size = irl_native_read(native, address, sizeof code, code);
    return irl_tracing.decode(code, size, address, ret);
}

struct irl_trap *irl_trap_use(struct irl_native *native, uint64_t address)
{
    struct irl_trap *trap = irl_table_get(&native->traps, address);
    if (trap && trap->users) {
        trap->users++;
        return trap;
    }
    uint8_t original;
    if (pread(native->memory, &original, 1, (off_t)address) != 1 ||
        !write_byte(native->memory, address, irl_arch.breakpoint))
        return NULL;
    if (trap)
        native->lifted_count--;
    else
        irl_table_put(&native->traps, address, trap = irl_alloc(sizeof *trap));
    trap->address = address;
    trap->original = original;
    trap->users = 1;
    return trap;
}

// The code may have been replaced since: by a JIT compiler, or by overwriting a library's file.
static void lift(int memory, const struct irl_trap *trap)
{
    if (has_breakpoint(memory, trap->address))
        write_byte(memory, trap->address, trap->original);
}

void irl_trap_release(struct irl_native *native, uint64_t address)
{
    struct irl_trap *trap = irl_trap_at(native, address);
    if (!trap || --trap->users)
        return;
    lift(native->memory, trap);
    forget_instruction(trap);
    native->lifted_count++;
}

static void forget_traps(struct irl_native *native, uint64_t low, uint64_t high, bool only_lifted)
{
    struct irl_table kept = {0};
    native->lifted_count = 0;
    EACH_TRAP(trap, native)
    {
        if (trap->address < low || trap->address >= high || (only_lifted && trap->users)) {
            irl_table_put(&kept, trap->address, trap);
            native->lifted_count += !trap->users;
            continue;
        }
        forget_instruction(trap);
        free(trap->sites.at);
        free(trap);
    }
    irl_table_deinit(&native->traps);
    native->traps = kept;
}

void irl_traps_forget(struct irl_native *native, uint64_t low, uint64_t high)
{
    forget_traps(native, low, high, false);
}

void irl_traps_prune(struct irl_native *native)
{
    if (native->lifted_count > LIFTED_LIMIT)
        forget_traps(native, 0, UINT64_MAX, true);
}

// A fork may have been made just before a trap was lifted, so those count too.
void irl_traps_lift_all(const struct irl_native *native, pid_t pid)
{
    int memory = pid == native->engine.pid ? dup(native->memory) : open_memory_of(pid);
    if (memory < 0)
        return;
    EACH_TRAP(trap, native)
    lift(memory, trap);
    close(memory);
}

void irl_traps_put_back(const struct irl_native *native)
{
    EACH_TRAP(trap, native)
    if (trap->users)
        write_byte(native->memory, trap->address, irl_arch.breakpoint);
}
