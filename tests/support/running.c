// The client's steps for starting a session and moving the program.
#include "client.h"

static void merge(cJSON *into, const cJSON *extra)
{
    IRL_JSON_EACH(member, extra) {
        cJSON_DeleteItemFromObjectCaseSensitive(into, member->string);
        cJSON_AddItemToObject(into, member->string, cJSON_Duplicate(member, true));
    }
}

void dap_initialize(struct dap *dap, const char *extra, ...)
{
    cJSON *arguments = json_parse("{'adapterID': 'irlens', 'clientID': 'tests', "
                                  "'pathFormat': 'path', 'supportsVariableType': true}");
    va_list args;
    va_start(args, extra);
    merge(arguments, json_vparse(extra, args));
    va_end(args);
    dap->capabilities = dap_ask(dap, "initialize", "%s", json_text(arguments));
    dap_event(dap, "initialized");
}

struct dap *dap_open(void)
{
    struct dap *dap = dap_spawn(ARGV(irlens_path()));
    dap_initialize(dap, "{}");
    return dap;
}

int dap_start(struct dap *dap, const char *command, const char *engine, const char *program,
              const char *extra, ...)
{
    cJSON *arguments = json_parse("{}");
    va_list args;
    va_start(args, extra);
    const cJSON *more = json_vparse(extra, args);
    va_end(args);
    bool needs_its_engine = false;
    IRL_JSON_EACH(key, more)
        needs_its_engine |= irl_among(key->string, "coreFile pid remote followChild initCommands");
    if (!needs_its_engine)
        engine = engine_under_test(engine);
    irl_json_put_string(arguments, "engine", engine);
    irl_json_put_string(arguments, "enginePath", engine_path(engine));
    irl_json_put_string(arguments, "program", program ? program_path(program) : NULL);
    merge(arguments, more);
    dap->start_seq = dap_send(dap, command, "%s", json_text(arguments));
    return dap->start_seq;
}

void dap_configured(struct dap *dap)
{
    int seq = dap_send(dap, "configurationDone", "{}");
    dap_success(dap, dap->start_seq);
    dap_success(dap, seq);
}

const cJSON *dap_set_breakpoints(struct dap *dap, const char *source, const char *breakpoints, ...)
{
    va_list args;
    va_start(args, breakpoints);
    const cJSON *list = json_vparse(breakpoints, args);
    va_end(args);
    return json_at(dap_ask(dap, "setBreakpoints", "{'source': {'path': %s}, 'breakpoints': %s}",
                           json_quote(source_path(source)), json_text(list)),
                   "breakpoints");
}

const cJSON *dap_break_at(struct dap *dap, const char *source, const char *marker)
{
    return json_at(dap_set_breakpoints(dap, source, "[{'line': %d}]", marker_line(source, marker)),
                   "0");
}

const cJSON *dap_stopped(struct dap *dap)
{
    const cJSON *stop = dap_event(dap, "stopped");
    dap->thread = json_int_at(stop, "threadId");
    dap->frame =
        json_int_at(dap_ask(dap, "stackTrace", "{'threadId': %d, 'levels': 1}", dap->thread),
                    "stackFrames.0.id");
    return stop;
}

void dap_resume(struct dap *dap, const char *command)
{
    dap_ask(dap, command, "{'threadId': %d}", dap->thread);
}

const cJSON *dap_step(struct dap *dap, const char *command)
{
    dap_resume(dap, command);
    return dap_stopped(dap);
}

int dap_exited(struct dap *dap)
{
    int code = json_int_at(dap_event(dap, "exited"), "exitCode");
    dap_event(dap, "terminated");
    return code;
}

static void check_stop_at(struct dap *dap, const char *source, const char *marker)
{
    const cJSON *stop = dap_stopped(dap);
    if (dap_line(dap) != marker_line(source, marker))
        test_fail("stopped at line %d of %s, not at %s: %s", dap_line(dap), dap_backtrace(dap),
                  marker, json_text(stop));
}

void dap_launch_to(struct dap *dap, const char *engine, const char *program, const char *source,
                   const char *marker)
{
    dap_launch(dap, engine, program, "{}");
    dap_break_at(dap, source, marker);
    dap_configured(dap);
    check_stop_at(dap, source, marker);
}

struct dap *dap_run_to(const char *engine, const char *program, const char *source,
                       const char *marker)
{
    struct dap *dap = dap_open();
    dap_launch_to(dap, engine, program, source, marker);
    return dap;
}

void dap_continue_to(struct dap *dap, const char *source, const char *marker)
{
    dap_break_at(dap, source, marker);
    dap_resume(dap, "continue");
    check_stop_at(dap, source, marker);
}
