// Instructions as text, in AT&T syntax, which is GDB's and LLDB's too.
#include "irlens/arch.h"

#include <Zydis/Zydis.h>

enum { MNEMONIC_WIDTH = 6 };

static uint64_t address_named(const ZydisDecodedInstruction *instruction,
                              const ZydisDecodedOperand *operands, uint64_t address)
{
    for (size_t i = 0; i < instruction->operand_count_visible; i++) {
        const ZydisDecodedOperand *operand = &operands[i];
        bool is_relative =
            (operand->type == ZYDIS_OPERAND_TYPE_IMMEDIATE && operand->imm.is_relative) ||
            (operand->type == ZYDIS_OPERAND_TYPE_MEMORY && operand->mem.base == ZYDIS_REGISTER_RIP);
        ZyanU64 named;
        if (is_relative &&
            ZYAN_SUCCESS(ZydisCalcAbsoluteAddress(instruction, operand, address, &named)))
            return named;
    }
    return 0;
}

static void format(const ZydisDecodedInstruction *instruction, const ZydisDecodedOperand *operands,
                   uint64_t address, struct irl_buf *into)
{
    static const struct {
        ZydisFormatterProperty name;
        ZyanUPointer value;
    } properties[] = {{ZYDIS_FORMATTER_PROP_HEX_UPPERCASE, ZYAN_FALSE},
                      {ZYDIS_FORMATTER_PROP_FORCE_RELATIVE_RIPREL, ZYAN_TRUE},
                      {ZYDIS_FORMATTER_PROP_ADDR_PADDING_ABSOLUTE, ZYDIS_PADDING_DISABLED},
                      {ZYDIS_FORMATTER_PROP_DISP_PADDING, ZYDIS_PADDING_DISABLED},
                      {ZYDIS_FORMATTER_PROP_IMM_PADDING, ZYDIS_PADDING_DISABLED}};
    ZydisFormatter formatter;
    ZydisFormatterInit(&formatter, ZYDIS_FORMATTER_STYLE_ATT);
    for (size_t i = 0; i < IRL_COUNT(properties); i++)
        ZydisFormatterSetProperty(&formatter, properties[i].name, properties[i].value);
    char text[256] = "";
    ZydisFormatterFormatInstruction(&formatter, instruction, operands,
                                    instruction->operand_count_visible, text, sizeof text, address,
                                    NULL);
    int mnemonic = (int)strcspn(text, " ");
    if (!text[mnemonic]) {
        irl_buf_puts(into, text);
        return;
    }
    // Zydis leaves out the star that tells a jump through an operand from one to it.
    bool is_indirect = instruction->meta.branch_type != ZYDIS_BRANCH_TYPE_NONE &&
                       operands[0].type != ZYDIS_OPERAND_TYPE_IMMEDIATE;
    const char *operand = is_indirect && !strchr(text, '*') ? strrchr(text, ' ') + 1 : NULL;
    const char *rest = text + mnemonic + 1;
    irl_buf_printf(into, "%-*.*s ", MNEMONIC_WIDTH, mnemonic, text);
    if (operand)
        irl_buf_printf(into, "%.*s*%s", (int)(operand - rest), rest, operand);
    else
        irl_buf_puts(into, rest);
}

struct irl_arch_decoded irl_arch_disassemble(const uint8_t *code, size_t size, uint64_t address,
                                             struct irl_buf *text)
{
    ZydisDecoder decoder;
    ZydisDecodedInstruction instruction;
    ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];
    ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
    if (!ZYAN_SUCCESS(ZydisDecoderDecodeFull(&decoder, code, size, &instruction, operands))) {
        if (text)
            irl_buf_puts(text, "(bad)");
        return (struct irl_arch_decoded){.size = 1};
    }
    if (text)
        format(&instruction, operands, address, text);
    return (struct irl_arch_decoded){instruction.length,
                                     address_named(&instruction, operands, address),
                                     instruction.mnemonic == ZYDIS_MNEMONIC_RET};
}

bool irl_arch_is_register(const char *name)
{
    for (int each = ZYDIS_REGISTER_NONE + 1; each <= ZYDIS_REGISTER_MAX_VALUE; each++)
        if (irl_equal(name, ZydisRegisterGetString(each)))
            return true;
    return irl_among(name, "fp ps gs_base orig_rax fctrl fstat ftag");
}
