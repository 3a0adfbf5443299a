// Telling which value of a new text is which of the old, and giving it its old name.
//
// A new line that has the shape of an old one, and uses the twins of what that uses, defines the
// twins of what that defines. This follows the flow of data from the top, wherever lines have moved
// to. Where a line has changed, the flow is picked up again from an alignment of the lines.
#include "diff_text.h"

#include <ctype.h>

// The old lines that share a key, in their order.
struct candidate {
    uint32_t line;
    struct candidate *next;
};

struct matching {
    struct irl_diff_text *old, *new;
    struct irl_table candidates;
    uint32_t *old_twins, *new_twins; // of lines
};

static struct irl_diff_mention *mentions_of(const struct irl_diff_text *text, uint32_t line)
{
    return text->mentions.at + text->lines.at[line].first_mention;
}

static uint64_t mix(uint64_t hash, uint64_t word)
{
    return irl_hash(hash, &word, sizeof word);
}

// A line that uses no local value is known by the old line that it is in. 0 if there is no key.
static uint64_t flow_key(const struct matching *matching, const struct irl_diff_text *text,
                         uint32_t index)
{
    const struct irl_diff_line *line = &text->lines.at[index];
    bool is_old = text == matching->old, uses_local = false;
    uint64_t key = line->shape;
    for (uint32_t i = 0; i < line->mention_count; i++) {
        const struct irl_diff_value *value = mentions_of(text, index)[i].value;
        if (value->first_line == index)
            continue;
        if (!is_old && !value->twin)
            return 0;
        key = mix(key + i, (uintptr_t)(is_old ? value : value->twin));
        uses_local |= value->function != IRL_UNALIGNED;
    }
    if (uses_local || line->parent == IRL_UNALIGNED)
        return key;
    uint32_t parent = is_old ? line->parent : matching->new_twins[line->parent];
    return parent == IRL_UNALIGNED ? 0 : mix(key, parent);
}

// Stands for the lines of one shape that use an old value in one place.
static uint64_t use_key(uint64_t shape, uint32_t place, const struct irl_diff_value *value)
{
    return mix(~shape + place, (uintptr_t)value);
}

static void add_candidate(struct matching *matching, uint64_t key, uint32_t line)
{
    struct candidate *candidate = IRL_NEW(matching->old->arena, struct candidate);
    *candidate = (struct candidate){line, irl_table_get(&matching->candidates, key)};
    irl_table_put(&matching->candidates, key, candidate);
}

// The first of a list that has no twin yet, or NULL.
static const struct candidate *candidates_for(struct matching *matching, uint64_t key)
{
    struct candidate *first = irl_table_get(&matching->candidates, key);
    while (first && first->next && matching->old_twins[first->line] != IRL_UNALIGNED)
        irl_table_put(&matching->candidates, key, first = first->next);
    return first && matching->old_twins[first->line] == IRL_UNALIGNED ? first : NULL;
}

// How alike two lines of one shape are: by what they use, and then by how often theirs is used.
static uint32_t likeness(const struct matching *matching, uint32_t old, uint32_t new)
{
    uint32_t count = IRL_MIN(matching->old->lines.at[old].mention_count,
                             matching->new->lines.at[new].mention_count);
    uint32_t same_uses = 0;
    bool is_used_alike = true;
    for (uint32_t i = 0; i < count; i++) {
        const struct irl_diff_value *was = mentions_of(matching->old, old)[i].value;
        const struct irl_diff_value *is = mentions_of(matching->new, new)[i].value;
        same_uses += is->twin == was;
        if (is->first_line == new && (was->mention_count > 1) != (is->mention_count > 1))
            is_used_alike = false;
    }
    return 2 * same_uses + is_used_alike;
}

// Replaces @p best by any of the first candidates that is more like the new line.
static void improve(struct matching *matching, uint64_t key, uint32_t line, uint32_t *best)
{
    enum { CANDIDATE_LIMIT = 8 };
    const struct candidate *each = candidates_for(matching, key);
    for (int tried = 0; each && tried < CANDIDATE_LIMIT; each = each->next, tried++)
        if (matching->old_twins[each->line] == IRL_UNALIGNED &&
            (*best == IRL_UNALIGNED ||
             likeness(matching, each->line, line) > likeness(matching, *best, line)))
            *best = each->line;
}

// A value whose own line was rewritten is thus known by the first line that still uses it.
static void pair_lines(const struct matching *matching, uint32_t old, uint32_t new)
{
    matching->old_twins[old] = new;
    matching->new_twins[new] = old;
    uint32_t count = IRL_MIN(matching->old->lines.at[old].mention_count,
                             matching->new->lines.at[new].mention_count);
    for (uint32_t i = 0; i < count; i++) {
        struct irl_diff_value *was = mentions_of(matching->old, old)[i].value;
        struct irl_diff_value *is = mentions_of(matching->new, new)[i].value;
        if (!was->twin && !is->twin) {
            was->twin = is;
            is->twin = was;
        }
    }
}

// Lines with twins hold the alignment in place. The others go by their shapes.
static void align_the_rest(const struct matching *matching)
{
    struct irl_diff_text *old = matching->old, *new = matching->new;
    for (uint32_t i = 0; i < old->lines.count; i++)
        old->keys[i] = matching->old_twins[i] == IRL_UNALIGNED ? old->lines.at[i].shape : i;
    for (uint32_t i = 0; i < new->lines.count; i++) {
        uint32_t twin = matching->new_twins[i];
        new->keys[i] = twin == IRL_UNALIGNED ? new->lines.at[i].shape : twin;
    }
    irl_diff_align(old, new);
}

// Among lines that look alike the alignment is a guess, and what they use tells better.
static uint32_t best_twin(struct matching *matching, uint32_t index)
{
    const struct irl_diff_line *line = &matching->new->lines.at[index];
    uint32_t aligned = matching->new->partners[index], best = IRL_UNALIGNED;
    if (aligned != IRL_UNALIGNED && matching->old_twins[aligned] == IRL_UNALIGNED)
        best = aligned;
    uint64_t key = flow_key(matching, matching->new, index);
    if (key)
        improve(matching, key, index, &best);
    for (uint32_t i = 0; i < line->mention_count && aligned != IRL_UNALIGNED; i++) {
        const struct irl_diff_value *used = mentions_of(matching->new, index)[i].value->twin;
        if (used && !(key && candidates_for(matching, key)))
            improve(matching, use_key(line->shape, i, used), index, &best);
    }
    return best;
}

static void pair_the_rest(struct matching *matching)
{
    const struct irl_diff_text *old = matching->old;
    for (uint32_t i = old->lines.count; i-- > 0;)
        for (uint32_t j = 0; j < old->lines.at[i].mention_count; j++) {
            const struct irl_diff_value *value = mentions_of(old, i)[j].value;
            if (matching->old_twins[i] == IRL_UNALIGNED && value->first_line != i)
                add_candidate(matching, use_key(old->lines.at[i].shape, j, value), i);
        }
    for (uint32_t i = 0; i < matching->new->lines.count; i++) {
        uint32_t twin =
            matching->new_twins[i] == IRL_UNALIGNED ? best_twin(matching, i) : IRL_UNALIGNED;
        if (twin != IRL_UNALIGNED)
            pair_lines(matching, twin, i);
    }
}

static uint32_t *no_twins(struct irl_diff_text *text)
{
    size_t size = text->lines.count * sizeof(uint32_t);
    return memset(irl_arena_alloc(text->arena, size), UINT8_MAX, size);
}

static void find_twins(struct irl_diff_text *old, struct irl_diff_text *new)
{
    struct matching matching = {old, new, .old_twins = no_twins(old), .new_twins = no_twins(new)};
    for (uint32_t i = old->lines.count; i-- > 0;)
        add_candidate(&matching, flow_key(&matching, old, i), i);
    for (uint32_t i = 0; i < new->lines.count; i++) { // those that leave no doubt
        uint64_t key = flow_key(&matching, new, i);
        const struct candidate *same = key ? irl_table_get(&matching.candidates, key) : NULL;
        if (same && !same->next && matching.old_twins[same->line] == IRL_UNALIGNED)
            pair_lines(&matching, same->line, i);
    }
    align_the_rest(&matching);
    pair_the_rest(&matching);
    irl_table_deinit(&matching.candidates);
}

// ---- Names ----

struct naming {
    struct irl_arena *arena;
    struct irl_table holders;  // the last value that has taken a name, in a function
    struct irl_set own_names;  // that the new text has, in a function
    struct irl_table counters; // the last number that was added to a stem, in a function
};

static uint64_t name_key(const struct irl_diff_value *in, const char *name, size_t length)
{
    return irl_hash(in->function, name, length);
}

// A name that nothing in the function has, with the stem of the value's own.
static const char *fresh_name(struct naming *naming, const struct irl_diff_value *value)
{
    const char *name = value->sigil_and_name;
    int stem = (int)value->length;
    while (stem && isdigit((unsigned char)name[stem - 1]))
        stem--;
    // The digits of `%c3` mean something, and stay.
    bool is_counted = stem < (int)value->length &&
                      (!irl_is_word_char(name[stem - 1]) || name[stem - 1] == '_' ||
                       irl_starts_with(name, "%arg") || irl_starts_with(name, "^bb"));
    stem = is_counted ? stem : (int)value->length;
    unsigned *counter = irl_table_get(&naming->counters, name_key(value, name, stem));
    if (!counter)
        irl_table_put(&naming->counters, name_key(value, name, stem),
                      counter = IRL_NEW(naming->arena, unsigned));
    for (;;) {
        const char *fresh = irl_arena_format(naming->arena, "%.*s%s%u", stem, name,
                                             is_counted ? "" : "_", ++*counter);
        uint64_t key = name_key(value, fresh, strlen(fresh));
        if (!irl_table_get(&naming->holders, key) && irl_set_add(&naming->own_names, key))
            return fresh;
    }
}

static void rename_values(struct irl_diff_text *new)
{
    struct naming naming = {new->arena};
    IRL_EACH(each, &new->values) {
        struct irl_diff_value *value = *each, *twin = value->twin;
        irl_set_add(&naming.own_names, name_key(value, value->sigil_and_name, value->length));
        if (!twin)
            continue;
        // Scopes that were apart, and used one name, may have been merged.
        uint64_t key = name_key(value, twin->sigil_and_name, twin->length);
        const struct irl_diff_value *holder = irl_table_get(&naming.holders, key);
        if (holder && holder->last_line >= value->first_line) {
            value->twin = NULL;
            continue;
        }
        irl_table_put(&naming.holders, key, value);
        if (twin->hash != value->hash)
            value->new_name = irl_arena_strndup(new->arena, twin->sigil_and_name, twin->length);
    }
    IRL_EACH(each, &new->values) {
        struct irl_diff_value *value = *each;
        if (!value->twin &&
            irl_table_get(&naming.holders, name_key(value, value->sigil_and_name, value->length)))
            value->new_name = fresh_name(&naming, value);
    }
    irl_table_deinit(&naming.holders);
    irl_table_deinit(&naming.counters);
    irl_set_deinit(&naming.own_names);
}

void irl_diff_keep_names(struct irl_diff_text *old, struct irl_diff_text *new)
{
    if (!old->values.count || !new->values.count)
        return;
    find_twins(old, new);
    rename_values(new);
}
