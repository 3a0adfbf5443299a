// The kinds that $find takes: bases, and those that the program does not have.
#include "passes.h"

#define NO_KIND(kind) "error: $find: this program has no kind `" kind "`; the closest "
#define COUNT_OF(root, kind) "$len($find(" root ", \"" kind "\"))"

static struct dap *at_a_pass(const char *program, const char *arguments, const char *pass)
{
    struct dap *dap = dap_open();
    dap_launch(dap, "gdb", program, "{'args': %s}", arguments);
    break_on_passes(dap, "[{'name': '%s'}]", pass);
    dap_configured(dap);
    dap_stopped(dap);
    return dap;
}

Test(find_kinds, of_tvms_wheel)
{
    static const struct expected_row rows[] = {
        {COUNT_OF("$module", "BufferStor"), NO_KIND("BufferStor") "is `BufferStore`"},
        {COUNT_OF("$module", "tirx.Fro"), NO_KIND("tirx.Fro") "...`tirx.For`..."},
        {COUNT_OF("$module", "Nothing*"), "error: $find: this program has no kind ..."},
        {COUNT_OF("$module", "While"), "0"},
        {COUNT_OF("$module", "BaseFunc"), "1"},
        {COUNT_OF("$module", "*Load"), "1"},
        // The loop and the store; and two blocks, each with its realisation.
        {COUNT_OF("$module", "Stmt"), "6"},
        {COUNT_OF("$module", "tir*.Stmt"), "6"},
        {COUNT_OF("$module", "*Stmt"), "0"},
    };
    AUTO_DAP *dap =
        at_a_pass(python_with_tvm(), FORMAT("[%s]", json_quote(source_path("hosted_compile.py"))),
                  "pass:RemoveNoOp");
    EXPECT_RESULTS(dap, "watch", rows);
    // Newer releases call it otherwise.
    const char *loads = dap_value(dap, COUNT_OF("$module", "BufferLoad"));
    const char *kind = dap_value(dap, "$kind($find($module, \"*Load\")[0])");
    if (irl_equal(kind, "\"BufferLoad\""))
        expect_text("loads", loads, "1");
    else
        expect_match("loads", loads, FORMAT("*closest *`%s`*", replace_all(kind, "\"", "")));
}

TvmTest(find_kinds, of_tvm)
{
    static const struct expected_row rows[] = {
        {COUNT_OF("loop", "BufferLaod"), NO_KIND("BufferLaod") "is `BufferLoad`"},
        {COUNT_OF("loop", "While"), "0"},
        {"$find(index, \"PrimExpr\")", "size=5 [i * 4 + 1, i * 4, i, 4, 1]"},
        {COUNT_OF("index", "Stmt"), "0"},
    };
    AUTO_DAP *dap = dap_run_to(engine, program, "tvm_locals.cc", "locals");
    EXPECT_RESULTS(dap, "watch", rows);
}

Test(find_kinds, of_mlir)
{
    static const struct expected_row rows[] = {
        {COUNT_OF("$module", "arith.adi"), NO_KIND("arith.adi") "...`arith.addi`..."},
        {COUNT_OF("$module", "airth.*"), "error: $find: this program has no kind ..."},
        {COUNT_OF("$module", "mulli"), NO_KIND("mulli") "are `muli`, `mulf`"},
        {COUNT_OF("$module", "arith.divsi"), "0"},
        {COUNT_OF("$module", "linalg.matmul"), "0"}, // its dialect is not loaded yet
        {COUNT_OF("$module", "spirv.*"), "0"},
        {COUNT_OF("$module", "made.up"), "1"},
        {COUNT_OF("$op", "made.up"), "0"}, // only the context knows of it
        {COUNT_OF("$module", "made.op"), NO_KIND("made.op") "is `made.up`"},
        {COUNT_OF("$module", "Operation"), "5"},
    };
    const char *input =
        write_file(FORMAT("%s/input.mlir", temp_dir()), "func.func @f(%a: i32) -> i32 {\n"
                                                        "  %b = arith.muli %a, %a : i32\n"
                                                        "  return %b : i32\n"
                                                        "}\n"
                                                        "\"made.up\"() : () -> ()\n");
    AUTO_DAP *dap = at_a_pass(mlir_opt(),
                              FORMAT("[\"--allow-unregistered-dialect\", %s, "
                                     "\"--pass-pipeline=builtin.module(func.func(cse))\"]",
                                     json_quote(input)),
                              "pass:cse");
    EXPECT_RESULTS(dap, "watch", rows);
}

Test(find_kinds, of_llvm)
{
    static const struct expected_row rows[] = {
        {COUNT_OF("module", "laod"), NO_KIND("laod") "...`load`..."},
        {COUNT_OF("module", "PhiNod"), NO_KIND("PhiNod") "is `PHINode`"},
        {COUNT_OF("function", "CatchPadInst"), "0"},
        {COUNT_OF("function", "catchpad"), "0"},
        {COUNT_OF("function", "FuncletPadInst"), "0"},
        {"$find(function, \"GlobalValue\")", "size=1 [@sum]"},
        {COUNT_OF("module", "CallBase") " - " COUNT_OF("module", "call") " - " //
         COUNT_OF("module", "invoke"),
         "0"},
    };
    AUTO_DAP *dap = dap_run_to("gdb", mlir_program("llvm_ir_gcc"), "llvm_ir.cc", "locals");
    EXPECT_RESULTS(dap, "watch", rows);
    // LLVM's own text has an indented line for each instruction.
    const char *text = text_of(dap, "$dump(function)");
    expect_text("instructions", dap_value(dap, COUNT_OF("function", "Instruction")),
                FORMAT("%zu", split(lines_after(text, "  "), '\n').count));
}

Test(find_kinds, of_a_view_file)
{
    static const struct expected_row rows[] = {
        {COUNT_OF("tree", "Expr"), "3"},
        {COUNT_OF("tree", "Binary"), "1"},
        {COUNT_OF("tree", "Product"), "0"},
        {COUNT_OF("tree", "Lead"), NO_KIND("Lead") "is `Leaf`"},
        {COUNT_OF("chain", "Fence"), "0"},
        {COUNT_OF("chain", "Step"), "3"},
        {COUNT_OF("chain", "Stor"), NO_KIND("Stor") "...`Store`..."},
    };
    AUTO_DAP *dap = dap_open();
    dap_launch(dap, "gdb", "long_ir", "{'args': ['chain', '3'], 'views': [%s]}",
               json_quote(source_path("long_ir.json")));
    dap_break_at(dap, "long_ir.cc", "built");
    dap_configured(dap);
    dap_stopped(dap);
    EXPECT_RESULTS(dap, "watch", rows);
}
