// The instructions of x86-64 that work on general registers.
#include "instruction.h"

#define GET(index) irl_operand_get(cpu, &instruction->operands[index])
#define SET(index, value) irl_operand_set(cpu, &instruction->operands[index], value)
#define IS(name) (instruction->mnemonic == ZYDIS_MNEMONIC_##name)

enum { REPEAT_LIMIT = 1 << 20 };

static struct irl_operand register_of(unsigned number, unsigned size)
{
    return (struct irl_operand){OPERAND_REGISTER, size, number};
}

static bool top_bit(uint64_t value, unsigned size)
{
    return value >> (8 * size - 1) & 1;
}

// Sets the flags that depend only on the result, and clears the other two.
static uint64_t flag_result(struct irl_cpu *cpu, uint64_t result, unsigned size)
{
    result = irl_truncate(result, size);
    cpu->zero = !result;
    cpu->sign = top_bit(result, size);
    cpu->parity = !__builtin_parity((uint8_t)result);
    cpu->carry = cpu->overflow = false;
    return result;
}

static uint64_t add(struct irl_cpu *cpu, uint64_t a, uint64_t b, bool carry, unsigned size)
{
    __uint128_t whole = (__uint128_t)a + irl_truncate(b, size) + carry;
    uint64_t sum = flag_result(cpu, whole, size);
    cpu->carry = whole != sum;
    cpu->overflow = top_bit((a ^ sum) & (b ^ sum), size);
    return sum;
}

static uint64_t subtract(struct irl_cpu *cpu, uint64_t a, uint64_t b, bool borrow, unsigned size)
{
    uint64_t difference = add(cpu, a, ~b, !borrow, size);
    cpu->carry = !cpu->carry;
    return difference;
}

static void move(struct irl_cpu *cpu, const struct irl_instruction *instruction)
{
    if (IS(LEA))
        SET(0, irl_operand_address(cpu, &instruction->operands[1]));
    else if (IS(MOVSX) || IS(MOVSXD))
        SET(0, irl_sign_extend(GET(1), instruction->operands[1].size));
    else
        SET(0, GET(1));
}

static void arithmetic(struct irl_cpu *cpu, const struct irl_instruction *instruction)
{
    unsigned size = instruction->operands[0].size;
    uint64_t a = GET(0), b = GET(1), result;
    if (IS(ADD) || IS(ADC))
        result = add(cpu, a, b, IS(ADC) && cpu->carry, size);
    else if (IS(SUB) || IS(CMP) || IS(SBB))
        result = subtract(cpu, a, b, IS(SBB) && cpu->carry, size);
    else if (IS(AND) || IS(TEST))
        result = flag_result(cpu, a & b, size);
    else
        result = flag_result(cpu, IS(OR) ? a | b : a ^ b, size);
    if (!IS(CMP) && !IS(TEST))
        SET(0, result);
}

static void unary(struct irl_cpu *cpu, const struct irl_instruction *instruction)
{
    unsigned size = instruction->operands[0].size;
    uint64_t value = GET(0);
    bool carry = cpu->carry;
    if (IS(NOT)) {
        SET(0, ~value);
    } else if (IS(BSWAP)) {
        SET(0, __builtin_bswap64(value) >> (64 - 8 * size));
    } else if (IS(NEG)) {
        SET(0, subtract(cpu, 0, value, false, size));
    } else {
        SET(0, IS(INC) ? add(cpu, value, 1, false, size) : subtract(cpu, value, 1, false, size));
        cpu->carry = carry;
    }
}

static unsigned shift_count(uint64_t count, unsigned size)
{
    return count % (size == sizeof(uint64_t) ? 64 : 32);
}

// Those that end in X take a separate source, and leave the flags alone.
static void shift(struct irl_cpu *cpu, const struct irl_instruction *instruction)
{
    unsigned size = instruction->operands[0].size, last = instruction->count - 1;
    unsigned count = shift_count(GET(last), size);
    uint64_t value = GET(last - 1), result;
    if (!count)
        return SET(0, value);
    bool carry;
    if (IS(SHL) || IS(SHLX)) {
        result = value << count;
        carry = top_bit(value << (count - 1), size);
    } else {
        __int128_t wide = value;
        if (IS(SAR) || IS(SARX))
            wide = irl_sign_extend(value, size);
        result = wide >> count;
        carry = wide >> (count - 1) & 1;
    }
    SET(0, result);
    if (instruction->is_vex)
        return;
    flag_result(cpu, result, size);
    cpu->carry = carry;
    cpu->overflow = top_bit(value, size) != cpu->sign;
}

// A rotation is a double shift that brings in the bits of the value itself.
static void double_shift(struct irl_cpu *cpu, const struct irl_instruction *instruction)
{
    unsigned size = instruction->operands[0].size, bits = 8 * size;
    unsigned count = shift_count(GET(instruction->count - 1), size) % bits;
    bool is_rotation = !IS(SHLD) && !IS(SHRD), leftwards = IS(ROL) || IS(SHLD);
    uint64_t value = GET(IS(RORX) ? 1 : 0), incoming = is_rotation ? value : GET(1);
    if (!count)
        return SET(0, value);
    uint64_t result = leftwards ? value << count | incoming >> (bits - count)
                                : value >> count | incoming << (bits - count);
    SET(0, result);
    if (!is_rotation)
        flag_result(cpu, result, size);
    if (!IS(RORX))
        cpu->carry = value >> (leftwards ? bits - count : count - 1) & 1;
}

// Where the upper half of a product or a dividend is.
static struct irl_operand upper_half(unsigned size)
{
    struct irl_operand half = register_of(size == 1 ? RAX : RDX, size);
    half.high_byte = size == 1;
    return half;
}

static void multiply(struct irl_cpu *cpu, const struct irl_instruction *instruction)
{
    unsigned size = instruction->operands[0].size, last = instruction->count - 1;
    struct irl_operand lower = register_of(RAX, size), upper = upper_half(size);
    if (IS(MULX)) {
        __uint128_t product = (__uint128_t)irl_operand_get(cpu, &upper) * GET(2);
        SET(1, product);
        return SET(0, product >> 8 * size);
    }
    uint64_t a = last ? GET(last - 1) : irl_operand_get(cpu, &lower), b = GET(last);
    __uint128_t product = (__uint128_t)a * b;
    bool fits = product == irl_truncate(product, size);
    if (IS(IMUL)) {
        product = (__int128_t)irl_sign_extend(a, size) * irl_sign_extend(b, size);
        fits = (__int128_t)product == irl_sign_extend(product, size);
    }
    cpu->carry = cpu->overflow = !fits;
    if (last)
        return SET(0, product);
    irl_operand_set(cpu, &lower, product);
    irl_operand_set(cpu, &upper, product >> 8 * size);
}

static void divide(struct irl_cpu *cpu, const struct irl_instruction *instruction)
{
    unsigned size = instruction->operands[0].size;
    struct irl_operand lower = register_of(RAX, size), upper = upper_half(size);
    __uint128_t high = irl_operand_get(cpu, &upper), divisor = GET(0);
    bool negative_dividend = IS(IDIV) && top_bit(high, size);
    bool negative_divisor = IS(IDIV) && top_bit(divisor, size);
    if (negative_dividend)
        high = irl_sign_extend(high, size);
    __uint128_t dividend = high << 8 * size | irl_operand_get(cpu, &lower);
    if (negative_dividend)
        dividend = -dividend;
    if (negative_divisor)
        divisor = irl_truncate(-divisor, size);
    bool negative = negative_dividend != negative_divisor;
    uint64_t most = irl_truncate(UINT64_MAX, size);
    if (IS(IDIV))
        most = most / 2 + negative;
    if (!divisor || dividend / divisor > most) {
        cpu->faulted = true;
        return;
    }
    uint64_t quotient = dividend / divisor, remainder = dividend % divisor;
    irl_operand_set(cpu, &lower, negative ? -quotient : quotient);
    irl_operand_set(cpu, &upper, negative_dividend ? -remainder : remainder);
}

// Widens the accumulator, in place or into rdx.
static void widen(struct irl_cpu *cpu, const struct irl_instruction *instruction)
{
    unsigned size = instruction->size;
    struct irl_operand lower = register_of(RAX, size), upper = upper_half(size);
    if (IS(CWD) || IS(CDQ) || IS(CQO))
        irl_operand_set(cpu, &upper, top_bit(cpu->registers[RAX], size) ? UINT64_MAX : 0);
    else
        irl_operand_set(cpu, &lower, irl_sign_extend(cpu->registers[RAX], size / 2));
}

static void test_bit(struct irl_cpu *cpu, const struct irl_instruction *instruction)
{
    struct irl_operand word = instruction->operands[0];
    uint64_t place = GET(1), bit = UINT64_C(1) << place % (UINT64_C(8) * word.size);
    // A register may name a bit beyond the word in memory.
    if (word.kind == OPERAND_MEMORY && instruction->operands[1].kind == OPERAND_REGISTER)
        word.value += (irl_sign_extend(place, word.size) >> 3) & -(uint64_t)word.size;
    uint64_t value = irl_operand_get(cpu, &word);
    cpu->carry = value & bit;
    if (IS(BTC))
        irl_operand_set(cpu, &word, value ^ bit);
    else if (!IS(BT))
        irl_operand_set(cpu, &word, IS(BTS) ? value | bit : value & ~bit);
}

static void count_bits(struct irl_cpu *cpu, const struct irl_instruction *instruction)
{
    unsigned bits = 8 * instruction->operands[0].size;
    uint64_t value = GET(1);
    unsigned below = value ? (unsigned)__builtin_ctzll(value) : bits;
    unsigned length = value ? 64 - __builtin_clzll(value) : 0;
    if (IS(BSF) || IS(BSR)) {
        cpu->zero = !value;
        if (value)
            SET(0, IS(BSF) ? below : length - 1);
    } else if (IS(POPCNT)) {
        SET(0, flag_result(cpu, __builtin_popcountll(value), 1));
    } else {
        SET(0, flag_result(cpu, IS(TZCNT) ? below : bits - length, 1));
        cpu->carry = !value;
    }
}

static void mask_bits(struct irl_cpu *cpu, const struct irl_instruction *instruction)
{
    unsigned size = instruction->operands[0].size;
    uint64_t value = GET(1);
    if (IS(ANDN)) {
        SET(0, flag_result(cpu, ~value & GET(2), size));
    } else if (IS(BLSR)) {
        SET(0, flag_result(cpu, value & (value - 1), size));
        cpu->carry = !value;
    } else {
        uint8_t kept = GET(2);
        bool keeps_all = kept >= 8 * size;
        SET(0, flag_result(cpu, keeps_all ? value : value & ~(UINT64_MAX << kept), size));
        cpu->carry = keeps_all;
    }
}

static bool is_same_register(const struct irl_operand *a, const struct irl_operand *b)
{
    return a->kind == b->kind && a->number == b->number && a->high_byte == b->high_byte;
}

static void exchange(struct irl_cpu *cpu, const struct irl_instruction *instruction)
{
    unsigned size = instruction->operands[0].size;
    struct irl_operand expected = register_of(RAX, size);
    uint64_t a = GET(0), b = GET(1);
    if (!IS(CMPXCHG)) {
        SET(0, IS(XADD) ? add(cpu, a, b, false, size) : b);
        // A register that is added to itself keeps the sum.
        if (!is_same_register(&instruction->operands[0], &instruction->operands[1]))
            SET(1, a);
    } else if (subtract(cpu, irl_operand_get(cpu, &expected), a, false, size)) {
        irl_operand_set(cpu, &expected, a);
    } else {
        SET(0, b);
    }
}

static void fill_or_copy(struct irl_cpu *cpu, const struct irl_instruction *instruction)
{
    uint64_t *registers = cpu->registers, count = instruction->repeats ? registers[RCX] : 1;
    bool copies = IS(MOVSB) || IS(MOVSW) || IS(MOVSD) || IS(MOVSQ);
    cpu->faulted = count > REPEAT_LIMIT;
    for (; count && !cpu->faulted; count--) {
        uint64_t value = registers[RAX];
        if (copies) {
            irl_cpu_access(cpu, registers[RSI], &value, instruction->size, false);
            registers[RSI] += instruction->size;
        }
        irl_cpu_access(cpu, registers[RDI], &value, instruction->size, true);
        registers[RDI] += instruction->size;
    }
    if (instruction->repeats)
        registers[RCX] = 0;
}

bool irl_choose_integer_executor(struct irl_instruction *instruction)
{
    static const struct {
        irl_executor *execute;
        const char *mnemonics;
    } executors[] = {
        {move, "mov lea movzx movsx movsxd"},
        {arithmetic, "cmp test add sub and or xor adc sbb"},
        {unary, "inc dec neg not bswap"},
        {shift, "shl shr sar shlx shrx sarx"},
        {double_shift, "rol ror rorx shld shrd"},
        {multiply, "imul mul mulx"},
        {divide, "div idiv"},
        {widen, "cbw cwde cdqe cwd cdq cqo"},
        {test_bit, "bt bts btr btc"},
        {count_bits, "bsf bsr tzcnt lzcnt popcnt"},
        {mask_bits, "andn blsr bzhi"},
        {exchange, "xchg xadd cmpxchg"},
        {fill_or_copy, "stosb stosw stosd stosq movsb movsw movsd movsq"},
    };
    const char *name = ZydisMnemonicGetString(instruction->mnemonic);
    for (size_t i = 0; i < IRL_COUNT(executors) && !instruction->execute; i++)
        if (irl_among(name, executors[i].mnemonics))
            instruction->execute = executors[i].execute;
    return instruction->execute;
}
