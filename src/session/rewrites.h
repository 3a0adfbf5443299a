// Breakpoints on MLIR's rewrites: `op:`, `pattern:`, and lines that ops' locations name.
#pragma once

#include "hooks.h"

extern const struct irl_service irl_op_service, irl_pattern_service, irl_late_pattern_service,
    irl_ir_line_service;

// ---- rewrites.c ----

/** Gives the stop a top frame for @p op: at @p place or, if that is NULL, at its first place. */
void irl_show_op(struct irl_session *session, uint64_t op, const struct irl_line *place);

// ---- patterns.c ----

/** The pattern that the stopped thread is running. Either member may be all that is known. */
struct irl_pattern {
    uint64_t address;
    const char *name;
};

struct irl_pattern irl_running_pattern(struct irl_session *session);

// ---- ir_lines.c ----

/** Whether a source breakpoint is on a line of IR, and not of the program. */
bool irl_is_ir_line(struct irl_session *session, struct irl_breakpoint *breakpoint);
/** Whether a breakpoint is in a .mlir file, which no program has code for. */
bool irl_is_mlir_line(const struct irl_breakpoint *breakpoint);
/** Sets the status of a breakpoint on a line of IR, and tells whether that has changed. */
bool irl_ir_line_check(struct irl_session *session, struct irl_breakpoint *breakpoint);
irl_lines irl_location_lines(struct irl_session *session, uint64_t location);
irl_lines irl_op_lines(struct irl_session *session, uint64_t op);
bool irl_ir_line_fits(const struct irl_breakpoint *breakpoint, const struct irl_line *place);
