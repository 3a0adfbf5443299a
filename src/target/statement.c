// A frame's function and its line, chosen together. In optimised code one address can start
// statements of several inlined functions, while its instruction belongs to only one of them.
#include "internal.h"

enum { NESTING_LIMIT = 256 };

enum nearness { ELSEWHERE, BORDERS, CONTAINS };

/** Looks for the call of the function in whose text a line is: the last that begins above it. */
struct owner_search {
    struct irl_activation *activation;
    const struct irl_line *line;
    Dwarf_Die path[NESTING_LIMIT], best[NESTING_LIMIT]; // scopes, from the function inwards
    size_t best_length;
    int best_line;
    enum nearness best_nearness;
};

// A call whose last statements have no code of their own ends where they stand.
static enum nearness nearness_of(Dwarf_Die *scope, uint64_t pc)
{
    enum nearness nearness = ELSEWHERE;
    Dwarf_Addr entry, base, low, high;
    if (dwarf_entrypc(scope, &entry) == 0 && entry == pc)
        nearness = BORDERS;
    for (ptrdiff_t at = 0; (at = dwarf_ranges(scope, at, &base, &low, &high)) > 0;) {
        if (low <= pc && pc < high)
            return CONTAINS;
        if (pc == high)
            nearness = BORDERS;
    }
    return nearness;
}

static void consider(struct owner_search *search, size_t length)
{
    struct irl_module *module = search->activation->module;
    Dwarf_Die *call = &search->path[length - 1], text = *call;
    // g++ gives a lambda no place of its own, but its class has one.
    if (!dwarf_hasattr_integrate(call, DW_AT_decl_line) && !irl_die_parent(module, call, &text))
        return;
    int line = (int)irl_die_number(&text, DW_AT_decl_line, 0);
    if (line < search->best_line || line > search->line->line ||
        !irl_equal(irl_die_file(module, &text, DW_AT_decl_file), search->line->file))
        return;
    enum nearness nearness = nearness_of(call, search->activation->pc - module->bias);
    // The text after a lambda is its enclosing function's again.
    if (nearness == ELSEWHERE && irl_starts_with(dwarf_diename(call), "operator()"))
        return;
    if (line == search->best_line && nearness < search->best_nearness)
        return;
    search->best_line = line;
    search->best_nearness = nearness;
    search->best_length = length;
    memcpy(search->best, search->path, length * sizeof *search->path);
}

static void search_scope(struct owner_search *search, Dwarf_Die *scope, size_t depth)
{
    search->path[depth++] = *scope;
    if (irl_scope_is_call(scope))
        consider(search, depth);
    IRL_DIE_EACH(child, scope) {
        int tag = dwarf_tag(&child);
        if (depth < NESTING_LIMIT &&
            (tag == DW_TAG_inlined_subroutine || tag == DW_TAG_lexical_block))
            search_scope(search, &child, depth);
    }
}

static size_t innermost_call(const struct irl_activation *activation)
{
    size_t index = activation->scopes.count - 1;
    while (index && !irl_scope_is_call(&activation->scopes.at[index]))
        index--;
    return index;
}

// Leaves out the inlined calls inside the scope at @p index. The blocks around them stay.
static void end_scopes_with(struct irl_activation *activation, size_t index)
{
    for (index++; index < activation->scopes.count; index++)
        if (irl_scope_is_call(&activation->scopes.at[index]))
            activation->scopes.count = index;
}

static void move_scopes_to(struct irl_activation *activation, const struct owner_search *search)
{
    size_t count = activation->scopes.count;
    for (size_t i = 0; i < count; i++)
        if (activation->scopes.at[i].addr == search->best[search->best_length - 1].addr) {
            end_scopes_with(activation, i);
            return;
        }
    activation->scopes.count = 0;
    for (size_t i = 0; i < search->best_length; i++)
        IRL_PUSH(&activation->stop->arena, &activation->scopes, search->best[i]);
}

// If @p line makes one of the inlined calls here, the program stands before that call.
static bool stand_before_call(struct irl_activation *activation, int line, struct irl_line *ret)
{
    for (size_t i = 1; i < activation->scopes.count; i++) {
        Dwarf_Die *scope = &activation->scopes.at[i];
        if (!irl_scope_is_call(scope) || (int)irl_die_number(scope, DW_AT_call_line, 0) != line)
            continue;
        const char *file = irl_die_file(activation->module, scope, DW_AT_call_file);
        if (ret->line == line && !irl_equal(file, ret->file))
            continue;
        if (ret->line != line)
            *ret = (struct irl_line){.file = file,
                                     .line = line,
                                     .column = (int)irl_die_number(scope, DW_AT_call_column, 0)};
        activation->scopes.count = i;
        return true;
    }
    return false;
}

struct irl_line irl_activation_line(struct irl_activation *activation, bool *is_chosen)
{
    struct irl_stop *stop = activation->stop;
    bool has_stopped = activation->innermost && activation->thread == stop->thread;
    int wanted = has_stopped ? stop->line : 0;
    struct irl_line own, statement;
    *is_chosen = false;
    if (!irl_module_instruction_line(activation->module, activation->lookup, &own))
        return (struct irl_line){0};
    if (!activation->innermost || !activation->scopes.count ||
        !irl_module_line_at(activation->module, activation->lookup, wanted, &statement))
        return own;
    bool agree = statement.line == own.line && irl_equal(statement.file, own.file);
    if (agree && (!wanted || wanted == own.line))
        return statement;
    if (wanted && (*is_chosen = stand_before_call(activation, wanted, &statement)))
        return statement;

    struct owner_search search = {activation, &statement};
    search_scope(&search, &activation->scopes.at[0], 0);
    if (!search.best_length) // the line is in a file that a function's body includes
        return statement.line == wanted ? statement : own;
    if (search.best[search.best_length - 1].addr ==
        activation->scopes.at[innermost_call(activation)].addr)
        return statement;
    if (agree || !has_stopped || !stop->at_statement || search.best_nearness == ELSEWHERE)
        return own;
    move_scopes_to(activation, &search);
    *is_chosen = true;
    return statement;
}
