// MLIR's objects by their addresses, for code that finds them in registers. Nothing here needs
// debug info or runs code. An address that holds no such object gives NULL, 0 or a marked value.
#pragma once

#include "irlens/views.h"

// ---- Values, which rows, `$ir` and `$find` work on ----

struct irl_value irl_mlir_op(struct irl_viewer *viewer, uint64_t op);
// These take the one pointer that is inside the handle.
struct irl_value irl_mlir_type(struct irl_viewer *viewer, uint64_t storage);
struct irl_value irl_mlir_attribute(struct irl_viewer *viewer, uint64_t storage);

// ---- Ops ----

/** Whether a word of a frame, which may be anything, is an op. It may have been erased. */
bool irl_mlir_held_op(struct irl_viewer *viewer, uint64_t word);
/** Such as "arith.addi". */
const char *irl_mlir_op_name(struct irl_viewer *viewer, uint64_t op);
/** The same from the pointer inside an OperationName. */
const char *irl_mlir_name_text(struct irl_viewer *viewer, uint64_t name);
uint64_t irl_mlir_op_parent(struct irl_viewer *viewer, uint64_t op);
/** The outermost op around @p op, which may be @p op itself. */
uint64_t irl_mlir_op_top(struct irl_viewer *viewer, uint64_t op);
/** Its `sym_name`, or NULL. */
const char *irl_mlir_op_symbol(struct irl_viewer *viewer, uint64_t op);
/** The storage of the op's location. */
uint64_t irl_mlir_op_location(struct irl_viewer *viewer, uint64_t op);

/** Settles every fact of the layout that the IR around @p op can. */
void irl_mlir_settle_all(struct irl_viewer *viewer, uint64_t op);

// ---- Locations ----

struct irl_mlir_place {
    const char *file; // as the location spells it
    unsigned line, column;
};

typedef IRL_VEC(struct irl_mlir_place) irl_mlir_places;

/** Each place in a location, looking inside names, call sites (the callee first) and fusions. */
irl_mlir_places irl_mlir_location_places(struct irl_viewer *viewer, uint64_t storage);
