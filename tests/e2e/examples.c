// The view files in examples/, each against what its program prints, and the README's example.
#include "e2e.h"

static const char *in_tree(const char *path)
{
    return realpath(source_path(FORMAT("../../%s", path)), irl_arena_alloc(&test_arena, 4096));
}

static struct dap *stop_in(const char *example, const char *source, const char *marker,
                           const char *engine, const char *program, const char *args)
{
    struct dap *dap = dap_open();
    dap_launch(dap, engine, program, "{'views': ['%s'], 'args': [%s]}",
               in_tree(FORMAT("examples/%s/views.json", example)), args);
    dap_break_at(dap, in_tree(FORMAT("examples/%s/%s", example, source)), marker);
    dap_configured(dap);
    dap_stopped(dap);
    return dap;
}

static void examples_coco_is_what_its_dumper_prints(const char *engine, const char *program)
{
    AUTO_DAP *dap = stop_in("coco", "main.cc", "built", engine, program, "");
    irl_strings lines = split(RUN(program_path(program)).out, '\n');
    cr_assert_gt(lines.count, 100);
    IRL_EACH(line, &lines) {
        irl_strings parts = split(*line, '\t');
        // A bag or an object is its name in the dump, and the start of its own row.
        const char *text = dap_evaluate(dap, "repl", FORMAT("$ir(%s)", parts.at[0])).value;
        expect_text(parts.at[0], replace_all(text, "^((bag|obj)#[0-9]+),.*", "\\1"), parts.at[1]);
    }
    static const struct expected_row rows[] = {
        {"m", "Module: 2 blocks, 7 bags, 8 objects", NULL,
         "blocks inputs outputs bags objects [raw]"},
        {"m/blocks/[1]/index", "unset"},
        {"m/bags/[0]", "Bag: bag#0, size=150528, input \"image\""},
        {"m/objects/[0]", "FeatureObject: obj#0, Feature 1x3x224x224 BCHW in bag#0"},
        {"as_reader", "Conv2D: Conv2D(Load obj#0, obj#1), group=1, stride=1x1, pad=2,2,2,2"},
        {"copy/into/producer", "↩ back to Copy: obj#6 = Copy(obj#5)"},
    };
    EXPECT_ROWS(dap, rows);
    for (const char *const *base = ARGV("as_consumer", "as_producer", "as_entity"); *base; base++) {
        expect_text(*base, dap_row(dap, *base).value, "Copy: obj#6 = Copy(obj#5)");
        expect_text(*base, dap_value(dap, FORMAT("$raw(%s)", *base)), dap_value(dap, "$raw(copy)"));
    }
}
TestVariant(examples, coco_is_what_its_dumper_prints, gcc, "gdb", "coco_gcc");
TestVariant(examples, coco_is_what_its_dumper_prints, clang_lldb, "lldb", "coco_clang");

Test(examples, coco_views_are_short)
{
    cr_expect_lt(split(read_file(in_tree("examples/coco/views.json")), '\n').count, 100);
}

Test(examples, cpython_objects_are_what_repr_prints)
{
    const char *const *sources =
        ARGV("[0, 1, -5, 2**40, -2**59, 1.5, 2.0, None, True, False]",
             "'abc', '中文', '😀', '', b'a\\n'", "(1,), (), {1, 2}, set(), int",
             "{'a': 1, 'b': [2]}, {1: 2, (1, 2): 3}, {}", "(d := {'a': 1, 'b': 2}, d.pop('a'))[0]",
             "(s := set(range(40)), s.discard(7))[0]",
             "(o := type('A', (), {})(), setattr(o, 'x', 1), o.__dict__)[2]",
             "{str(i): [i] for i in range(1000)}");
    const char *args = "", *argv[16] = {program_path("cpython_objects")};
    for (size_t i = 0; sources[i]; i++) {
        args = FORMAT("%s%s%s", args, i ? ", " : "", json_quote(sources[i]));
        argv[i + 1] = sources[i];
    }
    AUTO_DAP *dap = stop_in("cpython", "objects.c", "evaluated", "gdb", "cpython_objects", args);
    irl_strings reprs = split(run_command(argv).out, '\n');
    for (size_t i = 0; sources[i]; i++) {
        cr_assert_lt(i, reprs.count);
        const char *text = dap_evaluate(dap, "repl", FORMAT("$ir(results[#%zu])", i)).value;
        expect_text(sources[i], replace_all(text, "\"", "'"), reprs.at[i]);
    }
    expect_text("a key", dap_value(dap, "results[#7][\"999\"]"), "list: [999]");
    expect_text("a number as a key", dap_value(dap, "results[3][1][1]"), "int: 2");
}

Test(examples, the_tutorial_ends_as_its_page_says)
{
    struct outcome shown =
        RUN(irlens_path(), "show", "--views", in_tree("examples/tutorial/views.json"), "--at",
            "optimise", "--depth", "0", "--", program_path("tutorial"));
    expect_text("the row", shown.out, "function = Function: scale: y = x + 1; z = (x + 1) * y\n");
    cr_expect(strstr(read_file(in_tree("docs/views.md")), shown.out));
}

// The README's first example is run as it is printed. Only the times may differ.
Test(examples, the_readme_starts_with_what_irlens_prints)
{
    const char *example = strstr(read_file(in_tree("README.md")), "```console\n");
    const char *script = "cd \"$1\"", *expected = "";
    irl_strings lines = split(example, '\n');
    for (size_t i = 1; !irl_equal(lines.at[i], "```"); i++) {
        if (irl_starts_with(lines.at[i], "$ "))
            script = FORMAT("%s && %s", script, lines.at[i] + 2);
        else
            expected = FORMAT("%s%s\n", expected, lines.at[i]);
    }
    script = replace_all(replace_all(script, "irlens ", "\"$0\" "), "clang", "clang-19");
    expect_match("output", RUN("sh", "-c", script, irlens_path(), temp_dir()).out,
                 replace_all(expected, " +[0-9.]+ ms|  [.]{3}\n", "*"));
}

Test(examples, fit_the_schema_as_the_built_in_rules_do)
{
    const char *cache = getenv("XDG_CACHE_HOME");
    cache = cache && *cache ? cache : FORMAT("%s/.cache", getenv("HOME"));
    setenv("PYTHONPATH", FORMAT("%s/irlens/dap-schema", cache), 1);
    struct outcome checked = RUN("python3", in_tree("tests/support/check_views.py"), in_tree(""));
    cr_expect_eq(checked.status, 0, "%s%s", checked.out, checked.err);
}
