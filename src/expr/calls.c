// Call expressions: casts by a type's name, built-ins, accessors, and the program's functions.
#include "internal.h"

// Only the engine can call what debug info does not describe. @p error says why irlens cannot.
static struct irl_error *leave_to_engine(struct irl_expr_host *host, const struct irl_call *call,
                                         struct irl_error *error, struct irl_value *ret)
{
    if (!error || error->code != IRL_ERROR_UNKNOWN || !host->runner || host->unevaluated)
        return error;
    irl_error_destroy(error);
    return host->runner->call(host->runner, call, ret);
}

// A call on a value: a function, a pointer to one, or a class with an `operator()`.
static struct irl_error *call_value(struct irl_expr_host *host, const struct irl_value *function,
                                    const struct irl_call *call, struct irl_value *ret)
{
    struct irl_stop *stop = host->stop;
    struct irl_value object = irl_value_referent(stop, function), pointer;
    struct irl_meaning meaning = irl_member_meaning(host, &object, "operator()", IRL_WANT_ANY);
    struct irl_overloads overloads = {&meaning.functions, &object, call->arguments, call->count};
    struct irl_choice choice = irl_resolve(stop, &overloads);
    if (choice.callee)
        return irl_run(host, &choice, &object, call->arguments, call->count, ret);
    IRL_TRY(irl_as_operand(host, &object, true, &pointer));
    struct irl_type *type = is_pointer(&pointer) ? irl_type_strip(pointee_of(pointer.type)) : NULL;
    if (!type || type->kind != IRL_TYPE_FUNCTION || !type->module)
        return irl_unknown("a value of type %s cannot be called", irl_type_name(object.type));
    overloads.functions = &(irl_founds){&(struct irl_found){type->module, type->die}, 1};
    choice = irl_resolve(stop, &overloads);
    uint64_t address;
    IRL_TRY(unusable(irl_value_word(stop, &pointer, &address)));
    if (!choice.callee || choice.problem)
        return irl_unknown("these arguments do not fit %s", irl_type_name(type));
    if (!host->unevaluated && !irl_modules_is_code(stop->modules, address) &&
        !irl_is_readable(stop, address))
        return irl_fail("there is no function at 0x%" PRIx64, address);
    return irl_run_at(host, choice.callee, address, call->arguments, call->count, ret);
}

static struct irl_choice choose_overload(struct irl_expr_host *host, const struct irl_call *call,
                                         const struct irl_meaning *meaning,
                                         const struct irl_value *object)
{
    struct irl_overloads overloads = {&meaning->functions, object, call->arguments, call->count};
    if (meaning->functions.count && call->type)
        overloads.template_arguments = irl_spell_arguments(host->stop, host->frame, call->type);
    struct irl_choice choice = irl_resolve(host->stop, &overloads);
    if (choice.callee && irl_has_earlier_rival(host, &overloads, choice.callee))
        choice.problem =
            "the overload that fits best is defined further down, and may not be declared here";
    choice.is_qualified = strstr(call->name, "::");
    for (size_t i = 0; choice.callee && meaning->has_undescribed && i < call->count; i++)
        if (i >= choice.callee->parameters.count ||
            irl_implicit_conversion(host->stop, &call->arguments[i],
                                    choice.callee->parameters.at[i], false)
                    .rank != IRL_RANK_EXACT)
            choice.problem =
                "it has an overload that no debug info describes, which may fit better";
    return choice;
}

static struct irl_error *run_choice(struct irl_expr_host *host, const struct irl_call *call,
                                    const struct irl_meaning *meaning,
                                    const struct irl_choice *choice, const struct irl_value *object,
                                    struct irl_value *ret)
{
    // An engine would take the nearest instance of a template, or a function of the wrong object.
    bool engine_may_try =
        meaning->has_undescribed || !meaning->functions.count ||
        (meaning->functions.count == 1 && !irl_callee_of(meaning->functions.at[0])->is_template);
    struct irl_value part;
    if (object && meaning->named_in && irl_base_value(host->stop, object, meaning->named_in, &part))
        object = &part;
    struct irl_error *error;
    if (choice->callee)
        error = irl_run(host, choice, object, call->arguments, call->count, ret);
    else
        error = irl_unknown("no overload of %s in the debug info fits these arguments", call->name);
    if (error && error->code == IRL_ERROR_UNKNOWN && !engine_may_try)
        error->code = IRL_ERROR_OTHER;
    return leave_to_engine(host, call, error, ret);
}

// An accessor that a view answers has the type that its class declares: `size()` is unsigned.
static void give_declared_type(struct irl_stop *stop, const struct irl_choice *choice,
                               struct irl_value *result)
{
    struct irl_type *type = choice->callee ? choice->callee->result : NULL;
    if (type && irl_type_strip(type)->kind == IRL_TYPE_INT &&
        irl_value_kind(result) == IRL_TYPE_INT && !result->node &&
        !irl_type_same(result->type, type))
        irl_error_destroy(irl_convert_scalar(stop, result, type, result));
}

static struct irl_error *call_method(struct irl_expr_host *host, const struct irl_expr *expr,
                                     struct irl_call call, struct irl_value *ret)
{
    struct irl_receiver receiver;
    IRL_TRY(irl_receiver_of(host, call.receiver, call.arrow, &receiver));
    const struct irl_value *object = &receiver.object;
    struct irl_meaning meaning = irl_member_meaning(host, object, call.name, IRL_WANT_ANY);
    if (meaning.kind == IRL_MEANS_FIELD || meaning.kind == IRL_MEANS_STATIC) {
        struct irl_value member;
        IRL_TRY(irl_evaluate_member(host, &(struct irl_expr){.a = expr->a, .text = call.name},
                                    object, &member));
        if (!is_number(&member))
            return call_value(host, &member, &call, ret);
    }
    call.receiver = &receiver.shown;
    struct irl_choice choice = choose_overload(host, &call, &meaning, object->type ? object : NULL);
    if (choice.callee && !irl_is_standard(choice.callee) && irl_must_run(host, &choice, object, 1))
        return run_choice(host, &call, &meaning, &choice, object, ret);
    struct irl_error *error = host->ops->call(host, &call, ret);
    if (!error)
        give_declared_type(host->stop, &choice, ret);
    if (!error || (error->code != IRL_ERROR_UNKNOWN && !host->unevaluated))
        return error;
    if (!meaning.functions.count || (!host->runner && !host->unevaluated))
        return leave_to_engine(host, &call, error, ret);
    irl_error_destroy(error);
    return run_choice(host, &call, &meaning, &choice, object, ret);
}

static struct irl_error *make_value(struct irl_expr_host *host, struct irl_type *type,
                                    const struct irl_call *call, struct irl_value *ret)
{
    if (call->count == 1)
        return irl_cast(host, IRL_C_CAST, call->arguments, type, ret);
    if (irl_type_strip(type)->kind != IRL_TYPE_STRUCT && !call->count) {
        struct irl_value zero = irl_value_from_bits(host->stop, builtin(host, IRL_I32), 0);
        zero.is_literal = true;
        return irl_cast(host, IRL_C_CAST, &zero, type, ret);
    }
    struct irl_choice choice =
        irl_find_constructor(host->stop, type, call->arguments, call->count, false);
    return irl_construct(host, &choice, call->arguments, call->count, ret);
}

static struct irl_error *call_function(struct irl_expr_host *host, const struct irl_expr *expr,
                                       const struct irl_call *call, struct irl_value *ret)
{
    struct irl_stop *stop = host->stop;
    const char *whole =
        call->type ? IRL_JOIN(&stop->arena, call->name, "<", call->type, ">") : call->name;
    struct irl_meaning meaning = irl_lookup(stop, host->frame, whole, IRL_WANT_CALLABLE);
    struct irl_value value;
    if (meaning.kind == IRL_MEANS_TYPE)
        return make_value(host, meaning.type, call, ret);
    if (meaning.kind && meaning.kind != IRL_MEANS_FUNCTIONS) {
        IRL_TRY(host->ops->name(host, call->name, &value));
        return call_value(host, &value, call, ret);
    }
    bool is_member = meaning.named_in != NULL;
    if (!is_member && !expr->parenthesised && !strstr(call->name, "::"))
        irl_lookup_by_arguments(stop, host->frame, call->name, call->arguments, call->count,
                                &meaning);
    if (!meaning.functions.count)
        return leave_to_engine(host, call, irl_call_declined(call), ret);
    struct irl_value self, *object = NULL;
    if (is_member && irl_succeeded(host->ops->name(host, "this", &value)) && is_pointer(&value)) {
        self = irl_value_target(stop, &value);
        object = &self;
    }
    struct irl_choice choice = choose_overload(host, call, &meaning, object);
    return run_choice(host, call, &meaning, &choice, object, ret);
}

static struct irl_error *call_named(struct irl_expr_host *host, const struct irl_expr *expr,
                                    const struct irl_call *call, struct irl_value *ret)
{
    bool is_builtin = call->name[0] == '$';
    struct irl_type *type = NULL;
    if (!call->receiver && !is_builtin)
        type = irl_type_predefined(host->stop->modules, call->name);
    if (type)
        return make_value(host, type, call, ret);
    if (host->unevaluated && (host->in_view || is_builtin))
        return irl_unknown("the type of %s is not known without its value", call->name);
    if (host->in_view)
        return host->ops->call(host, call, ret);
    if (call->receiver)
        return call_method(host, expr, *call, ret);
    struct irl_error *error =
        host->unevaluated ? irl_call_declined(call) : host->ops->call(host, call, ret);
    if (!error || error->code != IRL_ERROR_UNKNOWN || is_builtin)
        return leave_to_engine(host, call, error, ret);
    irl_error_destroy(error);
    return call_function(host, expr, call, ret);
}

// A view answers `weak.lock()` with a plain pointer, whose object must not answer for a shared_ptr.
static bool is_method_of_locked(const struct irl_expr *call, const struct irl_value *receiver)
{
    return call->text && !call->arrow && call->a->kind == IRL_EXPR_CALL &&
           irl_equal(call->a->text, "lock") && is_pointer(receiver) &&
           irl_among(call->text, "get use_count unique reset swap owner_before");
}

struct irl_error *irl_evaluate_call(struct irl_expr_host *host, const struct irl_expr *expr,
                                    const char *cast, struct irl_value *ret)
{
    struct irl_value receiver, argument;
    if (irl_equal(expr->text, "$has") && expr->b && !expr->b->next) {
        *ret =
            irl_value_bool(host->stop, irl_succeeded(irl_expr_evaluate(host, expr->b, &argument)));
        return NULL;
    }
    if (expr->a)
        IRL_TRY(irl_expr_evaluate(host, expr->a, &receiver));
    if (expr->a && is_method_of_locked(expr, &receiver)) {
        *ret = receiver;
        if (irl_equal(expr->text, "get"))
            return NULL;
        return irl_fail(
            "lock() makes no shared_ptr here, only its pointer: ask the weak_ptr for %s()",
            expr->text);
    }
    // A built-in such as `$type` tells a reference from what it refers to.
    bool is_builtin = irl_starts_with(expr->text, "$");
    IRL_VEC(struct irl_value) arguments = {0};
    for (const struct irl_expr *each = expr->b; each; each = each->next) {
        IRL_TRY(irl_expr_evaluate(host, each, &argument));
        if (!is_builtin)
            argument = irl_value_referent(host->stop, &argument);
        IRL_PUSH(&host->stop->arena, &arguments, argument);
    }
    struct irl_call call = {.name = expr->text,
                            .type = expr->type,
                            .receiver = expr->a ? &receiver : NULL,
                            .arguments = arguments.at,
                            .count = arguments.count,
                            .first_text = expr->first_text,
                            .arrow = expr->arrow,
                            .cast = cast};
    if (expr->text)
        return call_named(host, expr, &call, ret);
    return call_value(host, &receiver, &call, ret);
}
