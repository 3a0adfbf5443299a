// One debugged program, for the server and the commands alike. Breakpoints belong to the session,
// so they can be set before a program starts and outlast a restart.
#pragma once

#include "irlens/dump.h"
#include "irlens/framework.h"
#include "irlens/origins.h"

struct irl_launch {
    struct irl_engine_config engine;
    irl_strings args, env; // env: NAME=value sets, NAME unsets
    irl_strings views;     // view files, which come before .irlens/views.json
    const char *cwd, *input;
    irl_strings skip; // patterns of code to pass through; one that starts with ! is the user's
    irl_path_map source_map; // from build paths to local ones
    bool no_pass_hooks;      // unless a breakpoint needs them
    bool serial_passes; // the compiler is to run one pass at a time, so that all IR can be read
    bool no_debug;      // the program stops only when it is paused
    bool no_terminal;   // the program's standard output is a pipe
    bool path_first;    // a bare name to run is sought on PATH first, as a shell does
    bool stop_on_entry, in_terminal, external_terminal;
};

/**
 * The file that the launch's program stands for: the first that will do under `cwd`, in the current
 * folder or on PATH. Failing that, the first that exists, or else the name as it is.
 */
const char *irl_locate_program(struct irl_arena *arena, const struct irl_launch *launch);
/** Fails, with advice, if the program, once located, is absent, a folder, a library or the like. */
struct irl_error *irl_refuse_non_program(const struct irl_frameworks *frameworks,
                                         const struct irl_launch *launch);

/** The view files that a launch reads: @p named, and the default one if it exists. @p cwd may be
 * NULL. */
irl_strings irl_view_files(struct irl_arena *arena, const irl_strings *named, const char *cwd);

/** Why the program is stopped. */
struct irl_halt {
    const char *reason; // one of DAP's
    int thread;
    const char *exception, *description; // may be NULL
    bool is_stuck;                       // the engine failed to resume it
    IRL_VEC(int) breakpoints;
    struct irl_pass *pass;          // that begins or ends at this stop, or NULL
    bool is_for_pass;               // a breakpoint on that pass, or a step to it, has made the stop
    struct irl_ir_object object;    // that the stop is about
    bool is_at_creation;            // of that object, which a rerun has sought
    const struct irl_pass *rewrite; // a pattern's work, which has just ended; or NULL
    const char *top_text;           // of a top frame that stands for a place in the IR, or NULL
    struct irl_line top_source;
    int signal;                       // that the stop is for, or 0
    const struct irl_tried *tried;    // see irl_halt_show_tried()
    const struct irl_failure *raised; // as far as a hook has told it, or NULL

    // Private.
    const struct irl_failure *failure; // see irl_session_failure()
    bool failure_is_final;             // all threads stood still when it was worked out
    struct irl_found_passes *found_passes;
};

enum irl_breakpoint_kind {
    IRL_BREAK_SOURCE,
    IRL_BREAK_FUNCTION,
    IRL_BREAK_INSTRUCTION,
    IRL_BREAK_DATA,
    IRL_BREAK_EXCEPTION,
};

struct irl_breakpoint_spec {
    const char *name; // the file, the function or the exception filter
    int line, column; // column: in UTF-16 units, from 1; or 0
    uint64_t address, size;
    enum irl_access access;
    const char *condition, *hit_condition, *log_message;
};

struct irl_breakpoint_status {
    int id, line, column; // column: 0 if it stops at the start of the line
    bool verified;
    const char *message; // why it is not verified; valid until the session's next call
};

/** Called on the inspector thread. Any but `output` may be NULL. */
struct irl_listener {
    void *arg;
    void (*stopped)(void *arg, const struct irl_halt *halt);
    void (*resumed)(void *arg, bool asked);
    /** @param category "stdout", "stderr" or "console". @param text Valid UTF-8. */
    void (*output)(void *arg, const char *category, const char *text);
    /** Something for the user to mend. Without this it goes to `output`, as a line of the console.
     */
    void (*warning)(void *arg, const char *text);
    /** If it is set, the output of a launched program comes here instead, just as it was written.
     */
    void (*raw_output)(void *arg, const char *bytes, size_t length);
    /** @param exit_code NULL unless the program has ended. */
    void (*ended)(void *arg, const int *exit_code);
    void (*thread)(void *arg, int thread, bool started);
    void (*breakpoint)(void *arg, const struct irl_breakpoint_status *status);
    irl_terminal_fn *terminal;
    /** The process ends or runs another executable. Its memory is gone, but its files are open. */
    void (*leaving)(void *arg, struct irl_modules *modules, struct irl_views *views);
    /** A view file was saved while the program stands still. */
    void (*views_changed)(void *arg);
};

enum irl_session_state {
    IRL_SESSION_IDLE,  // no program: before a start, or after its end
    IRL_SESSION_READY, // started, and waiting for irl_session_go()
    IRL_SESSION_RUNNING,
    IRL_SESSION_STOPPED,
};

struct irl_session;

struct irl_session *irl_session_create(struct irl_loop *loop,
                                       const struct irl_frameworks *frameworks,
                                       const struct irl_listener *listener);
void irl_session_destroy(struct irl_session *session);
enum irl_session_state irl_session_state(const struct irl_session *session);
const struct irl_frameworks *irl_session_frameworks(const struct irl_session *session);
/** That of the current run. */
const struct irl_launch *irl_session_launch(const struct irl_session *session);
struct irl_history *irl_session_history(const struct irl_session *session);
/** The exception filter at @p index, or NULL past the last. */
const struct irl_exception_filter *irl_session_filter(const struct irl_session *session,
                                                      size_t index);
/** A line for the user's console. */
void irl_session_say(struct irl_session *session, const char *format, ...) IRL_PRINTF(2);
/** The same for what the user should see even if the console is closed. */
void irl_session_warn(struct irl_session *session, const char *format, ...) IRL_PRINTF(2);

/** Launches, attaches, connects or opens a core. What @p launch points to must last until the end.
 */
struct irl_error *irl_session_start(struct irl_session *session, const struct irl_launch *launch);
/** Lets a ready program run, or reports its first stop. */
void irl_session_go(struct irl_session *session);
/** Adds an observer to the history, or heeds a change in its `kinds`, from the next stop on. */
void irl_session_observe(struct irl_session *session, struct irl_observer *observer);
/** Records the history of each op and node, in this run and later ones. @p client may be NULL. */
struct irl_origins *irl_session_record_origins(struct irl_session *session,
                                               struct irl_origins_client *client);
/** From the next stop on, the IR scope costs no hidden stops, as with `no_pass_hooks`. */
void irl_session_ignore_passes(struct irl_session *session);
/** Handles what the program and the engine have done. True if there may be more at once. */
bool irl_session_pump(struct irl_session *session);
/** A clock, in nanoseconds, that stands still while irlens handles a stop of any thread. */
uint64_t irl_session_program_time(const struct irl_session *session);
/** Reads the view files again if any has changed. It costs a few system calls. */
void irl_session_watch_views(struct irl_session *session);
/**
 * Stops using any file of the program that has been overwritten in place, and tells the user.
 * @return what has just been found, or NULL. Then what was read since the last call may be wrong.
 */
const char *irl_session_watch_files(struct irl_session *session);
/** @param kill NULL to do what the launch implies. */
void irl_session_end(struct irl_session *session, const bool *kill);
/** Like irl_session_end(), but a launched program that handles SIGTERM gets a moment to do so. */
void irl_session_terminate(struct irl_session *session);
struct irl_error *irl_session_resume(struct irl_session *session, enum irl_resume how, int thread);
/** A step in that enters only the call at @p target, one of irl_session_step_targets(). */
struct irl_error *irl_session_step_into(struct irl_session *session, int thread, uint64_t target);
/** Where a jump of @p thread to a line of the local file @p path would land, or why it cannot. */
struct irl_error *irl_session_jump_target(struct irl_session *session, int thread, const char *path,
                                          int line, struct irl_line *ret);
/** Makes that jump. It begins a new stop, for irl_session_show_stop(). */
struct irl_error *irl_session_jump(struct irl_session *session, int thread, const char *path,
                                   int line);
/** Tells the listener of the current stop. @param reason One of DAP's. */
void irl_session_show_stop(struct irl_session *session, const char *reason);
/** Stops all threads, and shows @p thread if there is such a one. */
struct irl_error *irl_session_pause(struct irl_session *session, int thread);

/**
 * Replaces those of one kind and one @p group, and fills a status for each.
 * @param group The file, for source breakpoints. For others NULL, or a name that keeps them apart.
 */
void irl_session_set_breakpoints(struct irl_session *session, enum irl_breakpoint_kind kind,
                                 const char *group, const struct irl_breakpoint_spec *specs,
                                 size_t count, struct irl_breakpoint_status *ret);

/** Why the program, the engine or its connection has just gone, before the pump has ended the
 * session; or NULL.
 */
const char *irl_session_loss(struct irl_session *session);
/** NULL if there is no program. */
struct irl_target *irl_session_target(const struct irl_session *session);
struct irl_error *irl_session_threads(struct irl_session *session, struct irl_arena *arena,
                                      irl_threads *into);
/** Passes on, as output, what reading the program has shown to be wrong with its files. */
void irl_session_report(struct irl_session *session);

// ---- At a stop. Results live until the program resumes. ----

/** IRL_ERROR_NOT_STOPPED unless the program stands still. */
struct irl_error *irl_session_viewer(struct irl_session *session, struct irl_viewer **ret);
const struct irl_halt *irl_session_halt(const struct irl_session *session);
/** Where a source file that debug info names is on this machine. */
const char *irl_session_source(struct irl_session *session, const char *spelled);
/** @param with_engine Pass what irlens does not understand to the engine, which may run code. */
struct irl_error *irl_session_evaluate(struct irl_session *session, struct irl_frame *frame,
                                       const char *text, bool with_engine, struct irl_value *ret);
struct irl_error *irl_session_assign(struct irl_session *session, struct irl_frame *frame,
                                     const struct irl_row *row, const char *text);
/**
 * The module around @p pass, as a file that the compiler loads. It works at a hook's stop too, and
 * runs the compiler's own code. Set `serial_passes`, or other threads may be in the way.
 */
struct irl_error *irl_session_print_module(struct irl_session *session, const struct irl_pass *pass,
                                           const char **ret);
/** Runs a command of the engine's own. @p frame may be NULL. */
struct irl_error *irl_session_command(struct irl_session *session, struct irl_frame *frame,
                                      const char *command, struct irl_buf *output);
/** Exactly @p count instructions, from the one @p skip after @p address. Unreadable ones have no
 * text. */
struct irl_error *irl_session_disassemble(struct irl_session *session, uint64_t address,
                                          int64_t skip, size_t count, irl_instructions *into);

/** What some code is to the user. A step in ends only in the first kind. */
enum irl_role {
    IRL_ROLE_USERS,
    IRL_ROLE_UNSEEN,   // it has no lines
    IRL_ROLE_SKIPPED,  // it may pass a call on to the user's code
    IRL_ROLE_PLUMBING, // what it calls is of no interest either
};

enum irl_role irl_session_role(const struct irl_session *session, struct irl_frame *frame);
/** Whether a stack dims @p frame, which has this role. */
bool irl_session_dims(const struct irl_session *session, struct irl_frame *frame,
                      enum irl_role role);
/** The role of a script: the user's, a library's (unseen), or one that only passes calls on. */
enum irl_role irl_session_script_role(const struct irl_session *session, const char *path);

struct irl_step_target {
    uint64_t address;
    const char *label;
};

typedef IRL_VEC(struct irl_step_target) irl_step_targets;

/** The calls that are still to come on the frame's line, and may lead to the user's code. */
struct irl_error *irl_session_step_targets(struct irl_session *session, struct irl_frame *frame,
                                           irl_step_targets *into);

/** For a run in which no compiler was seen at work. */
extern const char irl_hint_of_children[];
