// One walk over a unit gives its functions by address and the parent of any DIE. DWARF has no
// links to parents, and libdw's own searches start again from the top each time.
#include "internal.h"

enum { NESTING_LIMIT = 200, RELEASE_AFTER_BYTES = 32 << 20 };

struct walk {
    struct irl_unit *unit;
    const struct irl_skimmer *skimmer;
    struct irl_outline *outline;          // NULL when only names are wanted
    struct irl_name_collector *collector; // NULL when they are not
    bool into_functions;
};

bool irl_tag_is_class(int tag)
{
    return tag == DW_TAG_structure_type || tag == DW_TAG_class_type || tag == DW_TAG_union_type;
}

static unsigned char *walk_list(struct walk *walk, unsigned char *at, int container,
                                struct irl_scope_hash scope, int depth);

// Returns where the DIE's children end, or NULL if the unit is damaged.
static unsigned char *visit(struct walk *walk, const struct irl_skimmed *die, int container,
                            struct irl_scope_hash scope, int depth)
{
    int tag = (int)die->tag;
    bool function =
        tag == DW_TAG_subprogram && walk->outline && !(die->traits & IRL_SKIM_DECLARATION);
    bool named_scope =
        tag == DW_TAG_namespace || tag == DW_TAG_enumeration_type || irl_tag_is_class(tag);
    if (function && die->traits & IRL_SKIM_CODE)
        irl_ranges_add(&walk->unit->functions, walk->unit->module,
                       &(Dwarf_Die){.addr = die->start, .cu = walk->unit->root.cu}, die->start);
    if (walk->collector &&
        (named_scope || tag == DW_TAG_typedef || tag == DW_TAG_variable ||
         tag == DW_TAG_enumerator || (tag == DW_TAG_member && die->traits & IRL_SKIM_CONSTANT)))
        scope = irl_collect_name(walk->collector, walk->skimmer, die, scope);
    if (!(die->traits & IRL_SKIM_CHILDREN))
        return die->after;
    if (!(function || named_scope || tag == DW_TAG_lexical_block) || depth > NESTING_LIMIT)
        return irl_skim_past(walk->skimmer, die);
    bool closed = function && !walk->into_functions;
    bool contains = walk->outline && tag != DW_TAG_lexical_block;
    if (contains) {
        IRL_PUSH(NULL, &walk->outline->containers,
                 {.start = die->start, .parent = container, .closed = closed});
        container = (int)walk->outline->containers.count - 1;
    }
    unsigned char *end = closed ? irl_skim_past(walk->skimmer, die)
                                : walk_list(walk, die->after, container, scope, depth + 1);
    if (contains)
        walk->outline->containers.at[container].end = end;
    return end;
}

static unsigned char *walk_list(struct walk *walk, unsigned char *at, int container,
                                struct irl_scope_hash scope, int depth)
{
    struct irl_skimmed die;
    while (at && irl_skim(walk->skimmer, at, &die)) {
        if (!die.tag)
            return die.after;
        at = visit(walk, &die, container, scope, depth);
    }
    return NULL;
}

static void walk_children(struct walk *walk, unsigned char *parent, struct irl_scope_hash scope)
{
    struct irl_skimmed die;
    if (irl_skim(walk->skimmer, parent, &die) && die.traits & IRL_SKIM_CHILDREN)
        walk_list(walk, die.after, -1, scope, 0);
}

void irl_collect_unit_names(struct irl_name_collector *collector, const struct irl_skimmer *skimmer)
{
    walk_children(&(struct walk){.skimmer = skimmer, .collector = collector}, skimmer->unit.root,
                  IRL_ROOT_SCOPE);
}

// A breakpoint in a header may lead to every unit, whose pages would all stay in memory.
static void count_walk(struct irl_unit *unit)
{
    struct irl_debug *debug = unit->module->debug;
    debug->walked_size += unit->skimmer.unit.end - unit->skimmer.unit.header;
    if (debug->walked_size < RELEASE_AFTER_BYTES)
        return;
    debug->walked_size = 0;
    irl_release_unit_pages(debug);
}

// The names take longer than the rest, and finding a function by its address needs none.
static void walk_unit(struct irl_unit *unit, bool with_names)
{
    struct irl_name_collector collector = {.unit = unit, .thorough = true};
    struct walk walk = {unit, &unit->skimmer};
    if (!unit->walked)
        walk.outline = &unit->outline;
    if (with_names && !unit->outlined)
        walk.collector = &collector;
    unit->walked = true;
    unit->outlined |= with_names;
    struct irl_unit_bytes bytes;
    if (!(walk.outline || walk.collector) || !irl_unit_bytes(unit, &bytes))
        return;
    irl_skimmer_open(&unit->skimmer, &bytes);
    walk_children(&walk, bytes.root, IRL_ROOT_SCOPE);
    irl_index_names(&collector);
    if (walk.outline)
        irl_ranges_sort(&unit->functions);
    count_walk(unit);
}

void irl_unit_outline(struct irl_unit *unit)
{
    walk_unit(unit, true);
}

void irl_unit_deinit(struct irl_unit *unit)
{
    IRL_EACH(container, &unit->outline.containers)
        if (container->inner)
            free(container->inner->containers.at);
    free(unit->outline.containers.at);
    free(unit->ranges.at);
    free(unit->functions.at);
    free(unit->inlined_names.at);
    irl_skimmer_deinit(&unit->skimmer);
    *unit = (struct irl_unit){0};
}

static struct irl_outline *open_function(struct irl_unit *unit, struct irl_container *function)
{
    if (!function->inner) {
        function->inner = IRL_NEW(&unit->module->owner->arena, struct irl_outline);
        walk_children(&(struct walk){unit, &unit->skimmer, function->inner, .into_functions = true},
                      function->start, (struct irl_scope_hash){0});
    }
    return function->inner;
}

static struct irl_container *enclosing(const struct irl_outline *outline, unsigned char *address)
{
    int index = (int)IRL_RANK(&outline->containers, start, address - 1) - 1;
    while (index >= 0 && outline->containers.at[index].end &&
           outline->containers.at[index].end <= address)
        index = outline->containers.at[index].parent;
    return index < 0 ? NULL : &outline->containers.at[index];
}

bool irl_die_parent(struct irl_module *module, Dwarf_Die *die, Dwarf_Die *ret)
{
    Dwarf_Die declaration = irl_die_declaration(die);
    struct irl_unit *unit = irl_unit_of(module, &declaration);
    irl_unit_outline(unit);
    struct irl_container *parent = enclosing(&unit->outline, declaration.addr);
    if (parent && parent->closed) {
        size_t known = unit->functions.count;
        struct irl_container *local = enclosing(open_function(unit, parent), declaration.addr);
        if (local)
            parent = local;
        if (unit->functions.count != known)
            irl_ranges_sort(&unit->functions);
    }
    if (parent)
        *ret = (Dwarf_Die){.addr = parent->start, .cu = declaration.cu};
    return parent != NULL;
}

bool irl_module_function_at(struct irl_module *module, uint64_t address, Dwarf_Die *ret)
{
    struct irl_unit *unit = irl_module_unit_at(module, address);
    if (!unit)
        return false;
    walk_unit(unit, false);
    void *found = irl_ranges_find(&unit->functions, address - module->bias);
    if (!found && !unit->functions_opened) { // g++ nests lambdas and local classes' methods
        unit->functions_opened = true;
        IRL_EACH(container, &unit->outline.containers)
            if (container->closed)
                open_function(unit, container);
        irl_ranges_sort(&unit->functions);
        found = irl_ranges_find(&unit->functions, address - module->bias);
    }
    *ret = (Dwarf_Die){.addr = found, .cu = unit->root.cu};
    return found != NULL;
}

static void variables_in(Dwarf_Die *scope, void (*visit_variable)(Dwarf_Die *, void *), void *arg,
                         int depth)
{
    IRL_DIE_EACH(child, scope) {
        int tag = dwarf_tag(&child);
        if (tag == DW_TAG_namespace && depth < NESTING_LIMIT)
            variables_in(&child, visit_variable, arg, depth + 1);
        else if (tag == DW_TAG_variable && dwarf_hasattr(&child, DW_AT_location) &&
                 dwarf_diename(&child))
            visit_variable(&child, arg);
    }
}

void irl_unit_variables(struct irl_unit *unit, void (*visit_variable)(Dwarf_Die *, void *),
                        void *arg)
{
    if (irl_unit_root(unit))
        variables_in(&unit->root, visit_variable, arg, 0);
}
