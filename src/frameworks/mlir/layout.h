// Where the members of MLIR's own classes are. Each is a fact in the sense of irlens/facts.h.
//
// A fact has a *usual* value, which is that of MLIR 19, and a check. Before an object is read, each
// fact of its class that is still unsettled is checked against that very object. So a usual value
// is used only where the object bears it out, or has no need of it.
#pragma once

#include "irlens/builtins.h"
#include "irlens/print.h"

enum { IRL_MLIR_WORD = 8, IRL_MLIR_PAIR = 16, IRL_MLIR_COUNT_LIMIT = 1 << 24 };

// clang-format off
enum irl_mlir_field {
    NO_FIELD,
    // facts_ops.c
    OP_NAME, OP_LOCATION, OP_ATTRIBUTES, OP_NEXT, OP_BLOCK, OP_RESULTS, OP_REGIONS, OP_HAS_OPERANDS,
    OP_PROPERTIES, OP_SIZE, OP_SUCCESSORS, OPERANDS_ARRAY, OPERANDS_COUNT, OPERANDS_SIZE, USE_SIZE,
    REGION_SIZE,
    // facts_values.c
    USE_OWNER, USE_BACK, USE_NEXT, USE_VALUE,
    VALUE_TYPE, VALUE_FIRST_USE, VALUE_KINDS,
    NEAR_RESULT_SIZE, FAR_RESULT_INDEX, FAR_RESULT_SIZE,
    ARGUMENT_BLOCK, ARGUMENT_INDEX, ARGUMENT_LOCATION,
    // facts_blocks.c
    BLOCK_OPS, BLOCK_NEXT, BLOCK_REGION, BLOCK_ARGUMENTS, BLOCK_FIRST_USE,
    REGION_BLOCKS, REGION_OP,
    // facts_kinds.c
    TYPE_DIALECT, TYPE_NAME, TYPE_ID, ATTRIBUTE_DIALECT, ATTRIBUTE_NAME, ATTRIBUTE_ID, DIALECT_NAME,
    // facts_names.c
    NAME_TEXT, NAME_ATTRIBUTES,
    // facts_affine.c
    EXPR_CONTEXT, EXPR_KIND, EXPR_KINDS, EXPR_POSITION, EXPR_CONSTANT, EXPR_LEFT, EXPR_RIGHT,
    MAP_CONTEXT, MAP_SIZE, MAP_RESULTS, MAP_DIMS, MAP_SYMBOLS,
    SET_CONSTRAINTS, SET_EQUALITIES, SET_DIMS, SET_SYMBOLS,
    IRL_MLIR_FIELD_COUNT
};
// clang-format on

struct irl_mlir;

// ---- Reading members ----

struct irl_mlir_slot {
    const struct irl_mlir_fact *fact;
    uint32_t offset;         // or the size of the class
    uint8_t first_bit, bits; // no bits: this version has no such member
    bool settled;
    bool looked_up, described; // in debug info
};

/** One copy of MLIR. A Python process may hold several, each of another version. */
struct irl_mlir_copy {
    struct irl_findings *findings;
    struct irl_module *module; // that has its builtin dialect; NULL until one has been seen
    struct irl_mlir_slot slots[IRL_MLIR_FIELD_COUNT];
};

/** Makes the copy in @p module the one that members are read by. */
void irl_mlir_use_copy(struct irl_mlir *mlir, struct irl_module *module);
/** The address of one of that copy's functions, or 0. */
uint64_t irl_mlir_function(struct irl_mlir *mlir, const char *symbol);
const struct irl_mlir_slot *irl_mlir_slot(struct irl_mlir *mlir, enum irl_mlir_field field);

static inline uint64_t irl_mlir_offset(struct irl_mlir *mlir, enum irl_mlir_field field)
{
    return irl_mlir_slot(mlir, field)->offset;
}

static inline bool irl_mlir_is_settled(struct irl_mlir *mlir, enum irl_mlir_field field)
{
    return irl_mlir_slot(mlir, field)->settled;
}

static inline bool irl_mlir_reads_kinds(struct irl_mlir *mlir)
{
    return irl_mlir_is_settled(mlir, TYPE_DIALECT) || irl_mlir_is_settled(mlir, ATTRIBUTE_DIALECT);
}

// These give 0 for what cannot be read. The object must have passed its reader or
// irl_mlir_misfit().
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

// ---- Stating facts ----

struct irl_mlir_fact {
    enum irl_mlir_field field;
    struct irl_fact fact;
    uint32_t usual;
    /** Whether @p object shows that this is the offset or size. NULL for a fact that is derived. */
    bool (*holds)(struct irl_mlir *, uint64_t object, uint64_t offset);
    /** Whether @p object has no need of the fact. NULL if every object has. */
    bool (*is_moot)(struct irl_mlir *, uint64_t object, const struct irl_mlir_fact *);
    enum irl_mlir_field after; // when that one is found to have moved, the usual value moves too
    bool only_usual;           // the check cannot tell one other candidate from the next
};

// The `fact` of a member or a size, with candidates up to `last`.
#define IRL_MLIR_BITS(class, member, first_bit, bits, last, step)                                  \
    {"mlir::" class, member, NULL, first_bit, bits, NULL, {0, last, step}, irl_mlir_confirms}
#define IRL_MLIR_U64(class, member, last) IRL_MLIR_BITS(class, member, 0, 64, last, 8)
#define IRL_MLIR_U32(class, member, last) IRL_MLIR_BITS(class, member, 0, 32, last, 4)
#define IRL_MLIR_SIZE(class, last) IRL_MLIR_BITS(class, NULL, 0, 0, last, 8)

/** The facts that one kind of object bears out. A check may rely on those before it. */
struct irl_mlir_facts {
    const char *noun;
    /** Whether this is surely the very start of a live one, so that what it shows may be kept. */
    bool (*is_witness)(struct irl_mlir *, uint64_t object);
    const struct irl_mlir_fact *facts;
    size_t count;
};

extern const struct irl_mlir_facts irl_mlir_op_facts, irl_mlir_use_facts, irl_mlir_value_facts,
    irl_mlir_result_facts, irl_mlir_argument_facts, irl_mlir_block_facts, irl_mlir_region_facts,
    irl_mlir_type_facts, irl_mlir_attribute_facts, irl_mlir_dialect_facts, irl_mlir_name_facts,
    irl_mlir_expr_facts, irl_mlir_map_facts, irl_mlir_set_facts;

bool irl_mlir_confirms(const struct irl_probe *probe, uint64_t candidate);
/** An `is_moot`: the member is zero in its usual place, and shows in no other. */
bool irl_mlir_is_zero(struct irl_mlir *mlir, uint64_t object, const struct irl_mlir_fact *fact);
/** An `is_moot` for a fact that each use of it puts to the test. */
bool irl_mlir_is_tested_by_use(struct irl_mlir *mlir, uint64_t object,
                               const struct irl_mlir_fact *fact);
/** Whether any candidate of @p fact holds for @p object. */
bool irl_mlir_shows(struct irl_mlir *mlir, uint64_t object, const struct irl_mlir_fact *fact);
/** How many of the words in the @p size bytes at @p object are @p word, tags aside. */
unsigned irl_mlir_occurrences(struct irl_mlir *mlir, uint64_t word, uint64_t object, uint64_t size);

// ---- Checking objects ----

/** Settles what @p object can. @return a fact that it needs and does not bear out, or NO_FIELD. */
enum irl_mlir_field irl_mlir_misfit(struct irl_mlir *mlir, const struct irl_mlir_facts *facts,
                                    uint64_t object);
/** What to say of an @p object that does not fit @p field. */
const char *irl_mlir_refusal(struct irl_mlir *mlir, const struct irl_mlir_facts *facts,
                             uint64_t object, enum irl_mlir_field field);

/** Reads an object into @p ret. @return the member that rules it out, or NO_FIELD. */
typedef enum irl_mlir_field irl_mlir_reader(struct irl_mlir *, uint64_t object, void *ret);
/** The first two fill in a struct irl_mlir_op and a struct irl_mlir_value. The rest only check. */
irl_mlir_reader irl_mlir_op_reader, irl_mlir_value_reader, irl_mlir_use_reader,
    irl_mlir_block_reader, irl_mlir_region_reader;
/** The op around @p op, or 0. */
uint64_t irl_mlir_parent_of(struct irl_mlir *mlir, uint64_t op);
/** Runs @p reader, with all that the ops nearby can settle. @return the trouble, or NULL. */
const char *irl_mlir_read(struct irl_mlir *mlir, const struct irl_mlir_facts *facts,
                          irl_mlir_reader *reader, uint64_t object, void *ret);
/** Settles the main facts, if they are open, from the ops that @p address leads to. */
void irl_mlir_survey(struct irl_mlir *mlir, uint64_t address);
/** Settles facts from whatever the stopped thread's stack leads to. It does so once in a stop. */
void irl_mlir_survey_stack(struct irl_mlir *mlir);

// ---- What the checks share. None of these settles a fact of the IR. ----

// The low bits of a value's type tell what it is: one of the first results, a later one, or an
// argument.
enum { IRL_MLIR_FAR_RESULT = 6, IRL_MLIR_ARGUMENT = 7 };

// How far into an object the checks look for a pointer to a dialect or a name.
enum { DIALECT_REACH = 48 };

/** The link after @p link in a circular list, or 0 unless that one points back. */
uint64_t irl_mlir_link_after(struct irl_mlir *mlir, uint64_t link);
/** Where an op or a block has its link, given the field of the link's second word. */
uint64_t irl_mlir_link_offset(struct irl_mlir *mlir, enum irl_mlir_field next_field);
bool irl_mlir_has_name_at(struct irl_mlir *mlir, uint64_t op, uint64_t offset);
bool irl_mlir_has_attributes_at(struct irl_mlir *mlir, uint64_t op, uint64_t offset);
bool irl_mlir_is_op(struct irl_mlir *mlir, uint64_t address);
/** In bytes. */
uint64_t irl_mlir_properties_size(struct irl_mlir *mlir, uint64_t op);
/** The header of its operands, or 0 if it has none. */
uint64_t irl_mlir_operand_storage(struct irl_mlir *mlir, uint64_t op);
uint64_t irl_mlir_first_successor(struct irl_mlir *mlir, uint64_t op);
uint64_t irl_mlir_value_kind(struct irl_mlir *mlir, uint64_t value);
bool irl_mlir_has_ops_at(struct irl_mlir *mlir, uint64_t block, uint64_t offset);
bool irl_mlir_has_blocks_at(struct irl_mlir *mlir, uint64_t region, uint64_t offset);
/** Whether some layout would make it an op with a region or an operand in use. */
bool irl_mlir_may_be_owner(struct irl_mlir *mlir, uint64_t address);
bool irl_mlir_is_block(struct irl_mlir *mlir, uint64_t address);
bool irl_mlir_is_region_of(struct irl_mlir *mlir, uint64_t region, uint64_t op);
uint64_t irl_mlir_first_region(struct irl_mlir *mlir, uint64_t op);
/** Whether the word at @p offset in a value or a block starts the list of its uses. */
bool irl_mlir_heads_uses(struct irl_mlir *mlir, uint64_t used, uint64_t offset);
bool irl_mlir_is_argument(struct irl_mlir *mlir, uint64_t value, uint64_t block, uint64_t index);
/** Whether the word at @p address is a type, whatever its tag. */
bool irl_mlir_has_type_at(struct irl_mlir *mlir, uint64_t address);
bool irl_mlir_has_location_at(struct irl_mlir *mlir, uint64_t address, bool is_usual_place);
/** Whether result @p index of @p op is there, with its tag and a type. */
bool irl_mlir_has_result(struct irl_mlir *mlir, uint64_t op, uint64_t index);
/** Freeing a context overwrites the vtable pointers of its dialects and op names. */
bool irl_mlir_has_vtable(struct irl_mlir *mlir, uint64_t object);
/** The name of a kind or a dialect in the StringRef at @p address, or NULL. */
const char *irl_mlir_identifier_at(struct irl_mlir *mlir, uint64_t address);
/** Whether @p name, which may be NULL, is of the form DIALECT.REST. */
bool irl_mlir_belongs_to(struct irl_mlir *mlir, const char *name, uint64_t dialect);
/** The dialect that an AbstractType or AbstractAttribute points to in any place, or 0. */
uint64_t irl_mlir_find_dialect(struct irl_mlir *mlir, uint64_t abstract);
