// What holds for every release of TVM, from its wheel alone. $IRLENS_TEST_WHEEL chooses the
// release.
#include "passes.h"

static const char script[] = "wheel_releases.py";

Test(tvm_releases, verdicts_agree_with_its_structural_hash)
{
    struct outcome run =
        RUN(irlens_path(), "trace", "--", python_with_tvm(), "-B", source_path(script));
    expect_int("status", run.status, 0);
    const char *ours = "", *theirs = lines_after(run.err, "verdict ");
    irl_strings lines = split(run.out, '\n');
    IRL_EACH(line, &lines)
        if (**line)
            ours = FORMAT("%s%s\n", ours,
                          replace_all(*line, "^ *[0-9]+ +([^ ]+) .* nodes  ([^:]*).*", "\\1 \\2"));
    cr_expect_gt(split(theirs, '\n').count, 30);
    expect_lines("verdicts", ours, FORMAT("Look unchanged\n%s", theirs));
}

Test(tvm_releases, weights_and_the_details_of_a_buffer_count_as_changes)
{
    struct outcome run =
        RUN(irlens_path(), "trace", "--", python_with_tvm(), "-B", source_path("wheel_details.py"));
    expect_int("status", run.status, 0);
    irl_strings lines = split(run.out, '\n');
    cr_expect_geq(lines.count, 8);
    IRL_EACH(line, &lines)
        if (**line)
            expect_text(*line, replace_all(*line, ".* nodes  ([^:]*).*", "\\1"),
                        strstr(*line, " unchanged_") ? "unchanged" : "changed");
    expect_match("a new name", run.out, "*_names * unchanged: only names or spans differ\n*");
    expect_match("in another order", run.out, "*changed_one_function * changed: +0 -4 lines\n*");
}

Test(tvm_releases, a_module_has_its_nodes_and_containers)
{
    static const struct expected_row rows[] = {
        {"$module", "IRModule: [main]"},
        {"$module.functions[\"main\"]", "PrimFunc: main(A: float32[8, 4], B: float32[8])"},
        {"$len($find($module, \"For\"))", "2"},
        {"$find($module, \"Mul\")[0]", "Mul: A[v_i, v_k] * 2.0"},
        {"$len($module.functions[\"main\"].attrs[\"many\"])", "20"},
        {"$module.functions[\"main\"].attrs[\"many\"][\"key17\"] == 17", "true"},
        {"$module.functions[\"main\"].attrs[\"flag\"]", "IntImm: True"},
    };
    const char *python = python_with_tvm();
    AUTO_DAP *dap = dap_open();
    dap_launch(dap, "gdb", python, "{'args': ['-B', '%s']}", source_path(script));
    break_in(dap, "pass:Look");
    dap_configured(dap);
    expect_pass_stop(dap, "before pass Look");
    EXPECT_RESULTS(dap, "hover", rows);
    expect_match("another name", dap_value(dap, "$module.functions[\"other\"]"),
                 "*no key \"other\"*");
}

Test(tvm_releases, dump_is_the_text_of_its_own_printer)
{
    const char *python = python_with_tvm();
    AUTO_DAP *dap = dap_open();
    dap_launch(dap, "gdb", python, "{'args': ['-B', '%s']}", source_path(script));
    break_in(dap, "pass:Look");
    dap_configured(dap);
    dap_stopped(dap);
    expect_match("a module", text_of(dap, "$dump($module)"), "*@I.ir_module\nclass Module:*");
    expect_match("a node", text_of(dap, "$dump($find($module, \"Mul\")[0])"),
                 "A[v_i, v_k] * T.float32(2*)");
}

Test(tvm_releases, a_program_without_tvm_has_no_objects_in_its_registers)
{
    const char *dir = temp_dir();
    write_file(FORMAT("%s/pair.c", dir), "long pair[3] = {1 | 2L << 32, 3};\n"
                                         "long counted[3] = {1, 70};\n"
                                         "void take(long *a, long *b) {}\n"
                                         "int main(void) { take(pair, counted); }\n");
    shell(dir, "gcc -o pair pair.c");
    struct outcome run = RUN(irlens_path(), "show", "--at", "take", "--", FORMAT("%s/pair", dir));
    expect_int("status", run.status, 0);
    cr_expect_null(strstr(run.out, "Object"), "%s", run.out);
}
