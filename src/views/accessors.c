// The C++ accessors that people type, answered from memory. Most are inline, so an engine could
// not call them anyway.
#include "internal.h"
#include "irlens/lookup.h"

static bool is_handle(const struct irl_node *node)
{
    return node->key || node->trouble == irl_null;
}

static struct irl_error *get(const struct irl_builtin_call *call, struct irl_value *ret)
{
    *ret = irl_pointer_to_object(call->viewer, call->node);
    return is_handle(call->node) ? NULL : irl_builtin_needs(call, "a handle");
}

struct irl_error *irl_builtin_has_value(const struct irl_builtin_call *call, struct irl_value *ret)
{
    *ret = irl_value_bool(call->stop, !call->node->trouble);
    if (call->node->trouble == irl_null || (call->node->viewed && !call->node->trouble))
        return NULL;
    return irl_builtin_needs(call, "a handle");
}

static struct irl_error *value(const struct irl_builtin_call *call, struct irl_value *ret)
{
    *ret = *call->subject;
    bool is_optional = strcasestr(irl_type_canonical(call->node->value.type), "::optional<") ||
                       is_handle(call->node);
    return is_optional && !call->node->trouble ? NULL : irl_builtin_needs(call, "an optional");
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
    struct irl_value container;
    if (irl_value_kind(call->subject) == IRL_TYPE_POINTER)
        container = irl_value_target(call->stop, call->subject);
    else
        container = *call->subject;
    if (irl_node_has_elements(call->node) || (call->node->string && !call->node->trouble))
        return call->host->ops->index(call->host, &container, call->operand, false, ret);
    return irl_builtin_needs(call, "a container");
}

// It is the program's own pointer, unless the real function would first write the terminator.
static struct irl_error *c_str(const struct irl_builtin_call *call, struct irl_value *ret)
{
    const struct irl_string *string = call->node->string;
    if (!string || call->node->trouble)
        return irl_builtin_needs(call, "a string");
    char after;
    bool is_terminated = string->unit_size == 1 &&
                         irl_read(call->stop, string->units_at + string->units, &after, 1) &&
                         !after;
    if (is_terminated)
        *ret = irl_value_from_bits(
            call->stop, irl_type_pointer_to(irl_type_builtin(call->stop->modules, IRL_CHAR)),
            string->units_at);
    else
        *ret = irl_value_bytes(call->stop, string->text, string->length);
    return NULL;
}

static const struct irl_builtin_entry accessors[] = {
    {"at", at, 1},
    {"c_str", c_str},
    {"empty", empty},
    {"get", get},
    {"has_value", irl_builtin_has_value},
    {"length", irl_builtin_length},
    {"size", irl_builtin_length},
    {"use_count", irl_builtin_references},
    {"value", value},
    {NULL},
};

// ---- What the class itself declares ----

struct irl_type *irl_declaring_class(struct irl_stop *stop, struct irl_type *type, const char *name,
                                     struct irl_type **result)
{
    if (irl_type_strip(type)->kind != IRL_TYPE_STRUCT)
        return NULL;
    struct irl_meaning meaning = irl_lookup_member(stop, type, name, IRL_WANT_ANY);
    if (meaning.kind != IRL_MEANS_FUNCTIONS)
        return NULL;
    // A using-declaration brings in a base's functions. The class's own come before those.
    struct irl_type *owner = NULL;
    IRL_EACH(function, &meaning.functions) {
        Dwarf_Die parent;
        if (!irl_die_parent(function->module, &function->die, &parent))
            continue;
        struct irl_type *class = irl_type_real(irl_type_from_die(function->module, &parent));
        if (owner && (owner == meaning.type || class != meaning.type))
            continue;
        owner = class;
        if (result)
            *result = irl_type_of_die(function->module, &function->die);
    }
    return owner;
}

// The accessors mean what the frameworks mean by those names. Of any other class's own function, a
// view file can tell only what the elements are.
static bool has_other_meaning(struct irl_viewer *viewer, const struct irl_node *node,
                              struct irl_type *owner, const char *name)
{
    if (!owner || irl_framework_of_name(viewer->views, irl_type_canonical(owner)))
        return false;
    if (node->key && irl_equal(name, "get")) // a macro may declare it in each class of handle
        return false;
    return !node->custom || !irl_among(name, "at c_str empty length size");
}

// A count has the type that the library gives it, since `v.size() - 1` depends on that.
static void give_declared_type(struct irl_stop *stop, const char *name, struct irl_type *declared,
                               struct irl_value *result)
{
    __uint128_t bits;
    if (!declared && irl_among(name, "size length arg_size"))
        declared = irl_type_builtin(stop->modules, IRL_U64);
    if (!declared && irl_starts_with(name, "getNum") && !irl_equal(name, "getNumElements"))
        declared = irl_type_builtin(stop->modules, IRL_U32);
    if (declared && irl_type_strip(declared)->kind == IRL_TYPE_INT && !result->node &&
        result->type == irl_type_builtin(stop->modules, IRL_I64) &&
        !irl_value_bits(stop, result, &bits))
        *result = irl_value_from_bits(stop, irl_type_strip(declared), bits);
}

// ---- Calling ----

static struct irl_error *call_accessor(struct irl_view_host *host, struct irl_node *node,
                                       const struct irl_call *call, struct irl_type *owner,
                                       struct irl_value *ret)
{
    const struct irl_builtin_entry *entry = irl_find_builtin(accessors, call->name);
    IRL_EACH_FRAMEWORK(framework, host->viewer->views->frameworks)
        if (!entry)
            entry = irl_find_builtin(framework->accessors, call->name);
    struct irl_node *pointee = irl_node_pointee(node);
    if (pointee && pointee->viewed && !pointee->is_ir_object)
        node = pointee; // a method of the handle or container that a C pointer leads to
    if (!entry || call->count != entry->operands ||
        has_other_meaning(host->viewer, node, owner, call->name))
        return irl_call_declined(call);
    return entry->run(&(struct irl_builtin_call){&host->host, host->viewer, host->host.stop, call,
                                                 call->receiver, call->arguments, node},
                      ret);
}

static struct irl_error *call_view(struct irl_view_host *host, const struct irl_call *call,
                                   struct irl_type *owner, struct irl_value *ret)
{
    struct irl_node *node = irl_open(host->viewer, call->receiver);
    if (node->ops->method) {
        struct irl_error *error = node->ops->method(host, node, call, ret);
        if (!error || error->code != IRL_ERROR_UNKNOWN)
            return error;
        irl_error_destroy(error);
    }
    return call_accessor(host, node, call, owner, ret);
}

struct irl_error *irl_call_method(struct irl_view_host *host, const struct irl_call *call,
                                  struct irl_value *ret)
{
    struct irl_stop *stop = host->host.stop;
    struct irl_value object = irl_value_referent(stop, call->receiver);
    struct irl_call on_object = *call;
    on_object.receiver = &object;
    if (irl_value_kind(&object) == IRL_TYPE_POINTER && !object.node) {
        object = irl_value_target(stop, &object);
        on_object.arrow = false;
    }
    ret->type = NULL;
    IRL_EACH_FRAMEWORK(framework, host->viewer->views->frameworks) {
        if (framework->method)
            IRL_TRY(framework->method(host, &on_object, ret));
        if (ret->type)
            return NULL;
    }
    struct irl_type *result = NULL,
                    *owner = irl_declaring_class(stop, object.type, call->name, &result);
    IRL_TRY(call_view(host, call, owner, ret));
    give_declared_type(stop, call->name, result, ret);
    return NULL;
}
