// What engines share.
#pragma once

#include "irlens/engine.h"
#include "irlens/protocol.h"

#include <sys/un.h>

enum { IRL_KEEPER_LINE_FD = 3, IRL_KEEPER_HELD_FD = 4 };

/** An engine that is another process, spoken to over pipes. */
struct irl_debugger {
    struct irl_engine engine;
    struct irl_loop *loop;
    struct irl_keeper *keeper;
    char *path;
    int input;
    struct irl_channel *output, *errors;
    struct irl_buf last_words; // the end of its standard error
    bool ended;                // the program's exit, or the loss of the engine, has been queued
    bool has_failed;           // it was the loss
    bool takes_sigint;         // as a request to give up its work, and not as one to die
    /** Handles what has arrived. False once the output has ended. */
    bool (*receive)(struct irl_debugger *);
};

struct irl_error *irl_debugger_start(struct irl_debugger *debugger, const irl_strings *argv,
                                     int extra_fd);
/** Has the engine leave, with @p farewell as its last input. */
void irl_debugger_deinit(struct irl_debugger *debugger, const char *farewell);
struct irl_error *irl_debugger_send(struct irl_debugger *debugger, const struct irl_buf *bytes);
void irl_debugger_poll(struct irl_debugger *debugger);
/**
 * Receives until @p *done. Gives IRL_ERROR_CANCELLED when interrupted.
 * @param until A time at which to give up in the same way, or 0.
 * @param insist Ignore interruption.
 */
struct irl_error *irl_debugger_await(struct irl_debugger *debugger, const bool *done,
                                     uint64_t until, bool insist);
/**
 * The same for a command that may run the program's code. When interrupted, or at @p until, that is
 * cut short. No error then means that the engine has answered all the same.
 */
struct irl_error *irl_debugger_await_call(struct irl_debugger *debugger, const bool *answered,
                                          uint64_t until);
/** What the engine is told if irlens is killed. */
void irl_debugger_set_farewell(struct irl_debugger *debugger, const char *farewell);
/** Queues the event that ends a session: the first exit or loss counts. */
void irl_debugger_end(struct irl_debugger *debugger, struct irl_event event);

static inline uint64_t irl_signal_bit(int signal)
{
    return UINT64_C(1) << (signal - 1);
}

/** Of a set of signals that a call has taken, keeps those that the program is still to get. */
void irl_engine_hold_signals(struct irl_engine *engine, uint64_t signals);

/** Why an engine has given up a call, and put the thread's registers back. */
struct irl_abandoned_call {
    bool timed_out, threw;
    int signal;
    const char *words; // the engine's
};

/** The error for such a call. */
struct irl_error *irl_call_abandoned(struct irl_engine *engine,
                                     const struct irl_abandoned_call *call);
struct irl_error *irl_call_lost_thread(void);

void irl_engine_post(struct irl_engine *engine, struct irl_event event);
void irl_engine_note(struct irl_engine *engine, const char *format, ...) IRL_PRINTF(2);
void irl_event_add_hit(struct irl_event *event, int site);
/** Puts threads in the order of their creation, which neither GDB 18 nor LLDB always keeps. */
void irl_threads_sort(irl_threads *threads, pid_t process);
/** The number of a signal from text that starts with its name, or 0. */
int irl_signal_number(const char *text);
/** Decodes pairs of hex digits. @return the bytes written. */
size_t irl_hex_decode(const char *hex, uint8_t *into, size_t limit);
/** The number after @p label, such as "\nUid:", in /proc/PID/status; or -1. */
long irl_process_status(pid_t pid, const char *label, int base);
/** The set of signals that have been sent to the whole process, and that no thread has taken. */
uint64_t irl_process_pending(pid_t pid);
/** Its id in its own PID namespace; -1 if it is gone. */
pid_t irl_process_inner_pid(pid_t pid);
typedef IRL_VEC(pid_t) irl_thread_ids;
/** Free its `at`. */
irl_thread_ids irl_process_threads(pid_t pid);
/** Whether a debugger has the process, and is letting one of its threads run. */
bool irl_process_runs(pid_t pid);
/** Adds what irlens knows about the cause to an engine's failure to attach. */
struct irl_error *irl_attach_failure(pid_t pid, struct irl_error *failure);
/** Takes the breakpoints out of a process whose engine has died, and lets it run on. */
void irl_rescue(pid_t pid);

/** The thread of an engine's that traces an attached program, as the keeper sees it. */
struct irl_tracer {
    pid_t id; // 0 if it is not watched, or has ended
    pid_t program;
    bool has_stopped_program; // with SIGSTOP, as it died
};

/** Does nothing if @p program has no tracer, or that may not be traced. */
void irl_tracer_watch(struct irl_tracer *tracer, pid_t program);
/** Call it at each SIGCHLD, since the tracer waits for that. True once, with its wait status. */
bool irl_tracer_has_ended(struct irl_tracer *tracer, int *status);
/** Tells an engine's keeper that the program has its tracer. */
void irl_keeper_note_attach(struct irl_keeper *keeper);
bool irl_socket_address(const char *path, struct sockaddr_un *ret);

/** The debugger that @p config asks for. Free @p ret. */
struct irl_error *irl_debugger_locate(const struct irl_engine_config *config, bool *is_lldb,
                                      char **ret);
struct irl_error *irl_gdb_create(struct irl_loop *loop, const char *path,
                                 const struct irl_engine_config *config, struct irl_engine **ret);
struct irl_error *irl_lldb_create(struct irl_loop *loop, const char *path,
                                  const struct irl_engine_config *config, struct irl_engine **ret);
struct irl_error *irl_outer_create(const struct irl_engine_config *config, struct irl_engine **ret);
struct irl_error *irl_core_create(const struct irl_engine_config *config, struct irl_engine **ret);
