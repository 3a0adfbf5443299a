// Sites: which traps and watches each has, as libraries come and go.
#include "irlens/linespec.h"
#include "native.h"

static const char loader_hook[] = "_dl_debug_state"; // which it calls around each change

static struct irl_native_site *site_with(const struct irl_native *native, int id)
{
    IRL_EACH(site, &native->sites)
        if ((*site)->site.id == id)
            return *site;
    return NULL;
}

// ---- Locations ----

static void add_trap(struct irl_native *native, struct irl_native_site *site,
                     const struct irl_code_location *location)
{
    struct irl_trap *trap = irl_trap_at(native, location->address);
    if (trap)
        IRL_EACH(known, &trap->sites)
            if (known->id == site->site.id)
                return;
    trap = irl_trap_use(native, location->address);
    if (!trap)
        return;
    enum irl_site_kind kind = site->spec.kind;
    IRL_PUSH(NULL, &trap->sites,
             {site->site.id, kind == IRL_SITE_LINE ? location->line : 0,
              kind == IRL_SITE_FUNCTION ? location->depth : SIZE_MAX, location->is_resolver});
    IRL_PUSH(NULL, &site->locations, {location->address, location->line});
}

static void remove_traps(struct irl_native *native, struct irl_native_site *site)
{
    IRL_EACH(location, &site->locations) {
        struct irl_trap *trap = irl_trap_at(native, location->address);
        for (size_t i = 0; trap && i < trap->sites.count; i++)
            if (trap->sites.at[i].id == site->site.id) {
                IRL_REMOVE(&trap->sites, i);
                irl_trap_release(native, location->address);
                break;
            }
    }
    site->locations.count = 0;
}

// Before its library has been relocated, a resolver may crash or choose wrongly. So it keeps its
// trap, and is asked again whenever the loader asks it.
static void add_resolved(struct irl_native *native, struct irl_native_site *site,
                         struct irl_native_thread *thread, uint64_t resolver)
{
    uint64_t function = 0;
    struct irl_arch_part word = {irl_arch.result, sizeof function};
    struct irl_arch_call call = {resolver, .result_parts = &word, .result_count = 1};
    if (!thread || !irl_succeeded(irl_native_call(native, thread, &call, &function)))
        return;
    struct irl_module *module = irl_modules_at(native->target->modules, function);
    if (module && irl_modules_is_code(native->target->modules, function))
        add_trap(native, site,
                 &(struct irl_code_location){irl_module_function_body(module, function)});
}

static void find_line(struct irl_native *native, struct irl_native_site *site,
                      struct irl_module *module, struct irl_arena *arena, irl_code_locations *into)
{
    int line = irl_linespec_line(module, site->spec.name, site->spec.line, arena, into);
    if (!line || (site->locations.count && line > site->line_with_code)) {
        into->count = 0;
        return;
    }
    if (line < site->line_with_code)
        remove_traps(native, site);
    site->line_with_code = line;
}

static void seek_in(struct irl_native *native, struct irl_native_site *site,
                    struct irl_module *module, struct irl_native_thread *thread)
{
    IRL_AUTO_ARENA arena = {0};
    irl_code_locations found = {0};
    const struct irl_site_spec *spec = &site->spec;
    if (spec->kind == IRL_SITE_LINE)
        find_line(native, site, module, &arena, &found);
    else if (spec->kind == IRL_SITE_FUNCTION)
        irl_linespec_function(module, spec->name, &arena, &found);
    else if (spec->kind == IRL_SITE_SYMBOL && irl_equal(spec->name, loader_hook))
        IRL_PUSH(&arena, &found, {native->loader_trap}); // with no search of all symbols
    else if (spec->kind == IRL_SITE_SYMBOL)
        IRL_PUSH(&arena, &found, {irl_module_function(module, spec->name)});
    IRL_EACH(location, &found) {
        if (location->address)
            add_trap(native, site, location);
        if (location->is_resolver)
            add_resolved(native, site, thread, location->address);
    }
}

// Whether it has changed.
static bool update_status(struct irl_native_site *site)
{
    struct irl_site before = site->site;
    site->site.verified = site->locations.count > 0;
    site->site.line = site->locations.count ? site->locations.at[0].line : 0;
    return before.verified != site->site.verified || before.line != site->site.line;
}

// ---- Libraries, and code from a JIT ----

static void forget_code(struct irl_native *native, uint64_t low, uint64_t high)
{
    irl_traps_forget(native, low, high);
    native->throw_function = 0;
    IRL_EACH(site, &native->sites)
        for (size_t i = (*site)->locations.count; i-- > 0;)
            if ((*site)->locations.at[i].address - low < high - low)
                IRL_REMOVE(&(*site)->locations, i);
    for (size_t i = native->jits.count; i-- > 0;)
        if (native->jits.at[i].hook - low < high - low)
            IRL_REMOVE(&native->jits, i);
}

static void announce_change(struct irl_native *native, struct irl_native_site *site)
{
    if (update_status(site))
        irl_engine_post(&native->engine,
                        (struct irl_event){IRL_EVENT_SITE_CHANGED, .site = site->site});
}

static bool is_jit_hook(const struct irl_native *native, uint64_t address)
{
    IRL_EACH(jit, &native->jits)
        if (jit->hook == address)
            return true;
    return false;
}

// Generated code is treated as a library is. Each change is seen, so an entry's address names it.
static void follow_jits(struct irl_native *native)
{
    struct irl_stop *stop = irl_stop_create(native->target, 0);
    IRL_CLEANUP(irl_set_deinit) struct irl_set unseen = {0};
    irl_addresses entries = {0};
    IRL_EACH(jit, &native->jits) {
        irl_addresses own = irl_jit_entries(stop, jit->owner);
        IRL_EACH(entry, &own)
            if (irl_set_add(&unseen, *entry))
                IRL_PUSH(&stop->arena, &entries, *entry);
    }
    for (size_t i = native->jit_objects.count; i-- > 0;) {
        struct irl_jit_object known = native->jit_objects.at[i];
        if (!irl_set_has(&unseen, known.entry)) {
            IRL_EACH(code, &known.module->segments)
                forget_code(native, code->address, code->address + code->size);
            IRL_REMOVE(&native->jit_objects, i);
        }
        irl_set_remove(&unseen, known.entry);
    }
    IRL_EACH(entry, &entries) {
        struct irl_module *module =
            irl_set_has(&unseen, *entry) ? irl_jit_entry_open(stop, *entry) : NULL;
        if (!module)
            continue;
        IRL_PUSH(NULL, &native->jit_objects, {*entry, module});
        IRL_EACH(site, &native->sites)
            if ((*site)->spec.name)
                seek_in(native, *site, module, NULL);
    }
    irl_stop_destroy(stop);
    IRL_EACH(site, &native->sites)
        if ((*site)->spec.name)
            announce_change(native, *site);
}

// Finding a JIT takes all the symbols of each module, so a line that has been found does without.
static void watch_jits(struct irl_native *native, const struct irl_native_site *site)
{
    if (site->spec.kind != IRL_SITE_FUNCTION &&
        (site->spec.kind != IRL_SITE_LINE || site->locations.count))
        return;
    size_t known = native->jits.count;
    IRL_EACH(module, &native->modules) {
        uint64_t hook = irl_module_function(*module, IRL_JIT_HOOK);
        if (hook && !is_jit_hook(native, hook) && irl_trap_use(native, hook))
            IRL_PUSH(NULL, &native->jits, {*module, hook});
    }
    if (native->jits.count > known)
        follow_jits(native);
}

static void follow_modules(struct irl_native *native, struct irl_native_thread *thread)
{
    struct irl_modules *modules = native->target->modules;
    IRL_AUTO_TABLE known = {0};
    IRL_AUTO_TABLE loaded = {0};
    IRL_EACH(module, &modules->loaded)
        irl_table_put(&loaded, (uintptr_t)*module, *module);
    IRL_EACH(module, &native->modules) {
        irl_table_put(&known, (uintptr_t)*module, *module);
        if (!irl_table_get(&loaded, (uintptr_t)*module))
            forget_code(native, (*module)->low, (*module)->high);
    }
    native->modules.count = 0;
    IRL_EACH(module, &modules->loaded)
        IRL_PUSH(NULL, &native->modules, *module);
    IRL_EACH(site, &native->sites) {
        if (!(*site)->spec.name) {
            (*site)->site.verified &=
                (*site)->locations.count || (*site)->spec.kind == IRL_SITE_WATCH;
            continue;
        }
        IRL_EACH(module, &native->modules)
            if (!irl_table_get(&known, (uintptr_t)*module))
                seek_in(native, *site, *module, thread);
        announce_change(native, *site);
    }
    IRL_EACH(site, &native->sites)
        watch_jits(native, *site);
}

// At first the modules are the executable and, unless that is static, the loader.
static void watch_loader(struct irl_native *native)
{
    struct irl_modules *modules = native->target->modules;
    uint64_t hook = irl_module_function(modules->loaded.at[modules->loaded.count - 1], loader_hook);
    native->loader_trap = irl_trap_use(native, hook) ? hook : 0;
}

void irl_native_follow_libraries(struct irl_native *native, struct irl_native_thread *thread)
{
    if (!native->target || native->libraries == native->engine.libraries)
        return;
    // A search that was cut short would lose hits.
    const _Atomic uint64_t *deadline = irl_set_deadline(NULL);
    native->libraries = native->engine.libraries;
    irl_stop_destroy(irl_stop_create(native->target, 0)); // which lists them
    if (!native->modules.count)
        watch_loader(native);
    follow_modules(native, thread);
    irl_set_deadline(deadline);
}

void irl_native_use_target(struct irl_engine *engine, struct irl_target *target)
{
    struct irl_native *native = irl_native_of(engine);
    native->target = target && !target->foreign ? target : NULL;
    native->modules.count = native->jits.count = native->jit_objects.count = 0;
    if (!target)
        return;
    IRL_EACH(site, &native->sites) { // they were in the last executable
        (*site)->locations.count = 0;
        (*site)->site.verified &= (*site)->spec.name != NULL;
    }
    memset(native->watchers, 0, sizeof native->watchers);
    engine->libraries++;
    irl_native_follow_libraries(native, NULL);
}

// ---- Planting and hitting ----

static void free_site(struct irl_native_site *site)
{
    free((char *)site->spec.name);
    free(site->locations.at);
    free(site);
}

static struct irl_error *place(struct irl_native *native, struct irl_native_site *site)
{
    const struct irl_site_spec *spec = &site->spec;
    if (!spec->name && !native->target)
        return irl_fail("the address is not in the executable that the process runs");
    if (spec->kind == IRL_SITE_WATCH)
        return irl_native_add_watch(native, site);
    if (spec->kind == IRL_SITE_ADDRESS)
        add_trap(native, site, &(struct irl_code_location){spec->address});
    else
        IRL_EACH(module, &native->modules)
            seek_in(native, site, *module, native->current);
    if (spec->name) {
        watch_jits(native, site);
        IRL_EACH(object, &native->jit_objects)
            seek_in(native, site, object->module, NULL);
    }
    update_status(site);
    if (spec->kind == IRL_SITE_ADDRESS && !site->site.verified)
        return irl_fail("cannot write a breakpoint at %#" PRIx64, spec->address);
    return NULL;
}

struct irl_error *irl_native_plant(struct irl_engine *engine, const struct irl_site_spec *spec,
                                   struct irl_site *ret)
{
    struct irl_native *native = irl_native_of(engine);
    irl_native_follow_libraries(native, native->current);
    struct irl_native_site *site = irl_alloc(sizeof *site);
    *site = (struct irl_native_site){{++native->last_site_id}, *spec};
    site->spec.name = irl_strdup(spec->name);
    struct irl_error *error = place(native, site);
    if (error) {
        free_site(site);
        return error;
    }
    IRL_PUSH(NULL, &native->sites, site);
    *ret = site->site;
    return NULL;
}

void irl_native_unplant(struct irl_engine *engine, int id)
{
    struct irl_native *native = irl_native_of(engine);
    for (size_t i = native->sites.count; i-- > 0;) {
        struct irl_native_site *site = native->sites.at[i];
        if (site->site.id != id)
            continue;
        remove_traps(native, site);
        irl_native_remove_watch(native, id);
        free_site(site);
        IRL_REMOVE(&native->sites, i);
        return;
    }
}

void irl_native_take_hits(struct irl_native *native, struct irl_native_thread *thread,
                          struct irl_hits *ret)
{
    irl_native_take_watch_hits(native, thread, &ret->event);
    uint64_t pc = irl_thread_pc(thread);
    if (pc == thread->news.passed || pc == native->recorder.function ||
        thread->news.is_signal_shown || thread->state.restarts)
        return;
    thread->news.passed = pc;
    if (pc == native->loader_trap) {
        native->engine.libraries++;
        irl_native_follow_libraries(native, thread);
    }
    if (is_jit_hook(native, pc))
        follow_jits(native);
    const struct irl_trap *trap = irl_trap_at(native, pc);
    for (size_t i = 0; trap && i < trap->sites.count; i++) {
        struct irl_trap_site share = trap->sites.at[i];
        if (share.is_resolver) {
            add_resolved(native, site_with(native, share.id), thread, pc);
            continue;
        }
        irl_event_add_hit(&ret->event, share.id);
        ret->line = IRL_MAX(ret->line, share.line);
        ret->depth = IRL_MAX(ret->depth, share.depth);
    }
}

void irl_native_free_sites(struct irl_native *native)
{
    IRL_EACH(site, &native->sites)
        free_site(*site);
    free(native->sites.at);
    free(native->modules.at);
    free(native->jits.at);
    free(native->jit_objects.at);
}
