// From the storage of a type or attribute to its name, its C++ class and its storage class.
#include "text.h"

enum { ALIAS_LIMIT = 64 };

static char not_a_kind;

// Template argument `index` of the first instance of `template` in `text`.
static const char *argument_in(struct irl_arena *arena, const char *text, const char *template,
                               size_t index)
{
    const char *argument = text ? strstr(text, template) : NULL;
    if (!argument)
        return NULL;
    argument += strlen(template);
    for (; index; index--) {
        argument = irl_argument_end(argument);
        if (*argument != ',')
            return NULL;
        argument += strspn(argument, ", ");
    }
    const char *end = irl_argument_end(argument);
    return irl_arena_strndup(arena, argument, end - argument - (end > argument && end[-1] == ' '));
}

const char *irl_mlir_class_of_id(struct irl_mlir *mlir, uint64_t id)
{
    const char *symbol = irl_modules_symbol_at(mlir->stop->modules, id, NULL);
    if (!symbol)
        return NULL;
    const char *text =
        irl_demangle(mlir->arena, irl_arena_strndup(mlir->arena, symbol, strcspn(symbol, "@")));
    const char *name = argument_in(mlir->arena, text, "mlir::detail::TypeIDResolver<", 0);
    const char *inline_id = strstr(text, "::resolveTypeID()::id");
    return name || !inline_id ? name : irl_arena_strndup(mlir->arena, text, inline_id - text);
}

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
        const char *name = argument_in(mlir->arena, text, base, 0);
        // Identical code folding gives one callback to several classes.
        if (into->class_name ? irl_equal(name, into->class_name) : count == 1) {
            into->class_name = name;
            into->storage_name = argument_in(mlir->arena, text, base, 2);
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
    struct irl_type *class = found->class_name && !has_form
                                 ? irl_mlir_described(mlir, found->class_name, found->unit)
                                 : NULL;
    struct irl_field base;
    struct irl_type *storage =
        class && irl_type_base(class, "mlir::detail::StorageUserBase<*", &base)
            ? irl_type_argument(base.type, 2)
            : NULL;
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
    const struct irl_mlir_form *form = irl_mlir_form_of_class(class_name);
    return form ? form->name
                : irl_arena_format(mlir->arena, "%s.%s", dialect,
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
    kind.name = irl_mlir_slot(mlir, name_field)->bits
                    ? irl_mlir_identifier_at(mlir, abstract + irl_mlir_offset(mlir, name_field))
                    : name_from_class(mlir, irl_mlir_word(mlir, id_at), kind.dialect);
    if (!kind.name)
        return NULL;
    kind.form = irl_mlir_form_named(kind.name, is_type);
    if (builtin && !kind.form && irl_mlir_form_named(kind.name, !is_type))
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

struct irl_mlir_object irl_mlir_object_at(struct irl_mlir *mlir, uint64_t storage, bool is_type)
{
    struct irl_mlir_object object = {storage, irl_mlir_kind_at(mlir, storage, is_type)};
    return (struct irl_mlir_object){storage, irl_mlir_checked_kind(mlir, object)};
}

const char *irl_mlir_no_object(struct irl_mlir *mlir, uint64_t storage, bool is_type)
{
    const struct irl_mlir_facts *facts = facts_of(is_type);
    uint64_t abstract = irl_mlir_word(mlir, storage);
    if (facts->is_witness(mlir, abstract)) {
        enum irl_mlir_field misfit = irl_mlir_misfit(mlir, facts, abstract);
        return irl_mlir_refusal(mlir, facts, storage, misfit ? misfit : facts->facts[0].field);
    }
    // That it is no such object can be said once some type or attribute has been read.
    if (irl_is_readable(mlir->stop, storage) && !irl_mlir_reads_kinds(mlir))
        irl_mlir_survey_stack(mlir);
    if (irl_is_readable(mlir->stop, storage) && !irl_mlir_reads_kinds(mlir))
        return irl_unknown_layout(mlir->stop, &facts->facts[0].fact);
    return irl_mlir_none_at(mlir, facts->noun, storage);
}

bool irl_mlir_is(struct irl_mlir_object object, const char *name)
{
    static const char prefix[] = "builtin.";
    return object.kind && object.kind->form && irl_starts_with(object.kind->name, prefix) &&
           irl_equal(object.kind->name + sizeof prefix - 1, name);
}

struct irl_mlir_object irl_mlir_inner(struct irl_mlir *mlir, struct irl_mlir_object object,
                                      size_t index, bool is_type)
{
    return irl_mlir_object_at(mlir, irl_mlir_word(mlir, irl_mlir_member(object, index)), is_type);
}

const struct irl_mlir_op_class *irl_mlir_op_class(struct irl_mlir *mlir,
                                                  const struct irl_mlir_name *name)
{
    uint64_t vtable = irl_mlir_word(mlir, name->address);
    struct irl_mlir_op_class *class = irl_table_get(&mlir->op_classes, vtable);
    if (class)
        return class;
    struct irl_arena *lasting = &mlir->viewer->views->arena;
    class = IRL_NEW(lasting, struct irl_mlir_op_class);
    class->name = argument_in(lasting, irl_class_of_vtable(mlir->stop, vtable),
                              "mlir::RegisteredOperationName::Model<", 0);
    if (class->name) {
        class->unit = irl_mlir_unit_at(mlir, irl_mlir_word(mlir, vtable));
        const char *simple = irl_simple_name(mlir->arena, class->name);
        int scope = (int)(strlen(class->name) - strlen(simple));
        const char *generated =
            irl_arena_format(mlir->arena, "%.*sdetail::%sGenericAdaptorBase::Properties", scope,
                             class->name, simple);
        class->properties = irl_mlir_described(mlir, generated, class->unit);
        if (!class->properties && class->unit)
            class->properties = irl_mlir_described(
                mlir, irl_arena_format(mlir->arena, "%s::Properties", class->name), class->unit);
    }
    if (!irl_interrupted())
        irl_table_put(&mlir->op_classes, vtable, class);
    return class;
}
