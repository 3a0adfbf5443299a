// Telling an iterator that is past the end from one that has an element.
#include "position.h"

enum { RING_LIMIT = 1 << 16, FRAME_LIMIT = 4, MEMBER_DEPTH = 2 };

// libstdc++'s header is red, and is the parent of its own parent.
static bool is_header(struct irl_viewer *viewer, const struct irl_std_links *links, uint64_t node)
{
    uint32_t colour = (uint32_t)irl_std_word(viewer, node);
    uint64_t root = irl_std_word(viewer, node + links->parent);
    return !colour && (!root || irl_std_word(viewer, root + links->parent) == node);
}

// libc++'s end is only a left link, to the root. It lies between the tree's `begin` and its size,
// and so has that size where a node has its right child.
static bool is_end_node(struct irl_viewer *viewer, const struct irl_std_links *links, uint64_t node)
{
    uint64_t root = irl_std_word(viewer, node + links->links[IRL_STD_BACK]);
    uint64_t size = irl_std_word(viewer, node + links->links[IRL_STD_BACK] + IRL_STD_WORD);
    if (!root)
        return !size && irl_std_word(viewer, node - IRL_STD_WORD) == node;
    return size && size <= IRL_STD_SIZE_LIMIT &&
           irl_std_word(viewer, root + links->parent) == node &&
           irl_std_word(viewer, size + links->parent) != node;
}

bool irl_std_is_tree_end(struct irl_viewer *viewer, const struct irl_std_position *in,
                         uint64_t node)
{
    if (in->knows_container)
        return node == in->end;
    return (in->libcxx ? is_end_node : is_header)(viewer, &in->links, node);
}

// Whether the word before `node` is what malloc writes before a block of that size.
static bool is_allocated(struct irl_viewer *viewer, uint64_t node, uint64_t size)
{
    return (irl_std_word(viewer, node - IRL_STD_WORD) & ~7ULL) ==
           IRL_MAX(irl_std_align(size + IRL_STD_WORD, 16), 32);
}

// The end of a list is the node of its ring that was not allocated by itself, and that holds the
// size, except in libstdc++'s old ABI. Either sign may fit an element too.
void irl_std_judge_list_end(struct irl_viewer *viewer, const struct irl_std_position *in,
                            uint64_t node, struct irl_std_place *place)
{
    IRL_AUTO_ARENA scratch = {0};
    irl_addresses ring = {0};
    const uint64_t *links = in->links.links;
    uint64_t size_at = IRL_MAX(links[IRL_STD_BACK], links[IRL_STD_FRONT]) + IRL_STD_WORD;
    uint64_t node_size = place->element.place.address - node + irl_type_size(in->element);
    if (is_allocated(viewer, node, node_size) &&
        irl_std_word(viewer, node + size_at) > IRL_STD_SIZE_LIMIT)
        return;
    uint64_t next = node;
    do {
        IRL_PUSH(&scratch, &ring, next);
        next = irl_std_word(viewer, next + links[IRL_STD_FRONT]);
    } while (next && next != node && ring.count < RING_LIMIT);
    if (next != node) {
        place->may_be_end = !is_allocated(viewer, node, node_size);
        return;
    }
    int own = -1, best_other = -1;
    IRL_EACH(each, &ring) {
        int signs = 2 * !is_allocated(viewer, *each, node_size) +
                    (irl_std_word(viewer, *each + size_at) == ring.count - 1);
        if (*each == node)
            own = signs;
        else
            best_other = IRL_MAX(best_other, signs);
    }
    place->is_end = own > best_other;
    place->may_be_end = own == best_other;
}

// Only a container that owns its elements: the end of a span may be an element of something else.
static bool is_its_end(struct irl_viewer *viewer, const struct irl_std_object *container,
                       const struct irl_std_position *position)
{
    struct irl_std_position bounds;
    return irl_among(container->class->name, "vector deque basic_string") &&
           irl_std_first_position(viewer, container, &bounds) && bounds.form == position->form &&
           position->at == (position->reversed ? bounds.first : bounds.end);
}

static bool holds_its_container(struct irl_viewer *viewer, const struct irl_value *variable,
                                const struct irl_std_position *position, int depth)
{
    struct irl_value value = irl_value_referent(viewer->stop, variable);
    struct irl_std_object object;
    if (value.place.trouble || irl_value_kind(&value) != IRL_TYPE_STRUCT)
        return false;
    if (irl_std_read(viewer, &value, &object) && object.class->template->family != IRL_STD_TUPLE)
        return is_its_end(viewer, &object, position);
    if (depth < MEMBER_DEPTH && !irl_type_strip(value.type)->declared_only)
        IRL_EACH(field, &irl_type_layout(value.type)->fields) {
            struct irl_value member = irl_value_field(viewer->stop, &value, field);
            if (holds_its_container(viewer, &member, position, depth + 1))
                return true;
        }
    return false;
}

// Such an iterator is a bare address, and only its container knows the end.
bool irl_std_ends_a_variable(struct irl_viewer *viewer, const struct irl_std_position *position)
{
    struct irl_stop *stop = viewer->stop;
    struct irl_frame *frame;
    for (size_t i = 0; i < FRAME_LIMIT && (frame = irl_stack_frame(stop, stop->thread, i)); i++)
        if (frame->has_debug)
            IRL_EACH(declaration, &irl_frame_declarations(frame)->all) {
                struct irl_variable variable = irl_frame_variable(frame, declaration);
                struct irl_value value = {.type = variable.type, .place = variable.place};
                if (irl_equal(declaration->name, "this") &&
                    irl_value_kind(&value) == IRL_TYPE_POINTER)
                    value = irl_value_target(stop, &value);
                if (holds_its_container(viewer, &value, position, 0))
                    return true;
            }
    return false;
}
