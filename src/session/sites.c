// The sites that the engine plants for the user's breakpoints.
#include "hooks.h"
#include "irlens/copies.h"

static const char library_closed[] = "pending: the library that had this address is closed";

static bool has_engines_site(const struct irl_breakpoint *breakpoint, int site)
{
    for (size_t i = 0; i < breakpoint->site_count; i++)
        if (breakpoint->sites[i] == site)
            return true;
    return false;
}

bool irl_breakpoint_has_site(const struct irl_breakpoint *breakpoint, int site)
{
    IRL_EACH(own, &breakpoint->own_sites)
        if (own->id == site)
            return true;
    return has_engines_site(breakpoint, site);
}

bool irl_breakpoints_know(const struct irl_session *session, const struct irl_event *event)
{
    for (size_t i = 0; i < event->hit_count; i++) {
        int site = event->hits[i];
        bool known = site == session->loader_site || irl_step_knows(session, site) ||
                     irl_hook_site_with(session, site);
        for (size_t k = 0; k < IRL_COUNT(session->removed_sites); k++)
            known |= session->removed_sites[k] == site;
        IRL_EACH(breakpoint, &session->breakpoints)
            known |= irl_breakpoint_has_site(*breakpoint, site) ||
                     (*breakpoint)->call.return_site == site;
        if (!known)
            return false;
    }
    return true;
}

void irl_breakpoint_unplant(struct irl_session *session, struct irl_breakpoint *breakpoint)
{
    while (breakpoint->site_count)
        irl_site_remove(session, &breakpoint->sites[--breakpoint->site_count]);
    irl_own_sites_remove(session, breakpoint);
    irl_site_remove(session, &breakpoint->call.return_site);
    breakpoint->call.thread = 0;
    breakpoint->status.verified = false;
}

static void set_verified(struct irl_breakpoint *breakpoint)
{
    struct irl_breakpoint_status *status = &breakpoint->status;
    // An exception filter waits for the C++ runtime as a matter of course.
    status->verified = breakpoint->has_code || breakpoint->own_sites.count ||
                       breakpoint->kind == IRL_BREAK_EXCEPTION;
    if (breakpoint->own_sites.count)
        status->line = breakpoint->spec.line;
    if (status->verified)
        status->message = NULL;
    else if (breakpoint->kind == IRL_BREAK_SOURCE)
        status->message = "pending: no module that is loaded has code for this line";
    else if (breakpoint->kind == IRL_BREAK_INSTRUCTION)
        status->message = library_closed;
    else
        status->message = breakpoint->not_found;
}

static void take_site(struct irl_session *session, struct irl_breakpoint *breakpoint,
                      struct irl_site site)
{
    breakpoint->has_code = site.verified;
    breakpoint->status.line = site.line ? site.line : breakpoint->spec.line;
    breakpoint->engines_line = site.line;
    breakpoint->line_address = site.address;
    irl_source_check_line(session, breakpoint);
    set_verified(breakpoint);
}

// Whether the status has changed.
static bool sync_own_sites(struct irl_session *session, struct irl_breakpoint *breakpoint)
{
    bool had_any = breakpoint->own_sites.count > 0;
    irl_own_sites_sync(session, breakpoint);
    if (had_any == (breakpoint->own_sites.count > 0))
        return false;
    set_verified(breakpoint);
    return true;
}

static struct irl_error *add_site(struct irl_session *session, struct irl_breakpoint *breakpoint,
                                  struct irl_site_spec spec)
{
    struct irl_site site;
    IRL_TRY(session->engine->ops->plant(session->engine, &spec, &site));
    breakpoint->sites[breakpoint->site_count++] = site.id;
    take_site(session, breakpoint, site);
    return NULL;
}

// GDB renames a unit whose relative name is a file under its own directory, and then knows only
// the local path. An editor starts irlens at the top of the sources, so that is common.
static struct irl_error *add_line(struct irl_session *session, struct irl_breakpoint *breakpoint)
{
    const char *local = breakpoint->spec.name;
    const char *built = irl_source_spelling(session, &breakpoint->arena, local);
    int line = breakpoint->spec.line;
    IRL_TRY(add_site(session, breakpoint, (struct irl_site_spec){IRL_SITE_LINE, built, line}));
    if (breakpoint->status.verified || irl_equal(built, local))
        return NULL;
    return add_site(session, breakpoint, (struct irl_site_spec){IRL_SITE_LINE, local, line});
}

// The processor watches a few aligned words. An engine would fall back on stepping, without a word.
static struct irl_error *add_watches(struct irl_session *session, struct irl_breakpoint *breakpoint)
{
    size_t used = 0;
    IRL_EACH(other, &session->breakpoints)
        used += (*other)->kind == IRL_BREAK_DATA ? (*other)->site_count : 0;
    const struct irl_breakpoint_spec *spec = &breakpoint->spec;
    for (uint64_t at = spec->address, size; at < spec->address + spec->size; at += size) {
        for (size = irl_arch.watch_size; at % size || at + size > spec->address + spec->size;)
            size /= 2;
        if (used++ == IRL_WATCH_SLOTS)
            return irl_fail("the processor can watch only %d words of %u bytes at a time",
                            IRL_WATCH_SLOTS, irl_arch.watch_size);
        IRL_TRY(add_site(session, breakpoint,
                         (struct irl_site_spec){IRL_SITE_WATCH, .address = at, .size = size,
                                                .access = spec->access}));
    }
    irl_watched_call_find(session, breakpoint);
    return NULL;
}

static struct irl_error *add_instruction(struct irl_session *session,
                                         struct irl_breakpoint *breakpoint)
{
    uint64_t address = breakpoint->spec.address;
    struct irl_modules *modules = session->target->modules;
    if (!irl_modules_is_code(modules, address) &&
        !(session->stop && irl_is_readable(session->stop, address)))
        return irl_fail("there is no code at 0x%" PRIx64, address);
    const struct irl_module *module = irl_modules_at(modules, address);
    if (module && module != session->target->executable && !breakpoint->library)
        breakpoint->library = irl_arena_strdup(&breakpoint->arena, module->path);
    return add_site(session, breakpoint,
                    (struct irl_site_spec){IRL_SITE_ADDRESS, .address = address});
}

static struct irl_error *add_filter(struct irl_session *session, struct irl_breakpoint *breakpoint)
{
    const struct irl_exception_filter *filter = irl_filter_of(session, breakpoint);
    if (!filter)
        return irl_fail("there is no exception filter called %s", breakpoint->spec.name);
    return add_site(session, breakpoint, (struct irl_site_spec){IRL_SITE_SYMBOL, filter->symbol});
}

// An engine would search the debug info of every library for a script's line. But a program of the
// user's may have been generated from a script, and have its lines.
static bool is_only_for_a_script(struct irl_session *session, struct irl_breakpoint *breakpoint)
{
    struct irl_module *executable = session->target->executable;
    irl_service_list services = irl_line_services(session, breakpoint);
    IRL_EACH(service, &services)
        if ((*service)->lines->locate)
            return irl_is_interpreter(session->catalog->frameworks, executable) ||
                   !irl_module_embeds_debug(executable);
    return false;
}

static struct irl_error *add_sites(struct irl_session *session, struct irl_breakpoint *breakpoint)
{
    const struct irl_breakpoint_spec *spec = &breakpoint->spec;
    if (session->launch.engine.core)
        return irl_fail("a core file cannot run");
    if (session->launch.no_debug)
        return irl_fail("the program runs without debugging");
    if (breakpoint->service || is_only_for_a_script(session, breakpoint))
        return NULL;
    switch (breakpoint->kind) {
    case IRL_BREAK_SOURCE:
        return add_line(session, breakpoint);
    case IRL_BREAK_FUNCTION:
        return add_site(session, breakpoint, (struct irl_site_spec){IRL_SITE_FUNCTION, spec->name});
    case IRL_BREAK_INSTRUCTION:
        return add_instruction(session, breakpoint);
    case IRL_BREAK_DATA:
        return add_watches(session, breakpoint);
    default:
        return add_filter(session, breakpoint);
    }
}

static void plant(struct irl_session *session, struct irl_breakpoint *breakpoint)
{
    struct irl_error *error = breakpoint->service ? NULL : irl_session_hold(session);
    if (!error)
        error = add_sites(session, breakpoint);
    if (error) {
        irl_breakpoint_unplant(session, breakpoint);
        breakpoint->status.message = irl_error_take(&breakpoint->arena, error);
    }
    sync_own_sites(session, breakpoint);
}

static bool awaits_its_file(const struct irl_breakpoint *breakpoint)
{
    return breakpoint->kind == IRL_BREAK_SOURCE && breakpoint->site_count &&
           !breakpoint->status.verified;
}

// The file may be in the debug info under another path: through a symlink, or -fdebug-prefix-map.
static void try_other_spellings(struct irl_session *session, struct irl_breakpoint *breakpoint)
{
    struct irl_modules *modules = session->target->modules;
    breakpoint->modules_searched = IRL_MIN(breakpoint->modules_searched, modules->all.count);
    while (awaits_its_file(breakpoint) && breakpoint->modules_searched < modules->all.count) {
        size_t known = session->source_map.count;
        if (!irl_source_learn(session, modules->all.at[breakpoint->modules_searched++],
                              breakpoint->spec.name))
            continue;
        irl_breakpoint_unplant(session, breakpoint);
        plant(session, breakpoint);
        if (!breakpoint->status.verified) {
            session->source_map.count = known;
            irl_breakpoint_unplant(session, breakpoint);
            plant(session, breakpoint);
        }
    }
}

// Before the loader has run, even the C++ runtime is yet to come.
static bool may_gain_libraries(const struct irl_session *session)
{
    return !irl_module_stands_alone(session->target->executable) ||
           (session->engine->ops->misses_abi_tags && session->target->modules->loaded.count <= 2);
}

// While there is a breakpoint or a hook that a library could have, each load is a hidden stop.
void irl_watch_loader(struct irl_session *session)
{
    irl_session_hand_over_if_unreadable(session);
    bool wanted = irl_hooks_need_loader(session);
    bool has_sites = false;
    IRL_EACH(breakpoint, &session->breakpoints) {
        wanted |= awaits_its_file(*breakpoint) || (*breakpoint)->library;
        has_sites |= (*breakpoint)->site_count && (*breakpoint)->kind != IRL_BREAK_DATA;
    }
    wanted = wanted || (has_sites && may_gain_libraries(session));
    struct irl_site site = {0};
    if (wanted == (session->loader_site != 0) || session->target->foreign ||
        !irl_succeeded(irl_session_hold(session)))
        return;
    irl_site_remove(session, &session->loader_site);
    if (wanted)
        irl_error_destroy(session->engine->ops->plant(
            session->engine, &(struct irl_site_spec){IRL_SITE_SYMBOL, "_dl_debug_state"}, &site));
    session->loader_site = site.id;
}

static void announce(struct irl_session *session, const struct irl_breakpoint *breakpoint)
{
    if (session->listener.breakpoint && breakpoint->kind != IRL_BREAK_EXCEPTION)
        session->listener.breakpoint(session->listener.arg, &breakpoint->status);
}

// Whether the status has changed. The service that owns the file has the last word, and where none
// does and none is placed, the engine's stands.
static bool serve_line(struct irl_session *session, struct irl_breakpoint *breakpoint,
                       const irl_service_list *services)
{
    const struct irl_breakpoint_spec *spec = &breakpoint->spec;
    const char *before = breakpoint->status.message, *message = before;
    int line = spec->line;
    bool any_is_placed = false;
    IRL_EACH(each, services) {
        const struct irl_service *service = *each;
        bool placed = irl_service_is_placed(session, service);
        any_is_placed |= placed;
        if (placed)
            message = NULL;
        if (!service->lines->owns(spec->name))
            continue;
        message = service->lines->check(spec->name, spec->line);
        if (!message && !any_is_placed)
            message = service->pending;
        if (!message && placed && service->lines->locate)
            message = service->lines->locate(session, spec->name, &line);
        break;
    }
    bool has_changed = before != message || breakpoint->status.line != line;
    breakpoint->status.message = message;
    breakpoint->status.verified = !message;
    breakpoint->status.line = line;
    return has_changed;
}

// Whether the status has changed.
static bool serve(struct irl_session *session, struct irl_breakpoint *breakpoint)
{
    if (session->launch.engine.core || session->launch.no_debug)
        return false;

    irl_service_list line_services = irl_line_services(session, breakpoint);
    if (line_services.count)
        return serve_line(session, breakpoint, &line_services);
    if (!breakpoint->service || breakpoint->refusal)
        return false;
    bool was = breakpoint->status.verified;
    breakpoint->status.verified = breakpoint->kind == IRL_BREAK_EXCEPTION;
    IRL_EACH(service, &session->catalog->services)
        if (irl_service_is_for(*service, breakpoint) && irl_service_is_placed(session, *service))
            breakpoint->status.verified = true;
    breakpoint->status.message = breakpoint->status.verified ? NULL : breakpoint->service->pending;
    return was != breakpoint->status.verified;
}

void irl_breakpoints_locate(struct irl_session *session)
{
    IRL_EACH(breakpoint, &session->breakpoints)
        if (serve(session, *breakpoint))
            announce(session, *breakpoint);
}

void irl_breakpoint_place(struct irl_session *session, struct irl_breakpoint *breakpoint)
{
    plant(session, breakpoint);
    serve(session, breakpoint);
    try_other_spellings(session, breakpoint);
}

static void withdraw(struct irl_session *session, struct irl_breakpoint *breakpoint,
                     const char *why)
{
    irl_breakpoint_unplant(session, breakpoint);
    breakpoint->status.message = why;
    announce(session, breakpoint);
}

// Whether the status has changed.
static bool plant_anew(struct irl_session *session, struct irl_breakpoint *breakpoint)
{
    struct irl_breakpoint_status before = breakpoint->status;
    irl_breakpoint_unplant(session, breakpoint);
    plant(session, breakpoint);
    return breakpoint->status.verified != before.verified || breakpoint->status.line != before.line;
}

// An address means nothing while its library is closed, and may even be another library's.
static void follow_library(struct irl_session *session, struct irl_breakpoint *breakpoint)
{
    const struct irl_module *module =
        irl_modules_at(session->target->modules, breakpoint->spec.address);
    bool is_open = module && irl_equal(module->path, breakpoint->library);
    if (!is_open && breakpoint->site_count)
        withdraw(session, breakpoint, library_closed);
    else if (is_open && !breakpoint->site_count && plant_anew(session, breakpoint))
        announce(session, breakpoint);
}

void irl_breakpoints_follow_modules(struct irl_session *session)
{
    struct irl_libraries *seen = &session->libraries;
    bool is_seen = seen->known.count && seen->generation == session->target->modules->generation;
    if (is_seen || session->target->loader_adding || !irl_succeeded(irl_session_hold(session)))
        return;
    bool are_stale = irl_libraries_sync(session);
    IRL_EACH(each, &session->breakpoints) {
        struct irl_breakpoint *breakpoint = *each;
        bool is_by_name =
            breakpoint->site_count && !breakpoint->spec.address && !breakpoint->service;
        bool has_changed = false;
        if (breakpoint->library)
            follow_library(session, breakpoint);
        else if (is_by_name && are_stale)
            has_changed = plant_anew(session, breakpoint);
        else if (is_by_name)
            has_changed = sync_own_sites(session, breakpoint);
        if (has_changed)
            announce(session, breakpoint);
    }
}

void irl_breakpoints_plant(struct irl_session *session)
{
    irl_breakpoints_follow_modules(session);
    irl_hooks_sync(session);
    IRL_EACH(breakpoint, &session->breakpoints) {
        if ((*breakpoint)->refusal)
            continue;
        irl_breakpoint_place(session, *breakpoint);
        announce(session, *breakpoint);
    }
    irl_watch_loader(session);
}

void irl_breakpoints_retry(struct irl_session *session)
{
    irl_breakpoints_follow_modules(session);
    irl_hooks_sync(session);
    IRL_EACH(breakpoint, &session->breakpoints) {
        if (irl_source_check_line(session, *breakpoint) || serve(session, *breakpoint))
            announce(session, *breakpoint);
        if (!awaits_its_file(*breakpoint))
            continue;
        try_other_spellings(session, *breakpoint);
        if ((*breakpoint)->status.verified)
            announce(session, *breakpoint);
    }
    irl_watch_loader(session);
}

void irl_breakpoints_site_changed(struct irl_session *session, struct irl_site site)
{
    IRL_EACH(breakpoint, &session->breakpoints)
        if (has_engines_site(*breakpoint, site.id)) {
            take_site(session, *breakpoint, site);
            sync_own_sites(session, *breakpoint);
            announce(session, *breakpoint);
        }
}

void irl_breakpoints_site_deleted(struct irl_session *session, int site)
{
    IRL_EACH(breakpoint, &session->breakpoints)
        if (irl_breakpoint_has_site(*breakpoint, site)) {
            (*breakpoint)->library = NULL;
            withdraw(session, *breakpoint, "an engine command has deleted it");
        }
    irl_hooks_replace_site(session, site);
    IRL_EACH(exit, &session->steps.exits)
        if (exit->site == site)
            exit->site = 0;
    if (site == session->loader_site) {
        session->target->loader_watched = false;
        irl_site_remove(session, &session->loader_site);
        irl_watch_loader(session);
    }
}

void irl_breakpoints_end_with_frames(struct irl_session *session, const struct irl_event *event)
{
    IRL_EACH(each, &session->breakpoints) {
        struct irl_breakpoint *breakpoint = *each;
        if (!irl_watched_call_is_over(session, breakpoint, event))
            continue;
        breakpoint->call.has_ended = true;
        breakpoint->refusal = "the call that had its variable is over";
        withdraw(session, breakpoint, breakpoint->refusal);
        irl_session_say(session, "irlens: data breakpoint %d has ended: %s", breakpoint->status.id,
                        breakpoint->refusal);
    }
}

void irl_breakpoints_drop_addresses(struct irl_session *session)
{
    session->libraries = (struct irl_libraries){0};
    IRL_EACH(each, &session->breakpoints) {
        irl_own_sites_remove(session, *each);
        (*each)->library = NULL;
        if ((*each)->spec.address && (*each)->site_count)
            withdraw(session, *each, "its address was in another executable");
    }
}
