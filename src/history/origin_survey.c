// IR that changes in place is looked over at each end of a pass. That finds what no hook can tell:
// a change that bypasses the rewriter, and work whose function a build has inlined.
#include "recorder.h"

static irl_origin_id known_or_found(struct irl_origins *origins, struct irl_ir_object object,
                                    const char *kind, struct irl_act noticed)
{
    irl_origin_id id = irl_origin_at(origins, object.address);
    const struct irl_record *record = id ? irl_record_of(origins, id) : NULL;
    if (record && record->life != IRL_GONE && irl_equal(record->kind->name, kind))
        return id;
    noticed.deed = IRL_DEED_FOUND;
    return irl_record_add(origins, object, kind, noticed);
}

irl_origin_id irl_origin_of(struct irl_origins *origins, struct irl_viewer *viewer,
                            struct irl_ir_object object)
{
    if (!object.ir->in_place)
        return irl_origin_at(origins, object.address);
    const char *kind = object.ir->kind ? object.ir->kind(viewer, object.address) : NULL;
    return kind ? known_or_found(origins, object, kind, (struct irl_act){0}) : 0;
}

// Whether a hook has told of such a change since the last survey. One that was undone left no mark.
static bool was_told(const struct irl_records *records, const struct irl_record *record,
                     bool only_operands)
{
    for (uint32_t next = record->last_change; next;) {
        const struct irl_change *change = &records->changes.at[next - 1];
        if (change->is_surveyed)
            break;
        if (!change->act.is_undone && (only_operands || change->act.deed == IRL_DEED_CHANGED))
            return true;
        next = change->previous;
    }
    return false;
}

// A pass that redirects the uses of a value tells of each user as changed. Where the function that
// does so is inlined, only the effect shows what kind of change it was.
static void take_as_rewiring(struct irl_records *records, const struct irl_record *record)
{
    for (uint32_t next = record->last_change; next;) {
        struct irl_change *change = &records->changes.at[next - 1];
        const struct irl_doer *doer = change->act.doer;
        if (change->is_surveyed)
            break;
        if (change->act.deed == IRL_DEED_CHANGED && doer && !doer->pattern && !doer->agent)
            change->act.deed = IRL_DEED_REWIRED;
        next = change->previous;
    }
}

static void compare(struct irl_origins *origins, irl_origin_id id, struct irl_object_state now,
                    struct irl_act noticed)
{
    struct irl_records *records = &origins->records;
    struct irl_record *record = irl_record_of(origins, id);
    bool only_operands = record->shape == now.shape;
    bool differs = !only_operands || record->operands != now.operands;
    noticed.deed = only_operands ? IRL_DEED_REWIRED : IRL_DEED_CHANGED;
    if (record->is_surveyed && differs && !was_told(records, record, only_operands))
        irl_record_change(origins, id, noticed);
    if (record->is_surveyed && differs && only_operands)
        take_as_rewiring(records, record);
    if (record->last_change)
        records->changes.at[record->last_change - 1].is_surveyed = true;
    record->is_surveyed = true;
    record->shape = now.shape;
    record->operands = now.operands;
}

struct survey {
    struct irl_origins *origins;
    struct irl_viewer *viewer;
    const struct irl_ir *ir;
    struct irl_act noticed;
    bool is_final, is_compiled;
};

static void visit(void *arg, uint64_t address, const char *kind, struct irl_object_state state)
{
    const struct survey *survey = arg;
    struct irl_ir_object object = {survey->ir, address};
    irl_origin_id id = known_or_found(survey->origins, object, kind, survey->noticed);
    bool is_first_sight = !irl_record_of(survey->origins, id)->is_surveyed;
    compare(survey->origins, id, state, survey->noticed);
    if (is_first_sight && survey->ir->is_blank_at_birth && !survey->is_final)
        irl_tell_look(survey->origins, survey->viewer, id, object);
    struct irl_record *record = irl_record_of(survey->origins, id);
    if (!survey->is_final || record->is_final)
        return;
    record->is_final = true;
    if (!survey->is_compiled)
        IRL_PUSH(NULL, &survey->origins->records.final_so_far, id);
    irl_tell_look(survey->origins, survey->viewer, id, object);
}

void irl_survey(struct irl_origins *origins, struct irl_viewer *viewer, struct irl_ir_object root,
                struct irl_act noticed)
{
    if (root.ir->walk)
        root.ir->walk(viewer, root.address, visit,
                      &(struct survey){origins, viewer, root.ir, noticed});
}

bool irl_survey_final(struct irl_origins *origins, struct irl_viewer *viewer,
                      struct irl_ir_object root)
{
    irl_origin_id id = irl_origin_at(origins, root.address);
    bool is_compiled = irl_record_of(origins, id)->is_compiled;
    // Such as a library of declarations, or a copy that is kept of an early stage.
    if (!is_compiled && id <= origins->records.made_before_last_pass)
        return true;
    struct survey survey = {origins, viewer, root.ir, .is_final = true, .is_compiled = is_compiled};
    return root.ir->walk && root.ir->walk(viewer, root.address, visit, &survey);
}
