// Running code in the program, at the user's word.
#pragma once

#include "internal.h"

struct irl_error *irl_session_ask_engine(struct irl_session *session, struct irl_frame *frame,
                                         const char *text, struct irl_value *ret);
/** Calls a function by its address. */
struct irl_error *irl_session_invoke(struct irl_session *session, struct irl_frame *frame,
                                     const struct irl_invocation *invocation,
                                     struct irl_value *ret);
/** Zeroed memory from the program's own heap. */
struct irl_error *irl_session_allocate(struct irl_session *session, struct irl_frame *frame,
                                       uint64_t size, uint64_t *ret);
/** The text that the program's own printer gives for an IR node. */
struct irl_error *irl_session_dump(struct irl_session *session, struct irl_frame *frame,
                                   const struct irl_value *value, struct irl_value *ret);
