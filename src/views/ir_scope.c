// The IR scope: the pass, the op and the module at a frame.
#include "ir_scope.h"

#include "irlens/mlir.h"

// Frames are read again after a change, so a node keeps only a frame's position.
struct position {
    int thread;
    size_t index, outwards;
};

static const char scope_path[] = "$IR";

struct irl_ir_context irl_ir_context(struct irl_viewer *viewer, const struct irl_frame *frame,
                                     size_t outwards)
{
    return viewer->ir && frame ? viewer->ir->context(viewer->ir, frame, outwards)
                               : (struct irl_ir_context){0};
}

static struct irl_ir_context context_at(struct irl_viewer *viewer, const struct position *position)
{
    return irl_ir_context(viewer, irl_stack_frame(viewer->stop, position->thread, position->index),
                          position->outwards);
}

struct irl_value irl_pass_subject(struct irl_viewer *viewer, const struct irl_pass *pass)
{
    return (pass->mlir ? irl_mlir_op : irl_tvm_object)(viewer, pass->subject);
}

const char *irl_pass_text(struct irl_viewer *viewer, const struct irl_pass *pass)
{
    struct irl_value subject = irl_pass_subject(viewer, pass);
    return pass->mlir ? irl_mlir_op_alone(viewer, pass->subject) : irl_document(viewer, &subject);
}

const char *irl_pass_title(struct irl_viewer *viewer, const struct irl_pass *pass)
{
    const char *op = pass->mlir ? irl_mlir_op_name(viewer, pass->subject) : NULL;
    if (!op)
        return pass->name->shown;
    const char *symbol = irl_mlir_op_symbol(viewer, pass->subject);
    return irl_arena_format(viewer->arena, "%s on %s%s%.100s", pass->name->shown, op,
                            symbol ? " @" : "", symbol ? symbol : "");
}

bool irl_pass_size(struct irl_viewer *viewer, const struct irl_pass *pass, uint64_t *ret)
{
    struct irl_value found;
    struct irl_row root = {"", "", irl_pass_subject(viewer, pass)};
    bool whole = irl_succeeded(irl_find_nodes(viewer, &root, pass->mlir ? "*.*" : "*", &found));
    *ret = whole ? found.node->count : 0;
    return whole;
}

static struct irl_value unknown(struct irl_viewer *viewer, const struct irl_ir_context *context)
{
    return irl_value_trouble(
        viewer->stop, context->unknown
                          ? irl_arena_format(viewer->arena, "<not known: %s>", context->unknown)
                          : irl_null);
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
    add_text(viewer, into, "when", phases[pass->phase]);
    if (pass->mlir && pass->phase == IRL_PASS_AFTER)
        IRL_PUSH(viewer->arena, into, {"failed", NULL, irl_value_bool(viewer->stop, pass->failed)});
    if (pass->mlir)
        IRL_PUSH(viewer->arena, into, {"op", NULL, irl_pass_subject(viewer, pass), .back = true});
    else
        IRL_PUSH(viewer->arena, into, {"info", NULL, irl_tvm_object(viewer, pass->info)});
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
    else if (irl_equal(name, "name") || irl_equal(name, "className") || irl_equal(name, "when"))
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

static uint64_t current_op(const struct irl_ir_context *context)
{
    return context->op                            ? context->op
           : context->pass && context->pass->mlir ? context->pass->subject
                                                  : 0;
}

static struct irl_value op_value(struct irl_viewer *viewer, const struct irl_ir_context *context)
{
    return current_op(context) ? irl_mlir_op(viewer, current_op(context))
                               : unknown(viewer, context);
}

struct irl_value irl_ir_module(struct irl_viewer *viewer, const struct irl_ir_context *context)
{
    const struct irl_pass *pass = context->pass;
    uint64_t inside = pass ? pass->subject : context->op; // a new op is in no module yet
    if (!inside)
        return unknown(viewer, context);
    if (!pass || pass->mlir)
        return irl_mlir_op(viewer, irl_mlir_op_top(viewer, inside));
    struct irl_value module = irl_pass_subject(viewer, pass);
    const struct irl_node *node = irl_open(viewer, &module);
    bool lives = !node->trouble && node->references && irl_equal(node->kind, "IRModule");
    return lives || pass->phase != IRL_PASS_DURING
               ? module
               : irl_value_trouble(viewer->stop,
                                   "<not known: the pass has freed the module that it was given>");
}

// While a TVM pass rewrites a function, the module has a null in its place.
static struct irl_value function_value(struct irl_viewer *viewer,
                                       const struct irl_ir_context *context)
{
    const struct irl_pass *pass = context->pass;
    struct irl_value function;
    return pass && !pass->mlir && pass->phase == IRL_PASS_DURING &&
                   irl_tvm_taken_function(viewer, pass, &function)
               ? function
               : unknown(viewer, context);
}

// ---- The scope ----

// A TVM pass builds a new module, so there is nothing to compare until it is done.
static bool has_changes(const struct irl_pass *pass)
{
    return pass && (pass->phase == IRL_PASS_AFTER ||
                    (pass->phase == IRL_PASS_DURING && pass->mlir && pass->before));
}

static void list_scope(struct irl_viewer *viewer, struct irl_node *node, irl_rows *into)
{
    const struct position *position = node->data;
    struct irl_ir_context context = context_at(viewer, position);
    IRL_PUSH(viewer->arena, into, {"pass", "$pass", pass_value(viewer, *position, &context)});
    if (current_op(&context))
        IRL_PUSH(viewer->arena, into, {"op", "$op", op_value(viewer, &context)});
    IRL_PUSH(viewer->arena, into, {"module", "$module", irl_ir_module(viewer, &context)});
    struct irl_value function = function_value(viewer, &context);
    if (!function.place.trouble)
        IRL_PUSH(viewer->arena, into, {"function", "$function", function});
    if (has_changes(context.pass))
        IRL_PUSH(viewer->arena, into, {"changes", "$changes", irl_changes(viewer, context.pass)});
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
    return context.pass || context.op || context.unknown;
}

static const char *const names[] = {"$pass", "$op", "$module", "$function", "$changes", scope_path};

static struct irl_value changes_value(struct irl_viewer *viewer,
                                      const struct irl_ir_context *context)
{
    return has_changes(context->pass) ? irl_changes(viewer, context->pass)
           : context->unknown
               ? unknown(viewer, context)
               : irl_value_trouble(viewer->stop,
                                   "<not known: stop at after-pass:NAME to see them>");
}

// In a program with no passes these names stay the engine's, for its convenience variables.
bool irl_ir_lookup(struct irl_viewer *viewer, const struct irl_frame *frame, const char *name,
                   struct irl_value *ret)
{
    size_t which = 0;
    while (which < IRL_COUNT(names) && !irl_equal(name, names[which]))
        which++;
    if (which == IRL_COUNT(names))
        return false;
    struct irl_ir_context context = irl_ir_context(viewer, frame, 0);
    if (!context.has_passes && !context.op)
        return false;
    struct position position = {frame->thread, frame->index};
    *ret = irl_equal(name, "$pass")       ? pass_value(viewer, position, &context)
           : irl_equal(name, "$op")       ? op_value(viewer, &context)
           : irl_equal(name, "$module")   ? irl_ir_module(viewer, &context)
           : irl_equal(name, "$function") ? function_value(viewer, &context)
           : irl_equal(name, "$changes")  ? changes_value(viewer, &context)
                                          : scope_value(viewer, position);
    return true;
}

void irl_ir_names(struct irl_viewer *viewer, const struct irl_frame *frame, irl_strings *into)
{
    bool has_passes = irl_ir_context(viewer, frame, 0).has_passes;
    for (size_t i = 0; has_passes && names[i] != scope_path; i++)
        IRL_PUSH(viewer->arena, into, names[i]);
}
