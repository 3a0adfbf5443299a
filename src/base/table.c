// Open-addressing tables and sets with 64-bit keys.
#include "irlens/base.h"

enum { FIRST_CAPACITY = 16 };

// Folds a wide product, as wyhash does. The constants are the fractions of pi and the golden ratio.
static uint64_t mix(uint64_t x)
{
    __uint128_t product = (__uint128_t)(x ^ 0x243f6a8885a308d3) * 0x9e3779b97f4a7c15;
    return (uint64_t)product ^ (uint64_t)(product >> 64);
}

uint64_t irl_hash(uint64_t seed, const void *data, size_t size)
{
    const char *bytes = data;
    uint64_t hash = mix(seed) + size;
    for (size_t done = 0; done < size; done += 8) {
        uint64_t word = 0;
        if (size - done >= 8)
            memcpy(&word, bytes + done, 8);
        else
            memcpy(&word, bytes + done, size - done);
        hash = mix(mix(hash) ^ word);
    }
    return hash;
}

uint64_t irl_hash_text(const char *text)
{
    return irl_hash(0, text, strlen(text));
}

static struct irl_table_slot *slot_for(const struct irl_table *table, uint64_t key)
{
    size_t mask = table->capacity - 1, i = mix(key) & mask;
    while (table->slots[i].value && table->slots[i].key != key)
        i = (i + 1) & mask;
    return &table->slots[i];
}

void *irl_table_get(const struct irl_table *table, uint64_t key)
{
    return table->count ? slot_for(table, key)->value : NULL;
}

static void grow(struct irl_table *table)
{
    struct irl_table old = *table;
    table->capacity = IRL_MAX(old.capacity * 2, FIRST_CAPACITY);
    table->slots = irl_alloc(table->capacity * sizeof *table->slots);
    for (size_t i = 0; i < old.capacity; i++)
        if (old.slots[i].value)
            *slot_for(table, old.slots[i].key) = old.slots[i];
    free(old.slots);
}

void irl_table_put(struct irl_table *table, uint64_t key, void *value)
{
    if (table->count * 3 >= table->capacity * 2)
        grow(table);
    struct irl_table_slot *slot = slot_for(table, key);
    table->count += !slot->value;
    *slot = (struct irl_table_slot){key, value};
}

void irl_table_deinit(struct irl_table *table)
{
    free(table->slots);
    *table = (struct irl_table){0};
}

const char *irl_unique_name(struct irl_arena *arena, struct irl_table *taken, const char *name)
{
    uint64_t key = irl_hash_text(name);
    size_t *uses = irl_table_get(taken, key);
    if (!uses)
        irl_table_put(taken, key, uses = IRL_NEW(arena, size_t));
    return ++*uses == 1 ? name : irl_arena_format(arena, "%s#%zu", name, *uses);
}

// Where @p key is, or else the empty slot where it belongs.
static size_t place_in_set(const struct irl_set *set, uint64_t key)
{
    size_t mask = set->capacity - 1, i = mix(key) & mask;
    while (set->slots[i] && set->slots[i] != key)
        i = (i + 1) & mask;
    return i;
}

bool irl_set_has(const struct irl_set *set, uint64_t key)
{
    return set->count && set->slots[place_in_set(set, key)];
}

static void grow_set(struct irl_set *set)
{
    struct irl_set old = *set;
    set->capacity = IRL_MAX(old.capacity * 2, FIRST_CAPACITY);
    set->slots = irl_alloc(set->capacity * sizeof *set->slots);
    for (size_t i = 0; i < old.capacity; i++)
        if (old.slots[i])
            set->slots[place_in_set(set, old.slots[i])] = old.slots[i];
    free(old.slots);
}

bool irl_set_add(struct irl_set *set, uint64_t key)
{
    if (set->count * 3 >= set->capacity * 2)
        grow_set(set);
    uint64_t *slot = &set->slots[place_in_set(set, key)];
    if (*slot)
        return false;
    *slot = key;
    set->count++;
    return true;
}

void irl_set_remove(struct irl_set *set, uint64_t key)
{
    if (!irl_set_has(set, key))
        return;
    size_t mask = set->capacity - 1, gap = place_in_set(set, key);
    set->slots[gap] = 0;
    set->count--;
    // A search stops at the gap, so the keys that follow it are placed again.
    for (size_t i = (gap + 1) & mask; set->slots[i]; i = (i + 1) & mask) {
        uint64_t moved = set->slots[i];
        set->slots[i] = 0;
        set->slots[place_in_set(set, moved)] = moved;
    }
}

void irl_set_deinit(struct irl_set *set)
{
    free(set->slots);
    *set = (struct irl_set){0};
}
