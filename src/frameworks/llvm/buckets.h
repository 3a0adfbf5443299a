// Hash tables with open addressing, whose members differ from one commit of LLVM to the next.
//
// Debug info gives a table's members by name. Without it, the table is read in each form that its
// class has had, and its buckets tell which of these *readings* is right.
#pragma once

#include "llvm.h"

/** Buckets, of which some are live. They are found as far as they are asked for. */
struct irl_buckets {
    uint64_t first, count, entries, tombstones;
    uint64_t
        used; // the address of a bit for each bucket; 0 if its contents tell whether it is live
    struct irl_llvm_pair pair;
    bool usual_markers; // LLVM itself chooses the keys that mark a bucket as empty or erased
    bool (*is_live)(struct irl_viewer *, const struct irl_buckets *, uint64_t bucket);
    struct irl_entry (*entry)(struct irl_viewer *, const struct irl_buckets *, uint64_t bucket);
    void *data;

    // Of a reading.
    uint64_t object_size; // of the table's class, in this form
    bool weak;            // memory that is no part of the table could confirm it by chance

    // Private.
    irl_addresses live;
    uint64_t scanned;
};

typedef IRL_VEC(struct irl_buckets) irl_readings;

/** Makes the node the live entries. Without `used` or `is_live`, they are told by their keys. */
void irl_box_set_buckets(const struct irl_box *box, struct irl_buckets given);
/** What the readings that their buckets bear out best agree on. Otherwise the layout is unknown. */
struct irl_buckets irl_box_choose(const struct irl_box *box, irl_readings readings);

/** Whether a key is what LLVM's own DenseMapInfo marks a bucket with. */
bool irl_llvm_is_marker(struct irl_viewer *viewer, const struct irl_value *key);
/** Fills `live` without knowing the markers. It may leave in too many, or too few. */
void irl_llvm_sift(struct irl_viewer *viewer, struct irl_buckets *buckets);

/** Adds the readings of a DenseMap or a DenseSet, small or not. Any other class has none. */
void irl_box_add_dense_readings(const struct irl_box *box, irl_readings *into);
/** Whether the StringMapEntry at @p entry has a key at @p key_at, which ends where it says. */
bool irl_llvm_is_string_entry(struct irl_stop *stop, uint64_t entry, uint64_t key_at);

static inline bool irl_llvm_is_bucket_count(uint64_t count)
{
    return (count & (count - 1)) == 0;
}
