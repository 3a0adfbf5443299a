// The sites of a breakpoint that irlens finds by itself, a module at a time, beside the one that
// the engine finds: for a column, for a line that the engine has moved, and for functions
// whose names have ABI tags.
#include "internal.h"

#include <ctype.h>
#include <dwarf.h>
#include <elf.h>

enum { NESTING_LIMIT = 64 };

static void add_site(struct irl_session *session, struct irl_breakpoint *breakpoint,
                     struct irl_module *module, struct irl_site_spec spec, uint64_t address)
{
    IRL_EACH(known, &breakpoint->own_sites)
        if (known->address == address)
            return;
    struct irl_site site;
    if (irl_succeeded(irl_session_hold(session)) &&
        irl_succeeded(session->engine->ops->plant(session->engine, &spec, &site)))
        IRL_PUSH(NULL, &breakpoint->own_sites, {site.id, module, address});
}

static void add_address(struct irl_session *session, struct irl_breakpoint *breakpoint,
                        struct irl_module *module, uint64_t address)
{
    add_site(session, breakpoint, module,
             (struct irl_site_spec){IRL_SITE_ADDRESS, .address = address}, address);
}

static void add_columns(struct irl_session *session, struct irl_breakpoint *breakpoint,
                        struct irl_module *module)
{
    IRL_AUTO_ARENA arena = {0};
    irl_lines places =
        irl_column_places(session, &breakpoint->spec, module, &arena, &breakpoint->done_column);
    IRL_EACH(place, &places)
        add_address(session, breakpoint, module, place->start);
    if (places.count)
        breakpoint->status.column = places.at[0].column;
}

// ---- Lines that the engine has moved ----

static void add_calls_in(struct irl_session *session, struct irl_breakpoint *breakpoint,
                         struct irl_module *module, Dwarf_Die *scope, int depth)
{
    IRL_DIE_EACH(child, scope) {
        int tag = dwarf_tag(&child);
        if (tag != DW_TAG_inlined_subroutine && tag != DW_TAG_lexical_block)
            continue;
        bool is_on_line =
            tag == DW_TAG_inlined_subroutine &&
            (int)irl_die_number(&child, DW_AT_call_line, 0) == breakpoint->spec.line &&
            irl_source_is(session, irl_die_file(module, &child, DW_AT_call_file),
                          breakpoint->spec.name);
        uint64_t address = is_on_line ? irl_inlined_code(module, &child).address : 0;
        if (address) {
            add_address(session, breakpoint, module, address);
            return; // the line's other calls would stop it again
        }
        if (depth < NESTING_LIMIT)
            add_calls_in(session, breakpoint, module, &child, depth + 1);
    }
}

// The line table gives the code of an inlined call to the callee's lines alone.
static void add_inlined_calls(struct irl_session *session, struct irl_breakpoint *breakpoint,
                              struct irl_module *module, const irl_lines *near)
{
    IRL_AUTO_TABLE seen = {0};
    IRL_EACH(place, near) {
        Dwarf_Die function;
        if (!irl_module_function_at(module, place->start, &function) ||
            irl_table_get(&seen, (uintptr_t)function.addr))
            continue;
        irl_table_put(&seen, (uintptr_t)function.addr, module);
        add_calls_in(session, breakpoint, module, &function, 0);
    }
}

// An engine moves a breakpoint off a line that does have code, if that is in the cold part of a
// function or is shared with the next line. Only the move past a prologue is right.
static void add_moved_line(struct irl_session *session, struct irl_breakpoint *breakpoint,
                           struct irl_module *module)
{
    const struct irl_breakpoint_spec *spec = &breakpoint->spec;
    IRL_AUTO_ARENA arena = {0};
    IRL_AUTO_TABLE seen = {0};
    irl_lines near = {0};
    irl_addresses starts = {0}; // the line's first in each part of each call
    irl_module_find_line(module,
                         &(struct irl_line_query){irl_basename(spec->name), spec->line, true},
                         &arena, &near);
    IRL_EACH(place, &near) {
        if (place->line != spec->line || !irl_source_is(session, place->file, spec->name))
            continue;
        uint64_t part = 0;
        const char *symbol = irl_modules_symbol_at(module->owner, place->start, &part);
        if (part == place->start && !strstr(symbol, ".cold"))
            return;
        uint64_t key = irl_hash((uintptr_t)irl_innermost_call(module, place->start, spec->line),
                                &part, sizeof part);
        if (!irl_table_get(&seen, key))
            IRL_PUSH(&arena, &starts, place->start);
        irl_table_put(&seen, key, module);
    }
    IRL_EACH(start, &starts)
        add_address(session, breakpoint, module, *start);
    if (!starts.count)
        add_inlined_calls(session, breakpoint, module, &near);
}

// ---- ABI tags ----

// A tag is mangled as B and a name, which starts with its length.
static bool may_have_tag(const char *symbol)
{
    for (const char *at = symbol; (at = strchr(at, 'B')); at++)
        if (isdigit((unsigned char)at[1]))
            return true;
    return false;
}

// Without tags, and in one spelling. With @p bare, without template arguments too.
static const char *plain_name(struct irl_arena *arena, const char *name, bool bare)
{
    IRL_AUTO_BUF canonical = {0};
    IRL_AUTO_BUF outer = {0};
    irl_canonical_name(&canonical, name);
    if (!bare)
        return irl_arena_strdup(arena, irl_buf_text(&canonical));
    irl_add_outer_name(&outer, irl_buf_text(&canonical), 0);
    static const char elided[] = "<" IRL_ELLIPSIS ">";
    char *text = irl_arena_strdup(arena, irl_buf_text(&outer));
    for (char *at; (at = strstr(text, elided));)
        memmove(at, at + strlen(elided), strlen(at + strlen(elided)) + 1);
    return text;
}

// Leading namespaces and classes may be left out.
static bool ends_with_name(const char *qualified, const char *name)
{
    size_t lead = strlen(qualified) - strlen(name);
    return irl_ends_with(qualified, name) && (!lead || qualified[lead - 1] == ':');
}

// What follows the function's name in @p signature: its parameters and qualifiers.
static const char *parameters_of(struct irl_arena *arena, const char *signature, const char *name)
{
    return plain_name(arena, strstr(signature, name) + strlen(name), false);
}

static bool is_named(const char *symbol, const char *wanted)
{
    IRL_AUTO_ARENA arena = {0};
    const char *signature = irl_demangle(&arena, symbol);
    const char *name = irl_function_name(&arena, signature);
    const char *wanted_name = irl_function_name(&arena, wanted);
    bool bare = !strchr(wanted_name, '<');
    return strstr(signature, "[abi:") &&
           ends_with_name(plain_name(&arena, name, bare), plain_name(&arena, wanted_name, bare)) &&
           irl_starts_with(parameters_of(&arena, signature, name),
                           parameters_of(&arena, wanted, wanted_name));
}

// The engine is given the symbol, so that it stops where it would for any other function.
static void add_tagged_functions(struct irl_session *session, struct irl_breakpoint *breakpoint,
                                 struct irl_module *module)
{
    IRL_AUTO_ARENA arena = {0};
    const char *word = irl_simple_name(&arena, breakpoint->spec.name);
    word += *word == '~';
    if (irl_starts_with(word, "operator") && !irl_is_word_char(word[strlen("operator")]))
        word = ""; // its symbol has a code instead
    size_t count;
    const struct irl_symbol *symbols = irl_module_symbols(module, &count);
    for (const struct irl_symbol *each = symbols; each < symbols + count; each++) {
        if (each->type != STT_FUNC || !strstr(each->name, word) || !may_have_tag(each->name))
            continue;
        bool is_entry = !irl_starts_with(each->name, "_ZT") && !strchr(each->name, '.');
        if (is_entry && is_named(each->name, breakpoint->spec.name))
            add_site(session, breakpoint, module,
                     (struct irl_site_spec){IRL_SITE_FUNCTION, each->name},
                     each->address + module->bias);
    }
}

// ---- Keeping up with the modules ----

static bool has_column(const struct irl_breakpoint *breakpoint)
{
    return breakpoint->kind == IRL_BREAK_SOURCE && breakpoint->spec.column > 1;
}

static bool was_moved(const struct irl_breakpoint *breakpoint)
{
    return breakpoint->kind == IRL_BREAK_SOURCE && breakpoint->engines_line &&
           breakpoint->engines_line != breakpoint->spec.line;
}

static void search_module(struct irl_session *session, struct irl_breakpoint *breakpoint,
                          struct irl_module *module)
{
    if (irl_table_get(&breakpoint->own_modules, (uintptr_t)module))
        return;
    irl_table_put(&breakpoint->own_modules, (uintptr_t)module, module);
    size_t known = breakpoint->own_sites.count;
    if (breakpoint->kind == IRL_BREAK_FUNCTION)
        add_tagged_functions(session, breakpoint, module);
    if (has_column(breakpoint))
        add_columns(session, breakpoint, module);
    if (was_moved(breakpoint) && breakpoint->own_sites.count == known)
        add_moved_line(session, breakpoint, module);
}

void irl_own_sites_sync(struct irl_session *session, struct irl_breakpoint *breakpoint)
{
    bool needs_tags =
        breakpoint->kind == IRL_BREAK_FUNCTION && session->engine->ops->misses_abi_tags;
    if (!breakpoint->site_count || session->target->foreign ||
        !(needs_tags || has_column(breakpoint) || was_moved(breakpoint)))
        return;
    struct irl_modules *modules = session->target->modules;
    for (size_t i = breakpoint->own_sites.count; i-- > 0;) {
        struct irl_own_site *site = &breakpoint->own_sites.at[i];
        if (irl_modules_at(modules, site->address) == site->module)
            continue;
        irl_site_remove(session, &site->id);
        IRL_REMOVE(&breakpoint->own_sites, i);
    }
    // A library's separate debug file may have to be downloaded, so that waits for a hit.
    IRL_EACH(module, &modules->loaded)
        if (needs_tags || *module == session->target->executable ||
            irl_module_embeds_debug(*module))
            search_module(session, breakpoint, *module);
}

void irl_own_sites_remove(struct irl_session *session, struct irl_breakpoint *breakpoint)
{
    IRL_EACH(site, &breakpoint->own_sites)
        irl_site_remove(session, &site->id);
    irl_own_sites_forget(breakpoint);
}

void irl_own_sites_forget(struct irl_breakpoint *breakpoint)
{
    breakpoint->own_sites.count = 0;
    breakpoint->status.column = 0;
    irl_table_deinit(&breakpoint->own_modules);
}

bool irl_own_sites_admit(struct irl_session *session, struct irl_breakpoint *breakpoint)
{
    if (!has_column(breakpoint) && !was_moved(breakpoint))
        return true;
    const struct irl_frame *frame = irl_stack_frame(session->stop, session->stop->thread, 0);
    if (!frame || !frame->module)
        return true;
    search_module(session, breakpoint, frame->module);
    bool module_has_site = false;
    IRL_EACH(site, &breakpoint->own_sites) {
        if (site->address == frame->pc) {
            session->stop->done_column = breakpoint->done_column;
            return true;
        }
        module_has_site |= site->module == frame->module;
    }
    return !module_has_site;
}
