// Handing an expression to the engine.
#include "internal.h"

// The same expression as one line. LLDB evaluates what is between backticks before it reads a
// command, and later versions take each line for a command of its own.
struct irl_error *irl_add_as_one_line(struct irl_buf *into, const char *text)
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
    IRL_TRY(irl_add_as_one_line(&line, text));
    irl_session_stop_others(session);
    IRL_TRY(irl_engine_need_debugger(engine,
                                     irl_arena_format(&session->stop->arena, "`%.200s`", text)));
    IRL_TRY(irl_frame_engine_place(frame, &place));
    struct irl_error *error =
        engine->ops->evaluate(engine, &session->stop->arena, place, irl_buf_text(&line), &theirs);
    if (strpbrk(text, "(=") || strstr(text, "++") || strstr(text, "--"))
        irl_stop_forget(session->stop);
    if (!error)
        *ret = irl_adopt_engine_value(&session->viewer, frame, &theirs);
    return error;
}
