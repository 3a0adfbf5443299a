// What TVM adds to expressions: `$obj`, the accessors of handles, and their operators.
#include "tvm.h"

// ---- Functions ----

static struct irl_error *object_at(const struct irl_builtin_call *call, struct irl_value *ret)
{
    uint64_t address = call->node->identity;
    if (!call->node->key)
        IRL_TRY(irl_expr_integer(call->host, call->subject, &address));
    *ret = irl_tvm_object(call->viewer, address);
    return NULL;
}

static struct irl_error *undeclared(const struct irl_builtin_call *call, struct irl_value *ret)
{
    if (!irl_equal(call->node->kind, "PrimFunc"))
        return irl_builtin_needs(call, "a PrimFunc");
    *ret = irl_tvm_undeclared_buffers(call->viewer, call->node->identity);
    return NULL;
}

const char *irl_tvm_path_to(struct irl_viewer *viewer, const struct irl_node *node)
{
    return irl_arena_format(viewer->arena, "$obj(0x%" PRIx64 ")", node->identity);
}

// Classic TVM's helpers for debuggers are $dump by other names.
const struct irl_builtin_entry irl_tvm_builtins[] = {
    {"$obj", object_at},
    {"$undeclared", undeclared},
    {"tvm::Dump", irl_builtin_dump, .gives_document = true},
    {"tvm::PrettyPrint", irl_builtin_dump, .gives_document = true},
    {"Dump", irl_builtin_dump, .gives_document = true},
    {"PrettyPrint", irl_builtin_dump, .gives_document = true},
    {NULL},
};

// ---- Accessors ----

static bool is_handle(const struct irl_node *node)
{
    return node->trouble == irl_null ||
           (node->framework && irl_equal(node->framework->name, "TVM"));
}

static struct irl_error *same_as(const struct irl_builtin_call *call, struct irl_value *ret)
{
    const struct irl_node *other = irl_node_object(irl_open(call->viewer, call->operand));
    if (!is_handle(call->node) || !is_handle(other))
        return irl_builtin_needs(call, "two handles");
    *ret = irl_value_bool(call->stop, other->identity == call->node->identity);
    return NULL;
}

static struct irl_error *is_of_class(const struct irl_builtin_call *call, bool *ret)
{
    struct irl_arena *arena = call->viewer->arena;
    const struct irl_node *node = call->node;
    if (!call->call->type || !is_handle(node))
        return irl_builtin_needs(call, "a handle and a class");
    const char *stem = irl_tvm_stem(arena, call->call->type);
    // A class that registers no type of its own is known only by its name.
    bool is_own_class = node->type_name && irl_equal(stem, irl_tvm_stem(arena, node->type_name));
    *ret = node->key && (is_own_class || irl_tvm_is_instance(call->viewer, node->identity, stem));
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
    static const struct irl_node null;
    bool is = false;
    IRL_TRY(is_of_class(call, &is));
    *ret = irl_pointer_to_object(call->viewer, is ? call->node : &null);
    return NULL;
}

const struct irl_builtin_entry irl_tvm_accessors[] = {
    {"as", as},
    {"defined", irl_builtin_has_value},
    {"GetTypeKey", irl_builtin_key},
    {"IsInstance", is_instance},
    {"same_as", same_as, 1},
    {NULL},
};

// ---- Operators ----

static bool is_optional(const struct irl_value *value)
{
    return irl_value_is_a(value, "tvm::*::Optional<*");
}

enum irl_truth irl_tvm_truth(struct irl_viewer *viewer, const struct irl_value *value)
{
    const struct irl_node *node = irl_open(viewer, value);
    if (irl_value_is_a(value, "tvm::Bool")) // a handle that counts as its number
        return IRL_TRUTH_UNKNOWN;
    if (node->viewed && !node->trouble && is_optional(value))
        return IRL_TRUTH_TRUE;
    return IRL_TRUTH_BY_DEFAULT;
}

// The operators of an expression build another, which irlens takes for arithmetic on constants.
// TVM compares strings by their text, and any other handle by its object's address.
static bool compares_by_address(struct irl_viewer *viewer, const struct irl_value *value)
{
    return irl_is_handle(viewer, value) && irl_value_is_a(value, "tvm::*::ObjectRef") &&
           !irl_value_is_a(value, "tvm::PrimExpr") && !irl_value_is_a(value, "tvm::*::String") &&
           !is_optional(value);
}

// An Optional or an Any is equal to `nullptr` only if it holds nothing.
static void compare_with_nothing(struct irl_viewer *viewer, const char *token,
                                 const struct irl_value *own, const struct irl_value *other,
                                 struct irl_value *ret)
{
    if (!is_optional(own) && !irl_value_is_a(own, "tvm::ffi::Any*"))
        return;
    const char *trouble = irl_open(viewer, own)->trouble;
    if (trouble && trouble != irl_null)
        return;
    if (irl_type_fundamental(other->type) == IRL_NULLPTR)
        *ret = irl_equality(viewer->stop, token, trouble == irl_null);
    else if (trouble && irl_kind_is_number(irl_value_kind(other)))
        *ret = irl_equality(viewer->stop, token, false);
}

struct irl_error *irl_tvm_operate(struct irl_view_host *host, const struct irl_operation *operation,
                                  struct irl_value *ret)
{
    struct irl_viewer *viewer = host->viewer;
    const struct irl_value *a = &operation->operands[0], *b = &operation->operands[1];
    if (!irl_is_comparison(operation))
        return NULL;
    if (compares_by_address(viewer, a) && compares_by_address(viewer, b))
        return irl_compare_handles(host, operation, ret);
    if (!irl_among(operation->token, "== !="))
        return NULL;
    compare_with_nothing(viewer, operation->token, a, b, ret);
    if (!ret->type)
        compare_with_nothing(viewer, operation->token, b, a, ret);
    return NULL;
}
