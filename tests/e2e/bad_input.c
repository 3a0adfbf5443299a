// Each mistake gets a clear message, and the session goes on.
#include "e2e.h"

static void expect_session_works(struct dap *dap, const char *engine)
{
    dap_launch_to(dap, engine, "flow", "flow.c", "call");
    expect_text("total", dap_value(dap, "total"), "91");
}

EngineTest(bad_input, failed_launches_name_the_cause)
{
    const char *text_file = json_quote(write_file(FORMAT("%s/notes.txt", temp_dir()), "text\n"));
    const struct {
        const char *key, *value, *message;
    } rows[] = {
        {"program", "\"/no/such/program\"", "*/no/such/program*"},
        {"program", "null", "*program*"},
        {"program", text_file, "*notes.txt*"},
        {"enginePath", "\"/no/such/debugger\"", "*/no/such/debugger*"},
        {"enginePath", "\"/bin/false\"", "*false*"},
        {"engine", "\"dbx\"", "*dbx*"},
        {"cwd", "\"/no/such/folder\"", "*/no/such/folder*"},
        {"stdin", "\"/no/such/input\"", "*/no/such/input*"},
        {"args", "7", "*args*"},
        {"env", "7", "*env*"},
    };
    AUTO_DAP *dap = dap_open();
    for (size_t i = 0; i < IRL_COUNT(rows); i++) {
        if (irl_equal(engine, "native") && strstr(rows[i].value, "/bin/false"))
            continue; // it is run only at a hand-over
        int seq = dap_launch(dap, engine, "flow", "{'%s': %s}", rows[i].key, rows[i].value);
        const char *message = dap_failure(dap, seq);
        expect_match(rows[i].key, message, rows[i].message);
        expect_text(rows[i].key, json_string_at(dap_response(dap, seq), "body.error.format"),
                    message);
    }
    expect_session_works(dap, engine);
}

Test(bad_input, no_debugger_is_installed)
{
    AUTO_DAP *dap = dap_spawn(ARGV("env", FORMAT("PATH=%s", temp_dir()), irlens_path()));
    dap_initialize(dap, "{}");
    int seq = dap_launch(dap, "gdb", "flow", "{'enginePath': null}");
    cr_expect(strcasestr(dap_failure(dap, seq), "gdb"), "%s", dap_failure(dap, seq));
}

EngineTest(bad_input, program_without_debug_info)
{
    AUTO_DAP *dap = dap_open();
    dap_launch(dap, engine, "flow_bare", "{}");
    cr_expect(!irl_json_bool(dap_break_at(dap, "flow.c", "call"), "verified", true));
    dap_ask(dap, "setFunctionBreakpoints", "{'breakpoints': [{'name': 'leaf'}]}");
    dap_configured(dap);
    dap_stopped(dap);
    expect_match("output", dap_output(dap, NULL), "*no debug info*");
    expect_text("stack", dap_backtrace(dap), "leaf < main");
    dap_resume(dap, "continue");
    expect_int("exit code", dap_exited(dap), 0);
}

static const char *framed(const char *body)
{
    return FORMAT("Content-Length: %zu\r\n\r\n%s", strlen(body), body);
}

Test(bad_input, malformed_messages)
{
    char deep[5001] = "";
    memset(deep, '[', sizeof deep - 1);
    const char *const messages[] = {
        framed("{\"seq\": 1,"),
        framed("[]"),
        framed(""),
        framed("{}"),
        framed(deep),
        "Content-Length: many\r\n\r\n",
        "Content-Length: -1\r\n\r\n",
        "Content-Length: 99999999999999\r\n\r\n",
        "no header at all\r\n\r\n",
    };
    AUTO_DAP *dap = dap_open();
    for (size_t i = 0; i < IRL_COUNT(messages); i++) {
        size_t before = strlen(dap_output(dap, NULL));
        dap_send_raw(dap, messages[i]);
        dap_try(dap, "threads", "{}");
        expect_match(FORMAT("%.40s", messages[i]), dap_output(dap, NULL) + before, "*malformed*");
    }
    expect_session_works(dap, "gdb");
}

Test(bad_input, requests_that_need_a_program)
{
    static const char *const commands[] = {"stackTrace", "scopes",  "variables", "continue", "next",
                                           "stepIn",     "stepOut", "pause",     "restart"};
    AUTO_DAP *dap = dap_open();
    for (size_t i = 0; i < IRL_COUNT(commands); i++)
        cr_expect(*dap_refused(dap, commands[i],
                               "{'threadId': 1, 'frameId': 1, 'variablesReference': 1}"),
                  "%s has no message", commands[i]);
    expect_session_works(dap, "gdb");
}

Test(bad_input, unknown_requests_and_wrong_arguments)
{
    static const struct {
        const char *command, *arguments;
    } rows[] = {
        {"noSuchRequest", "{}"},
        {"stepBack", "{'threadId': 1}"},
        {"launch", "{'program': '/bin/true'}"},
        {"stackTrace", "{'threadId': 987654321}"},
        {"scopes", "{'frameId': 987654321}"},
        {"scopes", "{'frameId': -1}"},
        {"variables", "{'variablesReference': 987654321}"},
        {"variables", "{'variablesReference': 1e300}"},
        {"variables", "{'variablesReference': 'one'}"},
        {"variables", "[]"},
        {"evaluate", "{'expression': 7}"},
        {"evaluate", "{'expression': 'bad \xff byte', 'context': 'hover'}"},
        {"setBreakpoints", "{'breakpoints': [{'line': 1}]}"},
    };
    AUTO_DAP *dap = dap_run_to("gdb", "flow", "flow.c", "call");
    for (size_t i = 0; i < IRL_COUNT(rows); i++) {
        const cJSON *response =
            dap_try(dap, rows[i].command, "%s", replace_all(rows[i].arguments, "'", "\""));
        cr_expect(!irl_json_bool(response, "success", true) && *json_string_at(response, "message"),
                  "%s: %s", rows[i].arguments, json_text(response));
    }
    expect_text("total", dap_value(dap, "total"), "91");
}

Test(bad_input, references_end_with_their_stop)
{
    AUTO_DAP *dap = dap_run_to("gdb", "flow", "flow.c", "end");
    int locals = dap_scope(dap, "Locals");
    dap_resume(dap, "continue");
    dap_exited(dap);
    cr_expect(*dap_refused(dap, "variables", "{'variablesReference': %d}", locals));
}
