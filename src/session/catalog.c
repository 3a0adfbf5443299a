// Gathers the services and the exception filters of all frameworks.
#include "internal.h"
#include "irlens/copies.h"

typedef IRL_VEC(const struct irl_hook *) hook_list;

static bool beginnings_are_wanted(struct irl_session *session)
{
    return !session->launch.no_pass_hooks || irl_pass_being_stepped(session);
}

static bool step_awaits_an_end(struct irl_session *session)
{
    return session->pass_step.goal == IRL_GOAL_END_OF_PASS;
}

static void add_hooks(struct irl_arena *arena, hook_list *into, const struct irl_hook *const *hooks)
{
    for (; hooks && *hooks; hooks++)
        IRL_PUSH(arena, into, *hooks);
}

static const struct irl_hook *const *pass_hooks(struct irl_catalog *catalog, bool with_ends)
{
    hook_list hooks = {0};
    IRL_EACH_FRAMEWORK(framework, catalog->frameworks) {
        const struct irl_pass_manager *manager = framework->pass_manager;
        if (manager)
            add_hooks(&catalog->arena, &hooks, manager->begin_hooks);
        if (manager && with_ends)
            add_hooks(&catalog->arena, &hooks, manager->end_hooks);
    }
    IRL_PUSH(&catalog->arena, &hooks, NULL);
    return hooks.at;
}

static void add_pass_services(struct irl_catalog *catalog)
{
    struct irl_arena *arena = &catalog->arena;
    const char *pending =
        IRL_JOIN(arena, "pending: no module that is loaded has symbols for ",
                 irl_pass_manager_names(arena, catalog->frameworks), " pass manager");
    catalog->before_pass = (struct irl_service){.prefix = "pass:",
                                                .wanted = beginnings_are_wanted,
                                                .hooks = pass_hooks(catalog, false),
                                                .pending = pending,
                                                .report_unreached = irl_pass_report_unseen};
    catalog->after_pass = (struct irl_service){.prefix = "after-pass:",
                                               .events = IRL_PASS_ENDS,
                                               .wanted = step_awaits_an_end,
                                               .hooks = pass_hooks(catalog, true),
                                               .pending = pending,
                                               .report_unreached = irl_pass_report_unseen};
    IRL_PUSH(arena, &catalog->services, &catalog->before_pass);
    IRL_PUSH(arena, &catalog->services, &catalog->after_pass);
}

static void add_filters(struct irl_catalog *catalog, bool hooked)
{
    IRL_EACH_FRAMEWORK(framework, catalog->frameworks)
        for (const struct irl_exception_filter *filter = framework->filters; filter && filter->name;
             filter++) {
            if (hooked == (filter->service != NULL))
                IRL_PUSH(&catalog->arena, &catalog->filters, filter);
            if (hooked && filter->service)
                IRL_PUSH(&catalog->arena, &catalog->services, filter->service);
        }
}

struct irl_catalog *irl_catalog_create(const struct irl_frameworks *frameworks)
{
    struct irl_catalog *catalog = irl_alloc(sizeof *catalog);
    catalog->frameworks = frameworks;
    add_pass_services(catalog);
    IRL_EACH_FRAMEWORK(framework, frameworks) {
        for (const struct irl_service *const *each = framework->services; each && *each; each++)
            IRL_PUSH(&catalog->arena, &catalog->services, *each);
        // A back end's passes are followed only on request.
        if (framework->symbol_mark && !(framework->pass_manager && framework->pass_manager->prefix))
            IRL_PUSH(&catalog->arena, &catalog->symbol_marks, framework->symbol_mark);
    }
    IRL_PUSH(&catalog->arena, &catalog->symbol_marks, NULL);
    // An editor lists them in this order, and those for any exception belong at the top.
    add_filters(catalog, false);
    add_filters(catalog, true);
    return catalog;
}

void irl_catalog_destroy(struct irl_catalog *catalog)
{
    irl_arena_deinit(&catalog->arena);
    free(catalog);
}
