// What is known of types, attributes and op names, from one stop to the next.
//
// A context keeps one of each and never frees it, so within an *era* an address stands for the
// object. An era ends when a context is destroyed, or at each stop if nobody tells of that.
#pragma once

#include "text.h"

/** A type or an attribute. */
struct irl_mlir_uniqued {
    uint64_t storage;
    bool is_type;
    enum {
        UNIQUED_FIXED,    // builtin, with nothing inside that could change
        UNIQUED_HOLDER,   // builtin, with types or attributes inside
        UNIQUED_DIALECT,  // it may be mutable, as an identified struct is
        UNIQUED_RESOURCE, // its elements are in a blob, which can be changed or replaced
    } nature;
    IRL_VEC(struct irl_mlir_uniqued *) parts; // those that are not fixed
    bool parts_are_guessed;                   // so some may not be its own
    uint64_t walk;                            // the last that has met it

    // Private.
    uint64_t era, text_edition;
    bool has_parts;
    char *text;
    struct irl_mlir_watch *watch;
};

struct irl_mlir_eras {
    uint64_t era, walks;
    uint64_t edition;         // changes with the era, and whenever a mutable object does
    bool is_watched;          // irl_mlir_end_era() is called whenever a context is destroyed
    unsigned serial, changes; // of the last stop that asked

    struct irl_table objects;  // they outlast their era, so that no mutation is missed
    struct irl_table names;    // of ops and properties, which last as long as the views
    struct irl_table op_forms; // these two hold for the era, and are in its arena
    struct irl_table properties;
    struct irl_arena arena;
};

/** A new era begins here if contexts are not watched and the stop is another. */
struct irl_mlir_eras *irl_mlir_eras(struct irl_mlir *mlir);
void irl_mlir_end_era(struct irl_mlir_eras *eras);

/** NULL if no such object is there. */
struct irl_mlir_uniqued *irl_mlir_uniqued(struct irl_mlir *mlir, uint64_t storage, bool is_type);

/** The part of an object that its address does not stand for. Texts are in the stop's arena. */
struct irl_mlir_contents {
    uint64_t hash; // 0 if there is none
    const char *text;
    const char *gap; // why it is not known, or NULL
};

/** Looks at the object again, and brings its `parts` up to date. */
struct irl_mlir_contents irl_mlir_contents(struct irl_mlir *mlir, struct irl_mlir_uniqued *object);
/** As irl_mlir_put_type() or irl_mlir_put_attribute(), for what a snapshot has just looked at. */
void irl_mlir_put_uniqued(struct irl_mlir_text *text, uint64_t storage, bool is_type);

// ---- Ops. See skim.c. ----

/** The ops of one name that agree in which parts they have. */
struct irl_mlir_op_form {
    const char *name; // lasts as long as the views
    uint64_t name_hash;
    struct irl_mlir_copy *copy;
};

/**
 * Reads an op that a sound list or a hook gave. Only the first of each form has to pass the checks
 * of irl_mlir_read_op(), so this is many times as quick. @p ret has no `name`.
 * @param[out] trouble Set if the result is NULL.
 */
const struct irl_mlir_op_form *irl_mlir_skim_op(struct irl_mlir *mlir, uint64_t address,
                                                struct irl_mlir_op *ret, const char **trouble);

/** As irl_mlir_op_name(), but quick for an op of a form that has been skimmed. */
const char *irl_mlir_skim_name(struct irl_viewer *viewer, uint64_t address);

struct irl_mlir_properties {
    // Their names last as long as the views, and they have no `native` values. An op that is not
    // registered has a single one, with no name.
    irl_mlir_entries entries;
    uint64_t names;  // a hash of theirs
    uint64_t unread; // a hash of the bytes, if the op's own code could not say what they are
    bool has_unread_pointers;
};

/** Those of an op that has been skimmed. They last for the stop at least. */
const struct irl_mlir_properties *irl_mlir_properties_of(struct irl_mlir *mlir,
                                                         const struct irl_mlir_op *op);
