// One walk over a unit gives its functions by address and the parent of any DIE. DWARF has no
// links to parents, and libdw's own searches start again from the top each time.
#include "internal.h"

enum { NESTING_LIMIT = 200 };

struct walk {
    struct irl_unit *unit;
    struct irl_outline *outline; // NULL when only names are wanted
    bool names, into_functions;
};

bool irl_tag_is_class(int tag)
{
    return tag == DW_TAG_structure_type || tag == DW_TAG_class_type || tag == DW_TAG_union_type;
}

static unsigned char *walk_children(struct walk *walk, Dwarf_Die *parent, int container,
                                    struct irl_scope_hash scope, int depth);

// Returns where the DIE's children end, if they were walked.
static unsigned char *visit(struct walk *walk, Dwarf_Die *die, int *container,
                            struct irl_scope_hash scope, int depth)
{
    int tag = dwarf_tag(die);
    bool function = tag == DW_TAG_subprogram;
    bool named_scope =
        tag == DW_TAG_namespace || tag == DW_TAG_enumeration_type || irl_tag_is_class(tag);
    if (function && (!walk->outline || dwarf_hasattr(die, DW_AT_declaration)))
        return NULL;
    if (function && (dwarf_hasattr(die, DW_AT_low_pc) || dwarf_hasattr(die, DW_AT_ranges)))
        irl_ranges_add(&walk->unit->functions, walk->unit->module, die, die->addr);
    if (walk->names && !function)
        scope = irl_index_add(walk->unit, die, scope);
    if (!(function || named_scope || tag == DW_TAG_lexical_block) || dwarf_haschildren(die) <= 0)
        return NULL;
    bool closed = function && !walk->into_functions;
    if (walk->outline && tag != DW_TAG_lexical_block) {
        IRL_PUSH(NULL, &walk->outline->containers,
                 {.start = die->addr, .parent = *container, .closed = closed});
        *container = (int)walk->outline->containers.count - 1;
    }
    return closed ? NULL : walk_children(walk, die, *container, scope, depth + 1);
}

// clang writes no DW_AT_sibling, so asking libdw for the sibling of a DIE whose children were
// just walked would parse them again. The sibling starts where they ended.
static unsigned char *walk_children(struct walk *walk, Dwarf_Die *parent, int container,
                                    struct irl_scope_hash scope, int depth)
{
    Dwarf_Die die;
    if (depth > NESTING_LIMIT || dwarf_child(parent, &die) != 0)
        return NULL;
    for (;;) {
        int own = container;
        unsigned char *end = visit(walk, &die, &own, scope, depth);
        Dwarf_Die next = {0};
        if (!end && dwarf_siblingof(&die, &next) >= 0)
            end = next.addr; // the sibling, or the zero that ends the list
        if (own != container)
            walk->outline->containers.at[own].end = end;
        if (!end || !*end)
            return end ? end + 1 : NULL;
        die = (Dwarf_Die){.addr = end, .cu = parent->cu};
    }
}

void irl_unit_scan(struct irl_unit *unit, bool outline)
{
    struct walk walk = {unit, outline && !unit->outlined ? &unit->outline : NULL, !unit->indexed,
                        false};
    Dwarf_Die *root = walk.outline || walk.names ? irl_unit_root(unit) : NULL;
    unit->indexed = true;
    unit->outlined |= outline;
    if (!root)
        return;
    walk_children(&walk, root, -1, irl_scope_root(), 0);
    irl_ranges_sort(&unit->functions);
}

void irl_unit_deinit(struct irl_unit *unit)
{
    IRL_EACH(container, &unit->outline.containers)
        if (container->inner)
            free(container->inner->containers.at);
    free(unit->outline.containers.at);
    free(unit->functions.at);
    *unit = (struct irl_unit){0};
}

static struct irl_outline *open_function(struct irl_unit *unit, struct irl_container *function)
{
    if (!function->inner) {
        function->inner = IRL_NEW(&unit->module->owner->arena, struct irl_outline);
        struct walk walk = {unit, function->inner, false, true};
        Dwarf_Die die = {.addr = function->start, .cu = unit->root.cu};
        walk_children(&walk, &die, -1, (struct irl_scope_hash){0}, 0);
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
    irl_unit_scan(unit, true);
    struct irl_container *parent = enclosing(&unit->outline, declaration.addr);
    if (parent && parent->closed) {
        size_t known = unit->functions.count;
        struct irl_container *local = enclosing(open_function(unit, parent), declaration.addr);
        parent = local ? local : parent;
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
    irl_unit_scan(unit, true);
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
