// What TVM's table has for telling a copy's version, for stepping and stopping, and for passes.
#pragma once

#include "irlens/dump.h"
#include "irlens/failure.h"
#include "irlens/hooks.h"

const char *irl_tvm_version(const struct irl_module *module);
const char *irl_tvm_assertions(const struct irl_module *module);

extern const struct irl_skips irl_tvm_skips;
extern const struct irl_exception_filter irl_tvm_filters[];
void irl_tvm_read_exception(struct irl_stop *stop, const char *class_name, uint64_t object,
                            struct irl_thrown *into);
extern const struct irl_dumper irl_tvm_dumper;

// ---- function.c ----

/** The `data` of a pass that begins on @p module. */
void *irl_tvm_pass_data(struct irl_viewer *viewer, uint64_t module);
bool irl_tvm_function_at_work(struct irl_viewer *viewer, const struct irl_pass *pass,
                              struct irl_value *ret);

/** The name that the module has for that function, or NULL. */
const char *irl_tvm_name_at_work(struct irl_viewer *viewer, const struct irl_pass *pass);
/** The PassInfo of a pass, or 0. */
uint64_t irl_tvm_info_of(struct irl_viewer *viewer, uint64_t pass);
/** Whether a pass has taken a function out of @p module, to work on it. */
bool irl_tvm_lacks_function(struct irl_viewer *viewer, uint64_t module);
/**
 * Puts into the `data` of such a module the one of @p functions that it does not have.
 * False if there is none. If there are several, it is left as it is.
 */
bool irl_tvm_restore_function(void *data, const irl_addresses *functions);

// ---- passes.c ----

extern const struct irl_ir irl_tvm_ir;

/** The name in a PassInfo, or NULL. */
const char *irl_tvm_pass_name(struct irl_viewer *viewer, uint64_t info);
/** False if a PassContext is known to have no instruments, which could skip a pass. */
bool irl_tvm_may_be_instrumented(struct irl_viewer *viewer, uint64_t context);

// ---- pass_frames.c and failures.c ----

/** As the `read_frame` of a pass manager, but for the name of the pass. */
enum irl_frame_pass irl_tvm_read_pass_frame(struct irl_viewer *viewer, struct irl_frame *frame,
                                            struct irl_pass *ret);
extern const struct irl_failure_reader irl_tvm_failures;

// ---- pass_hooks.c ----

extern const struct irl_pass_manager irl_tvm_pass_manager;

// ---- constructors.c ----

extern const struct irl_service irl_tvm_node_service;
