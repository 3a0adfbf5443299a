// With `console: integratedTerminal` the editor starts the program, by a command that irlens gives.
#include "e2e.h"
#include "outside.h"

static struct dap *launch_in_terminal(const char *engine)
{
    struct dap *dap = dap_spawn(ARGV(irlens_path()));
    dap_initialize(dap, "{'supportsRunInTerminalRequest': true}");
    dap_launch(dap, engine, "everyday", "{'console': 'integratedTerminal', 'args': ['a b']}");
    return dap;
}

EngineTest(terminal, the_program_runs_and_prints_there)
{
    AUTO_DAP *dap = launch_in_terminal(engine);
    const cJSON *request = dap_reverse_request(dap, "runInTerminal");
    expect_text("kind", json_string_at(request, "arguments.kind"), "integrated");
    irl_strings argv = {0};
    IRL_JSON_EACH(word, json_at(request, "arguments.args"))
        IRL_PUSH(&test_arena, &argv, word->valuestring);
    IRL_PUSH(&test_arena, &argv, NULL);
    struct process terminal = process_start(argv.at);
    dap_reply(dap, request, true, "{'processId': %d}", terminal.pid);

    dap_break_at(dap, "everyday.cc", "end");
    dap_configured(dap);
    expect_stop(dap, dap_stopped(dap), "breakpoint", "everyday.cc", "end");
    expect_text("argument", dap_value(dap, "wish"), "\"a b\"");
    expect_match("the terminal", process_await(terminal, "total=11"), "*number=1 *");
    dap_resume(dap, "continue");
    expect_int("exit code", dap_exited(dap), 0);
    expect_text("output events", dap_output(dap, "stdout"), "");
}

Test(terminal, an_editor_that_refuses_fails_the_launch)
{
    AUTO_DAP *dap = launch_in_terminal("gdb");
    dap_reply(dap, dap_reverse_request(dap, "runInTerminal"), false, "{}");
    expect_match("message", dap_failure(dap, dap->start_seq), "*terminal*");
}
