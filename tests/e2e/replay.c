// Replays the requests that real editors sent to another adapter, with this run's ids put in.
#include "e2e.h"

// The recordings' own numbers: Locals, and the first of the long lists that a proxy made up.
enum { RECORDED_LOCALS = 1, RECORDED_LISTS = 900001 };

static const char *localise(const char *line)
{
    line = replace_all(line, "\\$\\{workspace}/main\\.cpp", source_path("replay.cc"));
    line = replace_all(line, "\\$\\{workspace}/main", program_path("replay"));
    line = replace_all(line, "\\$\\{workspace}", program_path(""));
    line = replace_all(line, "\\$\\{authority}", "localhost");
    line = replace_all(line, "(\"lines?\":\\[?)8\\>",
                       FORMAT("\\1%d", marker_line("replay.cc", "recorded")));
    // The proxy's expressions and row names.
    line =
        replace_all(line, "\"expression\":\"(\\$\\w+|fixed)\"", "\"expression\":\"$type(root)\"");
    return replace_all(line, "\"name\":\"(multi|ro|loc)\"", "\"name\":\"[0]\"");
}

static void replace_number(cJSON *object, const char *name, int number)
{
    cJSON *member = irl_json_get(object, name);
    if (member)
        cJSON_SetNumberValue(member, number);
}

static void map_ids(struct dap *dap, cJSON *arguments)
{
    replace_number(arguments, "threadId", dap->thread);
    replace_number(arguments, "frameId", dap->frame);
    int recorded = json_int_at(arguments, "variablesReference");
    if (recorded == RECORDED_LOCALS)
        replace_number(arguments, "variablesReference", dap_scope(dap, "Locals"));
    else if (recorded > 0)
        replace_number(arguments, "variablesReference",
                       dap_row(dap, recorded >= RECORDED_LISTS ? "many" : "root").reference);
}

static bool should_succeed(const struct dap *dap, const char *command)
{
    static const struct {
        const char *command, *capability;
    } optional[] = {
        {"cancel", "supportsCancelRequest"},
        {"completions", "supportsCompletionsRequest"},
        {"dataBreakpointInfo", "supportsDataBreakpoints"},
        {"setDataBreakpoints", "supportsDataBreakpoints"},
        {"setVariable", "supportsSetVariable"},
    };
    for (size_t i = 0; i < IRL_COUNT(optional); i++)
        if (irl_equal(command, optional[i].command))
            return irl_json_bool(dap->capabilities, optional[i].capability, false);
    // These ask for references that irlens never gave out.
    return !irl_equal(command, "locations") && !irl_equal(command, "source");
}

static void replay_request(struct dap *dap, const char *engine, const cJSON *request)
{
    const char *command = json_string_at(request, "command");
    cJSON *arguments = json_at(request, "arguments");
    map_ids(dap, arguments);
    const char *text = arguments ? json_text(arguments) : "{}";
    if (irl_equal(command, "initialize")) {
        dap_initialize(dap, "%s", text);
    } else if (irl_equal(command, "launch")) {
        dap_launch(dap, engine, NULL, "%s", text);
    } else if (irl_equal(command, "configurationDone")) {
        dap_configured(dap);
        expect_stop(dap, dap_stopped(dap), "breakpoint", "replay.cc", "recorded");
    } else {
        const cJSON *response = dap_try(dap, command, "%s", text);
        cr_expect_eq(irl_json_bool(response, "success", false), should_succeed(dap, command),
                     "%s got %s", json_text(request), json_text(response));
        if (irl_equal(command, "next"))
            dap_stopped(dap);
        else if (irl_equal(command, "continue"))
            dap_exited(dap);
    }
}

static void replay(const char *engine, const char *editor, size_t requests)
{
    irl_strings lines =
        split(read_file(FORMAT(SOURCE_DIR "/tests/recordings/%s-requests.jsonl", editor)), '\n');
    cr_assert_eq(lines.count, requests);
    AUTO_DAP *dap = dap_spawn(ARGV(irlens_path()));
    IRL_EACH(line, &lines)
        replay_request(dap, engine, json_parse("%s", localise(*line)));
}

EngineTest(replay, vscode)
{
    replay(engine, "vscode", 101);
}

EngineTest(replay, vimspector)
{
    replay(engine, "vimspector", 39);
}
