// Iterators. Each reads as a pointer to its element, unless it can be known to be past the end.
#include "position.h"

// A template's `form` is one of these, or the shape of its nodes.
enum { ARRAY = IRL_STD_HASH + 1, BITS, DEQUE, REVERSE, CHECKED };

static const char past_end[] = "<end>";

static uint64_t tree_predecessor(struct irl_viewer *viewer, uint64_t node, bool libcxx)
{
    const struct irl_std_links *links = irl_std_links(IRL_STD_TREE, libcxx);
    uint64_t below = irl_std_word(viewer, node + links->links[0]);
    if (irl_std_is_tree_end(viewer, node, libcxx) && !(libcxx && below))
        return libcxx ? node : irl_std_word(viewer, node + links->links[1]);
    for (int depth = 0; below && depth < IRL_STD_TREE_DEPTH; depth++) {
        uint64_t right = irl_std_word(viewer, below + links->links[1]);
        if (!right)
            return below;
        below = right;
    }
    for (int depth = 0; !below && depth < IRL_STD_TREE_DEPTH; depth++) {
        uint64_t parent = irl_std_word(viewer, node + links->parent);
        if (irl_std_is_tree_end(viewer, parent, libcxx) ||
            irl_std_word(viewer, parent + links->links[0]) != node)
            return parent;
        node = parent;
    }
    return 0;
}

static void locate_node(struct irl_viewer *viewer, const struct irl_std_object *object, bool before,
                        struct irl_std_position *at)
{
    enum irl_std_shape shape = object->class->template->form;
    bool libcxx = object->class->libcxx;
    at->links = irl_std_links(shape, libcxx);
    at->node = object->words[0];
    if (before && at->node)
        at->node = shape == IRL_STD_TREE ? tree_predecessor(viewer, at->node, libcxx)
                                         : irl_std_word(viewer, at->node + at->links->links[0]);
    at->element.place.address =
        at->node + irl_std_align(at->links->size, irl_type_alignment(at->element.type));
    if (!at->node && (shape == IRL_STD_HASH || shape == IRL_STD_FORWARD_LIST))
        at->is_end = true;
    else if (!irl_is_readable(viewer->stop, at->node))
        at->trouble = at->node ? irl_unreadable(viewer->stop, at->node) : irl_null;
    else if (shape == IRL_STD_TREE)
        at->is_end = irl_std_is_tree_end(viewer, at->node, libcxx);
    else if (shape == IRL_STD_LIST &&
             irl_std_word(viewer, irl_std_word(viewer, at->node) + IRL_STD_WORD) != at->node)
        at->trouble = irl_invalid(viewer->stop, "its element is in no list");
    else if (shape == IRL_STD_LIST)
        irl_std_judge_list_end(viewer, at);
}

// The element before the first of a block is the last of the block before.
static uint64_t before_in_deque(struct irl_viewer *viewer, const struct irl_std_object *object,
                                uint64_t size)
{
    enum { ELEMENT, BLOCK, BLOCK_END };
    const uint64_t *words = object->words;
    uint64_t first = irl_std_word(viewer, words[BLOCK]);
    uint64_t previous = irl_std_word(viewer, words[BLOCK] - IRL_STD_WORD);
    if (words[ELEMENT] != first || !irl_is_readable(viewer->stop, previous) || !size)
        return words[ELEMENT] - size;
    return previous - size +
           (object->class->libcxx ? irl_std_block_length(size) * size : words[BLOCK_END] - first);
}

// In libstdc++'s debug mode an iterator derives from the one that it checks.
static struct irl_value unchecked(struct irl_viewer *viewer, const struct irl_std_object *object)
{
    IRL_EACH(base, &irl_type_layout(object->class->type)->bases)
        if (!irl_starts_with(irl_type_canonical(base->type), "__gnu_debug::"))
            return irl_value_field(viewer->stop, &object->value, base);
    return irl_value_trouble(viewer->stop, irl_std_undescribed(viewer, object));
}

// With `before`, the position before the iterator's, which is what a reverse iterator means.
static struct irl_std_position locate(struct irl_viewer *viewer, const struct irl_value *iterator,
                                      bool before);

static struct irl_std_position locate_class(struct irl_viewer *viewer,
                                            const struct irl_std_object *object, bool before)
{
    struct irl_std_class *class = object->class;
    int form = class->template->form;
    struct irl_std_position at = {0};
    if (form == REVERSE || form == CHECKED) {
        struct irl_value inner =
            form == REVERSE ? irl_std_member(object, 0, NULL) : unchecked(viewer, object);
        return locate(viewer, &inner, before != (form == REVERSE));
    }
    if (form == BITS) {
        struct irl_value words = irl_value_at(NULL, object->words[0] - IRL_STD_WORD);
        at.element = irl_std_bit(viewer, &words, (uint32_t)object->words[1] + 64 - before);
    } else {
        class->data = class->data ? class->data : irl_std_dereferenced(class->type);
        at.element = irl_value_at(class->data, object->words[0]);
    }
    if (!at.element.type)
        at.trouble = irl_std_undescribed(viewer, object);
    else if (form < ARRAY)
        locate_node(viewer, object, before, &at);
    else if (!object->words[0])
        at.trouble = irl_null;
    else if (before && form == DEQUE)
        at.element.place.address = before_in_deque(viewer, object, irl_type_size(at.element.type));
    else if (before && form == ARRAY)
        at.element.place.address -= irl_type_size(at.element.type);
    return at;
}

static struct irl_std_position locate(struct irl_viewer *viewer, const struct irl_value *iterator,
                                      bool before)
{
    struct irl_std_object object;
    if (irl_value_kind(iterator) == IRL_TYPE_POINTER) {
        struct irl_value target = irl_value_target(viewer->stop, iterator);
        target.place.address -= before ? irl_type_size(target.type) : 0;
        return (struct irl_std_position){target, target.place.trouble};
    }
    if (!irl_std_read(viewer, iterator, &object) || !object.class->template->form)
        return (struct irl_std_position){0};
    return object.trouble ? (struct irl_std_position){.trouble = object.trouble}
                          : locate_class(viewer, &object, before);
}

static struct irl_std_position position_of(struct irl_viewer *viewer,
                                           const struct irl_std_object *object)
{
    struct irl_std_position at = locate_class(viewer, object, false);
    if (!at.trouble && at.element.type && !at.links)
        at.is_end =
            irl_std_is_array_end(viewer, &at.element, object->class->template->form == REVERSE);
    return at;
}

// Positions compare as the addresses of their elements, and every null link is one end.
static void show_position(struct irl_viewer *viewer, struct irl_node *node,
                          const struct irl_std_position *at)
{
    uint64_t address = at->links && !at->node ? 0 : at->element.place.address;
    if (at->is_end) {
        node->words = past_end;
        node->number =
            irl_value_from_bits(viewer->stop, irl_type_pointer_to(at->element.type), address);
    } else if (at->element.bit_size) {
        irl_node_forward(viewer, node, &at->element);
    } else {
        irl_std_point_at(viewer, node, &at->element);
        node->subscripts_as_pointer = !at->links;
    }
    if (at->may_be_end)
        node->note = "this may be the end of its list, and then has no element";
}

static const char *open_iterator(struct irl_viewer *viewer, struct irl_node *node,
                                 const struct irl_std_object *object)
{
    struct irl_std_position at = position_of(viewer, object);
    int form = object->class->template->form;
    if (!at.trouble && at.element.type)
        show_position(viewer, node, &at);
    else if (!at.trouble) // it adapts an iterator of the program's own
        irl_open_plain(viewer, node);
    node->subscripts_as_pointer &= form != DEQUE && form != REVERSE;
    return at.trouble;
}

static struct irl_value iterator_target(struct irl_viewer *viewer,
                                        const struct irl_std_object *object)
{
    struct irl_std_position at = position_of(viewer, object);
    if (at.trouble || at.is_end)
        return irl_value_trouble(viewer->stop, at.trouble ? at.trouble : past_end);
    return at.element;
}

bool irl_std_position(struct irl_viewer *viewer, struct irl_node *container, bool end,
                      struct irl_value *ret)
{
    struct irl_std_chain *chain = irl_std_chain_of(container);
    struct irl_std_position at = {.is_end = end || !container->count};
    if (chain && chain->payload) {
        at.links = chain->links;
        at.node = at.is_end ? chain->end : irl_std_chain_node(viewer, chain, 0);
        at.element = irl_value_at(chain->payload->key, at.node + chain->payload->key_at);
        if (container->keyed && !at.is_end) // no debug info need describe the pair
            at.element.type = irl_std_entry_type(viewer, chain->payload);
    } else {
        struct irl_std_object object;
        if (!irl_std_read(viewer, &container->value, &object) || !object.class->template->method ||
            !object.class->template->method(viewer, &object, "data", ret))
            return false;
        struct irl_type *type = irl_type_strip(ret->type)->target;
        at.element = irl_value_at(type, object.words[end]);
    }
    struct irl_node node = {0};
    show_position(viewer, &node, &at);
    node.viewed = false;
    node.is_position = true;
    *ret = irl_node_value(viewer, node);
    return true;
}

#define ITERATOR(names, form_, ...)                                                                \
    {names, IRL_BOTH_LIBRARIES, open_iterator, {__VA_ARGS__}, iterator_target, .form = (form_)}

const struct irl_std_template irl_std_iterators[] = {
    ITERATOR("__normal_iterator __wrap_iter", ARRAY, "_M_current __i_ __i"),
    ITERATOR("_Bit_iterator _Bit_const_iterator __bit_iterator", BITS, "_M_p __seg_",
             "_M_offset __ctz_"),
    ITERATOR("_Deque_iterator __deque_iterator", DEQUE, "_M_cur __ptr_", "_M_node __m_iter_",
             "?_M_last"),
    ITERATOR("_List_iterator _List_const_iterator __list_iterator __list_const_iterator",
             IRL_STD_LIST, "_M_node __ptr_"),
    ITERATOR("_Fwd_list_iterator _Fwd_list_const_iterator __forward_list_iterator "
             "__forward_list_const_iterator",
             IRL_STD_FORWARD_LIST, "_M_node __ptr_"),
    ITERATOR("_Rb_tree_iterator _Rb_tree_const_iterator __tree_iterator __tree_const_iterator "
             "__map_iterator __map_const_iterator",
             IRL_STD_TREE, "_M_node __ptr_ __i_"),
    ITERATOR("_Node_iterator _Node_const_iterator __hash_iterator __hash_const_iterator "
             "__hash_map_iterator __hash_map_const_iterator",
             IRL_STD_HASH, "_M_cur __node_ __i_"),
    ITERATOR("reverse_iterator", REVERSE, "&current"),
    ITERATOR("_Safe_iterator", CHECKED, "&_M_sequence"),
    {NULL},
};
