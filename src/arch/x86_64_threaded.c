// Reading and writing the handlers of threaded code on x86-64.
#include "instruction.h"
#include "irlens/threaded.h"

#include <Zydis/Zydis.h>

enum { REGISTER_COUNT = 16, STEP_LIMIT = 64, FRAME_SIZE_LIMIT = 1 << 16, NEAR = 16 };

// DWARF's number for each register, by its number in an instruction.
static const uint8_t dwarf_numbers[REGISTER_COUNT] = {0, 2, 1,  3,  7,  6,  4,  5,
                                                      8, 9, 10, 11, 12, 13, 14, 15};

irl_addresses irl_code_references(struct irl_arena *arena, const uint8_t *code, size_t size,
                                  uint64_t address)
{
    ZydisDecoder decoder;
    ZydisDecodedInstruction instruction;
    irl_addresses found = {0};
    ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
    for (size_t at = 0; at < size && ZYAN_SUCCESS(ZydisDecoderDecodeInstruction(
                                         &decoder, NULL, code + at, size - at, &instruction));) {
        at += instruction.length;
        uint64_t base = instruction.attributes & ZYDIS_ATTRIB_IS_RELATIVE ? address + at : 0;
        if (instruction.raw.disp.size == 32)
            IRL_PUSH(arena, &found, base + instruction.raw.disp.value);
        if (instruction.raw.imm[0].size == 32 && !instruction.raw.imm[0].is_relative)
            IRL_PUSH(arena, &found, instruction.raw.imm[0].value.u);
    }
    return found;
}

bool irl_function_is_empty(const uint8_t *code, size_t size)
{
    static const char *const harmless[] = {
        "\xf3\x0f\x1e\xfa", // endbr64
        "\x55\x48\x89\xe5", // push %rbp; mov %rsp, %rbp
        "\x90",             // nop
        "\x5d",             // pop %rbp
    };
    enum { RET = 0xc3 };
    size_t at = 0;
    for (size_t i = 0; i < IRL_COUNT(harmless); i++)
        if (size - at >= strlen(harmless[i]) &&
            memcmp(code + at, harmless[i], strlen(harmless[i])) == 0)
            at += strlen(harmless[i]);
    return at < size && code[at] == RET;
}

// ---- Finding the pointer. The handler is interpreted with a different mark in each register and
// each word of the stack, and the address of its first narrow read tells which of them it used.
// ----

struct probe {
    struct irl_cpu cpu;
    struct irl_bytecode_pointer pointer;
    bool found;
};

// A mark is a register's number, then a word's place in the frame if it is of the stack, then room
// for what is added to it.
enum { REGISTER_SHIFT = 48, SPILLED_SHIFT = 47, PLACE_SHIFT = 24 };

static uint64_t mark_of(unsigned number)
{
    return (uint64_t)(number + 1) << REGISTER_SHIFT | UINT64_C(1) << (PLACE_SHIFT - 1);
}

static bool watch_access(struct irl_cpu *cpu, uint64_t address, void *bytes, size_t size,
                         bool writing)
{
    struct probe *probe = IRL_CONTAINER(cpu, struct probe, cpu);
    unsigned number = (address >> REGISTER_SHIFT) - 1;
    if (writing)
        return true;
    memset(bytes, 0, size); // so that it finds no tracing and no pending signal
    if (number >= REGISTER_COUNT)
        return true;
    bool is_spilled = address >> SPILLED_SHIFT & 1;
    uint64_t place = address >> PLACE_SHIFT & (2 * FRAME_SIZE_LIMIT - 1);
    int64_t offset = (int64_t)(address & ((1 << PLACE_SHIFT) - 1)) - (1 << (PLACE_SHIFT - 1));
    bool is_in_frame = !is_spilled && (number == RSP || (number == RBP && offset < -NEAR));
    if (is_in_frame && size == sizeof(uint64_t) && llabs(offset) < FRAME_SIZE_LIMIT) {
        uint64_t mark = mark_of(number) | UINT64_C(1) << SPILLED_SHIFT |
                        (uint64_t)(offset + FRAME_SIZE_LIMIT) << PLACE_SHIFT;
        memcpy(bytes, &mark, size);
    } else if (!is_in_frame && size <= sizeof(uint16_t) && llabs(offset) < NEAR && !probe->found) {
        probe->found = true;
        probe->pointer = (struct irl_bytecode_pointer){
            dwarf_numbers[number], is_spilled, is_spilled ? (int32_t)place - FRAME_SIZE_LIMIT : 0,
            (int32_t)(offset & ~1)}; // it may read the argument before the opcode
    }
    return true;
}

bool irl_find_bytecode_pointer(irl_code_reader *read, void *arg, uint64_t handler,
                               struct irl_bytecode_pointer *ret)
{
    IRL_AUTO_ARENA arena = {0};
    struct probe probe = {.cpu = {.access = watch_access, .pc = handler}};
    for (unsigned i = 0; i < REGISTER_COUNT; i++)
        probe.cpu.registers[i] = mark_of(i);
    for (int i = 0; i < STEP_LIMIT && !probe.found && !probe.cpu.faulted; i++) {
        uint8_t code[ZYDIS_MAX_INSTRUCTION_LENGTH];
        const struct irl_instruction *instruction =
            irl_cpu_decode(&arena, code, read(arg, probe.cpu.pc, code, sizeof code), probe.cpu.pc);
        if (!instruction)
            break;
        irl_cpu_step(&probe.cpu, instruction);
    }
    *ret = probe.pointer;
    return probe.found;
}

// ---- Writing ----

enum { CALL = 0xe8, JUMP = 0xe9, TWO_BYTES = 0x0f, JUMP_IF_BELOW = 0x82, JUMP_IF_EQUAL = 0x84 };

static void emit_byte(struct irl_assembly *assembly, unsigned byte)
{
    irl_buf_putc(&assembly->code, (char)byte);
}

static void emit_distance(struct irl_assembly *assembly, uint64_t target)
{
    uint32_t distance = target - (assembly->start + assembly->code.length + sizeof distance);
    irl_buf_add(&assembly->code, &distance, sizeof distance);
}

void irl_emit_jump(struct irl_assembly *assembly, uint64_t target)
{
    emit_byte(assembly, JUMP);
    emit_distance(assembly, target);
}

void irl_emit_call(struct irl_assembly *assembly, uint64_t target)
{
    emit_byte(assembly, CALL);
    emit_distance(assembly, target);
}

static void emit_branch(struct irl_assembly *assembly, unsigned condition, uint64_t target)
{
    emit_byte(assembly, TWO_BYTES);
    emit_byte(assembly, condition);
    emit_distance(assembly, target);
}

// cmpl $value, %r32  or  cmpl $value, offset(%r64)
static void emit_compare(struct irl_assembly *assembly, const struct irl_bytecode_pointer *pointer,
                         uint32_t value)
{
    enum { REX_B = 0x41, GROUP_1 = 0x81, CMP = 7 << 3, DIRECT = 0xc0, DISPLACED = 0x80 };
    enum { BASE_ONLY = 0x24 };
    unsigned number = 0;
    while (dwarf_numbers[number] != pointer->number)
        number++;
    if (number >= R8)
        emit_byte(assembly, REX_B);
    emit_byte(assembly, GROUP_1);
    emit_byte(assembly, (pointer->is_spilled ? DISPLACED : DIRECT) | CMP | number % R8);
    if (pointer->is_spilled && number == RSP)
        emit_byte(assembly, BASE_ONLY);
    if (pointer->is_spilled)
        irl_buf_add(&assembly->code, &pointer->offset, sizeof pointer->offset);
    irl_buf_add(&assembly->code, &value, sizeof value);
}

void irl_emit_switch(struct irl_assembly *assembly, const struct irl_bytecode_pointer *pointer,
                     const struct irl_case *cases, size_t count, uint64_t otherwise)
{
    enum { FEW = 3 };
    if (count <= FEW) {
        for (size_t i = 0; i < count; i++) {
            emit_compare(assembly, pointer, cases[i].value);
            emit_branch(assembly, JUMP_IF_EQUAL, cases[i].target);
        }
        irl_emit_jump(assembly, otherwise);
        return;
    }
    size_t half = count / 2;
    emit_compare(assembly, pointer, cases[half].value);
    emit_branch(assembly, JUMP_IF_BELOW, 0);
    size_t after_branch = assembly->code.length;
    irl_emit_switch(assembly, pointer, cases + half, count - half, otherwise);
    uint32_t distance = assembly->code.length - after_branch;
    memcpy(assembly->code.data + after_branch - sizeof distance, &distance, sizeof distance);
    irl_emit_switch(assembly, pointer, cases, half, otherwise);
}
