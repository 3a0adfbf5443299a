// Where the jumps of x86-64 lead.
#include "irlens/arch.h"

#include <Zydis/Zydis.h>

struct irl_arch_flow irl_arch_flow_at(const uint8_t *code, size_t size, uint64_t address)
{
    ZydisDecoder decoder;
    ZydisDecodedInstruction decoded;
    ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
    if (ZYAN_FAILED(ZydisDecoderDecodeInstruction(&decoder, NULL, code, size, &decoded)))
        return (struct irl_arch_flow){0};
    ZydisInstructionCategory kind = decoded.meta.category;
    struct irl_arch_flow flow = {.length = decoded.length,
                                 .goes_on = kind != ZYDIS_CATEGORY_UNCOND_BR &&
                                            kind != ZYDIS_CATEGORY_RET};
    bool jumps = kind == ZYDIS_CATEGORY_COND_BR || kind == ZYDIS_CATEGORY_UNCOND_BR;
    if (jumps && decoded.raw.imm[0].is_relative)
        flow.target = address + decoded.length + decoded.raw.imm[0].value.s;
    return flow;
}

struct irl_arch_slot_use irl_arch_slot_use_at(const uint8_t *code, size_t size,
                                              const uint64_t *registers)
{
    enum { DWARF_RBP = 6 };
    ZydisDecoder decoder;
    ZydisDecodedInstruction decoded;
    ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];
    ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
    if (ZYAN_FAILED(ZydisDecoderDecodeFull(&decoder, code, size, &decoded, operands)))
        return (struct irl_arch_slot_use){0};
    for (size_t i = 0; i < decoded.operand_count_visible; i++) {
        const ZydisDecodedOperandMem *memory = &operands[i].mem;
        if (operands[i].type != ZYDIS_OPERAND_TYPE_MEMORY ||
            (memory->base != ZYDIS_REGISTER_RBP && memory->base != ZYDIS_REGISTER_RSP))
            continue;
        uint64_t base = registers[memory->base == ZYDIS_REGISTER_RBP ? DWARF_RBP : irl_arch.sp];
        return (struct irl_arch_slot_use){base + memory->disp.value,
                                          decoded.mnemonic == ZYDIS_MNEMONIC_LEA};
    }
    return (struct irl_arch_slot_use){0};
}
