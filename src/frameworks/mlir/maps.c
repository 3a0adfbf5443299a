// The rows of affine expressions, affine maps and integer sets.
#include "nodes.h"

struct affine {
    const char *kind, *class_name;
    const char *(*check)(struct irl_mlir *, uint64_t);
    void (*put)(struct irl_mlir_text *, uint64_t);
    struct irl_node_ops ops;
};

static void write_affine(struct irl_mlir_text *text, uint64_t address, const void *affine)
{
    ((const struct affine *)affine)->put(text, address);
}

static void print_affine(struct irl_printer *printer, struct irl_node *node)
{
    irl_mlir_print(printer, write_affine, node->identity,
                   IRL_CONTAINER(node->ops, struct affine, ops));
}

static struct irl_value number_in(struct irl_mlir *mlir, struct irl_node *node,
                                  enum irl_mlir_field field)
{
    return irl_value_int(mlir->stop, (int64_t)irl_mlir_get(mlir, node->identity, field));
}

static void expr_fields(struct irl_viewer *viewer, struct irl_node *node, irl_rows *into)
{
    struct irl_mlir *mlir = irl_mlir_of(viewer);
    uint64_t expr = node->identity, kind = irl_mlir_get(mlir, expr, EXPR_KIND);
    if (kind > AFFINE_CONSTANT) {
        IRL_MLIR_ROW(mlir, into, "position", number_in(mlir, node, EXPR_POSITION));
    } else if (kind == AFFINE_CONSTANT) {
        IRL_MLIR_ROW(mlir, into, "value", number_in(mlir, node, EXPR_CONSTANT));
    } else {
        IRL_MLIR_ROW(mlir, into, "lhs",
                     irl_mlir_make(mlir, WHAT_EXPR, irl_mlir_get(mlir, expr, EXPR_LEFT)));
        IRL_MLIR_ROW(mlir, into, "rhs",
                     irl_mlir_make(mlir, WHAT_EXPR, irl_mlir_get(mlir, expr, EXPR_RIGHT)));
    }
}

static void map_fields(struct irl_viewer *viewer, struct irl_node *node, irl_rows *into)
{
    struct irl_mlir *mlir = irl_mlir_of(viewer);
    struct irl_mlir_span results = irl_mlir_map_results(mlir, node->identity);
    IRL_MLIR_ROW(mlir, into, "numDims", number_in(mlir, node, MAP_DIMS));
    IRL_MLIR_ROW(mlir, into, "numSymbols", number_in(mlir, node, MAP_SYMBOLS));
    IRL_MLIR_ROW(mlir, into, "results",
                 irl_mlir_run_value(mlir, irl_mlir_pointers(WHAT_EXPR, results)));
}

static void set_fields(struct irl_viewer *viewer, struct irl_node *node, irl_rows *into)
{
    struct irl_mlir *mlir = irl_mlir_of(viewer);
    struct irl_mlir_span constraints = irl_mlir_constraints(mlir, node->identity);
    IRL_MLIR_ROW(mlir, into, "numDims", number_in(mlir, node, SET_DIMS));
    IRL_MLIR_ROW(mlir, into, "numSymbols", number_in(mlir, node, SET_SYMBOLS));
    IRL_MLIR_ROW(mlir, into, "constraints",
                 irl_mlir_run_value(mlir, irl_mlir_pointers(WHAT_EXPR, constraints)));
}

static const char *open_affine(struct irl_mlir *mlir, struct irl_node *node, uint64_t address,
                               const struct affine *affine)
{
    const char *trouble = affine->check(mlir, address);
    if (trouble)
        return trouble;
    node->ops = &affine->ops;
    node->type_name = affine->class_name;
    node->key = node->kind = affine->kind;
    return NULL;
}

#define AFFINE(kind, check, put, fields)                                                           \
    {                                                                                              \
        kind, "mlir::" kind, check, put,                                                           \
        {                                                                                          \
            print_affine, fields, .method = irl_mlir_method, .has_fields = true                    \
        }                                                                                          \
    }

const char *irl_mlir_open_expr(struct irl_mlir *mlir, struct irl_node *node, uint64_t address)
{
    static const struct affine expr =
        AFFINE("AffineExpr", irl_mlir_check_expr, irl_mlir_put_affine_expr, expr_fields);
    return open_affine(mlir, node, address, &expr);
}

const char *irl_mlir_open_map(struct irl_mlir *mlir, struct irl_node *node, uint64_t address)
{
    static const struct affine map =
        AFFINE("AffineMap", irl_mlir_check_map, irl_mlir_put_affine_map, map_fields);
    return open_affine(mlir, node, address, &map);
}

const char *irl_mlir_open_set(struct irl_mlir *mlir, struct irl_node *node, uint64_t address)
{
    static const struct affine set =
        AFFINE("IntegerSet", irl_mlir_check_set, irl_mlir_put_integer_set, set_fields);
    return open_affine(mlir, node, address, &set);
}
