#include "fake.h"
#include "irlens/print.h"

static const char *evaluate(struct fake *fake, const char *text)
{
    struct irl_expr *expr;
    struct irl_value value;
    struct irl_error *error = irl_expr_parse(fake->viewer.arena, text, NULL, &expr);
    error = error ? error : irl_expr_evaluate(irl_viewer_host(&fake->viewer, NULL), expr, &value);
    return error ? irl_arena_format(fake->viewer.arena, "error: %s",
                                    irl_error_take(fake->viewer.arena, error))
                 : fake_summary(fake, value);
}

Test(expressions, follow_c, .timeout = 120)
{
    static const char *const rows[][2] = {
        {"1 + 2 * 3 - 4 / 2", "5"},
        {"(1 + 2) * 3 % 4", "1"},
        {"-7 / 2", "-3"},
        {"1 << 4 | 3 & 2 ^ 1", "19"},
        {"-1 < 1u", "false"},
        {"-1L < 1u", "true"},
        {"2147483647 + 1", "-2147483648"},
        {"0xffffffffffffffff", "18446744073709551615"},
        {"-1 == 0xffffffff", "true"},
        {"~0x80000000", "2147483647"},
        {"-1 == 4294967295 || -1 == 0xffffffffL", "false"},
        {"-0.0", "-0"},
        {"-1u", "4294967295"},
        {"+'a'", "97"},
        {"~0", "-1"},
        {"!5", "false"},
        {"0 && 1 / 0", "false"},
        {"1 || 1 / 0", "true"},
        {"0 ? 1 : 2 ? 3 : 4", "3"},
        {"1.5 * 2", "3"},
        {"1 / 4.0", "0.25"},
        {"0.1f", "0.1"},
        {"1e20", "1e+20"},
        {"(int)2.9", "2"},
        {"(unsigned char)257", "1"},
        {"static_cast<long>(-2.5)", "-2"},
        {"sizeof(long)", "8"},
        {"'a'", "97 'a'"},
        {"'\\n' == 10", "true"},
        {"\"a\\tb\"", "\"a\\tb\""},
        {"\"abc\" < \"abd\"", "true"},
        {"\"1\" == 1", "false"},
        {"$len(\"four\")", "4"},
        {"*(long *)0x10000", "7"},
        {"((long *)0x10000)[1]", "-8"},
        {"((long *)0x10000)[0..1]", "size=2 [7, -8]"},
        {"(long *)0x10010 - (long *)0x10000", "2"},
        {"&((int *)0x10000)[1]", "0x10004"},
        {"*(int *)8", "<invalid: cannot read 0x8>"},
        {"nullptr", "<null>"},
        {"missing ?? 3", "3"},
        {"$has(missing)", "false"},
        {"1 / 0", "error: division by zero"},
        {"1 +", "error: expected a value at the end of the expression"},
        {"(1", "error: expected `)` at the end of the expression"},
        {"1 2", "error: expected an operator before `2`"},
        {"1.5 % 2", "error: this operator needs integers"},
        {"$nothing(1)", "error: there is no built-in $nothing"},
        {"$has(1, 2)", "error: $has takes one argument"},
        {"$graph()", "error: $graph takes one or two arguments"},
        {"f(1)", "error: calling f would run code in the program"},
        {"missing", "error: no variable named `missing` is in scope"},
    };
    AUTO_FAKE *fake = fake_create();
    fake_store(fake, (uint64_t[]){7, -8}, 2);
    for (size_t i = 0; i < IRL_COUNT(rows); i++) {
        const char *got = evaluate(fake, rows[i][0]);
        cr_expect_str_eq(got, rows[i][1], "%s gave %s", rows[i][0], got);
    }
}

static struct irl_entry same_entry(struct irl_viewer *viewer, struct irl_node *node, uint64_t index)
{
    (void)viewer, (void)index;
    return *(struct irl_entry *)node->data;
}

static const char *look_up_missing_key(struct fake *fake, uint64_t count)
{
    static const struct irl_node_ops ops = {.element = same_entry};
    struct irl_value key = irl_value_int(fake->stop, 1), other = irl_value_int(fake->stop, 2),
                     found;
    struct irl_entry entry = {other, other};
    struct irl_value map = irl_node_value(
        &fake->viewer,
        (struct irl_node){.ops = &ops, .data = &entry, .count = count, .keyed = true});
    struct irl_expr_host *host = irl_viewer_host(&fake->viewer, NULL);
    return irl_error_take(fake->viewer.arena, host->ops->index(host, &map, &key, false, &found));
}

Test(expressions, a_search_for_a_key_says_when_it_gives_up, .timeout = 120)
{
    AUTO_FAKE *fake = fake_create();
    cr_expect_str_eq(look_up_missing_key(fake, 3), "the map has no key 1");
    cr_expect_str_eq(look_up_missing_key(fake, INT32_MAX),
                     "the key is not among the first 1048576, and no more are searched");
}

Test(expressions, past_a_limit_are_refused, .timeout = 120)
{
    AUTO_FAKE *fake = fake_create();
    char *text = irl_arena_alloc(fake->viewer.arena, IRL_EXPR_LENGTH_LIMIT + 2);
    memset(text, '(', IRL_EXPR_LENGTH_LIMIT);
    cr_expect_str_eq(evaluate(fake, text), "error: the expression is nested more than 256 deep");
    text[IRL_EXPR_LENGTH_LIMIT] = '1';
    cr_expect_str_eq(evaluate(fake, text),
                     "error: the expression is longer than the limit of 65536 bytes");
}

Test(expressions, random_tokens_give_a_value_or_an_error, .timeout = 120)
{
    static const char *const tokens[] = {
        "1",       "0",      "2.5", "0x10000", "\"s\"", "'",     "(",    ")", "[",      "]", "..",
        "#",       "*",      "&",   "-",       "+",     "/",     "<",    ">", "?",      ":", "??",
        "(int *)", "(char)", ".",   "->",      "x",     "$len(", "$ir(", ",", "sizeof", " "};
    AUTO_FAKE *fake = fake_create();
    size_t values = 0;
    for (uint64_t seed = 1, round = 0; round < 20000; round++) {
        IRL_AUTO_BUF text = {0};
        for (uint32_t n = 1 + fake_random(&seed) % 7; n > 0; n--)
            irl_buf_puts(&text, tokens[fake_random(&seed) % IRL_COUNT(tokens)]);
        const char *got = evaluate(fake, text.data);
        cr_assert(*got, "%s gave nothing", text.data);
        values += !irl_starts_with(got, "error: ");
    }
    cr_expect_gt(values, 500);
}
