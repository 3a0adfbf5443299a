// The walk of docs/walkthrough.md, through examples/geo.
#include "e2e.h"

#define POINT "!geo.struct<f64, f64>"

static const char *example(const char *name)
{
    return FORMAT("%s/%s",
                  realpath(source_path("../../examples/geo"), irl_arena_alloc(&test_arena, 4096)),
                  name);
}

static const char *console(struct dap *dap, const char *expression)
{
    return dap_evaluate(dap, "repl", expression).value;
}

/** Launches as the example's launch.json says, with the program that the tests built. */
static struct dap *launch(const char *engine)
{
    const char *text =
        replace_all(read_file(example(".vscode/launch.json")), "\\$\\{workspaceFolder\\}/geo",
                    program_path(FORMAT("%s/geo", mlir_program("geo"))));
    const cJSON *file =
        json_parse("%s", replace_all(text, "\\$\\{workspaceFolder\\}/?", example("")));
    const cJSON *keys = json_at(file, "configurations.0");
    struct dap *dap = dap_open();
    dap_launch(dap, engine, json_string_at(keys, "program"), "{'args': %s, 'cwd': %s}",
               json_text(json_at(keys, "args")), json_text(json_at(keys, "cwd")));
    dap_break_at(dap, example("geo.cc"), "parsed_type");
    dap_configured(dap);
    dap_stopped(dap);
    return dap;
}

static void see_the_type_parsed(struct dap *dap)
{
    static const struct expected_row rows[] = {
        {"fields", "size=2 [f64, f64]"},
        {"type", POINT},
        {"type/fields/[1]", "f64"},
    };
    EXPECT_ROWS(dap, rows);
}

static void see_the_module(struct dap *dap)
{
    static const struct expected_row results[] = {
        {"$len($find(module, \"geo.*\"))", "3"},
        {"$find(module, \"geo.pack\")[0]", "%... = geo.pack(%arg1, %arg2) : " POINT},
    };
    dap_continue_to(dap, example("geo.cc"), "parsed");
    EXPECT_RESULTS(dap, "watch", results);
    expect_match("$ir", console(dap, "$ir(module)"),
                 "*\"geo.pack\"(%arg1, %arg2) : (f64, f64) -> " POINT "*");
    expect_match("$dump", console(dap, "$dump(module)"), "*geo.pack %arg0, %arg1 : " POINT "*");
}

static void see_the_pattern(struct dap *dap)
{
    static const struct expected_row rows[] = {
        {"op", "%... = geo.pack(...) : " POINT},
        {"location", "loc(\"...points.mlir\":4:12)"},
        {"lowered", "!llvm.struct<(f64, f64)>"},
        {"packed", "%... : !llvm.struct<(f64, f64)>"},
        {"packed/definingOp", "%... = llvm.insertvalue(...) {position = array<i64: 1>} : ..."},
    };
    dap_continue_to(dap, example("geo.cc"), "packed");
    EXPECT_ROWS(dap, rows);
    expect_match("$pass", dap_value(dap, "$pass"), "*geo-to-llvm*");
}

static void follow_a_line_of_the_input(struct dap *dap)
{
    dap_set_breakpoints(dap, example("points.mlir"), "[{'line': 10}]");
    dap_step(dap, "continue");
    expect_match("$op", dap_value(dap, "$op"), "* = geo.field(*) {index = 1 : i64} : f64");
    expect_match("the stack", dap_backtrace(dap), "*LowerField::matchAndRewrite*");
    dap_set_breakpoints(dap, example("points.mlir"), "[]");
}

static void see_what_the_pass_did(struct dap *dap)
{

    dap_step(dap, "continue");
    expect_match("$diff", console(dap, "$diff($module)"), "*\n-*\"geo.pack\"*");
    expect_match("$diff", console(dap, "$diff($module)"), "*\n+*\"llvm.insertvalue\"*");
}

static void see_the_export(struct dap *dap)
{
    static const struct expected_row rows[] = {
        {"exported", "module \"geo\" [@point, @area]"},
        {"exported/functions/[1]", "define double @area({ double, double } %0)"},
        {"exported/functions/[1]/blocks/[0]/instructions/[2]", "%4 = fmul double %2, %3",
         "llvm::BinaryOperator"},
    };
    dap_continue_to(dap, example("geo.cc"), "exported");
    EXPECT_ROWS(dap, rows);
    const char *dumped = console(dap, "$dump(exported)");
    expect_match("$dump", dumped, FORMAT("*%s*", console(dap, "$ir(exported.functions[1])")));
    dap_resume(dap, "continue");
    expect_int("the exit code", dap_exited(dap), 0);
    expect_lines("the output", dap_output(dap, "stdout"), FORMAT("%s\n", dumped));
}

EngineTest(llvm_walk, from_mlir_to_ll)
{
    AUTO_DAP *dap = launch(engine);
    see_the_type_parsed(dap);
    see_the_module(dap);
    dap_ask(dap, "setFunctionBreakpoints", "{'breakpoints': [{'name': 'after-pass:geo-to-llvm'}]}");
    see_the_pattern(dap);
    follow_a_line_of_the_input(dap);
    see_what_the_pass_did(dap);
    see_the_export(dap);
}
