// Where the members of a type's or an attribute's storage are. Each member of a form is a fact:
// debug info tells, or the place that the member's accessor reads, or else what the member holds.
#include "irlens/facts.h"
#include "text.h"

#include <ctype.h>

enum { STORAGE_LIMIT = 256, TRIAL_DEPTH_LIMIT = 32 };

struct member_fact {
    struct irl_fact fact;
    const struct irl_mlir_member *member;
};

struct subject {
    struct irl_mlir *mlir;
    uint64_t accessor;
    bool may_check; // whether what a member holds may settle it
};

static const struct irl_mlir_member *member_of(const struct irl_probe *probe)
{
    return IRL_CONTAINER(probe->fact, const struct member_fact, fact)->member;
}

// ---- From the accessor ----

struct watch {
    struct irl_emulated_call call;
    uint64_t storage, lowest;
    size_t least_size;
};

static void on_read(struct irl_emulated_call *call, uint64_t address, size_t size)
{
    struct watch *watch = IRL_CONTAINER(call, struct watch, call);
    uint64_t offset = address - watch->storage;
    if (offset >= IRL_MLIR_WORD && size >= watch->least_size) // the first word tells the kind
        watch->lowest = IRL_MIN(watch->lowest, offset);
}

static size_t least_size(enum irl_mlir_shape shape)
{
    if (shape == SHAPE_BOOL || shape == SHAPE_ENUM)
        return 1;
    return shape == SHAPE_U32 || shape == SHAPE_OWN_U32 ? sizeof(uint32_t) : IRL_MLIR_WORD;
}

static bool derive_offset(const struct irl_probe *probe, uint64_t *ret)
{
    const struct subject *subject = probe->context;
    if (!subject->accessor)
        return false;
    // The first argument is the handle, unless it is the place for a large result.
    IRL_AUTO_EMULATOR *emulator = irl_emulator_create(probe->stop);
    uint64_t first = irl_emulator_allocate(emulator, STORAGE_LIMIT);
    irl_emulator_write(emulator, first, &probe->witness, sizeof probe->witness);
    struct watch watch = {{subject->accessor,
                           {first, irl_emulator_place_word(emulator, probe->witness)},
                           .on_read = on_read},
                          probe->witness,
                          STORAGE_LIMIT,
                          least_size(member_of(probe)->shape)};
    bool returned = !irl_emulator_call(emulator, &watch.call);
    *ret = watch.lowest;
    return returned && watch.lowest < STORAGE_LIMIT;
}

// ---- From what the member holds. A null pointer or a number confirms nothing. ----

static bool leads_to_kind(struct irl_mlir *mlir, uint64_t address, bool is_type)
{
    return irl_mlir_kind_at(mlir, irl_mlir_word(mlir, address), is_type);
}

static bool holds_shape(struct irl_mlir *mlir, uint64_t address, enum irl_mlir_shape shape)
{
    struct irl_mlir_span span = irl_mlir_span_at(mlir, address);
    bool has_items = span.count && span.count < IRL_MLIR_COUNT_LIMIT;
    switch (shape) {
    case SHAPE_TYPE:
    case SHAPE_ATTRIBUTE:
        return leads_to_kind(mlir, address, shape == SHAPE_TYPE);
    case SHAPE_TYPES:
    case SHAPE_ATTRIBUTES:
    case SHAPE_OWN_PAIRS:
        return has_items && leads_to_kind(mlir, span.start, shape == SHAPE_TYPES);
    case SHAPE_OWN_DATA:
        return has_items && irl_mlir_span_is_readable(mlir, span, 1);
    case SHAPE_STRING: // the uniquer ends its copy with a NUL
        return has_items && irl_mlir_name_at(mlir, address) &&
               !irl_mlir_number(mlir, span.start + span.count, 1);
    default:
        return false;
    }
}

static bool check_offset(const struct irl_probe *probe, uint64_t offset)
{
    const struct subject *subject = probe->context;
    return subject->may_check &&
           holds_shape(subject->mlir, probe->witness + offset, member_of(probe)->shape);
}

// ---- Settling ----

static const struct irl_fact *fact_of(struct irl_mlir *mlir, const struct irl_mlir_form *form,
                                      const struct irl_mlir_member *member)
{
    struct member_fact *made = irl_table_get(&mlir->member_facts, (uintptr_t)member);
    if (made)
        return &made->fact;
    made = IRL_NEW(&mlir->viewer->views->arena, struct member_fact);
    *made = (struct member_fact){
        {form->class_name, member->name, .derive = derive_offset,
         .candidates = {member->offset, IRL_MAX(member->offset, member->other_offset),
                        IRL_MLIR_WORD},
         .check = check_offset},
        member};
    irl_table_put(&mlir->member_facts, (uintptr_t)member, made);
    return &made->fact;
}

static uint64_t find_accessor(struct irl_mlir *mlir, const struct irl_mlir_kind *kind,
                              const struct irl_mlir_member *member)
{
    IRL_AUTO_FREE char *name =
        member->accessor ? irl_format("mlir::%s", member->accessor)
                         : irl_format("%s::get%c%s", kind->form->class_name,
                                      toupper((unsigned char)*member->name), member->name + 1);
    return irl_mlir_accessor(mlir, name);
}

static bool settle_member(struct irl_mlir *mlir, struct irl_mlir_object object, size_t index,
                          bool may_check)
{
    const struct irl_mlir_form *form = object.kind->form;
    const struct irl_mlir_member *member = &form->members[index];
    struct irl_mlir_class *class = object.kind->class;
    if (class->settled >> index & 1)
        return true;
    struct subject subject = {mlir, find_accessor(mlir, object.kind, member), may_check};
    bool is_at_other = member->other_offset &&
                       holds_shape(mlir, object.storage + member->other_offset, member->shape);
    class->offsets[index] = is_at_other ? member->other_offset : member->offset;
    if (member->shape == SHAPE_ASKED) {
        struct irl_mlir_span answer;
        if (!irl_mlir_ask(mlir, subject.accessor, object.storage, &answer))
            return false;
        class->accessors[index] = subject.accessor;
    } else {
        struct irl_probe probe = {mlir->viewer, mlir->stop, fact_of(mlir, form, member),
                                  object.storage, &subject};
        struct irl_findings *findings =
            irl_findings_of(mlir->viewer->views, "MLIR", (uintptr_t)mlir->copy->module);
        struct irl_finding finding = irl_fact_settle(findings, &probe, class->storage);
        if (!irl_finding_has_value(&finding))
            return false;
        class->offsets[index] = finding.value;
    }
    class->settled |= 1U << index;
    return true;
}

// The first member that is still not settled, or NULL.
static const struct irl_mlir_member *settle_members(struct irl_mlir *mlir,
                                                    struct irl_mlir_object object, bool may_check)
{
    const struct irl_mlir_form *form = object.kind->form;
    const struct irl_mlir_member *unsettled = NULL;
    for (size_t i = irl_mlir_member_count(form); i-- > 0;)
        if (!settle_member(mlir, object, i, may_check))
            unsettled = &form->members[i];
    object.kind->class->is_settled = !unsettled;
    return unsettled;
}

// An optimiser may have inlined every use of an accessor. The usual layout then holds for an object
// if it gives the text that the program's printer gives. What the members hold is weaker evidence,
// since a member that was added may hold the same.
static bool usual_layout_holds(struct irl_mlir *mlir, struct irl_mlir_object object)
{
    const struct irl_mlir_form *form = object.kind->form;
    if (mlir->trials >= TRIAL_DEPTH_LIMIT)
        return false;
    const char *theirs = irl_mlir_printed(mlir, NULL, object);
    if (!theirs)
        return !settle_members(mlir, object, true);
    mlir->trials++;
    bool agrees = (form->template || form->print) &&
                  irl_equal(theirs, mlir->tables->text_by_form(mlir, object));
    mlir->trials--;
    return agrees;
}

const struct irl_mlir_kind *irl_mlir_checked_kind(struct irl_mlir *mlir,
                                                  struct irl_mlir_object object)
{
    const struct irl_mlir_kind *kind = object.kind;
    if (!kind || !kind->form || kind->class->is_settled)
        return kind;
    uint64_t key = object.storage + 1;
    const struct irl_mlir_kind *verdict = irl_table_get(&mlir->answers, key);
    if (verdict)
        return verdict;
    const struct irl_mlir_member *unsettled = settle_members(mlir, object, false);
    if (!unsettled)
        return kind;
    struct irl_mlir_kind *unknown = irl_arena_copy(mlir->arena, kind, sizeof *kind);
    unknown->form = NULL;
    unknown->unsettled = fact_of(mlir, kind->form, unsettled);
    irl_table_put(&mlir->answers, key, (void *)kind); // while its form is tried on it
    verdict = usual_layout_holds(mlir, object) ? kind : unknown;
    irl_table_put(&mlir->answers, key, (void *)verdict);
    if (irl_interrupted())
        irl_table_deinit(&mlir->answers);
    return verdict;
}

struct irl_mlir_object irl_mlir_object_at(struct irl_mlir *mlir, uint64_t storage, bool is_type)
{
    struct irl_mlir_object object = {storage, irl_mlir_kind_at(mlir, storage, is_type)};
    return (struct irl_mlir_object){storage, irl_mlir_checked_kind(mlir, object)};
}

struct irl_mlir_object irl_mlir_inner(struct irl_mlir *mlir, struct irl_mlir_object object,
                                      size_t index, bool is_type)
{
    return irl_mlir_object_at(mlir, irl_mlir_word(mlir, irl_mlir_member(object, index)), is_type);
}

bool irl_mlir_asked(struct irl_mlir *mlir, struct irl_mlir_object object, size_t index,
                    struct irl_mlir_span *ret)
{
    return irl_mlir_ask(mlir, object.kind->class->accessors[index], object.storage, ret);
}

// The names of ops and attributes need only this member.
const char *irl_mlir_string(struct irl_mlir *mlir, uint64_t storage)
{
    struct irl_mlir_object string = {storage, irl_mlir_kind_at(mlir, storage, false)};
    if (!irl_mlir_is(string, "string") || !settle_member(mlir, string, 0, true))
        return NULL;
    return irl_mlir_name_at(mlir, irl_mlir_member(string, 0));
}
