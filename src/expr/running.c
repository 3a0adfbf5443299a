// Calling a function that has been chosen: its object, its arguments and their temporaries.
#include "internal.h"

enum { WORD = 8, TEMPORARY_LIMIT = 1 << 20 };

typedef IRL_VEC(struct irl_value) values;

struct irl_value irl_result_placeholder(struct irl_stop *stop, const struct irl_callee *callee)
{
    return irl_placeholder(stop, callee->result);
}

static bool can_run(struct irl_expr_host *host, const struct irl_choice *choice)
{
    bool is_resolver;
    return host->runner && !choice->problem &&
           irl_function_address(host->stop, choice->callee->found, &is_resolver);
}

bool irl_must_run(struct irl_expr_host *host, const struct irl_choice *choice,
                  const struct irl_value *operands, size_t count)
{
    if (!choice->callee)
        return false;
    bool has_view = false;
    for (const struct irl_value *each = operands; each < operands + count; each++) {
        if (!is_class(each))
            continue;
        enum irl_stand_in view =
            host->ops->stands_in(host, each, choice->callee->name, choice->callee->library);
        if (view == IRL_VIEW_MAY_NOT ||
            (view == IRL_VIEW_UNLESS_CODE_RUNS && can_run(host, choice)))
            return true;
        has_view = true;
    }
    return !has_view;
}

bool irl_may_run_instead(const struct irl_expr_host *host, const struct irl_choice *choice,
                         const struct irl_error *error)
{
    return choice->callee &&
           (host->unevaluated || (host->runner && error->code == IRL_ERROR_UNKNOWN));
}

static struct irl_value pointer_to(struct irl_stop *stop, const struct irl_value *object)
{
    return irl_value_from_bits(stop, irl_type_pointer_to(object->type), object->place.address);
}

static struct irl_error *make_temporary(struct irl_expr_host *host, struct irl_type *type,
                                        uint64_t size, struct irl_value *ret)
{
    uint64_t address;
    if (size > TEMPORARY_LIMIT)
        return irl_fail("a %s is too large for a temporary", irl_type_name(type));
    IRL_TRY(host->runner->allocate(host->runner, size, &address));
    *ret = irl_value_at(type, address);
    ret->is_rvalue = true;
    return NULL;
}

// A value that has no address is given one.
static struct irl_error *address_for(struct irl_expr_host *host, const struct irl_value *value,
                                     struct irl_value *ret)
{
    struct irl_stop *stop = host->stop;
    struct irl_value object = *value, plain = *value;
    IRL_TRY(unusable(value->place.trouble));
    if (value->bit_size)
        IRL_TRY(irl_convert_scalar(stop, value, value->type, &plain));
    if (!irl_value_in_memory(&plain)) {
        uint64_t size = is_text(value) ? value->place.size + 1 : irl_type_size(value->type);
        IRL_TRY(make_temporary(host, value->type, size, &object));
        uint8_t *bytes = irl_arena_alloc(&stop->arena, size);
        IRL_TRY(unusable(irl_value_read(stop, &plain, bytes, size - is_text(value))));
        IRL_TRY(irl_write(stop, object.place.address, bytes, size));
    }
    struct irl_type *pointer =
        is_text(value) ? irl_decayed_type(value) : irl_type_pointer_to(value->type);
    *ret = irl_value_from_bits(stop, pointer, object.place.address);
    return NULL;
}

// As in an initialisation of a @p type, which is no reference.
static struct irl_error *convert_argument(struct irl_expr_host *host, struct irl_value value,
                                          struct irl_type *type, struct irl_value *ret)
{
    struct irl_stop *stop = host->stop;
    if (irl_type_strip(type)->kind != IRL_TYPE_STRUCT) {
        if (is_text(&value))
            IRL_TRY(address_for(host, &value, &value));
        struct irl_choice own = irl_find_conversion(stop, &value, type, false);
        if (irl_must_run(host, &own, &value, 1))
            IRL_TRY(irl_run(host, &own, &value, NULL, 0, &value));
        return irl_cast(host, IRL_STATIC_CAST, &value, type, ret);
    }
    if (!irl_type_same(value.type, type) && !irl_type_count_base(value.type, type, NULL)) {
        struct irl_choice own = irl_find_conversion(stop, &value, type, false);
        if (!own.callee) {
            own = irl_find_constructor(stop, type, &value, 1, true);
            return irl_construct(host, &own, &value, 1, ret);
        }
        IRL_TRY(irl_run(host, &own, &value, NULL, 0, &value));
    }
    if (!irl_base_value(stop, &value, type, ret))
        return irl_fail("%s is more than once a base of %s", irl_type_name(type),
                        irl_type_name(value.type));
    return NULL;
}

struct passing {
    struct irl_expr_host *host;
    values words;
};

static struct irl_error *pass_object(struct passing *passing, struct irl_value *object)
{
    struct irl_stop *stop = passing->host->stop;
    if (irl_type_copies_trivially(&stop->arena, object->type))
        return NULL;
    if (!object->is_rvalue) {
        struct irl_choice copier = irl_find_constructor(stop, object->type, object, 1, true);
        if (!copier.callee || !can_run(passing->host, &copier))
            return irl_unknown("the program has no code to copy a %s", irl_type_name(object->type));
        struct irl_value original = *object;
        IRL_TRY(irl_construct(passing->host, &copier, &original, 1, object));
    }
    *object = pointer_to(stop, object);
    return NULL;
}

static struct irl_error *pass(struct passing *passing, struct irl_value value,
                              struct irl_type *type)
{
    struct irl_expr_host *host = passing->host;
    struct irl_stop *stop = host->stop;
    if (irl_type_strip(type)->kind == IRL_TYPE_REFERENCE) {
        struct irl_choice own = irl_find_conversion(stop, &value, type, false);
        bool binds = irl_implicit_conversion(stop, &value, type, false).rank != IRL_RANK_NONE;
        if (!binds && own.callee)
            IRL_TRY(irl_run(host, &own, &value, NULL, 0, &value));
        if (!irl_type_same(value.type, pointee_of(type)))
            IRL_TRY(convert_argument(host, value, pointee_of(type), &value));
        IRL_TRY(address_for(host, &value, &value));
    } else {
        IRL_TRY(convert_argument(host, value, type, &value));
        IRL_TRY(unusable(value.place.trouble));
        if (is_class(&value))
            IRL_TRY(pass_object(passing, &value));
    }
    IRL_PUSH(&stop->arena, &passing->words, value);
    return NULL;
}

// The default promotions, for an argument that meets a `...`.
static struct irl_type *variadic_type(struct irl_expr_host *host, const struct irl_value *value)
{
    if (irl_type_fundamental(value->type) == IRL_F32)
        return builtin(host, IRL_F64);
    return is_integer(value) ? irl_promoted_type(value) : irl_decayed_type(value);
}

static void destroy_later(struct irl_expr_host *host, const struct irl_value *temporary)
{
    struct irl_arena *arena = &host->stop->arena;
    if (!is_class(temporary) || irl_type_copies_trivially(arena, temporary->type))
        return;
    struct irl_type *class = irl_type_real(temporary->type);
    const struct irl_declared *destructor = irl_type_declares(
        class, IRL_JOIN(arena, "~", irl_simple_name(arena, irl_type_name(class))));
    if (!destructor)
        return;
    bool is_resolver;
    uint64_t address = irl_function_address(
        host->stop, (struct irl_found){class->module, destructor->die}, &is_resolver);
    if (address)
        host->runner->destroy_later(host->runner, address, temporary->place.address);
}

static struct irl_error *invoke(struct passing *passing, const struct irl_callee *callee,
                                uint64_t address, const struct irl_value *arguments, size_t count,
                                struct irl_value *ret)
{
    struct irl_expr_host *host = passing->host;
    for (size_t i = 0; i < count; i++) {
        if (i < callee->parameters.count)
            IRL_TRY(pass(passing, arguments[i], callee->parameters.at[i]));
        else
            IRL_TRY(pass(passing, arguments[i], variadic_type(host, &arguments[i])));
    }
    if (count < callee->parameters.count) // an allocator, which has no state to point to
        IRL_PUSH(&host->stop->arena, &passing->words, irl_value_int(host->stop, (int64_t)address));
    struct irl_type *result = irl_type_strip(callee->result);
    bool is_reference = result->kind == IRL_TYPE_REFERENCE;
    struct irl_invocation invocation = {address, passing->words.at, passing->words.count,
                                        callee->result};
    if (is_reference)
        invocation.result = irl_type_pointer_to(result->target);
    struct irl_value given;
    IRL_TRY(host->runner->invoke(host->runner, &invocation, &given));
    *ret = is_reference ? irl_value_target(host->stop, &given) : given;
    ret->is_rvalue = !is_reference || irl_equal(result->qualifier, "&&");
    if (!is_reference)
        destroy_later(host, ret);
    return NULL;
}

static struct irl_error *check_running(struct irl_expr_host *host, const struct irl_choice *choice)
{
    Dwarf_Die die = choice->callee->found.die;
    const char *problem = irl_die_flag(&die, DW_AT_deleted) ? "it is deleted" : choice->problem;
    if (problem)
        return irl_fail("cannot call %s: %s", choice->callee->name, problem);
    if (!host->runner && !host->unevaluated)
        return irl_fail("calling %s would run code in the program", choice->callee->name);
    return NULL;
}

struct irl_error *irl_run_at(struct irl_expr_host *host, const struct irl_callee *callee,
                             uint64_t address, const struct irl_value *arguments, size_t count,
                             struct irl_value *ret)
{
    IRL_TRY(check_running(host, &(struct irl_choice){callee}));
    if (!host->unevaluated)
        return invoke(&(struct passing){host}, callee, address, arguments, count, ret);
    *ret = irl_result_placeholder(host->stop, callee);
    return NULL;
}

static struct irl_error *find_code(struct irl_expr_host *host, const struct irl_callee *callee,
                                   const struct irl_value *self, uint64_t *ret)
{
    struct irl_stop *stop = host->stop;
    Dwarf_Die die = callee->found.die;
    Dwarf_Op *slot;
    uint64_t vtable;
    if (self && irl_die_expression(&die, DW_AT_vtable_elem_location, &slot) == 1) {
        bool is_read = !irl_value_read(stop, self, &vtable, sizeof vtable) &&
                       irl_read_word(stop, vtable + slot->number * WORD, ret) &&
                       irl_modules_is_code(stop->modules, *ret);
        return is_read ? NULL : irl_fail("cannot call %s: the object has no vtable", callee->name);
    }
    bool is_resolver;
    *ret = irl_function_address(stop, callee->found, &is_resolver);
    if (!*ret)
        return irl_fail(
            "cannot call %s: the program has no code for it, since it was inlined or never used",
            callee->name);
    if (!is_resolver)
        return NULL;
    struct irl_value resolved;
    IRL_TRY(host->runner->invoke(
        host->runner, &(struct irl_invocation){*ret, .result = builtin(host, IRL_U64)}, &resolved));
    return unusable(irl_value_word(stop, &resolved, ret));
}

struct irl_error *irl_run(struct irl_expr_host *host, const struct irl_choice *choice,
                          const struct irl_value *object, const struct irl_value *arguments,
                          size_t count, struct irl_value *ret)
{
    struct irl_stop *stop = host->stop;
    const struct irl_callee *callee = choice->callee;
    IRL_TRY(check_running(host, choice));
    if (host->unevaluated)
        return irl_run_at(host, callee, 0, arguments, count, ret);
    struct passing passing = {host};
    struct irl_value self, pointer;
    if (callee->object && (!object || !irl_base_value(stop, object, callee->object, &self)))
        return irl_fail("cannot call %s: it needs one %s", callee->name,
                        irl_type_name(callee->object));
    if (callee->object && self.place.trouble)
        return irl_fail_on(self.place.trouble, "cannot call %s of a value that", callee->name);
    uint64_t address;
    bool may_be_virtual = callee->object && !choice->is_qualified;
    IRL_TRY(find_code(host, callee, may_be_virtual ? &self : NULL, &address));
    if (callee->object) {
        IRL_TRY(address_for(host, &self, &pointer));
        IRL_PUSH(&stop->arena, &passing.words, pointer);
    }
    return invoke(&passing, callee, address, arguments, count, ret);
}

struct irl_error *irl_construct(struct irl_expr_host *host, const struct irl_choice *choice,
                                const struct irl_value *arguments, size_t count,
                                struct irl_value *ret)
{
    if (!choice->callee)
        return irl_unknown("no constructor fits these arguments");
    struct irl_type *class = choice->callee->object;
    struct irl_value object = irl_placeholder(host->stop, class), ignored;
    IRL_TRY(check_running(host, choice));
    if (!host->unevaluated) {
        IRL_TRY(make_temporary(host, class, irl_type_size(class), &object));
        IRL_TRY(irl_run(host, choice, &object, arguments, count, &ignored));
        destroy_later(host, &object);
    }
    *ret = object;
    return NULL;
}
