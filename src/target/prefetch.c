// A hook or a condition reads much the same pages at each hit, and one system call for all of them
// costs a quarter as much as one for each. So they are fetched together when the first is needed.
#include "internal.h"

#include <sys/uio.h>

enum { PAGE_LIMIT = 1024, HABIT_LIMIT = 1024 }; // the first is the most that one call takes

struct irl_prefetch {
    struct irl_table habits; // the pages that the last stop of each kind has read, by that kind

    // Of the latest stop:
    uint64_t kind;
    irl_addresses *habit;
    irl_addresses read;
    bool has_fetched;
    struct irl_table fetched; // places in `room`, by address
    uint8_t *room;            // with a page to spare, since a copy is quickest to the start of one
};

static void forget_habits(struct irl_prefetch *prefetch)
{
    for (size_t i = 0; i < prefetch->habits.capacity; i++) {
        irl_addresses *habit = prefetch->habits.slots[i].value;
        if (habit)
            free(habit->at);
        free(habit);
    }
    irl_table_deinit(&prefetch->habits);
    prefetch->habit = NULL;
}

void irl_prefetch_destroy(struct irl_prefetch *prefetch)
{
    if (!prefetch)
        return;
    forget_habits(prefetch);
    irl_table_deinit(&prefetch->fetched);
    free(prefetch->read.at);
    free(prefetch->room);
    free(prefetch);
}

static void keep_habit(struct irl_prefetch *prefetch)
{
    if (prefetch->habit) {
        irl_addresses older = *prefetch->habit;
        *prefetch->habit = prefetch->read;
        prefetch->read = older;
    }
    prefetch->read.count = 0;
    if (prefetch->habits.count >= HABIT_LIMIT)
        forget_habits(prefetch);
}

void irl_stop_is_like(struct irl_stop *stop, uint64_t kind)
{
    struct irl_target *target = stop->target;
    if (!target->direct)
        return;
    if (!target->prefetch) {
        target->prefetch = irl_alloc(sizeof *target->prefetch);
        target->prefetch->room = irl_alloc((size_t)(PAGE_LIMIT + 1) * IRL_PAGE_SIZE);
    }
    struct irl_prefetch *prefetch = stop->prefetch = target->prefetch;
    keep_habit(prefetch);
    prefetch->kind = kind;
    prefetch->habit = irl_table_get(&prefetch->habits, kind);
    if (!prefetch->habit)
        irl_table_put(&prefetch->habits, kind, prefetch->habit = irl_alloc(sizeof(irl_addresses)));
    prefetch->has_fetched = false;
    irl_table_deinit(&prefetch->fetched);
}

void irl_prefetch_again(struct irl_stop *stop)
{
    if (stop->prefetch)
        irl_stop_is_like(stop, irl_hash(stop->prefetch->kind, "", 0));
}

// The call ends at the first page that has gone since. The rest are then read as they are needed.
static void fetch(struct irl_prefetch *prefetch, pid_t pid)
{
    const irl_addresses *pages = prefetch->habit;
    uint8_t *room = prefetch->room + -(uintptr_t)prefetch->room % IRL_PAGE_SIZE;
    struct iovec there[PAGE_LIMIT], here = {room, pages->count * IRL_PAGE_SIZE};
    for (size_t i = 0; i < pages->count; i++)
        // NOLINTNEXTLINE(performance-no-int-to-ptr): an address in another process
        there[i] = (struct iovec){(void *)pages->at[i], IRL_PAGE_SIZE};
    ssize_t got = pages->count ? process_vm_readv(pid, &here, 1, there, pages->count, 0) : 0;
    for (ssize_t i = 0; i < got / IRL_PAGE_SIZE; i++)
        irl_table_put(&prefetch->fetched, pages->at[i], room + i * IRL_PAGE_SIZE);
    prefetch->has_fetched = true;
}

uint8_t *irl_prefetched_page(struct irl_stop *stop, uint64_t start)
{
    if (!stop->prefetch)
        return NULL;
    if (!stop->prefetch->has_fetched)
        fetch(stop->prefetch, stop->target->engine->pid);
    return irl_table_get(&stop->prefetch->fetched, start);
}

void irl_prefetch_note(struct irl_stop *stop, uint64_t start)
{
    if (stop->prefetch && stop->prefetch->read.count < PAGE_LIMIT)
        IRL_PUSH(NULL, &stop->prefetch->read, start);
}
