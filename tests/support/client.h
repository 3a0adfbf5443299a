// A DAP client that plays the editor. Whatever goes wrong unasked, a hang included, fails the test.
// Request arguments are JSON objects, written as for json_parse(): "{'threadId': %d}".
#pragma once

#include "harness.h"

struct dap {
    pid_t pid;                 // of the adapter; 0 after dap_connect()
    const cJSON *capabilities; // from dap_initialize()
    int thread, frame;         // from dap_stopped(); set `frame` to look at another one
    bool is_slow;              // its program is large, so it may be silent for longer

    // Private.
    int to_adapter, from_adapter, sent_log, received_log;
    int seq, start_seq;
    struct irl_dap_reader reader;
    IRL_VEC(struct dap_message {
        const cJSON *json;
        bool taken;
    })
    received;
};

// ---- The connection. With $IRLENS_TEST_LOGS set, both directions are logged in that folder. ----

/** Starts any adapter, on its standard input and output. */
struct dap *dap_spawn(const char *const *argv);
/** Talks over a socket, and owns it. */
struct dap *dap_connect(int fd);
/** Sends `initialize`, with the members of an object added to those of a client with no paging. */
void dap_initialize(struct dap *dap, const char *extra, ...) IRL_PRINTF(2);
/** Starts irlens and initialises it, as a client with no paging. */
struct dap *dap_open(void);
/** Disconnects, unless that was done. The adapter must then end, with status 0. */
void dap_close(struct dap *dap);
/** Closes our end with no `disconnect`. The adapter is left for the caller to wait for. */
void dap_hang_up(struct dap *dap);

static inline void dap_close_at(struct dap **dap)
{
    dap_close(*dap);
}
#define AUTO_DAP IRL_CLEANUP(dap_close_at) struct dap

// ---- Messages ----

/** Sends a request without waiting, and gives its `seq`. */
int dap_send(struct dap *dap, const char *command, const char *arguments, ...) IRL_PRINTF(3);
/** Sends a whole message as it is. */
void dap_send_message(struct dap *dap, const cJSON *message);
/** Sends bytes as they are. */
void dap_send_raw(struct dap *dap, const char *bytes);
/** The whole response to request @p seq. */
const cJSON *dap_response(struct dap *dap, int seq);
/** The same for the caller to free, dropping what comes before it: for very many requests. */
cJSON *dap_take_response(struct dap *dap, int seq);
/** The body of the response to @p seq, which must succeed. */
const cJSON *dap_success(struct dap *dap, int seq);
/** The message of the response to @p seq, which must fail. */
const char *dap_failure(struct dap *dap, int seq);
#define dap_try(dap, ...) dap_response(dap, dap_send(dap, __VA_ARGS__))
#define dap_ask(dap, ...) dap_success(dap, dap_send(dap, __VA_ARGS__))
#define dap_refused(dap, ...) dap_failure(dap, dap_send(dap, __VA_ARGS__))

/** The body of the oldest event of this name that was not yet taken; waits for one. */
const cJSON *dap_event(struct dap *dap, const char *name);
/** Frees every message that has been read so far, and so all that points into one. */
void dap_forget(struct dap *dap);
/** Waits for a stop that was not yet taken, or for the end of the session. Takes neither. */
bool dap_stops_again(struct dap *dap);
/** How many events of this name have been read so far, taken or not. */
int dap_event_count(const struct dap *dap, const char *name);
/** The oldest whole request of the adapter's own, such as `runInTerminal`; waits for one. */
const cJSON *dap_reverse_request(struct dap *dap, const char *command);
void dap_reply(struct dap *dap, const cJSON *request, bool success, const char *body, ...)
    IRL_PRINTF(4);
/** All output of @p category (NULL: of any) that has been read so far. */
const char *dap_output(const struct dap *dap, const char *category);
/** Waits until dap_output() contains @p text, and returns all of it. */
const char *dap_await_output(struct dap *dap, const char *category, const char *text);

// ---- Running a program. Names are as for program_path() and source_path(). ----

/**
 * Sends `launch` or `attach` with `engine`, `enginePath` and `program` (each unless NULL) and the
 * members of @p extra. Gives the `seq`, for dap_failure(); dap_configured() waits for success.
 */
int dap_start(struct dap *dap, const char *command, const char *engine, const char *program,
              const char *extra, ...) IRL_PRINTF(5);
#define dap_launch(dap, ...) dap_start(dap, "launch", __VA_ARGS__)
#define dap_attach(dap, ...) dap_start(dap, "attach", __VA_ARGS__)
/** Sends `configurationDone`. That and the last dap_start() must succeed. */
void dap_configured(struct dap *dap);
/** Replaces the breakpoints of @p source by a JSON array. Gives the response's array. */
const cJSON *dap_set_breakpoints(struct dap *dap, const char *source, const char *breakpoints, ...)
    IRL_PRINTF(3);
/** Replaces the breakpoints of @p source by one at @p marker. Gives that Breakpoint. */
const cJSON *dap_break_at(struct dap *dap, const char *source, const char *marker);
/** Waits for a stop, selects its thread and innermost frame, and gives the event's body. */
const cJSON *dap_stopped(struct dap *dap);
/** Sends `continue`, `next`, `stepIn` or `stepOut` for the selected thread. */
void dap_resume(struct dap *dap, const char *command);
/** dap_resume(), then dap_stopped(). */
const cJSON *dap_step(struct dap *dap, const char *command);
/** Waits for `exited` and `terminated`, and gives the exit code. */
int dap_exited(struct dap *dap);
/** Launches @p program in an initialised adapter, and runs it to @p marker. */
void dap_launch_to(struct dap *dap, const char *engine, const char *program, const char *source,
                   const char *marker);
/** dap_open(), then dap_launch_to(). */
struct dap *dap_run_to(const char *engine, const char *program, const char *source,
                       const char *marker);
/** Moves the breakpoint of @p source to @p marker, and continues to it. */
void dap_continue_to(struct dap *dap, const char *source, const char *marker);

// ---- Looking at a stop ----

/** A variable or the result of an expression. Absent texts are "", and absent counts 0. */
struct row {
    const char *name, *value, *type, *evaluate_name;
    int reference, indexed, named;
    const cJSON *json;
};
typedef IRL_VEC(struct row) row_list;

/** The selected thread's whole stack, as an array. */
const cJSON *dap_frames(struct dap *dap);
/** The names of the selected thread's frames, innermost first, joined by " < ". */
const char *dap_backtrace(struct dap *dap);
/** The line of the selected thread's innermost frame. */
int dap_line(struct dap *dap);
/** The `variablesReference` of a scope of the selected frame. */
int dap_scope(struct dap *dap, const char *name);
row_list dap_locals(struct dap *dap);
/** Everything under a `variablesReference`; nothing for 0. */
row_list dap_children(struct dap *dap, int reference);
/** The rows in the body of a `variables` response. */
row_list rows_of(const cJSON *body);
/** The row of this name, which must be there. */
struct row row_named(row_list rows, const char *name);
/** The names, joined by spaces. */
const char *row_names(row_list rows);
/** Clicks down from Locals along names joined by '/', such as "store/value/[raw]". */
struct row dap_row(struct dap *dap, const char *path);
/** Evaluates in the selected frame. If that fails, the value is "error: " and the message. */
struct row dap_evaluate(struct dap *dap, const char *context, const char *expression);
/** The value of a watch. */
const char *dap_value(struct dap *dap, const char *expression);
/** Lines of `name: type = value`, indented, @p depth levels deep, with addresses masked. */
const char *dap_tree(struct dap *dap, row_list rows, int depth);
