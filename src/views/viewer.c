// What lasts for a run and for a stop, and the way from there to expressions.
#include "internal.h"

void *irl_views_state(struct irl_views *views, const struct irl_state_type *type)
{
    IRL_EACH(state, &views->states)
        if (state->type == type)
            return state->data;
    void *data = irl_arena_alloc(&views->arena, type->size);
    IRL_PUSH(&views->arena, &views->states, {type, data});
    if (type->init)
        type->init(data, views);
    return data;
}

void irl_views_return_to(struct irl_viewer *viewer)
{
    IRL_EACH(state, &viewer->views->states)
        if (state->type->return_to)
            state->type->return_to(viewer);
}

const struct irl_framework *irl_framework_of_name(const struct irl_views *views, const char *name)
{
    IRL_EACH_FRAMEWORK(framework, views->frameworks)
        if (framework->scope && irl_starts_with(name, framework->scope) &&
            irl_starts_with(name + strlen(framework->scope), "::"))
            return framework;
    return NULL;
}

struct irl_class_traits irl_class_traits(const struct irl_views *views, const char *class_name)
{
    const struct irl_framework *framework = irl_framework_of_name(views, class_name);
    if (!framework || !framework->elements || !framework->elements->traits)
        return (struct irl_class_traits){0};
    return framework->elements->traits(class_name);
}

void irl_viewer_init(struct irl_viewer *viewer, struct irl_views *views, struct irl_stop *stop)
{
    *viewer = (struct irl_viewer){
        .stop = stop, .arena = &stop->arena, .views = views, .engine_values = true};
}

void irl_viewer_forget(struct irl_viewer *viewer)
{
    irl_table_deinit(&viewer->nodes);
    irl_table_deinit(&viewer->positions);
}

void irl_viewer_deinit(struct irl_viewer *viewer)
{
    irl_viewer_forget(viewer);
}

struct irl_view_host irl_host_for(struct irl_viewer *viewer, struct irl_frame *frame,
                                  struct irl_node *subject)
{
    return (struct irl_view_host){{viewer->views->expr_ops, viewer->stop, frame}, viewer, subject};
}

struct irl_expr_host *irl_viewer_host(struct irl_viewer *viewer, struct irl_frame *frame)
{
    struct irl_view_host host = irl_host_for(viewer, frame, NULL);
    return irl_arena_copy(viewer->arena, &host, sizeof host);
}
