// Iterators. Each reads as a pointer to its element, unless it can be known to be past the end.
#include "position.h"

// A template's `form` is that of a position, or one of these that wrap another iterator.
enum { REVERSE = IRL_STD_DEQUE + 1, MOVE, CHECKED };

static const char past_end[] = "<end>";

// ---- Reading one ----

// What is worked out once for each class.
struct iterator_class {
    struct irl_type *element;
    struct irl_std_links links;
    uint64_t block_length; // of libc++'s deque
};

static const char *study_class(struct irl_viewer *viewer, const struct irl_std_object *object,
                               struct iterator_class *ret)
{
    struct irl_std_class *class = object->class;
    int form = class->template->form;
    if (class->data) {
        *ret = *(struct iterator_class *)class->data;
        return NULL;
    }
    if (form == IRL_STD_BITS)
        ret->element = irl_type_builtin(viewer->stop->modules, IRL_BOOL);
    else
        ret->element = irl_std_dereferenced(class->type);
    const char *trouble = NULL;
    if (!ret->element || (form == IRL_STD_DEQUE && !irl_type_size(ret->element)))
        trouble = irl_std_undescribed(viewer, object);
    else if (form < IRL_STD_ARRAY)
        trouble = irl_std_links(viewer, class, form, &ret->links);
    else if (form == IRL_STD_DEQUE && class->libcxx)
        trouble =
            irl_std_block_length(viewer, class, irl_type_size(ret->element), &ret->block_length);
    if (!trouble && !irl_interrupted())
        class->data = irl_arena_copy(&viewer->views->arena, ret, sizeof *ret);
    return trouble;
}

static const char *read_in_deque(struct irl_viewer *viewer, const struct irl_std_object *object,
                                 struct irl_std_position *position)
{
    enum { ELEMENT, BLOCK, BLOCK_END };
    const uint64_t *words = object->words;
    uint64_t size = irl_type_size(position->element), first = irl_std_word(viewer, words[BLOCK]);
    if (!words[ELEMENT]) { // it belongs to no deque, or to an empty one of libc++'s
        position->block_length = IRL_MAX(position->block_length, 1);
        position->at = words[BLOCK] / IRL_STD_WORD * position->block_length;
        return NULL;
    }
    if (!object->class->libcxx)
        position->block_length = (words[BLOCK_END] - first) / size;
    uint64_t index = (words[ELEMENT] - first) / size;
    if (!first || index >= position->block_length)
        return irl_std_unconstructed(viewer, object);
    position->at = words[BLOCK] / IRL_STD_WORD * position->block_length + index;
    return NULL;
}

static struct irl_value wrapped_iterator(struct irl_viewer *viewer,
                                         const struct irl_std_object *object)
{
    if (object->class->template->form != CHECKED)
        return irl_std_member(object, 0, NULL);
    // In libstdc++'s debug mode an iterator derives from the one that it checks.
    IRL_EACH(base, &irl_type_layout(object->class->type)->bases)
        if (!irl_starts_with(irl_type_canonical(base->type), "__gnu_debug::"))
            return irl_value_field(viewer->stop, &object->value, base);
    return irl_value_trouble(viewer->stop, irl_std_undescribed(viewer, object));
}

static const char *read_object(struct irl_viewer *viewer, const struct irl_std_object *object,
                               struct irl_std_position *ret)
{
    int form = object->class->template->form;
    if (object->trouble)
        return object->trouble;
    if (form >= REVERSE) {
        struct irl_value inner = wrapped_iterator(viewer, object);
        const char *trouble = irl_std_position_of(viewer, &inner, ret);
        ret->reversed ^= form == REVERSE;
        return trouble;
    }
    struct iterator_class class = {0};
    const char *trouble = study_class(viewer, object, &class);
    if (trouble)
        return trouble;
    *ret = (struct irl_std_position){.form = form,
                                     .libcxx = object->class->libcxx,
                                     .element = class.element,
                                     .at = object->words[0],
                                     .block_length = class.block_length,
                                     .links = class.links};
    if (form == IRL_STD_BITS)
        ret->at = object->words[0] * 8 + (uint32_t)object->words[1];
    return form == IRL_STD_DEQUE ? read_in_deque(viewer, object, ret) : NULL;
}

bool irl_std_is_made_iterator(struct irl_viewer *viewer, const struct irl_value *value)
{
    return value->node && value->type == irl_std_state(viewer->views)->made_iterator;
}

const char *irl_std_position_of(struct irl_viewer *viewer, const struct irl_value *iterator,
                                struct irl_std_position *ret)
{
    struct irl_std_object object;
    *ret = (struct irl_std_position){0};
    if (irl_std_is_made_iterator(viewer, iterator)) {
        memcpy(ret, iterator->place.bytes, sizeof *ret);
        return NULL;
    }
    if (irl_value_kind(iterator) == IRL_TYPE_POINTER && !iterator->node) {
        ret->form = IRL_STD_ARRAY;
        ret->element = irl_type_strip(iterator->type)->target;
        return irl_value_word(viewer->stop, iterator, &ret->at);
    }
    if (irl_std_read(viewer, iterator, &object) &&
        object.class->template->family == IRL_STD_ITERATOR)
        return read_object(viewer, &object, ret);
    return iterator->place.trouble;
}

// ---- Showing one ----

static const char *show_position(struct irl_viewer *viewer, struct irl_node *node,
                                 const struct irl_std_position *position)
{
    struct irl_std_place place = irl_std_place_at(viewer, position);
    if (place.trouble)
        return place.trouble;
    if (place.is_end) {
        node->words = past_end;
        node->number = irl_value_from_bits(viewer->stop, irl_type_pointer_to(position->element),
                                           place.element.place.address);
    } else if (place.element.bit_size) {
        irl_node_forward(viewer, node, &place.element);
    } else {
        irl_std_point_at(viewer, node, &place.element);
        node->subscripts_as_pointer = position->form == IRL_STD_ARRAY && !position->reversed;
    }
    if (place.may_be_end)
        node->note = "this may be the end of its list, and then has no element";
    return NULL;
}

static const char *open_iterator(struct irl_viewer *viewer, struct irl_node *node,
                                 const struct irl_std_object *object)
{
    struct irl_std_position position = {0};
    const char *trouble = read_object(viewer, object, &position);
    if (trouble || position.element)
        return trouble ? trouble : show_position(viewer, node, &position);
    // It adapts an iterator of the program's own.
    struct irl_value inner = wrapped_iterator(viewer, object);
    if (object->class->template->form == MOVE)
        irl_node_forward(viewer, node, &inner);
    else
        irl_open_plain(viewer, node);
    return NULL;
}

// Its bytes are its position. No program has its type, so it is void to all but these views.
struct irl_value irl_std_iterator_at(struct irl_viewer *viewer,
                                     const struct irl_std_position *position)
{
    struct irl_std *std = irl_std_state(viewer->views);
    if (!std->made_iterator) {
        std->made_iterator = irl_type_make_struct(viewer->stop->modules, "iterator", 0);
        std->made_iterator->kind = IRL_TYPE_VOID;
    }
    struct irl_value iterator =
        irl_value_holding(viewer->stop, std->made_iterator, position, sizeof *position);
    iterator.node = irl_node_value(viewer, (struct irl_node){0}).node;
    const char *trouble = show_position(viewer, iterator.node, position);
    if (trouble)
        iterator.node->trouble = trouble;
    iterator.node->viewed = false;
    return iterator;
}

struct irl_value irl_std_element_at(struct irl_viewer *viewer,
                                    const struct irl_std_position *position)
{
    struct irl_std_place place = irl_std_place_at(viewer, position);
    if (place.trouble || place.is_end)
        return irl_value_trouble(viewer->stop, place.trouble ? place.trouble : past_end);
    return place.element;
}

#define ITERATOR(names, form_, ...)                                                                \
    {names, IRL_BOTH_LIBRARIES, IRL_STD_ITERATOR, open_iterator, {__VA_ARGS__}, .form = (form_)}

const struct irl_std_template irl_std_iterators[] = {
    ITERATOR("__normal_iterator __wrap_iter __bounded_iter", IRL_STD_ARRAY,
             "_M_current __i_ __i __current_"),
    ITERATOR("_Bit_iterator _Bit_const_iterator __bit_iterator", IRL_STD_BITS, "_M_p __seg_",
             "_M_offset __ctz_"),
    ITERATOR("_Deque_iterator __deque_iterator", IRL_STD_DEQUE, "_M_cur __ptr_",
             "_M_node __m_iter_", "?_M_last"),
    ITERATOR("_List_iterator _List_const_iterator __list_iterator __list_const_iterator",
             IRL_STD_LIST, "_M_node __ptr_"),
    ITERATOR("_Fwd_list_iterator _Fwd_list_const_iterator __forward_list_iterator "
             "__forward_list_const_iterator",
             IRL_STD_FORWARD_LIST, "_M_node __ptr_"),
    ITERATOR("_Rb_tree_iterator _Rb_tree_const_iterator __tree_iterator __tree_const_iterator "
             "__map_iterator __map_const_iterator",
             IRL_STD_TREE, "_M_node __ptr_ __i_.__ptr_"),
    ITERATOR("_Node_iterator _Node_const_iterator __hash_iterator __hash_const_iterator "
             "__hash_map_iterator __hash_map_const_iterator",
             IRL_STD_HASH, "_M_cur __node_ __i_.__node_"),
    ITERATOR("reverse_iterator", REVERSE, "&current"),
    ITERATOR("move_iterator", MOVE, "&_M_current __current_ __i"),
    ITERATOR("_Safe_iterator", CHECKED, "&_M_sequence"),
    {NULL},
};
