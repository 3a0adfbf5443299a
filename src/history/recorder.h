// The recorder of origins, shared by its files. From the bottom up: origin_store.c,
// origin_stacks.c, origin_trees.c, origin_survey.c, origin_recorder.c; then origin_steps.c and
// origin_rows.c, which only read.
//
// A compiler makes millions of objects, so a record is small, and shares all that it can.
#pragma once

#include "irlens/backtrace.h"
#include "irlens/origins.h"
#include "irlens/script_frames.h"

/** The calls of a script at one moment. Equal ones are shared. */
struct irl_script_stack {
    size_t count;
    struct irl_script_frame frames[];
};

/** Who did something, and from where in the code. Equal ones are shared. */
struct irl_doer {
    const char *agent, *pattern;
    const struct irl_script_stack *script; // or NULL
    const irl_origin_frames *resolved;     // all of its frames; NULL until they are asked for
    uint32_t count, points[];              // indices of code points, from the innermost
};

/** How something lies to its pass. */
enum irl_timing {
    IRL_IN_PASS,     // or in none, if there is no pass
    IRL_BEFORE_PASS, // it was noticed as the pass began
    IRL_BESIDE_PASS, // on a thread that ran no pass, while another did
};

struct irl_act {
    struct irl_doer *doer; // NULL if only the effect was seen
    uint32_t run;          // of a pass, from 1; or 0
    enum irl_deed deed : 8;
    enum irl_timing timing : 8;
    bool is_undone;
};

struct irl_object_kind {
    const struct irl_ir *ir;
    char name[];
};

enum irl_life {
    IRL_LIVES,
    IRL_RETIRED, // it has been replaced, and is not yet erased
    IRL_GONE,
};

struct irl_record {
    const struct irl_object_kind *kind;
    struct irl_act made, ended;
    irl_origin_id source, original, successor;
    uint32_t last_change; // 1 + an index, or 0
    uint32_t shape;       // a hash of its own parts, at the last survey
    union {
        uint32_t operands; // the same for what it uses, if its IR changes in place
        uint32_t survey;   // otherwise: the number of the last survey that met it
    };
    enum irl_relation relation : 8;
    enum irl_life life : 8;
    bool is_surveyed, is_root, is_final;
    bool is_compiled; // it is a root in which a pass has run
};

struct irl_change {
    struct irl_act act;
    uint32_t previous : 31;   // as `last_change`
    uint32_t is_surveyed : 1; // a survey has seen its effect
    irl_origin_id objects;    // how many there were when it was noted
};

struct irl_pass_run {
    const struct irl_pass_name *name;
    uint32_t number;
    uint32_t place; // among the passes on its subject: the same for one step of a pipeline
    int thread;
};

/** Something that a rollback would undo. */
struct irl_journal_entry {
    irl_origin_id object;
    enum irl_deed deed;
    uint32_t change; // for a change, as `last_change`
};

/** A pattern that is at work. */
struct irl_open_rewrite {
    uint64_t frame;
    irl_origin_id root;
    irl_origin_id first_made; // no object that it has made has a lower identity
    size_t journal_start;
};

/** The identities of the nodes of a snapshot, by their indices. */
struct irl_known_tree {
    struct irl_snapshot *snapshot;
    irl_origin_id *ids;
};

/** A pass that is running; or what a thread does outside any. */
struct irl_activity {
    const struct irl_pass *pass; // or NULL
    uint32_t run;
    uint64_t cfa; // frames further out than this are not the pass's
    const struct irl_script_stack *script;
    irl_origin_id first_made;
    struct irl_birth birth;    // of the last object that it has made
    struct irl_birth found;    // the same for nodes that were not seen being made
    struct irl_birth *lineage; // of the passes on its subject, which it passes its digest on to
    IRL_VEC(struct irl_journal_entry) journal;
    IRL_VEC(struct irl_open_rewrite) rewrites;
    struct irl_known_tree input;       // if the IR is immutable
    struct irl_known_tree last_output; // of the latest pass inside it, likewise
};

struct irl_recorded_thread {
    int id;
    IRL_VEC(struct irl_activity) activities; // the first is outside any pass
};

/** An immutable node whose constructor was seen. Most never reach the IR, and get no record. */
struct irl_constructed {
    const struct irl_ir *ir;
    irl_origin_id shown; // a record that was made only to show it, or 0
    struct irl_act made;
    struct irl_birth birth;
    uint32_t shape;
};

/** What is known of one executable. */
struct irl_records {
    struct irl_arena arena;
    struct irl_views *views;
    IRL_VEC(struct irl_record) all;
    IRL_VEC(struct irl_birth) births; // beside those, if `keeps_births`
    IRL_VEC(struct irl_change) changes;
    IRL_VEC(struct irl_pass_run) runs;
    IRL_VEC(struct irl_recorded_thread *) threads;
    IRL_VEC(struct irl_ir_object) roots; // outermost objects that may yet be the final IR
    struct irl_table by_address;         // the identity of the last object there
    struct irl_table constructed;        // by address
    struct irl_table kinds, texts, doers, scripts, lineages; // by hashes
    struct irl_table pass_counts;        // a uint32_t for each subject, by its identity
    struct irl_table frames_at;          // by code point
    IRL_VEC(irl_origin_id) final_so_far; // until another pass begins
    irl_origin_id made_before_last_pass; // the identities up to this
    uint32_t ended_runs, surveys, lone_threads;
    bool has_concluded;
    const char *gap; // why some IR was not followed, or NULL
};

struct irl_origins {
    struct irl_observer observer;
    struct irl_origins_host host;
    IRL_VEC(struct irl_origins_client *) clients;
    bool keeps_births;
    struct irl_birth sought; // `place` is 0 for none
    struct irl_records records;
};

// ---- origin_store.c ----

static inline struct irl_record *irl_record_of(const struct irl_origins *origins, irl_origin_id id)
{
    return &origins->records.all.at[id - 1];
}

/** A lasting copy; NULL for NULL. Equal texts give one pointer. */
const char *irl_records_text(struct irl_records *records, const char *text);
/** A record for a new object, which takes over its address. Pointers to records do not survive. */
irl_origin_id irl_record_add(struct irl_origins *origins, struct irl_ir_object object,
                             const char *kind, struct irl_act made);
/** @return the change, as `last_change` has it; 0 if it only repeats the one before. */
uint32_t irl_record_change(struct irl_origins *origins, irl_origin_id id, struct irl_act act);
/** Advances @p birth to that of the next object, and gives it. */
struct irl_birth irl_next_birth(struct irl_birth *birth, const char *kind, uint64_t digest);
/** Tells the host, if @p birth is the one that is sought. */
void irl_check_birth(struct irl_origins *origins, struct irl_ir_object object,
                     struct irl_birth birth, bool is_late);
void irl_tell_look(struct irl_origins *origins, struct irl_viewer *viewer, irl_origin_id id,
                   struct irl_ir_object object);
void irl_activity_deinit(struct irl_activity *activity);
void irl_records_deinit(struct irl_records *records);

// ---- origin_stacks.c ----

/** The script's calls on the stopped thread, if any frame up to @p cfa is an interpreter's. */
const struct irl_script_stack *irl_script_stack(struct irl_records *records,
                                                struct irl_viewer *viewer, uint64_t cfa);
struct irl_doer *irl_doer_of(struct irl_records *records, const struct irl_history_event *event,
                             const struct irl_activity *activity);
/** The same in another run of the same program, wherever that is loaded. */
uint64_t irl_doer_digest(const struct irl_records *records, const struct irl_doer *doer);
/** Its frames: the user's first. */
const irl_origin_frames *irl_doer_frames(struct irl_origins *origins, struct irl_doer *doer);

// ---- origin_trees.c ----

/** A hash of an immutable node's own fields, in which a child counts by its address. */
uint32_t irl_shape_of_node(struct irl_viewer *viewer, struct irl_ir_object object,
                           uint64_t *digest);
/** A record for a node that has been constructed, and is not yet in a pass's IR; or 0. */
irl_origin_id irl_constructed_origin(struct irl_origins *origins, struct irl_viewer *viewer,
                                     uint64_t address);
/** As a pass on immutable IR begins. @param noticed What to say of nodes that are new. */
void irl_tree_enters(struct irl_origins *origins, struct irl_viewer *viewer,
                     struct irl_activity *activity, struct irl_act noticed);
/** @param outer Keeps the tree, as its `last_output`. */
void irl_tree_leaves(struct irl_origins *origins, struct irl_viewer *viewer,
                     struct irl_activity *activity, struct irl_activity *outer);

// ---- origin_survey.c ----

/** Notes what no hook has told of the objects under @p root, in IR that changes in place. */
void irl_survey(struct irl_origins *origins, struct irl_viewer *viewer, struct irl_ir_object root,
                struct irl_act noticed);
/**
 * The last look at a root. It is final IR if a pass has run in it, or if it was made after the last
 * pass began. False if it is, and cannot all be read.
 */
bool irl_survey_final(struct irl_origins *origins, struct irl_viewer *viewer,
                      struct irl_ir_object root);

// ---- origin_recorder.c ----

/** Lets the clients read the records for the last time, and forgets them. */
void irl_origins_reset(struct irl_origins *origins);
void irl_origins_destroy(struct irl_origins *origins);

// ---- origin_rows.c ----

/** The `origin` and `has_origin` of the IR scope. */
struct irl_error *irl_origin_value(struct irl_viewer *viewer, const struct irl_node *node,
                                   struct irl_value *ret);
bool irl_node_has_origin(struct irl_viewer *viewer, const struct irl_node *node);
