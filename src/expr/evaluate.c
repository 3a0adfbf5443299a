// Walking the syntax tree.
#include "internal.h"

static struct irl_error *evaluate_truth(struct irl_expr_host *host, const struct irl_expr *expr,
                                        bool *ret)
{
    struct irl_value value;
    IRL_TRY(irl_expr_evaluate(host, expr, &value));
    return irl_expr_truth(host, &value, ret);
}

static struct irl_error *evaluate_integer(struct irl_expr_host *host, const struct irl_expr *expr,
                                          uint64_t *ret)
{
    struct irl_value value;
    IRL_TRY(irl_expr_evaluate(host, expr, &value));
    return irl_expr_integer(host, &value, ret);
}

static struct irl_error *find_type(struct irl_expr_host *host, const char *name,
                                   struct irl_type **ret)
{
    if (host->ops->type)
        return host->ops->type(host, name, ret);
    *ret = irl_type_named(host->stop, host->frame, name);
    return *ret ? NULL : irl_unknown("no type named `%s` is in the debug info", name);
}

static struct irl_error *evaluate_call(struct irl_expr_host *host, const struct irl_expr *expr,
                                       struct irl_value *ret)
{
    struct irl_value receiver, argument;
    if (irl_equal(expr->text, "$has") && expr->b && !expr->b->next) {
        *ret =
            irl_value_bool(host->stop, irl_succeeded(irl_expr_evaluate(host, expr->b, &argument)));
        return NULL;
    }
    if (expr->a)
        IRL_TRY(irl_expr_evaluate(host, expr->a, &receiver));
    IRL_VEC(struct irl_value) arguments = {0};
    for (const struct irl_expr *each = expr->b; each; each = each->next) {
        IRL_TRY(irl_expr_evaluate(host, each, &argument));
        IRL_PUSH(&host->stop->arena, &arguments, argument);
    }
    return host->ops->call(host,
                           &(struct irl_call){expr->text, expr->type, expr->a ? &receiver : NULL,
                                              arguments.at, arguments.count, expr->first_text,
                                              expr->arrow},
                           ret);
}

static struct irl_error *evaluate_binary(struct irl_expr_host *host, const struct irl_expr *expr,
                                         struct irl_value *ret)
{
    if (expr->op == IRL_OP_ELSE)
        return irl_succeeded(irl_expr_evaluate(host, expr->a, ret))
                   ? NULL
                   : irl_expr_evaluate(host, expr->b, ret);
    if (expr->op == IRL_OP_AND || expr->op == IRL_OP_OR) {
        bool truth = false;
        IRL_TRY(evaluate_truth(host, expr->a, &truth));
        if (truth == (expr->op == IRL_OP_AND))
            IRL_TRY(evaluate_truth(host, expr->b, &truth));
        *ret = irl_value_bool(host->stop, truth);
        return NULL;
    }
    struct irl_value left, right;
    IRL_TRY(irl_expr_evaluate(host, expr->a, &left));
    IRL_TRY(irl_expr_evaluate(host, expr->b, &right));
    return irl_apply_binary(host, expr->op, &left, &right, ret);
}

static struct irl_error *evaluate_size(struct irl_expr_host *host, const struct irl_expr *expr,
                                       struct irl_value *ret)
{
    struct irl_value value = {0};
    struct irl_error *error = expr->type ? find_type(host, expr->type, &value.type)
                                         : irl_expr_evaluate(host, expr->a, &value);
    if (error && expr->a && expr->a->kind == IRL_EXPR_NAME &&
        (value.type = irl_type_named(host->stop, host->frame, expr->a->text)))
        irl_error_destroy(error);
    else if (error)
        return error;
    uint64_t size = irl_type_size(irl_value_referent(host->stop, &value).type);
    *ret = irl_value_from_bits(host->stop, irl_type_builtin(host->stop->modules, IRL_U64), size);
    return size ? NULL : irl_unknown("the size of %s is not known", irl_type_name(value.type));
}

// The forms that start by evaluating `a`.
static struct irl_error *evaluate_on(struct irl_expr_host *host, const struct irl_expr *expr,
                                     const struct irl_value *subject, struct irl_value *ret)
{
    struct irl_value key;
    struct irl_type *type;
    uint64_t first = 0, last = 0;
    bool truth = false;
    switch (expr->kind) {
    case IRL_EXPR_MEMBER:
        key.type = NULL;
        if (expr->arrow)
            IRL_TRY(irl_ask_views(host, "->", subject, NULL, NULL, &key));
        // The subject's view may know a real type with more members than the declared one has.
        if (key.type && irl_succeeded(host->ops->member(host, &key, expr->text, ret)))
            return NULL;
        return host->ops->member(host, subject, expr->text, ret);
    case IRL_EXPR_INDEX:
    case IRL_EXPR_POSITION:
        IRL_TRY(irl_expr_evaluate(host, expr->b, &key));
        if (expr->kind == IRL_EXPR_INDEX)
            ASK_VIEWS(host, "[]", subject, &key, NULL, ret);
        return host->ops->index(host, subject, &key, expr->kind == IRL_EXPR_POSITION, ret);
    case IRL_EXPR_SLICE:
        IRL_TRY(evaluate_integer(host, expr->b, &first));
        IRL_TRY(evaluate_integer(host, expr->c, &last));
        return host->ops->slice(host, subject, first, last, ret);
    case IRL_EXPR_CAST:
        IRL_TRY(find_type(host, expr->type, &type));
        key = *subject;
        if (irl_equal(expr->text,
                      "reinterpret_cast")) // by way of void *, so that the address stays
            IRL_TRY(irl_expr_convert(
                host, subject, irl_type_pointer_to(irl_type_builtin(host->stop->modules, IRL_VOID)),
                &key));
        return irl_expr_convert(host, &key, type, ret);
    case IRL_EXPR_CHOICE:
        IRL_TRY(irl_expr_truth(host, subject, &truth));
        return irl_expr_evaluate(host, truth ? expr->b : expr->c, ret);
    default:
        return irl_apply_unary(host, expr->sign, subject, ret);
    }
}

struct irl_error *irl_expr_evaluate(struct irl_expr_host *host, const struct irl_expr *expr,
                                    struct irl_value *ret)
{
    struct irl_stop *stop = host->stop;
    struct irl_value subject;
    switch (expr->kind) {
    case IRL_EXPR_INTEGER:
        *ret = irl_value_from_bits(stop, irl_type_builtin(stop->modules, expr->literal),
                                   expr->integer);
        return NULL;
    case IRL_EXPR_REAL:
        *ret =
            irl_value_from_real(stop, irl_type_builtin(stop->modules, expr->literal), expr->real);
        return NULL;
    case IRL_EXPR_STRING:
        *ret = irl_value_bytes(stop, expr->text, expr->integer);
        return NULL;
    case IRL_EXPR_NULL:
        *ret = irl_value_from_bits(
            stop, irl_type_pointer_to(irl_type_builtin(stop->modules, IRL_VOID)), 0);
        return NULL;
    case IRL_EXPR_NAME:
        return host->ops->name(host, expr->text, ret);
    case IRL_EXPR_CALL:
        return evaluate_call(host, expr, ret);
    case IRL_EXPR_BINARY:
        return evaluate_binary(host, expr, ret);
    case IRL_EXPR_SIZE:
        return evaluate_size(host, expr, ret);
    default:
        IRL_TRY(irl_expr_evaluate(host, expr->a, &subject));
        return evaluate_on(host, expr, &subject, ret);
    }
}
