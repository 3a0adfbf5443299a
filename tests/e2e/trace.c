// The text and the options of `irlens trace`.
#include "passes.h"

#include <signal.h>
#include <sys/stat.h>

#define PIPELINE                                                                                   \
    "--pass-pipeline=builtin.module(func.func(cse,canonicalize{top-down=false}),inline,"           \
    "convert-scf-to-cf)"
#define OPT mlir_opt(), PIPELINE, source_path("passes.mlir")
#define SERIAL_OPT OPT, "--mlir-disable-threading"
#define TRACE(...) RUN(irlens_path(), "trace", "--engine", "native", __VA_ARGS__)
#define TVM_SCRIPT python_with_tvm(), "-B", source_path("trace_oracle.py")

// Some members of each object, separated by `|`, a line for each.
static const char *members(struct outcome run, const char *names)
{
    const char *table = "";
    irl_strings lines = split(run.out, '\n'), wanted = split(names, ' ');
    IRL_EACH(line, &lines) {
        const cJSON *object = json_keep(cJSON_Parse(*line));
        cr_assert(object, "no JSON: %s", *line);
        IRL_EACH(name, &wanted)
            table = FORMAT("%s%s%s", table, name == wanted.at ? "" : "|",
                           json_string_at(object, *name));
        table = FORMAT("%s\n", table);
    }
    return table;
}

EngineTest(trace, diffs_are_in_the_compilers_text_and_its_output_stays)
{
    struct outcome run = RUN(irlens_path(), "trace", "--engine", engine, "--diff", "--", OPT);
    expect_int("status", run.status, 0);
    expect_match(
        "a diff", run.out,
        "*cse on func.func @twice * changed: +1 -2 lines\n--- before cse\n*"
        " func.func @twice(%arg0: i32) -> i32 {\n*\n-  %1 = arith.muli %arg0, %arg0 : i32\n*");
    expect_lines("the compiler's output", replace_all(run.err, "irlens: [^\n]*\n$", ""),
                 RUN(OPT).out);
}

Test(trace, binary_output_passes_byte_for_byte)
{
    shell(temp_dir(),
          "'%s' --cse --emit-bytecode \"$SOURCES/passes.mlir\" >bare && "
          "'%s' trace --engine native -- '%s' --cse --emit-bytecode \"$SOURCES/passes.mlir\" "
          "2>traced && "
          "cmp -n $(wc -c <bare) bare traced",
          mlir_opt(), irlens_path(), mlir_opt());
}

Test(trace, memory_is_the_other_text_and_the_fallback_that_says_so)
{
    struct outcome memory = TRACE("--diff", "--text", "memory", "--pass", "cse", "--", OPT);
    expect_match("asked for", memory.out, "* changed: +1 -2 lines\n*\n-  %1 = \"arith.muli\"(*");
    expect_int("a third", TRACE("--text", "mine", "--", OPT).status, 2);

    const char *dir = temp_dir();
    shell(dir, "objcopy -w -N '_ZN4mlir9Operation5print*' '%s' opt",
          cached_path("torch-mlir/torch_mlir/_mlir_libs/torch-mlir-opt"));
    struct outcome run =
        TRACE("--diff", "--", FORMAT("%s/opt", dir), "--cse",
              write_file(FORMAT("%s/in.mlir", dir),
                         "func.func @f() {\n%0 = arith.constant 1 : i32\nreturn\n}\n"));
    expect_match("the line", run.out, "* +0 -1 lines (text from memory)\n*\"arith.constant\"*");
    expect_match("the reason", run.err,
                 "*irlens: *from memory*no function mlir::Operation::print*");
}

Test(trace, filters_choose_passes_and_functions)
{
    expect_text("a pass",
                members(TRACE("--json", "--pass", "CSE*", "--", SERIAL_OPT), "pass on verdict"),
                "cse|func.func @fold|unchanged\ncse|func.func @twice|changed\ncse|func.func "
                "@loop|unchanged\n");
    expect_match("numbers stay", TRACE("--changed", "--pass", "cse", "--", SERIAL_OPT).out,
                 "   3  cse on func.func @twice * ms * 4 ops  changed: +1 -2 lines\n");
    expect_text("a function",
                members(TRACE("--json", "--function", "tw*", "--pass", "cse", "--pass", "convert*",
                              "--", OPT),
                        "pass on verdict"),
                "cse|func.func @twice|changed\nconvert-scf-to-cf|builtin.module|unchanged\n");
    struct outcome loop = TRACE("--diff", "--function", "loop", "--pass", "convert*", "--", OPT);
    expect_match("its diff", loop.out, "* 11 ops  changed: *\n+  cf.cond_br *");

    struct outcome none = TRACE("--pass", "canonicalise", "--", OPT);
    expect_text("no pass", none.out, "");
    expect_match("its hint", none.err, "*--pass canonicalise: *closest*canonicalize*");
    expect_match("no function", TRACE("--function", "thrice", "--", OPT).err,
                 "*--function thrice: *");
}

Test(trace, a_function_that_is_removed_has_changed)
{
    const char *input =
        write_file(FORMAT("%s/in.mlir", temp_dir()),
                   "func.func private @idle() {\nreturn\n}\nfunc.func @used() {\nreturn\n}\n");
    expect_match("diff",
                 TRACE("--diff", "--function", "idle", "--", mlir_opt(), "--symbol-dce", input).out,
                 "* 0 ops  changed: +0 -3 lines\n*\n-func.func private @idle() {\n*");
}

Test(trace, a_pass_shows_its_options_and_its_time)
{
    struct outcome run = TRACE("--", SERIAL_OPT);
    expect_match("set", run.out, "*  canonicalize{top-down=false} on func.func @fold * ms *");
    expect_match("not set", run.out, "*    canonicalize on func.func @*");

    const char *script = "import time, tvm\n"
                         "def naps(module, context):\n  time.sleep(0.3)\n  return module\n"
                         "tvm.ir.transform.module_pass(naps, 0, 'Naps')(tvm.IRModule())";
    const cJSON *pass =
        json_parse("%s", TRACE("--json", "--", python_with_tvm(), "-B", "-c", script).out);
    cr_expect_geq(cJSON_GetNumberValue(json_at(pass, "seconds")), 0.3);
}

Test(trace, out_writes_whole_modules_that_load)
{
    const char *dir = FORMAT("%s/new/folder", temp_dir());
    struct outcome run = TRACE("--json", "--changed", "--out", dir, "--", OPT);
    expect_int("status", run.status, 0);
    irl_strings files = split(members(run, "file"), '\n');
    cr_assert_geq(files.count, 4);
    expect_text("the first", irl_basename(files.at[0]), "0002-canonicalize.mlir");
    IRL_EACH(file, &files)
        expect_match(*file, RUN(mlir_opt(), *file).out, "module {*@fold*@twice*@loop*");
    expect_lines("the last", RUN(mlir_opt(), files.at[files.count - 1]).out, RUN(OPT).out);
    expect_lines("the input", RUN(mlir_opt(), FORMAT("%s/0000-input.mlir", dir)).out,
                 RUN(mlir_opt(), source_path("passes.mlir")).out);

    expect_match("again", TRACE("--pass", "inline", "--out", dir, "--", OPT).err,
                 "*from an earlier run*");
    struct outcome refused = TRACE("--out", files.at[0], "--", OPT);
    expect_int("a file", refused.status, 1);
    expect_match("its reason", refused.err, "*Not a directory*");
}

Test(trace, until_ends_at_the_first_pass_after_which_it_holds)
{
    struct outcome run =
        TRACE("--changed", "--until", "$len($find($module, \"func.call\")) == 0", "--", OPT);
    expect_int("status", run.status, 0);
    expect_match("the verdict", run.err, "*first holds after pass *");
    cr_expect_null(strstr(run.out, "convert-scf-to-cf"));
    cr_expect_null(strstr(run.err, "module {"), "the compiler ran on");

    expect_int("never", TRACE("--until", "$pass == \"none\"", "--", OPT).status, 1);
    expect_match("already", TRACE("--until", "$len($find($module, \"scf.for\"))", "--", OPT).err,
                 "*holds already before cse*");
    expect_match("no expression", TRACE("--until", "1 +", "--", OPT).err,
                 "irlens: --until `1 +`: *");
    expect_match("no such name", TRACE("--until", "nobody", "--", OPT).err,
                 "*after pass 1, *nobody*");
}

Test(trace, test_finds_the_first_pass_whose_output_fails)
{
    static const struct {
        const char *command, *out, *err;
        int status;
    } rows[] = {
        {"grep -q scf.for", "*first fails after pass *, convert-scf-to-cf on builtin.module\n", "*",
         0},
        {"test $(grep -c arith.muli {}) = 2", "*fails after pass 3, cse on func.func @twice\n", "*",
         0},
        {"true", "*", "*passes on the last IR*", 1},
        {"false", "*", "*fails already on 0000-input.mlir*", 1},
        {"/no/such/test", "*", "*cannot run `/no/such/test`*", 1},
        {"case \"$1\" in *cse*) exit 125;; esac; test $(grep -c arith.muli) = 2", "*",
         "*cannot tell which pass is to blame: 0003-cse.mlir could not be judged*", 1},
        {"grep -q 'call @'", "*first fails after pass *, inline on builtin.module\n", "*", 0},
    };
    const char *scratch = temp_dir();
    setenv("TMPDIR", scratch, 1);
    for (size_t i = 0; i < IRL_COUNT(rows); i++) {
        struct outcome run = TRACE("--test", rows[i].command, "--", OPT, "-o=/dev/null");
        expect_int(rows[i].command, run.status, rows[i].status);
        expect_match(rows[i].command, run.out, rows[i].out);
        expect_match(rows[i].command, run.err, rows[i].err);
    }
    expect_text("what is left", RUN("ls", "-A", scratch).out, "");
}

#define LOOP                                                                                       \
    "func.func @loop() {\naffine.for %i = 0 to 4 {\n\"vector.print\"() : () -> ()\n}\nreturn\n}\n"
#define IDLE "func.func @idle() {\nreturn\n}\n"
#define HAS_SCF "$len($find($module, \"scf.for\")) > 0"

static void expect_blame(struct outcome run, int status, const char *words)
{
    expect_int(words, run.status, status);
    expect_match("conclusion", FORMAT("%s%s", run.out, run.err), FORMAT("*%s*", words));
}

Test(trace, a_pass_is_blamed_only_if_its_own_input_was_good)
{
    const char *input = write_file(FORMAT("%s/in.mlir", temp_dir()), LOOP IDLE);
    const char *no_scf = "! grep -q scf.for";
#define LOWER "--", mlir_opt(), input, "--cse", "--lower-affine", "--cse", "--sccp", "-o=/dev/null"
    expect_blame(TRACE("--pass", "cse", "--test", no_scf, LOWER), 1,
                 "cannot tell*passes on 0000-input.mlir and fails on 0003-before-cse.mlir");
    expect_blame(TRACE("--pass", "cse", "--until", HAS_SCF, LOWER), 1,
                 "cannot tell*holds already before pass 3, cse");
    expect_blame(TRACE("--pass", "sccp", "--test", no_scf, LOWER), 1,
                 "cannot tell*others ran before it");
    expect_blame(TRACE("--function", "@idle", "--changed", "--test", no_scf, LOWER), 0,
                 "first fails after pass 2, lower-affine");
    expect_blame(TRACE("--until", "1", LOWER), 1, "already before cse*no pass is to blame");
    expect_blame(TRACE("--until", "$pass == \"lower-affine\"", LOWER), 0,
                 "after pass 2, lower-affine");
    expect_blame(TRACE("--until", "$pass.op != 0", LOWER), 1, "already before cse");
    expect_blame(TRACE("--until", "$len($changes) > 0", LOWER), 0, "after pass 2, lower-affine");
    expect_blame(TRACE("--changed", "--test", "grep -q in.mlir", "--", mlir_opt(), input, "--cse",
                       "--strip-debuginfo", "--lower-affine", "--mlir-print-debuginfo"),
                 0, "first fails after pass 2, strip-debuginfo");

    write_file(input, IDLE "// -----\n" LOOP);
    expect_blame(TRACE("--test", "! grep -q @loop", LOWER, "--split-input-file"), 1,
                 "cannot tell*fails on 0005-before-cse.mlir");
}

Test(trace, a_module_that_is_left_out_decides_nothing)
{
    const char *dir = temp_dir();
    shell(dir, "objcopy -w -N '_ZN4mlir9Operation5print*' '%s' opt",
          cached_path("torch-mlir/torch_mlir/_mlir_libs/torch-mlir-opt"));
    expect_blame(TRACE("--test", "true", "--", FORMAT("%s/opt", dir), "--cse",
                       write_file(FORMAT("%s/in.mlir", dir), IDLE)),
                 1, "cannot tell which pass is to blame: 0000-input.mlir was left out");
}

EngineTest(trace, a_saved_module_is_whole_whatever_the_print_options)
{
    const char *dir = temp_dir();
    const char *input =
        write_file(FORMAT("%s/in.mlir", dir),
                   "func.func @f() -> (tensor<3xi8>, tensor<2xi8>) {\n"
                   "%0 = arith.constant dense<[5, 6, 7]> : tensor<3xi8>\n"
                   "%1 = arith.constant dense_resource<bytes> : tensor<2xi8>\n"
                   "return %0, %1 : tensor<3xi8>, tensor<2xi8>\n}\n"
                   "{-# dialect_resources: {builtin: {bytes: \"0x010000000809\"}} #-}\n");
    RUN(irlens_path(), "trace", "--engine", engine, "--out", dir, "--", mlir_opt(), input, "--cse",
        "--mlir-elide-elementsattrs-if-larger=1", "--mlir-elide-resource-strings-if-larger=1",
        "--mlir-print-skip-regions", "--mlir-print-local-scope", "--mlir-print-debuginfo",
        "--mlir-pretty-debuginfo");
    const char *whole = RUN(mlir_opt(), input).out;
    expect_match("the input", whole, "*5, 6, 7*0x010000000809*");
    expect_lines("loaded again", RUN(mlir_opt(), FORMAT("%s/0001-cse.mlir", dir)).out, whole);
}

Test(trace, an_option_that_makes_no_sense_is_a_misuse)
{
    expect_int("--test", TRACE("--test", " ", "--", OPT).status, 2);
    expect_int("--out", TRACE("--out", "", "--", OPT).status, 2);
    expect_int("--until", TRACE("--until", "$len(", "--", OPT).status, 2);
}

Test(trace, tvms_verdicts_are_those_of_structural_equality)
{
    struct outcome run = TRACE("--json", "--diff", "--", TVM_SCRIPT, "compile");
    expect_int("status", run.status, 0);
    const char *theirs = lines_after(run.err, "oracle ");
    cr_expect_gt(split(theirs, '\n').count, 40);
    expect_lines("verdicts", replace_all(members(run, "pass verdict"), "\\|", " "), theirs);
    expect_match("TVMScript", members(run, "diff"), "*T.prim_func*");
    expect_match("options", members(run, "pass options"), "*UnrollLoop|*auto_max_step*16*");
    cr_expect_null(strstr(members(run, "text"), "memory"));
}

Test(trace, tvm_loads_what_is_saved_and_a_function_is_taken_alone)
{
    const char *dir = temp_dir();
    struct outcome run = TRACE("--json", "--diff", "--function", "halve", "--pass", "FlattenBuffer",
                               "--out", dir, "--", TVM_SCRIPT, "compile");
    expect_match("its diff", members(run, "verdict diff"), "changed|*halves*");
    cr_expect_null(strstr(run.out, "sums"));
    expect_match("the files", RUN(TVM_SCRIPT, "load", dir).out,
                 "0000-input add_up halve\n00*-tirx.FlattenBuffer add_up halve\n");
}

Test(trace, tvms_modules_are_saved_as_json_where_tvm_can_write_that)
{
    const char *dir = temp_dir();
    expect_int("status", TRACE("--out", dir, "--", program_path("tvm_classic_passes")).status, 0);
    expect_match("the input", read_file(FORMAT("%s/0000-input.json", dir)), "{*\"IRModule\"*}\n");
}

Test(trace, the_compiler_gets_its_own_sigtrap)
{
    struct outcome run =
        TRACE("--", "/bin/sh", "-c",
              "trap 'echo caught' TRAP; kill -TRAP $$; trap - TRAP; kill -TRAP $$; echo no");
    expect_match("output", run.err, "caught\n*ended by SIGTRAP*");
    expect_int("status", run.status, 128 + SIGTRAP);
}

Test(trace, sigstop_stops_the_compiler_until_it_is_continued)
{
    struct outcome run =
        TRACE("--", "/bin/sh", "-c",
              "(sleep 0.3; echo first; while kill -CONT $$; do sleep 0.1; done) 2>&- & "
              "kill -STOP $$; echo second");
    expect_match("output", run.err, "first\nsecond\n*");
}

// ---- In an editor ----

static const char *evaluate_in(struct dap *dap, const char *text, const char *expression)
{
    return json_string_at(
        dap_ask(dap, "evaluate",
                "{'expression': %s, 'frameId': %d, 'context': 'clipboard', 'text': '%s'}",
                json_quote(expression), dap->frame, text),
        "result");
}

EngineTest(trace, an_editor_gets_the_compilers_text_only_when_it_asks)
{
    AUTO_DAP *dap = dap_open();
    dap_launch(dap, engine, mlir_opt(),
               "{'args': ['%s', '%s', '--mlir-disable-threading', '-o=/dev/null']}", PIPELINE,
               source_path("passes.mlir"));
    break_on_passes(dap, "[{'name': 'after-pass:canonicalize', 'hitCondition': '== 1'},"
                         " {'name': 'pass:cse', 'hitCondition': '== 2'}, {'name': "
                         "'after-pass:cse', 'hitCondition': '== 2'}]");
    dap_configured(dap);
    expect_pass_stop(dap, "after pass canonicalize on func.func @fold");
    expect_match("IR", evaluate_in(dap, "compiler", "$ir($op)"), "func.func @fold() -> i32 {*");
    expect_match("unasked", text_of(dap, "$ir($op)"), "\"func.func\"() *");
    expect_match("too late", evaluate_in(dap, "compiler", "$changes"),
                 "--- before canonicalize (text from memory)\n*\"arith.addi\"*");

    continue_to_pass(dap, "before pass cse on func.func @twice");
    dap_ask(dap, "irlens/text", "{'text': 'compiler'}");
    continue_to_pass(dap, "after pass cse on func.func @twice");
    expect_match("changes", evaluate_in(dap, "compiler", "$changes"),
                 "--- before cse\n*\n-  %1 = arith.muli *");
    expect_match("and back", evaluate_in(dap, "memory", "$changes"),
                 "--- before cse\n*\n-  %1 = \"arith.muli\"*");
    expect_match("a third", json_text(dap_try(dap, "irlens/text", "{'text': 'mine'}")),
                 "*compiler or memory*");
}
