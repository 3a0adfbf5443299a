// Watches: the processor's slots, and which of the accesses that it tells of count as hits.
#include "native.h"

enum { STATUS_LIMIT = 1 << 20 };

static uint64_t watched_value(struct irl_native *native, size_t slot)
{
    uint64_t value = 0;
    irl_native_read(native, native->watches[slot].address, native->watches[slot].size,
                    (uint8_t *)&value);
    return value;
}

void irl_native_read_watched(struct irl_native *native)
{
    IRL_EACH(thread, &native->threads)
        if ((*thread)->news.watch_hits) // that change has yet to be judged
            return;
    for (size_t i = 0; i < IRL_WATCH_SLOTS; i++)
        if (native->watches[i].size)
            native->watchers[i].value = watched_value(native, i);
}

// Each thread has its own debug registers, and takes the new ones as it goes on.
struct irl_error *irl_native_add_watch(struct irl_native *native, struct irl_native_site *site)
{
    const struct irl_site_spec *spec = &site->spec;
    size_t slot = 0;
    while (slot < IRL_WATCH_SLOTS && native->watches[slot].size)
        slot++;
    irl_native_stop_all(native);
    const struct irl_native_thread *thread = irl_native_thread(native, 0);
    if (slot == IRL_WATCH_SLOTS || !thread)
        return irl_fail("the processor can watch no more");
    native->watches[slot] =
        (struct irl_watch){spec->address, spec->size, spec->access != IRL_ACCESS_WRITE};
    native->watches_serial++;
    if (!irl_tracing.set_watches(thread->kernel_id, native->watches)) {
        native->watches[slot].size = 0;
        return irl_fail("cannot watch %#" PRIx64 ": %m", spec->address);
    }
    native->watchers[slot] =
        (struct irl_native_watch){site->site.id, spec->access, watched_value(native, slot)};
    site->site.verified = true;
    return NULL;
}

void irl_native_remove_watch(struct irl_native *native, int site)
{
    for (size_t slot = 0; slot < IRL_WATCH_SLOTS; slot++) {
        if (native->watchers[slot].site != site)
            continue;
        native->watchers[slot].site = 0;
        native->watches[slot].size = 0;
        native->watches_serial++;
        IRL_EACH(thread, &native->threads) {
            (*thread)->news.watch_hits &= ~(1U << slot);
            (*thread)->news.due_hits &= ~(1U << slot);
        }
    }
}

static bool is_asleep(const struct irl_native_thread *thread)
{
    IRL_AUTO_BUF status = {0};
    IRL_AUTO_FREE char *path = irl_format("/proc/%d/status", thread->kernel_id);
    irl_error_destroy(irl_read_file(path, STATUS_LIMIT, &status));
    return strstr(irl_buf_text(&status), "\nState:\tS") != NULL;
}

// Another thread may have made an access that the kernel has yet to tell of. So those that are
// awake are stopped, and again if one has woken and changed the value meanwhile. Each can do that
// once, while another process could go on for ever.
static uint64_t settled_value(struct irl_native *native, size_t slot)
{
    bool held_all = native->holds_all;
    uint64_t value = watched_value(native, slot);
    native->holds_all = true;
    for (size_t round = 1; round < native->threads.count; round++) {
        for (size_t i = 0; i < native->threads.count; i++) {
            struct irl_native_thread *thread = native->threads.at[i];
            if (thread->stop == IRL_RUNS && !thread->is_guest && !is_asleep(thread))
                irl_native_stop_thread(native, thread);
        }
        uint64_t before = value;
        value = watched_value(native, slot);
        if (value == before)
            break;
    }
    native->holds_all = held_all;
    return value;
}

// As in GDB, a write counts if it changes the value, and any other access is taken for a read. Of
// accesses that threads have made at once, the values in between are lost, so each counts.
static void judge_hits(struct irl_native *native, size_t slot)
{
    struct irl_native_watch *watcher = &native->watchers[slot];
    unsigned bit = 1U << slot, accesses = 0;
    uint64_t value = watcher->access == IRL_ACCESS_ANY ? 0 : settled_value(native, slot);
    IRL_EACH(thread, &native->threads)
        accesses += ((*thread)->news.watch_hits & bit) != 0;
    enum irl_access access = value == watcher->value ? IRL_ACCESS_READ : IRL_ACCESS_WRITE;
    bool counts = watcher->access == access || watcher->access == IRL_ACCESS_ANY || accesses > 1;
    watcher->value = value;
    IRL_EACH(thread, &native->threads) {
        if (counts)
            (*thread)->news.due_hits |= (*thread)->news.watch_hits & bit;
        (*thread)->news.watch_hits &= ~bit;
    }
}

void irl_native_take_watch_hits(struct irl_native *native, struct irl_native_thread *thread,
                                struct irl_event *event)
{
    for (size_t slot = 0; slot < IRL_WATCH_SLOTS; slot++) {
        if (!native->watchers[slot].site)
            continue;
        if (thread->news.watch_hits >> slot & 1)
            judge_hits(native, slot);
        if (thread->news.due_hits >> slot & 1)
            irl_event_add_hit(event, native->watchers[slot].site);
    }
    thread->news.watch_hits = thread->news.due_hits = 0;
}
