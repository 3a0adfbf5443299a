// MLIR's objects as nodes.
#pragma once

#include "text.h"

/** What a C++ type stands for. */
enum irl_mlir_what {
    WHAT_NOTHING,
    // Objects.
    WHAT_OP,
    WHAT_BLOCK,
    WHAT_REGION,
    WHAT_OPERAND,
    WHAT_BLOCK_OPERAND,
    WHAT_CONTEXT,
    WHAT_DIALECT,
    // Handles, which start with a pointer.
    WHAT_OP_HANDLE,
    WHAT_VALUE,
    WHAT_TYPE,
    WHAT_ATTRIBUTE,
    WHAT_LOCATION,
    WHAT_FOLD_RESULT,
    WHAT_EXPR,
    WHAT_MAP,
    WHAT_SET,
    WHAT_OP_NAME,
    WHAT_TYPE_ID,
    // Collections, which ranges.c knows.
    WHAT_RANGE,
    WHAT_COUNT
};

static inline bool irl_mlir_is_object(enum irl_mlir_what what)
{
    return what < WHAT_OP_HANDLE;
}

struct irl_mlir_verdict {
    enum irl_mlir_what what;
    uint64_t offset; // of the pointer inside a handle
    bool suggested;  // only by the name of the class
};

/** What a class is to MLIR. It is worked out once. */
const struct irl_mlir_verdict *irl_mlir_verdict_on(struct irl_mlir *mlir, struct irl_type *type);
/** The object at @p address, or a handle that holds it. */
struct irl_value irl_mlir_make(struct irl_mlir *mlir, enum irl_mlir_what what, uint64_t address);
bool irl_mlir_is_attribute_handle(struct irl_mlir *mlir, struct irl_type *type);

// Each fills in a node for what is at an address, and returns the trouble or NULL.
typedef const char *irl_mlir_opener(struct irl_mlir *mlir, struct irl_node *node, uint64_t address);
irl_mlir_opener irl_mlir_open_op, irl_mlir_open_value, irl_mlir_open_block, irl_mlir_open_region,
    irl_mlir_open_type, irl_mlir_open_attribute, irl_mlir_open_expr, irl_mlir_open_map,
    irl_mlir_open_set, irl_mlir_open_operand, irl_mlir_open_block_operand,
    irl_mlir_open_fold_result, irl_mlir_open_op_name, irl_mlir_open_type_id, irl_mlir_open_context,
    irl_mlir_open_dialect;

bool irl_mlir_is_range(struct irl_type *type, const char *name);
uint64_t irl_mlir_range_size(const char *name);
bool irl_mlir_open_range(struct irl_mlir *mlir, struct irl_node *node);
/** Given the value's first words, which may be in registers. It declines by clearing `viewed`. */
typedef void irl_mlir_range_opener(struct irl_mlir *mlir, struct irl_node *node,
                                   const uint64_t *words);
irl_mlir_range_opener irl_mlir_open_op_iterator, irl_mlir_open_op_range, irl_mlir_open_predecessors,
    irl_mlir_open_builder;
void irl_mlir_open_adaptor(struct irl_node *node);

/** The type or attribute that @p node shows; `kind` is NULL if it shows none. */
struct irl_mlir_object irl_mlir_object_of(const struct irl_node *node);
bool irl_mlir_is_op_node(const struct irl_node *node);

// ---- Lists ----

/** Where the addresses of a list's elements come from. */
struct irl_mlir_run {
    enum irl_mlir_what what;
    uint64_t count;
    uint64_t start, stride; // in the program
    bool indirect;          // the word there is the address
    const uint64_t *known;  // in place of those: the addresses themselves
    uint64_t results_of;    // or an op, and then `start` is the number of a result
    bool as_types;          // of values
    const char *trouble;    // with what follows the elements
};

struct irl_mlir_run irl_mlir_pointers(enum irl_mlir_what what, struct irl_mlir_span span);
struct irl_mlir_run irl_mlir_listed(enum irl_mlir_what what, const struct irl_mlir_list *list);
/** What an array of OpOperands or BlockOperands refers to. */
struct irl_mlir_run irl_mlir_uses(struct irl_mlir *mlir, enum irl_mlir_what what,
                                  struct irl_mlir_span uses);
/** The op that each use belongs to. */
struct irl_mlir_run irl_mlir_users(struct irl_mlir *mlir, struct irl_mlir_list uses);
/** The values of the ValueRange that has these two words. */
struct irl_mlir_run irl_mlir_value_range(struct irl_mlir *mlir, uint64_t base, uint64_t count);
/** Where an element is; for a handle, what it points to. */
uint64_t irl_mlir_run_address(struct irl_mlir *mlir, const struct irl_mlir_run *run,
                              uint64_t index);
struct irl_value irl_mlir_run_element(struct irl_mlir *mlir, const struct irl_mlir_run *run,
                                      uint64_t index);
void irl_mlir_set_run(struct irl_mlir *mlir, struct irl_node *node, struct irl_mlir_run run);
struct irl_value irl_mlir_run_value(struct irl_mlir *mlir, struct irl_mlir_run run);
struct irl_entry irl_mlir_entry_at(struct irl_mlir *mlir, const irl_mlir_entries *entries,
                                   uint64_t index);
bool irl_mlir_find_entry(struct irl_mlir *mlir, const irl_mlir_entries *entries, const char *name,
                         struct irl_value *ret);
void irl_mlir_set_entries(struct irl_mlir *mlir, struct irl_node *node, irl_mlir_entries entries);
struct irl_value irl_mlir_entries_value(struct irl_mlir *mlir, irl_mlir_entries entries);

/** A size or a stride, which reads `?` if it is dynamic. */
struct irl_value irl_mlir_dim(struct irl_mlir *mlir, uint64_t address);
struct irl_value irl_mlir_dims(struct irl_mlir *mlir, struct irl_mlir_span dims);

#define IRL_MLIR_ROW(mlir, into, row_name, ...)                                                    \
    IRL_PUSH((mlir)->arena, into, {.name = row_name, .value = __VA_ARGS__})

// ---- Accessors ----

struct irl_error *irl_mlir_call_accessor(struct irl_view_host *host, struct irl_node *node,
                                         const struct irl_call *call, struct irl_value *ret);
/** The `method` of every node here. It leads to that, by way of the tables. */
struct irl_error *irl_mlir_method(struct irl_view_host *host, struct irl_node *node,
                                  const struct irl_call *call, struct irl_value *ret);
/** An operand, result, region or successor, by the getter that TableGen declared for it. */
bool irl_mlir_declared_part(struct irl_mlir *mlir, struct irl_node *node, const char *getter,
                            struct irl_value *ret);
/** A class's name without its scope, even if no DIE describes it. Never NULL. */
const char *irl_mlir_own_name(struct irl_type *type);
/** The `element` op of a node whose data is a run. */
struct irl_entry irl_mlir_run_entry(struct irl_viewer *viewer, struct irl_node *node,
                                    uint64_t index);

// ---- For the framework's table ----

void irl_mlir_init(struct irl_views *views);
bool irl_mlir_open(struct irl_viewer *viewer, struct irl_node *node);
bool irl_mlir_unwrap(struct irl_viewer *viewer, const struct irl_binding *binding,
                     struct irl_value *ret);
const char *irl_mlir_printed_as(struct irl_viewer *viewer, const struct irl_node *node);
struct irl_error *irl_mlir_operate(struct irl_view_host *host,
                                   const struct irl_operation *operation, struct irl_value *ret);
/** How far apart regions or operands are in an array. 0 for any other class, or if unknown. */
uint64_t irl_mlir_class_size(struct irl_viewer *viewer, const char *class_name, uint64_t first);
extern const struct irl_element_ops irl_mlir_elements;
extern const struct irl_kind_ops irl_mlir_kinds;
