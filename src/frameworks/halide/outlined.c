// The last steps of lowering move code out of the statement: into the closures of parallel loops
// and async tasks, a module for Hexagon, and GPU kernels. That code is still part of the pipeline,
// so from then on the history sees it with the statement.
#include "halide.h"

struct irl_halide_pipeline *irl_halide_pipeline_of(struct irl_viewer *viewer, int thread)
{
    struct irl_halide *halide = irl_halide_of(viewer);
    IRL_EACH(pipeline, &halide->pipelines)
        if ((*pipeline)->thread == thread)
            return *pipeline;
    struct irl_halide_pipeline *pipeline =
        IRL_NEW(&viewer->views->arena, struct irl_halide_pipeline);
    pipeline->thread = thread;
    IRL_PUSH(&viewer->views->arena, &halide->pipelines, pipeline);
    return pipeline;
}

void irl_halide_begin_pipeline(struct irl_viewer *viewer, int thread)
{
    struct irl_halide_pipeline *pipeline = irl_halide_pipeline_of(viewer, thread);
    irl_arena_deinit(&pipeline->arena);
    *pipeline = (struct irl_halide_pipeline){.thread = thread};
}

void irl_halide_set_statement(struct irl_viewer *viewer, int thread, uint64_t statement)
{
    IRL_EACH(other, &irl_halide_of(viewer)->pipelines)
        if ((*other)->statement == statement) // it has ended, and its memory is used again
            (*other)->statement = 0;
    irl_halide_pipeline_of(viewer, thread)->statement = statement;
}

void irl_halide_forget_kernel_nodes(struct irl_viewer *viewer, int thread)
{
    IRL_EACH(outlined, &irl_halide_pipeline_of(viewer, thread)->outlined)
        if (outlined->text)
            outlined->body = 0;
}

const struct irl_halide_pipeline *irl_halide_pipeline_at(struct irl_viewer *viewer,
                                                         uint64_t statement)
{
    IRL_EACH(each, &irl_halide_of(viewer)->pipelines)
        if (statement && (*each)->statement == statement &&
            ((*each)->outlined.count || (*each)->gap))
            return *each;
    return NULL;
}

const char *irl_halide_pipeline_text(struct irl_viewer *viewer, uint64_t statement,
                                     const char **ret)
{
    const char *failure = irl_halide_text(viewer, HALIDE_STMT, &statement, IRL_DOCUMENT_LIMIT, ret);
    const struct irl_halide_pipeline *pipeline = irl_halide_pipeline_at(viewer, statement);
    if (failure || !pipeline)
        return failure;
    IRL_AUTO_BUF all = {0};
    irl_buf_puts(&all, *ret);
    IRL_EACH(outlined, &pipeline->outlined) {
        const char *text = outlined->text;
        if (!text)
            failure =
                irl_halide_text(viewer, HALIDE_STMT, &outlined->body, IRL_DOCUMENT_LIMIT, &text);
        if (failure)
            return failure;
        irl_buf_printf(&all, "\n%s\n%s}\n", outlined->heading, text);
    }
    if (pipeline->gap)
        irl_buf_printf(&all, "\n%s\n", pipeline->gap);
    *ret = irl_arena_strdup(viewer->arena, irl_buf_text(&all));
    return NULL;
}
