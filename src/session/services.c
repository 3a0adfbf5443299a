// The kinds of breakpoint that hooks serve.
#include "passes.h"
#include "raised.h"
#include "rewrites.h"

const struct irl_service *const irl_services[] = {
    &irl_before_pass,
    &irl_after_pass,
    &irl_op_service,
    &irl_pattern_service,
    &irl_late_pattern_service,
    &irl_ir_line_service,
    &irl_tvm_error_service,
    &irl_mlir_error_service,
    &irl_assert_service,
    &irl_llvm_fatal_service,
    NULL,
};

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

struct irl_error *irl_service_assign(struct irl_breakpoint *breakpoint)
{
    const char *name = breakpoint->kind == IRL_BREAK_FUNCTION ? breakpoint->spec.name : "";
    name += strspn(name, " \t");
    for (const struct irl_service *const *each = irl_services; *each; each++) {
        const char *prefix = (*each)->prefix;
        // `pass::run` is a function in a namespace.
        bool by_prefix = prefix && irl_starts_with(name, prefix) && name[strlen(prefix)] != ':';
        if (!by_prefix && !((*each)->claims && (*each)->claims(breakpoint)))
            continue;
        breakpoint->service = *each;
        return by_prefix ? take_pattern(breakpoint, name + strlen(prefix)) : NULL;
    }
    return NULL;
}

bool irl_breakpoint_fits(const struct irl_breakpoint *breakpoint, const irl_strings *names)
{
    IRL_EACH(name, names)
        if (*name && breakpoint->pattern && irl_matches(breakpoint->pattern, *name))
            return true;
    return false;
}

bool irl_service_hit(struct irl_session *session, const struct irl_service *service,
                     const irl_strings *names)
{
    bool stops = false;
    IRL_EACH(each, &session->breakpoints)
        if ((*each)->service == service && !(*each)->refusal && irl_breakpoint_fits(*each, names))
            stops |= irl_breakpoint_hit(session, *each);
    return stops;
}

void irl_halt_describe(struct irl_session *session, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    if (!session->halt.description)
        session->halt.description = irl_arena_vformat(&session->stop->arena, format, args);
    va_end(args);
}
