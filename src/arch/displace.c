// Carrying out the x86-64 instruction under a breakpoint, which stays in place for other threads.
#include "displace.h"

#include "instruction.h"

#include <Zydis/Zydis.h>

enum { GENERAL_COUNT = 16 };
enum { CARRY = 1 << 0, PARITY = 1 << 2, ZERO = 1 << 6, SIGN = 1 << 7, OVERFLOW = 1 << 11 };
// In a ModRM byte: the form "register + 32-bit displacement", and the field that is no address.
enum { BASE_AND_DISPLACEMENT = 0x80, OTHER_OPERAND = 0x38 };
// A displaced branch goes this far past its end, which tells that it was taken.
enum { TAKEN = 1 };

// DWARF's number of each register, by its number in an instruction.
static const uint8_t dwarf_numbers[GENERAL_COUNT] = {0, 2, 1,  3,  7,  6,  4,  5,
                                                     8, 9, 10, 11, 12, 13, 14, 15};

struct whole {
    ZydisDecodedInstruction is;
    ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];
};

static bool decode_whole(const uint8_t *code, size_t size, struct whole *ret)
{
    ZydisDecoder decoder;
    ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
    return ZYAN_SUCCESS(ZydisDecoderDecodeFull(&decoder, code, size, &ret->is, ret->operands));
}

static enum irl_flow flow_of(const ZydisDecodedInstruction *is)
{
    switch (is->meta.category) {
    case ZYDIS_CATEGORY_CALL:
        return IRL_FLOW_CALL;
    case ZYDIS_CATEGORY_RET:
    case ZYDIS_CATEGORY_UNCOND_BR:
        return is->raw.imm[0].is_relative ? IRL_FLOW_JUMP : IRL_FLOW_AWAY;
    case ZYDIS_CATEGORY_SYSCALL:
        return IRL_FLOW_SYSTEM_CALL;
    default:
        return is->raw.imm[0].is_relative ? IRL_FLOW_JUMP : IRL_FLOW_ON;
    }
}

bool irl_x86_decode(const uint8_t *code, size_t size, uint64_t address, struct irl_decoded *ret)
{
    struct whole whole;
    if (!decode_whole(code, size, &whole))
        return false;
    *ret = (struct irl_decoded){address, .size = whole.is.length, .flow = flow_of(&whole.is)};
    ret->uses_pc = whole.is.attributes & ZYDIS_ATTRIB_IS_RELATIVE;
    if (whole.is.raw.imm[0].is_relative)
        ret->target = address + ret->size + whole.is.raw.imm[0].value.s;
    memcpy(ret->bytes, code, ret->size);
    return true;
}

// ---- In irlens's interpreter, which costs no second stop ----

const struct irl_emulated *irl_x86_prepare_emulation(struct irl_arena *arena,
                                                     const struct irl_decoded *instruction)
{
    // What functions and lines begin with. None writes memory more than once.
    static const char exact[] = "nop endbr64 push pop leave ret call jmp mov movzx movsx movsxd "
                                "lea add sub cmp test and or xor";
    const ZydisInstructionAttributes odd = ZYDIS_ATTRIB_HAS_LOCK | ZYDIS_ATTRIB_HAS_ADDRESSSIZE |
                                           ZYDIS_ATTRIB_HAS_OPERANDSIZE |
                                           ZYDIS_ATTRIB_HAS_SEGMENT_FS;
    struct whole whole;
    if (!decode_whole(instruction->bytes, instruction->size, &whole) || whole.is.attributes & odd ||
        whole.is.meta.branch_type == ZYDIS_BRANCH_TYPE_FAR ||
        (whole.is.mnemonic == ZYDIS_MNEMONIC_RET && whole.is.operand_count_visible))
        return NULL;
    if (instruction->flow != IRL_FLOW_JUMP &&
        !irl_among(ZydisMnemonicGetString(whole.is.mnemonic), exact))
        return NULL;
    return (const struct irl_emulated *)irl_cpu_decode(arena, instruction->bytes, instruction->size,
                                                       instruction->address);
}

struct emulation {
    struct irl_cpu cpu;
    struct irl_memory *memory;
};

static bool access_memory(struct irl_cpu *cpu, uint64_t address, void *bytes, size_t size,
                          bool writing)
{
    struct irl_memory *memory = IRL_CONTAINER(cpu, struct emulation, cpu)->memory;
    return !cpu->faulted && memory->access(memory, address, bytes, size, writing);
}

// The adjust flag is left as it was: only decimal arithmetic reads it, and x86-64 has none.
bool irl_x86_emulate(const struct irl_emulated *instruction, struct irl_registers *registers,
                     struct irl_memory *memory)
{
    uint64_t *values = registers->values, flags = values[irl_arch.flags];
    struct emulation emulation = {{.access = access_memory,
                                   .carry = flags & CARRY,
                                   .parity = flags & PARITY,
                                   .zero = flags & ZERO,
                                   .sign = flags & SIGN,
                                   .overflow = flags & OVERFLOW},
                                  memory};
    struct irl_cpu *cpu = &emulation.cpu;
    for (size_t i = 0; i < GENERAL_COUNT; i++)
        cpu->registers[i] = values[dwarf_numbers[i]];
    irl_cpu_step(cpu, (const struct irl_instruction *)instruction);
    if (cpu->faulted)
        return false;
    for (size_t i = 0; i < GENERAL_COUNT; i++)
        values[dwarf_numbers[i]] = cpu->registers[i];
    values[irl_arch.pc] = cpu->pc;
    flags &= ~(uint64_t)(CARRY | PARITY | ZERO | SIGN | OVERFLOW);
    values[irl_arch.flags] = flags | cpu->carry * CARRY | cpu->parity * PARITY | cpu->zero * ZERO |
                             cpu->sign * SIGN | cpu->overflow * OVERFLOW;
    return true;
}

// ---- On the processor, at another address ----

static const ZydisDecodedOperand *operand_relative_to_pc(const struct whole *whole)
{
    for (size_t i = 0; i < whole->is.operand_count; i++) {
        const ZydisDecodedOperand *operand = &whole->operands[i];
        if (operand->type == ZYDIS_OPERAND_TYPE_MEMORY && operand->mem.base == ZYDIS_REGISTER_RIP)
            return operand;
    }
    return NULL;
}

static bool uses_register(const struct whole *whole, ZydisRegister name)
{
    for (size_t i = 0; i < whole->is.operand_count; i++) {
        const ZydisDecodedOperand *operand = &whole->operands[i];
        if (operand->type == ZYDIS_OPERAND_TYPE_REGISTER &&
            ZydisRegisterGetLargestEnclosing(ZYDIS_MACHINE_MODE_LONG_64, operand->reg.value) ==
                name)
            return true;
    }
    return false;
}

// The copy may be too far from what the instruction refers to, so a register that it does not use
// takes the pc's part. A prefix may make that one of r8 to r15, which decoding shows.
static int borrow_register(const struct whole *original, uint8_t *code)
{
    static const uint8_t candidates[] = {RSI, RDI, RBX, RBP};
    const ZydisDecodedOperand *relative = operand_relative_to_pc(original);
    uint8_t *modrm = &code[original->is.raw.modrm.offset];
    for (size_t i = 0; relative && i < IRL_COUNT(candidates); i++) {
        struct whole changed;
        *modrm = (*modrm & OTHER_OPERAND) | BASE_AND_DISPLACEMENT | candidates[i];
        if (!decode_whole(code, original->is.length, &changed))
            continue;
        ZydisRegister base = changed.operands[relative - original->operands].mem.base;
        if (!uses_register(original, base))
            return dwarf_numbers[ZydisRegisterGetId(base)];
    }
    return -1;
}

void irl_x86_displace(const struct irl_decoded *instruction, uint64_t scratch,
                      struct irl_registers *registers, struct irl_displaced *ret)
{
    *ret = (struct irl_displaced){.scratch = scratch, .borrowed = -1};
    memset(ret->code, irl_arch.breakpoint, sizeof ret->code);
    memcpy(ret->code, instruction->bytes, instruction->size);
    registers->values[irl_arch.pc] = scratch;
    struct whole whole;
    if (!decode_whole(instruction->bytes, instruction->size, &whole))
        return;
    if (instruction->target)
        memcpy(ret->code + whole.is.raw.imm[0].offset, &(uint32_t){TAKEN},
               whole.is.raw.imm[0].size / 8);
    ret->borrowed = borrow_register(&whole, ret->code);
    if (ret->borrowed < 0)
        return;
    ret->saved = registers->values[ret->borrowed];
    registers->values[ret->borrowed] = instruction->address + instruction->size;
}

enum irl_outcome irl_x86_return_from(const struct irl_decoded *instruction,
                                     const struct irl_displaced *displaced,
                                     struct irl_registers *registers, struct irl_memory *memory)
{
    uint64_t *pc = &registers->values[irl_arch.pc], offset = *pc - displaced->scratch;
    uint64_t next = instruction->address + instruction->size;
    if (displaced->borrowed >= 0)
        registers->values[displaced->borrowed] = displaced->saved;
    if (!offset) {
        *pc = instruction->address;
        return IRL_NOT_FINISHED;
    }
    if (instruction->flow == IRL_FLOW_CALL)
        memory->access(memory, registers->values[irl_arch.sp], &next, sizeof next, true);
    if (instruction->flow == IRL_FLOW_ON && offset > instruction->size) {
        *pc = next;
        return IRL_REACHED_BREAKPOINT;
    }
    if (offset == instruction->size)
        *pc = next;
    else if (instruction->target && offset == instruction->size + TAKEN)
        *pc = instruction->target;
    return IRL_FINISHED;
}
