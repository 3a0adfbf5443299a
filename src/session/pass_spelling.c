// A pass breakpoint whose name never came up, and what may have been meant.
#include "passes.h"

#include <ctype.h>

enum { SUGGESTIONS = 3, LENGTH_LIMIT = 128 };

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
    return x->distance != y->distance ? IRL_COMPARE(x->distance, y->distance)
                                      : strcmp(x->name, y->name);
}

void irl_pass_report_unseen(struct irl_session *session, const struct irl_breakpoint *breakpoint)
{
    if (breakpoint->reached)
        return;
    IRL_VEC(struct candidate) candidates = {0};
    IRL_EACH(name, &session->passes.names) {
        if (irl_breakpoint_fits(breakpoint, &(*name)->all))
            return; // before the breakpoint was set, or without reaching its end
        struct candidate candidate = {(*name)->shown, UINT32_MAX};
        IRL_EACH(spelling, &(*name)->all)
            candidate.distance =
                IRL_MIN(candidate.distance, distance(breakpoint->pattern, *spelling));
        if (candidate.name)
            IRL_PUSH(&session->arena, &candidates, candidate);
    }
    IRL_SORT(&candidates, compare_candidates);
    IRL_AUTO_BUF hint = {0};
    for (size_t i = 0; i < candidates.count && i < SUGGESTIONS; i++)
        irl_buf_printf(&hint, "%s%s",
                       i ? ", " : "The closest of those that ran: ", candidates.at[i].name);
    if (!candidates.count)
        irl_buf_puts(
            &hint, breakpoint->status.verified
                       ? "Nor did any other"
                       : "The program loaded no pass manager of TVM's or MLIR's that has symbols");
    irl_session_say(session, "irlens: %s%s: no pass of that name ran. %s.",
                    breakpoint->service->prefix, breakpoint->pattern, irl_buf_text(&hint));
}
