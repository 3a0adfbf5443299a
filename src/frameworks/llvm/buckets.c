// The live entries of a hash table with open addressing.
#include "buckets.h"

// A table of up to CHECKED buckets is checked against its count at once. A larger one is read only
// as far as it is shown, unless its markers must be found out.
enum { CHECKED = 4096, SIFT_LIMIT = 1 << 20 };

static bool is_live(struct irl_viewer *viewer, const struct irl_buckets *buckets, uint64_t index)
{
    uint64_t bucket = buckets->first + index * buckets->pair.size;
    uint8_t bits;
    if (buckets->used)
        return irl_read(viewer->stop, buckets->used + index / 8, &bits, 1) && bits >> index % 8 & 1;
    if (buckets->is_live)
        return buckets->is_live(viewer, buckets, bucket);
    struct irl_value key = irl_value_at(buckets->pair.first, bucket);
    return !irl_llvm_is_marker(viewer, &key);
}

/** Whether is_live() can be relied on. */
static bool is_trusted(const struct irl_buckets *buckets)
{
    return buckets->used || buckets->is_live || buckets->usual_markers;
}

static void scan(struct irl_viewer *viewer, struct irl_buckets *buckets, uint64_t end,
                 uint64_t wanted)
{
    for (; buckets->scanned < end && buckets->live.count < wanted; buckets->scanned++) {
        uint64_t bucket = buckets->first + buckets->scanned * buckets->pair.size;
        if (buckets->scanned % CHECKED == CHECKED - 1 && irl_interrupted())
            return;
        if (is_live(viewer, buckets, buckets->scanned))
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
            .value = irl_value_trouble(
                viewer->stop,
                irl_invalid(viewer->stop, "the table has fewer entries than its size"))};
    uint64_t bucket = buckets->live.at[index];
    if (buckets->entry)
        return buckets->entry(viewer, buckets, bucket);
    return irl_llvm_pair_at(&buckets->pair, bucket);
}

static void print_unsure(struct irl_printer *printer, struct irl_node *node)
{
    const struct irl_buckets *buckets = node->data;
    irl_printf(printer, "size=%" PRIu64 ", among %s", buckets->entries, node->keyed ? "{" : "[");
    irl_print_list(printer, node, (struct irl_list_style){0});
    irl_print(printer, node->keyed ? "}" : "]");
}

static bool has_sound_counts(struct irl_stop *stop, const struct irl_buckets *buckets)
{
    return buckets->entries + buckets->tombstones <= buckets->count &&
           buckets->count <= INT32_MAX &&
           (!buckets->count || irl_is_readable(stop, buckets->first));
}

static bool has_readable_end(struct irl_stop *stop, const struct irl_buckets *buckets)
{
    uint64_t size = buckets->count * buckets->pair.size;
    return !size || irl_is_readable(stop, buckets->first + size - 1);
}

static bool is_plausible(const struct irl_box *box, const struct irl_buckets *buckets)
{
    uint64_t count = buckets->count, size = buckets->pair.size;
    if (!has_sound_counts(box->stop, buckets))
        irl_box_reject(box, "not a constructed table");
    else if (buckets->entries && !size)
        irl_box_reject(box, "no debug info gives the size of its entries");
    else if (!has_readable_end(box->stop, buckets))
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
    bool trusted = is_trusted(buckets);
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

enum verdict { REFUTED, POSSIBLE, CONFIRMED };

/** @param limit How many buckets to look at. */
static enum verdict judge(struct irl_viewer *viewer, struct irl_buckets *reading, uint64_t limit)
{
    if (!has_sound_counts(viewer->stop, reading) || !has_readable_end(viewer->stop, reading))
        return REFUTED;
    if (reading->count && !reading->pair.size)
        return POSSIBLE;
    scan(viewer, reading, IRL_MIN(reading->count, limit), reading->entries + 1);
    bool whole = reading->scanned == reading->count;
    if (whole && reading->live.count == reading->entries)
        return reading->weak ? POSSIBLE : CONFIRMED;
    if (is_trusted(reading) && (whole || reading->live.count > reading->entries))
        return REFUTED;
    return POSSIBLE;
}

static void keep_best(struct irl_viewer *viewer, irl_readings *readings, uint64_t limit)
{
    enum verdict best = POSSIBLE;
    size_t kept = 0;
    IRL_EACH(reading, readings) {
        enum verdict verdict = judge(viewer, reading, limit);
        if (verdict > best) {
            best = verdict;
            kept = 0;
        }
        if (verdict == best)
            readings->at[kept++] = *reading;
    }
    readings->count = kept;
}

static bool give_the_same(const struct irl_buckets *a, const struct irl_buckets *b)
{
    if (a->entries != b->entries)
        return false;
    if (!a->entries || (a->first == b->first && a->count == b->count && a->used == b->used))
        return true;
    return a->live.count == a->entries && b->live.count == b->entries &&
           memcmp(a->live.at, b->live.at, a->entries * sizeof *a->live.at) == 0;
}

struct irl_buckets irl_box_choose(const struct irl_box *box, irl_readings readings)
{
    keep_best(box->viewer, &readings, CHECKED);
    if (readings.count > 1)
        keep_best(box->viewer, &readings, UINT64_MAX);
    bool agree = readings.count;
    IRL_EACH(reading, &readings)
        agree &= give_the_same(readings.at, reading);
    if (agree)
        return readings.at[0];
    irl_box_unknown(box, (struct irl_fact){.topic = "the members"});
    return (struct irl_buckets){0};
}
