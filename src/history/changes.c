// What a pass has changed.
#include "internal.h"
#include "irlens/node.h"

bool irl_pass_size(struct irl_viewer *viewer, const struct irl_pass *pass, uint64_t *ret)
{
    struct irl_value found;
    struct irl_row root = {"", "", irl_pass_subject(viewer, pass)};
    bool whole = irl_succeeded(irl_find_nodes(viewer, &root, pass->ir->counted, &found));
    *ret = whole ? irl_element_count(viewer, &found) : 0;
    return whole;
}

void irl_pass_keep_ir(struct irl_viewer *viewer, struct irl_pass *pass)
{
    if (pass->before)
        return;
    const char *text = pass->ir->text(viewer, pass->subject);
    pass->before = irl_interrupted() ? NULL : irl_strdup(text);
}

struct irl_error *irl_pass_diff(struct irl_viewer *viewer, const struct irl_pass *pass,
                                struct irl_diff *ret)
{
    if (!pass->before)
        return irl_fail("the IR was not kept when the pass began: no pass breakpoint asked for it");
    struct irl_value subject = irl_pass_subject(viewer, pass);
    const char *now = pass->ir->text(viewer, pass->subject);
    const char *trouble = irl_open(viewer, &subject)->trouble;
    if (trouble)
        return irl_fail("the IR is %s", trouble);
    if (irl_interrupted())
        return irl_error_create(IRL_ERROR_CANCELLED, "cancelled");
    const char *when = pass->phase == IRL_PASS_AFTER ? "after " : "during ";
    struct irl_diff_side old = {IRL_JOIN(viewer->arena, "before ", pass->name->shown),
                                pass->before};
    struct irl_diff_side new = {IRL_JOIN(viewer->arena, when, pass->name->shown), now};
    return irl_compare_whole_texts(viewer, old, new, ret);
}
