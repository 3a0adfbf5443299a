// Iterators, and the entries that a loop over a table gives.
#include "buckets.h"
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
    if (!pair.size || !irl_read_word(box->stop, address, &length) ||
        !irl_llvm_is_string_entry(box->stop, address, pair.size))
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
    // With assertions it may start with the address of its map's epoch, and a copy of that.
    uint64_t epoch = 0, entry = 0;
    bool has_epoch = !irl_type_field(box->value.type, "Ptr") && irl_llvm_epochs(box->viewer).last &&
                     irl_read_word(box->stop, irl_box_bytes(box, 0, WORD), &epoch) &&
                     epoch <= UINT32_MAX && epoch == irl_box_bytes(box, WORD, WORD);
    uint64_t bucket = irl_box_number(box, "Ptr", has_epoch ? 2 * WORD : 0, WORD);
    irl_read_word(box->stop, bucket, &entry);
    if (!bucket || entry == END_OF_STRING_MAP)
        show_end(box);
    else
        open_entry_at(box, entry, irl_box_argument(box, 0));
}

/** The block whose list of instructions has its head at @p link, or 0. */
static uint64_t block_that_ends_at(struct irl_viewer *viewer, uint64_t link)
{
    // Such a head is followed by its block, as an instruction's links are.
    uint64_t block = 0;
    irl_read_word(viewer->stop, link + PARENT_AFTER_LINKS, &block);
    struct irl_ll ll = irl_ll_reader_for(viewer, block, irl_ll_is_value);
    if (!irl_ll_is(&ll, block, "BasicBlock"))
        return 0;
    if (irl_ll_is_empty(&ll, block, LL_INSTRUCTIONS))
        return irl_ll_word(&ll, link + WORD) == link ? block : 0;
    return irl_ll_address(&ll, block, LL_INSTRUCTIONS) == link ? block : 0;
}

// Only in a list of instructions can the end be told: its links are inside a block.
static void open_instruction_iterator(const struct irl_box *box)
{
    struct irl_viewer *viewer = box->viewer;
    box->node->viewed = irl_starts_with(irl_llvm_argument_text(viewer, box->value.type, 0),
                                        "llvm::ilist_detail::node_options<llvm::Instruction,");
    if (!box->node->viewed)
        return;
    uint64_t link = irl_box_number(box, "NodePtr", 0, 8);
    uint64_t block = block_that_ends_at(viewer, link);
    uint64_t instruction = block ? 0 : irl_ll_value_at_link(viewer, link, "Instruction");
    struct irl_value shown = irl_ll_pointer(viewer, "Instruction", instruction);
    if (block)
        show_end(box);
    else if (instruction || !link)
        irl_box_forward(box, &shown);
    else
        irl_box_reject(box, "it points to no instruction");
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
