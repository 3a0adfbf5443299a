// What a compiler does to its IR, in no framework's terms: the passes that run, what each changes,
// and the rewrites within them. Hooks report these as events. Observers, such as `trace`, and the
// IR scope read them here. Nothing in this layer stops or runs the program.
#pragma once

#include "irlens/ir_source.h"
#include "irlens/snapshot.h"

struct irl_failure;
struct irl_pass;
struct irl_tried;

// ---- A kind of IR ----

/** Hashes of an object without what is nested in it. They hold for one run. */
struct irl_object_state {
    uint32_t shape;    // its attributes and types
    uint32_t operands; // what it uses
};

typedef void irl_object_visitor(void *arg, uint64_t object, const char *kind,
                                struct irl_object_state state);

struct irl_ir_function {
    const char *name;
    uint64_t address;
};

typedef IRL_VEC(struct irl_ir_function) irl_ir_functions;

/** What a framework supplies for its IR. An object is an address, which may hold garbage. */
struct irl_ir {
    const char *suffix;                          // of a file of its text: "mlir"
    const char *unit;                            // what its size counts: "ops"
    const struct irl_snapshot_format *snapshots; // how its structure is read
    /**
     * A pass changes the object that it runs on, which is `$op`, and tells whether it has failed.
     * Otherwise it builds a new module, and there is nothing to compare until it is done.
     */
    bool in_place;
    bool has_printed_snapshots; // they hold the compiler's own text, and `text` gives that

    struct irl_value (*value)(struct irl_viewer *, uint64_t object);
    /** The whole text, from memory, of an object whose snapshot has just been taken. */
    const char *(*text)(struct irl_viewer *, const struct irl_snapshot *snapshot);
    /** What tells it from others that a pass runs on: "func.func @main". May be NULL, or give it.
     */
    const char *(*label)(struct irl_viewer *, uint64_t object);
    /** The module around @p object. @param pass That runs on it, or NULL. */
    struct irl_value (*module)(struct irl_viewer *, const struct irl_pass *pass, uint64_t object);
    /** The function that a pass on a whole module is working on. May be NULL. */
    bool (*function)(struct irl_viewer *, const struct irl_pass *pass, struct irl_value *ret);
    /**
     * Adds the functions in @p object whose names fit one of @p patterns; or @p object itself, if
     * it is such a function or is inside one. May be NULL.
     */
    void (*find_functions)(struct irl_viewer *, uint64_t object, const irl_strings *patterns,
                           irl_ir_functions *into);
    /** The options that a pass has been given: "top-down=false". May be NULL, or give it. */
    const char *(*options)(struct irl_viewer *, const struct irl_pass *pass);
    const char *file_suffix; // of a module that the compiler loads, if that is not its text
    /** For `irlens doctor`: settles each fact about layouts that @p object can. May be NULL. */
    void (*settle)(struct irl_viewer *, uint64_t object);
    /** Adds the framework's own rows to those of `$pass`. May be NULL. */
    void (*add_pass_rows)(struct irl_viewer *, const struct irl_pass *pass, irl_rows *into);

    // For the history of each object; see origins.h. All but `kind` may be NULL.
    /** Such as "arith.addi"; NULL if there is no object there. It lasts for the stop. */
    const char *(*kind)(struct irl_viewer *, uint64_t object);
    /** The places in the compiler's input that it comes from, as its location spells them. */
    irl_lines (*places)(struct irl_viewer *, uint64_t object);
    // The rest are for IR that changes in place.
    uint64_t (*parent)(struct irl_viewer *, uint64_t object);
    /** Visits @p root and each object inside it. False if some cannot be read. */
    bool (*walk)(struct irl_viewer *, uint64_t root, irl_object_visitor *visit, void *arg);
    /** A hash of a new object that is the same in another run on the same input. */
    uint64_t (*digest)(struct irl_viewer *, uint64_t object);
    bool (*is_in_context)(struct irl_viewer *, uint64_t object, uint64_t context);
    const char *module_kind;     // of an outermost object: "builtin.module"
    const char *container_kinds; // that are followed only for what is in them: "Module Function"
    bool is_blank_at_birth;      // only its kind can be read as an object is created
    bool is_serial; // one thread works on a module, so all of that can be read at any pass
};

/** An op or a node. Both members are 0 for none. */
struct irl_ir_object {
    const struct irl_ir *ir;
    uint64_t address;
};

/** Whose text of the IR. Each is a bit. */
enum irl_text { IRL_TEXT_FROM_MEMORY = 1, IRL_TEXT_OF_COMPILER = 2 };

// ---- Passes ----

/** What a pass is called. It lasts as long as the executable runs. */
struct irl_pass_name {
    const char *shown;      // NULL for what only runs other passes
    const char *argument;   // that names it on the compiler's command line, or NULL
    const char *class_name; // or NULL
    irl_strings all;        // that a breakpoint may use
    const char *prefix;     // that a pattern may start with, if the pass is a back end's; or NULL
    bool needs_prefix;      // a pattern with a wildcard must start with it
};

enum irl_pass_phase { IRL_PASS_BEFORE, IRL_PASS_DURING, IRL_PASS_AFTER };

/** A pass's subject at one moment. */
struct irl_pass_ir {
    struct irl_snapshot *snapshot; // NULL if it was not kept
    const char *text;              // NULL until it is needed, and if the snapshot is cut
    bool is_printed;               // the text is the compiler's own, and not from memory

    // Private. `text` is one of these.
    char *printed, *from_memory;
    bool was_printer_tried;
};

/** One run of a pass. */
struct irl_pass {
    // From the framework.
    const struct irl_ir *ir;
    const struct irl_pass_name *name;
    uint64_t subject;    // the object that it runs on; at its end, the one that it has made
    uint64_t object;     // the compiler's own for the pass
    uint64_t context;    // and for what the pass is run with, or 0
    void *data;          // the framework's own; free() takes it with the pass
    bool ends_on_return; // of the call that it lasts for: no hook tells of its end
    bool begins_unseen;  // only its end is told of; its input is what the last pass has made
    bool failed;

    // From the history.
    enum irl_pass_phase phase;
    int thread;
    struct irl_module *module; // that has its pass manager, or NULL
    unsigned depth; // how many passes of its thread are around it; counted only for observers
    struct irl_pass_ir before, after;       // `after` is as irl_pass_compare() has last seen it
    unsigned compared_at, compared_changes; // private: that stop
    unsigned references;
};

/** A copy of @p pass on the heap, with one reference. */
struct irl_pass *irl_pass_create(const struct irl_pass *pass);
struct irl_pass *irl_pass_ref(struct irl_pass *pass);
/** @p pass may be NULL. */
void irl_pass_unref(struct irl_pass *pass);

struct irl_value irl_pass_subject(struct irl_viewer *viewer, const struct irl_pass *pass);
/** Its name and what it runs on: "cse on func.func @main". */
const char *irl_pass_title(struct irl_viewer *viewer, const struct irl_pass *pass);
/** As a pass begins: keeps its IR, to compare later. A second call costs nothing. */
void irl_pass_keep_ir(struct irl_viewer *viewer, struct irl_pass *pass);
/** As @p pass begins: keeps for it the IR that @p earlier was last seen to have made. */
void irl_pass_take_over_ir(struct irl_pass *pass, const struct irl_pass *earlier);
/** Whether `after` has been read at this stop, and in full. */
bool irl_pass_was_read(struct irl_viewer *viewer, const struct irl_pass *pass);
/**
 * What the pass has done so far, with a diff if it is changed. The verdict comes from the
 * structure, and nothing is printed unless that differs. It sets `after`.
 */
struct irl_comparison irl_pass_compare(struct irl_viewer *viewer, const struct irl_pass *pass);
/** Whether the diff that irl_pass_compare() has just given is in the compiler's own text. */
bool irl_pass_is_printed(const struct irl_pass *pass);
/** The text of its subject at this stop, or NULL if that cannot be read. It sets `after`. */
const char *irl_pass_text(struct irl_viewer *viewer, const struct irl_pass *pass);

// ---- Events. Each kind is a bit, so that an observer can ask for several. ----

enum irl_history_event_kind {
    IRL_PASS_BEGINS = 1 << 0,
    IRL_PASS_ENDS = 1 << 1,
    IRL_PASS_WAS_LEFT = 1 << 2, // by an exception, or by the end of its thread
    IRL_PATTERN_IS_TRIED = 1 << 3,
    IRL_OBJECT_WAS_CREATED = 1 << 4,
    IRL_OBJECT_WAS_CHANGED = 1 << 5, // in place
    IRL_OBJECT_IS_REPLACED = 1 << 6,
    IRL_OBJECT_IS_ERASED = 1 << 7, // its memory is about to be freed
    IRL_PATTERN_HAS_RETURNED = 1 << 8,
    IRL_DRIVER_BEGINS = 1 << 9, // one that applies patterns
    // Some work that may be rolled back, such as a pattern's. It is told of as late as it can be:
    // just before its first effect.
    IRL_REWRITE_BEGINS = 1 << 10,
    IRL_REWRITE_ENDS = 1 << 11,
    IRL_PROGRAM_EXITS = 1 << 12,
    IRL_CONTEXT_ENDS = 1 << 13, // that is `object`. What it leaves of its IR cannot be read later

    IRL_PASS_EVENTS = IRL_PASS_BEGINS | IRL_PASS_ENDS | IRL_PASS_WAS_LEFT,
    IRL_OBJECT_EVENTS = IRL_OBJECT_WAS_CREATED | IRL_OBJECT_WAS_CHANGED | IRL_OBJECT_IS_REPLACED |
                        IRL_OBJECT_IS_ERASED,
    IRL_REWRITE_EVENTS = IRL_REWRITE_BEGINS | IRL_REWRITE_ENDS,
};

/** Who is at work, as far as a framework can tell. A zeroed one tells nothing. */
struct irl_cause {
    const char *agent;   // a part of the framework, in words: "the parser", "a fold"
    const char *pattern; // that is running; it lasts for the stop
    uint64_t rewrite;    // names a rewrite that has begun, by the CFA of its driver
    size_t own_frames;   // how many of the innermost physical frames only carry the work out
    bool is_tentative;   // the driver puts replacements off, and may roll the work back
};

struct irl_history_event {
    enum irl_history_event_kind kind;
    struct irl_viewer *viewer;   // at the event's stop; NULL for IRL_PASS_WAS_LEFT
    struct irl_pass *pass;       // for the events of a pass. Take a reference to keep it
    struct irl_ir_object object; // for the others
    struct irl_cause cause;
    irl_addresses others; // what a new object is a clone of; or what replaces an old one
    bool failed;          // a pattern has not matched; a rewrite is to be rolled back
    bool erases;          // the object is replaced by nothing
    bool rewires;         // the change is only that an operand follows a replacement
};

struct irl_observer {
    unsigned kinds; // of the events that it wants. Each costs the program hidden stops
    void (*notify)(struct irl_observer *, const struct irl_history_event *event);
    const char *made_kinds; // a pattern for the objects whose creation it needs; NULL for all
    irl_strings passes;     // patterns for the passes that it is after; none stands for `*`
};

// ---- The history of a session ----

/** Where a frame is in the compiler's work. */
struct irl_ir_context {
    bool has_passes;                   // the program has a pass manager
    const struct irl_pass *pass;       // or NULL
    const char *unknown;               // without a pass: why there may be one all the same
    struct irl_ir_object object;       // that the stop is about
    const struct irl_failure *failure; // that the stop is for, or NULL
    const struct irl_tried *tried;     // or NULL
    const struct irl_pass *rewrite;    // a pattern's work, which has just ended; or NULL
};

/** @param outwards 0 for the innermost pass at @p frame, 1 for the one around it, and so on. */
typedef struct irl_ir_context irl_locate_fn(void *arg, const struct irl_frame *frame,
                                            size_t outwards);

struct irl_history;

/** @param locate Whoever runs the program knows which passes a stack is in. */
struct irl_history *irl_history_create(irl_locate_fn *locate, void *arg);
void irl_history_destroy(struct irl_history *history);
/** Forgets an executable that has ended. The observers stay. */
void irl_history_reset(struct irl_history *history);
/** Makes `$pass` and the other names of the IR scope work in @p viewer. */
void irl_history_lend(struct irl_history *history, struct irl_viewer *viewer);

/**
 * The compiler's own text of @p value, in the stop's arena; NULL if that cannot be had.
 * @param is_subject A pass runs on it, so it is printed as the compiler would between passes.
 */
typedef const char *irl_printer_fn(void *arg, const struct irl_value *value, bool is_subject);
void irl_history_use_printer(struct irl_history *history, irl_printer_fn *print, void *arg);
/**
 * Says which texts are kept as passes begin, as a set of `enum irl_text`; at first, that from
 * memory. That one also stands in where the compiler's cannot be had.
 */
void irl_history_keep_texts(struct irl_history *history, unsigned texts);
/** Says which text diffs and `$ir` use; at first, that from memory. */
void irl_history_show_text(struct irl_history *history, enum irl_text text);

/** Adds @p observer, unless it is there. It is borrowed, and may change its `kinds`. */
void irl_history_observe(struct irl_history *history, struct irl_observer *observer);
/** Whether any observer wants one of these kinds of event. */
bool irl_history_wants(const struct irl_history *history, unsigned kinds);
/** Whether any needs to hear that objects of this kind are created. */
bool irl_history_wants_creation(const struct irl_history *history, const char *kind);
void irl_history_tell(struct irl_history *history, const struct irl_history_event *event);

/** The name that has @p key, which is an address or a hash. It is zeroed if it is new. */
struct irl_pass_name *irl_history_name(struct irl_history *history, uint64_t key);
/** A copy of @p text that lasts as long as the names do; NULL for NULL. */
const char *irl_history_keep_text(struct irl_history *history, const char *text);
/** Adds a spelling, unless it is NULL. The first is the one that is shown. */
void irl_history_spell(struct irl_history *history, struct irl_pass_name *name, const char *text);
/** Whether a pattern of the user's, in which `*` is a wildcard, takes in a pass of this name. */
bool irl_pass_name_fits(const struct irl_pass_name *name, const char *pattern);
/** The patterns of the observers that want one of these kinds of event. */
irl_strings irl_history_patterns(const struct irl_history *history, struct irl_arena *arena,
                                 unsigned kinds);
/** Whether a pass that has no `prefix`, and fits @p pattern, has begun. */
bool irl_history_has_front_pass(const struct irl_history *history, const char *pattern);
/** Whether any pass that fits @p pattern has begun. */
bool irl_history_has_pass(const struct irl_history *history, const char *pattern);
/** Tells of a pass that may run unseen. @param excuse A constant, for when it is never seen. */
void irl_history_excuse_pass(struct irl_history *history, const char *name, const char *excuse);
/**
 * What to say of a @p pattern that no pass has fitted: an excuse, or the closest names. NULL if no
 * pass has begun at all.
 */
const char *irl_history_explain_unseen(const struct irl_history *history, struct irl_arena *arena,
                                       const char *pattern);

// ---- The IR scope ----

/** Empty without a frame, or if @p viewer has been lent no history. */
struct irl_ir_context irl_ir_context(struct irl_viewer *viewer, const struct irl_frame *frame,
                                     size_t outwards);
/** False if there is nothing to show at @p frame. */
bool irl_ir_scope(struct irl_viewer *viewer, const struct irl_frame *frame, struct irl_row *ret);
