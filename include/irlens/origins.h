// The history of each op or node: what made it and from what, and what changed and erased it.
// It is recorded from the events of irlens/history.h, once irl_session_record_origins() is called.
#pragma once

#include "irlens/history.h"

/** Names one object for as long as the executable runs, whatever takes its address. 0 is none. */
typedef uint32_t irl_origin_id;

struct irl_origin_frame;
struct irl_origins;

/** Someone who reads the histories. Any member may be NULL. */
struct irl_origins_client {
    /** Where a stack costs stops of its own, it is taken only for the kinds that fit this. */
    const char *kinds;
    /**
     * A moment to read an object: as it first appears and, in IR that changes in place, as it is
     * replaced, erased or found in the final IR. One that `is_gone` may have lost its operands.
     */
    void (*look)(struct irl_origins_client *, struct irl_viewer *, irl_origin_id id,
                 struct irl_ir_object object);
    /** The executable has ended. Its histories and stacks can be read until this returns. */
    void (*ends)(struct irl_origins_client *);
};

/** What the recorder needs of whoever runs the program. */
struct irl_origins_host {
    void *arg;
    /** Sets `is_users`, and makes the path local. @param frame NULL for a script's. */
    void (*describe)(void *arg, struct irl_arena *arena, struct irl_frame *frame,
                     struct irl_origin_frame *shown);
    /**
     * The run has come to the birth that is sought.
     * @param object NULL if what is made there is not the same. @param is_late It was made unseen.
     */
    void (*found)(void *arg, const struct irl_ir_object *object, bool is_late);
};

/** Records from the next event on, in each run. @param client Borrowed; may be NULL. */
struct irl_origins *irl_history_record(struct irl_history *history,
                                       const struct irl_origins_host *host,
                                       struct irl_origins_client *client);
/** NULL unless they are being recorded. */
struct irl_origins *irl_history_origins(const struct irl_history *history);
void irl_origins_stop(struct irl_origins *origins);
/** Why some IR could not be followed, or NULL. */
const char *irl_origins_gap(const struct irl_origins *origins);

// ---- Identities ----

/**
 * The identity of an object that is known to live, such as a node of a pass's snapshot. The
 * recorder hears of each event before any other observer. 0 if there is no such object there.
 */
irl_origin_id irl_origin_of(struct irl_origins *origins, struct irl_viewer *viewer,
                            struct irl_ir_object object);
/** The last object that was seen at @p address, which may have been erased since; or 0. */
irl_origin_id irl_origin_at(const struct irl_origins *origins, uint64_t address);
/** That of the op or node that @p value shows, or of the origin that it is; or 0. */
irl_origin_id irl_origin_in_value(struct irl_viewer *viewer, const struct irl_value *value);
/** Identities count from 1 up to this, in the order in which the objects were met. */
irl_origin_id irl_origins_count(const struct irl_origins *origins);
/** Looks at all IR that is left, as the final IR. For a program that is about to die. */
void irl_origins_conclude(struct irl_origins *origins, struct irl_viewer *viewer);

// ---- Births: identities that hold in another run, whichever thread does the work there ----

struct irl_birth {
    uint64_t place;  // the pass, what that runs on, and how many objects it has made before
    uint64_t digest; // of the object, of its maker, and of what was made on the way to it
};

/** Call it before the program starts. It costs time and memory for each object. */
void irl_origins_keep_births(struct irl_origins *origins);
/** False if the object was not seen being made. */
bool irl_origin_birth(const struct irl_origins *origins, irl_origin_id id, struct irl_birth *ret);
/** Has the host told when a run comes to @p birth. A zeroed one ends the search. */
void irl_origins_seek(struct irl_origins *origins, struct irl_birth birth);
bool irl_origins_are_seeking(const struct irl_origins *origins);

// ---- One object ----

/** What an object has to do with its `source`. */
enum irl_relation {
    IRL_UNRELATED,
    IRL_IN_PLACE_OF,
    IRL_WHILE_REWRITING,  // the pattern that made it was working on the source
    IRL_PART_IN_PLACE_OF, // it is inside what took the place of the source
};

/** Such as "in place of"; NULL for none. */
const char *irl_relation_words(enum irl_relation relation);

struct irl_origin {
    const struct irl_ir *ir;
    const char *kind; // "arith.addi", "Mod"
    bool is_final;    // it is in the IR that the compiler ended with
    bool is_gone;
    enum irl_relation relation;
    irl_origin_id source;
    irl_origin_id original;  // that it is a clone of
    irl_origin_id successor; // the first object that took its place
};

struct irl_origin irl_origin(const struct irl_origins *origins, irl_origin_id id);

struct irl_origin_frame {
    const char *function;
    struct irl_line source; // `file` is NULL if there is none; otherwise it is a local path
    bool is_users, is_script;
};

typedef IRL_VEC(struct irl_origin_frame) irl_origin_frames;

enum irl_deed {
    IRL_DEED_MADE,
    IRL_DEED_FOUND, // it was there, and was not seen being made
    IRL_DEED_CHANGED,
    IRL_DEED_REWIRED, // only its operands changed, as they do when other objects are replaced
    IRL_DEED_REPLACED,
    IRL_DEED_ERASED,
    IRL_DEED_LOST, // it is gone, and was not seen going
};

/** One thing that happened to an object. Any pointer but `text` may be NULL. */
struct irl_origin_step {
    enum irl_deed deed;
    const char *text;  // all of it in words: "made by pattern MulToShift in pass 2, canonicalize"
    const char *agent; // "the parser", "a fold"
    const char *pattern, *pass;
    const char *function;                  // the first of the stack that is compiled code
    size_t pass_number;                    // as `trace` counts; 0 while the pass runs
    bool is_undone;                        // it was rolled back
    irl_origin_frames stack;               // the user's frames first; each part innermost first
    const struct irl_origin_frame *place;  // the user's innermost compiled frame
    const struct irl_origin_frame *script; // the line of a script that led to it
};

typedef IRL_VEC(struct irl_origin_step) irl_origin_steps;

/** In the order in which they happened. The first is how it was made or found. */
irl_origin_steps irl_origin_steps_of(struct irl_origins *origins, struct irl_arena *arena,
                                     irl_origin_id id);

// ---- With the objects that it came from, as `irlens why` prints it ----

struct irl_origin_line {
    unsigned depth; // 0 for the object's own
    const char *text;
    irl_origin_id object;                 // whose step it is, or that it names
    const struct irl_origin_step *step;   // NULL for a line such as "in place of arith.muli"
    const struct irl_origin_frame *frame; // to show beside it, or NULL
};

typedef IRL_VEC(struct irl_origin_line) irl_origin_lines;

irl_origin_lines irl_origin_lines_of(struct irl_origins *origins, struct irl_arena *arena,
                                     irl_origin_id id);
/** A class or a function without the innermost arguments of its templates, if it is too long. */
const char *irl_short_name(struct irl_arena *arena, const char *name);
/** Such as "MulToShift::matchAndRewrite, mine.cc:41". */
const char *irl_origin_frame_text(struct irl_arena *arena, const struct irl_origin_frame *frame);
/** Adds one line that is safe for a terminal. @p right may be NULL. */
void irl_add_two_columns(struct irl_buf *into, unsigned depth, const char *left, const char *right);
/** Adds @p lines as text, each indented and with its frame at the right. */
void irl_origin_lines_write(const irl_origin_lines *lines, struct irl_buf *into);
/**
 * Equal for two histories that read alike. Unless it `is_exact`, one step of a pipeline counts as
 * one pass, though it has another number for each function that it runs on.
 */
uint64_t irl_origin_likeness(struct irl_origins *origins, irl_origin_id id, bool is_exact);
