// The TVM objects that a function with no debug info has been given.
#pragma once

#include "../../views/node.h"

/**
 * The header of the live object that register @p number leads to, or 0. Only a frame without debug
 * info has any, and only in the registers that carry arguments.
 */
uint64_t irl_tvm_argument(struct irl_viewer *viewer, struct irl_frame *frame, unsigned number);
