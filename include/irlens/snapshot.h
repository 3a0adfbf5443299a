// The structure of some IR at one moment, and what has changed between two such moments.
//
// A snapshot is a graph in no framework's terms. A framework only lists the edges of one node at a
// time; the walk, the hashes and the search for a difference are shared. The verdict on a pass
// comes from the hashes, and text is needed only to show it.
#pragma once

#include "irlens/diff.h"

struct irl_node;
struct irl_stop;
struct irl_value;
struct irl_viewer;

enum irl_edge_role {
    IRL_EDGE_LEAF,  // `value` is all there is to it: a number, a hash, a uniqued object's address
    IRL_EDGE_CHILD, // `value` is the address of a node, and later its index. Nodes may be shared
    IRL_EDGE_USE,   // `value` is an address that irl_snapshot_define() is given, before or after
};

/**
 * A field of a node, or an element of one. Its texts must last as long as the snapshot. They are
 * only shown: all else is compared.
 */
struct irl_edge {
    const char *name; // NULL for an element of the node itself; `[key]` for an entry of a map
    uint64_t value;
    enum irl_edge_role role : 8;
    uint8_t sort;      // the format's own: what kind of leaf or child it is
    bool is_label;     // a name or a location, which the compiler's own comparison ignores
    bool is_attached;  // it is no field of the node, but is kept beside it
    bool binds;        // the variables that it leads to are defined here
    uint32_t position; // 1 + its index, if it is an element
    const char *text;  // how a leaf reads; NULL if the format's `describe` tells
};

struct irl_snapshot_node {
    uint64_t address;
    uint8_t sort; // of the edge that first led to it

    // The format's `read` sets these.
    const char *kind;
    uint64_t kind_hash;
    bool has_identity; // two that read alike are still two: it matters which is used where
    bool is_variable;  // likewise, and if nothing binds it, it is equal only to itself

    bool is_bound;
    uint32_t first_edge, edge_count;
    uint32_t number;          // among the nodes with an identity
    uint32_t parent, last;    // in the walk: what led to it, and the last node under it
    uint64_t hash, full_hash; // without labels, and with them
};

struct irl_snapshot {
    const struct irl_snapshot_format *format;
    IRL_VEC(struct irl_snapshot_node) nodes; // as the walk met them, from the root
    IRL_VEC(struct irl_edge) edges;
    IRL_VEC(uint32_t) bottom_up; // the nodes, each after all of its children
    struct irl_arena arena;      // for texts
    uint64_t size;               // how many ops or nodes the format has counted
    uint64_t era;    // addresses of uniqued objects mean the same in snapshots of one era
    const char *gap; // why a change could have been missed, or NULL
    bool is_cut;     // the gap is such that a difference proves nothing either
    void *data;      // the format's own, in `arena`

    // Private.
    struct irl_table by_address, definitions;
    size_t definition_count;
    unsigned references;
};

#define IRL_NO_NODE UINT32_MAX

/** How one IR is read. */
struct irl_snapshot_format {
    /** Sets the kind of @p node, and adds its edges in an order that only its structure decides. */
    void (*read)(struct irl_viewer *, struct irl_snapshot *, struct irl_snapshot_node *node);
    /** How a leaf with no text reads. It may be asked long after the snapshot was taken. */
    const char *(*describe)(struct irl_viewer *, const struct irl_edge *leaf);
    /** Whether a snapshot can start at the `identity` of one of the framework's nodes. */
    bool (*is_root)(struct irl_viewer *, const struct irl_node *node);
    const char *labels; // what they are, in words: "locations"
    struct irl_diff_syntax syntax;
    /**
     * The node that starts on a line of the root's text, or IRL_NO_NODE. May be NULL.
     * @param previous The last that an earlier line gave, or IRL_NO_NODE.
     */
    uint32_t (*node_of_line)(const struct irl_snapshot *, uint32_t previous, const char *line,
                             size_t length);
    /** Hunks that show what differs beyond the texts, each after a line break. May be NULL. */
    struct irl_diff (*explain)(struct irl_viewer *, const struct irl_snapshot *old,
                               const struct irl_snapshot *new);
};

// ---- For a format's `read` ----

static inline void irl_snapshot_add(struct irl_snapshot *snapshot, struct irl_edge edge)
{
    IRL_PUSH(NULL, &snapshot->edges, edge);
}

/**
 * Once the walk is done, each use of @p address has the number of definitions before this one as
 * its `value`. A use of anything that is not defined has the complement of its address.
 */
void irl_snapshot_define(struct irl_snapshot *snapshot, uint64_t address);
/** Notes a part that cannot be read. The rest is still compared. */
void irl_snapshot_miss(struct irl_snapshot *snapshot, const char *format, ...) IRL_PRINTF(2);
/** Ends the walk, because the IR reads as @p trouble here. */
void irl_snapshot_cut(struct irl_snapshot *snapshot, const char *trouble);

/** Hashes a tensor's or a blob's bytes. @return why it cannot, such as "in unreadable memory". */
const char *irl_snapshot_hash_memory(struct irl_stop *stop, uint64_t address, uint64_t size,
                                     uint64_t *ret);

// ---- Taking and keeping ----

/** It outlives the stop, but not the views. Trouble is in its `gap`. */
struct irl_snapshot *irl_snapshot_take(struct irl_viewer *viewer,
                                       const struct irl_snapshot_format *format, uint64_t root);
/** Both take NULL. */
struct irl_snapshot *irl_snapshot_ref(struct irl_snapshot *snapshot);
void irl_snapshot_unref(struct irl_snapshot *snapshot);

/** NULL if there is none. During the walk: if it has not been read yet. */
const struct irl_snapshot_node *irl_snapshot_node_at(const struct irl_snapshot *snapshot,
                                                     uint64_t address, uint8_t sort);

static inline const struct irl_edge *irl_snapshot_edges(const struct irl_snapshot *snapshot,
                                                        const struct irl_snapshot_node *node)
{
    return snapshot->edges.at ? snapshot->edges.at + node->first_edge : NULL;
}

/** The texts of the latest snapshots, so that IR is printed again only once it has changed. */
struct irl_recent_texts {
    IRL_VEC(struct irl_recent_text) all; // the newest last
    size_t size;
};

/** The text of IR that is just as @p snapshot has it, or NULL. It lasts until another is kept. */
const char *irl_recent_text(const struct irl_recent_texts *texts,
                            const struct irl_snapshot *snapshot);
void irl_recent_texts_keep(struct irl_recent_texts *texts, const struct irl_snapshot *snapshot,
                           const char *text);
void irl_recent_texts_deinit(struct irl_recent_texts *texts);

// ---- Comparing ----

enum irl_verdict { IRL_UNCHANGED, IRL_CHANGED, IRL_NOT_COMPARED };

/** All texts are in the viewer's arena. */
struct irl_comparison {
    enum irl_verdict verdict;
    const char *remark;   // why it was not compared; or "only locations differ"; or NULL
    struct irl_diff diff; // has lines only if it is changed, and irl_show_change() was called
};

/** The verdict, which needs no text. */
struct irl_comparison irl_compare(struct irl_viewer *viewer, const struct irl_snapshot *old,
                                  const struct irl_snapshot *new);

/** As irl_document(), with the entries of each map in the order of their keys. */
const char *irl_document_to_diff(struct irl_viewer *viewer, const struct irl_value *value);

/** A side of a diff. */
struct irl_version {
    struct irl_diff_side side;
    const struct irl_snapshot *snapshot;
};

/** The diff of the texts; or, if those are equal, the paths and values at which the IR differs. */
struct irl_error *irl_show_change(struct irl_viewer *viewer, struct irl_version old,
                                  struct irl_version new, struct irl_diff *ret);
