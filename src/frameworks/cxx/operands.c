// A value as the code of the standard library sees it.
#include "operations.h"

static bool read_base(struct irl_viewer *viewer, const struct irl_value *value, const char *member,
                      struct irl_std_object *ret)
{
    IRL_EACH(base, &irl_type_layout(value->type)->bases) {
        struct irl_value part = irl_value_field(viewer->stop, value, base);
        if (!irl_std_read(viewer, &part, ret))
            continue;
        // A class of the library's that adds to another, such as match_results, counts too.
        struct irl_type *owner = irl_declaring_class(viewer->stop, value->type, member, NULL);
        return !owner || irl_declaring_class(viewer->stop, base->type, member, NULL) == owner;
    }
    return false;
}

struct irl_std_operand irl_std_operand(struct irl_viewer *viewer, const struct irl_value *value,
                                       const char *member)
{
    struct irl_std_operand operand = {.value = irl_value_referent(viewer->stop, value)};
    value = &operand.value;
    if (irl_std_is_made_iterator(viewer, value))
        operand.family = IRL_STD_ITERATOR;
    if (value->node || value->raw || irl_value_kind(value) != IRL_TYPE_STRUCT)
        return operand;
    struct irl_std_object object;
    if (irl_std_read(viewer, value, &object) || read_base(viewer, value, member, &object)) {
        operand.object = object;
        operand.family = object.class->template->family;
    }
    return operand;
}

struct irl_value irl_std_stored_pointer(struct irl_viewer *viewer,
                                        const struct irl_std_operand *operand)
{
    const struct irl_std_object *object = &operand->object;
    struct irl_value pointer;
    if (object->trouble)
        return irl_value_trouble(viewer->stop, object->trouble);
    if (!object->class->template->method(viewer, object, "get", &pointer))
        return irl_value_trouble(viewer->stop, irl_std_undescribed(viewer, object));
    return pointer;
}

const char *irl_std_operand_position(struct irl_viewer *viewer,
                                     const struct irl_std_operand *operand,
                                     struct irl_std_position *ret)
{
    bool is_object = operand->family && operand->object.class;
    return irl_std_position_of(viewer, is_object ? &operand->object.value : &operand->value, ret);
}

bool irl_std_is_weak(const struct irl_std_operand *operand)
{
    return operand->family == IRL_STD_POINTER && strstr(operand->object.class->name, "weak");
}

struct irl_value irl_std_content(struct irl_viewer *viewer, const struct irl_std_operand *operand)
{
    const struct irl_std_object *object = &operand->object;
    if (operand->family == IRL_STD_ITERATOR) {
        struct irl_std_position position;
        const char *trouble = irl_std_operand_position(viewer, operand, &position);
        if (trouble)
            return irl_value_trouble(viewer->stop, trouble);
        return position.element ? irl_std_element_at(viewer, &position) : (struct irl_value){0};
    }
    if (!operand->family || !object->class->template->target)
        return (struct irl_value){0};
    if (object->trouble)
        return irl_value_trouble(viewer->stop, object->trouble);
    // C++ gives `*` no meaning for a weak pointer or one to void, so those have the real type.
    if (operand->family == IRL_STD_POINTER && !irl_std_is_weak(operand)) {
        struct irl_value pointer = irl_std_stored_pointer(viewer, operand);
        struct irl_value target = pointer;
        if (irl_value_kind(&pointer) == IRL_TYPE_POINTER)
            target = irl_value_target(viewer->stop, &pointer);
        else if (!pointer.place.trouble) // the deleter has a pointer class of its own
            return (struct irl_value){0};
        if (target.place.trouble || irl_value_kind(&target) != IRL_TYPE_VOID)
            return target;
    }
    return object->class->template->target(viewer, object);
}

struct irl_error *irl_std_is_engaged(struct irl_viewer *viewer,
                                     const struct irl_std_operand *operand, bool *ret)
{
    const char *trouble = irl_std_content(viewer, operand).place.trouble;
    *ret = trouble != irl_null;
    // An any whose content has no debug info is engaged all the same.
    return *ret && !irl_starts_with(trouble, "<incomplete") ? irl_std_unusable(trouble) : NULL;
}

bool irl_std_is_comparison(const char *token)
{
    return irl_among(token, "== != < <= > >=");
}

struct irl_value irl_std_verdict(struct irl_viewer *viewer, const char *token, int order)
{
    const char *true_ones = "== <= >=";
    if (order)
        true_ones = order < 0 ? "!= < <=" : "!= > >=";
    return irl_value_bool(viewer->stop, irl_among(token, true_ones));
}
