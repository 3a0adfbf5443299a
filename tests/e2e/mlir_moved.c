// MLIR's objects in layouts that no release has: see tests/programs/mlir_moved.cc.
#include "e2e.h"
#include "outside.h"

// Each is in turn the first thing that irlens is asked about.
static const char *const members[] = {
    "module",   "op",   "block",    "region",         "operand",     "result",
    "argument", "type", "operands", "repeatedValues", "resultTypes", "repeatedTypes",
};
enum { MEMBERS = IRL_COUNT(members) };

struct answers {
    const char *rows[MEMBERS], *text;
};

// Paths name the copy, and types may be told by whichever class is at hand.
static const char *rows_text(const cJSON *row)
{
    const char *text = FORMAT("%s\n", mask_addresses(json_string_at(row, "value")));
    IRL_JSON_EACH(child, json_at(row, "children"))
        if (!irl_equal(json_string_at(child, "name"), "[raw]"))
            text = FORMAT("%s%s = %s", text, json_string_at(child, "name"), rows_text(child));
    return text;
}

static struct answers ask(const char *core, size_t copy, size_t first)
{
    irl_strings argv = {0};
    const char *start[] = {irlens_path(), "show", "--json", "--core", core};
    for (size_t i = 0; i < IRL_COUNT(start); i++)
        IRL_PUSH(&test_arena, &argv, start[i]);
    for (size_t i = 0; i < MEMBERS; i++)
        IRL_PUSH(&test_arena, &argv,
                 FORMAT("--expr=copies[%zu].%s", copy, members[(first + i) % MEMBERS]));
    IRL_PUSH(&test_arena, &argv, FORMAT("--expr=$ir(copies[%zu].module)", copy));
    IRL_PUSH(&test_arena, &argv, NULL);
    struct outcome shown = run_command(argv.at);
    cr_assert_eq(shown.status, 0, "%s", shown.err);

    const cJSON *rows = json_parse("%s", shown.out);
    struct answers answers = {.text = json_string_at(cJSON_GetArrayItem(rows, MEMBERS), "value")};
    for (size_t i = 0; i < MEMBERS; i++)
        answers.rows[(first + i) % MEMBERS] = rows_text(cJSON_GetArrayItem(rows, (int)i));
    return answers;
}

static void expect_same(const char *change, const char *what, const char *got, const char *want)
{
    bool may_be_unknown = *change == '-';
    // A value has no number if the op around it is unknown.
    bool is_marked = strstr(got, "unknown layout") || strstr(got, "%?") || strstr(got, "%arg?");
    // The search for a witness starts from the stack, and in some runs comes upon another copy. By
    // that one's layout, a type of this copy is none.
    is_marked |= irl_starts_with(got, "<invalid: no type at");
    if (!may_be_unknown || !is_marked)
        expect_lines(FORMAT("%s, with %s", what, change + 1), got, want);
}

Test(mlir_moved, is_read_right_or_called_unknown)
{
    const char *program = mlir_program("mlir_moved");
    char *listing = FORMAT("%s", RUN(program_path(program), "list").out);
    char *printed = strstr(listing, "\n\n");
    cr_assert(printed, "%s", listing);
    *printed = 0;
    printed += 2;
    irl_strings changes = split(listing, '\n');
    const char *core = core_from_kernel(program, NULL);

    struct answers usual = ask(core, 0, 0);
    static const char *const lines[MEMBERS] = {
        "builtin.module\n*",
        "%0 = arith.constant {value = 1 : i32} : i32\n*",
        "^bb2(%4: i32, %5: i32): 1 op [func.return]\n*",
        "region of x.both: 1 block, 1 op\n*",
        "%arg1 : i32, operand 1 of x.many\n*",
        "%2#7 : f32\n*",
        "%5 : i32\n*",
        "f32\n*",
        "size=2 [%arg1, %arg1]\n*",
        "size=3 [%5, %5, %5]\n*",
        "size=2 [f32, i32]\n*",
        "size=2 [f32, f32]\n*",
    };
    for (size_t i = 0; i < MEMBERS; i++)
        expect_match(members[i], usual.rows[i], lines[i]);

    struct outcome misled = RUN(irlens_path(), "show", "--depth=0", "--core", core, "-e",
                                "copies[0].stray", "-e", "copies[0].result");
    expect_match("after a stray pointer", misled.out, "*stray = <*\n*result = %2#7 : f32\n");

    for (size_t copy = 0; copy < changes.count; copy++) {
        // The first copies are in the layouts of real releases.
        size_t orders = copy == 0 || copy == 2 ? MEMBERS : 1;
        for (size_t first = copy; first < copy + orders; first++) {
            struct answers got = ask(core, copy, first);
            const char *change = FORMAT("%s, %s first", changes.at[copy], members[first % MEMBERS]);
            expect_same(change, "$ir", got.text, printed);
            for (size_t i = 0; i < MEMBERS; i++)
                expect_same(change, members[i], got.rows[i], usual.rows[i]);
        }
    }
}
