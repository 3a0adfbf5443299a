// Running code in the program, at the user's word.
#pragma once

#include "internal.h"

struct irl_error *irl_session_ask_engine(struct irl_session *session, struct irl_frame *frame,
                                         const char *text, struct irl_value *ret);
/** The text that the program's own printer gives for an IR node. */
struct irl_error *irl_session_dump(struct irl_session *session, struct irl_frame *frame,
                                   const struct irl_value *subject, struct irl_value *ret);
