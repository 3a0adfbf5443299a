// Expressions and commands at a stop: irlens applies every operator, and the engine is given only
// the names and the calls that debug info does not describe.
#include "internal.h"
#include "irlens/script_frames.h"

#include <ctype.h>
#include <dwarf.h>

struct runner {
    struct irl_runner runner;
    struct irl_namer namer;
    struct irl_session *session;
    struct irl_frame *frame;
    bool may_meet_macros; // the unit has them, and they have not been expanded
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
    struct irl_type *stripped = irl_type_strip(value.type);
    const char *type = irl_type_name(stripped);
    bool is_in_memory = irl_value_in_memory(&value) && !value.bit_size;
    uint64_t word;
    long double real;
    if (irl_full_text(&value)) {
        irl_buf_putc(into, '"');
        irl_buf_add_escaped(into, irl_full_text(&value), value.place.size);
        irl_buf_putc(into, '"');
    } else if (irl_type_fundamental(stripped) == IRL_NULLPTR) {
        irl_buf_puts(into, "0L");
    } else if (stripped->kind == IRL_TYPE_POINTER && !irl_value_word(viewer->stop, &value, &word)) {
        irl_buf_printf(into, "((%s)%#" PRIx64 ")", type, word);
    } else if (is_in_memory &&
               (stripped->kind == IRL_TYPE_ARRAY || stripped->kind == IRL_TYPE_FUNCTION)) {
        struct irl_type *target = stripped->kind == IRL_TYPE_ARRAY ? stripped->target : stripped;
        irl_buf_printf(into, "((%s)%#" PRIx64 ")", irl_type_name(irl_type_pointer_to(target)),
                       value.place.address);
    } else if (is_in_memory) {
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

// An engine never destroys a result, so a shared_ptr would keep its reference for ever. Where it
// cannot tell the type, as for a function with no debug info, it cannot return a class either.
static struct irl_error *check_result(const struct runner *runner, const char *name,
                                      const char *call)
{
    struct irl_stop *stop = runner->session->stop;
    struct irl_value pointer;
    const char *probe = IRL_JOIN(&stop->arena, "(__typeof__(", call, ") *)0");
    if (!irl_succeeded(irl_session_ask_engine(runner->session, runner->frame, probe, &pointer)) ||
        irl_value_kind(&pointer) != IRL_TYPE_POINTER)
        return NULL;
    struct irl_type *type = irl_type_strip(pointer.type)->target;
    if (irl_type_strip(type)->kind != IRL_TYPE_STRUCT ||
        irl_type_copies_trivially(&stop->arena, type))
        return NULL;
    return irl_fail(
        "only the engine could call %s, and it would not destroy the %s that comes back", name,
        irl_type_name(type));
}

static struct irl_error *run_call(const struct irl_runner *base, const struct irl_call *call,
                                  struct irl_value *ret)
{
    const struct runner *runner = (const struct runner *)base;
    struct irl_viewer *viewer = &runner->session->viewer;
    IRL_AUTO_BUF text = {0};
    if (!irl_debugger_may_know(runner->session, call->name, true))
        return irl_fail(
            "the program has no function called %s: it may have been inlined, or never used",
            call->name);
    IRL_TRY(irl_engine_need_debugger(runner->session->engine,
                                     IRL_JOIN(viewer->arena, "a call of ", call->name)));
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
    IRL_TRY(check_result(runner, call->name, text.data));
    const char *whole =
        call->cast ? IRL_JOIN(viewer->arena, "(", call->cast, ")", text.data) : text.data;
    return irl_session_ask_engine(runner->session, runner->frame, whole, ret);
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

static void destroy_later(const struct irl_runner *base, uint64_t destructor, uint64_t object)
{
    struct irl_session *session = ((const struct runner *)base)->session;
    IRL_PUSH(&session->stop->arena, &session->temporaries, {destructor, object});
}

// GDB reads a file that has changed under the program, and dies of that.
static bool has_changed_file(struct irl_session *session)
{
    IRL_EACH(module, &session->target->modules->loaded)
        if ((*module)->change)
            return true;
    return false;
}

static bool find_name(const struct irl_namer *base, const char *before, const char *name,
                      struct irl_value *ret)
{
    const struct runner *runner = IRL_CONTAINER(base, struct runner, namer);
    struct irl_session *session = runner->session;
    struct irl_arena *arena = &session->stop->arena;
    if (strchr(name, '#') || has_changed_file(session))
        return false;
    if (!irl_debugger_may_know(session, name, false) &&
        !(*before == '&' && irl_debugger_may_know(session, name, true)))
        return false;
    // A macro such as `1 + 2` is not one operand, and after `(void)` it is ill-formed.
    const char *probe = IRL_JOIN(arena, "sizeof((void)", name, ", 0)");
    if (runner->may_meet_macros && !*before && name[0] != '$' &&
        !irl_succeeded(irl_session_ask_engine(session, runner->frame, probe, ret)))
        return false;
    bool is_measure = irl_is_word_char(*before);
    const char *text =
        is_measure ? IRL_JOIN(arena, before, "(", name, ")") : IRL_JOIN(arena, before, name);
    return irl_succeeded(irl_session_ask_engine(session, runner->frame, text, ret)) &&
           !irl_equal(irl_describe(&session->viewer, ret).type, "void"); // GDB's for any `$name`
}

static bool has_macros(struct irl_frame *frame)
{
    Dwarf_Die unit;
    return frame && frame->has_debug && dwarf_diecu(&frame->function, &unit, NULL, NULL) &&
           (dwarf_hasattr(&unit, DW_AT_macros) || dwarf_hasattr(&unit, DW_AT_GNU_macros) ||
            dwarf_hasattr(&unit, DW_AT_macro_info));
}

// @p text after the preprocessor, or NULL if the engine has none.
static const char *expand_macros(struct irl_session *session, struct irl_frame *frame,
                                 const char *text)
{
    struct irl_engine *engine = session->engine;
    struct irl_engine_place place;
    IRL_AUTO_BUF line = {0};
    if (engine->ops->hand_over && irl_text_has_macro(frame, text))
        irl_error_destroy(irl_engine_need_debugger(engine, "a macro"));
    if (!engine->ops->expand || has_changed_file(session) ||
        !irl_succeeded(irl_add_as_one_line(&line, text)) ||
        !irl_succeeded(irl_frame_engine_place(frame, &place)))
        return NULL;
    return engine->ops->expand(engine, &session->stop->arena, place, irl_buf_text(&line));
}

// GDB's `array@3`, `'file.c'::name`, `{int}address` and `$variable = 1`, which are not C++.
static bool is_engines_syntax(const char *text)
{
    text += strspn(text, " \t\r\n");
    if (*text == '$') {
        const char *after = text + 1;
        while (irl_is_word_char(*after))
            after++;
        after += strspn(after, " ");
        if ((after[0] == '=' && after[1] != '=') || irl_starts_with(after, "++") ||
            irl_starts_with(after, "--") || irl_starts_with(after, "+=") ||
            irl_starts_with(after, "-="))
            return true;
    }
    return !strpbrk(text, "=\"") && (*text == '{' || strchr(text, '@') || strstr(text, "'::"));
}

// Whether irlens has no answer, and has run no part of the expression since @p changes.
static bool may_try_again(struct irl_stop *stop, const struct irl_error *error, unsigned changes)
{
    return error && error->code == IRL_ERROR_UNKNOWN && stop->changes == changes &&
           !irl_interrupted();
}

// With no `frame`, names are global. Code still runs in the innermost frame, but the engine is
// given no names, since it would look them up there.
static struct irl_error *evaluate(struct runner *runner, struct irl_expr_host *host,
                                  const char *text, struct irl_value *ret)
{
    struct irl_session *session = runner->session;
    struct irl_frame *frame = host->frame;
    unsigned changes = session->stop->changes;
    bool is_theirs = host->namer && (irl_frame_needs_engine(frame) || is_engines_syntax(text));
    if (is_theirs)
        host->namer = NULL;
    if (is_theirs && !strchr(text, '$')) // so that no part runs before the engine has the whole
        host->runner = NULL;
    bool is_dry = !host->runner;
    const char *expanded = NULL;
    if (host->namer && has_macros(frame)) {
        expanded = expand_macros(session, frame, text);
        runner->may_meet_macros = !expanded && !irl_expr_is_name(text);
    }
    struct irl_error *error = irl_expr_evaluate_text(host, expanded ? expanded : text, ret);
    // A row may have the name of a macro.
    if (expanded && !irl_equal(expanded, text) && may_try_again(session->stop, error, changes) &&
        irl_succeeded(
            irl_expr_evaluate_text(irl_viewer_host(&session->viewer, frame), text, ret))) {
        irl_error_destroy(error);
        return NULL;
    }
    error = irl_session_blame_change(session, error);
    if (!is_theirs || !error || has_changed_file(session) ||
        !(is_dry || may_try_again(session->stop, error, changes)))
        return error;
    irl_error_destroy(error);
    return irl_session_ask_engine(session, frame, text, ret);
}

// As at the end of a full expression in C++. But a result that is no number may lie in a temporary
// or point into one, so then they last until the program resumes.
static void end_temporaries(struct irl_session *session, size_t kept, struct irl_value *result)
{
    __uint128_t bits;
    if (session->temporaries.count == kept)
        return;
    if (result) {
        if (!irl_kind_is_number(irl_value_kind(result)) || result->node ||
            irl_value_bits(session->stop, result, &bits))
            return;
        *result = irl_value_from_bits(session->stop, result->type, bits);
    }
    irl_session_destroy_temporaries(session, kept);
}

// @p runner must outlive the host.
static struct irl_expr_host *host_for(struct irl_session *session, struct irl_frame *frame,
                                      bool with_engine, struct runner *runner)
{
    struct irl_frame *place =
        frame ? frame : irl_stack_frame(session->stop, session->stop->thread, 0);
    *runner = (struct runner){{run_dump, run_call, run_invocation, run_allocation, destroy_later},
                              {find_name},
                              session,
                              place};
    struct irl_expr_host *host = irl_viewer_host(&session->viewer, frame);
    if (with_engine && place && (session->engine->ops->evaluate || session->engine->ops->call)) {
        host->runner = session->launch.engine.core ? NULL : &runner->runner;
        host->namer = frame ? &runner->namer : NULL;
    }
    return host;
}

struct irl_error *irl_session_evaluate(struct irl_session *session, struct irl_frame *frame,
                                       const char *text, bool with_engine, struct irl_value *ret)
{
    struct runner runner;
    const struct irl_script_frame *call = irl_script_frame_of(&session->viewer, frame);
    if (call)
        return call->interpreter->evaluate(&session->viewer,
                                           host_for(session, frame, with_engine, &runner), call,
                                           text, false, ret);
    size_t kept = session->temporaries.count;
    struct irl_error *error =
        evaluate(&runner, host_for(session, frame, with_engine, &runner), text, ret);
    end_temporaries(session, kept, error ? NULL : ret);
    if (error)
        return error;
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

// Whether storing @p given in @p part, the number or pointer that a class is shown as, does all
// that the class needs. Another class may have other units, a pointer may be owned, and a variant
// takes the type of what it is given.
static bool is_plain_store(struct irl_stop *stop, const struct irl_value *object,
                           const struct irl_value *part, const struct irl_value *given)
{
    struct irl_field base;
    if (irl_value_kind(given) == IRL_TYPE_STRUCT)
        return false;
    if (irl_type_base(object->type, "std::variant<*", &base) ||
        irl_type_base(object->type, "std::any", &base))
        return irl_type_same(part->type, given->type);
    return irl_value_kind(part) != IRL_TYPE_POINTER ||
           irl_type_copies_trivially(&stop->arena, object->type);
}

static struct irl_error *store(struct irl_session *session, struct irl_frame *frame,
                               const struct irl_value *value, const struct irl_value *given)
{
    struct irl_stop *stop = session->stop;
    struct runner runner;
    struct irl_expr_host *host = host_for(session, frame, true, &runner);
    struct irl_value object = irl_value_referent(stop, value),
                     source = irl_value_referent(stop, given),
                     part = irl_settable_part(&session->viewer, value), converted;
    if (irl_value_kind(&object) == IRL_TYPE_STRUCT && !object.node &&
        !is_plain_store(stop, &object, &part, &source))
        return irl_expr_assign(host, &object, &source);
    IRL_TRY(irl_expr_convert(host, &source, part.type, &converted));
    return irl_value_store(stop, &part, &converted);
}

struct irl_error *irl_session_assign(struct irl_session *session, struct irl_frame *frame,
                                     const struct irl_row *row, const char *text)
{
    struct irl_viewer *viewer = &session->viewer;
    struct irl_value to = irl_settable_part(viewer, &row->value), given;
    struct irl_description shown = irl_describe(viewer, &row->value);
    if (session->launch.engine.core)
        return irl_fail("a core file cannot be changed");
    if (irl_script_frame_of(viewer, frame))
        return irl_fail("a script's variables cannot be set");
    // A value in the engine's words. One with members is a class, whose bytes the engine would
    // copy.
    if (row->value.node && frame && row->path &&
        (shown.is_settable || !(shown.has_named || shown.element_count)))
        return irl_session_ask_engine(
            session, frame, irl_arena_format(viewer->arena, "%s = %s", row->path, text), &given);
    if (!shown.is_settable)
        return irl_fail("only numbers, characters, enums and pointers can be set, and %s is a %s",
                        row->name, irl_type_name(row->value.type));
    size_t kept = session->temporaries.count;
    if (!find_enumerator(session->stop, to.type, text, &given) &&
        !read_real(session->stop, to.type, text, &given))
        IRL_TRY(irl_session_evaluate(session, frame, text, true, &given));
    struct irl_error *error = store(session, frame, &row->value, &given);
    irl_session_destroy_temporaries(session, kept);
    return error;
}

struct irl_error *irl_session_command(struct irl_session *session, struct irl_frame *frame,
                                      const char *command, struct irl_buf *output)
{
    struct irl_engine *engine = session->engine;
    struct irl_engine_place place = {0};
    if (!engine)
        return irl_error_create(IRL_ERROR_NOT_STOPPED, "there is no program");
    if (engine->ops->hand_over) {
        IRL_TRY(irl_session_hold(session));
        IRL_TRY(irl_engine_need_debugger(engine, "an engine command"));
    }
    if (!engine->ops->command)
        return irl_fail("%s takes no commands: set engine to gdb or lldb", engine->ops->name);
    if (frame)
        IRL_TRY(irl_frame_engine_place(frame, &place));
    if (session->stop)
        irl_stop_forget(session->stop);
    return engine->ops->command(engine, place, command, output);
}
