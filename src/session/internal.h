// A session's state, shared by its files.
#pragma once

#include "irlens/hooks.h"
#include "irlens/linespec.h"
#include "step.h"

typedef IRL_VEC(const struct irl_service *) irl_service_list;

/** See own_sites.c. */
struct irl_own_site {
    int id;
    struct irl_module *module;
    uint64_t address;
};

/** The call whose frame holds what a data breakpoint watches. */
struct irl_watched_call {
    int thread; // 0 if there is none
    uint64_t cfa, return_address;
    const void *function; // see irl_frame_identity()
    int return_site;
    bool has_ended;
};

struct irl_breakpoint {
    struct irl_arena arena; // holds the strings and trees below
    enum irl_breakpoint_kind kind;
    const char *group; // of those that are replaced together
    struct irl_breakpoint_spec spec;
    struct irl_breakpoint_status status;
    const char *refusal;               // what is wrong with the spec itself
    const char *not_found;             // for a function: what is said while no module has it
    const struct irl_service *service; // if hooks serve it, and the engine has no site for it
    const char *pattern;               // what follows the service's prefix
    struct irl_expr *condition;        // NULL if irlens cannot parse it
    bool reached;                      // in this run, whatever its condition said
    bool has_code;                     // the engine has placed it
    int engines_line;                  // where it has, or 0
    uint64_t line_address;             // see irl_site; 0 once the line has been checked
    bool line_offered;                 // to the services, in this run
    irl_service_list line_services;    // that have taken it then
    int sites[IRL_WATCH_SLOTS];
    size_t site_count;
    struct irl_watched_call call;
    IRL_VEC(struct irl_own_site) own_sites; // on the heap
    struct irl_table own_modules;           // that have been searched for those
    const char *library; // the path of the one that its instruction is in, or NULL
    int done_column;     // at those, see irl_stop
    uint64_t hits;
    size_t modules_searched; // for another spelling of its file
    struct {
        char op; // one of = > < %
        uint64_t count;
    } when;
};

struct irl_hook_site {
    const struct irl_hook *hook; // NULL at a return address
    struct irl_module *module;
    const char *symbol;
    uint64_t address;
    int id;
};

struct irl_hook_finds {
    IRL_VEC(struct irl_hook_site) sites;
    bool searched; // otherwise a sample of the symbols spoke against it
    bool has_recovered;
};

/** See hooks.h. */
struct irl_hooks {
    IRL_VEC(struct irl_hook_site) sites;
    IRL_VEC(struct irl_hooked_call *) calls; // of all threads, in the order in which they began
    struct irl_table finds;                  // by hook and module
    unsigned generation;                     // of the modules at the last sync
    pid_t pid;                               // of the process then
    bool are_stale;                          // what is wanted may have changed since
    int recorded_site;                       // see recording.c; or 0
    unsigned unasked_stops;                  // in a row
    bool is_replaying, has_recorded;
    IRL_VEC(struct irl_kept_state {
        const struct irl_hook_state *kind;
        void *state;
    })
    states;
};

/** What the frameworks offer, gathered once. */
struct irl_catalog {
    struct irl_arena arena;
    const struct irl_frameworks *frameworks;
    irl_service_list services;
    IRL_VEC(const struct irl_exception_filter *) filters;
    irl_strings symbol_marks; // ends with NULL
    struct irl_service before_pass, after_pass;
};

/** What irl_libraries_sync() has seen. */
struct irl_libraries {
    IRL_VEC(struct irl_module *) known, closed;
    unsigned generation; // of the modules then
};

struct irl_stream {
    struct irl_channel *channel;
    struct irl_buf pending; // a character that has not come whole yet
};

struct irl_temporary {
    uint64_t destructor, object;
};

struct irl_session {
    struct irl_loop *loop;
    struct irl_listener listener;
    struct irl_catalog *catalog;
    struct irl_history *history;
    enum irl_session_state state;
    IRL_VEC(struct irl_breakpoint *) breakpoints;
    int last_breakpoint_id;

    // One run.
    struct irl_launch launch;
    struct irl_arena arena;
    struct irl_keeper *program;
    struct irl_stream streams[2];
    struct irl_children *children; // NULL if they are not watched
    struct irl_engine *engine;
    const struct irl_engine_ops *known_ops; // the engine's, until a hand-over has been noticed
    bool has_asked_for_debugger;
    uint64_t next_files_check, next_views_check; // see irl_session_is_due()
    struct irl_target *target;
    struct irl_views *views;
    uint64_t views_stamp;    // of the view files when they were read; 0 before
    irl_path_map source_map; // the launch's, and what has been learnt
    irl_threads threads;     // as last seen, on the heap
    struct irl_step step;
    struct irl_pass_step pass_step;
    struct irl_step_memory steps;
    struct irl_libraries libraries;
    struct irl_hooks hooks;
    uint64_t unasked_passes; // that began while nothing asked for any
    uint64_t handling_since; // when the engine's current event was taken up, or 0
    uint64_t handling_time;  // of all earlier events, in nanoseconds
    int entry_site, loader_site;
    int removed_sites[IRL_HIT_LIMIT]; // the latest, whose hits may still be on their way
    size_t removed_count;
    int pause_thread;
    bool pause_wanted;
    bool users_move;     // an engine command of the user's resumed it, so the next stop is theirs
    unsigned interrupts; // asked for, and not yet seen

    // One stop.
    struct irl_stop *stop;
    struct irl_viewer viewer;
    struct irl_halt halt;
    IRL_VEC(struct irl_temporary) temporaries; // that expressions have made, in the stop's arena
};

// The files, from the bottom up: each calls only those before it. step.h has those of steps, and
// hooks.h those of hooks.

// ---- state.c ----

/** Passes on text that may not be valid UTF-8. */
void irl_session_output(struct irl_session *session, const char *category, const char *text);

// ---- program.c ----

/** Whether irlens starts the program, and does not just read its file. */
bool irl_launch_runs_program(const struct irl_launch *launch);
struct irl_error *irl_program_launch(struct irl_session *session);
/** Passes on the program's output. With @p last, all that it has written. */
bool irl_program_pump(struct irl_session *session, bool last);
void irl_program_close(struct irl_session *session);

// ---- children.c ----

/** From now on, the pump names each descendant of the program that loads a framework. */
void irl_children_watch(struct irl_session *session);
void irl_children_pump(struct irl_session *session);
void irl_children_close(struct irl_session *session);

// ---- changed_files.c ----

/** Takes the failure of an expression. A name may be unknown because its file was overwritten. */
struct irl_error *irl_session_blame_change(struct irl_session *session, struct irl_error *error);

// ---- libraries.c ----

/** Tells the engine of libraries that it cannot find. True if breakpoints must be planted anew. */
bool irl_libraries_sync(struct irl_session *session);

// ---- sources.c ----

/** Whether a file that debug info names is the one that the user calls @p local. */
bool irl_source_is(struct irl_session *session, const char *spelled, const char *local);
/** Puts a breakpoint back on the line that was asked for, if the engine gave one of another file.
 * True if it has. */
bool irl_source_check_line(struct irl_session *session, struct irl_breakpoint *breakpoint);
/** The path by which debug info knows a local file, as far as the source map tells. */
const char *irl_source_spelling(struct irl_session *session, struct irl_arena *arena,
                                const char *local);
/** Adds to the source map if units of @p module name the files near @p local by another path. */
bool irl_source_learn(struct irl_session *session, struct irl_module *module, const char *local);

/** Whether to look at files again. While the program runs, not at each of its hidden stops. */
static inline bool irl_session_is_due(const struct irl_session *session, uint64_t *next_check)
{
    enum { PERIOD_MS = 50 };
    uint64_t now = irl_now_ms();
    if (session->state == IRL_SESSION_RUNNING && now < *next_check)
        return false;
    *next_check = now + PERIOD_MS;
    return true;
}

// ---- hold.c ----

/** Whether the engine has a stop, an exit or its own loss to tell of. */
bool irl_engine_has_stopped(struct irl_engine *engine);
struct irl_error *irl_session_interrupt(struct irl_session *session);
/** Brings a running program to a hidden stop, from which the next pump resumes it. */
struct irl_error *irl_session_hold(struct irl_session *session);
/** At a stop that holds only its own thread. False if the program has begun to exit meanwhile. */
bool irl_session_stop_others(struct irl_session *session);
/** A site of irlens's own at an address; 0 if the engine refuses. */
int irl_site_plant_at(struct irl_session *session, uint64_t address);
/** Removes a site, if @p *site is one, and clears it. */
void irl_site_remove(struct irl_session *session, int *site);

// ---- hand_over.c ----

/** Whether a word of @p text is a macro in the frame's unit. */
bool irl_text_has_macro(struct irl_frame *frame, const char *text);
/** False if it is not worth handing over for a name that irlens has not found. */
bool irl_debugger_may_know(struct irl_session *session, const char *name, bool is_function);
/** Hands over if irlens cannot read the program, or a module's debug info. It tries only once. */
void irl_session_hand_over_if_unreadable(struct irl_session *session);

// ---- ask_engine.c, invoke.c and dump.c: running code in the program, at the user's word ----

/** Adds the same expression as one line, which every engine reads as that. */
struct irl_error *irl_add_as_one_line(struct irl_buf *into, const char *text);
struct irl_error *irl_session_ask_engine(struct irl_session *session, struct irl_frame *frame,
                                         const char *text, struct irl_value *ret);
/** Calls a function by its address. */
struct irl_error *irl_session_invoke(struct irl_session *session, struct irl_frame *frame,
                                     const struct irl_invocation *invocation,
                                     struct irl_value *ret);
/** Zeroed memory from the program's own heap. */
struct irl_error *irl_session_allocate(struct irl_session *session, struct irl_frame *frame,
                                       uint64_t size, uint64_t *ret);
/** Runs the destructors of all but the first @p kept of the stop's temporaries, the latest first.
 */
void irl_session_destroy_temporaries(struct irl_session *session, size_t kept);
/** For the history. Its argument is the session. The user is told why it fails. */
irl_printer_fn irl_session_printed;
/** The text that the program's own printer gives for an IR node. */
struct irl_error *irl_session_dump(struct irl_session *session, struct irl_frame *frame,
                                   const struct irl_value *value, struct irl_value *ret);

// ---- columns.c and own_sites.c ----

/** Where a breakpoint with a column stops in @p module, with columns as @p spec counts them.
 * @param[out] done_column See irl_stop. */
irl_lines irl_column_places(struct irl_session *session, const struct irl_breakpoint_spec *spec,
                            struct irl_module *module, struct irl_arena *arena, int *done_column);
/** Searches the modules that are new to a planted breakpoint, and drops the sites in those that
 * have gone. */
void irl_own_sites_sync(struct irl_session *session, struct irl_breakpoint *breakpoint);
void irl_own_sites_remove(struct irl_session *session, struct irl_breakpoint *breakpoint);
/** After the engine has gone. */
void irl_own_sites_forget(struct irl_breakpoint *breakpoint);
/** Whether a hit counts. One at the engine's place does not, if irlens has found a better. */
bool irl_own_sites_admit(struct irl_session *session, struct irl_breakpoint *breakpoint);

// ---- watched_calls.c ----

/** Sets the `call` of a data breakpoint, if its address is in a frame. */
void irl_watched_call_find(struct irl_session *session, struct irl_breakpoint *breakpoint);
/** Whether this stop shows that the `call` of a breakpoint is over. */
bool irl_watched_call_is_over(struct irl_session *session, const struct irl_breakpoint *breakpoint,
                              const struct irl_event *event);

// ---- sites.c ----

/** Whether each site that was hit is, or has been, one of the session's. */
bool irl_breakpoints_know(const struct irl_session *session, const struct irl_event *event);
bool irl_breakpoint_has_site(const struct irl_breakpoint *breakpoint, int site);
/** Gives a breakpoint its sites or its service, and sets its status. */
void irl_breakpoint_place(struct irl_session *session, struct irl_breakpoint *breakpoint);
void irl_breakpoint_unplant(struct irl_session *session, struct irl_breakpoint *breakpoint);
/** Plants or removes the loader's site, as the breakpoints and hooks now need. */
void irl_watch_loader(struct irl_session *session);
void irl_breakpoints_plant(struct irl_session *session);
void irl_breakpoints_site_changed(struct irl_session *session, struct irl_site site);
/** The user's breakpoint there goes too. A site of irlens's own is planted again. */
void irl_breakpoints_site_deleted(struct irl_session *session, int site);
/** Ends the data breakpoints whose frames have gone, and says so. */
void irl_breakpoints_end_with_frames(struct irl_session *session, const struct irl_event *event);
/** After an exec. */
void irl_breakpoints_drop_addresses(struct irl_session *session);
/** Adds and removes sites as modules have come and gone. */
void irl_breakpoints_follow_modules(struct irl_session *session);
/** Looks again for the files and hooks of those that are pending, after modules were loaded. */
void irl_breakpoints_retry(struct irl_session *session);

// ---- triggers.c ----

/** Sets `when` from the spec's hit condition. */
struct irl_error *irl_breakpoint_parse_hits(struct irl_breakpoint *breakpoint);
/** Applies conditions, counts and log messages. Fills in the halt for those that do stop. */
void irl_breakpoints_trigger(struct irl_session *session, const struct irl_event *event);

// ---- breakpoints.c ----

/** After the engine has gone. */
void irl_breakpoints_reset(struct irl_session *session);
/** Lets services say what never happened. */
void irl_breakpoints_exited(struct irl_session *session);
void irl_breakpoint_destroy(struct irl_breakpoint *breakpoint);

// ---- passes.c and pass_context.c ----

/** Before the program resumes: a breakpoint may have been set on the end of a running pass. */
void irl_passes_resume(struct irl_session *session);
void irl_pass_report_unseen(struct irl_session *session, const struct irl_service *service,
                            const char *pattern);
/** Its argument is the session. */
irl_locate_fn irl_pass_context;

// ---- catalog.c ----

struct irl_catalog *irl_catalog_create(const struct irl_frameworks *frameworks);
void irl_catalog_destroy(struct irl_catalog *catalog);

// ---- threads.c ----

void irl_threads_on_event(struct irl_session *session, int thread, bool started);

// ---- stop.c ----

/** Starts a stop, with new modules if the process has run another executable. */
struct irl_error *irl_session_open_stop(struct irl_session *session, int thread);
void irl_session_close_stop(struct irl_session *session);
/** Forgets the executable, and all that was learnt of it. */
void irl_session_drop_target(struct irl_session *session);

// ---- end.c ----

/** Ends the session after a failure that it cannot go on from. Takes @p error. */
void irl_session_abort(struct irl_session *session, struct irl_error *error);

// ---- debug_advice.c ----

/** Once the first breakpoints are set: warns if the program lacks debug info that would help. */
void irl_advise_on_debug_info(struct irl_session *session);

// ---- control.c ----

void irl_session_on_stop(struct irl_session *session, const struct irl_event *event);
