// The hash tables of pointers: StringMap and SmallPtrSet.
#include "buckets.h"

enum { WORD = 8, END_OF_TABLE = 2, KEY_LIMIT = 1 << 30 };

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
    struct irl_value key;
    if (irl_read_word(viewer->stop, entry, &length))
        key = irl_string_at(viewer, entry + entries->key_at, length);
    else
        key = irl_value_trouble(viewer->stop, irl_unreadable(viewer->stop, entry));
    if (!entries->value)
        return (struct irl_entry){.value = key};
    return (struct irl_entry){
        key, irl_value_at(entries->value, entry + irl_llvm_align(WORD, entries->value))};
}

bool irl_llvm_is_string_entry(struct irl_stop *stop, uint64_t entry, uint64_t key_at)
{
    uint64_t length;
    char end;
    return irl_read_word(stop, entry, &length) && length < KEY_LIMIT &&
           irl_read(stop, entry + key_at + length, &end, 1) && !end;
}

static struct irl_buckets string_buckets(const struct irl_box *box, uint64_t key_at)
{
    struct string_entries entries = {irl_box_is(box, "StringSet") ? NULL : irl_box_argument(box, 0),
                                     key_at};
    return (struct irl_buckets){.pair.size = WORD,
                                .is_live = holds_pointer,
                                .entry = string_entry,
                                .data =
                                    irl_arena_copy(box->viewer->arena, &entries, sizeof entries)};
}

static struct irl_buckets read_described_string_map(const struct irl_box *box)
{
    uint64_t key_at = irl_box_member(box, "ItemSize");
    struct irl_buckets buckets = string_buckets(box, key_at);
    buckets.first = irl_box_member(box, "TheTable");
    buckets.count = irl_box_member(box, "NumBuckets");
    buckets.entries = irl_box_member(box, "NumItems");
    if (key_at < WORD || !irl_llvm_is_bucket_count(buckets.count))
        irl_box_reject(box, "not a constructed table");
    return buckets;
}

/** The size of an entry without its key: the value follows the key's length. 0 if not known. */
static uint64_t expected_item_size(const struct irl_box *box)
{
    if (irl_box_is(box, "StringSet"))
        return WORD;
    struct irl_type *value = irl_box_argument(box, 0);
    if (irl_llvm_is_described(value) && !irl_type_layout(value)->fields.count)
        return WORD;
    return irl_llvm_pair(NULL, irl_type_builtin(box->stop->modules, IRL_U64), value).size;
}

static struct irl_buckets read_undescribed_string_map(const struct irl_box *box)
{
    struct irl_candidates epochs = irl_llvm_epochs(box->viewer);
    uint64_t address = irl_box_address(box), item_size = expected_item_size(box);
    irl_readings readings = {0};
    // Even with assertions, a StringMap need not have an epoch.
    for (uint64_t epoch = 0; epoch <= epochs.last; epoch += epochs.step) {
        struct {
            uint64_t table;
            uint32_t count, items;
            uint32_t last[2]; // ItemSize, after NumTombstones if there is one
        } head;
        uint64_t end = 0;
        if (!irl_read(box->stop, address + epoch, &head, sizeof head) ||
            !irl_llvm_is_bucket_count(head.count) || !head.table != !head.count)
            continue;
        irl_read_word(box->stop, head.table + (uint64_t)head.count * WORD, &end);
        bool is_sized = head.last[0] == item_size || head.last[1] == item_size;
        if ((head.table && end != END_OF_TABLE) || (item_size && !is_sized))
            continue;
        // Where the value's size is not known, only the count can be.
        struct irl_buckets reading = string_buckets(box, item_size);
        reading.pair.size = item_size ? WORD : 0;
        reading.first = head.table;
        reading.count = head.count;
        reading.entries = head.items;
        IRL_PUSH(box->viewer->arena, &readings, reading);
    }
    return irl_box_choose(box, readings);
}

static void open_string_map(const struct irl_box *box)
{
    bool described =
        irl_type_field(box->value.type, "TheTable") || irl_llvm_is_described(box->value.type);
    box->node->keyed = !irl_box_is(box, "StringSet");
    irl_box_set_buckets(box, described ? read_described_string_map(box)
                                       : read_undescribed_string_map(box));
}

/** A SmallPtrSet's members, in any of its forms. */
struct pointer_set {
    uint64_t array, capacity;
    uint64_t counted;    // the live entries, and in some forms the erased ones too
    uint64_t tombstones; // those among `counted`
    bool is_small;       // then the entries are at the front of a plain array
};

static bool is_sound(const struct pointer_set *set)
{
    return set->array && set->counted <= set->capacity && set->tombstones <= set->counted;
}

static struct irl_buckets pointer_buckets(const struct irl_box *box, const struct pointer_set *set)
{
    return (struct irl_buckets){.first = set->array,
                                .count = set->is_small ? set->counted : set->capacity,
                                .entries = set->counted - set->tombstones,
                                .pair = {.first = irl_box_argument(box, 0), .size = WORD},
                                .is_live = holds_pointer};
}

static struct irl_buckets read_described_pointer_set(const struct irl_box *box)
{
    struct irl_type *type = box->value.type;
    struct pointer_set set = {.array = irl_box_member(box, "CurArray"),
                              .capacity = irl_box_member(box, "CurArraySize"),
                              .counted = irl_box_member(box, "NumEntries NumNonEmpty")};
    if (irl_type_field(type, "NumNonEmpty"))
        set.tombstones = irl_box_member(box, "NumTombstones");
    if (irl_type_field(type, "SmallArray"))
        set.is_small = irl_box_member(box, "SmallArray") == set.array;
    else
        set.is_small = irl_box_member(box, "IsSmall");
    if (!is_sound(&set))
        irl_box_reject(box, "not a constructed table");
    return pointer_buckets(box, &set);
}

/** @param at Where CurArray is. In every form, the small array starts three words later. */
static void add_pointer_readings(const struct irl_box *box, uint64_t at, irl_readings *into)
{
    struct {
        uint64_t array;
        uint32_t capacity, counted, next;
    } head;
    if (!irl_read(box->stop, at, &head, sizeof head))
        return;
    struct pointer_set set = {head.array, head.capacity, head.counted,
                              .is_small = head.array == at + sizeof head};
    if (!set.is_small && (!set.capacity || !irl_llvm_is_bucket_count(set.capacity)))
        return;
    if (is_sound(&set))
        IRL_PUSH(box->viewer->arena, into, pointer_buckets(box, &set));
    set.tombstones = head.next;
    if (set.tombstones && is_sound(&set))
        IRL_PUSH(box->viewer->arena, into, pointer_buckets(box, &set));
}

static struct irl_buckets read_undescribed_pointer_set(const struct irl_box *box)
{
    struct irl_candidates epochs = irl_llvm_epochs(box->viewer);
    uint64_t address = irl_box_address(box);
    irl_readings readings = {0};
    for (uint64_t epoch = 0; epoch <= epochs.last; epoch += epochs.step) {
        // One form starts with a pointer to the small array.
        uint64_t at = address + epoch, front = 0;
        irl_read_word(box->stop, at, &front);
        add_pointer_readings(box, front == at + 4 * WORD ? at + WORD : at, &readings);
    }
    return irl_box_choose(box, readings);
}

static void open_pointer_set(const struct irl_box *box)
{
    bool described =
        irl_type_field(box->value.type, "CurArray") || irl_llvm_is_described(box->value.type);
    irl_box_set_buckets(box, described ? read_described_pointer_set(box)
                                       : read_undescribed_pointer_set(box));
}

const struct irl_llvm_view irl_llvm_tables[] = {
    {"SmallPtrSet", open_pointer_set},
    {"SmallPtrSetImpl", open_pointer_set},
    {"StringMap", open_string_map},
    {"StringSet", open_string_map},
    {NULL},
};
