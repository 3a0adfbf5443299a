// Telling an iterator that is past the end from one that has an element.
#include "position.h"

enum { RING_LIMIT = 1 << 16, FRAME_LIMIT = 4, MEMBER_DEPTH = 2 };

bool irl_std_is_tree_end(struct irl_viewer *viewer, uint64_t node, bool libcxx)
{
    uint64_t first = irl_std_word(viewer, node), second = irl_std_word(viewer, node + 8);
    if (!libcxx) // the header is red, and is the parent of its own parent
        return (uint32_t)first == 0 && (!second || irl_std_word(viewer, second + 8) == node);
    // The end is a link to the root between the tree's `begin` and its size.
    return first ? second && second <= IRL_STD_SIZE_LIMIT &&
                       irl_std_word(viewer, first + 16) == node &&
                       irl_std_word(viewer, second + 16) != node
                 : !second && irl_std_word(viewer, node - 8) == node;
}

// Whether the word before `node` is what malloc writes before a block of that size.
static bool is_allocated(struct irl_viewer *viewer, uint64_t node, uint64_t size)
{
    return (irl_std_word(viewer, node - IRL_STD_WORD) & ~7ULL) ==
           IRL_MAX(irl_std_align(size + IRL_STD_WORD, 16), 32);
}

// The end of a list is the node of its ring that was not allocated by itself, and that holds the
// size, except in libstdc++'s old ABI. Either sign may fit an element too.
void irl_std_judge_list_end(struct irl_viewer *viewer, struct irl_std_position *at)
{
    IRL_AUTO_ARENA scratch = {0};
    irl_addresses ring = {0};
    uint64_t node = at->node, size_at = at->links->size;
    uint64_t node_size = at->element.place.address - node + irl_type_size(at->element.type);
    if (is_allocated(viewer, node, node_size) &&
        irl_std_word(viewer, node + size_at) > IRL_STD_SIZE_LIMIT)
        return;
    do {
        IRL_PUSH(&scratch, &ring, node);
        node = irl_std_word(viewer, node + at->links->links[1]);
    } while (node && node != at->node && ring.count < RING_LIMIT);
    if (node != at->node) {
        at->may_be_end = !is_allocated(viewer, at->node, node_size);
        return;
    }
    int own = -1, best_other = -1;
    IRL_EACH(each, &ring) {
        int signs = 2 * !is_allocated(viewer, *each, node_size) +
                    (irl_std_word(viewer, *each + size_at) == ring.count - 1);
        if (*each == at->node)
            own = signs;
        else
            best_other = IRL_MAX(best_other, signs);
    }
    at->is_end = own > best_other;
    at->may_be_end = own == best_other;
}

static bool borders_on(struct irl_viewer *viewer, struct irl_node *node,
                       const struct irl_value *element, bool before)
{
    uint64_t size = irl_type_size(element->type), address = element->place.address;
    if (node->trouble || !(node->count || node->units))
        return false;
    if (node->string)
        return address == node->units_at + (before ? -size : node->units * size);
    // These views only work out an address, so they can give the one past the end too.
    struct irl_value border = node->ops->element(viewer, node, before ? 0 : node->count).value;
    return border.place.address * 8 + border.bit_offset == address * 8 + element->bit_offset +
                                                               (!before             ? 0
                                                                : element->bit_size ? 1
                                                                                    : size * 8);
}

static bool holds_border(struct irl_viewer *viewer, const struct irl_value *variable,
                         const struct irl_value *element, bool before, int depth)
{
    struct irl_value value = irl_value_referent(viewer->stop, variable);
    struct irl_std_object object;
    if (value.place.trouble || irl_value_kind(&value) != IRL_TYPE_STRUCT)
        return false;
    if (irl_std_read(viewer, &value, &object))
        return (irl_equal(object.class->name, "vector") || irl_equal(object.class->name, "deque") ||
                irl_equal(object.class->name, "basic_string")) &&
               borders_on(viewer, irl_open(viewer, &value), element, before);
    if (depth < MEMBER_DEPTH && !irl_type_strip(value.type)->declared_only)
        IRL_EACH(field, &irl_type_layout(value.type)->fields) {
            struct irl_value member = irl_value_field(viewer->stop, &value, field);
            if (holds_border(viewer, &member, element, before, depth + 1))
                return true;
        }
    return false;
}

// Such an iterator is a bare address, and only its container knows the end.
bool irl_std_is_array_end(struct irl_viewer *viewer, const struct irl_value *element, bool before)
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
                if (holds_border(viewer, &value, element, before, 0))
                    return true;
            }
    return false;
}
