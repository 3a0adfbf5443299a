// The C++ accessors that people type, answered from memory. Most are inline, so an engine could
// not call them anyway.
#include "builtins.h"

struct irl_value irl_pointer_to_object(struct irl_viewer *viewer, const struct irl_node *node)
{
    struct irl_type *type =
        node->real.type ? node->real.type : irl_type_builtin(viewer->stop->modules, IRL_VOID);
    return irl_value_from_bits(viewer->stop, irl_type_pointer_to(type),
                               node->real.type ? node->real.place.address : node->identity);
}

static bool is_handle(const struct irl_node *node)
{
    return node->key || node->trouble == irl_null;
}

static struct irl_error *get(const struct irl_builtin_call *call, struct irl_value *ret)
{
    *ret = irl_pointer_to_object(call->viewer, call->node);
    return is_handle(call->node) ? NULL : irl_builtin_needs(call, "a handle");
}

static struct irl_error *defined(const struct irl_builtin_call *call, struct irl_value *ret)
{
    *ret = irl_value_bool(call->stop, !call->node->trouble);
    return call->node->trouble == irl_null || (call->node->viewed && !call->node->trouble)
               ? NULL
               : irl_builtin_needs(call, "a handle");
}

static struct irl_error *value(const struct irl_builtin_call *call, struct irl_value *ret)
{
    *ret = *call->subject;
    bool is_optional = strcasestr(irl_type_canonical(call->node->value.type), "::optional<") ||
                       is_handle(call->node);
    return is_optional && !call->node->trouble ? NULL : irl_builtin_needs(call, "an optional");
}

static struct irl_error *same_as(const struct irl_builtin_call *call, struct irl_value *ret)
{
    const struct irl_node *other = irl_open(call->viewer, call->operand);
    *ret = irl_value_bool(call->stop, other->identity == call->node->identity);
    return is_handle(call->node) && is_handle(other) ? NULL
                                                     : irl_builtin_needs(call, "two handles");
}

static struct irl_error *is_of_class(const struct irl_builtin_call *call, bool *ret)
{
    struct irl_arena *arena = call->viewer->arena;
    const struct irl_node *node = call->node;
    if (!call->call->type || !is_handle(node))
        return irl_builtin_needs(call, "a handle and a class");
    const char *stem = irl_tvm_stem(arena, call->call->type);
    *ret = node->key && (irl_equal(stem, irl_tvm_stem(arena, node->type_name)) ||
                         irl_tvm_is_instance(call->viewer, node->identity, stem));
    return NULL;
}

static struct irl_error *is_instance(const struct irl_builtin_call *call, struct irl_value *ret)
{
    bool is = false;
    IRL_TRY(is_of_class(call, &is));
    *ret = irl_value_bool(call->stop, is);
    return NULL;
}

static struct irl_error *as(const struct irl_builtin_call *call, struct irl_value *ret)
{
    bool is = false;
    IRL_TRY(is_of_class(call, &is));
    *ret = irl_pointer_to_object(call->viewer, is ? call->node : &(struct irl_node){0});
    return NULL;
}

static struct irl_error *empty(const struct irl_builtin_call *call, struct irl_value *ret)
{
    uint64_t length = 0;
    IRL_TRY(irl_builtin_length(call, ret));
    IRL_TRY(irl_expr_integer(call->host, ret, &length));
    *ret = irl_value_bool(call->stop, !length);
    return NULL;
}

static struct irl_error *at(const struct irl_builtin_call *call, struct irl_value *ret)
{
    struct irl_value container = irl_value_kind(call->subject) == IRL_TYPE_POINTER
                                     ? irl_value_target(call->stop, call->subject)
                                     : *call->subject;
    return irl_node_has_elements(call->node)
               ? call->host->ops->index(call->host, &container, call->operand, false, ret)
               : irl_builtin_needs(call, "a container");
}

static struct irl_error *c_str(const struct irl_builtin_call *call, struct irl_value *ret)
{
    if (!call->node->string || call->node->trouble)
        return irl_builtin_needs(call, "a string");
    *ret = irl_value_bytes(call->stop, call->node->string, call->node->length);
    return NULL;
}

const struct irl_builtin_entry irl_accessors[] = {
    {"as", as},
    {"at", at, 1},
    {"c_str", c_str},
    {"defined", defined},
    {"empty", empty},
    {"get", get},
    {"GetTypeKey", irl_builtin_key},
    {"has_value", defined},
    {"IsInstance", is_instance},
    {"length", irl_builtin_length},
    {"same_as", same_as, 1},
    {"size", irl_builtin_length},
    {"use_count", irl_builtin_references},
    {"value", value},
    {NULL},
};
