// Engines run the program: irlens's own (native.h), GDB, LLDB, or a core file that only stands
// still. Calls block the inspector thread until the engine answers, is lost, or irl_interrupted().
#pragma once

#include "irlens/arch.h"

#include <sys/types.h>

struct irl_path_pair {
    const char *from, *to;
};

typedef IRL_VEC(struct irl_path_pair) irl_path_map;

struct irl_engine_config {
    const char *name, *path; // "auto", "native", "gdb" or "lldb", and the debugger; or NULL
    const char *program;
    pid_t pid; // one of these three
    const char *core, *remote;
    struct irl_outer_line *outer; // with `remote`: the debugger that has started irlens
    bool launched;                // irlens started `pid`, and it waits at its first instruction
    bool spare;                   // the program is to outlive irlens
    bool unattended;              // nobody looks at a signal's stop, so SIGINT is passed on too
    const char *follow_child; // a pattern for part of the command line of a child to debug instead
    const char *sysroot;
    irl_strings debug_dirs, init_commands;
};

// ---- Breakpoints ----

enum irl_site_kind {
    IRL_SITE_LINE,
    IRL_SITE_FUNCTION, // after the prologue, by a name as users write it
    IRL_SITE_SYMBOL,   // at the first instruction, by an exact name
    IRL_SITE_ADDRESS,  // has no effect in the next executable that the process runs
    IRL_SITE_WATCH,
};

enum irl_access { IRL_ACCESS_WRITE, IRL_ACCESS_READ, IRL_ACCESS_ANY };

struct irl_site_spec {
    enum irl_site_kind kind;
    const char *name; // the file, function or symbol
    int line;
    uint64_t address;
    unsigned size; // of a watch: 1, 2, 4 or 8, and aligned
    enum irl_access access;
};

/** A planted breakpoint. Equal specs may share an id. */
struct irl_site {
    int id, line;
    bool verified;
    uint64_t address; // if `line` is only that of the code here, which may be another file's; or 0
};

/** A library that the program has loaded by a relative path, which does not lead to it from
 * irlens's directory. */
struct irl_library {
    const char *path;
    const char *directory; // from which `path`, or else its last part, leads to `file`
    const char *file;
    uint64_t bias;
    bool loaded; // false once the program has closed it
};

// ---- Events ----

enum irl_event_kind {
    IRL_EVENT_STOPPED,
    IRL_EVENT_RUNNING, // by a command of the user's, not by resume()
    IRL_EVENT_EXITED,
    IRL_EVENT_LOST, // the engine or its connection is gone
    IRL_EVENT_THREAD_STARTED,
    IRL_EVENT_THREAD_EXITED,
    IRL_EVENT_SITE_CHANGED,
    IRL_EVENT_SITE_DELETED, // by a command of the user's
    IRL_EVENT_NOTE,
    IRL_EVENT_OUTPUT, // of the program, where it comes through the engine
};

enum irl_stop_cause {
    IRL_CAUSE_OTHER,
    IRL_CAUSE_BREAKPOINT,
    IRL_CAUSE_STEP,
    IRL_CAUSE_SIGNAL,
    IRL_CAUSE_FAILURE, // the program never moved; `text` says why
};

enum { IRL_HIT_LIMIT = 16 };

struct irl_event {
    enum irl_event_kind kind;
    int thread;
    enum irl_stop_cause cause;
    int hits[IRL_HIT_LIMIT]; // sites that were hit; a step may end on some
    size_t hit_count;
    int signal; // that stopped or ended the program
    int exit_code;
    struct irl_site site;
    char *text; // the receiver frees it; a stop of another cause may have the engine's reason
};

// ---- What an engine says in its own words ----

struct irl_thread {
    int id;
    const char *name;
    pid_t kernel_id;
};

typedef IRL_VEC(struct irl_thread) irl_threads;

struct irl_engine_frame {
    uint64_t pc;
    const char *function, *file;
    int line;
};

typedef IRL_VEC(struct irl_engine_frame) irl_engine_frames;

struct irl_engine_value {
    const char *name, *text, *type;
    const char *handle; // for children(), until the next resume; NULL if there are none
    uint64_t address;   // 0 if it is not in memory, or the engine does not say
};

typedef IRL_VEC(struct irl_engine_value) irl_engine_values;

struct irl_instruction {
    uint64_t address;
    const char *text, *bytes;
};

typedef IRL_VEC(struct irl_instruction) irl_instructions;

/** Where the executable was loaded. An engine fills in what it knows, and `entry` or `header`. */
struct irl_image {
    uint64_t entry, header, interpreter;
    const char *path;
};

/** From a siginfo_t. */
struct irl_signal_info {
    int code;         // si_code
    uint64_t address; // si_addr, which means something only after a fault
};

/** A frame, by the engine's own numbering. */
struct irl_engine_place {
    int thread, level;
};

enum irl_resume {
    IRL_RESUME_CONTINUE,
    IRL_RESUME_NEXT,
    IRL_RESUME_STEP_IN,
    IRL_RESUME_STEP_OUT,
    IRL_RESUME_NEXT_INSTRUCTION,
    IRL_RESUME_STEP_INSTRUCTION,
    IRL_RESUME_ENTER, // a step in that also stops in a function that has no lines
};

struct irl_engine;
struct irl_target;

/** Results that hold text live in the arena that is passed. An op that an engine lacks is NULL. */
struct irl_engine_ops {
    const char *name;
    /** Queues the events that have arrived. Does not wait for the program. */
    void (*poll)(struct irl_engine *);
    void (*destroy)(struct irl_engine *);

    struct irl_error *(*image)(struct irl_engine *, struct irl_arena *, struct irl_image *ret);
    struct irl_error *(*threads)(struct irl_engine *, struct irl_arena *, irl_threads *into);
    struct irl_error *(*registers)(struct irl_engine *, int thread, struct irl_registers *ret);
    /** @param number DWARF's. */
    struct irl_error *(*vector)(struct irl_engine *, int thread, unsigned number,
                                uint8_t ret[IRL_VECTOR_SIZE]);
    /** Of the signal that has stopped @p thread. False if it cannot be had. */
    bool (*signal_info)(struct irl_engine *, int thread, struct irl_signal_info *ret);
    /** Reads whole pages. @return how many bytes from the start could be read. */
    size_t (*read)(struct irl_engine *, uint64_t address, size_t size, uint8_t *into);
    /** May be NULL, and give NULL. The text lasts until the next read. */
    const char *(*why_unreadable)(struct irl_engine *, uint64_t address);

    struct irl_error *(*write)(struct irl_engine *, uint64_t address, size_t size,
                               const uint8_t *bytes);
    struct irl_error *(*set_register)(struct irl_engine *, int thread, unsigned number,
                                      uint64_t value);
    struct irl_error *(*resume)(struct irl_engine *, enum irl_resume how, int thread);
    /** Asks for a stop, which comes as SIGSTOP or SIGINT. */
    struct irl_error *(*interrupt)(struct irl_engine *);
    /** Stops the threads that `others_run` speaks of, and ends any step. False if the thread that
     * stopped first has been killed since. */
    bool (*stop_others)(struct irl_engine *);
    struct irl_error *(*plant)(struct irl_engine *, const struct irl_site_spec *spec,
                               struct irl_site *ret);
    void (*unplant)(struct irl_engine *, int site);
    /** Says where a library's file is, and later that it has been closed. */
    struct irl_error *(*place_library)(struct irl_engine *, const struct irl_library *library);
    /** Lends it the modules of the present executable, or takes them back with NULL. */
    void (*use_target)(struct irl_engine *, struct irl_target *target);
    bool counts_changes;  // `libraries` and `executables` can be relied on
    bool misses_abi_tags; // a function whose name has one is found only by its symbol
    bool misses_reloads;  // a site does not follow a library that is opened again

    /**
     * Calls a function on @p thread, which no breakpoint stops, for up to IRL_CALL_TIMEOUT_MS. The
     * other threads are left as they are. @param[out] result Its parts, one after another.
     */
    struct irl_error *(*call)(struct irl_engine *, int thread, const struct irl_arch_call *call,
                              void *result);
    /**
     * Has GDB or LLDB take over at this stop, after which `ops` are that debugger's. The ids of
     * threads and sites stay. If it fails, the engine goes on. @param need What it is for.
     */
    struct irl_error *(*hand_over)(struct irl_engine *, const char *need);

    struct irl_error *(*frames)(struct irl_engine *, struct irl_arena *, int thread, int limit,
                                irl_engine_frames *into);
    struct irl_error *(*locals)(struct irl_engine *, struct irl_arena *, struct irl_engine_place,
                                irl_engine_values *into);
    struct irl_error *(*children)(struct irl_engine *, struct irl_arena *, const char *handle,
                                  irl_engine_values *into);
    /**
     * May run code in the program, for up to IRL_CALL_TIMEOUT_MS. Only the thread of the place
     * runs, and no breakpoint stops it.
     */
    struct irl_error *(*evaluate)(struct irl_engine *, struct irl_arena *, struct irl_engine_place,
                                  const char *expression, struct irl_engine_value *ret);
    /** @p text with the macros of the place expanded, or NULL. May be NULL itself. */
    const char *(*expand)(struct irl_engine *, struct irl_arena *, struct irl_engine_place,
                          const char *text);
    /** A type of two words that its calls return as the ABI says, or NULL. */
    const char *double_word;
    /** @param place Has thread 0 if there is no frame. */
    struct irl_error *(*command)(struct irl_engine *, struct irl_engine_place place,
                                 const char *command, struct irl_buf *output);
    /** At most @p count instructions that start in [start, end). */
    struct irl_error *(*disassemble)(struct irl_engine *, struct irl_arena *, uint64_t start,
                                     uint64_t end, size_t count, irl_instructions *into);
    /** Copies a file from the machine on which the program runs. */
    struct irl_error *(*fetch)(struct irl_engine *, const char *path, const char *local);
};

enum { IRL_CALL_TIMEOUT_MS = 5000 };

struct irl_engine {
    const struct irl_engine_ops *ops;
    pid_t pid;
    bool local;    // `pid` is a live process on this machine
    bool can_fork; // so it is, though only the engine may be allowed to read it
    bool spare;    // destroy() detaches; otherwise it kills
    bool lost;
    bool has_closed_library; // set by whoever reads the loader's list
    size_t read_ahead;       // bytes that cost no more round trips than one page; 0 if no more
    int thread, signal; // where the program stood at the start, and the signal that a core died of
    unsigned libraries; // changes when one may have been loaded or unloaded
    unsigned executables; // with `counts_changes`: how many times the process has run another
    bool others_run;      // this stop holds only its own thread
    // Without `frames`: of the inlined calls that start where the thread has stopped, those of this
    // depth or more have not begun. 0 if all have.
    size_t unbegun_depth;
    IRL_VEC(struct irl_event) events;
    uint64_t held_signals;   // a set: a call took them from the program, which has yet to get them
    struct irl_engine *core; // beside a debugger on a core file: the built-in engine, for memory
};

/** Chooses an engine, and connects it to the program, which it leaves stopped. */
struct irl_error *irl_engine_create(struct irl_loop *loop, const struct irl_engine_config *config,
                                    struct irl_engine **ret);
void irl_engine_destroy(struct irl_engine *engine);
/** The oldest event, if there is one. */
bool irl_engine_next_event(struct irl_engine *engine, struct irl_event *ret);
/**
 * Whether a local program has been sent SIGKILL. If so, its exit is the next event: an engine hears
 * nothing of that while the program is stopped, and only fails at all that it is asked.
 */
bool irl_engine_notice_kill(struct irl_engine *engine);
/** The address that @p thread could not read, write or run, if that is why it has got @p signal. */
bool irl_engine_fault_address(struct irl_engine *engine, int thread, int signal, uint64_t *ret);
/** Calls `hand_over`, if the engine has that. */
struct irl_error *irl_engine_need_debugger(struct irl_engine *engine, const char *need);
/** The binary of engine @p name ("gdb" or "lldb") on PATH, or NULL. Free it. */
char *irl_engine_find(const char *name);
/** Why @p pid cannot be traced, as far as can be told without trying; NULL if no cause is seen. */
struct irl_error *irl_attach_obstacle(pid_t pid);
/** The command line of a local process, with spaces between its words; "" if it is gone. Free it.
 */
char *irl_process_command(pid_t pid);
enum { IRL_COMMAND_SHOWN = 400 }; // bytes of one, in a message
/** Whether a local process has a handler for @p signal. */
bool irl_process_catches(pid_t pid, int signal);
/** Whether a local process is dying, or has died and is not yet reaped, of SIGKILL. */
bool irl_process_was_killed(pid_t pid);
/** False once a local process has given up its memory. It costs one quick system call. */
bool irl_process_has_memory(pid_t pid);
/** Yama's ptrace_scope; 0 without Yama. */
int irl_ptrace_scope(void);
/** Reads an auxiliary vector into @p ret. */
void irl_image_from_auxv(const void *auxv, size_t size, struct irl_image *ret);
/** "SIGSEGV", in a static buffer of this thread. */
const char *irl_signal_name(int signal);

// ---- Calls whose arguments and result are words ----

/** With `others_run`, the other threads go on running. */
struct irl_error *irl_engine_call(struct irl_engine *engine, struct irl_engine_place place,
                                  uint64_t function, const uint64_t arguments[static 6],
                                  uint64_t *ret);
/** Sends the program its `held_signals`. Call it just before the program resumes. */
void irl_engine_release_signals(struct irl_engine *engine);

/** A copy of the stopped program, with one thread. Nothing that runs in it can harm the program. */
struct irl_fork;

struct irl_fork_spec {
    struct irl_engine_place place;  // of the thread that is copied
    uint64_t stack;                 // its stack pointer
    uint64_t clone, sleep, syscall; // these functions of the C library's, or 0
};

/** @param[out] ret NULL, with no error, if the program is remote or the system allows no fork. */
struct irl_error *irl_fork_create(struct irl_engine *engine, const struct irl_fork_spec *spec,
                                  struct irl_fork **ret);
void irl_fork_destroy(struct irl_fork *fork);
/** Fails at a crash, at a wait for another thread, or after IRL_CALL_TIMEOUT_MS. */
struct irl_error *irl_fork_call(struct irl_fork *fork, uint64_t function,
                                const uint64_t arguments[static 6], uint64_t *ret);
bool irl_fork_read(struct irl_fork *fork, uint64_t address, void *into, size_t size);
/** Writes to code too. */
bool irl_fork_write(struct irl_fork *fork, uint64_t address, const void *bytes, size_t size);

// ---- Keepers ----
// Every process that irlens starts is the child of a keeper: a second irlens, which ends it
// properly when its line to irlens closes, however irlens went.

struct irl_keeper;

struct irl_keeper_spec {
    const char *path;
    irl_strings argv;
    irl_strings env; // NAME=value sets, NAME unsets
    const char *cwd, *input;
    bool hold;    // leave it stopped at its first instruction, for an engine to attach
    bool outlive; // it is not ended by the death of the keeper
    int stdio[3]; // ignored in a terminal
    int held[2];  // kept open by the keeper, or 0: an engine's input and output, or a program's
                  // outputs
    int extra;    // the child gets it as IRL_KEEPER_EXTRA_FD, or 0
};

enum { IRL_KEEPER_EXTRA_FD = 6 };
#define IRL_KEEPER_FLAG "--keeper"

/** Runs @p argv in a terminal, and returns once it has been started. */
typedef struct irl_error *irl_terminal_fn(void *arg, const irl_strings *argv, const char *cwd);

/** @param terminal NULL, or where the keeper is to run. */
struct irl_error *irl_keeper_start(const struct irl_keeper_spec *spec, irl_terminal_fn *terminal,
                                   void *arg, struct irl_keeper **ret);
pid_t irl_keeper_child(const struct irl_keeper *keeper);

/** How the child is to be ended. */
struct irl_farewell {
    const char *words; // are written to held[0]
    int patience_ms;   // after which it is killed
    bool sweep;        // also kill whatever it has started and left behind
    // For an engine:
    bool takes_sigint; // as a request to give up its work
    pid_t program;     // a local one that it has to leave unharmed, or 0
    bool has_failed;   // it cannot take its breakpoints out of that
};

/** False if the keeper has been killed. */
bool irl_keeper_set_farewell(struct irl_keeper *keeper, const struct irl_farewell *farewell);
/** The child is to run on after the end. */
void irl_keeper_release(struct irl_keeper *keeper);
/** The child's wait status, if it ends within @p timeout_ms. */
bool irl_keeper_status(struct irl_keeper *keeper, int timeout_ms, int *ret);
/** Ends the child, without waiting. */
void irl_keeper_dismiss(struct irl_keeper *keeper);
/** Ends the child, and waits a little for that. */
void irl_keeper_destroy(struct irl_keeper *keeper);
/** The keeper's own main(). @param socket_path NULL if the line to irlens is inherited. */
int irl_keeper_main(const char *socket_path);
