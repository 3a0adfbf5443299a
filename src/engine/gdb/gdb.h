// The GDB engine's state, shared by its files.
#pragma once

#include "../internal.h"
#include "mi.h"

struct irl_gdb_site {
    struct irl_site site;
    uint64_t times;
    bool by_name; // of a function
    bool ignored; // by the user's `ignore`: the next hit counts, and does not stop
};

struct irl_gdb {
    struct irl_debugger debugger;
    struct irl_buf input;

    // The command in flight. Its reply stays in `arena` until the next one is answered.
    struct irl_arena arena;
    unsigned token, resume_token;
    bool waiting, answered;
    struct irl_mi_record reply;
    struct irl_buf console;

    unsigned stops;  // how many there have been
    int last_signal; // of the latest, or 0
    bool is_core;
    bool running, connected;
    bool quiet;                    // stops and runs are of our own making, as in a call
    bool vanished;                 // the process is gone, and GDB has not said how
    bool interrupting;             // a stop has been asked for, and has not come yet
    struct irl_gdb_follow *follow; // NULL unless a child is to be followed
    bool in_foreground;            // a command of the user's runs the program: GDB reads no other
    bool all_resumed;              // not so under scheduler-locking
    bool may_be_idle;              // the only thread that ran may have ended
    bool stopped_in_no_thread;     // the call in flight has
    bool owes_stop;                // in a thread that lives, after a call has ended its own
    bool remote, piped, fetching;
    bool enters_anything; // its step-mode
    struct irl_event hit; // collects the breakpoints of the coming stop
    IRL_VEC(struct irl_gdb_site) sites;
    struct {
        uint64_t address; // 0 if none is known
        uint32_t value;
    } mark;                                   // a word that an exec changes
    int register_numbers[IRL_REGISTER_COUNT]; // 1 + GDB's; 0 if it has none such
    bool registers_mapped;
    unsigned variable_count;
};

static inline struct irl_gdb *irl_gdb_of(struct irl_engine *engine)
{
    return (struct irl_gdb *)engine;
}

/** Runs an MI command. Its results are in `reply`, and its console text in `console`. */
struct irl_error *irl_gdb_run(struct irl_gdb *gdb, const char *format, ...) IRL_PRINTF(2);
/** The same, for a command that may run the program's code: that is cut short after a time. */
struct irl_error *irl_gdb_run_calling(struct irl_gdb *gdb, const char *command);
/** The same, for a command that lets the program run. */
struct irl_error *irl_gdb_resume(struct irl_gdb *gdb, const char *command);
/** Runs a command of GDB's own console. */
struct irl_error *irl_gdb_console(struct irl_gdb *gdb, const char *format, ...) IRL_PRINTF(2);
/** Valid until the next command has been answered. */
const char *irl_gdb_quote(struct irl_gdb *gdb, const char *text);
const struct irl_mi_value *irl_gdb_result(const struct irl_gdb *gdb, const char *name);
bool irl_gdb_receive(struct irl_debugger *debugger);

struct irl_event irl_gdb_read_exit(const struct irl_mi_value *stop);
/** The error for a call that has ended its thread or the program. Selects a thread that lives. */
struct irl_error *irl_gdb_call_lost_thread(struct irl_gdb *gdb);
/** Reports a stop or the exit, if the only thread that was let run has ended. */
void irl_gdb_lone_thread_poll(struct irl_gdb *gdb);

struct irl_error *irl_gdb_plant(struct irl_engine *, const struct irl_site_spec *,
                                struct irl_site *);
struct irl_error *irl_gdb_place_library(struct irl_engine *, const struct irl_library *);
void irl_gdb_unplant(struct irl_engine *, int);
void irl_gdb_site_modified(struct irl_gdb *gdb, const struct irl_mi_value *breakpoint);
void irl_gdb_site_deleted(struct irl_gdb *gdb, int id);
void irl_gdb_drop_hits_on_stub(const struct irl_gdb *gdb, struct irl_event *event);
/** Adds the number of each breakpoint that is on, the user's own too, after a space. */
struct irl_error *irl_gdb_list_enabled(struct irl_gdb *gdb, struct irl_buf *into);

/** Starts to seek the child that @p config describes. Call it before attaching. */
struct irl_error *irl_gdb_follow_start(struct irl_gdb *gdb, const struct irl_engine_config *config);
void irl_gdb_follow_destroy(struct irl_gdb_follow *follow);
/** Whether @p record is none of the session's business. A poll must follow. */
bool irl_gdb_follow_takes(struct irl_gdb *gdb, const struct irl_mi_record *record);
void irl_gdb_follow_poll(struct irl_gdb *gdb);
/** Whether @p thread is of another process than the one that is being debugged. */
bool irl_gdb_follow_hides(const struct irl_gdb *gdb, int thread);

/** From the text of `info auxv`, in `console`; 0 if it is not there. */
uint64_t irl_gdb_auxv_value(const struct irl_gdb *gdb, const char *tag);
struct irl_error *irl_gdb_image(struct irl_engine *, struct irl_arena *, struct irl_image *);
struct irl_error *irl_gdb_threads(struct irl_engine *, struct irl_arena *, irl_threads *);
struct irl_error *irl_gdb_registers(struct irl_engine *, int, struct irl_registers *);
struct irl_error *irl_gdb_vector(struct irl_engine *, int, unsigned, uint8_t[IRL_VECTOR_SIZE]);
size_t irl_gdb_read(struct irl_engine *, uint64_t, size_t, uint8_t *);
struct irl_error *irl_gdb_write(struct irl_engine *, uint64_t, size_t, const uint8_t *);
struct irl_error *irl_gdb_set_register(struct irl_engine *, int, unsigned, uint64_t);
bool irl_gdb_signal_info(struct irl_engine *, int, struct irl_signal_info *);
struct irl_error *irl_gdb_disassemble(struct irl_engine *, struct irl_arena *, uint64_t, uint64_t,
                                      size_t, irl_instructions *);
struct irl_error *irl_gdb_frames(struct irl_engine *, struct irl_arena *, int, int,
                                 irl_engine_frames *);
struct irl_error *irl_gdb_locals(struct irl_engine *, struct irl_arena *, struct irl_engine_place,
                                 irl_engine_values *);
struct irl_error *irl_gdb_children(struct irl_engine *, struct irl_arena *, const char *,
                                   irl_engine_values *);
struct irl_error *irl_gdb_evaluate(struct irl_engine *, struct irl_arena *, struct irl_engine_place,
                                   const char *, struct irl_engine_value *);
const char *irl_gdb_expand(struct irl_engine *engine, struct irl_arena *arena,
                           struct irl_engine_place place, const char *text);
struct irl_error *irl_gdb_command(struct irl_engine *, struct irl_engine_place, const char *,
                                  struct irl_buf *);
void irl_gdb_drop_variables(struct irl_gdb *gdb);
