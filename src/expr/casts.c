// Every form of cast. Where C++ would reject one, it does what the next stronger form does.
#include "internal.h"

static struct irl_error *cannot_convert(const struct irl_value *value, struct irl_type *type)
{
    return irl_unknown("cannot convert %s to %s", irl_type_name(value->type), irl_type_name(type));
}

static bool are_related(struct irl_type *a, struct irl_type *b)
{
    return irl_type_similar(a, b) || irl_type_count_base(a, b, NULL) ||
           irl_type_count_base(b, a, NULL);
}

// Between a class and its base, the address moves.
static struct irl_value as_class(struct irl_stop *stop, const struct irl_value *object,
                                 struct irl_type *type)
{
    struct irl_field base;
    struct irl_value part = *object, found;
    const char *name;
    if (irl_type_count_base(object->type, type, &base)) {
        part = irl_value_field(stop, object, &base);
    } else if (irl_type_count_base(type, object->type, &base)) {
        if (!base.hop)
            return irl_value_part(object, type, -base.offset);
        bool is_found = irl_succeeded(irl_value_dynamic_cast(stop, object, type, &found)) &&
                        !found.place.trouble;
        part = is_found ? found : irl_value_whole(stop, object, &name);
    }
    return irl_value_part(&part, type, 0);
}

static struct irl_error *cast_object(struct irl_expr_host *host, enum irl_cast cast,
                                     const struct irl_value *object, struct irl_type *type,
                                     struct irl_value *ret)
{
    bool is_static =
        irl_type_similar(object->type, type) || irl_type_count_base(object->type, type, NULL) == 1;
    if (cast == IRL_REINTERPRET_CAST || host->unevaluated || object->place.trouble) {
        *ret = irl_value_part(object, type, 0);
    } else if (cast != IRL_DYNAMIC_CAST || is_static) {
        *ret = as_class(host->stop, object, type);
    } else if (!is_class(object)) {
        return irl_fail("dynamic_cast needs a class, and %s is none", irl_type_name(object->type));
    } else {
        return irl_value_dynamic_cast(host->stop, object, type, ret);
    }
    return NULL;
}

static struct irl_error *cast_pointer(struct irl_expr_host *host, enum irl_cast cast,
                                      const struct irl_value *pointer, struct irl_type *type,
                                      struct irl_value *ret)
{
    struct irl_value object = irl_value_target(host->stop, pointer), moved;
    if (object.place.trouble || !is_class(&object) || pointer->place.pointee)
        return irl_convert_scalar(host->stop, pointer, type, ret);
    IRL_TRY(cast_object(host, cast, &object, pointee_of(type), &moved));
    if (moved.place.trouble != irl_null) // which is how a dynamic_cast fails
        IRL_TRY(unusable(moved.place.trouble));
    *ret = irl_value_from_bits(host->stop, type, moved.place.address);
    return NULL;
}

// A null pointer to a data member is -1, since 0 is the first member's offset.
static __uint128_t null_member_pointer(struct irl_type *type)
{
    return irl_type_strip(pointee_of(type))->kind == IRL_TYPE_FUNCTION ? 0 : UINT64_MAX;
}

static struct irl_error *cast_member_pointer(struct irl_stop *stop, const struct irl_value *value,
                                             struct irl_type *type, struct irl_value *ret)
{
    __uint128_t bits;
    IRL_TRY(unusable(irl_value_bits(stop, value, &bits)));
    if (irl_type_same(value->type, type))
        *ret = irl_value_from_bits(stop, type, bits);
    else if (irl_type_strip(type)->kind == IRL_TYPE_BOOL)
        *ret = irl_value_bool(stop, (uint64_t)bits != null_member_pointer(value->type));
    else if (irl_is_null_constant(stop, value))
        *ret = irl_value_from_bits(stop, type, null_member_pointer(type));
    else
        return cannot_convert(value, type);
    return NULL;
}

static struct irl_error *to_scalar(struct irl_expr_host *host, enum irl_cast cast,
                                   const struct irl_value *value, struct irl_type *type,
                                   struct irl_value *ret)
{
    enum irl_type_kind kind = irl_type_strip(type)->kind;
    struct irl_value operand;
    if (value->node || is_class(value))
        IRL_TRY(irl_class_as(host, value, type, &operand));
    else
        IRL_TRY(irl_as_operand(host, value, false, &operand));
    if (is_text(&operand) && kind == IRL_TYPE_BOOL) { // a literal is an array, which is never null
        *ret = irl_value_from_bits(host->stop, type, operand.is_literal || operand.place.size);
        return NULL;
    }
    if (is_text(&operand) ||
        (kind == IRL_TYPE_POINTER && irl_value_kind(&operand) == IRL_TYPE_FLOAT))
        return cannot_convert(value, type);
    if (kind == IRL_TYPE_MEMBER_POINTER || irl_value_kind(&operand) == IRL_TYPE_MEMBER_POINTER)
        return cast_member_pointer(host->stop, &operand, type, ret);
    if (kind == IRL_TYPE_POINTER && is_pointer(&operand))
        return cast_pointer(host, cast, &operand, type, ret);
    return irl_convert_scalar(host->stop, &operand, type, ret);
}

static struct irl_error *to_class(struct irl_expr_host *host, const struct irl_value *value,
                                  struct irl_type *type, struct irl_value *ret)
{
    struct irl_stop *stop = host->stop;
    bool is_object = irl_value_kind(value) == IRL_TYPE_STRUCT;
    bool is_copy = irl_type_same(value->type, type) || irl_type_count_base(value->type, type, NULL);
    if (!is_copy && !host->in_view && !value->node) {
        struct irl_choice own = irl_find_constructor(stop, type, value, 1, false);
        // A handle that a view shows reads the same as a handle of a derived class.
        bool is_downwards = are_related(value->type, type);
        if (own.callee && (!is_downwards || irl_must_run(host, &own, value, 1)))
            return irl_construct(host, &own, value, 1, ret);
        own = irl_find_conversion(stop, value, type, true);
        if (own.callee)
            return irl_run(host, &own, value, NULL, 0, ret);
        // There may be a constructor that debug info lacks.
        is_object &= is_downwards;
    }
    if (!is_object)
        return cannot_convert(value, type);
    *ret = as_class(stop, value, type);
    return NULL;
}

static struct irl_error *to_reference(struct irl_expr_host *host, enum irl_cast cast,
                                      const struct irl_value *value, struct irl_type *reference,
                                      struct irl_value *ret)
{
    struct irl_type *type = reference->target;
    bool to_rvalue = irl_equal(reference->qualifier, "&&");
    bool may_convert =
        (cast == IRL_C_CAST || cast == IRL_STATIC_CAST) && !are_related(value->type, type);
    bool takes_temporary = to_rvalue || irl_type_qualifiers(type) == IRL_CONST;
    struct irl_choice own = {0};
    if (may_convert && !host->in_view)
        own = irl_find_conversion(host->stop, value, reference, true);
    if (own.callee && irl_must_run(host, &own, value, 1)) {
        struct irl_value result;
        IRL_TRY(irl_run(host, &own, value, NULL, 0, &result));
        return irl_cast(host, cast, &result, is_class(&result) ? reference : type, ret);
    }
    bool converts =
        may_convert && takes_temporary &&
        irl_implicit_conversion(host->stop, value, type, !host->in_view).rank != IRL_RANK_NONE;
    if (converts || value->node || value->bit_size || is_text(value) ||
        (value->place.bytes && !is_class(value) && cast != IRL_REINTERPRET_CAST &&
         !irl_is_lvalue(value)))
        return irl_cast(host, cast, value, type, ret);
    IRL_TRY(cast_object(host, cast, value, type, ret));
    if (cast == IRL_DYNAMIC_CAST && ret->place.trouble == irl_null)
        return irl_fail("this would throw std::bad_cast: the object is no %s", irl_type_name(type));
    ret->is_rvalue = to_rvalue;
    return NULL;
}

struct irl_error *irl_cast(struct irl_expr_host *host, enum irl_cast cast,
                           const struct irl_value *value, struct irl_type *type,
                           struct irl_value *ret)
{
    struct irl_value operand = irl_value_referent(host->stop, value);
    struct irl_type *stripped = irl_type_strip(type);
    switch (stripped->kind) {
    case IRL_TYPE_VOID:
        *ret = irl_value_from_bits(host->stop, type, 0);
        return NULL;
    case IRL_TYPE_REFERENCE:
        return to_reference(host, cast, &operand, stripped, ret);
    case IRL_TYPE_STRUCT:
        return to_class(host, &operand, type, ret);
    case IRL_TYPE_POINTER:
    case IRL_TYPE_MEMBER_POINTER:
        return to_scalar(host, cast, &operand, type, ret);
    default:
        if (irl_kind_is_number(stripped->kind))
            return to_scalar(host, cast, &operand, type, ret);
        return cannot_convert(&operand, type);
    }
}

struct irl_error *irl_expr_convert(struct irl_expr_host *host, const struct irl_value *value,
                                   struct irl_type *type, struct irl_value *ret)
{
    return irl_cast(host, IRL_C_CAST, value, type, ret);
}
