// Where an iterator is.
#pragma once

#include "std.h"

struct irl_std_position {
    struct irl_value element; // at the end, where one would be
    const char *trouble;
    bool is_end, may_be_end;

    // In a container of nodes; otherwise `links` is NULL.
    const struct irl_std_links *links;
    uint64_t node;
};

bool irl_std_is_tree_end(struct irl_viewer *viewer, uint64_t node, bool libcxx);
/** Sets `is_end` or `may_be_end` for a node of a list. */
void irl_std_judge_list_end(struct irl_viewer *viewer, struct irl_std_position *at);
/** Whether @p element lies just past the end, or @p before the start, of an array in scope. */
bool irl_std_is_array_end(struct irl_viewer *viewer, const struct irl_value *element, bool before);
