// Settling facts about TVM's layouts, and what is kept of them for a run.
#include "tvm.h"

static struct irl_type *make_struct(struct irl_modules *modules, const char *name, uint64_t size,
                                    const char *const *fields, const enum irl_builtin *types)
{
    struct irl_type *type = irl_type_make_struct(modules, name, size);
    for (uint64_t offset = 0; *fields; offset += irl_type_builtin(modules, *types++)->size)
        irl_type_add_field(type, *fields++, irl_type_builtin(modules, *types), offset);
    return type;
}

static struct irl_tvm *create(struct irl_views *views)
{
    struct irl_tvm *tvm = IRL_NEW(&views->arena, struct irl_tvm);
    tvm->views = views;
    tvm->arena = &views->arena;
    tvm->findings = irl_findings_of(views, "TVM", 0);
    tvm->any = make_struct(views->modules, "tvm::ffi::Any", 16,
                           (const char *[]){"type_index", "small_str_len", "v_int64", NULL},
                           (enum irl_builtin[]){IRL_I32, IRL_U32, IRL_I64});
    tvm->dtype = make_struct(views->modules, "DLDataType", 4,
                             (const char *[]){"code", "bits", "lanes", NULL},
                             (enum irl_builtin[]){IRL_U8, IRL_U8, IRL_U16});
    tvm->device = make_struct(views->modules, "DLDevice", 8,
                              (const char *[]){"device_type", "device_id", NULL},
                              (enum irl_builtin[]){IRL_I32, IRL_I32});
    tvm->no_fields = irl_type_make_struct(views->modules, "object", 0);
    irl_tvm_make_handle_types(tvm);
    return tvm;
}

struct irl_tvm *irl_tvm_of(struct irl_viewer *viewer)
{
    struct irl_views *views = viewer->views;
    if (!views->tvm)
        views->tvm = create(views);
    struct irl_tvm *tvm = views->tvm;
    if ((tvm->has_table && tvm->has_header) || tvm->tried_at == viewer->stop->serial)
        return tvm;
    if (!tvm->has_table)
        irl_tvm_find_table(viewer);
    if (tvm->has_table && !tvm->has_header)
        irl_tvm_find_header(viewer, 0);
    if (!irl_interrupted())
        tvm->tried_at = viewer->stop->serial;
    return tvm;
}

void irl_tvm_settle_all(struct irl_viewer *viewer)
{
    // Those of the table and the header are tried on the way, and that of fields ends with Any's.
    if (irl_tvm_of(viewer)->has_header)
        irl_tvm_reflection_doubt(viewer);
}

void irl_tvm_destroy(struct irl_tvm *tvm)
{
    if (!tvm)
        return;
    irl_table_deinit(&tvm->classes);
    irl_table_deinit(&tvm->shapes);
    irl_table_deinit(&tvm->named_indices);
}

// ---- Single facts ----

static struct irl_finding settle(const struct irl_probe *probe, struct irl_type *class)
{
    // A member that debug info lacks may only have a new name, which does not hinder a check.
    struct irl_finding described = irl_fact_described(probe->fact, class);
    return irl_fact_settle(probe->viewer->views->tvm->findings, probe,
                           irl_finding_has_value(&described) ? class : NULL);
}

bool irl_tvm_settle(struct irl_viewer *viewer, const struct irl_fact *fact, uint64_t witness,
                    struct irl_type *class, uint64_t *ret)
{
    struct irl_finding finding =
        settle(&(struct irl_probe){viewer, viewer->stop, fact, witness}, class);
    *ret = finding.value;
    return irl_finding_has_value(&finding);
}

bool irl_tvm_holds(struct irl_viewer *viewer, const struct irl_fact *fact, uint64_t witness)
{
    uint64_t unused;
    return irl_tvm_settle(viewer, fact, witness, NULL, &unused);
}

// ---- The members of a container ----

// How far after the header the first member is looked for.
enum { START_LIMIT = 3 * WORD };

bool irl_tvm_check_member(const struct irl_probe *probe, uint64_t candidate)
{
    const struct irl_tvm_layout *layout = probe->context;
    uint64_t earliest = probe->viewer->views->tvm->header.size;
    uint64_t start = candidate - (probe->fact - layout->facts) * WORD;
    uint64_t object = probe->witness;
    if (start - earliest > START_LIMIT || !layout->fits(probe->viewer, object, object + start))
        return false;
    // A later start reads past the end of a small object, where anything may be left over.
    return start == earliest || !layout->fits(probe->viewer, object, object + earliest);
}

bool irl_tvm_place(struct irl_viewer *viewer, struct irl_node *node,
                   const struct irl_tvm_layout *layout, uint64_t ret[static IRL_TVM_MEMBER_LIMIT])
{
    uint64_t object = node->identity;
    struct irl_type *class = node->real.type->module ? node->real.type : NULL;
    struct irl_probe probe = {viewer, viewer->stop, .witness = object, .context = (void *)layout};
    const struct irl_fact *doubt = NULL;
    bool is_described = true;
    for (size_t i = 0; i < IRL_TVM_MEMBER_LIMIT && layout->facts[i].class_name && !doubt; i++) {
        probe.fact = &layout->facts[i];
        struct irl_finding finding = irl_fact_described(probe.fact, class);
        if (irl_finding_has_value(&finding)) {
            // Debug info counts from the start of the class, which may be before the header.
            ret[i] = node->real.place.address + finding.value;
            continue;
        }
        is_described = false;
        finding = settle(&probe, NULL);
        ret[i] = object + finding.value;
        if (!irl_finding_has_value(&finding))
            doubt = probe.fact;
    }
    // An empty container says little, so what one of those has confirmed is not taken on trust.
    if (!doubt && !is_described && !layout->fits(viewer, object, ret[0]))
        doubt = &layout->facts[0];
    if (doubt)
        irl_open_unknown_layout(viewer, node, irl_unknown_layout(viewer->stop, doubt));
    return !doubt;
}
