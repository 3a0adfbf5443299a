// The LLDB engine: starting, running and ending the program.
#include "lldb.h"

#include <errno.h>
#include <signal.h>
#include <sys/socket.h>
#include <unistd.h>

enum {
    FRESH_STOP_MS = 20,
    CONNECT_TIMEOUT_S = 20,
    SETTLE_TRIES = 100,
    SETTLE_US = 20000,
    PACKET_BYTES = 32768
};

// Free it.
static char *farewell(const struct irl_lldb *lldb)
{
    cJSON *arguments = cJSON_CreateObject();
    irl_json_put_bool(arguments, "terminateDebuggee", !lldb->debugger.engine.spare);
    IRL_AUTO_JSON *request = irl_dap_request(INT32_MAX, "disconnect", arguments);
    struct irl_buf bytes = {0};
    irl_dap_frame(&bytes, request, true);
    return bytes.data;
}

static void lldb_destroy(struct irl_engine *engine)
{
    struct irl_lldb *lldb = irl_lldb_of(engine);
    IRL_AUTO_FREE char *last_request = farewell(lldb);
    irl_debugger_deinit(&lldb->debugger, last_request);
    irl_keeper_destroy(lldb->server);
    irl_buf_deinit(&lldb->reader.input);
    irl_buf_deinit(&lldb->console);
    cJSON_Delete(lldb->reply);
    IRL_EACH(site, &lldb->sites)
        free((char *)site->spec.name);
    free(lldb->sites.at);
    IRL_EACH(stop, &lldb->held_stops)
        free(stop->text);
    free(lldb->held_stops.at);
    free(lldb->threads.at);
    free(lldb->connect_failure);
}

static struct irl_error *lldb_resume(struct irl_engine *engine, enum irl_resume how, int thread)
{
    // lldb-dap's requests for these hold the other threads, and in version 19 never tell of
    // failure.
    static const char *const steps[] = {[IRL_RESUME_NEXT] = "over",
                                        [IRL_RESUME_STEP_IN] = "in",
                                        [IRL_RESUME_ENTER] = "in -a false",
                                        [IRL_RESUME_STEP_OUT] = "out",
                                        [IRL_RESUME_NEXT_INSTRUCTION] = "inst-over",
                                        [IRL_RESUME_STEP_INSTRUCTION] = "inst"};
    struct irl_lldb *lldb = irl_lldb_of(engine);
    if (lldb->held_stops.count) {
        irl_lldb_post_held_stop(lldb);
        return NULL;
    }
    // It would wait 5 s for a server that has gone. One that has only just reported a stop has not.
    if (how != IRL_RESUME_CONTINUE || irl_now_ms() - lldb->stopped_ms >= FRESH_STOP_MS)
        irl_lldb_check_connection(lldb);
    if (lldb->debugger.ended && !lldb->debugger.has_failed) // its exit is the next event
        return NULL;
    if (lldb->debugger.ended)
        return irl_error_create(IRL_ERROR_ENGINE_LOST, "LLDB no longer has the process");
    irl_lldb_prepare_run(lldb);
    if (steps[how])
        IRL_TRY(irl_lldb_select(lldb, thread));
    lldb->state = IRL_LLDB_RESUMING;
    lldb->stepping_thread = how == IRL_RESUME_CONTINUE ? 0 : thread;
    struct irl_error *error =
        steps[how] ? irl_lldb_console(lldb, NULL, "thread step-%s -m all-threads", steps[how])
                   : irl_lldb_request(lldb, "continue", irl_lldb_with("threadId", thread));
    if (error)
        lldb->state = IRL_LLDB_STOPPED;
    return error;
}

static struct irl_error *lldb_interrupt(struct irl_engine *engine)
{
    if (engine->local && kill(engine->pid, SIGSTOP) == 0) // a signal is not lost while LLDB resumes
        return NULL;
    return irl_lldb_request(irl_lldb_of(engine), "pause",
                            irl_lldb_with("threadId", engine->thread));
}

static const struct irl_engine_ops lldb_ops = {
    .name = "LLDB",
    .poll = irl_lldb_poll,
    .destroy = lldb_destroy,
    .image = irl_lldb_image,
    .threads = irl_lldb_threads,
    .registers = irl_lldb_registers,
    .vector = irl_lldb_vector,
    .read = irl_lldb_read,
    .write = irl_lldb_write,
    .set_register = irl_lldb_set_register,
    .resume = lldb_resume,
    .interrupt = lldb_interrupt,
    .plant = irl_lldb_plant,
    .unplant = irl_lldb_unplant,
    .place_library = irl_lldb_place_library,
    .misses_abi_tags = true,
    .misses_reloads = true,
    .frames = irl_lldb_frames,
    .locals = irl_lldb_locals,
    .children = irl_lldb_children,
    .evaluate = irl_lldb_evaluate,
    .double_word = "__int128",
    .command = irl_lldb_command,
    .signal_info = irl_lldb_signal_info,
    .disassemble = irl_lldb_disassemble,
};

// LLDB cannot start a server on a pipe, but it can use a socket that it inherits.
static struct irl_error *start_server(struct irl_lldb *lldb, const char *command, int *ret)
{
    int pair[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, pair) != 0)
        return irl_fail("cannot make a socket: %s", strerror(errno));
    const char *words[] = {"sh", "-c", command};
    struct irl_keeper_spec spec = {.path = "/bin/sh",
                                   .argv = {.at = words, .count = IRL_COUNT(words)},
                                   .stdio = {pair[1], pair[1]}};
    struct irl_error *error = irl_keeper_start(&spec, NULL, NULL, &lldb->server);
    if (!error) // it ends when LLDB has gone, which takes a moment
        irl_keeper_set_farewell(lldb->server, &(struct irl_farewell){"", IRL_CALL_TIMEOUT_MS});
    close(pair[1]);
    *ret = pair[0];
    return error;
}

// In a raw command, such as `settings`, LLDB evaluates what is between backticks, even in quotes.
static const char *quote_raw(struct irl_arena *arena, const char *text)
{
    IRL_AUTO_BUF raw = {0};
    for (const char *c = irl_lldb_quote(arena, text); *c; c++)
        irl_buf_printf(&raw, *c == '`' ? "\\%c" : "%c", *c);
    return irl_arena_strdup(arena, raw.data);
}

static irl_strings settings_for(struct irl_arena *arena, const struct irl_engine_config *config)
{
    static const char *const settings[] = {
        "target.load-script-from-symbol-file false",
        "target.process.stop-on-exec false",
        "auto-confirm true",
        "stop-disassembly-display never",
        "stop-line-count-before 0",
        "stop-line-count-after 0",
        "target.process.thread.step-avoid-regexp ''",
        // The usual formats print arguments, at the cost of their types.
        "thread-stop-format 'thread #${thread.index}{, stop reason = ${thread.stop-reason}}\\n'",
        ("frame-format 'frame #${frame.index}: ${frame.pc}{ ${function.name}}{ at "
         "${line.file.basename}:${line.number}}\\n'"),
    };
    irl_strings commands = {0};
    for (size_t i = 0; i < IRL_COUNT(settings); i++)
        IRL_PUSH(arena, &commands, irl_arena_format(arena, "?settings set %s", settings[i]));
    IRL_PUSH(arena, &commands, // as under GDB: a terminal that is resized is no reason to stop
             "?process handle SIGWINCH SIGURG SIGIO SIGVTALRM -s false -n false -p true");
    IRL_EACH(directory, &config->debug_dirs)
        IRL_PUSH(arena, &commands,
                 irl_arena_format(arena, "?settings append target.debug-file-search-paths %s",
                                  quote_raw(arena, *directory)));
    if (config->sysroot)
        IRL_PUSH(arena, &commands,
                 irl_arena_format(arena, "?platform select remote-linux --sysroot %s",
                                  irl_lldb_quote(arena, config->sysroot)));
    IRL_EACH(command, &config->init_commands)
        IRL_PUSH(arena, &commands, *command);
    IRL_PUSH(arena, &commands, irl_arena_format(arena, "?%s", irl_lldb_thread_format));
    return commands;
}

static cJSON *attach_arguments(const struct irl_engine_config *config)
{
    IRL_AUTO_ARENA arena = {0};
    cJSON *arguments = irl_lldb_with("timeout", CONNECT_TIMEOUT_S);
    irl_strings settings = settings_for(&arena, config);
    irl_json_put_strings(arguments, "initCommands", &settings);
    irl_json_put_bool(arguments, "stopOnEntry", true);
    irl_json_put_string(arguments, "coreFile", config->core);
    if (config->pid)
        irl_json_put_int(arguments, "pid", config->pid);
    else
        irl_json_put_string(arguments, "program", config->program);
    if (config->remote) {
        const char *url =
            config->remote[0] == '|'
                ? irl_arena_format(&arena, "fd://%d", IRL_KEEPER_EXTRA_FD)
                : irl_arena_format(&arena, "connect://%s%s",
                                   config->remote[0] == ':' ? "localhost" : "", config->remote);
        const char *connect = irl_arena_format(&arena, "!process connect -p gdb-remote %s",
                                               irl_lldb_quote(&arena, url));
        irl_json_put_strings(arguments, "attachCommands",
                             &(irl_strings){.at = &connect, .count = 1});
    }
    return arguments;
}

static struct irl_error *connect_failure(struct irl_lldb *lldb,
                                         const struct irl_engine_config *config)
{
    const char *said = strstr(irl_buf_text(&lldb->console), "error: ");
    struct irl_error *error = said && config->remote
                                  ? irl_fail("%.*s", (int)strcspn(said + 7, "\n"), said + 7)
                                  : irl_fail("%s", lldb->connect_failure);
    if (config->pid)
        return irl_attach_failure(config->pid, error);
    if (strstr(error->message, "Failed to connect")) {
        irl_error_destroy(error);
        return irl_fail("the connection was refused, or the host cannot be reached");
    }
    return config->core ? irl_error_wrap(error, "LLDB cannot open %s", config->core) : error;
}

// lldb-dap may look at a process that it has just connected to before LLDB has seen it stop.
static void excuse_early_look(struct irl_lldb *lldb)
{
    if (!lldb->remote || !lldb->connect_failure ||
        !strstr(lldb->connect_failure, "process unloaded"))
        return;
    const char *status = "";
    for (int tries = 0; tries < SETTLE_TRIES && !strstr(status, " stopped"); tries++) {
        usleep(SETTLE_US);
        if (!irl_succeeded(irl_lldb_console(lldb, &status, "process status")))
            status = "";
    }
    if (!strstr(status, " stopped"))
        return;
    free(lldb->connect_failure);
    lldb->connect_failure = NULL;
    lldb->connected = false;
}

// Version 19 answers `attach` before `initialized`, and later ones after `configurationDone`.
static struct irl_error *connect_program(struct irl_lldb *lldb,
                                         const struct irl_engine_config *config)
{
    cJSON *hello = cJSON_CreateObject();
    irl_json_put_string(hello, "adapterID", "irlens");
    irl_json_put_string(hello, "pathFormat", "path");
    irl_json_put_bool(hello, "linesStartAt1", true);
    IRL_TRY(irl_lldb_request(lldb, "initialize", hello));
    lldb->can_read_memory = cJSON_IsTrue(irl_lldb_result(lldb, "supportsReadMemoryRequest"));
    lldb->connect_seq = lldb->seq + 1;
    IRL_TRY(irl_lldb_send(lldb, "attach", attach_arguments(config)));
    IRL_TRY(irl_debugger_await(&lldb->debugger, &lldb->initialized, 0, false));
    excuse_early_look(lldb);
    if (!lldb->connect_failure)
        irl_error_destroy(irl_lldb_request(lldb, "configurationDone", NULL));
    IRL_TRY(irl_debugger_await(&lldb->debugger, &lldb->connect_answered, 0, false));
    if (lldb->connect_failure)
        return connect_failure(lldb, config);
    IRL_TRY(irl_debugger_await(&lldb->debugger, &lldb->connected, 0, false));
    // Version 21 answers the first `threads` from a list that it made just now.
    if (irl_succeeded(irl_lldb_request(lldb, "threads", NULL)))
        IRL_JSON_EACH(thread, irl_lldb_result(lldb, "threads"))
            IRL_PUSH(NULL, &lldb->threads, (int)irl_json_int(thread, "id", 0));
    if (config->init_commands.count && lldb->console.length)
        irl_engine_note(&lldb->debugger.engine, "%s", lldb->console.data);
    if (config->unattended && config->pid)
        IRL_TRY(irl_lldb_console(lldb, NULL, "process handle SIGINT -p true"));
    return config->core
               ? NULL
               : irl_lldb_console(lldb, NULL, "process handle SIGCONT -s false -n false -p true");
}

struct irl_error *irl_lldb_create(struct irl_loop *loop, const char *path,
                                  const struct irl_engine_config *config, struct irl_engine **ret)
{
    struct irl_lldb *lldb = irl_alloc(sizeof *lldb);
    lldb->debugger = (struct irl_debugger){.engine = {.ops = &lldb_ops,
                                                      .pid = config->pid,
                                                      .local = config->pid != 0,
                                                      .spare = config->spare},
                                           .loop = loop,
                                           .receive = irl_lldb_receive};
    lldb->debugger.engine.read_ahead = config->remote ? PACKET_BYTES : 0;
    lldb->remote = config->remote != NULL;
    lldb->frames_moved = true; // it may be found at an abort
    int socket = 0;
    struct irl_error *error = irl_starts_with(config->remote, "|")
                                  ? start_server(lldb, config->remote + 1, &socket)
                                  : NULL;
    error = error ? error
                  : irl_debugger_start(&lldb->debugger, &(irl_strings){.at = &path, .count = 1},
                                       socket);
    if (socket)
        close(socket);
    IRL_AUTO_FREE char *last_request = farewell(lldb);
    irl_debugger_set_farewell(&lldb->debugger, last_request);
    error = error ? error : connect_program(lldb, config);
    if (config->remote)
        irl_error_wrap(error, "cannot connect to %s", config->remote);
    if (error)
        irl_engine_destroy(&lldb->debugger.engine);
    else
        *ret = &lldb->debugger.engine;
    return error;
}
