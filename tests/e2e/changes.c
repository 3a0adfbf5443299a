// Verdicts against each compiler's own oracle, small diffs, and the names in TVM's rows.
#include "passes.h"

// The name and the verdict of each pass in a trace.
static const char *verdicts_in(const char *trace)
{
    IRL_AUTO_BUF verdicts = {0};
    irl_strings lines = split(trace, '\n');
    IRL_EACH(line, &lines)
        if (irl_matches("   * ops  *", FORMAT("   %s", *line)) && !strchr("+-@", **line))
            irl_buf_printf(&verdicts, "%s\n",
                           replace_all(*line, "^ *[0-9]+ +([^ ]+) .* ops  ([^:]*).*", "\\1 \\2"));
    return FORMAT("%s", irl_buf_text(&verdicts));
}

Test(changes, of_one_thing_in_mlir_agree_with_its_generic_form)
{
    struct outcome run = RUN(irlens_path(), "trace", "--diff", "--text", "memory", "--",
                             program_path(mlir_program("mlir_mutations")));
    expect_int("status", run.status, 0);
    const char *theirs = lines_after(run.err, "verdict ");
    cr_expect_gt(split(theirs, '\n').count, 250);
    expect_lines("verdicts", verdicts_in(run.out), theirs);
    expect_match("a location", run.out, "* location on * unchanged: only locations differ\n*");
    expect_match("a blob", run.out,
                 "*\n-regions[0].blocks[0].*.dense_resource = weights: 8 bytes, *\n+regions[0].*");
    expect_match("a body", run.out, "*\n+}) {my.type = *\"fresh\", (i8, struct<\"fresh\">)*");
    expect_match("each context's own text", run.out,
                 "*\n-*size = 101 *\n-*size = 102 *\n-*size = 103 *\n-*size = 104 *");
}

// The function gets another name with the same GNU hash, so that the loader still finds it.
Test(changes, a_nested_mutable_type_is_not_unchanged_where_a_types_parts_cannot_be_asked_for)
{
    const char *dir = temp_dir();
    const char *program = program_path(mlir_program("mlir_mutations"));
    shell(dir,
          "library=$(ldd '%s' | grep -o '/[^ ]*libMLIR[^ ]*') && "
          "LC_ALL=C sed s/AbstractType24walk/AbstractType24wbKk/g $library >libMLIR.so",
          program);
    struct outcome run =
        RUN(irlens_path(), "trace", "--pass", "resize", "--pass", "*-struct", "--pass", "set-body",
            "--", "env", FORMAT("LD_PRELOAD=%s/libMLIR.so", dir), program);
    const char *round = "resize changed\nhold-struct changed\nset-body not compared\n";
    expect_lines("verdicts", verdicts_in(run.out), FORMAT("%s%s%s%s", round, round, round, round));
}

// What MLIR printed after each pass, and whether that is what it printed before it.
static const char *verdicts_by_printing(const char *errors)
{
    static const char banner[] = "// -----// IR Dump ";
    IRL_AUTO_BUF verdicts = {0};
    irl_strings befores = {0};
    for (const char *dump = strstr(errors, banner), *next; dump; dump = next) {
        const char *text = strchr(dump, '\n');
        next = strstr(text, banner);
        text = FORMAT("%.*s", (int)(strstr(text, "\n\n") - text), text);
        if (irl_starts_with(dump + strlen(banner), "Before"))
            IRL_PUSH(&test_arena, &befores, text);
        else if (befores.count)
            irl_buf_puts(&verdicts, irl_equal(befores.at[--befores.count], text) ? "unchanged\n"
                                                                                 : "changed\n");
    }
    return FORMAT("%s", irl_buf_text(&verdicts));
}

Test(changes, of_an_mlir_pipeline_agree_with_its_generic_form)
{
    struct outcome run = RUN(
        irlens_path(), "trace", "--diff", "--text", "memory", "--", mlir_opt(), "--cse", "--cse",
        "--canonicalize", "--inline", "--convert-scf-to-cf", "--convert-to-llvm", "--symbol-dce",
        "--mlir-disable-threading", "--mlir-print-op-generic", "--mlir-print-ir-before-all",
        "--mlir-print-ir-after-all", "-o=/dev/null", source_path("passes.mlir"));
    expect_match("cse", run.out, "   1  cse on builtin.module * changed: +1 -2 lines\n*");
    expect_lines("verdicts", replace_all(verdicts_in(run.out), "[^ \n]+ ", ""),
                 verdicts_by_printing(run.err));
    irl_strings removed = split(lines_after(run.out, "- "), '\n');
    cr_expect_gt(removed.count, 20);
    IRL_EACH(line, &removed)
        cr_expect(strstr(run.err, FORMAT("\n %s\n", *line)), "MLIR never printed %s", *line);
}

// ---- TVM. $IRLENS_TEST_WHEEL chooses the release. ----

Test(tvm_releases, no_field_can_change_unseen)
{
    struct outcome run = RUN(irlens_path(), "trace", "--text", "memory", "--", python_with_tvm(),
                             "-B", source_path("wheel_mutations.py"));
    expect_int("status", run.status, 0);
    size_t changed = 0;
    irl_strings lines = split(run.out, '\n');
    IRL_EACH(line, &lines) {
        changed += strstr(*line, " changed_") != NULL;
        if (strstr(*line, " changed_"))
            expect_match("a field", *line, "* nodes  changed: *");
        else if (strstr(*line, " ignored_"))
            expect_match("a field that TVM ignores", *line, "* nodes  *changed: *");
        else if (strstr(*line, " unchanged_"))
            expect_match("an equal module", *line, "* nodes  unchanged");
    }
    cr_expect_gt(changed, 100);
}

static struct dap *stop_in_names(const char *breakpoint)
{
    const char *python = python_with_tvm();
    struct dap *dap = dap_open();
    dap_launch(dap, "native", python, "{'args': ['-B', '%s']}", source_path("wheel_names.py"));
    break_in(dap, breakpoint);
    dap_configured(dap);
    dap_stopped(dap);
    return dap;
}

Test(tvm_releases, a_variable_has_one_name_in_a_stop)
{
#define STORES "$find($module.functions[\"fill\"], \"BufferStore\")"
    static const struct expected_row rows[] = {
        {STORES "[1]", "BufferStore: A[i_1 * 4 + i] = 0.0"},
        {STORES "[0]", "BufferStore: A[i * 4 + i_1] = 0.0"},
        {STORES "[2]", "BufferStore: A[i] = 0.0"},
        {STORES "[0].indices[0].b", "Var: i_1: int32"},
    };
    AUTO_DAP *dap = stop_in_names("pass:Look");
    EXPECT_RESULTS(dap, "hover", rows);
    expect_match("the module", text_of(dap, "$ir($module)"),
                 "*for i in range(4):\n*for i_1 in range(4):\n*for i in range(9):\n*");
    expect_match("a local and a global", text_of(dap, "$ir($module.functions[\"second\"])"),
                 "*fill_1: * = call_tir(fill, (x,)*return fill_1");
}

Test(tvm_releases, the_function_is_known_while_another_holds_the_module)
{
    AUTO_DAP *dap = stop_in_names("getpriority");
    const char *seen = "";
    for (int i = 0; i < 4; i++) {
        seen = FORMAT("%s%s\n", seen, text_of(dap, "$function.attrs[\"global_symbol\"]"));
        if (i < 3)
            dap_step(dap, "continue");
    }
    dap_resume(dap, "continue");
    dap_exited(dap);
    expect_lines("functions", replace_all(seen, "\"", ""),
                 lines_after(dap_output(dap, "stdout"), "at "));
}

Test(tvm_releases, a_buffer_has_its_data_and_is_declared)
{
    AUTO_DAP *dap = stop_in_names("after-pass:FlattenBuffer");
    expect_match("the function", text_of(dap, "$ir($module)"),
                 "*G_1 = *uffer((16,)*data=*G*)\n*G_1[6] = 0.0\n*type_annotation(\"float16\")*");
    if (irl_equal(dap_value(dap, "$has($find($module, \"BufferStore\")[0].buffer.data)"), "true"))
        expect_match("its data", text_of(dap, "$ir($module)"), "*data=G.data)*\"f\", G.data, *");
}
