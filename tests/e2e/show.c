// The `irlens show` command.
#include "e2e.h"

#define SHOW(...) RUN(irlens_path(), "show", __VA_ARGS__)

static const char *place(const char *source, const char *marker)
{
    return FORMAT("%s:%d", source, marker_line(source, marker));
}

// The output of a run that must succeed, without the padding that lines up the values.
static const char *tree_of(struct outcome outcome)
{
    cr_assert_eq(outcome.status, 0, "status %d: %s", outcome.status, outcome.err);
    return replace_all(mask_addresses(outcome.out), " += ", " = ");
}

EngineTest(show, prints_the_locals_of_a_function)
{
    expect_lines("tree",
                 tree_of(SHOW("--engine", engine, "--at", "leaf", "--", program_path("flow"))),
                 "value = 8\n");
}

Test(show, prints_expressions_to_a_depth)
{
    static const struct {
        const char *depth, *tree;
    } rows[] = {
        {"0", "word = {whole = 131073, halves = [1, 2]}\n"
              "pair.b + 1 = 3\n"},
        {"1", "word = {whole = 131073, halves = [1, 2]}\n"
              "  whole = 131073\n"
              "  halves = size=2 [1, 2]\n"
              "pair.b + 1 = 3\n"},
    };
    for (size_t i = 0; i < IRL_COUNT(rows); i++)
        expect_lines(
            FORMAT("depth %s", rows[i].depth),
            tree_of(SHOW("--at", place("c_types.c", "kinds"), "-e", "word", "-e", "pair.b + 1",
                         "--depth", rows[i].depth, "--", program_path("c_types_gcc"))),
            rows[i].tree);
}

Test(show, passes_arguments_on)
{
    expect_lines("tree",
                 tree_of(SHOW("--at", place("flow.c", "start"), "-e", "argv[1]", "-e", "argc", "--",
                              program_path("flow"), "--depth", "two")),
                 "argv[1] = \"--depth\"\nargc = 3\n");
}

Test(show, prints_a_tvm_statement)
{
    expect_match(
        "tree",
        tree_of(SHOW("--at", place("tvm_locals.cc", "locals"), "-e", "store", "-e", "$kind(store)",
                     "--depth", "2", "--", program_path("tvm_current_gcc"))),
        "store = BufferStore: B[i] = A[i * 4 + 1] + 1.5\n*"
        "  buffer = Buffer: B: float32[n]\n*"
        "  value = Add: A[i * 4 + 1] + 1.5\n*"
        "    a = BufferLoad: A[i * 4 + 1]\n*"
        "  [raw] = tirx.BufferStore @0x?, * references\n*"
        "BufferStore\n");
}

static void add_json_tree(struct irl_buf *into, const cJSON *rows, int level)
{
    IRL_JSON_EACH(row, rows) {
        irl_buf_printf(into, "%*s%s: %s = %s\n", 2 * level, "", json_string_at(row, "name"),
                       json_string_at(row, "type"), mask_addresses(json_string_at(row, "value")));
        if (!*json_string_at(row, "evaluateName"))
            cr_expect_fail("no evaluateName in %s", json_text(row));
        add_json_tree(into, json_at(row, "children"), level + 1);
    }
}

// The program prints too, which must not end up in the JSON.
Test(show, json_is_the_tree_that_an_editor_gets)
{
    setenv("ORACLE", "1", 1);
    struct outcome outcome = SHOW("--json", "--at", place("tvm_locals.cc", "locals"), "--depth",
                                  "1", "--", program_path("tvm_current_gcc"));
    cr_assert_eq(outcome.status, 0, "%s", outcome.err);
    IRL_AUTO_BUF tree = {0};
    add_json_tree(&tree, json_parse("%s", outcome.out), 0);
    AUTO_DAP *dap = dap_run_to("gdb", "tvm_current_gcc", "tvm_locals.cc", "locals");
    expect_lines("tree", irl_buf_text(&tree), dap_tree(dap, dap_locals(dap), 2));
}

Test(show, mistakes_fail_with_a_message)
{
    const char *irlens = irlens_path(), *flow = program_path("flow");
    const struct {
        const char *const *argv;
        const char *message;
    } rows[] = {
        {ARGV(irlens, "frobnicate"), "*frobnicate*"},
        {ARGV(irlens, "show", "--frobnicate"), "*--frobnicate*"},
        {ARGV(irlens, "show", "--at"), "*--at*"},
        {ARGV(irlens, "show", "--at", "main", "--depth", "deep", "--", flow), "*--depth*"},
        {ARGV(irlens, "show", "--at", "main", "--", "/no/such/program"), "*/no/such/program*"},
        {ARGV(irlens, "show", "--at", "no_such_function", "--", flow), "*no_such_function*"},
        {ARGV(irlens, "show", "--at", "spin", "--", flow), "*spin*"}, // never reached
        {ARGV(irlens, "show", "--at", "main", "-e", "no_such_name", "--", flow), "*no_such_name*"},
    };
    for (size_t i = 0; i < IRL_COUNT(rows); i++) {
        struct outcome outcome = run_command(rows[i].argv);
        cr_expect(outcome.status > 0 && outcome.status < 128, "%s: status %d", rows[i].message,
                  outcome.status);
        expect_match("message", FORMAT("%s%s", outcome.out, outcome.err), rows[i].message);
    }
}

EngineTest(show, says_when_the_line_was_moved)
{
    int blank = marker_line("detours.cc", "blank");
    for (int line = blank; line <= blank + 1; line++) {
        struct outcome shown =
            RUN(irlens_path(), "show", "--engine", engine, "--at", FORMAT("detours.cc:%d", line),
                "--", program_path("detours_gcc"));
        expect_int("status", shown.status, 0);
        expect_match("standard error", shown.err,
                     line == blank ? FORMAT("*:%d has no code*moved to line %d\n", line, line + 1)
                                   : "");
    }
}
