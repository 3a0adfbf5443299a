// Halide 14 and 21, whose libraries have no debug info. The oracle is Halide's own printer.
#include "e2e.h"

#define HalideTest(suite, name)                                                                    \
    static void suite##_##name(const char *program);                                               \
    TestVariant(suite, name, 14, "halide_14");                                                     \
    TestVariant(suite, name, 21, "halide_21");                                                     \
    static void suite##_##name(const char *program)

static const char source[] = "halide.cc";

// The program has printed each element of @p list.
static void expect_own_text(struct dap *dap, const char *list)
{
    const char *output = dap_await_output(dap, "stdout", FORMAT("end of %s", list));
    irl_strings texts = split(strstr(output, FORMAT("%s:\f", list)), '\f');
    size_t count = strtoul(dap_value(dap, FORMAT("$len(%s)", list)), NULL, 10);
    cr_assert(count > 1 && texts.count == count + 2);
    for (size_t i = 0; i < count; i++) {
        const char *text = FORMAT("$ir(%s[%zu])", list, i);
        expect_lines(text, dap_evaluate(dap, "clipboard", text).value,
                     replace_all(texts.at[i + 1], "\n$", ""));
    }
    expect_match("nodes", dap_value(dap, FORMAT("$find(%s, \"Variable\")[0].name", list)), "\"*\"");
}

HalideTest(halide, values)
{
    static const struct expected_row rows[] = {
        {"x", "Variable: x"},
        {"sum", "Add: ((x*4) + y)", "Halide::Internal::Add", "a b type [raw]"},
        {"sum/a/b", "IntImm: 4"},
        {"sum/a/b/value", "4"},
        {"sum/b/name", "\"y\""},
        {"sum/type", "int32"},
        {"nothing", "<null>"},
        {"vector", "float32x8"},
        {"blur", "Func: blur(x, y) = (x + y); blur(x, y) = (blur(x, y) + r$x)"},
        {"blur/args", "size=2 [\"x\", \"y\"]"},
        {"undefined", "Func: undefined"},
        {"scope", "LetStmt: let t = 3; out[x] = (x*4) + y; 0"},
        {"scope/body/first/alignment", "{modulus = 1, remainder = 0}"},
        {"ramp/lanes", "4"},
        {"exprs/[10]/indices", "size=3 [3, 0, 1]"},
        {"exprs/[12]/func/name", "\"blur\""},
    };
    static const struct expected_row results[] = {
        {"sum.a.b == 4", "true"},
        {"sum.as<Add>()->b", "Variable: y"},
        {"sum.as<Mul>()", "<null>"},
        {"sum.type()", "int32"},
        {"sum.defined() && !nothing.defined()", "true"},
        {"sum.same_as(store.value)", "true"},
        {"$len($find(scope, \"Mul\"))", "1"},
        {"$find(scope, \"Mull\")", "error: ...Mul..."},
    };
    AUTO_DAP *dap = dap_run_to("native", program, source, "values");
    EXPECT_ROWS(dap, rows);
    EXPECT_RESULTS(dap, "watch", results);
    expect_own_text(dap, "exprs");
    expect_rows_evaluate(dap, dap_children(dap, dap_row(dap, "scope").reference), 3);
    cr_expect(!strstr(dap_row(dap, "stale").value, "12345"));

    dap_continue_to(dap, source, "lowered");
    expect_own_text(dap, "bodies");
    expect_match("a loop", dap_value(dap, "$find(bodies, \"For\")[0].for_type"), "for");
}

HalideTest(halide, steps)
{
    AUTO_DAP *dap = dap_run_to("native", program, source, "accept");
    expect_stop(dap, dap_step(dap, "stepIn"), "step", source, "visitor");
    AUTO_DAP *other = dap_run_to("native", program, source, "mutator");
    expect_text("op", dap_value(other, "op"), "Mul: ((max(x, y) + 1)*y)");
    expect_text("op->a", dap_value(other, "op->a"), "Add: (max(x, y) + 1)");
    expect_stop(other, dap_step(other, "stepIn"), "step", source, "max");
}

HalideTest(halide, errors)
{
    AUTO_DAP *dap = dap_open();
    dap_launch(dap, "native", program, "{'args': ['error']}");
    dap_ask(dap, "setExceptionBreakpoints", "{'filters': ['halide_error']}");
    dap_configured(dap);
    expect_text("reason", json_string_at(dap_stopped(dap), "reason"), "exception");
    const cJSON *info = dap_ask(dap, "exceptionInfo", "{'threadId': %d}", dap->thread);
    expect_text("kind", json_string_at(info, "exceptionId"), "Halide::CompileError");
    dap_resume(dap, "continue");
    expect_int("exit code", dap_exited(dap), 0);
    expect_match("what()", dap_output(dap, "stdout"),
                 FORMAT("%s\n*", json_string_at(info, "description")));
}

HalideTest(halide, trace_saves_its_own_text)
{
    const char *dir = temp_dir();
    struct outcome run = RUN(irlens_path(), "trace", "--out", dir, "--pass", "storage_flattening",
                             "--", program_path(program), "lower");
    expect_int("status", run.status, 0);
    cr_expect_null(strstr(FORMAT("%s%s", run.out, run.err), "from memory"));
    struct outcome file = RUN("sh", "-c", "cat \"$0\"/*-storage_flattening.stmt", dir);
    cr_assert(*file.out);
    struct outcome own =
        RUN("env", "HL_DEBUG_CODEGEN=2", "HL_COLORS=0", program_path(program), "lower");
    const char *saved = replace_all(file.out, " \n", "\n");
    cr_expect(strstr(replace_all(own.err, " \n", "\n"), FORMAT("flattening:\n%s\n", saved)), "%s",
              saved);
}

// With HL_DEBUG_CODEGEN=2, Halide prints the statement after most steps.
HalideTest(halide, passes)
{
    const char *path = program_path(program);
    struct outcome trace = RUN(irlens_path(), "trace", "--", path, "lower");
    expect_int("status", trace.status, 0);
    cr_expect(!strstr(trace.out, "not compared"), "%s", trace.out);
    const char *lines =
        replace_all(FORMAT("%s%s", trace.out, trace.err), " +[0-9.]+ ms +[0-9]+ nodes +", " ");
    expect_match("trace", lines,
                 "*bounds_inference changed*debug_to_file unchanged*vectorize_loops changed*"
                 "Halve changed*Idle unchanged*lower_parallel_tasks changed*");

    if (irl_equal(program, "halide_14"))
        expect_match("with LTO", trace.out, "*(inlined steps) * changed: +*");

    struct outcome shown = RUN(irlens_path(), "show", "--at", "after-pass:storage_flattening", "-e",
                               "$ir($module)", "--", path, "lower");
    struct outcome own = RUN("env", "HL_DEBUG_CODEGEN=2", "HL_COLORS=0", path, "lower");
    const char *after = strstr(own.err, "Lowering after storage flattening:\n");
    cr_assert(after && strstr(after, "\n\n"));
    after = strchr(after, '\n') + 1;
    const char *statement = FORMAT("%.*s\n", (int)(strstr(after, "\n\n") - after), after);
    expect_lines("the statement", shown.out, replace_all(statement, " \n", "\n")); // after a fork
}

// ---- Code that is moved out of the statement ----

#define OUTLINE(where, ...)                                                                        \
    RUN(irlens_path(), __VA_ARGS__, "--", program_path(program), "outline", where)

static void expect_ramps_to_last(const char *program, const char *where)
{
    struct outcome why = OUTLINE(where, "why", "Ramp");
    expect_int("status", why.status, 0);
    cr_expect(!strstr(why.err, "the final IR has no") && !strstr(why.out, "dropped"), "%s: %s%s",
              where, why.err, why.out);
    expect_match(where, why.out, "Ramp: ramp(*");
    expect_match(where, OUTLINE(where, "trace", "--changed", "--test", "! grep -q ramp {}").out,
                 "*the test first fails after pass *, vectorize_loops\n");
}

// The program prints each function but the main one. @p pass has no breakpoint at the others' ends.
static void expect_own_functions(const char *program, const char *where, const char *pass)
{
    irl_strings own = split(RUN(program_path(program), "outline", where).out, '\f');
    struct outcome shown = OUTLINE(where, "show", "--at", pass, "-e", "$ir($module)");
    cr_assert(own.count && *own.at[0]);
    for (size_t i = 0; i < own.count && *own.at[i]; i++)
        cr_expect(strstr(shown.out, replace_all(own.at[i], "\n\n$", "\n")), "%s\nis not in\n%s%s",
                  own.at[i], shown.out, shown.err);
}

HalideTest(halide, closures_are_part_of_the_ir)
{
    expect_ramps_to_last(program, "parallel");
    expect_own_functions(program, "parallel", "after-pass:lower_parallel_tasks");
    expect_match("diff",
                 OUTLINE("parallel", "trace", "--diff", "--pass", "lower_parallel_tasks").out,
                 "*\n+*func *par_for*ramp(*");
    expect_match("$find",
                 OUTLINE("parallel", "show", "--at", "after-pass:lower_parallel_tasks", "-e",
                         "$find($module, \"Ramp\")[0].lanes", "-e", "$len($module.functions)")
                     .out,
                 "*4\n*1\n");
}

HalideTest(halide, offloaded_code_is_part_of_the_ir)
{
    expect_ramps_to_last(program, "gpu");
    expect_match(
        "a kernel",
        OUTLINE("gpu", "show", "--at", "pass:lower_parallel_tasks", "-e", "$ir($module)").out,
        "*halide_opencl_run*\nkernel out.s0.y.block* {\ngpu_block*ramp(*");
    expect_ramps_to_last(program, "hexagon");
    expect_own_functions(program, "hexagon", "pass:lower_parallel_tasks");
}

// ---- Steps that Debian's build has inlined ----

HalideTest(halide, the_step_that_folds_storage_is_blamed)
{
    const char *step = irl_equal(program, "halide_14") ? "(inlined steps)" : "storage_folding";
    struct outcome trace = OUTLINE("folded", "trace", "--changed", "--test", "! grep -q '% 4' {}");
    const char *blamed = strstr(trace.out, "the test first fails after ");
    cr_assert(blamed, "%s%s", trace.out, trace.err);
    blamed += strlen("the test first fails after ");
    expect_match("--test", blamed, FORMAT("pass *, %s\n", step));
    // It has that number in each command.
    expect_match("why", OUTLINE("folded", "why", "--all", "Mod").out,
                 FORMAT("*seen in %s*", blamed));
    expect_match(
        "--pass", OUTLINE("folded", "trace", "--pass", step).out,
        FORMAT("* %ld  %s * changed: +*", strtol(blamed + strlen("pass "), NULL, 10), step));
}

Test(halide, options_that_take_nothing_say_why)
{
    const char *program = "halide_14";
    expect_match("--pass", OUTLINE("folded", "trace", "--pass", "storage_folding").err,
                 "*--pass storage_folding: Halide has such a step*(inlined steps)*");
    expect_match("a typo", OUTLINE("folded", "trace", "--pass", "simplyfy").err,
                 "*no pass of that name ran. The closest of those that ran: simplify*");
    expect_match("--function", OUTLINE("folded", "trace", "--function", "out").err,
                 "*--function out: this IR has no functions to choose from*");
}

// ---- Halide lowers on a stack of its own, and throws an error again from the first one ----

HalideTest(halide, an_uncaught_error_keeps_its_message_and_pass)
{
    static const char report[] = "*error: *Add of mismatched types*\npass:  Spoil\n*";
    const char *path = program_path(program);
    expect_match("show", RUN(irlens_path(), "show", "--", path, "uncaught").out, report);
    expect_match("trace", RUN(irlens_path(), "trace", "--", path, "uncaught").out, report);
    expect_match("another thread", RUN(irlens_path(), "show", "--", path, "carried").out, report);
    expect_match("in a step that may be inlined", OUTLINE("registers", "show").out,
                 irl_equal(program, "halide_14") ? "*\npass:  not known: *has inlined\n*"
                                                 : "*\npass:  bound_small_allocations\n*");
}
