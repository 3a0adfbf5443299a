// The copies of LLVM in a process, and the debug info of their classes.
#include "ir.h"

static bool holds_llvm(struct irl_module *module)
{
    return irl_module_function(module, "_ZN4llvm5ValueC2EPNS_4TypeEj");
}

static struct irl_ll_copy *copy_in(struct irl_viewer *viewer, struct irl_module *module)
{
    struct irl_llvm *llvm = irl_llvm_state(viewer);
    void *known = irl_table_get(&llvm->copy_in_module, (uintptr_t)module);
    if (known)
        return known == llvm ? NULL : known;
    struct irl_ll_copy *copy = NULL;
    if (!module || holds_llvm(module)) {
        copy = IRL_NEW(&viewer->views->arena, struct irl_ll_copy);
        copy->module = module;
    }
    irl_table_put(&llvm->copy_in_module, (uintptr_t)module, copy ? (void *)copy : llvm);
    return copy;
}

const irl_ll_copy_list *irl_ll_copies(struct irl_viewer *viewer)
{
    struct irl_llvm *llvm = irl_llvm_state(viewer);
    struct irl_modules *modules = viewer->stop->modules;
    if (llvm->copies_generation == modules->generation + 1)
        return &llvm->copies;
    llvm->copies_generation = modules->generation + 1;
    llvm->copies.count = 0;
    IRL_EACH(module, &modules->loaded)
        if (copy_in(viewer, *module))
            IRL_PUSH(&viewer->views->arena, &llvm->copies, copy_in(viewer, *module));
    if (!llvm->copies.count)
        IRL_PUSH(&viewer->views->arena, &llvm->copies, copy_in(viewer, NULL));
    return &llvm->copies;
}

/** Where LLVM's own code tells the layouts, it is not worth reading all debug info for them. */
static bool is_packaged(struct irl_viewer *viewer)
{
    bool packaged = true;
    IRL_EACH(copy, irl_ll_copies(viewer))
        packaged &= (*copy)->module && !irl_module_embeds_debug((*copy)->module);
    return packaged;
}

struct irl_type *irl_ll_class(struct irl_viewer *viewer, const char *name)
{
    struct irl_table *classes = &irl_llvm_state(viewer)->ir_classes;
    struct irl_type *type = irl_table_get(classes, irl_hash_text(name));
    if (type)
        return type;
    struct irl_name_query query = {.kind = IRL_NAME_TYPE,
                                   .name = IRL_JOIN(viewer->arena, "llvm::", name),
                                   .indexed_only = is_packaged(viewer)};
    struct irl_found found;
    if (irl_modules_find(viewer->stop->modules, &query, &found))
        type = irl_type_from_die(found.module, &found.die);
    else
        type = irl_llvm_stand_in(viewer, query.name, 0);
    if (!irl_interrupted())
        irl_table_put(classes, irl_hash_text(name), type);
    return type;
}

struct irl_type *irl_ll_described(struct irl_ll *ll, const char *name)
{
    struct irl_type *type = irl_ll_class(ll->viewer, name);
    bool is_only_copy = irl_ll_copies(ll->viewer)->count == 1;
    return type->module && (is_only_copy || type->module == ll->copy->module) ? type : NULL;
}

struct irl_ll irl_ll_reader(struct irl_viewer *viewer, struct irl_ll_copy *copy)
{
    struct irl_ll ll = {viewer, viewer->stop, copy, copy->study};
    if (copy->study)
        return ll;
    struct irl_ll_study *study = IRL_NEW(viewer->arena, struct irl_ll_study);
    ll.study = study;
    copy->findings = irl_findings_of(viewer->views, "LLVM", copy->module ? copy->module->low : 0);
    // The request that happens to come first is allowed as much effort as any other.
    uint64_t effort = viewer->stop->effort;
    irl_ll_study(&ll, study);
    viewer->stop->effort = effort;
    if (!irl_interrupted()) {
        ll.study = copy->study = irl_arena_copy(&viewer->views->arena, study, sizeof *study);
        irl_ll_settle_study(&ll);
    }
    return ll;
}

static bool same_names(const char *const *a, const char *const *b, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (a[i] && b[i] && !irl_equal(a[i], b[i]))
            return false;
    return true;
}

/** Whether two copies would read an object alike, as two builds of one commit do. */
static bool read_alike(const struct irl_ll_study *a, const struct irl_ll_study *b)
{
    for (size_t i = 0; i < LL_MEMBER_COUNT; i++)
        if (a->members[i].known && b->members[i].known && a->members[i].bit != b->members[i].bit)
            return false;
    return same_names(a->values, b->values, IRL_LL_ID_LIMIT) &&
           same_names(a->opcodes, b->opcodes, IRL_LL_ID_LIMIT) &&
           same_names(a->types, b->types, IRL_LL_ID_LIMIT) &&
           same_names(a->operations, b->operations, IRL_LL_OPERATION_LIMIT) &&
           a->fast_math_apart == b->fast_math_apart &&
           a->successors_in_order == b->successors_in_order;
}

/** Whether the reader's last context has a member, such as its handler, of this copy's classes. */
static bool owns_context(struct irl_ll *ll)
{
    enum { WORD = 8, REACH = 256 };
    uint64_t impl = irl_ll_word(ll, ll->context);
    for (uint64_t at = impl; impl && at < impl + REACH; at += WORD) {
        uint64_t vtable = irl_ll_word(ll, irl_ll_word(ll, at));
        if (irl_modules_at(ll->stop->modules, vtable) == ll->copy->module)
            return true;
    }
    return false;
}

struct irl_ll irl_ll_reader_for(struct irl_viewer *viewer, uint64_t object,
                                bool (*is_valid)(struct irl_ll *, uint64_t object))
{
    const irl_ll_copy_list *copies = irl_ll_copies(viewer);
    struct irl_ll chosen = irl_ll_reader(viewer, copies->at[0]);
    const struct irl_fact *unsettled = NULL;
    bool found = false;
    for (size_t i = 0; copies->count > 1 && i < copies->count; i++) {
        struct irl_ll ll = irl_ll_reader(viewer, copies->at[i]);
        if (!is_valid(&ll, object)) {
            unsettled = unsettled ? unsettled : ll.unsettled;
        } else if (owns_context(&ll)) {
            return ll;
        } else if (!found) {
            chosen = ll;
            found = true;
        } else if (!read_alike(chosen.study, ll.study)) {
            irl_ll_doubt(&chosen, LL_WHICH_COPY);
        }
    }
    if (!found)
        chosen.unsettled = unsettled;
    return chosen;
}

uint64_t irl_ll_value_at_link(struct irl_viewer *viewer, uint64_t link, const char *kind)
{
    IRL_EACH(copy, irl_ll_copies(viewer)) {
        struct irl_ll ll = irl_ll_reader(viewer, *copy);
        uint64_t value = irl_ll_linked_value(&ll, link, kind);
        if (value)
            return value;
    }
    return 0;
}

void irl_llvm_settle_all(struct irl_viewer *viewer)
{
    IRL_EACH(copy, irl_ll_copies(viewer))
        if ((*copy)->module)
            irl_ll_reader(viewer, *copy);
}
