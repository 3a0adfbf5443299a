// A history's life, and its observers.
#include "internal.h"
#include "recorder.h"

struct irl_history *irl_history_create(irl_locate_fn *locate, void *arg)
{
    struct irl_history *history = irl_alloc(sizeof *history);
    history->locate = locate;
    history->locate_arg = arg;
    history->source = irl_scope_source;
    history->kept_texts = history->shown_text = IRL_TEXT_FROM_MEMORY;
    return history;
}

void irl_history_reset(struct irl_history *history)
{
    if (history->origins)
        irl_origins_reset(history->origins);
    irl_recent_texts_deinit(&history->printed_texts);
    irl_recent_texts_deinit(&history->memory_texts);
    irl_ir_source_deinit(&history->source);
    irl_table_deinit(&history->names_by_key);
    irl_arena_deinit(&history->arena);
    memset(&history->names, 0, sizeof history->names);
    memset(&history->excused, 0, sizeof history->excused);
}

void irl_history_destroy(struct irl_history *history)
{
    irl_history_reset(history);
    if (history->origins)
        irl_origins_destroy(history->origins);
    free(history->observers.at);
    free(history);
}

void irl_history_lend(struct irl_history *history, struct irl_viewer *viewer)
{
    viewer->ir = &history->source;
}

void irl_history_observe(struct irl_history *history, struct irl_observer *observer)
{
    IRL_EACH(known, &history->observers)
        if (*known == observer)
            return;
    IRL_PUSH(NULL, &history->observers, observer);
}

bool irl_history_wants(const struct irl_history *history, unsigned kinds)
{
    IRL_EACH(observer, &history->observers)
        if ((*observer)->kinds & kinds)
            return true;
    return false;
}

bool irl_history_wants_creation(const struct irl_history *history, const char *kind)
{
    IRL_EACH(observer, &history->observers)
        if ((*observer)->kinds & IRL_OBJECT_WAS_CREATED &&
            (!(*observer)->made_kinds || irl_matches((*observer)->made_kinds, kind)))
            return true;
    return false;
}

irl_strings irl_history_patterns(const struct irl_history *history, struct irl_arena *arena,
                                 unsigned kinds)
{
    irl_strings patterns = {0};
    IRL_EACH(observer, &history->observers) {
        if (!((*observer)->kinds & kinds))
            continue;
        if (!(*observer)->passes.count)
            IRL_PUSH(arena, &patterns, "*");
        IRL_EACH(pattern, &(*observer)->passes)
            IRL_PUSH(arena, &patterns, *pattern);
    }
    return patterns;
}

void irl_history_tell(struct irl_history *history, const struct irl_history_event *event)
{
    IRL_EACH(observer, &history->observers)
        if ((*observer)->kinds & event->kind)
            (*observer)->notify(*observer, event);
}
