// Many small ranges of memory, read at once. That costs a fraction of the pages that they are in.
#include "internal.h"

#include <sys/uio.h>

enum {
    SPAN_LIMIT = 1024, // the most that one system call takes
    GAP_LIMIT = 1024,  // fewer bytes cost less than another span, and hold no page of their own
};

// Ranges that lie close together are read as one span. @return how many ranges it has hashed.
static size_t hash_some(pid_t pid, const struct irl_range *ranges, size_t count, uint64_t *hash)
{
    struct iovec spans[SPAN_LIMIT];
    size_t range_ends[SPAN_LIMIT]; // for each span, the index after that of its last range
    size_t span_count = 0, taken = 0, size = 0;
    while (taken < count && span_count < SPAN_LIMIT) {
        uint64_t start = ranges[taken].start, end = ranges[taken].end;
        for (taken++; taken < count && ranges[taken].start - end <= GAP_LIMIT; taken++)
            end = ranges[taken].end;
        range_ends[span_count] = taken;
        // NOLINTNEXTLINE(performance-no-int-to-ptr): an address in another process
        spans[span_count++] = (struct iovec){(void *)start, end - start};
        size += end - start;
    }
    IRL_AUTO_FREE uint8_t *bytes = irl_alloc(size);
    if (process_vm_readv(pid, &(struct iovec){bytes, size}, 1, spans, span_count, 0) !=
        (ssize_t)size)
        return 0;
    const uint8_t *span_bytes = bytes;
    for (size_t span = 0, i = 0; span < span_count; span_bytes += spans[span++].iov_len)
        for (; i < range_ends[span]; i++)
            *hash =
                irl_hash(*hash, span_bytes + (ranges[i].start - (uintptr_t)spans[span].iov_base),
                         ranges[i].end - ranges[i].start);
    return taken;
}

bool irl_hash_ranges(struct irl_stop *stop, const struct irl_range *ranges, size_t count,
                     uint64_t *ret)
{
    *ret = 0;
    if (!stop->target->direct)
        return false;
    for (size_t done = 0, more; done < count; done += more) {
        more = hash_some(stop->target->engine->pid, ranges + done, count - done, ret);
        if (!more)
            return false;
    }
    return true;
}
