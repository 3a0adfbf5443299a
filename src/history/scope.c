// The IR scope: the pass, the op and the module at a frame.
#include "internal.h"
#include "irlens/failure.h"
#include "irlens/node.h"
#include "recorder.h"

// Frames are read again after a change, so a node keeps only a frame's position.
struct position {
    int thread;
    size_t index, outwards;
};

static const char scope_path[] = "$IR";

struct irl_ir_context irl_ir_context(struct irl_viewer *viewer, const struct irl_frame *frame,
                                     size_t outwards)
{
    if (!viewer->ir || !frame)
        return (struct irl_ir_context){0};
    const struct irl_history *history = irl_history_of(viewer);
    return history->locate(history->locate_arg, frame, outwards);
}

static struct irl_ir_context context_at(struct irl_viewer *viewer, const struct position *position)
{
    return irl_ir_context(viewer, irl_stack_frame(viewer->stop, position->thread, position->index),
                          position->outwards);
}

static struct irl_value marked(struct irl_viewer *viewer, const char *mark, const char *why)
{
    return irl_value_trouble(viewer->stop, IRL_JOIN(viewer->arena, "<", mark, ": ", why, ">"));
}

static struct irl_value unknown(struct irl_viewer *viewer, const struct irl_ir_context *context)
{
    if (context->unknown)
        return marked(viewer, "not known", context->unknown);
    return irl_value_trouble(viewer->stop, irl_null);
}

// ---- The pass. Beside an operator it is its name, and "" outside any. ----

static struct irl_value pass_value(struct irl_viewer *viewer, struct position position,
                                   const struct irl_ir_context *context);

static void add_text(struct irl_viewer *viewer, irl_rows *into, const char *name, const char *text)
{
    if (text)
        IRL_PUSH(viewer->arena, into, {name, NULL, irl_value_text(viewer->stop, text)});
}

static void list_pass(struct irl_viewer *viewer, struct irl_node *node, irl_rows *into)
{
    static const char *const phases[] = {"before", "during", "after"};
    struct position position = *(struct position *)node->data;
    const struct irl_pass *pass = context_at(viewer, &position).pass;
    if (!pass)
        return;
    add_text(viewer, into, "name", pass->name->shown);
    add_text(viewer, into, "className", pass->name->class_name);
    if (pass->ir->options)
        add_text(viewer, into, "options", pass->ir->options(viewer, pass));
    add_text(viewer, into, "when", phases[pass->phase]);
    if (pass->ir->in_place && pass->phase == IRL_PASS_AFTER)
        IRL_PUSH(viewer->arena, into, {"failed", NULL, irl_value_bool(viewer->stop, pass->failed)});
    if (pass->ir->in_place)
        IRL_PUSH(viewer->arena, into, {"op", NULL, irl_pass_subject(viewer, pass), .back = true});
    if (pass->ir->add_pass_rows)
        pass->ir->add_pass_rows(viewer, pass, into);
    position.outwards++;
    struct irl_ir_context outer = context_at(viewer, &position);
    if (outer.pass)
        IRL_PUSH(viewer->arena, into, {"parent", NULL, pass_value(viewer, position, &outer)});
}

// So that a condition holds or fails, and is no error, where a row is missing.
static bool absent_member(struct irl_viewer *viewer, struct irl_node *node, const char *name,
                          struct irl_value *ret)
{
    (void)node;
    if (irl_equal(name, "parent"))
        *ret = pass_value(viewer, (struct position){0}, &(struct irl_ir_context){0});
    else if (irl_equal(name, "failed"))
        *ret = irl_value_bool(viewer->stop, false);
    else if (irl_among(name, "name className options when"))
        *ret = irl_value_text(viewer->stop, "");
    else
        return false;
    return true;
}

static struct irl_value pass_value(struct irl_viewer *viewer, struct position position,
                                   const struct irl_ir_context *context)
{
    static const struct irl_node_ops ops = {.fields = list_pass,
                                            .member = absent_member,
                                            .has_fields = true},
                                     of_none = {.member = absent_member};
    const struct irl_pass *pass = context->pass;
    if (!pass && context->unknown)
        return unknown(viewer, context);
    const char *name = pass ? pass->name->shown : "";
    return irl_node_value(
        viewer, (struct irl_node){.ops = pass ? &ops : &of_none,
                                  .data = irl_arena_copy(viewer->arena, &position, sizeof position),
                                  .words = pass ? NULL : "<no pass is running>",
                                  .type_name = pass ? pass->name->class_name : NULL,
                                  .string = irl_word_of(viewer, name)});
}

// ---- The op and the module ----

static struct irl_ir_object current_op(const struct irl_ir_context *context)
{
    const struct irl_pass *pass = context->pass;
    if (!context->object.address && pass && pass->ir->in_place)
        return (struct irl_ir_object){pass->ir, pass->subject};
    return context->object;
}

static struct irl_value op_value(struct irl_viewer *viewer, const struct irl_ir_context *context)
{
    struct irl_ir_object op = current_op(context);
    return op.address ? op.ir->value(viewer, op.address) : unknown(viewer, context);
}

static struct irl_value module_value(struct irl_viewer *viewer,
                                     const struct irl_ir_context *context)
{
    // The pass comes first, since a new op is in no module yet.
    const struct irl_pass *pass = context->pass;
    struct irl_ir_object inside = context->object;
    if (pass)
        inside = (struct irl_ir_object){pass->ir, pass->subject};
    if (pass && !inside.address && pass->phase == IRL_PASS_DURING)
        return marked(viewer, "not known", "the frames of the pass do not tell");
    if (!inside.address)
        return unknown(viewer, context);
    return inside.ir->module(viewer, pass, inside.address);
}

static struct irl_value function_value(struct irl_viewer *viewer,
                                       const struct irl_ir_context *context)
{
    const struct irl_pass *pass = context->pass;
    struct irl_value function;
    if (pass && pass->ir->function && pass->ir->function(viewer, pass, &function))
        return function;
    return unknown(viewer, context);
}

// ---- Changes ----

static bool has_changes(const struct irl_pass *pass)
{
    return pass && (pass->phase == IRL_PASS_AFTER || (pass->phase == IRL_PASS_DURING &&
                                                      pass->ir->in_place && pass->before.snapshot));
}

static struct irl_value changes_value(struct irl_viewer *viewer,
                                      const struct irl_ir_context *context)
{
    const struct irl_pass *pass = context->rewrite ? context->rewrite : context->pass;
    if (!has_changes(pass) && context->unknown)
        return unknown(viewer, context);
    if (!has_changes(pass))
        return marked(viewer, "not known", "stop at after-pass:NAME to see them");
    struct irl_comparison changes = irl_pass_compare(viewer, pass);
    if (changes.verdict == IRL_NOT_COMPARED)
        return marked(viewer, pass->before.snapshot ? "not compared" : "not known", changes.remark);
    return irl_changes_value(viewer, changes);
}

static bool ends_pass_on(struct irl_viewer *viewer, const struct irl_frame *frame, uint64_t object)
{
    struct irl_ir_context context = irl_ir_context(viewer, frame, 0);
    if (!context.pass || context.pass->phase != IRL_PASS_AFTER)
        return false;
    struct irl_value module = module_value(viewer, &context);
    return object == context.pass->subject || object == irl_open(viewer, &module)->identity;
}

static struct irl_error *pass_diff(struct irl_viewer *viewer, const struct irl_frame *frame,
                                   struct irl_diff *ret)
{
    const struct irl_pass *pass = irl_ir_context(viewer, frame, 0).pass;
    if (!pass)
        return irl_fail("no pass is running");
    struct irl_comparison changes = irl_pass_compare(viewer, pass);
    *ret = changes.diff;
    return changes.verdict == IRL_NOT_COMPARED ? irl_fail("%s", changes.remark) : NULL;
}

static const char *printed(struct irl_viewer *viewer, const struct irl_value *value)
{
    const struct irl_history *history = irl_history_of(viewer);
    if (history->shown_text != IRL_TEXT_OF_COMPILER || !history->print)
        return NULL;
    return history->print(history->print_arg, value, false);
}

// ---- At a failure ----

static struct irl_value tried_value(struct irl_viewer *viewer, const struct irl_ir_context *context)
{
    if (!context->tried)
        return irl_value_trouble(viewer->stop, irl_null);
    if (context->tried->unknown)
        return marked(viewer, "not known", context->tried->unknown);
    return irl_attempts_value(viewer, &context->tried->attempts);
}

static struct irl_value found_value(struct irl_viewer *viewer, const struct irl_ir_context *context)
{
    if (!context->failure)
        return irl_value_trouble(viewer->stop, irl_null);
    return irl_finds_value(viewer, context->failure);
}

// ---- The scope ----

static void list_scope(struct irl_viewer *viewer, struct irl_node *node, irl_rows *into)
{
    const struct position *position = node->data;
    struct irl_ir_context context = context_at(viewer, position);
    IRL_PUSH(viewer->arena, into, {"pass", "$pass", pass_value(viewer, *position, &context)});
    if (current_op(&context).address)
        IRL_PUSH(viewer->arena, into, {"op", "$op", op_value(viewer, &context)});
    if (context.failure && context.failure->found_in)
        IRL_PUSH(viewer->arena, into,
                 {"opFoundIn", NULL, irl_words(viewer, context.failure->found_in)});
    if (context.tried)
        IRL_PUSH(viewer->arena, into, {"tried", "$tried", tried_value(viewer, &context)});
    IRL_PUSH(viewer->arena, into, {"module", "$module", module_value(viewer, &context)});
    struct irl_value function = function_value(viewer, &context);
    if (!function.place.trouble)
        IRL_PUSH(viewer->arena, into, {"function", "$function", function});
    if (context.rewrite || has_changes(context.pass))
        IRL_PUSH(viewer->arena, into, {"changes", "$changes", changes_value(viewer, &context)});
    if (context.failure && context.failure->finds.count)
        IRL_PUSH(viewer->arena, into, {"found", "$found", found_value(viewer, &context)});
}

static struct irl_value scope_value(struct irl_viewer *viewer, struct position position)
{
    static const struct irl_node_ops ops = {.fields = list_scope};
    return irl_node_value(viewer, (struct irl_node){.ops = &ops,
                                                    .data = irl_arena_copy(viewer->arena, &position,
                                                                           sizeof position)});
}

bool irl_ir_scope(struct irl_viewer *viewer, const struct irl_frame *frame, struct irl_row *ret)
{
    struct irl_ir_context context = irl_ir_context(viewer, frame, 0);
    *ret = (struct irl_row){"IR", scope_path,
                            scope_value(viewer, (struct position){frame->thread, frame->index})};
    return context.pass || context.rewrite || context.object.address || context.unknown;
}

// ---- Its names in expressions ----

static const struct name {
    const char *text;
    struct irl_value (*value)(struct irl_viewer *, const struct irl_ir_context *);
} names[] = {{"$op", op_value},           {"$module", module_value}, {"$function", function_value},
             {"$changes", changes_value}, {"$tried", tried_value},   {"$found", found_value}};

static bool lookup(struct irl_viewer *viewer, const struct irl_frame *frame, const char *text,
                   struct irl_value *ret)
{
    const struct name *name = NULL;
    for (size_t i = 0; i < IRL_COUNT(names); i++)
        if (irl_equal(text, names[i].text))
            name = &names[i];
    bool is_pass = irl_equal(text, "$pass");
    if (!name && !is_pass && !irl_equal(text, scope_path))
        return false;
    // In a program with no passes these names stay the engine's, for its convenience variables.
    struct irl_ir_context context = irl_ir_context(viewer, frame, 0);
    if (!context.has_passes && !context.object.address && !context.rewrite)
        return false;
    struct position position = {frame->thread, frame->index};
    if (name)
        *ret = name->value(viewer, &context);
    else if (is_pass)
        *ret = pass_value(viewer, position, &context);
    else
        *ret = scope_value(viewer, position);
    return true;
}

static void add_names(struct irl_viewer *viewer, const struct irl_frame *frame, irl_strings *into)
{
    if (!irl_ir_context(viewer, frame, 0).has_passes)
        return;
    IRL_PUSH(viewer->arena, into, "$pass");
    for (size_t i = 0; i < IRL_COUNT(names); i++)
        IRL_PUSH(viewer->arena, into, names[i].text);
}

const struct irl_ir_source irl_scope_source = {.lookup = lookup,
                                               .add_names = add_names,
                                               .ends_pass_on = ends_pass_on,
                                               .pass_diff = pass_diff,
                                               .origin = irl_origin_value,
                                               .has_origin = irl_node_has_origin,
                                               .printed = printed};
