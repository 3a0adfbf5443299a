// What optimised code records about its calls: the arguments' values, and tail calls.
#include "internal.h"

enum { CHAIN_LIMIT = 4, SEARCH_LIMIT = 64, NESTING_LIMIT = 64 };

struct call {
    struct irl_module *module;
    Dwarf_Die site;
};

struct chain {
    struct call calls[CHAIN_LIMIT];
    size_t length;
};

struct chain_search {
    struct irl_activation *callee;
    struct chain current, found;
    int ways;   // in which tail calls lead to the callee: the chain is shown only if there is one
    int budget; // of functions to search
};

// DWARF 4 has the same things as GNU extensions.
static Dwarf_Attribute *attribute_or_gnu(Dwarf_Die *die, unsigned standard, unsigned extension,
                                         Dwarf_Attribute *ret)
{
    return dwarf_attr(die, standard, ret) ? ret : dwarf_attr(die, extension, ret);
}

static bool is_call_site(Dwarf_Die *die)
{
    return dwarf_tag(die) == DW_TAG_call_site || dwarf_tag(die) == DW_TAG_GNU_call_site;
}

// For a tail call clang gives only the jump's own address; any address inside the jump will do.
static uint64_t return_address(struct call *call)
{
    Dwarf_Attribute attribute;
    Dwarf_Addr address;
    if (dwarf_formaddr(
            attribute_or_gnu(&call->site, DW_AT_call_return_pc, DW_AT_low_pc, &attribute),
            &address) == 0)
        return address + call->module->bias;
    if (dwarf_formaddr(dwarf_attr(&call->site, DW_AT_call_pc, &attribute), &address) == 0)
        return address + call->module->bias + 1;
    return 0;
}

static bool find_call(struct irl_activation *caller, struct call *ret)
{
    for (size_t i = caller->scopes.count; i-- > 0;)
        IRL_DIE_EACH(child, &caller->scopes.at[i]) {
            *ret = (struct call){caller->module, child};
            if (is_call_site(&child) && return_address(ret) == caller->pc)
                return true;
        }
    return false;
}

static bool origin_of(struct call *call, Dwarf_Die *ret)
{
    Dwarf_Attribute attribute;
    return dwarf_formref_die(
        attribute_or_gnu(&call->site, DW_AT_call_origin, DW_AT_abstract_origin, &attribute), ret);
}

static bool calls(struct call *call, struct irl_activation *caller, struct irl_activation *callee)
{
    Dwarf_Die origin;
    if (origin_of(call, &origin))
        return irl_equal(irl_die_symbol(&origin), irl_die_symbol(&callee->scopes.at[0]));
    Dwarf_Attribute attribute;
    uint64_t target;
    if (!caller ||
        !attribute_or_gnu(&call->site, DW_AT_call_target, DW_AT_GNU_call_site_target, &attribute))
        return false;
    struct irl_location_context context = irl_context_of(caller, 1);
    return irl_compute(&context, &attribute, &target) &&
           dwarf_haspc(&callee->scopes.at[0], target - callee->module->bias) > 0;
}

static void search_from(struct chain_search *search, struct call *call);

static void search_tail_calls(struct chain_search *search, struct irl_module *module,
                              Dwarf_Die *scope, int depth)
{
    IRL_DIE_EACH(child, scope) {
        Dwarf_Attribute flag;
        if (!is_call_site(&child)) {
            if (depth < NESTING_LIMIT && dwarf_tag(&child) != DW_TAG_subprogram)
                search_tail_calls(search, module, &child, depth + 1);
        } else if (attribute_or_gnu(&child, DW_AT_call_tail_call, DW_AT_GNU_tail_call, &flag)) {
            struct call *call = &search->current.calls[search->current.length++];
            *call = (struct call){module, child};
            if (calls(call, NULL, search->callee) && search->ways++ == 0)
                search->found = search->current;
            else
                search_from(search, call);
            search->current.length--;
        }
    }
}

static void search_from(struct chain_search *search, struct call *call)
{
    struct irl_modules *modules = call->module->owner;
    Dwarf_Die origin, function;
    Dwarf_Addr base, address = 0, end;
    if (search->current.length == CHAIN_LIMIT || search->budget-- <= 0 || !origin_of(call, &origin))
        return;
    // The callee may have a symbol only in a separate debug file.
    irl_module_all_symbols(call->module, &(size_t){0});
    if (dwarf_ranges(&origin, 0, &base, &address, &end) > 0)
        address += call->module->bias;
    else if (irl_die_symbol(&origin) &&
             !(address = irl_module_function(call->module, irl_die_symbol(&origin))))
        address = irl_modules_function(modules, irl_die_symbol(&origin));
    struct irl_module *module = irl_modules_at(modules, address);
    if (irl_module_function_at(module, address, &function))
        search_tail_calls(search, module, &function, 0);
}

void irl_link_caller(struct irl_activation *callee, struct irl_activation *caller)
{
    callee->caller = caller;
    struct call call;
    if (!callee->scopes.count || !find_call(caller, &call) || calls(&call, caller, callee))
        return;
    struct chain_search search = {.callee = callee, .budget = SEARCH_LIMIT};
    search_from(&search, &call);
    for (size_t i = 0; search.ways == 1 && i < search.found.length; i++) {
        struct irl_activation *between = IRL_NEW(&callee->stop->arena, struct irl_activation);
        uint64_t pc = return_address(&search.found.calls[i]);
        *between = (struct irl_activation){.stop = callee->stop,
                                           .thread = callee->thread,
                                           .registers = caller->registers,
                                           .pc = pc,
                                           .lookup = pc - 1,
                                           .cfa = callee->cfa,
                                           .module = search.found.calls[i].module,
                                           .is_tail_call = true,
                                           .caller = callee->caller};
        between->registers.values[irl_arch.pc] = pc;
        irl_activation_find_scopes(between);
        callee->caller = between;
    }
}

static bool is_parameter(Dwarf_Die *argument, int number, Dwarf_Die *parameter)
{
    Dwarf_Attribute attribute;
    Dwarf_Die named;
    Dwarf_Op *ops;
    if (parameter)
        return dwarf_formref_die(attribute_or_gnu(argument, DW_AT_call_parameter,
                                                  DW_AT_abstract_origin, &attribute),
                                 &named) &&
               named.addr == parameter->addr;
    if (irl_die_expression(argument, DW_AT_location, &ops) != 1)
        return false;
    return number == (ops->atom == DW_OP_regx ? (int)ops->number : ops->atom - DW_OP_reg0);
}

struct irl_place irl_entry_value(const struct irl_location_context *context, int number,
                                 Dwarf_Die *parameter)
{
    struct irl_activation *callee = context->activation;
    struct irl_activation *caller = callee ? irl_activation_caller(callee) : NULL;
    struct call call;
    if (!caller || !callee->scopes.count || !find_call(caller, &call) ||
        !calls(&call, caller, callee))
        return (struct irl_place){.trouble = irl_optimized_out};
    IRL_DIE_EACH(argument, &call.site) {
        Dwarf_Attribute value;
        Dwarf_Op *ops;
        size_t count;
        if (!is_parameter(&argument, number, parameter) ||
            dwarf_getlocation(
                attribute_or_gnu(&argument, DW_AT_call_value, DW_AT_GNU_call_site_value, &value),
                &ops, &count) != 0)
            continue;
        struct irl_location_context outer = irl_context_of(caller, context->depth + 1);
        outer.attribute = &value;
        outer.wants_value = true;
        return irl_locate_ops(&outer, ops, count);
    }
    return (struct irl_place){.trouble = irl_optimized_out};
}
