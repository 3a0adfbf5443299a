// Overload resolution. Debug info has neither templates nor default arguments, only the instances
// that the program made, so some calls can only be said to be in doubt.
#include "internal.h"

static void read_children(struct irl_callee *callee, Dwarf_Die *parent, bool in_pack)
{
    struct irl_module *module = callee->found.module;
    struct irl_arena *arena = &module->owner->arena;
    IRL_DIE_EACH(child, parent) {
        int tag = dwarf_tag(&child);
        bool is_pack =
            tag == DW_TAG_GNU_formal_parameter_pack || tag == DW_TAG_GNU_template_parameter_pack;
        if (is_pack && !in_pack)
            read_children(callee, &child, true);
        callee->is_variadic |= tag == DW_TAG_unspecified_parameters;
        if (tag == DW_TAG_template_type_parameter)
            IRL_PUSH(arena, &callee->template_types, irl_type_of_die(module, &child));
        if (tag != DW_TAG_formal_parameter)
            continue;
        struct irl_type *type = irl_type_of_die(module, &child);
        if (!irl_die_flag(&child, DW_AT_artificial))
            IRL_PUSH(arena, &callee->parameters, type);
        else if (!callee->object && irl_type_strip(type)->kind == IRL_TYPE_POINTER)
            callee->object = pointee_of(type);
    }
}

const struct irl_callee *irl_callee_of(struct irl_found function)
{
    struct irl_modules *modules = function.module->owner;
    Dwarf_Die die = irl_die_declaration(&function.die);
    uint64_t key = irl_lookup_key(die.addr, "callee");
    struct irl_callee *callee = irl_table_get(&modules->lookups, key);
    if (callee)
        return callee;
    bool is_declared = dwarf_tag(&die) == DW_TAG_subprogram && dwarf_diename(&die);
    const char *name = is_declared ? dwarf_diename(&die) : "the function";
    const char *whole = is_declared ? irl_die_name(function.module, &die) : "";
    size_t library_length = strcspn(whole, ":< (");
    if (whole[library_length] != ':')
        library_length = 0;
    char after_name = name[irl_bare_name_length(name)];
    callee = IRL_NEW(&modules->arena, struct irl_callee);
    *callee = (struct irl_callee){
        .found = {function.module, die},
        .name = name,
        .library = irl_arena_strndup(&modules->arena, whole, library_length),
        .result = irl_type_of_die(function.module, &die),
        .is_template = after_name == '<' || after_name == ' ', // as in `operator< <int>`
        .is_explicit = irl_die_flag(&die, DW_AT_explicit),
        .needs_lvalue = irl_die_flag(&die, DW_AT_reference),
        .needs_rvalue = irl_die_flag(&die, DW_AT_rvalue_reference)};
    read_children(callee, &die, false);
    callee->is_template |= callee->template_types.count > 0;
    irl_table_put(&modules->lookups, key, callee);
    return callee;
}

struct candidate {
    const struct irl_callee *callee;
    struct irl_sequence *sequences; // for the object, and then each argument
    bool lacks_instance;            // the template fits, but this instance of it does not
    bool needs_defaults;
};

typedef IRL_VEC(struct candidate) candidates;

static struct irl_sequence fit_object(const struct irl_callee *callee,
                                      const struct irl_value *object)
{
    struct irl_sequence sequence = {IRL_RANK_NONE};
    if (!object || qualifiers_of(object) & ~irl_type_qualifiers(callee->object))
        return sequence;
    bool is_const = irl_type_qualifiers(callee->object) == IRL_CONST;
    bool is_lvalue = irl_is_lvalue(object);
    if ((is_lvalue && callee->needs_rvalue) || (!is_lvalue && callee->needs_lvalue && !is_const))
        return sequence;
    // A method that a using-declaration brings in counts as the derived class's own.
    return (struct irl_sequence){IRL_RANK_EXACT, .is_reference = true,
                                 .is_rvalue_reference = callee->needs_rvalue,
                                 .target = irl_type_qualified(irl_type_strip(object->type),
                                                              irl_type_qualifiers(callee->object))};
}

// Whether a parameter looks like `T`, `const T &` or `T *`, for an argument that suits that form.
static bool is_deduced(const struct irl_callee *callee, struct irl_type *parameter,
                       const struct irl_value *argument)
{
    parameter = without_reference(parameter);
    bool both_point = irl_type_strip(parameter)->kind == IRL_TYPE_POINTER &&
                      irl_type_strip(irl_decayed_type(argument))->kind == IRL_TYPE_POINTER;
    IRL_EACH(type, &callee->template_types)
        if (irl_type_same(parameter, without_reference(*type)) ||
            (both_point && irl_type_same(pointee_of(parameter), *type)))
            return true;
    return false;
}

// How many of the template arguments of @p callee are the type of @p parameter itself.
static size_t times_among_arguments(const struct irl_callee *callee, struct irl_type *parameter)
{
    size_t count = 0;
    IRL_EACH(type, &callee->template_types)
        count += irl_type_same(without_reference(parameter), without_reference(*type));
    return count;
}

// In `operator+(T, T)`, operands of two types give no `T`. Either parameter may only happen to have
// the type of `T`, so neither may take its operand as it is.
static bool deduces_two_types(struct irl_stop *stop, const struct irl_callee *callee,
                              const struct irl_value *left, const struct irl_value *right)
{
    if (callee->parameters.count != 2 || callee->object)
        return false;
    struct irl_type *first = callee->parameters.at[0], *second = callee->parameters.at[1];
    return times_among_arguments(callee, first) == 1 &&
           irl_type_same(without_reference(first), without_reference(second)) &&
           !irl_type_same(irl_decayed_type(left), irl_decayed_type(right)) &&
           irl_implicit_conversion(stop, left, first, true).rank == IRL_RANK_NONE &&
           irl_implicit_conversion(stop, right, second, true).rank == IRL_RANK_NONE;
}

// Whether @p written are the first template arguments of @p callee. @p are_all: and the last.
static bool has_arguments(struct irl_stop *stop, const struct irl_callee *callee,
                          const char *written, bool *are_all)
{
    IRL_AUTO_BUF own = {0}, wanted = {0};
    irl_canonical_name(&own, callee->name + irl_bare_name_length(callee->name));
    irl_canonical_name(&wanted, IRL_JOIN(&stop->arena, "<", written, ">"));
    *are_all = irl_equal(own.data, wanted.data);
    wanted.data[wanted.length - 1] = ',';
    return *are_all || irl_starts_with(own.data, wanted.data);
}

// An allocator at the end is the one default argument that is always known.
static size_t needed_count(const struct irl_callee *callee)
{
    size_t count = callee->parameters.count;
    bool has_allocator =
        count > 1 && irl_is_standard(callee) &&
        irl_starts_with(irl_type_canonical(without_reference(callee->parameters.at[count - 1])),
                        "std::allocator<");
    return count - has_allocator;
}

static bool fit(struct irl_stop *stop, const struct irl_overloads *overloads,
                struct candidate *candidate)
{
    const struct irl_callee *callee = candidate->callee;
    bool deduces = callee->is_template, are_all = false;
    if (overloads->template_arguments) {
        if (!has_arguments(stop, callee, overloads->template_arguments, &are_all))
            return false;
        deduces = !are_all;
    }
    // Sequence 0 is that of the object, which an operator outside a class takes as an argument.
    size_t first = overloads->is_operator && !callee->object ? 0 : 1;
    size_t count = overloads->count + 1 - first;
    candidate->needs_defaults = count < needed_count(callee);
    if ((count > callee->parameters.count && !callee->is_variadic) ||
        (candidate->needs_defaults && (overloads->is_operator || overloads->is_implicit)) ||
        (overloads->is_implicit && callee->is_explicit))
        return false;
    struct irl_sequence *sequences = candidate->sequences =
        irl_arena_alloc(&stop->arena, (overloads->count + 1) * sizeof *sequences);
    if (callee->object && overloads->object)
        sequences[0] = fit_object(callee, overloads->object);
    for (size_t i = first; i <= overloads->count && sequences[0].rank != IRL_RANK_NONE; i++) {
        const struct irl_value *argument = i ? &overloads->arguments[i - 1] : overloads->object;
        if (i - first >= callee->parameters.count) {
            sequences[i].rank = IRL_RANK_ELLIPSIS;
            continue;
        }
        struct irl_type *parameter = callee->parameters.at[i - first];
        // Deduction knows of no conversion of a class's own.
        bool allows_user_conversion =
            !overloads->is_implicit && !(deduces && overloads->is_operator);
        sequences[i] = irl_implicit_conversion(stop, argument, parameter, allows_user_conversion);
        if (deduces && sequences[i].rank != IRL_RANK_EXACT && !argument->node &&
            !irl_is_standard(callee) && is_deduced(callee, parameter, argument)) {
            candidate->lacks_instance = true;
            sequences[i] = (struct irl_sequence){IRL_RANK_EXACT};
        }
        if (sequences[i].rank == IRL_RANK_NONE)
            return false;
    }
    if (candidate->lacks_instance && count == 2) {
        const struct irl_value *left = first ? overloads->arguments : overloads->object;
        if (deduces_two_types(stop, callee, left, &overloads->arguments[overloads->count - 1]))
            return false;
    }
    return sequences[0].rank != IRL_RANK_NONE;
}

static bool is_same_function(const struct irl_callee *a, const struct irl_callee *b)
{
    Dwarf_Die of_a = a->found.die, of_b = b->found.die;
    if (a->parameters.count != b->parameters.count || !a->object != !b->object ||
        (a->object && irl_type_qualifiers(a->object) != irl_type_qualifiers(b->object)) ||
        a->needs_rvalue != b->needs_rvalue)
        return false;
    for (size_t i = 0; i < a->parameters.count; i++)
        if (!irl_type_same(a->parameters.at[i], b->parameters.at[i]))
            return false;
    return irl_equal(irl_die_name(a->found.module, &of_a), irl_die_name(b->found.module, &of_b));
}

// As `f(T *)` is than `f(T)`.
static bool is_more_specialised(const struct irl_callee *a, const struct irl_callee *b)
{
    size_t in_a = 0, in_b = 0;
    if (!a->template_types.count || a->parameters.count != b->parameters.count)
        return false;
    for (size_t i = 0; i < a->parameters.count; i++) {
        bool a_takes_any = times_among_arguments(a, a->parameters.at[i]) > 0;
        bool b_takes_any = times_among_arguments(b, b->parameters.at[i]) > 0;
        if (a_takes_any && !b_takes_any)
            return false;
        in_a += a_takes_any;
        in_b += b_takes_any;
    }
    // With more of those than it has template parameters, one may only happen to have such a type.
    return in_a < in_b && in_b <= b->template_types.count;
}

static bool is_better(const struct candidate *a, const struct candidate *b, size_t count)
{
    bool better = false;
    for (size_t i = 0; i <= count; i++) {
        int order = irl_compare_sequences(&a->sequences[i], &b->sequences[i]);
        if (order > 0)
            return false;
        better |= order < 0;
    }
    if (better)
        return true;
    // Were the other one viable, the call would be ambiguous.
    if (a->needs_defaults != b->needs_defaults)
        return b->needs_defaults;
    if (needed_count(a->callee) != a->callee->parameters.count ||
        needed_count(b->callee) != b->callee->parameters.count)
        return a->callee->parameters.count < b->callee->parameters.count;
    if (a->callee->is_template != b->callee->is_template)
        return b->callee->is_template;
    if (is_more_specialised(a->callee, b->callee))
        return true;
    if (is_more_specialised(b->callee, a->callee))
        return false;
    if (a->lacks_instance != b->lacks_instance)
        return b->lacks_instance;
    return a->callee->object && b->callee->object &&
           irl_type_count_base(a->callee->object, b->callee->object, NULL);
}

static struct irl_choice choose(const candidates *viable, size_t count)
{
    const struct candidate *best = viable->at;
    if (!viable->count)
        return (struct irl_choice){0};
    IRL_EACH(each, viable)
        if (is_better(each, best, count))
            best = each;
    struct irl_choice choice = {best->callee};
    IRL_EACH(each, viable) {
        if (each != best && !is_better(best, each, count))
            choice.problem = "several of its overloads fit these arguments equally well";
        for (size_t i = 0; i <= count && viable->count > 1; i++)
            if (each->sequences[i].is_doubtful)
                choice.problem = "without the source of an enum, its overload is not known";
    }
    if (best->lacks_instance)
        choice.problem = "the program has no instance of that template for these arguments";
    if (best->needs_defaults)
        choice.problem = "it takes more arguments, and debug info does not record their defaults";
    bool has_user_conversion = false;
    for (size_t i = 0; i <= count; i++) {
        choice.is_exact |= best->sequences[i].rank == IRL_RANK_EXACT;
        has_user_conversion |= best->sequences[i].rank == IRL_RANK_USER;
    }
    choice.is_exact &= !has_user_conversion;
    return choice;
}

struct irl_choice irl_resolve(struct irl_stop *stop, const struct irl_overloads *overloads)
{
    candidates viable = {0};
    IRL_EACH(function, overloads->functions) {
        struct candidate candidate = {irl_callee_of(*function)};
        bool is_new = fit(stop, overloads, &candidate);
        IRL_EACH(known, &viable)
            is_new = is_new && !is_same_function(known->callee, candidate.callee);
        if (is_new)
            IRL_PUSH(&stop->arena, &viable, candidate);
    }
    return choose(&viable, overloads->count);
}

bool irl_has_earlier_rival(struct irl_expr_host *host, const struct irl_overloads *overloads,
                           const struct irl_callee *chosen)
{
    if (overloads->functions->count < 2 || !irl_may_be_undeclared(host->frame, chosen->found))
        return false;
    irl_founds earlier = {0};
    IRL_EACH(function, overloads->functions)
        if (!irl_may_be_undeclared(host->frame, *function))
            IRL_PUSH(&host->stop->arena, &earlier, *function);
    struct irl_overloads rivals = *overloads;
    rivals.functions = &earlier;
    const struct irl_callee *rival = irl_resolve(host->stop, &rivals).callee;
    return rival && !is_same_function(rival, chosen);
}

// A conversion function hides only those of its bases that give the same type.
static void add_conversions(struct irl_stop *stop, struct irl_type *class,
                            const struct irl_value *value, struct irl_type *type, bool is_explicit,
                            candidates *into)
{
    for (const struct irl_declared *each = irl_type_declares(class, IRL_CONVERSIONS); each;
         each = each->next) {
        struct irl_found found = {irl_type_real(class)->module, each->die};
        if (dwarf_tag(&found.die) != DW_TAG_subprogram)
            continue;
        const struct irl_callee *callee = irl_callee_of(found);
        struct irl_value result = irl_result_placeholder(stop, callee);
        if (!callee->object ||
            (callee->is_explicit &&
             !(is_explicit && irl_type_same(result.type, without_reference(type)))))
            continue;
        struct irl_sequence sequences[2] = {fit_object(callee, value)};
        if (type)
            sequences[1] = irl_implicit_conversion(stop, &result, type, false);
        else if (!is_number(&result) && !is_pointer(&result))
            sequences[1].rank = IRL_RANK_NONE;
        bool is_viable = sequences[0].rank != IRL_RANK_NONE && sequences[1].rank != IRL_RANK_NONE;
        IRL_EACH(known, into)
            is_viable &= !irl_type_same(known->callee->result, callee->result) ||
                         irl_type_same(known->callee->object, callee->object);
        if (is_viable)
            IRL_PUSH(&stop->arena, into,
                     {callee, irl_arena_copy(&stop->arena, sequences, sizeof sequences)});
    }
}

struct irl_choice irl_find_conversion(struct irl_stop *stop, const struct irl_value *value,
                                      struct irl_type *type, bool is_explicit)
{
    candidates viable = {0};
    if (!is_class(value))
        return (struct irl_choice){0};
    add_conversions(stop, value->type, value, type, is_explicit, &viable);
    IRL_EACH(base, &irl_type_layout(value->type)->bases)
        add_conversions(stop, base->type, value, type, is_explicit, &viable);
    // The object decides first, and the conversion of the result only where that is a tie.
    candidates best = {0};
    IRL_EACH(each, &viable) {
        bool is_beaten = false;
        IRL_EACH(other, &viable)
            is_beaten |= irl_compare_sequences(other->sequences, each->sequences) < 0;
        if (!is_beaten)
            IRL_PUSH(&stop->arena, &best, *each);
    }
    return choose(&best, 1);
}

struct irl_choice irl_find_constructor(struct irl_stop *stop, struct irl_type *class,
                                       const struct irl_value *arguments, size_t count,
                                       bool is_implicit)
{
    irl_founds constructors = {0};
    if (irl_type_strip(class)->kind != IRL_TYPE_STRUCT)
        return (struct irl_choice){0};
    const char *name = irl_simple_name(&stop->arena, irl_type_name(irl_type_strip(class)));
    for (const struct irl_declared *each = irl_type_declares(class, name); each;
         each = each->next) {
        struct irl_found found = {irl_type_real(class)->module, each->die};
        if (dwarf_tag(&found.die) == DW_TAG_subprogram && irl_callee_of(found)->object)
            IRL_PUSH(&stop->arena, &constructors, found);
    }
    return irl_resolve(stop, &(struct irl_overloads){&constructors, NULL, arguments, count,
                                                     .is_implicit = is_implicit});
}
