// Where hooks are placed. Sites are by address: an engine that is given a name also stops in PLT
// stubs, skips prologues, and looks the name up again whenever a library is loaded.
#include "hooks.h"

#include <elf.h>

static bool is_wanted(struct irl_session *session, const struct irl_service *service)
{
    IRL_EACH(breakpoint, &session->breakpoints)
        if ((*breakpoint)->service == service && !(*breakpoint)->refusal)
            return true;
    return service->wanted && service->wanted(session);
}

typedef IRL_VEC(const struct irl_hook *) hook_list;

static bool lists(const hook_list *list, const struct irl_hook *hook)
{
    IRL_EACH(each, list)
        if (*each == hook)
            return true;
    return false;
}

static hook_list wanted_hooks(struct irl_session *session, struct irl_arena *arena)
{
    hook_list list = {0};
    // While a child is sought, breakpoints apply to no process, and an address would apply to all.
    bool seeking =
        session->launch.engine.follow_child && session->engine->pid == session->launch.engine.pid;
    if (seeking || session->launch.engine.core || session->launch.no_debug ||
        session->target->foreign || !session->engine->ops->plant)
        return list;
    for (const struct irl_service *const *service = irl_services; *service; service++)
        for (const struct irl_hook *const *hook = (*service)->hooks; *hook; hook++)
            if (!lists(&list, *hook) && is_wanted(session, *service))
                IRL_PUSH(arena, &list, *hook);
    return list;
}

static bool is_loaded(const struct irl_session *session, const struct irl_module *module)
{
    IRL_EACH(each, &session->target->modules->loaded)
        if (*each == module)
            return true;
    return false;
}

static bool has_site(const struct irl_hooks *hooks, const struct irl_hook *hook, uint64_t address)
{
    IRL_EACH(site, &hooks->sites)
        if (site->hook == hook && site->address == address)
            return true;
    return false;
}

static void add_site(struct irl_session *session, struct irl_hook_site site)
{
    struct irl_site planted;
    if (has_site(&session->hooks, site.hook, site.address))
        return;
    struct irl_error *error = irl_session_hold(session);
    error = error
                ? error
                : session->engine->ops->plant(
                      session->engine,
                      &(struct irl_site_spec){IRL_SITE_ADDRESS, .address = site.address}, &planted);
    if (error) {
        irl_session_say(session, "irlens: cannot stop at %#" PRIx64 ": %s", site.address,
                        error->message);
        irl_error_destroy(error);
        return;
    }
    site.id = planted.id;
    IRL_PUSH(NULL, &session->hooks.sites, site);
}

static void remove_site(struct irl_session *session, size_t index)
{
    irl_error_destroy(irl_session_hold(session));
    irl_site_remove(session, &session->hooks.sites.at[index].id);
    IRL_REMOVE(&session->hooks.sites, index);
}

void irl_hooks_place(struct irl_session *session, const struct irl_hook *hook, uint64_t address)
{
    struct irl_modules *modules = session->target->modules;
    if (irl_modules_is_code(modules, address))
        add_site(session,
                 (struct irl_hook_site){hook, irl_modules_at(modules, address), "", address});
}

void irl_hooks_guard(struct irl_session *session, uint64_t address)
{
    add_site(session,
             (struct irl_hook_site){.module = irl_modules_at(session->target->modules, address),
                                    .address = address});
}

// A dot marks a part or a clone of a function, whose arguments may be anywhere.
bool irl_hook_fits(const struct irl_hook *hook, const struct irl_symbol *symbol)
{
    if (symbol->type != STT_FUNC)
        return false;
    for (const char *const *pattern = hook->symbols; *pattern; pattern++)
        if (irl_matches(*pattern, symbol->name))
            return !strchr(symbol->name, '.');
    return false;
}

static bool is_asked_for(const struct irl_session *session)
{
    IRL_EACH(breakpoint, &session->breakpoints)
        for (const struct irl_service *const *each = irl_services; *each && !(*breakpoint)->refusal;
             each++)
            if ((*breakpoint)->service == *each ||
                ((*each)->is_meant && (*each)->is_meant(*breakpoint)))
                return true;
    return session->listener.pass != NULL;
}

// Reading all symbols of a large program is slow. Unasked, that is done only in a compiler.
const struct irl_hook_finds *irl_hook_finds(struct irl_session *session,
                                            const struct irl_hook *hook, struct irl_module *module)
{
    uint64_t key = irl_hash((uintptr_t)hook, &(uintptr_t){(uintptr_t)module}, sizeof(uintptr_t));
    struct irl_hook_finds *finds = irl_table_get(&session->hooks.finds, key);
    static const char *const compilers[] = {"*4mlir*", "*3tvm*", NULL};
    struct irl_arena *arena = &module->owner->arena;
    bool fresh = !finds;
    if (fresh)
        irl_table_put(&session->hooks.finds, key, finds = IRL_NEW(arena, struct irl_hook_finds));
    if (finds->searched ||
        !(is_asked_for(session) || (fresh && irl_module_abounds_in(module, compilers))))
        return finds;
    finds->searched = true;
    size_t count;
    const struct irl_symbol *symbols = irl_module_symbols(module, &count);
    for (size_t i = 0; i < count; i++)
        if (irl_hook_fits(hook, &symbols[i]))
            IRL_PUSH(arena, &finds->sites,
                     {hook, module, symbols[i].name, symbols[i].address + module->bias});
    return finds;
}

void irl_hooks_sync(struct irl_session *session)
{
    struct irl_hooks *hooks = &session->hooks;
    IRL_AUTO_ARENA arena = {0};
    hook_list wanted = wanted_hooks(session, &arena);
    for (size_t i = hooks->sites.count; i-- > 0;) {
        const struct irl_hook_site *site = &hooks->sites.at[i];
        bool unwanted = site->hook && !lists(&wanted, site->hook);
        if (unwanted)
            irl_calls_forget(session, site->hook);
        bool of_another_process = !site->hook && hooks->pid != session->engine->pid;
        if (unwanted || of_another_process || (site->module && !is_loaded(session, site->module)))
            remove_site(session, i);
    }
    IRL_EACH(module, &session->target->modules->loaded)
        IRL_EACH(hook, &wanted)
            IRL_EACH(site, &irl_hook_finds(session, *hook, *module)->sites)
                add_site(session, *site);

    hooks->generation = session->target->modules->generation;
    hooks->pid = session->engine->pid;
}

bool irl_hooks_need_loader(struct irl_session *session)
{
    IRL_AUTO_ARENA arena = {0};

    return wanted_hooks(session, &arena).count &&
           (is_asked_for(session) || !irl_module_stands_alone(session->target->executable));
}

bool irl_service_is_placed(const struct irl_session *session, const struct irl_service *service)
{
    IRL_EACH(site, &session->hooks.sites)
        for (const struct irl_hook *const *hook = service->hooks; *hook; hook++)
            if (site->hook == *hook)
                return true;
    return false;
}

static const struct irl_hook_site *site_with(const struct irl_hooks *hooks, int id)
{
    IRL_EACH(site, &hooks->sites)
        if (site->id == id)
            return site;
    return NULL;
}

bool irl_hooks_have_site(const struct irl_session *session, int site)
{
    return site_with(&session->hooks, site) != NULL;
}

void irl_hooks_replace_site(struct irl_session *session, int id)
{
    const struct irl_hook_site *found = site_with(&session->hooks, id);
    if (!found)
        return;
    struct irl_hook_site site = *found;
    remove_site(session, found - session->hooks.sites.at);
    add_site(session, site);
}

static void enter(struct irl_session *session, struct irl_hook_site site)
{
    struct irl_stop *stop = session->stop;
    const struct irl_frame *frame = irl_stack_frame(stop, stop->thread, 0);
    if (!frame || frame->pc != site.address)
        return;
    struct irl_registers registers = *irl_frame_registers(frame);
    struct irl_hooked_call call = {site.hook, site.symbol, stop->thread};
    for (size_t i = 0; i < IRL_COUNT(call.arguments); i++)
        call.arguments[i] = registers.values[irl_arch.arguments[i]];
    if (!irl_read_word(stop, irl_arch_leave_entry(&registers), &call.return_address))
        return; // the process has been killed
    call.cfa = registers.values[irl_arch.sp];
    irl_calls_prune(session, &call);
    site.hook->enter(session, &call);
}

void irl_hooks_trigger(struct irl_session *session, const struct irl_event *event)
{
    struct irl_hooks *hooks = &session->hooks;
    for (size_t i = 0; i < event->hit_count; i++) {
        const struct irl_hook_site *site = site_with(hooks, event->hits[i]);
        // A return site stays until it is hit in vain, since the next call will want it again.
        if (site && site->hook)
            enter(session, *site);
        else if (site && !irl_calls_return(session, site->address))
            remove_site(session, site_with(hooks, event->hits[i]) - hooks->sites.at);
    }
}

void irl_hooks_reset(struct irl_session *session, bool unplant)
{
    struct irl_hooks *hooks = &session->hooks;
    IRL_EACH(site, &hooks->sites)
        if (unplant)
            irl_site_remove(session, &site->id);
    irl_calls_forget(session, NULL);
    free(hooks->calls.at);
    free(hooks->sites.at);
    irl_table_deinit(&hooks->finds);
    *hooks = (struct irl_hooks){0};
}
