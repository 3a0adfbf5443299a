// What a value counts as in an operation.
#include "internal.h"

bool irl_is_lvalue(const struct irl_value *value)
{
    return !value->is_rvalue && !value->node &&
           (!value->place.bytes || value->place.address || value->place.thread);
}

bool irl_is_null_constant(struct irl_stop *stop, const struct irl_value *value)
{
    uint64_t word;
    return irl_type_fundamental(value->type) == IRL_NULLPTR ||
           (value->is_literal && irl_value_kind(value) == IRL_TYPE_INT &&
            !irl_value_word(stop, value, &word) && !word);
}

struct irl_value irl_placeholder(struct irl_stop *stop, struct irl_type *type)
{
    static const char not_evaluated[] = "<not evaluated>";
    struct irl_type *stripped = irl_type_strip(type);
    if (stripped->kind == IRL_TYPE_REFERENCE)
        return (struct irl_value){stripped->target,
                                  {.trouble = not_evaluated},
                                  .is_rvalue = irl_equal(stripped->qualifier, "&&")};
    if (irl_kind_is_number(stripped->kind) || stripped->kind == IRL_TYPE_POINTER)
        return irl_value_from_bits(stop, type, 1);
    return (struct irl_value){type, {.trouble = not_evaluated}, .is_rvalue = true};
}

struct irl_type *irl_decayed_type(const struct irl_value *value)
{
    struct irl_type *type = irl_type_strip(value->type);
    switch (type->kind) {
    case IRL_TYPE_ARRAY:
        return irl_type_pointer_to(irl_type_qualified(type->target, qualifiers_of(value)));
    case IRL_TYPE_FUNCTION:
        return irl_type_pointer_to(type);
    case IRL_TYPE_TEXT:
        return irl_type_pointer_to(
            irl_type_qualified(irl_type_builtin(type->modules, IRL_CHAR), IRL_CONST));
    default:
        return value->type;
    }
}

struct irl_error *irl_ask_views(struct irl_expr_host *host, const struct irl_operation *operation,
                                struct irl_value *ret)
{
    ret->type = NULL;
    for (size_t i = 0; i < operation->count; i++)
        if (operation->operands[i].node || is_class(&operation->operands[i]))
            return host->ops->operate(host, operation, ret);
    return NULL;
}

// As irl_as_operand(), once a class has been asked.
static struct irl_error *as_scalar(struct irl_expr_host *host, struct irl_value *value)
{
    struct irl_stop *stop = host->stop;
    enum irl_type_kind kind = irl_value_kind(value);
    bool decays = (kind == IRL_TYPE_ARRAY && !irl_type_strip(value->type)->is_vector) ||
                  kind == IRL_TYPE_FUNCTION;
    bool is_scalar = is_number(value) || is_pointer(value) || kind == IRL_TYPE_MEMBER_POINTER;
    if (host->unevaluated && !value->node && (decays || is_scalar) && !value->is_literal) {
        struct irl_value one = irl_value_from_bits(stop, irl_decayed_type(value), 1);
        one.bit_size = value->bit_size;
        *value = one;
        return NULL;
    }
    IRL_TRY(unusable(value->place.trouble));
    if (decays && irl_value_in_memory(value)) {
        *value = irl_value_from_bits(stop, irl_decayed_type(value), value->place.address);
        return NULL;
    }
    bool is_known = !is_number(value) || kind == IRL_TYPE_ENUM ||
                    irl_type_fundamental(value->type) != IRL_BUILTIN_COUNT;
    if (!value->node && is_known && (is_scalar || is_text(value)))
        return NULL;
    return irl_unknown("a value of type %s cannot be an operand", irl_type_name(value->type));
}

static struct irl_error *run_conversion(struct irl_expr_host *host, const struct irl_choice *choice,
                                        const struct irl_value *value, struct irl_value *ret)
{
    IRL_TRY(irl_run(host, choice, value, NULL, 0, ret));
    return as_scalar(host, ret);
}

static struct irl_error *operand_of_class(struct irl_expr_host *host, const struct irl_choice *own,
                                          struct irl_value object, bool identity,
                                          struct irl_value *ret)
{
    if (irl_must_run(host, own, &object, 1))
        return run_conversion(host, own, &object, ret);
    *ret = host->ops->operand(host, &object, identity);
    struct irl_error *error = as_scalar(host, ret);
    if (!error || !irl_may_run_instead(host, own, error))
        return error;
    irl_error_destroy(error);
    return run_conversion(host, own, &object, ret);
}

static struct irl_choice own_conversion(struct irl_expr_host *host, const struct irl_value *value,
                                        struct irl_type *type)
{
    if (host->in_view || !is_class(value))
        return (struct irl_choice){0};
    return irl_find_conversion(host->stop, value, type, type != NULL);
}

struct irl_error *irl_as_operand(struct irl_expr_host *host, const struct irl_value *value,
                                 bool identity, struct irl_value *ret)
{
    *ret = irl_value_referent(host->stop, value);
    if (!ret->node && !is_class(ret))
        return as_scalar(host, ret);
    struct irl_choice own = own_conversion(host, ret, NULL);
    return operand_of_class(host, &own, *ret, identity, ret);
}

struct irl_error *irl_class_as(struct irl_expr_host *host, const struct irl_value *value,
                               struct irl_type *type, struct irl_value *ret)
{
    enum irl_type_kind kind = irl_type_strip(type)->kind;
    struct irl_choice own = own_conversion(host, value, type);
    if (own.callee && !irl_is_standard(own.callee) && irl_must_run(host, &own, value, 1))
        return run_conversion(host, &own, value, ret);
    struct irl_error *error =
        irl_ask_views(host, &(struct irl_operation){NULL, value, 1, type}, ret);
    if (error && irl_may_run_instead(host, &own, error)) {
        irl_error_destroy(error);
        return run_conversion(host, &own, value, ret);
    }
    IRL_TRY(error);
    if (ret->type)
        return irl_as_operand(host, ret, true, ret);
    return operand_of_class(host, &own, *value, kind == IRL_TYPE_POINTER || kind == IRL_TYPE_BOOL,
                            ret);
}

struct irl_error *irl_expr_truth(struct irl_expr_host *host, const struct irl_value *value,
                                 bool *ret)
{
    struct irl_value truth;
    IRL_TRY(irl_expr_convert(host, value, builtin(host, IRL_BOOL), &truth));
    *ret = truth.place.bytes[0];
    return NULL;
}

struct irl_error *irl_expr_integer(struct irl_expr_host *host, const struct irl_value *value,
                                   uint64_t *ret)
{
    struct irl_value operand;
    IRL_TRY(irl_as_operand(host, value, false, &operand));
    if (!is_integer(&operand) && !is_pointer(&operand))
        return irl_fail("an integer is needed, not a value of type %s", irl_type_name(value->type));
    return unusable(irl_value_word(host->stop, &operand, ret));
}
