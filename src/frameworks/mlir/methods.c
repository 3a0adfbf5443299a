// The accessors that people type, answered from the rows. Most are inline, so an engine could not
// call them.
#include "nodes.h"

#include <ctype.h>

enum use { ITSELF, AT, ONLY, COUNT, FRONT, BACK, IS_EMPTY, IS_ONE, TYPES, NAMED, HAS };

// Beyond these, `getFoo()` is the member, operand or attribute `foo`. With no member, an accessor
// works on the node's own elements.
static const struct accessor {
    const char *name, *member;
    enum use use;
} accessors[] = {
    {"getOperand", "operands", AT},
    {"getOperand", "operands", ONLY},
    {"getNumOperands", "operands", COUNT},
    {"getOperandTypes", "operands", TYPES},
    {"getResult", "results", AT},
    {"getResult", "results", ONLY},
    {"getOpResult", "results", AT},
    {"getOpResults", "results"},
    {"getNumResults", "results", COUNT},
    {"getResultTypes", "results", TYPES},
    {"getRegion", "regions", AT},
    {"getRegion", "regions", ONLY},
    {"getNumRegions", "regions", COUNT},
    {"getSuccessor", "successors", AT},
    {"getNumSuccessors", "successors", COUNT},
    {"getArgument", "arguments", AT},
    {"getNumArguments", "arguments", COUNT},
    {"getArgumentTypes", "arguments", TYPES},
    {"getInput", "inputs", AT},
    {"getNumInputs", "inputs", COUNT},
    {"getDimSize", "shape", AT},
    {"getRank", "shape", COUNT},
    {"getAttr", "attributes", NAMED},
    {"getAttrOfType", "attributes", NAMED},
    {"hasAttr", "attributes", HAS},
    {"getAttrs", "attributes"},
    {"getAttrDictionary", "attributes"},
    {"use_empty", "users", IS_EMPTY},
    {"hasOneUse", "users", IS_ONE},
    {"getLoc", "location"},
    {"getInsertionBlock", "block"},
    {"getInsertionPoint", "insertPoint"},
    {"getParentOp", "parentOp"},
    {"getParentOp", "parent"},
    {"getIntOrFloatBitWidth", "width"},
    {"getInt", "value"},
    {"getSInt", "value"},
    {"getUInt", "value"},
    {"getValueAsDouble", "value"},
    {"getAffineMap", "value"},
    {"getLHS", "lhs"},
    {"getRHS", "rhs"},
    {"str", "value"},
    {"strref", "value"},
    {"get", "operation"},
    {"get", "value"},
    {"getStringRef", NULL},
    {"get", NULL, NAMED},
    {"getTerminator", NULL, BACK},
    {"getNumElements", NULL, COUNT},
    {"getType", NULL, AT},
    {"front", NULL, FRONT},
    {"back", NULL, BACK},
};

struct asked {
    struct irl_view_host *host;
    struct irl_mlir *mlir;
    const struct irl_call *call;
};

static struct irl_error *element_at(const struct asked *asked, struct irl_node *list,
                                    uint64_t index, struct irl_value *ret)
{
    if (index >= list->count)
        return irl_fail("%s: index %" PRId64 " is out of range: the size is %" PRIu64,
                        asked->call->name, (int64_t)index, list->count);
    *ret = irl_node_element(asked->mlir->viewer, list, index).value;
    return NULL;
}

static struct irl_error *by_name(const struct asked *asked, struct irl_node *map, bool only_ask,
                                 struct irl_value *ret)
{
    struct irl_viewer *viewer = asked->mlir->viewer;
    const char *name = irl_node_text(irl_open(viewer, asked->call->arguments));
    if (!name || !map->keyed || !map->ops->member)
        return irl_unknown("%s takes a name", asked->call->name);
    bool has = map->ops->member(viewer, map, name, ret);
    if (only_ask || !has)
        *ret = only_ask ? irl_value_bool(viewer->stop, has)
                        : irl_mlir_make(asked->mlir, WHAT_ATTRIBUTE, 0);
    return NULL;
}

static struct irl_error *apply(const struct asked *asked, enum use use, struct irl_node *list,
                               struct irl_value *ret)
{
    struct irl_stop *stop = asked->mlir->stop;
    uint64_t index = 0;
    if (!irl_node_has_elements(list) || (use == ONLY && list->count != 1) ||
        (use == TYPES && !irl_node_member(asked->mlir->viewer, list, "types", ret)))
        return irl_unknown("%s does not apply here", asked->call->name);
    if (use == AT)
        IRL_TRY(irl_expr_integer(&asked->host->host, asked->call->arguments, &index));
    if (use == AT || use == ONLY || use == FRONT || use == BACK)
        return element_at(asked, list, use == BACK ? list->count - 1 : index, ret);
    if (use == NAMED || use == HAS)
        return by_name(asked, list, use == HAS, ret);
    if (use == COUNT)
        *ret = irl_value_int(stop, (int64_t)list->count);
    else if (use != TYPES)
        *ret = irl_value_bool(stop, list->count == (use == IS_ONE));
    return NULL;
}

// `SymName` is `symName` or `sym_name`.
static bool member_like(struct irl_viewer *viewer, struct irl_node *node, const char *words,
                        size_t length, struct irl_value *ret)
{
    IRL_AUTO_BUF camel = {0};
    IRL_AUTO_BUF snake = {0};
    for (size_t i = 0; i < length; i++) {
        char lower = (char)tolower((unsigned char)words[i]);
        irl_buf_add(&camel, i ? &words[i] : &lower, 1);
        irl_buf_printf(&snake, "%s%c", i && lower != words[i] ? "_" : "", lower);
    }
    return length && (irl_node_shown_member(viewer, node, camel.data, ret) ||
                      irl_node_shown_member(viewer, node, snake.data, ret));
}

static bool attribute_like(struct irl_viewer *viewer, struct irl_node *node, const char *words,
                           struct irl_value *ret)
{
    struct irl_value attributes;
    size_t length = strlen(words) - (irl_ends_with(words, "Attr") ? strlen("Attr") : 0);
    if (!irl_node_shown_member(viewer, node, "attributes", &attributes) ||
        !member_like(viewer, irl_open(viewer, &attributes), words, length, ret))
        return false;
    struct irl_node *attribute = irl_open(viewer, ret);
    // A type's own accessors may follow: getFunctionType().getInput(0).
    bool holds_type = !words[length] && irl_mlir_is(irl_mlir_object_of(attribute), "type");
    return !holds_type || irl_node_shown_member(viewer, attribute, "value", ret);
}

static bool only_result_type(struct irl_viewer *viewer, struct irl_node *node,
                             struct irl_value *ret)
{
    struct irl_value results;
    if (!irl_mlir_is_op_node(node) || !irl_node_shown_member(viewer, node, "results", &results) ||
        irl_open(viewer, &results)->count != 1)
        return false;
    struct irl_value result = irl_node_element(viewer, irl_open(viewer, &results), 0).value;
    return irl_node_shown_member(viewer, irl_open(viewer, &result), "type", ret);
}

// The body of a module or a loop is its only block. That of a function is a region.
static bool only_block(struct irl_viewer *viewer, struct irl_node *node, struct irl_value *ret)
{
    struct irl_value ignored;
    if (!irl_mlir_is_op_node(node) || !irl_node_shown_member(viewer, node, "regions", ret) ||
        irl_open(viewer, ret)->count != 1)
        return false;
    *ret = irl_node_element(viewer, irl_open(viewer, ret), 0).value;
    struct irl_node *region = irl_open(viewer, ret);
    if (attribute_like(viewer, node, "FunctionType", &ignored))
        return true;
    if (irl_node_has_elements(region) && region->count == 1)
        *ret = irl_node_element(viewer, region, 0).value;
    return region->count == 1;
}

static bool getter(struct irl_mlir *mlir, struct irl_node *node, const char *name,
                   struct irl_value *ret)
{
    struct irl_viewer *viewer = mlir->viewer;
    const char *words = name + strlen("get");
    if (!irl_starts_with(name, "get") || !isupper((unsigned char)*words))
        return false;
    // An op class with a symbol hides Operation::getName().
    if (irl_equal(name, "getName") && irl_mlir_is_op_node(node) && !node->via_pointer &&
        !node->is_ir_object && attribute_like(viewer, node, "SymName", ret))
        return true;
    return member_like(viewer, node, words, strlen(words), ret) ||
           (irl_equal(name, "getType") && only_result_type(viewer, node, ret)) ||
           (irl_equal(name, "getBody") && only_block(viewer, node, ret)) ||
           attribute_like(viewer, node, words, ret);
}

struct irl_error *irl_mlir_call_accessor(struct irl_view_host *host, struct irl_node *node,
                                         const struct irl_call *call, struct irl_value *ret)
{
    struct irl_viewer *viewer = host->viewer;
    struct asked asked = {host, irl_mlir_of(viewer), call};
    if (node->trouble)
        return irl_fail_on(node->trouble, "%s: the value", call->name);
    if (!call->count && irl_mlir_declared_part(asked.mlir, node, call->name, ret))
        return NULL;
    for (const struct accessor *each = accessors; each < accessors + IRL_COUNT(accessors); each++) {
        *ret = *call->receiver;
        if (irl_equal(each->name, call->name) &&
            call->count == (each->use == AT || each->use >= NAMED) &&
            (!each->member || irl_node_shown_member(viewer, node, each->member, ret)))
            return each->use == ITSELF ? NULL
                                       : apply(&asked, each->use, irl_open(viewer, ret), ret);
    }
    if (call->count || !getter(asked.mlir, node, call->name, ret))
        return irl_call_declined(call);
    return NULL;
}

// ---- Operators ----

static bool compares_by_address(struct irl_viewer *viewer, const struct irl_value *value)
{
    return irl_is_handle(viewer, value) &&
           (irl_starts_with(irl_type_canonical(value->type), "mlir::") ||
            irl_value_is_a(value, "mlir::Attribute"));
}

struct irl_error *irl_mlir_operate(struct irl_view_host *host,
                                   const struct irl_operation *operation, struct irl_value *ret)
{
    const struct irl_value *a = &operation->operands[0], *b = &operation->operands[1];
    if (!irl_among(operation->token, "== !="))
        return NULL;
    // Two fold results compare as the unions that they are, tags and all.
    if (irl_value_is_a(a, "llvm::PointerUnion<*") && irl_type_same(a->type, b->type))
        return NULL;
    if (compares_by_address(host->viewer, a) && compares_by_address(host->viewer, b))
        return irl_compare_handles(host, operation, ret);
    if ((irl_value_is_a(a, "mlir::AffineExpr") && irl_value_kind(b) == IRL_TYPE_INT) ||
        (irl_value_is_a(b, "mlir::AffineExpr") && irl_value_kind(a) == IRL_TYPE_INT))
        return irl_unknown("only the program can compare an affine expression with a number");
    return NULL;
}
