// Positions in containers: where a container begins and ends, and what is at a position.
#include "position.h"

uint64_t irl_std_stride(const struct irl_std_position *position)
{
    return position->form == IRL_STD_ARRAY ? irl_type_size(position->element) : 1;
}

// ---- The bounds of a container ----

static void bound_chain(struct irl_viewer *viewer, struct irl_std_chain *chain,
                        struct irl_std_position *ret)
{
    ret->form = chain->shape;
    ret->links = *chain->links;
    ret->links.element = chain->payload->key_at;
    ret->links.element_is_aligned = true;
    ret->element = irl_std_entry_type(viewer, chain->payload);
    ret->end = chain->end;
    ret->first = chain->count ? irl_std_chain_node(viewer, chain, 0) : chain->end;
}

static void bound_deque(const struct irl_std_deque *deque, uint64_t count,
                        struct irl_std_position *ret)
{
    ret->form = IRL_STD_DEQUE;
    ret->element = deque->element;
    ret->block_length = deque->block_length;
    ret->first = deque->blocks / IRL_STD_WORD * deque->block_length + deque->start;
    ret->end = ret->first + count;
}

static void bound_run(const struct irl_value *first, uint64_t count, struct irl_std_position *ret)
{
    if (!irl_value_in_memory(first))
        return;
    ret->form = first->bit_size ? IRL_STD_BITS : IRL_STD_ARRAY;
    ret->element = first->type;
    ret->first = first->bit_size ? first->place.address * 8 : first->place.address;
    ret->end = ret->first + count * irl_std_stride(ret);
}

static void bound_container(struct irl_viewer *viewer, const struct irl_std_object *container,
                            struct irl_std_position *ret)
{
    struct irl_node *node;
    if (irl_std_show(viewer, container, &node))
        return;
    if (irl_std_chain_of(node)) {
        bound_chain(viewer, irl_std_chain_of(node), ret);
    } else if (irl_std_deque_of(node)) {
        bound_deque(irl_std_deque_of(node), node->count, ret);
    } else { // these views only work out an address, so an empty one can give it too
        struct irl_value first = node->ops->element(viewer, node, 0).value;
        bound_run(&first, node->count, ret);
    }
}

bool irl_std_first_position(struct irl_viewer *viewer, const struct irl_std_object *container,
                            struct irl_std_position *ret)
{
    enum irl_std_family family = container->class->template->family;
    struct irl_std_text text;
    *ret = (struct irl_std_position){.libcxx = container->class->libcxx, .knows_container = true};
    if (family == IRL_STD_CONTAINER)
        bound_container(viewer, container, ret);
    else if (family == IRL_STD_STRING && !irl_std_characters(viewer, container, &text))
        bound_run(&text.first, text.length, ret);
    ret->at = ret->first;
    return ret->element != NULL;
}

// ---- Among nodes ----

static uint64_t tree_predecessor(struct irl_viewer *viewer, const struct irl_std_position *in)
{
    const struct irl_std_links *links = &in->links;
    uint64_t node = in->at, below = irl_std_word(viewer, node + links->links[IRL_STD_BACK]);
    if (irl_std_is_tree_end(viewer, in, node) && !(in->libcxx && below))
        return in->libcxx ? node : irl_std_word(viewer, node + links->links[IRL_STD_FRONT]);
    for (int depth = 0; below && depth < IRL_STD_TREE_DEPTH; depth++) {
        uint64_t right = irl_std_word(viewer, below + links->links[IRL_STD_FRONT]);
        if (!right)
            return below;
        below = right;
    }
    for (int depth = 0; !below && depth < IRL_STD_TREE_DEPTH; depth++) {
        uint64_t parent = irl_std_word(viewer, node + links->parent);
        if (irl_std_is_tree_end(viewer, in, parent) ||
            irl_std_word(viewer, parent + links->links[IRL_STD_BACK]) != node)
            return parent;
        node = parent;
    }
    return 0;
}

static uint64_t node_of(struct irl_viewer *viewer, const struct irl_std_position *position)
{
    if (!position->reversed || !position->at)
        return position->at;
    if (position->form == IRL_STD_TREE)
        return tree_predecessor(viewer, position);
    return irl_std_word(viewer, position->at + position->links.links[IRL_STD_BACK]);
}

static bool is_in_list(struct irl_viewer *viewer, const struct irl_std_links *links, uint64_t node)
{
    uint64_t next = irl_std_word(viewer, node + links->links[IRL_STD_FRONT]);
    return irl_std_word(viewer, next + links->links[IRL_STD_BACK]) == node;
}

static struct irl_std_place place_among_nodes(struct irl_viewer *viewer,
                                              const struct irl_std_position *position)
{
    int shape = position->form;
    uint64_t node = node_of(viewer, position);
    uint64_t offset =
        irl_std_element_offset(&position->links, irl_type_alignment(position->element));
    struct irl_std_place place = {irl_value_at(position->element, node ? node + offset : 0)};
    if (position->knows_container)
        place.is_end = node == position->end;
    else if (!node && (shape == IRL_STD_HASH || shape == IRL_STD_FORWARD_LIST))
        place.is_end = true;
    else if (!irl_is_readable(viewer->stop, node))
        place.trouble = node ? irl_unreadable(viewer->stop, node) : irl_null;
    else if (shape == IRL_STD_TREE)
        place.is_end = irl_std_is_tree_end(viewer, position, node);
    else if (shape == IRL_STD_LIST && !is_in_list(viewer, &position->links, node))
        place.trouble = irl_invalid(viewer->stop, "its element is in no list");
    else if (shape == IRL_STD_LIST)
        irl_std_judge_list_end(viewer, position, node, &place);
    return place;
}

// ---- In arrays, bits and deques ----

static struct irl_value element_at(struct irl_viewer *viewer,
                                   const struct irl_std_position *position, uint64_t at)
{
    if (position->form == IRL_STD_ARRAY)
        return irl_value_at(position->element, at);
    if (position->form == IRL_STD_BITS) {
        struct irl_value memory = irl_value_at(NULL, 0);
        return irl_std_bit(viewer, &memory, at);
    }
    uint64_t block = irl_std_word(viewer, at / position->block_length * IRL_STD_WORD);
    return irl_value_at(position->element,
                        block + at % position->block_length * irl_type_size(position->element));
}

struct irl_std_place irl_std_place_at(struct irl_viewer *viewer,
                                      const struct irl_std_position *position)
{
    if (irl_std_is_among_nodes(position))
        return place_among_nodes(viewer, position);
    uint64_t at = position->at, before = position->reversed ? irl_std_stride(position) : 0;
    struct irl_std_place place = {element_at(viewer, position, at - before)};
    if (!position->knows_container && !at)
        place.trouble = irl_null;
    else if (!position->knows_container)
        place.is_end = irl_std_ends_a_variable(viewer, position);
    else if (at < position->first || at > position->end)
        place.trouble = irl_invalid(viewer->stop, "it is outside its container");
    else
        place.is_end = at == (position->reversed ? position->first : position->end);
    return place;
}
