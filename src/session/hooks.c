// Keeps the hooks that are wanted in place, and passes their hits on.
#include "hooks.h"

typedef IRL_VEC(const struct irl_hook *) hook_list;

static bool lists(const hook_list *list, const struct irl_hook *hook)
{
    IRL_EACH(each, list)
        if (*each == hook)
            return true;
    return false;
}

bool irl_hooks_may_be_placed(const struct irl_session *session)
{
    // While a child is sought, breakpoints apply to no process, and an address would apply to all.
    bool seeking =
        session->launch.engine.follow_child && session->engine->pid == session->launch.engine.pid;
    if (seeking || session->launch.engine.core || session->launch.no_debug ||
        session->target->foreign || !session->engine->ops->plant)
        return false;
    return true;
}

static hook_list wanted_hooks(struct irl_session *session, struct irl_arena *arena)
{
    hook_list list = {0};
    if (!irl_hooks_may_be_placed(session))
        return list;
    IRL_EACH(service, &session->catalog->services) {
        if (!irl_service_is_wanted(session, *service))
            continue;
        for (const struct irl_hook *const *hook = (*service)->hooks; *hook; hook++)
            if (!lists(&list, *hook) && (!(*hook)->wanted || (*hook)->wanted(session)))
                IRL_PUSH(arena, &list, *hook);
    }
    return list;
}

static bool is_loaded(const struct irl_session *session, const struct irl_module *module)
{
    IRL_EACH(each, &session->target->modules->loaded)
        if (*each == module)
            return true;
    return false;
}

static bool is_needed(struct irl_session *session, const struct irl_hook_site *site)
{
    return !site->hook->needs || site->hook->needs(session, site->symbol);
}

void irl_hooks_sync(struct irl_session *session)
{
    struct irl_hooks *hooks = &session->hooks;
    IRL_AUTO_ARENA arena = {0};
    if (hooks->recorded_site) // a breakpoint may need its calls as they begin
        irl_error_destroy(irl_session_hold(session));
    hook_list wanted = wanted_hooks(session, &arena);
    for (size_t i = hooks->sites.count; i-- > 0;) {
        const struct irl_hook_site *site = &hooks->sites.at[i];
        bool unwanted = site->hook && !lists(&wanted, site->hook);
        if (unwanted)
            irl_calls_forget(session, site->hook);
        bool of_another_process = !site->hook && hooks->pid != session->engine->pid;
        unwanted |= site->hook && !is_needed(session, site);
        if (unwanted || of_another_process || (site->module && !is_loaded(session, site->module)))
            irl_hook_site_remove(session, site);
    }
    IRL_EACH(module, &session->target->modules->loaded)
        IRL_EACH(hook, &wanted)
            IRL_EACH(site, &irl_hook_finds(session, *hook, *module)->sites)
                if (is_needed(session, site))
                    irl_hook_site_add(session, *site);

    hooks->generation = session->target->modules->generation;
    hooks->pid = session->engine->pid;
    hooks->are_stale = false;
}

bool irl_hooks_need_loader(struct irl_session *session)
{
    IRL_AUTO_ARENA arena = {0};

    return wanted_hooks(session, &arena).count &&
           (irl_hooks_are_asked_for(session) ||
            !irl_module_stands_alone(session->target->executable));
}

static void enter(struct irl_session *session, struct irl_hook_site site)
{
    struct irl_stop *stop = session->stop;
    const struct irl_frame *frame = irl_stack_frame(stop, stop->thread, 0);
    if (!frame || frame->pc != site.address)
        return;
    struct irl_registers registers = *irl_frame_registers(frame);
    struct irl_hooked_call call = {site.hook, site.symbol, stop->thread, .address = site.address};
    for (size_t i = 0; i < IRL_COUNT(call.arguments); i++)
        call.arguments[i] = registers.values[irl_arch.arguments[i]];
    call.result = registers.values[irl_arch.result];
    if (!irl_read_word(stop, irl_arch_leave_entry(&registers), &call.return_address))
        return; // the process has been killed
    call.cfa = registers.values[irl_arch.sp];
    irl_calls_prune(session, &call);
    site.hook->enter(session, &call);
}

void irl_hooks_trigger(struct irl_session *session, const struct irl_event *event)
{
    for (size_t i = 0; i < event->hit_count; i++) {
        const struct irl_hook_site *site = irl_hook_site_with(session, event->hits[i]);
        // A return site stays until it is hit in vain, since the next call will want it again.
        if (site && site->hook)
            enter(session, *site);
        else if (site && !irl_calls_return(session, site->address))
            irl_hook_site_remove(session, irl_hook_site_with(session, event->hits[i]));
    }
}

void irl_hooks_reset(struct irl_session *session, bool unplant)
{
    struct irl_hooks *hooks = &session->hooks;
    IRL_EACH(site, &hooks->sites)
        if (unplant)
            irl_site_remove(session, &site->id);
    irl_calls_forget(session, NULL);
    IRL_EACH(kept, &hooks->states) {
        if (kept->kind->deinit)
            kept->kind->deinit(kept->state);
        free(kept->state);
    }
    free(hooks->states.at);
    free(hooks->calls.at);
    free(hooks->sites.at);
    irl_table_deinit(&hooks->finds);
    *hooks = (struct irl_hooks){0};
}
