#pragma once

#include "node.h"

/** A static member of the class that @p node shows, of its handle, or of a base of either. */
bool irl_static_member(struct irl_viewer *viewer, struct irl_node *node, const char *name,
                       struct irl_value *ret);
