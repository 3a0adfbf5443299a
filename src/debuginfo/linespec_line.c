// Where a breakpoint on a line stops.
#include "linespec.h"

#include <limits.h>

enum { NESTING_LIMIT = 64 };

bool irl_debug_is_searched(struct irl_module *module)
{
    const char *servers = getenv("DEBUGINFOD_URLS");
    bool is_system_library =
        irl_starts_with(module->path, "/lib") || irl_starts_with(module->path, "/usr/lib");
    return module->debug || irl_module_embeds_debug(module) || !is_system_library || !servers ||
           !*servers;
}

bool irl_symbol_is_cold_part(const char *symbol)
{
    return symbol && strstr(symbol, ".cold");
}

bool irl_is_bare_thunk(struct irl_module *module, uint64_t address)
{
    enum { JUMPING_THUNK_BYTES = 20 };
    const struct irl_symbol *symbol;
    if (!irl_module_symbols_at(module, address, &symbol, 1) ||
        !irl_starts_with(symbol->name, "_ZT"))
        return false;
    return symbol->size <= JUMPING_THUNK_BYTES;
}

static int compare_locations(const void *left, const void *right)
{
    const struct irl_code_location *a = left, *b = right;
    if (a->address != b->address)
        return IRL_COMPARE(a->address, b->address);
    return IRL_COMPARE(a->depth, b->depth);
}

void irl_locations_merge(irl_code_locations *found, struct irl_arena *arena,
                         irl_code_locations *into)
{
    IRL_SORT(found, compare_locations);
    IRL_EACH(location, found)
        if (location == found->at || location->address != location[-1].address)
            IRL_PUSH(arena, into, *location);
}

struct irl_code_location irl_location_at(struct irl_module *module, uint64_t address)
{
    struct irl_line line;
    if (!irl_module_line_at(module, address, 0, &line))
        return (struct irl_code_location){address};
    return (struct irl_code_location){address, line.file, line.line};
}

// If the body begins with an inlined call, the stop is before that, on the line that makes it.
static struct irl_code_location location_of_body(struct irl_module *module, uint64_t body)
{
    IRL_EACH(scope, irl_module_scopes_at(module, body))
        if (dwarf_tag(scope) == DW_TAG_inlined_subroutine)
            return (struct irl_code_location){body, irl_die_file(module, scope, DW_AT_call_file),
                                              (int)irl_die_number(scope, DW_AT_call_line, 0)};
    return irl_location_at(module, body);
}

struct search {
    struct irl_module *module;
    const char *file;
    irl_lines rows; // on the line and its neighbours
    struct irl_arena *arena;
    irl_code_locations found;
};

// Each block stops once, at the first of its rows on the line.
static void add_rows(struct search *search, int line, bool statements_only)
{
    struct irl_module *module = search->module;
    IRL_CLEANUP(irl_set_deinit) struct irl_set blocks = {0};
    IRL_EACH(row, &search->rows) {
        if (row->line != line || (statements_only && !row->is_statement) || irl_interrupted())
            continue;
        if (irl_is_bare_thunk(module, row->start))
            continue;
        uint64_t part = 0;
        const char *symbol = irl_modules_symbol_at(module->owner, row->start, &part);
        struct irl_nesting nesting = irl_module_nesting_at(module, row->start, line);
        if (!irl_set_add(&blocks, irl_hash((uintptr_t)nesting.block, &part, sizeof part) | 1))
            continue;
        struct irl_code_location location = {row->start, row->file, line, nesting.depth};
        uint64_t body =
            irl_symbol_is_cold_part(symbol) ? part : irl_module_function_body(module, row->start);
        if (row->start < body)
            location =
                nesting.depth ? irl_location_at(module, body) : location_of_body(module, body);
        IRL_PUSH(search->arena, &search->found, location);
    }
}

static void add_calls_in(struct search *search, int line, Dwarf_Die *scope, size_t depth,
                         int nesting)
{
    IRL_DIE_EACH(child, scope) {
        int tag = dwarf_tag(&child);
        bool is_call = tag == DW_TAG_inlined_subroutine;
        if (is_call && (int)irl_die_number(&child, DW_AT_call_line, 0) == line) {
            const char *file = irl_die_file(search->module, &child, DW_AT_call_file);
            uint64_t entry = irl_inlined_call_entry(search->module, &child);
            if (entry && file && irl_paths_match(file, search->file)) {
                IRL_PUSH(search->arena, &search->found, {entry, file, line, depth});
                return; // the line's other calls would stop it again
            }
        }
        if ((is_call || tag == DW_TAG_lexical_block) && nesting < NESTING_LIMIT)
            add_calls_in(search, line, &child, depth + is_call, nesting + 1);
    }
}

// The line table gives the code of an inlined call to the callee's lines alone. A function that
// makes one on this line has code on a neighbouring line.
static void add_inlined_calls(struct search *search, int line)
{
    IRL_CLEANUP(irl_set_deinit) struct irl_set functions = {0};
    IRL_EACH(row, &search->rows) {
        Dwarf_Die function;
        if (!irl_interrupted() && irl_module_function_at(search->module, row->start, &function) &&
            irl_set_add(&functions, (uintptr_t)function.addr))
            add_calls_in(search, line, &function, 0, 0);
    }
}

static int next_line_with_code(const irl_lines *rows, int line)
{
    int next = INT_MAX;
    IRL_EACH(row, rows)
        if (row->line > line)
            next = IRL_MIN(next, row->line);
    return next;
}

int irl_linespec_line(struct irl_module *module, const char *file, int line,
                      struct irl_arena *arena, irl_code_locations *into)
{
    if (line <= 0 || !irl_debug_is_searched(module))
        return 0;
    struct search search = {module, file, .arena = arena};
    irl_module_find_line(module, &(struct irl_line_query){file, line, true}, arena, &search.rows);
    add_rows(&search, line, true);
    if (!search.found.count)
        add_rows(&search, line, false);
    if (!search.found.count)
        add_inlined_calls(&search, line);
    if (!search.found.count) {
        line = next_line_with_code(&search.rows, line);
        add_rows(&search, line, true);
    }
    irl_locations_merge(&search.found, arena, into);
    return search.found.count ? line : 0;
}
