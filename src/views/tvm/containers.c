// TVM's strings, arrays and maps. Their layouts are private and unreflected, so they are known
// here.
#include "tvm.h"

enum {
    BLOCK_SLOTS = 16,
    SIZE_LIMIT = INT32_MAX,
    CLASSIC_SMALL_SLOTS = 4,
    FIRST_UNUSED_MARKER = 0xfe
};

static bool read_body(struct irl_viewer *viewer, struct irl_node *node, uint64_t body, void *into,
                      size_t size)
{
    if (!irl_read(viewer->stop, body, into, size))
        node->trouble = irl_unreadable(viewer->stop, body);
    return !node->trouble;
}

static struct irl_type *element_type(struct irl_viewer *viewer)
{
    struct irl_tvm *tvm = viewer->views->tvm;
    return tvm->classic ? tvm->handle : tvm->any;
}

static void open_string(struct irl_viewer *viewer, struct irl_node *node, uint64_t body)
{
    uint64_t text[2];
    if (read_body(viewer, node, body, text, sizeof text))
        irl_node_set_string(viewer, node, text[0], text[1], 1);
}

static void open_shape(struct irl_viewer *viewer, struct irl_node *node, uint64_t body)
{
    uint64_t extents[2];
    if (!read_body(viewer, node, body, extents, sizeof extents))
        return;
    struct irl_value first =
        irl_value_at(irl_type_builtin(viewer->stop->modules, IRL_I64), extents[0]);
    irl_node_set_array(viewer, node, &first, extents[1]);
}

// A classic container starts with a count and has its elements in place; one of tvm-ffi starts with
// a pointer to them. That changed while TVM 0.21 was made.
static bool is_in_place(struct irl_viewer *viewer, uint64_t body)
{
    struct irl_tvm *tvm = viewer->views->tvm;
    uint64_t first;
    return tvm->classic || (tvm->header.size < 24 && irl_read_word(viewer->stop, body, &first) &&
                            !irl_is_readable(viewer->stop, first));
}

// Classic: size, capacity, and the elements in place. tvm-ffi: a pointer to them, size, capacity.
static void open_array(struct irl_viewer *viewer, struct irl_node *node, uint64_t body)
{
    bool in_place = is_in_place(viewer, body);
    uint64_t words[3], *sizes = words + !in_place;
    if (!read_body(viewer, node, body, words, sizeof words - in_place * sizeof *words))
        return;
    struct irl_value first =
        irl_value_at(element_type(viewer), in_place ? body + 2 * sizeof *words : words[0]);
    if (sizes[0] > sizes[1])
        node->trouble = irl_invalid(viewer->stop, "the size %" PRId64 " is above the capacity",
                                    (int64_t)sizes[0]);
    else
        irl_node_set_array(viewer, node, &first, sizes[0]);
}

// A tag and a size, of 32 bits each, and the fields in place.
static void open_adt(struct irl_viewer *viewer, struct irl_node *node, uint64_t body)
{
    uint32_t head[2];
    struct irl_value first = irl_value_at(viewer->views->tvm->handle, body + sizeof head);
    if (read_body(viewer, node, body, head, sizeof head))
        irl_node_set_array(viewer, node, &first, head[1]);
}

struct map {
    struct irl_type *element;
    uint64_t data, slots;
    uint64_t item_size; // a key, a value and, if `linked`, the slots before and after
    bool dense, linked;
    uint64_t next;           // slot to look at
    IRL_VEC(uint64_t) found; // the items so far, so that paging through is linear
};

// A dense map is blocks of BLOCK_SLOTS marker bytes and as many items.
static bool find_next(struct irl_viewer *viewer, struct map *map)
{
    while (map->next < map->slots && !irl_interrupted()) {
        uint64_t block = map->data + map->next / BLOCK_SLOTS * BLOCK_SLOTS * (1 + map->item_size),
                 slot = map->next % BLOCK_SLOTS;
        uint64_t item = block + BLOCK_SLOTS + slot * map->item_size;
        uint8_t marker;
        map->next++;
        if (!irl_read(viewer->stop, block + slot, &marker, 1) ||
            (map->linked && marker >= FIRST_UNUSED_MARKER))
            break;
        if (marker >= FIRST_UNUSED_MARKER)
            continue;
        if (map->linked &&
            !irl_read_word(viewer->stop, item + map->item_size - sizeof item, &map->next))
            break;
        IRL_PUSH(viewer->arena, &map->found, item);
        return true;
    }
    return false;
}

static struct irl_entry map_element(struct irl_viewer *viewer, struct irl_node *node,
                                    uint64_t index)
{
    struct map *map = node->data;
    while (map->dense && map->found.count <= index)
        if (!find_next(viewer, map))
            return (struct irl_entry){
                .value = irl_value_trouble(viewer->stop,
                                           "<invalid: the map has fewer entries than its size>")};
    uint64_t item = map->dense ? map->found.at[index] : map->data + index * map->item_size;
    return (struct irl_entry){irl_value_at(map->element, item),
                              irl_value_at(map->element, item + map->element->size)};
}

static bool is_sound(const struct map *map, uint64_t size)
{
    return size <= map->slots && map->slots <= SIZE_LIMIT &&
           (!map->dense || !(map->slots & (map->slots - 1)));
}

// slots_, size_, and then the pairs in place, or fib_shift_ and a pointer to the blocks.
static uint64_t read_classic_map(struct irl_stop *stop, uint64_t body, struct map *map)
{
    uint64_t words[4] = {0};
    irl_read_some(stop, body, words, sizeof words);
    map->dense = words[0] > CLASSIC_SMALL_SLOTS;
    map->slots = words[0] + map->dense;
    map->data = map->dense ? words[3] : body + 2 * sizeof *words;
    return words[1];
}

// data_, size_, slots_, a deleter; and in a dense one fib_shift_ and the first slot in order.
static uint64_t read_ffi_map(struct irl_stop *stop, uint64_t body, struct map *map)
{
    uint64_t words[6] = {0};
    irl_read_some(stop, body, words, sizeof words);
    map->dense = map->linked = !(words[2] >> 63);
    map->slots = words[2] & INT64_MAX;
    map->data = words[0];
    map->next = words[5];
    map->item_size += map->linked ? 2 * sizeof *words : 0;
    return words[1];
}

static void open_map(struct irl_viewer *viewer, struct irl_node *node, uint64_t body)
{
    static const struct irl_node_ops ops = {.element = map_element};
    struct irl_stop *stop = viewer->stop;
    struct map map = {.element = element_type(viewer), .item_size = 2 * element_type(viewer)->size};
    body += viewer->views->tvm->maps_have_marker ? sizeof(uint64_t) : 0;
    node->count = (is_in_place(viewer, body) ? read_classic_map : read_ffi_map)(stop, body, &map);
    bool early_ffi = !viewer->views->tvm->classic && viewer->views->tvm->header.size < 24;
    if (early_ffi && map.slots <= CLASSIC_SMALL_SLOTS) { // no bit marks it as small yet
        map.dense = map.linked = false;
        map.item_size = 2 * map.element->size;
    }
    if (early_ffi && map.dense)
        node->trouble = irl_invalid(stop, "the layout of this release's large maps is not known");
    else if (!is_sound(&map, node->count) || (node->count && !irl_is_readable(stop, map.data)))
        node->trouble = irl_invalid(stop, "a map of %" PRId64 " entries in %" PRId64 " slots",
                                    (int64_t)node->count, (int64_t)map.slots);
    node->ops = &ops;
    node->data = irl_arena_copy(viewer->arena, &map, sizeof map);
    node->keyed = true;
}

irl_tvm_container_fn *irl_tvm_container(const char *key)
{
    static const struct {
        const char *kind;
        irl_tvm_container_fn *open;
    } containers[] = {{"String", open_string},
                      {"Bytes", open_string},
                      {"Array", open_array},
                      {"List", open_array},
                      {"Map", open_map},
                      {"Dict", open_map},
                      {"Shape", open_shape},
                      {"ShapeTuple", open_shape},
                      {"ADT", open_adt},
                      {"Tensor", irl_tvm_open_tensor},
                      {"NDArray", irl_tvm_open_tensor},
                      {"Function", irl_tvm_open_function},
                      {"PackedFunc", irl_tvm_open_function},
                      {"Error", irl_tvm_open_error},
                      {"BigInt", irl_tvm_open_big_int}};
    if (irl_starts_with(key, "ffi.") || irl_starts_with(key, "runtime.") ||
        irl_starts_with(key, "object."))
        key = strchr(key, '.') + 1;
    else if (!irl_equal(key, "Array") && !irl_equal(key, "Map")) // classic "Tensor" is te's
        return NULL;
    for (size_t i = 0; i < IRL_COUNT(containers); i++)
        if (irl_equal(key, containers[i].kind))
            return containers[i].open;
    return NULL;
}
