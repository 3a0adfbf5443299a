// From the storage of a type or attribute to its name, its C++ class and its storage class.
#include "text.h"

enum { ALIAS_LIMIT = 64 };

static char not_a_kind;

// An abstract type holds callbacks that were instantiated where its class is registered. They lead
// to that unit, and their symbols spell the class and its storage, even if the TypeID has no
// symbol.
struct registration {
    struct irl_unit *unit;
    const char *class_name, *storage_name;
};

static void read_callback(struct irl_mlir *mlir, uint64_t code, struct registration *into)
{
    static const char base[] = "mlir::detail::StorageUserBase<";
    const struct irl_symbol *symbols[ALIAS_LIMIT];
    size_t count = irl_module_symbols_at(irl_modules_at(mlir->stop->modules, code), code, symbols,
                                         ALIAS_LIMIT);
    for (size_t i = 0; i < count && !into->storage_name; i++) {
        const char *text = irl_demangle(mlir->arena, symbols[i]->name);
        const char *name = irl_mlir_argument_in(mlir->arena, text, base, 0);
        // Identical code folding gives one callback to several classes.
        if (into->class_name ? irl_equal(name, into->class_name) : count == 1) {
            into->class_name = name;
            into->storage_name = irl_mlir_argument_in(mlir->arena, text, base, 2);
        }
    }
}

static struct registration find_registration(struct irl_mlir *mlir, uint64_t abstract,
                                             uint64_t id_at, const struct irl_mlir_form *form)
{
    struct registration found = {.class_name =
                                     form ? form->class_name
                                          : irl_mlir_class_of_id(mlir, irl_mlir_word(mlir, id_at))};
    for (uint64_t at = abstract; at < id_at && !found.storage_name; at += IRL_MLIR_WORD) {
        uint64_t code = irl_mlir_word(mlir, at);
        if (!irl_modules_is_code(mlir->stop->modules, code))
            continue;
        found.unit = found.unit ? found.unit : irl_mlir_unit_at(mlir, code);
        if (found.unit || !found.class_name)
            read_callback(mlir, code, &found);
    }
    return found;
}

static struct irl_type *find_storage(struct irl_mlir *mlir, const struct registration *found,
                                     bool has_form)
{
    struct irl_modules *modules = mlir->stop->modules;
    if (found->unit && found->storage_name)
        return has_form ? irl_mlir_described(mlir, found->storage_name, found->unit)
                        : irl_modules_find_type(modules, found->storage_name, found->unit);
    // The dialect may have no debug info of its own, while code that includes its storage has.
    struct irl_type *class = NULL;
    if (found->class_name && !has_form)
        class = irl_mlir_described(mlir, found->class_name, found->unit);
    struct irl_field base;
    struct irl_type *storage = NULL;
    if (class && irl_type_base(class, "mlir::detail::StorageUserBase<*", &base))
        storage = irl_type_argument(base.type, 2);
    return storage ? irl_mlir_described(mlir, irl_type_name(irl_type_strip(storage)), NULL) : NULL;
}

static struct irl_mlir_class *class_of(struct irl_mlir *mlir, uint64_t abstract, uint64_t id_at,
                                       const struct irl_mlir_kind *kind)
{
    uint64_t key =
        irl_hash(irl_mlir_word(mlir, id_at) + kind->is_type, kind->name, strlen(kind->name));
    struct irl_mlir_class *class = irl_table_get(&mlir->classes, key);
    if (class)
        return class;
    struct irl_arena *lasting = &mlir->viewer->views->arena;
    struct registration found = find_registration(mlir, abstract, id_at, kind->form);
    class = IRL_NEW(lasting, struct irl_mlir_class);
    class->name = irl_arena_strdup(lasting, found.class_name);
    class->storage = find_storage(mlir, &found, kind->form);
    if (!irl_interrupted())
        irl_table_put(&mlir->classes, key, class);
    return class;
}

// Before MLIR 18 only the class tells.
static const char *name_from_class(struct irl_mlir *mlir, uint64_t id, const char *dialect)
{
    const char *class_name = irl_mlir_class_of_id(mlir, id);
    const struct irl_mlir_form *form = irl_mlir_form_of_class(mlir, class_name);
    if (form)
        return form->name;
    return irl_arena_format(mlir->arena, "%s.%s", dialect,
                            class_name ? irl_simple_name(mlir->arena, class_name) : "?");
}

static const struct irl_mlir_facts *facts_of(bool is_type)
{
    return is_type ? &irl_mlir_type_facts : &irl_mlir_attribute_facts;
}

// Each copy of MLIR has its own builtin dialect, so that tells which copy an object is from.
static bool use_copy_of(struct irl_mlir *mlir, uint64_t dialect)
{
    struct irl_module *module = irl_modules_at(mlir->stop->modules, irl_mlir_word(mlir, dialect));
    bool tells = irl_mlir_dialect_facts.is_witness(mlir, dialect) ||
                 irl_module_object(module, "_ZTVN4mlir14BuiltinDialectE");
    if (tells)
        irl_mlir_use_copy(mlir, module);
    return tells;
}

static struct irl_mlir_kind *read_kind(struct irl_mlir *mlir, uint64_t abstract, bool is_type)
{
    enum irl_mlir_field id_field = is_type ? TYPE_ID : ATTRIBUTE_ID,
                        name_field = is_type ? TYPE_NAME : ATTRIBUTE_NAME;
    uint64_t dialect = irl_mlir_find_dialect(mlir, abstract);
    if (!dialect)
        return NULL;
    bool has_copy = use_copy_of(mlir, dialect);
    if (irl_mlir_misfit(mlir, &irl_mlir_dialect_facts, dialect) ||
        irl_mlir_misfit(mlir, facts_of(is_type), abstract) ||
        irl_mlir_get(mlir, abstract, is_type ? TYPE_DIALECT : ATTRIBUTE_DIALECT) != dialect)
        return NULL;
    struct irl_mlir_kind kind = {
        .dialect = irl_mlir_identifier_at(mlir, dialect + irl_mlir_offset(mlir, DIALECT_NAME)),
        .is_type = is_type};
    if (!kind.dialect)
        return NULL;
    bool builtin = irl_equal(kind.dialect, "builtin");
    kind.copy = has_copy ? mlir->copy : NULL;
    uint64_t id_at = abstract + irl_mlir_offset(mlir, id_field);
    if (irl_mlir_slot(mlir, name_field)->bits)
        kind.name = irl_mlir_identifier_at(mlir, abstract + irl_mlir_offset(mlir, name_field));
    else
        kind.name = name_from_class(mlir, irl_mlir_word(mlir, id_at), kind.dialect);
    if (!kind.name)
        return NULL;
    kind.form = irl_mlir_form_named(mlir, kind.name, is_type);
    if (builtin && !kind.form && irl_mlir_form_named(mlir, kind.name, !is_type))
        return NULL;
    kind.class = class_of(mlir, abstract, id_at, &kind);
    return irl_arena_copy(mlir->arena, &kind, sizeof kind);
}

const struct irl_mlir_kind *irl_mlir_kind_at(struct irl_mlir *mlir, uint64_t storage, bool is_type)
{
    uint64_t abstract = storage % IRL_MLIR_WORD ? 0 : irl_mlir_word(mlir, storage);
    if (!abstract || abstract % IRL_MLIR_WORD)
        return NULL;
    void *kind = irl_table_get(&mlir->kinds, abstract + is_type);
    if (!kind) {
        kind = read_kind(mlir, abstract, is_type);
        if (!irl_interrupted())
            irl_table_put(&mlir->kinds, abstract + is_type, kind ? kind : &not_a_kind);
    }
    const struct irl_mlir_kind *found = kind == &not_a_kind ? NULL : kind;
    if (found && found->copy)
        mlir->copy = found->copy;
    return found;
}

bool irl_mlir_is(struct irl_mlir_object object, const char *name)
{
    static const char prefix[] = "builtin.";
    return object.kind && object.kind->form && irl_starts_with(object.kind->name, prefix) &&
           irl_equal(object.kind->name + sizeof prefix - 1, name);
}
