// An op as a snapshot, and the generic form of that.
#pragma once

#include "irlens/snapshot.h"

// The `sort` of nodes and edges. An op's edges are in this order, and a block's arguments are
// first.
enum irl_mlir_sort {
    SORT_OP,
    SORT_REGION,
    SORT_BLOCK,
    SORT_RESULT, // the type of one, as that of an argument is
    SORT_ARGUMENT,
    SORT_OPERAND,
    SORT_SUCCESSOR,
    SORT_PROPERTY,        // an attribute; with no name, all that an unregistered op has
    SORT_NATIVE_PROPERTY, // a hash of its text
    SORT_ATTRIBUTES,
    SORT_LOCATION,
    SORT_CONTENTS,  // of a type or an attribute that is first used here, and has changed in place
    SORT_UNPRINTED, // anything else that counts, and that the text has no place for
};

/** Its root is an op. Nodes define values in their order: results; or a block, and its arguments.
 */
/** See op_lines.c. */
uint32_t irl_mlir_op_of_line(const struct irl_snapshot *snapshot, uint32_t previous,
                             const char *line, size_t length);

extern const struct irl_snapshot_format irl_mlir_snapshot_format;

/** The text of a snapshot that has just been taken, and is not cut. Its values are numbered alone.
 */
const char *irl_mlir_snapshot_text(struct irl_viewer *viewer, const struct irl_snapshot *snapshot);
