// One run of a pass.
#include "internal.h"

struct irl_pass *irl_pass_create(const struct irl_pass *pass)
{
    struct irl_pass *copy = irl_alloc(sizeof *copy);
    *copy = *pass;
    copy->references = 1;
    return copy;
}

struct irl_pass *irl_pass_ref(struct irl_pass *pass)
{
    pass->references++;
    return pass;
}

void irl_pass_ir_deinit(struct irl_pass_ir *ir)
{
    irl_snapshot_unref(ir->snapshot);
    free(ir->printed);
    free(ir->from_memory);
    *ir = (struct irl_pass_ir){0};
}

void irl_pass_unref(struct irl_pass *pass)
{
    if (!pass || --pass->references)
        return;
    irl_pass_ir_deinit(&pass->before);
    irl_pass_ir_deinit(&pass->after);
    free(pass->data);
    free(pass);
}

struct irl_value irl_pass_subject(struct irl_viewer *viewer, const struct irl_pass *pass)
{
    return pass->ir->value(viewer, pass->subject);
}

const char *irl_pass_title(struct irl_viewer *viewer, const struct irl_pass *pass)
{
    const char *label = pass->ir->label ? pass->ir->label(viewer, pass->subject) : NULL;
    return label ? IRL_JOIN(viewer->arena, pass->name->shown, " on ", label) : pass->name->shown;
}
