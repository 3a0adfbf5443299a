// What follows from the name of an opcode alone.
#include "ir.h"

#include <ctype.h>

int irl_ll_number_of(const char *const names[static IRL_LL_ID_LIMIT], const char *name)
{
    for (int i = 0; i < IRL_LL_ID_LIMIT; i++)
        if (irl_equal(names[i], name))
            return i;
    return -1;
}

const char *irl_ll_mnemonic(struct irl_arena *arena, const char *opcode)
{
    if (irl_among(opcode, "CondBr UncondBr"))
        return "br";
    if (irl_equal(opcode, "VAArg"))
        return "va_arg";
    if (irl_equal(opcode, "AtomicCmpXchg"))
        return "cmpxchg";
    char *text = irl_arena_strdup(arena, opcode);
    for (char *c = text; *c; c++)
        *c = (char)tolower((unsigned char)*c);
    return text;
}

bool irl_ll_is_binary(const char *opcode)
{
    return irl_among(opcode, "Add FAdd Sub FSub Mul FMul UDiv SDiv FDiv URem SRem FRem Shl LShr "
                             "AShr And Or Xor");
}

bool irl_ll_has_fast_math(const char *opcode)
{
    return irl_among(opcode, "FNeg FAdd FSub FMul FDiv FRem FPTrunc FPExt UIToFP SIToFP FCmp PHI "
                             "Select Call");
}

const char *irl_ll_instruction_class(struct irl_arena *arena, const char *opcode)
{
    static const char *const classes[][2] = {
        {"Ret", "ReturnInst"},      {"Br", "BranchInst"},      {"CleanupRet", "CleanupReturnInst"},
        {"PHI", "PHINode"},         {"FNeg", "UnaryOperator"}, {"CatchRet", "CatchReturnInst"},
        {"UserOp1", "Instruction"}, {"UserOp2", "Instruction"}};
    for (size_t i = 0; i < IRL_COUNT(classes); i++)
        if (irl_equal(classes[i][0], opcode))
            return classes[i][1];
    if (irl_ll_is_binary(opcode))
        return "BinaryOperator";
    // Only its mnemonic is known of an opcode that is in small letters.
    return isupper((unsigned char)*opcode) ? IRL_JOIN(arena, opcode, "Inst") : "Instruction";
}
