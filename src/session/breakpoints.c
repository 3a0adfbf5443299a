// The list of the user's breakpoints, which outlasts a run.
#include "hooks.h"

#include <ctype.h>

void irl_breakpoints_exited(struct irl_session *session)
{
    const struct irl_origins *origins = irl_history_origins(session->history);
    if (origins && irl_origins_are_seeking(origins))
        irl_session_warn(session, "this run differs from the one before: it has ended without "
                                  "making that op or node");
    bool any_unreached = false, any_reached = false;
    IRL_EACH(each, &session->breakpoints) {
        const struct irl_breakpoint *breakpoint = *each;
        const struct irl_service *service = breakpoint->service;
        if (!service || !service->report_unreached || breakpoint->refusal)
            continue;
        any_reached |= breakpoint->reached;
        any_unreached |= !breakpoint->reached;
        if (!breakpoint->reached)
            service->report_unreached(session, service, breakpoint->pattern);
    }
    if (any_unreached && !any_reached && !irl_history_has_pass(session->history, "*"))
        irl_session_say(session, "irlens: %s", irl_hint_of_children);
}

void irl_breakpoints_reset(struct irl_session *session)
{
    IRL_EACH(each, &session->breakpoints) {
        struct irl_breakpoint *breakpoint = *each;
        breakpoint->site_count = breakpoint->modules_searched = breakpoint->hits = 0;
        breakpoint->status.verified = breakpoint->reached = false;
        breakpoint->has_code = breakpoint->line_offered = false;
        breakpoint->line_services.count = 0;
        breakpoint->library = NULL;
        breakpoint->call = (struct irl_watched_call){0};
        irl_own_sites_forget(breakpoint);
        if (breakpoint->kind == IRL_BREAK_DATA)
            breakpoint->status.message = breakpoint->refusal =
                "its address was in an earlier run of the program";
    }
}

void irl_breakpoint_destroy(struct irl_breakpoint *breakpoint)
{
    irl_table_deinit(&breakpoint->own_modules);
    free(breakpoint->own_sites.at);
    irl_arena_deinit(&breakpoint->arena);
    free(breakpoint);
}

static const char *keep_text(struct irl_arena *arena, const char *text)
{
    return text && text[strspn(text, " \t\r\n")] ? irl_arena_strdup(arena, text) : NULL;
}

static bool names_a_place(enum irl_breakpoint_kind kind, const struct irl_breakpoint_spec *spec)
{
    switch (kind) {
    case IRL_BREAK_DATA:
        return spec->address && spec->size;
    case IRL_BREAK_INSTRUCTION:
        return spec->address;
    case IRL_BREAK_SOURCE:
        return spec->name && spec->line >= 1;
    default:
        return spec->name;
    }
}

static const char *service_prefixes(const struct irl_session *session, struct irl_arena *arena)
{
    const char *list = "";
    IRL_EACH(service, &session->catalog->services) {
        const char *prefix = (*service)->prefix;
        if (prefix && !strstr(list, IRL_JOIN(arena, " ", prefix)))
            list = IRL_JOIN(arena, list, *list ? ", " : " ", prefix, "NAME");
    }
    return list;
}

// What may have been meant by @p name, if it is no function.
static const char *other_meaning(const struct irl_session *session, struct irl_arena *arena,
                                 const char *name)
{
    const char *colon = strrchr(name, ':');
    if (!colon && !strchr(name, '('))
        return IRL_JOIN(arena, ". If it is a pass, write pass:", name);
    if (!colon || (colon > name && colon[-1] == ':') || strstr(name, "[abi:"))
        return "";
    if (isdigit((unsigned char)colon[1]))
        return ". To stop at a line, set a breakpoint in its file, and not a function breakpoint";
    return IRL_JOIN(arena, ". The forms with a colon are", service_prefixes(session, arena));
}

static struct irl_breakpoint *create(const struct irl_session *session,
                                     enum irl_breakpoint_kind kind, const char *group,
                                     const struct irl_breakpoint_spec *spec)
{
    struct irl_breakpoint *breakpoint = irl_alloc(sizeof *breakpoint);
    struct irl_arena *arena = &breakpoint->arena;
    breakpoint->kind = kind;
    breakpoint->group = irl_arena_strdup(arena, group);
    breakpoint->spec = *spec;
    breakpoint->spec.name = keep_text(arena, spec->name);
    breakpoint->spec.condition = keep_text(arena, spec->condition);
    breakpoint->spec.hit_condition = keep_text(arena, spec->hit_condition);
    breakpoint->spec.log_message =
        spec->log_message && *spec->log_message ? irl_arena_strdup(arena, spec->log_message) : NULL;
    if (!names_a_place(kind, &breakpoint->spec))
        breakpoint->refusal = "it names no place to stop at";
    else
        breakpoint->refusal = irl_error_take(arena, irl_breakpoint_parse_hits(breakpoint));
    if (!breakpoint->refusal)
        breakpoint->refusal = irl_error_take(arena, irl_service_assign(session, breakpoint));
    if (kind == IRL_BREAK_FUNCTION && !breakpoint->refusal)
        breakpoint->not_found =
            IRL_JOIN(arena, "pending: no module that is loaded has this function",
                     other_meaning(session, arena, breakpoint->spec.name));
    if (breakpoint->spec.condition &&
        !irl_succeeded(
            irl_expr_parse(arena, breakpoint->spec.condition, NULL, &breakpoint->condition)))
        breakpoint->condition = NULL;
    breakpoint->status = (struct irl_breakpoint_status){
        .line = spec->line,
        .message =
            breakpoint->refusal ? breakpoint->refusal : "pending: the program has not started"};
    return breakpoint;
}

static bool same_text(const char *a, const char *b)
{
    return a == b || irl_equal(a, b);
}

// One that stays in its place keeps its id, its sites and, if it counts the same way, its count.
static void inherit(struct irl_breakpoint *new, struct irl_breakpoint *old)
{
    const struct irl_breakpoint_spec *a = &new->spec, *b = &old->spec;
    if (new->status.id || new->refusal ||
        !(old->site_count || old->line_services.count || old->call.has_ended ||
          (old->service && old->status.verified)) ||
        !same_text(a->name, b->name) || a->line != b->line || a->column != b->column ||
        a->address != b->address || a->size != b->size || a->access != b->access)
        return;
    new->status = old->status;
    if (old->status.message == old->not_found)
        new->status.message = new->not_found;
    new->hits = same_text(a->hit_condition, b->hit_condition) ? old->hits : 0;
    new->call = old->call;
    old->call = (struct irl_watched_call){0};
    if (new->call.has_ended) // an editor sends it again with each change to its list
        new->refusal = old->refusal;
    new->reached = old->reached;
    new->has_code = old->has_code;
    new->done_column = old->done_column;
    new->engines_line = old->engines_line;
    new->modules_searched = old->modules_searched;
    new->site_count = old->site_count;
    memcpy(new->sites, old->sites, sizeof new->sites);
    new->library = irl_arena_strdup(&new->arena, old->library);
    IRL_EACH(site, &old->own_sites)
        IRL_PUSH(NULL, &new->own_sites, *site);
    new->own_modules = old->own_modules;
    old->own_modules = (struct irl_table){0};
    old->site_count = old->own_sites.count = old->line_services.count = 0;
    old->service = NULL;
}

void irl_session_set_breakpoints(struct irl_session *session, enum irl_breakpoint_kind kind,
                                 const char *group, const struct irl_breakpoint_spec *specs,
                                 size_t count, struct irl_breakpoint_status *ret)
{
    if (session->engine)
        irl_breakpoints_follow_modules(session);
    size_t old_count = session->breakpoints.count;
    for (size_t i = 0; i < count; i++)
        IRL_PUSH(NULL, &session->breakpoints, create(session, kind, group, &specs[i]));
    for (size_t i = old_count; i-- > 0;) {
        struct irl_breakpoint *old = session->breakpoints.at[i];
        if (old->kind != kind || !same_text(old->group, group))
            continue;
        for (size_t k = session->breakpoints.count - count; k < session->breakpoints.count; k++)
            inherit(session->breakpoints.at[k], old);
        if (old->site_count || old->line_services.count)
            irl_error_destroy(irl_session_hold(session));
        irl_breakpoint_unplant(session, old);
        irl_breakpoint_destroy(old);
        IRL_REMOVE(&session->breakpoints, i);
    }
    if (session->engine)
        irl_hooks_sync(session);
    session->hooks.are_stale |= session->halt.is_for_pass; // some have stayed only for a step
    for (size_t i = 0; i < count; i++) {
        struct irl_breakpoint *breakpoint =
            session->breakpoints.at[session->breakpoints.count - count + i];
        if (!breakpoint->status.id && session->engine && !breakpoint->refusal)
            irl_breakpoint_place(session, breakpoint);
        if (!breakpoint->status.id)
            breakpoint->status.id = ++session->last_breakpoint_id;
        ret[i] = breakpoint->status;
    }
    if (session->engine)
        irl_watch_loader(session);
}
