// The files of editors/clion, used by a client that behaves as CLion is documented to. It is not
// CLion: it pages, has no console to type in, and shows only the output of stdout and stderr.
#include "e2e.h"
#include "outside.h"

#include <unistd.h>

struct macros {
    const char *executable, *working_dir, *arguments, *environment;
    int pid, port;
};

static const char *set_macro(const char *text, const char *name, const char *value)
{
    return value ? replace_all(text, FORMAT("\\$%s\\$", name), value) : text;
}

static const cJSON *load(const char *name, struct macros macros)
{
    const char *text = read_file(FORMAT(SOURCE_DIR "/editors/clion/%s.json", name));
    text = set_macro(text, "Executable", macros.executable);
    text = set_macro(text, "WorkingDir", macros.working_dir ? macros.working_dir : "");
    text = set_macro(text, "Arguments", macros.arguments ? macros.arguments : "[]");
    text = set_macro(text, "Environment", macros.environment ? macros.environment : "{}");
    text = set_macro(text, "Pid", FORMAT("%d", macros.pid));
    text = set_macro(text, "DebuggerPort", FORMAT("%d", macros.port));
    cr_assert_null(strchr(text, '$'), "CLion has no such macro: %s", strchr(text, '$'));
    return json_parse("%s", text);
}

static struct dap *open_debugger(const char *transport)
{
    // CLion picks a free port. Here irlens does, so that no other test can take it meanwhile.
    const cJSON *settings = json_at(load("settings", (struct macros){.port = 0}), transport);
    expect_text("executable", json_string_at(settings, "executable"), "irlens");
    const char *command = FORMAT("exec \"$0\" %s", json_string_at(settings, "arguments"));
    const char *const *argv = ARGV("sh", "-c", command, irlens_path());
    struct dap *dap;
    if (irl_equal(transport, "tcp")) {
        const char *line = process_await(process_start(argv), "\n");
        dap = dap_connect(loopback_connect((int)strtol(strrchr(line, ':') + 1, NULL, 10)));
    } else {
        dap = dap_spawn(argv);
    }
    dap_initialize(dap, "{'clientID': 'clion', 'adapterID': 'clion.dap.debugger', "
                        "'linesStartAt1': true, 'columnsStartAt1': true, "
                        "'supportsVariablePaging': true, 'supportsRunInTerminalRequest': true}");
    return dap;
}

static void start(struct dap *dap, const char *request, const char *file, struct macros macros)
{
    dap_start(dap, request, NULL, NULL, "%s", json_text(load(file, macros)));
    dap_ask(dap, "setExceptionBreakpoints", "{'filters': []}");
}

static void expect_tvm_session(const char *transport)
{
    AUTO_DAP *dap = open_debugger(transport);
    start(dap, "launch", "launch", (struct macros){program_path("tvm_current_gcc"), temp_dir()});
    dap_break_at(dap, "tvm_locals.cc", "locals");
    dap_configured(dap);
    expect_stop(dap, dap_stopped(dap), "breakpoint", "tvm_locals.cc", "locals");
    dap_ask(dap, "next", "{'threadId': %d, 'granularity': 'line'}", dap->thread);
    expect_text("reason", json_string_at(dap_stopped(dap), "reason"), "step");
    const cJSON *stack =
        dap_ask(dap, "stackTrace", "{'threadId': %d, 'startFrame': 0, 'levels': 20}", dap->thread);
    expect_text("frame", json_string_at(stack, "stackFrames.0.name"), "main");
    expect_text("tree", dap_row(dap, "store/value/a").value, "BufferLoad: A[i * 4 + 1]");

    // With no console and no tabs, a whole text has to come as rows.
    struct row text = dap_evaluate(dap, "watch", "$lines(loop)");
    expect_int("lines", text.indexed, 3);
    row_list page = rows_of(dap_ask(
        dap, "variables", "{'variablesReference': %d, 'filter': 'indexed', 'start': 1, 'count': 2}",
        text.reference));
    expect_text("page", row_names(page), "[1] [2]");
    expect_text("line", row_named(page, "[1]").value, "    if i < n:");
    expect_rows_evaluate(dap, page, 1);
    expect_text("a text's line", dap_value(dap, "$lines($graph(i))[0]"), "digraph irlens {");

    // The memory view.
    const cJSON *memory = dap_ask(dap, "readMemory", "{'memoryReference': '%s', 'count': 3}",
                                  replace_all(dap_value(dap, "(void *)plain.c_str()"), " .*", ""));
    expect_text("\"a s\" in base64", json_string_at(memory, "data"), "YSBz");
}

Test(clion, stdio)
{
    expect_tvm_session("stdio");
}

Test(clion, tcp)
{
    expect_tvm_session("tcp");
}

Test(clion, the_run_configuration_reaches_the_program)
{
    const char *dir = temp_dir();
    AUTO_DAP *dap = open_debugger("stdio");
    start(dap, "launch", "launch",
          (struct macros){program_path("echo"), dir, "[\"two words\"]", "{\"FIRST\": \"1\"}"});
    dap_configured(dap);
    expect_int("exit code", dap_exited(dap), 0);
    expect_match("output", dap_output(dap, "stdout"),
                 FORMAT("*arg <two words>\nenv FIRST <1>\n*cwd <%s>\n*", dir));
}

Test(clion, what_irlens_says_is_not_hidden)
{
    AUTO_DAP *dap = open_debugger("stdio");
    start(dap, "launch", "launch", (struct macros){program_path("ticker")});
    dap_set_breakpoints(dap, "ticker.c", "[{'line': %d, 'logMessage': 'answer={answer}'}]",
                        marker_line("ticker.c", "tick"));
    dap_configured(dap);
    dap_await_output(dap, "stdout", "answer=42");
    expect_text("hidden output", dap_output(dap, "console"), "");
}

Test(clion, attach)
{
    struct process ticker = ticker_start(NULL);
    struct dap *dap = open_debugger("stdio");
    start(dap, "attach", "attach", (struct macros){.pid = ticker.pid});
    dap_break_at(dap, "ticker.c", "tick");
    dap_configured(dap);
    expect_stop(dap, dap_stopped(dap), "breakpoint", "ticker.c", "tick");
    dap_close(dap);
    ticker_await_freedom(ticker);
}

Test(clion, core)
{
    const char *dir = temp_dir();
    cr_assert_eq(symlink(core_from_gcore("ticker", "ticker.c", "tick"), FORMAT("%s/core", dir)), 0);
    AUTO_DAP *dap = open_debugger("stdio");
    start(dap, "launch", "core", (struct macros){program_path("ticker"), dir});
    dap_configured(dap);
    dap_stopped(dap);
    expect_text("answer", dap_row(dap, "answer").value, "42");
}

// The other machine is a folder here, which a stand-in for ssh puts in the place of /srv/project.
Test(clion, remote)
{
    const char *here = temp_dir(), *far = temp_dir(), *source = FORMAT("%s/ticker.c", here);
    write_file(FORMAT("%s/ssh", far),
               FORMAT("#!/bin/sh\nexec \"$2\" \"$3\" \"%s${4#/srv/project}\"\n", far));
    shell(far,
          "chmod +x ssh; mkdir build; cp \"$SOURCES/ticker.c\" .;"
          "gcc -g -fdebug-prefix-map=\"$PWD\"=/srv/project ticker.c -o build/compiler;"
          "mv ticker.c '%s'; cp build/compiler '%s'",
          here, here);
    setenv("PATH", FORMAT("%s:%s", far, getenv("PATH")), 1);
    AUTO_DAP *dap = open_debugger("stdio");
    start(dap, "launch", "remote", (struct macros){FORMAT("%s/compiler", here), here});
    dap_break_at(dap, source, "tick");
    dap_configured(dap);
    expect_stop(dap, dap_stopped(dap), "breakpoint", source, "tick");
    expect_text("path", json_string_at(dap_frames(dap), "0.source.path"), source);
    expect_text("answer", dap_row(dap, "answer").value, "42");
}
