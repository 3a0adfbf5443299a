// How a frame reads in a stack: what is dimmed, and what is left out of a name.
#pragma once

#include "irlens/python.h"
#include "irlens/session.h"

/** The frame's name, without as many of the innermost brackets' contents as make it too long. */
const char *irl_frame_label(struct irl_arena *arena, struct irl_frame *frame);
/** Whether the frame only passes a call on, or has nothing to show. */
bool irl_frame_is_dim(struct irl_frame *frame, enum irl_role role);
bool irl_python_call_is_dim(const struct irl_python_call *call);
/** Whether the call is in a file that is neither TVM's nor an installed package's. */
bool irl_python_call_is_users(const struct irl_python_call *call);
