// What MLIR's table has for stepping and stopping, and for following its work; from the bottom up.
#pragma once

#include "irlens/dump.h"
#include "irlens/hooks.h"
#include "mlir.h"

/** All of MLIR asks this function before it hands work to other threads. */
#define IRL_MLIR_HAS_THREADS "_ZN4mlir11MLIRContext23isMultithreadingEnabledEv"

extern const struct irl_skips irl_mlir_skips;
extern const struct irl_dumper irl_mlir_dumper;

// ---- op_states.c ----

bool irl_mlir_walk_ops(struct irl_viewer *viewer, uint64_t root, irl_object_visitor *visit,
                       void *arg);
uint64_t irl_mlir_op_digest(struct irl_viewer *viewer, uint64_t address);
bool irl_mlir_is_in_context(struct irl_viewer *viewer, uint64_t address, uint64_t context);
/** The ops whose results are in the ValueRange that has these two words. */
irl_addresses irl_mlir_defining_ops(struct irl_viewer *viewer, uint64_t base, uint64_t count);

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
/** The same for an op, as its location spells the files. */
irl_lines irl_op_places(struct irl_viewer *viewer, uint64_t op);
irl_lines irl_op_lines(struct irl_session *session, uint64_t op);
/** Gives the stop a top frame for @p op: at @p place or, if that is NULL, at its first place. */
void irl_show_op(struct irl_session *session, uint64_t op, const struct irl_line *place);

// ---- pattern_objects.c ----

/** The start of an mlir::RewritePattern. `generated` is a SmallVector of the ops that it makes. */
struct irl_rewrite_pattern {
    uint64_t vtable, root;
    uint32_t root_kind, benefit;
    uint64_t context, generated;
    uint32_t generated_count, generated_capacity;
    uint64_t generated_inline[2];
    uint64_t debug_name, debug_name_length;
};

bool irl_read_pattern(struct irl_stop *stop, uint64_t address, struct irl_rewrite_pattern *ret);
/** Its class and its debug name, each also without namespaces and without template arguments. */
irl_strings irl_pattern_names(struct irl_stop *stop, const struct irl_rewrite_pattern *pattern);

/** Any member may be all that is known. */
struct irl_pattern {
    uint64_t address;
    const char *name;
    bool takes_any;   // it is not for ops of one name
    uint64_t op_name; // otherwise: that OperationName
};

struct irl_pattern irl_pattern_at(struct irl_stop *stop, uint64_t address);
/** The pattern that the stopped thread is running. */
struct irl_pattern irl_running_pattern(struct irl_session *session);

/** A variable in a frame of PatternApplicator::matchAndRewrite(). */
struct irl_driver_variable {
    uint64_t address, value; // 0 if it is not found
    bool is_captured;        // so it is surely a variable, and has this place in every such frame
};

typedef bool irl_word_test(struct irl_session *session, uint64_t word, const void *arg);
/** Whether @p word points to the base class of a pattern, which follows its vtable pointer. */
irl_word_test irl_is_pattern_base;
struct irl_driver_variable irl_driver_variable(struct irl_session *session, uint64_t sp,
                                               uint64_t cfa, irl_word_test *test, const void *arg);

// ---- causes.c ----

/** What stands for the name of a pattern that has none. */
extern const char irl_unnamed_pattern[], irl_pdl_pattern[];

/** Tells the history of something that is done to @p event's op, and by whom. */
void irl_tell_of_op(struct irl_session *session, struct irl_history_event event);
/** At the start of a pattern's own code: its cause. In a conversion, it begins a rewrite. */
struct irl_cause irl_cause_of_attempt(struct irl_session *session, struct irl_pattern pattern,
                                      uint64_t op);
/** Whether a dialect conversion has made this call itself, and none of its patterns. */
bool irl_is_conversions_own(struct irl_session *session);
/** The `agent` of a fold. */
extern const char irl_a_fold[];
/** Whether the op that is being returned is one that Operation::clone() has asked for. */
bool irl_is_cloning(struct irl_session *session);

// ---- patterns.c ----

extern const struct irl_service irl_pattern_service, irl_after_pattern_service,
    irl_pattern_event_service, irl_late_pattern_service;

// ---- origin_hooks.c ----

extern const struct irl_service irl_origin_service;

// ---- rewrites.c, diagnostics.c and pass_hooks.c ----

extern const char *const irl_op_creators[]; // the symbols of the function that makes every op
extern const struct irl_service irl_op_service, irl_rewrite_service;
extern const struct irl_exception_filter irl_mlir_filters[];
extern const struct irl_pass_manager irl_mlir_pass_manager;
