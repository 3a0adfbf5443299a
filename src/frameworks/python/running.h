// Breakpoints on Python's lines, and steps through them.
#pragma once

#include "dispatch.h"
#include "irlens/hooks.h"
#include "stops.h"

/** An instruction at which a line may begin. */
struct irl_py_line_start {
    uint32_t unit;
    int line;
    uint64_t signature; // equal in copies of a statement; 0 where only a loop comes back
    bool is_echo;       // the code around this one has the statement: a class, or a comprehension
};

typedef IRL_VEC(struct irl_py_line_start) irl_py_line_starts;

/** A code object of a file that has breakpoints. It may have been freed since it was seen. */
struct irl_py_known_code {
    struct irl_py_code code;
    bool is_module;
    irl_py_line_starts starts;
};

/** A file that has breakpoints. */
struct irl_py_file {
    struct irl_arena arena; // holds all of this
    const char *path;
    bool has_module; // its top-level code has been seen, and so all of its code
    IRL_VEC(struct irl_py_known_code) codes;
};

/** A call that a step may end in. */
struct irl_py_step_frame {
    uint64_t frame, code;
};

struct irl_py_running {
    bool is_studied;
    struct irl_py_dispatch dispatch;
    struct irl_py_filters filters;
    const char *failure; // why the filters could not be put in, or NULL
    bool is_stale;       // they have to be worked out again
    uint64_t plan;       // a hash of the breakpoints and the step that they were made for

    uint64_t function_new, code_setter; // the C functions that give a function its code
    bool has_compiled_code;             // the JIT was at work before irlens could keep it off

    IRL_VEC(struct irl_py_file *) files; // on the heap

    struct irl_arena progress_arena;
    struct irl_table progress; // by frame and line: how far the line had come when last seen

    struct {
        unsigned serial; // of the session's step, or 0
        struct irl_arena arena;
        irl_addresses instructions;
        struct irl_py_step_frame own; // in which it began; `frame` is 0 if it leaves that
        int line;                     // of that
        IRL_VEC(struct irl_py_step_frame) callers;
        struct irl_table is_users; // for a step in, by the hash of a file's name
    } step;
};

// ---- line_starts.c ----

irl_py_line_starts irl_py_line_starts_of(const struct irl_py *py, const struct irl_py_code *code,
                                         struct irl_arena *arena);
/**
 * Whether the line of @p start begins now, and is not merely going on.
 * @param call Has the instruction before this one.
 */
bool irl_py_line_begins(struct irl_py_running *running, const struct irl_py *py,
                        const struct irl_py_call *call, const struct irl_py_line_start *start);

// ---- files.c ----

/** The file at @p path, if it is known. */
struct irl_py_file *irl_py_file_named(const struct irl_py_running *running, const char *path);
/** Knows those files that have a breakpoint of @p service, and no others. True if that is news. */
bool irl_py_follow_files(struct irl_py_running *running, const struct irl_py *py,
                         struct irl_session *session, const struct irl_service *service);
/** Adds each of @p codes to the files that it is from. True if there was any. */
bool irl_py_learn_codes(struct irl_py_running *running, const struct irl_py *py,
                        struct irl_session *session, const irl_addresses *codes);
/** Forgets the code that was at @p instruction, unless it is still @p code. */
void irl_py_forget_freed(struct irl_py_running *running, uint64_t instruction,
                         const struct irl_py_code *code);
/** The line on which a breakpoint on @p line stops, or 0. */
int irl_py_line_to_stop_on(const struct irl_py_file *file, int line);
void irl_py_add_line(const struct irl_py_file *file, int line, struct irl_arena *arena,
                     irl_addresses *into);
void irl_py_forget_files(struct irl_py_running *running);

// ---- jit.c ----

/** Keeps Python's JIT from compiling anything more. */
extern const struct irl_hook irl_py_jit_hook;
/** What to tell the user once the JIT is known to have compiled something. */
extern const char irl_py_jit_warning[];
/** Whether the JIT has compiled a part of @p code, perhaps with functions that it calls. */
bool irl_py_is_compiled(const struct irl_py *py, const struct irl_py_code *code);

// ---- steps.c ----

/** Works out where @p step, which may be NULL, can end. */
void irl_py_plan_step(struct irl_py_running *running, const struct irl_py *py,
                      struct irl_session *session, const struct irl_script_step *step);
/** Adds those of @p codes that a step in may enter. */
void irl_py_plan_entries(struct irl_py_running *running, const struct irl_py *py,
                         struct irl_session *session, const irl_addresses *codes);
/** @param begun The line that begins at the instruction that @p call is about to run, or NULL. */
bool irl_py_step_ends(struct irl_py_running *running, const struct irl_py *py,
                      struct irl_session *session, const struct irl_py_call *call,
                      const struct irl_py_line_start *begun);
