// What exists before irlens does: running processes, core files, stubs and servers.
// Servers listen on loopback only. Whatever is started here ends with the test.
#pragma once

#include "harness.h"

// ---- Commands and processes ----

/** Runs a shell script in @p dir, with $SOURCES and $PROGRAMS set to the two tests/programs. */
void shell(const char *dir, const char *script, ...) IRL_PRINTF(2);
/** The GDB that the tests run themselves. */
const char *gdb_path(void);

struct process {
    pid_t pid;
    int output; // reads its standard output
};

/** Starts a process that any debugger of this user may attach to, whatever Yama's setting. */
pid_t spawn_traceable(const char *const *argv, int input, int output, int errors);
struct process process_start(const char *const *argv);
/** Starts it with its output pipe full, and returns once it waits at its first write. */
struct process process_start_blocked(const char *const *argv);
/** Discards the output that is waiting. */
void process_drain(struct process process);
/** Reads output up to the end of @p text, and returns it. */
const char *process_await(struct process process, const char *text);
/** Waits until every thread sleeps, and none is traced. */
void process_await_rest(pid_t pid);
/** Waits until its first thread sleeps, as one that a debugger has stopped does not. */
void process_await_sleep(pid_t pid);
/** Starts ticker.c, and returns once it is in its loop. @param argument May be NULL. */
struct process ticker_start(const char *argument);
/** Fails unless the ticker is let go, and then passes its marked line several times. */
void ticker_await_freedom(struct process ticker);

// ---- Core files. Each of these gives the path of a new one. ----

/** From the kernel, of a program that dies. @param argument May be NULL. */
const char *core_from_kernel(const char *program, const char *argument);
/** From GDB's gcore, at @p marker; or where the program dies, if @p source is NULL. */
const char *core_from_gcore(const char *program, const char *source, const char *marker);
const char *core_of_process(pid_t pid);
/** A directory with copies of `crash` and `libcrash.so`, for a test to spoil. */
const char *copy_of_crash(void);

// ---- Sockets ----

/** A socket bound to a free port, which it does not listen on yet. */
int loopback_bind(int *port);
int loopback_connect(int port);

/** Serves the .build-id tree in @p debug_dir as a debuginfod does, and gives the URL. */
const char *debuginfod_start(const char *debug_dir);

// ---- Stubs: gdbserver for the engine "gdb", and lldb-server for "lldb" ----

/** The `remote` setting that runs @p program under a stub on a pipe. */
const char *stub_pipe(const char *engine, const char *program);
/** Runs @p program under an lldb-server that listens by itself, and gives its HOST:PORT. */
const char *lldb_server_start(const char *program);

/** A stub behind a relay of ours, which counts packets and can hold them back. */
struct stub {
    const char *address; // HOST:PORT
    pid_t pid;
    atomic_int packets; // that the debugger has sent
    atomic_bool holding;

    // Private.
    int listener, to_stub;
    atomic_int to_debugger;
};

/** The one beside the GDB under test. */
const char *gdbserver_path(void);
struct stub *stub_run(const char *engine, const char *program);
struct stub *stub_attach(const char *engine, pid_t pid);
/** Waits until the debugger has sent more than @p packets. */
void stub_await_packet(struct stub *stub, int packets);
void stub_cut_connection(struct stub *stub);
