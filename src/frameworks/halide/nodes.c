// Halide's expressions and statements as nodes.
#include "halide.h"

// A row shows IRL_SUMMARY_LIMIT characters, and drops the indentation among these.
enum { ROW_TEXT_LIMIT = 4 * IRL_SUMMARY_LIMIT, WORD_LIMIT = 256, LARGEST_WORD = 16 };

struct irl_value irl_halide_value_at(struct irl_viewer *viewer, enum irl_halide_sort sort,
                                     bool is_vector, uint64_t address)
{
    struct irl_stop *stop = viewer->stop;
    struct irl_type *type = irl_halide_type(viewer, sort);
    if (sort == HALIDE_REFERENCE)
        type = irl_type_pointer_to(irl_type_builtin(stop->modules, IRL_VOID));
    if (!is_vector)
        return irl_value_at(type, address);
    struct irl_halide_span span;
    const char *trouble = irl_halide_read_vector(stop, address, sort, &span);
    if (trouble)
        return irl_value_trouble(stop, trouble);
    struct irl_value first = irl_value_at(type, span.first);
    struct irl_node vector = {
        .type_name = IRL_JOIN(viewer->arena, "std::vector<", irl_type_name(type), ">")};
    irl_node_set_array(viewer, &vector, &first, span.count);
    return irl_node_value(viewer, vector);
}

struct irl_value irl_halide_handle(struct irl_viewer *viewer, uint64_t address)
{
    const struct irl_halide_shape *shape = irl_halide_shape_at(viewer, address);
    struct irl_type *type = irl_halide_type(viewer, shape ? shape->sort : HALIDE_STMT);
    return irl_value_holding(viewer->stop, type, &address, sizeof address);
}

void irl_halide_open_word(struct irl_viewer *viewer, struct irl_node *node,
                          enum irl_halide_sort sort)
{
    struct irl_stop *stop = viewer->stop;
    uint64_t bytes[LARGEST_WORD / sizeof(uint64_t)] = {0};
    node->viewed = irl_type_layout(node->value.type)->fields.count;
    node->trouble = irl_value_read(stop, &node->value, bytes, irl_halide_sorts[sort].size);
    if (node->trouble)
        return;
    const char *text;
    const char *failure = irl_halide_text(viewer, sort, bytes, WORD_LIMIT, &text);
    if (sort != HALIDE_TYPE)
        node->number = irl_value_int(stop, (int32_t)bytes[0]);
    if (!failure && *text)
        node->string = irl_word_of(viewer, text);
    else if (sort != HALIDE_TYPE) // Halide prints nothing for the host's DeviceAPI
        node->words = irl_arena_format(viewer->arena, "%d", (int32_t)bytes[0]);
    else
        node->trouble = irl_invalid(stop, "Halide cannot print this type");
}

// ---- IR nodes ----

static bool is_null_reference(struct irl_stop *stop, const struct irl_halide_member *member,
                              uint64_t address)
{
    uint64_t words[2] = {0}; // a Function has a strong pointer and a weak one
    size_t count = member->sort == HALIDE_FUNCTION ? 2 : 1;
    return (member->sort == HALIDE_FUNCTION || member->sort == HALIDE_REFERENCE) &&
           irl_read(stop, address, words, count * sizeof *words) && !words[0] && !words[1];
}

struct irl_value irl_halide_pipeline_value(struct irl_viewer *viewer, uint64_t address)
{
    if (!irl_halide_pipeline_at(viewer, address))
        return irl_halide_handle(viewer, address);
    return irl_value_holding(viewer->stop, irl_halide_type(viewer, HALIDE_PIPELINE), &address,
                             sizeof address);
}

static struct irl_entry outlined_at(struct irl_viewer *viewer, struct irl_node *node,
                                    uint64_t index)
{
    const struct irl_halide_outlined *outlined =
        (const struct irl_halide_outlined *)node->data + index;
    return (struct irl_entry){irl_value_text(viewer->stop, outlined->name),
                              outlined->body ? irl_halide_handle(viewer, outlined->body)
                                             : irl_value_text(viewer->stop, outlined->text)};
}

static struct irl_value outlined_value(struct irl_viewer *viewer,
                                       const struct irl_halide_pipeline *pipeline)
{
    static const struct irl_node_ops ops = {.element = outlined_at};
    if (pipeline->gap)
        return irl_value_trouble(viewer->stop, pipeline->gap);
    return irl_node_value(viewer, (struct irl_node){.ops = &ops,
                                                    .data = pipeline->outlined.at,
                                                    .count = pipeline->outlined.count,
                                                    .keyed = true});
}

bool irl_halide_is_pipeline(struct irl_viewer *viewer, const struct irl_node *node)
{
    return node->value.type && node->value.type == irl_halide_of(viewer)->types[HALIDE_PIPELINE];
}

static void list_members(struct irl_viewer *viewer, struct irl_node *node, irl_rows *into)
{
    const struct irl_halide_shape *shape = node->data;
    struct irl_stop *stop = viewer->stop;
    if (!shape->is_settled)
        IRL_PUSH(
            viewer->arena, into,
            {"members", .value = irl_value_trouble(stop, irl_unknown_layout(stop, &shape->fact))});
    for (const struct irl_halide_member *member = shape->members; member->name; member++) {
        uint64_t address = node->identity + member->offset;
        if (is_null_reference(stop, member, address))
            continue;
        struct irl_value value =
            irl_halide_value_at(viewer, member->sort, member->is_vector, address);
        // A function may call itself.
        IRL_PUSH(viewer->arena, into,
                 {member->name, .value = value, .back = member->sort == HALIDE_FUNCTION});
    }
    const struct irl_halide_pipeline *pipeline = irl_halide_pipeline_at(viewer, node->identity);
    if (pipeline && irl_halide_is_pipeline(viewer, node))
        IRL_PUSH(viewer->arena, into, {"functions", .value = outlined_value(viewer, pipeline)});
}

static void print_node(struct irl_printer *printer, struct irl_node *node)
{
    struct irl_viewer *viewer = irl_printer_viewer(printer);
    const struct irl_halide_shape *shape = node->data;
    size_t limit = irl_printer_is_document(printer) ? IRL_DOCUMENT_LIMIT : ROW_TEXT_LIMIT;
    const char *text, *failure;
    if (irl_printer_is_document(printer) && irl_halide_is_pipeline(viewer, node))
        failure = irl_halide_pipeline_text(viewer, node->identity, &text);
    else
        failure = irl_halide_text(viewer, shape->sort, &node->identity, limit, &text);
    if (!failure)
        return irl_halide_print_lines(printer, text);
    node->note = IRL_JOIN(viewer->arena, "this is not Halide's text, because ", failure);
    if (!irl_printer_style(printer)->own_row)
        irl_printf(printer, "%s ", node->kind);
    irl_print(printer, "{");
    irl_print_list(printer, node, (struct irl_list_style){.fields = true});
    irl_print(printer, "}");
}

// The inline methods of Expr and Stmt, which have no code to call.
static struct irl_error *call_method(struct irl_view_host *host, struct irl_node *node,
                                     const struct irl_call *call, struct irl_value *ret)
{
    static const struct irl_node null;
    struct irl_viewer *viewer = host->viewer;
    const struct irl_halide_shape *shape = node->data;
    if (irl_equal(call->name, "defined") && !call->count) {
        *ret = irl_value_bool(viewer->stop, true);
    } else if (irl_equal(call->name, "as") && call->type && !call->count) {
        bool is_one = irl_equal(irl_simple_name(viewer->arena, call->type), shape->kind);
        *ret = irl_pointer_to_object(viewer, is_one ? node : &null);
    } else if (irl_equal(call->name, "same_as") && call->count == 1) {
        *ret = irl_value_bool(viewer->stop,
                              irl_open(viewer, &call->arguments[0])->identity == node->identity);
    } else if (!irl_equal(call->name, "type") || call->count || shape->sort != HALIDE_EXPR ||
               !irl_node_member(viewer, node, "type", ret)) {
        return irl_call_declined(call);
    }
    return NULL;
}

void irl_halide_open_node(struct irl_viewer *viewer, struct irl_node *node, uint64_t address)
{
    static const struct irl_node_ops ops = {
        .print = print_node, .fields = list_members, .method = call_method, .has_fields = true};
    struct irl_stop *stop = viewer->stop;
    const struct irl_halide_shape *shape = address ? irl_halide_shape_at(viewer, address) : NULL;
    node->viewed = true;
    if (!address)
        node->trouble = irl_null;
    else if (!shape && !irl_is_readable(stop, address))
        node->trouble = irl_unreadable(stop, address);
    else if (!shape)
        node->trouble = irl_invalid(stop, "no live Halide node at 0x%" PRIx64, address);
    if (!shape)
        return;
    node->ops = &ops;
    node->data = (void *)shape;
    node->kind = shape->kind;
    node->key = node->type_name = shape->fact.class_name;
    node->identity = address;
    node->real = irl_value_at(shape->type, address);
    node->labelled = true;
    const struct irl_halide_member *first = shape->members;
    if (shape->is_settled && irl_among(shape->kind, "IntImm UIntImm FloatImm"))
        node->number = irl_halide_value_at(viewer, first->sort, false, address + first->offset);
}
