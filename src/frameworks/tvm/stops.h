// What TVM's table has for telling a copy's version, for stepping and stopping, and for passes.
#pragma once

#include "irlens/dump.h"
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

// ---- passes.c ----

extern const struct irl_ir irl_tvm_ir;

/** The name in a PassInfo, or NULL. */
const char *irl_tvm_pass_name(struct irl_viewer *viewer, uint64_t info);
/** False if a PassContext is known to have no instruments, which could skip a pass. */
bool irl_tvm_may_be_instrumented(struct irl_viewer *viewer, uint64_t context);

// ---- pass_hooks.c ----

extern const struct irl_pass_manager irl_tvm_pass_manager;
