// LLVM IR in memory. Objects are addresses; what cannot be read is 0 or NULL.
#pragma once

#include "llvm.h"

// ---- Layouts ----

// Each member: its name here, its class and name in LLVM, its offsets in 19 and after, its first
// bit and its number of bits.
#define IRL_LL_MEMBERS(X)                                                                          \
    X(ID, "Value", "SubclassID", 0, 0, 0, 8)                                                       \
    X(FLAGS, "Value", "SubclassOptionalData", 1, 1, 1, 7)                                          \
    X(DATA, "Value", "SubclassData", 2, 2, 0, 16)                                                  \
    X(OPERAND_COUNT, "Value", "NumUserOperands", 4, 4, 0, 27)                                      \
    X(HAS_NAME, "Value", "HasName", 7, 7, 4, 1)                                                    \
    X(HUNG_OFF, "Value", "HasHungOffUses", 7, 7, 6, 1)                                             \
    X(HAS_BUNDLES, "Value", "HasDescriptor", 7, 7, 7, 1)                                           \
    X(TYPE, "Value", "VTy", 8, 8, 0, 64)                                                           \
    X(USES, "Value", "UseList", 16, 16, 0, 64)                                                     \
    X(ARGUMENT_PARENT, "Argument", "Parent", 24, 24, 0, 64)                                        \
    X(INSTRUCTION_PARENT, "Instruction", "Parent", 40, 40, 0, 64)                                  \
    X(INSTRUCTIONS, "BasicBlock", "InstList", 48, 48, 0, 64)                                       \
    X(BLOCK_PARENT, "BasicBlock", "Parent", 72, 72, 0, 64)                                         \
    X(VALUE_TYPE, "GlobalValue", "ValueType", 24, 24, 0, 64)                                       \
    X(LINKAGE, "GlobalValue", "Linkage", 32, 32, 0, 4)                                             \
    X(VISIBILITY, "GlobalValue", "Visibility", 32, 32, 4, 2)                                       \
    X(UNNAMED_ADDRESS, "GlobalValue", "UnnamedAddrVal", 32, 32, 6, 2)                              \
    X(THREAD_LOCAL, "GlobalValue", "ThreadLocal", 33, 33, 2, 3)                                    \
    X(DSO_LOCAL, "GlobalValue", "IsDSOLocal", 33, 33, 6, 1)                                        \
    X(GLOBAL_DATA, "GlobalValue", "SubClassData", 34, 34, 1, 15)                                   \
    X(GLOBAL_PARENT, "GlobalValue", "Parent", 40, 40, 0, 64)                                       \
    X(IS_CONSTANT, "GlobalVariable", "isConstantGlobal", 80, 80, 0, 1)                             \
    X(BLOCKS, "Function", "BasicBlocks", 72, 72, 0, 64)                                            \
    X(ARGUMENTS, "Function", "Arguments", 88, 96, 0, 64)                                           \
    X(ARGUMENT_COUNT, "Function", "NumArgs", 96, 104, 0, 64)                                       \
    X(CONTEXT, "Module", "Context", 0, 0, 0, 64)                                                   \
    X(GLOBALS, "Module", "GlobalList", 8, 8, 0, 64)                                                \
    X(FUNCTIONS, "Module", "FunctionList", 24, 24, 0, 64)                                          \
    X(ALIASES, "Module", "AliasList", 40, 40, 0, 64)                                               \
    X(IFUNCS, "Module", "IFuncList", 56, 56, 0, 64)                                                \
    X(MODULE_NAME, "Module", "ModuleID", 168, 168, 0, 64)                                          \
    X(SOURCE_NAME, "Module", "SourceFileName", 200, 200, 0, 64)                                    \
    X(TRIPLE, "Module", "TargetTriple", 232, 232, 0, 64)                                           \
    X(NUMBER, "ConstantInt", "Val", 24, 24, 0, 64)                                                 \
    X(REAL, "ConstantFP", "Val", 24, 24, 0, 64)                                                    \
    X(BYTES, "ConstantDataSequential", "DataElements", 24, 24, 0, 64)                              \
    X(CONSTANT_SOURCE, "GetElementPtrConstantExpr", "SrcElementTy", 24, 24, 0, 64)                 \
    X(ADDRESSED, "BlockAddress", "Block", 24, 24, 0, 64)                                           \
    X(ASM_TEXT, "InlineAsm", "AsmString", 24, 24, 0, 64)                                           \
    X(ASM_CONSTRAINTS, "InlineAsm", "Constraints", 56, 56, 0, 64)                                  \
    X(ASM_EFFECTS, "InlineAsm", "HasSideEffects", 96, 96, 0, 8)                                    \
    X(ALLOCATED, "AllocaInst", "AllocatedType", 72, 72, 0, 64)                                     \
    X(SOURCE, "GetElementPtrInst", "SourceElementType", 72, 72, 0, 64)                             \
    X(CALLED_TYPE, "CallBase", "FTy", 80, 80, 0, 64)                                               \
    X(PHI_ROOM, "PHINode", "ReservedSpace", 72, 72, 0, 32)                                         \
    X(SWITCH_ROOM, "SwitchInst", "ReservedSpace", 72, 72, 0, 32)                                   \
    X(MASK, "ShuffleVectorInst", "ShuffleMaskForBitcode", 104, 104, 0, 64)                         \
    X(INDICES, "ExtractValueInst", "Indices", 72, 72, 0, 64)                                       \
    X(TYPE_CONTEXT, "Type", "Context", 0, 0, 0, 64)                                                \
    X(TYPE_ID, "Type", "ID", 8, 8, 0, 8)                                                           \
    X(TYPE_DATA, "Type", "SubclassData", 9, 9, 0, 24)                                              \
    X(PART_COUNT, "Type", "NumContainedTys", 12, 12, 0, 32)                                        \
    X(PARTS, "Type", "ContainedTys", 16, 16, 0, 64)                                                \
    X(STRUCT_NAME, "StructType", "SymbolTableEntry", 24, 24, 0, 64)                                \
    X(ARRAY_LENGTH, "ArrayType", "NumElements", 32, 32, 0, 64)                                     \
    X(VECTOR_LENGTH, "VectorType", "ElementQuantity", 32, 32, 0, 32)                               \
    X(TARGET_NAME, "TargetExtType", "Name", 24, 24, 0, 64)                                         \
    X(TARGET_NUMBERS, "TargetExtType", "IntParams", 40, 40, 0, 64)

#define IRL_LL_ENUMERATOR(name, ...) LL_##name,
enum irl_ll_member { IRL_LL_MEMBERS(IRL_LL_ENUMERATOR) LL_MEMBER_COUNT };

enum { IRL_LL_ID_LIMIT = 256, IRL_LL_USE_SIZE = 32 };

struct irl_ll_layout {
    bool usable;
    // By their numbers, as the enumerators spell them: "ConstantInt", "Add", "Integer".
    const char *values[IRL_LL_ID_LIMIT], *opcodes[IRL_LL_ID_LIMIT], *types[IRL_LL_ID_LIMIT];
    unsigned first_instruction;
    uint64_t names_at; // of the table of names in an LLVMContextImpl; 0 until it is found
    struct irl_ll_bits {
        uint64_t offset;
        unsigned first, count; // `count` is 0 until it has been looked up
    } members[LL_MEMBER_COUNT];
};

struct irl_ll_layout *irl_ll_layout(struct irl_viewer *viewer);
uint64_t irl_ll_offset(struct irl_viewer *viewer, enum irl_ll_member member);
uint64_t irl_ll_get(struct irl_viewer *viewer, uint64_t object, enum irl_ll_member member);
/** Adds the objects in a list. Returns the trouble, or NULL. */
const char *irl_ll_list(struct irl_viewer *viewer, uint64_t owner, enum irl_ll_member list,
                        irl_addresses *into);

// ---- Values and types ----

/** Such as "Integer"; NULL if no type is there. */
const char *irl_ll_type_kind(struct irl_viewer *viewer, uint64_t type);
uint64_t irl_ll_type_part(struct irl_viewer *viewer, uint64_t type, uint64_t index);
/** Such as "Argument", or "Instruction" for any; NULL if no value is there. */
const char *irl_ll_kind(struct irl_viewer *viewer, uint64_t value);
bool irl_ll_is(struct irl_viewer *viewer, uint64_t value, const char *kind);
bool irl_ll_is_global(struct irl_viewer *viewer, uint64_t value);
bool irl_ll_is_void(struct irl_viewer *viewer, uint64_t value);
/** Such as "GetElementPtr", of an instruction or a constant expression; otherwise NULL. */
const char *irl_ll_opcode(struct irl_viewer *viewer, uint64_t value);
/** An opcode as .ll text spells it. */
const char *irl_ll_mnemonic(struct irl_arena *arena, const char *opcode);
/** "LoadInst" for "Load". */
const char *irl_ll_instruction_class(struct irl_arena *arena, const char *opcode);
bool irl_ll_is_binary(const char *opcode);
/** The block, function or module that a value is in. */
uint64_t irl_ll_parent(struct irl_viewer *viewer, uint64_t value);
/** The address of the Use that is operand @p index. */
uint64_t irl_ll_use(struct irl_viewer *viewer, uint64_t user, uint64_t index);
uint64_t irl_ll_operand(struct irl_viewer *viewer, uint64_t user, uint64_t index);
irl_addresses irl_ll_arguments(struct irl_viewer *viewer, uint64_t function);

// ---- Names ----

/** The string node of a value's name; NULL if it has none, or the context does not give it. */
const struct irl_node *irl_ll_name(struct irl_viewer *viewer, uint64_t value);
const struct irl_node *irl_ll_struct_name(struct irl_viewer *viewer, uint64_t type);
/** The number that .ll text gives an unnamed value; -1 if it is in no function or module. */
int64_t irl_ll_slot(struct irl_viewer *viewer, uint64_t value);

// ---- Text ----

struct irl_ll_writer {
    struct irl_viewer *viewer;
    struct irl_buf text;
    size_t limit; // lists stop when the text is this long
    int depth;
    irl_addresses structs; // the named ones that were written, each once
    struct irl_table seen;
};

static inline bool irl_ll_has_room(const struct irl_ll_writer *out)
{
    return out->text.length < out->limit && !irl_interrupted();
}

/**
 * Like printf, with these conversions only: %s a string, %u a uint64_t, %T a type, %V a value as an
 * operand, %A the same after its type, %N a string node as a name, %Q one in quotes.
 */
void irl_ll_write(struct irl_ll_writer *out, const char *format, ...);
void irl_ll_write_type(struct irl_ll_writer *out, uint64_t type);
void irl_ll_write_struct_body(struct irl_ll_writer *out, uint64_t type);
void irl_ll_write_operand(struct irl_ll_writer *out, uint64_t value);
/** Operands from @p first up to @p end, each after its type. */
void irl_ll_write_operands(struct irl_ll_writer *out, uint64_t user, uint64_t first, uint64_t end);
/** The opcode and its flags, of an instruction or a constant expression. */
void irl_ll_write_opcode(struct irl_ll_writer *out, uint64_t value);
void irl_ll_write_instruction(struct irl_ll_writer *out, uint64_t instruction);
/** A variable, an alias, or the first line of a function. */
void irl_ll_write_global(struct irl_ll_writer *out, uint64_t global);
void irl_ll_write_label(struct irl_ll_writer *out, uint64_t block);
void irl_ll_write_block(struct irl_ll_writer *out, uint64_t block);
void irl_ll_write_function(struct irl_ll_writer *out, uint64_t function);
void irl_ll_write_module(struct irl_ll_writer *out, uint64_t module);
/** The string node of a member that is a std::string. */
const struct irl_node *irl_ll_string(struct irl_viewer *viewer, uint64_t object,
                                     enum irl_ll_member member);

// ---- Nodes. Their `identity` is the object's address. ----

/** A pointer to an object of a class in namespace llvm. */
struct irl_value irl_ll_pointer(struct irl_viewer *viewer, const char *class, uint64_t address);
void irl_ll_value_fields(struct irl_viewer *viewer, struct irl_node *node, irl_rows *into);
void irl_ll_type_fields(struct irl_viewer *viewer, struct irl_node *node, irl_rows *into);
void irl_ll_module_fields(struct irl_viewer *viewer, struct irl_node *node, irl_rows *into);
struct irl_error *irl_ll_method(struct irl_view_host *host, struct irl_node *node,
                                const struct irl_call *call, struct irl_value *ret);
