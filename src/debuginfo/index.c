// The name index: built a unit at a time, and only until the name that is wanted turns up.
#include "internal.h"

struct entry {
    struct entry *next; // with the same kind and simple name
    void *die;
    Dwarf_CU *cu;
    uint64_t plain_scope;
};

struct search {
    const struct irl_name_query *query;
    const char *canonical;
    uint64_t key, plain_scope;
    bool in_namespace;
};

static const char anonymous[] = "(anonymous namespace)";

struct irl_scope_hash irl_scope_root(void)
{
    return (struct irl_scope_hash){1, 1};
}

static uint64_t extend(uint64_t scope, const char *name, size_t length)
{
    return scope ? irl_hash(scope, name, length) : 0;
}

static bool defines_name(Dwarf_Die *die, int tag)
{
    if (tag == DW_TAG_variable)
        return dwarf_hasattr(die, DW_AT_location) || dwarf_hasattr(die, DW_AT_const_value);
    return tag != DW_TAG_namespace && !dwarf_hasattr(die, DW_AT_declaration) &&
           !dwarf_hasattr(die, DW_AT_signature);
}

struct irl_scope_hash irl_index_add(struct irl_unit *unit, Dwarf_Die *die,
                                    struct irl_scope_hash scope)
{
    int tag = dwarf_tag(die);
    bool is_value = tag == DW_TAG_variable || tag == DW_TAG_enumerator;
    if (!is_value && !irl_tag_is_class(tag) && tag != DW_TAG_enumeration_type &&
        tag != DW_TAG_typedef && tag != DW_TAG_namespace)
        return scope;
    const char *name = dwarf_diename(die);
    if (!name && tag == DW_TAG_namespace) // each unit's is its own
        return (struct irl_scope_hash){extend(scope.plain, anonymous, sizeof anonymous - 1), 0};
    if (!name)
        return tag == DW_TAG_enumeration_type ? scope : (struct irl_scope_hash){0};
    if (dwarf_hasattr(die, DW_AT_specification) || dwarf_hasattr(die, DW_AT_abstract_origin))
        scope = (struct irl_scope_hash){0}; // it is declared somewhere else
    size_t simple = strchrnul(name, '<') - name;
    struct irl_scope_hash own = {extend(scope.plain, name, simple),
                                 extend(scope.exact, name, strlen(name))};
    if (tag == DW_TAG_variable || (irl_tag_is_class(tag) && irl_die_lacks_arguments(die, name)))
        own.exact = 0;
    struct irl_debug *debug = unit->module->debug;
    // `typedef struct x x` gives two DIEs one name.
    if (defines_name(die, tag) &&
        !(own.exact && irl_table_get(&debug->seen_names, own.exact + tag))) {
        uint64_t key = irl_hash(is_value ? IRL_NAME_VALUE : IRL_NAME_TYPE, name, simple);
        struct entry *entry = IRL_NEW(&unit->module->owner->arena, struct entry);
        // An enumerator is known both inside its enum and beside it.
        *entry = (struct entry){irl_table_get(&debug->names, key), die->addr, die->cu,
                                tag == DW_TAG_enumerator ? 0 : scope.plain};
        irl_table_put(&debug->names, key, entry);
        if (own.exact)
            irl_table_put(&debug->seen_names, own.exact + tag, entry);
    }
    return own;
}

static void prepare(struct search *search)
{
    uint64_t scope = irl_scope_root().plain;
    for (const char *part = search->canonical;;) {
        size_t simple =
            irl_starts_with(part, anonymous) ? sizeof anonymous - 1 : strcspn(part, "<:");
        const char *end = part + simple;
        for (int depth = 0; *end && (depth || *end != ':'); end++)
            depth += (*end == '<') - (*end == '>');
        if (!irl_starts_with(end, "::")) {
            search->key = irl_hash(search->query->kind, part, simple);
            search->plain_scope = scope;
            return;
        }
        scope = extend(scope, part, simple);
        search->in_namespace = true;
        part = end + 2;
    }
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

static bool fits(const struct search *search, struct irl_module *module, const struct entry *entry)
{
    if (!search->query->any_scope && entry->plain_scope &&
        entry->plain_scope != search->plain_scope)
        return false;
    Dwarf_Die die = {.addr = entry->die, .cu = entry->cu}, parent;
    // The DIE's own name rules out other instances of a template without a walk of their units.
    IRL_AUTO_BUF own = {0};
    irl_canonical_name(&own, dwarf_diename(&die));
    if (strchr(irl_buf_text(&own), '<') && !irl_ends_with(search->canonical, own.data))
        return false;
    if (same_name(search, irl_die_name(module, &die)))
        return true;
    if (dwarf_tag(&die) != DW_TAG_enumerator || !irl_die_parent(module, &die, &parent))
        return false;
    IRL_AUTO_FREE char *inside = irl_format("%s::%s", irl_die_name(module, &parent), own.data);
    return same_name(search, inside);
}

static int merit(const struct search *search, const struct entry *entry)
{
    const struct irl_unit *near = search->query->near;
    Dwarf_Die die = {.addr = entry->die, .cu = entry->cu};
    return 4 * (entry->plain_scope == search->plain_scope) +
           2 * (dwarf_tag(&die) != DW_TAG_typedef) + (near && entry->cu == near->root.cu);
}

// Looks at the entries that were added since the last call, which `*seen` remembers.
static bool search_new(const struct search *search, struct irl_module *module, struct entry **seen,
                       struct irl_found *ret)
{
    struct entry *newest = irl_table_get(&module->debug->names, search->key), *best = NULL;
    for (struct entry *entry = newest; entry && entry != *seen; entry = entry->next)
        if ((!best || merit(search, entry) >= merit(search, best)) && fits(search, module, entry))
            best = entry;
    *seen = newest;
    if (best)
        *ret = (struct irl_found){module, {.addr = best->die, .cu = best->cu}};
    return best != NULL;
}

static bool search_module(const struct search *search, struct irl_module *module,
                          struct irl_found *ret)
{
    struct irl_debug *debug = irl_debug_units(module);
    for (struct entry *seen = NULL; !search_new(search, module, &seen, ret);) {
        if (debug->indexed_count == debug->units.count || search->query->indexed_only ||
            irl_interrupted())
            return false;
        irl_unit_scan(debug->units.at[debug->indexed_count++], false);
    }
    return true;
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
    size_t count;
    const struct irl_symbol *symbols = irl_module_symbols(module, &count);
    for (size_t i = 0; i < count; i++)
        if (irl_starts_with(symbols[i].name, "_ZN") &&
            irl_starts_with(symbols[i].name + 3, mangled))
            return true;
    return false;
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
        irl_unit_scan(query->near, true);
        if (search_module(&search, first, ret))
            return true;
    }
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
