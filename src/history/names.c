// The names of the passes that have begun, and those that a mistyped one may have meant.
#include "internal.h"

#include <ctype.h>

enum { SUGGESTIONS = 3, LENGTH_LIMIT = 128 };

struct irl_pass_name *irl_history_name(struct irl_history *history, uint64_t key)
{
    struct irl_pass_name *name = irl_table_get(&history->names_by_key, key);
    if (!name) {
        name = IRL_NEW(&history->arena, struct irl_pass_name);
        irl_table_put(&history->names_by_key, key, name);
        IRL_PUSH(&history->arena, &history->names, name);
    }
    return name;
}

const char *irl_history_keep_text(struct irl_history *history, const char *text)
{
    return irl_arena_strdup(&history->arena, text);
}

void irl_history_spell(struct irl_history *history, struct irl_pass_name *name, const char *text)
{
    if (!text)
        return;
    IRL_PUSH(&history->arena, &name->all, irl_history_keep_text(history, text));
    name->shown = name->all.at[0];
}

bool irl_pass_name_fits(const struct irl_pass_name *name, const char *pattern)
{
    // The prefix may also be the start of a class's namespace.
    bool has_prefix = name->prefix && irl_starts_with(pattern, name->prefix);
    if (name->needs_prefix && !has_prefix && strchr(pattern, '*'))
        return false;
    IRL_EACH(spelling, &name->all)
        if (irl_matches(pattern, *spelling) ||
            (has_prefix && irl_matches(pattern + strlen(name->prefix), *spelling)))
            return true;
    return false;
}

bool irl_history_has_front_pass(const struct irl_history *history, const char *pattern)
{
    IRL_EACH(name, &history->names)
        if (!(*name)->prefix && irl_pass_name_fits(*name, pattern))
            return true;
    return false;
}

bool irl_history_has_pass(const struct irl_history *history, const char *pattern)
{
    IRL_EACH(name, &history->names)
        if (irl_pass_name_fits(*name, pattern))
            return true;
    return false;
}

// The edits that turn `word` into `text`, where leaving out an end of `text` is nearly free.
static unsigned distance(const char *word, const char *text)
{
    enum { EDIT = 8, SKIP = 1 };
    unsigned row[LENGTH_LIMIT + 1];
    size_t length = strnlen(text, LENGTH_LIMIT);
    for (size_t i = 0; i <= length; i++)
        row[i] = i * SKIP;
    for (const char *c = word; *c && c < word + LENGTH_LIMIT; c++) {
        if (*c == '*')
            continue;
        unsigned diagonal = row[0];
        row[0] += EDIT;
        for (size_t i = 1; i <= length; i++) {
            bool same = tolower((unsigned char)*c) == tolower((unsigned char)text[i - 1]);
            unsigned replaced = diagonal + (same ? 0 : EDIT);
            diagonal = row[i];
            row[i] = IRL_MIN(replaced, IRL_MIN(row[i], row[i - 1]) + EDIT);
        }
    }
    unsigned best = row[length];
    for (size_t i = 0; i < length; i++)
        best = IRL_MIN(best, row[i] + (unsigned)(length - i) * SKIP);
    return best;
}

struct candidate {
    const char *name;
    unsigned distance;
};

static int compare_candidates(const void *a, const void *b)
{
    const struct candidate *x = a, *y = b;
    if (x->distance != y->distance)
        return IRL_COMPARE(x->distance, y->distance);
    return strcmp(x->name, y->name);
}

void irl_history_excuse_pass(struct irl_history *history, const char *name, const char *excuse)
{
    IRL_PUSH(&history->arena, &history->excused, {irl_history_keep_text(history, name), excuse});
}

const char *irl_history_explain_unseen(const struct irl_history *history, struct irl_arena *arena,
                                       const char *pattern)
{
    IRL_EACH(excused, &history->excused)
        if (irl_matches(pattern, excused->name))
            return excused->excuse;
    IRL_VEC(struct candidate) candidates = {0};
    IRL_EACH(name, &history->names) {
        struct candidate candidate = {(*name)->shown, UINT32_MAX};
        IRL_EACH(spelling, &(*name)->all)
            candidate.distance = IRL_MIN(candidate.distance, distance(pattern, *spelling));
        if (candidate.name)
            IRL_PUSH(arena, &candidates, candidate);
    }
    if (!candidates.count)
        return NULL;
    IRL_SORT(&candidates, compare_candidates);
    const char *list = "no pass of that name ran. The closest of those that ran: ";
    for (size_t i = 0, listed = 0; i < candidates.count && listed < SUGGESTIONS; i++)
        if (!i || !irl_equal(candidates.at[i].name, candidates.at[i - 1].name))
            list = IRL_JOIN(arena, list, listed++ ? ", " : "", candidates.at[i].name);
    return list;
}
