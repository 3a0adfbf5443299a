// The recipes for specimens, and the symbols that they use.
#include "specimens.h"

#include <ctype.h>
#include <elf.h>

enum { OPERAND_ROOM = 128, TWINE_SIZE = 64, EMPTY_TWINE = 1, BLANK_SIZE = 4096 };

/**
 * An argument is a number, another specimen, or one of these:
 *
 *   new      the object that a constructor fills in
 *   x        the specimen's parameter
 *   blank    zeroed memory
 *   unnamed  an empty Twine
 *   text     some characters
 *   [...]    an array of those specimens
 *
 * Any further arguments are 0. The first recipe that works for a name makes its specimen.
 */
static const struct recipe {
    const char *name, *function, *arguments;
} recipes[] = {
    {"Context", "11LLVMContextC2Ev", "new"},

    {"VoidTy", "4Type9getVoidTyE*", "Context"},
    {"LabelTy", "4Type10getLabelTyE*", "Context"},
    {"HalfTy", "4Type9getHalfTyE*", "Context"},
    {"BFloatTy", "4Type11getBFloatTyE*", "Context"},
    {"FloatTy", "4Type10getFloatTyE*", "Context"},
    {"DoubleTy", "4Type11getDoubleTyE*", "Context"},
    {"X86_FP80Ty", "4Type13getX86_FP80TyE*", "Context"},
    {"FP128Ty", "4Type10getFP128TyE*", "Context"},
    {"PPC_FP128Ty", "4Type14getPPC_FP128TyE*", "Context"},
    {"MetadataTy", "4Type13getMetadataTyE*", "Context"},
    {"X86_MMXTy", "4Type12getX86_MMXTyE*", "Context"},
    {"X86_AMXTy", "4Type12getX86_AMXTyE*", "Context"},
    {"TokenTy", "4Type10getTokenTyE*", "Context"},
    {"IntegerTy", "11IntegerType3getE*", "Context 32"},
    {"WideTy", "11IntegerType3getE*", "Context x"},
    {"ByteTy", "8ByteType3getE*", "Context 8"},
    {"FunctionTy", "12FunctionType3getEPNS_4TypeENS_8ArrayRef*", "IntegerTy [IntegerTy] x 0"},
    {"FunctionTy", "12FunctionType3getEPNS_4TypeEb", "IntegerTy 0"},
    {"PointerTy", "11PointerType3getEPNS_4TypeEj", "IntegerTy 0"},
    {"PointerTy", "11PointerType3getERNS_11LLVMContextEj", "Context 0"},
    {"StructTy", "10StructType3getERNS_11LLVMContextENS_8ArrayRef*", "Context [IntegerTy] 2 x"},
    {"ArrayTy", "9ArrayType3getE*", "IntegerTy 2"},
    {"LongArrayTy", "9ArrayType3getE*", "IntegerTy x"},
    {"FixedVectorTy", "15FixedVectorType3getEPNS_4TypeEj", "IntegerTy 2"},
    {"FixedVectorTy", "10VectorType3getEPNS_4TypeENS_12ElementCountE", "IntegerTy 2"},
    {"LongVectorTy", "15FixedVectorType3getEPNS_4TypeEj", "IntegerTy x"},
    {"LongVectorTy", "10VectorType3getEPNS_4TypeENS_12ElementCountE", "IntegerTy x"},
    {"ScalableVectorTy", "18ScalableVectorType3getEPNS_4TypeEj", "IntegerTy 2"},
    {"TypedPointerTy", "16TypedPointerType3getE*", "IntegerTy 0"},
    {"TargetExtTy", "13TargetExtTypeC2E*", "new Context text 5"},
    {"TargetExtTy", "13TargetExtType3getE*", "Context text 5"},

    {"UndefValue", "10UndefValue3getE*", "IntegerTy"},
    {"PoisonValue", "11PoisonValue3getE*", "IntegerTy"},
    {"ConstantAggregateZero", "21ConstantAggregateZero3getE*", "ArrayTy"},
    {"ConstantDataArray", "22ConstantDataSequential7getImplE*", "text 8 ArrayTy"},
    {"ConstantDataVector", "22ConstantDataSequential7getImplE*", "text 8 FixedVectorTy"},
    {"ConstantInt", "11ConstantInt3getEPNS_11IntegerTypeEm*", "IntegerTy 1 0 0"},
    {"ConstantInt", "11ConstantInt3getEPNS_4TypeEm*", "IntegerTy 1 0 0"},
    {"ConstantByte", "12ConstantByte3getEPNS_4TypeEm*", "ByteTy 1 0 0"},
    {"ConstantFP", "10ConstantFPC2E*", "new DoubleTy blank"},
    {"ConstantTargetNone", "18ConstantTargetNone3getE*", "TargetExtTy"},
    {"ConstantPointerNull", "19ConstantPointerNull3getE*", "PointerTy"},
    {"ConstantTokenNone", "17ConstantTokenNone3getE*", "Context"},
    {"ConstantArray", "13ConstantArray3getE*", "ArrayTy [Undef,Int] 2"},
    {"ConstantStruct", "14ConstantStruct3getEPNS_10StructTypeE*", "StructTy [Undef,Int] 2"},
    {"ConstantVector", "14ConstantVector3getE*", "[Undef,Int] 2"},
    {"Function", "8FunctionC2E*", "new FunctionTy x 0 unnamed 0"},
    {"GlobalAlias", "11GlobalAliasC2E*", "new IntegerTy 0 x unnamed 0"},
    {"GlobalIFunc", "11GlobalIFuncC2E*", "new FunctionTy 0 x unnamed 0"},
    {"GlobalVariable", "14GlobalVariableC2EPNS_4TypeEb*", "new IntegerTy 0 x 0 unnamed"},
    {"GlobalVariable", "14GlobalVariableC2ERNS_6ModuleE*", "new blank IntegerTy 0 x 0 unnamed"},
    {"ConstantVariable", "14GlobalVariableC2EPNS_4TypeEb*", "new IntegerTy x 0 0 unnamed"},
    {"ConstantVariable", "14GlobalVariableC2ERNS_6ModuleE*", "new blank IntegerTy x 0 0 unnamed"},
    {"BlockAddress", "12BlockAddress3getEPNS_8FunctionE*", "Function BasicBlock"},
    {"ConstantExpr", "12ConstantExpr11getPtrToIntE*", "Function IntegerTy 0"},
    {"DSOLocalEquivalent", "18DSOLocalEquivalent3getE*", "Function"},
    {"NoCFIValue", "10NoCFIValue3getE*", "Function"},
    {"ConstantPtrAuth", "15ConstantPtrAuthC2E*", "new Function"},
    {"Argument", "8ArgumentC2E*", "new IntegerTy unnamed 0 0"},
    {"BasicBlock", "10BasicBlockC2E*", "new Context unnamed Function 0"},
    {"MetadataAsValue", "15MetadataAsValueC2E*", "new MetadataTy 0"},
    {"InlineAsm", "9InlineAsm3getE*", "FunctionTy text 3 text 0 x"},
    {"InlineAsm", "9InlineAsmC2E*", "new FunctionTy blank blank x"},
    {"Instruction", "11InstructionC2EPNS_4TypeEj*", "new IntegerTy 0 0 0 0"},
    {"CondBr", "10CondBrInstC2EPNS_5ValueEPNS_10BasicBlockES4_*", "new UndefValue BasicBlock x"},
};

// ---- Symbols ----

typedef IRL_VEC(const struct irl_symbol *) symbol_list;

/** What follows the namespace in the symbol of a member of one of LLVM's classes; or NULL. */
static const char *after_namespace(const char *symbol)
{
    if (strncmp(symbol, "_ZN", 3) != 0)
        return NULL;
    symbol += symbol[3] == 'K' ? 4 : 3;
    if (strncmp(symbol, "4llvm", 5) != 0 || !isdigit((unsigned char)symbol[5]))
        return NULL;
    return symbol + 5;
}

static uint64_t class_key(const char *member)
{
    char *name;
    size_t length = strtoul(member, &name, 10);
    return irl_hash(0, name, strnlen(name, length));
}

void irl_specimens_init(struct irl_specimens *lab, struct irl_ll *ll, struct irl_ll_study *study)
{
    *lab = (struct irl_specimens){ll, study, irl_emulator_create(ll->stop)};
    size_t count = 0;
    struct irl_module *module = ll->copy->module;
    const struct irl_symbol *symbols = module ? irl_module_symbols(module, &count) : NULL;
    for (size_t i = 0; i < count; i++) {
        const char *member = symbols[i].type == STT_FUNC ? after_namespace(symbols[i].name) : NULL;
        if (!member)
            continue;
        uint64_t key = class_key(member);
        symbol_list *list = irl_table_get(&lab->functions, key);
        if (!list) {
            list = IRL_NEW(&lab->arena, symbol_list);
            irl_table_put(&lab->functions, key, list);
        }
        IRL_PUSH(&lab->arena, list, &symbols[i]);
    }
}

void irl_specimens_deinit(struct irl_specimens *lab)
{
    irl_emulator_destroy(lab->emulator);
    irl_table_deinit(&lab->functions);
    irl_table_deinit(&lab->made);
    irl_arena_deinit(&lab->arena);
}

uint64_t irl_specimens_function(struct irl_specimens *lab, const char *pattern)
{
    const symbol_list *list = irl_table_get(&lab->functions, class_key(pattern));
    for (size_t i = 0; list && i < list->count; i++) {
        const struct irl_symbol *symbol = list->at[i];
        // A name with a dot is a part of a function, or a clone with other parameters.
        if (!strchr(symbol->name, '.') && irl_matches(pattern, after_namespace(symbol->name)))
            return symbol->address + lab->ll->copy->module->bias;
    }
    return 0;
}

bool irl_specimens_call(struct irl_specimens *lab, uint64_t function, uint64_t first,
                        uint64_t second, uint64_t results[static IRL_CPU_RESULTS])
{
    struct irl_emulated_call call = {function, {first, second}};
    const char *failure = irl_emulator_call(lab->emulator, &call);
    memcpy(results, call.results, sizeof call.results);
    return !failure;
}

// ---- Recipes ----

uint64_t irl_specimen_blank(struct irl_specimens *lab)
{
    return irl_emulator_allocate(lab->emulator, OPERAND_ROOM + BLANK_SIZE) + OPERAND_ROOM;
}

static uint64_t place_bytes(struct irl_specimens *lab, const void *bytes, size_t size)
{
    uint64_t place = irl_emulator_allocate(lab->emulator, size);
    irl_emulator_write(lab->emulator, place, bytes, size);
    return place;
}

/** Of @p even and @p odd by turns. 0 if either is. */
static uint64_t place_array(struct irl_specimens *lab, uint64_t even, uint64_t odd)
{
    uint64_t words[IRL_SPECIMEN_PARAMETERS];
    for (size_t i = 0; i < IRL_COUNT(words); i++)
        words[i] = i % 2 ? odd : even;
    return even && odd ? place_bytes(lab, words, sizeof words) : 0;
}

/** 0 if it cannot be had. */
static uint64_t object_named(struct irl_specimens *lab, const char *word)
{
    if (irl_among(word, "new blank"))
        return irl_specimen_blank(lab);
    if (irl_equal(word, "text"))
        return place_bytes(lab, "specimen", sizeof "specimen");
    if (irl_equal(word, "unnamed")) { // both of its kinds are empty, wherever it keeps them
        uint8_t twine[TWINE_SIZE];
        memset(twine, EMPTY_TWINE, sizeof twine);
        return place_bytes(lab, twine, sizeof twine);
    }
    if (irl_equal(word, "[IntegerTy]"))
        return place_array(lab, irl_specimen(lab, "IntegerTy"), irl_specimen(lab, "IntegerTy"));
    if (irl_equal(word, "[Undef,Int]")) // which fold into no simpler constant
        return place_array(lab, irl_specimen(lab, "UndefValue"), irl_specimen(lab, "ConstantInt"));
    return irl_specimen(lab, word);
}

static uint64_t follow(struct irl_specimens *lab, const struct recipe *recipe, uint64_t parameter)
{
    struct irl_emulated_call call = {irl_specimens_function(lab, recipe->function)};
    char *rest = irl_arena_strdup(&lab->arena, recipe->arguments);
    for (size_t i = 0; call.function && rest; i++) {
        const char *word = strsep(&rest, " ");
        uint64_t argument = parameter;
        if (isdigit((unsigned char)*word))
            argument = strtoull(word, NULL, 10);
        else if (!irl_equal(word, "x") && !(argument = object_named(lab, word)))
            return 0;
        if (i < IRL_CPU_ARGUMENTS)
            call.arguments[i] = argument;
        else
            call.stack_arguments[i - IRL_CPU_ARGUMENTS] = argument;
    }
    if (!call.function)
        return 0;
    const char *failure = irl_emulator_call(lab->emulator, &call);
    if (!irl_starts_with(recipe->arguments, "new"))
        return failure ? 0 : call.results[0];
    // The constructor of a value or a type has set its members by the time that it uses a blank.
    return failure && irl_equal(recipe->name, "Context") ? 0 : call.arguments[0];
}

uint64_t irl_specimen_with(struct irl_specimens *lab, const char *name, uint64_t parameter)
{
    uint64_t specimen = 0;
    for (size_t i = 0; i < IRL_COUNT(recipes) && !specimen; i++)
        if (irl_equal(recipes[i].name, name))
            specimen = follow(lab, &recipes[i], parameter);
    return specimen;
}

uint64_t irl_specimen(struct irl_specimens *lab, const char *name)
{
    uint64_t *made = irl_table_get(&lab->made, irl_hash_text(name));
    if (!made) {
        made = IRL_NEW(&lab->arena, uint64_t);
        irl_table_put(&lab->made, irl_hash_text(name), made);
        *made = irl_specimen_with(lab, name, 0);
    }
    return *made;
}

uint64_t irl_specimen_get(struct irl_specimens *lab, uint64_t object, enum irl_ll_member member,
                          unsigned bits)
{
    unsigned first = lab->study->members[member].bit;
    uint64_t word = irl_emulator_word(lab->emulator, object + first / 8) >> first % 8;
    return bits < 64 ? word & ((UINT64_C(1) << bits) - 1) : word;
}
