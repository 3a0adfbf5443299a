// The built-in operators: on pointers and texts, and on whatever counts as a number.
#include "internal.h"

enum { COMPARED_STRING_LIMIT = 1 << 16 };

static struct irl_error *pointer_sum(struct irl_stop *stop, enum irl_operator op,
                                     const struct irl_value *pointer, const struct irl_value *other,
                                     struct irl_value *ret)
{
    struct irl_type *target = pointee_of(pointer->type);
    int64_t size =
        irl_type_strip(target)->kind == IRL_TYPE_VOID ? 1 : (int64_t)irl_type_size(target);
    uint64_t address, amount;
    IRL_TRY(unusable(irl_value_word(stop, pointer, &address)));
    IRL_TRY(unusable(irl_value_word(stop, other, &amount)));
    if (size <= 0)
        return irl_fail("the size of %s is not known", irl_type_name(target));
    if (is_pointer(other) && op == IRL_OP_SUB)
        *ret = irl_value_int(stop, (int64_t)(address - amount) / size);
    else if (is_integer(other))
        *ret = irl_value_from_bits(stop, pointer->type,
                                   address + (op == IRL_OP_ADD ? amount : -amount) * size);
    else
        return irl_fail("only an integer can be added to a pointer");
    return NULL;
}

// Beside a text, a `char *` is its string and an enum is its enumerator's name.
static bool text_of(struct irl_stop *stop, struct irl_value *value)
{
    uint64_t address;
    const char *text = NULL;
    IRL_AUTO_BUF name = {0};
    if (irl_value_kind(value) == IRL_TYPE_ENUM && !irl_value_format(stop, value, false, &name))
        text = irl_arena_strdup(&stop->arena, name.data);
    else if (is_pointer(value) && irl_type_strip(pointee_of(value->type))->kind == IRL_TYPE_CHAR &&
             !irl_value_word(stop, value, &address))
        text = irl_read_string(stop, address, COMPARED_STRING_LIMIT);
    if (text)
        *value = irl_value_text(stop, text);
    return is_text(value);
}

static struct irl_error *text_binary(struct irl_stop *stop, enum irl_operator op,
                                     struct irl_value a, struct irl_value b, struct irl_value *ret)
{
    bool both = text_of(stop, &a) && text_of(stop, &b);
    if (!is_comparison(op) || (!both && op != IRL_OP_EQ && op != IRL_OP_NE))
        return irl_fail("a text can only be compared with another");
    int order = 1; // a text is unequal to anything else
    if (both)
        order = memcmp(a.place.bytes, b.place.bytes, IRL_MIN(a.place.size, b.place.size));
    if (!order)
        order = IRL_COMPARE(a.place.size, b.place.size);
    *ret = irl_ordering(stop, op, order < 0, order == 0, order > 0);
    return NULL;
}

struct irl_type *irl_common_pointer(struct irl_stop *stop, const struct irl_value *a,
                                    const struct irl_value *b)
{
    if (irl_is_null_constant(stop, b) && !is_number(a))
        return a->type;
    if (irl_is_null_constant(stop, a) && !is_number(b))
        return b->type;
    if (!is_pointer(a) || !is_pointer(b))
        return NULL;
    struct irl_type *of_a = pointee_of(a->type), *of_b = pointee_of(b->type), *common = NULL;
    if (irl_type_similar(of_a, of_b) || irl_type_strip(of_a)->kind == IRL_TYPE_VOID)
        common = of_a;
    else if (irl_type_strip(of_b)->kind == IRL_TYPE_VOID ||
             irl_type_count_base(of_a, of_b, NULL) == 1)
        common = of_b;
    else if (irl_type_count_base(of_b, of_a, NULL) == 1)
        common = of_a;
    unsigned qualifiers = irl_type_qualifiers(of_a) | irl_type_qualifiers(of_b);
    return common ? irl_type_pointer_to(irl_type_qualified(common, qualifiers)) : NULL;
}

// Where C++ has no common type for them, pointers to two bases of one object are equal.
static struct irl_value to_whole(struct irl_stop *stop, const struct irl_value *pointer)
{
    const char *name = NULL;
    if (!is_pointer(pointer))
        return *pointer;
    struct irl_value target = irl_value_target(stop, pointer),
                     whole = irl_value_whole(stop, &target, &name);
    return name ? irl_value_from_bits(stop, pointer->type, whole.place.address) : *pointer;
}

static struct irl_error *compare_pointers(struct irl_expr_host *host, enum irl_operator op,
                                          struct irl_value a, struct irl_value b,
                                          struct irl_value *ret)
{
    struct irl_stop *stop = host->stop;
    struct irl_type *common = irl_common_pointer(stop, &a, &b);
    if (common) {
        IRL_TRY(irl_cast(host, IRL_STATIC_CAST, &a, common, &a));
        IRL_TRY(irl_cast(host, IRL_STATIC_CAST, &b, common, &b));
    } else if (is_pointer(&a) && is_pointer(&b)) {
        a = to_whole(stop, &a);
        b = to_whole(stop, &b);
    }
    __uint128_t of_a, of_b;
    IRL_TRY(unusable(irl_value_bits(stop, &a, &of_a)));
    IRL_TRY(unusable(irl_value_bits(stop, &b, &of_b)));
    if (irl_type_size(a.type) <= sizeof(uint64_t)) { // as a pointer to a method is not
        of_a = (uint64_t)of_a;
        of_b = (uint64_t)of_b;
    }
    *ret = irl_ordering(stop, op, of_a < of_b, of_a == of_b, of_a > of_b);
    return NULL;
}

static struct irl_error *member_by_pointer(struct irl_expr_host *host, enum irl_operator op,
                                           const struct irl_value operands[static 2],
                                           struct irl_value *ret)
{
    struct irl_value object = operands[0], offset;
    struct irl_type *type = irl_type_strip(operands[1].type);
    Dwarf_Die class;
    uint64_t word;
    if (op == IRL_OP_MEMBER_THROUGH)
        IRL_TRY(irl_builtin_unary(host, '*', &operands[0], &object));
    if (type->kind != IRL_TYPE_MEMBER_POINTER || !type->module ||
        irl_type_strip(type->target)->kind == IRL_TYPE_FUNCTION ||
        !irl_die_follow(&type->die, DW_AT_containing_type, &class) ||
        !irl_base_value(host->stop, &object, irl_type_from_die(type->module, &class), &object))
        return irl_unknown("`%s` needs an object and a pointer to one of its data members",
                           irl_operators[op].token);
    IRL_TRY(irl_as_operand(host, &operands[1], false, &offset));
    IRL_TRY(unusable(irl_value_word(host->stop, &offset, &word)));
    *ret = irl_value_part(&object, type->target, word);
    ret->is_const = qualifiers_of(&object) & IRL_CONST;
    return word == UINT64_MAX ? unusable(irl_null) : NULL; // since 0 is the first member
}

static struct irl_error *on_addresses(struct irl_expr_host *host, enum irl_operator op,
                                      struct irl_value a, struct irl_value b, struct irl_value *ret)
{
    struct irl_stop *stop = host->stop;
    if (irl_value_kind(&a) == IRL_TYPE_FLOAT || irl_value_kind(&b) == IRL_TYPE_FLOAT)
        return irl_fail("a pointer and a floating number have no operator");
    if (is_comparison(op))
        return compare_pointers(host, op, a, b, ret);
    if ((op == IRL_OP_ADD || op == IRL_OP_SUB) && is_pointer(&a))
        return pointer_sum(stop, op, &a, &b, ret);
    if (op == IRL_OP_ADD && is_pointer(&b))
        return pointer_sum(stop, op, &b, &a, ret);
    // C++ has no `pointer & 7`, which is too useful to refuse.
    if (!is_number(&a))
        IRL_TRY(irl_convert_scalar(stop, &a, builtin(host, IRL_U64), &a));
    if (!is_number(&b))
        IRL_TRY(irl_convert_scalar(stop, &b, builtin(host, IRL_U64), &b));
    return irl_arithmetic(host, op, &a, &b, ret);
}

struct irl_error *irl_builtin_binary(struct irl_expr_host *host, enum irl_operator op,
                                     const struct irl_value operands[static 2], bool by_identity,
                                     struct irl_value *ret)
{
    if (op == IRL_OP_MEMBER_OF || op == IRL_OP_MEMBER_THROUGH)
        return member_by_pointer(host, op, operands, ret);
    bool equality = op == IRL_OP_EQ || op == IRL_OP_NE;
    struct irl_value scalars[2];
    for (size_t i = 0; i < 2; i++)
        IRL_TRY(irl_as_operand(host, &operands[i], by_identity, &scalars[i]));
    if (is_text(&scalars[0]) || is_text(&scalars[1]))
        return text_binary(host->stop, op, scalars[0], scalars[1], ret);
    if (is_number(&scalars[0]) && is_number(&scalars[1]))
        return irl_arithmetic(host, op, &scalars[0], &scalars[1], ret);
    for (size_t i = 0; i < 2; i++) {
        bool by_view =
            operands[i].node ||
            (is_class(&operands[i]) &&
             (host->in_view || !irl_find_conversion(host->stop, &operands[i], NULL, false).callee));
        // Beside a pointer a constant node is itself, and `extent > 4` must not use its address.
        if (by_view && equality)
            IRL_TRY(irl_as_operand(host, &operands[i], true, &scalars[i]));
        else if (by_view && irl_value_kind(&operands[i]) == IRL_TYPE_STRUCT &&
                 is_pointer(&scalars[i]))
            return irl_unknown("this %s is not a number", irl_type_name(operands[i].type));
    }
    return on_addresses(host, op, scalars[0], scalars[1], ret);
}

static struct irl_error *address_of(struct irl_expr_host *host, const struct irl_value *object,
                                    struct irl_value *ret)
{
    struct irl_type *type =
        irl_type_pointer_to(irl_type_qualified(object->type, qualifiers_of(object)));
    *ret = irl_value_from_bits(host->stop, type, object->place.address);
    // Nothing is read, so a variable need not be initialised, and `&*pointer` may be null.
    if (host->unevaluated ||
        (object->place.trouble == irl_not_initialised && object->place.address))
        return NULL;
    IRL_TRY(unusable(object->place.trouble));
    if (!irl_value_in_memory(object) || object->bit_size)
        return irl_fail("this value is not in memory, so it has no address");
    return NULL;
}

static struct irl_error *dereference(struct irl_expr_host *host, const struct irl_value *value,
                                     struct irl_value *ret)
{
    struct irl_value pointer;
    IRL_TRY(irl_as_operand(host, value, true, &pointer));
    if (is_text(&pointer) && pointer.is_literal)
        *ret = irl_value_from_bits(host->stop, builtin(host, IRL_CHAR), pointer.place.bytes[0]);
    else if (is_pointer(&pointer))
        *ret = irl_value_target(host->stop, &pointer);
    else
        return irl_unknown("a value of type %s is not a pointer", irl_type_name(value->type));
    return NULL;
}

struct irl_error *irl_builtin_unary(struct irl_expr_host *host, char sign,
                                    const struct irl_value *value, struct irl_value *ret)
{
    struct irl_value operand;
    bool truth = false;
    switch (sign) {
    case '&':
        return address_of(host, value, ret);
    case '*':
        return dereference(host, value, ret);
    case '!':
        IRL_TRY(irl_expr_truth(host, value, &truth));
        *ret = irl_value_bool(host->stop, !truth);
        return NULL;
    default:
        IRL_TRY(irl_as_operand(host, value, false, &operand));
        if (is_number(&operand))
            return irl_unary_arithmetic(host, sign, &operand, ret);
        if (sign != '+' || !is_pointer(&operand))
            return irl_unknown("this %s is not a number", irl_type_name(value->type));
        return irl_convert_scalar(host->stop, &operand, operand.type, ret);
    }
}

static bool is_indexable(const struct irl_value *value)
{
    return !value->node && (is_pointer(value) || irl_value_kind(value) == IRL_TYPE_ARRAY);
}

struct irl_error *irl_builtin_index(struct irl_expr_host *host,
                                    const struct irl_value operands[static 2],
                                    struct irl_value *ret)
{
    bool reversed = is_integer(&operands[0]) && is_indexable(&operands[1]); // as in `1[array]`
    struct irl_value whole = operands[0];
    const struct irl_value *key = &operands[1];
    if (reversed) {
        whole = operands[1];
        key = &operands[0];
    }
    if (is_class(&whole) && !host->in_view) {
        struct irl_choice own = irl_find_conversion(host->stop, &whole, NULL, false);
        if (own.callee && irl_type_strip(own.callee->result)->kind == IRL_TYPE_POINTER &&
            !is_text(key) && irl_must_run(host, &own, &whole, 1))
            IRL_TRY(irl_as_operand(host, &operands[0], true, &whole));
    }
    if (host->unevaluated && is_indexable(&whole) && is_integer(key))
        *ret = irl_placeholder(host->stop, irl_type_reference_to(pointee_of(whole.type), false));
    else if (host->unevaluated && host->in_view)
        return irl_unknown("only a view knows the type of this element");
    else
        IRL_TRY(host->ops->index(host, &whole, key, false, ret));
    if (irl_value_kind(&whole) == IRL_TYPE_ARRAY)
        ret->is_const = qualifiers_of(&whole) & IRL_CONST;
    return NULL;
}

// Whether @p die, a member of @p class, is a copy or move assignment that the compiler did not
// write.
static bool is_own_assignment(struct irl_type *class, Dwarf_Die *die)
{
    if (dwarf_tag(die) != DW_TAG_subprogram || !irl_equal(dwarf_diename(die), "operator=") ||
        irl_die_flag(die, DW_AT_artificial))
        return false;
    if (irl_die_number(die, DW_AT_defaulted, DW_DEFAULTED_no) == DW_DEFAULTED_in_class)
        return false;
    const struct irl_callee *callee = irl_callee_of((struct irl_found){class->module, *die});
    return !callee->parameters.count ||
           irl_type_same(without_reference(callee->parameters.at[0]), class);
}

// Whether neither a class, nor a base or a member of it, has an assignment operator of its own.
static bool has_plain_assignment(struct irl_type *type, int depth)
{
    enum { DEPTH_LIMIT = 64 };
    type = irl_type_real(type);
    if (depth > DEPTH_LIMIT || type->declared_only)
        return false;
    if (type->kind == IRL_TYPE_ARRAY)
        return has_plain_assignment(type->target, depth + 1);
    if (type->kind != IRL_TYPE_STRUCT || !type->module)
        return true;
    IRL_DIE_EACH(child, &type->die) {
        bool is_part =
            dwarf_tag(&child) == DW_TAG_inheritance ||
            (dwarf_tag(&child) == DW_TAG_member && !irl_die_flag(&child, DW_AT_declaration));
        if (is_own_assignment(type, &child) ||
            (is_part && !has_plain_assignment(irl_type_of_die(type->module, &child), depth + 1)))
            return false;
    }
    return true;
}

bool irl_assigns_trivially(struct irl_stop *stop, struct irl_type *class)
{
    return irl_type_copies_trivially(&stop->arena, class) && has_plain_assignment(class, 0);
}

static struct irl_error *copy_object(struct irl_expr_host *host,
                                     const struct irl_value operands[static 2])
{
    struct irl_stop *stop = host->stop;
    const struct irl_layout *layout = irl_type_layout(operands[0].type);
    struct irl_value from;
    if (!is_class(&operands[1]) || !irl_base_value(stop, &operands[1], operands[0].type, &from) ||
        !irl_assigns_trivially(stop, operands[0].type) || !irl_value_in_memory(&operands[0]))
        return irl_unknown("cannot assign %s to %s", irl_type_name(operands[1].type),
                           irl_type_name(operands[0].type));
    // The padding at its end may hold a member of a derived class.
    uint64_t size = 0;
    IRL_EACH(field, &layout->fields) {
        uint64_t own = field->bit_size ? (field->bit_offset + field->bit_size + 7U) / 8
                                       : irl_type_size(field->type);
        size = IRL_MAX(size, field->offset + own);
    }
    if (host->unevaluated || !size)
        return NULL;
    IRL_AUTO_FREE void *bytes = irl_alloc(size);
    IRL_TRY(unusable(irl_value_read(stop, &from, bytes, size)));
    return irl_write(stop, operands[0].place.address, bytes, size);
}

struct irl_error *irl_builtin_assign(struct irl_expr_host *host, enum irl_operator op,
                                     const struct irl_value operands[static 2],
                                     struct irl_value *ret)
{
    struct irl_value target = operands[0], given = operands[1];
    if (!host->runner && !host->unevaluated)
        return irl_fail("an assignment would change the program");
    if (is_class(&target) && op == IRL_OP_COUNT) {
        *ret = target;
        return copy_object(host, operands);
    }
    if (target.node || !(is_number(&target) || is_pointer(&target)))
        return irl_unknown("cannot assign to a value of type %s", irl_type_name(target.type));
    if (!irl_is_lvalue(&target))
        return irl_fail("this value is not in memory or in a register, so it cannot be changed");
    if (op != IRL_OP_COUNT)
        IRL_TRY(irl_builtin_binary(host, op, operands, false, &given));
    IRL_TRY(irl_cast(host, IRL_STATIC_CAST, &given, target.type, &given));
    if (target.place.trouble == irl_not_initialised && target.place.address)
        target.place.trouble = NULL;
    if (!host->unevaluated)
        IRL_TRY(irl_value_store(host->stop, &target, &given));
    *ret = target.place.bytes ? given : target; // the bytes of a register are a copy
    return NULL;
}
