// The GDB engine: starting, running and ending the program.
#include "gdb.h"

#include <signal.h>

static const char *farewell(const struct irl_engine *engine)
{
    return engine->spare ? "\n-target-detach\n-gdb-exit\n"
                         : "\n-interpreter-exec console kill\n-gdb-exit\n";
}

static struct irl_error *gdb_interrupt(struct irl_engine *engine)
{
    struct irl_gdb *gdb = irl_gdb_of(engine);
    gdb->interrupting = true;
    // GDB would send SIGINT, which a program may block or wait for.
    if (engine->local && kill(engine->pid, SIGSTOP) == 0)
        return NULL;
    if (gdb->in_foreground && kill(irl_keeper_child(gdb->debugger.keeper), SIGINT) == 0)
        return NULL;
    return irl_gdb_run(gdb, "-exec-interrupt");
}

static void gdb_destroy(struct irl_engine *engine)
{
    struct irl_gdb *gdb = irl_gdb_of(engine);
    if (gdb->in_foreground && !gdb->interrupting &&
        !engine->lost) // or it would not read the farewell
        irl_error_destroy(gdb_interrupt(engine));
    irl_debugger_deinit(&gdb->debugger, farewell(engine));
    irl_buf_deinit(&gdb->input);
    irl_buf_deinit(&gdb->console);
    irl_arena_deinit(&gdb->arena);
    irl_gdb_follow_destroy(gdb->follow);
    free(gdb->sites.at);
}

static void gdb_poll(struct irl_engine *engine)
{
    struct irl_gdb *gdb = irl_gdb_of(engine);
    irl_debugger_poll(&gdb->debugger);
    if (gdb->follow)
        irl_gdb_follow_poll(gdb);
    irl_gdb_lone_thread_poll(gdb);
    if (!gdb->vanished || gdb->debugger.ended)
        return;
    // An exit is reported just after the process has gone. One more answer shows if it will be.
    irl_error_destroy(irl_gdb_run(gdb, "-gdb-show confirm"));
    const char *why = gdb->remote ? "the connection to the remote target was lost"
                                  : "GDB no longer has the process";
    if (!gdb->vanished)
        return;
    // GDB reports every end of a process that runs. One that is stopped can only be killed.
    if (engine->local && !irl_process_has_memory(engine->pid))
        irl_debugger_end(&gdb->debugger, (struct irl_event){IRL_EVENT_EXITED, .signal = SIGKILL});
    else
        irl_debugger_end(&gdb->debugger,
                         (struct irl_event){IRL_EVENT_LOST, .text = irl_strdup(why)});
}

static struct irl_error *gdb_resume(struct irl_engine *engine, enum irl_resume how, int thread)
{
    static const char *const commands[] = {[IRL_RESUME_NEXT] = "next",
                                           [IRL_RESUME_STEP_IN] = "step",
                                           [IRL_RESUME_ENTER] = "step",
                                           [IRL_RESUME_STEP_OUT] = "finish",
                                           [IRL_RESUME_NEXT_INSTRUCTION] = "next-instruction",
                                           [IRL_RESUME_STEP_INSTRUCTION] = "step-instruction"};
    struct irl_gdb *gdb = irl_gdb_of(engine);
    irl_gdb_drop_variables(gdb);
    gdb->owes_stop = false; // the call was a log message's, whose stop is hidden
    if (how == IRL_RESUME_CONTINUE)
        return irl_gdb_resume(gdb, "-exec-continue");
    if (gdb->enters_anything != (how == IRL_RESUME_ENTER))
        IRL_TRY(irl_gdb_run(gdb, "-gdb-set step-mode %s", gdb->enters_anything ? "off" : "on"));
    gdb->enters_anything = how == IRL_RESUME_ENTER;
    IRL_AUTO_FREE char *step = irl_format("-exec-%s --thread %d --frame 0", commands[how], thread);
    return irl_gdb_resume(gdb, step);
}

static struct irl_error *gdb_threads(struct irl_engine *engine, struct irl_arena *arena,
                                     irl_threads *into)
{
    IRL_TRY(irl_gdb_threads(engine, arena, into));
    for (size_t i = into->count; i-- > 0;)
        if (irl_gdb_follow_hides(irl_gdb_of(engine), into->at[i].id))
            IRL_REMOVE(into, i);
    return NULL;
}

// Local files are far faster, so GDB reads the target's only once they are known to differ.
static struct irl_error *gdb_fetch(struct irl_engine *engine, const char *path, const char *local)
{
    struct irl_gdb *gdb = irl_gdb_of(engine);
    if (!gdb->fetching)
        IRL_TRY(irl_gdb_console(gdb, "set sysroot target:"));
    gdb->fetching = true;
    return irl_gdb_run(gdb, "-target-file-get %s %s", irl_gdb_quote(gdb, path),
                       irl_gdb_quote(gdb, local));
}

static const struct irl_engine_ops gdb_ops = {
    .name = "GDB",
    .poll = gdb_poll,
    .destroy = gdb_destroy,
    .image = irl_gdb_image,
    .threads = gdb_threads,
    .registers = irl_gdb_registers,
    .vector = irl_gdb_vector,
    .read = irl_gdb_read,
    .write = irl_gdb_write,
    .set_register = irl_gdb_set_register,
    .resume = gdb_resume,
    .interrupt = gdb_interrupt,
    .plant = irl_gdb_plant,
    .unplant = irl_gdb_unplant,
    .place_library = irl_gdb_place_library,
    .frames = irl_gdb_frames,
    .locals = irl_gdb_locals,
    .children = irl_gdb_children,
    .evaluate = irl_gdb_evaluate,
    .expand = irl_gdb_expand,
    .command = irl_gdb_command,
    .signal_info = irl_gdb_signal_info,
    .disassemble = irl_gdb_disassemble,
    .fetch = gdb_fetch,
};

static struct irl_error *configure(struct irl_gdb *gdb, const struct irl_engine_config *config)
{
    // Some exist only in some versions, so a refusal is no failure.
    static const char *const settings[] = {
        "set confirm off",
        "set style enabled off",
        "set width 0",
        "set height 0",
        "set print frame-arguments none",
        "set print entry-values no",
        "set print frame-info location",
        "set print finish off",
        "set print thread-events off",
        "set auto-load python-scripts off",
        "set auto-load gdb-scripts off",
        "set unwindonsignal on",
        "set tcp auto-retry off",
        "set breakpoint pending on",
        "handle SIGCONT nostop noprint pass",
        "handle SIGSTOP stop nopass",
    };
    IRL_TRY(irl_gdb_run(gdb, "-gdb-set mi-async on"));
    for (size_t i = 0; i < IRL_COUNT(settings); i++)
        irl_error_destroy(irl_gdb_console(gdb, "%s", settings[i]));
    irl_error_destroy(irl_gdb_console(gdb, "set debuginfod enabled %s",
                                      getenv("DEBUGINFOD_URLS") ? "on" : "off"));
    if (config->unattended && config->pid) // a server stops its program with SIGINT
        IRL_TRY(irl_gdb_console(gdb, "handle SIGINT pass"));
    if (config->sysroot || (config->remote && config->program))
        IRL_TRY(irl_gdb_console(gdb, "set sysroot %s", config->sysroot ? config->sysroot : "/"));
    IRL_AUTO_BUF directories = {0};
    IRL_EACH(directory, &config->debug_dirs)
        irl_buf_printf(&directories, "%s:", *directory);
    IRL_TRY(irl_gdb_console(gdb, "set debug-file-directory %s/usr/lib/debug",
                            irl_buf_text(&directories)));
    IRL_EACH(command, &config->init_commands) {
        IRL_AUTO_BUF output = {0};
        struct irl_error *error =
            irl_gdb_command(&gdb->debugger.engine, (struct irl_engine_place){0}, *command, &output);
        if (error || output.length)
            irl_engine_note(&gdb->debugger.engine, "%s: %s", *command,
                            error ? error->message : output.data);
        irl_error_destroy(error);
    }
    return NULL;
}

// The bytes that fit one packet, in hex: 8 KiB for gdbserver 13, and 64 KiB for later ones.
static size_t packet_bytes(struct irl_gdb *gdb)
{
    static const char mark[] = "limited to ";
    irl_error_destroy(irl_gdb_console(gdb, "show remote memory-read-packet-size"));
    const char *limit = strstr(irl_buf_text(&gdb->console), mark);
    size_t room = limit ? strtoul(limit + strlen(mark), NULL, 10) / 2 : 0, bytes = IRL_PAGE_SIZE;
    while (2 * bytes <= room)
        bytes *= 2;
    return bytes;
}

static struct irl_error *select_remote(struct irl_gdb *gdb, const char *remote)
{
    struct irl_error *error = irl_gdb_console(gdb, "target remote %s", remote);
    // What a server on a pipe said as it failed names the cause better than GDB does.
    if (error && gdb->piped && gdb->console.length)
        irl_error_wrap(error, "%.*s", (int)strcspn(gdb->console.data, "\n"), gdb->console.data);
    if (!error)
        gdb->debugger.engine.read_ahead = packet_bytes(gdb);
    return irl_error_wrap(error, "cannot connect to %s", remote);
}

// For the commands that split their arguments as a shell does. MI passes those on unread.
static const char *file_word(struct irl_arena *arena, const char *path)
{
    IRL_AUTO_BUF word = {0};
    irl_buf_puts(&word, *path == '/' ? "" : "./"); // neither an option nor a home folder
    for (; *path; path++)
        irl_buf_printf(&word, strchr("\"\\", *path) ? "\\%c" : "%c", *path);
    return irl_arena_format(arena, "\"%s\"", word.data);
}

static struct irl_error *connect_program(struct irl_gdb *gdb,
                                         const struct irl_engine_config *config)
{
    IRL_AUTO_ARENA arena = {0};
    if (config->program && !config->pid) // a process names its own executable
        IRL_TRY(irl_gdb_console(gdb, "file %s", file_word(&arena, config->program)));
    if (config->core) {
        // GDB 16 began to unquote this argument.
        struct irl_error *error = irl_gdb_console(gdb, "core-file %s", config->core);
        if (error &&
            irl_succeeded(irl_gdb_console(gdb, "core-file %s", file_word(&arena, config->core)))) {
            irl_error_destroy(error);
            error = NULL;
        }
        gdb->debugger.engine.thread = 1;
        return irl_error_wrap(error, "GDB cannot open %s", config->core);
    }
    if (config->follow_child)
        IRL_TRY(irl_gdb_follow_start(gdb, config));
    if (config->remote)
        IRL_TRY(select_remote(gdb, config->remote));
    else
        IRL_TRY(
            irl_attach_failure(config->pid, irl_gdb_run(gdb, "-target-attach %d", config->pid)));
    return irl_debugger_await(&gdb->debugger, &gdb->connected, 0, false);
}

struct irl_error *irl_gdb_create(struct irl_loop *loop, const char *path,
                                 const struct irl_engine_config *config, struct irl_engine **ret)
{
    struct irl_gdb *gdb = irl_alloc(sizeof *gdb);
    gdb->debugger = (struct irl_debugger){.engine = {.ops = &gdb_ops,
                                                     .pid = config->pid,
                                                     .local = config->pid != 0,
                                                     .spare = config->spare},
                                          .loop = loop,
                                          .takes_sigint = true,
                                          .receive = irl_gdb_receive};
    gdb->remote = config->remote != NULL;
    gdb->is_core = config->core != NULL;
    gdb->piped = irl_starts_with(config->remote, "|");
    gdb->quiet = true;
    const char *words[] = {path, "-nx", "-q", "--interpreter=mi3"};
    struct irl_error *error = irl_debugger_start(
        &gdb->debugger, &(irl_strings){.at = words, .count = IRL_COUNT(words)}, 0);
    irl_debugger_set_farewell(&gdb->debugger, farewell(&gdb->debugger.engine));
    error = error ? error : configure(gdb, config);
    error = error ? error : connect_program(gdb, config);
    gdb->quiet = false;
    if (error)
        irl_engine_destroy(&gdb->debugger.engine);
    else
        *ret = &gdb->debugger.engine;
    return error;
}
