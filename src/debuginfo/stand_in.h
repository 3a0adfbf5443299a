// Definitions for classes of the standard library that the debug info only declares.
#pragma once

#include "internal.h"

/** A class of the same name and the size that the ABI gives it, or NULL. */
struct irl_type *irl_type_stand_in(struct irl_type *type, bool strings_only);
