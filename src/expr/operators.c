// Which operator answers: that of a class or an enum, that of a view, or the built-in one.
#include "internal.h"

static bool has_own_operators(const struct irl_value *value)
{
    return is_class(value) || irl_value_kind(value) == IRL_TYPE_ENUM;
}

// The standard library's operators are templates, which debug info has only if the program uses
// them. They still beat one that needs a conversion, such as `operator==` on two `StringRef`s.
static bool has_standard_template(const char *token, const struct irl_value *operands, size_t count)
{
    bool is_comparison = irl_among(token, "== != < <= > >= <=>");
    if (count != 2 || (!is_comparison && !irl_equal(token, "+")))
        return false;
    const char *classes = is_comparison ? "std::*" : "std::*basic_string<*";
    for (const struct irl_value *each = operands; each < operands + count; each++) {
        struct irl_type *type = irl_type_strip(irl_decayed_type(each));
        if (type->kind != IRL_TYPE_POINTER && !irl_matches(classes, irl_type_canonical(type)))
            return false;
    }
    return true;
}

static struct irl_choice resolve_operator(struct irl_expr_host *host, const char *token,
                                          const struct irl_value *operands, size_t count)
{
    struct irl_stop *stop = host->stop;
    const char *name = IRL_JOIN(&stop->arena, "operator", token);
    struct irl_meaning meaning = irl_member_meaning(host, &operands[0], name, IRL_WANT_ANY);
    if (meaning.kind != IRL_MEANS_FUNCTIONS)
        meaning = (struct irl_meaning){0};
    if (!irl_among(token, "= [] -> ()"))
        irl_lookup_by_arguments(stop, host->frame, name, operands, count, &meaning);
    struct irl_choice choice =
        irl_resolve(stop, &(struct irl_overloads){&meaning.functions, operands, operands + 1,
                                                  count - 1, .is_operator = true});
    if (choice.callee && !choice.is_exact && !irl_is_standard(choice.callee) &&
        has_standard_template(token, operands, count))
        return (struct irl_choice){0};
    // With no class among the operands, the built-in operator is a candidate too.
    bool has_class = is_class(&operands[0]) || is_class(&operands[count - 1]);
    if (has_class || (choice.is_exact && !choice.problem))
        return choice;
    return (struct irl_choice){0};
}

// A condition asks the same at each hit, and a comparison of containers for each element.
static uint64_t question_key(struct irl_expr_host *host, const char *token,
                             const struct irl_value *operands, size_t count)
{
    uint64_t place[] = {host->frame ? host->frame->pc : 0, host->stop->modules->generation};
    uint64_t key = irl_hash(irl_hash_text(token), place, sizeof place);
    for (const struct irl_value *each = operands; each < operands + count; each++) {
        uint64_t facts[] = {(uintptr_t)irl_decayed_type(each),
                            each->node != NULL,
                            each->bit_size,
                            each->is_const,
                            irl_is_lvalue(each),
                            irl_is_null_constant(host->stop, each)};
        key = irl_hash(key, facts, sizeof facts);
    }
    return key;
}

struct irl_choice irl_find_operator(struct irl_expr_host *host, const char *token,
                                    const struct irl_value *operands, size_t count)
{
    struct irl_modules *modules = host->stop->modules;
    if (host->in_view || !(has_own_operators(operands) || has_own_operators(&operands[count - 1])))
        return (struct irl_choice){0};
    uint64_t key = question_key(host, token, operands, count);
    const struct irl_choice *known = irl_table_get(&modules->lookups, key);
    if (known)
        return *known;
    struct irl_choice choice = resolve_operator(host, token, operands, count);
    if (!irl_interrupted())
        irl_table_put(&modules->lookups, key,
                      irl_arena_copy(&modules->arena, &choice, sizeof choice));
    return choice;
}

// One use of an operator.
struct use {
    const struct irl_expr *expr;
    const char *token;
    struct irl_value operands[2];
    size_t count;
    struct irl_choice own;
    bool negated;            // `own` is the `==` that stands for a `!=`
    enum irl_operator order; // with which the result of `own`, a `<=>`, is compared with 0
    bool has_order, swapped; // the latter: `own` takes the operands the other way round
};

// Since C++20, `==` gives `!=`, `<=>` gives `<` and the like, and each may take its operands the
// other way round.
static void find_own(struct irl_expr_host *host, struct use *use)
{
    use->own = irl_find_operator(host, use->token, use->operands, use->count);
    if (use->own.callee || use->expr->kind != IRL_EXPR_BINARY || !is_comparison(use->expr->op))
        return;
    bool equality = use->expr->op == IRL_OP_EQ || use->expr->op == IRL_OP_NE;
    for (int swapped = 0; swapped < 2; swapped++) {
        struct irl_value operands[] = {use->operands[swapped], use->operands[!swapped]};
        struct irl_choice own = irl_find_operator(host, equality ? "==" : "<=>", operands, 2);
        if (!own.callee)
            continue;
        use->own = own;
        use->negated = use->expr->op == IRL_OP_NE;
        use->has_order = !equality;
        use->order = swapped ? mirrored(use->expr->op) : use->expr->op;
        use->swapped = swapped;
        return;
    }
}

// In libstdc++ and libc++ an ordering is a byte: -1, 0, 1, or another for "unordered".
static struct irl_error *compare_with_zero(struct irl_expr_host *host, enum irl_operator op,
                                           const struct irl_value *result, struct irl_value *ret)
{
    struct irl_value zero = irl_value_from_bits(host->stop, builtin(host, IRL_I32), 0);
    zero.is_literal = true;
    if (!irl_matches("std::*_ordering", irl_type_canonical(result->type)) ||
        irl_type_size(result->type) != 1)
        return irl_expr_binary(host, irl_operators[op].token, result, &zero, ret);
    int8_t order = 0;
    if (!host->unevaluated)
        IRL_TRY(unusable(irl_value_read(host->stop, result, &order, sizeof order)));
    *ret = irl_ordering(host->stop, op, order == -1, order == 0, order == 1);
    return NULL;
}

static struct irl_error *run_own(struct irl_expr_host *host, const struct use *use,
                                 struct irl_value *ret)
{
    size_t objects = use->own.callee->object ? 1 : 0;
    struct irl_value operands[] = {use->operands[use->swapped], use->operands[!use->swapped]};
    IRL_TRY(irl_run(host, &use->own, operands, operands + objects, use->count - objects, ret));
    struct irl_value result = *ret;
    if (use->has_order)
        return compare_with_zero(host, use->order, &result, ret);
    return use->negated ? irl_builtin_unary(host, '!', &result, ret) : NULL;
}

static struct irl_error *increment(struct irl_expr_host *host, const struct use *use,
                                   struct irl_value *ret)
{
    struct irl_value operands[] = {use->operands[0],
                                   irl_value_from_bits(host->stop, builtin(host, IRL_I32), 1)};
    struct irl_value before = {0};
    if (use->expr->kind == IRL_EXPR_POSTFIX && !is_class(operands))
        IRL_TRY(irl_cast(host, IRL_STATIC_CAST, operands, operands[0].type, &before));
    IRL_TRY(irl_builtin_assign(host, *use->token == '+' ? IRL_OP_ADD : IRL_OP_SUB, operands, ret));
    if (before.type)
        *ret = before;
    return NULL;
}

static struct irl_error *apply_builtin(struct irl_expr_host *host, const struct use *use,
                                       struct irl_value *ret)
{
    const struct irl_expr *expr = use->expr;
    // Two handles whose own `==` gives a truth are equal only if they lead to one object.
    bool by_identity = use->own.callee && (expr->op == IRL_OP_EQ || expr->op == IRL_OP_NE) &&
                       irl_type_fundamental(use->own.callee->result) == IRL_BOOL &&
                       is_class(&use->operands[0]) && is_class(&use->operands[1]);
    switch (expr->kind) {
    case IRL_EXPR_BINARY:
        return irl_builtin_binary(host, expr->op, use->operands, by_identity, ret);
    case IRL_EXPR_INDEX:
        return irl_builtin_index(host, use->operands, ret);
    case IRL_EXPR_ASSIGN:
        return irl_builtin_assign(host, expr->op, use->operands, ret);
    default:
        if (irl_among(use->token, "++ --"))
            return increment(host, use, ret);
        return irl_builtin_unary(host, *use->token, use->operands, ret);
    }
}

static struct use use_of(struct irl_expr_host *host, const struct irl_expr *expr,
                         const struct irl_value *operands)
{
    struct use use = {expr, expr->text, {irl_value_referent(host->stop, operands)}, 2};
    if (expr->kind == IRL_EXPR_BINARY)
        use.token = irl_operators[expr->op].token;
    else if (expr->kind == IRL_EXPR_INDEX)
        use.token = "[]";
    if (expr->kind == IRL_EXPR_UNARY)
        use.count = 1;
    else if (expr->kind == IRL_EXPR_POSTFIX) // which takes an int, to tell it from the prefix
        use.operands[1] = irl_value_from_bits(host->stop, builtin(host, IRL_I32), 0);
    else
        use.operands[1] = irl_value_referent(host->stop, &operands[1]);
    return use;
}

struct irl_error *irl_apply(struct irl_expr_host *host, const struct irl_expr *expr,
                            const struct irl_value *operands, struct irl_value *ret)
{
    struct use use = use_of(host, expr, operands);
    find_own(host, &use);
    const struct irl_callee *own = use.own.callee;
    if (irl_equal(use.token, "<=>")) {
        if (!own)
            return irl_fail("compare the result of <=> with 0, as in `(a <=> b) < 0`");
        return run_own(host, &use, ret);
    }
    Dwarf_Die declaration = own ? own->found.die : (Dwarf_Die){0};
    if (irl_equal(use.token, "=") && is_class(use.operands) &&
        (irl_type_same(use.operands[0].type, use.operands[1].type) ||
         (own && irl_die_flag(&declaration, DW_AT_artificial))) &&
        irl_assigns_trivially(host->stop, use.operands[0].type))
        return apply_builtin(host, &use, ret);
    if (own && !irl_is_standard(own) && irl_must_run(host, &use.own, use.operands, use.count))
        return run_own(host, &use, ret);
    struct irl_value answer;
    struct irl_error *error =
        irl_ask_views(host, &(struct irl_operation){use.token, use.operands, use.count}, &answer);
    if (!error && !answer.type) {
        if (irl_must_run(host, &use.own, use.operands, use.count))
            return run_own(host, &use, ret);
        error = apply_builtin(host, &use, &answer);
    }
    if (!error)
        *ret = answer;
    if (!error || !irl_may_run_instead(host, &use.own, error))
        return error;
    irl_error_destroy(error);
    return run_own(host, &use, ret);
}

struct irl_error *irl_compare_three_way(struct irl_expr_host *host, enum irl_operator op,
                                        const struct irl_value operands[static 2],
                                        struct irl_value *ret)
{
    struct use use = {.operands = {operands[0], operands[1]},
                      .count = 2,
                      .own = irl_find_operator(host, "<=>", operands, 2),
                      .order = op,
                      .has_order = true};
    if (use.own.callee && !irl_is_standard(use.own.callee))
        return run_own(host, &use, ret);
    return irl_expr_binary(host, irl_operators[op].token, &operands[0], &operands[1], ret);
}

struct irl_error *irl_expr_assign(struct irl_expr_host *host, const struct irl_value *target,
                                  const struct irl_value *value)
{
    struct irl_value ignored;
    return irl_apply(host, &(struct irl_expr){IRL_EXPR_ASSIGN, .text = "=", .op = IRL_OP_COUNT},
                     (struct irl_value[]){*target, *value}, &ignored);
}

struct irl_error *irl_expr_binary(struct irl_expr_host *host, const char *token,
                                  const struct irl_value *left, const struct irl_value *right,
                                  struct irl_value *ret)
{
    for (enum irl_operator op = IRL_OP_BIT_OR; op <= IRL_OP_MOD; op++)
        if (irl_equal(token, irl_operators[op].token))
            return irl_apply(host, &(struct irl_expr){IRL_EXPR_BINARY, .op = op},
                             (struct irl_value[]){*left, *right}, ret);
    return irl_unknown("there is no operator %s", token);
}

bool irl_expr_equal(struct irl_expr_host *host, const struct irl_value *a,
                    const struct irl_value *b)
{
    struct irl_value result = {0};
    bool in_view = host->in_view;
    host->in_view = true; // a search among the keys that rows show
    bool equal = irl_succeeded(irl_expr_binary(host, "==", a, b, &result)) && result.place.bytes &&
                 result.place.bytes[0];
    host->in_view = in_view;
    return equal;
}

bool irl_expr_has_own_subscript(struct irl_expr_host *host, const struct irl_value *value)
{
    struct irl_value object = irl_value_referent(host->stop, value);
    struct irl_meaning meaning = irl_member_meaning(host, &object, "operator[]", IRL_WANT_ANY);
    IRL_EACH(function, &meaning.functions) {
        const struct irl_callee *callee = irl_callee_of(*function);
        if (!irl_is_standard(callee) &&
            host->ops->stands_in(host, &object, callee->name, callee->library) != IRL_VIEW_MAY)
            return true;
    }
    return false;
}
