// The names of values, and the numbers of those that have none.
#include "ir.h"

#include "irlens/emulator.h"

enum { WORD = 8, ENTRY_KEY = 16 };

static struct irl_llvm_slots *slots_of(struct irl_ll *ll)
{
    struct irl_llvm_slots *slots = &irl_llvm_state(ll->viewer)->slots;
    if (slots->serial != ll->stop->serial || slots->changes != ll->stop->changes) {
        irl_table_deinit(&slots->numbers);
        irl_table_deinit(&slots->done);
        irl_table_deinit(&slots->names);
        slots->serial = ll->stop->serial;
        slots->changes = ll->stop->changes;
    }
    return slots;
}

// Names are in a hash table in the LLVMContextImpl, a class that no header shows. So LLVM's own
// function is interpreted, and the entry that it finds must lead back to the value.
static uint64_t find_entry(struct irl_ll *ll, uint64_t value)
{
    const struct irl_ll_study *study = ll->study;
    struct irl_emulated_call call = {study->get_name_entry, {value}};
    if (!call.function)
        call.function = study->get_name;
    if (!irl_ll_need(ll, LL_NAMES) || irl_emulate(ll->stop, &call))
        return 0;
    uint64_t entry = study->get_name_entry ? call.results[0] : call.results[0] - ENTRY_KEY;
    return irl_ll_word(ll, entry + WORD) == value ? entry : 0;
}

const struct irl_node *irl_ll_name(struct irl_ll *ll, uint64_t value)
{
    if (!irl_ll_get(ll, value, LL_HAS_NAME))
        return NULL;
    struct irl_table *names = &slots_of(ll)->names;
    struct irl_node *name = irl_table_get(names, value);
    if (name)
        return name;
    uint64_t entry = find_entry(ll, value);
    if (entry)
        name = irl_string_at(ll->viewer, entry + ENTRY_KEY, irl_ll_word(ll, entry)).node;
    if (!name || name->trouble)
        return NULL;
    irl_table_put(names, value, name);
    return name;
}

struct counter {
    struct irl_ll *ll;
    struct irl_table *numbers;
    uint64_t next;
};

static void count(struct counter *counter, uint64_t value)
{
    if (irl_ll_get(counter->ll, value, LL_HAS_NAME) || irl_ll_is_void(counter->ll, value))
        return;
    irl_table_put(counter->numbers, value,
                  irl_arena_copy(counter->ll->viewer->arena, &counter->next, sizeof counter->next));
    counter->next++;
}

static void count_list(struct counter *counter, uint64_t owner, enum irl_ll_member list)
{
    irl_addresses values = {0};
    irl_ll_list(counter->ll, owner, list, &values);
    IRL_EACH(value, &values) {
        count(counter, *value);
        if (list == LL_BLOCKS)
            count_list(counter, *value, LL_INSTRUCTIONS);
    }
}

static void count_function(struct counter *counter, uint64_t function)
{
    irl_addresses arguments = irl_ll_arguments(counter->ll, function);
    IRL_EACH(argument, &arguments)
        count(counter, *argument);
    if (!arguments.count)
        counter->next = irl_ll_parameter_count(counter->ll, function);
    count_list(counter, function, LL_BLOCKS);
}

static void count_module(struct counter *counter, uint64_t module)
{
    static const enum irl_ll_member lists[] = {LL_GLOBALS, LL_ALIASES, LL_IFUNCS, LL_FUNCTIONS};
    for (size_t i = 0; i < IRL_COUNT(lists); i++)
        count_list(counter, module, lists[i]);
}

int64_t irl_ll_slot(struct irl_ll *ll, uint64_t value)
{
    struct irl_llvm_slots *slots = slots_of(ll);
    uint64_t owner = irl_ll_parent(ll, value);
    if (irl_ll_is(ll, value, "Instruction"))
        owner = irl_ll_parent(ll, owner);
    const void *outcome = irl_table_get(&slots->done, owner);
    if (owner && !outcome) {
        struct irl_ll counting = *ll;
        struct counter counter = {&counting, &slots->numbers};
        counting.unsettled = NULL;
        (irl_ll_is_global(ll, value) ? count_module : count_function)(&counter, owner);
        outcome = counting.unsettled ? (const void *)counting.unsettled : slots;
        if (!irl_interrupted())
            irl_table_put(&slots->done, owner, (void *)outcome);
    }
    // One value that may or may not have a number puts all the others in doubt.
    if (outcome && outcome != slots && !ll->unsettled)
        ll->unsettled = outcome;
    const uint64_t *number = irl_table_get(&slots->numbers, value);
    return number ? (int64_t)*number : -1;
}
