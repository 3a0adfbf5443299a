// The interpreter of x86-64: decoding, operands, and the flow of control.
#include "instruction.h"

#include <Zydis/Zydis.h>

enum { WORD = 8, STACK_ALIGNMENT = 16, CONDITION_BITS = 0xf };

static const uint8_t argument_registers[IRL_CPU_ARGUMENTS] = {RDI, RSI, RDX, RCX, R8, R9};

// ---- Operands ----

uint64_t irl_operand_address(const struct irl_cpu *cpu, const struct irl_operand *operand)
{
    uint64_t address = operand->value;
    if (operand->number != NO_REGISTER)
        address += cpu->registers[operand->number];
    if (operand->index != NO_REGISTER)
        address += cpu->registers[operand->index] * operand->scale;
    return operand->thread_local ? address + cpu->thread_pointer : address;
}

uint64_t irl_operand_get(struct irl_cpu *cpu, const struct irl_operand *operand)
{
    uint64_t value = 0;
    if (operand->kind == OPERAND_IMMEDIATE)
        return operand->value;
    if (operand->kind == OPERAND_REGISTER)
        return irl_truncate(cpu->registers[operand->number] >> 8 * operand->high_byte,
                            operand->size);
    irl_cpu_access(cpu, irl_operand_address(cpu, operand), &value, IRL_MIN(operand->size, WORD),
                   false);
    return value;
}

void irl_operand_set(struct irl_cpu *cpu, const struct irl_operand *operand, uint64_t value)
{
    if (operand->kind == OPERAND_MEMORY)
        irl_cpu_access(cpu, irl_operand_address(cpu, operand), &value, IRL_MIN(operand->size, WORD),
                       true);
    else if (operand->size >= sizeof(uint32_t)) // then the rest of the register is cleared
        cpu->registers[operand->number] = irl_truncate(value, operand->size);
    else
        memcpy((uint8_t *)&cpu->registers[operand->number] + operand->high_byte, &value,
               operand->size);
}

// ---- The stack, jumps and conditions ----

static void push(struct irl_cpu *cpu, uint64_t word)
{
    cpu->registers[RSP] -= WORD;
    irl_cpu_access(cpu, cpu->registers[RSP], &word, WORD, true);
}

static uint64_t pop(struct irl_cpu *cpu)
{
    uint64_t word = 0;
    irl_cpu_access(cpu, cpu->registers[RSP], &word, WORD, false);
    cpu->registers[RSP] += WORD;
    return word;
}

// Conditions come in pairs, of which the second is the opposite of the first.
static bool holds(const struct irl_cpu *cpu, unsigned condition)
{
    bool less = cpu->sign != cpu->overflow;
    bool firsts[] = {cpu->overflow, cpu->carry,  cpu->zero, cpu->carry || cpu->zero,
                     cpu->sign,     cpu->parity, less,      less || cpu->zero};
    return firsts[condition / 2] != condition % 2;
}

static void go_to(struct irl_cpu *cpu, const struct irl_instruction *instruction, uint64_t target)
{
    if (instruction->mnemonic == ZYDIS_MNEMONIC_CALL)
        push(cpu, instruction->next);
    cpu->pc = target;
}

static void call_or_jump(struct irl_cpu *cpu, const struct irl_instruction *instruction)
{
    go_to(cpu, instruction, irl_operand_get(cpu, &instruction->operands[0]));
}

static void jump_if(struct irl_cpu *cpu, const struct irl_instruction *instruction)
{
    if (holds(cpu, instruction->condition))
        cpu->pc = instruction->operands[0].value;
}

static void move_if(struct irl_cpu *cpu, const struct irl_instruction *instruction)
{
    const struct irl_operand *operands = instruction->operands;
    const struct irl_operand *source = &operands[holds(cpu, instruction->condition) ? 1 : 0];
    irl_operand_set(cpu, &operands[0], irl_operand_get(cpu, source));
}

static void set_if(struct irl_cpu *cpu, const struct irl_instruction *instruction)
{
    irl_operand_set(cpu, &instruction->operands[0], holds(cpu, instruction->condition));
}

static void use_stack(struct irl_cpu *cpu, const struct irl_instruction *instruction)
{
    switch (instruction->mnemonic) {
    case ZYDIS_MNEMONIC_PUSH:
        return push(cpu, irl_operand_get(cpu, &instruction->operands[0]));
    case ZYDIS_MNEMONIC_POP:
        return irl_operand_set(cpu, &instruction->operands[0], pop(cpu));
    case ZYDIS_MNEMONIC_LEAVE:
        cpu->registers[RSP] = cpu->registers[RBP];
        cpu->registers[RBP] = pop(cpu);
        return;
    default:
        cpu->pc = pop(cpu);
    }
}

static void do_nothing(struct irl_cpu *cpu, const struct irl_instruction *instruction)
{
    (void)cpu, (void)instruction;
}

static irl_executor *control_executor(const ZydisDecodedInstruction *decoded)
{
    switch (decoded->mnemonic) {
    case ZYDIS_MNEMONIC_CALL:
    case ZYDIS_MNEMONIC_JMP:
        return call_or_jump;
    case ZYDIS_MNEMONIC_PUSH:
    case ZYDIS_MNEMONIC_POP:
    case ZYDIS_MNEMONIC_LEAVE:
    case ZYDIS_MNEMONIC_RET:
        return use_stack;
    case ZYDIS_MNEMONIC_NOP:
    case ZYDIS_MNEMONIC_ENDBR64:
    case ZYDIS_MNEMONIC_PAUSE:
    case ZYDIS_MNEMONIC_MFENCE:
    case ZYDIS_MNEMONIC_VZEROUPPER:
        return do_nothing;
    default:
        break;
    }
    // The other branches, such as jrcxz, have no condition in their opcode.
    bool is_conditional_jump =
        (decoded->opcode & ~CONDITION_BITS) == 0x70 || (decoded->opcode & ~CONDITION_BITS) == 0x80;
    switch (decoded->meta.category) {
    case ZYDIS_CATEGORY_COND_BR:
        return is_conditional_jump ? jump_if : NULL;
    case ZYDIS_CATEGORY_CMOV:
        return move_if;
    case ZYDIS_CATEGORY_SETCC:
        return set_if;
    case ZYDIS_CATEGORY_PREFETCH:
        return do_nothing;
    default:
        return NULL;
    }
}

// ---- Decoding ----

static uint8_t general_number(ZydisRegister name)
{
    ZydisRegister whole = ZydisRegisterGetLargestEnclosing(ZYDIS_MACHINE_MODE_LONG_64, name);
    return ZydisRegisterGetClass(whole) == ZYDIS_REGCLASS_GPR64 ? ZydisRegisterGetId(whole)
                                                                : NO_REGISTER;
}

static bool take_register(ZydisRegister name, struct irl_operand *ret)
{
    ZydisRegisterClass class = ZydisRegisterGetClass(name);
    if (class == ZYDIS_REGCLASS_XMM || class == ZYDIS_REGCLASS_YMM) {
        ret->kind = OPERAND_VECTOR;
        ret->number = ZydisRegisterGetId(name);
        ret->size = ZydisRegisterGetWidth(ZYDIS_MACHINE_MODE_LONG_64, name) / 8;
        return true;
    }
    ret->kind = OPERAND_REGISTER;
    ret->number = general_number(name);
    ret->high_byte = name >= ZYDIS_REGISTER_AH && name <= ZYDIS_REGISTER_BH;
    return ret->number != NO_REGISTER;
}

static bool take_operand(const ZydisDecodedOperand *operand, uint64_t next, struct irl_operand *ret)
{
    ret->size = operand->size / 8;
    switch (operand->type) {
    case ZYDIS_OPERAND_TYPE_REGISTER:
        return take_register(operand->reg.value, ret);
    case ZYDIS_OPERAND_TYPE_IMMEDIATE:
        ret->kind = OPERAND_IMMEDIATE;
        ret->value = operand->imm.value.u + (operand->imm.is_relative ? next : 0);
        return true;
    case ZYDIS_OPERAND_TYPE_MEMORY:
        ret->kind = OPERAND_MEMORY;
        ret->number = general_number(operand->mem.base);
        ret->index = general_number(operand->mem.index);
        ret->scale = operand->mem.scale;
        ret->thread_local = operand->mem.segment == ZYDIS_REGISTER_FS;
        ret->value = operand->mem.disp.value + (operand->mem.base == ZYDIS_REGISTER_RIP ? next : 0);
        return operand->mem.segment != ZYDIS_REGISTER_GS;
    default:
        return false;
    }
}

const struct irl_instruction *irl_cpu_decode(struct irl_arena *arena, const uint8_t *code,
                                             size_t size, uint64_t address)
{
    ZydisDecoder decoder;
    ZydisDecodedInstruction decoded;
    ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];
    ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
    if (ZYAN_FAILED(ZydisDecoderDecodeFull(&decoder, code, size, &decoded, operands)) ||
        decoded.encoding == ZYDIS_INSTRUCTION_ENCODING_EVEX)
        return NULL;
    struct irl_instruction taken = {.execute = control_executor(&decoded),
                                    .mnemonic = decoded.mnemonic,
                                    .next = address + decoded.length,
                                    .size = decoded.operand_width / 8,
                                    .condition = decoded.opcode & CONDITION_BITS,
                                    .repeats = decoded.attributes & ZYDIS_ATTRIB_HAS_REP,
                                    .is_vex = decoded.encoding == ZYDIS_INSTRUCTION_ENCODING_VEX,
                                    .count = decoded.operand_count_visible};
    if (taken.count > IRL_COUNT(taken.operands))
        return NULL;
    bool has_vector = false;
    for (size_t i = 0; i < taken.count; i++) {
        if (!take_operand(&operands[i], taken.next, &taken.operands[i]))
            return NULL;
        has_vector |= taken.operands[i].kind == OPERAND_VECTOR;
    }
    bool known = taken.execute || (has_vector ? irl_choose_vector_executor(&taken)
                                              : irl_choose_integer_executor(&taken));
    return known ? irl_arena_copy(arena, &taken, sizeof taken) : NULL;
}

// ---- Running ----

void irl_cpu_step(struct irl_cpu *cpu, const struct irl_instruction *instruction)
{
    cpu->pc = instruction->next;
    instruction->execute(cpu, instruction);
}

uint64_t irl_cpu_slot_of(const struct irl_instruction *instruction)
{
    const struct irl_operand *target = &instruction->operands[0];
    bool is_fixed = target->kind == OPERAND_MEMORY && target->number == NO_REGISTER &&
                    target->index == NO_REGISTER && !target->thread_local;
    return instruction->execute == call_or_jump && is_fixed ? target->value : 0;
}

void irl_cpu_step_to(struct irl_cpu *cpu, const struct irl_instruction *instruction,
                     uint64_t target)
{
    go_to(cpu, instruction, target);
}

void irl_cpu_enter(struct irl_cpu *cpu, uint64_t function,
                   const uint64_t arguments[static IRL_CPU_ARGUMENTS], uint64_t stack_top,
                   uint64_t return_address)
{
    *cpu = (struct irl_cpu){
        .access = cpu->access, .pc = function, .thread_pointer = cpu->thread_pointer};
    for (size_t i = 0; i < IRL_CPU_ARGUMENTS; i++)
        cpu->registers[argument_registers[i]] = arguments[i];
    cpu->registers[RSP] = stack_top - stack_top % STACK_ALIGNMENT;
    push(cpu, return_address);
}

uint64_t irl_cpu_argument(const struct irl_cpu *cpu, size_t index)
{
    return cpu->registers[argument_registers[index]];
}

void *irl_cpu_real(struct irl_cpu *cpu)
{
    return cpu->vectors[0];
}

void irl_cpu_return(struct irl_cpu *cpu, uint64_t result)
{
    cpu->registers[RAX] = result;
    cpu->pc = pop(cpu);
}

uint64_t irl_cpu_result(const struct irl_cpu *cpu, size_t index)
{
    return cpu->registers[index ? RDX : RAX];
}
