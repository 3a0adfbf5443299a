// Steps, and what they know of the user's code.
#pragma once

#include "irlens/hooks.h"

/** A temporary breakpoint, at which a step in looks again. */
struct irl_temporary_site {
    int site;
    uint64_t address;
};

/** A function of a runtime's by which control may leave a call without returning from it. */
struct irl_exit {
    uint64_t address;
    enum irl_exit_kind { IRL_EXIT_THROW, IRL_EXIT_CATCH, IRL_EXIT_LONGJMP } kind;
    int site; // or 0
};

/** Where a handler has taken an exception, on the way to its first statement. */
struct irl_handler_entry {
    uint64_t cfa; // 0 if there is none
    size_t depth;
    int line, column;
    unsigned moves;
};

/** A step that the user asked for. The engine's own ends at any hidden stop; this one does not. */
struct irl_step {
    bool active;
    bool steering; // the engine is not making the step itself, but a move towards its end
    enum irl_resume how;
    int thread;
    uint64_t pc, cfa;
    size_t depth;
    int line;
    const void *function; // the DIE of the frame that it began in
    const void *physical; // the declaration of the function that this is inlined in, or is
    bool after_jump;      // its first instruction, at the target of a jump, is yet to run
    uint64_t exception;   // that the thread has thrown and nothing has caught yet, or 0
    struct irl_handler_entry handler;
    struct irl_type *result; // of the function that is being left
    int guard;               // a site at which to look again, or 0
    uint64_t guard_address;

    // A step in that passes through what is skipped.
    bool seeking;
    bool passing;       // a skipped call is running, with sites on what it may reach
    bool left;          // the frame that the step began in is gone, or does not count
    bool began_skipped; // that frame is itself skipped code
    uint64_t target;    // the only call to enter, until it is reached; or 0
    bool aimed;         // there was a target
    unsigned inlined_moves;
    uint64_t outermost_cfa; // a frame so far out counts as the user's, for want of any; or 0

    // A step that may end on a line of a script.
    struct irl_script_step script; // `serial` is 0 while it cannot
    bool is_in_script;             // it began on such a line, or has left native code for one
    uint64_t return_cfa;           // of the frame that the guard is in then
    unsigned gateways_passed;
    int interpreter_site; // for a step in from native code, on the function that enters a script
    uint64_t interpreter_entry;
};

/** A step that began on the frame of a pass. See step_pass.c. */
struct irl_pass_step {
    enum irl_pass_goal { IRL_GOAL_NONE, IRL_GOAL_END_OF_PASS, IRL_GOAL_NEXT_PASS } goal;
    struct irl_pass *pass; // that is to end, or that the next is to follow; a reference
};

/** What steps keep for a whole run, in the session's arena. */
struct irl_step_memory {
    IRL_VEC(struct irl_temporary_site)
    temporary_sites; // of the step under way, or else of the last
    bool temporary_sites_set;
    IRL_VEC(struct irl_exit) exits; // their sites stay from one step to the next
    bool exits_listed;
    unsigned exits_generation; // of the modules then
    int landing;               // a site at the target of a longjmp(), or 0
    int jumped_thread;         // that a jump has moved at this stop, or 0
    unsigned script_steps;
    uint64_t chosen_target; // for the next step in
    IRL_VEC(struct irl_listed_code {
        uint64_t key;
        irl_addresses places;
    })
    listed;
};

// The files, from the bottom up: each calls only those before it.

// ---- skip.c ----

/** A function, or an inlined call of one. */
struct irl_code {
    struct irl_module *module;
    uint64_t address;
    const char *name;
    bool looked_up; // the next two are set; otherwise debug info is read only if it decides
    const char *file;
    Dwarf_Die function; // `addr` is NULL if there is none
};

/** Whether @p text fits a pattern in any `struct irl_skips`, at offset @p list. */
bool irl_is_listed(const struct irl_session *session, size_t list, const char *text);
#define IRL_IS_LISTED(session, list, text)                                                         \
    irl_is_listed(session, offsetof(struct irl_skips, list), text)
enum irl_role irl_code_role(const struct irl_session *session, struct irl_code *code);
bool irl_frame_is_thunk(struct irl_frame *frame);
/** Whether a name is of a constructor, a destructor or an assignment. */
bool irl_is_special_member(struct irl_arena *arena, const char *outer);
const char *irl_declaring_file(struct irl_module *module, Dwarf_Die *function);
/** The C and C++ runtimes, which call only what they are handed. */
bool irl_is_runtime(const struct irl_module *module);

// ---- functions.c ----

/** A function that a symbol names. */
struct irl_function {
    struct irl_code code;
    const char *symbol;
    uint64_t size;
    enum irl_role role;
};

/** The function that starts at @p address. */
bool irl_function_at(struct irl_session *session, uint64_t address, struct irl_function *ret);
/** Its address is 0 if nothing is left of it. */
struct irl_code irl_inlined_code(struct irl_module *module, Dwarf_Die *call);
/** Adds the starts of the user's calls that are inlined in @p scope. @p depth is 0. */
void irl_inlined_places(struct irl_session *session, struct irl_module *module, Dwarf_Die *scope,
                        int depth, struct irl_arena *arena, irl_addresses *into);
/** Adds the places at which the user's code starts in @p function: its body, or inlined calls. */
void irl_function_places(struct irl_session *session, struct irl_function *function,
                         struct irl_arena *arena, irl_addresses *into);
/** The same for all of a module, or for one unit of it. Kept for the run. */
irl_addresses irl_listed_places(struct irl_session *session, struct irl_module *module,
                                struct irl_unit *unit);
/** Whether all of the module's debug info can be read without a long wait. */
bool irl_module_is_small(struct irl_module *module);

// ---- reach.c ----

/** Where the skipped frames inside @p home may enter the user's code. The likeliest come first. */
irl_addresses irl_reach_from_stack(struct irl_session *session, const struct irl_frame *home);
/** The functions of the user's that the rest of the frame's line calls by name. */
irl_addresses irl_reach_from_line(struct irl_session *session, const struct irl_frame *frame);
/** Where a script may enter the user's code; or, if those are too many, also the gateways. */
irl_addresses irl_reach_from_script(struct irl_session *session);
/** Whether a call of the skipped function at @p address might come to the user's code. */
bool irl_reach_is_possible(struct irl_session *session, const struct irl_frame *home,
                           uint64_t address);
/** Where a call of @p address leads past the loader's stub; 0, with only @p symbol set, if that is
 * in another module and still unbound. */
uint64_t irl_reach_callee(struct irl_stop *stop, uint64_t address, const char **symbol);

// ---- step_state.c ----

/** The frame at @p depth of inlining that @p frame is inlined in; itself if it is no deeper. */
struct irl_frame *irl_frame_at_depth(struct irl_frame *frame, size_t depth);
/** Names the function of a physical frame, whichever part or clone of it the frame is in. */
const void *irl_frame_identity(struct irl_frame *frame);
/** Whether another function has taken over the step's frame. */
bool irl_step_is_tail_called(struct irl_frame *frame, const struct irl_step *step);
/** Whether @p frame is the step's own, or a call that is inlined in that. */
bool irl_step_owns_frame(struct irl_frame *frame, const struct irl_step *step);
/** Whether @p frame is a call that the step is not to end in. */
bool irl_step_passes_over(const struct irl_step *step, struct irl_frame *frame);
/** Sets the guard so that the step runs until control is back in the first frame whose CFA is at
 * least @p cfa. False if there is none. */
bool irl_step_run_back_to(struct irl_session *session, uint64_t cfa, enum irl_resume *how);
bool irl_step_has_site(const struct irl_session *session, uint64_t address);
/** A temporary site, which lasts until the step ends or is redirected. */
void irl_step_set_site(struct irl_session *session, uint64_t address);
/** Makes it a step out, into the frame with this CFA. */
void irl_step_redirect(struct irl_session *session, uint64_t cfa);
/** Whether @p thread still stands where a jump has put it, so that it has hit no breakpoint. */
bool irl_step_is_yet_to_move(struct irl_session *session, int thread);
/** Also keeps the value that a step out has brought back. */
void irl_step_end(struct irl_session *session);
/** Whether a site is the step's, or was the last one's. */
bool irl_step_knows(const struct irl_session *session, int site);

// ---- step_exits.c ----

void irl_exits_watch(struct irl_session *session);
void irl_exits_unwatch(struct irl_session *session);
/** Redirects the step if its thread is at a catch or a longjmp() that leaves what it steps over. */
void irl_exits_follow(struct irl_session *session, struct irl_frame *top);
/** Whether the thread is at the guard only because an exception is passing. */
bool irl_exits_is_unwinding(const struct irl_step *step, const struct irl_frame *top);
/** As irl_step_advance(), once a step has come to `handler`. */
bool irl_exits_enter_handler(struct irl_session *session, struct irl_frame *top,
                             enum irl_resume *how);

// ---- step_targets.c ----

bool irl_call_is_computed(struct irl_stop *stop, uint64_t address);
/** The calls through pointers that are still to come on the frame's line. */
irl_addresses irl_computed_calls(struct irl_session *session, struct irl_frame *frame);

// ---- step_script.c ----

/** The innermost frame of the step's thread that is the user's or, with @p or_script, that is
 * running a script. */
struct irl_frame *irl_step_find_home(struct irl_session *session, bool or_script, bool *is_script);
/** False unless a script is nearer to the top of the stack than the user's native code. */
bool irl_script_step_begin(struct irl_session *session, struct irl_frame *top);
/** Lets a step in that begins in native code end in a script that this calls. */
void irl_script_step_await_entry(struct irl_session *session);
/** At each stop of a step: notices that it enters a script, or has left its frame for one. */
void irl_script_step_take_over(struct irl_session *session, struct irl_frame *top);
/** False if a step that `is_in_script` has come to its end in native code. */
bool irl_script_step_advance(struct irl_session *session, struct irl_frame *top);
/** Whether the step's thread has none of the user's native code nearer than a script. */
bool irl_script_is_nearest(struct irl_session *session);

// ---- step_in.c ----

/** False if there is none of the user's code to come back to, so the engine's own step must do. */
bool irl_step_in_begin(struct irl_session *session, enum irl_resume *how);
/** As irl_step_advance(). */
bool irl_step_in_advance(struct irl_session *session, const struct irl_event *event,
                         enum irl_resume *how);

// ---- step_pass.c ----

/** Sets the goal of a step that begins on a pass's frame. True if it has also chosen the move. */
bool irl_pass_step_begin(struct irl_session *session, struct irl_frame *top, enum irl_resume *how);
/** Whether the step ends at this stop, at which @p pass begins or ends. */
bool irl_pass_step_arrives(struct irl_session *session, const struct irl_pass *pass);
/** Whether the step is to end when @p pass does. */
bool irl_pass_step_awaits(const struct irl_session *session, const struct irl_pass *pass);
/** The pass that a step has begun on, or could; or NULL. Its hooks stay with no breakpoint. */
const struct irl_pass *irl_pass_being_stepped(const struct irl_session *session);

// ---- step.c ----

/** For a continue too. @return the first move. */
enum irl_resume irl_step_begin(struct irl_session *session, enum irl_resume how, int thread);
/** At a stop that the user is not to see for its own sake: false if the step is over, else the next
 * move. */
bool irl_step_advance(struct irl_session *session, const struct irl_event *event,
                      enum irl_resume *how);
/** After an exec, no frame is left to come back to. Only a step of one instruction goes on. */
void irl_step_abandon(struct irl_session *session);
