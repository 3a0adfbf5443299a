// What a header declares and another unit defines is missing from this unit's debug info. Symbols
// tell cheaply whether there is such a thing, and where.
#include "scopes.h"

#include <elf.h>

enum { DESCRIBED_LIMIT = 64 }; // each may need its unit to be read

struct named_symbol {
    struct irl_module *module;
    const struct irl_symbol *symbol;
};

typedef IRL_VEC(struct named_symbol) named_symbols;

static const char *operator_code(const char *token, bool second)
{
    // Some have one code as a binary operator, and another as a unary one.
    static const char *const codes[][3] = {
        {"+", "pl", "ps"}, {"-", "mi", "ng"}, {"*", "ml", "de"}, {"&", "an", "ad"}, {"/", "dv"},
        {"%", "rm"},       {"|", "or"},       {"^", "eo"},       {"~", "co"},       {"!", "nt"},
        {"==", "eq"},      {"!=", "ne"},      {"<", "lt"},       {">", "gt"},       {"<=", "le"},
        {">=", "ge"},      {"<=>", "ss"},     {"<<", "ls"},      {">>", "rs"},      {"&&", "aa"},
        {"||", "oo"},      {"++", "pp"},      {"--", "mm"},      {"+=", "pL"},      {"-=", "mI"},
        {"*=", "mL"},      {"/=", "dV"},      {"%=", "rM"},      {"&=", "aN"},      {"|=", "oR"},
        {"^=", "eO"},      {"<<=", "lS"},     {">>=", "rS"},     {",", "cm"}};
    for (size_t i = 0; i < IRL_COUNT(codes); i++)
        if (irl_equal(codes[i][0], token))
            return codes[i][1 + second];
    return NULL;
}

static bool is_std(const struct irl_namespace *space)
{
    return irl_equal(space->prefix, "std::");
}

// False for an anonymous namespace, which no other unit shares.
static bool add_mangled_scope(struct irl_buf *into, const struct irl_namespace *space)
{
    if (!space->parent)
        return true;
    if (!space->name || !add_mangled_scope(into, space->parent))
        return false;
    if (is_std(space))
        irl_buf_puts(into, "St");
    else
        irl_buf_printf(into, "%zu%s", strlen(space->name), space->name);
    return true;
}

// The symbols that start with @p start; with @p whole, those that are it.
static const named_symbols *symbols_starting(struct irl_modules *modules, const char *start,
                                             bool whole)
{
    uint64_t key = irl_hash(modules->generation * 2 + whole + 1, start, strlen(start));
    named_symbols *found = irl_table_get(&modules->lookups, key);
    if (found)
        return found;
    found = IRL_NEW(&modules->arena, named_symbols);
    size_t length = strlen(start), count;
    IRL_EACH(module, &modules->loaded) {
        const struct irl_symbol *all = irl_module_symbols(*module, &count);
        for (const struct irl_symbol *each = all; each < all + count; each++)
            if (strncmp(each->name, start, length) == 0 &&
                (!whole || strchr("@", each->name[length])) &&
                (each->type == STT_FUNC || each->type == STT_GNU_IFUNC))
                IRL_PUSH(&modules->arena, found,
                         {*module, irl_arena_copy(&modules->arena, each, sizeof *each)});
    }
    irl_table_put(&modules->lookups, key, found);
    return found;
}

static bool mentions_any(const char *symbol, const irl_strings *names)
{
    IRL_EACH(name, names)
        if (strstr(symbol, *name))
            return true;
    return false;
}

static bool has_function(struct irl_meaning *meaning, const char *symbol)
{
    IRL_EACH(function, &meaning->functions)
        if (irl_equal(irl_die_symbol(&function->die), symbol))
            return true;
    return false;
}

static void add_functions(const struct irl_search *search, const char *start, bool is_c,
                          struct irl_meaning *into)
{
    size_t described = 0;
    const named_symbols *symbols = symbols_starting(search->stop->modules, start, is_c);
    IRL_EACH(each, symbols) {
        const char *symbol = each->symbol->name;
        // After the name of a function come its tags, its template arguments or its scope's end.
        bool in_class =
            start[strlen("_Z")] == 'N' && !is_c && !strchr("BEI", symbol[strlen(start)]);
        if (in_class || strchr(symbol, '.') || has_function(into, symbol) ||
            (search->mentioned && !mentions_any(symbol, search->mentioned)))
            continue;
        Dwarf_Die die;
        if (irl_module_embeds_debug(each->module) && described++ < DESCRIBED_LIMIT &&
            irl_module_function_at(each->module, each->symbol->address + each->module->bias,
                                   &die)) {
            die = irl_die_declaration(&die);
            const char *name = dwarf_diename(&die);
            // It may be the member of a class template of that name, or one of several folded.
            if (irl_die_flag(&die, DW_AT_external) && irl_starts_with(name, search->bare) &&
                irl_bare_name_length(name) == strlen(search->bare) &&
                !dwarf_hasattr(&die, DW_AT_object_pointer))
                irl_search_add(search, each->module, die, into);
        } else if (!is_c && !search->mentioned &&
                   irl_equal(irl_simple_name(&search->stop->arena,
                                             irl_demangle(&search->stop->arena, symbol)),
                             search->bare) &&
                   (!into->kind || into->kind == IRL_MEANS_FUNCTIONS)) {
            into->kind = IRL_MEANS_FUNCTIONS;
            into->has_undescribed = true;
        }
    }
}

static void add_variable(const struct irl_search *search, struct irl_namespace *space,
                         const char *symbol, struct irl_meaning *into)
{
    struct irl_stop *stop = search->stop;
    bool exists = false;
    IRL_EACH(module, &stop->modules->loaded)
        exists = exists || (irl_module_embeds_debug(*module) && irl_module_object(*module, symbol));
    struct irl_name_query query = {.kind = IRL_NAME_VALUE,
                                   .name = IRL_JOIN(&stop->arena, space->prefix, search->name),
                                   .near = space->unit};
    struct irl_found found;
    if (exists && irl_modules_find(stop->modules, &query, &found) &&
        irl_die_flag(&found.die, DW_AT_external))
        irl_search_add(search, found.module, found.die, into);
}

void irl_search_symbols(const struct irl_search *search, struct irl_namespace *space,
                        struct irl_meaning *into)
{
    struct irl_arena *arena = &search->stop->arena;
    bool is_nested = space->parent && !is_std(space);
    IRL_AUTO_BUF scope = {0};
    irl_buf_puts(&scope, is_nested ? "_ZN" : "_Z");
    if (search->wanted == IRL_WANT_SCOPE || !add_mangled_scope(&scope, space))
        return;
    if (search->mentioned) {
        // The standard library's operators are the views' concern, and there are thousands.
        for (int i = 0; i < 2 && !irl_starts_with(space->prefix, "std::"); i++) {
            const char *code = operator_code(search->bare + strlen("operator"), i);
            if (code)
                add_functions(search, IRL_JOIN(arena, scope.data, code), false, into);
        }
        return;
    }
    const char *start =
        irl_arena_format(arena, "%s%zu%s", scope.data, strlen(search->bare), search->bare);
    const char *variable = search->bare; // a global one's name is not mangled
    if (is_nested)
        variable = IRL_JOIN(arena, start, "E");
    else if (space->parent)
        variable = start;
    if (!into->kind)
        add_variable(search, space, variable, into);
    if (search->wanted != IRL_WANT_CALLABLE)
        return;
    add_functions(search, start, false, into);
    if (!space->parent)
        add_functions(search, search->bare, true, into);
}

// g++ declares a constructor or a destructor under a name that stands for all its variants.
static const char *complete_object_symbol(struct irl_arena *arena, Dwarf_Die *die,
                                          const char *symbol)
{
    const char *unified = irl_starts_with(dwarf_diename(die), "~") ? "D4" : "C4";
    const char *wanted = irl_demangle(arena, symbol);
    for (const char *at = symbol; (at = strstr(at, unified)); at++) {
        char *variant = irl_arena_strdup(arena, symbol);
        variant[at - symbol + 1] = '1'; // C1 and D1 are for a complete object
        if (irl_equal(irl_demangle(arena, variant), wanted))
            return variant;
    }
    return symbol;
}

uint64_t irl_function_address(struct irl_stop *stop, struct irl_found function, bool *is_resolver)
{
    Dwarf_Die *die = &function.die, parent;
    const char *symbol = irl_die_string(die, DW_AT_linkage_name);
    if (symbol)
        symbol = complete_object_symbol(&stop->arena, die, symbol);
    else if (!irl_die_parent(function.module, die, &parent) ||
             dwarf_tag(&parent) == DW_TAG_namespace)
        symbol = dwarf_diename(die);
    *is_resolver = false;
    if (symbol && irl_die_flag(die, DW_AT_external)) {
        const struct named_symbol *best = NULL;
        // A static function of C may have the same name, so the unit's own code comes first.
        uint64_t own = symbol[0] == '_' ? 0 : irl_function_in_unit(function.module, die);
        if (own)
            return own;
        const named_symbols *symbols = symbols_starting(stop->modules, symbol, true);
        IRL_EACH(each, symbols)
            if (!best || (each->module == best->module && each->symbol->type == STT_GNU_IFUNC))
                best = each;
        if (best) {
            *is_resolver = best->symbol->type == STT_GNU_IFUNC;
            return best->symbol->address + best->module->bias;
        }
    }
    return irl_function_in_unit(function.module, die);
}
