// The operators of std::chrono::duration, which work in the unit that both operands divide into.
#include "operations.h"

struct duration {
    struct irl_value count;
    int64_t numerator, denominator; // of its unit in seconds, in lowest terms
};

static int64_t gcd(int64_t a, int64_t b)
{
    return b ? gcd(b, a % b) : a;
}

static struct irl_error *read_duration(struct irl_viewer *viewer,
                                       const struct irl_std_operand *operand, struct duration *ret)
{
    const char *ratio = irl_std_argument_text(viewer, operand->object.class->arguments, 1);
    const char *first = ratio ? strchr(ratio, '<') : NULL;
    const char *second = first ? strchr(first, ',') : NULL;
    int64_t numerator = second ? strtoll(first + 1, NULL, 10) : 0;
    int64_t denominator = second ? strtoll(second + 1, NULL, 10) : 0;
    struct irl_value count = irl_std_content(viewer, operand);
    IRL_TRY(irl_std_unusable(count.place.trouble));
    if (numerator <= 0 || denominator <= 0 || !irl_std_is_scalar(&count))
        return irl_unknown("only the program can compute with this duration");
    int64_t divisor = gcd(numerator, denominator);
    *ret = (struct duration){count, numerator / divisor, denominator / divisor};
    return NULL;
}

static bool is_same_type(struct irl_type *a, struct irl_type *b)
{
    return irl_equal(irl_type_canonical(a), irl_type_canonical(b));
}

// As std::common_type.
static struct irl_error *common_type(struct irl_view_host *host, const struct irl_value *a,
                                     const struct irl_value *b, struct irl_type **ret)
{
    struct irl_value mixed = *a;
    if (!is_same_type(a->type, b->type)) {
        struct irl_value zero = irl_value_from_bits(host->viewer->stop, a->type, 0);
        IRL_TRY(irl_expr_binary(&host->host, "+", &zero, b, &mixed));
    }
    *ret = irl_type_strip(mixed.type);
    return NULL;
}

// The program need not have the class that an operator gives, so it is made here, once.
static struct irl_type *class_for(struct irl_viewer *viewer, struct irl_type *representation,
                                  const struct duration *unit)
{
    const char *name = irl_arena_format(
        viewer->arena, "std::chrono::duration<%s, std::ratio<%" PRId64 ", %" PRId64 "> >",
        irl_type_name(representation), unit->numerator, unit->denominator);
    struct irl_table *made = &irl_std_state(viewer->views)->classes;
    struct irl_type *type = irl_table_get(made, irl_hash_text(name));
    if (!type) {
        type = irl_type_make_struct(viewer->stop->modules, name, irl_type_size(representation));
        irl_type_add_field(type, "__r", representation, 0);
        irl_table_put(made, irl_hash_text(name), type);
    }
    return type;
}

// `a TOKEN b` as a `type`, which both are converted to first.
static struct irl_error *compute_in(struct irl_view_host *host, struct irl_type *type,
                                    const char *token, const struct irl_value *a,
                                    const struct irl_value *b, struct irl_value *ret)
{
    struct irl_value left, right, result;
    IRL_TRY(irl_expr_convert(&host->host, a, type, &left));
    IRL_TRY(irl_expr_convert(&host->host, b, type, &right));
    IRL_TRY(irl_expr_binary(&host->host, token, &left, &right, &result));
    if (!irl_std_is_comparison(token))
        return irl_expr_convert(&host->host, &result, type, ret);
    *ret = result;
    return NULL;
}

// Its count in a unit that divides its own.
static struct irl_error *count_in(struct irl_view_host *host, const struct duration *duration,
                                  const struct duration *unit, struct irl_type *type,
                                  struct irl_value *ret)
{
    int64_t factor;
    if (__builtin_mul_overflow(duration->numerator / unit->numerator,
                               unit->denominator / duration->denominator, &factor))
        return irl_fail("the units of these durations are too far apart");
    struct irl_value count, multiplier = irl_value_int(host->viewer->stop, factor);
    IRL_TRY(irl_expr_convert(&host->host, &duration->count, type, &count));
    return irl_expr_binary(&host->host, "*", &count, &multiplier, ret);
}

static struct irl_error *with_duration(struct irl_view_host *host, const char *token,
                                       const struct irl_std_operand operands[2],
                                       struct irl_value *ret)
{
    struct duration a, b, unit = {0};
    struct irl_type *type;
    if (!irl_std_is_comparison(token) && !irl_among(token, "+ - / %"))
        return irl_fail("two durations have no operator %s", token);
    IRL_TRY(read_duration(host->viewer, &operands[0], &a));
    IRL_TRY(read_duration(host->viewer, &operands[1], &b));
    IRL_TRY(common_type(host, &a.count, &b.count, &type));
    unit.numerator = gcd(a.numerator, b.numerator);
    if (__builtin_mul_overflow(a.denominator / gcd(a.denominator, b.denominator), b.denominator,
                               &unit.denominator))
        return irl_fail("the units of these durations are too far apart");
    struct irl_value left, right;
    IRL_TRY(count_in(host, &a, &unit, type, &left));
    IRL_TRY(count_in(host, &b, &unit, type, &right));
    IRL_TRY(compute_in(host, type, token, &left, &right, ret));
    if (irl_among(token, "+ - %"))
        ret->type = class_for(host->viewer, type, &unit);
    return NULL;
}

struct irl_error *irl_std_operate_on_durations(struct irl_view_host *host, const char *token,
                                               const struct irl_std_operand operands[2],
                                               struct irl_value *ret)
{
    size_t own = operands[0].family == IRL_STD_DURATION ? 0 : 1;
    const struct irl_value *other = &operands[!own].value;
    if (operands[!own].family == IRL_STD_DURATION)
        return with_duration(host, token, operands, ret);
    if (!irl_std_is_scalar(other)) // such as a time_point
        return irl_unknown("only the program can apply `%s` to a duration and this", token);
    if (!irl_equal(token, "*") && (own != 0 || !irl_among(token, "/ %")))
        return NULL;
    struct duration duration;
    struct irl_type *type;
    IRL_TRY(read_duration(host->viewer, &operands[own], &duration));
    IRL_TRY(common_type(host, &duration.count, other, &type));
    IRL_TRY(compute_in(host, type, token, &duration.count, other, ret));
    ret->type = class_for(host->viewer, type, &duration);
    return NULL;
}
