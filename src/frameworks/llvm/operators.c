// The operators and conversions of LLVM's classes.
//
// The arithmetic of an APInt wraps at its own width. It is shown as a signed number, and counts as
// that where C++ has no such operator, as in `width < 64` or between two widths. Its own operators
// take it for unsigned.
#include "llvm.h"

enum { WIDEST = 64 };

struct operand {
    __int128_t value; // an APInt's without a sign
    unsigned width;   // 0 for a plain integer
    bool has_sign;    // it is an APSInt, and so knows whether it is signed
    bool is_signed;
};

static __uint128_t truncated(__uint128_t bits, unsigned width)
{
    return bits & (((__uint128_t)1 << width) - 1);
}

// The result of an operator reads as its number alone.
static void print_result(struct irl_printer *printer, struct irl_node *node)
{
    irl_print_value(printer, &node->number, *irl_printer_style(printer));
}

static const struct irl_node_ops result_ops = {.print = print_result};

static struct irl_llvm_integer integer_of(const struct irl_node *node)
{
    if (node->ops == &result_ops)
        return *(struct irl_llvm_integer *)node->data;
    return irl_llvm_integer_of(node);
}

// False for what is neither an integer nor an APInt that has a number.
static bool read_operand(struct irl_viewer *viewer, const struct irl_value *value,
                         struct operand *ret)
{
    const struct irl_node *node = irl_open(viewer, value);
    enum irl_type_kind kind = irl_value_kind(value);
    // What only holds an APInt, such as an optional, has no operators.
    struct irl_llvm_integer integer = integer_of(node);
    bool is_apint = integer.width && integer.width <= WIDEST &&
                    (value->node || irl_value_is_a(value, "llvm::AP*Int"));
    bool is_plain = !value->node && kind >= IRL_TYPE_BOOL && kind <= IRL_TYPE_ENUM;
    __uint128_t bits;
    if ((!is_apint && !is_plain) || node->trouble ||
        irl_value_bits(viewer->stop, &node->number, &bits))
        return false;
    *ret = (struct operand){(__int128_t)bits, integer.width, integer.has_sign,
                            irl_type_strip(node->number.type)->is_signed};
    if (is_apint && !ret->has_sign)
        ret->value = (__int128_t)truncated(bits, ret->width);
    return true;
}

// A value like `model`.
static struct irl_value wrapped(struct irl_viewer *viewer, const struct operand *model,
                                __uint128_t bits)
{
    __int128_t number = (__int128_t)truncated(bits, model->width);
    if (model->is_signed && number >> (model->width - 1))
        number -= (__int128_t)1 << model->width;
    struct irl_type *type =
        irl_type_integer(viewer->stop->modules, sizeof(uint64_t), model->is_signed);
    struct irl_llvm_integer integer = {model->width, model->has_sign};
    return irl_node_value(
        viewer, (struct irl_node){.ops = &result_ops,
                                  .data = irl_arena_copy(viewer->arena, &integer, sizeof integer),
                                  .number = irl_value_from_bits(viewer->stop, type, number),
                                  .type_name = model->has_sign ? "llvm::APSInt" : "llvm::APInt"});
}

static bool calculate(char sign, const struct operand *a, const struct operand *b, __uint128_t *ret)
{
    __uint128_t left = a->value, right = b->value;
    switch (sign) {
    case '+':
        *ret = left + right;
        return true;
    case '-':
        *ret = left - right;
        return true;
    case '*':
        *ret = left * right;
        return true;
    case '&':
        *ret = left & right;
        return true;
    case '|':
        *ret = left | right;
        return true;
    case '^':
        *ret = left ^ right;
        return true;
    case '<':
        *ret = right < WIDEST ? left << right : 0;
        return a->width != 0;
    default:
        return false;
    }
}

// An APSInt is compared with an `int64_t`, and an APInt is equal or not to a `uint64_t`.
static void compare(struct irl_stop *stop, const char *token, struct operand operands[2],
                    bool has_sign, struct irl_value *ret)
{
    if (!has_sign && !irl_among(token, "== !="))
        return;
    for (size_t i = 0; i < 2; i++) {
        struct operand *each = &operands[i];
        if (!each->width && has_sign)
            each->value = (int64_t)each->value;
        else if (!has_sign)
            each->value = (__int128_t)truncated(each->value, each->width ? each->width : WIDEST);
    }
    int order = IRL_COMPARE(operands[0].value, operands[1].value);
    const char *true_ones = "== <= >=";
    if (order)
        true_ones = order < 0 ? "!= < <=" : "!= > >=";
    *ret = irl_value_bool(stop, irl_among(token, true_ones));
}

static void operate_on_integers(struct irl_viewer *viewer, const struct irl_operation *operation,
                                struct irl_value *ret)
{
    const char *token = operation->token;
    struct operand operands[2] = {0};
    for (size_t i = 0; i < operation->count; i++)
        if (!read_operand(viewer, &operation->operands[i], &operands[i]))
            return;
    const struct operand *a = &operands[0], *b = &operands[1];
    struct operand model = a->width ? *a : *b;
    if (!model.width || (a->width && b->width && a->width != b->width))
        return;
    if (operation->count == 1) {
        if (irl_among(token, "- ~"))
            *ret = wrapped(viewer, &model, irl_equal(token, "-") ? -a->value : ~a->value);
        return;
    }
    bool both_have_signs = (a->has_sign || !a->width) && (b->has_sign || !b->width);
    if (irl_among(token, "== != < <= > >=")) {
        compare(viewer->stop, token, operands, both_have_signs, ret);
        return;
    }
    // Only an APSInt's shift, and its arithmetic with another, give an APSInt.
    if (!irl_equal(token, "<<") && !(a->has_sign && b->has_sign)) {
        model.has_sign = false;
        model.is_signed = model.width > 1;
    }
    __uint128_t bits;
    if (irl_among(token, "+ - * & | ^ <<") && calculate(*token, a, b, &bits))
        *ret = wrapped(viewer, &model, bits);
}

// Two null pointers of different classes are unequal.
static void compare_unions(struct irl_stop *stop, const struct irl_operation *operation,
                           struct irl_value *ret)
{
    const struct irl_value *a = &operation->operands[0], *b = &operation->operands[1];
    uint64_t words[2];
    if (irl_value_is_a(a, "llvm::PointerUnion<*") && irl_type_same(a->type, b->type) &&
        !irl_value_read(stop, a, &words[0], sizeof *words) &&
        !irl_value_read(stop, b, &words[1], sizeof *words))
        *ret = irl_equality(stop, operation->token, words[0] == words[1]);
}

struct irl_error *irl_llvm_operate(struct irl_view_host *host,
                                   const struct irl_operation *operation, struct irl_value *ret)
{
    if (operation->token)
        operate_on_integers(host->viewer, operation, ret);
    if (!ret->type && irl_among(operation->token, "== !="))
        compare_unions(host->viewer->stop, operation, ret);
    return NULL;
}

enum irl_truth irl_llvm_truth(struct irl_viewer *viewer, const struct irl_value *value)
{
    const struct irl_node *node = irl_open(viewer, value);
    if (irl_value_is_a(value, "llvm::Expected<*") || irl_value_is_a(value, "llvm::ErrorOr<*")) {
        uint64_t has_error;
        if (!irl_value_member_word(viewer->stop, value, "HasError", &has_error))
            return IRL_TRUTH_UNKNOWN;
        return has_error ? IRL_TRUTH_FALSE : IRL_TRUTH_TRUE;
    }
    // These are true for a failure.
    if (irl_value_is_a(value, "llvm::Error") || irl_value_is_a(value, "*::ParseResult")) {
        if (!node->viewed)
            return IRL_TRUTH_UNKNOWN;
        return irl_equal(node->words, "success") ? IRL_TRUTH_FALSE : IRL_TRUTH_TRUE;
    }
    bool is_pointer = irl_value_is_a(value, "llvm::PointerUnion<*") ||
                      irl_value_is_a(value, "llvm::IntrusiveRefCntPtr<*") ||
                      irl_value_is_a(value, "llvm::function_ref<*");
    return is_pointer && node->viewed && !node->trouble ? IRL_TRUTH_TRUE : IRL_TRUTH_BY_DEFAULT;
}
