// TVM's maps. A small one is an array of pairs. A dense one is blocks, each of BLOCK_SLOTS marker
// bytes and as many items.
#include "tvm.h"

enum { BLOCK_SLOTS = 16, SMALL_SLOTS = 4, SLOT_LIMIT = INT32_MAX, FIRST_UNUSED_MARKER = 0xfe };
#define NO_SLOT UINT64_MAX
#define SMALL_BIT (UINT64_C(1) << 63) // in the slots of tvm-ffi, but for TVM 0.21's

struct map {
    struct irl_type *element;
    uint64_t data, size, slots;
    bool dense, linked;      // linked: an item ends with the slots before and after it
    uint64_t next;           // slot to look at
    IRL_VEC(uint64_t) found; // the items so far, so that paging through is linear
};

static uint64_t item_size(const struct map *map)
{
    return 2 * map->element->size + (map->linked ? 2 * WORD : 0);
}

static uint64_t block_of(const struct map *map, uint64_t slot)
{
    return map->data + slot / BLOCK_SLOTS * BLOCK_SLOTS * (1 + item_size(map));
}

static uint64_t item_in(const struct map *map, uint64_t slot)
{
    return block_of(map, slot) + BLOCK_SLOTS + slot % BLOCK_SLOTS * item_size(map);
}

// The next item of a dense map, or 0.
static uint64_t next_item(struct irl_viewer *viewer, struct map *map)
{
    while (map->next < map->slots && !irl_interrupted()) {
        uint64_t slot = map->next++, item = item_in(map, slot);
        uint8_t marker;
        if (!irl_read(viewer->stop, block_of(map, slot) + slot % BLOCK_SLOTS, &marker, 1))
            return 0;
        bool is_used = marker < FIRST_UNUSED_MARKER;
        if (map->linked)
            return is_used && irl_read_word(viewer->stop, item + item_size(map) - WORD, &map->next)
                       ? item
                       : 0;
        if (is_used)
            return item;
    }
    return 0;
}

static struct irl_entry map_element(struct irl_viewer *viewer, struct irl_node *node,
                                    uint64_t index)
{
    struct map *map = node->data;
    while (map->dense && map->found.count <= index) {
        uint64_t item = next_item(viewer, map);
        if (!item)
            return (struct irl_entry){
                .value = irl_value_trouble(
                    viewer->stop,
                    irl_invalid(viewer->stop, "the map has fewer entries than its size"))};
        IRL_PUSH(viewer->arena, &map->found, item);
    }
    uint64_t item = map->dense ? map->found.at[index] : map->data + index * item_size(map);
    return (struct irl_entry){irl_value_at(map->element, item),
                              irl_value_at(map->element, item + map->element->size)};
}

// A module's functions are found by the names of their GlobalVars: `functions["main"]`.
static struct irl_error *find_key(struct irl_view_host *host, struct irl_node *node,
                                  const struct irl_value *key, struct irl_value *ret)
{
    struct irl_viewer *viewer = host->viewer;
    const char *name =
        irl_full_text(key) ? irl_full_text(key) : irl_node_text(irl_open(viewer, key));
    for (uint64_t i = 0; i < node->count && !irl_interrupted(); i++) {
        struct irl_entry entry = map_element(viewer, node, i);
        if (!entry.key.type)
            return irl_fail_on(entry.value.place.trouble, "the map");
        *ret = entry.value;
        struct irl_node *candidate = irl_open(viewer, &entry.key);
        struct irl_value hint;
        if (name && irl_among(candidate->kind, "GlobalVar GlobalTypeVar") &&
            irl_node_member(viewer, candidate, "name_hint", &hint) &&
            irl_equal(irl_node_text(irl_open(viewer, &hint)), name))
            return NULL;
        if (irl_is_same_key(&host->host, &entry.key, key))
            return NULL;
    }
    return irl_fail("the map has no key %s", irl_summary(viewer, key, (struct irl_style){0}));
}

// ---- Layouts. Each function is given the addresses of the members. ----

static void consecutive_words(uint64_t start, uint64_t ret[static IRL_TVM_MEMBER_LIMIT])
{
    for (size_t i = 0; i < IRL_TVM_MEMBER_LIMIT; i++)
        ret[i] = start + i * WORD;
}

// A hash is cut down to a slot by this shift, which a dense map keeps in a 32-bit member.
static bool has_shift(struct irl_viewer *viewer, const struct map *map, uint64_t address)
{
    uint32_t shift = irl_tvm_word(viewer, address);
    return shift > 32 && shift < 64 && map->slots == UINT64_C(1) << (64 - shift);
}

// A value may be spoilt, but a key never changes.
static bool starts_with_key(struct irl_viewer *viewer, struct map map)
{
    uint64_t item = map.dense ? next_item(viewer, &map) : map.data;
    return irl_tvm_is_element(viewer, item) &&
           (irl_tvm_word(viewer, item) || !irl_tvm_state(viewer)->classic);
}

enum { CLASSIC_SLOTS, CLASSIC_SIZE, CLASSIC_SHIFT, CLASSIC_BLOCKS, CLASSIC_PAIRS = CLASSIC_SHIFT };

// A dense map keeps its count of slots less one.
static struct map read_classic(struct irl_viewer *viewer, const uint64_t *at)
{
    struct map map = {.element = irl_tvm_state(viewer)->handle,
                      .data = at[CLASSIC_PAIRS],
                      .size = irl_tvm_word(viewer, at[CLASSIC_SIZE]),
                      .slots = irl_tvm_word(viewer, at[CLASSIC_SLOTS])};
    map.dense = map.slots > SMALL_SLOTS;
    if (map.dense) {
        map.slots++;
        map.data = irl_tvm_word(viewer, at[CLASSIC_BLOCKS]);
    }
    return map;
}

static bool has_classic_entries(struct irl_viewer *viewer, uint64_t start)
{
    uint64_t at[IRL_TVM_MEMBER_LIMIT];
    consecutive_words(start, at);
    struct map map = read_classic(viewer, at);
    if (map.size > map.slots || (map.dense && !has_shift(viewer, &map, at[CLASSIC_SHIFT])))
        return false;
    return map.size ? starts_with_key(viewer, map) : map.dense;
}

static bool classic_fits(struct irl_viewer *viewer, uint64_t object, uint64_t start)
{
    uint64_t slots = irl_tvm_word(viewer, start), size = irl_tvm_word(viewer, start + WORD);
    struct irl_tvm *tvm = irl_tvm_state(viewer);
    bool is_usual = start == object + tvm->header.size;
    uint64_t pairs = start + CLASSIC_PAIRS * WORD;
    if (has_classic_entries(viewer, start)) {
        tvm->map_is_usual |= is_usual;
        // A key past the end may be a stale one, or may show that this is not the size.
        return is_usual || slots > SMALL_SLOTS ||
               !irl_tvm_is_live(viewer, irl_tvm_word(viewer, pairs + size * 2 * WORD), NULL);
    }
    if (tvm->map_is_usual)
        return is_usual && slots <= SMALL_SLOTS && size <= slots;
    // An empty small map proves little, so it is believed only in the usual place, and if it does
    // not look like one with a member more.
    uint64_t later_size = irl_tvm_word(viewer, pairs);
    bool has_later_size = later_size && later_size <= SMALL_SLOTS &&
                          irl_tvm_is_live(viewer, irl_tvm_word(viewer, pairs + WORD), NULL);
    return is_usual && slots <= SMALL_SLOTS && !size && !has_later_size &&
           !has_classic_entries(viewer, start + WORD);
}

enum { DATA, SIZE, SLOTS, FREE_DATA, SHIFT, FIRST_SLOT, PAIRS = SHIFT };

static struct map read_ffi(struct irl_viewer *viewer, const uint64_t *at)
{
    uint64_t slots = irl_tvm_word(viewer, at[SLOTS]);
    struct map map = {.element = irl_tvm_state(viewer)->any,
                      .data = irl_tvm_word(viewer, at[DATA]),
                      .size = irl_tvm_word(viewer, at[SIZE]),
                      .slots = slots & ~SMALL_BIT};
    map.dense = map.linked = !(slots & SMALL_BIT) && slots > SMALL_SLOTS;
    if (map.dense)
        map.next = irl_tvm_word(viewer, at[FIRST_SLOT]);
    return map;
}

static bool ffi_fits(struct irl_viewer *viewer, uint64_t object, uint64_t start)
{
    (void)object;
    uint64_t at[IRL_TVM_MEMBER_LIMIT];
    consecutive_words(start, at);
    struct map map = read_ffi(viewer, at);
    uint64_t free_data = irl_tvm_word(viewer, at[FREE_DATA]);
    bool is_owned = irl_modules_is_code(viewer->stop->modules, free_data);
    if (map.size > map.slots || map.slots > SLOT_LIMIT || !irl_is_readable(viewer->stop, map.data))
        return false;
    if (!map.dense)
        return (is_owned || (map.data == at[PAIRS] && !free_data)) &&
               (!map.size || starts_with_key(viewer, map));
    if (!is_owned || !has_shift(viewer, &map, at[SHIFT]))
        return false;
    if (!map.size)
        return map.next == NO_SLOT;
    uint64_t link_back = item_in(&map, map.next) + 2 * map.element->size;
    return irl_tvm_word(viewer, link_back) == NO_SLOT && starts_with_key(viewer, map);
}

// A small map has its pairs where a dense one has its shift. Debug info describes the class of the
// map at hand, so each kind has facts of its own.
static const struct irl_tvm_layout classic_small = {classic_fits,
                                                    {IRL_TVM_MEMBER("SmallMapNode", "slots_"),
                                                     IRL_TVM_MEMBER("SmallMapNode", "size_"),
                                                     IRL_TVM_MEMBER("SmallMapNode", NULL)}};
static const struct irl_tvm_layout classic_any = {
    classic_fits,
    {IRL_TVM_MEMBER("MapNode", "slots_"), IRL_TVM_MEMBER("MapNode", "size_"),
     IRL_TVM_MEMBER("DenseMapNode", "fib_shift_"), IRL_TVM_MEMBER("DenseMapNode", "data_")}};
static const struct irl_tvm_layout ffi_small = {ffi_fits,
                                                {IRL_TVM_MEMBER("SmallMapObj", "data_"),
                                                 IRL_TVM_MEMBER("SmallMapObj", "size_"),
                                                 IRL_TVM_MEMBER("SmallMapObj", "slots_")}};
static const struct irl_tvm_layout ffi_any = {
    ffi_fits,
    {IRL_TVM_MEMBER("MapObj", "data_"), IRL_TVM_MEMBER("MapObj", "size_"),
     IRL_TVM_MEMBER("MapObj", "slots_"), IRL_TVM_MEMBER("MapObj", "data_deleter_"),
     IRL_TVM_MEMBER("DenseMapObj", "fib_shift_"),
     IRL_TVM_MEMBER("DenseMapObj", "iter_list_head_")}};

void irl_tvm_open_map(struct irl_viewer *viewer, struct irl_node *node)
{
    static const struct irl_node_ops ops = {.element = map_element, .find = find_key};
    bool classic = irl_tvm_state(viewer)->classic;
    bool is_small = node->real.type->module && strstr(irl_type_name(node->real.type), "Small");
    const struct irl_tvm_layout *small = classic ? &classic_small : &ffi_small;
    const struct irl_tvm_layout *any = classic ? &classic_any : &ffi_any;
    uint64_t at[IRL_TVM_MEMBER_LIMIT] = {0};
    if (!irl_tvm_place(viewer, node, is_small ? small : any, at))
        return;
    struct map map = classic ? read_classic(viewer, at) : read_ffi(viewer, at);
    if (map.size > map.slots || map.slots > SLOT_LIMIT ||
        (map.size && !irl_is_readable(viewer->stop, map.data)))
        node->trouble =
            irl_invalid(viewer->stop, "a map of %" PRId64 " entries in %" PRId64 " slots",
                        (int64_t)map.size, (int64_t)map.slots);
    node->ops = &ops;
    node->data = irl_arena_copy(viewer->arena, &map, sizeof map);
    node->count = map.size;
    node->keyed = true;
}
