// The registers of a thread that irlens traces by itself.
#include "irlens/arch.h"

#include <errno.h>

#ifdef __x86_64__

#include <sys/ptrace.h>
#include <sys/user.h>

#define AT(name) offsetof(struct user_regs_struct, name)

// In the order of irl_arch.register_names.
static const size_t offsets[IRL_REGISTER_COUNT] = {
    AT(rax), AT(rdx), AT(rcx), AT(rbx), AT(rsi), AT(rdi), AT(rbp), AT(rsp),     AT(r8),    AT(r9),
    AT(r10), AT(r11), AT(r12), AT(r13), AT(r14), AT(r15), AT(rip), AT(fs_base), AT(eflags)};

static const long no_system_call = -1;

bool irl_arch_get_registers(pid_t thread, struct irl_registers *ret)
{
    struct user_regs_struct all;
    if (ptrace(PTRACE_GETREGS, thread, NULL, &all) != 0)
        return false;
    for (size_t i = 0; i < IRL_REGISTER_COUNT; i++)
        memcpy(&ret->values[i], (char *)&all + offsets[i], sizeof ret->values[i]);
    ret->known = (1U << IRL_REGISTER_COUNT) - 1;
    return true;
}

bool irl_arch_set_registers(pid_t thread, const struct irl_registers *registers)
{
    struct user_regs_struct all;
    if (ptrace(PTRACE_GETREGS, thread, NULL, &all) != 0)
        return false;
    for (size_t i = 0; i < IRL_REGISTER_COUNT; i++)
        memcpy((char *)&all + offsets[i], &registers->values[i], sizeof registers->values[i]);
    all.orig_rax = no_system_call; // or the kernel would move the pc back, to restart one
    return ptrace(PTRACE_SETREGS, thread, NULL, &all) == 0;
}

void irl_arch_refuse_system_call(pid_t thread)
{
    ptrace(PTRACE_POKEUSER, thread, AT(orig_rax), no_system_call);
}

void irl_arch_clear_watches(pid_t thread)
{
    enum { DEBUG_CONTROL = 7 };
    ptrace(PTRACE_POKEUSER, thread, offsetof(struct user, u_debugreg[DEBUG_CONTROL]), 0L);
}

#else // irlens itself runs on another processor, so no program here is of this one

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
