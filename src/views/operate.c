// The operators and conversions of the classes that the views know, answered from memory.
//
// Beside an operator, a class of LLVM's, MLIR's or TVM's counts as the number, the text or the
// object that it is shown as. Here are the operators for which its library means something else.
#include "node.h"

static bool is_a(const struct irl_value *value, const char *pattern)
{
    struct irl_field base;
    return !value->node && irl_type_base(value->type, pattern, &base);
}

static bool is_null(struct irl_viewer *viewer, const struct irl_value *value)
{
    return irl_open(viewer, value)->trouble == irl_null;
}

static bool is_handle(struct irl_viewer *viewer, const struct irl_value *value)
{
    return !value->node && irl_value_kind(value) == IRL_TYPE_STRUCT &&
           (irl_open(viewer, value)->key || is_null(viewer, value));
}

static bool is_tvm_optional(const struct irl_value *value)
{
    return is_a(value, "tvm::*::Optional<*");
}

static struct irl_value equality(struct irl_stop *stop, const char *token, bool equal)
{
    return irl_value_bool(stop, equal == irl_equal(token, "=="));
}

// ---- Truth ----

bool irl_view_truth(struct irl_viewer *viewer, const struct irl_value *value, bool *ret)
{
    const struct irl_node *node = irl_open(viewer, value);
    uint64_t flag;
    if (value->node || value->raw || (node->trouble && node->trouble != irl_null) ||
        irl_mentions_unknown_layout(node->words))
        return false;
    if (is_a(value, "llvm::Expected<*") || is_a(value, "llvm::ErrorOr<*")) {
        bool is_described = irl_value_member_word(viewer->stop, value, "HasError", &flag);
        *ret = is_described && !flag;
        return is_described;
    }
    if (is_a(value, "llvm::Error") || is_a(value, "*::ParseResult")) { // true for a failure
        *ret = !irl_equal(node->words, "success");
        return node->viewed;
    }
    *ret = node->trouble != irl_null;
    if (is_a(value, "tvm::Bool") || is_a(value, "std::optional<*"))
        return false;
    return node->key || node->labelled || node->trouble == irl_null ||
           (node->viewed &&
            (is_tvm_optional(value) || is_a(value, "llvm::PointerUnion<*") ||
             is_a(value, "llvm::IntrusiveRefCntPtr<*") || is_a(value, "llvm::function_ref<*")));
}

// ---- Comparisons ----

// The operators of an expression build another, which irlens takes for arithmetic on constants.
// TVM compares strings by their text, and any other handle by its object's address.
static bool compares_by_address(struct irl_viewer *viewer, const struct irl_value *value)
{
    if (!is_handle(viewer, value))
        return false;
    if (irl_starts_with(irl_type_canonical(value->type), "mlir::") ||
        is_a(value, "mlir::Attribute"))
        return true;
    return is_a(value, "tvm::*::ObjectRef") && !is_a(value, "tvm::PrimExpr") &&
           !is_a(value, "tvm::*::String") && !is_tvm_optional(value);
}

static struct irl_error *compare_handles(struct irl_view_host *host, const char *token,
                                         const struct irl_value operands[2], struct irl_value *ret)
{
    struct irl_stop *stop = host->host.stop;
    struct irl_value addresses[2];
    for (size_t i = 0; i < 2; i++)
        addresses[i] = irl_value_from_bits(stop, irl_type_builtin(stop->modules, IRL_U64),
                                           irl_open(host->viewer, &operands[i])->identity);
    return irl_expr_binary(&host->host, token, &addresses[0], &addresses[1], ret);
}

// A literal ends at its first zero, and a string in the program may be longer than its row.
static bool whole_text(struct irl_viewer *viewer, const struct irl_value *value,
                       struct irl_value *ret)
{
    if (irl_full_text(value)) {
        *ret = irl_value_text(viewer->stop, irl_full_text(value));
        return true;
    }
    if (irl_value_kind(value) != IRL_TYPE_STRUCT)
        return false;
    const struct irl_node *node = irl_whole_string(viewer, irl_open(viewer, value));
    if (!node->string || node->trouble || node->length_beyond || node->number.type)
        return false;
    *ret = irl_value_bytes(viewer->stop, node->string, node->length);
    return true;
}

// `own` is an Optional or an Any of TVM's, which is equal to `nullptr` only if it holds nothing.
static void compare_with_nothing(struct irl_viewer *viewer, const char *token,
                                 const struct irl_value *own, const struct irl_value *other,
                                 struct irl_value *ret)
{
    const char *trouble = irl_open(viewer, own)->trouble;
    if (trouble && trouble != irl_null)
        return;
    if (irl_type_fundamental(other->type) == IRL_NULLPTR)
        *ret = equality(viewer->stop, token, trouble == irl_null);
    else if (trouble && irl_kind_is_number(irl_value_kind(other)))
        *ret = equality(viewer->stop, token, false);
}

static struct irl_error *compare(struct irl_view_host *host, const char *token,
                                 const struct irl_value operands[2], struct irl_value *ret)
{
    struct irl_viewer *viewer = host->viewer;
    const struct irl_value *a = &operands[0], *b = &operands[1];
    bool is_equality = irl_among(token, "== !=");
    uint64_t words[2];
    // Two null pointers of different classes are unequal.
    if (is_equality && is_a(a, "llvm::PointerUnion<*") && irl_type_same(a->type, b->type) &&
        !irl_value_read(viewer->stop, a, &words[0], sizeof *words) &&
        !irl_value_read(viewer->stop, b, &words[1], sizeof *words)) {
        *ret = equality(viewer->stop, token, words[0] == words[1]);
        return NULL;
    }
    if (compares_by_address(viewer, a) && compares_by_address(viewer, b) &&
        (is_equality || is_a(a, "tvm::*")))
        return compare_handles(host, token, operands, ret);
    for (size_t i = 0; i < 2 && is_equality && !ret->type; i++) {
        if (is_a(&operands[i], "mlir::AffineExpr") && irl_value_kind(&operands[!i]) == IRL_TYPE_INT)
            return irl_unknown("only the program can compare an affine expression with a number");
        if (is_tvm_optional(&operands[i]) || is_a(&operands[i], "tvm::ffi::Any*"))
            compare_with_nothing(viewer, token, &operands[i], &operands[!i], ret);
    }
    struct irl_value texts[2];
    if (!ret->type && whole_text(viewer, a, &texts[0]) && whole_text(viewer, b, &texts[1]))
        return irl_expr_binary(&host->host, token, &texts[0], &texts[1], ret);
    return NULL;
}

// ---- Choosing ----

static bool is_of_a_compiler(const struct irl_value *value)
{
    if (value->node)
        return value->node->bit_width;
    return !value->raw &&
           (is_a(value, "llvm::*") || is_a(value, "mlir::*") || is_a(value, "tvm::*"));
}

struct irl_error *irl_view_operate(struct irl_expr_host *host,
                                   const struct irl_operation *operation, struct irl_value *ret)
{
    struct irl_view_host *own = (struct irl_view_host *)host;
    const struct irl_value *operands = operation->operands;
    const char *token = operation->token;
    ret->type = NULL;
    IRL_TRY(irl_std_operate(own, operation, ret));
    // The expressions of a view are about what is shown.
    if (ret->type || own->subject ||
        (!is_of_a_compiler(operands) && !is_of_a_compiler(&operands[operation->count - 1])))
        return NULL;
    bool is_condition = !token && irl_type_strip(operation->type)->kind == IRL_TYPE_BOOL;
    bool truth = false;
    if ((is_condition || irl_equal(token, "!")) && irl_view_truth(own->viewer, operands, &truth))
        *ret = irl_value_bool(host->stop, truth == is_condition);
    else if (token)
        IRL_TRY(irl_apint_operate(own, operation, ret));
    if (!ret->type && irl_among(token, "== != < <= > >="))
        return compare(own, token, operands, ret);
    return NULL;
}
