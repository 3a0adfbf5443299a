// A long common subsequence of two lists of keys.
//
// Myers's greedy search finds the longest, in a time that grows with the square of the number of
// edits. Where there are too many, the keys that each side has just once split the work, as in a
// patience diff. What is still too much is searched a stretch at a time.
#include "irlens/diff.h"

enum { EDIT_LIMIT = 1024 };

// A key that both sides have.
struct item {
    uint64_t key;
    uint32_t position; // in its sequence
    uint32_t twin;     // the other side's item, if each has this key once; or IRL_UNALIGNED
};

struct alignment {
    struct irl_sequence old, new;
    IRL_VEC(struct item) old_items, new_items;
    // Row `d` has, for each diagonal that `d` edits can reach, the furthest old position on it.
    IRL_VEC(int32_t) rows;
};

// Items from `old` up to `old_end`, and likewise.
struct range {
    int32_t old, old_end, new, new_end;
};

static void link_positions(const struct alignment *alignment, uint32_t old, uint32_t new)
{
    alignment->old.partners[old] = new;
    alignment->new.partners[new] = old;
}

static void link_items(const struct alignment *alignment, int32_t old, int32_t new)
{
    link_positions(alignment, alignment->old_items.at[old].position,
                   alignment->new_items.at[new].position);
}

// ---- Myers's search. On diagonal k, the old position is k more than the new. ----

enum { OFF_THE_GRID = -1 };

static int32_t furthest(const struct alignment *alignment, int32_t edits, int32_t diagonal)
{
    if (abs(diagonal) > edits)
        return OFF_THE_GRID;
    return alignment->rows.at[edits * (edits + 1) / 2 + (diagonal + edits) / 2];
}

// The old position just after the last of @p edits, and the diagonal that it came from.
static int32_t after_edit(const struct alignment *alignment, const struct range *range,
                          int32_t edits, int32_t diagonal, int32_t *from)
{
    if (!edits)
        return 0;
    int32_t by_removal = furthest(alignment, edits - 1, diagonal - 1);
    int32_t by_addition = furthest(alignment, edits - 1, diagonal + 1);
    by_removal += by_removal != OFF_THE_GRID;
    if (by_removal > range->old_end - range->old)
        by_removal = OFF_THE_GRID;
    if (by_addition - diagonal > range->new_end - range->new)
        by_addition = OFF_THE_GRID;
    *from = by_removal > by_addition ? diagonal - 1 : diagonal + 1;
    return IRL_MAX(by_removal, by_addition);
}

// Fills rows until one reaches the end of @p range or the limit. Gives that row's best diagonal.
static bool search(struct alignment *alignment, const struct range *range, int32_t *edits,
                   int32_t *best_diagonal)
{
    const struct item *old = alignment->old_items.at + range->old;
    const struct item *new = alignment->new_items.at + range->new;
    int32_t old_count = range->old_end - range->old, new_count = range->new_end - range->new;
    alignment->rows.count = 0;
    for (*edits = 0;; ++*edits) {
        int32_t best = -1;
        for (int32_t diagonal = -*edits, from; diagonal <= *edits; diagonal += 2) {
            int32_t at = after_edit(alignment, range, *edits, diagonal, &from);
            while (at != OFF_THE_GRID && at < old_count && at - diagonal < new_count &&
                   old[at].key == new[at - diagonal].key)
                at++;
            IRL_PUSH(NULL, &alignment->rows, at);
            if (at != OFF_THE_GRID && 2 * at - diagonal > best) {
                best = 2 * at - diagonal;
                *best_diagonal = diagonal;
            }
        }
        if (best == old_count + new_count)
            return true;
        if (*edits == EDIT_LIMIT)
            return false;
    }
}

// Links the items along the path that search() found, and moves @p range past it.
static void follow_path(const struct alignment *alignment, struct range *range, int32_t edits,
                        int32_t diagonal)
{
    struct range whole = *range;
    range->old += furthest(alignment, edits, diagonal);
    range->new += furthest(alignment, edits, diagonal) - diagonal;
    for (int32_t from = 0; edits >= 0; edits--, diagonal = from)
        for (int32_t at = after_edit(alignment, &whole, edits, diagonal, &from);
             at < furthest(alignment, edits, diagonal); at++)
            link_items(alignment, whole.old + at, whole.new + at - diagonal);
}

static void align_in_stretches(struct alignment *alignment, struct range range)
{
    while (range.old < range.old_end && range.new < range.new_end && !irl_interrupted()) {
        int32_t edits, diagonal = 0;
        search(alignment, &range, &edits, &diagonal);
        follow_path(alignment, &range, edits, diagonal);
    }
}

// ---- Splitting at the longest run of twins that is in the same order on both sides ----

static void align_between_twins(struct alignment *alignment, struct range range)
{
    struct run {
        uint32_t twin;
        int32_t last;
    };
    IRL_VEC(struct run) runs = {0}; // the one at i is i + 1 long, and ends as early as it can
    IRL_AUTO_FREE int32_t *previous = irl_alloc((range.old_end + 1) * sizeof *previous);
    for (int32_t i = 0; i < range.old_end; i++) {
        struct run run = {alignment->old_items.at[i].twin, i};
        if (run.twin == IRL_UNALIGNED)
            continue;
        size_t length = IRL_RANK(&runs, twin, run.twin);
        previous[i] = length ? runs.at[length - 1].last : -1;
        if (length == runs.count)
            IRL_PUSH(NULL, &runs, run);
        else
            runs.at[length] = run;
    }
    for (int32_t i = runs.count ? runs.at[runs.count - 1].last : -1; i >= 0; i = previous[i]) {
        int32_t twin = (int32_t)alignment->old_items.at[i].twin;
        link_items(alignment, i, twin);
        align_in_stretches(alignment,
                           (struct range){i + 1, range.old_end, twin + 1, range.new_end});
        range.old_end = i;
        range.new_end = twin;
    }
    align_in_stretches(alignment, range);
    free(runs.at);
}

// ---- Leaving out what needs no search: equal ends, and keys that one side lacks ----

static struct range link_equal_ends(const struct alignment *alignment)
{
    const uint64_t *old = alignment->old.keys, *new = alignment->new.keys;
    struct range range = {0, (int32_t)alignment->old.count, 0, (int32_t)alignment->new.count};
    while (range.old < range.old_end &&
           range.new < range.new_end &&old[range.old] == new[range.new])
        link_positions(alignment, range.old++, range.new ++);
    while (range.old < range.old_end &&
           range.new < range.new_end &&old[range.old_end - 1] == new[range.new_end - 1])
        link_positions(alignment, --range.old_end, --range.new_end);
    return range;
}

static void gather_items(struct alignment *alignment, struct range range)
{
    struct tally {
        uint32_t in_old, in_new, new_item;
    } *tally;
    IRL_AUTO_FREE struct tally *tallies = irl_alloc((range.old_end - range.old) * sizeof *tallies);
    IRL_AUTO_TABLE by_key = {0};
    for (int32_t i = range.old; i < range.old_end; i++) {
        tally = irl_table_get(&by_key, alignment->old.keys[i]);
        if (!tally)
            irl_table_put(&by_key, alignment->old.keys[i], tally = &tallies[i - range.old]);
        tally->in_old++;
    }
    for (int32_t i = range.new; i < range.new_end; i++) {
        tally = irl_table_get(&by_key, alignment->new.keys[i]);
        if (!tally)
            continue;
        tally->in_new++;
        tally->new_item = alignment->new_items.count;
        IRL_PUSH(NULL, &alignment->new_items, {alignment->new.keys[i], i, IRL_UNALIGNED});
    }
    for (int32_t i = range.old; i < range.old_end; i++) {
        tally = irl_table_get(&by_key, alignment->old.keys[i]);
        bool is_unique = tally->in_old == 1 && tally->in_new == 1;
        if (tally->in_new)
            IRL_PUSH(NULL, &alignment->old_items,
                     {alignment->old.keys[i], i, is_unique ? tally->new_item : IRL_UNALIGNED});
    }
}

void irl_align(struct irl_sequence old, struct irl_sequence new)
{
    for (uint32_t i = 0; i < old.count; i++)
        old.partners[i] = IRL_UNALIGNED;
    for (uint32_t i = 0; i < new.count; i++)
        new.partners[i] = IRL_UNALIGNED;
    struct alignment alignment = {old, new};
    struct range range = link_equal_ends(&alignment);
    if (range.old == range.old_end || range.new == range.new_end)
        return;
    gather_items(&alignment, range);
    if (!alignment.old_items.count || !alignment.new_items.count) // then neither has any
        return;
    range = (struct range){0, (int32_t)alignment.old_items.count, 0,
                           (int32_t)alignment.new_items.count};
    int32_t edits, diagonal = 0;
    if (search(&alignment, &range, &edits, &diagonal))
        follow_path(&alignment, &range, edits, diagonal);
    else
        align_between_twins(&alignment, range);
    free(alignment.old_items.at);
    free(alignment.new_items.at);
    free(alignment.rows.at);
}
