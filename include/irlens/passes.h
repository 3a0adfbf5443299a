// The pass that a thread is in, as the IR scope and `$diff` show it. Whoever runs the program knows
// which that is, and lends the views a source.
#pragma once

#include "irlens/diff.h"
#include "irlens/views.h"

/** What a pass is called. It lasts as long as the run. */
struct irl_pass_name {
    const char *shown;                 // TVM's name; MLIR's argument, or else its class
    const char *argument, *class_name; // MLIR's; either may be NULL
    irl_strings all;                   // that a breakpoint may use
};

enum irl_pass_phase { IRL_PASS_BEFORE, IRL_PASS_DURING, IRL_PASS_AFTER };

/** One run of a pass. */
struct irl_pass {
    const struct irl_pass_name *name;
    enum irl_pass_phase phase;
    bool mlir, failed;
    bool ends_on_return;     // of the call that it lasts for: no hook tells of its end
    uint64_t subject;        // TVM's module, or the op that an MLIR pass runs on
    uint64_t info;           // TVM's PassInfo
    const char *before;      // the subject's text when the pass began; NULL if it was not kept
    irl_addresses functions; // of TVM's module when the pass began, in its order
    unsigned depth;          // how many passes are around it; counted only for a listener
};

struct irl_ir_context {
    bool has_passes;             // the program has a pass manager
    const struct irl_pass *pass; // or NULL
    const char *unknown;         // without a pass: why there may be one all the same
    uint64_t op;                 // the current MLIR op, or 0
};

struct irl_ir_source {
    /** @param outwards 0 for the innermost pass at @p frame, 1 for the one around it, and so on. */
    struct irl_ir_context (*context)(struct irl_ir_source *, const struct irl_frame *frame,
                                     size_t outwards);
    struct irl_table snapshots; // private: what `$diff(x)` has seen
};

void irl_ir_source_deinit(struct irl_ir_source *source);

/** False if there is nothing to show at @p frame. */
bool irl_ir_scope(struct irl_viewer *viewer, const struct irl_frame *frame, struct irl_row *ret);
struct irl_value irl_pass_subject(struct irl_viewer *viewer, const struct irl_pass *pass);
const char *irl_pass_text(struct irl_viewer *viewer, const struct irl_pass *pass);
/** The name and, for MLIR, the op: "cse on func.func @main". */
const char *irl_pass_title(struct irl_viewer *viewer, const struct irl_pass *pass);
/** Counts the nodes of TVM's module, or the ops of MLIR's op. False if there are too many. */
bool irl_pass_size(struct irl_viewer *viewer, const struct irl_pass *pass, uint64_t *ret);

/** What the pass has done so far. Fails if some of the IR, before or now, could not be read. */
struct irl_error *irl_pass_diff(struct irl_viewer *viewer, const struct irl_pass *pass,
                                struct irl_diff *ret);

/** The TVM object whose header is at @p address. */
struct irl_value irl_tvm_object(struct irl_viewer *viewer, uint64_t address);
/** Whether the TVM object at @p address, or an ancestor of its class, is of this kind. */
bool irl_tvm_is_instance(struct irl_viewer *viewer, uint64_t address, const char *kind);
/** The name in a TVM PassInfo, or NULL. */
const char *irl_tvm_pass_name(struct irl_viewer *viewer, uint64_t info);
/** False if a TVM PassContext is known to have no instruments, which could skip a pass. */
bool irl_tvm_may_be_instrumented(struct irl_viewer *viewer, uint64_t context);
/** The functions of a TVM module, on the heap. */
irl_addresses irl_tvm_functions(struct irl_viewer *viewer, uint64_t module);
/** The function that @p pass has taken out of its module, to rewrite it. False if there is none. */
bool irl_tvm_taken_function(struct irl_viewer *viewer, const struct irl_pass *pass,
                            struct irl_value *ret);
