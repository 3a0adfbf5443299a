// Finding a type or a variable by its name. The index grows only until that name turns up.
#include "internal.h"
#include "irlens/declarations.h"

enum {
    HINT_LIMIT = 32,        // past that many units, the index is the quicker way
    SMALL_MODULE = 1 << 22, // and so it is for this many bytes of units
};

struct search {
    const struct irl_name_query *query;
    const char *canonical;
    uint64_t key, plain_scope;
    bool in_namespace;
};

// Where the first of the names that `::` joins ends.
static const char *component_end(const char *part)
{
    for (int depth = 0; *part && (depth || *part != ':'); part++)
        depth += (*part == '<') - (*part == '>');
    return part;
}

static void prepare(struct search *search)
{
    uint64_t scope = IRL_ROOT_SCOPE.plain;
    const char *part = search->canonical;
    for (const char *end; irl_starts_with(end = component_end(part), "::"); part = end + 2)
        scope = irl_hash(scope, part, strcspn(part, "<:"));
    search->key = irl_hash(search->query->kind, part, strcspn(part, "<:"));
    search->plain_scope = scope;
    search->in_namespace = part != search->canonical;
}

static bool same_name(const struct search *search, const char *name)
{
    IRL_AUTO_BUF canonical = {0};
    irl_canonical_name(&canonical, name);
    const char *text = irl_buf_text(&canonical);
    if (!search->query->any_scope || irl_equal(text, search->canonical))
        return irl_equal(text, search->canonical);
    return irl_ends_with(text, search->canonical) &&
           text[canonical.length - strlen(search->canonical) - 1] == ':';
}

// The name as it is written from outside, with no inline or anonymous namespace.
static void add_outward_name(struct irl_buf *into, struct irl_module *module, Dwarf_Die *die)
{
    Dwarf_Die parent;
    const char *own = irl_die_name(module, die);
    if (irl_die_parent(module, die, &parent) &&
        irl_starts_with(own, irl_die_name(module, &parent))) {
        own += strlen(irl_die_name(module, &parent));
        add_outward_name(into, module, &parent);
    }
    if (dwarf_tag(die) != DW_TAG_namespace || !irl_namespace_is_inline(die))
        irl_buf_puts(into, own);
}

static bool fits(const struct search *search, struct irl_module *module,
                 const struct irl_index_entry *entry)
{
    if (!search->query->any_scope && entry->plain_scope &&
        entry->plain_scope != search->plain_scope)
        return false;
    Dwarf_Die die = {.addr = entry->die, .cu = entry->unit->root.cu}, parent;
    // The DIE's own name rules out other instances of a template without a walk of their units.
    IRL_AUTO_BUF own = {0};
    irl_canonical_name(&own, dwarf_diename(&die));
    if (strchr(irl_buf_text(&own), '<') && !irl_ends_with(search->canonical, own.data))
        return false;
    if (same_name(search, irl_die_name(module, &die)))
        return true;
    IRL_AUTO_BUF outward = {0};
    if (search->query->any_scope && search->in_namespace)
        add_outward_name(&outward, module, &die);
    if (outward.length && same_name(search, outward.data))
        return true;
    if (dwarf_tag(&die) != DW_TAG_enumerator || !irl_die_parent(module, &die, &parent))
        return false;
    IRL_AUTO_FREE char *inside = irl_format("%s::%s", irl_die_name(module, &parent), own.data);
    return same_name(search, inside);
}

// Of several entries that fit, the highest is taken.
static int preference(const struct search *search, const struct irl_index_entry *entry)
{
    enum { IN_NEAR_UNIT = 1, NO_TYPEDEF = 2, DEFINED = 4, DEFINED_IN_EXACT_SCOPE = 8 };
    Dwarf_Die die = {.addr = entry->die, .cu = entry->unit->root.cu};
    // clang gives the declaration of a static member its first value, which may have changed since.
    bool is_defined = !dwarf_hasattr(&die, DW_AT_declaration);
    int score = 0;
    if (is_defined && entry->plain_scope == search->plain_scope)
        score += DEFINED_IN_EXACT_SCOPE;
    if (is_defined)
        score += DEFINED;
    if (dwarf_tag(&die) != DW_TAG_typedef)
        score += NO_TYPEDEF;
    if (entry->unit == search->query->near)
        score += IN_NEAR_UNIT;
    return score;
}

// Looks at the entries that were added since the last call, which `*seen` remembers.
static bool search_new(const struct search *search, struct irl_module *module,
                       struct irl_index_entry **seen, struct irl_found *ret)
{
    struct irl_index_entry *newest = irl_table_get(&module->debug->names, search->key),
                           *best = NULL;
    for (struct irl_index_entry *entry = newest; entry && entry != *seen; entry = entry->next)
        if ((!best || preference(search, entry) >= preference(search, best)) &&
            fits(search, module, entry))
            best = entry;
    *seen = newest;
    if (best)
        *ret = (struct irl_found){module, {.addr = best->die, .cu = best->unit->root.cu}};
    return best != NULL;
}

// Frees @p units.
static bool search_units(const struct search *search, struct irl_module *module, irl_units units,
                         struct irl_found *ret)
{
    struct irl_index_entry *seen = NULL;
    bool found = false;
    for (size_t i = 0; i < IRL_MIN(units.count, HINT_LIMIT) && !found; i++) {
        irl_unit_outline(units.at[i]);
        found = search_new(search, module, &seen, ret);
    }
    free(units.at);
    return found;
}

static bool search_homes(const struct search *search, struct irl_module *module,
                         struct irl_found *ret)
{
    irl_units units = {0};
    if (search->query->kind == IRL_NAME_TYPE)
        irl_home_units(module, search->canonical, &units);
    return search_units(search, module, units, ret);
}

static bool search_accelerators(const struct search *search, struct irl_module *module,
                                struct irl_found *ret)
{
    const char *qualified = search->query->name, *own;
    qualified += strspn(qualified, ":");
    for (own = qualified; irl_starts_with(component_end(own), "::");)
        own = component_end(own) + 2;
    irl_units units = {0};
    irl_accelerator_units(module, qualified, own, &units);
    return search_units(search, module, units, ret);
}

// Indexes until the name turns up, or @p budget bytes of the module have been indexed.
static bool search_index(const struct search *search, struct irl_module *module, size_t budget,
                         struct irl_found *ret)
{
    struct irl_debug *debug = irl_debug_units(module);
    for (struct irl_index_entry *seen = NULL; !search_new(search, module, &seen, ret);)
        if (debug->indexed_size >= budget || irl_interrupted() || !irl_index_more(module))
            return false;
    return true;
}

// The C++ library has the only copy of its strings, streams and exceptions, so clang declares them
// in every unit. They are not worth a search through a large program.
static bool is_from_the_library(const char *name)
{
    return irl_starts_with(name, "std::") &&
           (!strchr(name, '<') || irl_matches("std::*basic_*<char,*std::char_traits<char>*", name));
}

static bool search_module(const struct search *search, struct irl_module *module,
                          struct irl_found *ret)
{
    if (search_index(search, module, 0, ret))
        return true;
    if (search->query->indexed_only || module->debug->indexed_count == module->debug->units.count)
        return false;
    size_t budget = is_from_the_library(search->canonical) ? SMALL_MODULE : SIZE_MAX;
    return search_accelerators(search, module, ret) || search_index(search, module, budget, ret);
}

// Separate debug files are slow to open, and may have to be downloaded. One is worth that for a
// name in a namespace only if the module's symbols mention that namespace.
static bool worth_opening(const struct search *search, struct irl_module *module)
{
    if (search->query->indexed_only)
        return module->debug != NULL;
    if (module->debug || irl_module_embeds_debug(module))
        return true;
    if (!search->in_namespace)
        return !search->query->any_scope;
    int length = (int)strcspn(search->canonical, ":<");
    bool standard = irl_starts_with(search->canonical, "std::");
    IRL_AUTO_FREE char *mangled =
        standard ? irl_strdup("St") : irl_format("%d%.*s", length, length, search->canonical);
    return irl_symbols_have_scope(module, mangled);
}

bool irl_modules_find(struct irl_modules *modules, const struct irl_name_query *query,
                      struct irl_found *ret)
{
    IRL_AUTO_BUF canonical = {0};
    irl_canonical_name(&canonical, query->name);
    struct search search = {.query = query, .canonical = irl_buf_text(&canonical)};
    prepare(&search);
    struct irl_module *first = query->near ? query->near->module : NULL;
    if (first) {
        irl_unit_outline(query->near);
        if (search_index(&search, first, query->indexed_only ? 0 : SMALL_MODULE, ret))
            return true;
    }
    IRL_EACH(module, &modules->loaded)
        if (!query->indexed_only && irl_module_embeds_debug(*module) &&
            search_homes(&search, *module, ret))
            return true;
    if (query->is_quick)
        return false;
    if (first && search_module(&search, first, ret))
        return true;
    IRL_EACH(module, &modules->loaded)
        if (*module != first && !irl_interrupted() && worth_opening(&search, *module) &&
            search_module(&search, *module, ret))
            return true;
    return false;
}

struct irl_type *irl_modules_find_type(struct irl_modules *modules, const char *name,
                                       struct irl_unit *near)
{
    struct irl_found found;
    struct irl_name_query query = {.kind = IRL_NAME_TYPE, .name = name, .near = near};
    return irl_modules_find(modules, &query, &found) ? irl_type_from_die(found.module, &found.die)
                                                     : NULL;
}
