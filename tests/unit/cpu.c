// The interpreter against the processor itself, on random instructions.
#include "irlens/cpu.h"
#include "fake.h"

#include <Zydis/Zydis.h>
#include <sys/mman.h>

enum { TRIES = 400000, RBX = 3, CARRY = 1, PARITY = 4, ZERO = 64, SIGN = 128, OVER = 2048 };

struct state {
    uint64_t registers[16], flags;
    uint8_t vectors[16][IRL_CPU_VECTOR_SIZE];
};

static _Alignas(IRL_CPU_VECTOR_SIZE) uint8_t memory[IRL_CPU_VECTOR_SIZE];

void run_natively(struct state *state, void *code);
__asm__(".macro each_register move\n"
        "  .set place, 0\n"
        "  .irp name, rax, rcx, rdx, rbx, rsp, rbp, rsi, rdi, r8, r9, r10, r11, r12, r13, r14\n"
        "    .ifnc \\name, rsp\n \\move mov, \\name\n .endif\n"
        "    .set place, place + 8\n"
        "  .endr\n"
        "  .set place, 136\n"
        "  .irp number, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15\n"
        "    \\move vmovdqu, ymm\\number\n .set place, place + 32\n"
        "  .endr\n"
        ".endm\n"
        ".macro load how, name\n \\how place(%r15), %\\name\n.endm\n"
        ".macro store how, name\n \\how %\\name, place(%r15)\n.endm\n"
        ".text\nrun_natively:\n"
        "  .irp name, rbx, rbp, r12, r13, r14, r15, rsi\n push %\\name\n .endr\n"
        "  mov %rdi, %r15\n each_register load\n pushq 128(%r15)\n popfq\n"
        "  call *(%rsp)\n"
        "  pushfq\n popq 128(%r15)\n each_register store\n vzeroupper\n"
        "  .irp name, rsi, r15, r14, r13, r12, rbp, rbx\n pop %\\name\n .endr\n"
        "  ret\n");

static bool access_memory(struct irl_cpu *cpu, uint64_t address, void *bytes, size_t size,
                          bool writing)
{
    (void)cpu;
    if (address != (uintptr_t)memory || size > sizeof memory)
        return false;
    memcpy(writing ? memory : bytes, writing ? bytes : memory, size);
    return true;
}

// Carries, saturation and equality show only at the edges.
static uint64_t random_word(uint64_t *seed)
{
    uint64_t word = (uint64_t)fake_random(seed) << 33 ^ (uint64_t)fake_random(seed) << 11;
    uint64_t edges[] = {0,
                        UINT64_MAX,
                        UINT64_C(1) << word % 61,
                        fake_random(seed) % 70,
                        word ^ fake_random(seed),
                        word ^ fake_random(seed)};
    return edges[fake_random(seed) % IRL_COUNT(edges)];
}

static void random_words(uint64_t *seed, void *into, size_t size)
{
    for (size_t at = 0; at < size; at += sizeof(uint64_t))
        memcpy((char *)into + at, &(uint64_t){random_word(seed)}, sizeof(uint64_t));
}

// Prefixes, an opcode, operands that are registers or [rbx], and then anything.
static void random_code(uint64_t *seed, uint8_t code[static ZYDIS_MAX_INSTRUCTION_LENGTH])
{
    static const char *const starts[] = {
        "",         "\x66",         "\x48",         "\x44",         "\x0f",         "\x48\x0f",
        "\x66\x0f", "\x66\x0f",     "\x66\x48\x0f", "\xf2\x0f",     "\xf3\x0f",     "\xf3\x48\x0f",
        "\xc5\xf9", "\x66\x0f\x38", "\x66\x0f\x3a", "\xc5\xed",     "\xc5\xe8",     "\xc5\xfe",
        "\xc5\xeb", "\xc4\xe2\x7d", "\xc4\xe3\x7d", "\xc4\xe2\xf0", "\xc4\xe2\x73", "\xc4\xe3\xfb"};
    const char *start = starts[fake_random(seed) % IRL_COUNT(starts)];
    size_t length = strlen(start);
    for (size_t i = 0; i < ZYDIS_MAX_INSTRUCTION_LENGTH; i++)
        code[i] = i < length ? (uint8_t)start[i] : fake_random(seed);
    code[length + 1] =
        fake_random(seed) % 4 ? code[length + 1] | 0xc0 : (code[length + 1] & 0x38) | RBX;
}

static bool is_safe(const ZydisDecodedInstruction *decoded, const ZydisDecodedOperand *operands)
{
    for (const ZydisDecodedOperand *each = operands; each < operands + decoded->operand_count;
         each++) {
        ZydisRegister whole =
            ZydisRegisterGetLargestEnclosing(ZYDIS_MACHINE_MODE_LONG_64, each->reg.value);
        if (each->type == ZYDIS_OPERAND_TYPE_REGISTER &&
            (each->reg.value == ZYDIS_REGISTER_RIP || whole == ZYDIS_REGISTER_RSP ||
             whole == ZYDIS_REGISTER_R15))
            return false;
        if (each->type == ZYDIS_OPERAND_TYPE_MEMORY &&
            (each->mem.base != ZYDIS_REGISTER_RBX || each->mem.index || each->mem.disp.value ||
             each->mem.segment == ZYDIS_REGISTER_FS))
            return false;
    }
    if (decoded->mnemonic == ZYDIS_MNEMONIC_NOP) // processors differ on the reserved ones
        return false;
    // What these do to 16 bits is partly undefined, and no compiler asks for it.
    return decoded->operand_width != 16 ||
           !irl_among(ZydisMnemonicGetString(decoded->mnemonic), "shld shrd bswap");
}

static uint64_t defined_flags(const ZydisDecodedInstruction *decoded)
{
    const char *name = ZydisMnemonicGetString(decoded->mnemonic);
    uint64_t flags = (CARRY | PARITY | ZERO | SIGN | OVER) & ~decoded->cpu_flags->undefined;
    if (irl_among(name, "shl shr sar shld shrd rol ror")) // they depend on the count
        flags &= ~(OVER | (decoded->operand_width < 32 ? CARRY : 0));
    return irl_equal(name, "popcnt") ? flags & ~PARITY : flags;
}

static void compare(uint64_t *seed, const struct irl_instruction *instruction,
                    const ZydisDecodedInstruction *decoded, uint8_t *code)
{
    struct state native;
    uint8_t before[sizeof memory], interpreted[sizeof memory];
    random_words(seed, &native, sizeof native);
    random_words(seed, before, sizeof before);
    native.registers[RBX] = (uintptr_t)memory;
    uint64_t flags = native.flags = fake_random(seed) & (CARRY | PARITY | ZERO | SIGN | OVER);
    struct irl_cpu cpu = {access_memory,        .carry = flags & CARRY, .parity = flags & PARITY,
                          .zero = flags & ZERO, .sign = flags & SIGN,   .overflow = flags & OVER};
    memcpy(cpu.registers, native.registers, sizeof cpu.registers);
    memcpy(cpu.vectors, native.vectors, sizeof cpu.vectors);
    memcpy(memory, before, sizeof memory);
    irl_cpu_step(&cpu, instruction);
    if (cpu.faulted)
        return;
    memcpy(interpreted, memory, sizeof memory);
    memcpy(memory, before, sizeof memory);
    code[decoded->length] = 0xc3; // ret
    run_natively(&native, code);
    flags = cpu.carry * CARRY | cpu.parity * PARITY | cpu.zero * ZERO | cpu.sign * SIGN |
            cpu.overflow * OVER;
    bool same = !memcmp(cpu.registers, native.registers, sizeof cpu.registers) &&
                !memcmp(cpu.vectors, native.vectors, sizeof cpu.vectors) &&
                !memcmp(interpreted, memory, sizeof memory) &&
                !((flags ^ native.flags) & defined_flags(decoded));
    if (!same)
        cr_expect_fail("%s differs: %02x %02x %02x %02x %02x %02x",
                       ZydisMnemonicGetString(decoded->mnemonic), code[0], code[1], code[2],
                       code[3], code[4], code[5]);
}

Test(cpu, does_what_the_processor_does, .timeout = 120)
{
    cr_assert(__builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi2"),
              "this test needs a processor with AVX2 and BMI2");
    uint8_t *code = mmap(NULL, IRL_PAGE_SIZE, PROT_READ | PROT_WRITE | PROT_EXEC,
                         MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    cr_assert_neq(code, MAP_FAILED);
    ZydisDecoder decoder;
    ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
    IRL_AUTO_ARENA arena = {0};
    IRL_AUTO_TABLE mnemonics = {0};
    uint64_t seed = 1;
    for (int i = 0; i < TRIES; i++) {
        uint8_t bytes[ZYDIS_MAX_INSTRUCTION_LENGTH];
        ZydisDecodedInstruction decoded;
        ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];
        random_code(&seed, bytes);
        const struct irl_instruction *instruction = irl_cpu_decode(&arena, bytes, sizeof bytes, 0);
        if (!instruction ||
            ZYAN_FAILED(
                ZydisDecoderDecodeFull(&decoder, bytes, sizeof bytes, &decoded, operands)) ||
            !is_safe(&decoded, operands))
            continue;
        compare(&seed, instruction, &decoded, memcpy(code, bytes, sizeof bytes));
        irl_table_put(&mnemonics, decoded.mnemonic, code);
    }
    cr_expect_gt(mnemonics.count, 220, "only %zu kinds of instruction were tried", mnemonics.count);
    munmap(code, IRL_PAGE_SIZE);
}
