// Commands to GDB, its replies, and the records that it sends unasked.
#include "gdb.h"

#include <signal.h>

struct irl_event irl_gdb_read_exit(const struct irl_mi_value *stop)
{
    const char *code = irl_mi_text(stop, "exit-code");
    return (struct irl_event){IRL_EVENT_EXITED,
                              .signal = irl_signal_number(irl_mi_text(stop, "signal-name")),
                              .exit_code = code ? (int)strtol(code, NULL, 8) : 0};
}

static void on_stopped(struct irl_gdb *gdb, const struct irl_mi_value *results)
{
    struct irl_event event = gdb->hit;
    gdb->hit = (struct irl_event){0};
    gdb->stops++;
    gdb->in_foreground = false;
    const char *reason = irl_mi_text(results, "reason");
    bool lost_thread = !irl_mi_get(results, "thread-id") && !irl_starts_with(reason, "exited");
    if (lost_thread && gdb->running) {
        gdb->may_be_idle = true;
        return;
    }
    if (lost_thread && gdb->quiet && gdb->connected) {
        gdb->stopped_in_no_thread = true;
        return;
    }
    event.signal = irl_signal_number(irl_mi_text(results, "signal-name"));
    event.thread = gdb->debugger.engine.thread = (int)irl_mi_number(results, "thread-id");
    gdb->running = gdb->all_resumed = false;
    gdb->connected = true;
    if (irl_starts_with(reason, "exited")) {
        irl_debugger_end(&gdb->debugger, irl_gdb_read_exit(results));
        return;
    }
    if (irl_mi_get(results, "bkptno"))
        irl_event_add_hit(&event, (int)irl_mi_number(results, "bkptno"));
    if (irl_ends_with(reason, "watchpoint-trigger")) // named as in the answer to -break-watch
        IRL_MI_EACH(result, results)
            if (irl_ends_with(result->name, "wpt"))
                irl_event_add_hit(&event, (int)irl_mi_number(result, "number"));
    if (irl_equal(reason, "signal-received")) {
        event.cause = IRL_CAUSE_SIGNAL;
        event.signal = irl_equal(irl_mi_text(results, "signal-name"), "0") ? SIGSTOP : event.signal;
    } else if (irl_equal(reason, "end-stepping-range") || irl_equal(reason, "function-finished") ||
               irl_equal(reason, "location-reached")) {
        event.cause = IRL_CAUSE_STEP;
    } else if (event.hit_count) {
        event.cause = IRL_CAUSE_BREAKPOINT;
    }
    const char *function = irl_mi_text(irl_mi_get(results, "frame"), "func");
    if (function && irl_ends_with(function, "@plt"))
        irl_gdb_drop_hits_on_stub(gdb, &event);
    gdb->last_signal = event.signal;
    if (event.signal == SIGSTOP)
        gdb->interrupting = false;
    if (!gdb->quiet)
        irl_engine_post(&gdb->debugger.engine, event);
}

static void on_notice(struct irl_gdb *gdb, const struct irl_mi_record *record)
{
    struct irl_engine *engine = &gdb->debugger.engine;
    const struct irl_mi_value *results = &record->results;
    int id = (int)irl_mi_number(results, "id");
    if (gdb->follow && irl_gdb_follow_takes(gdb, record))
        return;
    if (irl_equal(record->name, "stopped")) {
        on_stopped(gdb, results);
    } else if (irl_equal(record->name, "running") && !gdb->quiet) {
        if (!gdb->running)
            irl_engine_post(engine, (struct irl_event){IRL_EVENT_RUNNING});
        gdb->running = true;
        gdb->all_resumed |= irl_equal(irl_mi_text(results, "thread-id"), "all");
    } else if (irl_equal(record->name, "breakpoint-modified")) {
        irl_gdb_site_modified(gdb, irl_mi_get(results, "bkpt"));
    } else if (irl_equal(record->name, "breakpoint-deleted")) {
        irl_gdb_site_deleted(gdb, id);
    } else if (irl_equal(record->name, "thread-created")) {
        irl_engine_post(engine, (struct irl_event){IRL_EVENT_THREAD_STARTED, .thread = id});
    } else if (irl_equal(record->name, "thread-exited")) {
        irl_engine_post(engine, (struct irl_event){IRL_EVENT_THREAD_EXITED, .thread = id});
        gdb->may_be_idle |= !gdb->all_resumed && !gdb->follow;
    } else if (irl_equal(record->name, "thread-group-started")) {
        engine->pid = (pid_t)irl_mi_number(results, "pid");
        gdb->vanished = false;
    } else if (irl_equal(record->name, "thread-group-exited")) {
        gdb->vanished = true;
    } else if (irl_starts_with(record->name, "library-")) {
        engine->libraries++;
    }
}

static void on_stream(struct irl_gdb *gdb, char kind, const char *text)
{
    // A server on a pipe sends the program's output to its standard error, which GDB logs.
    bool from_program = kind == '@' || (kind == '&' && gdb->piped && gdb->running);
    if (from_program)
        irl_engine_post(&gdb->debugger.engine,
                        (struct irl_event){IRL_EVENT_OUTPUT, .text = irl_strdup(text)});
    else if (gdb->waiting)
        irl_buf_puts(&gdb->console, text);
}

// A shell command writes to GDB's output by itself, and its last line may run into the answer.
static bool parse_after_stray_text(struct irl_gdb *gdb, struct irl_arena *arena, const char *line,
                                   struct irl_mi_record *ret)
{
    const char *answer = strstr(line, irl_arena_format(arena, "%u^", gdb->token));
    if (!answer || !irl_mi_parse(arena, answer, ret))
        return false;
    irl_buf_add(&gdb->console, line, answer - line);
    return true;
}

static const char *reason_given(const struct irl_mi_record *error)
{
    const char *message = irl_mi_text(&error->results, "msg");
    return message ? message : "GDB gave no reason";
}

static void on_line(struct irl_gdb *gdb, const char *line)
{
    IRL_AUTO_ARENA arena = {0};
    struct irl_mi_record record;
    bool parsed = irl_mi_parse(&arena, line, &record) && record.token <= gdb->token;
    if (!parsed && !(gdb->waiting && parse_after_stray_text(gdb, &arena, line, &record))) {
        if (gdb->waiting && !irl_starts_with(line, "(gdb)"))
            irl_buf_printf(&gdb->console, "%s\n", line);
    } else if (!record.name) {
        on_stream(gdb, record.kind, record.results.text);
    } else if (record.kind != '^') {
        on_notice(gdb, &record);
    } else if (gdb->waiting && record.token == gdb->token) {
        irl_arena_deinit(&gdb->arena);
        gdb->arena = arena;
        arena = (struct irl_arena){0};
        gdb->reply = record;
        gdb->answered = true;
        gdb->waiting = false;
    } else if (irl_equal(record.name, "error") && gdb->running &&
               record.token == gdb->resume_token) {
        // Breakpoints are inserted only once "running" has been answered.
        gdb->running = gdb->in_foreground = false;
        if (!gdb->vanished)
            irl_engine_post(&gdb->debugger.engine,
                            (struct irl_event){IRL_EVENT_STOPPED, .cause = IRL_CAUSE_FAILURE,
                                               .thread = gdb->debugger.engine.thread,
                                               .text = irl_strdup(reason_given(&record))});
    } else if (gdb->waiting && record.token && record.token < gdb->token) {
        irl_buf_truncate(&gdb->console, 0); // it came from this command, which was abandoned
    }
}

bool irl_gdb_receive(struct irl_debugger *debugger)
{
    struct irl_gdb *gdb = irl_gdb_of(&debugger->engine);
    size_t start = 0, searched = gdb->input.length;
    bool open = irl_channel_take(debugger->output, &gdb->input);
    for (char *end;
         (end = memchr(gdb->input.data + searched, '\n', gdb->input.length - searched));) {
        *end = '\0';
        on_line(gdb, gdb->input.data + start);
        start = searched = end + 1 - gdb->input.data;
    }
    irl_buf_drop_front(&gdb->input, start);
    return open;
}

static struct irl_error *send_command(struct irl_gdb *gdb, const char *command)
{
    IRL_AUTO_BUF line = {0};
    irl_buf_printf(&line, "%u%s\n", ++gdb->token, command);
    irl_buf_truncate(&gdb->console, 0);
    gdb->waiting = true;
    gdb->answered = false;
    return irl_debugger_send(&gdb->debugger, &line);
}

static struct irl_error *outcome(struct irl_gdb *gdb, struct irl_error *error)
{
    gdb->waiting = false;
    if (error || !irl_equal(gdb->reply.name, "error"))
        return error;
    return irl_fail("%s", reason_given(&gdb->reply));
}

struct irl_error *irl_gdb_run(struct irl_gdb *gdb, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    IRL_AUTO_FREE char *command = irl_vformat(format, args);
    va_end(args);
    IRL_TRY(send_command(gdb, command));
    return outcome(gdb, irl_debugger_await(&gdb->debugger, &gdb->answered, 0, false));
}

// GDB 13 names the signal in a stop, and GDB 18, which reports no stop, in its message.
static bool read_abandoned_call(const struct irl_gdb *gdb, struct irl_abandoned_call *ret)
{
    static const char received[] = "received signal ";
    ret->words = reason_given(&gdb->reply);
    ret->threw = strstr(ret->words, "std::terminate") != NULL;
    const char *signal = strstr(ret->words, received);
    if (!ret->timed_out && !irl_interrupted()) // or the signal was ours
        ret->signal = signal ? irl_signal_number(signal + strlen(received)) : gdb->last_signal;
    return !gdb->debugger.ended && (ret->threw || strstr(ret->words, "function called from GDB"));
}

// The stop at an exception that leaves a call names no thread either, but has other words.
static bool has_lost_thread(const struct irl_gdb *gdb)
{
    if (gdb->debugger.ended)
        return !gdb->debugger.has_failed;
    return gdb->stopped_in_no_thread &&
           strstr(reason_given(&gdb->reply), "stopped while in a function called from GDB");
}

struct irl_error *irl_gdb_run_calling(struct irl_gdb *gdb, const char *command)
{
    IRL_TRY(send_command(gdb, command));
    gdb->quiet = true;
    gdb->last_signal = 0;
    gdb->stopped_in_no_thread = false;
    uint64_t until = irl_now_ms() + IRL_CALL_TIMEOUT_MS; // GDB 13 has no timeout for calls
    struct irl_error *error = irl_debugger_await_call(&gdb->debugger, &gdb->answered, until);
    gdb->quiet = false;
    struct irl_abandoned_call call = {.timed_out = irl_now_ms() >= until};
    if (!gdb->answered || !irl_equal(gdb->reply.name, "error"))
        return outcome(gdb, error);
    if (has_lost_thread(gdb)) {
        irl_error_destroy(error);
        return irl_gdb_call_lost_thread(gdb);
    }
    if (read_abandoned_call(gdb, &call)) {
        irl_error_destroy(error);
        return irl_call_abandoned(&gdb->debugger.engine, &call);
    }
    if (!error && call.timed_out)
        return irl_fail("GDB did not finish within %d s", IRL_CALL_TIMEOUT_MS / 1000);
    return outcome(gdb, error);
}

struct irl_error *irl_gdb_resume(struct irl_gdb *gdb, const char *command)
{
    gdb->running = true;
    gdb->resume_token = gdb->token + 1;
    struct irl_error *error = irl_gdb_run(gdb, "%s", command);
    if (error)
        gdb->running = false;
    return error;
}

struct irl_error *irl_gdb_console(struct irl_gdb *gdb, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    IRL_AUTO_FREE char *command = irl_vformat(format, args);
    va_end(args);
    return irl_gdb_run(gdb, "-interpreter-exec console %s", irl_gdb_quote(gdb, command));
}

const char *irl_gdb_quote(struct irl_gdb *gdb, const char *text)
{
    return irl_mi_quote(&gdb->arena, text);
}

const struct irl_mi_value *irl_gdb_result(const struct irl_gdb *gdb, const char *name)
{
    return irl_mi_get(&gdb->reply.results, name);
}
