// The `$` functions, and the C++ accessors that can be answered from memory.
#include "node.h"

struct request {
    struct irl_view_host *host;
    struct irl_viewer *viewer;
    struct irl_stop *stop;
    const struct irl_call *call;
    const struct irl_value *subject; // the receiver, or the first argument
    struct irl_node *node;           // of the subject
};

static struct irl_error *needs(const struct request *request, const char *what)
{
    if (request->node->trouble)
        return irl_fail("%s: the value is %s", request->call->name, request->node->trouble);
    // A method of the same name may be the program's own.
    return irl_error_create(request->call->receiver ? IRL_ERROR_UNKNOWN : IRL_ERROR_OTHER,
                            "%s needs %s", request->call->name, what);
}

static struct irl_error *give_text(const struct request *request, const char *text,
                                   const char *what, struct irl_value *ret)
{
    if (!text)
        return needs(request, what);
    *ret = irl_value_text(request->stop, text);
    return NULL;
}

static struct irl_error *type_of(const struct request *request, struct irl_value *ret)
{
    return give_text(request, irl_describe(request->viewer, request->subject).type, "a C++ value",
                     ret);
}

static struct irl_error *key_of(const struct request *request, struct irl_value *ret)
{
    return give_text(request, request->node->key, "an IR node", ret);
}

static struct irl_error *kind_of(const struct request *request, struct irl_value *ret)
{
    struct irl_node *node = request->node;
    if (node->kind ||
        node->trouble == irl_null) // so that a condition on a null child is simply false
        return give_text(request, node->kind ? node->kind : irl_null, NULL, ret);
    const char *type = node->trouble ? NULL : irl_describe(request->viewer, request->subject).type;
    return give_text(request, type ? irl_simple_name(request->viewer->arena, type) : NULL,
                     "a C++ value", ret);
}

static struct irl_error *note_of(const struct request *request, struct irl_value *ret)
{
    *ret = irl_words(request->viewer, request->node->note ? request->node->note : "");
    return NULL;
}

static struct irl_error *references_of(const struct request *request, struct irl_value *ret)
{
    *ret = irl_value_int(request->stop, (int64_t)request->node->references);
    return request->node->references ? NULL : needs(request, "an object with a reference count");
}

static struct irl_error *length_of(const struct request *request, struct irl_value *ret)
{
    struct irl_node *node = request->node;
    bool is_container = irl_node_has_elements(node) &&
                        (node->via_pointer || irl_value_kind(&node->value) != IRL_TYPE_POINTER);
    *ret = irl_value_int(
        request->stop, (int64_t)(is_container ? node->count : node->length + node->length_beyond));
    return is_container || (node->string && !node->trouble)
               ? NULL
               : needs(request, "a container or a string");
}

static struct irl_error *is_empty(const struct request *request, struct irl_value *ret)
{
    uint64_t length = 0;
    IRL_TRY(length_of(request, ret));
    IRL_TRY(irl_expr_integer(&request->host->host, ret, &length));
    *ret = irl_value_bool(request->stop, !length);
    return NULL;
}

static struct irl_error *raw_of(const struct request *request, struct irl_value *ret)
{
    *ret = *request->subject;
    ret->raw = true;
    return NULL;
}

static struct irl_error *is_number(const struct request *request, struct irl_value *ret)
{
    const struct irl_value *number = &request->node->number;
    *ret = irl_value_bool(request->stop, number->type && !request->node->trouble &&
                                             irl_value_kind(number) != IRL_TYPE_POINTER);
    return NULL;
}

static struct irl_error *document_of(const struct request *request, struct irl_value *ret)
{
    return give_text(request, irl_document(request->viewer, request->subject), NULL, ret);
}

static struct irl_error *object_at(const struct request *request, struct irl_value *ret)
{
    uint64_t address = request->node->identity;
    if (!request->node->key)
        IRL_TRY(irl_expr_integer(&request->host->host, request->subject, &address));
    *ret = irl_tvm_object(request->viewer, address);
    return NULL;
}

static struct irl_entry key_element(struct irl_viewer *viewer, struct irl_node *node,
                                    uint64_t index)
{
    struct irl_entry entry = irl_node_element(viewer, node->data, index);
    return (struct irl_entry){.value = entry.key.type ? entry.key : entry.value};
}

static struct irl_error *keys_of(const struct request *request, struct irl_value *ret)
{
    static const struct irl_node_ops ops = {.element = key_element};
    *ret = irl_node_value(
        request->viewer,
        (struct irl_node){.ops = &ops, .data = request->node, .count = request->node->count});
    return request->node->keyed && !request->node->trouble ? NULL : needs(request, "a map");
}

static const struct builtin {
    const char *name; // without a `$`: a method
    struct irl_error *(*run)(const struct request *, struct irl_value *ret);
} builtins[] = {
    {"$ir", document_of},     {"$key", key_of},       {"$keys", keys_of},
    {"$kind", kind_of},       {"$len", length_of},    {"$note", note_of},
    {"$number", is_number},   {"$obj", object_at},    {"$raw", raw_of},
    {"$refs", references_of}, {"$type", type_of},     {"size", length_of},
    {"empty", is_empty},      {"GetTypeKey", key_of}, {"use_count", references_of},
};

struct irl_error *irl_call_builtin(struct irl_view_host *host, const struct irl_call *call,
                                   struct irl_value *ret)
{
    for (const struct builtin *builtin = builtins; builtin < builtins + IRL_COUNT(builtins);
         builtin++) {
        bool is_method = builtin->name[0] != '$';
        if (!irl_equal(builtin->name, call->name) || is_method != (call->receiver != NULL) ||
            (is_method && call->count))
            continue;
        if (!is_method && call->count != 1)
            return irl_fail("%s takes one argument", call->name);
        const struct irl_value *subject = is_method ? call->receiver : call->arguments;
        return builtin->run(&(struct request){host, host->viewer, host->host.stop, call, subject,
                                              irl_open(host->viewer, subject)},
                            ret);
    }
    if (call->name[0] == '$' && call->name[1] != '_') // GDB's own functions start with `$_`
        return irl_fail("there is no built-in %s", call->name);
    return irl_unknown("calling %s would run code in the program", call->name);
}

void irl_builtin_names(struct irl_arena *arena, irl_strings *into)
{
    for (size_t i = 0; i < IRL_COUNT(builtins); i++)
        if (builtins[i].name[0] == '$')
            IRL_PUSH(arena, into, builtins[i].name);
}
