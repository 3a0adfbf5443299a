// Affine expressions, maps and integer sets.
#include "text.h"

struct expr {
    uint64_t address, left, right;
    enum irl_mlir_affine_kind kind;
};

static struct expr read_expr(struct irl_mlir *mlir, uint64_t address)
{
    uint64_t kind = irl_mlir_get(mlir, address, EXPR_KIND);
    if (kind >= AFFINE_NONE ||
        !irl_is_readable(mlir->stop, irl_mlir_get(mlir, address, EXPR_CONTEXT)))
        return (struct expr){.address = address, .kind = AFFINE_NONE};
    return (struct expr){address, irl_mlir_get(mlir, address, EXPR_LEFT),
                         irl_mlir_get(mlir, address, EXPR_RIGHT), kind};
}

// Its value if it is a constant below zero, and otherwise 0.
static int64_t negative(struct irl_mlir *mlir, uint64_t address)
{
    int64_t value = (int64_t)irl_mlir_get(mlir, address, EXPR_CONSTANT);
    return value < 0 && read_expr(mlir, address).kind == AFFINE_CONSTANT ? value : 0;
}

static void put_expr(struct irl_mlir_text *text, uint64_t address, bool tight);

// Adding something negative reads as a subtraction.
static void put_sum(struct irl_mlir_text *text, struct expr sum)
{
    struct irl_mlir *mlir = text->mlir;
    struct expr term = read_expr(mlir, sum.right);
    int64_t factor = term.kind == AFFINE_MUL ? negative(mlir, term.right) : 0;
    put_expr(text, sum.left, false);
    if (factor) {
        irl_mlir_put(text, " - ");
        put_expr(text, term.left, factor != -1 || read_expr(mlir, term.left).kind == AFFINE_ADD);
        if (factor != -1)
            IRL_MLIR_PUTF(text, " * %" PRId64, (int64_t)-(uint64_t)factor);
    } else if (negative(mlir, sum.right)) {
        IRL_MLIR_PUTF(text, " - %" PRId64, (int64_t)-(uint64_t)negative(mlir, sum.right));
    } else {
        irl_mlir_put(text, " + ");
        put_expr(text, sum.right, false);
    }
}

static void put_binary(struct irl_mlir_text *text, struct expr expr)
{
    static const char *const operators[] = {[AFFINE_MUL] = " * ",
                                            [AFFINE_MOD] = " mod ",
                                            [AFFINE_FLOOR_DIV] = " floordiv ",
                                            [AFFINE_CEIL_DIV] = " ceildiv "};
    if (expr.kind == AFFINE_ADD)
        return put_sum(text, expr);
    bool is_negation = expr.kind == AFFINE_MUL && negative(text->mlir, expr.right) == -1;
    irl_mlir_put(text, is_negation ? "-" : "");
    put_expr(text, expr.left, true);
    if (!is_negation) {
        irl_mlir_put(text, operators[expr.kind]);
        put_expr(text, expr.right, true);
    }
}

static void put_expr(struct irl_mlir_text *text, uint64_t address, bool tight)
{
    struct irl_mlir *mlir = text->mlir;
    struct expr expr = read_expr(mlir, address);
    if (expr.kind == AFFINE_NONE) {
        irl_mlir_put(text, irl_mlir_none_at(mlir, "affine expression", address));
    } else if (expr.kind == AFFINE_CONSTANT) {
        IRL_MLIR_PUTF(text, "%" PRId64, (int64_t)irl_mlir_get(mlir, address, EXPR_CONSTANT));
    } else if (expr.kind > AFFINE_CONSTANT) {
        IRL_MLIR_PUTF(text, "%c%" PRIu64, expr.kind == AFFINE_DIM ? 'd' : 's',
                      irl_mlir_get(mlir, address, EXPR_POSITION));
    } else if (irl_mlir_enter(text, address)) {
        irl_mlir_put(text, tight ? "(" : "");
        put_binary(text, expr);
        irl_mlir_put(text, tight ? ")" : "");
        text->depth--;
    }
}

void irl_mlir_put_affine_expr(struct irl_mlir_text *text, uint64_t expr)
{
    put_expr(text, expr, false);
}

static void put_inputs(struct irl_mlir_text *text, uint64_t dims, uint64_t symbols)
{
    irl_mlir_put(text, "(");
    for (uint64_t i = 0; irl_mlir_item(text, i, dims); i++)
        IRL_MLIR_PUTF(text, "d%" PRIu64, i);
    irl_mlir_put(text, symbols ? ")[" : ")");
    for (uint64_t i = 0; irl_mlir_item(text, i, symbols); i++)
        IRL_MLIR_PUTF(text, "s%" PRIu64, i);
    irl_mlir_put(text, symbols ? "]" : "");
}

struct irl_mlir_span irl_mlir_map_results(struct irl_mlir *mlir, uint64_t map)
{
    return (struct irl_mlir_span){map + irl_mlir_offset(mlir, MAP_SIZE),
                                  irl_mlir_get(mlir, map, MAP_RESULTS)};
}

struct irl_mlir_span irl_mlir_constraints(struct irl_mlir *mlir, uint64_t set)
{
    return irl_mlir_span_at(mlir, set + irl_mlir_offset(mlir, SET_CONSTRAINTS));
}

// The deepest operand on the left is a leaf, in the same context.
static enum irl_mlir_field find_leaf(struct irl_mlir *mlir, uint64_t address, struct expr *ret)
{
    enum irl_mlir_field misfit = irl_mlir_misfit(mlir, &irl_mlir_expr_facts, address);
    if (misfit)
        return misfit;
    uint64_t context = irl_mlir_get(mlir, address, EXPR_CONTEXT);
    *ret = read_expr(mlir, address);
    for (int i = 0; i < IRL_MLIR_COUNT_LIMIT >> 12 && ret->kind < AFFINE_CONSTANT; i++)
        *ret = read_expr(mlir, ret->left);
    bool sound = ret->kind >= AFFINE_CONSTANT && ret->kind != AFFINE_NONE &&
                 irl_mlir_get(mlir, ret->address, EXPR_CONTEXT) == context;
    return sound ? NO_FIELD : EXPR_KIND;
}

const char *irl_mlir_check_expr(struct irl_mlir *mlir, uint64_t address)
{
    struct expr leaf;
    enum irl_mlir_field misfit = find_leaf(mlir, address, &leaf);
    return misfit ? irl_mlir_refusal(mlir, &irl_mlir_expr_facts, address, misfit) : NULL;
}

// The results of a map or the constraints of a set, and how many inputs it has for them to use.
struct body {
    struct irl_mlir_span exprs;
    uint64_t dims, symbols;
};

static enum irl_mlir_field misfit_of_body(struct irl_mlir *mlir, struct body body,
                                          enum irl_mlir_field count_field)
{
    if (body.dims > UINT16_MAX || body.symbols > UINT16_MAX ||
        !irl_mlir_span_is_readable(mlir, body.exprs, IRL_MLIR_WORD))
        return count_field;
    if (!body.exprs.count)
        return NO_FIELD;
    struct expr leaf;
    uint64_t last = body.exprs.start + (body.exprs.count - 1) * IRL_MLIR_WORD;
    enum irl_mlir_field misfit = find_leaf(mlir, irl_mlir_word(mlir, last), &leaf);
    if (misfit || leaf.kind == AFFINE_CONSTANT || irl_mlir_is_settled(mlir, count_field))
        return misfit;
    uint64_t inputs = leaf.kind == AFFINE_DIM ? body.dims : body.symbols;
    return irl_mlir_get(mlir, leaf.address, EXPR_POSITION) < inputs ? NO_FIELD : count_field;
}

const char *irl_mlir_check_map(struct irl_mlir *mlir, uint64_t map)
{
    enum irl_mlir_field misfit = irl_mlir_misfit(mlir, &irl_mlir_map_facts, map);
    struct body body = {irl_mlir_map_results(mlir, map), irl_mlir_get(mlir, map, MAP_DIMS),
                        irl_mlir_get(mlir, map, MAP_SYMBOLS)};
    if (!misfit && !irl_is_readable(mlir->stop, irl_mlir_get(mlir, map, MAP_CONTEXT)))
        misfit = MAP_CONTEXT;
    if (!misfit)
        misfit = misfit_of_body(mlir, body, MAP_DIMS);
    return misfit ? irl_mlir_refusal(mlir, &irl_mlir_map_facts, map, misfit) : NULL;
}

const char *irl_mlir_check_set(struct irl_mlir *mlir, uint64_t set)
{
    enum irl_mlir_field misfit = irl_mlir_misfit(mlir, &irl_mlir_set_facts, set);
    struct body body = {irl_mlir_constraints(mlir, set), irl_mlir_get(mlir, set, SET_DIMS),
                        irl_mlir_get(mlir, set, SET_SYMBOLS)};
    uint64_t flags = irl_mlir_span_at(mlir, set + irl_mlir_offset(mlir, SET_EQUALITIES)).count;
    if (!misfit && (!flags || flags != body.exprs.count))
        misfit = SET_CONSTRAINTS;
    if (!misfit)
        misfit = misfit_of_body(mlir, body, SET_DIMS);
    return misfit ? irl_mlir_refusal(mlir, &irl_mlir_set_facts, set, misfit) : NULL;
}

void irl_mlir_put_affine_map(struct irl_mlir_text *text, uint64_t map)
{
    struct irl_mlir *mlir = text->mlir;
    const char *trouble = irl_mlir_check_map(mlir, map);
    if (trouble)
        return irl_mlir_put(text, map ? trouble : "<<NULL AFFINE MAP>>");
    struct irl_mlir_span results = irl_mlir_map_results(mlir, map);
    put_inputs(text, irl_mlir_get(mlir, map, MAP_DIMS), irl_mlir_get(mlir, map, MAP_SYMBOLS));
    irl_mlir_put(text, " -> (");
    for (uint64_t i = 0; irl_mlir_item(text, i, results.count); i++)
        put_expr(text, irl_mlir_word(mlir, results.start + i * IRL_MLIR_WORD), false);
    irl_mlir_put(text, ")");
}

void irl_mlir_put_integer_set(struct irl_mlir_text *text, uint64_t set)
{
    struct irl_mlir *mlir = text->mlir;
    const char *trouble = irl_mlir_check_set(mlir, set);
    if (trouble)
        return irl_mlir_put(text, trouble);
    struct irl_mlir_span constraints = irl_mlir_constraints(mlir, set);
    uint64_t equalities = irl_mlir_get(mlir, set, SET_EQUALITIES);
    put_inputs(text, irl_mlir_get(mlir, set, SET_DIMS), irl_mlir_get(mlir, set, SET_SYMBOLS));
    irl_mlir_put(text, " : (");
    for (uint64_t i = 0; irl_mlir_item(text, i, constraints.count); i++) {
        put_expr(text, irl_mlir_word(mlir, constraints.start + i * IRL_MLIR_WORD), false);
        irl_mlir_put(text, irl_mlir_number(mlir, equalities + i, 1) ? " == 0" : " >= 0");
    }
    irl_mlir_put(text, ")");
}
