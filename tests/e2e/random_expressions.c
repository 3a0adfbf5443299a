// Random expressions in random scopes, with the values and types that g++ and clang give them.
#include "e2e.h"
#include "irlens/value.h"
#include "outside.h"

#include <math.h>

enum { WANTED = 5000, GENERATED = 5300, REPORTED = 20 };

// One line of what the program writes.
struct result {
    const char *expression, *type;
    __uint128_t bits; // of a floating number: those of the same number as a quad
};

// Without references and its own qualifiers, and with the scopes and the test's typedefs resolved.
static const char *plain_type(const char *type)
{
    type = replace_all(type, "alias_unsigned_long", "unsigned long");
    type = replace_all(type, "alias_", "");
    if (strstr(type, "unnamed"))
        return "an unnamed enum";
    IRL_AUTO_BUF canonical = {0};
    irl_canonical_name(&canonical, type);
    return replace_all(irl_buf_text(&canonical), " ?(const)?&*$", "");
}

static struct result parse_result(const char *line)
{
    irl_strings parts = split(line, '\t');
    char *low;
    __uint128_t high = strtoull(parts.at[2], &low, 16);
    const char *type = strstr(parts.at[1], "T = ") + strlen("T = ");
    return (struct result){parts.at[0], plain_type(FORMAT("%.*s", (int)strlen(type) - 1, type)),
                           high << 64 | strtoull(low, NULL, 16)};
}

static bool is_real(const char *type)
{
    return irl_among(type, "float __float128 _Float16") || strstr(type, "double");
}

static bool is_same_real(const char *text, const struct result *want)
{
    enum irl_builtin format = irl_equal(want->type, "double") ? IRL_F64 : IRL_F32;
    if (irl_equal(want->type, "long double"))
        format = IRL_LONG_DOUBLE;
    else if (irl_equal(want->type, "__float128"))
        format = IRL_F128;
    irl_quad got = irl_parse_real(text, NULL, format), wanted;
    __uint128_t bits;
    memcpy(&bits, &got, sizeof bits);
    memcpy(&wanted, &want->bits, sizeof wanted);
    return bits == want->bits || (isnan((double)got) && isnan((double)wanted));
}

static __uint128_t parse_integer(const char *text)
{
    if (irl_equal(text, "true"))
        return 1;
    __uint128_t number = 0;
    for (const char *c = text + (*text == '-'); *c >= '0' && *c <= '9'; c++)
        number = number * 10 + (*c - '0');
    return *text == '-' ? -number : number;
}

struct tally {
    int checked, refused, wrong;
};

static void check(struct dap *dap, const struct result *want, struct tally *tally)
{
    // A hover leaves nothing to the engine, but cannot assign.
    const char *expression = want->expression;
    const char *context = irl_starts_with(expression, "set") ? "watch" : "hover";
    bool is_pointer = irl_ends_with(want->type, "*");
    struct row row =
        dap_evaluate(dap, context, is_pointer ? FORMAT("$raw(%s)", expression) : expression);
    const char *value = row.value;
    tally->checked++;
    if (irl_starts_with(value, "error: ")) {
        if (tally->refused++ < REPORTED)
            cr_log_warn("%s is refused: %s", expression, value);
        return;
    }
    if (!is_real(want->type) && (is_pointer || !strchr("-0123456789", *value)) &&
        !irl_equal(want->type, "bool"))
        value = dap_evaluate(dap, context, FORMAT("(__int128)(%s)", expression)).value;
    bool is_right =
        is_real(want->type) ? is_same_real(value, want) : parse_integer(value) == want->bits;
    if ((!is_right || !irl_equal(plain_type(row.type), want->type)) && tally->wrong++ < REPORTED)
        cr_expect_fail("line %d: %s is the %s %s, not the %s %#" PRIx64 "'%016" PRIx64,
                       dap_line(dap), expression, row.type, value, want->type,
                       (uint64_t)(want->bits >> 64), (uint64_t)want->bits);
}

// The compilers differ in a few corners, such as whether `?:` keeps the width of a bit-field.
static bool agree(const struct result *a, const struct result *b)
{
    return irl_equal(a->type, b->type) && (a->bits == b->bits || irl_ends_with(a->type, "*"));
}

static struct tally check_program(const char *dir, const char *program, const char *other)
{
    const char *source = FORMAT("%s/random.cc", dir),
               *written = write_file(FORMAT("%s/written", dir), "");
    irl_strings others = split(read_file(FORMAT("%s/%s.out", dir, other)), '\n');
    AUTO_DAP *dap = dap_open();
    dap_launch(dap, "gdb", FORMAT("%s/%s", dir, program), "{'args': [%s]}", json_quote(written));
    dap_break_at(dap, source, "0");
    dap_configured(dap);
    dap_stopped(dap);
    struct tally tally = {0};
    size_t done = 0;
    for (int scope = 1;; scope++) {
        for (irl_strings lines = split(read_file(written), '\n'); done < lines.count; done++) {
            struct result own = parse_result(lines.at[done]),
                          second = parse_result(others.at[done]);
            if (agree(&own, &second))
                check(dap, &own, &tally);
            dap_forget(dap);
        }
        if (done == others.count)
            return tally;
        dap_continue_to(dap, source, FORMAT("%d", scope));
    }
}

// $IRLENS_TEST_SEED gives other expressions.
Test(random_expressions, mean_what_the_compilers_make_of_them)
{
    static const char *const programs[] = {"gcc", "clang"};
    const char *dir = temp_dir(), *seed = getenv("IRLENS_TEST_SEED");
    shell(dir, "python3 \"$SOURCES/../support/random_expressions.py\" %s %d >random.cc",
          seed ? seed : "1", GENERATED);
    for (size_t i = 0; i < IRL_COUNT(programs); i++)
        shell(dir,
              "%s -std=gnu++20 -g -w -fwrapv -fexcess-precision=16 \"$PWD/random.cc\" -o %s; : "
              ">%s.out; ./%s %s.out",
              i ? "clang++-19" : "g++", programs[i], programs[i], programs[i], programs[i]);
    for (size_t i = 0; i < IRL_COUNT(programs); i++) {
        struct tally tally = check_program(dir, programs[i], programs[!i]);
        cr_log_info("%s: %d checked, %d refused", programs[i], tally.checked, tally.refused);
        cr_expect_eq(tally.wrong, 0, "%s: %d of %d are wrong", programs[i], tally.wrong,
                     tally.checked);
        cr_expect_geq(tally.checked, WANTED, "%s: only %d were checked", programs[i],
                      tally.checked);
        cr_expect_lt(tally.refused * 50, tally.checked, "%s: %d were refused", programs[i],
                     tally.refused);
    }
}
