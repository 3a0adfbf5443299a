// The variables that are in scope in a frame.
#include "internal.h"

enum { NESTING_LIMIT = 32 };

static bool is_shown(Dwarf_Die *die)
{
    const char *name = dwarf_diename(die);
    // Such as the iterators of a range-for, and `extern` declarations.
    bool internal = irl_starts_with(name, "__") && irl_die_flag(die, DW_AT_artificial);
    return name && !internal && !dwarf_hasattr(die, DW_AT_declaration);
}

static bool has_location_list(Dwarf_Die *die)
{
    Dwarf_Attribute location;
    unsigned form = dwarf_whatform(dwarf_attr(die, DW_AT_location, &location));
    return form == DW_FORM_sec_offset || form == DW_FORM_loclistx;
}

// clang has a few location lists at -O0 too, but says this only of optimised functions.
static bool lists_its_calls(const struct irl_frame *frame)
{
    Dwarf_Die *function = &frame->activation->scopes.at[0];
    return dwarf_hasattr(function, DW_AT_call_all_calls) ||
           dwarf_hasattr(function, DW_AT_call_all_tail_calls) ||
           dwarf_hasattr(function, DW_AT_GNU_all_call_sites) ||
           dwarf_hasattr(function, DW_AT_GNU_all_tail_call_sites);
}

static void declare_children(struct irl_frame *frame, Dwarf_Die *parent, Dwarf_Die *scope,
                             struct irl_table *seen, int depth)
{
    IRL_DIE_EACH(child, parent) {
        int tag = dwarf_tag(&child);
        Dwarf_Die origin;
        bool is_argument = tag == DW_TAG_formal_parameter;
        bool codeless_block = tag == DW_TAG_lexical_block && !dwarf_hasattr(&child, DW_AT_low_pc) &&
                              !dwarf_hasattr(&child, DW_AT_ranges) && parent->addr == scope->addr;
        if ((tag == DW_TAG_GNU_formal_parameter_pack || codeless_block) && depth < NESTING_LIMIT)
            declare_children(frame, &child, scope, seen, depth + 1);
        if ((!is_argument && tag != DW_TAG_variable) || !is_shown(&child) ||
            irl_table_get(seen, (uintptr_t)child.addr))
            continue;
        if (irl_die_follow(&child, DW_AT_abstract_origin, &origin))
            irl_table_put(seen, (uintptr_t)origin.addr, frame);
        IRL_PUSH(&frame->stop->arena, &frame->declarations->all,
                 {dwarf_diename(&child), child, *scope, is_argument});
    }
}

const struct irl_declarations *irl_frame_declarations(struct irl_frame *frame)
{
    struct irl_arena *arena = &frame->stop->arena;
    if (frame->declarations)
        return frame->declarations;
    struct irl_declarations found = {0};
    frame->declarations = &found;
    IRL_AUTO_TABLE seen = {0}, taken = {0};
    for (size_t i = frame->first_scope; i < frame->end_scope; i++) {
        Dwarf_Die *scope = &frame->activation->scopes.at[i], origin;
        declare_children(frame, scope, scope, &seen, 0);
        // Statics, and what was optimised away, are listed only in the abstract function.
        if (irl_die_follow(scope, DW_AT_abstract_origin, &origin))
            declare_children(frame, &origin, scope, &seen, 0);
    }
    // The innermost of a name keeps it. The arguments of a pack share theirs, and count upwards.
    for (size_t i = found.all.count; i-- > 0;)
        if (!found.all.at[i].is_argument)
            found.all.at[i].name = irl_unique_name(arena, &taken, found.all.at[i].name);
    frame->declarations = IRL_NEW(arena, struct irl_declarations);
    IRL_EACH(each, &found.all)
        if (each->is_argument) {
            each->name = irl_unique_name(arena, &taken, each->name);
            IRL_PUSH(arena, &frame->declarations->all, *each);
        }
    IRL_EACH(each, &found.all)
        frame->declarations->optimized |= has_location_list(&each->die) && lists_its_calls(frame);
    IRL_EACH(each, &found.all)
        if (!each->is_argument)
            IRL_PUSH(arena, &frame->declarations->all, *each);
    return frame->declarations;
}

Dwarf_Die *irl_frame_scopes(const struct irl_frame *frame, size_t *count)
{
    *count = frame->has_debug ? frame->end_scope - frame->first_scope : 0;
    return *count ? &frame->activation->scopes.at[frame->first_scope] : NULL;
}

static bool bound_of(const struct irl_location_context *context, Dwarf_Die *subrange, uint64_t *ret)
{
    Dwarf_Attribute bound;
    Dwarf_Die variable;
    bool is_count = dwarf_attr_integrate(subrange, DW_AT_count, &bound) != NULL;
    if (!is_count && !dwarf_attr_integrate(subrange, DW_AT_upper_bound, &bound))
        return false;
    bool known;
    if (dwarf_formref_die(&bound, &variable)) {
        struct irl_place place = irl_locate_die(context, &variable);
        known = irl_place_word(&place, ret) &&
                (place.bytes || irl_read_word(context->stop, place.address, ret));
    } else {
        known = irl_compute(context, &bound, ret);
    }
    *ret += !is_count;
    return known;
}

// Gives a variable-length array the length that it has now.
static struct irl_type *with_bounds(const struct irl_location_context *context,
                                    struct irl_type *type, int rank)
{
    struct irl_type *array = irl_type_strip(type);
    if (array->kind != IRL_TYPE_ARRAY || rank > NESTING_LIMIT)
        return type;
    struct irl_type *element = with_bounds(context, array->target, rank + 1);
    uint64_t count = array->count;
    if (array->bound.addr ? !bound_of(context, &array->bound, &count) : element == array->target)
        return type;
    return irl_type_array_of(&context->stop->arena, element, count);
}

struct irl_variable irl_frame_variable(struct irl_frame *frame,
                                       const struct irl_declaration *declaration)
{
    Dwarf_Die die = declaration->die;
    struct irl_type *type = irl_type_of_die(frame->module, &die);
    struct irl_location_context context = irl_context_of(frame->activation, 0);
    struct irl_place place = irl_locate_die(&context, &die);
    if (irl_is_before_declaration(frame, declaration))
        return (struct irl_variable){type,
                                     {.address = place.address, .trouble = irl_not_initialised}};
    return (struct irl_variable){with_bounds(&context, type, 0), place};
}

struct irl_variable irl_global_variable(struct irl_stop *stop, int thread,
                                        struct irl_module *module, Dwarf_Die *die)
{
    struct irl_location_context context = {.stop = stop, .thread = thread, .module = module};
    struct irl_variable variable = {irl_type_of_die(module, die), irl_locate_die(&context, die)};
    // A library's exported variable may have been copied into the executable, or be overridden.
    Dwarf_Attribute linkage;
    const char *symbol = dwarf_formstring(dwarf_attr_integrate(die, DW_AT_linkage_name, &linkage));
    // clang gives no symbol to the static of an inline function, whose own name is another's.
    if (!symbol && irl_equal(irl_die_name(module, die), dwarf_diename(die)))
        symbol = dwarf_diename(die);
    if (symbol && irl_die_flag(die, DW_AT_external) &&
        irl_modules_at(stop->modules, variable.place.address) == module) {
        uint64_t copy = irl_module_object(stop->target->executable, symbol);
        variable.place.address = copy ? copy : variable.place.address;
    }
    return variable;
}
