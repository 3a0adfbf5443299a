// The history of ops in a session: `$origin`, Rerun to Creation, `after-pattern:` and TVM's `op:`.
#include "e2e.h"

static struct dap *launch(const char *engine, const char *input, const char *breakpoint,
                          bool with_history)
{
    struct dap *dap = dap_open();
    dap_launch(dap, engine, mlir_program("mlir_origins"),
               "{'args': ['%s', 'func.func(greedy),lower'], 'history': %s}", input,
               with_history ? "true" : "false");
    dap_ask(dap, "setFunctionBreakpoints", "{'breakpoints': [{'name': '%s'}]}", breakpoint);
    dap_configured(dap);
    return dap;
}

static void rerun(struct dap *dap, const char *expression)
{
    dap_ask(dap, "irlens/rerunToCreation", "{'expression': %s, 'frameId': %d}",
            json_quote(expression), dap->frame);
}

#define SECOND_SHIFT "$find($module, \"arith.shli\")[1]"

Test(origins, an_op_has_a_row_that_links_to_its_maker)
{
    AUTO_DAP *dap = launch("native", source_path("origins.mlir"), "pass:lower", true);
    dap_stopped(dap);
    struct row op = dap_evaluate(dap, "watch", SECOND_SHIFT);
    struct row origin = row_named(dap_children(dap, op.reference), "origin");
    expect_match("value", origin.value, "made by pattern MulToShift in pass *, greedy");
    expect_text("path", dap_value(dap, origin.evaluate_name), origin.value);
    expect_text("rows", row_names(dap_children(dap, origin.reference)),
                "kind pass pattern stack inPlaceOf");
    const cJSON *place = dap_ask(dap, "locations", "{'locationReference': %d}",
                                 json_int_at(origin.json, "valueLocationReference"));
    expect_int("line", json_int_at(place, "line"), marker_line("mlir_origins.cc", "shift"));
    expect_text("source", dap_value(dap, "$origin(" SECOND_SHIFT ").inPlaceOf"),
                "arith.muli, made by the parser");
    expect_text("test", dap_value(dap, "$origin($module).pattern == \"MulToShift\""), "false");
    expect_match("document", dap_evaluate(dap, "repl", "$ir($origin(" SECOND_SHIFT "))").value,
                 "made by pattern *\nin place of arith.muli\n  made by the parser*");
    expect_match("no op", dap_value(dap, "$origin(1)"), "error: $origin takes an op*");
}

Test(origins, are_refused_without_the_key)
{
    AUTO_DAP *dap = launch("native", source_path("origins.mlir"), "pass:lower", false);
    dap_stopped(dap);
    expect_match("$origin", dap_value(dap, "$origin($op)"), "error: *\"history\": true*");
    expect_match("rerun", dap_refused(dap, "irlens/rerunToCreation", "{'expression': '$op'}"),
                 "*\"history\": true*");
}

Test(origins, a_rerun_stops_as_that_very_op_is_made)
{
    AUTO_DAP *dap = launch("native", source_path("origins.mlir"), "pass:lower", true);
    dap_stopped(dap);
    const char *location = dap_value(dap, SECOND_SHIFT ".location");
    expect_match("location", location, "*origins.mlir*28*");
    rerun(dap, SECOND_SHIFT);
    expect_text("stop", json_string_at(dap_stopped(dap), "description"), "arith.shli created");
    expect_text("op", dap_value(dap, "$op.location"), location);
    expect_match("stack", dap_backtrace(dap), "*MulToShift::matchAndRewrite*");
    IRL_JSON_EACH(frame, dap_frames(dap))
        if (json_at(frame, "source") && !json_at(frame, "source.presentationHint")) {
            expect_text("the frame that an editor opens", json_string_at(frame, "name"),
                        "MulToShift::matchAndRewrite");
            break;
        }
    rerun(dap, "$origin($op).whileRewriting");
    expect_text("back", json_string_at(dap_stopped(dap), "description"), "arith.muli created");
    expect_text("its op", dap_value(dap, "$op.location"), location);
}

Test(origins, a_rerun_with_no_sources_shows_the_line_of_the_op)
{
    AUTO_DAP *dap = dap_open();
    dap_launch(dap, "native", mlir_opt(),
               "{'args': ['%s', '--convert-scf-to-cf'], 'history': true, 'functionBreakpoints': "
               "['after-pass:*']}",
               source_path("origins.mlir"));
    dap_configured(dap);
    dap_stopped(dap);
    rerun(dap, "$find($module, \"arith.cmpi\")[0]");
    expect_text("stop", json_string_at(dap_stopped(dap), "description"), "arith.cmpi created");
    expect_text("file", json_string_at(dap_frames(dap), "0.source.name"), "origins.mlir");
    expect_int("the line of the loop", dap_line(dap), 15);
}

Test(origins, a_rerun_that_differs_says_so)
{
    const char *text = read_file(source_path("origins.mlir"));
    const char *input = write_file(FORMAT("%s/input.mlir", temp_dir()), text);
    AUTO_DAP *dap = launch("native", input, "pass:lower", true);
    dap_stopped(dap);
    write_file(input, replace_all(text, "constant 4", "constant 16"));
    rerun(dap, SECOND_SHIFT);
    expect_match("stop", json_string_at(dap_stopped(dap), "description"), "before pass lower*");
    expect_match("words", dap_output(dap, NULL), "*this run differs*");
    write_file(input, replace_all(text, "constant 4", "constant 5"));
    rerun(dap, SECOND_SHIFT);
    while (dap_stops_again(dap)) {
        expect_match("stop", json_string_at(dap_stopped(dap), "description"), "before pass lower*");
        dap_resume(dap, "continue");
    }
    expect_match("words", dap_output(dap, NULL), "*this run differs*this run differs*");
}

Test(origins, a_restart_ends_the_search_for_an_op)
{
    const char *text = read_file(source_path("origins.mlir"));
    const char *input = write_file(FORMAT("%s/input.mlir", temp_dir()), text);
    AUTO_DAP *dap = launch("native", input, "pass:lower", true);
    dap_stopped(dap);
    write_file(input, "");
    rerun(dap, SECOND_SHIFT);
    expect_int("exit code", dap_exited(dap), 0);
    expect_match("words", dap_output(dap, NULL), "*this run differs*ended without making*");
    dap_ask(dap, "restart", "{}");
    expect_match("stop", json_string_at(dap_stopped(dap), "description"), "before pass lower*");
}

EngineTest(origins, after_a_pattern_the_changes_are_its_own)
{
    AUTO_DAP *dap = launch(engine, source_path("origins.mlir"), "after-pattern:MulToShift", false);
    int stops = 0;
    for (; dap_stops_again(dap); dap_resume(dap, "continue"), stops++) {
        expect_text("stop", json_string_at(dap_stopped(dap), "description"),
                    "the pattern MulToShift has been applied to arith.muli");
        const cJSON *top = json_at(dap_frames(dap), "0");
        const cJSON *source = dap_ask(dap, "source", "{'sourceReference': %d}",
                                      json_int_at(top, "source.sourceReference"));
        expect_match("top frame", json_string_at(top, "name"), "the pattern MulToShift *");
        expect_match("its source", json_string_at(source, "content"), "*func.func*arith.shli*");
        expect_match("summary", dap_value(dap, "$changes"), "*+2 -1*");
        expect_match("diff", dap_evaluate(dap, "repl", "$ir($changes)").value,
                     "*\n-*arith.muli*\n+*arith.shli*");
    }
    expect_int("stops", stops, 2);
}

Test(origins, a_node_of_tvm_stops_as_it_is_made)
{
    AUTO_DAP *dap = dap_open();
    dap_launch(dap, "native", "/usr/bin/python3",
               "{'args': ['%s'], 'env': {'PYTHONPATH': '%s'}, 'history': true}",
               source_path("wheel_origins.py"), tvm_wheel_path());
    dap_ask(dap, "setFunctionBreakpoints",
            "{'breakpoints': [{'name': 'op:Mod'}, {'name': 'after-pass:LowerIntrin'}]}");
    dap_configured(dap);
    expect_text("stop", json_string_at(dap_stopped(dap), "description"), "Mod created");
    const char *made = dap_value(dap, "$op");
    expect_match("origin", dap_value(dap, "$origin($op)"), "made *in pass *LowerIntrin");
    dap_ask(dap, "setFunctionBreakpoints", "{'breakpoints': [{'name': 'after-pass:LowerIntrin'}]}");
    dap_step(dap, "continue");
    expect_match("source", dap_value(dap, "$origin($find($module, \"Mod\")[0]).inPlaceOf"),
                 "FloorMod, *");
    rerun(dap, "$find($module, \"Mod\")[0]");
    expect_text("again", json_string_at(dap_stopped(dap), "description"), "Mod created");
    expect_text("the node", dap_value(dap, "$op"), made);
}
