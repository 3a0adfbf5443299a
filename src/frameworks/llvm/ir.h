// LLVM IR in memory. Objects are addresses; what cannot be read is 0 or NULL.
#pragma once

#include "llvm.h"
#include "numbers.h"

// ---- Layouts ----

// Each member: its name here, its class and name in LLVM, its number of bits, and what confirms it
// in a live object (ir_checks.c). The program's own code tells where the others are
// (ir_derive.c).
#define IRL_LL_MEMBERS(X)                                                                          \
    X(ID, "Value", "SubclassID", 8, NULL)                                                          \
    X(FLAGS, "Value", "SubclassOptionalData", 7, NULL)                                             \
    X(DATA, "Value", "SubclassData", 16, NULL)                                                     \
    X(OPERAND_COUNT, "Value", "NumUserOperands", 27, NULL)                                         \
    X(HAS_NAME, "Value", "HasName", 1, NULL)                                                       \
    X(HAS_BUNDLES, "Value", "HasDescriptor", 1, NULL)                                              \
    X(TYPE, "Value", "VTy", 64, NULL)                                                              \
    X(USES, "Value", "UseList", 64, leads_to_use)                                                  \
    X(ARGUMENT_PARENT, "Argument", "Parent", 64, leads_to_function)                                \
    X(INSTRUCTION_PARENT, "Instruction", "Parent", 64, leads_to_own_block)                         \
    X(INSTRUCTIONS, "BasicBlock", "InstList", 64, heads_list)                                      \
    X(BLOCK_PARENT, "BasicBlock", "Parent", 64, leads_to_own_function)                             \
    X(VALUE_TYPE, "GlobalValue", "ValueType", 64, leads_to_second_type)                            \
    X(LINKAGE, "GlobalValue", "Linkage", 4, NULL)                                                  \
    X(VISIBILITY, "GlobalValue", "Visibility", 2, NULL)                                            \
    X(UNNAMED_ADDRESS, "GlobalValue", "UnnamedAddrVal", 2, NULL)                                   \
    X(THREAD_LOCAL, "GlobalValue", "ThreadLocal", 3, NULL)                                         \
    X(DSO_LOCAL, "GlobalValue", "IsDSOLocal", 1, NULL)                                             \
    X(GLOBAL_DATA, "GlobalValue", "SubClassData", 6, NULL)                                         \
    X(GLOBAL_PARENT, "GlobalValue", "Parent", 64, leads_to_own_module)                             \
    X(IS_CONSTANT, "GlobalVariable", "isConstantGlobal", 1, NULL)                                  \
    X(BLOCKS, "Function", "BasicBlocks", 64, heads_list)                                           \
    X(ARGUMENTS, "Function", "Arguments", 64, leads_to_own_argument)                               \
    X(CONTEXT, "Module", "Context", 64, leads_to_context)                                          \
    X(GLOBALS, "Module", "GlobalList", 64, heads_list)                                             \
    X(FUNCTIONS, "Module", "FunctionList", 64, heads_list)                                         \
    X(ALIASES, "Module", "AliasList", 64, heads_list)                                              \
    X(IFUNCS, "Module", "IFuncList", 64, heads_list)                                               \
    X(MODULE_NAME, "Module", "ModuleID", 64, is_module_string)                                     \
    X(SOURCE_NAME, "Module", "SourceFileName", 64, is_module_string)                               \
    X(TRIPLE, "Module", "TargetTriple", 64, is_module_string)                                      \
    X(NUMBER, "ConstantInt", "Val", 64, is_own_integer)                                            \
    X(BYTE, "ConstantByte", "Val", 64, is_own_integer)                                             \
    X(REAL, "ConstantFP", "Val", 64, is_float)                                                     \
    X(BYTES, "ConstantDataSequential", "DataElements", 64, leads_to_own_data)                      \
    X(CONSTANT_SOURCE, "GetElementPtrConstantExpr", "SrcElementTy", 64, leads_to_second_type)      \
    X(ADDRESSED, "BlockAddress", "Block", 64, leads_to_block)                                      \
    X(ASM_TEXT, "InlineAsm", "AsmString", 64, is_assembly_member)                                  \
    X(ASM_CONSTRAINTS, "InlineAsm", "Constraints", 64, is_assembly_member)                         \
    X(ASM_EFFECTS, "InlineAsm", "HasSideEffects", 8, NULL)                                         \
    X(ALLOCATED, "AllocaInst", "AllocatedType", 64, leads_to_second_type)                          \
    X(SOURCE, "GetElementPtrInst", "SourceElementType", 64, leads_to_second_type)                  \
    X(CALLED_TYPE, "CallBase", "FTy", 64, leads_to_second_type)                                    \
    X(MASK, "ShuffleVectorInst", "ShuffleMaskForBitcode", 64, leads_to_mask)                       \
    X(EXTRACTED_AT, "ExtractValueInst", "Indices", 64, is_index_vector)                            \
    X(INSERTED_AT, "InsertValueInst", "Indices", 64, is_index_vector)                              \
    X(TYPE_CONTEXT, "Type", "Context", 64, NULL)                                                   \
    X(TYPE_ID, "Type", "ID", 8, NULL)                                                              \
    X(TYPE_DATA, "Type", "SubclassData", 24, NULL)                                                 \
    X(PART_COUNT, "Type", "NumContainedTys", 32, NULL)                                             \
    X(PARTS, "Type", "ContainedTys", 64, NULL)                                                     \
    X(STRUCT_NAME, "StructType", "SymbolTableEntry", 64, leads_to_own_entry)                       \
    X(ARRAY_LENGTH, "ArrayType", "NumElements", 64, NULL)                                          \
    X(VECTOR_LENGTH, "VectorType", "ElementQuantity", 32, NULL)                                    \
    X(TARGET_NAME, "TargetExtType", "Name", 64, NULL)                                              \
    X(TARGET_NUMBERS, "TargetExtType", "IntParams", 64, NULL)

#define IRL_LL_ENUMERATOR(name, ...) LL_##name,
enum irl_ll_member { IRL_LL_MEMBERS(IRL_LL_ENUMERATOR) LL_MEMBER_COUNT };

/** The facts that are no member's offset. */
enum irl_ll_topic {
    LL_VALUE_IDS,
    LL_OPCODES,
    LL_TYPE_IDS,
    LL_OPERATIONS,
    LL_PREDICATES,
    LL_PACKED_BITS, // how instructions share out SubclassData and SubclassOptionalData
    LL_STRUCT_BITS,
    LL_FAST_MATH,
    LL_SUCCESSORS,
    LL_NAMES,
    LL_USE_MEMBERS,
    LL_EXPRESSION_MEMBERS,
    LL_WHICH_COPY,
    LL_TOPIC_COUNT
};

enum { IRL_LL_ID_LIMIT = 256, IRL_LL_OPERATION_LIMIT = 64, IRL_LL_PREDICATE_LIMIT = 64 };

/** The first bit of a load's or a store's ordering, in its SubclassData. */
enum { IRL_LL_ACCESS_ORDERING = 7 };

/** A Use, whose `back` and `user` are checked wherever one is read. */
struct irl_ll_use {
    uint64_t value, next, back, user;
};

/** What the program's own code and enums tell of a copy of LLVM. It needs no live object. */
struct irl_ll_study {
    // By their numbers, as the enumerators spell them: "ConstantInt", "Add", "Integer".
    const char *values[IRL_LL_ID_LIMIT], *opcodes[IRL_LL_ID_LIMIT], *types[IRL_LL_ID_LIMIT];
    unsigned first_instruction; // 0 if it is not known
    bool opcodes_complete;      // no number past the last is one
    // By their numbers, as .ll text spells them.
    const char *operations[IRL_LL_OPERATION_LIMIT], *predicates[IRL_LL_PREDICATE_LIMIT];
    unsigned operation_bits;

    // Places in an object, in bits from its start.
    struct irl_ll_place {
        bool known;
        unsigned bit;
    } members[LL_MEMBER_COUNT], fast_math[IRL_LL_ID_LIMIT]; // the latter by opcode
    bool settled[LL_TOPIC_COUNT];
    bool fast_math_apart;     // those flags are in a member of their own
    bool successors_in_order; // of a CondBr
    bool wrapping_constants;  // a constant getelementptr has the flags of an instruction

    // Every context holds the type i32 at one place, which tells a context from other memory.
    uint64_t i32_at, i32_id;

    // How LLVM's printer spells constants.
    bool writes_splats, writes_float_words;
    uint64_t get_name, get_name_entry; // Value::getName() and Value::getValueName(), or 0
};

/** One of the LLVMs in a process. Python may load several, each of its own commit. */
struct irl_ll_copy {
    struct irl_module *module; // NULL if no symbol of it is left
    struct irl_findings *findings;
    struct irl_ll_study *study;
    const struct irl_ll_checks *checks;
    struct irl_finding members[LL_MEMBER_COUNT]; // those that are settled
};

/** A reader of one copy's IR. */
struct irl_ll {
    struct irl_viewer *viewer;
    struct irl_stop *stop;
    struct irl_ll_copy *copy;
    const struct irl_ll_study *study;
    /** The first fact that was needed and is not settled. What was read since cannot be shown. */
    const struct irl_fact *unsettled;
    uint64_t context; // the last that was found sound
};

enum {
    IRL_LL_REACH = 512, // how far into an object a member is looked for
    IRL_LL_NEXT = 8,    // of an ilist's two links, the one that goes forward
};

/** A place in a live object, which may be that of a member. */
struct irl_ll_trial {
    struct irl_ll *ll;
    enum irl_ll_member member;
    uint64_t object, at;
    uint64_t word; // that is there
};

/** A check reads members, and reading a member may need its check. So they are in a table. */
struct irl_ll_checks {
    bool (*holds[LL_MEMBER_COUNT])(const struct irl_ll_trial *); // NULL for one that has none
    bool (*has_empty_list)(struct irl_ll *, uint64_t object);
};

extern const struct irl_ll_checks irl_ll_checks;

/** Those that are loaded. There is always one, which without symbols has only debug info. */
const irl_ll_copy_list *irl_ll_copies(struct irl_viewer *viewer);
/** A function of the copy of LLVM in @p module, which may be NULL or hold only a part; or 0. */
uint64_t irl_ll_function(struct irl_stop *stop, struct irl_module *module, const char *symbol);
struct irl_ll irl_ll_reader(struct irl_viewer *viewer, struct irl_ll_copy *copy);
/** A reader of the copy in which @p is_valid accepts @p object; of the first copy if none does. */
struct irl_ll irl_ll_reader_for(struct irl_viewer *viewer, uint64_t object,
                                bool (*is_valid)(struct irl_ll *, uint64_t object));
/** As irl_ll_linked_value(), in whichever copy has such a value. */
uint64_t irl_ll_value_at_link(struct irl_viewer *viewer, uint64_t link, const char *kind);
/** A class in namespace llvm, if debug info describes it and is of this copy; otherwise NULL. */
struct irl_type *irl_ll_described(struct irl_ll *ll, const char *name);
/** Fills in `ll->copy->study`. */
void irl_ll_study(struct irl_ll *ll, struct irl_ll_study *into);
/** The number that @p names has for @p name, or -1. */
int irl_ll_number_of(const char *const names[static IRL_LL_ID_LIMIT], const char *name);

/** Notes that what @p topic tells is needed, and is not known. */
void irl_ll_doubt(struct irl_ll *ll, enum irl_ll_topic topic);
/** The same for any fact. */
void irl_ll_miss(struct irl_ll *ll, const struct irl_fact *fact);
/** The class of the objects in @p list, or NULL if that member is no list. */
const char *irl_ll_element_of(enum irl_ll_member list);
/** Whether @p topic is settled. If not, it is doubted. */
bool irl_ll_need(struct irl_ll *ll, enum irl_ll_topic topic);
/** The mark for what is unsettled, which it clears; or NULL. */
const char *irl_ll_take_doubt(struct irl_ll *ll);
/** Enters in the copy's findings all that needs no live object. */
void irl_ll_settle_study(struct irl_ll *ll);

/** The address of a member of @p object; 0 if it is not settled. */
uint64_t irl_ll_address(struct irl_ll *ll, uint64_t object, enum irl_ll_member member);
uint64_t irl_ll_get(struct irl_ll *ll, uint64_t object, enum irl_ll_member member);
/** 0 if it cannot be read. */
uint64_t irl_ll_word(struct irl_ll *ll, uint64_t address);
/** Adds the objects in a list. Returns the trouble, or NULL. */
const char *irl_ll_list(struct irl_ll *ll, uint64_t owner, enum irl_ll_member list,
                        irl_addresses *into);
bool irl_ll_is_empty(struct irl_ll *ll, uint64_t owner, enum irl_ll_member list);
/** Whether a list for each of the four kinds of globals is there. */
bool irl_ll_has_module_lists(struct irl_ll *ll, uint64_t module);
/** The value of @p kind whose links in its parent's list are at @p link, or 0. */
uint64_t irl_ll_linked_value(const struct irl_ll *ll, uint64_t link, const char *kind);
/** The size of an Argument, given one that another follows; 0 if it is not settled. */
uint64_t irl_ll_argument_size(struct irl_ll *ll, uint64_t argument);

// ---- Values and types ----

bool irl_ll_is_context(struct irl_ll *ll, uint64_t context);
bool irl_ll_is_module(struct irl_ll *ll, uint64_t module);
/** Whether a type is there, of whatever kind. */
bool irl_ll_is_type(struct irl_ll *ll, uint64_t type);
/** The same for a value. */
bool irl_ll_is_value(struct irl_ll *ll, uint64_t value);
/** The type of a vector's elements; any other type itself. */
uint64_t irl_ll_scalar_type(struct irl_ll *ll, uint64_t type);
/** The format of a type of floats, or NULL. */
const struct irl_float_format *irl_ll_float_format(struct irl_ll *ll, uint64_t type);
/** Such as "Integer"; NULL if no type is there. */
const char *irl_ll_type_kind(struct irl_ll *ll, uint64_t type);
uint64_t irl_ll_type_part(struct irl_ll *ll, uint64_t type, uint64_t index);
/** Such as "Argument", or "Instruction" for any; NULL if no value is there. */
const char *irl_ll_kind(struct irl_ll *ll, uint64_t value);
bool irl_ll_is(struct irl_ll *ll, uint64_t value, const char *kind);
bool irl_ll_is_global(struct irl_ll *ll, uint64_t value);
bool irl_ll_is_void(struct irl_ll *ll, uint64_t value);
/** Such as "GetElementPtr", of an instruction or a constant expression; otherwise NULL. */
const char *irl_ll_opcode(struct irl_ll *ll, uint64_t value);
/** An opcode as .ll text spells it. */
const char *irl_ll_mnemonic(struct irl_arena *arena, const char *opcode);
/** "LoadInst" for "Load". */
const char *irl_ll_instruction_class(struct irl_arena *arena, const char *opcode);
bool irl_ll_is_binary(const char *opcode);
/** Whether an instruction with this opcode has fast-math flags, in some commit. */
bool irl_ll_has_fast_math(const char *opcode);
/** The block, function or module that a value is in. */
uint64_t irl_ll_parent(struct irl_ll *ll, uint64_t value);
uint64_t irl_ll_operand_count(struct irl_ll *ll, uint64_t user);
/** The address of the Use that is operand @p index. */
uint64_t irl_ll_use(struct irl_ll *ll, uint64_t user, uint64_t index);
uint64_t irl_ll_operand(struct irl_ll *ll, uint64_t user, uint64_t index);
/** What a phi or a switch keeps after the room for its operands. */
uint64_t irl_ll_after_uses(struct irl_ll *ll, uint64_t user);
uint64_t irl_ll_parameter_count(struct irl_ll *ll, uint64_t function);
irl_addresses irl_ll_arguments(struct irl_ll *ll, uint64_t function);

enum irl_ll_attachment_sort { LL_ATTRIBUTES, LL_METADATA, LL_LOCATION };

typedef IRL_VEC(struct irl_ll_attachment {
    uint32_t position; // of its instruction, from 1; 0 before the first
    enum irl_ll_attachment_sort sort;
    uint64_t address;
    uint64_t owner; // the instruction or the global
}) irl_ll_attachment_list;

/** Adds those of a value or a module, and of all that is in it. Returns the trouble, or NULL. */
const char *irl_ll_attachments(struct irl_ll *ll, uint64_t object, bool with_metadata,
                               irl_ll_attachment_list *into);

typedef IRL_VEC(struct irl_range) irl_ll_ranges;

/** The same, and it adds the memory of each value and all other that the result depends on. */
const char *irl_ll_attachments_and_ranges(struct irl_ll *ll, uint64_t object, bool with_metadata,
                                          irl_ll_attachment_list *into, irl_ll_ranges *ranges);

// ---- Names ----

/** The string node of a value's name; NULL if it has none, or the context does not give it. */
const struct irl_node *irl_ll_name(struct irl_ll *ll, uint64_t value);
const struct irl_node *irl_ll_struct_name(struct irl_ll *ll, uint64_t type);
/** The number that .ll text gives an unnamed value; -1 if it is in no function or module. */
int64_t irl_ll_slot(struct irl_ll *ll, uint64_t value);

// ---- Text ----

struct irl_ll_writer {
    struct irl_ll *ll;
    struct irl_buf text;
    size_t limit; // lists stop when the text is this long
    int depth;
    irl_addresses structs; // the named ones that were written, each once
    struct irl_table seen;
    // For `%V` and `%A`. A constant's text is written with irl_ll_write() in its turn.
    void (*write_operand)(struct irl_ll_writer *, uint64_t value);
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
/** Calls @p write. If that needed a fact which is not settled, the mark of it takes its place. */
void irl_ll_write_or_mark(struct irl_ll_writer *out, uint64_t object,
                          void (*write)(struct irl_ll_writer *, uint64_t));
void irl_ll_write_type(struct irl_ll_writer *out, uint64_t type);
void irl_ll_write_struct_body(struct irl_ll_writer *out, uint64_t type);
void irl_ll_write_operand(struct irl_ll_writer *out, uint64_t value);
/** Where a ConstantInt, a ConstantByte or a ConstantFP has its number. */
enum irl_ll_member irl_ll_number_member(const char *kind);
/** Operands from @p first up to @p end, each after its type. */
void irl_ll_write_operands(struct irl_ll_writer *out, uint64_t user, uint64_t first, uint64_t end);
/** Writes the word for each bit that is set, each after a space. Gives the bits with none. */
uint64_t irl_ll_write_flags(struct irl_ll_writer *out, uint64_t bits, const char *words);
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
const struct irl_node *irl_ll_string(struct irl_ll *ll, uint64_t object, enum irl_ll_member member);

// ---- Nodes. Their `identity` is the object's address, and their `data` its copy of LLVM. ----

/** A pointer to an object of a class in namespace llvm. */
struct irl_value irl_ll_pointer(struct irl_viewer *viewer, const char *class, uint64_t address);
void irl_ll_value_fields(struct irl_viewer *viewer, struct irl_node *node, irl_rows *into);
void irl_ll_type_fields(struct irl_viewer *viewer, struct irl_node *node, irl_rows *into);
void irl_ll_module_fields(struct irl_viewer *viewer, struct irl_node *node, irl_rows *into);
struct irl_error *irl_ll_method(struct irl_view_host *host, struct irl_node *node,
                                const struct irl_call *call, struct irl_value *ret);
