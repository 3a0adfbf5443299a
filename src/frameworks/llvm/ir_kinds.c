// The classes of LLVM's IR as kinds: which derives from which, and which a program has.
#include "ir.h"
#include "irlens/kinds.h"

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
    {"ConstantData",
     "ConstantInt ConstantByte ConstantFP ConstantAggregateZero ConstantPointerNull UndefValue "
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

static void add_bases_of(const char *kind, struct irl_kinds *into)
{
    while ((kind = base_of(kind)))
        irl_kinds_add(into, kind, NULL);
}

static bool add_bases(struct irl_viewer *viewer, const struct irl_node *node,
                      struct irl_kinds *into)
{
    (void)viewer;
    add_bases_of(node->kind, into);
    return true;
}

static void add_with_bases(struct irl_kinds *into, const char *kind, const char *key)
{
    irl_kinds_add(into, kind, key);
    add_bases_of(kind, into);
}

static void add_kinds_of(const struct irl_ll_study *study, struct irl_kinds *into)
{
    for (size_t i = 0; i < IRL_LL_ID_LIMIT; i++) {
        const char *opcode = study->opcodes[i];
        if (opcode)
            add_with_bases(into, irl_ll_instruction_class(into->arena, opcode),
                           irl_ll_mnemonic(into->arena, opcode));
        if (study->values[i])
            add_with_bases(into, study->values[i], NULL);
        if (study->types[i])
            add_with_bases(into, IRL_JOIN(into->arena, study->types[i], "Type"), NULL);
    }
}

static bool add_all(struct irl_viewer *viewer, uint64_t met, struct irl_kinds *into)
{
    if (!met)
        return false;
    bool has_opcodes = true;
    irl_kinds_add(into, "Module", NULL);
    IRL_EACH(copy, irl_ll_copies(viewer)) {
        const struct irl_ll_study *study = irl_ll_reader(viewer, *copy).study;
        add_kinds_of(study, into);
        has_opcodes &= study->opcodes_complete;
    }
    return has_opcodes;
}

const struct irl_kind_ops irl_llvm_kinds = {add_bases, add_all};
