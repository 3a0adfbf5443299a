// How a copy of LLVM numbers its values, types, opcodes, atomic operations and predicates.
#include "specimens.h"

enum { NAME_LIMIT = 32, FIRST_INTEGER_PREDICATE = 32 };

// The orders that the subclasses have had. A name with a question mark is not in every commit.
#define GLOBALS                                                                                    \
    "Function GlobalAlias GlobalIFunc GlobalVariable BlockAddress ConstantExpr "                   \
    "DSOLocalEquivalent NoCFIValue ?ConstantPtrAuth "
#define AGGREGATES "ConstantArray ConstantStruct ConstantVector "
#define DATA                                                                                       \
    "UndefValue PoisonValue ConstantAggregateZero ConstantDataArray ConstantDataVector "           \
    "ConstantInt ?ConstantByte ConstantFP ?ConstantTargetNone ConstantPointerNull "                \
    "ConstantTokenNone "
#define OTHERS                                                                                     \
    "Argument BasicBlock MetadataAsValue InlineAsm MemoryUse MemoryDef MemoryPhi Instruction"

static const char globals_first[] = GLOBALS AGGREGATES DATA OTHERS;
static const char data_first[] = DATA AGGREGATES GLOBALS OTHERS;

static const char types[] =
    "Half BFloat Float Double X86_FP80 FP128 PPC_FP128 Void Label Metadata ?X86_MMX X86_AMX Token "
    "Integer ?Byte Function Pointer Struct Array FixedVector ScalableVector TypedPointer TargetExt";

// Only for their spelling.
static const char opcodes[] =
    "Ret Br Switch IndirectBr Invoke Resume Unreachable CleanupRet CatchRet CatchSwitch CallBr "
    "FNeg Add FAdd Sub FSub Mul FMul UDiv SDiv FDiv URem SRem FRem Shl LShr AShr And Or Xor Alloca "
    "Load Store GetElementPtr Fence AtomicCmpXchg AtomicRMW Trunc ZExt SExt FPToUI FPToSI UIToFP "
    "SIToFP FPTrunc FPExt PtrToInt PtrToAddr IntToPtr BitCast AddrSpaceCast CleanupPad CatchPad "
    "ICmp FCmp PHI Call Select VAArg ExtractElement InsertElement ShuffleVector ExtractValue "
    "InsertValue LandingPad Freeze";

static irl_strings split(struct irl_arena *arena, const char *words)
{
    irl_strings list = {0};
    for (char *rest = irl_arena_strdup(arena, words); rest;)
        IRL_PUSH(arena, &list, strsep(&rest, " "));
    return list;
}

static const char *kept(struct irl_specimens *lab, const char *name)
{
    return irl_arena_strdup(&lab->ll->viewer->views->arena, name);
}

static const char *without_mark(const char *word)
{
    return word + (*word == '?');
}

// ---- From enums in the debug info ----

static bool read_enum(struct irl_specimens *lab, const char **into, const char *name,
                      const char *suffix)
{
    struct irl_type *type = irl_ll_described(lab->ll, name);
    size_t count = 0;
    const struct irl_enumerator *all = type ? irl_type_enumerators(type, &count) : NULL;
    for (const struct irl_enumerator *each = all; all && each < all + count; each++) {
        bool is_bound =
            irl_ends_with(each->name, "FirstVal") || irl_ends_with(each->name, "LastVal") ||
            irl_ends_with(each->name, "OpsBegin") || irl_ends_with(each->name, "OpsEnd");
        if (!is_bound && each->value < IRL_LL_ID_LIMIT && irl_ends_with(each->name, suffix))
            into[each->value] = irl_arena_strndup(&lab->ll->viewer->views->arena, each->name,
                                                  strlen(each->name) - strlen(suffix));
    }
    return count;
}

// ---- From specimens ----

/** Names the numbers after @p before and up to @p after, if the words between fit them exactly. */
static void fill_gap(struct irl_specimens *lab, const char **names, int before, int after,
                     const char *const *words, size_t count)
{
    size_t optional = 0;
    for (size_t i = 0; i < count; i++)
        optional += *words[i] == '?';
    bool with_optional = after - before - 1 == (int)count;
    if (!with_optional && after - before - 1 != (int)(count - optional))
        return;
    for (int i = before + 1; i < after; i++)
        if (names[i])
            return;
    for (size_t i = 0; i < count; i++)
        if (with_optional || *words[i] != '?')
            names[++before] = kept(lab, without_mark(words[i]));
}

/** A class that has no specimen is numbered by its place between two that have. */
static void fill_gaps(struct irl_specimens *lab, const char **names, const irl_strings *order)
{
    int before = -1;
    size_t first = 0;
    for (size_t i = 0; i < order->count; i++) {
        int number = irl_ll_number_of(names, without_mark(order->at[i]));
        if (number < 0)
            continue;
        fill_gap(lab, names, before, number, order->at + first, i - first);
        before = number;
        first = i + 1;
    }
}

static void number_types(struct irl_specimens *lab)
{
    struct irl_ll_study *study = lab->study;
    irl_strings order = split(&lab->arena, types);
    IRL_EACH(word, &order) {
        const char *kind = without_mark(*word);
        uint64_t type = irl_specimen(lab, IRL_JOIN(&lab->arena, kind, "Ty"));
        // getX86_MMXTy() outlived its type for a time, and gave a vector.
        if (type && study->members[LL_TYPE_ID].known &&
            irl_specimen_get(lab, type, LL_TYPE_CONTEXT, 64) == irl_specimen(lab, "Context") &&
            !(irl_equal(kind, "X86_MMX") && irl_specimen_get(lab, type, LL_PART_COUNT, 32)))
            study->types[irl_specimen_get(lab, type, LL_TYPE_ID, 8)] = kept(lab, kind);
    }
    fill_gaps(lab, study->types, &order);
}

static void number_values(struct irl_specimens *lab)
{
    struct irl_ll_study *study = lab->study;
    irl_strings order = split(&lab->arena, data_first);
    bool clashes[IRL_LL_ID_LIMIT] = {0};
    IRL_EACH(word, &order) {
        uint64_t value = irl_specimen(lab, without_mark(*word));
        if (!value || !study->members[LL_ID].known || !irl_specimen_get(lab, value, LL_TYPE, 64))
            continue;
        uint64_t id = irl_specimen_get(lab, value, LL_ID, 8);
        clashes[id] |= study->values[id] != NULL; // a recipe made another class than its own
        study->values[id] = clashes[id] ? NULL : kept(lab, without_mark(*word));
    }
    if (irl_ll_number_of(study->values, "Function") <
        irl_ll_number_of(study->values, "ConstantInt"))
        order = split(&lab->arena, globals_first);
    fill_gaps(lab, study->values, &order);
}

// ---- From the functions that name them ----

/** What a function returns for @p number, as a C string or a StringRef; NULL if that is no name. */
static const char *name_from(struct irl_specimens *lab, uint64_t function, unsigned number,
                             bool has_length)
{
    uint64_t results[IRL_CPU_RESULTS];
    if (!irl_specimens_call(lab, function, number, 0, results))
        return NULL;
    size_t limit = has_length ? IRL_MIN(results[1], NAME_LIMIT) : NAME_LIMIT;
    const char *name = irl_read_string(lab->ll->stop, results[0], limit);
    return name && *name && *name != '<' && !irl_equal(name, "unknown") ? name : NULL;
}

static void number_opcodes(struct irl_specimens *lab)
{
    const char **names = lab->study->opcodes;
    uint64_t function = irl_specimens_function(lab, "11Instruction13getOpcodeNameEj");
    irl_strings spellings = split(&lab->arena, opcodes);
    for (unsigned i = 1; function && i < IRL_LL_ID_LIMIT; i++) {
        const char *name = name_from(lab, function, i, false);
        IRL_EACH(spelling, &spellings)
            if (irl_equal(irl_ll_mnemonic(&lab->arena, *spelling), name))
                name = *spelling;
        names[i] = kept(lab, name);
        lab->study->settled[LL_OPCODES] |= name != NULL;
        if (irl_equal(name, "Br") && irl_equal(names[i - 1], "Br")) {
            names[i - 1] = "UncondBr";
            names[i] = "CondBr";
        }
    }
}

// The function is defined only up to the first number that has no name.
static void number_operations(struct irl_specimens *lab)
{
    struct irl_ll_study *study = lab->study;
    uint64_t function = irl_specimens_function(lab, "13AtomicRMWInst16getOperationNameE*");
    unsigned count = 0;
    for (const char *name;
         count < IRL_LL_OPERATION_LIMIT && (name = name_from(lab, function, count, true));)
        study->operations[count++] = kept(lab, name);
    while (count > 1U << study->operation_bits)
        study->operation_bits++;
    study->settled[LL_OPERATIONS] = count;
}

// Bitcode files hold these numbers as they are, so they stand where the function is not linked.
static void number_predicates(struct irl_specimens *lab)
{
    const char **names = lab->study->predicates;
    uint64_t function = irl_specimens_function(lab, "7CmpInst16getPredicateNameE*");
    irl_strings reals =
        split(&lab->arena, "false oeq ogt oge olt ole one ord uno ueq ugt uge ult ule une true");
    irl_strings integers = split(&lab->arena, "eq ne ugt uge ult ule sgt sge slt sle");
    for (unsigned i = 0; i < IRL_LL_PREDICATE_LIMIT; i++) {
        if (function)
            names[i] = kept(lab, name_from(lab, function, i, true));
        else if (i < reals.count)
            names[i] = kept(lab, reals.at[i]);
        else if (i - FIRST_INTEGER_PREDICATE < integers.count)
            names[i] = kept(lab, integers.at[i - FIRST_INTEGER_PREDICATE]);
        lab->study->settled[LL_PREDICATES] |= names[i] != NULL;
    }
}

void irl_ll_derive_numberings(struct irl_specimens *lab)
{
    static const char *const groups[] = {"Term", "Unary",      "Binary", "Memory",
                                         "Cast", "FuncletPad", "Other"};
    struct irl_ll_study *study = lab->study;
    if (!read_enum(lab, study->values, "Value::ValueTy", "Val"))
        number_values(lab);
    if (!read_enum(lab, study->types, "Type::TypeID", "TyID"))
        number_types(lab);
    number_opcodes(lab); // debug info has only the groups that are used
    study->opcodes_complete = study->settled[LL_OPCODES];
    for (size_t i = 0; i < IRL_COUNT(groups); i++)
        study->settled[LL_OPCODES] |= read_enum(
            lab, study->opcodes, IRL_JOIN(&lab->arena, "Instruction::", groups[i], "Ops"), "");
    number_operations(lab);
    number_predicates(lab);
    study->first_instruction = IRL_MAX(irl_ll_number_of(study->values, "Instruction"), 0);
    study->settled[LL_VALUE_IDS] = study->first_instruction;
    study->settled[LL_TYPE_IDS] = irl_ll_number_of(study->types, "Integer") >= 0;
}
