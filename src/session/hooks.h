// Hooks: hidden stops on the first instruction of a compiler's own functions, where the arguments
// are in registers whatever the build. A service turns a hook's hits into hits of the user's
// breakpoints.
#pragma once

#include "internal.h"

struct irl_hook;

/** One call of a hooked function. */
struct irl_hooked_call {
    const struct irl_hook *hook;
    const char *symbol; // mangled
    int thread;
    uint64_t cfa, return_address; // these two name its frame
    uint64_t arguments[IRL_COUNT(irl_arch.arguments)];
    uint64_t op;  // the MLIR op that is current for as long as the call lasts, or 0
    void *data;   // the hook's own: free() takes it with the call
    bool awaited; // private
};

#define IRL_SYMBOLS(...) ((const char *const[]){__VA_ARGS__, NULL})

struct irl_hook {
    const char *const *symbols; // mangled, with `*` as a wildcard; ends with NULL
    /** @param call Lasts for this stop, unless it is kept. The top frame is at hand in the stop. */
    void (*enter)(struct irl_session *, struct irl_hooked_call *call);
    /** For awaited calls, in the caller. Not called if an exception ends the call. */
    void (*leave)(struct irl_session *, struct irl_hooked_call *call, uint64_t result);
    /** A kept call is about to be freed, however it ended. May be NULL. */
    void (*forget)(struct irl_session *, struct irl_hooked_call *call);
};

/** A kind of breakpoint that hooks serve. Each is listed in services.c. */
struct irl_service {
    const char *prefix; // of the function breakpoints that it serves, such as "op:"; or NULL
    /** Whether it serves another breakpoint, in place of the engine. May be NULL. */
    bool (*claims)(const struct irl_breakpoint *);
    /**
     * Whether a breakpoint that it does not claim is surely meant for it. As for one of its own,
     * the symbols of every module are then searched. May be NULL.
     */
    bool (*is_meant)(const struct irl_breakpoint *);
    /** Whether its hooks are needed with no breakpoint. May be NULL. */
    bool (*wanted)(struct irl_session *);
    const struct irl_hook *const *hooks; // ends with NULL; services may share one
    const char *pending; // why a breakpoint is unverified while none of them is placed
    /** The program has exited. May be NULL. */
    void (*exited)(struct irl_session *, const struct irl_breakpoint *);
};

extern const struct irl_service *const irl_services[]; // ends with NULL

// ---- For hooks, at their stops ----

/** Also places @p hook at a function that no symbol names, for as long as the hook is wanted. */
void irl_hooks_place(struct irl_session *session, const struct irl_hook *hook, uint64_t address);
/** Copies @p call into its thread's record, where it stays until it is found to have ended. */
struct irl_hooked_call *irl_call_keep(struct irl_session *session,
                                      const struct irl_hooked_call *call);
/** Asks for a hidden stop, and the hook's `leave`, when a kept call returns. */
void irl_call_await(struct irl_session *session, struct irl_hooked_call *kept);
/**
 * The innermost kept call that is still on the stack, at or outside @p frame.
 * @param hook NULL for any. @param inner A result to go on outwards from, or NULL.
 */
struct irl_hooked_call *irl_call_around(struct irl_session *session, const struct irl_frame *frame,
                                        const struct irl_hook *hook,
                                        const struct irl_hooked_call *inner);

/**
 * Applies the condition, the hit count and the log message of @p breakpoint. Set `halt.op` first,
 * so that they see it. True if the user is to see this stop: then set `halt.description`, with
 * irl_halt_describe().
 */
bool irl_breakpoint_hit(struct irl_session *session, struct irl_breakpoint *breakpoint);
/** The same for each of a service's breakpoints whose pattern fits one of @p names. */
bool irl_service_hit(struct irl_session *session, const struct irl_service *service,
                     const irl_strings *names);
/** Whether the text after the prefix of @p breakpoint fits one of @p names. */
bool irl_breakpoint_fits(const struct irl_breakpoint *breakpoint, const irl_strings *names);
/** Sets the stop's description, unless it has one, such as an error in a condition. */
void irl_halt_describe(struct irl_session *session, const char *format, ...) IRL_PRINTF(2);

// ---- For the rest of the session ----

/** Finds the service of a new breakpoint, if it has one. */
struct irl_error *irl_service_assign(struct irl_breakpoint *breakpoint);
bool irl_hook_fits(const struct irl_hook *hook, const struct irl_symbol *symbol);
/** The functions of @p module that @p hook is for, whether or not it is wanted. */
const struct irl_hook_finds *irl_hook_finds(struct irl_session *session,
                                            const struct irl_hook *hook, struct irl_module *module);
bool irl_service_is_placed(const struct irl_session *session, const struct irl_service *service);
/** Places the hooks that are wanted in the modules that are loaded, and removes the others. */
void irl_hooks_sync(struct irl_session *session);
/** Whether a library that is yet to be loaded may need a hook. */
bool irl_hooks_need_loader(struct irl_session *session);
bool irl_hooks_have_site(const struct irl_session *session, int site);
/** Plants a site anew, if it is a hook's. */
void irl_hooks_replace_site(struct irl_session *session, int id);
void irl_hooks_trigger(struct irl_session *session, const struct irl_event *event);
/** When the process has gone, or runs another executable. */
void irl_hooks_reset(struct irl_session *session, bool unplant);

/** Forgets the calls that cannot have lasted, now that @p call begins. */
void irl_calls_prune(struct irl_session *session, const struct irl_hooked_call *call);
/** Forgets the calls of a thread that are not on its stack. @param top May be NULL. */
void irl_calls_check(struct irl_session *session, const struct irl_frame *top);
/** At a return address. False if no call that is awaited returns there any more. */
bool irl_calls_return(struct irl_session *session, uint64_t address);
void irl_calls_end_thread(struct irl_session *session, int thread);
void irl_calls_forget(struct irl_session *session, const struct irl_hook *hook);
/** Makes sure of a site at a return address. */
void irl_hooks_guard(struct irl_session *session, uint64_t address);
