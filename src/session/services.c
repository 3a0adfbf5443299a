// Which service each breakpoint belongs to, and which services are wanted.
#include "hooks.h"

const struct irl_breakpoint_spec *irl_breakpoint_spec(const struct irl_breakpoint *breakpoint)
{
    return &breakpoint->spec;
}

int irl_breakpoint_id(const struct irl_breakpoint *breakpoint)
{
    return breakpoint->status.id;
}

bool irl_breakpoint_fits(const struct irl_breakpoint *breakpoint, const irl_strings *names)
{
    IRL_EACH(name, names)
        if (*name && breakpoint->pattern && irl_matches(breakpoint->pattern, *name))
            return true;
    return false;
}

const struct irl_exception_filter *irl_session_filter(const struct irl_session *session,
                                                      size_t index)
{
    return index < session->catalog->filters.count ? session->catalog->filters.at[index] : NULL;
}

const struct irl_exception_filter *irl_filter_of(const struct irl_session *session,
                                                 const struct irl_breakpoint *breakpoint)
{
    IRL_EACH(filter, &session->catalog->filters)
        if (breakpoint->kind == IRL_BREAK_EXCEPTION &&
            irl_equal(breakpoint->spec.name, (*filter)->name))
            return *filter;
    return NULL;
}

static struct irl_error *take_pattern(struct irl_breakpoint *breakpoint, const char *text)
{
    text += strspn(text, " \t");
    size_t length = strlen(text);
    while (length && strchr(" \t\r\n", text[length - 1]))
        length--;
    breakpoint->pattern = irl_arena_strndup(&breakpoint->arena, text, length);
    return length ? NULL
                  : irl_fail("a name must follow `%s`, or * for any", breakpoint->service->prefix);
}

struct irl_error *irl_service_assign(const struct irl_session *session,
                                     struct irl_breakpoint *breakpoint)
{
    const struct irl_exception_filter *filter = irl_filter_of(session, breakpoint);
    if (filter)
        breakpoint->service = filter->service;
    if (breakpoint->kind != IRL_BREAK_FUNCTION)
        return NULL;
    const char *name = breakpoint->spec.name + strspn(breakpoint->spec.name, " \t");
    IRL_EACH(service, &session->catalog->services) {
        const char *prefix = (*service)->prefix;
        // `pass::run` is a function in a namespace.
        if (prefix && irl_starts_with(name, prefix) && name[strlen(prefix)] != ':') {
            breakpoint->service = *service;
            return take_pattern(breakpoint, name + strlen(prefix));
        }
    }
    return NULL;
}

irl_service_list irl_line_services(struct irl_session *session, struct irl_breakpoint *breakpoint)
{
    if (breakpoint->kind != IRL_BREAK_SOURCE || breakpoint->refusal || breakpoint->has_code)
        return (irl_service_list){0};
    if (!breakpoint->line_offered) {
        breakpoint->line_offered = true;
        breakpoint->line_services.count = 0;
        IRL_EACH(service, &session->catalog->services)
            if ((*service)->lines && (*service)->lines->takes(session, breakpoint->spec.name))
                IRL_PUSH(&breakpoint->arena, &breakpoint->line_services, *service);
    }
    return breakpoint->line_services;
}

bool irl_service_is_for(const struct irl_service *service, const struct irl_breakpoint *breakpoint)
{
    return breakpoint->service == service ||
           (breakpoint->service && irl_equal(breakpoint->service->prefix, service->prefix));
}

static bool serves(struct irl_session *session, const struct irl_service *service,
                   struct irl_breakpoint *breakpoint)
{
    if (!service->lines)
        return irl_service_is_for(service, breakpoint) && !breakpoint->refusal;
    irl_service_list takers = irl_line_services(session, breakpoint);
    IRL_EACH(taker, &takers)
        if (*taker == service)
            return true;
    return false;
}

struct irl_breakpoint *irl_service_next(struct irl_session *session,
                                        const struct irl_service *service, size_t *position)
{
    while (*position < session->breakpoints.count) {
        struct irl_breakpoint *breakpoint = session->breakpoints.at[(*position)++];
        if (serves(session, service, breakpoint))
            return breakpoint;
    }
    return NULL;
}

bool irl_service_is_wanted(struct irl_session *session, const struct irl_service *service)
{
    return irl_service_next(session, service, &(size_t){0}) ||
           irl_history_wants(session->history, service->events) ||
           (service->wanted && service->wanted(session));
}

bool irl_is_meant_for_a_service(const struct irl_session *session,
                                const struct irl_breakpoint *breakpoint)
{
    IRL_EACH(service, &session->catalog->services)
        if (breakpoint->kind == IRL_BREAK_SOURCE && (*service)->lines &&
            (*service)->lines->owns(breakpoint->spec.name))
            return true;
    return breakpoint->service != NULL;
}

// An observer of beginnings alone makes do with the stops that the IR scope costs anyway.
bool irl_hooks_are_asked_for(const struct irl_session *session)
{
    if (session->step.script.serial)
        return true;
    IRL_EACH(breakpoint, &session->breakpoints)
        if (!(*breakpoint)->refusal && irl_is_meant_for_a_service(session, *breakpoint))
            return true;
    return irl_history_wants(session->history, ~(unsigned)(IRL_PASS_BEGINS | IRL_PASS_WAS_LEFT));
}
