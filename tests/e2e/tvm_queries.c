// Asking about TVM's IR: accessors, $find, whole texts, conditions, and a mutator's own state.
#include "e2e.h"

#define MutatorTest(name)                                                                          \
    static void tvm_queries_##name(const char *engine, const char *program);                       \
    TestVariant(tvm_queries, name, current, "gdb", "tvm_current_mutator");                         \
    TestVariant(tvm_queries, name, classic, "gdb", "tvm_classic_mutator");                         \
    TestVariant(tvm_queries, name, current_lldb, "lldb", "tvm_current_mutator");                   \
    static void tvm_queries_##name(const char *engine, const char *program)

static const char source[] = "tvm_mutator.cc";
static const char loop_text[] =
    "for i in range(n):\n    B[i] = A[i] * A[i] + A[i + 1]\n    evaluate(i)";

static void expect_accessors(struct dap *dap)
{
    static const struct expected_row rows[] = {
        {"stmt.get()", "BufferStore: B[i] = A[i] * A[i] + A[i + 1]"},
        {"stmt.defined() && !nothing.defined()", "true"},
        {"(&stmt)->defined() && !(&nothing)->defined()", "true"},
        {"(&stmt)->IsInstance<AddNode>()", "false"},
        {"stmt.value.a.a.same_as(shared) && !stmt.value.b.same_as(shared)", "true"},
        {"stmt.value.as<AddNode>()->b", "BufferLoad: A[i + 1]"},
        {"stmt.value.as<MulNode>()", "<null>"},
        {"stmt.value->IsInstance<tvm::PrimExprNode>()", "true"},
        {"loop.body.seq.size() == loop.body.size()", "true"},
        {"loop.body[1]", "Evaluate: evaluate(i)"},
        {"stmt.value->GetTypeKey()", "\"tir....Add\""},
        {"stmt.get().deleter_", "0x?..."},
        {"$refs(shared)", "3"},
        {"stmt.buffer.name.c_str()", "\"B\""},
        {"$dump(stmt)", "error: ...runs code..."},
        {"lanes_of(stmt.value.a)", "error: ...run code..."},
    };
    EXPECT_RESULTS(dap, "hover", rows);
}

static void expect_finds(struct dap *dap)
{
    row_list found =
        dap_children(dap, dap_evaluate(dap, "watch", "$find(loop, \"BufferLoad\")").reference);
    expect_text("paths, with the shared load once", row_names(found),
                "loop.body.seq[0].value.a.a loop.body.seq[0].value.b");
    expect_rows_evaluate(dap, found, 0);
    expect_text("by key", dap_value(dap, "$find(loop.body, \"tir*.Evaluate\")[0]"),
                "Evaluate: evaluate(i)");
    expect_text("none", dap_value(dap, "$len($find(loop, \"While\"))"), "0");
    const cJSON *targets =
        dap_ask(dap, "completions", "{'text': 'loop.body.seq[0].va', 'column': 20, 'frameId': %d}",
                dap->frame);
    expect_text("completion", json_string_at(targets, "targets.0.label"), "value");
}

static void expect_whole_texts(struct dap *dap)
{
    expect_text("$ir", dap_evaluate(dap, "repl", "$ir(loop)").value, loop_text);
    expect_text("Copy Value", dap_evaluate(dap, "clipboard", "loop").value, loop_text);
    const cJSON *place = dap_ask(dap, "locations", "{'locationReference': %d}",
                                 json_int_at(dap_row(dap, "loop").json, "valueLocationReference"));
    int document = json_int_at(place, "source.sourceReference");
    dap_step(dap, "next");
    expect_text(
        "the tab, after a step",
        json_string_at(dap_ask(dap, "source", "{'sourceReference': %d}", document), "content"),
        FORMAT("%s\n", loop_text));
}

MutatorTest(from_memory)
{
    AUTO_DAP *dap = dap_run_to(engine, program, source, "built");
    expect_accessors(dap);
    expect_finds(dap);
    expect_whole_texts(dap);
}

MutatorTest(by_calling)
{
    setenv("ORACLE", "1", true);
    AUTO_DAP *dap = dap_run_to(engine, program, source, "built");
    const char *oracle =
        split(split(dap_await_output(dap, "stdout", "\n"), '\n').at[0], '\t').at[3];
    oracle = replace_all(oracle, "\\\\n", "\n");
    expect_text("$dump", dap_evaluate(dap, "repl", "$dump(loop)").value, oracle);
    expect_text("PrettyPrint", dap_evaluate(dap, "repl", "PrettyPrint(loop).c_str()").value,
                oracle);
    expect_text("Dump", dap_evaluate(dap, "repl", "tvm::Dump(stmt.value.a)").value, "A[i] * A[i]");
    expect_text("a short text", dap_evaluate(dap, "repl", "$dump(i)").value, "i");
    expect_text("a path inside a call", dap_value(dap, "lanes_of(stmt.value.a) + 1"), "11");

    // The printer follows a pointer that irlens has not looked at.
    dap_ask(dap, "setExpression",
            "{'expression': '*(long *)&stmt.value.a.b', 'value': '8', 'frameId': %d}", dap->frame);
    expect_match("a crash in the printer", dap_value(dap, "$dump(stmt)"),
                 "error: calling TVM's printer*");
    expect_text("afterwards", dap_value(dap, "stmt"),
                "BufferStore: B[i] = A[i] * <invalid: cannot read 0x8> + A[i + 1]");
}

MutatorTest(in_a_mutator)
{
    AUTO_DAP *dap = dap_run_to(engine, program, source, "visit");
    static const struct expected_row rows[] = {
        {"this/allow_copy_on_write_", "true"},
        {"this/own_remap_", "size=1 {B: wide}", NULL, "[B] [raw]"},
        {"this/counts_", "size=3 {\"a\": 1, \"b\": 2, \"c\": 3}"},
        {"this/lanes_", "size=2 [4, 8]"},
        {"this/bounds_", "size=2 [1, 2]"},
        {"this/range_", "0x? 0:4"},
        {"this/range_/extent", "IntImm: 4"},
        {"this/absent_", "<null>"},
        {"op/[raw]", "tir....BufferStore @0x?, 1 reference"},
    };
    EXPECT_ROWS(dap, rows);
    expect_text("a member by its bare name", dap_value(dap, "own_remap_[op->buffer]"),
                "Buffer: wide: float32[n * 2]");
    if (!is_classic_tvm(program))
        expect_text("the base's table", dap_row(dap, "this/buffer_remap_/[B]").value,
                    "Buffer: wide: float32[n * 2]");
}

MutatorTest(in_conditions_and_log_messages)
{
    AUTO_DAP *dap = dap_run_to(engine, program, source, "built");
    int line = marker_line(source, "each");
    dap_set_breakpoints(
        dap, source,
        "[{'line': %d, 'condition': %s}, {'line': %d, 'logMessage': '{each.indices[0]} "
        "{$kind(each.value)}'}]",
        line, json_quote("$kind(each.value) == \"Add\" && each.buffer.name == \"B\""), line);
    dap_step(dap, "continue");
    expect_text("turn", dap_value(dap, "turn"), "3");
    expect_match("log", dap_output(dap, "console"),
                 "*IntImm: 0 BufferLoad\nIntImm: 1 Add\nIntImm: 2 BufferLoad\nIntImm: 3 Add\n");
}
