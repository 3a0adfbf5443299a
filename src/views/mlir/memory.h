// MLIR's objects as they lie in memory: where their members are, and whether an address holds one.
#pragma once

#include "../node.h"
#include "irlens/mlir.h"

enum { IRL_MLIR_WORD = 8, IRL_MLIR_PAIR = 16, IRL_MLIR_COUNT_LIMIT = 1 << 24 };

// ---- Layouts: from debug info where there is any, and otherwise those of MLIR 19 to 22 ----

// Each has its class, its member (NULL: the size of the class), and the offset, first bit and
// number of bits that hold when nothing describes the class.
#define IRL_MLIR_FIELDS(X)                                                                         \
    X(OP_NEXT, "Operation", "Next", 8, 0, 64)                                                      \
    X(OP_BLOCK, "Operation", "block", 16, 0, 64)                                                   \
    X(OP_LOCATION, "Operation", "location", 24, 0, 64)                                             \
    X(OP_RESULTS, "Operation", "numResults", 36, 0, 32)                                            \
    X(OP_SUCCESSORS, "Operation", "numSuccs", 40, 0, 32)                                           \
    X(OP_REGIONS, "Operation", "numRegions", 44, 0, 23)                                            \
    X(OP_HAS_OPERANDS, "Operation", "hasOperandStorage", 46, 7, 1)                                 \
    X(OP_PROPERTIES, "Operation", "propertiesStorageSize", 47, 0, 8)                               \
    X(OP_NAME, "Operation", "name", 48, 0, 64)                                                     \
    X(OP_ATTRIBUTES, "Operation", "attrs", 56, 0, 64)                                              \
    X(OP_SIZE, "Operation", NULL, 64, 0, 0)                                                        \
    X(OPERANDS_COUNT, "detail::OperandStorage", "numOperands", 4, 0, 32)                           \
    X(OPERANDS_ARRAY, "detail::OperandStorage", "operandStorage", 8, 0, 64)                        \
    X(OPERANDS_SIZE, "detail::OperandStorage", NULL, 16, 0, 0)                                     \
    X(USE_NEXT, "OpOperand", "nextUse", 0, 0, 64)                                                  \
    X(USE_BACK, "OpOperand", "back", 8, 0, 64)                                                     \
    X(USE_OWNER, "OpOperand", "owner", 16, 0, 64)                                                  \
    X(USE_VALUE, "OpOperand", "value", 24, 0, 64)                                                  \
    X(USE_SIZE, "OpOperand", NULL, 32, 0, 0)                                                       \
    X(REGION_BLOCKS, "Region", "blocks", 0, 0, 64)                                                 \
    X(REGION_OP, "Region", "container", 16, 0, 64)                                                 \
    X(REGION_SIZE, "Region", NULL, 24, 0, 0)                                                       \
    X(BLOCK_FIRST_USE, "Block", "firstUse", 0, 0, 64)                                              \
    X(BLOCK_NEXT, "Block", "Next", 16, 0, 64)                                                      \
    X(BLOCK_REGION, "Block", "parentValidOpOrderPair", 24, 0, 64)                                  \
    X(BLOCK_OPS, "Block", "operations", 32, 0, 64)                                                 \
    X(BLOCK_ARGUMENTS, "Block", "arguments", 48, 0, 64)                                            \
    X(VALUE_FIRST_USE, "detail::ValueImpl", "firstUse", 0, 0, 64)                                  \
    X(VALUE_TYPE, "detail::ValueImpl", "typeAndKind", 8, 0, 64)                                    \
    X(NEAR_RESULT_SIZE, "detail::InlineOpResult", NULL, 16, 0, 0)                                  \
    X(FAR_RESULT_INDEX, "detail::OutOfLineOpResult", "outOfLineIndex", 16, 0, 64)                  \
    X(FAR_RESULT_SIZE, "detail::OutOfLineOpResult", NULL, 24, 0, 0)                                \
    X(ARGUMENT_BLOCK, "detail::BlockArgumentImpl", "owner", 16, 0, 64)                             \
    X(ARGUMENT_INDEX, "detail::BlockArgumentImpl", "index", 24, 0, 64)                             \
    X(ARGUMENT_LOCATION, "detail::BlockArgumentImpl", "loc", 32, 0, 64)                            \
    X(NAME_TEXT, "OperationName::Impl", "name", 8, 0, 64)                                          \
    X(NAME_ATTRIBUTES, "OperationName::Impl", "attributeNames", 96, 0, 64)                         \
    X(TYPE_DIALECT, "AbstractType", "dialect", 0, 0, 64)                                           \
    X(TYPE_ID, "AbstractType", "typeID", 136, 0, 64)                                               \
    X(TYPE_NAME, "AbstractType", "name", 144, 0, 64)                                               \
    X(ATTRIBUTE_DIALECT, "AbstractAttribute", "dialect", 0, 0, 64)                                 \
    X(ATTRIBUTE_ID, "AbstractAttribute", "typeID", 136, 0, 64)                                     \
    X(ATTRIBUTE_NAME, "AbstractAttribute", "name", 144, 0, 64)                                     \
    X(DIALECT_NAME, "Dialect", "name", 8, 0, 64)                                                   \
    X(MAP_DIMS, "detail::AffineMapStorage", "numDims", 0, 0, 32)                                   \
    X(MAP_SYMBOLS, "detail::AffineMapStorage", "numSymbols", 4, 0, 32)                             \
    X(MAP_RESULTS, "detail::AffineMapStorage", "numResults", 8, 0, 32)                             \
    X(MAP_CONTEXT, "detail::AffineMapStorage", "context", 16, 0, 64)                               \
    X(MAP_SIZE, "detail::AffineMapStorage", NULL, 24, 0, 0)                                        \
    X(SET_DIMS, "detail::IntegerSetStorage", "dimCount", 0, 0, 32)                                 \
    X(SET_SYMBOLS, "detail::IntegerSetStorage", "symbolCount", 4, 0, 32)                           \
    X(SET_CONSTRAINTS, "detail::IntegerSetStorage", "constraints", 8, 0, 64)                       \
    X(SET_EQUALITIES, "detail::IntegerSetStorage", "eqFlags", 24, 0, 64)                           \
    X(EXPR_CONTEXT, "detail::AffineExprStorage", "context", 0, 0, 64)                              \
    X(EXPR_KIND, "detail::AffineExprStorage", "kind", 8, 0, 32)                                    \
    X(EXPR_POSITION, "detail::AffineDimExprStorage", "position", 12, 0, 32)                        \
    X(EXPR_CONSTANT, "detail::AffineConstantExprStorage", "constant", 16, 0, 64)                   \
    X(EXPR_LEFT, "detail::AffineBinaryOpExprStorage", "lhs", 16, 0, 64)                            \
    X(EXPR_RIGHT, "detail::AffineBinaryOpExprStorage", "rhs", 24, 0, 64)

enum irl_mlir_field {
#define X(name, ...) name,
    IRL_MLIR_FIELDS(X)
#undef X
        IRL_MLIR_FIELD_COUNT
};

struct irl_mlir_slot {
    uint32_t offset;
    uint8_t first_bit, bits; // no bits: this version has no such member
    bool settled, described;
};

struct irl_mlir {
    struct irl_viewer *viewer;
    struct irl_stop *stop;
    struct irl_arena *arena; // the stop's

    // What lasts as long as the views.
    struct irl_mlir_slot slots[IRL_MLIR_FIELD_COUNT];
    struct irl_table types, handles, classes, op_classes;
    unsigned generation;
    signed char own_debug; // whether MLIR's own code has debug info: 1, -1, or 0 until asked
    signed char version;   // 19, 20, 21 for any later one, or 0 until asked
    bool confirmed;        // an op has been read, so the layouts are right

    // What lasts for one stop.
    unsigned serial, changes;
    struct irl_table kinds, names, lists, numbers;
    int nesting;
};

/** The state for this viewer's stop. */
struct irl_mlir *irl_mlir_of(struct irl_viewer *viewer);
/** Makes the layouts take account of the unit that @p type is from. */
void irl_mlir_learn_from(struct irl_mlir *mlir, struct irl_type *type);
/** Whether anything seen so far says that the program has MLIR. Cheap. */
bool irl_mlir_is_in_use(struct irl_mlir *mlir);
/** A class by its whole name, from the units that are at hand or @p near. */
struct irl_type *irl_mlir_described(struct irl_mlir *mlir, const char *name, struct irl_unit *near);
/** The unit of the code at @p address, if its module carries debug info. */
struct irl_unit *irl_mlir_unit_at(struct irl_mlir *mlir, uint64_t address);
const struct irl_mlir_slot *irl_mlir_slot(struct irl_mlir *mlir, enum irl_mlir_field field);
/** Whether a failure to read an object means that there is none, and not an unknown version. */
bool irl_mlir_layouts_hold(struct irl_mlir *mlir);
/** @param version 20 or 21, each of which renumbered or respelt a few things. */
bool irl_mlir_is_before(struct irl_mlir *mlir, int version);

static inline uint64_t irl_mlir_offset(struct irl_mlir *mlir, enum irl_mlir_field field)
{
    return irl_mlir_slot(mlir, field)->offset;
}

// These give 0 for what cannot be read.
uint64_t irl_mlir_get(struct irl_mlir *mlir, uint64_t object, enum irl_mlir_field field);
uint64_t irl_mlir_number(struct irl_mlir *mlir, uint64_t address, size_t size);

static inline uint64_t irl_mlir_word(struct irl_mlir *mlir, uint64_t address)
{
    return irl_mlir_number(mlir, address, IRL_MLIR_WORD);
}

static inline uint64_t irl_mlir_untagged(uint64_t pointer)
{
    return pointer - pointer % IRL_MLIR_WORD;
}

struct irl_mlir_span {
    uint64_t start, count;
};

bool irl_mlir_span_is_readable(struct irl_mlir *mlir, struct irl_mlir_span span, uint64_t stride);
/** The ArrayRef or StringRef at @p address. */
struct irl_mlir_span irl_mlir_span_at(struct irl_mlir *mlir, uint64_t address);
/** The text of the StringRef at @p address, if it is short and has no NUL. */
const char *irl_mlir_name_at(struct irl_mlir *mlir, uint64_t address);

// ---- Types and attributes ----

enum { IRL_MLIR_MEMBER_LIMIT = 7 };

/** What debug info and symbols tell of a class of types or attributes. */
struct irl_mlir_class {
    const char *name;         // or NULL
    struct irl_type *storage; // or NULL
    uint16_t offsets[IRL_MLIR_MEMBER_LIMIT];
};

struct irl_mlir_kind {
    const char *name, *dialect; // "builtin.tensor", "builtin"
    bool is_type;
    const struct irl_mlir_form *form; // NULL unless irlens knows its text
    const struct irl_mlir_class *class;
};

struct irl_mlir_object {
    uint64_t storage;
    const struct irl_mlir_kind *kind; // NULL if there is no such object at `storage`
};

struct irl_mlir_object irl_mlir_object_at(struct irl_mlir *mlir, uint64_t storage, bool is_type);
/** Whether it is of the builtin kind that @p name ends: "tensor". */
bool irl_mlir_is(struct irl_mlir_object object, const char *name);
/** The class whose TypeID is @p id, where a symbol tells. */
const char *irl_mlir_class_of_id(struct irl_mlir *mlir, uint64_t id);

/** The address of a member, by its place in the object's form. */
static inline uint64_t irl_mlir_member(struct irl_mlir_object object, size_t index)
{
    return object.storage + object.kind->class->offsets[index];
}

/** The type or attribute that a member refers to. */
struct irl_mlir_object irl_mlir_inner(struct irl_mlir *mlir, struct irl_mlir_object object,
                                      size_t index, bool is_type);
/** The text of a StringAttr, as irl_mlir_name_at() gives it. */
const char *irl_mlir_string(struct irl_mlir *mlir, uint64_t storage);

// ---- Ops, values, blocks and regions. Readers return the trouble, or NULL. ----

struct irl_mlir_op_class {
    const char *name;            // NULL for an op that is not registered
    struct irl_unit *unit;       // where it is registered, if that has debug info
    struct irl_type *properties; // or NULL
};

struct irl_mlir_name {
    const char *text;
    uint64_t address;
};

struct irl_mlir_op {
    uint64_t address, block, location, attributes;
    const struct irl_mlir_name *name;
    uint64_t result_count;
    struct irl_mlir_span operands, successors, regions, properties; // properties: in bytes
};

struct irl_mlir_value {
    uint64_t address, type, index;
    uint64_t owner; // an op or a block
    bool is_argument;
};

struct irl_mlir_list {
    irl_addresses items;
    bool broken; // it goes on past them, but not as a list should
};

const struct irl_mlir_name *irl_mlir_read_name(struct irl_mlir *mlir, uint64_t address);
const struct irl_mlir_op_class *irl_mlir_op_class(struct irl_mlir *mlir,
                                                  const struct irl_mlir_name *name);
const char *irl_mlir_read_op(struct irl_mlir *mlir, uint64_t address, struct irl_mlir_op *ret);
const char *irl_mlir_read_value(struct irl_mlir *mlir, uint64_t address,
                                struct irl_mlir_value *ret);
const char *irl_mlir_check_block(struct irl_mlir *mlir, uint64_t block);
const char *irl_mlir_check_region(struct irl_mlir *mlir, uint64_t region);
extern const char irl_mlir_erased[];
/** "<detached>" or the like; NULL for an op that is in a block, and for a module that lives. */
const char *irl_mlir_op_state(struct irl_mlir *mlir, const struct irl_mlir_op *op);
/** "<invalid: no WHAT at ADDRESS...>", or "<null>". */
const char *irl_mlir_none_at(struct irl_mlir *mlir, const char *what, uint64_t address);

uint64_t irl_mlir_result(struct irl_mlir *mlir, uint64_t op, uint64_t index);
/** What an OpOperand or BlockOperand in an array refers to. */
uint64_t irl_mlir_used(struct irl_mlir *mlir, struct irl_mlir_span uses, uint64_t index);
uint64_t irl_mlir_region_at(struct irl_mlir *mlir, const struct irl_mlir_op *op, uint64_t index);
uint64_t irl_mlir_type_of(struct irl_mlir *mlir, uint64_t value);
uint64_t irl_mlir_region_of(struct irl_mlir *mlir, uint64_t block);
struct irl_mlir_span irl_mlir_arguments(struct irl_mlir *mlir, uint64_t block);
const struct irl_mlir_list *irl_mlir_ops_in(struct irl_mlir *mlir, uint64_t block);
const struct irl_mlir_list *irl_mlir_blocks_in(struct irl_mlir *mlir, uint64_t region);
/** The uses that follow from @p first, itself included. */
struct irl_mlir_list irl_mlir_uses_from(struct irl_mlir *mlir, uint64_t first);
/** The block of each op that makes one of those uses. */
struct irl_mlir_list irl_mlir_predecessors_from(struct irl_mlir *mlir, uint64_t first);

// ---- Affine expressions, maps and sets ----

enum irl_mlir_affine_kind {
    AFFINE_ADD,
    AFFINE_MUL,
    AFFINE_MOD,
    AFFINE_FLOOR_DIV,
    AFFINE_CEIL_DIV,
    AFFINE_CONSTANT,
    AFFINE_DIM,
    AFFINE_SYMBOL,
    AFFINE_NONE
};

const char *irl_mlir_check_expr(struct irl_mlir *mlir, uint64_t address);
const char *irl_mlir_check_map(struct irl_mlir *mlir, uint64_t map);
const char *irl_mlir_check_set(struct irl_mlir *mlir, uint64_t set);
struct irl_mlir_span irl_mlir_map_results(struct irl_mlir *mlir, uint64_t map);
struct irl_mlir_span irl_mlir_constraints(struct irl_mlir *mlir, uint64_t set);

// ---- SSA names: those that the generic form of the outermost op has ----

/** The number of an op's results, or -1. */
int64_t irl_mlir_op_number(struct irl_mlir *mlir, uint64_t op);

struct irl_mlir_label {
    uint32_t index, first_argument;
};

/** NULL for a block that is not where its parents say. */
const struct irl_mlir_label *irl_mlir_label(struct irl_mlir *mlir, uint64_t block);

// ---- An op's attributes ----

struct irl_mlir_entry {
    const char *name;
    uint64_t attribute; // its storage; or 0, and then it is native:
    const char *text;
    struct irl_value native; // `type` is NULL if nothing tells it
    bool routine;            // not worth a place in a summary
};

typedef IRL_VEC(struct irl_mlir_entry) irl_mlir_entries;

/** Adds the inherent attributes and native properties, sorted by name. */
void irl_mlir_add_properties(struct irl_mlir *mlir, const struct irl_mlir_op *op,
                             struct irl_arena *arena, irl_mlir_entries *into);
/** Whether ops of this name have inherent attributes, or a struct that debug info describes. */
bool irl_mlir_has_properties(struct irl_mlir *mlir, const struct irl_mlir_name *name);
/** The one attribute in which an op that is not registered keeps its properties, or 0. */
uint64_t irl_mlir_unregistered_properties(struct irl_mlir *mlir, const struct irl_mlir_op *op);
/** Adds NamedAttributes. */
void irl_mlir_add_named(struct irl_mlir *mlir, struct irl_mlir_span pairs, struct irl_arena *arena,
                        irl_mlir_entries *into);
void irl_mlir_add_dictionary(struct irl_mlir *mlir, uint64_t storage, struct irl_arena *arena,
                             irl_mlir_entries *into);
/** The properties, and then the discardable attributes. */
irl_mlir_entries irl_mlir_all_attributes(struct irl_mlir *mlir, const struct irl_mlir_op *op);
