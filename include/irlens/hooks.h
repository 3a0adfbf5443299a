// What a framework uses to follow a running program.
//
// A *hook* is a hidden stop on the first instruction of one of the library's own functions, where
// the arguments are in registers whatever the build. A *service* is a kind of breakpoint, such as
// `op:NAME`: its hooks are placed while it is wanted, and turn their hits into those of the user's
// breakpoints. Other threads may run during a hook's stop, so a hook reads only what its own thread
// is working on. It may be hit millions of times, so it does little until it knows of a use.
#pragma once

#include "irlens/session.h"
#include "irlens/skips.h"

struct irl_breakpoint;
struct irl_hook;

// ---- Hooks ----

/** One call of a hooked function. */
struct irl_hooked_call {
    const struct irl_hook *hook;
    const char *symbol; // mangled
    int thread;
    uint64_t cfa, return_address; // these two name its frame
    uint64_t arguments[IRL_COUNT(irl_arch.arguments)];
    uint64_t result;       // for a hook that `is_at_return`
    uint64_t address;      // of the function
    struct irl_pass *pass; // that lasts as long as this call, or NULL
    void *data;            // the hook's own: free() takes it with a kept call
    bool awaited;          // private
};

struct irl_hook {
    const char *const *symbols; // IRL_PATTERNS() of mangled names; NULL for irl_hooks_place() alone
    /** @param call Lasts for this stop, unless it is kept. */
    void (*enter)(struct irl_session *, struct irl_hooked_call *call);
    /** For awaited calls, in the caller. Not called if an exception ends the call. */
    void (*leave)(struct irl_session *, struct irl_hooked_call *call, uint64_t result);
    /** `enter` needs only the arguments, and begins a pass. While nobody asks for passes, it may be
     * called later, and only for the calls that last until the program stops. */
    bool may_be_late;
    /** `enter` is called as the function returns, with no arguments. That takes one stop, not two.
     */
    bool is_at_return;
    /** Which of the functions that fit `symbols` are needed at present. NULL for all. */
    bool (*needs)(struct irl_session *, const char *symbol);
    /** If set, the hook is placed only while this holds, though its service is wanted. */
    bool (*wanted)(struct irl_session *);
    /**
     * Symbols that it finds in a module that is stripped of them (irlens/stripped.h). That is slow,
     * so it is asked only while `wanted` holds, or with no session. May be NULL.
     */
    const struct irl_symbol *(*recover)(struct irl_session *, struct irl_module *, size_t *count);
};

#define IRL_HOOKS(...) ((const struct irl_hook *const[]){__VA_ARGS__, NULL})

/** The viewer of the current stop, hidden or not. */
struct irl_viewer *irl_hook_viewer(struct irl_session *session);
struct irl_stop *irl_hook_stop(struct irl_session *session);

/** Describes what some hooks remember. Each is a constant, and its address names it. */
struct irl_hook_state {
    size_t size;
    void (*deinit)(void *state); // may be NULL
};

/** That state: zeroed at first, and kept for as long as the executable runs. */
void *irl_hook_state(struct irl_session *session, const struct irl_hook_state *kind);

/** Also places @p hook at a function that no symbol names, for as long as the hook is wanted. */
void irl_hooks_place(struct irl_session *session, const struct irl_hook *hook, uint64_t address);
/** Places the hooks that are wanted, and removes the others. Call it when `wanted` has changed. */
void irl_hooks_sync(struct irl_session *session);
/** Whether a loaded module has a function for @p hook, whether or not it is wanted. */
bool irl_hook_is_found(struct irl_session *session, const struct irl_hook *hook);

// ---- Calls that last. Most end unseen, so a record counts only while its frame is there. ----

/** @p call with the frame of its caller for its own, if the stack can be followed that far. */
struct irl_hooked_call irl_call_of_caller(struct irl_session *session,
                                          const struct irl_hooked_call *call);
/** Copies @p call into its thread's record, where it stays until it is found to have ended. */
struct irl_hooked_call *irl_call_keep(struct irl_session *session,
                                      const struct irl_hooked_call *call);
/** Asks for a hidden stop, and the hook's `leave`, when a kept call returns. */
void irl_call_await(struct irl_session *session, struct irl_hooked_call *kept);
/** The stopped thread's kept call of @p hook that has this CFA, or NULL. */
struct irl_hooked_call *irl_call_at(struct irl_session *session, const struct irl_hook *hook,
                                    uint64_t cfa);
/**
 * The innermost kept call that is still on the stack, at or outside @p frame.
 * @param hook NULL for any. @param inner A result to go on outwards from, or NULL.
 */
struct irl_hooked_call *irl_call_around(struct irl_session *session, const struct irl_frame *frame,
                                        const struct irl_hook *hook,
                                        const struct irl_hooked_call *inner);

// ---- Services ----

/** For breakpoints on lines that the program has no code for. Several services may take one. */
struct irl_line_service {
    /** Whether it can stop in this file. It is asked once in a run for each breakpoint. */
    bool (*takes)(struct irl_session *, const char *path);
    /** Whether the file is surely meant for it. Then it says why a breakpoint is unverified. */
    bool (*owns)(const char *path);
    /** In a file that it owns: why nothing can stop on this line, as a constant; or NULL. */
    const char *(*check)(const char *path, int line);
    /**
     * For a file that it owns, and whose code comes as the program runs: why it cannot stop on
     * @p line yet, which it may move to one that has code; or NULL. This member may be NULL.
     */
    const char *(*locate)(struct irl_session *, const char *path, int *line);
};

/** Any member but `hooks` may be NULL or 0. */
struct irl_service {
    const char *label; // for `irlens doctor`, which tells whether its first hook can be placed
    const char
        *prefix; // of the function breakpoints that it serves, such as "op:"; it may be shared
    const struct irl_line_service *lines;
    unsigned events; // that its hooks tell the history of, so an observer of one needs them
    /** Whether its hooks are needed with no breakpoint and no observer. */
    bool (*wanted)(struct irl_session *);
    const struct irl_hook *const *hooks; // IRL_HOOKS(); services may share one
    const char *pending;                 // why a breakpoint is unverified while none is placed
    /** The program has exited, and never reached a breakpoint that has this text after `prefix`. */
    void (*report_unreached)(struct irl_session *, const struct irl_service *, const char *pattern);

    // For one that needs more than hooks. These are called whether or not it is wanted.
    void (*before_resume)(struct irl_session *); // after any stop, so it must be quick
    void (*before_show)(struct irl_session *);   // the user is about to see the stop
    bool (*has_changed_program)(struct irl_session *);
    void (*restore_program)(struct irl_session *); // at a stop, before irlens lets go of it
};

/** The `pending` and the `report_unreached` of each service whose prefix is `op:`. */
extern const char irl_op_pending[];
void irl_report_unmade(struct irl_session *, const struct irl_service *, const char *pattern);

#define IRL_SERVICES(...) ((const struct irl_service *const[]){__VA_ARGS__, NULL})

/** The next breakpoint of @p service from @p *position on, which it advances; NULL at the end. */
struct irl_breakpoint *irl_service_next(struct irl_session *session,
                                        const struct irl_service *service, size_t *position);
#define IRL_EACH_BREAKPOINT(breakpoint, session, service)                                          \
    for (size_t position_ = 0, once_ = 1; once_; once_ = 0)                                        \
        for (struct irl_breakpoint * (breakpoint);                                                 \
             ((breakpoint) = irl_service_next(session, service, &position_));)

/** Whether any hook of @p service is in place. */
bool irl_service_is_placed(const struct irl_session *session, const struct irl_service *service);
/** Asks `locate` again about each breakpoint, and tells the client what has changed. */
void irl_breakpoints_locate(struct irl_session *session);

const struct irl_breakpoint_spec *irl_breakpoint_spec(const struct irl_breakpoint *breakpoint);
/** 0 while the breakpoint is being set. One that is set again in the same place keeps it. */
int irl_breakpoint_id(const struct irl_breakpoint *breakpoint);
/** Whether the text after the prefix of @p breakpoint fits one of @p names. */
bool irl_breakpoint_fits(const struct irl_breakpoint *breakpoint, const irl_strings *names);

/** Makes @p object `$op` at this stop. Do so before a hit, so that conditions see it. */
void irl_halt_at(struct irl_session *session, struct irl_ir_object object);
/** Makes @p rewrite, which must outlast the stop, what `$changes` is of. */
void irl_halt_after_rewrite(struct irl_session *session, const struct irl_pass *rewrite);
/**
 * Applies the condition, the hit count and the log message of @p breakpoint. True if the user is to
 * see this stop: then describe it.
 */
bool irl_breakpoint_hit(struct irl_session *session, struct irl_breakpoint *breakpoint);
/** The same for each of a service's breakpoints whose pattern fits one of @p names. */
bool irl_service_hit(struct irl_session *session, const struct irl_service *service,
                     const irl_strings *names);
/** Sets the stop's description, unless it has one, such as an error in a condition. */
void irl_halt_describe(struct irl_session *session, const char *format, ...) IRL_PRINTF(2);
/** Gives the stack of this stop a top frame that stands for a place in the IR. */
void irl_halt_show_frame(struct irl_session *session, const char *text, struct irl_line source);

// ---- Steps that may end on a line of a script ----

struct irl_script_step {
    unsigned serial; // tells one from the next
    int thread;
    bool enters;  // it ends on the first line that is run in any call of the user's
    bool returns; // it does not go by the lines of the innermost call: it leaves that, or what that
                  // has called
};

/** The step for which an interpreter's framework is to watch, or NULL. */
const struct irl_script_step *irl_session_script_step(const struct irl_session *session);
/** Ends that step at this stop. */
void irl_script_step_arrive(struct irl_session *session);

// ---- Exception filters ----

enum { IRL_ERROR_TEXT_LIMIT = 4096 };

/** Either hooks serve it, and then a failed run is explained by its stops; or the engine stops at a
 * symbol. */
struct irl_exception_filter {
    const char *name, *label;
    const struct irl_service *service;
    const char *symbol;
    /** With a symbol: calls irl_halt_at_exception(). */
    void (*describe)(struct irl_session *, struct irl_frame *top);
};

/** Marks the stop as that of an exception. Both texts must last for the stop. */
void irl_halt_at_exception(struct irl_session *session, const char *kind, const char *description);
/** Offers an error to the filter that @p service serves. True if the user is to see the stop. */
bool irl_filter_hit(struct irl_session *session, const struct irl_service *service,
                    const char *kind, const char *message);

/** A C++ exception, as far as its bytes tell. Any member may be NULL or 0. */
struct irl_thrown {
    const char *type, *message;
    const char *kind;       // that its library gives it, such as "ValueError"
    uint64_t identity;      // what its copies share
    struct irl_line source; // where it was thrown
};

// ---- Passes ----

enum irl_frame_pass {
    IRL_FRAME_RUNS_NO_PASS,
    IRL_FRAME_RUNS_PASS,
    IRL_FRAME_RUNS_UNKNOWN_PASS,
};

/** A framework's pass manager. The session serves `pass:` and `after-pass:` with its hooks. */
struct irl_pass_manager {
    const char *mark; // a text among the constants of the module that has it; or NULL
    /** Those that call irl_pass_begin(). The first is the one that it cannot do without. */
    const struct irl_hook *const *begin_hooks;
    const struct irl_hook *const *end_hooks; // placed only while an end is wanted; may be NULL
    /** The first hook's function stays on the stack while its pass runs. */
    bool hook_spans_pass;
    /**
     * Reads a pass that no hook has seen begin, as in a core file, from the frame that runs it. It
     * is asked about the physical frames in a module that has the first hook. May be NULL.
     */
    enum irl_frame_pass (*read_frame)(struct irl_session *, struct irl_frame *frame,
                                      struct irl_pass *ret);
    /** For a back end, in which the pipelines of others end: how a pattern asks for its passes. */
    const char *prefix;
    /** Why @p frame may be in a pass that cannot be hooked, or NULL. This member may be NULL. */
    const char *(*why_unhooked)(struct irl_session *, const struct irl_frame *frame);
};

/** Whether the program has a pass manager that is no back end's. */
bool irl_has_front_passes(struct irl_session *session);
/**
 * Whether a breakpoint or an observer asks for the passes of a back end. Beside another pass
 * manager, a pattern needs the prefix for that, unless it is a name that is none of the other's.
 */
bool irl_back_end_is_asked_for(struct irl_session *session, const struct irl_pass_manager *manager);

/**
 * Records @p pass as running for as long as @p call lasts, tells the history, and offers it to
 * `pass:` breakpoints. If it `ends_on_return` and anyone waits for that, the hook's `leave`
 * follows.
 */
void irl_pass_begin(struct irl_session *session, const struct irl_hooked_call *call,
                    const struct irl_pass *pass);
/** Tells the history, and offers @p pass to `after-pass:` breakpoints. */
void irl_pass_end(struct irl_session *session, struct irl_pass *pass);
