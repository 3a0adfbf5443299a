// A Func and its definitions. Their contents are private to the library, so irlens interprets the
// accessors, each of which gives the address of a member.
#include "halide.h"

#include "irlens/emulator.h"

#define FUNCTION(method) "_ZNK6Halide8Internal8Function" method
#define DEFINITION(method) "_ZNK6Halide8Internal10Definition" method

struct part {
    const char *name, *accessor;
    enum irl_halide_sort sort;
    bool is_vector;
};

static const struct part function_parts[] = {
    {"name", FUNCTION("4nameB5cxx11Ev"), HALIDE_STRING},
    {"args", FUNCTION("4argsB5cxx11Ev"), HALIDE_STRING, true},
    {"values", FUNCTION("6valuesEv"), HALIDE_EXPR, true},
    {"updates", FUNCTION("7updatesEv"), HALIDE_DEFINITION, true},
    {"output_types", FUNCTION("12output_typesEv"), HALIDE_TYPE, true},
    {NULL},
};
static const struct part definition_parts[] = {
    {"args", DEFINITION("4argsEv"), HALIDE_EXPR, true},
    {"values", DEFINITION("6valuesEv"), HALIDE_EXPR, true},
    {"predicate", DEFINITION("9predicateEv"), HALIDE_EXPR},
    {NULL},
};

static struct irl_value read_part(struct irl_viewer *viewer, uint64_t handle,
                                  const struct part *part)
{
    struct irl_stop *stop = viewer->stop;
    struct irl_emulated_call call = {irl_halide_function(viewer, part->accessor), {handle}};
    const char *failure = irl_emulate(stop, &call);
    if (failure)
        return irl_value_trouble(stop, IRL_JOIN(viewer->arena, "<not known: ", failure, ">"));
    return irl_halide_value_at(viewer, part->sort, part->is_vector, call.results[0]);
}

static void list_parts(struct irl_viewer *viewer, struct irl_node *node, irl_rows *into)
{
    for (const struct part *part = node->data; part->name; part++)
        IRL_PUSH(viewer->arena, into,
                 {part->name, .value = read_part(viewer, node->real.place.address, part)});
}

// The inline accessors of a Func, such as name().
static struct irl_error *call_method(struct irl_view_host *host, struct irl_node *node,
                                     const struct irl_call *call, struct irl_value *ret)
{
    bool is_part = irl_among(call->name, "name values") && !call->count;
    if (is_part && irl_node_member(host->viewer, node, call->name, ret))
        return NULL;
    return irl_call_declined(call);
}

// The handle starts with @p count pointers, one of which leads to the contents.
static void open_handle(struct irl_viewer *viewer, struct irl_node *node, size_t count,
                        const struct part *parts)
{
    static const struct irl_node_ops ops = {
        .fields = list_parts, .method = call_method, .has_fields = true};
    uint64_t pointers[2] = {0};
    node->viewed = true;
    node->trouble = irl_value_read(viewer->stop, &node->value, pointers, count * sizeof *pointers);
    if (!node->trouble && !pointers[0] && !pointers[1])
        node->trouble = irl_null;
    if (node->trouble)
        return;
    node->ops = &ops;
    node->data = (void *)parts;
    node->real = node->value;
    node->identity = node->value.place.address;
    node->key = IRL_JOIN(viewer->arena, "Halide::", node->kind);
    node->labelled = true;
    irl_rule_apply(viewer, node, irl_rule_for_key(viewer->views, node->key));
}

void irl_halide_open_function(struct irl_viewer *viewer, struct irl_node *node)
{
    node->kind = "Func";
    open_handle(viewer, node, 2, function_parts); // a strong pointer and a weak one
}

void irl_halide_open_definition(struct irl_viewer *viewer, struct irl_node *node)
{
    node->kind = "Definition";
    open_handle(viewer, node, 1, definition_parts);
}
