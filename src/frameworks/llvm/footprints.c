// Most passes change nothing, and to walk a function costs far more than to print it. So what a
// walk has found is kept with its footprint, which is all the memory that it depends on. One read
// tells whether that is still the same.
#include "passes.h"

enum { SLOTS = 31 }; // several threads may be at work

struct footprint {
    uint64_t function, hash;
    irl_ll_ranges ranges;
    bool with_metadata;
    irl_ll_attachment_list attachments;
};

struct footprints {
    struct footprint slots[SLOTS];
};

static void clear(struct footprint *footprint)
{
    free(footprint->ranges.at);
    free(footprint->attachments.at);
    *footprint = (struct footprint){0};
}

static void deinit(void *state)
{
    struct footprints *footprints = state;
    for (size_t i = 0; i < SLOTS; i++)
        clear(&footprints->slots[i]);
}

static struct footprint *slot_for(struct irl_viewer *viewer, uint64_t function)
{
    static const struct irl_state_type type = {sizeof(struct footprints), .deinit = deinit};
    struct footprints *footprints = irl_views_state(viewer->views, &type);
    return &footprints->slots[function % SLOTS];
}

uint64_t irl_ll_last_footprint(struct irl_viewer *viewer, uint64_t function)
{
    const struct footprint *footprint = slot_for(viewer, function);
    return footprint->function == function ? footprint->hash : 0;
}

bool irl_ll_footprint_holds(struct irl_viewer *viewer, uint64_t function)
{
    const struct footprint *footprint = slot_for(viewer, function);
    uint64_t hash;
    return footprint->function == function &&
           irl_hash_ranges(viewer->stop, footprint->ranges.at, footprint->ranges.count, &hash) &&
           hash == footprint->hash;
}

static int compare_ranges(const void *a, const void *b)
{
    return IRL_COMPARE(((const struct irl_range *)a)->start, ((const struct irl_range *)b)->start);
}

static void keep_ranges(struct footprint *footprint, irl_ll_ranges *ranges)
{
    IRL_SORT(ranges, compare_ranges);
    struct irl_range *last = NULL;
    IRL_EACH(range, ranges) {
        if (last && range->start <= last->end) {
            last->end = IRL_MAX(last->end, range->end);
            continue;
        }
        IRL_PUSH(NULL, &footprint->ranges, *range);
        last = &footprint->ranges.at[footprint->ranges.count - 1];
    }
}

const char *irl_ll_function_attachments(struct irl_viewer *viewer, uint64_t function,
                                        bool with_metadata, irl_ll_attachment_list *ret)
{
    struct footprint *footprint = slot_for(viewer, function);
    if (footprint->with_metadata == with_metadata && irl_ll_footprint_holds(viewer, function)) {
        *ret = footprint->attachments;
        return NULL;
    }
    clear(footprint);
    struct irl_ll ll = irl_ll_reader_for(viewer, function, irl_ll_is_value);
    irl_ll_ranges ranges = {0};
    const char *trouble = irl_ll_attachments_and_ranges(&ll, function, with_metadata, ret, &ranges);
    if (trouble || irl_interrupted())
        return trouble;
    keep_ranges(footprint, &ranges);
    IRL_EACH(each, ret)
        IRL_PUSH(NULL, &footprint->attachments, *each);
    footprint->with_metadata = with_metadata;
    if (irl_hash_ranges(viewer->stop, footprint->ranges.at, footprint->ranges.count,
                        &footprint->hash))
        footprint->function = function;
    return NULL;
}
