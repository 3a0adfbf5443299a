// DenseMap, and what is built on it.
#include "buckets.h"

enum { WORD = 8, USED_WORD_BITS = 32 };

/** Pointers and integers, and the classes that are known to start with a pointer. */
static bool has_usual_markers(struct irl_viewer *viewer, struct irl_type *key, const char *info)
{
    const char *name = irl_type_canonical(key);
    enum irl_type_kind kind = irl_type_strip(key)->kind;
    return irl_llvm_is(info, "DenseMapInfo") &&
           (kind == IRL_TYPE_POINTER || kind == IRL_TYPE_INT || kind == IRL_TYPE_CHAR ||
            irl_llvm_is(name, "StringRef") ||
            irl_class_traits(viewer->views, name).hashes_as_pointer);
}

/** All that the arguments of a DenseMap or a SmallDenseMap tell. */
static struct irl_buckets by_arguments(const struct irl_box *box)
{
    bool is_small = irl_box_is(box, "SmallDenseMap");
    struct irl_viewer *viewer = box->viewer;
    struct irl_type *key = irl_box_argument(box, 0), *value = irl_box_argument(box, 1);
    bool is_set = irl_equal(irl_type_canonical(value), "llvm::detail::DenseSetEmpty");
    return (struct irl_buckets){
        .pair = irl_llvm_pair(irl_box_argument(box, 3 + is_small), key, is_set ? NULL : value),
        .count = strtoull(irl_llvm_argument_text(viewer, box->value.type, 2), NULL, 10),
        .usual_markers = has_usual_markers(
            box->viewer, key, irl_llvm_argument_text(viewer, box->value.type, 2 + is_small))};
}

// ---- With debug info ----

static uint64_t optional_member(const struct irl_box *box, const char *name)
{
    return irl_type_field(box->value.type, name) ? irl_box_member(box, name) : 0;
}

static void read_heap_members(const struct irl_box *box, struct irl_buckets *buckets)
{
    buckets->first = irl_box_member(box, "Buckets");
    buckets->used = optional_member(box, "Used");
    buckets->count = irl_box_member(box, "NumBuckets");
}

/**
 * The storage holds the buckets themselves, or tells where they are. It is a union of two structs
 * where there are Used bits, and otherwise only bytes.
 */
static void read_storage(const struct irl_box *map, struct irl_buckets *buckets)
{
    struct irl_type *word = irl_type_builtin(map->stop->modules, IRL_U64);
    struct irl_box storage = irl_box_inner(map, irl_box_part(map, "storage", word, 0));
    bool is_small = irl_box_member(map, "Small");
    bool has_used_bits = irl_type_field(storage.value.type, "Inline");
    struct irl_value large;
    if (is_small && has_used_bits) {
        buckets->first = irl_box_part(&storage, "Inline.Buckets", word, 0).place.address;
        buckets->used =
            irl_box_part(&storage, "Inline.Used", word, buckets->count * buckets->pair.size)
                .place.address;
    } else if (is_small) {
        buckets->first = storage.value.place.address;
    } else if (irl_value_member(map->stop, &storage.value, "Large", &large) &&
               irl_llvm_is_described(large.type)) {
        struct irl_box members = irl_box_inner(map, large);
        read_heap_members(&members, buckets);
    } else {
        buckets->first = irl_box_bytes(&storage, 0, WORD);
        buckets->used = has_used_bits ? irl_box_bytes(&storage, WORD, WORD) : 0;
        buckets->count = irl_box_bytes(&storage, has_used_bits ? 2 * WORD : WORD, 4);
    }
}

static struct irl_buckets read_described(const struct irl_box *map)
{
    struct irl_buckets buckets = by_arguments(map);
    buckets.entries = irl_box_member(map, "NumEntries");
    buckets.tombstones = optional_member(map, "NumTombstones");
    if (irl_box_is(map, "SmallDenseMap") && irl_box_address(map))
        read_storage(map, &buckets);
    else
        read_heap_members(map, &buckets);
    if (!irl_llvm_is_bucket_count(buckets.count))
        irl_box_reject(map, "not a constructed table");
    return buckets;
}

// ---- Without ----

static uint64_t number_at(struct irl_stop *stop, uint64_t address, size_t size)
{
    uint64_t number = 0;
    return irl_read(stop, address, &number, size) ? number : UINT64_MAX;
}

/** Adds a reading whose buckets are on the heap, where any Used bits follow them. */
static void add_on_heap(struct irl_viewer *viewer, irl_readings *into, struct irl_buckets reading,
                        bool has_used_bits)
{
    uint64_t size = reading.count * reading.pair.size;
    bool bits_follow =
        reading.pair.size ? reading.used == reading.first + size : reading.used >= reading.first;
    if (irl_llvm_is_bucket_count(reading.count) && !reading.count == !reading.first &&
        (bits_follow || !has_used_bits))
        IRL_PUSH(viewer->arena, into, reading);
}

/** @param at Where the map's own members start, which is after any epoch. */
static void add_large_readings(struct irl_viewer *viewer, uint64_t map, uint64_t at,
                               struct irl_buckets reading, irl_readings *into)
{
    // Each starts with the pointer to the buckets. An offset of 0 is a member that the form lacks.
    static const struct {
        uint8_t used, entries, tombstones, count, size;
    } forms[] = {
        {.entries = 8, .tombstones = 12, .count = 16, .size = 24},
        {.entries = 8, .count = 12, .size = 16},             // llvm-project #200595
        {.used = 8, .entries = 16, .count = 20, .size = 24}, // no keys are set aside as markers
    };
    struct irl_stop *stop = viewer->stop;
    reading.first = number_at(stop, at, WORD);
    for (size_t i = 0; i < IRL_COUNT(forms); i++) {
        reading.used = forms[i].used ? number_at(stop, at + forms[i].used, WORD) : 0;
        reading.tombstones = forms[i].tombstones ? number_at(stop, at + forms[i].tombstones, 4) : 0;
        reading.entries = number_at(stop, at + forms[i].entries, 4);
        reading.count = number_at(stop, at + forms[i].count, 4);
        reading.object_size = at - map + forms[i].size;
        add_on_heap(viewer, into, reading, forms[i].used);
    }
}

/** A bit tells whether it is small, and the next 31 count its entries. Then comes the storage. */
static void add_small_readings(struct irl_viewer *viewer, uint64_t map, uint64_t at,
                               struct irl_buckets given, irl_readings *into)
{
    struct irl_stop *stop = viewer->stop;
    uint64_t head = number_at(stop, at, 4), inline_size = given.count * given.pair.size;
    uint64_t storage = irl_llvm_align(at + WORD, given.pair.first);
    if (given.pair.second)
        storage = irl_llvm_align(storage, given.pair.second);
    for (int has_used_bits = 0; has_used_bits <= 1; has_used_bits++) {
        struct irl_buckets reading = given;
        uint64_t bits_size = has_used_bits ? IRL_MAX(given.count, USED_WORD_BITS) / 8 : 0;
        uint64_t count_at = has_used_bits ? 2 * WORD : WORD;
        uint64_t bits_at = storage + (inline_size + 3) / 4 * 4;
        uint64_t end = IRL_MAX(bits_at + bits_size, storage + count_at + 4);
        reading.entries = head >> 1;
        reading.object_size = (end - map + WORD - 1) / WORD * WORD;
        if (head & 1) {
            reading.first = storage;
            reading.used = has_used_bits ? bits_at : 0;
            reading.weak = has_used_bits;
            bool stray_bits = has_used_bits && given.count < USED_WORD_BITS &&
                              number_at(stop, bits_at, 4) >> given.count;
            if (!stray_bits)
                IRL_PUSH(viewer->arena, into, reading);
        } else {
            reading.first = number_at(stop, storage, WORD);
            reading.used = has_used_bits ? number_at(stop, storage + WORD, WORD) : 0;
            reading.count = number_at(stop, storage + count_at, 4);
            if (reading.count > given.count)
                add_on_heap(viewer, into, reading, has_used_bits);
        }
    }
}

static void add_readings(const struct irl_box *map, irl_readings *into)
{
    struct irl_candidates epochs = irl_llvm_epochs(map->viewer);
    struct irl_buckets given = by_arguments(map);
    uint64_t address = irl_box_address(map);
    for (uint64_t epoch = epochs.first; epoch <= epochs.last; epoch += epochs.step)
        if (irl_box_is(map, "SmallDenseMap"))
            add_small_readings(map->viewer, address, address + epoch, given, into);
        else
            add_large_readings(map->viewer, address, address + epoch, given, into);
}

static struct irl_buckets read_map(const struct irl_box *map)
{
    if (irl_llvm_is_described(map->value.type))
        return read_described(map);
    irl_readings readings = {0};
    add_readings(map, &readings);
    // A map may have been reached by its size, as an element is. Then it must have that size.
    uint64_t size = irl_type_size(map->value.type);
    for (size_t i = readings.count; size && i--;)
        if (readings.at[i].object_size != size)
            IRL_REMOVE(&readings, i);
    return irl_box_choose(map, readings);
}

// ---- Views ----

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

/** The map that is all there is to a set. */
static struct irl_box map_of_set(const struct irl_box *box)
{
    struct irl_viewer *viewer = box->viewer;
    bool is_small = irl_box_is(box, "SmallDenseSet");
    const char *key = irl_llvm_argument_text(viewer, box->value.type, 0);
    const char *name =
        irl_arena_format(viewer->arena, "llvm::%sDenseMap<%s,%s%s", is_small ? "Small" : "", key,
                         "llvm::detail::DenseSetEmpty",
                         strchr(irl_type_canonical(box->value.type), '<') + 1 + strlen(key));
    struct irl_type *type;
    if (irl_box_is(box, "detail::DenseSetImpl"))
        type = irl_box_argument(box, 1);
    else
        type = irl_llvm_stand_in(viewer, name, 0);
    return irl_box_inner(box, irl_box_part(box, "TheMap", type, 0));
}

static void open_set(const struct irl_box *box)
{
    struct irl_box map = map_of_set(box);
    open_map(&map);
}

void irl_box_add_dense_readings(const struct irl_box *box, irl_readings *into)
{
    struct irl_box map = *box;
    if (irl_box_is(box, "DenseSet") || irl_box_is(box, "SmallDenseSet"))
        map = map_of_set(box);
    if (irl_box_is(&map, "DenseMap") || irl_box_is(&map, "SmallDenseMap"))
        add_readings(&map, into);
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
