// What a value counts as in an operation, and casts.
#include "internal.h"

struct irl_error *irl_ask_views(struct irl_expr_host *host, const char *token,
                                const struct irl_value *left, const struct irl_value *right,
                                struct irl_type *type, struct irl_value *ret)
{
    struct irl_value operands[2] = {irl_value_referent(host->stop, left),
                                    irl_value_referent(host->stop, right ? right : left)};
    ret->type = NULL;
    for (size_t i = 0; i < IRL_COUNT(operands); i++)
        if (operands[i].node || irl_value_kind(&operands[i]) == IRL_TYPE_STRUCT)
            return host->ops->operate(
                host, &(struct irl_operation){token, operands, right ? 2 : 1, type}, ret);
    return NULL;
}

struct irl_error *irl_as_operand(struct irl_expr_host *host, const struct irl_value *value,
                                 bool identity, struct irl_value *ret)
{
    *ret = irl_value_referent(host->stop, value);
    if (ret->node || irl_value_kind(ret) == IRL_TYPE_STRUCT)
        *ret = host->ops->operand(host, ret, identity);
    IRL_TRY(unusable(ret->place.trouble));
    *ret = irl_value_decayed(host->stop, ret);
    bool usable = !ret->node && (is_integer(ret) || is_pointer(ret) || is_text(ret) ||
                                 irl_value_kind(ret) == IRL_TYPE_FLOAT);
    return usable
               ? NULL
               : irl_unknown("a value of type %s cannot be an operand", irl_type_name(ret->type));
}

struct irl_error *irl_expr_truth(struct irl_expr_host *host, const struct irl_value *value,
                                 bool *ret)
{
    struct irl_value operand;
    IRL_TRY(irl_ask_views(host, NULL, value, NULL, irl_type_builtin(host->stop->modules, IRL_BOOL),
                          &operand));
    if (operand.type)
        return irl_expr_truth(host, &operand, ret);
    if (host->ops->target && host->ops->target(host, value, &operand)) {
        *ret = operand.place.trouble != irl_null;
        return *ret ? unusable(operand.place.trouble) : NULL;
    }
    IRL_TRY(irl_as_operand(host, value, true, &operand));
    long double real = (long double)operand.place.size;
    if (!is_text(&operand))
        IRL_TRY(unusable(irl_value_real(host->stop, &operand, &real)));
    *ret = real != 0;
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

static bool base_in(struct irl_type *derived, struct irl_type *base, struct irl_field *ret)
{
    IRL_EACH(each, &irl_type_layout(derived)->bases)
        if (irl_equal(irl_type_canonical(each->type), irl_type_canonical(base))) {
            *ret = *each;
            return true;
        }
    return false;
}

// Between a class and its base, the address moves as in a static_cast.
static struct irl_value as_class(struct irl_stop *stop, const struct irl_value *object,
                                 struct irl_type *type)
{
    struct irl_field base;
    const char *name;
    if (irl_value_kind(object) != IRL_TYPE_STRUCT || irl_type_strip(type)->kind != IRL_TYPE_STRUCT)
        return irl_value_part(object, type, 0);
    if (base_in(object->type, type, &base))
        return irl_value_field(stop, object, &base);
    if (!base_in(type, object->type, &base))
        return irl_value_part(object, type, 0);
    struct irl_value start = base.hop ? irl_value_whole(stop, object, &name) : *object;
    return irl_value_part(&start, type, base.hop ? 0 : -base.offset);
}

struct irl_error *irl_expr_convert(struct irl_expr_host *host, const struct irl_value *value,
                                   struct irl_type *type, struct irl_value *ret)
{
    struct irl_stop *stop = host->stop;
    enum irl_type_kind kind = irl_type_strip(type)->kind;
    struct irl_value operand = irl_value_referent(stop, value);
    if (kind == IRL_TYPE_STRUCT && irl_value_kind(&operand) == IRL_TYPE_STRUCT) {
        *ret = as_class(stop, &operand, type);
        return NULL;
    }
    ASK_VIEWS(host, NULL, value, NULL, type, ret);
    IRL_TRY(irl_as_operand(host, value, kind == IRL_TYPE_POINTER, &operand));
    if (is_text(&operand) || !(kind == IRL_TYPE_POINTER || irl_kind_is_number(kind)))
        return irl_unknown("cannot convert %s to %s", irl_type_name(value->type),
                           irl_type_name(type));
    __uint128_t bits;
    long double real;
    IRL_TRY(unusable(irl_value_bits(stop, &operand, &bits)));
    IRL_TRY(unusable(irl_value_real(stop, &operand, &real)));
    if (kind == IRL_TYPE_BOOL) {
        bits = real != 0;
    } else if (irl_value_kind(&operand) == IRL_TYPE_FLOAT) {
        bits = real > -0x1p127L && real < 0x1p127L ? (__int128_t)real : 0;
    } else if (kind == IRL_TYPE_POINTER && is_pointer(&operand) && bits) {
        struct irl_value object = irl_value_target(stop, &operand);
        bits = as_class(stop, &object, irl_type_strip(type)->target).place.address;
    }
    *ret = kind == IRL_TYPE_FLOAT ? irl_value_from_real(stop, type, real)
                                  : irl_value_from_bits(stop, type, bits);
    return NULL;
}
