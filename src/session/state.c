// Reading a session's state, and speaking to its user.
#include "internal.h"
#include "irlens/failure.h"

enum irl_session_state irl_session_state(const struct irl_session *session)
{
    return session->state;
}

struct irl_target *irl_session_target(const struct irl_session *session)
{
    return session->target;
}

const struct irl_halt *irl_session_halt(const struct irl_session *session)
{
    return &session->halt;
}

const struct irl_frameworks *irl_session_frameworks(const struct irl_session *session)
{
    return session->catalog->frameworks;
}

const struct irl_launch *irl_session_launch(const struct irl_session *session)
{
    return &session->launch;
}

struct irl_history *irl_session_history(const struct irl_session *session)
{
    return session->history;
}

struct irl_error *irl_session_viewer(struct irl_session *session, struct irl_viewer **ret)
{
    *ret = &session->viewer;
    if (session->state == IRL_SESSION_RUNNING)
        return irl_error_create(IRL_ERROR_NOT_STOPPED, "the program is running");
    if (session->state == IRL_SESSION_IDLE)
        return irl_error_create(IRL_ERROR_NOT_STOPPED, "there is no program");
    return NULL;
}

struct irl_viewer *irl_hook_viewer(struct irl_session *session)
{
    return &session->viewer;
}

struct irl_stop *irl_hook_stop(struct irl_session *session)
{
    return session->stop;
}

void *irl_hook_state(struct irl_session *session, const struct irl_hook_state *kind)
{
    IRL_EACH(kept, &session->hooks.states)
        if (kept->kind == kind)
            return kept->state;
    void *state = irl_alloc(kind->size);
    IRL_PUSH(NULL, &session->hooks.states, {kind, state});
    return state;
}

const char *irl_session_loss(struct irl_session *session)
{
    struct irl_engine *engine = session->engine;
    if (!engine || !engine->ops->poll)
        return NULL;
    if (engine->local && !irl_process_has_memory(engine->pid) && irl_engine_notice_kill(engine))
        return "the program has been killed";
    engine->ops->poll(engine);
    IRL_EACH(event, &engine->events)
        if (event->kind == IRL_EVENT_LOST)
            return event->text;
    return NULL;
}

// ---- Describing a stop ----

void irl_halt_at(struct irl_session *session, struct irl_ir_object object)
{
    session->halt.object = object;
}

void irl_halt_at_exception(struct irl_session *session, const char *kind, const char *description)
{
    session->halt.exception = kind;
    session->halt.description = description;
}

void irl_halt_at_failure(struct irl_session *session, const struct irl_failure *failure)
{
    session->halt.raised = irl_arena_copy(&session->stop->arena, failure, sizeof *failure);
    session->halt.failure = NULL;
}

void irl_halt_show_tried(struct irl_session *session, const struct irl_tried *tried)
{
    session->halt.tried = tried;
}

void irl_halt_show_frame(struct irl_session *session, const char *text, struct irl_line source)
{
    session->halt.top_text = text;
    session->halt.top_source = source;
}

void irl_halt_describe(struct irl_session *session, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    if (!session->halt.description)
        session->halt.description = irl_arena_vformat(&session->stop->arena, format, args);
    va_end(args);
}

// ---- Output ----

void irl_session_output(struct irl_session *session, const char *category, const char *text)
{
    IRL_AUTO_BUF valid = {0};
    irl_buf_add_valid(&valid, text, strlen(text));
    session->listener.output(session->listener.arg, category, irl_buf_text(&valid));
}

void irl_session_say(struct irl_session *session, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    IRL_AUTO_FREE char *text = irl_vformat(format, args);
    va_end(args);
    IRL_AUTO_FREE char *line = irl_format("%s%s", text, irl_ends_with(text, "\n") ? "" : "\n");
    irl_session_output(session, "console", line);
}

void irl_session_warn(struct irl_session *session, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    IRL_AUTO_FREE char *text = irl_vformat(format, args);
    va_end(args);
    if (session->listener.warning)
        session->listener.warning(session->listener.arg, text);
    else
        irl_session_say(session, "irlens: %s", text);
}

void irl_session_report(struct irl_session *session)
{
    struct irl_target *target = session->target;
    if (!target)
        return;
    IRL_EACH(note, &target->notes)
        irl_session_say(session, "irlens: %s", *note);
    target->notes.count = 0;
    IRL_EACH(each, &target->modules->loaded) {
        struct irl_module *module = *each;
        if (module->reported || !irl_module_debug_problem(module))
            continue;
        module->reported = true;
        irl_session_warn(session, "cannot read the debug info of %s: %s.%s", module->name,
                         irl_module_debug_problem(module),
                         session->engine->ops->locals
                             ? " Its variables are the engine's own, without views."
                             : "");
    }
}
