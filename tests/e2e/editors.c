// What any editor needs at a pass, and what the VS Code extension is told beyond DAP.
#include "passes.h"

#include <sys/stat.h>

static struct dap *launch_opt(const char *keys)
{
    struct dap *dap = dap_open();
    dap_launch(dap, "native", mlir_opt(), "{'args': ['--mlir-disable-threading', '%s', '%s'], %s}",
               "--pass-pipeline=builtin.module(func.func(cse),convert-scf-to-cf)",
               source_path("passes.mlir"), keys);
    return dap;
}

static const char *top_source(struct dap *dap)
{
    int id = json_int_at(dap_frames(dap), "0.source.sourceReference");
    return json_string_at(dap_ask(dap, "source", "{'sourceReference': %d}", id), "content");
}

Test(editors, a_pass_is_a_frame_whose_source_is_the_ir)
{
    AUTO_DAP *dap = launch_opt("\"functionBreakpoints\": [\"after-pass:cse\"]");
    dap_configured(dap);
    expect_pass_stop(dap, "after pass cse on func.func @fold");
    const cJSON *frames = dap_frames(dap);
    expect_text("frame", json_string_at(frames, "0.name"), "after pass cse on func.func @fold");
    expect_text("file", json_string_at(frames, "0.source.name"), "after-cse.mlir");
    expect_int("line", json_int_at(frames, "0.line"), 1);
    expect_match("the real frame", json_string_at(frames, "1.name"), "*mlir::*");
    expect_match("text", top_source(dap), "\"func.func\"*\"fold\"*arith.addi*");
    int first = json_int_at(frames, "0.source.sourceReference");
    expect_int("asked again", json_int_at(dap_frames(dap), "0.source.sourceReference"), first);
    const cJSON *scopes = json_at(dap_ask(dap, "scopes", "{'frameId': %d}", dap->frame), "scopes");
    cr_expect(cJSON_IsTrue(json_at(scopes, "0.expensive")), "the editor would open Locals");
    expect_text("the scope that opens", json_string_at(scopes, "1.name"), "IR");

    continue_to_pass(dap, "after pass cse on func.func @twice");
    expect_match("the next text", top_source(dap), "\"func.func\"*\"twice\"*");
    cr_expect_neq(json_int_at(dap_frames(dap), "0.source.sourceReference"), first);
}

Test(editors, launch_breakpoints_are_apart_from_the_editors_own)
{
    AUTO_DAP *dap =
        launch_opt("\"functionBreakpoints\": ["
                   "{\"name\": \"pass:cse\", \"hitCondition\": 3},"
                   "{\"name\": \"after-pass:cse\", \"condition\": \"$len($changes) > 0\"},"
                   "{\"name\": \"after-pass:convert*\", \"logMessage\": \"did {$pass}\"}]");
    break_on_passes(dap, "[{'name': 'pass:convert-scf-to-cf'}]");
    dap_configured(dap);
    expect_pass_stop(dap, "after pass cse on func.func @twice");
    continue_to_pass(dap, "before pass cse on func.func @loop");
    continue_to_pass(dap, "before pass convert-scf-to-cf*");
    break_on_passes(dap, "[]");
    dap_ask(dap, "restart", "{}");
    expect_pass_stop(dap, "after pass cse on func.func @twice");
    continue_to_pass(dap, "before pass cse on func.func @loop");
    dap_resume(dap, "continue");
    expect_int("exit code", dap_exited(dap), 0);
    expect_match("log", dap_output(dap, "console"), "*did convert-scf-to-cf*");
}

Test(editors, a_bad_launch_breakpoint_is_named)
{
    AUTO_DAP *dap = dap_open();
    static const char *const malformed[] = {"7", "[7]", "[{}]", "{\"name\": \"main\"}"};
    for (size_t i = 0; i < IRL_COUNT(malformed); i++) {
        int seq = dap_launch(dap, "native", "flow", "{'functionBreakpoints': %s}", malformed[i]);
        expect_match(malformed[i], dap_failure(dap, seq), "*`functionBreakpoints` must be*");
    }
    dap_launch(dap, "native", "flow",
               "{'functionBreakpoints': ['mian', {'name': 'main', 'hitCondition': 'often'}]}");
    dap_configured(dap);
    dap_exited(dap);
    expect_match("console", dap_output(dap, "console"), "* main is not set: * mian is not set: *");
}

// "NUMBER VERDICT" for each of the next events.
static const char *next_verdicts(struct dap *dap, int count)
{
    const char *verdicts = "";
    for (int i = 0; i < count; i++) {
        const cJSON *pass = dap_event(dap, "irlensPass");
        verdicts = FORMAT("%s%d %s; ", verdicts, json_int_at(pass, "number"),
                          json_string_at(pass, "verdict"));
    }
    return verdicts;
}

Test(editors, the_first_page_of_vs_code_reaches_the_users_frame_at_an_error)
{
    const char *input =
        write_file(FORMAT("%s/in.mlir", temp_dir()),
                   "module { module { module { func.func @f() { arith.nothing } } } }");
    AUTO_DAP *dap = dap_open();
    dap_launch(dap, "native", mlir_program("mlir_origins"),
               "{'args': ['%s', 'lower'], '__irlensExtension': true}", input);
    dap_ask(dap, "setExceptionBreakpoints", "{'filters': ['mlir_error']}");
    dap_configured(dap);
    dap_stopped(dap);
    const cJSON *frames = json_at(
        dap_ask(dap, "stackTrace", "{'threadId': %d, 'startFrame': 1, 'levels': 19}", dap->thread),
        "stackFrames");
    int count = cJSON_GetArraySize(frames);
    cr_expect_gt(count, 19);
    expect_text("the last", json_string_at(cJSON_GetArrayItem(frames, count - 1), "name"), "main");
}

Test(editors, the_extension_hears_of_each_pass)
{
    AUTO_DAP *dap = launch_opt("\"__irlensExtension\": true");
    dap_configured(dap);
    expect_text("first", next_verdicts(dap, 3), "1 running; 1 unchanged; 2 running; ");
    expect_match("diff", json_string_at(dap_event(dap, "irlensPass"), "diff"), "*\n-*arith.muli*");
    expect_text("rest", next_verdicts(dap, 4), "3 running; 3 unchanged; 4 running; 4 changed; ");
    dap_exited(dap);

    dap_launch(dap, "native", mlir_opt(),
               "{'args': ['--cse', '%s'], '__irlensExtension': true, 'comparePasses': false}",
               source_path("passes.mlir"));
    expect_text("without comparing", next_verdicts(dap, 2), "1 running; 1 not compared; ");
}

Test(editors, what_is_no_program_is_named)
{
    static const struct {
        const char *name, *content;
        mode_t mode;
        const char *advice;
    } files[] = {{"pass.cc", "int main() {}", 0644, "*is a source file. Build it*"},
                 {"mounted.cpp", "int main() {}", 0755, "*is a source file. Build it*"},
                 {"compile.py", "print(1)", 0644, "*is a script. Give python3 as the program*"},
                 {"header.py", "#!/usr/bin/python3", 0644, "*is a script. Give python3*"},
                 {"input.mlir", "module {}", 0644, "*is no executable*as an argument"},
                 {"run.sh", "#!/bin/sh", 0644, "*chmod +x"}};
    AUTO_DAP *dap = dap_open();
    const char *folder = temp_dir();
    expect_match("folder", dap_failure(dap, dap_launch(dap, "native", folder, "{}")),
                 "*is a folder*");
    for (size_t i = 0; i < IRL_COUNT(files); i++) {
        const char *path = FORMAT("%s/%s", folder, files[i].name);
        write_file(path, files[i].content);
        chmod(path, files[i].mode);
        expect_match(files[i].name, dap_failure(dap, dap_launch(dap, "native", path, "{}")),
                     files[i].advice);
    }
}
