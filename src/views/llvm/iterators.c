// Iterators, and the entries that a loop over a table gives.
#include "ir.h"

enum { WORD = 8, PARENT_AFTER_LINKS = 16, END_OF_STRING_MAP = 2 };

static void show_end(const struct irl_box *box)
{
    if (!box->node->trouble)
        box->node->words = "end()";
}

static void open_map_iterator(const struct irl_box *box)
{
    struct irl_value pointer;
    box->node->viewed = irl_value_member(box->stop, &box->value, "Ptr", &pointer);
    if (!box->node->viewed)
        return;
    struct irl_value bucket = irl_value_target(box->stop, &pointer);
    if (irl_box_number(box, "Ptr", 0, 8) == irl_box_number(box, "End", WORD, 8))
        show_end(box);
    else
        irl_box_forward(box, &bucket);
}

static void entry_fields(struct irl_viewer *viewer, struct irl_node *node, irl_rows *into)
{
    const struct irl_entry *entry = node->data;
    IRL_PUSH(viewer->arena, into, {.name = "first", .value = entry->key});
    IRL_PUSH(viewer->arena, into, {.name = "second", .value = entry->value});
}

/** The key's length, the value, and then the key. A set's entries have no value. */
static void open_entry_at(const struct irl_box *box, uint64_t address, struct irl_type *value)
{
    static const struct irl_node_ops ops = {.fields = entry_fields};
    const char *name = irl_type_canonical(value);
    bool is_set = irl_equal(name, "std::nullopt_t") || irl_equal(name, "llvm::EmptyStringSetTag");
    struct irl_llvm_pair pair =
        irl_llvm_pair(NULL, irl_type_builtin(box->stop->modules, IRL_U64), is_set ? NULL : value);
    uint64_t length = 0;
    if (!irl_read_word(box->stop, address, &length) || !pair.size)
        irl_box_reject(box, pair.size ? "it points to no entry"
                                      : "no debug info gives the size of its value");
    struct irl_entry entry = irl_llvm_pair_at(&pair, address);
    entry.key = irl_string_at(box->viewer, address + pair.size, length);
    box->node->ops = &ops;
    box->node->data = irl_arena_copy(box->viewer->arena, &entry, sizeof entry);
    if (is_set)
        irl_box_forward(box, &entry.key);
}

static void open_entry(const struct irl_box *box)
{
    open_entry_at(box, irl_box_address(box), irl_box_argument(box, 0));
}

static void open_string_iterator(const struct irl_box *box)
{
    uint64_t bucket = irl_box_number(box, "Ptr", 0, 8), entry = 0;
    irl_read_word(box->stop, bucket, &entry);
    if (!bucket || entry == END_OF_STRING_MAP)
        show_end(box);
    else
        open_entry_at(box, entry, irl_box_argument(box, 0));
}

// Only in a list of instructions can the end be told: its links are followed by the block, too.
static void open_instruction_iterator(const struct irl_box *box)
{
    struct irl_viewer *viewer = box->viewer;
    box->node->viewed = irl_starts_with(irl_llvm_argument_text(viewer, box->value.type, 0),
                                        "llvm::ilist_detail::node_options<llvm::Instruction,") &&
                        irl_ll_layout(viewer)->usable;
    if (!box->node->viewed)
        return;
    uint64_t link = irl_box_number(box, "NodePtr", 0, 8), block = 0, link_at = 0;
    irl_read_word(box->stop, link + PARENT_AFTER_LINKS, &block);
    irl_llvm_find_links(irl_ll_class(viewer, "Instruction"), NULL, &link_at);
    struct irl_value instruction = irl_ll_pointer(viewer, "Instruction", link ? link - link_at : 0);
    if (link == block + irl_ll_offset(viewer, LL_INSTRUCTIONS))
        show_end(box);
    else
        irl_box_forward(box, &instruction);
}

const struct irl_llvm_view irl_llvm_iterators[] = {
    {"DenseMapIterator", open_map_iterator},
    {"StringMapConstIterator", open_string_iterator},
    {"StringMapEntry", open_entry},
    {"StringMapIterBase", open_string_iterator},
    {"StringMapIterator", open_string_iterator},
    {"ilist_iterator_w_bits", open_instruction_iterator},
    {NULL},
};
