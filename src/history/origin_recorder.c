// Turns the events of a run into records.
#include "internal.h"
#include "recorder.h"

enum { NESTING_LIMIT = 100000 };

// ---- Threads and passes ----

static struct irl_recorded_thread *thread_with(struct irl_records *records, int id)
{
    IRL_EACH(thread, &records->threads)
        if ((*thread)->id == id)
            return *thread;
    struct irl_recorded_thread *thread = IRL_NEW(&records->arena, struct irl_recorded_thread);
    thread->id = id;
    IRL_PUSH(NULL, &thread->activities, {.cfa = UINT64_MAX});
    IRL_PUSH(NULL, &records->threads, thread);
    return thread;
}

static struct irl_activity *innermost(const struct irl_recorded_thread *thread)
{
    return &thread->activities.at[thread->activities.count - 1];
}

static struct irl_activity *activity_at(struct irl_origins *origins,
                                        const struct irl_history_event *event)
{
    return innermost(thread_with(&origins->records, event->viewer->stop->thread));
}

// A pass may hand work to a pool of threads. Which pass has, is sure only if no other is running.
static struct irl_act act_at(struct irl_origins *origins, const struct irl_history_event *event,
                             enum irl_deed deed)
{
    const struct irl_activity *activity = activity_at(origins, event);
    struct irl_act act = {irl_doer_of(&origins->records, event, activity), activity->run, deed};
    if (activity->pass)
        return act;
    size_t busy = 0;
    IRL_EACH(thread, &origins->records.threads)
        if (innermost(*thread)->pass) {
            act.timing = IRL_BESIDE_PASS;
            act.run = ++busy == 1 ? innermost(*thread)->run : 0;
        }
    return act;
}

// Threads take their work in any order, but the passes on one object always run in the same.
static void begin_births(struct irl_origins *origins, struct irl_activity *activity,
                         irl_origin_id subject)
{
    struct irl_records *records = &origins->records;
    struct irl_birth *lineage = irl_table_get(&records->lineages, subject);
    if (!lineage) {
        lineage = IRL_NEW(&records->arena, struct irl_birth);
        if (subject)
            *lineage = records->births.at[subject - 1];
        irl_table_put(&records->lineages, subject, lineage);
    }
    const char *name = activity->pass->name->shown;
    lineage->place = irl_hash(lineage->place, name, strlen(name));
    activity->birth = (struct irl_birth){~lineage->place, lineage->digest};
    activity->found = (struct irl_birth){lineage->place + 1, lineage->digest};
    activity->lineage = lineage;
}

static void add_root(struct irl_origins *origins, irl_origin_id id, struct irl_ir_object object)
{
    if (!id || irl_record_of(origins, id)->is_root)
        return;
    irl_record_of(origins, id)->is_root = true;
    IRL_PUSH(NULL, &origins->records.roots, object);
}

static void add_root_around(struct irl_origins *origins, struct irl_viewer *viewer,
                            struct irl_ir_object object, struct irl_act noticed)
{
    uint64_t subject = object.address, parent;
    for (size_t depth = 0; depth < NESTING_LIMIT && object.ir->parent &&
                           (parent = object.ir->parent(viewer, object.address));
         depth++)
        object.address = parent;
    irl_origin_id id = irl_origin_of(origins, viewer, object);
    add_root(origins, id, object);
    if (!id || irl_record_of(origins, id)->is_compiled)
        return;
    irl_record_of(origins, id)->is_compiled = true;
    // The pass may change more than it runs on, and a change shows only against an earlier look.
    if (object.ir->is_serial && object.address != subject)
        irl_survey(origins, viewer, object, noticed);
}

static void resume_compiling(struct irl_origins *origins)
{
    IRL_EACH(id, &origins->records.final_so_far)
        irl_record_of(origins, *id)->is_final = false;
    origins->records.final_so_far.count = 0;
    origins->records.made_before_last_pass = irl_origins_count(origins);
}

// Immutable IR has no lasting subject, so its passes are counted together.
static uint32_t count_pass_on(struct irl_records *records, irl_origin_id subject)
{
    uint32_t *count = irl_table_get(&records->pass_counts, subject);
    if (!count)
        irl_table_put(&records->pass_counts, subject, count = IRL_NEW(&records->arena, uint32_t));
    return ++*count;
}

static void begin_pass(struct irl_origins *origins, const struct irl_history_event *event)
{
    struct irl_records *records = &origins->records;
    struct irl_viewer *viewer = event->viewer;
    const struct irl_pass *pass = event->pass;
    struct irl_ir_object subject = {pass->ir, pass->subject};
    struct irl_recorded_thread *thread = thread_with(records, pass->thread);
    const irl_backtrace *backtrace = irl_backtrace_of(viewer);
    const struct irl_activity outer = *innermost(thread);
    const struct irl_script_stack *script = irl_script_stack(records, viewer, outer.cfa);
    IRL_PUSH(NULL, &records->runs, {pass->name, .thread = pass->thread});
    IRL_PUSH(NULL, &thread->activities,
             {pass, records->runs.count, backtrace->count ? backtrace->at[0].cfa : UINT64_MAX,
              script ? script : outer.script, irl_origins_count(origins) + 1});
    struct irl_activity *activity = innermost(thread);
    struct irl_act noticed = {.run = outer.pass ? outer.run : activity->run,
                              .deed = IRL_DEED_FOUND,
                              .timing = outer.pass ? IRL_IN_PASS : IRL_BEFORE_PASS};
    if (pass->ir->in_place)
        irl_survey(origins, viewer, subject, noticed);
    if (pass->ir->in_place && !outer.pass) {
        add_root_around(origins, viewer, subject, noticed);
        resume_compiling(origins);
    }
    irl_origin_id id = pass->ir->in_place ? irl_origin_at(origins, subject.address) : 0;
    records->runs.at[activity->run - 1].place = count_pass_on(records, id);
    if (origins->keeps_births)
        begin_births(origins, activity, id);
    if (!pass->ir->in_place)
        irl_tree_enters(origins, viewer, activity, noticed);
}

static void close_activity(struct irl_origins *origins, struct irl_activity *activity)
{
    // What was replaced and is still there has only lost its uses, or has been given them back.
    IRL_EACH(entry, &activity->journal) {
        struct irl_record *record = irl_record_of(origins, entry->object);
        if (record->life == IRL_RETIRED)
            record->life = IRL_LIVES;
    }
    if (activity->lineage)
        activity->lineage->digest = activity->birth.digest;
    irl_activity_deinit(activity);
}

// Its input may be gone by now, so it takes over what the pass before it has made.
static void begin_late(struct irl_origins *origins, struct irl_recorded_thread *thread,
                       const struct irl_pass *pass)
{
    struct irl_known_tree input = innermost(thread)->last_output;
    innermost(thread)->last_output = (struct irl_known_tree){0};
    IRL_PUSH(NULL, &origins->records.runs, {pass->name, .thread = pass->thread});
    IRL_PUSH(NULL, &thread->activities,
             {pass, origins->records.runs.count, UINT64_MAX,
              .first_made = irl_origins_count(origins) + 1, .input = input});
    if (origins->keeps_births)
        begin_births(origins, innermost(thread), 0);
}

static void end_pass(struct irl_origins *origins, const struct irl_history_event *event)
{
    struct irl_records *records = &origins->records;
    const struct irl_pass *pass = event->pass;
    struct irl_recorded_thread *thread = thread_with(records, pass->thread);
    if (pass->begins_unseen)
        begin_late(origins, thread, pass);
    bool is_counted = irl_pass_name_fits(pass->name, "*");
    records->ended_runs += is_counted;
    size_t index = thread->activities.count - 1;
    while (index && thread->activities.at[index].pass != pass)
        index--;
    if (!index) // it began before the recording did
        return;
    struct irl_activity *activity = &thread->activities.at[index];
    records->runs.at[activity->run - 1].number = is_counted ? records->ended_runs : 0;
    if (event->viewer && pass->ir->in_place)
        irl_survey(origins, event->viewer, (struct irl_ir_object){pass->ir, pass->subject},
                   (struct irl_act){.run = activity->run});
    else if (event->viewer)
        irl_tree_leaves(origins, event->viewer, activity, activity - 1);
    close_activity(origins, activity);
    IRL_REMOVE(&thread->activities, index);
}

// ---- Rewrites ----

static struct irl_open_rewrite *rewrite_in(const struct irl_activity *activity, uint64_t frame)
{
    for (size_t i = activity->rewrites.count; frame && i-- > 0;)
        if (activity->rewrites.at[i].frame == frame)
            return &activity->rewrites.at[i];
    return NULL;
}

static void begin_rewrite(struct irl_origins *origins, const struct irl_history_event *event)
{
    struct irl_activity *activity = activity_at(origins, event);
    // An exception leaves a rewrite with no word of its end.
    while (activity->rewrites.count &&
           activity->rewrites.at[activity->rewrites.count - 1].frame <= event->cause.rewrite)
        activity->rewrites.count--;
    irl_origin_id root = irl_origin_at(origins, event->object.address);
    if (root && irl_record_of(origins, root)->life == IRL_GONE)
        root = 0;
    IRL_PUSH(NULL, &activity->rewrites,
             {event->cause.rewrite, root, irl_origins_count(origins) + 1, activity->journal.count});
}

// A driver that is set not to roll back leaves what it has made, and has erased what it replaced.
static bool was_rolled_back(const struct irl_origins *origins, const struct irl_activity *activity,
                            const struct irl_open_rewrite *rewrite)
{
    for (size_t i = rewrite->journal_start; i < activity->journal.count; i++) {
        const struct irl_journal_entry *entry = &activity->journal.at[i];
        bool is_gone = irl_record_of(origins, entry->object)->life == IRL_GONE;
        if (entry->deed == IRL_DEED_MADE && !is_gone)
            return false;
        if (entry->deed == IRL_DEED_REPLACED && is_gone && entry->object < rewrite->first_made)
            return false;
    }
    return true;
}

static void undo(struct irl_origins *origins, const struct irl_journal_entry *entry)
{
    struct irl_record *record = irl_record_of(origins, entry->object);
    if (entry->deed == IRL_DEED_MADE) {
        record->made.is_undone = true;
        if (record->relation == IRL_IN_PLACE_OF)
            record->relation = IRL_WHILE_REWRITING;
    } else if (entry->deed != IRL_DEED_REPLACED) {
        origins->records.changes.at[entry->change - 1].act.is_undone = true;
    } else if (record->life == IRL_RETIRED) {
        record->life = IRL_LIVES;
        record->successor = 0;
        record->ended.is_undone = true;
        irl_record_change(origins, entry->object, record->ended);
    }
}

static void end_rewrite(struct irl_origins *origins, const struct irl_history_event *event)
{
    struct irl_activity *activity = activity_at(origins, event);
    const struct irl_open_rewrite *rewrite = rewrite_in(activity, event->cause.rewrite);
    if (!rewrite)
        return;
    if (event->failed && was_rolled_back(origins, activity, rewrite)) {
        for (size_t i = rewrite->journal_start; i < activity->journal.count; i++)
            undo(origins, &activity->journal.at[i]);
        activity->journal.count = rewrite->journal_start;
    }
    activity->rewrites.count = rewrite - activity->rewrites.at;
}

// ---- Objects ----

static void add_to_journal(struct irl_activity *activity, struct irl_journal_entry entry)
{
    if (activity->rewrites.count || (activity->pass && entry.deed == IRL_DEED_REPLACED))
        IRL_PUSH(NULL, &activity->journal, entry);
}

static struct irl_birth birth_of(struct irl_origins *origins, struct irl_activity *activity,
                                 const struct irl_doer *doer, const char *kind, uint64_t contents)
{
    if (!activity->pass && !activity->birth.place)
        activity->birth.place = irl_hash(++origins->records.lone_threads, kind, 0);
    return irl_next_birth(&activity->birth, kind,
                          contents + irl_doer_digest(&origins->records, doer));
}

static void construct(struct irl_origins *origins, const struct irl_history_event *event,
                      const char *kind)
{
    struct irl_records *records = &origins->records;
    struct irl_constructed *constructed =
        irl_table_get(&records->constructed, event->object.address);
    if (!constructed)
        irl_table_put(&records->constructed, event->object.address,
                      constructed = IRL_NEW(&records->arena, struct irl_constructed));
    uint64_t digest;
    *constructed = (struct irl_constructed){event->object.ir};
    constructed->shape = irl_shape_of_node(event->viewer, event->object, &digest);
    constructed->made = act_at(origins, event, IRL_DEED_MADE);
    if (!origins->keeps_births)
        return;
    constructed->birth =
        birth_of(origins, activity_at(origins, event), constructed->made.doer, kind, digest);
    irl_check_birth(origins, event->object, constructed->birth, false);
}

static void create(struct irl_origins *origins, const struct irl_history_event *event)
{
    struct irl_ir_object object = event->object;
    const char *kind = object.ir->kind(event->viewer, object.address);
    if (!kind)
        return;
    if (!object.ir->in_place)
        return construct(origins, event, kind);
    struct irl_activity *activity = activity_at(origins, event);
    irl_origin_id original = 0;
    if (event->others.count)
        original = irl_origin_of(origins, event->viewer,
                                 (struct irl_ir_object){object.ir, event->others.at[0]});
    irl_origin_id id = irl_record_add(origins, object, kind, act_at(origins, event, IRL_DEED_MADE));
    struct irl_record *record = irl_record_of(origins, id);
    const struct irl_open_rewrite *rewrite = rewrite_in(activity, event->cause.rewrite);
    record->original = original;
    record->source = rewrite ? rewrite->root : 0;
    record->relation = record->source ? IRL_WHILE_REWRITING : IRL_UNRELATED;
    add_to_journal(activity, (struct irl_journal_entry){id, IRL_DEED_MADE});
    if (!activity->pass && irl_equal(kind, object.ir->module_kind))
        add_root(origins, id, object);
    if (!object.ir->is_blank_at_birth)
        irl_tell_look(origins, event->viewer, id, object);
    if (!origins->keeps_births)
        return;
    uint64_t contents = object.ir->digest ? object.ir->digest(event->viewer, object.address) : 0;
    origins->records.births.at[id - 1] =
        birth_of(origins, activity, record->made.doer, kind, contents);
    irl_check_birth(origins, object, activity->birth, false);
}

// An object that was there before has not come from the one whose uses it takes over.
static bool was_made_to_replace(const struct irl_origins *origins,
                                const struct irl_open_rewrite *rewrite, irl_origin_id id,
                                irl_origin_id replaced)
{
    const struct irl_record *record = irl_record_of(origins, id);
    const struct irl_act *ended = &irl_record_of(origins, replaced)->ended;
    const struct irl_doer *maker = record->made.doer;
    if (!maker || id < replaced || record->relation == IRL_IN_PLACE_OF ||
        record->made.run != ended->run || maker->pattern != ended->doer->pattern)
        return false;
    if (rewrite)
        return id >= rewrite->first_made;
    return maker->agent == ended->doer->agent && !record->is_surveyed;
}

static void replace(struct irl_origins *origins, const struct irl_history_event *event,
                    irl_origin_id id)
{
    struct irl_activity *activity = activity_at(origins, event);
    const struct irl_open_rewrite *rewrite = rewrite_in(activity, event->cause.rewrite);
    struct irl_record *record = irl_record_of(origins, id);
    struct irl_act act =
        act_at(origins, event, event->erases ? IRL_DEED_ERASED : IRL_DEED_REPLACED);
    // One overload of a rewriter calls the next.
    if (record->life != IRL_RETIRED || record->ended.doer->pattern != act.doer->pattern) {
        record->life = IRL_RETIRED;
        record->ended = act;
        record->successor = 0;
        add_to_journal(activity, (struct irl_journal_entry){id, IRL_DEED_REPLACED});
        irl_tell_look(origins, event->viewer, id, event->object);
    }
    IRL_EACH(address, &event->others) {
        irl_origin_id other = irl_origin_of(origins, event->viewer,
                                            (struct irl_ir_object){event->object.ir, *address});
        if (!other)
            continue;
        if (!irl_record_of(origins, id)->successor)
            irl_record_of(origins, id)->successor = other;
        if (was_made_to_replace(origins, rewrite, other, id)) {
            irl_record_of(origins, other)->source = id;
            irl_record_of(origins, other)->relation = IRL_IN_PLACE_OF;
        }
    }
}

static void change(struct irl_origins *origins, const struct irl_history_event *event,
                   irl_origin_id id)
{
    enum irl_deed deed = event->rewires ? IRL_DEED_REWIRED : IRL_DEED_CHANGED;
    uint32_t added = irl_record_change(origins, id, act_at(origins, event, deed));
    if (added)
        add_to_journal(activity_at(origins, event), (struct irl_journal_entry){id, deed, added});
}

static void take_root(struct irl_origins *origins, const struct irl_history_event *event,
                      bool is_final)
{
    struct irl_records *records = &origins->records;
    for (size_t i = records->roots.count; i-- > 0;)
        if (records->roots.at[i].address == event->object.address) {
            IRL_REMOVE(&records->roots, i);
            break;
        }
    if (is_final)
        irl_survey_final(origins, event->viewer, event->object);
}

static void erase(struct irl_origins *origins, const struct irl_history_event *event,
                  irl_origin_id id)
{
    struct irl_act act = act_at(origins, event, IRL_DEED_ERASED);
    if (irl_record_of(origins, id)->is_root)
        take_root(origins, event, !act.run && act.timing == IRL_IN_PASS && !event->cause.agent);
    struct irl_record *record = irl_record_of(origins, id);
    if (record->life != IRL_RETIRED)
        record->ended = act;
    record->life = IRL_GONE;
    if (!record->is_final)
        irl_tell_look(origins, event->viewer, id, event->object);
}

static void on_object(struct irl_origins *origins, const struct irl_history_event *event)
{
    irl_origin_id id = irl_origin_at(origins, event->object.address);
    if (!id || irl_record_of(origins, id)->life == IRL_GONE)
        id = irl_origin_of(origins, event->viewer, event->object);
    if (!id)
        return;
    if (event->kind == IRL_OBJECT_IS_REPLACED)
        replace(origins, event, id);
    else if (event->kind == IRL_OBJECT_WAS_CHANGED)
        change(origins, event, id);
    else
        erase(origins, event, id);
}

// ---- The recorder ----

static void take_living_as_final(struct irl_records *records)
{
    IRL_EACH(record, &records->all)
        if (record->life != IRL_GONE &&
            (record->is_surveyed || record->made.run || !records->runs.count))
            record->is_final = true;
}

// A script may never free its module.
static void end_context(struct irl_origins *origins, const struct irl_history_event *event)
{
    const struct irl_ir *ir = event->object.ir;
    for (size_t i = origins->records.roots.count; i-- > 0;) {
        struct irl_ir_object root = origins->records.roots.at[i];
        if (root.ir != ir || !ir->is_in_context(event->viewer, root.address, event->object.address))
            continue;
        IRL_REMOVE(&origins->records.roots, i);
        irl_origin_id id = irl_origin_at(origins, root.address);
        if (irl_record_of(origins, id)->is_root)
            irl_survey_final(origins, event->viewer, root);
        irl_record_of(origins, id)->is_root = false;
    }
}

void irl_origins_conclude(struct irl_origins *origins, struct irl_viewer *viewer)
{
    struct irl_records *records = &origins->records;
    bool is_whole = true;
    IRL_EACH(root, &records->roots)
        if (irl_record_of(origins, irl_origin_at(origins, root->address))->is_root)
            is_whole &= irl_survey_final(origins, viewer, *root);
    if (!is_whole) // as after a crash, or if its context was not seen to end
        take_living_as_final(records);
    records->has_concluded = true;
}

static void on_event(struct irl_observer *observer, const struct irl_history_event *event)
{
    struct irl_origins *origins = IRL_CONTAINER(observer, struct irl_origins, observer);
    if (event->kind == IRL_PASS_WAS_LEFT) // it has no stop
        return end_pass(origins, event);
    origins->records.views = event->viewer->views;
    switch (event->kind) {
    case IRL_PASS_BEGINS:
        return begin_pass(origins, event);
    case IRL_PASS_ENDS:
        return end_pass(origins, event);
    case IRL_REWRITE_BEGINS:
        return begin_rewrite(origins, event);
    case IRL_REWRITE_ENDS:
        return end_rewrite(origins, event);
    case IRL_OBJECT_WAS_CREATED:
        return create(origins, event);
    case IRL_CONTEXT_ENDS:
        return end_context(origins, event);
    case IRL_PROGRAM_EXITS:
        return irl_origins_conclude(origins, event->viewer);
    default:
        return on_object(origins, event);
    }
}

struct irl_origins *irl_history_origins(const struct irl_history *history)
{
    return history->origins && history->origins->observer.kinds ? history->origins : NULL;
}

struct irl_origins *irl_history_record(struct irl_history *history,
                                       const struct irl_origins_host *host,
                                       struct irl_origins_client *client)
{
    if (!history->origins) {
        history->origins = irl_alloc(sizeof *history->origins);
        // It comes first, so that the other observers find the records up to date.
        IRL_PUSH(NULL, &history->observers, NULL);
        memmove(history->observers.at + 1, history->observers.at,
                (history->observers.count - 1) * sizeof(struct irl_observer *));
        history->observers.at[0] = &history->origins->observer;
    }
    struct irl_origins *origins = history->origins;
    origins->host = *host;
    origins->observer =
        (struct irl_observer){IRL_PASS_EVENTS | IRL_OBJECT_EVENTS | IRL_REWRITE_EVENTS |
                                  IRL_CONTEXT_ENDS | IRL_PROGRAM_EXITS,
                              on_event, client ? client->kinds : NULL};
    if (client)
        IRL_PUSH(NULL, &origins->clients, client);
    return origins;
}

void irl_origins_stop(struct irl_origins *origins)
{
    origins->observer.kinds = 0;
}

void irl_origins_keep_births(struct irl_origins *origins)
{
    origins->keeps_births = true;
}

bool irl_origin_birth(const struct irl_origins *origins, irl_origin_id id, struct irl_birth *ret)
{
    *ret = origins->keeps_births ? origins->records.births.at[id - 1] : (struct irl_birth){0};
    return ret->place != 0;
}

void irl_origins_seek(struct irl_origins *origins, struct irl_birth birth)
{
    origins->sought = birth;
}

bool irl_origins_are_seeking(const struct irl_origins *origins)
{
    return origins->sought.place != 0;
}

const char *irl_origins_gap(const struct irl_origins *origins)
{
    return origins->records.gap;
}

void irl_origins_reset(struct irl_origins *origins)
{
    if (origins->records.roots.count && !origins->records.has_concluded) // it was killed
        take_living_as_final(&origins->records);
    IRL_EACH(client, &origins->clients)
        if ((*client)->ends && origins->records.all.count)
            (*client)->ends(*client);
    irl_records_deinit(&origins->records);
}

void irl_origins_destroy(struct irl_origins *origins)
{
    free(origins->clients.at);
    free(origins);
}
