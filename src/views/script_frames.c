// Asks the frameworks that are interpreters about a frame.
#include "irlens/script_frames.h"

#include "internal.h"

irl_script_frames irl_script_frames_in(struct irl_script_reader *reader,
                                       const struct irl_frame *frame)
{
    const struct irl_frameworks *frameworks = reader->viewer->views->frameworks;
    if (!reader->caches)
        reader->caches = irl_arena_alloc(reader->arena, frameworks->count * sizeof(void *));
    irl_script_frames frames = {0};
    for (size_t i = 0; i < frameworks->count && !frames.count; i++) {
        const struct irl_interpreter *interpreter = frameworks->at[i]->interpreter;
        if (interpreter)
            interpreter->add_frames(reader->viewer, &reader->caches[i], frame, &frames);
    }
    return frames;
}

const struct irl_script_frame *irl_script_frame_of(struct irl_viewer *viewer,
                                                   const struct irl_frame *frame)
{
    if (!frame)
        return NULL;
    irl_script_frames calls =
        irl_script_frames_in(&(struct irl_script_reader){viewer, viewer->arena}, frame);
    return frame->call < calls.count ? &calls.at[frame->call] : NULL;
}

struct irl_frame *irl_frame_for_call(struct irl_frame *frame, size_t call)
{
    if (!frame || frame->call == call)
        return frame;
    struct irl_frame *copy = irl_arena_copy(&frame->stop->arena, frame, sizeof *frame);
    copy->call = call;
    return copy;
}

const char *irl_script_problem(struct irl_viewer *viewer, const struct irl_frame *frame)
{
    const char *problem = NULL;
    IRL_EACH_FRAMEWORK(framework, viewer->views->frameworks)
        if (framework->interpreter && !problem)
            problem = framework->interpreter->problem(viewer, frame);
    return problem;
}

struct scope {
    const struct irl_script_frame *call;
    enum irl_scope which;
};

static void list_variables(struct irl_viewer *viewer, struct irl_node *node, irl_rows *into)
{
    const struct scope *scope = node->data;
    scope->call->interpreter->list_variables(viewer, scope->call, scope->which, into);
}

struct irl_value irl_script_scope(struct irl_viewer *viewer, const struct irl_script_frame *call,
                                  enum irl_scope scope)
{
    static const struct irl_node_ops ops = {.fields = list_variables};
    void *data = irl_arena_copy(viewer->arena, &(struct scope){call, scope}, sizeof(struct scope));
    return irl_node_value(viewer, (struct irl_node){.ops = &ops, .data = data});
}
