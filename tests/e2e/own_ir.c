// What view files can express, identity and graphs, on an IR that irlens does not know.
#include "e2e.h"

static const char *place(void)
{
    return FORMAT("own_ir.cc:%d", marker_line("own_ir.cc", "all"));
}

static const struct expected_row viewed[] = {
    {"ring", "size=3 [step 10, step 11, step 12]", NULL, "[0] [1] [2] [raw]"},
    {"empty_ring", "size=0 []"},
    {"cut_ring", "<invalid: the link to item 0 is null, short of the list's end>"},
    {"queue", "size=2 [\"parse\", \"lower\"]"},
    {"chain", "size=3 [1, 2, 3]"},
    {"empty_chain", "size=0 []"},
    {"circle", "<invalid: the list runs in a circle>", NULL, "[0] [1] [2] [raw]"},
    {"dangling", "<invalid: cannot read item 1 at 0x?>", NULL, "[0] [raw]"},
    {"counted", "size=100000 [0, 1, 2, ..."},
    {"counted/[90000..99999]/[99900..99999]/[99999]", "99999"},
    {"overcounted", "size=3 [2, 3, <invalid: the items end after 2>]"},
    {"owned", "size=2 [1, 2]"},
    {"table", "size=2 {\"b\": 2, \"a\": 1}", NULL, "[\"b\"] [\"a\"] [raw]"},
    {"garbage_table", "<invalid: a size of 4294967280>", NULL, "[raw]"},
    {"buckets", "size=3 [2, 3, 3]"},
    {"shape", "1x3x224"},
    {"word", "\"add\""},
    {"emptied", "\"\""},
    {"symbol", "\"one\""},
    {"longs", "2 longs", NULL, "[0] [1] [raw]"},
    {"names", "{_M_impl = ..."},
    {"negated", "Neg: -7", "ir::Neg", "flags opcode of [raw]"},
    {"negated/[raw]", "ir::Neg @0x?", NULL, "flags id opcode operand"},
    {"value", "Phi: phi(-7, <back to Phi>)"},
    {"value/from/[1]", "↩ back to Phi: phi(-7, <back to Phi>)"},
    {"stranger/[note]", "... it has no case for the tag 99"},
    {"erased", "0x? 1x3x224"},
    {"no_erased", "<null>"},
    {"foreign/[note]", "... the deleter operator delete is not ir::destroy<*>"},
};

static const struct expected_row results[] = {
    {"table[\"a\"]", "1"},
    {"ring[2].id", "12"},
    {"*negated.of + 1", "8"},
    {"negated.operand.id", "0 '\\0'"},
    {"$len($find(value, \"Constant\"))", "1"},
    {"$len($find(tagged, \"Constant\"))", "1"},
    {"$len(just_fits)", "65536"},
    {"$len(endless)", "error: $len: the string does not end within the limit of 65536 characters"},
    {"$len(wide)", "3"},
    {"$ir(value)", "\"phi(-7, <back to Phi at 0x?>)\""},
};

static void expect_limits(struct dap *dap)
{

    struct row found =
        dap_children(dap, dap_evaluate(dap, "watch", "$find(deep, \"Constant\")").reference).at[0];
    expect_match("a deep path", found.evaluate_name, "(*(ir::Constant *)0x*)");
    expect_text("its value", dap_value(dap, found.evaluate_name), "Constant: 7");
}

static void own_ir_views(const char *engine, const char *program)
{
    AUTO_DAP *dap = dap_open();
    dap_launch(dap, engine, program, "{'views': ['%s']}", source_path("own_ir.json"));
    dap_break_at(dap, "own_ir.cc", "all");
    dap_configured(dap);
    dap_stopped(dap);
    EXPECT_ROWS(dap, viewed);
    EXPECT_RESULTS(dap, "watch", results);
    expect_limits(dap);
    row_list rows = {0}, locals = dap_locals(dap);
    for (const char *const *name = ARGV("ring", "table", "value", "erased", "as_user"); *name;
         name++)
        IRL_PUSH(&test_arena, &rows, row_named(locals, *name));
    expect_rows_evaluate(dap, rows, 4);
}
TestVariant(own_ir, views, gcc, "gdb", "own_ir_gcc");
TestVariant(own_ir, views, clang_lldb, "lldb", "own_ir_clang");

Test(own_ir, an_object_is_one_through_any_base)
{
    AUTO_DAP *dap = dap_run_to("gdb", "own_ir_gcc", "own_ir.cc", "all");
    expect_text("two bases", dap_value(dap, "top.uses->uses"), dap_value(dap, "top.also"));
    expect_text("==", dap_value(dap, "top.uses->uses == top.also"), "true");
    expect_text("!=", dap_value(dap, "top.uses == top.also"), "false");
    static const struct expected_row rows[] = {
        {"as_user/uses/uses", "0x? Vertex {name = \"bottom\"..."},
        {"as_user/uses/uses/uses", "0x? ↩ back to Vertex {..."},
        {"top/also/uses/uses/name", "\"left\""},
    };
    EXPECT_ROWS(dap, rows);
}

Test(own_ir, show_opens_each_object_once)
{
    struct outcome shown = RUN(irlens_path(), "show", "--at", place(), "-e", "as_user", "--depth",
                               "100", "--", program_path("own_ir_gcc"));
    const char *tree = replace_all(shown.out, " *(\\[raw\\]|name = \"\\\\)[^\n]*\\\\n\"\n", "");
    tree = replace_all(replace_all(tree, " *\\[raw\\][^\n]*\n", ""), "Vertex \\{[^}]*\\}", "V");
    expect_lines("tree", mask_addresses(tree),
                 "as_user = 0x? V\n"
                 "  uses = 0x? V\n"
                 "    name = \"left\"\n"
                 "    uses = 0x? V  (see as_user->also)\n"
                 "    also = <null>\n"
                 "  also = 0x? V\n"
                 "    name = \"bottom\"\n"
                 "    uses = 0x? ↩ back to V  (see as_user)\n"
                 "    also = <null>\n");
}

// What Graphviz itself makes of the text.
static const cJSON *drawn(const char *graph)
{
    struct outcome dot = RUN("dot", "-Tjson", write_file(FORMAT("%s/g.dot", temp_dir()), graph));
    cr_assert(dot.status == 0 && !*dot.err, "%s\n%s", dot.err, graph);
    return json_parse("%s", dot.out);
}

static const char *words_of(const cJSON *thing)
{
    const char *words = "";
    IRL_JSON_EACH(stroke, json_at(thing, "_ldraw_"))
        if (json_at(stroke, "text"))
            words = FORMAT("%s%s\n", words, json_string_at(stroke, "text"));
    return words;
}

static const char *edges_of(const cJSON *picture)
{
    const char *edges = "";
    IRL_JSON_EACH(edge, json_at(picture, "edges"))
        edges = FORMAT("%s%d>%d %s", edges, json_int_at(edge, "tail"), json_int_at(edge, "head"),
                       words_of(edge));
    return edges;
}

Test(own_ir, graphs)
{
    AUTO_DAP *dap = dap_run_to("gdb", "own_ir_gcc", "own_ir.cc", "all");
    const cJSON *picture = drawn(dap_evaluate(dap, "repl", "$graph(as_user)").value);
    expect_int("boxes", cJSON_GetArraySize(json_at(picture, "objects")), 3);
    expect_lines("edges", edges_of(picture), "0>1 uses\n0>2 also\n1>2 uses\n2>0 uses\n");
    expect_text("the program's text", words_of(json_at(picture, "objects.0")),
                FORMAT("ir::Vertex\nname = %s\nas_user\n", dap_value(dap, "top.name")));
    expect_text("no limit was met", words_of(picture), "");

    picture = drawn(dap_evaluate(dap, "clipboard", "$graph(counted, 20)").value);
    expect_int("boxes", cJSON_GetArraySize(json_at(picture, "objects")), 20);
    expect_match("the limit", words_of(picture), "Truncated at the limit of 20 nodes*");
    expect_match("by default", dap_evaluate(dap, "repl", "$graph(cells)").value,
                 "*limit of 500 nodes*");
    expect_text("a number",
                words_of(json_at(drawn(dap_evaluate(dap, "repl", "$graph(7)").value), "objects.0")),
                "7\n7\n");
    expect_lines("a tuple", edges_of(drawn(dap_evaluate(dap, "repl", "$graph(tagged)").value)),
                 "0>1 [1]\n");
    expect_match("a bad limit", dap_value(dap, "$graph(top, 0)"), "error: *from 1 to*");
}

Test(own_ir, the_graph_command)
{
    struct outcome graph =
        RUN(irlens_path(), "graph", "--views", source_path("own_ir.json"), "--at", place(), "-e",
            "value", "-e", "neg", "--", program_path("own_ir_gcc"));
    const cJSON *picture = drawn(graph.out);
    expect_lines("edges", edges_of(picture), "0>0 from[1]\n0>1 from[0]\n1>2 of\n");
    expect_text("a node", words_of(json_at(picture, "objects.1")), "Neg: -7\nneg\n");
}
