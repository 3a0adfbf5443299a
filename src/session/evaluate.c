// Expressions and commands at a stop: irlens first, and the engine for the rest.
#include "calls.h"

#include <ctype.h>

// The same expression as one line. LLDB evaluates what is between backticks before it reads a
// command, and later versions take each line for a command of its own.
static struct irl_error *add_as_one_line(struct irl_buf *into, const char *text)
{
    const char *end = text + strlen(text);
    for (char quote = 0; text < end;) {
        bool escaped = quote && *text == '\\' && text[1];
        text += escaped;
        size_t size = irl_utf8_size(text, end - text);
        bool awkward = !size || (unsigned char)*text < ' ' || *text == '`';
        if (!quote && *text == '`')
            return irl_fail("a backtick is no part of an expression");
        if (!awkward)
            irl_buf_printf(into, "%s%.*s", escaped ? "\\" : "", (int)size, text);
        else if (quote || !size)
            irl_buf_printf(into, "\\%03o", (unsigned char)*text);
        else
            irl_buf_putc(into, ' ');
        if (!quote && strchr("'\"", *text))
            quote = *text;
        else if (!escaped && *text == quote)
            quote = 0;
        text += size ? size : 1;
    }
    return NULL;
}

struct irl_error *irl_session_ask_engine(struct irl_session *session, struct irl_frame *frame,
                                         const char *text, struct irl_value *ret)
{
    struct irl_engine *engine = session->engine;
    struct irl_engine_place place;
    struct irl_engine_value theirs;
    IRL_AUTO_BUF line = {0};
    IRL_TRY(add_as_one_line(&line, text));
    IRL_TRY(irl_frame_engine_place(frame, &place));
    struct irl_error *error =
        engine->ops->evaluate(engine, &session->stop->arena, place, irl_buf_text(&line), &theirs);
    if (strpbrk(text, "(=") || strstr(text, "++") || strstr(text, "--"))
        irl_stop_forget(session->stop);
    if (!error)
        *ret = irl_adopt_engine_value(&session->viewer, frame, &theirs);
    return error;
}

struct runner {
    struct irl_runner runner;
    struct irl_session *session;
    struct irl_frame *frame;
    unsigned changes;        // of the stop, when the evaluation began
    bool by_name, *met_call; // the engine is given calls one by one; one was held back
};

static struct irl_error *run_dump(const struct irl_runner *base, const struct irl_value *subject,
                                  struct irl_value *ret)
{
    const struct runner *runner = (const struct runner *)base;
    return irl_session_dump(runner->session, runner->frame, subject, ret);
}

// Writes a value as the engine can name it: by its address, or as a literal.
static struct irl_error *add_argument(struct irl_viewer *viewer, const struct irl_value *argument,
                                      struct irl_buf *into)
{
    struct irl_value value = irl_value_referent(viewer->stop, argument);
    const char *type = irl_type_name(irl_type_strip(value.type));
    long double real;
    if (irl_full_text(&value)) {
        irl_buf_putc(into, '"');
        irl_buf_add_escaped(into, irl_full_text(&value), value.place.size);
        irl_buf_putc(into, '"');
    } else if (irl_value_in_memory(&value) && !value.bit_size) {
        irl_buf_printf(into, "(*(%s *)%#" PRIx64 ")", type, value.place.address);
    } else if (irl_describe(viewer, &value).is_settable &&
               !irl_value_real(viewer->stop, &value, &real)) {
        irl_buf_printf(into, "((%s)%.21Lg)", type, real);
    } else {
        return irl_fail("an argument that is %s cannot be passed to the engine",
                        irl_describe(viewer, &value).summary);
    }
    return NULL;
}

static struct irl_error *run_call(const struct irl_runner *base, const struct irl_call *call,
                                  struct irl_value *ret)
{
    const struct runner *runner = (const struct runner *)base;
    struct irl_viewer *viewer = &runner->session->viewer;
    // The engine may be asked for the whole expression instead, as long as no part of it has run.
    if (!runner->by_name && viewer->stop->changes == runner->changes) {
        *runner->met_call = true;
        return irl_call_declined(call);
    }
    IRL_AUTO_BUF text = {0};
    if (call->receiver) {
        IRL_TRY(add_argument(viewer, call->receiver, &text));
        irl_buf_puts(&text, irl_value_kind(call->receiver) == IRL_TYPE_POINTER ? "->" : ".");
    }
    irl_buf_printf(&text, call->type ? "%s<%s>(" : "%s(", call->name, call->type);
    for (size_t i = 0; i < call->count; i++) {
        irl_buf_puts(&text, i ? ", " : "");
        IRL_TRY(add_argument(viewer, &call->arguments[i], &text));
    }
    irl_buf_putc(&text, ')');
    return irl_session_ask_engine(runner->session, runner->frame, text.data, ret);
}

static struct irl_error *run_invocation(const struct irl_runner *base,
                                        const struct irl_invocation *invocation,
                                        struct irl_value *ret)
{
    const struct runner *runner = (const struct runner *)base;
    return irl_session_invoke(runner->session, runner->frame, invocation, ret);
}

static struct irl_error *run_allocation(const struct irl_runner *base, uint64_t size, uint64_t *ret)
{
    const struct runner *runner = (const struct runner *)base;
    return irl_session_allocate(runner->session, runner->frame, size, ret);
}

// Whether the engine cannot make sense of an expression, as with one of irlens's paths. Otherwise
// it failed as it ran, and must not run again.
static bool is_beyond_engine(const struct runner *runner, const char *text)
{
    struct irl_value ignored;
    const char *const *around = runner->session->engine->ops->dry_run;
    IRL_AUTO_FREE char *probe = irl_format("%s%s%s", around[0], text, around[1]);
    struct irl_error *error =
        irl_session_ask_engine(runner->session, runner->frame, probe, &ignored);
    bool beyond = error && error->code == IRL_ERROR_OTHER;
    irl_error_destroy(error);
    return beyond;
}

// With no `frame`, names are global. Code still runs in the innermost frame, but the engine is
// given only calls, one by one, since it would look names up there.
static struct irl_error *evaluate(struct irl_session *session, struct irl_frame *frame,
                                  const char *text, bool with_engine, struct irl_value *ret)
{
    struct irl_frame *place =
        frame ? frame : irl_stack_frame(session->stop, session->stop->thread, 0);
    with_engine =
        with_engine && text[strspn(text, " \t\r\n")] && place && session->engine->ops->evaluate;
    bool has_call = false;
    struct runner runner = {{run_dump, run_call, run_invocation, run_allocation},
                            session,
                            place,
                            session->stop->changes,
                            .by_name = !frame,
                            .met_call = &has_call};
    struct irl_expr_host *host = irl_viewer_host(&session->viewer, frame);
    host->runner = with_engine && !session->launch.engine.core ? &runner.runner : NULL;
    struct irl_error *error = irl_expr_evaluate_text(host, text, ret);
    if (!has_call)
        error = irl_session_blame_change(session, error);
    if (!error || error->code != IRL_ERROR_UNKNOWN || !with_engine || !frame || irl_interrupted() ||
        session->stop->changes != runner.changes)
        return error;

    struct irl_expr *expr;
    bool parsed = irl_succeeded(irl_expr_parse(&session->stop->arena, text, NULL, &expr));
    bool only_ours = has_call && strpbrk(text, "$#"); // an engine has other meanings for these
    struct irl_error *theirs = only_ours ? NULL : irl_session_ask_engine(session, frame, text, ret);
    // For a path, irlens knows the fields that are displayed; the engine sees only the handle.
    if (theirs && theirs->code == IRL_ERROR_OTHER && parsed && !has_call) {
        irl_error_destroy(theirs);
        return error;
    }
    irl_error_destroy(error);
    if (!only_ours && (!theirs || theirs->code != IRL_ERROR_OTHER || !has_call ||
                       !is_beyond_engine(&runner, text)))
        return theirs;
    irl_error_destroy(theirs);
    runner.by_name = true;
    return irl_expr_evaluate_text(host, text, ret);
}

struct irl_error *irl_session_evaluate(struct irl_session *session, struct irl_frame *frame,
                                       const char *text, bool with_engine, struct irl_value *ret)
{
    IRL_TRY(evaluate(session, frame, text, with_engine, ret));
    // People end an expression with c_str() to read the text, which the console prints as it is.
    uint64_t address;
    if (irl_ends_with(text, "c_str()") && irl_value_kind(ret) == IRL_TYPE_POINTER &&
        irl_type_size(irl_type_strip(ret->type)->target) == 1 &&
        !irl_value_word(session->stop, ret, &address)) {
        const char *characters = irl_read_string(session->stop, address, IRL_DOCUMENT_LIMIT);
        if (characters)
            *ret = irl_value_text(session->stop, characters);
    }
    return NULL;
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

// Read as a literal of C++, the number would be a double, and lose digits. `inf` is none at all.
static bool read_real(struct irl_stop *stop, struct irl_type *type, const char *text,
                      struct irl_value *ret)
{
    char *end;
    if (irl_type_strip(type)->kind != IRL_TYPE_FLOAT ||
        (text[0] == '0' && isalnum((unsigned char)text[1])))
        return false;
    *ret = irl_value_from_real(stop, type, irl_parse_real(text, &end, irl_type_fundamental(type)));
    return end != text && !*end;
}

struct irl_error *irl_session_assign(struct irl_session *session, struct irl_frame *frame,
                                     const struct irl_row *row, const char *text)
{
    struct irl_viewer *viewer = &session->viewer;
    struct irl_value to = irl_settable_part(viewer, &row->value), given, converted;
    if (session->launch.engine.core)
        return irl_fail("a core file cannot be changed");
    if (row->value.node && frame) // a value in the engine's words
        return irl_session_ask_engine(
            session, frame, irl_arena_format(viewer->arena, "%s = %s", row->path, text), &given);
    if (!irl_describe(viewer, &row->value).is_settable)
        return irl_fail("only numbers, characters, enums and pointers can be set, and %s is a %s",
                        row->name, irl_type_name(row->value.type));
    if (!find_enumerator(session->stop, to.type, text, &given) &&
        !read_real(session->stop, to.type, text, &given))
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
