// Requests to lldb-dap, its replies, and its events.
#include "lldb.h"

#include <errno.h>
#include <signal.h>

enum { REPLY_LIMIT = 256 << 20 };

static const char *failure_of(const cJSON *reply)
{
    if (irl_json_bool(reply, "success", false))
        return NULL;
    const char *text =
        irl_json_string(irl_json_get(irl_json_get(reply, "body"), "error"), "format");
    text = text ? text : irl_json_string(reply, "message");
    return text ? text : "LLDB gave no reason";
}

static void on_output(struct irl_lldb *lldb, const char *category, const char *text)
{
    if (text && irl_equal(category, "stdout"))
        irl_engine_post(&lldb->debugger.engine,
                        (struct irl_event){IRL_EVENT_OUTPUT, .text = irl_strdup(text)});
    else if (text && !lldb->connected)
        irl_buf_puts(&lldb->console, text);
}

static void on_event(struct irl_lldb *lldb, const char *name, const cJSON *body)
{
    struct irl_engine *engine = &lldb->debugger.engine;
    int thread = (int)irl_json_int(body, "threadId", 0),
        code = (int)irl_json_int(body, "exitCode", -1);
    if (irl_equal(name, "stopped") && !lldb->connected) {
        lldb->connected = true;
        engine->thread = thread;
    } else if (irl_equal(name, "stopped") && lldb->state == IRL_LLDB_RUNNING) {
        lldb->state = IRL_LLDB_STOPPING;
        engine->thread = thread;
    } else if (irl_equal(name, "continued") && lldb->connected &&
               lldb->state != IRL_LLDB_STOPPING) {
        if (lldb->state == IRL_LLDB_STOPPED)
            irl_engine_post(engine, (struct irl_event){IRL_EVENT_RUNNING});
        lldb->state = IRL_LLDB_RUNNING;
    } else if (irl_equal(name, "exited") && code >= 0) {
        // LLDB gives a signal's number as the exit code. A stopped program can only be killed.
        bool killed = code == SIGKILL && lldb->state == IRL_LLDB_STOPPED;
        irl_debugger_end(&lldb->debugger, (struct irl_event){IRL_EVENT_EXITED, .exit_code = code,
                                                             .signal = killed ? SIGKILL : 0});
    } else if (irl_equal(name, "exited") || irl_equal(name, "terminated")) {
        irl_debugger_end(
            &lldb->debugger,
            (struct irl_event){IRL_EVENT_LOST,
                               .text = irl_strdup("LLDB lost its connection to the process")});
    } else if (irl_equal(name, "breakpoint")) {
        irl_lldb_site_changed(lldb, irl_json_get(body, "breakpoint"));
    } else if (irl_equal(name, "output")) {
        on_output(lldb, irl_json_string(body, "category"), irl_json_string(body, "output"));
    } else if (irl_equal(name, "process")) {
        engine->pid = (pid_t)irl_json_int(body, "systemProcessId", engine->pid);
    } else if (irl_equal(name, "initialized")) {
        lldb->initialized = true;
    }
}

bool irl_lldb_receive(struct irl_debugger *debugger)
{
    struct irl_lldb *lldb = irl_lldb_of(&debugger->engine);
    bool open = irl_channel_take(debugger->output, &lldb->reader.input);
    lldb->reader.limit = REPLY_LIMIT;
    for (;;) {
        IRL_AUTO_JSON *message = NULL;
        if (irl_succeeded(irl_dap_read(&lldb->reader, &message)) && !message)
            return open;
        int64_t answers = irl_json_int(message, "request_seq", -1);
        if (irl_json_get(message, "event")) {
            on_event(lldb, irl_json_string(message, "event"), irl_json_get(message, "body"));
        } else if (answers == lldb->connect_seq && !lldb->connect_answered) {
            lldb->connect_answered = true;
            lldb->connect_failure = irl_strdup(failure_of(message));
            if (lldb->connect_failure) // nothing more will come
                lldb->initialized = lldb->connected = true;
        } else if (answers == lldb->seq) {
            cJSON_Delete(lldb->reply);
            lldb->reply = message;
            lldb->answered = true;
            message = NULL;
        }
    }
}

struct irl_error *irl_lldb_send(struct irl_lldb *lldb, const char *command, cJSON *arguments)
{
    IRL_AUTO_JSON *request = irl_dap_request(++lldb->seq, command, arguments);
    IRL_AUTO_BUF bytes = {0};
    IRL_AUTO_BUF valid = {0};
    irl_dap_frame(&bytes, request, false);
    irl_buf_add_valid(&valid, bytes.data, bytes.length);
    if (valid.length != bytes.length) // lldb-dap would end
        return irl_fail("LLDB takes only names and paths that are UTF-8: set engine to gdb");
    lldb->answered = false;
    return irl_debugger_send(&lldb->debugger, &bytes);
}

// LLDB does not notice that a stopped program has been killed, and may crash if asked about it.
static bool was_killed(const struct irl_lldb *lldb)
{
    const struct irl_engine *engine = &lldb->debugger.engine;
    if (!engine->local || !lldb->connected || lldb->state != IRL_LLDB_STOPPED)
        return false;
    if (kill(engine->pid, 0) != 0 && errno == ESRCH)
        return !lldb->may_have_left;
    return irl_process_was_killed(engine->pid);
}

struct irl_error *irl_lldb_request(struct irl_lldb *lldb, const char *command, cJSON *arguments)
{
    if (was_killed(lldb)) {
        cJSON_Delete(arguments);
        irl_debugger_end(&lldb->debugger, (struct irl_event){IRL_EVENT_EXITED, .signal = SIGKILL});
        return irl_error_create(IRL_ERROR_ENGINE_LOST, "the program has been killed");
    }
    IRL_TRY(irl_lldb_send(lldb, command, arguments));
    if (lldb->calling)
        IRL_TRY(irl_debugger_await_call(&lldb->debugger, &lldb->answered, 0));
    else
        IRL_TRY(irl_debugger_await(&lldb->debugger, &lldb->answered, 0, false));
    return failure_of(lldb->reply) ? irl_fail("%s", failure_of(lldb->reply)) : NULL;
}

const cJSON *irl_lldb_result(const struct irl_lldb *lldb, const char *name)
{
    return irl_json_get(irl_json_get(lldb->reply, "body"), name);
}

cJSON *irl_lldb_with(const char *name, int64_t number)
{
    cJSON *arguments = cJSON_CreateObject();
    irl_json_put_int(arguments, name, number);
    return arguments;
}

struct irl_error *irl_lldb_console(struct irl_lldb *lldb, const char **ret, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    IRL_AUTO_FREE char *command = irl_vformat(format, args);
    va_end(args);
    IRL_AUTO_FREE char *escaped = irl_format("`%s", command);
    cJSON *arguments = cJSON_CreateObject();
    irl_json_put_string(arguments, "expression", escaped);
    irl_json_put_string(arguments, "context", "repl");
    IRL_TRY(irl_lldb_request(lldb, "evaluate", arguments));
    const char *output = cJSON_GetStringValue(irl_lldb_result(lldb, "result"));
    output = output ? output : "";
    if (irl_starts_with(output, "(lldb) ") && strchr(output, '\n'))
        output = strchr(output, '\n') + 1;
    if (ret)
        *ret = output;
    // A command that fails is still a request that succeeds.
    const char *error = irl_starts_with(output, "error: ") ? output : strstr(output, "\nerror: ");
    if (!error)
        return NULL;
    error = strchr(error, ' ') + 1;
    return irl_fail("%.*s", (int)strlen(error) - irl_ends_with(error, "\n"), error);
}

struct irl_error *irl_lldb_select(struct irl_lldb *lldb, int thread)
{
    if (lldb->selected_thread == thread)
        return NULL;
    lldb->selected_thread = 0; // LLDB obeys even if the wait is cancelled
    IRL_TRY(irl_lldb_console(lldb, NULL, "thread select -t %d", thread));
    if (lldb->frames_moved)
        IRL_TRY(irl_lldb_console(lldb, NULL, "frame select 0"));
    lldb->selected_thread = thread;
    return NULL;
}

void irl_lldb_leave_selection(struct irl_lldb *lldb)
{
    lldb->selected_thread = 0;
    lldb->frames_moved = true;
}

const char *irl_lldb_quote(struct irl_arena *arena, const char *text)
{
    IRL_AUTO_BUF quoted = {0};
    for (; *text; text++) // nothing is special between single quotes
        irl_buf_add(&quoted, *text == '\'' ? "'\"'\"'" : text, *text == '\'' ? 5 : 1);
    return irl_arena_format(arena, "'%s'", irl_buf_text(&quoted));
}
