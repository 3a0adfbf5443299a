// Functions by their symbols, and the places in them at which the user's code starts.
#include "internal.h"

#include <dwarf.h>
#include <elf.h>

enum { NESTING_LIMIT = 64, SMALL_UNIT_COUNT = 64 };

static const struct irl_symbol *symbol_at(struct irl_module *module, uint64_t address)
{
    const struct irl_symbol *symbol;
    return module && irl_module_symbols_at(module, address, &symbol, 1) && symbol->type == STT_FUNC
               ? symbol
               : NULL;
}

static struct irl_function describe(struct irl_session *session, struct irl_module *module,
                                    const struct irl_symbol *symbol)
{
    struct irl_arena *arena = &session->stop->arena;
    struct irl_function function = {
        .code = {module, symbol->address + module->bias,
                 irl_function_name(arena, irl_demangle(arena, symbol->name))},
        .symbol = symbol->name,
        .size = symbol->size};
    bool is_thunk = irl_starts_with(symbol->name, "_ZT");
    function.role = is_thunk ? IRL_ROLE_SKIPPED : irl_code_role(session, &function.code);
    return function;
}

bool irl_function_at(struct irl_session *session, uint64_t address, struct irl_function *ret)
{
    struct irl_module *module = irl_modules_at(session->stop->modules, address);
    const struct irl_symbol *symbol = symbol_at(module, address);
    if (!symbol || symbol->address + module->bias != address)
        return false;
    *ret = describe(session, module, symbol);
    return true;
}

struct irl_code irl_inlined_code(struct irl_module *module, Dwarf_Die *call)
{
    return (struct irl_code){.module = module,
                             .address = irl_inlined_call_entry(module, call),
                             .name = irl_die_name(module, call),
                             .looked_up = true,
                             .file = irl_declaring_file(module, call),
                             .function = *call};
}

void irl_inlined_places(struct irl_session *session, struct irl_module *module, Dwarf_Die *scope,
                        int depth, struct irl_arena *arena, irl_addresses *into)
{
    IRL_DIE_EACH(child, scope) {
        int tag = dwarf_tag(&child);
        struct irl_code code = {0};
        if (tag == DW_TAG_inlined_subroutine)
            code = irl_inlined_code(module, &child);
        if (code.address && irl_code_role(session, &code) == IRL_ROLE_USERS)
            IRL_PUSH(arena, into, code.address);
        else if ((code.address || tag == DW_TAG_lexical_block) && depth < NESTING_LIMIT)
            irl_inlined_places(session, module, &child, depth + 1, arena, into);
    }
}

void irl_function_places(struct irl_session *session, struct irl_function *function,
                         struct irl_arena *arena, irl_addresses *into)
{
    struct irl_code *code = &function->code;
    Dwarf_Die die;
    if (function->role == IRL_ROLE_USERS && !strstr(function->symbol, ".cold"))
        IRL_PUSH(arena, into, irl_module_function_body(code->module, code->address));
    else if (function->role == IRL_ROLE_SKIPPED &&
             irl_module_function_at(code->module, code->address, &die))
        irl_inlined_places(session, code->module, &die, 0, arena, into);
}

bool irl_module_is_small(struct irl_module *module)
{
    return irl_module_unit_count(module) <= SMALL_UNIT_COUNT;
}

irl_addresses irl_listed_places(struct irl_session *session, struct irl_module *module,
                                struct irl_unit *unit)
{
    uint64_t key = irl_hash(module->low ^ (uintptr_t)unit, module->path, strlen(module->path));
    IRL_EACH(listed, &session->steps.listed)
        if (listed->key == key)
            return listed->places;
    irl_addresses places = {0};
    IRL_AUTO_TABLE seen = {0}; // constructors have aliases
    size_t count;
    const struct irl_symbol *symbols = irl_module_symbols(module, &count);
    for (const struct irl_symbol *each = symbols; each < symbols + count; each++) {
        struct irl_unit *own = each->type == STT_FUNC
                                   ? irl_module_unit_at(module, each->address + module->bias)
                                   : NULL;
        if (!own || (unit && own != unit) || irl_table_get(&seen, each->address))
            continue;
        if (irl_interrupted())
            return places;
        irl_table_put(&seen, each->address, own);
        struct irl_function function = describe(session, module, each);
        irl_function_places(session, &function, &session->arena, &places);
    }
    IRL_PUSH(&session->arena, &session->steps.listed, {key, places});
    return places;
}
