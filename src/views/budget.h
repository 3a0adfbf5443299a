// A bound on a walk over a whole value. Garbage can pass for any number of plain values, so those
// get about half a second of work. IR has passed its view's checks, and each node of it renews the
// budget, unless invalid values plainly outnumber the nodes.
#pragma once

#include "node.h"

struct irl_budget {
    struct irl_stop *stop;
    uint64_t end; // in irl_stop_effort()
    uint64_t sound, invalid;
};

struct irl_budget irl_budget_start(struct irl_stop *stop);
/** Counts a value that the walk has just dealt with. */
void irl_budget_count(struct irl_budget *budget, const struct irl_node *node);
bool irl_budget_is_spent(const struct irl_budget *budget);
/** Why it is spent. */
const char *irl_budget_reason(const struct irl_budget *budget);
