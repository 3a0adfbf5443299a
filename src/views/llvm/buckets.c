// The live entries of a hash table with open addressing.
#include "llvm.h"

// A table of up to CHECKED buckets is checked against its count at once. A larger one is read only
// as far as it is shown, unless its markers must be found out.
enum { CHECKED = 4096, SIFT_LIMIT = 1 << 20 };

static bool has_live_key(struct irl_viewer *viewer, const struct irl_buckets *buckets,
                         uint64_t bucket)
{
    struct irl_value key = irl_value_at(buckets->pair.first, bucket);
    return !irl_llvm_is_marker(viewer, &key);
}

static void scan(struct irl_viewer *viewer, struct irl_buckets *buckets, uint64_t end,
                 uint64_t wanted)
{
    for (; buckets->scanned < end && buckets->live.count < wanted; buckets->scanned++) {
        uint64_t bucket = buckets->first + buckets->scanned * buckets->pair.size;
        if (buckets->scanned % CHECKED == CHECKED - 1 && irl_interrupted())
            return;
        if ((buckets->is_live ? buckets->is_live : has_live_key)(viewer, buckets, bucket))
            IRL_PUSH(viewer->arena, &buckets->live, bucket);
    }
}

static struct irl_entry bucket_element(struct irl_viewer *viewer, struct irl_node *node,
                                       uint64_t index)
{
    struct irl_buckets *buckets = node->data;
    scan(viewer, buckets, buckets->count, index + 1);
    if (index >= buckets->live.count)
        return (struct irl_entry){
            .value = irl_value_trouble(viewer->stop,
                                       "<invalid: the table has fewer entries than its size>")};
    uint64_t bucket = buckets->live.at[index];
    return buckets->entry ? buckets->entry(viewer, buckets, bucket)
                          : irl_llvm_pair_at(&buckets->pair, bucket);
}

static void print_unsure(struct irl_printer *printer, struct irl_node *node)
{
    const struct irl_buckets *buckets = node->data;
    irl_printf(printer, "size=%" PRIu64 ", among %s", buckets->entries, node->keyed ? "{" : "[");
    irl_print_list(printer, node, (struct irl_list_style){0});
    irl_print(printer, node->keyed ? "}" : "]");
}

static bool is_plausible(const struct irl_box *box, const struct irl_buckets *buckets)
{
    uint64_t count = buckets->count, size = buckets->pair.size;
    if (buckets->entries + buckets->tombstones > count || count > INT32_MAX ||
        (count && !irl_is_readable(box->stop, buckets->first)))
        irl_box_reject(box, "not a constructed table");
    else if (buckets->entries && !size)
        irl_box_reject(box, "no debug info gives the size of its entries");
    else if (count && size && !irl_is_readable(box->stop, buckets->first + count * size - 1))
        irl_box_reject(box, "%" PRIu64 " buckets reach past readable memory", count);
    return !box->node->trouble;
}

void irl_box_set_buckets(const struct irl_box *box, struct irl_buckets given)
{
    static const struct irl_node_ops ops = {.element = bucket_element},
                                     unsure_ops = {.print = print_unsure,
                                                   .element = bucket_element};
    struct irl_node *node = box->node;
    struct irl_buckets *buckets = irl_arena_copy(box->viewer->arena, &given, sizeof given);
    node->ops = &ops;
    node->data = buckets;
    node->count = given.entries;
    if (!is_plausible(box, buckets) || !given.entries)
        return;
    bool trusted = given.is_live || given.usual_markers;
    scan(box->viewer, buckets, IRL_MIN(given.count, trusted ? CHECKED : SIFT_LIMIT), UINT64_MAX);
    bool whole = buckets->scanned == given.count;
    if (whole ? buckets->live.count == given.entries
              : trusted && buckets->live.count <= given.entries)
        return;
    if (!trusted && !whole) {
        irl_box_reject(box, "more than %d buckets, with markers of its own", SIFT_LIMIT);
        return;
    }
    if (!trusted)
        irl_llvm_sift(box->viewer, buckets);
    uint64_t extra = buckets->live.count - given.entries;
    if (extra > (trusted ? 0 : 2)) {
        irl_box_reject(box, "its size is %" PRIu64 ", but its buckets hold %zu", given.entries,
                       buckets->live.count);
    } else if (extra) {
        node->ops = &unsure_ops;
        node->count = buckets->live.count;
        node->note = "not all of these are entries: only the code of its DenseMapInfo tells "
                     "which keys mark an erased or empty bucket";
    }
}
