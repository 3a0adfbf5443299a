// What TVM's handles, pointers and containers show, and what they open to.
#include "e2e.h"

#define STORE "BufferStore: B[i] = A[i * 4 + 1] + 1.5"
#define INDEX "Add: i * 4 + 1"

TvmTest(tvm_rows, nodes_open_to_their_fields)
{
    static const struct expected_row rows[] = {
        {"store", STORE, "tvm::tir...::BufferStoreNode", "...buffer value indices...[raw]"},
        {"store/buffer", "Buffer: B: float32[n]", "tvm::tir...::BufferNode"},
        {"store/buffer/name", "\"B\""},
        {"store/buffer/shape", "size=1 [n]"},
        {"store/value", "Add: A[i * 4 + 1] + 1.5", "tvm::tir...::AddNode", "...a b span [raw]"},
        {"store/value/dtype", "float32"},
        {"store/value/b/value", "1.5"},
        {"store/indices", "size=1 [i]", NULL, "[0] [raw]"},
        {"store/indices/[0]", "Var: i: int32"},
        {"store/span", "<null>"},
        {"store/[raw]", "tir....BufferStore @0x?, ... references"},
        {"A", "Buffer: A: float32[n * 4]"},
        {"x", "Var: x: float32"},
        {"x/name_hint", "\"x\""},
        {"range", "Range: 0:n", "tvm::RangeNode", "min extent...[raw]"},
        {"guard/else_case", "<null>"},
        {"branch/else_case", "Evaluate: evaluate(i * 4 + 1)"},
        {"offset_loop/min", "IntImm: 2"},
        {"seq/seq/[2]", STORE},
        {"axis", "IterVar: ...j...", "...IterVarNode"},
        {"axis/dom", "Range: 0:n"},
        {"add_node", INDEX, "...AddNode...", "...a b span [raw]"},
        {"base_pointer", STORE, "...BufferStoreNode..."},
        {"owner", "Var: i: int32", "...VarNode..."},
        {"input", "Tensor...", "tvm::te::TensorNode"},
        {"op", "ComputeOp: output...", "tvm::te::ComputeOpNode"},
        {"op_node", "ComputeOp: output...", "tvm::te::ComputeOpNode..."},
        {"op/name", "\"output\""},
        {"op/tag", "\"elementwise\""},
        {"op/attrs", "size=1 {\"layout\": \"NHWC\"}"},
        {"turns", "<not yet initialised>"},
    };
    // No module has DWARF for the operations: TVM's own list of fields describes them.
    static const struct expected_row reflected[] = {
        {"op", "ComputeOp: output[ax0, ax1] = input[ax0, ax1] + 1.5", NULL,
         "...axis reduce_axis body..."},
        {"input", "Tensor: input: float32[n, 8]"},
        {"op/body", "size=1 [input[ax0, ax1] + 1.5]"},
        {"op/axis/[1]/var", "Var: ax1: int32"},
        {"source", "PlaceholderOp: input: float32[n, 8]", "tvm::te::PlaceholderOpNode"},
        {"source/shape", "size=2 [n, 8]"},
        {"source/dtype", "float32"},
    };
    AUTO_DAP *dap = dap_run_to(engine, program, "tvm_locals.cc", "locals");
    EXPECT_ROWS(dap, rows);
    EXPECT_ROWS(dap, reflected);
}

static void expect_dense_map(struct dap *dap)
{
    row_list entries = dap_children(dap, dap_row(dap, "dense").reference);
    expect_int("39 entries and [raw]", (long long)entries.count, 40);
    for (int k = 0; k < 40; k++)
        if (k != 7) // erased
            expect_text("entry", row_named(entries, FORMAT("[\"key%d\"]", k)).value,
                        FORMAT("IntImm: %d", k));
}

TvmTest(tvm_rows, containers_read_as_their_contents)
{
    static const struct expected_row rows[] = {
        {"layout", "\"NHWC\""},
        {"sentence", "\"longer than the seven bytes that fit in place\""},
        {"plain", "\"a std::string of some length\""},
        {"dtype", "float16x4"},
        {"numbers", "size=3 [2, 5, 7]", NULL, "[0] [1] [2] [raw]"},
        {"numbers/[1]", "IntImm: 5", "tvm::IntImmNode"},
        {"nothing", "size=0 []"},
        {"some", INDEX, NULL, "...a b span [raw]"},
        {"none", "<null>"},
        {"small", "size=2 {\"layout\": \"NHWC\", \"index\": i * 4 + 1}", NULL,
         "[\"layout\"] [\"index\"] [raw]"},
        {"small/[\"index\"]", INDEX},
        {"dense", "size=39 {\"key...…}"},
        {"bindings", "size=2 {i: 4, i_1: i * 4 + 1}", NULL, "[i] [i_1] [raw]"},
        {"bindings/[i_1]", INDEX},
    };
    static const struct expected_row ffi_rows[] = {
        {"any_node", INDEX, "tvm::tirx::AddNode", "...a b span [raw]"},
        {"any_int", "42"},
        {"any_float", "2.5"},
        {"any_bool", "true"},
        {"any_none", "None"},
        {"any_text", "\"NCHW\""},
        {"any_dtype", "int8"},
        {"some_text", "\"NHWC\""},
        {"no_text", "<null>"},
        {"some_int", "5"},
        {"no_int", "<null>"},
    };
    AUTO_DAP *dap = dap_run_to(engine, program, "tvm_locals.cc", "locals");
    EXPECT_ROWS(dap, rows);
    expect_dense_map(dap);
    if (!is_classic_tvm(program))
        EXPECT_ROWS(dap, ffi_rows);
}

TvmTest(tvm_rows, paths_go_through_handles)
{
    static const struct expected_row rows[] = {
        {"stmt.value.a", "BufferLoad: A[i * 4 + 1]", "...BufferLoadNode", "...buffer indices..."},
        {"stmt->value->a.indices[0].b.value", "1"},
        {"op->name", "\"output\""},
        {"op_node->name", "\"output\""},
        {"op.attrs[\"layout\"]", "\"NHWC\""},
        {"seq.seq[1].value", INDEX},
        {"seq.seq[2].buffer.name", "\"B\""},
        {"loop.body.then_case", STORE},
        {"dense[\"key39\"].value + 1", "40"},
        {"bindings[#0]", "IntImm: 4"},
        {"$type(four)", "\"tvm::IntImmNode\""},
        {"$kind(erased)", "\"Add\""},
        {"$len(dense)", "39"},
        {"$refs(negative)", "1"},
        {"$kind(store.value) == \"Add\" && store.buffer.name == \"B\"", "true"},
        {"store.nothing", "error: ...nothing..."},
        {"dense[\"key7\"]", "error: ...key7..."},
        {"numbers[3]", "error: ..."},
        {"none.a", "error: ..."},
    };
    static const struct expected_row unquoted[] = {{"$type(four)", "tvm::IntImmNode"},
                                                   {"$kind(store)", "BufferStore"}};
    AUTO_DAP *dap = dap_run_to(engine, program, "tvm_locals.cc", "locals");
    EXPECT_RESULTS(dap, "hover", rows);
    EXPECT_RESULTS(dap, "repl", unquoted);
    EXPECT_RESULTS(dap, "clipboard", unquoted);
}

TvmTest(tvm_rows, every_row_evaluates_to_itself)
{
    AUTO_DAP *dap = dap_run_to(engine, program, "tvm_locals.cc", "locals");
    row_list locals = dap_locals(dap);
    cr_assert_gt(locals.count, 50);
    expect_rows_evaluate(dap, locals, 3);
}

TvmTest(tvm_rows, broken_handles_are_marked)
{
    static const struct expected_row rows[] = {
        {"null_handle", "<null>"},
        {"freed/handle", "<invalid: ...>", NULL, "...[raw]"},
        {"freed_op/handle", "<invalid: ...>"},
        {"wild/handle", "<invalid: ...>", NULL, "...[raw]"},
        {"garbage/handle", "<invalid: ...>"},
        {"blank/handle", "<invalid: ...>"},
        {"odd/handle", "<invalid: ...>"},
        {"garbage_array/handle", "<invalid: ...>"},
        {"sound", "7"},
    };
    AUTO_DAP *dap = dap_run_to(engine, program, "tvm_locals.cc", "broken");
    EXPECT_ROWS(dap, rows);
    if (!is_classic_tvm(program))
        expect_match("the index of a scalar", dap_value(dap, "counted.handle"), "<invalid: *>");
    expect_rows_evaluate(dap, dap_locals(dap), 4);
}

Test(tvm_rows, conditions_and_log_messages_read_the_ir)
{
    AUTO_DAP *dap = dap_open();
    dap_launch(dap, "gdb", "tvm_current_gcc", "{}");
    dap_set_breakpoints(dap, "tvm_locals.cc",
                        "[{'line': %d, 'logMessage': 'saw {store.value}'}, {'line': %d, "
                        "'condition': '$kind(index) == \\'Add\\' && k == numbers[2].value'}]",
                        marker_line("tvm_locals.cc", "locals"),
                        marker_line("tvm_locals.cc", "turn"));
    dap_configured(dap);
    dap_stopped(dap);
    expect_text("k", dap_value(dap, "k"), "7");
    expect_match("console", dap_output(dap, "console"), "*saw Add: A[i * 4 + 1] + 1.5\n");
}
