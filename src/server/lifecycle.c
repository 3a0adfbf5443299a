// Requests that start, move and end the program.
#include "irlens/hooks.h"
#include "server.h"

static void send_initialized(struct irl_server *server)
{
    irl_server_event(server, "initialized", NULL);
}

struct irl_error *irl_on_initialize(struct irl_exchange *exchange)
{
    static const char *const capabilities[] = {"supportsConfigurationDoneRequest",
                                               "supportsFunctionBreakpoints",
                                               "supportsConditionalBreakpoints",
                                               "supportsHitConditionalBreakpoints",
                                               "supportsLogPoints",
                                               "supportsEvaluateForHovers",
                                               "supportsSetVariable",
                                               "supportsSetExpression",
                                               "supportsCompletionsRequest",
                                               "supportsModulesRequest",
                                               "supportsRestartRequest",
                                               "supportsValueFormattingOptions",
                                               "supportsExceptionInfoRequest",
                                               "supportTerminateDebuggee",
                                               "supportsDelayedStackTraceLoading",
                                               "supportsTerminateRequest",
                                               "supportsDataBreakpoints",
                                               "supportsReadMemoryRequest",
                                               "supportsWriteMemoryRequest",
                                               "supportsDisassembleRequest",
                                               "supportsCancelRequest",
                                               "supportsClipboardContext",
                                               "supportsSteppingGranularity",
                                               "supportsStepInTargetsRequest",
                                               "supportsGotoTargetsRequest",
                                               "supportsInstructionBreakpoints"};
    struct irl_server *server = exchange->server;
    const cJSON *arguments = exchange->arguments;
    server->client.types = irl_json_bool(arguments, "supportsVariableType", false);
    server->client.paging = irl_json_bool(arguments, "supportsVariablePaging", false);
    server->client.memory = irl_json_bool(arguments, "supportsMemoryReferences", false);
    server->client.terminal = irl_json_bool(arguments, "supportsRunInTerminalRequest", false);
    server->client.invalidation = irl_json_bool(arguments, "supportsInvalidatedEvent", false);
    server->client.progress = irl_json_bool(arguments, "supportsProgressReporting", false);
    server->client.uris = irl_equal(irl_json_string(arguments, "pathFormat"), "uri");
    server->client.keeps_stale_watches =
        irl_equal(irl_json_string(arguments, "clientID"), "vimspector");
    server->client.hides_console = irl_equal(irl_json_string(arguments, "clientID"), "clion");
    server->client.line_base = irl_json_bool(arguments, "linesStartAt1", true);
    server->client.column_base = irl_json_bool(arguments, "columnsStartAt1", true);
    for (size_t i = 0; i < IRL_COUNT(capabilities); i++)
        irl_json_put_bool(exchange->body, capabilities[i], true);
    const char *triggers[] = {".", ">", "$"};
    irl_json_put_strings(exchange->body, "completionTriggerCharacters",
                         &(irl_strings){triggers, IRL_COUNT(triggers)});
    cJSON *filters = cJSON_AddArrayToObject(exchange->body, "exceptionBreakpointFilters");
    const struct irl_exception_filter *offered;
    for (size_t i = 0; (offered = irl_session_filter(server->session, i)); i++) {
        cJSON *filter = irl_json_append(filters);
        irl_json_put_string(filter, "filter", offered->name);
        irl_json_put_string(filter, "label", offered->label);
        irl_json_put_bool(filter, "default", false);
    }
    server->afterwards = send_initialized; // the session takes breakpoints before it has a program
    return NULL;
}

static void go(struct irl_server *server)
{
    if (server->launch_reply.command)
        irl_server_respond(server, server->launch_reply.seq, server->launch_reply.command, NULL,
                           NULL);
    server->launch_reply.command = NULL;
    struct irl_target *target = irl_session_target(server->session);
    if (irl_session_state(server->session) != IRL_SESSION_READY)
        return;
    const struct irl_engine_config *config = &server->launch.engine;
    cJSON *body = cJSON_CreateObject();
    irl_json_put_string(body, "name", target->executable->path);
    if (target->engine->pid && !config->core)
        irl_json_put_int(body, "systemProcessId", target->engine->pid);
    irl_json_put_bool(body, "isLocalProcess", target->engine->local);
    irl_json_put_string(body, "startMethod",
                        config->pid || config->core || config->remote ? "attach" : "launch");
    irl_server_event(server, "process", body);
    irl_session_go(server->session);
}

static void set_history(struct irl_server *server)
{
    struct irl_origins *origins = irl_history_origins(irl_session_history(server->session));
    if (server->keys.history)
        origins = irl_session_record_origins(server->session, NULL);
    if (!origins)
        return;
    irl_origins_keep_births(origins);
    irl_origins_seek(origins, (struct irl_birth){0});
    if (!server->keys.history)
        irl_origins_stop(origins);
}

static struct irl_error *start(struct irl_server *server)
{
    if (server->launch.in_terminal && !server->client.terminal)
        return irl_fail(
            "this editor cannot run a program in a terminal: set console to internalConsole");
    irl_pass_events_start(server);
    set_history(server);
    struct irl_error *error = irl_session_start(server->session, &server->launch);
    pthread_mutex_lock(&server->inbox.lock);
    IRL_AUTO_FREE char *refusal = server->inbox.terminal_failure;
    server->inbox.terminal_failure = NULL;
    pthread_mutex_unlock(&server->inbox.lock);
    if (error && refusal) {
        irl_error_destroy(error);
        return irl_fail("the editor could not open a terminal: %s", refusal);
    }
    if (error)
        return error;
    irl_launch_breakpoints_set(server);
    if (server->configured)
        server->afterwards = go;
    return NULL;
}

static struct irl_error *read_keys(struct irl_server *server, const cJSON *arguments,
                                   struct irl_launch *launch, struct irl_server_keys *keys)
{
    struct irl_error *error =
        irl_parse_launch(&server->launch_arena, arguments, server->attached, launch, keys);
    IRL_EACH(warning, &keys->warnings)
        irl_server_warn(server, *warning);
    return error;
}

struct irl_error *irl_on_launch(struct irl_exchange *exchange)
{
    struct irl_server *server = exchange->server;
    if (irl_session_state(exchange->session) != IRL_SESSION_IDLE)
        return irl_fail("a program is already being debugged");
    server->attached = irl_equal(exchange->request->command, "attach");
    server->client.is_extension = irl_json_bool(exchange->arguments, "__irlensExtension", false);
    server->has_launch = false;
    IRL_TRY(read_keys(server, exchange->arguments, &server->launch, &server->keys));
    server->has_launch = true;
    IRL_TRY(start(server));
    server->reply_later = !server->configured;
    server->launch_reply.seq = exchange->request->seq;
    if (server->reply_later)
        server->launch_reply.command = server->attached ? "attach" : "launch";
    return NULL;
}

struct irl_error *irl_on_configuration_done(struct irl_exchange *exchange)
{
    exchange->server->configured = true;
    exchange->server->afterwards = go;
    return NULL;
}

static void report_end(struct irl_server *server)
{
    irl_server_listener(server).ended(server, NULL);
}

struct irl_error *irl_on_restart(struct irl_exchange *exchange)
{
    struct irl_server *server = exchange->server;
    const cJSON *latest = irl_json_get(exchange->arguments, "arguments");
    struct irl_launch launch = server->launch;
    struct irl_server_keys keys = server->keys;
    if (!server->has_launch)
        return irl_fail("there is nothing to restart");
    if (latest)
        IRL_TRY(read_keys(server, latest, &launch, &keys));
    bool was_stopped = irl_session_state(exchange->session) == IRL_SESSION_STOPPED;
    if (was_stopped)
        irl_server_listener(server).resumed(server, false);
    irl_session_end(exchange->session, NULL);
    irl_ids_expire(server);
    struct irl_origins *origins = irl_history_origins(irl_session_history(exchange->session));
    if (origins) // the last run may have been on its way to an op, past all breakpoints
        irl_origins_seek(origins, (struct irl_birth){0});
    server->launch = launch;
    server->keys = keys;
    struct irl_error *error = start(server);
    if (error)
        server->afterwards = report_end;
    return error;
}

static struct irl_error *requested_birth(struct irl_exchange *exchange, struct irl_birth *ret)
{
    const struct irl_origins *origins = irl_history_origins(irl_session_history(exchange->session));
    const char *expression = irl_json_string(exchange->arguments, "expression");
    if (!expression)
        return irl_fail("rerunToCreation needs an expression");
    if (exchange->server->attached)
        return irl_fail("only a program that irlens has launched can be run again");
    if (!origins)
        return irl_fail("it needs \"history\": true in the launch configuration");
    struct irl_frame *frame;
    struct irl_value value;
    IRL_TRY(irl_requested_frame(exchange, &frame));
    IRL_TRY(irl_session_evaluate(exchange->session, frame, expression, false, &value));
    irl_origin_id id = irl_origin_in_value(exchange->viewer, &value);
    if (!id)
        return irl_fail("it is no op or node whose history is known");
    return irl_origin_birth(origins, id, ret) ? NULL : irl_fail("it was not seen being made");
}

struct irl_error *irl_on_rerun_to_creation(struct irl_exchange *exchange)
{
    struct irl_birth birth;
    IRL_TRY(requested_birth(exchange, &birth));
    IRL_TRY(irl_on_restart(exchange));
    struct irl_origins *origins = irl_history_origins(irl_session_history(exchange->session));
    if (origins)
        irl_origins_seek(origins, birth);
    return NULL;
}

struct irl_error *irl_on_terminate(struct irl_exchange *exchange)
{
    irl_session_terminate(exchange->session);
    exchange->server->afterwards = report_end;
    return NULL;
}

struct irl_error *irl_on_disconnect(struct irl_exchange *exchange)
{
    const cJSON *terminate = irl_json_get(exchange->arguments, "terminateDebuggee");
    bool had_program = irl_session_state(exchange->session) != IRL_SESSION_IDLE;
    irl_session_end(exchange->session,
                    cJSON_IsBool(terminate) ? &(bool){cJSON_IsTrue(terminate)} : NULL);
    if (had_program)
        report_end(exchange->server);
    exchange->server->finished = true;
    return NULL;
}

struct irl_error *irl_on_resume(struct irl_exchange *exchange)
{
    const char *command = exchange->request->command;
    bool by_instruction =
        irl_equal(irl_json_string(exchange->arguments, "granularity"), "instruction");
    if (irl_equal(command, "stepIn") && irl_json_get(exchange->arguments, "targetId"))
        return irl_on_step_into_target(exchange);
    enum irl_resume how = IRL_RESUME_CONTINUE;
    if (irl_equal(command, "next"))
        how = by_instruction ? IRL_RESUME_NEXT_INSTRUCTION : IRL_RESUME_NEXT;
    else if (irl_equal(command, "stepIn"))
        how = by_instruction ? IRL_RESUME_STEP_INSTRUCTION : IRL_RESUME_STEP_IN;
    else if (irl_equal(command, "stepOut"))
        how = IRL_RESUME_STEP_OUT;
    else
        irl_json_put_bool(exchange->body, "allThreadsContinued", true);
    return irl_session_resume(exchange->session, how,
                              (int)irl_json_int(exchange->arguments, "threadId", 0));
}

struct irl_error *irl_on_pause(struct irl_exchange *exchange)
{
    return irl_session_pause(exchange->session,
                             (int)irl_json_int(exchange->arguments, "threadId", 0));
}

// The inbox acted on it when it arrived.
struct irl_error *irl_on_cancel(struct irl_exchange *exchange)
{
    (void)exchange;
    return NULL;
}
