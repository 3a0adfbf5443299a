// Most values on screen are numbers. Unless a view claims one, it is shown without a node.
#pragma once

#include "node.h"

bool irl_is_bare_number(struct irl_viewer *viewer, const struct irl_value *value);
/** The text of such a number, or its trouble; NULL for any other value. */
const char *irl_bare_number_text(struct irl_viewer *viewer, struct irl_arena *arena,
                                 const struct irl_value *value, bool hex);
