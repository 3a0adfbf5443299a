// Which C++ classes are MLIR's, and making values of them.
#include "nodes.h"

// A class counts if it has one of these names, or has it as a base.
static const struct handle {
    const char *name;

    const char *member; // that holds the pointer
} handles[WHAT_COUNT] = {
    [WHAT_OP] = {"Operation"},
    [WHAT_BLOCK] = {"Block"},
    [WHAT_REGION] = {"Region"},
    [WHAT_OPERAND] = {"OpOperand"},
    [WHAT_BLOCK_OPERAND] = {"BlockOperand"},
    [WHAT_CONTEXT] = {"MLIRContext"},
    [WHAT_DIALECT] = {"Dialect"},
    [WHAT_OP_HANDLE] = {"OpState", "state"},
    [WHAT_VALUE] = {"Value", "impl"},
    [WHAT_TYPE] = {"Type", "impl"},
    [WHAT_ATTRIBUTE] = {"Attribute", "impl"},
    [WHAT_LOCATION] = {"Location", "impl"},
    [WHAT_FOLD_RESULT] = {"OpFoldResult"},
    [WHAT_EXPR] = {"AffineExpr", "expr"},
    [WHAT_MAP] = {"AffineMap", "map"},
    [WHAT_SET] = {"IntegerSet", "set"},
    [WHAT_OP_NAME] = {"OperationName", "impl"},
    [WHAT_TYPE_ID] = {"TypeID"},
};

// Clang leaves a class, or its base, undefined where its constructor is not emitted. Then its name
// suggests what it is, and memory has to agree.
static const struct {
    const char *pattern;
    enum irl_mlir_what what;
} suggestive_names[] = {
    {"Abstract*", WHAT_NOTHING},
    {"*Op", WHAT_OP_HANDLE},
    {"*OpInterface", WHAT_OP_HANDLE},
    {"*Attr", WHAT_ATTRIBUTE},
    {"*Loc", WHAT_ATTRIBUTE},
    {"*AttrInterface", WHAT_ATTRIBUTE},
    {"*Type", WHAT_TYPE},
    {"*TypeInterface", WHAT_TYPE},
    {"Affine*Expr", WHAT_EXPR},
    {"OpResult", WHAT_VALUE},
    {"BlockArgument", WHAT_VALUE},
    {"TypedValue<*", WHAT_VALUE},
    {"RegisteredOperationName", WHAT_OP_NAME},
    {"FileLineColRange", WHAT_ATTRIBUTE},
    {"Dense*AttrImpl<*", WHAT_ATTRIBUTE},
};

// Such a class has no DIE, since only the name of a container that clang left undefined mentions
// it.
static bool is_only_named(struct irl_type *type)
{
    return !type->module && irl_starts_with(irl_type_name(type), "mlir::");
}

const char *irl_mlir_own_name(struct irl_type *type)
{
    if (is_only_named(type)) {
        const char *whole = irl_type_name(type);
        return (const char *)memrchr(whole, ':', strcspn(whole, "<")) + 1;
    }
    const char *name = type->module ? dwarf_diename(&type->die) : NULL;
    return name ? name : "";
}

static bool is_in_mlir(struct irl_type *type, const char *name)
{
    const char *whole = irl_type_canonical(type);
    return irl_starts_with(whole, "mlir::") &&
           !strncmp(whole + strlen("mlir::"), name, strcspn(name, "<"));
}

// The DIE's own name rules out nearly every class, with no need to spell its scopes.
static enum irl_mlir_what named(struct irl_mlir *mlir, struct irl_type *type)
{
    const char *name = irl_mlir_own_name(type);
    for (enum irl_mlir_what what = WHAT_OP; what < WHAT_COUNT; what++)
        if (irl_equal(name, handles[what].name) && is_in_mlir(type, name))
            return what;
    if (irl_starts_with(name, "OwningOpRef<") && is_in_mlir(type, name))
        return WHAT_OP_HANDLE;
    return mlir->tables->is_range(type, name) ? WHAT_RANGE : WHAT_NOTHING;
}

static bool is_of_another_library(struct irl_mlir *mlir, struct irl_type *type)
{
    const char *name = irl_type_canonical(type);
    return irl_starts_with(name, "std::") ||
           (!irl_starts_with(name, "mlir::") && irl_framework_of_name(mlir->viewer->views, name));
}

// A handle is nothing but its pointer, unless debug info says otherwise.
static uint64_t pointer_offset(struct irl_type *type, enum irl_mlir_what what)
{
    const char *member = handles[what].member;
    const struct irl_field *field =
        member && !type->declared_only ? irl_type_field(type, member) : NULL;
    return field ? field->offset : 0;
}

static bool is_undescribed(struct irl_mlir *mlir, struct irl_type *type)
{
    if (irl_starts_with(irl_type_layout(type)->missing_base, "mlir::") || is_only_named(type))
        return true;
    return irl_type_real(type)->declared_only &&
           (irl_starts_with(irl_type_canonical(type), "mlir::") || irl_mlir_is_in_use(mlir));
}

static struct irl_mlir_verdict judge(struct irl_mlir *mlir, struct irl_type *type)
{
    static const struct irl_mlir_verdict nothing = {WHAT_NOTHING};
    if (!type->module && !is_only_named(type))
        return nothing;
    enum irl_mlir_what what = named(mlir, type);
    if (what)
        return (struct irl_mlir_verdict){what, pointer_offset(type, what)};
    if (type->declared_only && is_of_another_library(mlir, type))
        return nothing; // which spares the search for its definition
    IRL_EACH(base, &irl_type_layout(type)->bases) {
        what = base->hop ? WHAT_NOTHING : named(mlir, base->type);
        if (what != WHAT_RANGE && !irl_mlir_is_object(what))
            return (struct irl_mlir_verdict){what, base->offset + pointer_offset(base->type, what)};
    }
    if (!is_undescribed(mlir, type))
        return nothing;
    for (size_t i = 0; i < IRL_COUNT(suggestive_names); i++)
        if (irl_matches(suggestive_names[i].pattern, irl_mlir_own_name(type)))
            return (struct irl_mlir_verdict){suggestive_names[i].what, .suggested = true};
    return nothing;
}

static const struct irl_mlir_verdict *remember(struct irl_mlir *mlir, struct irl_type *type,
                                               struct irl_mlir_verdict verdict)
{
    struct irl_mlir_verdict *kept =
        irl_arena_copy(&mlir->viewer->views->arena, &verdict, sizeof verdict);
    if (!irl_interrupted() || !type->module)
        irl_table_put(&mlir->handles, (uintptr_t)type, kept);
    return kept;
}

// 0 if the name leaves it open: a handle to an interface has a second word.
static uint64_t size_of(struct irl_mlir *mlir, struct irl_type *type,
                        const struct irl_mlir_verdict *verdict)
{
    enum irl_mlir_what what = verdict->what;
    const char *name = irl_mlir_own_name(type);
    if (what == WHAT_RANGE || irl_mlir_is_object(what))
        return mlir->tables->range_size(name);
    if (irl_ends_with(name, "Interface") || irl_equal(name, "LinalgOp"))
        return IRL_MLIR_PAIR;
    bool open = verdict->suggested && (what == WHAT_TYPE || what == WHAT_ATTRIBUTE) &&
                !irl_mlir_form_of_class(mlir, irl_type_canonical(type));
    return open ? 0 : IRL_MLIR_WORD;
}

// The views of containers need the size of an element that clang has only declared.
static void judge_arguments(struct irl_mlir *mlir, struct irl_type *type)
{
    struct irl_type *argument;
    for (size_t i = 0; i < 2 && (argument = irl_type_argument(type, i)); i++)
        if (irl_type_strip(argument)->kind == IRL_TYPE_STRUCT)
            irl_mlir_verdict_on(mlir, argument);
}

const struct irl_mlir_verdict *irl_mlir_verdict_on(struct irl_mlir *mlir, struct irl_type *type)
{
    type = irl_type_strip(type);
    const struct irl_mlir_verdict *verdict = irl_table_get(&mlir->handles, (uintptr_t)type);
    if (verdict)
        return verdict;
    verdict = remember(mlir, type, judge(mlir, type));
    if (verdict->what)
        irl_mlir_learn_from(mlir, type);
    else if (strstr(irl_mlir_own_name(type), "mlir::") && !irl_interrupted())
        judge_arguments(mlir, type);
    if (verdict->what && type->declared_only && irl_starts_with(irl_type_canonical(type), "mlir::"))
        type->size = size_of(mlir, type, verdict);
    return verdict;
}

bool irl_mlir_is_attribute_handle(struct irl_mlir *mlir, struct irl_type *type)
{
    enum irl_mlir_what what;
    if (irl_type_strip(type)->kind == IRL_TYPE_STRUCT)
        what = irl_mlir_verdict_on(mlir, type)->what;
    else
        what = WHAT_NOTHING;
    return what == WHAT_ATTRIBUTE || what == WHAT_LOCATION;
}

// A class that is MLIR's own where debug info has it, and otherwise one of that name.
static struct irl_type *type_for(struct irl_mlir *mlir, enum irl_mlir_what what)
{
    struct irl_modules *modules = mlir->stop->modules;
    struct irl_type *type = irl_table_get(&mlir->types, what);
    if (type)
        return type;
    const char *name = irl_arena_format(mlir->arena, "mlir::%s", handles[what].name);
    type = irl_mlir_is_object(what) ? irl_mlir_described(mlir, name, NULL) : NULL;
    if (!type) {
        type = irl_type_make_struct(modules, name, IRL_MLIR_WORD);
        if (!irl_mlir_is_object(what))
            irl_type_add_field(type, "impl",
                               irl_type_pointer_to(irl_type_builtin(modules, IRL_VOID)), 0);
        remember(mlir, type, (struct irl_mlir_verdict){what});
    }
    if (!irl_mlir_is_object(what) || !irl_interrupted())
        irl_table_put(&mlir->types, what, type);
    return type;
}

struct irl_value irl_mlir_make(struct irl_mlir *mlir, enum irl_mlir_what what, uint64_t address)
{
    struct irl_type *type = type_for(mlir, what);
    return irl_value_from_bits(
        mlir->stop, irl_mlir_is_object(what) ? irl_type_pointer_to(type) : type, address);
}

struct irl_value irl_mlir_op(struct irl_viewer *viewer, uint64_t op)
{
    return irl_mlir_make(irl_mlir_of(viewer), WHAT_OP, op);
}

struct irl_value irl_mlir_type(struct irl_viewer *viewer, uint64_t storage)
{
    return irl_mlir_make(irl_mlir_of(viewer), WHAT_TYPE, storage);
}

struct irl_value irl_mlir_attribute(struct irl_viewer *viewer, uint64_t storage)
{
    return irl_mlir_make(irl_mlir_of(viewer), WHAT_ATTRIBUTE, storage);
}
