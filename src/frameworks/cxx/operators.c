// The operators and conversions of the standard library's classes, but for their comparisons.
#include "operations.h"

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
        if (irl_std_is_weak(operand))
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
                        (operand->family == IRL_STD_POINTER && !irl_std_is_weak(operand));
    bool has_star = irl_std_is_weak(operand) || operand->family == IRL_STD_ANY ||
                    operand->family == IRL_STD_FUNCTION;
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
        return irl_fail_on(content.place.trouble, "cannot get a member of a value that");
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
        IRL_TRY(irl_std_unusable(irl_std_operand_position(viewer, &operands[i], &positions[i])));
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
    if (irl_equal(token, "[]"))
        *ret = irl_std_element_at(viewer, position);
    else
        *ret = irl_std_iterator_at(viewer, position);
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
    const char *member;
    if (token)
        member = IRL_JOIN(viewer->arena, "operator", token);
    else
        member = IRL_JOIN(viewer->arena, "operator ", irl_type_name(operation->type));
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
