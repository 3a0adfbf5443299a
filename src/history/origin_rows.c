// `$origin(x)`, and the `origin` row.
#include "internal.h"
#include "irlens/node.h"
#include "irlens/print.h"
#include "recorder.h"

static struct irl_origins *origins_of(const struct irl_viewer *viewer)
{
    return irl_history_origins(irl_history_of(viewer));
}

// Something else may have taken the address, as a value or a type can.
static irl_origin_id shown_by(struct irl_viewer *viewer, const struct irl_node *node)
{
    struct irl_origins *origins = viewer->ir ? origins_of(viewer) : NULL;
    if (!origins || !node->identity || !node->key || node->trouble)
        return 0;
    irl_origin_id id = irl_constructed_origin(origins, viewer, node->identity);
    if (!id)
        id = irl_origin_at(origins, node->identity);
    if (!id)
        return 0;
    const struct irl_record *record = irl_record_of(origins, id);
    struct irl_ir_object object = {record->kind->ir, node->identity};
    uint64_t digest;
    if (!irl_equal(object.ir->kind(viewer, object.address), record->kind->name))
        return 0;
    if (!object.ir->in_place && irl_shape_of_node(viewer, object, &digest) != record->shape)
        return 0;
    return id;
}

bool irl_node_has_origin(struct irl_viewer *viewer, const struct irl_node *node)
{
    return shown_by(viewer, node) != 0;
}

// ---- Frames and steps, each of which links to its line ----

static const struct irl_line *source_of_frame(struct irl_viewer *viewer,
                                              const struct irl_node *node)
{
    (void)viewer;
    const struct irl_origin_frame *frame = node->data;
    return frame->source.file ? &frame->source : NULL;
}

static struct irl_entry frame_at(struct irl_viewer *viewer, struct irl_node *node, uint64_t index)
{
    static const struct irl_node_ops ops = {.source = source_of_frame};
    struct irl_origin_frame *frame = (struct irl_origin_frame *)node->data + index;
    struct irl_node shown = {&ops, frame, .words = irl_origin_frame_text(viewer->arena, frame)};
    return (struct irl_entry){.value = irl_node_value(viewer, shown)};
}

static const struct irl_line *source_of_step(const struct irl_origin_step *step)
{
    if (step->place)
        return &step->place->source;
    return step->script ? &step->script->source : NULL;
}

static void add_text(struct irl_viewer *viewer, irl_rows *into, const char *name, const char *text)
{
    if (text)
        IRL_PUSH(viewer->arena, into, {name, NULL, irl_value_text(viewer->stop, text)});
}

static void add_step_rows(struct irl_viewer *viewer, const struct irl_origin_step *step,
                          irl_rows *into)
{
    static const struct irl_node_ops stack_ops = {.element = frame_at};
    add_text(viewer, into, "pass", step->pass);
    add_text(viewer, into, "pattern", step->pattern);
    add_text(viewer, into, "agent", step->agent);
    if (!step->stack.count)
        return;
    struct irl_node stack = {&stack_ops, step->stack.at, .count = step->stack.count,
                             .words = irl_origin_frame_text(viewer->arena, step->stack.at)};
    IRL_PUSH(viewer->arena, into, {"stack", NULL, irl_node_value(viewer, stack)});
}

// So that a condition holds or fails, and is no error, where a row is missing.
static bool absent_member(struct irl_viewer *viewer, struct irl_node *node, const char *name,
                          struct irl_value *ret)
{
    (void)node;
    *ret = irl_value_text(viewer->stop, "");
    return irl_among(name, "pass pattern agent");
}

static void list_step(struct irl_viewer *viewer, struct irl_node *node, irl_rows *into)
{
    add_step_rows(viewer, node->data, into);
}

static const struct irl_line *link_of_step(struct irl_viewer *viewer, const struct irl_node *node)
{
    (void)viewer;
    return source_of_step(node->data);
}

static struct irl_entry step_at(struct irl_viewer *viewer, struct irl_node *node, uint64_t index)
{
    static const struct irl_node_ops ops = {
        .fields = list_step, .member = absent_member, .source = link_of_step};
    struct irl_origin_step *step = (struct irl_origin_step *)node->data + index;
    return (struct irl_entry){
        .value = irl_node_value(viewer, (struct irl_node){&ops, step, .words = step->text})};
}

// ---- An origin ----

struct shown_origin {
    irl_origin_id id;
    const char *summary;
    irl_origin_steps steps;
};

static struct irl_value origin_value(struct irl_viewer *viewer, irl_origin_id id, bool with_kind);

static void list_origin(struct irl_viewer *viewer, struct irl_node *node, irl_rows *into)
{
    static const struct irl_node_ops later_ops = {.element = step_at};
    static const char *const relations[] = {[IRL_IN_PLACE_OF] = "inPlaceOf",
                                            [IRL_WHILE_REWRITING] = "whileRewriting",
                                            [IRL_PART_IN_PLACE_OF] = "insideReplacementOf"};
    const struct shown_origin *shown = node->data;
    struct irl_origin origin = irl_origin(origins_of(viewer), shown->id);
    add_text(viewer, into, "kind", origin.kind);
    add_step_rows(viewer, shown->steps.at, into);
    if (origin.original)
        IRL_PUSH(viewer->arena, into,
                 {"cloneOf", NULL, origin_value(viewer, origin.original, true)});
    if (origin.source)
        IRL_PUSH(viewer->arena, into,
                 {relations[origin.relation], NULL, origin_value(viewer, origin.source, true)});
    struct irl_node later = {&later_ops, shown->steps.at + 1, .count = shown->steps.count - 1};
    if (later.count)
        IRL_PUSH(viewer->arena, into, {"later", NULL, irl_node_value(viewer, later)});
}

static void print_origin(struct irl_printer *printer, struct irl_node *node)
{
    struct irl_viewer *viewer = irl_printer_viewer(printer);
    const struct shown_origin *shown = node->data;
    if (!irl_printer_is_document(printer))
        return irl_print(printer, shown->summary);
    irl_origin_lines lines = irl_origin_lines_of(origins_of(viewer), viewer->arena, shown->id);
    IRL_EACH(line, &lines) {
        IRL_AUTO_BUF text = {0};
        irl_origin_lines_write(&(irl_origin_lines){line, 1}, &text);
        if (line != lines.at)
            irl_print_break(printer, "; ");
        irl_print(printer, irl_arena_strndup(viewer->arena, text.data, text.length - 1));
    }
}

static const struct irl_line *link_of_origin(struct irl_viewer *viewer, const struct irl_node *node)
{
    (void)viewer;
    return source_of_step(((const struct shown_origin *)node->data)->steps.at);
}

static const struct irl_node_ops origin_ops = {.print = print_origin,
                                               .fields = list_origin,
                                               .member = absent_member,
                                               .searched_field = irl_no_searched_field,
                                               .source = link_of_origin,
                                               .has_fields = true,
                                               .copies_whole = true};

static struct irl_value origin_value(struct irl_viewer *viewer, irl_origin_id id, bool with_kind)
{
    struct irl_origins *origins = origins_of(viewer);
    struct shown_origin *shown = IRL_NEW(viewer->arena, struct shown_origin);
    shown->id = id;
    shown->steps = irl_origin_steps_of(origins, viewer->arena, id);
    shown->summary = shown->steps.at[0].text;
    if (with_kind)
        shown->summary =
            IRL_JOIN(viewer->arena, irl_origin(origins, id).kind, ", ", shown->summary);
    return irl_node_value(viewer, (struct irl_node){&origin_ops, shown});
}

irl_origin_id irl_origin_in_value(struct irl_viewer *viewer, const struct irl_value *value)
{
    const struct irl_node *node = irl_open(viewer, value);
    if (node->ops == &origin_ops)
        return ((const struct shown_origin *)node->data)->id;
    return shown_by(viewer, node);
}

struct irl_error *irl_origin_value(struct irl_viewer *viewer, const struct irl_node *node,
                                   struct irl_value *ret)
{
    if (!origins_of(viewer))
        return irl_fail("$origin needs \"history\": true in the launch configuration");
    irl_origin_id id = shown_by(viewer, node);
    if (!id && node->trouble)
        return irl_fail_on(node->trouble, "the argument of $origin");
    if (!id && !node->key)
        return irl_fail("$origin takes an op or an IR node");
    *ret = id ? origin_value(viewer, id, false)
              : irl_value_trouble(viewer->stop, "<not known: it was not seen being made, nor in "
                                                "the IR at the start or the end of a pass>");
    return NULL;
}
