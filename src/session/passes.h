// Passes: what the hooks of TVM and of MLIR share.
#pragma once

#include "hooks.h"

extern const struct irl_service irl_before_pass, irl_after_pass;
extern const struct irl_hook irl_tvm_pass_begins, irl_tvm_pass_ends, irl_mlir_pass_runs;

/** The name that has @p key, which is an address or a hash. `shown` is NULL if it is new. */
struct irl_pass_name *irl_pass_name_for(struct irl_session *session, uint64_t key);
/**
 * Records @p pass as running for as long as @p call lasts, and offers it to `pass:` breakpoints.
 * @return The call as it is kept. Its `data` is the pass.
 */
struct irl_hooked_call *irl_pass_begin(struct irl_session *session,
                                       const struct irl_hooked_call *call, struct irl_pass pass);
/** Offers @p pass to `after-pass:` breakpoints. */
void irl_pass_end(struct irl_session *session, struct irl_pass *pass);
/** Whether anyone waits for the end of a pass of this name. */
bool irl_pass_end_is_wanted(const struct irl_session *session, const struct irl_pass_name *name);
/** For a hook's `forget`. */
void irl_pass_forget(struct irl_session *session, struct irl_hooked_call *call);
/** The pass that a kept call stands for, or NULL. */
struct irl_pass *irl_pass_of(const struct irl_hooked_call *call);
/** Says that no pass fitted @p breakpoint, if none did, and which names come closest. */
void irl_pass_report_unseen(struct irl_session *session, const struct irl_breakpoint *breakpoint);

/** For `struct irl_ir_source`. */
struct irl_ir_context irl_pass_context(struct irl_ir_source *source, const struct irl_frame *frame,
                                       size_t outwards);
/** Before the program resumes: a breakpoint may have been set on the end of a running pass. */
void irl_passes_resume(struct irl_session *session);
void irl_passes_reset(struct irl_session *session);
