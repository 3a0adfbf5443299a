// What is at a position in a container.
#include "position.h"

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
