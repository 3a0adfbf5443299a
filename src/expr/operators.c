// C's operators, on values.
#include "internal.h"

enum { COMPARED_STRING_LIMIT = 1 << 16 };

static struct irl_type *promoted(const struct irl_value *value)
{
    struct irl_type *type = irl_type_real(value->type);
    if (type->kind == IRL_TYPE_FLOAT || type->size > sizeof(uint64_t))
        return type;
    return irl_type_integer(type->modules, IRL_MAX(type->size, sizeof(int)),
                            type->is_signed || type->size < sizeof(int));
}

static struct irl_type *common_type(const struct irl_value *left, const struct irl_value *right)
{
    struct irl_type *a = promoted(left), *b = promoted(right);
    if ((a->kind == IRL_TYPE_FLOAT) != (b->kind == IRL_TYPE_FLOAT))
        return a->kind == IRL_TYPE_FLOAT ? a : b;
    return a->size > b->size || (a->size == b->size && !a->is_signed) ? a : b;
}

static struct irl_error *bits_as(struct irl_stop *stop, const struct irl_value *value,
                                 struct irl_type *type, __uint128_t *ret)
{
    IRL_TRY(unusable(irl_value_bits(stop, value, ret)));
    struct irl_value converted = {
        .type = type,
        .place = {.bytes = (const uint8_t *)&(__uint128_t){*ret}, .size = sizeof *ret}};
    return unusable(irl_value_bits(stop, &converted, ret));
}

static bool is_comparison(enum irl_operator op)
{
    return op >= IRL_OP_EQ && op <= IRL_OP_GE;
}

static struct irl_value ordering(struct irl_stop *stop, enum irl_operator op, bool less, bool equal,
                                 bool greater)
{
    const bool results[] = {equal, !equal, less, less || equal, greater, greater || equal};
    return irl_value_bool(stop, results[op - IRL_OP_EQ]);
}

static struct irl_error *real_binary(struct irl_stop *stop, enum irl_operator op,
                                     const struct irl_value *left, const struct irl_value *right,
                                     struct irl_value *ret)
{
    long double a, b;
    IRL_TRY(unusable(irl_value_real(stop, left, &a)));
    IRL_TRY(unusable(irl_value_real(stop, right, &b)));
    if (is_comparison(op))
        *ret = ordering(stop, op, a < b, a == b, a > b);
    else if (op >= IRL_OP_ADD && op <= IRL_OP_DIV)
        *ret = irl_value_from_real(stop, common_type(left, right),
                                   op == IRL_OP_ADD   ? a + b
                                   : op == IRL_OP_SUB ? a - b
                                   : op == IRL_OP_MUL ? a * b
                                                      : a / b);
    else
        return irl_fail("this operator needs integers");
    return NULL;
}

static __uint128_t calculate(enum irl_operator op, __uint128_t a, __uint128_t b, bool is_signed)
{
    bool signed_division = is_signed && (op == IRL_OP_DIV || op == IRL_OP_MOD);
    if (signed_division && (__int128_t)b == -1)
        return op == IRL_OP_DIV ? -a : 0;
    switch (op) {
    case IRL_OP_BIT_OR:
        return a | b;
    case IRL_OP_BIT_XOR:
        return a ^ b;
    case IRL_OP_BIT_AND:
        return a & b;
    case IRL_OP_SHL:
        return a << IRL_MIN(b, 127);
    case IRL_OP_SHR:
        return is_signed ? (__uint128_t)((__int128_t)a >> IRL_MIN(b, 127)) : a >> IRL_MIN(b, 127);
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

static struct irl_error *integer_binary(struct irl_stop *stop, enum irl_operator op,
                                        const struct irl_value *left, const struct irl_value *right,
                                        struct irl_value *ret)
{
    struct irl_type *type =
        op == IRL_OP_SHL || op == IRL_OP_SHR ? promoted(left) : common_type(left, right);
    __uint128_t a, b;
    IRL_TRY(bits_as(stop, left, type, &a));
    IRL_TRY(bits_as(stop, right, type, &b));
    bool less = type->is_signed ? (__int128_t)a < (__int128_t)b : a < b;
    if ((op == IRL_OP_DIV || op == IRL_OP_MOD) && !b)
        return irl_fail("division by zero");
    *ret = is_comparison(op)
               ? ordering(stop, op, less, a == b, !less && a != b)
               : irl_value_from_bits(stop, type, calculate(op, a, b, type->is_signed));
    return NULL;
}

static struct irl_error *pointer_sum(struct irl_stop *stop, enum irl_operator op,
                                     const struct irl_value *pointer, const struct irl_value *other,
                                     struct irl_value *ret)
{
    struct irl_type *target = irl_type_strip(pointer->type)->target;
    int64_t size =
        irl_type_strip(target)->kind == IRL_TYPE_VOID ? 1 : (int64_t)irl_type_size(target);
    uint64_t address, amount;
    IRL_TRY(unusable(irl_value_word(stop, pointer, &address)));
    IRL_TRY(unusable(irl_value_word(stop, other, &amount)));
    if (size <= 0)
        return irl_fail("the size of %s is not known", irl_type_name(target));
    if (is_pointer(other) && op == IRL_OP_SUB)
        *ret = irl_value_int(stop, (int64_t)(address - amount) / size);
    else if (is_integer(other))
        *ret = irl_value_from_bits(stop, pointer->type,
                                   address + (op == IRL_OP_ADD ? amount : -amount) * size);
    else
        return irl_fail("only an integer can be added to a pointer");
    return NULL;
}

// Beside a text, a `char *` is its string and an enum is its enumerator's name.
static bool text_of(struct irl_stop *stop, struct irl_value *value)
{
    uint64_t address;
    const char *text = NULL;
    IRL_AUTO_BUF name = {0};
    if (irl_value_kind(value) == IRL_TYPE_ENUM && !irl_value_format(stop, value, false, &name))
        text = irl_arena_strdup(&stop->arena, name.data);
    else if (is_pointer(value) &&
             irl_type_strip(irl_type_strip(value->type)->target)->kind == IRL_TYPE_CHAR &&
             !irl_value_word(stop, value, &address))
        text = irl_read_string(stop, address, COMPARED_STRING_LIMIT);
    if (text)
        *value = irl_value_text(stop, text);
    return is_text(value);
}

static struct irl_error *text_binary(struct irl_stop *stop, enum irl_operator op,
                                     struct irl_value a, struct irl_value b, struct irl_value *ret)
{
    bool both = text_of(stop, &a) && text_of(stop, &b);
    if (!is_comparison(op) || (!both && op != IRL_OP_EQ && op != IRL_OP_NE))
        return irl_fail("a text can only be compared with another");
    int order =
        both ? memcmp(a.place.bytes, b.place.bytes, IRL_MIN(a.place.size, b.place.size)) : 1;
    order = order ? order : IRL_COMPARE(a.place.size, b.place.size);
    *ret = ordering(stop, op, order < 0, order == 0, order > 0);
    return NULL;
}

// Pointers to two bases of one object are equal, as they are in C++ after a conversion.
static struct irl_value to_whole(struct irl_stop *stop, const struct irl_value *pointer)
{
    const char *name;
    struct irl_value target = irl_value_target(stop, pointer),
                     whole = irl_value_whole(stop, &target, &name);
    return name ? irl_value_from_bits(stop, pointer->type, whole.place.address) : *pointer;
}

static bool points_to_class(const struct irl_value *value)
{
    return is_pointer(value) &&
           irl_type_strip(irl_type_strip(value->type)->target)->kind == IRL_TYPE_STRUCT;
}

static const char *const tokens[] = {"??", "||", "&&", "|",  "^", "&", "==", "!=", "<", "<=",
                                     ">",  ">=", "<<", ">>", "+", "-", "*",  "/",  "%"};

struct irl_error *irl_expr_binary(struct irl_expr_host *host, const char *token,
                                  const struct irl_value *left, const struct irl_value *right,
                                  struct irl_value *ret)
{
    for (enum irl_operator op = IRL_OP_BIT_OR; op < IRL_COUNT(tokens); op++)
        if (irl_equal(token, tokens[op]))
            return irl_apply_binary(host, op, left, right, ret);
    return irl_unknown("there is no operator %s", token);
}

struct irl_error *irl_apply_binary(struct irl_expr_host *host, enum irl_operator op,
                                   const struct irl_value *left, const struct irl_value *right,
                                   struct irl_value *ret)
{
    struct irl_stop *stop = host->stop;
    struct irl_value a, b,
        referents[] = {irl_value_referent(stop, left), irl_value_referent(stop, right)};
    ASK_VIEWS(host, tokens[op], left, right, NULL, ret);
    IRL_TRY(irl_as_operand(host, left, false, &a));
    IRL_TRY(irl_as_operand(host, right, false, &b));
    if (is_text(&a) || is_text(&b))
        return text_binary(stop, op, a, b, ret);
    bool equality = op == IRL_OP_EQ || op == IRL_OP_NE;
    if (equality && (is_pointer(&a) || is_pointer(&b))) {
        IRL_TRY(irl_as_operand(host, left, true, &a));
        IRL_TRY(irl_as_operand(host, right, true, &b));
    }
    if (equality && points_to_class(&a) && points_to_class(&b)) {
        a = to_whole(stop, &a);
        b = to_whole(stop, &b);
    }
    for (size_t i = 0; i < IRL_COUNT(referents) && !equality;
         i++) // `extent > 4` must not use a node's address
        if (irl_value_kind(&referents[i]) == IRL_TYPE_STRUCT && is_pointer(i ? &b : &a))
            return irl_unknown("this %s is not a number", irl_type_name(referents[i].type));
    if ((op == IRL_OP_ADD || op == IRL_OP_SUB) && is_pointer(&a))
        return pointer_sum(stop, op, &a, &b, ret);
    if (op == IRL_OP_ADD && is_pointer(&b))
        return pointer_sum(stop, op, &b, &a, ret);
    return (common_type(&a, &b)->kind == IRL_TYPE_FLOAT ? real_binary
                                                        : integer_binary)(stop, op, &a, &b, ret);
}

bool irl_expr_equal(struct irl_expr_host *host, const struct irl_value *a,
                    const struct irl_value *b)
{
    struct irl_value result = {0};
    return irl_succeeded(irl_apply_binary(host, IRL_OP_EQ, a, b, &result)) && result.place.bytes &&
           result.place.bytes[0];
}

static struct irl_error *address_of(struct irl_stop *stop, const struct irl_value *value,
                                    struct irl_value *ret)
{
    struct irl_value object = irl_value_referent(stop, value);
    IRL_TRY(unusable(object.place.trouble));
    if (!irl_value_in_memory(&object) || object.bit_size)
        return irl_fail("this value is not in memory, so it has no address");
    *ret = irl_value_from_bits(stop, irl_type_pointer_to(object.type), object.place.address);
    return NULL;
}

struct irl_error *irl_apply_unary(struct irl_expr_host *host, char sign,
                                  const struct irl_value *value, struct irl_value *ret)
{
    struct irl_stop *stop = host->stop;
    struct irl_value operand,
        unit = irl_value_from_bits(stop, irl_type_builtin(stop->modules, IRL_I32),
                                   sign == '+' ? 0 : -1);
    bool truth = false;
    ASK_VIEWS(host, ((char[]){sign, 0}), value, NULL, NULL, ret);
    switch (sign) {
    case '&':
        return address_of(stop, value, ret);
    case '!':
        IRL_TRY(irl_expr_truth(host, value, &truth));
        *ret = irl_value_bool(stop, !truth);
        return NULL;
    case '*':
        if (host->ops->target && host->ops->target(host, value, ret))
            return NULL;
        IRL_TRY(irl_as_operand(host, value, true, &operand));
        if (!is_pointer(&operand))
            return irl_unknown("a value of type %s is not a pointer", irl_type_name(value->type));
        *ret = irl_value_target(stop, &operand);
        return NULL;
    default: // unlike a difference, a product turns the sign of a zero
        return irl_apply_binary(host,
                                sign == '~'   ? IRL_OP_BIT_XOR
                                : sign == '-' ? IRL_OP_MUL
                                              : IRL_OP_ADD,
                                &unit, value, ret);
    }
}
