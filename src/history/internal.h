// A history's state, shared by its files.
#pragma once

#include "irlens/failure.h"

/** A pass that may run unseen, and what to say if it is never seen. */
struct irl_excused_pass {
    const char *name, *excuse;
};

struct irl_history {
    irl_locate_fn *locate;
    void *locate_arg;
    IRL_VEC(struct irl_observer *) observers; // on the heap
    struct irl_origins *origins;              // NULL until they are first recorded
    irl_printer_fn *print;
    void *print_arg;
    unsigned kept_texts;
    enum irl_text shown_text;

    // One executable.
    struct irl_recent_texts printed_texts, memory_texts;
    struct irl_arena arena;
    struct irl_ir_source source;
    IRL_VEC(const struct irl_pass_name *) names; // of the passes that have begun
    IRL_VEC(struct irl_excused_pass) excused;
    struct irl_table names_by_key;
};

static inline struct irl_history *irl_history_of(const struct irl_viewer *viewer)
{
    return IRL_CONTAINER(viewer->ir, struct irl_history, source);
}

void irl_pass_ir_deinit(struct irl_pass_ir *ir);

/** A row for each pattern, with what came of it. */
struct irl_value irl_attempts_value(struct irl_viewer *viewer, const irl_attempts *attempts);
/** A row for each object that was found, named for its place. */
struct irl_value irl_finds_value(struct irl_viewer *viewer, const struct irl_failure *failure);

/** The operations of the IR scope. */
extern const struct irl_ir_source irl_scope_source;
