// Released compilers, each on its own commit of LLVM. $IRLENS_TEST_COMPILER names the one whose
// passes are compared, and $IRLENS_TEST_COMPILER_DIR is where its wheel is if it is not the pinned
// one.
#include "passes.h"

#define GENERIC "--mlir-print-op-generic", "--mlir-disable-threading", "-o=/dev/null"

static const char python[] = "/usr/bin/python3";

static const char *chosen(void)
{
    const char *name = getenv("IRLENS_TEST_COMPILER");
    return FORMAT("%s", name ? name : "torch-mlir");
}

static const char *wheel_of(const char *name)
{
    const char *dir = irl_equal(name, chosen()) ? getenv("IRLENS_TEST_COMPILER_DIR") : NULL;
    return dir ? FORMAT("%s", dir) : cached_path(name);
}

static const char *torch_mlir_opt(const char *wheel)
{
    return FORMAT("%s/torch_mlir/_mlir_libs/torch-mlir-opt", wheel);
}

static irl_strings words_of(const char *const *words)
{
    irl_strings copy = {0};
    for (; *words; words++)
        IRL_PUSH(&test_arena, &copy, *words);
    return copy;
}

// Each is told to print in the generic form, so that `$dump` gives the text to compare with.
static irl_strings compiler_command(void)
{
    const char *name = chosen(), *dir = wheel_of(name);
    setenv("PYTHONPATH", dir, 1);
    if (irl_equal(name, "torch-mlir"))
        return words_of(ARGV(torch_mlir_opt(dir), GENERIC,
                             "--torch-backend-to-linalg-on-tensors-backend-pipeline",
                             source_path("compile_torch.mlir")));
    if (irl_equal(name, "iree"))
        return words_of(ARGV(FORMAT("%s/iree/compiler/_mlir_libs/iree-compile", dir), GENERIC,
                             "--iree-hal-target-backends=llvm-cpu",
                             "--iree-llvmcpu-target-cpu=generic",
                             source_path("compile_iree.mlir")));
    if (!irl_equal(name, "triton"))
        test_fail("IRLENS_TEST_COMPILER is %s, and not torch-mlir, iree or triton", name);
    return words_of(ARGV(python, source_path("compile_triton.py"), temp_dir()));
}

static struct dap *launch_compiler_on(const char *engine)
{
    irl_strings command = compiler_command();
    const cJSON *arguments =
        json_keep(cJSON_CreateStringArray(command.at + 1, (int)command.count - 1));
    struct dap *dap = dap_open();
    dap->is_slow = true;
    dap_launch(dap, engine, command.at[0], "{'args': %s}", json_text(arguments));
    return dap;
}

static struct dap *launch_compiler(void)
{
    return launch_compiler_on("gdb");
}

Test(compilers, passes_of_llvm_are_traced_on_request)
{
    irl_strings words = words_of(
        ARGV(irlens_path(), "trace", "--pass", "instcombine", "--pass", "llvm:*-isel", "--"));
    irl_strings command = compiler_command();
    IRL_EACH(word, &command)
        IRL_PUSH(&test_arena, &words, *word);
    IRL_PUSH(&test_arena, &words, NULL);
    struct outcome run = run_command(words.at);
    expect_int("status", run.status, 0);
    if (irl_equal(chosen(), "torch-mlir")) // it stops short of LLVM
        return expect_match("errors", run.err, "*--pass instcombine: no pass of that name ran*");
    expect_match("passes", run.out,
                 "*instcombine on @* changed: *-isel on machine code of @* changed: *");
    cr_expect(!strstr(run.out, "not compared"), "%s", run.out);
}

Test(compilers, ir_is_their_own_generic_print_at_every_pass)
{
    AUTO_DAP *dap = launch_compiler();
    break_on_passes(dap, "[{'name': 'pass:*'}]");
    dap_configured(dap);
    int passes = 0;
    for (; dap_stops_again(dap); passes++) {
        const char *pass = json_string_at(dap_stopped(dap), "description");
        const char *read = text_of(dap, "$ir($module)"), *printed = text_of(dap, "$dump($module)");
        expect_match(pass, printed, "\"*\"() *");
        expect_lines(pass, read, printed);
        cr_assert(irl_equal(read, printed));
        dap_resume(dap, "continue");
    }
    expect_int("exit code", dap_exited(dap), 0);
    cr_expect_gt(passes, 15);
}

Test(compilers, verdicts_agree_with_their_own_generic_print)
{
    AUTO_DAP *dap = launch_compiler();
    break_on_passes(dap, "[{'name': 'pass:*'}, {'name': 'after-pass:*'}]");
    dap_configured(dap);
    irl_addresses befores = {0}; // a hash for each pass that is running
    int counts[2] = {0};
    for (; dap_stops_again(dap); dap_resume(dap, "continue")) {
        const char *pass = json_string_at(dap_stopped(dap), "description");
        uint64_t printed = irl_hash_text(text_of(dap, "$dump($op)"));
        if (irl_starts_with(pass, "before")) {
            IRL_PUSH(&test_arena, &befores, printed);
            continue;
        }
        cr_assert_gt(befores.count, 0);
        bool has_changed = befores.at[--befores.count] != printed;
        expect_match(pass, dap_value(dap, "$changes"), has_changed ? "+* -* lines" : "no changes*");
        counts[has_changed]++;
    }
    cr_expect(counts[false] > 3 && counts[true] > 3);
}

// What the first pass that changes anything has changed, in a session that has another breakpoint
// too.
static const char *first_changes(const char *other_breakpoint)
{
    AUTO_DAP *dap = launch_compiler();
    break_on_passes(dap, "[{'name': 'after-pass:*conver*'}, {'name': '%s'}]", other_breakpoint);
    dap_configured(dap);
    for (;; dap_resume(dap, "continue")) {
        bool is_after = irl_starts_with(json_string_at(dap_stopped(dap), "description"), "after");
        const char *text = text_of(dap, is_after ? "$diff($module)" : "$ir($module)");
        if (is_after && irl_starts_with(text, "--- "))
            return text;
    }
}

Test(compilers, changes_do_not_depend_on_earlier_stops)
{
    const char *alone = first_changes("pass:none");
    expect_lines("changes", first_changes("pass:*"), alone);
}

// `<` as a pass begins or `>` as it ends, its name, a space, and the compiler's own print of its
// op.
static irl_strings prints_around_passes(void)
{
    AUTO_DAP *dap = launch_compiler_on("native");
    break_on_passes(dap, "[{'name': 'pass:*', 'logMessage': '~<{$pass} {$dump($pass.op)}'},"
                         " {'name': 'after-pass:*', 'logMessage': '~>{$pass} {$dump($pass.op)}'}]");
    dap_configured(dap);
    expect_int("exit code", dap_exited(dap), 0);
    return split(strchrnul(dap_output(dap, "console"), '~') + 1, '~');
}

// A line for each pass as it ends: its name, and whether the compiler's own print of its op
// differs.
static const char *verdicts_by_print(void)
{
    irl_strings prints = prints_around_passes(), running = {0};
    const char *verdicts = "";
    IRL_EACH(print, &prints) {
        const char *text = *print + 1;
        cr_assert(irl_matches("* \"*\"(*", text), "no print: %.200s", text);
        if (**print == '<') {
            IRL_PUSH(&test_arena, &running, text);
            continue;
        }
        cr_assert_gt(running.count, 0);
        verdicts = FORMAT("%s%.*s %s\n", verdicts, (int)strcspn(text, " "), text,
                          irl_equal(text, running.at[--running.count]) ? "unchanged" : "changed");
    }
    return verdicts;
}

Test(compilers, trace_gives_the_verdicts_of_their_own_generic_print)
{
    irl_strings command = words_of(ARGV(irlens_path(), "trace", "--json", "--")),
                compiler = compiler_command();
    IRL_EACH(word, &compiler)
        IRL_PUSH(&test_arena, &command, *word);
    IRL_PUSH(&test_arena, &command, NULL);
    struct outcome run = run_command(command.at);
    expect_int("status", run.status, 0);
    const char *verdicts = "";
    irl_strings lines = split(run.out, '\n');
    cr_expect_gt(lines.count, 15);
    IRL_EACH(line, &lines) {
        const cJSON *pass = json_parse("%s", *line);
        cr_expect_str_neq(json_string_at(pass, "text"), "memory", "%s", *line);
        verdicts = FORMAT("%s%s %s\n", verdicts, json_string_at(pass, "pass"),
                          json_string_at(pass, "verdict"));
    }
    expect_lines("verdicts", verdicts, verdicts_by_print());
}

Test(compilers, passes_made_in_python_have_their_own_names)
{
    setenv("PYTHONPATH", wheel_of("torch-mlir"), 1);
    AUTO_DAP *dap = dap_open();
    dap_launch(dap, "gdb", python, "{'args': ['%s']}", source_path("mlir_python_passes.py"));
    break_on_passes(dap, "[{'name': 'after-pass:MarkModule'}, {'name': 'pass:leave_alone'}]");
    dap_configured(dap);
    expect_pass_stop(dap, "after pass mark-module on builtin.module");
    expect_match("changes", text_of(dap, "$diff($module)"), "*\n+}) {test.marked} : *");
    cr_expect_null(strstr(dap_tree(dap, ir_rows(dap), 2), "ExternalPass"));
    continue_to_pass(dap, "before pass leave_alone on builtin.module");
}

static const char *printed_by(const char *tool, const char *file)
{
    struct outcome oracle = RUN(tool, "--allow-unregistered-dialect", "--mlir-print-op-generic",
                                "--mlir-print-local-scope", file);
    cr_assert_eq(oracle.status, 0, "%s", oracle.err);
    return replace_all(oracle.out, "\n+$", "");
}

static const char *read_in(const char *tool, const char *file)
{
    struct outcome shown = RUN(irlens_path(), "show", "--at", "pass:*", "-e", "$ir($module)", "--",
                               tool, "--allow-unregistered-dialect", "--symbol-dce", file);
    cr_assert_eq(shown.status, 0, "%s", shown.err);
    return replace_all(shown.out, "\n+$", "");
}

Test(compilers, builtins_read_as_they_print)
{
    const char *tool = torch_mlir_opt(wheel_of("torch-mlir"));
    const char *file = source_path("mlir_builtins.mlir");
    expect_lines(file, read_in(tool, file), printed_by(tool, file));
}

// ---- Builds that lack some of the code that irlens interprets ----

static const char lacking_input[] =
    "func.func @f(%t: !torch.vtensor<[4,?],f32>, %m: tensor<4xsi8>, %go: i1) {\n"
    "  %c = arith.constant {at = loc(\"a.py\":3:4 to 5:6)} dense<[true, false]> : tensor<2xi1>\n"
    "  cf.cond_br %go, ^end, ^end\n"
    "^end:\n"
    "  return\n"
    "}\n";

static const char *read_without(const char *symbols, const char **printed)
{
    const char *tool = torch_mlir_opt(cached_path("torch-mlir")), *dir = temp_dir();
    const char *input = write_file(FORMAT("%s/in.mlir", dir), lacking_input);
    *printed = printed_by(tool, input);
    shell(dir, "objcopy --wildcard %s '%s' opt", replace_all(symbols, "([^ ]+)", "-N '\\1'"), tool);
    return read_in(FORMAT("%s/opt", dir), input);
}

// As after link-time optimisation.
Test(compilers, with_no_accessors_read_the_same)
{
    const char *printed, *read = read_without("_ZNK4mlir*get*Ev _ZNK4mlir*isSplatEv", &printed);
    expect_match("text", printed, "*operandSegmentSizes = array<i32: 1, 0, 0>*");
    expect_lines("text", read, printed);
}

Test(compilers, with_no_printers_mark_what_is_left_out)
{
    const char *printed, *read = read_without("_ZNK4mlir4Type5print* _ZNK4mlir9Attribute5print* "
                                              "*Operation24getPropertiesAsAttribute*",
                                              &printed);
    printed = replace_all(printed, "vtensor<[^>]*>", "vtensor<…>");
    read = replace_all(read, "1, 0, 0, <…>>", "1, 0, 0>");
    expect_lines("text", read, printed);
}

// ---- why ----

/** A count for each of some texts. */
struct tally {
    struct irl_table by_hash;
    IRL_VEC(struct count *) all;
};

struct count {
    const char *what;
    int printed, told; // by the compiler, and by `why`
};

static struct count *count_of(struct tally *tally, const char *pass, const char *op)
{
    uint64_t key = irl_hash(irl_hash_text(pass), op, strlen(op));
    struct count *count = irl_table_get(&tally->by_hash, key);
    if (count)
        return count;
    irl_table_put(&tally->by_hash, key, count = IRL_NEW(&test_arena, struct count));
    count->what = FORMAT("%s in %s", op, pass);
    IRL_PUSH(&test_arena, &tally->all, count);
    return count;
}

// In the generic form, each op starts a line, with its name in quotes after its results.
static void count_printed(struct tally *tally, const char *pass, const char *print, int sign)
{
    for (const char *line = strchr(print, ' '); line; line = strchr(line, '\n')) {
        line += strspn(line, " \n");
        if (*line == '%')
            line = strstr(line, " = ") + strlen(" = ");
        char op[200];
        if (*line != '"')
            continue;
        snprintf(op, sizeof op, "%.*s", (int)strcspn(line + 1, "\""), line + 1);
        count_of(tally, pass, op)->printed += sign;
    }
}

// What each pass has added, less what it has taken away, and without the passes inside it.
static void count_prints(struct tally *tally)
{
    irl_strings prints = prints_around_passes(), running = {0};
    const char *last_module = NULL;
    IRL_EACH(print, &prints) {
        bool begins = **print == '<';
        const char *pass = FORMAT("%.*s", (int)strcspn(*print + 1, " "), *print + 1);
        running.count -= !begins;
        count_printed(tally, pass, *print, begins ? -1 : 1);
        if (running.count)
            count_printed(tally, running.at[running.count - 1], *print, begins ? 1 : -1);
        if (begins)
            IRL_PUSH(&test_arena, &running, pass);
        last_module = *print;
    }
    count_printed(tally, "the final IR", last_module, 1);
    if (!strstr(last_module, "\"builtin.module\"(")) // IREE's last pass runs on an op inside it
        count_of(tally, "the final IR", "builtin.module")->printed++;
}

static void count_group(struct tally *tally, const cJSON *group)
{
    const char *op = json_string_at(group, "name");
    const cJSON *steps = json_at(group, "history.0.steps");
    const cJSON *last = cJSON_GetArrayItem(steps, cJSON_GetArraySize(steps) - 1);
    int count = json_int_at(group, "count");
    expect_text(op, json_string_at(steps, "0.event"), "made");
    cr_expect(!irl_equal(json_string_at(steps, "0.pattern"), "(unnamed)"), "%s", json_text(steps));
    bool is_final = cJSON_IsTrue(json_at(group, "final"));
    bool has_ended =
        json_at(last, "pass") && irl_among(json_string_at(last, "event"), "replaced erased");
    if (!is_final && !has_ended) // as in a library that a pass parses, and keeps beside the IR
        return;
    if (is_final)
        count_of(tally, "the final IR", op)->told += count;
    if (json_at(steps, "0.pass"))
        count_of(tally, json_string_at(steps, "0.pass"), op)->told += count;
    if (has_ended)
        count_of(tally, json_string_at(last, "pass"), op)->told -= count;
}

// For each name of an op and each pass, those that it is said to have made, less those that it is
// said to have ended, are the difference between the compiler's prints.
Test(compilers, why_accounts_for_every_op_that_they_print)
{
    irl_strings command = words_of(ARGV(irlens_path(), "why", "*", "--all", "--json", "--"));
    irl_strings compiler = compiler_command();
    IRL_EACH(word, &compiler)
        IRL_PUSH(&test_arena, &command, *word);
    IRL_PUSH(&test_arena, &command, NULL);
    struct outcome why = run_command(command.at);
    expect_int("status", why.status, 0);
    struct tally tally = {0};
    int replacements = 0;
    const cJSON *groups = json_keep(cJSON_Parse(why.out));
    IRL_JSON_EACH(group, groups) {
        count_group(&tally, group);
        replacements += json_at(group, "history.0.inPlaceOf") != NULL;
    }
    cr_expect_gt(replacements, 3);
    count_prints(&tally);
    cr_expect_gt(tally.all.count, 100);
    IRL_EACH(count, &tally.all)
        expect_int((*count)->what, (*count)->told, (*count)->printed);
    irl_table_deinit(&tally.by_hash);
}
