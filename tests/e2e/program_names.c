// Which file a program's name stands for, and what is said of mistakes in a launch.
#include "e2e.h"
#include "outside.h"

#include <unistd.h>

// Makes PATH a folder whose `tool` prints "from PATH", and enters another. @p making is run there.
static const char *enter_folder_with(const char *making)
{
    const char *bin = temp_dir(), *here = temp_dir();
    shell(bin, "printf '#!/bin/sh\\necho from PATH' >tool; chmod +x tool");
    shell(here, "%s", making);
    setenv("PATH", FORMAT("%s:%s", bin, getenv("PATH")), true);
    cr_assert_eq(chdir(here), 0);
    return here;
}

#define LOCAL(name) "printf '#!/bin/sh\\necho from here' >" name "; chmod +x " name

Test(program_names, a_command_line_looks_on_path_first)
{
    static const struct {
        const char *making, *name, *said;
    } rows[] = {{"mkdir tool", "tool", "*from PATH*"},
                {"echo text >tool", "tool", "*from PATH*"},
                {LOCAL("tool"), "tool", "*from PATH*"},
                {LOCAL("tool"), "./tool", "*from here*"},
                {LOCAL("only-here"), "only-here", "*from here*"},
                {"mkdir only-here", "only-here", "*only-here is a folder*"}};
    for (size_t i = 0; i < IRL_COUNT(rows); i++) {
        enter_folder_with(rows[i].making);
        expect_match(rows[i].making, RUN(irlens_path(), "show", "--", rows[i].name).err,
                     rows[i].said);
    }
    enter_folder_with("cp \"$PROGRAMS/ticker\" printenv");
    expect_match("doctor", RUN(irlens_path(), "doctor", "printenv").out, "*has no debug info*");
}

Test(program_names, a_launch_looks_under_cwd_first)
{
    static const struct {
        const char *making, *said;
    } rows[] = {{"mkdir -p work/tool tool", "from PATH\n"},
                {"mkdir work; echo text >work/tool", "from PATH\n"},
                {"mkdir work; " LOCAL("work/tool"), "from here\n"}};
    for (size_t i = 0; i < IRL_COUNT(rows); i++) {
        const char *here = enter_folder_with(rows[i].making);
        AUTO_DAP *dap = dap_open();
        dap_launch(dap, "native", NULL, "{'program': 'tool', 'cwd': '%s/work'}", here);
        dap_configured(dap);
        dap_exited(dap);
        expect_text(rows[i].making, dap_output(dap, "stdout"), rows[i].said);
    }
}

Test(program_names, what_cannot_be_run_is_named)
{
    static const struct {
        const char *name, *said;
    } rows[] = {
        {"main.o", "*is an object file. Link it*"},
        {"main.a", "*is a static library*"},
        {"main.so", "*is a shared library*"},
        {"with-entry.so", "*is a shared library*"},
        {"foreign", "*needs the loader /no/ld.so*"},
        {"orphan", "*#! line names /no/python, which does not exist"},
        {"windows", "*Windows line endings*"},
        {"tool --cse k.mlir", "*executable alone*`args`*"},
        {"tool k.mlir", "*executable alone*`args`*"},
        {"~/tool", "*No shell expands ~*"},
        {"$HOME/tool", "*No shell expands*$NAME*"},
        {"no-such-tool", "*no executable of that name on PATH"},
        {"/no/My Files/tool", "*No such file or directory"},
    };
    enter_folder_with("echo 'int main(void) { return 7; }' >main.c; gcc -fPIC -c main.c;"
                      "ar cr main.a main.o; gcc -shared main.o -o main.so; chmod -x main.so;"
                      "gcc -shared -Wl,-e,main,--no-as-needed main.o -o with-entry.so;"
                      "gcc -Wl,--dynamic-linker=/no/ld.so main.o -o foreign;"
                      "gcc -static-pie main.o -o static;"
                      "echo '#! /no/python -u' >orphan; printf '#!/bin/sh\\r\\n' >windows;"
                      "chmod +x orphan windows");
    AUTO_DAP *dap = dap_open();
    for (size_t i = 0; i < IRL_COUNT(rows); i++) {
        int seq = dap_launch(dap, "native", NULL, "{'program': '%s'}", rows[i].name);
        expect_match(rows[i].name, dap_failure(dap, seq), rows[i].said);
    }
    // These two have no loader, as a library has none.
    expect_int("static", RUN(irlens_path(), "show", "--", "./static").status, 7);
    expect_int("the loader",
               RUN(irlens_path(), "show", "--", "/lib64/ld-linux-x86-64.so.2", "./foreign").status,
               7);

    const char *report = RUN(irlens_path(), "doctor", ".").out;
    expect_match("doctor", report, "*is a folder*");
    cr_expect_null(strstr(report, "doctor --"), "%s", report);
}

// What the console says of a launch that has these @p keys.
static const char *remarks_on(const char *keys)
{
    AUTO_DAP *dap = dap_open();
    dap_failure(dap, dap_launch(dap, "native", "/no/such", "%s", replace_all(keys, "'", "\"")));
    return dap_output(dap, "console");
}

Test(program_names, a_misspelt_key_gets_a_line)
{
    static const struct {
        const char *keys, *said;
    } rows[] = {
        {"{'functionBreakpoint': []}", "*`functionBreakpoint`*closest is `functionBreakpoints`\n"},
        {"{'stopAtEntry': true}", "*`stopAtEntry`*closest is `stopOnEntry`\n"},
        {"{'compare_passes': true}", "*closest is `comparePasses`\n"},
        {"{'CWD': '/'}", "*closest is `cwd`\n"},
        {"{'functionBreakpoints': [{'name': 'f', 'conditon': 'x'}]}",
         "*`conditon` in `functionBreakpoints`*closest is `condition`\n"},
        {"{'env': [{'name': 'A', 'vlaue': '1'}]}", "*`vlaue` in `env`*closest is `value`\n"},
        {"{'cwd': '~/work'}", "*no shell expands the ~ in `cwd`*"},
        {"{'stopAtEntry': true, 'stopOnEntry': true, 'env': {'nam': '1'}}", ""},
        {"{'type': 'irlens', 'request': 'launch', 'name': 'x', 'id': 1, 'label': 'x', "
         "'adapter': 'x', 'preLaunchTask': 'x', 'internalConsoleOptions': 'x', 'debugServer': 1, "
         "'presentation': {}, 'linux': {}, '__sessionId': 'x', '__restart': {}}",
         ""},
    };
    for (size_t i = 0; i < IRL_COUNT(rows); i++)
        expect_match(rows[i].keys, remarks_on(rows[i].keys), rows[i].said);

    AUTO_DAP *dap = dap_open();
    int seq = dap_launch(dap, "native", "ticker",
                         "{'functionBreakpoints': [{'name': 'f', 'condition': ['false']}]}");
    expect_match("a list", dap_failure(dap, seq), "*`functionBreakpoints.condition` must be*");
}
