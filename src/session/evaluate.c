// Expressions and commands at a stop: irlens first, and the engine for the rest.
#include "internal.h"

static struct irl_error *ask_engine(struct irl_session *session, struct irl_frame *frame,
                                    const char *text, struct irl_value *ret)
{
    struct irl_engine *engine = session->engine;
    struct irl_engine_place place;
    struct irl_engine_value theirs;
    IRL_TRY(irl_frame_engine_place(frame, &place));
    struct irl_error *error =
        engine->ops->evaluate(engine, &session->stop->arena, place, text, &theirs);
    if (strpbrk(text, "(=") || strstr(text, "++") || strstr(text, "--"))
        irl_stop_forget(session->stop);
    if (!error)
        *ret = irl_adopt_engine_value(&session->viewer, frame, &theirs);
    return error;
}

struct irl_error *irl_session_evaluate(struct irl_session *session, struct irl_frame *frame,
                                       const char *text, bool with_engine, struct irl_value *ret)
{
    struct irl_expr *expr;
    struct irl_error *error = irl_expr_parse(&session->stop->arena, text, NULL, &expr);
    bool parsed = !error;
    error = error ? error : irl_expr_evaluate(irl_viewer_host(&session->viewer, frame), expr, ret);
    if (!error || error->code != IRL_ERROR_UNKNOWN || !with_engine || !frame ||
        !session->engine->ops->evaluate || irl_interrupted())
        return error;
    struct irl_error *theirs = ask_engine(session, frame, text, ret);
    // For a path, irlens knows the fields that are displayed; the engine sees only the handle.
    if (theirs && theirs->code == IRL_ERROR_OTHER && parsed &&
        !strstr(error->message, "would run code")) {
        irl_error_destroy(theirs);
        return error;
    }
    irl_error_destroy(error);
    return theirs;
}

static bool find_enumerator(struct irl_stop *stop, struct irl_type *type, const char *name,
                            struct irl_value *ret)
{
    size_t count;
    const struct irl_enumerator *all = irl_type_enumerators(type, &count);
    for (size_t i = 0; i < count; i++)
        if (irl_equal(all[i].name, name)) {
            *ret = irl_value_from_bits(stop, type, all[i].value);
            return true;
        }
    return false;
}

struct irl_error *irl_session_assign(struct irl_session *session, struct irl_frame *frame,
                                     const struct irl_row *row, const char *text)
{
    struct irl_viewer *viewer = &session->viewer;
    struct irl_value to = irl_settable_part(viewer, &row->value), given, converted;
    if (session->launch.engine.core)
        return irl_fail("a core file cannot be changed");
    if (row->value.node && frame) // a value in the engine's words
        return ask_engine(session, frame,
                          irl_arena_format(viewer->arena, "%s = %s", row->path, text), &given);
    if (!irl_describe(viewer, &row->value).is_settable)
        return irl_fail("only numbers, characters, enums and pointers can be set, and %s is a %s",
                        row->name, irl_type_name(row->value.type));
    if (!find_enumerator(session->stop, to.type, text, &given))
        IRL_TRY(irl_session_evaluate(session, frame, text, true, &given));
    IRL_TRY(irl_expr_convert(irl_viewer_host(viewer, frame), &given, to.type, &converted));
    return irl_value_store(session->stop, &to, &converted);
}

struct irl_error *irl_session_command(struct irl_session *session, struct irl_frame *frame,
                                      const char *command, struct irl_buf *output)
{
    struct irl_engine *engine = session->engine;
    struct irl_engine_place place = {0};
    if (!engine)
        return irl_error_create(IRL_ERROR_NOT_STOPPED, "there is no program");
    if (!engine->ops->command)
        return irl_fail("%s takes no commands: set engine to gdb or lldb", engine->ops->name);
    if (frame)
        IRL_TRY(irl_frame_engine_place(frame, &place));
    if (session->stop)
        irl_stop_forget(session->stop);
    return engine->ops->command(engine, place, command, output);
}
