// The session's side of hooks and services, from the bottom up. irlens/hooks.h has the frameworks'.
#pragma once

#include "internal.h"

// ---- services.c ----

/** Finds the service of a new breakpoint, if it has one. */
struct irl_error *irl_service_assign(const struct irl_session *session,
                                     struct irl_breakpoint *breakpoint);
/** NULL unless @p breakpoint is an exception filter that some framework has. */
const struct irl_exception_filter *irl_filter_of(const struct irl_session *session,
                                                 const struct irl_breakpoint *breakpoint);
/** The services that stop at a source line for which the program has no code. */
irl_service_list irl_line_services(struct irl_session *session, struct irl_breakpoint *breakpoint);
/** Whether @p service is that of @p breakpoint, or shares its prefix. */
bool irl_service_is_for(const struct irl_service *service, const struct irl_breakpoint *breakpoint);
bool irl_service_is_wanted(struct irl_session *session, const struct irl_service *service);
/** Whether hooks are to serve @p breakpoint, so that it needs no debug info. */
bool irl_is_meant_for_a_service(const struct irl_session *session,
                                const struct irl_breakpoint *breakpoint);
/** Whether a breakpoint, a step or an observer needs hooks, so each module is worth a search. */
bool irl_hooks_are_asked_for(const struct irl_session *session);

// ---- hook_sites.c ----

typedef IRL_VEC(struct irl_symbol) irl_hook_symbols;
/** The functions of @p module that the hook is for. */
irl_hook_symbols irl_hook_symbols_in(struct irl_arena *arena, const struct irl_hook *hook,
                                     struct irl_module *module);
/** Those that the hook's `recover` gives. @param session May be NULL. */
irl_hook_symbols irl_hook_recover(struct irl_arena *arena, struct irl_session *session,
                                  const struct irl_hook *hook, struct irl_module *module);
/** The functions of @p module that @p hook is for, whether or not it is wanted. */
const struct irl_hook_finds *irl_hook_finds(struct irl_session *session,
                                            const struct irl_hook *hook, struct irl_module *module);
void irl_hook_site_add(struct irl_session *session, struct irl_hook_site site);
void irl_hook_site_remove(struct irl_session *session, const struct irl_hook_site *site);
/** The one that has the engine's @p id, or NULL. */
const struct irl_hook_site *irl_hook_site_with(const struct irl_session *session, int id);
/** Plants a site anew, if it is a hook's. */
void irl_hooks_replace_site(struct irl_session *session, int id);

// ---- hooked_calls.c ----

/** Forgets the calls that cannot have lasted, now that @p call begins. */
void irl_calls_prune(struct irl_session *session, const struct irl_hooked_call *call);
/** Forgets the calls of a thread that are not on its stack. @param top May be NULL. */
void irl_calls_check(struct irl_session *session, const struct irl_frame *top);
/** At a return address. False if no call that is awaited returns there any more. */
bool irl_calls_return(struct irl_session *session, uint64_t address);
void irl_calls_end_thread(struct irl_session *session, int thread);
/** @param hook NULL for all. */
void irl_calls_forget(struct irl_session *session, const struct irl_hook *hook);

// ---- recording.c ----

/** At the end of a hidden stop. */
void irl_recording_consider(struct irl_session *session, const struct irl_event *event,
                            bool has_begun_unasked_pass);
/** At the start of any stop. */
void irl_recording_replay(struct irl_session *session);

// ---- running_passes.c ----

/** Whether the program has a pass manager that irlens can hook. */
bool irl_has_passes(struct irl_session *session);

struct irl_pass_at_frame {
    const struct irl_pass *pass; // or NULL
    uint64_t cfa;                // of the frame that runs it, or 0
    const char *unknown;         // without a pass: why there may be one all the same
};

/** @param outwards 0 for the innermost pass at @p frame, 1 for the one around it, and so on. */
struct irl_pass_at_frame irl_pass_at_frame(struct irl_session *session,
                                           const struct irl_frame *frame, size_t outwards);
/** As the stop ends. */
void irl_found_passes_release(struct irl_session *session);

// ---- hooks.c ----

/** Whether a library that is yet to be loaded may need a hook. */
bool irl_hooks_need_loader(struct irl_session *session);
/** False if the program cannot be stopped, or is not to be. */
bool irl_hooks_may_be_placed(const struct irl_session *session);
void irl_hooks_trigger(struct irl_session *session, const struct irl_event *event);
/** When the process has gone, or runs another executable. */
void irl_hooks_reset(struct irl_session *session, bool unplant);
