// MLIR's objects as they lie in memory, and whether an address holds one.
#pragma once

#include "layout.h"
#include "mlir.h"

struct irl_mlir_form;
struct irl_mlir_object;
struct irl_mlir_text;

/**
 * What the lower files of this folder need of the upper ones. Reading a type needs its form, whose
 * printer reads types; so those are reached through here. tables.c fills it in.
 */
struct irl_mlir_tables {
    // Each ends with a NULL.
    const struct irl_mlir_facts *const *facts;
    const struct irl_mlir_form *const *type_forms, *const *attribute_forms;

    /** The whole text that the object's form gives. */
    const char *(*text_by_form)(struct irl_mlir *, struct irl_mlir_object);
    /** `!dialect.name` or `#dialect.name`, and the members that debug info describes, or `<…>`. */
    void (*put_described)(struct irl_mlir_text *, struct irl_mlir_object);
    /** @param name Without its namespace. */
    bool (*is_range)(struct irl_type *type, const char *name);
    /** 0 unless all classes of that name have one size. */
    uint64_t (*range_size)(const char *name);
    struct irl_error *(*method)(struct irl_view_host *, struct irl_node *, const struct irl_call *,
                                struct irl_value *ret);
};

struct irl_mlir {
    const struct irl_mlir_tables *tables;
    struct irl_viewer *viewer;
    struct irl_stop *stop;
    struct irl_arena *arena; // the stop's

    // What lasts as long as the views.
    IRL_VEC(struct irl_mlir_copy *) copies;
    struct irl_mlir_copy *copy; // that of the last builtin type or attribute that was read
    struct irl_table types, handles, classes, op_classes, functions, plans, member_facts;
    struct irl_table loadable_ops; // the patterns that an op of some dialect has fitted
    struct irl_mlir_eras *eras;    // set by irl_mlir_eras()
    unsigned generation;
    signed char own_debug; // whether MLIR's own code has debug info: 1, -1, or 0 until asked

    // What lasts for one stop.
    unsigned serial, changes;
    struct irl_table kinds, names, lists, numbers, answers;
    struct irl_table checked_blocks; // the copy that each is from
    int nesting, trials;
    unsigned retries;
    bool surveying, surveyed, surveyed_stack;
};

void irl_mlir_set_tables(struct irl_views *views, const struct irl_mlir_tables *tables);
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

    // Of the members of its form. See storage.c.
    uint16_t offsets[IRL_MLIR_MEMBER_LIMIT];
    uint64_t accessors[IRL_MLIR_MEMBER_LIMIT];
    unsigned settled; // a bit for each
    bool is_settled;  // all are
};

struct irl_mlir_kind {
    const char *name, *dialect; // "builtin.tensor", "builtin"
    bool is_type;
    const struct irl_mlir_form *form; // NULL unless irlens knows its text
    struct irl_mlir_class *class;
    const struct irl_fact *unsettled; // why it has no form, though irlens has one for its name
    struct irl_mlir_copy *copy; // NULL unless its dialect is in the same module as a builtin one
};

struct irl_mlir_object {
    uint64_t storage;
    const struct irl_mlir_kind *kind; // NULL if there is no such object at `storage`
};

/** The kind that @p storage starts with, or NULL. Its members may not be where its form says. */
const struct irl_mlir_kind *irl_mlir_kind_at(struct irl_mlir *mlir, uint64_t storage, bool is_type);
/** The object's kind if its members can be placed, and otherwise a copy that has no form. */
const struct irl_mlir_kind *irl_mlir_checked_kind(struct irl_mlir *mlir,
                                                  struct irl_mlir_object object);
struct irl_mlir_object irl_mlir_object_at(struct irl_mlir *mlir, uint64_t storage, bool is_type);
/** Why irl_mlir_object_at() finds nothing there. */
const char *irl_mlir_no_object(struct irl_mlir *mlir, uint64_t storage, bool is_type);
/** Whether it is of the builtin kind that @p name ends: "tensor". */
bool irl_mlir_is(struct irl_mlir_object object, const char *name);
/** Argument @p index of the first instance of @p template in @p text, or NULL. */
const char *irl_mlir_argument_in(struct irl_arena *arena, const char *text, const char *template,
                                 size_t index);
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
    struct irl_mlir_copy *copy;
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
    const char *trouble; // why what follows them cannot be read, or NULL
};

const struct irl_mlir_name *irl_mlir_read_name(struct irl_mlir *mlir, uint64_t address);
/** Why irl_mlir_read_name() finds nothing there. */
const char *irl_mlir_no_name(struct irl_mlir *mlir, uint64_t address);
const struct irl_mlir_op_class *irl_mlir_op_class(struct irl_mlir *mlir,
                                                  const struct irl_mlir_name *name);
const char *irl_mlir_read_op(struct irl_mlir *mlir, uint64_t address, struct irl_mlir_op *ret);
const char *irl_mlir_read_value(struct irl_mlir *mlir, uint64_t address,
                                struct irl_mlir_value *ret);
const char *irl_mlir_check_use(struct irl_mlir *mlir, uint64_t use);
const char *irl_mlir_check_block(struct irl_mlir *mlir, uint64_t block);
const char *irl_mlir_check_region(struct irl_mlir *mlir, uint64_t region);
extern const char irl_mlir_erased[];
/** "<detached>" or the like; NULL for an op that is in a block, and for a module that lives. */
const char *irl_mlir_op_state(struct irl_mlir *mlir, const struct irl_mlir_op *op);
/** "<invalid: no WHAT at ADDRESS>", or "<null>". */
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
/** Adds @p more, unless the list has met trouble already. */
void irl_mlir_append(struct irl_mlir *mlir, struct irl_mlir_list *list,
                     const struct irl_mlir_list *more);
/** The uses of a value. */
struct irl_mlir_list irl_mlir_uses_of(struct irl_mlir *mlir, uint64_t value);
/** The op that makes each of @p uses. */
struct irl_mlir_list irl_mlir_owners(struct irl_mlir *mlir, struct irl_mlir_list uses);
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

/** Adds the inherent attributes and native properties, sorted by name. False if the op's own code
 *  could not list them, so that some may be left out. */
bool irl_mlir_add_properties(struct irl_mlir *mlir, const struct irl_mlir_op *op,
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
