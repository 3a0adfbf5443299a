// The rows of MLIR's objects, in each way of building a program.
#include "e2e.h"

static const char source[] = "mlir_locals.cc";

static const struct expected_row ops[] = {
    {"owner", "builtin.module", "mlir::ModuleOp"},
    {"module", "builtin.module", "mlir::ModuleOp",
     "operands results attributes regions successors location parent [raw]"},
    {"module/parent", "<null>"},
    {"function", "func.func @sum {function_type = (f32, memref<?x4xf32>, index) -> f32}",
     "mlir::func::FuncOp"},
    {"symbol", "func.func @sum {function_type = ...}", "mlir::func::FuncOp"},
    {"add", "%7 = arith.addf(%arg4, %6) : f32", "mlir::arith::AddFOp"},
    {"add/operands", "size=2 [%arg4, %6]"},
    {"add/operands/[1]/definingOp", "%6 = memref.load(%arg1, %arg3, %1)... : f32"},
    {"add/attributes/[\"fastmath\"]", "#arith.fastmath<none>", "mlir::arith::FastMathFlagsAttr"},
    {"add/parent", "%2 = scf.for(%0, %arg2, %1, %arg0) : f32"},
    {"add/[raw]", "arith.addf @0x?"},
    {"constant", "%0 = arith.constant {value = 0 : index} : index"},
    {"compare",
     "%3 = arith.cmpf(%2, %arg0) {fastmath = #arith.fastmath<nnan>, predicate = 4 : i64} : i1"},
    {"branch", "cf.cond_br(%3, %arg0, %2)[^bb1, ^bb1]"},
    {"branch/attributes/[\"operandSegmentSizes\"]", "array<i32: 1, 1, 1>"},
    {"many", "%5:8 = other.many {note = \"hi\"} : (i1, i2, i3, i4, i5, i6, i7, i8)",
     "mlir::Operation"},
    {"region", "region of func.func: 2 blocks, 7 ops", "mlir::Region",
     "[0] [1] arguments operations parent [raw]"},
    {"body", "^bb0(%arg3: index, %arg4: f32): 3 ops [%6 = memref.load, %7 = arith.addf, scf.yield]",
     "mlir::Block", "[0] [1] [2] arguments predecessors parent [raw]"},
    {"exit/predecessors", "size=2 [^bb0, ^bb0]"},
};

static const struct expected_row values[] = {
    {"sum", "%7 : f32", "mlir::OpResult", "type definingOp users [raw]"},
    {"sum/users", "size=1 [scf.yield]"},
    {"last", "%5#7 : i8"},
    {"total", "%2 : f32"},
    {"argument", "%arg4 : f32", "mlir::BlockArgument", "type block users [raw]"},
    {"typed", "%arg1 : memref<?x4xf32>"},
    {"operand", "%6 : f32, operand 1 of arith.addf"},
    {"foldedValue", "%7 : f32"},
    {"foldedAttribute", "4 : index"},
    {"pair", "size=2 [%7, %5#7]"},
    {"values", "size=2 [%7, %5#7]"},
    {"ofOperands", "size=4 [%0, %arg2, %1, %arg0]"},
    {"ofResults", "size=3 [%5#5, %5#6, %5#7]"},
    {"operands", "size=2 [%arg4, %6]"},
    {"results", "size=8 [%5#0, ...%5#7]"},
    {"types", "size=2 [i7, i8]"},
    {"operandTypes", "size=4 [index, index, index, f32]"},
    {"argumentTypes", "size=2 [index, f32]"},
    {"successors", "size=2 [^bb1, ^bb1]"},
    {"changeable", "size=2 [%arg2, %1]"},
    {"users", "size=2 [cf.cond_br, %3 = arith.cmpf]"},
    {"uses/[0]", "%7 : f32, operand 0 of scf.yield"},
    {"opUsers", "size=2 [cf.cond_br, %3 = arith.cmpf]"},
    {"adaptor", "adaptor of arith.addf [%7, %5#7]"},
    {"name", "arith.addf"},
    {"pairs", "size=2 [fastmath = #arith.fastmath<nnan>, predicate = 4 : i64]"},
    {"operandArray", "size=2 [%arg4, %6]"},
    {"position", "%7 = arith.addf(%arg4, %6) : f32"},
    {"regionOps", "size=7 [%0 = arith.constant, ..., func.return]"},
    {"constants", "size=2 [%0 = arith.constant, %1 = arith.constant]"},
    {"predecessors", "size=2 [^bb0, ^bb0]"},
    {"atEnd", "builder at the end of ^bb1"},
    {"rewriter", "builder before %7 = arith.addf", NULL, "context block insertPoint [raw]"},
    {"dialect", "dialect arith", "mlir::arith::ArithDialect"},
    {"context", "MLIRContext @0x?"},
    {"named", "note = \"hi\""},
    {"list", "size=1 {note = \"hi\"}"},
};

static const struct expected_row insides[] = {
    {"tensor", NULL, "mlir::RankedTensorType", "shape elementType encoding [raw]"},
    {"tensor/shape", "size=2 [2, ?]"},
    {"signature/inputs/[1]", "memref<?x4xf32>"},
    {"answer/value", "-42"},
    {"array/[2]", "3 : i64"},
    {"dense/[1]", "-2.000000e+00"},
    {"dictionary/[\"note\"]", "\"hi\""},
    {"map/results/[0]/lhs", "d0 * 4"},
    {"location/line", "6"},
    {"structure", "!toy.struct<tensor<*xf64>, tensor<*xf64>>", "toy::StructType",
     "elementTypes [raw]"},
    {"structure/elementTypes/[1]", "tensor<*xf64>"},
    {"token", "!toy.token", "toy::TokenType", "[raw]"},
    {"holder", "tuple<!toy.struct<tensor<*xf64>, tensor<*xf64>>, !toy.token>"},
    {"amount", "#toy.amount<3, second>", NULL, "count unit [raw]"},
};

static const struct expected_row expressions[] = {
    {"$key(add)", "arith.addf"},
    {"$kind(loop)", "for"},
    {"$len($find(module, \"arith.*\"))", "4"},
    {"$len($find(loop, \"arith.*\"))", "1"},
    {"$find(module, \"scf.yield\")[0]", "scf.yield(%7)"},
    {"$ir(add)",
     "%7 = \"arith.addf\"(%arg4, %6) <{fastmath = #arith.fastmath<none>}> : (f32, f32) -> f32"},
    {"$ir(exit)",
     "^bb1(%4: f32):  // 2 preds: ^bb0, ^bb0\n  %5:8 = ...\n  \"func.return\"(%4) : (f32) -> ()"},
    {"add.getOperand(1)", "%6 : f32"},
    {"many->getResult(6).getType()", "i7"},
    {"add.getType()", "f32"},
    {"add.getOperand(2)", "error: getOperand: index 2 is out of range: the size is 2"},
    {"loop->getNumOperands()", "4"},
    {"sum.getDefiningOp() == add", "true"},
    {"argument.getDefiningOp()", "<null>"},
    {"argument.getArgNumber()", "1"},
    {"sum.hasOneUse() && !total.hasOneUse() && last.use_empty()", "true"},
    {"add->getParentOp()->getNextNode() == &compare", "true"},
    {"body->getTerminator()", "scf.yield(%7)"},
    {"function->getAttr(\"sym_name\") == \"sum\"", "true"},
    {"function->getName() == \"func.func\"", "true"},
    {"module.getBody()->front().getFunctionType().getInput(2)", "index"},
    {"constant.getValue()", "0 : index"},
    {"memref.getRank() + memref.getDimSize(1)", "6"},
    {"answer.getInt() == -42 && answer == -42", "true"},
    {"values.getTypes()", "size=2 [f32, i8]"},
};

// These need the definition of the class.
static const struct expected_row getters[] = {
    {"add.getRhs()", "%6 : f32"},
    {"adaptor.getLhs()", "%7 : f32"},
    {"adaptor.getFastmath()", "#arith.fastmath<none>"},
};

static const struct expected_row stale[] = {
    {"nullOp", "<null>"},
    {"nullAdd", "<null>"},
    {"nullValue", "<null>"},
    {"nullType", "<null>"},
    {"nullAttribute", "<null>"},
    {"wildOp", "<invalid: no op at 0x?>"},
    {"wildType", "<invalid: no type at 0x?..."},
    {"wildValue", "<invalid: no value at 0x?..."},
    {"wildMap", "<invalid: no affine map at 0x?..."},
    {"unmapped", "<invalid: cannot read 0x?>"},
    {"detached", "<detached> %0 = other.loose(%7) : f32"},
    {"broken", "<detached or erased> other.loose(<<NULL VALUE>>)"},
    {"erased", "<erased> other.loose"},
    {"erasedBare", "<erased> other.loose"},
    {"reused", "<erased> other.loose"},
    {"erasedResult", "<invalid: ..."},
    {"freedBlock", "<invalid: no block at 0x?..."},
    {"later", "<not yet initialised>"},
};

static void expect_as_mlir_prints(struct dap *dap, row_list locals)
{
    irl_strings lines = split(dap_await_output(dap, "stdout", "opaque\t"), '\n');
    cr_expect_geq(lines.count, 21);
    IRL_EACH(line, &lines) {
        irl_strings fields = split(*line, '\t');
        cr_assert_eq(fields.count, 2, "%s", *line);
        expect_text(fields.at[0], row_named(locals, fields.at[0]).value, fields.at[1]);
    }
}

static const cJSON *link_of(struct dap *dap, struct row row)
{
    return dap_ask(dap, "locations", "{'locationReference': %d}",
                   json_int_at(row.json, "valueLocationReference"));
}

static void expect_links(struct dap *dap, row_list locals)
{
    const cJSON *place = link_of(dap, row_named(locals, "call"));
    expect_text("file", json_string_at(place, "source.path"), source_path(source));
    expect_int("line", json_int_at(place, "line"), 6);
    expect_int("column", json_int_at(place, "column"), 10);
    const cJSON *document = link_of(dap, row_named(locals, "loop"));
    expect_text("name", json_string_at(document, "source.name"), "loop.mlir");
    const cJSON *text = dap_ask(dap, "source", "{'sourceReference': %d}",
                                json_int_at(document, "source.sourceReference"));
    expect_match("text", json_string_at(text, "content"), "%2 = \"scf.for\"(*\n^bb0(%arg3*");
}

static void mlir_rows_of_locals(const char *engine, const char *build)
{
    AUTO_DAP *dap = dap_run_to(engine, mlir_program(build), source, "locals");
    row_list locals = dap_locals(dap);
    expect_as_mlir_prints(dap, locals);
    EXPECT_ROWS(dap, ops);
    EXPECT_ROWS(dap, values);
    EXPECT_ROWS(dap, insides);
    EXPECT_RESULTS(dap, "repl", expressions);
    EXPECT_RESULTS(dap, "hover", getters);
    expect_links(dap, locals);
    expect_rows_evaluate(dap, locals, 2);
    dap_continue_to(dap, source, "stale");
    EXPECT_ROWS(dap, stale);
}
TestVariant(mlir_rows, of_locals, gcc, "gdb", "mlir_locals_gcc");
TestVariant(mlir_rows, of_locals, clang, "lldb", "mlir_locals_clang");
TestVariant(mlir_rows, of_locals, standalone, "gdb", "mlir_locals_standalone");
TestVariant(mlir_rows, of_locals, static, "gdb", "mlir_locals_static");

Test(mlir_rows, of_a_long_block)
{
    AUTO_DAP *dap = dap_spawn(ARGV(irlens_path()));
    dap_initialize(dap, "{'supportsVariablePaging': true}");
    dap_launch_to(dap, "gdb", mlir_program("mlir_locals_clang"), source, "huge");
    struct row huge = dap_row(dap, "huge");
    expect_match("summary", huge.value, "^bb0: 100000 ops [%0 = other.loose, *…]");
    expect_int("count", huge.indexed, 100000);
    row_list page = rows_of(
        dap_ask(dap, "variables",
                "{'variablesReference': %d, 'filter': 'indexed', 'start': 99999, 'count': 5}",
                huge.reference));
    expect_text("last", row_named(page, "[99999]").value, "%99999 = other.loose(%99998) : i32");
    expect_text("$find", dap_value(dap, "$len($find(module, \"other.loose\"))"), "100000");
}

Test(mlir_rows, of_an_unknown_version_follow_its_debug_info)
{
    AUTO_DAP *dap = dap_run_to("gdb", "mlir_rearranged", "mlir_rearranged.cc", "locals");
    expect_text("op", dap_row(dap, "op").value, "<detached or erased> %0 = later.op : index");
    expect_text("location", dap_row(dap, "op/location").value, "loc(unknown)");
}

Test(mlir_rows, of_an_unknown_version_are_raw)
{
    static const struct expected_row rows[] = {
        {"module", "<unknown layout: the offset of mlir::Operation::name>", "mlir::ModuleOp",
         "state [note]"},
        {"module/[note]", "these are the raw members..."},
        {"type", "<unknown layout: the offset of mlir::AbstractType::dialect>", "mlir::Type",
         "impl [note]"},
        {"nothing", "<null>"},
    };
    AUTO_DAP *dap = dap_run_to("gdb", "mlir_future", "mlir_future.cc", "locals");
    EXPECT_ROWS(dap, rows);
}
