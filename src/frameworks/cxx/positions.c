// Where a container begins and ends.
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

// ---- In arrays, bits and deques ----
