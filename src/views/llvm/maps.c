// DenseMap, and what is built on it.
#include "llvm.h"

/** Pointers and integers, and LLVM's and MLIR's classes that start with a pointer. */
static bool has_usual_markers(struct irl_type *key, const char *info)
{
    const char *name = irl_type_canonical(key);
    enum irl_type_kind kind = irl_type_strip(key)->kind;
    return irl_llvm_is(info, "DenseMapInfo") &&
           (kind == IRL_TYPE_POINTER || kind == IRL_TYPE_INT || irl_llvm_is(name, "StringRef") ||
            irl_equal(name, "mlir::Value") || irl_equal(name, "mlir::Type") ||
            irl_equal(name, "mlir::Attribute") || irl_equal(name, "mlir::StringAttr"));
}

static void read_large(const struct irl_box *map, uint64_t at, struct irl_buckets *buckets)
{
    buckets->first = irl_box_number(map, "Buckets", at, 8);
    buckets->entries = irl_box_number(map, "NumEntries", at + 8, 4);
    buckets->tombstones = irl_box_number(map, "NumTombstones", at + 12, 4);
    buckets->count = irl_box_number(map, "NumBuckets", at + 16, 4);
}

/** The storage is the buckets themselves, or a pointer to them and their number. */
static void read_small(const struct irl_box *map, uint64_t at, struct irl_buckets *buckets)
{
    bool described = irl_type_field(map->value.type, "Small");
    irl_box_address(map);
    bool is_small = irl_box_number(map, "Small", at, 4) & 1;
    buckets->entries = irl_box_number(map, "NumEntries", at, 4) >> !described;
    buckets->tombstones = irl_box_number(map, "NumTombstones", at + 4, 4);
    struct irl_type *word = irl_type_builtin(map->stop->modules, IRL_U64);
    struct irl_box storage = irl_box_inner(map, irl_box_part(map, "storage", word, at + 8));
    buckets->first = is_small ? storage.value.place.address : irl_box_number(&storage, "", 0, 8);
    buckets->count = is_small ? buckets->count : irl_box_number(&storage, "", 8, 4);
}

/** @p box is of class DenseMap or SmallDenseMap. */
static struct irl_buckets read_map(const struct irl_box *box)
{
    bool is_small = irl_box_is(box, "SmallDenseMap");
    struct irl_viewer *viewer = box->viewer;
    struct irl_type *key = irl_box_argument(box, 0), *value = irl_box_argument(box, 1);
    bool is_set = irl_equal(irl_type_canonical(value), "llvm::detail::DenseSetEmpty");
    struct irl_buckets buckets = {
        .pair = irl_llvm_pair(irl_box_argument(box, 3 + is_small), key, is_set ? NULL : value),
        .count = strtoull(irl_llvm_argument_text(viewer, box->value.type, 2), NULL, 10),
        .usual_markers =
            has_usual_markers(key, irl_llvm_argument_text(viewer, box->value.type, 2 + is_small))};
    (is_small ? read_small : read_large)(box, irl_llvm_build(viewer)->epoch, &buckets);
    if (buckets.count & (buckets.count - 1))
        irl_box_reject(box, "not a constructed table");
    return buckets;
}

static void open_map(const struct irl_box *box)
{
    struct irl_buckets buckets = read_map(box);
    box->node->keyed = buckets.pair.second != NULL;
    irl_box_set_buckets(box, buckets);
}

/** A class that is its first template argument, or is all in it. */
static void open_base(const struct irl_box *box)
{
    struct irl_value map = irl_value_part(&box->value, irl_box_argument(box, 0), 0);
    irl_box_forward(box, &map);
}

static void open_set(const struct irl_box *box)
{
    struct irl_viewer *viewer = box->viewer;
    bool is_small = irl_box_is(box, "SmallDenseSet");
    const char *key = irl_llvm_argument_text(viewer, box->value.type, 0);
    const char *name =
        irl_arena_format(viewer->arena, "llvm::%sDenseMap<%s,%s%s", is_small ? "Small" : "", key,
                         "llvm::detail::DenseSetEmpty",
                         strchr(irl_type_canonical(box->value.type), '<') + 1 + strlen(key));
    struct irl_type *type = irl_box_is(box, "detail::DenseSetImpl")
                                ? irl_box_argument(box, 1)
                                : irl_llvm_stand_in(viewer, name, 0);
    struct irl_box map = irl_box_inner(box, irl_box_part(box, "TheMap", type, 0));
    open_map(&map);
}

/** Each value is in a node, after the links to the next in its scope and to the one it shadows. */
static struct irl_entry scoped_entry(struct irl_viewer *viewer, const struct irl_buckets *buckets,
                                     uint64_t bucket)
{
    struct irl_entry entry = irl_llvm_pair_at(&buckets->pair, bucket);
    struct irl_value node = irl_value_target(viewer->stop, &entry.value);
    const struct irl_llvm_pair *inside = buckets->data;
    if (!irl_value_member(viewer->stop, &node, "Val", &entry.value))
        entry.value = irl_value_part(&node, inside->second, 16 + inside->second_at);
    return entry;
}

static void open_scoped_table(const struct irl_box *box)
{
    struct irl_viewer *viewer = box->viewer;
    const char *name = irl_arena_format(viewer->arena, "llvm::DenseMap<%s,void*,%s>",
                                        irl_llvm_argument_text(viewer, box->value.type, 0),
                                        irl_llvm_argument_text(viewer, box->value.type, 2));
    struct irl_box map =
        irl_box_inner(box, irl_box_part(box, "TopLevelMap", irl_llvm_stand_in(viewer, name, 0), 0));
    struct irl_buckets buckets = read_map(&map);
    struct irl_llvm_pair inside =
        irl_llvm_pair(NULL, irl_box_argument(box, 0), irl_box_argument(box, 1));
    buckets.entry = scoped_entry;
    buckets.data = irl_arena_copy(viewer->arena, &inside, sizeof inside);
    box->node->keyed = true;
    irl_box_set_buckets(box, buckets);
}

static void open_value_map(const struct irl_box *box)
{
    struct irl_value map;
    box->node->viewed = irl_value_member(box->stop, &box->value, "Map", &map);
    if (box->node->viewed)
        irl_box_forward(box, &map);
}

const struct irl_llvm_view irl_llvm_maps[] = {
    {"DenseMap", open_map},
    {"DenseMapBase", open_base},
    {"DenseSet", open_set},
    {"ScopedHashTable", open_scoped_table},
    {"SmallDenseMap", open_map},
    {"SmallDenseSet", open_set},
    {"ValueMap", open_value_map},
    {"detail::DenseSetImpl", open_set},
    {NULL},
};
