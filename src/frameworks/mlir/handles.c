// Which C++ types are MLIR's, and what each one leads to.
#include "nodes.h"

// A class counts if it has one of these names, or has it as a base.
static const struct handle {
    const char *name;
    irl_mlir_opener *open;
    const char *member; // that holds the pointer
} handles[WHAT_COUNT] = {
    [WHAT_OP] = {"Operation", irl_mlir_open_op},
    [WHAT_BLOCK] = {"Block", irl_mlir_open_block},
    [WHAT_REGION] = {"Region", irl_mlir_open_region},
    [WHAT_OPERAND] = {"OpOperand", irl_mlir_open_operand},
    [WHAT_BLOCK_OPERAND] = {"BlockOperand", irl_mlir_open_block_operand},
    [WHAT_CONTEXT] = {"MLIRContext", irl_mlir_open_context},
    [WHAT_DIALECT] = {"Dialect", irl_mlir_open_dialect},
    [WHAT_OP_HANDLE] = {"OpState", irl_mlir_open_op, "state"},
    [WHAT_VALUE] = {"Value", irl_mlir_open_value, "impl"},
    [WHAT_TYPE] = {"Type", irl_mlir_open_type, "impl"},
    [WHAT_ATTRIBUTE] = {"Attribute", irl_mlir_open_attribute, "impl"},
    [WHAT_LOCATION] = {"Location", irl_mlir_open_attribute, "impl"},
    [WHAT_FOLD_RESULT] = {"OpFoldResult", irl_mlir_open_fold_result},
    [WHAT_EXPR] = {"AffineExpr", irl_mlir_open_expr, "expr"},
    [WHAT_MAP] = {"AffineMap", irl_mlir_open_map, "map"},
    [WHAT_SET] = {"IntegerSet", irl_mlir_open_set, "set"},
    [WHAT_OP_NAME] = {"OperationName", irl_mlir_open_op_name, "impl"},
    [WHAT_TYPE_ID] = {"TypeID", irl_mlir_open_type_id},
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

struct verdict {
    enum irl_mlir_what what;
    uint64_t offset; // of the pointer inside a handle
    bool suggested;
};

static bool is_object(enum irl_mlir_what what)
{
    return what < WHAT_OP_HANDLE;
}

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
static enum irl_mlir_what named(struct irl_type *type)
{
    const char *name = irl_mlir_own_name(type);
    for (enum irl_mlir_what what = WHAT_OP; what < WHAT_COUNT; what++)
        if (irl_equal(name, handles[what].name) && is_in_mlir(type, name))
            return what;
    if (irl_starts_with(name, "OwningOpRef<") && is_in_mlir(type, name))
        return WHAT_OP_HANDLE;
    return irl_mlir_is_range(type, name) ? WHAT_RANGE : WHAT_NOTHING;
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

static struct verdict judge(struct irl_mlir *mlir, struct irl_type *type)
{
    if (named(type))
        return (struct verdict){named(type), pointer_offset(type, named(type))};
    if (type->declared_only &&
        is_of_another_library(mlir, type)) // so spare the search for its definition
        return (struct verdict){WHAT_NOTHING};
    const struct irl_layout *layout = irl_type_layout(type);
    IRL_EACH(base, &layout->bases)
        if (!base->hop && named(base->type) != WHAT_RANGE && !is_object(named(base->type)))
            return (struct verdict){named(base->type),
                                    base->offset + pointer_offset(base->type, named(base->type))};
    if (irl_starts_with(layout->missing_base, "mlir::") || is_only_named(type) ||
        (irl_type_real(type)->declared_only &&
         (irl_starts_with(irl_type_canonical(type), "mlir::") || irl_mlir_is_in_use(mlir))))
        for (size_t i = 0; i < IRL_COUNT(suggestive_names); i++)
            if (irl_matches(suggestive_names[i].pattern, irl_mlir_own_name(type)))
                return (struct verdict){suggestive_names[i].what, .suggested = true};
    return (struct verdict){WHAT_NOTHING};
}

static const struct verdict *remember(struct irl_mlir *mlir, struct irl_type *type,
                                      struct verdict verdict)
{
    struct verdict *kept = irl_arena_copy(&mlir->viewer->views->arena, &verdict, sizeof verdict);
    if (!irl_interrupted() || !type->module)
        irl_table_put(&mlir->handles, (uintptr_t)type, kept);
    return kept;
}

// 0 if the name leaves it open: a handle to an interface has a second word.
static uint64_t size_of(struct irl_type *type, const struct verdict *verdict)
{
    enum irl_mlir_what what = verdict->what;
    const char *name = irl_mlir_own_name(type);
    if (what == WHAT_RANGE || is_object(what))
        return irl_mlir_range_size(name);
    if (irl_ends_with(name, "Interface") || irl_equal(name, "LinalgOp"))
        return IRL_MLIR_PAIR;
    bool open = verdict->suggested && (what == WHAT_TYPE || what == WHAT_ATTRIBUTE) &&
                !irl_mlir_form_of_class(irl_type_canonical(type));
    return open ? 0 : IRL_MLIR_WORD;
}

static const struct verdict *verdict_on(struct irl_mlir *mlir, struct irl_type *type);

// The views of containers need the size of an element that clang has only declared.
static void judge_arguments(struct irl_mlir *mlir, struct irl_type *type)
{
    struct irl_type *argument;
    for (size_t i = 0; i < 2 && (argument = irl_type_argument(type, i)); i++)
        if (irl_type_strip(argument)->kind == IRL_TYPE_STRUCT)
            verdict_on(mlir, argument);
}

static const struct verdict *verdict_on(struct irl_mlir *mlir, struct irl_type *type)
{
    type = irl_type_strip(type);
    const struct verdict *verdict = irl_table_get(&mlir->handles, (uintptr_t)type);
    if (verdict)
        return verdict;
    verdict = remember(mlir, type,
                       type->module || is_only_named(type) ? judge(mlir, type)
                                                           : (struct verdict){WHAT_NOTHING});
    if (verdict->what)
        irl_mlir_learn_from(mlir, type);
    else if (strstr(irl_mlir_own_name(type), "mlir::") && !irl_interrupted())
        judge_arguments(mlir, type);
    if (verdict->what && type->declared_only && irl_starts_with(irl_type_canonical(type), "mlir::"))
        type->size = size_of(type, verdict);
    return verdict;
}

bool irl_mlir_is_attribute_handle(struct irl_mlir *mlir, struct irl_type *type)
{
    enum irl_mlir_what what =
        irl_type_strip(type)->kind == IRL_TYPE_STRUCT ? verdict_on(mlir, type)->what : WHAT_NOTHING;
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
    type = is_object(what) ? irl_mlir_described(mlir, name, NULL) : NULL;
    if (!type) {
        type = irl_type_make_struct(modules, name, IRL_MLIR_WORD);
        if (!is_object(what))
            irl_type_add_field(type, "impl",
                               irl_type_pointer_to(irl_type_builtin(modules, IRL_VOID)), 0);
        remember(mlir, type, (struct verdict){what});
    }
    if (!is_object(what) || !irl_interrupted())
        irl_table_put(&mlir->types, what, type);
    return type;
}

struct irl_value irl_mlir_make(struct irl_mlir *mlir, enum irl_mlir_what what, uint64_t address)
{
    struct irl_type *type = type_for(mlir, what);
    return irl_value_from_bits(mlir->stop, is_object(what) ? irl_type_pointer_to(type) : type,
                               address);
}

static bool open_known(struct irl_mlir *mlir, struct irl_node *node, const struct verdict *verdict)
{
    struct irl_value base = irl_value_part(&node->value, node->value.type, verdict->offset);
    if (is_object(verdict->what) && !irl_value_in_memory(&base))
        return false;
    uint64_t address = base.place.address;
    const char *trouble = NULL;
    if (!is_object(verdict->what))
        trouble = irl_value_read(mlir->stop, &base, &address, sizeof address);
    node->identity = address;
    if (!trouble)
        trouble = handles[verdict->what].open(mlir, node, address);
    // The user's own class may merely be named like a handle.
    if (trouble && verdict->suggested &&
        !irl_starts_with(irl_type_canonical(node->value.type), "mlir::")) {
        irl_node_reset(node);
        return false;
    }
    if (irl_is_unknown_layout(trouble)) {
        irl_open_unknown_layout(mlir->viewer, node, trouble);
    } else {
        node->trouble = trouble;
        node->viewed = trouble != irl_null;
        if (trouble)
            node->identity = 0;
    }
    node->is_ir_object = is_object(verdict->what);
    return true;
}

bool irl_mlir_open(struct irl_viewer *viewer, struct irl_node *node)
{
    struct irl_mlir *mlir = irl_mlir_of(viewer);
    const struct verdict *verdict = verdict_on(mlir, node->value.type);
    if (verdict->what == WHAT_RANGE)
        return irl_mlir_open_range(mlir, node);
    return verdict->what && open_known(mlir, node, verdict);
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

const char *irl_mlir_printed_as(struct irl_viewer *viewer, const struct irl_node *node)
{
    struct irl_mlir *mlir = irl_mlir_of(viewer);
    struct irl_mlir_object object = irl_mlir_object_of(node);
    if (object.kind)
        return object.kind->is_type ? "Type" : "Attribute";
    if (!irl_mlir_is_op_node(node))
        return irl_among(node->key, "OpResult BlockArgument") ? "Value" : node->key;
    struct irl_mlir_op op;
    if (irl_mlir_read_op(mlir, node->identity, &op) ||
        irl_mlir_op_state(mlir, &op) == irl_mlir_erased)
        return NULL;
    return "Operation";
}
