// The names of values, and the numbers of those that have none.
#include "ir.h"

// Names are in a DenseMap from Value * in the LLVMContextImpl, a class that no header shows. It is
// the table among the first SEARCHED bytes in which a value leads to an entry that leads back.
enum { SEARCHED = 4096, WORD = 8, BUCKET_SIZE = 16, ENTRY_SIZE = 16, PROBE_LIMIT = 4096 };

static uint64_t entry_in(struct irl_stop *stop, uint64_t map, uint64_t value, bool hashed)
{
    struct {
        uint64_t first;
        uint32_t entries, tombstones, count;
    } table;
    if (!irl_read(stop, map, &table, 20) || !table.entries || table.entries >= table.count ||
        table.count & (table.count - 1))
        return 0;
    uint32_t at = (uint32_t)value >> 4 ^ (uint32_t)value >> 9;
    uint32_t limit = hashed ? IRL_MIN(table.count, PROBE_LIMIT) : table.count;
    for (uint32_t step = 1; step <= limit && !irl_interrupted(); at += hashed ? step : 1, step++) {
        uint64_t bucket[2], owner;
        uint64_t address = table.first + (uint64_t)(at & (table.count - 1)) * BUCKET_SIZE;
        if (!irl_read(stop, address, bucket, sizeof bucket))
            return 0;
        if (bucket[0] == value)
            return irl_read_word(stop, bucket[1] + WORD, &owner) && owner == value ? bucket[1] : 0;
    }
    return 0;
}

static uint64_t find_entry(struct irl_viewer *viewer, uint64_t value)
{
    struct irl_ll_layout *layout = irl_ll_layout(viewer);
    uint64_t type = irl_ll_get(viewer, value, LL_TYPE), impl = 0;
    irl_read_word(viewer->stop, irl_ll_get(viewer, type, LL_TYPE_CONTEXT), &impl);
    uint64_t first = layout->names_at ? layout->names_at : WORD;
    uint64_t last = layout->names_at ? layout->names_at : SEARCHED;
    // The second round does without the hash function, which another version may change.
    for (int round = 0; round < 2; round++)
        for (uint64_t at = first, entry; at <= last; at += WORD)
            if ((entry = entry_in(viewer->stop, impl + at, value, !round))) {
                layout->names_at = at;
                return entry;
            }
    return 0;
}

const struct irl_node *irl_ll_name(struct irl_viewer *viewer, uint64_t value)
{
    uint64_t entry = irl_ll_get(viewer, value, LL_HAS_NAME) ? find_entry(viewer, value) : 0, length;
    if (!entry || !irl_read_word(viewer->stop, entry, &length))
        return NULL;
    const struct irl_node *name = irl_string_at(viewer, entry + ENTRY_SIZE, length).node;
    return name->trouble ? NULL : name;
}

struct counter {
    struct irl_viewer *viewer;
    struct irl_table *numbers;
    uint64_t next;
};

static void count(struct counter *counter, uint64_t value)
{
    if (irl_ll_get(counter->viewer, value, LL_HAS_NAME) || irl_ll_is_void(counter->viewer, value))
        return;
    irl_table_put(counter->numbers, value,
                  irl_arena_copy(counter->viewer->arena, &counter->next, sizeof counter->next));
    counter->next++;
}

static void count_list(struct counter *counter, uint64_t owner, enum irl_ll_member list)
{
    irl_addresses values = {0};
    irl_ll_list(counter->viewer, owner, list, &values);
    IRL_EACH(value, &values) {
        count(counter, *value);
        if (list == LL_BLOCKS)
            count_list(counter, *value, LL_INSTRUCTIONS);
    }
}

static void count_function(struct counter *counter, uint64_t function)
{
    irl_addresses arguments = irl_ll_arguments(counter->viewer, function);
    IRL_EACH(argument, &arguments)
        count(counter, *argument);
    if (!arguments.count)
        counter->next = irl_ll_get(counter->viewer, function, LL_ARGUMENT_COUNT);
    count_list(counter, function, LL_BLOCKS);
}

static void count_module(struct counter *counter, uint64_t module)
{
    static const enum irl_ll_member lists[] = {LL_GLOBALS, LL_ALIASES, LL_IFUNCS, LL_FUNCTIONS};
    for (size_t i = 0; i < IRL_COUNT(lists); i++)
        count_list(counter, module, lists[i]);
}

int64_t irl_ll_slot(struct irl_viewer *viewer, uint64_t value)
{
    struct irl_llvm_slots *slots = &irl_llvm_state(viewer)->slots;
    if (slots->serial != viewer->stop->serial || slots->changes != viewer->stop->changes) {
        irl_table_deinit(&slots->numbers);
        irl_table_deinit(&slots->done);
        slots->serial = viewer->stop->serial;
        slots->changes = viewer->stop->changes;
    }
    uint64_t owner = irl_ll_parent(viewer, value);
    if (irl_ll_is(viewer, value, "Instruction"))
        owner = irl_ll_parent(viewer, owner);
    if (owner && !irl_table_get(&slots->done, owner)) {
        struct counter counter = {viewer, &slots->numbers};
        (irl_ll_is_global(viewer, value) ? count_module : count_function)(&counter, owner);
        if (!irl_interrupted())
            irl_table_put(&slots->done, owner, slots);
    }
    const uint64_t *number = irl_table_get(&slots->numbers, value);
    return number ? (int64_t)*number : -1;
}
