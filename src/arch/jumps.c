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
