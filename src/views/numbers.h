// Most values on screen are numbers. Unless a view claims one, it is shown without a node.
#pragma once

#include "internal.h"

bool irl_is_bare_number(struct irl_viewer *viewer, const struct irl_value *value);
/** Adds the text of such a number. False for any other value, and for one that cannot be read. */
bool irl_add_bare_number(struct irl_viewer *viewer, struct irl_buf *into,
                         const struct irl_value *value, bool hex);
/** The same text, or NULL. */
const char *irl_bare_number_text(struct irl_viewer *viewer, struct irl_arena *arena,
                                 const struct irl_value *value, bool hex);
