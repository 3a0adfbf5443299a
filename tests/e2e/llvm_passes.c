// LLVM's passes, in the stock tools and in a plug-in. The oracle is `-print-changed`.
#include "passes.h"

#define TOOLS "/usr/lib/llvm-19/bin/"
#define TRACE(...) RUN(irlens_path(), "trace", "--engine", "native", __VA_ARGS__)
#define PLUGIN FORMAT("-load-pass-plugin=%s", program_path("llvm_plugin.so"))

static const char opt[] = TOOLS "opt", clang[] = TOOLS "clang", llc[] = TOOLS "llc";

static const char *small_input(void)
{
    return write_file(FORMAT("%s/small.ll", temp_dir()),
                      "declare void @g()\n"
                      "define i32 @f(i32 %x, i1 %c) \"tag\"=\"old\" {\n"
                      "  %a = mul i32 %x, 8\n"
                      "  br i1 %c, label %yes, label %no, !prof !0\n"
                      "yes:\n"
                      "  call void @g() nounwind\n"
                      "  br label %no\n"
                      "no:\n"
                      "  ret i32 %a\n"
                      "}\n"
                      "!0 = !{!\"branch_weights\", i32 1, i32 2}\n");
}

static const char *unoptimised_input(void)
{
    const char *path = FORMAT("%s/in.ll", temp_dir());
    struct outcome made = RUN(clang, "-O2", "-Xclang", "-disable-llvm-passes", "-S", "-emit-llvm",
                              source_path("optimised.c"), "-o", path);
    cr_assert_eq(made.status, 0, "%s", made.err);
    return path;
}

// ---- Verdicts ----

// A verdict for each pass. It is `*` where the pass has taken away what it ran on.
static irl_strings own_verdicts(struct outcome run)
{
    cr_assert_eq(run.status, 0, "%s", run.err);
    irl_strings lines = split(run.err, '\n'), verdicts = {0};
    IRL_EACH(line, &lines) {
        const char *verdict = NULL;
        if (irl_matches("*** IR Pass * invalidated ***", *line) && !strstr(*line, "PassManager") &&
            !strstr(*line, "PassAdaptor") && !strstr(*line, "DevirtSCC"))
            verdict = "*";
        else if (irl_starts_with(*line, "*** IR Dump After ") && !strstr(*line, "AnalysisPass<"))
            verdict = strstr(*line, "omitted because no change") ? "unchanged" : "changed";
        if (verdict)
            IRL_PUSH(&test_arena, &verdicts, verdict);
    }
    return verdicts;
}

// @param on A pattern for what the passes that count run on.
static void expect_verdicts(struct outcome traced, struct outcome own, const char *on)
{
    cr_assert_eq(traced.status, 0, "%s", traced.err);
    irl_strings wanted = own_verdicts(own), lines = split(traced.out, '\n');
    size_t count = 0;
    IRL_EACH(line, &lines) {
        const cJSON *pass = json_keep(cJSON_Parse(*line));
        // Some releases list the last two, and others do not.
        bool is_ignored = irl_among(json_string_at(pass, "pass"),
                                    "verify print RequireAnalysisPass InvalidateAnalysisPass");
        if (is_ignored || !irl_matches(on, json_string_at(pass, "on")))
            continue;
        cr_assert(count < wanted.count, "one pass too many: %s", *line);
        cr_assert(irl_matches(wanted.at[count++], json_string_at(pass, "verdict")), "%s", *line);
    }
    expect_int("passes", (long long)count, (long long)wanted.count);
    cr_expect(count > 100);
}

Test(llvm_passes, verdicts_agree_on_opt)
{
    const char *driver = getenv("IRLENS_TEST_OPT"), *input = unoptimised_input();
    if (driver)
        expect_verdicts(TRACE("--json", "--", driver, input), RUN(driver, input, "-print-changed"),
                        "*");
    else
        expect_verdicts(TRACE("--json", "--", opt, "-O2", "-disable-output", input),
                        RUN(opt, "-O2", "-disable-output", input, "-print-changed"), "*");
}

Test(llvm_passes, verdicts_agree_on_clang)
{
#define CLANG clang, "-O2", "-g", "-S", "-emit-llvm", "-o", "/dev/null", source_path("optimised.c")
    expect_verdicts(TRACE("--json", "--", CLANG), RUN(CLANG, "-mllvm", "-print-changed"), "*");
}

Test(llvm_passes, verdicts_agree_on_llc)
{
    const char *input = small_input();
    struct outcome traced = TRACE("--json", "--", llc, input, "-o", "/dev/null");
    expect_verdicts(traced, RUN(llc, input, "-o", "/dev/null", "-print-changed"), "machine code*");
    expect_match("a pass on IR", traced.out, "*\"pass\":\"codegenprepare\",\"on\":\"@f\"*");
}

Test(llvm_passes, what_a_number_stands_for_counts)
{
    static const char *const texts[] = {"compiler", "memory"};
    for (size_t i = 0; i < IRL_COUNT(texts); i++) {
        struct outcome run =
            TRACE("--text", texts[i], "--", opt, PLUGIN, "-disable-output", small_input(),
                  "-passes=reweigh,reweigh,chill-calls,chill-calls,tag,tag");
        expect_lines(texts[i],
                     replace_all(run.out, " +[0-9.]+ ms +| +[0-9]+  |: \\+1 -1 lines", " "),
                     " reweigh on @f 5 instructions  changed \n"
                     " reweigh on @f 5 instructions  unchanged\n"
                     " chill-calls on @f 5 instructions  changed \n"
                     " chill-calls on @f 5 instructions  unchanged\n"
                     " tag on @f 5 instructions  changed \n"
                     " tag on @f 5 instructions  unchanged\n"
                     " verify 5 instructions  unchanged\n");
    }
}

Test(llvm_passes, a_diff_defines_the_numbers_that_differ)
{
    struct outcome run = TRACE("--diff", "--", opt, PLUGIN, "-disable-output", small_input(),
                               "-passes=reweigh,chill-calls,tag");
    expect_match(
        "the diffs", run.out,
        "*\n@@ in br i1 %c, *\n"
        "-!prof !0 = !{!\"branch_weights\", i32 1, i32 2}\n"
        "+!prof !0 = !{!\"branch_weights\", i32 7, i32 9}\n"
        "*\n@@ in call void @g() #1 @@\n-#1 = { nounwind }\n+#1 = { cold nounwind }\n"
        "*\n@@ in define i32 @f(*\n-#0 = { \"tag\"=\"old\" }\n+#0 = { \"tag\"=\"new\" }\n*");

    const char *input = write_file(
        FORMAT("%s/switch.ll", temp_dir()),
        "define void @f(i8 %x) {\n switch i8 %x, label %a [i8 1, label %b], !prof !0, !mine !1\n"
        "a: br i1 true, label %b, label %b, !prof !{!\"branch_weights\", i32 3, i32 4}\n"
        "b: ret void\n}\n!0 = !{!\"branch_weights\", i32 1, i32 2}\n!1 = !{}\n");
    run = TRACE("--diff", "--", opt, PLUGIN, "-disable-output", input, "-passes=reweigh");
    expect_match("an instruction of several lines", run.out,
                 "*\n@@ in switch *\n-!prof !0 = *, i32 1, i32 2}\n+!prof !0 = *, i32 7, i32 9}\n"
                 "@@ in br *\n-!prof !2 = *, i32 3, i32 4}\n+!prof !0 = *, i32 7, i32 9}\n*");
}

// It gives each pass new debug info, and takes that away after it.
Test(llvm_passes, what_changes_between_passes_is_the_work_of_neither)
{
    struct outcome run = TRACE("--pass", "dce", "--", opt, "-debugify-each", "-disable-output",
                               "-passes=function(dce,dce,dce)", small_input());
    expect_lines("verdicts",
                 replace_all(run.out, " +[0-9.]+ ms +[0-9]+ instructions| +[0-9]+  ", ""),
                 "dce on @f  unchanged\ndce on @f  unchanged\ndce on @f  unchanged\n");
}

// ---- The options of trace ----

EngineTest(llvm_passes, diffs_and_files)
{
    const char *input = small_input(), *dir = temp_dir();
    struct outcome run = RUN(irlens_path(), "trace", "--engine", engine, "--diff", "--changed",
                             "--out", dir, "--", opt, "-passes=dce,instcombine", "-S", input);
    expect_match("the diff", run.out,
                 "   2  instcombine on @f *\n-  %a = mul i32 %x, 8\n*\n+  %a = shl i32 %x, 3\n*");
    const char *wanted = RUN(opt, "-passes=dce,instcombine", "-S", input).out;
    expect_lines("the output", replace_all(run.err, "irlens: [^\n]*\n$", ""), wanted);
    expect_lines("the file", read_file(FORMAT("%s/0002-instcombine.ll", dir)), wanted);
}

Test(llvm_passes, filters_and_searches)
{
    const char *input = unoptimised_input();
    struct outcome run = TRACE("--changed", "--function", "square", "--pass", "SROAPass", "--pass",
                               "globalopt", "--", opt, "-O2", "-disable-output", input);
    expect_match("one function", run.out,
                 "*  sroa on @square * changed: *  globalopt * changed: *");
    expect_int("lines", (long long)split(run.out, '\n').count, 2);

    run = TRACE("--changed", "--until", "$len($find($module, \"shl\")) > 0", "--", opt,
                "-passes=dce,instcombine,gvn", "-disable-output", small_input());
    expect_match("--until", run.err, "*first holds after pass 2, instcombine on @f*");
    run = TRACE("--test", "! grep -q shl", "--", opt, "-passes=dce,instcombine,gvn",
                "-disable-output", small_input());
    expect_match("--test", run.out, "*the test first fails after pass 2, instcombine on @f*");
    run = TRACE("--", opt, PLUGIN, "-passes=give-up", "-disable-output", small_input());
    expect_match("an error", run.out, "*give-up on @f * did not finish*");
}

Test(llvm_passes, a_driver_that_starts_a_child_gets_a_hint)
{
    static const char hint[] = "*child processes are not debugged*-c and one source file*";
    const char *source =
        write_file(FORMAT("%s/a.c", temp_dir()), "int f(int x) { return x * 8; }\n");
#define LINKING "--", clang, "-shared", "-o", FORMAT("%s/a.so", temp_dir()), source
    expect_match("trace", TRACE(LINKING).err, hint);
    expect_match("why", RUN(irlens_path(), "why", "mul", LINKING).err, hint);
}

// ---- Breakpoints ----

EngineTest(llvm_passes, stops_by_name_or_class)
{
    AUTO_DAP *dap = dap_open();
    dap_launch(dap, engine, opt, "{'args': ['%s', '-disable-output', '%s', '%s']}", PLUGIN,
               "-passes=function(instcombine,reweigh),cgscc(inline),globaldce", small_input());
    break_on_passes(dap, "[{'name': 'pass:llvm::InstCombinePass'}, {'name': 'pass:Reweigh'},"
                         " {'name': 'after-pass:instcombine'}, {'name': 'pass:llvm:inl*'},"
                         " {'name': 'after-pass:globald*'}]");
    dap_configured(dap);
    expect_pass_stop(dap, "before pass instcombine on @f");
    expect_text("rows", row_names(ir_rows(dap)), "pass op module function");
    expect_text("module", dap_value(dap, "$len($module.functions)"), "2");
    expect_rows_evaluate(dap, ir_rows(dap), 1);
    expect_match("omissions", text_of(dap, "$ir($op)"),
                 "*}\n; attributes and metadata are left out");
    expect_text("one", text_of(dap, "$ir($find($op, \"call\")[0])"),
                "call void @g()\n; attributes and metadata are left out");
    expect_text("none", text_of(dap, "$ir($find($op, \"ret\")[0])"), "ret i32 %a");
    continue_to_pass(dap, "after pass instcombine on @f");
    expect_match("diff", text_of(dap, "$diff($module)"), "*\n+  %a = shl i32 %x, 3\n*");
    continue_to_pass(dap, "before pass reweigh on @f");
    continue_to_pass(dap, "before pass inline on (@f)");
    expect_text("function", dap_value(dap, "$function.name"), "\"f\"");
    continue_to_pass(dap, "after pass globaldce");
    expect_text("changes", dap_value(dap, "$len($changes)"), "0");
}

Test(llvm_passes, one_class_may_have_several_names)
{
#define VARIANTS                                                                                   \
    "--", opt, PLUGIN, "-disable-output", "-passes=function(idle,function(meddle),meddle<not>)",   \
        small_input()
    static const char *const cases[][2] = {{"idle", "idle\n"},
                                           {"meddle", "meddle\nmeddle\n"},
                                           {"meddle<not>", "meddle\n"},
                                           {"Meddle", "idle\nmeddle\nmeddle\n"}};
    for (size_t i = 0; i < IRL_COUNT(cases); i++)
        expect_lines(
            cases[i][0],
            replace_all(TRACE("--pass", cases[i][0], VARIANTS).out, " +[0-9]+  | on @f[^\n]*", ""),
            cases[i][1]);
}

Test(llvm_passes, one_that_has_ended_is_no_parent)
{
    const char *shown =
        RUN(irlens_path(), "show", "--at", "pass:instcombine", "-e", "$pass", "--", opt,
            "-passes=globaldce,function(instcombine)", "-disable-output", small_input())
            .out;
    expect_match("the pass", shown, "$pass = instcombine*");
    cr_expect_null(strstr(shown, "globaldce"), "%s", shown);
}

Test(llvm_passes, stops_in_the_code_generator)
{
    AUTO_DAP *dap = dap_open();
    dap_launch(dap, "native", llc, "{'args': ['%s', '-o=/dev/null']}", small_input());
    break_on_passes(dap, "[{'name': 'after-pass:virtregrewriter'}]");
    dap_configured(dap);
    expect_pass_stop(dap, "after pass virtregrewriter on machine code of @f");
    expect_match("text", text_of(dap, "$ir($op)"),
                 "# Machine code for function f: *NoVRegs*(0x2aaaaaab), *(33.33%), *");
    expect_match("changes", row_named(ir_rows(dap), "changes").value, "+* -* lines");
}

// The runner has the pass managers of both.
Test(llvm_passes, a_wildcard_beside_mlir_needs_the_prefix)
{
    const char *input =
        write_file(FORMAT("%s/run.mlir", temp_dir()), "llvm.func @main() {\n  llvm.return\n}\n");
#define RUNNER "--", TOOLS "mlir-cpu-runner", "-O2", "-entry-point-result=void", input
    expect_text("unasked", TRACE(RUNNER).out, "");
    expect_text("a wildcard", TRACE("--pass", "inst*", RUNNER).out, "");
    expect_match("the prefix", TRACE("--pass", "llvm:inst*", RUNNER).out, "*instcombine on @main*");
    expect_match("a name", TRACE("--pass", "sroa", RUNNER).out, "*sroa on @main*");
}

// ---- A stripped library: the wheel of TVM ----

static const char *tvm_script(void)
{
    setenv("PYTHONPATH", cached_path("tvm-0.27"), 1);
    setenv("OPENBLAS_NUM_THREADS", "1", 1);
    return write_file(FORMAT("%s/build.py", temp_dir()),
                      "import tvm\n"
                      "from tvm import te\n"
                      "a = te.placeholder((64,), 'int32')\n"
                      "b = te.compute((64,), lambda i: a[i] * 8)\n"
                      "built = tvm.compile(te.create_prim_func([a, b]), target='llvm')\n"
                      "built.mod.inspect_source('asm')\n");
}

Test(llvm_passes, are_traced_in_a_stripped_library)
{
    const char *dir = temp_dir();
    struct outcome run = TRACE("--diff", "--function", "main_compute_", "--out", dir, "--pass",
                               "instcombine", "--pass", "llvm:loop-rotate", "--pass", "llvm:*-isel",
                               "--pass", "livedebugvars", "--", "/usr/bin/python3", tvm_script());
    expect_int("status", run.status, 0);
    expect_match("passes", run.out,
                 "*instcombine on @main_compute_ * changed: *\n-* = mul *, 8*\n+* = shl *, 3*"
                 "loop-rotate on loop %* in @main_compute_ * changed: *"
                 "instcombine on @main_compute_ * unchanged\n*"
                 "x86-isel on machine code of @main_compute_ * changed: *\n+# Machine code for *"
                 "livedebugvars on * changed: *TracksDebugUserValues*");
    cr_expect_null(strstr(run.out, "not compared"), "%s", run.out);
    shell(dir, "grep -q '^; ModuleID' *-instcombine.ll");
}

// ---- Failures ----

Test(llvm_passes, a_failure_names_its_pass_and_can_be_run_again)
{
    const char *input = small_input(), *dir = temp_dir();
#define GIVING_UP "--", opt, PLUGIN, "-passes=instcombine,give-up", "-disable-output", input
    expect_match("the report", RUN(irlens_path(), "show", GIVING_UP).out,
                 "error: LLVM ERROR: no such luck*\npass:  give-up on @f\n*%a = shl i32 %x, 3*");
    expect_match("from the stack alone",
                 RUN(irlens_path(), "show", "--catch", "llvm_fatal", "-e", "$pass", GIVING_UP).out,
                 "$pass = *GiveUp*");
    const char *report = RUN(irlens_path(), "show", "--out", dir, GIVING_UP).out;
    expect_match("with --out", report,
                 "*\npass:  give-up on @f\n*\nrerun: *opt -load-pass-plugin=* -passes=give-up *");
    expect_match("the input", read_file(FORMAT("%s/before-give-up.ll", dir)), "*shl i32 %x, 3*");

    report = RUN(irlens_path(), "show", "--out", dir, "--", opt, "-verify-each", "-disable-output",
                 "-passes=instcombine,trigger-verifier-error", input)
                 .out;
    expect_match("the verifier", report, "*\nsaved: *.ll, the IR from before the pass\n*");
    expect_match("its input", read_file(FORMAT("%s/before-trigger-verifier-error.ll", dir)),
                 "*shl i32 %x, 3*");

    input = write_file(FORMAT("%s/foreign.ll", dir),
                       "declare i32 @llvm.amdgcn.workitem.id.x()\n"
                       "define i32 @f() {\n  %i = call i32 @llvm.amdgcn.workitem.id.x()\n"
                       "  ret i32 %i\n}\n");
    static const char wanted[] =
        "error: LLVM ERROR: Cannot select*\npass:  x86-isel on machine code of @f\n*\n  }\n";
    expect_match("the code generator", RUN(irlens_path(), "show", "--", llc, input).out, wanted);
    expect_match("a handler that has its own words, and no signal",
                 RUN(irlens_path(), "show", "--", clang, "-fno-crash-diagnostics", "-c", input,
                     "-o", "/dev/null")
                     .out,
                 wanted);
}

Test(llvm_passes, an_error_that_passes_outlive_is_reported)
{
    static const struct {
        const char *source, *report;
        bool is_reworded;
    } cases[] = {
        {"void f(void) { __asm__(\"frob\"); }\nvoid g(void) {}\n",
         "error: LLVM: *invalid instruction mnemonic 'frob'*pass:  * on machine code of @f\n*"},
        {"void f(int x) { __asm__(\"\" :: \"i\"(x)); }\n",
         "error: LLVM: invalid operand for inline asm constraint 'i'\npass:  x86-isel on *"},
        {"__attribute__((error(\"\"))) void g(void);\nvoid f(void) { g(); }\n",
         "error: LLVM: call to g marked *pass:  x86-isel on machine code of @f\n*", true},
    };
    for (size_t i = 0; i < IRL_COUNT(cases); i++) {
        const char *source = write_file(FORMAT("%s/bad.c", temp_dir()), cases[i].source);
        const char *report =
            RUN(irlens_path(), "show", "--", clang, "-c", source, "-o", "/dev/null").out;
        expect_match("the report", report, cases[i].report);
        expect_int("doubts", strstr(report, "another reason") != NULL, cases[i].is_reworded);
    }
    const char *warned =
        write_file(FORMAT("%s/warned.c", temp_dir()), "void f(void) { __asm__(\".warning\"); }\n");
    expect_text("a warning",
                RUN(irlens_path(), "show", "--", clang, "-c", warned, "-o", "/dev/null").out,
                "The program succeeded.\n");
}

Test(llvm_passes, a_core_file_names_its_pass)
{
    const char *dir = temp_dir();
    shell(dir,
          "gdb -nx -batch --readnever -ex run -ex 'gcore core' --args %s -disable-output "
          "'-passes=function(instcombine,trigger-crash-function)' %s >log 2>&1",
          opt, small_input());
    expect_match("the report",
                 RUN(irlens_path(), "show", "--core", FORMAT("%s/core", dir), opt).out,
                 "*pass:  trigger-crash-function on @f\n*%a = shl i32 %x, 3*");
}

// ---- The history of an instruction ----

Test(llvm_passes, why_follows_a_replacement)
{
#define WHY(name) RUN(irlens_path(), "why", name, "--", opt, "-passes=dce,instcombine", "-S", input)
    const char *input = small_input();
    expect_match("made", WHY("shl").out,
                 "%a = shl i32 %x, 3*\n  made *in pass 2, instcombine*\n  in place of mul\n*");
    struct outcome gone = WHY("mul");
    expect_match("replaced", gone.out, "*mul i32 %x, 8*replaced*in pass 2, instcombine*");
    expect_match("not final", gone.err, "*the final IR has no mul*");
}

Test(llvm_passes, why_shows_only_instructions_also_of_a_deleted_function)
{
    const char *input =
        write_file(FORMAT("%s/in.ll", temp_dir()),
                   "define internal i8 @g(i8 %x) {\n %d = udiv i8 %x, 7\n ret i8 %d\n}\n"
                   "define i8 @f(i8 %y) {\n %c = call i8 @g(i8 %y)\n ret i8 %c\n}\n");
    const char *all = RUN(irlens_path(), "why", "*", "--all", "--", opt, "-passes=cgscc(inline)",
                          "-disable-output", input)
                          .out;
    expect_match("the deleted one", all, "%d = udiv i8 %x, 7\n  made *\n  erased *");
    irl_strings lines = split(all, '\n');
    IRL_EACH(line, &lines)
        cr_expect(!**line || **line == ' ' || **line == '%' || irl_among(*line, "unreachable") ||
                      irl_starts_with(*line, "ret"),
                  "%s", *line);
}

Test(llvm_passes, why_tells_of_a_change_by_a_pass_on_another_function)
{
#define MULTIPLIES "define i8 @g(i8 %x) {\n %m = mul i8 %x, %x\n ret i8 %m\n}\n"
#define RETURNS "define void @f() {\n ret void\n}\n"
    static const char *const cases[][3] = {
        {RETURNS MULTIPLIES, "-passes=function(meddle)", "before pass 2, meddle"},
        {RETURNS MULTIPLIES, "-passes=cgscc(function(meddle))", "before pass 2, meddle"},
        {MULTIPLIES RETURNS, "-passes=function(meddle)", "after the last pass that ran on it"}};
    for (size_t i = 0; i < IRL_COUNT(cases); i++) {
        const char *input = write_file(FORMAT("%s/in.ll", temp_dir()), cases[i][0]);
        struct outcome run = RUN(irlens_path(), "why", "mul", "--", opt, PLUGIN, cases[i][1],
                                 "-disable-verify", "-disable-output", input);
        expect_match(cases[i][1], run.out,
                     FORMAT("%%m = mul nuw *\n  changed in place somewhere %s\n", cases[i][2]));
    }
}

Test(llvm_passes, why_knows_lines_and_clones)
{
    const char *source =
        write_file(FORMAT("%s/a: b.c", temp_dir()), "static int scale(int x) { return x * 8; }\n"
                                                    "int one(int x) { return scale(x); }\n"
                                                    "int other(int x) { return x * 16; }\n");
#define WHY_AT(line)                                                                               \
    RUN(irlens_path(), "why", "shl", "--line", line, "--", clang, "-O1", "-gline-tables-only",     \
        "-S", "-emit-llvm", "-o", "/dev/null", source)
    static const char inlined[] = "*shl *, 3 *a: b.c:%d\n  made *, inline*\n"
                                  "  as a clone of shl\n    made *, instcombine*in place of mul*";
    expect_match("its own line", WHY_AT("a: b.c:1").out, FORMAT(inlined, 1));
    expect_match("that of the call", WHY_AT("a: b.c:2").out, FORMAT(inlined, 2));
    const char *other = WHY_AT("a: b.c:3").out;
    expect_match("another line", other, "*shl *i32 %*, 4 *a: b.c:3\n  made *, instcombine*");
    cr_expect_null(strstr(other, "clone"), "%s", other);
}

Test(llvm_passes, why_tells_each_change_in_place)
{
    static const char changed[] = "changed in place", rewired[] = "given other operands";
    static const struct {
        const char *opcode, *pass, *step, *body;
    } cases[] = {
        {"shufflevector", "instcombine", changed,
         "%v = load <2 x i8>, ptr %p\n"
         "%s = shufflevector <2 x i8> %v, <2 x i8> poison, <3 x i32> <i32 1, i32 3, i32 0>\n"
         "store <3 x i8> %s, ptr %p\n ret i8 0"},
        {"call", "instcombine", changed, "%a = alloca i8\n call void @g(ptr %a)\n ret i8 0"},
        {"load", "gvn", changed,
         "%a = load i8, ptr %p, !range !{i8 0, i8 9}\n"
         "%b = load i8, ptr %p, !range !{i8 0, i8 99}\n %c = mul i8 %a, %b\n ret i8 %c"},
        {"xor", "instcombine", rewired, "%a = xor i8 %x, 9\n %b = xor i8 %a, 2\n ret i8 %b"},
        {"phi", "break-crit-edges", rewired,
         "br i1 %q, label %a, label %b\n a: br label %b\n"
         "b: %r = phi i8 [1, %0], [2, %a]\n ret i8 %r"},
    };
    for (size_t i = 0; i < IRL_COUNT(cases); i++) {
        const char *input = write_file(
            FORMAT("%s/in.ll", temp_dir()),
            FORMAT("declare void @g(ptr)\ndefine i8 @f(ptr %%p, i8 %%x, i1 %%q) {\n%s\n}\n",
                   cases[i].body));
        const char *passes = FORMAT("-passes=verify,%s,verify", cases[i].pass);
        struct outcome run =
            RUN(irlens_path(), "why", cases[i].opcode, "--", opt, passes, "-S", input);
        expect_match(cases[i].opcode, run.out,
                     FORMAT("*outside any pass\n  %s somewhere in pass 2, %s\n", cases[i].step,
                            cases[i].pass));
    }
}
