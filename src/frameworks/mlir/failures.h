// How MLIR's failures are read; from the bottom up.
#pragma once

#include "irlens/failure.h"
#include "stops.h"

// ---- diagnostic_text.c ----

struct irl_mlir_error {
    uint64_t location;
    const char *message;
};

/** False unless there is a Diagnostic at @p address, and it is an error. */
bool irl_mlir_read_error(struct irl_viewer *viewer, uint64_t address, struct irl_mlir_error *ret);
/** What a `function_ref<void(Diagnostic &)>` would write. NULL if that cannot be worked out. */
const char *irl_mlir_reason_of(struct irl_viewer *viewer, uint64_t callback, uint64_t callable);
bool irl_mlir_is_location_at(struct irl_viewer *viewer, uint64_t storage);

// ---- reasons.c ----

enum { IRL_MLIR_REASON_LIMIT = 1024 };

/** Places @p hook where patterns give reasons to @p rewriter. Gives its listener; 0 if it cannot.
 */
uint64_t irl_mlir_listen(struct irl_session *session, uint64_t rewriter,
                         const struct irl_hook *hook);
/**
 * At such a hook: the reason, or NULL if the call gives none to @p listener.
 * @param before What the same attempt has said already, which comes first; or NULL.
 */
const char *irl_mlir_hear(struct irl_session *session, const struct irl_hooked_call *call,
                          uint64_t listener, const char *before);
/** What to say of a pattern that has failed without one. */
const char *irl_mlir_no_reason(uint64_t listener);

// ---- last_attempt.c ----

/** The service that calls the function below lists this. */
extern const struct irl_hook irl_attempt_reason_hook;

/** At the start of a pattern's matchAndRewrite(): shows its last attempt, and follows this one. */
void irl_mlir_follow_attempt(struct irl_session *session, const struct irl_hooked_call *call,
                             const char *pattern);

// ---- attempts.c ----

/** With the first three placed, irl_turn_hook is wanted while irl_mlir_is_converting(). */
extern const struct irl_hook irl_conversion_hook, irl_mismatch_hook, irl_turn_reason_hook,
    irl_turn_hook;

bool irl_mlir_is_converting(struct irl_session *session);
/** The patterns that the stopped thread's conversion has just tried on @p op, or NULL. */
const struct irl_tried *irl_mlir_tried_on(struct irl_session *session, uint64_t op);

// ---- diagnostics.c ----

extern const struct irl_service irl_turn_service;

bool irl_mlir_read_failure(struct irl_session *session, struct irl_frame *frame,
                           struct irl_failure *into);

// ---- failures.c ----

extern const struct irl_failure_reader irl_mlir_failures;
