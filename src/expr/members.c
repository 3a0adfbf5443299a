// `.` and `->`. The static type is asked first, and what a view shows where that has no such
// member.
#include "internal.h"

enum { ARROW_LIMIT = 16 }; // an `operator->` may give another class that has one

static bool has_view(struct irl_expr_host *host, const struct irl_value *value)
{
    return host->ops->stands_in(host, value, "", "") != IRL_VIEW_MAY_NOT;
}

struct irl_meaning irl_member_meaning(struct irl_expr_host *host, const struct irl_value *object,
                                      const char *name, enum irl_wanted wanted)
{
    struct irl_stop *stop = host->stop;
    if (!object->type || !is_class(object))
        return (struct irl_meaning){0};
    // A view needs no definition of the class, and the search for one can be long.
    const struct irl_type *stripped = irl_type_strip(object->type);
    if (stripped->declared_only && !stripped->definition && has_view(host, object))
        return (struct irl_meaning){0};
    const char *last = irl_starts_with(name, "operator") ? name : irl_last_component(name);
    if (last == name)
        return irl_lookup_member(stop, object->type, name, wanted);
    const char *qualifier = irl_arena_strndup(&stop->arena, name, last - name - strlen("::"));
    struct irl_meaning scope = irl_lookup_member(stop, object->type, qualifier, IRL_WANT_SCOPE);
    if (scope.kind != IRL_MEANS_TYPE)
        scope = irl_lookup(stop, host->frame, qualifier, IRL_WANT_SCOPE);
    if (scope.kind != IRL_MEANS_TYPE || !(irl_type_same(object->type, scope.type) ||
                                          irl_type_count_base(object->type, scope.type, NULL)))
        return (struct irl_meaning){0};
    return irl_lookup_member(stop, scope.type, last, wanted);
}

// The object of a pointer, of an array or of a class itself. `type` is NULL for anything else.
static struct irl_value object_of(struct irl_stop *stop, const struct irl_value *value)
{
    struct irl_value object = irl_value_referent(stop, value);
    if (!object.node && is_pointer(&object))
        object = irl_value_target(stop, &object);
    else if (!object.node && irl_value_kind(&object) == IRL_TYPE_ARRAY)
        object = irl_value_part(&object, pointee_of(object.type), 0);
    return is_class(&object) ? object : (struct irl_value){0};
}

// What a view takes a handle to lead to, as the class that its `operator->` declares.
static struct irl_value object_by_view(struct irl_expr_host *host, const struct irl_value *handle,
                                       const struct irl_callee *arrow)
{
    struct irl_value declared = irl_result_placeholder(host->stop, arrow), object;
    declared = object_of(host->stop, &declared);
    if (host->unevaluated)
        return declared;
    if (irl_type_strip(arrow->result)->kind != IRL_TYPE_POINTER || !declared.type)
        return (struct irl_value){0};
    object = host->ops->operand(host, handle, true);
    if (!is_pointer(&object))
        return (struct irl_value){0};
    object = object_of(host->stop, &object);
    if (!object.type || !irl_base_value(host->stop, &object, declared.type, &object))
        return (struct irl_value){0};
    return object;
}

// One step of `->` on a class. @p ret has a `type` only if the class's own operator was run.
static struct irl_error *follow_arrow(struct irl_expr_host *host, struct irl_receiver *receiver,
                                      struct irl_value *ret)
{
    struct irl_value handle = irl_value_referent(host->stop, &receiver->shown);
    struct irl_choice own = irl_find_operator(host, "->", &handle, 1);
    bool must_run = irl_must_run(host, &own, &handle, 1);
    ret->type = NULL;
    if (!must_run || irl_is_standard(own.callee)) {
        struct irl_error *error =
            irl_ask_views(host, &(struct irl_operation){"->", &handle, 1}, &receiver->answer);
        if (!error && receiver->answer.type)
            return NULL;
        receiver->answer.type = NULL;
        if (error && !irl_may_run_instead(host, &own, error))
            return error;
        must_run |= !irl_succeeded(error);
    }
    if (must_run)
        return irl_run(host, &own, &handle, NULL, 0, ret);
    receiver->arrow = own;
    return NULL;
}

struct irl_error *irl_receiver_of(struct irl_expr_host *host, const struct irl_value *subject,
                                  bool arrow, struct irl_receiver *ret)
{
    *ret = (struct irl_receiver){*subject};
    for (int i = 0; arrow && i < ARROW_LIMIT; i++) {
        struct irl_value next;
        IRL_TRY(follow_arrow(host, ret, &next));
        if (!next.type)
            break;
        ret->shown = next;
    }
    struct irl_value shown = irl_value_referent(host->stop, &ret->shown);
    if (ret->arrow.callee)
        ret->object = object_by_view(host, &shown, ret->arrow.callee);
    else if (arrow || irl_value_kind(&shown) != IRL_TYPE_ARRAY)
        ret->object = object_of(host->stop, ret->answer.type ? &ret->answer : &shown);
    if (arrow && irl_value_kind(&shown) == IRL_TYPE_ARRAY && ret->object.type)
        ret->shown = ret->object;
    return NULL;
}

// The member that C++ finds. False if it finds none, or would not let it be named from here: then
// a view may have a row of that name.
static bool find_own_member(struct irl_expr_host *host, const struct irl_value *object,
                            bool is_this, const char *name, struct irl_value *ret)
{
    struct irl_stop *stop = host->stop;
    struct irl_meaning meaning = irl_member_meaning(host, object, name, IRL_WANT_ANY);
    if (meaning.kind != IRL_MEANS_FIELD && meaning.kind != IRL_MEANS_STATIC)
        return false;
    if (!is_this && !host->unevaluated && !irl_die_is_public(&meaning.found.die, meaning.type) &&
        has_view(host, object))
        return false;
    if (meaning.kind == IRL_MEANS_STATIC) {
        *ret =
            irl_static_value(stop, host->frame ? host->frame->thread : stop->thread, meaning.found);
        return true;
    }
    if (!irl_field_value(stop, object, &meaning, ret))
        return false;
    if (!host->unevaluated)
        return !object->place.trouble &&
               (!irl_value_in_memory(object) || irl_is_readable(stop, object->place.address));
    return true;
}

struct irl_error *irl_evaluate_member(struct irl_expr_host *host, const struct irl_expr *expr,
                                      const struct irl_value *subject, struct irl_value *ret)
{
    struct irl_receiver receiver;
    IRL_TRY(irl_receiver_of(host, subject, expr->arrow, &receiver));
    bool is_this = expr->a->kind == IRL_EXPR_NAME && irl_equal(expr->a->text, "this");
    if ((!host->in_view || host->unevaluated) &&
        find_own_member(host, &receiver.object, is_this, expr->text, ret))
        return NULL;
    if (host->in_view && host->unevaluated)
        return irl_unknown("only a view knows the type of `%s`", expr->text);
    // The handle's own view comes second: it may know a real type that has more members.
    if (receiver.answer.type &&
        irl_succeeded(host->ops->member(host, &receiver.answer, expr->text, ret)))
        return NULL;
    struct irl_error *error = host->ops->member(host, &receiver.shown, expr->text, ret);
    if (!error || error->code != IRL_ERROR_UNKNOWN || !receiver.arrow.callee || !host->runner)
        return error;
    // The view has no such row, but what the class's own operator leads to may have the member.
    struct irl_value result = irl_result_placeholder(host->stop, receiver.arrow.callee);
    result = object_of(host->stop, &result);
    if (!irl_member_meaning(host, &result, expr->text, IRL_WANT_ANY).kind)
        return error;
    irl_error_destroy(error);
    struct irl_value handle = irl_value_referent(host->stop, &receiver.shown);
    IRL_TRY(irl_run(host, &receiver.arrow, &handle, NULL, 0, &result));
    return irl_evaluate_member(host, expr, &result, ret);
}

bool irl_expr_member_is(struct irl_expr_host *host, const struct irl_value *value, bool is_this,
                        const char *name, const struct irl_value *member)
{
    struct irl_value object = object_of(host->stop, value), own;
    if (irl_value_kind(value) == IRL_TYPE_ARRAY ||
        !find_own_member(host, &object, is_this, name, &own))
        return true;
    return !member->node && own.place.address == member->place.address &&
           own.place.bytes == member->place.bytes && own.bit_offset == member->bit_offset &&
           irl_type_same(own.type, member->type);
}
