// Intrusive lists, and ranges of iterators.
#include "llvm.h"

enum { LENGTH_LIMIT = 1 << 22, NEXT = 8, FLAG_BITS = 7 };

struct objects {
    struct irl_type *type;
    irl_addresses addresses;
};

// Each link must point back to the one before it, which also rules out cycles.
const char *irl_llvm_walk(struct irl_stop *stop, uint64_t first, uint64_t end, uint64_t link_at,
                          irl_addresses *into)
{
    for (uint64_t link = first, before = 0, links[2];; before = link, link = links[1]) {
        if (!irl_read(stop, link, links, sizeof links) ||
            (before && (links[0] & ~(uint64_t)FLAG_BITS) != before) ||
            (before && link == first && link != end))
            return irl_invalid(stop, "the list is broken after %zu elements", into->count);
        if (link == end)
            return NULL;
        if (into->count >= LENGTH_LIMIT || irl_interrupted())
            return irl_invalid(stop, "the list was read only to %zu elements", into->count);
        IRL_PUSH(&stop->arena, into, link - link_at);
    }
}

static struct irl_entry object_element(struct irl_viewer *viewer, struct irl_node *node,
                                       uint64_t index)
{
    (void)viewer;
    const struct objects *objects = node->data;
    return (struct irl_entry){.value = irl_value_at(objects->type, objects->addresses.at[index])};
}

void irl_llvm_set_objects(struct irl_viewer *viewer, struct irl_node *node, struct irl_type *type,
                          irl_addresses objects)
{
    static const struct irl_node_ops ops = {.element = object_element};
    node->ops = &ops;
    node->data =
        irl_arena_copy(viewer->arena, &(struct objects){type, objects}, sizeof(struct objects));
    node->count = objects.count;
}

bool irl_llvm_described_links(struct irl_type *element, const char *tag, uint64_t *ret)
{
    IRL_EACH(base, &irl_type_layout(element)->bases) {
        const char *base_name = irl_type_canonical(base->type);
        *ret = base->offset;
        if (irl_starts_with(base_name, "llvm::ilist_node") &&
            (tag ? strstr(base_name, tag) != NULL : !strstr(base_name, "llvm::ilist_tag<")))
            return true;
    }
    return false;
}

/** Without debug info, from the element whose links are at @p link. */
static bool find_links(struct irl_viewer *viewer, struct irl_type *element, uint64_t link,
                       uint64_t *ret)
{
    const char *name = irl_type_canonical(element);
    const struct irl_element_ops *ops = irl_llvm_element_ops(viewer, name);
    return ops->links && ops->links(viewer, name, link, ret);
}

static void set_list(const struct irl_box *box, struct irl_type *element, uint64_t first,
                     uint64_t end)
{
    irl_addresses objects = {0};
    uint64_t link_at = 0;
    const char *tag = strstr(irl_type_canonical(box->value.type), "llvm::ilist_tag<");
    if (tag)
        tag = irl_arena_strndup(box->viewer->arena, tag, irl_argument_end(tag) - tag);
    if (first != end && !irl_llvm_described_links(element, tag, &link_at) &&
        !find_links(box->viewer, element, first, &link_at))
        irl_box_unknown(box, (struct irl_fact){irl_type_canonical(element), .topic = "the links"});
    if (!box->node->trouble)
        box->node->trouble = irl_llvm_walk(box->stop, first, end, link_at, &objects);
    irl_llvm_set_objects(box->viewer, box->node, element, objects);
}

static void open_list(const struct irl_box *box)
{
    struct irl_type *element = irl_box_argument(box, 0);
    if (irl_box_is(box, "iplist_impl"))
        element = irl_llvm_argument(box->viewer, element, 0);
    struct irl_box sentinel = irl_box_inner(box, irl_box_part(box, "Sentinel", element, 0));
    uint64_t end = irl_box_address(&sentinel), first = 0;
    if (!irl_read_word(box->stop, end + NEXT, &first) || !first)
        irl_box_reject(box, "not a constructed list");
    set_list(box, element, first, end);
}

/** Of pointers, or of a list's iterators that go forward. */
static void open_range(const struct irl_box *box)
{
    struct irl_type *iterator = irl_box_argument(box, 0);
    const char *name = irl_type_canonical(iterator);
    bool with_bits = irl_llvm_is(name, "ilist_iterator_w_bits");
    bool is_list = (with_bits || irl_llvm_is(name, "ilist_iterator")) &&
                   irl_equal(irl_llvm_argument_text(box->viewer, iterator, 1), "false");
    box->node->viewed = is_list || irl_type_strip(iterator)->kind == IRL_TYPE_POINTER;
    if (!box->node->viewed)
        return;
    uint64_t begin = irl_box_number(box, "begin_iterator", 0, 8);
    uint64_t end = irl_box_number(box, "end_iterator", with_bits ? 16 : 8, 8);
    if (is_list) {
        struct irl_type *options = irl_llvm_argument(box->viewer, iterator, 0);
        set_list(box, irl_llvm_argument(box->viewer, options, 0), begin, end);
        return;
    }
    struct irl_value first = irl_value_at(
        irl_llvm_sized_at(box->viewer, irl_type_strip(iterator)->target, begin, end), begin);
    uint64_t size = irl_type_size(first.type);
    if (begin != end && (!size || end < begin || (end - begin) % size))
        irl_box_reject(box, size ? "not a range" : "no debug info gives the size of its elements");
    if (!box->node->trouble)
        irl_node_set_array(box->viewer, box->node, &first, size ? (end - begin) / size : 0);
}

const struct irl_llvm_view irl_llvm_lists[] = {
    {"SymbolTableList", open_list}, {"iplist", open_list},       {"iplist_impl", open_list},
    {"iterator_range", open_range}, {"simple_ilist", open_list}, {NULL},
};
