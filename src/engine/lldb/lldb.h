// The LLDB engine's state, shared by its files. It speaks DAP to lldb-dap, and LLDB's console
// commands through that for what version 19 has no request for.
#pragma once

#include "../internal.h"

enum { IRL_LLDB_WATCH_IDS = 1 << 24 }; // watchpoints are numbered apart from breakpoints

struct irl_lldb_site {
    struct irl_site_spec spec; // owns its name
    struct irl_site site;
    bool lifted; // switched off for this stop
};

typedef IRL_VEC(int) irl_lldb_tids;

struct irl_lldb {
    struct irl_debugger debugger;
    struct irl_dap_reader reader;
    struct irl_keeper *server; // one on a pipe

    // The request in flight. Its reply stays until the next one is answered.
    int seq;
    bool answered;
    bool calling; // it may run the program's code
    cJSON *reply;
    struct irl_buf console; // what lldb-dap printed while connecting

    int connect_seq;
    bool connect_answered, initialized, connected;
    char *connect_failure;
    bool remote, can_read_memory;

    // A stop counts only once LLDB has said that the program runs: those before are repeats.
    enum { IRL_LLDB_STOPPED, IRL_LLDB_RESUMING, IRL_LLDB_RUNNING, IRL_LLDB_STOPPING } state;
    int stepping_thread, selected_thread;
    bool frames_moved;   // a thread's selected frame may not be its first, until the next stop
    uint64_t stopped_ms; // when the last stop came; 0 after a command of the user's
    IRL_VEC(struct irl_event) held_stops; // of threads that stopped together with the one reported
    irl_lldb_tids threads;                // at the last stop
    IRL_VEC(struct irl_lldb_site) sites;
    bool user_switches_sites; // a command of the user's may have done so, or may resume
    bool forks_hidden;        // the server does not tell LLDB of them
    bool may_have_left;       // since the last stop, a command or a call may have let it end
};

static inline struct irl_lldb *irl_lldb_of(struct irl_engine *engine)
{
    return (struct irl_lldb *)engine;
}

/** Sends a request without waiting. Takes @p arguments, which may be NULL. */
struct irl_error *irl_lldb_send(struct irl_lldb *lldb, const char *command, cJSON *arguments);
struct irl_error *irl_lldb_request(struct irl_lldb *lldb, const char *command, cJSON *arguments);
/** A member of the last reply's body. */
const cJSON *irl_lldb_result(const struct irl_lldb *lldb, const char *name);
/** Runs a console command. @param[out] ret Its output, until the next request; may be NULL. */
struct irl_error *irl_lldb_console(struct irl_lldb *lldb, const char **ret, const char *format, ...)
    IRL_PRINTF(3);
struct irl_error *irl_lldb_select(struct irl_lldb *lldb, int thread);
/** Until the next irl_lldb_select(), any thread and frame may be the selected ones. */
void irl_lldb_leave_selection(struct irl_lldb *lldb);
/** Arguments that start with one number. */
cJSON *irl_lldb_with(const char *name, int64_t number);
/** @p text as one argument of a console command. */
const char *irl_lldb_quote(struct irl_arena *arena, const char *text);
/** While the program is stopped, LLDB does not notice by itself that its server has gone. */
void irl_lldb_check_connection(struct irl_lldb *lldb);
bool irl_lldb_receive(struct irl_debugger *debugger);
void irl_lldb_poll(struct irl_engine *engine);
void irl_lldb_post_held_stop(struct irl_lldb *lldb);
/** The command that makes the list of threads what irl_lldb_poll() reads. */
extern const char irl_lldb_thread_format[];

struct irl_error *irl_lldb_plant(struct irl_engine *, const struct irl_site_spec *,
                                 struct irl_site *);
struct irl_error *irl_lldb_place_library(struct irl_engine *, const struct irl_library *);
void irl_lldb_unplant(struct irl_engine *, int);
void irl_lldb_lift_sites(struct irl_lldb *lldb);
void irl_lldb_prepare_call(struct irl_lldb *lldb);
/** Undoes both of those, before the program may resume. */
void irl_lldb_prepare_run(struct irl_lldb *lldb);
void irl_lldb_site_changed(struct irl_lldb *lldb, const cJSON *breakpoint);

struct irl_error *irl_lldb_image(struct irl_engine *, struct irl_arena *, struct irl_image *);
struct irl_error *irl_lldb_threads(struct irl_engine *, struct irl_arena *, irl_threads *);
struct irl_error *irl_lldb_registers(struct irl_engine *, int, struct irl_registers *);
struct irl_error *irl_lldb_vector(struct irl_engine *, int, unsigned, uint8_t[IRL_VECTOR_SIZE]);
size_t irl_lldb_read(struct irl_engine *, uint64_t, size_t, uint8_t *);
struct irl_error *irl_lldb_write(struct irl_engine *, uint64_t, size_t, const uint8_t *);
struct irl_error *irl_lldb_set_register(struct irl_engine *, int, unsigned, uint64_t);
bool irl_lldb_signal_info(struct irl_engine *, int, struct irl_signal_info *);
struct irl_error *irl_lldb_disassemble(struct irl_engine *, struct irl_arena *, uint64_t, uint64_t,
                                       size_t, irl_instructions *);
struct irl_error *irl_lldb_frames(struct irl_engine *, struct irl_arena *, int, int,
                                  irl_engine_frames *);
struct irl_error *irl_lldb_locals(struct irl_engine *, struct irl_arena *, struct irl_engine_place,
                                  irl_engine_values *);
struct irl_error *irl_lldb_children(struct irl_engine *, struct irl_arena *, const char *,
                                    irl_engine_values *);
struct irl_error *irl_lldb_evaluate(struct irl_engine *, struct irl_arena *,
                                    struct irl_engine_place, const char *,
                                    struct irl_engine_value *);
struct irl_error *irl_lldb_command(struct irl_engine *, struct irl_engine_place, const char *,
                                   struct irl_buf *);
