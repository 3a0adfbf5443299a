// Halide. Its library has no debug info, so a node's class comes from its vtable, its members from
// shapes.c, and its text from Halide's own printer, which text.c interprets.
#pragma once

#include "irlens/builtins.h"
#include "irlens/hooks.h"
#include "irlens/kinds.h"
#include "irlens/print.h"

// ---- state.c ----

/** What a member of a node holds. */
enum irl_halide_sort {
    HALIDE_EXPR,
    HALIDE_STMT,
    HALIDE_TYPE,
    HALIDE_RANGE,
    HALIDE_ALIGNMENT,
    HALIDE_FUNCTION,
    HALIDE_DEFINITION,
    HALIDE_LOWERED_FUNCTION,
    HALIDE_PIPELINE,  // a Stmt that stands for what was moved out of it too
    HALIDE_REFERENCE, // the pointer in a Buffer, a Parameter or a ReductionDomain
    HALIDE_STRING,
    HALIDE_BOOL,
    HALIDE_INT,
    HALIDE_INT64,
    HALIDE_UINT64,
    HALIDE_DOUBLE,
    // Enums that Halide has a printer for.
    HALIDE_FOR_TYPE,
    HALIDE_DEVICE_API,
    HALIDE_MEMORY_TYPE,
    HALIDE_PARTITION,
    HALIDE_REDUCTION,
    HALIDE_SORT_COUNT,
};

struct irl_halide_sort_traits {
    const char *class_name; // NULL for a number, which is of the type `number`
    uint8_t size;
    bool has_destructor;
    const char *printer; // the symbol of its operator<<, or NULL
    enum irl_builtin number;
};

extern const struct irl_halide_sort_traits irl_halide_sorts[HALIDE_SORT_COUNT];

/** Code that a step has moved out of the statement. */
struct irl_halide_outlined {
    const char *name, *heading;
    uint64_t body;    // 0 once it has been freed
    const char *text; // of a GPU kernel, whose nodes Halide frees when it has compiled them
};

/** The pipeline that a thread has lowered last. */
struct irl_halide_pipeline {
    int thread;
    uint64_t statement;
    IRL_VEC(struct irl_halide_outlined) outlined;
    const char *gap; // the trouble, if some could not be read
    struct irl_arena arena;
};

struct irl_halide {
    IRL_VEC(struct irl_halide_pipeline *) pipelines;
    struct irl_type *types[HALIDE_SORT_COUNT];
    struct irl_table shapes; // by the name of the class
    // These two last until a module comes or goes.
    struct irl_table vtables, functions;
    unsigned generation;
};

struct irl_halide *irl_halide_of(struct irl_viewer *viewer);
/** The address of a function of the program's, or 0. @p symbol must be a constant. */
uint64_t irl_halide_function(struct irl_viewer *viewer, const char *symbol);
/** A type that stands for the class or number, whether or not debug info describes it. */
struct irl_type *irl_halide_type(struct irl_viewer *viewer, enum irl_halide_sort sort);

/** The elements of a std::vector, or the characters of a std::string. */
struct irl_halide_span {
    uint64_t first, count;
};

// Each gives the trouble, or NULL.
const char *irl_halide_read_string(struct irl_stop *stop, uint64_t address,
                                   struct irl_halide_span *ret);
const char *irl_halide_read_vector(struct irl_stop *stop, uint64_t address,
                                   enum irl_halide_sort element, struct irl_halide_span *ret);

// ---- text.c ----

/**
 * What Halide prints for an object of this sort, which must have a printer.
 * @param object Its bytes. @param limit The text ends soon after so many bytes.
 * @return Why there is no text, or NULL.
 */
const char *irl_halide_text(struct irl_viewer *viewer, enum irl_halide_sort sort,
                            const void *object, size_t limit, const char **ret);
/** Emits such a text: line by line in a document, and as one line in a row. */
void irl_halide_print_lines(struct irl_printer *printer, const char *text);

// ---- shapes.c ----

enum { HALIDE_MEMBER_LIMIT = 11 };

struct irl_halide_member {
    const char *name; // NULL after the last
    enum irl_halide_sort sort;
    bool is_vector;    // of that sort
    bool after_vtable; // it is in a class that has one
    uint32_t offset;
};

/** A class of IR node. */
struct irl_halide_shape {
    struct irl_fact fact;      // which of the known layouts it has; `class_name` is the class's
    const char *kind;          // "Add"
    enum irl_halide_sort sort; // HALIDE_EXPR or HALIDE_STMT
    struct irl_type *type;     // with no members
    bool is_settled;           // otherwise there are no `members`
    struct irl_halide_member members[HALIDE_MEMBER_LIMIT + 1];
};

/** NULL unless there is a live IR node at @p address. */
const struct irl_halide_shape *irl_halide_shape_at(struct irl_viewer *viewer, uint64_t address);
/** The statement that the handle at @p address refers to, or 0. */
uint64_t irl_halide_statement_in(struct irl_viewer *viewer, uint64_t address);
void irl_halide_add_kinds(struct irl_kinds *into);

// ---- nodes.c and funcs.c ----

/** The value of this sort, or the vector of them, that is at @p address. */
struct irl_value irl_halide_value_at(struct irl_viewer *viewer, enum irl_halide_sort sort,
                                     bool is_vector, uint64_t address);
/** An Expr or a Stmt that refers to the node at @p address. */
struct irl_value irl_halide_handle(struct irl_viewer *viewer, uint64_t address);
void irl_halide_open_node(struct irl_viewer *viewer, struct irl_node *node, uint64_t address);
/** For a Type or an enum, whose text is all there is to it. */
void irl_halide_open_word(struct irl_viewer *viewer, struct irl_node *node,
                          enum irl_halide_sort sort);
void irl_halide_open_function(struct irl_viewer *viewer, struct irl_node *node);
void irl_halide_open_definition(struct irl_viewer *viewer, struct irl_node *node);

/** As irl_halide_handle(), but a pipeline's statement comes with what was moved out of it. */
struct irl_value irl_halide_pipeline_value(struct irl_viewer *viewer, uint64_t address);
/** Whether @p node is of HALIDE_PIPELINE. */
bool irl_halide_is_pipeline(struct irl_viewer *viewer, const struct irl_node *node);

// ---- outlined.c ----

struct irl_halide_pipeline *irl_halide_pipeline_of(struct irl_viewer *viewer, int thread);
void irl_halide_begin_pipeline(struct irl_viewer *viewer, int thread);
void irl_halide_set_statement(struct irl_viewer *viewer, int thread, uint64_t statement);
/** NULL unless @p statement is the current one of a pipeline, and code has been moved out of it. */
const struct irl_halide_pipeline *irl_halide_pipeline_at(struct irl_viewer *viewer,
                                                         uint64_t statement);

/** Once the thread has run on, only the text of its kernels is left. */
void irl_halide_forget_kernel_nodes(struct irl_viewer *viewer, int thread);

/** The text of a statement and of what was moved out of it. @return Why there is none, or NULL. */
const char *irl_halide_pipeline_text(struct irl_viewer *viewer, uint64_t statement,
                                     const char **ret);

// ---- outlining.c ----

// As a step returns, these take in a std::vector<LoweredFunc>, the modules in a Module, and the GPU
// loops of the step's input.
void irl_halide_add_functions(struct irl_viewer *viewer, int thread, uint64_t vector);
void irl_halide_add_submodules(struct irl_viewer *viewer, int thread, uint64_t module);
void irl_halide_add_kernels(struct irl_viewer *viewer, int thread, uint64_t input);

// ---- snapshot.c and passes.c ----

extern const struct irl_snapshot_format irl_halide_snapshots;
extern const struct irl_pass_manager irl_halide_pass_manager;
