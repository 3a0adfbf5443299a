// The promotions, the usual arithmetic conversions, and the built-in operators on numbers.
#include "internal.h"

enum { INT_BITS = 32, WIDEST_SHIFT = 127 };

bool irl_is_scoped_enum(struct irl_type *type)
{
    type = irl_type_real(type);
    return type->kind == IRL_TYPE_ENUM && type->module &&
           irl_die_flag(&type->die, DW_AT_enum_class);
}

// An enum that states no type takes the first that holds all its enumerators.
static enum irl_builtin type_for_enumerators(struct irl_type *type)
{
    size_t count;
    const struct irl_enumerator *all = irl_type_enumerators(type, &count);
    uint64_t greatest = 0;
    if (type->is_signed)
        return type->size > sizeof(int32_t) ? IRL_I64 : IRL_I32;
    for (size_t i = 0; i < count; i++)
        greatest = IRL_MAX(greatest, all[i].value);
    if (greatest <= UINT32_MAX)
        return greatest <= INT32_MAX ? IRL_I32 : IRL_U32;
    return greatest <= INT64_MAX ? IRL_I64 : IRL_U64;
}

static bool is_from_c(struct irl_type *type)
{
    Dwarf_Die unit;
    if (!type->module || !dwarf_diecu(&type->die, &unit, NULL, NULL))
        return false;
    int language = dwarf_srclang(&unit);
    return language == DW_LANG_C89 || language == DW_LANG_C99 || language == DW_LANG_C11;
}

static enum irl_answer is_fixed(struct irl_type *type)
{
    return is_from_c(type) ? IRL_NO : irl_enum_is_fixed(type);
}

static enum irl_builtin promoted_integer(struct irl_type *type, unsigned bits)
{
    if (bits <= INT_BITS)
        return bits < INT_BITS || type->is_signed ? IRL_I32 : IRL_U32;
    enum irl_builtin which = irl_type_fundamental(type);
    return which == IRL_BUILTIN_COUNT ? IRL_U64 : which;
}

// Worked out once, since an enum may have thousands of enumerators.
static enum irl_builtin promoted_enum(struct irl_type *type)
{
    struct irl_modules *modules = type->modules;
    uint64_t key = irl_lookup_key(type, "promoted");
    struct irl_type *known = irl_table_get(&modules->lookups, key);
    if (known)
        return known - modules->builtins;
    enum irl_builtin which;
    if (type->size < sizeof(int32_t))
        which = IRL_I32;
    else if (is_fixed(type) == IRL_YES)
        which = promoted_integer(irl_type_strip(type->target), type->size * 8);
    else
        which = type_for_enumerators(type);
    irl_table_put(&modules->lookups, key, irl_type_builtin(modules, which));
    return which;
}

static enum irl_builtin promoted(const struct irl_value *value)
{
    struct irl_type *type = irl_type_real(value->type);
    if (type->kind == IRL_TYPE_ENUM)
        return promoted_enum(type);
    if (type->kind == IRL_TYPE_FLOAT)
        return irl_type_fundamental(type);
    return promoted_integer(type, value->bit_size ? value->bit_size : type->size * 8);
}

struct irl_type *irl_promoted_type(const struct irl_value *value)
{
    return irl_type_builtin(value->type->modules, promoted(value));
}

struct irl_type *irl_common_type(const struct irl_value *a, const struct irl_value *b)
{
    // By rank, with each signed type before its unsigned one.
    static const enum irl_builtin order[] = {
        IRL_I32,  IRL_U32,  IRL_I64, IRL_U64, IRL_LONG_LONG, IRL_UNSIGNED_LONG_LONG, IRL_I128,
        IRL_U128, IRL_BF16, IRL_F16, IRL_F32, IRL_F64,       IRL_LONG_DOUBLE,        IRL_F128};
    enum irl_builtin of_a = promoted(a), of_b = promoted(b), higher = IRL_I32;
    for (size_t i = 0; i < IRL_COUNT(order); i++)
        if (order[i] == of_a || order[i] == of_b)
            higher = order[i];
    // It outranks `unsigned long`, but cannot hold its values.
    if (higher == IRL_LONG_LONG && (of_a == IRL_U64 || of_b == IRL_U64))
        higher = IRL_UNSIGNED_LONG_LONG;
    return irl_type_builtin(a->type->modules, higher);
}

// An integer of more bits than a quad has would be rounded twice on its way through one.
static irl_quad round_integer(__uint128_t bits, bool is_signed, enum irl_builtin to)
{
    bool negative = is_signed && (__int128_t)bits < 0;
    __uint128_t size = negative ? -bits : bits;
    enum { SPARE_BITS = 16 };
    // Of the lowest bits only one "sticky bit" is kept, which says whether any was set.
    if (to != IRL_F128 && size >> (128 - SPARE_BITS) && size % (1U << SPARE_BITS))
        size = (size >> SPARE_BITS | 1) << SPARE_BITS;
    return negative ? -(irl_quad)size : (irl_quad)size;
}

struct irl_error *irl_convert_scalar(struct irl_stop *stop, const struct irl_value *value,
                                     struct irl_type *type, struct irl_value *ret)
{
    struct irl_type *from = irl_type_real(value->type), *to = irl_type_real(type);
    __uint128_t bits;
    irl_quad real = 0;
    IRL_TRY(unusable(irl_value_bits(stop, value, &bits)));
    if (irl_type_fundamental(from) == IRL_NULLPTR) // its bytes are padding
        bits = 0;
    if (from->kind == IRL_TYPE_FLOAT)
        irl_value_quad(stop, value, &real);
    else if (to->kind == IRL_TYPE_FLOAT)
        real = round_integer(bits, from->is_signed, irl_type_fundamental(to));
    if (to->kind == IRL_TYPE_FLOAT) {
        *ret = irl_value_from_real(stop, type, real);
        return NULL;
    }
    bool to_bool = to->kind == IRL_TYPE_BOOL ||
                   (to->kind == IRL_TYPE_ENUM && irl_type_strip(to->target)->kind == IRL_TYPE_BOOL);
    if (to_bool)
        bits = from->kind == IRL_TYPE_FLOAT ? real != 0 : bits != 0;
    else if (from->kind == IRL_TYPE_FLOAT && !(real >= -0x1p127 && real < 0x1p128))
        bits = 0; // C++ gives no meaning to a number that is out of range
    else if (from->kind == IRL_TYPE_FLOAT)
        bits = real < 0 ? (__uint128_t)(__int128_t)real : (__uint128_t)real;
    *ret = irl_value_from_bits(stop, type, bits);
    return NULL;
}

struct irl_value irl_ordering(struct irl_stop *stop, enum irl_operator op, bool less, bool equal,
                              bool greater)
{
    const bool results[] = {equal, !equal, less, less || equal, greater, greater || equal};
    return irl_value_bool(stop, results[op - IRL_OP_EQ]);
}

// A macro, since it is needed in two floating types.
#define DEFINE_CALCULATE(name, type)                                                               \
    static type name(enum irl_operator op, type a, type b)                                         \
    {                                                                                              \
        switch (op) {                                                                              \
        case IRL_OP_ADD:                                                                           \
            return a + b;                                                                          \
        case IRL_OP_SUB:                                                                           \
            return a - b;                                                                          \
        case IRL_OP_MUL:                                                                           \
            return a * b;                                                                          \
        default:                                                                                   \
            return a / b;                                                                          \
        }                                                                                          \
    }

DEFINE_CALCULATE(calculate_long_double, long double)
DEFINE_CALCULATE(calculate_quad, irl_quad)

// A quad has over twice the bits of a double, so rounding its result again gives what the narrower
// operation would. That does not hold for a long double.
static struct irl_error *on_reals(struct irl_stop *stop, enum irl_operator op,
                                  const struct irl_value operands[static 2], struct irl_value *ret)
{
    struct irl_type *type = operands[0].type;
    irl_quad a, b;
    irl_value_quad(stop, &operands[0], &a);
    irl_value_quad(stop, &operands[1], &b);
    if (is_comparison(op))
        *ret = irl_ordering(stop, op, a < b, a == b, a > b);
    else if (op < IRL_OP_ADD || op > IRL_OP_DIV)
        return irl_fail("this operator needs integers");
    else if (irl_type_fundamental(type) == IRL_LONG_DOUBLE)
        *ret = irl_value_from_real(stop, type,
                                   calculate_long_double(op, (long double)a, (long double)b));
    else
        *ret = irl_value_from_real(stop, type, calculate_quad(op, a, b));
    return NULL;
}

static __uint128_t calculate(enum irl_operator op, __uint128_t a, __uint128_t b, bool is_signed)
{
    bool signed_division = is_signed && (op == IRL_OP_DIV || op == IRL_OP_MOD);
    if (signed_division && (__int128_t)b == -1) // the lowest number divided by that would trap
        return op == IRL_OP_DIV ? -a : 0;
    unsigned shift = IRL_MIN(b, WIDEST_SHIFT);
    switch (op) {
    case IRL_OP_BIT_OR:
        return a | b;
    case IRL_OP_BIT_XOR:
        return a ^ b;
    case IRL_OP_BIT_AND:
        return a & b;
    case IRL_OP_SHL:
        return a << shift;
    case IRL_OP_SHR:
        return is_signed ? (__uint128_t)((__int128_t)a >> shift) : a >> shift;
    case IRL_OP_ADD:
        return a + b;
    case IRL_OP_SUB:
        return a - b;
    case IRL_OP_MUL:
        return a * b;
    case IRL_OP_DIV:
        return is_signed ? (__uint128_t)((__int128_t)a / (__int128_t)b) : a / b;
    default:
        return is_signed ? (__uint128_t)((__int128_t)a % (__int128_t)b) : a % b;
    }
}

static struct irl_error *on_integers(struct irl_expr_host *host, enum irl_operator op,
                                     const struct irl_value operands[static 2],
                                     struct irl_value *ret)
{
    struct irl_stop *stop = host->stop;
    struct irl_type *type = operands[0].type;
    __uint128_t a, b;
    irl_value_bits(stop, &operands[0], &a);
    irl_value_bits(stop, &operands[1], &b);
    if ((op == IRL_OP_DIV || op == IRL_OP_MOD) && !b) {
        *ret = operands[0];
        return host->unevaluated ? NULL : irl_fail("division by zero");
    }
    bool less = type->is_signed ? (__int128_t)a < (__int128_t)b : a < b;
    if (is_comparison(op))
        *ret = irl_ordering(stop, op, less, a == b, !less && a != b);
    else
        *ret = irl_value_from_bits(stop, type, calculate(op, a, b, type->is_signed));
    return NULL;
}

static bool is_negative(struct irl_stop *stop, const struct irl_value *value)
{
    __uint128_t bits;
    return value->type->is_signed && !irl_value_bits(stop, value, &bits) && (__int128_t)bits < 0;
}

// `enum E {A}` counts as an int, and `enum E : unsigned {A}` does not. Their debug info is the
// same, so without the source a result that depends on it cannot be given.
static struct irl_error *check_sign(struct irl_expr_host *host, const struct irl_value *operand,
                                    struct irl_type *common)
{
    struct irl_type *type = irl_type_real(operand->type);
    if (host->in_view || host->unevaluated || type->kind != IRL_TYPE_ENUM || type->is_signed ||
        type->size != common->size || is_fixed(type) != IRL_CANNOT_TELL)
        return NULL;
    return irl_fail("without its source it is not known whether %s is signed here: cast it",
                    irl_type_name(type));
}

struct irl_error *irl_arithmetic(struct irl_expr_host *host, enum irl_operator op,
                                 const struct irl_value *left, const struct irl_value *right,
                                 struct irl_value *ret)
{
    struct irl_stop *stop = host->stop;
    bool is_shift = op == IRL_OP_SHL || op == IRL_OP_SHR;
    struct irl_type *type = is_shift ? irl_promoted_type(left) : irl_common_type(left, right);
    if (is_shift && !is_integer(right))
        return irl_fail("this operator needs integers");
    struct irl_value operands[2];
    IRL_TRY(irl_convert_scalar(stop, left, type, &operands[0]));
    IRL_TRY(
        irl_convert_scalar(stop, right, is_shift ? irl_promoted_type(right) : type, &operands[1]));
    if (type->kind == IRL_TYPE_FLOAT)
        return on_reals(stop, op, operands, ret);
    struct irl_value result;
    IRL_TRY(on_integers(host, op, operands, &result));
    bool ignores_sign = op == IRL_OP_BIT_AND || op == IRL_OP_EQ || op == IRL_OP_NE;
    if (is_negative(stop, &result) ||
        (!ignores_sign && (is_negative(stop, &operands[0]) || is_negative(stop, &operands[1])))) {
        IRL_TRY(check_sign(host, left, type));
        IRL_TRY(check_sign(host, right, type));
    }
    *ret = result;
    return NULL;
}

struct irl_error *irl_unary_arithmetic(struct irl_expr_host *host, char sign,
                                       const struct irl_value *value, struct irl_value *ret)
{
    struct irl_stop *stop = host->stop;
    if (sign == '+')
        return irl_convert_scalar(stop, value, irl_promoted_type(value), ret);
    irl_quad real;
    if (sign == '-' && !is_integer(value)) {
        IRL_TRY(unusable(irl_value_quad(stop, value, &real)));
        *ret = irl_value_from_real(stop, irl_promoted_type(value), -real);
        return NULL;
    }
    // ~x is x ^ -1, and -x is x * -1.
    struct irl_value minus_one = irl_value_from_bits(stop, builtin(host, IRL_I32), -1);
    return irl_arithmetic(host, sign == '~' ? IRL_OP_BIT_XOR : IRL_OP_MUL, value, &minus_one, ret);
}
