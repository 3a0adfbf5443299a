// The accessors of the standard library's classes.
#include "operations.h"

struct call {
    struct irl_view_host *host;
    struct irl_viewer *viewer;
    const char *name;
    const struct irl_std_operand *self;
    const struct irl_value *argument; // or NULL
};

static struct irl_error *unusable(const struct call *call, const char *trouble)
{
    return trouble ? irl_fail_on(trouble, "%s: the value", call->name) : NULL;
}

// ---- Containers and strings ----

static struct irl_error *count_elements(const struct call *call, uint64_t *ret)
{
    struct irl_std_text text = {0};
    struct irl_node *node;
    if (call->self->family == IRL_STD_STRING) {
        IRL_TRY(unusable(call, irl_std_characters(call->viewer, &call->self->object, &text)));
        *ret = text.length;
        return NULL;
    }
    IRL_TRY(unusable(call, irl_std_show(call->viewer, &call->self->object, &node)));
    *ret = node->count;
    return NULL;
}

static struct irl_error *size(const struct call *call, struct irl_value *ret)
{
    uint64_t count = 0;
    IRL_TRY(count_elements(call, &count));
    if (irl_equal(call->name, "empty"))
        *ret = irl_value_bool(call->viewer->stop, !count);
    else
        *ret = irl_std_size(call->viewer, count);
    return NULL;
}

// `at` checks the index, and so does not give a string's terminator.
static struct irl_error *at(const struct call *call, struct irl_value *ret)
{
    uint64_t count = 0, index = 0;
    if (call->self->family == IRL_STD_STRING) {
        IRL_TRY(count_elements(call, &count));
        IRL_TRY(irl_expr_integer(&call->host->host, call->argument, &index));
        if (index == count)
            return irl_fail("index %" PRIu64 " is out of range: that is the size", index);
    }
    return irl_std_subscript(call->host, call->self, call->argument, ret);
}

static struct irl_error *outer_element(const struct call *call, struct irl_value *ret)
{
    struct irl_viewer *viewer = call->viewer;
    const char *class = call->self->object.class->name;
    uint64_t count = 0;
    IRL_TRY(count_elements(call, &count));
    if (!count)
        return irl_fail("%s: the %s is empty", call->name, class);
    bool is_last = irl_equal(call->name, "back") ||
                   (irl_equal(call->name, "top") && irl_equal(class, "stack"));
    struct irl_value index = irl_std_size(viewer, is_last ? count - 1 : 0);
    if (call->self->family == IRL_STD_STRING)
        return irl_std_subscript(call->host, call->self, &index, ret);
    struct irl_node *node;
    irl_std_show(viewer, &call->self->object, &node);
    *ret = irl_node_element(viewer, node, is_last ? count - 1 : 0).value;
    return NULL;
}

// The container of an adaptor may be of any class, so it is asked in turn.
static struct irl_error *of_container(const struct call *call, struct irl_value *ret)
{
    struct irl_value container = irl_std_content(call->viewer, call->self);
    struct irl_call inner = {.name = call->name, .receiver = &container};
    if (irl_equal(call->name, "top"))
        inner.name = irl_equal(call->self->object.class->name, "stack") ? "back" : "front";
    return irl_call_method(call->host, &inner, ret);
}

static struct irl_error *first_position(const struct call *call, struct irl_std_position *ret)
{
    uint64_t count = 0;
    IRL_TRY(count_elements(call, &count));
    if (!irl_std_first_position(call->viewer, &call->self->object, ret))
        return irl_unknown("%s: the elements have no known place in memory", call->name);
    return NULL;
}

static struct irl_error *bound(const struct call *call, struct irl_value *ret)
{
    struct irl_std_position position;
    IRL_TRY(first_position(call, &position));
    position.reversed = strchr(call->name, 'r') != NULL;
    if (position.reversed &&
        (position.form == IRL_STD_FORWARD_LIST || position.form == IRL_STD_HASH))
        return NULL;
    if (irl_ends_with(call->name, "end") != position.reversed)
        position.at = position.end;
    *ret = irl_std_iterator_at(call->viewer, &position);
    return NULL;
}

static struct irl_error *data(const struct call *call, struct irl_value *ret)
{
    struct irl_std_position position;
    IRL_TRY(first_position(call, &position));
    if (position.form != IRL_STD_ARRAY)
        return NULL;
    if (position.at == position.end && irl_equal(call->self->object.class->name, "array"))
        return irl_unknown("%s: an array of no elements may give any pointer", call->name);
    *ret =
        irl_value_from_bits(call->viewer->stop, irl_type_pointer_to(position.element), position.at);
    return NULL;
}

static struct irl_error *look_up(const struct call *call, struct irl_value *ret)
{
    return irl_std_look_up(call->host, &call->self->object, call->name, call->argument, ret);
}

// `starts_with` or `ends_with`, of a text.
static struct irl_error *has_affix(const struct call *call, struct irl_value *ret)
{
    struct irl_std_text whole, affix;
    IRL_TRY(irl_std_text_of(call->viewer, &call->self->object.value, &whole));
    IRL_TRY(irl_std_text_of(call->viewer, call->argument, &affix));
    uint64_t width = irl_type_size(whole.first.type);
    if (!affix.first.type || irl_type_size(affix.first.type) != width)
        return NULL;
    int order = 1;
    if (affix.length <= whole.length) {
        uint64_t skipped = irl_equal(call->name, "ends_with") ? whole.length - affix.length : 0;
        struct irl_std_text part = {irl_value_part(&whole.first, whole.first.type, skipped * width),
                                    affix.length};
        IRL_TRY(irl_std_order_texts(call->viewer, &part, &affix, &order));
    }
    *ret = irl_value_bool(call->viewer->stop, !order);
    return NULL;
}

static struct irl_error *of_bits(const struct call *call, struct irl_value *ret)
{
    return irl_std_summarise_bitset(call->viewer, &call->self->object, call->name, ret);
}

// ---- Classes that hold one value ----

static struct irl_error *has_value(const struct call *call, struct irl_value *ret)
{
    bool engaged = false;
    IRL_TRY(irl_std_is_engaged(call->viewer, call->self, &engaged));
    *ret = irl_value_bool(call->viewer->stop, engaged);
    return NULL;
}

static struct irl_error *content(const struct call *call, struct irl_value *ret)
{
    *ret = irl_std_content(call->viewer, call->self);
    return unusable(call, ret->place.trouble);
}

// A reference_wrapper has the one, and an atomic the other.
static struct irl_error *get_or_load(const struct call *call, struct irl_value *ret)
{
    bool is_atomic = irl_equal(call->self->object.class->name, "atomic");
    return is_atomic == irl_equal(call->name, "load") ? content(call, ret) : NULL;
}

static struct irl_error *value_or(const struct call *call, struct irl_value *ret)
{
    bool engaged = false;
    IRL_TRY(irl_std_is_engaged(call->viewer, call->self, &engaged));
    if (engaged)
        return content(call, ret);
    struct irl_type *type = irl_std_element(call->viewer, call->self->object.class);
    struct irl_value other = irl_value_referent(call->viewer->stop, call->argument);
    if (type && irl_type_strip(type)->kind != IRL_TYPE_STRUCT)
        return irl_expr_convert(&call->host->host, &other, type, ret);
    if (!type || !irl_equal(irl_type_canonical(type), irl_type_canonical(other.type)))
        return irl_unknown("only the program can make the value that %s gives", call->name);
    *ret = other;
    return NULL;
}

// ---- The table ----

#define IN(family) (1U << IRL_STD_##family)

static const struct {
    const char *names;
    size_t arguments;
    unsigned families;
    struct irl_error *(*answer)(const struct call *, struct irl_value *ret);
} methods[] = {
    {"size empty", 0, IN(STRING) | IN(CONTAINER) | IN(BITSET), size},
    {"length", 0, IN(STRING), size},
    {"at", 1, IN(STRING) | IN(CONTAINER), at},
    {"front back", 0, IN(STRING) | IN(CONTAINER), outer_element},
    {"begin end cbegin cend rbegin rend crbegin crend", 0, IN(STRING) | IN(CONTAINER), bound},
    {"data", 0, IN(STRING) | IN(CONTAINER), data},
    {"c_str", 0, IN(STRING), data},
    {"count contains find lower_bound upper_bound", 1, IN(CONTAINER), look_up},
    {"starts_with ends_with", 1, IN(STRING), has_affix},
    {"size empty front back top", 0, IN(ADAPTOR), of_container},
    {"empty c_str", 0, IN(PATH), of_container},
    {"test", 1, IN(BITSET), at},
    {"count any none all to_ulong to_ullong", 0, IN(BITSET), of_bits},
    {"has_value", 0, IN(OPTIONAL) | IN(ANY), has_value},
    {"value", 0, IN(OPTIONAL) | IN(ANY), content},
    {"value_or", 1, IN(OPTIONAL), value_or},
    {"get load", 0, IN(PROXY), get_or_load},
    {"count", 0, IN(DURATION), content},
    {"native", 0, IN(PATH), content},
};

static struct irl_error *answer_own(const struct call *call, size_t count, struct irl_value *ret)
{
    const struct irl_std_object *object = &call->self->object;
    for (size_t i = 0; i < IRL_COUNT(methods); i++)
        if (methods[i].families & 1U << call->self->family && methods[i].arguments == count &&
            irl_among(call->name, methods[i].names))
            return methods[i].answer(call, ret);
    if (count || !object->class || !object->class->template->method)
        return NULL;
    IRL_TRY(unusable(call, object->trouble));
    struct irl_value result;
    if (!object->class->template->method(call->viewer, object, call->name, &result))
        return NULL;
    *ret = result;
    return unusable(call, result.place.trouble);
}

struct irl_error *irl_std_method(struct irl_view_host *host, const struct irl_call *call,
                                 struct irl_value *ret)
{
    struct irl_viewer *viewer = host->viewer;
    struct irl_std_operand self = irl_std_operand(viewer, call->receiver, call->name);
    bool has_arrow = self.family == IRL_STD_OPTIONAL || self.family == IRL_STD_POINTER ||
                     self.family == IRL_STD_ITERATOR;
    bool is_for_content = call->arrow && has_arrow;
    ret->type = NULL;
    if (!self.family)
        return NULL;
    if (!is_for_content) {
        IRL_TRY(answer_own(&(struct call){host, viewer, call->name, &self, call->arguments},
                           call->count, ret));
        if (ret->type)
            return NULL;
        if (irl_declaring_class(host->host.stop, self.value.type, call->name, NULL))
            return irl_call_declined(call);
    }
    // `p->size()`; and `p.size()` too, where the class has no such member and C++ would reject it.
    struct irl_value content = irl_std_content(viewer, &self);
    if (is_for_content && content.place.trouble)
        return irl_fail_on(content.place.trouble, "%s: the value", call->name);
    if (!content.type || content.place.trouble || self.family == IRL_STD_FUNCTION)
        return is_for_content ? irl_call_declined(call) : NULL;
    struct irl_call inner = *call;
    inner.receiver = &content;
    inner.arrow = false;
    struct irl_error *error = irl_call_method(host, &inner, ret);
    if (!error || error->code != IRL_ERROR_UNKNOWN || is_for_content)
        return error;
    irl_error_destroy(error);
    ret->type = NULL;
    return NULL;
}
