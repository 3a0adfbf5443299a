// What the program is given, and what comes back from it.
#include "e2e.h"

#include <signal.h>
#include <unistd.h>

// Runs `echo` to its end, and gives the session for a look at the output.
static struct dap *run_echo(const char *engine, const char *keys)
{
    struct dap *dap = dap_open();
    dap_launch(dap, engine, "echo", "%s", keys);
    dap_configured(dap);
    expect_int("exit code", dap_exited(dap), 0);
    return dap;
}

EngineTest(launch, arguments_arrive_verbatim)
{
    static const char *const arguments[] = {
        "plain", "two words",   "",      "it's", "say \"hi\"", "line\nbreak", "$HOME `id`",
        "*",     "back\\slash", "; > x", "é€",   "-x",         "\ttab ",
    };
    const cJSON *list = json_keep(cJSON_CreateStringArray(arguments, IRL_COUNT(arguments)));
    AUTO_DAP *dap = run_echo(engine, FORMAT("{\"args\": %s, \"cwd\": \"/\"}", json_text(list)));
    IRL_AUTO_BUF want = {0};
    for (size_t i = 0; i < IRL_COUNT(arguments); i++)
        irl_buf_printf(&want, "arg <%s>\n", arguments[i]);
    irl_buf_puts(&want, "cwd </>\n");
    expect_lines("stdout", dap_output(dap, "stdout"), irl_buf_text(&want));
}

EngineTest(launch, environment_has_three_forms)
{
    static const char *const forms[] = {
        "{'FIRST': ' a=b $X \\'q\\'\\n', 'SECOND': ''}",
        "['FIRST= a=b $X \\'q\\'\\n', 'SECOND=']",
        "[{'name': 'FIRST', 'value': ' a=b $X \\'q\\'\\n'}, {'name': 'SECOND', 'value': ''}]",
    };
    setenv("FIRST", "overridden", 1);
    setenv("INHERITED", "kept", 1);
    for (size_t i = 0; i < IRL_COUNT(forms); i++) {
        AUTO_DAP *dap = run_echo(engine, FORMAT("{\"env\": %s}", replace_all(forms[i], "'", "\"")));
        expect_match(forms[i], dap_output(dap, "stdout"),
                     "env FIRST < a=b $X \"q\"\n>\nenv SECOND <>\nenv INHERITED <kept>\n*");
    }
}

EngineTest(launch, paths_may_have_spaces_and_quotes)
{
    const char *dir = FORMAT("%s/it's a dir", temp_dir()), *program = FORMAT("%s/my echo", dir);
    cr_assert_eq(RUN("install", "-D", program_path("echo"), program).status, 0);
    const char *input = write_file(FORMAT("%s/the input", dir), "one\ntwo\n");
    AUTO_DAP *dap = run_echo(
        engine, json_text(json_parse("{'program': %s, 'args': ['read'], 'cwd': %s, 'stdin': %s}",
                                     json_quote(program), json_quote(dir), json_quote(input))));
    expect_match("stdout", dap_output(dap, "stdout"),
                 "arg <read>\ncwd <*/it's a dir>\ninput one\ninput two\n");
    expect_text("stderr", dap_output(dap, "stderr"), "to stderr\n");
}

EngineTest(launch, output_is_whole_and_valid)
{
    AUTO_DAP *dap = run_echo(engine, "{\"args\": [\"noise\"]}");
    const char *output = dap_output(dap, "stdout");
    int repeats = 0;
    for (; irl_starts_with(output, "é€"); output += strlen("é€"))
        repeats++;
    expect_int("repeats", repeats, 50000);
    expect_text("the rest", FORMAT("%.80s", output), "\\xff\n^done\n*stopped\nno line break");
}

EngineTest(launch, exit_code_is_reported)
{
    static const int codes[] = {9, 255}; // GDB writes them in octal
    for (size_t i = 0; i < IRL_COUNT(codes); i++) {
        AUTO_DAP *dap = dap_open();
        dap_launch(dap, engine, "echo", "{'args': ['exit', '%d']}", codes[i]);
        dap_configured(dap);
        expect_int("exit code", dap_exited(dap), codes[i]);
    }
}

EngineTest(launch, fatal_signal_stops_then_ends)
{
    AUTO_DAP *dap = dap_open();
    dap_launch(dap, engine, "echo", "{'args': ['raise', '%d']}", SIGABRT);
    dap_configured(dap);
    const cJSON *stop = dap_stopped(dap);
    expect_text("reason", json_string_at(stop, "reason"), "exception");
    expect_match("event", json_text(stop), "*SIGABRT*");
    expect_match("stack", dap_backtrace(dap), "*raise < main");
    dap_resume(dap, "continue");
    expect_int("exit code", dap_exited(dap), 128 + SIGABRT);
}

EngineTest(launch, stop_on_entry_stops_in_main)
{
    AUTO_DAP *dap = dap_open();
    dap_launch(dap, engine, "flow", "{'stopOnEntry': true}");
    dap_configured(dap);
    expect_stop(dap, dap_stopped(dap), "entry", "flow.c", "start");
    dap_resume(dap, "continue");
    expect_int("exit code", dap_exited(dap), 0);
}

Test(launch, engine_defaults_to_one_that_is_installed)
{
    AUTO_DAP *dap = dap_run_to(NULL, "flow", "flow.c", "call");
    expect_text("total", dap_value(dap, "total"), "91");
}

DebuggerTest(launch, init_commands_reach_the_engine)
{
    const char *witness = FORMAT("%s/witness", temp_dir());
    AUTO_DAP *dap = run_echo(engine, FORMAT("{\"initCommands\": [\"%sshell touch %s\"]}",
                                            irl_equal(engine, "lldb") ? "platform " : "", witness));
    cr_expect_eq(access(witness, F_OK), 0, "the command did not run");
}
