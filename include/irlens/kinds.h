// The kinds of IR nodes that `$find` is asked for, as a framework knows them.
#pragma once

#include "irlens/node.h"

struct irl_kind {
    const char *kind; // "Add"
    const char *key;  // "tir.Add", or NULL
};

struct irl_kinds {
    struct irl_arena *arena;
    IRL_VEC(struct irl_kind) all;
};

/** Copies the names. */
void irl_kinds_add(struct irl_kinds *kinds, const char *kind, const char *key);

struct irl_kind_ops {
    /** Adds what the kind of @p node derives from. False if `add_all` cannot start from it. */
    bool (*add_bases)(struct irl_viewer *viewer, const struct irl_node *node,
                      struct irl_kinds *into);
    /**
     * Adds the kinds that the program has, so that a misspelt one is an error. False unless those
     * are all. @param met The identity of a node that the search has met, or 0 if it has met none.
     */
    bool (*add_all)(struct irl_viewer *viewer, uint64_t met, struct irl_kinds *into);

    // These may be NULL.
    /** Whether the program may yet come to have a kind that fits @p pattern. */
    bool (*may_load)(struct irl_viewer *viewer, const char *pattern);
    /** The kind that a C++ class stands for, if the bases of a node's class count as kinds. */
    const char *(*of_class)(struct irl_arena *arena, const char *class_name);
};
