// Walking the syntax tree.
#include "internal.h"

struct irl_error *irl_evaluate_operand(struct irl_expr_host *host, const struct irl_expr *expr,
                                       struct irl_value *ret)
{
    IRL_TRY(irl_expr_evaluate(host, expr, ret));
    *ret = irl_value_referent(host->stop, ret);
    return NULL;
}

// For its type alone: nothing is run or changed, and what cannot be read does not matter.
static struct irl_error *evaluate_type(struct irl_expr_host *host, const struct irl_expr *expr,
                                       struct irl_value *ret)
{
    bool unevaluated = host->unevaluated;
    host->unevaluated = true;
    struct irl_error *error = irl_expr_evaluate(host, expr, ret);
    host->unevaluated = unevaluated;
    return error;
}

static struct irl_error *evaluate_integer(struct irl_expr_host *host, const struct irl_expr *expr,
                                          uint64_t *ret)
{
    struct irl_value value;
    IRL_TRY(irl_expr_evaluate(host, expr, &value));
    return irl_expr_integer(host, &value, ret);
}

// The engine may know a name that irlens does not. It is given no operator: GDB and LLDB get those
// wrong on enums and classes. @p error says why irlens has no value.
static struct irl_error *ask_for_name(struct irl_expr_host *host, struct irl_error *error,
                                      const char *before, const char *name, struct irl_value *ret)
{
    if (!error || error->code != IRL_ERROR_UNKNOWN || !host->namer || host->in_view ||
        !host->namer->find(host->namer, before, name, ret))
        return error;
    irl_error_destroy(error);
    return NULL;
}

// A released compiler has no debug info, but a view may know its classes by name.
static struct irl_type *pointer_to_undescribed(struct irl_expr_host *host, const char *text)
{
    struct irl_stop *stop = host->stop;
    if (irl_starts_with(text, "const "))
        text += strlen("const ");
    const char *declarator = skip_space(text + irl_name_length(text));
    if (*declarator != '*' || !host->ops->knows_class || !host->ops->knows_class(host, text))
        return NULL;
    const char *name = irl_arena_strndup(&stop->arena, text, irl_name_length(text));
    uint64_t key = irl_hash(irl_hash_text(name), "undescribed", strlen("undescribed"));
    struct irl_type *class = irl_table_get(&stop->modules->lookups, key);
    if (!class) {
        class = irl_type_make_struct(stop->modules, name, 0);
        class->declared_only = true;
        irl_table_put(&stop->modules->lookups, key, class);
    }
    return irl_type_declared(class, declarator);
}

static struct irl_error *find_type(struct irl_expr_host *host, const char *name,
                                   struct irl_type **ret)
{
    if (host->ops->type)
        return host->ops->type(host, name, ret);
    *ret = irl_type_spelled(host->stop, host->frame, name);
    if (!*ret)
        *ret = pointer_to_undescribed(host, name);
    return *ret ? NULL : irl_unknown("no type named `%s` is in the debug info", name);
}

// The type in a cast or a `sizeof`.
static struct irl_error *written_type(struct irl_expr_host *host, const struct irl_expr *expr,
                                      struct irl_type **ret)
{
    if (!expr->b)
        return find_type(host, expr->type, ret);
    struct irl_value value;
    IRL_TRY(evaluate_type(host, expr->b, &value));
    bool is_entity = (expr->b->kind == IRL_EXPR_NAME || expr->b->kind == IRL_EXPR_MEMBER) &&
                     !expr->b->parenthesised;
    *ret = value.type;
    value = irl_value_referent(host->stop, &value);
    if (!is_entity && irl_is_lvalue(&value))
        *ret = irl_type_reference_to(irl_type_qualified(value.type, qualifiers_of(&value)), false);
    bool has_cxx_type = !value.node && !is_text(&value);
    *ret = has_cxx_type ? irl_type_declared(*ret, expr->type) : NULL;
    return *ret ? NULL : irl_unknown("this `decltype` is not understood");
}

static struct irl_error *evaluate_size(struct irl_expr_host *host, const struct irl_expr *expr,
                                       struct irl_value *ret)
{
    struct irl_value value = {0};
    struct irl_error *error =
        expr->a ? evaluate_type(host, expr->a, &value) : written_type(host, expr, &value.type);
    if (error && expr->a && expr->a->kind == IRL_EXPR_NAME &&
        irl_succeeded(find_type(host, expr->a->text, &value.type)))
        irl_error_destroy(error);
    else if (error && !expr->a && !expr->b)
        return ask_for_name(host, error, expr->text, expr->type, ret);
    else if (error)
        return error;
    struct irl_type *type = without_reference(value.type);
    uint64_t result = irl_type_size(type);
    if (is_text(&value) && value.is_literal)
        result = value.place.size + 1;
    if (!result)
        return irl_fail("the size of %s is not known", irl_type_name(type));
    if (!irl_equal(expr->text, "sizeof")) {
        if (!irl_type_alignment_is_known(type))
            return irl_fail("%s is packed, and the debug info does not give its alignment",
                            irl_type_name(type));
        result = irl_type_alignment(type);
    }
    *ret = irl_value_from_bits(host->stop, builtin(host, IRL_U64), result);
    return NULL;
}

// The type of a `?:` whose arms differ, or NULL if the one that is chosen stays as it is.
static struct irl_type *common_type(struct irl_expr_host *host, const struct irl_value *chosen,
                                    const struct irl_value *other)
{
    struct irl_value arms[] = {*chosen, *other};
    if (is_class(chosen) && is_class(other))
        return irl_type_count_base(chosen->type, other->type, NULL) == 1 ? other->type : NULL;
    for (size_t i = 0; i < IRL_COUNT(arms); i++) {
        struct irl_choice own = irl_find_conversion(host->stop, &arms[i], arms[!i].type, false);
        if (own.callee && !host->in_view)
            return arms[!i].type;
        if (arms[i].node || is_class(&arms[i]) || is_text(&arms[i]))
            return NULL;
    }
    if (is_number(chosen) && is_number(other)) {
        bool has_scoped = irl_is_scoped_enum(chosen->type) || irl_is_scoped_enum(other->type);
        return has_scoped ? NULL : irl_common_type(chosen, other);
    }
    arms[0].type = irl_decayed_type(chosen);
    arms[1].type = irl_decayed_type(other);
    return host->in_view ? NULL : irl_common_pointer(host->stop, &arms[0], &arms[1]);
}

static struct irl_error *evaluate_choice(struct irl_expr_host *host, const struct irl_expr *expr,
                                         const struct irl_value *condition, struct irl_value *ret)
{
    bool truth = false;
    IRL_TRY(irl_expr_truth(host, condition, &truth));
    const struct irl_expr *taken = truth ? expr->b : expr->c;
    const struct irl_expr *not_taken = truth ? expr->c : expr->b;
    IRL_TRY(irl_expr_evaluate(host, taken, ret));
    struct irl_value chosen = irl_value_referent(host->stop, ret), other;
    ret->is_literal &= is_text(ret);
    // An arm that has no type is no C++, such as the row of a handle that is null.
    if (chosen.node || (host->in_view && !is_number(&chosen)) ||
        !irl_succeeded(evaluate_type(host, not_taken, &other)))
        return NULL;
    other = irl_value_referent(host->stop, &other);
    if (irl_type_same(chosen.type, other.type)) {
        *ret = chosen;
        ret->is_const |= qualifiers_of(&other) & IRL_CONST;
        ret->is_rvalue = !irl_is_lvalue(&chosen) || !irl_is_lvalue(&other);
        ret->is_literal &= is_text(ret);
        // A bit-field loses its width, which a promotion would look at.
        return chosen.bit_size ? irl_cast(host, IRL_STATIC_CAST, &chosen, chosen.type, ret) : NULL;
    }
    struct irl_type *type = common_type(host, &chosen, &other);
    return type ? irl_cast(host, IRL_STATIC_CAST, &chosen, type, ret) : NULL;
}

// These need not evaluate their second operand, unless a class or an enum has them of its own.
static struct irl_error *evaluate_sequenced(struct irl_expr_host *host, const struct irl_expr *expr,
                                            const struct irl_value *left, struct irl_value *ret)
{
    struct irl_value operands[2] = {irl_value_referent(host->stop, left)};
    if (!host->in_view && (is_class(operands) || irl_value_kind(operands) == IRL_TYPE_ENUM) &&
        irl_succeeded(evaluate_type(host, expr->b, &operands[1]))) {
        operands[1] = irl_value_referent(host->stop, &operands[1]);
        struct irl_choice own = irl_find_operator(host, irl_operators[expr->op].token, operands, 2);
        if (irl_must_run(host, &own, operands, 2)) {
            IRL_TRY(irl_expr_evaluate(host, expr->b, &operands[1]));
            return irl_apply(host, expr, operands, ret);
        }
    }
    if (expr->op == IRL_OP_COMMA) {
        IRL_TRY(irl_expr_evaluate(host, expr->b, ret));
        ret->is_literal &= is_text(ret);
        return NULL;
    }
    bool truth = false;
    IRL_TRY(irl_expr_truth(host, left, &truth));
    bool is_decided = expr->op == IRL_OP_AND ? !truth : truth;
    if (!is_decided) {
        IRL_TRY(irl_expr_evaluate(host, expr->b, &operands[1]));
        IRL_TRY(irl_expr_truth(host, &operands[1], &truth));
    }
    *ret = irl_value_bool(host->stop, truth);
    return NULL;
}

// `&Class::member` is a pointer to a member, and not the address of one in `this`.
static bool names_member_pointer(struct irl_expr_host *host, const struct irl_expr *expr)
{
    const struct irl_expr *name = expr->a;
    return !name->parenthesised && strstr(name->text, "::") && !host->in_view &&
           irl_lookup(host->stop, host->frame, name->text, IRL_WANT_ANY).kind == IRL_MEANS_FIELD;
}

// Only the engine can convert a number or a pointer to a type that it alone knows.
static struct irl_error *evaluate_cast(struct irl_expr_host *host, const struct irl_expr *expr,
                                       const struct irl_value *value, struct irl_value *ret)
{
    struct irl_type *type;
    struct irl_error *error = written_type(host, expr, &type);
    if (!error)
        return irl_cast(host, expr->cast, value, type, ret);
    if (error->code != IRL_ERROR_UNKNOWN || expr->b || expr->cast != IRL_C_CAST || !host->runner ||
        host->unevaluated || !(is_number(value) || is_pointer(value)))
        return error;
    struct irl_call cast = {IRL_JOIN(&host->stop->arena, "(", expr->type, ")"), .arguments = value,
                            .count = 1};
    if (!irl_succeeded(host->runner->call(host->runner, &cast, ret)))
        return error;
    irl_error_destroy(error);
    return NULL;
}

// The forms that start by evaluating `a`. A chain of them is as deep as it is long, so this frame
// is not on the stack while `a` is evaluated.
__attribute__((noinline)) static struct irl_error *
evaluate_on(struct irl_expr_host *host, const struct irl_expr *expr, struct irl_value *ret)
{
    struct irl_value operands[2] = {*ret};
    uint64_t first = 0, last = 0;
    switch (expr->kind) {
    case IRL_EXPR_MEMBER:
        return irl_evaluate_member(host, expr, operands, ret);
    case IRL_EXPR_POSITION:
        IRL_TRY(irl_expr_evaluate(host, expr->b, &operands[1]));
        return host->ops->index(host, operands, &operands[1], true, ret);
    case IRL_EXPR_SLICE:
        IRL_TRY(evaluate_integer(host, expr->b, &first));
        IRL_TRY(evaluate_integer(host, expr->c, &last));
        return host->ops->slice(host, operands, first, last, ret);
    case IRL_EXPR_CAST:
        return evaluate_cast(host, expr, operands, ret);
    case IRL_EXPR_CHOICE:
        return evaluate_choice(host, expr, operands, ret);
    default:
        break;
    }
    if (expr->kind == IRL_EXPR_BINARY && (expr->op <= IRL_OP_AND || expr->op == IRL_OP_COMMA))
        return evaluate_sequenced(host, expr, operands, ret);
    if (expr->b)
        IRL_TRY(irl_expr_evaluate(host, expr->b, &operands[1]));
    return irl_apply(host, expr, operands, ret);
}

static struct irl_value wide_string(struct irl_expr_host *host, const struct irl_expr *expr)
{
    struct irl_type *unit = builtin(host, expr->literal);
    return (struct irl_value){
        irl_type_array_of(&host->stop->arena, unit, expr->integer / irl_type_size(unit)),
        {.bytes = (const uint8_t *)expr->text, .size = expr->integer}};
}

static void evaluate_literal(struct irl_expr_host *host, const struct irl_expr *expr,
                             struct irl_value *ret)
{
    if (expr->kind == IRL_EXPR_STRING && expr->literal != IRL_CHAR)
        *ret = wide_string(host, expr);
    else if (expr->kind == IRL_EXPR_STRING)
        *ret = irl_value_bytes(host->stop, expr->text, expr->integer);
    else if (expr->kind == IRL_EXPR_REAL)
        *ret = irl_value_from_real(host->stop, builtin(host, expr->literal), expr->real);
    else
        *ret = irl_value_from_bits(host->stop, builtin(host, expr->literal), expr->integer);
    // In a view's expression an empty text is false, however it was come by.
    ret->is_literal = !host->in_view;
}

static bool is_zero(const struct irl_expr *expr)
{
    return expr->kind == IRL_EXPR_INTEGER && !expr->integer;
}

static bool is_three_way(const struct irl_expr *expr)
{
    return expr->kind == IRL_EXPR_BINARY && expr->op == IRL_OP_THREE_WAY;
}

// `(a <=> b) < 0` needs no `std::strong_ordering`, which the program may not have.
static bool compares_three_way(const struct irl_expr *expr)
{
    return expr->kind == IRL_EXPR_BINARY && is_comparison(expr->op) &&
           ((is_three_way(expr->a) && is_zero(expr->b)) ||
            (is_zero(expr->a) && is_three_way(expr->b)));
}

__attribute__((noinline)) static struct irl_error *
evaluate_three_way(struct irl_expr_host *host, const struct irl_expr *expr, struct irl_value *ret)
{
    bool is_first = is_three_way(expr->a);
    const struct irl_expr *inner = is_first ? expr->a : expr->b;
    struct irl_value operands[2];
    IRL_TRY(irl_evaluate_operand(host, inner->a, &operands[0]));
    IRL_TRY(irl_evaluate_operand(host, inner->b, &operands[1]));
    return irl_compare_three_way(host, is_first ? expr->op : mirrored(expr->op), operands, ret);
}

// A symbol with no debug info has no type, so the engine must see the cast that gives it one.
static struct irl_error *evaluate_first(struct irl_expr_host *host, const struct irl_expr *expr,
                                        struct irl_value *ret)
{
    const struct irl_expr *first = expr->a;
    bool is_cast = expr->kind == IRL_EXPR_CAST && expr->cast == IRL_C_CAST && !expr->b;
    if (is_cast && first->kind == IRL_EXPR_CALL)
        return irl_evaluate_call(host, first, expr->type, ret);
    if (!is_cast || first->kind != IRL_EXPR_NAME)
        return irl_expr_evaluate(host, first, ret);
    return ask_for_name(host, host->ops->name(host, first->text, ret),
                        IRL_JOIN(&host->stop->arena, "(", expr->type, ")"), first->text, ret);
}

// `&name`, which needs no type either.
static struct irl_error *evaluate_address(struct irl_expr_host *host, const struct irl_expr *expr,
                                          struct irl_value *ret)
{
    struct irl_error *error;
    if (names_member_pointer(host, expr))
        error = irl_unknown("irlens does not make pointers to members");
    else
        error = host->ops->name(host, expr->a->text, ret);
    if (error)
        return ask_for_name(host, error, "&", expr->a->text, ret);
    return evaluate_on(host, expr, ret);
}

struct irl_error *irl_expr_evaluate(struct irl_expr_host *host, const struct irl_expr *expr,
                                    struct irl_value *ret)
{
    switch (expr->kind) {
    case IRL_EXPR_INTEGER:
    case IRL_EXPR_REAL:
    case IRL_EXPR_STRING:
        evaluate_literal(host, expr, ret);
        return NULL;
    case IRL_EXPR_NAME:
        return ask_for_name(host, host->ops->name(host, expr->text, ret), "", expr->text, ret);
    case IRL_EXPR_CALL:
        return irl_evaluate_call(host, expr, NULL, ret);
    case IRL_EXPR_SIZE:
        return evaluate_size(host, expr, ret);
    case IRL_EXPR_GUESSED:
        if (host->in_view)
            return irl_expr_evaluate(host, expr->a, ret);
        return irl_expr_evaluate_text(host, expr->text, ret); // with what this frame knows
    default:
        break;
    }
    if (expr->kind == IRL_EXPR_UNARY && irl_equal(expr->text, "&") &&
        expr->a->kind == IRL_EXPR_NAME)
        return evaluate_address(host, expr, ret);
    if (compares_three_way(expr))
        return evaluate_three_way(host, expr, ret);
    struct irl_error *error = evaluate_first(host, expr, ret);
    if (expr->kind == IRL_EXPR_BINARY && expr->op == IRL_OP_ELSE)
        return irl_succeeded(error) ? NULL : irl_expr_evaluate(host, expr->b, ret);
    IRL_TRY(error);
    return evaluate_on(host, expr, ret);
}

struct irl_error *irl_expr_evaluate_text(struct irl_expr_host *host, const char *text,
                                         struct irl_value *ret)
{
    struct irl_expr *expr;
    IRL_TRY(irl_parse_for(host, text, &expr));
    return irl_expr_evaluate(host, expr, ret);
}
