// An object of TVM's as a snapshot.
#pragma once

#include "irlens/snapshot.h"

/** Its root is any object. A string is a leaf, whose text is in quotes. A map has
 *  two edges for each entry: the value, and then the key. */
extern const struct irl_snapshot_format irl_tvm_snapshot_format;

/** The same without the bytes of tensors. It is cut if it has more than @p limit nodes. */
struct irl_snapshot *irl_tvm_outline(struct irl_viewer *viewer, uint64_t root, size_t limit);
