// The example of examples/framework, as the only framework of a set of views.
#include "fake.h"

extern const struct irl_framework irl_calc_framework;

enum { CONSTANT, ADD, MUL };
enum { WORD = 8, EXPR_SIZE = 4 * WORD };
#define EXPR(index) (FAKE_PAGE + (index) * EXPR_SIZE)

// `(2 + 3) * 3`, a node with a wrong opcode, and one that is its own operand.
static const uint64_t exprs[][4] = {
    {MUL, 0, EXPR(1), EXPR(3)}, {ADD, 0, EXPR(2), EXPR(3)}, {CONSTANT, 2}, {CONSTANT, 3}, {7},
    {ADD, 0, EXPR(5), 0},
};

static struct irl_type *expr_type(struct fake *fake, const char *tag)
{
    struct irl_type *type = irl_type_make_struct(fake->target.modules, "calc::Expr", EXPR_SIZE);
    irl_type_add_field(type, tag, fake_type(fake, IRL_I32), 0);
    irl_type_add_field(type, "value", fake_type(fake, IRL_I64), WORD);
    irl_type_add_field(type, "lhs", irl_type_pointer_to(type), (uint64_t)2 * WORD);
    irl_type_add_field(type, "rhs", irl_type_pointer_to(type), (uint64_t)3 * WORD);
    return type;
}

static struct fake *with_calc(void)
{
    static const struct irl_framework *const only[] = {&irl_calc_framework};
    static const struct irl_frameworks list = {only, 1};
    struct fake *fake = fake_create_with(&list);
    fake_store(fake, &exprs[0][0], sizeof exprs / WORD);
    return fake;
}

Test(framework, gives_text_rows_kinds_and_accessors, .timeout = 10)
{
    static const struct {
        size_t index;
        const char *expression, *want;
    } rows[] = {
        {0, "this", "Mul: (2 + 3) * 3"},
        {0, "lhs", "Add: 2 + 3"},
        {0, "$key(lhs->rhs)", "\"calc.Constant\""},
        {0, "rhs->isConstant()", "true"},
        {0, "lhs->isConstant()", "false"},
        {2, "this + 1", "3"},
        {0, "$find(this, \"Binary\")", "size=2 [(2 + 3) * 3, 2 + 3]"},
        {0, "$len($find(this, \"Constant\"))", "2"},
        {1, "$len($find(this, \"Mul\"))", "0"},
        {0, "$find(this, \"Ad\")", "$find: this program has no kind `Ad`; the closest is `Add`"},
        {4, "this", "<invalid: an opcode of 7>"},
    };
    AUTO_FAKE *fake = with_calc();
    struct irl_type *type = expr_type(fake, "opcode");
    for (size_t i = 0; i < IRL_COUNT(rows); i++) {
        const char *got =
            fake_evaluate(fake, irl_value_at(type, EXPR(rows[i].index)), rows[i].expression);
        cr_expect_str_eq(got, rows[i].want, "%s: got %s", rows[i].expression, got);
    }
}

Test(framework, a_cycle_ends, .timeout = 10)
{
    AUTO_FAKE *fake = with_calc();
    struct irl_value cycle = irl_value_at(expr_type(fake, "opcode"), EXPR(5));
    cr_expect_str_eq(fake_summary(fake, cycle), "Add: <back to Add> + <null> + <null>");
}

Test(framework, a_class_with_other_members_is_shown_as_it_is, .timeout = 10)
{
    AUTO_FAKE *fake = with_calc();
    cr_expect_str_eq(fake_summary(fake, irl_value_at(expr_type(fake, "op"), EXPR(2))),
                     "{op = 0, value = 2, lhs = <null>, rhs = <null>}");
}

Test(framework, one_that_is_not_listed_has_no_say, .timeout = 10)
{
    AUTO_FAKE *fake = with_calc();
    struct irl_value expr = irl_value_at(expr_type(fake, "opcode"), EXPR(0));
    cr_expect_str_eq(fake_evaluate(fake, expr, "$obj(1)"), "there is no built-in $obj");
    cr_expect_eq(irl_views_rule_count(fake->viewer.views), 0);
}
