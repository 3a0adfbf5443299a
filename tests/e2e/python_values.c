// Python's variables and expressions, against Python's own repr() and eval().
#include "hosted.h"

static const char script[] = "python_values.py";

// The frame under getppid()'s and the interpreter's own.
static void select_frame(struct dap *dap, const char *name)
{
    IRL_JSON_EACH(frame, dap_frames(dap))
        if (irl_ends_with(json_string_at(frame, "name"), name) &&
            irl_ends_with(json_string_at(frame, "source.path"), ".py")) {
            dap->frame = json_int_at(frame, "id");
            return;
        }
    test_fail("no frame %s in %s", name, dap_backtrace(dap));
}

static struct dap *run_to_getppid(const char *python, const char *source, const char *argument)
{
    struct dap *dap = dap_open();
    dap_launch(dap, "native", python, "{'args': [%s, '%s'], 'env': {'PYTHONUTF8': '1'}}",
               json_quote(source_path(source)), argument);
    break_in(dap, "getppid");
    dap_configured(dap);
    dap_stopped(dap);
    return dap;
}

static void expect_as_printed(struct dap *dap, const char *printed)
{
    select_frame(dap, "inner");
    row_list locals = dap_locals(dap);
    irl_strings lines = split(printed, '\n');
    cr_assert_gt(lines.count, 120);
    IRL_EACH(line, &lines) {
        irl_strings parts = split(*line, '\t');
        if (parts.count != 3)
            continue;
        const char *what = parts.at[1], *repr = parts.at[2];
        expect_text(what, dap_evaluate(dap, "clipboard", what).value, repr);
        if (irl_equal(parts.at[0], "local") && strlen(repr) < 200)
            expect_text(what, row_named(locals, what).value, repr);
    }
}

static void expect_other_frames(struct dap *dap)
{
    select_frame(dap, "examine");
    expect_text("caller", row_names(dap_locals(dap)), "argument rest options inner captured");
    expect_text("global", dap_value(dap, "hidden"), "'the global'");
    select_frame(dap, "<module>");
    expect_text("module", dap_row(dap, "LIMIT").value, "7");
    int stopped = dap->thread;
    IRL_JSON_EACH(thread, json_at(dap_ask(dap, "threads", "{}"), "threads"))
        if (json_int_at(thread, "id") != stopped)
            dap->thread = json_int_at(thread, "id");
    select_frame(dap, "bystander");
    expect_text("other thread", dap_row(dap, "own").value, "\"the other thread's\"");
}

Test(python_values, agree_with_repr_and_eval)
{
    AUTO_DAP *dap = run_to_getppid(any_python(), script, "");
    expect_as_printed(dap, dap_await_output(dap, "stdout", "\nend\n"));
    expect_other_frames(dap);
}

Test(python_values, are_in_a_core_too)
{
    const char *printed;
    AUTO_DAP *dap = open_core_of_script(script, &printed);
    expect_as_printed(dap, printed);
    expect_other_frames(dap);
}

Test(python_values, open_to_rows_that_have_paths)
{
    static const struct expected_row rows[] = {
        {"plain", "<__main__.Plain object at 0x?>", "Plain", "first second"},
        {"reordered", NULL, NULL, "second first"},
        {"slots", NULL, "Slots", "set"},
        {"point", NULL, "Point", "x y"},
        {"mapping", NULL, "dict", "[1] ['two'] [(3, 4)]"},
        {"mapping/['two']/[1]", "2.5", "float", ""},
        {"texts", "'sub'", "Text", "note"},
        {"wide_dict", "{0: '0', 1: '1', ...…", NULL, "[0..99] [100..199] [200..299]"},
    };
    AUTO_DAP *dap = run_to_getppid(any_python(), script, "");
    select_frame(dap, "inner");
    EXPECT_ROWS(dap, rows);
    expect_text("path", dap_row(dap, "mapping/['two']/[1]").evaluate_name, "mapping['two'][1]");
    row_list some = {0}, locals = dap_locals(dap);
    IRL_EACH(row, &locals)
        if (irl_among(row->name, "plain mapping several ring point queue ordered error record"))
            IRL_PUSH(&test_arena, &some, *row);
    expect_rows_evaluate(dap, some, 3);
    struct row global = row_named(dap_children(dap, dap_scope(dap, "Globals")), "hidden");
    expect_text("hidden global", dap_value(dap, global.evaluate_name), "'the global'");
}

Test(python_values, that_need_code_or_do_not_exist_are_errors)
{
    static const struct expected_row results[] = {
        {"environ", "error: name 'environ' is not defined"}, // which is a variable of C's
        {"unbound", "error: the local variable `unbound` has no value yet"},
        {"plain.third", "error: 'Plain' object has no attribute 'third'"},
        {"plain.computed", "error: `computed` is a property, and irlens runs no Python code"},
        {"contrary == 1", "error: that needs Contrary.__eq__(), and irlens runs no Python code"},
        {"Evasive.instance.x", "error: `x` is left to __getattribute__..."},
        {"counting()", "error: calling counting would run Python code..."},
        {"numbers.pop()", "error: calling pop would run Python code..."},
        {"numbers[4]", "error: list index out of range"},
        {"mapping['gone']", "error: the dict has no key 'gone'"},
        {"1 // 0", "error: division by zero"},
        {"big + 1", "error: irlens cannot apply `+` to int and int"},
        {"2 ** 200", "error: irlens works only with ints of up to 120 bits"},
        {"small = 1", "error: irlens cannot assign in a Python frame..."},
        {"small && truth", "error: expected an operator in this Python expression, at `&& truth`"},
        {"'open", "error: expected a closing quote at the end of this Python expression"},
    };
    AUTO_DAP *dap = run_to_getppid(any_python(), script, "");
    select_frame(dap, "inner");
    EXPECT_RESULTS(dap, "repl", results);
    expect_match("set",
                 dap_refused(dap, "setVariable",
                             "{'variablesReference': %d, 'name': 'small', 'value': '1'}",
                             dap_scope(dap, "Locals")),
                 "*cannot be set*");
}

static struct dap *stop_among(const char *library, const char *python)
{
    struct dap *dap = run_to_getppid(python, "python_wrappers.py", library);
    select_frame(dap, FORMAT("with_%s", library));
    return dap;
}

Test(python_values, of_numpy_have_shape_and_dtype)
{
    static const struct expected_row results[] = {
        {"matrix", "array(shape=(2, 3), dtype=float32, [[0.0, 0.1, 0.2], [0.3, 0.4, 0.5]])"},
        {"turned[0, 1]", "0.5"},
        {"int(swapped[0]) + lone.size", "-1"},
        {"swapped[0] + 1", "error: numpy's numbers wrap..."},
        {"half == 0.1", "error: numpy's numbers wrap..."},
        {"flags[0] is True, half < 0.2, turned[0, 1] == 0.5", "(False, True, True)"},
        {"matrix.shape == (2, 3) and matrix.dtype == 'float32' and count < 0", "True"},
    };
    const char *numpy = getenv("IRLENS_TEST_NUMPY");
    setenv("PYTHONPATH", numpy ? numpy : tvm_wheel_path(), 1);
    AUTO_DAP *dap = stop_among("numpy", any_python());
    irl_strings printed = split(dap_await_output(dap, "stdout", "end\n"), '\n');
    irl_strings names = split("matrix turned flags lone swapped words count half", ' ');
    for (size_t i = 0; i < names.count; i++)
        expect_match(names.at[i], dap_row(dap, names.at[i]).value, printed.at[i]);
    EXPECT_RESULTS(dap, "watch", results);
}

Test(python_wrappers, of_tvm_open_as_its_ir)
{
    static const struct expected_row results[] = {
        {"total", "Add: n + 1"},
        {"both", "[Add: n + 1, {'n': Var: n...}]"},
        {"total.b == 1 and total.a is n and $kind(total) == 'Add'", "True"},
        {"isinstance(total, tvm.tirx.Add)", "True"},
        {"$len($find(module, 'FloorMod')), len($find(both, \"Var\"))", "(1, 1)"},
        {"$ir(module)", "...A[...% 4]..."},
        {"$dump(total)", "...n + 1..."},
    };
    AUTO_DAP *dap = stop_among("tvm", python_with_tvm());
    EXPECT_RESULTS(dap, "repl", results);
    row_list rows = {&(struct row){0}, 1};
    rows.at[0] = dap_row(dap, "both");
    expect_rows_evaluate(dap, rows, 4);
}

static void expect_upstream_bindings(void)
{
    static const struct expected_row results[] = {
        {"op", "%0 = builtin.unrealized_conversion_cast...%arg0..."},
        {"function", "...func.func...@f..."},
        {"value", "%0..."},
        {"erased", "<invalid: the bindings have invalidated its op>"},
        {"$len($find(module, 'func.return'))", "1"},
        {"op.results[0] is value", "True"},
    };
    AUTO_DAP *dap = stop_among("mlir", "/usr/bin/python3");
    irl_strings printed = split(dap_await_output(dap, "stdout", "end\n"), '\n');
    expect_text("op", dap_value(dap, "$key(op)"), FORMAT("\"%s\"", printed.at[0]));
    expect_text("type", dap_value(dap, "kind"), printed.at[1]);
    expect_text("attribute", dap_value(dap, "name"), printed.at[2]);
    EXPECT_RESULTS(dap, "watch", results);
}

static void expect_tritons_bindings(void)
{
    static const struct expected_row results[] = {
        {"kind", "i64"},
        {"value", "%...i64..."},
        {"$ir(module)", "...arith.constant...42..."},
    };
    AUTO_DAP *dap = stop_among("triton", "/usr/bin/python3");
    EXPECT_RESULTS(dap, "repl", results);
}

// For the compiler that compilers.c is told to test, if that is Triton; otherwise for torch-mlir.
Test(compilers, bindings_open_as_their_ir)
{
    const char *chosen = getenv("IRLENS_TEST_COMPILER"), *dir = getenv("IRLENS_TEST_COMPILER_DIR");
    const char *name = irl_equal(chosen, "triton") ? "triton" : "torch-mlir";
    setenv("PYTHONPATH", dir && irl_equal(chosen, name) ? dir : cached_path(name), 1);
    if (irl_equal(name, "triton"))
        expect_tritons_bindings();
    else
        expect_upstream_bindings();
}
