// The records of objects, and their identities.
#include "recorder.h"

const char *irl_records_text(struct irl_records *records, const char *text)
{
    if (!text)
        return NULL;
    uint64_t key = irl_hash_text(text);
    char *kept = irl_table_get(&records->texts, key);
    if (!kept)
        irl_table_put(&records->texts, key, kept = irl_arena_strdup(&records->arena, text));
    return kept;
}

static const struct irl_object_kind *kind_named(struct irl_records *records,
                                                const struct irl_ir *ir, const char *name)
{
    size_t length = strlen(name);
    uint64_t key = irl_hash((uintptr_t)ir, name, length);
    struct irl_object_kind *kind = irl_table_get(&records->kinds, key);
    if (kind)
        return kind;
    kind = irl_arena_alloc(&records->arena, sizeof *kind + length + 1);
    kind->ir = ir;
    memcpy(kind->name, name, length + 1);
    irl_table_put(&records->kinds, key, kind);
    return kind;
}

irl_origin_id irl_origin_at(const struct irl_origins *origins, uint64_t address)
{
    return (uintptr_t)irl_table_get(&origins->records.by_address, address);
}

irl_origin_id irl_origins_count(const struct irl_origins *origins)
{
    return origins->records.all.count;
}

irl_origin_id irl_record_add(struct irl_origins *origins, struct irl_ir_object object,
                             const char *kind, struct irl_act made)
{
    struct irl_records *records = &origins->records;
    irl_origin_id before = irl_origin_at(origins, object.address);
    struct irl_record *old = before ? irl_record_of(origins, before) : NULL;
    // Of an immutable node, the end of its pass tells whether it is gone.
    if (old && old->kind->ir->in_place) {
        if (old->life == IRL_LIVES)
            old->ended = (struct irl_act){.deed = IRL_DEED_LOST};
        old->life = IRL_GONE;
    }
    IRL_PUSH(NULL, &records->all, {kind_named(records, object.ir, kind), made});
    if (origins->keeps_births)
        IRL_PUSH(NULL, &records->births, {0});
    // NOLINTNEXTLINE(performance-no-int-to-ptr): a table holds pointers
    irl_table_put(&records->by_address, object.address, (void *)(uintptr_t)records->all.count);
    return records->all.count;
}

static bool is_same_work(const struct irl_act *a, const struct irl_act *b)
{
    if (a->run != b->run || a->deed != b->deed || a->is_undone)
        return false;
    if (!a->doer || !b->doer)
        return a->doer == b->doer && a->run;
    return a->doer->pattern == b->doer->pattern && a->doer->agent == b->doer->agent;
}

uint32_t irl_record_change(struct irl_origins *origins, irl_origin_id id, struct irl_act act)
{
    struct irl_records *records = &origins->records;
    struct irl_record *record = irl_record_of(origins, id);
    if (record->last_change &&
        is_same_work(&records->changes.at[record->last_change - 1].act, &act))
        return 0;
    IRL_PUSH(NULL, &records->changes, {act, record->last_change, .objects = records->all.count});
    return record->last_change = records->changes.count;
}

struct irl_birth irl_next_birth(struct irl_birth *birth, const char *kind, uint64_t digest)
{
    birth->place = irl_hash(birth->place, "", 0) | 1;
    birth->digest = irl_hash(birth->digest ^ digest, kind, strlen(kind));
    return *birth;
}

void irl_check_birth(struct irl_origins *origins, struct irl_ir_object object,
                     struct irl_birth birth, bool is_late)
{
    if (birth.place != origins->sought.place)
        return;
    bool is_same = birth.digest == origins->sought.digest;
    origins->sought = (struct irl_birth){0};
    origins->host.found(origins->host.arg, is_same ? &object : NULL, is_late);
}

void irl_tell_look(struct irl_origins *origins, struct irl_viewer *viewer, irl_origin_id id,
                   struct irl_ir_object object)
{
    IRL_EACH(client, &origins->clients)
        if ((*client)->look)
            (*client)->look(*client, viewer, id, object);
}

void irl_activity_deinit(struct irl_activity *activity)
{
    free(activity->journal.at);
    free(activity->rewrites.at);
    irl_snapshot_unref(activity->input.snapshot);
    free(activity->input.ids);
    irl_snapshot_unref(activity->last_output.snapshot);
    free(activity->last_output.ids);
}

void irl_records_deinit(struct irl_records *records)
{
    IRL_EACH(thread, &records->threads) {
        IRL_EACH(activity, &(*thread)->activities)
            irl_activity_deinit(activity);
        free((*thread)->activities.at);
    }
    void *lists[] = {records->all.at,         records->births.at,  records->changes.at,
                     records->runs.at,        records->threads.at, records->roots.at,
                     records->final_so_far.at};
    for (size_t i = 0; i < IRL_COUNT(lists); i++)
        free(lists[i]);
    struct irl_table *tables[] = {
        &records->by_address, &records->constructed, &records->kinds,
        &records->texts,      &records->doers,       &records->scripts,
        &records->lineages,   &records->frames_at,   &records->pass_counts};
    for (size_t i = 0; i < IRL_COUNT(tables); i++)
        irl_table_deinit(tables[i]);
    irl_arena_deinit(&records->arena);
    *records = (struct irl_records){0};
}
