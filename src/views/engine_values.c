// Values in an engine's own words, for what irlens cannot read by itself.
#include "internal.h"

#include <ctype.h>

static struct irl_value in_engines_words(struct irl_viewer *viewer,
                                         const struct irl_engine_value *theirs);

static void add_rows(struct irl_viewer *viewer, const irl_engine_values *values, bool are_locals,
                     irl_rows *into)
{
    IRL_AUTO_TABLE taken = {0};
    IRL_EACH(theirs, values) {
        bool is_index = isdigit((unsigned char)theirs->name[0]);
        const char *name = irl_unique_name(
            viewer->arena, &taken,
            is_index ? irl_arena_format(viewer->arena, "[%s]", theirs->name) : theirs->name);
        IRL_PUSH(viewer->arena, into,
                 {name, are_locals && irl_expr_is_name(name) ? name : NULL,
                  in_engines_words(viewer, theirs)});
    }
}

static void list_children(struct irl_viewer *viewer, struct irl_node *node, irl_rows *into)
{
    struct irl_engine *engine = viewer->stop->target->engine;
    irl_engine_values children = {0};
    node->note = irl_error_take(
        viewer->arena, engine->ops->children(engine, viewer->arena, node->data, &children));
    add_rows(viewer, &children, false, into);
}

static bool parse_number(struct irl_stop *stop, const char *text, struct irl_value *ret)
{
    char *end, *real_end;
    double real = strtod(text, &real_end);
    int64_t integer = (int64_t)strtoull(text, &end, irl_starts_with(text, "0x") ? 16 : 10);
    if (irl_equal(text, "true") || irl_equal(text, "false"))
        *ret = irl_value_bool(stop, text[0] == 't');
    else if (end != text && (!*end || *end == ' '))
        *ret = irl_value_int(stop, integer);
    else if (real_end != text && !*real_end)
        *ret = irl_value_from_real(stop, irl_type_builtin(stop->modules, IRL_F64), real);
    else
        return false;
    return true;
}

static struct irl_value in_engines_words(struct irl_viewer *viewer,
                                         const struct irl_engine_value *theirs)
{
    static const struct irl_node_ops with_children = {.fields = list_children, .has_fields = true};
    struct irl_node node = {.ops = theirs->handle ? &with_children : NULL,
                            .data = (void *)theirs->handle,

                            .type_name = theirs->type,
                            .words = theirs->text};
    // Where the engine only says that there are children, they make the text.
    if (theirs->handle && (strchr("{[", theirs->text[0]) || strstr(theirs->text, " @ 0x")))
        node.words = NULL;
    if (!parse_number(viewer->stop, theirs->text, &node.number))
        node.number.type = NULL;
    return irl_node_value(viewer, node);
}

void irl_engine_locals(struct irl_viewer *viewer, struct irl_frame *frame, irl_rows *into)
{
    struct irl_engine *engine = viewer->stop->target->engine;
    struct irl_engine_place place;
    irl_engine_values locals = {0};
    if (viewer->engine_values)
        irl_error_destroy(irl_engine_need_debugger(engine, "a variable that irlens cannot read"));
    if (viewer->engine_values && engine->ops->locals &&
        irl_succeeded(irl_frame_engine_place(frame, &place)))
        irl_error_destroy(engine->ops->locals(engine, viewer->arena, place, &locals));
    add_rows(viewer, &locals, true, into);
}

struct irl_value irl_adopt_engine_value(struct irl_viewer *viewer, struct irl_frame *frame,
                                        const struct irl_engine_value *theirs)
{
    struct irl_stop *stop = viewer->stop;
    struct irl_type *type =
        theirs->type && !stop->target->foreign ? irl_type_named(stop, frame, theirs->type) : NULL;
    enum irl_type_kind kind = type ? irl_type_strip(type)->kind : IRL_TYPE_VOID;
    struct irl_value number, converted;
    if (kind != IRL_TYPE_VOID && theirs->address)
        return irl_value_at(type, theirs->address);
    bool is_number = kind == IRL_TYPE_POINTER || kind == IRL_TYPE_INT || kind == IRL_TYPE_BOOL ||
                     kind == IRL_TYPE_FLOAT;
    if (is_number && irl_type_size(type) <= sizeof(uint64_t) &&
        parse_number(stop, theirs->text, &number) &&
        irl_succeeded(irl_expr_convert(irl_viewer_host(viewer, frame), &number, type, &converted)))
        return converted;
    return in_engines_words(viewer, theirs);
}
