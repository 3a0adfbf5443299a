// The standard library's operators and accessors, answered from memory.
#include "std.h"

bool irl_std_target(struct irl_viewer *viewer, const struct irl_value *value, struct irl_value *ret)
{
    struct irl_std_object object;
    if (value->node && value->node->is_position)
        *ret = value->node->words ? irl_value_trouble(viewer->stop, value->node->words)
                                  : value->node->real;
    else if (value->raw || !irl_std_read(viewer, value, &object) || !object.class->template->target)
        return false;
    else
        *ret = object.trouble ? irl_value_trouble(viewer->stop, object.trouble)
                              : object.class->template->target(viewer, &object);
    return ret->type != NULL;
}

// `stack<int,...>` gives "stack"; a class from elsewhere gives "".
static const char *template_name(struct irl_viewer *viewer, const struct irl_node *node)
{
    const char *name = irl_type_canonical(node->value.type);
    return irl_starts_with(name, "std::") ? irl_simple_name(viewer->arena, name) : "";
}

// Those that the rules forward have a view, but no template here.
static bool forwarded_method(struct irl_viewer *viewer, struct irl_node *node, const char *name,
                             struct irl_value *ret)
{
    const char *template = template_name(viewer, node);
    if (irl_equal(template, "reference_wrapper") && irl_equal(name, "get") && node->real.type)
        *ret = node->real;
    else if ((irl_equal(template, "reference_wrapper") && irl_equal(name, "get")) ||
             (irl_equal(template, "atomic") && irl_equal(name, "load")))
        *ret = node->number.type ? node->number : node->value;
    else if (irl_equal(name, "top") && irl_node_has_elements(node) && node->count &&
             (irl_equal(template, "stack") || irl_equal(template, "priority_queue")))
        *ret = irl_node_element(viewer, node, irl_equal(template, "stack") ? node->count - 1 : 0)
                   .value;
    else
        return false;
    return true;
}

static struct irl_error *container_method(struct irl_view_host *host, struct irl_node *node,
                                          const struct irl_call *call, struct irl_value *ret)
{
    struct irl_viewer *viewer = host->viewer;
    struct irl_std_chain *chain = irl_std_chain_of(node);
    const char *name = call->name, *template = template_name(viewer, node);
    bool is_end = irl_equal(name, "end") || irl_equal(name, "cend");
    if (chain && call->count == 1 && (irl_equal(name, "count") || irl_equal(name, "contains"))) {
        uint64_t count = 0;
        IRL_TRY(irl_std_count(host, chain, call->arguments, &count));
        *ret = irl_equal(name, "count") ? irl_value_int(viewer->stop, (int64_t)count)
                                        : irl_value_bool(viewer->stop, count);
        return NULL;
    }
    if (call->count == 1 && irl_equal(template, "bitset") && irl_equal(name, "test"))
        return host->host.ops->index(&host->host, &node->value, call->arguments, false, ret);
    if (!call->count && *template && (irl_equal(name, "front") || irl_equal(name, "back"))) {
        if (!node->count)
            return irl_fail("%s: the %s is empty", name, template);
        *ret = irl_node_element(viewer, node, irl_equal(name, "back") ? node->count - 1 : 0).value;
        return NULL;
    }
    if (!call->count && (is_end || irl_equal(name, "begin") || irl_equal(name, "cbegin")) &&
        irl_std_position(viewer, node, is_end, ret))
        return NULL;
    return irl_unknown("no such accessor");
}

struct irl_error *irl_std_method(struct irl_view_host *host, struct irl_node *node,
                                 const struct irl_call *call, struct irl_value *ret)
{
    struct irl_viewer *viewer = host->viewer;
    struct irl_std_object object;
    struct irl_value target;
    bool is_std = irl_std_read(viewer, &node->value, &object) && !object.trouble;
    if (!call->count && ((is_std && object.class->template->method &&
                          object.class->template->method(viewer, &object, call->name, ret)) ||
                         forwarded_method(viewer, node, call->name, ret)))
        return NULL;
    // `p->size()` is written with the same operator as `p.get()`.
    if (irl_value_kind(&node->value) == IRL_TYPE_POINTER && node->pointee &&
        *template_name(viewer, node->pointee))
        target = node->pointee->value;
    else if (!irl_std_target(viewer, &node->value, &target) || target.place.trouble ||
             target.type == node->value.type || irl_node_is_ir(node))
        return irl_node_has_elements(node) ? container_method(host, node, call, ret)
                                           : irl_unknown("no such accessor");
    struct irl_call inner = *call;
    struct irl_view_host reader = *host;
    inner.receiver = &target;
    reader.host.runner = NULL;
    return irl_call_builtin(&reader, &inner, ret);
}
