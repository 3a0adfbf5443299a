// Lists, maps and sets: chains of nodes that each hold one element.
#include "std.h"

enum { COUNT_LIMIT = 1 << 22, CHECKED_COUNT_LIMIT = 1024 };
enum { BACK = IRL_STD_BACK, FRONT = IRL_STD_FRONT };

// ---- Walking ----

// Each child must name its parent, which rules out cycles.
static uint64_t next_in_tree(struct irl_viewer *viewer, struct irl_std_chain *chain, int side)
{
    struct irl_std_walk *walk = &chain->walks[side];
    const struct irl_std_links *links = chain->links;
    uint64_t parent = walk->nodes.count ? walk->nodes.at[walk->nodes.count - 1] : chain->end;
    uint64_t node =
        walk->nodes.count ? irl_std_word(viewer, parent + links->links[side]) : chain->root;
    while (node) {
        uint64_t above;
        if (!irl_read_word(viewer->stop, node + links->parent, &above) ||
            (above != parent && parent) || walk->pending.count > IRL_STD_TREE_DEPTH)
            return 0;
        IRL_PUSH(viewer->arena, &walk->pending, node);
        parent = node;
        node = irl_std_word(viewer, parent + links->links[!side]);
        if (node && node == irl_std_word(viewer, parent + links->links[side]))
            return 0;
    }
    return walk->pending.count ? walk->pending.at[--walk->pending.count] : 0;
}

static uint64_t next_in_list(struct irl_viewer *viewer, struct irl_std_chain *chain, int side)
{
    struct irl_std_walk *walk = &chain->walks[side];
    uint64_t node = walk->next;
    // A chain that comes back to its node at half its length is a cycle.
    if (node == chain->end || node % IRL_STD_WORD ||
        (walk->nodes.count && walk->nodes.at[walk->nodes.count / 2] == node))
        return 0;
    uint64_t next;
    if (!irl_read_word(viewer->stop, node + chain->links->links[side], &next))
        return 0;
    walk->next = next;
    return node;
}

static uint64_t walk_to(struct irl_viewer *viewer, struct irl_std_chain *chain, int side,
                        uint64_t steps)
{
    enum { POLL_INTERVAL = 1024 };
    struct irl_std_walk *walk = &chain->walks[side];
    while (walk->nodes.count <= steps) {
        if (walk->broken || (walk->nodes.count % POLL_INTERVAL == 0 && irl_interrupted()))
            return 0;
        uint64_t node =
            (chain->shape == IRL_STD_TREE ? next_in_tree : next_in_list)(viewer, chain, side);
        walk->broken = !node;
        if (node)
            IRL_PUSH(viewer->arena, &walk->nodes, node);
    }
    return walk->nodes.at[steps];
}

uint64_t irl_std_chain_node(struct irl_viewer *viewer, struct irl_std_chain *chain, uint64_t index)
{
    enum { SHORT_WALK = 4096 }; // from the front, which also checks the size
    struct irl_std_walk *front = &chain->walks[FRONT];
    uint64_t from_back = chain->count - 1 - index;
    int64_t ahead = (int64_t)(index - front->nodes.count),
            behind = (int64_t)(from_back - chain->walks[BACK].nodes.count);
    bool two_way = chain->shape == IRL_STD_TREE || chain->shape == IRL_STD_LIST;
    if (two_way && ahead > SHORT_WALK && behind < ahead &&
        walk_to(viewer, chain, FRONT, SHORT_WALK) && !front->broken)
        return walk_to(viewer, chain, BACK, from_back);
    return walk_to(viewer, chain, FRONT, index);
}

static struct irl_entry chain_element(struct irl_viewer *viewer, struct irl_node *node,
                                      uint64_t index)
{
    struct irl_std_chain *chain = node->data;
    const struct irl_std_payload *payload = chain->payload;
    uint64_t address = irl_std_chain_node(viewer, chain, index);
    if (!address)
        return (struct irl_entry){
            .value = irl_value_trouble(
                viewer->stop,
                irl_invalid(viewer->stop, "the container has fewer elements than its size"))};
    struct irl_value key = irl_value_at(payload->key, address + payload->key_at);
    return payload->mapped ? (struct irl_entry){key, irl_value_at(payload->mapped,
                                                                  address + payload->mapped_at)}
                           : (struct irl_entry){.value = key};
}

static bool keys_repeat(const struct irl_node *node)
{
    return ((const struct irl_std_chain *)node->data)->repeats;
}

// A comparator may be about any of the library's classes, this one included.
static struct irl_error *find_key(struct irl_view_host *host, struct irl_node *node,
                                  const struct irl_value *key, struct irl_value *ret)
{
    return irl_std_state(host->viewer->views)->find(host, node, key, ret);
}

static const struct irl_node_ops chain_ops = {
    .element = chain_element, .find = find_key, .keys_repeat = keys_repeat};

struct irl_std_chain *irl_std_chain_of(const struct irl_node *node)
{
    return node->ops == &chain_ops && !node->trouble ? node->data : NULL;
}

// ---- What a node holds ----

// A map holds pairs, which are laid out here since their class may only be declared.
static void lay_out(struct irl_viewer *viewer, struct irl_std_class *class,
                    struct irl_std_payload *payload)
{
    bool is_map = irl_ends_with(class->name, "map");
    struct irl_type *key = irl_std_element(viewer, class);
    payload->mapped = is_map ? irl_std_argument(viewer, class->type, 1) : NULL;
    if (!key || (is_map && (!payload->mapped || !irl_type_size(key))))
        return;
    uint64_t mapped_alignment = is_map ? irl_type_alignment(payload->mapped) : 1;
    payload->key = key;
    payload->key_at =
        irl_std_element_offset(&payload->links, IRL_MAX(irl_type_alignment(key), mapped_alignment));
    payload->mapped_at = payload->key_at + irl_std_align(irl_type_size(key), mapped_alignment);
}

struct irl_type *irl_std_entry_type(struct irl_viewer *viewer, struct irl_std_payload *payload)
{
    if (!payload->key || !payload->mapped)
        return payload->key;
    if (payload->pair)
        return payload->pair;
    uint64_t second = payload->mapped_at - payload->key_at;
    payload->pair = irl_type_make_struct(viewer->stop->modules,
                                         irl_arena_format(viewer->arena, "std::pair<const %s, %s>",
                                                          irl_type_name(payload->key),
                                                          irl_type_name(payload->mapped)),
                                         second + irl_type_size(payload->mapped));
    irl_type_add_field(payload->pair, "first", payload->key, 0);
    irl_type_add_field(payload->pair, "second", payload->mapped, second);
    return payload->pair;
}

// Gives `node` a chain as its data, unless the layout of the nodes is unknown.
static const char *start_chain(struct irl_viewer *viewer, struct irl_node *node,
                               const struct irl_std_object *object, enum irl_std_shape shape)
{
    struct irl_std_class *class = object->class;
    struct irl_std_payload *payload = class->data;
    if (!payload) {
        struct irl_std_payload found = {0};
        const char *unknown = irl_std_links(viewer, class, shape, &found.links);
        if (unknown)
            return unknown;
        lay_out(viewer, class, &found);
        payload = irl_arena_copy(&viewer->views->arena, &found, sizeof found);
        class->data = irl_interrupted() ? NULL : payload;
    }
    struct irl_std_chain *chain = node->data = IRL_NEW(viewer->arena, struct irl_std_chain);
    chain->shape = shape;
    chain->class = class;
    chain->payload = payload;
    chain->links = &payload->links;
    chain->repeats = strstr(class->name, "multi") != NULL;
    node->ops = &chain_ops;
    node->keyed = irl_ends_with(class->name, "map");

    return NULL;
}

// Where the place of the size was assumed, the nodes must bear it out.
static bool has_its_count(struct irl_viewer *viewer, struct irl_std_chain *chain)
{
    if (chain->count > CHECKED_COUNT_LIMIT)
        return walk_to(viewer, chain, FRONT, CHECKED_COUNT_LIMIT) != 0;
    return !walk_to(viewer, chain, FRONT, chain->count) &&
           chain->walks[FRONT].nodes.count == chain->count;
}

static const char *finish_chain(struct irl_viewer *viewer, struct irl_node *node,
                                const struct irl_std_object *object, bool sound)
{
    struct irl_std_chain *chain = node->data;
    if (!sound || chain->count > IRL_STD_SIZE_LIMIT ||
        (object->class->assumed && !has_its_count(viewer, chain)))
        return irl_std_unconstructed(viewer, object);
    node->count = chain->count;
    return chain->payload->key || !chain->count ? NULL : irl_std_undescribed(viewer, object);
}

// A link of the node that is member `index` of the container itself; 0 if it cannot be read.
static uint64_t own_link(struct irl_viewer *viewer, const struct irl_std_object *object,
                         size_t index, uint64_t offset)
{
    struct irl_value head = irl_std_member(object, index, NULL);
    struct irl_value link = irl_value_part(&head, NULL, offset);
    uint64_t word;
    return irl_value_read(viewer->stop, &link, &word, sizeof word) ? 0 : word;
}

// ---- The containers ----

// For a list that does not store its size.
static const char *count_nodes(struct irl_viewer *viewer, struct irl_node *node)
{
    struct irl_std_chain *chain = node->data;
    struct irl_std_walk *walk = &chain->walks[FRONT];
    bool is_cut = walk_to(viewer, chain, FRONT, COUNT_LIMIT) != 0;
    chain->count = walk->nodes.count;
    if (is_cut)
        node->note = "this list goes on, but no more of it is counted";
    if (is_cut || walk->next == chain->end)
        return NULL;
    if (chain->count && irl_is_readable(viewer->stop, walk->next))
        return irl_invalid(viewer->stop, "the list runs in a circle");
    return irl_unreadable(viewer->stop, walk->next);
}

static const char *open_list(struct irl_viewer *viewer, struct irl_node *node,
                             const struct irl_std_object *object)
{
    const char *unknown = start_chain(viewer, node, object, IRL_STD_LIST);
    if (unknown)
        return unknown;
    struct irl_std_chain *chain = node->data;
    chain->end = irl_std_address(object, 0);
    chain->count = object->words[1];
    if (!chain->end)
        return irl_optimized_out;
    bool sound = true;
    for (int side = BACK; side <= FRONT; side++) {
        uint64_t next = irl_std_word(viewer, chain->end + chain->links->links[side]);
        chain->walks[side].next = next;
        sound = sound && irl_std_word(viewer, next + chain->links->links[!side]) == chain->end &&
                (!object->known[1] || (next == chain->end) == !chain->count);
    }
    const char *trouble = sound && !object->known[1] ? count_nodes(viewer, node) : NULL;
    return trouble ? trouble : finish_chain(viewer, node, object, sound);
}

static const char *open_forward_list(struct irl_viewer *viewer, struct irl_node *node,
                                     const struct irl_std_object *object)
{
    const char *unknown = start_chain(viewer, node, object, IRL_STD_FORWARD_LIST);
    if (unknown)
        return unknown;
    struct irl_std_chain *chain = node->data;
    chain->walks[FRONT].next = own_link(viewer, object, 0, chain->links->links[FRONT]);
    const char *trouble = count_nodes(viewer, node);
    return trouble ? trouble : finish_chain(viewer, node, object, true);
}

static const char *open_tree(struct irl_viewer *viewer, struct irl_node *node,
                             const struct irl_std_object *object)
{
    enum { END, ROOT, FIRST, SIZE };
    const char *unknown = start_chain(viewer, node, object, IRL_STD_TREE);
    if (unknown)
        return unknown;
    struct irl_std_chain *chain = node->data;
    chain->end = irl_std_address(object, END);
    // In libc++ the root is the left child of the end.
    if (object->class->libcxx)
        chain->root = own_link(viewer, object, END, chain->links->links[BACK]);
    else
        chain->root = object->words[ROOT];
    chain->count = object->words[SIZE];
    bool sound;
    if (chain->count)
        sound = walk_to(viewer, chain, FRONT, 0) == object->words[FIRST] && chain->root &&
                object->words[FIRST];
    else
        sound = !chain->root && (!chain->end || object->words[FIRST] == chain->end);
    return finish_chain(viewer, node, object, sound);
}

static const char *open_hash_table(struct irl_viewer *viewer, struct irl_node *node,
                                   const struct irl_std_object *object)
{
    enum { BUCKETS, BEFORE_FIRST, SIZE };
    const uint64_t *words = object->words;
    const char *unknown = start_chain(viewer, node, object, IRL_STD_HASH);
    if (unknown)
        return unknown;
    struct irl_std_chain *chain = node->data;
    uint64_t first = own_link(viewer, object, BEFORE_FIRST, chain->links->links[FRONT]);
    chain->walks[FRONT].next = first;
    chain->count = words[SIZE];
    bool sound = (chain->count ? walk_to(viewer, chain, FRONT, 0) != 0 : !first) &&
                 (irl_is_readable(viewer->stop, words[BUCKETS]) ||
                  (object->class->libcxx && !words[BUCKETS] && !chain->count));
    return finish_chain(viewer, node, object, sound);
}

#define ORDERED "map multimap set multiset"
#define UNORDERED "unordered_map unordered_multimap unordered_set unordered_multiset"

// Up to release 19, libc++ keeps members first in a __compressed_pair, such as `__pair1_`.
const struct irl_std_template irl_std_linked[] = {
    {"list",
     IRL_LIBSTDCXX,
     IRL_STD_CONTAINER,
     open_list,
     {"&_M_impl._M_node @0", "?_M_impl._M_node._M_size _M_impl._M_node._M_data"}},
    {"list", IRL_LIBCXX, IRL_STD_CONTAINER, open_list, {"&__end_ @0", "__size_ __size_alloc_ @16"}},
    {"forward_list",
     IRL_BOTH_LIBRARIES,
     IRL_STD_CONTAINER,
     open_forward_list,
     {"_M_impl._M_head __before_begin_ @0"}},
    {ORDERED,
     IRL_LIBSTDCXX,
     IRL_STD_CONTAINER,
     open_tree,
     {"&_M_t._M_impl._M_header @8", "_M_t._M_impl._M_header._M_parent @16",
      "_M_t._M_impl._M_header._M_left @24", "_M_t._M_impl._M_node_count @40"}},
    {ORDERED,
     IRL_LIBCXX,
     IRL_STD_CONTAINER,
     open_tree,
     {"&__tree_.__end_node_ __tree_.__pair1_ @8", "__tree_.__end_node_ __tree_.__pair1_ @8",
      "__tree_.__begin_node_ @0", "__tree_.__size_ __tree_.__pair3_ @16"}},
    {UNORDERED,
     IRL_LIBSTDCXX,
     IRL_STD_CONTAINER,
     open_hash_table,
     {"_M_h._M_buckets @0", "_M_h._M_before_begin @16", "_M_h._M_element_count @24"}},
    {UNORDERED,
     IRL_LIBCXX,
     IRL_STD_CONTAINER,
     open_hash_table,
     {"__table_.__bucket_list_ @0", "__table_.__first_node_ __table_.__p1_ @16",
      "__table_.__size_ __table_.__p2_ @24"}},
    {NULL},
};
