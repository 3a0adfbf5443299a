// The operators and conversions of the standard library's classes, but for their comparisons.
#include "operations.h"

// ---- Operands ----

static bool read_base(struct irl_viewer *viewer, const struct irl_value *value, const char *member,
                      struct irl_std_object *ret)
{
    IRL_EACH(base, &irl_type_layout(value->type)->bases) {
        struct irl_value part = irl_value_field(viewer->stop, value, base);
        if (!irl_std_read(viewer, &part, ret))
            continue;
        // A class of the library's that adds to another, such as match_results, counts too.
        struct irl_type *owner = irl_declaring_class(value->type, member, NULL);
        return !owner || irl_declaring_class(base->type, member, NULL) == owner;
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

static const char *position_of(struct irl_viewer *viewer, const struct irl_std_operand *operand,
                               struct irl_std_position *ret)
{
    bool is_object = operand->family && operand->object.class;
    return irl_std_position_of(viewer, is_object ? &operand->object.value : &operand->value, ret);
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

static bool is_weak(const struct irl_std_operand *operand)
{
    return operand->family == IRL_STD_POINTER && strstr(operand->object.class->name, "weak");
}

struct irl_value irl_std_content(struct irl_viewer *viewer, const struct irl_std_operand *operand)
{
    const struct irl_std_object *object = &operand->object;
    if (operand->family == IRL_STD_ITERATOR) {
        struct irl_std_position position;
        const char *trouble = position_of(viewer, operand, &position);
        if (trouble)
            return irl_value_trouble(viewer->stop, trouble);
        return position.element ? irl_std_element_at(viewer, &position) : (struct irl_value){0};
    }
    if (!operand->family || !object->class->template->target)
        return (struct irl_value){0};
    if (object->trouble)
        return irl_value_trouble(viewer->stop, object->trouble);
    // C++ gives `*` no meaning for a weak pointer or one to void, so those have the real type.
    if (operand->family == IRL_STD_POINTER && !is_weak(operand)) {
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

static struct irl_error *refuse(const char *token, const struct irl_std_operand *operand)
{
    const char *name = operand->object.class ? operand->object.class->name : "iterator";
    return irl_unknown("only the program can apply `%s` to this %s", token, name);
}

// ---- Conversions ----

// Leaves `ret` as it is if the class does not convert to bool.
static struct irl_error *to_bool(struct irl_view_host *host, const struct irl_std_operand *operand,
                                 struct irl_value *ret)
{
    struct irl_viewer *viewer = host->viewer;
    struct irl_value inner;
    bool truth = false;
    switch (operand->family) {
    case IRL_STD_OPTIONAL:
    case IRL_STD_ANY:
    case IRL_STD_FUNCTION:
        IRL_TRY(irl_std_is_engaged(viewer, operand, &truth));
        break;
    case IRL_STD_POINTER:
        inner = irl_std_stored_pointer(viewer, operand);
        if (is_weak(operand))
            operand->object.class->template->method(viewer, &operand->object, "lock", &inner);
        IRL_TRY(irl_expr_truth(&host->host, &inner, &truth));
        break;
    case IRL_STD_PROXY:
        inner = irl_std_content(viewer, operand);
        IRL_TRY(irl_expr_truth(&host->host, &inner, &truth));
        break;
    case IRL_STD_BITSET: // whose text of zeros would count as true
        return irl_fail("a bitset is no condition: ask for any() or none()");
    default:
        return NULL;
    }
    *ret = irl_value_bool(viewer->stop, truth);
    return NULL;
}

static bool is_a(struct irl_type *type, struct irl_type *class)
{
    IRL_EACH(base, &irl_type_layout(type)->bases)
        if (irl_equal(irl_type_canonical(base->type), irl_type_canonical(class)))
            return true;
    return irl_equal(irl_type_canonical(type), irl_type_canonical(class));
}

static struct irl_error *convert(struct irl_view_host *host, const struct irl_std_operand *operand,
                                 struct irl_type *type, struct irl_value *ret)
{
    enum irl_type_kind kind = irl_type_strip(type)->kind;
    if (kind == IRL_TYPE_BOOL)
        return to_bool(host, operand, ret);
    if (kind == IRL_TYPE_REFERENCE || kind == IRL_TYPE_VOID || operand->value.node ||
        is_a(operand->value.type, type) || is_a(type, operand->value.type))
        return NULL;
    if (operand->family == IRL_STD_PROXY) {
        struct irl_value inner = irl_std_content(host->viewer, operand);
        return irl_expr_convert(&host->host, &inner, type, ret);
    }
    if (kind == IRL_TYPE_STRUCT)
        return irl_unknown("only the program can make a %s of a %s", irl_type_name(type),
                           irl_type_name(operand->value.type));
    return NULL;
}

// ---- Operators with one operand ----

static struct irl_error *dereference(struct irl_view_host *host, const char *token,
                                     const struct irl_std_operand *operand, struct irl_value *ret)
{
    struct irl_stop *stop = host->viewer->stop;
    bool is_arrow = irl_equal(token, "->");
    bool has_operator = operand->family == IRL_STD_OPTIONAL ||
                        operand->family == IRL_STD_ITERATOR ||
                        (operand->family == IRL_STD_POINTER && !is_weak(operand));
    bool has_star =
        is_weak(operand) || operand->family == IRL_STD_ANY || operand->family == IRL_STD_FUNCTION;
    struct irl_value content = irl_std_content(host->viewer, operand);
    if (operand->family == IRL_STD_PROXY && !is_arrow &&
        irl_value_kind(&content) == IRL_TYPE_POINTER) {
        *ret = irl_value_target(stop, &content);
        return NULL;
    }
    if (!has_operator && (is_arrow || !has_star))
        return NULL;
    if (!content.type)
        return refuse(token, operand);
    if (is_arrow && content.place.trouble)
        return irl_fail("cannot get a member of a value that is %s", content.place.trouble);
    *ret = content;
    if (is_arrow && irl_value_in_memory(&content) && !content.bit_size)
        *ret = irl_value_from_bits(stop, irl_type_pointer_to(content.type), content.place.address);
    return NULL;
}

// `-x`, `+x` and `~x` of a number that is wrapped.
static struct irl_error *apply_sign(struct irl_view_host *host, const char *token,
                                    const struct irl_std_operand *operand, struct irl_value *ret)
{
    struct irl_stop *stop = host->viewer->stop;
    struct irl_value content = irl_std_content(host->viewer, operand);
    if (!irl_std_is_scalar(&content))
        return refuse(token, operand);
    // Unlike a difference, a product turns the sign of a zero.
    struct irl_value factor = irl_value_from_bits(stop, irl_type_builtin(stop->modules, IRL_I32),
                                                  irl_equal(token, "+") ? 1 : -1);
    IRL_TRY(
        irl_expr_binary(&host->host, irl_equal(token, "~") ? "^" : "*", &content, &factor, ret));
    if (operand->family == IRL_STD_DURATION) {
        struct irl_value count = *ret;
        IRL_TRY(irl_expr_convert(&host->host, &count, content.type, ret));
        ret->type = operand->object.value.type;
    }
    return NULL;
}

static struct irl_error *apply_unary(struct irl_view_host *host, const char *token,
                                     const struct irl_std_operand *operand, struct irl_value *ret)
{
    if (irl_among(token, "* ->"))
        return dereference(host, token, operand, ret);
    if (irl_equal(token, "!")) {
        IRL_TRY(to_bool(host, operand, ret));
        bool truth = false;
        if (ret->type) {
            IRL_TRY(irl_expr_truth(&host->host, ret, &truth));
            *ret = irl_value_bool(host->viewer->stop, !truth);
        }
        return NULL;
    }
    if (irl_among(token, "- + ~") &&
        (operand->family == IRL_STD_PROXY || operand->family == IRL_STD_DURATION))
        return apply_sign(host, token, operand, ret);
    if (irl_among(token, "++ --") || (operand->family == IRL_STD_BITSET && irl_equal(token, "~")))
        return refuse(token, operand);
    return NULL;
}

// ---- Iterators ----

static struct irl_error *move_by(struct irl_view_host *host, struct irl_std_position *position,
                                 const struct irl_value *distance, bool backwards)
{
    uint64_t steps = 0;
    if (irl_std_is_among_nodes(position))
        return irl_fail("an iterator of a list, a map or a set has no arithmetic");
    if (!irl_std_stride(position))
        return irl_fail("the size of %s is not known", irl_type_name(position->element));
    IRL_TRY(irl_expr_integer(&host->host, distance, &steps));
    position->at += (backwards != position->reversed ? -steps : steps) * irl_std_stride(position);
    return NULL;
}

static struct irl_error *relate_positions(struct irl_viewer *viewer, const char *token,
                                          const struct irl_std_position positions[2],
                                          struct irl_value *ret)
{
    const struct irl_std_position *a = &positions[0], *b = &positions[1];
    if (a->form != b->form || a->reversed != b->reversed)
        return irl_fail("these iterators are of different kinds");
    int64_t distance = (int64_t)(a->reversed ? b->at - a->at : a->at - b->at);
    if (!irl_among(token, "== !=") && irl_std_is_among_nodes(a))
        return irl_fail("iterators of a list, a map or a set have no order");
    if (irl_std_is_comparison(token))
        *ret = irl_std_verdict(viewer, token, IRL_COMPARE(distance, 0));
    else if (irl_equal(token, "-") && irl_std_stride(a))
        *ret = irl_value_int(viewer->stop, distance / (int64_t)irl_std_stride(a));
    return NULL;
}

static struct irl_error *operate_on_iterators(struct irl_view_host *host, const char *token,
                                              const struct irl_std_operand operands[2],
                                              struct irl_value *ret)
{
    struct irl_viewer *viewer = host->viewer;
    struct irl_std_position positions[2];
    for (size_t i = 0; i < 2; i++) {
        IRL_TRY(irl_std_unusable(position_of(viewer, &operands[i], &positions[i])));
        if (operands[i].family == IRL_STD_ITERATOR && !positions[i].element)
            return refuse(token, &operands[i]);
    }
    size_t own = operands[0].family == IRL_STD_ITERATOR ? 0 : 1;
    struct irl_std_position *position = &positions[own];
    // A C pointer is an array's iterator. Beside any other, it is compared with the element.
    if (positions[!own].element && (operands[!own].family || position->form == IRL_STD_ARRAY))
        return relate_positions(viewer, token, positions, ret);
    if (!irl_equal(token, "+") && (own != 0 || !irl_among(token, "- []")))
        return NULL;
    const struct irl_value *key = &operands[1].value;
    if (irl_equal(token, "[]") && (irl_std_is_among_nodes(position) || irl_full_text(key)))
        return host->host.ops->index(&host->host, &operands[0].value, key, false, ret); // a row
    IRL_TRY(move_by(host, position, &operands[!own].value, irl_equal(token, "-")));
    *ret = irl_equal(token, "[]") ? irl_std_element_at(viewer, position)
                                  : irl_std_iterator_at(viewer, position);
    return NULL;
}

// ---- Operators with two operands ----

static struct irl_error *character_at(struct irl_view_host *host,
                                      const struct irl_std_object *string,
                                      const struct irl_value *key, struct irl_value *ret)
{
    struct irl_std_text text;
    uint64_t index = 0;
    IRL_TRY(irl_std_unusable(irl_std_characters(host->viewer, string, &text)));
    IRL_TRY(irl_expr_integer(&host->host, key, &index));
    bool is_terminated = irl_equal(string->class->name, "basic_string");
    if (index >= text.length + is_terminated)
        return irl_fail("index %" PRId64 " is out of range: the size is %" PRIu64, (int64_t)index,
                        text.length);
    *ret = irl_value_part(&text.first, text.first.type, index * irl_type_size(text.first.type));
    return NULL;
}

struct irl_error *irl_std_subscript(struct irl_view_host *host,
                                    const struct irl_std_operand *operand,
                                    const struct irl_value *key, struct irl_value *ret)
{
    if (operand->family == IRL_STD_STRING && !irl_full_text(key))
        return character_at(host, &operand->object, key, ret);
    return host->host.ops->index(&host->host, &operand->value, key, false, ret);
}

static bool either_is(const struct irl_std_operand operands[2], enum irl_std_family family)
{
    return operands[0].family == family || operands[1].family == family;
}

static struct irl_error *apply_binary(struct irl_view_host *host, const char *token,
                                      const struct irl_std_operand operands[2],
                                      struct irl_value *ret)
{
    bool is_comparison = irl_std_is_comparison(token);
    const struct irl_std_operand *own = &operands[operands[0].family ? 0 : 1];
    if (!is_comparison && irl_ends_with(token, "="))
        return operands[0].family ? refuse(token, own) : NULL;
    if (irl_equal(token, "[]") && operands[0].family != IRL_STD_ITERATOR) {
        if (!operands[0].family)
            return NULL;
        // The program's own operator must not answer: that of a map would insert the key.
        struct irl_error *error = irl_std_subscript(host, own, &operands[1].value, ret);
        if (error && error->code == IRL_ERROR_UNKNOWN)
            error->code = IRL_ERROR_OTHER;
        return error;
    }
    if (is_comparison && either_is(operands, IRL_STD_OPTIONAL))
        return irl_std_compare(host, token, operands, ret);
    if (either_is(operands, IRL_STD_PROXY)) {
        struct irl_value values[2];
        for (size_t i = 0; i < 2; i++)
            values[i] = operands[i].family == IRL_STD_PROXY
                            ? irl_std_content(host->viewer, &operands[i])
                            : operands[i].value;
        return irl_expr_binary(&host->host, token, &values[0], &values[1], ret);
    }
    if (either_is(operands, IRL_STD_DURATION))
        return irl_std_operate_on_durations(host, token, operands, ret);
    if (either_is(operands, IRL_STD_ITERATOR))
        return operate_on_iterators(host, token, operands, ret);
    if (is_comparison)
        return irl_std_compare(host, token, operands, ret);
    // These would make a new object, or write to a stream.
    if (own->family == IRL_STD_STRING || own->family == IRL_STD_PATH ||
        own->family == IRL_STD_BITSET || irl_equal(token, "<=>"))
        return refuse(token, own);
    return NULL;
}

struct irl_error *irl_std_operate(struct irl_view_host *host, const struct irl_operation *operation,
                                  struct irl_value *ret)
{
    struct irl_viewer *viewer = host->viewer;
    const char *token = operation->token;
    const char *member = token
                             ? IRL_JOIN(viewer->arena, "operator", token)
                             : IRL_JOIN(viewer->arena, "operator ", irl_type_name(operation->type));
    struct irl_std_operand operands[2] = {0};
    for (size_t i = 0; i < operation->count; i++)
        operands[i] = irl_std_operand(viewer, &operation->operands[i], member);
    // `!x` converts `x` to bool, and a derived class may have its own way to do that.
    if (irl_equal(token, "!") && operands[0].family)
        operands[0] = irl_std_operand(viewer, operation->operands, "operator bool");
    if (!operands[0].family && !operands[1].family)
        return NULL;
    if (!token)
        return convert(host, operands, operation->type, ret);
    return (operation->count == 1 ? apply_unary : apply_binary)(host, token, operands, ret);
}
