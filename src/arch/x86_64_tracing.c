// The registers, watchpoints and calls of an x86-64 thread that irlens traces by itself.
#include "displace.h"

#include <errno.h>

#ifdef __x86_64__

#include <elf.h>
#include <sys/ptrace.h>
#include <sys/uio.h>
#include <sys/user.h>

#define AT(name) offsetof(struct user_regs_struct, name)

// In the order of irl_arch.register_names.
static const size_t offsets[IRL_REGISTER_COUNT] = {
    AT(rax), AT(rdx), AT(rcx), AT(rbx), AT(rsi), AT(rdi), AT(rbp), AT(rsp),     AT(r8),    AT(r9),
    AT(r10), AT(r11), AT(r12), AT(r13), AT(r14), AT(r15), AT(rip), AT(fs_base), AT(eflags)};

static const long no_system_call = -1;

// The kernel's own results for a call that a stop has interrupted.
enum { RESTART_FIRST = 512, RESTART_LAST = 516 };
enum { DEBUG_STATUS = 6, DEBUG_CONTROL = 7 };
enum { RED_ZONE = 128, DIRECTION_FLAG = 1 << 10 };

static bool read_thread(pid_t thread, struct irl_thread_state *ret)
{
    struct user_regs_struct all;
    if (ptrace(PTRACE_GETREGS, thread, NULL, &all) != 0)
        return false;
    for (size_t i = 0; i < IRL_REGISTER_COUNT; i++)
        memcpy(&ret->registers.values[i], (char *)&all + offsets[i], sizeof(uint64_t));
    ret->registers.known = (1U << IRL_REGISTER_COUNT) - 1;
    ret->system_call = (long)all.orig_rax;
    ret->restarts = ret->system_call >= 0 && -all.rax >= RESTART_FIRST && -all.rax <= RESTART_LAST;
    memcpy(ret->kernels, &all, sizeof all);
    return true;
}

static bool write_thread(pid_t thread, const struct irl_thread_state *state)
{
    struct user_regs_struct all;
    memcpy(&all, state->kernels, sizeof all);
    for (size_t i = 0; i < IRL_REGISTER_COUNT; i++)
        memcpy((char *)&all + offsets[i], &state->registers.values[i], sizeof(uint64_t));
    all.orig_rax = state->system_call;
    return ptrace(PTRACE_SETREGS, thread, NULL, &all) == 0;
}

static bool read_vector(pid_t thread, unsigned number, uint8_t ret[static IRL_VECTOR_SIZE])
{
    struct user_fpregs_struct all;
    return ptrace(PTRACE_GETFPREGS, thread, NULL, &all) == 0 &&
           irl_arch_core_vector(&all, sizeof all, number, ret);
}

static bool save_vectors(pid_t thread, struct irl_vector_state *ret)
{
    static const unsigned notes[] = {NT_X86_XSTATE, NT_PRFPREG}; // the second without XSAVE
    for (size_t i = 0; i < IRL_COUNT(notes); i++) {
        struct iovec room = {ret->bytes, sizeof ret->bytes};
        if (ptrace(PTRACE_GETREGSET, thread, (long)notes[i], &room) != 0)
            continue;
        ret->note = notes[i];
        ret->size = room.iov_len;
        return true;
    }
    return false;
}

static bool restore_vectors(pid_t thread, struct irl_vector_state *state)
{
    struct iovec saved = {state->bytes, state->size};
    return ptrace(PTRACE_SETREGSET, thread, (long)state->note, &saved) == 0;
}

static size_t debug_register(size_t number)
{
    return offsetof(struct user, u_debugreg) + number * sizeof(long);
}

// A slot has two bits in DR7 that turn it on, and four that give its kind and its size.
static bool set_watches(pid_t thread, const struct irl_watch watches[static IRL_WATCH_SLOTS])
{
    enum { KINDS_AT = 16, WRITES = 1, ANY_ACCESS = 3 };
    static const uint8_t size_codes[] = {[1] = 0, [2] = 1, [4] = 3, [8] = 2};
    unsigned long control = 0;
    if (ptrace(PTRACE_POKEUSER, thread, debug_register(DEBUG_CONTROL), control) != 0)
        return false;
    for (size_t i = 0; i < IRL_WATCH_SLOTS; i++) {
        if (!watches[i].size)
            continue;
        if (ptrace(PTRACE_POKEUSER, thread, debug_register(i), watches[i].address) != 0)
            return false;
        unsigned long kind = (watches[i].reads ? ANY_ACCESS : WRITES) | size_codes[watches[i].size]
                                                                            << 2;
        control |= 1UL << 2 * i | kind << (KINDS_AT + 4 * i);
    }
    return !control || ptrace(PTRACE_POKEUSER, thread, debug_register(DEBUG_CONTROL), control) == 0;
}

static unsigned take_watch_hits(pid_t thread)
{
    long status = ptrace(PTRACE_PEEKUSER, thread, debug_register(DEBUG_STATUS), NULL);
    unsigned hits = status == -1 ? 0 : status & ((1U << IRL_WATCH_SLOTS) - 1);
    if (hits)
        ptrace(PTRACE_POKEUSER, thread, debug_register(DEBUG_STATUS), 0L);
    return hits;
}

static bool set_vector_arguments(pid_t thread, const struct irl_arch_call *call)
{
    struct user_fpregs_struct all;
    if (ptrace(PTRACE_GETFPREGS, thread, NULL, &all) != 0)
        return false;
    for (size_t i = 0; i < call->vector_count; i++)
        memcpy((char *)all.xmm_space + i * IRL_VECTOR_SIZE, &call->vectors[i], sizeof(uint64_t));
    return ptrace(PTRACE_SETFPREGS, thread, NULL, &all) == 0;
}

static uint64_t begin_call(pid_t thread, struct irl_thread_state *state, struct irl_memory *memory,
                           const struct irl_arch_call *call, uint64_t return_address)
{
    uint64_t *values = state->registers.values, size = call->stack_count * sizeof(uint64_t);
    uint64_t cfa = (values[irl_arch.sp] - RED_ZONE - size) & -(uint64_t)irl_arch.stack_alignment;
    uint64_t slot = irl_arch_return_slot(cfa);
    if ((size && !memory->access(memory, cfa, (void *)call->stack, size, true)) ||
        !memory->access(memory, slot, &return_address, sizeof return_address, true) ||
        (call->vector_count && !set_vector_arguments(thread, call)))
        return 0;
    for (size_t i = 0; i < IRL_COUNT(call->integers); i++)
        values[irl_arch.arguments[i]] = call->integers[i];
    values[irl_arch.result] = call->vector_count; // for a function with variable arguments
    values[irl_arch.flags] &= ~(uint64_t)DIRECTION_FLAG;
    values[irl_arch.sp] = slot;
    values[irl_arch.pc] = call->function;
    state->system_call = no_system_call;
    state->restarts = false;
    return cfa;
}

const struct irl_tracing irl_tracing = {
    .is_available = true,
    .read_thread = read_thread,
    .write_thread = write_thread,
    .read_vector = read_vector,
    .save_vectors = save_vectors,
    .restore_vectors = restore_vectors,
    .set_watches = set_watches,
    .take_watch_hits = take_watch_hits,
    .begin_call = begin_call,
    .decode = irl_x86_decode,
    .prepare_emulation = irl_x86_prepare_emulation,
    .emulate = irl_x86_emulate,
    .displace = irl_x86_displace,
    .return_from = irl_x86_return_from,
    .add_recording = irl_x86_add_recording,
    .record_slot = irl_x86_record_slot,
    .add_jump = irl_x86_add_jump,
    .jump_size = IRL_X86_JUMP_SIZE,
};

bool irl_arch_get_registers(pid_t thread, struct irl_registers *ret)
{
    struct irl_thread_state state;
    if (!read_thread(thread, &state))
        return false;
    *ret = state.registers;
    return true;
}

bool irl_arch_set_registers(pid_t thread, const struct irl_registers *registers)
{
    struct irl_thread_state state;
    if (!read_thread(thread, &state))
        return false;
    state.registers = *registers;
    state.system_call = no_system_call; // or the kernel would move the pc back, to restart one
    return write_thread(thread, &state);
}

void irl_arch_refuse_system_call(pid_t thread)
{
    ptrace(PTRACE_POKEUSER, thread, AT(orig_rax), no_system_call);
}

void irl_arch_clear_watches(pid_t thread)
{
    set_watches(thread, (struct irl_watch[IRL_WATCH_SLOTS]){0});
}

#else // irlens itself runs on another processor, so no program here is of this one

const struct irl_tracing irl_tracing = {.is_available = false};

bool irl_arch_get_registers(pid_t thread, struct irl_registers *ret)
{
    (void)thread, (void)ret;
    errno = ENOSYS;
    return false;
}

bool irl_arch_set_registers(pid_t thread, const struct irl_registers *registers)
{
    (void)thread, (void)registers;
    errno = ENOSYS;
    return false;
}

void irl_arch_refuse_system_call(pid_t thread)
{
    (void)thread;
}

void irl_arch_clear_watches(pid_t thread)
{
    (void)thread;
}

#endif
