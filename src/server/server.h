// One DAP connection, shared by the files that handle its requests. From the bottom up: send.c,
// places.c, ids.c, documents.c, launch_*.c, pass_events.c and events.c; the handlers, by topic;
// commands.c, which lists them; inbox.c and progress.c; server.c; listen.c.
#pragma once

#include "irlens/protocol.h"
#include "irlens/session.h"

#include <pthread.h>

struct irl_request {
    struct irl_request *next;
    cJSON *message;  // NULL or an outline for one that could not be read,
    char *malformed; // with the reason here
    const char *command;
    const cJSON *arguments;
    int64_t seq;
    _Atomic uint64_t deadline;
};

/** Requests in the order of their arrival. The loop thread adds, and the inspector takes. */
struct irl_inbox {
    pthread_mutex_t lock;
    struct irl_dap_reader reader;
    struct irl_request *first, *last; // the first stays until it has been answered
    bool ended;
    char *terminal_failure;
    _Atomic uint64_t closing; // the deadline for all work, once the client is leaving
};

struct irl_frame_key {
    int thread;
    size_t index, call;
};

struct irl_reference {
    struct irl_row row;
    struct irl_frame_key frame;
    uint64_t call_number; // as in irl_server
};

struct irl_jump {
    char *path;
    int line;
};

typedef IRL_VEC(struct irl_breakpoint_spec) irl_breakpoint_specs;

enum { IRL_KEPT_DOCUMENTS = 32 };

/** Texts of IR that a client may ask for by `sourceReference`. They outlive their stop. */
struct irl_documents {
    struct irl_document {
        char *text;
        const char *mime_type;  // or NULL
    } kept[IRL_KEPT_DOCUMENTS]; // the latest, each at its id modulo their number
    int64_t count;
    int64_t of_pass; // the id of the one that is the source of this stop's top frame, or 0
};

/** The launch keys that the server carries out itself. */
struct irl_server_keys {
    irl_breakpoint_specs function_breakpoints;
    bool history;
    uint64_t comparing_limit_ms; // for the list of passes, in all
    irl_strings warnings;        // about any of the keys; set even if they are refused
};

/** One of `functionBreakpoints`, of which the client does not know. */
struct irl_launch_breakpoint {
    const char *name;
    int id;
    char *trouble; // NULL while it is placed
};

/** What the extension's list of passes has been told. */
struct irl_pass_events {
    struct irl_observer observer;
    IRL_VEC(struct irl_told_pass {
        const struct irl_pass *pass;
        int thread;
        int64_t number;
        bool is_compared;
    })
    running;
    int64_t count;
    uint64_t comparing_ms;
};

struct irl_server {
    int input, output;
    int seq;
    struct irl_inbox inbox;
    struct irl_session *session;
    bool finished;
    bool client_is_deaf; // it has gone, or reads no more

    struct {
        bool types, paging, memory, terminal, uris, invalidation, progress;
        bool keeps_stale_watches; // shows a failed watch's old value
        bool hides_console;       // shows no output of that category
        bool is_extension;        // editors/vscode, which has live tabs and a list of passes
        int line_base, column_base;
    } client;

    struct irl_arena launch_arena;
    struct irl_launch launch;
    struct irl_server_keys keys;
    IRL_VEC(struct irl_launch_breakpoint) launch_breakpoints;
    struct irl_pass_events passes;
    bool has_launch, attached, configured;
    struct {
        int64_t seq;
        const char *command; // NULL if none waits for configurationDone
    } launch_reply;
    /** Runs after the current response has been sent. */
    void (*afterwards)(struct irl_server *);
    bool reply_later;

    // Ids of one stop. They count on from those of the last, so that a stale one is recognised.
    IRL_VEC(struct irl_frame_key) frames;
    IRL_VEC(struct irl_reference) references;
    struct irl_table frame_ids, reference_ids;
    int64_t frame_base, reference_base;
    // Each call has a result of its own, so rows under it are told apart by this as well as by
    // path.
    uint64_t call_number; // of the rows of the current request: 0, or 1 + the `seq` of that call

    IRL_VEC(struct irl_jump) jumps; // that gotoTargets has given, by their ids less 1
    struct irl_table ascii_files;   // by the hashes of their paths

    struct irl_documents documents;
};

/** One request being answered. */
struct irl_exchange {
    struct irl_server *server;
    struct irl_session *session;
    const struct irl_request *request;
    const cJSON *arguments;
    cJSON *body;
    struct irl_arena arena;
    struct irl_viewer *viewer; // for handlers that need a stop
};

typedef struct irl_error *irl_handler(struct irl_exchange *exchange);

enum {
    IRL_NEEDS_STOP = 1,
    IRL_ONLY_READS = 2, // so it gives way to a step, a pause or a cancel
    IRL_OVERTAKES = 4,
    IRL_CLOSES = 8,
    IRL_MAY_MOVE = 16, // the program may stand elsewhere afterwards, with no new stop
};

struct irl_command {
    const char *name;
    irl_handler *handler;
    unsigned traits;
};

/** NULL if there is no such request. */
const struct irl_command *irl_command_named(const char *name);

void irl_inbox_receive(void *arg, const char *data, size_t length);
/** The oldest request, or NULL. @param[out] ended Whether no more will come. */
struct irl_request *irl_inbox_peek(struct irl_inbox *inbox, bool *ended);
void irl_inbox_pop(struct irl_inbox *inbox);

struct irl_request_progress {
    struct irl_progress state;
    struct irl_server *server;
    const struct irl_request *request; // its `seq` is the progress id
    bool started;
    uint64_t shown;
};

/** Between these two, a request that takes long sends progress events. */
void irl_progress_begin(struct irl_request_progress *progress, struct irl_server *server,
                        const struct irl_request *request);
void irl_progress_end(struct irl_request_progress *progress);

/** Sends a message of @p type. Takes @p message. */
void irl_server_send(struct irl_server *server, const char *type, cJSON *message);
/** These take @p body, which may be NULL, and @p error. */
void irl_server_event(struct irl_server *server, const char *name, cJSON *body);
void irl_server_respond(struct irl_server *server, int64_t seq, const char *command, cJSON *body,
                        struct irl_error *error);
/** Asks a client that can to fetch its variables again. */
void irl_server_invalidate(struct irl_server *server);
void irl_server_invalidate_stacks(struct irl_server *server);
void irl_server_output(struct irl_server *server, const char *category, const char *text);
/** Tells of something for the user to mend: in the console, and in a notification if possible. */
void irl_server_warn(struct irl_server *server, const char *text);
struct irl_listener irl_server_listener(struct irl_server *server);
void irl_put_breakpoint(const struct irl_server *server, cJSON *json,
                        const struct irl_breakpoint_status *status);

/** Sets `functionBreakpoints` for a run that has just started. */
void irl_launch_breakpoints_set(struct irl_server *server);
/** Takes note of @p status if it is that of one of them. */
bool irl_launch_breakpoints_update(struct irl_server *server,
                                   const struct irl_breakpoint_status *status);
/** Names each that was never placed. */
void irl_launch_breakpoints_report(struct irl_server *server);
void irl_launch_breakpoints_deinit(struct irl_server *server);
/** Has the extension told of the passes of a run that is about to start. */
void irl_pass_events_start(struct irl_server *server);

/** Fills @p ret from the arguments of launch or attach, copying them to @p arena. */
struct irl_error *irl_parse_launch(struct irl_arena *arena, const cJSON *arguments, bool attach,
                                   struct irl_launch *ret, struct irl_server_keys *own_keys);

/** Sets the exchange's viewer, as the client and `format` want it, if the program stands still. */
struct irl_error *irl_requested_viewer(struct irl_exchange *exchange);

void irl_ids_expire(struct irl_server *server);
int64_t irl_frame_id(struct irl_server *server, const struct irl_frame *frame);
/** For a row of the stack that shows @p subject, such as an op, and leads to @p frame. */
int64_t irl_stand_in_frame_id(struct irl_server *server, const struct irl_frame *frame,
                              uint64_t subject);
/** The frame that `frameId` names or, without one, the top frame of the stop; NULL if that has
 * none. */
struct irl_error *irl_requested_frame(struct irl_exchange *exchange, struct irl_frame **ret);
/** The frame in which an expression is meant. Without a `frameId`, NULL: the global scope. */
struct irl_error *irl_requested_scope(struct irl_exchange *exchange, struct irl_frame **ret);
int64_t irl_reference_id(struct irl_server *server, const struct irl_row *row,
                         const struct irl_frame *frame);
struct irl_error *irl_reference_row(struct irl_exchange *exchange, int64_t id, struct irl_row *row,
                                    struct irl_frame **frame);
/** What `variablesReference` names. */
struct irl_error *irl_requested_reference(struct irl_exchange *exchange, struct irl_row *row,
                                          struct irl_frame **frame);
/** The child that `variablesReference` and `name` name. */
struct irl_error *irl_requested_child(struct irl_exchange *exchange, struct irl_row *row,
                                      struct irl_frame **frame);
/** Describes @p row, with its value under @p value_name. */
void irl_put_row(struct irl_exchange *exchange, cJSON *json, const char *value_name,
                 const struct irl_row *row, const struct irl_frame *frame);
/** Adds `source`, and the line and column, for a place in the program. False if the file is not
 * known. */
bool irl_put_source(struct irl_exchange *exchange, cJSON *json, const char *source_name,
                    const struct irl_line *line);
/** A path as the client wrote it, which may be a URI. */
const char *irl_client_path(struct irl_arena *arena, const char *path);
void irl_put_path(const struct irl_server *server, cJSON *json, const char *name, const char *path);
void irl_add_percent_encoded(struct irl_buf *into, const char *text);
size_t irl_utf16_count(const char *text, size_t length);

/** What gives the text of @p value its colours in an editor, such as "diff". */
const char *irl_document_suffix(struct irl_viewer *viewer, const struct irl_value *value);
/** Adds `source`, and its first line, for the IR of @p pass, which begins or ends at this stop. */
void irl_put_pass_document(struct irl_exchange *exchange, cJSON *json, const struct irl_pass *pass);
/** Whether a client's @p source is such a text. */
bool irl_is_document(const cJSON *source);
void irl_documents_deinit(struct irl_documents *documents);

irl_handler irl_on_initialize, irl_on_launch, irl_on_configuration_done, irl_on_restart,
    irl_on_rerun_to_creation, irl_on_terminate, irl_on_disconnect;
irl_handler irl_on_step_in_targets, irl_on_step_into_target, irl_on_goto_targets, irl_on_goto;
irl_handler irl_on_resume, irl_on_pause, irl_on_cancel;
irl_handler irl_on_set_breakpoints, irl_on_set_function_breakpoints,
    irl_on_set_instruction_breakpoints, irl_on_set_data_breakpoints,
    irl_on_set_exception_breakpoints, irl_on_data_breakpoint_info;
irl_handler irl_on_threads, irl_on_stack_trace, irl_on_scopes, irl_on_exception_info,
    irl_on_modules;
irl_handler irl_on_variables, irl_on_set_variable, irl_on_set_expression, irl_on_evaluate,
    irl_on_completions;
irl_handler irl_on_locations, irl_on_source;
irl_handler irl_on_read_memory, irl_on_write_memory, irl_on_disassemble;

/** Whose text of the IR the argument `text` asks for; without it, that from memory. */
struct irl_error *irl_requested_text(const struct irl_exchange *exchange, enum irl_text *ret);
irl_handler irl_on_text;
