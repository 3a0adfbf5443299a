// What MLIR's table has for stepping and stopping, and for following its work; from the bottom up.
#pragma once

#include "irlens/dump.h"
#include "irlens/hooks.h"
#include "mlir.h"

/** All of MLIR asks this function before it hands work to other threads. */
#define IRL_MLIR_HAS_THREADS "_ZN4mlir11MLIRContext23isMultithreadingEnabledEv"

extern const struct irl_skips irl_mlir_skips;
extern const struct irl_dumper irl_mlir_dumper;

// ---- functions.c, pass_options.c and subjects.c ----

void irl_mlir_find_functions(struct irl_viewer *viewer, uint64_t op, const irl_strings *patterns,
                             irl_ir_functions *into);
const char *irl_mlir_pass_options(struct irl_viewer *viewer, const struct irl_pass *pass);
extern const struct irl_ir irl_mlir_ir;

// ---- source_lines.c ----

/** Which source breakpoints are on lines that ops' locations may name. */
extern const struct irl_line_service irl_mlir_lines;

/** The places that a location names, as files of this machine. */
irl_lines irl_location_lines(struct irl_session *session, uint64_t location);
irl_lines irl_op_lines(struct irl_session *session, uint64_t op);
/** Gives the stop a top frame for @p op: at @p place or, if that is NULL, at its first place. */
void irl_show_op(struct irl_session *session, uint64_t op, const struct irl_line *place);

// ---- patterns.c ----

/** The pattern that the stopped thread is running. Either member may be all that is known. */
struct irl_pattern {
    uint64_t address;
    const char *name;
    bool takes_any; // it is not for ops of one name
};

struct irl_pattern irl_pattern_at(struct irl_stop *stop, uint64_t address);

struct irl_pattern irl_running_pattern(struct irl_session *session);
extern const struct irl_service irl_pattern_service, irl_late_pattern_service;

// ---- rewrites.c, diagnostics.c and pass_hooks.c ----

extern const struct irl_service irl_op_service, irl_rewrite_service;
extern const struct irl_exception_filter irl_mlir_filters[];
extern const struct irl_pass_manager irl_mlir_pass_manager;
