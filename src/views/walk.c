// The scratches of a walk, and its budget.
#include "walk.h"

enum {
    SCRATCH_SIZE = 1 << 20,
    HOME_SIZE = 4 << 20, // what a walk may leave in the stop that it was started at
    MEMORY_LIMIT = 512 << 20,
    LOCAL_PAGES_SIZE = 8 << 20,
    REMOTE_PAGES_SIZE = 256 << 20, // where reading a page again is slow
    INVALID_MARGIN = 100,
};

struct irl_scratch {
    struct irl_viewer *viewer; // `own`, or the walk's home
    struct irl_viewer own;
    size_t pins, size_before;
    uint64_t effort, longest_step;
};

static size_t size_of(const struct irl_scratch *scratch)
{
    return scratch->viewer->arena->total - scratch->size_before;
}

static struct irl_scratch *add_scratch(struct irl_walk *walk)
{
    struct irl_scratch *scratch = irl_alloc(sizeof *scratch);
    struct irl_viewer *home = walk->home;
    if (!walk->pages)
        walk->pages = irl_stop_duplicate(home->stop, NULL);
    irl_viewer_init(&scratch->own, home->views, irl_stop_duplicate(home->stop, walk->pages));
    scratch->own.home = irl_home_viewer(home);
    scratch->own.hex = home->hex;
    scratch->own.depth = home->depth;
    scratch->viewer = &scratch->own;
    IRL_PUSH(NULL, &walk->scratches, scratch);
    return scratch;
}

static void destroy_scratch(struct irl_scratch *scratch)
{
    irl_viewer_deinit(&scratch->own);
    irl_stop_destroy(scratch->own.stop);
    free(scratch);
}

void irl_walk_init(struct irl_walk *walk, struct irl_viewer *viewer)
{
    struct irl_scratch *home = irl_alloc(sizeof *home);
    *home = (struct irl_scratch){.viewer = viewer, .size_before = viewer->arena->total};
    *walk = (struct irl_walk){.viewer = viewer,
                              .home = viewer,
                              .newest = home,
                              .active = home,
                              .step_began = irl_stop_effort(viewer->stop),
                              .effort_left = (int64_t)irl_stop_allowance(viewer->stop)};
    IRL_PUSH(NULL, &walk->scratches, home);
}

void irl_walk_deinit(struct irl_walk *walk)
{
    if (walk->pages)
        irl_views_return_to(walk->home);
    IRL_EACH(scratch, &walk->scratches)
        destroy_scratch(*scratch);
    free(walk->scratches.at);
    irl_stop_destroy(walk->pages);
}

// ---- Steps ----

// Some work is done again in each new scratch, such as numbering the values of a whole function. It
// shows as a long step in one scratch after another, and a scratch is kept until it has paid off.
static bool is_used_up(const struct irl_walk *walk, const struct irl_scratch *scratch)
{
    enum { PAY_OFF = 3 };
    if (scratch->viewer == walk->home)
        return size_of(scratch) > HOME_SIZE;
    uint64_t repeated = IRL_MIN(scratch->longest_step, walk->earlier_longest_step);
    return size_of(scratch) > SCRATCH_SIZE && scratch->effort > PAY_OFF * repeated;
}

static void drop_if_unused(struct irl_walk *walk, struct irl_scratch *scratch)
{
    if (scratch->pins || scratch == walk->newest || scratch == walk->active ||
        scratch->viewer == walk->home)
        return;
    size_t index = walk->scratches.count - 1;
    while (walk->scratches.at[index] != scratch)
        index--;
    IRL_REMOVE(&walk->scratches, index);
    walk->inactive_size -= size_of(scratch);
    destroy_scratch(scratch);
}

static void limit_pages(struct irl_stop *pages)
{
    if (pages->arena.total <= (pages->target->remote ? REMOTE_PAGES_SIZE : LOCAL_PAGES_SIZE))
        return;
    irl_stop_forget(pages);
    irl_arena_deinit(&pages->arena);
}

static uint64_t effort_of_step(const struct irl_walk *walk)
{
    return irl_stop_effort(walk->viewer->stop) - walk->step_began;
}

// @param pinned The scratch that the step needs, or NULL if any will do.
static void begin_step(struct irl_walk *walk, struct irl_scratch *pinned)
{
    struct irl_scratch *last = walk->active, *newest = walk->newest;
    uint64_t effort = effort_of_step(walk);
    last->effort += effort;
    last->longest_step = IRL_MAX(last->longest_step, effort);
    walk->effort_left -= (int64_t)effort;
    if (!pinned && is_used_up(walk, newest)) {
        walk->earlier_longest_step = newest->longest_step;
        walk->newest = add_scratch(walk);
    }
    walk->active = pinned ? pinned : walk->newest;
    walk->viewer = walk->active->viewer;
    walk->step_began = irl_stop_effort(walk->viewer->stop);
    walk->inactive_size += size_of(last) - size_of(walk->active);
    if (newest != last)
        drop_if_unused(walk, newest);
    drop_if_unused(walk, last);
    if (walk->pages)
        limit_pages(walk->pages);
}

// ---- Holding ----

struct irl_held irl_walk_pin(struct irl_walk *walk, const void *data, size_t size)
{
    walk->active->pins++;
    return (struct irl_held){.scratch = walk->active,
                             .data = irl_arena_copy(walk->viewer->arena, data, size),
                             .is_pinned = true};
}

void *irl_walk_unpin(struct irl_walk *walk, const struct irl_held *held)
{
    begin_step(walk, held->scratch);
    held->scratch->pins--;
    return held->data;
}

struct irl_node *irl_walk_unpin_list(struct irl_walk *walk, const struct irl_held *held,
                                     struct irl_node *list)
{
    struct irl_node *again = NULL;
    if (list->ops->reopen) {
        begin_step(walk, NULL);
        again = list->ops->reopen(walk->viewer, list);
    }
    if (!again) {
        irl_walk_unpin(walk, held);
        return list;
    }
    held->scratch->pins--;
    drop_if_unused(walk, held->scratch);
    return again;
}

// Such as that of an array whose length is known only at run time.
static bool is_type_of_scratch(const struct irl_walk *walk, const struct irl_type *type)
{
    for (; type && walk->viewer != walk->home; type = type->target)
        if (irl_arena_holds(walk->viewer->arena, type))
            return true;
    return false;
}

// A number or a pointer that was worked out, and is in no register that could be set.
static bool is_loose_word(const struct irl_value *value)
{
    const struct irl_place *place = &value->place;
    if (!place->bytes || place->absent || place->pointee || place->thread || place->address ||
        value->bit_size || irl_value_kind(value) == IRL_TYPE_TEXT)
        return false;
    uint64_t size = irl_type_strip(value->type)->size;
    return size && size <= sizeof(uint64_t) && size <= place->size;
}

struct irl_held irl_walk_hold(struct irl_walk *walk, const struct irl_value *value)
{
    if (value->node || value->place.trouble || is_type_of_scratch(walk, value->type))
        return irl_walk_pin(walk, value, sizeof *value);
    uint64_t word = 0;
    bool in_memory = irl_value_in_memory(value);
    if (in_memory)
        word = value->place.address;
    else if (is_loose_word(value))
        memcpy(&word, value->place.bytes, IRL_MIN(value->place.size, sizeof word));
    else
        return irl_walk_pin(walk, value, sizeof *value);
    return (struct irl_held){.type = value->type,
                             .word = word,
                             .bit_offset = value->bit_offset,
                             .bit_size = value->bit_size,
                             .is_address = in_memory,
                             .raw = value->raw};
}

struct irl_value irl_held_value(struct irl_viewer *viewer, const struct irl_held *held)
{
    struct irl_value value;
    if (held->is_address)
        value = irl_value_at(held->type, held->word);
    else
        value = irl_value_from_bits(viewer->stop, held->type, held->word);
    value.bit_offset = held->bit_offset;
    value.bit_size = held->bit_size;
    value.raw = held->raw;
    return value;
}

struct irl_value irl_walk_take(struct irl_walk *walk, const struct irl_held *held)
{
    if (held->is_pinned)
        return *(struct irl_value *)irl_walk_unpin(walk, held);
    begin_step(walk, NULL);
    return irl_held_value(walk->viewer, held);
}

// A short container pins nothing. A long one is returned to only so many times, since a framework
// keeps what it knows for one scratch at a time.
uint64_t irl_walk_batch(uint64_t count)
{
    enum { SMALLEST = 256, LARGEST = 1 << 15, RETURNS = 64 };
    return IRL_MIN(IRL_MAX(count / RETURNS, SMALLEST), LARGEST);
}

// A large block of an arena takes memory only as it is written.
void *irl_walk_keep(struct irl_arena *arena, void *block, size_t size)
{
    enum { CHUNK = 1 << 20 };
    char *kept = irl_arena_alloc(arena, size);
    while (size) {
        size_t chunk = IRL_MIN(size, CHUNK);
        size -= chunk;
        memcpy(kept + size, (char *)block + size, chunk);
        block = irl_realloc(block, size);
    }
    free(block);
    return kept;
}

// ---- The budget ----

static bool is_corrupt(const struct irl_walk *walk)
{
    return walk->invalid > walk->sound + INVALID_MARGIN;
}

void irl_walk_count(struct irl_walk *walk, const struct irl_node *node)
{
    walk->invalid += irl_is_invalid(walk->viewer->stop, node->trouble);
    bool sound = irl_node_is_ir(node) || (node->custom && !node->trouble);
    walk->sound += sound;
    if (sound && !is_corrupt(walk) && !irl_stop_is_full(walk->home->stop))
        walk->effort_left = (int64_t)(irl_stop_allowance(walk->home->stop) + effort_of_step(walk));
}

const char *irl_walk_obstacle(const struct irl_walk *walk)
{
    if (walk->inactive_size + size_of(walk->active) + walk->own_size > MEMORY_LIMIT)
        return "it takes more than 512 MiB of memory";
    if ((int64_t)effort_of_step(walk) <= walk->effort_left)
        return NULL;
    if (is_corrupt(walk))
        return "too many values are invalid";
    if (irl_stop_is_full(walk->home->stop))
        return "this stop has used up its memory; a step frees it";
    return "there are too many plain values";
}

bool irl_walk_may_go_on(const struct irl_walk *walk)
{
    return !irl_walk_obstacle(walk) && !irl_interrupted();
}
