// A whole framework, to copy. docs/architecture.md has the recipe, and tests/unit/framework.c tests
// this file. It shows the IR of an imaginary library:
//
//     namespace calc { struct Expr { int opcode; long value; Expr *lhs, *rhs; }; }
//
// A view file could say as much. C is for what that cannot: classes with no debug info, layouts
// that differ between builds, and the hooks of tiers 3 and 4.
#include "irlens/builtins.h"
#include "irlens/kinds.h"
#include "irlens/print.h"

enum { CONSTANT, ADD, MUL };

static const struct opcode {
    const char *kind, *key, *sign;
    int precedence;
} opcodes[] = {
    [CONSTANT] = {"Constant", "calc.Constant"},
    [ADD] = {"Add", "calc.Add", " + ", 1},
    [MUL] = {"Mul", "calc.Mul", " * ", 2},
};

// The state of a node.
struct expr {
    const struct opcode *opcode;
    struct irl_value lhs, rhs;
};

// ---- Nodes ----

// Operands are only named here. They are opened later, if the text has room for them, so neither a
// deep tree nor a cycle needs any care.
static void print_binary(struct irl_printer *printer, struct irl_node *node)
{
    const struct expr *expr = node->data;
    int precedence = expr->opcode->precedence;
    irl_print_precedence(printer, precedence);
    irl_print_value(printer, &expr->lhs, (struct irl_style){.precedence = precedence});
    irl_print(printer, expr->opcode->sign);
    irl_print_value(printer, &expr->rhs, (struct irl_style){.precedence = precedence + 1});
}

static void list_operands(struct irl_viewer *viewer, struct irl_node *node, irl_rows *into)
{
    const struct expr *expr = node->data;
    IRL_PUSH(viewer->arena, into, {.name = "lhs", .value = expr->lhs});
    IRL_PUSH(viewer->arena, into, {.name = "rhs", .value = expr->rhs});
}

static void print_constant(struct irl_printer *printer, struct irl_node *node)
{
    irl_print_value(printer, &node->number, (struct irl_style){0});
}

static const struct irl_node_ops binary_ops = {.print = print_binary, .fields = list_operands};
static const struct irl_node_ops constant_ops = {.print = print_constant};

static bool open_expr(struct irl_viewer *viewer, struct irl_node *node)
{
    struct irl_stop *stop = viewer->stop;
    const struct irl_value *object = &node->value;
    if (!irl_equal(irl_type_canonical(object->type), "calc::Expr") || !irl_value_in_memory(object))
        return false;
    // Members are found by name. If this build has others, the class is shown as it is.
    struct irl_value tag, number, lhs, rhs;
    if (!irl_value_member(stop, object, "opcode", &tag) ||
        !irl_value_member(stop, object, "value", &number) ||
        !irl_value_member(stop, object, "lhs", &lhs) ||
        !irl_value_member(stop, object, "rhs", &rhs))
        return false;
    node->viewed = true;
    node->is_ir_object = true; // so a pointer to it reads as it does

    // Memory may hold anything.
    uint64_t opcode;
    node->trouble = irl_value_word(stop, &tag, &opcode);
    if (!node->trouble && opcode >= IRL_COUNT(opcodes))
        node->trouble = irl_invalid(stop, "an opcode of %" PRId64, (int64_t)opcode);
    if (node->trouble)
        return true;

    struct expr expr = {&opcodes[opcode], lhs, rhs};
    node->ops = opcode == CONSTANT ? &constant_ops : &binary_ops;
    node->data = irl_arena_copy(viewer->arena, &expr, sizeof expr);
    node->kind = expr.opcode->kind;
    node->key = expr.opcode->key;
    node->identity = object->place.address;
    node->real = *object;
    node->labelled = true;
    if (opcode == CONSTANT)
        node->number = number;
    return true;
}

// ---- Kinds, for $find ----

static bool add_bases(struct irl_viewer *viewer, const struct irl_node *node,
                      struct irl_kinds *into)
{
    (void)viewer;
    if (node->ops == &binary_ops)
        irl_kinds_add(into, "Binary", NULL);
    return true;
}

static bool add_all(struct irl_viewer *viewer, uint64_t met, struct irl_kinds *into)
{
    (void)viewer;
    if (!met)
        return false;
    irl_kinds_add(into, "Binary", NULL);
    for (size_t i = 0; i < IRL_COUNT(opcodes); i++)
        irl_kinds_add(into, opcodes[i].kind, opcodes[i].key);
    return true;
}

// ---- Accessors. Inline ones have no code to call, and a core file could not call it. ----

static struct irl_error *is_constant(const struct irl_builtin_call *call, struct irl_value *ret)
{
    if (!irl_starts_with(call->node->key, "calc."))
        return irl_builtin_needs(call, "an expression");
    *ret = irl_value_bool(call->stop, call->node->ops == &constant_ops);
    return NULL;
}

static const struct irl_builtin_entry accessors[] = {{"isConstant", is_constant}, {NULL}};

// ---- The table ----

const struct irl_framework irl_calc_framework = {
    .name = "Calc",
    .open = open_expr,
    .scope = "calc",
    .kinds = &(const struct irl_kind_ops){add_bases, add_all},
    .accessors = accessors,
};
