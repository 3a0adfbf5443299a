// x86-64 under the System V ABI.
#include "irlens/arch.h"

#include <elf.h>
#include <math.h>

enum {
    RAX,
    RDX,
    RCX,
    RBX,
    RSI,
    RDI,
    RBP,
    RSP,
    R8,
    R9,
    R10,
    R11,
    R12,
    R13,
    R14,
    R15,
    RIP,
    FS_BASE,
    EFLAGS
};
enum { XMM0 = 17, XMM_COUNT = 16, ST0 = 33, ST_COUNT = 8 };

const struct irl_arch irl_arch = {
    .name = "x86-64",
    .elf_machine = EM_X86_64,
    .register_names = {"rax", "rdx", "rcx", "rbx", "rsi", "rdi", "rbp", "rsp", "r8", "r9", "r10",
                       "r11", "r12", "r13", "r14", "r15", "rip", "fs_base", "eflags"},
    .pc = RIP,
    .sp = RSP,
    .fp = RBP,
    .thread_pointer = FS_BASE,
    .flags = EFLAGS,
    .unwound_count = RIP + 1,
    .callee_saved = 1 << RBX | 1 << RBP | 1 << R12 | 1 << R13 | 1 << R14 | 1 << R15 | 1 << FS_BASE,
    .arguments = {RDI, RSI, RDX, RCX, R8, R9},
    .result = RAX,
    .longest_instruction = 15,
    .watch_size = 8,
    .stack_alignment = 16,
    .breakpoint = 0xcc,                // int3
    .return_zero = {0x31, 0xc0, 0xc3}, // xor eax, eax; ret
};

int irl_arch_register_named(const char *name)
{
    for (int i = 0; i < IRL_REGISTER_COUNT; i++)
        if (irl_equal(name, irl_arch.register_names[i]))
            return i;
    return irl_equal(name, "pc")       ? RIP
           : irl_equal(name, "sp")     ? RSP
           : irl_equal(name, "rflags") ? EFLAGS
                                       : -1;
}

bool irl_arch_vector_name(unsigned number, char name[static 8])
{
    if (number >= XMM0 && number < XMM0 + XMM_COUNT)
        return snprintf(name, 8, "xmm%u", number - XMM0) > 0;
    return number >= ST0 && number < ST0 + ST_COUNT && snprintf(name, 8, "st%u", number - ST0) > 0;
}

bool irl_arch_core_thread(const void *note, size_t size, int *thread, int *signal,
                          struct irl_registers *registers)
{
    // In struct elf_prstatus; `slots` is each register's place in struct user_regs_struct.
    enum { SIGNAL_AT = 12, PID_AT = 32, REGISTERS_AT = 112, SLOT_COUNT = 27 };
    static const size_t slots[IRL_REGISTER_COUNT] = {10, 12, 11, 5, 13, 14, 4,  19, 9, 8,
                                                     7,  6,  3,  2, 1,  0,  16, 21, 18};
    const uint8_t *bytes = note;
    if (size < REGISTERS_AT + SLOT_COUNT * 8)
        return false;
    *signal = bytes[SIGNAL_AT];
    memcpy(thread, bytes + PID_AT, sizeof *thread);
    for (size_t i = 0; i < IRL_REGISTER_COUNT; i++)
        memcpy(&registers->values[i], bytes + REGISTERS_AT + slots[i] * 8, 8);
    registers->known = (1U << IRL_REGISTER_COUNT) - 1;
    return true;
}

bool irl_arch_core_vector(const void *note, size_t size, unsigned number,
                          uint8_t ret[static IRL_VECTOR_SIZE])
{
    enum { ST_AT = 32, XMM_AT = 160, FXSAVE_SIZE = 512 };
    char name[8];
    if (size < FXSAVE_SIZE || !irl_arch_vector_name(number, name))
        return false;
    size_t offset = number >= ST0 ? ST_AT + (number - ST0) * 16 : XMM_AT + (number - XMM0) * 16;
    memcpy(ret, (const char *)note + offset, IRL_VECTOR_SIZE);
    return true;
}

uint64_t irl_arch_leave_entry(struct irl_registers *registers)
{
    registers->values[RSP] += 8;
    return registers->values[RSP] - 8;
}

uint64_t irl_arch_return_slot(uint64_t cfa)
{
    return cfa - 8;
}

uint64_t irl_arch_static_tls(uint64_t thread_pointer, uint64_t size, uint64_t alignment)
{
    alignment = IRL_MAX(alignment, 1);
    return thread_pointer - (size + alignment - 1) / alignment * alignment;
}

uint64_t irl_arch_dtv_slot(uint64_t thread_pointer)
{
    return thread_pointer + 8;
}

long double irl_arch_long_double(const uint8_t bytes[static 10])
{
    enum { BIAS = 16383, SPECIAL = 0x7fff };
    uint64_t significand;
    memcpy(&significand, bytes, 8);
    int exponent = (bytes[9] << 8 | bytes[8]) & SPECIAL;
    long double size = exponent != SPECIAL ? ldexpl(significand, IRL_MAX(exponent, 1) - BIAS - 63)
                       : significand << 1  ? NAN
                                           : INFINITY;
    return bytes[9] & 0x80 ? -size : size;
}

size_t irl_arch_return_parts(const struct irl_arch_scalar *scalars, size_t count, size_t size,
                             struct irl_arch_part ret[static 2])
{
    if (size > 16)
        return 0;
    if (count == 1 && size == 16 && scalars[0].size == 16 &&
        scalars[0].kind != IRL_SCALAR_INTEGER) {
        ret[0] = (struct irl_arch_part){scalars[0].kind == IRL_SCALAR_FLOAT ? XMM0 : ST0, 16};
        return 1;
    }
    bool integer[2] = {false, false};
    for (size_t i = 0; i < count; i++) {
        const struct irl_arch_scalar *scalar = &scalars[i];
        if (scalar->kind == IRL_SCALAR_LONG_DOUBLE || scalar->offset % scalar->size)
            return 0;
        if (scalar->kind == IRL_SCALAR_INTEGER)
            integer[scalar->offset >= 8] = integer[scalar->offset + scalar->size > 8] = true;
    }
    ret[0] = (struct irl_arch_part){integer[0] ? RAX : XMM0, 8};
    unsigned second = integer[1] ? (integer[0] ? RDX : RAX) : XMM0 + !integer[0];
    ret[1] = (struct irl_arch_part){second, 8};
    return size > 8 ? 2 : 1;
}

size_t irl_arch_complex_long_double_parts(struct irl_arch_part ret[static 2])
{
    ret[0] = (struct irl_arch_part){ST0, 16};
    ret[1] = (struct irl_arch_part){ST0 + 1, 16};
    return 2;
}

uint64_t irl_arch_pointer_guard_slot(uint64_t thread_pointer)
{
    enum { POINTER_GUARD_AT = 0x30 }; // in tcbhead_t
    return thread_pointer + POINTER_GUARD_AT;
}

static uint64_t demangle_pointer(uint64_t word, uint64_t guard)
{
    enum { ROTATION = 17 };
    return (word >> ROTATION | word << (64 - ROTATION)) ^ guard;
}

void irl_arch_longjmp_target(const uint64_t buffer[static IRL_JMP_BUF_WORDS], uint64_t guard,
                             uint64_t *pc, uint64_t *sp)
{
    enum { SP_WORD = 6, PC_WORD = 7 };
    *pc = demangle_pointer(buffer[PC_WORD], guard);
    *sp = demangle_pointer(buffer[SP_WORD], guard);
}

enum { CALL = 0xe8, JUMP = 0xe9, SHORT_JUMP = 0xeb, LOAD = 0x8b, LEA = 0x8d, INDIRECT = 0xff };
enum { TWO_BYTES = 0x0f, BRANCHES = 0x80, BOUNDED = 0xf2, NO_TRACK = 0x3e, REX = 0x40 };
// In the byte after an opcode: the operation of INDIRECT, and an operand relative to the pc.
enum { OPERATION = 0x38, CALLS = 0x10, JUMPS = 0x20, OPERAND = 0xc7, RELATIVE = 0x05 };

// Where the four bytes at `offset` point, if they end the instruction.
static uint64_t relative(const uint8_t *code, size_t offset, uint64_t address)
{
    int32_t distance;
    memcpy(&distance, code + offset, sizeof distance);
    return address + offset + sizeof distance + distance;
}

struct irl_arch_use irl_arch_use_at(const uint8_t *code, size_t size, uint64_t address)
{
    if (size >= 5 && (code[0] == CALL || code[0] == JUMP))
        return (struct irl_arch_use){IRL_USE_ADDRESS, relative(code, 1, address)};
    if (size < 2)
        return (struct irl_arch_use){0};
    if (code[0] == SHORT_JUMP)
        return (struct irl_arch_use){IRL_USE_ADDRESS, address + 2 + (int8_t)code[1]};
    bool is_relative = size >= 6 && (code[1] & OPERAND) == RELATIVE,
         leaves = code[0] == INDIRECT &&
                  ((code[1] & OPERATION) == CALLS || (code[1] & OPERATION) == JUMPS);
    if ((is_relative && code[0] == LEA) ||
        (size >= 6 && code[0] == TWO_BYTES && (code[1] & 0xf0) == BRANCHES))
        return (struct irl_arch_use){IRL_USE_ADDRESS, relative(code, 2, address)};
    if (is_relative && (leaves || code[0] == LOAD))
        return (struct irl_arch_use){IRL_USE_SLOT, relative(code, 2, address)};
    return (struct irl_arch_use){leaves ? IRL_USE_COMPUTED : IRL_USE_NONE};
}

static size_t prefix_size(const uint8_t *code, size_t size)
{
    enum { ADDRESS_SIZE = 0x67 }; // linkers pad a relaxed call with it
    size_t at = 0;
    while (at < size && (code[at] == BOUNDED || code[at] == NO_TRACK || code[at] == ADDRESS_SIZE ||
                         (code[at] & 0xf0) == REX))
        at++;
    return at;
}

struct irl_arch_use irl_arch_call_at(const uint8_t *code, size_t size, uint64_t address)
{
    size_t at = prefix_size(code, size);
    bool calls = at + 2 <= size && (code[at] == CALL ||
                                    (code[at] == INDIRECT && (code[at + 1] & OPERATION) == CALLS));
    return calls ? irl_arch_use_at(code + at, size - at, address + at) : (struct irl_arch_use){0};
}

static size_t landing_pad_size(const uint8_t *code, size_t size)
{
    static const uint8_t endbr64[] = {0xf3, 0x0f, 0x1e, 0xfa};
    return size >= sizeof endbr64 && !memcmp(code, endbr64, sizeof endbr64) ? sizeof endbr64 : 0;
}

uint64_t irl_arch_stub_slot(const uint8_t *code, size_t size, uint64_t address)
{
    size_t at = landing_pad_size(code, size);
    at += prefix_size(code + at, size - at);
    return at + 6 <= size && code[at] == INDIRECT && code[at + 1] == (JUMPS | RELATIVE)
               ? relative(code, at + 2, address)
               : 0;
}

size_t irl_arch_frame_setup_size(const uint8_t *code, size_t size)
{
    static const uint8_t push_and_move[] = {0x55, 0x48, 0x89, 0xe5};
    size_t at = landing_pad_size(code, size);
    size_t end = at + sizeof push_and_move;
    return end <= size && !memcmp(code + at, push_and_move, sizeof push_and_move) ? end : 0;
}

struct irl_arch_relocation irl_arch_relocation(unsigned type)
{
    switch (type) {
    case R_X86_64_64:
    case R_X86_64_PC64:
        return (struct irl_arch_relocation){sizeof(uint64_t), type == R_X86_64_PC64};
    case R_X86_64_32:
    case R_X86_64_32S:
    case R_X86_64_PC32:
        return (struct irl_arch_relocation){sizeof(uint32_t), type == R_X86_64_PC32};
    default:
        return (struct irl_arch_relocation){0};
    }
}
