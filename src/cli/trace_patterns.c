// `trace --patterns`: the patterns that each pass has applied.
#include "trace_rewrites.h"

struct application {
    const struct irl_pass *pass; // or NULL
    int thread;
    const char *pattern;
    uint64_t serial;
    bool is_undone;
};

/** Work that may be rolled back, with all that its thread has applied since. */
struct open_rewrite {
    int thread;
    uint64_t frame, first_serial;
};

struct patterns {
    bool is_on;
    struct irl_observer observer;
    struct irl_arena arena;
    struct irl_table names;
    irl_open_passes passes;
    IRL_VEC(struct application) applied; // in the passes that are running, and outside any
    IRL_VEC(struct open_rewrite) rewrites;
    uint64_t serial;
};

static void add_options(void *state, struct irl_trace *trace, struct irl_options *options)
{
    (void)trace;
    IRL_OPTION(options, "patterns", .flag = &((struct patterns *)state)->is_on);
}

// ---- Following ----

static void add_application(struct patterns *patterns, const struct irl_history_event *event)
{
    const char *pattern = event->cause.pattern;
    char *name = irl_table_get(&patterns->names, irl_hash_text(pattern));
    if (!name)
        irl_table_put(&patterns->names, irl_hash_text(pattern),
                      name = irl_arena_strdup(&patterns->arena, pattern));
    IRL_PUSH(NULL, &patterns->applied,
             {irl_open_pass_at(&patterns->passes, event), event->viewer->stop->thread, name,
              patterns->serial++});
}

static void end_rewrite(struct patterns *patterns, const struct irl_history_event *event)
{
    int thread = event->viewer->stop->thread;
    for (size_t i = patterns->rewrites.count; i-- > 0;) {
        struct open_rewrite rewrite = patterns->rewrites.at[i];
        if (rewrite.thread != thread || rewrite.frame != event->cause.rewrite)
            continue;
        size_t first = patterns->applied.count;
        while (first && patterns->applied.at[first - 1].serial >= rewrite.first_serial)
            first--;
        for (size_t k = first; event->failed && k < patterns->applied.count; k++)
            patterns->applied.at[k].is_undone |= patterns->applied.at[k].thread == thread;
        IRL_REMOVE(&patterns->rewrites, i);
        return;
    }
}

static void forget_pass(struct patterns *patterns, const struct irl_pass *pass)
{
    size_t kept = 0;
    IRL_EACH(application, &patterns->applied)
        if (application->pass != pass)
            patterns->applied.at[kept++] = *application;
    patterns->applied.count = kept;
}

// It hears of the end of a pass after the parts have.
static void on_event(struct irl_observer *observer, const struct irl_history_event *event)
{
    struct patterns *patterns = IRL_CONTAINER(observer, struct patterns, observer);
    if (event->kind & IRL_PASS_EVENTS)
        irl_open_passes_follow(&patterns->passes, event);
    if (event->kind & (IRL_PASS_ENDS | IRL_PASS_WAS_LEFT))
        forget_pass(patterns, event->pass);
    else if (event->kind == IRL_PATTERN_HAS_RETURNED && !event->failed)
        add_application(patterns, event);
    else if (event->kind == IRL_REWRITE_BEGINS)
        IRL_PUSH(NULL, &patterns->rewrites,
                 {event->viewer->stop->thread, event->cause.rewrite, patterns->serial});
    else if (event->kind == IRL_REWRITE_ENDS)
        end_rewrite(patterns, event);
}

static struct irl_error *start(void *state, struct irl_trace *trace)
{
    struct patterns *patterns = state;
    patterns->observer = (struct irl_observer){
        IRL_PASS_EVENTS | IRL_PATTERN_HAS_RETURNED | IRL_REWRITE_EVENTS, on_event};
    if (patterns->is_on)
        irl_session_observe(trace->run.session, &patterns->observer);
    return NULL;
}

// ---- Telling ----

struct tally {
    const char *pattern;
    size_t applied, undone;
};

typedef IRL_VEC(struct tally) tally_list;

// In the order in which each was first applied.
static tally_list count(const struct patterns *patterns, struct irl_arena *arena,
                        const struct irl_pass *pass)
{
    tally_list tallies = {0};
    IRL_EACH(application, &patterns->applied) {
        if (application->pass != pass)
            continue;
        size_t i = 0;
        while (i < tallies.count && tallies.at[i].pattern != application->pattern)
            i++;
        if (i == tallies.count)
            IRL_PUSH(arena, &tallies, {application->pattern});
        tallies.at[i].applied += !application->is_undone;
        tallies.at[i].undone += application->is_undone;
    }
    return tallies;
}

static const char *line_of(struct irl_arena *arena, const struct tally *tally)
{
    const char *line =
        irl_arena_format(arena, "%4zu  %s", tally->applied, irl_short_name(arena, tally->pattern));
    return tally->undone ? irl_arena_format(arena, "%s (and %zu rolled back)", line, tally->undone)
                         : line;
}

static void pass_ends(void *state, struct irl_trace *trace, struct irl_traced_pass *traced)
{
    (void)trace;
    const struct patterns *patterns = state;
    if (!patterns->is_on)
        return;
    IRL_AUTO_ARENA arena = {0};
    tally_list tallies = count(patterns, &arena, traced->pass);
    cJSON *array = traced->json ? cJSON_AddArrayToObject(traced->json, "patterns") : NULL;
    IRL_EACH(tally, &tallies) {
        irl_add_pass_note(&traced->notes, line_of(&arena, tally));
        if (!array)
            continue;
        cJSON *json = irl_json_append(array);
        irl_json_put_string(json, "pattern", tally->pattern);
        irl_json_put_int(json, "applied", (int64_t)tally->applied);
        irl_json_put_int(json, "rolledBack", (int64_t)tally->undone);
    }
}

static struct irl_error *finish(void *state, struct irl_trace *trace)
{
    tally_list tallies = count(state, &trace->run.arena, NULL);
    IRL_EACH(tally, &tallies)
        irl_complain("applied on a thread that ran no pass: %s", line_of(&trace->run.arena, tally));
    return NULL;
}

static void deinit(void *state)
{
    struct patterns *patterns = state;
    free(patterns->passes.at);
    free(patterns->applied.at);
    free(patterns->rewrites.at);
    irl_table_deinit(&patterns->names);
    irl_arena_deinit(&patterns->arena);
}

const struct irl_trace_part irl_trace_patterns = {
    sizeof(struct patterns), add_options,      start,
    .pass_ends = pass_ends,  .finish = finish, .deinit = deinit};
