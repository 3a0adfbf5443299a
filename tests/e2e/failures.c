// The report of a failed compile: faults of each kind are planted in a dialect of our own and in
// released compilers, and explained live and from a core.
#include "passes.h"

#include <glob.h>

#define BAD_OP "op:    %? = toy.high(*) {bad} : i32"

static const char *faulty(void)
{
    return program_path(mlir_program("mlir_faults"));
}

// Harmless passes come first, so that the stack has their remains.
static const char *pipeline(const char *fault)
{
    return FORMAT("--pass-pipeline=builtin.module(func.func(toy-nothing,toy-try,toy-%s))", fault);
}

#define FAULT(program, fault) program, pipeline(fault), source_path("faults.mlir")
#define SHOW(...) RUN("env", "LLVM_DISABLE_SYMBOLIZATION=1", irlens_path(), "show", __VA_ARGS__)

// Each of @p lines fits a whole line of @p text, in this order. Values are numbered `%?`.
static void expect_report(const char *text, const char *const *lines)
{
    irl_strings got = split(replace_all(text, "%[0-9]+", "%?"), '\n');
    for (size_t i = 0; i < got.count && *lines; i++)
        lines += irl_matches(*lines, got.at[i]);
    cr_expect(!*lines, "no line fits `%s` in:\n%s", *lines, text);
}
#define EXPECT_REPORT(outcome, ...) expect_report((outcome).out, ARGV(__VA_ARGS__))

static const char *without_debug_info(void)
{
    const char *copy = FORMAT("%s/bare", temp_dir());
    expect_int("strip", RUN("objcopy", "--strip-debug", faulty(), copy).status, 0);
    return copy;
}

// @param commands For GDB, to bring the program to its error; NULL for a core from the kernel.
static const char *core_of(const char *commands, const char *const *command)
{
    const char *dir = temp_dir();
    const char *script = "ulimit -c unlimited && exec \"$@\"";
    if (commands)
        script = FORMAT("exec '%s' -nx -batch -readnever -ex 'set breakpoint pending on' %s "
                        "-ex 'gcore core' --args \"$@\"",
                        gdb_path(), commands);
    irl_strings words = {0};
    for (const char *const *word =
             ARGV("env", "-C", dir, "LLVM_DISABLE_SYMBOLIZATION=1", "CORE=1", "MALLOC_ARENA_MAX=1",
                  "OPENBLAS_NUM_THREADS=1", "sh", "-c", script, "sh");
         *word; word++)
        IRL_PUSH(&test_arena, &words, *word);
    do
        IRL_PUSH(&test_arena, &words, *command);
    while (*command++);
    struct outcome run = run_command(words.at);
    glob_t files;
    if (glob(FORMAT("%s/core*", dir), 0, NULL, &files) != 0)
        test_fail("there is no core: %s", run.err);
    const char *core = FORMAT("%s", files.gl_pathv[0]);
    globfree(&files);
    return core;
}

#define AT_DIAGNOSTIC "-ex 'break mlir::InFlightDiagnostic::report' -ex run"

// ---- Our own dialect ----

static const struct fault {
    const char *name, *error, *op;
    int status;
    bool is_diagnostic;
} faults[] = {
    {"spoil", "error: 'toy.high' op takes one operand at most *faults.mlir:8", BAD_OP, 1, true},
    {"lower", "error: failed to legalize operation 'toy.high' *faults.mlir:8", BAD_OP, 1, true},
    {"check", "error: Assertion `!high->hasAttr(\"bad\") && type' failed *mlir_faults.cc:*",
     BAD_OP " *faults.mlir:8", 134},
    {"erase", "error: SIGSEGV: * at address 0x*", "op:    <erased> toy.high *faults.mlir:8", 139},
    {"crash", "error: SIGSEGV: * at address 0x10*", BAD_OP " *faults.mlir:8", 139},
    {"spawn", "error: SIGSEGV: * at address 0x10*", BAD_OP " *faults.mlir:8", 139},
};

static void expect_fault(struct outcome shown, const struct fault *fault)
{
    EXPECT_REPORT(shown, fault->error, FORMAT("pass:  toy-%s on func.func @bad", fault->name),
                  fault->op);
    if (!irl_equal(fault->name, "erase"))
        EXPECT_REPORT(shown, "  \"func.func\"() * sym_name = \"bad\"}> ({",
                      ">   %? = \"toy.high\"(*) {bad} : *");
    cr_expect(!strstr(shown.out, "handled"), "%s", shown.out);
}

static void failures_each_kind(const char *program, bool from_core)
{
    for (const struct fault *fault = faults; fault < faults + IRL_COUNT(faults); fault++) {
        // A diagnostic's core is taken at the first, so none is to be handled before it.
        const char *core = NULL;
        if (from_core && fault->is_diagnostic)
            core = core_of(AT_DIAGNOSTIC,
                           ARGV(program, replace_all(pipeline(fault->name), "toy-try,", ""),
                                source_path("faults.mlir")));
        else if (from_core)
            core = core_of(NULL, ARGV(FAULT(program, fault->name)));
        struct outcome shown =
            core ? SHOW("--core", core, program) : SHOW("--", FAULT(program, fault->name));
        expect_fault(shown, fault);
        expect_int(fault->name, shown.status, core ? 0 : fault->status);
        if (irl_equal(fault->name, "spawn"))
            EXPECT_REPORT(shown, "thread: *, a worker thread", "*(it runs no pass itself; *");
        if (core && irl_equal(fault->name, "lower"))
            EXPECT_REPORT(shown, "tried: not known: a core file *");
    }
}
TestVariant(failures, each_kind, live, faulty(), false);
TestVariant(failures, each_kind, live_without_debug_info, without_debug_info(), false);
TestVariant(failures, each_kind, from_a_core, faulty(), true);
TestVariant(failures, each_kind, from_a_core_without_debug_info, without_debug_info(), true);

EngineTest(failures, a_legalization_lists_its_patterns)
{
    EXPECT_REPORT(SHOW("--engine", engine, "--", FAULT(faulty(), "lower")),
                  "tried: toy::HighToLow: it has 1 bad attribute",
                  "       toy::HighToMiddle: made toy.middle, which could not be legalized",
                  "         toy::MiddleToLow: cannot lower 'i32'",
                  "       and 1 pattern that takes any op",
                  "         toy::AnyToNothing: did not match, and gave no reason");
}

Test(failures, an_op_that_a_pattern_has_changed_is_not_said_to_be_made)
{
    EXPECT_REPORT(
        SHOW("--", FAULT(faulty(), "mark")),
        "       toy::HighToMiddle: made toy.middle, which could not be legalized",
        "       toy::MarkFunction: changed func.func in place, which could then not be legalized");
}

Test(failures, the_users_frames_have_their_ir)
{
    int line = marker_line("mlir_faults.cc", "assertion");
    EXPECT_REPORT(SHOW("--", FAULT(faulty(), "check")), "pattern: toy::CheckHigh",
                  "       (found in the variable `high` of frame *)",
                  FORMAT("#* toy::CheckHigh::matchAndRewrite *mlir_faults.cc:%d", line),
                  "      high = %? = toy.high(%?) {bad} : i32", "      type = i32",
                  "#* toy::FaultPass::runOnOperation *");
}

Test(failures, what_memory_does_not_tell_is_not_guessed)
{
    EXPECT_REPORT(SHOW("--", FAULT(faulty(), "give-up")), "error: LLVM ERROR: no way on",
                  "pass:  toy-give-up on *", "op:    not known: *");
    const char *core = core_of(NULL, ARGV(FAULT(faulty(), "give-up")));
    EXPECT_REPORT(SHOW("--core", core, faulty()), "error: LLVM ERROR: no way on",
                  "pass:  toy-give-up on *", "op:    not known: *");
}

Test(failures, handled_errors_are_passed_over)
{
    struct outcome fine = SHOW("--", FAULT(faulty(), "nothing"));
    expect_int("status", fine.status, 0);
    expect_match("output", fine.out, "The program succeeded.\nIt handled 2 errors *");
    struct outcome left = SHOW("--", FAULT(faulty(), "exit"), "--mlir-disable-threading");
    expect_int("status", left.status, 3);
    expect_match("output", left.out, "The program exited with code 3. No crash, *");
}

Test(failures, an_error_of_the_parser_is_in_no_pass)
{
    const char *input = write_file(FORMAT("%s/in.mlir", temp_dir()), "\nfunc.func @f( {\n");
    EXPECT_REPORT(SHOW("--", faulty(), input), "error: expected * *in.mlir:2",
                  "pass:  none is running on this thread");
}

Test(failures, a_stock_tool_fails_in_its_own_ways)
{
    const char *input = source_path("passes.mlir");
    EXPECT_REPORT(SHOW("--", mlir_opt(), input, "--mlir-disable-threading",
                       "--pass-pipeline=builtin.module(func.func(cse,test-pass-failure))"),
                  "error: the pass has failed, and has given no reason",
                  "pass:  test-pass-failure on func.func @fold");
    input = write_file(FORMAT("%s/late.mlir", temp_dir()),
                       "module attributes {transform.with_named_sequence} {\n"
                       "transform.named_sequence @__transform_main(%top: !transform.any_op) {\n"
                       "  transform.loop.unroll %top {factor = 4} : !transform.any_op\n"
                       "  transform.yield\n}}\n");
    EXPECT_REPORT(SHOW("--", mlir_opt(), input, "--transform-interpreter"), "error: *late.mlir:3",
                  "op:    transform.loop.unroll*");
}

Test(failures, trace_ends_with_the_report)
{
    struct outcome traced = RUN(irlens_path(), "trace", "--", FAULT(faulty(), "spawn"));
    expect_int("status", traced.status, 139);
    EXPECT_REPORT(traced, "* toy-spawn *did not finish", "error: SIGSEGV: *",
                  "pass:  toy-spawn on func.func @bad", "thread: *, a worker thread");
    struct outcome json = RUN(irlens_path(), "trace", "--json", "--", FAULT(faulty(), "lower"));
    cr_expect(!strstr(json.out, "tried:"));
    expect_match("the report", json.err, "*\ntried: toy::HighToLow: *");
}

static struct outcome rerun(struct outcome shown)
{
    return RUN("sh", "-c", lines_after(shown.out, "rerun: "));
}

Test(failures, the_saved_command_fails_alike)
{
    const char *dir = FORMAT("%s/it's new", temp_dir());
    struct outcome shown =
        SHOW("--out", dir, "--", faulty(), source_path("faults.mlir"),
             "--pass-pipeline=builtin.module(func.func(toy-greedy,toy-spoil{armed=true}))");
    const char *saved = read_file(FORMAT("%s/before-toy-spoil.mlir", dir));
    expect_match("the IR", saved, "*@good*toy.low*@bad*toy.low*\"toy.high\"(%0) {bad}*");
    expect_match("the command", shown.out, "*builtin.module(func.func(toy-spoil{armed=true}))*");
    struct outcome again = rerun(shown);
    expect_int("status", again.status, 1);
    expect_match("its error", again.err, "*'toy.high' op takes one operand at most*");
}

Test(failures, conditions_counts_filters_and_the_stack)
{
    struct outcome shown =
        SHOW("--catch", "mlir_error", "--if", "$op.name == \"toy.high\"", "-e", "$op", "-e",
             "$tried", "--depth=2", "--stack", "--", FAULT(faulty(), "lower"));
    EXPECT_REPORT(shown, "#0   mlir::InFlightDiagnostic::report *", "#* toy::lower<> *",
                  "$op = %? = toy.high(%?) {bad} : i32",
                  "$tried = toy::HighToLow: it has 1 bad attribute; and 2 more",
                  "  [1] = toy::HighToMiddle: made toy.middle, *",
                  "    [0] = toy::MiddleToLow: cannot lower 'i32'");
    expect_match("the second",
                 SHOW("--at", "pass:toy-try", "--hit", "2", "-e", "$op", "--depth=0", "--",
                      FAULT(faulty(), "lower"), "--mlir-disable-threading")
                     .out,
                 "$op = func.func @bad *");
    expect_match("a wrong filter", SHOW("--catch", "mlir", "--", faulty()).err,
                 "*no filter `mlir`; *mlir_error*");
    expect_int("a condition on nothing", SHOW("--if", "1", "--", faulty()).status, 2);
}

Test(failures, a_pattern_stop_has_the_last_attempt)
{
    AUTO_DAP *dap = dap_open();
    dap_launch(dap, "native", mlir_program("mlir_faults"),
               "{'args': ['%s', '%s', '--mlir-disable-threading']}", pipeline("greedy"),
               source_path("faults.mlir"));
    break_on_passes(dap, "[{'name': 'pattern:HighToLow', 'logMessage': 'saw {$tried}'}]");
    dap_configured(dap);
    expect_int("exit code", dap_exited(dap), 0);
    expect_match("attempts", lines_after(dap_output(dap, "console"), "saw "),
                 "<null>\ntoy::HighToLow: last time, on toy.high: applied\n*"
                 "toy::HighToLow: last time, on toy.high: it has 1 bad attribute\n*");
}

// ---- Other frameworks ----

static void failures_an_uncaught_exception(const char *program)
{
    const char *const *lines =
        ARGV("error: InternalError: Check failed: *tvm_mutator.cc:*", "#* *tvm_mutator.cc:*");
    const char *path = program_path(program);
    expect_report(SHOW("--", path, "check").out, lines);
    expect_report(SHOW("--core", core_of(NULL, ARGV(path, "check")), path).out, lines);
}
TestVariant(failures, an_uncaught_exception, current, "tvm_current_mutator");
TestVariant(failures, an_uncaught_exception, classic, "tvm_classic_mutator");

// ---- torch-mlir's wheel ----

Test(failures, a_released_tool_gives_its_reasons)
{
    const char *tool = cached_path("torch-mlir/torch_mlir/_mlir_libs/torch-mlir-opt");
    const char *input = source_path("faults_torch.mlir"), *pass = "--convert-torch-to-linalg";
    const char *const *lines = ARGV("error: failed to legalize operation *faults_torch.mlir:4",
                                    "pass:  convert-torch-to-linalg on func.func @flip",
                                    "op:    %? = torch.aten.transpose.int(*");
    struct outcome shown = SHOW("--", tool, pass, input);
    expect_report(shown.out, lines);
    EXPECT_REPORT(shown, "tried: ConvertAtenTransposeIntOp: dim1 must be constant",
                  "       and * patterns that take any op");
    expect_report(SHOW("--core", core_of(AT_DIAGNOSTIC, ARGV(tool, pass, input)), tool).out, lines);
}

static void expect_python_faults(const char *wheel, const char *package)
{
    static const char *const planted[][2] = {
        {"spoil", "error: 'arith.muli' op *"},
        {"check", "error: Assertion `victim is sound' failed *planted.cc:7"},
        {"erase", "error: SIGSEGV: * at address 0x*"},
        {"crash", "error: SIGSEGV: * at address 0x*"},
        {"spawn", "error: SIGSEGV: * at address 0x*"}};
    const char *python = "/usr/bin/python3", *script = source_path("mlir_python_faults.py");
    setenv("PYTHONPATH", cached_path(wheel), 1);
    for (size_t i = 0; i < IRL_COUNT(planted); i++) {
        const char *fault = planted[i][0];
        const char *op =
            irl_equal(fault, "erase") ? "op:    <erased> arith.muli*" : "op:    %? = arith.muli(*";
        const char *const *lines = ARGV(planted[i][1], "pass:  plant on builtin.module", op);
        expect_report(SHOW("--", python, script, package, fault).out, lines);
        const char *core = core_of(i ? NULL : AT_DIAGNOSTIC, ARGV(python, script, package, fault));
        expect_report(SHOW("--core", core, python).out, lines);
    }
}

// Triton's bindings take no pass that is written in Python.
static void expect_triton_fault(void)
{
    const char *python = "/usr/bin/python3", *script = source_path("triton_faults.py");
    const char *const *lines = ARGV("error: failed to legalize operation 'math.cbrt'*kernel.ttir:2",
                                    "pass:  convert-triton-to-tritongpu on builtin.module",
                                    "op:    %? = math.cbrt(*", "tried: no*", "script: *");
    setenv("PYTHONPATH", cached_path("triton"), 1);
    expect_report(SHOW("--", python, script, temp_dir()).out, lines);
    const char *core = core_of(AT_DIAGNOSTIC, ARGV(python, script, temp_dir()));
    expect_report(SHOW("--core", core, python).out, lines);
}

// The large wheels are for `make check-compiler`.
Test(compilers, planted_faults_are_explained)
{
    const char *name = getenv("IRLENS_TEST_COMPILER");
    if (irl_equal(name, "triton"))
        expect_triton_fault();
    else if (irl_equal(name, "iree"))
        expect_python_faults("iree", "iree.compiler");
    else
        expect_python_faults("torch-mlir", "torch_mlir");
}

// ---- TVM's wheel ----

static const char *const unroll_report[] = {"error: InternalError: Check failed: *Cannot unroll*",
                                            "pass:  tir*.UnrollLoop on function varying",
                                            "node:  For: for column in unroll(n): *",
                                            "       (found in * of frame *)",
                                            "script: unroll *wheel_faults.py:26",
                                            ">         for column in unroll(n):",
                                            NULL};

// This suite is run on each release.
Test(tvm_releases, a_failed_check_is_explained)
{
    const char *python = python_with_tvm(), *script = source_path("wheel_faults.py");
    struct outcome shown = SHOW("--out", temp_dir(), "--", python, script, "handle", "wrap");
    expect_report(shown.out, unroll_report);
    cr_expect(!strstr(shown.out, "1000"), "%s", shown.out);
    EXPECT_REPORT(shown, "error: *unroll_loop.cc:*");
    expect_match("its rerun", rerun(shown).err, "*Cannot unroll non-constant loop*");
}

Test(tvm_releases, a_failed_check_is_explained_from_a_core)
{
    const char *python = python_with_tvm();
    const char *core = core_of("-ex run -ex 'catch throw' -ex continue",
                               ARGV(python, source_path("wheel_faults.py"), "unroll"));
    expect_report(SHOW("--core", core, python).out, unroll_report);
}

Test(failures, a_script_that_fails_for_its_own_reason)
{
    const char *python = python_with_tvm(), *script = source_path("wheel_faults.py");
    struct outcome shown = SHOW("--", python, script, "handle", "divide");
    EXPECT_REPORT(shown, "error: ZeroDivisionError: *", "script: divide *wheel_faults.py:*");
    cr_expect(!strstr(shown.out, "1000"), "%s", shown.out);
}

Test(failures, a_schedule_error_is_one_stop_with_its_text)
{
    const char *python = python_with_tvm(), *script = source_path("wheel_faults.py");
    AUTO_DAP *dap = dap_open();
    dap_launch(dap, "native", python, "{'args': ['%s', 'schedule']}", script);
    dap_ask(dap, "setExceptionBreakpoints", "{'filters': ['tvm_error']}");
    dap_configured(dap);
    expect_match("its text", json_string_at(dap_stopped(dap), "text"),
                 "ScheduleError: An error occurred in *vectorize*Error message: *");
    dap_resume(dap, "continue");
    expect_int("exit code", dap_exited(dap), 1);
}
