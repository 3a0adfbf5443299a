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
    size_t span_count = 0, taken = 0, size = 0;
    while (taken < count && span_count < SPAN_LIMIT) {
        uint64_t start = ranges[taken].start, end = ranges[taken].end;
        while (++taken < count && ranges[taken].start - end <= GAP_LIMIT)
            end = ranges[taken].end;
        // NOLINTNEXTLINE(performance-no-int-to-ptr): an address in another process
        spans[span_count++] = (struct iovec){(void *)start, end - start};
        size += end - start;
    }
    IRL_AUTO_FREE uint8_t *bytes = irl_alloc(size);
    if (process_vm_readv(pid, &(struct iovec){bytes, size}, 1, spans, span_count, 0) !=
        (ssize_t)size)
        return 0;
    const struct iovec *span = spans;
    const uint8_t *span_bytes = bytes;
    for (const struct irl_range *range = ranges; range < ranges + taken; range++) {
        if (range->start >= (uintptr_t)span->iov_base + span->iov_len)
            span_bytes += span++->iov_len;
        *hash = irl_hash(*hash, span_bytes + (range->start - (uintptr_t)span->iov_base),
                         range->end - range->start);
    }
    return taken;
}

bool irl_hash_ranges(struct irl_stop *stop, const struct irl_range *ranges, size_t count,
                     uint64_t *ret)
{
    *ret = 0;
    for (size_t done = 0, more; done < count; done += more) {
        more = stop->target->direct
                   ? hash_some(stop->target->engine->pid, ranges + done, count - done, ret)
                   : 0;
        if (!more)
            return false;
    }
    return true;
}
