// The native engine's state. Its files are listed here from the bottom up.
//
// A *trap* is a breakpoint instruction in the program's code. It is never lifted to let a thread
// pass, so the other threads may run all the while. A thread that the kernel has stopped either
// goes on at once, or has a *report*, and waits until that has been dealt with.
#pragma once

#include "../internal.h"
#include "irlens/target.h"
#include "irlens/tracing.h"

#include <signal.h>

enum { IRL_SYSTEM_CALL_STOP = SIGTRAP | 0x80 }; // in place of a signal

/** A site's share in a trap. */
struct irl_trap_site {
    int id, line;     // line: for a site on a line, the one that is shown; else 0
    size_t depth;     // of the inlined calls that have begun at a hit, or SIZE_MAX for all
    bool is_resolver; // the hit only tells that an ifunc is being resolved
};

struct irl_trap {
    uint64_t address;
    unsigned users; // 0 once it has been lifted, though a thread may yet report it
    uint8_t original;
    IRL_VEC(struct irl_trap_site) sites;
    struct irl_arena arena;
    struct irl_decoded instruction; // its `size` is 0 until a thread has passed it
    const struct irl_emulated *emulated;
};

enum irl_report {
    IRL_REPORT_NONE,
    IRL_REPORT_ARRIVAL, // at a trap, after one instruction, or after a watched access
    IRL_REPORT_SIGNAL,
    IRL_REPORT_EXEC,
};

/** What a thread was stopped for. A call sets this aside, and puts it back. */
struct irl_thread_news {
    enum irl_report report;
    uint64_t order;      // reports are dealt with in this
    unsigned watch_hits; // a bit for each slot
    unsigned due_hits;   // the same, once they have been judged to count
    siginfo_t signal;    // that it gets when it goes on, unless `si_signo` is 0
    bool is_signal_shown;
    uint64_t passed; // if its pc is this, a trap there has been dealt with
};

struct irl_native_thread {
    int id;
    pid_t kernel_id;
    bool is_guest; // another process that shares the memory, as after vfork(); nothing shows it
    bool in_call;
    bool is_gone; // it is freed once nothing can refer to it
    enum irl_thread_stop {
        IRL_RUNS,
        IRL_STOPPED_FOR_SIGNAL, // only from such a stop can a signal be delivered
        IRL_STOPPED_IN_KERNEL,  // in a system call that has yet to set its result
        IRL_STOPPED_BY_JOB_CONTROL,
        IRL_STOPPED_BY_TRACER,
    } stop;
    uint64_t interrupted_at; // its pc when it last got a signal, until it next meets a trap
    bool steps_once;         // it runs for one instruction
    struct irl_thread_news news;
    struct irl_thread_state state;
    bool has_state, state_changed;
    unsigned watches_serial; // of those that its registers have
};

struct irl_site_location {
    uint64_t address;
    int line;
};

struct irl_native_site {
    struct irl_site site; // as the session was last told
    struct irl_site_spec spec;
    IRL_VEC(struct irl_site_location) locations;
    int line_with_code; // the first from the spec's on, in the modules that `locations` are in
};

/** A JIT that is linked into `owner`, and the trap at which it tells of new code. */
struct irl_native_jit {
    struct irl_module *owner;
    uint64_t hook;
};

struct irl_jit_object {
    uint64_t entry;
    struct irl_module *module;
};

struct irl_native_watch {
    int site; // 0 if the slot is free
    enum irl_access access;
    uint64_t value;
};

struct irl_native_step {
    struct irl_native_thread *thread; // NULL if no step is under way
    enum irl_resume how;
    enum irl_step_phase {
        IRL_STEP_STARTING,
        IRL_STEP_MOVED,     // by one instruction
        IRL_STEP_IN_RANGE,  // with traps on the ways out of [start, end)
        IRL_STEP_RETURNING, // to `start`, with the stack pointer at `end` or above
        IRL_STEP_ARRIVING,  // likewise, and it ends there
    } phase;
    uint64_t start, end;
    irl_addresses traps;
    // The frame and the line that it is to leave.
    uint64_t cfa;
    const void *function;
    size_t depth;
    const char *file;
    int line;
    // While it passes through the loader's stub of a function:
    const struct irl_module *stub_module;
    unsigned stub_moves;
};

struct irl_recorder {
    uint64_t code, table; // in the program, once they have been mapped
    uint64_t function;    // 0 while none is being recorded
    size_t size;          // of its first instructions, which are at `moved_at` too
    uint64_t moved_at;
    uint8_t original[2 * IRL_SCRATCH_BYTES];
};

struct irl_native {
    struct irl_engine engine;
    struct irl_loop *loop;
    const struct irl_engine_config *config;
    struct irl_target *target; // or NULL
    bool ended, is_dying;

    int memory;       // /proc/PID/mem
    uint64_t scratch; // the process's first instructions, which no thread runs again
    struct irl_table traps;
    size_t lifted_count; // of those

    IRL_VEC(struct irl_native_thread *) threads;
    irl_thread_ids newborn; // have stopped before their parents have told of them
    int last_thread_id;
    uint64_t last_order, statuses;     // statuses: how many the kernel has given
    struct irl_native_thread *current; // whose stop the session has, or NULL
    int current_line;                  // of the site that it has hit, or 0
    bool holds_all;
    bool has_released;                     // a thread, since it last lingered
    unsigned linger_skips, linger_backoff; // see irl_native_linger()
    bool owes_stop;                        // a call has ended `current`

    IRL_VEC(struct irl_native_site *) sites;
    int last_site_id;
    IRL_VEC(struct irl_module *) modules; // that the sites have been sought in
    unsigned libraries;                   // the engine's count then
    uint64_t loader_trap, throw_function;
    IRL_VEC(struct irl_native_jit) jits;
    IRL_VEC(struct irl_jit_object) jit_objects; // that the sites have been sought in
    struct irl_watch watches[IRL_WATCH_SLOTS];
    struct irl_native_watch watchers[IRL_WATCH_SLOTS];
    unsigned watches_serial;

    struct irl_recorder recorder;
    struct irl_native_step step;
    struct irl_relay *relay; // once a debugger has taken over
};

static inline struct irl_native *irl_native_of(struct irl_engine *engine)
{
    return (struct irl_native *)engine;
}

static inline bool irl_native_is_watching(const struct irl_native *native)
{
    for (size_t i = 0; i < IRL_WATCH_SLOTS; i++)
        if (native->watches[i].size)
            return true;
    return false;
}

// ---- traps.c ----

bool irl_native_open_memory(struct irl_native *native);
/** These two see the code that is under the traps. @return the bytes that could be read. */
size_t irl_native_read(struct irl_native *native, uint64_t address, size_t size, uint8_t *into);
bool irl_native_write(struct irl_native *native, uint64_t address, size_t size,
                      const uint8_t *bytes);
bool irl_native_decode(struct irl_native *native, uint64_t address, struct irl_decoded *ret);
/** The one that is in the code at @p address, or NULL. */
struct irl_trap *irl_trap_at(const struct irl_native *native, uint64_t address);
/** Whether it was irlens's breakpoint instruction that a thread has met at @p address. */
bool irl_trap_was_at(const struct irl_native *native, uint64_t address);
/** Each use is ended by irl_trap_release(). NULL if the memory cannot be written. */
struct irl_trap *irl_trap_use(struct irl_native *native, uint64_t address);
void irl_trap_release(struct irl_native *native, uint64_t address);
/** Forgets those in [low, high), whose memory has gone. */
void irl_traps_forget(struct irl_native *native, uint64_t low, uint64_t high);
/** Forgets those that have been lifted. No thread may be running. */
void irl_traps_prune(struct irl_native *native);
/** Takes them all out of the memory of @p pid, which is the program or a fork of it. */
void irl_traps_lift_all(const struct irl_native *native, pid_t pid);
void irl_traps_put_back(const struct irl_native *native);

// ---- threads.c ----

/** Traces a thread, and waits until it has stopped. */
bool irl_native_seize(struct irl_native *native, struct irl_native_thread *thread);
struct irl_native_thread *irl_native_add_thread(struct irl_native *native, pid_t id, bool is_guest);
/** One of the program's that lives: the one with @p id, or for 0 the first. NULL if there is none.
 */
struct irl_native_thread *irl_native_thread(const struct irl_native *native, int id);
void irl_native_free_gone_threads(struct irl_native *native);
/** Of a stopped thread. NULL if it has been killed. Set `state_changed` after a change. */
struct irl_thread_state *irl_thread_state(struct irl_native_thread *thread);
/** 0 if it has been killed. */
uint64_t irl_thread_pc(struct irl_native_thread *thread);
void irl_thread_write_state(struct irl_native_thread *thread);
/** Lets it go, by a request such as PTRACE_CONT. */
void irl_thread_release(struct irl_native_thread *thread, int request, int signal);
void irl_native_set_report(struct irl_native *native, struct irl_native_thread *thread,
                           enum irl_report report);
void irl_send_signal_again(pid_t pid, pid_t thread, const siginfo_t *signal);
/** Keeps a signal that the thread has been stopped for. */
void irl_native_take_signal(struct irl_native *native, struct irl_native_thread *thread,
                            const siginfo_t *signal);
void irl_native_take_status(struct irl_native *native, pid_t id, int status);
/** Takes each status that is waiting. It lets no thread of the program run. */
void irl_native_reap(struct irl_native *native);
/** Waits until a thread stops for a signal, a system call or an interrupt, and takes every other
 * status meanwhile. False if it ends instead, or the program runs another executable. */
bool irl_native_await_stop(struct irl_native *native, struct irl_native_thread *thread,
                           int *status);

// ---- run.c ----

/** Carries out the instruction at the thread's pc, whether or not it has a trap. A system call is
 * only begun. The thread may then have a report. */
void irl_native_execute(struct irl_native *native, struct irl_native_thread *thread);
/** Gives the number of the signal that a thread is to be released with, or 0. */
int irl_native_prepare_signal(const struct irl_native *native, struct irl_native_thread *thread);
/** Lets each thread go on that has no report, and that nothing holds. */
void irl_native_run_threads(struct irl_native *native);
/** Reaps. If a thread has just been let go, it stays awake for a moment for that to stop again. */
void irl_native_linger(struct irl_native *native);
/** Waits a moment for a thread to stop. */
void irl_native_wait(struct irl_native *native);
/** False if it has ended, or is in a wait that nothing interrupts. */
bool irl_native_stop_thread(struct irl_native *native, struct irl_native_thread *thread);
void irl_native_stop_all(struct irl_native *native);

// ---- call.c ----

struct irl_error *irl_native_call(struct irl_native *native, struct irl_native_thread *thread,
                                  const struct irl_arch_call *spec, void *result);

// ---- recorder.c ----

/** If a function is being recorded, stops all threads and gives it its trap again. */
void irl_native_end_recording(struct irl_native *native);

// ---- watches.c ----

struct irl_error *irl_native_add_watch(struct irl_native *native, struct irl_native_site *site);
void irl_native_remove_watch(struct irl_native *native, int site);
/** Watches compare with what is there at this moment. */
void irl_native_read_watched(struct irl_native *native);
/** Adds the watches that have stopped @p thread. */
void irl_native_take_watch_hits(struct irl_native *native, struct irl_native_thread *thread,
                                struct irl_event *event);

// ---- sites.c ----

struct irl_hits {
    struct irl_event event;
    int line; // the last two as in irl_trap_site
    size_t depth;
};

struct irl_error *irl_native_plant(struct irl_engine *, const struct irl_site_spec *,
                                   struct irl_site *);
void irl_native_unplant(struct irl_engine *, int);
void irl_native_use_target(struct irl_engine *, struct irl_target *);
/** If libraries have come or gone, moves the sites. @param thread One that is stopped. */
void irl_native_follow_libraries(struct irl_native *native, struct irl_native_thread *thread);
/** Adds the sites that have stopped @p thread, and those at its pc that it has not passed. */
void irl_native_take_hits(struct irl_native *native, struct irl_native_thread *thread,
                          struct irl_hits *ret);
void irl_native_free_sites(struct irl_native *native);

// ---- step.c ----

void irl_native_step_begin(struct irl_native *native, struct irl_native_thread *thread,
                           enum irl_resume how);
/** At an arrival of the step's thread. False if the step has ended there. */
bool irl_native_step_on(struct irl_native *native);
void irl_native_step_end(struct irl_native *native);

// ---- stops.c ----

void irl_native_poll(struct irl_engine *);
struct irl_error *irl_native_resume(struct irl_engine *, enum irl_resume, int);
struct irl_error *irl_native_interrupt(struct irl_engine *);
bool irl_native_stop_others(struct irl_engine *);
/** Whether a thread that goes on gets the signal that it has. */
bool irl_native_passes_signal(const struct irl_native *native, const siginfo_t *signal);

// ---- leave.c ----

void irl_native_kill(struct irl_native *native);
/** Lets the program run on, with nothing of irlens's in it. */
void irl_native_detach(struct irl_native *native);
void irl_native_free(struct irl_native *native);

// ---- hand_over.c, above relay.c ----

struct irl_error *irl_native_hand_over(struct irl_engine *, const char *);
