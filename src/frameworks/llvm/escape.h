// Strings with the escapes of .ll text.
#pragma once

#include "irlens/base.h"

/** Adds bytes as they are written between double quotes. */
void irl_llvm_escape(struct irl_buf *into, const char *bytes, size_t length);
