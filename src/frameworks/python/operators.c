// Python's operators on the built-in types.
#include "syntax.h"

#include <math.h>

enum { STRING_LIMIT = 1 << 24, DEPTH_LIMIT = 200, INT_BITS = 120 };

struct irl_py_value irl_py_plain(const struct irl_py *py, const struct irl_py_value *value)
{
    if (value->kind != PY_KIND_FOREIGN)
        return *value;
    struct irl_expr_host *host = irl_viewer_host(py->viewer, NULL);
    struct irl_value operand = host->ops->operand(host, value->foreign, false);
    enum irl_type_kind kind = irl_value_kind(&operand);
    __uint128_t bits;
    long double real;
    if (irl_full_text(&operand))
        return irl_py_str(py, irl_full_text(&operand), operand.place.size);
    if (kind == IRL_TYPE_FLOAT && !irl_value_real(py->stop, &operand, &real))
        return irl_py_float((double)real);
    if ((!irl_kind_is_number(kind) && kind != IRL_TYPE_POINTER) ||
        irl_value_bits(py->stop, &operand, &bits))
        return *value;
    if (kind == IRL_TYPE_POINTER)
        return bits ? *value : (struct irl_py_value){PY_KIND_NONE};
    return kind == IRL_TYPE_BOOL ? irl_py_bool(bits) : irl_py_int((__int128)bits);
}

struct irl_error *irl_py_check_not_overridden(const struct irl_py *py,
                                              const struct irl_py_value *value, const char *name)
{
    uint64_t type = value->object ? irl_py_type_of(py, value->object) : 0;
    if (!type || !irl_py_is_heap_type(py, type) ||
        !irl_py_is(py, irl_py_class_attribute(py, type, name), PY_FUNCTION))
        return NULL;
    return irl_fail("that needs %s.%s(), and irlens runs no Python code",
                    irl_py_type_name(py, type), name);
}

static struct irl_error *unsupported(const struct irl_py *py, const char *token,
                                     const struct irl_py_value *left,
                                     const struct irl_py_value *right)
{
    if (left->kind == PY_KIND_FOREIGN && left->foreign->place.trouble)
        return irl_fail("the value is %s", left->foreign->place.trouble);
    return irl_fail("irlens cannot apply `%s` to %s%s%s", token, irl_py_value_type_name(py, left),
                    right ? " and " : "", right ? irl_py_value_type_name(py, right) : "");
}

// Whether its type has @p method from C, and has not just inherited it from `object`.
static bool has_c_method(const struct irl_py *py, const struct irl_py_value *value,
                         const char *method)
{
    return irl_py_class_attribute(py, irl_py_value_type(py, value), method) != 0;
}

struct irl_error *irl_py_truth(const struct irl_py *py, const struct irl_py_value *given, bool *ret)
{
    struct irl_py_value value = irl_py_plain(py, given);
    if (value.kind == PY_KIND_FOREIGN)
        return irl_expr_truth(irl_viewer_host(py->viewer, NULL), value.foreign, ret);
    IRL_TRY(irl_py_check_not_overridden(py, &value, "__bool__"));
    IRL_TRY(irl_py_check_not_overridden(py, &value, "__len__"));
    if (value.kind == PY_KIND_ARRAY ||
        (value.kind == PY_KIND_OBJECT && !irl_py_extends(py, value.object, PY_INT) &&
         (irl_py_is(py, value.object, PY_RANGE) || irl_py_extends(py, value.object, PY_COMPLEX) ||
          has_c_method(py, &value, "__bool__") || has_c_method(py, &value, "__len__"))))
        return unsupported(py, "bool", &value, NULL);
    if (value.kind == PY_KIND_FLOAT)
        *ret = value.real != 0;
    else if (irl_py_is_number(&value))
        *ret = value.integer != 0;
    else
        *ret = value.kind == PY_KIND_OBJECT || value.count;
    return NULL;
}

// ---- Arithmetic ----

static double real_of(const struct irl_py_value *number)
{
    return number->kind == PY_KIND_FLOAT ? number->real : (double)number->integer;
}

static bool fits(__int128 integer, int bits)
{
    return integer >> bits == 0 || integer >> bits == -1;
}

static struct irl_error *too_large(void)
{
    return irl_fail("irlens works only with ints of up to %d bits", INT_BITS);
}

static struct irl_error *multiply(__int128 left, __int128 right, __int128 *ret)
{
    if (fabsl((long double)left * (long double)right) >= ldexpl(1, INT_BITS))
        return too_large();
    *ret = left * right;
    return NULL;
}

static struct irl_error *shift(char direction, __int128 left, __int128 right, __int128 *ret)
{
    if (right < 0)
        return irl_fail("negative shift count");
    __int128 places = IRL_MIN(right, INT_BITS + 1);
    *ret = left >> places;
    return direction == '>' ? NULL : multiply(left, (__int128)1 << places, ret);
}

static struct irl_error *power(__int128 base, __int128 exponent, __int128 *ret)
{
    for (*ret = 1; exponent; exponent >>= 1) {
        if (exponent & 1)
            IRL_TRY(multiply(*ret, base, ret));
        if (exponent > 1)
            IRL_TRY(multiply(base, base, &base));
    }
    return NULL;
}

static struct irl_error *apply_to_ints(const char *token, __int128 left, __int128 right,
                                       __int128 *ret)
{
    switch (token[0]) {
    case '+':
    case '-':
        *ret = token[0] == '+' ? left + right : left - right;
        return fits(*ret, INT_BITS) ? NULL : too_large();
    case '*':
        return (token[1] ? power : multiply)(left, right, ret);
    case '<':
    case '>':
        return shift(token[0], left, right, ret);
    case '&':
        *ret = left & right;
        return NULL;
    case '|':
        *ret = left | right;
        return NULL;
    case '^':
        *ret = left ^ right;
        return NULL;
    default: { // Python's division rounds down, where C's rounds towards zero
        __int128 quotient = left / right - (left % right && (left < 0) != (right < 0));
        *ret = token[0] == '%' ? left - quotient * right : quotient;
        return NULL;
    }
    }
}

static double apply_to_reals(const char *token, double left, double right)
{
    if (irl_equal(token, "**"))
        return pow(left, right);
    if (irl_among(token, "// %")) {
        double rest = fmod(left, right), quotient = round((left - rest) / right);
        bool wraps = rest != 0 && (rest < 0) != (right < 0);
        if (token[0] == '/')
            return quotient - wraps;
        return wraps ? rest + right : copysign(rest, right);
    }
    if (token[0] == '+' || token[0] == '-')
        return token[0] == '+' ? left + right : left - right;
    return token[0] == '*' ? left * right : left / right;
}

static struct irl_error *needs_numpy(void)
{
    return irl_fail(
        "numpy's numbers wrap and round by their dtype, which irlens does not work out; "
        "int() gives one of Python's");
}

static struct irl_error *apply_to_numbers(const struct irl_py *py, const char *token,
                                          const struct irl_py_value *left,
                                          const struct irl_py_value *right,
                                          struct irl_py_value *ret)
{
    if (left->numpy_size || right->numpy_size)
        return needs_numpy();
    bool is_power = irl_equal(token, "**"), is_bitwise = strchr("&|^<>", token[0]);
    if ((strchr("/%", token[0]) && real_of(right) == 0) ||
        (is_power && real_of(left) == 0 && real_of(right) < 0))
        return irl_fail("division by zero");
    if (left->kind != PY_KIND_FLOAT && right->kind != PY_KIND_FLOAT && !irl_equal(token, "/") &&
        !(is_power && right->integer < 0)) {
        bool stays_bool =
            strchr("&|^", token[0]) && left->kind == PY_KIND_BOOL && right->kind == PY_KIND_BOOL;
        *ret = (struct irl_py_value){stays_bool ? PY_KIND_BOOL : PY_KIND_INT};
        return apply_to_ints(token, left->integer, right->integer, &ret->integer);
    }
    *ret = irl_py_float(is_bitwise ? 0 : apply_to_reals(token, real_of(left), real_of(right)));
    bool is_complex = is_power && real_of(left) < 0 && isnan(ret->real);
    return is_bitwise || is_complex ? unsupported(py, token, left, right) : NULL;
}

static struct irl_error *whole_string(const struct irl_py *py, const struct irl_py_value *string,
                                      struct irl_py_chars *ret)
{
    *ret = irl_py_chars_of(py, string, STRING_LIMIT);
    return ret->count == ret->total ? NULL : irl_fail("the string is too long, or cannot be read");
}

static struct irl_error *join_strings(const struct irl_py *py, const struct irl_py_value *left,
                                      const struct irl_py_value *right, struct irl_py_value *ret)
{
    struct irl_py_chars parts[2];
    IRL_TRY(whole_string(py, left, &parts[0]));
    IRL_TRY(whole_string(py, right, &parts[1]));
    IRL_VEC(uint32_t) chars = {0};
    for (size_t part = 0; part < 2; part++)
        for (size_t i = 0; i < parts[part].count; i++)
            IRL_PUSH(&py->stop->arena, &chars, parts[part].at[i]);
    *ret = (struct irl_py_value){left->kind, .count = chars.count, .chars = chars.at};
    return NULL;
}

struct irl_error *irl_py_binary(const struct irl_py *py, const char *token,
                                const struct irl_py_value *left, const struct irl_py_value *right,
                                struct irl_py_value *ret)
{
    static const char *const methods[][2] = {
        {"+", "add"}, {"-", "sub"}, {"*", "mul"}, {"/", "truediv"}, {"//", "floordiv"},
        {"%", "mod"}, {"&", "and"}, {"|", "or"},  {"^", "xor"},     {"**", "pow"}};
    struct irl_py_value a = irl_py_plain(py, left), b = irl_py_plain(py, right);
    for (size_t i = 0; i < IRL_COUNT(methods); i++)
        if (irl_equal(token, methods[i][0])) {
            struct irl_arena *arena = &py->stop->arena;
            IRL_TRY(
                irl_py_check_not_overridden(py, &a, IRL_JOIN(arena, "__", methods[i][1], "__")));
            IRL_TRY(
                irl_py_check_not_overridden(py, &b, IRL_JOIN(arena, "__r", methods[i][1], "__")));
        }
    if (irl_py_is_number(&a) && irl_py_is_number(&b))
        return apply_to_numbers(py, token, &a, &b, ret);
    if (irl_equal(token, "+") && irl_py_is_string(&a) && a.kind == b.kind)
        return join_strings(py, &a, &b, ret);
    return unsupported(py, token, &a, &b);
}

struct irl_error *irl_py_unary(const struct irl_py *py, const char *token,
                               const struct irl_py_value *operand, struct irl_py_value *ret)
{
    struct irl_py_value value = irl_py_plain(py, operand);
    bool truth = false;
    if (irl_equal(token, "not")) {
        IRL_TRY(irl_py_truth(py, &value, &truth));
        *ret = irl_py_bool(!truth);
    } else if (value.numpy_size) {
        return needs_numpy();
    } else if (value.kind == PY_KIND_FLOAT && !irl_equal(token, "~")) {
        *ret = irl_py_float(irl_equal(token, "-") ? -value.real : value.real);
    } else if (value.kind == PY_KIND_INT || value.kind == PY_KIND_BOOL) {
        *ret = irl_py_int(irl_equal(token, "+") ? value.integer
                                                : -value.integer - (irl_equal(token, "~")));
    } else {
        return unsupported(py, token, &value, NULL);
    }
    return NULL;
}

// ---- Comparisons ----

enum order { LESS = -1, EQUAL, GREATER, DIFFERENT }; // the last: neither, as with a NaN

struct comparison {
    const struct irl_py *py;
    const char *token;
    int depth;
};

static struct irl_error *order_of(struct comparison *comparison, const struct irl_py_value *left,
                                  const struct irl_py_value *right, enum order *ret);

static bool asks_for_order(const struct comparison *comparison)
{
    return irl_among(comparison->token, "< <= > >=");
}

static enum order order_of_numbers(const struct irl_py_value *left,
                                   const struct irl_py_value *right)
{
    if (left->kind != PY_KIND_FLOAT && right->kind != PY_KIND_FLOAT)
        return IRL_COMPARE(left->integer, right->integer);
    irl_quad a = left->kind == PY_KIND_FLOAT ? left->real : (irl_quad)left->integer;
    irl_quad b = right->kind == PY_KIND_FLOAT ? right->real : (irl_quad)right->integer;
    return isnan((double)a) || isnan((double)b) ? DIFFERENT : IRL_COMPARE(a, b);
}

// Versions of numpy differ on which of a narrow float and another number they convert.
static bool depends_on_rounding(const struct irl_py_value *narrow, const struct irl_py_value *other)
{
    if (narrow->kind != PY_KIND_FLOAT || !narrow->numpy_size ||
        (other->kind == PY_KIND_FLOAT && other->numpy_size == narrow->numpy_size))
        return false;
    double precision = narrow->numpy_size == sizeof(float) ? 0x1p-22 : 0x1p-6;
    double distance = fabs(narrow->real - real_of(other));
    bool is_exact =
        narrow->real == (float)narrow->real && narrow->real * 8 == floor(narrow->real * 8);
    return distance <= precision * fabs(narrow->real) && (distance != 0 || !is_exact);
}

static struct irl_error *order_of_strings(const struct irl_py *py, const struct irl_py_value *left,
                                          const struct irl_py_value *right, enum order *ret)
{
    size_t shared = IRL_MIN(left->count, right->count);
    struct irl_py_chars a = irl_py_chars_of(py, left, IRL_MIN(shared, STRING_LIMIT));
    struct irl_py_chars b = irl_py_chars_of(py, right, IRL_MIN(shared, STRING_LIMIT));
    if (a.count < shared || b.count < shared)
        return irl_fail("the string is too long, or cannot be read");
    *ret = EQUAL;
    for (size_t i = 0; i < shared && *ret == EQUAL; i++)
        *ret = IRL_COMPARE(a.at[i], b.at[i]);
    if (*ret == EQUAL)
        *ret = IRL_COMPARE(left->count, right->count);
    return NULL;
}

// Inside a container, an object equals itself with no more asked.
static struct irl_error *order_of_items(struct comparison *comparison,
                                        const struct irl_py_value *left,
                                        const struct irl_py_value *right, enum order *ret)
{
    *ret = EQUAL;
    if (left->object && left->object == right->object)
        return NULL;
    if (++comparison->depth > DEPTH_LIMIT || irl_interrupted())
        return irl_fail("the comparison goes too deep");
    struct irl_error *error = order_of(comparison, left, right, ret);
    comparison->depth--;
    return error;
}

static struct irl_error *order_of_sequences(struct comparison *comparison,
                                            const struct irl_py_value *left,
                                            const struct irl_py_value *right, enum order *ret)
{
    struct irl_py_cursor lefts = {*left}, rights = {*right};
    *ret = EQUAL;
    for (uint64_t i = 0; i < IRL_MIN(left->count, right->count) && *ret == EQUAL; i++) {
        struct irl_py_value a = irl_py_item(comparison->py, &lefts, i, NULL);
        struct irl_py_value b = irl_py_item(comparison->py, &rights, i, NULL);
        IRL_TRY(order_of_items(comparison, &a, &b, ret));
    }
    if (*ret == EQUAL)
        *ret = IRL_COMPARE(left->count, right->count);
    return NULL;
}

// Whether two objects are equal is plain only if neither's class has a comparison of its own.
static bool is_opaque(const struct irl_py *py, const struct irl_py_value *value)
{
    if (value->kind != PY_KIND_OBJECT)
        return value->kind == PY_KIND_ARRAY ||
               (value->kind == PY_KIND_FOREIGN && value->foreign->place.trouble);
    uint64_t own = irl_py_word(py, irl_py_value_type(py, value) + PY_TYPE_COMPARE);
    return own && own != irl_py_word(py, py->cpython->types[PY_OBJECT] + PY_TYPE_COMPARE);
}

static struct irl_error *order_of(struct comparison *comparison, const struct irl_py_value *left,
                                  const struct irl_py_value *right, enum order *ret)
{
    const struct irl_py *py = comparison->py;
    struct irl_py_value a = irl_py_plain(py, left), b = irl_py_plain(py, right);
    const char *method = asks_for_order(comparison) ? "__lt__" : "__eq__";
    if (a.kind != PY_KIND_FOREIGN && b.kind != PY_KIND_FOREIGN) {
        IRL_TRY(irl_py_check_not_overridden(py, &a, method));
        IRL_TRY(irl_py_check_not_overridden(py, &b, method));
    }
    if (irl_py_is_number(&a) && irl_py_is_number(&b)) {
        *ret = order_of_numbers(&a, &b);
        return depends_on_rounding(&a, &b) || depends_on_rounding(&b, &a) ? needs_numpy() : NULL;
    }
    if (a.kind == b.kind && irl_py_is_string(&a))
        return order_of_strings(py, &a, &b, ret);
    if (a.kind == b.kind && a.kind >= PY_KIND_TUPLE && a.kind <= PY_KIND_DEQUE)
        return order_of_sequences(comparison, &a, &b, ret);
    bool is_unordered = a.kind == b.kind && (a.kind == PY_KIND_SET || a.kind == PY_KIND_DICT);
    bool is_mixed = (a.kind == PY_KIND_FOREIGN) != (b.kind == PY_KIND_FOREIGN) &&
                    a.kind != PY_KIND_NONE && b.kind != PY_KIND_NONE;
    if (asks_for_order(comparison) || is_opaque(py, &a) || is_opaque(py, &b) || is_mixed ||
        (is_unordered && a.count && b.count && a.object != b.object))
        return unsupported(py, comparison->token, &a, &b);
    bool is_equal = a.kind == b.kind && (a.kind == PY_KIND_NONE || a.object == b.object);
    if (is_unordered)
        is_equal = a.count == b.count;
    if (a.kind == PY_KIND_FOREIGN && b.kind == PY_KIND_FOREIGN)
        is_equal = irl_expr_equal(irl_viewer_host(py->viewer, NULL), a.foreign, b.foreign);
    *ret = is_equal ? EQUAL : DIFFERENT;
    return NULL;
}

struct irl_error *irl_py_find(const struct irl_py *py, const struct irl_py_value *container,
                              const struct irl_py_value *key, int64_t *ret)
{
    struct irl_py_cursor cursor = {*container};
    struct comparison comparison = {py, "=="};
    struct irl_error *doubt = NULL; // counts only if nothing is surely equal
    for (*ret = 0; (uint64_t)*ret < container->count; ++*ret) {
        if (irl_interrupted() || irl_stop_is_full(py->stop)) {
            irl_error_destroy(doubt);
            return irl_fail("the search gave up after %" PRId64 " items", *ret);
        }
        struct irl_py_value own_key, item = irl_py_item(py, &cursor, *ret, &own_key);
        enum order order = DIFFERENT;
        struct irl_error *error = order_of_items(
            &comparison, container->kind == PY_KIND_DICT ? &own_key : &item, key, &order);
        if (error) {
            irl_error_destroy(doubt);
            doubt = error;
        } else if (order == EQUAL) {
            irl_error_destroy(doubt);
            return NULL;
        }
    }
    *ret = -1;
    return doubt;
}

static struct irl_error *contains(const struct irl_py *py, const struct irl_py_value *whole,
                                  const struct irl_py_value *part, bool *ret)
{
    IRL_TRY(irl_py_check_not_overridden(py, whole, "__contains__"));
    if (irl_py_is_string(whole) && whole->kind == part->kind) {
        struct irl_py_chars text, sought;
        IRL_TRY(whole_string(py, whole, &text));
        IRL_TRY(whole_string(py, part, &sought));
        *ret = !sought.count;
        for (size_t i = 0; !*ret && i + sought.count <= text.count; i++)
            *ret = memcmp(text.at + i, sought.at, sought.count * sizeof *text.at) == 0;
        return NULL;
    }
    if (!irl_py_is_container(whole) || whole->kind == PY_KIND_ARRAY)
        return unsupported(py, "in", part, whole);
    int64_t position;
    IRL_TRY(irl_py_find(py, whole, part, &position));
    *ret = position >= 0;
    return NULL;
}

static bool is_same(const struct irl_py *py, const struct irl_py_value *left,
                    const struct irl_py_value *right)
{
    if (left->object && right->object)
        return left->object == right->object;
    if (left->kind == PY_KIND_FOREIGN && right->kind == PY_KIND_FOREIGN) {
        uint64_t identity = irl_identity(py->viewer, left->foreign);
        return identity && identity == irl_identity(py->viewer, right->foreign);
    }
    struct irl_py_value a = irl_py_plain(py, left), b = irl_py_plain(py, right);
    if (a.kind != b.kind || a.numpy_size || b.numpy_size ||
        irl_py_value_type(py, &a) != irl_py_value_type(py, &b))
        return false;
    return a.kind == PY_KIND_NONE ||
           ((a.kind == PY_KIND_BOOL || a.kind == PY_KIND_INT) && a.integer == b.integer);
}

struct irl_error *irl_py_compare(const struct irl_py *py, const char *token,
                                 const struct irl_py_value *left, const struct irl_py_value *right,
                                 bool *ret)
{
    if (irl_starts_with(token, "is")) {
        *ret = is_same(py, left, right) == irl_equal(token, "is");
        return NULL;
    }
    if (irl_ends_with(token, "in")) {
        struct irl_py_value part = irl_py_plain(py, left), whole = irl_py_plain(py, right);
        IRL_TRY(contains(py, &whole, &part, ret));
        *ret = *ret == irl_equal(token, "in");
        return NULL;
    }
    enum order order = DIFFERENT;
    IRL_TRY(order_of(&(struct comparison){py, token}, left, right, &order));
    if (token[0] == '!')
        *ret = order != EQUAL;
    else
        *ret = (order == EQUAL && token[1] == '=') || (order == LESS && token[0] == '<') ||
               (order == GREATER && token[0] == '>');
    return NULL;
}
