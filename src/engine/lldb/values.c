// LLDB's own frames, values and commands, for what irlens cannot work out by itself.
#include "lldb.h"

enum { CHILD_LIMIT = 1000 };

static struct irl_error *request_stack(struct irl_lldb *lldb, int thread, int first, int count)
{
    cJSON *arguments = irl_lldb_with("threadId", thread);
    irl_json_put_int(arguments, "startFrame", first);
    irl_json_put_int(arguments, "levels", count);
    return irl_lldb_request(lldb, "stackTrace", arguments);
}

struct irl_error *irl_lldb_frames(struct irl_engine *engine, struct irl_arena *arena, int thread,
                                  int limit, irl_engine_frames *into)
{
    struct irl_lldb *lldb = irl_lldb_of(engine);
    IRL_TRY(request_stack(lldb, thread, 0, limit));
    IRL_JSON_EACH(frame, irl_lldb_result(lldb, "stackFrames")) {
        char *name = irl_arena_strdup(arena, irl_json_string(frame, "name"));
        char *remark = name ? strstr(name, " [") : NULL; // "f() [opt]", "main [inlined] f()"
        char *inlined = name ? strstr(name, "[inlined] ") : NULL;
        if (inlined && inlined[strlen("[inlined] ")] != '[') {
            name = inlined + strlen("[inlined] ");
            remark = strstr(name, " [");
        }
        if (remark)
            *remark = '\0';
        const char *file = irl_json_string(irl_json_get(frame, "source"), "path");
        IRL_PUSH(arena, into,
                 {irl_json_address(frame, "instructionPointerReference"), name,
                  irl_arena_strdup(arena, file), (int)irl_json_int(frame, "line", 0)});
    }
    return NULL;
}

static struct irl_error *frame_arguments(struct irl_lldb *lldb, struct irl_engine_place place,
                                         cJSON **ret)
{
    IRL_TRY(request_stack(lldb, place.thread, place.level, 1));
    const cJSON *frame = irl_json_first(irl_lldb_result(lldb, "stackFrames"));
    if (!frame)
        return irl_fail("LLDB does not have this frame");
    *ret = irl_lldb_with("frameId", irl_json_int(frame, "id", 0));
    return NULL;
}

static struct irl_engine_value read_value(struct irl_arena *arena, const cJSON *json,
                                          const char *text_name)
{
    int64_t reference = irl_json_int(json, "variablesReference", 0);
    const char *text = irl_json_string(json, text_name);
    return (struct irl_engine_value){
        .name = irl_arena_strdup(arena, irl_json_string(json, "name")),
        .text = irl_arena_strdup(arena, text && *text ? text : "{...}"),
        .type = irl_arena_strdup(arena, irl_json_string(json, "type")),
        .handle = reference ? irl_arena_format(arena, "%" PRId64, reference) : NULL};
}

struct irl_error *irl_lldb_children(struct irl_engine *engine, struct irl_arena *arena,
                                    const char *handle, irl_engine_values *into)
{
    struct irl_lldb *lldb = irl_lldb_of(engine);
    cJSON *arguments = irl_lldb_with("variablesReference", strtoll(handle, NULL, 10));
    irl_json_put_int(arguments, "count", CHILD_LIMIT);
    IRL_TRY(irl_lldb_request(lldb, "variables", arguments));
    IRL_JSON_EACH(variable, irl_lldb_result(lldb, "variables"))
        if (irl_json_string(variable, "name"))
            IRL_PUSH(arena, into, read_value(arena, variable, "value"));
    return NULL;
}

struct irl_error *irl_lldb_locals(struct irl_engine *engine, struct irl_arena *arena,
                                  struct irl_engine_place place, irl_engine_values *into)
{
    struct irl_lldb *lldb = irl_lldb_of(engine);
    cJSON *arguments = NULL;
    IRL_TRY(frame_arguments(lldb, place, &arguments));
    irl_lldb_leave_selection(lldb); // the request selects its frame
    IRL_TRY(irl_lldb_request(lldb, "scopes", arguments));
    struct irl_engine_value scope =
        read_value(arena, irl_json_first(irl_lldb_result(lldb, "scopes")), "name");
    return scope.handle ? irl_lldb_children(engine, arena, scope.handle, into) : NULL;
}

// The console ignores the frame of a request, so one is selected.
static struct irl_error *run_in_frame(struct irl_lldb *lldb, struct irl_engine_place place,
                                      const char *command, struct irl_buf *output)
{
    if (place.thread)
        IRL_TRY(irl_lldb_select(lldb, place.thread));
    if (place.level) {
        irl_lldb_leave_selection(lldb);
        IRL_TRY(irl_lldb_console(lldb, NULL, "frame select %d", place.level));
    }
    const char *text = "";
    struct irl_error *error = irl_lldb_console(lldb, &text, "%s", command);
    irl_buf_puts(output, text);
    return error;
}

static struct irl_error *evaluate_plain(struct irl_lldb *lldb, struct irl_arena *arena,
                                        struct irl_engine_place place, const char *expression,
                                        struct irl_engine_value *ret)
{
    cJSON *arguments = NULL;
    IRL_TRY(frame_arguments(lldb, place, &arguments));
    irl_json_put_string(arguments, "expression", expression);
    irl_json_put_string(arguments, "context", "watch");
    IRL_TRY(irl_lldb_request(lldb, "evaluate", arguments));
    *ret = read_value(arena, irl_json_get(lldb->reply, "body"), "result");
    return NULL;
}

// Only the console has a timeout. It keeps the result as $N, so looking further runs nothing again.
static struct irl_error *run_expression(struct irl_lldb *lldb, struct irl_engine_place place,
                                        const char *expression, struct irl_buf *output)
{
    static const char interrupted[] = "was interrupted";
    IRL_AUTO_FREE char *command =
        irl_format("expression -l c++ -D 0 --all-threads false --timeout %d -- %s",
                   IRL_CALL_TIMEOUT_MS * 1000, expression);
    irl_lldb_prepare_call(lldb);
    uint64_t until = irl_now_ms() + IRL_CALL_TIMEOUT_MS;
    struct irl_engine *engine = &lldb->debugger.engine;
    uint64_t waiting = engine->local ? irl_process_pending(engine->pid) : 0;
    lldb->calling = true;
    struct irl_error *error = run_in_frame(lldb, place, command, output);
    lldb->calling = false;
    lldb->may_have_left |= error != NULL;
    if (waiting) // LLDB makes calls of its own first, and says nothing of a signal that ends one
        irl_engine_hold_signals(engine, waiting & ~irl_process_pending(engine->pid));
    const char *said =
        lldb->answered ? cJSON_GetStringValue(irl_lldb_result(lldb, "result")) : NULL;
    const char *why = error && said ? strstr(said, interrupted) : NULL;
    if (!why || lldb->debugger.ended)
        return error;
    irl_error_destroy(error);
    struct irl_abandoned_call call = {.timed_out = irl_now_ms() >= until, .words = why};
    const char *signal = strstr(why, "signal SIG");
    call.signal = signal ? irl_signal_number(signal + strlen("signal ")) : 0;
    call.threw = strstr(why, "exception breakpoint") != NULL;
    return irl_call_abandoned(engine, &call);
}

struct irl_error *irl_lldb_evaluate(struct irl_engine *engine, struct irl_arena *arena,
                                    struct irl_engine_place place, const char *expression,
                                    struct irl_engine_value *ret)
{
    struct irl_lldb *lldb = irl_lldb_of(engine);
    IRL_AUTO_BUF output = {0};
    IRL_TRY(run_expression(lldb, place, expression, &output));
    const char *kept = strstr(irl_buf_text(&output), ") $");
    *ret = (struct irl_engine_value){.text = "void", .type = "void"};
    if (!kept)
        return NULL;
    kept = irl_arena_format(arena, "$%lu", strtoul(kept + 3, NULL, 10));
    IRL_TRY(evaluate_plain(lldb, arena, place, kept, ret));
    struct irl_engine_value pointer = {0};
    bool aggregate = ret->handle && !irl_ends_with(ret->type, "*");
    if (aggregate &&
        irl_succeeded(evaluate_plain(lldb, arena, place,
                                     irl_arena_format(arena, "(void *)&%s", kept), &pointer)) &&
        pointer.text)
        ret->address = strtoull(pointer.text, NULL, 16);
    return NULL;
}

// The user may have changed the list of threads, or detached, of which lldb-dap says nothing.
static void recover_from_command(struct irl_lldb *lldb)
{
    lldb->may_have_left = true;
    irl_lldb_leave_selection(lldb);
    irl_error_destroy(irl_lldb_console(lldb, NULL, "%s", irl_lldb_thread_format));
    lldb->stopped_ms = 0; // so that the next resume checks the connection
}

static bool is_expression(const char *command)
{
    static const char *const verbs[] = {"p ", "po ",   "print ",     "call ",
                                        "e ", "expr ", "expression "};
    for (size_t i = 0; i < IRL_COUNT(verbs); i++)
        if (irl_starts_with(command, verbs[i]))
            return !strstr(command, "--"); // an option may ask for it to stop at breakpoints
    return false;
}

struct irl_error *irl_lldb_command(struct irl_engine *engine, struct irl_engine_place place,
                                   const char *command, struct irl_buf *output)
{
    struct irl_lldb *lldb = irl_lldb_of(engine);
    if (!command[strspn(command, " \t\r\n")]) // version 21 would repeat irlens's own last one
        return NULL;
    if (is_expression(command)) {
        irl_lldb_prepare_call(lldb);
    } else {
        irl_lldb_prepare_run(lldb);
        lldb->user_switches_sites = true;
    }
    struct irl_error *error = run_in_frame(lldb, place, command, output);
    recover_from_command(lldb);
    return error;
}
