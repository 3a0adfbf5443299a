// The kinds that $find is asked for: which nodes are of one, and whether the program has it at all.
#pragma once

#include "node.h"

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

struct irl_kind_query {
    const char *pattern; // `*` is a wildcard

    // Private.
    struct irl_arena arena;
    struct irl_table verdicts;
    struct irl_kinds met; // on the way, with their bases and their alternatives
    uint64_t mlir_op;     // one of those that were met
    bool met_tvm, met_llvm, met_own_ir, met_class, met_free_text;
};

/** Whether @p node, or a base of its class, is of the kind. */
bool irl_kind_query_test(struct irl_kind_query *query, struct irl_viewer *viewer,
                         struct irl_node *node);
/** After no node has passed the test: fails if none ever could, and names the closest kinds. */
struct irl_error *irl_kind_query_check(struct irl_kind_query *query, struct irl_viewer *viewer);
void irl_kind_query_deinit(struct irl_kind_query *query);

// ---- The frameworks. Each that lists a program's kinds returns false if it cannot list all. ----

void irl_tvm_add_bases(struct irl_viewer *viewer, const char *key, struct irl_kinds *into);
bool irl_tvm_add_kinds(struct irl_viewer *viewer, struct irl_kinds *into);
void irl_llvm_add_bases(const char *kind, struct irl_kinds *into);
bool irl_llvm_add_kinds(struct irl_viewer *viewer, struct irl_kinds *into);
/** @return whether @p node is an op. */
bool irl_mlir_add_bases(const struct irl_node *node, struct irl_kinds *into);
/** Those that the context of @p op knows so far. */
bool irl_mlir_add_kinds(struct irl_viewer *viewer, uint64_t op, struct irl_kinds *into);
/** Whether a dialect that the program may yet load has an op that fits @p pattern. */
bool irl_mlir_may_load_op(struct irl_viewer *viewer, const char *pattern);
