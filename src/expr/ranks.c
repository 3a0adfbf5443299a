// How well an argument fits a parameter: C++'s implicit conversion sequences.
#include "internal.h"

static const struct irl_sequence none = {IRL_RANK_NONE};

static bool keeps_qualifiers(unsigned from, struct irl_type *to)
{
    return !(from & ~irl_type_qualifiers(to));
}

// Below the first level a pointer may gain a `const` only under others that are `const`.
static bool only_adds_qualifiers(struct irl_type *from, struct irl_type *to)
{
    if (!keeps_qualifiers(irl_type_qualifiers(from), to) || !irl_type_similar(from, to))
        return false;
    return irl_type_same(from, to) || (irl_type_qualifiers(to) & IRL_CONST &&
                                       only_adds_qualifiers(pointee_of(from), pointee_of(to)));
}

static struct irl_sequence to_pointer(struct irl_type *from, struct irl_type *to)
{
    struct irl_sequence sequence = {IRL_RANK_CONVERSION, .target = to};
    if (only_adds_qualifiers(from, to))
        sequence.rank = IRL_RANK_EXACT;
    else if (!keeps_qualifiers(irl_type_qualifiers(from), to) ||
             irl_type_strip(from)->kind == IRL_TYPE_FUNCTION)
        return none;
    else if (irl_type_strip(to)->kind != IRL_TYPE_VOID && !irl_type_count_base(from, to, NULL))
        return none;
    return sequence;
}

static struct irl_sequence to_number(const struct irl_value *value, struct irl_type *to)
{
    struct irl_type *from = irl_type_real(value->type);
    enum irl_builtin which = irl_type_fundamental(to);
    if (irl_type_strip(to)->kind == IRL_TYPE_ENUM || irl_is_scoped_enum(from))
        return none;
    if (irl_type_fundamental(from) == IRL_F32 && which == IRL_F64)
        return (struct irl_sequence){IRL_RANK_PROMOTION};
    if (from->kind == IRL_TYPE_FLOAT)
        return (struct irl_sequence){IRL_RANK_CONVERSION};
    if (from->kind == IRL_TYPE_ENUM && irl_type_fundamental(from->target) == which &&
        irl_enum_is_fixed(from) == IRL_YES)
        return (struct irl_sequence){IRL_RANK_PROMOTION, .to_underlying = true};
    struct irl_value declared = {from}; // the width of a bit-field does not count here
    bool is_promotion = irl_type_fundamental(irl_promoted_type(&declared)) == which;
    return (struct irl_sequence){is_promotion ? IRL_RANK_PROMOTION : IRL_RANK_CONVERSION,
                                 .is_doubtful = from->kind == IRL_TYPE_ENUM &&
                                                irl_type_fundamental(from->target) == which &&
                                                irl_enum_is_fixed(from) == IRL_CANNOT_TELL};
}

static struct irl_sequence standard_conversion(struct irl_stop *stop, const struct irl_value *value,
                                               struct irl_type *type)
{
    struct irl_type *from = irl_type_strip(irl_decayed_type(value)), *to = irl_type_strip(type);
    bool from_address = from->kind == IRL_TYPE_POINTER || from->kind == IRL_TYPE_MEMBER_POINTER;
    bool to_address = to->kind == IRL_TYPE_POINTER || to->kind == IRL_TYPE_MEMBER_POINTER;
    bool from_nullptr = irl_type_fundamental(from) == IRL_NULLPTR;
    if (irl_type_same(from, to))
        return (struct irl_sequence){IRL_RANK_EXACT,
                                     .target = to->kind == IRL_TYPE_POINTER ? to->target : NULL};
    if (irl_type_count_base(from, to, NULL))
        return (struct irl_sequence){IRL_RANK_CONVERSION, .target = to};
    if (to_address && irl_is_null_constant(stop, value))
        return (struct irl_sequence){IRL_RANK_CONVERSION};
    if (from->kind == IRL_TYPE_POINTER && to->kind == IRL_TYPE_POINTER &&
        irl_type_fundamental(to) != IRL_NULLPTR)
        return to_pointer(from->target, to->target);
    if (from_address && !from_nullptr && to->kind == IRL_TYPE_BOOL)
        return (struct irl_sequence){IRL_RANK_CONVERSION, .pointer_to_bool = true};
    return is_number(value) && irl_kind_is_number(to->kind) ? to_number(value, to) : none;
}

static struct irl_sequence user_conversion(struct irl_stop *stop, const struct irl_value *value,
                                           struct irl_type *type)
{
    struct irl_choice choice = irl_find_conversion(stop, value, type, false);
    enum irl_rank second = IRL_RANK_EXACT;
    if (choice.callee) {
        struct irl_value result = irl_result_placeholder(stop, choice.callee);
        second = irl_implicit_conversion(stop, &result, type, false).rank;
    } else {
        choice = irl_find_constructor(stop, type, value, 1, true);
    }
    return choice.callee ? (struct irl_sequence){IRL_RANK_USER, second, choice.callee} : none;
}

static struct irl_sequence bind_reference(struct irl_stop *stop, const struct irl_value *value,
                                          struct irl_type *reference, bool allows_user_conversion)
{
    struct irl_type *type = reference->target;
    bool to_rvalue = irl_equal(reference->qualifier, "&&");
    bool takes_rvalue = to_rvalue || irl_type_qualifiers(type) == IRL_CONST;
    bool is_same = irl_type_same(value->type, type);
    struct irl_sequence sequence = {is_same ? IRL_RANK_EXACT : IRL_RANK_CONVERSION};
    if (is_same || irl_type_count_base(value->type, type, NULL)) {
        bool fits = irl_is_lvalue(value) ? !to_rvalue : takes_rvalue;
        if (!fits || !keeps_qualifiers(qualifiers_of(value), type))
            return none;
    } else if (takes_rvalue) {
        sequence = irl_implicit_conversion(stop, value, type, allows_user_conversion);
    } else if (allows_user_conversion && is_class(value)) {
        sequence = user_conversion(stop, value, reference);
    } else {
        sequence = none;
    }
    sequence.is_reference = true;
    sequence.is_rvalue_reference = to_rvalue;
    if (is_same || !sequence.target)
        sequence.target = type;
    return sequence;
}

struct irl_sequence irl_implicit_conversion(struct irl_stop *stop, const struct irl_value *value,
                                            struct irl_type *type, bool allows_user_conversion)
{
    if (value->node)
        return none;
    if (irl_type_strip(type)->kind == IRL_TYPE_REFERENCE)
        return bind_reference(stop, value, irl_type_strip(type), allows_user_conversion);
    struct irl_sequence sequence = standard_conversion(stop, value, type);
    if (sequence.rank == IRL_RANK_NONE && allows_user_conversion)
        return user_conversion(stop, value, type);
    return sequence;
}

// A nearer base is better than a further one, and any is better than `void *`.
static int compare_targets(struct irl_type *a, struct irl_type *b)
{
    bool a_is_void = irl_type_strip(a)->kind == IRL_TYPE_VOID,
         b_is_void = irl_type_strip(b)->kind == IRL_TYPE_VOID;
    if (a_is_void != b_is_void && irl_type_strip(a_is_void ? b : a)->kind == IRL_TYPE_STRUCT)
        return a_is_void - b_is_void;
    return (irl_type_count_base(b, a, NULL) > 0) - (irl_type_count_base(a, b, NULL) > 0);
}

int irl_compare_sequences(const struct irl_sequence *a, const struct irl_sequence *b)
{
    if (a->rank != b->rank)
        return IRL_COMPARE(a->rank, b->rank);
    if (a->user != b->user)
        return 0;
    if (a->second != b->second)
        return IRL_COMPARE(a->second, b->second);
    if (a->pointer_to_bool != b->pointer_to_bool)
        return a->pointer_to_bool - b->pointer_to_bool;
    if (a->to_underlying != b->to_underlying)
        return b->to_underlying - a->to_underlying;
    bool have_targets = a->target && b->target;
    if (have_targets && a->rank == IRL_RANK_CONVERSION && compare_targets(a->target, b->target))
        return compare_targets(a->target, b->target);
    if (a->is_reference && b->is_reference && a->is_rvalue_reference != b->is_rvalue_reference)
        return b->is_rvalue_reference - a->is_rvalue_reference;
    if (!have_targets || a->is_reference != b->is_reference ||
        !irl_type_similar(a->target, b->target))
        return 0;
    return only_adds_qualifiers(b->target, a->target) - only_adds_qualifiers(a->target, b->target);
}
