// What `trace --patterns` and `trace --check` share.
#pragma once

#include "trace.h"

/** The passes that are running on all threads, whether or not the filters choose them. */
typedef IRL_VEC(const struct irl_pass *) irl_open_passes;

/** For each of IRL_PASS_EVENTS. */
static inline void irl_open_passes_follow(irl_open_passes *passes,
                                          const struct irl_history_event *event)
{
    if (event->kind == IRL_PASS_BEGINS)
        IRL_PUSH(NULL, passes, event->pass);
    for (size_t i = passes->count; event->kind != IRL_PASS_BEGINS && i-- > 0;)
        if (passes->at[i] == event->pass)
            IRL_REMOVE(passes, i);
}

/** The innermost on the thread of @p event, or NULL. */
static inline const struct irl_pass *irl_open_pass_at(const irl_open_passes *passes,
                                                      const struct irl_history_event *event)
{
    for (size_t i = passes->count; i-- > 0;)
        if (passes->at[i]->thread == event->viewer->stop->thread)
            return passes->at[i];
    return NULL;
}

/** Adds a line to go under that of a pass. */
static inline void irl_add_pass_note(struct irl_buf *notes, const char *text)
{
    enum { NOTE_DEPTH = 4 };
    irl_add_two_columns(notes, NOTE_DEPTH, text, NULL);
}
