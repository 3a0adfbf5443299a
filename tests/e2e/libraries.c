// Breakpoints in libraries that are loaded by a relative path, or closed and opened again.
#include "e2e.h"
#include "outside.h"

#include <unistd.h>

static const char source[] = "reopened.c";

// irlens runs in a new directory, which has the library under build/ and build/lib/.
static const char *enter_project(bool with_decoy)
{
    const char *dir = temp_dir();
    shell(dir, "mkdir -p build/lib; cp \"$PROGRAMS/reopened.so\" build/liba.so;"
               "cp build/liba.so build/lib/libb.so");
    if (with_decoy)
        shell(dir, "cp \"$PROGRAMS/reopened_decoy.so\" liba.so");
    cr_assert_eq(chdir(dir), 0);
    return dir;
}

static void expect_rounds(struct dap *dap, int first, const char *reason)
{
    for (int round = first; round < 3; round++) {
        cr_assert(dap_stops_again(dap), "no stop in round %d: %s", round, dap_output(dap, NULL));
        expect_stop(dap, dap_stopped(dap), reason, source, "visit");
        expect_text("round", dap_value(dap, "round"), FORMAT("%d", round));
        dap_step(dap, "next");
        expect_text("after a step", dap_value(dap, "next"), FORMAT("%d", round + 1));
        dap_resume(dap, "continue");
    }
    expect_int("exit code", dap_exited(dap), 0);
}

static void expect_launch(const char *engine, const char *keys)
{
    AUTO_DAP *dap = dap_open();
    dap_launch(dap, engine, "reopen", "%s", replace_all(keys, "'", "\""));
    dap_break_at(dap, source, "visit");
    dap_configured(dap);
    expect_rounds(dap, 0, "breakpoint");
}

EngineTest(libraries, by_a_relative_path)
{
    enter_project(false);
    expect_launch(engine, "{'cwd': 'build', 'args': ['./liba.so']}");
    expect_launch(engine,
                  "{'cwd': 'build', 'args': ['libb.so'], 'env': {'LD_LIBRARY_PATH': 'lib'}}");
    expect_launch(engine, "{'args': ['./liba.so', 'build']}");
}

EngineTest(libraries, not_another_of_that_name)
{
    const char *dir = enter_project(true);
    expect_launch(engine, "{'cwd': 'build', 'args': ['./liba.so']}");
    shell(dir, "cp build/liba.so liba.so"); // and a copy of the same
    expect_launch(engine, "{'cwd': 'build', 'args': ['./liba.so']}");
}

EngineTest(libraries, needed_from_the_start)
{
    const char *dir = enter_project(false);
    write_file("main.c", "int visit(int); int main(void) { return visit(2) - 3; }\n");
    shell(dir, "gcc -g main.c -Lbuild -la -o main");
    AUTO_DAP *dap = dap_open();
    dap_launch(dap, engine, FORMAT("%s/main", dir),
               "{'cwd': 'build', 'env': {'LD_LIBRARY_PATH': '.'}}");
    dap_ask(dap, "setFunctionBreakpoints", "{'breakpoints': [{'name': 'visit'}]}");
    dap_configured(dap);
    expect_rounds(dap, 2, "function breakpoint");
}

EngineTest(libraries, in_a_process_that_has_left_their_directory)
{
    enter_project(false);
    struct process process =
        process_start(ARGV(program_path("reopen"), "./libb.so", "build/lib", "wait"));
    process_await(process, "open\n");
    AUTO_DAP *dap = dap_open();
    dap_attach(dap, engine, NULL, "{'pid': %d, 'stopOnEntry': true}", process.pid);
    dap_configured(dap);
    dap_stopped(dap);
    cr_expect(cJSON_IsTrue(json_at(dap_break_at(dap, source, "visit"), "verified")));
    dap_ask(dap, "setExpression", "{'expression': 'waiting', 'value': '0'}");
    dap_resume(dap, "continue");
    expect_rounds(dap, 0, "breakpoint");
}

EngineTest(libraries, opened_again)
{
    const char *keys = FORMAT("{\"args\": [\"%s\"]}", program_path("reopened.so"));
    expect_launch(engine, keys);
    AUTO_DAP *dap = dap_open();
    dap_launch(dap, engine, "reopen", "%s", keys);
    dap_ask(dap, "setFunctionBreakpoints", "{'breakpoints': [{'name': 'visit'}]}");
    dap_configured(dap);
    dap_stopped(dap);
    expect_stop(dap, dap_step(dap, "continue"), "function breakpoint", source, "visit");
    dap_ask(dap, "setFunctionBreakpoints", "{'breakpoints': []}");
    dap_ask(dap, "setInstructionBreakpoints", "{'breakpoints': [{'instructionReference': '%s'}]}",
            json_string_at(dap_frames(dap), "0.instructionPointerReference"));
    dap_step(dap, "next");
    dap_resume(dap, "continue");
    expect_rounds(dap, 2, "instruction breakpoint");
}

EngineTest(libraries, a_column_in_one_that_is_opened_again)
{
    AUTO_DAP *dap = dap_open();
    dap_launch(dap, engine, "reopen", "{'args': ['%s']}", program_path("reopened.so"));
    dap_set_breakpoints(dap, source, "[{'line': %d, 'column': 5}]", marker_line(source, "visit"));
    dap_configured(dap);
    expect_rounds(dap, 0, "breakpoint");
}

EngineTest(libraries, two_of_one_name)
{
    const char *dir = enter_project(false);
    write_file("main.c",
               "#include <dlfcn.h>\n"
               "int call(void *in, int n) { return ((int (*)(int))dlsym(in, \"visit\"))(n); }\n"
               "int main(void) {\n"
               "    void *a = dlopen(\"lib/libb.so\", 2), *b = dlopen(\"other/libb.so\", 2);\n"
               "    return call(a, 1) != 2 || call(b, 2) != 3;\n"
               "}\n");
    shell(dir, "gcc -g main.c -o main; mkdir build/other;"
               "cp \"$PROGRAMS/reopened_decoy.so\" build/other/libb.so");
    AUTO_DAP *dap = dap_open();
    dap_launch(dap, engine, FORMAT("%s/main", dir), "{'cwd': 'build'}");
    dap_break_at(dap, source, "visit");
    dap_configured(dap);
    expect_rounds(dap, 1, "breakpoint");
}
