// libstdc++'s maps and sets, ordered and unordered: chains of nodes that each hold one element.
#include "../node.h"

enum { SIZE_LIMIT = INT32_MAX, TREE_DEPTH_LIMIT = 128, WORD = 8 };
enum { PARENT = 8, LEFT = 16, RIGHT = 24, TREE_NODE_SIZE = 32 };

struct chain {
    struct irl_type *element;
    uint64_t next, end, element_at;
    bool is_tree;
    IRL_VEC(uint64_t) nodes; // those so far, so that paging through is linear
};

static uint64_t link_of(struct irl_stop *stop, uint64_t node, uint64_t offset)
{
    uint64_t link;
    irl_read_word(stop, node + offset, &link);
    return link;
}

static uint64_t tree_successor(struct irl_stop *stop, uint64_t node)
{
    uint64_t next = link_of(stop, node, RIGHT);
    bool descend = next != 0;
    for (int depth = 0; depth < TREE_DEPTH_LIMIT; depth++) {
        uint64_t further = descend ? link_of(stop, next, LEFT) : link_of(stop, node, PARENT);
        if (descend ? !further : link_of(stop, further, RIGHT) != node)
            return descend ? next : further;
        next = node = further;
    }
    return 0;
}

static struct irl_entry chain_element(struct irl_viewer *viewer, struct irl_node *node,
                                      uint64_t index)
{
    struct irl_stop *stop = viewer->stop;
    struct chain *chain = node->data;
    while (chain->nodes.count <= index) {
        // A chain that comes back to its node at half its length is a cycle.
        bool cyclic = chain->nodes.count && chain->nodes.at[chain->nodes.count / 2] == chain->next;
        if (cyclic || chain->next == chain->end || !irl_is_readable(stop, chain->next) ||
            irl_interrupted())
            return (struct irl_entry){
                .value = irl_value_trouble(
                    stop, "<invalid: the container has fewer elements than its size>")};
        IRL_PUSH(viewer->arena, &chain->nodes, chain->next);
        chain->next =
            chain->is_tree ? tree_successor(stop, chain->next) : link_of(stop, chain->next, 0);
    }
    struct irl_value element =
        irl_value_at(chain->element, chain->nodes.at[index] + chain->element_at);
    struct irl_entry entry;
    if (node->keyed && irl_value_member(stop, &element, "first", &entry.key) &&
        irl_value_member(stop, &element, "second", &entry.value))
        return entry;
    return (struct irl_entry){.value = element};
}

bool irl_open_std_linked(struct irl_viewer *viewer, struct irl_node *node)
{
    static const struct irl_node_ops ops = {.element = chain_element};
    struct irl_stop *stop = viewer->stop;
    const char *name = irl_type_canonical(node->value.type);
    struct irl_value inner, header;
    struct chain chain = {0};
    uint64_t count;
    if (!irl_starts_with(name, "std::") || irl_starts_with(name, "std::_"))
        return false;
    if (irl_value_member(stop, &node->value, "_M_h", &inner) &&
        irl_value_member_word(stop, &inner, "_M_element_count", &count) &&
        irl_value_member_word(stop, &inner, "_M_before_begin._M_nxt", &chain.next)) {
        chain.element_at = WORD;
    } else if (irl_value_member(stop, &node->value, "_M_t", &inner) &&
               irl_value_member_word(stop, &inner, "_M_impl._M_node_count", &count) &&
               irl_value_member(stop, &inner, "_M_impl._M_header", &header) &&
               irl_value_member_word(stop, &header, "_M_left", &chain.next)) {
        chain.is_tree = true;
        chain.end = header.place.address;
        chain.element_at = TREE_NODE_SIZE;
    } else {
        return false;
    }
    chain.element = irl_type_argument(inner.type, 1);
    if (!chain.element)
        return false;
    uint64_t alignment = irl_type_alignment(chain.element);
    chain.element_at = (chain.element_at + alignment - 1) / alignment * alignment;
    node->ops = &ops;
    node->data = irl_arena_copy(viewer->arena, &chain, sizeof chain);
    node->count = count;
    node->viewed = true;
    node->keyed = irl_ends_with(irl_simple_name(viewer->arena, name), "map");
    bool has_first = chain.next != chain.end;
    if (count > SIZE_LIMIT || has_first != (count > 0) ||
        (has_first && !irl_is_readable(stop, chain.next)))
        node->trouble = irl_invalid(stop, "not a constructed container");
    return true;
}
