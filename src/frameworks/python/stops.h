// What Python's table has for stacks and steps.
#pragma once

#include "irlens/script_frames.h"
#include "irlens/skips.h"

extern const struct irl_skips irl_python_skips;
extern const struct irl_interpreter irl_python_interpreter;
