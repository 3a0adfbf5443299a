// Replays the requests that real editors sent to irlens, as tests/support/record.py wrote them.
#include "e2e.h"

struct named_id {
    const char *name;
    int id;
};

struct replay {
    struct dap *dap;
    IRL_VEC(struct named_id) ids; // of this stop
    irl_strings shown;            // "expression = value", or "expression: why not"
    int failures;
};

static void name_id(struct replay *replay, const char *name, int id)
{
    IRL_PUSH(&test_arena, &replay->ids, {name, id});
}

static int line_reading(const char *text)
{
    irl_strings lines = split(read_file(source_path("tvm_locals.cc")), '\n');
    for (size_t i = 0; i < lines.count; i++)
        if (irl_equal(lines.at[i] + strspn(lines.at[i], " "), text))
            return (int)i + 1;
    test_fail("tvm_locals.cc no longer has the line %s", text);
}

static int id_named(const struct replay *replay, const char *name)
{
    if (irl_starts_with(name, "line "))
        return line_reading(name + strlen("line "));
    IRL_EACH(each, &replay->ids)
        if (irl_equal(each->name, name))
            return each->id;
    test_fail("the editor asked for %s, which irlens has not given at this stop", name);
}

static const cJSON *fill_in(const struct replay *replay, const char *line)
{
    line = replace_all(line, "\\$\\{sources}", SOURCE_DIR "/tests/programs");
    line = replace_all(line, "\\$\\{programs}", BUILD_DIR "/tests/programs");
    for (const char *start; (start = strstr(line, "\"${"));) {
        const char *end = strstr(start, "}\"");
        const char *name = FORMAT("%.*s", (int)(end - start - 3), start + 3);
        line = FORMAT("%.*s%d%s", (int)(start - line), line, id_named(replay, name), end + 2);
    }
    return json_parse("%s", line);
}

static void take_row(struct replay *replay, const char *path, const cJSON *row, const char *member)
{
    name_id(replay, FORMAT("row %s", path), json_int_at(row, "variablesReference"));
    IRL_PUSH(&test_arena, &replay->shown, FORMAT("%s = %s", path, json_string_at(row, member)));
}

static void take_response(struct replay *replay, const cJSON *arguments, const cJSON *response)
{
    const cJSON *body = json_at(response, "body");
    const char *expression = json_string_at(arguments, "expression");
    int depth = (int)irl_json_int(arguments, "startFrame", 0);
    IRL_JSON_EACH(frame, json_at(body, "stackFrames"))
        name_id(replay, FORMAT("frame %d", depth++), json_int_at(frame, "id"));
    IRL_JSON_EACH(scope, json_at(body, "scopes"))
        name_id(replay, FORMAT("scope %s", json_string_at(scope, "name")),
                json_int_at(scope, "variablesReference"));
    IRL_JSON_EACH(row, json_at(body, "variables"))
        take_row(replay, json_string_at(row, "evaluateName"), row, "value");
    if (json_at(body, "result"))
        take_row(replay, expression, body, "result");
    if (!irl_json_bool(response, "success", false)) {
        cr_expect(*expression, "%s got %s", json_text(arguments), json_text(response));
        replay->failures++;
        IRL_PUSH(&test_arena, &replay->shown,
                 FORMAT("%s: %s", expression, json_string_at(response, "message")));
    }
}

static void await_stop(struct replay *replay)
{
    replay->ids.count = 0;
    name_id(replay, "thread", json_int_at(dap_event(replay->dap, "stopped"), "threadId"));
}

static void send_request(struct replay *replay, const char *engine, const cJSON *request)
{
    const char *command = json_string_at(request, "command");
    const cJSON *arguments = json_at(request, "arguments");
    const char *text = arguments ? json_text(arguments) : "{}";
    if (irl_equal(command, "launch")) {
        dap_launch(replay->dap, engine, NULL, "%s", text);
    } else if (irl_equal(command, "configurationDone")) {
        dap_configured(replay->dap);
        await_stop(replay);
    } else {
        take_response(replay, arguments, dap_try(replay->dap, command, "%s", text));
        if (irl_equal(command, "next") || irl_equal(command, "continue"))
            await_stop(replay);
    }
}

/** The editor must have been shown each of @p wanted, and been refused @p failures expressions. */
static void expect_replay(const char *engine, const char *editor, int failures,
                          const char *const *wanted)
{
    irl_strings lines =
        split(read_file(FORMAT(SOURCE_DIR "/tests/recordings/%s-requests.jsonl", editor)), '\n');
    AUTO_DAP *dap = dap_spawn(ARGV(irlens_path()));
    struct replay replay = {dap};
    IRL_EACH(line, &lines)
        send_request(&replay, engine, fill_in(&replay, *line));
    expect_int("refused expressions", replay.failures, failures);
    for (; *wanted; wanted++) {
        bool found = false;
        IRL_EACH(shown, &replay.shown)
            found |= irl_matches(*wanted, *shown);
        cr_expect(found, "%s was never shown %s", editor, *wanted);
    }
}

EngineTest(replay, vscode)
{
    expect_replay(engine, "vscode", 2,
                  ARGV("store = BufferStore: B[i] = A[i * 4 + 1] + 1.5",
                       "store.value.a = BufferLoad: A[i * 4 + 1]",
                       "$ir(loop) = for i in range(n):\n    if i < n:\n*",
                       "$graph(store, 200) = digraph *", "$graph(store.nothing, 200): *nothing*",
                       "$diff(deep) = *\n-Add(v, 0)\n+Add(v, 0) + 1*", "$diff(deep): *`deep`*",
                       "huge[101] = IntImm: 101", "deep.b + 41 = 42"));
}

EngineTest(replay, vimspector)
{
    expect_replay(engine, "vimspector", 0,
                  ARGV("store = BufferStore: B[i] = A[i * 4 + 1] + 1.5",
                       "store.value.b = FloatImm: 1.5", "store.value.a = BufferLoad: A[i * 4 + 1]",
                       "$ir(loop) = for i in range(n):\n    if i < n:\n*",
                       "store.value.a = <not available: *>", "huge[99] = IntImm: 99"));
}

// It asks a question at each launch about any filter that its configuration leaves open.
Test(replay, vimspector_is_asked_no_questions)
{
    const cJSON *file =
        json_parse("%s", read_file(SOURCE_DIR "/editors/vimspector/vimspector.json"));
    const cJSON *answers = json_at(file, "configurations.irlens.breakpoints.exception");
    AUTO_DAP *dap = dap_open();
    const cJSON *filters = json_at(dap->capabilities, "exceptionBreakpointFilters");
    expect_int("answers", cJSON_GetArraySize(answers), cJSON_GetArraySize(filters));
    IRL_JSON_EACH(filter, filters) {
        const char *name = json_string_at(filter, "filter");
        expect_text(name, json_string_at(answers, name), "N");
    }
}
