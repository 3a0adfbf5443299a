// The `$` functions.
#include "internal.h"
#include "irlens/ir_source.h"

struct irl_error *irl_builtin_needs(const struct irl_builtin_call *call, const char *what)
{
    if (call->node->trouble)
        return irl_fail_on(call->node->trouble, "%s: the value", call->call->name);
    // A function of the same name may be the program's own.
    return irl_error_create(call->call->name[0] == '$' ? IRL_ERROR_OTHER : IRL_ERROR_UNKNOWN,
                            "%s needs %s", call->call->name, what);
}

static struct irl_error *give_text(const struct irl_builtin_call *call, const char *text,
                                   const char *what, struct irl_value *ret)
{
    if (!text)
        return irl_builtin_needs(call, what);
    *ret = irl_value_text(call->stop, text);
    return NULL;
}

// A rule's `this` is a node, which stands for its value.
static const char *class_of(const struct irl_builtin_call *call)
{
    return irl_shown_type(call->node, call->subject->node ? &call->node->value : call->subject);
}

static struct irl_error *type_of(const struct irl_builtin_call *call, struct irl_value *ret)
{
    return give_text(call, class_of(call), "a C++ value", ret);
}

struct irl_error *irl_builtin_key(const struct irl_builtin_call *call, struct irl_value *ret)
{
    return give_text(call, call->node->key, "an IR node", ret);
}

static struct irl_error *kind_of(const struct irl_builtin_call *call, struct irl_value *ret)
{
    struct irl_node *node = call->node;
    if (node->kind ||
        node->trouble == irl_null) // so that a condition on a null child is simply false
        return give_text(call, node->kind ? node->kind : irl_null, NULL, ret);
    const char *type = node->trouble ? NULL : class_of(call);
    return give_text(call, type ? irl_simple_name(call->viewer->arena, type) : NULL, "a C++ value",
                     ret);
}

static struct irl_error *note_of(const struct irl_builtin_call *call, struct irl_value *ret)
{
    // A rule may prove not to fit only when it is used.
    irl_describe(call->viewer, call->subject);
    irl_node_fields(call->viewer, call->node);
    const char *note = irl_node_note(call->node);
    *ret = irl_words(call->viewer, note ? note : "");
    return NULL;
}

struct irl_error *irl_builtin_references(const struct irl_builtin_call *call, struct irl_value *ret)
{
    *ret = irl_value_int(call->stop, (int64_t)call->node->references);
    if (!call->node->references)
        return irl_builtin_needs(call, "an object with a reference count");
    return NULL;
}

struct irl_error *irl_builtin_length(const struct irl_builtin_call *call, struct irl_value *ret)
{
    struct irl_node *node = irl_container_of(call->viewer, call->node);
    // A pointer to a number has that as its one element, but is no container.
    if (irl_node_has_elements(node) &&
        (node->via_pointer || irl_value_kind(&node->value) != IRL_TYPE_POINTER)) {
        *ret = irl_value_int(call->stop, (int64_t)node->count);
        return NULL;
    }
    const struct irl_string *string = node->string;
    if (!string || node->trouble)
        return irl_builtin_needs(call, "a container or a string");
    if (string->length_beyond && string->units <= IRL_STRING_LIMIT)
        return irl_fail("%s: the string does not end within the limit of %d characters",
                        call->call->name, IRL_STRING_LIMIT);
    *ret = irl_value_int(call->stop, (int64_t)irl_string_size(string));
    return NULL;
}

static struct irl_error *raw_of(const struct irl_builtin_call *call, struct irl_value *ret)
{
    *ret = *call->subject;
    ret->raw = true;
    ret->is_ancestor = false;
    return NULL;
}

static struct irl_error *back_to(const struct irl_builtin_call *call, struct irl_value *ret)
{
    *ret = *call->subject;
    ret->is_ancestor = true;
    return NULL;
}

static struct irl_error *is_number(const struct irl_builtin_call *call, struct irl_value *ret)
{
    const struct irl_value *number = &call->node->number;
    *ret = irl_value_bool(call->stop, number->type && !call->node->trouble &&
                                          irl_value_kind(number) != IRL_TYPE_POINTER);
    return NULL;
}

static struct irl_error *document_of(const struct irl_builtin_call *call, struct irl_value *ret)
{
    struct irl_viewer *viewer = call->viewer;
    const char *text = viewer->ir ? viewer->ir->printed(viewer, call->subject) : NULL;
    return give_text(call, text ? text : irl_document(viewer, call->subject), NULL, ret);
}

static struct irl_entry key_element(struct irl_viewer *viewer, struct irl_node *node,
                                    uint64_t index)
{
    struct irl_entry entry = irl_node_element(viewer, node->data, index);
    return (struct irl_entry){.value = entry.key.type ? entry.key : entry.value};
}

static struct irl_error *keys_of(const struct irl_builtin_call *call, struct irl_value *ret)
{
    static const struct irl_node_ops ops = {.element = key_element};
    *ret = irl_node_value(
        call->viewer,
        (struct irl_node){.ops = &ops, .data = call->node, .count = call->node->count});
    return call->node->keyed && !call->node->trouble ? NULL : irl_builtin_needs(call, "a map");
}

static struct irl_error *find(const struct irl_builtin_call *call, struct irl_value *ret)
{
    const char *pattern = irl_full_text(call->operand), *path = call->call->first_text;
    if (!pattern)
        return irl_fail("$find takes a value and a kind in quotes, such as \"For\"");
    if (call->node->trouble && call->node->trouble != irl_null)
        return irl_builtin_needs(call, "a value");
    return irl_find_nodes(call->viewer, &(struct irl_row){path, path, *call->subject}, pattern,
                          ret);
}

static struct irl_error *graph_of(const struct irl_builtin_call *call, struct irl_value *ret)
{
    uint64_t limit = IRL_GRAPH_DEFAULT;
    if (call->operand)
        IRL_TRY(irl_expr_integer(call->host, call->operand, &limit));
    if (!limit || limit > IRL_GRAPH_LIMIT)
        return irl_fail("$graph takes a limit from 1 to %d nodes", IRL_GRAPH_LIMIT);
    struct irl_row root = {call->call->first_text, call->call->first_text, *call->subject};
    return give_text(call, irl_graph(call->viewer, &(irl_rows){&root, 1}, limit, INT32_MAX), NULL,
                     ret);
}

// A pointer to an object is a handle too, so `Operation **` is a pointer to a handle.
static struct irl_value without_outer_pointer(const struct irl_builtin_call *call)
{
    struct irl_value given = irl_value_referent(call->stop, call->subject);
    if (call->node->key || call->node->trouble || irl_value_kind(&given) != IRL_TYPE_POINTER)
        return *call->subject;
    struct irl_value target = irl_value_target(call->stop, &given);
    return irl_value_kind(&target) == IRL_TYPE_POINTER ? target : *call->subject;
}

struct irl_error *irl_builtin_dump(const struct irl_builtin_call *call, struct irl_value *ret)
{
    const struct irl_runner *runner = call->host->runner;
    struct irl_value subject = without_outer_pointer(call);
    struct irl_builtin_call inner = *call;
    inner.node = irl_open(call->viewer, &subject);
    if (!inner.node->key)
        return irl_builtin_needs(&inner, "an IR node");
    if (!runner)
        return irl_fail("%s runs code, which a hover or a core file cannot; $ir reads memory alone",
                        call->call->name);
    return runner->dump(runner, &subject, ret);
}

static struct irl_error *origin_of(const struct irl_builtin_call *call, struct irl_value *ret)
{
    if (!call->viewer->ir)
        return irl_fail("$origin needs a program that irlens runs");
    return call->viewer->ir->origin(call->viewer, call->node, ret);
}

static const struct irl_builtin_entry functions[] = {
    {"$back", back_to},
    {"$diff", irl_builtin_diff, 1, true, .gives_document = true},
    {"$dump", irl_builtin_dump, .gives_document = true},
    {"$find", find, 1},
    {"$graph", graph_of, 1, true, .gives_document = true},
    {"$has"}, // the evaluator answers it, since its argument may fail
    {"$ir", document_of, .gives_document = true},
    {"$key", irl_builtin_key},
    {"$keys", keys_of},
    {"$kind", kind_of},
    {"$len", irl_builtin_length},
    {"$lines", irl_builtin_lines},
    {"$note", note_of},
    {"$number", is_number},
    {"$origin", origin_of},
    {"$raw", raw_of},
    {"$refs", irl_builtin_references},
    {"$type", type_of},
    {NULL},
};

const struct irl_builtin_entry *irl_find_builtin(const struct irl_builtin_entry *table,
                                                 const char *name)
{
    for (const struct irl_builtin_entry *entry = table; entry && entry->name; entry++)
        if (irl_equal(entry->name, name))
            return entry;
    return NULL;
}

struct irl_error *irl_call_function(struct irl_view_host *host, const struct irl_call *call,
                                    struct irl_value *ret)
{
    const struct irl_builtin_entry *entry = irl_find_builtin(functions, call->name);
    IRL_EACH_FRAMEWORK(framework, host->viewer->views->frameworks)
        if (!entry)
            entry = irl_find_builtin(framework->functions, call->name);
    bool ours = call->name[0] == '$' && call->name[1] != '_'; // GDB's own functions start with `$_`
    if (!entry)
        return ours ? irl_fail("there is no built-in %s", call->name) : irl_call_declined(call);
    size_t operands = entry->optional && call->count == 1 ? 0 : entry->operands;
    if (call->count != operands + 1 && !ours)
        return irl_call_declined(call);
    if (call->count != operands + 1 && entry->optional)
        return irl_fail("%s takes one or two arguments", call->name);
    if (call->count != operands + 1)
        return irl_fail("%s takes %s", call->name, operands ? "two arguments" : "one argument");
    const struct irl_value *operand = operands ? &call->arguments[1] : NULL;
    IRL_TRY(entry->run(&(struct irl_builtin_call){&host->host, host->viewer, host->host.stop, call,
                                                  call->arguments, operand,
                                                  irl_open(host->viewer, call->arguments)},
                       ret));
    ret->is_document = entry->gives_document;
    return NULL;
}

static void add_names(struct irl_viewer *viewer, const struct irl_builtin_entry *table,
                      irl_strings *into)
{
    for (const struct irl_builtin_entry *entry = table; entry && entry->name; entry++)
        if (entry->name[0] == '$')
            IRL_PUSH(viewer->arena, into, entry->name);
}

void irl_builtin_names(struct irl_viewer *viewer, irl_strings *into)
{
    add_names(viewer, functions, into);
    IRL_EACH_FRAMEWORK(framework, viewer->views->frameworks)
        add_names(viewer, framework->functions, into);
}
