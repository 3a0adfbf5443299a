// Evaluating an expression in a Python frame. Nothing here runs code in the program, but for $dump.
#include "code.h"
#include "irlens/node.h"
#include "syntax.h"

struct evaluator {
    const struct irl_py *py;
    const struct irl_py_call *call;
    struct irl_expr_host *host; // answers for `$` names, and for what is not Python's
};

static struct irl_error *evaluate(struct evaluator *evaluator, const struct irl_py_expr *expr,
                                  struct irl_py_value *ret);

static uint64_t in_dict_of_frame(const struct evaluator *evaluator, unsigned offset,
                                 const char *name)
{
    const struct irl_py *py = evaluator->py;
    return irl_py_dict_get(py, irl_py_word(py, evaluator->call->frame + offset), name);
}

static struct irl_error *look_up(struct evaluator *evaluator, const char *name,
                                 struct irl_py_value *ret)
{
    const struct irl_py *py = evaluator->py;
    if (name[0] == '$') {
        struct irl_value value;
        IRL_TRY(evaluator->host->ops->name(evaluator->host, name, &value));
        *ret = irl_py_unshow(py, &value);
        return NULL;
    }
    uint64_t object = 0;
    irl_py_variables variables = irl_py_variables_of(py, evaluator->call);
    for (size_t i = 0; i < variables.count && !object; i++)
        if (irl_equal(variables.at[i].name, name))
            object = variables.at[i].object;
    IRL_EACH(variable, &variables)
        if (!object && irl_equal(variable->name, name) &&
            irl_py_hides_name(py, evaluator->call, &variables, variable - variables.at))
            return irl_fail("the local variable `%s` has no value yet", name);
    if (!object && !evaluator->call->code.is_function)
        object = in_dict_of_frame(evaluator, py->layout->frame_locals, name);
    if (!object)
        object = in_dict_of_frame(evaluator, py->layout->frame_globals, name);
    if (!object)
        object = in_dict_of_frame(evaluator, py->layout->frame_builtins, name);
    if (!object)
        return irl_fail("name '%s' is not defined", name);
    *ret = irl_py_load(py, object);
    return NULL;
}

// As the views and C++ take it.
static struct irl_value export(const struct irl_py *py, const struct irl_py_value *value)
{
    if (value->kind == PY_KIND_STR) {
        struct irl_py_chars chars = irl_py_chars_of(py, value, IRL_STRING_LIMIT);
        if (chars.count == chars.total)
            return irl_value_text(py->stop, irl_py_encode(&py->stop->arena, &chars));
    }
    if (value->kind == PY_KIND_BOOL)
        return irl_value_bool(py->stop, value->integer);
    if (value->kind == PY_KIND_INT && value->integer == (int64_t)value->integer)
        return irl_value_int(py->stop, (int64_t)value->integer);
    return irl_py_show(py, value);
}

// The operands from @p first on. One that is left out is None.
static struct irl_error *evaluate_operands(struct evaluator *evaluator,
                                           const struct irl_py_expr *expr, size_t first,
                                           irl_py_values *into)
{
    for (size_t i = first; i < expr->operands.count; i++) {
        struct irl_py_value value = {PY_KIND_NONE};
        if (expr->operands.at[i])
            IRL_TRY(evaluate(evaluator, expr->operands.at[i], &value));
        IRL_PUSH(&evaluator->py->stop->arena, into, value);
    }
    return NULL;
}

// The IR's own members come before those of the object that wraps it.
static struct irl_error *get_attribute(struct evaluator *evaluator,
                                       const struct irl_py_value *value, const char *name,
                                       struct irl_py_value *ret)
{
    const struct irl_py *py = evaluator->py;
    if (value->kind != PY_KIND_FOREIGN)
        return irl_py_get_attribute(py, value, name, ret);
    struct irl_value member;
    struct irl_error *error =
        evaluator->host->ops->member(evaluator->host, value->foreign, name, &member);
    if (!error)
        *ret = irl_py_unshow(py, &member);
    if (!error || !value->object || !irl_succeeded(irl_py_get_attribute(py, value, name, ret)))
        return error;
    irl_error_destroy(error);
    return NULL;
}

static struct irl_error *subscript(struct evaluator *evaluator, const struct irl_py_expr *expr,
                                   const struct irl_py_value *operands, struct irl_py_value *ret)
{
    const struct irl_py *py = evaluator->py;
    struct irl_expr_host *host = evaluator->host;
    struct irl_py_value key = operands[1];
    bool by_position = irl_equal(expr->word, "#"), is_range = expr->form == PY_EXPR_RANGE;
    // The path of a row of a set has no `#`.
    by_position |= operands[0].kind == PY_KIND_SET;
    if (operands[0].kind != PY_KIND_FOREIGN && !by_position && !is_range)
        return irl_py_subscript(py, &operands[0], &key, ret);
    struct irl_value whole = irl_py_show(py, &operands[0]), part;
    if (is_range && (key.kind != PY_KIND_INT || operands[2].kind != PY_KIND_INT))
        return irl_fail("the ends of a range must be integers");
    if (key.kind == PY_KIND_INT && key.integer < 0 && !irl_open(py->viewer, &whole)->keyed)
        key = irl_py_int(key.integer + irl_element_count(py->viewer, &whole));
    struct irl_value index = export(py, &key);
    IRL_TRY(is_range ? host->ops->slice(host, &whole, key.integer, operands[2].integer, &part)
                     : host->ops->index(host, &whole, &index, by_position, &part));
    *ret = irl_py_unshow(py, &part);
    return NULL;
}

// A `$` function, or a method of the IR.
static struct irl_error *call_foreign(struct evaluator *evaluator, const struct irl_py_expr *expr,
                                      const struct irl_value *receiver,
                                      const irl_py_values *arguments, struct irl_py_value *ret)
{
    const struct irl_py *py = evaluator->py;
    IRL_VEC(struct irl_value) exported = {0};
    IRL_EACH(argument, arguments)
        IRL_PUSH(&py->stop->arena, &exported, export(py, argument));
    struct irl_call call = {expr->operands.at[0]->word, .receiver = receiver,
                            .arguments = exported.at, .count = exported.count,
                            .first_text = exported.count ? expr->operands.at[1]->text : NULL};
    if (exported.count && irl_equal(call.name, "$ir"))
        exported.at[0] = irl_py_show(py, arguments->at);
    struct irl_value result;
    IRL_TRY(evaluator->host->ops->call(evaluator->host, &call, &result));
    *ret = irl_py_unshow(py, &result);
    return NULL;
}

static struct irl_error *call(struct evaluator *evaluator, const struct irl_py_expr *expr,
                              struct irl_py_value *ret)
{
    const struct irl_py *py = evaluator->py;
    const struct irl_py_expr *callee = expr->operands.at[0];
    irl_py_values arguments = {0};
    struct irl_py_value subject = {0};
    if (irl_equal(callee->word, "$has") && expr->operands.count == 2) {
        *ret = irl_py_bool(irl_succeeded(evaluate_operands(evaluator, expr, 1, &arguments)));
        return NULL;
    }
    IRL_TRY(evaluate_operands(evaluator, expr, 1, &arguments));
    if (callee->form == PY_EXPR_NAME && callee->word[0] == '$')
        return call_foreign(evaluator, expr, NULL, &arguments, ret);
    if (callee->form == PY_EXPR_ATTRIBUTE) {
        IRL_TRY(evaluate(evaluator, callee->operands.at[0], &subject));
        struct irl_py_value plain = irl_py_plain(py, &subject);
        if (subject.kind == PY_KIND_FOREIGN && !irl_among(callee->word, "startswith endswith"))
            return call_foreign(evaluator, expr, subject.foreign, &arguments, ret);
        return irl_py_call_method(py, &plain, callee->word, &arguments, ret);
    }
    IRL_TRY(evaluate(evaluator, callee, &subject));
    if (callee->form != PY_EXPR_NAME ||
        subject.object != in_dict_of_frame(evaluator, py->layout->frame_builtins, callee->word))
        return irl_fail("calling %s would run Python code, which irlens does not do",
                        callee->form == PY_EXPR_NAME ? callee->word : "that");
    return irl_py_call_builtin(py, callee->word, &arguments, ret);
}

// `a < b < c` is `a < b and b < c`. @param[out] last The value of the right operand.
static struct irl_error *compare(struct evaluator *evaluator, const struct irl_py_expr *expr,
                                 struct irl_py_value *last, bool *ret)
{
    struct irl_py_value left = {0};
    *ret = true;
    IRL_TRY(expr->is_chained ? compare(evaluator, expr->operands.at[0], &left, ret)
                             : evaluate(evaluator, expr->operands.at[0], &left));
    if (!*ret)
        return NULL;
    IRL_TRY(evaluate(evaluator, expr->operands.at[1], last));
    return irl_py_compare(evaluator->py, expr->word, &left, last, ret);
}

// `and`, `or` and `if`, which evaluate only some of their operands.
static struct irl_error *choose(struct evaluator *evaluator, const struct irl_py_expr *expr,
                                struct irl_py_value *ret)
{
    bool is_conditional = expr->form == PY_EXPR_CONDITIONAL, truth = false;
    IRL_TRY(evaluate(evaluator, expr->operands.at[is_conditional], ret));
    IRL_TRY(irl_py_truth(evaluator->py, ret, &truth));
    if (is_conditional)
        return evaluate(evaluator, expr->operands.at[truth ? 0 : 2], ret);
    return truth == irl_equal(expr->word, "or") ? NULL
                                                : evaluate(evaluator, expr->operands.at[1], ret);
}

static struct irl_error *apply(struct evaluator *evaluator, const struct irl_py_expr *expr,
                               struct irl_py_value *ret)
{
    const struct irl_py *py = evaluator->py;
    irl_py_values operands = {0};
    IRL_TRY(evaluate_operands(evaluator, expr, 0, &operands));
    if (expr->form == PY_EXPR_DISPLAY || !operands.count) {
        *ret = (struct irl_py_value){expr->literal.kind, .count = operands.count,
                                     .items = operands.at};
        return NULL;
    }
    switch (expr->form) {
    case PY_EXPR_ATTRIBUTE:
        return get_attribute(evaluator, operands.at, expr->word, ret);
    case PY_EXPR_SLICE:
        return irl_py_slice(py, operands.at, operands.at + 1, ret);
    case PY_EXPR_UNARY:
        return irl_py_unary(py, expr->word, operands.at, ret);
    case PY_EXPR_BINARY:
        return irl_py_binary(py, expr->word, operands.at, operands.at + 1, ret);
    default:
        return subscript(evaluator, expr, operands.at, ret);
    }
}

static struct irl_error *evaluate(struct evaluator *evaluator, const struct irl_py_expr *expr,
                                  struct irl_py_value *ret)
{
    bool truth = false;
    switch (expr->form) {
    case PY_EXPR_LITERAL:
        *ret = expr->literal;
        return NULL;
    case PY_EXPR_NAME:
        return look_up(evaluator, expr->word, ret);
    case PY_EXPR_CALL:
        return call(evaluator, expr, ret);
    case PY_EXPR_CONDITIONAL:
        return choose(evaluator, expr, ret);
    case PY_EXPR_COMPARISON:
        IRL_TRY(compare(evaluator, expr, ret, &truth));
        *ret = irl_py_bool(truth);
        return NULL;
    default:
        if (expr->form == PY_EXPR_BINARY && irl_among(expr->word, "and or"))
            return choose(evaluator, expr, ret);
        return apply(evaluator, expr, ret);
    }
}

struct irl_error *irl_py_evaluate(const struct irl_py *py, const struct irl_py_call *call,
                                  struct irl_expr_host *host, const char *text,
                                  struct irl_py_value *ret)
{
    struct irl_py_expr *expr;
    IRL_TRY(irl_py_parse(py, text, &expr));
    return evaluate(&(struct evaluator){py, call, host}, expr, ret);
}
