// What namespaces and classes declare, by name.
#include "irlens/declarations.h"
#include "internal.h"

enum { NESTING_LIMIT = 64 };

// The name under which the mark that a scope has been read is kept. No declaration has it.
static const char is_read[] = "";

static uint64_t key_of(const void *scope, const char *name, size_t length)
{
    return irl_hash(irl_hash(0, (const void *)&scope, sizeof scope), name, length);
}

static void *declared_in(struct irl_modules *modules, const void *scope, const char *name)
{
    return irl_table_get(&modules->lookups, key_of(scope, name, strlen(name)));
}

size_t irl_bare_name_length(const char *name)
{
    size_t length = strlen(name);
    if (!irl_starts_with(name, "operator") || irl_is_word_char(name[strlen("operator")]))
        return strcspn(name, "<[");
    if (name[length - 1] != '>' || irl_among(name + strlen("operator"), "> >> -> <=>"))
        return length;
    // clang writes `operator<<int>` for an instance of `operator<`, so the end must tell.
    for (int depth = 0; length-- > strlen("operator");) {
        depth += (name[length] == '>') - (name[length] == '<');
        if (!depth)
            break;
    }
    return length - (name[length - 1] == ' ');
}

static void declare(struct irl_modules *modules, const void *scope, const char *name, Dwarf_Die die)
{
    if (!name || !*name)
        return;
    if (irl_starts_with(name, "operator ") && !irl_starts_with(name, "operator new") &&
        !irl_starts_with(name, "operator delete"))
        name = IRL_CONVERSIONS;
    uint64_t key = key_of(scope, name, irl_bare_name_length(name));
    struct irl_declared declared = {irl_table_get(&modules->lookups, key), die};
    irl_table_put(&modules->lookups, key,
                  irl_arena_copy(&modules->arena, &declared, sizeof declared));
}

const char *irl_declared_name(struct irl_module *module, Dwarf_Die *die)
{
    Dwarf_Die at = *die;
    for (int i = 0; i < NESTING_LIMIT && !dwarf_diename(&at); i++) {
        if (dwarf_hasattr(&at, DW_AT_signature))
            return dwarf_diename(&irl_type_from_die(module, &at)->die);
        if (dwarf_tag(&at) != DW_TAG_imported_declaration ||
            !irl_die_follow(&at, DW_AT_import, &at))
            return NULL;
    }
    return dwarf_diename(&at);
}

static void declare_enumerators(struct irl_module *module, const void *scope,
                                Dwarf_Die *enumeration)
{
    IRL_DIE_EACH(child, &irl_type_from_die(module, enumeration)->die)
        declare(module->owner, scope, dwarf_diename(&child), child);
}

static void declare_die(struct irl_module *module, const void *scope, Dwarf_Die *die)
{
    declare(module->owner, scope, irl_declared_name(module, die), *die);
    if (dwarf_tag(die) == DW_TAG_enumeration_type &&
        !irl_die_flag(&irl_type_from_die(module, die)->die, DW_AT_enum_class))
        declare_enumerators(module, scope, die);
}

// ---- Namespaces ----

bool irl_namespace_is_inline(Dwarf_Die *die)
{
    const char *name = dwarf_diename(die);
    // Before DWARF 5 there is no mark, and the standard libraries' own are known by name.
    return !name || irl_die_flag(die, DW_AT_export_symbols) || irl_among(name, "__cxx11 __1");
}

static struct irl_namespace *inner_namespace(struct irl_namespace *outer, Dwarf_Die *die)
{
    struct irl_modules *modules = outer->module->owner;
    const char *name = dwarf_diename(die), *shown = name ? name : IRL_ANONYMOUS;
    uint64_t key = key_of(&outer->inlined, shown, strlen(shown));
    struct irl_namespace *inner = irl_table_get(&modules->lookups, key);
    if (!inner) {
        inner = IRL_NEW(&modules->arena, struct irl_namespace);
        *inner = (struct irl_namespace){name, IRL_JOIN(&modules->arena, outer->prefix, shown, "::"),
                                        outer, outer->module, outer->unit};
        irl_table_put(&modules->lookups, key, inner);
    }
    if (!inner->is_inline && irl_namespace_is_inline(die)) {
        inner->is_inline = true;
        IRL_PUSH(&modules->arena, &outer->inlined, inner);
    }
    return inner;
}

static void read_unit(struct irl_namespace *space, struct irl_unit *unit, int depth);

static unsigned char *read_namespace(struct irl_namespace *space, struct irl_unit *unit,
                                     unsigned char *at, int depth)
{
    struct irl_module *module = space->module;
    struct irl_skimmed child;
    while (at && depth < NESTING_LIMIT && irl_skim(&unit->skimmer, at, &child)) {
        if (!child.tag)
            return child.after;
        Dwarf_Die die = {.addr = child.start, .cu = unit->root.cu}, imported;
        const char *name = irl_skimmed_name(&unit->skimmer, &child);
        bool has_children = child.traits & IRL_SKIM_CHILDREN;
        if (child.tag == DW_TAG_imported_module)
            IRL_PUSH(&module->owner->arena, &space->directives, die);
        else if (child.tag == DW_TAG_imported_unit && irl_die_follow(&die, DW_AT_import, &imported))
            read_unit(space, irl_unit_of(module, &imported), depth + 1);
        else if (child.tag == DW_TAG_imported_declaration || child.tag == DW_TAG_enumeration_type ||
                 child.traits & IRL_SKIM_SIGNATURE)
            declare_die(module, space, &die);
        else if (child.tag != DW_TAG_base_type && !(child.traits & IRL_SKIM_ELSEWHERE))
            declare(module->owner, space, name, die);
        struct irl_namespace *inner =
            child.tag == DW_TAG_namespace ? inner_namespace(space, &die) : NULL;
        if (!has_children)
            at = child.after;
        else if (inner)
            at = read_namespace(inner, unit, child.after, depth + 1);
        else
            at = irl_skim_past(&unit->skimmer, &child);
    }
    return NULL;
}

// dwz moves what units share into partial ones, which may be imported many times over.
static void read_unit(struct irl_namespace *space, struct irl_unit *unit, int depth)
{
    struct irl_table *lookups = &space->module->owner->lookups;
    uint64_t key = key_of(&space->directives, (const char *)&unit, sizeof(struct irl_unit *));
    struct irl_skimmed root;
    if (irl_table_get(lookups, key))
        return;
    irl_table_put(lookups, key, unit);
    irl_unit_outline(unit);
    unsigned char *start = unit->skimmer.unit.root;
    if (start && irl_skim(&unit->skimmer, start, &root) && root.traits & IRL_SKIM_CHILDREN)
        read_namespace(space, unit, root.after, depth);
}

struct irl_namespace *irl_global_namespace(struct irl_unit *unit)
{
    struct irl_modules *modules = unit->module->owner;
    struct irl_namespace *global = declared_in(modules, unit, is_read);
    if (!global) {
        global = IRL_NEW(&modules->arena, struct irl_namespace);
        *global = (struct irl_namespace){.prefix = "", .module = unit->module, .unit = unit};
        irl_table_put(&modules->lookups, key_of(unit, is_read, 0), global);
        read_unit(global, unit, 0);
    }
    return global;
}

struct irl_namespace *irl_namespace_around(struct irl_namespace *global, struct irl_module *module,
                                           Dwarf_Die *die)
{
    Dwarf_Die spaces[NESTING_LIMIT], at = *die;
    size_t count = 0;
    for (int i = 0; i < NESTING_LIMIT; i++) {
        if (dwarf_tag(&at) == DW_TAG_namespace)
            spaces[count++] = at;
        if (!irl_die_parent(module, &at, &at))
            break;
    }
    struct irl_namespace *space = global;
    while (count)
        space = inner_namespace(space, &spaces[--count]);
    return space;
}

const struct irl_declared *irl_namespace_declares(struct irl_namespace *space, const char *name)
{
    return declared_in(space->module->owner, space, name);
}

// ---- Classes and enums ----

static void read_class(struct irl_type *scope, struct irl_type *class, int depth)
{
    if (!class->module || depth > NESTING_LIMIT)
        return;
    IRL_DIE_EACH(child, &class->die) {
        int tag = dwarf_tag(&child);
        if (tag == DW_TAG_member && !dwarf_diename(&child)) // an anonymous union
            read_class(scope, irl_type_strip(irl_type_of_die(class->module, &child)), depth + 1);
        else if (!irl_tag_is_template_parameter(tag) && tag != DW_TAG_inheritance)
            declare_die(class->module, scope, &child);
    }
}

const struct irl_declared *irl_type_declares(struct irl_type *type, const char *name)
{
    type = irl_type_real(type);
    if (!type->module || !*name || (type->kind != IRL_TYPE_STRUCT && type->kind != IRL_TYPE_ENUM))
        return NULL;
    if (!declared_in(type->modules, type, is_read)) {
        irl_table_put(&type->modules->lookups, key_of(type, is_read, 0), type);
        read_class(type, type, 0);
    }
    return declared_in(type->modules, type, name);
}

// ---- Functions ----

struct irl_unit *irl_die_unit(struct irl_module *module, Dwarf_Die *die)
{
    return irl_unit_of(module, die);
}

static uint64_t entry_of(struct irl_module *module, Dwarf_Die *function)
{
    Dwarf_Addr base, low, high;
    if (dwarf_ranges(function, 0, &base, &low, &high) <= 0 || low <= 1 ||
        !irl_modules_is_code(module->owner, low + module->bias))
        return 0;
    // A clone such as `f.isra.0` or `f.constprop.0` takes other arguments. The suffixes that clang
    // and g++ add in link-time optimisation only make a name unique.
    const char *symbol = irl_modules_symbol_at(module->owner, low + module->bias, NULL);
    bool is_clone =
        symbol && strchr(symbol, '.') && !strstr(symbol, ".llvm.") && !strstr(symbol, ".lto_priv.");
    bool is_changed = irl_die_number(function, DW_AT_calling_convention, 0) == DW_CC_nocall;
    return is_clone || is_changed ? 0 : low + module->bias;
}

uint64_t irl_function_in_unit(struct irl_module *module, Dwarf_Die *declaration)
{
    uint64_t address = entry_of(module, declaration);
    Dwarf_Die wanted = irl_die_declaration(declaration);
    struct irl_unit *unit = irl_unit_of(module, declaration);
    irl_unit_outline(unit);
    for (size_t i = 0; !address && i < unit->functions.count; i++) {
        Dwarf_Die function = {.addr = unit->functions.at[i].owner, .cu = unit->root.cu};
        if (irl_die_declaration(&function).addr == wanted.addr)
            address = entry_of(module, &function);
    }
    return address;
}
