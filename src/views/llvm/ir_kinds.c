// The classes of LLVM's IR as kinds: which derives from which, and which a program has.
#include "../kinds.h"
#include "ir.h"

// Any other class whose name ends in "Inst" is an Instruction, and in "Type" a Type.
static const struct {
    const char *base, *derived;
} hierarchy[] = {
    {"Value", "User Argument BasicBlock InlineAsm MetadataAsValue"},
    {"User", "Constant Instruction"},
    {"Constant", "GlobalValue ConstantData ConstantAggregate ConstantExpr BlockAddress "
                 "DSOLocalEquivalent NoCFIValue ConstantPtrAuth"},
    {"GlobalValue", "GlobalObject GlobalAlias"},
    {"GlobalObject", "Function GlobalVariable GlobalIFunc"},
    {"ConstantData", "ConstantInt ConstantFP ConstantAggregateZero ConstantPointerNull UndefValue "
                     "ConstantTokenNone ConstantTargetNone ConstantDataSequential"},
    {"ConstantDataSequential", "ConstantDataArray ConstantDataVector"},
    {"ConstantAggregate", "ConstantArray ConstantStruct ConstantVector"},
    {"UndefValue", "PoisonValue"},
    {"Instruction", "UnaryInstruction BinaryOperator CallBase PHINode"},
    {"UnaryInstruction",
     "UnaryOperator CastInst AllocaInst LoadInst VAArgInst ExtractValueInst FreezeInst"},
    {"CastInst", "TruncInst ZExtInst SExtInst FPTruncInst FPExtInst UIToFPInst SIToFPInst "
                 "FPToUIInst FPToSIInst PtrToIntInst PtrToAddrInst IntToPtrInst BitCastInst "
                 "AddrSpaceCastInst"},
    {"CmpInst", "ICmpInst FCmpInst"},
    {"CallBase", "CallInst InvokeInst CallBrInst"},
    {"BranchInst", "UncondBrInst CondBrInst"},
    {"FuncletPadInst", "CleanupPadInst CatchPadInst"},
    {"VectorType", "FixedVectorType ScalableVectorType"},
};

static const char *base_of(const char *class)
{
    for (size_t i = 0; i < IRL_COUNT(hierarchy); i++)
        if (irl_among(class, hierarchy[i].derived))
            return hierarchy[i].base;
    if (irl_ends_with(class, "Inst"))
        return "Instruction";
    return irl_ends_with(class, "Type") && !irl_equal(class, "Type") ? "Type" : NULL;
}

void irl_llvm_add_bases(const char *kind, struct irl_kinds *into)
{
    while ((kind = base_of(kind)))
        irl_kinds_add(into, kind, NULL);
}

static void add_with_bases(struct irl_kinds *into, const char *kind, const char *key)
{
    irl_kinds_add(into, kind, key);
    irl_llvm_add_bases(kind, into);
}

bool irl_llvm_add_kinds(struct irl_viewer *viewer, struct irl_kinds *into)
{
    const struct irl_ll_layout *layout = irl_ll_layout(viewer);
    bool has_opcodes = false;
    irl_kinds_add(into, "Module", NULL);
    for (size_t i = 0; i < IRL_LL_ID_LIMIT; i++) {
        const char *opcode = layout->opcodes[i];
        if (opcode)
            add_with_bases(into, irl_ll_instruction_class(into->arena, opcode),
                           irl_ll_mnemonic(into->arena, opcode));
        if (layout->values[i])
            add_with_bases(into, layout->values[i], NULL);
        if (layout->types[i])
            add_with_bases(into, IRL_JOIN(into->arena, layout->types[i], "Type"), NULL);
        has_opcodes |= opcode != NULL;
    }
    return has_opcodes;
}
