// The hash tables of pointers: StringMap and SmallPtrSet.
#include "llvm.h"

enum { WORD = 8 };

struct string_entries {
    struct irl_type *value; // NULL in a set
    uint64_t key_at;
};

static bool holds_pointer(struct irl_viewer *viewer, const struct irl_buckets *buckets,
                          uint64_t bucket)
{
    uint64_t word;
    bool null_is_empty = buckets->entry != NULL;
    return irl_read_word(viewer->stop, bucket, &word) && word < (uint64_t)-WORD &&
           (word || !null_is_empty);
}

/** An entry is the key's length, the value, and then the key. */
static struct irl_entry string_entry(struct irl_viewer *viewer, const struct irl_buckets *buckets,
                                     uint64_t bucket)
{
    const struct string_entries *entries = buckets->data;
    uint64_t entry = 0, length = UINT64_MAX;
    irl_read_word(viewer->stop, bucket, &entry);
    struct irl_value key =
        irl_read_word(viewer->stop, entry, &length)
            ? irl_string_at(viewer, entry + entries->key_at, length)
            : irl_value_trouble(viewer->stop, irl_unreadable(viewer->stop, entry));
    if (!entries->value)
        return (struct irl_entry){.value = key};
    return (struct irl_entry){
        key, irl_value_at(entries->value, entry + irl_llvm_align(WORD, entries->value))};
}

static void open_string_map(const struct irl_box *box)
{
    struct string_entries entries = {irl_box_is(box, "StringSet") ? NULL : irl_box_argument(box, 0),
                                     irl_box_number(box, "ItemSize", 20, 4)};
    struct irl_buckets buckets = {.first = irl_box_number(box, "TheTable", 0, 8),
                                  .count = irl_box_number(box, "NumBuckets", 8, 4),
                                  .entries = irl_box_number(box, "NumItems", 12, 4),
                                  .tombstones = irl_box_number(box, "NumTombstones", 16, 4),
                                  .pair.size = WORD,
                                  .is_live = holds_pointer,
                                  .entry = string_entry,
                                  .data =
                                      irl_arena_copy(box->viewer->arena, &entries, sizeof entries)};
    if (entries.key_at < WORD || buckets.count & (buckets.count - 1))
        irl_box_reject(box, "not a constructed table");
    box->node->keyed = entries.value != NULL;
    irl_box_set_buckets(box, buckets);
}

// A small one is a plain array. Up to LLVM 19 it starts with a pointer to that array, and up to 21
// it counts the erased with the live.
static void open_pointer_set(const struct irl_box *box)
{
    const struct irl_llvm_build *build = irl_llvm_build(box->viewer);
    struct irl_type *type = box->value.type;
    bool described = irl_type_field(type, "CurArray");
    uint64_t at = build->epoch, front = irl_box_number(box, "SmallArray", at, 8);
    bool is_old = described ? irl_type_field(type, "SmallArray") != NULL
                            : front == irl_box_address(box) + at + 32;
    bool counts_erased = described ? irl_type_field(type, "NumNonEmpty") != NULL
                                   : is_old || (build->version && build->version < 22);
    at += is_old ? WORD : 0;
    struct irl_buckets buckets = {
        .first = irl_box_number(box, "CurArray", at, 8),
        .count = irl_box_number(box, "CurArraySize", at + 8, 4),
        .entries = irl_box_number(box, counts_erased ? "NumNonEmpty" : "NumEntries", at + 12, 4),
        .tombstones = irl_box_number(box, "NumTombstones", at + 16, 4),
        .pair = irl_llvm_pair(NULL, irl_box_argument(box, 0), NULL),
        .is_live = holds_pointer};
    buckets.pair.size = WORD;
    if (!buckets.first || buckets.entries > buckets.count ||
        (counts_erased && buckets.tombstones > buckets.entries))
        irl_box_reject(box, "not a constructed table");
    if (is_old ? front == buckets.first : irl_box_number(box, "IsSmall", at + 20, 1))
        buckets.count = buckets.entries;
    buckets.entries -= counts_erased ? buckets.tombstones : 0;
    irl_box_set_buckets(box, buckets);
}

const struct irl_llvm_view irl_llvm_tables[] = {
    {"SmallPtrSet", open_pointer_set},
    {"SmallPtrSetImpl", open_pointer_set},
    {"StringMap", open_string_map},
    {"StringSet", open_string_map},
    {NULL},
};
