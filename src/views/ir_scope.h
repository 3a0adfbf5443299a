// What the IR scope and `$diff` share, and what expressions use of them.
#pragma once

#include "internal.h"
#include "irlens/passes.h"

/** Empty without a source or a frame. */
struct irl_ir_context irl_ir_context(struct irl_viewer *viewer, const struct irl_frame *frame,
                                     size_t outwards);
/** `$pass`, `$op`, `$module`, `$changes`, or the scope itself. */
bool irl_ir_lookup(struct irl_viewer *viewer, const struct irl_frame *frame, const char *name,
                   struct irl_value *ret);
void irl_ir_names(struct irl_viewer *viewer, const struct irl_frame *frame, irl_strings *into);
struct irl_value irl_ir_module(struct irl_viewer *viewer, const struct irl_ir_context *context);

/** What @p pass has done so far, as a row whose document is a diff. */
struct irl_value irl_changes(struct irl_viewer *viewer, const struct irl_pass *pass);
irl_builtin_fn irl_builtin_diff;
