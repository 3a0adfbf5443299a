// The instructions of SSE and AVX with which compilers copy objects and work on small arrays of
// integers. Of the arithmetic on floats there is only what printers need.
#include "instruction.h"

// A shuffle stays within each half of a 32-byte register.
enum { HALF = 16, WORD = 8 };

struct vector {
    uint8_t bytes[IRL_CPU_VECTOR_SIZE];
};

static uint64_t lane_of(const struct vector *vector, unsigned offset, unsigned size)
{
    uint64_t value = 0;
    memcpy(&value, vector->bytes + offset, size);
    return value;
}

static void set_lane(struct vector *vector, unsigned offset, unsigned size, uint64_t value)
{
    memcpy(vector->bytes + offset, &value, size);
}

// What is smaller than a vector is followed by zeros.
static struct vector get(struct irl_cpu *cpu, const struct irl_operand *operand)
{
    struct vector vector = {0};
    if (operand->kind == OPERAND_VECTOR)
        memcpy(vector.bytes, cpu->vectors[operand->number], operand->size);
    else if (operand->kind == OPERAND_MEMORY)
        irl_cpu_access(cpu, irl_operand_address(cpu, operand), vector.bytes, operand->size, false);
    else
        set_lane(&vector, 0, WORD, irl_operand_get(cpu, operand));
    return vector;
}

static void set_result(struct irl_cpu *cpu, const struct irl_instruction *instruction,
                       struct vector result)
{
    const struct irl_operand *operand = &instruction->operands[0];
    if (operand->kind == OPERAND_MEMORY)
        return irl_cpu_access(cpu, irl_operand_address(cpu, operand), result.bytes, operand->size,
                              true);
    if (operand->kind == OPERAND_REGISTER)
        return irl_operand_set(cpu, operand, lane_of(&result, 0, WORD));
    if (instruction->is_vex)
        memset(cpu->vectors[operand->number], 0, IRL_CPU_VECTOR_SIZE);
    memcpy(cpu->vectors[operand->number], result.bytes, operand->size);
}

// With two operands, the first source is the destination. An immediate may follow the sources.
struct sources {
    struct vector first, second;
    uint8_t immediate;
    unsigned size, lane; // of the result, and of one element
};

static struct sources sources_of(struct irl_cpu *cpu, const struct irl_instruction *instruction)
{
    const struct irl_operand *last = &instruction->operands[instruction->count - 1];
    struct sources sources = {.size = instruction->operands[0].size, .lane = instruction->lane};
    if (last->kind == OPERAND_IMMEDIATE)
        sources.immediate = (last--)->value;
    sources.second = get(cpu, last);
    if (last > instruction->operands && last[-1].kind == OPERAND_VECTOR)
        sources.first = get(cpu, last - 1);
    return sources;
}

// ---- Moves ----

static void move(struct irl_cpu *cpu, const struct irl_instruction *instruction)
{
    set_result(cpu, instruction, get(cpu, &instruction->operands[1]));
}

// Takes the element that the immediate names, or else the one that the variant does.
static void extract(struct irl_cpu *cpu, const struct irl_instruction *instruction)
{
    struct sources in = sources_of(cpu, instruction);
    struct vector result = {0};
    unsigned size = in.lane == HALF ? IRL_CPU_VECTOR_SIZE : HALF;
    unsigned offset = (in.immediate + instruction->variant) * in.lane % size;
    memcpy(result.bytes, in.second.bytes + offset, in.lane);
    set_result(cpu, instruction, result);
}

// Replaces such an element.
static void insert(struct irl_cpu *cpu, const struct irl_instruction *instruction)
{
    struct sources in = sources_of(cpu, instruction);
    unsigned offset = (in.immediate + instruction->variant) * in.lane % in.size;
    memcpy(in.first.bytes + offset, in.second.bytes, in.lane);
    set_result(cpu, instruction, in.first);
}

static void move_half(struct irl_cpu *cpu, const struct irl_instruction *instruction)
{
    if (instruction->operands[0].kind == OPERAND_MEMORY)
        extract(cpu, instruction);
    else
        insert(cpu, instruction);
}

static void move_scalar(struct irl_cpu *cpu, const struct irl_instruction *instruction)
{
    if (instruction->operands[1].kind == OPERAND_MEMORY)
        move(cpu, instruction);
    else
        move_half(cpu, instruction);
}

static void move_high_to_low(struct irl_cpu *cpu, const struct irl_instruction *instruction)
{
    struct sources in = sources_of(cpu, instruction);
    set_lane(&in.first, 0, WORD, lane_of(&in.second, WORD, WORD));
    set_result(cpu, instruction, in.first);
}

static void duplicate_low(struct irl_cpu *cpu, const struct irl_instruction *instruction)
{
    struct vector result = get(cpu, &instruction->operands[1]);
    for (unsigned at = 0; at < instruction->operands[0].size; at += HALF)
        set_lane(&result, at + WORD, WORD, lane_of(&result, at, WORD));
    set_result(cpu, instruction, result);
}

static void broadcast(struct irl_cpu *cpu, const struct irl_instruction *instruction)
{
    struct sources in = sources_of(cpu, instruction);
    for (unsigned at = 0; at < in.size; at += in.lane)
        memcpy(in.first.bytes + at, in.second.bytes, in.lane);
    set_result(cpu, instruction, in.first);
}

static void gather_signs(struct irl_cpu *cpu, const struct irl_instruction *instruction)
{
    struct sources in = sources_of(cpu, instruction);
    uint64_t signs = 0;
    for (unsigned i = 0; i < instruction->operands[1].size / in.lane; i++)
        signs |= (uint64_t)(in.second.bytes[(i + 1) * in.lane - 1] >> 7) << i;
    irl_operand_set(cpu, &instruction->operands[0], signs);
}

static void test(struct irl_cpu *cpu, const struct irl_instruction *instruction)
{
    struct sources in = sources_of(cpu, instruction);
    cpu->zero = cpu->carry = true;
    cpu->sign = cpu->overflow = cpu->parity = false;
    for (unsigned at = 0; at < in.size; at++) {
        cpu->zero &= !(in.first.bytes[at] & in.second.bytes[at]);
        cpu->carry &= !(~in.first.bytes[at] & in.second.bytes[at]);
    }
}

// All three flags are set if either is not a number.
static void compare_doubles(struct irl_cpu *cpu, const struct irl_instruction *instruction)
{
    struct sources in = sources_of(cpu, instruction);
    double first, second;
    memcpy(&first, in.first.bytes, sizeof first);
    memcpy(&second, in.second.bytes, sizeof second);
    cpu->parity = __builtin_isunordered(first, second);
    cpu->zero = cpu->parity || first == second;
    cpu->carry = cpu->parity || first < second;
    cpu->sign = cpu->overflow = false;
}

// ---- Shuffles ----

enum { LOW, HIGH };

static void interleave(struct irl_cpu *cpu, const struct irl_instruction *instruction)
{
    struct sources in = sources_of(cpu, instruction);
    struct vector result = {0};
    for (unsigned at = 0; at < in.size; at += 2 * in.lane) {
        unsigned from = at - at % HALF + at % HALF / 2 + instruction->variant * WORD;
        memcpy(result.bytes + at, in.first.bytes + from, in.lane);
        memcpy(result.bytes + at + in.lane, in.second.bytes + from, in.lane);
    }
    set_result(cpu, instruction, result);
}

// Each pair of bits of the immediate picks one of four elements.
static void shuffle(struct irl_cpu *cpu, const struct irl_instruction *instruction)
{
    struct sources in = sources_of(cpu, instruction);
    struct vector result = in.second;
    bool takes_both = instruction->mnemonic == ZYDIS_MNEMONIC_SHUFPS ||
                      instruction->mnemonic == ZYDIS_MNEMONIC_VSHUFPS;
    for (unsigned start = instruction->variant * WORD; start < in.size; start += HALF)
        for (unsigned i = 0; i < 4; i++) {
            const struct vector *source = takes_both && i < 2 ? &in.first : &in.second;
            unsigned from = start + (in.immediate >> 2 * i & 3) * in.lane;
            set_lane(&result, start + i * in.lane, in.lane, lane_of(source, from, in.lane));
        }
    set_result(cpu, instruction, result);
}

static void shuffle_words(struct irl_cpu *cpu, const struct irl_instruction *instruction)
{
    struct sources in = sources_of(cpu, instruction);
    struct vector result = {0};
    for (unsigned i = 0; i < in.size / WORD; i++) {
        unsigned from = i / 2 * HALF + (in.immediate >> i & 1) * WORD;
        set_lane(&result, i * WORD, WORD, lane_of(i % 2 ? &in.second : &in.first, from, WORD));
    }
    set_result(cpu, instruction, result);
}

// Narrows each element to half its size, with saturation.
enum { TO_SIGNED, TO_UNSIGNED };

static void pack(struct irl_cpu *cpu, const struct irl_instruction *instruction)
{
    struct sources in = sources_of(cpu, instruction);
    struct vector result = {0};
    unsigned narrow = in.lane / 2;
    int64_t range = INT64_C(1) << 8 * narrow;
    int64_t least = instruction->variant == TO_SIGNED ? -range / 2 : 0, most = least + range - 1;
    for (unsigned at = 0; at < in.size; at += narrow) {
        const struct vector *source = at % HALF < WORD ? &in.first : &in.second;
        unsigned from = at - at % HALF + at % WORD * 2;
        int64_t value = irl_sign_extend(lane_of(source, from, in.lane), in.lane);
        set_lane(&result, at, narrow, IRL_MAX(least, IRL_MIN(value, most)));
    }
    set_result(cpu, instruction, result);
}

// ---- Operations on each element ----

enum {
    AND,
    AND_NOT,
    OR,
    XOR,
    ADD,
    SUBTRACT,
    SUBTRACT_TO_ZERO,
    EQUAL,
    GREATER,
    MINIMUM,
    MAXIMUM,
    SIGNED_MINIMUM,
    SIGNED_MAXIMUM,
    MULTIPLY,
    MULTIPLY_HALVES,
};

static uint64_t combined(unsigned operation, uint64_t a, uint64_t b, unsigned size)
{
    bool is_greater = irl_sign_extend(a, size) > irl_sign_extend(b, size);
    switch (operation) {
    case AND:
        return a & b;
    case AND_NOT:
        return ~a & b;
    case OR:
        return a | b;
    case XOR:
        return a ^ b;
    case ADD:
        return a + b;
    case SUBTRACT:
        return a - b;
    case SUBTRACT_TO_ZERO:
        return a - IRL_MIN(a, b);
    case EQUAL:
        return a == b ? UINT64_MAX : 0;
    case GREATER:
        return is_greater ? UINT64_MAX : 0;
    case MINIMUM:
        return IRL_MIN(a, b);
    case MAXIMUM:
        return IRL_MAX(a, b);
    case SIGNED_MINIMUM:
        return is_greater ? b : a;
    case SIGNED_MAXIMUM:
        return is_greater ? a : b;
    case MULTIPLY:
        return a * b;
    default:
        return irl_truncate(a, size / 2) * irl_truncate(b, size / 2);
    }
}

static void combine(struct irl_cpu *cpu, const struct irl_instruction *instruction)
{
    struct sources in = sources_of(cpu, instruction);
    for (unsigned at = 0; at < in.size; at += in.lane)
        set_lane(&in.first, at, in.lane,
                 combined(instruction->variant, lane_of(&in.first, at, in.lane),
                          lane_of(&in.second, at, in.lane), in.lane));
    set_result(cpu, instruction, in.first);
}

enum { LEFT, RIGHT, RIGHT_SIGNED };

// An element of 16 bytes is shifted by bytes, and any other by bits.
static void shift(struct irl_cpu *cpu, const struct irl_instruction *instruction)
{
    const struct irl_operand *last = &instruction->operands[instruction->count - 1];
    struct vector result = get(cpu, last - 1), counts = get(cpu, last);
    unsigned lane = instruction->lane, bits = 8 * lane;
    uint64_t count = IRL_MIN(lane_of(&counts, 0, WORD), bits) * (lane == HALF ? 8 : 1);
    for (unsigned at = 0; at < instruction->operands[0].size; at += lane) {
        __uint128_t value = 0;
        memcpy(&value, result.bytes + at, lane);
        if (instruction->variant == RIGHT_SIGNED)
            value = irl_sign_extend(value, lane) >> IRL_MIN(count, 63);
        else if (count >= bits)
            value = 0;
        else
            value = instruction->variant == LEFT ? value << count : value >> count;
        memcpy(result.bytes + at, &value, lane);
    }
    set_result(cpu, instruction, result);
}

enum { SUM, DIFFERENCE, PRODUCT, QUOTIENT, FROM_INTEGER };

// On one double, rounded to the nearest.
static void calculate(struct irl_cpu *cpu, const struct irl_instruction *instruction)
{
    struct sources in = sources_of(cpu, instruction);
    double a, b;
    memcpy(&a, in.first.bytes, sizeof a);
    memcpy(&b, in.second.bytes, sizeof b);
    int64_t integer = irl_sign_extend(lane_of(&in.second, 0, WORD),
                                      instruction->operands[instruction->count - 1].size);
    const double results[] = {[SUM] = a + b,
                              [DIFFERENCE] = a - b,
                              [PRODUCT] = a * b,
                              [QUOTIENT] = a / b,
                              [FROM_INTEGER] = (double)integer};
    memcpy(in.first.bytes, &results[instruction->variant], sizeof a);
    set_result(cpu, instruction, in.first);
}

// The mnemonics of a row are for elements of 1, 2, 4, 8 and 16 bytes.
static const struct family {
    irl_executor *execute;
    uint8_t variant;
    const char *mnemonics[5];
} families[] = {
    {move, 0, {"movups movaps movupd movapd movdqu movdqa lddqu"}},
    {extract,
     0,
     {"pextrb", "pextrw", "movd pextrd extractps", "movq pextrq", "extracti128 extractf128"}},
    {insert, 0, {"pinsrb", "pinsrw", "pinsrd", "pinsrq", "inserti128 insertf128"}},
    {insert, HIGH, {[3] = "movlhps"}},
    {move_half, LOW, {[3] = "movlps movlpd"}},
    {move_half, HIGH, {[3] = "movhps movhpd"}},
    {move_scalar, LOW, {[2] = "movss", "movsd"}},
    {move_high_to_low, 0, {[3] = "movhlps"}},
    {duplicate_low, 0, {[3] = "movddup"}},
    {broadcast,
     0,
     {"pbroadcastb", "pbroadcastw", "pbroadcastd broadcastss", "pbroadcastq broadcastsd",
      "broadcasti128 broadcastf128"}},
    {gather_signs, 0, {"pmovmskb", [2] = "movmskps", "movmskpd"}},
    {test, 0, {"ptest"}},
    {compare_doubles, 0, {[3] = "comisd ucomisd"}},
    {calculate, SUM, {[3] = "addsd"}},
    {calculate, DIFFERENCE, {[3] = "subsd"}},
    {calculate, PRODUCT, {[3] = "mulsd"}},
    {calculate, QUOTIENT, {[3] = "divsd"}},
    {calculate, FROM_INTEGER, {[3] = "cvtsi2sd"}},
    {interleave, LOW, {"punpcklbw", "punpcklwd", "punpckldq unpcklps", "punpcklqdq unpcklpd"}},
    {interleave, HIGH, {"punpckhbw", "punpckhwd", "punpckhdq unpckhps", "punpckhqdq unpckhpd"}},
    {shuffle, LOW, {[1] = "pshuflw", "pshufd shufps"}},
    {shuffle, HIGH, {[1] = "pshufhw"}},
    {shuffle_words, 0, {[3] = "shufpd"}},
    {pack, TO_SIGNED, {[1] = "packsswb", "packssdw"}},
    {pack, TO_UNSIGNED, {[1] = "packuswb", "packusdw"}},
    {combine, AND, {[3] = "pand andps andpd"}},
    {combine, AND_NOT, {[3] = "pandn andnps andnpd"}},
    {combine, OR, {[3] = "por orps orpd"}},
    {combine, XOR, {[3] = "pxor xorps xorpd"}},
    {combine, ADD, {"paddb", "paddw", "paddd", "paddq"}},
    {combine, SUBTRACT, {"psubb", "psubw", "psubd", "psubq"}},
    {combine, SUBTRACT_TO_ZERO, {"psubusb", "psubusw"}},
    {combine, MINIMUM, {"pminub", "pminuw", "pminud"}},
    {combine, MAXIMUM, {"pmaxub", "pmaxuw", "pmaxud"}},
    {combine, SIGNED_MINIMUM, {"pminsb", "pminsw", "pminsd"}},
    {combine, SIGNED_MAXIMUM, {"pmaxsb", "pmaxsw", "pmaxsd"}},
    {combine, EQUAL, {"pcmpeqb", "pcmpeqw", "pcmpeqd", "pcmpeqq"}},
    {combine, GREATER, {"pcmpgtb", "pcmpgtw", "pcmpgtd", "pcmpgtq"}},
    {combine, MULTIPLY, {[1] = "pmullw", "pmulld"}},
    {combine, MULTIPLY_HALVES, {[3] = "pmuludq"}},
    {shift, LEFT, {[1] = "psllw", "pslld", "psllq", "pslldq"}},
    {shift, RIGHT, {[1] = "psrlw", "psrld", "psrlq", "psrldq"}},
    {shift, RIGHT_SIGNED, {[1] = "psraw", "psrad"}},
};

bool irl_choose_vector_executor(struct irl_instruction *instruction)
{
    // The name of an AVX instruction is that of its SSE form, after a `v`.
    const char *name = ZydisMnemonicGetString(instruction->mnemonic) + instruction->is_vex;
    for (const struct family *family = families; family < families + IRL_COUNT(families); family++)
        for (size_t i = 0; i < IRL_COUNT(family->mnemonics); i++)
            if (family->mnemonics[i] && irl_among(name, family->mnemonics[i])) {
                instruction->execute = family->execute;
                instruction->variant = family->variant;
                instruction->lane = 1 << i;
                return true;
            }
    return false;
}
