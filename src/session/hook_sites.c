// Where hooks are placed. Sites are by address: an engine that is given a name also stops in PLT
// stubs, skips prologues, and looks the name up again whenever a library is loaded.
#include "hooks.h"

#include <elf.h>

// A dot marks a part or a clone of a function, whose arguments may be anywhere.
static bool can_be_hooked(const struct irl_hook *hook, const struct irl_symbol *symbol)
{
    return symbol->type == STT_FUNC &&
           (!strchr(symbol->name, '.') ||
            (hook->is_at_return && irl_ends_with(symbol->name, ".cold")));
}

irl_hook_symbols irl_hook_symbols_in(struct irl_arena *arena, const struct irl_hook *hook,
                                     struct irl_module *module)
{
    irl_hook_symbols found = {0};
    for (const char *const *pattern = hook->symbols; pattern && *pattern; pattern++) {
        size_t cursor = 0;
        for (const struct irl_symbol *symbol;
             (symbol = irl_module_next_symbol(module, *pattern, &cursor));)
            if (can_be_hooked(hook, symbol))
                IRL_PUSH(arena, &found, *symbol);
    }
    return found;
}

irl_hook_symbols irl_hook_recover(struct irl_arena *arena, struct irl_session *session,
                                  const struct irl_hook *hook, struct irl_module *module)
{
    irl_hook_symbols found = {0};
    size_t count = 0;
    const struct irl_symbol *symbols =
        hook->recover ? hook->recover(session, module, &count) : NULL;
    for (size_t i = 0; i < count; i++)
        for (const char *const *pattern = hook->symbols; *pattern; pattern++)
            if (irl_matches(*pattern, symbols[i].name))
                IRL_PUSH(arena, &found, symbols[i]);
    return found;
}

// At a return instruction the stack is as it was at the first, so the call is read in the same way.
static void add_returns(struct irl_hook_finds *finds, struct irl_hook_site site, size_t size)
{
    uint64_t start = site.address, first_page = start - start % IRL_PAGE_SIZE;
    size_t span = start - first_page + size;
    IRL_AUTO_FREE uint8_t *pages = irl_alloc(span + IRL_PAGE_SIZE);
    for (size_t done = 0; done < span; done += IRL_PAGE_SIZE)
        if (!irl_module_read_constant(site.module, first_page + done, pages + done, IRL_PAGE_SIZE))
            return;
    while (site.address < start + size) {
        struct irl_arch_decoded decoded = irl_arch_disassemble(
            pages + (site.address - first_page), start + size - site.address, site.address, NULL);
        if (decoded.is_return)
            IRL_PUSH(&site.module->owner->arena, &finds->sites, site);
        site.address += decoded.size;
    }
}

static void add_finds(struct irl_hook_finds *finds, const struct irl_hook *hook,
                      struct irl_module *module, irl_hook_symbols symbols)
{
    IRL_EACH(symbol, &symbols) {
        struct irl_hook_site site = {hook, module, symbol->name, symbol->address + module->bias};
        if (hook->is_at_return)
            add_returns(finds, site, symbol->size);
        else
            IRL_PUSH(&module->owner->arena, &finds->sites, site);
    }
}

// Nothing can ask for a back end's passes in a core file, and yet its stack may be in one.
static bool looks_like_compiler(const struct irl_session *session, struct irl_module *module)
{
    if (!session->launch.engine.core)
        return irl_module_sample_has_symbol(module, session->catalog->symbol_marks.at);
    IRL_EACH_FRAMEWORK(framework, session->catalog->frameworks)
        if (framework->symbol_mark &&
            irl_module_sample_has_symbol(module, (const char *[]){framework->symbol_mark, NULL}))
            return true;
    return false;
}

// Reading all symbols of a large program is slow. Unasked, that is done only in a compiler.
const struct irl_hook_finds *irl_hook_finds(struct irl_session *session,
                                            const struct irl_hook *hook, struct irl_module *module)
{
    uint64_t key = irl_hash((uintptr_t)hook, &(uintptr_t){(uintptr_t)module}, sizeof(uintptr_t));
    struct irl_hook_finds *finds = irl_table_get(&session->hooks.finds, key);
    struct irl_arena *arena = &module->owner->arena;
    bool fresh = !finds;
    if (fresh)
        irl_table_put(&session->hooks.finds, key, finds = IRL_NEW(arena, struct irl_hook_finds));
    if (!finds->searched &&
        (irl_hooks_are_asked_for(session) || (fresh && looks_like_compiler(session, module)))) {
        finds->searched = true;
        add_finds(finds, hook, module, irl_hook_symbols_in(arena, hook, module));
    }
    if (hook->recover && !finds->sites.count && !finds->has_recovered && hook->wanted(session)) {
        finds->has_recovered = true;
        add_finds(finds, hook, module, irl_hook_recover(arena, session, hook, module));
    }
    return finds;
}

bool irl_hook_is_found(struct irl_session *session, const struct irl_hook *hook)
{
    IRL_EACH(module, &session->target->modules->loaded)
        if (irl_hook_finds(session, hook, *module)->sites.count)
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

void irl_hook_site_add(struct irl_session *session, struct irl_hook_site site)
{
    if (has_site(&session->hooks, site.hook, site.address))
        return;
    struct irl_site planted;
    struct irl_site_spec spec = {IRL_SITE_ADDRESS, .address = site.address};
    struct irl_error *error = irl_session_hold(session);
    if (!error)
        error = session->engine->ops->plant(session->engine, &spec, &planted);
    if (error) {
        irl_session_say(session, "irlens: cannot stop at %#" PRIx64 ": %s", site.address,
                        error->message);
        irl_error_destroy(error);
        return;
    }
    site.id = planted.id;
    IRL_PUSH(NULL, &session->hooks.sites, site);
}

void irl_hook_site_remove(struct irl_session *session, const struct irl_hook_site *site)
{
    size_t index = site - session->hooks.sites.at;
    irl_error_destroy(irl_session_hold(session));
    irl_site_remove(session, &session->hooks.sites.at[index].id);
    IRL_REMOVE(&session->hooks.sites, index);
}

void irl_hooks_place(struct irl_session *session, const struct irl_hook *hook, uint64_t address)
{
    struct irl_modules *modules = session->target->modules;
    if (irl_modules_is_code(modules, address))
        irl_hook_site_add(
            session, (struct irl_hook_site){hook, irl_modules_at(modules, address), "", address});
}

const struct irl_hook_site *irl_hook_site_with(const struct irl_session *session, int id)
{
    IRL_EACH(site, &session->hooks.sites)
        if (site->id == id)
            return site;
    return NULL;
}

void irl_hooks_replace_site(struct irl_session *session, int id)
{
    const struct irl_hook_site *found = irl_hook_site_with(session, id);
    if (!found)
        return;
    struct irl_hook_site site = *found;
    irl_hook_site_remove(session, found);
    irl_hook_site_add(session, site);
}

bool irl_service_is_placed(const struct irl_session *session, const struct irl_service *service)
{
    IRL_EACH(site, &session->hooks.sites)
        for (const struct irl_hook *const *hook = service->hooks; *hook; hook++)
            if (site->hook == *hook)
                return true;
    return false;
}
