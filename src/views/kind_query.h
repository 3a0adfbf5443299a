// The kind that $find is asked for: which nodes are of it, and whether the program has it at all.
#pragma once

#include "irlens/kinds.h"

struct irl_kind_query {
    const char *pattern; // `*` is a wildcard

    // Private.
    struct irl_arena arena;
    struct irl_table verdicts;
    struct irl_kinds met;       // on the way, with their bases and their alternatives
    struct irl_table met_nodes; // by framework: the identity of one of its nodes
    bool met_own_ir, met_class, met_free_text;
};

/** Whether @p node, or a base of its class, is of the kind. */
bool irl_kind_query_test(struct irl_kind_query *query, struct irl_viewer *viewer,
                         struct irl_node *node);
/** After no node has passed the test: fails if none ever could, and names the closest kinds. */
struct irl_error *irl_kind_query_check(struct irl_kind_query *query, struct irl_viewer *viewer);
void irl_kind_query_deinit(struct irl_kind_query *query);
