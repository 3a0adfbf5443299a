// What happens when a breakpoint is hit: its condition, its count and its log message.
#include "hooks.h"
#include "irlens/failure.h"
#include "irlens/script_frames.h"

#include <ctype.h>

struct irl_error *irl_breakpoint_parse_hits(struct irl_breakpoint *breakpoint)
{
    static const struct {
        const char *token;
        char op;
        int adjust;
    } forms[] = {{"==", '=', 0}, {">=", '>', -1}, {"<=", '<', 1}, {"=", '=', 0},
                 {">", '>', 0},  {"<", '<', 0},   {"%", '%', 0},  {"", '>', -1}};
    const char *text = breakpoint->spec.hit_condition;
    if (!text)
        return NULL;
    text += strspn(text, " ");
    size_t i = 0;
    while (!irl_starts_with(text, forms[i].token))
        i++;
    text += strlen(forms[i].token);
    text += strspn(text, " ");
    char *end;
    uint64_t count = strtoull(text, &end, 10);
    if (!isdigit((unsigned char)*text) || end[strspn(end, " ")] || (forms[i].op == '%' && !count))
        return irl_fail("the hit count `%s` is not a number after one of ==, >, >=, <, <= and %%",
                        breakpoint->spec.hit_condition);
    breakpoint->when.op = forms[i].op;
    breakpoint->when.count = count || forms[i].adjust >= 0 ? count + forms[i].adjust : 0;
    if ((forms[i].op == '=' && !count) || (forms[i].op == '<' && breakpoint->when.count <= 1))
        return irl_fail("the hit count `%s` can never hold, since the first hit is 1",
                        breakpoint->spec.hit_condition);
    return NULL;
}

static bool count_hit(struct irl_breakpoint *breakpoint)
{
    uint64_t hits = ++breakpoint->hits, count = breakpoint->when.count;
    switch (breakpoint->when.op) {
    case '=':
        return hits == count;
    case '>':
        return hits > count;
    case '<':
        return hits < count;
    case '%':
        return hits % count == 0;
    default:
        return true;
    }
}

// The brace that ends an expression in a log message, or the end of the text.
static const char *closing_brace(const char *text)
{
    char quoted = 0;
    for (int depth = 0; *text && (quoted || depth || *text != '}'); text++) {
        if (quoted && *text == '\\' && text[1])
            text++;
        else if (quoted && *text == quoted)
            quoted = 0;
        else if (!quoted && (*text == '"' || *text == '\''))
            quoted = *text;
        else if (!quoted)
            depth += (*text == '{') - (*text == '}');
    }
    return text;
}

static const char *logged_text(struct irl_viewer *viewer, const struct irl_value *value)
{
    if (irl_full_text(value))
        return irl_full_text(value);
    viewer->logging = true;
    const char *summary = irl_describe(viewer, value).summary;
    viewer->logging = false;
    // Another breakpoint may make this a stop that the user sees.
    irl_viewer_forget(viewer);
    return summary;
}

static void log_message(struct irl_session *session, struct irl_frame *frame, const char *text)
{
    IRL_AUTO_BUF line = {0};
    while (*text) {
        const char *end = *text == '{' && text[1] != '{' ? closing_brace(text + 1) : "";
        if (!*end) {
            text += (*text == '{' || *text == '}') && text[1] == *text;
            irl_buf_putc(&line, *text++);
            continue;
        }
        struct irl_value value;
        struct irl_error *error = irl_session_evaluate(
            session, frame, irl_arena_strndup(&session->stop->arena, text + 1, end - text - 1),
            true, &value);
        if (error)
            irl_buf_printf(&line, "<error: %s>", error->message);
        else
            irl_buf_puts(&line, logged_text(&session->viewer, &value));
        irl_error_destroy(error);
        text = end + 1;
    }
    irl_program_pump(session, true);
    irl_session_say(session, "%s", irl_buf_text(&line));
}

static struct irl_error *test_condition(struct irl_session *session, struct irl_frame *frame,
                                        const struct irl_breakpoint *breakpoint, bool *ret)
{
    struct irl_value value;
    struct irl_expr_host *host = irl_viewer_host(&session->viewer, frame);
    const struct irl_script_frame *call = irl_script_frame_of(&session->viewer, frame);
    if (call) {
        IRL_TRY(call->interpreter->evaluate(&session->viewer, host, call,
                                            breakpoint->spec.condition, true, &value));
        return irl_expr_truth(host, &value, ret);
    }
    // The first try can run no code, so it is safe to try again with the engine's help.
    if (breakpoint->condition &&
        irl_succeeded(irl_expr_evaluate(host, breakpoint->condition, &value)) &&
        irl_succeeded(irl_expr_truth(host, &value, ret)))
        return NULL;
    // Taking the truth of a class may be a call too.
    const char *text = breakpoint->spec.condition;
    if (breakpoint->condition)
        text = IRL_JOIN(&session->stop->arena, "(", text, ") ? 1 : 0");
    IRL_TRY(irl_session_evaluate(session, frame, text, true, &value));
    return irl_expr_truth(host, &value, ret);
}

static bool should_stop(struct irl_session *session, struct irl_breakpoint *breakpoint)
{
    const struct irl_breakpoint_spec *spec = &breakpoint->spec;
    bool needs_frame =
        spec->condition || spec->log_message || breakpoint->kind == IRL_BREAK_EXCEPTION;
    struct irl_frame *frame =
        needs_frame ? irl_stack_frame(session->stop, session->stop->thread, 0) : NULL;
    bool holds = true;
    struct irl_error *error =
        spec->condition ? test_condition(session, frame, breakpoint, &holds) : NULL;
    if (error) { // as in GDB: stopping is safer than running past
        session->halt.description =
            irl_arena_format(&session->stop->arena, "error in the condition `%s`: %s",
                             spec->condition, error->message);
        irl_session_say(session, "irlens: %s", session->halt.description);
        irl_error_destroy(error);
        return true;
    }
    if (!holds || !count_hit(breakpoint))
        return false;
    const struct irl_exception_filter *filter = irl_filter_of(session, breakpoint);
    if (spec->log_message)
        log_message(session, frame, spec->log_message);
    else if (filter && filter->describe && frame)
        filter->describe(session, frame);
    return !spec->log_message;
}

bool irl_breakpoint_hit(struct irl_session *session, struct irl_breakpoint *breakpoint)
{
    static const char *const reasons[] = {[IRL_BREAK_SOURCE] = "breakpoint",
                                          [IRL_BREAK_FUNCTION] = "function breakpoint",
                                          [IRL_BREAK_INSTRUCTION] = "instruction breakpoint",
                                          [IRL_BREAK_DATA] = "data breakpoint",
                                          [IRL_BREAK_EXCEPTION] = "exception"};
    breakpoint->reached = true;
    if (!should_stop(session, breakpoint))
        return false;
    // A run that is on its way to the creation of an op stops before that only for an error.
    const struct irl_origins *origins = irl_history_origins(session->history);
    if (origins && irl_origins_are_seeking(origins) && breakpoint->kind != IRL_BREAK_EXCEPTION)
        return false;
    if (!session->halt.reason)
        session->halt.reason = reasons[breakpoint->kind];
    if (breakpoint->kind != IRL_BREAK_EXCEPTION)
        IRL_PUSH(&session->stop->arena, &session->halt.breakpoints, breakpoint->status.id);
    return true;
}

bool irl_service_hit(struct irl_session *session, const struct irl_service *service,
                     const irl_strings *names)
{
    bool stops = false;
    IRL_EACH_BREAKPOINT(breakpoint, session, service)
        if (irl_breakpoint_fits(breakpoint, names))
            stops |= irl_breakpoint_hit(session, breakpoint);
    return stops;
}

bool irl_filter_hit(struct irl_session *session, const struct irl_service *service,
                    const char *kind, const char *message)
{
    struct irl_halt *halt = &session->halt;
    if (!halt->raised) // a condition may ask what the error is about
        irl_halt_at_failure(session, &(struct irl_failure){.message = message});
    bool stops = false;
    IRL_EACH_BREAKPOINT(breakpoint, session, service)
        stops |= irl_breakpoint_hit(session, breakpoint);
    if (!stops && !halt->exception)
        halt->raised = halt->failure = NULL;
    if (!stops)
        return false;
    IRL_AUTO_BUF valid = {0};
    irl_buf_add_valid(&valid, message, strlen(message));
    while (valid.length && strchr(" \n", valid.data[valid.length - 1]))
        irl_buf_truncate(&valid, valid.length - 1);
    session->halt.exception = kind;
    irl_halt_describe(session, "%s", irl_buf_text(&valid));
    return true;
}

void irl_breakpoints_trigger(struct irl_session *session, const struct irl_event *event)
{
    session->stop->at_statement =
        event->cause == IRL_CAUSE_BREAKPOINT || event->cause == IRL_CAUSE_STEP;
    if (irl_step_is_yet_to_move(session, event->thread))
        return;
    IRL_EACH(each, &session->breakpoints) {
        struct irl_breakpoint *breakpoint = *each;
        bool hit = false;
        for (size_t i = 0; i < event->hit_count; i++)
            hit |= irl_breakpoint_has_site(breakpoint, event->hits[i]);
        if (hit && breakpoint->kind == IRL_BREAK_SOURCE)
            session->stop->line = breakpoint->status.line;
        if (hit && irl_own_sites_admit(session, breakpoint))
            irl_breakpoint_hit(session, breakpoint);
    }
}
