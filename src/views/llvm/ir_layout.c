// How this program's LLVM numbers its classes and lays them out: from the debug info where there is
// some, and otherwise by its version.
#include "ir.h"

enum { OLDEST = 19, NEWEST = 22, NEXT = 8 };

#define GLOBALS                                                                                    \
    "Function GlobalAlias GlobalIFunc GlobalVariable BlockAddress ConstantExpr "                   \
    "DSOLocalEquivalent NoCFIValue ConstantPtrAuth "
#define AGGREGATES "ConstantArray ConstantStruct ConstantVector "
#define DATA                                                                                       \
    "UndefValue PoisonValue ConstantAggregateZero ConstantDataArray ConstantDataVector "           \
    "ConstantInt ConstantFP ConstantTargetNone ConstantPointerNull ConstantTokenNone "
#define OTHERS                                                                                     \
    "Argument BasicBlock MetadataAsValue InlineAsm MemoryUse MemoryDef MemoryPhi "                 \
    "Instruction"

static const char opcodes[] =
    "Invalid Ret Br Switch IndirectBr Invoke Resume Unreachable CleanupRet CatchRet CatchSwitch "
    "CallBr FNeg Add FAdd Sub FSub Mul FMul UDiv SDiv FDiv URem SRem FRem Shl LShr AShr And Or Xor "
    "Alloca Load Store GetElementPtr Fence AtomicCmpXchg AtomicRMW Trunc ZExt SExt FPToUI FPToSI "
    "UIToFP SIToFP FPTrunc FPExt PtrToInt PtrToAddr IntToPtr BitCast AddrSpaceCast CleanupPad "
    "CatchPad ICmp FCmp PHI Call Select UserOp1 UserOp2 VAArg ExtractElement InsertElement "
    "ShuffleVector ExtractValue InsertValue LandingPad Freeze";

static const char types[] =
    "Half BFloat Float Double X86_FP80 FP128 PPC_FP128 Void Label Metadata X86_MMX X86_AMX Token "
    "Integer Function Pointer Struct Array FixedVector ScalableVector TypedPointer TargetExt";

static void number_words(struct irl_arena *arena, const char **into, const char *words,
                         const char *except)
{
    for (char *rest = irl_arena_strdup(arena, words), *word; (word = strsep(&rest, " "));)
        if (!irl_equal(word, except))
            *into++ = word;
}

static bool is_known(int version)
{
    return version >= OLDEST && version <= NEWEST;
}

/** A packaged library of a known version is not worth reading all debug info for. */
static struct irl_type *find_type(struct irl_viewer *viewer, const char *name)
{
    const struct irl_llvm_build *build = irl_llvm_build(viewer);
    struct irl_name_query query = {.kind = IRL_NAME_TYPE,
                                   .name = irl_arena_format(viewer->arena, "llvm::%s", name),
                                   .indexed_only = build->packaged && is_known(build->version)};
    struct irl_found found;
    return irl_modules_find(viewer->stop->modules, &query, &found)
               ? irl_type_from_die(found.module, &found.die)
               : NULL;
}

struct irl_type *irl_ll_class(struct irl_viewer *viewer, const char *name)
{
    struct irl_table *found = &irl_llvm_state(viewer)->ir_classes;
    struct irl_type *type = irl_table_get(found, irl_hash_text(name));
    if (!type) {
        type = find_type(viewer, name);
        if (!type)
            type = irl_llvm_stand_in(viewer, irl_arena_format(viewer->arena, "llvm::%s", name), 0);
        if (!irl_interrupted())
            irl_table_put(found, irl_hash_text(name), type);
    }
    return type;
}

static bool read_enum(struct irl_viewer *viewer, const char **into, const char *name,
                      const char *suffix)
{
    struct irl_type *type = find_type(viewer, name);
    size_t count = 0;
    const struct irl_enumerator *all = type ? irl_type_enumerators(type, &count) : NULL;
    for (const struct irl_enumerator *each = all; all && each < all + count; each++) {
        bool is_bound =
            irl_ends_with(each->name, "FirstVal") || irl_ends_with(each->name, "LastVal") ||
            irl_ends_with(each->name, "OpsBegin") || irl_ends_with(each->name, "OpsEnd");
        if (!is_bound && each->value < IRL_LL_ID_LIMIT && irl_ends_with(each->name, suffix))
            into[each->value] = irl_arena_strndup(&viewer->views->arena, each->name,
                                                  strlen(each->name) - strlen(suffix));
    }
    return count;
}

static void read_layout(struct irl_viewer *viewer, struct irl_ll_layout *layout, int version)
{
    static const char *const groups[] = {"Term", "Unary",      "Binary", "Memory",
                                         "Cast", "FuncletPad", "Other"};
    struct irl_arena *arena = &viewer->views->arena;
    bool known = is_known(version);
    if (known) {
        number_words(arena, layout->values,
                     version < 21 ? GLOBALS AGGREGATES DATA OTHERS : DATA AGGREGATES GLOBALS OTHERS,
                     NULL);
        number_words(arena, layout->opcodes, opcodes, version < 22 ? "PtrToAddr" : NULL);
        number_words(arena, layout->types, types, version < 20 ? NULL : "X86_MMX");
    }
    bool described = read_enum(viewer, layout->values, "Value::ValueTy", "Val");
    described &= read_enum(viewer, layout->types, "Type::TypeID", "TyID");
    for (size_t i = 0; i < IRL_COUNT(groups); i++)
        read_enum(viewer, layout->opcodes,
                  irl_arena_format(viewer->arena, "Instruction::%sOps", groups[i]), "");
    while (layout->first_instruction < IRL_LL_ID_LIMIT &&
           !irl_equal(layout->values[layout->first_instruction], "Instruction"))
        layout->first_instruction++;
    layout->usable = known || (described && !irl_ll_class(viewer, "Value")->declared_only);
}

struct irl_ll_layout *irl_ll_layout(struct irl_viewer *viewer)
{
    struct irl_llvm_build *build = irl_llvm_build(viewer);
    if (build->ir)
        return build->ir;
    struct irl_ll_layout *layout = IRL_NEW(&viewer->views->arena, struct irl_ll_layout);
    read_layout(viewer, layout, build->version);
    build->ir = irl_interrupted() ? NULL : layout;
    return layout;
}

static struct irl_ll_bits bits_of(struct irl_viewer *viewer, enum irl_ll_member member)
{
#define DESCRIBE(name, ...) {__VA_ARGS__},
    static const struct {
        const char *class, *name;
        unsigned old_offset, new_offset, first, count;
    } members[] = {IRL_LL_MEMBERS(DESCRIBE)};
    struct irl_ll_bits *known = &irl_ll_layout(viewer)->members[member];
    if (known->count)
        return *known;
    const __typeof__(*members) *own = &members[member];
    const struct irl_field *field = irl_type_field(irl_ll_class(viewer, own->class), own->name);
    struct irl_ll_bits bits = {irl_llvm_build(viewer)->version == OLDEST ? own->old_offset
                                                                         : own->new_offset,
                               own->first, own->count};
    if (field)
        bits = (struct irl_ll_bits){field->offset, field->bit_offset,
                                    field->bit_size ? field->bit_size
                                    : irl_type_strip(field->type)->kind == IRL_TYPE_STRUCT
                                        ? own->count
                                        : IRL_MIN(irl_type_size(field->type), 8) * 8};
    return irl_interrupted() ? bits : (*known = bits);
}

uint64_t irl_ll_offset(struct irl_viewer *viewer, enum irl_ll_member member)
{
    return bits_of(viewer, member).offset;
}

uint64_t irl_ll_get(struct irl_viewer *viewer, uint64_t object, enum irl_ll_member member)
{
    struct irl_ll_bits bits = bits_of(viewer, member);
    __uint128_t word = 0;
    if (!object ||
        !irl_read(viewer->stop, object + bits.offset, &word, (bits.first + bits.count + 7) / 8))
        return 0;
    return word >> bits.first & (((__uint128_t)1 << bits.count) - 1);
}

const char *irl_ll_list(struct irl_viewer *viewer, uint64_t owner, enum irl_ll_member list,
                        irl_addresses *into)
{
    const char *class = list == LL_INSTRUCTIONS ? "Instruction"
                        : list == LL_BLOCKS     ? "BasicBlock"
                        : list == LL_FUNCTIONS  ? "Function"
                        : list == LL_GLOBALS    ? "GlobalVariable"
                        : list == LL_ALIASES    ? "GlobalAlias"
                                                : "GlobalIFunc";
    uint64_t end = owner + irl_ll_offset(viewer, list), first = 0, link_at = 0;
    irl_read_word(viewer->stop, end + NEXT, &first);
    irl_llvm_find_links(irl_ll_class(viewer, class), NULL, &link_at);
    return irl_llvm_walk(viewer->stop, first, end, link_at, into);
}
