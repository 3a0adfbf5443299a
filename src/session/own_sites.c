// The sites of a breakpoint that irlens finds by itself, a module at a time, beside the one that
// the engine finds: for a column, for a line that the engine has moved, and for functions
// whose names have ABI tags.
#include "internal.h"

static void add_address(struct irl_session *session, struct irl_breakpoint *breakpoint,
                        struct irl_module *module, uint64_t address)
{
    IRL_EACH(known, &breakpoint->own_sites)
        if (known->address == address)
            return;
    int site = irl_succeeded(irl_session_hold(session)) ? irl_site_plant_at(session, address) : 0;
    if (site)
        IRL_PUSH(NULL, &breakpoint->own_sites, {site, module, address});
}

static void add_columns(struct irl_session *session, struct irl_breakpoint *breakpoint,
                        struct irl_module *module)
{
    IRL_AUTO_ARENA arena = {0};
    irl_lines places =
        irl_column_places(session, &breakpoint->spec, module, &arena, &breakpoint->done_column);
    IRL_EACH(place, &places)
        add_address(session, breakpoint, module, place->start);
    if (places.count)
        breakpoint->status.column = places.at[0].column;
}

// An engine moves a breakpoint off a line that does have code, if that is in the cold part of a
// function, is shared with the next line, or is an inlined call. Only the move past a prologue is
// right.
static void add_moved_line(struct irl_session *session, struct irl_breakpoint *breakpoint,
                           struct irl_module *module)
{
    const struct irl_breakpoint_spec *spec = &breakpoint->spec;
    IRL_AUTO_ARENA arena = {0};
    irl_code_locations locations = {0};
    const char *spelled = irl_source_spelling(session, &arena, spec->name);
    if (!irl_linespec_line(module, spelled, spec->line, &arena, &locations))
        irl_linespec_line(module, spec->name, spec->line, &arena, &locations);
    IRL_EACH(location, &locations)
        if (location->line != spec->line)
            return;
    IRL_EACH(location, &locations)
        add_address(session, breakpoint, module, location->address);
}

// LLDB finds a function whose name has an ABI tag only if the user writes the tag too.
static void add_tagged_functions(struct irl_session *session, struct irl_breakpoint *breakpoint,
                                 struct irl_module *module)
{
    IRL_AUTO_ARENA arena = {0};
    irl_code_locations locations = {0};
    irl_linespec_function(module, breakpoint->spec.name, &arena, &locations);
    IRL_EACH(location, &locations)
        if (location->has_abi_tag)
            add_address(session, breakpoint, module, location->address);
}

// ---- Keeping up with the modules ----

static bool has_column(const struct irl_breakpoint *breakpoint)
{
    return breakpoint->kind == IRL_BREAK_SOURCE && breakpoint->spec.column > 1;
}

static bool was_moved(const struct irl_breakpoint *breakpoint)
{
    return breakpoint->kind == IRL_BREAK_SOURCE && breakpoint->engines_line &&
           breakpoint->engines_line != breakpoint->spec.line;
}

static void search_module(struct irl_session *session, struct irl_breakpoint *breakpoint,
                          struct irl_module *module)
{
    if (irl_table_get(&breakpoint->own_modules, (uintptr_t)module))
        return;
    irl_table_put(&breakpoint->own_modules, (uintptr_t)module, module);
    size_t known = breakpoint->own_sites.count;
    if (breakpoint->kind == IRL_BREAK_FUNCTION)
        add_tagged_functions(session, breakpoint, module);
    if (has_column(breakpoint))
        add_columns(session, breakpoint, module);
    if (was_moved(breakpoint) && breakpoint->own_sites.count == known)
        add_moved_line(session, breakpoint, module);
}

void irl_own_sites_sync(struct irl_session *session, struct irl_breakpoint *breakpoint)
{
    bool needs_tags =
        breakpoint->kind == IRL_BREAK_FUNCTION && session->engine->ops->misses_abi_tags;
    if (!breakpoint->site_count || session->target->foreign ||
        !(needs_tags || has_column(breakpoint) || was_moved(breakpoint)))
        return;
    struct irl_modules *modules = session->target->modules;
    for (size_t i = breakpoint->own_sites.count; i-- > 0;) {
        struct irl_own_site *site = &breakpoint->own_sites.at[i];
        if (irl_modules_at(modules, site->address) == site->module)
            continue;
        irl_site_remove(session, &site->id);
        IRL_REMOVE(&breakpoint->own_sites, i);
    }
    // A library's separate debug file may have to be downloaded, so that waits for a hit.
    IRL_EACH(module, &modules->loaded)
        if (needs_tags || *module == session->target->executable ||
            irl_module_embeds_debug(*module))
            search_module(session, breakpoint, *module);
}

void irl_own_sites_remove(struct irl_session *session, struct irl_breakpoint *breakpoint)
{
    IRL_EACH(site, &breakpoint->own_sites)
        irl_site_remove(session, &site->id);
    irl_own_sites_forget(breakpoint);
}

void irl_own_sites_forget(struct irl_breakpoint *breakpoint)
{
    breakpoint->own_sites.count = 0;
    breakpoint->status.column = 0;
    irl_table_deinit(&breakpoint->own_modules);
}

bool irl_own_sites_admit(struct irl_session *session, struct irl_breakpoint *breakpoint)
{
    if (!has_column(breakpoint) && !was_moved(breakpoint))
        return true;
    const struct irl_frame *frame = irl_stack_frame(session->stop, session->stop->thread, 0);
    if (!frame || !frame->module)
        return true;
    search_module(session, breakpoint, frame->module);
    bool module_has_site = false;
    IRL_EACH(site, &breakpoint->own_sites) {
        if (site->address == frame->pc) {
            session->stop->done_column = breakpoint->done_column;
            return true;
        }
        module_has_site |= site->module == frame->module;
    }
    return !module_has_site;
}
