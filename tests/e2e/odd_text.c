// A user's text reaches an engine as text. Each line of it would end the engine, as a command.
#include "e2e.h"
#include "outside.h"

#define ODD "a \"b\" \\n 'c' `1+1` $d é;\nquit\n-gdb-exit\nz"
#define NOT_UTF8 "caf\xe9"

// A folder with this name that has flow.c, and `flow` built from it.
static const char *build_in(const char *name)
{
    const char *dir = FORMAT("%s/%s", temp_dir(), name);
    setenv("FOLDER", dir, true);
    shell("/",
          "mkdir \"$FOLDER\"; cd \"$FOLDER\"; cp \"$SOURCES/flow.c\" .; gcc -g flow.c -o flow");
    return dir;
}

static const char *quoted_in(const char *dir, const char *name)
{
    return json_quote(FORMAT("%s/%s", dir, name));
}

static const char *command(struct dap *dap, const char *text)
{
    return dap_evaluate(dap, "repl", FORMAT("`%s", text)).value;
}

EngineTest(odd_text, in_the_paths_of_a_launch)
{
    const char *dir = build_in(ODD), *source = FORMAT("%s/flow.c", dir);
    AUTO_DAP *dap = dap_open();
    dap_launch(dap, engine, FORMAT("%s/flow", dir), "{'cwd': %s}", json_quote(dir));
    dap_set_breakpoints(dap, source, "[{'line': %d}]", marker_line("flow.c", "call"));
    dap_configured(dap);
    dap_stopped(dap);
    expect_text("source", json_string_at(dap_frames(dap), "0.source.path"), source);
    expect_text("a call", dap_value(dap, "square(total)"), "8281");
}

EngineTest(odd_text, in_arguments_and_the_environment)
{
    AUTO_DAP *dap = dap_open();
    const char *text = json_quote(ODD NOT_UTF8);
    dap_launch(dap, engine, "echo", "{'args': [%s], 'env': {'FIRST': %s}}", text, text);
    dap_configured(dap);
    expect_int("exit code", dap_exited(dap), 0);
    expect_match("output", dap_output(dap, "stdout"),
                 "*arg <" ODD "caf\\xe9>\n*env FIRST <" ODD "caf\\xe9>\n*");
}

DebuggerTest(odd_text, in_the_paths_of_a_core)
{
    const char *dir = build_in(ODD), *program = FORMAT("%s/flow", dir);
    cr_assert_eq(RUN("cp", program_path("flow"), program).status, 0);
    const char *core = core_from_gcore("flow", "flow.c", "call");
    cr_assert_eq(RUN("mv", core, FORMAT("%s/core", dir)).status, 0);
    AUTO_DAP *dap = dap_open();
    dap_attach(dap, engine, program, "{'coreFile': %s, 'debugDirs': [%s]}", quoted_in(dir, "core"),
               json_quote(dir));
    dap_configured(dap);
    dap_stopped(dap);
    expect_match("the engine's own value", command(dap, "p total"), "*91*");
    expect_match("debugDirs",
                 command(dap, irl_equal(engine, "gdb")
                                  ? "show debug-file-directory"
                                  : "settings show target.debug-file-search-paths"),
                 "*" ODD "*");
}

DebuggerTest(odd_text, in_a_sysroot)
{
    const char *root = FORMAT("%s/%s", temp_dir(), ODD);
    cr_assert_eq(RUN("ln", "-s", "/", root).status, 0);
    AUTO_DAP *dap = dap_open();
    dap_launch(dap, engine, "flow", "{'remote': %s, 'sysroot': %s}",
               json_quote(stub_pipe(engine, "flow")), json_quote(root));
    dap_break_at(dap, "flow.c", "call");
    dap_configured(dap);
    expect_stop(dap, dap_stopped(dap), "breakpoint", "flow.c", "call");
    expect_match("the engine's setting",
                 command(dap, irl_equal(engine, "gdb") ? "show sysroot" : "platform status"),
                 "*" ODD "*");
}

DebuggerTest(odd_text, in_the_name_of_a_host)
{
    AUTO_DAP *dap = dap_open();
    int seq = dap_launch(dap, engine, "flow", "{'remote': %s}", json_quote("127.0.0.1:\nquit"));
    expect_match("message", dap_failure(dap, seq), "*`remote` must be HOST:PORT*");
}

// JSON has no such bytes, so a client gives them as they are, or in a URI.
EngineTest(odd_text, paths_that_are_not_utf8)
{
    const char *dir = build_in(NOT_UTF8);
    AUTO_DAP *dap = dap_open();
    dap_launch(dap, engine, FORMAT("%s/flow", dir), "{}");
    const cJSON *set = dap_set_breakpoints(dap, FORMAT("%s/flow.c", dir), "[{'line': %d}]",
                                           marker_line("flow.c", "call"));
    dap_ask(dap, "setFunctionBreakpoints", "{'breakpoints': [{'name': 'leaf'}]}");
    dap_configured(dap);
    dap_stopped(dap);
    if (irl_equal(engine, "lldb"))
        expect_match("message", json_string_at(set, "0.message"), "*UTF-8*");
    expect_int("line", dap_line(dap),
               marker_line("flow.c", irl_equal(engine, "lldb") ? "leaf" : "call"));
}

EngineTest(odd_text, in_function_names)
{
    static const char *const names[] = {ODD, NOT_UTF8, "square if 0", "-t square", "square\nquit"};
    AUTO_DAP *dap = dap_open();
    dap_launch(dap, engine, "flow", "{}");
    dap_break_at(dap, "flow.c", "end");
    for (size_t i = 0; i < IRL_COUNT(names); i++) {
        const cJSON *set = dap_ask(dap, "setFunctionBreakpoints", "{'breakpoints': [{'name': %s}]}",
                                   json_quote(names[i]));
        expect_text(names[i], json_text(json_at(set, "breakpoints.0.verified")), "false");
    }
    dap_configured(dap);
    expect_stop(dap, dap_stopped(dap), "breakpoint", "flow.c", "end");
}

// A call makes each of these the engine's.
EngineTest(odd_text, in_expressions)
{
    static const struct expected_row rows[] = {
        {"square(\r\n3) +\n1", "10"},
        {"square('`') - square('`' - 1)", "191"},
        {"square('\"') + square('\\\\') + square('\\'')", "11141"},
        {"square(\"`1+1`\nquit\n\"[10])", "100"},
        {"square(\"\xe9"
         "1\"[1])",
         "2401"},
        {"square(`1+1`)", "error: ..."},
        {"square(1)\nquit +", "error: ..."},
    };
    AUTO_DAP *dap = dap_open();
    dap_launch(dap, engine, "flow", "{}");
    int line = marker_line("flow.c", "loop");
    dap_set_breakpoints(dap, "flow.c",
                        "[{'line': %d, 'condition': %s}, {'line': %d, 'logMessage': %s}]", line,
                        json_quote("square(i)\n== 16"), marker_line("flow.c", "start"),
                        json_quote("{square(\n2)} {square('}')} {square('\"')} " ODD));
    dap_configured(dap);
    dap_stopped(dap);
    expect_text("the condition", dap_value(dap, "i"), "4");
    expect_match("the log", dap_output(dap, "console"), "*4 15625 1156 " ODD "\n");
    EXPECT_RESULTS(dap, "watch", rows);
    static const char set[] = "{'variablesReference': %d, 'name': 'total', 'value': %s}";
    int locals = dap_scope(dap, "Locals");
    dap_refused(dap, "setVariable", set, locals, json_quote(ODD));
    dap_ask(dap, "setVariable", set, locals, json_quote("square(\n'`')"));
    expect_text("total", dap_value(dap, "total"), "9216");
}
