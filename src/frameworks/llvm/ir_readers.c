// Choosing the copy of LLVM by whose layout an object is read.
#include "ir.h"

struct irl_ll irl_ll_reader(struct irl_viewer *viewer, struct irl_ll_copy *copy)
{
    struct irl_ll ll = {viewer, viewer->stop, copy, copy->study};
    if (copy->study)
        return ll;
    struct irl_ll_study *study = IRL_NEW(viewer->arena, struct irl_ll_study);
    ll.study = study;
    copy->checks = &irl_ll_checks;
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
